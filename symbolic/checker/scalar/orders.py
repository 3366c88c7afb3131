"""Where a formula has no value and several symbols can move: which orders of limits to compare."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.calculus import branches, jumps, own_guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, certain_signs
from bregkit.symbolic.checker.arithmetic.intervals import POSITIVE, Signs
from bregkit.symbolic.checker.arithmetic.terms import Term, substitute, subterms
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.steps import Evidence, Rejected


class Singular(NamedTuple):
    """The formula may have no value where the symbols in `fixed` have theirs."""

    branch: Term
    cell: Cell
    fixed: Fixed

    def term(self, problem: Problem) -> Term:
        """What another branch does as a parameter nears its value says nothing about the value."""
        moved = {name for t in jumps(problem.formula) for name in t.args[0].variables}
        return self.branch if moved & {*self.fixed} - {problem.domain.name} else problem.formula

    def is_plain(self, problem: Problem) -> bool:
        """Whether interval arithmetic shows that it has a value after all, as |0|^a does."""

        def signs(term: Term) -> Signs:
            options = branches(substitute(term, self.fixed), lambda s: certain_signs(s, self.cell))
            return frozenset().union(*(certain_signs(option, self.cell) for option in options))

        return all(
            signs(guard) <= wanted or (t.op == "pow" and signs(t.args[1]) == POSITIVE)
            for t in subterms(self.term(problem))
            for guard, wanted in (own_guards(t) if t.op != "where" else ())
        )


class NoOrders(Rejected):
    """`proof` takes the limits at the point in one order, which begins with `first`."""

    def __init__(self, problem: Problem, point: Singular, first: list[str], proof: Evidence):
        super().__init__(f"the limits in {', '.join(point.fixed)} are shown in only one order")
        self.problem, self.point, self.first, self.proof = problem, point, first, proof


def entangled(term: Term, fixed: Fixed) -> list[str]:
    """A limit in a symbol commutes with the others if the term is a polynomial in that symbol."""
    hard = (t for t in subterms(term) if t.args and t.op not in ("add", "mul"))
    found = {n for t in hard if t.op != "pow" or (t.args[1].integer or 0) <= 0 for n in t.variables}
    return [name for name in fixed if name in found]


def orders_left(names: list[str], starts: list[list[str]]) -> Iterator[list[str]]:
    """Outermost first. A limit shows each order that it begins, as the rest is a substitution."""
    for order in map(list, permutations(names)):
        known = ([name for name in start if name in names] for start in starts)
        if not any(order[: len(start)] == start for start in known):
            yield order
