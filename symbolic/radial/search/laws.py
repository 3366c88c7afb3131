"""For each law of a kernel, the proofs and counterexamples to try, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from bregkit.symbolic.checker.arithmetic.terms import INFINITE
from bregkit.symbolic.checker.scalar.limits import Approach
from bregkit.symbolic.checker.statements.table import OF_GAUSSIANS, OF_KERNELS, Entry
from bregkit.symbolic.radial.search import gram, integral, monotone
from bregkit.symbolic.search import laws
from bregkit.symbolic.search.goals import Plan
from bregkit.symbolic.search.laws import Attempt, Task
from bregkit.symbolic.search.proofs import limit_of
from bregkit.symbolic.search.prover import Open, Prover


def _normalization(task: Task) -> Iterator[Attempt]:
    curves, d = (task.known or {}).get("definedness", []), task.problem.dimension

    def find() -> Plan:
        if any(curve.is_part for curve in curves):
            raise Open("where the parts of the maximum cross, which the integral needs")
        prover = Prover(task.hints, task.work // 10)
        return [[integral.evidence(arc, d, prover) for arc in c.arcs] for c in curves]

    yield from task.inherited()
    yield from task.proof(find)


def _positive_definiteness(task: Task) -> Iterator[Attempt]:
    def find(work: int, depth: int) -> Plan:
        proofs = []
        for curve in (task.known or {})["definedness"]:
            if len(curve.arcs) > 1 or curve.is_part:
                raise Open("a kernel in pieces has no proof by complete monotonicity")
            [(cell, formula)], prover = curve.arcs, Prover(task.hints, work)
            proof = monotone.Search(cell, prover).evidence(formula, depth)
            peak, zero = limit_of(formula, Approach(cell, cell.names[-1], 1), prover)
            if peak in INFINITE:
                raise Open("k seems to have a pole at zero")
            proofs.append({"zero": prover.complete(zero), "monotone": proof})
        return proofs

    yield from task.inherited()
    yield from task.proof(lambda: find(task.work // 10, 4))
    yield from task.against(gram.quick)
    yield from task.proof(lambda: find(task.work // 2, monotone.MAX_DEPTH))
    yield from task.against(gram.thorough)


def about_sums(entry: Entry, task: Task) -> Iterator[Attempt]:
    yield from task.inherited()
    yield from laws.about_sums(entry, task)


SEARCHES: dict[str, Callable[[Task], Iterator[Attempt]]] = {
    "definedness": laws.SEARCHES["definedness"],
    "normalization": _normalization,
    "positive_definiteness": _positive_definiteness,
    **{name: partial(about_sums, entry) for name, entry in (OF_KERNELS | OF_GAUSSIANS).items()},
}
