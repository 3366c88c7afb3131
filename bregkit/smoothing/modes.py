"""The modes of a kernel's field, by mean shift."""

import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from bregkit.checks import Array
from bregkit.generated._runtime.api.radial import by_rows
from bregkit.smoothing.kernels import Parameters, completed, count, middle, offsets, reach, samples
from bregkit.smoothing.widths import silverman

_CELL = 1 / 128  # in widths: paths that enter one cell of this size go on together
_NUDGE = 1e-4  # in widths: enough to leave a valley's floor, or a cusp that is no peak


class Modes(NamedTuple):
    modes: Array  # as rows, from the highest field to the lowest
    labels: Array  # the mode that each start climbs to; -1 where the field is zero
    iterations: int
    converged: bool
    parameters: dict[str, float]


def _cells(y: Array, size: float) -> tuple[Array, Array]:
    """One row from each occupied cell, and each row's place among those."""
    cells = np.ascontiguousarray(np.rint(y / size) + 0.0)  # the sum turns -0 into 0
    keys = cells.view(f"V{cells.itemsize * cells.shape[1]}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _climb(
    shift: Callable[[Array], Array], y: Array, width: float, tolerance: float, limit: int
) -> tuple[Array, Array, int, bool]:
    """The ends of the paths, the end of each start, the steps taken, and whether all arrived."""
    owner, moving = np.arange(len(y)), np.ones(len(y), bool)
    last, gain = np.zeros_like(y), np.ones((len(y), 1))
    for iteration in range(limit):
        kept, place = _cells(y, _CELL * width)
        y, moving, last, gain, owner = y[kept], moving[kept], last[kept], gain[kept], place[owner]
        step, before = shift(y[moving]) / width, last[moving]
        size, earlier = np.linalg.norm(step, axis=1), np.linalg.norm(before, axis=1)
        # Only a kernel that is convex in r² is sure not to overshoot.
        gain[moving] /= 1 + (np.vecdot(step, before) < -(earlier**2) / 2)[:, None]
        moved = y[moving] + gain[moving] * step * width
        stuck = (abs(moved - y[moving]) <= 4 * np.spacing(abs(moved))).all(1)
        y[moving], last[moving] = moved, step
        # Steps that shrink by size/earlier each time have size/(1 - size/earlier) still to go.
        moving[moving] = ~stuck & (size * earlier >= tolerance * (earlier - size))
        if not moving.any():
            return y, owner, iteration + 1, True
    return y, owner, limit, False


def _merged(ends: Array, heights: Array, radius: float) -> tuple[list[int], Array]:
    """From the top down, each end that is still free takes those around it."""
    tree, labels = KDTree(ends), np.full(len(ends), -1)
    peaks: list[int] = []
    for i in np.argsort(-heights, kind="stable"):
        if labels[i] < 0 and heights[i] > 0:
            near = np.array(tree.query_ball_point(ends[i], radius))
            labels[near[(labels[near] < 0) & (heights[near] > 0)]] = len(peaks)
            peaks.append(i)
    return peaks, labels


def find_modes(
    kernel: ModuleType,
    X: ArrayLike,
    parameters: Parameters | None = None,
    /,
    *,
    starts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    radius: float | None = None,
    tolerance: float = 1e-6,
    max_iter: int = 1000,
    **named: Any,
) -> Modes:
    """Climb the field of X from each start, or each sample, and merge ends within `radius`.

    The kernel's width is the distance at which it has fallen by exp(-1/2). That is the default
    radius, and the unit of `tolerance`. A missing parameter comes from Silverman's rule.
    """
    points = samples(X=X) if starts is None else samples(X=X, starts=starts)
    centre = middle(points[0])  # so that small steps count far from 0 too
    x, y, given = (
        offsets(points[0], centre),
        offsets(points[-1], centre),
        {**(parameters or {}), **named},
    )
    weights = by_rows({"X": X, "weights": weights})[1]
    if not tolerance > 0 or not (radius is None or radius >= 0):
        raise ValueError("tolerance must be positive, and radius must not be negative")
    given = completed(kernel, given, lambda rest: silverman(kernel, x, rest).density)
    width = reach(kernel, given, np.ptp(x) or 1.0)
    slopes = kernel.force(width * np.geomspace(1e-2, 30, 512), [0.0], **given, normalize=False)
    if (slopes > 0).any() or not slopes.any():
        raise ValueError("mean shift needs a kernel that slopes down with the distance, never up")
    y = y + _NUDGE * width * np.cos(np.arange(x.shape[1]))
    options = {**given, "weights": weights}
    ends, owner, iterations, converged = _climb(
        lambda y: kernel.mean_shift(y, x, **options),
        *(y, width, tolerance, count("max_iter", max_iter, 1)),
    )
    if not converged:
        warnings.warn(f"mean shift has not converged in max_iter = {max_iter} steps", stacklevel=2)
    heights = kernel.field(ends, x, **options, normalize=False)
    peaks, labels = _merged(ends / width, heights, 1 if radius is None else radius / width)
    modes = (ends[peaks] + centre.astype(float)).reshape(-1, *np.shape(X)[1:])
    return Modes(modes, labels[owner], iterations, converged, given)
