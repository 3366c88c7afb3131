"""A potential on the simplex, which is all that the properness of its score depends on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from bregkit.symbolic.checker.arithmetic import terms
from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, sign_at
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITE,
    ONE,
    ZERO,
    Term,
    add,
    number,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.problems import Fixed, Joint, Summed

MAX_ENTRIES = 1024


def restricted(problem: Joint | Summed) -> Joint | Summed:
    """A potential on the same domain that equals F wherever the entries sum to one.

    Each part that depends only on that sum is given its value. A joint formula with no such part
    has its last variable written in the others.
    """
    if isinstance(problem, Joint):
        found = {t: _affine(t, problem.names) for t in subterms(problem.formula) if t.op == "add"}
        *others, last = map(variable, problem.names)
        values = {t: add(*parts) for t, parts in found.items() if parts} or {last: 1 - add(*others)}
        return replace(problem, formula=terms.replace(problem.formula, values), score=())
    known = {}
    for name, summand in zip(problem.sums, problem.summands, strict=True):
        if parts := _affine(summand, [problem.domain.name]):
            known[name] = parts[0] + variable(problem.size) * parts[1]
    return replace(problem, outer=substitute(problem.outer, known), score=None)


def _affine(term: Term, names: Sequence[str]) -> tuple[Term, Term] | None:
    """(a, b) if the term is a times the sum of these variables, plus b, and a is not zero."""
    rate, *rest = {derivative(term, name) for name in names}
    if rest or rate is ZERO or guards(term) or not rate.variables.isdisjoint(names):
        return None
    return rate, substitute(term, dict.fromkeys(names, ZERO))


def is_missed(problem: Joint | Summed) -> bool:
    """Whether the constant ends of the domain show that it holds no positive distribution."""
    if isinstance(problem, Summed):  # of two entries or more, one is at most a half
        return _at_most(problem.domain.hi, ZERO) or _at_most(HALF, problem.domain.lo)
    floors = (r.lo if _at_most(ZERO, r.lo) else ZERO for r in problem.domain)
    tops = [r.hi for r in problem.domain]
    is_low = not INFINITE.keys() & tops and _at_most(add(*tops), ONE)
    return is_low or any(_at_most(top, ZERO) for top in tops) or _at_most(ONE, add(*floors))


def is_met(problem: Joint | Summed) -> bool:
    """Whether a positive distribution is seen inside the domain, for some parameters."""
    tries = [Fraction(k, 100) for k in (50, 25, 75, 1, 99)]
    cell = Cell(problem.parameters)
    points = (cell.point([share] * len(cell.ranges)) for share in tries)
    return any(_holds_one(problem, at, share) for at in points for share in tries)


def _holds_one(problem: Joint | Summed, at: Fixed, share: Fraction) -> bool:
    def is_inside(r: Range, point: Fixed) -> bool:
        return all(sign_at(m, point) > 0 for m in (variable(r.name), *r.margins))

    if isinstance(problem, Summed):  # if any, then the uniform one
        uniform = (number(Fraction(1, n)) for n in range(2, MAX_ENTRIES))
        return any(is_inside(problem.domain, at | {problem.domain.name: p}) for p in uniform)
    if not any(end.variables - {*at} for r in problem.domain for end in r[1:]):
        box = (Range(name, *(substitute(e, at) for e in ends)) for name, *ends in problem.domain)
        return not is_missed(replace(problem, domain=tuple(box)))
    point, left = dict(at), ONE
    for name, *ends in problem.domain[:-1]:  # each entry takes a share of what it may
        lo, hi = (substitute(end, point) for end in ends)
        part = Range(name, lo if _at_most(ZERO, lo) else ZERO, hi if _at_most(hi, left) else left)
        point[name] = part.at(share)
        left -= point[name]
    return all(is_inside(r, point | {problem.names[-1]: left}) for r in problem.domain)


def _at_most(a: Term, b: Term) -> bool:
    if INFINITE.keys() & {a, b} or a.variables | b.variables:
        return False
    return a is b or sign_at(b - a, {}) > 0
