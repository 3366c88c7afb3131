"""Separable potentials' functions of logits, labels, ratios and mixtures, by their definitions."""

import mpmath as mp
import numpy as np


def xlogx(x):
    return x * mp.log(x) if x else mp.mpf(0)


def tsallis(a):
    a = mp.mpf(a)
    return (
        lambda x: (x**a - x) / (a * (a - 1)),
        lambda x: (a * x ** (a - 1) - 1) / (a * (a - 1)) if x or a > 1 else -mp.inf,
        lambda t: max((t * a * (a - 1) + 1) / a, 0) ** (1 / (a - 1)),
    )


# φ, φ' and its inverse, which is 0 below φ'(0).
POTENTIALS = {
    "shannon": lambda: (xlogx, lambda x: mp.log(x) + 1, lambda t: mp.exp(t - 1)),
    "tsallis": tsallis,
    "burg": lambda: (lambda x: -mp.log(x), lambda x: -1 / x, lambda t: -1 / t),
    "fermi_dirac": lambda: (
        lambda x: xlogx(x) + xlogx(1 - x),
        lambda x: mp.log(x) - mp.log(1 - x),
        lambda t: 1 / (1 + mp.exp(-t)),
    ),
    "bose_einstein": lambda: (
        lambda x: xlogx(x) - xlogx(1 + x),
        lambda x: mp.log(x / (1 + x)),
        lambda t: 1 / mp.expm1(-t),
    ),
}


class Oracle:
    def __init__(self, name, *parameters):
        self.phi, self.slope, self.inverse = POTENTIALS[name](*parameters)
        self.is_shannon = name == "shannon"

    def simplex_map(self, theta):
        gaps = [t - max(theta) for t in theta]

        def shares(level):
            return [self.inverse(x + level) if x > -mp.inf else mp.mpf(0) for x in gaps]

        if self.is_shannon:
            return [x / mp.fsum(shares(0)) for x in shares(0)]
        lo, hi = self.slope(mp.mpf(1) / len(theta)), min(self.slope(mp.mpf(1)), mp.mpf(2000))
        if mp.fsum(shares(hi)) <= 1:
            return shares(hi)
        for _ in range(16):
            middle = (lo + hi) / 2
            lo, hi = (middle, hi) if mp.fsum(shares(middle)) < 1 else (lo, middle)
        return shares(mp.findroot(lambda t: mp.fsum(shares(t)) - 1, (lo, hi), verify=False))

    def gap(self, p, q):
        return 0 if p == q else self.phi(p) - self.phi(q) - self.slope(q) * (p - q)

    def entropy(self, p):
        return -mp.fsum(map(self.phi, p))

    def divergence(self, p, q):
        return mp.fsum(map(self.gap, p, q))

    def cross_entropy(self, p, q):
        return self.divergence(p, q) + self.entropy(p)

    def jensen_divergence(self, p, q, skew=0.5):
        s = mp.mpf(skew)
        middle = [(1 - s) * x + s * y for x, y in zip(p, q, strict=True)]
        return self.entropy(middle) - (1 - s) * self.entropy(p) - s * self.entropy(q)

    def f_divergence(self, p, q):
        q = [y or mp.mpf(10) ** -100 * x for x, y in zip(p, q, strict=True)]
        return mp.fsum(y * self.gap(x / y, mp.mpf(1)) for x, y in zip(p, q, strict=True) if y)

    def label_loss(self, theta, label):
        p, corner = self.simplex_map(theta), [mp.mpf(k == label) for k in range(len(theta))]
        gain = mp.fsum(t * x for t, x in zip(theta, p, strict=True) if x) - theta[label]
        return gain + self.entropy(p) - self.entropy(corner)


@mp.workdps(150)
def exactly(name, parameters, function, rows, from_logits=False, **options):
    """The value, and the gradient in each row and in each parameter, by central differences."""
    given = [[*map(mp.mpf, map(float, row))] for row in (*rows, parameters)]

    def value(*given):
        oracle = Oracle(name, *given[-1])
        arrays = map(oracle.simplex_map, given[:-1]) if from_logits else given[:-1]
        return getattr(oracle, function)(*arrays, **options)

    def slope(k, j):
        if not mp.isfinite(x := given[k][j]):
            return 0
        step, sides = (abs(x) or 1) * mp.mpf(10) ** -30, []
        for moved in x + step, x - step * (x != 0):
            sides.append(
                value(*given[:k], [*given[k][:j], moved, *given[k][j + 1 :]], *given[k + 1 :])
            )
        return (sides[0] - sides[1]) / (step * (1 + (x != 0)))

    slopes = [[float(slope(k, j)) for j in range(len(row))] for k, row in enumerate(given)]
    return float(value(*given)), [*map(np.array, slopes[:-1]), *slopes[-1]]
