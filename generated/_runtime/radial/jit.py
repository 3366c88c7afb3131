# Written by bregkit; do not edit. Digest of the lines below: 73df3179673eb4ecf961
# mypy: ignore-errors
"""A kernel's functions inside a user's own `numba.njit` function; each call goes back to Python."""

from functools import partial
from typing import Any

import numba
from numba import types

from ..cpu.bridge import array_types, deferring, dimensions, in_python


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


def typed(function: Any, kinds: dict[str, Any]) -> tuple[Any, bool]:
    own = {name.rstrip("_"): kind for name, kind in array_types(function, kinds).items()}
    shapes = function.__globals__["SIGNATURES"][function.__name__]
    kind = _result(shapes, own | {"grad": kinds.get("grad")})
    return deferring(in_python(partial(_by_name, function, len(own), (*kinds,)), kind)), False
