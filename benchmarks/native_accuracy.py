"""The audit's errors for the back end on torch's own operations: the tables of docs/devices.md.

`python benchmarks/native_accuracy.py [device] [kind ...]`
"""

import sys
from collections import Counter
from functools import partial
from types import SimpleNamespace
from unittest import mock

import numpy as np
import torch

import bregkit.torch
from bregkit import generated
from bregkit.codegen.kinds import audit
from bregkit.symbolic import catalogue
from bregkit.torch import operators
from bregkit.torch.native import backend

COMMON = "potential", "mirror_map", "divergence", "jensen_divergence", "divergence_vjp"
COMMON += ("inverse_mirror_map",)
KINDS = {
    "separable": (
        ["shannon", "burg", "tsallis", "fermi_dirac", "hellinger"],
        [*COMMON, "simplex_map", "fenchel_young_loss"],
    ),
    "multivariate": (
        ["logsumexp", "spherical", "pnorm", "normal", "dirichlet"],
        [*COMMON, "log_simplex_map"],
    ),
    "matrix": (
        ["logdet", "von_neumann", "mahalanobis", "multivariate_normal"],
        [*COMMON, "log_simplex_map"],
    ),
}
SAMPLES = {"separable": 60, "multivariate": 30, "matrix": 16}  # for each function and potential
# The type, whether subnormal numbers are flushed, and what is changed in the back end.
COLUMNS = {
    "float32": ("float32", False, {}),
    "float64": ("float64", False, {}),
    "float32, flushed": ("float32", True, {}),
    "float32, with no float64": ("float32", False, {"widest": "float32"}),
    "float64, with no numba": ("float64", False, {"can_wait": lambda: False}),
}


def is_subnormal(x):
    return (x != 0) & (abs(x) < np.finfo(x.dtype).tiny)


def flushed(call, *given, **options):
    """A subnormal input or result counts as zero there, so it is left out of the comparison."""
    usual = call(*given, **options)
    if any(is_subnormal(x).any() for x in given if isinstance(x, np.ndarray)):
        return usual
    torch.set_flush_denormal(True)
    try:
        found = call(*given, **options)
    finally:
        torch.set_flush_denormal(False)
    return np.where(is_subnormal(usual), usual, found)


def as_module(module, device, flushes, counts):
    """What `audit` calls: NumPy's arrays in and out."""
    wrapped = bregkit.torch.wrap(module, native=True)

    def tensors(given):
        counts["calls"] += 1
        return [torch.tensor(x, device=device) if isinstance(x, np.ndarray) else x for x in given]

    def value(name, *given, **options):
        return getattr(wrapped, name)(*tensors(given), **options).cpu().numpy()

    def gradients(p, q, _, *numbers, wanted):
        p, q, *numbers = tensors([p, q, *numbers])
        points = p.requires_grad_(), q.requires_grad_()
        counts["calls"] += 1
        found = torch.autograd.grad(wrapped.divergence(*points, *numbers), points)
        return np.array([x.cpu().numpy() for x in found])

    functions = {name: partial(value, name) for name in module.SIGNATURES}
    functions["divergence_vjp"] = gradients
    if flushes:
        functions = {name: partial(flushed, call) for name, call in functions.items()}
    return SimpleNamespace(**functions, PARAMETERS=module.PARAMETERS)


def column(kind, device, samples, dtype, flushes, changes):
    """The worst error of each function over the potentials; and the share of calls to numba."""
    (names, functions), found, counts = KINDS[kind], {}, Counter()
    xp = backend(device, False)
    with (
        mock.patch.dict(vars(xp), changes),
        mock.patch.object(operators, "_by_numba", wraps=operators._by_numba) as by_numba,
    ):
        if "can_wait" in changes:  # but a search may still take its steps
            xp.repeat = type(xp)(device, False).repeat
        for name in names:
            module = as_module(getattr(generated, name), device, flushes, counts)
            for x in audit(getattr(catalogue, name), module, samples, [dtype], functions):
                found[x.function] = max(found.get(x.function, (0, "")), (x.worst, name))
                print(dtype, name, x.function, f"{x.worst:.3g}", x.where, file=sys.stderr)
    cells = ["{:,.0f} ({})".format(float(f"{found[f][0]:.2g}"), found[f][1]) for f in functions]
    return [*cells, f"{by_numba.call_count / counts['calls']:.1%}"]


if __name__ == "__main__":
    torch.set_num_threads(1)  # only the calling thread flushes
    device = torch.device((sys.argv[1:] or ["cpu"])[0])
    for kind in sys.argv[2:] or KINDS:
        columns = [column(kind, device, SAMPLES[kind], *options) for options in COLUMNS.values()]
        print(f"\n| {kind.capitalize()} |", " | ".join(COLUMNS), "|")
        print("|---" * (1 + len(COLUMNS)) + "|")
        labels = [*(f"`{name}`" for name in KINDS[kind][1]), "Calls that went to numba"]
        for row in zip(labels, *columns, strict=True):
            print("|", " | ".join(row), "|", flush=True)
