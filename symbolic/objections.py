"""The veto on a theorem, whether it was searched for or replayed."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.sums.notation import text
from bregkit.symbolic.checker.theorem import Theorem
from bregkit.symbolic.declaration import Declaration, late
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.veto.claims import ClaimVeto
from bregkit.symbolic.veto.declarations import Veto
from bregkit.symbolic.veto.evaluator import name_of

if TYPE_CHECKING:
    from bregkit.symbolic.sums.stated import StatedClaim


def objection(subject: Declaration | StatedClaim, theorem: Theorem) -> str | None:
    """What samples of the typed input have against the theorem, or against one that it rests on."""
    if not isinstance(subject, Declaration):
        return of_claim(ClaimVeto(*subject.arguments, subject.problem), theorem)
    return of_law(_veto(subject), subject, theorem) if hasattr(subject, "typed") else None


def of_claim(veto: ClaimVeto, theorem: Theorem) -> str | None:
    return veto.of_proof() if theorem.holds else veto.of_refutation(claim_witness(theorem))


def of_law(veto: Veto, declared: Declaration, theorem: Theorem) -> str | None:
    if not theorem.holds:
        return veto.of_refutation(theorem.law, theorem.evidence)
    found = next(filter(None, map(veto.of_proof, theorem.lineage())), None)
    if not found and theorem.law == "normalization":
        finite = late("radial.mass").where_finite(declared, theorem.result)
        return veto.of_integral(finite, veto.problem.dimension.name)
    return found


def of_narrowed(declared: Declaration, law: str, ranges: Mapping[Expr, Any]) -> str | None:
    """What the typed input has against the law, or a premise, on these ranges of its parameters."""
    if not hasattr(declared, "typed"):
        return None
    by_name = {name_of(symbol): extent for symbol, extent in ranges.items()}
    params = {symbol: by_name[name_of(symbol)] for symbol in declared.typed.params}
    veto = Veto(declared.typed._replace(params=params), declared.problem)

    def against(name: str) -> str | None:
        return next(filter(None, map(against, declared.laws[name].premises)), veto.of_proof(name))

    return against(law)


def replay(subject: Declaration | StatedClaim, source: str) -> dict[str, Theorem]:
    """The theorems of a certificate. Raises `Rejected` at a fault, or if one of them is vetoed."""
    theorems = certificate.replay(subject.problem, source)
    if not isinstance(subject, Declaration) and any(t.holds for t in theorems.values()):
        subject.require_no_contradiction()
    for law, theorem in theorems.items():
        if found := objection(subject, theorem):
            raise Rejected(f"{law}: {withheld(theorem, found)}")
    return theorems


def withheld(theorem: Theorem, objection: str) -> str:
    """The reason of a verdict that was vetoed."""
    found = "a proof" if theorem.holds else "a counterexample"
    return (
        f"The checker accepted {found}, but the input as typed disagrees: {objection}. "
        "Write it another way, and report this as a fault of bregkit."
    )


def claim_witness(theorem: Theorem) -> dict[str, Expr]:
    """Exact values by name, with an entry of an array named like "p[0]"."""
    return {text(key): to_sympy(value) for key, value in theorem.evidence["at"]}


@lru_cache(maxsize=256)
def _veto(declared: Declaration) -> Veto:
    return Veto(declared.typed, declared.problem)
