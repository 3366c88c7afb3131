"""The table of laws of joint and summed potentials, under the names that separable ones use."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from bregkit.symbolic.checker.laws import Derivation, Law, Rule, about_sums, replayed
from bregkit.symbolic.checker.multivariate import joint, summed, witnesses
from bregkit.symbolic.checker.multivariate.ledger import Ledger
from bregkit.symbolic.checker.problems import Joint, Summed
from bregkit.symbolic.checker.propositions import Property
from bregkit.symbolic.checker.scalar.laws import LAWS as SCALAR
from bregkit.symbolic.checker.statements.gradients import OF_ANY_POTENTIAL, PROPERNESS, STRICTNESS
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, step

Form = Joint | Summed


def _defined(problem: Form, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    plan, ledger = proof["plan"], Ledger(proof["sides"])
    if isinstance(problem, Joint):
        sheets, steps = joint.sheets(problem, plan, ledger)
        return Derivation(steps, sheets)
    cases, steps = summed.cases(problem, plan, ledger)
    return Derivation([step("The dimension {n} is 2 or more.", n=problem.size), *steps], cases)


def _each(
    rule: str, premise: str, problem: Form, known: Mapping[str, Any], proof: Evidence, **how: bool
) -> Derivation:
    """A rule of the problem's form, on each of its sheets or cases."""
    check = getattr(joint if isinstance(problem, Joint) else summed, rule)
    pairs = zip(known[premise], proof, strict=True)
    steps = [check(piece, one["plan"], Ledger(one["sides"]), **how) for piece, one in pairs]
    return Derivation(steps, known[premise])


def _properness(problem: Form, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    steps = replayed(PROPERNESS, proof["planes"])
    if problem.score:
        if not isinstance(problem, Summed):
            raise Rejected("the score of a joint potential can only be refuted")
        pairs = zip(known["convexity"], proof["score"], strict=True)
        steps += [summed.given_back(problem, case, Ledger(sides)) for case, sides in pairs]
    return Derivation(steps, known["convexity"], is_general=not problem.score)


def _strict_properness(problem: Form, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    bent = _each("strictly_convex", "properness", problem, known, proof["simplex"], on_simplex=True)
    planes = replayed(STRICTNESS, proof["planes"])
    return Derivation([step("F is strictly convex on the simplex.", *bent.steps), *planes])


def _improper(problem: Form, witness: Evidence, strict: bool) -> Step:
    if problem.score:
        return witnesses.lie(problem, witness, strict)
    return witnesses.tangent(problem, witness, strict, simplex=strict)  # as the two laws state


def _invertible(problem: Form, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    text = "F is strictly convex, so ⟨θ, p⟩ - F(p) is greatest at the one point where ∇F(p) = θ."
    return Derivation([step(text)], is_general=True)


def _like(name: str, check: Rule, refute: Any) -> Law:
    return replace(SCALAR[name], check=check, refute=refute)


_below, _touching = (partial(witnesses.tangent, strict=strict) for strict in (False, True))

LAWS = {
    "definedness": _like("definedness", _defined, witnesses.undefined),
    "convexity": _like("convexity", partial(_each, "convex", "definedness"), _below),
    "strict_convexity": _like(
        "strict_convexity", partial(_each, "strictly_convex", "convexity"), _touching
    ),
    "properness": Law(
        PROPERNESS.claims, ("convexity",), _properness, partial(_improper, strict=False)
    ),
    "strict_properness": Law(
        (*PROPERNESS.claims, Property.STRICTLY_CONVEX_ON_SIMPLEX, *STRICTNESS.claims),
        ("properness",),
        _strict_properness,
        partial(_improper, strict=True),
        implied_by=("strict_convexity",),
    ),
    "inverse_mirror_map": _like("inverse_mirror_map", _invertible, _touching),
    **{name: about_sums(entry, preface=()) for name, entry in OF_ANY_POTENTIAL.items()},
}
