import sympy as sp

import bregkit as bk

x, y, j, n = sp.symbols("x y j n")
p, every = sp.IndexedBase("p"), (j, 0, n - 1)
h, T = sp.MatrixSymbol("h", n, 1), sp.MatrixSymbol("T", n, n)
squares, mass = sp.Sum(p[j] ** 2, every), sp.Sum(p[j], every)

lifted = bk.Potential("lifted", squares + mass**2, domain={p: sp.Reals})
fraction = bk.Potential(
    "fraction",
    sp.Trace(h.T * T.I * h) - sp.log(sp.Determinant(T)),
    domain={h: sp.Reals, T: bk.PositiveDefinite},
)
# Convex on the simplex alone.
tilted = bk.Potential(
    "tilted", squares - 2 * mass**2, domain={p: sp.Interval(0, 1)}, expect_refuted=["convexity"]
)
# Its domain holds no distribution.
saddle = bk.Potential(
    "saddle",
    x**2 - y**2,
    domain={x: sp.Reals, y: sp.Interval(-sp.oo, 0)},
    expect_refuted=["convexity", "properness", "strict_properness"],
)
# Constant on the simplex.
flat = bk.Potential(
    "flat",
    sp.Sum(abs(p[j]), every) + mass**2,
    domain={p: sp.Reals},
    expect_refuted=["strict_convexity", "strict_properness"],
)
