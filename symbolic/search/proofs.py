"""Plans for the laws of a potential, in the shape that the checker reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

from bregkit.symbolic.checker.arithmetic.calculus import can_jump, guards, resolve
from bregkit.symbolic.checker.arithmetic.cells import Cell, sign_at
from bregkit.symbolic.checker.arithmetic.intervals import NIL, NONNEGATIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    ONE,
    UNDEFINED,
    ZERO,
    Term,
    TooLarge,
    number,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar.convexity import curvature, slope
from bregkit.symbolic.checker.scalar.definedness import Arc, Curve, beside, meeting, sides
from bregkit.symbolic.checker.scalar.inverse import THETA, round_trip
from bregkit.symbolic.checker.scalar.limits import Approach
from bregkit.symbolic.checker.scalar.maximum import as_maximum
from bregkit.symbolic.checker.scalar.orders import Singular, entangled, orders_left
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search.analytic import lies_inside, zeros
from bregkit.symbolic.search.forms import Light, Upright, tidy
from bregkit.symbolic.search.goals import Exhausted, Needs, Plan, goal
from bregkit.symbolic.search.layout import WIDTH, NoLayout, Stretch, layout
from bregkit.symbolic.search.lhopital import find_limit
from bregkit.symbolic.search.probe import observed
from bregkit.symbolic.search.prover import Open, Prover
from bregkit.symbolic.search.regions import Region, Tree
from bregkit.symbolic.search.solve import solutions

MAX_MOVING = 5  # symbols whose limits are taken in every order


def limit_of(term: Term, to: Approach, prover: Prover) -> tuple[Term, Plan]:
    with suppress(Exhausted):
        if found := find_limit(term, to, prover.budget, 30_000):
            return found
    raise Open(f"the limit of {to_sympy(term)} as {to.name} → {to_sympy(to.end)}")


def choose(formula: Term, fixed: Fixed, needs: Needs) -> Term:
    def sign(switch: Term) -> int:
        there = substitute(switch, fixed)
        return needs.analytic(there).sign(there)

    return resolve(formula, sign)


def cases(tree: Tree[Any], leaf: Callable[[Region, Any], Plan]) -> Plan:
    if not tree.parts:
        return leaf(tree.region, tree.result)
    cell, parts = tree.region.cell, (cases(part, leaf) for part in tree.parts)
    needs = Needs(cell.before(tree.name)).inside(tree.at, cell[tree.name])
    named = dict(zip(("below", "on", "above"), parts, strict=True))
    return {"variable": tree.name, "at": tree.at, **needs.side, **named}


def definedness(problem: Problem, prover: Prover, maxima: int = 3) -> Plan:
    def curve(region: Region, stretches: list[Stretch]) -> Plan:
        return _curve(problem, region, stretches, prover)

    try:
        return [cases(tree, curve) for tree in layout(problem)]
    except NoLayout:
        if not maxima or not (pair := as_maximum(problem.formula, Cell(problem.parameters))):
            raise
    return {"maximum": [definedness(replace(problem, formula=f), prover, maxima - 1) for f in pair]}


def _curve(problem: Problem, region: Region, stretches: list[Stretch], prover: Prover) -> Plan:
    x, fixed = problem.domain.name, region.fixed
    points = [stretches[0].cell[x].lo, *(s.cell[x].hi for s in stretches)]
    finite = [point for point in points if point not in INFINITE]
    needs = Needs(region.cell).analytic(*finite)
    for a, b in pairwise(finite):
        needs.show(b - a, POSITIVE)
    arcs, pieces = zip(*(piece(problem, fixed, s, prover) for s in stretches), strict=True)
    joints = [
        _joint(problem, fixed, pair, [s.branch for s in both], prover)
        for pair, both in zip(pairwise(arcs), pairwise(stretches), strict=True)
    ]
    return {"knots": points[1:-1], **needs.side, "pieces": [*pieces], "joints": joints}


def piece(problem: Problem, fixed: Fixed, s: Stretch, prover: Prover) -> tuple[Arc, Plan]:
    choose(problem.formula, fixed, within := Needs(s.cell))
    whole = problem.formula if s.is_tied else s.branch
    rest = substitute(whole, {n: v for n, v in fixed.items() if n not in s.limits})
    formula, fill = _fill(problem, rest, s.cell, {n: fixed[n] for n in s.limits}, prover)
    plan = {**within.side, "limits": list(s.limits), "fill": fill}
    if s.limits:
        plan |= other_orders(problem, Singular(whole, s.cell, fixed), [*s.limits], prover)
    return Arc(s.cell, formula), plan


def other_orders(problem: Problem, point: Singular, first: list[str], prover: Prover) -> Plan:
    """The limit in each other order, with as many of the inner symbols substituted as can be."""
    term, cell, fixed = point.term(problem), point.cell, point.fixed
    if len(names := entangled(term, fixed)) < 2:
        return {}
    if len(names) > MAX_MOVING:
        raise Open(f"whether the order of the limits in {', '.join(names)} matters")
    starts, plans = [first], []
    for order in orders_left(names, starts):
        for limits in (order[:k] for k in range(len(order) + 1)):
            rest, near = substitute(term, {n: v for n, v in fixed.items() if n not in limits}), cell
            for name in limits:
                way = sides(problem, name, fixed[name])[0]
                near = beside(near, name, fixed[name], way, WIDTH).cell
            needs = guards(resolve(rest, near.sign_at_sample))
            if all(near.sign_at_sample(guard) in wanted for guard, wanted in needs):
                break
        _, fill = _fill(problem, rest, cell, {n: fixed[n] for n in limits}, prover)
        starts.append(limits)
        plans.append({"limits": limits, "fill": fill})
    return {"orders": plans}


def _fill(
    problem: Problem, term: Term, cell: Cell, pending: Fixed, prover: Prover
) -> tuple[Term, Plan]:
    if not pending:
        branch = choose(term, {}, needs := Needs(cell))
        return branch, needs.analytic(branch).side
    (name, value), *others = pending.items()
    values, plans = [], []
    for s in sides(problem, name, value):
        to = beside(cell, name, value, s, WIDTH)
        inner, fill = _fill(problem, term, to.cell, dict(others), prover)
        found, plan = limit_of(inner, to, prover)
        values.append(found)
        plans.append({"width": WIDTH, "fill": fill, "limit": plan})
    return values[0], plans


def _joint(
    problem: Problem, fixed: Fixed, arcs: tuple[Arc, Arc], branches: list[Term], prover: Prover
) -> Plan:
    ways = meeting(*arcs)
    found = [limit_of(arc.formula, to, prover) for arc, to in zip(arcs, ways, strict=True)]
    if any(value in INFINITE for value, _ in found):
        raise Open(f"the formula seems to have a pole at {to_sympy(ways[0].end)}")
    plan = {"limits": [limit for _, limit in found]}
    needs, at, branch = Needs(ways[0].rest), fixed | {ways[0].name: ways[0].end}, problem.formula
    if can_jump(branch):
        branch = choose(branch, at, needs)
    point = Singular(branch, needs.cell, at)
    is_whole = not needs.cell.sign_at_sample(found[0][0] - found[1][0])
    if is_whole and fixed and not point.is_plain(problem):
        plan |= other_orders(problem, point, [ways[0].name], prover)
    if not can_jump(problem.formula) or branch in branches or UNDEFINED in subterms(branch):
        return plan | needs.side
    term = substitute(branch, fixed)
    options = [Needs(to.cell).analytic(term) for to in ways]
    along = int(len(options[1].goals) < len(options[0].goals))
    own = {"along": along, **options[along].side, "limit": limit_of(term, ways[along], prover)[1]}
    return plan | needs.side | {"own": own}


def convexity(curve: Curve, prover: Prover) -> Plan:
    knots = []
    for pair in pairwise(curve.arcs):
        ways = meeting(*pair)
        (before, first), (after, second) = (
            limit_of(slope(arc), to, prover) for arc, to in zip(pair, ways, strict=True)
        )
        if before in INFINITE or after in INFINITE:
            raise Open(f"the slope is infinite at {to_sympy(ways[0].end)}")
        knots.append(
            {"limits": [first, second], "rise": goal(after - before, curve.cell, NONNEGATIVE)}
        )
    return {"arcs": [goal(curvature(a), a.cell, NONNEGATIVE) for a in curve.arcs], "knots": knots}


def strictness(arc: Arc, prover: Prover) -> Plan:
    """Finished evidence: F'' > 0 at one point for all parameters, or everywhere."""
    extent, outer = arc.cell.ranges[-1], Cell(arc.cell.ranges[:-1])
    everywhere = {"then": goal(curvature(arc), arc.cell, POSITIVE)}
    if everywhere["then"] is None:
        return everywhere
    shares = (Fraction(1, 2), Fraction(2, 3), Fraction(3, 11))
    points = [ONE, ZERO, *map(extent.at, shares), *(variable(n) + 1 for n in outer.names)]
    plans = []
    for at in points:
        with suppress(TooLarge):
            if lies_inside(at, extent.name, arc.cell):
                there = goal(substitute(curvature(arc), {extent.name: at}), outer, POSITIVE)
                plans.append({"at": at, **Needs(outer).inside(at, extent).side, "then": there})
    for slack, options in ((0, [*plans, everywhere]), (2, [everywhere, *plans])):
        for plan in options:
            with suppress(Open):
                return prover.complete(plan, slack)
    return prover.complete(everywhere)


@lru_cache(maxsize=1024)
def inverse(arc: Arc) -> Plan:
    """Finished evidence of a round trip, or None."""
    with suppress(Exhausted, ArithmeticError):
        return _inverse(arc, Prover(work=60_000), 2)
    return None


def _inverse(arc: Arc, prover: Prover, splits: int) -> Plan:
    x, lo, hi = arc.cell.ranges[-1]
    if not arc.cell.sign_at_sample(curvature(arc)):
        return None
    candidates = sorted(_candidates(arc), key=lambda g: to_sympy(g).count_ops())
    for g in candidates:
        trip = substitute(g, {THETA.name: slope(arc)})
        needs = Needs(arc.cell).analytic(trip)
        if observed(trip - variable(x), arc.cell) - NIL:
            continue
        for extra in ({}, {"rising": goal(curvature(arc), arc.cell, POSITIVE)}):
            with suppress(Open, Rejected, ArithmeticError):
                proof = prover.complete({"inverse": g, **needs.side, **extra}, 1)
                round_trip(arc, proof)
                return proof
    if not candidates or not splits:
        return None
    for at in [*zeros(curvature(arc), x, arc.cell), *zeros(slope(arc), x, arc.cell)][:1]:
        halves = [Arc(arc.cell.with_range(x, *ends), arc.formula) for ends in ((lo, at), (at, hi))]
        below, above = (_inverse(half, prover, splits - 1) for half in halves)
        if below and above:
            needs = Needs(arc.cell.before(x)).inside(at, arc.cell[x])
            with suppress(Open, Rejected):
                proof = {"at": at, **prover.complete(needs.side), "below": below, "above": above}
                round_trip(arc, proof)
                return proof
    return None


def _candidates(arc: Arc) -> Iterator[Term]:
    """Closed forms that give back the sample point."""
    x, rate = arc.cell.names[-1], slope(arc)
    near = arc.cell.with_range(THETA.name, rate, rate + number(Fraction(1, 10**12)))
    point = arc.cell.sample | {THETA.name: substitute(rate, arc.cell.sample)}
    seen: set[Term] = set()
    for form in dict.fromkeys([tidy(rate, arc.cell.sign_at_sample), rate]):
        for g in islice(solutions(form, THETA, x, near), 32):
            if not sign_at(g - variable(x), point) and sign_at(g - variable(x) + 1, point) > 0:
                forms = [g]
                for kind in (Light, Upright):
                    with suppress(ArithmeticError):
                        forms.insert(0, kind(lambda t: sign_at(t, point)).factored(g))
                yield from (form for form in dict.fromkeys(forms) if form not in seen)
                seen.update(forms)
        if seen:
            return
