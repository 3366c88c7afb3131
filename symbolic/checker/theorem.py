"""Theorems, which only `establish` and `refute` can make."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from copy import deepcopy
from dataclasses import InitVar, dataclass, field
from typing import Any, Literal

from bregkit.symbolic.checker.laws import Derivation
from bregkit.symbolic.checker.propositions import Proposition
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, replaying, require
from bregkit.symbolic.checker.tables import laws_of

_SEAL = object()


@dataclass(frozen=True, eq=False)
class Theorem:
    """That `proposition` is true: the law named `law` holds of a problem, or it does not."""

    law: str
    proposition: Proposition
    evidence: Evidence = field(repr=False)
    premises: tuple[Theorem, ...] = field(repr=False)
    _derivation: Derivation = field(repr=False)
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the checker makes theorems")

    def __init_subclass__(cls) -> None:
        raise TypeError("only the checker makes theorems")

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle is evidence like any other, so it is checked as it is loaded."""
        if self.holds:
            known = {premise.law: premise for premise in self.premises}
            return establish, (self.problem, self.law, self.evidence, known)
        return refute, (self.problem, self.law, self.evidence)

    @property
    def problem(self) -> Hashable:
        return self.proposition.problem

    @property
    def holds(self) -> bool:
        return self.proposition.holds

    @property
    def statement(self) -> str:
        return str(self.proposition)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._derivation.steps)

    @property
    def result(self) -> Any:
        """What the proof found. It is a copy, because later proofs believe the original."""
        return deepcopy(self._derivation.result)

    @property
    def basis(self) -> Literal["derived", "corollary", "lemma"]:
        """Whether its own steps cite a lemma, serve every declaration, or are about this one."""
        if self._derivation.is_general:
            return "corollary"
        return "lemma" if self._noted("cites") else "derived"

    @property
    def lemmas(self) -> tuple[str, ...]:
        """What it and its premises take from the literature."""
        return self._inherited("cites")

    @property
    def queries(self) -> tuple[str, ...]:
        """The questions for whose answers z3 is trusted."""
        return self._inherited("query")

    def lineage(self) -> dict[str, Theorem]:
        """This theorem and all that it rests on, premises first."""
        return {n: t for p in self.premises for n, t in p.lineage().items()} | {self.law: self}

    def _noted(self, key: str) -> list[str]:
        return [s.values[key] for top in self.steps for s in top.walk() if key in s.values]

    def _inherited(self, key: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(v for t in self.lineage().values() for v in t._noted(key)))


def establish(
    problem: Hashable, name: str, evidence: Evidence, known: Mapping[str, Theorem]
) -> Theorem:
    """`known` must hold the theorems of the law's premises."""
    laws = laws_of(problem)
    with replaying():
        law, premises = laws[name], []
        held = [name for name in law.optional if name in known and known[name].holds]
        for premise in (*law.premises, *held):
            given = known.get(premise)
            if type(given) is not Theorem:
                raise Rejected(f"{premise} is not proved")
            said = given.law, given.problem, given.holds
            require(said == (premise, problem, True), f"{premise} is not proved")
            premises.append(given)
        found = law.check(problem, {t.law: t._derivation.result for t in premises}, evidence)
    proposition = Proposition(problem, (*law.conclusion, *found.also))
    return Theorem(name, proposition, evidence, tuple(premises), found, _SEAL)


def refute(problem: Hashable, name: str, witness: Evidence) -> Theorem:
    laws = laws_of(problem)
    with replaying():
        if (rule := laws[name].refute) is None:
            raise Rejected(f"{name} has no form of counterexample")
        found = Derivation([rule(problem, witness)])
    proposition = Proposition(problem, laws[name].conclusion, holds=False)
    return Theorem(name, proposition, witness, (), found, _SEAL)
