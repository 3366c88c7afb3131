"""Proofs that rest on other proofs. Each named claim is replayed once in a process."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from bregkit.symbolic.checker.statements import convex, finite, gradients, kernels, matrices
from bregkit.symbolic.checker.statements.axioms import AXIOMS
from bregkit.symbolic.checker.steps import Evidence, Step, require, step
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.rules import derive

Named = dict[str, Claim]
CLAIMS = finite.CLAIMS | convex.CLAIMS | kernels.CLAIMS | gradients.CLAIMS | matrices.CLAIMS
_REPLAYED: dict[Hashable, tuple[list[Step], Named]] = {}


def _frozen(evidence: Evidence) -> Hashable:
    if isinstance(evidence, dict):
        return dict, *((key, _frozen(value)) for key, value in evidence.items())
    return (list, *map(_frozen, evidence)) if isinstance(evidence, list | tuple) else evidence


def _derive(claim: Claim, proof: Evidence, established: Named) -> tuple[list[Step], Named]:
    """The steps, and the established claims that they use."""
    used: Named = {}

    def lemma(name: str) -> Claim:
        require(name in established, "a proof rests on what is not established: {}", name)
        return used.setdefault(name, established[name])

    return derive(claim, proof, lemma), used


def _lemmas(proofs: Evidence, premise: str, claims: Named) -> tuple[list[Step], Named]:
    """From a list of [name, proof], in which each rests only on those before it."""
    steps, established = [], dict(AXIOMS.get(premise, {}))
    for name, proof in proofs:
        # A name may stand for another claim in another problem, so the claims are compared.
        key = claims[name], _frozen(proof)
        if key not in _REPLAYED or not _REPLAYED[key][1].items() <= established.items():
            _REPLAYED[key] = _derive(claims[name], proof, established)
        established[name] = claims[name]
        steps.append(step("{name}.", *_REPLAYED[key][0], name=name[0].upper() + name[1:]))
    return steps, established


def replayed(
    names: Iterable[str], proofs: Evidence, premise: str, claims: Named = CLAIMS
) -> list[Step]:
    """The proofs of the named claims, for a declaration that has the law `premise`."""
    steps, established = _lemmas(proofs, premise, claims)
    require(set(names) <= established.keys(), "a part of the law is not proved")
    return steps


def own(claim: Claim, evidence: Evidence) -> list[Step]:
    """The proof of a user's claim."""
    steps, established = _lemmas(evidence["lemmas"], "", CLAIMS)
    lines, _ = _derive(claim, evidence["proof"], established)
    return [*steps, step("The claim." if steps else "", *lines)]
