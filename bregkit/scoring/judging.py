"""The mean score of forecasts, and its parts.

Forecasts have shape (N, n), or (N,) for the chance that the second of two outcomes occurs. Labels
are N outcomes counted from 0, or soft: distributions in the shape of the forecasts. If the
forecasts are a DataFrame, the labels may name its columns.
"""

from operator import index
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv
from bregkit.generated._runtime.api.arguments import labels as labels_of

from . import grouping
from .grouping import Groups, Reliability
from .recalibration import recalibrated


class _Parts(NamedTuple):
    score: Any
    calibration: Any  # what recalibrating the forecasts would gain; 0 is best
    resolution: Any  # what the recalibrated forecasts gain over the base rate
    uncertainty: Any  # the entropy of the base rate
    within: Any  # what the forecasts gain over their bin's or group's mean; 0 without those


class Decomposition(_Parts):
    """score = resolution - calibration - uncertainty + within

    The tuple is these five numbers; `reliability` is an attribute beside them.
    """

    reliability: Reliability


def _binary(name: str, chance: Array) -> Array:
    chance = checks.chance(name, chance)
    return np.stack([1 - chance, chance], -1)


def _read(
    axes: Axes, forecasts: ArrayLike, labels: ArrayLike
) -> tuple[Array, Array, np.dtype[Any]]:
    """Forecasts as (N, n) in float64, labels likewise or as N outcomes, and the results' type."""

    def matched(name: str, value: Any) -> Any:
        return axes.read(name, value, *("rows", "outcomes")[: len(labels_of(value))])

    q, labels = checks.real("forecasts", matched("forecasts", forecasts)), matched("labels", labels)
    if "outcomes" in axes and np.ndim(labels) == 1:
        labels = axes.positions("labels", labels, "outcomes")
    try:
        y = checks.real("labels", labels)
    except TypeError as error:
        raise TypeError(
            f"{error}. For class names, give the labels as one axis, and the forecasts as "
            "pd.DataFrame(forecasts, columns=the names)"
        ) from None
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


@fenv.default
def scores(
    potential: ModuleType, forecasts: ArrayLike, labels: ArrayLike, /, **parameters: float
) -> Array:
    """The reward of each forecast; for a soft label, the expected reward."""
    q, y, dtype = _read(axes := Axes(), forecasts, labels)
    score = checks.emitted(potential, "score", axes.parameters(parameters, "outcomes"))
    return np.asarray(_earned(y, score(q)), dtype)


@fenv.default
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
    q, y, dtype = _read(axes := Axes(), forecasts, labels)
    shares = _sample_shares(axes.rows("weights", weights), len(q))
    score = checks.emitted(potential, "score", axes.parameters(parameters, "outcomes"))
    return dtype.type(_expected(shares, _earned(y, score(q))))


@fenv.default
@np.errstate(invalid="ignore")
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
    """Split the mean score by comparing the forecasts with recalibrated ones.

    Two outcomes are recalibrated by isotonic regression, and more by cross-validated models.
    `bins` is a number of equal intervals for each probability. Their cells' frequencies serve
    instead, if the sample is large enough to fill them. `groups` has a key for each forecast, and
    its frequencies always serve.
    """
    q, y, dtype = _read(axes := Axes(), forecasts, labels)
    parameters = axes.parameters(parameters, "outcomes")
    score, entropy, divergence = (
        checks.emitted(potential, name, parameters) for name in ("score", "entropy", "divergence")
    )
    weights = axes.rows("weights", weights)
    w, keys = _sample_shares(weights, len(q)), _keys(len(q), bins, axes.rows("groups", groups))
    given = None if weights is None else checks.real("weights", weights)[w > 0]
    if not w.all():
        keys = None if keys is None else keys[w > 0]
        q, y, w = (x[w > 0] for x in (q, y, w))
    own, base = _earned(y, score(q)), grouping.base_rate(y, w, q.shape[1])
    mean, uncertainty = _expected(w, own), entropy(base)
    if np.isnan(q.sum() + base.sum()):
        empty = Reliability(*(np.empty(0, kind) for kind in (int, float, float, float, int)))
        return _result(dtype, empty, mean, np.nan, np.nan, uncertainty, np.nan)

    if keys is not None:
        found: Groups | None = Groups(grouping.numbered(keys), q, y, w)
    else:
        found = grouping.chosen(q, y, w, bins, given, lambda p: np.isfinite(entropy(p)))
    if found is None:
        # The forecasts themselves, and the base rate, are recalibrations too.
        fitted = _expected(w, _earned(y, score(recalibrated(q, y, w))))
        best = np.nanmax([fitted, mean, -uncertainty])
        table = grouping.by_outcome(q, y, w, bins)
        return _result(dtype, table, mean, best - mean, best + uncertainty, uncertainty, 0)

    pooled = _earned(y, score(found.forecast), found.group)
    within = _expected(w, np.subtract(own, pooled, out=np.zeros_like(own), where=own != pooled))
    calibration, resolution = (
        _expected(found.mass, divergence(found.observed, x)) for x in (found.forecast, base)
    )
    if keys is None and not found.is_binned:
        calibration, within = max(calibration - within, 0), 0
    table = (
        found.table() if keys is not None or q.shape[1] == 2 else grouping.by_outcome(q, y, w, bins)
    )
    return _result(dtype, table, mean, calibration, resolution, uncertainty, within)


def _result(dtype: np.dtype[Any], table: Reliability, *parts: Any) -> Decomposition:
    result = Decomposition(*map(dtype.type, parts))
    result.reliability = table
    return result


def _keys(count: int, bins: int | None, groups: ArrayLike | None) -> Any:
    if bins is not None and index(bins) < 1:
        raise ValueError(f"bins must be at least 1, not {bins}")
    if groups is None:
        return None
    if bins is not None:
        raise ValueError("give bins or groups, not both")
    if np.shape(groups) != (count,):
        raise ValueError(f"groups has shape {np.shape(groups)} for {count} forecasts")
    return np.unique(groups, return_inverse=True)[1][:, None]


@fenv.default
def value_of_information(
    potential: ModuleType, joint: ArrayLike, /, *, axis: int = -1, **parameters: float
) -> Any:
    """How much the best expected score rises on seeing a signal; for Shannon, mutual information.

    `joint` is a table of probabilities or counts, with the outcomes along `axis`.
    """
    axes = Axes()
    table = checks.real("joint", axes.read("joint", joint, 0, 1))
    divergence = checks.emitted(potential, "divergence", axes.parameters(parameters, axis % 2))
    if table.ndim != 2:
        raise ValueError(
            f"joint must be a table of signals and outcomes, not of shape {table.shape}"
        )
    shares = np.moveaxis(_shares("joint", table), axis, -1)
    shares = shares[shares.any(1)]
    signals, prior = shares.sum(1), _shares("joint", shares.sum(0))
    return table.dtype.type(signals @ divergence(shares / signals[:, None], prior))
