# Written by bregkit; do not edit. Digest of the lines below: 476ce21dba6139556a29
# mypy: ignore-errors
"""A kernel's functions inside a user's own `numba.njit` function; each call goes back to Python."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba import types
from numba.extending import overload

from ..jit import F, _dimensions, _in_python
from ..native import renamed


def _by_name(function: Any, arrays: int, names: tuple[str, ...], *values: Any) -> Any:
    return function(*values[:arrays], **dict(zip(names[arrays:], values[arrays:], strict=True)))


def _result(shapes: str, kinds: dict[str, Any]) -> Any:
    points = [kinds[name] for name in "XYZ" if name in kinds]
    single = all(isinstance(a, types.Array) and a.dtype == types.float32 for a in points)
    scalar, axes = types.float32 if single else types.float64, shapes.split("->")[1]
    first = types.Array(scalar, _dimensions(next(iter(kinds.values()))), "C")
    if axes == "()":
        return types.Tuple([scalar, first]) if _fixed(kinds["grad"]) else scalar
    if "d" in axes:
        return first
    return types.Array(scalar, _dimensions(kinds["W"]) if "W" in kinds else 1 + ("," in axes), "C")


def _fixed(kind: Any) -> bool:
    """The type of the result depends on `grad`."""
    if isinstance(kind, types.Type) and not isinstance(kind, types.Literal | types.Omitted):
        raise numba.TypingError("in njit code, grad must be written as True or False")
    return bool(getattr(kind, "literal_value", getattr(kind, "value", kind)))


def jitable(shapes: str) -> Callable[[F], F]:
    """Make the decorated function, whose gufunc signature this is, callable from njit code."""

    def register(function: F) -> F:
        given = inspect.signature(function).parameters.values()
        names, arrays = (
            tuple(p.name for p in given),
            sum(p.kind is p.POSITIONAL_ONLY for p in given),
        )
        header = ", ".join(p.name + f"={p.default!r}" * (p.default is not p.empty) for p in given)
        values = f"({', '.join(names)})"

        def implementation(kinds: tuple[Any, ...]) -> Any:
            named = dict(zip(names, kinds, strict=True))
            own = {name.rstrip("_"): named[name] for name in names[:arrays]}  # their usual names
            kind = _result(shapes, own | {"grad": named.get("grad")})
            call = _in_python(partial(_by_name, function, arrays, names), kind)
            return renamed(
                eval(f"lambda {header}: __call({values})", {"__call": call, "__name__": __name__})
            )

        # numba matches keywords against the real names, so both lambdas must spell them.
        typer = eval(f"lambda {header}: __make({values})", {"__make": implementation})
        overload(function, prefer_literal=True)(typer)
        return function

    return register
