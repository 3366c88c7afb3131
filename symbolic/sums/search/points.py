"""Showing that some point satisfies a claim's hypotheses. The draws are seeded.

Unknowns are solved for where an equation is linear in them, and otherwise guessed. What is left is
solved numerically. None of that is relied on: `_confirm` checks the result exactly or in balls.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise, product
from typing import NamedTuple

from flint import ctx

from bregkit.symbolic.checker.arithmetic.algebra import Algebra
from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards, resolve
from bregkit.symbolic.checker.arithmetic.cells import PRECISION, sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import NIL, NONNEGATIVE, sign_of
from bregkit.symbolic.checker.arithmetic.terms import (
    ZERO,
    Term,
    number,
    rebuild,
    replace,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.steps import Rejected, require
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.language import bare, extent, is_entry, symbol
from bregkit.symbolic.checker.sums.scalars import switched
from bregkit.symbolic.checker.sums.witness import gaps
from bregkit.symbolic.sums.search import roots
from bregkit.symbolic.sums.search.counterexamples import MAX_PARTS, MAX_SHAPES, shapes_of
from bregkit.symbolic.sums.search.roots import Box, Condition

GUESSES, ROUNDS = 6, 4  # for each size: attempts at an exact point, and at an enclosed one
MAX_MOVING = 30
_PLAIN = [number(Fraction(k)) for k in ("1", "1/2", "0", "2", "-1", "1/4", "1/3", "3", "-1/2")]
Point = dict[str, Term]


class System(NamedTuple):
    """The hypotheses as conditions on finitely many numbers."""

    conditions: list[Condition]
    whole: set[str]


def _system(claim: Claim, conditions: list[Condition]) -> System:
    parts = dict.fromkeys(t for gap, _ in conditions for t in subterms(gap))
    require(len(parts) <= MAX_PARTS, "too many terms")
    names = {t: variable(repr(t)) for t in parts if symbol(t) or t.op == "index"}
    whole = {v.name for t, v in names.items() if t.op == "index" or symbol(t) in claim.whole}
    return System(
        [(replace(switched(gap), names), s) for gap, s in dict.fromkeys(conditions)], whole
    )


def _uniform(claim: Claim) -> list[Condition]:
    """For arrays that are constant, whose sums need not be written out however large n must be."""

    def flat(t: Term) -> Term:
        if is_entry(t):
            return variable(symbol(t))
        if t.op == "sum":
            lo, hi = map(flat, extent(t.args[0]))
            return (hi - lo + 1) * flat(t.args[1])
        require(t.op != "delta" and (t.op != "index" or t in claim.fixed), "it varies")
        return rebuild(t, [*map(flat, t.args)]) if t.args and t.op != "index" else t

    margins = [hi - lo for lo, hi in claim.ranges]
    margins += [m for i in claim.fixed for m in (i - extent(i)[0], extent(i)[1] - i)]
    given = [(flat(bare(h.gap)), h.signs) for h in claim.hypotheses]
    return given + [(flat(margin), NONNEGATIVE) for margin in margins]


def _systems(claim: Claim) -> Iterator[System]:
    with suppress(Rejected, ArithmeticError):
        yield _system(claim, _uniform(claim))
    for shape in islice(shapes_of(claim), MAX_SHAPES if claim.ranges else 0):
        with suppress(Rejected, LookupError, ArithmeticError):
            yield _system(claim, [(g, h.signs) for h in claim.hypotheses for g in gaps(h, shape)])


def _zero(gap: Term, name: str) -> Term | None:
    """Where it vanishes, if it is linear in the unknown with a constant slope."""
    with suppress(ArithmeticError):
        if not (slope := derivative(gap, name)).variables and sign_at(slope, {}):
            return -substitute(gap, {name: ZERO}) / slope
    return None


def _guess(name: str, left: list[Condition], is_whole: bool, rng: random.Random) -> Term:
    """A plain number, or one at, beside or between the bounds that the unknown has by now."""
    own = [(gap, signs) for gap, signs in left if gap.variables == {name}]
    ends = [end for gap, _ in own if (end := _zero(gap, name)) is not None]
    ends.sort(key=lambda end: float(evaluate(end, {})))
    options = [*_PLAIN, *((a + b) / 2 for a, b in pairwise(ends))]
    options += [end + k for end in ends for k in (0, 1, -1)]
    if is_whole:
        options = [number(math.ceil(v.value)) for v in options if v.value is not None]
        options += [number(10**k) for k in range(1, 6)]
    bias = 0 if is_whole else 1  # toward the plainest
    for value in sorted(options, key=lambda v: rng.random() * (1 + bias * options.index(v))):
        with suppress(Rejected, ArithmeticError):
            _confirm(own, {name: value}, {})
            return value
    raise Rejected("no value fits")


def _assigned(system: System, guesses: float, rng: random.Random) -> tuple[Point, list[Condition]]:
    """Values for some unknowns in terms of the others, and the conditions on those others."""
    point, left = Point(), system.conditions
    while names := sorted({name for gap, _ in left for name in gap.variables}):
        whole = [name for name in names if name in system.whole]
        equations = [gap for gap, signs in left if signs == NIL and gap.variables]
        solved = (
            (name, value)
            for gap in sorted(equations, key=lambda gap: len(gap.variables))
            for name in rng.sample(sorted(gap.variables), len(gap.variables))
            if (name not in whole or gap.variables <= system.whole)
            and (value := _zero(gap, name)) is not None
        )
        if not (step := dict(islice(solved, 1))):
            if not whole and (guesses := guesses - 1) < 0:
                break
            name = rng.choice(whole or names)
            step = {name: _guess(name, left, name in whole, rng)}
        point = {name: substitute(value, step) for name, value in point.items()} | step
        left = [(substitute(gap, step), signs) for gap, signs in left]
    return point, [(gap, signs) for gap, signs in left if gap.variables]


def _confirm(conditions: list[Condition], point: Point, near: Box) -> None:
    """Raises `Rejected` unless all hold at once, with the unknowns in `near` close to those values.

    The second round repeats the first on the box in which the equations have their zero.
    """
    equations = _equations_left(conditions, point, near)
    box = roots.enclosed(equations, near)
    require(box is near or _equations_left(conditions, point, box) == equations, "not on the box")


def _equations_left(conditions: list[Condition], point: Point, box: Box) -> list[Term]:
    """The equations that are no identities, once the rest are seen to hold throughout the box."""
    algebra = Algebra(lambda t: sign_of(evaluate(t, box)))

    def sign(term: Term) -> int:
        found = sign_of(evaluate(term := substitute(term, point), box))
        require(found or algebra.is_zero(term), "a sign is not clear")
        return found

    point = {name: resolve(value, sign) for name, value in point.items()}
    require(all(evaluate(value, box).is_finite() for value in point.values()), "no value")
    equations: list[Term] = []
    for gap, signs in conditions:
        branch = resolve(gap, sign)
        require(all(sign(guard) in wanted for guard, wanted in guards(branch)), "no value")
        if signs != NIL or not (rest := substitute(branch, point)).variables:
            require(sign(branch) in signs, "a hypothesis fails")
        elif not any(algebra.is_zero(rest + k * e) for e in (ZERO, *equations) for k in (1, -1)):
            equations.append(rest)
    return equations


def _attempt(system: System, guesses: float, rng: random.Random) -> None:
    point, left = _assigned(system, guesses, rng)
    names = sorted({name for gap, _ in system.conditions for name in gap.variables} - {*point})
    moving = [name for name in names if any(name in gap.variables for gap, _ in left)]
    require(len(moving) <= MAX_MOVING, "too many unknowns")
    idle = {name: _PLAIN[0] for name in names if name not in moving}
    point = {name: substitute(value, idle) for name, value in point.items()} | idle
    require(all(point[name].integer is not None for name in system.whole & {*point}), "not whole")
    near: Box = {}
    if moving:
        lo, hi = rng.choice([(0, 1 / len(moving)), (0, 1), (0, 1), (-3, 3)])
        start = {name: rng.uniform(lo, hi) for name in moving}
        near = roots.approximate(left, start, rng.choice([1e-2, 1e-3, 1e-6]))
    _confirm(system.conditions, point, near)


def _attempts(claim: Claim, effort: float, rng: random.Random) -> Iterator[tuple[System, float]]:
    """Each with the number of unknowns to guess. Guessing all of them is quickest."""
    systems = []
    for system in _systems(claim):
        systems.append(system)
        yield from [(system, math.inf)] * GUESSES
        if len(systems) > 1:
            yield system, 0
    for _, system in product(range(math.ceil(ROUNDS * max(1, effort))), systems[:5]):
        yield from ((system, guesses) for guesses in (0, rng.randint(1, 4), math.inf))


def has_point(claim: Claim, effort: float) -> bool:
    """True only if the hypotheses are shown to hold at some point."""
    rng = random.Random(0)
    for system, guesses in _attempts(claim, effort, rng):
        with suppress(Rejected, ArithmeticError), ctx.workprec(PRECISION):
            _attempt(system, guesses, rng)
            return True
    return False
