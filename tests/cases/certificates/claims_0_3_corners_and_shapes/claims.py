import sympy as sp
from sympy import Derivative, Eq, Sum, sqrt

x, y, a = sp.symbols("x y a")
i, j, k, m, n = sp.symbols("i j k m n", integer=True)
P, J, HALF_LINE = sp.IndexedBase("p"), (j, 0, n - 1), sp.Interval(0, sp.oo)
QUADRANT, SQUARE = {x: HALF_LINE, y: HALF_LINE}, Sum(sqrt(P[j]), J) ** 2
MEAN, SMOOTH = sqrt(x) * sqrt(y), x ** sp.Rational(3, 2) * y ** sp.Rational(3, 2)
S, THREE = sp.IndexedBase("s", shape=(n,)), sp.IndexedBase("s", shape=(3,))
W = sp.IndexedBase("w", shape=(n, m))


def euler(f):
    return Eq(x * Derivative(f, x) + y * Derivative(f, y), f)


# Each with its domain and its hypotheses.
CLAIMS = {
    "euler_mean": (euler(MEAN), QUADRANT, []),
    "euler_one_root": (euler(sqrt(x * y)), QUADRANT, []),
    "euler_norm": (euler(sqrt(x**2 + y**2)), QUADRANT, []),
    "euler_weights": (euler(x**a * y ** (1 - a)), QUADRANT | {a: sp.Interval.open(0, 1)}, []),
    "euler_any_weights": (euler(x**a * y ** (1 - a)), QUADRANT | {a: sp.Interval(0, 1)}, []),
    "euler_entries": (
        Eq(Sum(P[i] * Derivative(SQUARE, P[i]), (i, 0, n - 1)), SQUARE),
        {P: HALF_LINE},
        [],
    ),
    "rising_mean": (Derivative(MEAN, x) + Derivative(MEAN, y) >= 0, QUADRANT, []),
    "mixed_mean": (Derivative(MEAN, x, y) >= 0, QUADRANT, []),
    "smooth_corner": (Derivative(SMOOTH, x) + Derivative(SMOOTH, y) >= 0, QUADRANT, []),
    "smooth_root_of_sum": (Derivative((x + y) ** sp.Rational(3, 2), x) >= 0, QUADRANT, []),
    "shape_named": (S[k] / n <= S[k], {S: HALF_LINE}, [n >= 1]),
    "shape_of_rows": (W[i, k] ** 2 <= Sum(W[i, j] ** 2, (j, 0, m - 1)), {}, []),
    "shape_three": (Sum(THREE[j] ** 2, (j, 0, 2)) >= THREE[k] ** 2, {}, []),
    "shape_part": (Sum((S[j + 1] - S[j]) ** 2, (j, 0, n - 2)) >= 0, {}, [n >= 2]),
}
