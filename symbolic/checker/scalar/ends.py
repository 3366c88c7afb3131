"""That the branch which a formula takes at an end of its domain only repeats the limit."""

from __future__ import annotations

from contextlib import suppress
from functools import cache

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import branches, lacks_value
from bregkit.symbolic.checker.arithmetic.cells import Range, certain_signs
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import ANY, Signs
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    ONE,
    ZERO,
    Term,
    rebuild,
    substitute,
    subterms,
)
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar.definedness import analytic_piece, leaves
from bregkit.symbolic.checker.scalar.limits import Approach, limit
from bregkit.symbolic.checker.scalar.signs import Conditions, side
from bregkit.symbolic.checker.steps import Evidence, Rejected, require


def repeats_limit(problem: Problem, way: int, proof: Evidence) -> None:
    """At the lower end if `way` is 1, else at the upper, for every value of the parameters."""
    x = problem.domain.name
    for face, tree in zip(problem.faces(), proof, strict=True):
        for cell, fixed, leaf in leaves(*face, tree):
            lo, hi = (substitute(end, fixed) for end in problem.domain[1:])
            (end, far), given = (lo, hi)[::way], side(cell, leaf)
            if (knot := leaf["knot"]) is not far:
                given.inside(knot, Range(x, lo, hi))
            to = Approach(cell.with_range(x, *(end, knot)[::way]), x, way)
            arc, near, _ = analytic_piece(problem, to.cell, fixed, leaf["piece"])
            for own in other_values(problem.formula, fixed | {x: end}, near, given):
                value, _ = limit(arc.formula, to, leaf["limit"])
                given.analytic(own)
                is_same = value not in INFINITE and vanishes(own - value, cell)
                require(is_same, "it is {} there, but tends to {}", own, value)


def other_values(formula: Term, at: Fixed, near: Term, given: Conditions) -> list[Term]:
    """The values that branches other than `near` may give the formula at the point."""

    def sign(term: Term) -> int | None:
        with suppress(Rejected):
            given.analytic(term)
            return given.sign(term)
        return None

    def value(term: Term) -> Term | None:
        """None where it is shown to have none."""
        there = folded(substitute(term, at))
        return None if lacks_value(there, lambda t: 1 if (s := sign(t)) is None else s) else there

    @cache
    def folded(t: Term) -> Term:
        """With the parts worked out that have a value but are not analytic, such as √0."""
        args = [*map(folded, t.args)]
        is_root = t.op == "pow" and args[1].integer is None and sign(args[0]) == 0
        if is_root and (s := sign(args[1])) is not None:
            return (1 / ZERO, ONE, ZERO)[1 + s]
        if (function := FUNCTIONS.get(t.op)) and function.limits:
            for end, there in zip(function.domain, function.limits, strict=True):
                if end not in INFINITE and there not in INFINITE and sign(args[0] - end) == 0:
                    return there
        return rebuild(t, args) if args else t

    def signs(switch: Term) -> Signs:
        if (there := value(switch)) is None:
            return frozenset()
        return certain_signs(there, given.cell) if (s := sign(there)) is None else frozenset({s})

    @cache
    def settled(t: Term) -> Term:
        """SymPy sorts the parts of an And or an Or, so a later one may settle the condition."""
        args = [*map(settled, t.args)]
        if t.op == "where" and not any(part.op == "where" for part in subterms(args[0])):
            options = {args[2 + s] for s in signs(args[0]) or ANY}
            if len(options) == 1:
                return options.pop()
        return rebuild(t, args) if args else t

    others = (branch for branch in branches(settled(formula), signs) if branch is not near)
    return [own for own in map(value, others) if own is not None]
