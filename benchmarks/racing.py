"""Times our function beside its peers, in one run, after checking that they agree."""

import time
import timeit
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import NamedTuple

import jax
import numpy as np
import sympy as sp
import torch

jax.config.update("jax_enable_x64", True)
torch._dynamo.config.recompile_limit = 256
POSITIVE = sp.Interval.open(0, sp.oo)
DTYPES = (np.float64, np.float32)
ROWS = []  # of the table, since it was last cleared


class Call(NamedTuple):
    """An emitted function with its arguments, and `textbook(lib, *arrays)` for the same result."""

    module: ModuleType
    name: str
    arrays: tuple
    options: dict
    textbook: Callable


def race(contenders, calls=1):
    """The best seconds for each. The pause lets the last one's threads stop spinning."""
    best = dict.fromkeys(contenders, np.inf)
    for _ in range(3):
        for name, run in contenders.items():
            time.sleep(0.03)
            stop = time.perf_counter() + 0.05
            while time.perf_counter() < stop:
                best[name] = min(best[name], timeit.timeit(run, number=calls) / calls)
        # Further rounds are for the close ones.
        ranked = sorted(best.values())
        contenders = {k: run for k, run in contenders.items() if best[k] <= 3 * ranked[1]}
    return best


def report(work, dtype, ours, peers, target=2, calls=1, agree=None, limit=None, compare=None):
    """`agree` is the absolute tolerance where the peers' formula cancels; `compare` replaces it.

    `limit` has functions that only move the data: the target is then 1.25× their time.
    """
    expected, tolerance = ours(), 1e-9 if dtype is np.float64 else 2e-3
    for name, peer in peers.items():
        if compare:
            assert compare(expected, peer()), f"{work}: {name} disagrees"
        else:
            np.testing.assert_allclose(
                peer(), expected, tolerance, agree or tolerance / 1e3, err_msg=f"{work}: {name}"
            )
    times = race({"bregkit": ours, **peers, **(limit or {})}, calls)
    mine, order = times["bregkit"], sorted(peers, key=times.get)
    ratio, goal = times[order[0]] / mine, f"{target}×"
    is_met = ratio >= target
    if limit:
        over = mine / min(times[name] for name in limit)
        is_met, goal = over <= 1.25, f"1.25× the read, at {over:.2f}×"
    others = ", ".join(f"{name} {_ms(times[name])}" for name in order)
    verdict = f"{goal}: {'met' if is_met else '**missed**'}"
    row(
        work,
        dtype.__name__,
        _ms(mine),
        others,
        f"{ratio:.2f}×" if ratio < 3 else f"{ratio:.1f}×",
        verdict,
    )


def _ms(seconds):
    return f"{float(f'{seconds * 1e3:.3g}'):g}"


def row(*cells):
    ROWS.append(f"| {' | '.join(cells)} |")
    print(ROWS[-1], flush=True)


def rivals(formula, *arrays):
    """A textbook formula in NumPy, torch.compile and jax.jit; its first argument is the library."""
    compiled, tensors = (
        torch.compile(partial(formula, torch), dynamic=False),
        [*map(torch.from_numpy, arrays)],
    )
    jitted, buffers = jax.jit(partial(formula, jax.numpy)), [*map(jax.numpy.asarray, arrays)]
    return {
        "NumPy": lambda: formula(np, *arrays),
        "torch.compile": lambda: compiled(*tensors),
        "jax.jit": lambda: jitted(*buffers).block_until_ready(),
    }


def distributions(shape, dtype):
    return np.random.default_rng(0).dirichlet(np.ones(shape[1]), (2, shape[0])).astype(dtype)
