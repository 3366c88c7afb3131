"""A small transformer whose attention and loss come from one declared entropy.

It learns to repeat the token that followed the last one's earlier occurrence. Each head learns how
sparse to be. The trained model is exported, and run again in a process that cannot import bregkit.
Pass --native to train on torch's own operations, as a GPU does by default.
"""

import subprocess
import sys

import sympy as sp
import torch
from torch import nn

import bregkit as bk

x, a = sp.symbols("x a")
blend = bk.compile(
    bk.Potential(
        "blend",  # from Shannon's entropy at a = 1 to the Gini index at a = 2
        (x**a - x) / (a - 1),
        domain={x: sp.Interval(0, sp.oo)},
        params={a: sp.Interval.Lopen(1, 2)},
    )
)
TOKENS, LENGTH, WIDTH, HEADS = 8, 5, 32, 4
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Transformer(nn.Module):
    def __init__(self, native):
        super().__init__()
        self.current, self.previous = nn.Embedding(TOKENS, WIDTH), nn.Embedding(TOKENS, WIDTH)
        self.mix, self.head = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, TOKENS)
        start = nn.Parameter(torch.full((HEADS, 1, 1), 1.5))
        self.attend = bk.torch.SimplexMap(blend, a=start, native=native)
        self.register_buffer("future", torch.ones(LENGTH, LENGTH, dtype=torch.bool).triu(1))

    def forward(self, tokens):
        h = self.current(tokens) + self.previous(tokens.roll(1, -1))
        q, k, v = self.mix(h).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = self.attend((q @ k.mT / 3).masked_fill(self.future, -torch.inf))
        h = h + (weights @ v).transpose(1, 2).flatten(2)
        return self.head(h[:, -1]), weights


def batch(size):
    """Distinct tokens and then one of them again; the label is the one that followed it."""
    tokens = torch.rand(size, TOKENS).argsort()[:, : LENGTH - 1]
    place = torch.randint(LENGTH - 2, (size, 1))
    tokens = torch.cat([tokens, tokens.gather(1, place)], 1)
    return tokens.to(DEVICE), tokens.gather(1, place + 1)[:, 0].to(DEVICE)


torch.manual_seed(0)
native = True if "--native" in sys.argv else None
model, loss = Transformer(native).to(DEVICE), bk.torch.LabelLoss(blend, a=1.5, native=native)
optimiser = torch.optim.Adam(model.parameters(), 0.01)
for _ in range(200):
    tokens, labels = batch(128)
    optimiser.zero_grad()
    loss(model(tokens)[0], labels).backward()
    optimiser.step()

tokens, labels = batch(1000)
with torch.no_grad():
    logits, weights = model(tokens)
print(f"accuracy: {(logits.argmax(1) == labels).float().mean():.0%}")
print(
    f"weights of the last token that are exactly 0: {(weights[:, :, -1] == 0).float().mean():.0%}"
)
print("a for each head:", *(f"{value:.2f}" for value in model.attend.a.flatten().tolist()))

portable = Transformer(native=True)
portable.load_state_dict(model.state_dict())
torch.export.save(torch.export.export(portable, (tokens.cpu(),)), "transformer.pt2")
torch.save((tokens.cpu(), logits.cpu()), "transformer.pt")
RELOAD = """
import sys, torch
sys.modules["bregkit"] = None
tokens, logits = torch.load("transformer.pt")
found, _ = torch.export.load("transformer.pt2").module()(tokens)
torch.testing.assert_close(found, logits, rtol=1e-4, atol=1e-4)
"""
subprocess.run([sys.executable, "-c", RELOAD], check=True)
print("the exported model gives the same logits without bregkit")
