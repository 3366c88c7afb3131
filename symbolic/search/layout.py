"""Where a potential is analytic: its cases in the parameters, and its knots in each case."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import can_jump, guards, resolve
from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Cell
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import sign_of
from bregkit.symbolic.checker.arithmetic.terms import (
    UNDEFINED,
    Term,
    TooLarge,
    number,
    substitute,
    subterms,
)
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.readers.translate import to_term
from bregkit.symbolic.checker.scalar.definedness import beside
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search import series
from bregkit.symbolic.search.goals import Budget, Exhausted
from bregkit.symbolic.search.regions import Fork, Region, Tree, explore, is_analytic, sign

MAX_KNOTS, WORK = 32, 1000
WIDTH = number(Fraction(1, 1024))  # of the range from which a limit in a parameter is taken
_SHARES = [Fraction(k, 23) for k in range(1, 23)] + [
    s for k in (2, 3, 5, 9) for s in (Fraction(1, 10**k), 1 - Fraction(1, 10**k))
]


class NoLayout(ValueError):
    """The formula is not real on part of the domain, or its knots have no closed form."""


@dataclass(frozen=True)
class Stretch:
    """The potential between two knots."""

    cell: Cell  # of the free parameters, then the variable
    branch: Term  # without switches; the fixed parameters are still in it
    formula: Term  # with their values, or the limit at them
    limits: tuple[str, ...]  # the parameters that need a limit
    is_tied: bool  # whether one of them sits on a switch


def layout(problem: Problem) -> tuple[Tree[list[Stretch]], ...]:
    """A tree of cases for each face of the parameters' ranges."""
    if isinstance(found := _layout(problem), str):
        raise NoLayout(found)
    return found


@lru_cache(maxsize=256)
def _layout(problem: Problem) -> tuple[Tree[list[Stretch]], ...] | str:
    job = partial(_stretches, problem, Budget(WORK))
    try:
        return tuple(explore(Region(cell, fixed), job) for cell, fixed in problem.faces())
    except Exhausted:
        return "the formula has too many cases and knots"
    except (ArithmeticError, NoLayout) as error:
        return str(error)


def _stretches(problem: Problem, budget: Budget, region: Region) -> list[Stretch]:
    x, lo, hi = problem.domain
    pending = [(substitute(lo, region.fixed), substitute(hi, region.fixed))]
    done: list[Stretch] = []
    while pending:
        lo, hi = pending.pop()
        budget.spend(1)
        try:
            done.append(stretch(problem.formula, region.cell.with_range(x, lo, hi), region.fixed))
        except Fork as fork:
            if fork.name != x:
                raise
            pending += [(fork.at, hi), (lo, fork.at)]
        if len(done) + len(pending) > MAX_KNOTS:
            raise TooLarge("the formula has too many knots")
    return done


def stretch(formula: Term, cell: Cell, fixed: dict[str, Term]) -> Stretch:
    tied: set[str] = set()

    def steady_sign(written: Term) -> int:
        switch = substitute(written, fixed)
        _require_analytic(switch, cell)
        answer = sign(switch, cell)
        if not _keeps_sign(switch, answer, cell):
            raise NoLayout(f"the zeros of {to_sympy(switch)} have no closed form")
        tied.update(() if answer else written.variables)
        return answer

    branch = resolve(formula, steady_sign)
    filled, limits = substitute(branch, fixed), list[str]()
    if fixed and UNDEFINED not in subterms(branch) and not is_analytic(filled, cell):
        filled, limits = _fill(
            formula if tied & set(fixed) and not can_jump(formula) else branch, cell, fixed
        )
    _require_analytic(filled, cell)
    return Stretch(cell, branch, filled, tuple(limits), not tied.isdisjoint(limits))


def _require_analytic(term: Term, cell: Cell) -> None:
    for guard, wanted in guards(term):
        if (found := sign(guard, cell)) not in wanted or not _keeps_sign(guard, found, cell):
            raise NoLayout(f"the formula needs {to_sympy(guard)} {'≠' if -1 in wanted else '>'} 0")


def _keeps_sign(term: Term, expected: int, cell: Cell) -> bool:
    """A scan along the variable, for zeros that the solver missed."""
    if not cell.names or cell.names[-1] not in term.variables:
        return True
    with ctx.workprec(PRECISION):
        point = {name: evaluate(value, {}) for name, value in cell.sample.items()}
        return not any(
            sign_of(
                evaluate(term, point | {cell.names[-1]: evaluate(cell.ranges[-1].at(s), point)})
            )
            == -expected
            != 0
            for s in _SHARES
        )


def _fill(branch: Term, cell: Cell, fixed: dict[str, Term]) -> tuple[Term, list[str]]:
    """Substitute as many of the fixed values as can be, and take limits in the rest."""
    for mask in sorted(product((False, True), repeat=len(fixed)), key=sum)[1:]:
        limits = [name for name, chosen in zip(fixed, mask, strict=True) if chosen]
        rest = substitute(branch, {n: v for n, v in fixed.items() if n not in limits})
        for side in (1, -1):
            cells = [cell]
            for name in limits:
                cells.append(beside(cells[-1], name, fixed[name], side, WIDTH).cell)
            term = resolve(rest, cells[-1].sign_at_sample)
            if not all(cells[-1].sign_at_sample(g) in wanted for g, wanted in guards(term)):
                continue
            for name, outer in reversed(list(zip(limits, cells, strict=False))):
                value = series.limit(term, name, fixed[name], side, outer)
                if value.is_infinite:
                    raise NoLayout(f"the formula has a pole at {name} = {to_sympy(fixed[name])}")
                term = to_term(value)
            return term, limits
    raise NoLayout(f"{to_sympy(substitute(branch, fixed))} is not real and finite throughout")
