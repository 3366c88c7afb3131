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

from ..cpu.memory import Span
from ..cpu.words import Word
from ..numbers.lanes import Format, Lanes, Mask, Slot
from ..numbers.real import Number, Truth

_RUN = 16  # the vectors that are added up before a sum is compensated
_ABREAST = 4


@dataclass(frozen=True)
class At:
    """One vector of a pass: `at[address]` is that vector of the array there."""

    rows: Bundle
    index: Word | int
    present: Truth = True  # the other lanes read as zero, and are not written

    def __getitem__(self, address: Word) -> Lanes:
        span = self.rows.span(address)
        if self.present is True:
            return span.load_whole(self.index)
        return span.load_part(self.index, mask=self.present)

    def __setitem__(self, address: Word, x: Number) -> None:
        span, value = self.rows.span(address), self.rows.like(x)
        if self.present is True:
            span.store_whole(self.index, value)
        else:
            span.store_part(self.index, value, self.present)

    def prefetch(self, address: Word, rows_on: int = 0) -> None:
        self.rows.span(address).prefetch(self.rows.count * rows_on + self.index, 0)


@dataclass(frozen=True)
class Bundle:
    format: Format
    count: Word  # of floats
    wide: Word

    def span(self, address: Word) -> Span:
        return Span(address, self.count, self.format)

    def like(self, x: Number) -> Lanes:
        return Lanes(
            self.count.builder, ir.VectorType(self.format.scalar, self.format.lanes)(None)
        ).like(x)

    def slot(self, x: Number | bool) -> Slot:
        return Slot((self.like(0) < 0) | x if isinstance(x, bool) else self.like(x))

    def part(self, index: Word) -> At:
        return At(self, index, (self.count - index).leading(self.format.lanes))

    def each(self, *totals: Total, start: Word | int = 0, once: bool = False) -> Iterator[At]:
        """The body is written for whole vectors and for a last, partial one; or `once`, masked."""
        lanes = self.format.lanes
        end = self.count if once else self.count & -lanes

        def run(first: Word | int, stop: Word) -> Iterator[At]:
            return (self.part(i) if once else At(self, i) for i in stop.upto(lanes, first))

        if totals:
            for i in end.upto(_RUN * lanes, start):
                yield from run(i, (i + _RUN * lanes).at_most(end))
                for total in totals:
                    total.carry()
        else:
            yield from run(start, end)
        for _ in () if once else (end < self.count).when():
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
        builder, lanes = self.count.builder, self.format.lanes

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

        def abreast(first: Word) -> list[Word]:
            return [first + k * lanes for k in range(_ABREAST)]

        end = self.count & -_ABREAST * lanes
        for first in end.upto(_RUN * lanes):
            for i in (stop := first + _RUN * lanes).at_most(end).upto(_ABREAST * lanes, first):
                turn(*(At(self, index) for index in abreast(i)))
            for _ in (stop <= end).when():  # just where `each` would
                for total in totals:
                    total.carry()
        for _ in (end < self.count).when():
            turn(*map(self.part, abreast(end)))

    def spread(self, x: Lanes, combine: Callable[[Lanes, Lanes], Lanes]) -> Lanes:
        """Each row's lanes combined."""
        lanes, result = self.format.lanes, Slot(x)
        for _ in self.wide.when():
            for k in reversed(range(lanes.bit_length() - 1)):
                x = combine(x, x.shuffled([i ^ (1 << k) for i in range(lanes)]))
            result.set(x)
        return Lanes(x.builder, result.get().ir)

    def single(self) -> At:
        """For an array with one number for each row."""
        return At(self, 0, self.wide.choose(1, self.format.lanes).leading(self.format.lanes))

    def shared(self, address: Word) -> Lanes:
        """The number for each row from such an array, in all the lanes of that row."""
        return self.spread(self.single()[address], Lanes.__add__)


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
