"""What each function of a separable potential is, on each place that its inputs can lie."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import sympy as sp

from bregkit.codegen.ir import primitives as rt
from bregkit.codegen.ir.names import identifiers, interval_text
from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.stabilise.conditions import possible
from bregkit.codegen.stabilise.places import Point, Sheet, Stretch, sheets
from bregkit.codegen.stabilise.remainder_rules import Remainders, without_affine, without_constant
from bregkit.codegen.stabilise.rewrites import (
    Ranges,
    candidates,
    distinct,
    polished,
    shortest,
    slope,
    variants,
)
from bregkit.codegen.stabilise.selection import Option, Stabiliser
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.pieces import Case
from bregkit.symbolic.separable import SeparablePotential

Place = Stretch | Point
Spans = Sequence[tuple[Expr, Expr]]
ULPS = 8  # times the condition number, for all but the divergences
ULPS_IN_A_SUM = 6  # which leaves room for the sum's own rounding


def _span(place: Place) -> tuple[Expr, Expr]:
    return place.lo, place.hi


def _changes(rules: Remainders, formula: Expr, _: Ranges) -> dict[str, Expr]:
    high, low = rules.ends(formula)
    return {"plain": high - low, "ruled": rules.jet(formula).change}


class Separable:
    def __init__(self, potential: SeparablePotential) -> None:
        self.potential, self.x, self.sheets = potential, potential.variable, sheets(potential)
        self.p, self.q, self.theta = potential.symbols
        self.g = potential.fresh("g")
        # The step, and two numbers of the threshold search. Inner programs take them beside x.
        extras = (name + "_" * (name == self.x.name) for name in ("step", "level", "edge"))
        self.extras = [*map(potential.fresh, extras)]
        others = [
            self.p,
            self.q,
            self.theta,
            self.g,
            *map(potential.fresh, "yv"),
            *self.extras,
            self.x,
        ]
        self.names = identifiers([*potential.params], others)
        self.stabiliser = Stabiliser(self.names, [*potential.params])
        self.domain = f"the domain {interval_text(potential.interval)}"

    def _ranges(self, sheet: Sheet, *inputs: tuple[Expr, Place]) -> Ranges:
        spans = {
            s: sp.Interval.open(*_span(place)) for s, place in inputs if isinstance(place, Stretch)
        }
        return sheet.ranges | spans

    def meets(self, place: Place, case: Case) -> bool:
        """False only if the place does not exist in this case of the parameters."""
        return possible(place.when, case.ranges)

    def jet(self, place: Place, symbol: Expr) -> tuple[Expr, ...]:
        """(x, φ, φ', φ'') for an input that lies on `place`."""
        if isinstance(place, Point):
            return place.lo, *place.values
        return symbol, *(e.xreplace({self.x: symbol}) for e in place.values)

    def resting_places(self) -> list[tuple[Sheet, Place]]:
        """A maximiser rests at the float nearest to a kink or an end, which may lie inside a
        stretch. So those that a float may miss come first."""

        def is_rounded(place: Place) -> bool:
            is_exact = place.lo.is_infinite or place.lo.is_Integer
            return isinstance(place, Point) and place.rests and not is_exact

        return sorted(self.places(), key=lambda pair: not is_rounded(pair[1]))

    def option(
        self,
        sheet: Sheet,
        expr: Expr,
        *inputs: tuple[Expr, Place],
        when: Expr = sp.true,
        relative: bool = False,
    ) -> Option:
        """`expr` by the general rewrites. Unless `relative`, it is held to its condition number."""
        when = sp.And(when, *(place.when for _, place in inputs))
        if not possible(when, sheet.ranges):
            return Option(sp.false, {})
        where = sp.And(sheet.when, when, *(place.holds(s) for s, place in inputs))
        expr = next(
            (t for t in sp.Add.make_args(expr) if t.is_infinite), expr
        )  # SymPy keeps a - oo
        free = [s for s, _ in inputs if expr.has(s)]
        if not free:
            return Option(where, {"limit": expr})
        ranges = self._ranges(sheet, *inputs)
        forms = candidates(expr, free[-1], ranges)
        plain = shortest(expr, ranges)
        moves = [] if relative else [shortest(s * slope(plain, s), ranges) for s in free]
        return Option(
            where,
            forms,
            moves,
            [_span(place) for _, place in inputs],
            [c.ranges for c in sheet.cases],
        )

    def places(self) -> Iterator[tuple[Sheet, Place]]:
        """Stretches first: only a float that is on none of them may stand for a point."""
        yield from ((sheet, stretch) for sheet in self.sheets for stretch in sheet.stretches)
        yield from ((sheet, point) for sheet in self.sheets for point in sheet.points)

    def _pairs(self) -> list[tuple[Sheet, Place, Place]]:
        pairs = [(sheet, a, b) for sheet in self.sheets for a, b in product(sheet.places, repeat=2)]
        # The likeliest first: a truth is at an end of the domain more often than a belief is.
        return sorted(
            pairs, key=lambda t: (isinstance(t[2], Point), isinstance(t[1], Point), t[1] != t[2])
        )

    def derivative(self, name: str, order: int) -> Kernel:
        p = self.p
        options = (
            self.option(sheet, self.jet(place, p)[order + 1], (p, place))
            for sheet, place in self.places()
        )
        return self.stabiliser.kernel(
            name, [p], options, self.domain, ULPS if order else ULPS_IN_A_SUM, summed=not order
        )

    def _product(
        self, x: Expr, u: Expr, v: Expr, power: int, spans: Callable[[Spans], Spans]
    ) -> Iterator[Option]:
        """(u - v)·φ''(x)^power. `spans` gives the spans of both inputs from that of x."""
        factor = u if v == 0 else rt.kept(u - v)
        for sheet, place in self.places():
            curvature = self.jet(place, x)[3]
            term = sp.oo if curvature == 0 and power < 0 else curvature**power
            base = self.option(sheet, term, (x, place))
            if term.is_infinite:
                for test, value in ((u > v, sp.oo), (u < v, -sp.oo), (sp.Eq(u, v), sp.S.Zero)):
                    yield Option(sp.And(base.where, test), {"limit": value})
                continue
            forms = {method: factor * rt.kept(e) for method, e in base.forms.items()}
            moves = [factor * rt.kept(s) for s in base.sensitivities if s != 0]
            yield Option(base.where, forms, moves, spans(base.spans), base.cases)

    def natural_gradient(self) -> Kernel:
        p, g = self.p, self.g
        options = self._product(p, g, sp.S.Zero, -1, lambda own: [*own, (-sp.oo, sp.oo)])
        return self.stabiliser.kernel("natural_gradient", [p, g], options, self.domain, ULPS)

    def tangent_slope(self) -> Kernel:
        """(q - p)·φ''(q), which may fit the type where φ'' does not."""
        p, q = self.p, self.q
        options = self._product(q, q, p, 1, lambda own: [*own] * 2)
        return self.stabiliser.kernel("tangent_slope", [q, p], options, self.domain, ULPS)

    def _tangent(
        self, place: Place, t: Expr, of: Place | None = None
    ) -> Iterator[tuple[Expr, Expr]]:
        """(condition, φ(q) + φ'(q)(t - q)) for q on `place`; t is a number, or lies on `of`."""
        q, value, rate, _ = self.jet(place, self.q)
        if not rate.is_infinite:
            yield sp.true, value + rate * (t - q)
        elif of is not None:  # a vertical tangent, seen from inside the domain
            yield sp.true, value if _span(of) == _span(place) else -sp.oo
        else:
            yield from ((sp.Eq(t, q), value), (t > q, rate), (t < q, -rate))

    def tangent(self, name: str, t: int) -> Kernel:
        options = (
            self.option(sheet, value, (self.q, place), when=when)
            for sheet, place in self.places()
            for when, value in self._tangent(place, sp.S(t))
        )
        return self.stabiliser.kernel(name, [self.q], options, self.domain, ULPS_IN_A_SUM)

    def cross_entropy(self) -> Kernel:
        p, q = self.p, self.q
        options = (
            self.option(sheet, -value, (p, a), (q, b))
            for sheet, a, b in self._pairs()
            for _, value in self._tangent(b, self.jet(a, p)[0], a)
        )
        return self.stabiliser.kernel(
            "cross_entropy", [p, q], options, self.domain, ULPS_IN_A_SUM, summed=True
        )

    def _gap(
        self,
        name: str,
        across: Callable[[Sheet, Place, Place], Iterator[Option]],
        within: Callable[[Expr, Ranges], dict[str, Expr]],
        close: Expr,
        order: int = 0,
        of_tangent: bool = False,
    ) -> Kernel:
        """A divergence, or with `order` 1 the change of φ' or `of_tangent` that of `height`.

        `within` gives its forms on one stretch, and `across` its other options.
        """
        p, q, x = self.p, self.q, self.x

        def options() -> Iterator[Option]:
            for sheet, a, b in self._pairs():
                if _span(a) != _span(b):
                    yield from across(sheet, a, b)
                    continue
                zero = self.option(sheet, sp.S.Zero, (p, a), (q, b))
                if isinstance(a, Point) or a.values[2] == 0:
                    yield zero
                    continue
                ranges, forms = self._ranges(sheet, (x, a)), {}
                own = (
                    shortest(self.height(self.jet(a, x)), ranges) if of_tangent else a.values[order]
                )
                for variant, formula in variants(own, x, ranges).items():
                    bare = without_constant(formula, x) if order else without_affine(formula, x)
                    for method, expr in within(bare, ranges).items():
                        words = [word for word in (variant, method) if word != "plain"]
                        forms["_".join(words) or "plain"] = expr
                curvatures = variants(a.values[2], x, ranges)
                factored = next(curvatures[k] for k in ("factored", "plain") if k in curvatures)
                factored = -x * factored if of_tangent else factored
                forms["close"] = close(sp.Lambda(x, polished(factored, x)), p, q)
                yield Option(
                    zero.where,
                    distinct(forms),
                    (),
                    [_span(a)] * 2,
                    [c.ranges for c in sheet.cases],
                    ["close"],
                )

        ulps = self.potential.ulps
        return self.stabiliser.kernel(
            name, [p, q], options(), self.domain, ulps, summed=not order, nonnegative=not order
        )

    def divergence(self) -> Kernel:
        p, q, x = self.p, self.q, self.x
        h = rt.kept(p - q)

        def within(formula: Expr, ranges: Ranges) -> dict[str, Expr]:
            rules, rate = Remainders.between(x, p, q, h), shortest(slope(formula, x), ranges)
            if formula.has(sp.exp):  # the shortest form would undo a reflection
                rate = slope(formula, x)
            (high, low), theta = rules.ends(formula), rules.ends(rate)[1]
            dual = rules.ends(shortest(x * rate - formula, ranges))[1]
            return {
                "plain": high - low - theta * h,
                "dual": high + dual - p * theta,
                "remainder": rules.jet(formula).remainder,
                "far": rules.rise(formula) - theta * h,
            }

        def across(sheet: Sheet, a: Place, b: Place) -> Iterator[Option]:
            t, value, *_ = self.jet(a, p)
            for _, tangent in self._tangent(b, t, a):
                gap = sp.oo if value.is_infinite or tangent.is_infinite else value - tangent
                yield self.option(sheet, gap, (p, a), (q, b), relative=True)

        return self._gap("divergence", across, within, rt.close_divergence)

    def slope_change(self) -> Kernel:
        """φ'(p) - φ'(q)"""
        p, q, x = self.p, self.q, self.x
        rules = Remainders.between(x, p, q, rt.kept(p - q))

        def across(sheet: Sheet, a: Place, b: Place) -> Iterator[Option]:
            gap = self.jet(a, p)[2] - self.jet(b, q)[2]
            yield self.option(sheet, gap, (p, a), (q, b), relative=True)

        return self._gap("slope_change", across, partial(_changes, rules), rt.close_change, order=1)

    @staticmethod
    def height(jet: Sequence[Expr]) -> Expr:
        """That of φ's tangent at 0. At an end, the slope outgrows φ."""
        x, value, rate, _ = jet
        return value if x == 0 else -x * rate if rate.is_infinite else value - x * rate

    def tangent_change(self) -> Kernel:
        """The `height` for p, less that for q."""
        p, q, x = self.p, self.q, self.x
        within = partial(_changes, Remainders.between(x, p, q, rt.kept(p - q)))

        def across(sheet: Sheet, a: Place, b: Place) -> Iterator[Option]:
            if possible(sp.And(b.lo <= 1, b.hi >= 1), sheet.ranges):  # the only q is 1
                gap = self.height(self.jet(a, p)) - self.height(self.jet(b, q))
                yield self.option(sheet, gap, (p, a), (q, b), relative=True)

        return self._gap("tangent_change", across, within, rt.close_change, 1, of_tangent=True)

    def jensen_divergence(self) -> Kernel:
        p, q, x = self.p, self.q, self.x
        middle, h = rt.kept((p + q) / 2), rt.kept(p - q) / 2

        def within(formula: Expr, ranges: Ranges) -> dict[str, Expr]:
            left, right = Remainders.between(x, p, middle, h), Remainders.between(x, q, middle, -h)
            (first, centre), second = left.ends(formula), right.ends(formula)[0]
            remainders = left.jet(formula).remainder + right.jet(formula).remainder
            return {
                "plain": rt.kept(first + second) / 2 - centre,
                "remainder": rt.kept(remainders) / 2,
            }

        def across(sheet: Sheet, a: Place, b: Place) -> Iterator[Option]:
            (s, first, *_), (t, second, *_) = self.jet(a, p), self.jet(b, q)
            if first.is_infinite or second.is_infinite:
                yield self.option(sheet, sp.oo, (p, a), (q, b))
                return
            yield from self._about_middle(sheet, a, b, 0, (first + second) / 2, (s + t) / 2)

        return self._gap("jensen_divergence", across, within, rt.close_jensen)

    def half_slope_change(self) -> Kernel:
        """φ'(p) - φ'((p + q)/2), to which the rounding of the midpoint would be a large error."""
        p, q, x = self.p, self.q, self.x
        middle = rt.kept((p + q) / 2)
        rules = Remainders.between(x, p, middle, rt.kept(p - q) / 2)

        def across(sheet: Sheet, a: Place, b: Place) -> Iterator[Option]:
            s, _, rate, _ = self.jet(a, p)
            if rate.is_infinite:
                yield self.option(sheet, rate, (p, a), (q, b))
            else:
                yield from self._about_middle(sheet, a, b, 1, rate, (s + self.jet(b, q)[0]) / 2)

        within = partial(_changes, rules)
        return self._gap("half_slope_change", across, within, rt.close_half_change, order=1)

    def _about_middle(
        self, sheet: Sheet, a: Place, b: Place, order: int, minuend: Expr, m: Expr
    ) -> Iterator[Option]:
        """`minuend` less a derivative of φ at the midpoint m, for p on `a` and q on `b`."""
        p, q, x, position = self.p, self.q, self.x, sheet.position
        lo, hi = sorted((position(a), position(b)))
        # The midpoint lies on a stretch from a to b, or on a knot strictly between them.
        places: list[Place] = [c for c in sheet.stretches if lo <= position(c) <= hi]
        if len(places) == 1:
            gap = minuend - places[0].values[order].xreplace({x: m})
            yield self.option(sheet, gap, (p, a), (q, b), relative=True)
            return
        for place in [*places, *(c for c in sheet.points if lo < position(c) < hi)]:
            base = self.option(sheet, sp.S.Zero, (p, a), (q, b), when=place.when)
            gap = rt.kept(minuend) - place.values[order].xreplace({x: rt.kept(m)})
            yield Option(sp.And(base.where, place.holds(rt.kept(m))), {"plain": gap})
