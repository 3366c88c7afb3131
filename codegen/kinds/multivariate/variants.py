"""Potentials that stand in for a declared one: where its formula is 0/0, and at its kinks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import sympy as sp

from bregkit.codegen.kinds.multivariate.calculus import POSITIVE
from bregkit.codegen.stabilise.rewrites import slope
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.limits import NoLimit, limit
from bregkit.symbolic.multivariate.summed import SummedPotential
from bregkit.symbolic.potential import Potential


class Case(NamedTuple):
    """`potential` is the limit where `condition` holds, and `tangent` has its derivatives too."""

    condition: Expr
    potential: Any
    tangent: Any


def _declared(potential: Any, formula: Expr, params: Mapping[Expr, Any]) -> Any:
    domain = potential.domain
    if isinstance(potential, SummedPotential):
        domain = {potential.point: potential.interval}
    return Potential(potential.name, formula, domain=domain, params=params)


def _summed(potential: SummedPotential, summand: Expr) -> Expr:
    i = potential.indices[0]
    return potential.total(summand.xreplace({potential.variable: potential.point[i]}), i)


def _removable(potential: Any) -> list[tuple[Expr, Expr]]:
    """Each parameter with a value in its range at which a divisor vanishes."""
    found, params = [], [*potential.params]
    for power in sp.ordered(potential.formula.atoms(sp.Pow)):
        factors = sp.Mul.make_args(sp.factor(power.base)) if power.exp.is_negative else ()
        for divisor in (factor.as_base_exp()[0] for factor in factors):
            if divisor.free_symbols and divisor.free_symbols <= {*params}:
                a = max(divisor.free_symbols, key=params.index)
                roots = sp.roots(divisor, a) if divisor.is_polynomial(a) else ()
                found += [
                    (a, root)
                    for root in sp.ordered(roots)
                    if not root.has(sp.I) and potential.params[a].contains(root) is not sp.false
                ]
    return [*dict.fromkeys(found)]


def _series(expr: Expr, a: Expr, value: Expr, ranges: Mapping[Expr, Any], order: int) -> Expr:
    """Taylor's polynomial in a."""
    if not expr.has(a):
        return expr
    side = -1 if ranges[a].end == value else 1
    inner = {s: sp.Interval.open(r.start, r.end) for s, r in ranges.items()}

    def at_value(term: Expr) -> Expr:
        found = term.subs(a, value)
        if found.has(sp.nan, sp.zoo):
            found = limit(term, a, value, side, inner)
        if found.has(sp.oo, -sp.oo):
            raise NoLimit(f"{term} is infinite at {a} = {value}")
        return found

    slopes = enumerate(accumulate([a] * order, slope, initial=expr))
    return sp.Add(*((a - value) ** k * at_value(term) / sp.factorial(k) for k, term in slopes))


def _termwise(potential: Any, change: Callable[[Expr], Expr]) -> Expr:
    """The formula with `change` applied to its parts, each in as few symbols as will do."""
    if not isinstance(potential, SummedPotential):
        groups = sp.sift(
            sp.Add.make_args(potential.formula),
            lambda t: frozenset(t.free_symbols & {*potential.domain}),
        )
        return sp.Add(*(change(sp.Add(*terms)) for terms in groups.values()))
    summands = dict(zip(potential.sums, potential.summands, strict=True))
    pairs = (t.as_independent(*summands, as_Add=False) for t in sp.Add.make_args(potential.outer))
    linear, others = sp.sift(pairs, lambda pair: pair[1] in summands, binary=True)
    formula = change(sp.Add(*(factor * rest for factor, rest in others)))
    formula = formula.xreplace(
        {s: _summed(potential, change(f)) for s, f in summands.items() if formula.has(s)}
    )
    # A divisor goes into the sum whose terms vanish with it.
    summand = change(sp.Add(*(factor * summands[s] for factor, s in linear)))
    return formula + (_summed(potential, summand) if linear else 0)


def cases(potential: Any, order: int = 1) -> Iterator[Case]:
    """For the values of a parameter at which the formula is 0/0, and its limit is found."""
    for a, value in _removable(potential):
        ranges = potential.params | getattr(potential, "inner_ranges", potential.domain)
        with suppress(ArithmeticError, ValueError):
            series = (
                partial(_series, a=a, value=value, ranges=ranges, order=k) for k in (0, order)
            )
            formulas = [_termwise(potential, change) for change in series]
            yield Case(
                sp.Eq(a, value), *(_declared(potential, f, potential.params) for f in formulas)
            )


def smoothed(potential: Any) -> Any:
    """With a last parameter μ: |u| is √(u² + μ²), and the root of a sum gains μ² under it.

    None if that changes nothing. A summand's own kinks are left, as Newton's steps know them.
    """
    is_summed = isinstance(potential, SummedPotential)
    formula = potential.outer if is_summed else potential.formula
    ranges = potential.params | (potential.inner_ranges if is_summed else potential.domain)
    width = potential.fresh("mu", *ranges)

    def larger(u: Expr, v: Expr, way: int = 1) -> Expr:
        return (u + v + way * sp.Abs(u - v, evaluate=False)) / 2

    def is_cone(e: Expr) -> bool:
        if not e.is_Pow or e.exp.is_Integer or e.exp.is_negative or e.base.func is sp.Abs:
            return False
        return not e.base.free_symbols <= {*potential.params} and 0 in signs(e.base, ranges)

    cones = {e for e in formula.atoms(sp.Pow) if is_cone(e)}
    rounded = formula.xreplace({e: (e.base + width**2) ** e.exp for e in cones})
    rounded = rounded.replace(sp.Max, lambda *args: reduce(larger, args))
    rounded = rounded.replace(sp.Min, lambda *args: reduce(partial(larger, way=-1), args))
    rounded = rounded.replace(sp.Abs, lambda u: sp.sqrt(u**2 + width**2))
    if not rounded.has(width):
        return None
    rounded = potential.written(rounded) if is_summed else rounded
    return _declared(potential, rounded, potential.params | {width: POSITIVE})
