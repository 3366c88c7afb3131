"""A declaration as Python source, which its module keeps so that more can be derived from it."""

from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair

from bregkit.symbolic.checker.readers.matrix_language import Eigenvalues, MatrixFunction
from bregkit.symbolic.multivariate.summed import SummedPotential
from bregkit.symbolic.potential import Potential
from bregkit.symbolic.radial.kernel import Kernel
from bregkit.symbolic.separable import SeparablePotential

# The classes that a declaration may hold and that SymPy does not export.
_CLASSES = Eigenvalues, ExprCondPair, Kernel, MatrixFunction, Potential, Str


def _source(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_source(k)}: {_source(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Eigenvalues):
        return f"Eigenvalues({_source(value.interval)})"
    return str(sp.srepr(value))


def written(declaration: Any) -> str:
    if isinstance(declaration, Kernel):
        kind, option, value = "Kernel", "distance", declaration.distance
    elif isinstance(declaration, SeparablePotential):
        kind, option, value = "Potential", "domain", {declaration.variable: declaration.interval}
    elif isinstance(declaration, SummedPotential):
        kind, option, value = "Potential", "domain", {declaration.point: declaration.interval}
    else:
        kind, option, value = "Potential", "domain", declaration.domain
    formula, own, params = map(_source, (declaration.formula, value, declaration.params))
    return f"{kind}({declaration.name!r}, {formula}, {option}={own}, params={params})"


def read(source: str) -> Any:
    """`source` is part of a module that has been imported, and is trusted as the rest of it is."""
    return eval(source, vars(sp) | {kind.__name__: kind for kind in _CLASSES})
