# Written by bregkit; do not edit. Digest of the lines below: acb53d1b0931616093f6
# mypy: ignore-errors
"""A kernel with one width for each dimension: the same function, of points in other units.

Coordinate j is multiplied by a factor fⱼ, after which one width serves for all. The products are
kept in two words, so that data far from the origin still lose nothing.
"""

import inspect
import math
from functools import reduce
from operator import mul
from types import ModuleType
from typing import Any

import numpy as np

from ..arguments.arrays import Array, floats, real
from ..arguments.cotangents import weighted
from ..arguments.labels import align, labels
from ..arguments.parameters import as_array
from ..numbers.lanes import DOUBLE
from .samples import Rescaled, as_rows, by_columns, remainders
from .scales import ONE, logarithm

_POINTS = ("X", "Y", "Z")
_COLUMNS = {"force": 1, "score": 1, "mean_shift": -1}  # the power of fⱼ in a result's column j
_LOGARITHMS = {"log_field": 1, "renyi_entropy": -1}  # the sign with which log Πfⱼ is added
_RATIOS = ("cauchy_schwarz_divergence", "cauchy_schwarz")  # in which the normaliser cancels


def _halves(x: Array) -> tuple[Array, Array]:
    """Veltkamp's split, into two numbers whose products are exact."""
    high = (big := x * (2.0**27 + 1)) - (big - x)
    return high, x - high


def _product(x: Array, factors: Array) -> tuple[Array, Array]:
    """Dekker's exact product, on mantissas so that nothing overflows on the way."""
    (a, i), (b, j) = np.frexp(x), np.frexp(factors)
    (a1, a2), (b1, b2), high = _halves(a), _halves(b), a * b
    low = ((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2
    return np.ldexp(high, i + j), np.nan_to_num(np.ldexp(low, i + j))


class Widths:
    """One call of the function `name`, or of a `_vjp`. `given` has its arguments, by name."""

    def __init__(self, module: ModuleType, name: str, given: dict[str, Any]) -> None:
        self.name, kernel = name.removesuffix("_vjp"), vars(module)["_KERNEL"]
        self.function, self.forward = vars(module)[name], vars(module)[self.name]
        every = inspect.signature(self.function).parameters.values()
        self.inputs = [p.name for p in every if p.default is p.empty and p.name != "v"]
        self.arrays = {p.name: given[p.name] for p in every if p.kind is p.POSITIONAL_ONLY}
        self.options = {key: value for key, value in given.items() if key not in self.arrays}
        i, p, q = kernel.width or (None, 0, 1)
        for k, key in enumerate(module.PARAMETERS):
            if k != i and as_array(key, given[key]).ndim:
                raise TypeError(
                    f"{key} must be one real number: only a width, which does nothing but scale "
                    "the distance, may have one for each dimension"
                )
        if any(map(np.ndim, (given.get("target_params") or {}).values())):
            raise TypeError("each of target_params must be one real number")
        self.key, self.power = module.PARAMETERS[i], p / q
        self.points = [key for key in self.arrays if key in _POINTS]
        self._rescale(given[self.key])
        ratio = self.name in _RATIOS or given.get("form") in _RATIOS
        self.normalised = bool(given.get("normalize")) and not ratio

    def _rescale(self, widths: Any) -> None:
        names, is_vjp = self.points, self.function is not self.forward
        values = [self.arrays[key] for key in names]
        values[-1] = by_columns(names, values[0], values[-1], is_vjp)
        for key, x in zip(names, values, strict=True):
            if len(labels(x)) == 2 and len(labels(widths)) == 1:
                widths = align((key, self.key), x, widths, (1, 0), is_vjp)
        exact = [*map(real, names, values)]
        format, points = floats(tuple(names), exact, exact=False)
        d = as_rows(dict(zip(names, points, strict=True)), len(names) - 1)[0].shape[1]
        self.dtype, self.given = format.dtype, as_array(self.key, widths)
        if self.given.shape not in ((1,), (d,)):
            raise ValueError(
                f"{self.key} has shape {self.given.shape}; it takes one number, or one for each "
                f"of the {d} dimensions"
            )
        self.widths = each = np.broadcast_to(self.given, d)
        # With the geometric mean as the one width, the normaliser hardly changes.
        common = float(np.exp(np.log(each).mean()).clip(each.min(), each.max()))
        self.options[self.key], self.factors = common, (common / each) ** self.power
        ratio = reduce(mul, (ONE.like(common) / width for width in each.tolist()))
        self.log_volume = self.power * logarithm(ratio)  # of Πfⱼ
        for key, value, x, unrounded in zip(names, values, points, exact, strict=True):
            high, low = _product(x.astype(float), self.factors)
            if not np.array_equal(np.isfinite(high), np.isfinite(x)):
                raise ValueError(f"{key} overflows in units of {self.key}")
            if (rest := remainders(key, unrounded)) is not None:
                rounded = high + (low := low + rest * self.factors)
                high, low = rounded, low - (rounded - high)
            # One word of float64 holds a product of float32 closely enough.
            is_needed = format is DOUBLE and low.any()
            self.arrays[key] = Rescaled.of(high, low if is_needed else None, labels(value)[:1])
        if values[0] is values[-1]:  # the pairs of a sample with itself are summed once
            self.arrays[names[-1]] = self.arrays[names[0]]

    def _gain(self) -> Any:
        """What multiplies the result for the rescaled points."""
        is_density = self.normalised and self.name not in _LOGARITHMS
        gain = math.exp(self.log_volume * is_density)
        return gain * self.factors ** _COLUMNS[self.name] if self.name in _COLUMNS else gain

    def _typed(self, x: Any) -> Any:
        return np.asarray(x, self.dtype)[()]

    def run(self) -> Any:
        if self.function is not self.forward:
            return self._cotangents()
        found = self.function(*self.arrays.values(), **self.options)
        value, gradient = found if self.options.get("grad") else (found, None)
        shift = self.log_volume * _LOGARITHMS.get(self.name, 0) * self.normalised
        value *= (gain := self._gain())
        value = self._typed(value + shift if shift else value)
        return value if gradient is None else (value, self._typed(gradient * gain * self.factors))

    def _cotangents(self) -> tuple[Any, ...]:
        """A width's comes from those of the points, since it only scales their column."""
        *arrays, v = self.arrays.values()
        wanted, options = self.options["wanted"], {**self.options, "wanted": None}
        wanted = [True] * len(self.inputs) if wanted is None else wanted
        if len(wanted) != len(self.inputs):
            raise ValueError(f"wanted has {len(wanted)} entries, for {len(self.inputs)} cotangents")
        want = dict(zip(self.inputs, wanted, strict=True))
        by_width, want[self.key] = want[self.key], False
        asked = [is_wanted or (by_width and key in self.points) for key, is_wanted in want.items()]
        v = floats(("v",), (v,), exact=False)[1][0].astype(float) * self._gain()
        refined: list[Array] = []
        arrays[0].by_columns = refined.append if by_width else None
        found = self.function(*arrays, v, **options | {"wanted": asked})
        arrays[0].by_columns = None
        parts = dict(zip(self.inputs, found, strict=True))
        if by_width:
            del options["wanted"]
            by_log = v * refined[0] if refined else self._through_points(parts)
            by_log = by_log + self._through_result(arrays, v, options)
            total = -self.power * by_log / self.widths
            parts[self.key] = total if total.shape == self.given.shape else total.sum(keepdims=True)
        for key in self.points:
            parts[key] = self._typed(parts[key] * self.factors) if want[key] else None
        return tuple(None if part is None else self._typed(part) for part in parts.values())

    def _through_points(self, cotangents: dict[str, Any]) -> Any:
        """The derivative in each log fⱼ. A common shift changes nothing, so a centre comes off."""
        d, total = len(self.widths), 0.0
        centre = np.median(np.asarray(self.arrays[self.points[-1]]).reshape(-1, d), 0)
        for key in self.points:
            x = self.arrays[key]
            offsets = (np.asarray(x) - centre) + (0 if x.rest is None else x.rest)
            total += weighted(cotangents[key], offsets).reshape(-1, d).sum(0)
        return total

    def _through_result(self, arrays: list[Any], v: Array, options: dict[str, Any]) -> Any:
        """The same, from the factors that multiply the result or shift its logarithm."""
        if not (self.normalised or self.name in _COLUMNS):
            return 0.0
        result = self.forward(*arrays, **options)
        if self.name in _LOGARITHMS:
            return _LOGARITHMS[self.name] * np.broadcast_to(v, np.shape(result)).sum()
        terms = np.asarray(weighted(v, result))
        own = terms.reshape(-1, len(self.widths)).sum(0) if self.name in _COLUMNS else 0.0
        return _COLUMNS.get(self.name, 0) * own + (terms.sum() if self.normalised else 0.0)
