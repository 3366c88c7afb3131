"""The operations on tables of pairs that a kernel's programs need, in a framework's own.

Few coordinates go by their differences, a slice at a time. Many go by matrix products about a
centre, and the pairs for which those cancel are gathered and redone, a few of each row at a time.
No step holds much more than one table.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

_FEW = 16  # coordinates, up to which differences cost no more than a product and its repair
_SMALL = 1 << 22  # numbers that a step may hold, however small the tables are
_MOST_LOST = 4  # by this factor, |x|² + |y|² may exceed the square of a distance


class Geometry(NamedTuple):
    """Two samples with one batch shape. The last three are None where differences serve for all."""

    x: Any
    y: Any
    unit: Any
    squares: Any
    close: Any  # 1 for each pair that goes by its differences
    centred_x: Any
    centred_y: Any


class Pairs(ABC):
    """What is not defined here comes from the back end `xp`."""

    def __init__(self, xp: Any) -> None:
        self.xp, self.library = xp, xp.library

    def __getattr__(self, name: str) -> Any:
        return getattr(self.xp, name)

    @abstractmethod
    def matmul(self, a: Any, b: Any) -> Any:
        """With all the digits of their type, whatever the framework's settings."""

    @abstractmethod
    def top_k(self, x: Any, k: int) -> Any:
        """The largest of each row, and their places."""

    @abstractmethod
    def take(self, x: Any, places: Any, axis: int) -> Any: ...

    @abstractmethod
    def put(self, x: Any, places: Any, values: Any) -> Any:
        """A copy, changed along the last axis."""

    @abstractmethod
    def drain(self, step: Callable[[Any, Any], Any], marks: Any, state: Any) -> Any:
        """The state, after `marks, state = step(marks, state)` has left no mark above zero."""

    def is_known(self, *sizes: Any) -> bool:
        """An exported size may be a symbol."""
        return all(type(size) is int for size in sizes)

    def whole(self, *_: Any) -> None:
        """These programs' arrays have no common shape."""
        return

    def transposed(self, x: Any) -> Any:
        return x.mT

    def row_sums(self, x: Any) -> Any:
        return x.sum(-1)[..., None]

    def column_sums(self, x: Any) -> Any:
        return x.sum(-2)[..., None, :]

    def row_max(self, x: Any) -> Any:
        return self.library.amax(x, -1)[..., None]

    def ones(self, points: Any) -> Any:
        return self.library.ones_like(points[..., :1])

    def nodes(self, like: Any) -> Any:
        return self.xp.astype(self.xp.arange(513) - 256, like.dtype)[None]

    def diagonal(self, table: Any) -> Any:
        return self.xp.arange(table.shape[-2])[:, None] == self.xp.arange(table.shape[-1])

    def same_class(self, labels: Any, like: Any) -> Any:
        """NaN is no label, and spoils the table."""
        same = self.xp.astype(labels == labels.mT, like.dtype)
        return self.library.where(labels == labels, same, float("nan"))

    def _step(self, x: Any, y: Any) -> int:
        """How many tables a step may hold."""
        sizes = *x.shape[:-1], y.shape[-2]
        return max(1, _SMALL // prod(sizes)) if self.is_known(*sizes) else 1

    def _slices(self, x: Any, y: Any, unit: Any) -> list[Callable[[], Any]]:
        """Each makes δ for some coordinates, which are its third last axis."""
        step = self._step(x, y)

        def gaps(k: int) -> Callable[[], Any]:
            a, b, u = [z.mT[..., k : k + step, :] for z in (x, y, unit)]
            return lambda: (a[..., None] - b[..., None, :]) / u[..., None]

        return [gaps(k) for k in range(0, x.shape[-1], step)]

    def _over_close(self, g: Geometry, visit: Callable[..., Any], state: Any) -> Any:
        """state = visit(state, places, present, δ), until each close pair has been present."""

        def step(marks: Any, state: Any) -> Any:
            m, d = g.y.shape[-2:]
            count = max(1, m * self._step(g.x, g.y) // d) if self.is_known(m) else 1
            present, places = self.top_k(marks, count)
            others = self.take(g.y, places.reshape((*places.shape[:-2], -1, 1)), -2)
            gaps = g.x[..., None, :] - others.reshape((*places.shape, -1))
            state = visit(state, places, present > 0, gaps / g.unit[..., None, :])
            return self.put(marks, places, present * 0), state

        return self.drain(step, g.close, state)

    def _changed(self, g: Geometry, table: Any, entries: Callable[[Any], Any]) -> Any:
        """The table, with `entries(δ)` at the close pairs."""

        def visit(table: Any, places: Any, present: Any, gaps: Any) -> Any:
            found = self.library.where(present, entries(gaps), self.take(table, places, -1))
            return self.put(table, places, found)

        return self._over_close(g, visit, table)

    def _centre(self, y: Any) -> Any:
        """The median of three points, which no single outlier moves."""
        lib, middle = self.library, y.shape[-2] // 2
        a, b, c = y[..., :1, :], y[..., middle : middle + 1, :], y[..., -1:, :]
        median = lib.maximum(lib.minimum(a, b), lib.minimum(lib.maximum(a, b), c))
        return lib.where(median == median, median, 0)

    def own_geometry(self, x: Any, unit: Any) -> Geometry:
        return self.geometry(x, x, unit, True)

    def geometry(self, x: Any, y: Any, unit: Any, own: bool = False) -> Geometry:
        """The arrays of one program have the same batch shape."""
        lib, d = self.library, x.shape[-1]
        unit = lib.broadcast_to(unit, (*x.shape[:-2], 1, d))
        if d <= _FEW or d <= self._step(x, y):
            squares = None
            for gaps in self._slices(x, y, unit):
                part = lib.square(gaps()).sum(-3)
                squares = part if squares is None else squares + part
            return Geometry(x, y, unit, squares, None, None, None)
        centre = self._centre(y)
        a, b = (x - centre) / unit, (y - centre) / unit
        norms = self.row_sums(a * a) + self.row_sums(b * b).mT
        squares = norms - 2 * self.matmul(a, b.mT)
        close = squares * _MOST_LOST < norms
        if own:
            on_diagonal = self.diagonal(squares)
            squares, close = lib.where(on_diagonal, norms * 0, squares), close & ~on_diagonal
        g = Geometry(x, y, unit, squares, self.xp.astype(close, x.dtype), a, b)
        squares = self._changed(g, squares, lambda gaps: (gaps * gaps).sum(-1))
        return Geometry(x, y, unit, squares, g.close, a, b)

    def squares(self, g: Geometry) -> Any:
        return g.squares

    def flipped(self, g: Geometry) -> Geometry:
        close = None if g.close is None else g.close.mT
        return Geometry(g.y, g.x, g.unit, g.squares.mT, close, g.centred_y, g.centred_x)

    def moments(self, table: Any, g: Geometry, power: int = 1) -> Any:
        """Σⱼ tableᵢⱼ·δᵢⱼ, or with the squares of the entries of δ."""
        lib = self.library
        if g.close is None:
            slices = self._slices(g.x, g.y, g.unit)
            parts = [(table[..., None, :, :] * gaps() ** power).sum(-1) for gaps in slices]
            return lib.concatenate(parts, -2).mT
        far, a, b = lib.where(g.close > 0, 0, table), g.centred_x, g.centred_y
        mixed = self.matmul(far, b)
        found = self.row_sums(far) * a - mixed
        if power == 2:
            found = (found - mixed) * a + self.matmul(far, b * b)

        def visit(found: Any, places: Any, present: Any, gaps: Any) -> Any:
            terms = self.take(table, places, -1)[..., None] * gaps**power
            return found + lib.where(present[..., None], terms, 0).sum(-2)

        return self._over_close(g, visit, found)

    def second_moments(self, table: Any, g: Geometry) -> Any:
        return self.moments(table, g, 2)

    def dots(self, beta: Any, g: Geometry) -> Any:
        """⟨βᵢ, δᵢⱼ⟩"""
        if g.close is not None:
            table = self.row_sums(beta * g.centred_x) - self.matmul(beta, g.centred_y.mT)
            return self._changed(g, table, lambda gaps: (beta[..., None, :] * gaps).sum(-1))
        found, step = None, self._step(g.x, g.y)
        for k, gaps in enumerate(self._slices(g.x, g.y, g.unit)):
            part = (beta.mT[..., k * step : (k + 1) * step, :, None] * gaps()).sum(-3)
            found = part if found is None else found + part
        return found
