"""What the runtime's threshold search needs to know of a potential on the simplex."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import inf
from typing import NamedTuple

import sympy as sp

from bregkit.codegen.ir import primitives as rt
from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds.separable.ascent import Ascent, Move
from bregkit.codegen.stabilise.places import Point, Sheet, rows
from bregkit.codegen.stabilise.rewrites import candidates, shortest, slope
from bregkit.codegen.stabilise.selection import Option
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.limits import limit
from bregkit.symbolic.pieces import Case
from bregkit.symbolic.separable import SeparablePotential

_ZERO, _HALF, _ONE = sp.S.Zero, sp.S.Half, sp.S.One


def contains_simplex(potential: SeparablePotential) -> bool:
    room = (-potential.interval.start, potential.interval.end - 1)
    return all(gap.is_infinite or signs(gap, potential.params) <= {0, 1} for gap in room)


class Slopes(NamedTuple):
    """Where `when` holds: φ' just inside 0 and 1, and the first three derivatives at 1/2."""

    sheet: Sheet
    case: Case
    when: Expr
    zero: Expr
    one: Expr
    middle: Expr
    second: Expr
    third: Expr

    @property
    def highest(self) -> Expr:
        return self.middle if self.one.is_infinite else self.one

    @property
    def bend(self) -> Expr:
        """γ, if φ' is like xᵞ."""
        usable = self.second != 0 and not (self.second.is_infinite or self.third.is_infinite)
        return 1 + self.third / self.second / 2 if usable else _ZERO

    @property
    def origins(self) -> list[tuple[Expr, Expr]]:
        """(condition, the slope from which levels count): the support's edge, unless it is far."""
        if self.zero.is_infinite:
            return [(sp.true, self.highest)]
        near = sp.S(self.one.is_infinite or self.one - self.zero <= 12 * (self.one - self.middle))
        options = [(near, self.zero), (sp.Not(near), self.highest)]
        return [option for option in options if option[0] is not sp.false]

    def told(self, origin: Expr, edge: Expr) -> Expr:
        """Kernels learn which origin was chosen from the parameter `edge`, as that is cheap."""
        test = sp.Eq(edge, 0) if origin == self.zero else edge < 0
        return sp.And(self.when, test) if len(self.origins) > 1 else self.when


class Levels:
    def __init__(self, ascent: Ascent) -> None:
        self.ascent, self.primal, self.x, self.theta = ascent, ascent.primal, ascent.x, ascent.theta
        at = ((_ZERO, 1), (_ONE, -1), (_HALF, 1), (_HALF, 1, 2), (_HALF, 1, 3))
        self.slopes = [
            Slopes(sheet, case, sp.And(ascent.dual.when(case), when), *values)
            for sheet, case in ascent.dual.cases
            for when, values in rows(case.ranges, *(self._near(sheet, case, *args) for args in at))
        ]

    def _near(self, sheet: Sheet, case: Case, point: Expr, side: int, order: int = 1) -> Expr:
        """A derivative of φ just to one side of a point; which stretch that is may vary."""
        branches = []
        for stretch in sheet.stretches:
            ends = [(point - stretch.lo, side > 0), (stretch.hi - point, side < 0)]
            room = [
                (gap, {1} if gap.is_infinite else signs(gap, case.ranges), {0, 1} if ok else {1})
                for gap, ok in ends
            ]
            if any(possible.isdisjoint(wanted) for _, possible, wanted in room):
                continue
            doubts = [
                gap >= 0 if 0 in wanted else gap > 0
                for gap, possible, wanted in room
                if not possible <= wanted
            ]
            expr = [*stretch.values, slope(stretch.values[2], self.x)][order]
            value = (
                expr.xreplace({self.x: point})
                if doubts
                else limit(expr, self.x, point, side, case.ranges)
            )
            branches.append((value, sp.And(*doubts)))
        return sp.Piecewise(*branches[:-1], (branches[-1][0], True))

    def _rate(self, case: Case) -> Expr:
        """c if the response is exp(c·θ) times a constant, as for x log x, and otherwise 0."""
        point = case.pieces[0].inverse
        if len(case.pieces) > 1 or point is None or point.has(sp.Piecewise):
            return sp.S.Zero
        rate = shortest(slope(point, self.theta) / point, case.ranges | {self.theta: sp.Reals})
        return sp.S.Zero if rate.has(self.theta) else rate

    def _constants(self) -> Iterator[Option]:
        """The first of the runtime's `bands.CONSTANTS`; the input picks one."""
        for s in self.slopes:
            rate = self._rate(s.case) if s.zero.is_infinite else _ZERO
            knots = [stretch.lo for stretch in s.sheet.stretches[1:]]
            kinked = any(isinstance(x, Point) and x.rests and x.lo in knots for x in s.sheet.places)
            for chosen, origin in s.origins:
                values = origin, s.zero - origin, s.one - origin, s.bend, rate, sp.S(int(kinked))
                for k, value in enumerate(values):
                    yield Option(sp.And(s.when, chosen, sp.Eq(self.theta, k)), {"value": value})

    def _responses(self) -> list[Kernel]:
        """The maximiser at origin + θ + level, cut off at zero: checked, and unchecked."""
        theta, (level, edge) = self.theta, self.primal.extras[-2:]
        push, moves = rt.kept(theta + level), []
        for s in self.slopes:
            for _, origin in s.origins:
                where, usual = s.told(origin, edge), s.highest - origin
                spans = {theta: (-sp.oo, _ZERO), level: (usual, usual)}
                move = Move(s.sheet, s.case, where, origin, push, _ONE, spans, {edge: _ZERO})
                moves.append((origin != s.zero, move))
        # Sparse maps evaluate few entries at a time, so they need the quick first region most.
        moving, resting = self.ascent.options(
            [move for _, move in sorted(moves, key=lambda m: m[0])]
        )
        resting.append(Option(sp.Le(push, edge, evaluate=False), {"limit": _ZERO}, rank=1))
        checked, quick = [], []
        for branch, option in moving:
            if not (branch.stretch and branch.stretch.lo == 0):
                option = replace(
                    option, where=sp.And(option.where, sp.Gt(push, edge, evaluate=False))
                )
            checked.append(replace(option, sensitivities=[theta * option.sensitivities[0]]))
            # Unchecked, one form must do for all parameters: near 1, only a logarithm does.
            form = option.forms.get("logarithmic", next(iter(option.forms.values())))
            quick.append(Option(option.where, {"form": form}, option.sensitivities))
        return [
            self.ascent.kernel("response", [theta, level], checked + resting, edge),
            replace(
                self.ascent.kernel("quick_response", [theta, level], quick + resting, edge),
                ulps=inf,
            ),
        ]

    def _lift(self) -> Iterator[Option]:
        """φ'(p) less the origin: a large constant in φ' would round away what tells the p apart."""
        p, primal, edge = self.primal.p, self.primal, self.primal.extras[-1]
        for s in self.slopes:
            places = [place for place in s.sheet.places if primal.meets(place, s.case)]
            for place, (_, origin) in product(places, s.origins):
                option = primal.option(s.sheet, primal.jet(place, p)[2] - origin, (p, place))
                where, cases = (
                    sp.And(option.where, s.told(origin, edge)),
                    [s.case.ranges | {edge: _ZERO}],
                )
                yield replace(option, where=where, cases=cases, rank=isinstance(place, Point))

    def _barrier(self) -> Iterator[Option]:
        """φ'(1 - p) less the origin, where that grows without bound as p falls to 0."""
        p = self.primal.p
        for s in (s for s in self.slopes if s.one.is_infinite):
            for stretch in reversed(s.sheet.stretches):
                span = (1 - stretch.hi, 1 - stretch.lo)
                ranges = s.case.ranges | {p: sp.Interval.open(*span)}
                [(_, origin)] = s.origins
                forms = candidates(stretch.values[1].xreplace({self.x: 1 - p}) - origin, p, ranges)
                yield Option(
                    sp.And(s.when, p > span[0], p <= 1 - stretch.lo),
                    forms,
                    (),
                    [span],
                    [s.case.ranges],
                )
                if stretch.lo.is_nonpositive or stretch.lo.is_infinite:
                    break
            yield Option(sp.And(s.when, sp.Eq(p, 0)), {"limit": sp.oo})

    def kernels(self) -> list[Kernel]:
        kernel, p = self.ascent.kernel, self.primal.p
        barrier = [*self._barrier()]
        return [
            kernel("simplex_constants", [self.theta], [*self._constants()]),
            *self._responses(),
            kernel("lift", [p], [*self._lift()], self.primal.extras[-1]),
            *([kernel("barrier", [p], barrier)] if barrier else []),
        ]
