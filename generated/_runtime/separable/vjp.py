# Written by bregkit; do not edit. Digest of the lines below: 34b6b9b6b4171a915fc2
# mypy: ignore-errors
"""Vector-Jacobian products of a separable potential's functions, from φ's derivatives.

Each method returns what makes the cotangent of each array, in its shape, and then of each
parameter, so that only those that are wanted cost anything.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from ..arguments.arrays import Array, axis_last, broadcast, floats
from ..arguments.cotangents import Cotangents, Wanted, chosen, fitted, like, weighted
from ..arguments.slabs import SLAB, row_slabs, within
from ..arguments.targets import refuse_labels
from ..formulas.formula import Formula, Given
from .entries import weighed

Makers: TypeAlias = list[Callable[[], Any]]
_LOSSES = "cross_entropy", "divergence", "jensen_divergence", "fenchel_young_loss"


def at(formula: Formula, given: Given, *arrays: Array) -> Array:
    return formula.apply(arrays, given, -1, False)


def spread(v: Array, x: Array, axis: int) -> Array:
    """One cotangent for each row of x, with an axis to run along the row."""
    v = fitted(v, axis_last(x, axis).shape[:-1])
    return v if not x.ndim else v[..., None] if axis == -1 else np.expand_dims(v, axis)


def _in_slabs(
    cotangents: Callable[..., Cotangents], arrays: Sequence[Array], whole: Array, axis: int
) -> Cotangents:
    """Where both arrays broadcast to `whole`, each slab adds to their cotangents."""
    *pair, v = arrays
    v, totals = spread(v, whole, axis), dict[int, Any]()
    for slab in row_slabs(whole.shape, axis):
        places = [within(slab, x.shape) for x in pair]
        parts = (np.asarray(x[place]) for x, place in zip(pair, places, strict=True))
        found = cotangents(*parts, v[slab].squeeze(axis))
        for k, part in enumerate(found):
            if part is not None:
                total = totals.setdefault(k, np.zeros(pair[k].shape if k < 2 else ()))
                with np.errstate(all="ignore"):
                    total[places[k] if k < 2 else ()] += part
    totals = {k: total.astype(v.dtype) if k < 2 else total[()] for k, total in totals.items()}
    return tuple(map(totals.get, range(len(found))))


@dataclass(frozen=True)
class Products:
    slope: Formula
    slope_change: Formula  # φ'(p) - φ'(q)
    curvature: Formula
    curvature_slope: Formula
    changes: Sequence[Sequence[Formula]]  # for each parameter a: ∂φ/∂a, ∂φ'/∂a and ∂φ''/∂a

    def call(
        self, name: str, arrays: dict[str, Any], parameters: Any, wanted: Wanted, *options: Any
    ) -> Cotangents:
        _, values = floats(tuple(arrays), tuple(arrays.values()))
        if name == "fenchel_young_loss":
            refuse_labels(arrays["theta"], arrays["y"], *options)
        given = self.slope.checked(parameters[: len(self.changes)]) if self.changes else ()
        given += tuple(map(float, parameters[len(given) :]))

        def cotangents(*arrays: Array) -> Cotangents:
            return chosen(wanted, getattr(self, name)(*arrays, given, *options))

        if name in _LOSSES and values[0].shape != values[1].shape:
            whole = broadcast(tuple(arrays), values[:2])[0]
            if whole.size > max(SLAB, values[0].size, values[1].size):
                return _in_slabs(cotangents, values, whole, options[0])
        return cotangents(*values)

    def _by(self, given: Given, terms: Callable[[], Any]) -> Makers:
        """For each parameter, Σ weight·∂φ⁽ᵏ⁾(x)/∂a over the (weight, k, x) of `terms`."""

        def total(formulas: Sequence[Formula]) -> Any:
            parts = ((w, at(formulas[k], given, x)) for w, k, x in terms())
            return sum(np.where(w == 0, 0, w * change).sum(dtype=float) for w, change in parts)

        return [partial(total, formulas) for formulas in self.changes]

    def potential(self, p: Array, v: Array, given: Given, axis: int) -> Makers:
        v = spread(v, p, axis)
        return [
            lambda: weighed(self.slope, given, v, p),
            *self._by(given, lambda: [(v, 0, p)]),
        ]

    def entropy(self, p: Array, v: Array, given: Given, axis: int) -> Makers:
        return self.potential(p, -v, given, axis)

    def cross_entropy(self, p: Array, q: Array, v: Array, given: Given, axis: int) -> Makers:
        x, y = broadcast(("p", "q"), [p, q])
        v = spread(v, x, axis)
        return [
            lambda: like(weighed(self.slope, given, -v, y), p),
            lambda: like(weighed(self.curvature, given, v, y, x), q),
            *self._by(given, lambda: [(-v, 0, y), (v * (y - x), 1, q)]),
        ]

    def divergence(self, p: Array, q: Array, v: Array, given: Given, axis: int) -> Makers:
        x, y = broadcast(("p", "q"), [p, q])
        v = spread(v, x, axis)
        return [
            lambda: like(weighed(self.slope_change, given, v, x, y), p),
            lambda: like(weighed(self.curvature, given, v, y, x), q),
            *self._by(given, lambda: [(v, 0, x), (-v, 0, y), (v * (y - x), 1, q)]),
        ]

    def jensen_divergence(self, p: Array, q: Array, v: Array, given: Given, axis: int) -> Makers:
        x, y = broadcast(("p", "q"), [p, q])
        half, middle = spread(v, x, axis) / 2, np.where(x == y, x, x / 2 + y / 2)
        return [
            lambda: like(weighed(self.slope_change, given, half, x, middle), p),
            lambda: like(weighed(self.slope_change, given, half, y, middle), q),
            *self._by(given, lambda: [(half, 0, x), (half, 0, y), (-2 * half, 0, middle)]),
        ]

    def pairwise_divergence(self, P: Array, Q: Array, v: Array, given: Given, axis: int) -> Makers:
        rows, columns = axis_last(P, axis), axis_last(Q, axis)
        n, v = rows.shape[-1], fitted(v, rows.shape[:-1] + columns.shape[:-1])
        if n != columns.shape[-1]:
            raise ValueError(f"rows of P have {n} entries, but rows of Q have {columns.shape[-1]}")
        p, q = (x.reshape(np.prod(x.shape[:-1], dtype=int), n) for x in (rows, columns))
        v, slope = v.reshape(len(p), len(q)), partial(at, self.slope, given)
        across, down = v.sum(1, keepdims=True), v.sum(0)[:, None]

        def pulls(w: Array, own: Array, other: Array, gaps: Callable[[Any], Array]) -> Any:
            """Σⱼ w[i, j]·(own[i] - other[j]): about a centre, and by `gaps(i)` where infinite."""
            centre = np.nan_to_num(other[:1].sum(0), posinf=0, neginf=0)
            found = w.sum(1, keepdims=True) * (own - centre) - w @ (other - centre)
            for i in np.flatnonzero(np.isnan(found).any(1)):
                found[i] = weighted(w[i, :, None], gaps(i)).sum(0)
            return found

        def shaped(flat: Array, moved: Array, array: Array) -> Any:
            return np.moveaxis(flat.reshape(moved.shape), -1, axis).reshape(array.shape)

        pull = cache(lambda: pulls(v.T, q, p, lambda i: q[i] - p))

        def changes(i: Any) -> Array:
            return at(self.slope_change, given, p[i], q)

        return [
            lambda: shaped(pulls(v, slope(p), slope(q), changes), rows, P),
            lambda: shaped(weighed(self.curvature, given, pull(), q), columns, Q),
            *self._by(given, lambda: [(across, 0, p), (-down, 0, q), (pull(), 1, q)]),
        ]

    def score(self, q: Array, v: Array, given: Given, axis: int) -> Makers:
        v = fitted(v, q.shape)
        total = v.sum(axis, keepdims=True) if v.ndim else v
        pull = np.asarray(v - total * q)
        return [
            lambda: weighed(self.curvature, given, pull, q),
            *self._by(given, lambda: [(total, 0, q), (pull, 1, q)]),
        ]

    def _derivative(self, order: int, p: Array, v: Array, given: Given) -> Makers:
        v, following = fitted(v, p.shape), (self.curvature, self.curvature_slope)[order - 1]
        return [
            lambda: weighed(following, given, v, p),
            *self._by(given, lambda: [(v, order, p)]),
        ]

    def mirror_map(self, p: Array, v: Array, given: Given, axis: int) -> Makers:
        return self._derivative(1, p, v, given)

    def metric(self, p: Array, v: Array, given: Given, axis: int) -> Makers:
        return self._derivative(2, p, v, given)
