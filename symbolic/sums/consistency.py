"""Refusing hypotheses that no point satisfies, from which anything would follow.

z3 is given less than the hypotheses say: a part that is no polynomial is an unknown between its
bounds. So if it finds no point, there is none. It can only refuse, so it is not trusted.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, product
from math import prod
from typing import Any

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import guards, own_guards
from bregkit.symbolic.checker.arithmetic.cells import PRECISION
from bregkit.symbolic.checker.arithmetic.enclosure import enclose
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import LINE, NONNEGATIVE, POSITIVE, Signs, Span
from bregkit.symbolic.checker.arithmetic.terms import Term, subterms
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.context import MAX_INSTANCES, Context
from bregkit.symbolic.checker.sums.language import bare, extent, free, is_entry, put, symbol

WORK, TIMEOUT_MS, MAX_DEGREE = 300_000, 5000, 16


def contradiction(claim: Claim) -> DeclarationError:
    return DeclarationError(
        f"no point satisfies the hypotheses, so anything would follow from them: "
        f"{claim.assumed}. Correct one, or give an index or a size another range"
    )


def require_consistent(claim: Claim) -> None:
    if (claim.hypotheses or claim.fixed) and (_signs_clash(claim) or _is_unsatisfiable(claim)):
        raise contradiction(claim)


def _signs_clash(claim: Claim) -> bool:
    """By the checker's rules of signs, which see inside sums."""
    with suppress(Rejected, ArithmeticError):
        context = Context.of(claim)
        for hypothesis in claim.hypotheses:
            with suppress(Rejected):
                context.defined(hypothesis.gap)
                if not context.signs(hypothesis.gap):
                    return True
    return False


def _box(claim: Claim) -> dict[str, Span]:
    """For each variable, what its bounds by constants allow."""
    box = {name: LINE for h in claim.hypotheses for name in h.gap.variables}
    for left, kind, right in claim.hypotheses:
        if left.op == "variable" and not right.variables and not guards(right) and kind != "≠":
            lo, hi, *_ = enclose(right, {})
            span = Span(LINE.lo if kind in "<≤" else lo, LINE.hi if kind in ">≥" else hi)
            box[left.name] = box[left.name].meet(span)
    return box


def _implied(term: Term) -> Iterator[tuple[Term, Signs]]:
    """Signs that hold wherever the term is real, or has a real limit."""
    is_root = term.op == "pow" and term.args[1].value is not None and term.args[1].integer is None
    if is_root or term.op == "sqrt":
        yield from ((term, NONNEGATIVE), (term.args[0], NONNEGATIVE))
    elif term.op in FUNCTIONS:
        yield from (
            (guard, NONNEGATIVE) for guard, wanted in own_guards(term) if wanted == POSITIVE
        )
    for part in () if term.op in ("where", "sum") else term.args:
        yield from _implied(part)


def _is_unsatisfiable(claim: Claim) -> bool:
    import z3  # slow to load, and most programs state no claim

    context = z3.Context()
    solver = z3.Solver(ctx=context)
    solver.set(rlimit=WORK, timeout=TIMEOUT_MS)
    with ctx.workprec(PRECISION):
        box = _box(claim)

    def exact(number: Any) -> Any:
        return z3.RealVal(str(number), context)

    @cache
    def value(t: Term) -> Any:
        if t.value is not None:
            return exact(t.value)
        if t.op in ("add", "mul"):
            return (sum if t.op == "add" else prod)(map(value, t.args))
        if t.op == "pow" and (n := t.args[1].integer or 0) in range(1, MAX_DEGREE + 1):
            return prod([value(t.args[0])] * n)
        if t.op == "abs":
            return z3.Abs(value(t.args[0]))
        if t.op == "where":
            switch, below, on, above = map(value, t.args)
            return z3.If(switch < 0, below, z3.If(switch > 0, above, on))
        if t.op == "index" or symbol(t) in claim.whole:
            return z3.ToReal(z3.FreshInt(ctx=context))
        unknown = z3.FreshReal(ctx=context)
        if t.args and not guards(t) and t.variables <= box.keys():
            with ctx.workprec(PRECISION):
                span = enclose(t, box)
            for end, is_open, way in (span.lo, span.lo_open, 1), (span.hi, span.hi_open, -1):
                if end.is_finite() and (end == 0 or 1e-300 < abs(end) < 1e300):
                    margin = way * (unknown - exact(end.fmpq()))
                    solver.add(margin > 0 if is_open else margin >= 0)
        return unknown

    def has(term: Term, signs: Signs) -> Any:
        v = value(bare(term))
        return z3.Or([(v < 0, v == 0, v > 0)[s + 1] for s in sorted(signs)])

    def inside(at: Term, i: Term) -> list[Any]:
        lo, hi = extent(i)
        return [has(at - lo, NONNEGATIVE), has(hi - at, NONNEGATIVE)]

    for i in claim.fixed:
        solver.add(*inside(i, i))
    entries = [t for h in claim.hypotheses for t in subterms(h.gap) if is_entry(t)]
    places = [*claim.fixed, *(at for t in entries for at in t.args if not free(at))]
    for hypothesis in claim.hypotheses:
        each = [i for i in free(hypothesis.gap) if i not in claim.fixed]
        options = (dict.fromkeys([extent(i)[0], *places]) for i in each)
        for chosen in islice(product(*options), MAX_INSTANCES):
            images = dict(zip(each, chosen, strict=True))
            outside = [z3.Not(c) for i, at in images.items() for c in inside(at, i)]
            gap = put(hypothesis.gap, images)
            for term, signs in (gap, hypothesis.signs), *_implied(bare(gap)):
                solver.add(z3.Or(has(term, signs), *outside))
    return bool(solver.check() == z3.unsat)
