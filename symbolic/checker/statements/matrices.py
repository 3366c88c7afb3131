"""What lifts a scalar potential f to symmetric matrices, for every order n.

P and Q have the eigenvalues p and q, and W[i, j] is the inner product of their eigenvectors. So W
is orthogonal, and in Q's eigenvectors P has the diagonal Σᵢ W[i, j]² p[i].
"""

from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.statements.convex import F, inside, valued
from bregkit.symbolic.checker.statements.vocabulary import (
    claim,
    eq,
    ge,
    gt,
    i,
    j,
    k,
    ne,
    p,
    q,
    sigma,
)
from bregkit.symbolic.checker.sums.abstract import f, slope
from bregkit.symbolic.checker.sums.language import entry, group


def share(i: Term, j: Term) -> Term:
    return entry("W", i, j) ** 2


def column(j: Term) -> Term:
    return sigma(lambda i: share(i, j) * F.gap(p[i], q[j]))


_rise = sigma(lambda j: slope(q[j]) * (sigma(lambda i: share(i, j) * p[i]) - q[j]))
divergence = group(sigma(lambda i: f(p[i]) - f(q[i])) - _rise, "D(P‖Q)")
mixture = sigma(column)
_given = [
    eq(sigma(lambda j: share(i, j)), 1),
    eq(sigma(lambda j: share(j, i)), 1),
    valued(p),
    *inside(q),
]

CLAIMS = {
    "the divergence of two matrices": claim(_given, eq(divergence, mixture), ge(divergence, 0)),
    # The entries of P - Q between the two bases are (p[k] - q[j])·W[k, j].
    "the divergence of two different matrices": claim(
        [*_given, ne(p[k], q[j]), ne(entry("W", k, j), 0)], gt(divergence, 0), fixed=(j, k)
    ),
}
