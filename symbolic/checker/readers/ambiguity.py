"""Refusing a formula that has two readings at some point."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import branches, jumps, lacks_value, resolve
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, certain_signs
from bregkit.symbolic.checker.arithmetic.terms import Term, substitute
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.readers.ball import closed_ends, interior
from bregkit.symbolic.checker.readers.iterated import ambiguous_point
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.declaration import late

MAX_CORNERS = 64


def refuse(
    formula: Expr,
    variables: Mapping[Expr, Any],
    params: Mapping[Expr, Any],
    what: str = "the formula",
) -> None:
    """Along each variable in turn, with the others inside their ranges or at a corner."""
    term = to_term(formula)
    for x, extent in variables.items():
        if x not in formula.free_symbols:
            continue
        # A range that moves with a variable is widened, so that x can come last.
        others = {s: sp.Reals if r.has(x) else r for s, r in variables.items() if s != x}
        domain = Range(x.name, to_term(extent.start), to_term(extent.end))
        cell = interior({**params, **others}).around(term, domain.lo, domain.hi)
        closed = tuple(pair for pair in closed_ends(params) if pair[0] in cell.names)
        problem = Problem(term, domain, cell.ranges, closed)
        with suppress(ArithmeticError):  # numbers too large to try; the checker looks again
            _one_order(problem, what)
        for end, way in _closed(extent):
            if _may_switch(problem, end):
                _one_value(problem, end, way, what)
            for edge in _edges(problem, others):
                if _may_switch(edge, end):
                    _one_value(edge, end, way, what)


def _edges(problem: Problem, others: Mapping[Expr, Any]) -> Iterator[Problem]:
    """The formula on each edge that leads to a corner, if it has a value along that edge."""
    named = {name for t in jumps(problem.formula) for name in t.args[0].variables}
    ends = {
        symbol.name: [end for end, _ in _closed(extent)]
        for symbol, extent in others.items()
        if symbol.name in named and any(_closed(extent)) and not extent.free_symbols
    }
    for corner in islice(product(*ends.values()), MAX_CORNERS if ends else 0):
        cell = Cell((*problem.parameters, problem.domain))
        at = dict(zip(ends, corner, strict=True))
        for name, end in at.items():
            cell = cell.fix(name, end)
        formula, (*parameters, domain) = substitute(problem.formula, at), cell.ranges
        if not lacks_value(resolve(formula, cell.sign_at_sample), cell.sign_at_sample):
            yield Problem(formula, domain, tuple(parameters), problem.closed)


def _one_order(problem: Problem, what: str) -> None:
    if point := ambiguous_point(problem):
        at = " and ".join(f"{name} = {value}" for name, value in point.items())
        raise DeclarationError(
            f"{what} has two readings at {at}: it has no value there, and its limit depends on "
            "which of them moves first. Leave that point out of a range, or give it a value with "
            "Piecewise"
        )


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


def _one_value(problem: Problem, end: Term, way: int, what: str) -> None:
    if found := late("search.ends").other_value(problem, end, way):
        raise DeclarationError(
            f"{what} may have two readings at {problem.domain.name} = {end}: {found}. "
            "It takes its limit at an end: remove that branch"
        )
