"""Proper scores in general, and the objects of the two classical potentials."""

from bregkit.symbolic.checker.arithmetic.functions import log
from bregkit.symbolic.checker.arithmetic.terms import Term, variable
from bregkit.symbolic.checker.statements.objects import SIGNALS, Separable, posterior, prior, signal
from bregkit.symbolic.checker.statements.vocabulary import (
    Vector,
    array,
    claim,
    dot,
    eq,
    g,
    ge,
    gt,
    i,
    j,
    k,
    le,
    lt,
    mass,
    named,
    p,
    q,
    r,
    sigma,
    simplex,
    t,
    w,
    x,
)
from bregkit.symbolic.checker.sums.derivatives import d
from bregkit.symbolic.checker.sums.language import delta, group

shannon, brier, euclidean = map(Separable.of, (x * log(x), x**2, x**2 / 2))

# Any score at all: its rewards at three beliefs are three unrelated vectors.
mixture = named("r", lambda i: (1 - t) * p[i] + t * q[i])
at_p, at_q, at_r = (array(f"S({name})") for name in "pqr")
F_p, F_q, F_r = (
    group(dot(belief, reward), f"F({belief.name})")
    for belief, reward in ((p, at_p), (q, at_q), (mixture, at_r))
)
_gradient = array("∇F(q)")
_tangent_score = named("S(q)", lambda i: variable("F(q)") + _gradient[i] - dot(_gradient, q))

vertex = Vector("e", lambda i: delta(i, k))
ascent = named("p′", lambda i: p[i] + t * g[i])


def _joint(y: Term, i: Term) -> Term:
    return w[y] * posterior(y)[i]


mutual_information = sigma(
    lambda y: sigma(lambda i: _joint(y, i) * log(_joint(y, i) / (w[y] * prior[i]))), SIGNALS
)

CLAIMS = {
    "the planes of a score": claim([], eq(F_p - dot(p, at_q), F_p - (F_q + dot(at_q, p - q)))),
    "the convexity of a proper score": claim(
        [ge(t, 0), le(t, 1), le(dot(p, at_r), F_p), le(dot(q, at_r), F_q)],
        le(F_r, (1 - t) * F_p + t * F_q),
    ),
    "the score of a tangent plane": claim(
        [eq(mass(p), 1), ge(variable("F(p)"), variable("F(q)") + dot(_gradient, p - q))],
        le(dot(p, _tangent_score), variable("F(p)")),
    ),
    "the failure of the linear score": claim(
        [*simplex(p), le(p[i], p[k]), gt(p[j], 0), lt(p[j], p[k])],
        gt(dot(p, vertex), dot(p, p)),
        fixed=(j, k),
    ),
    "the log score": claim(
        [gt(p[i], 0), gt(q[i], 0), eq(mass(p), 1), eq(mass(q), 1)],
        eq(shannon.score(q)[k], log(q[k])),
        eq(shannon.divergence(p, q), sigma(lambda i: p[i] * log(p[i] / q[i]))),
        eq(d(d(shannon.potential(p), p[k]), p[j]), delta(j, k) / p[k]),
    ),
    "the mutual information": claim(
        [gt(w[signal], 0), gt(posterior(signal)[i], 0)],
        eq(shannon.information(), mutual_information),
    ),
    "the Brier score": claim(
        [eq(mass(p), 1)],
        eq(brier.score(q)[k], 2 * q[k] - dot(q, q)),
        eq(brier.entropy(p), sigma(lambda i: p[i] * (1 - p[i])) - 1),
        eq(brier.divergence(p, q), dot(p - q, p - q)),
    ),
    "the Euclidean step": claim(
        [gt(t, 0)],
        eq(
            euclidean.objective(g, t, p, ascent) - euclidean.objective(g, t, p, r),
            sigma(lambda i: (r[i] - ascent[i]) ** 2) / (2 * t),
        ),
        le(euclidean.objective(g, t, p, r), euclidean.objective(g, t, p, ascent)),
    ),
}
