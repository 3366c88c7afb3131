import sympy as sp

import bregkit as bk

x = sp.Symbol("x")
entropy = bk.Potential.spectral("entropy", x * sp.log(x), domain={x: sp.Interval(0, sp.oo)})
cubic = bk.Potential.spectral("cubic", x**3, domain={x: sp.Reals}, expect_refuted=["convexity"])
