"""The functions of a potential as they are defined, in any arithmetic, for the audits."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from random import Random
from typing import TYPE_CHECKING, Any

import mpmath
import numpy as np
import sympy as sp
from flint import arb

from bregkit.codegen.stabilise import samples
from bregkit.codegen.stabilise.rewrites import slope
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.expressions import evaluator
from bregkit.symbolic.pieces import Case

if TYPE_CHECKING:
    from bregkit.symbolic.pieces import OfOneVariable

Jet = Callable[[int, Any], Any]  # (k, x) -> the k-th derivative at x
Setting = Mapping[Expr, float]  # of the parameters


class Curve:
    """A formula in one variable and its derivatives, in one case of the parameters."""

    def __init__(self, declaration: OfOneVariable, case: Case) -> None:
        self.case, symbols = case, [*declaration.ranges]
        self.knots = [evaluator(piece.hi, symbols[1:]) for piece in case.pieces[:-1]]

        @cache
        def formula(piece: int, k: int) -> Expr:
            return slope(formula(piece, k - 1), symbols[0]) if k else case.pieces[piece].formula

        @cache
        def function(piece: int, k: int, exact: bool) -> Any:
            e = formula(piece, k)
            return (
                evaluator(e, symbols) if exact else sp.lambdify(symbols, e, "mpmath", dummify=True)
            )

        self.function = function

    def spans(self, setting: Setting) -> list[tuple[float, float]]:
        number = samples.number
        return [(number(s.lo, setting), number(s.hi, setting)) for s in self.case.pieces]

    def jet(self, setting: Setting, exact: bool = True) -> Jet:
        """In balls, or else in mpmath's numbers."""
        balls = [*map(arb, setting.values())]
        numbers = balls if exact else [*map(mpmath.mpf, setting.values())]

        def f(k: int, x: Any) -> Any:
            piece = sum((x if exact else arb(float(x))) >= knot(*balls) for knot in self.knots)
            return self.function(piece, k, exact)(x, *numbers)

        return f


def stretched(random: Random, p: list[arb], underflows: bool) -> list[arb]:
    """A point of the simplex, at times with one entry next to 1, or one far below the floats."""
    weights = [*p]
    weights[p.index(max(p))] *= arb(random.choice((0, 0, 10, 50))).exp()
    if underflows:
        weights[p.index(min(p))] /= arb(random.choice((0, 110, 730, 3000))).exp()
    return [(w / sum(weights)).mid() for w in weights]


def _root(F: Any, theta: Any, x: Any) -> Any:
    """By Newton's steps from x."""
    for _ in range(7):
        x = np.frompyfunc(arb.mid, 1, 1)(x + F.solve(x, theta - F.gradient(x)))
    return x + F.solve(x, theta - F.gradient(x))


def _rise(F: Any, p: Any, q: Any) -> Any:
    return np.dot(F.gradient(q), p - q)


# The arguments, and the textbook formula. F has `value`, `gradient`, `hessian`, and `solve`, which
# divides by the Hessian. A dual function also gets a point near the one that `theta` comes from.
DEFINITIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    "potential": ("p", lambda F, p: F.value(p)),
    "entropy": ("p", lambda F, p: -F.value(p)),
    "score": ("q", lambda F, q: F.gradient(q) + F.value(q) + _rise(F, 0, q)),
    "cross_entropy": ("p q", lambda F, p, q: -F.value(q) - _rise(F, p, q)),
    "divergence": ("p q", lambda F, p, q: F.value(p) - F.value(q) - _rise(F, p, q)),
    "jensen_divergence": (
        "p q",
        lambda F, p, q: (F.value(p) + F.value(q)) / 2 - F.value((p + q) / 2),
    ),
    "mirror_map": ("p", lambda F, p: F.gradient(p)),
    "inverse_mirror_map": ("theta", _root),
    "conjugate": ("theta", lambda F, theta, x: np.dot(theta, r := _root(F, theta, x)) - F.value(r)),
    "metric": ("p", lambda F, p: F.hessian(p)),
    "natural_gradient": ("p g", lambda F, p, g: F.solve(p, g)),
}

# The gradients of the divergences in p and in q. F also has `hessian_times`.
GRADIENTS: dict[str, Callable[..., Any]] = {
    "divergence_vjp": lambda F, p, q: [F.gradient(p) - F.gradient(q), F.hessian_times(q, q - p)],
    "jensen_divergence_vjp": lambda F, p, q: [
        (F.gradient(x) - F.gradient((p + q) / 2)) / 2 for x in (p, q)
    ],
}
