"""Samples as blocks of whole rows, each row with its weight."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from bregkit import checks
from bregkit.dask.blocks import Operand, aligned, mapped, reals


def _relative(name: str, weights: checks.Array, largest: checks.Array) -> checks.Array:
    if np.all(largest == 0):
        raise ValueError(f"{name} are all zero")
    checks.forbid(name, weights, (weights < 0) | np.isinf(weights), "is outside [0, oo)")
    return np.ldexp(weights, -np.frexp(largest)[1])


def weighted(x: Any, name: str, weights: Any, *others: Operand) -> list[Any]:
    """The points, their weights up to a power of two, and the `others`, cut alike along i."""
    if weights is None:
        arrays = [array for array, _ in aligned([(x, "id"), *others], "dt")]
        return [arrays[0], da.ones(len(x), chunks=arrays[0].chunks[:1]), *arrays[1:]]
    [w] = reals({name: weights})[1]
    if w.shape != (len(x),):
        raise ValueError(f"{name} has shape {w.shape}, but there are {len(x)} samples")
    (x, _), (w, _), *rest = aligned([(x, "id"), (w.astype(float), "i"), *others], "dt")
    w = mapped(partial(_relative, name), "i", [(w, "i"), (abs(w).max(), "")])
    return [x, w, *(array for array, _ in rest)]
