"""The audit's errors for kernels on torch's own operations: the table of docs/smoothing.md.

`python benchmarks/native_kernels.py [device] [samples]`
"""

import sys
from types import SimpleNamespace

import sympy as sp
import torch

import bregkit as bk
from bregkit import generated
from bregkit.codegen.kinds import audit
from bregkit.symbolic import catalogue
from bregkit.torch.native import backend

NAMES = "gaussian", "laplace", "cauchy", "matern32", "epanechnikov"
GROUPS = {
    "`gram`, `field`, `force`": ("gram", "field", "force"),
    "`log_field`, `score`, `mean_shift`": ("log_field", "score", "mean_shift"),
    "`mmd2`, `cauchy_schwarz_divergence`": ("mmd2", "cauchy_schwarz_divergence"),
}


def kernels():
    for name in NAMES:
        yield name, *(getattr(place, f"{name}_kernel") for place in (catalogue, generated))
    r, h, a = sp.symbols("r h a")
    ranges = dict.fromkeys((h, a), sp.Interval.open(0, sp.oo))
    declared = bk.Kernel("quadratic", (1 + (r / h) ** 2 / (2 * a)) ** -a, distance=r, params=ranges)
    yield "rational quadratic", declared, bk.compile(declared)


def as_module(module, device):
    """What `audit` calls: NumPy's arrays in and out, with k as declared."""
    wrapped = bk.torch.wrap(module, native=True)

    def both(name):
        options = {"normalize": False} if name in ("field", "log_field", "force") else {}

        def value(x, y, *numbers, **_):
            points = (torch.tensor(z, device=device) for z in (x, y))
            return getattr(wrapped, name)(*points, *numbers, **options).cpu().numpy()

        def gradients(x, y, _, *numbers):
            inputs = [torch.tensor(z, device=device, requires_grad=True) for z in (x, y)]
            inputs += [torch.tensor(z, dtype=torch.float64, requires_grad=True) for z in numbers]
            found = torch.autograd.grad(getattr(wrapped, name)(*inputs, **options).sum(), inputs)
            return [z.cpu().numpy().astype(x.dtype) for z in found]

        return {name: value, f"{name}_vjp": gradients}.items()

    return SimpleNamespace(**dict(pair for name in module.SIGNATURES for pair in both(name)))


def worst(device, samples, dtype):
    """For each function, over the kernels."""
    found = {}
    for name, declared, module in kernels():
        for x in audit(declared, as_module(module, device), samples, [dtype]):
            found[x.function] = max(found.get(x.function, (0, "")), (x.worst, name))
            print(dtype, name, x.function, f"{x.worst:.3g}", x.where, file=sys.stderr)
    return found


if __name__ == "__main__":
    device, samples = torch.device((sys.argv[1:] or ["cpu"])[0]), int((sys.argv[2:] or [40])[0])
    columns = {dtype: worst(device, samples, dtype) for dtype in ("float32", "float64")}
    backend(device, False).widest = "float32"
    columns["float32, with no float64"] = worst(device, samples, "float32")
    print("| Functions |", " | ".join(columns), "|\n|---" + "|---" * len(columns) + "|")
    for title, names in GROUPS.items():
        for label, suffix in (title, ""), ("their gradients", "_vjp"):
            tops = (max(column[name + suffix] for name in names) for column in columns.values())
            print(f"| {label} |", " | ".join("{:.3g} ({})".format(*top) for top in tops), "|")
