# Written by bregkit; do not edit. Digest of the lines below: 3322f33db04f3f5cb8ff
# mypy: ignore-errors
"""The maximiser of ⟨θ, p⟩ - F(p) for each row, by damped Newton steps that stay in the domain.

An entry that heads for an end at distance d has |residual|/d added to its curvature (Coleman and
Li), so it slows down before the end, and reaches it quadratically if the maximiser is there.
A step is kept if D(p'‖p) is less than the first-order gain; neither of the two cancels.
Each entry keeps between two kinks, until it rests at one whose other side pulls it on.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import weighted
from .hessians import Hessian

_EPSILON = 2.0**-53
_MOST_STEPS, _MOST_CUTS, _PATIENCE = 1500, 40, 25
_REACH, _APPROACH, _NEAREST = 2.0**40, 2.0**-30, 1e-300


class Maximum(NamedTuple):
    """θ - ∇F(p) = multiplier·normal + residual, which is 0 unless an entry rests at an end.

    Where none is `found`, p is the last point, and `endless` says whether the steps ran away.
    """

    p: Array
    multiplier: Array
    residual: Array
    found: Any
    endless: Any

    @classmethod
    def at(cls, p: Array, found: Any) -> Maximum:
        return cls(
            p.copy(), np.zeros((len(p), 1)), np.zeros(p.shape), found, np.zeros(len(p), bool)
        )


@dataclass
class _State:
    """The rows that are still under way."""

    rows: Array
    theta: Array
    p: Array
    pinned: Array
    normal: Array
    lo: Array
    hi: Array
    multiplier: Array
    resting: Array
    stiffness: Array
    crawls: Array
    gain: Array

    def only(self, keep: Array) -> _State:
        return self if keep.all() else _State(*(x[keep] for x in vars(self).values()))


@dataclass(frozen=True)
class Newton:
    """Steps are orthogonal to a `normal` that is given, or to the Hessian's pull along `flat`.

    With `limits`, an entry that runs away on the edge of the dual domain ends up infinite.
    """

    residual: Callable[[Array, Array], Array]
    hessian: Callable[[Array], Hessian]
    divergence: Callable[[Array, Array], Array]
    lo: Array
    hi: Array
    kinks: Array
    simplex: bool = False
    flat: Callable[[Array], Array] | None = None
    limits: bool = False

    @np.errstate(all="ignore")
    def maximise(self, theta: Array, p: Array, normal: Array | None = None) -> Maximum:
        """From p, which is inside the domain. An entry whose θ is infinite stays where it is."""
        live, knots = ~np.isinf(theta), np.array([-np.inf, *self.kinks, np.inf])
        piece, rows = np.searchsorted(self.kinks, p), np.arange(len(p))
        best = Maximum.at(p, live.any(1))
        while len(rows):
            lo, hi = np.fmax(self.lo, knots[piece[rows]]), np.fmin(self.hi, knots[piece[rows] + 1])
            plane, start = None if normal is None else normal[rows], best.p[rows]
            if len(self.kinks):
                size = abs(np.where(live[rows], start, 0)).max(1, keepdims=True)
                margin = np.fmin(2.0**-20 * np.where(size > 0, size, 1), (hi - lo) / 4)
                start = start + margin * live[rows] * ((start == lo) * 1.0 - (start == hi))
            found = self._between(theta[rows], start, plane, lo, hi)
            side: Any = ((found.p == hi) * 1 - (found.p == lo)) * np.isin(found.p, self.kinks)
            side *= found.found[:, None]
            found.residual[side != 0] = 0
            for whole, part in zip(best, found, strict=True):
                whole[rows] = part
            if not side.any():
                break
            beyond = found.p + side * abs(np.spacing(found.p)).clip(_NEAREST**0.5)
            pull: Any = 0 if plane is None else found.multiplier * plane
            aim = np.where(live[rows], theta[rows], 0)
            force = side * (self.residual(beyond, aim) - pull)
            crossing = live[rows] & (force > 64 * _EPSILON * (abs(aim) + abs(pull)))
            piece[rows] += side * crossing
            rows = rows[crossing.any(1)]
        return best

    def _between(
        self, theta: Array, p: Array, normal: Array | None, lo: Array, hi: Array
    ) -> Maximum:
        count, pinned, bound = len(p), np.isinf(theta), normal is not None or bool(self.flat)
        zeros, resting = np.zeros(p.shape), np.zeros(p.shape, bool)
        best = Maximum.at(p, ~np.isnan(theta).any(1))
        normal = zeros if normal is None else np.where(pinned, 0, normal)
        state = _State(
            *(np.arange(count), np.where(pinned, 0, theta), p, pinned, normal, lo, hi),
            *(best.multiplier.copy(), resting.copy(), zeros, np.zeros(count), np.zeros(count)),
        ).only(best.found & ((~pinned).sum(1) > self.simplex))
        for _ in range(_MOST_STEPS):
            if not len(state.rows):
                break
            done, lost, endless, residual = self._step(state, bound)
            if (over := done | lost).any():
                rows, last = state.rows[over], state.only(over)
                best.p[rows], best.multiplier[rows] = last.p, last.multiplier
                best.residual[rows], best.found[rows] = residual[over], done[over]
                best.endless[rows] = endless[over] & ~done[over]
                resting[rows], state = last.resting, state.only(~over)
        best.found[state.rows] = False
        nearer = np.where(best.p - lo < hi - best.p, lo, hi)
        best.p[resting], best.p[np.isnan(theta).any(1)] = nearer[resting], np.nan
        if self.simplex:  # what the resting entries gave up
            rows = np.flatnonzero(resting.any(1))
            best.p[rows] = self._normalised(best.p[rows], lo[rows], hi[rows])
        return best

    def _normalised(self, p: Array, lo: Array, hi: Array) -> Any:
        """With the sum 1. Scaling would push entries over kinks, so each gives as it has room."""
        total = p.sum(1, keepdims=True)
        if not len(self.kinks):
            return p / total
        room = np.fmin(p - lo, hi - p)
        whole = room.sum(1, keepdims=True)
        return p + room * np.where(whole > 0, (1 - total) / whole, 0).clip(-1, 1)

    def _step(self, now: _State, bound: bool) -> tuple[Array, ...]:
        """Move `now` on; the rows that are done, lost or running away, and the ends' residuals."""
        p, theta, H = now.p, now.theta, self.hessian(now.p)
        gap = np.where(now.pinned, 0, self.residual(p, theta))
        normal = np.where(now.pinned, 0, H.pull(self.flat(p))) if self.flat else now.normal
        # An entry whose θ is 0 has no scale of its own.
        size = np.where(
            theta == 0, 2.0**-40 * abs(theta).max(1, keepdims=True) + 2.0**-200, abs(theta)
        )
        sensitivity, rested = H.sensitivity(np.where(now.pinned, 0, p)), now.resting
        # Where the diagonal cancels, H may lose its digits before the residual is that small.
        uncancelled = sensitivity + abs(
            weighted(np.where(now.pinned, 0, p), H.pull(np.ones(p.shape)))
        )
        if not bound:  # an entry that runs away waits for the others, while H still has digits
            arrived = (abs(gap) <= 8 * _EPSILON * (size + uncancelled)) | rested
            gap = np.where(arrived & ~rested & ~arrived.all(1, keepdims=True), 0, gap)
        for _ in range(1 + bound):  # the multiplier decides where an entry is heading
            residual = gap - now.multiplier * normal
            scale = size + abs(now.multiplier * normal)
            end = np.where(residual <= 0, now.lo, now.hi)
            distance = abs(p - end)
            stiffness = distance * H.diagonal
            soft = (stiffness <= 4 * _EPSILON * (abs(residual) + scale)) & (distance < np.inf)
            soft &= rested | (stiffness < 0.9 * now.stiffness)
            now.resting = soft | (distance <= 2 * _EPSILON * abs(end) + _NEAREST)
            brake = abs(residual) / np.minimum(distance, _REACH * np.maximum(abs(p), 1))
            now.resting = (now.resting | (brake == np.inf)) & (distance < np.inf) & ~now.pinned
            free = ~(now.pinned | now.resting)
            step, change = H.solve(residual, free, normal if bound else None, brake)
            now.multiplier = now.multiplier + change
        residual, noise = gap - now.multiplier * normal, _EPSILON * (scale + sensitivity)
        now.stiffness = np.where(distance < np.inf, stiffness, 0)
        # A resting entry goes on to its end, until the others no longer feel it.
        felt = now.resting & (distance > 4 * _EPSILON * abs(p).max(1, keepdims=True) + _EPSILON**2)
        step = np.where(felt, end - p, step)
        close, nearly = (
            ((~free | (abs(residual) <= 8 * _EPSILON * (scale + x))) & ~felt).all(1)
            for x in (sensitivity, uncancelled)
        )
        unsure = np.fmin(4 * noise / abs(H.diagonal), abs(p))  # how far rounding may move an entry
        slack = np.where(free, 4 * noise * unsure, 0).sum(1)
        uphill = np.where(free | felt, residual, 0)
        # Outside the dual domain, steps grow without end along a ray with no curvature left.
        flat = np.vecdot(uphill, step) < 2.0**-36 * weighted(step * step, H.diagonal).sum(1)
        endless = flat & (abs(step) > 2.0**30 * np.maximum(abs(p), 1)).any(1)
        gain, now.gain = now.gain, np.vecdot(uphill, step)
        step[endless] = np.nan
        now.p, length = self._search(now, step, uphill, slack, close)
        now.crawls = np.where(nearly | (length < 2.0**-6), now.crawls + 1, 0)
        endless |= (abs(now.p) > 1 / _NEAREST).any(1, where=free)
        lost = (length == 0) | (now.crawls > _PATIENCE) | endless
        left = np.where(now.resting & (abs(residual) > 64 * noise), residual, 0)
        # On the edge of the dual domain, the residual fades while p runs away.
        outwards = np.where(nearly[:, None] & (distance == np.inf), step / p, 0)
        away: Any = ((outwards > 0.25) & (abs(p) > 2.0**40 * (1 + abs(theta)))).any(1)
        if not self.limits:  # if the gains shrink, the supremum is finite, and p comes near it
            away &= now.gain > 0.98 * gain
        if not bound and len(rows := np.flatnonzero((outwards > 2.0**-12).any(1))):
            ray = np.where(outwards > 2.0**-12, step, 0)[rows]
            far = weighted(ray, self.residual(p[rows] + 256 * ray, theta[rows])).sum(1)
            rootless = far >= -(2.0**-14) * weighted(ray, residual[rows]).sum(1)
            close[rows[rootless]] = True
            if self.limits:
                now.p[rows] = np.where(rootless[:, None] & (ray != 0), ray * np.inf, now.p[rows])
                away[rows[rootless]] = False
        done = close | (nearly & lost)
        return done & ~away, lost | away, endless | away, left

    def _search(
        self, now: _State, step: Array, residual: Array, slack: Array, close: Array
    ) -> tuple[Array, Array]:
        """The next points, and the part of each step that was taken."""
        result, length = now.p.copy(), np.isfinite(step).all(1).astype(float)
        left: Any = np.flatnonzero(length)
        for _ in range(_MOST_CUTS):
            p, lo, hi, moving = now.p[left], now.lo[left], now.hi[left], step[left] != 0
            least = np.maximum(p - (p - lo) * (1 - _APPROACH), np.nextafter(lo, np.inf))
            most = np.minimum(p + (hi - p) * (1 - _APPROACH), np.nextafter(hi, -np.inf))
            trial = np.where(moving, np.clip(p + length[left, None] * step[left], least, most), p)
            trial = self._normalised(trial, lo, hi) if self.simplex else trial
            gain = np.vecdot(residual[left], np.where(moving, trial - p, 0))
            good = self.divergence(trial, p) <= 0.9 * gain + slack[left]
            result[left[good]] = trial[good]
            left = left[~good & ~close[left]]
            if not len(left):
                break
            usual = (np.maximum(abs(now.p[left]), 1) / abs(step[left])).min(1)
            length[left] = np.minimum(length[left] / 2, 4 * usual)
        length[left] = 0
        return result, length
