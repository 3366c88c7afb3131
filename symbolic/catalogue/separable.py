"""Separable potentials."""

import sympy as sp

from bregkit.symbolic.potential import Potential

x, alpha, b, kappa = sp.symbols("x alpha beta kappa")
REALS, NONNEGATIVE = {x: sp.Reals}, {x: sp.Interval(0, sp.oo)}
POSITIVE = sp.Interval.open(0, sp.oo)

shannon = Potential(
    "shannon",
    x * sp.log(x),
    domain=NONNEGATIVE,
    description="Shannon's entropy: the log score and the generalised Kullback–Leibler divergence.",
    ulps=16,
)
euclidean = Potential(
    "euclidean", x**2 / 2, domain=REALS, description="Half the squared distance.", ulps=16
)
brier = Potential(
    "brier", x**2, domain=NONNEGATIVE, description="The Brier score and Gini impurity.", ulps=16
)
burg = Potential(
    "burg",
    -sp.log(x),
    domain={x: POSITIVE},
    description="Burg's entropy: the Itakura–Saito divergence.",
    ulps=16,
)
tsallis = Potential(
    "tsallis",
    (x**alpha - x) / (alpha * (alpha - 1)),
    domain=NONNEGATIVE,
    params={alpha: POSITIVE},
    description="Tsallis's entropy, which is Shannon's at alpha = 1.",
    ulps=16,
)
beta = Potential(
    "beta",
    (x**b - b * x + b - 1) / (b * (b - 1)),
    domain=NONNEGATIVE,
    params={b: sp.Reals},
    description="The beta divergence: Itakura–Saito at 0, Kullback–Leibler at 1, Euclidean at 2.",
    ulps=16,
)
fermi_dirac = Potential(
    "fermi_dirac",
    x * sp.log(x) + (1 - x) * sp.log(1 - x),
    domain={x: sp.Interval(0, 1)},
    description="The entropy of independent bits: the logistic loss.",
    ulps=16,
)
bose_einstein = Potential(
    "bose_einstein",
    x * sp.log(x) - (1 + x) * sp.log(1 + x),
    domain=NONNEGATIVE,
    description="The entropy of geometric distributions with mean x.",
    ulps=16,
)
hellinger = Potential(
    "hellinger",
    -sp.sqrt(1 - x**2),
    domain={x: sp.Interval(-1, 1)},
    description="The lower half of the unit circle.",
    ulps=16,
)
hypentropy = Potential(
    "hypentropy",
    x * sp.asinh(x / b) - sp.sqrt(x**2 + b**2),
    domain=REALS,
    params={b: POSITIVE},
    description="The hyperbolic entropy: Euclidean for |x| below beta, Shannon's above it.",
    ulps=16,
)
kaniadakis = Potential(
    "kaniadakis",
    (x ** (1 + kappa) - x ** (1 - kappa)) / (2 * kappa),
    domain=NONNEGATIVE,
    params={kappa: sp.Interval.open(-1, 1)},
    description="Kaniadakis's entropy, which is Shannon's at kappa = 0.",
    ulps=16,
)
exponential = Potential(
    "exponential",
    sp.exp(x),
    domain=REALS,
    description="The log-partition of the Poisson distribution.",
    ulps=16,
)
softplus = Potential(
    "softplus",
    sp.log(1 + sp.exp(x)),
    domain=REALS,
    description="The log-partition of the Bernoulli distribution.",
    ulps=16,
)
