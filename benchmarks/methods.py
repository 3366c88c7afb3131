"""The methods that stand on emitted modules. Where no library has one, the peer is plain NumPy."""

from functools import partial

import numpy as np
from racing import report
from scipy.integrate import solve_ivp
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit, softmax, xlogy
from sklearn.cluster import KMeans, MeanShift, get_bin_seeds
from sklearn.datasets import load_digits, make_blobs
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import adjusted_rand_score, log_loss, mutual_info_score

from bregkit import families, optimize, scoring, smoothing, variational
from bregkit.generated import epanechnikov_kernel, gaussian_kernel, shannon
from bregkit.sklearn import BregmanKMeans


def normal(dtype, *shape):
    return np.random.default_rng(0).normal(size=shape).astype(dtype)


def near(tolerance):
    return lambda ours, theirs: np.abs(ours - theirs).max() < tolerance


def kmeans(dtype):
    def ratio(ours, theirs):
        return abs(2 * ours.inertia_ / theirs.inertia_ - 1) < 0.1

    for n, d, k in (100_000, 16, 10), (20_000, 128, 50):
        X = make_blobs(n, d, centers=2 * k, cluster_std=4, random_state=0)[0].astype(dtype)
        for start, options in ("given centres", {"init": X[:k]}), ("k-means++", {"n_init": 3}):
            ours, peer = (
                partial(c(k, random_state=0, **options).fit, X) for c in (BregmanKMeans, KMeans)
            )
            work = f"k-means, {n} × {d}, {k} clusters, {start}"
            report(work, dtype, ours, {"KMeans": peer}, compare=ratio)


def kmeans_by_kl(dtype):
    X, digits = load_digits(return_X_y=True)
    X = (X / X.sum(1, keepdims=True)).astype(dtype)
    start, model = (X[:10] + X.mean(0)) / 2, partial(BregmanKMeans, 10, potential="shannon")

    def lloyd():
        centres, labels = start, None
        while True:
            before, labels = labels, (X @ np.log(centres + 1e-30).T).argmax(1)
            if np.array_equal(before, labels):
                return labels
            members = np.eye(10, dtype=dtype)[labels].T
            centres = members @ X / members.sum(1, keepdims=True)

    def alike(*both):
        return min(adjusted_rand_score(digits, x) for x in both) > 0.5

    ours = partial(model(init=start, tol=0).fit_predict, X)
    report("k-means of digits by KL, given centres", dtype, ours, {"NumPy": lloyd}, compare=alike)
    ours = partial(model(random_state=0).fit_predict, X)
    peers = {"Euclidean KMeans": partial(KMeans(10, n_init=10, random_state=0).fit_predict, X)}
    report("k-means of digits by KL, 10 starts", dtype, ours, peers, compare=alike)


def modes(dtype):
    def alike(ours, theirs):
        return adjusted_rand_score(ours, theirs) > 0.98

    find = smoothing.find_modes
    for n, binned in (500, False), (20_000, True):
        X = make_blobs(n, centers=[[0, 0], [6, 1], [2, 7]], random_state=0)[0].astype(dtype)
        peer = partial(MeanShift(bandwidth=2.5, bin_seeding=binned).fit_predict, X)
        report(
            *(f"mean shift, {n} × 2", dtype),
            lambda X=X: find(epanechnikov_kernel, X, h=2.5).labels,
            {"MeanShift" + " with bin_seeding" * binned: peer},
            compare=alike,
        )
    starts = get_bin_seeds(X, 2.5)
    report(
        *("mean shift, 20000 × 2, from the peer's bins", dtype),
        lambda: cdist(X, find(epanechnikov_kernel, X, h=2.5, starts=starts).modes).argmin(1),
        {"MeanShift with bin_seeding": peer},
        compare=alike,
    )


def two_sample(dtype):
    rng, (X, Y) = np.random.default_rng(0), normal(dtype, 2, 2000, 3)

    def stored():
        Z, a = np.vstack([X, Y]), np.repeat(np.array([1, -1], dtype), 2000)
        K = np.exp(cdist(Z, Z, "sqeuclidean").astype(dtype, copy=False) / -2)
        A = np.vstack([a, rng.permuted(np.tile(a, (999, 1)), axis=1)])
        values = np.vecdot(A @ K, A)
        return np.mean(values >= values[0])

    report(
        *("MMD test, 2000 + 2000 points, 999 permutations", dtype),
        lambda: smoothing.mmd_test(gaussian_kernel, X, Y, h=1).pvalue,
        {"NumPy with the Gram matrix stored": stored},
        compare=near(0.1),
    )


def widths(dtype):
    X, many = normal(dtype, 2000, 3), normal(dtype, 100_000, 3)
    peers = {"median of pdist": lambda: np.median(pdist(X))}
    report(
        "median rule, 2000 × 3", dtype, lambda: smoothing.median_rule(gaussian_kernel, X).h, peers
    )
    report(
        *("Silverman's rule, 100000 × 3", dtype),
        lambda: smoothing.silverman_rule(gaussian_kernel, many).sigma,
        {"NumPy": lambda: many.var(0, ddof=1).mean() ** 0.5 * (0.8 / len(many)) ** (1 / 7)},
    )


def projection(dtype):
    X = normal(dtype, 1000, 10)
    labels = X[:, 0] + X[:, 1] > 0
    signs = labels - labels.mean()

    def loss(a):
        z = X @ (unit := a / np.linalg.norm(a))
        K = np.exp((z[:, None] - z) ** 2 / -0.5)
        pull = 8 * (signs * (K @ (signs * z) - z * (sums := K @ signs))) @ X
        return -(signs @ sums) / 1e4, (unit * (unit @ pull) - pull) / np.linalg.norm(a) / 1e4

    def peer():
        starts, options = normal(float, 4, 10), {"ftol": 1e-8}
        runs = (minimize(loss, a, jac=True, method="L-BFGS-B", options=options) for a in starts)
        return -min(run.fun for run in runs) / 100

    report(
        *("QMI projection, 1000 × 10, 4 starts", dtype),
        lambda: smoothing.qmi_projection(gaussian_kernel, X, labels, h=0.5).qmi / 2,
        {"NumPy and L-BFGS": peer},
        compare=near(1e-6),
    )


def mirror(dtype):
    for n in 10, 100_000:
        target, p0 = softmax(normal(dtype, n)), np.full(n, 1 / n, dtype)
        rounds, gains = 200 if n < 100 else 20, normal(dtype, 20, n)

        def gradient(p, target=target):
            return p - target

        def descent(p=p0, gradient=gradient, rounds=rounds):
            for _ in range(rounds):
                g = gradient(p)
                if g @ p - g.min() <= 0:
                    break
                p = p * np.exp(-0.5 * g)
                p /= p.sum()
            return p

        def hedge(total=0, gains=gains):
            for gain in gains:
                p = softmax(0.1 * (total := total + gain))
            return p

        def learn(p0=p0, gains=gains):
            learner = optimize.Online(shannon, p0, step=0.1, simplex=True)
            for gain in gains:
                learner.ascend(gain)
            return learner.p

        options = {"simplex": True, "step": 0.5, "tol": 0, "maxiter": rounds}
        solve = partial(optimize.mirror_descent, shannon, gradient, p0, **options)
        work = f"mirror descent, {n} weights, {rounds} fixed steps"
        report(work, dtype, lambda solve=solve: solve().x, {"NumPy": descent})
        report(f"Hedge, {n} experts, 20 rounds", dtype, learn, {"NumPy": hedge})


def simplex_problems(dtype):
    A, p0 = normal(dtype, 300, 100), np.full(100, 0.01, dtype)
    b, game = A @ softmax(normal(float, 100)), (A[:100] - A[:100].T) / 10

    def squares(p):
        return (r := A @ p - b) @ r / 2, r @ A

    total = {"type": "eq", "fun": lambda p: p.sum() - 1, "jac": np.ones_like}
    options = {"method": "SLSQP", "bounds": [(0, 1)] * 100, "constraints": total, "tol": 1e-14}
    solve = partial(optimize.mirror_descent, shannon, simplex=True, accelerated=True, tol=1e-6)
    report(
        *("least squares on the simplex, 300 × 100", dtype),
        lambda: solve(lambda p: squares(p)[1], p0).x,
        {"SLSQP": lambda: minimize(squares, p0.astype(float), jac=True, **options).x},
        compare=near(1e-4),
    )
    integrate = partial(solve_ivp, method="DOP853", t_eval=[100], rtol=1e-11, atol=1e-12)
    report(
        *("replicator flow, 100 strategies", dtype),
        lambda: optimize.flow(shannon, lambda p: game @ p, p0, 100, simplex=True),
        {
            "solve_ivp": lambda: softmax(
                integrate(lambda _, x: game @ softmax(x), (0, 100), np.zeros(100)).y[:, 0]
            )
        },
    )


def forecasts(dtype):
    q, rows = softmax(normal(dtype, 100_000, 10), 1), np.arange(100_000)
    y, table = q.argsort()[rows, rows % 7 + 3], np.rint(20 * abs(normal(dtype, 256, 1000)))
    peers = {"NumPy": lambda: np.log(q[rows, y]).mean(), "log_loss": lambda: -log_loss(y, q)}
    report("mean log score, 100000 × 10", dtype, partial(scoring.mean_score, shannon, q, y), peers)
    chance = expit(normal(dtype, 100_000))
    outcome = chance > np.random.default_rng(0).random(100_000)

    def parts():
        def score(p, q):
            return xlogy(p, q) + xlogy(1 - p, 1 - q)

        group, base = np.searchsorted(np.arange(1, 10) / 10, chance, "right"), outcome.mean()
        mass = np.bincount(group) / 100_000
        seen, said = (np.bincount(group, x) / mass / 100_000 for x in (outcome, chance))
        gaps = [mass @ (score(seen, seen) - score(seen, x)) for x in (said, base)]
        return np.log(np.where(outcome, chance, 1 - chance)).mean(), *gaps, -score(base, base)

    report(
        *("score decomposition, 100000 forecasts, 10 bins", dtype),
        lambda: scoring.decompose(shannon, chance, outcome, bins=10)[:4],
        {"NumPy": parts},
    )

    def isotonic():
        fitted = IsotonicRegression().fit_transform(chance.astype(float), outcome)
        own, best = (np.log(np.where(outcome, x, 1 - x)).mean() for x in (chance, fitted))
        return own, best - own

    report(
        *("score decomposition, 100000 forecasts, isotonic", dtype),
        lambda: scoring.decompose(shannon, chance, outcome)[:2],
        {"IsotonicRegression": isotonic},
    )
    report(
        *("mutual information, 256 × 1000", dtype),
        partial(scoring.value_of_information, shannon, table),
        {"mutual_info_score": lambda: mutual_info_score(None, None, contingency=table)},
    )


def posteriors(dtype):
    X, rng = normal(dtype, 2000, 20), np.random.default_rng(0)
    y = (rng.random(2000) < expit(X @ np.linspace(-1, 1, 20))).astype(dtype)

    def gradient(w):
        return (y - expit(w @ X.T)) @ X - w

    def rows(w, X, y):
        return (y - expit(X @ w))[:, None] * X

    fit = partial(variational.natural_gradient, gradient, np.zeros(20), vectorized=True)
    steps = fit().nit

    def newton(mean=np.zeros(20), precision=np.eye(20)):  # noqa: B008
        """As many steps and samples as ours took, by Stein's identity."""
        for k in range(steps):
            root, z = np.linalg.cholesky(precision), rng.normal(size=(32, 20))
            z = np.vstack([z, -z])
            g = gradient(mean + np.linalg.solve(root.T, z.T).T)
            values, axes = np.linalg.eigh((h := root @ np.linalg.lstsq(z, -g)[0]) + h.T)
            rate = min(1, 5 / (k + 1))
            precision = (1 - rate) * precision + rate * (axes * abs(values) / 2) @ axes.T
            mean = mean + rate * np.linalg.solve(precision, g.mean(0))
        return mean

    def adam(mean=0, velocity=0, precision=1):
        for k in range(1, 501):
            rate, batch = 0.05 * (1 - (k - 1) / 500), rng.integers(2000, size=32)
            g = rows(mean + rng.normal(size=20) / np.sqrt(precision), X[batch], y[batch])
            precision += max(1 / k, rate) * (1 + 2000 * (g * g).mean(0) - precision)
            velocity += 0.1 * (2000 * g.mean(0) - mean - velocity)
            mean = mean + rate * velocity / (1 - 0.9**k) / precision
        return mean

    prior, work = variational.Gaussian(np.zeros(20)), "logistic posterior, 2000 × 20, by "
    report(
        work + "natural gradient", dtype, lambda: fit().mean, {"NumPy": newton}, compare=near(0.2)
    )
    report(
        *(work + "500 steps of noisy Adam", dtype),
        lambda: variational.noisy_adam(rows, (X, y), prior, steps=500).mean,
        {"NumPy": adam},
        compare=near(0.2),
    )


def fits(dtype):
    x, rng = normal(dtype, 100_000) + 1, np.random.default_rng(0)
    report(
        *("normal by forward KL, 100000 samples", dtype),
        lambda: [*variational.forward_kl(families.normal, x).usual.values()],
        {"NumPy": lambda: (x.mean(), x.std())},
    )

    def log_density(x):
        return -np.logaddexp(x - 3, 3 - x)

    fit = partial(variational.reverse_kl, log_density, families.normal(*np.ones(2, dtype)))
    steps = fit().nit

    def regression(mean=1, variance=1):
        """As many steps and samples as ours took."""
        for k in range(steps):
            x = rng.normal(mean, variance**0.5, 1060)
            a, b, _ = np.polyfit(x, log_density(x), 2)
            rate = min(1, 3 / (k + 1))
            precision = (1 - rate) / variance - 2 * rate * a
            mean, variance = ((1 - rate) * mean / variance + rate * b) / precision, 1 / precision
        return mean

    report(
        *("normal by reverse KL", dtype),
        lambda: fit().distribution.usual["mean"],
        {"NumPy": regression},
        compare=near(0.1),
    )


GROUPS = (
    *(kmeans, kmeans_by_kl, modes, two_sample, widths, projection),
    *(mirror, simplex_problems, forecasts, posteriors, fits),
)
