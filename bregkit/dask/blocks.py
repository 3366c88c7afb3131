"""Arrays cut into blocks that fit each other, and a function applied to each set of blocks."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import accumulate, chain, pairwise
from multiprocessing import parent_process
from threading import current_thread, main_thread
from typing import Any

import dask
import dask.array as da
import numpy as np

from bregkit.generated._runtime.api.arguments import floats, is_lazy, real
from bregkit.generated._runtime.api.loops import POOL, alone

Operand = tuple[Any, str]  # an array, and a letter for each of its axes


def read(name: str, value: Any) -> Any:
    """A Dask array if it is lazy, and otherwise one of NumPy."""
    if not is_lazy(value):
        return np.asarray(value)
    array = da.asarray(value)
    if np.isnan(array.shape).any():
        raise ValueError(f"{name} has chunks of unknown size: call .compute_chunk_sizes() on it")
    return array


def reals(given: Mapping[str, Any]) -> tuple[np.dtype[Any], list[Any]]:
    """The float type that an emitted function would give its result, and the arrays in that type.

    Integers that it might round stay as they are.
    """
    lazy = {name: read(name, value) for name, value in given.items() if is_lazy(value)}
    stand_ins = [np.zeros(0, lazy[name].dtype) if name in lazy else given[name] for name in given]
    dtype = floats(tuple(given), stand_ins, align=False, exact=False)[0].dtype
    arrays = (lazy[name] if name in lazy else real(name, x) for name, x in given.items())
    return dtype, [
        x if x.dtype.kind != "f" and x.itemsize == 8 else x.astype(dtype) for x in arrays
    ]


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


def _fills_the_cores(tasks: int) -> bool:
    """Dask's synchronous scheduler is the one that runs tasks on the program's own thread."""
    return tasks >= POOL.threads() and (
        current_thread() is not main_thread() or bool(parent_process())
    )


def _task(
    function: Callable[..., Any], summed: tuple[int, ...], dtype: Any, tasks: int, *blocks: Any
) -> Any:
    try:
        with np.errstate(all="ignore"), alone() if _fills_the_cores(tasks) else nullcontext():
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
    chunks: Mapping[str, int] | None = None,
    **new: int,
) -> Any:
    """`function` of each set of aligned blocks. The result has the sizes `new` along new letters,
    and one entry for each block along `summed`, where the function gives no axis. `chunks` are the
    sizes of its blocks along letters where they differ from the operands'."""
    counts = (zip(letters, x.numblocks, strict=True) for x, letters in operands)
    tasks = math.prod(dict(sorted(chain(*counts))).values())
    return da.blockwise(
        partial(_task, function, tuple(map(result.index, summed)), dtype, tasks),
        result,
        *(part for operand in operands for part in operand),
        token="bregkit",
        new_axes=new,
        adjust_chunks={**dict.fromkeys(summed, 1), **(chunks or {})},
        align_arrays=False,
        concatenate=True,
        meta=np.empty((0,) * len(result), dtype),
    )
