"""The formulas that an emitted module supplies for the functions of the simplex."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...formulas.formula import Formula


class Tail(NamedTuple):
    """Formulas in (u, end), at p = eᵘ for the end 0, and at p = cap - eᵘ for the end 1."""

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
    # If the domain has an upper end: that, the level there, and the p at which `constants` has one.
    cap: Formula | None = None
    headroom: Formula | None = None  # the cap less the response, if φ' is infinite there
    headroom_rate: Formula | None = None  # how fast that falls, as a function of it
    mass: float = 1.0  # the sum of a point of the simplex
