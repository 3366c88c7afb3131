"""Proofs about the Bayesian flow and the filter."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.functions import exp
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term
from bregkit.symbolic.checker.statements.vocabulary import (
    Vector,
    dot,
    eq,
    g,
    ge,
    gt,
    i,
    j,
    le,
    norm,
    p,
    q,
    r,
    s,
    sigma,
    t,
    u,
    v,
    x,
    y,
)
from bregkit.symbolic.checker.sums.language import absolute, entry, group, put
from bregkit.symbolic.checker.sums.rules import without_derivatives
from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script, slack
from bregkit.symbolic.sums.search.on_sums import positive_mean, triangle
from bregkit.symbolic.sums.statements.bayes import (
    Kp,
    Lq,
    Z,
    a,
    after,
    b,
    best,
    distance,
    flow,
    gap,
    leaders,
    likelihood,
    member,
    moment,
    near,
    predict,
    tilt,
    trial,
    update,
)
from bregkit.symbolic.sums.statements.scores import shannon


def _evidence(draft: Draft, _: Conclusions = ()) -> None:
    positive_mean(draft, p, tilt(t))


def _best_step(draft: Draft, then: Conclusions) -> None:
    draft.use("the tangents of x log x", {x: r[i], y: flow[i]})
    draft.have(then[1], -sigma(lambda i: shannon.gap(r[i], flow[i])) / t)


def _composition(draft: Draft, _: Conclusions) -> None:
    _evidence(draft)
    positive_mean(draft, p, tilt(s + t))


def _cumulants(draft: Draft, then: Conclusions) -> None:
    _evidence(draft)
    for conclusion in then:
        draft.have(
            without_derivatives(conclusion)[0], ZERO if conclusion.kind == "=" else moment(2)
        )


def _concentration(draft: Draft, then: Conclusions) -> None:
    """Bound the weight outside from above and the evidence from below, term by term."""
    top, runner_up, weight = exp(t * best), exp(t * (best - gap)), tilt(t)[i]
    rest = group((1 - member[i]) * p[i])
    lighter = ge(rest * (runner_up - weight), 0)
    leading = eq(member[i] * (weight - top), 0)

    def supported(case: Draft) -> None:
        lead = case.have(ge(best - gap - g[i], 0), group(rest * (best - gap - g[i])) / rest)
        case.have(lighter, rest * weight * case.use("the growth of exp", {x: t * lead}))

    def leader(case: Draft) -> None:
        case.have(eq(g[i], best), group(member[i] * (g[i] - best)) / member[i])
        case.show(leading)

    _evidence(draft)
    draft.cases(lighter, rest, {"=": None, ">": supported})
    draft.cases(leading, member[i], {"=": None, ">": leader})
    outside = sigma(lambda i: (1 - member[i]) * p[i] * tilt(t)[i])
    level = sigma(lambda j: p[j] * group(put(leading.left, {i: j})))
    below = draft.have(ge(Z, leaders * top), outside + level)
    ceiling = (1 - leaders) * runner_up
    above = draft.have(le(outside, ceiling), -sigma(lambda j: put(lighter.left, {i: j})))
    draft.have(le(leaders, 1), -sigma(lambda i: (1 - member[i]) * p[i]))
    draft.have(then[0], -(above + ceiling * below / (leaders * top)) / Z)


def _least_evidence(draft: Draft, then: Conclusions) -> None:
    spare = draft.have(then[0], sigma(lambda i: (likelihood[i] - a) * p[i]))
    draft.have(then[1], spare + a)


def _rows(draft: Draft, row: Term) -> Term:
    """The triangle inequality for the sum `row` at each i, summed over i."""
    spare = triangle(draft, row)
    return sigma(lambda j: put(spare, {i: j}))


def _contraction(draft: Draft, then: Conclusions) -> None:
    draft.have(then[0], -_rows(draft, sigma(lambda j: entry("K", i, j) * v[j])))


def _predictions(draft: Draft, then: Conclusions) -> None:
    """Kp - Lq = K(p - q) + (K - L)q"""
    moved = predict("K", p - q)
    change = sigma(lambda j: (entry("K", i, j) - entry("L", i, j)) * q[j])
    changed = Vector("(K - L)q", lambda at: put(change, {i: at}))
    parts = draft.use("the triangle inequality", {x: moved[i], y: change})
    first = draft.use("the contraction of a stochastic matrix", {v[i]: p[i] - q[i]})
    columns = sigma(lambda at: q[at] * put(slack(near), {j: at}))
    second = draft.have(le(norm(changed), distance), -_rows(draft, change) - columns)
    draft.have(then[0], -sigma(lambda at: put(parts, {i: at})) - first - second)


def _lipschitz(draft: Draft, then: Conclusions) -> None:
    """B(u) - B(v) = (λ(u - v) - ⟨λ, u - v⟩B(v))/⟨λ, u⟩, and B(v) has norm one."""
    draft.have(gt(likelihood[i], 0), group(likelihood[i] - a) + a)
    least = draft.use("the least evidence", {p[i]: u[i]})
    draft.use("the least evidence", {p[i]: v[i]})
    evidence, shift = dot(likelihood, u), dot(likelihood, u - v)
    weighted = group(sigma(lambda i: likelihood[i] * absolute(u[i] - v[i])), "W")
    own, shared = likelihood[i] * (u[i] - v[i]), -shift * update(likelihood, v)[i]
    parts = draft.use("the triangle inequality", {x: own, y: shared})
    spare = sigma(lambda at: put(parts, {i: at})) + triangle(draft, shift)
    first = draft.have(le(then[0].left, 2 * weighted / evidence), -spare / evidence)
    room = sigma(lambda i: (b - likelihood[i]) * absolute(u[i] - v[i]))
    second = draft.have(le(weighted, b * norm(u - v)), -room)
    draft.have(then[0], -first - 2 * second / a - 2 * weighted * least / (a * evidence))


def _stability(draft: Draft, then: Conclusions) -> None:
    for matrix, belief in (("K", p), ("L", q)):
        images = {entry("K", i, j): entry(matrix, i, j), p[i]: belief[i]}
        draft.use("the prediction keeps the simplex", images)
        draft.use("the least evidence", {p[i]: predict(matrix, belief)[i]})
    first = draft.use("the Lipschitz bound of the update", {u[i]: Kp[i], v[i]: Lq[i]})
    second = draft.use("the distance of two predictions")
    draft.have(gt(b, 0), group(b - likelihood[i]) + group(likelihood[i] - a) + a)
    draft.have(then[0], -first - 2 * b / a * second)


def _beta(draft: Draft, _: Conclusions) -> None:
    draft.have(gt(after[1], 0), b + sigma(lambda i: 1 - trial[i]))


SCRIPTS: dict[str, Script] = {
    "the step of Shannon's potential": _best_step,
    "the composition of the flow": _composition,
    "the replicator equation": _evidence,
    "the support stays": _evidence,
    "the support does not grow": _evidence,
    "the odds": _evidence,
    "the first four cumulants": _cumulants,
    "the concentration of the flow": _concentration,
    "the least evidence": _least_evidence,
    "the contraction of a stochastic matrix": _contraction,
    "the distance of two predictions": _predictions,
    "the Lipschitz bound of the update": _lipschitz,
    "the stability of one step": _stability,
    "the Beta posterior": _beta,
}
