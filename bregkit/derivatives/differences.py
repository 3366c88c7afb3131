"""Divided differences of any order, which are the derivatives of a function of a matrix."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import permutations, product
from math import factorial
from typing import Any

import numpy as np

from bregkit.generated._runtime.api.arguments import Array

# (k, points, the number of each point's matrix) -> the function's kth derivative there
Derivatives = Callable[[int, Array, Array], Array]
_ROUNDING = 4 * np.finfo(float).eps
_DOUBTFUL = 64 * _ROUNDING  # a quotient with a larger relative error is tried by quadrature
_BLOCK = 1 << 20  # differences at a time
_NODES, _WEIGHTS = (
    (x + k) / 2 for x, k in zip(np.polynomial.legendre.leggauss(6), (1, 0), strict=True)
)


def _integral(f: Derivatives, x: Array, owners: Array) -> Any:
    """By Hermite and Genocchi's formula: the integral of f⁽ᵏ⁾ over the simplex of the points."""
    k, total = len(x) - 1, 0
    for nodes in product(range(len(_NODES)), repeat=k):
        shares = _NODES[[*nodes]].cumprod()
        weight = _WEIGHTS[[*nodes]].prod() * shares[:-1].prod()
        total += weight * f(k, (x[0] + shares @ np.diff(x, axis=0)).clip(x[0], x[-1]), owners)
    return total


def _divided(f: Derivatives, x: Array, owners: Array, values: Array) -> Any:
    """f[x₀, …, xₖ] for each column of x, which is sorted. `values` are f(x)."""
    errors = _ROUNDING * abs(values)
    for k in range(1, len(x)):
        gaps = x[k:] - x[:-k]
        values, errors = np.diff(values, axis=0) / gaps, (errors[1:] + errors[:-1]) / gaps
        for j, (value, error) in enumerate(zip(values, errors, strict=True)):
            if (tied := x[j] == x[j + k]).any():
                value[tied] = f(k, x[j, tied], owners[tied]) / factorial(k)
                error[tied] = _ROUNDING * abs(value[tied])
            if len(close := np.flatnonzero((error > _DOUBTFUL * abs(value)) & np.isfinite(error))):
                found = _integral(f, x[j : j + k + 1, close], owners[close])
                # Across a kink, or between points far apart, the quotient is the better one.
                agrees = abs(found - value[close]) <= error[close]
                value[close[agrees]] = found[agrees]
                error[close[agrees]] = _ROUNDING * abs(found[agrees])
    return values[0]


def derivative(f: Derivatives, eigenvalues: Array, directions: Sequence[Array]) -> Array:
    """Dᵏf(X)[E₁, …, Eₖ] for a stack of matrices. It and the E are in the eigenvectors of X."""
    (count, n), k = eigenvalues.shape, len(directions)
    x = np.sort(eigenvalues, 1)
    ranks = eigenvalues.argsort(1).argsort(1)
    values = f(0, x.ravel(), np.repeat(np.arange(count), n)).reshape(x.shape)
    result = np.zeros((count * n, n))
    step = max(_BLOCK // max(n**k, 1), 1)
    for start in range(0, count * n, step):
        owners, first = np.divmod(np.arange(start, min(start + step, count * n)), n)
        # One row of the result sums over the paths i₀, …, iₖ that start in that row.
        column = (-1, *[1] * k)
        places = [ranks[owners, first].reshape(column)]
        places += [
            np.moveaxis(ranks[owners].reshape(-1, n, *column[2:]), 1, j + 1) for j in range(k)
        ]
        own, *places = np.broadcast_arrays(owners.reshape(column), *places)
        at = own.ravel(), np.sort(np.reshape(places, (k + 1, -1)), 0)
        table = _divided(f, x[at], at[0], values[at]).reshape(own.shape)
        for head, *rest in permutations(directions):
            path = reduce(
                lambda so_far, E: (
                    so_far[..., None] * E[owners].reshape(-1, *[1] * (so_far.ndim - 2), n, n)
                ),
                rest,
                head[owners, first],
            )
            terms = np.where(path == 0, 0, path * table)
            result[start : start + step] += terms.sum(tuple(range(1, k)))
    return result.reshape(count, n, n)
