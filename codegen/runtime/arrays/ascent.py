"""The Newton's steps of a joint or a summed potential, on traced arrays."""

from collections.abc import Iterator, Sequence
from math import inf, isqrt
from typing import Any, NamedTuple

from ..multivariate.steps import Steps
from ..multivariate.workspace import Summed, Vector, Workspace
from ..numbers.real import Truth, no
from ..numbers.tracked import Tracked
from .formulas import everywhere
from .rows import Rows, TracedRow


class _Summed(Summed):
    """A vector is one array, and a loop over its entries is one operation."""

    def __init__(self, row: Any, rank: int, zeros: Any) -> None:
        """`zeros` vary along a row, as far as the tape can tell."""
        super().__init__(row, rank)
        self.zeros = zeros

    def _given(self) -> list[Vector]:
        return [self.constants([x]) for x in self.row.inputs]

    def _new(self) -> Vector:
        cell = self.zeros.cell()
        return Vector(lambda _: cell.get(), lambda _, x: cell.set(x))

    def positions(self) -> Iterator[Any]:
        return iter([None])

    present, wake, awake = Workspace.present, Workspace.wake, Workspace.awake

    def _look_at(self, p: Vector) -> None:
        self.row.inputs = [p[None]]


class _Steps(Steps):
    """No other method takes over, so these go on longer: until an entry underflows."""

    most_steps, floor_of_entries = 256, 0.0

    def advance(self, forward: Truth, back: Truth, share: Any, last: Truth) -> None:
        super().advance(forward, back, share, last)
        for i in self.space.positions():
            p, is_falling = self.p[i], forward & (self.r[i] < 0) & self.lo[i].equals(0)
            stays = no(is_falling & (p > 0) & (p < self.floor_of_entries) & no(last))
            self.theta[i] = self.theta[i].where(stays, -inf)
            self.p[i], self.base[i] = p.where(stays, 0), self.base[i].where(stays, 0)


class Solution(NamedTuple):
    """θ - ∇F(p) = multiplier·normal on the free entries. A `faint` one has underflowed to 0."""

    p: Any
    multiplier: Any
    faint: Truth
    found: Truth
    accurate: Truth


def floor(rows: Rows) -> float:
    """An entry below this counts as zero. Sums of 1/p stay finite."""
    work = rows.work
    return max(work.zero.tiny * 2.0**22, work.format.tiny * 2.0 ** (-2 * work.format.bits))


def _steps(rows: Rows, xs: Sequence[Any], lo: Any, hi: Any, *options: bool) -> _Steps:
    """The steps are a loop, so only a careful pass takes them."""
    rows.work.insist()
    formula, zero = rows.table.formulas["derivatives"], rows.zero
    gain = 2.0 ** (rows.work.format.bits - zero.bits) / rows.work.far_off
    row: Any = TracedRow(rows, formula, xs, gain)
    size, rank = rows.space.size, isqrt(formula.results - 2)
    space = Workspace(row, size) if size else _Summed(row, rank, rows.work.positions * 0)
    numbers = [*map(zero.like, options), *(x for pair in zip(lo, hi, strict=True) for x in pair)]
    return _Steps(space, formula.forms[0], [*rows.parameters, *map(Tracked, numbers)])


def _whole(rows: Rows, steps: Steps, vector: Vector) -> Any:
    return rows.assembled([vector[i] for i in steps.space.positions()])


def maximised(
    rows: Rows, theta: Any, start: Any, normal: Any, simplex: bool = False, may_rest: bool = True
) -> Solution:
    """⟨normal, p⟩ stays as at the start. A row of θ with a NaN takes no steps."""
    lo, hi = rows.box
    lo = [x.at_least(0) for x in lo] if simplex else lo
    steps = _steps(rows, (theta, start, normal), lo, hi, simplex, may_rest)
    steps.floor_of_entries = floor(rows)
    steps.begin()
    steps.maximise(everywhere(theta.equals(theta)))
    p, aim = (_whole(rows, steps, vector) for vector in (steps.p, steps.theta))
    found, accurate = (everywhere(cell.get()) for cell in (steps.row.within, steps.row.good))
    found = found & everywhere(abs(p) < inf)
    return Solution(p, steps.tau.get(), aim.equals(-inf) & (theta > -inf), found, accurate)


def response(rows: Rows, p: Any, v: Any, normal: Any, rests: Truth) -> tuple[Any, Any, Truth]:
    """(u, τ) with ∇²F(p)·u + τ·normal = v and u ⊥ normal, but u = 0 where an entry `rests`; and
    the rows in which that has worked."""
    lo = rows.entries(rows.zero.like(inf).where(rests, -inf))
    steps = _steps(rows, (v, p, normal), lo, [rows.zero.like(inf)] * len(lo), False, True)
    multiplier = steps.respond()
    return _whole(rows, steps, steps.p), multiplier, everywhere(steps.row.good.get())
