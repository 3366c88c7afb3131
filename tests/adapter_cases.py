"""Inputs for every function of an emitted module, for the adapters' tests."""

import inspect

import numpy as np

from bregkit import generated

PARAMETERS = {"tsallis": {"alpha": 1.5}}


def every_function():
    return [(name, f) for name in PARAMETERS for f in getattr(generated, name).SIGNATURES]


def arguments(name, function, seed=0):
    """The module, and the function's arrays and numbers in order, with 3 rows where it can."""
    module, rng = getattr(generated, name), np.random.default_rng(seed)
    parameters = PARAMETERS[name]
    p, q = rng.dirichlet(np.full(4, 5), (2, 3))
    given = {"p": p, "q": q, "y": q, "g": rng.normal(size=p.shape), "step": 0.05}
    given["theta"] = module.mirror_map(p, **parameters)
    names = inspect.signature(getattr(module, function)).parameters
    return module, [(given | parameters)[key] for key in names if key in given | parameters]
