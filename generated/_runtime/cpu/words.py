# Written by bregkit; do not edit. Digest of the lines below: 3ca090ff7b03d74c24a7
# mypy: ignore-errors
"""Addresses, counts and loops inside a numba intrinsic, with Python's operators."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba.core.cgutils import for_range_slice, int32_t
from numba.core.registry import cpu_target

from ..compiler.callbacks import Callback, address
from ..compiler.native import ADDRESS, apart, pointer, reserve, written
from ..numbers.lanes import Format, Lanes, Mask, Slot, splat


class Word:
    """A 64-bit integer; comparisons give 0 or 1."""

    def __init__(self, builder: Any, value: Any) -> None:
        value = ADDRESS(value) if isinstance(value, int) else getattr(value, "ir", value)
        self.builder, self.ir = builder, builder.zext(value, ADDRESS)

    def like(self, value: Word | int) -> Word:
        """`value`, in the function that this word is in."""
        return Word(self.builder, value)

    wrap = like

    def cell(self) -> Slot:
        return Slot(self)

    def _with(self, write: Callable[..., Any], other: Word | int) -> Word:
        return self.like(write(self.ir, self.like(other).ir))

    def __add__(self, other: Word | int) -> Word:
        return self._with(self.builder.add, other)

    def __sub__(self, other: Word | int) -> Word:
        return self._with(self.builder.sub, other)

    def __mul__(self, other: Word | int) -> Word:
        return self._with(self.builder.mul, other)

    def __floordiv__(self, other: Word | int) -> Word:
        """Of numbers that are not negative."""
        return self._with(self.builder.udiv, other)

    def __and__(self, other: Word | int) -> Word:
        return self._with(self.builder.and_, other)

    def __or__(self, other: Word | int) -> Word:
        return self._with(self.builder.or_, other)

    def __gt__(self, other: Word | int) -> Word:
        return self.like(other) < self

    def __ge__(self, other: Word | int) -> Word:
        return self.like(other) <= self

    def __le__(self, other: Word | int) -> Word:
        return self._with(partial(self.builder.icmp_signed, "<="), other)

    def __lt__(self, other: Word | int) -> Word:
        return self._with(partial(self.builder.icmp_signed, "<"), other)

    def equals(self, other: Word | int) -> Word:
        return self._with(partial(self.builder.icmp_signed, "=="), other)

    @property
    def truth(self) -> Any:
        return self.builder.icmp_signed("!=", self.ir, ADDRESS(0))

    def choose(self, yes: Word | int, otherwise: Word | int) -> Word:
        sides = (Word(self.builder, side).ir for side in (yes, otherwise))
        return Word(self.builder, self.builder.select(self.truth, *sides))

    def at_most(self, bound: Word | int) -> Word:
        return (self < bound).choose(self, bound)

    def mask(self, lanes: int) -> Mask:
        """True in every lane, unless the word is 0."""
        return Mask(self.builder, splat(self.builder, self.truth, lanes))

    def positions(self, lanes: int) -> Any:
        """A vector of this word and the next ones, in 32 bits."""
        first = splat(self.builder, self.builder.trunc(self.ir, int32_t), lanes)
        return self.builder.add(first, ir.VectorType(int32_t, lanes)([*range(lanes)]))

    def leading(self, lanes: int) -> Mask:
        """True in the first so many lanes. The count must fit 32 bits."""
        count = splat(self.builder, self.builder.trunc(self.ir, int32_t), lanes)
        return Mask(
            self.builder, self.builder.icmp_signed("<", self.like(0).positions(lanes), count)
        )

    def when(self, likely: bool | None = None) -> Iterator[None]:
        """`for _ in word.when()` runs its body unless the word is 0."""
        with self.builder.if_then(self.truth, likely):
            yield

    def upto(self, step: Word | int = 1, start: Word | int = 0) -> Iterator[Word]:
        """`for i in n.upto()` is a loop over range(n)."""
        first, stride = (Word(self.builder, word).ir for word in (start, step))
        with for_range_slice(self.builder, first, self.ir, stride) as (i, _):
            yield Word(self.builder, i)

    def exit(self) -> None:
        """Return this word from the function that is being written."""
        self.builder.ret(self.ir)

    def word(self, index: Word | int = 0) -> Word:
        return self.like(self.builder.load(pointer(self.builder, (self + index * 8).ir)))

    def put(self, word: Word | int) -> None:
        self.builder.store(Word(self.builder, word).ir, pointer(self.builder, self.ir))

    def publish(self, word: Word) -> None:
        """As `put`, for other threads: who reads it also sees all that was stored before."""
        self.builder.store_atomic(word.ir, pointer(self.builder, self.ir), "release", 8)

    def fields(self, names: Sequence[str]) -> Any:
        """The words from this address on, by name."""
        return SimpleNamespace(**{name: self.word(k) for k, name in enumerate(names)})

    def vector(self, format: Format, count: int) -> Lanes:
        at = pointer(self.builder, self.ir, ir.VectorType(format.scalar, count))
        return Lanes(self.builder, self.builder.load(at, align=1))

    def scalar(self, format: Format, count: int) -> Lanes:
        """The float at this address, in every lane."""
        value = self.builder.load(pointer(self.builder, self.ir, format.scalar))
        return Lanes(self.builder, splat(self.builder, value, count))

    def gathered(
        self, format: Format, count: int, step: Word | int, present: Word | None = None
    ) -> Lanes:
        """Floats that are `step` bytes apart. Those from `present` on are 0, and are not read."""
        builder, gap = self.builder, Word(self.builder, step)
        vector = ir.VectorType(format.scalar, count)(None)
        if present is None:  # several times as fast as a gathering instruction
            for k in range(count):
                value = builder.load(pointer(builder, (self + gap * k).ir, format.scalar), align=1)
                vector = builder.insert_element(vector, value, int32_t(k))
            return Lanes(builder, vector)
        result, copy = Slot(Lanes(builder, vector)), self.reserve(8 * count)
        with builder.if_else((present < count).truth, likely=False) as (some, every):
            with every:
                result.set(self.gathered(format, count, step))
            with some:
                copy.store(result.get())
                for i in present.upto():
                    (copy + i * format.dtype.itemsize).store((self + gap * i).vector(format, 1))
                result.set(copy.vector(format, count))
        found: Lanes = result.get()
        return found

    def number(self, format: Format, count: int) -> Lanes:
        """This integer as a float, in every lane."""
        value = self.builder.sitofp(self.ir, format.scalar)
        return Lanes(self.builder, splat(self.builder, value, count))

    def store(self, x: Lanes) -> None:
        self.builder.store(x.ir, pointer(self.builder, self.ir, x.ir.type), align=1)

    def call(self, *args: Word | int) -> Word:
        """Call a function that `routine` made."""
        values = [Word(self.builder, a).ir for a in (*args, *[0] * 6)[:6]]
        function = pointer(self.builder, self.ir, ir.FunctionType(ADDRESS, [ADDRESS] * 6))
        return Word(self.builder, self.builder.call(function, values))

    def reserve(self, size: int) -> Word:
        """The address of `size` bytes on the stack."""
        return Word(self.builder, reserve(self.builder, size))


def in_registers(
    starts: list[Lanes], depth: Word, term: Callable[[Word, int, Lanes], Lanes]
) -> list[Lanes]:
    """The innermost block of a matrix product: each total r after `term(k, r, total)` for every k.

    Eight totals of 128 bytes fit in wide registers. Other machines take two at a time.
    """
    height = 8 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 2
    totals = [*map(Slot, starts)]
    for first in range(0, len(totals), height):
        for k in depth.upto():
            for r, total in enumerate(totals[first : first + height], first):
                total.set(term(k, r, total.get()))
    return [total.get() for total in totals]


_KEPT: list[Any] = []


def lasting(thing: Any) -> int:
    """The address of an array or a C function, for good: threads may race to fill a cache."""
    _KEPT.append(thing)
    if isinstance(thing, Callback):
        return address(thing)
    return int(getattr(thing, "address", 0) or thing.ctypes.data)


def on_words(write: Callable[..., Word | int | None]) -> Callable[..., Any]:
    """`write`, as `native` calls it: with a builder and LLVM's own values."""

    def body(builder: Any, *args: Any) -> Any:
        return Word(builder, write(*(Word(builder, a) for a in args)) or 0).ir

    return body


def subroutine(write: Callable[..., Word | int | None]) -> Callable[..., Word]:
    """`write`'s code as a function of its own, which is written when it is first called."""
    function = None

    def call(*args: Word) -> Word:
        nonlocal function
        builder, values = args[0].builder, [x.ir for x in args]
        found = (
            builder.call(function, values) if function else apart(on_words(write), builder, *values)
        )
        function = found.callee
        return Word(builder, found)

    return call


def routine(write: Callable[..., Word | int], *key: object) -> int:
    """The address of the C function of six words whose instructions `write` emits."""
    return lasting(written(on_words(write), 6, *key))
