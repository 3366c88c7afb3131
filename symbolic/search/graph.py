"""A formula at one setting of its parameters, looked at numerically for where it bends down."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards, resolve
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.functions import exp
from bregkit.symbolic.checker.arithmetic.intervals import Ball, sign_of
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITE,
    UNDEFINED,
    ZERO,
    Term,
    number,
    substitute,
    subterms,
)
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.search.forms import factored, multiplicands, size
from bregkit.symbolic.search.goals import Budget, Goal, Plan, signed
from bregkit.symbolic.search.layout import NoLayout, Stretch, layout
from bregkit.symbolic.search.probe import PROBE_PRECISION, SHARES, direction, grid
from bregkit.symbolic.search.regions import Region
from bregkit.symbolic.search.solve import solutions
from bregkit.symbolic.search.subdivision import exact, simplest, subdivide

MAX_CASES = 100
_FINE = sorted(
    {Fraction(k, 48) for k in range(1, 48)}
    | {
        s
        for k in (*range(2, 13), 16, 24, 40, 80)
        for m in (1, 3)
        for s in (Fraction(m, 10**k), 1 - Fraction(m, 10**k))
    }
)
_STEPS = [Fraction(1, 10**k) for k in (0, 1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 30, 45, 60)]


def _ball(value: Term | Fraction) -> Ball:
    return evaluate(number(value), {})


def short(value: Term, extent: Range) -> Term:
    """A short rational near a constant, much nearer to it than the ends of the range are."""
    if value.value is not None and value.value.denominator <= 12:
        return value
    with ctx.workprec(2 * PROBE_PRECISION):
        centre = exact(_ball(value))
        gaps = [abs(exact(_ball(end)) - centre) for end in extent[1:] if end not in INFINITE]
    room = min([*gaps, max(abs(centre), Fraction(1, 8))]) / 16
    return number(simplest(centre - room, centre + room))


def point_in(cell: Cell, shares: tuple[Fraction, ...], fixed: Fixed) -> Fixed:
    point: Fixed = {}
    for (name, *ends), share in zip(cell.ranges, shares, strict=True):
        extent = Range(name, *(substitute(end, point) for end in ends))
        point[name] = short(extent.at(share), extent)
    return point | {name: substitute(value, point) for name, value in fixed.items()}


def leaves_of(problem: Problem) -> list[tuple[Region, list[Stretch]]]:
    try:
        return [leaf for tree in layout(problem) for leaf in tree.leaves()]
    except NoLayout:
        return [(Region(cell, fixed), []) for cell, fixed in problem.faces()]


def settings(problem: Problem, count: int) -> Iterator[Fixed]:
    """Values of the parameters, from each case in turn."""
    regions = [region for region, _ in leaves_of(problem)[:MAX_CASES]]
    for i in range(count):
        for region in regions:
            if i < len(shares := grid(len(region.cell.names))):
                yield point_in(region.cell, shares[i], region.fixed)


class Graph:
    """The potential at one setting of its parameters, looked at numerically."""

    def __init__(self, problem: Problem, at: Fixed, budget: Budget) -> None:
        self.at, self.x, self.budget = at, problem.domain.name, budget
        self.formula = substitute(problem.formula, at)
        self.domain = Range(self.x, *(substitute(end, at) for end in problem.domain[1:]))
        self.has_switch = any(t.op == "where" for t in subterms(self.formula))

    def holds(self, value: Term) -> bool:
        inside = all(sign_at(m, {self.x: value}) > 0 for m in self.domain.margins)
        return inside and bool(_ball(value).is_finite())

    def branch(self, value: Term) -> Term:
        if not self.has_switch:
            return self.formula
        point, switches = {self.x: _ball(value)}, []

        def sign(switch: Term) -> int:
            switches.append(evaluate(switch, point))
            return sign_of(switches[-1])

        found = resolve(self.formula, sign)
        return found if all(ball.is_finite() for ball in switches) else UNDEFINED

    def jet(self, value: Term, order: int) -> Ball:
        term = self.branch(value)
        for _ in range(order):
            term = derivative(term, self.x) if UNDEFINED not in subterms(term) else term
        self.budget.spend(1 + size(term) // 20)
        return evaluate(term, {self.x: _ball(value)})

    def gap(self, p: Term, q: Term) -> Ball:
        return self.jet(p, 0) - self.jet(q, 0) - self.jet(q, 1) * _ball(p - q)

    def tangents(self, pairs: Iterator[tuple[Term, Term]]) -> Iterator[Plan]:
        for p, q in pairs:
            with ctx.workprec(4 * PROBE_PRECISION):
                dips = self.holds(p) and self.holds(q) and self.gap(p, q) < 0
            if dips:
                yield {"at": self.at, "p": p, "q": q}

    def steps(self, centre: Term) -> Iterator[Fraction]:
        with ctx.workprec(PROBE_PRECISION):
            reach = abs(exact(_ball(centre))) or Fraction(1)
        scale = Fraction(10) ** (len(str(reach.numerator)) - len(str(reach.denominator)))
        return (scale * h for h in _STEPS)

    def bent_at(self, q: Term) -> Iterator[Plan]:
        """For a point where F'' < 0."""
        with ctx.workprec(PROBE_PRECISION):
            middle = exact(_ball(q))
            nearby = (number(simplest(middle - h, middle + h)) for h in self.steps(q))
            q = next((v for v in nearby if self.holds(v) and self.jet(v, 2) < 0), q)
        yield from self.tangents((q + s * h, q) for h in self.steps(q) for s in (1, -1))

    def across(self, knot: Term) -> Iterator[Plan]:
        with ctx.workprec(PROBE_PRECISION):
            middle = exact(_ball(knot))
        for h in self.steps(knot):
            a, b = (
                number(simplest(*sorted((middle + s * h / 2, middle + s * h)))) for s in (-1, 1)
            )
            yield from self.tangents(iter([(a, b), (b, a), (knot, a), (knot, b)]))

    def grid(self, shares: list[Fraction], extent: Range | None = None) -> list[Term]:
        extent = extent or self.domain
        points = (extent.at(share) for share in sorted(shares))
        return [p if p.value is not None else short(p, extent) for p in points]

    def scan(self, points: list[Term]) -> Iterator[Plan]:
        with ctx.workprec(PROBE_PRECISION):
            bent = [q for q in points if self.jet(q, 2) < 0]
        for q in sorted(bent, key=lambda q: len(repr(q)))[:3]:
            yield from self.bent_at(q)

    def signature(self, value: Term) -> tuple[object, ...]:
        """Changes where the branch does, or where one of its guards changes sign."""
        branch, point = self.branch(value), {self.x: _ball(value)}
        self.budget.spend(1 + size(branch) // 20)
        return branch, *(sign_of(evaluate(guard, point)) for guard, _ in guards(branch))

    def changes(self, points: list[Term], key: Callable[[Term], object]) -> list[Term]:
        """Points very near those where `key` changes."""
        found: list[Term] = []
        with ctx.workprec(PROBE_PRECISION):
            keys = [key(point) for point in points]
            for (a, b), (first, last) in zip(pairwise(points), pairwise(keys), strict=True):
                if first != last and len(found) < 12:
                    for _ in range(70):
                        middle = (a + b) / 2
                        a, b = (middle, b) if key(middle) == first else (a, middle)
                    found.append(number(simplest(exact(_ball(a)), exact(_ball(b)))))
        return found

    @cached_property
    def knots(self) -> list[Term]:
        """In closed form where the solver finds one, and numerically besides."""
        found: list[Term] = []
        self.budget.spend(10 * size(self.formula))
        with suppress(NoLayout):
            [tree] = layout(Problem(self.formula, self.domain))
            return [s.cell[self.x].hi for s in tree.result or []][:-1]
        self.budget.spend(200 * size(self.formula))
        cell = Cell((self.domain,))
        points = self.grid(_FINE)
        with ctx.workprec(PROBE_PRECISION):
            branches = dict.fromkeys(map(self.branch, points))
        for guard, _ in [pair for branch in branches for pair in guards(branch)]:
            if self.x in guard.variables:
                with suppress(ArithmeticError):
                    found += filter(self.holds, solutions(guard, ZERO, self.x, cell, 4))
        return found + self.changes(points, self.signature)

    def stretches(self) -> list[Range]:
        with ctx.workprec(PROBE_PRECISION):
            knots = sorted(self.knots, key=lambda knot: exact(_ball(knot)))
        ends = pairwise([self.domain.lo, *knots, self.domain.hi])
        return [
            Range(self.x, a, b)
            for a, b in ends
            if a in INFINITE or b in INFINITE or sign_at(b - a, {}) > 0
        ]

    def unreal(self, extent: Range) -> Iterator[Plan]:
        points = sorted(self.grid(SHARES, extent), key=lambda q: len(repr(q)))
        with ctx.workprec(PROBE_PRECISION):
            found = [q for q in points if not self.jet(q, 0).is_finite()]
        return ({"at": self.at | {self.x: q}} for q in found[:3])

    def quick(self) -> Iterator[Plan]:
        for extent in self.stretches():
            yield from self.scan(self.grid(SHARES, extent))
        for knot in self.knots:
            yield from self.across(knot)

    def centres(self) -> Iterator[Plan]:
        """Around the zeros of inner sums, at every scale: that is where narrow bumps sit."""
        cell = Cell((self.domain,))
        sums = [t for t in subterms(self.formula) if t.op == "add" and t.variables]
        for term in sums[:12]:
            with suppress(ArithmeticError):
                for centre in filter(self.holds, islice(solutions(term, ZERO, self.x, cell, 1), 4)):
                    offsets = (m * h for h in self.steps(centre) for m in (0, 1, -1, 3, -3))
                    yield from self.scan([*filter(self.holds, {centre + h: 0 for h in offsets})])

    def remote(self) -> Iterator[Plan]:
        """So far out, or so near zero, that the point is written as an exponential."""
        for k in (3, 5, 7, 9, 12, 16, 24):
            points = [s * exp(t * 10**k) for s in (1, -1) for t in (1, -1)]
            yield from self.tangents((m * q, q) for q in points for m in (2, HALF))

    def thorough(self) -> Iterator[Plan]:
        yield from self.centres()
        for extent in self.stretches():
            points = self.grid(_FINE, extent)
            yield from self.scan(points)
            yield from self.scan(self.changes(points, lambda q: self.jet(q, 3) > 0))

    def exhaustive(self) -> Iterator[Plan]:
        for extent in self.stretches():
            cell = Cell((extent,))
            with ctx.workprec(PROBE_PRECISION):
                branch = self.branch(cell.sample[self.x])
            if UNDEFINED not in subterms(branch):
                for point in bad_points(
                    derivative(derivative(branch, self.x), self.x), cell, self.budget
                ):
                    yield from self.bent_at(point[self.x])


def bad_points(bend: Term, cell: Cell, budget: Budget) -> Iterator[Fixed]:
    """Points where a factor of F'' leaves its usual sign, by subdivision."""
    forms = [bend]
    with suppress(ArithmeticError):
        forms += [t.args[0] if t.op == "pow" else t for t in multiplicands(factored(bend, cell))]
    for term in forms:
        way = 1 if term is bend else direction(term, cell)
        if way and term.variables:
            against = subdivide(Goal(term, cell, signed(way, False)), budget, 300, True).against
            if against:
                yield {name: number(value) for name, value in against.items()}
