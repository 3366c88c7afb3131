"""Measures a kernel's functions against ball arithmetic, on small samples of every scale."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np
from flint import arb

from bregkit.codegen.audit.errors import Audit, Error, entries, floor, settled, ulps
from bregkit.codegen.audit.reference import Curve, Jet, Setting
from bregkit.codegen.kinds.separable.functions import ULPS
from bregkit.codegen.stabilise import samples
from bregkit.symbolic.expressions import evaluator
from bregkit.symbolic.radial.kernel import Kernel

Points = list[Any]
# A result, and the sum of the sizes of its terms and of what a rounding of each distance adds.
Measured = tuple[Any, Any]
_DIVERGENCE_ULPS = 2048
_SPREADS = ((-2, 2), (-2, 2), (-5, 5), (-30, -5), (4, 12))


def _mean(k: Jet, order: int, x: Points, y: Points, power: int = 0) -> Measured:
    """The mean of k or k', times (x - y)/r and r^power. The points lie on a line."""
    value = size = arb(0)
    for p, q in product(x, y):
        r = abs(p - q)
        weight = (r**power if power else 1) / arb(len(x) * len(y))
        term = k(order, r) * weight
        value += -term if order and not power and p < q else term
        size += abs(term) + (abs(r * k(order + 1, r) * weight) if r > 0 else 0)
    return value, size


def _ratio(above: Measured, below: Measured) -> Measured:
    value = above[0] / below[0]
    return value, (above[1] + abs(value) * below[1]) / abs(below[0])


def _log(mean: Measured) -> Measured:
    return mean[0].log(), mean[1] / mean[0]


def _mmd2(k: Jet, x: Points, y: Points) -> Measured:
    return _mean(k, 0, x, x)[0] + _mean(k, 0, y, y)[0] - 2 * _mean(k, 0, x, y)[0], arb(0)


# Of the first array and the second; the first has one point, except in a divergence.
DEFINITIONS: dict[str, Callable[[Jet, Points, Points], Measured]] = {
    "gram": lambda k, x, y: _mean(k, 0, x, y),
    "field": lambda k, y, x: _mean(k, 0, y, x),
    "log_field": lambda k, y, x: _log(_mean(k, 0, y, x)),
    "force": lambda k, y, x: _mean(k, 1, y, x),
    "score": lambda k, y, x: _ratio(_mean(k, 1, y, x), _mean(k, 0, y, x)),
    "mean_shift": lambda k, y, x: _ratio(
        _mean(k, 1, y, x), _mean(lambda n, r: -k(n, r), 1, y, x, -1)
    ),
    "mmd2": _mmd2,
}


def _jet(kernel: Kernel, curve: Curve, given: Setting) -> Jet:
    """With the limit at distance zero."""
    k, peak = curve.jet(given), kernel.at_zero
    at_zero = (
        arb.nan
        if peak.has(math.inf, -math.inf)
        else partial(evaluator(peak, [*given]), *map(arb, given.values()))
    )
    return lambda order, r: at_zero() if r == 0 else k(order, r)


def _draw(
    kernel: Kernel, random: Random, curve: Curve, name: str, module: Any, dtype: Any
) -> Error | None:
    given = samples.parameters(random, curve.case.ranges, *random.choice([(-2, 2), (-8, 8)]))
    width, function = kernel.width, getattr(module, name)
    unit = samples.number(width.scale, given) if width else 1.0
    spread, centre = random.choice(_SPREADS), random.choice([0, 0, 1000 * unit])
    counts = {"gram": (1, 1), "mmd2": (3, 3)}.get(name, (1, 3))
    first, second = (
        np.array(
            [centre + unit * samples.point(random, -math.inf, math.inf, *spread) for _ in range(n)],
            dtype,
        )
        for n in counts
    )
    if name == "mmd2" and random.random() < 0.5:
        second = (first + unit * 2.0 ** -random.randrange(4, 40) * np.arange(1, 4)).astype(dtype)
    if name != "mmd2" and np.isin(first, second).any():
        return None
    k, (x, y) = _jet(kernel, curve, given), ([*map(arb, p.tolist())] for p in (first, second))
    if not (found := settled(lambda: DEFINITIONS[name](k, x, y), floor(dtype))):
        return None
    true, size = found[0]
    options = {"normalize": False} if "normalize" in (function.__kwdefaults__ or ()) else {}
    progress = random.choice([None, max])  # a call that reports progress takes no short cut
    got = function(first, second, *given.values(), **options, progress=progress).item()
    error, scale = ulps(got, true, dtype), max(dtype(float(size)), np.finfo(dtype).tiny * 4096)
    if abs(true) < float(scale) and math.isfinite(got):
        step = float(np.spacing(scale)) if scale < math.inf else size * float(np.finfo(dtype).eps)
        error = float(abs(got - true.mid()) / step)
    return Error(error, entries({"x": first.tolist(), "y": second.tolist()}) | given)


def audit(kernel: Kernel) -> Audit:
    return Audit(
        [*DEFINITIONS],
        [Curve(kernel, case) for case in kernel.cases],
        partial(_draw, kernel),
        lambda name, _: _DIVERGENCE_ULPS if name == "mmd2" else ULPS,
    )
