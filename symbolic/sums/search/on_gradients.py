"""Proofs of the laws of an unnamed potential with a gradient."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term
from bregkit.symbolic.checker.statements import gradients as f
from bregkit.symbolic.checker.statements.gradients import D, Point, orbit, p, q, r, u, v, w
from bregkit.symbolic.checker.statements.objects import expected, signal
from bregkit.symbolic.checker.statements.vocabulary import Vector, dot, eq, g, gt, i, k, sigma, t
from bregkit.symbolic.checker.sums.language import group
from bregkit.symbolic.checker.sums.rules import without_derivatives
from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script
from bregkit.symbolic.sums.search.equations import reduced

_FIRST_ORDER = "the first-order condition"
_STRICT = "the strict first-order condition"


def _above(draft: Draft, first: Point, second: Point, axiom: str = _FIRST_ORDER) -> Term:
    draft.use(axiom, {p.term: first.term, q.term: second.term})
    return D(first, second)


def _by(axiom: str, sign: int = -1) -> Script:
    """For a claim whose last conclusion has the gap ±D(p‖q)."""
    return lambda draft, then: draft.have(then[-1], sign * _above(draft, p, q, axiom))


def _bend(draft: Draft, at: Point) -> Term:
    images = {q.term: at.term, f.direction[i]: f.velocity[i]}
    return draft.use("the second-order condition", images)


def _forms(draft: Draft, then: Conclusions, *forms: Term) -> None:
    """What the gap of each conclusion equals."""
    for conclusion, form in zip(then, forms, strict=True):
        draft.have(without_derivatives(conclusion)[0], form)


# Each is seen to be zero.
_PUSH = Vector("", lambda i: group(eq(f.rate[i], g[i]).gap))
_SOLVED = Vector(  # p′ - G⁻¹θ′
    "", lambda i: -sigma(lambda j: group(f.undone(i, j).gap) * f.velocity[j])
)
_FLOW = Vector("", lambda i: _SOLVED[i] + f.solved(_PUSH)[i])  # p′ - G⁻¹g


def _rise(draft: Draft) -> Term:
    """⟨g, p′⟩"""
    return _bend(draft, orbit) - dot(f.velocity, _PUSH)


def _information(draft: Draft, then: Conclusions) -> None:
    _above(draft, f.posterior(signal), p)
    draft.have(then[0])
    draft.have(then[1], group(then[0].gap) + expected(lambda y: D(f.posterior(y), p)))


def _best_step(draft: Draft, then: Conclusions) -> None:
    draft.have(then[0], -_above(draft, r, u, _STRICT) / t)


def _composition(draft: Draft, then: Conclusions) -> None:
    """∇F(v) - ∇F(w) is zero; or it is constant, and v - w sums to zero."""
    both = D(v, w) + D(w, v)

    def apart(case: Draft) -> None:
        case.have(gt(both, 0), _above(case, v, w, _STRICT) + _above(case, w, v))
        case.chain(eq(both, 0), reduced(case.context, both))

    draft.cases(then[0], v[k] - w[k], {"=": None, "≠": apart})


SCRIPTS: dict[str, Script] = {
    "the cross-entropy of F": _by(_FIRST_ORDER, 1),
    "the strict sign of the divergence of F": _by(_STRICT, 1),
    "the expected score of F": _by(_FIRST_ORDER),
    "the expected score of F on the simplex": _by(f"{_FIRST_ORDER} on the simplex"),
    "the cost of a lie under F": _by(_STRICT),
    "the cost of a lie under F on the simplex": _by(f"{_STRICT} on the simplex"),
    "the Hessian of the divergence of F": lambda draft, _: _bend(draft, q),
    "the value of information under F": _information,
    "the Fenchel–Young inequality of F": _by(_FIRST_ORDER),
    "the derivatives of the conjugate of F": lambda d, then: _forms(d, then, ZERO, _SOLVED[k]),
    "the best step under F": _best_step,
    "the best step under F on the simplex": _best_step,
    "the composition of steps under F": _composition,
    "the composition of steps under F on the simplex": _composition,
    "the flow of F": lambda d, then: _forms(d, then, _FLOW[k], _rise(d)),
    "the cumulants of F": lambda d, then: _forms(
        d, then, dot(orbit, _PUSH), dot(g, _FLOW), _rise(d)
    ),
}
