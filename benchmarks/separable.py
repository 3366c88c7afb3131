"""A separable potential's functions off the simplex."""

from functools import partial

import jax
import numba
import numpy as np
import sympy as sp
import torch
from racing import POSITIVE, distributions, report, rivals
from scipy import special

import bregkit as bk
from bregkit import generated
from bregkit.generated import shannon, tsallis
from bregkit.symbolic.catalogue import separable as catalogue

x, a = sp.symbols("x a")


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
    kl_row("KL, 256 × 1000", *distributions((256, 1000), dtype))
    p, q = distributions((4096, 1000), dtype)
    s, t = torch.from_numpy(p), torch.from_numpy(q)
    limit = {
        "numba read": lambda: read(p.ravel(), q.ravel()),
        "torch read": lambda: (s.sum(), t.sum()),
    }
    kl_row("KL, 4096 × 1000", p, q, limit=limit)
    kl_row("KL, 100000 × 10", *distributions((100_000, 10), dtype))


def kl_variants(dtype):
    p, q = distributions((256, 1000), dtype)
    kl_row("KL, close pairs", p, p * (1 + q), agree=1e-6)

    def masked(lib, p, q):
        return (p * lib.log(lib.where(p > 0, p / q, 1)) - p + q).sum(-1)

    kl_row("KL, half of p zero", p * (np.random.default_rng(1).random(p.shape) < 0.5), q, masked)
    kl_row("KL, one q for all rows", p, q[0])
    s, t = p.T.copy(), q.T.copy()
    kl_row("KL, every other column", *(x[:, ::2] for x in distributions((256, 2000), dtype)))
    peers = rivals(lambda lib, p, q: (p * lib.log(p / q) - p + q).sum(0), s, t)
    report("KL, along axis 0", dtype, lambda: shannon.divergence(s, t, axis=0), peers)


def huge(dtype):
    """Without NumPy and SciPy, whose temporaries would be as large as the inputs."""
    for rows in (10**4, 10**5):
        p, q = np.random.default_rng(0).random((2, rows, 1000), dtype) + dtype(1e-3)
        peers, limit = rivals(textbook_kl, p, q), {"read": partial(read, p.ravel(), q.ravel())}
        del peers["NumPy"]
        report(f"KL, {rows} × 1000", dtype, partial(shannon.divergence, p, q), peers, limit=limit)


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


def declared(potential, module, dtype, functions=("divergence",)):
    values, (a, b, dual) = dict.fromkeys(potential.params, 0.7), potential.symbols
    p, q = distributions((256, 1000), dtype)
    if potential.interval.start < 0:
        reach = min(float(potential.interval.end), 4)
        p, q = np.random.default_rng(0).uniform(-1, 1, (2, *p.shape)).astype(dtype) * reach
    given = {a: p, b: q, dual: module.mirror_map(p, *values.values())}
    for name in functions:
        expr = getattr(potential, name).subs(values).subs(potential.variable, a)
        symbols = [a, b] if "divergence" in name or name == "cross_entropy" else [a]
        symbols = [dual] if expr.has(dual) else symbols
        arrays = [given[symbol] for symbol in symbols]
        ours = partial(getattr(module, name), *arrays, *values.values())
        peers = textbook_rivals(expr, symbols, arrays, summed=ours().ndim == 1)
        agree = 1e-12 if dtype is np.float64 else 1e-3
        report(f"{potential.name}.{name}", dtype, ours, peers, agree=agree)


def functions(dtype):
    names = "entropy cross_entropy jensen_divergence mirror_map inverse_mirror_map conjugate metric"
    declared(catalogue.shannon, shannon, dtype, names.split())
    p, q = distributions((256, 1000), dtype)
    peers = rivals(lambda lib, q: lib.log(q) + (1 - q.sum(-1)[:, None]), q)
    report("shannon.score", dtype, partial(shannon.score, q), peers)
    peers = rivals(lambda lib, p, g: p * g, p, q)
    report("shannon.natural_gradient", dtype, partial(shannon.natural_gradient, p, q), peers)


def own(dtype):
    for name, formula, extent, params in (
        ("hybrid", x * sp.log(x) - 2 * a * sp.sqrt(x), POSITIVE, {a: POSITIVE}),
        ("jeffreys", (x - 1) * sp.log(x), POSITIVE, {}),
        ("log_cosh", sp.log(sp.cosh(x)), sp.Reals, {}),
        ("arctan", x * sp.atan(x) - sp.log(1 + x**2) / 2, sp.Reals, {}),
    ):
        potential = bk.Potential(name, formula, domain={x: extent}, params=params)
        declared(potential, bk.compile(potential), dtype)


def others(dtype):
    for name, potential in vars(catalogue).items():
        if isinstance(potential, bk.Potential) and name not in ("shannon", "tsallis", "brier"):
            declared(potential, getattr(generated, name), dtype)


GROUPS = kl, kl_variants, small, huge, tsallis_row, pairwise, functions, others, own
