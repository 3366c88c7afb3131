"""A matrix potential's geometry on traced arrays, from the one that its module states."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from types import FunctionType
from typing import Any

from ..math import functions
from ..numbers.real import Truth
from ..numbers.tracked import Tracked
from . import programs
from .formulas import Pass
from .fraction import Fraction
from .primitives import OnTape
from .programs import Signature as Signature
from .quadratic import Quadratic
from .spectral import Spectral
from .traced import Traced


class _Math:
    """Python's `math`, for the weights of parameters that are arrays."""

    def __getattr__(self, name: str) -> Any:
        if not callable(own := getattr(math, name)):
            return own

        def function(*xs: Any) -> Any:
            if not isinstance(x := xs[-1], Traced):
                return own(*xs)
            if name == "copysign":
                return x.like(xs[0]).where(x > 0, x.like(-xs[0]).where(x < 0, 0))
            if not hasattr(functions, name):
                raise TypeError(name)
            return getattr(functions, name)(Tracked(x)).value

        return function


def _cases(
    tables: Mapping[str, Any], work: Pass, given: Sequence[Traced], _: float
) -> list[tuple[Truth, OnTape]]:
    """The module's `_geometry` runs with these classes in place of NumPy's."""

    def spectral(scalar: Any, numbers: Any, domain: Any, eps: float) -> Spectral:
        return Spectral(tables, work, given, domain)

    def extreme(choose: Callable[..., Any], *xs: Any) -> Any:
        return reduce(choose, map(work.zero.like, xs))

    names = {
        **tables,
        **dict.fromkeys(("ByCholesky", "ByEigenvalues"), spectral),
        "Fraction": Fraction,
        "Quadratic": lambda *terms, **_: Quadratic(work, given, terms),
        "math": _Math(),
        "max": partial(extreme, Traced.at_least),
        "min": partial(extreme, Traced.at_most),
    }
    numbers = [x if x.known is None else x.known for x in given]
    try:
        return [(True, FunctionType(tables["_geometry"].__code__, names)(0.0, *numbers))]
    except TypeError as error:
        raise ValueError(
            "a weight of this potential has cases or a special function, so on the framework's own "
            "operations its parameters must be Python numbers"
        ) from error


program = partial(programs.program, cases=_cases)
