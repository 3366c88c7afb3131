"""A small network learns the digits from a larger one's logits, by a declared divergence.

The student never sees a label. Pass --native to train on torch's own operations, as a GPU does by
default.
"""

import sys

import sympy as sp
import torch
from sklearn.datasets import load_digits
from torch import nn

import bregkit as bk
from bregkit.generated import shannon

x, c = sp.symbols("x c")
mixed = bk.Potential(
    "mixed",  # KL with a share of the squared distance, which weighs the likely classes more
    x * sp.log(x) + c * x**2,
    domain={x: sp.Interval(0, sp.oo)},
    params={c: sp.Interval.open(0, sp.oo)},
)
native = True if "--native" in sys.argv else None
device = "cuda" if torch.cuda.is_available() else "cpu"
K, MIXED = (bk.torch.wrap(module, native) for module in (shannon, bk.compile(mixed)))
TEMPERATURE = 3

images, labels = (torch.tensor(a, device=device) for a in load_digits(return_X_y=True))
images, seen, unseen = images.float() / 16, slice(0, None, 2), slice(1, None, 2)


def trained(width, loss):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(64, width), nn.ReLU(), nn.Linear(width, 10)).to(device)
    optimiser = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(120):
        optimiser.zero_grad()
        loss(model(images[seen])).mean().backward()
        optimiser.step()
    return model


def report(name, model):
    accuracy = (model(images[unseen]).argmax(1) == labels[unseen]).float().mean()
    print(f"{name}: {accuracy:.0%} of unseen digits")


teacher = trained(128, lambda logits: K.label_loss(logits, labels[seen]))
report("teacher", teacher)
soft = teacher(images[seen]).detach() / TEMPERATURE
DIVERGENCES = {
    "the declared divergence": lambda z: MIXED.divergence(soft, z, c=0.5, from_logits=True),
    "reverse KL": lambda z: K.divergence(z, soft, from_logits=True),
    "skewed Jensen-Shannon": lambda z: K.jensen_divergence(soft, z, skew=0.1, from_logits=True),
}
for name, divergence in DIVERGENCES.items():
    report(f"student by {name}", trained(16, lambda z, f=divergence: f(z / TEMPERATURE)))
