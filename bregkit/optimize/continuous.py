"""Mirror ascent in continuous time."""

from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv

from .geometry import Gradient, geometry_of


@fenv.default
def flow(
    potential: ModuleType,
    gradient: Gradient,
    p0: ArrayLike,
    t: ArrayLike,
    /,
    *,
    simplex: bool = False,
    method: str = "DOP853",
    rtol: float = 1e-11,
    atol: float = 1e-12,
    **parameters: float,
) -> Array:
    """p at each of the times t >= 0 under dθ/dt = gradient(p), which is natural-gradient ascent.

    `method` and the tolerances are those of `scipy.integrate.solve_ivp`, and apply to θ.
    """
    from scipy.integrate import solve_ivp

    geometry, t = geometry_of(potential, p0, simplex, parameters), checks.weights("t", t)
    times, order = np.unique(t.astype(np.float64), return_inverse=True)
    p0, theta0 = geometry.p0, geometry.theta0
    g = geometry.shaped(gradient(p0.copy()))
    checks.forbid("gradient(p0)", g, ~np.isfinite(geometry.effective(g, p0)), "is not finite")
    reached = 0.0

    def velocity(time: float, travelled: Array) -> Array:
        """NaN outside the dual domain makes the integrator try a shorter step."""
        nonlocal reached
        try:
            p = geometry.primal(theta0 + travelled.reshape(p0.shape))
        except ValueError:
            p = np.full_like(p0, np.nan)
        if not np.isfinite(p).all():
            return np.full_like(travelled, np.nan)
        reached = time
        g = geometry.effective(geometry.shaped(gradient(p.copy())), p)
        # That offset jumps when the lead changes, which would cost many steps. The mean does not.
        return (geometry.centred(g, p) if simplex else g).ravel()

    path = np.broadcast_to(p0, (len(times), *p0.shape)).copy()
    if (later := times > 0).any():
        # The unknown is θ - θ(0), which is finite even where p starts on the boundary.
        span, start = (0, times[-1]), np.zeros(p0.size)
        solution = solve_ivp(velocity, span, start, method, times[later], rtol=rtol, atol=atol)
        if not (solution.success and np.isfinite(solution.y).all()):
            raise ValueError(
                f"the flow cannot be followed beyond t = {reached:.9g}, where it leaves the dual "
                f"domain or its gradient is not finite: {solution.message}"
            )
        path[later] = geometry.primal(theta0 + solution.y.T.reshape(-1, *p0.shape))
    return path[order.reshape(t.shape)].astype(geometry.dtype)
