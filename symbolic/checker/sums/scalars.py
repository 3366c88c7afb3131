"""Claims about a few numbers, each in a range, handed to the checker of signs."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.cells import Range, faces
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, POSITIVE, Signs
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITE,
    UNDEFINED,
    ZERO,
    Term,
    rebuild,
    substitute,
    variable,
    where,
)
from bregkit.symbolic.checker.scalar.definedness import choose, leaves
from bregkit.symbolic.checker.scalar.signs import show, side
from bregkit.symbolic.checker.steps import Evidence, Step, require, step
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.language import group, put
from bregkit.symbolic.checker.sums.notation import Shown


def switched(term: Term) -> Term:
    """With each absolute value and root as a choice of branch."""
    args = [switched(arg) for arg in term.args]
    if term.op == "abs":
        return where(args[0], -args[0], args[0], args[0])
    if term.op == "sqrt":
        return where(args[0], UNDEFINED, ZERO, args[0] ** HALF)
    return rebuild(term, args) if args else term


def scalar(context: Context, term: Term, wanted: Signs, proof: Evidence) -> Step:
    """The term is a formula at some values, and the formula has the sign for all such values."""
    values: dict[Term, Term] = {}
    ranges, closed = [], []
    for name, value, lo, hi, is_closed in proof["names"]:
        require(isinstance(name, str) and variable(name) not in values, "a name is used twice")
        require(INFINITE.get(lo, -1) < 0 < INFINITE.get(hi, 1), "a range is empty")
        for end, way, may_touch in zip((lo, hi), (1, -1), is_closed, strict=True):
            require(end.variables <= {v.name for v in values}, "an end uses a later name")
            require(end not in INFINITE or not may_touch, "an infinite end is closed")
            margin = value if end in INFINITE else way * (group(value) - group(put(end, values)))
            context.defined(margin)
            inside = NONNEGATIVE if may_touch else POSITIVE
            require(end in INFINITE or context.signs(margin) <= inside, f"{name} leaves its range")
        values[variable(name)] = value
        ranges.append(Range(name, lo, hi))
        closed.append([end for end, shut in zip((lo, hi), is_closed, strict=True) if shut])
    formula = proof["formula"]
    require(formula.variables <= {v.name for v in values}, "the formula has a stray variable")
    context.defined(instance := put(formula, values))
    require(context.algebra().is_zero(term - instance), "the formula is not the claim")
    steps = []
    for (cell, fixed), tree in zip(faces(ranges, closed), proof["faces"], strict=True):
        for (name, *ends), about in zip(cell.ranges, tree["ranges"], strict=True):
            given, finite = side(cell.before(name), about), [e for e in ends if e not in INFINITE]
            given.analytic(*finite)
            if len(finite) == 2:
                given.show(finite[1] - finite[0], POSITIVE)
        for part, there, leaf in leaves(cell, fixed, tree["cases"]):
            given = side(part, leaf)
            branch = substitute(choose(switched(formula), there, given)[0], there)
            given.analytic(branch)
            why = show(branch, part, wanted, leaf["sign"])
            steps.append(step("It holds at {where}." * bool(there), why, given.aside, where=there))
    renamed = [(v, "=", value) for v, value in values.items() if v is not value]
    return step("Put {names}." if renamed else "", *steps, names=Shown(*renamed))
