# Written by bregkit; do not edit. Digest of the lines below: 625bcc702e4d9b298d76
# mypy: ignore-errors
"""The compiled Newton's steps, as a formula of θ, a start and the normal of a plane."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isqrt
from typing import ClassVar

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..cpu.pool import POOL
from ..formulas.formula import Given
from ..numbers.double_word import REDUCED
from ..numbers.lanes import DOUBLE, VECTOR_BYTES, Format
from ..numbers.real import Real
from ..numbers.tracked import Tracked
from .blocks import DOUBT, SHORT
from .formula import RowFormula, flagged
from .rows import Form
from .stages import CompiledRow, Rung
from .steps import VECTORS, Steps
from .workspace import workspace


@dataclass(eq=False)
class Ascent(RowFormula):
    """Its form gives ∇F and the Hessian. If `linear`, it is the derivative of the maximiser."""

    linear: bool = False
    effort: ClassVar[int] = 4
    rank: int = 0

    @classmethod
    def of(cls, formula: RowFormula, linear: bool) -> Ascent:
        size, space = formula.space.size, formula.space
        rank, extras = size or isqrt(formula.results - 2), 2 + 2 * (size or 1)
        made = cls("response" if linear else "ascent", space, 3, formula.forms, extras=extras)
        return replace(made, results=size or 1, each=not size, linear=linear, rank=rank)

    @property
    def weighable(self) -> bool:
        return False

    def rungs(self, format: Format) -> Iterator[Rung]:
        return (Rung(DOUBLE, bits, self.forms[0]) for bits in (DOUBLE.bits, REDUCED))

    def scratch(self, rows: int, n: int) -> Array:
        each = VECTOR_BYTES * (n if n <= SHORT else n // DOUBLE.lanes + 2)
        return np.empty((min(rows, POOL.size), (VECTORS + self.rank) * each), np.uint8)

    def write(self, row: CompiledRow, form: Form, parameters: Sequence[Tracked]) -> Sequence[Real]:
        steps = Steps(space := workspace(row, self.rank), form, parameters)
        if self.linear:
            steps.respond()
        else:
            steps.begin()
            steps.maximise()
        return space.deliver(steps.p)

    def solve(
        self, theta: Array, start: Array, normal: Array, numbers: Given
    ) -> tuple[Array, Array]:
        """The results in float64, and the rows that are left. `start` and `normal` may be rows."""
        quick, careful = self.rungs(DOUBLE)
        gain = 2.0 ** (FORMATS[theta.dtype].bits - DOUBLE.bits)
        start, normal = (
            np.broadcast_to(x.astype(float, copy=False), theta.shape) for x in (start, normal)
        )
        p, status = self.run(quick, (theta, start, normal), numbers, gain)
        if not self.linear and status is not None and len(rows := np.flatnonzero(status == DOUBT)):
            tables = theta[rows], self._shaped(p)[rows], normal[rows]
            p[rows], again = self.run(careful, tables, numbers, gain)
            status[rows] = 0 if again is None else again
        return self._shaped(p), flagged(status)
