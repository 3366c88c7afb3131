"""The symbols for an unnamed potential f of one variable. `statements.axioms` gives their laws."""

from __future__ import annotations

from functools import partial

from bregkit.symbolic.checker.arithmetic.terms import Term, call

# f and its derivatives, as far as two derivatives of the conjugate need them.
DERIVATIVES = ("f", "f′", "f″", "f‴")
INVERSE = "f′⁻¹"
f, slope, curvature, inverse = (partial(call, op) for op in (*DERIVATIVES[:3], INVERSE))

# Each is 1 where it is true and 0 elsewhere.
PREDICATES = {
    "finite": "f is finite at {}",  # inside the domain, or at an end where f has a finite limit
    "smooth": "f is smooth at {}",  # inside the domain, and f is analytic nearby
    "dual": "{} is a slope of f",  # at a point where f is smooth
}
finite, smooth, dual = (partial(call, op) for op in PREDICATES)
# In short, what a hypothesis with one of these in it asks for.
CONDITIONS = {"smooth": "smooth points", "dual": "slopes in the dual domain", "f″": "G > 0"}


def domain(term: Term) -> Term | None:
    """What must be positive for one of these functions to have a value."""
    if term.op == INVERSE:
        return dual(*term.args)
    if term.op == DERIVATIVES[0]:
        return finite(*term.args)
    return smooth(*term.args) if term.op in DERIVATIVES else None
