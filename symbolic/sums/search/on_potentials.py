"""Proofs of the laws of an unnamed potential, and of scores."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.statements.convex import D, F, curve, flow, line, theta, whole_line
from bregkit.symbolic.checker.statements.objects import expected, posterior, prior, signal
from bregkit.symbolic.checker.statements.vocabulary import (
    Vector,
    eq,
    g,
    ge,
    gt,
    i,
    j,
    k,
    le,
    p,
    q,
    r,
    s,
    sigma,
    t,
    u,
    v,
    w,
    x,
    y,
)
from bregkit.symbolic.checker.sums.abstract import dual, inverse, slope
from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script, slack
from bregkit.symbolic.sums.search.on_sums import single_term
from bregkit.symbolic.sums.statements.table import CLAIMS


def _gaps(draft: Draft, first: Vector, second: Vector) -> Term:
    """D(first‖second) as a sum of heights above tangents, none of them negative."""
    draft.use("convexity", {x: first[i], y: second[i]})
    return sigma(lambda i: F.gap(first[i], second[i]))


def _divergence(draft: Draft, first: Vector, second: Vector, strict: bool = False) -> Term:
    name = "the strict sign of the divergence" if strict else "the sign of the divergence"
    draft.use(name, {p[i]: first[i], q[i]: second[i]})
    return D(first, second)


def _preimage(draft: Draft, slopes: Vector) -> None:
    draft.use("the definition of f′⁻¹", {y: slopes[i]})


def _strict_sign(draft: Draft, then: Conclusions) -> None:
    others = single_term(draft, _gaps(draft, p, q), k)
    draft.have(then[0], others + draft.use("strict convexity", {x: p[k], y: q[k]}))


def _information(draft: Draft, then: Conclusions) -> None:
    _divergence(draft, posterior(signal), prior)
    draft.have(then[1], expected(lambda y: D(posterior(y), prior, y)))


def _increase(draft: Draft, then: Conclusions) -> None:
    def apart(case: Draft) -> None:
        both = case.use("strict convexity", {x: x, y: y}) + case.use("convexity", {x: y, y: x})
        case.have(gt((slope(x) - slope(y)) * (x - y), 0), both)

    draft.cases(then[0], x - y, {"=": None, "≠": apart})


def _round_trip(draft: Draft, then: Conclusions) -> None:
    draft.use("the definition of a slope")
    draft.use("the definition of f′⁻¹", {y: slope(x)})
    draft.use("the increase of f′", {x: inverse(slope(x)), y: x})


def _fenchel_young(draft: Draft, then: Conclusions) -> None:
    _preimage(draft, theta)
    draft.have(then[0], -_divergence(draft, p, Vector("f′⁻¹(θ)", lambda i: inverse(theta[i]))))


def _best_step(draft: Draft, then: Conclusions) -> None:
    _preimage(draft, line)
    draft.have(then[0], -_divergence(draft, r, flow, strict=True) / t)


def _composition(draft: Draft, then: Conclusions) -> None:
    _preimage(draft, line)
    draft.use("the round trip", {x: p[i]})
    again = dual(slope(flow[i]) + s * g[i])
    draft.have(gt(again, 0), dual(whole_line[i]))


def _composition_on_simplex(draft: Draft, then: Conclusions) -> None:
    """∇F(v) - ∇F(w) is constant, and v - w sums to zero."""
    products = sigma(lambda i: (slope(v[i]) - slope(w[i])) * (v[i] - w[i]))
    draft.have(eq(products, 0))
    both = draft.use("convexity", {x: v[i], y: w[i]}) + draft.use("convexity", {x: w[i], y: v[i]})
    each = (slope(v[i]) - slope(w[i])) * (v[i] - w[i])
    draft.have(ge(each, 0), both)
    draft.have(le(each, 0), products - single_term(draft, products, i))
    draft.use("the increase of f′", {x: v[i], y: w[i]})


def _convex_score(draft: Draft, then: Conclusions) -> None:
    first, second = map(slack, CLAIMS["the convexity of a proper score"].hypotheses[-2:])
    draft.have(then[0], -((1 - t) * first + t * second))


def _linear_score(draft: Draft, then: Conclusions) -> None:
    losses = sigma(lambda i: p[i] * (p[k] - p[i]))
    draft.have(then[0], single_term(draft, losses, j) + p[j] * (p[k] - p[j]))


def _tangent_score(draft: Draft, then: Conclusions) -> None:
    draft.have(then[0], -slack(CLAIMS["the score of a tangent plane"].hypotheses[-1]))


SCRIPTS: dict[str, Script] = {
    "the sign of the divergence": lambda d, then: d.have(then[0], _gaps(d, p, q)),
    "the strict sign of the divergence": _strict_sign,
    "the expected score": lambda d, then: d.have(then[2], -_divergence(d, p, q)),
    "the honest score": lambda d, then: d.have(then[1], -_divergence(d, p, q)),
    "the cost of any other belief": lambda d, then: d.have(then[0], -_divergence(d, p, q, True)),
    "the value of information": _information,
    "the increase of f′": _increase,
    "the round trip": _round_trip,
    "the Fenchel–Young inequality": _fenchel_young,
    "the duality of divergences": lambda d, _: [d.use("the round trip", {x: z[i]}) for z in (p, q)],
    "the derivatives of the conjugate": lambda d, _: _preimage(d, theta),
    "the best step": _best_step,
    "the best step on the simplex": lambda d, then: d.have(
        then[0], -_divergence(d, r, u, True) / t
    ),
    "the composition of steps": _composition,
    "the composition of steps on the simplex": _composition_on_simplex,
    "the flow in continuous time": lambda d, _: _preimage(d, curve),
    "the cumulant law": lambda d, _: _preimage(d, line),
    "the convexity of a proper score": _convex_score,
    "the score of a tangent plane": _tangent_score,
    "the failure of the linear score": _linear_score,
    "the Euclidean step": lambda d, then: d.have(then[1], -then[0].right),
}
