"""Measures each emitted function against ball arithmetic, on inputs that the search never saw."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice, product
from random import Random
from statistics import median
from types import ModuleType
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy as sp
from flint import arb, ctx

from bregkit.codegen import samples, simplex_audit
from bregkit.codegen.kinds import audited
from bregkit.codegen.rewrites import slope
from bregkit.codegen.separable import ULPS
from bregkit.codegen.simplex_audit import Jet as Jet
from bregkit.symbolic.ball import evaluator
from bregkit.symbolic.pieces import Case, cases
from bregkit.symbolic.separable import SeparablePotential

_PARAMETER_SCALES = ((-2, 2), (-2, 2), (-6, 4), (-45, -6))
_BITS = (160, 640, 2560, 6000)


def _root(f: Jet, theta: Any, x: Any) -> Any:
    for _ in range(7):
        x = (x - (f(1, x) - theta) / f(2, x)).mid()
    return x - (f(1, x) - theta) / f(2, x)


class Definition(NamedTuple):
    """The textbook formula, and each x·∂f/∂x that enters its condition number."""

    inputs: str
    value: Callable[..., Any]
    moves: Callable[..., list[Any]] | None = None


# A dual function also gets a point `x` near the one that `theta` comes from.
DEFINITIONS = {
    "potential": Definition("p", lambda f, p: f(0, p), lambda f, p: [p * f(1, p)]),
    "entropy": Definition("p", lambda f, p: -f(0, p), lambda f, p: [p * f(1, p)]),
    "score": Definition(
        "q", lambda f, q: f(0, q) + f(1, q) - f(1, q) * q, lambda f, q: [q * (1 - q) * f(2, q)]
    ),
    "cross_entropy": Definition(
        "p q",
        lambda f, p, q: -f(0, q) - f(1, q) * (p - q),
        lambda f, p, q: [p * f(1, q), q * f(2, q) * (p - q)],
    ),
    "divergence": Definition("p q", lambda f, p, q: f(0, p) - f(0, q) - f(1, q) * (p - q)),
    "jensen_divergence": Definition(
        "p q", lambda f, p, q: (f(0, p) + f(0, q)) / 2 - f(0, (p + q) / 2)
    ),
    "mirror_map": Definition("p", lambda f, p: f(1, p), lambda f, p: [p * f(2, p)]),
    "inverse_mirror_map": Definition("theta", _root, lambda f, theta, x: [theta / f(2, x)]),
    "conjugate": Definition(
        "theta",
        lambda f, theta, x: theta * (r := _root(f, theta, x)) - f(0, r),
        lambda f, theta, x: [theta * x],
    ),
    "metric": Definition("p", lambda f, p: f(2, p), lambda f, p: [p * f(3, p)]),
    "natural_gradient": Definition(
        "p g", lambda f, p, g: g / f(2, p), lambda f, p, g: [g * p * f(3, p) / f(2, p) ** 2]
    ),
}


@dataclass(frozen=True)
class Finding:
    """Errors in ulp, over the condition number where the bound allows for it."""

    function: str
    dtype: str
    bound: int
    worst: float
    typical: float
    where: dict[str, float]
    textbook: tuple[float, float] | None  # its worst and typical errors


class _Truth:
    """φ and its derivatives in one case of the parameters, as declared."""

    def __init__(self, potential: SeparablePotential, case: Case) -> None:
        self.case, symbols = case, [potential.variable, *potential.params]
        self.formulas = [[piece.formula] for piece in case.pieces]
        for orders in self.formulas:
            for _ in range(3):
                orders.append(slope(orders[-1], potential.variable))
        self.balls = [[evaluator(e, symbols) for e in orders] for orders in self.formulas]
        self.rounded = [
            [sp.lambdify(symbols, e, "mpmath", dummify=True) for e in orders[:3]]
            for orders in self.formulas
        ]
        self.knots = [evaluator(piece.hi, symbols[1:]) for piece in case.pieces[:-1]]

    def jet(self, given: list[float], exact: bool) -> Jet:
        numbers = [*map(arb if exact else mpmath.mpf, given)]

        def f(k: int, x: Any) -> Any:
            piece = sum(
                (x if exact else arb(float(x))) >= knot(*map(arb, given)) for knot in self.knots
            )
            return (self.balls if exact else self.rounded)[piece][k](x, *numbers)

        return f


def _settled(value: Callable[[], arb], floor: float) -> arb | None:
    for bits in _BITS:
        with ctx.workprec(bits):
            ball = value()
            if ball.is_finite() and ball.rad() < (abs(ball) + floor) * 2.0**-64:
                return ball
    return None


def _ulps(got: float, true: arb, dtype: Any) -> float:
    nearest = dtype(float(true))
    if not math.isfinite(got) or not math.isfinite(nearest):
        return 0 if got == nearest else math.inf
    spacing = float(np.spacing(min(abs(nearest), np.finfo(dtype).max / 2)))
    return float(abs(arb(got) - true.mid()) / spacing)


def _inputs(random: Random, spans: list[tuple[float, float]], dtype: Any) -> list[float]:
    """A pair inside the domain: usual, in a tail or of any size; far apart or close."""
    info = np.finfo(dtype)
    scales = [(-2, 2), (-8, 6), (-40, 10), (info.minexp - info.nmant, info.maxexp - 1)]
    for _ in range(50):
        scale, span = random.choices(scales, (4, 4, 2, 1))[0], random.choice(spans)
        q = samples.point(random, *span, *scale)
        gap = random.choice([(-4, 0), (-12, -3), (-info.nmant - 1, -8), None])
        p = (
            samples.neighbour(random, q, *span, *gap)
            if gap
            else samples.point(random, *random.choice(spans), *scale)
        )
        pair = float(dtype(p)), float(dtype(q))
        if all(
            any(lo < x < hi and x not in (dtype(lo), dtype(hi)) for lo, hi in spans) for x in pair
        ):
            return [*pair]
    return []  # the type has no number between the ends


def _dual_point(f: Jet, x: float, dtype: Any) -> float | None:
    """φ'(x), if its rounding leaves the root near enough to x for Newton's steps to find."""
    info = np.finfo(dtype)
    theta, rate, third = (
        _settled(partial(f, k, arb(x)), float(info.tiny) * (k == 3)) for k in (1, 2, 3)
    )
    if (
        theta is None
        or rate is None
        or third is None
        or not info.tiny < abs(float(theta)) < info.max
    ):
        return None
    step = abs(theta / rate) * float(info.eps) * 1000
    return float(dtype(float(theta))) if step < abs(x) and step * abs(third) < abs(rate) else None


def _textbook(definition: Definition, f: Jet, inputs: Sequence[float], dtype: Any) -> float:
    """The formula as written, each step rounded to the type's digits."""
    with mpmath.workprec(np.finfo(dtype).nmant + 1):
        try:
            return float(dtype(definition.value(f, *map(mpmath.mpf, inputs))))
        except (ArithmeticError, TypeError, ValueError):
            return math.nan


class _Error(NamedTuple):
    ours: float
    textbook: float | None
    where: dict[str, float]


def _sample(
    random: Random, truth: _Truth, function: Any, definition: Definition, dtype: Any
) -> _Error | None:
    """The errors at one random input; None if the truth cannot be told there."""
    setting = samples.parameters(random, truth.case.ranges, *random.choice(_PARAMETER_SCALES))
    spans = [
        (samples.number(s.lo, setting), samples.number(s.hi, setting)) for s in truth.case.pieces
    ]
    given, names = [*setting.values()], definition.inputs.split()
    exact, floor = truth.jet(given, exact=True), float(np.finfo(dtype).smallest_subnormal)
    inputs = _inputs(random, spans, dtype)[: len(names)]
    if not inputs:
        return None
    if names[-1] == "g":
        inputs[-1] = float(dtype(random.gauss()))
    if dual := names == ["theta"]:
        if (theta := _dual_point(exact, inputs[0], dtype)) is None:
            return None
        inputs.insert(0, theta)
    balls, moves = [*map(arb, inputs)], definition.moves
    true = _settled(lambda: definition.value(exact, *balls), floor)
    moved = _settled(lambda: sum(map(abs, moves(exact, *balls))), floor) if moves else arb(0)
    if true is None or moved is None:
        return None
    condition = max(1.0, min(1e300, float(moved / (abs(true) + floor))))
    got = function(*(np.array([x], dtype) for x in inputs[: len(names)]), *given).item()
    naive = None if dual else _textbook(definition, truth.jet(given, exact=False), inputs, dtype)
    return _Error(
        _ulps(got, true, dtype) / condition,
        None if naive is None else _ulps(naive, true, dtype) / condition,
        dict(zip(names, inputs, strict=False)) | {str(s): value for s, value in setting.items()},
    )


def _sample_row(
    random: Random, truth: _Truth, function: Any, name: str, dtype: Any
) -> _Error | None:
    """The same for a function on the simplex. Only a short row's entries are reported."""
    setting = samples.parameters(random, truth.case.ranges, *random.choice(_PARAMETER_SCALES))
    given, floor = [*setting.values()], float(np.finfo(dtype).smallest_subnormal)
    trial = simplex_audit.trial(random, truth.jet(given, exact=True), name, dtype)
    if trial is None:
        return None
    arrays = [np.array(values, dtype) for values in trial.arrays.values()]
    got = function(*arrays, *([1.0, *given, True] if name == "mirror_step" else given))
    error = max(
        _ulps(ours, true, dtype) / max(1.0, min(1e300, float(moved / (abs(true) + floor))))
        for ours, true, moved in zip(np.ravel(got).tolist(), trial.exact, trial.moves, strict=True)
    )
    where = {f"{k}[{i}]": x for k, row in trial.arrays.items() for i, x in enumerate(row)}
    where = where if len(arrays[0]) <= 5 else {"entries": len(arrays[0])}
    return _Error(error, None, where | {str(s): value for s, value in setting.items()})


def audit(
    potential: SeparablePotential,
    module: ModuleType,
    count: int,
    dtypes: Sequence[str] = ("float64", "float32"),
    functions: Sequence[str] | None = None,
    seed: int = 1,
) -> list[Finding]:
    """`count` inputs for each function and type, over all the cases of the parameters."""
    names = [*DEFINITIONS, *simplex_audit.FUNCTIONS]
    truths, findings = [_Truth(potential, case) for case in cases(potential)], []
    for name, dtype in product(audited(functions, names), dtypes):
        random, definition = Random(f"{seed} {name}"), DEFINITIONS.get(name)
        if not hasattr(module, name if definition else "simplex_map"):
            continue
        sample = (
            partial(_sample, definition=definition)
            if definition
            else partial(_sample_row, name=name)
        )
        draw = partial(sample, function=getattr(module, name), dtype=np.dtype(dtype).type)
        with np.errstate(all="ignore"):
            errors = [e for truth in islice(cycle(truths), count) if (e := draw(random, truth))]
        if errors:
            worst, typical = max(errors, key=lambda e: e.ours), median(e.ours for e in errors)
            naive = [e.textbook for e in errors if e.textbook is not None]
            textbook = (max(naive), median(naive)) if naive else None
            bound = potential.ulps if definition and not definition.moves else ULPS
            findings.append(Finding(name, dtype, bound, worst.ours, typical, worst.where, textbook))
    return findings
