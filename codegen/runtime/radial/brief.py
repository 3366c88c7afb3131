"""Small calls with no weights, where Python's own overhead would be most of the time.

All that depends only on the shapes and the parameters is worked out once. A call that turns out
to need any care gives None, and goes the long way.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import ndarray

from ..arguments.arrays import FORMATS, Array, floats
from ..cpu.board import ALONE
from ..formulas.formula import PLAIN
from ..numbers.lanes import DOUBLE
from . import sweep
from .calls import limits, request
from .definitions import AT_QUERIES, OBJECTIVES, Objective
from .gradients import MOST_LOST
from .radial import LEVELS, Kernel, Setting
from .samples import Rescaled, by_columns
from .sweep import HEAD, NOTHING, TOTAL
from .tiles import EXCLUDE_DIAGONAL, STORE, SYMMETRIC

_MOST_WORK = 1 << 21
_MOST_CANCELLATION = 1024
_FLOAT64 = DOUBLE.dtype

Plan = Callable[[Array, Array], Any]


def _sweeper(setting: Setting, d: int, sums: str, moments: str, options: int, floor: bool) -> Plan:
    """With `floor`, no point's first sum may be tiny."""
    run, asked = sweep.entry(_FLOAT64)[0], request(setting, LEVELS[1], sums, moments, options, d)
    least, reach = limits(setting.kernel, _FLOAT64)
    lowest, size = 1 / reach if floor else 0.0, 0
    reach = min(reach, setting.horizon(LEVELS[1], sums, moments) / (2 * d**0.5))

    def swept(a: Array, b: Array, alive: Setting = setting) -> Any:  # `asked` points into it
        nonlocal size
        size = size or run(asked, a, b, NOTHING, 0, 0, ALONE)
        run(asked, a, b, space := np.empty(size), 0, _MOST_WORK, ALONE)
        _, _, _, _, largest, smallest, first = space[:HEAD].tolist()
        return space if largest < reach and smallest >= least and first >= lowest else None

    return swept


def _arrays(name: str, setting: Setting, m: int, n: int, shape: Any, constant: float) -> Plan:
    d, (f, g) = math.prod(shape[1:]), AT_QUERIES.get(name, ("value", ""))
    care = name != "gram" and not setting.spares(name, constant)
    swept = _sweeper(setting, d, f, g, STORE * (name == "gram"), care)
    end, factor = HEAD + m * (bool(f) + d * bool(g)), np.array(constant / n)

    def ratio(space: Array) -> Any:
        table = space[HEAD:end].reshape(m, -1)
        return (table[:, 1:] / table[:, :1]).reshape(shape)

    finish: Callable[[Array], Any] = {
        "gram": lambda space: space[end : end + m * n].reshape(m, n),
        "field": lambda space: space[HEAD:end] * factor,
        "force": lambda space: space[HEAD:end].reshape(shape) * factor,
        "log_field": lambda space: np.log(s * factor) if (s := space[HEAD:end]).min() > 0 else None,
        "score": ratio,
        "mean_shift": lambda space: -ratio(space),
    }[name]
    return lambda a, b: None if (space := swept(a, b)) is None else finish(space)


def _scalar(
    objective: Objective, setting: Setting, sizes: Any, shape: Any, constant: float, grad: bool
) -> Plan:
    d, logarithmic, terms = math.prod(shape[1:]), objective.logarithmic, []
    for c, (i, j) in zip(objective.coefficients, objective.pairs, strict=True):
        hollow, moves = objective.hollow and i == j, grad * (2 - i - j)
        swept = _sweeper(
            setting,
            d,
            "value",
            "slope" * bool(moves),
            hollow * (EXCLUDE_DIAGONAL | SYMMETRIC),
            False,
        )
        terms.append((swept, i, j, c, sizes[i] * (sizes[j] - hollow), moves))
    lowest, end = 1 / limits(setting.kernel, _FLOAT64)[1], HEAD + sizes[0] * (d + 1)

    def plan(*points: Array) -> Any:
        value = size = 0.0
        pulls = []
        for swept, i, j, c, count, moves in terms:
            if (space := swept(points[i], points[j])) is None:
                return None
            if not (mean := space.item(TOTAL) / count) > lowest:
                return None
            term = c * math.log(mean * constant) if logarithmic else c * mean * constant
            value, size = value + term, size + abs(term) + logarithmic
            if moves:
                rate = c * moves / count * (1 / mean if logarithmic else constant)
                pulls.append(space[HEAD:end].reshape(-1, d + 1)[:, 1:] * rate)
        if abs(value) * _MOST_CANCELLATION < size:
            return None
        if not grad:
            return value
        own = gradient = pulls[0].ravel()
        if len(pulls) > 1:
            gradient = own + pulls[1].ravel()
            if gradient.dot(gradient) * MOST_LOST**2 < own.dot(own):
                return None
        return value, gradient.reshape(shape)

    return plan


@lru_cache(256)
def _plan(
    name: str, kernel: Kernel, parameters: Any, first: Any, last: Any, normalize: bool, grad: bool
) -> Plan | None:
    setting, objective = kernel.at(parameters), OBJECTIVES.get(name)
    if not 0 < len(first) < 3 or first[1:] != last[1:] or not last or 0 in (*first, *last):
        return None
    m, n, d = first[0], last[0], math.prod(first[1:])
    longest = max(m, n) ** 2 if objective and len(objective.pairs) > 1 else m * n
    if longest * (d + 24) > _MOST_WORK or setting.first or not kernel.is_quick("value", "slope"):
        return None
    if objective and objective.hollow and not 1 < min(m, n) <= max(m, n) <= 256:
        return None
    constant = (
        float(1 / setting.mass(d))
        if normalize and not (objective and objective.scale_free)
        else 1.0
    )
    if not 2.0**-600 < constant < 2.0**80:
        return None
    if objective:
        return _scalar(objective, setting, (m, n), first, constant, grad)
    return _arrays(name, setting, m, n, first, constant)


def attempt(
    name: str, kernel: Kernel, parameters: Any, x: Any, y: Any, normalize: bool, grad: bool
) -> Any:
    if not (type(x) is ndarray is type(y) and x.dtype is y.dtype and x.dtype in FORMATS):
        if isinstance(x, Rescaled):
            return None
        try:
            x, y = floats(("X", "Y"), (x, by_columns("XY", x, y)), align=False)[1]
        except (TypeError, ValueError):
            return None
    if not PLAIN.issuperset(map(type, parameters)):
        parameters = kernel.formula.checked(parameters)
    if not (plan := _plan(name, kernel, parameters, x.shape, y.shape, bool(normalize), bool(grad))):
        return None
    if x.ndim == 1:
        x, y = x[:, None], y[:, None]
    if (dtype := x.dtype) is _FLOAT64:
        result = plan(x, y)
    else:
        result = plan(wide := x.astype(_FLOAT64), wide if y is x else y.astype(_FLOAT64))
    if grad and result:
        return dtype.type(result[0]), result[1].astype(dtype, copy=False)
    if type(result) is ndarray:
        return result if dtype is _FLOAT64 else result.astype(dtype)
    return result and dtype.type(result)
