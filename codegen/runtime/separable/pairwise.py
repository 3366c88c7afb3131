"""All rows against all rows, for a separable potential: the two sides of its table."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..arguments.arrays import Array, Inexact, axis_last, deliver, floats, real
from ..arguments.batches import two_tables
from ..arguments.labels import align
from ..arguments.parameters import varies
from ..cpu.tables import Side, all_pairs, length
from ..formulas.formula import Formula
from ..numbers.lanes import DOUBLE, Format

_NAMES = ("P", "Q")
_FEW = 1 << 15  # terms, for which a product is not worth its preparation
_AT_ONCE = 1 << 20  # terms, where they must be stored


@dataclass(frozen=True)
class Pairwise:
    divergence: Formula
    mirror_map: Formula
    metric: Formula

    def call(self, P: Any, Q: Any, parameters: tuple[Any, ...], axis: int, out: Any) -> Any:
        given = self.divergence.checked(parameters)
        originals = P, align(_NAMES, P, Q, (axis, axis))
        try:
            format, arrays = floats(_NAMES, originals, align=False)
        except Inexact:
            return deliver(
                self._on_integers(real("P", P), real("Q", originals[1]), given, axis), out
            )
        P, Q, shape = two_tables(arrays[0], arrays[1], axis)
        if not P.size or not Q.size:
            return deliver(np.zeros(shape, format.dtype), out)
        P, Q = np.ascontiguousarray(P), np.ascontiguousarray(Q)

        def direct(i: Array, j: Array) -> Array:
            return self.divergence.apply((P.take(i, 0), Q.take(j, 0)), given, -1, True)

        try:
            if P.size * len(Q) < _FEW:
                D = self.divergence.apply((P[:, None], Q), given, -1, True)
            else:
                with np.errstate(all="ignore"):
                    sides = partial(self._sides, P, Q, given)
                    D = all_pairs(sides, direct, (len(P), *Q.shape), format.dtype)
        except ValueError:  # again, with the caller's names and indices
            if varies(given):  # which run along the last axis
                arrays = [axis_last(array, axis) for array in arrays]
            self.divergence.refuse(_NAMES, arrays, given)
        return deliver(D.reshape(shape), out)

    def _on_integers(self, P: Array, Q: Array, given: tuple[float, ...], axis: int) -> Array:
        """No product has the digits, so the one on floats gives only the shape and the errors."""
        D: Array = np.array(self.call(P.astype(float), Q.astype(float), given, axis, None))
        P, Q, _ = two_tables(P, Q, axis)
        table, step = D.reshape(len(P), len(Q)), _AT_ONCE // (Q.size + 1) + 1
        for rows in (slice(i, i + step) for i in range(0, len(P), step)):
            table[rows] = self.divergence.apply((P[rows, None], Q), given, -1, True)
        return D

    def _walls(self, ends: Array, given: tuple[float, ...]) -> Array:
        """Under a vertical tangent at q, any other p is infinitely far. NaN stands for no wall."""
        inwards = np.array([[np.inf], [-np.inf]], ends.dtype)
        steep = self.mirror_map.apply((ends,), given, -1, False) == -inwards
        if steep.any():
            inside = np.where(steep, np.nextafter(ends, inwards), ends)
            steep &= self.divergence.apply((inside, ends), given, -1, False) == np.inf
        return np.asarray(np.where(steep, ends, np.nan)[steep.any(1)])

    def _sides(
        self, P: Array, Q: Array, given: tuple[float, ...], format: Format
    ) -> tuple[Side, Side]:
        """D(p‖q) = D(p‖c) + D(c‖q) - ⟨p - c, ∇F(q) - ∇F(c)⟩; a centre c keeps the terms small."""
        each = partial(Formula.apply, parameters=given, axis=-1, reduce=False)
        divergence = partial(each, self.divergence, reduce=True)
        over = 0 if varies(given) else None  # then each column has its own domain and walls
        ends = np.array([np.fmin.reduce(Q, over), np.fmax.reduce(Q, over)]).reshape(2, -1)
        walls = self._walls(ends, given)
        P, Q = P.astype(format.dtype, copy=False), Q.astype(float, copy=False)
        c = Q.mean(0).clip(*ends)  # a rounded mean may pass the end of the domain
        if np.isnan(c).any():
            c = np.where(np.isnan(c), np.fmin.reduce(Q), c)
        c = c.astype(P.dtype)
        to_c, c = divergence((P, c)).astype(float), c.astype(float)
        theta, centre = each(self.mirror_map, (Q,)), each(self.mirror_map, (c,))
        surplus, apart, at = np.zeros(1), None, None
        if len(walls):  # there p = q or D is infinite: leave them out
            walled = np.any([w == Q for w in walls], 0)
            apart, at = np.hstack([w != P for w in walls]), np.hstack([w == Q for w in walls])
            apart, at = apart[:, at.any(0)], at[:, at.any(0)]
            surplus = divergence((np.where(walled, Q, c), c))
            centre = np.where(np.isinf(centre) & walled.all(0), 0, centre)
            Q, theta = np.where(walled, c, Q), np.where(walled, centre, theta)

        def noise(points: Array, slopes: Array) -> Any:
            moved = each(self.metric, (points,))
            moved *= points
            if np.isnan(size := length(moved)).any():
                size = length(np.where(points == 0, 0, moved))
            return self.mirror_map.ulps * (length(slopes) + size)

        from_c, ulps = divergence((c, Q)), self.divergence.ulps
        sensitivity, error = noise(Q, theta) + noise(c, centre), ulps * (from_c + surplus)
        return (
            Side(P, c, to_c, ulps * 2 ** (DOUBLE.bits - format.bits) * to_c, walls=apart),
            Side(theta, centre, from_c - surplus, error, sensitivity, at),
        )
