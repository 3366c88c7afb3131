"""Cells: the open, connected sets on which claims are made."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import guards
from bregkit.symbolic.checker.arithmetic.enclosure import enclose, evaluate
from bregkit.symbolic.checker.arithmetic.intervals import ANY, LINE, Signs, Span, sign_of
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, number, substitute, variable

PRECISION = 128
PRECISIONS = (PRECISION, 512, 4096)


class Range(NamedTuple):
    """lo < name < hi"""

    name: str
    lo: Term
    hi: Term

    @property
    def margins(self) -> list[Term]:
        """The terms that are positive exactly inside."""
        v = variable(self.name)
        return [
            m for end, m in ((self.lo, v - self.lo), (self.hi, self.hi - v)) if end not in INFINITE
        ]

    def at(self, share: Fraction) -> Term:
        """The point that lies `share` (between 0 and 1) of the way along."""
        odds = share / (1 - share)
        if self.lo in INFINITE:
            return number(odds - 1 / odds) if self.hi in INFINITE else self.hi - 1 / odds
        return self.lo + (odds if self.hi in INFINITE else (self.hi - self.lo) * share)


@dataclass(frozen=True)
class Cell:
    """Ranges whose ends are analytic in the earlier variables, with lo < hi throughout."""

    ranges: tuple[Range, ...] = ()

    def __reduce__(self) -> tuple[type[Cell], tuple[tuple[Range, ...]]]:
        """Without what it has cached, since balls cannot be copied."""
        return Cell, (self.ranges,)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(r.name for r in self.ranges)

    def __getitem__(self, name: str) -> Range:
        return self.ranges[self.names.index(name)]

    def before(self, name: str) -> Cell:
        return Cell(self.ranges[: self.names.index(name)])

    def with_range(self, name: str, lo: Term, hi: Term) -> Cell:
        """With the range of `name` changed, or added last."""
        i = self.names.index(name) if name in self.names else len(self.names)
        return Cell((*self.ranges[:i], Range(name, lo, hi), *self.ranges[i + 1 :]))

    def fix(self, name: str, value: Term) -> Cell:
        """The slice at `name` = `value`."""
        at = {name: value}
        rest = (r for r in self.ranges if r.name != name)
        return Cell(tuple(Range(n, substitute(lo, at), substitute(hi, at)) for n, lo, hi in rest))

    def is_loose(self, name: str) -> bool:
        """Whether `name` can move along its whole range while the others stay put."""
        return all(name not in r.lo.variables | r.hi.variables for r in self.ranges)

    def around(self, *terms: Term) -> Cell:
        """Without the variables that bear on none of the terms."""
        needed, kept = set().union(*(t.variables for t in terms)), []
        for r in reversed(self.ranges):
            if r.name in needed:
                kept.append(r)
                needed |= r.lo.variables | r.hi.variables
        return Cell(tuple(reversed(kept)))

    def point(self, shares: Sequence[Fraction]) -> dict[str, Term]:
        point: dict[str, Term] = {}
        for r, share in zip(self.ranges, shares, strict=True):
            point[r.name] = substitute(r.at(share), point)
        return point

    @cached_property
    def sample(self) -> dict[str, Term]:
        """A point inside, chosen to be special for no formula."""
        return self.point(
            [Fraction(300 + (137 + 211 * i) % 401, 1009) for i in range(len(self.names))]
        )

    @cached_property
    def box(self) -> dict[str, Span]:
        box: dict[str, Span] = {}
        with ctx.workprec(PRECISION):
            for name, *ends in self.ranges:
                lo, hi = (LINE if end in INFINITE else enclose(end, box) for end in ends)
                box[name] = Span(lo.lo, hi.hi, True, True)
        return box

    def sign_at_sample(self, term: Term) -> int:
        return sign_at(term, self.sample)


Face = tuple[Cell, dict[str, Term]]


def faces(ranges: Sequence[Range], closed: Sequence[list[Term]]) -> list[Face]:
    """Open cells that cover the ranges with their closed ends, each with the values it fixes."""
    found: list[Face] = [(Cell(), {})]
    for (name, lo, hi), ends in zip(ranges, closed, strict=True):
        found = [
            (cell, fixed | {name: substitute(end, fixed)})
            if end
            else (cell.with_range(name, substitute(lo, fixed), substitute(hi, fixed)), fixed)
            for cell, fixed in found
            for end in (None, *ends)
        ]
    return found


@lru_cache(maxsize=16384)
def enclosed_signs(term: Term, cell: Cell) -> Signs:
    """The signs that interval arithmetic allows a term that is analytic on the cell."""
    with ctx.workprec(PRECISION):
        return enclose(term, cell.box).signs


def certain_signs(term: Term, cell: Cell) -> Signs:
    """As `enclosed_signs`, for any term: an enclosure says nothing where a guard may fail."""
    is_analytic = all(enclosed_signs(guard, cell) <= wanted for guard, wanted in guards(term))
    return enclosed_signs(term, cell) if is_analytic else ANY


def sign_at(term: Term, point: Mapping[str, Term]) -> int:
    """1 or -1 where ball arithmetic shows it, else 0."""
    for precision in PRECISIONS:
        with ctx.workprec(precision):
            value = evaluate(term, {name: evaluate(point[name], {}) for name in term.variables})
        if sign_of(value) or value.is_zero():
            break
    return sign_of(value)
