# Written by bregkit; do not edit. Digest of the lines below: 2f346520cdfb2804c8d4
# mypy: ignore-errors
"""One function of a `Geometry` over a batch: its quick route, then chunks on threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from ..arrays import Array
from ..pool import POOL
from .geometry import Geometry, taken
from .stacks import WIDTH
from .symmetric import finite

_CHUNK = 1 << 16  # the numbers of one argument that a thread takes at once


def _in_threads(work: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    """For work that mostly drops the GIL. The threads end with the call, so a fork is safe."""
    if (threads := min(threads, len(items))) < 2:
        return [*map(work, items)]
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def serve() -> None:
        for k in waiting:
            results[k] = work(items[k])

    with ThreadPoolExecutor(threads - 1) as pool:
        helpers: list[Future[None]] = []
        with suppress(RuntimeError):  # the main thread has ended, or there may be no more threads
            helpers += (pool.submit(serve) for _ in range(threads - 1))
        serve()
    for helper in helpers:
        helper.result()
    return results


@dataclass(frozen=True)
class Job:
    """One call. The role of an array is its name: p, q and y are points, theta is dual."""

    geometry: Geometry
    name: str
    roles: Sequence[str]
    options: tuple[Any, ...]

    def read(self, role: str, x: Array) -> Any:
        if role in ("p", "q", "y"):
            return self.geometry.point(role, x)
        if role == "g":
            return self.geometry.tangent(finite(role, x))
        return self.geometry.dual(role, x) if role == "theta" else x

    def general(self, *arrays: Array) -> Any:
        easier = self.geometry.easier
        # Jensen's divergence needs more digits of the mean than such a route has.
        if easier and hasattr(easier, self.name) and self.name != "jensen_divergence":
            with suppress(ValueError):
                return replace(self, geometry=easier).general(*arrays)
        if self.name.startswith("pairwise"):
            return self._table(*arrays)
        points = map(self.read, self.roles, (x.astype(float, copy=False) for x in arrays))
        return getattr(self.geometry, self.name)(*points, *self.options)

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
            to_p, to_q, *rest = self.general(*arrays, v)
            return [to_p.reshape(x.shape), to_q.reshape(arrays[1].shape), *rest]
        if x.size > _CHUNK and x.ndim > self.geometry.rank and x.shape == arrays[-1].shape:
            with suppress(ValueError):  # as in `batched`
                parts = [*zip(*self._parts(*arrays, v), strict=True)]
                joined = (np.concatenate(part, dtype=x.dtype) for part in parts[:count])
                return [*joined, *map(sum, parts[count:])]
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
        if count and all(x.size in (prod(core), count * prod(core)) for x in arrays):
            with suppress(ValueError):  # which is raised again below, with the caller's indices
                result = self._stacked(*(x.reshape(-1, *core) for x in arrays))
                return result.reshape((*batch, *result.shape[1:]))
        return self.general(*arrays)

    def _table(self, p: Array, q: Array, *v: Array) -> Any:
        """A function of all pairs takes its points along one axis."""
        points = []
        for role, x in ("p", p), ("q", q):
            point, batch = (
                self.read(role, x.astype(float, copy=False)),
                x.shape[: -self.geometry.rank],
            )
            points.append(point if len(batch) == 1 else taken(point, np.ones(batch, bool)))
        first, second = points
        shape = len(first.x), len(second.x)
        if v:
            return self.geometry.pairwise_divergence_vjp(first, second, v[0].reshape(shape))
        if not all(shape):
            return np.empty(shape)
        return self.geometry.pairwise_divergence(first, second, p.dtype)
