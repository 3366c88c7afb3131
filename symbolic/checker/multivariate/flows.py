"""The flow of a summed potential, from a closed inverse of its mirror map.

Entry i of the inverse is a term in θᵢ and in sums Tₖ = Σⱼ uₖ(θⱼ). At θ = ∇F(q), each Tₖ is a term
in F's own sums, so the round trip is an identity in one entry of q and those sums.
"""

from __future__ import annotations

from dataclasses import replace

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.terms import ONE, Term, substitute, variable
from bregkit.symbolic.checker.multivariate.ledger import Ledger, side_of_zero
from bregkit.symbolic.checker.multivariate.squares import Vector, dot, gradient
from bregkit.symbolic.checker.multivariate.summed import Case, Stretch, in_case
from bregkit.symbolic.checker.problems import Fixed
from bregkit.symbolic.checker.propositions import SummedFlow
from bregkit.symbolic.checker.scalar.definedness import choose
from bregkit.symbolic.checker.scalar.signs import Conditions
from bregkit.symbolic.checker.steps import Evidence, Step, require, step

THETA = "θ[i]"  # no identifier, so no declared symbol


def dual_sums(count: int) -> list[str]:
    return [f"T[{k + 1}]" for k in range(count)]


def slope(case: Case, stretch: Stretch) -> Term:
    return dot(gradient(case.outer, case.names), stretch.derivatives(1))


def halves(case: Case, cut: bool) -> list[Stretch]:
    return [
        s._replace(cell=s.cell.with_range(*extent))
        for s in case.stretches
        for extent in dict.fromkeys(
            side_of_zero(s.extent, way) if cut else s.extent for way in (-1, 1)
        )
    ]


def _at(term: Term, case: Case, values: Fixed, given: Conditions) -> Term:
    """The analytic branch at these values. No switch is zero, so it can be differentiated."""
    require(term.variables <= {*values, *case.cell.names, *case.fixed}, "a variable is stray")
    branch, tied = choose(substitute(term, case.fixed | values), {}, given)
    require(not tied, "a switch is zero throughout")
    given.analytic(branch)
    return branch


def checked(
    case: Case, with_cumulants: bool, plan: Evidence, ledger: Ledger
) -> tuple[SummedFlow, Step]:
    """A summand comes with the weights that make it a combination of F's summands and 1."""
    whole, steps, sums = ledger.on(case.sums), [], [*map(variable, case.names)]

    def total(weights: Vector) -> Term:
        whole.analytic(*weights)
        return dot(weights, [*sums, case.size])

    names, point = dual_sums(len(plan["sums"])), plan["point"]
    totals = {name: total(weights) for name, (_, weights) in zip(names, plan["sums"], strict=True)}
    for s in (pieces := halves(case, plan["cut"])):
        given, x, rate = ledger.on(case.around(s)), variable(s.extent.name), slope(case, s)
        for summand, weights in plan["sums"]:
            given.equal(_at(summand, case, {THETA: rate}, given), dot(weights, [*s.summands, ONE]))
        given.equal(_at(point, case, totals | {THETA: rate}, given), x)
        if with_cumulants:
            own, weights = plan["cumulant"]
            gap = _at(own, case, totals | {THETA: rate}, given) - x * rate
            given.equal(gap, dot(weights, [*s.summands, ONE]))
        text = "With θ[i] = {rate}, Φ[i] = {point} is {x}{cell}."
        steps.append(step(text, given.aside, x=x, rate=rate, point=point, cell=Cell((s.extent,))))
    summands, entries = tuple(u for u, _ in plan["sums"]), tuple(s.extent for s in pieces)
    ranges = case.sums.ranges[len(case.cell.ranges) :]
    found = SummedFlow(case.cell, tuple(case.fixed.items()), entries, ranges, summands, point)
    if with_cumulants:
        (own, weights), rest = plan["cumulant"], plan["rest"]
        whole.equal(_at(rest, case, totals, whole) + total(weights), -case.outer)
        text = (
            "There ψ = Σ_i ({own}) + ({rest}) is ⟨θ, Φ⟩ - F(Φ), the conjugate, whose gradient is "
            "Φ. The chain rule gives ψ″, which is not negative since a conjugate is convex."
        )
        steps.append(step(text, own=own, rest=rest))
        slopes = (derivative(summand, THETA) for summand in summands)
        pairs = tuple(zip(gradient(point, names), slopes, strict=True))
        diagonal = derivative(point, THETA)
        found = replace(found, cumulant=(own, rest), diagonal=diagonal, low_rank=pairs)
    return found, in_case(case, step("At θ = ∇F(q){totals}:", *steps, whole.aside, totals=totals))
