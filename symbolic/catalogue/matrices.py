"""Potentials in matrices."""

import sympy as sp

from bregkit.symbolic.catalogue import separable
from bregkit.symbolic.checker.readers.matrix_language import NegativeDefinite, PositiveDefinite
from bregkit.symbolic.potential import Potential

__all__ = ["logdet", "mahalanobis", "multivariate_normal", "von_neumann"]

d = sp.Symbol("d")
x, h = sp.MatrixSymbol("x", d, 1), sp.MatrixSymbol("h", d, 1)
A, T = sp.MatrixSymbol("A", d, d), sp.MatrixSymbol("T", d, d)

von_neumann = Potential.spectral(
    "von_neumann",
    separable.shannon,
    description="Von Neumann's entropy: the quantum relative entropy.",
)
logdet = Potential.spectral(
    "logdet", separable.burg, description="-log det X: the LogDet divergence, or Stein's loss."
)
mahalanobis = Potential(
    "mahalanobis",
    x.T * A * x / 2,
    domain={x: sp.Reals},
    params={A: PositiveDefinite},
    description="Half the squared Mahalanobis distance, for the precision matrix A.",
)
multivariate_normal = Potential(
    "multivariate_normal",
    -sp.Trace(h.T * T.I * h) / 4 - sp.log(sp.Determinant(-2 * T)) / 2,
    domain={h: sp.Reals, T: NegativeDefinite},
    description="The log-partition of N(μ, Λ⁻¹), in the natural parameters h = Λμ and T = -Λ/2.",
)
