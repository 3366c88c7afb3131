"""Cutting a cell into boxes until interval arithmetic settles each, or one refutes the claim."""

from __future__ import annotations

from collections import deque
from fractions import Fraction
from math import floor
from typing import NamedTuple

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import PRECISION
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import Ball, Span, sign_of
from bregkit.symbolic.checker.arithmetic.terms import TooLarge, number
from bregkit.symbolic.checker.scalar.boxes import Box, centre, halves, holds_on
from bregkit.symbolic.search.forms import size
from bregkit.symbolic.search.goals import Budget, Goal, Plan


class Outcome(NamedTuple):
    plan: Plan = None
    against: dict[str, Fraction] | None = None  # a point with the wrong sign
    open: tuple[Box, ...] = ()  # what was left unsettled


def exact(ball: Ball) -> Fraction:
    mantissa, exponent = ball.mid().man_exp()
    if abs(exponent) > 10_000:
        raise TooLarge("a number has too many digits")
    return int(mantissa) * Fraction(2) ** int(exponent)


def simplest(lo: Fraction, hi: Fraction) -> Fraction:
    """The fraction of least denominator in [lo, hi]."""
    if lo <= 0 <= hi:
        return Fraction(0)
    if hi < 0:
        return -simplest(-hi, -lo)
    if (whole := floor(lo)) == lo or whole + 1 <= hi:
        return Fraction(whole if whole == lo else whole + 1)
    return whole + 1 / simplest(1 / (hi - whole), 1 / (lo - whole))


def cut(span: Span) -> Fraction:
    """The middle; by magnitude where the ends differ greatly in it."""
    if span.lo < 0 < span.hi:
        return Fraction(0)
    if span.hi <= 0:
        return -cut(span.negated())
    lo = exact(span.lo)
    if not span.hi.is_finite():
        return Fraction(max(2 * floor(lo), floor(lo) ** 2, floor(lo) + 1))
    hi = exact(span.hi)
    if not lo and hi < Fraction(1, 8):
        return Fraction(1, 2 ** (2 * floor(1 / hi).bit_length()))
    if lo and hi > 16 * lo:
        bits = [v.numerator.bit_length() - v.denominator.bit_length() for v in (lo, hi)]
        return Fraction(2) ** (sum(bits) // 2)
    scale = 2 ** floor(16 / (hi - lo)).bit_length()
    return Fraction(floor((lo + hi) / 2 * scale), scale)


def _hopeless(span: Span, whole: Span, depth: int) -> bool:
    if span.lo > 2**200 or span.hi < -(2**200) or abs(span.lo) + abs(span.hi) < 2.0**-200:
        return True
    at_end = span.lo == whole.lo or span.hi == whole.hi
    return bool(span.hi - span.lo < abs(span.hi) * 2.0**-80) or (at_end and depth > 8)


def subdivide(goal: Goal, budget: Budget, most: int, patient: bool = False) -> Outcome:
    """Breadth first, so that a bad spot is found wherever it lies.

    Unless `patient`, it stops at the first box that cannot be cut further.
    """
    term, cell = goal.term, goal.cell
    slopes = [derivative(term, name) for name in cell.names]
    slopes += [derivative(slopes[0], cell.names[0])] if len(slopes) == 1 else []
    cost = 5 + (size(term) + sum(map(size, slopes))) // 4
    root: list[Plan] = []
    queue: deque[tuple[Box, int, list[Plan]]] = deque([(cell.box, 0, root)])
    stuck: list[Box] = []
    with ctx.workprec(PRECISION):
        while queue and most and (patient or not stuck):
            box, depth, node = queue.popleft()
            most -= 1
            budget.spend(cost)
            if holds_on(term, cell, box, goal.wanted):
                continue
            point = centre(box, cell)
            if point and sign_of(evaluate(term, point)) == -goal.way:
                return Outcome(against={name: exact(value) for name, value in point.items()})
            name = cell.names[depth % len(box)]
            if _hopeless(box[name], cell.box[name], 0 if patient else depth // len(box)):
                stuck.append(box)
                continue
            at = number(cut(box[name]))
            node += [[name, at], [], []]
            queue += [
                (half, depth + 1, n)
                for half, n in zip(halves(box, name, at), node[1:], strict=True)
            ]
    if queue or stuck:
        return Outcome(open=(*stuck, *(box for box, _, _ in queue)))
    cuts, pending = [], [root]
    while pending:
        node = pending.pop()
        cuts.append(node[0] if node else None)
        pending += node[:0:-1]
    return Outcome({"rule": "subdivide", "signs": sorted(goal.wanted), "cuts": cuts})
