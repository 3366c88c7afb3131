"""Classical inequalities, each in the ways that one might type it: (claim, domain, given)."""

import sympy as sp
from sympy import Abs, Eq, Ge, Le, exp, log, sqrt

t, c, x, y, L, a, b, d, Z = sp.symbols("t c x y L a b d Z")
i, j, n, m = sp.symbols("i j n m", integer=True)
arrays = P, Q, R, U, V = tuple(map(sp.IndexedBase, "pqruv"))
p, q, r, u, v = (array[i] for array in arrays)
G, K = sp.IndexedBase("g"), sp.IndexedBase("K")
g, h = G[i], sp.IndexedBase("h")[i]
OPEN, CLOSED = sp.Interval.open(0, sp.oo), sp.Interval(0, sp.oo)
POSITIVE = dict.fromkeys(arrays, OPEN)
ZEROS = POSITIVE | {P: CLOSED, U: CLOSED}
INSIDE = dict.fromkeys(arrays, sp.Interval.open(0, 1))
WEIGHT = {t: sp.Interval(0, 1)}


def S(body):
    return sp.Sum(body, (i, 0, n - 1))


def S1(body):
    return sp.Sum(body, (i, 1, n))


def kl(a, b, S=S):
    return S(a * log(a / b))


def kl_by_difference(a, b):
    return S(a * (log(a) - log(b)))


def kl_by_sums(a, b):
    return S(a * log(a)) - S(a * log(b))


def gkl(a, b):
    return S(a * log(a / b) - a + b)


def chi(a, b):
    return S((a - b) ** 2 / b)


def burg(a, b):
    return S(a / b - log(a / b) - 1)


def hellinger(a, b):
    return S((sqrt(a) - sqrt(b)) ** 2)


def mix(a, b):
    return t * a + (1 - t) * b


def joint(D):
    return D(mix(p, u), mix(q, v)) <= mix(D(p, q), D(u, v))


def bregman(F):
    z = sp.Symbol("z")
    return S(F(p) - F(q) - F(z).diff(z).subs(z, q) * (p - q))


def pythagoras(D):
    return Eq(D(p, r), D(p, q) + D(q, r))


UNIT = [Eq(S(p), 1), Eq(S(q), 1)]
L1 = S(Abs(p - q))
MOMENT = Eq(S(p * g), S(q * g))
LOGSUM = S(p) * log(S(p) / S(q))
EUCLID = S((p - q) ** 2) / 2
QUARTIC = S(p**2) ** 2 / 4 - S(q**2) ** 2 / 4 - S(q**2) * S(q * (p - q))
LSE = log(S(exp(p))) - log(S(exp(q))) - S(exp(q) * (p - q)) / S(exp(q))
Kp, Kq = S(K[j, i] * p), S(K[j, i] * q)


def Sj(body):
    return sp.Sum(body, (j, 0, m - 1))


B = sp.IndexedBase("b")
CHANNEL = [Eq(Sj(K[j, i]), 1)]
TRUE = {
    "pinsker": (kl(p, q) >= L1**2 / 2, POSITIVE, UNIT),
    "pinsker one side": (Le(L1**2 - 2 * kl_by_difference(p, q), 0), INSIDE, UNIT),
    "pinsker root": (sqrt(2 * kl(p, q)) >= L1, POSITIVE, UNIT),
    "pinsker root one side": (sqrt(kl(p, q) / 2) - S(Abs(q - p) / 2) >= 0, POSITIVE, UNIT),
    "pinsker tv": (2 * (S(Abs(p - q) / 2)) ** 2 <= kl_by_sums(p, q), POSITIVE, UNIT),
    "pinsker named": (kl(p, q) >= 2 * d**2, POSITIVE, [*UNIT, Eq(d, L1 / 2)]),
    "pinsker both named": (d <= sqrt(x / 2), POSITIVE, [Eq(L1, 2 * d), Eq(kl(p, q), x), *UNIT]),
    "pinsker bound": (kl(p, q) >= 2 * d**2, POSITIVE | {d: CLOSED}, [*UNIT, d <= L1 / 2]),
    "pinsker zeros": (
        kl(p, q) >= L1**2 / 2,
        {P: sp.Interval(0, 1), Q: sp.Interval.Lopen(0, 1)},
        UNIT,
    ),
    "pinsker zeros root": (sqrt(2 * kl(p, q)) >= L1, ZEROS, UNIT),
    "pinsker zeros named": (kl(p, q) >= 2 * d**2, ZEROS, [*UNIT, Eq(d, L1 / 2)]),
    "pinsker from 1": (
        kl(p, q, S1) >= S1(Abs(p - q)) ** 2 / 2,
        POSITIVE,
        [Eq(1, S1(p)), Eq(S1(q) - 1, 0)],
    ),
    "pinsker gkl": (gkl(p, q) >= L1**2 / 2, POSITIVE, UNIT),
    "pinsker bits": (S(p * log(p / q, 2)) >= L1**2 / (2 * log(2)), POSITIVE, UNIT),
    "pinsker max": (kl(p, q) >= 2 * S(sp.Max(p - q, 0)) ** 2, POSITIVE, UNIT),
    "pinsker equal mass": (kl(p, q) >= L1**2 / 2, POSITIVE, [Eq(S(p), S(q)), Eq(S(q), 1)]),
    "log-sum": (kl(p, q) >= LOGSUM, POSITIVE, []),
    "log-sum diff": (Ge(kl_by_sums(p, q) - S(p) * (log(S(p)) - log(S(q))), 0), POSITIVE, []),
    "log-sum zeros": (kl(p, q) >= LOGSUM, ZEROS, []),
    "log-sum zeros mass": (kl(p, q) >= LOGSUM, ZEROS, [S(p) > 0]),
    "log-sum zeros named": (kl(p, q) >= a * log(a / b), ZEROS, [Eq(a, S(p)), Eq(b, S(q))]),
    "log-sum named": (
        a * log(a / b) <= kl_by_difference(p, q),
        POSITIVE | {a: OPEN, b: OPEN},
        [Eq(a, S(p)), Eq(b, S(q))],
    ),
    "log-sum from 1": (S1(p) * log(S1(p) / S1(q)) <= kl(p, q, S1), POSITIVE, []),
    "log-sum merged": (
        S(p * log(p * sp.Sum(Q[j], (j, 0, n - 1)) / (q * sp.Sum(P[j], (j, 0, n - 1))))) >= 0,
        POSITIVE,
        [],
    ),
    "log-sum negated": (S(p * log(q / p)) <= S(p) * log(S(q) / S(p)), POSITIVE, []),
    "log-sum gkl": (gkl(p, q) >= LOGSUM - S(p) + S(q), POSITIVE, []),
    "log-sum mean": (kl(p, q) / S(p) >= log(S(p) / S(q)), POSITIVE, []),
    "log-sum bits": (S(p * log(p / q, 2)) >= S(p) * log(S(p) / S(q), 2), POSITIVE, []),
    "log-sum two": (
        a * log(a / x) + b * log(b / y) >= (a + b) * log((a + b) / (x + y)),
        dict.fromkeys([a, b, x, y], OPEN),
        [],
    ),
    "joint convexity": (joint(kl), POSITIVE | WEIGHT, []),
    "joint convexity diff": (joint(kl_by_difference), POSITIVE | {t: sp.Interval.open(0, 1)}, []),
    "joint convexity split": (joint(kl_by_sums), POSITIVE, [t >= 0, t <= 1]),
    "joint convexity gkl": (joint(gkl), POSITIVE | WEIGHT, []),
    "joint convexity zeros": (joint(kl), ZEROS | WEIGHT, [*UNIT, Eq(S(u), 1), Eq(S(v), 1)]),
    "joint convexity two weights": (
        kl(a * p + b * u, a * q + b * v) <= a * kl(p, q) + b * kl(u, v),
        POSITIVE | {a: CLOSED, b: CLOSED},
        [Eq(a + b, 1)],
    ),
    "joint convexity two open": (
        kl(a * p + b * u, a * q + b * v) <= a * kl(p, q) + b * kl(u, v),
        POSITIVE | {a: OPEN, b: OPEN},
        [Eq(a + b, 1)],
    ),
    "joint convexity merged": (
        S1(t * p * log(p / q) + (1 - t) * u * log(u / v) - mix(p, u) * log(mix(p, u) / mix(q, v)))
        >= 0,
        POSITIVE | WEIGHT,
        [],
    ),
    "joint convexity named": (
        kl(g, h) <= mix(kl(p, q), kl(u, v)),
        POSITIVE | WEIGHT,
        [Eq(g, mix(p, u)), Eq(h, mix(q, v))],
    ),
    "joint convexity mid": (
        kl((p + u) / 2, (q + v) / 2) <= (kl(p, q) + kl(u, v)) / 2,
        POSITIVE,
        [],
    ),
    "joint convexity chi": (joint(chi), POSITIVE | WEIGHT, []),
    "joint convexity hellinger": (joint(hellinger), POSITIVE | WEIGHT, []),
    "joint convexity cube": (joint(lambda a, b: S(a**3 / b**2)), POSITIVE | WEIGHT, []),
    "joint convexity lecam": (joint(lambda a, b: S((a - b) ** 2 / (a + b))), POSITIVE | WEIGHT, []),
    "joint convexity js": (
        joint(lambda a, b: S(a * log(2 * a / (a + b)) + b * log(2 * b / (a + b)))),
        POSITIVE | WEIGHT,
        [],
    ),
    "joint convexity tv": (joint(lambda a, b: S(Abs(a - b))), POSITIVE | WEIGHT, []),
    "radon 2": (S(p**2 / q) >= S(p) ** 2 / S(q), POSITIVE, []),
    "radon 3": (S(p**3 / q**2) >= S(p) ** 3 / S(q) ** 2, POSITIVE, []),
    "radon a": (S(p ** (a + 1) / q**a) >= S(p) ** (a + 1) / S(q) ** a, POSITIVE | {a: OPEN}, []),
    "data processing": (
        Sj(Kp * log(Kp / Kq)) <= kl(p, q),
        POSITIVE | {K: OPEN},
        [Eq(Sj(K[j, i]), 1)],
    ),
    "data processing chi": (
        Sj((Kp - Kq) ** 2 / Kq) <= chi(p, q),
        POSITIVE | {K: OPEN},
        [Eq(Sj(K[j, i]), 1)],
    ),
    "data processing named": (
        Sj(U[j] * log(U[j] / V[j])) <= kl(p, q),
        POSITIVE | {K: OPEN},
        [Eq(Sj(K[j, i]), 1), Eq(U[j], Kp), Eq(V[j], Kq), *UNIT],
    ),
    "relative smoothness": (gkl(p, q) <= L * burg(p, q), POSITIVE, [p <= L, q <= L]),
    "relative smoothness unit": (burg(p, q) - gkl(p, q) >= 0, INSIDE, []),
    "relative smoothness simplex": (kl(p, q) <= burg(p, q), POSITIVE, UNIT),
    "relative smoothness euclid": (kl(p, q) >= EUCLID, ZEROS, UNIT),
    "relative smoothness L": (L * gkl(p, q) >= EUCLID, INSIDE, [L >= 1]),
    "relative smoothness ratio": (
        gkl(p, q) / L <= burg(p, q),
        {P: sp.Interval.Lopen(0, L), Q: sp.Interval.Lopen(0, L), L: OPEN},
        [],
    ),
    "relative smoothness named": (
        x <= 2 * y,
        dict.fromkeys([P, Q], sp.Interval.Lopen(0, 2)),
        [Eq(x, gkl(p, q)), Eq(y, burg(p, q))],
    ),
    "relative smoothness descent": (
        S(p**2) <= S(q**2) + S(2 * q * (p - q)) + 2 * gkl(p, q),
        INSIDE,
        [],
    ),
    "relative smoothness softplus": (bregman(lambda z: log(1 + exp(z))) <= EUCLID / 4, {}, []),
    "relative smoothness exp": (bregman(exp) <= sp.E * EUCLID, INSIDE, []),
    "relative smoothness quartic": (
        bregman(lambda z: (z**2 - 1) ** 2) <= 4 * bregman(lambda z: z**4 / 4 + z**2 / 2),
        {},
        [],
    ),
    "relative smoothness poisson": (
        S(r * (p / q - log(p / q) - 1)) <= S(r) * burg(p, q),
        POSITIVE,
        [],
    ),
    "relative smoothness mass": (LOGSUM - S(p) + S(q) <= gkl(p, q), POSITIVE, []),
    "relative smoothness log mass": (
        S(p) / S(q) - log(S(p) / S(q)) - 1 <= burg(p, q),
        POSITIVE,
        [],
    ),
    "relative smoothness linear": (S(g * (p - q)) ** 2 / 2 <= S(g**2) * EUCLID, {}, []),
    "relative smoothness norm4 lower": (QUARTIC + EUCLID >= EUCLID, {}, []),
    "relative smoothness lse convex": (LSE >= 0, {}, []),
    "pythagoras": (pythagoras(kl), POSITIVE, [Eq(q, r * exp(t * g + c)), MOMENT, *UNIT]),
    "pythagoras Z": (
        pythagoras(kl_by_difference),
        POSITIVE | {Z: OPEN},
        [Eq(q, r * exp(t * g) / Z), MOMENT, *UNIT],
    ),
    "pythagoras Z named": (
        pythagoras(kl),
        POSITIVE,
        [Eq(q, r * exp(t * g) / Z), Eq(Z, S(r * exp(t * g))), MOMENT, Eq(S(p), 1)],
    ),
    "pythagoras softmax": (
        pythagoras(kl_by_sums),
        POSITIVE,
        [Eq(q, r * exp(t * g) / sp.Sum(R[j] * exp(t * G[j]), (j, 0, n - 1))), MOMENT, *UNIT],
    ),
    "pythagoras value": (
        Eq(kl(p, r) - kl(p, q) - kl(q, r), 0),
        POSITIVE,
        [Eq(log(q) - log(r), t * g - c), Eq(S(p * g), a), Eq(S(q * g), a), *UNIT, Eq(S(r), 1)],
    ),
    "pythagoras gkl": (pythagoras(gkl), POSITIVE, [Eq(q, r * exp(t * g)), Eq(S((p - q) * g), 0)]),
    "pythagoras zeros": (pythagoras(kl), ZEROS, [Eq(q, r * exp(t * g + c)), MOMENT, *UNIT]),
    "pythagoras two": (
        pythagoras(kl),
        POSITIVE,
        [Eq(q, r * exp(a * g + b * h + c)), MOMENT, Eq(S(p * h), S(q * h)), *UNIT],
    ),
    "pythagoras orth": (pythagoras(kl), POSITIVE, [Eq(S((p - q) * log(q / r)), 0)]),
    "pythagoras ineq": (
        kl(p, r) >= kl(p, q) + kl(q, r),
        POSITIVE,
        [S((p - q) * (log(q) - log(r))) >= 0],
    ),
    "pythagoras half": (
        kl(p, r) >= kl(p, q) + kl(q, r),
        POSITIVE | {t: CLOSED},
        [Eq(q, r * exp(t * g + c)), S(p * g) >= S(q * g), *UNIT],
    ),
    "pythagoras burg": (pythagoras(burg), POSITIVE, [Eq(1 / q, 1 / r + t * g), MOMENT]),
    "pythagoras named": (
        Eq(x, a + b),
        POSITIVE,
        [
            Eq(x, kl(p, r)),
            Eq(a, kl(p, q)),
            Eq(b, kl(q, r)),
            Eq(q, r * exp(t * g + c)),
            MOMENT,
            *UNIT,
        ],
    ),
    "relative smoothness linear log": (
        S(r * p) / S(r * q) - log(S(r * p) / S(r * q)) - 1 <= burg(p, q),
        POSITIVE,
        [],
    ),
    "relative smoothness full poisson": (
        Sj(B[j] * (Kp / Kq - log(Kp / Kq) - 1)) <= Sj(B[j]) * burg(p, q),
        POSITIVE | {K: OPEN, B: OPEN},
        [],
    ),
    "data processing zeros": (
        Sj(Kp * log(Kp / Kq)) <= kl(p, q),
        ZEROS | {K: CLOSED},
        CHANNEL + UNIT,
    ),
    "data processing square": (
        sp.Sum(Kp * log(Kp / Kq), (j, 0, n - 1)) <= kl(p, q),
        POSITIVE | {K: OPEN},
        [Eq(sp.Sum(K[j, i], (j, 0, n - 1)), 1)],
    ),
    "data processing diff": (
        kl_by_difference(p, q) - Sj(Kp * (log(Kp) - log(Kq))) >= 0,
        POSITIVE | {K: OPEN},
        CHANNEL,
    ),
    "joint convexity scalar chi": (
        (t * a + (1 - t) * b) ** 2 / (t * x + (1 - t) * y) <= t * a**2 / x + (1 - t) * b**2 / y,
        {x: OPEN, y: OPEN} | WEIGHT,
        [],
    ),
    "joint convexity alpha": (
        joint(lambda p, q: S(p**a * q ** (1 - a))),
        POSITIVE | WEIGHT | {a: sp.Interval.open(1, sp.oo)},
        [],
    ),
    "joint convexity chi two": (
        chi(a * p + b * u, a * q + b * v) <= a * chi(p, q) + b * chi(u, v),
        POSITIVE | {a: CLOSED, b: CLOSED},
        [Eq(a + b, 1)],
    ),
}
