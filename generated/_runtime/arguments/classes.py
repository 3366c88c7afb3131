# Written by bregkit; do not edit. Digest of the lines below: 575229e272bfffbc4dc4
# mypy: ignore-errors
"""Class labels: one integer for each row of θ."""

from typing import Any

import numpy as np

from . import labels as pandas
from .arrays import Array, real


def label_shape(shape: tuple[Any, ...], ndim: int, axis: int) -> tuple[Any, ...]:
    """With an axis of size 1 where θ, which has `ndim` axes, has its classes."""
    padded = (1,) * (ndim - 1 - len(shape)) + tuple(shape)
    if not -len(padded) - 1 <= axis <= len(padded):  # torch.compile cannot trace NumPy's check
        raise np.exceptions.AxisError(axis, len(padded) + 1)
    k = axis % (len(padded) + 1)
    return *padded[:k], 1, *padded[k:]


def align_labels(theta: Any, labels: Any, axis: int) -> Any:
    """A Series of labels, in the order of a DataFrame's rows."""
    if len(pandas.labels(theta)) < 2:
        return labels
    return pandas.align(("theta", "labels"), theta, labels, (1 - axis % 2, 0))


def checked_labels(theta: Any, labels: Any, axis: int) -> Array:
    """As integers, in `label_shape`."""
    found, shape = real("labels", align_labels(theta, labels, axis)), np.shape(theta) or (1,)
    spread = label_shape(found.shape, len(shape), axis)
    n = ((1,) * (len(spread) - len(shape)) + shape)[axis]
    is_whole = found.dtype.kind != "f" or (found == found.round()).all()
    if found.size and not (is_whole and 0 <= found.min() <= found.max() < n):
        index = np.argwhere(~np.isin(found, range(n)))[0]
        place = f"{index.tolist()}" if found.ndim else ""
        raise ValueError(f"labels{place} = {found[*index]} is not a class from 0 to {n - 1}")
    return found.astype(np.intp, copy=False).reshape(spread)
