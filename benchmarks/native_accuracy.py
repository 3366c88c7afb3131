"""The audit's errors for the back end on torch's own operations: the table of docs/devices.md.

`python benchmarks/native_accuracy.py [device] [samples]`
"""

import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import torch

import bregkit.torch
from bregkit import generated
from bregkit.codegen.kinds import audit
from bregkit.symbolic import catalogue
from bregkit.torch.native import backend

NAMES = "shannon", "burg", "tsallis", "fermi_dirac", "hellinger"
FUNCTIONS = "potential", "mirror_map", "divergence", "jensen_divergence", "divergence_vjp"
FUNCTIONS += "inverse_mirror_map", "simplex_map", "fenchel_young_loss"


def as_module(module, device):
    """What `audit` calls: NumPy's arrays in and out."""
    wrapped = bregkit.torch.wrap(module, native=True)

    def tensors(given):
        return [torch.tensor(x, device=device) if isinstance(x, np.ndarray) else x for x in given]

    def value(name, *given):
        return getattr(wrapped, name)(*tensors(given)).cpu().numpy()

    def gradients(name, p, q, _, *numbers, wanted):
        points = [x.requires_grad_() for x in tensors([p, q])]
        found = torch.autograd.grad(getattr(wrapped, name)(*points, *numbers), points)
        return [x.cpu().numpy() for x in found]

    functions = {name: partial(value, name) for name in module.SIGNATURES}
    return SimpleNamespace(**functions, divergence_vjp=partial(gradients, "divergence"))


def worst(device, samples, dtype):
    """For each function, over the potentials."""
    found = {}
    for name in NAMES:
        module = as_module(getattr(generated, name), device)
        for x in audit(getattr(catalogue, name), module, samples, [dtype], FUNCTIONS):
            found[x.function] = max(found.get(x.function, (0, "")), (x.worst, name))
            print(dtype, name, x.function, f"{x.worst:.3g}", x.where, file=sys.stderr)
    return found


if __name__ == "__main__":
    device, samples = torch.device((sys.argv[1:] or ["cpu"])[0]), int((sys.argv[2:] or [60])[0])
    columns = {dtype: worst(device, samples, dtype) for dtype in ("float32", "float64")}
    backend(device, False).widest = "float32"
    columns["float32, with no float64"] = worst(device, samples, "float32")
    print("| Function |", " | ".join(columns), "|\n|---" + "|---" * len(columns) + "|")
    for name in FUNCTIONS:
        cells = ("{:.2g} ({})".format(*column[name]) for column in columns.values())
        print(f"| `{name}` |", " | ".join(cells), "|")
