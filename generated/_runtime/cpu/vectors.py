# Written by bregkit; do not edit. Digest of the lines below: dd0f2c2e0843d86cf420
# mypy: ignore-errors
"""Arrays of floats that are indexed by a `Word`, and read or written a vector at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..compiler.native import pointer
from ..numbers.lanes import DOUBLE, Lanes, splat
from .memory import across
from .words import Word


class Vectors:
    """float64 values that are padded to whole vectors, so that no access needs a mask."""

    def __init__(self, builder: Any, start: Any, lanes: int) -> None:
        self._builder, self._start, self._lanes = builder, start, lanes

    @classmethod
    def at(cls, address: Word, lanes: int, offset: Word | int = 0) -> Vectors:
        """Those that start `offset` floats after this address."""
        builder, start = address.builder, pointer(address.builder, address.ir, DOUBLE.scalar)
        return cls(builder, builder.gep(start, [address.like(offset).ir]), lanes)

    @classmethod
    def local(cls, scope: Word, lanes: int) -> Vectors:
        """One vector on the stack of the function that `scope` is in. It can stay in registers."""
        return cls(scope.builder, cgutils.alloca_once(scope.builder, DOUBLE.scalar, lanes), lanes)

    def _entry(self, i: Word | int) -> Any:
        return self._builder.gep(self._start, [Word(self._builder, i).ir])

    def _vector(self, j: Word) -> Any:
        kind = ir.VectorType(DOUBLE.scalar, self._lanes)
        return self._builder.bitcast(self._entry(j), kind.as_pointer())

    def __getitem__(self, j: Word) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._vector(j), align=8))

    def __setitem__(self, j: Word, x: Lanes) -> None:
        self._builder.store(x.ir, self._vector(j), align=8)

    def broadcast(self, i: Word | int) -> Lanes:
        """Entry i in every lane."""
        value = self._builder.load(self._entry(i))
        return Lanes(self._builder, splat(self._builder, value, self._lanes))


def reduced(x: Lanes, combine: Callable[..., Lanes]) -> Lanes:
    """The lanes combined, such as their sum, in every lane."""
    return x.wrap(splat(x.builder, across(x, combine), x.ir.type.count))
