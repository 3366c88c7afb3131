"""The maximiser of ⟨θ, x⟩ - xᵀMx/2 on the simplex, by moving from face to face."""

from typing import Any

import numpy as np

from ..arguments.arrays import Array
from .symmetric import EPS, columns, first, rows

_SLAB = 1 << 18  # the numbers in the linear systems that are solved at once


def _solved(M: Array, free: Array, theta: Array, total: float) -> Any:
    """The free entry with the least curvature takes what the others leave of the total. That
    leaves a definite system in the others, which is solved with its diagonal scaled to one."""
    order = np.argsort(np.where(free, np.diagonal(M), np.inf))[:, : free.sum(-1).max(initial=1)]
    used, theta = (np.take_along_axis(a, order, -1) for a in (free, theta))
    own, others, moving = order[:, :1], order[:, 1:], used[:, 1:]
    mixed = M[others, own] - M[own, own]
    system = M[rows(others), columns(others)] - columns(M[others, own]) - rows(mixed)
    right, roots = theta[:, 1:] - theta[:, :1] - total * mixed, np.sqrt(M[others, others])
    system = system / rows(roots) / columns(roots)
    system = np.where(rows(moving) & columns(moving), system, np.eye(others.shape[1]))
    found = np.linalg.solve(system, rows(np.where(moving, right / roots, 0)))[..., 0] / roots
    x = np.zeros(free.shape)
    np.put_along_axis(x, order, np.hstack([total - found.sum(-1, keepdims=True), found]) * used, -1)
    return x


def on_face(M: Array, free: Array, theta: Array, total: float) -> Any:
    """The x with this sum, zero outside `free`, for which θ - Mx is level on `free`."""
    x = np.empty(np.broadcast_shapes(free.shape, theta.shape))
    free, theta = (np.broadcast_to(a, x.shape).reshape(-1, len(M)) for a in (free, theta))
    flat, step = x.reshape(free.shape), _SLAB // free.sum(-1).max(initial=1) ** 2 + 1
    for k in range(0, len(flat), step):
        flat[k : k + step] = _solved(M, free[k : k + step], theta[k : k + step], total)
    return x


def _at_flattest(M: Array, x: Array, values: Array) -> Any:
    """The value at the entry of x's support that has the least curvature, and so least noise."""
    flattest = np.where(x > 0, np.diagonal(M), np.inf).argmin(-1, keepdims=True)
    return np.take_along_axis(values, flattest, -1)


def slack(M: Array, x: Array, theta: Array) -> Any:
    """How far θ - Mx lies below its level on the support of x."""
    level, slopes = _at_flattest(M, x, theta), x @ M
    return np.where(theta == level, 0, level - theta) + (slopes - _at_flattest(M, x, slopes))


def maximiser(M: Array, given: Array) -> Any:
    """-inf masks an entry, and entries of +inf share the mass."""
    top, n = given.max(-1, keepdims=True), len(M)
    if (empty := top[..., 0] == -np.inf).any():
        raise ValueError(f"every entry of {first('theta', empty)[0]} is masked")
    theta, moving = given.reshape(-1, n), np.flatnonzero(np.isfinite(top))
    free, noise = (given - top >= -4 * np.diagonal(M).max()).reshape(-1, n), (4 + n / 4) * EPS
    while ((x := on_face(M, free, theta, 1)) < 0).any():  # a start that is usually near the end
        free = x > 0
    while len(moving):
        here, target = x[moving], on_face(M, free[moving], theta[moving], 1)
        room = np.where(target < 0, here / (here - target), 1)
        length = room.min(-1, keepdims=True)
        here = np.where((target < 0) & (room == length), 0, (1 - length) * here + length * target)
        sizes = here @ abs(M)
        gains = -slack(M, here, theta[moving]) - noise * (sizes + _at_flattest(M, here, sizes))
        best = np.where(here > 0, 0, gains / np.sqrt(np.diagonal(M))).argmax(-1, keepdims=True)
        enters = (np.arange(n) == best) & (here == 0) & (gains > 0) & (length == 1)
        x[moving], free[moving] = here, (here > 0) | enters
        noise *= 2 ** (1 / n)  # or gains that are only rounding could go round for ever
        # Only rounding stops the entry that has just entered from growing.
        moving = moving[enters.any(-1) | ((length > 0) & (length < 1))[:, 0]]
    x = np.where(np.isfinite(top), x.reshape(given.shape), given == top)
    return x / x.sum(-1, keepdims=True)
