"""Plans that weigh each term of the wrong sign against a share of one that outweighs it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import ctx

from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.terms import Term, add, subterms
from bregkit.symbolic.checker.scalar.boxes import Box
from bregkit.symbolic.search.algebraic import as_parts, grouped
from bregkit.symbolic.search.analytic import cut_off, open_sides, split, zeros
from bregkit.symbolic.search.forms import Light, factored, multiplicands, size, summands
from bregkit.symbolic.search.goals import Goal, Plan, goal, rewrite, signed
from bregkit.symbolic.search.probe import PROBE_PRECISION, direction, observed, points
from bregkit.symbolic.search.subdivision import simplest

MAX_TERMS = 40


def by_tidying(g: Goal) -> Iterator[Plan]:
    """Simplify together the terms that are made of the same functions, and leave the rest apart."""
    families: dict[frozenset[Term], list[Term]] = {}
    for term in summands(g.term):
        inner = (
            t.args[0]
            for t in subterms(term)
            if t.variables
            and (t.op in FUNCTIONS or (t.op == "pow" and (t.args[1].integer or -1) < 0))
        )
        families.setdefault(frozenset(inner), []).append(term)
    forms = [
        min(factored(whole, g.cell, Light), whole, key=lambda t: size(t) + 3 * (t is whole))
        for whole in (add(*family) for family in families.values())
    ]
    if len(families) > 1 and size(to := add(*forms)) < size(g.term):
        yield rewrite(to, g.cell, goal(to, g.cell, g.wanted))


def _collected(g: Goal) -> list[Term]:
    """One term for each product of the last variable's atoms."""
    forms = Light(g.cell.sign_at_sample)
    top, bottom = forms.quotient(g.term)
    atoms = forms.atoms_in(top, g.cell.names[-1])
    if not bottom.is_one():
        return []
    return [
        grouped(list(summands(forms.written(c))))
        * forms.monomial({atom.index: n for atom, n in zip(atoms, powers, strict=True)})
        for powers, c in forms.collect(top, atoms).items()
    ]


def by_weights(g: Goal) -> Iterator[Plan]:
    for terms in (list(summands(g.term)), _collected(g) if len(g.cell.names) > 1 else []):
        if 2 < len(terms) <= MAX_TERMS and (to := _weighed(terms, g)) is not None:
            yield from as_parts(to, g)


def _weighed(terms: list[Term], g: Goal) -> Term | None:
    terms = [n * t for t, n in Counter(terms).items()]
    good = [t for t in terms if observed(t, g.cell) <= signed(g.way, False)]
    bad = [t for t in terms if t not in good]
    if not bad or not good:
        return None
    loads: dict[Term, dict[Term, float]] = {t: {} for t in good}
    with ctx.workprec(PROBE_PRECISION):
        values = {t: [evaluate(t, point) for point in points(g.cell)] for t in terms}
        for t in bad:
            needs = {
                other: max(
                    (
                        float(r)
                        for u, v in zip(values[t], values[other], strict=True)
                        if (r := -u / v) > 0
                    ),
                    default=1.0,
                )
                for other in good
            }
            best = min(good, key=lambda other: needs[other] + sum(loads[other].values()))
            loads[best][t] = needs[best]
            if sum(loads[best].values()) > 0.97:
                return None
    parts = []
    for support, load in loads.items():
        spare = Fraction(1 - sum(load.values())) / (len(load) + 1)
        weights = [simplest(Fraction(r) + spare / 2, Fraction(r) + spare) for r in load.values()]
        parts += [grouped([w * support, t]) for w, t in zip(weights, load, strict=True)]
        parts.append((1 - sum(weights)) * support)
    return add(*parts) if len(set(terms)) == len(terms) else None


def by_tails(g: Goal, unsettled: Sequence[Box]) -> Iterator[Plan]:
    """Cut off an end, if at each unsettled end some terms outweigh the others."""
    plans = [next(_tails(g, side), None) for side in open_sides(g, unsettled)]
    if plans and all(plans):
        yield plans[0]


def _tails(g: Goal, side: int) -> Iterator[Plan]:
    for at in cut_off(g, side):
        plan = split(g, g.cell.names[-1], at)
        tail = plan["below" if side > 0 else "above"]
        if tail is None or any(by_weights(tail)):
            yield plan


def by_parameters(g: Goal) -> Iterator[Plan]:
    """Cut where a factor of a term changes sign with a parameter."""
    last = g.cell.names[-1]
    for term in summands(g.term)[:MAX_TERMS]:
        for factor in multiplicands(term):
            if factor.variables and last not in factor.variables and not direction(factor, g.cell):
                for name in filter(factor.variables.__contains__, reversed(g.cell.names)):
                    for at in zeros(factor, name, g.cell):
                        yield split(g, name, at)
                        return
