# Written by bregkit; do not edit. Digest of the lines below: 48001f65165451084848
# mypy: ignore-errors
"""The maximiser of ⟨θ, x⟩ - xᵀMx/2 on the simplex, by moving from face to face."""

from typing import Any

import numpy as np

from ..arrays import Array
from .symmetric import EPS, first


def on_face(M: Array, free: Array, theta: Array, total: float) -> Any:
    """The x with this sum, zero outside `free`, for which θ - Mx is level on `free`."""
    n, (free, theta) = len(M), np.broadcast_arrays(free, theta)
    unit = 2.0 ** np.frexp(np.diagonal(M).max())[1]
    system, right = np.zeros((*free.shape[:-1], n + 1, n + 1)), np.where(free, theta / unit, 0)
    system[..., :n, :n] = np.where(free[..., :, None] & free[..., None, :], M / unit, np.eye(n))
    system[..., :n, n] = system[..., n, :n] = free
    system[..., n, n] = ~free.any(-1)  # a row of NaN has no face
    right = np.concatenate([right, np.full((*right.shape[:-1], 1), total)], -1)
    return np.where(free, np.linalg.solve(system, right[..., None])[..., :n, 0], 0)


def slack(M: Array, x: Array, theta: Array) -> Any:
    """How far θ - Mx lies below its level on the support of x."""
    slopes = theta - x @ M
    return np.take_along_axis(slopes, x.argmax(-1, keepdims=True), -1) - slopes


def maximiser(M: Array, given: Array) -> Any:
    """-inf masks an entry, and entries of +inf share the mass."""
    top, n = given.max(-1, keepdims=True), len(M)
    if (empty := top[..., 0] == -np.inf).any():
        raise ValueError(f"every entry of {first('theta', empty)[0]} is masked")
    theta, rows = (given - top).reshape(-1, n), np.flatnonzero(np.isfinite(top))
    free, noise = theta >= -4 * np.diagonal(M).max(), (4 + n / 4) * EPS
    while ((x := on_face(M, free, theta, 1)) < 0).any():  # a start that is usually near the end
        free = x > 0
    while len(rows):
        here, target = x[rows], on_face(M, free[rows], theta[rows], 1)
        room = np.where(target < 0, here / (here - target), 1)
        length = room.min(-1, keepdims=True)
        here = np.where((target < 0) & (room == length), 0, (1 - length) * here + length * target)
        gains = -slack(M, here, theta[rows]) - noise * (here @ abs(M)).max(-1, keepdims=True)
        best = np.where(here > 0, 0, gains).argmax(-1, keepdims=True)
        enters = (np.arange(n) == best) & (here == 0) & (gains > 0) & (length == 1)
        x[rows], free[rows] = here, (here > 0) | enters
        noise *= 2 ** (1 / n)  # or gains that are only rounding could go round for ever
        # Only rounding stops the entry that has just entered from growing.
        rows = rows[enters.any(-1) | ((length > 0) & (length < 1))[:, 0]]
    x = np.where(np.isfinite(top), x.reshape(given.shape), given == top)
    return x / x.sum(-1, keepdims=True)
