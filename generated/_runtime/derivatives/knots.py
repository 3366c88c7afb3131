# Written by bregkit; do not edit. Digest of the lines below: f6da7017becdc2013ce0
# mypy: ignore-errors
"""A maximiser that rests at a kink or an end moves with it, when a parameter says where that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import to_parameter, weighted
from ..formulas.formula import Formula, Given


@dataclass(frozen=True)
class Knots:
    drifts: Sequence[Formula]  # for each parameter, the rate at which the knot at p moves, or 0
    slope: Formula  # φ' on the side of a knot on which the derivatives in parameters are taken
    mobility: Formula

    def by_parameters(
        self, given: Given, p: Array, axis: int | None, chosen: Sequence[int], v: Array
    ) -> list[Any]:
        """From the cotangent of p. On a simplex along `axis`, the free entries make room."""

        def at(formula: Formula) -> Any:
            found = formula.apply((p,), given, -1, False)
            return found if axis is None else np.where(p == 0, 0, found)

        if axis is not None:
            total = (mobility := at(self.mobility)).sum(axis, keepdims=True)
            shares = mobility / np.where(total > 0, total, 1)
            v = v - weighted(shares, v).sum(axis, keepdims=True)
        return [to_parameter(v, at(self.drifts[k]), given[k]) for k in chosen]
