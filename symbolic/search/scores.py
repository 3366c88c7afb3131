"""The search for a truth and a belief at which a declared score rewards a lie."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice, permutations

from flint import arb, ctx

from bregkit.symbolic.checker.arithmetic.cells import PRECISION
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import Ball
from bregkit.symbolic.checker.arithmetic.terms import number
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar.scores import value
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.search.graph import settings

Moves = list[tuple[Fraction, Fraction]]  # the true and the reported chance of each outcome
_SETTINGS, _TRIES = 12, 3


def _transfer(p: Fraction, other: Fraction, amount: Fraction) -> Moves:
    """The report moves an amount from one outcome to another; a third holds the rest."""
    rest = 1 - p - other
    return [(p, p + amount), (other, other - amount), *[(rest, rest)] * (rest != 0)]


def _usual() -> Iterator[Moves]:
    """Simple fractions first, then small lies, then rare outcomes."""
    for count, scale in (4, 1), (10, 1), (24, 1), (8, 100), (8, 10**6):
        unit = Fraction(1, count * scale)
        for total in range(count, 1, -1):
            for k, reported in permutations(range(1, total), 2):
                yield _transfer(k * unit, (total - k) * unit, (reported - k) * unit)
    chances = [Fraction(k, 25) for k in range(1, 25)] + [Fraction(1, 10**k) for k in (2, 4, 8)]
    for share in 10**2, 10**5, 10**12:
        for p, other in permutations(chances, 2):
            yield _transfer(p, other, min(p, other) / share)


def _around(p: Fraction, q: Fraction) -> Iterator[Moves]:
    """From two points at which F is not convex; the other outcomes make up the sums."""
    yield _transfer(p, q, q - p)
    yield [(p, q), (p, 2 * p - q), (1 - 2 * p, 1 - 2 * p)]
    for count in 1, 2, 8, 64:
        yield [(p, q), *[((1 - p) / count, (1 - q) / count)] * count]


def _paying(problem: Problem, at: Fixed, tried: Iterator[Moves], free: bool) -> Iterator[Evidence]:
    @cache
    def parts(q: Fraction) -> list[Ball]:
        point = at | {problem.domain.name: number(q)}
        try:
            return [evaluate(value(part, point), {}) for part in problem.score]
        except Rejected:
            return [arb("nan")] * 2

    @cache
    def gain(p: Fraction, q: Fraction) -> Ball:
        (own, common), (true_own, true_common) = parts(q), parts(p)
        return (own - true_own) * p.numerator / p.denominator + (common - true_common)

    for moves in tried:
        if min(map(min, moves)) > 0:
            with ctx.workprec(PRECISION):
                total = sum((gain(p, q) for p, q in moves if p != q), arb(0))
            if total > 0 or (free and total.is_finite() and not total < 0):
                truth, belief = ([*map(number, side)] for side in zip(*moves, strict=True))
                yield {"at": at, "truth": truth, "belief": belief}


def lies(problem: Problem, against_convexity: Sequence[Evidence], free: bool) -> Iterator[Evidence]:
    """With `free`, also reports that may earn just as much as the truth."""
    leads = [w for w in against_convexity if "p" in w and w["p"].value and w["q"].value]
    for at in [w["at"] for w in leads] + [*islice(settings(problem, _SETTINGS), _SETTINGS)]:
        yield from islice(_paying(problem, at, _usual(), free), _TRIES)
    for w in leads:
        yield from _paying(problem, w["at"], _around(w["p"].value, w["q"].value), free)
