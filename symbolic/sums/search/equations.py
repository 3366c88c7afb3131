"""Rewriting a term by the equations that are known."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from bregkit.symbolic.checker.arithmetic.intervals import NIL
from bregkit.symbolic.checker.arithmetic.ring import Quotient
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, mul, rebuild, subterms
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.context import Context, Fact
from bregkit.symbolic.checker.sums.language import (
    BOUND,
    bare,
    extent,
    free,
    group,
    is_group,
    name_of,
    summand,
    symbol,
    total,
)
from bregkit.symbolic.checker.sums.normal import Sums, nested
from bregkit.symbolic.search.forms import Forms, multiplicands, size

MAX_ROUNDS = 6
Link = tuple[str, Term]


class Written(Sums, Forms):
    """The normal form with its denominators factored, so that their signs can be seen."""

    def expression(self, q: Quotient) -> Term:
        c, factors = self.factor(q.bottom)
        return mul(self.term(q.top), 1 / c, *(self.term(p) ** -k for p, k in factors))

    def normal(self, term: Term) -> Term:
        return ZERO if self.is_zero(term) else self.expression(self.quotient(term))


def outer(term: Term, *ops: str) -> list[Term]:
    """The parts with these operations that use the index of no enclosing sum."""
    parts = (t for t in subterms(bare(term)) if t.op in ops)
    return [t for t in parts if not any(name_of(i).startswith(BOUND) for i in free(t))]


@lru_cache(maxsize=4096)
def solutions(gap: Term) -> tuple[tuple[Term, Fraction, Term], ...]:
    """Each (atom, c, value) for which the gap is c·(atom - value), with no atom in the value."""
    algebra = Written()
    whole, found = algebra.quotient(gap), []
    for atom in algebra.atoms_in(whole.top):
        rate = Quotient(whole.top.derivative(atom.index), whole.bottom)
        if whole.bottom.degrees()[atom.index] <= 0 and (
            c := algebra.ratio(rate, algebra.constant(1))
        ):
            value = algebra.expression(
                algebra.plus(algebra.value(atom), algebra.scaled(whole, -1 / c))
            )
            if atom.term not in subterms(value):
                found.append((atom.term, c, value))
    return tuple(found)


@lru_cache(maxsize=4096)
def _oriented(relation: Relation) -> tuple[Term, Term] | None:
    """What to replace and by what: the left side if it is an atom, or else the largest atom."""
    options = [(a, value) for a, _, value in solutions(relation.gap) if a.op != "index"]
    left = bare(relation.left)
    if left.op == "variable" and outer(relation.right, "sum") and left in dict(options):
        return left, relation.right  # a named quantity keeps the shape in which it was typed

    def rank(option: tuple[Term, Term]) -> tuple[bool, bool, int, str]:
        atom = option[0]
        return Sums().is_zero(atom - left), atom.op == left.op, size(atom), repr(atom)

    return max(options, key=rank, default=None)


def _image(context: Context, term: Term) -> Term | None:
    for fact in context.facts:
        rule = _oriented(fact.relation) if fact.relation.kind == "=" else None
        if rule and rule[0].op == term.op and (term.args or term is rule[0]):
            for old, _, new in at_index(
                fact._replace(relation=Relation(rule[0], "=", rule[1])), term
            ):
                is_same = old is term or Sums().is_zero(old - term)
                if is_same and context.signs(group(term) - group(new)) <= NIL:
                    return new
    return None


def nestings(context: Context, term: Term) -> Iterator[Term]:
    """A multiple sum with each index in turn innermost, over only the factors that need it."""
    indices: list[Term] = []
    body = term
    while body.op == "sum":
        indices.append(context.general(extent(body.args[0]), term, *indices))
        body = summand(body, indices[-1])
    for i in indices if len(indices) > 1 else ():
        inner = total(i, mul(*(f for f in multiplicands(body) if i in free(f))))
        rest = mul(*(f for f in multiplicands(body) if i not in free(f)))
        yield nested([j for j in indices if j is not i], rest * inner)


def _rewritten(context: Context, term: Term) -> tuple[Term, Term]:
    """The term with its sums nested to suit, and that with known equations put in."""
    if not is_group(term) and (image := _image(context, term)):
        return group(term), group(image)
    if term.op == "sum":
        for form in (term, *nestings(context, term)):
            i = context.general(extent(form.args[0]), form)
            before, after = _rewritten(context, summand(form, i))
            if before is not after:
                return total(i, before), total(i, after)
    elif term.args and term.op not in ("where", "index"):
        befores, afters = zip(*(_rewritten(context, arg) for arg in term.args), strict=True)
        return rebuild(term, list(befores)), rebuild(term, list(afters))
    return term, term


def substituted(context: Context, term: Term) -> list[Link]:
    """Links from the term to itself with known equations put in, and otherwise as it is written."""
    before, after = _rewritten(context, term)
    return [("algebra", before), ("equations", after)]


def named_by(equation: Relation) -> set[str]:
    """The symbols that it gives a value, as d = Σ|p - q| does. One with exp or log is a law."""
    if equation.kind != "=" or outer(equation.gap, "exp", "log"):
        return set()
    return {symbol(atom) for atom, _, _ in solutions(equation.gap)} - {""}


def reduced(context: Context, term: Term) -> list[Link]:
    """Links from the term to a normal form to which no equation applies."""
    links: list[Link] = []
    for _ in range(MAX_ROUNDS):
        before, after = _rewritten(context, term)
        if before is after:
            term = Written(context.signs).normal(term)
            before, after = _rewritten(context, term)
        if before is after:
            break
        links += [("algebra", before), ("equations", term := after)]
    return [*links, ("algebra", Written(context.signs).normal(term))]


def at_index(fact: Fact, term: Term) -> list[Relation]:
    """The fact at the indices that the term uses."""
    left, kind, right = fact.relation
    pair = Fact(Relation(Term("pair", (left, right)), "=", ZERO), fact.each, "")
    return [Relation(t.args[0], kind, t.args[1]) for t in pair.instances(term)]
