"""Finding a point with two readings when a formula is declared, before a proof fails there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product

from flint import arb, ctx

from bregkit.symbolic.checker.arithmetic.calculus import (
    derivative,
    guards,
    own_guards,
)
from bregkit.symbolic.checker.arithmetic.cells import Cell, certain_signs, sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, sign_of
from bregkit.symbolic.checker.arithmetic.terms import (
    ONE,
    ZERO,
    Term,
    substitute,
    subterms,
)
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.iterated import (
    BITS,
    FINE,
    INNER_POWER,
    Point,
    balls_at,
    branch_of,
    estimates,
    has_value,
    open_sides,
    order_matters,
)


def _is_crossing(problem: Problem, point: Point, names: list[str]) -> bool:
    """Whether a guard changes sign beside the point, which then lies on a whole line of poles."""
    with ctx.workprec(FINE):
        near, nearer = arb(2) ** -BITS[0], arb(2) ** -(BITS[0] * INNER_POWER)
        around = [
            balls_at(point, {name: w * h for name, w, h in zip(names, ways, sizes, strict=True)})
            for ways in product(*(open_sides(problem, name, point) for name in names))
            for sizes in ((near, nearer), (nearer, near))
        ]
        return any(
            {sign_of(evaluate(guard, balls)) for balls in around} >= NONZERO
            for guard, _ in guards(branch_of(problem.formula, around[0]))
        )


def _suspects(problem: Problem, name: str, doubtful: list[Term], sample: Point) -> Iterator[Term]:
    """The closed ends of its range, and the simple values inside at which a guard may vanish."""
    yield from (end for closed, end in problem.closed if closed == name)
    values = [ZERO, ONE, -ONE]
    for t in (t for guard in doubtful for t in subterms(guard) if t.variables == {name}):
        is_polynomial = all(part.op in ("add", "mul") for part in subterms(t) if part.args)
        if is_polynomial and (slope := derivative(t, name).value):
            values.append(-substitute(t, {name: ZERO}) / slope)
    margins = Cell((*problem.parameters, problem.domain))[name].margins
    for value in dict.fromkeys(values):
        if all(sign_at(margin, {**sample, name: value}) > 0 for margin in margins):
            yield value


def _has_limit(problem: Problem, point: Point, name: str) -> bool:
    if has_value(problem.formula, point):
        return True
    with ctx.workprec(FINE):
        spans = estimates(problem, point, name, problem.domain.name)
    return all(span.lo.is_finite() for span in spans)


def ambiguous_point(problem: Problem) -> dict[str, Term] | None:
    """Values of two symbols at which the order of their limits matters, among the likely ones.

    A pole that is there whatever the other symbol is has one reading, and is left to be refuted.
    """
    cell = Cell((*problem.parameters, problem.domain))
    doubtful = [
        guard
        for t in subterms(problem.formula)
        for guard, _ in own_guards(t)
        if guard.variables and (problem.closed or 0 in certain_signs(guard, cell))
    ]
    names = [name for name in cell.names if name in problem.formula.variables]
    if not doubtful or len(names) < 2:
        return None
    values = {name: [*_suspects(problem, name, doubtful, cell.sample)] for name in names}
    x = problem.domain
    for first, second in combinations(names, 2):
        for pair in product(values[first], values[second]):
            at = dict(zip((first, second), pair, strict=True))
            point = cell.sample | at
            if x.name not in at:  # the domain may move with the parameters
                point[x.name] = substitute(x.at(Fraction(437, 1009)), point)
            if (
                all(sign_at(margin, point) > 0 for margin in x.margins)
                and order_matters(problem, point, first, second)
                and not _is_crossing(problem, point, [*at])
                and all(_has_limit(problem, cell.sample | {n: v}, n) for n, v in at.items())
            ):
                return at
    return None


def refuse(problem: Problem, what: str) -> None:
    with suppress(ArithmeticError):  # numbers too large to try
        if point := ambiguous_point(problem):
            at = " and ".join(f"{name} = {to_sympy(value)}" for name, value in point.items())
            raise DeclarationError(
                f"{what} has two readings at {at}: it has no value there, and its limit depends on "
                "which of them moves first. Leave that point out of a range, or give it a value "
                "with Piecewise"
            )
