"""Whether the branch that a formula takes at an end of its domain only repeats the limit."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import branches, lacks_value
from bregkit.symbolic.checker.arithmetic.cells import Cell, certain_signs
from bregkit.symbolic.checker.arithmetic.intervals import Signs
from bregkit.symbolic.checker.arithmetic.terms import ONE, ZERO, Term, rebuild, substitute
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.readers.translate import to_term
from bregkit.symbolic.checker.scalar.signs import side
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search import series
from bregkit.symbolic.search.goals import Exhausted, Needs
from bregkit.symbolic.search.layout import Stretch, layout
from bregkit.symbolic.search.prover import Open, Prover
from bregkit.symbolic.search.regions import Region, explore, is_analytic, sign

WORK = 5000


def _folded(term: Term, cell: Cell) -> Term:
    """With the powers of zero worked out, which have a value but are not analytic."""
    args = [_folded(arg, cell) for arg in term.args]
    is_root = term.op == "pow" and args[1].integer is None
    if is_root and is_analytic(term.args[1], cell) and not to_sympy(args[0]):
        return {1: ZERO, 0: ONE, -1: 1 / ZERO}[sign(args[1], cell)]
    return rebuild(term, args) if args else term


def _signs(switch: Term, cell: Cell) -> Signs:
    """One sign only if the checker confirms it: zeros with no closed form are easily missed."""
    if lacks_value(switch := _folded(switch, cell), cell.sign_at_sample):
        return frozenset()
    with suppress(Open, Rejected):
        if is_analytic(switch, cell):
            sign(switch, cell)  # which cuts the cell at the zeros that it finds
            (needs := Needs(cell).analytic(switch)).sign(switch)
            given = side(cell, Prover(work=WORK).complete(needs.side))
            given.analytic(switch)
            return frozenset({given.sign(switch)})
    return certain_signs(switch, cell)


def _differences(problem: Problem, end: Term, way: int, near: Stretch, region: Region) -> list[str]:
    x, cell = problem.domain.name, region.cell
    at = region.fixed | {x: substitute(end, region.fixed)}
    found = []
    for branch in branches(problem.formula, lambda switch: _signs(substitute(switch, at), cell)):
        own = _folded(substitute(branch, at), cell)
        if branch is near.branch or lacks_value(own, cell.sign_at_sample):
            continue
        limit = series.limit(substitute(near.formula, region.fixed), x, at[x], way, cell)
        if limit.is_infinite or not vanishes(to_term(to_sympy(own) - limit), cell):
            found.append(f"it is {to_sympy(own)} at {x} = {to_sympy(at[x])}, but tends to {limit}")
    return found


def other_value(problem: Problem, end: Term, way: int) -> str:
    """In words, why the value at the end is not shown to be the limit. Empty if it is shown."""
    try:
        for region, stretches in (leaf for tree in layout(problem) for leaf in tree.leaves()):
            near = stretches[0 if way > 0 else -1]
            cases = explore(region, partial(_differences, problem, end, way, near))
            for _, found in cases.leaves():
                if found:
                    return found[0]
    except (ArithmeticError, Exhausted, ValueError) as error:
        return f"its branch there could not be compared with the limit, as {error}"
    return ""
