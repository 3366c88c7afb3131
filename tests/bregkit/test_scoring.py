"""Mean scores, their decomposition and the value of information, against scikit-learn."""

import pickle

import mpmath
import numpy as np
import pytest
from scipy.special import rel_entr
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression

from bregkit import scoring
from bregkit.generated import brier, burg, shannon, tsallis


def sample(seed, count=400):
    rng = np.random.default_rng(seed)
    forecasts = rng.dirichlet(np.ones(3), 7)[rng.integers(7, size=count)]
    return forecasts, rng.integers(3, size=count), rng.random(count)


def test_scikit_learn_agrees():
    q, y, w = sample(0)
    loss = metrics.log_loss(y, q, sample_weight=w)
    assert scoring.mean_score(shannon, q, y, weights=w) == pytest.approx(-loss, 1e-13)
    loss = metrics.brier_score_loss(y == 0, q[:, 0], sample_weight=w)
    assert scoring.mean_score(brier, q[:, 0], y == 0, weights=w) == pytest.approx(1 - 2 * loss)
    table = metrics.confusion_matrix(y, q.argmax(1))
    information = metrics.mutual_info_score(None, None, contingency=table)
    assert scoring.value_of_information(shannon, table) == pytest.approx(information, 1e-11)


def test_a_soft_label_is_a_mixture_of_hard_ones():
    q, soft = sample(1)[0], sample(2)[0]
    hard = [scoring.scores(tsallis, q, np.full(400, k), alpha=1.3) for k in range(3)]
    expected = (soft * np.transpose(hard)).sum(1)
    np.testing.assert_allclose(scoring.scores(tsallis, q, soft, alpha=1.3), expected, 1e-14)


def test_zeros_and_nan():
    q, y = [[1, 0], [1, 0], [np.nan, 1]], [0, 1, 1]
    np.testing.assert_array_equal(scoring.scores(shannon, q, y), [0, -np.inf, np.nan])
    assert scoring.mean_score(shannon, q, y, weights=[1e308, 0, 0]) == 0
    assert scoring.decompose(shannon, q, y, weights=[1, 0, 0]) == (0,) * 5
    assert scoring.decompose(shannon, q[:2], y[:2]) == (-np.inf, np.inf, 0, np.log(2), 0)
    assert np.isnan(scoring.decompose(shannon, q, y, bins=3).calibration)
    assert np.isnan(scoring.decompose(shannon, [0.5, 0.5], [np.nan, 1]).uncertainty)


def test_murphys_decomposition():
    """Rain on 1 of 4 days at 20%, and on 3 of 4 at 90%. The two-outcome Brier score is doubled."""
    parts = scoring.decompose(brier, [0.2] * 4 + [0.9] * 4, [1, 0, 0, 0, 1, 1, 1, 0])
    assert parts.calibration == pytest.approx(0.05**2 + 0.15**2)
    assert parts[2:] == (2 * 0.25**2, 2 * 0.25 - 1, 0)


@pytest.mark.parametrize("grouping", [{}, {"bins": 2}, {"groups": ["a", "b"] * 200}])
@pytest.mark.parametrize(("module", "parameters"), [(shannon, {}), (tsallis, {"alpha": 0.5})])
def test_the_parts_add_up(module, parameters, grouping):
    q, y, w = sample(3)
    for labels in y, sample(4)[0]:
        s = scoring.decompose(module, q, labels, weights=w, **grouping, **parameters)
        assert s.score == pytest.approx(
            scoring.mean_score(module, q, labels, weights=w, **parameters)
        )
        assert s.score == pytest.approx(
            s.resolution - s.calibration - s.uncertainty + s.within, 1e-13
        )
        assert s.calibration > 0 and s.resolution > 0 and (s.within != 0) == bool(grouping)


def drawn(rng, chances):
    return (chances.cumsum(1)[:, :-1] < rng.random((len(chances), 1))).sum(1)


def normalised(weights):
    return weights / weights.sum(-1, keepdims=True)


FORECASTERS = {
    "calibrated": lambda p: p,
    "overconfident": lambda p: normalised(p**2),
    "underconfident": lambda p: normalised(p**0.5),
    "smoothed": lambda p: p / 2 + 0.1,
    "biased": lambda p: normalised(p * [4, 2, 1, 1, 0.5]),
    "permuted": lambda p: np.roll(p, 1, 1),
    "blurred": lambda p: 0.6 * p + 0.4 * np.roll(p, 1, 1),
    "constant": lambda p: 0 * p + [0.8, 0.05, 0.05, 0.05, 0.05],
}


@pytest.mark.parametrize("name", FORECASTERS)
def test_the_calibration_of_five_classes_is_near_the_truth(name):
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.ones(5), 5000)
    q, y, w = FORECASTERS[name](p), drawn(rng, p), rng.uniform(0.2, 1, 5000)
    given = p if name != "constant" else np.full(5, 0.2)  # the chances, given the forecast
    log, square = rel_entr(given, q).sum(1).mean(), ((given - q) ** 2).sum(1).mean()
    for module, true, labels, options in [
        (shannon, log, y, {}),
        (shannon, log, y, {"bins": 10, "weights": w}),
        (brier, square, (np.eye(5)[y] + np.eye(5)[drawn(rng, p)]) / 2, {}),
    ]:
        s = scoring.decompose(module, q, labels, **options)
        assert s.calibration == pytest.approx(true, rel=0.2, abs=0.005)
        assert s.score == pytest.approx(s.resolution - s.calibration - s.uncertainty + s.within)


def test_whole_weights_are_counts_only_in_a_table():
    rng = np.random.default_rng(4)
    p = rng.dirichlet(np.ones(4), 2000)
    y, populations = drawn(rng, p), rng.integers(10**9, 10**10, 2000)
    for bins in None, 10:
        assert scoring.decompose(shannon, p, y, weights=populations, bins=bins).calibration < 0.01
    q, counts = p[:6], rng.integers(100, 900, (6, 4))
    true = np.average(rel_entr(normalised(counts), q).sum(1), weights=counts.sum(1))
    long = scoring.decompose(shannon, q.repeat(4, 0), np.arange(24) % 4, weights=counts.ravel())
    wide = scoring.decompose(shannon, q, normalised(counts), weights=counts.sum(1))
    assert [long.calibration, wide.calibration] == pytest.approx([true] * 2, 1e-13)


def test_repeated_forecasts_are_not_fitted_to_their_own_labels():
    rng = np.random.default_rng(1)
    p, q = rng.dirichlet(np.ones(4), (2, 60))[:, rng.integers(60, size=4000)]
    y = drawn(rng, p)
    assert scoring.decompose(shannon, p, y).calibration < 0.005
    true = rel_entr(p, q).sum(1).mean()
    assert scoring.decompose(shannon, q, y).calibration == pytest.approx(true, rel=0.12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n", "count"), [(2, 1), (2, 300), (3, 2), (3, 7), (4, 300), (40, 30)])
def test_zeros_and_the_order_of_the_rows_do_no_harm(n, count):
    rng = np.random.default_rng(n)
    q = rng.multinomial(6, rng.dirichlet(np.ones(n), count)) / 6
    y, w, order = drawn(rng, q), rng.random(count), rng.permutation(count)
    for bins in None, 1000:
        one = scoring.decompose(shannon, q, y, weights=w, bins=bins)
        other = scoring.decompose(shannon, q[order], y[order], weights=w[order], bins=bins)
        assert np.isfinite(one).all() and one.calibration >= 0 <= one.resolution
        np.testing.assert_allclose(one, other, 1e-9, 1e-14)


def test_two_classes_are_recalibrated_by_isotonic_regression():
    rng = np.random.default_rng(2)
    p, w = rng.uniform(0.01, 0.99, 3000), rng.random(3000)
    q, y = (p**2).round(3) + 0.001, rng.random(3000) < p
    fitted = IsotonicRegression().fit(q, y, w).predict(q)
    losses = [metrics.log_loss(y, x, sample_weight=w) for x in (q, fitted)]
    for forecasts, bins in (q, None), (np.stack([1 - q, q], 1), None), (q, 500):
        s = scoring.decompose(shannon, forecasts, y, weights=w, bins=bins)
        assert s.calibration == pytest.approx(losses[0] - losses[1], 1e-11) and s.within == 0
        assert s.resolution == pytest.approx(s.uncertainty - losses[1], 1e-11)
    table = pickle.loads(pickle.dumps(s)).reliability
    np.testing.assert_allclose(table.observed.repeat(table.size), np.sort(fitted), 1e-12)
    assert table.weight @ table.forecast == pytest.approx(np.average(q, weights=w))
    assert scoring.decompose(shannon, p, y).calibration < 0.01
    assert np.isfinite(scoring.decompose(burg, p, y)).all()  # it is infinite at 0 and 1


def test_the_reliability_table_in_bins():
    rng = np.random.default_rng(3)
    q = rng.dirichlet(np.ones(3), 500)
    y = drawn(rng, q)
    table = scoring.decompose(brier, q, y, bins=5).reliability
    for k in range(3):
        observed, forecast = calibration_curve(y == k, q[:, k], n_bins=5)
        np.testing.assert_allclose(table.observed[table.outcome == k], observed)
        np.testing.assert_allclose(table.forecast[table.outcome == k], forecast)


def test_rounded_forecasts_and_labels_mean_points_of_the_simplex():
    q, soft = (sample(seed)[0].astype(np.float16).astype(float) for seed in (1, 2))
    true = (normalised(soft) * np.log(normalised(q))).sum(1)
    np.testing.assert_allclose(scoring.scores(shannon, q, soft), true, 1e-14)
    assert [*scoring.scores(shannon, [1 + 2**-23, -1e-17], [1, 0])] == [0, 0]


def test_a_faint_signal_keeps_its_value():
    joint = np.array([[0.25 + 2**-40, 0.25 - 2**-40], [0.25 - 2**-40, 0.25 + 2**-40], [0, 0]])
    with mpmath.workprec(200):
        true = float(sum(p * mpmath.log(4 * p) for p in map(mpmath.mpf, joint[:2].flat)))
    assert scoring.value_of_information(shannon, joint) == pytest.approx(true, 1e-14, 0)


def test_the_value_of_information_is_the_resolution_of_the_posterior():
    table = np.random.default_rng(5).integers(1, 9, (4, 3)).astype(np.float32)
    signal, outcome = np.indices(table.shape).reshape(2, -1)
    posterior = (table / table.sum(1, keepdims=True))[signal]
    parts = scoring.decompose(brier, posterior, outcome, weights=table.ravel())
    value = scoring.value_of_information(brier, table.T, axis=0)
    assert value == pytest.approx(parts.resolution) and parts.calibration < 1e-14
    assert value.dtype == parts.score.dtype == np.float32


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": [0, 2]}, r"labels\[1\] = 2.0 is not one of 0, ..., 1"),
        ({"labels": [0, -1]}, r"labels\[1\] = -1"),
        ({"labels": [0]}, "shape"),
        ({"labels": [[1, 1], [1, 0]]}, r"labels\[0, :\] sums to 2"),
        ({"forecasts": [[0.5, 0.5], [0.5, 0.6]]}, r"forecasts\[1, :\] sums to 1.1"),
        ({"forecasts": [0.5, 1.5]}, r"forecasts\[1\] = 1.5"),
        ({"forecasts": [], "labels": []}, "no forecasts"),
        ({"weights": [1, -1]}, r"weights\[1\] = -1"),
        ({"weights": [0, 0]}, "positive entry"),
        ({"weights": [1]}, "2 forecasts"),
        ({"bins": 0}, "at least 1"),
        ({"bins": 2, "groups": [0, 1]}, "not both"),
    ],
)
def test_errors(change, message):
    options = {"forecasts": [[0.5, 0.5]] * 2, "labels": [0, 1]} | change
    with pytest.raises(ValueError, match=message):
        scoring.decompose(shannon, options.pop("forecasts"), options.pop("labels"), **options)


def test_the_order_of_the_outcomes_does_not_change_the_parts():
    rng = np.random.default_rng(0)
    q, order = rng.dirichlet(np.ones(4), 90), np.array([2, 0, 3, 1])
    y = drawn(rng, q**3 / (q**3).sum(1, keepdims=True))
    parts = scoring.decompose(shannon, q, y)
    assert parts.calibration > 0
    np.testing.assert_allclose(
        scoring.decompose(shannon, q[:, order], order.argsort()[y]), parts, 1e-6
    )
