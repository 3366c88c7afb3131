"""Mirror descent to a stationary point, with a line search and acceleration."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from math import inf, sqrt
from operator import index
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv

from .geometry import Geometry, Gradient, geometry_of, positive

_MESSAGES = (
    "The residual is within tol.",
    "The iterations reached maxiter.",
    "No step makes progress: tol is below the rounding error, or the objective is not smooth, "
    "has no optimum, or does not match its gradient.",
    "The callback raised StopIteration.",
)
CONVERGED, EXHAUSTED, STALLED, STOPPED = range(4)
_EPS, _HUGE = np.finfo(float).eps, np.finfo(float).max
_RESTART = 100  # the fall in the residual at which acceleration starts afresh


class _Iterate(NamedTuple):
    x: Array
    jac: Array  # as the user gave it
    g: Array  # effective, and of the function to minimise
    z: Array  # where the mirror steps lead; x is their average, or z itself without acceleration
    theta: Array  # ∇F(z)
    weight: float  # of the steps in that average


@dataclass
class _Descent:
    geometry: Geometry
    gradient: Gradient
    fun: Callable[[Array], float] | None
    sign: int
    search: bool
    njev: int = 0
    nfev: int = 0

    def slope(self, x: Array) -> tuple[Array, Array]:
        self.njev += 1
        try:
            jac = self.geometry.shaped(self.gradient(x.copy()))
        except (ArithmeticError, np.linalg.LinAlgError):
            if self.njev == 1:
                raise
            jac = np.full_like(x, np.nan)  # a trial point may lie where the objective is singular
        return jac, self.geometry.effective(jac if self.sign > 0 else -jac, x)

    def value(self, x: Array) -> float:
        if not self.fun:
            return 0
        self.nfev += 1
        return self.sign * float(self.fun(x.copy()))

    def trial(self, now: _Iterate, step: float) -> tuple[_Iterate, float, bool] | str:
        """The next iterate, its strain, and whether θ moved; or why there is no such point.

        The strain is the objective's curvature along the move over the potential's, times the step.
        It is at most 1 if the objective is L-smooth relative to the potential and step <= 1/L.
        Made of gradients alone, it keeps its digits long after differences of values have none.
        """
        length = step * (0.5 + sqrt(0.25 + now.weight / step))
        weight = now.weight + length

        def average(z: Array) -> Array:
            return now.x + length / weight * (z - now.x) if now.weight else z

        g = self.slope(average(now.z))[1] if now.weight else now.g
        with np.errstate(over="ignore", invalid="ignore"):
            theta = now.theta - length * g
        if not (finite := np.isfinite(theta)).all() and (finite != np.isfinite(now.theta)).any():
            return "the dual coordinates overflow"
        try:
            z = self.geometry.primal(theta)
        except ValueError as error:
            return str(error)
        if not np.isfinite(z).all():
            return "the point overflows"
        theta, blur = self.geometry.settled(theta, z)
        jac, new_g = self.slope(x := average(z))
        if not np.isfinite(new_g).all():
            return "the gradient is not finite there"
        new = _Iterate(x, jac, new_g, z, theta, weight)
        if not self.search:
            return new, 0, bool((theta != now.theta).any() or (x != now.x).any())
        with np.errstate(all="ignore"):
            move, turn = z - now.z, np.fmin(np.fmax(abs(theta - now.theta), 0), _HUGE)
            rounding = 4 * _EPS * (blur + abs(theta))
            rounding[~(rounding < inf)] = 0
            change = self.geometry.effective(new_g - g, z)
            bend = np.vdot(turn, abs(move))
            if self.geometry.coupled:  # an entry of θ can move against its entry of p
                bend = max(np.vdot(np.copysign(turn, theta - now.theta), move), 0)
            strain = length * np.vdot(change, move) / (bend + np.vdot(rounding, abs(move)))
        return new, strain if move.any() else 0, bool((turn > rounding).any())

    def restarted(self, now: _Iterate) -> _Iterate:
        if now.x is now.z:
            return now._replace(weight=0)
        return now._replace(z=now.x, theta=self.geometry.dual_or(now.x, now.theta), weight=0)


@fenv.default
def _solve(
    sign: int,
    potential: ModuleType,
    gradient: Gradient,
    p0: ArrayLike,
    /,
    *,
    simplex: bool = False,
    step: float | None = None,
    accelerated: bool = False,
    fun: Callable[[Array], float] | None = None,
    tol: float = 1e-9,
    maxiter: int = 10_000,
    callback: Callable[[Any], object] | None = None,
    **parameters: float,
) -> Any:
    from scipy.optimize import OptimizeResult

    if not tol >= 0 or index(maxiter) < 0:
        raise ValueError(f"tol and maxiter cannot be negative, but are {tol} and {maxiter}")
    geometry = geometry_of(potential, p0, simplex, parameters)
    search = step is None
    descent, p = _Descent(geometry, gradient, fun, sign, search), geometry.p0
    now = _Iterate(p, *descent.slope(p), p, geometry.theta0, 0)
    checks.forbid("gradient(p0)", now.jac, ~np.isfinite(now.g), "is not finite")
    value = first_value = descent.value(p)
    if not abs(value) < inf:
        raise ValueError(f"fun(p0) = {sign * value} is not finite")
    step = 1 / max(1, float(abs(now.g).max())) if step is None else positive("step", step)
    residual = at_restart = geometry.residual(p, now.g)

    def result(**outcome: object) -> Any:
        return OptimizeResult(
            x=now.x.astype(geometry.dtype),
            theta=descent.restarted(now).theta.copy(),
            fun=sign * value if fun else None,
            jac=now.jac.copy(),
            residual=residual,
            step=step,
            nit=nit,
            njev=descent.njev,
            nfev=descent.nfev,
            **outcome,
        )

    def finished(status: int) -> Any:
        return result(success=status == CONVERGED, status=status, message=_MESSAGES[status])

    for nit in count():
        try:
            if callback and nit:
                callback(result())
        except StopIteration:
            return finished(STOPPED)
        if residual <= tol or nit == maxiter:
            return finished(CONVERGED if residual <= tol else EXHAUSTED)
        for halvings in count():
            found = descent.trial(now, step)
            if isinstance(found, str):
                if not search:
                    raise ValueError(f"step = {step} is too long at iteration {nit + 1}: {found}")
                now = descent.restarted(now)
            else:
                new, strain, moved = found
                if (halvings or not search) and not moved:
                    return finished(STALLED)
                if not search or strain <= 1:
                    new_value = descent.value(new.x)
                    # Gradients miss a hill between two points; half a value's digits show it.
                    noise = sqrt(_EPS) * max(abs(value), abs(first_value))
                    if not search or new_value <= value + noise:
                        break
                    now = descent.restarted(now)
            if not (step := step / 2):
                return finished(STALLED)
        uphill = now.weight and np.vdot(new.g, new.x - now.x) > 0
        now, value, residual = new, new_value, geometry.residual(new.x, new.g)
        if not accelerated or uphill or residual * _RESTART < at_restart:
            now, at_restart = descent.restarted(now), residual
        if search and strain < 0.5 and step * 2 < inf:
            step *= 2


def mirror_descent(
    potential: ModuleType, gradient: Gradient, p0: ArrayLike, /, **options: Any
) -> Any:
    """Minimise the function with this gradient, from p0; a `scipy.optimize.OptimizeResult`.

    `potential` is an emitted module, whose parameters are given as keywords. The options:

    simplex=False       keep each row on the simplex, rather than in the potential's domain
    step=None           a fixed step; by default a line search chooses each one
    accelerated=False   add momentum, which restarts when it leads uphill
    fun=None            the function; the line search needs it only if it is not convex
    tol=1e-9            stop at this `residual`: on the simplex ⟨g, p⟩ - min g, which bounds the
                        error in a convex function's value; otherwise the largest |gᵢ|·min(1, dᵢ),
                        where dᵢ is the distance to the end of the domain that pᵢ heads for
    maxiter=10000
    callback=None       gets the result so far after each iteration, and may raise StopIteration
    """
    return _solve(1, potential, gradient, p0, **options)


def mirror_ascent(
    potential: ModuleType, gradient: Gradient, p0: ArrayLike, /, **options: Any
) -> Any:
    """Maximise the function with this gradient. The options are those of `mirror_descent`."""
    return _solve(-1, potential, gradient, p0, **options)
