"""Closed forms for the inverse of a mirror map. A solver proposes, and a round trip is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell, sign_at
from bregkit.symbolic.checker.arithmetic.terms import (
    ZERO,
    Term,
    add,
    mul,
    substitute,
    variable,
    where,
)
from bregkit.symbolic.checker.multivariate.flows import halves
from bregkit.symbolic.checker.multivariate.flows import slope as slope
from bregkit.symbolic.checker.multivariate.joint import Sheet, addends
from bregkit.symbolic.checker.multivariate.ledger import Ledger
from bregkit.symbolic.checker.multivariate.squares import dot, gradient
from bregkit.symbolic.checker.multivariate.summed import Case, Stretch
from bregkit.symbolic.checker.problems import Fixed
from bregkit.symbolic.checker.scalar.definedness import choose
from bregkit.symbolic.checker.scalar.signs import Conditions
from bregkit.symbolic.checker.steps import Rejected, require
from bregkit.symbolic.multivariate.search.trial import first_proved, neat
from bregkit.symbolic.search.forms import multiplicands, size, tidy
from bregkit.symbolic.search.goals import Budget, Exhausted
from bregkit.symbolic.search.prover import Open, Prover
from bregkit.symbolic.search.solve import solutions

WORK, MAX_SIZE, MAX_SOLVED = 60_000, 600, 60


def is_proved(rule: Callable[[Ledger], object]) -> bool:
    """Whether the rule passes with the checker's own ledger."""
    with suppress(Open, Rejected, ArithmeticError):
        found = first_proved(lambda _, ledger: rule(ledger), [None], Prover(work=WORK), "")
        rule(Ledger(found["sides"]))
        return True
    return False


def shortened(term: Term, cell: Cell, values: Fixed) -> Term:
    """Equal to the term near the cell's sample, where other names have the `values`."""
    point = cell.sample | {name: substitute(v, cell.sample) for name, v in values.items()}
    return tidy(term, lambda t: sign_at(t, point))


def solved(values: Fixed, unknowns: Sequence[str], cell: Cell) -> Fixed | None:
    """The unknowns, in terms of the names that have these `values`, by elimination."""
    point = cell.sample | {name: substitute(v, cell.sample) for name, v in values.items()}
    near, budget = cell, Budget(MAX_SOLVED)
    for name, value in values.items():
        near = near.with_range(name, value, value + Fraction(1, 10**12))

    def eliminate(equations: Fixed, left: list[str]) -> Fixed | None:
        if not left:
            return {}
        options = [
            (name, x) for name, x in product(equations, left) if x in equations[name].variables
        ]
        options.sort(
            key=lambda o: (len(equations[o[0]].variables & {*left}), size(equations[o[0]]))
        )
        for name, x in options:
            budget.spend(1)
            for g in islice(solutions(equations[name], variable(name), x, near, 8), 16):
                miss = g - variable(x)
                if size(g) > MAX_SIZE or sign_at(miss, point) or sign_at(miss + 1, point) <= 0:
                    continue
                rest = {
                    other: shortened(substitute(term, {x: g}), cell, values)
                    for other, term in equations.items()
                    if other != name
                }
                if (found := eliminate(rest, [y for y in left if y != x])) is not None:
                    return found | {x: shortened(substitute(g, found), cell, values)}
                break
        return None

    with suppress(Exhausted, ArithmeticError):
        return eliminate({name: neat(v, cell) for name, v in values.items()}, [*unknowns])
    return None


def slopes(sheet: Sheet, thetas: Sequence[str]) -> Fixed:
    return dict(zip(thetas, gradient(sheet.smooth, sheet.region.names), strict=True))


def agrees(sheets: list[Sheet], thetas: Sequence[str], pairs: list[tuple[Term, Term]]) -> bool:
    """Whether, in each pair, a term in the variables is the term in θ at θ = ∇F."""

    def rule(ledger: Ledger) -> None:
        for sheet in sheets:
            given, fixed = ledger.on(sheet.region.cell), sheet.region.fixed
            for primal, dual in pairs:
                known, _ = choose(substitute(primal, fixed), {}, given)
                given.equal(known, substitute(dual, fixed | slopes(sheet, thetas)))

    return is_proved(rule)


def of_joint(sheets: list[Sheet], thetas: Sequence[str]) -> list[Term] | None:
    cell, _, names = sheets[0].region
    regions = {(s.region.cell, *s.region.fixed.items()) for s in sheets}
    if any(sheet.parts for sheet in sheets) or len(regions) < len(sheets):
        return None
    found = solved(slopes(sheets[0], thetas), names, cell)
    if found and agrees(sheets, thetas, [(variable(x), found[x]) for x in names]):
        return [found[x] for x in names]
    return None


class Inverse(NamedTuple):
    """xᵢ = entry(θᵢ, S), where S = primal(T) and each T is the sum of its summand over θ."""

    entry: Term
    summands: Fixed
    primal: Fixed  # constants, if many points have the same θ


def weights(term: Term, case: Case, stretch: Stretch) -> list[Term]:
    """Of the summands and of 1, for an analytic term that is a constant plus one summand."""
    cell, x = case.around(stretch), stretch.extent.name
    for name, f in zip(case.names, stretch.summands, strict=True):
        with suppress(ZeroDivisionError):
            scale = neat(derivative(term, x) / derivative(f, x), cell)
            shift = neat(term - scale * f, cell)
            if x not in scale.variables | shift.variables:
                require(vanishes(term - scale * f - shift, cell), "the sum is not a known one")
                return [*(scale if other == name else ZERO for other in case.names), shift]
    raise Rejected("the sum is not a known one")


def total(term: Term, case: Case, stretch: Stretch) -> Term:
    """The sum of such a term over all entries."""
    sums = [*map(variable, case.names), case.size]
    return neat(dot(weights(term, case, stretch), sums), case.sums)


def _round_trip(case: Case, found: Inverse, theta: str, cut: bool, ledger: Ledger) -> None:
    primal = {name: substitute(value, case.fixed) for name, value in found.primal.items()}
    is_unique = any(value.variables & {*found.summands} for value in primal.values()) or not primal
    totals: Fixed = {}

    def at(term: Term, s: Stretch, given: Conditions) -> Term:
        branch, _ = choose(substitute(term, case.fixed | {theta: slope(case, s)}), {}, given)
        given.analytic(branch)
        return branch

    for s in halves(case, cut):
        given, x = ledger.on(case.around(s, tied=not is_unique)), s.extent.name
        if is_unique:
            given.equal(variable(x), at(found.entry, s, given))
            own = {t: total(at(f, s, given), case, s) for t, f in found.summands.items()}
        else:  # the point that is chosen has the chosen sums, and the slopes θ
            given.inside(chosen := at(substitute(found.entry, primal), s, given), s.extent)
            given.equal(slope(case, s), substitute(slope(case, s), primal | {x: chosen}))
            own = {
                name: total(substitute(f, {x: chosen}), case, s)
                for name, f in zip(case.names, s.summands, strict=True)
                if name in primal
            }
        totals = totals or own
        for name, value in own.items():
            given.equal(value, totals[name] if is_unique else primal[name])
    for name, value in primal.items() if is_unique else ():
        ledger.on(case.sums).equal(variable(name), substitute(value, totals))


def _bare(term: Term, name: str) -> Term:
    """Without what is added to it, or multiplies it, and is free of the name."""
    term = add(*(t for t in addends(term) if name in t.variables))
    return mul(*(t for t in multiplicands(term) if name in t.variables))


def _candidates(case: Case, theta: str, duals: Sequence[str]) -> Iterator[tuple[Inverse, bool]]:
    """Solved for positive entries; as it is, and then mirrored for the negative ones."""
    s = halves(case, cut=True)[-1]
    cell, x, rate = case.around(s), s.extent.name, {theta: neat(slope(case, s), case.around(s))}
    if not (found := solved(rate, [x], cell)):
        return
    usual = {n: case.sums[n].at(Fraction(1, 2)) for n in case.names if n in found[x].variables}
    entry = substitute(found[x], usual)
    summands = {
        dual: _bare(shortened(substitute(f, {x: entry}), cell, rate), theta)
        for dual, name, f in zip(duals, case.names, s.summands, strict=True)
        if name in usual
    }
    totals = {t: total(substitute(f, rate), case, s) for t, f in summands.items()}
    primal = solved(totals, [*usual], case.sums) or usual
    yield Inverse(found[x], summands, primal), False
    t = variable(theta)
    odd = where(t, -substitute(found[x], {theta: -t}), ZERO, found[x])
    even = {name: substitute(f, {theta: where(t, -t, t, t)}) for name, f in summands.items()}
    yield Inverse(odd, even, primal), True


def of_summed(cases: list[Case], theta: str, duals: Sequence[str]) -> Inverse | None:
    with suppress(Rejected, ArithmeticError):
        for found, cut in _candidates(cases[0], theta, duals):
            if all(is_proved(partial(_round_trip, case, found, theta, cut)) for case in cases):
                return found
    return None


def legendre(cases: list[Case]) -> Term | None:
    """⟨∇F(x), x⟩ - F(x) in the sums, if it needs no other sum and one form serves every case."""

    def form(case: Case, s: Stretch) -> Term:
        moments = (total(variable(s.extent.name) * f, case, s) for f in s.derivatives(1))
        return dot(gradient(case.outer, case.names), moments) - case.outer

    with suppress(Rejected, ArithmeticError):
        first = form(cases[0], cases[0].stretches[0])
        if all(
            vanishes(form(case, s) - substitute(first, case.fixed), case.sums)
            for case in cases
            for s in case.stretches
        ):
            return neat(first, cases[0].sums)
    return None
