"""The filter and the smoother, against mpmath, hmmlearn and published values."""

import json
import pickle
from pathlib import Path

import mpmath
import numpy as np
import pytest

from bregkit import bayes
from bregkit.bayes import passes

CASES = json.loads((Path(__file__).parents[1] / "cases" / "values.json").read_text())["cases"]
inf, STAY = np.inf, [[0.7, 0.3], [0.3, 0.7]]


def exact(initial, matrices, logs):
    """Predicted, filtered, smoothed and the log evidence, by the textbook recursions."""
    with mpmath.workprec(1200 if np.abs(logs[np.isfinite(logs)]).max() > 1e9 else 120):
        big = np.frompyfunc(lambda x: mpmath.mpf(float(x)), 1, 1)
        matrices = big(np.broadcast_to(matrices, (len(logs), *matrices.shape[-2:])))
        matrices, initial = matrices / matrices.sum(-1, keepdims=True), big(initial)
        likelihoods = np.frompyfunc(mpmath.exp, 1, 1)(big(logs))
        prior, mass, predicted, past = initial / initial.sum(), 1, [], []
        for matrix, likelihood in zip(matrices, likelihoods, strict=True):
            predicted.append(prior / mass)
            past.append(prior * likelihood)
            prior, mass = past[-1] @ matrix, past[-1].sum()
        future = [big(np.ones(len(initial)))]
        for matrix, likelihood in zip(matrices[-2::-1], likelihoods[:0:-1], strict=True):
            future.insert(0, matrix @ (likelihood * future[0]))
        past, both = np.array(past), np.array(past) * np.array(future)
        rows = (x / x.sum(1, keepdims=True) for x in (past, both))
        return *(np.array(x, float) for x in (predicted, *rows)), float(mpmath.log(mass))


def harsh(rng, n, length, dtype=np.float64, varying=False):
    """Structural zeros, chances down to the subnormal, and likelihoods of any sharpness."""
    shape = (length, n, n) if varying else (n, n)
    matrices = rng.random(shape) ** rng.choice([1, 30, 600]) * (rng.random(shape) < rng.random())
    matrices = np.triu(matrices) if rng.random() < 0.5 else matrices
    matrices += np.eye(n) * rng.uniform(0.1, 1, n)
    initial = rng.random(n) ** rng.choice([1, 600]) * (rng.random(n) < 0.7) + np.eye(n)[0]
    logs = rng.normal(size=(length, n)) * rng.choice([1, 30, 900], (length, 1))
    logs[:, 1:][rng.random((length, n - 1)) < 0.05] = -inf
    arrays = initial / initial.sum(), matrices / matrices.sum(-1, keepdims=True), logs
    return [x.astype(dtype) for x in arrays]


def assert_exact(initial, matrices, logs):
    got, info = bayes.smooth(initial, matrices, logs, stochastic="rows"), np.finfo(logs.dtype)
    ours = got.predicted, got.filtered, got.smoothed, got.log_evidence
    for value, true in zip(ours, exact(initial, matrices, logs), strict=True):
        true = np.where(np.less(true, -float(info.max) * (1 + float(info.eps) / 4)), -inf, true)
        assert value.dtype == logs.dtype
        tolerance = max(2e-14, info.eps)
        np.testing.assert_allclose(value, true, tolerance, 2 * float(info.smallest_subnormal))


@pytest.mark.parametrize("case", [c for c in CASES if c["operation"] == "hmm_filter"])
def test_reported_faults(case):
    got = bayes.filter(**case["inputs"], stochastic="rows")
    np.testing.assert_allclose(got.filtered, np.array(case["right"]["filtered"], float), 1e-15)
    assert got.log_evidence == pytest.approx(float(case["right"]["log_evidence"]), 3e-16)


def test_umbrella():
    logs = np.log([[0.9, 0.2] if seen else [0.1, 0.8] for seen in (1, 1, 0, 1, 1)])
    got = bayes.filter([0.5, 0.5], STAY, logs, stochastic="columns")
    assert got.filtered[:, 0].round(4).tolist() == [0.8182, 0.8834, 0.1907, 0.7308, 0.8673]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 8, 13, 19, 35])
def test_every_probability_keeps_its_digits(n, dtype):
    rng = np.random.default_rng(n)
    for trial in range(12 if n < 9 else 2):
        assert_exact(*harsh(rng, n, 40 if n < 9 else 8, dtype, varying=trial % 2))


@pytest.mark.parametrize("size", [1e8, 1e15, 1e30, np.finfo(float).max / 2])
def test_huge_offsets_and_masks_cost_nothing(size):
    logs = np.array([[-1, -2, size], [-size, -size, 0], [-3, -size, -1], [size, size, 0]])
    assert_exact(np.array([0.3, 0.7, 0]), np.array([[0.9, 0.1, 0], [0.4, 0.6, 0], [0, 0, 1]]), logs)


def masked(rng, n, length, dtype):
    """Masks of several sizes fall on each state in turn, so that the terms beside them decide."""
    initial, matrices, logs = harsh(rng, n, length, dtype, varying=rng.random() < 0.3)
    blocks = np.arange(n) % rng.integers(1, 4)
    matrices = matrices * (blocks == blocks[:, None])
    sizes = rng.choice([1e4, 1e9 + 0.5, 3e11, 1e13, 1e17, 1e30, np.finfo(dtype).max], 3)
    for size in sizes:
        for block in range(3):
            logs[rng.integers(length), blocks == block] = -size
    logs[rng.random(logs.shape) < 0.05] = -sizes[0]
    return initial, matrices / matrices.sum(-1, keepdims=True), logs


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("mask", [-1e9, -1e15, -1e30, "least"])
def test_finite_masks_cancel(mask, dtype):
    mask = np.finfo(dtype).min if mask == "least" else mask
    half, stay = np.full(2, 0.5, dtype), np.eye(2, dtype=dtype)
    logs = np.array([[0, mask], [mask, 0]], dtype)
    got = bayes.filter(half, stay, logs, stochastic="rows")
    np.testing.assert_allclose(got.filtered, [[1, 0], [0.5, 0.5]], 3e-16)
    logs = np.array([[0.3, mask], [-2, mask], [-1, -0.1], [mask, 0.7], [mask, -3]], dtype)
    assert_exact(half, stay, logs)
    assert_exact(half, np.array(STAY, dtype), np.vstack([logs, np.full(2, mask, dtype)]))


@pytest.mark.parametrize(("n", "dtype"), [(2, "f8"), (3, "f4"), (4, "f8"), (7, "f8"), (35, "f8")])
def test_masks_of_any_size_keep_the_terms_beside_them(n, dtype):
    rng = np.random.default_rng(n)
    for _ in range(25 if n < 9 else 1):
        assert_exact(*masked(rng, n, 36 if n < 4 else 12, dtype))


def test_masks_survive_chunks_batches_and_pauses(monkeypatch):
    rng = np.random.default_rng(0)
    initial, plain = np.full(3, 1 / 3), rng.normal(size=(2, 99, 3))
    plain[1, [5, 40, 80], [0, 1, 2]] = -1e30
    whole = bayes.smooth(initial, np.eye(3), plain, stochastic="rows")
    assert whole.filtered[1, -1].min() > 0
    alone = bayes.smooth(initial, np.eye(3), plain[0], stochastic="rows")
    np.testing.assert_array_equal(alone.smoothed, whole.smoothed[0])
    first = pickle.loads(
        pickle.dumps(bayes.filter(initial, np.eye(3), plain[:, :50], stochastic="rows"))
    )
    for _ in range(2):
        second = bayes.filter(first, np.eye(3), plain[:, 50:], stochastic="rows")
        np.testing.assert_array_equal(second.filtered, whole.filtered[:, 50:])
    monkeypatch.setattr(passes, "_WORK", 1)
    paused = bayes.smooth(initial, np.eye(3), plain, stochastic="rows")
    for name in "filtered", "predicted", "smoothed", "log_evidence":
        np.testing.assert_array_equal(getattr(paused, name), getattr(whole, name))


def test_rounded_distributions_mean_the_points_of_the_simplex():
    rng = np.random.default_rng(0)
    initial, matrix = (
        rng.dirichlet(np.ones(3), size).astype("f2").astype(float) for size in ((), 3)
    )
    assert abs(matrix.sum(1) - 1).max() > 1e-5
    assert_exact(initial, matrix, rng.normal(size=(50, 3)))
    got = bayes.filter([1, -1e-17], [[1, -1e-17], [0, 1]], [[0, 90]] * 2, stochastic="rows")
    np.testing.assert_array_equal(got.filtered, [[1, 0]] * 2)


@pytest.mark.parametrize("n", [3, 32, 70])
def test_hmmlearn_agrees(n):
    hmm, rng = pytest.importorskip("hmmlearn.hmm"), np.random.default_rng(n)
    model = hmm.CategoricalHMM(n, implementation="scaling")
    model.startprob_, model.transmat_ = rng.dirichlet(np.ones(n)), rng.dirichlet(np.ones(n), n)
    model.emissionprob_, seen = rng.dirichlet(np.ones(6), n), rng.integers(6, size=3000)
    evidence, smoothed = model.score_samples(seen[:, None])
    logs = np.log(model.emissionprob_.T[seen])
    got = bayes.smooth(model.startprob_, model.transmat_.T, logs, stochastic="columns")
    np.testing.assert_allclose(got.smoothed, smoothed, 1e-12)
    assert got.log_evidence == pytest.approx(evidence, 1e-13)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [2, 7, 40])
def test_chunks_give_the_same_bits(n, dtype):
    rng = np.random.default_rng(n)
    for varying in (False, True) * 4:
        result, matrices, logs = harsh(rng, n, 150, dtype, varying)
        whole = bayes.filter(result, matrices, logs, stochastic="rows")
        for part in np.split(np.arange(150), [0, 1, 37, 37, 101]):
            moves = matrices[part] if varying else matrices
            result = bayes.filter(result, moves, logs[part], stochastic="rows")
            np.testing.assert_array_equal(result.filtered, whole.filtered[part], strict=True)
            np.testing.assert_array_equal(result.predicted, whole.predicted[part])
        assert (result.log_evidence, result.steps) == (whole.log_evidence, 150)


def test_a_state_lost_at_the_cut_revives():
    first = bayes.filter([0.5, 0.5], np.eye(2), [[0, -2000]], stochastic="rows")
    assert first.filtered[-1, 1] == 0
    second = bayes.filter(first, np.eye(2), [[-2000, 0]], stochastic="rows")
    np.testing.assert_allclose(second.filtered, [[0.5, 0.5]], 1e-15)


def test_batches_broadcast():
    rng = np.random.default_rng(0)
    initial, matrices = rng.dirichlet(np.ones(3), (2, 1)), rng.dirichlet(np.ones(3), (4, 8, 3))
    logs = rng.normal(size=(3, 9, 4, 2)).T
    for moves in matrices, matrices[:, :1]:
        got = bayes.smooth(initial, moves, logs, stochastic="rows")
        for i, j in np.ndindex(2, 4):
            one = bayes.smooth(initial[i, 0], moves[j], logs[i, j], stochastic="rows")
            for name in "filtered", "predicted", "smoothed", "log_evidence":
                np.testing.assert_array_equal(getattr(got, name)[i, j], getattr(one, name))


@pytest.mark.parametrize("shape", [(0, 2), (1, 2), (0, 5, 2)])
def test_empty_and_single(shape):
    got = bayes.smooth([0.25, 0.75], STAY, np.zeros(shape), stochastic="rows")
    np.testing.assert_array_equal(got.smoothed, np.broadcast_to([0.25, 0.75], shape))
    assert not np.any(got.log_evidence)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"log_likelihoods": [[0, 0], [-inf, 0]]}, "at step 1 is impossible"),
        ({"log_likelihoods": [[[0, 0]], [[-inf, 0]]]}, "step 0 of sequence 1 is impossible"),
        ({"log_likelihoods": [[0, 0]] * 40 + [[0, np.nan]]}, "state 1 at step 40 is nan"),
        ({"log_likelihoods": [[0, 0], [inf, 0]]}, "state 0 at step 1 is inf"),
        ({"log_likelihoods": [0, 0]}, r"shape \(2,\)"),
        ({"transition": [[0.5, 0.1], [0.5, 0.9]]}, "row 0 of transition sums to 0.6.*'columns'"),
        ({"transition": [np.eye(2), [[1, 0], [1, 1]]]}, r"row 1 of transition\[1\] sums to 2"),
        ({"transition": [[1.5, -0.5], [0, 1]]}, r"transition\[0, 1\] = -0.5"),
        ({"transition": [np.eye(2)] * 5}, "5 matrices for 3 steps"),
        ({"transition": np.eye(3)}, "there are 2 states"),
        ({"initial": [0.5, 0.6]}, "initial sums to 1.1"),
        ({"initial": [1, 0, 0]}, "initial has 3 states"),
        ({"stochastic": "row"}, "'rows' or 'columns'"),
    ],
)
def test_errors_name_the_place(change, message):
    good = {"initial": [1, 0], "transition": np.eye(2), "log_likelihoods": np.zeros((3, 2))}
    with pytest.raises(ValueError, match=message):
        bayes.filter(**(good | {"stochastic": "rows"} | change))


def test_errors_in_a_later_chunk():
    first = bayes.filter([1, 0], np.eye(2), np.zeros((3, 2)), stochastic="rows")
    with pytest.raises(ValueError, match=r"step 3 \(step 0 of this chunk\)"):
        bayes.filter(first, np.eye(2), [[-inf, 0]], stochastic="rows")
    short = bayes.filter([1, 0], [np.eye(2)] * 2, np.zeros((3, 2)), stochastic="rows")
    with pytest.raises(ValueError, match="as many matrices as steps"):
        bayes.filter(short, np.eye(2), [[0, 0]], stochastic="rows")
