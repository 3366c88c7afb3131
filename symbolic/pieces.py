"""A potential as analytic pieces, for each case of its parameters."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import pairwise, permutations
from typing import TYPE_CHECKING, Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import guards
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.terms import Term, substitute
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.expressions import to_sympy, within
from bregkit.symbolic.search.layout import NoLayout, Stretch, layout
from bregkit.symbolic.search.regions import Fork, Region, sign

if TYPE_CHECKING:
    from bregkit.symbolic.radial.kernel import Kernel
    from bregkit.symbolic.separable import SeparablePotential

    OfOneVariable = SeparablePotential | Kernel

__all__ = [
    "Case",
    "NoLayout",
    "Piece",
    "by_case",
    "by_ranges",
    "cases",
    "position",
    "ranges_of",
    "removable",
]


@dataclass(frozen=True)
class Piece:
    """`formula` is analytic between `lo` and `hi`."""

    lo: Expr
    hi: Expr
    formula: Expr
    _invert: Callable[[], Expr | None] = field(compare=False, repr=False)

    @cached_property
    def inverse(self) -> Expr | None:
        """The inverse of the formula's derivative, in theta, if a closed form is proved.

        It is a Piecewise in theta where no one analytic form serves, as for x**4.
        """
        return self._invert()


@dataclass(frozen=True)
class Case:
    """`ranges` gives each parameter an interval or a value, which may hold earlier parameters."""

    ranges: dict[Expr, Any]
    pieces: list[Piece]


@lru_cache(maxsize=256)
def cases(potential: OfOneVariable) -> list[Case]:
    """Raises `NoLayout` if the formula is not real somewhere, or a knot has no closed form."""
    leaves = [leaf for tree in layout(potential.problem) for leaf in tree.leaves()]
    found = [_case(potential, region, stretches) for region, stretches in leaves]
    while merge := next(
        ((a, b, both) for a, b in permutations(found, 2) if (both := _merged(a, b))), None
    ):
        found = [merge[2] if case is merge[0] else case for case in found if case is not merge[1]]
    return sorted(found, key=lambda case: position(case.ranges))


def removable(potential: OfOneVariable) -> list[tuple[Case, Expr]]:
    """The cases in which the formula is only a limit in a parameter, each with its condition."""
    try:
        trees = layout(potential.problem) if potential.params else ()
    except NoLayout:
        return []
    leaves = (leaf for tree in trees for leaf in tree.leaves())
    found = (_case(potential, *leaf) for leaf in leaves if any(s.limits for s in leaf[1]))
    return [(case, within(case.ranges, potential.params, True)) for case in found]


def position(ranges: dict[Expr, Any]) -> list[float]:
    """A point inside the case. The arctangent gives an unbounded range a middle."""
    values: dict[Expr, float] = {}
    for symbol, r in ranges.items():
        ends = (r.start, r.end) if isinstance(r, sp.Interval) else (r, r)
        values[symbol] = math.tan(sum(math.atan(end.subs(values)) for end in ends) / 2)
    return list(values.values())


def ranges_of(params: Iterable[Expr], cell: Cell, fixed: dict[str, Term]) -> dict[Expr, Any]:
    return {
        symbol: to_sympy(fixed[symbol.name])
        if symbol.name in fixed
        else sp.Interval.open(*map(to_sympy, cell[symbol.name][1:]))
        for symbol in params
    }


def _case(potential: OfOneVariable, region: Region, stretches: list[Stretch]) -> Case:
    ranges = ranges_of(potential.params, region.cell, region.fixed)
    x = potential.problem.domain.name
    joined = [(stretches[0].formula, stretches[0].cell)]
    for stretch in stretches[1:]:
        (formula, cell), (_, knot, hi) = joined[-1], stretch.cell[x]
        if to_sympy(formula) == to_sympy(stretch.formula) and _regular(
            formula, x, knot, region.cell
        ):
            joined[-1] = formula, cell.with_range(x, cell[x].lo, hi)
        else:
            joined.append((stretch.formula, stretch.cell))
    theta = potential.problem.fresh("theta") if potential.kind == "separable" else None
    return Case(
        ranges,
        [
            Piece(
                to_sympy(cell[x].lo),
                to_sympy(cell[x].hi),
                to_sympy(formula),
                partial(_inverse, formula, cell, theta),
            )
            for formula, cell in joined
        ],
    )


def _regular(formula: Term, x: str, knot: Term, cell: Cell) -> bool:
    try:
        return all(sign(substitute(g, {x: knot}), cell) in wanted for g, wanted in guards(formula))
    except (Fork, ArithmeticError):
        return False


def _inverse(formula: Term, cell: Cell, theta: str | None) -> Expr | None:
    from bregkit.symbolic.inverses import closed_form  # only now is the prover needed

    return closed_form(formula, cell, theta) if theta else None


def _merged(wide: Case, other: Case) -> Case | None:
    """One case for both, if they meet in one parameter and the pieces of `wide` serve `other`."""
    differing = [symbol for symbol in wide.ranges if wide.ranges[symbol] != other.ranges[symbol]]
    if len(differing) != 1 or len(wide.pieces) != len(other.pieces):
        return None
    [symbol] = differing
    a, b = wide.ranges[symbol], other.ranges[symbol]
    if not isinstance(a, sp.Interval):
        return None
    if isinstance(b, sp.Interval):
        if a.end != b.start or a.right_open == b.left_open:
            return None
        union, at = sp.Interval(a.start, b.end, a.left_open, b.right_open), {}
    elif b in (a.start, a.end):
        union = sp.Interval(
            a.start, a.end, a.left_open and b != a.start, a.right_open and b != a.end
        )
        at = {symbol: b}
    else:
        return None
    pieces = []
    for mine, theirs in zip(wide.pieces, other.pieces, strict=True):
        ours = (e.xreplace(at) for e in (mine.lo, mine.hi, mine.formula))
        if tuple(ours) != (theirs.lo, theirs.hi, theirs.formula):
            return None
        # Merging must not lose a closed form, nor stretch one past where it holds.
        if (mine.inverse is not None or theirs.inverse is not None) and not _same(mine, theirs, at):
            return None
        pieces.append(mine)
    return Case(wide.ranges | {symbol: union}, pieces)


def _same(mine: Piece, theirs: Piece, at: dict[Expr, Expr]) -> bool:
    if mine.inverse is None or theirs.inverse is None:
        return False
    return bool(sp.expand(mine.inverse.xreplace(at) - theirs.inverse) == 0)


def by_case(potential: OfOneVariable, value: Callable[[Case], Expr]) -> Expr:
    """One expression, a Piecewise in the parameters if need be, for the values of all the cases."""
    return by_ranges(potential.params, [(value(case), case.ranges) for case in cases(potential)])


def by_ranges(params: dict[Expr, Any], rows: list[tuple[Expr, dict[Expr, Any]]]) -> Expr:
    """From values on ranges that partition those of `params`, in the order of their `position`."""
    points = [row for row in rows if not all(isinstance(r, sp.Interval) for r in row[1].values())]
    if len(params) == 1:  # left to right, so that upper bounds are enough
        wide = {found for found, ranges in rows if (found, ranges) not in points}
        points = [row for row in points if len(wide) == 1 or row[0] not in wide]
    points.sort(key=lambda row: sum(isinstance(r, sp.Interval) for r in row[1].values()))
    rest = [row for row in rows if row not in points]
    tests = [(found, within(ranges, params, True)) for found, ranges in points]
    for (found, ranges), (following, _) in pairwise(rest):
        if len(params) > 1 or found != following:
            tests.append((found, within(ranges, params, len(ranges) > 1)))
    while tests and tests[-1][0] == rest[-1][0]:
        tests.pop()
    return sp.Piecewise(*tests, (rest[-1][0], True))
