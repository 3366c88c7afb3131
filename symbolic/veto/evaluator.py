"""The value of a SymPy tree at a point, node by node. SymPy computes nothing here."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from typing import Any, TypeAlias

import sympy as sp

from bregkit.symbolic.veto import matrices
from bregkit.symbolic.veto.arithmetic import (
    ONE,
    ZERO,
    Dual,
    NoBranch,
    NoValue,
    Number,
    has_sign,
    hull,
    shortened,
    sign,
    text,
    whole,
)
from bregkit.symbolic.veto.functions import FUNCTIONS, LAMBERT, PI, exp, log, power

Expr: TypeAlias = Any
# A symbol's name, or the name and the indices of an entry. A pair of expressions is a key too:
# its value is their difference, for an equation whose root is no fraction.
Key: TypeAlias = Hashable
Point: TypeAlias = dict[Key, Number]

MAX_TERMS, MAX_ORDER = 1024, 3
SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
_CONSTANTS = {sp.pi: PI, sp.E: exp(ONE)}
_COMMON = {sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log}  # looked for first, for speed
_NAMED = (sp.Symbol, sp.Idx, sp.Indexed)
_SLOW = ("erf", "erfc", "gamma", "loggamma", "LambertW")


class OutOfWork(Exception):
    """The budget is spent. It counts steps, so it does not depend on the machine's speed."""


def key_of(symbol: Expr) -> Key:
    """In a claim, symbols are told apart by name, except that a Dummy is only itself."""
    label = symbol.label if isinstance(symbol, sp.Idx | sp.IndexedBase) else symbol
    return label if isinstance(label, sp.Dummy) else name_of(label)


def name_of(symbol: Expr) -> str:
    label = symbol.label if isinstance(symbol, sp.Idx | sp.IndexedBase) else symbol
    return str(getattr(label, "name", label))


def looked_up(key: Key, point: Point) -> Number:
    try:
        return point[key]
    except KeyError:
        raise NoValue from None


def between(first: Number, last: Number) -> range:
    lo, hi = whole(first), whole(last)
    # SymPy gives a sum from a to a - 2 a value of its own, which few would mean.
    if not -1 <= hi - lo < MAX_TERMS:
        raise NoValue
    return range(lo, hi + 1)


def shown(point: Point) -> str:
    parts = []
    for key, value in point.items():
        if not isinstance(key, tuple):
            parts.append(f"{key} = {text(value)}")
        elif isinstance(key[1], tuple):
            parts.append(f"{key[0]}{list(key[1])} = {text(value)}")
    return ", ".join(parts) or "every point"


def _float(given: Expr) -> Number:
    """It stands for the simplest fraction that rounds to it."""
    value = float(given)
    lo, hi = math.nextafter(value, -math.inf), math.nextafter(value, math.inf)
    if not math.isfinite(hi - lo):
        raise NoValue
    # Fractions this short are too far apart for two of them to round to one double.
    short = Fraction(value).limit_denominator(10**4)
    if float(short) == value and abs(value) < 10**6 and given._prec <= 53:
        return short
    return hull(Fraction(lo), Fraction(hi))


class Evaluator:
    """Each method raises an `ArithmeticError` where it has no certain answer."""

    def __init__(self, work: int, free_key: Callable[[Expr], Key] = name_of) -> None:
        self.work, self._free_key, self._level = work, free_key, 0
        self._still: Point = {}  # where a first derivative is being taken

    def spend(self, steps: int) -> None:
        self.work -= steps * 3**self._level
        if self.work < 0:
            raise OutOfWork

    def call(self, name: str, argument: Number) -> Number:
        if name not in FUNCTIONS:
            raise NoValue
        self.spend(60 if name in _SLOW else 10)
        return FUNCTIONS[name](argument)

    def power(self, base: Number, exponent: Number) -> Number:
        self.spend(1 if isinstance(exponent, Fraction) and exponent.denominator == 1 else 20)
        return power(base, exponent)

    def value(self, expr: Expr, point: Point) -> Number:
        self.spend(1)
        if expr.is_Rational:
            return Fraction(int(expr.p), int(expr.q))
        if type(expr) in _COMMON:
            try:
                return shortened(self._apply(expr, [self.value(arg, point) for arg in expr.args]))
            except NoValue:
                if expr.is_Mul and self._level == 1 and self._stays_zero(expr, point):
                    return ZERO
                raise
        if expr.is_Float:
            return _float(expr)
        if isinstance(expr, _NAMED):
            return looked_up(self.key(expr, point), point)
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if matrices.is_matrix_node(expr):
            return matrices.scalar(expr, point, self)
        if isinstance(expr, sp.Piecewise):
            for branch, condition in expr.args:
                if self._condition(condition, point):
                    return self.value(branch, point)
            raise NoBranch
        if isinstance(expr, sp.Sum | sp.Product):
            return self._repeated(expr, expr.limits, point)
        if isinstance(expr, sp.Derivative):
            if expr.derivative_count not in range(MAX_ORDER + 1):
                raise NoValue
            return self._derivative(expr.expr, expr.variables, point)
        if isinstance(expr, sp.KroneckerDelta):
            i, j, *limits = (self.index(part, point) for part in sp.flatten(expr.args))
            return Fraction(i == j and (not limits or limits[0] <= i <= limits[1]))
        return shortened(self._apply(expr, [self.value(arg, point) for arg in expr.args]))

    def _stays_zero(self, product: Expr, point: Point) -> bool:
        """Whether it has a value and a factor that is 0 all along, as √x·√y has along y = 0."""
        self._level = 0
        try:
            self.value(product, point | self._still)
        finally:
            self._level = 1
        for factor in product.args:
            with suppress(NoValue):
                if self.value(factor, point) == 0:
                    return True
        return False

    def _apply(self, expr: Expr, args: list[Number]) -> Number:
        if expr.is_Add:
            return reduce(lambda a, b: a + b, args)
        if expr.is_Mul:
            return reduce(lambda a, b: a * b, args)
        if expr.is_Pow:
            return self.power(*args)
        if isinstance(expr, sp.Max | sp.Min):
            wanted = 1 if isinstance(expr, sp.Max) else -1
            return reduce(lambda a, b: b if sign(b - a) == wanted else a, args)
        if isinstance(expr, sp.log) and len(args) == 2:
            return log(args[0]) / log(args[1])
        if isinstance(expr, sp.LambertW) and len(args) == 2 and whole(args[1]) in LAMBERT:
            self.spend(60)
            return LAMBERT[whole(args[1])](args[0])
        if len(args) != 1 or type(expr) is not getattr(sp, type(expr).__name__, None):
            raise NoValue
        return self.call(type(expr).__name__, args[0])

    def index(self, expr: Expr, point: Point) -> int:
        return whole(self.value(expr, point))

    def key(self, expr: Expr, point: Point) -> Key:
        if isinstance(expr, sp.Indexed):
            return self._free_key(expr.base), tuple(self.index(i, point) for i in expr.indices)
        if not isinstance(expr, sp.Symbol | sp.Idx):
            raise NoValue
        # SymPy may nest two sums whose indices are Dummies of one name.
        return key if (key := key_of(expr)) in point else self._free_key(expr)

    def span(self, first: Expr, last: Expr, point: Point) -> range:
        return between(self.value(first, point), self.value(last, point))

    def _repeated(self, expr: Expr, limits: Any, point: Point) -> Number:
        if not limits:
            return self.value(expr.function, point)
        *inner, (index, first, last) = limits
        is_sum = isinstance(expr, sp.Sum)
        total: Number = ZERO if is_sum else ONE
        for k in self.span(first, last, point):
            term = self._repeated(expr, inner, point | {key_of(index): Fraction(k)})
            total = shortened(total + term if is_sum else total * term)
        return total

    def _derivative(self, expr: Expr, variables: Any, point: Point) -> Number:
        if not variables:
            return self.value(expr, point)
        *inner, by = variables
        return self.slope(partial(self._derivative, expr, inner), self.key(by, point), point)

    def slope(self, f: Callable[[Point], Number], key: Key, point: Point) -> Number:
        """From the right and from the left, which must agree."""
        at, level, slopes = looked_up(key, point), self._level, []
        self._level += 1
        self._still = self._still if level else {key: at}
        try:
            for side in ONE, -ONE:
                moved = f(point | {key: Dual(at, side, level)})
                moves = isinstance(moved, Dual) and moved.level == level
                slopes.append(moved.slope * side if isinstance(moved, Dual) and moves else ZERO)
        finally:
            self._level = level
        if has_sign(slopes[0] - slopes[1], -1, 1):
            raise NoValue
        return slopes[0]

    def _condition(self, condition: Expr, point: Point) -> bool:
        """A condition that is not real has no agreed meaning, so it says nothing."""
        try:
            return self.holds(condition, point)
        except ArithmeticError:
            raise NoValue from None

    def holds(self, condition: Expr, point: Point) -> bool:
        if condition is sp.true or condition is sp.false:
            return bool(condition)
        if condition.is_Relational:
            left, right = sides = condition.args
            if sides in point:
                return sign(point[sides]) in SIGNS[condition.rel_op]
            gap = self.value(left, point) - self.value(right, point)
            return sign(gap) in SIGNS[condition.rel_op]
        if isinstance(condition, sp.Not):
            return not self.holds(condition.args[0], point)
        if isinstance(condition, sp.ITE):
            test, yes, no = condition.args
            return self.holds(yes if self.holds(test, point) else no, point)
        if not isinstance(condition, sp.And | sp.Or):
            raise NoValue
        # One true part settles an Or, and one false part an And, whatever the others are.
        settling, answers = isinstance(condition, sp.Or), []
        for part in condition.args:
            with suppress(ArithmeticError):
                answers.append(self.holds(part, point))
        if settling not in answers and len(answers) < len(condition.args):
            raise NoValue
        return settling if settling in answers else not settling
