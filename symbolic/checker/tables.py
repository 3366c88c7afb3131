"""The laws of each kind of problem. A theorem can come from no other table."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from types import MappingProxyType

from bregkit.symbolic.checker.flows import with_closed_forms
from bregkit.symbolic.checker.laws import Law
from bregkit.symbolic.checker.problems import Joint, MatrixProblem, Problem, Profile, Summed
from bregkit.symbolic.checker.propositions import Property
from bregkit.symbolic.checker.sums.claims import Claim


def laws_of(problem: Hashable) -> Mapping[str, Law]:
    """Premises first. Types are matched exactly, as a subclass could say anything of itself."""
    laws = _table(problem)
    return MappingProxyType(with_closed_forms(laws) if "cumulants" in laws else laws)


def _table(problem: Hashable) -> dict[str, Law]:
    """Each kind's rules are loaded on first use, since building its statements takes time."""
    if type(problem) is Problem:
        from bregkit.symbolic.checker.scalar import laws as scalar

        return _scored(scalar.LAWS) if problem.score else scalar.LAWS
    if type(problem) is Joint or type(problem) is Summed:
        from bregkit.symbolic.checker.multivariate import laws as multivariate

        laws = multivariate.table(problem)
        return _scored(laws) if problem.score else laws
    if type(problem) is MatrixProblem and all(type(p) is Problem for p in problem.profiles):
        from bregkit.symbolic.checker import matrix

        return matrix.LAWS
    if type(problem) is Profile:
        from bregkit.symbolic.checker.radial import laws as radial

        return radial.table(problem)
    from bregkit.symbolic.checker.sums import laws as sums

    if type(problem) is sums.General:
        return sums.general_table(problem)
    if type(problem) is Claim:
        return sums.table_of(problem)
    raise TypeError(f"the checker has no laws for a {type(problem).__name__}")


def _scored(laws: dict[str, Law]) -> dict[str, Law]:
    """The two rules of properness also check a declared score, so they conclude more of it."""
    return laws | {
        name: replace(laws[name], conclusion=(Property.SCORES, *laws[name].conclusion))
        for name in ("properness", "strict_properness")
    }
