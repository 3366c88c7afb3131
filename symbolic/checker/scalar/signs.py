"""The rules that give the possible signs of a term on a cell.

Throughout, the term is already known to be analytic on the cell. A rule that brings in a new term
first shows the same of it, through `analytic`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, enclosed_signs, sign_at
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import (
    ANY,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Signs,
    plus_signs,
    times_signs,
)
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, call, substitute
from bregkit.symbolic.checker.scalar import boxes, limits, solver
from bregkit.symbolic.checker.scalar.lemmas import LEMMAS
from bregkit.symbolic.checker.steps import Evidence, Step, require, step


class Fact(NamedTuple):
    signs: Signs
    step: Step


def signs(term: Term, cell: Cell, proof: Evidence) -> Fact:
    """No proof at all stands for interval arithmetic."""
    cell, rule = cell.around(term), proof["rule"] if proof else "intervals"
    found, why = RULES[rule](term, cell, proof)
    claim = {"term": term, "signs": found, "cell": cell}
    return Fact(
        found, Step("{term} {signs}{cell}" + why.text, claim | why.values, why.reasons, why.routine)
    )


def show(term: Term, cell: Cell, wanted: Signs, proof: Evidence) -> Step:
    fact = signs(term, cell, proof)
    require(fact.signs <= wanted, "the sign of {} is not established", term)
    return fact.step


class Conditions:
    """Side conditions on a cell, from a list of [term, proof]. Keeps the steps that it took."""

    def __init__(self, cell: Cell, proofs: Evidence) -> None:
        self.cell, self.proofs = cell, dict(proofs or [])
        self.steps: list[Step] = []

    def show(self, term: Term, wanted: Signs) -> None:
        self.steps.append(show(term, self.cell, wanted, self.proofs.get(term)))

    def sign(self, term: Term) -> int:
        """The one sign that an analytic term has throughout."""
        found, why = signs(term, self.cell, self.proofs.get(term))
        require(len(found) == 1, "{} is not shown to keep one sign", term)
        self.steps.append(why)
        return min(found)

    def analytic(self, *terms: Term) -> None:
        for term in terms:
            require(term.variables <= set(self.cell.names), "{} has a stray variable", term)
            for guard, wanted in guards(term):
                self.show(guard, wanted)

    def inside(self, value: Term, extent: Range) -> None:
        """lo < value < hi, for ends that are analytic."""
        self.analytic(value)
        for margin in extent.margins:
            self.show(substitute(margin, {extent.name: value}), POSITIVE)

    def equal(self, term: Term, other: Term) -> None:
        """For a `term` that is analytic."""
        self.analytic(other)
        require(term is other or vanishes(term - other, self.cell), "{} is not {}", term, other)

    @property
    def aside(self) -> Step:
        return Step("Side conditions:", {}, tuple(self.steps), routine=True)


def side(cell: Cell, proof: Evidence) -> Conditions:
    return Conditions(cell, proof.get("side"))


def _intervals(term: Term, cell: Cell, proof: Evidence) -> Fact:
    found = enclosed_signs(term, cell)
    if not cell.names and len(found) > 1 and (s := sign_at(term, {})):
        found = frozenset({s})
    return Fact(found, Step(", by the range of each part.", routine=True))


def _rewrite(term: Term, cell: Cell, proof: Evidence) -> Fact:
    given = side(cell, proof)
    given.equal(term, proof["to"])
    found, why = signs(proof["to"], cell, proof["then"])
    inner = why.reasons if proof["then"] and proof["then"]["rule"] == "parts" else (why,)
    return Fact(found, step(", as it equals {to}.", *inner, given.aside, to=proof["to"]))


def _parts(term: Term, cell: Cell, proof: Evidence) -> Fact:
    n = term.args[1].integer if term.op == "pow" else None
    require(term.op in ("add", "mul") or n, "only a sum, a product or a whole power has parts")
    parts = term.args[:1] if n else term.args
    facts = [signs(part, cell, p) for part, p in zip(parts, proof["parts"], strict=True)]
    if n:  # under a negative power the base is nonzero
        found = frozenset(s ** abs(n) for s in facts[0].signs if s or n > 0)
    else:
        found = reduce(
            plus_signs if term.op == "add" else times_signs, (fact.signs for fact in facts)
        )
    kind = {"add": "terms", "mul": "factors", "pow": "base"}[term.op]
    return Fact(found, step(f", by the sign of its {kind}.", *(fact.step for fact in facts)))


def _compare(term: Term, cell: Cell, proof: Evidence) -> Fact:
    """f(u) - f(v), for a strictly monotone f."""
    function, u, v = FUNCTIONS[proof["function"]], proof["left"], proof["right"]
    require(function.slope, f"{function.name} is not monotone")
    given, gap = side(cell, proof), call(function.name, u) - call(function.name, v)
    given.equal(term, gap)
    found, why = signs(u - v, cell, proof["then"])
    way = "increasing" if function.slope > 0 else "decreasing"
    text = f", as it compares the {way} function {function.sympy} at {{u}} and at {{v}}."
    return Fact(
        times_signs(found, frozenset({function.slope})), step(text, why, given.aside, u=u, v=v)
    )


def _split(term: Term, cell: Cell, proof: Evidence) -> Fact:
    name, at = proof["variable"], proof["at"]
    given, (_, lo, hi) = side(cell.before(name), proof), cell[name]
    given.inside(at, cell[name])
    facts = [
        signs(term, cell.with_range(name, lo, at), proof["below"]),
        signs(term, cell.with_range(name, at, hi), proof["above"]),
    ]
    found = facts[0].signs | facts[1].signs | NIL  # on the cut, by continuity
    if "on" in proof:
        facts.insert(1, signs(substitute(term, {name: at}), cell.fix(name, at), proof["on"]))
        found = facts[0].signs | facts[1].signs | facts[2].signs
    text = ", on each side of {name} = {at}."
    return Fact(found, step(text, *(fact.step for fact in facts), given.aside, name=name, at=at))


def _monotone(term: Term, cell: Cell, proof: Evidence) -> Fact:
    """The term is its limit at one end, plus the integral of its derivative from there."""
    name, way = proof["variable"], {"lo": 1, "hi": -1}[proof["from"]]
    slope = signs(derivative(term, name), cell, proof["slope"])
    require(slope.signs <= NONNEGATIVE or slope.signs <= NONPOSITIVE, "the term is not monotone")
    value, approach = limits.limit(term, limits.Approach(cell, name, way), proof["limit"])
    require(value not in INFINITE, "the limit is infinite")
    start = signs(value, cell.fix(name, value), proof["start"])
    found = plus_signs(start.signs, times_signs(slope.signs, frozenset({way})))
    text = ", by its derivative in {name} and its value at one end."
    return Fact(found, step(text, slope.step, approach, start.step, name=name))


def _generalise(term: Term, cell: Cell, proof: Evidence) -> Fact:
    """Name a quantity, keep only its bounds, and show the claim for every value between them."""
    new, value = Range(proof["variable"], proof["lo"], proof["hi"]), proof["value"]
    require(new.name not in cell.names, f"{new.name} is not a new name")
    require(INFINITE.get(new.lo, -1) < 0 < INFINITE.get(new.hi, 1), "the new range is empty")
    given, wider = side(cell, proof), Conditions(cell.with_range(*new), proof.get("wider"))
    given.analytic(*(end for end in new[1:] if end not in INFINITE))
    given.inside(value, new)
    wider.analytic(proof["to"])
    back = substitute(proof["to"], {new.name: value})
    require(vanishes(term - back, cell), "{} is not {}", term, back)
    found, why = signs(proof["to"], wider.cell, proof["then"])
    text = ", by putting {name} = {value}."
    return Fact(found, step(text, why, given.aside, wider.aside, name=new.name, value=value))


def _lemma(term: Term, cell: Cell, proof: Evidence) -> Fact:
    lemma, given = LEMMAS[proof["name"]], side(cell, proof)
    given.inside(proof["at"], lemma.range)
    instance = substitute(lemma.gap, {"u": proof["at"]})
    require(vanishes(term - instance, cell), "{} is not an instance of the lemma", term)
    text = (
        f", since {{value}} {'>' if lemma.side > 0 else '<'} {{bound}}{{range}} ({lemma.source})."
    )
    values = {"value": lemma.value, "bound": lemma.bound, "range": Cell((lemma.range,))}
    values["cites"] = lemma.source
    return Fact(POSITIVE, step(text, given.aside, **values))


def _subdivide(term: Term, cell: Cell, proof: Evidence) -> Fact:
    claimed = ANY.intersection(proof["signs"])
    count = boxes.cover(term, cell, claimed, proof["cuts"])
    return Fact(claimed, step(", by interval arithmetic on each of {count} boxes.", count=count))


def _z3(term: Term, cell: Cell, proof: Evidence) -> Fact:
    claimed = ANY.intersection(proof["signs"])
    question = solver.query(term, cell, claimed)
    require(question == proof["query"], "the kept query is not the claim")
    require(solver.ask(question)[0] == "unsat", "z3 does not confirm the claim")
    return Fact(claimed, step(", on the word of z3.", query=question))


RULES: dict[str, Callable[[Term, Cell, Evidence], Fact]] = {
    "intervals": _intervals,
    "rewrite": _rewrite,
    "parts": _parts,
    "compare": _compare,
    "split": _split,
    "monotone": _monotone,
    "generalise": _generalise,
    "lemma": _lemma,
    "subdivide": _subdivide,
    "z3": _z3,
}
