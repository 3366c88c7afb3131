"""Where a formula has no value, whether its limit depends on which symbol moves first.

Limits are estimated here, not proved, so this can only have a formula refused.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise

from flint import arb, ctx

from bregkit.symbolic.checker.arithmetic.calculus import (
    can_jump,
    resolve,
)
from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Cell, sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import LINE, Ball, Span, sign_of
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    Term,
    number,
)
from bregkit.symbolic.checker.problems import Problem

Point = Mapping[str, Term]
# The outer symbol is 2^-bits from its value, and the inner one that distance to a high power.
BITS, INNER_POWER, FINE = (48, 96, 192), 6, 6144
_ROUNDING = Fraction(1, 2**400)


def balls_at(point: Point, offsets: Mapping[str, Ball]) -> dict[str, Ball]:
    return {name: evaluate(at, {}) + offsets.get(name, 0) for name, at in point.items()}


def branch_of(formula: Term, balls: Mapping[str, Ball]) -> Term:
    return resolve(formula, lambda switch: sign_of(evaluate(switch, balls)))


def _value(formula: Term, point: Point, offsets: Mapping[str, Ball]) -> Ball:
    """Beside the point. Another branch says nothing about the value there, so it has none."""
    branch = branch_of(formula, balls := balls_at(point, offsets))
    is_other = can_jump(formula) and branch is not branch_of(formula, balls_at(point, {}))
    return arb.nan() if is_other else evaluate(branch, balls)


def has_value(formula: Term, point: Point) -> bool:
    with ctx.workprec(PRECISION):
        return bool(_value(formula, point, {}).is_finite())


def _estimate(values: list[Ball]) -> Span | None:
    """Where the values seem to be heading: an interval, one of the infinities, or nowhere."""
    if not all(value.is_finite() for value in values):
        return None
    first, second = (b - a for a, b in pairwise(values))
    noise = evaluate(number(_ROUNDING), {})
    if abs(second) < noise or 4 * abs(second) < 3 * abs(first):
        reach = 4 * abs(second) + noise
        return Span((values[-1] - reach).lower(), (values[-1] + reach).upper())
    if first * second > 0 and 10 * abs(second) > 9 * abs(first):
        end = LINE.hi if second > 0 else LINE.lo
        return Span(end, end)
    return None


def open_sides(problem: Problem, name: str, point: Point) -> list[int]:
    _, *ends = Cell((*problem.parameters, problem.domain))[name]
    return [
        way
        for way, end in zip((-1, 1), ends, strict=True)
        if end in INFINITE or sign_at(end - point[name], point)
    ]


def estimates(problem: Problem, point: Point, outer: str, inner: str) -> list[Span]:
    """As `outer` nears its value, with `inner` at its own or, failing that, much nearer to it."""
    steps, found = [arb(2) ** -bits for bits in BITS], []
    for way in open_sides(problem, outer, point):
        for inner_way in (0, *open_sides(problem, inner, point)):
            path = ({inner: inner_way * h**INNER_POWER, outer: way * h} for h in steps)
            if span := _estimate([_value(problem.formula, point, offsets) for offsets in path]):
                found.append(span)
                break
    return found


def order_matters(problem: Problem, point: Point, first: str, second: str) -> bool:
    """Whether the formula has no value at the point, and two orders of the limits disagree."""
    formula = problem.formula
    if not {first, second} <= formula.variables or has_value(formula, point):
        return False
    with ctx.workprec(FINE):
        one, other = (
            estimates(problem, point, *pair) for pair in ((first, second), (second, first))
        )
    return bool(one and other) and any(
        all(a.hi < b.lo or b.hi < a.lo for b in rest)
        for own, rest in ((one, other), (other, one))
        for a in own
    )
