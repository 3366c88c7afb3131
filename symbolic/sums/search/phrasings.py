"""Other ways to write the equations among the hypotheses.

An equation is used as a rule that rewrites one way, so q = r·exp(g) and log q = log r + g lead to
different proofs. Each function here derives another phrasing, and hides the typed one from the rest
of the search, which then goes as if the user had typed the other. The checker sees both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, subterms
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.context import Fact
from bregkit.symbolic.checker.sums.language import group, is_entry, symbol, total
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.search.draft import Draft, signed
from bregkit.symbolic.sums.search.equations import Written, named_by, outer, reduced, solutions

# From an equation, it shows the relations that take its place; or else it raises `Open`.
Phrasing = Callable[[Draft, Fact], Iterator[Relation]]


def _is_variable(term: Term) -> bool:
    return term.op == "variable"


def _applied(draft: Draft, function: Callable[[Term], Term], equation: Relation) -> Relation:
    """The function of both sides, in normal form."""
    left, right = function(equation.left), function(equation.right)
    draft.define(left, right)
    algebra = Written(draft.context.signs)
    result = Relation(algebra.normal(left), "=", algebra.normal(right))
    links = [
        ("algebra", group(left) - group(right)),
        ("equations", group(right) - group(right)),
        ("algebra", ZERO),
    ]
    draft.chain(result, links)
    return result


def _solved(draft: Draft, equation: Relation, is_wanted: Callable[[Term], bool]) -> Relation:
    """For the first unknown in which it is linear, with a coefficient that is not zero."""
    algebra = Written(draft.context.signs)
    top, bottom = algebra.quotient(equation.gap)
    atoms = {atom.term: atom.index for atom in algebra.atoms_in(top)}
    for unknown in filter(is_wanted, subterms(equation.gap)):
        if unknown in atoms and top.degrees()[atoms[unknown]] == 1:
            rate = algebra.expression(algebra.make(top.derivative(atoms[unknown]), bottom))
            if draft.context.signs(rate) <= NONZERO:
                value = Written(draft.context.signs).normal(unknown - equation.gap / rate)
                if unknown is equation.left and unknown not in subterms(equation.right):
                    return equation
                if unknown not in subterms(value):
                    result = Relation(unknown, "=", value)
                    draft.have(result, group(equation.gap) / rate)
                    return result
    raise Open(equation)


def solved_for_unknowns(draft: Draft, fact: Fact) -> Iterator[Relation]:
    """log q = log r + g as q = r·exp(g), and Σp = x as x = Σp."""
    equation = fact.relation
    if outer(equation.gap, "log"):
        equation = _applied(draft, exp, equation)
    yield _solved(draft, equation, is_entry if fact.each else _is_variable)


def with_known_sums(draft: Draft, fact: Fact) -> Iterator[Relation]:
    """Σp = Σq as Σp = 1, where Σq = 1 is given."""
    own = fact.relation.gap
    others = (f.relation.gap for f in draft.context.facts if f.relation.kind == "=" and not f.each)
    for other in others:
        for (atom, c, value), (same, d, known) in product(solutions(own), solutions(other)):
            if atom is same and known.value is not None and outer(value, "sum"):
                result = Relation(value, "=", known)
                draft.have(result, group(other) / d - group(own) / c)
                yield result
                return
    raise Open(fact.relation)


def in_logarithms(draft: Draft, fact: Fact, position: int) -> Iterator[Relation]:
    """q = r·exp(g) as log q = log r + g, or at the next position as log r = log q - g."""
    equation = fact.relation
    if not outer(equation.gap, "log"):
        if not fact.each and outer(equation.gap, "sum") and not outer(equation.gap, "exp"):
            raise Open(equation)  # a constraint such as Σp = 1 serves best as it is
        equation = _solved(draft, equation, is_entry if fact.each else _is_variable)
        yield from _lost_in_logarithms(draft, equation, fact.each)
        equation = _applied(draft, log, equation)
    expanded = Written(draft.context.signs).normal(equation.gap)
    options = [option for option in solutions(expanded) if option[0].op == "log"]
    options = [option for option in options if symbol(option[0].args[0])]
    typed = [t for t in subterms(fact.relation.left) if symbol(t)]
    options.sort(key=lambda option: option[0].args[0] not in typed)  # the typed left side first
    if position >= len(options):
        raise Open(equation)
    logarithm, c, value = options[position]
    draft.have(result := Relation(logarithm, "=", value), group(equation.gap) / c)
    yield result


def _lost_in_logarithms(
    draft: Draft, equation: Relation, each: tuple[Term, ...]
) -> Iterator[Relation]:
    """That the unknown on the left is positive, and its sum if the right side is normalised."""
    unknown, _, value = equation
    draft.show(signed(value, POSITIVE))
    draft.have(positive := signed(unknown, POSITIVE), group(value) + group(equation.gap))
    yield positive
    for i in each:
        if (mass := reduced(draft.context, total(i, value))[-1][1]).value is not None:
            form = total(i, group(equation.gap))
            draft.have(normalised := Relation(total(i, unknown), "=", mass), form)
            yield normalised


def rephrase(draft: Draft, phrasing: Phrasing) -> bool:
    """Whether the phrasing applies to any equation."""
    kept, applies = list[Relation](), False
    for fact in draft.context.facts:
        own = [fact.relation]
        if fact.relation.kind == "=":
            with draft.attempt():
                own, applies = list(phrasing(draft, fact)), True
        kept += own
    draft.context = replace(draft.context, facts=())
    for relation in dict.fromkeys(kept):
        draft.context = draft.context.knowing(relation)
    return applies


def in_order(claim: Claim) -> tuple[Phrasing | None, ...]:
    """The likeliest first. None stands for the equations as they were typed."""
    first, second = (partial(in_logarithms, position=k) for k in (0, 1))
    stated = {symbol(t) for c in claim.conclusions for t in subterms(c.gap)} - {*claim.whole}
    if any(named_by(h) & stated for h in claim.hypotheses):
        return solved_for_unknowns, None, first, second, with_known_sums
    return None, first, solved_for_unknowns, second, with_known_sums
