"""Measures each emitted function against ball arithmetic, on inputs that the search never saw."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from types import SimpleNamespace
from typing import Any

import mpmath
import numpy as np
from flint import arb

from bregkit.codegen.audit.errors import Audit, Error, entries, floor, measured, settled, ulps
from bregkit.codegen.audit.reference import DEFINITIONS, GRADIENTS, Curve, Jet, Setting
from bregkit.codegen.kinds.interface import unused
from bregkit.codegen.kinds.separable import simplex_audit
from bregkit.codegen.kinds.separable.functions import ULPS
from bregkit.codegen.stabilise import samples
from bregkit.symbolic.pieces import cases
from bregkit.symbolic.separable import SeparablePotential

_PARAMETER_SCALES = ((-2, 2), (-2, 2), (-6, 4), (-45, -6))
# Each x·∂f/∂x that enters a function's condition number. The divergences are allowed none.
_MOVES: dict[str, Callable[..., list[Any]]] = {
    "potential": lambda f, p: [p * f(1, p)],
    "entropy": lambda f, p: [p * f(1, p)],
    "score": lambda f, q: [q * (1 - q) * f(2, q)],
    "cross_entropy": lambda f, p, q: [p * f(1, q), q * f(2, q) * (p - q)],
    "mirror_map": lambda f, p: [p * f(2, p)],
    "inverse_mirror_map": lambda f, theta, x: [theta / f(2, x)],
    "conjugate": lambda f, theta, x: [theta * x],
    "metric": lambda f, p: [p * f(3, p)],
    "natural_gradient": lambda f, p, g: [g * p * f(3, p) / f(2, p) ** 2],
    "divergence_vjp": lambda f, p, q: [np.array([arb(0), (q - p) * q * f(3, q)])],
}


def _defined(name: str, f: Jet, inputs: Sequence[Any]) -> Any:
    orders = {word: partial(f, k) for k, word in enumerate(("value", "gradient", "hessian"))}
    F = SimpleNamespace(
        **orders, solve=lambda x, g: g / f(2, x), hessian_times=lambda x, u: u * f(2, x)
    )
    return (
        np.array(GRADIENTS[name](F, *inputs))
        if name in GRADIENTS
        else DEFINITIONS[name][1](F, *inputs)
    )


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
    found = [settled(partial(f, k, arb(x)), float(info.tiny) * (k == 3)) for k in (1, 2, 3)]
    balls = [pair[0] for pair in found if pair]
    if len(balls) < 3 or not info.tiny < abs(float(balls[0])) < info.max:
        return None
    theta, rate, third = balls
    step = abs(theta / rate) * float(info.eps) * 1000
    return float(dtype(float(theta))) if step < abs(x) and step * abs(third) < abs(rate) else None


def _textbook(name: str, f: Jet, inputs: Sequence[float], dtype: Any) -> Any:
    """The formula as written, each step rounded to the type's digits."""
    with mpmath.workprec(np.finfo(dtype).nmant + 1):
        try:
            return np.asarray(_defined(name, f, [*map(mpmath.mpf, inputs)]), float)
        except (ArithmeticError, TypeError, ValueError):
            return [math.nan] * (1 + (name in GRADIENTS))


def _f_divergence(f: Jet, p: arb, q: arb, _: arb) -> Any:
    """The slope at 1 is the mean of both sides, as it is at any kink."""
    one, ratio, nudge = arb(1), p / q, arb(2) ** -150
    slope = (f(1, one - nudge) + f(1, one + nudge)) / 2
    return q * (f(0, ratio) - f(0, one) - slope * (ratio - 1))


def _skewed(f: Jet, p: arb, q: arb, s: arb) -> Any:
    return (1 - s) * f(0, p) + s * f(0, q) - f(0, (1 - s) * p + s * q)


_OF_PAIRS = {"f_divergence": _f_divergence, "jensen_divergence:skew": _skewed}


def _of_pair(
    random: Random, curve: Curve, setting: Setting, name: str, module: Any, dtype: Any
) -> Error | None:
    function, _, option = name.partition(":")
    spans = curve.spans(setting) if option else [(0.0, math.inf)]
    inputs, s = _inputs(random, spans, dtype), random.choice((0.1, 0.75, 1e-6))
    exact = partial(_OF_PAIRS[name], curve.jet(setting), *map(arb, (*inputs, s)))
    if not (inputs and (true := settled(exact, floor(dtype)))):
        return None
    options = {unused(option, module.PARAMETERS): s} if option else {}
    got = getattr(module, function)(*np.array(inputs, dtype)[:, None], *setting.values(), **options)
    return Error(ulps(got, true[0], dtype), {"p": inputs[0], "q": inputs[1], **options, **setting})


def _draw(random: Random, curve: Curve, name: str, module: Any, dtype: Any) -> Error | None:
    setting = samples.parameters(random, curve.case.ranges, *random.choice(_PARAMETER_SCALES))
    if name in _OF_PAIRS:
        return _of_pair(random, curve, setting, name, module, dtype)
    f, function = curve.jet(setting), getattr(module, name)
    if name in simplex_audit.FUNCTIONS:
        if not hasattr(module, "simplex_map"):
            return None
        # Under a cap, half of the trials have more mass than one entry can hold.
        cap = float(curve.spans(setting)[-1][1])
        mass = min(cap, 1.0) * random.choice((1, 2)) if cap < math.inf else 1.0
        if name == "label_loss":
            mass = 1.0
        if mass != 1:
            function = partial(function, **{unused("mass", module.PARAMETERS): mass})
        trial = simplex_audit.trial(random, f, name, dtype, mass, cap)
        return _on_simplex(trial, setting, function, dtype) if trial else None
    names = DEFINITIONS[name.removesuffix("_vjp")][0].split()
    if not (inputs := _inputs(random, curve.spans(setting), dtype)[: len(names)]):
        return None
    if names[-1] == "g":
        inputs[-1] = float(dtype(random.gauss()))
    if dual := names == ["theta"]:
        if (theta := _dual_point(f, inputs[0], dtype)) is None:
            return None
        inputs.insert(0, theta)
    balls, moves = [*map(arb, inputs)], _MOVES.get(name)
    true = settled(lambda: _defined(name, f, balls), floor(dtype))
    moved = settled(lambda: sum(map(abs, moves(f, *balls) if moves else ()), arb(0)), floor(dtype))
    if not true or not moved:
        return None
    error = partial(ulps, true=true[0], dtype=dtype, moves=moved[0])
    arrays = [np.array([x], dtype) for x in inputs[: len(names)]]
    got = measured(function, name, arrays, setting.values())
    naive = None if dual else error(_textbook(name, curve.jet(setting, False), inputs, dtype))
    return Error(error(got), dict(zip(names, inputs, strict=False)) | setting, naive)


def _on_simplex(trial: simplex_audit.Trial, setting: Setting, function: Any, dtype: Any) -> Error:
    """Only a short row's entries are reported."""
    arrays, given = [np.array(values, dtype) for values in trial.arrays.values()], setting.values()
    arrays[1:] = [np.array(arrays[1].argmax())] if "corner" in trial.arrays else arrays[1:]
    got = function(*arrays, *([1.0, *given, True] if "g" in trial.arrays else given))
    where = entries(trial.arrays) if len(arrays[0]) <= 5 else {"entries": len(arrays[0])}
    return Error(ulps(got, trial.exact, dtype, trial.moves), {**where, **setting})


def audit(potential: SeparablePotential) -> Audit:
    return Audit(
        [*DEFINITIONS, *_OF_PAIRS, *GRADIENTS, *simplex_audit.FUNCTIONS],
        [Curve(potential, case) for case in cases(potential)],
        _draw,
        lambda name, _: potential.ulps if "divergence" in name else ULPS,
    )
