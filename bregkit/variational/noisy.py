"""Noisy natural gradient and noisy Adam (Zhang, Sun, Duvenaud and Grosse, arXiv:1712.02390).

The optimiser's running curvature is the posterior precision. It is a mean of the prior's precision
and of outer products, and only its root is kept, so it is positive definite whatever the step.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.optimize.geometry import positive

from .expectations import returned
from .gaussian import COORDINATES, Gaussian, inverse, joined, starting

PerExample = Callable[..., ArrayLike]
# Far from the optimum, outer products overstate the curvature by the squared residuals. So a gain
# lengthens the mean's step while gradients confirm its moves. Noise alone keeps the gain near 1.
_GROWTH, _CUT, _TRAVELLING = 1.1, 0.5, 10


def _batches(size: int, batch_size: int, rng: np.random.Generator) -> Iterator[Array]:
    """Of nearly equal size, so that all examples weigh alike."""
    while True:
        yield from np.array_split(rng.permutation(size), -(-size // batch_size))


def _fit(
    diagonal: bool,
    gradient: PerExample,
    data: ArrayLike | tuple[ArrayLike, ...],
    prior: Gaussian,
    /,
    *,
    start: ArrayLike | Gaussian | None = None,
    fisher: PerExample | None = None,
    batch_size: int = 32,
    steps: int = 2000,
    step: float = 0.05,
    momentum: float = 0.0,
    callback: Callable[[Gaussian], object] | None = None,
    seed: Any = 0,
) -> Gaussian:
    if not isinstance(prior, Gaussian):
        raise TypeError(f"prior must be a variational.Gaussian, not {type(prior).__name__}")
    axes, parts = Axes(), data if isinstance(data, tuple) else (data,)
    arrays = [np.asarray(axes.rows(f"data[{k}]", a)) for k, a in enumerate(parts)]
    lengths = [len(a) if a.ndim else 0 for a in arrays]
    if len(set(lengths)) != 1 or not (size := lengths[0]):
        raise ValueError(f"the arrays of data need one row an example, but have {lengths} rows")
    if not 0 <= momentum < 1:
        raise ValueError(f"momentum must be in [0, 1), not {momentum}")
    step, steps, d = positive("step", step), checks.count("steps", steps), len(prior.mean)
    q = starting(prior if start is None else start, diagonal, prior.axes)
    if len(q.mean) != d:
        raise ValueError(f"start has {len(q.mean)} coordinates, but the prior has {d}")
    rng = np.random.default_rng(seed)
    batches = _batches(size, checks.count("batch_size", batch_size), rng)
    floor = root = inverse(starting(prior, diagonal, prior.axes).root)  # roots of precisions
    velocity, move, gain = np.zeros(d), np.zeros(d), 1.0

    def rows(name: str, function: PerExample) -> Array:
        found = q.axes.read(
            name, function(w.copy(), *(a[batch] for a in arrays)), None, COORDINATES
        )
        return returned(f"{name} at step {k}, with a row for each example,", found, (len(batch), d))

    for k, batch in zip(range(1, steps + 1), batches, strict=False):
        w, rate = q.sample(seed=rng), step * (1 - (k - 1) / steps)
        g = rows("the gradient", gradient)
        scores = np.sqrt(size / len(batch)) * (rows("fisher", fisher) if fisher else g)
        share = max(1 / k, rate / (1 + rate))
        new = np.hypot.reduce(scores, initial=0) if diagonal else scores.T
        with np.errstate(all="ignore"):
            root = joined(np.sqrt(1 - share) * root, np.sqrt(share) * floor, np.sqrt(share) * new)
            slope = size * g.mean(0) - prior.score(q.mean)
            gain = max(1, gain * (_GROWTH if slope @ move > 0 else _CUT))
            velocity += (1 - momentum) * (slope - velocity)
            q = Gaussian.from_root(q.mean, inverse(root), q.axes)
            move = gain * rate * q.precondition(velocity / (1 - momentum**k))
            q.mean = q.mean + move
        if not (np.isfinite(q.mean).all() and np.isfinite(root).all()):
            raise ValueError(f"step = {step} is too long: the surrogate overflows at step {k}")
        try:
            if callback:
                callback(q)
        except StopIteration:
            return q
    if gain > _TRAVELLING:
        warnings.warn(
            f"the mean is still on its way after {steps} steps: raise steps", stacklevel=3
        )
    return q


def noisy_natural_gradient(
    gradient: PerExample,
    data: ArrayLike | tuple[ArrayLike, ...],
    prior: Gaussian,
    /,
    **options: Any,
) -> Gaussian:
    """A full Gaussian posterior from minibatches, with one sample of the weights w in each step.

    `data` is an array, or a tuple of arrays, with one row for each example. `gradient(w, *batch)`
    returns the gradient of each example's log-likelihood, as rows. The options:

    start=None      a `Gaussian` or a mean; by default the prior
    fisher=None     like `gradient`, with rows whose outer products estimate the Fisher matrix, such
                    as gradients at labels drawn from the model; by default the gradients themselves
    batch_size=32
    steps=2000
    step=0.05       the first step size, which falls linearly to 0
    momentum=0
    callback=None   gets the Gaussian after each step, and may raise StopIteration
    seed=0
    """
    return _fit(False, gradient, data, prior, **options)


def noisy_adam(
    gradient: PerExample,
    data: ArrayLike | tuple[ArrayLike, ...],
    prior: Gaussian,
    /,
    **options: Any,
) -> Gaussian:
    """`noisy_natural_gradient` for a diagonal Gaussian, in O(d) an example, with momentum=0.9."""
    options.setdefault("momentum", 0.9)
    return _fit(True, gradient, data, prior, **options)
