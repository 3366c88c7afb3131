"""Counterexamples, checked in ball arithmetic at exact points."""

from __future__ import annotations

from functools import cache

from flint import ctx

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import (
    can_jump,
    derivative,
    guards,
    lacks_value,
    own_guards,
    resolve,
)
from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Cell, Range, sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    UNDEFINED,
    Term,
    rebuild,
    substitute,
    subterms,
)
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar.definedness import beside, choose, sides
from bregkit.symbolic.checker.scalar.limits import limit
from bregkit.symbolic.checker.scalar.signs import Conditions, side
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, require, step

_POINT = Cell()


def exact_sign(constant: Term) -> int:
    Conditions(_POINT, None).analytic(constant)
    found = sign_at(constant, {})
    require(found or vanishes(constant, _POINT), "the sign of {} is not clear", constant)
    return found


def require_inside(value: Term, extent: Range, point: Fixed) -> None:
    ends = (substitute(end, point) for end in extent[1:])
    Conditions(_POINT, None).inside(value, Range(extent.name, *ends))


def parameters_of(problem: Problem, given: Evidence) -> Fixed:
    point = {r.name: given[r.name] for r in problem.parameters}
    for r in problem.parameters:
        if (r.name, point[r.name]) not in problem.closed:
            require_inside(point[r.name], r, {})
    return point


def branch_at(formula: Term, point: Fixed, moving: str | None = None) -> Term:
    """The branch taken at the point, and near it as `moving` moves."""

    def sign(switch: Term) -> int:
        s = exact_sign(substitute(switch, point))
        require(s or moving not in switch.variables, "the point lies on a switch")
        return s

    return resolve(formula, sign)


def tangent(problem: Problem, witness: Evidence, strict: bool) -> Step:
    """Points p and q with D(p‖q) < 0 or, against a strict law, with p ≠ q and D(p‖q) = 0."""
    if "p" not in witness:
        return undefined(problem, witness)
    point, x, p, q = (
        parameters_of(problem, witness["at"]),
        problem.domain.name,
        witness["p"],
        witness["q"],
    )
    for value in (p, q):
        require_inside(value, problem.domain, point)
    at_p, at_q = (
        substitute(branch_at(problem.formula, point | {x: value}, moving), point)
        for value, moving in ((p, None), (q, x))
    )
    for term, value in ((at_p, p), (at_q, q)):
        for guard, wanted in guards(term):
            require(
                exact_sign(substitute(guard, {x: value})) in wanted, "F is not analytic at a point"
            )
    line = substitute(at_q, {x: q}) + substitute(derivative(at_q, x), {x: q}) * (p - q)
    gap = substitute(at_p, {x: p}) - line
    found = exact_sign(gap)
    require(
        found < 0 or (strict and not found and exact_sign(p - q)), "the graph is above its tangent"
    )
    values = {"p": p, "q": q, "point": point, "approximately": gap}
    where = "at {P} = {p}, {Q} = {q}{point}"
    text = (
        f"D({{P}}‖{{Q}}) ≈ {{approximately}} < 0 {where}: F dips below its tangent at {{Q}}."
        if found
        else f"D({{P}}‖{{Q}}) = 0 {where}: F meets its tangent at {{Q}} a second time."
    )
    return step(text, P=problem.fresh("p"), Q=problem.fresh("q"), **values)


def undefined(problem: Problem, witness: Evidence) -> Step:
    """A point inside the domain near which the formula is not real, or has a pole or a jump."""
    x = problem.domain.name
    point = parameters_of(problem, witness["at"]) | {x: witness["at"][x]}
    require_inside(point[x], problem.domain, point)
    if "variable" in witness:
        return _singular(problem, point, witness)

    part = unreal_part(problem.formula, point, {x})
    if part is None:
        raise Rejected("the formula is real there")
    if part is UNDEFINED:
        return step("No branch of the formula applies at {where}.", where=point)
    name = "a fractional power" if part.op == "pow" else FUNCTIONS[part.op].sympy
    text = "The formula is not real at {where}: it takes {name} of {argument}."
    return step(text, where=point, name=name, argument=part.args[0])


def unreal_part(formula: Term, point: Fixed, moving: set[str]) -> Term | None:
    """A part that has no real value at the point, nor near it as these variables move."""
    return _unreal(substitute(_taken(formula, point, moving), point))


def _taken(formula: Term, point: Fixed, moving: set[str]) -> Term:
    """The branch taken near the point, or else a switch that it depends on and is not real."""

    @cache
    def visit(t: Term) -> Term:
        if t.op != "where":
            return rebuild(t, [visit(arg) for arg in t.args]) if t.args else t
        there = substitute(switch := visit(t.args[0]), point)
        if _unreal(there):
            # SymPy sorts the parts of an And or an Or, so a later one may settle the condition.
            first, *others = map(visit, t.args[1:])
            return first if all(other is first for other in others) else switch
        require((s := exact_sign(there)) or not moving & switch.variables, "on a switch")
        return visit(t.args[2 + s])

    return visit(formula)


def _unreal(constant: Term) -> Term | None:
    """The first part whose argument lies strictly outside its domain."""
    for t in subterms(constant):
        if t is UNDEFINED:
            return t
        for guard, wanted in own_guards(t):
            require(s := sign_at(guard, {}), "the point is singular")
            if s not in wanted:
                with ctx.workprec(PRECISION):
                    whole = t.op == "pow" and evaluate(t.args[1], {}).contains_integer()
                require(not whole, "the exponent may be whole")
                return t
    return None


def _singular(problem: Problem, point: Fixed, witness: Evidence) -> Step:
    name, x = witness["variable"], problem.domain.name
    others = {n: value for n, value in point.items() if n != name}
    try:
        branch = branch_at(problem.formula, point)
    except Rejected:
        require(name == x, "the formula may have a value of its own there")
        branch = UNDEFINED
    values, steps = [], []
    for one in witness["limits"]:
        s = {"above": 1, "below": -1}[one["from"]]
        require(name == x or s in sides(problem, name, point[name]), "that side is out of range")
        to = beside(_POINT, name, point[name], s, one["width"])
        given = side(to.cell, one)
        near, _ = choose(problem.formula, others, given)
        # What another branch does as a parameter nears this value says nothing about the value.
        is_own = name == x or near is branch or not can_jump(problem.formula)
        require(is_own, "another branch applies on that side")
        given.analytic(term := substitute(near, others))
        value, why = limit(term, to, one["limit"])
        values.append(value)
        steps.append(why)
    own = substitute(branch, point)
    has_value = all(sign_at(guard, {}) in wanted for guard, wanted in guards(own))
    if name != x:  # in a parameter the formula may jump, so long as it has a value
        setting = {n: value for n, value in point.items() if n != x}
        needs = guards(substitute(branch, setting))
        failing = next((g for g, wanted in needs if sign_at(g, point) not in wanted), None)
        require(
            failing and not failing.variables and not exact_sign(failing),
            "the formula has a value there",
        )
    if any(value in INFINITE for value in values):
        return step("The formula has a pole in {name} at {where}.", *steps, name=name, where=point)
    if name == x and problem.may_jump:
        is_gap = lacks_value(substitute(branch_at(problem.formula, point), point), exact_sign)
        require(is_gap, "a jump is allowed there")
    values += [own] if has_value else []
    require(any(sign_at(value - values[0], {}) for value in values), "the formula is continuous")
    gap = ", where it has no value" if name == x and problem.may_jump else ""
    return step(f"The formula jumps in {{name}} at {{where}}{gap}.", *steps, name=name, where=point)
