"""The catalogue's matrix potentials, against mpmath, torch and their scalar potentials."""

import pickle

import mpmath
import numba
import numpy as np
import pytest
import torch
from scipy import linalg

from bregkit.generated import logdet, mahalanobis, multivariate_normal, shannon, von_neumann


def rotation(rng, n):
    return np.linalg.qr(rng.normal(size=(n, n)))[0]


def definite(rng, n, condition=10.0):
    V = rotation(rng, n)
    X = V * np.geomspace(1, 1 / condition, n) @ V.T
    return (X + X.T) / 2


def symmetric(rng, *shape):
    X = rng.normal(size=(*shape, shape[-1]))
    return X + X.mT


def nearby(rng, Q, gap):
    """Close in Q's own metric, which is the harder case."""
    L = np.linalg.cholesky(Q)
    P = Q + gap * L @ symmetric(rng, len(Q)) @ L.T / (4 * len(Q))
    return (P + P.T) / 2


def natural(mean, precision):
    return np.concatenate([precision @ mean, -precision.ravel() / 2])


@mpmath.workdps(70)
def relative_entropy(P, Q):
    P, Q = mpmath.matrix(P.tolist()), mpmath.matrix(Q.tolist())
    (x, _), (y, V) = mpmath.eigsy(P), mpmath.eigsy(Q)
    seen = V.T * P * V
    terms = (a * mpmath.log(a) - seen[i, i] * mpmath.log(y[i]) - a + y[i] for i, a in enumerate(x))
    return float(sum(terms))


@mpmath.workdps(70)
def stein(P, Q):
    R = mpmath.matrix(Q.tolist()) ** -1 * mpmath.matrix(P.tolist())
    return float(sum(R[i, i] - 1 for i in range(len(P))) - mpmath.log(mpmath.det(R)))


@mpmath.workdps(70)
def gaussian_kl(first, second, d):
    A, B = (-2 * mpmath.matrix(x[d:].reshape(d, d).tolist()) for x in (first, second))
    gap = A**-1 * mpmath.matrix(first[:d].tolist()) - B**-1 * mpmath.matrix(second[:d].tolist())
    R = B * A**-1
    spread = sum(R[i, i] - 1 for i in range(d)) - mpmath.log(mpmath.det(R))
    return float((spread + (gap.T * B * gap)[0]) / 2)


@pytest.mark.parametrize("module, truth", [(von_neumann, relative_entropy), (logdet, stein)])
@pytest.mark.parametrize("n, condition", [(1, 1), (2, 3), (4, 1), (5, 200), (4, 1e6), (18, 1e4)])
def test_divergences_keep_their_digits(module, truth, n, condition):
    rng = np.random.default_rng(n)
    Q = definite(rng, n, condition)
    pairs = [nearby(rng, Q, gap) for gap in ((1, 1e-4, 1e-9, 1e-14) if n < 10 else (1e-9,))]
    for P in [*pairs, 3 * definite(rng, n, condition), Q * 1e-9]:
        assert module.divergence(P, Q) == pytest.approx(truth(P, Q), rel=1e-12, abs=0)
    assert module.divergence(Q, Q) == 0 == module.jensen_divergence(Q, Q)


@pytest.mark.parametrize("module", [von_neumann, logdet])
def test_lapack_agrees_with_the_stacks(module):
    rng = np.random.default_rng(8)
    Q = np.array([definite(rng, 24, 10.0**k) for k in range(1, 10)])
    for P in Q[::-1], np.array([nearby(rng, X, 1e-8) for X in Q]):
        np.testing.assert_allclose([*map(module.divergence, P, Q)], module.divergence(P, Q), 1e-11)
    np.testing.assert_allclose([*map(module.entropy, Q)], module.entropy(Q), 1e-12)


@pytest.mark.parametrize("n, count", [(5, 19), (32, 2), (33, 3), (161, 2)])
def test_cholesky_factors_at_the_edges_of_their_panels(n, count):
    rng = np.random.default_rng(n)
    Q, m = definite(rng, n), rng.normal(size=(count, n))
    P = np.array([definite(rng, n) for _ in range(count)])
    ratios = np.array([linalg.eigvalsh(X, Q) for X in P])
    stein, close = (ratios - 1 - np.log(ratios)).sum(1), np.testing.assert_allclose
    close(logdet.divergence(P, Q), stein, 1e-12)
    close(logdet.potential(P), -np.linalg.slogdet(P)[1], 1e-13)
    close(logdet.mirror_map(P), -np.linalg.inv(P), atol=1e-13)
    p, q = [*map(natural, m, P)], natural(m[0], Q)
    gaps, far = (np.einsum("ki,kij,kj->k", x, P, x) for x in (m - m[0], m))
    close(multivariate_normal.divergence(p, q), (stein + gaps) / 2, 1e-12)
    close(multivariate_normal.potential(p), (far + logdet.potential(P)) / 2, 1e-12)
    P[-1, 1, -1] += 1e-6
    with pytest.raises(ValueError, match=rf"p\[{count - 1}\] is not symmetric"):
        logdet.divergence(P, Q)


def test_the_units_of_the_coordinates_do_not_matter():
    rng = np.random.default_rng(0)
    P, Q, units = definite(rng, 40, 1e7), definite(rng, 40, 1e7), 2.0 ** rng.integers(-40, 40, 40)
    scaled = (X * np.outer(units, units) for X in (P, Q))
    assert logdet.divergence(*scaled) == pytest.approx(logdet.divergence(P, Q), 1e-12)


@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
def test_far_pairs_are_not_taken_as_close_at_any_scale(scale):
    rng = np.random.default_rng(0)
    P, Q = 1e-9 * definite(rng, 3), definite(rng, 3)
    got = von_neumann.divergence_vjp(scale * P, scale * Q, 1)[0]
    np.testing.assert_allclose(got, linalg.logm(P) - linalg.logm(Q), 1e-11)


def test_the_mean_of_ill_conditioned_matrices_keeps_its_digits():
    rng = np.random.default_rng(0)
    P = nearby(rng, Q := definite(rng, 3, 1e9), 0.1)
    with mpmath.workdps(70):
        p, q = (mpmath.matrix(X.tolist()) for X in (P, Q))
        true = mpmath.log(mpmath.det((p + q) / 2) ** 2 / mpmath.det(p * q)) / 2
    assert logdet.jensen_divergence(P, Q) == pytest.approx(float(true), rel=1e-11, abs=0)


@pytest.mark.parametrize("n", [3, 24])
def test_an_infinite_diagonal_entry_of_theta_takes_its_limit(n):
    theta, close = symmetric(np.random.default_rng(n), n), np.testing.assert_allclose
    theta[0, 0], state = -np.inf, np.diag([0, *[1 / (n - 1)] * (n - 1)])
    close(von_neumann.inverse_mirror_map(von_neumann.mirror_map(state)), state, atol=1e-15)
    gibbs = linalg.block_diag(0, rest := linalg.expm(theta[1:, 1:])) / np.trace(rest)
    close(von_neumann.simplex_map(theta), gibbs, atol=1e-13)
    close(von_neumann.conjugate(theta), np.trace(rest) / np.e, 1e-12)
    loss = von_neumann.fenchel_young_loss(theta[1:, 1:], state[1:, 1:])
    close(von_neumann.fenchel_young_loss(theta, [state, np.eye(n) / n]), [loss, np.inf], 1e-12)
    theta[0, 1] = theta[1, 0] = -np.inf
    with pytest.raises(ValueError, match="theta has an infinite entry"):
        von_neumann.inverse_mirror_map(theta)


@pytest.mark.parametrize("n, count", [(1, 3), (7, 2500), (17, 1001), (260, 9)])
def test_rows_times_a_matrix_at_the_edges_of_their_tiles(n, count):
    rng, k = np.random.default_rng(n), mahalanobis
    A, (p, q) = definite(rng, n), rng.normal(size=(2, count, n))
    p[1, -1] = np.nan

    def close(got, expected):
        np.testing.assert_allclose(got, expected, 1e-12, 1e-12)

    close(k.divergence(p, q[0], A), np.vecdot((p - q[0]) @ A, p - q[0]) / 2)
    close(k.mirror_step(q, p, 0.5, A), q + p @ np.linalg.inv(A) / 2)
    close(1e20 * k.cross_entropy(p, 1e-20 * q, A), -np.vecdot(q @ A, p))
    p[-1, 0] = np.inf
    with pytest.raises(ValueError, match=rf"p\[{count - 1}, 0\] = inf"):
        k.natural_gradient(p, q, A)


def test_badly_scaled_matrices_are_not_singular():
    rng, scales = np.random.default_rng(0), np.array([1e-8, 1, 1e6])
    Q = definite(rng, 3) * np.outer(scales, scales)
    for P in nearby(rng, Q, 1), nearby(rng, Q, 1e-9):
        assert logdet.divergence(P, Q) == pytest.approx(stein(P, Q), rel=1e-12, abs=0)
    P = nearby(rng, Q := 1e-150 * definite(rng, 3), 1e-15)
    assert von_neumann.divergence(P, Q) == pytest.approx(relative_entropy(P, Q), rel=1e-12, abs=0)
    tiny = von_neumann.divergence(np.eye(2) / 2, np.diag([1, 1e-30]))
    assert tiny == pytest.approx(shannon.divergence([0.5, 0.5], [1, 1e-30]), rel=1e-14)


@pytest.mark.parametrize("d, distance", [(1, 1), (3, 1), (3, 1e6), (6, 30), (34, 1)])
@pytest.mark.parametrize("gap", [1, 1e-5, 1e-11])
def test_the_kl_of_close_gaussians(d, distance, gap):
    rng = np.random.default_rng(d)
    mean, precision = distance * rng.normal(size=d), definite(rng, d, 50)
    first = natural(mean, precision)
    second = natural(mean + gap * rng.normal(size=d), nearby(rng, precision, gap))
    got = multivariate_normal.divergence(second, first)
    assert got == pytest.approx(gaussian_kl(first, second, d), rel=1e-12, abs=0)


def test_gaussians_agree_with_torch():
    rng = np.random.default_rng(1)
    usual = [(rng.normal(size=4), definite(rng, 4)) for _ in range(2)]
    first, second = (
        torch.distributions.MultivariateNormal(torch.tensor(m), precision_matrix=torch.tensor(A))
        for m, A in usual
    )
    p, q = (natural(*pair) for pair in usual)
    kl = torch.distributions.kl_divergence(first, second).item()
    assert multivariate_normal.divergence(q, p) == pytest.approx(kl, rel=1e-12)
    mean = usual[0][0]
    moments = [*mean, *(first.covariance_matrix.numpy() + np.outer(mean, mean)).ravel()]
    np.testing.assert_allclose(multivariate_normal.mirror_map(p), moments, 1e-12)
    at_zero = first.log_prob(torch.zeros(4, dtype=torch.float64)).item() + 2 * np.log(2 * np.pi)
    assert multivariate_normal.potential(p) == pytest.approx(-at_zero, rel=1e-12)


@pytest.mark.parametrize("n", [2, 5, 24, 110])
@pytest.mark.parametrize("dtype, close", [(np.float64, 1e-12), (np.float32, 1e-5)])
def test_singular_states_take_their_limits(n, dtype, close):
    V = rotation(np.random.default_rng(n), n)
    pure, other = (np.outer(v, v).astype(dtype) for v in V.T[:2])
    mixed = (V[:, : n // 2 + 1] @ V[:, : n // 2 + 1].T / (n // 2 + 1)).astype(dtype)
    assert abs(von_neumann.entropy(pure)) < close
    assert von_neumann.divergence(pure, pure) == 0
    assert von_neumann.divergence(pure, mixed) == pytest.approx(np.log(n // 2 + 1), close)
    assert von_neumann.cross_entropy(pure, mixed) == pytest.approx(np.log(n // 2 + 1), close)
    assert von_neumann.divergence(mixed, pure) == np.inf == von_neumann.divergence(other, pure)
    assert von_neumann.jensen_divergence(pure, other) == pytest.approx(np.log(2), close)
    stepped = von_neumann.mirror_step(pure, symmetric(np.random.default_rng(0), n), 0.5, True)
    np.testing.assert_allclose(stepped, pure, atol=close)


def test_the_log_of_a_singular_matrix_is_infinite_on_its_kernel_alone():
    expected = [[np.log(0.5) + 1, 0], [0, -np.inf]]
    np.testing.assert_allclose(von_neumann.mirror_map(np.diag([0.5, 0])), expected)
    assert logdet.potential(np.ones((3, 3))) == np.inf == logdet.divergence(np.ones((2, 2)), np.eye(2))


def test_matrix_functions_agree_with_scipy():
    rng = np.random.default_rng(2)
    P, G = definite(rng, 4), symmetric(rng, 4)
    np.testing.assert_allclose(von_neumann.mirror_map(P), linalg.logm(P) + np.eye(4), atol=1e-13)
    gibbs = linalg.expm(G) / np.trace(linalg.expm(G))
    np.testing.assert_allclose(von_neumann.simplex_map(G), gibbs, atol=1e-13)
    loss = von_neumann.fenchel_young_loss(G, state := P / np.trace(P))
    assert loss == pytest.approx(von_neumann.divergence(state, gibbs), 1e-11)
    np.testing.assert_allclose(von_neumann.project(P), state, atol=1e-14)
    step = linalg.expm(linalg.logm(P) + 0.3 * G)
    np.testing.assert_allclose(von_neumann.mirror_step(P, G, 0.3), step, atol=1e-12)
    frechet = linalg.expm_frechet(linalg.logm(P), G)[1]
    np.testing.assert_allclose(von_neumann.natural_gradient(P, G), frechet, atol=1e-12)
    np.testing.assert_allclose(logdet.natural_gradient(P, G), P @ G @ P, atol=1e-13)
    assert logdet.potential(P) == pytest.approx(-np.linalg.slogdet(P)[1], 1e-14)


@pytest.mark.parametrize("origin", [0, 1e9])
def test_pairwise_mahalanobis_is_right_anywhere(origin):
    rng = np.random.default_rng(3)
    A, P = definite(rng, 5), origin * rng.choice([-1, 1], (40, 1)) + rng.normal(size=(40, 5))
    Q = np.concatenate([P[:3], P[3:30] + 1e-6 * rng.normal(size=(27, 5))])
    gaps = P[:, None] - Q
    expected = np.einsum("ijk,kl,ijl->ij", gaps, A, gaps) / 2
    np.testing.assert_allclose(mahalanobis.pairwise_divergence(P, Q, A=A), expected, 1e-10)
    np.testing.assert_allclose(mahalanobis.divergence(P[:, None], Q, A=A), expected, 1e-13)
    np.testing.assert_allclose(mahalanobis.divergence(P[:30].T, Q.T, A, axis=0), np.diag(expected))


def test_batches_broadcast_and_keep_their_type():
    rng = np.random.default_rng(4)
    P = np.array([definite(rng, 3) for _ in range(6)], np.float32).reshape(2, 3, 3, 3)
    for module in von_neumann, logdet:
        out = np.empty((2, 3), np.float32)
        assert module.divergence(P, P[0], out=out) is out
        assert out[1, 2] == module.divergence(P[1, 2], P[0, 2])
        table = module.pairwise_divergence(P, P[0])
        np.testing.assert_allclose(table, module.divergence(P[:, :, None], P[0]), 1e-6)
        assert table.dtype == module.mirror_map(P).dtype == np.float32
        assert module.divergence(P[0, :0], P[0, 0]).shape == (0,)
        assert module.pairwise_divergence(P[0], P[0, :0]).shape == (3, 0)
        assert module.entropy([[2, 1], [1, 2]]).dtype == np.float64
    assert pickle.loads(pickle.dumps(logdet.divergence)) is logdet.divergence


@pytest.mark.parametrize("module", [von_neumann, logdet])
def test_a_large_batch_has_the_bits_of_its_parts_and_names_its_faults(module):
    B = np.random.default_rng(5).normal(size=(2, 20_000, 3, 3))
    P, Q = B @ B.mT
    P[7, 0, 1] = np.nan
    found = module.divergence(P, Q)
    assert np.flatnonzero(~(found > 0)).tolist() == [7]
    assert found[-5:].tolist() == [*map(module.divergence, P[-5:], Q[-5:])]
    Q[19_000] *= -1
    with pytest.raises(ValueError, match=r"q\[19000\] is not positive definite"):
        module.divergence(P, Q)


EYE, SKEW, SADDLE = np.eye(2), np.array([[2, 1], [0, 2]]), np.diag([1, -1])


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: logdet.potential(np.ones((2, 3))), "p is not a square matrix"),
        (lambda: logdet.divergence(EYE, [[EYE, SKEW]]), r"q\[0, 1\] is not symmetric"),
        (lambda: logdet.divergence(SADDLE, EYE), "p is not positive definite"),
        (lambda: logdet.divergence(np.eye(3), EYE), "differ in size"),
        (lambda: logdet.divergence([EYE] * 2, [EYE] * 3), "do not broadcast"),
        (lambda: logdet.potential(np.diag([1, np.inf])), "infinite entry"),
        (lambda: logdet.inverse_mirror_map([-EYE, SADDLE]), r"theta\[1\] is not in the dual"),
        (lambda: logdet.mirror_step(EYE, EYE, 2), "no finite maximiser"),
        (lambda: von_neumann.pairwise_divergence([EYE, SADDLE], [EYE]), r"p\[1\] is not positive"),
        (lambda: mahalanobis.potential([1, 2], A=SKEW), "A is not symmetric"),
        (lambda: mahalanobis.potential([1, 2], A=SADDLE), "A is not positive definite"),
        (lambda: mahalanobis.potential([1, 2], A=np.ones((2, 2))), "A is not positive definite"),
        (lambda: mahalanobis.potential([1, 2, 3], A=EYE), "the matrix has order 2"),
        (lambda: multivariate_normal.potential([0, 0, -1]), r"d \+ d² entries"),
        (lambda: multivariate_normal.potential([[0, -1], [0, 1]]), r"p\[1\] is not negative def"),
        (lambda: multivariate_normal.potential([0, 0, *-SKEW.ravel()]), "p is not symmetric"),
    ],
)
def test_bad_matrices_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_rounded_product_counts_as_symmetric():
    rng = np.random.default_rng(6)
    B = rng.normal(size=(5, 5))
    P = B @ definite(rng, 5) @ B.T
    assert (P != P.T).any()
    assert logdet.divergence(P, P.T) == 0 == von_neumann.divergence(P, P.T)


def test_calls_from_njit():
    @numba.njit
    def both(P, x):
        return von_neumann.divergence(P, 2 * P) + mahalanobis.mirror_map(x, A=P)

    P, x = definite(np.random.default_rng(7), 3), np.arange(3.0)
    np.testing.assert_allclose(both(P, x), (1 - np.log(2)) * np.trace(P) + P @ x)
