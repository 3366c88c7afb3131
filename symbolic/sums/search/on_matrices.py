"""Proofs of the lift from a scalar potential to matrices."""

from __future__ import annotations

from bregkit.symbolic.checker.statements.matrices import column, divergence, mixture, share
from bregkit.symbolic.checker.statements.vocabulary import OUTCOMES, eq, i, j, k, p, q, x, y
from bregkit.symbolic.checker.sums.language import index
from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script
from bregkit.symbolic.sums.search.on_sums import single_term


def _mixture(draft: Draft) -> None:
    draft.use("convexity", {x: p[i], y: q[index("l", *OUTCOMES)]})
    draft.have(eq(divergence, mixture))


def _sign(draft: Draft, then: Conclusions) -> None:
    _mixture(draft)
    draft.have(then[1], mixture)


def _strict_sign(draft: Draft, then: Conclusions) -> None:
    _mixture(draft)
    others = single_term(draft, mixture, j) + single_term(draft, column(j), k)
    draft.have(then[0], others + share(k, j) * draft.use("strict convexity", {x: p[k], y: q[j]}))


SCRIPTS: dict[str, Script] = {
    "the divergence of two matrices": _sign,
    "the divergence of two different matrices": _strict_sign,
}
