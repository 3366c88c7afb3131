"""Looking for counterexamples in a few concrete dimensions."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice
from operator import ne

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import guards, resolve
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import Ball
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, number, substitute
from bregkit.symbolic.checker.multivariate.squares import dot, gradient, hessian
from bregkit.symbolic.checker.problems import Fixed, Joint, Problem, Summed
from bregkit.symbolic.checker.scalar.scores import value
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.search import graph, refute
from bregkit.symbolic.search.goals import Budget, Exhausted, Plan
from bregkit.symbolic.search.probe import PROBE_PRECISION, SHARES
from bregkit.symbolic.search.subdivision import exact

Vector = list[Fraction]
# How many entries each variable fills. Some formulas fail only in high dimensions.
_COUNTS = [(1, 1), (1, 1, 1), (1, 1, 10), (8, 8), (1, 1, 126), (1, 1, 1000), (500, 500)]
_PLAIN = [Fraction(*pair) for pair in ((1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (2, 5), (5, 6))]
_STEPS = [Fraction(s, 2**k) for k in (0, 1, 2, 3, 5, 8, 12, 20, 32, 50) for s in (1, -1)]
_ROUNDING = Fraction(1, 10**50)


class Slice:
    """A potential in one dimension, for one setting of its parameters."""

    def __init__(self, problem: Joint | Summed, counts: Sequence[int], at: Fixed) -> None:
        self.joint = problem.at(counts) if isinstance(problem, Summed) else problem
        self.counts, self.at, self.names = counts, at, self.joint.names
        self.formula = substitute(self.joint.formula, at)
        self.domain = [
            Range(x, *(substitute(end, at) for end in ends)) for x, *ends in self.joint.domain
        ]

    def named(self, point: Vector) -> Fixed:
        return dict(zip(self.names, map(number, point), strict=True))

    def spread(self, point: Vector) -> list[Term]:
        return [number(x) for x, k in zip(point, self.counts, strict=True) for _ in range(k)]

    def ball(self, term: Term, point: Vector) -> Ball:
        with ctx.workprec(PROBE_PRECISION):
            return evaluate(term, {x: evaluate(v, {}) for x, v in self.named(point).items()})

    def holds(self, point: Vector, simplex: bool) -> bool:
        inside = all(self.ball(m, point) > 0 for r in self.domain for m in r.margins)
        return inside and (not simplex or min(point) > 0)

    def points(self, count: int, simplex: bool, seed: int) -> Iterator[Vector]:
        """Simple ones first, then ones that crowd toward the ends."""
        chance = random.Random(seed)
        for k in range(count):
            shares = [chance.choice(SHARES if k % 3 == 2 else _PLAIN) for _ in self.names]
            shares = [_PLAIN[0]] * len(shares) if k == seed == 0 else shares
            if simplex:
                mass = sum(s * m for s, m in zip(shares, self.counts, strict=True))
                point = [share / mass for share in shares]
            else:
                found = graph.point_in(Cell(tuple(self.domain)), tuple(shares), {})
                point = [found[x].value or Fraction(0) for x in self.names]
            if self.holds(point, simplex):
                yield point

    def branch(self, point: Vector) -> Term:
        return resolve(self.formula, lambda switch: sign_at(switch, self.named(point)))

    def gap(self, p: Vector, q: Vector) -> Ball:
        """D(p‖q)"""
        there, moves = self.branch(q), (number(a - b) for a, b in zip(p, q, strict=True))
        plane = there + dot(gradient(there, self.names), moves)
        with ctx.workprec(PROBE_PRECISION):
            return self.ball(self.branch(p), p) - self.ball(plane, q)

    def across(self, p: Vector, q: Vector) -> Iterator[tuple[Vector, Vector]]:
        """The pair, and closer ones on both sides of a switch between them."""
        for halvings in range(25):
            if not halvings % 6:
                yield p, q
            if self.branch(p) is self.branch(q):
                return
            middle = [(2 * a + 3 * b) / 5 for a, b in zip(p, q, strict=True)]
            p, q = (middle, q) if self.branch(middle) is self.branch(p) else (p, middle)

    def gain(self, p: Vector, q: Vector) -> Ball:
        """What the declared score pays for the truth p, less what it pays for the report q."""
        weights = [number(x * k) for x, k in zip(p, self.counts, strict=True)]
        honest, lying = (
            dot(weights, (value(s, self.at | self.named(report)) for s in self.joint.score))
            for report in (p, q)
        )
        return self.ball(honest - lying, [*p])

    def basis(self, simplex: bool) -> list[Vector]:
        size = len(self.names)
        units = [[Fraction(i == j) for j in range(size)] for i in range(size)]
        if not simplex:
            return units
        ratios = [Fraction(self.counts[0], k) for k in self.counts]
        return [[Fraction(-1), *(x * ratios[i] for x in units[i][1:])] for i in range(1, size)]

    def directions(self, q: Vector, simplex: bool) -> Iterator[Vector]:
        """Along which the Hessian is not positive, by symmetric elimination."""
        balls = [[self.ball(m, q) for m in row] for row in hessian(self.branch(q), self.names)]
        if not all(m.is_finite() and abs(m) < 1e300 for row in balls for m in row):
            return
        matrix = [[Fraction(0) if abs(m) < 1e-300 else exact(m) for m in row] for row in balls]

        def form(a: Vector, b: Vector, size: bool = False) -> Fraction:
            terms = (
                m * x * y
                for row, x in zip(matrix, a, strict=True)
                if x
                for m, y in zip(row, b, strict=True)
                if y
            )
            return sum(map(abs, terms) if size else terms, Fraction(0))

        rest = self.basis(simplex)
        while rest:
            v, *rest = sorted(rest, key=lambda v: -form(v, v))
            if (pivot := form(v, v)) > _ROUNDING * form(v, v, size=True):
                rest = [_moved(w, v, -form(v, w) / pivot) for w in rest]
                continue
            yield from reversed([v, *rest])
            yield from (_moved(w, v, s) for w in rest for s in (Fraction(1), Fraction(-1)))
            return


def _moved(point: Vector, direction: Vector, step: Fraction) -> Vector:
    return [x + step * v for x, v in zip(point, direction, strict=True)]


def _rounded(direction: Vector, counts: Sequence[int], simplex: bool) -> Iterator[Vector]:
    top = max(map(abs, direction))
    for most in (30, 10**6, 10**30) if top else ():
        v = [(x / top).limit_denominator(most) for x in direction]
        if simplex:
            v[0] -= sum(x * k for x, k in zip(v, counts, strict=True)) / Fraction(counts[0])
        if any(v):
            yield v


def settings(problem: Joint | Summed, count: int) -> list[Fixed]:
    """Of the parameters: on each face, and at the small whole numbers."""
    scalar = Problem(ZERO, Range("t′", ZERO, number(1)), problem.parameters, problem.closed)
    found = [*islice(graph.settings(scalar, count), 2 * count)]
    for r in problem.parameters:
        wholes = ({r.name: number(k)} for k in (2, 0, 1, -1))
        found += [found[0] | at for at in wholes if all(sign_at(m, at) > 0 for m in r.margins)]
    return found


def _slices(problem: Joint | Summed, count: int, sizes: int | None = None) -> Iterator[Slice]:
    for counts in _COUNTS[:sizes] if isinstance(problem, Summed) else [[1] * len(problem.domain)]:
        yield from (Slice(problem, counts, at) for at in settings(problem, count))


def pairs(
    problem: Joint | Summed,
    budget: Budget,
    simplex: bool = False,
    flat: bool = False,
    declared: bool = False,
    tries: int = 30,
) -> Iterator[Plan]:
    """Points p and q with D(p‖q) < 0 or, with `flat`, perhaps 0; or so for the `declared` score."""
    for seed, one in enumerate(_slices(problem, 7 if tries > 4 else 2, None if tries > 4 else 2)):
        count = tries * (1 if isinstance(problem, Summed) else 6) // (2 if one.at else 1)
        before = None
        for q in one.points(count, simplex, seed):
            budget.spend(10 * len(q) ** 2)
            with suppress(ArithmeticError, Rejected):
                for pair in islice(_near(one, before or q, q, simplex, flat, declared, budget), 2):
                    budget.spend(500 + 50 * sum(one.counts))
                    yield {"at": one.at, "p": one.spread(pair[0]), "q": one.spread(pair[1])}
            before = q


def _near(
    one: Slice, other: Vector, q: Vector, simplex: bool, flat: bool, declared: bool, budget: Budget
) -> Iterator[tuple[Vector, Vector]]:
    """Between q and another point, and along the directions in which F does not bend up at q."""
    measure = one.gain if declared else one.gap
    lines = (
        ((_moved(q, v, step), q) for step in _STEPS)
        for direction in islice(one.basis(True) if declared else one.directions(q, simplex), 4)
        for v in _rounded(direction, one.counts, simplex)
    )
    for line in chain([one.across(other, q)], lines):
        inside = (pair for pair in line if ne(*pair) and one.holds(pair[0], simplex))
        for pair in islice(inside, 16):
            budget.spend(4)
            gap = measure(*pair)
            is_zero = gap.contains(0) and gap.rad() < 1e-50
            if gap < 0 or (flat and is_zero):
                yield pair
            if is_zero:
                break


def singularities(problem: Joint | Summed, budget: Budget) -> Iterator[Plan]:
    """Points where the formula is not real; then poles and jumps along one variable."""
    for seed, one in enumerate(_slices(problem, 5)):
        for q in one.points(12, False, seed):
            budget.spend(10)
            if any(one.ball(g, q) < 0 and -1 not in signs for g, signs in guards(one.branch(q))):
                budget.spend(1000)
                yield {"at": one.at, "q": one.spread(q), "along": 0}
    one = next(_slices(problem, 1))
    for q in one.points(2, False, 0):
        for k, extent in enumerate(one.joint.domain[: 1 if isinstance(problem, Summed) else None]):
            others = {x: v for x, v in one.named(q).items() if x != extent.name}
            ends = (substitute(end, others) for end in extent[1:])
            line = one.joint.scalar(
                substitute(one.joint.formula, others), Range(extent.name, *ends)
            )
            with suppress(Exhausted, ArithmeticError):
                for found in refute.singularities(line, Budget(budget.left // 8)):
                    point = others | found["at"]
                    at = {r.name: point[r.name] for r in problem.parameters}
                    yield found | {"at": at, "q": [point[x] for x in one.names], "along": k}
