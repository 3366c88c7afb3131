# Written by bregkit; do not edit. Digest of the lines below: 0a5dbea4c1f4673c25fa
# mypy: ignore-errors
"""The last stage: one row at a time in Python's integers, and limits where the formula fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from itertools import chain
from math import inf, isfinite, nan
from typing import TYPE_CHECKING, Any

import numpy as np

from ..big import Big
from ..formula import Given
from ..lanes import DOUBLE
from ..real import Real
from ..regions import Bound
from ..tracked import Tracked, constant_bits, data_bits
from .rows import Form, Row
from .space import Space

if TYPE_CHECKING:
    from .formula import RowFormula

_EXACT_BITS = (128, 320, 1280, 2560)
_DEPTHS = (100, 200, 400)  # a limit is approached at distances 2**-depth


class ExactRow(Row):
    """One row of `Big` numbers, in Python."""

    def __init__(self, columns: Sequence[Sequence[Tracked]], bound: Bound, gain: float) -> None:
        super().__init__(columns[0][0].value.like(0), bound, gain, lambda *_: True)
        self.columns, self.length = columns, self.zero.like(len(columns[0]))
        self.stored: list[Sequence[Real]] = []

    def entries(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        return enumerate(zip(*self.columns, strict=True))

    def before(self, make: Callable[[], Any]) -> Any:
        return make()

    def store(self, position: Any, values: Sequence[Real]) -> None:
        self.stored.append(values)


def exactly(formula: RowFormula, given: Given, gain: float, boundary: bool, *row: Any) -> Any:
    """The results for one row of each array."""
    found = None if boundary else next(attempts(formula, row, given, gain, 0), None)
    if found is None:
        return _limit(formula, row, given, gain)
    return np.vectorize(float, [float])(found)


def attempts(formula: RowFormula, row: Any, given: Given, gain: float, depth: int) -> Iterator[Any]:
    """Results within the bound, in integers. With a `depth`, from just inside the domain."""

    def attempt(bits: int, form: Form) -> Any:
        constant_bits.set(bits)
        data_bits.set(DOUBLE.bits)
        kind = Big(0, 0, bits)
        numbers = [Tracked(kind.like(a) + Big(bool(depth), -depth, bits)) for a in given]
        columns = [[Tracked(kind.like(v)) for v in values] for values in row]
        for point in columns[: formula.points] if depth else ():
            _move_inside(formula.space, point, numbers, depth)
        exact = ExactRow(columns, formula.bound(DOUBLE), gain)
        first = (
            [*chain(*columns)] if formula.space.size else (exact, Tracked(kind.like(len(row[0]))))
        )
        values = exact.results(form(*first, *numbers))
        found = np.array([values] if values else exact.stored, object).T
        return found if exact.good.get() else None

    for bits in _EXACT_BITS:
        for form in (formula.wide or formula.forms) if bits > depth + 64 else ():
            if (found := copy_context().run(attempt, bits, form)) is not None:
                yield found
            elif bits >= 1280 and not depth and not all(map(isfinite, chain(*row))):
                return


def _limit(formula: RowFormula, row: Any, given: Given, gain: float) -> Any:
    """At the boundary, or where the formula is 0/0: from three points that close in on it."""
    found = []
    for depth in _DEPTHS:
        found.append(next(attempts(formula, row, given, gain, depth), None))
        if found[-1] is None:
            return nan
    return np.vectorize(_approached, [float])(*found)


def _move_inside(space: Space, point: list[Tracked], numbers: list[Tracked], depth: int) -> None:
    """Put entries that are on the boundary just inside it; zeros much nearer, for slow powers."""
    ends = space.exact_ends(point, numbers)
    for i, x in enumerate(point):
        kind, value = x.value, float(x.value)  # type: ignore[arg-type]
        lo, hi = space.exact_ends(point, numbers)[2 * i : 2 * i + 2] if space.size else ends
        step = Big(1, -depth * (1 if value else 8), kind.bits)
        if value == -inf:
            point[i] = Tracked(Big(-depth * 64, 0, kind.bits))
        elif value <= float(lo) or value >= float(hi):
            point[i] = Tracked(step + lo if value <= float(lo) else -step + hi)
        elif not value:
            point[i] = Tracked(step)


def _approached(far: Big, near: Big, nearest: Big) -> float:
    first, second = near - far, nearest - near
    if not abs(second) > abs(nearest) * 2.0**-40:
        return float(nearest)
    if abs(second) > abs(first) * 0.9:
        return inf if second > 0 else -inf
    return 0.0 if abs(nearest) < abs(near) * 0.6 else float(nearest)
