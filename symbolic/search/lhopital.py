"""Plans for limits: part by part where that works, and by l'Hôpital's rule where it does not."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, exp, log
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, add, mul, substitute, subterms
from bregkit.symbolic.checker.scalar.limits import Approach, combine
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.search.forms import (
    Forms,
    Light,
    factored,
    is_flat,
    multiplicands,
    size,
    summands,
)
from bregkit.symbolic.search.goals import Budget, Exhausted, Needs, Plan, goal, goals_in, rewrite
from bregkit.symbolic.search.probe import direction, observed

Found = tuple[Term, Plan]
MAX_DEPTH, MAX_ORDER, MAX_SIZE = 6, 8, 600


def find_limit(term: Term, to: Approach, budget: Budget, work: int = 4000) -> Found | None:
    found, spent = _find_limit(term, to, work)
    budget.spend(spent)
    return found


@lru_cache(maxsize=2048)
def _find_limit(term: Term, to: Approach, work: int) -> tuple[Found | None, int]:
    """With the work that it took, so that the cache does not change what a budget allows."""
    budget, extent = Budget(work), to.cell[to.name]
    with suppress(Exhausted):
        if found := _Search(to, budget).find(term, 0):
            return found, work - budget.left
        at = extent.at(Fraction(1, 17) if to.side > 0 else Fraction(16, 17))
        needs = Needs(to.cell.before(to.name)).inside(at, extent)
        search = _Search(to.from_point(at), budget)
        for depth in range(1, MAX_DEPTH + 1):
            if found := search.find(term, depth):
                plan = {"rule": "near", "at": at, **needs.side, "then": found[1]}
                return (found[0], plan), work - budget.left
    return None, work - budget.left


def _plausible(plan: Plan) -> bool:
    return all(
        observed(g.term, g.cell) <= g.wanted and (observed(g.term, g.cell) or not g.strict)
        for g in goals_in(plan)
    )


class _Search:
    def __init__(self, to: Approach, budget: Budget) -> None:
        self.to, self.budget = to, budget
        self.found: dict[Term, Found] = {}
        self.tried: dict[Term, int] = {}

    def find(self, term: Term, depth: int) -> Found | None:
        if self.to.name not in term.variables or term.op == "variable":
            return self.to.end if self.to.name in term.variables else term, None
        if term not in self.found and self.tried.get(term, -1) < depth and size(term) < MAX_SIZE:
            self.tried[term] = depth
            self.budget.spend(3 + size(term) * (2 if depth else 0))
            with suppress(ArithmeticError):
                for value, plan in self.plans(term, depth):
                    if _plausible(plan):
                        self.found[term] = value, plan
                        break
        return self.found.get(term)

    def plans(self, term: Term, depth: int) -> Iterator[Found]:
        to = self.to
        if to.end not in INFINITE:
            needs, at = Needs(to.rest), {to.name: to.end}
            if all(
                _plausible(needs.show(substitute(guard, at), wanted).side)
                for guard, wanted in guards(term)
            ):
                yield substitute(term, at), {"rule": "continuity", **needs.side}
        parts = [part for arg in term.args if (part := self.find(arg, depth))]
        complete = len(parts) == len(term.args)
        if complete:
            with suppress(Rejected):
                needs = Needs(to.rest)
                value = combine(term, [value for value, _ in parts], to, needs.sign)
                yield value, {"rule": "parts", "parts": [plan for _, plan in parts], **needs.side}
        if not depth:
            return
        values = [value for value, _ in parts]
        if complete and term.op == "mul" and _is_factored(term, to.cell):
            yield from self.quotients(term, values, 0)
        for other in self.forms(term, values if complete else None):
            if other is not term and (found := self.find(other, depth - 1)):
                yield found[0], rewrite(other, to.cell, found[1])
        if complete and term.op == "mul":
            yield from self.quotients(term, values, depth - 1)

    def forms(self, term: Term, values: list[Term] | None) -> Iterator[Term]:
        cell = self.to.cell
        if term.op == "pow" and self.to.name in term.args[1].variables:
            yield exp(term.args[1] * log(term.args[0]))
        if (function := FUNCTIONS.get(term.op)) and function.nonzero and function.expansion:
            yield function.expansion(term.args[0])
        if term.op not in ("add", "mul"):
            return
        if not _is_factored(term, cell):
            yield factored(term, cell, Light)
        if not is_flat(term) and (apart := Forms(cell.sign_at_sample).expanded(term)).op == "add":
            yield apart
        if size(factored(term, cell)) < size(term) or term.op == "add":
            yield factored(term, cell)
        if term.op == "add" and values:
            large = [t for t, value in zip(term.args, values, strict=True) if value in INFINITE]
            small = [t for t in term.args if t not in large]
            if large and small:
                yield add(factored(add(*large), cell, Light), *small)
            if (merged := _one_logarithm(large)) is not None:
                yield add(merged, *small)
            for lead in large[:3]:
                yield lead * add(*(factored(t / lead, cell, Light) for t in summands(term)))

    def quotients(self, term: Term, values: list[Term], depth: int) -> Iterator[Found]:
        """0·∞, as 0/0 or as ∞/∞."""
        pairs = list(zip(term.args, values, strict=True))
        large = [t for t, value in pairs if value in INFINITE]
        small = [t for t, value in pairs if self.to.is_zero(value)]
        if not large or not small:
            return
        rest = [t for t in term.args if t not in large + small]
        choices = [
            (mul(*rest, *above), mul(*map(_inverted, below)))
            for above, below in ((small, large), (large, small))
        ]
        for top, bottom in sorted(choices, key=lambda pair: _awkwardness(*pair)):
            yield from self.lhopital(top, bottom, depth)

    def lhopital(self, top: Term, bottom: Term, depth: int) -> Iterator[Found]:
        to, forms = self.to, list[Plan]()
        needs = Needs(to.cell).analytic(top, bottom)
        given = top, bottom
        plan: Plan = {"rule": "lhopital", "top": top, "bottom": bottom}
        for _ in range(MAX_ORDER):
            above, below = self.find(top, min(depth, 1)), self.find(bottom, min(depth, 1))
            if not above or not below:
                break
            if below[0] not in INFINITE and not to.is_zero(below[0]):
                if above[0] not in INFINITE:
                    nonzero = goal(below[0], to.rest, NONZERO)
                    ends = {"forms": forms, "ends": [above[1], below[1]], "nonzero": nonzero}
                    yield above[0] / below[0], plan | ends | needs.side
                break
            if below[0] not in INFINITE and not to.is_zero(above[0]):
                break
            forms.append([above[1], below[1]])
            top, bottom = derivative(top, to.name), derivative(bottom, to.name)
            if below[0] in INFINITE:
                break
        if forms:
            top, bottom = (derivative(part, to.name) for part in given)
            ratio = factored(top / bottom, to.cell, Light) if direction(bottom, to.cell) else None
            if ratio and (found := self.find(ratio, depth)):
                then, side = rewrite(ratio, to.cell, found[1]), needs.show(bottom, NONZERO).side
                yield found[0], plan | {"forms": forms[:1], "then": then} | side


def _is_factored(term: Term, cell: Cell) -> bool:
    sums = [t for t in multiplicands(term) if t.op == "add" and not is_flat(t)]
    return term.op == "mul" and not sums and size(factored(term, cell, Light)) >= size(term)


def _inverted(term: Term) -> Term:
    if term.op == "exp":
        return exp(-term.args[0])
    return term.args[0] ** -term.args[1] if term.op == "pow" else 1 / term


def _awkwardness(top: Term, bottom: Term) -> tuple[int, int]:
    """Differentiating helps least under a reciprocal."""
    under = [
        t.args[0]
        for t in multiplicands(top) + multiplicands(bottom)
        if t.op == "pow" and (t.args[1].value or 0) < 0
    ]
    return sum(t.op in FUNCTIONS for base in under for t in subterms(base)), len(under)


def _one_logarithm(terms: list[Term]) -> Term | None:
    powers = []
    for term in terms:
        *rest, last = multiplicands(term)
        if last.op != "log" or mul(*rest).value is None:
            return None
        powers.append(last.args[0] ** mul(*rest))
    return log(mul(*powers)) if len(powers) > 1 else None
