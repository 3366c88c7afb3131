"""Where a formula has no value, whether its limit depends on which symbol moves first.

Limits are estimated here, not proved. So this can only refuse a formula or reject a proof.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations, pairwise, product

from flint import arb, ctx

from bregkit.symbolic.checker.arithmetic.calculus import (
    can_jump,
    derivative,
    guards,
    own_guards,
    resolve,
)
from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Cell, certain_signs, sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import LINE, NONZERO, Ball, Span, sign_of
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    ONE,
    ZERO,
    Term,
    number,
    substitute,
    subterms,
)
from bregkit.symbolic.checker.problems import Problem

Point = Mapping[str, Term]
# The outer symbol is 2^-bits from its value, and the inner one that distance to a high power.
_BITS, _INNER_POWER, _PRECISION = (48, 96, 192), 6, 6144
_ROUNDING = Fraction(1, 2**400)


def _balls(point: Point, offsets: Mapping[str, Ball]) -> dict[str, Ball]:
    return {name: evaluate(at, {}) + offsets.get(name, 0) for name, at in point.items()}


def _branch(formula: Term, balls: Mapping[str, Ball]) -> Term:
    return resolve(formula, lambda switch: sign_of(evaluate(switch, balls)))


def _value(formula: Term, point: Point, offsets: Mapping[str, Ball]) -> Ball:
    """Beside the point. Another branch says nothing about the value there, so it has none."""
    branch = _branch(formula, balls := _balls(point, offsets))
    is_other = can_jump(formula) and branch is not _branch(formula, _balls(point, {}))
    return arb.nan() if is_other else evaluate(branch, balls)


def _has_value(formula: Term, point: Point) -> bool:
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


def _sides(problem: Problem, name: str, point: Point) -> list[int]:
    _, *ends = Cell((*problem.parameters, problem.domain))[name]
    return [
        way
        for way, end in zip((-1, 1), ends, strict=True)
        if end in INFINITE or sign_at(end - point[name], point)
    ]


def _limits(problem: Problem, point: Point, outer: str, inner: str) -> list[Span]:
    """As `outer` nears its value, with `inner` at its own or, failing that, much nearer to it."""
    steps, found = [arb(2) ** -bits for bits in _BITS], []
    for way in _sides(problem, outer, point):
        for inner_way in (0, *_sides(problem, inner, point)):
            path = ({inner: inner_way * h**_INNER_POWER, outer: way * h} for h in steps)
            if span := _estimate([_value(problem.formula, point, offsets) for offsets in path]):
                found.append(span)
                break
    return found


def order_matters(problem: Problem, point: Point, first: str, second: str) -> bool:
    """Whether the formula has no value at the point, and two orders of the limits disagree."""
    formula = problem.formula
    if not {first, second} <= formula.variables or _has_value(formula, point):
        return False
    with ctx.workprec(_PRECISION):
        one, other = (_limits(problem, point, *pair) for pair in ((first, second), (second, first)))
    return bool(one and other) and any(
        all(a.hi < b.lo or b.hi < a.lo for b in rest)
        for own, rest in ((one, other), (other, one))
        for a in own
    )


def _is_crossing(problem: Problem, point: Point, names: list[str]) -> bool:
    """Whether a guard changes sign beside the point, which then lies on a whole line of poles."""
    with ctx.workprec(_PRECISION):
        near, nearer = arb(2) ** -_BITS[0], arb(2) ** -(_BITS[0] * _INNER_POWER)
        around = [
            _balls(point, {name: w * h for name, w, h in zip(names, ways, sizes, strict=True)})
            for ways in product(*(_sides(problem, name, point) for name in names))
            for sizes in ((near, nearer), (nearer, near))
        ]
        return any(
            {sign_of(evaluate(guard, balls)) for balls in around} >= NONZERO
            for guard, _ in guards(_branch(problem.formula, around[0]))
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
    if _has_value(problem.formula, point):
        return True
    with ctx.workprec(_PRECISION):
        spans = _limits(problem, point, name, problem.domain.name)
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
