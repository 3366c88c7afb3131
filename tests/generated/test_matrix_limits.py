"""Matrices as they come in practice: in any units, nearly singular, rounded, masked or labelled."""

import tracemalloc
from fractions import Fraction
from functools import cache

import flint
import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import linalg
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import PolynomialFeatures

import bregkit as bk
from bregkit.generated import logdet, mahalanobis, multivariate_normal, von_neumann
from bregkit.symbolic import catalogue

ORDER, t, a = sp.symbols("n t a")
X, A = (sp.MatrixSymbol(name, ORDER, ORDER) for name in "XA")
x = sp.MatrixSymbol("x", ORDER, 1)
DECLARED = {
    "reciprocal": lambda: bk.Potential("inverse", sp.Trace(X**-1), domain={X: bk.PositiveDefinite}),
    "straight": lambda: bk.Potential.spectral("bend", sp.sqrt(1 + t**2), domain={t: sp.Reals}),
    "fermions": lambda: bk.Potential.spectral(catalogue.fermi_dirac),
    "covariance": lambda: bk.Potential(
        "covariance", x.T * A.I * x, domain={x: sp.Reals}, params={A: bk.PositiveDefinite}
    ),
    "ridge": lambda: bk.Potential(
        "ridge",
        x.T * (A + a * sp.Identity(ORDER)) * x / 3,
        domain={x: sp.Reals},
        params={A: bk.PositiveDefinite, a: sp.Interval(0, sp.oo)},
    ),
}
close = np.testing.assert_allclose


@cache
def own(name):
    return bk.compile(DECLARED[name]())


@pytest.fixture(autouse=True)
def digits():
    with flint.ctx.workprec(1200), mpmath.workdps(150):
        yield


def with_eigenvalues(values, seed=0):
    V = np.linalg.qr(np.random.default_rng(seed).normal(size=(len(values),) * 2))[0]
    M = V * values @ V.T
    return (M + M.T) / 2


def in_units(n, condition, bits, dtype=float):
    """Two matrices with nearly the same axes, and the scale of each coordinate."""
    Q = with_eigenvalues(np.geomspace(1, 1 / condition, n))
    L, d = np.linalg.cholesky(Q), 2.0 ** np.random.default_rng(n).uniform(-bits, bits, n)
    P = L @ with_eigenvalues(np.linspace(0.9, 1.2, n), 1) @ L.T
    return *(((M + M.T) / 2 * np.outer(d, d)).astype(dtype) for M in (P, Q)), d


def ball(M):
    return flint.arb_mat(np.reshape(M, (len(M), -1)).tolist())


def rounded(M):
    return np.array(M.mid().tolist(), float)


def form(v, M):
    return (v.transpose() * M * v)[0, 0]


def natural(h, precision):
    return np.concatenate([h, -precision.ravel() / 2])


def spectral_divergence(f, P, Q):
    (x, _), (y, V) = (mpmath.eigsy(mpmath.matrix(M.tolist())) for M in (P, Q))
    seen = V.T * mpmath.matrix(P.tolist()) * V
    slopes = (mpmath.diff(f, b, h=abs(b) * 1e-60) * (seen[k, k] - b) for k, b in enumerate(y))
    return float(sum(map(f, x)) - sum(map(f, y)) - sum(slopes))


@pytest.mark.parametrize(
    "n, condition, bits, dtype",
    [
        (3, 1e13, 0, float),
        (8, 1e9, 150, float),
        (24, 1e13, 20, float),
        (30, 1e4, 150, float),
        (100, 1e6, 20, float),
        (24, 1e4, 20, np.float32),
    ],
)
def test_results_do_not_depend_on_units_order_or_condition(n, condition, bits, dtype):
    P, Q, d = in_units(n, condition, bits, dtype)
    h, k = (Q @ (np.random.default_rng(0).normal(size=(n, 2)) / d[:, None])).T.astype(dtype)
    p, q, u, v, bound = *map(ball, (P, Q, h, k)), 1e-12 if dtype is float else 2e-7
    p_inverse, q_inverse, mean = p.inv(), q.inv(), (p + q) / 2
    stein = (q_inverse * p).trace() - n - (p.det() / q.det()).log()
    first, second = natural(h, P), natural(k, Q)

    def partition(h, precision):
        return (form(h, precision.inv()) - precision.det().log()) / 2

    for got, true in [
        (logdet.potential(Q), -q.det().log()),
        (logdet.conjugate(-Q), -q.det().log() - n),
        (logdet.divergence(P, Q), stein),
        (logdet.jensen_divergence(P, Q), (mean.det() ** 2 / p.det() / q.det()).log() / 2),
        (mahalanobis.conjugate(h, Q), form(u, q_inverse) / 2),
        (own("covariance").potential(h, Q), form(u, q_inverse)),
        (own("ridge").conjugate(h, Q, 0), form(u, q_inverse) * 0.75),
        (multivariate_normal.potential(second), partition(v, q)),
        (
            multivariate_normal.divergence(first, second),
            (stein + form(p_inverse * u - q_inverse * v, p)) / 2,
        ),
        (
            multivariate_normal.jensen_divergence(first, second),
            (partition(u, p) + partition(v, q)) / 2 - partition((u + v) / 2, mean),
        ),
        (
            own("reciprocal").divergence(P, Q),
            (p_inverse - q_inverse + q_inverse * q_inverse * (p - q)).trace(),
        ),
    ]:
        close(got, float(true), bound)
    inverse = rounded(q_inverse)
    scales = np.sqrt(np.outer(*[np.diagonal(inverse)] * 2))
    for got in -logdet.mirror_map(Q), logdet.inverse_mirror_map(-Q):
        close(got / scales, inverse / scales, 0, bound)
    m = rounded(q_inverse * u).ravel()
    close(mahalanobis.primal(h, Q) * d, m * d, 0, bound * abs(m * d).max())
    m = m.astype(dtype)
    close(mahalanobis.potential(m, Q), float(form(ball(m), q)) / 2, bound)


@pytest.mark.parametrize("n, bits", [(5, 100), (22, 20)])
def test_the_logarithm_of_a_matrix_in_mixed_units(n, bits):
    P, Q, _ = in_units(n, 1e4, bits)
    values, V = mpmath.eigsy(mpmath.matrix(Q.tolist()))
    true = V * mpmath.diag([1 + mpmath.log(value) for value in values]) * V.T
    close(von_neumann.mirror_map(Q), np.array(true.tolist(), float), 0, 1e-12)
    true = spectral_divergence(lambda x: x * mpmath.log(x), np.eye(n), Q / Q.max())
    close(von_neumann.divergence(np.eye(n), Q / Q.max()), true, 1e-12)
    close(von_neumann.divergence([P] * 16, Q), von_neumann.divergence(P, Q), 1e-12)


def test_the_simplex_in_mixed_units():
    n, rng = 12, np.random.default_rng(0)
    _, A, d = in_units(n, 100, 40)
    for theta in rng.normal(size=(8, n)) * d * d.min():
        p = mahalanobis.simplex_map(theta, A)
        free = p > 0
        system = np.pad(A[free][:, free], (0, 1), constant_values=1)
        system[-1, -1] = 0
        *true, level = rounded(ball(system).solve(ball([*theta[free], 1]))).ravel()
        close(p[free], true, 1e-11)
        assert ((theta - A @ p)[~free] < level).all()


def test_eigenvalues_that_span_more_than_the_floats_give_no_wrong_number():
    P, Q, _ = in_units(4, 10, 450)
    close(logdet.divergence(P, Q), logdet.divergence(*in_units(4, 10, 0)[:2]), 1e-12)
    with pytest.raises(ValueError, match="so far apart"):
        logdet.cross_entropy(P, Q)


def test_the_covariance_of_polynomial_features_and_its_inverse():
    features = PolynomialFeatures(2, include_bias=False).fit_transform(load_wine().data)
    C = np.cov(features.T)
    close(logdet.potential(C), float(-ball((C + C.T) / 2).det().log()), 1e-13)
    W, gap = np.linalg.inv(C), features[0] - features[1]
    close(mahalanobis.potential(gap, W), float(form(ball(gap), ball((W + W.T) / 2))) / 2, 1e-13)


@pytest.mark.parametrize("n, bits", [(4, 0), (40, 0), (40, 30)])
def test_a_computed_inverse_counts_as_symmetric(n, bits):
    W = np.linalg.inv(in_units(n, 1e13, bits)[1])
    close(logdet.potential(W), float(-ball((W + W.T) / 2).det().log()), 1e-12)
    single = linalg.inv(in_units(n, 1e4, 0, np.float32)[1], assume_a="general").astype(float)
    assert mahalanobis.potential(np.ones(n), single) > 0


def test_a_matrix_is_singular_only_if_it_really_is():
    close(logdet.potential([[1, 1], [1, 1 + 2**-52]]), 52 * np.log(2), 1e-14)
    assert abs(logdet.potential(linalg.pascal(16).astype(float))) < 1e-12
    for n in 3, 30:
        B = np.random.default_rng(n).integers(-9, 9, (n, n - 1)) * 4.0 ** np.arange(n)[:, None]
        assert logdet.potential(B @ B.T) == np.inf == logdet.conjugate(-B @ B.T)
        with pytest.raises(ValueError, match="it is singular"):
            mahalanobis.potential(np.ones(n), B @ B.T)
    for k in logdet, von_neumann:
        assert k.divergence(np.diag([1, 1e-80]), np.diag([1, 0])) == np.inf


@pytest.mark.parametrize("n", [3, 40])
@pytest.mark.parametrize("large", [1e10, 1e100])
@pytest.mark.parametrize(
    "block, fault", [([[1, 0.9], [-0.9, 1]], "not symmetric"), ([[1, 1.01], [1.01, 1]], "definite")]
)
def test_a_large_unit_hides_no_fault(n, large, block, fault):
    M = linalg.block_diag(large * np.eye(n - 2), block)
    calls = [logdet.potential, von_neumann.entropy, lambda M: mahalanobis.potential(np.ones(n), M)]
    calls.append(lambda M: multivariate_normal.potential(natural(np.ones(n), M)))
    for call in calls:
        for given in M, M[::-1, ::-1], M / large / 7:
            with pytest.raises(ValueError, match=fault):
                call(given)


def test_a_large_unit_hides_no_fault_in_its_own_row():
    for M in [[1, 1e4], [-1e4, 1e14]], [[1e14, 1e4], [-1e4, 1]]:
        with pytest.raises(ValueError, match="not symmetric"):
            logdet.potential(M)
    with pytest.raises(ValueError, match="not positive definite"):
        logdet.potential([[1, 1e-20], [1e-20, 0]])


@pytest.mark.parametrize("n", [4, 30])
@pytest.mark.parametrize("noise", [2e-14, 1e-10, 1e-7])
def test_a_solvers_density_matrix_means_the_nearby_valid_one(n, noise):
    pure, mixed = np.zeros((2, n))
    pure[:2], mixed[:4] = (1 + 3 * noise, -noise), (0.5, 0.5, -noise, noise / 2)
    for made in np.diag, with_eigenvalues:
        assert 0 <= von_neumann.entropy(made(pure)) < 1e-13
        close(von_neumann.entropy(made(mixed)), np.log(2), 50 * noise)
        close(
            von_neumann.divergence(made(mixed[[1, 0, 3, 2, *range(4, n)]]), made(mixed)), 0, 0, 1e-5
        )
        close(von_neumann.divergence(made(pure), made(mixed)), np.log(2), 50 * noise)
        assert von_neumann.divergence(made(mixed), made(pure)) == np.inf
        assert 0 <= von_neumann.jensen_divergence(made(pure), made(pure.clip(0))) < 50 * noise
        with pytest.raises(ValueError, match="not positive definite or semidefinite"):
            von_neumann.entropy(made(pure / noise * 1e-5 * (pure < 0) + (pure > 0) * (1 + 1e-5)))


@pytest.mark.parametrize("n", [1, 2, 4, 30])
def test_no_rounded_state_has_a_negative_entropy(n):
    v = np.random.default_rng(n).normal(size=(40, n, 1))
    pure = v @ v.mT / (v.mT @ v)
    single = pure.astype(np.float32)
    for states in (
        pure,
        pure * (1 + 1e-9),
        single,
        single.astype(float),
        single * np.float64(1 + 1e-9),
    ):
        found = von_neumann.entropy(states)
        assert found.min() >= 0 and found.max() < 1e-5
        assert von_neumann.divergence(states, states).max() == 0
        mixed = np.eye(n)[None] / n / 2
        table = von_neumann.pairwise_divergence(states, mixed)
        close(table[:, 0], von_neumann.divergence(states, mixed), 1e-10)


def test_a_small_eigenvalue_in_float32_is_not_taken_for_zero():
    Q = with_eigenvalues(np.geomspace(1, 3e-7, 200)).astype(np.float32)
    values = np.linalg.eigvalsh(Q.astype(float))
    unit = np.eye(200, dtype=np.float32)
    close(von_neumann.divergence(unit, Q), np.sum(values - 1 - np.log(values)), 2e-7)
    mixed = von_neumann.divergence(unit[:2, :2], with_eigenvalues([1, 1e-9]))
    close(mixed, 9 * np.log(10) - 1, 1e-7)


@pytest.mark.parametrize("scale", [1e6, 1e12, 1e26, 1e30])
def test_a_nearly_straight_potential_on_shared_axes(scale):
    k, Q = own("straight"), scale * with_eigenvalues([1, -2, 0.5])
    for P in 1.5 * Q, 1.001 * Q, Q + scale / 4 * np.eye(3):
        close(k.divergence(P, Q), spectral_divergence(lambda x: (1 + x * x) ** 0.5, P, Q), 1e-12)
    close(k.divergence(np.diag([2, -2]) * scale, np.diag([1, -1]) * scale), 0.5 / scale, 1e-11)
    try:  # the axes are exactly the same, so there is a limit
        close(k.divergence(2 * Q, Q), 0.875 / scale, 1e-11)
    except ValueError as error:
        assert scale > 1e24 and "lost in the rounding" in str(error)


def test_a_rounded_pure_state_against_a_tiny_eigenvalue():
    v = np.array([np.cos(0.05), np.sin(0.05)])
    close(
        von_neumann.divergence(np.outer(v, v), np.diag([1, 1e-30])),
        30 * np.log(10) * v[1] ** 2,
        1e-13,
    )


@pytest.mark.parametrize("more", [0, 18])
def test_eigenvalues_next_to_an_end_other_than_zero(more):
    def f(x):
        return x * mpmath.log(x) + (1 - x) * mpmath.log(1 - x)

    k, Q = own("fermions"), with_eigenvalues([1e-9, 1 - 1e-10, 1 - 3e-10, 0.3, *[0.5] * more])
    for P in with_eigenvalues(np.linspace(0.1, 0.9, len(Q)), 1), Q * (1 - 1e-10):
        close(k.divergence(P, Q), spectral_divergence(f, P, Q), 1e-11)
    assert k.entropy(np.diag([1 + 1e-10, -1e-10, 1])) == 0


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_a_rounded_target_is_on_the_simplex(dtype):
    A, y = with_eigenvalues([1, 2, 3, 4]), np.array([0.1, 0.2, 0.3, 0.4])
    state, limit = with_eigenvalues([0, 0, 0.3, 0.7]), 50 * np.finfo(dtype).eps
    for miss in 1, 1 + 2.0**-21, 1 - 2.0**-21:
        given = (y * miss).astype(dtype).astype(float)
        assert 0 <= mahalanobis.fenchel_young_loss(A @ y + 60, given, A) < limit
        given = (state * miss).astype(dtype).astype(float)
        theta = with_eigenvalues([10, 10, 60 + np.log(0.3), 60 + np.log(0.7)])
        assert 0 <= von_neumann.fenchel_young_loss(theta, given) < 50 * limit


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: von_neumann.fenchel_young_loss(np.eye(2), np.eye(2)), "y has trace 2"),
        (lambda: von_neumann.fenchel_young_loss(np.eye(2), np.diag([1.1, -0.1])), "y is not pos"),
        (lambda: logdet.fenchel_young_loss_vjp(np.eye(2), [np.eye(2)], 1), r"y\[0\] has trace"),
        (lambda: mahalanobis.fenchel_young_loss([1, 2], [1, 1.0], np.eye(2)), "y sums to 2"),
        (lambda: mahalanobis.fenchel_young_loss(np.eye(2), np.arange(2), np.eye(2)), "class"),
    ],
)
def test_any_other_target_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("n", [4, 26])
@pytest.mark.parametrize("mask", [-1e17, -1e30, np.finfo(float).min])
def test_a_finite_mask_acts_as_an_infinite_one(n, mask):
    theta, kept = with_eigenvalues(np.linspace(-1, 2, n)), np.ix_(*[[0, *range(2, n - 1)]] * 2)
    rest, (gibbs, state, stepped) = linalg.expm(theta[kept]), np.zeros((3, n, n))
    gibbs[kept], state[kept] = rest / np.trace(rest), with_eigenvalues(np.arange(n - 2.0), 1)
    state /= np.trace(state)
    loss = von_neumann.fenchel_young_loss(theta[kept], state[kept])
    stepped[kept] = linalg.expm(linalg.logm(gibbs[kept]) + theta[kept])
    theta[1, 1] = theta[-1, -1] = mask
    close(von_neumann.simplex_map(theta), gibbs, 0, 1e-14)
    close(von_neumann.simplex_conjugate(theta), np.log(np.trace(rest)), 1e-13)
    close(von_neumann.fenchel_young_loss(theta, state), loss, 1e-12)
    close(von_neumann.mirror_step(np.eye(n) / n, theta, 1, True), gibbs, 0, 1e-14)
    close(von_neumann.mirror_step(gibbs, theta, 1), stepped, 0, 1e-13)
    theta[1, 1] = -np.inf
    close(von_neumann.conjugate(theta), np.trace(rest) / np.e, 1e-13)
    theta[0, 2] += 0.1
    with pytest.raises(ValueError, match="theta is not symmetric"):
        von_neumann.simplex_map(theta)
    row, unit = [0.3, mask, 0.1], np.eye(3)
    close(mahalanobis.simplex_map(row, unit), [0.6, 0, 0.4], 1e-15)
    close(mahalanobis.mirror_step([0.3, 0.4, 0.3], row, 1, unit, True), [0.6, 0, 0.4], 1e-15)
    close(mahalanobis.fenchel_young_loss(row, [1.0, 0, 0], unit), 0.16, 1e-15)


def test_the_conjugate_is_infinite_outside_the_dual_domain():
    unit, saddle = np.eye(2), np.diag([-1.0, 1])
    moments = [[0, 0, *M.ravel()] for M in (unit, saddle, saddle)]
    for k, theta in (logdet, [-unit, saddle, unit]), (multivariate_normal, moments):
        found, [slopes] = k.conjugate(theta), k.conjugate_vjp(theta, [1, 1, 0])
        close(found, [k.conjugate(theta[0]), np.inf, np.inf], 1e-15)
        close(slopes[0], k.primal(theta[0]), 1e-15)
        assert np.isnan(slopes[1]).all() and not slopes[2].any()
        assert np.isnan(k.conjugate_vjp(theta[1], 1)[0]).all()
    assert own("straight").conjugate([unit * 0, 2 * unit]).tolist() == [-2, np.inf]
    assert mahalanobis.conjugate([[-np.inf, 1], [2, 0]], unit).tolist() == [np.inf, 2]


def test_pandas_matrices_are_matched_by_label():
    names, other = [*"abc"], [*"cab"]
    P, Q = (pd.DataFrame(with_eigenvalues([1, 2, 5], k), names, names) for k in (0, 1))
    rows = pd.DataFrame(np.arange(6.0).reshape(2, 3) ** 2, [*"uv"], names)
    for given in Q.loc[other, other], Q[other], Q.loc[other, other].reset_index(drop=True):
        close(logdet.divergence(P, given), logdet.divergence(P.values, Q.values), 1e-14)
        true = mahalanobis.mirror_map(rows.values, Q.values)
        close(mahalanobis.mirror_map(rows, given), true, 1e-14)
        close(mahalanobis.mirror_map(rows.T, given, axis=0), true.T, 1e-14)
        close(mahalanobis.mirror_map(rows.loc["v"], given), true[1], 1e-14)
    assert not mahalanobis.divergence(rows, rows[other][::-1], Q).any()
    table = mahalanobis.pairwise_divergence(rows, rows[other][::-1], Q)
    assert table[0, 1] == 0 < table[0, 0]
    with pytest.raises(ValueError, match="labels of p and A differ"):
        mahalanobis.potential(rows.rename(columns={"a": "z"}), Q)
    with pytest.raises(ValueError, match="another order"):
        mahalanobis.potential_vjp(rows, [1, 1], Q.loc[other, other])


@pytest.mark.parametrize(
    "dtype, origin", [("i8", -(2**62) - 1), ("u8", 2**64 - 999), (object, 10**25)]
)
def test_long_integers_have_exact_differences(dtype, origin):
    A, steps = np.array([[2.0, 1], [1, 3]]), np.array([[0, 1], [100, 3], [7, 250]])
    P = (steps.astype(object) + origin).astype(dtype)
    gaps = steps[:, None] - steps
    true = np.vecdot(gaps @ A, gaps) / 2
    close(mahalanobis.divergence(P, P[0], A), true[0], 1e-15)
    close(mahalanobis.jensen_divergence(P.T, P[1], A, axis=0), true[1] / 4, 1e-15)
    close(mahalanobis.pairwise_divergence(P, P, A), true, 1e-10)
    close(mahalanobis.divergence_vjp(P, P[0], 1, A)[0], gaps[:, 0] @ A, 1e-15)
    gap = np.array([int(n) - Fraction(float(origin)) for n in P[1]], float)
    close(mahalanobis.divergence(P[1], [float(origin)] * 2, A), gap @ A @ gap / 2, 1e-15)
    with pytest.raises(ValueError, match="float64 would round"):
        mahalanobis.potential(P, A)


@pytest.mark.parametrize("k", [logdet, von_neumann, multivariate_normal, mahalanobis])
def test_broadcasting_does_not_spread_out_the_arguments(k):
    B = np.random.default_rng(0).normal(size=(300, 12, 24))
    P, given = B @ B.mT, [np.eye(288)] * (k is mahalanobis)
    if k in (multivariate_normal, mahalanobis):
        P = B.reshape(300, -1) if given else np.array([*map(natural, B[..., 0], P)])
    first, slopes = k.divergence(P[7], P, *given), k.divergence_vjp(P[7], P, 1, *given)[0]
    k.divergence_vjp(P[:2, None], P[:2], 1, *given)  # compiling takes memory too
    k.divergence(P[:2, None], P[:2], *given)
    tracemalloc.start()
    table = k.divergence(P[:, None], P, *given)
    to_p = k.divergence_vjp(P[:, None], P, 1, *given)[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150 * P.nbytes
    close(table[7], first, 1e-12)
    close(to_p[7, 0], slopes, 1e-9, 1e-9)


def test_covariances_that_share_their_constant_features():
    images, digit = load_digits(return_X_y=True)
    P, Q = (np.cov(images[digit == k].T) for k in (0, 1))
    rank = np.count_nonzero(P.diagonal())
    found = logdet.divergence(P, np.stack([P, 2 * P, Q]))
    np.testing.assert_allclose(found, [0, rank * (np.log(2) - 0.5), np.inf], rtol=1e-12)
