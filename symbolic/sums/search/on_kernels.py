"""Proofs about information potentials. The rest follow by algebra alone."""

from __future__ import annotations

from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script
from bregkit.symbolic.sums.statements.kernels import evenly, i, m, p, p2, q, q2, u, v


def _signs(draft: Draft, then: Conclusions) -> None:
    for (on_x, on_y), claim in zip([(p - q, p2 - q2), evenly], then, strict=True):
        draft.have(claim, draft.use("positive definiteness", {u[i]: on_x[i], v[m]: on_y[m]}))


SCRIPTS: dict[str, Script] = {"the sign of the kernel divergences": _signs}
