# Written by bregkit; do not edit. Digest of the lines below: 0ddef0f15b5ac9566516
# mypy: ignore-errors
"""The runtime of emitted modules. It needs only NumPy and numba, and is copied beside them."""

from .formula import Formula, Parameter
from .functions import acos, acosh, asin, asinh, atan, atanh, cos, cosh, sin, sinh, tan, tanh
from .functions import at, exp, expm1, inside, log, log1p, pi, pow, ratio, reaches, sqrt
from .integrals import integral
from .jit import jitable
from .pairwise import Pairwise
from .results import allocator
from .products import Products
from .dual_products import DualProducts
from .arrays import Lazy
from .fenv import SUBNORMAL, changed as fenv_changed
from .modules import in_default_fenv, lazily, register
from .quadrature import close_change, close_divergence, close_jensen
from .regions import Region
from .remainders import exp_remainder, log_ratio, log_remainder, power_remainder, xlogx_remainder
from .score import Score
from .simplex.simplex import Simplex
from .steps import Maximiser
from .solver import solve, stationary
from .special import erf, erfc, lambertw, lambertw_m1, loggamma, polygamma
