# Written by bregkit; do not edit. Digest of the lines below: 2db6c2fe3531f5f67cde
# mypy: ignore-errors
"""All rows against all rows: a matrix product, and the direct sum where that has lost digits."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from numba import types

from .arrays import FORMATS, Array, axis_last, deliver, floats
from .driver import ALONE, TILE, any_array, start
from .formula import Formula
from .lanes import DOUBLE, SINGLE, Format
from .native import compiled

_NAMES = ("P", "Q")
_TOLERANCE = {DOUBLE: 1e-10, SINGLE: 1e-5}


def _norm(rows: Array) -> Any:
    return np.sqrt(np.vecdot(rows, rows))


def recompute(ladder: int, P: Any, Q: Any, given: Any, D: Any, left: Any, right: Any) -> Any:
    """Sum directly each entry that does not stand clear of its noise, a·scale + b + offset."""
    sums = np.empty((P.shape[1] + TILE - 1) // TILE, D.dtype)
    scale, offset = right[0], right[1]
    for i in range(len(P)):
        row, a, b, sure = D[i], left[0, i], left[1, i], 0
        for j in range(len(Q)):
            sure += (row[j] > a * scale[j] + (b + offset[j])) & (row[j] < np.inf)
        for j in range(len(Q) if sure < len(Q) else 0):
            if not a * scale[j] + (b + offset[j]) < row[j] < np.inf:
                flags = start(ladder, P[i], Q[j], given, sums, True, ALONE)
                if flags:
                    return flags
                row[j] = sums.sum()
    return 0


@cache
def _kernel(format: Format, parameters: int) -> Any:
    rows, table = any_array(format, 2), numba.from_dtype(format.dtype)[:, ::1]
    given = types.Tuple([types.float64] * parameters)
    return compiled(recompute, (types.int64, rows, rows, given, table, table, table), entry=True)


@dataclass(frozen=True)
class Pairwise:
    divergence: Formula
    mirror_map: Formula
    metric: Formula

    def call(self, P: Any, Q: Any, parameters: tuple[Any, ...], axis: int, out: Any) -> Any:
        given = self.divergence.checked(parameters)
        format, arrays = floats(_NAMES, (P, Q))
        P, Q = (axis_last(array, axis) for array in arrays)
        shape, n = P.shape[:-1] + Q.shape[:-1], P.shape[-1]
        if n != Q.shape[-1]:
            raise ValueError(f"rows of P have {n} entries, but rows of Q have {Q.shape[-1]}")
        if not P.size or not Q.size:
            return deliver(np.zeros(shape, format.dtype), out)
        try:
            with np.errstate(all="ignore"):
                P, Q = (np.ascontiguousarray(x).reshape(-1, n) for x in (P, Q))
                D = self._table(P, Q, given)
        except ValueError:  # again, with the caller's names and indices
            self.divergence.refuse(_NAMES, arrays, given)
        return deliver(D.reshape(shape), out)

    def _table(self, P: Array, Q: Array, given: tuple[float, ...]) -> Array:
        format = FORMATS[P.dtype]
        # Under a vertical tangent at q, any other p is infinitely far.
        infinite: Any = False
        walled: Any = False
        for end, inwards in ((np.fmin.reduce(Q, None), np.inf), (np.fmax.reduce(Q, None), -np.inf)):
            slope = self.mirror_map.apply((end,), given, -1, False)
            if (
                slope == -inwards
                and self.divergence.apply(
                    (np.nextafter(end, inwards, dtype=Q.dtype), end), given, -1, True
                )
                == np.inf
            ):
                wall = end == Q
                apart = (end != P).astype(np.float32) @ wall.astype(np.float32).T > 0
                apart &= ~np.isnan(P).any(1, keepdims=True) & ~np.isnan(Q).any(1)
                infinite, walled = infinite | apart, walled | wall
        D, left, right = self._product(
            P.astype(float, copy=False), Q.astype(float, copy=False), given, format, walled
        )
        if infinite is not False:
            np.putmask(D, infinite, format.huge)
        ladder = self.divergence.ladder(format)
        if _kernel(format, len(given))(ladder.address, P, Q, given, D, left, right):
            self.divergence.refuse(_NAMES, (P, Q), given)
        if infinite is not False:
            np.putmask(D, infinite, np.inf)
        return D

    def _product(
        self, P: Array, Q: Array, given: tuple[float, ...], format: Format, walled: Any
    ) -> tuple[Array, ...]:
        """D(p‖q) = D(p‖c) + D(c‖q) - ⟨p - c, ∇F(q) - ∇F(c)⟩; a centre c keeps the terms small.

        With it come the two factors of its noise, in units of the tolerance.
        """
        # BLAS keeps its threads spinning, so ours pay only on much larger arrays than usual.
        each = partial(Formula.apply, parameters=given, axis=-1, reduce=False, shared=1 << 22)
        divergence = partial(each, self.divergence, reduce=True)
        c = Q.mean(0)
        if np.isnan(c).any():
            c = np.where(np.isnan(c), np.fmin.reduce(Q), c)
        else:  # a rounded mean may pass the end of the domain
            c = c.clip(Q.min(), Q.max())
        surplus: Any
        slopes = each(self.mirror_map, (Q,))
        theta, centre, to_c, surplus = slopes, each(self.mirror_map, (c,)), divergence((P, c)), 0.0
        if walled is not False:  # there p = q or D is infinite: leave them out
            surplus = divergence((np.where(walled, Q, c), c))
            centre = np.where(np.isinf(centre) & walled.all(0), 0, centre)
            Q, theta = np.where(walled, c, Q), np.where(walled, centre, slopes)
        from_c, n = divergence((c, Q)), len(c)
        first, second = (np.empty((len(rows), n + 2), format.dtype) for rows in (P, Q))
        x, y = np.subtract(P, c, out=first[:, :n]), np.subtract(centre, theta, out=second[:, :n])
        first[:, n], first[:, -1], second[:, n], second[:, -1] = to_c, 1, 1, from_c - surplus

        def noise(points: Array, slopes: Array) -> Any:
            moved = points * each(self.metric, (points,))
            moved = moved if points.all() else np.where(points == 0, 0, moved)
            return self.mirror_map.ulps * (_norm(slopes) + _norm(moved))

        # The product's own roundings, and those of its factors, which were found in float64.
        tolerance, small = _TOLERANCE[format], format.tiny**0.5  # below this, a norm underflows
        own, inherited = (
            (4 + n**0.5) / 2**format.bits / tolerance,
            2**-DOUBLE.bits / tolerance,
        )
        ends = own + inherited * self.divergence.ulps
        scale = own * (_norm(y) + small) + inherited * (noise(Q, theta) + noise(c, centre))
        left = np.array([_norm(x) + small, ends * to_c + format.tiny / own], format.dtype)
        right = np.array([scale, ends * (from_c + surplus)], format.dtype)
        return first @ second.T, left, right
