"""Plans for a summed potential: bounds on the sums, and where to spend Cauchy–Schwarz."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards
from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Cell
from bregkit.symbolic.checker.arithmetic.enclosure import enclose
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    ONE,
    ZERO,
    Term,
    number,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.multivariate import summed
from bregkit.symbolic.checker.multivariate.joint import addends
from bregkit.symbolic.checker.multivariate.ledger import side_of_zero
from bregkit.symbolic.checker.multivariate.squares import (
    Matrix,
    dot,
    gradient,
    hessian,
    plus_square,
)
from bregkit.symbolic.checker.multivariate.summed import Case
from bregkit.symbolic.checker.problems import Summed
from bregkit.symbolic.checker.scalar.definedness import curves
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.multivariate.search.squares import eliminated
from bregkit.symbolic.multivariate.search.trial import Collector, holds, may_hold, neat
from bregkit.symbolic.search import proofs
from bregkit.symbolic.search.goals import Plan
from bregkit.symbolic.search.probe import direction
from bregkit.symbolic.search.prover import Open, Prover
from bregkit.symbolic.search.subdivision import exact

MAX_PLANS = 48


def _point(term: Term, cell: Cell, x: str, prover: Prover) -> Term | None:
    """None if the term is positive. Otherwise a value of x at which it seems to be."""
    if holds(term, cell, POSITIVE, prover):
        return None
    for share in Fraction(2, 3), Fraction(3, 11):
        there = substitute(term, {x: (at := cell[x].at(share))})
        if direction(there, cell) > 0 and may_hold(there, cell, POSITIVE):
            return at
    return None


def _bound(case: Case, k: int, way: int, tight: bool, prover: Prover) -> Plan:
    """Zero, or with `tight` what interval arithmetic gives."""
    values = [ZERO]
    with ctx.workprec(PRECISION):
        spans = (enclose(s.summands[k], s.cell.box) for s in case.stretches)
        ends = [span.lo if way > 0 else span.hi for span in spans]
        if tight and all(end.is_finite() for end in ends):
            values.insert(
                0, number(way * min(way * exact(end) for end in ends).limit_denominator())
            )
    for value in values:
        gaps = [(way * (s.summands[k] - value), s.cell) for s in case.stretches]
        if all(direction(*gap) > 0 and holds(*gap, NONNEGATIVE, prover) for gap in gaps):
            points = [_point(gap, cell, cell.names[-1], prover) for gap, cell in gaps]
            knots = [
                proofs.limit_of(s.summands[k], to, prover) for (s, to), _ in summed.meeting(case)
            ]
            is_apart = all(holds(way * (v - value), case.cell, POSITIVE, prover) for v, _ in knots)
            return [value, points, [limit for _, limit in knots] if is_apart else []]
    return None


def definedness(problem: Summed, prover: Prover) -> Plan:
    mixture = summed.mixture(problem)
    evidence = prover.complete(proofs.definedness(mixture, prover), 2)

    def bounds(case: Case) -> Plan:
        """Plain signs, unless the outer function needs more to be real, or to be monotone."""
        passed = []
        for tight in False, True:
            plan = [
                [_bound(case, k, way, tight, prover) for way in (1, -1)]
                for k in range(len(problem.sums))
            ]
            with suppress(Open, Rejected):
                full, _ = summed.bounded(problem, case, plan, Collector())
                if all(direction(g, full.sums) for g in gradient(full.outer, full.names)):
                    return plan
                passed.append(plan)
        return passed[0] if passed else plan

    found = [summed.unmixed(problem, curve) for curve in curves(mixture, evidence)[0]]
    return {"summands": evidence, "bounds": prover.complete([*map(bounds, found)], 2)}


def _unit(k: int, count: int, value: Term = ONE) -> list[Term]:
    return [value if j == k else ZERO for j in range(count)]


class Shares:
    def __init__(self, case: Case) -> None:
        self.case, self.count = case, len(case.names)
        self.core = hessian(case.outer, case.names)
        self.cells = [case.around(s) for s in case.stretches]
        self.x = case.stretches[0].extent.name

    def total(self, levels: list[Term]) -> Term:
        return dot(levels, [*map(variable, self.case.names), self.case.size])

    def levels(self, k: int) -> Iterator[list[Term]]:
        """Candidates for b: a summand's distance from its bound or from 0, or else 1."""
        for j in dict.fromkeys([k, *range(self.count)]):
            for way, end in zip((1, -1), self.case.sums[self.case.names[j]][1:], strict=True):
                if end.op not in ("oo", "-oo"):
                    shift = neat(-way * end / self.case.size, self.case.cell)
                    for offset in dict.fromkeys([shift, ZERO]):
                        yield [*_unit(j, self.count, number(way)), offset]
        yield _unit(self.count, self.count + 1)

    def pieces(self, k: int) -> Iterator[list[Term]]:
        """The k-th summand's term of the diagonal on each stretch; then those of its addends."""
        slope, stretches = derivative(self.case.outer, self.case.names[k]), self.case.stretches
        yield [slope * s.derivatives(2)[k] for s in stretches]
        parts = [addends(s.summands[k]) for s in stretches]
        if len(parts[0]) > 1 and len(set(map(len, parts))) == 1:
            for same in zip(*parts, strict=True):
                yield [slope * hessian(f, [self.x])[0][0] for f in same]

    def weights(self, k: int, heights: list[Term], total: Term) -> Iterator[Term]:
        """All of one term of the diagonal; or what the outer function lacks, or a term of that."""
        for j in dict.fromkeys([k, *range(self.count)]):
            for piece in self.pieces(j):
                if self.x not in (w := neat(piece[0] / heights[0], self.cells[0])).variables:
                    yield w
        for t in subterms(self.case.outer):  # g(S + c) can afford a share of S + c
            if t.op == "add" and len(t.args) == 2 and total in t.args and t is not self.case.outer:
                yield neat(-self.core[k][k] * t, self.case.sums)
        yield neat(-self.core[k][k] * total, self.case.sums)
        for part in addends(self.case.outer):
            yield neat(-hessian(part, [self.case.names[k]])[0][0] * total, self.case.sums)

    def fits(self, shares: list[Plan], tied: bool = True) -> bool:
        """Whether the diagonal seems to pay for them."""
        for i, s in enumerate(self.case.stretches):
            spent = dot((share["weight"] for share in shares), (share["h"][i] for share in shares))
            if not may_hold(self.case.diagonal(s) - spent, self.case.around(s, tied)):
                return False
        return True

    def slopes(self, k: int) -> list[Term]:
        """The α that gives a = ±fₖ′, rising for positive entries."""
        last = self.case.stretches[-1]
        cell = last.cell.with_range(*side_of_zero(last.extent, 1))
        return _unit(k, self.count, number(direction(last.derivatives(1)[k], cell) or 1))

    def of(self, k: int) -> Iterator[Plan]:
        slopes, seen = self.slopes(k), set()
        for levels in self.levels(k):
            if not all(
                may_hold(dot(levels, [*s.summands, ONE]), s.cell) for s in self.case.stretches
            ):
                continue
            heights = [
                neat(s.derivatives(1)[k] ** 2 / dot(levels, [*s.summands, ONE]), s.cell)
                for s in self.case.stretches
            ]
            pairs = zip(heights, self.cells, strict=True)
            if heights[0] is ZERO or not all(
                may_hold(g, cell, signs) for h, cell in pairs for g, signs in guards(h)
            ):
                continue
            for w in self.weights(k, heights, self.total(levels)):
                share = {"weight": w, "slopes": slopes, "levels": levels, "h": heights}
                if (key := (w, *levels)) not in seen and direction(w, self.case.sums) > 0:
                    seen.add(key)
                    if self.fits([share]):
                        yield share

    def rest(self, shares: list[Plan], spared: Plan = None) -> Matrix:
        core = plus_square(self.core, -spared[0], spared[1]) if spared else self.core
        for share in shares:
            core = plus_square(core, share["weight"] / self.total(share["levels"]), share["slopes"])
        return core

    def plan(self, shares: list[Plan], spared: Plan = None) -> Iterator[Plan]:
        if (squares := eliminated(self.rest(shares, spared), self.case.sums)) is not None:
            yield {"shares": shares, "squares": squares, "tied": not self.fits(shares, False)}

    def choices(self) -> Iterator[list[Plan]]:
        """At most one share for each sum, and the fewest first."""
        options = []
        for k in range(self.count):
            found: list[Plan] = [[], *([share] for share in islice(self.of(k), 6))]
            options.append([s for s in found if may_hold(self.rest(s)[k][k], self.case.sums)])
        for chosen in islice(product(*options), MAX_PLANS):
            if self.fits(shares := [share for one in chosen for share in one]):
                yield shares

    def spares(self, shares: list[Plan]) -> Iterator[Plan]:
        """Shares with a = 0: all that is left of the diagonal, or half of one of its terms."""
        blank = {"slopes": [ZERO] * self.count, "levels": _unit(self.count, self.count + 1)}
        rests = [
            self.case.diagonal(s) - dot((t["weight"] for t in shares), (t["h"][i] for t in shares))
            for i, s in enumerate(self.case.stretches)
        ]
        yield blank | {"weight": ONE, "h": rests}
        for k, slope in enumerate(gradient(self.case.outer, self.case.names)):
            way = direction(slope, self.case.sums)
            for piece in self.pieces(k):
                if way:
                    pairs = zip(piece, self.cells, strict=True)
                    heights = [neat(way * h / slope, cell) for h, cell in pairs]
                    yield blank | {"weight": way * slope * HALF, "h": heights}


def convexity(case: Case, prover: Prover) -> Iterator[Plan]:
    knots = [
        [[proofs.limit_of(f, to, prover)[1] for f in s.derivatives(1)] for s, to in sides]
        for sides in summed.meeting(case)
    ]
    search, knots = Shares(case), prover.complete(knots, 2)
    for shares in search.choices():
        yield from (plan | {"knots": knots} for plan in search.plan(shares))


def strictness(case: Case, prover: Prover, on_simplex: bool = False) -> Iterator[Plan]:
    search = Shares(case)

    def led_by(first: Plan, others: list[Plan], spared: Plan) -> Iterator[Plan]:
        cells = [case.around(s, tied=True) for s in case.stretches]
        heights = [*zip(first["h"], cells, strict=True)]
        if search.fits(shares := [first, *others]) and all(direction(*h) > 0 for h in heights):
            for plan in search.plan(shares, spared):
                points = [_point(h, cell, search.x, prover) for h, cell in heights]
                tied = plan["tied"] or not all(map(may_hold, first["h"], search.cells))
                yield plan | {"spared": spared, "points": points, "tied": tied}

    for shares in search.choices():
        slacks = (_unused(search.rest(shares), k, case.sums) for k in range(search.count))
        unused = [
            [slack, search.slopes(k)]
            for k, slack in enumerate(slacks)
            if direction(slack, case.sums) > 0
        ]
        for first, spared in product(shares, [None] * on_simplex + unused):
            yield from led_by(first, [share for share in shares if share is not first], spared)
        for spare in search.spares(shares):
            yield from led_by(spare, shares, [ONE, spare["slopes"]])


def _unused(matrix: Matrix, k: int, cell: Cell) -> Term:
    """The most that the k-th diagonal entry can lose: its Schur complement."""
    for j in range(len(matrix)):
        if j != k and (pivot := neat(matrix[j][j], cell)) is not ZERO:
            matrix = plus_square(matrix, -1 / pivot, [neat(m, cell) for m in matrix[j]])
    return neat(matrix[k][k], cell)
