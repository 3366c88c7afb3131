"""The evidence for a matrix potential is that of its profiles."""

from __future__ import annotations

from collections.abc import Iterator

from bregkit.symbolic.checker.matrix import GENERAL, TRACES
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.checker.theorem import Theorem
from bregkit.symbolic.report import Question, decide
from bregkit.symbolic.search.laws import Attempt, Task, about_sums
from bregkit.symbolic.separable import SeparablePotential


def attempts(law: str, like: SeparablePotential, task: Task) -> Iterator[Attempt]:
    yield from task.inherited()
    if law in GENERAL:
        yield from about_sums(GENERAL[law], task)
        return
    proofs = []
    for k, profile in enumerate(task.problem.profiles):
        found = decide(Question(profile, like), law, tuple(task.hints), task.work)
        if not isinstance(found, Theorem):
            task.left_open.append(found.removeprefix("Left open: ").removesuffix("."))
        elif found.holds:
            proofs.append(found.evidence)
        else:
            yield Attempt(False, {**found.evidence, "profile": k})
    if len(proofs) == len(task.problem.profiles) and task.known is not None:
        evidence: Evidence = {"profiles": proofs}
        if law in TRACES and task.problem.form != "quadratic":
            evidence["trace"] = next(about_sums(TRACES[law], task)).evidence
        yield Attempt(True, evidence)
