"""A declared formula along a line, in ball arithmetic. It need be neither convex nor real."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import arb, ctx

from bregkit.checks import Array
from bregkit.symbolic.checker.arithmetic.calculus import derivative, resolve
from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    Term,
    number,
    substitute,
    subterms,
    variable,
)

Ball: TypeAlias = Any  # flint.arb
Heights: TypeAlias = Callable[[float], Ball]
BITS = 1024
T = variable("t′")
_NEAR, _NEARER = arb(2) ** -200, arb(2) ** -300


def exact(value: Any) -> Term:
    return number(Fraction(float(value)))


def approximate(term: Term, at: Mapping[str, Term] | None = None) -> Ball:
    with ctx.workprec(BITS):
        return evaluate(term if term in INFINITE else substitute(term, at or {}), {})


@dataclass(frozen=True)
class Curve:
    """`formula` in T and the parameters, wherever no margin is negative. NaN elsewhere."""

    formula: Term
    at: Mapping[str, Term]
    margins: Sequence[Term] = ()

    @classmethod
    def along(
        cls,
        formula: Term,
        at: Mapping[str, Term],
        ranges: Sequence[Range],
        start: Sequence[Term],
        end: Sequence[Term],
    ) -> Curve:
        """From `start` at 0 to `end` at 1."""
        line = {r.name: a + (b - a) * T for r, a, b in zip(ranges, start, end, strict=True)}
        margins = [
            substitute((variable(r.name) - edge) * sign, line)
            for r in ranges
            for edge, sign in ((r.lo, 1), (r.hi, -1))
            if edge not in INFINITE
        ]
        return cls(substitute(formula, line), at, margins)

    def _value(self, t: Ball, nudge: Ball = 0) -> Ball:
        point = {T.name: t} | {name: evaluate(x, {}) for name, x in self.at.items()}
        if any(evaluate(margin, point) < 0 for margin in self.margins):
            return arb.nan()
        point = {name: x + nudge * k for k, (name, x) in enumerate(point.items(), 1)}

        def sign(switch: Term) -> int:
            return int((value := evaluate(switch, point)) > 0) - int(value < 0)

        has_branches = any(part.op == "where" for part in subterms(self.formula))
        return evaluate(resolve(self.formula, sign) if has_branches else self.formula, point)

    def __call__(self, t: Ball) -> Ball:
        """A removable singularity is filled by the value that nearby points agree on."""
        with ctx.workprec(BITS):
            if (value := self._value(t := arb(t))).is_finite():
                return value
            for side in 1, -1:
                near, nearer = (self._value(t, side * step) for step in (_NEAR, _NEARER))
                if abs(near - nearer) < (1 + abs(nearer)) / 10**6:
                    return nearer
        return arb.nan()

    def gap(self) -> Heights:
        """The height above the tangent at 0. At a kink, its slope is the middle of the two."""
        slope = replace(self, formula=derivative(self.formula, T.name))
        with ctx.workprec(BITS):
            height, rate = self(0), (slope(-_NEARER) + slope(_NEARER)) / 2
            rate = rate if slope(0).is_finite() else arb.nan()

        def above(t: float) -> Ball:
            with ctx.workprec(BITS):
                gap = self(t) - height - rate * t
                return arb(0) if abs(gap) <= (abs(height) + abs(rate)) * _NEAR else gap

        return above


def edge(is_inside: Callable[[float], bool], inside: float, beyond: float) -> float:
    """How far one can go from `inside` towards `beyond`."""
    if is_inside(beyond):
        return beyond
    for _ in range(40):
        middle = (inside + beyond) / 2
        inside, beyond = (middle, beyond) if is_inside(middle) else (inside, middle)
    return inside


def floats(*rows: Iterable[Ball]) -> tuple[list[Array], str]:
    """The rows as floats, with NaN for all that is not finite; and their unit, if it is not 1."""
    lists = [[*row] for row in rows]
    sizes = sorted(abs(y.mid()) for row in lists for y in row if y.is_finite() and y.mid() != 0)
    power = int(float(sizes[len(sizes) // 2].log() / arb(10).log())) if sizes else 0
    power *= abs(power) > 100
    unit = arb(10) ** power
    arrays = [np.array([float(y / unit) if y.is_finite() else np.nan for y in r]) for r in lists]
    kept = [np.where(abs(y) < 1e300, y, np.nan) for y in arrays]
    return kept, f", in units of 1e{power}" if power else ""


def digits(value: Ball) -> str:
    x = float(value)
    return f"{x:.3g}" if 1e-300 < abs(x) < 1e300 or value == 0 else value.str(3, radius=False)


def point(entries: Sequence[Term]) -> str:
    words = [digits(approximate(x)) for x in entries[:4]] + ["…"] * (len(entries) > 4)
    return ", ".join(words).join("()") if len(words) > 1 else words[0]
