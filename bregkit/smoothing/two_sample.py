"""A permutation test of whether two samples come from one distribution."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bregkit.checks import Array
from bregkit.smoothing.kernels import Parameters, completed, count, sample
from bregkit.smoothing.widths import median_rule

_HELD = 1 << 22  # entries of the permutations in one pass over the pairs, if they are 128 or more
_TILE = 512  # points on each side of the part of the Gram matrix that is held


class TwoSample(NamedTuple):
    statistic: float  # the biased MMD²
    pvalue: float
    null_distribution: Array  # the statistic after each permutation
    parameters: dict[str, float]


def _forms(gram: Callable[..., Array], z: Array, a: Array) -> Any:
    """aᵀKa for each row of a. K is symmetric, so a band of it skips the earlier points."""
    total, bands = 0, [slice(start, start + _TILE) for start in range(0, len(z), _TILE)]
    for k, band in enumerate(bands):
        sums = a[:, band] @ (gram(z[band], z[band]) / 2)
        for later in bands[k + 1 :]:
            sums += a[:, later] @ gram(z[later], z[band])
        total += 2 * np.vecdot(sums, a[:, band])
    return total


def mmd_test(
    kernel: ModuleType,
    X: ArrayLike,
    Y: ArrayLike,
    parameters: Parameters | None = None,
    /,
    *,
    permutations: int = 999,
    seed: Any = 0,
    **named: float,
) -> TwoSample:
    """If X and Y are drawn alike, the chance of a p-value at or below α is at most α.

    The default width is the median rule's on the pooled sample, which no permutation changes.
    """
    x, y, rng = sample("X", X), sample("Y", Y), np.random.default_rng(seed)
    if x.shape[1] != y.shape[1]:
        raise ValueError(f"the points differ in dimension: X has {x.shape[1]}, Y has {y.shape[1]}")
    pooled, m, n = np.vstack([x, y]), len(x), len(y)
    given = completed(
        kernel,
        {**(parameters or {}), **named},
        # Sorted within the rule, so even its drawn pairs ignore which sample a point is in.
        lambda rest: median_rule(kernel, pooled, rest, pairs=1 << 18, seed=rng).potential,
    )
    total, parts = count("permutations", permutations, 1), []
    contrast = np.repeat([float(n), float(-m)], [m, n])  # MMD² = aᵀKa/(mn)² for this a
    for start in range(0, total + 1, batch := max(128, _HELD // (m + n))):
        a = np.tile(contrast, (min(batch, total + 1 - start), 1))
        rng.permuted(a, axis=1, out=a)
        if not start:
            a[0] = contrast
        parts.append(_forms(partial(kernel.gram, **given), pooled, a))
    values = np.concatenate(parts) / (m * n) ** 2
    if not np.isfinite(values).all():
        raise ValueError("the MMD is not finite: the kernel must be finite, also at distance 0")
    # A split that ties on paper may round lower, and leaving it out would make p too small.
    size = abs(kernel.gram(pooled[:1], pooled, **given)).max()
    ties = values[1:] >= values[0] - 256 * np.finfo(float).eps * size
    statistic = float(kernel.mmd2(x, y, **given))
    return TwoSample(statistic, (1 + int(ties.sum())) / (1 + total), values[1:], given)
