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
from bregkit.codegen.kinds.separable.ascent import Ascent, Branch, Move
from bregkit.codegen.stabilise.places import Point, Sheet, Stretch, rows
from bregkit.codegen.stabilise.rewrites import shortest, slope
from bregkit.codegen.stabilise.selection import Option
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.limits import limit
from bregkit.symbolic.pieces import Case
from bregkit.symbolic.separable import SeparablePotential

_ZERO, _ONE = sp.S.Zero, sp.S.One


def meets_simplex(potential: SeparablePotential) -> bool:
    """Whether an entry can be anything from 0 up to a cap, so that enough of them hold any mass."""
    room = (-potential.interval.start, {0, 1}), (potential.interval.end, {1})
    return all(gap.is_infinite or signs(gap, potential.params) <= ok for gap, ok in room)


def cap_of(sheet: Sheet) -> Expr:
    return sheet.stretches[-1].hi


class _FromTheCap(Ascent):
    """The maximiser's distance from the cap, as the maximiser of φ(cap - x) at -θ."""

    def stretch(self, own: Stretch, cap: Expr) -> Stretch:
        """A polynomial such as 1 - (1 - x)² would cancel next to 0, unless it is multiplied out."""
        x = self.x
        value, rate, curvature = (
            expr.xreplace({x: cap - x}).replace(
                lambda e: e.is_Add and e.has(x) and e.is_polynomial(x), sp.factor
            )
            for expr in own.values
        )
        return Stretch(cap - own.hi, cap - own.lo, False, (value, -rate, curvature))

    def _branches(self, sheet: Sheet, case: Case) -> Iterator[Branch]:
        cap, negated = cap_of(sheet), {self.theta: -self.theta}
        for when, lo, hi, point, own in reversed([*super()._branches(sheet, case)]):
            stretch = own and self.stretch(own, cap)
            point = point if point is None else cap - point.xreplace(negated)
            yield Branch(when.xreplace(negated), -hi, -lo, point, stretch)


class Slopes(NamedTuple):
    """Where `when` holds: φ' just inside 0 and `unit`, and the first three derivatives halfway.

    `unit` is 1, or the cap if that may be less. `brim` is φ' just inside a finite cap.
    """

    sheet: Sheet
    case: Case
    when: Expr
    unit: Expr
    brim: Expr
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
        return 1 + self.unit * self.third / self.second / 2 if usable else _ZERO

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
        self.slopes = [s for sheet, case in ascent.dual.cases for s in self._slopes(sheet, case)]

    def _slopes(self, sheet: Sheet, case: Case) -> Iterator[Slopes]:
        dual, cap = self.ascent.dual, cap_of(sheet)
        unit = _ONE if cap.is_infinite or signs(cap - 1, case.ranges) <= {0, 1} else cap
        brim = _ZERO if cap.is_infinite else dual.slope(case, sheet.stretches[-1], -1)
        zero, *halfway = (
            self._near(sheet, case, *args)
            for args in ((_ZERO, 1), (unit / 2, 1), (unit / 2, 1, 2), (unit / 2, 1, 3))
        )
        one = brim if unit == cap else self._near(sheet, case, unit, -1)
        for when, values in rows(case.ranges, brim, zero, one, *halfway):
            yield Slopes(sheet, case, sp.And(dual.when(case), when), unit, *values)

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

    def _is_power(self, s: Slopes) -> bool:
        """Whether φ'' is a power of x times a constant, so that the response is a power too."""
        curvature = s.sheet.stretches[0].values[2]
        if len(s.sheet.stretches) > 1 or curvature == 0:
            return False
        exponent = self.x * slope(curvature, self.x) / curvature
        return not shortest(exponent, s.case.ranges | {self.x: sp.Interval.open(0, sp.oo)}).has(
            self.x
        )

    def _constants(self) -> Iterator[Option]:
        """What the runtime's `Constants` start from; the input picks one."""
        for s in self.slopes:
            rate = self._rate(s.case) if s.zero.is_infinite else _ZERO
            is_power = sp.S(int(self._is_power(s)))
            knots = [stretch.lo for stretch in s.sheet.stretches[1:]]
            kinked = any(isinstance(x, Point) and x.rests and x.lo in knots for x in s.sheet.places)
            for chosen, origin in s.origins:
                values = origin, s.zero - origin, s.one - origin, s.bend, rate, sp.S(int(kinked))
                for k, value in enumerate((*values, is_power)):
                    yield Option(sp.And(s.when, chosen, sp.Eq(self.theta, k)), {"value": value})

    def _cap(self) -> Iterator[Option]:
        """The cap, the level there, and the `unit`; the input picks one."""
        for s in self.slopes:
            for chosen, origin in s.origins:
                for k, value in enumerate((cap_of(s.sheet), s.brim - origin, s.unit)):
                    yield Option(sp.And(s.when, chosen, sp.Eq(self.theta, k)), {"value": value})

    def _moves(self, s: Slopes, sign: int = 1) -> Iterator[tuple[Expr, Move]]:
        """To sign·(origin + θ + level), for each origin."""
        theta, (level, edge) = self.theta, self.primal.extras[-2:]
        for _, origin in s.origins:
            where, usual, push = s.told(origin, edge), s.highest - origin, rt.kept(theta + level)
            spans = {theta: (-sp.oo, _ZERO) if sign > 0 else (_ZERO, sp.oo), level: (usual, usual)}
            yield (
                origin,
                Move(
                    s.sheet, s.case, where, sign * origin, sign * push, _ONE, spans, {edge: _ZERO}
                ),
            )

    def _responses(self) -> list[Kernel]:
        """The maximiser at origin + θ + level, cut off at zero: checked, and unchecked."""
        theta, (level, edge) = self.theta, self.primal.extras[-2:]
        push = rt.kept(theta + level)
        moves = [(origin != s.zero, move) for s in self.slopes for origin, move in self._moves(s)]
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

    def _headroom(self) -> Iterator[Kernel]:
        """The cap less the response, where φ' is infinite at the cap."""
        theta, (level, edge) = self.theta, self.primal.extras[-2:]
        if moves := [
            move for s in self.slopes if s.brim.is_infinite for _, move in self._moves(s, -1)
        ]:
            moving, resting = _FromTheCap(self.ascent.dual).options(moves)
            options = [replace(o, sensitivities=[theta * o.sensitivities[0]]) for _, o in moving]
            # Where the parameters give no infinite slope, lanes are only idle.
            idle = Option(sp.Eq(theta, theta, evaluate=False), {"limit": _ZERO}, rank=3)
            yield self.ascent.kernel("headroom", [theta, level], [*options, *resting, idle], edge)
            yield self.ascent.kernel("headroom_rate", [self.primal.p], [*self._headroom_rate()])

    def _headroom_rate(self) -> Iterator[Option]:
        """1/φ''(cap - p), which a formula in cap - p could not tell next to the cap."""
        p, mirrored = self.primal.p, _FromTheCap(self.ascent.dual)
        for sheet in self.primal.sheets:
            for stretch in (mirrored.stretch(s, cap_of(sheet)) for s in reversed(sheet.stretches)):
                curvature = self.primal.jet(stretch, p)[3]
                yield self.primal.option(sheet, 1 / curvature, (p, stretch))
        yield Option(sp.Eq(p, p, evaluate=False), {"limit": _ZERO}, rank=1)

    def kernels(self) -> Iterator[Kernel]:
        kernel = self.ascent.kernel
        yield kernel("simplex_constants", [self.theta], [*self._constants()])
        yield from self._responses()
        yield kernel("lift", [self.primal.p], [*self._lift()], self.primal.extras[-1])
        if not self.primal.potential.interval.end.is_infinite:
            yield kernel("cap", [self.theta], [*self._cap()])
            yield from self._headroom()
