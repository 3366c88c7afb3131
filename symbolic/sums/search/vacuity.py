"""Hypotheses whose contradiction takes a proof to see."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.sums import library
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.consistency import contradiction
from bregkit.symbolic.sums.search import counterexamples, tactics

TRIALS, EFFORT = 150, 0.5
_OPPOSITES = {"=": "<>", "≠": "=", "<": "≥", "≤": ">", ">": "≤", "≥": "<"}


def _is_denied(claim: Claim, hypothesis: Relation, effort: float) -> bool:
    others = tuple(h for h in claim.hypotheses if h != hypothesis)
    for kind in _OPPOSITES[hypothesis.kind]:
        denial = replace(claim, hypotheses=others, conclusions=(hypothesis._replace(kind=kind),))
        if any(counterexamples.candidates(denial, TRIALS)):
            continue
        with suppress(Open, Rejected):
            evidence = tactics.find(denial, EFFORT * effort, as_typed=True)
            if not evidence["interior"]:
                with replaying():
                    library.own(denial, evidence)
                return True
    return False


def require_no_denial(claim: Claim, effort: float) -> None:
    """Raises `DeclarationError` if the other hypotheses are proved to deny one of them."""
    if any(_is_denied(claim, hypothesis, effort) for hypothesis in reversed(claim.hypotheses)):
        raise contradiction(claim)
