# Written by bregkit; do not edit. Digest of the lines below: 8e911a6dfd546946cb55
# mypy: ignore-errors
"""The arrays of a potential's function as a batch of rows, and the cotangent of each of them."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from .arrays import Array, axis_back, axis_last, broadcast, floats
from .cotangents import Cotangents, added_up, fitted, like
from .labels import align
from .slabs import SLAB, Slab, row_slabs
from .targets import refuse_labels

PAIRWISE = "pairwise_divergence"
_LOSSES = "cross_entropy", "divergence", "jensen_divergence", "f_divergence", "fenchel_young_loss"
# The functions that give one number for each point.
REDUCING = frozenset((*_LOSSES, "potential", "entropy", "conjugate", "simplex_conjugate"))
# The cotangents from (the arrays in one shape, v, the axis of the rows, their slab of the batch).
Rule = Callable[[Sequence[Array], Array, int, Slab], Cotangents]


def read(name: str, arrays: dict[str, Any], axis: int) -> list[Array]:
    """The arrays of this function or of its `_vjp`, in one float type and matched by label."""
    names, values = tuple(arrays), [*arrays.values()]
    if name == PAIRWISE:
        values[1] = align(names[:2], values[0], values[1], (axis, axis), fixed=len(values) > 2)
    found = floats(names, values, align=name != PAIRWISE)[1]
    if name == "fenchel_young_loss":
        refuse_labels(values[0], values[1], axis)
    return found


def two_tables(P: Array, Q: Array, axis: int) -> tuple[Array, Array, tuple[int, ...]]:
    """Each array as a table of rows, and the shape of a result for all pairs of them."""
    P, Q = axis_last(P, axis), axis_last(Q, axis)
    if (n := P.shape[-1]) != Q.shape[-1]:
        raise ValueError(f"rows of P have {n} entries, but rows of Q have {Q.shape[-1]}")
    p, q = (x.reshape(prod(x.shape[:-1]), n) for x in (P, Q))
    return p, q, P.shape[:-1] + Q.shape[:-1]


def needs_slabs(whole: Array, arrays: Sequence[Array]) -> bool:
    """Whether the broadcast shape is large, and larger than any array that the caller holds."""
    return whole.size > SLAB and whole.size > max(x.size for x in arrays)


def _of_pairs(rule: Rule, arrays: Sequence[Array], v: Array, axis: int) -> Cotangents:
    p, q, shape = two_tables(arrays[0], arrays[1], axis)
    found = [*rule((p, q), fitted(v, shape).reshape(len(p), len(q)), -1, ())]
    for k, x in enumerate(arrays):
        if found[k] is not None:
            found[k] = axis_back(found[k].reshape(axis_last(x, axis).shape), axis).reshape(x.shape)
    return tuple(found)


def _along_rows(v: Array, x: Array, axis: int) -> Array:
    """One cotangent for each row of x, with an axis to run along the row."""
    if axis == -1 and x.ndim and v.shape == x.shape[:-1]:
        return v[..., None]
    v = fitted(v, axis_last(x, axis).shape[:-1])
    return axis_back(v[..., None], axis) if x.ndim else v


def pulled_back(
    rule: Rule, name: str, names: tuple[str, ...], read: list[Array], axis: int, dense: bool = False
) -> Cotangents:
    """The cotangents of the arrays in their own shapes, and then those of the parameters.

    The last array that was `read` is v. If `dense`, the metric is a matrix in the last two axes.
    """
    *arrays, v = read
    if name == PAIRWISE:
        return _of_pairs(rule, arrays, v, axis)
    whole: Sequence[Array] = arrays
    if name == "simplex_map" and v.shape != arrays[0].shape:  # v may have more rows than p
        whole = broadcast(names, read)[:1]
    elif arrays[0].shape != arrays[-1].shape:
        whole = broadcast(names, arrays)
    x = whole[0]
    if name in REDUCING:
        v = _along_rows(v, x, axis)
    elif dense and name == "metric":
        shape = axis_last(x, axis).shape
        v = fitted(v, shape + shape[-1:])
    else:
        v = fitted(v, x.shape)
    if not x.ndim:  # a lone number is a row of one
        whole, v = [a[None] for a in whole], np.atleast_1d(v)
    if whole is not arrays and len(arrays) == 2 and needs_slabs(x, arrays):
        parts = (
            (slab, rule([a[slab] for a in whole], v[slab], axis, slab))
            for slab in row_slabs(x.shape, axis)
        )
        return added_up(parts, [a.shape for a in arrays], v.dtype)
    found = rule(whole, v, axis, ())
    if whole is arrays or (name == "simplex_map" and x.ndim):
        return found
    pairs = zip(found, arrays, strict=False)
    return *(part if part is None else like(part, a) for part, a in pairs), *found[len(arrays) :]
