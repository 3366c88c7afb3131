"""`from_logits`, `skew` and `f_divergence`, against their definitions in mpmath."""

import numpy as np
import pytest
import scipy.special
import sympy as sp
from composite_oracle import exactly
from derivative_cases import inputs, module_of
from numpy.testing import assert_allclose, assert_array_equal

import bregkit as bk
from bregkit.generated import brier, burg, fermi_dirac, logsumexp, shannon, tsallis, von_neumann

inf, RNG = np.inf, np.random.default_rng
LOGITS = {
    "usual": ([0.3, -1, 1.2], [1, 0.5, -0.25]),
    "close": ([0.3, -1, 1.2], [0.3 + 2e-6, -1 - 1e-6, 1.2]),
    "shifted": ([0.3, -1, 1.2], [100.301, 99, 101.2]),
    "wide": ([0, 1, -102], [1, 0, -200]),
    "cold": ([0, -50, -60], [0, -45, -70]),
    "apart": ([0, -50, -800], [-790, 0, -30]),
    "masked": ([0.3, -inf, 1], [1, -inf, 0.5]),
    "masked truth": ([0.3, -inf, 1], [1, 0.2, 0.5]),
    "finite mask": ([0.3, -100, 1], [1, -1e38, 0.5]),
}
POINTS = {
    "usual": ([0.2, 0.3, 0.5], [0.1, 0.6, 0.3]),
    "close": ([0.2, 0.3, 0.5], [0.2 * (1 + 3e-7), 0.3 * (1 - 2e-7), 0.5]),
    "adjacent": ([0.25], [0.25 + 2**-25]),
    "far": ([1e-9, 0.3, 5], [1e-3, 1e-10, 0.3]),
}
FUNCTIONS = "entropy", "cross_entropy", "divergence", "jensen_divergence", "f_divergence"


def agree(name, parameters, function, rows, ulps, dtypes=("f4", "f8"), **options):
    """The value, and the gradient in each array relative to its largest entry."""
    rows, module = [np.float32(x) for x in rows[: 2 - (function == "entropy")]], module_of(name)
    value, slopes = exactly(name, parameters, function, rows, **options)
    for dtype in dtypes:
        given, info = [x.astype(dtype) for x in rows], np.finfo(dtype)
        found = getattr(module, function)(*given, *parameters, **options)
        assert found.dtype == dtype
        assert_allclose(found, value, ulps * info.eps)
        found = getattr(module, f"{function}_vjp")(*given, 1, *parameters, **options)
        for ours, true in zip(found[: len(rows)], slopes, strict=False):
            assert_allclose(ours, true, 0, ulps * info.eps * max(abs(true).max(), info.tiny))


@pytest.mark.parametrize("case", LOGITS)
@pytest.mark.parametrize("function", FUNCTIONS[:4])
def test_a_softmax_keeps_its_digits(function, case):
    options = {"skew": 0.1} if function == "jensen_divergence" else {}
    agree("shannon", [], function, LOGITS[case], 16, from_logits=True, **options)


@pytest.mark.parametrize("case", ["usual", "cold", "apart", "masked"])
@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("alpha", [0.5, 1.001])
def test_any_other_map(alpha, function, case):
    agree("tsallis", [alpha], function, LOGITS[case], 64, from_logits=True)


@pytest.mark.parametrize("function", FUNCTIONS[:4])
def test_a_sparse_belief_and_a_barrier(function):
    agree("tsallis", [2.0], function, LOGITS["usual"], 16, from_logits=True)
    agree("fermi_dirac", [], function, LOGITS["cold"], 16, ["f4"], from_logits=True)


@pytest.mark.parametrize("case", POINTS)
@pytest.mark.parametrize("name", ["shannon", "burg", "tsallis", "bose_einstein"])
def test_ratios_and_mixtures_keep_their_digits(name, case):
    parameters = [1.3] * (name == "tsallis")
    agree(name, parameters, "f_divergence", POINTS[case], 16)
    for skew in 0.1, 1 - 1e-9:
        agree(name, parameters, "jensen_divergence", POINTS[case], 16, skew=skew)


@pytest.mark.parametrize("function", ["f_divergence", "divergence", "jensen_divergence"])
def test_gradients_in_a_parameter(function):
    options = {"skew": 0.25} if function == "jensen_divergence" else {}
    for rows, from_logits in (POINTS["usual"], False), (LOGITS["usual"], True):
        true = exactly("tsallis", [1.3], function, rows, from_logits, **options)[1][-1]
        vjp = getattr(tsallis, f"{function}_vjp")
        assert_allclose(vjp(*rows, 1, 1.3, from_logits=from_logits, **options)[-1], true, 1e-12)


def test_the_named_f_divergences_and_their_limits():
    p, q = RNG(0).dirichlet(np.ones(50), (2, 4))
    assert_allclose(shannon.f_divergence(p, q), scipy.special.rel_entr(p, q).sum(1), 1e-14)
    assert_allclose(burg.f_divergence(p, q), scipy.special.rel_entr(q, p).sum(1), 1e-14)
    assert_allclose(brier.f_divergence(p, q), ((p - q) ** 2 / q).sum(1), 1e-14)
    p, q = np.array([[0, 0, 0.25, 1], [0, 0.5, 0, 1e-300]])[:, :, None]
    assert_allclose(shannon.f_divergence(p, q), [0, 0.5, inf, 300 * np.log(10) - 1], 1e-15)
    assert_allclose(burg.f_divergence(p, q), [0, inf, 0.25, 1], 1e-15)
    assert_allclose(brier.f_divergence(p, q), [0, 0.5, inf, 1e300], 1e-15)
    by_p, by_q, by_alpha = tsallis.f_divergence_vjp(p[:3], q[:3], 1, 0.5)  # 2(√p - √q)²
    assert_allclose(np.ravel([by_p, by_q]), [2, -inf, 2, 2, 2, -inf])
    assert_allclose(by_alpha, 0.25 * 4 - 0.5 * 4)  # of p/(1 - α) and of q/α
    with pytest.raises(ValueError, match=r"q\[1\] = -1.0 is outside the domain \[0, oo\)"):
        brier.f_divergence([1, 1], [1, -1])
    with pytest.raises(AttributeError, match=r"needs a domain that contains \(0, oo\)"):
        _ = fermi_dirac.f_divergence


@pytest.mark.parametrize("kind", ["separable", "joint", "summed", "spectral", "quadratic"])
def test_every_kind_has_a_skew(kind):
    module = module_of(kind)
    p, q, *parameters = inputs(module, "jensen_divergence")
    mean, centre = (module.potential(x, *parameters) for x in ([p, q], 0.75 * p + 0.25 * q))
    jensen = module.jensen_divergence
    assert_allclose(jensen(p, q, *parameters, skew=0.25), [0.75, 0.25] @ mean - centre, 1e-11)
    assert not any(jensen(p, q, *parameters, skew=s).any() for s in (0, 1))
    q = np.nextafter(np.nextafter(p, 1), 1)  # then it is s(1 - s) times the divergence
    near = module.divergence(p, q, *parameters) * 0.09
    assert_allclose(jensen(p, q, *parameters, skew=0.1), near, 1e-11)


@pytest.mark.parametrize("kind", ["joint", "summed", "quadratic"])
@pytest.mark.parametrize("function", FUNCTIONS[:4])
def test_every_kind_of_rows_takes_logits(function, kind):
    module = module_of(kind)
    given = inputs(module, function)
    count = len(given) - len(module.PARAMETERS)
    logits, parameters = [4 * x for x in given[:count]], given[count:]
    maps = (module.simplex_map(x, *parameters) for x in logits)
    function = getattr(module, function)
    found = function(*logits, *parameters, from_logits=True)
    assert_allclose(found, function(*maps, *parameters), 1e-11)


@pytest.mark.parametrize("n", [5, 700])
@pytest.mark.parametrize("alpha", [1.0, 1.5, [[1.0], [1.25], [2.0]]])
def test_batches_along_any_axis(alpha, n):
    a, b = RNG(0).normal(size=(200, 3, n)), RNG(1).normal(size=(3, n))
    p, q = (tsallis.simplex_map(x, alpha) for x in (a, b))
    true = tsallis.divergence(p, q, alpha)
    by_q = tsallis.divergence_vjp(p, q, true, alpha)[1]
    by_b = tsallis.simplex_map_vjp(q, np.where(q > 0, by_q, 0), alpha)[0]
    a, b, alpha = a.mT, b.T, np.transpose(alpha)
    assert_allclose(tsallis.divergence(a, b, alpha, axis=1, from_logits=True), true, 1e-11)
    found = tsallis.divergence_vjp(a, b, true, alpha, axis=1, from_logits=True)
    assert [x.shape for x in found] == [a.shape, b.shape, alpha.shape]
    assert_allclose(found[1], by_b.T, 1e-9, 1e-12)


@pytest.mark.parametrize("alpha", [1.0, 1.5])
def test_odd_rows(alpha):
    a = np.array([[0, np.nan], [inf, 0], [0, -inf], [1, 2]])
    found = tsallis.divergence(a, [0, 0], alpha, from_logits=True)
    assert np.isnan(found[0])
    assert_allclose(found[1:3], tsallis.divergence([1, 0], [0.5, 0.5], alpha), 1e-15)
    assert_array_equal(tsallis.divergence(a[1:], a[1:], alpha, from_logits=True), 0)
    assert tsallis.entropy(np.ones((0, 3)), alpha, from_logits=True).shape == (0,)
    with pytest.raises(ValueError, match=r"every entry of the row \[1\] is masked"):
        tsallis.divergence([0, 1], [[0, 1], [-inf, -inf]], alpha, from_logits=True)


def test_a_belief_that_is_masked_under_any_truth_is_infinitely_far():
    assert shannon.divergence([0, -2000], [0, -inf], from_logits=True) == inf
    assert module_of("separable").cross_entropy([0, -2e3], [0, -inf], 1, 1, from_logits=True) == inf


def test_bad_options():
    with pytest.raises(ValueError, match=r"skew = 1.5 is outside its range \[0, 1\]"):
        logsumexp.jensen_divergence([1], [2], skew=1.5)
    with pytest.raises(TypeError, match="skew must be one real number"):
        shannon.jensen_divergence([1], [2], skew=[0.1, 0.2])
    with pytest.raises(ValueError, match=r"q\[1\] = -2.0 is outside"):
        shannon.jensen_divergence([1, 1], [2, -2], skew=0.1)
    with pytest.raises(TypeError, match="from_logits"):
        von_neumann.entropy(np.eye(2), from_logits=True)


@pytest.mark.parametrize("alpha", [[1.3, 1.6], np.linspace(1.1, 2, 65)[:, None]])
def test_a_skew_with_a_parameter_for_each_entry_or_row(alpha):
    p, q = np.array([0.2, 0.8]), np.array([0.5, 0.5])
    first, second, middle = (tsallis.potential(x, alpha) for x in (p, q, 0.8 * p + 0.2 * q))
    true = 0.8 * first + 0.2 * second - middle
    assert_allclose(tsallis.jensen_divergence(p, q, alpha, skew=0.2), true, 1e-13)


def test_logits_of_entries_that_rest_at_a_cap_or_a_kink():
    x, c = sp.symbols("x c")
    domain, params = {x: sp.Interval(0, c)}, {c: sp.Interval.open(0, sp.oo)}
    capped = bk.compile(bk.Potential("capped", x * sp.log(x), domain=domain, params=params))
    logs = np.log([0.6, 0.4, 0.4])
    u, w = logs + np.r_[0, scipy.special.log_softmax([0, -1])], logs + np.array([0, 0, -900])
    found = capped.divergence([3, 0, -1], [900, 0, -900], 0.6, from_logits=True)
    assert_allclose(found, np.exp(u) @ (u - w), 1e-14)
    found = capped.entropy([[1e17, 0, 0], [inf, 0, 0]], 0.6, from_logits=True)
    assert_allclose(found, scipy.special.entr([0.6, 0.2, 0.2]).sum(), 1e-14)
    with pytest.raises(ValueError, match="corner of the simplex, which this domain does not"):
        capped.label_loss([3, 0, -1], 0, 0.5)
    kinked, a, b = module_of("kinked"), [0, 0, 0], [0.9, 0, -2]
    p, q = kinked.simplex_map([a, b], 0.8)
    assert_allclose(q, [0.64, 0.36, 0])
    found = kinked.divergence(a, b, np.full(3, 0.8), from_logits=True)
    assert_allclose(found, kinked.divergence(p, q, 0.8), 1e-14)


def test_gradients_that_are_nearly_too_large_or_at_a_barrier():
    a, b = np.float32([[0, 0, 0], [np.finfo("f4").min, 1, 10]])
    found = shannon.divergence_vjp(a, b, 1, from_logits=True)[0]
    assert_allclose(found, b[0] / 9 * np.array([-2, 1, 1]), 1e-6)
    assert shannon.jensen_divergence(b / 1e3, b / 1e3, skew=1e-6, from_logits=True) == 0
    a = [[0, -76, -76], [0, -inf, -inf]]
    found = fermi_dirac.jensen_divergence_vjp(a, [0, -1, -0.5], 1, from_logits=True)[0]
    assert_allclose(found, 0, 0, 1e-14)
