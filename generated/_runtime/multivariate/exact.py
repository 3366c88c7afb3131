# Written by bregkit; do not edit. Digest of the lines below: b4f6d110b85cc79a2991
# mypy: ignore-errors
"""The last stage: one row at a time in Python's integers, and limits where the formula fails."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from math import frexp, inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import Array
from ..formulas.formula import Given
from ..formulas.regions import Bound
from ..numbers.big import Big
from ..numbers.lanes import DOUBLE
from ..numbers.real import Real
from ..numbers.tracked import Tracked, data_bits, with_bits
from .definition import RowDefinition
from .extrapolation import POINTS, extrapolated
from .rows import Edge, Form, Row, Terms, several
from .space import Space

MOST_BITS = 2560
_EXACT_BITS = (128, 320, 1280, MOST_BITS)


class _Depth(NamedTuple):
    """A limit is approached at distances of 2**-depth: from zero, and from any other end.

    With `everything`, the parameters and the entries inside the domain move too.
    """

    zero: int
    end: int
    everything: bool = False


class ExactRow(Row):
    """One row of `Big` numbers, in Python. Entries that are equal are worked out once."""

    def __init__(
        self, columns: Sequence[Sequence[Tracked]], counts: Sequence[int], bound: Bound, gain: float
    ) -> None:
        super().__init__(columns[0][0].value.like(0), bound, gain, lambda *_: True)
        self.columns, self.counts, self.length = columns, counts, self.zero.like(sum(counts))
        self.stored: list[Sequence[Real]] = []
        self.count = 1

    def entries(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        for position, entries in enumerate(zip(*self.columns, strict=True)):
            self.count = self.counts[position]
            yield position, entries

    def _repeated(self, terms: Terms) -> Terms:
        def repeated(*entries: Tracked) -> tuple[Any, ...]:
            found = several(terms(*entries))
            return found if self.count == 1 else tuple(self.tracked(x) * self.count for x in found)

        return repeated

    def sums(self, terms: Terms, edge: Edge | None = None) -> list[Tracked]:
        return super().sums(
            self._repeated(terms), edge and Edge(edge.where, self._repeated(edge.terms))
        )

    def before(self, make: Callable[[], Any]) -> Any:
        return make()

    def store(self, position: Any, values: Sequence[Real]) -> None:
        self.stored.append(values)


def exactly(formula: RowDefinition, given: Given, gain: float, boundary: bool, *row: Any) -> Any:
    """The results for one row of each array; None if none can be found."""
    if formula.space.size:
        counts, places = [1] * formula.space.size, None
    else:
        entries = [*zip(*row, strict=True)]
        counted = Counter(entries)
        numbers = {entry: k for k, entry in enumerate(counted)}
        row, counts = (*zip(*counted, strict=True),), [*counted.values()]
        places = [numbers[entry] for entry in entries] if formula.each else None

    def evaluate(precisions: Sequence[int], depth: _Depth | None = None) -> Array | None:
        return next(attempts(formula, row, counts, given, gain, precisions, depth), None)

    # More digits do not help with an infinity.
    precisions = _EXACT_BITS if all(map(isfinite, chain(*row))) else _EXACT_BITS[:-1]
    found = None if boundary else evaluate(precisions)
    if found is None:
        exponents = [frexp(x)[1] for x in chain(*row[: formula.points], given)]
        found = _limit(evaluate, max(map(abs, exponents)), formula.ulps * 2.0**-DOUBLE.bits / gain)
    return found if found is None or places is None else found[:, places]


def attempts(
    formula: RowDefinition,
    row: Any,
    counts: Sequence[int],
    given: Given,
    gain: float,
    precisions: Sequence[int],
    depth: _Depth | None,
) -> Iterator[Array]:
    """Results within the bound, in integers. With a `depth`, from just inside the domain."""

    def attempt(form: Form, numbers: list[Tracked], *columns: list[Tracked]) -> Any:
        data_bits.set(DOUBLE.bits)
        kind, space = columns[0][0].value, formula.space
        if depth and depth.everything:
            numbers = [Tracked(a.value + Big(1, -depth.end, kind.bits)) for a in numbers]
        size = [] if space.size else [Tracked(kind.like(sum(counts)))]
        if depth:
            for point in columns[: formula.points]:
                _move_inside(space, point, [*size, *numbers], depth)
        exact = ExactRow(columns, counts, formula.bound(DOUBLE), gain)
        first = [*chain(*columns)] if space.size else (exact, *size)
        values = exact.results(form(*first, *numbers))
        found = np.array([[*map(float, x)] for x in ([values] if values else exact.stored)])  # type: ignore[arg-type]
        return found.T if exact.good.get() else None

    for bits in precisions:
        for form in formula.wide or formula.forms:
            if (found := with_bits(bits, partial(attempt, form), given, *row)) is not None:
                yield found


def _limit(evaluate: Callable[..., Array | None], spread: int, tolerance: float) -> Array | None:
    """At the boundary, or where the formula is 0/0. The row's exponents are within ±`spread`.

    An exponent has no bound, so the first path comes so near to zero that any power has vanished.
    Where infinite terms cancel it fails, and the second keeps all their digits.
    """
    steps = range(POINTS)
    deep = [_Depth(spread + (1 << 64 + 8 * k), spread + 96 + 32 * k) for k in steps]
    shallow = [_Depth(spread + 128 + 64 * k, spread + 128 + 64 * k, True) for k in steps]
    for depths, precisions in (deep, (384,)), (shallow, _EXACT_BITS[2:]):
        history = []
        for depth in depths:
            if (values := evaluate(precisions, depth)) is None:
                break
            history.append(values)
            limits = extrapolated(history, tolerance)
            if len(history) == POINTS:  # these have left the floats at the last step
                limits = np.where((values == 0) | np.isinf(values), values, limits)
            if not np.isnan(limits).any():
                return limits
    return None


def _move_inside(space: Space, point: list[Tracked], numbers: list[Tracked], depth: _Depth) -> None:
    """Put the entries that are zero or on the boundary just inside. `numbers` are for the ends."""
    ends = [] if space.size else space.exact_ends(point[:1], numbers)
    for i, x in enumerate(point):
        kind, value = x.value, float(x.value)  # type: ignore[arg-type]
        lo, hi = space.exact_ends(point, numbers)[2 * i : 2 * i + 2] if space.size else ends
        # Variables that move by different amounts leave a kink such as x = y.
        amount = i + 1 if depth.everything and space.size else 1
        step = Big(amount, -(depth.end if value else depth.zero), kind.bits)
        if value == -inf:
            point[i] = Tracked(Big(-depth.zero, 0, kind.bits))
        elif value <= float(lo) or value >= float(hi):
            point[i] = Tracked(step + lo if value <= float(lo) else -step + hi)
        elif depth.everything or not value:
            point[i] = Tracked(step + kind)
