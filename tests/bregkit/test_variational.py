"""Gaussian inference against closed forms, quadrature, and plain gradients with Adam."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.linalg import solve_triangular
from scipy.special import expit
from sklearn.datasets import load_breast_cancer

from bregkit.variational import Gaussian, natural_gradient, noisy_adam, noisy_natural_gradient

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(48)
WEIGHTS /= WEIGHTS.sum()


class Linear:
    """Bayesian linear regression with unit noise."""

    def __init__(self, n=200, d=6, prior=2.0):
        rng = np.random.default_rng(d)
        self.X = rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1))
        self.y, self.prior = self.X @ rng.normal(size=d) + rng.normal(size=n), prior
        self.precision = self.X.T @ self.X + prior * np.eye(d)
        self.mean = np.linalg.solve(self.precision, self.X.T @ self.y)

    def gradient(self, w):
        return (self.y - self.X @ w) @ self.X - self.prior * w

    def log_joint(self, w):
        likelihood = stats.norm.logpdf(self.y - self.X @ w).sum()
        return likelihood + stats.norm.logpdf(w, 0, self.prior**-0.5).sum()


class Logistic:
    def __init__(self):
        X, y = load_breast_cancer(return_X_y=True)
        self.A = np.c_[(X - X.mean(0)) / X.std(0), np.ones(len(y))] * (2 * y - 1)[:, None]
        self.d = self.A.shape[1]

    def gradient(self, w):
        return expit(-w @ self.A.T) @ self.A - w

    def expectations(self, mean, covariance):
        A, S = self.A, covariance if covariance.ndim == 2 else np.diag(covariance)
        margin = (A @ mean)[:, None] + np.sqrt((A @ S * A).sum(1))[:, None] * NODES
        prior = -(mean @ mean + np.trace(S) + self.d * np.log(2 * np.pi)) / 2
        miss = expit(-margin)
        hessian = -(A.T * (miss * (1 - miss) @ WEIGHTS)) @ A - np.eye(self.d)
        value = prior - (np.logaddexp(0, -margin) @ WEIGHTS).sum()
        return value, miss @ WEIGHTS @ A - mean, hessian

    def bound(self, q):
        return self.expectations(q.mean, q.covariance)[0] + q.entropy


@pytest.fixture(scope="module")
def logistic():
    return Logistic()


@pytest.mark.parametrize(("n", "d", "prior"), [(200, 1, 2), (200, 6, 2), (20, 50, 0.01)])
@pytest.mark.parametrize("with_hessian", [False, True])
def test_one_step_gives_the_posterior_of_linear_regression(n, d, prior, with_hessian):
    model = Linear(n, d, prior)
    hessian = (lambda w: -model.precision) if with_hessian else None
    q = natural_gradient(model.gradient, np.zeros(d), log_joint=model.log_joint, hessian=hessian)
    assert q.success and q.nit == 1
    assert q.mean == pytest.approx(model.mean, abs=1e-14 * np.linalg.cond(model.precision))
    assert q.precision == pytest.approx(model.precision, abs=1e-13 * model.precision.max())
    evidence = stats.multivariate_normal(cov=np.eye(n) + model.X @ model.X.T / prior)
    assert q.bound == pytest.approx(evidence.logpdf(model.y), rel=1e-11)


def test_a_fixed_step_is_the_textbook_update():
    model, start = Linear(), Gaussian(np.ones(6), precision=np.eye(6) + 0.5)
    q = natural_gradient(model.gradient, start, step=0.3, maxiter=1)
    precision = 0.7 * start.precision + 0.3 * model.precision
    assert q.precision == pytest.approx(precision) and not q.success and q.bound is None
    move = 0.3 * np.linalg.solve(precision, model.gradient(start.mean))
    assert q.mean == pytest.approx(start.mean + move)


@pytest.mark.parametrize("samples", [64, 6])
def test_a_diagonal_fit_has_the_mean_and_the_diagonal_of_the_precision(samples):
    model = Linear()
    q = natural_gradient(model.gradient, np.zeros(6), diagonal=True, samples=samples)
    assert abs(q.mean - model.mean).max() < 0.05 * q.covariance.min() ** 0.5
    assert q.precision == pytest.approx(np.diag(model.precision), rel=0.1)


def adam(model, rate, steps, pairs):
    """Reparameterised gradients in the mean and a Cholesky factor with a logarithmic diagonal.

    It has antithetic samples, and drops the score term (Roeder, Wu and Duvenaud), which both help.
    """
    rng, d = np.random.default_rng(0), model.d
    x, m, v = np.zeros((3, d + 1, d))
    for k in range(1, steps + 2):
        L = np.tril(x[1:], -1) + np.diag(np.exp(np.diag(x[1:])))
        yield Gaussian.from_root(x[0].copy(), L)
        z = np.vstack([half := rng.normal(size=(pairs, d)), -half])
        g = model.gradient(x[0] + z @ L.T) + solve_triangular(L.T, z.T).T
        by_root = np.tril(g.T @ z) / len(z)
        by_root[np.diag_indices(d)] *= np.diag(L)
        g = np.vstack([g.mean(0), by_root])
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
        x += rate * m / (1 - 0.9**k) / (np.sqrt(v / (1 - 0.99**k)) + 1e-8)


def test_logistic_regression_takes_under_a_fifth_of_the_steps_of_adam(logistic):
    start = np.zeros(logistic.d)
    best = natural_gradient(None, start, expectations=logistic.expectations).bound
    q = natural_gradient(logistic.gradient, start, vectorized=True)
    assert q.success and logistic.bound(q) == pytest.approx(best, abs=0.01)
    early = natural_gradient(logistic.gradient, start, vectorized=True, maxiter=12)
    assert logistic.bound(early) > best - 0.5
    # Adam gets as many gradients in all as five such runs, in five times the steps.
    pairs = early.njev // 24 + 1
    for rate in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5):
        assert max(map(logistic.bound, adam(logistic, rate, 60, pairs))) < best - 0.5
    *_, last = adam(logistic, 0.03, 1500, 32)
    assert logistic.bound(last) == pytest.approx(best, abs=1)


def test_the_bound_is_estimated_without_bias():
    def log_joint(w):
        return np.sin(w).sum(-1) - (w**4).sum(-1)

    options = {"log_joint": log_joint, "vectorized": True, "maxiter": 0, "samples": 100_000}
    for d, diagonal in ((1, False), (3, False), (3, True)):
        q = natural_gradient(np.cos, np.ones(d), diagonal=diagonal, **options)
        exact = d * (np.sin(1) * np.exp(-0.5) - 10 + stats.norm.entropy())
        assert q.bound == pytest.approx(exact, rel=0.01)


TARGETS = {
    "far below a steep wall": (lambda w: 50 * w - np.exp(w), lambda w: 50 - np.exp(w), -30),
    "heavy tails": (lambda w: -2 * np.log1p(w * w / 3), lambda w: -4 * w / (3 + w * w), 50),
    "two wells": (lambda w: -((w * w - 9) ** 2), lambda w: -4 * w * (w * w - 9), 0.5),
}


@pytest.mark.parametrize("name", TARGETS)
def test_the_default_step_finds_the_optimum(name):
    log_joint, gradient, start = TARGETS[name]
    with np.errstate(over="ignore"):
        q = natural_gradient(gradient, [start], vectorized=True)
    found = np.array([q.mean[0], np.log(q.covariance[0, 0]) / 2])
    best = optimize.minimize(
        lambda x: -log_joint(x[0] + np.exp(x[1]) * NODES) @ WEIGHTS - x[1], found
    )
    assert q.success and abs(best.x - found).max() < 0.02


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("step", [0.5, 1, 3, 100])
def test_the_precision_stays_positive_where_the_log_joint_is_convex(step, diagonal):
    def gradient(w):
        return 9 * np.tanh(3 * w) - w

    for maxiter in range(1, 6):
        start = Gaussian([0.01, -0.02, 0], 0.01)
        q = natural_gradient(gradient, start, step=step, maxiter=maxiter, diagonal=diagonal)
        assert (q.precision if diagonal else np.linalg.eigvalsh(q.precision)).min() > 0


def test_a_seed_fixes_the_run_and_the_start_is_left_alone():
    start = Gaussian([1.0, 2.0], np.eye(2))
    a, b, c = (natural_gradient(lambda w: -(w**3), start, seed=s, maxiter=5) for s in (1, 1, 2))
    assert (a.mean == b.mean).all() and (a.mean != c.mean).all() and [*start.mean] == [1, 2]
    assert np.cov(a.sample(100_000, seed=0).T) == pytest.approx(a.covariance, abs=0.01)


@pytest.mark.parametrize(
    ("gradient", "options", "message"),
    [
        (lambda w: w[:1], {}, r"the gradient has shape \(1,\), not \(2,\)"),
        (lambda w: w * np.nan, {}, "the gradient is not finite"),
        (lambda w: -w, {"hessian": lambda w: np.eye(3)}, "the Hessian has shape"),
        (lambda w: -w, {"step": 0}, "step must be positive"),
        (lambda w: -w, {"samples": 0}, "samples must be"),
        (lambda w: -w, {"tol": -1}, "cannot be negative"),
        (lambda w: 1 + 0 * w, {"vectorized": True}, "no finite integral"),
        (lambda w: np.where(w < 50, 99 - w, np.nan), {"step": 1}, "too long at iteration 1"),
    ],
)
def test_bad_input_is_named(gradient, options, message):
    with pytest.raises(ValueError, match=message):
        natural_gradient(gradient, [0, 0], **options)


@pytest.mark.parametrize(
    ("mean", "covariance", "message"),
    [
        ([0, 0], [[1, 2], [2, 1]], "not positive definite: its least eigenvalue is -1"),
        ([0, 0], [[1, 0.5], [0, 1]], "not symmetric"),
        ([0, 0], [1, 0], r"covariance\[1\] = 0.0 is not positive"),
        ([0, 0], [1, 1, 1], "covariance has shape"),
        ([0, np.nan], 1, r"mean\[1\] = nan is not finite"),
        (0, 1, "must be a vector"),
    ],
)
def test_a_bad_gaussian_is_refused(mean, covariance, message):
    with pytest.raises(ValueError, match=message):
        Gaussian(mean, covariance)


def test_the_predictive_covariance_preconditions_once():
    S, noise, x = np.array([[4.0, 1], [1, 2]]), np.array([0.5, 0.1]), np.array([3.0, -1])
    q = Gaussian([1, 2], S)
    predictive = q.predictive(noise)
    assert predictive.covariance == pytest.approx(S + np.diag(noise))
    assert predictive.precondition(predictive.score(x)) == pytest.approx(x - q.mean)
    posterior = np.linalg.solve(q.precision + np.diag(1 / noise), q.precision @ q.mean + x / noise)
    assert q.mean + q.precondition(predictive.score(x)) == pytest.approx(posterior)
    assert q.predictive(0.5, [1, 1]).covariance[0, 0] == pytest.approx(8.5)
    assert Gaussian([0, 0], [1, 2]).predictive(noise).covariance == pytest.approx([1.5, 2.1])


def residuals(w, X, y):
    return (y - X @ w)[:, None] * X


@pytest.mark.parametrize("method", [noisy_natural_gradient, noisy_adam])
def test_minibatches_reach_the_posterior_of_linear_regression(method):
    model = Linear(1000)
    data, prior = (model.X, model.y), Gaussian(np.zeros(6), precision=model.prior)
    exact = model.precision if method is noisy_natural_gradient else np.diag(model.precision)
    for fisher, slack in ((lambda w, X, y: X, 0.05), (None, 0.2)):
        q = method(residuals, data, prior, fisher=fisher)
        error = q.mean - model.mean
        assert error @ model.precision @ error < 0.2
        assert q.precision == pytest.approx(exact, abs=slack * exact.max())


def test_noisy_natural_gradient_comes_near_the_best_bound(logistic):
    def gradient(w, A):
        return expit(-A @ w)[:, None] * A

    def fisher(w, A):
        return np.sqrt(expit(A @ w) * expit(-A @ w))[:, None] * A

    prior = Gaussian(np.zeros(logistic.d))
    best = natural_gradient(None, prior, expectations=logistic.expectations).bound
    q = noisy_natural_gradient(gradient, logistic.A, prior, fisher=fisher)
    assert logistic.bound(q) > best - 1.5


@pytest.mark.parametrize("step", [0.5, 1, 50])
def test_the_running_precision_is_positive_at_any_step(step):
    def check(q):
        least.append(np.linalg.svd(q.root, compute_uv=False)[0] ** -2)

    least, X = [], 1e4 * np.random.default_rng(0).normal(size=(40, 8))
    options = {"step": step, "steps": 20, "batch_size": 1, "callback": check}
    noisy_natural_gradient(lambda w, X: np.sin(X * w) * X, X, Gaussian(np.zeros(8), 1e6), **options)
    assert len(least) == 20 and min(least) > 0.99e-6


@pytest.mark.parametrize(
    ("gradient", "data", "message"),
    [
        (lambda w, x: x.sum(0), np.ones((9, 2)), "with a row for each example, has shape"),
        (lambda w, x: x * np.nan, np.ones((9, 2)), "at step 1.* is not finite"),
        (residuals, (np.ones((9, 2)), np.ones(8)), r"\[9, 8\] rows"),
    ],
)
def test_bad_minibatches_are_named(gradient, data, message):
    with pytest.raises(ValueError, match=message):
        noisy_adam(gradient, data, Gaussian([0, 0]))


@pytest.mark.parametrize("method", [noisy_natural_gradient, noisy_adam])
def test_minibatches_reach_a_posterior_far_from_the_start(method):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    data, prior = (X, X @ [100, -2000, 0] + rng.normal(size=200)), Gaussian(np.zeros(3), 1e8)
    q = method(residuals, data, prior)
    assert q.mean == pytest.approx(np.linalg.lstsq(*data)[0], abs=0.05)
    with pytest.warns(UserWarning, match="still on its way"):
        method(residuals, data, prior, steps=60)


def test_features_in_very_different_units():
    rng, units = np.random.default_rng(0), 10.0 ** np.array([-9, 8, 0, -4, 5, 2])
    X = rng.normal(size=(200, 6)) @ (np.eye(6) + 0.5 * rng.normal(size=(6, 6)))
    y, precision, scales = X @ rng.normal(size=6), X.T @ X, np.outer(units, units)
    plain, scaled = Gaussian(np.zeros(6), precision), Gaussian(np.zeros(6), precision * scales)
    np.testing.assert_allclose(scaled.precision * scales, plain.precision, 1e-11)
    assert scaled.entropy == pytest.approx(plain.entropy + np.log(units).sum(), 1e-13)
    X = X * units
    q = natural_gradient(lambda w: X.T @ (y - X @ w), np.zeros(6))
    assert q.success
    np.testing.assert_allclose(q.precision / scales, precision, 1e-6)
    np.testing.assert_allclose(X @ q.mean, y, atol=1e-6)


def test_a_tolerance_of_zero_stops_at_the_rounding_error():
    def expectations(mean, covariance):
        return (
            None,
            0.3 - np.exp(mean + np.diag(covariance) / 2),
            -np.exp(mean + np.diag(covariance) / 2),
        )

    q = natural_gradient(None, np.zeros(2), expectations=expectations, tol=0, step=0.3)
    assert q.nit < 500 and "rounding" in q.message
    np.testing.assert_allclose(q.precision, 0.3 * np.eye(2), atol=1e-13)
