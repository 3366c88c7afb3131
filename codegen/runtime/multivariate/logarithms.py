"""The tail of a joint or a summed potential, for the logarithm of its simplex map."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, log
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import to_parameter
from ..derivatives.logarithms import FLOOR, Coupled, below_top
from ..formulas.formula import Given
from .base import Formulas


class RowLogarithms(Coupled):
    """Of the map p of θ. Only derivatives need the primitives F."""

    def __init__(self, rows: Formulas, given: Given, theta: Array, p: Array, F: Any = None) -> None:
        point = np.where(p < FLOOR, 0, p)
        super().__init__(F, point, p, lambda u: F.maximum("simplex_map", point).response(point, u))
        self.rows, self.given = rows, given
        self.inside = np.nextafter(p, 0).clip(FLOOR)  # where every formula is finite
        if (small := (p < FLOOR) & ((theta := below_top(theta, 1)) > -inf)).any():
            some, slopes = small.any(1), np.zeros(p.shape)
            slopes[some] = rows.at("mirror_map", given, self.inside[some])
            self.refine(theta, self.threshold(theta, slopes), small)

    def tail(self, name: str, u: Array, where: Array) -> Array:
        rows = where.any(1)
        logs = np.full(where[rows].shape, log(FLOOR))
        logs[where[rows]] = u
        found = self.rows.at(f"tail_{name}", self.given, self.inside[rows], logs, gain=0)
        return np.asarray(found[where[rows]])

    def transposed(self, v: Array) -> Array:
        """A faint entry moves with its own θ less that of a free entry, and less what the change
        of p does to the gap between their slopes."""
        if not (faint := self.faint).any():
            return super().transposed(v)
        w, kinks = np.zeros(v.shape), self.rows.kinks(v.shape[1], self.given, True)
        w[faint] = v[faint] / self.tail("rate", self.logs[faint], faint)
        w = self.balanced(w, self.largest(np.where(np.isin(self.p, kinks), FLOOR, self.p)))
        rows, bent = faint.any(1), np.zeros(v.shape)
        bent[rows] = self.F.hessian(self.inside[rows], w[rows])
        return np.asarray(w + self.pushed(v / self.p - bent))

    def by_parameters(self, chosen: Sequence[int], cotangent: Array) -> Any:
        faint = self.faint
        found = super().by_parameters(chosen, np.where(faint, 0, cotangent))
        for place, k in enumerate(chosen if faint.any() else ()):
            change = self.tail(f"slope_by_{k}", self.logs[faint], faint)
            found[place] += to_parameter(cotangent[faint], change, self.given[k])
        return found
