"""Square roots of covariance and precision matrices, whose rows may have any units.

LAPACK chooses pivots by size, so the rows are first scaled to a common size, by powers of two.
"""

from typing import Any

import numpy as np

from bregkit.checks import Array


def _scales(root: Array) -> Array:
    return np.asarray(np.ldexp(1.0, -np.frexp(np.einsum("...i->...", abs(root)))[1]))


def inverse(root: Array) -> Array:
    scales = _scales(root)
    return np.asarray(np.linalg.inv(root * scales[..., :, None]) * scales[..., None, :])


def log_determinant(root: Array) -> Any:
    """Of its absolute value."""
    scales = _scales(root)
    return np.linalg.slogdet(root * scales[..., :, None])[1] - np.log(scales).sum(-1)
