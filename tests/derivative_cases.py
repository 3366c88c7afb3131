"""Declarations of each kind from outside the catalogue, and smooth inputs for their functions."""

import inspect
from functools import cache

import numpy as np
import sympy as sp

import bregkit as bk
from bregkit import generated

x, y, r, a, b, h, n, i = sp.symbols("x y r a b h n i")
P, X, T = sp.IndexedBase("p"), sp.MatrixSymbol("X", n, 1), sp.MatrixSymbol("T", n, n)
A, POSITIVE = sp.MatrixSymbol("A", n, n), sp.Interval.open(0, sp.oo)


def total(term):
    return sp.Sum(term, (i, 0, n - 1))


def declarations():
    mixed = bk.Potential(
        "mixed",
        x * sp.log(x) + a * x**3 + sp.exp(b * x),
        domain={x: sp.Interval(0, sp.oo)},
        params={a: POSITIVE, b: POSITIVE},
    )
    fraction = a**2 * X.T * T.I * X
    return {
        "separable": mixed,
        "kinked": bk.Potential(
            "kinked",
            x**2 + a * x + sp.Abs(x - a**2),
            domain={x: sp.Reals},
            params={a: sp.Interval.open(0, 1)},
        ),
        "joint": bk.Potential(
            "joint",
            sp.exp(a * x + y) + x**2 + y**2,
            domain={x: sp.Reals, y: sp.Reals},
            params={a: POSITIVE},
        ),
        "summed": bk.Potential(
            "summed",
            total(P[i] * sp.log(P[i])) + a**2 * total(P[i] ** 2) ** 2,
            domain={P: sp.Interval(0, sp.oo)},
            params={a: POSITIVE},
        ),
        "shift": bk.Potential(
            "shift", a * sp.log(total(sp.exp(P[i] / a))), domain={P: sp.Reals}, params={a: POSITIVE}
        ),
        "renyi": bk.Potential(
            "renyi",
            sp.log(total(P[i] ** a)) / (a - 1),
            domain={P: sp.Interval(0, sp.oo)},
            params={a: sp.Interval.open(0, 1)},
        ),
        "singular": bk.Potential(  # at a = 1, it is 0/0
            "singular",
            total(P[i] ** a - P[i]) / (a * (a - 1)),
            domain={P: sp.Interval(0, sp.oo)},
            params={a: POSITIVE},
        ),
        "spectral": bk.Potential.spectral(mixed),
        "quadratic": bk.Potential(
            "quadratic",
            X.T * (A + a**2 * A.I) * X / 2,
            domain={X: sp.Reals},
            params={A: bk.PositiveDefinite, a: POSITIVE},
        ),
        "fraction": bk.Potential(
            "fraction",
            sp.Trace(fraction) - a * sp.log(sp.det(T)),
            domain={X: sp.Reals, T: bk.PositiveDefinite},
            params={a: POSITIVE},
        ),
        "radial": bk.Kernel(
            "student",
            (1 + (r / h) ** 2) ** -(a + 2),
            distance=r,
            params={h: POSITIVE, a: POSITIVE},
        ),
    }


KINDS = ["separable", "joint", "summed", "shift", "spectral", "quadratic", "fraction", "radial"]
NUMBERS = {"a": 0.75, "b": 0.5, "h": 1.25, "alpha": 1.5, "step": 0.05, "A": np.eye(3) + 0.25}


@cache
def module_of(kind):
    return getattr(generated, kind, None) or bk.compile(declarations()[kind])


def of_floats(module):
    """The functions whose arrays all have gradients. test_label_loss.py has the other."""
    return [name for name in module.SIGNATURES if name != "label_loss"]


def shape_of(module):
    """That of one point."""
    if module.SIGNATURES["potential"] == "(n,n)->()":
        return 3, 3
    if "fraction" in module.__name__ or "multivariate_normal" in module.__name__:
        return (6,)
    return (module._SPACE.size or 3,) if module.KIND == "multivariate" else (3,)


def inputs(module, function, seed=0):
    """Arrays that may take any value near these, in the order of the function's arguments."""
    rng = np.random.default_rng(seed)
    if module.KIND == "radial":
        X, Y, W = rng.normal(size=(4, 2)), rng.normal(size=(3, 2)), rng.normal(size=(3, 2))
        given = {"X": X, "Y": Y, "W": W, "Z": X, "labels": np.arange(4) % 2}
    else:
        shape = shape_of(module)
        d = 2 if shape == (6,) else shape[-1]
        p, q = rng.dirichlet(np.full(d, 5), (2, 2))
        if len(shape) == 2 or shape == (6,):
            turns = np.linalg.qr(rng.normal(size=(2, 2, d, d)))[0]
            p, q = (turns * np.array([p, q])[:, :, None]) @ turns.mT
        if shape == (6,):
            p, q = (np.hstack([rng.normal(size=(2, 2)), T.reshape(2, 4)]) for T in (p, q))
        given = {"p": p, "q": q, "theta": p, "y": q, "g": rng.normal(size=p.shape)}
    names = [name.rstrip("_") for name in inspect.signature(getattr(module, function)).parameters]
    return [np.asarray((NUMBERS | given)[name]) for name in names if name in NUMBERS | given]


def smooth(wrapped, module, function, **options):
    """The function of `inputs`. Matrices are made symmetric, and θ comes from a point."""
    operation = getattr(wrapped, function)
    names = [*inspect.signature(operation).parameters]
    is_fraction = module.KIND != "radial" and shape_of(module) == (6,)

    def admitted(name, value):
        if is_fraction and value.shape[-1:] == (6,):
            return (value + value[..., [0, 1, 2, 4, 3, 5]]) / 2
        return (value + value.mT) / 2 if value.shape[-2:] == (3, 3) else value

    def call(*given):
        given = [*map(admitted, names, given)]
        if names[0] == "theta":
            given[0] = wrapped.mirror_map(given[0], *given[len(given) - len(module.PARAMETERS) :])
        return operation(*given, **options)

    return call
