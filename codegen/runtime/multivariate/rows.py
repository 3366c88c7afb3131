"""What a form may ask of a row of any length: sums over its entries, and a result for each.

A form of a summed potential is a plain function form(row, n, *parameters), and that of a joint one
takes the entries themselves. Either returns value, move, value, move, ... where a move is how far
the inputs' own rounding shifts the value, in roundings. It is looked at only if it is needed.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import inf
from operator import add, and_
from typing import Any, NamedTuple, cast

from ..compiler.status_flags import uses_flags
from ..formulas.regions import Bound, allowance
from ..numbers.lanes import Mask
from ..numbers.real import Cell, Real, Truth, no, when
from ..numbers.tracked import Operand, Tracked, accumulate, aligned, combined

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


def _is_static(term: Tracked) -> bool:
    """Whether the relative error of its sum is known before the code runs."""
    return bool(uses_flags.get() and term.sign and not isinstance(term.abs, Real) and not term.abs)


def seldom(mask: Truth) -> Iterator[None]:
    return mask.when(likely=False) if isinstance(mask, Mask) else when(mask)


def variable(value: Any) -> Cell:
    return Cell(value) if isinstance(value, bool) else value.cell()


@dataclass
class Running:
    """A sum under way: its value, the sum of its errors, and its infinite terms."""

    value: Cell
    error: Cell
    valid: Cell
    infinite: Cell


class Row(ABC):
    """`like` is a zero in the row's arithmetic. `gain` scales every error before it is judged."""

    length: Any  # as a rough number
    normwise = False  # whether errors are measured against the largest result of the row

    def __init__(self, like: Real, bound: Bound, gain: Any, inside: Callable[..., Truth]) -> None:
        self.like, self.bound, self.gain, self.inside = Tracked(like), bound, gain, inside
        self.zero = like.rough
        self.true = self.zero.equals(0)
        # `in_range` is false where a step overflowed or underflowed, as far as the result shows.
        self.good, self.within, self.in_range = (variable(self.true) for _ in range(3))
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

    def once(self, x: Tracked) -> Tracked:
        """A costly term that several loops have in common."""
        return x

    def counted(self, position: Any, terms: Sequence[Real]) -> Sequence[Real]:
        """With zeros in the lanes that are past the end of the row."""
        return terms

    def add(self, position: Any, cells: Sequence[Cell], terms: Sequence[Real]) -> None:
        for cell, term in zip(cells, terms, strict=True):
            cell.set(cell.get() + term)

    def joined(self, cell: Cell, combine: Callable[[Any, Any], Any]) -> Any:
        """What the loop has gathered in `cell`."""
        return cell.get()

    def tracked(self, value: Operand) -> Tracked:
        return aligned(value, self.like)[0]

    def visit(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        """The first loop also looks at the domain."""
        for position, entries in self.entries():
            if not self.checked:
                self.within.set(self.within.get() & self.inside(*entries))
            yield position, entries
        self.checked = True

    def evaluated(self, terms: Terms, entries: Sequence[Tracked]) -> list[Tracked]:
        return [*map(self.tracked, several(terms(*entries)))]

    def limits(
        self, edge: Edge | None, entries: Sequence[Tracked]
    ) -> Iterator[tuple[Truth, list[tuple[Tracked, Real]]]]:
        """A branch for entries at an edge: where they are, and each term with its infinite part."""
        for there in [edge.where(*entries)] if edge else ():
            for _ in seldom(there):
                found = self.evaluated(cast(Edge, edge).terms, entries)
                infinities = (x.value.rough for x in found[len(found) // 2 :])
                yield there, [*zip(found, infinities, strict=False)]

    def _running(self) -> Running:
        return Running(*map(variable, (self.like.value, self.zero, self.true, self.zero)))

    def sums(self, terms: Terms, edge: Edge | None = None) -> list[Tracked]:
        """The sum of each term over the entries."""
        totals: list[Running] = []
        for position, entries in self.visit():
            found = self.evaluated(terms, entries)
            totals = totals or [self.before(self._running) for _ in found]
            cells = [
                [*map(variable, (x.value, self.zero.like(x.abs), self.true & x.valid))]
                for x in found
            ]
            for there, limits in self.limits(edge, entries):
                for total, (value, error, valid), usual, (x, infinite) in zip(
                    totals, cells, found, limits, strict=True
                ):
                    value.update(there, x.value)
                    fine = x.valid
                    if _is_static(usual):
                        fine = fine & (x.error <= x.size * (usual.rel + 2))
                    else:
                        error.update(there, self.zero)
                        total.error.update(there, total.error.get() + x.error)
                    valid.set((there & fine) | (no(there) & valid.get()))
                    total.infinite.update(there, total.infinite.get() + infinite)
            values = self.counted(position, [value.get() for value, _, _ in cells])
            self.add(position, [total.value for total in totals], values)
            for k, (total, x, (_, error, valid)) in enumerate(
                zip(totals, found, cells, strict=True)
            ):
                running = total.error.get()
                running = running + error.get() if isinstance(x.abs, Real) else running
                share = combined(x.rel, 2) * (not x.sign)
                total.error.set(accumulate(running, share, abs(values[k].rough)))
                total.valid.set(total.valid.get() & valid.get())
        return [self._total(*pair, edge is not None) for pair in zip(totals, found, strict=True)]

    def _total(self, total: Running, term: Tracked, has_edge: bool) -> Tracked:
        total.error.update(no(total.valid.get()), self.zero.like(inf))
        value, error = (self.joined(cell, add) for cell in (total.value, total.error))
        valid, rel = (
            (error < inf) & (abs(value.rough) < inf),
            combined(term.rel, 2) * abs(term.sign),
        )
        if has_edge:
            infinite = self.joined(total.infinite, add)
            value = value.where(infinite.equals(0), infinite)
            self.endless = self.endless | no(infinite.equals(0))
        if _is_static(term):
            return Tracked(value, rel, 0.0, valid, sign=term.sign)
        error = accumulate(
            error,
            rel,
            abs(value.rough).where(infinite.equals(0), 0) if has_edge else abs(value.rough),
        )
        if not isinstance(term.abs, Real):
            error = accumulate(error, term.abs, self.length)
        return Tracked(value, 0.0, error, valid, sign=term.sign)

    def largest(self, terms: Terms) -> list[Tracked]:
        """The maximum of each term, which must be exact."""
        tops: list[Cell] = []
        for _, entries in self.visit():
            found = several(terms(*entries))
            tops = tops or [self.before(partial(variable, self._lowest())) for _ in found]
            for top, x in zip(tops, found, strict=True):
                top.set(top.get().at_least(x.value.rough))
        return [Tracked(self.like.value.like(self.joined(top, Real.at_least))) for top in tops]

    def _lowest(self) -> Real:
        return self.zero.like(-inf)

    def each(self, terms: Terms, edge: Edge | None = None, moves: Terms | None = None) -> tuple[()]:
        """One result for each entry."""
        measure: Any = self._measured if self.normwise else self._judged
        tops: list[Cell] = []  # if `normwise`, the largest error and the largest size
        for position, entries in self.visit():
            found = self.evaluated(terms, entries)
            cells = [[*map(variable, measure(x))] for x in found]
            tops = tops or [self.before(partial(variable, self.zero)) for _ in cells[0][2:]]
            for there, limits in self.limits(edge, entries):
                for (value, good, *sizes), (x, infinite) in zip(cells, limits, strict=True):
                    limit, fine, *own = measure(x)
                    value.update(there, limit.where(infinite.equals(0), infinite))
                    fine = (fine & infinite.equals(0)) | abs(infinite).equals(inf)
                    good.set((there & fine) | (no(there) & good.get()))
                    for cell, size in zip(sizes, own, strict=True):
                        cell.update(there, size)
            for _, _, *sizes in cells if tops else ():
                counted = self.counted(position, [size.get() for size in sizes])
                for top, size in zip(tops, counted, strict=True):
                    top.set(top.get().at_least(size))
            lazy = moves and not self.normwise and partial(self.evaluated, moves, entries)
            self._settle(found, [good.get() for _, good, *_ in cells], lazy)
            self.store(position, [value.get() for value, *_ in cells])
        if tops:
            self._judge_norms(*(self.joined(top, Real.at_least) for top in tops))
        return ()

    def _measured(self, x: Tracked) -> tuple[Real, Truth, Real, Real]:
        """The value of a result, whether it has one, and the error and size of a finite one."""
        value = x.value.rough
        finite = self.true & x.valid & (abs(value) < inf)
        good = finite if self.endless is False else finite | (self.endless & abs(value).equals(inf))
        return value, good, value.like(x.error).where(finite, 0), abs(value).where(finite, 0)

    def _judge_norms(self, error: Real, size: Real) -> None:
        good = self._judged(Tracked(self.like.value.like(size), 0.0, error, self.true))[1]
        self.good.set(self.good.get() & good)

    def _judged(self, x: Tracked, *move: Tracked) -> tuple[Real, Truth]:
        """The value of a result, and whether its error is within the bound."""
        if not move and uses_flags.get():  # the same test, less all that is known beforehand
            allowed, value = allowance(self.bound.ulps), x.value.rough
            size = value.like(x.size)
            if isinstance(x.abs, Real) or x.abs:
                fits = value.like(x.abs) * self.gain <= size * self.gain.muladd(-x.rel, allowed)
            else:
                fits = self.gain * x.rel <= allowed
            good = fits & x.valid & (size < inf)
            value = value.at_least(0) if self.bound.nonnegative and x.sign < 1 else value
        else:
            scaled = replace(x, rel=0.0, abs=self.zero.like(x.error) * self.gain, finite=False)
            value, excess = self.bound.judge((scaled, *move), self.like)
            good = excess <= 0
        if self.endless is False:
            return value, good
        return value, good | (self.endless & abs(value).equals(inf))

    def _settle(self, found: Sequence[Tracked], goods: Sequence[Truth], moves: Any) -> None:
        """The row is no longer good if an error is over the bound, even with its move."""
        for _ in seldom(no(reduce(and_, goods))):
            if moves:
                triples = zip(goods, found, moves(), strict=True)
                goods = [good | self._judged(x, move)[1] for good, x, move in triples]
            self.good.set(reduce(and_, goods, self.good.get()))
            for good, x in zip(goods, found, strict=True) if uses_flags.get() else ():
                self.in_range.set(self.in_range.get() & (good | (x.valid & (abs(x.value) < inf))))

    def results(self, returned: Sequence[Operand]) -> Sequence[Real]:
        if not returned:
            return ()
        found, moves = ([*map(self.tracked, returned[k::2])] for k in (0, 1))
        if self.normwise:
            values, goods, *sizes = zip(*map(self._measured, found), strict=True)
            self._judge_norms(*(reduce(Real.at_least, each) for each in sizes))
        else:
            values, goods = zip(*map(self._judged, found), strict=True)
        self._settle(found, goods, any(x.constant != 0 for x in moves) and (lambda: moves))
        return values
