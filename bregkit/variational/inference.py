"""Natural-gradient variational inference with a Gaussian surrogate."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv

from .ascent import Move, Outside, Probe, Run, ascend
from .expectations import Expected, Function, Sampled, exact
from .gaussian import Gaussian, starting, times

_VAST = 1e140  # a standard deviation whose square is about to overflow


class Posterior(Gaussian):
    """The fitted Gaussian, with `bound`, `history`, `residual`, `nit`, `njev`, `success`."""

    def __init__(self, run: Run[Gaussian], njev: int) -> None:
        self.mean, self.root = run.distribution.mean, run.distribution.root
        self.axes = run.distribution.axes
        self.bound, self.history, self.residual = run.bound, run.history, run.residual
        self.nit, self.njev, self.success, self.message = run.nit, njev, run.success, run.message


def _gains(curvatures: Array, step: float) -> Array:
    """The factors by which the precision grows along the axes of the whitened curvature.

    The mirror step is linear in the precision. Where that would not leave it positive, the axes
    that widen step linearly in the covariance, which is the same to first order.
    """
    linear = (1 - step) + step * curvatures
    if (linear > 0).all():
        return linear
    return np.where(linear < 1, 1 / (1 + abs(linear - 1)), linear)


def _probe(expect: Callable[[Gaussian], Expected], q: Gaussian) -> Probe:
    value, g, curvature = expect(q)
    if not (np.isfinite(g).all() and np.isfinite(curvature).all()):
        raise Outside("the expected gradient or curvature overflows")
    curvatures = curvature
    if is_full := curvature.ndim == 2:
        curvatures, axes = np.linalg.eigh(curvature / 2 + curvature.T / 2)

    def matrix(values: Array) -> Array:
        return (axes * values) @ axes.T if is_full else values

    def coordinates(of_mean: Array, values: Array) -> Array:
        """A full matrix counts each entry off the diagonal once."""
        spread = matrix(values)
        if is_full:
            spread = np.append(np.diag(spread), np.sqrt(2) * spread[np.triu_indices(len(g), 1)])
        return np.append(of_mean, spread / np.sqrt(2))

    @np.errstate(all="ignore")
    def move(step: float) -> Move:
        gains = _gains(curvatures, step)
        shrink = matrix(gains**-0.5)  # symmetric, so that the whitened axes do not turn
        root, after = times(q.root, shrink), step * times(g, shrink)
        mean = q.mean + times(after, root.T)
        if abs(q.root).max() > _VAST < abs(root).max():
            raise ValueError("the covariance grows without bound: exp(ℓ) has no finite integral")
        if not all(np.isfinite(x).all() for x in (mean, root, gains)):
            raise Outside("the surrogate overflows")
        shift = np.array([coordinates(x, np.log(gains)) for x in (times(after, shrink), after)])
        return Move(Gaussian.from_root(mean, root, q.axes), float(np.vdot(shift, shift)) / 4, shift)

    return Probe(None if value is None else value + q.entropy, coordinates(g, curvatures - 1), move)


@fenv.default
def natural_gradient(
    gradient: Function | None,
    start: ArrayLike | Gaussian,
    /,
    *,
    diagonal: bool = False,
    log_joint: Function | None = None,
    hessian: Function | None = None,
    expectations: Callable[[Array, Array], Any] | None = None,
    vectorized: bool = False,
    samples: int = 64,
    step: float | None = None,
    tol: float = 1e-5,
    maxiter: int = 2000,
    seed: Any = 0,
) -> Posterior:
    """The Gaussian q that maximises E_q[ℓ] + H(q), for the log joint ℓ with this gradient.

    Each step is Λ ← (1 - ρ)Λ + ρE[-∇²ℓ], then μ ← μ + ρΛ⁻¹E[∇ℓ].

    start               a `Gaussian`, or a mean that then has unit covariance
    diagonal=False      fit independent coordinates
    log_joint=None      ℓ itself, which gives the `bound` and its `history`
    hessian=None        ∇²ℓ or its diagonal; without it the curvature comes from gradients
    expectations=None   (mean, covariance) -> (E[ℓ], E[∇ℓ], E[∇²ℓ]), in place of all three functions
    vectorized=False    the functions take all of a step's points at once, as rows
    samples=64          the least number of points in a step; a full Gaussian without `hessian`
                        takes at least two for each dimension
    step=None           a fixed ρ; by default it starts at 1 and adapts
    tol=1e-5            stop at this `residual`: the estimated KL divergence from the optimum, for
                        each parameter of q
    """
    q, pairs = starting(start, diagonal, Axes()), (checks.count("samples", samples) + 1) // 2
    if expectations and not (gradient or log_joint or hessian):
        run = ascend(partial(_probe, partial(exact, expectations)), q, step, tol, maxiter)
        return Posterior(run, 0)
    if expectations or not callable(gradient):
        raise TypeError("give a gradient function, or else None and `expectations` alone")
    rule = Sampled(gradient, log_joint, hessian, pairs, vectorized, np.random.default_rng(seed))
    return Posterior(ascend(partial(_probe, rule), q, step, tol, maxiter), rule.njev)
