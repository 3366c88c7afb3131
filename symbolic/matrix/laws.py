"""The checker's laws of a matrix potential: each is lifted from those of its scalar profiles.

A profile is F along a line of diagonal matrices. So a counterexample for a profile is one for F,
and the lemmas below, which docs/trust.md derives, give the converse.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from bregkit.symbolic.checker.laws import LAWS as SCALAR
from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.steps import Evidence, Step, require, step
from bregkit.symbolic.checker.theorem import establish, refute
from bregkit.symbolic.problem import Problem

Form = Literal["spectral", "quadratic", "fraction"]


@dataclass(frozen=True)
class MatrixProblem:
    form: Form
    profiles: tuple[Problem, ...]


_SPECTRAL = (
    "The spectral lemma: D(P‖Q) = Σᵢⱼ ⟨uᵢ, vⱼ⟩² d(λᵢ‖μⱼ) for the eigenpairs (λ, u) of P and (μ, v) "
    "of Q, and ‖P - Q‖² = Σᵢⱼ ⟨uᵢ, vⱼ⟩² (λᵢ - μⱼ)². So tr φ is as convex as φ, in every order."
)
_LEMMAS = {
    "spectral": [_SPECTRAL],
    "quadratic": [
        "Rayleigh's lemma: xᵀm(A)x ≥ m(a)‖x‖² for some eigenvalue a of A. So F is as convex, in "
        "every order, as it is in order one."
    ],
    "fraction": [
        _SPECTRAL,
        "The fraction lemma: hᵀT⁻¹h lies rᵀT⁻¹r above its tangent at (k, S), where r = h - TS⁻¹k. "
        "So F is as convex in h as that profile, and the sum is as convex as both.",
    ],
}
_WITNESSES = {
    "spectral": "These are the first entries of diagonal matrices whose other entries are equal.",
    "quadratic": "These are the first entries of vectors that are otherwise 0, and each matrix is "
    "that multiple of the identity.",
    "fraction": "These are the first entries of diagonal matrices beside the vector 0; or of "
    "vectors, beside the matrix ±I. The other entries are equal.",
}


def _against(scalar_law: str) -> Any:
    def check(problem: MatrixProblem, witness: Evidence) -> Step:
        [found] = refute(problem.profiles[witness["profile"]], scalar_law, witness).steps
        return Step(f"{found.text} {_WITNESSES[problem.form]}", found.values, found.reasons)

    return check


def _lifted(name: str, conclusion: str = "") -> Law:
    """The scalar law's theorems, which are made here and kept for the next law, and the lift."""
    law = SCALAR[name]

    def check(problem: MatrixProblem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        theorems = [
            establish(profile, name, part, {premise: known[premise][k] for premise in known})
            for k, (profile, part) in enumerate(zip(problem.profiles, proof, strict=True))
        ]
        steps = [
            step("For the profile {profile}:", *theorem.steps, profile=profile.formula)
            for profile, theorem in zip(problem.profiles, theorems, strict=True)
        ]
        lemmas = [conclusion] if conclusion else _LEMMAS[problem.form]
        return Derivation([*steps, *map(step, lemmas)], theorems)

    return Law(law.statement, law.premises, check, _against(name))


def _consequence(statement: str, premise: str, reason: str) -> Law:
    """A law that is equivalent to its premise, by the definitions."""

    def check(problem: MatrixProblem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        require(proof is None, "this law takes no evidence")
        return Derivation([step(reason)])

    return Law(statement, (premise,), check, _against(premise))


_GAP = "By their definitions, H(p, q) - H(p, p) = D(p‖q), and ⟨p, S(q)⟩ = -H(p, q) if p has mass 1."
LIFTED = {
    "definedness": _lifted("definedness", "Eigenvalues depend continuously on their matrix."),
    "convexity": _lifted("convexity"),
    "strict_convexity": _lifted("strict_convexity"),
    "inverse_mirror_map": _lifted(
        "inverse_mirror_map",
        "⟨∇F(p), r⟩ - F(r) is a constant less D(r‖p), so it is greatest at r = p alone.",
    ),
}
LAWS = LIFTED | {
    "properness": _consequence(SCALAR["properness"].statement, "convexity", _GAP),
    "strict_properness": _consequence(
        SCALAR["strict_properness"].statement, "strict_convexity", _GAP
    ),
}
