"""Time and memory when the input is ten times as large."""

import timeit
import tracemalloc
from functools import partial

import numpy as np
from racing import distributions, ms, row

from bregkit import bayes
from bregkit.generated import gaussian_kernel, logdet, logsumexp, shannon, tsallis
from bregkit.sklearn import BregmanKMeans

HEADER = "Work", "Size", "ms", "MB", "The job's growth", "Target"


def rows(function, arrays=2, **options):
    return lambda n: partial(function, *distributions((n, 1000), float)[:arrays], **options)


def columns(function, arrays=2, **options):
    return lambda n: partial(function, *distributions((4, n), float)[:arrays], **options)


def points(function, **options):
    return lambda n: partial(function, np.random.default_rng(0).normal(size=(n, 3)), **options)


def stacks(n):
    B = np.random.default_rng(0).normal(size=(2, n, 8, 16))
    return partial(logdet.divergence, *(B @ B.mT))


def filtered(n):
    p, q = distributions((n, 4), float)
    return partial(bayes.filter, p[0], p[:4], np.log(q), stochastic="rows")


def clustered(n):
    X = distributions((n, 16), float)[0]
    return partial(BregmanKMeans(10, potential="shannon", init=X[:10], max_iter=5, tol=0).fit, X)


# (work, the call for a size, the usual size, how much its time and its memory have to grow)
JOBS = [
    ("KL, rows of 1000", rows(shannon.divergence), 1000, 10, 10),
    ("KL, 4 rows", columns(shannon.divergence), 250_000, 10, 10),
    ("pairwise KL, rows of 1000", rows(shannon.pairwise_divergence), 400, 100, 100),
    ("softmax, rows of 1000", rows(shannon.simplex_map, 1), 1000, 10, 10),
    ("1.5-entmax, 4 rows", columns(tsallis.simplex_map, 1, alpha=1.5), 250_000, 10, 10),
    ("logsumexp.divergence, rows of 1000", rows(logsumexp.divergence), 1000, 10, 10),
    ("LogDet, matrices of order 8", stacks, 4000, 10, 10),
    ("information potential", points(gaussian_kernel.information_potential, h=1), 4000, 100, 10),
    ("filter, 4 states", filtered, 200_000, 10, 10),
    ("k-means by KL, 5 rounds", clustered, 50_000, 10, 10),
]


def cost(run):
    """The seconds, and the peak of the memory that the call takes beyond its inputs."""
    seconds = min(timeit.repeat(run, number=1, repeat=7))
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def growth():
    """Time may grow twice as fast as the job, since the larger one leaves the cache."""
    for work, call, size, slower, larger in JOBS:
        (time, space), (more_time, more_space) = cost(call(size)), cost(call(10 * size))
        is_met = more_time <= 2 * slower * time and more_space <= 1.1 * larger * space
        row(
            *(work, f"{size} → {10 * size}", f"{ms(time)} → {ms(more_time)}"),
            f"{space / 1e6:.3g} → {more_space / 1e6:.3g}",
            f"{slower} in time, {larger} in memory",
            "met" if is_met else "**missed**",
        )


GROUPS = (growth,)
