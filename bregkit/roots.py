"""Square roots of covariance and precision matrices, whose rows may have any units.

LAPACK chooses pivots by size, so the rows are first scaled to a common size, by powers of two.
"""

from typing import Any

import numpy as np

from bregkit.checks import Array


def _balanced(root: Array) -> tuple[Array, Array]:
    powers = np.frexp(abs(root).max(-1, keepdims=True))[1]
    return np.ldexp(root, -powers), powers


def inverse(root: Array) -> Array:
    balanced, powers = _balanced(root)
    return np.asarray(np.ldexp(np.linalg.inv(balanced), -powers.mT))


def log_determinant(root: Array) -> Any:
    """Of its absolute value."""
    balanced, powers = _balanced(root)
    return np.linalg.slogdet(balanced)[1] + np.log(2) * powers.sum((-2, -1))
