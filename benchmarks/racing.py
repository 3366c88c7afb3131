"""Times our function beside its peers, in one run, after checking that they agree."""

import time
import timeit
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import NamedTuple

import jax
import numba
import numpy as np
import sympy as sp
import torch

jax.config.update("jax_enable_x64", True)
torch._dynamo.config.recompile_limit = 256
POSITIVE = sp.Interval.open(0, sp.oo)
DTYPES = (np.float64, np.float32)
OURS = ("ours", "Python", "njit", "move")  # the contenders that are not peers
ROWS = []  # of the table, since it was last cleared


class Call(NamedTuple):
    """An emitted function with its arguments, and `textbook(lib, *arrays)` for the same result."""

    module: ModuleType
    name: str
    arrays: tuple
    options: dict
    textbook: Callable


def settle():
    """Wait, for up to a second, until the last contender's threads have stopped spinning."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.0005:
            return


def race(contenders, calls=1, seconds=0.05):
    """The best seconds for each."""
    best = dict.fromkeys(contenders, np.inf)
    for _ in range(3):
        for name, run in contenders.items():
            settle()
            stop = time.perf_counter() + seconds
            while time.perf_counter() < stop:
                best[name] = min(best[name], timeit.timeit(run, number=calls) / calls)
        # Further rounds are for the close ones.
        cut = 3 * min((time for name, time in best.items() if name not in OURS), default=0)
        contenders = {k: run for k, run in contenders.items() if k in OURS or best[k] <= cut}
    return best


@numba.njit(parallel=True, fastmath=True)
def _read(x, y):
    total = x.dtype.type(0)
    for i in numba.prange(len(x)):
        total += x[i] + y[i]
    return total


@numba.njit(parallel=True)
def _copy(x, y, out):
    for i in numba.prange(len(x)):
        out[i] = x[i] + y[i]
    return out


def moving(arrays, result):
    """The memory limit: a contender that only reads the arrays, and writes like `result`."""
    x, y = arrays[0].ravel("K"), arrays[-1].ravel("K")
    if x.shape != y.shape or result.size > x.size:
        return {}
    if result.size < x.size:
        return {"move": partial(_read, x, y)}
    return {"move": lambda: _copy(x, y, np.empty_like(x))}


def check(work, expected, contenders, view=np.asarray):
    """Agreement, relative to the largest entry: the peers' formulas cancel."""
    expected = view(np.asarray(expected))
    tolerance = (1e-8 if expected.dtype == np.float64 else 5e-3) * abs(expected).max()
    for name, run in contenders.items():
        np.testing.assert_allclose(
            view(np.asarray(run())), expected, 0, tolerance, False, err_msg=f"{work}: {name}"
        )


def report(work, dtype, ours, peers, target=2, calls=1, agree=None, arrays=(), compare=None):
    """`agree` is the absolute tolerance where the peers' formula cancels; `compare` replaces it.

    Given the `arrays`, 1.25× the time to move them also meets the target.
    """
    expected, tolerance = ours(), 1e-9 if dtype is np.float64 else 2e-3
    for name, peer in peers.items():
        if compare:
            assert compare(expected, peer()), f"{work}: {name} disagrees"
        else:
            np.testing.assert_allclose(
                peer(), expected, tolerance, agree or tolerance / 1e3, err_msg=f"{work}: {name}"
            )
    times = race({"ours": ours, **peers, **(moving(arrays, expected) if arrays else {})}, calls)
    mine, order = times["ours"], sorted(peers, key=times.get)
    ratio, goal = times[order[0]] / mine, f"{target}×"
    is_met = ratio >= (target or np.inf)
    if "move" in times and (not target or (not is_met and mine <= 1.25 * times["move"])):
        over = mine / times["move"]
        is_met, goal = over <= 1.25, f"1.25× the memory limit, at {over:.2f}×"
    others = ", ".join(f"{name} {ms(times[name])}" for name in order)
    verdict = f"{goal}: {'met' if is_met else '**missed**'}"
    row(work, dtype.__name__, ms(mine), others, speed_up(ratio), verdict)


def speed_up(ratio):
    """Rounded down, so that a miss never shows as its target."""
    digits = 2 if ratio < 3 else 1
    return f"{np.floor(ratio * 10**digits) / 10**digits:.{digits}f}×"


def ms(seconds):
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
