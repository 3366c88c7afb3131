"""For each law, the proofs and counterexamples to try, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from bregkit.symbolic.checker.arithmetic.cells import Range, sign_at
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, ONE, ZERO, Term
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.scalar.scores import obligations
from bregkit.symbolic.checker.statements.table import (
    OF_POTENTIALS,
    PROPERNESS,
    STRICT_PROPERNESS,
    Entry,
)
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.search import proofs, refute, scores
from bregkit.symbolic.search.goals import Budget, Exhausted, Goal, Plan
from bregkit.symbolic.search.layout import NoLayout
from bregkit.symbolic.search.prover import WORK, Open, Prover


class Attempt(NamedTuple):
    holds: bool  # a proof, or a counterexample
    evidence: Evidence


@dataclass
class Task:
    """One law of one declaration."""

    problem: Any  # as its kind of declaration states it
    hints: Sequence[Term]
    known: Mapping[str, Any] | None  # the results of the premises, if they are all proved
    witnesses: Sequence[Evidence]  # against the premises
    work: int = WORK
    left_open: list[Goal | str] = field(default_factory=list)

    def prover(self, z3: bool = False) -> Prover:
        return Prover(self.hints, self.work // 4 + 2000 if z3 else self.work, z3)

    def proof(self, find: Callable[[], Plan]) -> Iterator[Attempt]:
        if self.known is not None:
            try:
                yield Attempt(True, find())
            except (Open, NoLayout, ArithmeticError) as failure:
                self.left_open.append(failure.args[0])

    def against(
        self, find: Callable[[Problem, Budget], Iterator[Plan]], **changes: Any
    ) -> Iterator[Attempt]:
        with suppress(Exhausted, ArithmeticError):
            for witness in find(replace(self.problem, **changes), Budget(self.work // 2)):
                yield Attempt(False, witness)

    def inherited(self) -> Iterator[Attempt]:
        return (Attempt(False, witness) for witness in self.witnesses)


def without_evidence(task: Task) -> Iterator[Attempt]:
    """For a law with no search of its own, whose rule needs only its premises."""
    yield from task.inherited()
    yield from task.proof(lambda: None)


def _definedness(task: Task) -> Iterator[Attempt]:
    def find(prover: Prover, slack: int) -> Iterator[Attempt]:
        return task.proof(lambda: prover.complete(proofs.definedness(task.problem, prover), slack))

    yield from find(prover := task.prover(), 1)
    yield from task.against(refute.singularities)
    yield from find(prover, 5)
    yield from find(task.prover(z3=True), 1)


def _convexity(task: Task) -> Iterator[Attempt]:
    curves = (task.known or {}).get("definedness", [])

    def find(prover: Prover, slack: int) -> Iterator[Attempt]:
        return task.proof(
            lambda: prover.complete([proofs.convexity(c, prover) for c in curves], slack)
        )

    yield from find(Prover(task.hints, task.work // 40), 0)
    yield from task.against(refute.quick)
    yield from task.inherited()
    yield from find(Prover(task.hints, task.work // 10), 2)
    yield from task.against(refute.suspects)
    yield from find(task.prover(), 5)
    yield from find(task.prover(z3=True), 2)


def _strict_convexity(task: Task) -> Iterator[Attempt]:
    curves = (task.known or {}).get("convexity", [])

    def find(prover: Prover) -> Iterator[Attempt]:
        return task.proof(
            lambda: [[proofs.strictness(arc, prover) for arc in c.arcs] for c in curves]
        )

    yield from task.inherited()
    yield from find(Prover(task.hints, task.work // 100))
    yield from task.against(refute.flats)
    yield from find(task.prover())
    yield from find(task.prover(z3=True))


def about_sums(entry: Entry, task: Task) -> Iterator[Attempt]:
    def find() -> Plan:
        from bregkit.symbolic.sums.search import scripts  # which compiling has no need of

        return scripts.proofs(entry.claims)

    return task.proof(find)


def _declared_score(entry: Entry, task: Task) -> Iterator[Attempt]:
    def continuous(problem: Problem) -> Evidence:
        for attempt in _definedness(Task(problem, task.hints, {}, (), task.work)):
            if attempt.holds:
                return attempt.evidence
        raise Open("the score is not shown to be continuous")

    def find() -> Plan:
        score = [*map(continuous, obligations(task.problem))]
        return {"score": score, "planes": next(about_sums(entry, task)).evidence}

    yield from task.proof(find)
    free = entry is STRICT_PROPERNESS
    yield from task.against(lambda problem, _: scores.lies(problem, task.witnesses, free))


def _properness(entry: Entry, task: Task) -> Iterator[Attempt]:
    """A witness between 0 and 1 is one about probabilities, so it is preferred."""
    if task.problem.score:
        yield from _declared_score(entry, task)
        return
    x, lo, hi = task.problem.domain
    if task.witnesses and not lo.variables | hi.variables:
        lo = lo if lo not in INFINITE and sign_at(lo, {}) > 0 else ZERO
        hi = hi if hi not in INFINITE and sign_at(hi - 1, {}) < 0 else ONE
        if sign_at(hi - lo, {}) > 0 and (lo, hi) != task.problem.domain[1:]:
            yield from task.against(refute.quick, domain=Range(x, lo, hi))
    yield from task.inherited()
    yield from about_sums(entry, task)


def _inverse(task: Task) -> Iterator[Attempt]:
    curves = (task.known or {}).get("strict_convexity", [])
    yield from task.inherited()
    yield from task.proof(
        lambda: [[None if c.is_part else proofs.inverse(arc) for arc in c.arcs] for c in curves]
    )


def with_closed_forms(
    law: str, general: Callable[[Task], Iterator[Attempt]], task: Task
) -> Iterator[Attempt]:
    """Before the general proof of a law of the flow, that proof with the potential's own flow."""
    for attempt in general(task):
        if law in ("semigroup", "cumulants") and attempt.holds and task.known:
            from bregkit.symbolic.search import flows  # which compiling has no need of

            premise = task.known["strict_convexity"]
            if found := flows.closed(task.problem, premise, law == "cumulants"):
                yield Attempt(True, {"general": attempt.evidence, "closed": found})
        yield attempt


SEARCHES: dict[str, Callable[[Task], Iterator[Attempt]]] = {
    "definedness": _definedness,
    "convexity": _convexity,
    "strict_convexity": _strict_convexity,
    "properness": partial(_properness, PROPERNESS),
    "strict_properness": partial(_properness, STRICT_PROPERNESS),
    "inverse_mirror_map": _inverse,
    **{name: partial(about_sums, entry) for name, entry in OF_POTENTIALS.items()},
}
