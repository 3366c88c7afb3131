"""The forward recursion, and the smoother's backward one, written as vector code.

A weight is m·2ᵏ with k a float of its own, so none underflows; k = -inf is an exact zero. The
weights are rescaled by powers of two alone, which rounds nothing and keeps division and log off
the chain of dependent steps. All arithmetic is in float64. Where k itself would round, as under
a finite mask, the step goes through `levels.settle`.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from math import inf
from operator import add
from typing import Any

from bregkit.generated._runtime.api import loops
from bregkit.generated._runtime.api.loops import call
from bregkit.generated._runtime.api.simd import (
    DOUBLE,
    Format,
    Lanes,
    Mask,
    Slot,
    Span,
    Vectors,
    Word,
    doublings,
    exp_reduced,
    ln2_parts,
    no,
)

from . import levels

WIDEST = 32
ROWS = 6  # of scratch space, besides the tile's
TILE = 32  # steps whose likelihoods are computed at once, so that no step waits for exp
# A sequence's state is the prior's m and k, each padded to whole vectors, and then these scalars:
# the prior's mass, and the scale e^(shift + shift_low)·2^doublings that was taken out of it.
SCALARS = MASS, SHIFT, SHIFT_LOW, DOUBLINGS = range(-4, 0)
# A job is these words. `floor` is a float; `settle` is a closure, or null until one is needed.
JOB = "n length start stop moves matrix_bytes scratch floor settle exchange"
# These addresses of a sequence are a row of a table.
ADDRESSES = "state matrices observations predicted filtered past stand_ins ledger"

_DROPPED = -700  # the plain product leaves out weights with a lower k ...
_TRUSTED = 2.0**-500  # ... which cannot show in a sum of this size
_DRIFT = 2.0**100  # how far the total may stray from 1 before it is brought back
DENSE = _TRUSTED * _DRIFT  # with no chance below this, every plain product is trusted


def width(n: int) -> int:
    return min(WIDEST, max(4, 1 << (n - 1).bit_length()))


def padded(n: int) -> int:
    return -(-n // width(n)) * width(n)


def _larger(x: Lanes, y: Lanes) -> Lanes:
    """y if x is NaN."""
    return x.where(y < x, y)


def _two_to(k: Lanes, least: int) -> Lanes:
    """2ᵏ, or 0 unless k > least >= -1023. Unlike an underflow, that 0 costs no time."""
    return k.like(k.like(1).as_usual().ldexp(k)).where(k > least, 0)


def _two_sum(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    total = x + y
    part = total - x
    return total, (x - (total - part)) + (y - part)


def _exponential(x: Lanes) -> tuple[Lanes, Lanes]:
    """eˣ as (m, k). Far beyond `levels.DEEP`, k only shows which way x lies."""
    held = x.at_least(-4 * levels.DEEP).at_most(4 * levels.DEEP)
    k, (head, tail) = doublings(held), ln2_parts(DOUBLE.bits)
    m = exp_reduced(k.muladd(-tail, k.fma(-head, held)), k.like(0))
    return m, k.where(x > -inf, -inf)


def _probability(m: Lanes, k: Lanes, total: Lanes) -> Lanes:
    """m·2ᵏ/total. The offset lets one product reach the subnormal numbers and 0."""
    return m / (total * 2.0**400) * _two_to(k + 400, -1000)


class _Recursion:
    """Writes the instructions of the two halves of a step, for n states."""

    def __init__(self, lanes: int, n: Word, scratch: Word) -> None:
        self.lanes, self.n, self.zero = lanes, n, n.number(DOUBLE, lanes).like(0)
        self.one_vector = lanes < WIDEST  # then the rows can stay in registers
        self.padded = n.like(lanes) if self.one_vector else (n + (lanes - 1)) & -lanes
        self.prior_m, self.prior_k, self.predicted, self.m, self.k, self.plain = (
            Vectors.local(n, lanes) if self.one_vector else self.row(scratch, self.padded * place)
            for place in range(ROWS)
        )
        self.tile = [scratch + self.padded * (8 * (ROWS + place * TILE)) for place in range(2)]
        self.total, self.shift, self.shift_low, self.doublings = self.scalars = [
            Slot(self.zero) for _ in SCALARS
        ]

    def row(self, address: Word, offset: Word | int = 0) -> Vectors:
        return Vectors.at(address, self.lanes, offset)

    def blocks(self) -> Iterator[Word]:
        return iter([self.n.like(0)]) if self.one_vector else self.padded.upto(self.lanes)

    def over_states(self, join: Callable[..., Lanes], term: Callable[..., Lanes]) -> Lanes:
        """The sum or the maximum of term(j) over all lanes and blocks, in every lane."""
        result = Slot(self.zero.like(0 if join is add else -inf))
        for j in self.blocks():
            result.set(term(j) if self.one_vector else join(term(j), result.get()))
        x: Lanes = result.get()
        for bit in reversed(range(self.lanes.bit_length() - 1)):
            # Four lanes swap partners, so that each gets the result; more are halved first.
            count = max(4, 1 << bit)
            picks = ([i ^ flip for i in range(count)] for flip in (0, 1 << bit))
            x = join(*map(x.shuffled, picks))
        return x if self.lanes == 4 else x.shuffled([0] * self.lanes)

    def column(self, matrix: Word, j: Word) -> Iterator[tuple[int, Word, Lanes]]:
        """Each state i with K[i, j:], by fours. What is read beyond a row or K has no effect."""
        for start in self.n.like(4 if self.lanes == 4 else self.n).upto(4):
            for part in range(4):
                i = start + part
                yield part, i, self.row(matrix, i * self.n)[j]

    def exponentiate(self, observed: Span) -> Iterator[None]:
        """Fill the tile; the body of this loop runs if a value is NaN or +inf."""
        tile = [Span(at, observed.count, DOUBLE, observed.lanes) for at in self.tile]
        for i in observed.count.upto(observed.lanes):
            observed.prefetch(i)
            x = observed[i].to(DOUBLE)
            yield from no(x < inf).when(likely=False)
            for floats, part in zip(tile, _exponential(x), strict=True):
                floats[i] = part

    def _weigh(self, j: Word, m: Lanes, k: Lanes) -> Lanes:
        self.m[j], self.k[j] = self.prior_m[j] * m, self.prior_k[j] + k
        return self.k[j]

    def _rebase(self, top: Lanes) -> None:
        def lowered(j: Word) -> Lanes:
            self.k[j] = k = self.k[j] - top
            self.plain[j] = self.m[j] * _two_to(k, _DROPPED)
            return self.plain[j]

        self.doublings.set(self.doublings.get() + top)
        self.total.set(self.over_states(add, lowered))

    def weigh(self, likelihoods: list[Vectors]) -> Lanes:
        """The prior times the likelihoods, which are the rows m and k; the largest k."""
        m, k = likelihoods
        return self.over_states(_larger, lambda j: self._weigh(j, m[j], k[j]))

    def has_sunk(self, floor: Lanes) -> Mask:
        """Whether a weight that is not zero has a k below the floor."""
        found = Slot(self.zero < 0)
        for _ in (floor > -inf).when():
            for j in self.blocks():
                found.set(found.get() | ((self.k[j] < floor) & (self.k[j] > -inf)))
        result: Mask = found.get()
        return result

    def settle(self, job: Any, sequence: Word, observed: Span) -> Lanes:
        """Weigh again, exactly; the number of levels."""
        rows = [self.row(job.exchange, self.padded * r) for r in levels.ROWS]
        for j in self.blocks():
            rows[levels.PRIOR_M][j], rows[levels.PRIOR_K][j] = self.prior_m[j], self.prior_k[j]
            rows[levels.M][j], rows[levels.K][j] = self.m[j], self.k[j]
            rows[levels.OBSERVED][j] = observed[j].to(DOUBLE)
        count: Word = job.settle.word().call(job.settle + 8, sequence)
        for j in self.blocks():
            self.m[j], self.k[j] = rows[levels.M][j], rows[levels.K][j]
        nats, rest = (rows[levels.SHIFT].broadcast(place) for place in range(2))
        shift, low = _two_sum(self.shift.get(), nats)
        self.shift.set(shift)
        self.shift_low.set(self.shift_low.get() + (low + rest))
        return count.number(DOUBLE, self.lanes)

    def stand_in(self, likelihoods: list[Vectors]) -> None:
        """Write the likelihoods that would have given these weights with no ledger."""
        m, k = likelihoods
        for j in self.blocks():
            possible = self.k[j] > -inf
            m[j] = (self.m[j] / self.prior_m[j]).where(possible, 1)
            k[j] = (self.k[j] - self.prior_k[j]).where(possible, -inf)

    def rescale(self, top: Lanes) -> None:
        self._rebase(top)
        for _ in no(self.total.get().within(1 / _DRIFT, _DRIFT)).when(likely=False):
            self._renormalise()

    def _renormalise(self) -> None:
        for j in self.blocks():
            self.m[j], power = self.m[j].frexp()
            self.k[j] = self.k[j] + power
        self._rebase(self.over_states(_larger, self.k.__getitem__))

    def meet(self, m: Span, k: Span) -> None:
        """Weigh by the past. States that it rules out leave, so that they do not set the scale."""
        for j in self.blocks():
            self.prior_k[j] = self.prior_k[j].where(self._weigh(j, m[j], k[j]) > -inf, -inf)
        self._renormalise()

    def filtered(self, j: Word) -> Lanes:
        return _probability(self.m[j], self.k[j], self.total.get())

    def predict(self, matrix: Word) -> None:
        for j in self.blocks():
            parts, present = (
                [Slot(self.zero.like(-0.0)) for _ in range(4)],
                (self.n - j).leading(self.lanes),
            )
            for part, i, chances in self.column(matrix, j):
                parts[part].set(self.plain.broadcast(i).muladd(chances, parts[part].get()))
            total = (parts[0].get() + parts[1].get()) + (parts[2].get() + parts[3].get())
            self.prior_m[j], self.prior_k[j] = total, self.zero.where(present, -inf)
            self.predicted[j] = total / self.total.get()
            for _ in (present & (total < _TRUSTED)).when(likely=False):
                self.prior_m[j], k = self._exact_product(matrix, j)
                self.prior_k[j] = k.where(present, -inf)
                self.predicted[j] = _probability(self.prior_m[j], self.prior_k[j], self.total.get())

    def _exact_product(self, matrix: Word, j: Word) -> tuple[Lanes, Lanes]:
        """Each state sums on the scale of the largest weight that can reach it."""
        lift = 900  # room for a small m times a subnormal chance
        top, total = Slot(self.zero.like(-inf)), Slot(self.zero)
        for _, i, chances in self.column(matrix, j):
            top.set(_larger(self.k.broadcast(i).where(chances > 0, -inf), top.get()))
        for _, i, chances in self.column(matrix, j):
            power = _two_to(self.k.broadcast(i) - top.get() + lift, -lift).where(chances > 0, 0)
            total.set((self.m.broadcast(i) * power).muladd(chances, total.get()))
        m, k = total.get().frexp()
        return m, top.get() + (k - lift)


def _sequence(format: Format, lanes: int, backward: bool, *words: Word) -> int:
    """Filter one sequence from step `start` to `stop`. `past`, unless null, gets m and k.

    The result is -1; or twice the step that failed, plus 1 if it only lacked `settle`.

    The likelihood of the future obeys the same recursion, backwards and with K transposed. That
    pass reads `past`, and writes the smoothed distributions in place of the filtered ones. For
    a step that was settled it takes the likelihoods from `stand_ins`, which is otherwise zero.
    """
    fields, table_row, sequence = words[:3]
    job, own = fields.fields(JOB.split()), table_row.fields(ADDRESSES.split())
    n, this = job.n, _Recursion(lanes, job.n, job.scratch)
    usual_floor = job.floor.scalar(DOUBLE, lanes)
    floor = Slot(usual_floor)  # while there are several levels it is +inf, and each step is settled
    for _ in own.ledger.when():
        count = (own.ledger + 8 * levels.COUNT).scalar(DOUBLE, lanes)
        floor.set(usual_floor.where(count < 2, inf))
    saved_m, saved_k, scalars = (this.row(own.state, this.padded * place) for place in range(3))
    for place, slot in enumerate(this.scalars):
        slot.set(scalars.broadcast(place))
    for j in this.blocks():
        this.prior_m[j], this.prior_k[j] = saved_m[j], saved_k[j]
        this.predicted[j] = _probability(saved_m[j], saved_k[j], this.total.get())

    def row_of(address: Word, row: Word, format: Format = format, count: Word = n) -> Span:
        return Span(address + row * n * format.dtype.itemsize, count, format, lanes)

    def report(t: Word, address: Word, value: Any, format: Format = format) -> None:
        for j in this.blocks():
            # Whole vectors are quicker to store; the next row overwrites what spills into it.
            row_of(address, t, format, n if backward else this.padded)[j] = value(j)

    (null := fields.reserve(8)).put(0)

    def stand_ins(t: Word) -> list[Word]:
        return [own.stand_ins + (t * 2 + part) * (this.padded * 8) for part in range(2)]

    def rows_at(addresses: list[Word]) -> list[Vectors]:
        return [*map(this.row, addresses)]

    def update(t: Word, top: Lanes) -> None:
        """What the forward pass does besides weighing."""
        largest = Slot(top)
        for _ in (no(abs(top) < levels.MODERATE) | this.has_sunk(floor.get())).when(likely=False):
            for _impossible in top.equals(-inf).when():
                (t * 2).exit()
            for _lacking in job.settle.equals(0).when():
                (t * 2 + 1).exit()
            count = this.settle(job, sequence, row_of(own.observations, t))
            floor.set(usual_floor.where(count < 2, inf))
            largest.set(this.over_states(_larger, this.k.__getitem__))
            for _smoothing in own.stand_ins.when():
                this.stand_in(rows_at(stand_ins(t)))
        this.rescale(largest.get())

    for t in job.stop.upto(1, job.start):
        place, left = t & (TILE - 1), job.length - t
        rows = (left + place).at_most(TILE)  # the steps in this tile
        now, first = (left - 1, left - rows) if backward else (t, t)
        for _ in place.equals(0).when(likely=False):
            start = own.observations + first * n * format.dtype.itemsize
            for _invalid in this.exponentiate(Span(start, rows * n, format, 16)):
                (t * 2).exit()
        kept = now * 2, now * 2 + 1
        place = rows - place - 1 if backward else place
        likelihoods = [at + place * n * 8 for at in this.tile]
        if backward:
            this.meet(*(row_of(own.past, row, DOUBLE) for row in kept))
            report(now, own.filtered, this.filtered)
            others = stand_ins(now)
            settled = own.stand_ins.choose(others[0], null).word()
            likelihoods = [*map(settled.choose, others, likelihoods)]
            this.rescale(this.weigh(rows_at(likelihoods)))
        else:
            report(t, own.predicted, this.predicted.__getitem__)
            update(t, this.weigh(rows_at(likelihoods)))
            report(t, own.filtered, this.filtered)
            for _ in own.past.when():
                for row, part in zip(kept, (this.m, this.k), strict=True):
                    report(row, own.past, part.__getitem__, DOUBLE)
        for _ in (t < job.moves).when(likely=True):
            this.predict(own.matrices + job.matrix_bytes * t)

    for j in this.blocks():
        saved_m[j], saved_k[j] = this.prior_m[j], this.prior_k[j]
    for place, slot in enumerate(this.scalars):
        (own.state + (this.padded * 2 + place) * 8).store(slot.get().shuffled([0]))
    return -1


def _batch(code: int, job: Any, table: Any, first: int, last: int) -> Any:
    for b in range(first, last):
        outcome = call(code, job.ctypes.data, table[b].ctypes.data, b, 0, 0, 0)
        if outcome >= 0:
            return b, outcome
    return last, -1


@cache
def kernel(format: Format, lanes: int, backward: bool) -> Any:
    """Filters a range of the sequences of a table; the one that it reached, and its result."""
    batch = loops.entry(_batch, "int64, int64[::1], int64[:, ::1], int64, int64")
    return partial(batch, loops.vector_code(_sequence, format, lanes, backward))
