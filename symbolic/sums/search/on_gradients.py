"""Proofs of the laws of an unnamed potential with a gradient."""

from __future__ import annotations

from collections.abc import Callable

from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.statements import gradients as f
from bregkit.symbolic.checker.statements.gradients import D, rate, times, velocity
from bregkit.symbolic.checker.statements.objects import expected
from bregkit.symbolic.checker.statements.vocabulary import (
    Vector,
    dot,
    eq,
    g,
    ge,
    k,
    le,
    mass,
    p,
    q,
    r,
    sigma,
    t,
    u,
    v,
    w,
)
from bregkit.symbolic.checker.sums.language import group
from bregkit.symbolic.checker.sums.rules import without_derivatives
from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script


def _forms(*forms: Term | None, first: Callable[[Draft], object] | None = None) -> Script:
    """What the gap of each conclusion equals, where the tactics do not find it."""

    def script(draft: Draft, then: Conclusions) -> None:
        if first:
            first(draft)
        for conclusion, form in zip(then, forms, strict=True):
            if form is not None:
                draft.have(without_derivatives(conclusion)[0], form)

    return script


# Each is seen to be zero.
_CHAIN = group(f.chain_rule[0].gap)
_BENT = Vector("", lambda i: group(f.bent(i).gap))
_PUSH = Vector("", lambda i: group(eq(rate[i], g[i]).gap))
_SOLVED = Vector(  # p′ - G⁻¹θ′
    "",
    lambda i: -times("G⁻¹", _BENT)[i] - sigma(lambda j: group(f.undone(i, j).gap) * velocity[j]),
)
_FLOW = Vector("", lambda i: _SOLVED[i] + times("G⁻¹", _PUSH)[i])  # p′ - G⁻¹g
_RISE = group(f.bend) + dot(velocity, _BENT) - dot(velocity, _PUSH)  # ⟨g, p′⟩


def _composition(draft: Draft, then: Conclusions) -> None:
    level = group((f.a + f.b - f.c) * mass(v - w))
    both = draft.have(eq(D(v, w) + D(w, v), 0), -level)
    square = f.epsilon * (v[k] - w[k]) ** 2
    draft.have(le(square, 0), both - group(D(w, v)) - group(f.apart(v, w)[1].gap))
    draft.cases(then[0], v[k] - w[k], {"=": None, "≠": lambda case: case.have(ge(square, 0))})


SCRIPTS: dict[str, Script] = {
    "the expected score of any potential": _forms(None, None, -D(p, q)),
    "the cost of a lie to any potential": _forms(D(p, q), -D(p, q)),
    "the cross-entropy of any potential": _forms(None, None, D(p, q)),
    "the value of information to any potential": _forms(None, expected(f.learned)),
    "the conjugate of any potential": _forms(-D(p, q), None),
    "the derivatives of any conjugate": _forms(-_CHAIN, _SOLVED[k]),
    "the best step of any potential": _forms(group(f.a * mass(r - u)) / t - D(r, u) / t),
    "the composition of the steps of any potential": _composition,
    "the flow of any potential": _forms(_FLOW[k], _RISE),
    "the cumulants of any potential": _forms(dot(f.orbit, _PUSH) - _CHAIN, dot(g, _FLOW), _RISE),
}
