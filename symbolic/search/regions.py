"""Cutting a cell until each question about a sign has one answer on each part.

A job asks `sign` as it goes. Where the answer changes inside the cell, `sign` raises `Fork`, and
`explore` runs the job again on the two sides and on the cut itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Generic, TypeVar

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, enclosed_signs, sign_at
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, ZERO, Term, TooLarge, substitute
from bregkit.symbolic.search.forms import factored, multiplicands, tidy
from bregkit.symbolic.search.solve import solutions

T = TypeVar("T")
MAX_PARTS, MAX_ROOTS = 96, 32


class Fork(Exception):
    def __init__(self, name: str, at: Term) -> None:
        self.name, self.at = name, at


@dataclass(frozen=True)
class Region:
    """A cell, and the values of the variables that have been cut out of it."""

    cell: Cell
    fixed: dict[str, Term] = field(default_factory=dict)

    def fix(self, name: str, value: Term) -> Region:
        fixed = {n: substitute(v, {name: value}) for n, v in self.fixed.items()}
        return Region(self.cell.fix(name, value), fixed | {name: value})

    def split(self, name: str, at: Term) -> list[Region]:
        _, lo, hi = self.cell[name]
        below, above = (self.cell.with_range(name, *ends) for ends in ((lo, at), (at, hi)))
        return [Region(below, self.fixed), self.fix(name, at), Region(above, self.fixed)]


@dataclass(frozen=True)
class Tree(Generic[T]):
    """A region with a job's result, or cut at `name` = `at` into three parts."""

    region: Region
    result: T | None = None
    name: str = ""
    at: Term = ZERO
    parts: tuple[Tree[T], ...] = ()

    def leaves(self) -> Iterator[tuple[Region, T]]:
        if self.result is not None:
            yield self.region, self.result
        for part in self.parts:
            yield from part.leaves()


def explore(region: Region, job: Callable[[Region], T]) -> Tree[T]:
    allowance = iter(range(MAX_PARTS))

    def grow(part: Region) -> Tree[T]:
        if next(allowance, None) is None:
            raise TooLarge("the parameters fall into too many cases")
        try:
            return Tree(part, job(part))
        except Fork as fork:
            if fork.name not in part.cell.names:
                raise
            name, at = fork.name, fork.at
        return Tree(part, None, name, at, tuple(map(grow, part.split(name, at))))

    return grow(region)


def sign(term: Term, cell: Cell) -> int:
    """The sign throughout the cell, as far as zeros in closed form can tell."""
    if term in INFINITE:
        return INFINITE[term]
    found = _sign(term, cell.around(term))
    if isinstance(found, tuple):
        raise Fork(*found)
    return found


@lru_cache(maxsize=8192)
def _sign(term: Term, cell: Cell) -> int | tuple[str, Term]:
    if len(signs := enclosed_signs(term, cell)) == 1:
        return min(signs)
    if not (answer := cell.sign_at_sample(term)) and (not cell.names or vanishes(term, cell)):
        return 0
    try:
        for factor in multiplicands(factored(term, cell)):
            base = factor.args[0] if factor.op == "pow" else factor
            if base.variables and not enclosed_signs(base, cell) <= NONZERO:
                _fork_at_zeros(base, cell)
        if term.op in FUNCTIONS and term.variables:  # factoring may have taken it apart
            _fork_at_zeros(term, cell)
    except Fork as fork:
        return fork.name, fork.at
    return answer


def _fork_at_zeros(term: Term, cell: Cell) -> None:
    name = next(n for n in reversed(cell.names) if n in term.variables)
    (_, lo, hi), outer = cell[name], cell.before(name)
    for root in islice(solutions(term, ZERO, name, cell), MAX_ROOTS):
        margins = [substitute(margin, {name: root}) for margin in cell[name].margins]
        if any(not m.variables and sign_at(m, {}) <= 0 for m in margins) or not is_analytic(
            root, outer
        ):
            continue
        root = tidy(root, outer.sign_at_sample)
        inside = all(
            end in INFINITE or sign(gap, outer) > 0
            for end, gap in ((lo, root - lo), (hi, hi - root))
        )
        if inside and not sign_at(substitute(term, {name: root}), outer.sample):
            raise Fork(name, root)
    # With no zero inside, the sign may still change with an earlier variable.
    middle = substitute(term, {name: cell[name].at(Fraction(437, 1009))})
    if middle.variables and is_analytic(middle, outer):
        sign(middle, outer)


def is_analytic(term: Term, cell: Cell) -> bool:
    try:
        return all(sign(guard, cell) in wanted for guard, wanted in guards(term))
    except ZeroDivisionError:
        return False
