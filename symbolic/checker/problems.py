"""What a theorem can be about: each kind of declaration, as the checker reads it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from bregkit.symbolic.checker.arithmetic.cells import Cell, Face, Range, faces
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, add, number, substitute, variable

Fixed = dict[str, Term]
Closed = tuple[tuple[str, Term], ...]  # the ends that belong to the parameters' ranges


@dataclass(frozen=True)
class Problem:
    """`formula` on the open interval `domain`, for every value of the parameters."""

    symbol: ClassVar[str] = "F"  # what a proof calls it
    may_jump: ClassVar[bool] = False  # at a knot, and still count as defined

    formula: Term
    domain: Range
    parameters: tuple[Range, ...] = ()  # with constant ends
    closed: Closed = ()
    score: tuple[Term, ...] = ()  # if declared as one: (a, b) with Sᵢ(q) = a(qᵢ) + Σⱼ b(qⱼ)

    def fresh(self, name: str) -> str:
        """The name, with underscores added while a parameter has it."""
        return self.fresh(f"{name}_") if name in Cell(self.parameters).names else name

    def faces(self) -> list[Face]:
        """A partition of the parameters' values: an open cell, and the others at closed ends."""
        ends = [[end for name, end in self.closed if name == r.name] for r in self.parameters]
        return faces(self.parameters, ends)


class Profile(Problem):
    """A kernel as a function of the distance. At zero it takes its limit."""

    symbol, may_jump = "k", True

    def fresh(self, name: str) -> str:
        return self.fresh(f"{name}_") if name == self.domain.name else super().fresh(name)

    @property
    def dimension(self) -> Term:
        return variable(self.fresh("d"))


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


Form = Literal["spectral", "quadratic", "fraction"]


@dataclass(frozen=True)
class MatrixProblem:
    """A potential in matrices, by its profiles: F along lines of diagonal matrices."""

    form: Form
    profiles: tuple[Problem, ...]
