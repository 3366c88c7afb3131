"""The joint and the summed potentials beside their peers."""

from functools import partial

import jax.scipy.special
import numpy as np
import scipy.special
import torch
from racing import report, rivals
from torch.distributions import Gamma, Normal, kl_divergence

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


GROUPS = normal, gamma, logsumexp, spherical, pnorm, dirichlet
