# Written by bregkit; do not edit. Digest of the lines below: b5b4498ffd4e09ca0334
# mypy: ignore-errors
"""A kernel's functions inside a user's own `numba.njit` function; each call goes back to Python."""

from functools import partial
from typing import Any

import numba
from numba import types

from ..cpu.bridge import array_types, deferring, dimensions, in_python
from .batches import batch_axes


def _by_name(function: Any, arrays: int, names: tuple[str, ...], *values: Any) -> Any:
    return function(*values[:arrays], **dict(zip(names[arrays:], values[arrays:], strict=True)))


def _result(shapes: str, kinds: dict[str, Any]) -> Any:
    points = [kinds[name] for name in "XYZ" if name in kinds]
    single = all(isinstance(a, types.Array) and a.dtype == types.float32 for a in points)
    scalar, axes = types.float32 if single else types.float64, shapes.split("->")[1]
    arrays = {name: kind for name, kind in kinds.items() if isinstance(kind, types.Array)}
    depth = max((batch_axes(name, x.ndim, {}) for name, x in arrays.items()), default=0)

    def result(ndim: int) -> Any:
        ndim = depth + min(ndim, 2)
        return types.Array(scalar, ndim, "C") if ndim else scalar

    first = result(dimensions(next(iter(kinds.values()))))
    if axes == "()":
        return types.Tuple([result(0), first]) if _fixed(kinds.get("grad")) else result(0)
    if "d" in axes:
        return first
    return result(dimensions(kinds["W"]) if "W" in kinds else 1 + ("," in axes))


def _fixed(kind: Any) -> bool:
    """The type of the result depends on `grad`."""
    if isinstance(kind, types.Type) and not isinstance(kind, types.Literal | types.Omitted):
        raise numba.TypingError("in njit code, grad must be written as True or False")
    return bool(getattr(kind, "literal_value", getattr(kind, "value", kind)))


def typed(function: Any, kinds: dict[str, Any]) -> tuple[Any, bool]:
    own = {name.rstrip("_"): kind for name, kind in array_types(function, kinds).items()}
    shapes = function.__globals__["SIGNATURES"][function.__name__]
    kind = _result(shapes, own | dict([*kinds.items()][len(own) :]))
    return deferring(in_python(partial(_by_name, function, len(own), (*kinds,)), kind)), False
