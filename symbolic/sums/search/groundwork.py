"""Facts that are laid down before the search for a user's claim. Unused ones are pruned."""

from __future__ import annotations

from itertools import takewhile

from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, call, subterms
from bregkit.symbolic.checker.sums import rules
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.language import (
    Extent,
    absolute,
    extent,
    free,
    group,
    is_entry,
    put,
    summand,
    symbol,
    total,
)
from bregkit.symbolic.search.forms import multiplicands
from bregkit.symbolic.sums.search import on_sums
from bregkit.symbolic.sums.search.draft import (
    Draft,
    signed,
)
from bregkit.symbolic.sums.search.equations import Written, outer, reduced, solutions

MAX_POWER = 6


def prepare(draft: Draft, claim: Claim) -> None:
    gaps = [rules.without_derivatives(r)[0].gap for r in (*claim.hypotheses, *claim.conclusions)]
    everything = call("all", *gaps)
    for equation in (f.relation for f in draft.context.facts if f.relation.kind == "="):
        _shared_signs(draft, equation)
    _positive_factors(draft, everything)
    for whole in outer(everything, "sum"):
        with draft.attempt():
            _maximum(draft, whole)
    with draft.attempt():
        algebra = Written(draft.context.signs)
        algebra.quotient(everything)
        for whole in outer(call("all", *(atom.term for atom in algebra.of_kind("sum"))), "sum"):
            _align(draft, whole)
    for whole in outer(everything, "sum"):
        with draft.attempt():
            _single_terms(draft, whole)
    for part in outer(everything, "abs", "sum"):
        with draft.attempt():
            _triangles(draft, part)


def _shared_signs(draft: Draft, equation: Relation) -> None:
    """An unknown and what it equals have one sign, which may be seen of only one of them."""
    for unknown, c, value in solutions(equation.gap):
        for seen, other, way in ((unknown, value, -1), (value, unknown, 1)):
            with draft.attempt():
                draft.define(equation.gap, value)
                if is_entry(unknown) and draft.context.signs(value) == NONNEGATIVE:
                    _try_positive(draft, value)
                signs = draft.context.signs(seen)
                if symbol(unknown) and sum(signs) and not draft.context.signs(other) <= signs:
                    draft.have(signed(other, signs), group(seen) + way * group(equation.gap) / c)


def _positive_factors(draft: Draft, term: Term) -> None:
    """The normal form splits a logarithm only over factors whose signs are known once expanded."""
    if term.op == "sum":
        term = summand(term, draft.context.general(extent(term.args[0]), term))
    for part in term.args:
        _positive_factors(draft, part)
    for factor in multiplicands(term.args[0]) if term.op == "log" else ():
        base = factor.args[0] if factor.op == "pow" else factor
        if base.op == "add":
            _try_positive(draft, base)


def _try_positive(draft: Draft, term: Term) -> None:
    with draft.attempt():
        draft.have(signed(term, POSITIVE))


def _maximum(draft: Draft, whole: Term) -> None:
    """max(a, b) is (a + b + |a - b|)/2, whose first part can be summed."""
    term = summand(whole, draft.context.general(extent(whole.args[0]), whole))
    if term.op == "where":
        switch, below, _, above = term.args
        if (c := Written().normal((above - below) / switch)).value is not None:
            same = Relation(term, "=", (above + below + c * absolute(switch)) / 2)
            draft.cases(same, switch, dict.fromkeys("<=>"))


def _align(draft: Draft, whole: Term) -> None:
    """Bring a sum to the first range that serves, with its first array read at the index itself."""
    i = draft.context.general(own := extent(whole.args[0]), whole)
    body = summand(whole, i)
    places = [at for t in subterms(body) if is_entry(t) for at in t.args if i in free(at)]
    by = -min((Written().normal(at - i).integer or 0 for at in places), default=0)
    for target in takewhile(lambda ends: (ends, by) != (own, 0), draft.context.ranges):
        if _shift(draft, whole, target, by):
            break
    if not places:
        # Σ b(i + 1) is Σ b(i) but for its ends. That gives geometric sums, and each sum of powers
        # from those below it.
        base, n = (body.args[0], body.args[1].integer) if body.op == "pow" else (body, 1)
        powers = [i**k for k in range(2, min(n or 0, MAX_POWER) + 2)] if base is i else [body]
        for term in powers:
            _shift(draft, total(i, put(term, {i: i + 1})), own, -1)


def _shift(draft: Draft, whole: Term, target: Extent, by: int) -> bool:
    with draft.attempt():
        draft.define(whole)
        draft.define(rules.shifted(draft.context, whole, target, by).gap)
        draft.add({"rule": "shift", "sum": whole, "range": [*target], "by": by})
        return True
    return False


def _single_terms(draft: Draft, whole: Term) -> None:
    """No term is more than a sum of terms that are not negative."""
    draft.define(whole)
    term = summand(whole, i := draft.context.general(extent(whole.args[0]), whole))
    if term.op != "where" and not draft.context.signs(term) <= NONNEGATIVE:
        return
    beyond = on_sums.single_term(draft, whole, i)
    if (value := reduced(draft.context, whole)[-1][1]).value is not None:
        draft.have(Relation(term, "≤", value), -beyond)
    if value is ZERO and term.op in ("pow", "abs"):
        nil = Relation(term.args[0], "=", ZERO)
        draft.cases(nil, nil.left, {"=": None, "≠": lambda case: case.have(signed(term, POSITIVE))})


def _triangles(draft: Draft, part: Term) -> None:
    """For |Σ a|, and for a sum of such."""
    i = draft.context.general(extent(part.args[0]), part) if part.op == "sum" else None
    size = summand(part, i) if i else part
    if size.op == "abs" and size.args[0].op == "sum":
        spare = on_sums.triangle(draft, size.args[0])
        if i:
            draft.have(signed(total(i, spare), NONNEGATIVE))
