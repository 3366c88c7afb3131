"""The maximiser of ⟨θ, x⟩ - φ(x): by itself, and after a mirror step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from bregkit.codegen.ir import primitives as rt
from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds.separable.dual import Dual
from bregkit.codegen.kinds.separable.functions import ULPS
from bregkit.codegen.stabilise.places import Point, Sheet, Stretch, rows
from bregkit.codegen.stabilise.rewrites import (
    Ranges,
    candidates,
    polished,
    rate_of_change,
    shortest,
    slope,
)
from bregkit.codegen.stabilise.selection import Option
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.pieces import Case

_LINE = (-sp.oo, sp.oo)


class Branch(NamedTuple):
    """For θ between lo and hi, the maximiser is `point`: in θ, or None if it has no closed form.

    Off every `stretch` it rests at a knot or an end, which is infinite if there is no maximiser.
    """

    when: Expr
    lo: Expr
    hi: Expr
    point: Expr | None
    stretch: Stretch | None = None


@dataclass(frozen=True)
class Move:
    """θ = base + push, where `where` holds. The bound allows for a rounding of `weight` in θ."""

    sheet: Sheet
    case: Case
    where: Expr
    base: Expr
    push: Expr
    weight: Expr
    spans: dict[Expr, tuple[Expr, Expr]]  # of the arrays
    extras: Ranges  # usual values of the parameters that are not the potential's


class Ascent:
    def __init__(self, dual: Dual) -> None:
        self.dual, self.primal, self.x, self.theta = dual, dual.primal, dual.x, dual.theta
        self.step = self.primal.extras[0]

    def _branches(self, sheet: Sheet, case: Case) -> Iterator[Branch]:
        stretches, rate = sheet.stretches, self.dual.slope
        for stretch, piece in zip(stretches, case.pieces, strict=True):
            ends, known = (
                (rate(case, stretch, 1), rate(case, stretch, -1)),
                piece.inverse is not None,
            )
            for when, (lo, hi, point) in rows(
                case.ranges, *ends, piece.inverse if known else sp.S.Zero
            ):
                yield Branch(when, lo, hi, point if known else None, stretch)
        gaps = [(rate(case, a, -1), rate(case, b, 1), b.lo) for a, b in pairwise(stretches)]
        gaps.append((-sp.oo, rate(case, stretches[0], 1), stretches[0].lo))
        gaps.append((rate(case, stretches[-1], -1), sp.oo, stretches[-1].hi))
        for left, right, point in gaps:
            for when, (lo, hi) in rows(case.ranges, left, right):
                yield Branch(when, lo, hi, point)

    def _options(self, move: Move) -> Iterator[tuple[Branch, Option]]:
        """An end is taken from `base` before anything is rounded: near it, θ has no digits left."""
        x, base, push, d = self.x, move.base, move.push, self.primal.potential.fresh("push")
        moving = [s for s in move.spans if base.has(s)]
        inside = {s: sp.Interval.open(*move.spans[s]) for s in moving}
        ranges = move.case.ranges | inside | {d: sp.Reals}

        def less(end: Expr) -> Expr:
            gap = polished(shortest(base - end, ranges), *moving or [x])
            return push if gap == 0 else rt.kept(gap + push)

        def beyond(end: Expr, side: int, closed: bool, surely: bool) -> Expr:
            if end == side * sp.oo:  # only an infinite push arrives there
                return sp.Eq(push, end, evaluate=False)
            if end.is_infinite and closed:
                return sp.true
            if surely:  # noise in φ'(p) must not say that there is no maximiser
                return sp.Eq(rt.reaches(side * less(end)), 1, evaluate=False)
            sides = (push, end) if end.is_infinite else (less(end), sp.S.Zero)
            return (sp.Ge if closed else sp.Gt)(*sides[::side], evaluate=False)

        for branch in self._branches(move.sheet, move.case):
            when, lo, hi, point, stretch = branch
            when = when.xreplace({self.theta: less(sp.S.Zero)})
            surely = bool(moving and not stretch and point is not None and point.is_infinite)
            ends = (beyond(*end, not stretch, surely) for end in ((lo, 1), (hi, -1)))
            where = sp.And(move.where, when, *ends)
            if stretch is None:
                yield branch, Option(where, {"limit": point}, rank=2)
                continue
            shift, span = sp.S.Zero if moving else base, sp.Interval.open(stretch.lo, stretch.hi)
            rate, curvature = (
                shortest(stretch.values[1] - shift, ranges | {x: span}),
                stretch.values[2],
            )
            function = sp.Lambda(x, sp.Tuple(polished(rate, x), polished(curvature, x)))
            root = rt.solve(function, less(shift), stretch.lo, stretch.hi)
            forms, response = {"solved": root}, 1 / curvature.xreplace({x: root})
            if point is not None:
                point = point.xreplace({self.theta: base + d})
                point = point.replace(
                    lambda e: e.is_Add and e.has(d), lambda e: shortest(e, ranges)
                )
                found = candidates(point, d, ranges)
                forms = {method: e.xreplace({d: push}) for method, e in found.items()} | forms
                response = rate_of_change(shortest(point, ranges), d, ranges).xreplace({d: push})
            pulls = [move.weight, *(shortest(s * slope(base, s), ranges) for s in moving)]
            settings = [{**move.case.ranges, **move.extras}]
            yield (
                branch,
                Option(
                    where,
                    forms,
                    [pull * response for pull in pulls],
                    [*move.spans.values()],
                    settings,
                    ["solved"],
                ),
            )

    def kernel(self, name: str, data: list[Expr], options: list[Option], *extras: Expr) -> Kernel:
        return self.primal.stabiliser.kernel(
            name, data, options, self.primal.domain, ULPS, extras=extras
        )

    def options(self, moves: list[Move]) -> tuple[list[tuple[Branch, Option]], list[Option]]:
        """Those on a stretch, and those at rest."""
        found = [pair for move in moves for pair in self._options(move)]
        return [(b, o) for b, o in found if b.stretch], [o for b, o in found if not b.stretch]

    def maximiser(self) -> Kernel:
        theta, zero = self.theta, sp.S.Zero
        moves = [
            Move(sheet, case, self.dual.when(case), zero, theta, theta, {theta: _LINE}, {})
            for sheet, case in self.dual.cases
        ]
        moving, resting = self.options(moves)
        return self.kernel("primal", [theta], [*(option for _, option in moving), *resting])

    def mirror_step(self) -> Kernel:
        p, g, push = self.primal.p, self.primal.g, rt.kept(self.step * self.primal.g)
        moves, stuck, still = [], [], []
        for sheet, case in self.dual.cases:
            for place in sheet.places:
                where, rate = (
                    sp.And(self.dual.when(case), place.when, place.holds(p)),
                    self.primal.jet(place, p)[2],
                )
                if where is sp.false or not self.primal.meets(place, case):
                    continue
                stays = Option(where, {"limit": place.lo if isinstance(place, Point) else p})
                if rate.is_infinite:
                    stuck.append(replace(stays, where=sp.And(where, sp.Eq(g, g, evaluate=False))))
                    continue
                idle = sp.Or(sp.Eq(g, 0), sp.And(sp.Eq(self.step, 0), sp.Eq(g, g, evaluate=False)))
                still.append(replace(stays, where=sp.And(where, idle), rank=1))
                # Where an overflow leaves no condition true, or the push underflows and so seems
                # to arrive at an end, a later stage must decide.
                lost = sp.And(sp.Eq(push, 0, evaluate=False), sp.Ne(g, 0), sp.Ne(self.step, 0))
                for doubt, rank in ((where, 3), (sp.And(where, lost), 1)):
                    still.append(Option(doubt, {"undecided": rt.kept(sp.nan) * g}, rank=rank))
                spans = {p: (place.lo, place.hi), g: _LINE}
                moves.append(
                    Move(
                        sheet, case, where, rate, push, push, spans, {self.step: sp.Rational(1, 8)}
                    )
                )
        moving, resting = self.options(moves)
        return self.kernel(
            "mirror_step",
            [p, g],
            [*(option for _, option in moving), *stuck, *still, *resting],
            self.step,
        )

    def mobility(self) -> Kernel:
        """dp/dθ at p. It is 0 at an end or a kink, where a maximiser rests while θ moves."""
        p, options = self.primal.p, []
        for sheet, place in self.primal.resting_places():
            curvature = self.primal.jet(place, p)[3]
            value = sp.oo if curvature == 0 else 1 / curvature
            rests = isinstance(place, Point) and place.rests
            options.append(self.primal.option(sheet, sp.S.Zero if rests else value, (p, place)))
        return self.kernel("mobility", [p], options)
