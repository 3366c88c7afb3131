"""Evidence that 0.3.0 wrote, as today's rules take it. The checker replays what is proposed here.

Its general laws of joint, summed and matrix potentials assumed what is now derived, and it refuted
properness at points that are not distributions.
"""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from bregkit.symbolic.checker.problems import Joint, MatrixProblem, Summed
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.checker.theorem import refute
from bregkit.symbolic.declaration import late

_OLD_CLAIMS = (" any potential", " any divergence", " any conjugate")  # how their names end
_PROPERNESS = ("properness", "strict_properness")
_DROPPED = object()


def upgraded(problem: Hashable, laws: dict[str, Any]) -> dict[str, Any]:
    """A certificate's table of laws. One that is up to date is unchanged, and loads no search."""
    if not isinstance(problem, Joint | Summed | MatrixProblem):
        return laws
    found = {law: _entry(problem, law, entry) for law, entry in laws.items()}
    return {law: entry for law, entry in found.items() if entry is not _DROPPED}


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
                return entry | {"evidence": found} if found else _DROPPED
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
