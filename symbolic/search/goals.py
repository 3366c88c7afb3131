"""Plans: evidence in which some sign proofs are still goals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from bregkit.symbolic.checker.arithmetic.calculus import guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, enclosed_signs
from bregkit.symbolic.checker.arithmetic.intervals import NIL, NONZERO, POSITIVE, Signs
from bregkit.symbolic.checker.arithmetic.terms import Term, substitute
from bregkit.symbolic.search.probe import direction

Plan: TypeAlias = Any


class Exhausted(Exception):
    """The budget is spent."""


class Budget:
    """Counts work, so that a verdict does not depend on the machine."""

    def __init__(self, work: int) -> None:
        self.left = work

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise Exhausted


@dataclass(frozen=True)
class Goal:
    """That `term`, analytic on `cell`, has its signs in `wanted`."""

    term: Term
    cell: Cell
    wanted: Signs

    @property
    def way(self) -> int:
        return sum(self.wanted)

    @property
    def strict(self) -> bool:
        return 0 not in self.wanted


def goal(term: Term, cell: Cell, wanted: Signs) -> Goal | None:
    """None where interval arithmetic is enough."""
    cell = cell.around(term)
    if enclosed_signs(term, cell) <= wanted:
        return None
    return Goal(term, cell, signed(direction(term, cell) or 1) if wanted == NONZERO else wanted)


def signed(way: int, strict: bool = True) -> Signs:
    return frozenset({way}) if strict else NIL | {way}


class Needs:
    """Collects the side conditions that the checker's `Conditions` will ask about."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.goals: dict[Term, Goal] = {}

    def show(self, term: Term, wanted: Signs) -> Needs:
        if needed := goal(term, self.cell, wanted):
            self.goals[term] = needed
        return self

    def sign(self, term: Term) -> int:
        way = direction(term, self.cell)
        self.show(term, signed(way))
        return way

    def analytic(self, *terms: Term) -> Needs:
        for term in terms:
            for guard, wanted in guards(term):
                self.show(guard, wanted)
        return self

    def inside(self, value: Term, extent: Range) -> Needs:
        self.analytic(value)
        for margin in extent.margins:
            self.show(substitute(margin, {extent.name: value}), POSITIVE)
        return self

    @property
    def side(self) -> dict[str, Plan]:
        return {"side": [[*pair] for pair in self.goals.items()]} if self.goals else {}


def rewrite(to: Term, cell: Cell, then: Plan) -> Plan:
    return {"rule": "rewrite", "to": to, **Needs(cell).analytic(to).side, "then": then}


def goals_in(plan: Plan) -> Iterator[Goal]:
    if isinstance(plan, Goal):
        yield plan
    elif isinstance(plan, dict | list):
        for part in plan.values() if isinstance(plan, dict) else plan:
            yield from goals_in(part)


def filled(plan: Plan, proof: Callable[[Goal], Plan]) -> Plan:
    if isinstance(plan, dict):
        return {key: filled(part, proof) for key, part in plan.items()}
    if isinstance(plan, list):
        return [filled(part, proof) for part in plan]
    return proof(plan) if isinstance(plan, Goal) else plan
