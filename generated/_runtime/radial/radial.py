# Written by bregkit; do not edit. Digest of the lines below: 71d1bf093187da043bfe
# mypy: ignore-errors
"""A smoothing kernel in an emitted module: its functions of the distance, compiled on demand."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from numba import types
from numba.np.unsafe.ndarray import to_fixed_tuple

from .. import driver
from ..arrays import FORMATS
from ..big import Big
from ..driver import ALONE
from ..formula import Formula
from ..lanes import DOUBLE, SINGLE, Format, Lanes
from ..native import cached_property, compiled, given, viewed_as
from ..pair import Pair
from ..real import no
from ..regions import Region
from ..stages import exact_value
from ..tracked import Operand, Tracked, aligned, constant_bits, data_bits, working
from ..words import Word, lasting, routine

BITS = 128  # of the constant, and of the sums that it multiplies
_VECTORS = 2  # in one step of a quick stage: their chains of instructions overlap

# A level is a float type, and whether to keep each sum apart from its power of e.
Level = tuple[np.dtype[Any], bool]
LEVELS: tuple[Level, ...] = ((SINGLE.dtype, False), (DOUBLE.dtype, False), (DOUBLE.dtype, True))


class Profile(NamedTuple):
    """A function of r, as factor·exp(exponent).

    If it was found not to cancel, `quick` is its place among the results of the quick forms.
    Those cannot be evaluated at r = 0 if `limits` of the factor's last regions say so instead.
    """

    factor: Formula
    exponent: Formula
    quick: int | None = None
    limits: int = 0


class Mass(NamedTuple):
    """The integral over d dimensions, then its derivative in each parameter; and when it exists."""

    regions: Sequence[Region]
    finite: Callable[..., bool]
    condition: str


def arguments(like: Any, parameters: Word, count: int) -> list[Tracked]:
    """Start a stage whose numbers are `like`; the parameters, in double words."""
    data_bits.set(like.rough.bits)
    working.set(like)
    lanes = like.rough.ir.type.count
    return [Tracked(Pair((parameters + 8 * k).scalar(DOUBLE, lanes))) for k in range(count)]


def value_of(result: Any, like: Tracked, index: int = 0) -> Any:
    """A form's result with no error estimate; LLVM drops what only that needed."""
    return aligned(result[index] if isinstance(result, tuple) else result, like)[0].value


def _quick(kernel: Kernel, format: Format, names: Sequence[str], *words: Word) -> int:
    count, squares, parameters, *outs = words
    size, lanes = format.dtype.itemsize, _VECTORS * format.lanes
    numbers = arguments(squares.vector(format, lanes), parameters, len(kernel.parameters))
    for at in (count * size).upto(lanes * size):
        s = Tracked((squares + at).vector(format, lanes))
        inputs = s, *numbers
        pieces = [(piece.where(*inputs), piece.forms[0](*inputs)) for piece in kernel.pieces]
        for name, out, moment in zip(names, outs, (False, True), strict=False):
            if not name:
                continue
            profile = kernel.profiles[name]
            value = value_of(pieces[0][1], s, profile.quick or 0)
            for reached, results in pieces[1:]:
                value = value_of(results, s, profile.quick or 0).where(reached, value)
            for region in profile.factor.regions[::-1][: profile.limits]:
                limit = 0 if moment else region.forms[0](*inputs)  # a moment's other factor is 0
                value = value_of(limit, s).where(region.where(*inputs), value)
            (out + at).store(value)
    return 0


def _equal(format: Format, count: Word, squares: Word, _: Word, out: Word, *__: Word) -> int:
    for at in (count * format.dtype.itemsize).upto(64):
        s: Lanes = (squares + at).vector(format, format.lanes)
        (out + at).store(s.like(0).where(no(s.equals(0)), 1))
    return 0


@cache
def same_label(dtype: np.dtype[Any]) -> int:
    """The source of the Kronecker delta."""
    stage = routine(partial(_equal, FORMATS[dtype]), "equal", dtype.name)
    return lasting(np.array([stage, 0]))


_COUNT: Any = None
_floats: Any = None
_doubles = viewed_as(types.CPointer(types.float64))


def climb(ladder: int, count: int, at: int, parameters: int, out: int, _: int) -> Any:
    x, values = numba.carray(_floats(at), count), numba.carray(_floats(out), count)
    numbers = to_fixed_tuple(numba.carray(_doubles(parameters), _COUNT), _COUNT)
    return driver.start(ladder, x, x, numbers, values, False, ALONE)


@cache
def _climber(dtype: np.dtype[Any], count: int) -> int:
    floats = viewed_as(types.CPointer(numba.from_dtype(dtype)))
    function = given(climb, _COUNT=count, _floats=floats)
    return lasting(compiled(function, types.int64(*[types.int64] * 6), dtype.name, count))


class Kernel:
    """`pieces` are the quick forms in s = r², each from where it starts.

    `profiles` has the value k, the slope k'(r)/r, the bend slope'(r)/r, and the derivatives of the
    first two in each parameter. `width` is (i, p, q) if k depends on r only through r/aᵢ^(p/q).
    """

    def __init__(
        self,
        name: str,
        pieces: Sequence[Region],
        profiles: Mapping[str, Profile],
        mass: Mass,
        *,
        width: tuple[int, int, int] | None,
        fades: bool,
        definite: bool,
    ) -> None:
        self.name, self.pieces, self.profiles, self.mass = name, pieces, profiles, mass
        self.width, self.fades, self.definite = width, fades, definite
        self.formula = profiles["value"].factor
        self.parameters = self.formula.parameters
        self.source = cache(self._source)
        self.settings = lru_cache(256)(partial(Setting, self))

    def is_quick(self, *names: str) -> bool:
        return all(self.profiles[name].quick is not None for name in names if name)

    def _source(self, level: Level, sums: str, moments: str) -> int:
        """The address of what `tiles` calls for these profiles."""
        dtype, careful = level
        format, names = FORMATS[dtype], (sums, moments)
        if self.is_quick(*names) and not careful:
            key = self.formula.key, format.bits, names
            stage, ladders = routine(partial(_quick, self, format, names), *key), [0]
        else:
            stage = _climber(dtype, len(self.parameters) + 1)
            ladders = [f.ladder(format).address for f in self.profiles[sums or moments][:2]]
        return lasting(np.array([stage, *ladders]))

    def failure(self) -> BaseException:
        """What stopped a ladder."""
        formulas = (f for profile in self.profiles.values() for f in profile[:2])
        ladders = (ladder for f in formulas for ladder in f.ladders.values())
        errors = [ladder.errors.pop() for ladder in ladders if ladder.errors]
        return errors[0] if errors else RuntimeError(f"{self.name} is undefined at some distance")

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
        if self.kernel.width and self.rescale:
            i, p, q = self.kernel.width
            if abs(size := math.frexp(self.given[i])[1]) * abs(p) > 16 * q:
                self.doublings, self.own_doublings[i] = -p * (size // q), -q * (size // q)
        self.values = [*map(math.ldexp, self.given, self.own_doublings)]
        self.array = np.array([*self.values, 0.0])
        self.address: int = self.array.ctypes.data
        extreme = max((abs(math.frexp(value)[1]) for value in self.values), default=0)
        self.first = 2 if extreme > 120 else 1 if extreme > 16 or self.doublings else 0
        self.masses: dict[tuple[int, int], Big] = {}

    @cached_property
    def peak(self) -> float:
        """k(0)"""
        return exact_value(self.kernel.formula, DOUBLE, [0.0], *self.values)

    def vanishes(self, r: float) -> bool:
        """Whether k has long underflowed at r, so that a square which overflows does no harm."""
        factor, exponent = (
            exact_value(formula, DOUBLE, [r], *self.values)
            for formula in self.kernel.profiles["value"][:2]
        )
        return exponent < -1e6 or (factor == 0 and not self.kernel.fades)

    def mass(self, d: int, order: int = 0) -> Big:
        """The kernel's integral; with `order`, its derivative in that parameter, from 1."""
        if (d, order) not in self.masses:
            self.masses[d, order] = copy_context().run(self._stretched, d, order)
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
        for bits in (BITS, 4 * BITS, 16 * BITS):
            constant_bits.set(bits)
            inputs = [Tracked(Big(0, 0, bits).like(x)) for x in (d, *self.given)]
            if not finite(*inputs):
                raise ValueError(f"{name} has no finite integral {where}{condition}; {advice}")
            forms = next(region.forms for region in regions if region.where(*inputs))
            try:
                mass = aligned(cast(Operand, forms[order](*inputs)), inputs[0])[0]
            except ArithmeticError as error:
                raise ValueError(
                    f"{name} cannot be normalised {where}: {error}; {advice}"
                ) from None
            if mass.valid and mass.size * (1 << bits - 64) >= mass.error:
                value = Big(0, 0, BITS).like(mass.value)
                break
        else:  # its terms cancel exactly
            value = Big(0, 0, BITS).like(mass.value * 0)
        if not order and not 0 < value < math.inf:
            raise ValueError(f"{name} has no finite integral above zero {where}; {advice}")
        return value
