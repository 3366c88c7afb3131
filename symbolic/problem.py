"""A declaration as the checker reads it."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import ClassVar

from bregkit.symbolic.cells import Cell, Range
from bregkit.symbolic.terms import Term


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

    def faces(self) -> list[tuple[Cell, dict[str, Term]]]:
        """A partition of the parameters' values: an open cell, and the others at closed ends."""
        choices = [
            [None, *(end for name, end in self.closed if name == r.name)] for r in self.parameters
        ]
        return [
            (
                Cell(tuple(r for r, end in zip(self.parameters, ends, strict=True) if end is None)),
                {r.name: end for r, end in zip(self.parameters, ends, strict=True) if end},
            )
            for ends in product(*choices)
        ]
