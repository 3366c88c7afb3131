# Written by bregkit; do not edit. Digest of the lines below: d7d7039a841feae6230b
"""Kernels that need only NumPy and numba 0.68. Import a module by name:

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
from typing import TYPE_CHECKING

BREGKIT_VERSION = "0.4.0"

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

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _import_module(f"{__name__}.{name}")

else:  # what editors see
    from . import beta
    from . import bose_einstein
    from . import brier
    from . import burg
    from . import cauchy_kernel
    from . import dirichlet
    from . import epanechnikov_kernel
    from . import euclidean
    from . import exponential
    from . import fermi_dirac
    from . import gamma
    from . import gaussian_kernel
    from . import hellinger
    from . import hypentropy
    from . import imq_kernel
    from . import kaniadakis
    from . import laplace_kernel
    from . import log_dirichlet
    from . import log_gamma
    from . import logdet
    from . import logsumexp
    from . import mahalanobis
    from . import matern32_kernel
    from . import multivariate_normal
    from . import normal
    from . import pnorm
    from . import shannon
    from . import softplus
    from . import spherical
    from . import tsallis
    from . import von_neumann
