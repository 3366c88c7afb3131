"""The search for a proof of a user's claim."""

from __future__ import annotations

from contextlib import suppress
from itertools import product
from math import prod

from bregkit.symbolic.checker.arithmetic.functions import exp
from bregkit.symbolic.checker.arithmetic.intervals import (
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
)
from bregkit.symbolic.checker.arithmetic.terms import HALF, ZERO, Term, add, mul, subterms
from bregkit.symbolic.checker.statements.vocabulary import x, y
from bregkit.symbolic.checker.steps import Evidence, Rejected, replaying
from bregkit.symbolic.checker.sums import ends, rules
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.language import (
    bare,
    extent,
    group,
    is_entry,
    put,
    summand,
    symbol,
    total,
)
from bregkit.symbolic.checker.sums.library import CLAIMS
from bregkit.symbolic.checker.sums.notation import Shown
from bregkit.symbolic.search.forms import multiplicands
from bregkit.symbolic.search.goals import Exhausted
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.search import advice, on_sums, scripts
from bregkit.symbolic.sums.search.draft import (
    Draft,
    Effort,
    Undefined,
    by_algebra,
    by_numbers,
    signed,
)
from bregkit.symbolic.sums.search.equations import (
    Written,
    at_index,
    named_by,
    outer,
    reduced,
    solutions,
    substituted,
)
from bregkit.symbolic.sums.search.groundwork import prepare
from bregkit.symbolic.sums.search.jensen import by_means_of_ratios, by_mixtures
from bregkit.symbolic.sums.search.numbers import unknowns
from bregkit.symbolic.sums.search.phrasings import Phrasing, in_order, rephrase
from bregkit.symbolic.sums.search.tangents import by_tangents
from bregkit.symbolic.sums.search.termwise import (
    by_cauchy_schwarz,
    by_multiples,
    by_pairs,
    by_terms,
)

# Each pass has its budget of work, that of each question about numbers, and how far tactics nest.
PASSES = ((150_000, 6_000, 4), (400_000, 60_000, 7))


def by_equations(draft: Draft, relation: Relation) -> None:
    """Put in the known equations, and go on from there."""
    links = reduced(draft.context, relation.gap)
    if any(way == "equations" for way, _ in links):
        draft.show(signed(links[-1][1], relation.signs))
        draft.chain(relation, links)


def by_definitions(draft: Draft, relation: Relation) -> None:
    """Put its value for each quantity that a hypothesis names, and keep the claim's shape."""
    stated = {symbol(t) for t in subterms(relation.gap)}
    given = (f.relation for f in draft.context.facts if not f.label)
    if used := [r for r in given if symbol(r.left) in named_by(r) & stated]:
        links = substituted(draft.context, relation.gap)
        draft.depth += 1  # each definition is used once, so this ends by itself
        draft.show_apart_from(used, signed(bare(links[-1][1]), relation.signs))
        draft.chain(relation, [*links, ("algebra", bare(links[-1][1]))])


def by_cases(draft: Draft, relation: Relation) -> None:
    """On the sign of a switch, or of what is only known not to be zero."""
    context, term = draft.context, relation.gap
    options = [t.args[0] for t in outer(term, "abs", "where")]
    options += [t.args[0] - t.args[1] for t in outer(term, "delta")]
    options += [
        r.gap
        for fact in context.facts
        if fact.relation.kind == "≠"
        for r in at_index(fact, term)
        if set(unknowns(bare(r.gap))) & set(subterms(term))
    ]
    for on in options:
        if len(possible := context.signs(on)) > 1:
            kinds = ["<=>"[s + 1] for s in sorted(possible)]
            draft.depth += 1  # each case knows more, so this ends by itself
            return draft.cases(relation, on, dict.fromkeys(kinds))
    return None


def by_means(draft: Draft, relation: Relation) -> None:
    """A sum is positive if it weights positive numbers by a known positive mass."""
    context = draft.context
    masses = [t for f in context.facts for t in outer(f.relation.gap, "sum") if not f.each]
    for whole in outer(relation.gap, "sum") if 0 not in relation.signs else ():
        for mass in masses:
            if context.signs(mass) <= POSITIVE and 0 in context.signs(whole):
                with draft.attempt():
                    i = context.general(extent(mass.args[0]), whole, mass)
                    ratio = Written().normal(summand(whole, i) / summand(mass, i))
                    on_sums.apply(draft, "the positivity of a mean", mass, total(i, ratio))
                    return draft.show(relation)
    return None


def by_bounds(draft: Draft, relation: Relation) -> None:
    """Replace a part on which the gap depends linearly by a known bound on it."""
    context, way = draft.context, sum(relation.signs)
    algebra = Written(context.signs)
    top, bottom = algebra.quotient(relation.gap)
    rates = {
        atom.term: algebra.expression(algebra.make(top.derivative(atom.index), bottom))
        for atom in algebra.atoms_in(top)
        if top.degrees()[atom.index] == 1 and bottom.degrees()[atom.index] <= 0
    }
    for fact in reversed(context.facts) if way else ():
        for known in at_index(fact, relation.gap) if sum(fact.relation.signs) else ():
            for atom, c, _ in solutions(known.gap):
                for own, rate in rates.items():
                    if own.op == atom.op and Written().is_zero(own - atom):
                        with draft.attempt():
                            draft.define(share := rate / c * group(known.gap))
                            if draft.context.signs(way * share) <= NONNEGATIVE:
                                rest = Written(context.signs).normal(relation.gap - share)
                                is_strict = 0 not in draft.context.signs(share)
                                draft.show(
                                    signed(rest, relation.signs | (NIL if is_strict else set()))
                                )
                                draft.have(relation, group(rest) + share)
                                return


def by_monotonicity(draft: Draft, relation: Relation) -> None:
    """Put for a number its known bound in terms of sums, if that can only make the claim harder."""
    term = bare(relation.gap)
    bounds = (f.relation for f in draft.context.facts if not f.each and not f.label)
    for known in bounds if sum(relation.signs) else ():
        for atom, _, value in solutions(known.gap) if sum(known.signs) else ():
            if atom.name in term.variables and atom.op == "variable" and outer(value, "sum"):
                with draft.attempt():
                    rest = put(term, {atom: value})
                    spare = Written(draft.context.signs).factored(term - rest)
                    draft.show(signed(spare, relation.signs | NIL))
                    draft.show_apart_from([known], signed(rest, relation.signs))
                    draft.have(relation, group(rest) + group(spare))
                    return


def by_distances(draft: Draft, relation: Relation) -> None:
    """Bound the inner product of two arrays by Σ(a - b)² ≥ 0."""
    algebra = Written(draft.context.signs)
    for atom in algebra.atoms_in(algebra.quotient(relation.gap).top):
        if atom.term.op == "sum":
            i = draft.context.general(extent(atom.term.args[0]), relation.gap)
            factors = [*multiplicands(summand(atom.term, i))]
            if len(factors) == 2 and all(map(is_entry, factors)):
                draft.have(signed(total(i, (factors[0] - factors[1]) ** 2), NONNEGATIVE))
                return by_bounds(draft, relation)
    return None


def by_factors(draft: Draft, relation: Relation) -> None:
    """Where only one factor has a sign that is not seen."""
    draft.define(form := Written(draft.context.signs).factored(relation.gap))
    signs = {f: draft.context.signs(f) for f in multiplicands(form)}
    hard = [f for f, possible in signs.items() if possible >= NONZERO]
    if len(hard) == 1 and any(f.value is None for f in signs if f not in hard):
        way = prod(sum(possible) for f, possible in signs.items() if f not in hard)
        draft.show(signed(way * hard[0], relation.signs))
        draft.have(relation, form)


def _squared(term: Term) -> Term:
    """Factor by factor, so that roots go."""
    squares = (
        f.args[0] if f.op == "sqrt" or (f.op == "pow" and f.args[1] is HALF) else f**2
        for f in multiplicands(bare(term))
    )
    return mul(*squares)


def by_squares(draft: Draft, relation: Relation) -> None:
    small, large = relation[::2] if relation.kind == "≤" else relation[::-2]
    if relation.kind in "≤≥" and outer(relation.gap, "sqrt"):
        if ZERO in (small, large) and (gap := bare(relation.gap)).op == "add":
            terms = [sum(relation.signs) * t for t in gap.args]
            large = add(*(t for t in terms if draft.context.signs(t) <= NONNEGATIVE))
            small = add(*(-t for t in terms if not draft.context.signs(t) <= NONNEGATIVE))
        if not outer((plain := Relation(_squared(small), "≤", _squared(large))).gap, "sqrt"):
            draft.show(plain)
            draft.have(Relation(small**2, "≤", large**2), group(plain.gap))
        draft.use("the comparison of squares", {x: small, y: large})


def by_logarithms(draft: Draft, relation: Relation) -> None:
    """To bound the logarithm of a sum, bound the sum."""
    way = sum(relation.signs)
    for atom, c, value in solutions(relation.gap) if way and 0 in relation.signs else ():
        if atom.op == "log" and outer(atom, "sum"):
            pair = atom.args[0], Written(draft.context.signs).normal(exp(value))
            small, large = pair[:: -1 if way * c > 0 else 1]
            spare = draft.use("the growth of log", {x: small, y: large})
            draft.have(relation, way * abs(c) * spare)
            return


def by_sides(draft: Draft, relation: Relation) -> None:
    """Not zero because of one sign; or zero as neither above nor below."""
    if relation.signs == NONZERO:
        for kind in "><":
            with draft.attempt():
                return draft.show(relation._replace(kind=kind))
    elif relation.signs == NIL:
        for wanted in (NONNEGATIVE, NONPOSITIVE):
            draft.show(signed(relation.gap, wanted))
    return None


TACTICS = (
    by_algebra,
    by_means,
    by_definitions,
    by_factors,
    by_tangents,
    by_mixtures,
    by_numbers,
    by_squares,
    by_cauchy_schwarz,
    by_multiples,
    by_monotonicity,
    by_means_of_ratios,
    by_terms,
    by_pairs,
    by_cases,
    by_bounds,
    by_distances,
    by_logarithms,
    by_equations,
    by_sides,
)
# A phrasing is tried for the sake of its equations, so they get the budget before the slow tactics.
EQUATIONS_FIRST = tuple(dict.fromkeys((*TACTICS[:3], by_equations, *TACTICS)))


def _pruned(claim: Claim, lines: Evidence) -> Evidence:
    """Without the lines that the checker can do without."""
    for position in reversed(range(len(lines))):
        with suppress(Rejected), replaying():
            rules.derive(
                claim, shorter := lines[:position] + lines[position + 1 :], CLAIMS.__getitem__
            )
            lines = shorter
    return lines


def _search(claim: Claim, phrasing: Phrasing | None, effort: Effort, depth: int) -> Evidence:
    with replaying():
        draft = Draft(Context.of(claim), EQUATIONS_FIRST if phrasing else TACTICS, effort, depth)
        if phrasing and not rephrase(draft, phrasing):
            raise Open("no equation has another phrasing")
        prepare(draft, claim)
        return _pruned(claim, draft.finish(claim))


def _reason(failure: Exception, claim: Claim, effort: float) -> str:
    if isinstance(failure, Undefined):
        needed = failure.args[0]
        next_step = advice.for_undefined(claim, needed)
        return f"A side may have no value: it needs {Shown(needed)}. {next_step}"
    if isinstance(failure, Open):
        return f"Left open: {failure}. {advice.for_open(claim, effort)}"
    if isinstance(failure, Exhausted):
        return f"The budget of work ran out. {advice.more_work(effort)}"
    return f"No proof was found: {failure.__cause__ or failure}. {advice.for_rejected(claim)}"


def find(claim: Claim, effort: float, *, as_typed: bool = False) -> Evidence:
    """Raises `Open`, with what is left open and what to try next, in words."""
    readings, reason = dict.fromkeys([claim, ends.interior(claim)]), ""
    phrasings = (None,) if as_typed else in_order(claim)
    for (work, each, depth), reading, phrasing in product(PASSES, readings, phrasings):
        budget = Effort(int(work * effort), int(each * effort))
        try:
            lines = _search(reading, phrasing, budget, depth)
        except (Open, Exhausted, Rejected) as failure:
            if phrasing is None:  # the user is told of the claim as it was typed
                reason = _reason(failure, reading, effort)
        else:
            lemmas = scripts.proofs(scripts.cited(lines))
            return {"interior": reading is not claim, "lemmas": lemmas, "proof": lines}
    raise Open(reason)
