# Written by bregkit; do not edit. Digest of the lines below: 95b5e2e1d6472c7390a6
"""Kernels that need only NumPy and numba. Import a module by name:

    beta
    bose_einstein
    brier
    burg
    cauchy_kernel
    dirichlet
    epanechnikov_kernel
    euclidean
    exponential
    fermi_dirac
    gamma
    gaussian_kernel
    hellinger
    hypentropy
    imq_kernel
    kaniadakis
    laplace_kernel
    log_dirichlet
    log_gamma
    logdet
    logsumexp
    mahalanobis
    matern32_kernel
    multivariate_normal
    normal
    pnorm
    shannon
    softplus
    spherical
    tsallis
    von_neumann
"""

from importlib import import_module as _import_module

__all__ = [
    "beta",
    "bose_einstein",
    "brier",
    "burg",
    "cauchy_kernel",
    "dirichlet",
    "epanechnikov_kernel",
    "euclidean",
    "exponential",
    "fermi_dirac",
    "gamma",
    "gaussian_kernel",
    "hellinger",
    "hypentropy",
    "imq_kernel",
    "kaniadakis",
    "laplace_kernel",
    "log_dirichlet",
    "log_gamma",
    "logdet",
    "logsumexp",
    "mahalanobis",
    "matern32_kernel",
    "multivariate_normal",
    "normal",
    "pnorm",
    "shannon",
    "softplus",
    "spherical",
    "tsallis",
    "von_neumann",
]


def __getattr__(name):
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _import_module(f"{__name__}.{name}")
