"""Information potentials of a kernel f(‖u‖²), and the laws of Gaussians."""

from collections.abc import Callable
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.terms import HALF, ONE, PI, ZERO, Term, number, variable
from bregkit.symbolic.checker.statements.vocabulary import (
    Vector,
    array,
    claim,
    eq,
    ge,
    gt,
    sigma,
    t,
)
from bregkit.symbolic.checker.sums.abstract import f, finite, slope, smooth
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.derivatives import d, differentiate, path
from bregkit.symbolic.checker.sums.language import Extent, entry, group, index, put
from bregkit.symbolic.checker.sums.notation import text

N, M, dimension, h, a, b, apart = map(variable, "NMdhabΔ")
FIRST, SECOND, AXES = ((ZERO, size - 1) for size in (N, M, dimension))
i, j, k = (index(name, *FIRST) for name in "ijk")
m, n = (index(name, *SECOND) for name in "mn")
c = index("c", *AXES)
z, u, v, p, q, p2, q2 = map(array, ["z", "u", "v", "p", "q", "p′", "q′"])


class Point(NamedTuple):
    name: str  # with a {} for each index that it shows
    at: Callable[[Term], Term]  # from an axis to the coordinate
    shown: tuple[Term, ...] = ()

    def __call__(self, c: Term) -> Term:
        return self.at(c)


query, start, end = (Point(vector.name, vector.at) for vector in (z, u, v))
Sample = Callable[[Term], Point]


def x(i: Term) -> Point:
    return Point("x[{}]", lambda c: entry("x", i, c), (i,))


def y(m: Term) -> Point:
    return Point("y[{}]", lambda c: entry("y", m, c), (m,))


def moving(i: Term) -> Point:
    """Any smooth motion of the samples, with their coordinates in one list."""
    return Point("x[{}](t)", lambda c: path("x", i * dimension + c, t), (i,))


def square(one: Point, other: Point) -> Term:
    whole = sigma(lambda c: (one(c) - other(c)) ** 2, AXES)
    return group(whole, f"‖{one.name} - {other.name}‖²", *one.shown, *other.shown)


def kernel(one: Point, other: Point) -> Term:
    return f(square(one, other))


def mean(body: Callable[[Term], Term], ends: Extent = FIRST) -> Term:
    return sigma(body, ends) / (N if ends == FIRST else M)


def field(at: Point, sample: Sample = x, ends: Extent = FIRST) -> Term:
    return mean(lambda j: kernel(at, sample(j)), ends)


def force(at: Point, c: Term, sample: Sample = x, ends: Extent = FIRST) -> Term:
    return mean(lambda j: 2 * slope(square(at, sample(j))) * (at(c) - sample(j)(c)), ends)


V_x = group(mean(lambda i: field(x(i))), "V₂(X)")
V_y = group(mean(lambda m: field(y(m), y, SECOND), SECOND), "V₂(Y)")
V_c = group(mean(lambda i: field(x(i), y, SECOND)), "V(X, Y)")
euclidean = group(V_x + V_y - 2 * V_c, "E(X, Y)")


def energy(on_x: Vector, on_y: Vector) -> Term:
    """V₂ of the pooled sample, with a weight of either sign on each point."""

    def block(left: tuple[Sample, Vector, Extent], right: tuple[Sample, Vector, Extent]) -> Term:
        (one, w, rows), (other, w2, columns) = left, right
        return sigma(
            lambda i: sigma(lambda j: w[i] * w2[j] * kernel(one(i), other(j)), columns), rows
        )

    first, second = (x, on_x, FIRST), (y, on_y, SECOND)
    whole = block(first, first) + 2 * block(first, second) + block(second, second)
    return group(whole, f"V₂({on_x.name}; {on_y.name})")


def _discrepancy(i: Term, j: Term, m: Term, n: Term) -> Term:
    return kernel(x(i), x(j)) + kernel(y(m), y(n)) - kernel(x(i), y(n)) - kernel(y(m), x(j))


mmd2 = mean(
    lambda i: mean(
        lambda j: mean(lambda m: mean(lambda n: _discrepancy(i, j, m, n), SECOND), SECOND)
    )
)
evenly = Vector("1/N", lambda _: 1 / N), Vector("-1/M", lambda _: -1 / M)
_base = energy(q, q2)
_tangent = sigma(lambda i: d(_base, q[i]) * (p[i] - q[i]), FIRST) + sigma(
    lambda m: d(_base, q2[m]) * (p2[m] - q2[m]), SECOND
)
bregman = energy(p, p2) - _base - _tangent
_PAIRS = [(x(i), x(j)), (x(i), y(m)), (y(m), y(n))]
_FINITE = [gt(finite(square(*pair)), 0) for pair in _PAIRS]

# What `positive_definiteness` says, with the points in two lists.
DEFINITE = claim(_FINITE, ge(energy(u, v), 0))


def _smooth(one: Point, other: Point) -> list[Relation]:
    return [gt(smooth(square(one, other)), 0)]


def gaussian(width: Term, squared: Term, size: Term = dimension) -> Term:
    """The normalised Gaussian at a squared distance."""
    return (2 * PI * width**2) ** (-size / 2) * exp(-squared / (2 * width**2))


def _bump(width: Term, one: Point, other: Point) -> Term:
    label = f"G({one.name} - {other.name}; {text(width)})"
    return group(gaussian(width, square(one, other)), label, *one.shown, *other.shown)


_wide = (a**2 + b**2) ** HALF
_root = number(2) ** HALF
_estimate = group(mean(lambda j: _bump(h, query, x(j))), "V(z)")


_between = Point("(b²u + a²v)/(a² + b²)", lambda c: (b**2 * u[c] + a**2 * v[c]) / (a**2 + b**2))


def _middle(i: Term, j: Term) -> Point:
    return Point("(x[{}] + x[{}])/2", lambda c: (x(i)(c) + x(j)(c)) / 2, (i, j))


def _pull(j: Term) -> Term:
    """-k′(r)/r, which is -2 times the derivative in r²."""
    return -2 * put(differentiate(gaussian(h, t), t), {t: square(query, x(j))})


pulls = sigma(_pull, FIRST)
_shift = sigma(lambda j: _pull(j) * x(j)(c), FIRST) / pulls - z[c]


def _two_gaussians(size: Term) -> tuple[Term, Term]:
    """The Euclidean and Cauchy–Schwarz divergences, from the integrals that the semigroup gives."""
    name = "G₁" if size is ONE else "G"
    own = group(gaussian(_root, ZERO, size), f"{name}(0; √2)")
    cross = group(gaussian(_root, apart**2, size), f"{name}(Δ; √2)")
    return 2 * own - 2 * cross, -log(cross**2 / (own * own))


_falling = 1 - exp(-(apart**2) / 4)

CLAIMS = {
    "the force": claim(_smooth(query, x(j)), eq(d(field(query), z[c]), force(query, c))),
    "the gradient of the information potential": claim(
        _smooth(x(i), x(j)), eq(d(V_x, x(k)(c)), 2 / N * force(x(k), c))
    ),
    "the gradient of the cross potential": claim(
        _smooth(x(i), y(m)), eq(d(V_c, x(k)(c)), force(x(k), c, y, SECOND) / N)
    ),
    "the gradient in a model's parameter": claim(
        _smooth(moving(i), moving(j)),
        eq(
            d(mean(lambda i: field(moving(i), moving)), t),
            sigma(
                lambda i: sigma(
                    lambda c: 2 / N * force(moving(i), c, moving) * d(moving(i)(c), t), AXES
                ),
                FIRST,
            ),
        ),
    ),
    "the squared discrepancy": claim(_FINITE, eq(euclidean, mmd2)),
    "the Euclidean divergence as a potential": claim(_FINITE, eq(euclidean, energy(*evenly))),
    "the Bregman divergence of the information potential": claim(
        _FINITE, eq(bregman, energy(p - q, p2 - q2))
    ),
    "the sign of the kernel divergences": claim(
        _FINITE, ge(energy(p - q, p2 - q2), 0), ge(euclidean, 0)
    ),
    "the product of two Gaussians": claim(
        [gt(a, 0), gt(b, 0)],
        eq(
            log(_bump(a, start, query) * _bump(b, query, end)),
            log(_bump(_wide, start, end) * _bump(a * b / _wide, query, _between)),
        ),
    ),
    "the square of a density estimate": claim(
        [gt(h, 0)],
        eq(
            _estimate**2,
            mean(
                lambda i: mean(
                    lambda j: _bump(_root * h, x(i), x(j)) * _bump(h / _root, query, _middle(i, j))
                )
            ),
        ),
    ),
    "the mean shift of a Gaussian": claim([gt(h, 0)], eq(_shift, h**2 * d(log(_estimate), z[c]))),
    "the divergences of two Gaussians": claim(
        [],
        eq(_two_gaussians(dimension)[0], 2 * (4 * PI) ** (-dimension / 2) * _falling),
        eq(_two_gaussians(ONE)[0], _falling / PI**HALF),
        eq(_two_gaussians(dimension)[1], apart**2 / 2),
    ),
}
