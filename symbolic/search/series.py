"""Asymptotic series in one large variable X, with powers, logarithms and exponentials of it.

A monomial is exp(Σ coefficient·scale). A scale is a whole k, for the k-fold logarithm of X, or a
large monomial. So X^a is ((1, a),) and exp(-X²) is ((((1, 2),), -1),).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cmp_to_key, lru_cache, reduce
from typing import Any, TypeAlias

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, cos, exp, log, sin
from bregkit.symbolic.checker.arithmetic.terms import HALF, INFINITE, PI, Term, call, variable
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search.regions import sign

Monomial: TypeAlias = tuple[tuple[Any, Expr], ...]
UNIT: Monomial = ()
LENGTHS = 2, 4, 7, 12  # of the series that are tried in turn
_U = variable("u")


class NoLimit(ArithmeticError):
    """There is no limit, or none was found."""


class _TooShort(Exception):
    """Every computed term cancelled."""


@dataclass(frozen=True)
class Series:
    """Terms from the largest down, and a monomial that bounds the rest (None if exact)."""

    terms: tuple[tuple[Monomial, Expr], ...] = ()
    error: Monomial | None = None

    @property
    def size(self) -> Monomial | None:
        return self.terms[0][0] if self.terms else self.error


@lru_cache(maxsize=4096)
def cancelled(expr: Expr) -> Expr:
    """In lowest terms, unless SymPy would take long: it reads exp(10⁶) as a dense polynomial."""
    degrees = (n for power in expr.atoms(sp.Pow, sp.exp) for n in power.exp.atoms(sp.Rational))
    is_small = sp.count_ops(expr) <= 60 and all(abs(n.p) <= 100 for n in degrees)
    return sp.cancel(expr) if is_small else expr


def constant(value: Expr) -> Series:
    return Series(((UNIT, sp.sympify(value)),) if value != 0 else ())


def limit(term: Term, name: str, point: Term, side: int, cell: Cell) -> Expr:
    """The limit as `name` nears `point` from `side`. May raise `Fork` on a variable of the cell."""
    if term.op == "add" and len(term.variables) > 3:  # to order its terms would fork too often
        with suppress(NoLimit):
            parts = [limit(part, name, point, side, cell) for part in term.args]
            if len(infinite := {part for part in parts if part.is_infinite}) < 2:
                return sp.Add(*(infinite or parts))
    for length in LENGTHS:
        try:
            return Expansion(name, point, side, cell, length).limit(term)
        except _TooShort:
            continue
    raise NoLimit(f"no limit of {to_sympy(term)} was found at {name} = {to_sympy(point)}")


def leading(term: Term, name: str, point: Term, side: int, cell: Cell) -> Monomial:
    """The largest monomial of the term there. May raise `Fork` too."""
    for length in LENGTHS:
        with suppress(_TooShort):
            if terms := Expansion(name, point, side, cell, length).visit(term).terms:
                return terms[0][0]
    raise NoLimit(f"{to_sympy(term)} has no leading term at {name} = {to_sympy(point)}")


class Expansion:
    def __init__(self, name: str, point: Term, side: int, cell: Cell, length: int) -> None:
        self.name, self.cell, self.length = name, cell, length
        self.compare, self.visit = cache(self._compare), cache(self._visit)
        if point in INFINITE:
            self.variable = Series(((((1, sp.S.One),), sp.Integer(INFINITE[point])),))
        else:
            step = Series(((((1, -sp.S.One),), sp.Integer(side)),))
            self.variable = self.plus(constant(to_sympy(point)), step)

    def limit(self, term: Term) -> Expr:
        large, value, _ = self.split(self.visit(term), exact=False)
        if not large:
            return value
        if s := self.sign(large[0][1]):
            return s * sp.oo
        raise _TooShort

    # Coefficients and monomials

    def sign(self, c: Expr) -> int:
        return (c.p > 0) - (c.p < 0) if c.is_Rational else sign(to_term(c), self.cell)

    def is_zero(self, c: Expr) -> bool:
        return bool(c == 0) if c.is_Rational else not self.cell.sign_at_sample(to_term(c))

    def product(self, a: Monomial, b: Monomial, k: Expr = sp.S.One) -> Monomial:
        """a·b^k"""
        if not b:
            return a
        total = dict(a)
        for scale, c in b:
            c = total.get(scale, 0) + k * c
            total[scale] = c if c.is_Rational else cancelled(c)
        order = cmp_to_key(self.compare_scales)
        kept = [(scale, c) for scale, c in total.items() if not self.is_zero(c)]
        return tuple(sorted(kept, key=lambda pair: order(pair[0]), reverse=True))

    def compare_scales(self, a: Any, b: Any) -> int:
        if isinstance(a, int) and isinstance(b, int):
            return b - a
        return self.compare(_as_monomial(a), _as_monomial(b))

    def _compare(self, a: Monomial, b: Monomial) -> int:
        ratio = () if a == b else self.product(a, b, -sp.S.One)
        return self.sign(ratio[0][1]) if ratio else 0

    # Arithmetic

    def series(
        self, terms: Iterable[tuple[Monomial, Expr]], errors: Iterable[Monomial | None]
    ) -> Series:
        order = cmp_to_key(self.compare)
        error = max((e for e in errors if e is not None), key=order, default=None)
        total: dict[Monomial, Expr] = {}
        for m, c in terms:
            if error is None or self.compare(m, error) > 0:
                total[m] = total.get(m, 0) + c
        kept = [(m, c) for m, c in total.items() if not self.is_zero(c)]
        kept.sort(key=lambda pair: order(pair[0]), reverse=True)
        if len(kept) > self.length:
            error = kept[self.length][0]
        return Series(tuple(kept[: self.length]), error)

    def plus(self, a: Series, b: Series) -> Series:
        return self.series(a.terms + b.terms, (a.error, b.error))

    def times(self, a: Series, b: Series) -> Series:
        pairs = ((a.size, b.error), (a.error, b.size))
        return self.series(
            ((self.product(m, n), c * d) for m, c in a.terms for n, d in b.terms),
            [self.product(m, n) for m, n in pairs if m is not None and n is not None],
        )

    def compose(self, coefficient: Callable[[int], Expr], small: Series) -> Series:
        """Σ coefficient(k)·small^k"""
        total, power = constant(coefficient(0)), small
        for k in range(1, self.length):
            if small.size is not None:
                total = self.plus(total, self.times(constant(coefficient(k)), power))
                power = self.times(power, small)
        return self.plus(total, Series((), power.size))

    def leading(self, a: Series) -> tuple[Monomial, Expr, Series]:
        """(m, c, ε) with a = c·m·(1 + ε)"""
        if not a.terms:
            raise NoLimit("a division by zero") if a.error is None else _TooShort
        m, c = a.terms[0]
        self.sign(c)  # forks where it vanishes
        inverse = Series(((self.product(UNIT, m, -sp.S.One), 1 / c),))
        return m, c, self.times(Series(a.terms[1:], a.error), inverse)

    def split(
        self, a: Series, exact: bool = True
    ) -> tuple[list[tuple[Monomial, Expr]], Expr, Series]:
        """The large terms, the constant and the small rest."""
        large = [(m, c) for m, c in a.terms if self.compare(m, UNIT) > 0]
        if (exact or not large) and a.error is not None and self.compare(a.error, UNIT) >= 0:
            raise _TooShort
        small = tuple((m, c) for m, c in a.terms if self.compare(m, UNIT) < 0)
        return large, dict(a.terms).get(UNIT, sp.S.Zero), Series(small, a.error)

    def power(self, a: Series, e: Expr) -> Series:
        if e.is_Integer and 0 <= e <= 4:
            return reduce(self.times, [a] * int(e), constant(1))
        if a.size is None and self.sign(e) > 0:
            return a
        m, c, small = self.leading(a)
        binomial = self.compose(lambda k: sp.Mul(*((e - j) / (j + 1) for j in range(k))), small)
        return self.times(Series(((self.product(UNIT, m, e), _raised(c, e)),)), binomial)

    def exp(self, a: Series) -> Series:
        large, value, small = self.split(a)
        m = self.product(UNIT, tuple((_as_scale(n), c) for n, c in large))
        c = sp.Mul(*map(_exponential, sp.Add.make_args(value)))
        return self.times(Series(((m, c),)), self.compose(lambda k: 1 / sp.factorial(k), small))

    def log(self, a: Series) -> Series:
        m, c, small = self.leading(a)
        large = self.series([*((_as_monomial(scale), k) for scale, k in m), (UNIT, sp.log(c))], ())
        return self.plus(
            large, self.compose(lambda k: sp.Rational((-1) ** (k + 1), k) if k else 0, small)
        )

    # Terms

    def _visit(self, term: Term) -> Series:
        if self.name not in term.variables:
            return self.series([(UNIT, to_sympy(term))], ())
        if term.op == "variable":
            return self.variable
        if term.op in ("add", "mul"):
            return reduce(self.plus if term.op == "add" else self.times, map(self.visit, term.args))
        u = term.args[0]
        if term.op == "pow":
            if self.name in term.args[1].variables:
                return self.visit(exp(term.args[1] * log(u)))
            return self.power(self.visit(u), to_sympy(term.args[1]))
        if term.op in ("exp", "log"):
            return (self.exp if term.op == "exp" else self.log)(self.visit(u))
        if term.op not in FUNCTIONS:
            raise NoLimit(f"{to_sympy(term)} is not analytic")
        large, value, small = self.split(self.visit(u), exact=False)
        if large:
            return self.at_infinity(term.op, u, self.sign(large[0][1]))
        function, centre = FUNCTIONS[term.op], to_term(value)
        edges = [centre - end for end in function.domain if end not in INFINITE]
        edges += [function.nonzero(centre)] if function.nonzero else []
        if not all(sign(edge, self.cell) for edge in edges):
            return self.at_edge(term.op, u, value)
        return self.compose(lambda k: _taylor(term.op, k, value), small)

    def bounded_by(self, term: Term) -> Series:
        return Series((), self.visit(term).size)

    def at_edge(self, op: str, u: Term, value: Expr) -> Series:
        function = FUNCTIONS[op]
        if function.expansion:
            return self.visit(sin(u) / cos(u) if op == "tan" else function.expansion(u))
        if op == "asin":
            s = self.sign(value)
            return self.visit(s * (PI / 2 - 2 * call(op, ((1 - s * u) / 2) ** HALF)))
        if op == "loggamma":
            return self.visit(call(op, u + 1) - log(u))
        if function.sympy == "polygamma":
            n = function.index or 0
            return self.visit(call(op, u + 1) - to_term((-1) ** n * sp.factorial(n)) / u ** (n + 1))
        if function.sympy != "LambertW":
            raise NoLimit(f"{op} has no series at {value}")
        if value == 0:
            return self.lambert(-u, -1)
        p = function.slope * (2 * (exp(1) * u + 1)) ** HALF
        return self.plus(self.visit(p - 1 - p**2 / 3 + 11 * p**3 / 72), self.bounded_by(p**4))

    def at_infinity(self, op: str, u: Term, s: int) -> Series:
        function, n = FUNCTIONS[op], self.length
        if s < 0 and (function.parity or op == "erfc"):
            return self.visit(
                function.parity * call(op, -u) if function.parity else 2 - call(op, -u)
            )
        if op in ("sin", "cos"):
            return Series((), UNIT)
        if op == "atan":
            return self.visit(PI / 2 - call(op, 1 / u))
        if op == "erf":
            return self.visit(1 - call("erfc", u))
        if op == "erfc":
            tail = self.compose(lambda k: sp.factorial2(2 * k - 1) / (-2) ** k, self.visit(u**-2))
            return self.times(self.visit(exp(-(u**2)) / (u * PI**HALF)), tail)
        if function.expansion:
            return self.visit(function.expansion(u))
        if op == "lambertw":
            return self.lambert(u, 1)
        if function.sympy not in ("loggamma", "polygamma"):
            raise NoLimit(f"{op} has no series at infinity")
        stirling = (_U - HALF) * log(_U) - _U + log(2 * PI) / 2
        for k in range(1, n):
            stirling += to_term(sp.bernoulli(2 * k) / (2 * k * (2 * k - 1))) * _U ** (1 - 2 * k)
        order = 0 if function.index is None else function.index + 1
        expansion = to_term(
            sp.diff(to_sympy(stirling), to_sympy(_U), order).subs(to_sympy(_U), to_sympy(u))
        )
        return self.plus(self.visit(expansion), self.bounded_by(u ** (1 - 2 * n - order)))

    def lambert(self, u: Term, s: int) -> Series:
        """Iterate w = log(u) - log(s·w)."""
        first = self.visit(log(u))
        w = self.plus(first, self.bounded_by(log(s * log(u))))
        for _ in range(self.length):
            w = self.plus(first, self.times(constant(-1), self.log(self.times(constant(s), w))))
        return w


def _raised(base: Expr, exponent: Expr) -> Expr:
    """SymPy would work out 2^(10¹²), in one step that nothing can interrupt."""
    if exponent.is_Rational:
        to_term(base.as_coeff_Mul()[0]) ** int(exponent)  # which raises `TooLarge`
    return base**exponent


def _exponential(exponent: Expr) -> Expr:
    logs = [factor for factor in sp.Mul.make_args(exponent) if isinstance(factor, sp.log)]
    return _raised(logs[0].args[0], exponent / logs[0]) if logs else sp.exp(exponent)


def _as_monomial(scale: Any) -> Monomial:
    return ((scale + 1, sp.S.One),) if isinstance(scale, int) else scale


def _as_scale(m: Monomial) -> Any:
    is_logarithm = len(m) == 1 and isinstance(m[0][0], int) and m[0][0] > 1 and m[0][1] == 1
    return m[0][0] - 1 if is_logarithm else m


@cache
def _derivatives(op: str, k: int) -> Expr:
    return to_sympy(derivative(to_term(_derivatives(op, k - 1)), "u") if k else call(op, _U))


def _taylor(op: str, k: int, at: Expr) -> Expr:
    return _derivatives(op, k).xreplace({to_sympy(_U): at}) / sp.factorial(k)
