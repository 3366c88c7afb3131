import sympy as sp

import bregkit as bk

x, a, b = sp.symbols("x a b")
UNIT, ORDERS = sp.Interval(0, 1), sp.Interval.open(0, 3)
# Each takes a limit where two symbols can move.
twice = bk.Potential(
    "twice",
    (x**a - x) / (a - 1) + (x**b - x) / (b - 1),
    domain={x: sp.Interval(0, sp.oo)},
    params={a: ORDERS, b: ORDERS},
)
capped = bk.Potential(
    "capped",
    -(1 + a * b / (a + b)) * x**2,
    domain={x: sp.Reals},
    params={a: UNIT, b: UNIT},
    expect_refuted=["convexity"],
)
