"""A separable potential's functions off the simplex."""

from functools import partial

import jax
import numpy as np
import sympy as sp
import torch
from racing import POSITIVE, Call, distributions, report, rivals
from scipy import special

import bregkit as bk
from bregkit import generated
from bregkit.generated import shannon, tsallis
from bregkit.symbolic.catalogue import separable as catalogue

x, a = sp.symbols("x a")
OWN = [
    bk.Potential(name, formula, domain={x: extent}, params={a: POSITIVE} if formula.has(a) else {})
    for name, formula, extent in (
        ("hybrid", x * sp.log(x) - 2 * a * sp.sqrt(x), POSITIVE),
        ("jeffreys", (x - 1) * sp.log(x), POSITIVE),
        ("log_cosh", sp.log(sp.cosh(x)), sp.Reals),
        ("arctan", x * sp.atan(x) - sp.log(1 + x**2) / 2, sp.Reals),
    )
]


def textbook_kl(lib, p, q):
    return (p * lib.log(p / q) - p + q).sum(-1)


def kl_row(work, p, q, formula=textbook_kl, **options):
    peers = rivals(formula, p, q) | {"SciPy": lambda: special.kl_div(p, q).sum(-1)}
    report(work, p.dtype.type, lambda: shannon.divergence(p, q), peers, arrays=(p, q), **options)


def kl(dtype):
    kl_row("KL, 256 × 1000", *distributions((256, 1000), dtype))
    kl_row("KL, 4096 × 1000", *distributions((4096, 1000), dtype), target=None)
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
        ours, peers = partial(shannon.divergence, p, q), rivals(textbook_kl, p, q)
        del peers["NumPy"]
        report(f"KL, {rows} × 1000", dtype, ours, peers, arrays=(p, q))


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


def divergence(potential, module, dtype):
    values = dict.fromkeys(potential.params, 0.7)
    arrays = distributions((256, 1000), dtype)
    if potential.interval.start < 0:
        reach = min(float(potential.interval.end), 4)
        arrays = np.random.default_rng(0).uniform(-reach, reach, arrays.shape).astype(dtype)
    expr, symbols = potential.divergence.subs(values), potential.symbols[:2]
    functions = {
        lib: sp.lambdify(symbols, expr, [library(lib), "math"], cse=True)
        for lib in (np, torch, jax.numpy)
    }

    def textbook(lib, p, q):
        return functions[lib](p, q).sum(-1)

    return Call(module, "divergence", (*arrays,), {str(k): v for k, v in values.items()}, textbook)


def declared(potential, module, dtype):
    _, _, arrays, options, textbook = divergence(potential, module, dtype)
    ours, peers = partial(module.divergence, *arrays, **options), rivals(textbook, *arrays)
    agree = 1e-12 if dtype is np.float64 else 1e-3
    report(f"{potential.name}.divergence", dtype, ours, peers, agree=agree, arrays=arrays)


def calls(dtype, step=0.1):
    """Shannon's functions, and the divergence of two other potentials."""
    p, q = distributions((256, 1000), dtype)
    theta = np.random.default_rng(0).normal(size=p.shape).astype(dtype)

    def nn(lib):
        return {np: special, torch: torch, jax.numpy: jax.nn}[lib]

    def F(lib, p):
        return (p * lib.log(p)).sum(-1)

    def table(lib, p, q):
        return (F(lib, p) - p.sum(1))[:, None] - p @ lib.log(q).T + q.sum(1)

    def loss(lib, theta, y):
        return (y * (lib.log(y) - nn(lib).log_softmax(theta, -1))).sum(-1)

    for name, arrays, textbook in (
        ("potential", (p,), F),
        ("entropy", (p,), lambda lib, p: -F(lib, p)),
        ("score", (q,), lambda lib, q: lib.log(q) + (1 - q.sum(-1)[:, None])),
        ("cross_entropy", (p, q), lambda lib, p, q: (q - p - p * lib.log(q)).sum(-1)),
        ("divergence", (p, q), textbook_kl),
        (
            "jensen_divergence",
            (p, q),
            lambda lib, p, q: (F(lib, p) + F(lib, q)) / 2 - F(lib, (p + q) / 2),
        ),
        ("pairwise_divergence", (p, q), table),
        ("mirror_map", (p,), lambda lib, p: lib.log(p) + 1),
        ("inverse_mirror_map", (theta,), lambda lib, t: lib.exp(t - 1)),
        ("conjugate", (theta,), lambda lib, t: lib.exp(t - 1).sum(-1)),
        ("metric", (p,), lambda lib, p: 1 / p),
        ("natural_gradient", (p, theta), lambda lib, p, g: p * g),
        ("primal", (theta,), lambda lib, t: lib.exp(t - 1)),
        ("mirror_step", (p, theta), lambda lib, p, g: p * lib.exp(step * g)),
        ("simplex_map", (theta,), lambda lib, t: nn(lib).softmax(t, -1)),
        ("simplex_conjugate", (theta,), lambda lib, t: nn(lib).logsumexp(t, -1)),
        ("project", (2 * p,), lambda lib, p: p / p.sum(-1)[:, None]),
        ("fenchel_young_loss", (theta, p), loss),
    ):
        yield Call(shannon, name, arrays, {"step": step} if name == "mirror_step" else {}, textbook)
    yield divergence(catalogue.tsallis, tsallis, dtype)
    yield divergence(OWN[0], bk.compile(OWN[0]), dtype)


def own(dtype):
    for potential in OWN:
        declared(potential, bk.compile(potential), dtype)


def others(dtype):
    for name, potential in vars(catalogue).items():
        if isinstance(potential, bk.Potential) and name not in ("shannon", "tsallis", "brier"):
            declared(potential, getattr(generated, name), dtype)


GROUPS = kl, kl_variants, small, huge, tsallis_row, pairwise, others, own
