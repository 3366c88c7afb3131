"""Proofs that rest on other proofs. Each named claim is replayed once in a process."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from bregkit.symbolic.checker.statements import (
    bayes,
    convex,
    families,
    finite,
    gradients,
    kernels,
    matrices,
    scores,
)
from bregkit.symbolic.checker.statements.axioms import AXIOMS
from bregkit.symbolic.checker.steps import Evidence, Step, require, step
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.rules import derive

CLAIMS = finite.CLAIMS | convex.CLAIMS | scores.CLAIMS | bayes.CLAIMS | families.CLAIMS
CLAIMS |= kernels.CLAIMS | gradients.CLAIMS | matrices.CLAIMS
EVERY_CLAIM = CLAIMS | {name: c for granted in AXIOMS.values() for name, c in granted.items()}
_REPLAYED: dict[Hashable, tuple[list[Step], set[str]]] = {}


def _frozen(evidence: Evidence) -> Hashable:
    if isinstance(evidence, dict):
        return dict, *((key, _frozen(value)) for key, value in evidence.items())
    return (list, *map(_frozen, evidence)) if isinstance(evidence, list | tuple) else evidence


def _derive(claim: Claim, proof: Evidence) -> tuple[list[Step], set[str]]:
    """The steps, and the names of the claims that they take for granted."""
    used: set[str] = set()

    def lemma(name: str) -> Claim:
        used.add(name)
        return EVERY_CLAIM[name]

    return derive(claim, proof, lemma), used


def _lemmas(proofs: Evidence, premise: str) -> tuple[list[Step], set[str]]:
    """From a list of [name, proof], in which each rests only on those before it."""
    steps, established = [], set(AXIOMS.get(premise, ()))
    for name, proof in proofs:
        if (key := (name, _frozen(proof))) not in _REPLAYED:
            _REPLAYED[key] = _derive(CLAIMS[name], proof)
        lines, used = _REPLAYED[key]
        require(used <= established, f"{name} rests on what is not established")
        established.add(name)
        steps.append(step("{name}.", *lines, name=name[0].upper() + name[1:]))
    return steps, established


def replayed(names: Iterable[str], proofs: Evidence, premise: str) -> list[Step]:
    """The proofs of the named claims, for a declaration that has the law `premise`."""
    steps, established = _lemmas(proofs, premise)
    require(set(names) <= established, "a part of the law is not proved")
    return steps


def own(claim: Claim, evidence: Evidence) -> list[Step]:
    """The proof of a user's claim."""
    steps, established = _lemmas(evidence["lemmas"], "")
    lines, used = _derive(claim, evidence["proof"])
    require(used <= established, "the proof rests on what is not established")
    return [*steps, step("The claim." if steps else "", *lines)]
