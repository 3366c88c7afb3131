"""The inverse mirror map and the conjugate, on each stretch of the dual domain."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp

from bregkit.codegen.ir import primitives as rt
from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds.separable.functions import ULPS, ULPS_IN_A_SUM, Separable
from bregkit.codegen.stabilise.places import Sheet, Stretch, at, between, condition, rows
from bregkit.codegen.stabilise.rewrites import candidates, distinct, polished, shortest, slope
from bregkit.codegen.stabilise.selection import Option
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.limits import limit
from bregkit.symbolic.pieces import Case


def _in_words(when: Expr) -> str:
    if isinstance(when, sp.And | sp.Or):
        joint = " and " if isinstance(when, sp.And) else ", or "
        return joint.join(map(_in_words, sorted(when.args, key=sp.default_sort_key)))
    return f"{when.lhs} = {when.rhs}" if isinstance(when, sp.Eq) else str(when)


class Dual:
    def __init__(self, primal: Separable) -> None:
        self.primal, self.x, self.theta = primal, primal.x, primal.theta
        self.cases = [(sheet, case) for sheet in primal.sheets for case in sheet.cases]
        self.limits: dict[tuple[object, ...], Expr] = {}
        texts: dict[str, list[Expr]] = {}
        for sheet, case in self.cases:
            ends = (
                self.slope(case, sheet.stretches[0], 1),
                self.slope(case, sheet.stretches[-1], -1),
            )
            for when, (lo, hi) in rows(case.ranges, *ends):
                texts.setdefault(f"({lo}, {hi})", []).append(sp.And(self.when(case), when))
        parts = (
            text if len(texts) == 1 else f"{text} for {_in_words(sp.Or(*whens))}"
            for text, whens in texts.items()
        )
        self.domain = f"the dual domain {'; '.join(parts)}"

    def when(self, case: Case) -> Expr:
        return condition(self.primal.potential, case)

    def _limit(self, expr: Expr, case: Case, stretch: Stretch, side: int) -> Expr:
        key = expr, self.x, stretch.lo if side > 0 else stretch.hi, side
        if (*key, id(case)) not in self.limits:
            self.limits[*key, id(case)] = limit(*key, case.ranges)
        return self.limits[*key, id(case)]

    def slope(self, case: Case, stretch: Stretch, side: int) -> Expr:
        return self._limit(stretch.values[1], case, stretch, side)

    def _inside(self, sheet: Sheet, case: Case, conjugate: bool) -> Iterator[Option]:
        x, theta = self.x, self.theta
        for stretch, piece in zip(sheet.stretches, case.pieces, strict=True):
            value, rate, curvature = (polished(e, x) for e in stretch.values)
            root = rt.solve(sp.Lambda(x, sp.Tuple(rate, curvature)), theta, stretch.lo, stretch.hi)
            if conjugate:
                root = rt.stationary(root)
            solved = theta * root - value.xreplace({x: root}) if conjugate else root
            ends = self.slope(case, stretch, 1), self.slope(case, stretch, -1)
            for when, (lo, hi) in rows(case.ranges, *ends):
                where = sp.And(self.when(case), when, between(theta, lo, hi))
                if piece.inverse is None:
                    yield Option(where, {"solved": solved}, [theta * root] * conjugate)
                    continue
                for branch, (point,) in rows(case.ranges, piece.inverse):
                    # The signs that rewrites need come from the whole line; the trials stay inside.
                    ranges = case.ranges | {theta: sp.Interval.open(lo, hi)}
                    forms = candidates(point, theta, ranges)
                    move = theta * (
                        forms["plain"] if conjugate else shortest(slope(point, theta), ranges)
                    )
                    if conjugate:
                        forms = self._conjugates(stretch, case, point, ranges)
                    forms["solved"] = solved
                    spans = [(lo, hi)] if branch is sp.true else []
                    yield Option(
                        sp.And(where, branch),
                        forms,
                        [move],
                        spans,
                        [case.ranges] * len(spans),
                        ["solved"],
                    )

    def _conjugates(
        self, stretch: Stretch, case: Case, point: Expr, ranges: dict[Expr, Expr]
    ) -> dict[str, Expr]:
        x, theta, (value, rate, _) = self.x, self.theta, stretch.values
        legendre = shortest(
            x * rate - value, case.ranges | {x: sp.Interval.open(stretch.lo, stretch.hi)}
        )
        forms = candidates(legendre.xreplace({x: point}), theta, ranges)
        held = rt.kept(polished(point, theta))
        return distinct(forms | {"defined": theta * held - polished(value, x).xreplace({x: held})})

    def _edges(self, sheet: Sheet, case: Case, conjugate: bool) -> Iterator[Option]:
        """A knot takes all the slopes of its kink; an end, the slope there and, for F*, beyond."""
        theta, stretches = self.theta, sheet.stretches

        def option(where: Expr, value: Expr) -> Option:
            return Option(
                sp.And(self.when(case), where),
                {"limit": value},
                [theta * value.diff(theta)] if value.has(theta) else [],
            )

        for left, right in pairwise(stretches):
            limits = (
                self.slope(case, left, -1),
                self.slope(case, right, 1),
                self._limit(right.values[0], case, right, 1),
            )
            for when, (lo, hi, value) in rows(case.ranges, *limits):
                yield option(
                    sp.And(when, theta >= lo, theta <= hi),
                    theta * right.lo - value if conjugate else right.lo,
                )
        for stretch, side, end in (
            (stretches[0], 1, stretches[0].lo),
            (stretches[-1], -1, stretches[-1].hi),
        ):
            value, rate, _ = stretch.values
            there = self.x * rate - value if end.is_infinite else value
            reached = self._limit(there, case, stretch, side) if conjugate else sp.S.Zero
            for when, (edge, height) in rows(case.ranges, self.slope(case, stretch, side), reached):
                if not conjugate:
                    if not (end.is_infinite and edge.is_infinite):
                        yield option(sp.And(when, at(theta, edge, ULPS)), end)
                    continue
                far = -side * sp.oo
                ends = (far, edge) if side > 0 else (edge, far)
                beyond = sp.false if edge.is_infinite else between(theta, *ends)
                if end.is_infinite:
                    if not edge.is_infinite:
                        yield option(sp.And(when, at(theta, edge, ULPS)), height)
                    # ⟨θ, p⟩ - F(p) grows without end.
                    yield option(sp.And(when, sp.Or(beyond, at(theta, far))), sp.oo)
                    continue
                if not edge.is_infinite:
                    yield option(sp.And(when, sp.Or(beyond, at(theta, edge))), theta * end - height)
                for test, result in ((sp.Eq(end, 0), -height), (end > 0, far), (end < 0, -far)):
                    yield option(sp.And(when, test, at(theta, far)), result)

    def kernel(self, name: str, conjugate: bool) -> Kernel:
        options = (
            o
            for part in (self._inside, self._edges)
            for sheet, case in self.cases
            for o in part(sheet, case, conjugate)
        )
        ulps = ULPS_IN_A_SUM if conjugate else ULPS
        return self.primal.stabiliser.kernel(
            name, [self.theta], options, self.domain, ulps, summed=conjugate
        )
