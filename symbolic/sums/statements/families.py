"""Exponential families over n outcomes in m dimensions, and Gaussian preconditioning."""

from collections.abc import Callable

from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, variable
from bregkit.symbolic.checker.statements.vocabulary import (
    Vector,
    array,
    claim,
    eq,
    g,
    ge,
    gt,
    i,
    k,
    le,
    m,
    mass,
    named,
    p,
    q,
    r,
    sigma,
    t,
    v,
    w,
)
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.derivatives import d
from bregkit.symbolic.checker.sums.language import Extent, delta, entry, group, index

Matrix = Callable[[Term, Term], Term]
AXES: Extent = (ZERO, m - 1)
a, b = index("a", *AXES), index("b", *AXES)
h, theta, eta, tilt, x, centre, mode = map(array, "hθηλxμz")
c = variable("c")


def inner(first: Vector, second: Vector) -> Term:
    return sigma(lambda a: first[a] * second[a], AXES)


def times(matrix: Matrix, vector: Vector, name: str = "") -> Vector:
    def row(a: Term) -> Term:
        return sigma(lambda b: matrix(a, b) * vector[b], AXES)

    return named(name, row) if name else Vector("", row)


def gradient(term: Term, by: Vector) -> Vector:
    return Vector("", lambda a: d(term, by[a]))


# Outcome i has the base weight h[i] and the sufficient statistic T[i, ·].


def statistic(i: Term) -> Vector:
    return Vector("T", lambda a: entry("T", i, a))


def _partition(at: Vector) -> Term:
    return sigma(lambda i: h[i] * exp(inner(at, statistic(i))))


def log_partition(at: Vector) -> Term:
    return group(log(_partition(at)), f"A({at.name})")


def member(at: Vector) -> Vector:
    return named(f"p({at.name})", lambda i: h[i] * exp(inner(at, statistic(i))) / _partition(at))


def expected(value: Callable[[Term], Term], at: Vector = theta) -> Term:
    return sigma(lambda i: member(at)[i] * value(i))


def mean(at: Vector) -> Vector:
    return named(f"μ({at.name})", lambda a: expected(lambda i: statistic(i)[a], at))


def deviation(i: Term) -> Vector:
    return statistic(i) - mean(theta)


def covariance(a: Term, b: Term) -> Term:
    return group(expected(lambda i: deviation(i)[a] * deviation(i)[b]), "G[{}, {}]", a, b)


def kl(first: Vector, second: Vector) -> Term:
    whole = expected(lambda i: log(member(first)[i] / member(second)[i]), first)
    return group(whole, f"KL({first.name}‖{second.name})")


def _hessian(a: Term, b: Term) -> Term:
    return d(d(log_partition(theta), theta[a]), theta[b])


def _score(i: Term) -> Vector:
    return gradient(log(member(theta)[i]), theta)


def _objective(new: Vector) -> Term:
    """What the mirror step from θ maximises, in the mean parameters."""
    return inner(g, mean(new)) - kl(new, theta) / t


weighted = [gt(h[i], 0)]
spread = expected(lambda i: inner(v, deviation(i)) ** 2)
above_tangent = (
    log_partition(eta)
    - log_partition(theta)
    - inner(gradient(log_partition(theta), theta), eta - theta)
)
stepped = Vector("θ + tg", lambda a: theta[a] + t * g[a])

# The prior is p(η), and the likelihood of the data given outcome i is exp(c + ⟨λ, T[i]⟩).
joint = named("joint", lambda i: member(eta)[i] * exp(c + inner(tilt, statistic(i))))
bound = group(expected(lambda i: log(joint[i] / member(theta)[i])), "L")
ascent = Vector("η + λ - θ", lambda a: eta[a] + tilt[a] - theta[a])
updated = Vector("θ′", lambda a: theta[a] + ascent[a])


# Σ and S are covariances, and P and Q their inverses.


def _matrix(name: str) -> Matrix:
    return lambda a, b: entry(name, a, b)


Sigma, S, P, Q = map(_matrix, "ΣSPQ")


def symmetric(matrix: Matrix, a: Term = a, b: Term = b) -> Relation:
    return eq(matrix(a, b), matrix(b, a))


def inverts(left: Matrix, right: Matrix, a: Term = a, b: Term = b) -> Relation:
    return eq(sigma(lambda c: left(a, c) * right(c, b), AXES), delta(a, b))


def square(matrix: Matrix, vector: Vector) -> Term:
    return inner(vector, times(matrix, vector))


log_likelihood = group(c - square(P, x - w) / 2, "ℓ")
pull = times(P, x - w)
rescaled = times(lambda a, b: t**2 * S(a, b), Vector("", lambda a: t * x[a] - t * w[a]))
balance = [eq(times(P, x - mode)[a], r[a]), eq(times(Q, mode - centre)[a], r[a])]

# The weights W[i, ·] have the probabilities p, and independent noise E[j, ·] has q.
NOISES: Extent = (ZERO, variable("l") - 1)


def _weight(a: Term) -> Callable[[Term], Term]:
    return lambda i: entry("W", i, a) - centre[a]


def _over_both(value: Callable[[Term, Term], Term]) -> Term:
    return sigma(lambda i: sigma(lambda j: p[i] * q[j] * value(i, j), NOISES))


def _error(i: Term, j: Term, a: Term) -> Term:
    return entry("W", i, a) + entry("E", j, a) - centre[a]


CLAIMS = {
    "the mean of the statistic": claim(
        weighted, eq(mass(member(theta)), 1), eq(d(log_partition(theta), theta[a]), mean(theta)[a])
    ),
    "the covariance of the statistic": claim(
        weighted,
        eq(_hessian(a, b), covariance(a, b)),
        eq(_hessian(a, b), expected(lambda i: _score(i)[a] * _score(i)[b])),
    ),
    "the curvature of a log-partition": claim(
        weighted, eq(square(covariance, v), spread), ge(square(covariance, v), 0)
    ),
    "the sign of the Kullback–Leibler divergence": claim(weighted, ge(kl(theta, eta), 0)),
    "the divergence of a log-partition": claim(
        weighted, eq(kl(theta, eta), above_tangent), ge(above_tangent, 0)
    ),
    # To first order, any function of the mean parameters is ⟨g, μ⟩, with g its gradient.
    "the gradient in the mean parameters": claim(
        weighted, eq(d(inner(g, mean(theta)), theta[a]), times(covariance, g)[a])
    ),
    "the best step in the mean parameters": claim(
        [*weighted, gt(t, 0)], le(_objective(eta), _objective(stepped))
    ),
    "the natural gradient of a conjugate model": claim(
        weighted, eq(d(bound, theta[a]), times(covariance, ascent)[a])
    ),
    "the step of size one": claim(
        weighted, eq(member(updated)[k], joint[k] / mass(joint)), le(bound, log(mass(joint)))
    ),
    "the gradient of a Gaussian": claim(
        [symmetric(P)],
        eq(d(log_likelihood, w[a]), pull[a]),
        eq(-d(d(log_likelihood, w[a]), w[b]), P(a, b)),
    ),
    "the single preconditioning": claim(
        [symmetric(P), inverts(Sigma, P)],
        eq(times(Sigma, gradient(log_likelihood, w))[a], x[a] - w[a]),
    ),
    # In units t times smaller a move must be t times longer, and a covariance is t² times larger.
    "the double preconditioning": claim(
        [symmetric(P), inverts(Sigma, P)],
        eq(times(S, times(Sigma, gradient(log_likelihood, w)))[a], times(S, x - w)[a]),
        eq(rescaled[a], t**3 * times(S, x - w)[a]),
    ),
    "the sum of covariances": claim(
        [
            eq(mass(p), 1),
            eq(sigma(q.at, NOISES), 1),
            eq(sigma(lambda i: p[i] * entry("W", i, a)), centre[a]),
            eq(sigma(lambda j: q[j] * entry("E", j, a), NOISES), 0),
        ],
        eq(_over_both(lambda i, j: _error(i, j, a)), 0),
        eq(
            _over_both(lambda i, j: _error(i, j, a) * _error(i, j, b)),
            sigma(lambda i: p[i] * _weight(a)(i) * _weight(b)(i))
            + sigma(lambda j: q[j] * entry("E", j, a) * entry("E", j, b), NOISES),
        ),
    ),
    # z is the likeliest w given x. The part that is free of w is the exponent of N(μ, Σ + S).
    "the predictive exponent": claim(
        [symmetric(P), symmetric(Q), inverts(Sigma, P), inverts(S, Q), *balance],
        eq(
            square(P, x - w) + square(Q, w - centre),
            square(lambda a, b: P(a, b) + Q(a, b), w - mode) + inner(x - centre, r),
        ),
        eq(times(lambda a, b: Sigma(a, b) + S(a, b), r)[a], x[a] - centre[a]),
    ),
}
