"""A spectral divergence from eigenpairs with twice the digits.

An overlap ⟨uᵢ, vⱼ⟩ of rounded eigenvectors is known to about ε. That is too little where it is
small and meets a term d(λᵢ‖μⱼ) far larger than the divergence, as for two ill-conditioned matrices
that share their axes. Next to an end other than zero, a rounded eigenvalue is too little as well.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from .checks import Interval
from .compensated import Double, double_product, fine_product, scaled_parts, two_parts
from .symmetric import EPS, Spectrum, columns, diagonal, rows, symmetric_part

_FIRST_ORDER = 2.0**-26  # the largest correction whose square is negligible
_TOLERANCE = 2.0**-36  # of an estimate that is many times the error


def _corrected(p: Spectrum, X: Array, domain: Interval) -> tuple[Double, Double]:
    """The eigenvalues and eigenvectors, each with the correction that its residual gives."""
    x, V = p.values, p.vectors
    (high, low), (own, rest) = double_product((X, p.lost), (V, 0)), scaled_parts(V, columns(x))
    residuals, gaps = V.mT @ ((high - own) + (low - rest)), columns(x) - rows(x)
    turn = np.where(abs(residuals) < _FIRST_ORDER * abs(gaps), residuals / gaps, 0)
    moves = diagonal(residuals)
    usable = (abs(moves) < _FIRST_ORDER * abs(x)) & ~domain.at_end(x)
    usable &= (x + moves > domain.lo) & (x + moves < domain.hi)
    return two_parts(x, np.where(usable, -moves, 0)), (V, V @ (turn + turn @ turn))


def _weights(at: Callable[..., Any], x: Array, y: Array) -> Any:
    """√d(xᵢ‖yⱼ)/|xᵢ - yⱼ|, which is smooth across a tie."""
    terms, apart = at("divergence", rows(x), columns(y)), abs(rows(x) - columns(y))
    tied = (terms < 2.0**-1000) & (apart <= _FIRST_ORDER * abs(columns(y)))
    return np.where(tied, columns(np.sqrt(at("metric", y) / 2)), np.sqrt(terms) / apart)


def _between(at: Callable[..., Any], x: Double, y: Double) -> Any:
    """The weights, interpolated between the floats on either side of each eigenvalue."""
    found = weights = _weights(at, x[0], y[0])
    for k, (high, low) in enumerate((x, y)):
        other = np.where(abs(low) > 0, np.nextafter(high, np.sign(low) * np.inf), high)
        moved = _weights(at, x[0], other) if k else _weights(at, other, y[0])
        change = (moved - weights) * (rows, columns)[k](low / (other - high))
        found = found + np.where(np.isfinite(change), change, 0)
    return found


def fine_divergence(at: Callable[..., Any], domain: Interval, p: Spectrum, q: Spectrum) -> Any:
    """For stacks in which no term is infinite. `at` evaluates the scalar's kernels."""
    P, Q = symmetric_part(p.x), symmetric_part(q.x)
    (x, (U, further)), (y, V) = _corrected(p, P, domain), _corrected(q, Q, domain)
    left, (difference, lost) = (U.mT, further.mT), two_parts(P, Q)
    # uᵢᵀ(P - Q)vⱼ is also (λᵢ - μⱼ)⟨uᵢ, vⱼ⟩. Each entry takes the form with the smaller error.
    across = fine_product(left, double_product((difference, lost + (p.lost - q.lost)), V))
    blur = 4 * EPS * (EPS * abs(U.mT) @ abs(difference) @ abs(V[0]))
    at_end = rows(domain.at_end(x[0])) | columns(domain.at_end(y[0]))
    blur[at_end & (across != 0)] = np.inf  # an eigenvalue may have been moved there
    overlaps, apart = fine_product(left, V), rows(x[0]) - columns(y[0])
    other = EPS * abs(overlaps) * (abs(rows(x[0])) + abs(columns(y[0])))
    other += 4 * EPS**2 * (abs(U.mT) @ abs(V[0])) * abs(apart)
    across = np.where(other < blur, overlaps * (apart + (rows(x[1]) - columns(y[1]))), across)
    weights = _between(at, x, y)
    roots, errors = (np.where(M == 0, 0, abs(M) * weights) for M in (across, np.fmin(blur, other)))
    total = (roots * roots).sum((-2, -1))
    if (((2 * roots + errors) * errors).sum((-2, -1)) > _TOLERANCE * total + 2.0**-1000).any():
        raise ValueError(
            "the divergence is lost in the rounding of the eigenvectors: p and q share their axes, "
            "and the potential is all but straight along each"
        )
    return total
