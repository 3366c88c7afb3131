"""Derivatives of terms, the conditions under which a term is analytic, and its branches."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, log
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, POSITIVE, Signs
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    ONE,
    UNDEFINED,
    ZERO,
    Term,
    TooLarge,
    add,
    mul,
    rebuild,
    subterms,
    where,
)

Guard = tuple[Term, Signs]
MAX_BRANCHES = 4096
_ARITHMETIC = {"number", "variable", "pi", "add", "mul", "pow"}


@lru_cache(maxsize=16384)
def derivative(term: Term, name: str) -> Term:
    """Defined wherever the guards of `term` hold. For `where`, right away from the switches."""
    if name not in term.variables:
        return ZERO
    args = term.args
    inner = [derivative(arg, name) for arg in args]
    match term.op:
        case "variable":
            return ONE
        case "add":
            return add(*inner)
        case "mul":
            return add(
                *(mul(*args[:i], d, *args[i + 1 :]) for i, d in enumerate(inner) if d is not ZERO)
            )
        case "pow":
            (base, exponent), parts = args, []
            if inner[0] is not ZERO and exponent is not ZERO:
                parts.append(exponent * base ** (exponent - 1) * inner[0])
            if inner[1] is not ZERO:
                parts.append(term * log(base) * inner[1])
            return add(*parts)
        case "where":
            return where(args[0], *inner[1:])
    return FUNCTIONS[term.op].derivative(args[0]) * inner[0]


def own_guards(term: Term) -> list[Guard]:
    """What the outermost operation needs of its arguments in order to be analytic."""
    if term.op == "pow":
        base, n = term.args[0], term.args[1].integer
        return [(base, POSITIVE)] if n is None else [(base, NONZERO)] if n < 0 else []
    if term.op in _ARITHMETIC:
        return []
    if term.op not in FUNCTIONS or len(term.args) != 1:
        return [(ZERO, POSITIVE)]  # never analytic
    function, (u,) = FUNCTIONS[term.op], term.args
    lo, hi = function.domain
    needs = [(u - lo, POSITIVE)] if lo not in INFINITE else []
    needs += [(hi - u, POSITIVE)] if hi not in INFINITE else []
    return needs + ([(function.nonzero(u), NONZERO)] if function.nonzero else [])


@lru_cache(maxsize=4096)
def guards(term: Term) -> tuple[Guard, ...]:
    """Signs under which `term` is analytic. Each guard is analytic once those before it hold."""
    return tuple(dict.fromkeys(guard for t in subterms(term) for guard in own_guards(t)))


def resolve(term: Term, sign: Callable[[Term], int]) -> Term:
    """Take at each `where` the branch that `sign` gives its switch, itself resolved first."""

    @cache
    def visit(t: Term) -> Term:
        if t.op == "where":
            return visit(t.args[2 + sign(visit(t.args[0]))])
        return rebuild(t, [visit(arg) for arg in t.args]) if t.args else t

    return visit(term)


def jumps(term: Term) -> list[Term]:
    """Its choices of branch, other than those of Abs, Max and Min."""

    def is_seamless(switch: Term, below: Term, on: Term, above: Term) -> bool:
        meets = switch in (below - above, above - below) or (below, above) == (-switch, switch)
        return meets and on in (below, above)

    return [t for t in subterms(term) if t.op == "where" and not is_seamless(*t.args)]


def can_jump(term: Term) -> bool:
    return bool(jumps(term))


def lacks_value(term: Term, sign: Callable[[Term], int]) -> bool:
    """Whether a term without branches is undefined or has a part at a pole, by these signs."""

    def is_at_pole(t: Term) -> bool:
        if t.op == "pow":
            return (t.args[1].value or 0) <= 0 and sign(t.args[0]) == 0 and sign(t.args[1]) < 0
        if not (function := FUNCTIONS.get(t.op)):
            return t is UNDEFINED
        poles = [function.nonzero(t.args[0])] if function.nonzero else []
        for end, limit in zip(function.domain, function.limits or (), strict=False):
            poles += [t.args[0] - end] if end not in INFINITE and limit in INFINITE else []
        return any(sign(gap) == 0 for gap in poles)

    return any(map(is_at_pole, subterms(term)))


def branches(term: Term, signs: Callable[[Term], Signs]) -> Iterator[Term]:
    """What `resolve` gives for each choice among the signs that its switches may have."""
    pending: list[dict[Term, int]] = [{}]
    for _ in range(MAX_BRANCHES):
        chosen = pending.pop()
        try:
            yield resolve(term, chosen.__getitem__)
        except KeyError as error:
            [switch] = error.args
            pending += [chosen | {switch: s} for s in sorted(signs(switch))]
        if not pending:
            return
    raise TooLarge("the formula has too many branches")
