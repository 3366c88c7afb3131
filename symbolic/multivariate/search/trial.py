"""Running one of the checker's rules on a plan, to collect and prove its side conditions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import permutations
from typing import Any

from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import ANY, NONNEGATIVE, Signs
from bregkit.symbolic.checker.arithmetic.terms import INFINITY, Term, replace, subterms, variable
from bregkit.symbolic.checker.multivariate.ledger import Ledger
from bregkit.symbolic.checker.scalar.signs import Conditions
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.search.forms import Forms, Light, size
from bregkit.symbolic.search.goals import Exhausted, Goal, Needs, Plan, goal, signed
from bregkit.symbolic.search.probe import direction, observed
from bregkit.symbolic.search.prover import Open, Prover

Rule = Callable[[Plan, Ledger], Any]


class Ordering(Prover):
    """Also compares one function at two arguments, one of which exceeds the other."""

    def tactics(self, g: Goal) -> Iterator[Callable[[Goal], Iterator[Plan]]]:
        yield _by_naming_the_larger
        yield from super().tactics(g)


def _by_naming_the_larger(g: Goal) -> Iterator[Plan]:
    calls = (t for t in subterms(g.term) if t.op in FUNCTIONS)
    for small, large in ((a.args[0], b.args[0]) for a, b in permutations(calls, 2) if a.op == b.op):
        new = Range(f"z′{len(g.cell.names)}", small, INFINITY)
        to = replace(g.term, {large: variable(new.name)})
        is_simpler = large.op == "add" and to.variables - {new.name} < g.term.variables
        if is_simpler and new.name not in g.cell.names and may_hold(large - small, g.cell):
            wider = g.cell.with_range(*new)
            yield {
                **{"rule": "generalise", "variable": new.name, "value": large, "to": to},
                **{"lo": small, "hi": INFINITY, "then": goal(to, wider, g.wanted)},
                **Needs(g.cell).inside(large, new).side,
                "wider": Needs(wider).analytic(to).side.get("side"),
            }


class _Collected(Conditions):
    def __init__(self, cell: Cell) -> None:
        super().__init__(cell, None)
        self.goals: dict[Term, Goal] = {}

    def show(self, term: Term, wanted: Signs) -> None:
        wanted &= self.goals[term].wanted if term in self.goals else ANY
        if needed := goal(term, self.cell, wanted):
            if not observed(term, self.cell) <= needed.wanted:
                raise Open(needed)
            self.goals[term] = needed

    def sign(self, term: Term) -> int:
        self.show(term, signed(way := direction(term, self.cell)))
        return way


class Collector(Ledger):
    """Takes on trust each condition that no probe contradicts."""

    def __init__(self) -> None:
        self.opened: list[_Collected] = []

    def on(self, cell: Cell) -> Conditions:
        self.opened.append(_Collected(cell))
        return self.opened[-1]

    @property
    def sides(self) -> Plan:
        return [[[*pair] for pair in one.goals.items()] for one in self.opened]


def first_proved(rule: Rule, plans: Iterable[Plan], prover: Prover, left: str) -> Evidence:
    """The first plan that works, with the proofs of its conditions. Each is first tried briefly."""
    hopeful, failure = [], Open(left)
    with suppress(Exhausted):
        for plan in plans:
            prover.budget.spend(200)
            with suppress(Open, Rejected, ArithmeticError):
                rule(plan, ledger := Collector())
                hopeful.append({"plan": plan, "sides": ledger.sides})
                return _within(prover, hopeful[-1], 1, prover.budget.left // 16)
    for evidence in hopeful[:3]:
        try:
            return _within(prover, evidence, 4, prover.budget.left // 2)
        except Open as error:
            failure = error if evidence is hopeful[0] else failure
    raise failure


def _within(prover: Prover, plan: Plan, slack: int, work: int) -> Evidence:
    spare, prover.budget.left = prover.budget.left - work, work
    try:
        return prover.complete(plan, slack)
    finally:
        prover.budget.left = spare + max(prover.budget.left, 0)


def holds(term: Term, cell: Cell, wanted: Signs, prover: Prover) -> bool:
    """Whether a short search proves it."""
    with suppress(Open):
        _within(prover, [goal(term, cell, wanted)], 1, prover.budget.left // 32)
        return True
    return False


def may_hold(term: Term, cell: Cell, wanted: Signs = NONNEGATIVE) -> bool:
    return observed(term, cell) <= wanted


def neat(term: Term, cell: Cell) -> Term:
    """In factors, with the functions as they were written unless the rest is much shorter."""
    forms = []
    for kind in (Light, Forms):
        with suppress(ArithmeticError):
            forms.append(kind(cell.sign_at_sample).factored(term))
    return min(forms, key=size, default=term)
