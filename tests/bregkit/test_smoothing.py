import tracemalloc
from itertools import combinations

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.spatial.distance import pdist
from sklearn.cluster import MeanShift
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import bregkit as bk
from bregkit.generated import cauchy_kernel, epanechnikov_kernel, laplace_kernel, shannon
from bregkit.generated import gaussian_kernel as gaussian
from bregkit.smoothing import find_modes, median_rule, mmd_test, qmi_projection, silverman_rule


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def own():
    """Its width is a rate, and its other parameter has the name of an option."""
    r, rate, seed = sp.symbols("r rate seed")
    positive = sp.Interval.open(0, sp.oo)
    formula = seed * sp.exp(-rate * r**2)
    return bk.compile(
        bk.Kernel("own", formula, distance=r, params={rate: positive, seed: positive})
    )


def test_silverman_agrees_with_scipy_and_keeps_the_two_widths_apart(rng):
    x = rng.gamma(2, size=300)
    widths, estimate = silverman_rule(gaussian, x), stats.gaussian_kde(x, "silverman")
    assert_allclose([widths.sigma, widths.h], np.sqrt(estimate.covariance.item() * np.r_[1, 2]))
    assert_allclose(gaussian.field(x, x, **widths.density), estimate(x))
    potential = gaussian.information_potential(x, **widths.potential)
    assert_allclose(potential, estimate.integrate_kde(estimate))


def test_silverman_on_awkward_samples(rng):
    x = rng.normal(size=(200, 2))
    sigma = silverman_rule(gaussian, x).sigma
    assert_allclose(sigma, np.sqrt(x.var(0, ddof=1).mean()) * 200 ** (-1 / 6))
    assert silverman_rule(gaussian, np.c_[x, np.full(200, 0.1)]).sigma == sigma
    assert_allclose(silverman_rule(gaussian, x * 1e200).density["h"], sigma * 1e200)
    assert_allclose(silverman_rule(gaussian, np.r_[x, [[1e6, 0]]], robust=True).sigma, sigma, 0.1)
    assert silverman_rule(gaussian, [0] * 9 + [1], robust=True).sigma > 0


def test_widths_of_other_kernels(rng, own):
    x = rng.normal(size=100)
    widths = silverman_rule(epanechnikov_kernel, x)
    # The ratio of canonical bandwidths, (R(k)/variance²)^(1/5).
    assert_allclose(widths.density["h"] / widths.sigma, (15 * 2 * np.pi**0.5) ** 0.2, 1e-4)
    for rule in (silverman_rule, median_rule):
        widths = rule(own, x, {"seed": 3})
        assert widths.potential == {"seed": 3, "rate": pytest.approx(0.5 / widths.h**2)}
        widths = rule(cauchy_kernel, x)  # it has no variance
        assert_allclose(cauchy_kernel.gram([0], [widths.h], **widths.potential), np.exp(-0.5))


@pytest.mark.parametrize("n", [2, 5, 8, 9, 60])
def test_the_median_is_exact_and_skips_duplicates(rng, n):
    for x in (rng.normal(size=(n, 3)), np.r_[[[0, 7]], rng.integers(3, size=(n, 2))]):
        distances = pdist(x)
        assert_allclose(median_rule(gaussian, x).h, np.median(distances[distances > 0]), 1e-15)


def test_the_drawn_median(rng):
    x = np.r_[np.zeros(100_000), 1 + rng.random(300)]  # nearly all pairs are equal
    exact, drawn = (median_rule(gaussian, x, pairs=n).h for n in (10**6, 10**4))
    assert drawn == median_rule(gaussian, x[::-1], pairs=10**4).h == pytest.approx(exact, 0.02)
    x = rng.normal(size=50_000)
    first, second = (median_rule(gaussian, x, pairs=10**5, seed=seed).h for seed in (0, 1))
    assert first != second
    assert_allclose([first, second], 2**0.5 * stats.norm.ppf(0.75), 0.02)


@pytest.mark.parametrize("pooled", [[0.1, 0.5, 0.3, 1.3, 0.9, 2.0], [0.1, 0.1, 0.7, 0.1, 0.7, 0.7]])
def test_the_p_value_is_that_of_all_splits(pooled):
    z = np.array(pooled)
    splits = combinations(range(6), 3)
    values = np.array([gaussian.mmd2(z[[*s]], np.delete(z, s), h=0.9) for s in splits])
    result = mmd_test(gaussian, z[:3], z[3:], h=0.9, permutations=20_000)
    assert result.statistic == values[0]
    assert_allclose(result.pvalue, np.mean(values > values[0] - 1e-12), atol=0.01)
    assert abs(result.null_distribution[:, None] - values).min(1).max() < 1e-14


def test_level_and_power(rng):
    def p(x, y):
        return mmd_test(gaussian, x, y, permutations=99, seed=rng).pvalue

    null = np.array([p(rng.normal(size=(15, 2)), rng.normal(size=(25, 2))) for _ in range(300)])
    assert 0.02 < np.mean(null <= 0.05) < 0.085
    assert stats.kstest(null, "uniform").pvalue > 0.01
    wider = [p(rng.normal(size=(60, 2)), rng.normal(0, 2, (60, 2))) for _ in range(20)]
    assert min(wider) == 0.01 and np.mean(np.array(wider) <= 0.05) > 0.9
    assert p([1, 2, 3], [3, 1, 2]) == 1


def test_the_test_is_seeded_and_holds_no_gram_matrix(rng, own):
    x, y = rng.normal(size=(2, 2000, 1))
    first = mmd_test(own, x, y, {"rate": 0.5, "seed": 1}, permutations=9, seed=5)
    tracemalloc.start()
    second = mmd_test(gaussian, x, y, h=1, permutations=9, seed=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(first.null_distribution, second.null_distribution, 1e-9)
    assert peak < 4000**2
    orders = np.random.default_rng(5).permuted(np.tile(np.arange(4000), (10, 1)), axis=1)
    z, chosen = np.vstack([x, y]), orders[1] < 2000
    assert_allclose(second.null_distribution[0], gaussian.mmd2(z[chosen], z[~chosen], h=1), 1e-10)


def test_modes_are_those_of_scikit_learn():
    x, _ = make_blobs(300, centers=[[0, 0], [6, 1], [2, 7]], random_state=0)
    ours, theirs = find_modes(epanechnikov_kernel, x, h=2.5), MeanShift(bandwidth=2.5).fit(x)
    assert adjusted_rand_score(ours.labels, theirs.labels_) > 0.98
    assert_allclose(np.sort(ours.modes, 0), np.sort(theirs.cluster_centers_, 0), atol=0.1)


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_modes_are_the_maxima_and_labels_their_basins(rng, offset):
    x = np.r_[rng.normal(0, 1, 300), rng.normal(5, 0.6, 100)]
    found = find_modes(gaussian, x + offset, h=0.7)
    left, valley, right = (
        optimize.brentq(lambda y: np.sum((x - y) * np.exp(-((x - y) ** 2) / 0.98)), *ends)
        for ends in [(-1, 1), (2, 4), (4, 6)]
    )
    assert found.converged
    assert_allclose(found.modes - offset, [left, right], atol=3e-6)
    assert (found.labels == (x > valley)).all()


def test_starts_that_are_no_modes(rng, own):
    x = [-3, -3, -3, 0, 3, 3, 3]  # the sample at 0 lies on the floor of the valley
    assert len(find_modes(own, x, {"rate": 0.25, "seed": 1}).modes) == 2
    found = find_modes(epanechnikov_kernel, x, h=1, starts=[3.5, 9], weights=[1] * 6 + [2])
    assert (found.modes.tolist(), found.labels.tolist()) == ([3], [0, -1])
    # At a cusp the mean shift is zero on each sample.
    assert len(find_modes(laplace_kernel, rng.uniform(-1, 1, (200, 2)), h=0.5).modes) == 1
    with pytest.warns(UserWarning, match="not converged"):
        assert not find_modes(gaussian, x, h=1, max_iter=1).converged


@pytest.mark.parametrize("form", ["euclidean", "cauchy_schwarz"])
def test_the_projection_finds_the_informative_plane(rng, form):
    x, turn = rng.normal(size=(400, 6)), stats.ortho_group.rvs(6, random_state=rng)
    labels = [("in", 1) if inside else None for inside in np.hypot(*x.T[:2]) < 1.2]
    found = qmi_projection(gaussian, x @ turn, labels, dimensions=2, form=form, h=0.7)
    assert_allclose(found.matrix.T @ found.matrix, np.eye(2), atol=1e-14)
    assert np.linalg.svd((turn @ found.matrix)[:2])[1].min() > 0.97

    def qmi(matrix):
        return gaussian.qmi(x @ turn @ matrix, labels, h=0.7, form=form, normalize=False)

    assert_allclose(found.qmi, qmi(found.matrix))
    near = np.linalg.qr(found.matrix + 0.01 * rng.normal(size=(10, 6, 2)))[0]
    assert found.converged and all(qmi(matrix) < found.qmi for matrix in near)


def test_the_projection_for_a_continuous_target(rng, own):
    x = np.c_[rng.normal(size=(400, 12)), np.ones(400)]
    target = x[:, 4] ** 2 + 0.1 * rng.normal(size=400)
    found = qmi_projection(own, x, target, {"seed": 1}, target_kernel=gaussian)
    assert found.matrix[4, 0] > 0.98
    assert found.target_params == silverman_rule(gaussian, target).potential


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("no two distinct", lambda: median_rule(gaussian, np.ones((5, 2)))),
        ("no two distinct", lambda: silverman_rule(gaussian, [1.0])),
        (r"X\[1\] = nan", lambda: silverman_rule(gaussian, [0, np.nan])),
        ("but its width", lambda: silverman_rule(gaussian, [0, 1], h=1)),
        ("must be an emitted module", lambda: median_rule(shannon, [0, 1])),
        ("not sigma", lambda: mmd_test(gaussian, [0], [1], sigma=1)),
        ("differ in dimension", lambda: mmd_test(gaussian, [0], [[1, 2]])),
        ("at least 1", lambda: mmd_test(gaussian, [0], [1], permutations=0)),
        ("must be positive", lambda: find_modes(gaussian, [0, 1], tolerance=0)),
        ("only 1 columns", lambda: qmi_projection(gaussian, [0, 1], "ab", dimensions=2)),
        ("all labels are equal", lambda: qmi_projection(gaussian, [0, 1], "aa")),
        ("needs a target_kernel", lambda: qmi_projection(gaussian, [0, 1, 2], [0.1, 0.2, 0.3])),
    ],
)
def test_bad_input(message, call):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_kernel_far_wider_than_the_data_compares_the_means():
    x, y = np.random.default_rng(0).normal([[0], [1.5]], size=(2, 30))
    wide, widest = (mmd_test(gaussian, x, y, h=h, permutations=99) for h in (1e3, 1e30))
    assert widest.pvalue == 0.01 and widest.statistic == pytest.approx(
        (x - y).mean() ** 2 / 1e60, rel=1e-12, abs=0
    )
    assert_allclose(widest.null_distribution * 1e54, wide.null_distribution, atol=1e-10)
