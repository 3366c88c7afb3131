"""Calls on single rows inside njit, beside a loop that numba compiles."""

from functools import partial

import numba
import numpy as np
from racing import distributions, report

from bregkit.generated import shannon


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


GROUPS = (in_njit,)
