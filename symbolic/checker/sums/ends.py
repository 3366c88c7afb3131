"""Closed ends at which a formula such as p·log(p) has only a limit."""

from __future__ import annotations

from dataclasses import replace

from bregkit.symbolic.checker.arithmetic.calculus import can_jump, own_guards
from bregkit.symbolic.checker.arithmetic.terms import ONE, ZERO, Term, subterms
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.language import bare, is_entry, symbol
from bregkit.symbolic.checker.sums.rules import without_derivatives

_ROOT_LIKE = ("sqrt", "asin", "acos", "acosh", "lambertw", "lambertw_m1")  # finite at an end
_STRICT = {"≥": ">", "≤": "<"}


def _symbols(term: Term) -> set[str]:
    return {symbol(t) for t in subterms(term)} - {""}


def _is_bound(relation: Relation) -> bool:
    is_unknown = relation.left.op == "variable" or is_entry(relation.left)
    return is_unknown and relation.kind != "=" and relation.right.value is not None


def _is_unit_mass(relation: Relation) -> bool:
    left, kind, right = relation
    is_plain = left.op == "sum" and is_entry(left.args[1]) and left.args[1].args == left.args[:1]
    return is_plain and kind == "=" and right is ONE


def _has_room(claim: Claim, bound: Relation) -> bool:
    """Whether points that keep this bound strictly come as close as one likes to all others."""
    name = symbol(bound.left)
    about = [h for h in claim.hypotheses if name in _symbols(h.gap)]
    bounds, others = [h for h in about if _is_bound(h)], [h for h in about if not _is_bound(h)]
    lows = [h.right.value or 0 for h in bounds if h.kind in "≥>"]
    highs = [h.right.value or 0 for h in bounds if h.kind in "≤<"]
    if name in claim.whole or any(lo >= hi for lo in lows for hi in highs):
        return False
    # On the simplex, mix in a little of the uniform distribution.
    is_simplex = len(others) == 1 and _is_unit_mass(others[0]) and bound[1:] == ("≥", ZERO)
    return not others or (is_simplex and max(lows) == 0 and all(hi >= 1 for hi in highs))


def _is_creased(part: Term) -> bool:
    """Whether it may have a kink that moves with another symbol, as √(x² + y²) has in y.

    Two such kinks can cancel where they meet, and leave a derivative that is not the limit.
    """
    is_root = part.op == "pow" and part.args[1].integer is None
    return (is_root or part.op in _ROOT_LIKE) and len(_symbols(part.args[0])) > 1


def interior(claim: Claim) -> Claim:
    """A claim with some closed ends left out, from which this one follows by continuity.

    A sum that may vanish is never excused in this way, and neither is a strict inequality.
    """
    for relation in claim.conclusions:
        plain, differentiated = without_derivatives(relation)
        gap = plain.gap  # in which the derivative of a kink jumps
        if any(_is_creased(t) for term in differentiated for t in subterms(bare(term))):
            return claim
        parts = subterms(bare(gap))
        needs = (t for part in parts if part.op != "sqrt" for t, _ in own_guards(part))
        has_sum = any(t.op == "sum" for need in needs for t in subterms(need))
        if has_sum or relation.kind in "<>≠" or can_jump(gap):
            return claim
    hypotheses = (
        h._replace(kind=_STRICT[h.kind])
        if h.kind in _STRICT and _is_bound(h) and _has_room(claim, h)
        else h
        for h in claim.hypotheses
    )
    return replace(claim, hypotheses=tuple(hypotheses))
