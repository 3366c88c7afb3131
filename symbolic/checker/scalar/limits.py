"""The rules that give the limit of a term as one variable nears an end of its range.

The term is analytic on the cell. The limit is infinite, or analytic in the other variables.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards, own_guards
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    Term,
    rebuild,
    substitute,
)
from bregkit.symbolic.checker.scalar import signs  # the two sets of rules use each other
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, require, step


class Approach(NamedTuple):
    """`name` nears its lower end from above (`side` 1), or its upper end from below (-1)."""

    cell: Cell
    name: str
    side: int

    @property
    def end(self) -> Term:
        return self.cell[self.name].lo if self.side > 0 else self.cell[self.name].hi

    @property
    def rest(self) -> Cell:
        return self.cell.fix(self.name, self.end)

    def from_point(self, at: Term) -> Approach:
        lo, hi = (self.end, at)[:: self.side]
        return self._replace(cell=self.cell.with_range(self.name, lo, hi))

    def is_zero(self, value: Term) -> bool:
        return value not in INFINITE and vanishes(value, self.rest)


def limit(term: Term, to: Approach, proof: Evidence) -> tuple[Term, Step]:
    require(to.cell.is_loose(to.name), f"another range depends on {to.name}")
    if to.name not in term.variables or term.op == "variable":
        value, why = to.end if to.name in term.variables else term, Step(".", routine=True)
    else:
        value, why = RULES[proof["rule"]](term, to, proof)
    claim = {"term": term, "limit": value, "name": to.name, "end": to.end}
    text = "{term} → {limit} as {name} → {end}" + why.text
    return value, Step(text, claim | why.values, why.reasons, why.routine)


def _infinite(s: int) -> Term:
    require(s, "the limit is of the form 0·∞")
    return INFINITY if s > 0 else MINUS_INFINITY


def combine(term: Term, values: Sequence[Term], to: Approach, sign: Callable[[Term], int]) -> Term:
    """The limit of an operation from the limits of its arguments. `sign` is on `to.rest`."""
    infinite = {INFINITE[v] for v in values if v in INFINITE}
    first, n = values[0], term.args[1].integer if term.op == "pow" else None
    if term.op == "add" and infinite:
        require(len(infinite) == 1, "the limit is of the form ∞ - ∞")
        return _infinite(min(infinite))
    if term.op == "mul" and infinite:
        total = 1
        for value in values:
            total *= INFINITE.get(value) or sign(value)
        return _infinite(total)
    if n and infinite:
        return ZERO if n < 0 else _infinite(min(infinite) ** n)
    if n and n < 0 and to.is_zero(first):  # the base is never zero on the cell, so keeps its sign
        return _infinite(to.cell.sign_at_sample(term.args[0]) ** -n)
    if term.op == "pow" and n is None and values[1] not in INFINITE:
        if first is INFINITY or to.is_zero(first):
            growth = sign(values[1]) * (1 if first is INFINITY else -1)
            return ZERO if growth < 0 else _infinite(growth)
    elif (function := FUNCTIONS.get(term.op)) and function.limits:
        for end, value in zip(function.domain, function.limits, strict=True):
            if first is end or (end not in INFINITE and not infinite and to.is_zero(first - end)):
                return value
    if infinite:
        raise Rejected(f"no rule gives the limit of {term}")
    # Guards are taken before the values are folded in: (0 + x)^x has one that 0^0 lacks.
    holder = Term(term.op, tuple(values) if n is not None else (first, *term.args[1:]))
    for guard, wanted in own_guards(holder):
        require(sign(guard) in wanted, "{} is not continuous there", term)
    return rebuild(term, list(values))


def _continuity(term: Term, to: Approach, proof: Evidence) -> tuple[Term, Step]:
    require(to.end not in INFINITE, "nothing is continuous at infinity")
    given, at = signs.side(to.rest, proof), {to.name: to.end}
    for guard, wanted in guards(term):
        given.show(substitute(guard, at), wanted)
    return substitute(term, at), step(", by continuity.", given.aside)


def _parts(term: Term, to: Approach, proof: Evidence) -> tuple[Term, Step]:
    parts = [limit(arg, to, p) for arg, p in zip(term.args, proof["parts"], strict=True)]
    given = signs.side(to.rest, proof)
    value = combine(term, [value for value, _ in parts], to, given.sign)
    hard = [s for _, why in parts for s in why.walk() if "top" in s.values]
    return value, step(", part by part.", *hard[:1], given.aside)


def _rewrite(term: Term, to: Approach, proof: Evidence) -> tuple[Term, Step]:
    given = signs.side(to.cell, proof)
    given.equal(term, proof["to"])
    value, why = limit(proof["to"], to, proof["then"])
    return value, step(", as it equals {to}.", why, given.aside, to=proof["to"])


def _near(term: Term, to: Approach, proof: Evidence) -> tuple[Term, Step]:
    """Only the part of the range next to the end matters."""
    signs.side(to.cell.before(to.name), proof).inside(proof["at"], to.cell[to.name])
    value, why = limit(term, to.from_point(proof["at"]), proof["then"])
    return value, replace(why, text=why.text.partition("{end}")[2])


def _lhopital(term: Term, to: Approach, proof: Evidence) -> tuple[Term, Step]:
    """Each of `forms` shows 0/0 or anything/∞, and takes one derivative above and below."""
    top, bottom, given = proof["top"], proof["bottom"], signs.side(to.cell, proof)
    given.analytic(top, bottom)
    given.equal(term * bottom, top)
    steps = []
    for top_proof, bottom_proof in proof["forms"]:
        below, why = limit(bottom, to, bottom_proof)
        steps.append(why)
        if below not in INFINITE:
            above, why = limit(top, to, top_proof)
            require(to.is_zero(above) and to.is_zero(below), "the quotient is not of the form 0/0")
            steps.append(why)
        top, bottom = derivative(top, to.name), derivative(bottom, to.name)
    # The last denominator is nonzero near the end; by Rolle's theorem so are the earlier ones.
    if "then" in proof:
        given.show(bottom, NONZERO)
        value, why = limit(top / bottom, to, proof["then"])
        steps.append(why)
    else:
        (above, first), (below, second) = (
            limit(t, to, p) for t, p in zip((top, bottom), proof["ends"], strict=True)
        )
        require(above not in INFINITE and below not in INFINITE, "a last limit is infinite")
        steps += [first, second, signs.show(below, to.rest, NONZERO, proof["nonzero"])]
        value = above / below
    text = ", by l'Hôpital's rule on {top} over {bottom}."
    return value, step(text, *steps, given.aside, top=proof["top"], bottom=proof["bottom"])


RULES: dict[str, Callable[[Term, Approach, Evidence], tuple[Term, Step]]] = {
    "continuity": _continuity,
    "parts": _parts,
    "rewrite": _rewrite,
    "near": _near,
    "lhopital": _lhopital,
}
