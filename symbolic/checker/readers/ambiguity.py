"""Refusing a formula that has two readings at some point."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import branches, jumps, lacks_value
from bregkit.symbolic.checker.arithmetic.cells import Cell, certain_signs
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    Term,
    substitute,
)
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.readers.ball import closed_ends, interior, range_of
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.checker.scalar.ends import repeats_limit
from bregkit.symbolic.checker.steps import Evidence, Rejected, replaying

MAX_EDGES = 1024


class Search:
    """The help that comes from outside. It can have a formula refused, but not accepted."""

    def refuse_early(self, problem: Problem, what: str) -> None:
        """May raise `DeclarationError` at a point where the checker would refuse every proof."""

    def end_proof(self, problem: Problem, way: int) -> Evidence:
        """For `repeats_limit`."""


def refuse(
    formula: Expr,
    variables: Mapping[Expr, Any],
    params: Mapping[Expr, Any],
    what: str,
    search: Search,
) -> None:
    """Along each variable in turn, with the others inside their ranges or at their closed ends."""
    term = to_term(formula)
    for x, extent in variables.items():
        if x not in formula.free_symbols:
            continue
        # A range that moves with a variable is widened, so that x can come last.
        others = {s: sp.Reals if r.has(x) else r for s, r in variables.items() if s != x}
        domain = range_of(x, extent)
        cell = interior({**params, **others}).around(term, domain.lo, domain.hi)
        closed = tuple(pair for pair in closed_ends(params) if pair[0] in cell.names)
        problem = Problem(term, domain, cell.ranges, closed)
        search.refuse_early(problem, what)
        for _, way in _closed(extent):
            for edge in _edges(problem, others, way):
                end = edge.domain.lo if way > 0 else edge.domain.hi  # it may move with the others
                if _may_switch(edge, end):
                    _one_value(edge, end, way, what, search)


def _edges(problem: Problem, others: Mapping[Expr, Any], way: int) -> Iterator[Problem]:
    """The formula with some of the other variables at a closed end, where it has a value."""
    whole = Cell((*problem.parameters, problem.domain))
    # A variable also bears on a switch through the ranges that move with it.
    named = whole.around(*(t.args[0] for t in jumps(problem.formula))).names
    edges = [(whole, problem.formula)]
    for name in filter(lambda name: sp.Symbol(name) in others, whole.names):
        sides = [s for _, s in _closed(others[sp.Symbol(name)]) if name in named]
        earlier, edges = edges, []
        for cell, formula in earlier:
            ends = [cell[name].lo if s > 0 else cell[name].hi for s in sides]
            if _is_point(cell, name):
                ends = [cell[name].lo]
            else:
                edges.append((cell, formula))
            edges += [(cell.fix(name, end), substitute(formula, {name: end})) for end in ends]
        if len(edges) > MAX_EDGES:
            raise DeclarationError("a Piecewise depends on too many closed ranges: open some")
    for cell, formula in edges:
        x, lo, hi = cell.ranges[-1]
        if _is_point(cell, x):  # a tip of the domain, which can be neared only from outside
            cell = cell.with_range(x, *((lo, INFINITY) if way > 0 else (MINUS_INFINITY, hi)))
        if cell is whole or not _never_has_value(formula, cell):
            yield Problem(formula, cell[x], cell.ranges[:-1], problem.closed)


def _is_point(cell: Cell, name: str) -> bool:
    _, lo, hi = cell[name]
    with suppress(ArithmeticError):
        return lo not in INFINITE and hi not in INFINITE and vanishes(hi - lo, cell.before(name))
    return False


def _never_has_value(formula: Term, cell: Cell) -> bool:
    def sign(term: Term) -> int:
        return min(found) if len(found := certain_signs(term, cell)) == 1 else 1

    options = branches(formula, lambda switch: certain_signs(switch, cell))
    with suppress(ArithmeticError):
        return all(lacks_value(option, sign) for option in options)
    return False


def _closed(extent: Any) -> Iterator[tuple[Term, int]]:
    """Each closed end, with the side from which it is neared."""
    for end, is_open, way in (
        (extent.start, extent.left_open, 1),
        (extent.end, extent.right_open, -1),
    ):
        if not is_open:
            yield to_term(end), way


def _may_switch(problem: Problem, end: Term) -> bool:
    """Whether the end may have a branch other than that of the points beside it."""

    def may_vanish(switch: Term, cell: Cell) -> bool:
        options = branches(switch, lambda inner: certain_signs(inner, cell))
        return any(0 in certain_signs(option, cell) for option in options)

    x = problem.domain.name
    with suppress(ArithmeticError):
        return any(
            may_vanish(substitute(substitute(switch, {x: end}), fixed), cell)
            for switch in (t.args[0] for t in jumps(problem.formula) if x in t.args[0].variables)
            for cell, fixed in problem.faces()
        )
    return True


def _one_value(problem: Problem, end: Term, way: int, what: str, search: Search) -> None:
    try:
        with replaying():
            repeats_limit(problem, way, search.end_proof(problem, way))
    except Rejected as error:
        raise DeclarationError(
            f"{what} may have two readings at {problem.domain.name} = {end}: {error}. "
            "It takes its limit at an end: remove that branch"
        ) from None
