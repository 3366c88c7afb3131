"""A declaration as the checker reads it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from bregkit.symbolic.checker.arithmetic.cells import Cell, Face, Range, faces
from bregkit.symbolic.checker.arithmetic.terms import Term


@dataclass(frozen=True)
class Problem:
    """`formula` on the open interval `domain`, for every value of the parameters."""

    symbol: ClassVar[str] = "F"  # what a proof calls it
    may_jump: ClassVar[bool] = False  # at a knot, and still count as defined

    formula: Term
    domain: Range
    parameters: tuple[Range, ...] = ()  # with constant ends
    closed: tuple[tuple[str, Term], ...] = ()  # the ends that belong to their ranges
    score: tuple[Term, ...] = ()  # if declared as one: (a, b) with Sᵢ(q) = a(qᵢ) + Σⱼ b(qⱼ)

    def fresh(self, name: str) -> str:
        """The name, with underscores added while a parameter has it."""
        return self.fresh(f"{name}_") if name in Cell(self.parameters).names else name

    def faces(self) -> list[Face]:
        """A partition of the parameters' values: an open cell, and the others at closed ends."""
        ends = [[end for name, end in self.closed if name == r.name] for r in self.parameters]
        return faces(self.parameters, ends)
