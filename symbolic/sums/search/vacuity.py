"""Hypotheses whose contradiction takes a proof to see."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from bregkit.symbolic.checker.arithmetic.terms import add
from bregkit.symbolic.checker.readers.consistency import contradiction
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.sums import library, witness
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.language import group
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.search import counterexamples, tactics

TRIALS, EFFORT = 150, 0.1
_OPPOSITES = {"=": "<>", "≠": "=", "<": "≥", "≤": ">", ">": "≤", "≥": "<"}


def _has_point(claim: Claim) -> bool:
    """A counterexample to something that is never true."""
    indices = group(add(*claim.fixed))
    absurd = replace(claim, conclusions=(Relation(indices, "≠", indices),))
    for point in counterexamples.candidates(absurd, TRIALS):
        with suppress(Rejected), replaying():
            witness.counterexample(absurd, point)
            return True
    return False


def _is_denied(claim: Claim, hypothesis: Relation, effort: float) -> bool:
    others = tuple(h for h in claim.hypotheses if h != hypothesis)
    for kind in _OPPOSITES[hypothesis.kind]:
        denial = replace(claim, hypotheses=others, conclusions=(hypothesis._replace(kind=kind),))
        if any(counterexamples.candidates(denial, TRIALS)):
            continue
        with suppress(Open, Rejected):
            evidence = tactics.find(denial, EFFORT * effort, phrasings=())
            if not evidence["interior"]:
                with replaying():
                    library.own(denial, evidence)
                return True
    return False


def require_point(claim: Claim, effort: float) -> None:
    """Raises `DeclarationError` if the other hypotheses are proved to deny one of them."""
    if claim.hypotheses and not _has_point(claim):
        for hypothesis in reversed(claim.hypotheses):
            if _is_denied(claim, hypothesis, effort):
                raise contradiction(claim)
