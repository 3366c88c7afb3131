"""Properness of a declared score Sᵢ(q) = own(qᵢ) + Σⱼ common(qⱼ)."""

from __future__ import annotations

from dataclasses import replace

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards
from bregkit.symbolic.checker.arithmetic.terms import ONE, Term, add, substitute, variable
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar.definedness import curves
from bregkit.symbolic.checker.scalar.witnesses import (
    branch_at,
    exact_sign,
    parameters_of,
    require_inside,
)
from bregkit.symbolic.checker.steps import Evidence, Step, require, step


def obligations(problem: Problem) -> list[Problem]:
    """Three functions that must be continuous; the last two must be constant as well."""
    (own, common), x = problem.score, problem.domain.name
    slope, height = derivative(problem.formula, x), variable(x) * own + common
    terms = own, slope - own, problem.formula - height
    return [replace(problem, formula=term, score=()) for term in terms]


def given_back(problem: Problem, proof: Evidence) -> Step:
    """The tangent planes of F give the declared score, up to a constant that cannot matter."""
    for k, (part, evidence) in enumerate(zip(obligations(problem), proof, strict=True)):
        arcs = [arc for curve in curves(part, evidence)[0] for arc in curve.arcs]
        for cell, formula in arcs if k else ():
            flat = vanishes(derivative(formula, problem.domain.name), cell)
            require(flat, "the tangent planes are not shown to give the score back")
    text = (
        "The declared score is a({x}ᵢ) + Σⱼ b({x}ⱼ), with a = {own} and b = {common}. F′ - a and "
        "F - {x}·a - b are constant, so on the simplex it is the score of F's tangent planes, "
        "up to a constant."
    )
    return step(text, x=problem.domain.name, own=problem.score[0], common=problem.score[1])


def value(term: Term, point: Fixed) -> Term:
    branch = branch_at(term, point)
    for guard, wanted in guards(branch):
        require(exact_sign(substitute(guard, point)) in wanted, "the score has no value there")
    return substitute(branch, point)


def lie(problem: Problem, witness: Evidence, strict: bool) -> Step:
    """A truth and a belief on the simplex at which lying pays or, against a strict law, is free."""
    point, x = parameters_of(problem, witness["at"]), problem.domain.name
    truth, belief = witness["truth"], witness["belief"]
    for distribution in truth, belief:
        require(all(p.value > 0 for p in distribution), "a probability is not a positive number")
        require(add(*distribution) is ONE, "the probabilities do not sum to 1")
        for p in distribution:
            require_inside(p, problem.domain, point)

    def expected(report: list[Term]) -> Term:
        rewards = ([value(part, point | {x: q}) for part in problem.score] for q in report)
        return add(*(p * own + common for p, (own, common) in zip(truth, rewards, strict=True)))

    gain = expected(belief) - expected(truth)
    found = exact_sign(gain)
    require(found > 0 or (strict and not found and truth != belief), "the truth earns more")
    p, q = (", ".join(str(t.value) for t in distribution) for distribution in (truth, belief))
    outcome = "{approximately} more than" if found else "as much as"
    text = f"If the truth is ({{p}}){{point}}, reporting ({{q}}) earns {outcome} the truth does."
    return step(text, p=p, q=q, point=point, approximately=gain)
