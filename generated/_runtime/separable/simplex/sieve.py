# Written by bregkit; do not edit. Digest of the lines below: d4296f6e27ebc3889a5f
# mypy: ignore-errors
"""Drops the entries of a row that do not count, so that later passes are short."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils

from ...compiler.native import ADDRESS, pointer
from ...cpu.memory import steps
from ...numbers.lanes import Mask, intrinsic_call
from ..bundles import At, Bundle


class Sieve:
    """Drops the entries of a long row that a pass did not `note`, if that leaves few.

    It only saves time: what follows must also be right on the entries that were not noted.
    `notes` is a row's worth of scratch space.
    """

    def __init__(self, rows: Bundle, notes: Any) -> None:
        self.rows, self.notes = rows, pointer(rows.builder, notes)
        self.hits, self.kept, self.seen = (
            cgutils.alloca_once_value(rows.builder, ADDRESS(0)) for _ in range(3)
        )
        self.bits = ir.IntType(rows.format.lanes)

    def note(self, at: At, wanted: Mask) -> None:
        """With no branch, as none could be predicted."""
        builder = self.rows.builder
        bits = builder.zext(builder.bitcast((wanted & at.present).ir, self.bits), ADDRESS)
        hits, note = builder.load(self.hits), builder.or_(builder.shl(at.index, ADDRESS(16)), bits)
        builder.store(note, builder.gep(self.notes, [hits]))
        hit = builder.zext(builder.icmp_unsigned("!=", bits, ADDRESS(0)), ADDRESS)
        builder.store(builder.add(hits, hit), self.hits)
        builder.store(builder.add(builder.load(self.kept), builder.ctpop(bits)), self.kept)
        builder.store(builder.or_(builder.load(self.seen), bits), self.seen)

    def _noted(self) -> Iterator[At]:
        builder = self.rows.builder
        with steps(builder, ADDRESS(0), builder.load(self.hits), 1) as (hit, _):
            note = builder.load(builder.gep(self.notes, [hit]))
            kind = ir.VectorType(cgutils.bool_t, self.bits.width)
            mask = Mask(builder, builder.bitcast(builder.trunc(note, self.bits), kind))
            yield At(self.rows, builder.lshr(note, ADDRESS(16)), mask)

    def fold(self, columns: Sequence[tuple[Any, Any, float]]) -> list[Any]:
        """`pack`; and if each short row has at most one entry left, all fit in one vector."""
        rows, builder, (left, *places) = self.rows, self.rows.builder, self.pack(columns)
        lone = builder.icmp_signed(
            "==", builder.load(self.kept), builder.ctpop(builder.load(self.seen))
        )
        with builder.if_then(folded := builder.and_(lone, builder.not_(rows.wide))):
            cells = [rows.slot(filler) for *_, filler in columns]
            for at in self._noted():
                for cell, (source, *_) in zip(cells, columns, strict=True):
                    cell.update(at.present, at[source])
            for cell, (_, target, _) in zip(cells, columns, strict=True):
                At(rows, ADDRESS(0))[target] = cell.get()
        count = builder.select(folded, ADDRESS(rows.format.lanes), left.count)
        moved = (builder.select(folded, c[1], old) for c, old in zip(columns, places, strict=True))
        return [replace(rows, count=count), *moved]

    def pack(self, columns: Sequence[tuple[Any, Any, float]], index: Any = None) -> list[Any]:
        """The bundle that is left, and where each column now is.

        A column is (its address, scratch space, what fills up its last vector). `index` is scratch
        space, for `scatter`.
        """
        rows, builder, kept = self.rows, self.rows.builder, self.rows.builder.load(self.kept)
        few = builder.icmp_signed(
            "<=", builder.mul(kept, ADDRESS(len(columns) + 6)), builder.mul(rows.count, ADDRESS(6))
        )
        self.packed, self.index = builder.and_(rows.wide, few), index
        with builder.if_then(self.packed):
            done = cgutils.alloca_once_value(builder, ADDRESS(0))
            for at in self._noted():
                start, mask, end = at.index, cast(Mask, at.present).ir, builder.load(done)
                moves = [(at[source].ir, target) for source, target, _ in columns]
                for vector, target in moves + [(rows.positions(start), index)] * bool(index):
                    kind, name = vector.type, "experimental.vector.compress.{}"
                    # With a constant to fill up, LLVM aborts where it has no such instruction.
                    dense = intrinsic_call(builder, name, kind, vector, mask, kind(ir.Undefined))
                    place = builder.gep(pointer(builder, target, kind.element), [end])
                    builder.store(dense, builder.bitcast(place, kind.as_pointer()), align=1)
                bits = builder.zext(builder.bitcast(mask, self.bits), ADDRESS)
                builder.store(builder.add(end, builder.ctpop(bits)), done)
            for _, target, filler in columns:
                At(rows, kept)[target] = filler
        lanes = rows.format.lanes
        filled = builder.and_(builder.add(kept, ADDRESS(lanes - 1)), ADDRESS(-lanes))
        left = replace(rows, count=self.either(filled, rows.count))
        return [left, *(self.either(target, source) for source, target, _ in columns)]

    def either(self, packed: Any, otherwise: Any) -> Any:
        return self.rows.builder.select(self.packed, packed, otherwise)

    def scatter(self, values: Any, target: Any) -> None:
        """If entries were dropped, put the `values` of the others in their places."""
        builder, scalar = self.rows.builder, self.rows.format.scalar
        count = self.either(builder.load(self.kept), ADDRESS(0))
        with steps(builder, ADDRESS(0), count, 1) as (i, _):
            place, value = (
                builder.load(builder.gep(pointer(builder, array, kind), [i]))
                for array, kind in ((self.index, cgutils.int32_t), (values, scalar))
            )
            builder.store(value, builder.gep(pointer(builder, target, scalar), [place]), align=1)
