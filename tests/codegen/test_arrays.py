"""Emitted functions behave as NumPy's do."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from scipy.special import kl_div

from bregkit.generated import brier, euclidean, shannon, softplus, tsallis

close, same = np.testing.assert_allclose, np.testing.assert_array_equal
P, Q = np.random.default_rng(0).random((2, 5, 7))


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    mutually_broadcastable_shapes(num_shapes=2, max_dims=4, min_side=0, max_side=5), st.randoms()
)
def test_any_shapes_strides_and_axis(shapes, random):
    def array(shape):
        order = random.sample(range(len(shape)), len(shape))
        steps = [random.choice([1, 2, -1]) for _ in shape]
        base = np.random.default_rng(random.getrandbits(16)).random(
            [shape[k] * abs(steps[k]) for k in order]
        )
        return np.asarray(base).transpose(np.argsort(order))[
            (*(slice(None, None, s) for s in steps), ...)
        ]

    p, q = map(array, shapes.input_shapes)
    ndim = max(len(shapes.result_shape), 1)
    axis = random.randrange(-ndim, ndim)
    expected = np.atleast_1d(kl_div(p, q)).sum(axis)
    close(shannon.divergence(p, q, axis=axis), expected, rtol=1e-9, atol=1e-15, strict=True)
    close(shannon.natural_gradient(p, q, axis=axis), p * q, rtol=1e-15, strict=True)
    if p.ndim == ndim:
        close(
            brier.score(p, axis=axis),
            2 * p - (p**2).sum(axis, keepdims=True),
            atol=1e-14,
            strict=True,
        )


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [1, 3, 8, 17, 129, 1023, 1024, 1025, 5000])
def test_a_row_has_the_same_bits_in_any_batch_and_layout(n, dtype):
    rng = np.random.default_rng(n)
    q = rng.normal(size=(40_000 // n + 3, n)).astype(dtype)
    p = q + (rng.normal(size=q.shape) * 10.0 ** rng.integers(-6, 1, (len(q), 1))).astype(dtype)
    batch = softplus.divergence(p, q)
    same(batch[:20], [softplus.divergence(a, b) for a, b in zip(p[:20], q, strict=False)])
    same(batch, softplus.divergence(p.T.copy(), q.T.copy(), axis=0))


def test_a_large_broadcast_is_not_copied_whole():
    import tracemalloc

    p, q = np.random.default_rng(1).random((2, 300, 200))
    shannon.divergence(p, q)
    tracemalloc.start()
    table = shannon.divergence(p[:, None], q[None])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 300 * 300 * 200 * 8 / 10
    close(table[17], kl_div(p[17], q).sum(1), rtol=1e-12)


@pytest.mark.parametrize(
    ("p", "q", "dtype"),
    [
        ([1, 2], (3, 4), np.float64),
        (np.array([1, 2], np.uint8), np.array([3, 4], ">f8"), np.float64),
        (np.array([1, 2], np.float32), np.array([3, 4], np.float32), np.float32),
        (np.array([1, 2], np.float32), np.array([3.0, 4]), np.float64),
        (np.array([1, 2], np.float16), np.array([3, 4], np.float16), np.float32),
        (np.array([1, 2], np.float32), 3.0, np.float32),
        (np.array([1, 2], object), np.ma.array([3, 4]), np.float64),
        (np.frombuffer(b"\0" + np.array([1.0, 2]).tobytes(), offset=1), [3, 4], np.float64),
    ],
)
def test_types_promote_as_in_numpy(p, q, dtype):
    got = shannon.divergence(p, q)
    assert type(got) is dtype
    close(got, kl_div(np.array(p, float), np.array(q, float)).sum(), rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: shannon.divergence(P, Q - (Q[3, 2] == Q)),
            ValueError,
            r"q\[3, 2\] = -.* outside the domain \[0, oo\)",
        ),
        (
            lambda: shannon.entropy(np.r_[np.ones(70_000), -1e-300]),
            ValueError,
            r"p\[70000\] = -1e-300",
        ),
        (
            lambda: shannon.divergence(np.array([1, np.inf]), np.ones(2)),
            ValueError,
            r"p\[1\] = inf",
        ),
        (lambda: shannon.score(-1), ValueError, "q = -1.0 is outside"),
        (lambda: shannon.pairwise_divergence(P, -Q), ValueError, r"Q\[0, 0\] = -"),
        (lambda: shannon.pairwise_divergence(P, Q[:, :3]), ValueError, "rows of P have 7"),
        (
            lambda: softplus.inverse_mirror_map([0.5, 1.5]),
            ValueError,
            r"theta\[1\] = 1.5 .* dual domain \(0, 1\)",
        ),
        (lambda: tsallis.inverse_mirror_map([-1], alpha=2), ValueError, "dual domain .* alpha = 2"),
        (
            lambda: tsallis.entropy(P[0], alpha=0),
            ValueError,
            r"alpha = 0 is outside its range \(0, oo\)",
        ),
        (lambda: tsallis.entropy([], alpha=np.nan), ValueError, "alpha = nan"),
        (lambda: tsallis.entropy(P[0], alpha="2"), TypeError, "alpha must be one real number"),
        (lambda: tsallis.entropy(P[0], alpha=[1j]), TypeError, "alpha must be one real number"),
        (lambda: shannon.divergence(P[0], Q[0, :3]), ValueError, r"\(7,\) and q has shape \(3,\)"),
        (lambda: shannon.entropy(P, axis=2), np.exceptions.AxisError, "axis 2"),
        (lambda: shannon.entropy(P + 0j), TypeError, "p has dtype complex128"),
        (lambda: shannon.entropy(["1"]), TypeError, "p has dtype"),
        (lambda: shannon.entropy(None), TypeError, "p is not an array of real numbers"),
        (lambda: shannon.entropy([[1], [1, 2]]), ValueError, "p is not an array of real numbers"),
        (lambda: shannon.entropy(np.ma.masked_less(P, 0.5)), TypeError, "masked"),
        (lambda: shannon.entropy(P, out=np.empty(7)), ValueError, r"out has shape \(7,\)"),
        (lambda: shannon.entropy(P, out=np.empty(5, int)), TypeError, "array of floats"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    tsallis.entropy(P[0], alpha=2)  # the short cut for single rows is open from now on
    with pytest.raises(error, match=message):
        call()


def test_nan_stays_in_its_row():
    p = P.copy()
    p[2, 4] = np.nan
    for result in (
        shannon.divergence(p, Q),
        shannon.divergence(Q, p),
        shannon.score(p).sum(1),
        shannon.pairwise_divergence(p, Q).sum(1),
        shannon.pairwise_divergence(Q, p).sum(0),
    ):
        assert np.isnan(result).tolist() == [False, False, True, False, False]
    same(np.isnan(shannon.natural_gradient(Q, p)), np.isnan(p))


def test_out_may_be_an_input_and_survives_an_error():
    p = P.copy()
    assert shannon.mirror_map(p, out=p[::-1]).base is p
    close(p[::-1], np.log(P) + 1, atol=1e-15)
    before = p.copy()
    with pytest.raises(ValueError):
        shannon.mirror_map(p, out=p)
    same(p, before)


def test_functions_pickle():
    assert pickle.loads(pickle.dumps(shannon.divergence)) is shannon.divergence


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("module", "values", "offset"),
    [(shannon, (), 0), (tsallis, (2.5,), 0), (euclidean, (), 1e6), (softplus, (), 30)],
)
def test_pairwise_is_accurate_for_close_rows(module, values, offset, dtype):
    rng = np.random.default_rng(5)
    centres = rng.random((6, 1, 50))
    rows = centres * (1 + rng.normal(size=(6, 15, 50)) * np.logspace(-15, -1, 15)[:, None])
    rows = (rows.reshape(-1, 50) + offset).astype(dtype)
    rows[3, :5] = offset
    table = module.pairwise_divergence(rows, rows, *values)
    direct = module.divergence(rows[:, None].astype(float), rows[None].astype(float), *values)
    assert table.dtype == dtype and not table.diagonal().any()
    close(table, direct, rtol=1e-10 if dtype is np.float64 else 1e-5, atol=np.finfo(dtype).tiny)
    same(module.pairwise_divergence(rows.T, rows.T, *values, axis=0), table)


def test_a_large_broadcast_on_the_simplex_is_not_copied_whole():
    import tracemalloc

    rows = np.random.default_rng(0).dirichlet(np.ones(200), 200)
    shannon.fenchel_young_loss(rows[:2, None], rows[:2])
    tracemalloc.start()
    table = shannon.fenchel_young_loss(rows[:, None], rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200**3 * 8 / 4
    same(table[7], shannon.fenchel_young_loss(rows[7], rows))
    cube = np.broadcast_to(rows, (2, 4, 200, 200))
    same(shannon.simplex_map(cube, axis=2)[1, 3], shannon.simplex_map(rows, axis=0))
