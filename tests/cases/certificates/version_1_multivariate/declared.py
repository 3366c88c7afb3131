import sympy as sp

import bregkit as bk

x, y, a, i, j, n = sp.symbols("x y a i j n")
p, Open = sp.IndexedBase("p"), sp.Interval.open

norm = bk.Potential(
    "norm",
    sp.Sum(abs(p[i]) ** a, (i, 0, n - 1)) ** (1 / a),
    domain={p: sp.Reals},
    params={a: Open(1, sp.oo)},
    expect_refuted=["strict_convexity"],
)
creased = bk.Potential(
    "creased", abs(x - 1) - sp.log(y - x**2), domain={x: sp.Reals, y: Open(x**2, sp.oo)}
)
spherical = bk.Potential.from_score(
    "spherical",
    p[i] / sp.sqrt(sp.Sum(p[j] ** 2, (j, 0, n - 1))),
    expect_refuted=["strict_convexity"],
)
