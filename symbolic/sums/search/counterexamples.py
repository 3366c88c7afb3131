"""Looking for a counterexample at small sizes. The draws are seeded, so a verdict repeats."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from flint import arb, ctx, fmpq

from bregkit.symbolic.checker.arithmetic.calculus import resolve
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import NIL, Ball, Signs, sign_of
from bregkit.symbolic.checker.arithmetic.terms import (
    Term,
    number,
    replace,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.language import (
    extent,
    extents,
    index,
    is_entry,
    put,
    symbol,
    unused,
)
from bregkit.symbolic.checker.sums.rules import without_derivatives
from bregkit.symbolic.checker.sums.scalars import switched
from bregkit.symbolic.checker.sums.witness import gaps, values_of, written_out
from bregkit.symbolic.search.probe import PROBE_PRECISION
from bregkit.symbolic.sums.search.equations import solutions

SIZES, MAX_SHAPES, MAX_PARTS, MAX_CANDIDATES = (2, 1, 3, 0, 4, 5, 7, 12), 16, 3000, 4
GLANCES = 8
_PLAIN = [Fraction(k) for k in ("0", "1", "-1", "1/2", "2", "1/3", "-2", "3", "1/4", "-1/2")]
Values = dict[str, Fraction]


def shapes_of(claim: Claim) -> Iterator[dict[Term, Term]]:
    """Values of the sizes and the fixed indices, small ones first."""
    names = sorted({name for ends in claim.ranges for end in ends for name in end.variables})[:4]
    stated = [h.right.integer for h in claim.hypotheses if h.left.name in names]
    options = list(dict.fromkeys([*SIZES, *(k for k in stated if k is not None)]))
    for sizes in sorted(
        product(options, repeat=len(names)), key=lambda s: sum(map(options.index, s))
    ):
        point = {variable(name): number(size) for name, size in zip(names, sizes, strict=True)}
        with suppress(Rejected, LookupError, ArithmeticError):
            plain = [(written_out(h.gap, point), h) for h in claim.hypotheses if not extents(h.gap)]
            if all(g.value is None or (g.value > 0) - (g.value < 0) in h.signs for g, h in plain):
                for at in islice(product(*(values_of(i, point) for i in claim.fixed)), 3):
                    yield point | dict(zip(claim.fixed, at, strict=True))


class _Instance:
    """The claim at one shape, where it is about finitely many numbers."""

    def __init__(self, claim: Claim, shape: dict[Term, Term]) -> None:
        given = [(gap, h.signs) for h in claim.hypotheses for gap in gaps(h, shape)]
        wanted = [
            (gap, c.signs, k)
            for k, c in enumerate(claim.conclusions)
            for gap in gaps(without_derivatives(c)[0], shape)
        ]
        needed = [t for c in claim.conclusions for t in without_derivatives(c)[1]]
        terms = [row[0] for row in (*given, *wanted)] + [written_out(t, shape) for t in needed]
        parts = dict.fromkeys(t for term in terms for t in subterms(term))
        unknowns = sorted((t for t in parts if t.op == "variable" or is_entry(t)), key=repr)
        self.size, self.unknowns = len(parts), {repr(t): t for t in unknowns}
        names = {t: variable(name) for name, t in self.unknowns.items()}
        self.whole = {name for name, t in self.unknowns.items() if symbol(t) in claim.whole}
        self.given = [(replace(switched(gap), names), signs) for gap, signs in given]
        self.wanted = [(replace(switched(gap), names), signs, k) for gap, signs, k in wanted]
        self.lo = dict.fromkeys(self.unknowns, -math.inf)
        self.hi = dict.fromkeys(self.unknowns, math.inf)
        self.solved: dict[str, Term] = {}
        for gap, signs in self.given if self.size <= MAX_PARTS else ():
            self._note(substitute(gap, self.solved) if signs == NIL else gap, signs)

    def _note(self, gap: Term, signs: Signs) -> None:
        """An equation gives one unknown from the others. A bound narrows the draws."""
        is_useful = signs == NIL or len(gap.variables) == 1
        for atom, c, value in reversed(solutions(gap)) if is_useful else ():
            if atom.op == "variable" and signs == NIL:
                self.solved = {n: substitute(t, {atom.name: value}) for n, t in self.solved.items()}
                self.solved[atom.name] = value
                return
            if atom.op == "variable" and not value.variables and (way := sum(signs) * c):
                end = float(evaluate(value, {}))
                ends, best = (self.lo, max) if way > 0 else (self.hi, min)
                ends[atom.name] = best(ends[atom.name], end)

    def draw(self, rng: random.Random, wildness: float) -> Values:
        """Plain numbers at no wildness; at full wildness, many orders of magnitude."""
        values: Values = {}
        # Small values leave room for the one that an equation such as Σp = 1 decides.
        scale = rng.choice([1, 1, 1 / len(self.unknowns)]) if self.solved else 1
        for name in self.unknowns:
            lo, hi, kind = self.lo[name], self.hi[name], rng.random()
            options = _PLAIN if kind > wildness + 0.3 else []
            if kind < 0.15:  # ties and close pairs are where sharp claims fail
                nudge = 1 + Fraction(rng.choice([0, 1, -1]), 10 ** rng.randint(1, 6))
                options = [value * nudge for value in values.values()]
            options = [value for value in options if lo <= value <= hi]
            spread = 10 ** rng.gauss(0, 4 * wildness)
            values[name] = rng.choice(options) if options else _between(rng, lo, hi, spread, scale)
        return values

    def completed(self, values: Values) -> Values | None:
        """With the equations solved, if that leaves every value rational."""
        values = {n: Fraction(round(v)) if n in self.whole else v for n, v in values.items()}
        exact = {name: number(value) for name, value in values.items()}
        solved = {name: substitute(term, exact).value for name, term in self.solved.items()}
        return (
            None
            if None in solved.values()
            else values | {n: v or Fraction(0) for n, v in solved.items()}
        )

    def margin(self, values: Values) -> tuple[float, int] | None:
        """How far the nearest conclusion is from failing, and which; None if a hypothesis fails."""
        point = {name: arb(fmpq(v.numerator, v.denominator)) for name, v in values.items()}

        def at(term: Term) -> Ball:
            if any(t.op == "where" for t in subterms(term)):
                term = resolve(term, lambda switch: sign_of(evaluate(switch, point)))
            return evaluate(term, point)

        if not all(
            (ball := at(gap)).is_finite() and sign_of(ball) in signs for gap, signs in self.given
        ):
            return None
        margins = [
            (-math.inf if sign_of(ball) not in signs else abs(float(ball)), k)
            for gap, signs, k in self.wanted
            if (ball := at(gap)).is_finite()
        ]
        return min(margins, default=None)


def _short(value: float, digits: int = 2) -> Fraction:
    return Fraction(f"{value:.{digits}g}")


def _between(rng: random.Random, lo: float, hi: float, spread: float, scale: float) -> Fraction:
    if math.isinf(lo):
        return (
            _short(rng.choice([1, -1]) * spread)
            if math.isinf(hi)
            else _short(hi, 15) - _short(spread)
        )
    if math.isinf(hi):
        return _short(lo, 15) + _short(spread * scale)
    share = _short(rng.choice([rng.random(), min(spread, 1 / spread) / 2]) * scale)
    share = rng.choice([share, share, 1 - share])
    return _short(lo, 15) * (1 - share) + _short(hi, 15) * share


def _failures(instance: _Instance, trials: int) -> Iterator[tuple[Values, int]]:
    """Draws, the plain ones first; then steps downhill from the closest."""
    rng, best, step = random.Random(trials), (math.inf, Values()), 1.0
    for trial in range(trials if instance.unknowns else 1):
        values: Values | None
        if descending := trial > 0.6 * trials and best[1]:
            moves = {n: Fraction(step * rng.gauss(0, 1) * rng.randint(0, 1)) for n in descending}
            values = {
                n: _short(float(v + moves[n] * (abs(v) or 1)), 12) for n, v in best[1].items()
            }
            step = step * 0.9 if step > 1e-9 else 1.0
        else:
            values = instance.draw(rng, min(1.0, 2 * trial / trials))
        with suppress(ArithmeticError, ValueError), ctx.workprec(PROBE_PRECISION):
            values = instance.completed(values)
            if values is None or (found := instance.margin(values)) is None:
                continue
            if found[0] == -math.inf:
                yield values, found[1]
            elif 0 < found[0] < best[0]:
                best, step = (found[0], values), min(1.0, 1.5 * step)


def candidates(claim: Claim, trials: int, most: int = MAX_SHAPES) -> Iterator[Evidence]:
    shapes = list(islice(shapes_of(claim), most))
    for shape in shapes:
        with suppress(Rejected, LookupError, ArithmeticError):
            instance = _Instance(claim, shape)
            if instance.size > MAX_PARTS:
                return
            # Each shape gets about the same work.
            share = 4 * trials // len(shapes) * 30 // max(30, instance.size)
            for values, k in islice(_failures(instance, max(share, 6)), MAX_CANDIDATES):
                numbers = {instance.unknowns[name]: number(v) for name, v in values.items()}
                yield {"conclusion": k, "at": [[*pair] for pair in (shape | numbers).items()]}


def seems_false(context: Context, relation: Relation) -> bool:
    """A quick look, so that no work is spent on proving what is not so."""
    given = []
    for (left, kind, right), each, label in context.facts:
        names = unused(context.fixed, prefix="")  # a case may since have fixed one of its indices
        apart = {i: index(next(names), *extent(i)) for i in each}
        given += [] if label else [Relation(put(left, apart), kind, put(right, apart))]
    return any(candidates(Claim(tuple(given), (relation,), context.fixed), GLANCES, 1))
