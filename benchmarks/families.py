"""The joint and the summed potentials beside their peers."""

from functools import partial

import jax.scipy.special
import numpy as np
import scipy.special
import sympy as sp
import torch
from racing import Call, report, rivals
from torch.distributions import Gamma, Normal, kl_divergence

import bregkit as bk
from bregkit import generated

SHAPES = ((256, 1000), (100_000, 10))


def family(name, distribution, usual, natural, dtype):
    """KL(a‖b) is the divergence of the log-partition from b's parameters to a's."""
    a, b = (usual(np.random.default_rng(seed), 10**6).astype(dtype) for seed in (0, 1))
    p, q = (np.stack(natural(*columns), -1) for columns in (b, a))
    tensors = [*map(torch.from_numpy, (*a, *b))]

    def kl(*columns):
        pair = (distribution(*columns[k : k + 2], validate_args=False) for k in (0, 2))
        return kl_divergence(*pair)

    compiled, ours = torch.compile(kl, dynamic=False), getattr(generated, name).divergence
    peers = {"torch": lambda: kl(*tensors), "torch.compile": lambda: compiled(*tensors)}
    agree = 2e-4 if dtype is np.float32 else 1e-11
    report(f"{name} KL, 10⁶ pairs", dtype, lambda: ours(p, q), peers, 2, agree=agree)


def normal(dtype):
    def usual(rng, count):
        return np.array([rng.normal(size=count), rng.uniform(0.5, 2, count)])

    family("normal", Normal, usual, lambda m, s: (m / s**2, -0.5 / s**2), dtype)


def gamma(dtype):
    def usual(rng, count):
        return rng.uniform(0.5, [[10], [5]], (2, count))

    family("gamma", Gamma, usual, lambda a, b: (a - 1, -b), dtype)


def special(lib):
    return {np: scipy.special, torch: torch.special, jax.numpy: jax.scipy.special}[lib]


def summed(name, draw, formulas, dtype, **parameters):
    for shape in SHAPES:
        arrays = draw(np.random.default_rng(0), (2, *shape)).astype(dtype)
        for function, formula in formulas.items():
            given = arrays[: 1 + (function == "divergence")]
            ours = partial(getattr(getattr(generated, name), function), *given, **parameters)
            work = f"{name}.{function}, {shape[0]} × {shape[1]}"
            agree = 2e-4 if dtype is np.float32 else 1e-11
            report(work, dtype, ours, rivals(formula, *given), 2, agree=agree)


def logsumexp(dtype):
    def divergence(lib, p, q):
        high, low = (special(lib).logsumexp(x, -1)[..., None] for x in (p, q))
        return (lib.exp(q - low) * (q - low - p + high)).sum(-1)

    formulas = {
        "divergence": divergence,
        "potential": lambda lib, p: special(lib).logsumexp(p, -1),
        "mirror_map": lambda lib, p: (jax.nn if lib is jax.numpy else special(lib)).softmax(p, -1),
    }
    summed("logsumexp", lambda rng, shape: rng.normal(size=shape), formulas, dtype)


def spherical(dtype):
    def divergence(lib, p, q):
        return lib.sqrt((p * p).sum(-1)) - (p * q).sum(-1) / lib.sqrt((q * q).sum(-1))

    summed("spherical", np.random.Generator.random, {"divergence": divergence}, dtype)


def pnorm(dtype, r=1.3):
    def divergence(lib, p, q):
        rate = abs(q) ** (r - 1)
        high, low = (abs(p) ** r).sum(-1), (rate * abs(q)).sum(-1)
        rise = (lib.sign(q) * rate * (p - q)).sum(-1)
        return (high ** (2 / r) - low ** (2 / r)) / 2 - low ** (2 / r - 1) * rise

    formulas = {"divergence": divergence}
    summed("pnorm", lambda rng, shape: rng.normal(size=shape), formulas, dtype, p=r)


def dirichlet(dtype):
    def divergence(lib, p, q):
        lgamma, digamma, a, b = special(lib).gammaln, special(lib).digamma, p + 1, q + 1
        terms = lgamma(a) - lgamma(b) - (a - b) * digamma(b)
        s, t = a.sum(-1), b.sum(-1)
        return terms.sum(-1) - lgamma(s) + lgamma(t) + (s - t) * digamma(t)

    formulas = {"divergence": divergence}
    summed("dirichlet", lambda rng, shape: rng.uniform(-0.5, 9, shape), formulas, dtype)


def _from_slope(F, slope):
    """The textbook's functions of a potential and its gradient."""

    def divergence(lib, p, q):
        return F(lib, p) - F(lib, q) - (slope(lib, q) * (p - q)).sum(-1)

    def offset(lib, q):
        return F(lib, q) - (slope(lib, q) * q).sum(-1)

    return {
        "potential": F,
        "entropy": lambda lib, p: -F(lib, p),
        "mirror_map": slope,
        "score": lambda lib, q: offset(lib, q)[:, None] + slope(lib, q),
        "cross_entropy": lambda lib, p, q: -F(lib, q) - (slope(lib, q) * (p - q)).sum(-1),
        "divergence": divergence,
        "jensen_divergence": lambda lib, p, q: (F(lib, p) + F(lib, q)) / 2 - F(lib, (p + q) / 2),
        "pairwise_divergence": lambda lib, p, q: (
            F(lib, p)[:, None] - offset(lib, q) - p @ slope(lib, q).T
        ),
    }


def _from_inverse(F, slope, inverse, step):
    return {
        "inverse_mirror_map": inverse,
        "primal": inverse,
        "conjugate": lambda lib, t: (t * inverse(lib, t)).sum(-1) - F(lib, inverse(lib, t)),
        "mirror_step": lambda lib, p, g: inverse(lib, slope(lib, p) + step * g),
    }


def _calls(module, textbooks, p, q, /, dtype, step=None, **parameters):
    """Each function on the arrays that its name asks for."""
    theta = module.mirror_map(q, **parameters)
    for name, textbook in textbooks.items():
        arrays = (p, q)[: 1 + ("),(" in module.SIGNATURES[name])]
        if name in ("inverse_mirror_map", "primal", "conjugate"):
            arrays = (theta,)
        elif name == "pairwise_divergence":
            arrays = p[:500], q[:500]
        elif name == "metric" and p.shape[1] > 100:
            arrays = (p[:64, :64],)
        elif name in ("mirror_step", "natural_gradient"):
            arrays = p, theta
        options = parameters | ({"step": step} if name == "mirror_step" else {})
        yield Call(module, name, tuple(x.astype(dtype) for x in arrays), options, textbook)


def _normal_calls(dtype, step=0.1):
    def pair(lib, a, b):
        return lib.stack([a, b], -1)

    def F(lib, p):
        return -(p[:, 0] ** 2) / (4 * p[:, 1]) - lib.log(-2 * p[:, 1]) / 2

    def moments(p):
        return -p[:, 0] / (2 * p[:, 1]), -0.5 / p[:, 1]

    def slope(lib, p):
        m, v = moments(p)
        return pair(lib, m, m * m + v)

    def inverse(lib, t):
        v = t[:, 1] - t[:, 0] ** 2
        return pair(lib, t[:, 0] / v, -0.5 / v)

    def metric(lib, p):
        m, v = moments(p)
        return pair(lib, pair(lib, v, 2 * m * v), pair(lib, 2 * m * v, 2 * v * (v + 2 * m * m)))

    def natural_gradient(lib, p, g):
        a, b = p[:, 0], p[:, 1]
        shared = 2 * (a * g[:, 0] + b * g[:, 1])
        return pair(lib, a * shared - 2 * b * g[:, 0], b * shared)

    textbooks = _from_slope(F, slope) | _from_inverse(F, slope, inverse, step)
    textbooks |= {"metric": metric, "natural_gradient": natural_gradient}
    p, q = np.random.default_rng(0).uniform([-0.5, -1], [0.5, -0.5], (2, 200_000, 2))
    return _calls(generated.normal, textbooks, p, q, dtype, step)


def _logsumexp_calls(dtype):
    def softmax(lib, p):
        return (jax.nn if lib is jax.numpy else special(lib)).softmax(p, -1)

    def metric(lib, p):
        s = softmax(lib, p)
        return s[:, None] * (lib.eye(p.shape[1], dtype=p.dtype) - s[:, :, None])

    def natural_gradient(lib, p, g):
        u = (g - g.mean(-1)[:, None]) / softmax(lib, p)
        return u - u.mean(-1)[:, None]

    textbooks = _from_slope(lambda lib, p: special(lib).logsumexp(p, -1), softmax)
    textbooks |= {"metric": metric, "natural_gradient": natural_gradient}
    p, q = np.random.default_rng(0).normal(size=(2, *SHAPES[0]))
    return _calls(generated.logsumexp, textbooks, p, q, dtype)


def _pnorm_calls(dtype, r=1.3, step=0.1):
    def F(lib, p):
        return (abs(p) ** r).sum(-1) ** (2 / r) / 2

    def slope(lib, p, r=r):
        rate = abs(p) ** (r - 1)
        return lib.sign(p) * rate * (rate * abs(p)).sum(-1)[:, None] ** (2 / r - 1)

    textbooks = _from_inverse(F, slope, partial(slope, r=r / (r - 1)), step)
    p, q = np.random.default_rng(0).normal(size=(2, *SHAPES[0]))
    return _calls(generated.pnorm, textbooks, p, q, dtype, step, p=r)


def _spherical_calls(dtype):
    def norm(lib, p):
        return lib.sqrt((p * p).sum(-1))

    def simplex_map(lib, theta):
        """p is along (θ - τ)₊, whose norm is 1; Newton's steps find τ."""
        level = lib.amax(theta, -1) - 1
        for _ in range(9):
            above = (theta - level[:, None]).clip(0)
            size, total = norm(lib, above), above.sum(-1)
            level = level + (size - 1) * size / total
        return above / total[:, None]

    def conjugate(lib, theta):
        return (theta * (p := simplex_map(lib, theta))).sum(-1) - norm(lib, p)

    def loss(lib, theta, y):
        return conjugate(lib, theta) + norm(lib, y) - (theta * y).sum(-1)

    def project(lib, p):
        return simplex_map(lib, p / norm(lib, p)[:, None])

    rng = np.random.default_rng(0)
    theta = rng.normal(size=SHAPES[0]).astype(dtype)
    y = rng.dirichlet(np.ones(SHAPES[0][1]), SHAPES[0][0]).astype(dtype)
    for name, arrays, textbook in (
        ("simplex_map", (theta,), simplex_map),
        ("simplex_conjugate", (theta,), conjugate),
        ("fenchel_young_loss", (theta, y), loss),
        ("project", (abs(theta),), project),
    ):
        yield Call(generated.spherical, name, arrays, {}, textbook)


def _outside_calls(dtype):
    """The inverse Gaussian's log-partition, and the negative of Rényi's entropy of order ½."""
    x, (i, n, s, t) = sp.IndexedBase("x"), sp.symbols("i n s t")
    negative, roots = sp.Interval.open(-sp.oo, 0), sp.Sum(sp.sqrt(x[i]), (i, 0, n - 1))
    joint = -2 * sp.sqrt(s * t) - sp.log(-2 * t) / 2
    wald = bk.Potential("inverse_gaussian", joint, domain={s: negative, t: negative})
    renyi = bk.Potential("renyi", -2 * sp.log(roots), domain={x: sp.Interval(0, sp.oo)})

    def wald_slope(lib, p):
        mean = lib.sqrt(p[:, 1] / p[:, 0])
        return lib.stack([mean, 1 / mean - 0.5 / p[:, 1]], -1)

    def wald_potential(lib, p):
        return -2 * lib.sqrt(p[:, 0] * p[:, 1]) - lib.log(-2 * p[:, 1]) / 2

    of_renyi = (
        lambda lib, p: -2 * lib.log(lib.sqrt(p).sum(-1)),
        lambda lib, p: -1 / (lib.sqrt(p) * lib.sqrt(p).sum(-1)[:, None]),
    )
    rng = np.random.default_rng(0)
    for potential, formulas, points in (
        (wald, (wald_potential, wald_slope), -rng.uniform(0.5, 2, (2, 200_000, 2))),
        (renyi, of_renyi, rng.uniform(0.1, 2, (2, *SHAPES[0]))),
    ):
        textbook = _from_slope(*formulas)["divergence"]
        yield Call(bk.compile(potential), "divergence", tuple(points.astype(dtype)), {}, textbook)


def calls(dtype):
    for group in _normal_calls, _logsumexp_calls, _pnorm_calls, _spherical_calls, _outside_calls:
        yield from group(dtype)


GROUPS = normal, gamma, logsumexp, spherical, pnorm, dirichlet
