"""The runtime's functions that SymPy lacks, as symbols that it will leave alone."""

import sympy as sp

log1p, expm1, exp_remainder = sp.symbols("log1p expm1 exp_remainder", cls=sp.Function)
erfc = sp.Function("erfc")  # SymPy's own turns erfc(-u) into 2 - erfc(u)
# Of (z, y), or of (z, y, h) where z and y are rounded; power_remainder has its exponent third.
log_ratio, log_remainder = sp.symbols("log_ratio log_remainder", cls=sp.Function)
xlogx_remainder, power_remainder = sp.symbols("xlogx_remainder power_remainder", cls=sp.Function)
# Of (Lambda, p, q), and of (Lambda, theta, lo, hi).
close_change, close_half_change, close_divergence, close_jensen = sp.symbols(
    "close_change close_half_change close_divergence close_jensen",
    cls=sp.Function,
    commutative=True,
)
solve, stationary = sp.symbols("solve stationary", cls=sp.Function, commutative=True)
integral = sp.Function("integral", commutative=True)  # of (Lambda, lo, hi)
# Its argument, which is worked out as it stands: SymPy would multiply p - q out.
kept = sp.Function("kept")
# Conditions: inside(x, lo, hi), at(x, end, ulps) and reaches(gap), each compared with 1.
CONDITIONS = inside, at, reaches = sp.symbols("inside at reaches", cls=sp.Function)
# In a sensitivity, the value of whichever form it accompanies.
VALUE = sp.Dummy("value")

REMAINDERS = (log_ratio, log_remainder, xlogx_remainder, power_remainder, exp_remainder)
