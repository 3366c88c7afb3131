"""The intermediate representation: frozen scalar programs, with no SymPy and no machine in them.

SymPy reorders arithmetic as it likes. A program fixes each operation and its order.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

# An earlier step, an input by its name, a number, or an inner program.
Argument: TypeAlias = "Result | str | Fraction | float | Program"


@dataclass(frozen=True)
class Result:
    """What the step at this position gave."""

    position: int


class Step(NamedTuple):
    """`op` is an arithmetic or logical operator, or a function of the runtime."""

    op: str
    args: tuple[Argument, ...]


@dataclass(frozen=True)
class Program:
    """Single assignments. Outputs after the first are x·∂f/∂x, for each input x."""

    inputs: tuple[str, ...]
    steps: tuple[Step, ...]
    outputs: tuple[Argument, ...]


@dataclass(frozen=True)
class Form:
    """One way to compute a function; `method` names it in the emitted code."""

    method: str
    program: Program


@dataclass(frozen=True)
class Region:
    where: Program
    forms: tuple[Form, ...]  # for floats, cheapest first
    wide: tuple[Form, ...]  # for double words and integers


@dataclass(frozen=True)
class Kernel:
    """A function of `arrays` and the parameters, element by element. Its driver maps or sums it."""

    name: str
    arrays: tuple[str, ...]
    regions: tuple[Region, ...]
    domain: str
    ulps: float
    nonnegative: bool = False
    extras: tuple[str, ...] = ()  # parameters after the potential's
