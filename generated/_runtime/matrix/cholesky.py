# Written by bregkit; do not edit. Digest of the lines below: 9e6d6949c18428f2875f
# mypy: ignore-errors
"""The divergence of -log det, with or without a matrix fraction, from Cholesky factors.

With Q = UᵀU and P = MᵀM, the difference Δ = M - U solves UᵀΔ + ΔᵀM = P - Q, so it keeps its digits
when P is close to Q. With E = ΔU⁻¹, the divergence is ‖E‖² + 2·Σ (Eⱼⱼ - log(1 + Eⱼⱼ)), in which
nothing cancels. The vector h of a fraction is one more column of each matrix.

A triangle is kept in panels, with one vector for each row. Its sixteen lanes hold one column of
sixteen small matrices, or sixteen columns of a large one, whose panels threads can share.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import nan
from typing import Any, NamedTuple

from llvmlite import ir

from ..arguments.arrays import Array
from ..cpu.tables import ROWS
from ..cpu.words import Word, in_registers
from ..math.elementary import log
from ..math.remainders import log_remainder
from ..numbers.lanes import DOUBLE, Format, Lanes, Slot
from ..numbers.tracked import Tracked
from .stacks import ENTRY, WIDTH

_RANGE = 2.0**450  # of the diagonal; within it, no product underflows unless the result does
Term = Callable[[Word, Word, Lanes], Lanes]


class Parts(NamedTuple):
    """One for each pair. With a = U⁻ᵀhq and δ = M⁻ᵀhp - a:"""

    divergence: Array  # of -log det; NaN for a matrix that is not symmetric, or not in range
    of_q: Array  # Σ Qⱼⱼ(Q⁻¹)ⱼⱼ, a condition number that no scaling of the coordinates changes
    of_p: Array  # Σ max(Pⱼⱼ, Qⱼⱼ)(P⁻¹)ⱼⱼ
    fraction: Array  # ‖δ - Ea‖²
    moved: Array  # ‖δ‖²
    far: Array  # ‖a‖²


class Panel:
    """Columns from `first` on, of matrices from `unit` on."""

    def __init__(self, format: Format, wide: bool, job: Any, unit: Word, space: Word, c: Word):
        self.format, self.wide, self.job, self.builder = format, wide, job, c.builder
        self.width, self.block = (WIDTH, ROWS) if wide else (1, 1)
        self.unit, self.first, self.done = unit if wide else unit * WIDTH, c * self.width, space
        self.order = job.n + (self.width - 1) & -self.width
        side = (self.order + self.width) * ENTRY
        self.inverses = [space + ENTRY, space + side + ENTRY]  # of the pivots of U and M
        self.roots = space + side * 2 + ENTRY  # the pivots of Δ
        triangle = self.at(self.order * 0, self.order + self.width)
        self.U, self.M, self.D = (self.roots + side + triangle * k for k in range(3))
        self.zero, self.sign = (
            space.vector(DOUBLE, WIDTH).like(0),
            job.numbers.scalar(DOUBLE, WIDTH),
        )
        self.present = (job.n - self.first if wide else job.count - self.unit).at_most(WIDTH)
        self.parts = job.parts + (unit + job.common.choose(c, 0)) * ENTRY

    def at(self, triangle: Word, column: Word) -> Word:
        """The panel that holds this column."""
        c = column // self.width
        return triangle + c * (c + 1) * (self.width * ENTRY // 2)

    def row(self, panel: Word, k: Word) -> Lanes:
        return (panel + k * ENTRY).vector(DOUBLE, WIDTH)

    def entry(self, panel: Word, k: Word, j: Word) -> Lanes:
        """That of column j, for each lane's own matrix."""
        if not self.wide:
            return self.row(panel, k)
        return (panel + k * ENTRY + (j & WIDTH - 1) * 8).scalar(DOUBLE, WIDTH)

    def beyond(self, j: Word) -> Lanes:
        """How far each lane's column lies to the right of column j."""
        lanes = ir.VectorType(DOUBLE.scalar, WIDTH)([k * self.wide for k in range(WIDTH)])
        return self.zero.wrap(lanes) + (self.first - j).number(DOUBLE, WIDTH)

    def read(self, index: Word, step: Word | int, present: Word) -> list[Lanes]:
        """Of P and of Q: an entry, and those of the next columns, which are `step` apart."""
        job, size, found = self.job, self.format.dtype.itemsize, []
        for start, stride in (job.p, job.p_step), (job.q, job.q_step):
            apart = Word(self.builder, step) * size if self.wide else stride
            at = start + self.unit * stride + index * size
            found.append(at.gathered(self.format, WIDTH, apart, present).to(DOUBLE) * self.sign)
        return found

    def diagonals(self) -> list[Lanes]:
        job = self.job
        return self.read(job.d + self.first * (job.n + 1), job.n + 1, self.present)

    def add(self, part: str, value: Lanes) -> None:
        at = self.parts + self.job.slots * (Parts._fields.index(part) * ENTRY)
        at.store(at.vector(DOUBLE, WIDTH) + value)

    def wait(self, column: Word) -> None:
        """Until the panels before this column are finished."""
        for _ in self.job.common.when():
            self.job.waiter.call(self.job.board, self.done, column)

    def load(self, U: Word, D: Word) -> None:
        """The symmetric parts of Q and of P - Q, which are I and 0 in a panel's filling."""
        job, excess, diagonals = self.job, Slot(self.zero), self.diagonals()
        allowed = (job.numbers + 8).scalar(DOUBLE, WIDTH)
        for j in (self.first + self.width).upto():
            present = (j < job.n).choose(self.present, 0)
            p, q = self.read(job.d + j * job.n + self.first, 1, present)
            pt, qt = self.read(job.d + self.first * job.n + j, job.n, present)
            gaps = p - pt, q - qt
            for _ in (abs(gaps[0]) + abs(gaps[1]) > 0).when():
                others = self.read(job.d + j * (job.n + 1), 0, present)
                for gap, own, other in zip(gaps, diagonals, others, strict=True):
                    excess.set(excess.get().at_least(gap * gap - allowed * own * other))
            filling = self.beyond(j).equals(0) & ((j < job.n).number(DOUBLE, WIDTH) < 1)
            (U + j * ENTRY).store(self.zero.like(1).where(filling, (q + qt) * 0.5))
            (D + j * ENTRY).store(((p - q) + (pt - qt)) * 0.5)
        for diagonal in diagonals:
            usual = diagonal.within(1 / _RANGE, _RANGE) | diagonal.equals(0)
            self.add("divergence", self.zero.where(usual & (excess.get() <= 0), nan))

    def substitute(
        self, row: Callable[[Word], Lanes], start: Word, top: Word, term: Term
    ) -> Iterator[tuple[Word, Lanes]]:
        """Each row j in the block at `top`, after `term(k, j, total)` for the rows k from
        `start` to j. The caller divides it by a pivot and stores it."""

        def earlier(k: Word, r: int, total: Lanes) -> Lanes:
            return term(start + k, (top & -self.block) + r, total)  # LLVM sees that it is aligned

        starts = [row(top + r) for r in range(self.block)]
        for r, total in enumerate(in_registers(starts, top - start, earlier)):
            for s in range(r):
                total = earlier(top - start + s, r, total)
            yield top + r, total

    def less(self, triangle: Word, y: Word, k: Word, j: Word, total: Lanes) -> Lanes:
        return (-self.entry(self.at(triangle, j), k, j)).muladd(self.row(y, k), total)

    def factor(self, paired: bool) -> None:
        """This panel of U, and of Δ and M."""
        U, M, D = (self.at(triangle, self.first) for triangle in (self.U, self.M, self.D))
        (of_u, of_m), one, start = self.inverses, self.zero.like(1), self.first * 0
        for _ in (self.first < self.order).when():
            self.load(U, D)
        for j in self.first.equals(self.order).choose(self.order, 0).upto():  # the vector
            p, q = self.read(j, 0, (j < self.job.n).choose(1 if self.wide else self.present, 0))
            (U + j * ENTRY).store(q)
            (D + j * ENTRY).store(p - q)

        def both(k: Word, j: Word, total: Lanes) -> Lanes:
            return self.less(self.D, M, k, j, self.less(self.U, D, k, j, total))

        for top in (self.first + self.width).at_most(self.order).upto(self.block):
            self.wait((top + 1).at_most(self.first))
            own = self.first < top + 1  # the block meets the diagonal
            for j, u in self.substitute(
                partial(self.row, U), start, top, partial(self.less, self.U, U)
            ):
                for _ in own.when():
                    (U + j * ENTRY).store(u)
                    (of_u + j * ENTRY).store(one / self.entry(U, j, j).sqrt())
                (U + j * ENTRY).store(u * self.row(of_u, j))
            for j, g in self.substitute(partial(self.row, D), start, top, both) if paired else ():
                for _ in own.when():
                    (D + j * ENTRY).store(g)
                    u, gap = self.entry(U, j, j), self.entry(D, j, j)
                    m = u.muladd(u, gap).sqrt()
                    (of_m + j * ENTRY).store(one / m)
                    (self.roots + j * ENTRY).store(gap / (u + m))
                u, root = self.row(U, j), self.row(self.roots, j)
                (D + j * ENTRY).store((-root).muladd(u, g) * self.row(of_m, j))
                for _ in own.when():
                    side = self.beyond(j)
                    rest = root.where(side.equals(0), 0)
                    (D + j * ENTRY).store(self.row(D, j).where(side > 0, rest))
                (M + j * ENTRY).store(u + self.row(D, j))
        for _ in self.job.common.when():
            self.done.publish(self.first + self.width)

    def transposed(self, triangle: Word, j: Word, step: int = ENTRY) -> Lanes:
        """Column j, in the rows that have the numbers of this panel's columns."""
        at = self.at(triangle, j) + self.first * ENTRY
        if not self.wide:
            return at.vector(DOUBLE, WIDTH)
        return (at + (j & WIDTH - 1) * 8).gathered(DOUBLE, WIDTH, step)

    def pivots(self, estimate: bool) -> None:
        """For Q alone. The pivots also give a lower bound of the condition number."""
        for _ in (self.first < self.order).when():
            diagonal, pivot = self.diagonals()[1], self.transposed(self.U, self.first, ENTRY + 8)
            ratio = (pivot * pivot / diagonal).where(real := self.beyond(self.job.n) < 0, 1)
            self.add("divergence", -log(ratio))
            if estimate:
                self.add("of_q", (self.zero.like(1) / ratio).where(real, 0))
        for j in self.first.equals(self.order).choose(self.order, 0).upto():
            self.add("far", (a := self.row(self.at(self.U, self.order), j)) * a)

    def identity(self, y: Word, stop: Word) -> None:
        for j in stop.upto(1, self.first):
            (y + j * ENTRY).store(self.zero.like(1).where(self.beyond(j).equals(0), 0))

    def forward(self, y: Word, triangle: Word, inverses: Word) -> Any:
        """Divide y, which starts at this panel's first row, by Uᵀ or Mᵀ; the sum of its squares."""
        squares, term = Slot(self.zero), partial(self.less, triangle, y)
        for top in self.order.upto(self.block, self.first):
            for j, total in self.substitute(partial(self.row, y), self.first, top, term):
                (y + j * ENTRY).store(value := total * self.row(inverses, j))
                squares.set(value.muladd(value, squares.get()))
        return squares.get()

    def invert(self, y: Word) -> None:
        """These columns of Q⁻¹ from the diagonal down, and their mirror images."""
        job, last = self.job, self.order - 1
        self.wait(self.order)
        self.identity(y, self.order)
        self.add("of_q", self.forward(y, self.U, self.inverses[0]) * self.diagonals()[1])

        def term(k: Word, j: Word, total: Lanes) -> Lanes:  # rows count from the last
            entry = self.entry(self.at(self.U, last - k), last - j, last - k)
            return (-entry).muladd(self.row(y, last - k), total)

        for top in (self.order - self.first).upto(self.block):
            for j, total in self.substitute(lambda j: self.row(y, last - j), top * 0, top, term):
                (y + (last - j) * ENTRY).store(total * self.row(self.inverses[0], last - j))
        for j in job.n.upto(1, self.first):
            for k in self.present.upto():
                value = (y + j * ENTRY + k * 8).vector(DOUBLE, 1) * job.numbers.vector(DOUBLE, 1)
                unit, i = (self.unit, self.first + k) if self.wide else (self.unit + k, self.first)
                for row, column in (i, j), (j, i):
                    (job.out + ((unit * job.n + row) * job.n + column) * 8).store(value)

    def solve(self, y: Word) -> None:
        """These columns of U⁻ᵀ, of M⁻ᵀ and of Eᵀ in turn."""
        job, (p, q), first = self.job, self.diagonals(), self.first
        self.wait(self.order + job.d.at_most(1))
        for turn in Word(self.builder, 3).upto():
            is_e, is_p = turn.equals(2), turn.equals(1)
            self.identity(y, is_e.choose(0, self.order))
            for j in is_e.choose(self.order, 0).upto(1, first):
                (y + j * ENTRY).store(self.transposed(self.D, j))
            squares = self.forward(
                y, is_p.choose(self.M, self.U), is_p.choose(*self.inverses[::-1])
            )
            weights = {"of_q": q, "of_p": p.at_least(q), "divergence": q.like(1)}
            for k, (part, weight) in enumerate(weights.items()):
                for _ in turn.equals(k).when():
                    self.add(part, squares * weight)
        diagonal = y + first * ENTRY
        t = diagonal.vector(DOUBLE, WIDTH)
        if self.wide:
            t = diagonal.gathered(DOUBLE, WIDTH, ENTRY + 8)
        rest: Any = log_remainder(Tracked(t + 1), Tracked(t.like(1)), Tracked(t)).value
        self.add("divergence", rest * 2)
        for _ in job.d.when():
            moved, far = (self.transposed(triangle, self.order) for triangle in (self.D, self.U))
            [drift] = in_registers(
                [moved],
                self.order - first,
                lambda k, _, total: self.less(self.U, y, first + k, self.order, total),
            )
            for part, value in ("fraction", drift), ("moved", moved), ("far", far):
                self.add(part, value * value)
