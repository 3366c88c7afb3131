"""The symbols for an unnamed potential. `statements.axioms` gives their laws.

f is a function of one variable. F is a function of a point in n dimensions, and a point is named
by one number, so that a variable can stand for it. Each symbol of F takes that name and then n,
which keeps a lemma about one point or dimension from being read as about another.
"""

from __future__ import annotations

from functools import partial

from bregkit.symbolic.checker.arithmetic.terms import Term, call

# f and its derivatives, as far as two derivatives of the conjugate need them.
DERIVATIVES = ("f", "f′", "f″", "f‴")
INVERSE = "f′⁻¹"
f, slope, curvature, inverse = (partial(call, op) for op in (*DERIVATIVES[:3], INVERSE))

# F, its gradient and its Hessian. Each takes one more index than the last.
PARTIALS = ("F", "∇F", "G")
COORDINATE, CURVE = "coordinate", "curve"  # the point of any one smooth curve, at a time
WRITTEN = {"F": "F({0})", "∇F": "∇F({0})[{2}]", "G": "G({0})[{2}, {3}]"}
WRITTEN |= {COORDINATE: "{0}[{2}]", CURVE: "p({0})"}

# Each is 1 where it is true and 0 elsewhere.
PREDICATES = {
    "finite": "f is finite at {}",  # inside the domain, or at an end where f has a finite limit
    "smooth": "f is smooth at {}",  # inside the domain, and f is analytic nearby
    "dual": "{} is a slope of f",  # at a point where f is smooth
    "interior": "{} is inside the domain",  # of F
    "regular": "F is smooth at {}",  # inside the domain, and F is analytic nearby
}
finite, smooth, dual, interior, regular = (partial(call, op) for op in PREDICATES)
IMPLIED_BY = {"finite": "smooth", "interior": "regular"}

ARITY = dict.fromkeys([*PREDICATES, *DERIVATIVES, INVERSE, CURVE], 1)
ARITY |= {"interior": 2, "regular": 2, "F": 2, "∇F": 3, "G": 4, COORDINATE: 3}


def domain(term: Term) -> Term | None:
    """What must be positive for one of these functions to have a value."""
    if term.op == INVERSE:
        return dual(*term.args)
    if term.op in PARTIALS:
        return (interior if term.op == PARTIALS[0] else regular)(*term.args[:2])
    if term.op == DERIVATIVES[0]:
        return finite(*term.args)
    return smooth(*term.args) if term.op in DERIVATIVES else None
