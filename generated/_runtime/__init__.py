# Written by bregkit; do not edit. Digest of the lines below: d58ed04b297960e5d8e5
# mypy: ignore-errors
"""The runtime of emitted modules. It needs only NumPy and numba, and is copied beside them."""

from .composite.driver import Composite, is_skewed
from .derivatives.knots import Knots
from .formulas.formula import Formula, Parameter
from .math.functions import acos, acosh, asin, asinh, atan, atanh, cos, cosh, sin, sinh, tan, tanh
from .math.functions import at, exp, expm1, inside, log, log1p, pi, pow, ratio, reaches, sqrt
from .math.integrals import integral
from .separable.composite import SeparableComposite
from .separable.derived import Ratio, Skewed
from .separable.jit import typed
from .separable.pairwise import Pairwise
from .arguments.results import allocator
from .arguments.reuse import reusable
from .separable.vjp import Dual, Vjp
from .arguments.arrays import Lazy
from .arguments.parameters import Varying, entrywise
from .compiler.fenv import SUBNORMAL, changed as fenv_changed
from .modules import in_default_fenv, lazily, register, with_array_parameters
from .math.quadrature import close_change, close_divergence, close_half_change, close_jensen
from .formulas.regions import Region
from .math.remainders import (
    exp_remainder,
    log_ratio,
    log_remainder,
    power_remainder,
    xlogx_remainder,
)
from .separable.score import Score
from .separable.simplex.composite import SimplexComposite
from .separable.simplex.definition import Tail
from .separable.simplex.simplex import Simplex
from .separable.steps import Maximiser
from .math.solver import solve, stationary
from .math.special import erf, erfc, lambertw, lambertw_m1, loggamma, polygamma
