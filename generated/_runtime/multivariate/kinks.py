# Written by bregkit; do not edit. Digest of the lines below: 24abc471286149fcf664
# mypy: ignore-errors
"""Maximisers at a kink that no single entry marks, such as x = y or the tip of a cone.

With the kinks rounded off over a width μ, Newton's steps work. The maximiser then differs from the
true one by about a multiple of μ, which Richardson's extrapolation removes.
"""

from collections.abc import Callable

import numpy as np

from ..arguments.arrays import Array
from ..formulas.formula import Given
from .hessians import Hessian
from .newton import Maximum, Newton

_SHRINK, _MOST_WIDTHS = 16, 80


def _levels(sizes: Array) -> Array:
    """For each size, a whole k with _SHRINK**k near it."""
    sizes = np.where((sizes > 0) & (sizes < np.inf), sizes, 1)
    return np.asarray(np.ceil(np.log(sizes) / np.log(_SHRINK)))


def sharpened(
    steps: Callable[[float], Newton], theta: Array, start: Array, normal: Array | None
) -> Maximum:
    """`steps` are those for a width. A row's widths do not depend on the other rows."""
    best, p = Maximum.at(start, np.zeros(len(start), bool)), start.copy()
    sizes = np.maximum(abs(start), np.where(np.isinf(theta), 0, abs(theta))).max(1)
    levels, left = _levels(sizes.clip(1)), np.ones(len(p), bool)
    last = levels - _MOST_WIDTHS
    scales = np.full(len(p), np.nan)  # of the first maximiser, for one that ends up near zero
    while left.any():
        level = levels[left].max()
        rows = np.flatnonzero(left & (levels == level))
        newton, plane = steps(_SHRINK**level), None if normal is None else normal[rows]
        # Along a sharp kink, the steps stop early: any rounding of p explains the residual.
        found = newton.maximise(theta[rows], p[rows], plane)
        inside = (found.p > newton.lo) & (found.p < newton.hi) & found.found[:, None]
        found = newton.maximise(theta[rows], np.where(inside, found.p, p[rows]), plane)
        moved = np.where(inside, found.p - p[rows], 0)
        limit = found.p + moved / (_SHRINK - 1)
        change = abs(limit - best.p[rows])
        scales[rows] = np.where(np.isnan(scales[rows]), abs(found.p).max(1), scales[rows])
        size = np.maximum(abs(limit).max(1), scales[rows])[:, None]
        done = (change <= 2.0**-53 * _SHRINK**2 * size).all(1) & found.found
        zero = done[:, None] & (abs(limit) <= change / (4 * _SHRINK))
        for whole, part in zip(best, found, strict=True):
            whole[rows] = part
        best.p[rows], best.found[rows] = np.where(zero, 0, limit.clip(newton.lo, newton.hi)), done
        p[rows], levels[rows] = np.where(inside, found.p, p[rows]), level - 1
        left[rows] = found.found & ~done & (level > last[rows])
    return best


def slopes_at_kinks(
    hessian: Callable[[Array, Given], Hessian],
    given: Given,
    p: Array,
    v: Array,
    free: Array,
    normal: Array | None,
) -> tuple[Array, Array]:
    """`Hessian.solve` for a smoothed potential, so that a maximiser moves only along a kink."""
    levels = _levels(abs(p).max(1) * 2.0**-32 + 2.0**-100)
    u, multiplier = np.empty(p.shape), np.empty((len(p), 1))
    for level in np.unique(levels):
        rows = levels == level
        H, plane = hessian(p[rows], (*given, _SHRINK**level)), normal
        if normal is not None:
            plane = np.broadcast_to(normal, p.shape)[rows]
        u[rows], multiplier[rows] = H.solve(v[rows], free[rows], plane)
    return u, multiplier
