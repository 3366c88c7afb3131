"""Fitting any exponential family to a target p, by KL(p‖q) or by KL(q‖p)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.families import Distribution, Family
from bregkit.generated._runtime.api import fenv

from .ascent import Move, Outside, Probe, Run, ascend
from .expectations import returned


@fenv.default
def forward_kl(
    family: Family, samples: ArrayLike, weights: ArrayLike | None = None, *, size: int | None = None
) -> Distribution:
    """The member q that minimises KL(p‖q), for the samples of p along the first axis.

    It has the samples' mean statistic, so it covers every mode. The weights need not sum to 1.
    `size` is the number of categories of a categorical; by default the largest label plus one.
    """
    rows, axes = Axes(), Axes(family.axes)
    samples, weights = rows.rows("samples", samples), rows.rows("weights", weights)
    if np.ndim(samples) == 2:
        samples = axes.read("samples", samples, None, "outcomes" if family.outcome_axes else -1)
    x = np.asarray(samples)
    if x.dtype.kind == "f":  # the mean statistic of a narrow sample needs many more digits than it
        x = checks.real("samples", x).astype(float, copy=False)
    if not (x.ndim and len(x) and family.statistic(x[:2], size).ndim > 1):
        raise ValueError(
            f"samples must list outcomes along its first axis, but has shape {x.shape}"
        )
    if weights is not None:
        w = checks.weights("weights", weights).astype(float)
        if w.shape != x.shape[:1]:
            raise ValueError(f"weights has shape {w.shape}, but there are {len(x)} samples")
        if not w.any():
            raise ValueError("the weights are all 0")
        kept = slice(None) if w.all() else w > 0
        w = w[kept] / w.max()

    def mean(values: Array) -> Array:
        """A sample without weight does not count, even if its statistic is infinite."""
        rows = np.ascontiguousarray(np.moveaxis(values if weights is None else values[kept], 0, -1))
        found = rows.mean(-1, float) if weights is None else (rows * w).sum(-1) / w.sum()
        return np.asarray(found, values.dtype)

    try:
        return family.matched(x, mean, size).labelled(axes)
    except ValueError as error:
        raise ValueError(f"no member of {family} matches these samples: {error}") from None


def _probe(
    log_density: Callable[[Array], ArrayLike], n: int, rng: np.random.Generator, q: Distribution
) -> Probe:
    """The natural gradient G⁻¹Cov(T, log(p/q)) is the regression of log(p/q) on the statistic.

    With G from the same samples (Salimans and Knowles, 2013), it is exact if p is in the family.
    """
    if np.isinf(x := q.sample(n, rng)).any():
        raise ValueError("the fit spreads without bound: the target has no finite integral")
    outcomes, update = q.family.standardised(q, x)
    statistic = returned("the statistic", q.family.statistic(outcomes, q.size), (n, q.size))
    own = returned("the log density of the fit", q.log_density(x), (n,))
    gap = returned("the log density", log_density(x), (n,)) - own
    centred = statistic - statistic[0]  # so that a constant is exactly 0
    centred -= centred.mean(0)
    scale = np.hypot.reduce(centred)
    scale[scale == 0] = 1
    u, s, vt = np.linalg.svd(centred / scale, full_matrices=False)
    kept = s > s[0] * n * np.finfo(float).eps  # a statistic may be redundant, as a categorical's is
    fit = (gap - gap.mean()) @ u[:, kept]
    increment = fit / s[kept] @ vt[kept] / scale

    def move(step: float) -> Move:
        try:
            new = update(step * increment)
        except ValueError as error:
            raise Outside(error) from None
        return Move(new, float(new.kl(q) + q.kl(new)) / 2)

    return Probe(float(gap.mean()), fit @ vt[kept] / np.sqrt(n), move)


@fenv.default
def reverse_kl(
    log_density: Callable[[Array], ArrayLike],
    start: Distribution,
    /,
    *,
    samples: int | None = None,
    step: float | None = None,
    tol: float = 1e-5,
    maxiter: int = 2000,
    seed: Any = 0,
) -> Run[Distribution]:
    """A member q of the family of `start` at which KL(q‖p) is locally least; it seeks one mode.

    `log_density` is log p up to a constant, for many outcomes along the first axis. It needs no
    gradient. `samples` are drawn in each step: by default 1000, and 30 for each natural parameter.
    `step`, `tol` and `maxiter` are as in `natural_gradient`.
    """
    if not isinstance(start, Distribution):
        raise TypeError(f"start must be a member of a family, not {type(start).__name__}")
    if start.shape:
        raise ValueError(f"start must be one distribution, not a batch of shape {start.shape}")
    n = 1000 + 30 * start.size if samples is None else checks.count("samples", samples)
    if n <= start.size:
        raise ValueError(f"samples = {n} must exceed the {start.size} natural parameters")
    rng = np.random.default_rng(seed)
    if ((x := start.sample(n, rng)) == x[0]).all():
        raise ValueError("all samples of start are equal, so they say nothing of the target")
    return ascend(partial(_probe, log_density, n, rng), start, step, tol, maxiter)
