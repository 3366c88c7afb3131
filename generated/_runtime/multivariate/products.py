# Written by bregkit; do not edit. Digest of the lines below: 932cbfb1eaf4f27d13eb
# mypy: ignore-errors
"""Vector-Jacobian products of a joint or a summed potential, from F's first three derivatives.

Each method takes tables of rows, and returns what makes the cotangent of each array and then of
each parameter, so that only those that are wanted cost anything.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from ..arrays import Array
from ..cotangents import Cotangents, Wanted, chosen, fitted, like, weighted
from ..products import Makers
from .functions import Arguments, Rows
from .space import Given

_REDUCING = ("potential", "entropy", "divergence", "conjugate", "loss")  # how their names end


@dataclass(frozen=True)
class RowProducts:
    rows: Rows

    def call(
        self,
        name: str,
        arrays: dict[str, Any],
        parameters: Any,
        wanted: Wanted,
        axis: int,
        *more: Any,
    ) -> Cotangents:
        args = Arguments(self.rows, arrays, parameters, axis)
        *names, last = arrays
        v, apart = args.arrays[last], name == "pairwise_divergence"
        groups = [[k] for k in names] if apart else [names]
        tables, leads = [], []
        for group in groups:
            tables += args.tables(group)
            leads.append(args.lead)
        count, n = tables[0].shape
        if apart:
            v = fitted(v, sum(leads, ())).reshape(count, len(tables[1]))
        elif name == "metric":
            v = fitted(v, (*args.lead, n, n)).reshape(count, n, n)
        elif name.endswith(_REDUCING):
            v = fitted(v, args.lead).reshape(count, 1)
        else:
            v = args.space.rows(last, fitted(v, args.shape), axis)

        def shaped(key: str, make: Callable[[], Array]) -> Any:
            args.tables([key] if apart else names)
            return like(args.shaped(make()), args.arrays[key])

        def work() -> Cotangents:
            makers = getattr(_Rules(self.rows, args.given), name)(*tables, v, *args.steps, *more)
            to_arrays = (partial(shaped, *pair) for pair in zip(names, makers, strict=False))
            return chosen(wanted, [*to_arrays, *makers[len(names) :]])

        result: Cotangents = args.run(work, apart)
        return result


@dataclass(frozen=True)
class _Rules:
    rows: Rows
    given: Given

    def _at(self, name: str, *xs: Array) -> Array:
        kind = np.result_type(*xs)
        xs = tuple(x.astype(kind, copy=False) for x in np.broadcast_arrays(*xs))
        return self.rows.at(name, self.given, *xs, gain=0)

    def _slope(self, p: Array) -> Array:
        return self._at("mirror_map", p)

    def _gap(self, p: Array, q: Array) -> Array:
        """∇F(p) - ∇F(q); equal entries have equal slopes, even infinite ones."""
        gap = self._slope(p) - self._slope(q)
        return np.where((p == q) & np.isnan(gap) & ~np.isnan(p + q).any(1, keepdims=True), 0, gap)

    def _by(self, terms: Callable[[], Any]) -> Makers:
        """For each parameter a, Σ ⟨weight, ∂f(*xs)/∂a⟩ over the (weight, f, *xs) of `terms`."""
        terms = cache(terms)

        def total(k: int) -> Any:
            parts = ((w, self._at(f"{name}_by_{k}", *xs)) for w, name, *xs in terms())
            return sum(
                weighted(w, x.reshape(len(x), x[:1].size)).sum(dtype=float) for w, x in parts
            )

        return [partial(total, k) for k in range(len(self.given))]

    def potential(self, p: Array, v: Array) -> Makers:
        return [lambda: weighted(v, self._slope(p)), *self._by(lambda: [(v, "potential", p)])]

    def entropy(self, p: Array, v: Array) -> Makers:
        return self.potential(p, -v)

    def mirror_map(self, p: Array, v: Array) -> Makers:
        return [lambda: self._at("metric_times", p, v), *self._by(lambda: [(v, "slope", p)])]

    def _tangent(self, q: Array, weight: Array, pull: Array, *others: Any) -> Makers:
        """For weight·F(q) + ⟨∇F(q), pull⟩, where pull has -weight·q in it."""
        terms = [(weight, "potential", q), (pull, "slope", q), *others]
        return [lambda: self._at("metric_times", q, pull), *self._by(lambda: terms)]

    def score(self, q: Array, v: Array) -> Makers:
        total = v.sum(1, keepdims=True)
        return self._tangent(q, total, v - weighted(total, q))

    def cross_entropy(self, p: Array, q: Array, v: Array) -> Makers:
        return [lambda: weighted(-v, self._slope(q)), *self._tangent(q, -v, v * _less(q, p))]

    def divergence(self, p: Array, q: Array, v: Array) -> Makers:
        rest = self._tangent(q, -v, v * _less(q, p), (v, "potential", p))
        return [lambda: weighted(v, self._gap(p, q)), *rest]

    def jensen_divergence(self, p: Array, q: Array, v: Array) -> Makers:
        middle = np.where(p == q, p, p / 2 + q / 2)
        terms = [(v / 2, "potential", p), (v / 2, "potential", q), (-v, "potential", middle)]
        return [
            lambda: weighted(v / 2, self._gap(p, middle)),
            lambda: weighted(v / 2, self._gap(q, middle)),
            *self._by(lambda: terms),
        ]

    def pairwise_divergence(self, P: Array, Q: Array, v: Array) -> Makers:
        def pulls(w: Array, own: Array, other: Array) -> Any:
            """Σⱼ w[i, j]·(own[i] - other[j]): about a centre, and term by term where infinite."""
            centre = np.nan_to_num(other[:1].sum(0), posinf=0, neginf=0)
            found = w.sum(1, keepdims=True) * (own - centre) - w @ (other - centre)
            for i in np.flatnonzero(np.isnan(found).any(1)):
                found[i] = weighted(w[i, :, None], _less(own[i], other)).sum(0)
            return found

        across = (v.sum(1, keepdims=True), "potential", P)
        rest = self._tangent(Q, -v.sum(0)[:, None], pulls(v.T, Q, P), across)
        return [lambda: pulls(v, self._slope(P), self._slope(Q)), *rest]

    def _bending(self, *triples: tuple[Array, Array, Array]) -> tuple[Callable[[], Any], Makers]:
        """For the sum of ⟨u, H(p)·w⟩ over (p, u, w): the cotangents of p and of the parameters."""
        return (
            lambda: sum(self._at("metric_slope", *triple) for triple in triples),
            self._by(lambda: [(1.0, "metric", *triple) for triple in triples]),
        )

    def metric(self, p: Array, v: Array) -> Makers:
        count, n = p.shape
        axes = np.tile(np.eye(n, dtype=p.dtype), (count, 1))
        to_p, changes = self._bending((p.repeat(n, 0), axes, v.reshape(-1, n)))
        return [lambda: to_p().reshape(count, n, n).sum(1), *changes]

    def natural_gradient(self, p: Array, g: Array, v: Array) -> Makers:
        solve = partial(self._at, "natural_gradient", p)
        u, w = solve(g), solve(v)
        triples = [(p, -u, w)]
        if self.rows.symmetry == "scale":  # the flat direction turns with p
            unit = p / abs(p).max(1, keepdims=True)
            unit = unit / np.linalg.norm(unit, axis=1, keepdims=True)
            triples += [
                (p, solve(x), unit * np.vecdot(unit, y)[:, None]) for x, y in ((w, g), (u, v))
            ]
        to_p, changes = self._bending(*triples)
        return [to_p, lambda: w, *changes]

    def _to_dual(self, p: Array, v: Array, normal: Array | None, simplex: bool = False) -> Any:
        """From a maximiser p to its θ, and to the level of its constraint."""
        p = p.astype(float)
        lo, hi = self.rows.ends(p.shape[1], self.given, simplex)
        return self.rows.hessian(p, self.given).solve(v, (p != lo) & (p != hi), normal)

    def _maximiser(self, p: Array, theta: Array, v: Array) -> Makers:
        rate = theta.sum(1, keepdims=True)
        at_zero = self.rows.at_zero(theta)
        normal = np.where(at_zero, theta, self.rows.flat(p)) if self.rows.symmetry else None
        dual, _ = self._to_dual(p, v, normal)
        level = np.where(at_zero, -v.sum(1, keepdims=True) / rate, 0)
        return [lambda: dual, *self._by(lambda: [(-dual, "slope", p), (level, "potential", p)])]

    def inverse_mirror_map(self, theta: Array, v: Array) -> Makers:
        if np.isinf(p := self.rows.inverse_mirror_map(theta, self.given)).any():
            return self.primal(theta, v)  # which has a point of the domain
        return self._maximiser(p, theta, v)

    def primal(self, theta: Array, v: Array) -> Makers:
        return self._maximiser(self.rows.primal(theta, self.given), theta, v)

    def simplex_map(self, p: Array, v: Array) -> Makers:
        """At the map's result p."""
        dual, _ = self._to_dual(p, v, np.ones(p.shape), simplex=True)
        return [lambda: dual, *self._by(lambda: [(-dual, "slope", p)])]

    def _maximum(self, p: Array, v: Array) -> Makers:
        return [lambda: weighted(v, p), *self._by(lambda: [(-v, "potential", p)])]

    def conjugate(self, theta: Array, v: Array) -> Makers:
        return self._maximum(self.rows.primal(theta, self.given), v)

    def simplex_conjugate(self, theta: Array, v: Array) -> Makers:
        return self._maximum(self.rows.simplex_map(theta, self.given), v)

    def fenchel_young_loss(self, theta: Array, y: Array, v: Array) -> Makers:
        p = self.rows.simplex_map(theta, self.given)
        return [
            lambda: v * (p - y),
            lambda: weighted(v, self._slope(y) - theta),
            *self._by(lambda: [(v, "potential", y), (-v, "potential", p)]),
        ]

    def mirror_step(self, p: Array, g: Array, v: Array, step: float, simplex: bool) -> Makers:
        best, symmetry = self.rows.stepped(p, g, (*self.given, step), simplex), self.rows.symmetry
        normal = np.ones(p.shape) if simplex else self.rows.flat(p) if symmetry else None
        dual, level = self._to_dual(best.p, v, normal, simplex)
        # What p does through the plane in which a flat F steps.
        plane = level * (2 * p - best.p) - best.multiplier * dual if symmetry == "scale" else level
        return [
            lambda: self._at("metric_times", p, dual) + (0 if simplex else plane),
            lambda: step * dual,
            lambda: weighted(dual, g).sum(dtype=float),
            *self._by(lambda: [(dual, "slope", p), (-dual, "slope", best.p)]),
        ]

    def project(self, p: Array, v: Array) -> Makers:
        to_p, _, _, *changes = self.mirror_step(p, np.zeros(p.shape), v, 1.0, True)
        return [to_p, *changes]


def _less(x: Array, y: Array) -> Array:
    return np.where(x == y, 0, x - y)
