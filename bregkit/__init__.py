"""Declare a convex potential in SymPy; get proved laws and accurate, fast numba kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bregkit.version import __version__ as __version__

if TYPE_CHECKING:  # what `__getattr__` loads, for editors and type checkers
    from bregkit import bayes as bayes
    from bregkit import dask as dask
    from bregkit import families as families
    from bregkit import generated as generated
    from bregkit import jax as jax
    from bregkit import optimize as optimize
    from bregkit import plot as plot
    from bregkit import scoring as scoring
    from bregkit import sklearn as sklearn
    from bregkit import smoothing as smoothing
    from bregkit import torch as torch
    from bregkit import variational as variational
    from bregkit.codegen.load import compile as compile
    from bregkit.symbolic.checker.readers.matrix_language import (
        NegativeDefinite as NegativeDefinite,
    )
    from bregkit.symbolic.checker.readers.matrix_language import (
        PositiveDefinite as PositiveDefinite,
    )
    from bregkit.symbolic.checker.readers.matrix_language import (
        PositiveSemidefinite as PositiveSemidefinite,
    )
    from bregkit.symbolic.checker.readers.matrix_language import Symmetric as Symmetric
    from bregkit.symbolic.potential import DeclarationError as DeclarationError
    from bregkit.symbolic.potential import Potential as Potential
    from bregkit.symbolic.radial.kernel import Kernel as Kernel
    from bregkit.symbolic.report import prove as prove
    from bregkit.symbolic.sums.stated import prove_claim as prove_claim
    from bregkit.symbolic.sums.stated import verify_claim as verify_claim
    from bregkit.symbolic.sums.stated import verify_laws as verify_laws
    from bregkit.symbolic.sums.verdicts import prove_laws as prove_laws

# Loaded on first use, so that importing an emitted kernel does not load SymPy.
_HOMES = {
    "DeclarationError": "symbolic.potential",
    "Kernel": "symbolic.radial.kernel",
    "NegativeDefinite": "symbolic.checker.readers.matrix_language",
    "PositiveDefinite": "symbolic.checker.readers.matrix_language",
    "PositiveSemidefinite": "symbolic.checker.readers.matrix_language",
    "Symmetric": "symbolic.checker.readers.matrix_language",
    "Potential": "symbolic.potential",
    "prove": "symbolic.report",
    "prove_claim": "symbolic.sums.stated",
    "prove_laws": "symbolic.sums.verdicts",
    "verify_claim": "symbolic.sums.stated",
    "verify_laws": "symbolic.sums.stated",
    "compile": "codegen.load",
}
_MODULES = ("bayes", "families", "generated", "optimize", "scoring", "smoothing", "variational")
_EXTRAS = ("dask", "jax", "plot", "sklearn", "torch")  # each needs a library that may be missing
__all__ = sorted([*_HOMES, *_MODULES])


def _load(name: str) -> Any:
    if name in _MODULES or name in _EXTRAS:
        return import_module(f"bregkit.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'bregkit' has no attribute {name!r}")
    return getattr(import_module(f"bregkit.{_HOMES[name]}"), name)


if not TYPE_CHECKING:  # or any misspelt name would pass
    __getattr__ = _load


def __dir__() -> list[str]:
    return list(__all__)
