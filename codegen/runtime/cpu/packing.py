"""Runs a slow stage on the doubtful entries alone, so that none of its lanes is idle."""

from collections.abc import Callable

from ..numbers.lanes import Format
from ..numbers.real import no
from .words import Word

_RUN = 512  # entries that are packed at once


def packed(stage: Callable[..., object], format: Format, *at: Word) -> None:
    """Write calls of stage(count, x, y, parameters, values, excesses), which skips good lanes."""
    (count, x, y, parameters, values, excesses), size = at, format.dtype.itemsize
    places, *copies = (count.reserve(8 * _RUN) for _ in range(5))
    for start in count.upto(_RUN):
        arrays = [a + start * size for a in (x, y, values, excesses)]
        run, found = (count - start).at_most(_RUN), count.like(0).cell()
        for i in run.upto():  # with no branch, as none could be predicted
            (places + found.get() * 8).put(i)
            found.set(found.get() + no((arrays[3] + i * size).vector(format, 1) <= 0).any())
        few = (kept := found.get()) * 8 < run * 7
        for k in few.choose(kept, 0).upto():
            for array, dense in zip(arrays, copies, strict=True):
                (dense + k * size).store((array + places.word(k) * size).vector(format, 1))
        a, b, *results = map(few.choose, copies, arrays)
        stage(few.choose(kept, run), a, b, parameters, *results)
        for k in few.choose(kept, 0).upto():
            for array, dense in zip(arrays[2:], copies[2:], strict=True):
                (array + places.word(k) * size).store((dense + k * size).vector(format, 1))
