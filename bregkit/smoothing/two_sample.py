"""A permutation test of whether two samples come from one distribution."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from bregkit.checks import Array
from bregkit.generated._runtime.api import radial
from bregkit.generated._runtime.api.radial import Space
from bregkit.smoothing.kernels import Parameters, completed, count, middle, offsets, samples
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


def _gram(
    kernel: ModuleType, given: Parameters, z: Array
) -> tuple[Callable[..., Array], Array, float]:
    """A Gram function that may be off by a constant, the points for it, and its factor.

    Under a kernel far wider than the data, that constant would swallow the digits that count.
    """
    setting = kernel._KERNEL.at([given[name] for name in kernel.PARAMETERS])
    centred = offsets(z, middle(z))
    doublings = Space.around(centred, z.shape[1]).doublings
    fit = radial.fitted(setting, doublings)
    if not fit or abs(fit.fall / fit.peak) > 2.0**-10:
        return partial(kernel.gram, **given), z, 1.0

    def fall(a: Array, b: Array) -> Array:
        return np.asarray(polyval(cdist(a, b) ** fit.power, [0, *fit.coefficients]))

    return fall, np.ldexp(centred, -doublings), float(fit.fall)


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
    (x, y), rng = samples(X=X, Y=Y), np.random.default_rng(seed)
    pooled, m, n = np.vstack([x, y]), len(x), len(y)
    given = completed(
        kernel,
        {**(parameters or {}), **named},
        # Sorted within the rule, so even its drawn pairs ignore which sample a point is in.
        lambda rest: median_rule(kernel, pooled, rest, pairs=1 << 18, seed=rng).potential,
    )
    total, parts = count("permutations", permutations, 1), []
    gram, z, factor = _gram(kernel, given, pooled)
    contrast = np.repeat([float(n), float(-m)], [m, n])  # MMD² = aᵀKa/(mn)² for this a
    for start in range(0, total + 1, batch := max(128, _HELD // (m + n))):
        a = np.tile(contrast, (min(batch, total + 1 - start), 1))
        rng.permuted(a, axis=1, out=a)
        if not start:
            a[0] = contrast
        parts.append(_forms(gram, z, a))
    values = np.concatenate(parts) * np.copysign(1, factor) / (m * n) ** 2
    if not np.isfinite(values).all():
        raise ValueError("the MMD is not finite: the kernel must be finite, also at distance 0")
    # A split that ties on paper may round lower, and leaving it out would make p too small.
    size = abs(gram(z[:1], z)).max()
    ties = values[1:] >= values[0] - 256 * np.finfo(float).eps * size
    statistic = float(kernel.mmd2(x, y, **given))
    return TwoSample(
        statistic, (1 + int(ties.sum())) / (1 + total), values[1:] * abs(factor), given
    )
