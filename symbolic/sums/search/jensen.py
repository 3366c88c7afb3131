"""Jensen's inequality for a convex φ and for its perspective q·φ(p/q), which gives f-divergences.

With masses mₖ ≥ 0 and their mean s of the ratios sₖ, Σ mₖ·φ(sₖ) - (Σ mₖ)·φ(s) is Σ mₖ·D(sₖ‖s) for
the Bregman divergence D of φ. So one inequality in two numbers serves for every term.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations, product

from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, NONPOSITIVE, POSITIVE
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
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.derivatives import differentiate
from bregkit.symbolic.checker.sums.language import (
    bare,
    extent,
    group,
    is_entry,
    put,
    summand,
    total,
)
from bregkit.symbolic.search.forms import multiplicands
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.search.draft import Draft, by_algebra, by_numbers, signed
from bregkit.symbolic.sums.search.equations import Written, outer
from bregkit.symbolic.sums.search.numbers import unknowns
from bregkit.symbolic.sums.search.on_sums import single_term
from bregkit.symbolic.sums.search.termwise import indices, split

RATIO, MEAN = variable("s″"), variable("m″")  # no user's symbol has such a name
MAX_POINTS = 3


def _with_ratios(context: Context, ratios: Sequence[Term]) -> Context:
    """The two numbers of the inequality are positive if all the ratios are."""
    is_positive = all(context.signs(ratio) <= POSITIVE for ratio in ratios)
    for name in (RATIO, MEAN) if is_positive else ():
        context = context.knowing(signed(name, POSITIVE))
    return context


def _scaled(context: Context, term: Term) -> tuple[Term, Term]:
    """(c, rest) with c ≥ 0 free of the two numbers, such that the term is c·rest."""
    factors = [*multiplicands(Written(context.signs).factored(term))]
    moving = [f for f in factors if f.variables & {RATIO.name, MEAN.name}]
    signs = context.signs(c := mul(*(f for f in factors if f not in moving)))
    if not (signs <= NONNEGATIVE or signs <= NONPOSITIVE):
        raise Open("it is not seen to be convex")
    return sum(signs) * c, sum(signs) * mul(*moving)


def _divergences(draft: Draft, phi: Term, ratios: Sequence[Term], mean: Term) -> list[Term]:
    """D(ratio‖mean) for each ratio, in a form that is seen not to be negative."""
    context = _with_ratios(draft.context, ratios)
    tangent = put(phi, {RATIO: MEAN})
    c, rest = _scaled(context, phi - tangent - differentiate(tangent, MEAN) * (RATIO - MEAN))
    if rest.value is not None:
        raise Open("it is linear")
    aside = Draft(context, (by_algebra, by_numbers), draft.budget)
    if not aside.sees(claim := signed(rest, NONNEGATIVE)):
        by_numbers(aside, claim)
        if not aside.lines:
            raise Open("it is not shown to be convex")
    draft.define(mean, *ratios)
    if context is not draft.context and context.signs(MEAN) <= POSITIVE:
        draft.show(signed(mean, POSITIVE))
    found = []
    for ratio in ratios:
        images = {RATIO: group(ratio), MEAN: group(mean)}
        draft.define(there := put(rest, images))
        for line in aside.lines:
            names = [[name, put(value, images), *ends] for name, value, *ends in line["names"]]
            draft.add({**line, "claim": [*signed(there, NONNEGATIVE)], "names": names})
        found.append(c * group(there))
    return found


def _addends(term: Term, data: set[Term]) -> Iterator[Term]:
    """Multiplied out only by factors that have none of the data."""
    factors = [*multiplicands(term)]
    moving = [f for f in factors if data & {*subterms(f)}]
    if len(moving) == 1 and moving[0].op == "add":
        c = mul(*(f for f in factors if f is not moving[0]))
        yield from (c * t for part in moving[0].args for t in _addends(part, data))
    else:
        yield term


def by_mixtures(draft: Draft, relation: Relation) -> None:
    """For a mixture of a few points, each a number or a pair, whose own terms stand apart."""
    context, way = draft.context, sum(relation.signs)
    term = way * bare(relation.gap)
    atoms = unknowns(term)
    if not way or any(atom.op == "sum" for atom in atoms):
        return
    data = {*filter(is_entry, atoms)} or {a for a in atoms if -1 in context.signs(1 - a)}
    parts = {t: data & {*subterms(t)} for t in _addends(term, data)}
    pairs = dict.fromkeys(
        tuple(a for a in atoms if a in own) for own in parts.values() if len(own) == 2 < len(data)
    )
    points = [*pairs] or [(a,) for a in atoms if a in data]
    if not 1 < len(points) <= MAX_POINTS or sum(map(len, points)) != len(data):
        return
    for chosen in product(*map(permutations, points)):
        with draft.attempt():
            tops, bottoms = zip(*((*point, ONE)[:2] for point in chosen), strict=True)
            ratios = [a / b for a, b in zip(tops, bottoms, strict=True)]
            draft.define(*ratios)
            within = _with_ratios(draft.context, ratios)
            algebra = Written(within.signs)
            shapes = [
                replace(add(*(t for t in parts if parts[t] <= {a, b})), {a: RATIO, b: ONE})
                for a, b in zip(tops, bottoms, strict=True)
            ]
            bends = [differentiate(differentiate(shape, RATIO), RATIO) for shape in shapes]
            first, bend = _scaled(within, bends[0])
            if first is ZERO:
                continue
            weights = [algebra.factored(other / bend) for other in bends]
            if any(RATIO.name in w.variables for w in weights):
                continue
            phi = algebra.normal(shapes[0] / first)
            masses = [*map(mul, weights, bottoms)]
            mean = add(*map(mul, weights, tops)) / add(*masses)
            jensen = add(*(m * put(phi, {RATIO: s}) for m, s in zip(masses, ratios, strict=True)))
            draft.depth = max(draft.depth, 1)  # for the signs of the mixtures alone
            for part in (add(*masses), *[add(*map(mul, weights, tops))] * (within is not context)):
                draft.have(signed(part, POSITIVE))
            jensen -= add(*masses) * put(phi, {RATIO: mean})
            rest = Written(draft.context.signs).normal(term - jensen)
            draft.show_directly(signed(way * rest, relation.signs))
            spare = add(*map(mul, masses, _divergences(draft, phi, ratios, mean)))
            return _finish(draft, relation, rest, spare)
    return None


def _finish(draft: Draft, relation: Relation, rest: Term, spare: Term) -> None:
    way = sum(relation.signs)
    draft.have(relation, group(way * rest) + way * spare)


def by_means_of_ratios(draft: Draft, relation: Relation) -> None:
    """For a concave function of one sum over another, alone or in each term of an outer sum."""
    context, way = draft.context, sum(relation.signs)
    term = way * bare(relation.gap)
    for j in (None, *indices(context, term)) if way else ():
        body, beyond = (term, ZERO) if j is None else split(term, j)
        sums = [s for s in outer(body, "sum") if j is None or j in subterms(s)]
        sums = [s for s in sums if not outer(s.args[1], "sum")]
        for top, bottom in permutations(sums, 2):
            own = [t for t in _addends(body, {top, bottom}) if top in subterms(t)]
            if extent(top.args[0]) != extent(bottom.args[0]) or not any(
                bottom in subterms(t) for t in own
            ):
                continue
            with draft.attempt():
                i = context.general(extent(top.args[0]), body)
                if not draft.context.signs(mass := summand(bottom, i)) <= POSITIVE:
                    continue
                ratio = Written(context.signs).normal(summand(top, i) / mass)
                phi = -replace(add(*own), {top: RATIO * bottom})
                [divergence] = _divergences(draft, phi, [ratio], top / bottom)
                single_term(draft, bottom, i)
                each = Written(context.signs).factored(mass / bottom * put(phi, {RATIO: ratio}))
                others = [t for t in _addends(body, {top, bottom}) if t not in own]
                rest, spare = add(*others) - total(i, each), total(i, mass / bottom * divergence)
                if j is not None:
                    rest, spare = beyond + total(j, rest), total(j, spare)
                draft.show(signed(way * rest, relation.signs))
                return _finish(draft, relation, rest, spare)
    return None
