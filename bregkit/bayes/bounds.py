"""The proved bounds on the flow and on one step of the filter, as numbers."""

from math import log
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv

from .flows import LN2_HEAD, LN2_TAIL, course
from .markov import Stochastic, by_rows


@fenv.default
def concentration_bound(p: ArrayLike, g: ArrayLike, t: ArrayLike, *, axis: int = -1) -> Any:
    """e^(-δt)(1 - m)/m, which the mass outside the best scores does not exceed at time t >= 0.

    m is the mass that p gives to its best supported score, and δ the gap to the next one.
    """
    p, g, t = course(p, g, t, axis)
    checks.forbid("t", t[..., 0], t[..., 0] < 0, "is negative; the bound holds from t = 0 on")
    t, score = t[..., 0], np.where(p == 0, -np.inf, g)
    best = score.max(-1, keepdims=True)
    leads = score == best
    (inside, k), (outside, j) = (
        np.frexp(np.where(part, p, 0).sum(-1, np.float64)) for part in (leads, ~leads)
    )
    with np.errstate(all="ignore"):
        gap = best[..., 0] - np.where(leads, -np.inf, score).max(-1)
        x = np.where((t == 0) | (outside == 0), 0, -gap * t)
        # The odds may overflow, and the decay underflow, where their product does neither.
        power = np.rint(np.fmax(x / log(2), -4000)).astype(np.intc)
        decay = np.exp(x - power * LN2_HEAD - power * LN2_TAIL)
        bound = np.ldexp(decay * outside / inside, power + j - k)
        return np.where(np.isnan(best[..., 0]), np.nan, bound).astype(p.dtype)[()]


@fenv.default
def stability_bound(
    p: ArrayLike,
    q: ArrayLike,
    transition: ArrayLike,
    other_transition: ArrayLike,
    likelihood: ArrayLike,
    *,
    stochastic: Stochastic,
) -> Any:
    """(2b/a)(‖p - q‖₁ + ‖K - L‖), with a and b the least and the greatest likelihood.

    Two filters that start from p and q, predict with K and L and see the same likelihood end at
    most this far apart in ℓ¹. The norm of K - L is the operator norm from ℓ¹ to ℓ¹.
    """
    axes = Axes()
    p = checks.distribution("p", axes.read("p", p, -1, "states"))
    q = checks.distribution("q", axes.read("q", q, -1, "states"))

    def matrices(name: str, given: ArrayLike) -> Array:
        given = axes.read(name, given, "states", "states")
        found, dtype = by_rows(name, given, stochastic, np.shape(p)[-1])
        return found.astype(dtype)

    one, other = matrices("transition", transition), matrices("other_transition", other_transition)
    likelihood = checks.weights("likelihood", axes.read("likelihood", likelihood, -1, "states"))
    checks.forbid("likelihood", likelihood, likelihood == 0, "must be positive for this bound")
    shapes = {"transition": one.shape[:-1], "other_transition": other.shape[:-1]}
    checks.common_shape("shapes", p=p.shape, q=q.shape, likelihood=likelihood.shape, **shapes)
    apart = abs(p - q).sum(-1) + abs(one - other).sum(-1).max(-1)
    return 2 * (apart * likelihood.max(-1) / likelihood.min(-1))
