import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import kl_div
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, brier_score_loss, log_loss
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import bregkit as bk
from bregkit.generated import brier, fermi_dirac, gaussian_kernel, logdet, shannon
from bregkit.sklearn import BregmanKMeans, QMIProjection, Scorer

IRIS, SPECIES = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "virginica"])[SPECIES]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@parametrize_with_checks(
    [
        BregmanKMeans(n_init=2),
        BregmanKMeans(potential=shannon, n_init=1),
        QMIProjection(restarts=0),
    ],
    # This check alone ignores the tag that asks for positive data.
    expected_failed_checks=lambda estimator: (
        {"check_clustering": "negative data"}
        if getattr(estimator, "potential", 0) is shannon
        else {}
    ),
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("tol", [0, 1e-4, 1e-2])
def test_euclidean_agrees_with_kmeans(rng, tol):
    X, weights = make_blobs(2000, 3, centers=9, cluster_std=3, random_state=0)[0], rng.random(2000)
    ours = BregmanKMeans(6, init=X[:6], tol=tol).fit(X, sample_weight=weights)
    theirs = KMeans(6, init=X[:6], tol=tol).fit(X, sample_weight=weights)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert_allclose(2 * ours.inertia_, theirs.inertia_)
    assert_allclose(2 * ours.transform(-X), theirs.transform(-X) ** 2)
    assert_allclose(2 * ours.score(-X, None, weights), theirs.score(-X, None, weights))


def test_seeding_finds_small_clusters_far_from_the_origin(rng):
    truth = np.repeat(range(12), [500] + [5] * 11)
    X = 1.7e9 + (truth * 100 + rng.normal(size=len(truth)))[:, None]
    for potential in ("euclidean", shannon):
        found = BregmanKMeans(12, potential=potential, n_init=1, random_state=0).fit_predict(X)
        assert adjusted_rand_score(truth, found) == 1


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_digits_by_kl(dtype):
    X, digits = load_digits(return_X_y=True)
    X = (X / X.sum(1, keepdims=True)).astype(dtype)
    model = BregmanKMeans(10, potential=shannon, n_init=3, tol=0, random_state=0).fit(X)
    centres, table = model.cluster_centers_, model.transform(X)
    assert centres.dtype == table.dtype == dtype and np.isinf(table).any()
    assert_allclose(table, kl_div(X[:, None].astype(float), centres).sum(-1), 1e-5)
    assert_allclose(centres, [X[model.labels_ == k].mean(0) for k in range(10)], 1e-5)
    assert_array_equal(model.labels_, table.argmin(1))
    assert_allclose(model.inertia_, table.min(1).sum(), 1e-5)
    assert adjusted_rand_score(digits, model.labels_) > 0.55
    X[:, 0] = 1e-3  # no digit has ink there, so each is now infinitely far from every centre
    assert model.score(X) == -np.inf and np.mean(model.predict(X) == model.labels_) > 0.9


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_means_stay_inside_the_domain(rng, dtype):
    X = np.ones((1000, 2), dtype)
    X[0, 0] = np.nextafter(X[0, 0], 0)
    model = BregmanKMeans(1, potential=fermi_dirac).fit(X, sample_weight=rng.random(1000))
    assert 1 - 1e-6 < model.cluster_centers_[0, 0] < 1 == model.cluster_centers_[0, 1]
    assert model.inertia_ < 1e-3


def test_zeros_do_not_freeze_the_clusters(rng):
    """Each document is infinitely far from nearly every centre but its own."""
    topics, truth = rng.dirichlet(np.full(1500, 0.1), 4), np.arange(120) % 4
    X = rng.multinomial(30, topics[truth]) / 30
    model = BregmanKMeans(4, potential=shannon, n_init=2, random_state=0).fit(X)
    assert adjusted_rand_score(truth, model.labels_) > 0.95


def test_skipped_points_keep_their_nearest_centre(rng):
    """Clusters of very different sizes, whose sums and planes cancel."""
    X = np.exp(rng.normal(size=(3000, 2)) + 15 * rng.integers(-2, 2, (3000, 1)))
    for potential in (shannon, "burg", "euclidean"):
        model = BregmanKMeans(9, potential=potential, init=X[:9], tol=0).fit(X)
        assert_array_equal(model.labels_, model.transform(X).argmin(1))
        means = [X[model.labels_ == k].mean(0) for k in range(9)]
        assert_allclose(model.cluster_centers_, means, 1e-12)


def test_centres_at_both_walls(rng):
    X = (rng.random((5000, 70)) < rng.choice([0, 0.5, 1], (6, 70))[np.arange(5000) % 6]) * 1.0
    model = BregmanKMeans(17, potential=fermi_dirac, init=(X[:17] + 0.5) / 2, max_iter=6).fit(X)
    table = model.transform(X)
    assert np.isinf(table).any()
    assert_allclose(table[np.arange(5000), model.labels_], table.min(1), 1e-12)


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_points_beyond_the_range_of_float32(rng, scale):
    X = rng.normal(size=(500, 3))
    plain, scaled = (BregmanKMeans(5, n_init=2, random_state=0).fit(x) for x in (X, X * scale))
    assert_array_equal(plain.labels_, scaled.labels_)


def test_empty_clusters():
    X = [[0], [1], [10], [11], [30]]
    model = BregmanKMeans(3, init=[[0], [100], [200]]).fit(X)
    assert sorted(model.cluster_centers_[:, 0]) == [0.5, 10.5, 30]
    with pytest.warns(ConvergenceWarning, match="only 2 of 3"):
        assert BregmanKMeans(3).fit([[1], [1], [2], [2]]).inertia_ == 0


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("potential", ["euclidean", shannon])
def test_duplicated_points_reach_a_fixed_point(rng, potential, dtype):
    X = rng.random((5, 3)).astype(dtype).repeat(37, 0)
    for weights in None, rng.random(len(X)):
        model = BregmanKMeans(8, potential=potential, tol=0, n_init=2, random_state=0)
        assert model.fit(X, sample_weight=weights).n_iter_ < 5 and model.inertia_ == 0
    X *= 1 + np.finfo(dtype).eps * rng.integers(3, size=X.shape).astype(dtype)
    assert model.set_params(n_clusters=20).fit(X).n_iter_ < 100


def test_integers_that_floats_would_round_are_refused():
    times = 1_700_000_000_000_000_001 + np.array([[0], [10], [100], [110]])
    model = BregmanKMeans(2, random_state=0).fit(times - times[0])
    for X in times, times.tolist(), pd.DataFrame({"t": times[:, 0], "x": 0.5}):
        with pytest.raises(ValueError, match="would round"):
            BregmanKMeans(2).fit(X)
    with pytest.raises(ValueError, match="would round"):
        model.predict(times)
    assert BregmanKMeans(2).fit([[2**60], [2**61]]).inertia_ == 0


def test_potentials_that_are_not_separable(rng):
    A, X = np.array([[2, 1], [1, 3]]), rng.normal(size=(200, 2))
    L = np.linalg.cholesky(A)
    ours = BregmanKMeans(4, potential="mahalanobis", potential_params={"A": A}, init=X[:4], tol=0)
    assert_array_equal(ours.fit_predict(X), KMeans(4, init=X[:4] @ L, tol=0).fit_predict(X @ L))
    truth = np.arange(40) % 2
    draws = rng.normal(size=(40, 50, 2)) * np.array([[1, 3], [3, 1]])[truth, None]
    covariances = (draws.mT @ draws).reshape(40, 4)
    found = BregmanKMeans(2, potential=logdet, n_init=2, random_state=0).fit_predict(covariances)
    assert adjusted_rand_score(truth, found) == 1


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ("no potential called 'kl'", {"potential": "kl"}),
        ("not the emitted module of a potential", {"potential": gaussian_kernel}),
        ("takes a Potential", {"potential": 3}),
        ("parameters are", {"potential": "tsallis"}),
        (r"X\[1\] is infinitely far", {"potential": "burg"}),
        ("outside the domain", {"potential": fermi_dirac}),
        ("square matrix", {"potential": logdet}),
        ("init has shape", {"init": [[1, 1]]}),
        ("init must be", {"init": "best"}),
        ("n_init == 0", {"n_init": 0}),
    ],
)
def test_bad_arguments(message, options):
    with pytest.raises((TypeError, ValueError), match=message):
        BregmanKMeans(2, **options).fit([[1, 2], [0, 1], [3, 1]])


@pytest.mark.parametrize("rows", [slice(None), slice(50, None)])
def test_scorers_agree_with_the_log_loss_and_the_brier_score(rng, rows):
    X, y = IRIS[rows], NAMES[rows]
    model, weights = LogisticRegression(C=0.1).fit(X, y), rng.random(len(y))
    chances, options = model.predict_proba(X), {"labels": model.classes_, "sample_weight": weights}
    assert_allclose(Scorer()(model, X, y, weights), -log_loss(y, chances, **options))
    loss = brier_score_loss(y, chances, scale_by_half=False, pos_label=y[-1], **options)
    assert_allclose(Scorer(brier)(model, X, y, sample_weight=weights), 1 - loss)
    ours, theirs = (cross_val_score(model, X, y, scoring=s) for s in (Scorer(), "neg_log_loss"))
    assert_allclose(ours, theirs)


def test_classes_that_a_fold_lacks():
    model = LogisticRegression(C=0.1).fit(IRIS[:100], NAMES[:100])
    chances = model.predict_proba(IRIS)
    assert_allclose(Scorer()(model, IRIS[50:100], NAMES[50:100]), np.log(chances[50:100, 1]).mean())
    assert Scorer()(model, IRIS, NAMES) == -np.inf
    assert Scorer()(model, IRIS, NAMES, SPECIES < 2) > -1
    unseen = Scorer(brier)(model, IRIS[100:], NAMES[100:])
    assert_allclose(unseen, -np.mean((chances[100:] ** 2).sum(1)))
    with pytest.raises(ValueError, match="classifier's classes are"):
        Scorer()(model, IRIS, SPECIES)


@pytest.mark.parametrize("routing", [False, True])
def test_a_search_passes_weights_to_the_scorer(rng, routing):
    weights, model, scorer = rng.random(150), LogisticRegression(), Scorer()
    train, test = np.arange(150).reshape(-1, 2).T
    with sklearn.config_context(enable_metadata_routing=routing):
        if routing:
            model.set_fit_request(sample_weight=True)
            scorer.set_score_request(sample_weight=True)
        search = GridSearchCV(model, {"C": [0.1]}, scoring=scorer, cv=[(train, test)])
        search.fit(IRIS, NAMES, sample_weight=weights)
    model.set_params(C=0.1).fit(IRIS[train], NAMES[train], weights[train])
    assert_allclose(search.best_score_, scorer(model, IRIS[test], NAMES[test], weights[test]))


def test_the_projection_takes_classes_or_numbers(rng):
    X = rng.normal(size=(300, 5)) + 100
    for y in (np.where(abs(X[:, 2] - 100) < 0.7, "in", "out"), np.sin(2 * X[:, 2])):
        model = QMIProjection(random_state=0).set_params(kernel__h=0.5).fit(X, y)
        assert model.components_[0, 2] > 0.98 and model.kernel_params_ == {"h": 0.5}
        assert (model.target_params_ is None) == (y.dtype.kind == "U")
        assert np.corrcoef(model.transform(X)[:, 0], X[:, 2])[0, 1] > 0.98


def test_a_parallel_search_over_a_declared_potential():
    x, a = sp.symbols("x a")
    declared = bk.Potential(
        "steep", sp.exp(a * x), domain={x: sp.S.Reals}, params={a: sp.Interval.open(0, sp.oo)}
    )
    pipeline = make_pipeline(
        StandardScaler(),
        QMIProjection(2, restarts=0),
        BregmanKMeans(5, potential=declared, n_init=1, random_state=0),
        LogisticRegression(max_iter=1000),
    )
    grid, folds = {"bregmankmeans__potential__a": [0.01, 1]}, KFold(2, shuffle=True, random_state=0)
    scorer = Scorer(bk.compile(declared), {"a": 1})
    alone, shared = (
        GridSearchCV(pipeline, grid, scoring=scorer, cv=folds, n_jobs=n, error_score="raise").fit(
            IRIS, NAMES
        )
        for n in (1, 2)
    )
    assert_allclose(alone.cv_results_["mean_test_score"], shared.cv_results_["mean_test_score"])
    assert shared.best_params_ == {"bregmankmeans__potential__a": 1}
    assert np.mean(pickle.loads(pickle.dumps(shared)).predict(IRIS) == NAMES) > 0.9
