"""Times emitted functions beside their peers, in one run, after checking that they agree.

    make bench
    python benchmarks/speed.py KL Tsallis     # only these groups; see GROUPS

It prints a Markdown table. Each time is the best of all calls over three rounds.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import jax
import numba
import numpy as np
import sympy as sp
import torch
from scipy import special

import bregkit as bk
from bregkit import generated
from bregkit.generated import shannon, tsallis

jax.config.update("jax_enable_x64", True)
torch._dynamo.config.recompile_limit = 256
x, a = sp.symbols("x a")
POSITIVE = sp.Interval.open(0, sp.oo)
DTYPES = (np.float64, np.float32)


def race(contenders, calls=1):
    """Seconds for each. The pause lets the last one's threads stop spinning."""
    best = dict.fromkeys(contenders, np.inf)
    for _ in range(3):
        for name, run in contenders.items():
            time.sleep(0.05)
            stop = time.perf_counter() + 0.12
            while time.perf_counter() < stop:
                best[name] = min(best[name], timeit.timeit(run, number=calls) / calls)
    return best


def report(work, dtype, ours, peers, target=None, calls=1, agree=None, limit=None):
    """`agree` is the absolute tolerance where the peers' formula cancels."""
    expected = ours()
    for name, peer in peers.items():
        tolerance = 1e-9 if dtype is np.float64 else 2e-3
        np.testing.assert_allclose(
            peer(), expected, tolerance, agree or tolerance / 1e3, err_msg=name
        )
    times = race({"bregkit": ours, **peers, **(limit or {})}, calls)
    mine, fastest = times["bregkit"], min(peers, key=times.get)
    ratio = times[fastest] / mine
    if limit:
        over = mine / min(times[name] for name in limit)
        verdict = f"{over:.2f}× the read, for 1.25×: {'met' if over <= 1.25 else 'MISSED'}"
    else:
        verdict = f"{target}×: {'met' if ratio >= target else 'MISSED'}" if target else ""
    others = ", ".join(f"{name} {times[name] * 1e3:.3g}" for name in sorted(peers, key=times.get))
    print(
        "| "
        + " | ".join([work, dtype.__name__, f"{mine * 1e3:.3g}", others, f"{ratio:.1f}×", verdict])
        + " |",
        flush=True,
    )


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


@numba.njit(parallel=True, fastmath=True)
def read(p, q):
    total = p.dtype.type(0)
    for i in numba.prange(len(p)):
        total += p[i] + q[i]
    return total


def textbook_kl(lib, p, q):
    return (p * lib.log(p / q) - p + q).sum(-1)


def kl_row(work, p, q, formula=textbook_kl, **options):
    peers = rivals(formula, p, q) | {"SciPy": lambda: special.kl_div(p, q).sum(-1)}
    report(work, p.dtype.type, lambda: shannon.divergence(p, q), peers, **options)


def kl(dtype):
    kl_row("KL, 256 × 1000", *distributions((256, 1000), dtype), target=2)
    p, q = distributions((4096, 1000), dtype)
    s, t = torch.from_numpy(p), torch.from_numpy(q)
    limit = {
        "numba read": lambda: read(p.ravel(), q.ravel()),
        "torch read": lambda: (s.sum(), t.sum()),
    }
    kl_row("KL, 4096 × 1000", p, q, limit=limit)
    kl_row("KL, 100000 × 10", *distributions((100_000, 10), dtype), target=2)


def kl_variants(dtype):
    p, q = distributions((256, 1000), dtype)
    kl_row("KL, close pairs", p, p * (1 + q), agree=1e-6)

    def masked(lib, p, q):
        return (p * lib.log(lib.where(p > 0, p / q, 1)) - p + q).sum(-1)

    kl_row("KL, half of p zero", p * (np.random.default_rng(1).random(p.shape) < 0.5), q, masked)
    kl_row("KL, one q for all rows", p, q[0])
    s, t = p.T.copy(), q.T.copy()
    peers = rivals(lambda lib, p, q: (p * lib.log(p / q) - p + q).sum(0), s, t)
    report("KL, along axis 0", dtype, lambda: shannon.divergence(s, t, axis=0), peers)


def small(dtype):
    p, q = distributions((1, 8), dtype)[:, 0]
    peers = {"SciPy": lambda: special.kl_div(p, q).sum()}
    report("KL, 8 numbers", dtype, lambda: shannon.divergence(p, q), peers, target=1, calls=1000)


def tsallis_row(dtype, alpha=1.3):
    def textbook(lib, p, q):
        slope = q ** (alpha - 1)
        return (p**alpha - slope * (q + alpha * (p - q))).sum(-1) / (alpha * (alpha - 1))

    p, q = distributions((256, 1000), dtype)
    report(
        f"Tsallis, α = {alpha}",
        dtype,
        lambda: tsallis.divergence(p, q, alpha=alpha),
        rivals(textbook, p, q),
        3,
    )


def pairwise(dtype):
    def product(p, q):
        return (p * np.log(p) - p).sum(1)[:, None] - p @ np.log(q).T + q.sum(1)

    p, q = distributions((2000, 128), dtype)
    peers = {"NumPy product": lambda: product(p, q)}
    report(
        "pairwise KL, 2000 × 2000 × 128",
        dtype,
        lambda: shannon.pairwise_divergence(p, q),
        peers,
        1.5,
    )


def library(lib):
    return {
        "log": lib.log,
        "exp": lib.exp,
        "sqrt": lib.sqrt,
        "asinh": lib.arcsinh,
        "atan": lib.arctan,
        "cosh": lib.cosh,
        "tanh": lib.tanh,
        "sinh": lib.sinh,
    }


def textbook_rivals(expr, symbols, arrays, summed):
    functions = {
        lib: sp.lambdify(symbols, expr, [library(lib), "math"], cse=True)
        for lib in (np, torch, jax.numpy)
    }
    return rivals(
        lambda lib, *args: functions[lib](*args).sum(-1) if summed else functions[lib](*args),
        *arrays,
    )


def declared(potential, module, dtype, functions):
    values = dict.fromkeys(potential.params, 0.5)
    p, q = distributions((256, 1000), dtype)
    if potential.interval.start < 0:
        p, q = np.random.default_rng(0).uniform(-1, 1, (2, *p.shape)).astype(dtype) * min(
            float(potential.interval.end), 4
        )
    table = {
        "divergence": (potential.divergence, potential.symbols[:2], (p, q), True),
        "entropy": (potential.entropy, [potential.variable], (p,), True),
        "mirror_map": (potential.mirror_map, [potential.variable], (p,), False),
    }
    for name in functions:
        expr, symbols, arrays, summed = table[name]
        peers = textbook_rivals(expr.subs(values), symbols, arrays, summed)
        ours = partial(getattr(module, name), *arrays, *values.values())
        report(
            f"{potential.name}.{name}",
            dtype,
            ours,
            peers,
            agree=1e-12 if dtype is np.float64 else 1e-3,
        )


def own(dtype):
    for potential in (
        bk.Potential(
            "hybrid", x * sp.log(x) - 2 * a * sp.sqrt(x), domain={x: POSITIVE}, params={a: POSITIVE}
        ),
        bk.Potential("jeffreys", (x - 1) * sp.log(x), domain={x: POSITIVE}),
        bk.Potential("log_cosh", sp.log(sp.cosh(x)), domain={x: sp.Reals}),
        bk.Potential("arctan", x * sp.atan(x) - sp.log(1 + x**2) / 2, domain={x: sp.Reals}),
    ):
        declared(potential, bk.compile(potential), dtype, ["divergence"])


def catalogue(dtype):
    from bregkit.symbolic.catalogue import separable as catalogue

    declared(catalogue.shannon, shannon, dtype, ["entropy", "mirror_map"])
    for name in generated.__all__:
        if name not in ("shannon", "tsallis", "brier"):
            declared(getattr(catalogue, name), getattr(generated, name), dtype, ["divergence"])


def waits():
    def seconds(code, **environment):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], env=os.environ | environment, check=True)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as folder:
        hybrid = Path(__file__).parents[1].joinpath("examples", "hybrid.py").read_text()
        code = hybrid + "bk.compile(hybrid).divergence([0.2, 0.8], [0.5, 0.5], a=0.5)"
        cold = seconds(code, BREGKIT_CACHE_DIR=folder)
        print(f"\nDeclaration to first number, empty cache: {cold:.2f} s")
        Path(folder, "one.py").write_text(
            "import numba\n@numba.njit(cache=True)\ndef f(p, q): return (p - q).sum()"
        )
        call = "(np.ones(8), np.ones(8))"
        codes = "from bregkit.generated import shannon; shannon.divergence", "import one; one.f"
        ours, plain = (
            min(seconds(f"import numpy as np; {c}{call}", PYTHONPATH=folder) for _ in range(6))
            for c in codes
        )
        print(f"Cached, in a new process: {ours:.2f} s, {ours / plain:.2f}× one numba function")


GROUPS = {
    "KL": kl,
    "Tsallis": tsallis_row,
    "pairwise": pairwise,
    "small": small,
    "variants": kl_variants,
    "own": own,
    "catalogue": catalogue,
}

if __name__ == "__main__":
    print(
        "| Work | Type | bregkit, ms | Peers, ms | Speed-up | Target |\n|---|---|---|---|---|---|"
    )
    for group, rows in GROUPS.items():
        for dtype in DTYPES if group in sys.argv[1:] or not sys.argv[1:] else ():
            rows(dtype)
    if "waits" in sys.argv[1:] or not sys.argv[1:]:
        waits()
