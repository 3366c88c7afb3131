# Written by bregkit; do not edit. Digest of the lines below: 61311d37b1fe851b62a0
# mypy: ignore-errors
"""Vectors that an iteration keeps, behind one interface for joint and summed potentials."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, product
from operator import add
from types import SimpleNamespace
from typing import Any, cast

from ..cpu.memory import Span
from ..numbers.lanes import VECTOR_BYTES, Lanes
from ..numbers.real import Cell, Real, Truth, no
from ..numbers.tracked import Tracked
from .rows import Edge, Form, Terms, variable
from .stages import CompiledRow

Visit = Callable[[Any, Tracked, Any, Sequence[Any], Any], None]


class Vector:
    """One number for each entry of a row: `vector[position]` is a `Lanes`."""

    def __init__(self, get: Callable[[Any], Any], put: Any = None, source: Any = None) -> None:
        self.get, self.put, self.source = get, put, source

    def __getitem__(self, position: Any) -> Any:
        return self.get(position)

    def __setitem__(self, position: Any, value: Lanes) -> None:
        self.put(position, value)


class Workspace:
    """Of a joint potential: each entry is a variable, and a loop is written out.

    Its Hessian is its diagonal, and the rest between two unit matrices.
    """

    def __init__(self, row: CompiledRow, rank: int) -> None:
        self.row, self.rank, self.zero = row, rank, cast(Lanes, row.zero)
        self.given = self._given()

    def _given(self) -> list[Vector]:
        columns, n = self.row.inputs, self.rank
        return [self.constants(columns[k : k + n]) for k in range(0, len(columns), n)]

    def constants(self, values: Sequence[Real]) -> Vector:
        return Vector(values.__getitem__)

    def _new(self) -> Vector:
        cells = [self.zero.cell() for _ in self.positions()]
        return Vector(lambda i: cells[i].get(), lambda i, x: cells[i].set(x))

    def new(self, count: int) -> list[Vector]:
        return [self._new() for _ in range(count)]

    def positions(self) -> Iterator[Any]:
        return iter(range(self.rank))

    def present(self, position: Any) -> Truth:
        return self.row.true

    def wake(self, position: Any, awake: Truth) -> Iterator[None]:
        """A branch that may be skipped if no lane is awake; `awake` then leaves it out."""
        return iter([None])

    def awake(self) -> Iterator[Any]:
        return self.positions()

    def add(self, position: Any, cell: Cell, term: Lanes) -> None:
        cell.set(cell.get() + term)

    def total(self, cell: Cell) -> Any:
        return self.row.joined(cell, add)

    def largest(self, cell: Cell) -> Any:
        return self.row.joined(cell, Real.at_least)

    def derivatives(
        self, form: Form, parameters: Sequence[Tracked], p: Vector, visit: Visit
    ) -> list[list[Any]]:
        """visit(position, ∇F, d, the factors, Hᵢᵢ) for each entry of p; and then the core."""
        row, n = self.row, self.rank
        row.inputs = [p[i] for i in self.positions()]
        found = [*map(row.tracked, row.apply(form, parameters)[::2])]
        H = [[x.value.rough for x in found[k : k + n]] for k in range(n, len(found), n)]
        for i in self.positions():
            visit(i, found[i], H[i][i], [self.zero.like(k == i) for k in range(n)], H[i][i])
        return [[self.zero if i == k else x for k, x in enumerate(H[i])] for i in range(n)]

    def deliver(self, p: Vector) -> Sequence[Real]:
        return [p[i] for i in self.positions()]


class Summed(Workspace):
    """Each lies in the thread's scratch space, filled up to whole vectors."""

    def _given(self) -> list[Vector]:
        spans, job = self.row.inputs, self.row.block.job
        self.stride = (spans[0].count + 7) // spans[0].lanes * VECTOR_BYTES
        self.list = (
            job.scratch + (VECTOR_BYTES - 1)
        ) & -VECTOR_BYTES  # of the positions that are awake
        self.listed, self.free = self.list.like(0).cell(), self.list + self.stride
        return [Vector(span.__getitem__) for span in spans]

    def constants(self, values: Sequence[Real]) -> Vector:
        return Vector(lambda _: values[0])

    def _new(self) -> Vector:
        span = Span(self.free, self.row.inputs[0].count, self.row.block.format)
        self.free = self.free + self.stride
        return Vector(span.load_whole, span.store_whole, span)

    def positions(self) -> Iterator[Any]:
        return self.row.positions()

    def present(self, position: Any) -> Truth:
        return self.row.inputs[0].present(position)

    def wake(self, position: Any, awake: Truth) -> Iterator[None]:
        for _ in awake.when():
            (self.list + self.listed.get() * 8).put(position)
            self.listed.set(self.listed.get() + 1)
            yield

    def awake(self) -> Iterator[Any]:
        return map(self.list.word, self.listed.get().upto())

    def add(self, position: Any, cell: Cell, term: Lanes) -> None:
        self.row.add(position, [cell], [term])

    def _look_at(self, p: Vector) -> None:
        self.row.inputs = [p.source]
        self.listed.set(self.list.like(0))

    def derivatives(
        self, form: Form, parameters: Sequence[Tracked], p: Vector, visit: Visit
    ) -> list[list[Any]]:
        row, m = self.row, self.rank
        core = [[self.zero.cell() for _ in range(m)] for _ in range(m)]

        def each(terms: Terms, edge: Edge | None = None) -> tuple[()]:
            for i, entries in row.visit():
                slope, *others = row.evaluated(terms, entries)
                parts = slope.value, self.zero.like(slope.error), row.true & slope.valid
                value, error, valid = map(variable, parts)
                cells = [x.value.rough.cell() for x in others]
                for there, ((x, infinite), *rest) in row.limits(edge, entries):
                    value.update(there, x.value)
                    error.update(there, self.zero.like(x.error))
                    valid.set((there & x.valid & infinite.equals(0)) | (no(there) & valid.get()))
                    for cell, (x, infinite) in zip(cells, rest, strict=True):
                        cell.update(there, x.value.rough + infinite)
                d, *factors = (cell.get() for cell in cells)
                C, U = [x.value.rough for x in others[1 + m :]], factors[:m]
                own = sum((c * a * b for c, (a, b) in zip(C, product(U, U), strict=True)), d)
                visit(i, Tracked(value.get(), 0.0, error.get(), valid.get()), d, U, own)
                for cell, c in zip(chain(*core), C, strict=True):
                    cell.set(c)
            return ()

        self._look_at(p)
        form(SimpleNamespace(sums=row.sums, once=row.once, each=each), *parameters)
        return [[cell.get() for cell in line] for line in core]

    def deliver(self, p: Vector) -> Sequence[Real]:
        for i in self.positions():
            self.row.store(i, [p[i]])
        return ()


def workspace(row: CompiledRow, rank: int) -> Workspace:
    return (Workspace if row.size else Summed)(row, rank)
