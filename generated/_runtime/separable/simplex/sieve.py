# Written by bregkit; do not edit. Digest of the lines below: 6be4c18d8a53f95530fd
# mypy: ignore-errors
"""Drops the entries of a row that do not count, so that later passes are short."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils

from ...compiler.native import pointer
from ...cpu.words import Word
from ...numbers.lanes import Mask, intrinsic_call
from ..bundles import At, Bundle

_INDEX = 1 << 16  # a note is a vector's index times this, plus a bit for each lane


class Sieve:
    """Drops the entries of a long row that a pass did not `note`, if that leaves few.

    It only saves time: what follows must also be right on the entries that were not noted.
    `notes` is a row's worth of scratch space.
    """

    def __init__(self, rows: Bundle, notes: Word) -> None:
        self.rows, self.notes, self.builder = rows, notes, notes.builder
        self.hits, self.kept, self.seen = (notes.like(0).cell() for _ in range(3))
        self.bits = ir.IntType(rows.format.lanes)

    def _bits(self, mask: Mask) -> Word:
        return self.notes.like(self.builder.bitcast(mask.ir, self.bits))

    def _ones(self, bits: Word) -> Word:
        return bits.like(self.builder.ctpop(bits.ir))

    def note(self, at: At, wanted: Mask) -> None:
        """With no branch, as none could be predicted."""
        bits = self._bits(wanted & at.present)
        (self.notes + self.hits.get() * 8).put(bits | at.index * _INDEX)
        self.hits.set(self.hits.get() + bits.truth)
        self.kept.set(self.kept.get() + self._ones(bits))
        self.seen.set(self.seen.get() | bits)

    def _noted(self) -> Iterator[At]:
        builder, kind = self.builder, ir.VectorType(cgutils.bool_t, self.bits.width)
        for note in map(self.notes.word, self.hits.get().upto()):
            mask = Mask(builder, builder.bitcast(builder.trunc(note.ir, self.bits), kind))
            yield At(self.rows, note // _INDEX, mask)

    def fold(self, columns: Sequence[tuple[Any, Any, float]]) -> list[Any]:
        """`pack`; and if each short row has at most one entry left, all fit in one vector."""
        rows, (left, *places) = self.rows, self.pack(columns)
        folded = self.kept.get().equals(self._ones(self.seen.get())) & rows.wide.equals(0)
        for _ in folded.when():
            cells = [rows.slot(filler) for *_, filler in columns]
            for at in self._noted():
                for cell, (source, *_) in zip(cells, columns, strict=True):
                    cell.update(at.present, at[source])
            for cell, (_, target, _) in zip(cells, columns, strict=True):
                At(rows, 0)[target] = cell.get()
        count = folded.choose(rows.format.lanes, left.count)
        moved = (folded.choose(c[1], old) for c, old in zip(columns, places, strict=True))
        return [replace(rows, count=count), *moved]

    def pack(self, columns: Sequence[tuple[Any, Any, float]], index: Any = None) -> list[Any]:
        """The bundle that is left, and where each column now is.

        A column is (its address, scratch space, what fills up its last vector). `index` is scratch
        space, for `scatter`.
        """
        rows, builder, kept = self.rows, self.builder, self.kept.get()
        self.packed, self.index = rows.wide & (kept * (len(columns) + 6) <= rows.count * 6), index
        for _ in self.packed.when():
            done = kept.like(0).cell()
            for at in self._noted():
                mask, end = cast(Mask, at.present), done.get()
                moves = [(at[source].ir, target) for source, target, _ in columns]
                positions = kept.like(at.index).positions(rows.format.lanes)
                for vector, target in moves + [(positions, index)] * bool(index):
                    kind, name = vector.type, "experimental.vector.compress.{}"
                    # With a constant to fill up, LLVM aborts where it has no such instruction.
                    dense = intrinsic_call(builder, name, kind, vector, mask.ir, kind(ir.Undefined))
                    place = builder.gep(pointer(builder, target.ir, kind.element), [end.ir])
                    builder.store(dense, builder.bitcast(place, kind.as_pointer()), align=1)
                done.set(end + self._ones(self._bits(mask)))
            for _, target, filler in columns:
                At(rows, kept)[target] = filler
        filled = (kept + (rows.format.lanes - 1)) & -rows.format.lanes
        left = replace(rows, count=self.packed.choose(filled, rows.count))
        return [left, *(self.packed.choose(target, source) for source, target, _ in columns)]

    def scatter(self, values: Word, target: Word) -> None:
        """If entries were dropped, put the `values` of the others in their places."""
        builder, (old, new) = self.builder, map(self.rows.span, (values, target))
        for i in self.packed.choose(self.kept.get(), 0).upto():
            place = i.like(builder.load(pointer(builder, (self.index + i * 4).ir, cgutils.int32_t)))
            builder.store(builder.load(old.entry(i)), new.entry(place), align=1)
