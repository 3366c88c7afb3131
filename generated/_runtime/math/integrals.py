# Written by bregkit; do not edit. Digest of the lines below: 608ebed7392ab753f1a5
# mypy: ignore-errors
"""Integrals to more digits than a float has, by the double-exponential rule."""

from collections.abc import Callable
from fractions import Fraction
from math import inf

from ..numbers.big import Big
from ..numbers.tracked import Operand, Tracked, aligned, constant_bits, lift
from .elementary import exp

_DIGITS = 64  # bits on which two successive rules must agree
_MOST_NODES = 6000
_FIRST_STEP, _LEAST_REACH, _MOST_REACH = Fraction(1, 8), 3, 10


def integral(integrand: Callable[[Tracked], Operand], lo: Operand, hi: Operand) -> Tracked:
    """Of a function that is analytic between finite lo and hi, which may be infinite."""
    zero = Big(0, 0, constant_bits.get())
    a, b = (zero.like(lift(end).value) for end in (lo, hi))

    def term(t: Fraction) -> Big:
        grown = exp(zero.like(t))
        u = exp(grown - 1 / grown)
        x, rate = (
            (a + u, u) if b.special else (a + (b - a) * u / (1 + u), (b - a) / (u + 2 + 1 / u))
        )
        if not a < x < b:
            return zero
        value = zero.like(aligned(integrand(Tracked(x)), Tracked(x))[0].value)
        return value * rate * (grown + 1 / grown)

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
