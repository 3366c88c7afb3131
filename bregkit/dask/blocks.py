"""Arrays cut into blocks that fit each other, and a function applied to each set of blocks."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import dask
import dask.array as da
import numpy as np

from bregkit.generated._runtime.arrays import floats, is_lazy

Operand = tuple[Any, str]  # an array, and a letter for each of its axes


def read(name: str, value: Any) -> Any:
    """A Dask array if it is lazy, and otherwise one of NumPy."""
    if not is_lazy(value):
        return np.asarray(value)
    array = da.asarray(value)
    if np.isnan(array.shape).any():
        raise ValueError(f"{name} has chunks of unknown size: call .compute_chunk_sizes() on it")
    return array


def reals(given: Mapping[str, Any]) -> list[Any]:
    """The arrays, in the one float type that an emitted function would give them."""
    lazy = {name: read(name, value) for name, value in given.items() if is_lazy(value)}
    stand_ins = (np.zeros(0, lazy[name].dtype) if name in lazy else given[name] for name in given)
    format, arrays = floats(tuple(given), tuple(stand_ins))
    return [lazy.get(name, x).astype(format.dtype) for name, x in zip(given, arrays, strict=True)]


def aligned(
    operands: Sequence[Operand], whole: Collection[str], result: str = "", each: int = 1
) -> list[Operand]:
    """The operands, with the same chunks along equal letters, and none of them empty.

    The letters in `whole` are not cut. The others are cut wherever an operand is, and then until
    each block fits Dask's array.chunk-size, also that of a `result` of `each` numbers an entry.
    """
    cuts: dict[str, set[int]] = {}
    for x, letters in operands:
        for letter, size, sizes in zip(letters, x.shape, _chunks(x), strict=True):
            if size != 1:  # or it is broadcast
                inner = () if letter in whole else accumulate(sizes)
                cuts.setdefault(letter, {0}).update(inner, [size])
    chunks = {letter: np.diff(sorted(at)).tolist() or [0] for letter, at in cuts.items()}
    most = {letter: max(sizes) for letter, sizes in chunks.items()}
    limit = dask.utils.parse_bytes(dask.config.get("array.chunk-size")) // 8
    for letters, count in [*((letters, 1) for _, letters in operands), (result, each)]:
        present = [letter for letter in letters if letter in most]
        while count * math.prod(map(most.__getitem__, present)) > limit:
            if not (free := [c for c in present if c not in whole and most[c] > 1]):
                break
            longest = max(free, key=most.__getitem__)
            most[longest] -= most[longest] // 2

    def cut(x: Any, letters: str) -> Any:
        axes = zip(letters, x.shape, strict=True)
        sizes = tuple((1,) if size == 1 else _split(chunks[c], most[c]) for c, size in axes)
        if not x.size:
            return da.zeros(x.shape, chunks=sizes, dtype=x.dtype)
        return x.rechunk(sizes) if isinstance(x, da.Array) else da.from_array(x, sizes)

    return [(cut(x, letters), letters) for x, letters in operands]


def _chunks(x: Any) -> Any:
    return x.chunks if isinstance(x, da.Array) else [()] * x.ndim


def _split(sizes: Sequence[int], most: int) -> tuple[int, ...]:
    edges = ([*range(0, size, most), size] if size else [0, 0] for size in sizes)
    return tuple(stop - start for own in edges for start, stop in pairwise(own))


def _task(function: Callable[..., Any], summed: tuple[int, ...], dtype: Any, *blocks: Any) -> Any:
    try:
        with np.errstate(all="ignore"):
            return np.expand_dims(np.asarray(function(*blocks), dtype), summed)
    except ValueError as error:
        error.add_note("An index counts from the start of a block of the Dask array.")
        raise


def mapped(
    function: Callable[..., Any],
    result: str,
    operands: Sequence[Operand],
    dtype: Any = float,
    summed: str = "",
    **new: int,
) -> Any:
    """`function` of each set of aligned blocks. The result has the sizes `new` along new letters,
    and one entry for each block along `summed`, where the function gives no axis."""
    return da.blockwise(
        partial(_task, function, tuple(map(result.index, summed)), dtype),
        result,
        *(part for operand in operands for part in operand),
        token="bregkit",
        new_axes=new,
        adjust_chunks=dict.fromkeys(summed, 1),
        align_arrays=False,
        concatenate=True,
        meta=np.empty((0,) * len(result), dtype),
    )
