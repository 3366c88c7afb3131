# Written by bregkit; do not edit. Digest of the lines below: 0eeb824ed8a41b8b3367
# mypy: ignore-errors
"""Integrals to more digits than a float has, by the double-exponential rule."""

from collections.abc import Callable
from contextvars import ContextVar
from fractions import Fraction
from math import inf
from typing import Any

from ..numbers.big import Big
from ..numbers.tracked import Operand, Tracked, aligned, constant_bits, lift
from .elementary import exp

_DIGITS = 64  # bits on which two successive rules must agree
_MOST_NODES = 6000
_FIRST_STEP, _LEAST_REACH, _MOST_REACH = Fraction(1, 8), 3, 10
# What takes the place of `integral` for numbers that cannot be compared until they are run.
fixed_rule: ContextVar[Callable[..., Tracked] | None] = ContextVar("fixed_rule", default=None)


def node(t: Any, a: Any, b: Any, is_endless: bool) -> tuple[Any, Any]:
    """The point between a and b that t stands for, and its derivative in t."""
    grown = exp(t)
    u = exp(grown - 1 / grown)
    x, rate = (a + u, u) if is_endless else (a + (b - a) * u / (1 + u), (b - a) / (u + 2 + 1 / u))
    return x, rate * (grown + 1 / grown)


def integral(integrand: Callable[[Tracked], Operand], lo: Operand, hi: Operand) -> Tracked:
    """Of a function that is analytic between finite lo and hi, which may be infinite."""
    if rule := fixed_rule.get():
        return rule(integrand, lo, hi)
    zero = Big(0, 0, constant_bits.get())
    a, b = (zero.like(lift(end).value) for end in (lo, hi))

    def term(t: Fraction) -> Big:
        x, rate = node(zero.like(t), a, b, bool(b.special))
        if not a < x < b:
            return zero
        value = zero.like(aligned(integrand(Tracked(x)), Tracked(x))[0].value)
        return value * zero.like(rate)

    # Walk outwards until the terms are negligible. Nothing underflows, so they show the way.
    step, terms = _FIRST_STEP, {Fraction(0): term(Fraction(0))}
    largest = abs(terms[Fraction(0)])
    for direction in (step, -step):
        t = Fraction(0)
        while abs(t) < _LEAST_REACH or abs(terms[t]) * (1 << _DIGITS + 16) > largest:
            t += direction
            terms[t] = term(t)
            largest = max(largest, abs(terms[t]))
            if abs(t) > _MOST_REACH or not abs(terms[t]) < inf:
                raise ArithmeticError("its integral does not converge")
    total = sum(terms.values(), zero) * step
    while len(terms) < _MOST_NODES:
        step, largest = step / 2, max(map(abs, terms.values()))
        live = [t for t, value in terms.items() if abs(value) * (1 << _DIGITS + 16) > largest]
        terms |= {t: term(t) for t in {t + side for t in live for side in (step, -step)}}
        total, before = sum(terms.values(), zero) * step, total
        noise = sum(map(abs, terms.values()), zero) * step / (1 << _DIGITS)
        if abs(total - before) <= noise:
            return Tracked(total if abs(total) > noise else zero)
    raise ArithmeticError("quadrature of its integral does not converge")
