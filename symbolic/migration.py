"""Evidence that 0.3.0 wrote, as today's rules take it. The checker replays what is proposed here.

It took limits in several symbols in one order only, its general laws of joint, summed and matrix
potentials assumed what is now derived, and it refuted properness at points that are not
distributions. It read the root of a named sum as a power, and gave a free index a range that left
out the shape of its array. Only those parts are replaced, so a fault in any other is still found.
"""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from bregkit.symbolic.checker.arithmetic.terms import Term, replace, subterms
from bregkit.symbolic.checker.problems import Joint, MatrixProblem, Summed
from bregkit.symbolic.checker.scalar.orders import NoOrders
from bregkit.symbolic.checker.steps import Evidence, Rejected, replaying
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.language import name_of
from bregkit.symbolic.checker.theorem import refute
from bregkit.symbolic.declaration import late

_OLD_CLAIMS = (" any potential", " any divergence", " any conjugate")  # how their names end
_PROPERNESS = ("properness", "strict_properness")


def upgraded(problem: Hashable, law: str, entry: Any, error: Rejected) -> Any:
    """What to try for a rejected entry, or None to drop it. Raises the error if it is not old."""
    if isinstance(error, NoOrders):
        error.proof |= _other_orders(error)  # a part of the entry
        return entry
    if isinstance(error, late("checker.multivariate.orders").Unordered):
        _add_orders(error)
        return entry
    if isinstance(problem, Claim):
        moved = _in_shapes(entry, {name_of(i): i for i in problem.fixed})
        return moved if moved != entry else _with_powers(problem, entry, error)
    if not isinstance(problem, Joint | Summed | MatrixProblem):
        raise error
    if (found := _entry(problem, law, entry)) is entry:
        raise error
    return found


def _in_shapes(evidence: Any, indices: dict[str, Term]) -> Any:
    """With the claim's own free indices for those of the same names."""
    if isinstance(evidence, dict):
        return {k: v if k == "lemmas" else _in_shapes(v, indices) for k, v in evidence.items()}
    if isinstance(evidence, list):
        return [_in_shapes(part, indices) for part in evidence]
    if not isinstance(evidence, Term):
        return evidence
    used = (t for t in subterms(evidence) if t.op == "index" and t.args)
    return replace(evidence, {i: indices.get(name_of(i), i) for i in used})


def _with_powers(claim: Claim, entry: Any, error: Rejected) -> Any:
    match entry:
        case {"status": "proved", "evidence": dict(old)} if "powers" not in old:
            if late("checker.sums.laws").with_powers(claim) != claim:
                return entry | {"evidence": old | {"powers": True}}
    raise error


def _other_orders(gap: NoOrders) -> Evidence:
    """The cases stay as they are, because the evidence for later laws follows them."""
    search = late("search.prover")
    prover = search.Prover()
    try:
        with replaying():
            plan = late("search.proofs").other_orders(gap.problem, gap.point, gap.first, prover)
            return prover.complete(plan, 5)
    except (search.Open, Rejected):
        raise Rejected(f"{gap}, and no proof of the others was found") from None


def _add_orders(gap: Any) -> None:
    search = late("search.prover")
    try:
        with replaying():
            gap.plan |= late("multivariate.search.joint").other_orders(
                gap.problems, search.Prover()
            )
    except (search.Open, late("search.layout").NoLayout, Rejected):
        raise Rejected(f"{gap}, and no proof of the others was found") from None


def _entry(problem: Joint | Summed | MatrixProblem, law: str, entry: Any) -> Any:
    match entry:
        case {"status": "proved", "evidence": {"planes": old} as evidence} if _is_old(old):
            if law in _PROPERNESS:
                planes = late("multivariate.search.laws").planes(law, is_convex=True)
                return entry | {"evidence": evidence | planes}
        case {"status": "proved", "evidence": old} if _is_old(old):
            if law in (general := late("checker.matrix").GENERAL):  # the same for vectors
                return entry | {"evidence": late("sums.search.scripts").proofs(general[law].claims)}
        case {"status": "refuted", "evidence": {"q": [*_]} as witness} if law in _PROPERNESS:
            if not isinstance(problem, MatrixProblem) and _is_off(problem, law, witness):
                found = _on_simplex(problem, law)
                return entry | {"evidence": found} if found else None
    return entry


def _is_old(proofs: Evidence) -> bool:
    match proofs:
        case [[str(name), _], *_]:
            return name.endswith(_OLD_CLAIMS)
    return False


def _refutes(problem: Hashable, law: str, witness: Evidence) -> bool:
    with suppress(Rejected):
        return not refute(problem, law, witness).holds
    return False


def _is_off(problem: Joint | Summed, law: str, witness: Evidence) -> bool:
    """Whether it is a counterexample on the whole domain that is not one to this law."""
    if problem.score or _refutes(problem, law, witness):
        return False
    return _refutes(problem, law.replace("properness", "convexity"), witness)


def _on_simplex(problem: Joint | Summed, law: str) -> Evidence:
    task = late("search.laws").Task(problem, (), None, ())
    attempts = late("multivariate.search.laws").lies(task, is_strict=law == "strict_properness")
    return next((witness for _, witness in attempts if _refutes(problem, law, witness)), None)
