"""Bounding logarithms by a tangent, as in the usual proof of the log-sum inequality."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from math import gcd, lcm

from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, NONPOSITIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, add, mul, subterms, variable
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.language import bare, group, total
from bregkit.symbolic.search.prover import Prover
from bregkit.symbolic.sums.search import numbers
from bregkit.symbolic.sums.search.draft import Draft, signed
from bregkit.symbolic.sums.search.equations import Written
from bregkit.symbolic.sums.search.termwise import bodies, indices

Logarithms = tuple[tuple[Term, Term], ...]  # each (c, u) stands for c·log(u), with c ≥ 0
Powers = tuple[tuple[Term, int], ...]


def _excess(u: Term) -> Term:
    """It is not negative, since log(1/u) lies below its tangent at 1."""
    return log(u) - 1 + 1 / u


@cache
def _proof_of_excess() -> Evidence:
    u = variable("u")
    context = Context(()).knowing(signed(u, POSITIVE))
    return Prover().complete(next(numbers.plans(context, _excess(u), NONNEGATIVE)))


def _show_excess(draft: Draft, u: Term) -> None:
    draft.show(signed(u, POSITIVE))
    proof = _proof_of_excess()
    [(name, _, *ends)] = proof["names"]
    claim = signed(_excess(u), NONNEGATIVE)
    draft.add({**proof, "claim": [*claim], "names": [[name, u, *ends]]})


def _primitive(multiples: dict[Term, Fraction]) -> tuple[Fraction, Powers]:
    """The multiples as a number times whole numbers with no common factor, the first positive."""
    ordered = sorted(multiples.items(), key=lambda pair: repr(pair[0]))
    unit = Fraction(
        gcd(*(k.numerator for _, k in ordered)), lcm(*(k.denominator for _, k in ordered))
    )
    unit = unit if ordered[0][1] > 0 else -unit
    return unit, tuple((u, int(k / unit)) for u, k in ordered)


def _collected(context: Context, term: Term) -> Logarithms:
    """The term's logarithms, merged into one for each coefficient. None if a sign is not seen."""
    algebra = Written(context.signs)
    top, bottom = algebra.quotient(term)
    logs = {a.index for a in algebra.of_kind("log") if bottom.degrees()[a.index] <= 0}
    by_monomial: dict[Term, dict[Term, Fraction]] = defaultdict(dict)
    for c, powers in algebra.monomials(top):
        own = [k for k, n in powers.items() if k in logs for _ in range(n)]
        if len(own) > 1:
            return ()
        if own:
            others = (algebra.atoms[k].term ** n for k, n in powers.items() if k not in logs)
            by_monomial[mul(*others)][algebra.atoms[own[0]].term.args[0]] = c
    coefficients: dict[Powers, Term] = defaultdict(lambda: ZERO)
    for monomial, multiples in by_monomial.items():
        unit, argument = _primitive(multiples)
        coefficients[argument] += unit * monomial
    found = []
    for argument, coefficient in coefficients.items():
        factored = Written(context.signs).factored(coefficient / algebra.term(bottom))
        signs = context.signs(factored)
        if not (signs <= NONNEGATIVE or signs <= NONPOSITIVE):
            return ()
        way = 1 if signs <= NONNEGATIVE else -1
        found.append((way * factored, mul(*(u ** (way * k) for u, k in argument))))
    return tuple(found)


def _readings(context: Context, term: Term) -> Iterator[Logarithms]:
    """Its logarithms as they stand; then a single one with c·g taken in, as c·log(exp(g))."""
    if found := _collected(context, term):
        yield found
    if len(found) == 1:
        [(c, u)] = found
        algebra = Written(context.signs)
        top, bottom = algebra.quotient(term / c - log(u))
        parts = algebra.monomials(divmod(top, bottom)[0])
        taken = [
            k * mul(*(algebra.atoms[a].term ** n for a, n in p.items())) for k, p in parts if p
        ]
        if taken:
            yield ((c, u * exp(add(*taken))),)


def by_tangents(draft: Draft, relation: Relation) -> None:
    """Put 1 - 1/u for each log(u), inside a sum if there is one, and show what is left."""
    context, way, term = draft.context, sum(relation.signs), bare(relation.gap)
    if not way or not any(t.op == "log" for t in subterms(term)):
        return
    places: list[tuple[Term | None, Term]] = [
        (i, body) for i in indices(context, term) for body, _ in bodies(context, term, i)
    ]
    options = (
        (i, found)
        for i, body in places or [(None, term)]
        for found in _readings(context, way * body)
    )
    for i, found in dict.fromkeys(options):
        with draft.attempt():
            for _, u in found:
                _show_excess(draft, u)
            spare = add(*(c * group(_excess(u)) for c, u in found))
            spare = way * (spare if i is None else total(i, spare))
            rest = Written(draft.context.signs).normal(term - spare)
            draft.show_directly(signed(rest, relation.signs))
            draft.have(relation, group(rest) + spare)
            return
