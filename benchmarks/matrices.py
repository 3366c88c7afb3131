"""Times the matrix potentials beside torch and SciPy, after checking that they agree."""

from functools import partial

import numpy as np
import sympy as sp
import torch
from racing import Call, report
from scipy import linalg, special
from scipy.spatial import distance

import bregkit as bk
from bregkit.generated import logdet, mahalanobis, multivariate_normal, von_neumann

SIZES = [(20_000, 3), (4000, 8), (200, 32), (1, 512)]
STEP = 0.1
rng = np.random.default_rng(0)


def definite(count, n, dtype=np.float64):
    B = rng.normal(size=(2, count, n, 2 * n))
    return (B @ B.mT / (2 * n)).astype(dtype)


def by_torch(formula, *arrays):
    compiled, tensors = torch.compile(formula, dynamic=False), [*map(torch.from_numpy, arrays)]
    return {"torch": lambda: formula(*tensors), "torch.compile": lambda: compiled(*tensors)}


def agree(ours, theirs):
    """In the median, since the peers lose digits on the worst conditioned of many matrices."""
    return np.median(abs(np.asarray(theirs) / ours - 1)) < 1e3 * np.finfo(ours.dtype).eps


def row(work, function, formula, *arrays, scipy=None):
    peers = by_torch(formula, *arrays) | ({"SciPy": lambda: scipy(*arrays)} if scipy else {})
    report(work, arrays[0].dtype.type, lambda: function(*arrays), peers, compare=agree)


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


def by_roots(P, Q):
    x, (y, V) = torch.linalg.eigvalsh(P), torch.linalg.eigh(Q)
    return ((((P @ V) * V).sum(-2) + y) / y.sqrt() - 2 * x.sqrt()).sum(-1)


def spectral(name, module, dtype, formula, scipy=None, sizes=SIZES):
    for count, n in sizes:
        peer, arrays = scipy if count <= 200 else None, definite(count, n, dtype)  # SciPy loops
        row(f"{name}, {count} × {n}²", module.divergence, formula, *arrays, scipy=peer)


def gaussian_kl(first, P, second, Q):
    L = torch.linalg.cholesky(Q)
    stacked = torch.cat([torch.linalg.cholesky(P), (first - second)[..., None]], -1)
    R = torch.linalg.solve_triangular(L, stacked, upper=False)
    return (R.square().sum((-2, -1)) - (2 * R.diagonal(0, -2, -1).log() + 1).sum(-1)) / 2


def by_distributions(first, P, second, Q):
    normal = partial(torch.distributions.MultivariateNormal, validate_args=False)
    return torch.distributions.kl_divergence(normal(first, P), normal(second, Q))


def gaussian(dtype):
    """torch starts from the parameters that suit it: the means and the covariances."""
    for count, n in SIZES:
        A, m = definite(count, n), rng.normal(size=(2, count, n))
        p, q = np.concatenate([(A @ m[..., None])[..., 0], -A.reshape(2, count, -1) / 2], -1)
        usual = m[0], np.linalg.inv(A[0]), m[1], np.linalg.inv(A[1])
        p, q, *usual = (x.astype(dtype) for x in (p, q, *usual))
        peers = by_torch(gaussian_kl, *usual)
        peers["torch.distributions"] = partial(by_distributions, *map(torch.from_numpy, usual))
        ours = partial(multivariate_normal.divergence, q, p)
        report(f"Gaussian KL, {count} × {n}²", dtype, ours, peers, compare=agree)


def quadratic(dtype):
    def rows(P, Q, A):
        return (((P - Q) @ A) * (P - Q)).sum(-1) / 2

    def table(P, Q, A):
        PA = P @ A
        return (PA * P).sum(-1)[:, None] / 2 + ((Q @ A) * Q).sum(-1) / 2 - PA @ Q.T

    def scipy_table(P, Q, A):
        L = linalg.cholesky(A, lower=True)
        return distance.cdist(P @ L, Q @ L, "sqeuclidean") / 2

    for count, n in (200_000, 4), (20_000, 64):
        arrays = *rng.normal(size=(2, count, n)).astype(dtype), definite(1, n, dtype)[0, 0]
        row(f"Mahalanobis, {count} × {n}", mahalanobis.divergence, rows, *arrays)
    for n in 8, 128:
        arrays = *rng.normal(size=(2, 2000, n)).astype(dtype), definite(1, n, dtype)[0, 0]
        work = f"pairwise Mahalanobis, 2000 × 2000 × {n}"
        row(work, mahalanobis.pairwise_divergence, table, *arrays, scipy=scipy_table)


def spectra(dtype):
    spectral("von Neumann", von_neumann, dtype, relative_entropy, scipy_relative_entropy)
    spectral("LogDet", logdet, dtype, stein, scipy_stein)
    t = sp.Symbol("t")
    root = bk.Potential.spectral("root", -2 * sp.sqrt(t), domain={t: sp.Interval(0, sp.oo)})
    spectral("−2 tr √X", bk.compile(root), dtype, by_roots, sizes=SIZES[1:2])


def of_states(dtype):
    """Von Neumann's entropy, by eigendecompositions."""

    def applied(lib, f, X):
        values, V = lib.linalg.eigh(X)
        return V * f(values)[..., None, :] @ V.mT

    def log(lib, X):
        return applied(lib, lib.log, X)

    def exp(lib, X):
        return applied(lib, lib.exp, X)

    def trace(X):
        return X.diagonal(0, -2, -1).sum(-1)

    def inner(X, Y):
        return (X * Y).sum((-2, -1))

    def unit(X):
        return X / trace(X)[..., None, None]

    def eye(lib, X):
        return lib.eye(X.shape[-1], dtype=X.dtype)

    def F(lib, P):
        return ((x := lib.linalg.eigvalsh(P)) * lib.log(x)).sum(-1)

    def mass(lib, T):
        return lib.exp(lib.linalg.eigvalsh(T)).sum(-1)

    def secants(lib, P):
        (x, V), same = lib.linalg.eigh(P), eye(lib, P)
        a, b = x[..., None], x[..., None, :]
        return (lib.log(a / b) + same / a) / (a - b + same), V

    def metric(lib, P):
        S, V = secants(lib, P)
        W = V[..., None, :] * V[..., None, :, :]
        H = lib.einsum("mika,mjla->mijkl", W @ S[:, None], W)
        return (H + H.mT) / 2

    def natural_gradient(lib, P, G):
        S, V = secants(lib, P)
        return V @ (V.mT @ G @ V / S) @ V.mT

    def table(lib, P, Q):
        cross = P.reshape(len(P), -1) @ log(lib, Q).reshape(len(Q), -1).T
        return (F(lib, P) - trace(P))[:, None] - cross + trace(Q)

    def score(lib, Q):
        return log(lib, Q) + (1 - trace(Q))[..., None, None] * eye(lib, Q)

    P, Q = unit(definite(500, 6, dtype))
    G = definite(500, 6, dtype)[0]
    return von_neumann, {}, {
        "potential": ((P,), F),
        "entropy": ((P,), lambda lib, P: -F(lib, P)),
        "score": ((Q,), score),
        "cross_entropy": ((P, Q), lambda lib, P, Q: trace(Q - P) - inner(P, log(lib, Q))),
        "divergence": ((P, Q), lambda lib, P, Q: F(lib, P) + trace(Q - P) - inner(P, log(lib, Q))),
        "jensen_divergence": (
            (P, Q),
            lambda lib, P, Q: (F(lib, P) + F(lib, Q)) / 2 - F(lib, (P + Q) / 2),
        ),
        "pairwise_divergence": ((P, Q), table),
        "mirror_map": ((P,), lambda lib, P: log(lib, P) + eye(lib, P)),
        "metric": ((P[:100],), metric),
        "inverse_mirror_map": ((G,), lambda lib, T: exp(lib, T) / np.e),
        "conjugate": ((G,), lambda lib, T: mass(lib, T) / np.e),
        "natural_gradient": ((P, G), natural_gradient),
        "primal": ((G,), lambda lib, T: exp(lib, T) / np.e),
        "mirror_step": ((P, G), lambda lib, P, G: exp(lib, log(lib, P) + STEP * G)),
        "simplex_map": ((G,), lambda lib, T: unit(exp(lib, T))),
        "simplex_conjugate": ((G,), lambda lib, T: lib.log(mass(lib, T))),
        "project": ((G,), lambda lib, P: unit(P)),
        "fenchel_young_loss": (
            (G, P),
            lambda lib, T, Y: lib.log(mass(lib, T)) + F(lib, Y) - inner(T, Y),
        ),
    }  # fmt: skip


def of_rows(dtype, n=16):
    """The Mahalanobis distance. The textbook is given the inverse of A for nothing."""
    A = definite(1, n, dtype)[0, 0] + np.eye(n, dtype=dtype)
    inverse = np.linalg.inv(A)

    def times(lib, x, M=A):
        return x @ lib.asarray(M)

    def F(lib, x, M=A):
        return (times(lib, x, M) * x).sum(-1) / 2

    def best(lib, theta):
        """A few rounds of the primal-dual active set method."""
        M, free = lib.asarray(A), theta == theta
        for _ in range(6):
            K = lib.where(free[..., None] & free[:, None], M, lib.eye(n, dtype=M.dtype))
            u = lib.linalg.solve(K, lib.stack([theta, lib.ones_like(theta)], -1) * free[..., None])
            level = ((u[..., 0].sum(-1) - 1) / u[..., 1].sum(-1))[:, None]
            x = u[..., 0] - level * u[..., 1]
            free = lib.where(free, x > 0, theta - x @ M > level)
        return x

    def most(lib, theta):
        return ((x := best(lib, theta)) * theta).sum(-1) - F(lib, x)

    def table(lib, p, q):
        return F(lib, p)[:, None] + F(lib, q) - times(lib, p) @ q.T

    p, q = rng.normal(size=(2, 20_000, n)).astype(dtype)
    few, y = p[:200] / 4, rng.dirichlet(np.ones(n), 200).astype(dtype)
    return mahalanobis, {"A": A}, {
        "potential": ((p,), F),
        "entropy": ((p,), lambda lib, p: -F(lib, p)),
        "score": ((q,), lambda lib, q: times(lib, q) - F(lib, q)[:, None]),
        "cross_entropy": ((p, q), lambda lib, p, q: (times(lib, q) * (q / 2 - p)).sum(-1)),
        "divergence": ((p, q), lambda lib, p, q: F(lib, p - q)),
        "jensen_divergence": ((p, q), lambda lib, p, q: F(lib, p - q) / 4),
        "pairwise_divergence": ((p[:1000], q[:1000]), table),
        "mirror_map": ((p,), times),
        "metric": ((p[:2000],), lambda lib, p: 0 * p[:, None] + lib.asarray(A)),
        "inverse_mirror_map": ((p,), partial(times, M=inverse)),
        "conjugate": ((p,), partial(F, M=inverse)),
        "natural_gradient": ((p, q), lambda lib, p, g: times(lib, g, inverse) + 0 * p),
        "primal": ((p,), partial(times, M=inverse)),
        "mirror_step": ((p, q), lambda lib, p, g: p + STEP * times(lib, g, inverse)),
        "simplex_map": ((few,), best),
        "simplex_conjugate": ((few,), most),
        "project": ((few,), lambda lib, p: best(lib, times(lib, p))),
        "fenchel_young_loss": (
            (few, y),
            lambda lib, theta, y: most(lib, theta) + F(lib, y) - (theta * y).sum(-1),
        ),
    }  # fmt: skip


def calls(dtype):
    for module, given, table in of_states(dtype), of_rows(dtype):
        for name in filter(table.__contains__, module.SIGNATURES):
            arrays, textbook = table[name]
            step = {"step": STEP} if name == "mirror_step" else {}
            yield Call(module, name, arrays, step | given, textbook)


GROUPS = spectra, gaussian, quadratic
