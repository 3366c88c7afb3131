"""The one table of functions. Supporting another is one more entry."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import factorial
from typing import Any

from flint import arb

from bregkit.symbolic.checker.arithmetic.intervals import LINE, Ball, Span, down, up
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    ZERO,
    Term,
    call,
    number,
)

exp, log, sin, cos = (partial(call, name) for name in ("exp", "log", "sin", "cos"))
_LINE, _POSITIVE = (MINUS_INFINITY, INFINITY), (ZERO, INFINITY)
_UNIT, _QUARTER_TURNS = (-ONE, ONE), (-PI / 2, PI / 2)


@dataclass(frozen=True)
class Function:
    """A function of one variable, analytic on the open interval `domain`."""

    name: str
    sympy: str  # the SymPy class
    ball: Callable[[Ball], Ball]
    derivative: Callable[[Term], Term]
    domain: tuple[Term, Term] = _LINE
    limits: tuple[Term, Term] | None = None  # at the ends of the domain
    slope: int = 0  # 1 strictly increasing, -1 strictly decreasing
    enclosure: Callable[[Span], Span] | None = None  # needed where there is no slope
    parity: int = 0  # 1 even, -1 odd
    expansion: Callable[[Term], Term] | None = None  # the same function, through more basic ones
    inverse: Callable[[Term], Term] | None = None  # one branch; only the search uses it
    nonzero: Callable[[Term], Term] | None = None  # vanishes at the poles
    index: int | None = None  # SymPy's other argument: a branch, or an order

    @property
    def lowering(self) -> str:
        """The runtime function that computes it."""
        return "polygamma" if self.sympy == "polygamma" else self.name


def _wave(ball: Callable[[Ball], Ball], peak: float, span: Span) -> Span:
    """Sine or cosine, whose maxima lie at (peak + 2k)π and minima halfway between."""
    if not span.hi - span.lo < 7:
        return Span(arb(-1), arb(1))

    def may_hold(phase: float) -> bool:
        first, last = ((end / arb.pi() - phase) / 2 for end in (span.lo, span.hi))
        return not down(first).ceil() > up(last).floor()

    ends = [(ball(span.lo), span.lo_open), (ball(span.hi), span.hi_open)]
    lo, lo_open = min((down(value), is_open) for value, is_open in ends)
    hi, hi_closed = max((up(value), not is_open) for value, is_open in ends)
    if may_hold(peak + 1):
        lo, lo_open = arb(-1), False
    if may_hold(peak):
        hi, hi_closed = arb(1), True
    return Span(lo, hi, lo_open, not hi_closed).meet(Span(arb(-1), arb(1)))


_sine, _cosine = partial(_wave, arb.sin, 0.5), partial(_wave, arb.cos, 0.0)


def _cosh(span: Span) -> Span:
    lo, hi, lo_open, hi_open = span.magnitude()
    return Span(
        max(down(lo.cosh()), arb(1)), up(hi.cosh()) if hi.is_finite() else hi, lo_open, hi_open
    )


def _loggamma(span: Span) -> Span:
    """Convex, with its least value -0.12148... at 1.46163..."""
    ends = [end.lgamma() if end > 0 and end.is_finite() else LINE.hi for end in span[:2]]
    monotone = span.hi < 1.46 or span.lo > 1.47
    lo = min(map(down, ends)) if monotone and span.hi > 0 else arb(-0.125)
    return Span(lo, max(map(up, ends)))


def _lambert(name: str, branch: int, domain: Term, limit: Term, slope: int) -> Function:
    return Function(
        name,
        "LambertW",
        lambda u: u.lambertw(branch),
        lambda u: exp(-call(name, u)) / (1 + call(name, u)),
        domain=(-exp(-1), domain),
        limits=(-ONE, limit),
        slope=slope,
        inverse=lambda y: y * exp(y),
        index=branch,
    )


def _polygamma(n: int) -> Function:
    scale = (-1) ** (n + 1) * factorial(n)
    return Function(
        f"polygamma{n}",
        "polygamma",
        lambda u: scale * arb(n + 1).zeta(u) if n else u.digamma(),
        partial(call, f"polygamma{n + 1}"),
        domain=_POSITIVE,
        limits=(INFINITY if n % 2 else MINUS_INFINITY, ZERO if n else INFINITY),
        slope=(-1) ** n,
        index=n,
    )


def _bell(u: Term) -> Term:
    return 2 * exp(-(u**2)) / PI**HALF


# fmt: off
_TABLE = [
    Function("exp", "exp", arb.exp, exp, limits=_POSITIVE, slope=1, inverse=log),
    Function("log", "log", arb.log, lambda u: 1 / u, _POSITIVE, _LINE, slope=1, inverse=exp),
    Function("sin", "sin", arb.sin, cos, enclosure=_sine, parity=-1, inverse=partial(call, "asin")),
    Function("cos", "cos", arb.cos, lambda u: -sin(u), enclosure=_cosine, parity=1,
             inverse=partial(call, "acos")),
    Function("tan", "tan", arb.tan, lambda u: cos(u) ** -2, nonzero=cos, parity=-1,
             enclosure=lambda span: _sine(span).times(_cosine(span).reciprocal()),
             expansion=lambda u: sin(u) / cos(u), inverse=partial(call, "atan")),
    Function("sinh", "sinh", arb.sinh, partial(call, "cosh"), limits=_LINE, slope=1, parity=-1,
             expansion=lambda u: (exp(u) - exp(-u)) / 2, inverse=partial(call, "asinh")),
    Function("cosh", "cosh", arb.cosh, partial(call, "sinh"), limits=(INFINITY, INFINITY),
             enclosure=_cosh, parity=1, expansion=lambda u: (exp(u) + exp(-u)) / 2,
             inverse=partial(call, "acosh")),
    Function("tanh", "tanh", arb.tanh, lambda u: call("cosh", u) ** -2, limits=_UNIT, slope=1,
             parity=-1, expansion=lambda u: (exp(2 * u) - 1) / (exp(2 * u) + 1),
             inverse=partial(call, "atanh")),
    Function("asin", "asin", arb.asin, lambda u: (1 - u**2) ** -HALF, _UNIT, _QUARTER_TURNS,
             slope=1, parity=-1, inverse=sin),
    Function("acos", "acos", arb.acos, lambda u: -((1 - u**2) ** -HALF), _UNIT, (PI, ZERO),
             slope=-1, expansion=lambda u: PI / 2 - call("asin", u), inverse=cos),
    Function("atan", "atan", arb.atan, lambda u: 1 / (1 + u**2), limits=_QUARTER_TURNS, slope=1,
             parity=-1, inverse=partial(call, "tan")),
    Function("asinh", "asinh", arb.asinh, lambda u: (1 + u**2) ** -HALF, limits=_LINE, slope=1,
             parity=-1, expansion=lambda u: log(u + (1 + u**2) ** HALF),
             inverse=partial(call, "sinh")),
    Function("acosh", "acosh", arb.acosh, lambda u: (u**2 - 1) ** -HALF, (ONE, INFINITY), _POSITIVE,
             slope=1, expansion=lambda u: log(u + (u**2 - 1) ** HALF),
             inverse=partial(call, "cosh")),
    Function("atanh", "atanh", arb.atanh, lambda u: 1 / (1 - u**2), _UNIT, _LINE, slope=1,
             parity=-1, expansion=lambda u: (log(1 + u) - log(1 - u)) / 2,
             inverse=partial(call, "tanh")),
    Function("erf", "erf", arb.erf, _bell, limits=_UNIT, slope=1, parity=-1),
    Function("erfc", "erfc", arb.erfc, lambda u: -_bell(u), limits=(number(Fraction(2)), ZERO),
             slope=-1, expansion=lambda u: 1 - call("erf", u)),
    Function("loggamma", "loggamma", arb.lgamma, partial(call, "polygamma0"), _POSITIVE,
             (INFINITY, INFINITY), enclosure=_loggamma),
    _lambert("lambertw", 0, INFINITY, INFINITY, 1),
    _lambert("lambertw_m1", -1, ZERO, MINUS_INFINITY, -1),
    *map(_polygamma, range(64)),
]
# fmt: on
FUNCTIONS = {function.name: function for function in _TABLE}
_BY_SYMPY = {(function.sympy, function.index): function for function in _TABLE}


def lookup(node: Any) -> tuple[Function, Any] | None:
    """The entry for a SymPy function call, with its argument; None if there is none."""
    kind, args = type(node).__name__, node.args
    if kind == "LambertW":
        index, argument = args[1] if args[1:] else 0, args[0]
    elif kind == "polygamma":
        index, argument = args
    elif len(args) == 1:
        index, argument = None, args[0]
    else:
        return None
    # A user's own Function("exp") is not SymPy's.
    if not (type(node).__module__ or "").startswith("sympy.functions"):
        return None
    function = _BY_SYMPY.get((kind, index))
    return (function, argument) if function else None
