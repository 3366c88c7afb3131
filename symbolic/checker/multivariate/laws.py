"""The table of laws of joint and summed potentials, under the names that separable ones use."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from bregkit.symbolic.checker.laws import Derivation, Law, Rule, about_sums, replayed
from bregkit.symbolic.checker.multivariate import joint, simplex, summed, witnesses
from bregkit.symbolic.checker.multivariate.ledger import Ledger
from bregkit.symbolic.checker.problems import Joint, Summed
from bregkit.symbolic.checker.propositions import Part, Property
from bregkit.symbolic.checker.scalar.laws import LAWS as SCALAR
from bregkit.symbolic.checker.statements.gradients import (
    OF_ANY_POTENTIAL,
    ON_SIMPLEX,
    PROPERNESS,
    STRICT_ON_SIMPLEX,
)
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, require, step

Form = Joint | Summed


def _defined(problem: Form, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    plan, ledger = proof["plan"], Ledger(proof["sides"])
    if isinstance(problem, Joint):
        sheets, steps = joint.sheets(problem, plan, ledger)
        is_analytic = len(sheets) == len(problem.faces()) and not any(s.parts for s in sheets)
        return Derivation(steps, sheets, also=(Property.ANALYTIC,) * is_analytic)
    cases, steps = summed.cases(problem, plan, ledger)
    is_analytic = all(len(case.stretches) == 1 and not case.has_edge for case in cases)
    first = step("The dimension {n} is 2 or more.", n=problem.size)
    return Derivation([first, *steps], cases, also=(Property.ANALYTIC,) * is_analytic)


def _each(
    rule: str, premise: str, problem: Form, known: Mapping[str, Any], proof: Evidence, **how: bool
) -> Derivation:
    """A rule of the problem's form, on each of its sheets or cases."""
    check = getattr(joint if isinstance(problem, Joint) else summed, rule)
    pairs = zip(known[premise], proof, strict=True)
    steps = [check(piece, one["plan"], Ledger(one["sides"]), **how) for piece, one in pairs]
    return Derivation(steps, known[premise])


def _properness(problem: Form, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    """Its result is the sheets or cases of a convex potential that is F on the simplex."""
    if is_convex := "convexity" in known:
        steps, pieces = replayed(PROPERNESS, proof["domain"]), known["convexity"]
    else:
        require(simplex.is_met(problem), "the domain is not seen to hold a distribution")
        same = simplex.restricted(problem)
        defined = _defined(same, {}, proof["definedness"])
        bent = _each(
            "convex", "definedness", same, {"definedness": defined.result}, proof["convexity"]
        )
        text = "Where the entries sum to one, F is {formula}, which is convex."
        formula = same.formula if isinstance(same, Joint) else same.outer
        steps, pieces = [step(text, *defined.steps, *bent.steps, formula=formula)], bent.result
    steps += replayed(ON_SIMPLEX, proof["planes"])
    if problem.score:
        if not isinstance(problem, Summed):
            raise Rejected("the score of a joint potential can only be refuted")
        pairs = zip(known["definedness"], proof["score"], strict=True)
        steps += [summed.given_back(problem, case, Ledger(sides)) for case, sides in pairs]
    is_general = is_convex and not problem.score
    return Derivation(steps, pieces, is_general, also=PROPERNESS.claims * is_convex)


def _strict_properness(problem: Form, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    bent = _each("strictly_convex", "properness", problem, known, proof["simplex"], on_simplex=True)
    planes = replayed(STRICT_ON_SIMPLEX, proof["planes"])
    return Derivation([step("F is strictly convex on the simplex.", *bent.steps), *planes])


def _improper(problem: Form, witness: Evidence, strict: bool) -> Step:
    if problem.score:
        return witnesses.lie(problem, witness, strict)
    if simplex.is_missed(problem):  # the laws are then about the whole domain: see `table`
        return witnesses.tangent(problem, witness, strict=False)
    return witnesses.tangent(problem, witness, strict, simplex=True)


def _invertible(problem: Form, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    text = "F is strictly convex, so ⟨θ, p⟩ - F(p) is greatest at the one point where ∇F(p) = θ."
    return Derivation([step(text)], is_general=True)


def _like(name: str, check: Rule, refute: Any) -> Law:
    return replace(SCALAR[name], check=check, refute=refute)


_below, _touching = (partial(witnesses.tangent, strict=strict) for strict in (False, True))
_PROPER: tuple[Part, ...] = (Property.DEFINED, *ON_SIMPLEX.claims)

LAWS = {
    "definedness": _like("definedness", _defined, witnesses.undefined),
    "convexity": _like("convexity", partial(_each, "convex", "definedness"), _below),
    "strict_convexity": _like(
        "strict_convexity", partial(_each, "strictly_convex", "convexity"), _touching
    ),
    "properness": Law(
        _PROPER,
        ("definedness",),
        _properness,
        partial(_improper, strict=False),
        implied_by=("convexity",),
        optional=("convexity",),
    ),
    "strict_properness": Law(
        (*_PROPER, Property.STRICTLY_CONVEX_ON_SIMPLEX, *STRICT_ON_SIMPLEX.claims),
        ("properness",),
        _strict_properness,
        partial(_improper, strict=True),
        implied_by=("strict_convexity",),
    ),
    "inverse_mirror_map": _like("inverse_mirror_map", _invertible, _touching),
    **{name: about_sums(entry, preface=()) for name, entry in OF_ANY_POTENTIAL.items()},
}


def table(problem: Form) -> dict[str, Law]:
    """Where the domain holds no distribution, properness asks for D ≥ 0 on all of it."""
    if not simplex.is_missed(problem):
        return LAWS
    proper, strict = (
        replace(LAWS[name], conclusion=(*LAWS[name].conclusion, *PROPERNESS.claims))
        for name in ("properness", "strict_properness")
    )
    proper = replace(proper, premises=("definedness", "convexity"), optional=())
    return LAWS | {"properness": proper, "strict_properness": strict}
