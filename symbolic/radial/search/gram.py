"""The search for points and weights whose quadratic form is negative, in few dimensions first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import comb

from flint import arb, ctx

from bregkit.symbolic.checker.arithmetic.calculus import resolve
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import Ball, sign_of
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, ZERO, Term, number, substitute
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.radial.gram import pairs
from bregkit.symbolic.checker.scalar.definedness import beside
from bregkit.symbolic.search.goals import Budget, Needs, Plan
from bregkit.symbolic.search.graph import settings
from bregkit.symbolic.search.proofs import choose, limit_of
from bregkit.symbolic.search.prover import Open, Prover

PRECISION = 192
_ROWS = [[1, -1], [1, 1], [1, -2, 1], [2, -3, 2], [1, -1, 1], [1, 0, -1], [2, -3, 3, -2]]
_ROWS += [[(-1) ** j * comb(n, j) for j in range(n + 1)] for n in (3, 4, 6, 9)]
_ROWS += [[(-1) ** j * (j + 1) * (n - j) for j in range(n)] for n in (8, 16)]
_GRIDS = [(row, axes) for axes in (2, 3, 4, 5, 6) for row in _ROWS[:4]]
_GRIDS += [([1, -1], axes) for axes in (7, 8, 10, 12, 16, 24, 32)]
_NEAR = [Fraction(n) for n in ("1/2", "1", "1/3", "2/3", "2", "1/4", "3/4", "3/2", "3", "2/5", "5")]
_NEAR += [Fraction(1, n) for n in (6, 10, 20)]
_FAR = [c * Fraction(10) ** (s * n) for n in (1, 2, 3, 4, 6, 9) for s in (-1, 1) for c in (1, 2, 5)]
_EDGES = [1, 2, 3, 5, 8, 12, 20, 30, 50, 75, 110, 170, 250]


class _Profile:
    """The kernel at one setting of its parameters."""

    def __init__(self, problem: Problem, at: Fixed, budget: Budget) -> None:
        self.r, self.budget = problem.domain.name, budget
        self.formula = substitute(problem.formula, at)
        self.at_square = cache(self._at_square)
        self.peak, zero = _peak(problem, at)
        self.common = {"at": at, "zero": zero}

    def _at_square(self, square: Fraction) -> Ball:
        if not square:
            return evaluate(self.peak, {})
        self.budget.spend(5)
        point = {self.r: evaluate(number(square), {}).sqrt()}
        return evaluate(resolve(self.formula, lambda s: sign_of(evaluate(s, point))), point)

    def form(self, weights: dict[int, int], spacing: Fraction, shift: int = 0) -> Ball:
        unit = spacing**2
        with ctx.workprec(PRECISION):
            return sum((w * self.at_square((s + shift) * unit) for s, w in weights.items()), arb(0))

    def witness(self, row: list[int], axes: int, spacing: Fraction, **simplex: int) -> Plan:
        grid = {"row": row, "axes": axes, "spacing": number(spacing), "corners": 1, "edge": 1}
        return self.common | grid | simplex

    def grids(
        self, shapes: list[tuple[list[int], int]], spacings: list[Fraction]
    ) -> Iterator[Plan]:
        if self.peak in INFINITE:
            yield self.common
            return
        for row, axes in shapes:
            weights = pairs(row, axes)
            yield from (self.witness(row, axes, a) for a in spacings if self.form(weights, a) < 0)

    def simplices(self, orders: Iterable[int], spacings: list[Fraction]) -> Iterator[Plan]:
        """Where a difference in r² has the wrong sign, enough copies of a cube that far apart."""
        for axes in orders if self.peak not in INFINITE else ():
            weights = pairs([1, -1], axes)
            for a in spacings:
                for edge in _EDGES:
                    if (between := self.form(weights, a, edge)) < 0:
                        with ctx.workprec(PRECISION):
                            ratio = abs(self.form(weights, a) / between)
                        if ratio < 10**50:
                            corners = int(ratio.upper().ceil().unique_fmpz()) + 2
                            yield self.witness([1, -1], axes, a, corners=corners, edge=edge)


def _peak(problem: Problem, at: Fixed) -> tuple[Term, Plan]:
    for width in (number(Fraction(1, 10**n)) for n in (2, 6, 20)):
        with suppress(Open):
            to, prover = beside(Cell(), problem.domain.name, ZERO, 1, width), Prover(work=40_000)
            near = substitute(choose(problem.formula, at, needs := Needs(to.cell)), at)
            value, limit = limit_of(near, to, prover)
            plan = {"width": width, **needs.analytic(near).side, "limit": limit}
            return value, prover.complete(plan, 1)
    raise Open("no limit at zero")


def _profiles(problem: Problem, budget: Budget, count: int) -> Iterator[_Profile]:
    for at in settings(problem, count):
        budget.spend(200)
        with suppress(Open, ArithmeticError):
            yield _Profile(problem, at, budget)


def quick(problem: Problem, budget: Budget) -> Iterator[Plan]:
    for profile in _profiles(problem, budget, 3):
        yield from profile.grids([(row, 1) for row in _ROWS], _NEAR)


def thorough(problem: Problem, budget: Budget) -> Iterator[Plan]:
    profiles = []
    for profile in _profiles(problem, budget, 24):
        profiles.append(profile)
        yield from profile.grids([(row, 1) for row in _ROWS[:4]], _NEAR + _FAR)
    for profile in profiles[:6]:
        yield from profile.grids(_GRIDS, _NEAR)
        yield from profile.simplices([*range(13), 16, 24, 32, 48], _NEAR)
    for profile in profiles:
        yield from profile.simplices(range(9), _FAR + _NEAR)


def fails(problem: Problem, budget: Budget) -> bool:
    """A quick guess at whether the kernel is not positive definite."""
    rows = [(row, 1) for row in _ROWS[:3]]
    return any(any(p.grids(rows, _NEAR + _FAR[::3])) for p in _profiles(problem, budget, 2))
