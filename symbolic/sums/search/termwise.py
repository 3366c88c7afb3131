"""Tactics that write the gap as one sum, or one double sum, and argue term by term."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations, islice, permutations, product
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.intervals import NIL, NONNEGATIVE, NONZERO, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    ONE,
    ZERO,
    Term,
    add,
    mul,
    replace,
    subterms,
    variable,
)
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.derivatives import differentiate
from bregkit.symbolic.checker.sums.language import (
    bare,
    extent,
    free,
    group,
    is_entry,
    is_within,
    put,
    summand,
    total,
)
from bregkit.symbolic.search.forms import multiplicands
from bregkit.symbolic.sums.search import numbers
from bregkit.symbolic.sums.search.draft import LINE_WORK, Draft, signed
from bregkit.symbolic.sums.search.equations import Written, at_index, outer, reduced
from bregkit.symbolic.sums.search.on_sums import single_term

LIKELIEST = 3  # `bodies` begins with no multipliers, and then with those of two stationary points
SHARES = tuple(map(Fraction, ("1/2", "1/3", "2/3", "1/4", "3/4")))  # in a mixture of two weights


class Constraint(NamedTuple):
    """A known relation whose gap is the sum of `body`, plus `rest`."""

    gap: Term
    body: Term
    rest: Term


def split(term: Term, i: Term) -> tuple[Term, Term]:
    """(body, rest) such that the term is the sum of `body` over i, plus `rest`."""
    if term.op == "sum" and extent(term.args[0]) == extent(i):
        return summand(term, i), ZERO
    if term.op == "add":
        inner, rests = zip(*(split(part, i) for part in term.args), strict=True)
        return add(*inner), add(*rests)
    factors = list(multiplicands(term)) if term.op == "mul" else []
    if term.op == "pow" and (n := term.args[1].integer or 0) > 1:
        factors = [term.args[0], term.args[0] ** (n - 1)]
    for k, factor in enumerate(factors):
        body, rest = split(factor, i)
        if body is not ZERO:
            others = mul(*factors[:k], *factors[k + 1 :])
            return others * body, ZERO if rest is ZERO else others * rest
    return ZERO, term


def indices(context: Context, term: Term) -> Iterator[Term]:
    """A new index for each range that the term sums over."""
    for ends in context.ranges:
        if split(term, i := context.general(ends, term))[0] is not ZERO:
            yield i


def _constraints(context: Context, term: Term, i: Term) -> list[Constraint]:
    arrays = {t.op for t in subterms(term) if is_entry(t)}
    given = (r for fact in context.facts if not fact.label for r in at_index(fact, term))
    found = (Constraint(r.gap, *split(bare(r.gap), i)) for r in given)
    return [c for c in found if any(t.op in arrays for t in subterms(c.body))]


def _weights(constraints: list[Constraint], i: Term) -> list[Term]:
    """Terms whose sum over i may be one."""
    lo, hi = extent(i)
    return [*(-c.body / c.rest for c in constraints if c.rest.value), 1 / (hi - lo + 1)]


def _stationary(
    context: Context, body: Term, constraints: list[Constraint], i: Term
) -> Iterator[list[Term]]:
    """Lagrange's multipliers, were the least value at a uniform point or where all arrays agree."""
    lo, hi = extent(i)
    entries = [t for t in subterms(body) if is_entry(t) and i in free(t)]
    uniform = {c.body: -c.rest / (hi - lo + 1) for c in constraints if c.body in entries}
    for point in (uniform, dict.fromkeys(entries, entries[0]) if entries else {}):
        with suppress(Rejected, ArithmeticError):
            multipliers = []
            for c in constraints:
                at = next(t for t in subterms(c.body) if is_entry(t))
                rate = differentiate(body, at) / differentiate(c.body, at)
                multipliers.append(Written(context.signs).normal(replace(rate, point)))
            if multipliers and i not in free(*multipliers):
                yield multipliers


def bodies(context: Context, term: Term, i: Term) -> Iterator[tuple[Term, Term]]:
    """(body, known) such that the term is the sum of `body`, plus multiples of known gaps."""
    (body, rest), constraints = split(term, i), _constraints(context, term, i)
    lo, hi = extent(i)
    choices = [[ZERO] * len(constraints), *_stationary(context, body, constraints, i)]
    for c in constraints if rest is not ZERO else ():  # the rest, spread by this one's weights
        choices += (
            [[rest / c.rest if c is d else ZERO for d in constraints]] if c.rest.value else []
        )
    choices += map(list, islice(product((ZERO, ONE, -ONE), repeat=len(constraints)), 9))
    for multipliers in choices:
        used = [(m, c) for m, c in zip(multipliers, constraints, strict=True) if m is not ZERO]
        left = Written().normal(rest - add(*(m * c.rest for m, c in used)))
        each = body - add(*(m * c.body for m, c in used))
        yield (
            each + (ZERO if left is ZERO else left / (hi - lo + 1)),
            add(*(m * group(c.gap) for m, c in used)),
        )
    # Jensen's inequality: add the tangent at each mean, whose sum is zero.
    means = [t for t in outer(rest, "sum") if extent(t.args[0]) == extent(i)]
    for weight in _weights(constraints, i) if means else ():
        with suppress(Rejected):
            slot = variable("mean of")
            rates = [put(differentiate(replace(rest, {z: slot}), slot), {slot: z}) for z in means]
            offsets = [summand(z, i) - weight * z for z in means]
            yield body + rest * weight + add(*map(mul, rates, offsets)), ZERO


def _one_strict(draft: Draft, whole: Term, way: int, at: Term) -> Term:
    """A form of the sum that shows it to be positive (or negative) by its term `at` alone."""
    turned = total(
        i := draft.context.general(extent(whole.args[0]), whole), way * summand(whole, i)
    )
    draft.show(signed(summand(turned, i), NONNEGATIVE))
    draft.show(signed(summand(turned, at), POSITIVE))
    return way * (single_term(draft, turned, at) + group(summand(turned, at)))


def by_terms(draft: Draft, relation: Relation) -> None:
    term, context, way = bare(relation.gap), draft.context, sum(relation.signs)
    for i in indices(context, term) if relation.signs != NONZERO else ():
        special = [k for k in (*context.fixed, *extent(i)) if is_within(k, extent(i))]
        named = {
            at
            for f in context.facts
            for t in subterms(f.relation.gap)
            if is_entry(t)
            for at in t.args
        }
        singles = [k for k in special if k in named and 0 not in relation.signs]
        for body, known in dict.fromkeys(bodies(context, term, i)):
            for at in (None, *singles):
                with draft.attempt():
                    draft.define(known, whole := total(i, body))
                    if draft.context.signs(known) <= relation.signs | NIL:
                        if at is None:
                            draft.show(signed(body, relation.signs))
                        form = whole if at is None else _one_strict(draft, whole, way, at)
                        draft.have(relation, form + known)
                        return


def by_multiples(draft: Draft, relation: Relation) -> None:
    """Take from each term the multiple of an equation that rids it of one array."""
    context, term = draft.context, bare(relation.gap)
    for i in indices(context, term):
        body = split(term, i)[0]
        facts = (f for f in context.facts if f.each and f.relation.kind == "=" and not f.label)
        for equation in (r.gap for fact in facts for r in at_index(fact, body)):
            for at in (t for t in outer(equation, *{t.op for t in subterms(body) if is_entry(t)})):
                with draft.attempt():
                    rate = differentiate(body, at) / differentiate(equation, at)
                    c = Written(context.signs).normal(rate)
                    if c is not ZERO and at not in subterms(c):
                        known = total(i, c * group(equation))
                        rest = Written(context.signs).normal(term - known)
                        draft.show_directly(signed(rest, relation.signs))
                        draft.have(relation, group(rest) + known)
                        return


def by_pairs(draft: Draft, relation: Relation) -> None:
    """As in Lagrange's identity: the terms for (i, j) and for (j, i) are taken together."""
    algebra = Written(draft.context.signs)
    top, bottom = algebra.quotient(relation.gap)
    term, scale = algebra.term(top), algebra.expression(algebra.make(algebra.one, bottom))
    draft.define(scale)
    if len(way := draft.context.signs(scale)) != 1 or relation.signs == NONZERO:
        return
    for i in indices(draft.context, term):
        j = draft.context.general(extent(i), term, i)
        if split(split(term, i)[0], j)[0] is ZERO:
            continue
        for weight in _weights(_constraints(draft.context, term, i), i):
            body = term
            for k in (i, j):
                inner, rest = split(body, k)
                body = inner + (ZERO if rest is ZERO else rest * put(weight, {i: k}))
            with draft.attempt():
                pair = Written(draft.context.signs).factored(body + put(body, {i: j, j: i}))
                draft.show(signed(min(way) * pair, relation.signs))
                draft.have(relation, scale * total(i, total(j, pair)) / 2)
                return


def _mixtures(weights: list[Term]) -> Iterator[Term]:
    yield from weights
    for (first, second), share in product(combinations(weights[:-1], 2), SHARES):
        yield share * first + (1 - share) * second


def _inverse_curvatures(context: Context, term: Term, i: Term) -> Iterator[Term]:
    """Weights in proportion to 1/f″, where each term is a divergence of f and their sum is known.

    f″ is taken a third of the way from q to p, where it gives the divergence to third order.
    """
    body = split(term, i)[0]
    entries = [t for t in subterms(body) if is_entry(t) and i in free(t)]
    for p, q in permutations(entries, 2) if len(entries) == 2 else ():
        with suppress(Rejected, ArithmeticError):
            curvature = Written(context.signs).normal(differentiate(differentiate(body, p), p))
            if p in subterms(curvature) and q not in subterms(curvature):
                inverse = Written(context.signs).normal(
                    1 / replace(curvature, {p: (p + 2 * q) / 3})
                )
                if not outer(mass := reduced(context, total(i, inverse))[-1][1], "sum"):
                    yield inverse / mass


def _seems_termwise(draft: Draft, relation: Relation, i: Term) -> bool:
    """Whether one of the likeliest ways to write it as one sum has the right sign at each probe."""
    draft.budget.spend(LINE_WORK)
    likeliest = islice(bodies(draft.context, relation.gap, i), LIKELIEST)
    each = dict.fromkeys(body for body, _ in likeliest)
    return any(any(numbers.plans(draft.context, body, relation.signs, 0)) for body in each)


def by_cauchy_schwarz(draft: Draft, relation: Relation) -> None:
    """Put Σ z²/w for (Σ z)², with positive weights w whose sum is one, and go on term by term."""
    context, term, way = draft.context, bare(relation.gap), sum(relation.signs)
    squares = [t for t in outer(term, "pow") if t.args[1].integer == 2 and way]
    for square, i in ((t, i) for t in squares for i in indices(context, t.args[0])):
        mean, slot = square.args[0], variable("square of")
        z, beyond = split(mean, i)
        rate = Written(context.signs).factored(differentiate(replace(term, {square: slot}), slot))
        if beyond is not ZERO or slot in subterms(rate):
            continue
        draft.define(rate)
        if not draft.context.signs(-way * rate) <= NONNEGATIVE:
            continue
        mixtures = _mixtures(_weights(_constraints(context, term, i), i))
        for w in chain(mixtures, _inverse_curvatures(context, replace(term, {square: ZERO}), i)):
            if not context.signs(w) <= POSITIVE:
                continue
            bound = total(i, Written(context.signs).factored(z**2) / w)
            rest = signed(replace(term, {square: bound}), relation.signs)
            if _seems_termwise(draft, rest, i):
                with draft.attempt():
                    by_terms(draft, rest)
                    variance = total(i, group(z - mean * w) ** 2 / w)
                    draft.have(relation, group(rest.gap) - rate * variance)
                    return
