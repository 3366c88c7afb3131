"""Quick evidence that ⟨θ, p⟩ - F(p) has no upper bound, which spares Newton's steps."""

from math import inf, nan

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..formulas.formula import Given
from .base import Formulas
from .blocks import OUTSIDE

_LENGTHS = 2.0 ** np.array([28, 38, 48])


def beyond_closed_form(rows: Formulas, theta: Array, given: Given) -> Array:
    """The rows that are outside the known dual domain by more than their rounding.

    A maximiser could still lie at an end of the domain or at a kink, so there must be none.
    """
    n, inverse, format = theta.shape[1], rows.formulas.get("inverse"), FORMATS[theta.dtype]
    smooth = not (rows.space.kinks or rows.smoothed or rows.symmetry == "scale")
    if not (inverse and inverse.provided and smooth and np.isinf(rows.space.box(n, given)).all()):
        return np.zeros(len(theta), bool)
    centre = rows.at("mirror_map", given, rows.inner(n, given)[None], gain=0)
    inwards = (theta + (centre - theta) * n * 2.0 ** (9 - format.bits)).astype(theta.dtype)
    beyond = (abs(theta) < 2.0 ** (format.bias // 2)).all(1)  # or a condition may overflow
    for x in theta, inwards:
        status = inverse.run(inverse.opening(x.dtype), [x], given, 1.0)[1]
        beyond &= status is not None and status & OUTSIDE > 0
    return np.asarray(beyond)


def _rises(rows: Formulas, theta: Array, ray: Array, given: Given, slack: float) -> Array:
    """Whether F's slope along the ray has settled below that of ⟨θ, p⟩."""
    n, potential = theta.shape[1], rows.formulas["potential"]
    lo, hi = rows.ends(n, given)
    ray = np.where(np.where(ray > 0, hi < inf, lo > -inf), 0, ray)
    heights = []
    for length in _LENGTHS:
        found, left = potential.briefly([rows.inner(n, given) + length * ray], given, 2.0**-10)
        found[left] = nan
        heights.append(found[:, 0, 0])
    near, far = np.diff(heights, axis=0) / np.diff(_LENGTHS)[:, None]
    terms = np.where(ray == 0, 0, theta * ray)
    margin, change = terms.sum(1) - far, abs(far - near)
    settled = (change <= 2.0**-20 * abs(far)) | (abs(far) <= abs(near) / 2)
    settled &= change <= 2.0**-24 * margin + 2.0**-38 * abs(far)
    return np.asarray(settled & (margin > max(slack, 2.0**-32) * (abs(terms).sum(1) + abs(far))))


def unbounded(rows: Formulas, theta: Array, last: Array, given: Given, slack: float = 0) -> Array:
    """The rows that rise for ever along the way from the start to the `last` point, or one like it.

    Where F is nearly piecewise linear far out, only a ray with whole entries may do. A rise that a
    relative error of `slack` in θ explains does not count.
    """
    way = last - rows.inner(theta.shape[1], given)
    way = np.where(np.isfinite(way).all(1, keepdims=True), way, theta)
    way = way / abs(way).max(1, keepdims=True)
    rays = [way, way.round(), np.sign(way), np.sign(theta)]
    rays += [np.full(theta.shape, side) for side in (1.0, -1.0)] * (rows.symmetry == "shift")
    found = np.zeros(len(theta), bool)
    for ray in rays:
        if len(left := np.flatnonzero(~found & np.isfinite(ray).all(1))):
            found[left] = _rises(rows, theta[left], ray[left], given, slack)
    return found
