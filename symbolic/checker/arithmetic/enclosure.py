"""The value of a term in a ball at a point, and in a span over a box."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, reduce

from flint import arb, ctx, fmpq

from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, Function
from bregkit.symbolic.checker.arithmetic.intervals import LINE, Ball, Span, down, up
from bregkit.symbolic.checker.arithmetic.terms import INFINITY, MINUS_INFINITY, Term, subterms

_ENDS = {INFINITY: LINE.hi, MINUS_INFINITY: LINE.lo}


def evaluate(term: Term, point: Mapping[str, Ball]) -> Ball:
    """At the current precision. Not finite where the term is undefined, or may be."""
    if term in _ENDS:
        return _ENDS[term]
    values: dict[Term, Ball] = {}
    for t in subterms(term):
        op, args = t.op, t.args
        if t.value is not None:
            value = arb(fmpq(t.value.numerator, t.value.denominator))
        elif op == "mul":
            value = values[args[0]]
            for arg in args[1:]:
                value *= values[arg]
        elif op == "add":
            value = values[args[0]]
            for arg in args[1:]:
                value += values[arg]
        elif op == "pow":
            value = values[args[0]] ** values[args[1]]
            if not value.is_finite() and (n := args[1].integer) is not None and n > 0:
                span = Span.around(values[args[0]]).raised(n)  # arb gives up on a ball around zero
                value = span.lo.union(span.hi)
        elif op == "variable":
            value = point[t.name]
        elif op in FUNCTIONS:
            value = FUNCTIONS[op].ball(values[args[0]])
        else:
            value = arb.pi() if op == "pi" else arb.nan()
        values[t] = value
    return values[term]


def enclose(term: Term, box: Mapping[str, Span]) -> Span:
    """Every value that the term takes at points of the box where its guards hold."""
    spans: dict[Term, Span] = {}
    for t in subterms(term):
        args = [spans[arg] for arg in t.args]
        if t.op == "mul":
            span = reduce(Span.times, args)
        elif t.op == "add":
            span = reduce(Span.plus, args)
        elif t.op == "variable":
            span = box[t.name]
        elif t.op == "pow" and (n := t.args[1].integer) is not None:
            span = args[0].raised(n)
        elif t.op == "pow":
            span = _image(FUNCTIONS["exp"], _image(FUNCTIONS["log"], args[0]).times(args[1]))
        elif t.op in FUNCTIONS:
            span = _image(FUNCTIONS[t.op], args[0])
        else:
            span = LINE if args else _constant(t, ctx.prec)
        spans[t] = span
    return spans[term]


@lru_cache(maxsize=4096)
def _constant(term: Term, precision: int) -> Span:
    return Span.around(evaluate(term, {}))


@lru_cache(maxsize=512)
def _ends(ends: tuple[Term, Term], precision: int) -> tuple[Ball, ...]:
    return tuple(evaluate(end, {}) for end in ends)


def _image(function: Function, span: Span) -> Span:
    if function.enclosure or not function.limits:
        return function.enclosure(span) if function.enclosure else LINE
    first, last = _ends(function.domain, ctx.prec)
    limits = _ends(function.limits, ctx.prec)
    ends = [
        (function.ball(span.lo), span.lo_open) if first < span.lo < last else (limits[0], True),
        (function.ball(span.hi), span.hi_open) if first < span.hi < last else (limits[1], True),
    ]
    (lo, lo_open), (hi, hi_open) = ends[:: function.slope]
    least, greatest = limits[:: function.slope]
    return Span(down(lo), up(hi), lo_open, hi_open).meet(
        Span(down(least), up(greatest), True, True)
    )
