"""The forward recursion, and the smoother's backward one, written as vector code.

A weight is m·2ᵏ with k a float of its own, so none underflows; k = -inf is an exact zero. The
weights are rescaled by powers of two alone, which rounds nothing and keeps division and log off
the chain of dependent steps. All arithmetic is in float64. Where k itself would round, as under
a finite mask, the step goes through `levels.settle`.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from math import inf
from operator import add
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from bregkit.generated._runtime.compiler.native import (
    ADDRESS,
    apart,
    compiled,
    given,
    operation,
    pointer,
)
from bregkit.generated._runtime.cpu.memory import Span, steps
from bregkit.generated._runtime.cpu.words import Word
from bregkit.generated._runtime.math.elementary import doublings, exp_reduced, ln2_parts
from bregkit.generated._runtime.numbers.lanes import DOUBLE, Format, Lanes, Mask, Slot, Usual, splat
from bregkit.generated._runtime.numbers.real import no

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
_SOURCE = hashlib.sha256(
    b"".join(Path(file).read_bytes() for file in (__file__, levels.__file__))
).hexdigest()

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
    return k.like(Usual(k.builder, k.like(1).ir).ldexp(k)).where(k > least, 0)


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


class _Row:
    """float64 values that fill whole vectors."""

    def __init__(self, builder: Any, start: Any, lanes: int) -> None:
        self.builder, self.start, self.lanes = builder, start, lanes

    def _at(self, j: Any) -> Any:
        vector = ir.VectorType(DOUBLE.scalar, self.lanes)
        return self.builder.bitcast(self.builder.gep(self.start, [j]), vector.as_pointer())

    def __getitem__(self, j: Any) -> Lanes:
        return Lanes(self.builder, self.builder.load(self._at(j), align=8))

    def __setitem__(self, j: Any, x: Lanes) -> None:
        self.builder.store(x.ir, self._at(j), align=8)

    def spread(self, i: Any) -> Lanes:
        """Entry i in every lane."""
        value = self.builder.load(self.builder.gep(self.start, [i]))
        return Lanes(self.builder, splat(self.builder, value, self.lanes))


class _Recursion:
    """Writes the instructions of the two halves of a step, for n states."""

    def __init__(self, builder: Any, lanes: int, n: Any, scratch: Any) -> None:
        self.builder, self.lanes, self.n = builder, lanes, n
        self.zero = Lanes(builder, ir.VectorType(DOUBLE.scalar, lanes)(None))
        self.one_vector = lanes < WIDEST  # then the rows can stay in registers
        whole = builder.and_(builder.add(n, ADDRESS(lanes - 1)), ADDRESS(-lanes))
        self.padded = ADDRESS(lanes) if self.one_vector else whole
        self.prior_m, self.prior_k, self.predicted, self.m, self.k, self.plain = (
            _Row(builder, cgutils.alloca_once(builder, DOUBLE.scalar, lanes), lanes)
            if self.one_vector
            else self.row(scratch, builder.mul(self.padded, ADDRESS(place)))
            for place in range(ROWS)
        )
        self.tile = [
            builder.add(scratch, builder.mul(self.padded, ADDRESS(8 * (ROWS + place * TILE))))
            for place in range(2)
        ]
        self.total, self.shift, self.shift_low, self.doublings = self.scalars = [
            Slot(self.zero) for _ in SCALARS
        ]

    def row(self, address: Any, offset: Any) -> _Row:
        start = self.builder.gep(pointer(self.builder, address, DOUBLE.scalar), [offset])
        return _Row(self.builder, start, self.lanes)

    def blocks(self) -> Iterator[Any]:
        if self.one_vector:
            yield ADDRESS(0)
        else:
            with steps(self.builder, ADDRESS(0), self.padded, self.lanes) as (j, _):
                yield j

    def present(self, j: Any) -> Mask:
        positions = ir.VectorType(ADDRESS, self.lanes)(list(range(self.lanes)))
        left = splat(self.builder, self.builder.sub(self.n, j), self.lanes)
        return Mask(self.builder, self.builder.icmp_signed("<", positions, left))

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
            x = join(*(self._shuffled(x, pick) for pick in picks))
        return x if self.lanes == 4 else self._shuffled(x, [0] * self.lanes)

    def _shuffled(self, x: Lanes, picks: list[int]) -> Lanes:
        indices = ir.VectorType(cgutils.int32_t, len(picks))(picks)
        return x.wrap(self.builder.shuffle_vector(x.ir, x.ir, indices))

    def column(self, matrix: Any, j: Any) -> Iterator[tuple[int, Any, Lanes]]:
        """Each state i with K[i, j:], by fours. What is read beyond a row or K has no effect."""
        stop = ADDRESS(4) if self.lanes == 4 else self.n
        with steps(self.builder, ADDRESS(0), stop, 4) as (start, _):
            for part in range(4):
                i = self.builder.add(start, ADDRESS(part))
                yield part, i, self.row(matrix, self.builder.mul(i, self.n))[j]

    def exponentiate(self, observed: Span) -> Iterator[None]:
        """Fill the tile; the body of this loop runs if a value is NaN or +inf."""
        tile = [Span(self.builder, DOUBLE, observed.lanes, at, observed.count) for at in self.tile]
        with steps(self.builder, ADDRESS(0), observed.count, observed.lanes) as (i, _):
            observed.prefetch(i)
            x = observed.load(i).to(DOUBLE)
            yield from no(x < inf).when(likely=False)
            for span, part in zip(tile, _exponential(x), strict=True):
                span.store(i, part)

    def _weigh(self, j: Any, m: Lanes, k: Lanes) -> Lanes:
        self.m[j], self.k[j] = self.prior_m[j] * m, self.prior_k[j] + k
        return self.k[j]

    def _rebase(self, top: Lanes) -> None:
        def lowered(j: Any) -> Lanes:
            self.k[j] = k = self.k[j] - top
            self.plain[j] = self.m[j] * _two_to(k, _DROPPED)
            return self.plain[j]

        self.doublings.set(self.doublings.get() + top)
        self.total.set(self.over_states(add, lowered))

    def weigh(self, likelihoods: list[_Row]) -> Lanes:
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
        rows = [
            self.row(job.exchange.ir, (Word(self.builder, self.padded) * r).ir) for r in levels.ROWS
        ]
        for j in self.blocks():
            rows[levels.PRIOR_M][j], rows[levels.PRIOR_K][j] = self.prior_m[j], self.prior_k[j]
            rows[levels.M][j], rows[levels.K][j] = self.m[j], self.k[j]
            rows[levels.OBSERVED][j] = observed.load(j).to(DOUBLE)
        count: Word = job.settle.word().call(job.settle + 8, sequence)
        for j in self.blocks():
            self.m[j], self.k[j] = rows[levels.M][j], rows[levels.K][j]
        nats, rest = (rows[levels.SHIFT].spread(ADDRESS(place)) for place in range(2))
        shift, low = _two_sum(self.shift.get(), nats)
        self.shift.set(shift)
        self.shift_low.set(self.shift_low.get() + (low + rest))
        return count.number(DOUBLE, self.lanes)

    def stand_in(self, likelihoods: list[_Row]) -> None:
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
            self.prior_k[j] = self.prior_k[j].where(
                self._weigh(j, m.load(j), k.load(j)) > -inf, -inf
            )
        self._renormalise()

    def filtered(self, j: Any) -> Lanes:
        return _probability(self.m[j], self.k[j], self.total.get())

    def predict(self, matrix: Any) -> None:
        for j in self.blocks():
            parts, present = [Slot(self.zero.like(-0.0)) for _ in range(4)], self.present(j)
            for part, i, chances in self.column(matrix, j):
                parts[part].set(self.plain.spread(i).muladd(chances, parts[part].get()))
            total = (parts[0].get() + parts[1].get()) + (parts[2].get() + parts[3].get())
            self.prior_m[j], self.prior_k[j] = total, self.zero.where(present, -inf)
            self.predicted[j] = total / self.total.get()
            for _ in (present & (total < _TRUSTED)).when(likely=False):
                self.prior_m[j], k = self._exact_product(matrix, j)
                self.prior_k[j] = k.where(present, -inf)
                self.predicted[j] = _probability(self.prior_m[j], self.prior_k[j], self.total.get())

    def _exact_product(self, matrix: Any, j: Any) -> tuple[Lanes, Lanes]:
        """Each state sums on the scale of the largest weight that can reach it."""
        lift = 900  # room for a small m times a subnormal chance
        top, total = Slot(self.zero.like(-inf)), Slot(self.zero)
        for _, i, chances in self.column(matrix, j):
            top.set(_larger(self.k.spread(i).where(chances > 0, -inf), top.get()))
        for _, i, chances in self.column(matrix, j):
            power = _two_to(self.k.spread(i) - top.get() + lift, -lift).where(chances > 0, 0)
            total.set((self.m.spread(i) * power).muladd(chances, total.get()))
        m, k = total.get().frexp()
        return m, top.get() + (k - lift)


def _sequence(format: Format, lanes: int, backward: bool, builder: Any, *arguments: Any) -> Any:
    """Filter one sequence from step `start` to `stop`. `past`, unless null, gets m and k.

    The result is -1; or twice the step that failed, plus 1 if it only lacked `settle`.

    The likelihood of the future obeys the same recursion, backwards and with K transposed. That
    pass reads `past`, and writes the smoothed distributions in place of the filtered ones. For
    a step that was settled it takes the likelihoods from `stand_ins`, which is otherwise zero.
    """
    fields, table_row, sequence = (Word(builder, x) for x in arguments)
    job, own = fields.fields(JOB.split()), table_row.fields(ADDRESSES.split())
    n, length, state, observations = job.n.ir, job.length.ir, own.state.ir, own.observations.ir
    predicted, filtered, past = own.predicted.ir, own.filtered.ir, own.past.ir
    this = _Recursion(builder, lanes, n, job.scratch.ir)
    usual_floor = job.floor.scalar(DOUBLE, lanes)
    floor = Slot(usual_floor)  # while there are several levels it is +inf, and each step is settled
    for _ in own.ledger.when():
        count = (own.ledger + 8 * levels.COUNT).scalar(DOUBLE, lanes)
        floor.set(usual_floor.where(count < 2, inf))
    saved_m, saved_k, scalars = (
        this.row(state, builder.mul(this.padded, ADDRESS(place))) for place in range(3)
    )
    for place, slot in enumerate(this.scalars):
        slot.set(scalars.spread(ADDRESS(place)))
    for j in this.blocks():
        this.prior_m[j], this.prior_k[j] = saved_m[j], saved_k[j]
        this.predicted[j] = _probability(saved_m[j], saved_k[j], this.total.get())

    def span(address: Any, row: Any, format: Format = format, count: Any = n) -> Span:
        offset = builder.mul(builder.mul(row, n), ADDRESS(format.dtype.itemsize))
        return Span(builder, format, lanes, builder.add(address, offset), count)

    def report(t: Any, address: Any, value: Any, format: Format = format) -> None:
        for j in this.blocks():
            # Whole vectors are quicker to store; the next row overwrites what spills into it.
            span(address, t, format, n if backward else this.padded).store(j, value(j))

    (null := fields.reserve(8)).put(0)

    def stand_ins(t: Any) -> list[Word]:
        size = Word(builder, this.padded) * 8
        return [own.stand_ins + (Word(builder, t) * 2 + part) * size for part in range(2)]

    def rows_at(addresses: list[Word]) -> list[_Row]:
        return [this.row(address.ir, ADDRESS(0)) for address in addresses]

    def update(t: Any, top: Lanes) -> None:
        """What the forward pass does besides weighing."""
        largest = Slot(top)
        for _ in (no(abs(top) < levels.MODERATE) | this.has_sunk(floor.get())).when(likely=False):
            for _impossible in top.equals(-inf).when():
                builder.ret((Word(builder, t) * 2).ir)
            for _lacking in job.settle.equals(0).when():
                builder.ret((Word(builder, t) * 2 + 1).ir)
            count = this.settle(job, sequence, span(observations, t))
            floor.set(usual_floor.where(count < 2, inf))
            largest.set(this.over_states(_larger, this.k.__getitem__))
            for _smoothing in own.stand_ins.when():
                this.stand_in(rows_at(stand_ins(t)))
        this.rescale(largest.get())

    with steps(builder, job.start.ir, job.stop.ir, 1) as (t, _):
        place, left = builder.and_(t, ADDRESS(TILE - 1)), builder.sub(length, t)
        whole = builder.add(left, place)  # the steps that were left when this tile began
        rows = builder.select(builder.icmp_signed("<", whole, ADDRESS(TILE)), whole, ADDRESS(TILE))
        now, first = (builder.sub(left, x) for x in (ADDRESS(1), rows)) if backward else (t, t)
        with builder.if_then(builder.icmp_signed("==", place, ADDRESS(0)), likely=False):
            start = builder.ptrtoint(span(observations, first).start, ADDRESS)
            for _ in this.exponentiate(Span(builder, format, 16, start, builder.mul(rows, n))):
                builder.ret(builder.add(t, t))
        kept = builder.add(now, now), builder.add(builder.add(now, now), ADDRESS(1))
        place = builder.sub(builder.sub(rows, place), ADDRESS(1)) if backward else place
        likelihoods = [Word(builder, at) + Word(builder, place) * n * 8 for at in this.tile]
        if backward:
            this.meet(*(span(past, row, DOUBLE) for row in kept))
            report(now, filtered, this.filtered)
            others = stand_ins(now)
            settled = own.stand_ins.choose(others[0], null).word()
            likelihoods = [*map(settled.choose, others, likelihoods)]
            this.rescale(this.weigh(rows_at(likelihoods)))
        else:
            report(t, predicted, this.predicted.__getitem__)
            update(t, this.weigh(rows_at(likelihoods)))
            report(t, filtered, this.filtered)
            for _ in own.past.when():
                for row, part in zip(kept, (this.m, this.k), strict=True):
                    report(row, past, part.__getitem__, DOUBLE)
        with builder.if_then(builder.icmp_signed("<", t, job.moves.ir), likely=True):
            this.predict((own.matrices + job.matrix_bytes * t).ir)

    for j in this.blocks():
        saved_m[j], saved_k[j] = this.prior_m[j], this.prior_k[j]
    for place, slot in enumerate(this.scalars):
        value = builder.extract_element(slot.get().ir, cgutils.int32_t(0))
        builder.store(value, builder.gep(scalars.start, [ADDRESS(place)]))
    return ADDRESS(-1)


_one: Any = None  # `kernel` gives it its value


def _batch(job: Any, table: Any, first: int, last: int) -> Any:
    for b in range(first, last):
        outcome = _one(job.ctypes.data, table[b].ctypes.data, b)
        if outcome >= 0:
            return b, outcome
    return last, -1


@cache
def kernel(format: Format, lanes: int, backward: bool) -> Any:
    """Filters a range of the sequences of a table; the one that it reached, and its result."""

    def write(builder: Any, *arguments: Any) -> Any:
        return apart(lambda *inner: _sequence(format, lanes, backward, *inner), builder, *arguments)

    signature = types.int64[::1], types.int64[:, ::1], types.int64, types.int64
    function = given(_batch, _one=operation(types.int64, write))
    return compiled(function, signature, _SOURCE, format.bits, lanes, backward, entry=True)
