"""For each law of a joint or summed potential, the proofs and counterexamples to try, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from bregkit.symbolic.checker.multivariate import joint as joint_rules
from bregkit.symbolic.checker.multivariate import simplex
from bregkit.symbolic.checker.multivariate import summed as summed_rules
from bregkit.symbolic.checker.problems import Joint
from bregkit.symbolic.checker.statements.gradients import (
    OF_ANY_POTENTIAL,
    ON_SIMPLEX,
    PROPERNESS,
    STRICT_ON_SIMPLEX,
)
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.checker.theorem import establish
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


def planes(law: str, is_convex: bool) -> Evidence:
    """The part of the evidence for a law of properness that is the same for every potential."""
    from bregkit.symbolic.sums.search.scripts import proofs  # which compiling has no need of

    if law == "strict_properness":
        return {"planes": proofs(STRICT_ON_SIMPLEX.claims)}
    whole = {"domain": proofs(PROPERNESS.claims)} if is_convex else {}
    return whole | {"planes": proofs(ON_SIMPLEX.claims)}


def lies(task: Task, is_strict: bool, **how: int) -> Iterator[Attempt]:
    return _against(task, simplex=True, flat=is_strict, declared=bool(task.problem.score), **how)


def _convex_on_simplex(task: Task) -> Evidence:
    if not simplex.is_met(task.problem):
        raise Open("that the domain holds a distribution: widen it to hold the uniform one")
    same = replace(task, problem=simplex.restricted(task.problem), known={}, left_open=[])
    try:
        if same.problem != replace(task.problem, score=same.problem.score):
            for holds, defined in _definedness(same):
                if holds:
                    pieces = establish(same.problem, "definedness", defined, {}).result
                    same.known = {"definedness": pieces}
                    return {"definedness": defined, "convexity": _each(same, "definedness", False)}
    except Open:
        pass
    raise Open(
        "that F is convex on the simplex. It is not shown to be convex on its whole domain: "
        "declare a formula that is, and that agrees with this one where the entries sum to one"
    )


def _properness(task: Task) -> Iterator[Attempt]:
    known = task.known or {}
    is_convex = "convexity" in known

    def given_back(case: summed_rules.Case) -> Evidence:
        def rule(_: Plan, ledger: Any) -> object:
            return summed_rules.given_back(task.problem, case, ledger)

        left = "that the tangent planes of F give the score back"
        return first_proved(rule, [None], _prover(task), left)["sides"]

    def find() -> Evidence:
        score = [given_back(case) for case in known["definedness"] if task.problem.score]
        bent = {} if is_convex else _convex_on_simplex(task)
        return {"score": score, **bent, **planes("properness", is_convex)}

    if not is_convex:
        yield from lies(task, False, tries=4)
        yield from task.inherited()
    yield from _proof(task, find)
    yield from lies(task, False)


def _strict_properness(task: Task) -> Iterator[Attempt]:
    def find() -> Evidence:
        bent = _each(task, "properness", True, on_simplex=True)
        return {"simplex": bent, **planes("strict_properness", False)}

    yield from task.inherited()
    yield from _proof(task, find)
    yield from lies(task, True)


SEARCHES: dict[str, Callable[[Task], Iterator[Attempt]]] = {
    "definedness": _definedness,
    "convexity": _convexity,
    "strict_convexity": _strict_convexity,
    "properness": _properness,
    "strict_properness": _strict_properness,
    **{name: partial(about_sums, entry) for name, entry in OF_ANY_POTENTIAL.items()},
}
