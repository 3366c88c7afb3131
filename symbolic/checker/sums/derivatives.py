"""Derivatives by a scalar, or by one coordinate of an array with the others held still."""

from __future__ import annotations

from functools import lru_cache

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.terms import (
    UNDEFINED,
    ZERO,
    Term,
    add,
    call,
    mul,
    rebuild,
    subterms,
    variable,
    where,
)
from bregkit.symbolic.checker.steps import require
from bregkit.symbolic.checker.sums import language
from bregkit.symbolic.checker.sums.abstract import (
    COORDINATE,
    CURVE,
    DERIVATIVES,
    INVERSE,
    PARTIALS,
    curvature,
)
from bregkit.symbolic.checker.sums.language import extent, fresh, put, summand, total


def d(term: Term, by: Term) -> Term:
    """A derivative that is stated and not yet worked out."""
    return call("d", term, by)


def path(name: str, i: Term, time: Term) -> Term:
    """Coordinate i of any smooth curve. Its velocity is the path whose name ends in a prime."""
    return call(f"{name}(t)", i, time)


@lru_cache(maxsize=4096)
def differentiate(term: Term, by: Term) -> Term:
    """Right at each point where both the term and the result have a value."""
    if not any(t is by or (t.op == by.op and t.args) for t in subterms(term)):
        return ZERO
    op, args = term.op, term.args
    if op == by.op:
        return mul(*(language.delta(i, j) for i, j in zip(args, by.args, strict=True)))
    if op == "sum":
        is_size = any(by in subterms(end) for end in extent(args[0]))
        require(not is_size, "the end of a range is a whole number, and has no derivative")
        i = next(fresh(extent(args[0]), term, by))
        return total(i, differentiate(summand(term, i), by))
    if language.is_group(term):
        return differentiate(args[0], by)
    if op in (COORDINATE, *PARTIALS[:-1]) and args[0].op == CURVE:
        return _along_curve(term, by)
    inner = [differentiate(arg, by) for arg in args]
    if all(part is ZERO for part in inner):
        return ZERO
    if op == INVERSE:  # the inverse function theorem
        return inner[0] / curvature(term)
    if op == "where":  # off a continuous switch, one branch holds all around
        require(not any(t.op == "where" for t in subterms(args[0])), "a switch may jump")
        return where(args[0], inner[1], UNDEFINED, inner[3])
    if op == "sqrt":
        return inner[0] / (2 * term)
    if op in DERIVATIVES[:-1]:
        return call(DERIVATIVES[DERIVATIVES.index(op) + 1], *args) * inner[0]
    if op.endswith("(t)") and inner[0] is ZERO:
        return path(f"{op[:-3]}′", *args) * inner[1]
    require(op in ("add", "mul", "pow") or op in FUNCTIONS, f"{op} has no derivative here")
    slots = {variable(f"#{k}"): arg for k, arg in enumerate(args) if arg.value is None}
    shape = rebuild(term, [variable(f"#{k}") if a.value is None else a for k, a in enumerate(args)])
    return add(
        *(
            put(derivative(shape, f"#{k}"), slots) * part
            for k, part in enumerate(inner)
            if part is not ZERO
        )
    )


def _along_curve(term: Term, by: Term) -> Term:
    """The chain rule, for a coordinate of a moving point, or for F or ∇F there."""
    point, n, *indices = term.args
    is_still = all(differentiate(part, by) is ZERO for part in (n, *indices))
    require(is_still, "a dimension or an index has no derivative")
    [time] = point.args
    pace = differentiate(time, by)
    if term.op == COORDINATE:
        return path("p′", indices[0], time) * pace
    i, higher = next(fresh((ZERO, n - 1), term, by)), PARTIALS[PARTIALS.index(term.op) + 1]
    return total(i, call(higher, *term.args, i) * path("p′", i, time)) * pace


def worked_out(term: Term, needed: list[Term]) -> Term:
    """Without `d`. Adds to `needed` each differentiated term, which must have a value too."""
    if not any(t.op == "d" for t in subterms(term)):
        return term
    if term.op == "sum":
        i = next(fresh(extent(term.args[0]), term))
        inside: list[Term] = []
        body = worked_out(summand(term, i), inside)
        needed += [total(i, part) for part in inside]
        return total(i, body)
    args = [worked_out(arg, needed) for arg in term.args]
    if term.op != "d":
        return rebuild(term, args)
    require(args[1].op == "variable" or language.is_entry(args[1]), "that is not a variable")
    needed.append(args[0])
    return differentiate(*args)
