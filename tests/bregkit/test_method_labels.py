"""Every method matches pandas objects by label: a reordered argument changes nothing."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from bregkit import bayes, optimize, scoring, variational
from bregkit import families as F
from bregkit.generated import shannon
from bregkit.sklearn import BregmanKMeans, Scorer

NAMES, OTHER = ["a", "b", "c"], ["c", "a", "b"]
RNG = np.random.default_rng(0)
P, G = pd.Series([0.2, 0.3, 0.5], NAMES), pd.Series([1.0, 4, 2], NAMES)
ROWS = pd.DataFrame(RNG.dirichlet(np.ones(3), 30), np.arange(100, 130), NAMES)
K = pd.DataFrame(RNG.dirichlet(np.ones(3), 3), NAMES, NAMES)
C = K @ K.T
Y = pd.Series(RNG.integers(3, size=30), ROWS.index)
W = pd.Series(RNG.random(30), ROWS.index)


def mixed(x):
    """With every axis in another order."""
    x = x.iloc[np.roll(np.arange(len(x)), 1)]
    return x if x.ndim == 1 else x.iloc[:, ::-1]


def filtered(*arguments):
    return bayes.smooth(*arguments, stochastic="rows").smoothed


def centres(X, init, weights, A):
    model = BregmanKMeans(3, potential="mahalanobis", potential_params={"A": A}, init=init)
    return model.fit(X, sample_weight=weights).cluster_centers_


def scored(X, y, weights):
    return Scorer()(LogisticRegression().fit(X, np.arange(30) % 3), X, y, weights)


def learnt(p, gain):
    return optimize.Online(shannon, p, step=1, simplex=True).ascend(gain)


CALLS = {
    "update": (bayes.update, P, G),
    "flow": (bayes.flow, ROWS, G, W),
    "stability": (lambda *x: bayes.stability_bound(*x, stochastic="rows"), P, G / 7, K, K @ K, G),
    "filter": (
        lambda p, K, g: filtered(p, K, g.to_frame().T if hasattr(g, "iloc") else [g]),
        P,
        K,
        G,
    ),
    "transition": (lambda p, K: filtered(p, K, ROWS.to_numpy()), P, K),
    "soft labels": (lambda q, y: scoring.scores(shannon, q, y), ROWS, ROWS @ K),
    "weights": (lambda q, y, w: scoring.mean_score(shannon, q, y, weights=w), ROWS, Y, W),
    "groups": (
        lambda q, y, g: scoring.decompose(shannon, q, y, groups=g),
        ROWS["a"],
        Y > 0,
        W > 0.5,
    ),
    "categorical": (lambda p, q: F.categorical(p).kl(F.categorical(q)), ROWS, ROWS @ K),
    "logits": (lambda p, q: F.categorical(p).kl(F.categorical.from_natural(q)), P, G),
    "increment": (lambda p, g: F.dirichlet(p).update(g).natural, P, G),
    "batch": (lambda m, s, n: F.normal(m, s).kl(F.normal(n, 1)), P, G, G),
    "density": (lambda m, S, x: F.multivariate_normal(m, S).log_density(x), P, C, G),
    "gaussians": (
        lambda m, n, S: F.multivariate_normal(m, np.eye(3)).kl(F.multivariate_normal(n, S)),
        P,
        G,
        C,
    ),
    "fit": (lambda x, w: variational.forward_kl(F.normal, x, w).natural, ROWS["a"], W),
    "surrogate": (lambda m, S, x: variational.Gaussian(m, S).score(x), P, C, G),
    "gradient": (
        lambda m, g: variational.natural_gradient(lambda w: g - w[0] * 0, m, maxiter=1).mean,
        P,
        G,
    ),
    "online": (learnt, P, G),
    "k-means": (
        lambda X, w, A: centres(X, K[OTHER] if hasattr(X, "iloc") else K.to_numpy(), w, A),
        ROWS,
        W,
        C,
    ),
    "scorer": (scored, *(x.rename(str) for x in (ROWS, Y, W))),
}


@pytest.mark.parametrize("name", CALLS)
def test_labels_decide_and_strangers_are_refused(name):
    function, first, *others = CALLS[name]
    expected = function(first.to_numpy(), *(x.to_numpy() for x in others))
    assert_allclose(function(first, *map(mixed, others)), expected, 1e-12)
    with pytest.raises(ValueError, match="labels"):
        function(first, *others[:-1], others[-1].rename(lambda label: f"{label}?"))


def test_a_search_takes_row_numbers_by_position():
    """A scaled table has lost its index, and each fold then has other numbers than y."""
    X, model = pd.DataFrame(ROWS.to_numpy()), LogisticRegression()
    ours, theirs = (
        cross_val_score(model, X, Y, scoring=scoring, cv=3, error_score="raise")
        for scoring in (Scorer(shannon), "neg_log_loss")
    )
    assert_allclose(ours, theirs)


def test_class_names_are_labels():
    names, expected = Y.map(NAMES.__getitem__), np.log(ROWS.to_numpy()[range(30), Y])
    for labels in names, names.astype("category"), mixed(names), pd.get_dummies(names)[OTHER], Y:
        assert_allclose(scoring.scores(shannon, ROWS, labels), expected)
    assert_allclose(scoring.scores(shannon, ROWS.set_axis([3, 2, 1], axis=1), 3 - Y), expected)
    with pytest.raises(ValueError, match="holds 0, but the outcomes of forecasts are"):
        scoring.scores(shannon, ROWS.set_axis([1, 2, 3], axis=1), Y)
    assert F.categorical(P).log_density("c") == pytest.approx(np.log(0.5))
    assert_array_equal(F.dirichlet(G).observe(F.categorical, ["c", "c"]).natural, [0, 3, 3])
    sure = F.categorical(pd.Series([1.0, 0], [1, 0]))
    assert sure.sample() == 1 and sure.log_density(1) == 0


def test_a_filter_keeps_its_order_of_states():
    whole = bayes.filter(P, K, ROWS, stochastic="rows").filtered
    first = bayes.filter(P, K, ROWS[:9], stochastic="rows")
    assert_array_equal(
        bayes.filter(first, mixed(K), ROWS[9:][OTHER], stochastic="rows").filtered, whole[9:]
    )
    by_columns = K.loc[OTHER, OTHER].reset_index(drop=True)
    assert_array_equal(bayes.filter(P, by_columns, ROWS, stochastic="rows").filtered, whole)
