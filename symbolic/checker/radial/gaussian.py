"""Recognising a Gaussian, and the integral that the laws of Gaussians rest on."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.algebra import Algebra, vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.functions import exp
from bregkit.symbolic.checker.arithmetic.intervals import POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITY,
    ONE,
    PI,
    ZERO,
    Term,
    number,
    substitute,
    variable,
)
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.radial.integral import moment, sphere
from bregkit.symbolic.checker.scalar.definedness import Arc, choose
from bregkit.symbolic.checker.scalar.signs import Conditions
from bregkit.symbolic.checker.steps import Step, require, step


def recognise(problem: Problem) -> list[Step]:
    """It takes no evidence, so which laws a kernel has does not depend on a search."""
    r, steps = variable(problem.domain.name), []
    for cell, fixed in problem.faces():
        given, constants = (
            Conditions(cell.with_range(*problem.domain), None),
            Conditions(cell, None),
        )
        given.analytic(k := substitute(choose(problem.formula, fixed, given)[0], fixed))
        algebra = Algebra(given.cell.sign_at_sample)
        variance = algebra.expression(algebra.quotient(-r * k / derivative(k, r.name)))
        constants.analytic(variance)
        constants.show(variance, POSITIVE)
        bell = exp(-(r**2) / (2 * variance))
        given.equal(k, substitute(k / bell, {r.name: ONE}) * bell)
        given.show(k, POSITIVE)
        text = "k is a positive multiple of the Gaussian with h² = {variance}."
        steps.append(step("{case}", step(text, variance=variance), case=(cell, fixed)))
    return steps


def unit_mass() -> Step:
    """That (2πh²)^(-d/2)·exp(-r²/2h²) integrates to one."""
    r, h, d = map(variable, "rhd")
    cell = Cell(tuple(Range(name, ZERO, INFINITY) for name in "dhr"))
    c, b = (2 * PI * h**2) ** (-d / 2), 1 / (2 * h**2)
    part: dict[str, Term | str] = {"rule": "gamma", "c": c, "m": ZERO, "a": number(2), "b": b}
    (value, margins), why = moment(Arc(cell, c * exp(-b * r**2)), d, {"parts": [part], "outer": []})
    require(value and not margins and vanishes(sphere(d) * value - 1, cell), "the mass is not one")
    text = (
        "Each Gaussian in z below has mass one, in polar coordinates about its centre. "
        "So integrating over z leaves the factor beside it."
    )
    return step(text, why, cites="polar coordinates")
