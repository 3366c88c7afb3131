"""Evidence that the branch which a formula takes at an end only repeats the limit."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.intervals import Signs
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, substitute
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.scalar.ends import other_values
from bregkit.symbolic.checker.scalar.limits import Approach
from bregkit.symbolic.checker.scalar.signs import Conditions
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search import proofs, regions
from bregkit.symbolic.search.goals import Exhausted, Plan, goal, signed
from bregkit.symbolic.search.layout import NoLayout, Stretch, layout, stretch
from bregkit.symbolic.search.prover import Open, Prover
from bregkit.symbolic.search.regions import Fork, Region, explore

WORK = 60_000


class _Found(Conditions):
    """Side conditions whose proofs are sought as the checker asks for them."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell, None)
        self.asked: set[Term] = set()

    def _seek(self, term: Term) -> None:
        if term not in self.asked:
            self.asked.add(term)
            way = regions.sign(term, self.cell)  # which cuts the cell at the zeros that it finds
            with suppress(Open):
                self.proofs[term] = Prover(work=WORK // 10).complete(
                    goal(term, self.cell, signed(way))
                )

    def show(self, term: Term, wanted: Signs) -> None:
        self._seek(term)
        super().show(term, wanted)

    def sign(self, term: Term) -> int:
        self._seek(term)
        return super().sign(term)


def _leaf(problem: Problem, way: int, near: Stretch, region: Region) -> Plan:
    (x, *ends), fixed, given = problem.domain, region.fixed, _Found(region.cell)
    lo, hi = (substitute(end, fixed) for end in ends)
    end, far = (lo, hi)[::way]
    if (knot := substitute(near.cell[x][1:][::way][1], fixed)) is not far:
        given.inside(knot, Range(x, lo, hi))
    to = Approach(region.cell.with_range(x, *(end, knot)[::way]), x, way)
    near, prover = stretch(problem.formula, to.cell, fixed), Prover(work=WORK)
    arc, piece = proofs.piece(problem, fixed, near, prover)
    branch = problem.formula if near.is_tied else near.branch
    others = other_values(problem.formula, fixed | {x: end}, branch, given)
    given.analytic(*others)
    value, limit = proofs.limit_of(arc.formula, to, prover) if others else (end, None)
    for own in others:
        if value in INFINITE or region.cell.sign_at_sample(own - value):
            raise Rejected(
                f"it is {to_sympy(own)} at {x} = {to_sympy(end)}, but tends to {to_sympy(value)}"
            )
    return {
        "knot": knot,
        "piece": piece,
        "limit": limit,
        "side": [*map(list, given.proofs.items())],
    }


def proof(problem: Problem, way: int) -> Evidence:
    """Raises `Rejected` if it finds none."""

    def cut(region: Region, stretches: list[Stretch]) -> Plan:
        tree = explore(region, partial(_leaf, problem, way, stretches[::way][0]))
        return proofs.cases(tree, lambda _, plan: plan)

    try:
        return Prover(work=4 * WORK).complete(
            [proofs.cases(tree, cut) for tree in layout(problem)], 2
        )
    except (ArithmeticError, Exhausted, Fork, NoLayout, Open) as error:
        cause = f", as {error}" if isinstance(error, NoLayout) else ""
        raise Rejected(f"its branch there could not be compared with the limit{cause}") from None
