"""Where an input can lie: on an analytic stretch of the potential, or at an end or a knot."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import sympy as sp

from bregkit.codegen.ir import primitives as rt
from bregkit.codegen.stabilise.conditions import possible
from bregkit.codegen.stabilise.rewrites import shortest, slope
from bregkit.symbolic.checker.arithmetic.calculus import guards
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.limits import limit
from bregkit.symbolic.pieces import Case, Piece, cases
from bregkit.symbolic.separable import SeparablePotential


def between(x: Expr, lo: Expr, hi: Expr) -> Expr:
    return sp.Eq(rt.inside(x, lo, hi), 1, evaluate=False)


def at(x: Expr, point: Expr, ulps: int = 0) -> Expr:
    """A point that no float holds is met by the nearest."""
    if point.is_infinite or point == 0 or (not ulps and point.is_Integer and abs(point) < 2**24):
        return sp.Eq(x, point, evaluate=False)
    return sp.Eq(rt.at(x, point, ulps), 1, evaluate=False)


@dataclass(frozen=True)
class Stretch:
    """φ, φ' and φ'' in the variable, between lo and hi, or from lo on if `closed`."""

    lo: Expr
    hi: Expr
    closed: bool
    values: tuple[Expr, Expr, Expr]
    when: Expr = sp.true

    def holds(self, x: Expr) -> Expr:
        inside = between(x, self.lo, self.hi)
        return sp.Or(inside, sp.Eq(x, self.lo, evaluate=False)) if self.closed else inside


@dataclass(frozen=True)
class Point:
    """The limits of φ, φ' and φ'' at lo = hi, for the parameters that meet `when`."""

    lo: Expr
    hi: Expr
    values: tuple[Expr, Expr, Expr]
    when: Expr
    rests: bool  # it is an end or a kink

    def holds(self, x: Expr) -> Expr:
        return at(x, self.lo)


@dataclass(frozen=True)
class Sheet:
    """The cases of the parameters that share their formulas, such as Tsallis on both sides of 1."""

    cases: list[Case]
    when: Expr
    ranges: dict[Expr, Any]
    stretches: list[Stretch]
    points: list[Point]

    @property
    def places(self) -> list[Stretch | Point]:
        return [*self.stretches, *self.points]

    def position(self, place: Stretch | Point) -> int:
        """A number that grows from left to right."""
        ends = [*(stretch.lo for stretch in self.stretches), self.stretches[-1].hi]
        return ends.index(place.lo) + ends.index(place.hi)


def condition(potential: Declaration, case: Case) -> Expr:
    """What tells this case from the others."""
    parts = []
    for symbol, r in case.ranges.items():
        whole = potential.params[symbol]
        if not isinstance(r, sp.Interval):
            parts.append(sp.Eq(symbol, r))
            continue
        if r.start != whole.start or r.left_open != whole.left_open:
            parts.append(symbol > r.start if r.left_open else symbol >= r.start)
        if r.end != whole.end or r.right_open != whole.right_open:
            parts.append(symbol < r.end if r.right_open else symbol <= r.end)
    return sp.And(*parts)


def rows(ranges: Mapping[Expr, Any], *exprs: Expr) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """(condition, values) for each combination of the branches of Piecewise expressions."""

    def branches(expr: Expr) -> Iterator[tuple[Expr, Expr]]:
        expr, earlier = sp.piecewise_fold(expr), sp.false
        for value, when in expr.args if isinstance(expr, sp.Piecewise) else [(expr, sp.true)]:
            yield sp.And(when, sp.Not(earlier)).to_nnf() if expr != value else sp.true, value
            earlier = sp.Or(earlier, when)

    for combination in product(*map(branches, exprs)):
        whens, values = zip(*combination, strict=True)
        when = sp.And(*whens)
        if not when.free_symbols <= ranges.keys() or possible(when, ranges):
            yield when, values


def is_regular(formula: Expr, x: Expr, point: Expr, ranges: Mapping[Expr, Any]) -> bool:
    try:
        needs = guards(to_term(formula))
        return all(signs(to_sympy(g).xreplace({x: point}), ranges) <= wanted for g, wanted in needs)
    except (ArithmeticError, ValueError):
        return False


def _sheet(potential: SeparablePotential, group: list[Case]) -> Sheet:
    x, pieces = potential.variable, group[0].pieces
    ranges = {
        s: r if all(case.ranges[s] == r for case in group) else potential.params[s]
        for s, r in group[0].ranges.items()
    }

    def jet(piece: Piece) -> tuple[Expr, Expr, Expr]:
        inside = ranges | {x: sp.Interval.open(piece.lo, piece.hi)}
        first = shortest(slope(piece.formula, x), inside)
        return piece.formula, first, shortest(slope(first, x), inside)

    jets = [jet(piece) for piece in pieces]
    stretches, points = [], []
    for k, c in enumerate([*(piece.lo for piece in pieces), pieces[-1].hi]):
        found, smooth = [], 0 < k < len(pieces)
        for case in group if not c.is_infinite else ():
            side, near = (1, jets[k]) if k < len(pieces) else (-1, jets[-1])
            value, rate, curvature = (limit(e, x, c, side, case.ranges) for e in near)
            if 0 < k < len(pieces):  # at a kink, the middle one of the slopes
                left = limit(jets[k - 1][1], x, c, -1, case.ranges)
                smooth = smooth and (left == rate or sp.expand(left - rate) == 0)
                rate = rate if left == rate else (left + rate) / 2
            own = condition(potential, case) if len(group) > 1 else sp.true
            found += [
                Point(c, c, v, sp.And(own, when), not smooth)
                for when, v in rows(case.ranges, value, rate, curvature)
            ]
        closed = smooth and is_regular(pieces[k].formula, x, c, ranges)
        points += [] if closed else found
        if k < len(pieces):
            stretches.append(Stretch(c, pieces[k].hi, closed, jets[k]))
    when = sp.Or(*(condition(potential, case) for case in group))
    return Sheet(group, when, ranges, stretches, points)


def sheets(potential: SeparablePotential) -> list[Sheet]:
    """Those that fix the fewest parameters come first."""
    groups: dict[object, list[Case]] = {}
    for case in cases(potential):
        fixed = tuple((s, r) for s, r in case.ranges.items() if not isinstance(r, sp.Interval))
        groups.setdefault((fixed, tuple(case.pieces)), []).append(case)
    ordered = sorted(groups.items(), key=lambda item: len(item[0][0]))  # type: ignore[index]
    return [_sheet(potential, group) for _, group in ordered]
