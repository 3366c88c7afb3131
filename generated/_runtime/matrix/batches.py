# Written by bregkit; do not edit. Digest of the lines below: 09f8e2969cb4fc13f16a
# mypy: ignore-errors
"""One function of a `Geometry` over a batch: its quick route, then chunks on threads."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import added_up
from ..arguments.reuse import reusable
from ..arguments.slabs import SLAB, Slab, assembled, slabs, within
from ..cpu.pool import POOL
from .geometry import Geometry, Point, WithSimplex, taken
from .stacks import WIDTH
from .symmetric import finite

_CHUNK = 1 << 16  # the numbers of one argument that a thread takes at once


def _in_threads(work: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    """For work that mostly drops the GIL. The threads end with the call, so a fork is safe."""
    if (threads := min(threads, len(items))) < 2:
        return [*map(work, items)]
    results: list[Any] = [None] * len(items)
    waiting, kept = iter(range(len(items))), reusable.get()

    def serve() -> None:
        reusable.set(kept)  # a new thread starts with no context
        for k in waiting:
            results[k] = work(items[k])

    with ThreadPoolExecutor(threads - 1) as pool:
        helpers: list[Future[None]] = []
        try:
            with suppress(RuntimeError):  # the main thread has ended, or no more threads may start
                helpers += (pool.submit(serve) for _ in range(threads - 1))
            serve()
        finally:
            deque(waiting, 0)  # after Ctrl-C or an error, the helpers find nothing left to take
    for helper in helpers:
        helper.result()
    return results


@dataclass(frozen=True)
class Job:
    """One call. The role of an array is its name: p and q are points, theta is dual."""

    geometry: Geometry
    name: str
    roles: Sequence[str]
    options: tuple[Any, ...]
    lost: Sequence[Array] = ()  # what rounding took from the integers of each array
    wanted: Sequence[bool] | None = None  # for a vector-Jacobian product, whose last array is v

    def run(self, *points: Any) -> Any:
        if self.wanted is None:
            return getattr(self.geometry, self.name)(*points, *self.options)
        return self.geometry.vjp(self.name, self.wanted, *points, *self.options)

    def read(self, role: str, x: Array) -> Any:
        if role in ("p", "q"):
            return self.geometry.point(role, x)
        if role == "g":
            return self.geometry.tangent(finite(role, x))
        return self.geometry.dual(role, x) if role == "theta" else x

    def general(self, *arrays: Array) -> Any:
        easier = self.geometry.easier
        # Jensen's divergence needs more digits of the mean than such a route has.
        is_fine = self.name == "jensen_divergence" and self.wanted is None
        if easier and hasattr(easier, self.name) and not is_fine:
            with suppress(ValueError):
                return replace(self, geometry=easier).general(*arrays)
        wide = (x.astype(float, copy=False) for x in arrays)
        points = [*map(self.read, self.roles, wide)]
        for k, lost in enumerate(self.lost):
            points[k] = points[k]._replace(lost=lost)
        if self.name.startswith("pairwise"):
            return self._table(arrays[0].dtype, *points)
        given = [x for role, x in zip(self.roles, arrays, strict=True) if role != "v"]
        batches = [x.shape[: -self.geometry.rank] for x in given]
        size = prod(given[0].shape[-self.geometry.rank :])
        if batches[0] != batches[-1] and prod(np.broadcast_shapes(*batches)) * size > SLAB:
            return self._in_slabs(points, given, batches, max(SLAB // size, 1))
        return self.run(*points)

    def _in_slabs(
        self, points: list[Point], arrays: list[Array], batches: list[Any], most: int
    ) -> Any:
        """Each point is checked and factorised once, and meets the others a slab at a time."""
        batch, core = np.broadcast_shapes(*batches), (slice(None),) * self.geometry.rank
        if isinstance(self.geometry, WithSimplex) and "y" in self.roles:
            self.geometry.target(points[1])  # an error names its place in y, not in a slab

        def work(slab: Slab) -> Any:
            return self.run(*map(taken, points, [within(slab, own) for own in (*batches, batch)]))

        if self.wanted is not None:
            parts = (((*slab, *core), work(slab)) for slab in slabs(batch, most))
            return added_up(parts, [x.shape for x in arrays], float)
        return assembled(work, batch, most, arrays[0].dtype)

    def _parts(self, *stacks: Array) -> list[Any]:
        """The results for chunks that stay in the cache, which threads share."""
        step = _CHUNK // stacks[0][0].size // WIDTH * WIDTH + WIDTH

        def chunk(start: int) -> Any:
            with np.errstate(all="ignore"):
                return self.general(*(x[start : start + step] if len(x) > 1 else x for x in stacks))

        threads = POOL.threads() if self.geometry.is_serial(stacks[0].shape[-1]) else 1
        return _in_threads(chunk, range(0, max(map(len, stacks)), step), threads)

    def _chunked(self, *stacks: Array) -> Any:
        parts = self._parts(*stacks)
        return np.concatenate(parts, dtype=stacks[0].dtype) if len(parts) > 1 else parts[0]

    def pulled(self, arrays: Sequence[Array], v: Array) -> list[Any]:
        """The cotangents of the arrays, not yet summed over broadcast axes, and of the rest."""
        x, count = arrays[0], len(arrays)
        if self.name.startswith("pairwise"):
            found = [*self.general(*arrays, v)]
            for k, array in enumerate(arrays):
                found[k] = None if found[k] is None else found[k].reshape(array.shape)
            return found
        is_stack = x.ndim > self.geometry.rank and x.shape == arrays[-1].shape
        if x.size > _CHUNK and is_stack and not self.lost:
            with suppress(ValueError):  # as in `batched`
                parts = zip(*self._parts(*arrays, v), strict=True)
                join: Any = partial(np.concatenate, dtype=x.dtype)
                return [
                    None if each[0] is None else join(each) if k < count else sum(each)
                    for k, each in enumerate(parts)
                ]
        return [*self.general(*arrays, v)]

    def _stacked(self, *stacks: Array) -> Any:
        result = self.geometry.quick(self.name, *stacks, *self.options)
        if result is None:
            return self._chunked(*stacks)
        if not (sure := np.isfinite(result)).all():
            doubtful = ~sure.reshape(len(sure), -1).all(1)
            rest = (x[doubtful] if len(x) > 1 else x for x in stacks)
            result[doubtful] = self._chunked(*self.geometry.balanced(self.name, *rest))
        return result

    def batched(self, arrays: Sequence[Array], batch: tuple[int, ...]) -> Any:
        core, count = arrays[0].shape[-self.geometry.rank :], prod(batch)
        are_stacks = all(x.size in (prod(core), count * prod(core)) for x in arrays)
        if count and are_stacks and not self.lost:
            with suppress(ValueError):  # which is raised again below, with the caller's indices
                result = self._stacked(*(x.reshape(-1, *core) for x in arrays))
                return result.reshape((*batch, *result.shape[1:]))
        return self.general(*arrays)

    def _table(self, dtype: Any, p: Point, q: Point, *v: Array) -> Any:
        """A function of all pairs takes its points along one axis."""
        rank = self.geometry.rank
        p, q = (
            point
            if point.x.ndim == rank + 1
            else taken(point, np.ones(point.x.shape[:-rank], bool))
            for point in (p, q)
        )
        shape = len(p.x), len(q.x)
        if v:
            return self.run(p, q, v[0].reshape(shape))
        return self.geometry.pairwise_divergence(p, q, dtype) if all(shape) else np.empty(shape)
