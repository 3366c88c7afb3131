# Written by bregkit; do not edit. Digest of the lines below: 704eca4540effa3885d4
# mypy: ignore-errors
"""A kernel as a function of the squared distance, with more digits and an estimate of its error.

Each is a C function source(count, given, parameters, found) of `count` vectors of pairs, so the
sums in `precise` are compiled once for all kernels.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from math import inf, nan
from typing import Any, NamedTuple

from ..compiler.status_flags import uses_flags
from ..cpu.words import Word, routine
from ..formulas.formula import Formula
from ..math.functions import exp, pow, sqrt
from ..numbers.big import Big
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import DOUBLE, Lanes
from ..numbers.real import Truth, no
from ..numbers.tracked import Tracked, aligned, branch, constant_bits, lift, select
from .differences import Differences
from .expansion import number, words_of
from .sources import arguments

DEGREE = 12
_FADED = -4000  # no factor brings back the exponential of this
_SQUARE_ERROR = 3.0  # in roundings


class Tables(NamedTuple):
    """k = factor·exp(exponent), from their tables of regions."""

    factor: Formula
    exponent: Formula

    @property
    def key(self) -> object:
        return self.factor.key

    @property
    def arity(self) -> int:
        return len(self.factor.parameters)

    def smooth(self, lo: Tracked, hi: Tracked, given: Sequence[Tracked]) -> Truth:
        """Whether one formula holds between two distances."""
        same: Truth = True
        for region in (*self.factor.regions, *self.exponent.regions):
            same = same & no(region.where(lo, *given) ^ region.where(hi, *given))
        return same

    def faded(self, r: Tracked, given: Sequence[Tracked]) -> Truth:
        return by_regions(self.exponent, r, given) < _FADED

    def __call__(self, r: Tracked, given: Sequence[Tracked]) -> Tracked:
        factor, exponent = (by_regions(formula, r, given) for formula in self)
        if isinstance(r.value, Differences):
            return factor * exp(exponent)
        plain = (exponent == 0) & r.value.rough.like(exponent.error).equals(0)
        return branch(r, plain, lambda: factor, lambda: factor * exp(exponent))


def by_regions(formula: Formula, r: Tracked, given: Sequence[Tracked]) -> Tracked:
    part = Tracked(r.value.like(nan))
    for region in reversed(formula.regions):
        if (inside := region.where(r, *given)) is not False:
            result = region.wide[0](r, *given)
            first = result[0] if isinstance(result, tuple) else result
            part = select(inside, aligned(first, r)[0], part)
    return part


class _Analytic:
    def smooth(self, *_: Any) -> Truth:
        return True

    def faded(self, *_: Any) -> Truth:
        return False


class Polynomial(_Analytic):
    """Σ cₙ·tⁿ from n = 1, for t = r or t = rᵃ. It is given a, its own error, and then the cₙ."""

    arity = DEGREE + 2

    def __init__(self, powered: bool) -> None:
        self.powered, self.key = powered, ("polynomial", powered)

    def __call__(self, r: Tracked, given: Sequence[Tracked]) -> Tracked:
        a, error, *coefficients = given
        t = pow(r, a) if self.powered else r
        total = coefficients.pop() * t
        for c in reversed(coefficients):
            total = (total + c) * t
        own = r.value.rough.like(error.value.rough) * Fraction(1 << r.value.bits)
        return Tracked(total.value, total.rel, own + total.abs, total.valid)


class Delta(_Analytic):
    """1 for equal labels, and 0 for others."""

    arity, key = 0, "delta"

    def __call__(self, r: Tracked, given: Sequence[Tracked]) -> Tracked:
        return Tracked(r.value.like(1).where(r == 0, 0))


Shape = Tables | Polynomial | Delta


def _vector(at: Word, k: int = 0) -> Lanes:
    return (at + 64 * k).vector(DOUBLE, DOUBLE.lanes)


def _error(x: Tracked) -> Lanes:
    """As a plain number; infinite where there is no estimate."""
    rough: Any = x.value.rough
    error: Lanes = rough.like(x.error) * 2.0**-x.value.bits
    return error.where(x.valid & (abs(rough) + error < inf), inf)


def _parameters(shape: Shape, like: Any, address: Word) -> list[Tracked]:
    pairs: list[Any] = arguments(like, address, shape.arity)
    if isinstance(like, Lanes | DoubleWord):
        return pairs
    return [Tracked(like.like(x.value.hi)) for x in pairs]


def _faded(shape: Shape, square: Lanes, address: Word) -> Truth:
    """In floats, since more words turn an overflow into NaN."""
    r = square.where(square < DOUBLE.huge, DOUBLE.huge).sqrt()
    return shape.faded(Tracked(r), _parameters(shape, r, address))


def _values(shape: Shape, words: int, count: Word, given: Word, address: Word, found: Word) -> int:
    """From the words of a square to those of k, and its error."""
    constant_bits.set(64 * (words + 2))
    for j in count.upto():
        square = [_vector(given + j * (64 * words), k) for k in range(words)]
        alive = no(_faded(shape, square[0], address))
        r = sqrt(Tracked(number(square, words), _SQUARE_ERROR))
        r = replace(r, valid=r.valid | square[0].equals(0))
        value = shape(r, _parameters(shape, r.value, address))
        for k, word in enumerate([*words_of(value.value), _error(value)]):
            (found + j * (64 * (words + 1)) + 64 * k).store(word.where(alive, 0))
    return 0


def _steps(shape: Shape, order: int, count: Word, given: Word, address: Word, found: Word) -> int:
    """From a square, its three differences and their errors to a difference of k, and its error.

    The first difference is in the second step.
    """
    for j in count.upto():
        square, *rest = (_vector(given + j * (64 * 7), k) for k in range(7))
        # Only within a small step is every function in the formula sure to keep to one branch.
        way = square.muladd(2.0**-48, sum(map(abs, rest[1:3]), abs(rest[0])) * (1 + 2.0**-10))
        small = way < square * 2.0**-6
        alive = no(small & _faded(shape, square - way, address))
        alive = alive | no(_faded(shape, square + way, address))
        lo, hi = (Tracked((square + sign * way).sqrt()) for sign in (-1, 1))
        smooth = small & shape.smooth(lo, hi, _parameters(shape, square, address))
        token = uses_flags.set(True)  # the caller allows for underflow once, in the total
        square, *rest = (x.wrap(x.ir) for x in (square, *rest))
        steps: list[Any] = [Tracked(x, 0.0, e) for x, e in zip(rest[:3], rest[3:], strict=True)]
        steps = steps if order == 2 else [None, steps[1]]
        r = Differences([Tracked(square, _SQUARE_ERROR), *steps]).sqrt()
        value: Any = shape(Tracked(r), _parameters(shape, r, address)).value
        step = value.filled()[order + 1]
        uses_flags.reset(token)
        (found + j * 128).store(step.value.where(alive, 0))
        (found + j * 128 + 64).store(_error(step).where(smooth, inf).where(alive, 0))
    return 0


def _compiled(write: Callable[..., int], shape: Shape, size: int) -> int:
    def body(*words: Word) -> int:
        return copy_context().run(write, shape, size, *words[:4])

    return routine(body, write.__name__, shape.key, size)


def _exactly(shape: Shape, given: Sequence[float], square: Any) -> tuple[Big, Big]:
    """k and its error on integers, with the bits of `square`, which may be of another runtime."""
    square = Big(square.m, square.e, square.bits)

    def evaluate() -> tuple[Big, Big]:
        constant_bits.set(square.bits)
        r = sqrt(Tracked(square, _SQUARE_ERROR))
        x = lift(shape(r, [Tracked(square.like(number)) for number in given]))
        error = square.like(x.error if x.valid else inf) * Big(1, -square.bits, square.bits)
        return square.like(x.value), error

    return copy_context().run(evaluate)


def _smooth(shape: Shape, given: Sequence[float], *doublings: int) -> bool:
    """Whether one formula holds between two powers of two."""
    lo, hi = (Tracked(Big(1, k, constant_bits.get())) for k in doublings)
    return bool(shape.smooth(lo, hi, [*map(lift, given)]))


class Extended:
    """The entries to a shape. A kernel's are made by the copy of the runtime that it came with."""

    def __init__(self, shape: Shape) -> None:
        self.values = cache(partial(_compiled, _values, shape))
        self.steps = cache(partial(_compiled, _steps, shape))
        self.exactly, self.smooth = partial(_exactly, shape), partial(_smooth, shape)


POLYNOMIALS, DELTA = [Extended(Polynomial(powered)) for powered in (False, True)], Extended(Delta())
