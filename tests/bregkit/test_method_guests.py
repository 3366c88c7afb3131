"""The methods ignore the caller's flush-to-zero mode, and let Ctrl-C in while they work."""

import numpy as np
import pytest
import torch

from bregkit import bayes, optimize, scoring, variational
from bregkit import families as F
from bregkit.bayes import forward
from bregkit.generated import shannon
from bregkit.sklearn import BregmanKMeans, lloyd, points

FAINT, SINGLE = np.array([1, 1e-310]), np.array([1, 1e-40], np.float32)
STAY, LOGS = np.array([[1, 1e-310], [0, 1]]), np.array([[0, 0], [-np.inf, 0], [0, -720]])
CALLS = {
    "filter": lambda: bayes.smooth([1, 0], STAY, LOGS, stochastic="rows").log_evidence,
    "update": lambda: bayes.update(FAINT, [0, 1]),
    "flow": lambda: bayes.flow(SINGLE, np.array([0, 100], np.float32), 1),
    "bound": lambda: bayes.concentration_bound(FAINT, [0, 1], 700),
    "score": lambda: scoring.mean_score(shannon, SINGLE[None], [1]),
    "kl": lambda: F.categorical([0.5, 0.5]).kl(F.categorical(FAINT)),
    "logits": lambda: F.categorical(SINGLE).natural,
    "statistic": lambda: F.gamma.statistic(FAINT),
    "beta_binomial": lambda: bayes.beta_binomial(FAINT, 1, 0, 1),
    "gaussian": lambda: variational.Gaussian([0, 0], FAINT).covariance,
    "online": lambda: optimize.Online(shannon, SINGLE, step=1, simplex=True).ascend([0, 100]),
}


@pytest.mark.parametrize("name", CALLS)
def test_flush_to_zero_changes_nothing(name):
    expected = CALLS[name]()
    if not torch.set_flush_denormal(True):
        pytest.skip("this processor cannot flush")
    try:
        found, still_flushes = CALLS[name](), FAINT[1] * 2 == 0
    finally:
        torch.set_flush_denormal(False)
    assert still_flushes and np.isfinite(expected).all()
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("shape", [(3000, 300), (100, 30, 300)])
def test_a_long_filter_returns_to_python_often(monkeypatch, shape):
    """Python handles a signal only between calls of compiled code."""
    kernel, steps = forward.kernel, []

    def counted(*key):
        def call(job, table, first, last):
            fields = dict(zip(forward.JOB.split(), job, strict=True))
            steps.append((fields["stop"] - fields["start"]) * (last - first))
            return kernel(*key)(job, table, first, last)

        return call

    monkeypatch.setattr(forward, "kernel", counted)
    uniform = np.full((300, 300), 1 / 300)
    bayes.smooth(uniform[0], uniform, np.zeros(shape), stochastic="rows")
    assert sum(steps) == 2 * 3000 and max(steps) * 300**2 < 1e8


def test_k_means_in_short_pieces_finds_the_same(monkeypatch):
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    whole = BregmanKMeans(5, init=X[:5], max_iter=20).fit(X)
    monkeypatch.setattr(lloyd, "_BAND", 1000)
    monkeypatch.setattr(points, "_TASK", 1000)
    pieces = BregmanKMeans(5, init=X[:5], max_iter=20).fit(X)
    np.testing.assert_array_equal(pieces.labels_, whole.labels_)
    np.testing.assert_allclose(pieces.cluster_centers_, whole.cluster_centers_, 1e-12)
