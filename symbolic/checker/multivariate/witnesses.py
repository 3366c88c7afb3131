"""Counterexamples in a concrete dimension. Each is checked on a line, as for one variable."""

from __future__ import annotations

from dataclasses import replace

from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    UNDEFINED,
    ZERO,
    Term,
    add,
    call,
    substitute,
    variable,
)
from bregkit.symbolic.checker.multivariate.squares import dot
from bregkit.symbolic.checker.problems import Fixed, Joint, Summed
from bregkit.symbolic.checker.scalar import scores, witnesses
from bregkit.symbolic.checker.scalar.witnesses import exact_sign, parameters_of, require_inside
from bregkit.symbolic.checker.steps import Evidence, Step, require, step

MAX_ENTRIES = 1024
_LINE = Range("t′", MINUS_INFINITY, INFINITY)


def _needed(extent: Range) -> frozenset[str]:
    return extent.lo.variables | extent.hi.variables


def _located(problem: Joint | Summed, witness: Evidence, *keys: str) -> tuple[Joint, list[Fixed]]:
    """The potential in the witness's dimension; the parameters, and points inside the domain."""
    require(2 <= (size := len(witness["q"])) <= MAX_ENTRIES, "the dimension is out of range")
    joint = problem.at([1] * size) if isinstance(problem, Summed) else problem
    at = parameters_of(joint.scalar(ZERO, _LINE), witness["at"])
    points = [dict(zip(joint.names, witness[key], strict=True)) for key in keys]
    for point in (at | point for point in points):
        for extent in joint.domain:
            require_inside(point[extent.name], extent, {x: point[x] for x in _needed(extent)})
    return joint, [at, *points]


def _is_distribution(values: list[Term]) -> bool:
    return add(*values) is ONE and all((p.value or 0) > 0 for p in values)


def undefined(problem: Joint | Summed, witness: Evidence) -> Step:
    """With all but the variable at `along` held still, the formula fails at q."""
    joint, (at, q) = _located(problem, witness, "q")
    x = joint.names[witness["along"]]
    others = {name: value for name, value in q.items() if name != x}
    line = joint.scalar(substitute(joint.formula, others), _LINE._replace(name=x))
    why = witnesses.undefined(line, witness | {"at": at | {x: q[x]}})
    if "variable" not in witness and witnesses.unreal_part(joint.formula, at | q, {x}) is UNDEFINED:
        # A line that lies in a gap between two branches shows nothing: a limit may fill the gap.
        require(witnesses.unreal_part(joint.formula, at | q, {*q}), "a branch applies nearby")
    return replace(why, values=why.values | {"where": at | q})


def tangent(
    problem: Joint | Summed, witness: Evidence, strict: bool, simplex: bool = False
) -> Step:
    """D(p‖q) < 0 or, against a strict law, D(p‖q) = 0 for p ≠ q, on the `simplex` if asked."""
    is_on = all(_is_distribution(witness[key]) for key in "pq" if key in witness)
    require(is_on or not simplex, "a point is off the simplex")
    if "p" not in witness:
        return undefined(problem, witness)
    joint, (at, p, q) = _located(problem, witness, "p", "q")
    t = variable(_LINE.name)
    line = substitute(joint.formula, {x: q[x] + (p[x] - q[x]) * t for x in joint.names})
    why = witnesses.tangent(joint.scalar(line, _LINE), {"at": at, "p": ONE, "q": ZERO}, strict)
    if not exact_sign(why.values["approximately"]):
        require(any(exact_sign(p[x] - q[x]) for x in joint.names), "the two points are one")
    return replace(why, values=why.values | {key: call("", *witness[key]) for key in "pq"})


def lie(problem: Joint | Summed, witness: Evidence, strict: bool) -> Step:
    """A truth p and a belief q at which lying pays or, against a strict law, is free."""
    joint, (at, p, q) = _located(problem, witness, "p", "q")
    require(all(_is_distribution(witness[key]) for key in "pq"), "a point is off the simplex")
    honest, lying = (
        dot(witness["p"], (scores.value(reward, at | report) for reward in joint.score))
        for report in (p, q)
    )
    found = exact_sign(lying - honest)
    require(found > 0 or (strict and not found and p != q), "the truth earns more")
    outcome = "{approximately} more than" if found else "as much as"
    text = f"If the truth is {{p}}{{point}}, reporting {{q}} earns {outcome} the truth does."
    shown = {key: call("", *witness[key]) for key in "pq"}
    return step(text, point=at, approximately=lying - honest, **shown)
