"""Checked steps, written out for a reader."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp
from flint import ctx

from bregkit.symbolic.checker.arithmetic.cells import PRECISIONS, Cell, Range
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import (
    ANY,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
)
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, substitute, variable
from bregkit.symbolic.checker.problems import Joint, MatrixProblem, Problem, Profile, Summed
from bregkit.symbolic.checker.propositions import Property
from bregkit.symbolic.checker.scalar.inverse import THETA
from bregkit.symbolic.checker.steps import Step
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.theorem import Theorem
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.sums import wording

_SIGNS = {
    POSITIVE: "> 0",
    NEGATIVE: "< 0",
    NONNEGATIVE: "≥ 0",
    NONPOSITIVE: "≤ 0",
    NIL: "= 0",
    NONZERO: "≠ 0",
    ANY: "is real",
}
# In short, what a hypothesis with one of these in it asks for.
_NO_KINK = "smooth points"
_CONDITIONS = {"smooth": _NO_KINK, "regular": _NO_KINK, "dual": "slopes in the dual domain"}
_CONDITIONS |= {"f″": "G > 0", "G⁻¹[]": "G > 0"}
# The other laws of a kernel hold where points coincide too.
_OF_KERNELS = dict.fromkeys(("definedness", "information_force"), ("positive distances",))
_OF_KERNELS |= {"mmd": ("k finite at 0",)}


def formula(term: Term) -> str:
    if term in INFINITE:
        return "∞" if INFINITE[term] > 0 else "-∞"
    expr = to_sympy(substitute(term, {THETA.name: variable("θ")}))
    with suppress(RecursionError):
        expr = sp.powsimp(expr, combine="exp")
    return str(expr).replace("**", "^")


def interval(extent: Any) -> str:
    """A SymPy interval as [0, ∞); anything else as SymPy prints it."""
    if not isinstance(extent, sp.Interval):
        return str(extent)
    lo, hi = (
        str(end).replace("oo", "∞") if end.is_infinite else end
        for end in (extent.start, extent.end)
    )
    return f"{'(' if extent.left_open else '['}{lo}, {hi}{')' if extent.right_open else ']'}"


def _range(r: Range) -> str:
    if r.hi in INFINITE:
        return f"all {r.name}" if r.lo in INFINITE else f"{r.name} > {formula(r.lo)}"
    return ("" if r.lo in INFINITE else f"{formula(r.lo)} < ") + f"{r.name} < {formula(r.hi)}"


def _equalities(point: dict[str, Term]) -> list[str]:
    return [f"{name} = {formula(value)}" for name, value in point.items()]


def _slot(name: str, value: Any) -> str:
    if name == "approximately":
        with ctx.workprec(PRECISIONS[-1]):
            return str(evaluate(value, {}).str(3, radius=False))
    if name in ("because", "abbreviations"):
        return (wording.argument if name == "because" else wording.abbreviations)(*value)
    if name == "case":
        cell, fixed = value
        parts = [*map(_range, cell.ranges), *_equalities(fixed)]
        return f"For {', '.join(parts)}:" if parts else ""
    if isinstance(value, Term):
        return formula(value)
    if isinstance(value, Cell):
        return f" for {', '.join(map(_range, value.ranges))}" if value.ranges else ""
    if isinstance(value, dict):
        parts = _equalities(value)
        return ", ".join(parts) if name == "where" else "".join(f", {part}" for part in parts)
    return _SIGNS.get(value, "") if isinstance(value, frozenset) else str(value)


def sentence(step: Step) -> str:
    used = {name: value for name, value in step.values.items() if f"{{{name}}}" in step.text}
    return step.text.format_map({name: _slot(name, value) for name, value in used.items()})


def _is_trivial(step: Step) -> bool:
    """A claim about a number or a lone variable, or a heading over nothing but routine."""
    if "term" not in step.values:
        return step.routine and all(s.routine or _is_trivial(s) for s in step.reasons)
    term = step.values["term"]
    if "limit" in step.values:
        return step.routine
    return "signs" in step.values and (
        not to_sympy(term).args or (step.routine and not term.variables)
    )


def lines(step: Step, depth: int = 0, context: Cell | None = None) -> Iterator[str]:
    """One sentence a line, indented under the claim that it supports. A range is said once."""
    if _is_trivial(step):
        return
    values, reasons = step.values, list(dict.fromkeys(step.reasons))
    if "to" in values and "signs" in values:
        inner = [r for r in reasons if r.values.get("term") is values["to"]]
        if inner and formula(values["to"]) == formula(values["term"]):  # nothing was rewritten
            yield from lines(inner[0], depth, context)
            return
        reasons = [r for r in reasons if not (r in inner and r.routine)]
    if "signs" in values and context and set(values["cell"].ranges) <= set(context.ranges):
        step = replace(step, values=values | {"cell": Cell()})
    elif "signs" in values:
        context = values["cell"]
    if text := sentence(step):
        yield "  " * depth + text
    for reason in reasons:
        if not (step.routine and reason.routine):
            yield from lines(reason, depth + bool(text), context)


def conditions(theorem: Theorem) -> tuple[str, ...]:
    """In short, the limits of a declaration's law. Its statement has them in full."""
    problem = theorem.problem
    if not isinstance(problem, Problem | Joint | Summed | MatrixProblem):
        return ()
    is_kernel = isinstance(problem, Profile)
    found = [*_OF_KERNELS.get(theorem.law, ())] if is_kernel else ["interior points"]
    if isinstance(problem, Summed):
        found.append(f"{problem.size} ≥ 2")
    assumed = theorem.proposition.assumed
    found += [condition for op, condition in _CONDITIONS.items() if op in assumed]
    is_smooth = any(Property.ANALYTIC in t.proposition.parts for t in theorem.lineage().values())
    return tuple(c for c in dict.fromkeys(found) if not (is_smooth and c == _NO_KINK))


def label(theorem: Theorem) -> str:
    """How a proved law was come by, and on what conditions it holds."""
    inherited = {lemma for premise in theorem.premises for lemma in premise.lemmas}
    cited = [lemma for lemma in theorem.lemmas if lemma not in inherited] or theorem.lemmas
    subject = "claim" if isinstance(theorem.problem, Claim) else "declaration"
    basis = {
        "derived": f"derived for this {subject}",
        "corollary": "corollary of a general theorem",
        "lemma": f"rests on {' and '.join(cited)}",
    }[theorem.basis]
    limits = ", ".join(conditions(theorem))
    return f"{basis} ({limits})" if limits else basis


def proof(theorem: Theorem) -> str:
    """The theorem's proof, after those of the laws that it rests on."""
    blocks = [theorem.proposition.subject]
    for name, t in theorem.lineage().items():
        head = f"{name}{'' if t.holds else ' fails'}: {t.proposition.assertion}"
        uses = [f"  Using {', '.join(p.law for p in t.premises)}."] if t.premises else []
        blocks.append("\n".join([head, *uses, *(line for s in t.steps for line in lines(s, 1))]))
    return "\n\n".join(blocks)
