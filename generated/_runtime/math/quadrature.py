# Written by bregkit; do not edit. Digest of the lines below: 756df22ad83fe95e53bf
# mypy: ignore-errors
"""Divergences of close points as integrals of φ'', in which nothing cancels."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import nan
from typing import Any

import numpy as np

from ..numbers.tracked import Operand, Tracked, accumulate, aligned, branch, data_bits, select

Curvature = Callable[[Tracked], Operand]
Weight = Callable[[int], Fraction]  # the moments of a weight on [0, 1]

# If φ'' is analytic and moves by at most M on the disc of radius 32·|p - q|, each node of a
# Gauss rule gains 14 bits on M (Bernstein's ellipse, with ρ = 128).
_REACH, _BITS_A_NODE = 32, 14


def _flat(k: int) -> Fraction:
    return Fraction(1, k + 1)


def ramp(k: int) -> Fraction:
    """1 - t"""
    return Fraction(1, (k + 1) * (k + 2))


def tent(k: int) -> Fraction:
    """min(t, 1 - t)/2"""
    return ramp(k) * (1 - Fraction(1, 2 ** (k + 1))) / 2


@cache
def gauss_rule(moment: Weight, n: int) -> list[tuple[Fraction, Fraction]]:
    """Nodes and weights to 100 bits, from the weight's orthogonal polynomials."""
    algebra = np.polynomial.polynomial

    def inner(f: np.ndarray, g: np.ndarray) -> Fraction:
        return sum((c * moment(k) for k, c in enumerate(algebra.polymul(f, g))), Fraction(0))

    basis: list[np.ndarray] = []
    for degree in range(n + 1):
        f = np.array([Fraction(0)] * degree + [Fraction(1)])
        for g in basis:
            f = algebra.polysub(f, g * (inner(f, g) / inner(g, g)))
        basis.append(f)
    rule: list[tuple[Any, Any]] = []
    for root in algebra.polyroots(basis[n].astype(float)):
        t = Fraction(root)
        for _ in range(2):
            t -= algebra.polyval(t, basis[n]) / algebra.polyval(t, algebra.polyder(basis[n]))
        t = Fraction(round(t * 2**104), 2**104)
        rule.append((t, 1 / sum(algebra.polyval(t, g) ** 2 / inner(g, g) for g in basis[:n])))
    return rule


def _integral(curvature: Curvature, q: Tracked, h: Tracked, moment: Weight) -> Tracked:
    """h ∫ w(t) φ''(q + th) dt"""
    n = -(-data_bits.get() // _BITS_A_NODE)
    # Given the disc's radius as its error, the centre's error tracking bounds M, and finds
    # any singular point within reach.
    radius = h.size * (_REACH << h.value.bits)
    disc = aligned(curvature(Tracked((q + h / 2).value, 1.0, radius)), h)[0]

    def integral() -> Tracked:
        first, *rest = (aligned(curvature(q + t * h), h)[0] * w for t, w in gauss_rule(moment, n))
        total = sum(rest, first)
        error = accumulate(total.abs, disc.abs, 2.0 ** (1 - n * _BITS_A_NODE))
        return h * Tracked(total.value, total.rel, error, total.valid)

    return branch(h, disc.valid, integral, lambda: h * nan)


def close_remainder(curvature: Curvature, q: Tracked, h: Tracked) -> Tracked:
    """h² ∫ (1 - t) φ''(q + th) dt"""
    return _integral(curvature, q, h, ramp) * h


def close_divergence(curvature: Curvature, p: Tracked, q: Tracked) -> Tracked:
    """(p - q)² ∫ (1 - t) φ''(q + t(p - q)) dt"""
    return select(p == q, 0, close_remainder(curvature, q, p - q))


def close_jensen(curvature: Curvature, p: Tracked, q: Tracked) -> Tracked:
    """(p - q)² ∫ ½ min(t, 1 - t) φ''(q + t(p - q)) dt"""
    return select(p == q, 0, _integral(curvature, q, p - q, tent) * (p - q))


def close_change(curvature: Curvature, p: Tracked, q: Tracked) -> Tracked:
    """φ'(p) - φ'(q)"""
    return select(p == q, 0, _integral(curvature, q, p - q, _flat))


def close_half_change(curvature: Curvature, p: Tracked, q: Tracked) -> Tracked:
    """φ'(p) - φ'((p + q)/2), where the midpoint may round to p."""
    return select(p == q, 0, -_integral(curvature, p, (q - p) / 2, _flat))
