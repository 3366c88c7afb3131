"""Where a law fails for part of a parameter's range: a range on which it is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import groupby
from typing import Any, cast

import sympy as sp
from flint import ctx

from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Range, sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITE,
    ONE,
    PI,
    Term,
    number,
    substitute,
)
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.theorem import Theorem, refute
from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search.goals import Budget, Exhausted
from bregkit.symbolic.search.graph import Graph, settings, short
from bregkit.symbolic.search.prover import WORK
from bregkit.symbolic.search.subdivision import exact, simplest

Test = Callable[[Problem, Budget], bool]  # whether a counterexample is found

_SHARES = [Fraction(1, 10**6), Fraction(1, 1000), *(Fraction(k, 25) for k in range(1, 25))]
_SHARES += [1 - share for share in _SHARES[1::-1]]
_UNITS = [
    ONE,
    exp(1),
    PI,
    exp(-1),
    1 / PI,
    number(2) ** HALF,
    number(3) ** HALF,
    log(2),
    exp(2),
    PI**2,
]


def _is_not_convex(problem: Problem, budget: Budget) -> bool:
    for setting in settings(problem, 8):
        graph = Graph(problem, setting, budget)
        for search in (graph.quick, graph.thorough)[: 1 if problem.parameters else 2]:
            for witness in search():
                with suppress(Rejected):
                    return bool(refute(problem, "convexity", witness))
    return False


def narrowed(
    potential: Declaration, law: str, test: Test = _is_not_convex
) -> dict[Expr, Any] | None:
    """The declared ranges with one made smaller. The law may hold on more than this."""
    from bregkit.symbolic.report import Question, decide  # which asks for this

    problem, hints = cast(Problem, potential.problem), tuple(map(to_term, potential.hints))
    for index, narrower in _narrowings(problem, test):
        found = decide(Question(narrower, potential), law, hints, WORK // 20)
        if isinstance(found, Theorem) and found.holds:
            name, *ends = narrower.parameters[index]
            is_open = [(name, end) not in narrower.closed for end in ends]
            return potential.params | {sp.Symbol(name): sp.Interval(*map(to_sympy, ends), *is_open)}
    return None


@lru_cache(maxsize=256)
def _narrowings(problem: Problem, test: Test) -> list[tuple[int, Problem]]:
    found = []
    for index, r in enumerate(problem.parameters):
        with suppress(Exhausted, ArithmeticError):
            fails = partial(_fails, problem, r.name, test, Budget(WORK // 2))
            found += [(index, narrower) for narrower in _candidates(problem, r, fails)]
    return found


def _fails(problem: Problem, name: str, test: Test, budget: Budget, value: Term) -> bool:
    """Whether a counterexample is found with the parameter at this value."""
    at = {name: value}
    fixed = type(problem)(
        substitute(problem.formula, at),
        Range(problem.domain.name, *(substitute(end, at) for end in problem.domain[1:])),
        tuple(r for r in problem.parameters if r.name != name),
    )
    return test(fixed, budget)


def _candidates(problem: Problem, r: Range, fails: Callable[[Term], bool]) -> Iterator[Problem]:
    """The longest run of values that pass, with guesses at its ends."""
    values = [short(r.at(share), r) for share in _SHARES]
    failing = [*map(fails, values)]
    runs = [[*run] for bad, run in groupby(range(len(values)), failing.__getitem__) if not bad]
    if not runs:
        return
    run, guesses = max(runs, key=len), []
    for i, step, end in ((run[0], -1, r.lo), (run[-1], 1, r.hi)):
        at_end = not 0 <= i + step < len(values)
        guesses.append([end] if at_end else _edge(fails, values[i], values[i + step]))
    others = tuple(pair for pair in problem.closed if pair[0] != r.name)
    for k in range(max(map(len, guesses))):
        ends = [options[min(k, len(options) - 1)] for options in guesses]
        if not any(end in INFINITE for end in ends) and sign_at(ends[1] - ends[0], {}) <= 0:
            continue
        ranges = tuple(
            Range(r.name, *ends) if other is r else other for other in problem.parameters
        )
        pairs = [(r.name, end) for end in ends]
        closable = [pair for pair in pairs if pair[1] not in r[1:] or pair in problem.closed]
        for closed in dict.fromkeys(map(tuple, (closable, closable[:1], closable[1:], []))):
            yield replace(problem, parameters=ranges, closed=others + closed)


def _edge(fails: Callable[[Term], bool], good: Term, bad: Term) -> list[Term]:
    """Closed forms near the threshold between two values, then a decimal on its good side."""
    start = good
    for _ in range(22):
        middle = (good + bad) * HALF
        good, bad = (good, middle) if fails(middle) else (middle, bad)
    with ctx.workprec(PRECISION):
        first, near, far = (exact(evaluate(t, {})) for t in (start, good, bad))
        units = [exact(evaluate(unit, {})) for unit in _UNITS]
    room = 4 * abs(far - near)
    multiples = [simplest((near - room) / unit, (near + room) / unit) for unit in units]
    simple = [
        c * unit
        for c, unit in sorted(
            zip(multiples, _UNITS, strict=True), key=lambda pair: pair[0].denominator
        )
        if abs(c.numerator) * c.denominator <= 200
    ]
    inward = (abs(near) or Fraction(1)) / 1000 * (1 if far < near else -1)
    digits = 10 ** len(str(int(1 / abs(inward))))
    safe = Fraction(round((near + inward) * digits), digits)
    return [*simple[:1], number(safe), number(first)]
