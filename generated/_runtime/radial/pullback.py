# Written by bregkit; do not edit. Digest of the lines below: 241f11731482fbcda478
# mypy: ignore-errors
"""What the vector-Jacobian products of a kernel's functions share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arguments.arrays import Array, floats
from ..arguments.cotangents import Cotangents, Wanted, chosen, fitted
from ..numbers.big import Big
from .calls import Call, Unfit
from .radial import Level
from .samples import Sample
from .scales import largest, power_of_e, scaled
from .tiles import APART, DOT, RIGHT

_DERIVATIVE = {"value": "slope", "slope": "bend"}


class Pullback:
    """Adds up the cotangents of two arrays of points and of the parameters."""

    def __init__(self, call: Call, level: Level, wanted: Sequence[bool]) -> None:
        self.call, self.level, self.wanted = call, level, wanted
        self.by_curvature = call.d == 1 and "curvature" in call.kernel.profiles
        self.totals = [np.zeros((len(sample.x), call.d)) for sample in call.samples]
        self.totals += [np.zeros(()) for _ in call.kernel.parameters]

    def sweep(
        self, sums: str, moments: str, u: Array, log: Any, options: int, **more: Any
    ) -> tuple[Any, Any, Big]:
        """Row i counts uᵢ·exp(logᵢ) times. Returns the sweep, the power of e that its left sums
        lack, and the factor that its right sums lack."""
        call, (y, x) = self.call, self.call.samples
        shift = None if log is None else call.shift(self.level, y, x, sums, moments)
        lacking, top = None, 0.0
        if shift is not None:
            sizes = (lacking := shift + log).sum(1)
            top = float(np.nan_to_num(sizes.max(initial=-np.inf, where=u.any(1))))
            u = u * np.exp(np.minimum(sizes - top, 0))[:, None]
        options |= APART | RIGHT * self.wanted[1]
        found = call.run(self.level, Sample(y.x, u), x, sums, moments, options, shift=shift, **more)
        size = largest(found.moments() if moments else found.sums())
        underflows = size < call.floor(self.level, found) and u.any()
        if underflows or not (size < np.inf or self.level[1]):
            raise Unfit
        return found, lacking, power_of_e(top)

    def add(self, f: str, u: Array, log: Any, factor: Big, options: int = 0, **more: Any) -> None:
        """For factor·Σᵢⱼ uᵢ·exp(logᵢ)·wⱼ·f(rᵢⱼ), times what the options multiply each term by."""
        call, w = self.call, self.call.samples[1].weights
        if any(self.wanted[:2]) and not (options & DOT and self.by_curvature):
            found, lacking, gain = self.sweep("", _DERIVATIVE[f], u, log, options, **more)
            left = np.einsum("iq,iqc->ic", u, found.moments())
            self.totals[0] += scaled(left, factor * call.length, lacking)
            if self.wanted[1]:
                w = np.ones((1, 1)) if w is None else w.reshape(len(w), -1)
                right = (w[..., None] * found.moments(right=True)).sum(1)
                self.totals[1] += scaled(right, factor * call.length * gain)
        for k in np.flatnonzero(self.wanted[2:]).tolist():
            found, lacking, _ = self.sweep(f"{f}_by_{k}", "", u, log, options, **more)
            rows = (u * found.sums()).sum(1)
            self.totals[2 + k] += scaled(rows, factor * call.unit(k), lacking).sum()

    def add_moments(self, beta: Array, log: Any, factor: Big) -> None:
        """For factor·Σᵢ exp(logᵢ)·⟨βᵢ, Pᵢ⟩."""
        call = self.call
        sizes = abs(beta).max(1, keepdims=True)
        self.add("slope", sizes, log, factor, DOT, extras=beta / np.where(sizes, sizes, 1))
        if any(self.wanted[:2]):
            f = "curvature" if self.by_curvature else "slope"
            found, lacking, gain = self.sweep(f, "", beta, log, 0)
            self.totals[0] += scaled(beta * found.sums()[:, :1], factor * call.length, lacking)
            if self.wanted[1]:
                right = call.samples[1].column * found.sums(right=True)
                self.totals[1] -= scaled(right, factor * call.length * gain)

    def cotangents(self) -> list[Any]:
        call = self.call
        points = [call.result(total, k) for k, total in enumerate(self.totals[:2])]
        return [*points, *(call.result(total[()]) for total in self.totals[2:])]


def selection(wanted: Wanted, count: int) -> list[bool]:
    return [choice is not None for choice in chosen(wanted, [bool] * count)]


def picked(wanted: Sequence[bool], values: Sequence[Any]) -> Cotangents:
    return tuple(value if want else None for want, value in zip(wanted, values, strict=True))


def cotangent(v: ArrayLike, shape: tuple[int, ...]) -> Array:
    return fitted(floats(("v",), (v,), exact=False)[1][0], shape).astype(float)
