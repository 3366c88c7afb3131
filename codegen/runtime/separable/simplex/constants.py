"""The numbers that describe a potential on the simplex, for some parameters and a total mass."""

from collections import Counter
from functools import lru_cache
from math import inf, nan
from typing import Any

import numpy as np

from ...arguments.parameters import entrywise, varies
from ...arguments.targets import NEAR_CAP
from ...formulas.formula import Formula, Given
from ...formulas.stages import exact_value
from ...numbers.lanes import DOUBLE
from .definition import SimplexFormulas

ROUNDING = 2.0**-50  # a mass this near to a multiple of the cap means that multiple
_FEW_SETTINGS = 24
_SETTINGS = Counter[Formula]()  # how often each table has been worked out


@lru_cache(maxsize=2048)
def _exactly(formula: Formula, x: float, given: Given) -> float:
    return exact_value(formula, DOUBLE, [x], *given)


def value_at(formula: Formula, x: Any, given: Given) -> Any:
    """Integers need no compiling, but take milliseconds for each value of the parameters."""
    if varies(given):
        return formula.apply((np.asarray(x, float),), given, -1, False)
    return _exactly(formula, float(x), given)


def _table(formula: Formula, count: int, given: Given) -> Any:
    """The values of a formula whose input only picks one of them.

    A learnt parameter is new at every step, so after some values it pays to compile the formula.
    Its work is all on the parameters, which is done in double words and so rounds as integers do.
    """
    _SETTINGS[formula] += 1
    if varies(given) or _SETTINGS[formula] > _FEW_SETTINGS:
        picks = np.arange(float(count)).reshape(-1, *[1] * max(map(np.ndim, given), default=0))
        return formula.apply((picks,), given, -1, False)
    return [np.float64(value_at(formula, k, given)) for k in range(count)]


@lru_cache(maxsize=1024)
def _kept(formulas: SimplexFormulas, given: Given) -> "Constants":
    return Constants(formulas, given)


def constants(formulas: SimplexFormulas, given: Given) -> "Constants":
    return Constants(formulas, given) if varies(given) else _kept(formulas, given)


def crowded(mass: float) -> ValueError:
    return ValueError(
        f"the mass {mass:g} is more than a row can hold: with each of its unmasked entries at the "
        "upper end of the domain, their sum is still less"
    )


class Constants:
    """Each is a number, or an array if a parameter is. `bands.CONSTANTS` says what they mean."""

    def __init__(self, formulas: SimplexFormulas, given: Given) -> None:
        self.mass = mass = formulas.mass
        self.origin, self.edge, at_unit, bend, rate, self.kinked, is_power = _table(
            formulas.constants, 7, given
        )
        self.end: Any  # of the domain
        self.end, brim, unit = _table(formulas.cap, 3, given) if formulas.cap else (inf, nan, 1)
        # Some formulas take the edge as a last parameter, and a parameter must be finite.
        edge = np.maximum(self.edge, -DOUBLE.huge)
        self.given = (*given, entrywise(edge) if edge.ndim else float(edge))
        self.bend, self.rate = np.clip(bend, -2, 30), np.where(self.end < mass, 0, rate)
        self.full, self.log_mass = np.minimum(self.end, mass), np.log(mass)
        self.ceiling = np.where(self.full == self.end, brim, at_unit)
        if (other := (self.full != self.end) & (self.full != unit)).any():
            lift = value_at(formulas.lift, np.where(other, self.full, self.full / 2), self.given)
            self.ceiling = np.where(other, lift, self.ceiling)
        self.walled = np.equal(brim, inf) & (mass > NEAR_CAP * self.end)
        self.capped = self.walled | (self.end <= mass)
        self.is_power = (is_power > 0) & (self.edge > -inf) & (self.end >= mass) & ~self.walled
        self.cap = np.where(self.capped, self.end, mass)
        self.whole = np.rint(mass / self.cap)
        leftover = mass - self.whole * self.cap
        self.leftover = np.where(abs(leftover) > ROUNDING * mass, leftover, 0)
        self.rank = self.whole + (self.leftover > 0)
