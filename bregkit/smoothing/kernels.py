"""What the methods ask of an emitted kernel: its parameters, and how wide they make it."""

from collections.abc import Callable, Mapping
from operator import index
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from bregkit import checks
from bregkit.checks import Array
from bregkit.generated._runtime.api.arguments import double_words, inexact, real
from bregkit.generated._runtime.api.radial import by_columns

Parameters = Mapping[str, float]
_FALLEN = np.exp(-0.5)  # a Gaussian, one standard deviation from its peak


def _rows(name: str, value: ArrayLike) -> Array:
    x = real(name, value)
    if x.ndim not in (1, 2) or not x.size:
        raise ValueError(f"{name} has shape {x.shape}; give samples as rows, or as a list")
    checks.forbid(name, x, ~np.isfinite(x.astype(float)), "is not a finite number")
    return x.reshape(len(x), -1)


def samples(**given: ArrayLike) -> list[Array]:
    """Finite points as rows, with the columns of the first: in float64, unless it would round.

    They have one type, so that NumPy can join them without rounding.
    """
    names, (first, *others) = [*given], given.values()
    values = [first, *(by_columns(names, first, x) for x in others)]
    rows = [*map(_rows, names, values)]
    if len({x.shape[1] for x in rows}) > 1:
        sizes = ", ".join(f"{name} has {x.shape[1]}" for name, x in zip(names, rows, strict=True))
        raise ValueError(f"the points differ in dimension: {sizes}")
    if all(inexact(x) is None for x in rows):
        return [x.astype(float, copy=False) for x in rows]
    return rows if len({x.dtype for x in rows}) == 1 else [x.astype(object) for x in rows]


def offsets(x: Array, origin: Array) -> Array:
    """x - origin, rounded only after the subtraction."""
    if x.dtype == float:
        return np.asarray(x - origin)
    (high, low), (base, rest) = (double_words(a.ravel()).reshape(2, *a.shape) for a in (x, origin))
    return np.asarray((high - base) + (low - rest))


def middle(x: Array) -> Array:
    """Each column's lower median, unrounded."""
    return np.asarray(np.partition(x, half := (len(x) - 1) // 2, axis=0)[half])


def sample(name: str, value: ArrayLike) -> Array:
    """For methods that ignore a shift: float64, from a nearer origin if it would round them."""
    [x] = samples(**{name: value})
    return x if x.dtype == float else offsets(x, middle(x))


def count(name: str, value: int, least: int) -> int:
    if index(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return index(value)


def missing(kernel: ModuleType, given: Parameters) -> list[str]:
    """The names of the parameters that are not given."""
    if getattr(kernel, "KIND", None) != "radial":
        raise TypeError(
            "the kernel must be an emitted module, such as bregkit.generated.gaussian_kernel or "
            f"bregkit.compile(bregkit.Kernel(...)), not {getattr(kernel, '__name__', kernel)!r}"
        )
    if unknown := given.keys() - kernel.PARAMETERS:
        raise TypeError(f"the kernel's parameters are {kernel.PARAMETERS}, not {min(unknown)}")
    checks.numbers(kernel, given)
    return [name for name in kernel.PARAMETERS if name not in given]


def completed(
    kernel: ModuleType, given: Parameters, rule: Callable[[Parameters], Parameters]
) -> dict[str, float]:
    return dict(rule(given) if missing(kernel, given) else given)


def _root(function: Callable[[float], float], start: float, least: float, most: float) -> float:
    """A positive root near `start`, or NaN."""
    ends = np.log2([max(least, 1e-300), min(max(most, 1e-300), 1e300)])

    def at(t: float) -> float:
        return function(min(max(2.0**t, least), most))

    seen = dict.fromkeys((1, -1), centre := np.clip(np.log2(start), *ends))
    if not (first := at(centre)):
        return float(2**centre)
    for step in 2 ** np.arange(12):
        for side, near in seen.items():
            seen[side] = far = np.clip(centre + side * step, *ends)
            if at(far) * first <= 0:
                return float(2 ** brentq(at, near, far, xtol=1e-15))
    return np.nan


def _fall(kernel: ModuleType, parameters: Parameters, r: float) -> float:
    """Positive if the kernel at the distance r is higher than a Gaussian of deviation r is."""
    peak, there = kernel.gram([0.0], [0.0, r], **parameters)[0].tolist()
    return float(there / peak - _FALLEN) if 0 < peak < np.inf else np.nan


def reach(kernel: ModuleType, parameters: Parameters, near: float) -> float:
    """The distance at which the kernel has fallen as a Gaussian has at its standard deviation."""
    r = _root(lambda r: _fall(kernel, parameters, r), near, 0, np.inf)
    if np.isnan(r):
        raise ValueError("this kernel has no width: it must fall from a finite peak at distance 0")
    return r


def _sharpness(logs: Array, u: Array, d: int) -> Any:
    """log(∫k²/(∫r²k)²), from log k at r = exp(u). NaN if k has negative parts or heavy tails."""
    square, moment = 2 * logs + d * u, logs + (d + 2) * u
    settled = moment[-1] < moment.max() - 10
    above, below = (x.max() + np.log(np.exp(x - x.max()).sum()) for x in (square, moment))
    return above - 2 * below if settled else np.nan


def like_gaussian(
    kernel: ModuleType, given: Parameters, deviation: float, dimension: int = 0
) -> dict[str, float]:
    """The parameters, with the missing one set to make the kernel as wide as that Gaussian.

    Both fall alike at `deviation`. Given a `dimension`, and if the kernel has a variance there,
    both balance the bias and the variance of a density estimate alike instead.
    """
    if not kernel.PARAMETERS:
        raise TypeError("the kernel has no parameter for a rule to set: declare it with a width")
    if len(names := missing(kernel, given)) != 1:
        raise TypeError(f"give all of the kernel's parameters {kernel.PARAMETERS} but its width")
    [name] = names
    bounds = kernel._PARAMETERS[kernel.PARAMETERS.index(name)][2:]
    width = _root(lambda w: _fall(kernel, {**given, name: w}, deviation), deviation, *bounds)
    if np.isnan(width):
        raise ValueError(
            f"no {name} makes the kernel fall from a finite peak over the distance {deviation:g}"
        )
    if dimension:
        u = np.linspace(-20, 12, 1 << 14)
        r, gaussian = deviation * np.exp(u), _sharpness(-np.exp(2 * u) / 2, u, dimension)

        def excess(w: float) -> Any:
            logs = kernel.log_field(r, [0.0], **given, **{name: w}, normalize=False)
            return _sharpness(logs - logs.max(), u, dimension) - gaussian

        if abs(excess(width)) > 1e-9 and (better := _root(excess, width, *bounds)) > 0:
            width = better
    return {**given, name: width}
