import sympy as sp

import bregkit as bk

r, h, a = sp.symbols("r h a")
width = {h: sp.Interval.open(0, sp.oo)}
gaussian = bk.Kernel("gaussian", sp.exp(-((r / h) ** 2) / 2), distance=r, params=width)
mixture = bk.Kernel(
    "mixture",
    (1 + r + r**2 / 3) * sp.exp(-r) / (1 + r**a) + sp.sech(r) + sp.log(1 + r**2) / r**2,
    distance=r,
    params={a: sp.Interval.Lopen(0, 2)},
)
tent = bk.Kernel(
    "tent",
    sp.Piecewise((2 - r / h, r <= h), (0, True)),
    distance=r,
    params=width,
    expect_refuted=["positive_definiteness"],
)
