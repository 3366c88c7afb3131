"""Plans that show a term to be completely monotone in r²."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell, sign_at
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, NONPOSITIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    ONE,
    Term,
    mul,
    number,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.radial.monotone import LEMMAS, rate
from bregkit.symbolic.checker.scalar.limits import Approach
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.radial.search.forms import Squarefree, constant, expansions
from bregkit.symbolic.search.forms import Forms, Upright, factored, multiplicands, size
from bregkit.symbolic.search.goals import Exhausted, Needs, Plan
from bregkit.symbolic.search.probe import direction, observed
from bregkit.symbolic.search.proofs import limit_of
from bregkit.symbolic.search.prover import Open, Prover

MAX_DEPTH, MAX_SIZE, ORDERS = 6, 400, 3


class Search:
    """By iterative deepening in the rules that differentiate."""

    def __init__(self, cell: Cell, prover: Prover) -> None:
        self.cell, self.prover, self.r = cell, prover, variable(cell.names[-1])
        self.found: dict[Term, Evidence] = {}
        self.tried: dict[Term, int] = {}
        self.forms, self.is_plausible = cache(self._forms), cache(self._is_plausible)
        # The terms that `forms` gave, and those of them that a shorter form stands for.
        self.written, self.repeats = set[Term](), set[Term]()

    def evidence(self, term: Term, deepest: int = MAX_DEPTH) -> Evidence:
        with suppress(Exhausted):
            for depth in range(deepest + 1):
                if proof := self.find(term, depth):
                    return proof
        raise Open(f"that {to_sympy(term)} is completely monotone in {self.r}²")

    def find(self, term: Term, depth: int) -> Evidence:
        if term not in self.found and self.tried.get(term, -1) < depth:
            self.tried[term] = depth
            self.prover.budget.spend(50 + 20 * size(term))
            if size(term) > MAX_SIZE or not self.is_plausible(term):
                self.tried[term] = MAX_DEPTH
                return None
            with suppress(ArithmeticError):
                for plan in self.plans(term, depth):
                    with suppress(Open):
                        self.found[term] = self.prover.complete(plan, 2)
                        break
        return self.found.get(term)

    def _is_plausible(self, term: Term) -> bool:
        for _ in range(ORDERS):
            self.prover.budget.spend(4 * size(term))
            if -1 in observed(term, self.cell):
                return False
            if size(term := -rate(term, self.r.name)) > MAX_SIZE:
                break
        return True

    def plans(self, term: Term, depth: int) -> Iterator[Plan]:
        r, cell = self.r, self.cell
        if r.name not in term.variables:
            yield {"rule": "constant", **Needs(cell).analytic(term).show(term, NONNEGATIVE).side}
            return
        base, exponent = term.args if term.op == "pow" else (term, ONE)
        if term.op in ("add", "mul") or (term.op == "pow" and (exponent.integer or 0) > 0):
            parts = term.args[:1] if term.op == "pow" else term.args
            if all(map(self.is_plausible, parts)) and all(self.find(t, depth) for t in parts):
                yield {"rule": "parts", "parts": [self.found[t] for t in parts]}
        if r.name not in exponent.variables and observed(exponent, cell) <= NONPOSITIVE:
            needs = Needs(cell).analytic(exponent).show(exponent, NONPOSITIVE)
            if base is r:
                yield {"rule": "power", **needs.side}
            elif depth:
                yield from self.then(
                    "power", rate(base, r.name), depth - 1, needs.show(base, POSITIVE)
                )
        yield from self.groups(term, depth)
        yield from self.lemmas(term)
        if not depth or term in self.repeats:
            return
        yield from self.mixtures(term, depth - 1)
        slope = -rate(term, r.name)
        steps = [("logarithm", slope / term, POSITIVE), ("slope", slope, NONNEGATIVE)]
        for rule, following, sign in sorted(steps, key=lambda s: size(self.forms(s[1])[0])):
            # A step to a shorter term is free, so that a Matérn kernel of any order is near.
            cost = size(self.forms(following)[0]) >= size(term)
            yield from self.then(rule, following, depth - cost, Needs(cell).show(term, sign))
        if term not in self.written:
            yield from self.then("rewrite", term, depth - 1, Needs(cell))

    def groups(self, term: Term, depth: int) -> Iterator[Plan]:
        """Set one factor apart, where the others may be completely monotone only together."""
        moving = [t for t in multiplicands(term) if self.r.name in t.variables]
        for alone in sorted(moving, key=lambda t: t.op == "exp") if len(moving) > 2 else ():
            rest = mul(*(t for t in term.args if t is not alone))
            is_split = term.args.count(alone) == 1 and self.is_plausible(rest)
            if (
                is_split
                and (first := self.find(alone, depth))
                and (second := self.find(rest, depth))
            ):
                needs = Needs(self.cell).analytic(term)
                split = {"factors": [alone, rest], "parts": [first, second]}
                yield {"rule": "factors", **split, **needs.side}

    def then(self, rule: str, term: Term, depth: int, needs: Needs) -> Iterator[Plan]:
        """The rule, with each form of the term that it leads to."""
        self.written.update(self.forms(term))
        self.repeats.update(self.forms(term)[1:] if rule != "rewrite" else ())
        for form in self.forms(term):
            if (proof := self.find(form, depth)) and vanishes(term - form, self.cell):
                own = Needs(self.cell).analytic(form)
                own.goals |= needs.goals
                yield {"rule": rule, "to": form, "then": proof, **own.side}

    def _forms(self, term: Term) -> list[Term]:
        self.prover.budget.spend(100 * size(term))
        if (fixed := constant(term, self.cell)) is not None:
            return [fixed]
        found = [factored(term, self.cell, kind) for kind in (Upright, Forms, Squarefree)]
        found += [*expansions(term, self.cell)]
        forms = sorted(dict.fromkeys(map(self.gathered, found)), key=size)
        return [form for form in forms[:4] if size(form) < 3 * size(forms[0]) + 10]

    def gathered(self, term: Term) -> Term:
        """With the constants of a product as one factor, since only their product has a sign."""
        if term.op != "mul":
            return Term("add", tuple(map(self.gathered, term.args))) if term.op == "add" else term
        fixed = [t for t in term.args if self.r.name not in t.variables]
        if all(direction(t, self.cell) > 0 for t in fixed):
            return term
        whole = Forms(self.cell.sign_at_sample).expanded(mul(*fixed))
        return mul(whole, *(t for t in term.args if t not in fixed))

    def mixtures(self, term: Term, depth: int) -> Iterator[Plan]:
        """Where a negative power of r hides a finite value at zero."""
        r = self.r
        if not _divides(term, r) or self.has_pole(term):
            return
        powers = [t.args[1] for t in multiplicands(term) if t.op == "pow" and t.args[0] is r]
        for c in dict.fromkeys([*(-p for p in powers), ONE, number(2)]):
            inner = c * term + r * derivative(term, r.name)
            for plan in self.then("mixture", inner, depth, Needs(self.cell).analytic(c)):
                with suppress(Open):
                    to = Approach(self.cell, r.name, 1)
                    value, limit = limit_of(r**c * term, to, self.prover)
                    if to.is_zero(value):
                        yield plan | {"c": c, "limit": limit}

    def has_pole(self, term: Term) -> bool:
        near = [self.cell.sample | {self.r.name: number(Fraction(1, 10**n))} for n in (12, 24)]
        return sign_at(substitute(term, near[1]) - 2 * substitute(term, near[0]), {}) > 0

    def lemmas(self, term: Term) -> Iterator[Plan]:
        r, cell = self.r, self.cell
        angles = [t.args[0] for t in subterms(term) if t.op in ("exp", "sinh", "cosh", "tanh")]
        if not _divides(term, r):
            return
        for angle in angles[:3]:
            if (slope := constant(angle / r, cell)) is None or not direction(slope, cell):
                continue
            for scale in (direction(slope, cell) * slope * share for share in (ONE, HALF)):
                for name, lemma in LEMMAS.items():
                    if (factor := constant(term / lemma(scale * r), cell)) is not None:
                        needs = Needs(cell).analytic(scale, factor, factor * lemma(scale * r))
                        needs.show(scale, POSITIVE).show(factor, NONNEGATIVE)
                        scaled = {"scale": scale, "factor": factor}
                        yield {"rule": "lemma", "name": name, **scaled, **needs.side}


def _divides(term: Term, r: Term) -> bool:
    """Whether the term is divided by a multiple of a power of r."""
    under = (t.args[0] for t in subterms(term) if t.op == "pow" and (t.args[1].value or 0) < 0)
    return any(
        r in (t, *t.args[:1])
        for base in under
        for t in multiplicands(base)
        if t.op in ("variable", "pow")
    )
