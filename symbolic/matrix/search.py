"""The evidence for a matrix potential is that of its profiles."""

from __future__ import annotations

from collections.abc import Iterator

from bregkit.symbolic.checker.theorem import Theorem
from bregkit.symbolic.matrix.laws import LIFTED
from bregkit.symbolic.report import Question, decide
from bregkit.symbolic.search.laws import Attempt, Task
from bregkit.symbolic.separable import SeparablePotential


def attempts(law: str, like: SeparablePotential, task: Task) -> Iterator[Attempt]:
    yield from task.inherited()
    if law not in LIFTED:
        yield from task.proof(lambda: None)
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
    if len(proofs) == len(task.problem.profiles):
        yield from task.proof(lambda: proofs)
