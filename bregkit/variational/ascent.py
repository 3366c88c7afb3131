"""Mirror ascent on an evidence bound from noisy natural gradients, for any kind of surrogate."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from operator import index
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from bregkit.checks import Array
from bregkit.optimize.geometry import positive

Q = TypeVar("Q")
_SHORT = 0.5  # nats: a move this short is never taken back, so noise cannot bias which ones stay
_CALM = 5  # iterations in a row within tol; one alone may be luck
_HALVINGS = 200
_ROUNDING = 1e-20  # a residual this small that has ceased to fall is a rounding error


class Outside(ValueError):
    """The surrogate, or the target at one of its samples, has no finite value."""


class Probe(NamedTuple):
    """What is learnt of the evidence bound at one surrogate."""

    bound: float | None
    direction: Array  # the natural gradient, in coordinates where the Fisher matrix is the identity
    move: Callable[[float], "Move"]  # the mirror step of that size


class Move(NamedTuple):
    to: Any
    length: float  # about the KL divergence between its ends
    shift: Array | None = None  # its tangent at each end, in the coordinates of `direction`


@dataclass(frozen=True)
class Run(Generic[Q]):
    distribution: Q
    history: Array  # the bound at the start and after each step; empty if it is not known
    residual: float
    nit: int
    success: bool
    stalled: bool = False

    @property
    def bound(self) -> float | None:
        return float(self.history[-1]) if self.history.size else None

    @property
    def message(self) -> str:
        if self.stalled:
            return "No step makes progress: tol is below the rounding error."
        return "The residual is within tol." if self.success else "The iterations reached maxiter."


def _is_worse(old: Probe, new: Probe, move: Move) -> bool:
    if old.bound is not None and new.bound is not None:
        return new.bound < old.bound
    assert move.shift is not None
    return bool(np.vdot(move.shift, [old.direction, new.direction]) < 0)  # the trapezoid rule


def ascend(
    probe: Callable[[Q], Probe], q: Q, step: float | None, tol: float, maxiter: int
) -> Run[Q]:
    """By default a step is the squared length of a running mean of unit directions.

    That is 1 at first and while directions agree, and falls as 1/k once they are noise. The rule is
    that of Ranganath, Wang, Blei and Xing (2013), on unit vectors so that it has no scale.
    """
    if not tol >= 0 or index(maxiter) < 0:
        raise ValueError(f"tol and maxiter cannot be negative, but are {tol} and {maxiter}")
    fixed = None if step is None else positive("step", step)
    now = probe(q)
    bounds, trend, window, calm = [now.bound], np.zeros_like(now.direction), 1.0, 0
    least, idle = np.inf, 0
    for nit in count():
        if length := float(np.hypot.reduce(now.direction)):
            trend += (now.direction / length - trend) / window
        agreement = min(1, float(trend @ trend)) if nit else 1
        share = max(agreement, 1 / window) if fixed is None else 1
        residual = share * length * length / (2 * trend.size)
        window = max(2, window * (1 - agreement) + 1)
        calm = calm + 1 if residual <= tol else 0
        idle = idle + 1 if least <= length and length * length < _ROUNDING * trend.size else 0
        least, success = min(least, length), calm == _CALM or residual < tol**3
        if success or idle == _CALM or nit == maxiter:
            break
        for halvings in count():
            try:
                move = now.move(fixed or agreement / 2**halvings)
                new = probe(move.to)
            except Outside as error:
                if fixed:
                    message = f"step = {step} is too long at iteration {nit + 1}: {error}"
                    raise ValueError(message) from None
                if halvings >= _HALVINGS:
                    raise ValueError(
                        f"no step is possible at iteration {nit + 1}: {error}"
                    ) from None
            else:
                if fixed or move.length <= _SHORT or not _is_worse(now, new, move):
                    break
        q, now = move.to, new
        bounds.append(now.bound)
    history = np.array([b for b in bounds if b is not None])
    return Run(q, history, residual, nit, success, stalled=idle == _CALM and not success)
