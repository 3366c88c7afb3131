# Written by bregkit; do not edit. Digest of the lines below: 21bc30fa320e8f09e702
# mypy: ignore-errors
"""Passes over rows, written once for short rows and long ones.

A bundle is a run of vectors. Either each lane is a short row of its own, or the bundle is `wide`:
one long row fills all the lanes. What belongs to a whole row, such as its sum, is a vector too,
which in a wide bundle has the same number in every lane.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import inf
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..compiler.native import ADDRESS, pointer
from ..cpu.memory import Span, least, steps
from ..cpu.words import Word
from ..numbers.lanes import Format, Lanes, Mask, Slot, intrinsic_call, splat
from ..numbers.real import Number, Truth

_RUN = 16  # the vectors that are added up before a sum is compensated
_ABREAST = 4
_INDEX = cgutils.int32_t


@dataclass(frozen=True)
class At:
    """One vector of a pass: `at[address]` is that vector of the array there."""

    rows: Bundle
    index: Any
    present: Truth = True  # the other lanes read as zero, and are not written

    def _place(self, address: Any) -> Any:
        builder, kind = self.rows.builder, self.rows.vector
        start = builder.gep(pointer(builder, address, kind.element), [self.index])
        return builder.bitcast(start, kind.as_pointer())

    def __getitem__(self, address: Any) -> Lanes:
        builder, kind, place = self.rows.builder, self.rows.vector, self._place(address)
        if self.present is True:
            return Lanes(builder, builder.load(place, align=1))
        args = (place, _INDEX(1), self.present.ir, kind(None))
        return Lanes(builder, intrinsic_call(builder, "masked.load.{}.p0", kind, *args))

    def __setitem__(self, address: Any, x: Number) -> None:
        builder, value, place = self.rows.builder, self.rows.like(x).ir, self._place(address)
        if self.present is True:
            builder.store(value, place, align=1)
        else:
            args = (value, place, _INDEX(1), self.present.ir)
            intrinsic_call(builder, "masked.store.{}.p0", ir.VoidType(), *args)

    def prefetch(self, address: Any, rows_on: int = 0) -> None:
        rows = self.rows
        index = rows.builder.add(self.index, rows.builder.mul(rows.count, ADDRESS(rows_on)))
        Span(Word(rows.builder, address), rows.count, rows.format).prefetch(
            Word(rows.builder, index), 0
        )


@dataclass(frozen=True)
class Bundle:
    builder: Any
    format: Format
    count: Any  # of floats
    wide: Any

    @property
    def vector(self) -> Any:
        return ir.VectorType(self.format.scalar, self.format.lanes)

    def like(self, x: Number) -> Lanes:
        return Lanes(self.builder, self.vector(None)).like(x)

    def slot(self, x: Number | bool) -> Slot:
        return Slot((self.like(0) < 0) | x if isinstance(x, bool) else self.like(x))

    def positions(self, start: Any) -> Any:
        lanes, first = self.format.lanes, self.builder.trunc(start, _INDEX)
        offsets = ir.VectorType(_INDEX, lanes)([*range(lanes)])
        return self.builder.add(splat(self.builder, first, lanes), offsets)

    def lanes_below(self, count: Any) -> Mask:
        builder = self.builder
        limit = splat(builder, builder.trunc(count, _INDEX), self.format.lanes)
        return Mask(builder, builder.icmp_signed("<", self.positions(ADDRESS(0)), limit))

    def part(self, index: Any) -> At:
        return At(self, index, self.lanes_below(self.builder.sub(self.count, index)))

    def each(self, *totals: Total, start: Any = None, once: bool = False) -> Iterator[At]:
        """The body is written for whole vectors and for a last, partial one; or `once`, masked."""
        builder, lanes, start = self.builder, self.format.lanes, start or ADDRESS(0)
        end = self.count if once else builder.and_(self.count, ADDRESS(-lanes))

        def run(first: Any, stop: Any) -> Iterator[At]:
            with steps(builder, first, stop, lanes) as (i, _):
                yield self.part(i) if once else At(self, i)

        if totals:
            with steps(builder, start, end, _RUN * lanes) as (i, _):
                yield from run(i, least(builder, builder.add(i, ADDRESS(_RUN * lanes)), end))
                for total in totals:
                    total.carry()
        else:
            yield from run(start, end)
        if not once:
            with builder.if_then(builder.icmp_signed("<", end, self.count)):
                yield self.part(end)

    def flow(
        self,
        sources: Sequence[tuple[Any, float]],
        body: Callable[..., Sequence[Lanes]],
        finish: Callable[..., None],
        *totals: Total,
    ) -> None:
        """finish(at, *body(*vectors)), while the next row is fetched. `body` has no branch.

        A source is an address, and what fills up its last vectors: `at` is always a whole one.
        Several vectors go through `body` abreast, as each step of one must wait for the last.
        """
        builder, lanes = self.builder, self.format.lanes

        def turn(*places: At) -> None:
            inputs = [[at[a].where(at.present, filler) for a, filler in sources] for at in places]
            written, results, runs = builder.block.instructions, [], []
            start = len(written)
            for vectors in inputs:
                mark = len(written)
                results.append(body(*vectors))
                runs.append(written[mark:])
            written[start:] = chain(*zip(*runs, strict=True))
            for at, result in zip(places, results, strict=True):
                for address, _ in sources:
                    at.prefetch(address, rows_on=1)
                finish(At(self, at.index), *result)

        def abreast(first: Any) -> list[Any]:
            return [builder.add(first, ADDRESS(k * lanes)) for k in range(_ABREAST)]

        end = builder.and_(self.count, ADDRESS(-_ABREAST * lanes))
        with steps(builder, ADDRESS(0), end, _RUN * lanes) as (first, _):
            stop = builder.add(first, ADDRESS(_RUN * lanes))
            with steps(builder, first, least(builder, stop, end), _ABREAST * lanes) as (i, _):
                turn(*(At(self, index) for index in abreast(i)))
            with builder.if_then(builder.icmp_signed("<=", stop, end)):  # just where `each` would
                for total in totals:
                    total.carry()
        with builder.if_then(builder.icmp_signed("<", end, self.count)):
            turn(*map(self.part, abreast(end)))

    def spread(self, x: Lanes, combine: Callable[[Lanes, Lanes], Lanes]) -> Lanes:
        """Each row's lanes combined."""
        builder, lanes, result = self.builder, self.format.lanes, Slot(x)
        with builder.if_then(self.wide):
            for k in reversed(range(lanes.bit_length() - 1)):
                partner = ir.VectorType(_INDEX, lanes)([i ^ (1 << k) for i in range(lanes)])
                x = combine(x, x.wrap(builder.shuffle_vector(x.ir, x.ir, partner)))
            result.set(x)
        return Lanes(builder, result.get().ir)

    def single(self) -> At:
        """For an array with one number for each row."""
        count = self.builder.select(self.wide, ADDRESS(1), ADDRESS(self.format.lanes))
        return At(self, ADDRESS(0), self.lanes_below(count))


class Total:
    """Each row's sum, in an order that depends on the row alone. Pass it to `Bundle.each`."""

    def __init__(self, rows: Bundle) -> None:
        self.rows = rows
        self.part, self.whole, self.lost = (rows.slot(0) for _ in range(3))

    def add(self, at: At, x: Lanes, where: Truth = True) -> None:
        part = self.part.get()
        self.part.set((part + x).where(at.present & where, part))

    def carry(self) -> None:
        part, whole = self.part.get(), self.whole.get()
        self.whole.set(new := whole + part)
        self.lost.set(self.lost.get() + ((whole - new) + part))
        self.part.set(part.like(0))

    def get(self) -> Lanes:
        self.carry()
        whole = self.whole.get()
        return self.rows.spread(whole + self.lost.get().where(abs(whole) < inf, 0), Lanes.__add__)


class Peak:
    """Each row's largest number, but for NaN."""

    def __init__(self, rows: Bundle) -> None:
        self.rows, self.top = rows, rows.slot(-inf)

    def add(self, at: At, x: Lanes, where: Truth = True) -> None:
        top = self.top.get()
        self.top.set(top.at_least(x).where(at.present & where, top))

    def get(self) -> Lanes:
        return self.rows.spread(self.top.get(), Lanes.at_least)


class Leader:
    """The entry with the largest key, but for NaN. Each lane has its own until `get`."""

    def __init__(self, rows: Bundle) -> None:
        self.peak, self.value = Peak(rows), rows.slot(0)

    def add(self, at: At, key: Lanes, value: Lanes) -> Lanes:
        """Gives the value that does not lead its lane."""
        old, ahead = self.value.get(), (key > self.peak.top.get()) & at.present
        self.peak.add(at, key)
        self.value.update(ahead, value)
        return old.where(ahead, value)  # type: ignore[no-any-return]

    def get(self) -> tuple[Lanes, Lanes, Mask]:
        """(the row's largest key, each lane's leader, the lanes whose leader has that key)"""
        top = self.peak.get()
        return top, self.value.get(), top.equals(self.peak.top.get())
