"""Mirror descent in the geometry of a potential in matrices, or of a quadratic form."""

import numpy as np
import pytest
import sympy as sp
from scipy.linalg import expm
from sklearn.datasets import load_wine

import bregkit as bk
from bregkit import optimize
from bregkit.generated import euclidean, logdet, mahalanobis, von_neumann

CORRELATION = np.corrcoef(load_wine().data.T)
H = CORRELATION[:4, :4]
both_ways = pytest.mark.parametrize("accelerated", [False, True])


def gibbs(gain):
    return expm(gain) / np.trace(expm(gain))


@both_ways
def test_a_quadratic_form_preconditions(accelerated):
    """The potential's axes are oblique, so entries of θ move against those of p."""
    A = CORRELATION + 0.01 * np.eye(13)
    found = optimize.mirror_descent(
        mahalanobis, lambda x: 3 * CORRELATION @ (x - 1), np.zeros(13), A=A, accelerated=accelerated
    )
    assert found.success and found.nit < 100
    np.testing.assert_allclose(found.x, 1, rtol=1e-7)


@both_ways
def test_a_quadratic_form_finds_a_face_of_the_simplex(accelerated):
    target = np.array([0.9, 0.6, -0.5, 0.1])
    found = optimize.mirror_descent(
        mahalanobis, lambda p: p - target, [0.25] * 4, simplex=True, A=H, accelerated=accelerated
    )
    assert found.success
    np.testing.assert_allclose(found.x, [0.65, 0.35, 0, 0], atol=1e-7)


@both_ways
def test_logdet_finds_a_precision_matrix(accelerated):
    found = optimize.mirror_descent(
        logdet, lambda P: CORRELATION - np.linalg.inv(P), np.eye(13), accelerated=accelerated
    )
    assert found.success
    np.testing.assert_allclose(found.x, np.linalg.inv(CORRELATION), atol=1e-6)


@both_ways
@pytest.mark.parametrize("sparse", [False, True])
def test_the_nearest_density_matrix(sparse, accelerated):
    t = sp.Symbol("t")
    cubic = bk.Potential.spectral("cubic", t**3 + t**2, domain={t: sp.Interval(0, sp.oo)})
    module, start = bk.compile(cubic) if sparse else von_neumann, np.eye(4) / 4
    found = optimize.mirror_descent(
        module, lambda P: P - H, start, simplex=True, accelerated=accelerated
    )
    values, axes = np.linalg.eigh(H)
    assert found.success
    np.testing.assert_allclose(found.x, axes * euclidean.simplex_map(values) @ axes.T, atol=1e-6)


def test_matrix_multiplicative_weights():
    learner = optimize.Online(von_neumann, np.eye(4) / 4, step=0.5, simplex=True)
    np.testing.assert_allclose(learner.ascend(H), gibbs(H / 2), atol=1e-14)
    masked = np.zeros((4, 4))
    masked[1:, 1:] = gibbs(H[1:, 1:] / 2)
    np.testing.assert_allclose(learner.ascend(np.diag([-1e30, 0, 0, 0])), masked, atol=1e-14)
    path = optimize.flow(von_neumann, lambda P: H, np.eye(4) / 4, [1, 2], simplex=True)
    np.testing.assert_allclose(path, [gibbs(H), gibbs(2 * H)], atol=1e-10)


@pytest.mark.parametrize("p0, message", [(np.eye(2), "trace"), (np.full((2, 2), 0.5), "infinite")])
def test_a_bad_start_is_refused(p0, message):
    with pytest.raises(ValueError, match=message):
        optimize.Online(von_neumann, p0, step=1, simplex=True)
