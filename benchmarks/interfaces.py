"""The same functions inside njit, through PyTorch and through JAX, beside each one's own code."""

from functools import partial

import jax
import numba
import numpy as np
import torch
from racing import distributions, report
from separable import textbook_kl

import bregkit as bk
from bregkit.generated import gaussian_kernel, shannon, tsallis


def by_rows(function):
    @numba.njit
    def run(p, q):
        return np.array([function(p[i], q[i]) for i in range(len(p))])

    return run


@numba.njit(fastmath=True)
def loop_kl(p, q):
    total = 0.0
    for i in range(len(p)):
        total += p[i] * np.log(p[i] / q[i]) - p[i] + q[i]
    return total


@numba.njit(fastmath=True)
def loop_loss(theta, y):
    top = theta.max()
    return (y * (np.log(y) - theta)).sum() + top + np.log(np.exp(theta - top).sum())


def in_njit(dtype):
    for shape in (256, 1000), (25600, 10):
        p, q = distributions(shape, dtype)
        for work, ours, peer in (
            ("KL", shannon.divergence, loop_kl),
            ("KL from logits", shannon.fenchel_young_loss, loop_loss),
        ):
            ours, peer = (partial(by_rows(f), p, q) for f in (ours, peer))
            work = f"{work} in njit, {shape[0]} calls on {shape[1]}"
            report(work, dtype, ours, {"a numba loop": peer}, agree=1e-5)


def tasks(wrap, lib, nn, dtype):
    """(work, our function, the textbook's, the arrays)"""
    p, q = distributions((256, 1000), dtype)
    points, k, power = p.reshape(-1, 4)[:4000] * 1000, wrap(shannon), wrap(tsallis)

    def tsallis_textbook(p, q):
        return (p**1.3 - q**0.3 * (q + 1.3 * (p - q))).sum(-1) / 0.39

    def from_logits(theta, y):
        return (y * (lib.log(y) - nn.log_softmax(theta, -1))).sum(-1)

    def potential(x):
        return lib.exp(((x[:, None] - x) ** 2).sum(-1) / -2).mean()

    smooth = partial(wrap(gaussian_kernel).information_potential, h=1.0, normalize=False)
    yield "KL", k.divergence, partial(textbook_kl, lib), (p, q)
    yield "Tsallis, α = 1.3", partial(power.divergence, alpha=1.3), tsallis_textbook, (p, q)
    yield "KL from logits", k.fenchel_young_loss, from_logits, (np.log(q), p)
    yield "information potential of 4000 × 4", smooth, potential, (points,)


def in_torch(dtype):
    def gradient(function, x, *rest):
        return torch.autograd.grad(function(x, *rest).sum(), x)[0]

    for work, ours, textbook, arrays in tasks(bk.torch.wrap, torch, torch, dtype):
        x, *rest = map(torch.from_numpy, arrays)
        functions = ours, textbook, torch.compile(textbook, dynamic=False)
        run, *peers = (partial(gradient, f, x.requires_grad_(), *rest) for f in functions)
        peers = dict(zip(("torch", "torch.compile"), peers, strict=True))
        report(f"{work} and its gradient, in torch", dtype, run, peers, agree=1e-4)


def in_jax(dtype):
    def gradient(function, buffers):
        jitted = jax.jit(jax.value_and_grad(lambda *x: function(*x).sum()))
        return lambda: jax.block_until_ready(jitted(*buffers))[1]

    for work, ours, textbook, arrays in tasks(bk.jax.wrap, jax.numpy, jax.nn, dtype):
        run, peer = (gradient(f, [*map(jax.numpy.asarray, arrays)]) for f in (ours, textbook))
        report(f"{work} and its gradient, in JAX", dtype, run, {"jax.jit": peer}, agree=1e-4)


GROUPS = in_njit, in_torch, in_jax
