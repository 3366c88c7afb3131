"""Smoothing kernels, each of width h."""

import sympy as sp

from bregkit.symbolic.radial.kernel import Kernel

r, h = sp.symbols("r h")
WIDTH = {h: sp.Interval.open(0, sp.oo)}

gaussian_kernel = Kernel(
    "gaussian_kernel",
    sp.exp(-(r**2) / (2 * h**2)),
    distance=r,
    params=WIDTH,
    description="The Gaussian kernel, with standard deviation h in each coordinate.",
)
laplace_kernel = Kernel(
    "laplace_kernel",
    sp.exp(-r / h),
    distance=r,
    params=WIDTH,
    description="The exponential of the Euclidean distance: Matérn's kernel of order 1/2.",
)
cauchy_kernel = Kernel(
    "cauchy_kernel",
    1 / (1 + (r / h) ** 2),
    distance=r,
    params=WIDTH,
    description="The Cauchy kernel. Its integral is finite only on the line.",
)
imq_kernel = Kernel(
    "imq_kernel",
    1 / sp.sqrt(1 + (r / h) ** 2),
    distance=r,
    params=WIDTH,
    description="The inverse multiquadric kernel. Its integral is infinite in every dimension.",
)
matern32_kernel = Kernel(
    "matern32_kernel",
    (1 + sp.sqrt(3) * r / h) * sp.exp(-sp.sqrt(3) * r / h),
    distance=r,
    params=WIDTH,
    description="Matérn's kernel of order 3/2.",
)
epanechnikov_kernel = Kernel(
    "epanechnikov_kernel",
    sp.Max(1 - (r / h) ** 2, 0),
    distance=r,
    params=WIDTH,
    expect_refuted=["positive_definiteness"],
    description="Epanechnikov's kernel, which is zero beyond h. It is not positive definite.",
)
