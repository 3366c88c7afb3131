"""The chances of many outcomes given the forecast, estimated for each row without its own label.

Several models are fitted out of fold, and mixed by stacking. The mixture is then corrected by the
leave-one-out frequencies in cells of several sizes. The true chances are best under every proper
score, so the log score does all the fitting.

Inside, an array has a row for each outcome, since NumPy is slow to reduce short rows. The labels
`seen` are weighted, and add up to the effective size of the sample.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bregkit.checks import Array

from .grouping import ranks, totals

_KNOTS = 4  # among all probabilities, and as many again where their mass lies
_ROWS_A_PARAMETER = 10  # the least that a matrix of slopes is fitted from
_PRIOR = 2  # the expected count at which a cell's own frequency gets half the say
_FLOOR = -600  # of a log-probability: no model calls an outcome impossible


def _softmax(logits: Array) -> tuple[Array, Array]:
    """The probabilities, and their logarithms."""
    logits = logits - logits.max(0)
    chances = np.exp(np.maximum(logits, _FLOOR))
    total = chances.sum(0)
    return chances / total, logits - np.log(total)


def _fit(
    seen: Array, logits: Callable[[Array], Array], pulled: Callable[[Array], Array], scale: Array
) -> Any:
    """The most probable parameters of a multinomial logit, under a wide normal prior.

    `pulled` is the transpose of the linear part of `logits`. `scale` is about the root of the
    curvature in each parameter; with it L-BFGS needs few steps.
    """
    from scipy.optimize import minimize

    mass, scale = seen.sum(0), np.hypot(scale, 1)

    def loss(z: Array) -> tuple[float, Array]:
        x = z / scale
        chances, logs = _softmax(logits(x))
        slope = pulled(chances * mass - seen) + x / 4
        return float(x @ x / 8 - np.einsum("ki,ki->", seen, logs)), slope / scale

    options = {"maxiter": 100, "ftol": 0.01 / mass.sum()}
    return minimize(loss, 0 * scale, jac=True, method="L-BFGS-B", options=options).x / scale


class _Link:
    """Logits that are one broken line of the log-forecasts, plus a bias for each outcome.

    It mends over- and under-confidence, smoothing, noisy labels and a shift of the base rate.
    """

    def __init__(self, q: Array, logs: Array) -> None:
        shares, step = np.linspace(0, 1, _KNOTS + 2), q.shape[1] // 4096 + 1
        some, mass = logs[:, ::step].ravel(), q[:, ::step].ravel()
        heavy = np.quantile(some, shares[1:-1], method="inverted_cdf", weights=mass)
        knots = np.unique([logs.min(), *np.quantile(some, shares[1:-1]), *heavy, 1e-3])
        self.knots = knots[np.diff(knots, prepend=-np.inf) > 1e-9]
        self.piece = self.knots.searchsorted(logs, "right").clip(1, len(self.knots) - 1) - 1
        self.along = (logs - self.knots[self.piece]) / np.diff(self.knots)[self.piece]

    def fitted(self, seen: Array, train: Array, order: Any = slice(None)) -> Array:
        """The logits of all rows. Outcome k takes the forecast for the outcome order[k]."""
        count, pieces, alongs = len(self.knots), self.piece[order], self.along[order]
        piece, along, seen = (x.compress(train, 1) for x in (pieces, alongs, seen))
        # The parameters are the rises of the pieces, in units in which the forecast's own are 1.
        widths = np.maximum(np.diff(self.knots), 1)

        def logits(x: Array, piece: Array = piece, along: Array = along) -> Any:
            rises = x[: count - 1] * widths
            return (rises.cumsum() - rises)[piece] + rises[piece] * along + x[count - 1 :, None]

        def pulled(residual: Array) -> Array:
            whole, part = (
                np.bincount(piece.ravel(), x.ravel(), count - 1)
                for x in (residual, residual * along)
            )
            return np.append((whole.sum() - whole.cumsum() + part) * widths, residual.sum(1))

        total = seen.sum()
        above = pulled(seen)[: count - 1] / widths / total
        scale = np.append(
            widths * np.sqrt(total * abs(above * (1 - above)) / 2), seen.sum(1) ** 0.5
        )
        return np.asarray(logits(_fit(seen, logits, pulled, scale), pieces, alongs))


def _features(q: Array, logs: Array) -> Array:
    """A row of ones, and as many whitened principal components as the sample can support."""
    n, size = q.shape
    both = np.concatenate([logs - logs.mean(0), np.sqrt(q)])
    both -= both.mean(1, keepdims=True)
    for half in both[:n], both[n:]:
        half /= max(np.linalg.norm(half), 1e-9)
    variances, axes = np.linalg.eigh(both @ both.T)
    kept = np.flatnonzero(variances > 1e-9)[::-1][: size // (_ROWS_A_PARAMETER * n)]
    return np.vstack([np.ones(size), (axes[:, kept] * np.sqrt(size / variances[kept])).T @ both])


def _mixed_up(offsets: Array, features: Array, seen: Array, train: Array) -> Array:
    """The logits, plus a matrix of slopes on the features. It mends a confusion of outcomes."""
    start, some, seen = (x.compress(train, 1) for x in (offsets, features, seen))
    slopes = _fit(
        seen,
        lambda x: start + x.reshape(len(seen), -1) @ some,
        lambda residual: (residual @ some.T).ravel(),
        np.sqrt(seen.sum(1) / 2).repeat(len(some)),
    )
    return np.asarray(offsets + slopes.reshape(len(seen), -1) @ features)


def _linear(q: Array, known: Array) -> Array:
    """The logs of a ridge regression on the probabilities. It mends a blurring of outcomes."""
    mass, n = known.sum(0), len(q)
    slopes = np.linalg.solve(q * mass @ q.T + np.eye(n) / n, q @ (known - q * mass).T)
    return np.asarray(np.log(np.maximum(q + slopes.T @ q, 0.03 / n)))


def _held_out(q: Array, seen: Array) -> list[Array]:
    """Each model's chances for each row, from the other folds."""
    from scipy.optimize import linear_sum_assignment

    n, size = q.shape
    logs = np.log(np.maximum(q, q.min(initial=1, where=q > 0) * 0.6))
    link, features = _Link(q, logs), _features(q, logs)
    folds, models = min(size, 5 if size < 20_000 else 2), np.empty((5, n, size))
    for fold in range(folds):
        train = np.arange(size) % folds != fold
        known = seen * train
        rate = np.log(known.sum(1, keepdims=True) + 0.5) + np.zeros(size)
        plain = link.fitted(seen, train)
        order = linear_sum_assignment(known @ (q - q.mean(1, keepdims=True)).T, maximize=True)[1]
        moved = plain if (order == np.arange(n)).all() else link.fitted(seen, train, order)
        gain = np.vdot(known, _softmax(moved)[1] - _softmax(plain)[1])
        better = moved if gain > 0 else plain
        fits = rate, _linear(q, known), plain, moved, _mixed_up(better, features, seen, train)
        for model, logits in zip(models, fits, strict=True):
            model[:, ~train] = _softmax(logits[:, ~train])[0]
    return [*models]


def _stacked(models: list[Array], seen: Array) -> Array:
    """The mixture with the best log score, by expectation and maximisation."""
    where = np.nonzero(seen)
    chances, mass = np.array([model[where] for model in models]), seen[where] / seen.sum()
    shares = np.full(len(models), 1 / len(models))
    for _ in range(500):
        gains = chances @ (mass / (shares @ chances))
        shares *= gains
        if gains.max() < 1 + 1e-4:  # this bounds the nats that are left to gain
            break
    return np.asarray(sum(share * model for share, model in zip(shares, models, strict=True)))


def _cells(q: Array, equal: Array) -> Iterator[Array]:
    """Equal forecasts, and then ever larger cells of a k-d tree."""
    from scipy.spatial import KDTree

    distinct = np.empty((count := equal.max() + 1, len(q)))
    distinct[equal] = q.T
    if count < len(equal):
        yield equal
    place = KDTree(np.sqrt(distinct), leafsize=8).indices.argsort()[equal]
    depth = int(np.log2(min(count / 2, len(equal) / (4 * len(q))) + 1))
    for level in range(depth, 0, -2)[:3]:
        yield (place << level) // count


def _corrected(chances: Array, seen: Array, cell: Array) -> Array:
    """Times the ratio of what the other rows of the cell saw to what was expected of them."""
    observed, expected = (
        np.maximum(totals(cell, cell.max() + 1, x.T, np.ones(len(cell)), len(x)).T[:, cell] - x, 0)
        for x in (seen, chances * seen.sum(0))
    )
    product = chances * (observed + _PRIOR) / (expected + _PRIOR)
    return np.asarray(product / product.sum(0))


def recalibrated(q: Array, y: Array, w: Array) -> Array:
    """For forecasts as rows, their outcomes or soft labels, and positive weights of sum 1."""
    # The outcomes are sorted by their forecasts, so that the order of the columns has no effect.
    outcomes = ranks(np.sort(q, 0).T).argsort(kind="stable")
    q, y = q[:, outcomes], outcomes.argsort()[y] if y.ndim == 1 else y[:, outcomes]
    (size, n), equal = q.shape, ranks(q)
    # Sorting first makes the folds independent of the order of the rows. Shuffling then keeps
    # them from being balanced by label, which would tell each fold about the others.
    order = np.lexsort([w, y if y.ndim == 1 else ranks(y), equal])
    order = order[np.random.default_rng(0).permutation(size)]
    q, y, w = np.ascontiguousarray(q[order].T), y[order], w[order]
    seen = np.ascontiguousarray(y == np.arange(n)[:, None] if y.ndim == 1 else y.T) * (w / (w @ w))
    with np.errstate(under="ignore"):
        chances = _stacked([q, *_held_out(q, seen)], seen)
        local = (_corrected(chances, seen, cell) for cell in _cells(q, equal[order]))
        chances = _stacked([chances, *local], seen)
    return np.asarray((chances / chances.sum(0))[outcomes.argsort()].T[order.argsort()])
