# Written by bregkit; do not edit. Digest of the lines below: e53eb4b9cadf56e446f2
"""Kernels that need only NumPy and numba. Import a module by name:

    beta
    bose_einstein
    brier
    burg
    euclidean
    exponential
    fermi_dirac
    hellinger
    hypentropy
    kaniadakis
    logdet
    mahalanobis
    multivariate_normal
    shannon
    softplus
    tsallis
    von_neumann
"""

from importlib import import_module as _import_module

__all__ = [
    "beta",
    "bose_einstein",
    "brier",
    "burg",
    "euclidean",
    "exponential",
    "fermi_dirac",
    "hellinger",
    "hypentropy",
    "kaniadakis",
    "logdet",
    "mahalanobis",
    "multivariate_normal",
    "shannon",
    "softplus",
    "tsallis",
    "von_neumann",
]


def __getattr__(name):
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _import_module(f"{__name__}.{name}")
