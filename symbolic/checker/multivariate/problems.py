"""The two forms as the checker reads them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, add, number, substitute, variable
from bregkit.symbolic.checker.problem import Problem

Fixed = dict[str, Term]
Closed = tuple[tuple[str, Term], ...]  # the ends that belong to the parameters' ranges


@dataclass(frozen=True)
class Joint:
    """`formula` on the open cell `domain`, for every value of the parameters."""

    formula: Term
    domain: tuple[Range, ...]
    parameters: tuple[Range, ...] = ()
    closed: Closed = ()
    score: tuple[Term, ...] = ()  # if declared as one: the reward for each outcome

    @property
    def names(self) -> tuple[str, ...]:
        return Cell(self.domain).names

    def faces(self) -> list[tuple[Cell, Fixed]]:
        return self.scalar(ZERO, self.domain[0]).faces()

    def scalar(self, formula: Term, extent: Range) -> Problem:
        """A function of one variable, with these parameters."""
        return Problem(formula, extent, self.parameters, self.closed)


@dataclass(frozen=True)
class Summed:
    """`outer` at sums[k] = Σᵢ summands[k](xᵢ), with each xᵢ in `domain`, for every `size` ≥ 2."""

    outer: Term
    sums: tuple[str, ...]
    summands: tuple[Term, ...]
    size: str
    domain: Range
    parameters: tuple[Range, ...] = ()
    closed: Closed = ()
    score: Term | None = None  # if declared as one: the reward, in one entry and the sums

    def at(self, counts: Sequence[int]) -> Joint:
        """In sum(counts) dimensions, where the k-th variable fills counts[k] of the entries."""
        (x, *ends), size = self.domain, {self.size: number(sum(counts))}
        entries = [size | {x: variable(f"{x}[{i}]")} for i in range(len(counts))]
        values = size | {
            name: add(*(k * substitute(f, e) for k, e in zip(counts, entries, strict=True)))
            for name, f in zip(self.sums, self.summands, strict=True)
        }
        return Joint(
            substitute(self.outer, values),
            tuple(Range(e[x].name, *ends) for e in entries),
            self.parameters,
            self.closed,
            tuple(substitute(self.score, values | e) for e in entries) if self.score else (),
        )
