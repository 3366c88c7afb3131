"""Where a joint formula takes a limit after a parameter was put at an end of its range.

The other order of the two may give another value, which the rules for one variable look for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bregkit.symbolic.checker.arithmetic.calculus import guards
from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITY,
    MINUS_INFINITY,
    Term,
    replace,
    substitute,
    variable,
)
from bregkit.symbolic.checker.multivariate.summed import Case
from bregkit.symbolic.checker.problems import Fixed, Joint, Problem, Summed
from bregkit.symbolic.checker.scalar.definedness import curves
from bregkit.symbolic.checker.scalar.orders import Singular, entangled
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, step


class Unordered(Rejected):
    """`plan` lacks the proofs that these functions of one variable are continuous."""

    def __init__(self, problems: list[Problem], plan: Evidence) -> None:
        super().__init__("the limits at an end of a parameter are shown in only one order")
        self.problems, self.plan = problems, plan


def _takes_limit(part: Summed, case: Case) -> bool:
    """Whether the summand may lack a value at a knot, or at a value of a parameter."""
    [summand], x = part.summands, part.domain.name
    points = [(case.cell, case.fixed | {x: s.extent.lo}) for s in case.stretches[1:]]
    points += [(s.cell, case.fixed) for s in case.stretches if case.fixed]
    problem = Problem(summand, part.domain)
    return not all(Singular(summand, *point).is_plain(problem) for point in points)


def _origins(formula: Term, fixed: Fixed, part: Term) -> Iterator[Term]:
    """The terms of the formula whose singular points the part has, if the order may matter."""
    own = {guard for guard in guards(part) if guard[0].variables}
    for term in formula.args if formula.op == "add" else [formula]:
        if entangled(term, fixed) and own.intersection(guards(substitute(term, fixed))):
            yield term


def _of_one_entry(problem: Joint, term: Term, entries: Sequence[Term], name: str) -> Problem:
    for u in entries:
        formula = replace(term, {u: variable(name), -u: -variable(name)})
        if formula.variables.isdisjoint(problem.names):
            ends = next((r[1:] for r in problem.domain if variable(r.name) is u), ())
            if not ends or any(end.variables.intersection(problem.names) for end in ends):
                ends = MINUS_INFINITY, INFINITY
            return problem.scalar(formula, Range(name, *ends))
    raise Rejected(f"the limits of {term} may depend on their order")


def obligations(
    problem: Joint, fixed: Fixed, term: Term, plan: Evidence, part: Summed, cases: list[Case]
) -> list[Problem]:
    """What must be continuous, if `term` is read as `part` once the parameters are `fixed`."""
    origins = [*_origins(problem.formula, fixed, term)]
    if not origins or not any(_takes_limit(part, case) for case in cases):
        return []
    return [_of_one_entry(problem, t, plan["entries"], part.domain.name) for t in origins]


def agree(problems: list[Problem], plan: Evidence) -> list[Step]:
    if not problems:
        return []
    if "orders" not in plan:
        raise Unordered(problems, plan)
    text = "Every order of the limits gives {term} one value."
    return [
        step(text, *curves(problem, proof)[1], term=problem.formula)
        for problem, proof in zip(problems, plan["orders"], strict=True)
    ]
