# Written by bregkit; do not edit. Digest of the lines below: 61dc16b090055e8ab927
# mypy: ignore-errors
"""What a form may ask of a row of any length: sums over its entries, and a result for each.

A form of a summed potential is a plain function form(row, n, *parameters), and that of a joint one
takes the entries themselves. Either returns value, move, value, move, ... where a move is how far
the inputs' own rounding shifts the value, in roundings.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any, NamedTuple

from ..lanes import Mask, Slot
from ..real import Cell, Real, Truth, no, when
from ..regions import Bound
from ..tracked import Operand, Tracked, accumulate, aligned, combined

Terms = Callable[..., Any]
Form = Callable[..., Any]


class Edge(NamedTuple):
    """Terms by their limits, for entries at a kink or an end.

    `terms` gives the finite part of each, and then for each 0 or the infinity that it runs to.
    """

    where: Callable[..., Truth]
    terms: Terms


def several(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def variable(value: Any) -> Cell:
    if isinstance(value, bool):
        return Cell(value)
    return Slot(value) if isinstance(value, Mask) else value.cell()


@dataclass
class Running:
    """A sum under way: its value, the sum of its errors, and its infinite terms."""

    value: Cell
    error: Cell
    valid: Cell
    wall: Cell


class Row(ABC):
    """`like` is a zero in the row's arithmetic. `gain` scales every error before it is judged."""

    def __init__(self, like: Real, bound: Bound, gain: Any, inside: Callable[..., Truth]) -> None:
        self.like, self.bound, self.gain, self.inside = Tracked(like), bound, gain, inside
        self.zero = like.rough
        self.true = self.zero.equals(0)
        self.good, self.within = variable(self.true), variable(self.true)
        self.endless: Truth = False  # a sum has a term that is truly infinite
        self.checked = False

    @abstractmethod
    def entries(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        """A loop over (position, one entry of each array)."""

    @abstractmethod
    def before(self, make: Callable[[], Any]) -> Any:
        """`make()`, as if it had been called ahead of the loop."""

    @abstractmethod
    def store(self, position: Any, values: Sequence[Real]) -> None: ...

    def counted(self, position: Any) -> Truth:
        return True

    def add(self, position: Any, cell: Cell, term: Real) -> None:
        cell.set(cell.get() + term)

    def joined(self, cell: Cell, combine: Callable[[Any, Any], Any]) -> Any:
        """What the loop has gathered in `cell`."""
        return cell.get()

    def tracked(self, value: Operand) -> Tracked:
        return aligned(value, self.like)[0]

    def _visit(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        """The first loop also looks at the domain."""
        for position, entries in self.entries():
            if not self.checked:
                self.within.set(self.within.get() & self.inside(*entries))
            yield position, entries
        self.checked = True

    def _evaluated(
        self, terms: Terms, edge: Edge | None, entries: Sequence[Tracked]
    ) -> list[tuple[Tracked, Real | None]]:
        usual = [*map(self.tracked, several(terms(*entries)))]
        if edge is None:
            return [(x, None) for x in usual]
        zero, there = self.zero, edge.where(*entries)
        cells = [
            [*map(variable, (x.value, zero.like(x.abs), self.true & x.valid, zero))] for x in usual
        ]
        for _ in when(there):
            limits = [*map(self.tracked, edge.terms(*entries))]
            for (value, error, valid, wall), x, end in zip(
                cells, limits, limits[len(usual) :], strict=False
            ):
                value.update(there, x.value)
                error.update(there, zero.like(x.error))
                valid.set((there & x.valid) | (no(there) & valid.get()))
                wall.update(there, end.value.rough)
        return [
            (Tracked(value.get(), x.rel, error.get(), valid.get()), wall.get())
            for x, (value, error, valid, wall) in zip(usual, cells, strict=True)
        ]

    def _running(self) -> Running:
        return Running(*map(variable, (self.like.value, self.zero, self.true, self.zero)))

    def sums(self, terms: Terms, edge: Edge | None = None) -> list[Tracked]:
        """The sum of each term over the entries."""
        totals: list[Running] = []
        for position, entries in self._visit():
            found, counted = self._evaluated(terms, edge, entries), self.counted(position)
            totals = totals or [self.before(self._running) for _ in found]
            for total, (x, wall) in zip(totals, found, strict=True):
                self.add(position, total.value, x.value.where(counted, 0))
                error = accumulate(x.abs, combined(x.rel, 2), abs(x.value.rough))
                total.error.set(total.error.get() + error.where(counted, 0))
                total.valid.set(total.valid.get() & x.valid)
                if wall is not None:
                    total.wall.set(total.wall.get() + wall)
        return [self._total(total, edge is not None) for total in totals]

    def _total(self, total: Running, walled: bool) -> Tracked:
        total.error.update(no(total.valid.get()), self.zero.like(inf))
        value, error = (self.joined(cell, _plus) for cell in (total.value, total.error))
        if walled:
            wall = self.joined(total.wall, _plus)
            value = value.where(wall.equals(0), wall)
            self.endless = self.endless | no(wall.equals(0))
        return Tracked(value, 0.0, error, error < inf)

    def largest(self, terms: Terms) -> list[Tracked]:
        """The maximum of each term, which must be exact."""
        tops: list[Cell] = []
        for _, entries in self._visit():
            found = several(terms(*entries))
            tops = tops or [self.before(partial(variable, self._lowest())) for _ in found]
            for top, x in zip(tops, found, strict=True):
                top.set(top.get().at_least(x.value.rough))
        return [Tracked(self.like.value.like(self.joined(top, Real.at_least))) for top in tops]

    def _lowest(self) -> Real:
        return self.zero.like(-inf)

    def each(self, terms: Terms, edge: Edge | None = None) -> tuple[()]:
        """One result for each entry."""
        for position, entries in self._visit():
            found = self._evaluated(terms, edge, entries)
            pairs = zip(found[::2], found[1::2], strict=True)
            self.store(position, [self.judged(x, move, wall) for (x, wall), (move, _) in pairs])
        return ()

    def judged(self, result: Operand, move: Operand, wall: Real | None = None) -> Real:
        """The value of a result. The row is no longer good if its error is over the bound."""
        x, move = self.tracked(result), self.tracked(move)
        scaled = replace(x, rel=0.0, abs=self.zero.like(x.error) * self.gain, finite=False)
        value, excess = self.bound.judge((scaled, move)[: 1 + (move.constant != 0)], self.like)
        good, endless = excess <= 0, self.endless
        if wall is not None:
            value = value.where(wall.equals(0), wall)
            good, endless = good & wall.equals(0), no(wall.equals(0))
        if endless is not False:
            good = good | (endless & abs(value).equals(inf))
        self.good.set(self.good.get() & good)
        return value

    def results(self, returned: Sequence[Operand]) -> list[Real]:
        return [self.judged(*pair) for pair in zip(returned[::2], returned[1::2], strict=True)]


def _plus(a: Real, b: Real) -> Real:
    return a + b


class ExactRow(Row):
    """One row of `Big` numbers, in Python."""

    def __init__(self, columns: Sequence[Sequence[Tracked]], bound: Bound, gain: float) -> None:
        super().__init__(columns[0][0].value.like(0), bound, gain, lambda *_: True)
        self.columns = columns
        self.stored: list[Sequence[Real]] = []

    def entries(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        return enumerate(zip(*self.columns, strict=True))

    def before(self, make: Callable[[], Any]) -> Any:
        return make()

    def store(self, position: Any, values: Sequence[Real]) -> None:
        self.stored.append(values)
