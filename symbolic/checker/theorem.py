"""Theorems, which only `establish` and `refute` can make."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import InitVar, dataclass
from typing import Any

from flint import ctx

from bregkit.symbolic.checker.arithmetic.cells import PRECISION
from bregkit.symbolic.checker.laws import LAWS, Law
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, require

_SEAL = object()


@dataclass(frozen=True, eq=False)
class Theorem:
    """That the law named `law` holds of `problem`, or that it does not."""

    law: str
    statement: str
    problem: Hashable
    holds: bool
    evidence: Evidence
    premises: tuple[Theorem, ...]
    steps: tuple[Step, ...]
    result: Any
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the checker makes theorems")

    def lineage(self) -> dict[str, Theorem]:
        """This theorem and all that it rests on, premises first."""
        return {n: t for p in self.premises for n, t in p.lineage().items()} | {self.law: self}

    @property
    def queries(self) -> tuple[str, ...]:
        """The questions for whose answers z3 is trusted."""
        steps = (s for t in self.lineage().values() for top in t.steps for s in top.walk())
        return tuple(dict.fromkeys(s.values["query"] for s in steps if "query" in s.values))


@contextmanager
def replaying() -> Iterator[None]:
    """Evidence of the wrong shape is rejected like any other."""
    try:
        with ctx.workprec(PRECISION):
            yield
    except Rejected:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as e:
        raise Rejected(f"malformed evidence ({type(e).__name__}: {e})") from e


def establish(
    problem: Hashable,
    name: str,
    evidence: Evidence,
    known: Mapping[str, Theorem],
    laws: Mapping[str, Law] = LAWS,
) -> Theorem:
    """`known` must hold the theorems of the law's premises."""
    with replaying():
        law = laws[name]
        for n in law.premises:
            given = known.get(n)
            is_theorem = isinstance(given, Theorem) and given.holds
            require(
                is_theorem and given and (given.law, given.problem) == (n, problem),
                f"{n} is not proved",
            )
        steps, result = law.check(problem, {n: known[n].result for n in law.premises}, evidence)
    premises = tuple(known[n] for n in law.premises)
    return Theorem(
        name, law.statement, problem, True, evidence, premises, tuple(steps), result, _SEAL
    )


def refute(
    problem: Hashable, name: str, witness: Evidence, laws: Mapping[str, Law] = LAWS
) -> Theorem:
    with replaying():
        if (rule := laws[name].refute) is None:
            raise Rejected(f"{name} has no form of counterexample")
        return Theorem(
            name,
            laws[name].statement,
            problem,
            False,
            witness,
            (),
            (rule(problem, witness),),
            None,
            _SEAL,
        )
