# Written by bregkit; do not edit. Digest of the lines below: 386e15f8bc8274727339
# mypy: ignore-errors
"""Vector-Jacobian products of a joint or a summed potential, from F's first three derivatives.

Each method takes tables of rows, and returns what makes the cotangent of each array and then of
each parameter, so that only those that are wanted cost anything.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from operator import iadd
from typing import Any, cast

import numpy as np

from ..arguments.arrays import Array, axis_last
from ..arguments.cotangents import Cotangents, Wanted, chosen, fitted, like, weighted
from ..arguments.targets import on_simplex, on_simplex_vjp
from ..formulas.formula import Given
from ..separable.vjp import Makers
from .arguments import Arguments, Slab
from .base import completed, on_rows
from .functions import Rows
from .kinks import slopes_at_kinks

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
        rows = self.rows.case(parameters)
        args = Arguments(rows, name, arrays, parameters, axis)
        *names, last = arrays
        rule = getattr(_Rules(rows, args.given), name)

        def makers(*tables: Array) -> Any:
            return rule(*tables, *args.steps, *more)

        if args.apart:
            return cast(Cotangents, args.run(lambda: _of_pairs(args, makers, wanted)))
        views, v, lead, n = args.spread(names), args.arrays[last], args.lead, args.length
        if name == "metric":
            v = fitted(v, (*lead, n, n))
        elif name.endswith(_REDUCING):
            v = fitted(v, lead)[..., None]
        else:
            v = axis_last(fitted(v, args.shape), axis)
        work = _in_slabs if args.is_large(names) else _at_once
        return cast(Cotangents, args.run(lambda: work(args, [*views, v], makers, wanted)))


def _tables(args: Arguments, views: Sequence[Array]) -> list[Array]:
    return [x.reshape(-1, *x.shape[len(args.lead) :]) for x in views]


def _at_once(args: Arguments, views: Sequence[Array], makers: Any, wanted: Wanted) -> Cotangents:
    def shaped(array: Array, make: Callable[[], Array]) -> Any:
        return like(args.shaped(make()), array)

    found, arrays = makers(*_tables(args, views)), [*args.arrays.values()][:-1]
    to_arrays = (partial(shaped, *pair) for pair in zip(arrays, found, strict=False))
    return chosen(wanted, [*to_arrays, *found[len(arrays) :]])


def _in_slabs(args: Arguments, views: Sequence[Array], makers: Any, wanted: Wanted) -> Cotangents:
    """Each slab adds to the cotangents, so that none is ever held in the broadcast shape."""
    arrays, totals = [*args.arrays.values()][:-1], dict[int, Any]()

    def cotangents(slab: Slab) -> Cotangents:
        return chosen(wanted, makers(*_tables(args, [x[slab] for x in views])))

    for slab, rows in args.slabs():
        parts = on_rows(rows, cotangents, slab)
        for k, part in enumerate(parts):
            if part is not None and k >= len(arrays):
                totals[k] = totals.get(k, 0) + part
            elif part is not None:
                if k not in totals:
                    is_sum = arrays[k].size < views[k].size
                    totals[k] = np.zeros(arrays[k].shape, float if is_sum else arrays[k].dtype)
                padded = totals[k][(None,) * (len(args.shape) - totals[k].ndim) + (...,)]
                total = axis_last(padded, args.axis)
                sizes = zip(slab, total.shape, strict=False)
                total = total[tuple(cut if size > 1 else slice(None) for cut, size in sizes)]
                total += like(part.reshape(views[k][slab].shape), total)
    for k in totals.keys() & range(len(arrays)):
        totals[k] = totals[k].astype(args.format.dtype, copy=False)
    return tuple(totals.get(k) for k in range(len(parts)))


def _of_pairs(args: Arguments, makers: Any, wanted: Wanted) -> Cotangents:
    def shaped(name: str, make: Callable[[], Array]) -> Array:
        args.spread([name])
        return args.shaped(make())

    *names, last = args.arrays
    ([P], lead), ([Q], other) = ((args.tables([name]), args.lead) for name in names)
    found = makers(P, Q, fitted(args.arrays[last], lead + other).reshape(len(P), len(Q)))
    to_arrays = (partial(shaped, *pair) for pair in zip(names, found, strict=False))
    return chosen(wanted, [*to_arrays, *found[2:]])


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

    def _times(self, v: Array, name: str, plainly: Callable[..., Array], *xs: Array) -> Any:
        """What makes a formula times the column v. `plainly` is the formula, for unusual rows."""

        def make() -> Array:
            tables = [x.astype(np.result_type(*xs, v), copy=False) for x in xs]
            quick = self.rows.formulas[name].first(*tables, given=self.given, gain=0, weights=v)
            return completed(*quick, lambda v, *xs: _scaled(v, plainly(*xs)), v, *tables)

        return make

    def _by(self, terms: Callable[[], Any]) -> Makers:
        """For each parameter a, Σ ⟨weight, ∂f(*xs)/∂a⟩ over the (weight, f, *xs) of `terms`."""
        terms = cache(terms)

        def total(k: int) -> Any:
            parts = ((w, self._at(f"{name}_by_{k}", *xs)) for w, name, *xs in terms())
            return sum(_scaled(w, x.reshape(len(x), x[:1].size)).sum(dtype=float) for w, x in parts)

        return [partial(total, k) for k in range(len(self.given))]

    def potential(self, p: Array, v: Array) -> Makers:
        to_p = self._times(v, "mirror_map", self._slope, p)
        return [to_p, *self._by(lambda: [(v, "potential", p)])]

    def entropy(self, p: Array, v: Array) -> Makers:
        return self.potential(p, -v)

    def mirror_map(self, p: Array, v: Array) -> Makers:
        return [lambda: self._at("metric_times", p, v), *self._by(lambda: [(v, "slope", p)])]

    def score(self, q: Array, v: Array) -> Makers:
        def pull(q: Array, v: Array) -> Array:
            return np.asarray(v - weighted(v.sum(1, keepdims=True), q))

        def plainly(q: Array, v: Array) -> Array:
            return self._at("metric_times", q, pull(q, v))

        def terms() -> Any:
            return [(v.sum(1, keepdims=True), "potential", q), (pull(q, v), "slope", q)]

        one = np.broadcast_to(q.dtype.type(1), (len(q), 1))
        return [self._times(one, "score_pull", plainly, q, v), *self._by(terms)]

    def _tangent(self, p: Array, q: Array, v: Array, *others: Any) -> Makers:
        """For -v times the tangent at q, at p: the cotangents of q and of the parameters."""

        def plainly(q: Array, p: Array) -> Array:
            if self.rows.symmetry == "shift":  # a row of masks counts as any other constant row
                p, q = (np.where(np.isneginf(x).all(1, keepdims=True), 0, x) for x in (p, q))
            return self._at("metric_times", q, _less(q, p))

        def terms() -> Any:
            return [(-v, "potential", q), (v * _less(q, p), "slope", q), *others]

        return [self._times(v, "pull", plainly, q, p), *self._by(terms)]

    def cross_entropy(self, p: Array, q: Array, v: Array) -> Makers:
        return [self._times(-v, "mirror_map", self._slope, q), *self._tangent(p, q, v)]

    def divergence(self, p: Array, q: Array, v: Array) -> Makers:
        return [
            self._times(v, "gap", self._gap, p, q),
            *self._tangent(p, q, v, (v, "potential", p)),
        ]

    def jensen_divergence(self, p: Array, q: Array, v: Array) -> Makers:
        def middle(p: Array, q: Array) -> Array:
            return np.where(p == q, p, p / 2 + q / 2)

        def terms() -> Any:
            return [(half, "potential", p), (half, "potential", q), (-v, "potential", middle(p, q))]

        half = v / 2
        gap = partial(self._times, half, "half_gap", lambda p, q: self._gap(p, middle(p, q)))
        return [gap(p, q), gap(q, p), *self._by(terms)]

    def pairwise_divergence(self, P: Array, Q: Array, v: Array) -> Makers:
        def pulls(w: Array, own: Array, other: Array) -> Any:
            """Σⱼ w[i, j]·(own[i] - other[j]): about a centre, and term by term where infinite."""
            centre = np.nan_to_num(other[:1].sum(0), posinf=0, neginf=0)
            found = w.sum(1, keepdims=True) * (own - centre) - w @ (other - centre)
            for i in np.flatnonzero(np.isnan(found).any(1)):
                found[i] = weighted(w[i, :, None], _less(own[i], other)).sum(0)
            return found

        pull = cache(lambda: pulls(v.T, Q, P))

        def terms() -> Any:
            ends = (v.sum(1, keepdims=True), "potential", P), (-v.sum(0)[:, None], "potential", Q)
            return [*ends, (pull(), "slope", Q)]

        return [
            lambda: pulls(v, self._slope(P), self._slope(Q)),
            lambda: self._at("metric_times", Q, pull()),
            *self._by(terms),
        ]

    def _bending(self, *triples: tuple[Array, Array, Array]) -> tuple[Callable[[], Any], Makers]:
        """For the sum of ⟨u, H(p)·w⟩ over (p, u, w): the cotangents of p and of the parameters."""
        return (
            lambda: reduce(iadd, (self._at("metric_slope", *triple) for triple in triples)),
            self._by(lambda: [(1.0, "metric", *triple) for triple in triples]),
        )

    def metric(self, p: Array, v: Array) -> Makers:
        count, n = p.shape
        if self.rows.space.size:
            units = np.eye(n, dtype=p.dtype)
            to_p, changes = self._bending(*((p, units[k], v[:, k]) for k in range(n)))
            return [to_p, *changes]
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

    def _solved(self, p: Array, v: Array, normal: Array | None, simplex: bool = False) -> Any:
        """From a maximiser p to its θ, and to the level of its constraint."""
        p = p.astype(float)
        lo, hi = self.rows.ends(p.shape[1], self.given, simplex)
        free = (p != lo) & (p != hi) & ~np.isin(p, self.rows.kinks(p.shape[1], self.given, simplex))
        if smoothed := self.rows.smoothed:
            return slopes_at_kinks(smoothed.hessian, self.given, p, v, free, normal)
        return self.rows.hessian(p, self.given).solve(v, free, normal)

    def _to_dual(self, p: Array, v: Array, normal: Array | None, simplex: bool = False) -> Array:
        def plainly(p: Array, v: Array, plane: Array) -> Array:
            return np.asarray(self._solved(p, v, None if normal is None else plane, simplex)[0])

        n = p.shape[1]
        plane = np.broadcast_to(np.zeros(n) if normal is None else normal, p.shape)
        if self.rows.space.kinks or self.rows.smoothed:
            return plainly(p, v, plane)
        if normal is None and (
            self.rows.space.size or np.isinf(self.rows.ends(n, self.given)).all()
        ):
            inverse = self.rows.formulas["natural_gradient"]  # it takes no entry at an end
            quick = inverse.first(p.astype(v.dtype, copy=False), v, given=self.given, gain=0)
        else:
            quick = self.rows.response.solve(
                v, p, plane, self.rows.settings(n, self.given, simplex)
            )
        return completed(*quick, plainly, p, v, plane)

    def _maximiser(self, p: Array, theta: Array, v: Array) -> Makers:
        if not self.rows.symmetry:
            dual = self._to_dual(p, v, None)
            return [lambda: dual, *self._by(lambda: [(-dual, "slope", p)])]
        at_zero = self.rows.at_zero(theta)
        dual = self._to_dual(p, v, np.where(at_zero, theta, self.rows.flat(p)))
        level = np.where(at_zero, -v.sum(1, keepdims=True) / theta.sum(1, keepdims=True), 0)
        return [lambda: dual, *self._by(lambda: [(-dual, "slope", p), (level, "potential", p)])]

    def inverse_mirror_map(self, theta: Array, v: Array) -> Makers:
        if np.isinf(p := self.rows.inverse_mirror_map(theta, self.given)).any():
            return self.primal(theta, v)  # which has a point of the domain
        return self._maximiser(p, theta, v)

    def primal(self, theta: Array, v: Array) -> Makers:
        return self._maximiser(self.rows.primal(theta, self.given), theta, v)

    def simplex_map(self, p: Array, v: Array) -> Makers:
        """At the map's result p."""
        dual = self._to_dual(p, v, np.ones(p.shape[1]), simplex=True)
        return [lambda: dual, *self._by(lambda: [(-dual, "slope", p)])]

    def _maximum(self, p: Array, v: Array) -> Makers:
        return [lambda: _scaled(v, p), *self._by(lambda: [(-v, "potential", p)])]

    def conjugate(self, theta: Array, v: Array) -> Makers:
        primal = partial(self.rows.subgradient, given=self.given)
        if "inverse" not in self.rows.formulas:
            return self._maximum(primal(theta), v)
        to_theta = self._times(v, "inverse", primal, theta)
        return [to_theta, *self._by(lambda: [(-v, "potential", primal(theta))])]

    def simplex_conjugate(self, theta: Array, v: Array) -> Makers:
        return self._maximum(self.rows.simplex_map(theta, self.given), v)

    def fenchel_young_loss(self, theta: Array, y: Array, v: Array) -> Makers:
        p, given = self.rows.simplex_map(theta, self.given), y.astype(float, copy=False)
        y = on_simplex("y", given)
        return [
            lambda: v * (p - y),
            lambda: weighted(v, on_simplex_vjp(given, self._slope(y) - theta)),
            *self._by(lambda: [(v, "potential", y), (-v, "potential", p)]),
        ]

    def mirror_step(self, p: Array, g: Array, v: Array, step: float, simplex: bool) -> Makers:
        rows, parameters = self.rows, (*self.given, step)
        best = rows.mirror_step(p, g, parameters, simplex)
        if simplex or not rows.symmetry:
            dual, plane = (
                self._to_dual(best, v, np.ones(p.shape[1]) if simplex else None, simplex),
                0,
            )
        else:  # what p does through the plane in which a flat F steps
            dual, plane = self._solved(best, v, rows.flat(p))
        if rows.symmetry == "scale" and not simplex:
            gap = weighted(best, rows.pushed(p, g, parameters, False) - self._slope(best))
            multiplier = gap.sum(1, keepdims=True) / np.vecdot(p, best)[:, None]
            plane = plane * (2 * p - best) - multiplier * dual
        return [
            lambda: self._at("metric_times", p, dual) + plane,
            lambda: step * dual,
            lambda: weighted(dual, g).sum(dtype=float),
            *self._by(lambda: [(dual, "slope", p), (-dual, "slope", best)]),
        ]

    def project(self, p: Array, v: Array) -> Makers:
        best = self.rows.project(p, self.given)
        dual = self._to_dual(best, v, np.ones(p.shape[1]), simplex=True)
        terms = [(dual, "slope", p), (-dual, "slope", best)]
        return [lambda: self._at("metric_times", p, dual), *self._by(lambda: terms)]


def _scaled(weight: Any, values: Array) -> Array:
    """A weight of zero also wins over NaN, which stands for a slope that does not exist."""
    return np.where(weight == 0, 0, weight * values)


def _less(x: Array, y: Array) -> Array:
    return np.where(x == y, 0, x - y)
