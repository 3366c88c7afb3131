# Written by bregkit; do not edit. Digest of the lines below: cd2558d52ee852464b8f
# mypy: ignore-errors
"""A kernel's functions inside a user's own `numba.njit` function; each call goes back to Python."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba import types

from ..cpu.bridge import F, bridge, deferring, dimensions, in_python


def _by_name(function: Any, arrays: int, names: tuple[str, ...], *values: Any) -> Any:
    return function(*values[:arrays], **dict(zip(names[arrays:], values[arrays:], strict=True)))


def _result(shapes: str, kinds: dict[str, Any]) -> Any:
    points = [kinds[name] for name in "XYZ" if name in kinds]
    single = all(isinstance(a, types.Array) and a.dtype == types.float32 for a in points)
    scalar, axes = types.float32 if single else types.float64, shapes.split("->")[1]
    first = types.Array(scalar, dimensions(next(iter(kinds.values()))), "C")
    if axes == "()":
        return types.Tuple([scalar, first]) if _fixed(kinds["grad"]) else scalar
    if "d" in axes:
        return first
    return types.Array(scalar, dimensions(kinds["W"]) if "W" in kinds else 1 + ("," in axes), "C")


def _fixed(kind: Any) -> bool:
    """The type of the result depends on `grad`."""
    if isinstance(kind, types.Type) and not isinstance(kind, types.Literal | types.Omitted):
        raise numba.TypingError("in njit code, grad must be written as True or False")
    return bool(getattr(kind, "literal_value", getattr(kind, "value", kind)))


def jitable(shapes: str) -> Callable[[F], F]:
    """Make the decorated function, whose gufunc signature this is, callable from njit code."""

    def register(function: F) -> F:
        given = [*inspect.signature(function).parameters.values()]
        arrays = sum(p.kind is p.POSITIONAL_ONLY for p in given)

        def make(kinds: dict[str, Any]) -> tuple[Any, bool]:
            own = {name.rstrip("_"): kinds[name] for name in [*kinds][:arrays]}  # their usual names
            kind = _result(shapes, own | {"grad": kinds.get("grad")})
            call = in_python(partial(_by_name, function, arrays, (*kinds,)), kind)
            return deferring(call), False

        bridge(function, given, make)
        return function

    return register
