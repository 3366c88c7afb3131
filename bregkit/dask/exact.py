"""The lazy side of `radial.refinement`: a task for each part of each rung.

The graph holds every rung, since the values are not known yet. Once the means are settled, the
remaining tasks return at once.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import add
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from bregkit.checks import Array
from bregkit.dask.objects import each, folded, places
from bregkit.generated._runtime.api.radial import (
    RUNGS,
    Measure,
    Refinement,
    Rung,
    Space,
    directions,
    in_parts,
    remainders,
    variety,
)

_MARKS = 64  # of each block, from which the cuts between buckets are chosen


class Kernel(NamedTuple):
    """What a task needs to find a kernel's setting in its own process."""

    module: ModuleType
    parameters: dict[str, float]

    @property
    def setting(self) -> Any:
        return self.module._KERNEL.at([self.parameters[key] for key in self.module.PARAMETERS])


def settings(kernels: Sequence[Kernel | None]) -> list[Any]:
    return [kernel and kernel.setting for kernel in kernels]


def parts_of(*arrays: Any) -> int:
    """2 if the type of one allows integers that no float holds."""
    return 1 + any(x.dtype.kind != "f" for x in arrays)


def coordinates(name: str, x: Array, parts: int) -> Array:
    return in_parts(x.astype(float), remainders(name, x)) if parts == 2 else x.astype(float)


class Summary(NamedTuple):
    """Of a measure: the sums of its weights and of their squares, and a box around its points."""

    total: int
    squares: Any
    variety: float
    box: Array

    @staticmethod
    def of(x: Measure) -> "Summary | None":
        if not len(x.points):
            return None
        box = np.stack([x.points.min(0), x.points.max(0)])
        return Summary(x.weights.sum(), x.weights @ x.weights, variety(x.points), box)

    def joined(self, other: "Summary") -> "Summary":
        ends = np.vstack([self.box, other.box])
        return Summary(*map(add, self[:3], other[:3]), np.stack([ends.min(0), ends.max(0)]))  # type: ignore[call-arg]

    def space(self, d: int, columns: slice = slice(None)) -> Space:
        return Space.around(self.box[:, columns], d)


def summary(measures: Any) -> Any:
    return folded(Summary.joined, each(Summary.of, measures))


def _keys(x: Measure, d: int) -> Array:
    """Column by column, so that equal points get equal keys in any block."""
    return np.asarray(sum(x.points[:, c] * a for c, a in enumerate(directions(d)[0])))


def _marks(d: int, state: Refinement, x: Measure) -> Any:
    return None if state.settled else np.sort(_keys(x, d))[:: len(x.points) // _MARKS + 1]


def _cuts(count: int, *marks: Any) -> Any:
    """Between marks, so that they seldom part a point from its nearly equal twin."""
    if marks[0] is None:
        return None
    pooled = np.sort(np.concatenate(marks))
    k = np.arange(1, count) * len(pooled) // count
    return pooled[k] * 0.618 + pooled[np.maximum(k - 2, 0)] * 0.382


def _share(d: int, cuts: Any, bucket: int, x: Measure) -> Measure | None:
    if cuts is None:
        return None
    inside = np.searchsorted(np.sort(cuts), _keys(x, d)) == bucket
    return Measure(x.points[inside], x.weights[inside])


def bucketed(state: Any, d: int, *samples: Any, join: Callable[..., Measure]) -> list[Any]:
    """The samples, cut anew along one direction: equal points meet, and so do most near ones."""
    count = max(x.numblocks[0] for x in samples)
    marks = (folded(np.append, each(partial(_marks, d), state, x)) for x in samples)
    cuts = each(partial(_cuts, count), *marks)
    return [folded(join, each(partial(_share, d), cuts, places(count), x.T), 1) for x in samples]


def unless_settled(function: Callable[..., Any], state: Refinement, *others: Any) -> Any:
    return None if state.settled else function(state, *others)


def silent(done: int, pairs: int) -> None:
    """A task reports no progress."""


def _part(
    part: Callable[..., Any], rung: Rung, kernels: Any, state: Refinement, *blocks: Any
) -> Any:
    found = settings(kernels)
    return part(state, rung, found, *blocks, silent) if state.takes(rung, found) else None


def _judged(rung: Rung, kernels: Any, state: Refinement, found: Any) -> Refinement:
    return state if found is None else state.judged(rung, settings(kernels), found)


def climbed(
    state: Any,
    kernels: Sequence[Kernel | None],
    part: Callable[..., Any],
    blocks: Sequence[Any],
    total: Callable[[Any], Any],
) -> Any:
    """The means. `total` takes the `part` of each set of blocks to the sum of all."""
    for rung in RUNGS:
        parts = each(partial(_part, part, rung, kernels), state, *blocks)
        state = each(partial(_judged, rung, kernels), state, total(parts))
    return each(Refinement.result, state)
