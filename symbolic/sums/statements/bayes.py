"""Bayes' rule as a flow, the filter, and the Beta update."""

from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.terms import Term, call, variable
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
    n,
    named,
    norm,
    p,
    q,
    r,
    s,
    sigma,
    simplex,
    t,
    u,
    v,
    x,
    y,
)
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.derivatives import d
from bregkit.symbolic.checker.sums.language import absolute, entry, group
from bregkit.symbolic.sums.statements.scores import shannon

a, b, best, gap, distance = map(variable, "abγδε")
likelihood, second, member, trial = map(array, "λκMy")


def update(weights: Vector, prior: Vector, name: str = "") -> Vector:
    evidence = dot(weights, prior)
    name = name or f"B_{weights.name}({prior.name})"
    return named(name, lambda i: weights[i] * prior[i] / evidence)


def tilt(time: Term) -> Vector:
    return Vector("", lambda i: exp(time * g[i]))


flow = update(tilt(t), p, "p(t)")
Z = group(dot(tilt(t), p), "Z")
psi = group(log(Z), "ψ")
mean = group(dot(g, flow), "μ")


def moment(order: int) -> Term:
    return group(sigma(lambda i: flow[i] * (g[i] - mean) ** order), f"μ{'₂₃₄'[order - 2]}")


def psi_derivative(order: int) -> Term:
    return d(psi_derivative(order - 1), t) if order else psi


product = Vector("(κλ)", lambda i: second[i] * likelihood[i])
leaders = group(dot(member, p), "m")
outside = sigma(lambda i: (1 - member[i]) * flow[i])


def predict(matrix: str, belief: Vector) -> Vector:
    name = belief.name if len(belief.name) == 1 else f"({belief.name})"
    return named(matrix + name, lambda i: sigma(lambda j: entry(matrix, i, j) * belief[j]))


def stochastic(matrix: str) -> list[Relation]:
    return [ge(entry(matrix, i, j), 0), eq(sigma(lambda i: entry(matrix, i, j)), 1)]


bounded = [gt(a, 0), ge(likelihood[i], a), le(likelihood[i], b)]
# ε bounds every column, so the least such ε is the operator norm from ℓ¹ to ℓ¹.
near = le(sigma(lambda i: absolute(entry("K", i, j) - entry("L", i, j))), distance)
Kp, Lq = predict("K", p), predict("L", q)

successes = group(mass(trial), "s")


def log_beta(first: Term, other: Term) -> Term:
    return call("loggamma", first) + call("loggamma", other) - call("loggamma", first + other)


def beta_density(first: Term, other: Term) -> Term:
    return x ** (first - 1) * (1 - x) ** (other - 1) * exp(-log_beta(first, other))


# The product of x^y (1 - x)^(1 - y) over the trials.
bernoulli = exp(sigma(lambda i: log(x ** trial[i] * (1 - x) ** (1 - trial[i]))))
after = a + successes, b + n - successes
theta, eta, statistic = map(array, "θηT")

CLAIMS = {
    "the tangents of x log x": claim([gt(x, 0), gt(y, 0)], ge(shannon.gap(x, y), 0)),
    "the step of Shannon's potential": claim(
        [gt(p[i], 0), eq(mass(p), 1), gt(t, 0), gt(r[i], 0), eq(mass(r), 1)],
        eq(shannon.slope(flow[k]), shannon.slope(p[k]) + t * g[k] - psi),
        le(shannon.objective(g, t, p, r), shannon.objective(g, t, p, flow)),
    ),
    "the product of likelihoods": claim(
        [gt(dot(likelihood, p), 0), gt(dot(product, p), 0)],
        eq(update(second, update(likelihood, p))[k], update(product, p)[k]),
    ),
    "the composition of the flow": claim(
        simplex(p),
        eq(update(tilt(s), flow, "Φ_s(p(t))")[k], update(tilt(s + t), p, "p(s + t)")[k]),
        eq(update(tilt(0 * t), p, "p(0)")[k], p[k]),
    ),
    "the replicator equation": claim(
        simplex(p), *simplex(flow), eq(d(flow[k], t), (g[k] - mean) * flow[k])
    ),
    "the support stays": claim([*simplex(p), gt(p[k], 0)], gt(flow[k], 0), fixed=(k,)),
    "the support does not grow": claim([*simplex(p), eq(p[k], 0)], eq(flow[k], 0), fixed=(k,)),
    "the odds": claim(
        [*simplex(p), gt(p[j], 0)],
        eq(flow[k] / flow[j], exp(t * (g[k] - g[j])) * p[k] / p[j]),
        fixed=(j,),
    ),
    "the first four cumulants": claim(
        simplex(p),
        eq(psi_derivative(1), mean),
        eq(psi_derivative(2), moment(2)),
        ge(psi_derivative(2), 0),
        eq(d(mean, t), moment(2)),
        eq(psi_derivative(3), moment(3)),
        eq(psi_derivative(4), moment(4) - 3 * moment(2) ** 2),
    ),
    "the growth of exp": claim([ge(x, 0)], ge(exp(x), 1)),
    # M[i] is 1 on the leading set and 0 off it. Its scores are γ, and others' at most γ - δ.
    "the concentration of the flow": claim(
        [
            *simplex(p),
            ge(t, 0),
            ge(member[i], 0),
            le(member[i], 1),
            eq(member[i] * (g[i] - best), 0),
            ge((1 - member[i]) * p[i] * (best - gap - g[i]), 0),
            gt(leaders, 0),
        ],
        le(outside, exp(-gap * t) * (1 - leaders) / leaders),
    ),
    "the prediction keeps the simplex": claim([*simplex(p), *stochastic("K")], *simplex(Kp)),
    "the update keeps the simplex": claim(
        [ge(p[i], 0), ge(likelihood[i], 0), gt(dot(likelihood, p), 0)],
        *simplex(update(likelihood, p)),
    ),
    "the least evidence": claim(
        [*simplex(p), *bounded[:2]], ge(dot(likelihood, p), a), gt(dot(likelihood, p), 0)
    ),
    "the contraction of a stochastic matrix": claim(
        stochastic("K"), le(norm(predict("K", v)), norm(v))
    ),
    "the distance of two predictions": claim(
        [*simplex(q), *stochastic("K"), near], le(norm(Kp - Lq), norm(p - q) + distance)
    ),
    "the Lipschitz bound of the update": claim(
        [*simplex(u, v), *bounded],
        le(norm(update(likelihood, u) - update(likelihood, v)), 2 * b / a * norm(u - v)),
    ),
    "the stability of one step": claim(
        [*simplex(p, q), *stochastic("K"), *stochastic("L"), *bounded, near],
        le(
            norm(update(likelihood, Kp) - update(likelihood, Lq)),
            2 * b / a * (norm(p - q) + distance),
        ),
    ),
    "the Beta posterior": claim(
        [gt(a, 0), gt(b, 0), gt(x, 0), lt(x, 1), ge(trial[i], 0), le(trial[i], 1)],
        eq(
            beta_density(a, b) * bernoulli,
            exp(log_beta(*after) - log_beta(a, b)) * beta_density(*after),
        ),
    ),
    "the sum of natural parameters": claim(
        [],
        eq(
            exp(dot(theta, statistic)) * exp(dot(eta, statistic)),
            exp(sigma(lambda i: (theta[i] + eta[i]) * statistic[i])),
        ),
    ),
}
