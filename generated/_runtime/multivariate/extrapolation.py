# Written by bregkit; do not edit. Digest of the lines below: 1f10afd14849c7b7986b
# mypy: ignore-errors
"""The limit of results from points that close in on another at a geometric rate."""

from collections.abc import Sequence
from math import inf, nan

import numpy as np

from ..arguments.arrays import Array

POINTS = 4


def extrapolated(values: Sequence[Array], tolerance: float) -> Array:
    """From the results so far, the nearest last. NaN wherever they follow no clear law yet."""
    nearest = values[-1]
    if len(values) < 2:
        return np.full(nearest.shape, nan)
    change = abs(nearest - values[-2])
    same = (nearest == values[-2]) | ((change <= tolerance * abs(nearest)) & (change < inf))
    limit = np.where(same, nearest, nan)
    if len(values) == POINTS:
        limit[~same] = _by_law([x[~same] for x in values], tolerance)
    return limit


def _by_law(values: Sequence[Array], tolerance: float) -> Array:
    """A power or a logarithm of the distance changes by a fixed ratio from step to step."""
    *_, far, near, nearest = values
    first, second, third = np.diff(values, axis=0)
    before, ratio = second / first, third / second
    # A ratio that falls may belong to a large but finite limit.
    grows = (ratio >= 1 - 2.0**-26) & (ratio >= 0.9 * before) & (before > 0)
    grows &= abs(third) > 2.0**8 * tolerance * abs(nearest)

    share, drift = nearest / near, abs(nearest / near / (near / far) - 1)
    fades = (share < 1 - 2.0**-20) & (drift <= 8 * tolerance) & (drift <= 2.0**-30)
    fades |= (share <= 2.0**-10) & (drift <= 0.25)  # a power times a logarithm

    # Aitken's estimate, from the last three results and from the three before.
    reach = ratio / (1 - ratio)
    estimate, earlier = nearest + third * reach, near + second * before / (1 - before)
    settles = (abs(ratio) <= 0.75) & (abs(before) <= 0.75)
    settles &= abs((estimate - earlier) * reach) <= tolerance * abs(estimate)
    return np.select([fades & (share > 0), grows, settles], [0, third * inf, estimate], nan)
