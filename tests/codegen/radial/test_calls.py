"""Arguments, errors, threads, progress and calls from njit."""

import signal

import numba
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal
from radial_cases import POSITIVE, module, points

import bregkit as bk
from bregkit.generated._runtime.radial import sweep

k = module("gaussian")


def test_lists_integers_strides_and_one_dimension():
    x = np.arange(24).reshape(6, 4)
    expected = k.field(x[:2, ::2].astype(float), x[::-1, ::2].astype(float), 3.0)
    assert_array_equal(k.field(x[:2, ::2], x[::-1, ::2].tolist(), np.int32(3)), expected)
    line = points(500)
    line.flags.writeable = False
    for n in (5, 500):
        value, gradient = k.renyi_entropy(line[:n], 1, grad=True)
        assert value == k.renyi_entropy(line[:n, None], 1) and gradient.shape == (n,)
    assert k.mean_shift(line[:3], line, 1).shape == (3,)
    assert k.force(np.empty((0, 4)), x, 1).shape == (0, 4)


def test_small_calls_agree_with_the_long_way():
    x, y = points(20, 3), points(15, 3)
    for name in k.SIGNATURES.keys() - {"gram_matmul", "qmi"}:
        function, shapes = getattr(k, name), k.SIGNATURES[name]
        arrays = (x, y)[: shapes.split("->")[0].count("(")]
        for options in [{}] + [{"grad": True}] * shapes.endswith("()"):
            got, long = (function(*arrays, 0.9, **options, progress=p) for p in (None, max))
            for pair in zip(*(r if options else [r] for r in (got, long)), strict=True):
                assert_allclose(*pair, 1e-12, err_msg=name)


def test_whole_weights_are_repeated_points():
    x, counts = points(9, 2), np.arange(9)
    expected = k.information_potential(np.repeat(x, counts, 0), 1)
    assert k.information_potential(x, 1, weights=counts * 1e300) == pytest.approx(expected, 1e-14)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: k.information_potential([], 1), ValueError, "X has shape .* empty"),
        (lambda: k.field(np.ones((2, 3)), np.ones((2, 4)), 1), ValueError, "Y has 3 and X has 4"),
        (lambda: k.field([1, 2], np.ones((5, 2)), 1), ValueError, r"has shape \(1, d\)"),
        (lambda: k.gram(2.0, [1], 1), ValueError, "samples as rows"),
        (lambda: k.mmd2([1], [2], h=0), ValueError, "h = 0 is outside"),
        (lambda: k.mmd2([1], [2], h=[1, 2]), ValueError, "one for each of the 1 dim"),
        (lambda: k.mmd2([1, 3], [2], 1, unbiased=True), ValueError, "two samples in Y"),
        (lambda: k.score([1], [2, np.inf], 1), ValueError, r"X\[1\] = inf"),
        (lambda: k.score([1], ["a"], 1), TypeError, "X has dtype"),
        (lambda: k.field([1], [2, 3], 1, weights=[1, -1]), ValueError, r"weights\[1\] = -1"),
        (lambda: k.field([1], [2, 3], 1, weights=[0, 0]), ValueError, "all zero"),
        (lambda: k.mmd2([1], [2, 3], 1, y_weights=[1]), ValueError, "y_weights has shape"),
        (lambda: k.gram_matmul([1], [2, 3], [1], 1), ValueError, "W has shape"),
        (lambda: k.qmi([1, np.inf, 2], "aba", 1), ValueError, r"Z\[1\] = inf"),
        (lambda: k.qmi([1, 2], "abc", 1), ValueError, "2 samples but 3 labels"),
        (lambda: k.qmi([1, 2], [{1}, {2}], 1), TypeError, "hashable"),
        (lambda: k.qmi([1, 2], [1, np.nan], 1), ValueError, "NaN"),
        (lambda: k.qmi([1, 2], "ab", 1, form="kl"), ValueError, "form must be"),
        (lambda: k.qmi([1, 2], [1, 2], 1, target_kernel=k), TypeError, r"must give \['h'\]"),
        (lambda: module("imq").field([1], [2], 1), ValueError, "no finite integral"),
        (
            lambda: module("cauchy").renyi_entropy([[1, 2]], 1),
            ValueError,
            "in 2 dimensions .*d < 2",
        ),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_no_integral_is_needed_where_the_constant_cancels():
    imq, x = module("imq"), points(8, 2)
    assert imq.cauchy_schwarz_divergence(x, x + 1, 1) > 0
    assert imq.qmi(x, x[:, 0] > 0, 1, form="cauchy_schwarz") > 0


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_nan_gives_nan(kernel):
    k, good, bad = module(kernel), [0.0, 0.5], [0.25, np.nan]
    for name in ("field", "log_field", "force", "score", "mean_shift"):
        assert_array_equal(np.isnan(getattr(k, name)(bad, good, 1)), [False, True], name)
        assert np.isnan(getattr(k, name)(good, bad, 1)).all(), name
    assert_array_equal(np.isnan(k.gram(good, bad, 1)), [[False, True]] * 2)
    assert np.isnan([k.mmd2(good, bad, 1), k.renyi_entropy(bad, 1), k.qmi(bad, "ab", 1)]).all()
    assert np.isnan(k.mmd2(good, good, 1, x_weights=bad))


def test_one_class_or_a_class_for_each_sample():
    z = points(700, 2)
    assert k.qmi(z, [7] * 700, 1) == 0
    potential, own = k.information_potential(z, 1), k.field(z[:1], z[:1], 1)[0]
    assert k.qmi(z, range(700), 1) == pytest.approx((own - potential) / 700, 1e-13)


def test_the_same_bits_on_any_number_of_threads_and_in_any_slices(monkeypatch):
    x, y = points(1500, 3), points(1100, 3)

    def results():
        return *k.mmd2(x, y, 1, grad=True), *k.force_vjp(x, y, x, 1)

    shared = results()
    monkeypatch.setattr(sweep.POOL, "threads", lambda: 1)
    monkeypatch.setattr(sweep, "_SLICE_WORK", 1)
    for pair in zip(shared, results(), strict=True):
        assert_array_equal(*pair)


def test_progress_counts_pairs_and_can_stop_the_run(monkeypatch):
    monkeypatch.setattr(sweep, "_SLICE_WORK", 1)
    x, seen = points(1500, 3), []
    k.mmd2(x, x[:500] + 1, 1, progress=lambda *pair: seen.append(pair))
    assert len(seen) > 3 and seen == sorted(seen)
    assert seen[-1][0] == seen[0][1] == 1500**2 + 500**2 + 1500 * 500
    with pytest.raises(ZeroDivisionError):
        k.information_potential(x, 1, progress=lambda *_: 1 / 0)


def test_an_interrupt_stops_a_run_of_hours():
    k.information_potential(points(600), 1)
    x, before = (
        np.linspace(0, 1, 4_000_000),
        signal.signal(signal.SIGALRM, signal.default_int_handler),
    )
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        k.information_potential(x, 1)
    signal.signal(signal.SIGALRM, before)


def test_calls_from_njit():
    @numba.njit
    def run(x, y):
        value, gradient = k.mmd2(x, y, h=0.8, grad=True)
        return (
            value
            + gradient.sum()
            + k.field(y, x, 0.8, normalize=False).sum()
            + k.renyi_entropy(x, 0.8)
        )

    x, y = points(9, 2), points(5, 2)
    assert run(x, y) == pytest.approx(run.py_func(x, y), 1e-15)


def test_a_parameter_may_have_the_name_of_an_option():
    r, grad = sp.symbols("r grad")
    own = bk.compile(bk.Kernel("own", sp.exp(-grad * r**2), distance=r, params={grad: POSITIVE}))
    assert own.PARAMETERS == ("grad_",)
    expected = (1 + np.exp(-4)) / 2 * 2e20 / np.sqrt(np.pi)
    assert own.information_potential([0, 1e-20], grad_=4e40) == pytest.approx(expected, 1e-14)


def test_a_continuous_target_is_not_silently_taken_for_classes():
    x = points(20)
    with pytest.warns(UserWarning, match="needs a target_kernel") as caught:
        k.qmi(x, np.sin(x), 1)
    assert caught[0].filename == __file__
    assert k.qmi(x, np.sign(x) / 2, 1) == k.qmi(x, x > 0, 1)
