"""Rules for a kernel's width."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist
from scipy.special import ndtri

from bregkit.checks import Array
from bregkit.smoothing.kernels import Parameters, count, like_gaussian, missing, sample

_BATCH = 1 << 20  # coordinates of drawn pairs that are held at once


class Widths(NamedTuple):
    """Squaring a Gaussian density estimate of width σ gives the potential at h = √2 σ."""

    sigma: float  # the standard deviation of the density estimate's Gaussian
    h: float  # √2 σ: that of the Gaussian in the information potential
    density: dict[str, float]  # this kernel's parameters for field, force, score and mean_shift
    potential: dict[str, float]  # and for the information potential, divergences, MMD and QMI


def _widths(kernel: ModuleType, given: Parameters, h: float, dimension: int = 0) -> Widths:
    sigma = h / 2**0.5
    return Widths(sigma, h, *(like_gaussian(kernel, given, s, dimension) for s in (sigma, h)))


def _varying(name: str, x: Array) -> tuple[Array, float]:
    """The columns that are not constant, in a unit that keeps squares in range; and that unit."""
    x = np.ascontiguousarray(x.T)  # NumPy is slow down the columns of a narrow array
    low, high = x.min(1), x.max(1)
    x = x if (low < high).all() else x[low < high]
    if not x.size:
        raise ValueError(f"{name} has no two distinct points, so no width follows from it")
    unit = 2.0 ** (np.frexp(np.maximum(-low, high)[low < high].max())[1] - 1)
    return (x / unit).T, float(unit)


def silverman(
    kernel: ModuleType, x: Array, given: Parameters, dimension: int = 0, robust: bool = False,
    name: str = "X",
) -> Widths:  # fmt: skip
    """For x itself, or for its projection to this `dimension`."""
    x, unit = _varying(name, x)
    spreads, d = x.std(0, ddof=1), dimension or x.shape[1]
    if robust:
        middle = np.ptp(np.quantile(x, [0.25, 0.75], 0), 0) / (2 * ndtri(0.75))
        spreads = np.where(middle > 0, np.minimum(spreads, middle), spreads)
    sigma = np.sqrt(np.mean(spreads**2)) * (4 / (d + 2) / len(x)) ** (1 / (d + 4)) * unit
    return _widths(kernel, given, float(2**0.5 * sigma), d)


def silverman_rule(
    kernel: ModuleType,
    X: ArrayLike,
    parameters: Parameters | None = None,
    /,
    *,
    robust: bool = False,
    **named: float,
) -> Widths:
    """σ = s·(4/((d + 2)N))^(1/(d + 4)), where s² is the mean variance of the d varying columns.

    With `robust`, a column's spread is at most that of a normal with its interquartile range.
    """
    return silverman(kernel, sample("X", X), {**(parameters or {}), **named}, robust=robust)


def _median(distances: Array) -> Any:
    """One partition, where NumPy's median takes three."""
    distances.partition(half := len(distances) // 2)
    return (distances[half] + distances[: half + len(distances) % 2].max()) / 2


def _exact_median(points: Array, counts: Array) -> Any:
    distances = pdist(points)
    if counts.max() == 1:
        return _median(distances)
    order = distances.argsort()
    totals = np.concatenate([c * counts[i + 1 :] for i, c in enumerate(counts)])[order].cumsum()
    return distances[
        order[totals.searchsorted([(totals[-1] + 1) // 2, totals[-1] // 2 + 1])]
    ].mean()


def _drawn_median(points: Array, counts: Array, pairs: int, rng: np.random.Generator) -> Any:
    """Pairs are drawn evenly from those that differ, however few they are."""
    owners, others, ends = (
        np.repeat(np.arange(len(counts)), counts),
        counts.sum() - counts,
        counts.cumsum(),
    )
    chances = counts * others.astype(float)
    firsts = np.repeat(np.arange(len(counts)), rng.multinomial(pairs, chances / chances.sum()))
    distances, step = np.empty(pairs), max(1, _BATCH // points.shape[1])
    for start in range(0, pairs, step):
        i = firsts[start : start + step]
        j = owners[(ends[i] + rng.integers(others[i])) % len(owners)]
        distances[start : start + step] = np.linalg.norm(points[i] - points[j], axis=1)
    return _median(distances)


def median_rule(
    kernel: ModuleType,
    X: ArrayLike,
    parameters: Parameters | None = None,
    /,
    *,
    pairs: int = 1 << 22,
    seed: Any = 0,
    **named: float,
) -> Widths:
    """h is the median distance over the pairs of samples that differ.

    It is exact if the distinct points form at most `pairs` pairs; otherwise that many are drawn.
    """
    missing(kernel, given := {**(parameters or {}), **named})
    x, unit = _varying("X", sample("X", X))
    points, counts = np.unique(x, return_counts=True, axis=0)
    if len(points) * (len(points) - 1) // 2 <= count("pairs", pairs, 1):
        median = _exact_median(points, counts)
    else:
        median = _drawn_median(points, counts, pairs, np.random.default_rng(seed))
    return _widths(kernel, given, float(median * unit))
