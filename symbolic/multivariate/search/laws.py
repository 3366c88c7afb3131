"""For each law of a joint or summed potential, the proofs and counterexamples to try, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from bregkit.symbolic.checker.multivariate import joint as joint_rules
from bregkit.symbolic.checker.multivariate import summed as summed_rules
from bregkit.symbolic.checker.problems import Joint
from bregkit.symbolic.checker.statements.gradients import OF_ANY_POTENTIAL, PROPERNESS, STRICTNESS
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.multivariate.search import joint, refute, summed
from bregkit.symbolic.multivariate.search.trial import Ordering, first_proved
from bregkit.symbolic.search.goals import Exhausted, Plan
from bregkit.symbolic.search.laws import Attempt, Task, about_sums
from bregkit.symbolic.search.prover import Open


def _proof(task: Task, find: Callable[[], Plan]) -> Iterator[Attempt]:
    def guarded() -> Plan:
        try:
            return find()
        except Rejected as error:
            raise Open(str(error)) from None
        except Exhausted:
            raise Open("the search ran out of work") from None

    return task.proof(guarded)


def _prover(task: Task, z3: bool = False) -> Ordering:
    return Ordering(task.hints, task.work // (16 if z3 else 6), z3)


def _against(task: Task, **how: Any) -> Iterator[Attempt]:
    return task.against(lambda _, budget: refute.pairs(task.problem, budget, **how))


def _definedness(task: Task) -> Iterator[Attempt]:
    def find(z3: bool) -> Evidence:
        is_joint, prover = isinstance(task.problem, Joint), _prover(task, z3)
        rule = partial(joint_rules.sheets if is_joint else summed_rules.cases, task.problem)
        plan = (joint.definedness if is_joint else summed.definedness)(task.problem, prover)
        return first_proved(rule, [plan], prover, "that the formula is real and continuous")

    yield from _proof(task, partial(find, False))
    yield from task.against(lambda _, budget: refute.singularities(task.problem, budget))
    yield from _proof(task, partial(find, True))


def _each(task: Task, premise: str, strict: bool, z3: bool = False, **how: bool) -> Evidence:
    """For each sheet or case."""
    is_joint, prover = isinstance(task.problem, Joint), _prover(task, z3)
    rules, search = (joint_rules, joint) if is_joint else (summed_rules, summed)
    rule = rules.strictly_convex if strict else rules.convex
    plans = search.strictness if strict else search.convexity
    left = f"that the Hessian is positive {'definite' if strict else 'semidefinite'}"
    return [
        first_proved(partial(rule, piece, **how), plans(piece, prover, **how), prover, left)
        for piece in (task.known or {})[premise]
    ]


def _convexity(task: Task) -> Iterator[Attempt]:
    yield from task.inherited()
    yield from _against(task, tries=2)
    yield from _proof(task, partial(_each, task, "definedness", False))
    yield from _against(task)
    yield from _proof(task, partial(_each, task, "definedness", False, z3=True))


def _strict_convexity(task: Task) -> Iterator[Attempt]:
    yield from task.inherited()
    yield from _against(task, flat=True, tries=2)
    yield from _proof(task, partial(_each, task, "convexity", True))
    yield from _against(task, flat=True)
    yield from _proof(task, partial(_each, task, "convexity", True, z3=True))


def _properness(task: Task) -> Iterator[Attempt]:
    def given_back(case: summed_rules.Case) -> Evidence:
        def rule(_: Plan, ledger: Any) -> object:
            return summed_rules.given_back(task.problem, case, ledger)

        left = "that the tangent planes of F give the score back"
        return first_proved(rule, [None], _prover(task), left)["sides"]

    def find() -> Evidence:
        cases = (task.known or {})["convexity"] if task.problem.score else []
        return {
            "score": [*map(given_back, cases)],
            "planes": next(about_sums(PROPERNESS, task))[1],
        }

    yield from _proof(task, find)
    if task.problem.score:
        yield from _against(task, simplex=True, declared=True)
    elif task.witnesses:  # one about probabilities is preferred
        yield from _against(task, simplex=True, tries=4)
        yield from task.inherited()


def _strict_properness(task: Task) -> Iterator[Attempt]:
    def find() -> Evidence:
        bent = _each(task, "properness", True, on_simplex=True)
        return {"simplex": bent, "planes": next(about_sums(STRICTNESS, task))[1]}

    yield from task.inherited()
    yield from _proof(task, find)
    yield from _against(task, simplex=True, flat=True, declared=bool(task.problem.score))


SEARCHES: dict[str, Callable[[Task], Iterator[Attempt]]] = {
    "definedness": _definedness,
    "convexity": _convexity,
    "strict_convexity": _strict_convexity,
    "properness": _properness,
    "strict_properness": _strict_properness,
    **{name: partial(about_sums, entry) for name, entry in OF_ANY_POTENTIAL.items()},
}
