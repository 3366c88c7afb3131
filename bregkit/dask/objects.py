"""Python objects as the blocks of a Dask array, for sums that floats would round.

Each array has two axes and one object in each block. An axis of one block is broadcast.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import dask.array as da
import numpy as np

from bregkit.checks import Array
from bregkit.dask.blocks import Operand, mapped

_META = np.empty((0, 0), object)


def _box(value: Any) -> Array:
    box = np.empty((1, 1), object)
    box[0, 0] = value
    return box


def _call(function: Callable[..., Any], *boxes: Array) -> Array:
    return _box(function(*(box.item() for box in boxes)))


def _pack(function: Callable[..., Any], *blocks: Array) -> Array:
    return _box(function(*blocks))


def packed(function: Callable[..., Any], *operands: Operand) -> Any:
    """A column with `function` of each block of rows, along the letter i."""
    return mapped(partial(_pack, function), "ij", operands, object, chunks={"i": 1}, j=1)


def each(function: Callable[..., Any], *arrays: Any) -> Any:
    return mapped(partial(_call, function), "ij", [(x, "ij") for x in arrays], object)


def _block(dtype: Any, box: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.array(box.item(), dtype, ndmin=2)


def unpacked(column: Any, like: Any, dtype: Any) -> Any:
    """A column of arrays, as the blocks of one that has the chunks of `like`."""
    meta = np.empty((0, 0), dtype)
    return column.map_blocks(partial(_block, dtype), chunks=like.chunks, meta=meta)


def number(only: Any, dtype: Any) -> Any:
    """The only object, as an array of no axes."""
    return unpacked(only, only, dtype)[0, 0]


def places(count: int) -> Any:
    """A column of 0, 1, 2, ..."""
    return da.arange(count, chunks=1)[:, None]


def _fold(combine: Callable[..., Any], boxes: Array, **_: Any) -> Array:
    present = [x for x in boxes.flat if x is not None]
    with np.errstate(all="ignore"):
        return _box(reduce(combine, present) if present else None)


def folded(combine: Callable[..., Any], x: Any, axis: int | None = None) -> Any:
    """Combine the objects in a tree, and keep the axes. None stands for nothing to add."""
    fold = partial(_fold, combine)
    return da.reduction(x, fold, fold, axis, keepdims=True, dtype=object, meta=_META)
