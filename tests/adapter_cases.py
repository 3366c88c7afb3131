"""Inputs for every function of an emitted module of each kind, for the adapters' tests."""

import inspect

import mpmath
import numpy as np
from derivative_cases import of_floats

from bregkit import generated

PARAMETERS = {
    "tsallis": {"alpha": 1.5},
    "gaussian_kernel": {"h": 0.8},
    "pnorm": {"p": 2.5},
    "von_neumann": {},
    "mahalanobis": {"A": np.eye(4) + 0.25},
}


def tiny_burg():
    """Two numbers whose difference is subnormal, and Burg's divergence of one from the other."""
    p, q = 9.556075e-306, 9.556088e-306
    with mpmath.workdps(60):
        ratio = mpmath.mpf(p) / q
        return np.array([p]), np.array([q]), float(ratio - mpmath.log(ratio) - 1)


def every_function():
    return [(name, f) for name in PARAMETERS for f in of_floats(getattr(generated, name))]


def arguments(name, function, seed=0):
    """The module, and the function's arrays and numbers in order."""
    module, rng = getattr(generated, name), np.random.default_rng(seed)
    parameters = PARAMETERS[name]
    if module.KIND == "radial":
        X, Y, W = rng.normal(size=(6, 2)), rng.normal(size=(5, 2)), rng.normal(size=(5, 3))
        given = {"X": X, "Y": Y, "W": W, "Z": X, "labels": np.arange(6) % 2}
    else:
        (p, q), g = rng.dirichlet(np.full(4, 5), (2, 3)), rng.normal(size=(3, 4))
        if name == "von_neumann":
            turns = np.linalg.qr(rng.normal(size=(3, 3, 4, 4)))[0]
            p, q, g = (turns * np.array([p, q, g])[:, :, None]) @ turns.mT
        given = {"p": p, "p_": p, "q": q, "y": q, "g": g, "step": 0.05}
        given["theta"] = module.mirror_map(p, **parameters)
    names = inspect.signature(getattr(module, function)).parameters
    return module, [(given | parameters)[key] for key in names if key in given | parameters]


def on_any_matrices(function):
    """Differences move one entry at a time, so matrices are made symmetric first."""

    def call(*args):
        return function(*((x + x.mT) / 2 if np.shape(x)[-2:] == (4, 4) else x for x in args))

    return call
