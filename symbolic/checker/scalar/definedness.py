"""That a potential is real, finite and continuous: its cases, knots and analytic pieces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import can_jump, lacks_value, resolve
from bregkit.symbolic.checker.arithmetic.cells import Cell, certain_signs
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    UNDEFINED,
    Term,
    substitute,
    subterms,
)
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar.limits import Approach, limit
from bregkit.symbolic.checker.scalar.maximum import as_maximum
from bregkit.symbolic.checker.scalar.orders import NoOrders, Singular, entangled, orders_left
from bregkit.symbolic.checker.scalar.signs import Conditions, side
from bregkit.symbolic.checker.steps import Evidence, Step, require, step


class Arc(NamedTuple):
    """The potential is the analytic `formula` on `cell`, whose last range is the variable's."""

    cell: Cell
    formula: Term


class Curve(NamedTuple):
    """The potential for the parameters in `cell` and `fixed`, from left to right."""

    cell: Cell
    fixed: Fixed
    arcs: list[Arc]
    is_part: bool = False  # of a maximum


def curves(problem: Problem, proof: Evidence) -> tuple[list[Curve], list[Step]]:
    """Curves that cover every value of the parameters. Where several do, F is their maximum."""
    if "maximum" in proof:
        pair = as_maximum(problem.formula, Cell(problem.parameters))
        require(pair, "the formula is not a maximum")
        both = [
            curves(replace(problem, formula=f), p)
            for f, p in zip(pair, proof["maximum"], strict=True)
        ]
        text = "F = max({u}, {v}) is continuous, convex or strictly convex if both parts are."
        why = step(text, *both[0][1], *both[1][1], u=pair[0], v=pair[1])
        return [curve._replace(is_part=True) for part, _ in both for curve in part], [why]
    found = [
        _curve(problem, *leaf)
        for (cell, fixed), tree in zip(problem.faces(), proof, strict=True)
        for leaf in leaves(cell, fixed, tree)
    ]
    return [curve for curve, _ in found], [why for _, why in found]


def leaves(cell: Cell, fixed: Fixed, proof: Evidence) -> Iterator[tuple[Cell, Fixed, Evidence]]:
    if "variable" not in proof:
        yield cell, fixed, proof
        return
    name, at = proof["variable"], proof["at"]
    side(cell.before(name), proof).inside(at, cell[name])
    there = {n: substitute(value, {name: at}) for n, value in fixed.items()} | {name: at}
    yield from leaves(cell.with_range(name, cell[name].lo, at), fixed, proof["below"])
    yield from leaves(cell.fix(name, at), there, proof["on"])
    yield from leaves(cell.with_range(name, at, cell[name].hi), fixed, proof["above"])


def _curve(problem: Problem, cell: Cell, fixed: Fixed, proof: Evidence) -> tuple[Curve, Step]:
    x, lo, hi = problem.domain
    points = [substitute(lo, fixed), *proof["knots"], substitute(hi, fixed)]
    require(not any(knot in INFINITE for knot in proof["knots"]), "a knot is infinite")
    given, finite = side(cell, proof), [point for point in points if point not in INFINITE]
    given.analytic(*finite)
    for a, b in pairwise(finite):
        given.show(b - a, POSITIVE)
    arcs, taken, steps, moving = [], [], [], set[str]()
    for ends, piece in zip(pairwise(points), proof["pieces"], strict=True):
        arc, branch, why = analytic_piece(problem, cell.with_range(x, *ends), fixed, piece)
        arcs.append(arc)
        taken.append(branch)
        steps.append(why)
        moving.update(piece["limits"])
    for i, joint in zip(range(len(arcs) - 1), proof["joints"], strict=True):
        for branch in taken[i : i + 2]:
            _no_zero_to_zero(branch, fixed | {x: points[i + 1]}, moving | {x}, cell)
        steps.append(_joint(problem, fixed, arcs[i : i + 2], taken[i : i + 2], joint))
    return Curve(cell, fixed, arcs), step("{case}", *steps, given.aside, case=(cell, fixed))


def analytic_piece(
    problem: Problem, cell: Cell, fixed: Fixed, proof: Evidence
) -> tuple[Arc, Term, Step]:
    """The formula on the cell, and its branch there, which still has the fixed parameters."""
    branch, tied = choose(problem.formula, fixed, within := side(cell, proof))
    names = proof["limits"]
    if tied.intersection(names):  # each side has its own branch, which `_fill` chooses
        require(not can_jump(problem.formula), "a limit is taken across a jump")
        branch = problem.formula
    _no_zero_to_zero(branch, fixed, set(names), cell)
    rest = substitute(branch, {n: value for n, value in fixed.items() if n not in names})
    formula, why = _fill(problem, rest, cell, {n: fixed[n] for n in names}, proof["fill"])
    if names:
        why += _every_order(problem, Singular(branch, cell, fixed), formula, names, proof)
    text, shown = problem.symbol + " = {formula} is analytic{cell}.", Cell(cell.ranges[-1:])
    return Arc(cell, formula), branch, step(text, *why, within.aside, formula=formula, cell=shown)


def _no_zero_to_zero(formula: Term, at: Fixed, moving: set[str], cell: Cell) -> None:
    """0^0 is 1, which is its limit in one variable but need not be in two, one after the other."""
    for t in subterms(formula):
        if t.op == "pow" and len(t.variables & moving) > 1:
            is_safe = any(certain_signs(substitute(u, at), cell) <= NONZERO for u in t.args)
            require(is_safe, "{} may be 0^0, where it is not continuous", t)


def _every_order(
    problem: Problem, point: Singular, value: Term, first: list[str], proof: Evidence
) -> list[Step]:
    """`value` is the limit with the symbols in `first` outermost. No other order may change it."""
    term, cell, fixed = point.term(problem), point.cell, point.fixed
    if len(names := entangled(term, fixed)) < 2:
        return []
    if "orders" not in proof:
        raise NoOrders(problem, point, first, proof)
    for one in proof["orders"]:
        rest = substitute(term, {n: v for n, v in fixed.items() if n not in one["limits"]})
        found, _ = _fill(problem, rest, cell, {n: fixed[n] for n in one["limits"]}, one["fill"])
        require(
            vanishes(found - value, cell),
            "the limits in {} depend on their order",
            ", ".join(names),
        )
    starts = [first, *(one["limits"] for one in proof["orders"])]
    require(next(orders_left(names, starts), None) is None, "an order of the limits is left out")
    return [step("Every order of the limits at {at} gives this value.", at=fixed)]


def choose(formula: Term, fixed: Fixed, given: Conditions) -> tuple[Term, set[str]]:
    """The branch taken throughout the cell, and the variables of the switches that are zero."""
    tied: set[str] = set()

    def sign(switch: Term) -> int:
        given.analytic(there := substitute(switch, fixed))
        if not (s := given.sign(there)):
            tied.update(switch.variables)
        return s

    return resolve(formula, sign), tied


def sides(problem: Problem, name: str, value: Term) -> list[int]:
    """The sides from which a symbol can near a value of its range."""
    _, lo, hi = Cell((*problem.parameters, problem.domain))[name]
    return [s for s, end in ((1, hi), (-1, lo)) if value is not end]


def beside(cell: Cell, name: str, value: Term, s: int, width: Term) -> Approach:
    require((width.value or 0) > 0, "a width must be a positive number")
    ends = (value, value + width) if s > 0 else (value - width, value)
    return Approach(cell.with_range(name, *ends), name, s)


def _fill(
    problem: Problem, term: Term, cell: Cell, pending: Fixed, proof: Evidence
) -> tuple[Term, list[Step]]:
    """Take the limit in each pending parameter, from every side that it has."""
    if not pending:
        branch, _ = choose(term, {}, given := side(cell, proof))
        given.analytic(branch)
        return branch, [given.aside]
    (name, value), *others = pending.items()
    values, steps = [], []
    for s, one in zip(sides(problem, name, value), proof, strict=True):
        to = beside(cell, name, value, s, one["width"])
        inner, _ = _fill(problem, term, to.cell, dict(others), one["fill"])
        found, why = limit(inner, to, one["limit"])
        require(found not in INFINITE, f"the formula has a pole in {name}")
        values.append(found)
        steps.append(why)
    require(vanishes(values[0] - values[-1], cell), f"the formula jumps in {name}")
    return values[0], steps[:1]


def meeting(left: Arc, right: Arc) -> tuple[Approach, Approach]:
    x = left.cell.names[-1]
    return Approach(left.cell, x, -1), Approach(right.cell, x, 1)


def _joint(
    problem: Problem, fixed: Fixed, arcs: list[Arc], taken: list[Term], proof: Evidence
) -> Step:
    ways = meeting(*arcs)
    found = [limit(a.formula, to, p) for a, to, p in zip(arcs, ways, proof["limits"], strict=True)]
    x, knot, rest = ways[0].name, ways[0].end, ways[0].rest
    has_value = False  # of its own, which a jump needs as no limit can fill it
    branch = problem.formula
    if can_jump(problem.formula):  # the knot may have a branch of its own
        branch, _ = choose(problem.formula, fixed | {x: knot}, side(rest, proof))
        has_value = not lacks_value(substitute(branch, fixed | {x: knot}), rest.sign_at_sample)
        if branch not in taken and UNDEFINED not in subterms(branch):
            own = proof["own"]
            to, term = ways[own["along"]], substitute(branch, fixed)
            side(to.cell, own).analytic(term)
            found.append(limit(term, to, own["limit"]))
    values = [value for value, _ in found]
    require(not any(value in INFINITE for value in values), "there is a pole at {}", knot)
    is_whole = all(vanishes(v - values[0], rest) for v in values)
    require(is_whole or (problem.may_jump and has_value), "there is a jump at {}", knot)
    steps, point = [why for _, why in found], Singular(branch, rest, fixed | {x: knot})
    if is_whole and fixed and not point.is_plain(problem):
        steps += _every_order(problem, point, values[0], [x], proof)
    text = f"{problem.symbol} is {'continuous' if is_whole else 'bounded'} at {{x}} = {{knot}}."
    return step(text, *steps, x=x, knot=knot)
