"""Closed ends at which a formula such as p·log(p) has only a limit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from bregkit.symbolic.checker.arithmetic.calculus import can_jump, own_guards
from bregkit.symbolic.checker.arithmetic.intervals import (
    ANY,
    NIL,
    NONNEGATIVE,
    POSITIVE,
    Signs,
    plus_signs,
    times_signs,
)
from bregkit.symbolic.checker.arithmetic.terms import HALF, ONE, ZERO, Term, rebuild, subterms
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.derivatives import worked_out
from bregkit.symbolic.checker.sums.language import (
    bare,
    extent,
    free,
    fresh,
    is_entry,
    put,
    summand,
    symbol,
)
from bregkit.symbolic.checker.sums.normal import Sums
from bregkit.symbolic.checker.sums.rules import without_derivatives

_ROOT_LIKE = ("sqrt", "asin", "acos", "acosh", "lambertw", "lambertw_m1")  # finite at an end
_TOTAL = ("sum", "index", "abs")
_STRICT = {"≥": ">", "≤": "<"}


def _symbols(term: Term) -> set[str]:
    return {symbol(t) for t in subterms(term)} - {""}


def _is_bound(relation: Relation) -> bool:
    is_unknown = relation.left.op == "variable" or is_entry(relation.left)
    return is_unknown and relation.kind != "=" and relation.right.value is not None


def _is_unit_mass(relation: Relation) -> bool:
    left, kind, right = relation
    is_plain = left.op == "sum" and is_entry(left.args[1])
    return is_plain and kind == "=" and right is ONE


def _is_continuous(term: Term) -> bool:
    """Whether it has a value everywhere, and no jump."""
    parts = subterms(bare(term))
    return all(t.op in _TOTAL or is_entry(t) or not (t.args and own_guards(t)) for t in parts)


def _gives_way(claim: Claim, hypothesis: Relation, name: str) -> bool:
    """Whether it still holds once `name` moves a little: it is strict, or only names a quantity."""
    left, kind, right = hypothesis
    if not _is_continuous(hypothesis.gap):
        return False
    elsewhere = {s for h in claim.hypotheses if h != hypothesis for s in _symbols(h.gap)}
    named = (a.name for a, b in ((left, right), (right, left)) if a.name not in _symbols(b))
    is_spare = bool({*named} - {"", name, *elsewhere, *claim.whole}) and not free(hypothesis.gap)
    return kind in "<>" or (kind == "=" and is_spare)


def _is_affine(term: Term, name: str) -> bool:
    moving = [arg for arg in term.args if name in _symbols(arg)]
    is_linear = term.op in ("add", "sum") or (term.op == "mul" and len(moving) == 1)
    return not moving or (is_linear and all(_is_affine(arg, name) for arg in moving))


def _has_inner_point(claim: Claim, bound: Relation, about: list[Relation]) -> bool:
    """Whether the array's hypotheses are affine, and another array meets them with room to spare.

    Then mixing in a little of that array keeps them all, as for p and q in a linear family.
    """
    own, name = bound.left, symbol(bound.left)
    if not is_entry(own) or own.args != free(own) or any(i in claim.fixed for i in own.args):
        return False
    rest = [h for h in claim.hypotheses if h not in about]
    known = reduce(Context.knowing, rest, Context(claim.ranges, claim.fixed))
    wanted = [bound._replace(kind=_STRICT[bound.kind]), *about]

    def signs(gap: Term) -> Signs:
        return NIL if Sums().is_zero(gap) else known.signs(gap)

    return all(_is_affine(bare(h.gap), name) for h in about) and any(
        all(signs(put(h.gap, {own: other})) <= h.signs for h in wanted)
        for other in {rebuild(h.left, [*own.args]) for h in rest if _is_like(h.left, own)}
    )


def _is_like(term: Term, entry: Term) -> bool:
    return is_entry(term) and len(term.args) == len(entry.args)


def _has_room(claim: Claim, bound: Relation) -> bool:
    """Whether points that keep this bound strictly come as close as one likes to all others."""
    name = symbol(bound.left)
    about = [h for h in claim.hypotheses if name in _symbols(h.gap)]
    bounds = [h for h in about if _is_bound(h)]
    others = [h for h in about if not _is_bound(h) and not _gives_way(claim, h, name)]
    lows = [h.right.value or 0 for h in bounds if h.kind in "≥>"]
    highs = [h.right.value or 0 for h in bounds if h.kind in "≤<"]
    if name in claim.whole or any(lo >= hi for lo in lows for hi in highs):
        return False
    # On the simplex, mix in a little of the uniform distribution.
    is_simplex = len(others) == 1 and _is_unit_mass(others[0]) and bound[1:] == ("≥", ZERO)
    is_simplex = is_simplex and max(lows) == 0 and all(hi >= 1 for hi in highs)
    return not others or is_simplex or _has_inner_point(claim, bound, about)


def _is_root(part: Term) -> bool:
    return part.op in _ROOT_LIKE or (part.op == "pow" and part.args[1].integer is None)


def _parts(term: Term) -> tuple[Term, ...]:
    """Its arguments. A sum has one, its term at any index."""
    if term.op == "sum":
        return (summand(term, next(fresh(extent(term.args[0]), term))),)
    return term.args


def _slopes(term: Term) -> list[Term]:
    """The unknown of each derivative in it, as often as it is differentiated by."""
    own = [term.args[1]] if term.op == "d" else []
    return own + [by for part in _parts(term) for by in _slopes(part)]


def _derivatives(term: Term, weights: tuple[Term, ...] = ()) -> Iterator[tuple[Term, bool]]:
    """Each outermost derivative, and whether it is a first one times its unknown, as x·∂f/∂x is."""
    if term.op == "d":
        yield term, term.args[1] in weights and len(_slopes(term)) == 1
        return
    passed = weights if term.op in ("add", "sum", "mul") else ()
    if term.op == "mul":  # one factor x makes up for only one derivative
        users = [name for arg in term.args for name in {*map(symbol, _slopes(arg))}]
        own = (t.args[0] if t.op == "pow" and (t.args[1].value or 0) > 1 else t for t in term.args)
        passed = tuple(w for w in (*passed, *own) if users.count(symbol(w)) == 1)
    for part in _parts(term):
        yield from _derivatives(part, passed)


def _is_posynomial(term: Term, name: str, known: Context) -> bool:
    """Then x·∂/∂x of it is at most a multiple of it."""
    if symbol(term) or name not in _symbols(term):
        return known.signs(term) <= NONNEGATIVE
    if term.op == "pow":
        return (term.args[1].value or 0) > 0 and _is_posynomial(term.args[0], name, known)
    is_built = term.op in ("add", "mul", "sum", "sqrt")
    return is_built and all(_is_posynomial(part, name, known) for part in _parts(term))


def _is_seamless(term: Term, by: list[str], is_weighted: bool, known: Context) -> bool:
    """Whether no root in it keeps its derivative by these symbols from being continuous."""
    parts = _parts(term)
    if term.op == "sqrt":
        parts = (*parts, HALF)
    elif term.op == "pow" and parts[0].op == "sqrt" and parts[1].integer is not None:
        parts = parts[0].args[0], parts[1] / 2
    elif not _is_root(term):
        return all(_is_seamless(part, by, is_weighted, known) for part in parts)
    base, exponent = parts if len(parts) == 2 else (parts[0], None)
    order = sum(name in _symbols(base) for name in by)
    if exponent is None:
        is_mild = not order
    elif not order or (is_weighted and _is_posynomial(base, by[0], known)):
        is_still = _symbols(exponent).isdisjoint(by)
        is_mild = known.signs(exponent) <= (NONNEGATIVE if is_still else POSITIVE)
    else:
        is_mild = known.signs(exponent - order) <= POSITIVE
    return is_mild and all(_is_seamless(part, by, is_weighted, known) for part in parts)


def _rough(gap: Term, known: Context) -> tuple[set[Term], list[Term]]:
    """The unknowns and the terms of the derivatives that may differ from their limits at an end."""
    slopes, differentiated = set[Term](), list[Term]()
    for term, is_weighted in _derivatives(bare(gap)):
        if not _is_seamless(term, [*map(symbol, _slopes(term))], is_weighted, known):
            slopes.update(_slopes(term))
            worked_out(term, differentiated)
    return slopes, differentiated


def _unknowns(term: Term) -> set[Term]:
    """Its variables and entries. A sum counts as one more, since it has several entries."""
    if symbol(term) or term.op == "index":
        return {term} if symbol(term) else set()
    return ({term} if term.op == "sum" else set[Term]()).union(*map(_unknowns, term.args))


def _is_creased(root: Term, by: set[str], known: Context) -> bool:
    """Whether it may have a kink or jump that moves with another unknown, as √(x² + y²) and xʸ do.

    A product or a difference can smooth that out, and leave a derivative that is not the limit.
    """
    base, *rest = root.args
    exponents = [e for e in rest if _symbols(e) & by and not known.signs(e) <= POSITIVE]
    return len(_unknowns(base).union(*map(_unknowns, exponents))) > 1


def _is_coupled(term: Term, names: set[str]) -> bool:
    """Whether a root of one of these unknowns meets another, other than by addition."""
    parts = [arg for arg in term.args if _symbols(arg) & names]
    if term.op in ("add", "sum") or (term.op == "mul" and len(parts) == 1):
        return any(_is_coupled(part, names) for part in parts)
    has_root = any(_is_root(t) and _symbols(t.args[0]) & names for t in subterms(term))
    return has_root and sum(bool(_symbols(u) & names) for u in _unknowns(term)) > 1


def _disagree(claim: Claim, slopes: set[Term], terms: list[Term], moving: set[str]) -> bool:
    """Whether derivatives by these unknowns may be limits along different paths to a corner.

    Those of √x·√y are 0 at the origin, each along its own axis. Inside, their product is 1/4.
    """
    slopes = {by for by in slopes if symbol(by) in moving}
    are_several = len(slopes) > 1 or any(i not in claim.fixed for i in free(*slopes))
    return are_several and any(_is_coupled(bare(t), {*map(symbol, slopes)}) for t in terms)


def _signs_apart(term: Term, inside: Context) -> Signs:
    """Its signs at the ends too, when each derivative is a limit along a path of its own."""
    if term.op == "d" or not _slopes(term):
        return inside.signs(worked_out(term, [])) | NIL
    if term.op not in ("add", "mul", "sum"):
        return ANY
    parts = [_signs_apart(part, inside) for part in _parts(term)]
    return reduce(times_signs if term.op == "mul" else plus_signs, parts)


def _needs_a_sum(term: Term, moving: set[str], is_weighted: bool = False) -> bool:
    """Whether it needs the sign of a sum of these symbols, other than for a term like s·log(s)."""

    def has_sum(part: Term) -> bool:
        return any(t.op == "sum" and _symbols(t.args[1]) & moving for t in subterms(part))

    if term.op == "log" and is_weighted:
        return False
    if term.op != "sqrt" and any(has_sum(need) for need, _ in own_guards(term)):
        return True
    is_product = term.op == "mul" and sum(map(has_sum, term.args)) > 1
    is_weighted = is_product or (is_weighted and term.op in ("add", "mul"))
    return any(_needs_a_sum(arg, moving, is_weighted) for arg in term.args)


def _is_tie(hypothesis: Relation, moving: set[str]) -> bool:
    is_free = _is_bound(hypothesis) or hypothesis.kind in "<>"
    return not is_free and bool(_symbols(hypothesis.gap) & moving)


def interior(claim: Claim) -> Claim:
    """A claim with some closed ends left out, from which this one follows by continuity.

    Dividing by a sum that may vanish is never excused in this way, nor is a strict inequality.
    """
    closed = [h for h in claim.hypotheses if h.kind in _STRICT and _is_bound(h)]
    opened = {h: h._replace(kind=_STRICT[h.kind]) for h in closed if _has_room(claim, h)}
    moving = {symbol(h.left) for h in opened}
    kept = claim.hypotheses
    known = reduce(Context.knowing, kept, Context(claim.ranges, claim.fixed))
    bounds = (opened.get(h, h) for h in kept if _is_bound(h))
    inside = reduce(Context.knowing, bounds, Context(claim.ranges, claim.fixed))
    sides = (pair for a, kind, b in kept if kind == "=" for pair in ((a, b), (b, a)))
    named = {a: bare(b) for a, b in sides if a.name and not b.name}
    for relation in claim.conclusions:
        gap = without_derivatives(relation)[0].gap  # in which the derivative of a kink jumps
        slopes, differentiated = _rough(relation.gap, known)
        by = {*map(symbol, slopes)}
        roots = [t for term in differentiated for t in subterms(bare(term)) if _is_root(t)]
        if any(_is_creased(root, by, known) for root in roots) or can_jump(gap):
            return claim
        if _disagree(claim, slopes, differentiated, moving) and not (
            _signs_apart(bare(relation.gap), inside) <= relation.signs
        ):
            return claim
        if _needs_a_sum(put(bare(gap), named), moving) or relation.kind in "<>≠":
            return claim
        if roots:  # ∂/∂y √x·√y is 1/2 along y = x but 0 at the end, so each must move on its own
            kept = tuple(h for h in kept if not _is_tie(h, moving))
    return replace(claim, hypotheses=tuple(opened.get(h, h) for h in kept))
