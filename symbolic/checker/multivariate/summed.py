"""The laws of F = g(S₁, …, Sₘ), where Sₖ = Σᵢ fₖ(xᵢ), for every n ≥ 2.

Along a direction v, and with uₖ = Σᵢ fₖ′(xᵢ)·vᵢ, the second derivative of F is

    Σᵢ d(xᵢ)·vᵢ² + uᵀ∇²g u,   where d = Σₖ ∂ₖg·fₖ″.

On any segment this holds but at countably many points, since an entry that moves meets knots and
isolated zeros only there, and one that does not move adds no term.
"""

from __future__ import annotations

from itertools import pairwise, product
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import can_jump, derivative, guards, own_guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Term,
    rebuild,
    substitute,
    variable,
)
from bregkit.symbolic.checker.multivariate.ledger import Ledger, side_of_zero
from bregkit.symbolic.checker.multivariate.squares import (
    Vector,
    dot,
    gradient,
    hessian,
    plus_square,
    semidefinite,
)
from bregkit.symbolic.checker.problems import Fixed, Problem, Summed
from bregkit.symbolic.checker.scalar.definedness import Curve, choose, curves
from bregkit.symbolic.checker.scalar.limits import Approach, limit
from bregkit.symbolic.checker.scalar.signs import Conditions
from bregkit.symbolic.checker.steps import Evidence, Step, require, step


class Stretch(NamedTuple):
    """The summands between two knots, where they are analytic."""

    cell: Cell  # of the parameters and n, then the entry
    summands: Vector

    @property
    def extent(self) -> Range:
        return self.cell.ranges[-1]

    def derivatives(self, order: int) -> Vector:
        lower = self.derivatives(order - 1) if order > 1 else self.summands
        return [derivative(f, self.extent.name) for f in lower]


class Case(NamedTuple):
    """F for the parameters and the n in `cell` and `fixed`."""

    cell: Cell
    fixed: Fixed
    size: Term
    stretches: list[Stretch]
    names: tuple[str, ...] = ()  # of the sums
    sums: Cell = Cell()  # with their ranges, which hold them unless every entry is at a bound
    tied: tuple[Range, ...] = ()  # their ranges once one entry is known
    outer: Term = ZERO  # analytic on `sums`
    has_edge: bool = False  # whether the sums may reach a bound at which it is not

    def around(self, stretch: Stretch, tied: bool = False) -> Cell:
        """Of one entry and the sums."""
        own = self.tied if tied else self.sums.ranges[len(self.cell.ranges) :]
        return Cell((*stretch.cell.ranges, *own))

    def diagonal(self, stretch: Stretch) -> Term:
        return dot(gradient(self.outer, self.names), stretch.derivatives(2))


class _Mixture(Problem):
    symbol = "The summand"


def _weights(problem: Summed) -> list[Range]:
    count = len(problem.sums)
    return [Range(f"c′{k + 1}", ZERO, INFINITY) for k in range(count if count > 1 else 0)]


def mixture(problem: Summed) -> Problem:
    """Σ cₖ·fₖ for all c > 0. Its cases and knots serve every summand."""
    weights = _weights(problem)
    formula = dot([variable(c.name) for c in weights] or [ONE], problem.summands)
    parameters = (*problem.parameters, Range(problem.size, ONE, INFINITY), *weights)
    return _Mixture(formula, problem.domain, parameters, problem.closed)


def unmixed(problem: Summed, curve: Curve) -> Case:
    weights = _weights(problem)
    ones = {c.name: ONE for c in weights}
    cell = Cell(tuple(r for r in curve.cell.ranges if r not in weights))
    require(len(cell.ranges) + len(weights) == len(curve.cell.ranges), "a weight is cut")
    require(not curve.is_part, "a summand is known only as a maximum")
    stretches = []
    for arc in curve.arcs:
        extent = arc.cell.ranges[-1]
        require(not any(end.variables & set(ones) for end in extent[1:]), "a knot moves")
        summands = [substitute(f, ones) for f in gradient(arc.formula, [*ones])] or [arc.formula]
        stretches.append(Stretch(cell.with_range(*extent), summands))
    return Case(cell, curve.fixed, substitute(variable(problem.size), curve.fixed), stretches)


def cases(problem: Summed, plan: Evidence, ledger: Ledger) -> tuple[list[Case], list[Step]]:
    """The summands are continuous, and g is so on the values that the sums can take."""
    found, steps = curves(mixture(problem), plan["summands"])
    done = [
        bounded(problem, unmixed(problem, curve), bounds, ledger)
        for curve, bounds in zip(found, plan["bounds"], strict=True)
    ]
    return [case for case, _ in done], [*steps, *(why for _, why in done)]


def _is_reached(case: Case, k: int, way: int, bound: Evidence, ledger: Ledger) -> tuple[bool, Step]:
    """Whether the summand may meet its bound, which it does at isolated points if at all."""
    value, points, limits = bound
    (given := ledger.on(case.cell)).analytic(value)
    steps = [
        why
        for s, at in zip(case.stretches, points, strict=True)
        for why in ledger.nearly_positive(way * (s.summands[k] - value), s.cell, s.extent.name, at)
    ]
    for ((s, to), _), proof in zip(meeting(case), limits, strict=True) if limits else ():
        given.analytic(there := limit(s.summands[k], to, proof)[0])
        given.show(way * (there - value), POSITIVE)
    is_apart = all(at is None for at in points) and (limits or len(points) == 1)
    return not is_apart, step("", *steps, given.aside)


def bounded(problem: Summed, case: Case, bounds: Evidence, ledger: Ledger) -> tuple[Case, Step]:
    """For each sum, a lower and an upper bound on its summand, or None."""
    n, sums, tied, edges, steps = case.size, case.cell, [], [], []
    for k, (name, both) in enumerate(zip(problem.sums, bounds, strict=True)):
        ends, close, reached = [MINUS_INFINITY, INFINITY], [MINUS_INFINITY, INFINITY], []
        for side, way in enumerate((1, -1)):
            if both[side] is None:
                continue
            value = both[side][0]
            ends[side] = close[side] = n * value
            is_reached, why = _is_reached(case, k, way, both[side], ledger)
            steps.append(why)
            if is_reached:
                reached.append(ends[side])
            elif len(case.stretches) == 1:  # every other entry adds more than the bound
                close[side] = case.stretches[0].summands[k] + dot([n - 1], [value])
        sums = sums.with_range(name, *ends)
        tied.append(Range(name, *close))
        edges.append([None, *reached])
    given, whole = ledger.on(sums), substitute(problem.outer, case.fixed)
    outer, _ = choose(whole, {}, given)
    given.analytic(outer)
    for values in [*product(*edges)][1:]:
        require(not can_jump(whole), "the outer function may jump at a bound")
        require(not (problem.score and can_jump(problem.score)), "the score may jump at a bound")
        at = {name: value for name, value in zip(problem.sums, values, strict=True) if value}
        edge = ledger.on(Cell(tuple(r for r in sums.ranges if r.name not in at)))
        _continued(outer, at, edge)
        steps.append(step("The outer function is continuous up to {where}.", edge.aside, where=at))
    own = Cell(sums.ranges[len(case.cell.ranges) :])
    text = "F = {outer} is analytic in the sums{cell}."
    why = step(text, *steps, given.aside, outer=outer, cell=own)
    has_edge = any(map(any, edges)) and bool(outer is not whole or guards(outer))
    full = case._replace(
        names=problem.sums, sums=sums, tied=tuple(tied), outer=outer, has_edge=has_edge
    )
    return full, in_case(case, why)


def in_case(case: Case, *reasons: Step) -> Step:
    return step("{case}", *reasons, case=(case.cell, case.fixed))


def _continued(term: Term, at: Fixed, edge: Conditions) -> Term:
    """The value on an edge of a term that is analytic inside, and continuous up to the edge."""
    args = [_continued(arg, at, edge) for arg in term.args]
    if not args:
        return at.get(term.name, term)
    if term.op == "pow" and term.args[1].integer is None and vanishes(args[0], edge.cell):
        edge.show(args[1], POSITIVE)
        return ZERO
    for guard, wanted in own_guards(Term(term.op, (args[0], *term.args[1:]))):
        edge.show(guard, wanted)
    return rebuild(term, args)


def curved(case: Case, plan: Evidence, ledger: Ledger, slack: Term, gamma: Vector) -> list[Step]:
    """The second derivative is at least slack·(γ·u)².

    A share has a = α·f′, b = β·(f, 1) and h, with h, b ≥ 0 and a² ≤ hb. By Cauchy–Schwarz,
    Σ h·v² ≥ U²/B, where U = Σ a·v = α·u and B = Σ b = β·(S, n).
    """
    given, steps = ledger.on(case.sums), []
    core = plus_square(hessian(case.outer, case.names), -slack, gamma)
    cells = [case.around(s, plan["tied"]) for s in case.stretches]
    rests = [case.diagonal(s) for s in case.stretches]
    for share in plan["shares"]:
        weight, alpha, beta = share["weight"], share["slopes"], share["levels"]
        total = dot(beta, [*map(variable, case.names), case.size])
        given.analytic(weight, *alpha, *beta)
        given.show(weight, NONNEGATIVE)
        given.show(total, POSITIVE)
        for i, (s, cell, h) in enumerate(zip(case.stretches, cells, share["h"], strict=True)):
            a, b = dot(alpha, s.derivatives(1)), dot(beta, [*s.summands, ONE])
            (each := ledger.on(cell)).analytic(h)
            for term in (h, b, h * b - a**2):
                each.show(term, NONNEGATIVE)
            rests[i] -= weight * h
            text = "By Cauchy–Schwarz, Σ ({h})·v² ≥ (Σ ({a})·v)²/({total}); take {w} times this."
            steps.append(step(text, each.aside, h=h, a=a, total=total, w=weight))
        core = plus_square(core, weight / total, alpha)
    left = (s for pair in zip(rests, cells, strict=True) for s in ledger.show(*pair, NONNEGATIVE))
    steps.append(step("What remains of the Hessian's diagonal part is not negative.", *left))
    squares = semidefinite(core, case.sums, plan["squares"], ledger)
    return [
        *steps,
        step("What remains of its part of low rank is a sum of:", *squares),
        given.aside,
    ]


def meeting(case: Case) -> list[tuple[tuple[Stretch, Approach], ...]]:
    """Each knot, as it is neared from the left and from the right."""
    return [
        tuple((s, Approach(s.cell, s.extent.name, way)) for s, way in ((left, -1), (right, 1)))
        for left, right in pairwise(case.stretches)
    ]


def convex(case: Case, plan: Evidence, ledger: Ledger) -> Step:
    """On almost every line the entries cross knots one at a time, and the slope never drops."""
    steps = curved(case, plan, ledger, ZERO, [ZERO] * len(case.names))
    for sides, proofs in zip(meeting(case), plan["knots"], strict=True):
        before, after = (
            [limit(slope, to, p)[0] for slope, p in zip(s.derivatives(1), own, strict=True)]
            for (s, to), own in zip(sides, proofs, strict=True)
        )
        require(not INFINITE.keys() & {*before, *after}, "a slope is infinite")
        jumps = (b - a for a, b in zip(before, after, strict=True))
        rise = ledger.show(dot(gradient(case.outer, case.names), jumps), case.sums, NONNEGATIVE)
        text, to = "The slope does not drop as an entry passes {knot}.", sides[0][1]
        steps.append(step(text, *rise, knot=to.end))
    return in_case(case, *steps)


def strictly_convex(case: Case, plan: Evidence, ledger: Ledger, on_simplex: bool = False) -> Step:
    """For a convex F. On a straight segment, the first share, with w, h > 0, would be tight.

    Then v = λa/h with λ = U/B. If some κ·(γ·u)² is spared, γ·u = 0. With γ = α that makes λ zero.
    With a ≥ 0 the entries of v have one sign, so γ·f′ > 0 makes them zero, as does Σ v = 0.
    """
    share, given = plan["shares"][0], ledger.on(case.sums)
    slack, gamma = plan["spared"] or (ZERO, share["slopes"])
    given.analytic(slack, *gamma)
    steps = curved(case, plan, ledger, slack, gamma)
    given.show(share["weight"], POSITIVE)
    if slack is not ZERO or not on_simplex:
        given.show(slack, POSITIVE)
    for s, h, at in zip(case.stretches, share["h"], plan["points"], strict=True):
        steps += ledger.nearly_positive(h, case.around(s, plan["tied"]), s.extent.name, at)
        cell, a = case.around(s), dot(share["slopes"], s.derivatives(1))
        if slack is ZERO and s.extent.hi is not ZERO:
            steps += ledger.show(a, cell.with_range(*side_of_zero(s.extent, 1)), NONNEGATIVE)
        elif gamma != share["slopes"]:
            steps += ledger.show(a, cell, NONNEGATIVE)
            steps += ledger.show(dot(gamma, s.derivatives(1)), cell, POSITIVE)
    text = "The first inequality is tight only in directions that " + (
        "leave the simplex." if slack is ZERO else "gain from the {slack} that is spared."
    )
    return in_case(case, *steps, step(text, given.aside, slack=slack))


def given_back(problem: Summed, case: Case, ledger: Ledger) -> Step:
    """∂ᵢF - Sᵢ is the same for every outcome i, and ⟨q, S(q)⟩ = F(q) is how F was made."""
    require(problem.score and len(case.stretches) == 1, "the score has a knot")
    assert problem.score
    [s] = case.stretches
    given = ledger.on(case.around(s))
    score, _ = choose(substitute(problem.score, case.fixed), {}, given)
    given.analytic(score)
    gap = dot(gradient(case.outer, case.names), s.derivatives(1)) - score
    require(vanishes(derivative(gap, s.extent.name), given.cell), "the score is not F's own")
    text = "∂ᵢF less the score {score} is free of i, so on the simplex it is F's own score."
    return in_case(case, step(text, given.aside, score=score))
