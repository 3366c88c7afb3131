"""Times the matrix potentials beside torch and SciPy, after checking that they agree."""

from functools import partial

import numpy as np
import torch
from racing import report
from scipy import linalg, special
from scipy.spatial import distance

from bregkit.generated import logdet, mahalanobis, multivariate_normal, von_neumann

SIZES = [(20_000, 3), (4000, 8), (200, 32), (1, 512)]
rng = np.random.default_rng(0)


def definite(count, n):
    B = rng.normal(size=(2, count, n, 2 * n))
    return B @ B.mT / (2 * n)


def by_torch(formula, *arrays):
    compiled, tensors = torch.compile(formula, dynamic=False), [*map(torch.from_numpy, arrays)]
    return {"torch": lambda: formula(*tensors), "torch.compile": lambda: compiled(*tensors)}


def row(work, function, formula, *arrays, scipy=None):
    peers = by_torch(formula, *arrays) | ({"SciPy": lambda: scipy(*arrays)} if scipy else {})
    report(work, np.float64, lambda: function(*arrays), peers, target=2)


def relative_entropy(P, Q):
    x, (y, V) = torch.linalg.eigvalsh(P), torch.linalg.eigh(Q)
    return (x * x.log() - ((P @ V) * V).sum(-2) * y.log() - x + y).sum(-1)


def scipy_relative_entropy(P, Q):
    x, (y, V) = linalg.eigvalsh(P, driver="evd"), linalg.eigh(Q, driver="evd")
    return (special.xlogy(x, x) - ((P @ V) * V).sum(-2) * np.log(y) - x + y).sum(-1)


def stein(P, Q):
    R = torch.linalg.solve_triangular(*map(torch.linalg.cholesky, (Q, P)), upper=False)
    return R.square().sum((-2, -1)) - (2 * R.diagonal(0, -2, -1).log() + 1).sum(-1)


def scipy_stein(P, Q):
    R = linalg.solve_triangular(*(linalg.cholesky(X, lower=True) for X in (Q, P)), lower=True)
    return (R * R).sum((-2, -1)) - (2 * np.log(R.diagonal(0, -2, -1)) + 1).sum(-1)


def spectral(name, module, formula, scipy):
    for count, n in SIZES:
        peer = scipy if count <= 200 else None  # it loops in Python
        row(f"{name}, {count} × {n}²", module.divergence, formula, *definite(count, n), scipy=peer)


def gaussian_kl(first, P, second, Q):
    L = torch.linalg.cholesky(Q)
    stacked = torch.cat([torch.linalg.cholesky(P), (first - second)[..., None]], -1)
    R = torch.linalg.solve_triangular(L, stacked, upper=False)
    return (R.square().sum((-2, -1)) - (2 * R.diagonal(0, -2, -1).log() + 1).sum(-1)) / 2


def by_distributions(first, P, second, Q):
    normal = partial(torch.distributions.MultivariateNormal, validate_args=False)
    return torch.distributions.kl_divergence(normal(first, P), normal(second, Q))


def gaussian():
    """torch starts from the parameters that suit it: the means and the covariances."""
    for count, n in SIZES:
        A, m = definite(count, n), rng.normal(size=(2, count, n))
        p, q = np.concatenate([(A @ m[..., None])[..., 0], -A.reshape(2, count, -1) / 2], -1)
        usual = m[0], np.linalg.inv(A[0]), m[1], np.linalg.inv(A[1])
        peers = by_torch(gaussian_kl, *usual)
        peers["torch.distributions"] = partial(by_distributions, *map(torch.from_numpy, usual))
        ours = partial(multivariate_normal.divergence, q, p)
        report(f"Gaussian KL, {count} × {n}²", np.float64, ours, peers, target=2)


def quadratic():
    def rows(P, Q, A):
        return (((P - Q) @ A) * (P - Q)).sum(-1) / 2

    def table(P, Q, A):
        PA = P @ A
        return (PA * P).sum(-1)[:, None] / 2 + ((Q @ A) * Q).sum(-1) / 2 - PA @ Q.T

    def scipy_table(P, Q, A):
        L = linalg.cholesky(A, lower=True)
        return distance.cdist(P @ L, Q @ L, "sqeuclidean") / 2

    for count, n in (200_000, 4), (20_000, 64):
        arrays = *rng.normal(size=(2, count, n)), definite(1, n)[0, 0]
        row(f"Mahalanobis, {count} × {n}", mahalanobis.divergence, rows, *arrays)
    for n in 8, 128:
        arrays = *rng.normal(size=(2, 2000, n)), definite(1, n)[0, 0]
        work = f"pairwise Mahalanobis, 2000 × 2000 × {n}"
        row(work, mahalanobis.pairwise_divergence, table, *arrays, scipy=scipy_table)


def spectra():
    spectral("von Neumann", von_neumann, relative_entropy, scipy_relative_entropy)
    spectral("LogDet", logdet, stein, scipy_stein)


GROUPS = spectra, gaussian, quadratic
