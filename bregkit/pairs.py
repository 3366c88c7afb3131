"""The operations on tables of pairs that a kernel's programs need, in a framework's own.

Few coordinates go by their differences, a slice at a time. Many go by matrix products about a
centre. The pairs for which those cancel are *close*, and are redone in rounds, in the widest type.
Each point takes a close one for its anchor, and one more product serves all pairs that share
theirs. So a round settles every tight cluster at once. No step holds much more than one table.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

_FEW = 16  # coordinates, up to which differences cost no more than a product and its repair
_SMALL = 1 << 22  # numbers that a step may hold, however small the tables are
_MOST_LOST = 4  # by this factor, |x|² + |y|² may exceed the square of a distance
_NEW = 2  # marks a close pair before the first round, and 1 does after it


class Geometry(NamedTuple):
    """Two samples with one batch shape. The last three are None where differences serve for all."""

    x: Any
    y: Any
    unit: Any
    squares: Any
    close: Any  # above 0 for each close pair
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
    def take(self, x: Any, rows: Any) -> Any:
        """The rows of x whose numbers are in the column `rows`."""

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

    def _product(self, a: Any, b: Any, most_lost: float = _MOST_LOST) -> tuple[Any, Any]:
        """The squared distances, and where they have cancelled."""
        norms = self.row_sums(a * a) + self.row_sums(b * b).mT
        squares = norms - 2 * self.matmul(a, b.mT)
        return squares, squares * most_lost < norms

    def _anchors(self, marks: Any) -> tuple[Any, Any]:
        """For each row and each column, the number of a point of y.

        A row's anchor is its own anchor too, so that pair cannot cancel, and every row gets on.
        """
        lib, numbers = self.library, self.xp.arange(marks.shape[-1])
        # In a shuffled order, neighbours along a sorted curve still agree on who comes first.
        ranks = marks * self.xp.astype(numbers * 40503 % 65536 + 1, marks.dtype)
        of_rows = self._at_max(ranks, numbers)
        followed = self._at_max((marks * self.row_max(ranks)).mT, of_rows.mT)
        is_anchor = self.row_max(lib.where(of_rows == numbers, marks, 0).mT) > 0
        return of_rows, lib.where(is_anchor, numbers[:, None], followed)

    def _at_max(self, table: Any, numbers: Any) -> Any:
        """The number that goes with each row's largest entry."""
        return self.row_max(self.library.where(table == self.row_max(table), numbers, 0))

    def _over_close(self, g: Geometry, visit: Callable[..., Any], state: Any) -> Any:
        """state = visit(state, settled, a, b, squares), until each close pair has been settled.
        For those pairs, δ is a row of a less a row of b."""

        def step(marks: Any, state: Any) -> Any:
            lib, (left, right) = self.library, self._anchors(marks)
            x, y, unit = [self.xp.astype(z, self.xp.widest) for z in (g.x, g.y, g.unit)]
            unit = unit[..., 0, None, :]  # ONNX's tracer forgets in a loop that this size is 1
            is_wider = self.xp.widest == "float64" and g.x.dtype.itemsize == 4
            if (
                is_wider
            ):  # its spare digits let one anchor serve nearly all pairs, so try that first
                is_first = marks.max() == _NEW
                left, right = lib.where(is_first, 0, left), lib.where(is_first, 0, right)
            a, b = (x - self.take(y, left)) / unit, (y - self.take(y, right)) / unit
            squares, close = self._product(a, b, _MOST_LOST * 2.0**27 if is_wider else _MOST_LOST)
            settled = (marks > 0) & (left == right.mT) & ~close
            found = visit(state, settled, a, b, squares)
            return lib.where(settled, 0, lib.sign(marks)), self.xp.like(found, state)

        return self.drain(step, g.close, state)

    def _centre(self, y: Any) -> Any:
        """The median of three points, which no single outlier moves."""
        lib, middle = self.library, y.shape[-2] // 2
        # JAX takes no symbolic index, and ONNX's tracer does not know that a slice has one row.
        rows = y[..., :1, :], y[..., middle : middle + 1, :], y[..., -1:, :]
        a, b, c = [self.column_sums(row) for row in rows]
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
        squares, close = self._product(a, b)
        if own:
            on_diagonal = self.diagonal(squares)
            squares, close = (
                lib.where(on_diagonal, squares - squares, squares),
                close & ~on_diagonal,
            )
        g = Geometry(x, y, unit, squares, self.xp.astype(close, x.dtype) * _NEW, a, b)
        squares = self._over_close(g, lambda old, now, a, b, new: lib.where(now, new, old), squares)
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

        def over(chosen: Any, a: Any, b: Any) -> Any:
            part = self.xp.like(lib.where(chosen, table, 0), b)
            mixed = self.matmul(part, b)
            first = self.row_sums(part) * a - mixed
            return first if power == 1 else (first - mixed) * a + self.matmul(part, b * b)

        found = over(g.close == 0, g.centred_x, g.centred_y)
        return self._over_close(g, lambda old, now, a, b, _: old + over(now, a, b), found)

    def second_moments(self, table: Any, g: Geometry) -> Any:
        return self.moments(table, g, 2)

    def dots(self, beta: Any, g: Geometry) -> Any:
        """⟨βᵢ, δᵢⱼ⟩"""

        def about(a: Any, b: Any) -> Any:
            return self.row_sums(beta * a) - self.matmul(self.xp.like(beta, b), b.mT)

        if g.close is not None:
            where, table = self.library.where, about(g.centred_x, g.centred_y)
            return self._over_close(
                g, lambda old, now, a, b, _: where(now, about(a, b), old), table
            )
        found, step = None, self._step(g.x, g.y)
        for k, gaps in enumerate(self._slices(g.x, g.y, g.unit)):
            part = (beta.mT[..., k * step : (k + 1) * step, :, None] * gaps()).sum(-3)
            found = part if found is None else found + part
        return found
