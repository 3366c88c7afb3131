"""Proofs of the general lemmas on finite sums, and short ways to apply them."""

from __future__ import annotations

from collections.abc import Callable

from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.statements.finite import (
    ANY_RANGE,
    a,
    b,
    hi,
    i,
    k,
    lo,
    sum_a,
    weighted,
)
from bregkit.symbolic.checker.statements.vocabulary import Vector, eq, gt, le, sigma, x, y
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.language import absolute, delta, extent, group, summand
from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script


def apply(draft: Draft, name: str, *sums: Term) -> Term:
    """A lemma on sums, with the bodies of these as its arrays a and b."""
    at = draft.context.general(extent(sums[0].args[0]), *sums)
    arrays = {v[at]: summand(whole, at) for v, whole in zip((a, b), sums, strict=False)}
    return draft.use(name, dict(zip((lo, hi), extent(at), strict=True)) | arrays)


def single_term(draft: Draft, whole: Term, at: Term) -> Term:
    """What a sum of terms that are not negative has beyond one of them."""
    apply(draft, "the bound on a single term", whole)
    return group(whole - summand(whole, at))


def triangle(draft: Draft, whole: Term) -> Term:
    """Σ|a| - |Σa|, shown not to be negative."""
    return apply(draft, "the triangle inequality for sums", whole)


def positive_mean(draft: Draft, weights: Vector, values: Vector) -> None:
    apply(draft, "the positivity of a mean", sigma(weights.at), sigma(values.at))


def _monotonicity(draft: Draft, then: Conclusions) -> None:
    draft.have(then[0], -sigma(lambda i: b[i] - a[i], ANY_RANGE))


def _single_term(draft: Draft, then: Conclusions) -> None:
    draft.have(then[0], -sigma(lambda i: (1 - delta(i, k)) ** 2 * a[i], ANY_RANGE))


def _bounds(draft: Draft, then: Conclusions) -> None:
    for claim in then:
        draft.cases(claim, x, {"≥": None, "<": None})


def _by_sign(draft: Draft, claim: Relation, inside: Term, spare: Callable[[int], Term]) -> None:
    """|inside| is ±inside, and `spare` gives what is then left over."""
    draft.cases(
        claim,
        inside,
        {"≥": lambda d: d.have(claim, -spare(1)), "<": lambda d: d.have(claim, -spare(-1))},
    )


def _spare(sign: int, value: Term) -> Term:
    return group(absolute(value) - sign * value)


def _triangle(draft: Draft, then: Conclusions) -> None:
    for value in (x, y):
        draft.use("the bounds on a number", {x: value})
    _by_sign(draft, then[0], x + y, lambda s: _spare(s, x) + _spare(s, y))


def _triangle_for_sums(draft: Draft, then: Conclusions) -> None:
    draft.use("the bounds on a number", {x: a[i]})
    _by_sign(draft, then[0], sum_a, lambda s: sigma(lambda i: _spare(s, a[i]), ANY_RANGE))


def _squares(draft: Draft, then: Conclusions) -> None:
    larger = gt(x**2, y**2), group(x - y) * (group(x - y) + 2 * y)
    draft.cases(then[0], x - y, {"≤": None, ">": lambda case: case.have(*larger)})


def _positive_mean(draft: Draft, then: Conclusions) -> None:
    def vanishing(case: Draft) -> None:
        spare = single_term(case, weighted, k)
        case.have(le(a[k], 0), (weighted - spare) / b[k])
        case.have(eq(sum_a, 0))

    draft.cases(then[0], weighted, {">": None, "=": vanishing})


SCRIPTS: dict[str, Script] = {
    "the monotonicity of sums": _monotonicity,
    "the bound on a single term": _single_term,
    "the bounds on a number": _bounds,
    "the comparison of squares": _squares,
    "the triangle inequality": _triangle,
    "the triangle inequality for sums": _triangle_for_sums,
    "the positivity of a mean": _positive_mean,
}
