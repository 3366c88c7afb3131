import sympy as sp

x, y, a, s = sp.symbols("x y a s")
j, k, n = sp.symbols("j k n", integer=True)
P, J = sp.IndexedBase("p"), (j, 0, n - 1)
UNIT, HALF_LINE, MASS = sp.Interval(0, 1), sp.Interval(0, sp.oo), sp.Sum(P[j], J)
SLOPE = sp.Derivative(sp.Sum(P[j] ** sp.Rational(3, 2), J), P[k])
ROOT = sp.sqrt(sp.factor(2 * x + 2 * y), evaluate=False)

# Each with its domain and its hypotheses.
CLAIMS = {
    "named_root": (sp.sqrt(s**2 + 1) >= 1, {}, [sp.Eq(s, MASS)]),
    "bounded_root": (sp.sqrt(1 - s) <= 1 - s / 2, {s: sp.Interval.open(-1, 1)}, [sp.Eq(s, MASS)]),
    "slope_on_simplex": (SLOPE >= 0, {P: HALF_LINE}, [sp.Eq(MASS, 1)]),
    "slope_in_base": (sp.Derivative(x**a, x) >= 0, {x: UNIT, a: UNIT}, []),
    "slope_in_exponent": (sp.Derivative(x**a, a) <= 0, {x: UNIT, a: sp.Interval(1, 2)}, []),
    "unused_range": (a <= y, {sp.Symbol("x", positive=True): sp.Interval(a, y)}, []),
    "unevaluated": (ROOT <= 2, {x: UNIT, y: UNIT}, []),
}
