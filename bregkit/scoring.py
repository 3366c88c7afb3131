"""Judging probability forecasts by the proper score of any emitted potential. Higher is better.

Forecasts have shape (N, n), or (N,) for the chance that the second of two outcomes occurs. Labels
are N outcomes counted from 0, or soft: distributions in the shape of the forecasts.
"""

from operator import index
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array


class Decomposition(NamedTuple):
    """score = resolution - calibration - uncertainty + within"""

    score: Any
    calibration: Any  # how far what happened in a group is from its forecast; 0 is best
    resolution: Any  # how far what happened in a group is from the base rate
    uncertainty: Any  # the entropy of the base rate
    within: Any  # what the forecasts gain over their group's mean; 0 if they are all equal to it


def _binary(name: str, chance: Array) -> Array:
    checks.forbid(name, chance, (chance < 0) | (chance > 1), "is outside [0, 1]")
    return np.stack([1 - chance, chance], -1)


def _read(forecasts: ArrayLike, labels: ArrayLike) -> tuple[Array, Array, np.dtype[Any]]:
    """Forecasts as (N, n) in float64, labels likewise or as N outcomes, and the results' type."""
    q, y = checks.real("forecasts", forecasts), checks.real("labels", labels)
    if q.ndim not in (1, 2) or y.shape not in (q.shape, q.shape[:1]):
        raise ValueError(
            f"forecasts have shape {q.shape} and labels {y.shape}: give N forecasts as rows, and "
            "for each an outcome or a distribution"
        )
    dtype, q, y = q.dtype, q.astype(np.float64, copy=False), y.astype(np.float64, copy=False)
    is_binary, soft = q.ndim == 1, y.ndim == 2
    q = _binary("forecasts", q) if is_binary else checks.distribution("forecasts", q)
    if soft:
        return q, checks.distribution("labels", y), dtype
    if not (wrong := ~((y >= 0) & (y < q.shape[1]) & (y == np.rint(y)))).any():
        return q, y.astype(np.intp), dtype
    checks.forbid("labels", y, wrong & (not is_binary), f"is not one of 0, ..., {q.shape[1] - 1}")
    return q, _binary("labels", y), dtype


def _shares(name: str, weights: ArrayLike) -> Array:
    w = checks.weights(name, weights).astype(np.float64)
    if not w.any():
        raise ValueError(f"there is nothing to average: {name} must have a positive entry")
    w = np.ldexp(w, -np.frexp(w.max())[1])  # so that the sum cannot overflow
    return np.asarray(w / w.sum())


def _sample_shares(weights: ArrayLike | None, count: int) -> Array:
    if not count:
        raise ValueError("there is nothing to average: there are no forecasts")
    w = np.full(count, 1 / count) if weights is None else _shares("weights", weights)
    if w.shape != (count,):
        raise ValueError(f"weights has shape {w.shape}, but there are {count} forecasts")
    return w


def _expected(chances: Array, values: Array) -> Any:
    """What cannot happen counts for nothing, even if it is infinite."""
    return (chances * np.where(chances == 0, 0, values)).sum(-1)


def _earned(y: Array, rewards: Array, rows: Array | None = None) -> Any:
    """What each label earns from its own row of the rewards, or from that in `rows`."""
    if y.ndim == 2:
        return _expected(y, rewards if rows is None else rewards[rows])
    return rewards.take((np.arange(len(y)) if rows is None else rows) * rewards.shape[1] + y)


def scores(
    potential: ModuleType, forecasts: ArrayLike, labels: ArrayLike, /, **parameters: float
) -> Array:
    """The reward of each forecast; for a soft label, the expected reward."""
    q, y, dtype = _read(forecasts, labels)
    return np.asarray(_earned(y, checks.emitted(potential, "score", parameters)(q)), dtype)


def mean_score(
    potential: ModuleType,
    forecasts: ArrayLike,
    labels: ArrayLike,
    /,
    *,
    weights: ArrayLike | None = None,
    **parameters: float,
) -> Any:
    """The weighted mean of `scores`."""
    q, y, dtype = _read(forecasts, labels)
    shares, score = _sample_shares(weights, len(q)), checks.emitted(potential, "score", parameters)
    return dtype.type(_expected(shares, _earned(y, score(q))))


def decompose(
    potential: ModuleType,
    forecasts: ArrayLike,
    labels: ArrayLike,
    /,
    *,
    weights: ArrayLike | None = None,
    bins: int | None = None,
    groups: ArrayLike | None = None,
    **parameters: float,
) -> Decomposition:
    """Split the mean score by groups of like forecasts.

    By default equal forecasts form a group. Where few are equal, give `bins`, the number of equal
    intervals into which each probability is sorted, or `groups`, one key for each forecast.
    """
    score, entropy, divergence = (
        checks.emitted(potential, name, parameters) for name in ("score", "entropy", "divergence")
    )
    q, y, dtype = _read(forecasts, labels)
    w, keys = _sample_shares(weights, len(q)), _keys(q, bins, groups)
    if not w.all():
        q, y, keys, w = (x[w > 0] for x in (q, y, keys, w))
    group, n = _numbered(keys), q.shape[1]
    mass = np.bincount(group, w)

    def means(x: Array) -> Array:
        if x.ndim == 1:
            return np.bincount(group * n + x, w, len(mass) * n).reshape(-1, n) / mass[:, None]
        return np.stack([np.bincount(group, w * column) / mass for column in x.T], -1)

    if bins is None and groups is None:
        forecast = np.empty((len(mass), n))
        forecast[group] = q
    else:
        forecast = means(q)
    base = np.average(observed := means(y), 0, mass)
    own, pooled = _earned(y, score(q)), _earned(y, score(forecast), group)
    parts = (
        _expected(w, own),
        _expected(mass, divergence(observed, forecast)),
        _expected(mass, divergence(observed, base)),
        entropy(base),
        _expected(w, np.subtract(own, pooled, out=np.zeros_like(own), where=own != pooled)),
    )
    return Decomposition(*map(dtype.type, parts))


def _numbered(keys: Array) -> Any:
    """Equal rows get equal numbers, which count from 0 without a gap."""
    group = np.zeros(len(keys), np.intp)
    for column in keys.T:
        codes = column if keys.dtype.kind == "i" else np.unique(column, return_inverse=True)[1]
        group = group * (codes.max() + 1) + codes
        if group.max() > 4 * len(keys):
            group = np.unique(group, return_inverse=True)[1]
    return ((np.bincount(group) > 0).cumsum() - 1)[group]


def _keys(q: Array, bins: int | None, groups: ArrayLike | None) -> Any:
    if groups is not None:
        if bins is not None:
            raise ValueError("give bins or groups, not both")
        if np.shape(groups) != q.shape[:1]:
            raise ValueError(f"groups has shape {np.shape(groups)} for {len(q)} forecasts")
        return np.unique(groups, return_inverse=True)[1][:, None]
    if bins is None:
        return q
    if index(bins) < 1:
        raise ValueError(f"bins must be at least 1, not {bins}")
    # Of two probabilities one decides, or a forecast on an edge would get a group of its own.
    q = np.fmin(q[:, q.shape[1] == 2 :], 1)
    below = np.rint(q * bins)  # the nearest edge, which q may not reach
    return np.minimum(below - (q < below / bins), bins - 1).astype(np.intp)


def value_of_information(
    potential: ModuleType, joint: ArrayLike, /, *, axis: int = -1, **parameters: float
) -> Any:
    """How much the best expected score rises on seeing a signal; for Shannon, mutual information.

    `joint` is a table of probabilities or counts, with the outcomes along `axis`.
    """
    divergence, table = (
        checks.emitted(potential, "divergence", parameters),
        checks.real("joint", joint),
    )
    if table.ndim != 2:
        raise ValueError(
            f"joint must be a table of signals and outcomes, not of shape {table.shape}"
        )
    shares = np.moveaxis(_shares("joint", table), axis, -1)
    shares = shares[shares.any(1)]
    signals, prior = shares.sum(1), _shares("joint", shares.sum(0))
    return table.dtype.type(signals @ divergence(shares / signals[:, None], prior))
