"""Proofs about information potentials and Gaussians."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.terms import ZERO
from bregkit.symbolic.checker.statements.kernels import CLAIMS, evenly, i, m, p, p2, q, q2, u, v
from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script


def _expanding(draft: Draft, then: Conclusions) -> None:
    """The tactics would find this too, but slowly, as the sums are large."""
    for claim in then:
        draft.add({"rule": "chain", "claim": [*claim], "through": [["algebra", ZERO]]})


def _signs(draft: Draft, then: Conclusions) -> None:
    for (on_x, on_y), claim in zip([(p - q, p2 - q2), evenly], then, strict=True):
        form = draft.use("positive definiteness", {u[i]: on_x[i], v[m]: on_y[m]})
        draft.chain(claim, [("algebra", form)])


SCRIPTS: dict[str, Script] = dict.fromkeys(CLAIMS, _expanding)
SCRIPTS["the sign of the kernel divergences"] = _signs
