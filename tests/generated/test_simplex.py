"""The simplex functions and the mirror step, against mpmath's bisection."""

import os
import subprocess
import sys
from types import SimpleNamespace

import mpmath
import numba
import numpy as np
import pytest
from kernel_oracle import cases, declare, ulps
from scipy import special

import bregkit as bk
from bregkit.codegen import kinds
from bregkit.codegen.kinds.separable import simplex_audit
from bregkit.symbolic import catalogue
from bregkit.generated import (
    bose_einstein,
    burg,
    euclidean,
    exponential,
    fermi_dirac,
    hellinger,
    kaniadakis,
    shannon,
    softplus,
    tsallis,
)

close, same = np.testing.assert_allclose, np.testing.assert_array_equal
inf, nan, mpf = np.inf, np.nan, mpmath.mpf


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(80):
        yield


def entmax(alpha):
    """(ψ, φ'', an upper bound on the largest entry's dual coordinate)"""
    c = mpf(alpha) - 1
    if not c:
        return mpmath.exp, lambda p: 1 / p, 0
    return lambda u: (c * u) ** (1 / c) if c * u > 0 else 0, lambda p: p ** (c - 1), 1 / c


def solved(theta, response, curvature, ceiling):
    """The maximiser, and each entry's Σ |θⱼ·∂pᵢ/∂θⱼ|."""
    theta = [mpf(t) for t in np.asarray(theta).tolist()]
    lo, hi = ceiling - 10**6, mpf(ceiling)
    for _ in range(260):
        t = (lo + hi) / 2
        p = [response(x - max(theta) + t) for x in theta]
        lo, hi = (t, hi) if sum(p) < 1 else (lo, t)
    s = [1 / curvature(x) if x else 0 for x in p]
    pull = [a * abs(x) if a else 0 for a, x in zip(s, theta, strict=True)]
    moved = [
        (a * (sum(pull) - b) + b * (sum(s) - a)) / sum(s) for a, b in zip(s, pull, strict=True)
    ]
    return p, moved


def assert_accurate(got, true, moved, bound=8):
    for value, exact, slack in zip(got, true, moved, strict=True):
        if exact:
            assert ulps(value, exact, got.dtype.type) <= bound * max(1, slack / exact)
        else:
            assert value == 0


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("alpha", [0.3, 0.9, 1 - 1e-9, 1, 1 + 1e-12, 1.1, 1.25, 1.5, 2, 3, 12])
def test_entmax_at_any_alpha(alpha, dtype):
    rng = np.random.default_rng(0)
    for n, scale in ((2, 1), (5, 0.02), (9, 30), (20, 1e-4), (33, 1)):
        theta = (rng.normal(size=n) * scale).astype(dtype)
        assert_accurate(tsallis.simplex_map(theta, alpha=alpha), *solved(theta, *entmax(alpha)))


def test_other_potentials():
    theta = np.random.default_rng(1).normal(size=(3, 12)) * [[0.01], [1], [8]]
    hybrid = bk.compile(declare("mixed", "x*log(x) - sqrt(x) + x**2", ("0", "oo")))
    for row in theta:
        for module, *truth in (
            (burg, lambda u: -1 / u, lambda p: p**-2, -1),
            (euclidean, lambda u: max(u, 0), lambda p: 1, 1),
            (exponential, lambda u: mpmath.log(max(u, 1)), mpmath.exp, mpmath.e),
            (fermi_dirac, lambda u: 1 / (1 + mpmath.exp(-u)), lambda p: 1 / (p - p * p), 99),
            (
                softplus,
                lambda u: max(-mpmath.log(1 / max(u, 0.1) - 1), 0),
                lambda p: 1 / (2 + 2 * mpmath.cosh(p)),
                0.9,
            ),
        ):
            assert_accurate(module.simplex_map(row), *solved(row, *truth))
        p = hybrid.simplex_map(row)  # no closed form: the slopes must differ from θ by a constant
        assert (
            np.ptp(np.log(p) - 0.5 / np.sqrt(p) + 2 * p - row) < 3e-14 and abs(p.sum() - 1) < 5e-16
        )


def test_a_closed_form_that_overflows_in_its_tail():
    potential = declare("lambert", "x*log(x) - sqrt(x)", ("0", "oo"))
    [found] = kinds.audit(potential, bk.compile(potential), 60, ["float64"], ["simplex_map"])
    assert found.worst <= found.bound


@pytest.mark.parametrize("gap", [6, 40, 800, 3000])
def test_small_entries_under_a_barrier_at_one(gap):
    small = special.expit(-gap / 2)
    p = fermi_dirac.simplex_map([[-inf, gap, 0], [1, -inf, -inf], [0, 0, -inf]])
    close(p, [[0, 1 - small, small], [1, 0, 0], [0.5, 0.5, 0]], rtol=4e-16 * gap)
    y = hellinger.simplex_map([0, -(gap**3)])[1]  # sparse: y is a difference of huge slopes
    close((1 - y) / np.sqrt(y * (2 - y)) - y / np.sqrt(1 - y * y), gap**3, rtol=4e-15)
    both = bk.compile(declare("both", "-log(x) - log(1 - x)", ("0", "1")))
    y = both.simplex_map([0, -(10.0 ** (gap / 30))])[1]
    close(2 / y - 2 / (1 - y), 10 ** (gap / 30), rtol=2e-15)


MAPS = {"softmax": shannon, "sparsemax": euclidean, "entmax": tsallis}


@pytest.mark.parametrize(
    "case", [c for c in cases("values") if c["operation"] in MAPS], ids=lambda c: c["symptom"]
)
def test_faults_of_other_libraries(case):
    given = dict(case["inputs"])
    theta = np.array(given.pop("x"), float).astype(given.pop("dtype", "float64"))
    got = MAPS[case["operation"]].simplex_map(theta, **given)
    assert got.dtype == theta.dtype
    assert_accurate(got, [*map(mpf, case["right"])], [0] * len(got), bound=4)


@pytest.mark.parametrize("alpha", [0.5, 1, 1.5, 12, 400])
def test_ties_masks_and_offsets(alpha):
    for n in (1, 3, 1000):
        close(tsallis.simplex_map(np.full(n, -7e300), alpha), 1 / n, rtol=2e-15)
    rows = [
        [-inf, 2, 2],
        [inf, 9, inf],
        [0, nan, 1],
        [-inf, -inf, 5],
        [-inf] * 3,
        [1e308, -1e308, -inf],
    ]
    expected = [[0, 0.5, 0.5], [0.5, 0, 0.5], [nan] * 3, [0, 0, 1], [0] * 3, [1, 0, 0]]
    close(tsallis.simplex_map(rows, alpha, masked="zeros"), expected, rtol=1e-15)
    with pytest.raises(ValueError, match=r"row \[4\] is masked"):
        tsallis.simplex_map(rows, alpha)


@pytest.mark.parametrize("shape", [(300, 1000), (2, 70_001), (5000, 3), (4, 0, 5)])
def test_large_arrays_along_any_axis(shape):
    theta = np.random.default_rng(2).normal(size=shape)
    close(shannon.simplex_map(theta), special.softmax(theta, -1), rtol=4e-15)
    close(shannon.simplex_conjugate(theta), special.logsumexp(theta, -1), rtol=1e-14, atol=2e-15)
    p = tsallis.simplex_map(theta, 1.5)
    same(tsallis.simplex_map(theta.T, 1.5, axis=0), p.T)
    threshold = (theta - 2 * np.sqrt(p)).max(-1, keepdims=True)
    close(p, np.maximum(theta - threshold, 0) ** 2 / 4, atol=2e-15)
    close(p.sum(-1), 1, rtol=1e-15)


def awkward_rows(n, dtype):
    """Rows that take every path, so that each has neighbours which take another."""
    rng = np.random.default_rng(n)
    theta = rng.normal(size=(45, n)) * rng.choice([0.01, 1, 30, 900], (45, 1))
    theta[::7, 0], theta[3, -1], theta[5, -1], theta[9] = -inf, inf, nan, 2
    y = rng.dirichlet(np.ones(n), 45)
    y[::3] = y[::3] == y[::3].max(1, keepdims=True)
    y[::7, 1], y[4, 0] = 0.5, 1e-40
    y /= y.sum(1, keepdims=True)
    return theta.astype(dtype), y.astype(dtype)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [2, 10, 32, 33, 300])
@pytest.mark.parametrize(
    ("module", "given"), [(shannon, ()), (tsallis, (1.5,)), (tsallis, (3,)), (fermi_dirac, ())]
)
def test_a_row_has_the_same_bits_in_any_batch_and_layout(module, given, n, dtype):
    theta, y = awkward_rows(n, dtype)
    wanted = [True] + [False] * len(given)
    for function in (
        lambda x, y, axis: module.simplex_map(x, *given, axis=axis),
        lambda x, y, axis: module.simplex_conjugate(x, *given, axis=axis),
        lambda x, y, axis: module.fenchel_young_loss(x, y, *given, axis=axis),
        lambda x, y, axis: module.project(y, *given, axis=axis),
        lambda x, y, axis: module.mirror_step(y, x, 0.5, *given, True, axis=axis),
        lambda x, y, axis: module.simplex_map_vjp(y, x, *given, axis=axis, wanted=wanted)[0],
    ):
        alone = np.array([function(*pair, -1) for pair in zip(theta, y, strict=True)])
        same(function(theta, y, -1), alone)
        same(function(theta.T.copy(), y.T.copy(), 0).T, alone)
        same(function(np.repeat(theta, 2, 1)[::-1, ::2], np.asfortranarray(y[::-1]), 1), alone[::-1])
        for shape in ((3, 15, n), (15, 3, n)):
            middle = function(*(x.reshape(shape).swapaxes(1, 2).copy() for x in (theta, y)), 1)
            same(np.moveaxis(middle, 1, -1).reshape(alone.shape), alone)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_entropic_step_spans_the_whole_range(dtype):
    info = np.finfo(dtype)
    p = np.array([[info.max, info.max, 1], [info.smallest_subnormal, 1, 0], [3, 0, 1]], dtype)
    g = np.array([[0, 0, 30], [0, np.log(info.smallest_subnormal) - 3, 9], [1, inf, -inf]], dtype)
    for row, push, got in zip(p, g, shannon.mirror_step(p, g, 1, True), strict=True):
        weights = [x and mpf(x) * mpmath.exp(t) for x, t in zip(row.tolist(), push.tolist(), strict=True)]
        assert_accurate(got, [w / sum(weights) for w in weights], [0] * 3, bound=4)
    same(shannon.project(p[:, [0, 0]]), np.full((3, 2), 0.5))
    close(shannon.mirror_step(p[2], dtype([0, 0, 1e-30]), 1e30, True)[2], 1 / (1 + 3 / np.e), 1e-6)
    same(shannon.mirror_step(p[2], dtype([0, 0, 1]), 1e50, True), [0, 0, 1])
    with pytest.raises(ValueError, match=r"row \[1\] is masked"):
        shannon.mirror_step(p[1:], dtype([[0], [-inf]]), 1, True)
    with pytest.raises(ValueError, match="row is masked"):
        shannon.mirror_step(dtype([0, 0]), dtype([1, -inf]), 0, True)
    with pytest.raises(ValueError, match=r"p\[1\] = inf is outside"):
        shannon.project(dtype([1, inf]))


def test_a_large_push_on_a_small_entry_rounds_no_other():
    close(burg.mirror_step([0.75, 0.25, 1e-30], [0, 8 / 3, 1e20], 1, True)[:2], 0.5, rtol=4e-16)
    got = shannon.mirror_step([0.5, 0.5, 1e-300], [0.1, 0.3, 600], 1, True)
    close(got[:2], special.softmax([0.1, 0.3]), rtol=4e-16)
    same(exponential.mirror_step([900, 800, 3], [-inf, 0, 0], 1, True), [0, 1, 0])
    same(euclidean.mirror_step([0, 0, 0], [1e308, 1.1e308, 0], 10, True), [0, 1, 0])


@pytest.mark.parametrize("name", ["shannon", "tsallis", "burg", "fermi_dirac"])
def test_the_audit_finds_each_function_within_its_bound(name):
    potential, functions = getattr(catalogue, name), simplex_audit.FUNCTIONS
    findings = kinds.audit(potential, getattr(bk.generated, name), 24, ["float64"], functions)
    # The reference cannot reach a corner at which φ or its slope is infinite.
    drawn = [f for f in functions if f != "label_loss" or name in ("shannon", "tsallis")]
    assert [f.function for f in findings if f.worst <= f.bound] == drawn


def test_the_audit_sees_a_wrong_map():
    wrong = SimpleNamespace(simplex_map=lambda theta: special.softmax(theta * (1 + 1e-13)))
    [found] = kinds.audit(catalogue.shannon, wrong, 24, ["float64"], ["simplex_map"])
    assert found.worst > found.bound


def test_a_barrier_among_many_zeros():
    vertex = np.eye(300)[7]
    same(hellinger.project(vertex), vertex)


def test_losses_keep_their_digits_and_their_tails():
    tail = np.log1p(np.exp(-40))
    assert shannon.simplex_conjugate([0, -40]) == pytest.approx(tail, 3e-14, 0)
    assert shannon.fenchel_young_loss([7, -33], [1, 0]) == pytest.approx(tail, 1e-14, 0)
    assert shannon.fenchel_young_loss([0, -2000, -inf], [0, 1, 0]) == 2000
    assert shannon.fenchel_young_loss([0, -inf], [0.5, 0.5]) == inf
    assert tsallis.fenchel_young_loss([[9, 0], [0, 9]], [1, 0], 2).tolist() == [0, 9]
    with pytest.raises(ValueError, match=r"y\[1\] = -0.5 is negative"):
        euclidean.fenchel_young_loss([0, 0], [1.5, -0.5])


@pytest.mark.parametrize("alpha", [0.5, 1, 1.5, 4])
def test_the_loss_is_what_it_is_defined_to_be(alpha):
    rng = np.random.default_rng(3)
    theta, y = rng.normal(size=(40, 6)), rng.dirichlet(np.ones(6), 40) * (rng.random((40, 6)) < 0.8)
    y /= y.sum(1, keepdims=True)
    p = tsallis.simplex_map(theta, alpha)
    conjugate = (theta * p).sum(1) - tsallis.potential(p, alpha)
    close(tsallis.simplex_conjugate(theta, alpha), conjugate, atol=1e-14)
    defined = conjugate + tsallis.potential(y, alpha) - (theta * y).sum(1)
    close(tsallis.fenchel_young_loss(theta, y, alpha), defined, atol=1e-14)


@pytest.mark.parametrize("alpha", [0.5, 1, 1.5, 3, 12])
def test_a_projection_keeps_small_entries(alpha):
    p = np.array([0.75, 0.1875, 0.03125, 0.015625, 0.015625])
    close(tsallis.project(p, alpha), p, rtol=1e-14)
    off = p * [1.1, 1, 1, 0.9, 2]
    lifted = [
        mpf(x) ** (alpha - 1) / (mpf(alpha) - 1) if alpha != 1 else mpmath.log(x) for x in off
    ]
    close(
        tsallis.project(off, alpha), np.array(solved(lifted, *entmax(alpha))[0], float), rtol=1e-13
    )


def test_the_loss_at_a_vertex():
    y = np.array([0.25, 0.125, 0.5, 0.125])
    # The two largest share the mass as σ(50) and σ(-50), so each slope is θ - 9950.
    theta = np.array([3000, -8000, 1e4, 9900])
    expected = fermi_dirac.potential(y) + 1e4 - theta @ y
    close(fermi_dirac.fenchel_young_loss(theta, y), expected, rtol=1e-15)
    raised = bk.compile(declare("raised", "x**2/2 + 10**12*(x + 1)", ("-oo", "oo")))
    theta = [0.3, -0.8, 3.1, 0.9]
    close(raised.fenchel_young_loss(theta, y), euclidean.fenchel_young_loss(theta, y), rtol=1e-15)


def test_the_loss_at_a_kink():
    kinked = bk.compile(declare("kinked", "x**2 + Abs(x - 1/4)", ("-oo", "oo")))
    close(kinked.simplex_map([1, 0, 2.2]), [0.25, 0.25, 0.5], rtol=1e-15)
    close(kinked.fenchel_young_loss([1, 0, 2.2], [0.5, 0.1, 0.4]), 0.315, rtol=2e-15)


def test_a_slope_that_is_flat_at_one():
    flat = bk.compile(declare("flat", "log(cosh(1000*(x - 1/2)))", ("-oo", "oo")))
    same(flat.simplex_map([3000, 0, 0]), [1, 0, 0])


@pytest.mark.parametrize("n", [16, 40, 1000])
def test_many_small_entries_beside_a_large_one(n):
    theta = np.random.default_rng(n).normal(size=(60_000 // n, n)) * 0.1 / n
    theta = np.float32(theta + 0.3 * np.eye(n)[0]).astype(float)
    true = theta + (1 - theta.sum(1, keepdims=True)) / n
    close(tsallis.simplex_map(np.float32(theta), 2), true, rtol=3 * 2.0**-23)


def test_slopes_that_overflow():
    assert burg.project([1e-310, 2, 2]).tolist() == [1e-310, 0.5, 0.5]
    assert exponential.project([[800, 801], [900, 900]]).tolist() == [[0, 1], [0.5, 0.5]]
    assert exponential.project(np.float32([100, 101])).tolist() == [0, 1]
    assert exponential.mirror_step([800, 800], [1, -1e300], 1).tolist() == [800, 800]
    close(tsallis.mirror_step([1e30], [1], 1, alpha=12), 1e30, rtol=1e-15)
    close(fermi_dirac.fenchel_young_loss(np.float32([0, 30]), 0.5), 15 - np.log(4), rtol=1e-6)


def test_a_push_that_underflows():
    close(exponential.mirror_step([-800, -1000], [-1e-200, 1e-200], 1e-200), [-800, -400 * np.log(10)])
    assert tsallis.mirror_step([1e-35], [-1e-200], 1e-200, alpha=12) == pytest.approx(1e-35, 1e-14, 0)
    with pytest.raises(ValueError, match="no finite maximiser"):
        exponential.mirror_step([-1000], [-1e-200], 1e-200)


def test_a_slope_that_cancels_does_not_hide_the_maximiser():
    close(bose_einstein.mirror_step([1e20], [[1e-30], [-1e-30]], 1)[:, 0], 1e20 + np.array([1e10, -1e10]), rtol=1e-15)
    with pytest.raises(ValueError, match="no finite maximiser"):
        bose_einstein.mirror_step([1e20], [2e-20], 1)


def test_a_projection_is_blind_to_an_affine_term():
    p, tilted = [0.1, 0.5, 0.7], bk.compile(declare("tilted", "10**15*x - log(x)", ("0", "oo")))
    close(tilted.project(p), burg.project(p), rtol=1e-15)
    assert np.ptp(1 / burg.project(p) - np.reciprocal(p)) < 1e-14


def test_the_entropic_step_is_bayes_rule():
    p, g = np.array([1e-300, 0.25, 0, 0.75]), np.array([1, -2, 50, 0.5]) + 1e9
    posterior = p * np.exp((g - 1e9) / 2)
    close(shannon.mirror_step(p, g, 0.5, simplex=True), posterior / posterior.sum(), rtol=2e-15)
    close(shannon.mirror_step(p, g - 1e9, 0.5), posterior, rtol=2e-15)
    close(shannon.project(3 * p), p, rtol=1e-15)
    assert shannon.mirror_step([0.5, 0.5], [-inf, 0], 1, simplex=True).tolist() == [0, 1]


def test_a_step_stops_at_the_boundary_or_says_that_it_cannot():
    close(euclidean.mirror_step([1, 2], [4, -4], step=0.5), [3, 0])
    close(tsallis.mirror_step([0.3, 0.3, 0, 0], [-1, 1, -1, 1], 0.5, alpha=2), [0, 0.8, 0, 0.5])
    close(
        tsallis.mirror_step([1e-3, 1e-40], [1e-34, 0], 1, alpha=12),
        [(1e-33 + 11e-34) ** (1 / 11), 1e-40],
        rtol=1e-15,
    )
    close(tsallis.primal([-9, -inf, 0], alpha=2), [0, 0, 0.5])
    close(burg.mirror_step([2, 2], [0.25, -inf], 1), [4, 0])
    with pytest.raises(ValueError, match=r"no finite maximiser exists for the entry \[1\]"):
        burg.mirror_step([2, 2], [0.25, 0.5], 1)
    with pytest.raises(ValueError, match=r"p\[0\] = -2.0 is outside"):
        burg.mirror_step([-2.0], [0], 1)
    negative = bk.compile(declare("negative", "-log(-x)", ("-oo", "0")))
    with pytest.raises(ValueError, match="does not contain the simplex"):
        negative.mirror_step([-1], [0], 1, simplex=True)
    with pytest.raises(AttributeError, match=r"a domain that contains \(0, c\)"):
        negative.simplex_map([0])


def test_a_processor_that_cannot_pack_a_vector():
    code = """if True:
        import numpy as np
        from bregkit.generated import shannon
        print(shannon.fenchel_young_loss(np.arange(99.0), np.eye(99)[90]))
    """
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    close(float(printed), 8 - np.log1p(-1 / np.e), rtol=1e-15)


def test_in_njit():
    @numba.njit
    def run(p, g):
        step, projected = tsallis.mirror_step(p, g, 0.1, 1.5), tsallis.project(p, 1.5)
        on_simplex = tsallis.mirror_step(p, g, 0.1, 1.5, simplex=True)
        losses = tsallis.simplex_conjugate(g, 1.5), tsallis.fenchel_young_loss(g, projected, 1.5)
        return step, on_simplex, tsallis.simplex_map(g, 1.5), tsallis.primal(g, 1.5), losses

    p, g = np.random.default_rng(4).random((2, 6))
    np.testing.assert_equal(run(p, g), run.py_func(p, g))


def test_rows_in_njit_need_no_python(monkeypatch):
    @numba.njit(nogil=True)
    def run(p, g, alpha):
        step = tsallis.mirror_step(p, g, 0.1, alpha, simplex=True)
        return step, tsallis.fenchel_young_loss(g, p, alpha), shannon.simplex_map(g)

    p, g = np.random.default_rng(5).random((2, 100))[:, ::2]
    p /= p.sum()
    expected = {alpha: run.py_func(p, g, alpha) for alpha in (1.5, 2.0)}
    with pytest.raises(ValueError, match="is masked"):
        run(p, np.repeat(-inf, 100)[::2], 1.5)
    with pytest.raises(ValueError, match="alpha = -1.0 is outside"):
        run(p, g, -1.0)
    monkeypatch.setattr(type(tsallis._SIMPLEX), "call", None)
    for alpha in (1.5, 2.0, 2.0, 1.5):
        np.testing.assert_equal(run(p, g, alpha), expected[alpha])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("kappa", [0.5, 0.9])
def test_a_tail_in_which_the_unchecked_response_cancels(kappa, dtype):
    theta = np.tile([0.358, 0.975, 0, 0.961, 1.928], (400, 1)).astype(dtype)
    theta[:, 2] = -np.logspace(3, np.finfo(dtype).precision + 5, 400)
    p, info = kaniadakis.simplex_map(theta, kappa), np.finfo(dtype)
    slopes = theta[:, 2] + (kaniadakis.mirror_map(p[:, 4].astype(float), kappa) - theta[:, 4])
    expected = kaniadakis.inverse_mirror_map(slopes, kappa)
    np.testing.assert_allclose(p[:, 2], expected, 128 * info.eps / kappa, info.tiny)
