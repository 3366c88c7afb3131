"""Parameters that are arrays, against loops of calls with numbers, closed forms and mpmath."""

import mpmath as mp
import numba
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal

import bregkit as bk
from bregkit.generated import pnorm, shannon, tsallis

RNG = np.random.default_rng(0)
ALPHAS = np.array([1.0, 1.5, 2.0, 0.5, 3.0, 1 + 1e-9, 1.3])
ROWS = ("entropy", "divergence", "cross_entropy", "jensen_divergence", "conjugate")
ENTRIES = ("mirror_map", "metric", "natural_gradient", "primal", "mirror_step")
SIMPLEX = ("simplex_map", "log_simplex_map", "simplex_conjugate", "fenchel_young_loss", "project")


@pytest.fixture(scope="module")
def weighted():
    x, w = sp.symbols("x w")
    positive = sp.Interval.open(0, sp.oo)
    declared = bk.Potential(
        "weighted", w * x * sp.log(x), domain={x: sp.Interval(0, sp.oo)}, params={w: positive}
    )
    return bk.compile(declared)


def arguments(module, name, shape):
    """Points of the simplex, which also serve as dual points, and then the step."""
    count = module.SIGNATURES[name].count("(") - 1
    arrays = [*np.random.default_rng(1).dirichlet(np.ones(shape[-1]), (count, *shape[:-1]))]
    if name in ("conjugate", "primal", "mirror_step"):
        arrays[-1] = arrays[-1] - 1
    return arrays, [0.25] * (name == "mirror_step")


@pytest.mark.parametrize("name", ["divergence", "score", "simplex_map", "fenchel_young_loss"])
def test_each_head_has_the_bits_of_its_own_call(name):
    arrays, _ = arguments(tsallis, name, (2, 7, 3, 5))
    function = getattr(tsallis, name)
    each = [function(*(x[:, k] for x in arrays), a) for k, a in enumerate(ALPHAS)]
    assert_array_equal(function(*arrays, ALPHAS[:, None, None]), np.stack(each, 1))
    moved = function(*(np.moveaxis(x, -1, 0) for x in arrays), ALPHAS[:, None], axis=0)
    assert_array_equal(np.moveaxis(moved, 0, -1) if moved.ndim == 4 else moved, np.stack(each, 1))


@pytest.mark.parametrize("name", ["divergence", "metric", "mirror_map", "mirror_step"])
def test_a_summed_potential_takes_a_value_a_row(name):
    (arrays, step), powers = arguments(pnorm, name, (3, 4)), np.array([[1.5], [2.0], [1.2]])
    function = getattr(pnorm, name)
    each = [function(*(x[k] for x in arrays), *step, p) for k, [p] in enumerate(powers)]
    assert_array_equal(function(*arrays, *step, powers), each)


def test_a_matrix_potential_takes_a_value_a_matrix():
    x, c = sp.symbols("x c")
    positive = sp.Interval.open(0, sp.oo)
    declared = bk.Potential.spectral(
        "scaled", -c * sp.log(x), domain={x: positive}, params={c: positive}
    )
    module, roots = bk.compile(declared), RNG.normal(size=(3, 2, 4))
    P, scales = roots @ roots.mT, np.array([1.0, 2.0, 5.0])[:, None, None]
    assert_allclose(module.mirror_map(P, scales), -scales * np.linalg.inv(P), rtol=1e-12)
    to_P, to_c = module.potential_vjp(P, 1.0, scales)
    assert_allclose(to_P, -scales * np.linalg.inv(P), rtol=1e-12)
    assert_allclose(to_c, -np.linalg.slogdet(P)[1][:, None, None], rtol=1e-12)
    with pytest.raises(ValueError, match=r"one value a matrix has shape \(..., 1, 1\)"):
        module.potential(P, [1.0, 2.0])


@pytest.mark.parametrize("name", ROWS + ENTRIES)
def test_each_entry_has_its_own_value(name):
    arrays, step = arguments(tsallis, name, (4, 7))
    arrays[0][0] *= name in ("conjugate", "primal")  # the closed end
    function = getattr(tsallis, name)
    each = [function(*(x[:, k, None] for x in arrays), *step, a) for k, a in enumerate(ALPHAS)]
    expected = np.sum(each, 0) if name in ROWS else np.hstack(each)
    assert_allclose(function(*arrays, *step, ALPHAS), expected, rtol=1e-14)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(2500,), (300, 9), (3, 2, 1100)])
def test_close_points_climb_the_ladder_with_their_own_parameters(shape, dtype):
    rng, eps = np.random.default_rng(2), np.finfo(dtype).eps
    p, which = rng.uniform(0.1, 3, shape).astype(dtype), rng.integers(0, 7, shape)
    q = (p * (1 + eps ** rng.uniform(0.2, 0.9, shape))).astype(dtype)
    terms = np.choose(which, [tsallis.divergence(p[..., None], q[..., None], a) for a in ALPHAS])
    found = tsallis.divergence(p, q, ALPHAS[which])
    assert found.dtype == dtype
    assert_allclose(found, terms.sum(-1, float), rtol=16 * eps)
    assert_array_equal(tsallis.divergence(p.T, q.T, ALPHAS[which].T, axis=0), found.T)


def test_a_weighted_entropy(weighted):
    (P, Q), w = RNG.dirichlet(np.ones(40), (2, 60)), RNG.uniform(0.5, 2, 40)
    P[0, 0] = Q[1, 2] = P[3, 2] = 0
    with np.errstate(all="ignore"):
        logs = np.where(P > 0, np.log(P), 0)
        ratios = np.where(P[:, None] > 0, P[:, None] * np.log(P[:, None] / Q), 0)
        score = w * (np.log(P) + 1) - (w * P).sum(1, keepdims=True)
    assert_allclose(weighted.entropy(P, w), -(w * P * logs).sum(1), rtol=1e-14)
    assert_allclose(weighted.score(P, w), score, rtol=1e-13)
    table = (w * (ratios - P[:, None] + Q)).sum(2)
    assert_allclose(weighted.pairwise_divergence(P, Q, w), table, rtol=1e-13)
    assert_allclose(weighted.pairwise_divergence(P.T, Q[:2].T, w, axis=0), table[:, :2], rtol=1e-13)


def test_only_some_columns_of_a_table_have_a_wall():
    P, Q = RNG.dirichlet(np.ones(7), (2, 80))
    Q[:7][np.eye(7, dtype=bool)] = P[0, 0] = 0
    expected = tsallis.divergence(P[:, None], Q, ALPHAS)
    assert np.isinf(expected[1:, 0]).all() and np.isfinite(expected[:, 1]).all()
    assert_allclose(tsallis.pairwise_divergence(P, Q, ALPHAS), expected, rtol=1e-13)


def test_a_weighted_softmax(weighted):
    theta, w = np.array([1.0, -2.0, 0.5, -np.inf, -60.0]), np.array([1.0, 0.3, 4.0, 1.0, 0.7])
    y = np.array([0.25, 0.25, 0.25, 0, 0.25])
    with mp.workdps(50):
        pairs = [(mp.mpf(t), mp.mpf(a)) for t, a in zip(theta, w, strict=True)]
        level = mp.findroot(lambda s: sum(mp.exp((t + s) / a - 1) for t, a in pairs) - 1, 0)
        p = [mp.exp((t + level) / a - 1) for t, a in pairs]
        best = sum(x * (t - a * mp.log(x)) for x, (t, a) in zip(p, pairs, strict=True) if x)
        at_y = sum(x * (t - a * mp.log(x)) for x, (t, a) in zip(y, pairs, strict=True) if x)
    assert_allclose(weighted.simplex_map(theta, w), np.array(p, float), rtol=3e-14)
    assert_allclose(weighted.simplex_conjugate(theta, w), float(best), rtol=2e-15)
    assert_allclose(weighted.fenchel_young_loss(theta, y, w), float(best - at_y), rtol=2e-15)
    assert weighted.fenchel_young_loss(theta, np.full(5, 0.2), w) == np.inf
    # A projection adds the same to each dual coordinate.
    shifts = w * np.log(weighted.project(w, w) / w)
    assert_allclose(shifts, shifts[0], rtol=1e-14)


@pytest.mark.parametrize("name", [*SIMPLEX, "mirror_step"])
@pytest.mark.parametrize("scale", [0.01, 1, 30])
def test_the_search_for_arrays_agrees_with_the_compiled_one(name, scale):
    arrays, step = arguments(tsallis, name, (7, 12, 9))
    options = {"simplex": True} if step else {}
    if name not in ("project", "mirror_step"):
        arrays[0] = scale * np.random.default_rng(3).normal(size=(7, 12, 9))
        arrays[0][:, 0, :3], arrays[0][:, 1, :2], arrays[0][:, 2, 0] = -np.inf, np.inf, np.nan
        arrays[-1][:, 4] = np.eye(9)[arrays[0][:, 4].argmax(1)]
    else:
        arrays[0][:, 0, :3] = 0
        arrays[-1] *= scale
    function = getattr(tsallis, name)
    each = [function(*(x[k] for x in arrays), *step, a, **options) for k, a in enumerate(ALPHAS)]
    found = function(*arrays, *step, np.tile(ALPHAS[:, None, None], 9), **options)
    assert_allclose(found, each, rtol=2e-13, atol=1e-16 * (found.ndim == 3))


def test_entries_rest_on_their_own_kinks():
    x, a = sp.symbols("x a")
    formula, ranges = x**2 / 2 + sp.Abs(x - a), {a: sp.Interval.open(0, 1)}
    module = bk.compile(bk.Potential("kinked", formula, domain={x: sp.Reals}, params=ranges))
    theta, kinks, y = np.array([0.0, 0.3, 1.3]), np.array([0.1, 0.3, 0.2]), np.array([1.0, 0, 0])
    p = module.simplex_map(theta, kinks)
    assert_array_equal(p[:2], kinks[:2])
    assert_allclose(p[2], 0.6, rtol=1e-15)
    at_p, at_y = (theta @ z - (z**2 / 2 + abs(z - kinks)).sum() for z in (p, y))
    assert_allclose(module.fenchel_young_loss(theta, y, kinks), at_p - at_y, rtol=1e-15)


def test_masks_with_a_value_for_each_entry():
    theta = np.array([[0.0, 1.0], [-np.inf, -np.inf]])
    assert not tsallis.simplex_map(theta, [1, 2], masked="zeros")[1].any()
    with pytest.raises(ValueError, match=r"the row \[1\] is masked"):
        tsallis.simplex_map(theta, [1, 2])


def test_a_parameter_widens_the_batch_and_fills_out():
    p, out = np.float32([0.25, 0.75]), np.empty(7, np.float32)
    assert tsallis.entropy(p, ALPHAS[:, None], out=out) is out
    assert_array_equal(out, [tsallis.entropy(p, a) for a in ALPHAS])
    assert tsallis.mirror_map(p, [1, 2]).dtype == np.float32
    assert tsallis.mirror_map(0.5, ALPHAS).shape == (7,)
    assert tsallis.entropy(p, np.ones((0, 1))).shape == (0,)
    steps = shannon.mirror_step(p, [1, 0], [[0.0], [np.log(3)]], simplex=True)
    assert_allclose(steps, [p, [0.5, 0.5]], rtol=1e-6)


def test_a_labelled_parameter_is_matched_by_label():
    frame, alpha = pd.DataFrame([[0.2, 0.8]], columns=["a", "b"]), pd.Series({"b": 2.0, "a": 1.0})
    assert tsallis.entropy(frame, alpha) == tsallis.entropy([0.2, 0.8], [1.0, 2.0])
    with pytest.raises(ValueError, match="alpha has its labels in another order"):
        tsallis.entropy_vjp(frame, 1.0, alpha)
    with pytest.raises(ValueError, match="only one has"):
        tsallis.entropy(frame, alpha.rename({"a": "c"}))


ONES = np.full((2, 3), 1 / 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tsallis.entropy(ONES, [[1], [-2]]), r"alpha\[1, 0\] = -2.0 is outside its range"),
        (lambda: tsallis.entropy(ONES, [1, np.nan, 1]), r"alpha\[1\] = nan is outside"),
        (lambda: tsallis.entropy(ONES, [1, 2]), r"alpha has shape \(2,\), which do not broadcast"),
        (lambda: tsallis.entropy([1, -1, 1], [1, 2, 3]), r"p\[1\] = -1.0 is outside the domain"),
        (lambda: tsallis.entropy([[1], [-1]], [[1], [2]]), r"\[1, :\], where alpha = 2.0: p\[0\]"),
        (lambda: pnorm.entropy(ONES, [2, 2, 2]), "only a separable potential"),
        (lambda: tsallis.pairwise_divergence(ONES, ONES, [[1], [2]]), "each of the 3 entries"),
        (lambda: shannon.mirror_step(ONES, 0, [1, 2, 3], simplex=True), "one number a row"),
        (lambda: tsallis.fenchel_young_loss(ONES[:, :2], np.arange(2), [[1], [2]]), "labels"),
    ],
)
def test_a_bad_entry_or_shape_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("function", [tsallis.entropy, tsallis.simplex_map, pnorm.potential])
def test_njit_code_refuses_an_array(function):
    with pytest.raises(numba.TypingError, match="a parameter is one number and not an array"):
        numba.njit(lambda p, a: function(p, a))(ONES[0], np.full(3, 1.5))


def test_the_last_stage_reads_the_parameters_of_each_entry():
    P, Q = 10.0 ** np.random.default_rng(0).uniform(-320, 300, (2, 20, 7, 1))
    each = [tsallis.divergence(P[:, k], Q[:, k], a) for k, a in enumerate(ALPHAS)]
    found = tsallis.divergence(P, Q, np.tile(ALPHAS[:, None], (20, 1, 1)))
    assert_allclose(found, np.stack(each, 1), rtol=4e-15)


def test_a_method_refuses_an_array():
    with pytest.raises(TypeError, match="only a module's own functions take an array"):
        bk.scoring.mean_score(tsallis, ONES, [0, 1], alpha=[[1.0], [2.0]])


def test_dask_cuts_a_parameter_with_its_array():
    da = pytest.importorskip("dask.array")
    P = RNG.dirichlet(np.ones(7), 7)
    lazy = da.from_array(P, (3, 4))
    for alpha in (ALPHAS, ALPHAS[:, None]):
        for function in (tsallis.entropy, tsallis.mirror_map, tsallis.simplex_map):
            assert_allclose(function(lazy, alpha).compute(), function(P, alpha), rtol=1e-14)
    table = tsallis.pairwise_divergence(lazy, P, ALPHAS).compute()
    assert_allclose(table, tsallis.pairwise_divergence(P, P, ALPHAS), rtol=1e-14)


def differences(f, x):
    steps = np.eye(x.size).reshape(-1, *x.shape) * 1e-6
    return np.reshape([(f(x + h) - f(x - h)) / 2e-6 for h in steps], x.shape)


@pytest.mark.parametrize("shape", [(3, 1), (4,)])
@pytest.mark.parametrize("name", [*ROWS, *ENTRIES, *SIMPLEX, "score"])
def test_a_cotangent_has_the_shape_of_its_parameter(name, shape):
    (first, *rest), step = arguments(tsallis, name, (3, 4))
    arrays, function = [first[0], *rest], getattr(tsallis, name)
    alpha = np.resize([1.0, 1.5, 0.7, 1.2, 1.1], shape)
    result = function(*arrays, *step, alpha)
    v = np.random.default_rng(4).normal(size=result.shape)
    given = [result] if name == "simplex_map" else arrays
    to_first, *_, to_alpha = getattr(tsallis, f"{name}_vjp")(*given, v, *step, alpha)
    expected = differences(lambda a: (v * function(*arrays, *step, a)).sum(), alpha)
    assert to_alpha.shape == shape
    assert_allclose(to_alpha, expected, rtol=1e-6, atol=1e-8)
    expected = differences(lambda x: (v * function(x, *rest, *step, alpha)).sum(), arrays[0])
    to_first = to_first.reshape(-1, 4).sum(0) if name == "simplex_map" else to_first
    assert_allclose(to_first, expected, rtol=1e-6, atol=1e-8)


def test_cotangents_of_a_table_and_of_steps():
    (P, Q), _ = arguments(tsallis, "divergence", (40, 4))
    alpha, v = np.array([1.0, 1.5, 0.7, 2.0]), np.random.default_rng(5).normal(size=(40, 40))
    to_P, to_Q, to_alpha = tsallis.pairwise_divergence_vjp(P, Q, v, alpha)
    expected = tsallis.divergence_vjp(P[:, None], Q, v, alpha)
    for found, other in zip((to_P[:, None], to_Q, to_alpha), expected, strict=True):
        assert_allclose(found, other, rtol=1e-9)
    for steps, simplex in ((alpha / 8, False), (v[:, :1] / 8, True)):
        to_steps = tsallis.mirror_step_vjp(P, Q, v[:, :4], steps, 1.0, simplex)[2]

        def moved(s, simplex=simplex):
            return (v[:, :4] * tsallis.mirror_step(P, Q, s, 1.0, simplex)).sum()

        assert type(to_steps) is np.ndarray
        assert_allclose(to_steps, differences(moved, steps), rtol=1e-5, atol=1e-8)
