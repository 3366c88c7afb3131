"""Times a kernel's sums over all pairs beside their peers, after checking that they agree.

KeOps needs a C++ compiler.
"""

import subprocess
import sys
from functools import partial
from importlib import import_module

import jax
import numpy as np
import racing
import sympy as sp
import torch
from racing import POSITIVE, Call, report
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import rbf_kernel

import bregkit as bk
from bregkit.generated import gaussian_kernel

# Each of s = (r/h)², for any library.
PROFILES = {
    "gaussian": lambda lib, s: lib.exp(-s / 2),
    "laplace": lambda lib, s: lib.exp(-lib.sqrt(s)),
    "cauchy": lambda lib, s: 1 / (1 + s),
    "imq": lambda lib, s: 1 / lib.sqrt(1 + s),
    "matern32": lambda lib, s: (1 + lib.sqrt(3 * s)) * lib.exp(-lib.sqrt(3 * s)),
    "epanechnikov": lambda lib, s: (1 - s + abs(1 - s)) / 2,
    "matern52": lambda lib, s: (1 + lib.sqrt(5 * s) + 5 * s / 3) * lib.exp(-lib.sqrt(5 * s)),
}


def module(name):
    if name != "matern52":  # that one stands for a user's kernel
        return import_module(f"bregkit.generated.{name}_kernel")
    r, h = sp.symbols("r h", positive=True)
    formula = PROFILES[name](sp, (r / h) ** 2)
    return bk.compile(bk.Kernel(name, formula, distance=r, params={h: POSITIVE}))


def sample(n, d, dtype):
    return np.random.default_rng(0).normal(size=(n, d)).astype(dtype)


def textbook(name, h, lib, x):
    """By differences in few dimensions, and by a matrix product in many."""
    if x.shape[1] < 8:
        s = ((x[:, None] - x[None]) ** 2).sum(-1)
    else:
        norms = (x * x).sum(-1)
        s = abs(norms[:, None] + norms[None] - 2 * x @ x.T)
    return PROFILES[name](lib, s / h**2).mean()


def peers(name, x, h):
    compiled, tensor = torch.compile(partial(textbook, name, h, torch)), torch.from_numpy(x)
    jitted, buffer = jax.jit(partial(textbook, name, h, jax.numpy)), jax.numpy.asarray(x)
    found = {
        "torch.compile": lambda: compiled(tensor),
        "jax.jit": lambda: jitted(buffer).block_until_ready(),
    }
    if name == "gaussian":
        found["KeOps"] = lambda: lazy_gram(x, h).sum(1).mean() / len(x)
        found["scikit-learn"] = lambda: rbf_kernel(x, gamma=0.5 / h**2).mean()
    return found


def lazy_gram(x, h):
    from pykeops.numpy import LazyTensor  # importing it runs the compiler

    x = x / x.dtype.type(h)
    return (-LazyTensor(x[:, None]).sqdist(LazyTensor(x[None])) / 2).exp()


def row(name, n, d, dtype, target):
    x, h, k = sample(n, d, dtype), d**0.5 * (1.5 if name == "epanechnikov" else 1), module(name)
    ours = partial(k.information_potential, x, h, normalize=False)
    report(f"{name}, {n} × {d}", dtype, ours, peers(name, x, h), target, agree=1e-4)


def gradient(n, d, dtype):
    x, h = sample(n, d, dtype), d**0.5
    compiled, tensor = torch.compile(partial(textbook, "gaussian", h, torch)), torch.from_numpy(x)
    jitted = jax.jit(jax.value_and_grad(partial(textbook, "gaussian", h, jax.numpy)))
    buffer, tensor = jax.numpy.asarray(x), tensor.requires_grad_()
    rivals = {
        "torch.compile": lambda: torch.autograd.grad(compiled(tensor), tensor)[0],
        "jax.jit": lambda: jitted(buffer)[1].block_until_ready(),
    }

    def ours():
        return gaussian_kernel.information_potential(x, h, normalize=False, grad=True)[1]

    report(f"gaussian with gradient, {n} × {d}", dtype, ours, rivals, 2)


def many_dimensions(dtype):
    """The second layout has three tight clusters, whose own pairs go by their differences."""
    z, h = sample(1024, 2048, dtype), 2048**0.5

    def mean(a, b):
        s = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
        return (s / (-2 * h * h)).exp().mean()

    def mmd2(a, b):
        return mean(a, a) + mean(b, b) - 2 * mean(a, b)

    def pulled(function, a, b):
        return torch.autograd.grad(function(a, b), a)[0]

    def ours(x, y):
        return gaussian_kernel.mmd2(x, y, h, grad=True)[1]

    clusters = z[np.minimum(np.arange(1024) // 256, 2)] + z / 100
    for name, points in ("", z), (" in clusters", clusters):
        x, y = np.split(points, 2)
        a, b = torch.from_numpy(x).requires_grad_(), torch.from_numpy(y)
        rivals = {
            "torch": partial(pulled, mmd2, a, b),
            "torch.compile": partial(pulled, torch.compile(mmd2), a, b),
        }
        report(f"mmd2 with gradient, 512 × 2048{name}", dtype, partial(ours, x, y), rivals, 1)


def small(dtype):
    x, y, k = *np.split(sample(40, 3, dtype), 2), gaussian_kernel

    def gram(a, b):
        return np.exp(cdist(a, b, "sqeuclidean") / -2)

    for name, arrays, peer in (
        ("information_potential", (x,), lambda: gram(x, x).mean() / (2 * np.pi) ** 1.5),
        ("gram", (x, y), lambda: gram(x, y)),
        ("field", (y, x), lambda: gram(y, x).mean(1) / (2 * np.pi) ** 1.5),
        ("mean_shift", (y, x), lambda: (w := gram(y, x)) @ x / w.sum(1)[:, None] - y),
        ("mmd2", (x, y), lambda: gram(x, x).mean() + gram(y, y).mean() - 2 * gram(x, y).mean()),
    ):
        ours = partial(getattr(k, name), *arrays, h=1.0)
        report(f"{name}, 20 × 3", dtype, ours, {"SciPy": peer}, 1, calls=200)


_LARGE = """
import time, numpy as np
from bregkit.generated import gaussian_kernel as k
x = np.random.default_rng(0).normal(size=(100_000, 3)).astype("{0}")
k.information_potential(x[:2000], h=1.0, grad={1})
start = time.perf_counter()
k.information_potential(x, h=1.0, grad={1})
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def large(dtype):
    for grad in (False, True):
        output = subprocess.check_output(
            [sys.executable, "-c", _LARGE.format(dtype.__name__, grad)]
        )
        seconds, kilobytes = map(float, output.split())
        work, peak = f"gaussian{' with gradient' * grad}, 100000 × 3", kilobytes / 1024
        verdict = f"300 MB, at {peak:.0f}: {'met' if peak < 300 else '**missed**'}"
        racing.row(work, dtype.__name__, f"{seconds * 1e3:.0f}", "", "", verdict)


def potentials(dtype):
    for name in PROFILES:
        row(name, 8000, 3, dtype, 15)
    for name, d in ("gaussian", 32), ("gaussian", 64), ("matern52", 64):
        row(name, 4000, d, dtype, 2)
    for n, d in (8000, 3), (4000, 64):
        gradient(n, d, dtype)


def calls(dtype):
    """The Gaussian's functions at h = 1."""
    x, y, w = np.split(sample(3000, 3, dtype), 3)
    y, labels, mass = y + 1, np.digitize(x[:, 0] + w[:, 0], [-1, 1]), (2 * np.pi) ** 1.5

    def gram(lib, a, b):
        return lib.exp(sum((a[:, c, None] - b[:, c]) ** 2 for c in range(3)) / -2)

    def pull(lib, a, b):
        k = gram(lib, a, b)
        return k @ b - k.sum(1)[:, None] * a

    def shift(lib, a, b):
        return pull(lib, a, b) / gram(lib, a, b).sum(1)[:, None]

    def mean(lib, a, b):
        return gram(lib, a, b).mean() / mass

    def apart(lib, a, b):
        return mean(lib, a, a) + mean(lib, b, b) - 2 * mean(lib, a, b)

    def angle(lib, a, b):
        return lib.log(mean(lib, a, a) * mean(lib, b, b) / mean(lib, a, b) ** 2)

    def qmi(lib, z, labels):
        members = lib.stack([(labels == c) * lib.ones_like(z[:, 0]) for c in range(3)], 1)
        members = members - members.mean(0)
        return (gram(lib, z, z) @ members * members).sum() / len(z) ** 2 / mass

    for name, arrays, formula in (
        ("gram", (x, y), gram),
        ("gram_matmul", (x, y, w), lambda lib, a, b, c: gram(lib, a, b) @ c),
        ("field", (x, y), lambda lib, a, b: gram(lib, a, b).mean(1) / mass),
        ("log_field", (x, y), lambda lib, a, b: lib.log(gram(lib, a, b).mean(1) / mass)),
        ("force", (x, y), lambda lib, a, b: pull(lib, a, b) / len(b) / mass),
        ("score", (x, y), shift),
        ("mean_shift", (x, y), shift),
        ("information_potential", (x,), lambda lib, a: mean(lib, a, a)),
        ("cross_information_potential", (x, y), mean),
        ("renyi_entropy", (x,), lambda lib, a: -lib.log(mean(lib, a, a))),
        ("euclidean_divergence", (x, y), apart),
        ("cauchy_schwarz_divergence", (x, y), angle),
        ("mmd2", (x, y), lambda lib, a, b: apart(lib, a, b) * mass),
        ("qmi", (x, labels), qmi),
    ):
        yield Call(gaussian_kernel, name, arrays, {"h": 1.0}, formula)


GROUPS = potentials, many_dimensions, small, large
