"""Counterexamples: exact values at which the hypotheses hold and a conclusion fails."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product

from bregkit.symbolic.checker.arithmetic.calculus import resolve
from bregkit.symbolic.checker.arithmetic.terms import ONE, ZERO, Term, add, number, rebuild
from bregkit.symbolic.checker.scalar.witnesses import exact_sign
from bregkit.symbolic.checker.steps import Evidence, Step, require, step
from bregkit.symbolic.checker.sums import language
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.language import extent, free, summand
from bregkit.symbolic.checker.sums.notation import Shown
from bregkit.symbolic.checker.sums.rules import without_derivatives
from bregkit.symbolic.checker.sums.scalars import switched

MAX_LENGTH = 64
Point = Mapping[Term, Term]


def values_of(i: Term, point: Point) -> list[Term]:
    lo, hi = (written_out(end, point).integer for end in extent(i))
    # SymPy gives a sum from a to a - 2 a value of its own, so no witness may rest on one.
    require(lo is not None and hi is not None and -1 <= hi - lo < MAX_LENGTH, "not a small range")
    return [number(k) for k in range(lo or 0, (hi or 0) + 1)]


def written_out(term: Term, point: Point) -> Term:
    """With each sum as its terms, and the point's values for indices, variables and entries."""
    if term.op == "sum":
        return add(*(written_out(summand(term, k), point) for k in values_of(term.args[0], point)))
    if term.op == "index":
        return point[term]
    args = [written_out(arg, point) for arg in term.args]
    if term.op == "delta":
        require(all(arg.value is not None for arg in args), "an index is not a number")
        return ONE if args[0] is args[1] else ZERO
    if language.is_entry(term):
        require(all(arg.integer is not None for arg in args), "an index is not whole")
    whole = args[0] if language.is_group(term) else rebuild(term, args) if args else term
    return point.get(whole, whole) if term.op == "variable" or language.is_entry(term) else whole


def gaps(relation: Relation, point: Point) -> Iterator[Term]:
    """The gap for each value of the indices that the point leaves free."""
    each = [i for i in free(relation.gap) if i not in point]
    for chosen in product(*(values_of(i, point) for i in each)):
        yield written_out(relation.gap, {**point, **dict(zip(each, chosen, strict=True))})


def _signs(relation: Relation, point: Point) -> set[int]:
    return {exact_sign(resolve(switched(gap), exact_sign)) for gap in gaps(relation, point)}


def counterexample(claim: Claim, witness: Evidence) -> Step:
    point = dict(witness["at"])
    for key, value in point.items():
        require(key.op != "index" or key in claim.fixed, "only a fixed index has one value")
        require(value.value is not None, "a value is not a rational number")
        require(
            value.integer is not None or language.symbol(key) not in claim.whole,
            "a value is not whole",
        )
    for i in claim.fixed:
        require(point[i] in values_of(i, point), "an index leaves its range")
    for hypothesis in claim.hypotheses:
        require(_signs(hypothesis, point) <= hypothesis.signs, "{} fails", Shown(hypothesis))
    conclusion = claim.conclusions[witness["conclusion"]]
    plain, needed = without_derivatives(conclusion)
    for term in needed:
        _signs(Relation(term, "=", ZERO), point)
    require(not _signs(plain, point) <= plain.signs, "the claim holds there")
    at = Shown(*((key, "=", value) for key, value in point.items()))
    return step("{claim} fails" + (" at {at}." if point else "."), claim=Shown(conclusion), at=at)
