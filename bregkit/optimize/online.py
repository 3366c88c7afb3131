"""Learning from one gradient at a time."""

from collections.abc import Callable
from operator import index
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array

from .geometry import Geometry, positive


class Online:
    """Follow the regularised leader: θ = ∇F(p0) + step·(the sum of the gains so far).

    `step` is a number, or a function of the round about to be played, which counts from 1. On the
    simplex, `shannon` gives Hedge, and `tsallis` with alpha=0.5 and `bandit` gives Tsallis-INF.
    An update that raises an error leaves the learner as it was.
    """

    def __init__(
        self,
        potential: ModuleType,
        p0: ArrayLike,
        /,
        *,
        step: float | Callable[[int], float],
        simplex: bool = False,
        **parameters: float,
    ) -> None:
        self._geometry = geometry = Geometry(potential, p0, simplex, parameters)
        self._step = step if callable(step) else positive("step", step)
        self._gains, self._p = np.zeros_like(geometry.p0), geometry.p0
        self.theta, self.round = geometry.theta0.copy(), 1

    @property
    def p(self) -> Array:
        """What to play in this round."""
        return self._p.astype(self._geometry.dtype)

    def ascend(self, gain: ArrayLike) -> Array:
        """Take the gradient of a reward, and return the next p. -inf rules an entry out."""
        geometry, gain = self._geometry, self._geometry.shaped(gain)
        step = positive("step", self._step(self.round + 1)) if callable(self._step) else self._step
        leading = self._p
        if not np.isfinite(gain).all():
            checks.forbid("gain", gain, ~(gain < np.inf), "must be finite or -inf")
            leading = np.where(gain > -np.inf, leading, -1)
        gains = geometry.effective(gain, leading)
        gains += self._gains
        # Measured from the leader, the sums that matter stay small and keep their digits.
        if not gains.min() > -np.inf:
            leading = np.where(gains > -np.inf, leading, -1)
        gains = geometry.effective(gains, leading)
        theta = step * gains
        theta += geometry.theta0
        if np.isnan(theta.min()):
            raise ValueError("every entry has been ruled out")
        self._p = geometry.primal(theta)
        self._gains, self.theta, self.round = gains, theta, self.round + 1
        return self.p

    def descend(self, loss: ArrayLike) -> Array:
        """Take the gradient of a loss, and return the next p."""
        loss = self._geometry.shaped(loss)
        checks.forbid("loss", loss, ~(loss > -np.inf), "must be finite or +inf")
        return self.ascend(-loss)

    def bandit(self, arm: int, loss: float) -> Array:
        """Take the loss of the one arm that was drawn from p, weighted by 1/p[arm]."""
        if not self._geometry.simplex or self._p.ndim != 1:
            raise ValueError("a bandit needs simplex=True and one vector p0")
        if not (0 <= index(arm) < len(self._p) and self._p[arm] > 0):
            raise ValueError(f"arm {arm} cannot have been drawn from p = {self._p}")
        estimate = np.zeros_like(self._p)
        estimate[arm] = loss / self._p[arm]
        return self.descend(estimate)
