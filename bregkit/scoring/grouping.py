"""Groups of like forecasts, and what happened in each.

Here q holds forecasts as rows, y their outcomes or soft labels, and w positive weights of sum 1.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bregkit.checks import Array


class Reliability(NamedTuple):
    """A table by columns, with a row for each outcome in each group of forecasts."""

    outcome: Array
    forecast: Array  # the mean probability that the group gave it
    observed: Array  # how often it happened there
    weight: Array  # the group's share of the weight
    size: Array  # its number of forecasts


def _sample_size(q: Array, y: Array, w: Array, weights: Array | None) -> float:
    """Kish's effective size; or the sum of the given weights, if they are the counts of a table.

    A table lists each forecast with several outcomes, once each. Other whole weights, such as
    populations, make no outcome more certain.
    """
    if weights is not None and (weights == np.rint(weights)).all():
        equal = ranks(q)
        cells = equal if y.ndim == 2 else equal * q.shape[1] + y
        filled = np.count_nonzero(y) if y.ndim == 2 else len(y)
        if len(np.unique(cells)) == len(cells) and filled > 1.5 * (equal.max() + 1):
            return float(np.minimum(weights, 2.0**53).sum(dtype=float))
    return float(1 / (w @ w)) if weights is not None else len(w)


def totals(group: Array, count: int, x: Array, w: Array, n: int) -> Array:
    """Each group's weighted sum of the rows x, or of the indicators of the outcomes x."""
    if x.ndim == 1:
        return np.bincount(group * n + x, w, count * n).reshape(count, n)
    return np.stack([np.bincount(group, w * column, count) for column in x.T], -1)


def base_rate(y: Array, w: Array, n: int) -> Array:
    sums = np.bincount(y, w / w.max(), n) if y.ndim == 1 else w @ y
    return np.asarray(sums / sums.sum())


class Groups:
    def __init__(self, group: Array, q: Array, y: Array, w: Array, is_binned: bool = False) -> None:
        self.group, self.is_binned, self.size = group, is_binned, np.bincount(group)
        count, n, w = len(self.size), q.shape[1], w / w.max()  # equal weights then add up exactly
        mass = np.bincount(group, w)[:, None]
        self.mass = mass[:, 0] / mass.sum()
        self.observed = np.minimum(totals(group, count, y, w, n) / mass, 1)
        self.forecast = np.minimum(totals(group, count, q, w, n) / mass, 1)

    def table(self) -> Reliability:
        """Of two outcomes it lists the second alone."""
        count, n = self.forecast.shape
        listed = slice(n == 2, n)
        outcomes = np.arange(n)[listed]
        chances = (x[:, listed].T.ravel() for x in (self.forecast, self.observed))
        sizes = (np.tile(x, len(outcomes)) for x in (self.mass, self.size))
        return Reliability(outcomes.repeat(count), *chances, *sizes)


def numbered(keys: Array) -> Any:
    """Equal rows of whole numbers get equal numbers, which count from 0 without a gap."""
    group = np.zeros(len(keys), np.intp)
    for codes in keys.T:
        group = group * (codes.max() + 1) + codes
        if group.max() > 4 * len(keys):
            group = np.unique(group, return_inverse=True)[1]
    return ((np.bincount(group) > 0).cumsum() - 1)[group]


def ranks(rows: Array) -> Any:
    """The same for rows of floats that are not negative, whose bytes sort as they do."""
    text = np.ascontiguousarray(rows + 0.0, ">f8").view(f"V{8 * rows.shape[1]}")
    return np.unique(text[:, 0], return_inverse=True)[1]


def _bins(q: Array, bins: int) -> Any:
    below = np.rint(q * bins)  # the nearest edge, which q may not reach
    return np.minimum(below - (q < below / bins), bins - 1).astype(np.intp)


def _isotonic(key: Array, happened: Array, w: Array) -> Any:
    """The blocks of the increasing function of the key that fits best, under every proper score."""
    from scipy.optimize import isotonic_regression

    tie = np.unique(key, return_inverse=True)[1]
    mass = np.bincount(tie, w := w / w.max())
    edges = isotonic_regression(np.bincount(tie, w * happened) / mass, weights=mass).blocks
    return np.arange(len(edges) - 1).repeat(np.diff(edges))[tie]


def _happened(y: Array, outcome: int) -> Any:
    return y == outcome if y.ndim == 1 else y[:, outcome]


def chosen(
    q: Array,
    y: Array,
    w: Array,
    bins: int | None,
    weights: Array | None,
    is_finite: Callable[[Array], Any],
) -> Groups | None:
    """Groups whose own frequencies recalibrate the forecasts soundly; None if there are none.

    Each frequency that is estimated adds about 1/(2·size) nats to the calibration. The limit on
    their number keeps the sum to size^(-2/3), which is the order of isotonic regression's bias.
    `weights` are as the user gave them. `is_finite` says where the potential is, as Burg's is not
    at a frequency of 0.
    """
    n = q.shape[1]
    if bins is not None or n != 2:
        # Of two probabilities one decides, or a forecast on an edge would get a group of its own.
        group = ranks(q) if bins is None else numbered(_bins(q[:, n == 2 :], bins))
        count = group.max() + 1
        if (count - 1) * (n - 1) <= 2 * np.cbrt(_sample_size(q, y, w, weights)):
            found = Groups(group, q, y, w, bins is not None)
            if count == 1 or is_finite(found.observed).all():
                return found
    if n != 2:
        return None
    with np.errstate(divide="ignore", over="ignore"):  # near 1, the odds still tell forecasts apart
        found = Groups(_isotonic(q[:, 1] / q[:, 0], _happened(y, 1), w), q, y, w)
    if (finite := is_finite(found.observed)).all():
        return found
    return Groups(np.maximum(finite.cumsum() - 1, 0)[found.group], q, y, w)


def by_outcome(q: Array, y: Array, w: Array, bins: int | None) -> Reliability:
    """Each outcome against the rest, in the bins of its probability or in isotonic blocks."""
    tables = []
    for outcome, chance in enumerate(q.T):
        happened = _happened(y, outcome)
        group = (
            _isotonic(chance, happened, w)
            if bins is None
            else numbered(_bins(chance[:, None], bins))
        )
        table = Groups(group, chance[:, None], happened[:, None], w).table()
        tables.append(table._replace(outcome=table.outcome + outcome))
    return Reliability(*map(np.concatenate, zip(*tables, strict=True)))
