"""Learning from one gradient at a time."""

from collections.abc import Callable
from operator import index
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv
from bregkit.tally import LARGE, Tally

from .geometry import MatrixGeometry, geometry_of, positive


class Online:
    """Follow the regularised leader: θ = ∇F(p0) + step·(the sum of the gains so far).

    `step` is a number, or a function of the round about to be played, which counts from 1. On the
    simplex, `shannon` gives Hedge, and `tsallis` with alpha=0.5 and `bandit` gives Tsallis-INF.
    An update that raises an error leaves the learner as it was.
    """

    _tally: Tally | None = None  # the sum of the gains in full, while it holds masks

    @fenv.default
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
        self._geometry = geometry = geometry_of(potential, p0, simplex, parameters)
        self._step = step if callable(step) else positive("step", step)
        self._gains, self._p = np.zeros_like(geometry.p0), geometry.p0
        self.theta, self.round = geometry.theta0.copy(), 1

    @property
    @fenv.default
    def p(self) -> Array:
        """What to play in this round."""
        return self._p.astype(self._geometry.dtype)

    @fenv.default
    def ascend(self, gain: ArrayLike) -> Array:
        """Take the gradient of a reward, and return the next p. -inf rules an entry out."""
        geometry, gain = self._geometry, self._geometry.shaped(gain)
        step = positive("step", self._step(self.round + 1)) if callable(self._step) else self._step
        tally, size = self._tally, float(abs(gain).max())
        if tally or not size < LARGE / step:
            checks.forbid("gain", gain, ~(gain < np.inf), "must be finite or -inf")
            gains, tally = self._summed_exactly(gain, step)
        else:
            gains = self._summed(gain)
        with np.errstate(over="ignore"):
            theta = step * gains
        theta += geometry.theta0
        self._p = geometry.primal(theta)
        self._gains, self._tally, self.theta, self.round = gains, tally, theta, self.round + 1
        return self.p

    def _summed(self, gain: Array) -> Array:
        """Measured from the leader, the sums that matter stay small and keep their digits."""
        effective = self._geometry.effective
        return effective(effective(gain, self._p) + self._gains, self._p)

    def _summed_exactly(self, gain: Array, step: float) -> tuple[Array, Tally | None]:
        geometry = self._geometry
        gain[geometry.frozen] = 0
        before = self._tally or Tally(self._gains, {})
        tally = before.plus(gain, step)
        if geometry.simplex and not isinstance(geometry, MatrixGeometry):
            if ((tally.rest == -np.inf) | (geometry.theta0 == -np.inf)).all(-1).any():
                raise ValueError("every entry has been ruled out")
            tally = tally.from_leader(np.isfinite(geometry.theta0))
            # A row without masks is summed as it would be alone.
            masks = sum((x != 0 for x in before.digits.values()), abs(gain) >= LARGE / step)
            with np.errstate(over="ignore", invalid="ignore"):
                rest = np.where(masks.any(-1, keepdims=True), tally.rest, self._summed(gain))
            tally = tally._replace(rest=rest)
        gains = tally.total()
        gains[geometry.frozen] = 0
        return gains, tally if tally.digits else None

    def descend(self, loss: ArrayLike) -> Array:
        """Take the gradient of a loss, and return the next p."""
        loss = self._geometry.shaped(loss)
        checks.forbid("loss", loss, ~(loss > -np.inf), "must be finite or +inf")
        return self.ascend(-loss)

    @fenv.default
    def bandit(self, arm: int, loss: float) -> Array:
        """Take the loss of the one arm that was drawn from p, weighted by 1/p[arm]."""
        if not self._geometry.simplex or self._p.ndim != 1:
            raise ValueError("a bandit needs simplex=True and one vector p0")
        if not (0 <= index(arm) < len(self._p) and self._p[arm] > 0):
            raise ValueError(f"arm {arm} cannot have been drawn from p = {self._p}")
        estimate = np.zeros_like(self._p)
        estimate[arm] = loss / self._p[arm]
        return self.descend(estimate)
