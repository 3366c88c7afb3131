"""Declare a convex potential in SymPy; get proved laws and accurate, fast numba kernels."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that importing an emitted kernel does not load SymPy.
_HOMES = {
    "DeclarationError": "symbolic.potential",
    "Kernel": "symbolic.radial.kernel",
    "NegativeDefinite": "symbolic.matrix.language",
    "PositiveDefinite": "symbolic.matrix.language",
    "PositiveSemidefinite": "symbolic.matrix.language",
    "Symmetric": "symbolic.matrix.language",
    "Potential": "symbolic.potential",
    "prove": "symbolic.report",
    "prove_claim": "symbolic.sums.verdicts",
    "prove_laws": "symbolic.sums.verdicts",
    "verify_claim": "symbolic.sums.laws",
    "verify_laws": "symbolic.sums.laws",
    "compile": "codegen.load",
}
_MODULES = ("bayes", "families", "generated", "optimize", "scoring", "smoothing", "variational")
_EXTRAS = ("dask", "jax", "plot", "sklearn", "torch")  # each needs a library that may be missing
__all__ = sorted([*_HOMES, *_MODULES])


def __getattr__(name: str) -> Any:
    if name in _MODULES or name in _EXTRAS:
        return import_module(f"bregkit.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'bregkit' has no attribute {name!r}")
    return getattr(import_module(f"bregkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
