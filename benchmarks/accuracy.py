"""The error of the catalogue's divergences, beside other libraries', as a Markdown table.

    python benchmarks/accuracy.py

All get the same inputs, and are measured as `bregkit audit` measures.
"""

import math
from types import SimpleNamespace

import torch
from scipy import special
from sklearn import metrics
from torch import distributions

import bregkit as bk
from bregkit import generated
from bregkit.codegen.kinds import audit
from bregkit.symbolic.catalogue import separable as catalogue

SAMPLES = 2000


def torch_kl(family):
    def divergence(p, q):
        pair = (family(torch.from_numpy(x)) for x in (p, q))
        return distributions.kl_divergence(*pair).numpy()

    return divergence


PEERS = {
    "shannon": {
        "SciPy `kl_div`": special.kl_div,
        "torch `Poisson`": torch_kl(distributions.Poisson),
        "scikit-learn `mean_poisson_deviance`": lambda p, q: (
            metrics.mean_poisson_deviance(p, q) / 2
        ),
    },
    "burg": {
        "torch `Exponential`": lambda p, q: torch_kl(distributions.Exponential)(q, p),
        "scikit-learn `mean_gamma_deviance`": lambda p, q: metrics.mean_gamma_deviance(p, q) / 2,
    },
    "fermi_dirac": {
        "SciPy `rel_entr`": lambda p, q: special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q),
        "torch `Bernoulli`": torch_kl(distributions.Bernoulli),
    },
}


def cell(worst, median):
    return f"{median:.2g} / {worst:.2g}" if math.isfinite(worst) else f"{median:.2g} / ∞"


def measured(potential, divergence, dtypes=("float64",)):
    def as_array(*args):
        return torch.tensor(divergence(*args), dtype=torch.float64)

    return audit(potential, SimpleNamespace(divergence=as_array), SAMPLES, dtypes, ["divergence"])


if __name__ == "__main__":
    print("| Potential | float64 | float32 | Textbook, float64 | Peers, float64 |")
    print("|---|---|---|---|---|")
    for name in (k for k, v in vars(catalogue).items() if isinstance(v, bk.Potential)):
        potential, module = getattr(catalogue, name), getattr(generated, name)
        double, single = measured(potential, module.divergence, ("float64", "float32"))
        peers = {label: measured(potential, f)[0] for label, f in PEERS.get(name, {}).items()}
        theirs = "; ".join(f"{label} {cell(f.worst, f.typical)}" for label, f in peers.items())
        ours = [cell(f.worst, f.typical) for f in (double, single)]
        print(
            f"| `{name}` | {' | '.join(ours)} | {cell(*double.textbook)} | {theirs} |", flush=True
        )
