"""Joint and summed potentials from outside the catalogue, with what is true of each."""

import sympy as sp
from sympy import Abs, Max, cosh, exp, log, loggamma, oo, sqrt

import bregkit as bk

x, y, z, u, v, w, a, b, i, j, n = sp.symbols("x y z u v w a b i j n")
P = sp.IndexedBase("p")
p = P[i]
Open = sp.Interval.open
REAL, POSITIVE, NEGATIVE, UNIT = sp.Reals, Open(0, oo), Open(-oo, 0), Open(0, 1)
CLOSED = sp.Interval(0, oo)
HALF = sp.S.Half


def total(summand, index=i):
    return sp.Sum(summand, (index, 0, n - 1))


def summed(formula, extent, **params):
    params = {sp.Symbol(name): r for name, r in params.items()}
    return bk.Potential("summed", formula, domain={P: extent}, params=params)


def joint(formula, *extents, **params):
    params = {sp.Symbol(name): r for name, r in params.items()}
    return bk.Potential(
        "joint", formula, domain=dict(zip((x, y, z, u, v, w), extents, strict=False)), params=params
    )


mass, lse, entropy = total(p), log(total(exp(p))), total(p * log(p))
inner_mass = total(P[j], j)

# "strict": strictly convex. "simplex": convex, but strictly so only on the simplex. "flat": convex,
# and not strictly so even there. "bent": not convex. "undefined": not real and continuous.
# With "outside", no counterexample is found on the simplex, which strict properness is about.
ZOO = [
    ("simplex", summed(a * log(total(exp(p / a))), REAL, a=POSITIVE)),
    ("simplex", summed(log(total(exp(a * p))) / a - log(n) / a, REAL, a=POSITIVE)),
    ("strict", summed(log(1 + total(exp(p))), REAL)),
    ("strict", summed(log(total(cosh(p))), REAL)),
    ("strict", summed(log(total(exp(p**2))), REAL)),
    ("strict", summed(log(total(1 / p)), POSITIVE)),
    ("strict", summed(lse + total(p**2) / 2, REAL)),
    ("strict", summed(lse + a * total(p**4), REAL, a=POSITIVE)),
    ("strict", summed(lse + log(total(exp(-p))) + mass**2, REAL)),
    ("simplex", summed(lse + log(total(exp(-p))), REAL)),
    ("simplex", summed(lse - mass / n, REAL)),
    ("simplex", summed(total(Abs(p) ** a) ** (1 / a), REAL, a=Open(1, oo))),
    ("simplex", summed(total(p**a) ** (1 / a), CLOSED, a=Open(1, oo))),
    ("simplex", summed(sqrt(total(p**2)), REAL)),
    ("simplex", summed(total(p**4) ** (HALF / 2), REAL)),
    ("strict", summed(total(Abs(p) ** a) ** (b / a), REAL, a=Open(1, oo), b=Open(1, oo))),
    ("strict", summed(total(Abs(p) ** 3) ** (2 * sp.S.One / 3), REAL)),
    ("strict", summed(total(Abs(p) ** 1.5) ** 2, REAL)),
    ("strict", summed(sqrt(total(p**4)), REAL)),
    ("strict", summed(total(p**2) ** 2, REAL)),
    ("strict", summed(sqrt(1 + total(p**2)), REAL)),
    ("strict", summed(exp(total(p**2)), REAL)),
    ("strict", summed(sqrt(total(p**2)) + entropy, CLOSED)),
    ("flat", summed(total(Abs(p)) ** 2, REAL)),
    ("strict", summed(total(Abs(p)) ** 2 + total(p**2), REAL)),
    ("strict", summed(log(total(p**a)) / (a - 1), CLOSED, a=UNIT)),
    ("strict", summed(-log(total(sqrt(p))), CLOSED)),
    ("simplex", summed(-(total(sqrt(p)) ** 2), CLOSED)),
    ("simplex", summed(-(total(p**a) ** (1 / a)), CLOSED, a=UNIT)),
    ("simplex", summed(-exp(total(log(p)) / n), POSITIVE)),
    ("simplex", summed(-(sp.Product(p, (i, 0, n - 1)) ** (1 / n)), CLOSED)),
    ("strict", summed(lse + total(Abs(p) ** 3), REAL)),
    ("strict", summed(lse**2, POSITIVE)),
    ("simplex", summed(-n / total(1 / p), POSITIVE)),
    ("strict", summed(-exp(total(log(p)) / n) + total(p**2), POSITIVE)),
    ("simplex", summed(entropy - mass * log(mass), CLOSED)),
    ("simplex", summed(total(p * log(p / inner_mass)), CLOSED)),
    ("strict", summed(total(p * log(p) + p**2) - mass * log(mass), CLOSED)),
    ("strict", summed(entropy - mass * log(mass) + mass**2, CLOSED)),
    ("strict", summed(entropy + mass**2, CLOSED)),
    ("strict", summed(entropy + mass * log(mass), CLOSED)),
    ("strict", summed(entropy - (1 + mass) * log(1 + mass), CLOSED)),
    ("strict", summed(log(mass) - total(log(p)), POSITIVE)),
    ("simplex", summed(total(p**2) / mass, POSITIVE)),
    ("simplex", summed(total(p**3) / mass**2, POSITIVE)),
    ("strict", summed(total(p**2) / mass + entropy, POSITIVE)),
    ("strict", summed(total(p**2) / mass - total(log(p)), POSITIVE)),
    ("simplex", summed(total((p - inner_mass / n) ** 2) / (n - 1), REAL)),
    ("simplex", summed(total(total((p - P[j]) ** 2, j)), REAL)),
    ("strict", summed(total(p**2) + a * mass**2, REAL, a=CLOSED)),
    ("strict", summed(total(p**2) - mass**2 / (2 * n), REAL)),
    ("strict", summed(total(loggamma(p)) - loggamma(mass), POSITIVE)),
    ("strict", summed(total(loggamma(p + 1)) - loggamma(mass + n), Open(-1, oo))),
    ("strict", summed(total(log(sp.gamma(2 * p))) - log(sp.gamma(2 * mass)), POSITIVE)),
    ("strict", summed(entropy, CLOSED)),
    ("strict", summed(total(p**a - p) / (a * (a - 1)), CLOSED, a=POSITIVE)),
    ("flat", summed(mass**2, REAL)),
    ("flat", summed(total(Max(p - 1, 0) ** 2), REAL)),
    ("bent", summed(log(total(p**a)) / (a - 1), CLOSED, a=Open(1, oo))),
    ("bent", summed(log(total(p**2)), POSITIVE)),
    ("bent", summed(total(p**a) ** (1 / a), POSITIVE, a=POSITIVE)),
    ("bent, yet proper", summed(total(p**2) - mass**2 / 10, REAL)),
    ("bent, yet proper", summed(total(p**2) - mass**2 / 400, REAL)),
    ("bent, yet proper", summed(entropy - 1.01 * mass * log(mass), POSITIVE)),
    ("bent outside", summed(total(p**2 - Abs(p)) + mass**2, REAL)),
    ("bent, yet proper", summed(total(p / inner_mass * log(p / inner_mass)), POSITIVE)),
    ("bent, yet proper", summed(total(loggamma(p)) - 1.1 * loggamma(mass), POSITIVE)),
    ("undefined", summed(log(mass), REAL)),
    ("undefined", summed(1 / mass, REAL)),
    ("undefined", summed(-log(100 - mass), UNIT)),
    ("undefined", summed(-log(total(p**2)), REAL)),
    ("undefined", summed(log(total(p**a)) / (a - 1), POSITIVE, a=POSITIVE)),
    ("strict", joint(log(1 + exp(x) + exp(y)), REAL, REAL)),
    ("strict", joint(log(1 + sum(map(exp, (x, y, z, u, v, w)))), *[REAL] * 6)),
    ("simplex", joint(log(sum(map(exp, (x, y, z, u, v)))), *[REAL] * 5)),
    ("strict", joint(log(1 + exp(x) + exp(y) + exp(x + y + a)), REAL, REAL, a=REAL)),
    ("strict", joint(log(exp(x + 2 * y) + exp(y - z) + 3 * exp(z - x) + 1), REAL, REAL, REAL)),
    ("strict", joint(log(exp(x**2) + exp(y**2 + z) + exp(z**2)), REAL, REAL, REAL)),
    ("strict", joint(-2 * sqrt(x * y) - log(-2 * y) / 2, NEGATIVE, NEGATIVE)),
    ("strict", joint(loggamma(x) + loggamma(y) - loggamma(x + y), POSITIVE, POSITIVE)),
    ("strict", joint(loggamma(x + 1) + loggamma(y + 1) - loggamma(x + y + 2), *[Open(-1, oo)] * 2)),
    ("strict", joint(sum(map(loggamma, (x, y, z))) - loggamma(x + y + z), *[POSITIVE] * 3)),
    ("strict", joint(loggamma(-x - 1) + (x + 1) * log(-y), Open(-oo, -1), NEGATIVE)),
    ("strict", joint(-log(1 - exp(x) - exp(y)), NEGATIVE, Open(-oo, log(1 - exp(x))))),
    ("strict", joint(x * log(x) + y * log(y) + (1 - x - y) * log(1 - x - y), UNIT, Open(0, 1 - x))),
    ("strict", joint(-log(y - x**2), REAL, Open(x**2, oo))),
    ("strict", joint(-log(x**2 - y**2), POSITIVE, Open(-x, x))),
    ("strict", joint(x**2 + y**2 + a * x * y, REAL, REAL, a=Open(-2, 2))),
    ("flat", joint(x**2 + y**2 + a * x * y, REAL, REAL, a=sp.Interval(-2, 2))),
    ("strict", joint(x**2 + (x - y) ** 2 + (y - z) ** 2 + (z - u) ** 2, *[REAL] * 4)),
    ("strict", joint(x**4 + y**4, REAL, REAL)),
    ("strict", joint((x + y) ** 4 + (x - y) ** 2, REAL, REAL)),
    ("strict", joint(exp(x + y) + exp(x - y), REAL, REAL)),
    ("strict", joint(exp(x**2 + y**2 + z**2), REAL, REAL, REAL)),
    ("strict", joint(sqrt(1 + x**2 + y**2 + z**2 + u**2), *[REAL] * 4)),
    ("strict", joint(1 / (x * y * z), *[POSITIVE] * 3)),
    ("strict", joint(x**-a * y**-b, POSITIVE, POSITIVE, a=POSITIVE, b=POSITIVE)),
    ("strict", joint(x**2 / y + y * log(y), REAL, POSITIVE)),
    ("strict", joint(-(x**2 + y**2) / (4 * z) - log(-z), REAL, REAL, NEGATIVE)),
    ("strict", joint(x * log(x) + y * log(y) + (x + y) ** 2, CLOSED, CLOSED)),
    ("strict", joint(loggamma(x) + loggamma(y) - loggamma(x + y + 1), POSITIVE, POSITIVE)),
    ("strict", summed(total(loggamma(p)) - loggamma(mass + a), POSITIVE, a=CLOSED)),
    ("strict", joint(cosh(x) + cosh(y) + x * y / 2 + sp.sin(x) / 9, REAL, REAL)),
    ("strict", joint(cosh(x) + cosh(y) + x * y / 2, REAL, REAL)),
    ("strict", joint(Abs(x) ** a + Abs(x - y) ** a, REAL, REAL, a=Open(1, oo))),
    ("strict", joint(Abs(x - y) + x**2 + y**2, REAL, REAL)),
    ("strict", joint(Max(x, y, 0) + x**2 + y**2, REAL, REAL)),
    ("strict", joint((Abs(x) ** 3 + Abs(y) ** 3) ** (2 * sp.S.One / 3), REAL, REAL)),
    ("strict", joint(sqrt(x**2 + x * y + 3 * y**2) + x**2 + y**2, REAL, REAL)),
    ("strict", joint((x**2 + y**2) ** 2, REAL, REAL)),
    ("simplex", joint(x**2 / y, REAL, POSITIVE)),
    ("simplex", joint(x * log(x / y), POSITIVE, POSITIVE)),
    ("simplex", joint(y * exp(x / y), REAL, POSITIVE)),
    ("simplex", joint(-(x**a) * y ** (1 - a), POSITIVE, POSITIVE, a=UNIT)),
    ("simplex", joint(-((x * y * z) ** (sp.S.One / 3)), *[POSITIVE] * 3)),
    ("simplex", joint(sqrt(x**2 + y**2), POSITIVE, POSITIVE)),
    ("flat", joint(Max(x, y), REAL, REAL)),
    ("flat", joint(exp(x + y), REAL, REAL)),
    ("bent", joint(x * y, REAL, REAL)),
    ("bent", joint(x**2 * y**2, POSITIVE, POSITIVE)),
    ("bent", joint(x**2 + y**2 + a * x * y, REAL, REAL, a=Open(0, 2.01))),
    ("bent, yet proper", joint(exp(x) + exp(y) + x * y / 1000, REAL, REAL)),
    ("bent outside", joint(loggamma(x) - 1.5 * x * log(y) - x * log(x) / 2, POSITIVE, POSITIVE)),
    ("undefined outside", joint(x**2 / y, REAL, REAL)),
    ("undefined", joint(1 / (x - y) ** 2, POSITIVE, POSITIVE)),
    ("undefined outside", joint(-log(1 - x - y), UNIT, UNIT)),
]
LAWS = ("definedness", "convexity", "strict_properness", "strict_convexity")
PROVED = {"undefined": 0, "bent": 1, "flat": 2, "simplex": 3, "strict": 4}  # so many of LAWS
