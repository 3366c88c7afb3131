"""Blocks of a broadcast batch that are small enough to copy, so that it is never held whole."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from .arrays import Array

SLAB = 1 << 18  # entries
Slab = tuple[slice, ...]


def slabs(batch: Sequence[int], most: int) -> Iterator[Slab]:
    """Nearly square blocks of at most so many members, or of one."""
    steps = [*batch]
    while prod(steps) > max(most, 1):
        longest = steps.index(max(steps))
        steps[longest] = -(-steps[longest] // 2)
    cuts = (
        [slice(k, k + step) for k in range(0, size, step)]
        for size, step in zip(batch, steps, strict=True)
    )
    return product(*cuts)


def row_slabs(shape: Sequence[int], axis: int) -> Iterator[Slab]:
    """Blocks of whole rows, which run along `axis`."""
    batch = [*shape]
    batch[axis] = 1
    return (within(slab, batch) for slab in slabs(batch, SLAB // shape[axis]))


def within(slab: Slab, batch: Sequence[int]) -> Slab:
    """What a block holds of an argument that broadcasts to its batch."""
    cuts = zip(slab[len(slab) - len(batch) :], batch, strict=True)
    return tuple(cut if size > 1 else slice(None) for cut, size in cuts)


def assembled(work: Callable[[Slab], Array], batch: Sequence[int], most: int, dtype: Any) -> Array:
    """The results of `work` for each block of the batch, in one array."""
    result: Any = None
    for slab in slabs(batch, most):
        found = work(slab)
        if result is None:
            result = np.empty((*batch, *found.shape[len(batch) :]), dtype)
        result[slab] = found
    return np.asarray(result)
