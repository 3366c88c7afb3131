"""The formulas that an emitted module supplies for the functions of the simplex."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...formulas.formula import Formula


class Tail(NamedTuple):
    """Formulas in (u, end), at p = eᵘ for the end 0, and at p = 1 - eᵘ for a barrier at 1."""

    slope: Formula  # φ' less the origin
    rate: Formula  # its derivative in u
    changes: Sequence[tuple[Formula, Formula]]  # for each parameter a: ∂φ'/∂a in p, and in u


@dataclass(frozen=True, eq=False)
class SimplexFormulas:
    constants: Formula
    response: Formula
    quick_response: Formula
    potential: Formula
    lift: Formula  # φ' less the origin
    divergence: Formula
    mobility: Formula
    tail: Tail
    barrier: Formula | None = None  # the lift of 1 - p, where that is infinite at 1
