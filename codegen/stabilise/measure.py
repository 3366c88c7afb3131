"""Runs programs in ball arithmetic at float64's precision, and picks the cheapest that do."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

from flint import arb, ctx

from bregkit.codegen.ir.program import Argument, Form, Program, Result
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS

Point = tuple[float, ...]
_UNIT = arb(2) ** -53
_HUGE = arb(2) ** 1020
# A ball grows by a whole last place at each step; the running estimate by about 0.4 of one.
_SLACK = 2.5


class Trial(NamedTuple):
    """Inputs that pass or fail together, as a row or a vector does; `weight` is how usual."""

    weight: float
    points: list[Point]


def _relative(x: arb) -> arb:
    return x.rad() / abs(x.mid()) if x.mid() else arb(0)


def _remainder(rel: int, exact: Callable[..., arb], extra: int = 0) -> Callable[..., arb]:
    """A primitive of the runtime: exact on the midpoints, within its own measured error."""

    def ball(z: arb, y: arb, *rest: arb) -> arb:
        with ctx.workprec(192):
            h = rest[extra:]
            near = h and abs(h[0]) < abs(y) / 4
            value = exact(
                y.mid() + h[0].mid() if near else z.mid(), y.mid(), *(a.mid() for a in rest[:extra])
            )
        drift = sum(map(_relative, (z, y, *h)), arb(0))
        return value.mid() * arb(1, (_SLACK * rel * _UNIT + 2 * drift).upper())

    return ball


def _exp_remainder(h: arb) -> arb:
    with ctx.workprec(192):
        value = h.mid().expm1() - h.mid()
    return value.mid() * arb(1, (_SLACK * 4 * _UNIT).upper()) + arb(
        0, (h.rad() * abs(h.expm1())).upper()
    )


def _power(x: arb, y: arb) -> arb:
    """The runtime carries the exponent in two words."""
    with ctx.workprec(96):
        value = x ** y.mid()
    return value * arb(1, 3 * _UNIT)


def _close(curvature: Callable[[arb], list[arb]], p: arb, q: arb) -> arb:
    """(p - q) times a mean of the curvature."""
    h = p - q
    reach = curvature(arb(((p + q) / 2).mid(), abs(h).upper() * 32))[0]
    centre = curvature(q + h / 3)[0] * arb(1, 4 * _UNIT)
    return (
        h * (centre + arb(0, reach.rad() * _UNIT)) if reach.rad() < 8 * abs(centre) else arb("nan")
    )


# (cost in vector instructions, enclosure)
_OPERATIONS: dict[str, tuple[float, Callable[..., Any]]] = {
    **{name: (45, function.ball) for name, function in FUNCTIONS.items()},
    **{name: (110, FUNCTIONS[name].ball) for name in ("erf", "erfc", "loggamma")},
    **{name: (200, FUNCTIONS[name].ball) for name in ("lambertw", "lambertw_m1")},
    "polygamma": (110, lambda n, x: FUNCTIONS[f"polygamma{int(float(n))}"].ball(x)),
    "+": (3, operator.add),
    "-": (3, operator.sub),
    "*": (2, operator.mul),
    "/": (10, operator.truediv),
    "**": (3, operator.pow),
    "neg": (0, operator.neg),
    "abs": (1, abs),
    "pi": (0, arb.pi),
    "sqrt": (14, arb.sqrt),
    "exp": (24, arb.exp),
    "log": (28, arb.log),
    "expm1": (34, arb.expm1),
    "log1p": (40, arb.log1p),
    "pow": (60, _power),
    "exp_remainder": (36, _exp_remainder),
    "log_ratio": (24, _remainder(2, lambda z, y: (z / y).log())),
    "xlogx_remainder": (28, _remainder(5, lambda z, y: z * (z / y).log() - z + y)),
    "log_remainder": (36, _remainder(5, lambda z, y: z / y - 1 - (z / y).log())),
    "power_remainder": (
        130,
        _remainder(
            11, lambda z, y, a: (z**a - y**a - a * y ** (a - 1) * (z - y)) / (a * (a - 1)), 1
        ),
    ),
    "close_change": (30, _close),
    "close_half_change": (30, lambda f, p, q: _close(f, p, q) / 2),
    "close_divergence": (30, lambda f, p, q: _close(f, p, q) * (p - q) / 2),
    "close_jensen": (30, lambda f, p, q: _close(f, p, q) * (p - q) / 8),
}


def _varying(program: Program, data: int) -> list[bool]:
    varies: list[bool] = []
    for step in program.steps:
        steps = (varies[a.position] for a in step.args if isinstance(a, Result))
        varies.append(any(steps) or any(a in program.inputs[:data] for a in step.args))
    return varies


def cost(program: Program, data: int) -> float:
    """Work on the parameters alone is free."""
    total = 4.0
    for step, varies in zip(program.steps, _varying(program, data), strict=True):
        inner = sum(5 * cost(a, 1) for a in step.args if isinstance(a, Program))
        total += (_OPERATIONS[step.op][0] + inner) * varies
    return total


def _run(program: Program, varies: list[bool], inputs: Sequence[arb]) -> list[arb]:
    named = dict(zip(program.inputs, inputs, strict=True))
    values: list[arb] = []

    def get(a: Argument) -> Any:
        if isinstance(a, Program):
            rest = [named[name] for name in a.inputs[1:]]
            return lambda x: _run(a, _varying(a, 1), [x, *rest])
        if isinstance(a, Fraction):
            return arb(a.numerator) / a.denominator
        return (
            values[a.position]
            if isinstance(a, Result)
            else named[a]
            if isinstance(a, str)
            else arb(a)
        )

    for step, varying in zip(program.steps, varies, strict=True):
        ctx.prec = 53 if varying else 104
        value = _OPERATIONS[step.op][1](*map(get, step.args))
        values.append(value if abs(value) < _HUGE else arb("nan"))
    return [get(output) for output in program.outputs]


def passes(program: Program, data: int, trial: Trial, ulps: int, summed: bool) -> bool:
    """Whether the runtime would keep the results."""
    varies, total = _varying(program, data), arb(0)
    with ctx.workprec(53):
        for point in trial.points:
            value, *sensitivities = _run(program, varies, [*map(arb, point)])
            moved = sum((x.abs_lower() for x in sensitivities if x.is_finite()), arb(0))
            scale = max(value.abs_lower(), moved.mid())
            excess = value.rad() - _SLACK * ulps * _UNIT * scale
            total += excess
            if not value.is_finite() or (excess > 0 and not summed):
                return False
    return bool(total.mid() <= 0)


def choose(
    forms: list[Form], data: int, trials: list[Trial], ulps: int, summed: bool
) -> list[Form]:
    """Up to three forms, in the order of least expected work. What all fail costs double words."""
    costs = [cost(form.program, data) for form in forms]
    fallback = 8 * min(costs) + 60
    met = [[passes(f.program, data, trial, ulps, summed) for trial in trials] for f in forms]
    useful = [
        i
        for i in range(len(forms))
        if not any(
            (costs[j], j) < (costs[i], i) and all(map(operator.ge, met[j], met[i]))
            for j in range(len(forms))
        )
    ]

    def work(order: tuple[int, ...]) -> float:
        total = 0.5 * len(order)
        for t, trial in enumerate(trials):
            for i in order:
                total += trial.weight * (costs[i] + 6)
                if met[i][t]:
                    break
            else:
                total += trial.weight * fallback
        return total

    orders = (order for n in (1, 2, 3) for order in permutations(useful[:8], n))
    return [forms[i] for i in min(orders, key=work)]
