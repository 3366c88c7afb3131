"""Times Bayes' rule, and the hidden Markov filter and smoother beside hmmlearn and a JAX scan.

hmmlearn's compiled forward pass is called directly, and is timed both from log-likelihoods and
from likelihoods that were exponentiated beforehand. It has only float64.
"""

from functools import partial

import jax
import numpy as np
from hmmlearn import _hmmc
from racing import DTYPES, distributions, report, rivals

from bregkit import bayes


@jax.jit
def scan(initial, transition, log_likelihoods):
    def step(prior, likelihood):
        weights = prior * likelihood
        evidence = weights.sum()
        posterior = weights / evidence
        return posterior @ transition, (posterior, evidence)

    top = log_likelihoods.max(1, keepdims=True)
    _, (filtered, evidence) = jax.lax.scan(step, initial, jax.numpy.exp(log_likelihoods - top))
    return filtered, jax.numpy.log(evidence).sum() + top.sum()


@jax.jit
def two_scans(initial, transition, log_likelihoods):
    def step(later, filtered):
        smoothed = filtered * (transition @ (later / (filtered @ transition)))
        return smoothed, smoothed

    filtered = scan(initial, transition, log_likelihoods)[0]
    return jax.lax.scan(step, filtered[-1] @ transition, filtered, reverse=True)[1]


def model(n, length, dtype):
    rng = np.random.default_rng(0)
    arrays = np.full(n, 1 / n), rng.dirichlet(np.ones(n), n), -rng.exponential(2, (length, n))
    return [array.astype(dtype) for array in arrays]


def ours(*arrays):
    return lambda: bayes.filter(*arrays, stochastic="rows").filtered


def dense(n, length, dtype):
    arrays = model(n, length, dtype)
    initial, transition, logs = (array.astype(np.float64) for array in arrays)
    likelihoods, buffers = np.exp(logs), [*map(jax.numpy.asarray, arrays)]
    peers = {
        "hmmlearn": lambda: _hmmc.forward_scaling(initial, transition, np.exp(logs))[1],
        "hmmlearn without exp": lambda: _hmmc.forward_scaling(initial, transition, likelihoods)[1],
        "jax scan": lambda: jax.block_until_ready(scan(*buffers))[0],
    }
    report(f"{n} states × {length}", dtype, ours(*arrays), peers, target=2)


def smoother(n, length, dtype):
    arrays = model(n, length, dtype)
    initial, transition, logs = (array.astype(np.float64) for array in arrays)
    buffers = [*map(jax.numpy.asarray, arrays)]

    def both_ways():
        given = initial, transition, np.exp(logs)
        _, forward, scales = _hmmc.forward_scaling(*given)
        return forward * _hmmc.backward_scaling(*given, scales) / scales[:, None]

    def smoothed():
        return bayes.smooth(*arrays, stochastic="rows").smoothed

    peers = {"hmmlearn": both_ways, "jax scan": lambda: two_scans(*buffers).block_until_ready()}
    report(f"smoother, {n} states × {length}", dtype, smoothed, peers)


def left_to_right(n, length):
    """Every state but the last sinks far below 1e-308, so only a filter in logs is a peer."""
    initial, _, logs = model(n, length, np.float64)
    transition = (np.eye(n) + np.eye(n, k=1)) / 2
    transition[-1, -1] = 1

    def in_logs():
        lattice = _hmmc.forward_log(initial, transition, logs)[1]
        weights = np.exp(lattice - lattice.max(1, keepdims=True))
        return weights / weights.sum(1, keepdims=True)

    work, peers = f"{n} states × {length}, left to right", {"hmmlearn in logs": in_logs}
    report(work, np.float64, ours(initial, transition, logs), peers, agree=1e-7)


def filters():
    for size in (4, 200_000), (32, 50_000):
        for dtype in DTYPES:
            dense(*size, dtype)
            smoother(*size, dtype)
        left_to_right(*size)


def flows(dtype):
    p, likelihood = distributions((256, 1000), dtype)
    g = np.log(likelihood)

    def update(lib, p, likelihood):
        return (w := p * likelihood) / w.sum(-1)[:, None]

    def flow(lib, p, g):
        return update(lib, p, lib.exp(0.7 * (g - lib.amax(g, -1)[:, None])))

    def cumulants(lib, p, g):
        mean = ((w := flow(lib, p, g)) * g).sum(-1)
        second = w * (gap := g - mean[:, None]) * gap
        return lib.stack([mean, second.sum(-1), (second * gap).sum(-1)], -1)

    for name, x, more, formula in (
        ("update", likelihood, (), update),
        ("flow", g, (0.7,), flow),
        ("cumulants", g, (0.7, 3), cumulants),
    ):
        function = partial(getattr(bayes, name), p, x, *more)
        report(f"bayes.{name}, 256 × 1000", dtype, function, rivals(formula, p, x))


GROUPS = filters, flows
