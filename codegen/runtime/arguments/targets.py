"""Targets and other distributions, which miss the simplex when their entries are rounded."""

from math import inf
from numbers import Real
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .arrays import Array, broadcast
from .cotangents import weighted

# Two roundings in bfloat16, the coarsest type that a distribution may have passed through.
SLACK = 2.0**-7
UNDERFLOW = 2.0**-25  # what a small entry can lose in float16
NEAR_CAP = 15 / 16  # above this share of the cap, cap - p has lost four bits
NEEDS_SIMPLEX = "mass is the sum of a row on the simplex, so it needs simplex=True"


def slack(n: int) -> float:
    """How far from one the sum of n entries may be."""
    return SLACK + min(n * UNDERFLOW, SLACK)


def checked_mass(mass: Any) -> float:
    """The sum of a point of the simplex."""
    if type(mass) is not float and not isinstance(mass, Real):
        raise TypeError(
            "mass must be one Python or NumPy number, which has no gradient, "
            f"not {type(mass).__name__}"
        )
    if not 0 < (number := float(mass)) < inf:
        raise ValueError(f"mass must be positive and finite, not {mass}")
    return number


def _place(mask: Array) -> str:
    return f"{np.argwhere(mask)[0].tolist()}" if mask.ndim else ""


def on_simplex(name: str, y: Array, axis: int = -1, mass: float = 1, cap: Any = inf) -> Array:
    """The points of the simplex that the float rows y round, in y's type; else ValueError.

    Slightly negative entries become zero, and each row is scaled to sum to the mass. No entry is
    left above the cap. NaN spoils its row. Broadcast y along `axis` first; its other axes can wait.
    """
    limit = slack(y.shape[axis])
    with np.errstate(all="ignore"):
        if (negative := y < 0).any():
            deficit = -y.sum(axis, float, keepdims=True, where=negative)
            if (bad := (deficit > limit * mass) & (y == y.min(axis, keepdims=True))).any():
                raise ValueError(f"{name}{_place(bad)} = {y[bad][0]} is negative")
            y = np.where(negative, 0, y)
        total = y.sum(axis, float, keepdims=True) / mass
        if (bad := abs(total.squeeze(axis) - 1) > limit).any():
            row = f"the row {_place(bad)} of {name}" if bad.ndim else name
            raise ValueError(
                f"{row} sums to {total.squeeze(axis)[bad][0] * mass:.6g}, not to {mass:g}: it must "
                "be a distribution, so normalise weights and make class labels one-hot"
            )
        # Dividing by a sum that is 1 to the last digit would only add a rounding.
        total[(abs(total - 1) <= np.finfo(y.dtype).eps) & (y <= mass).all(axis, keepdims=True)] = 1
        if np.all(cap > mass * (1 + limit)):
            return np.asarray(y / total, y.dtype)
        if (bad := y > cap * (1 + limit)).any():
            entry = np.broadcast_to(y, bad.shape)[bad][0]
            raise ValueError(f"{name}{_place(bad)} = {entry} is above the upper end of the domain")
        return np.asarray(np.minimum(y / total, cap), y.dtype)


def on_simplex_vjp(y: Array, cotangent: Array, axis: int = -1) -> Array:
    """From the cotangent of `on_simplex(y)` to that of y, in place. Scaling y changes nothing."""
    with np.errstate(all="ignore"):
        y = np.maximum(y, 0) if y.min(initial=0) < 0 else y
        total = y.sum(axis, float, keepdims=True)
        mean = np.vecdot(y, cotangent, axis=axis, keepdims=True, dtype=float)  # type: ignore[call-overload]
        if np.isnan(mean).any():
            mean = weighted(y, cotangent).sum(axis, float, keepdims=True)
        cotangent -= mean / total
        cotangent *= 1 / total
        return cotangent


def refuse_labels(theta: Any, y: Any, axis: int = -1) -> None:
    """An integer array with an entry for each row of θ holds class labels, whatever its sum.

    This takes the arrays as the user gave them, after `floats` has accepted them.
    """
    if getattr(getattr(y, "dtype", None), "kind", "f") not in "biu":
        return
    if y.ndim == len(shape := np.shape(theta)) - 1 > 0:
        k = normalize_axis_index(axis, len(shape))
        if y.shape == shape[:k] + shape[k + 1 :]:
            raise ValueError(
                "y has one integer for each row of theta, as class labels do, but a target is a "
                "distribution: make labels one-hot, or give a row that all share as floats"
            )


def rows_of(theta: Array, y: Array, axis: int) -> Array:
    """y with as many axes as it has beside θ, and with whole rows; it stays one row if it is."""
    shape = broadcast(("theta", "y"), [theta, y])[1].shape or (1,)
    own = [1] * (len(shape) - y.ndim) + [*y.shape]
    own[axis] = shape[axis]
    return np.broadcast_to(y, own)
