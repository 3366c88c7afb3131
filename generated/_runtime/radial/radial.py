# Written by bregkit; do not edit. Digest of the lines below: 3faabdd23636a30216ca
# mypy: ignore-errors
"""A smoothing kernel in an emitted module: its functions of the distance, compiled on demand."""

from __future__ import annotations

import ctypes
import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import FORMATS
from ..compiler.callbacks import Callback
from ..compiler.native import cached_property
from ..cpu.pool import POOL
from ..cpu.words import lasting, routine
from ..formulas.regions import Region
from ..formulas.stages import exact_value
from ..numbers.big import Big
from ..numbers.lanes import DOUBLE, SINGLE
from ..numbers.tracked import Tracked
from . import sources
from .extended import Extended, Tables
from .sources import Profile as Profile
from .unbounded import on_integers, settled

BITS = 128  # of the constant, and of the sums that it multiplies
_GRID = np.linspace(0, 1, 256)

# A level is a float type, and whether to keep each sum apart from its power of e.
Level = tuple[np.dtype[Any], bool]
LEVELS: tuple[Level, ...] = ((SINGLE.dtype, False), (DOUBLE.dtype, False), (DOUBLE.dtype, True))


class Mass(NamedTuple):
    """The integral over d dimensions, then its derivative in each parameter; and when it exists."""

    regions: Sequence[Region]
    finite: Callable[..., bool]
    condition: str


class Kernel:
    """`pieces` are the quick forms in s = r², each from where it starts.

    `profiles` has the value k, the slope k'(r)/r, the bend slope'(r)/r, and the derivatives of the
    first two in each parameter; at a cusp also the curvature k''.
    `width` is (i, p, q) if k depends on r only through r/aᵢ^(p/q).
    No parameter has a higher power than `degree` in k.
    """

    def __init__(
        self,
        name: str,
        pieces: Sequence[Region],
        profiles: Mapping[str, Profile],
        mass: Mass,
        *,
        width: tuple[int, int, int] | None,
        degree: int,
        fades: bool,
        definite: bool,
    ) -> None:
        self.name, self.pieces, self.profiles, self.mass = name, pieces, profiles, mass
        self.width, self.fades, self.definite = width, fades, definite
        self.steepness = max(1, degree / 4)  # the ranges of a `Setting` suit a degree up to 4
        self.formula = profiles["value"].factor
        self.parameters = self.formula.parameters
        self.source = cache(self._source)
        self.extended = {key: Extended(Tables(*profile[:2])) for key, profile in profiles.items()}
        self.settings = lru_cache(256)(partial(Setting, self))

    def is_quick(self, *names: str) -> bool:
        return all(self.profiles[name].quick is not None for name in names if name)

    def _source(self, level: Level, sums: str, moments: str) -> int:
        """The address of what `tiles` calls for these profiles."""
        dtype, careful = level
        format, names = FORMATS[dtype], (sums, moments)
        if self.is_quick(*names) and not careful:
            key = self.formula.key, format.bits, names
            stage, ladders = (
                routine(partial(sources.quick, self.pieces, self.profiles, format, names), *key),
                [0],
            )
        else:
            stage = sources.climber(dtype, len(self.parameters) + 1)
            parts = self.profiles[sums or moments][:2]
            redo = on_integers(parts[0]) if careful else 0
            ladders = [*(part.ladder(format).address for part in parts), redo]
        return lasting(np.array([stage, *ladders]))

    def failure(self) -> BaseException:
        """What stopped a ladder, unless it was a callback's exception: this raises that."""
        POOL.raise_error()
        return RuntimeError(f"{self.name} is undefined at some distance")

    def at(self, values: Sequence[Any]) -> Setting:
        return self.settings(self.formula.checked(values))


@dataclass(eq=False)
class Setting:
    """Values of the parameters. An extreme width is brought near 1, with the points, exactly."""

    kernel: Kernel
    given: tuple[float, ...]
    rescale: bool = True

    def __post_init__(self) -> None:
        self.doublings, self.own_doublings = 0, [0] * len(self.given)  # of points, of parameters
        steepness = self.kernel.steepness
        if self.kernel.width and self.rescale:
            i, p, q = self.kernel.width
            if abs(size := math.frexp(self.given[i])[1]) * abs(p) * steepness > 16 * q:
                self.doublings, self.own_doublings[i] = -p * (size // q), -q * (size // q)
        self.values = [*map(math.ldexp, self.given, self.own_doublings)]
        self.array = np.array([*self.values, 0.0])
        self.address: int = self.array.ctypes.data
        extreme = max((abs(math.frexp(value)[1]) for value in self.values), default=0)
        power = (extreme + (steepness > 1)) * steepness
        self.first = 2 if power > 120 else 1 if power > 16 or self.doublings else 0
        self.masses: dict[tuple[int, int], Big] = {}
        self.horizons: dict[tuple[Level, tuple[str, ...]], float] = {}

    @cached_property
    def peak(self) -> float:
        """k(0)"""
        return exact_value(self.kernel.formula, DOUBLE, [0.0], *self.values)

    def vanishes(self, r: float, below: float = -1e6) -> bool:
        """Whether k has long underflowed at r, so that a square which overflows does no harm."""
        factor, exponent = (
            exact_value(formula, DOUBLE, [r], *self.values)
            for formula in self.kernel.profiles["value"][:2]
        )
        return exponent < below or (factor == 0 and not self.kernel.fades)

    @cached_property
    def extent(self) -> float:
        """A distance from which k has underflowed for good; infinite for a heavy tail."""
        i, p, q = self.kernel.width or (0, 0, 0)
        if q and self.values[i] != 1:  # a new width costs nothing
            unit = self.kernel.settings((*self.given[:i], 1.0, *self.given[i + 1 :]))
            return float(unit.extent * self.values[i] ** (p / q))
        steps = range(-100, 300)
        first = bisect_left(steps, True, key=lambda k: self.vanishes(2.0**k, -750))
        return 2.0 ** steps[first] if first < len(steps) else math.inf

    def loses_little(self, gain: float) -> bool:
        """Whether this factor brings back nothing that underflow took. Where a tail underflows
        as an exponential does, the condition number is already larger than the factor."""
        return gain <= 1 or (gain <= 4096 and self.extent < math.inf)

    def spares(self, name: str, constant: float) -> bool:
        """Whether this function of queries, times the constant, may let its terms underflow."""
        if name == "force":  # a slope may underflow long before its product with the distance
            return self.extent < math.inf and self.loses_little(constant * max(1.0, self.extent))
        return name == "field" and self.loses_little(constant)

    def horizon(self, level: Level, *names: str) -> float:
        """From this distance on, a quick form gives 0 too soon, as when a denominator overflows."""
        if (key := (level, names)) not in self.horizons:
            i, p, q = self.kernel.width or (0, 0, 0)
            if level[1] or not (self.kernel.fades and self.kernel.is_quick(*names)):
                found = math.inf
            elif (
                q
                and self.rescale
                and self.kernel.steepness == 1
                and (m := 2 * math.frexp(self.given[i])[0]) != 1
            ):
                # The powers of two stand for all widths, so that a new one costs nothing.
                near = (*self.given[:i], self.given[i] / m, *self.given[i + 1 :])
                found = self.kernel.settings(near).horizon(level, *names) / 4 ** abs(p / q)
            else:
                found = min(self._cliff(level, names, k) for k, name in enumerate(names) if name)
            self.horizons[key] = found
        return self.horizons[key]

    def _cliff(self, level: Level, names: Sequence[str], which: int) -> float:
        format, table = FORMATS[level[0]], np.empty((3, len(_GRID)), level[0])
        stage = Callback(ctypes.c_int64.from_address(self.kernel.source(level, *names)).value)
        at = [table.ctypes.data + k * table.strides[0] for k in range(3)]
        start, width = 1 - format.bias, 2 * format.bias - 1
        for _ in range(3):  # narrow down the last square at which the form is a normal number
            np.exp2(start + width * _GRID, out=table[0])
            stage(len(_GRID), at[0], self.address, at[1], at[2], 0)
            sizes = abs(table[1 + which])
            k = np.flatnonzero((sizes >= format.tiny) & (sizes < np.inf)).max(initial=0)
            if sizes[k] < 4096 * format.tiny or k + 1 == len(_GRID):
                return math.inf
            start, width = start + width * _GRID[k], width * _GRID[1]
        r = math.sqrt(table[0, k])
        return r if sizes[k + 1] < format.tiny and not self.vanishes(1.01 * r) else math.inf

    def mass(self, d: int, order: int = 0) -> Big:
        """The kernel's integral; with `order`, its derivative in that parameter, from 1."""
        if (d, order) not in self.masses:
            self.masses[d, order] = self._stretched(d, order)
        return self.masses[d, order]

    def _stretched(self, d: int, order: int) -> Big:
        """A new width needs no new integral."""
        i, p, q = self.kernel.width or (0, 0, 0)
        if q not in (1, 2) or self.given[i] == 1:
            return self._mass(d, order)
        unit = self.kernel.settings((*self.given[:i], 1.0, *self.given[i + 1 :]))
        width = Big(0, 0, BITS).like(self.given[i])
        base, mass = width.sqrt() if q == 2 else width, unit.mass(d, order)
        base = base if p > 0 else 1 / base
        for bit in f"{d * abs(p):b}"[::-1]:
            mass, base = mass * base if bit == "1" else mass, base * base
        return mass / width if order == i + 1 else mass

    def _mass(self, d: int, order: int) -> Big:
        name, (regions, finite, condition) = self.kernel.name, self.kernel.mass
        where, advice = (
            f"in {d} dimension{'s' * (d != 1)}",
            "pass normalize=False to use it as it is",
        )

        def forms(*inputs: Tracked) -> list[Any]:
            if not finite(*inputs):
                raise ValueError(f"{name} has no finite integral {where}{condition}; {advice}")
            return [next(r.forms for r in regions if r.where(*inputs))[order](*inputs)]

        try:
            value = settled(forms, (d, *self.given))
        except ArithmeticError as error:
            raise ValueError(f"{name} cannot be normalised {where}: {error}; {advice}") from None
        if not order and not 0 < value < math.inf:
            raise ValueError(f"{name} has no finite integral above zero {where}; {advice}")
        return value
