"""A joint or a summed potential's primitives for the rules of derivatives, and the way to them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import iadd
from typing import Any

import numpy as np

from ..arguments.arrays import FORMATS, Array, axis_back, axis_last
from ..arguments.batches import pulled_back
from ..arguments.cotangents import Cotangents, Wanted, asked, less, scaled, to_parameter, weighted
from ..arguments.slabs import Slab
from ..arguments.targets import on_simplex
from ..derivatives.primitives import Maximum, Primitives
from ..derivatives.rules import cotangents
from ..derivatives.tangents import ParameterTangent, Tangent
from ..formulas.formula import Given
from ..numbers.lanes import DOUBLE
from .arguments import Arguments, on_tables
from .base import completed
from .functions import Rows
from .kinks import slopes_at_kinks
from .logarithms import RowLogarithms

_ORDERS = "potential", "slope", "metric"
_LEVEL = 2.0**-30  # a Hessian that changes so little leaves the trapezoid rule no error


@dataclass(frozen=True)
class RowVjp:
    rows: Rows

    def primitives(self, parameters: Any) -> Tables:
        rows = self.rows.case(parameters)
        return Tables(rows, rows.space.checked(parameters))

    def call(
        self,
        name: str,
        arrays: dict[str, Any],
        parameters: Any,
        wanted: Wanted,
        axis: int,
        *options: Any,
    ) -> Cotangents:
        rows = self.rows.case(parameters)
        args = Arguments(rows, name, arrays, parameters, axis, vjp=True)
        F, which = Tables(rows, args.given), asked(wanted, len(arrays) - 1 + len(parameters))

        def of_tables(*tables: Array) -> Cotangents:
            return cotangents(F, name, (*tables[:-1], *args.steps), tables[-1], which, *options)

        def rule(xs: Sequence[Array], v: Array, axis: int, slab: Slab) -> Cotangents:
            views, cuts = [axis_last(x, axis) for x in xs], [*slab]
            if cuts:
                del cuts[axis]
            tables = *views, v if name == "metric" else axis_last(v, axis)
            found = [*(of_tables(*tables) if args.pairwise else on_tables(of_tables, tables, cuts))]
            for k, x in enumerate(views):
                if found[k] is not None:
                    found[k] = axis_back(found[k].reshape(x.shape), axis).astype(
                        x.dtype, copy=False
                    )
            return tuple(found)

        return args.run(pulled_back, rule, name, args.names, args.arrays, axis, True)


def _along(p: Array, u: Array) -> Any:
    """The projection of u on the line through p."""
    unit = p / abs(p).max(1, keepdims=True)
    unit = unit / np.linalg.norm(unit, axis=1, keepdims=True)
    return unit * np.vecdot(unit, u)[:, None]


def _unmasked(p: Array, u: Array) -> Array:
    """The derivatives of F fade faster at a mask than a direction u can grow there."""
    return np.where(np.isneginf(p) & ~np.isfinite(u), 0, u)


class Tables(Primitives):
    """A point is a table of rows, and a weight is a column."""

    def __init__(self, rows: Rows, given: Given) -> None:
        self.rows, self.given, self.knots = rows, given, rows.space.has_moving_knots
        if rows.symmetry == "scale":
            self.null_part = _along
        if rows.space.size:
            self.metric_transposed = self._column_by_column

    def at(self, name: str, *xs: Array) -> Array:
        kind = np.result_type(*xs)
        xs = tuple(x.astype(kind, copy=False) for x in np.broadcast_arrays(*xs))
        if xs[0].ndim == 2:
            return self.rows.at(name, self.given, *xs, gain=0)
        found = self.at(name, *(x.reshape(-1, x.shape[-1]) for x in xs))
        return found.reshape(*xs[0].shape[:-1], *found.shape[1:])

    def _times(
        self, w: Array, name: str, rest: Callable[..., Array], *xs: Array, gain: float = 0
    ) -> Array:
        """A formula times w, in one pass. `rest` is the formula, for the rows that this leaves."""
        tables = [x.astype(np.result_type(*xs, w), copy=False) for x in xs]
        quick = self.rows.formulas[name].first(*tables, given=self.given, gain=gain, weights=w)
        return completed(*quick, lambda w, *xs: scaled(w, rest(*xs)), w, *tables)

    def _difference(
        self, w: Array, name: str, plainly: Callable[..., Array], p: Array, q: Array, share: float
    ) -> Array:
        """w times a formula that vanishes at p = q, where it is about `share`·∇²F(q)(p - q)."""

        def rest(p: Array, q: Array) -> Array:
            result, left = np.empty(p.shape), (p == q).all(1)
            if len(apart := np.flatnonzero(~left)):
                gain = 2.0 ** (FORMATS[p.dtype].bits - DOUBLE.bits)
                pair = (x[apart].astype(float, copy=False) for x in (p, q))
                result[apart], failed = self._precisely(name, gain, share, *pair)
                left[apart[failed]] = True
            return completed(result, np.flatnonzero(left), plainly, p, q)

        return self._times(w, name, rest, p, q, gain=1)

    def _precisely(self, name: str, gain: float, share: float, *pair: Array) -> tuple[Array, Array]:
        """With as many digits as it takes, up to double words; and the rows that have no result."""
        found, failed, cancelled = self.rows.formulas[name].outcomes(pair, self.given, gain)
        found = found.reshape(pair[0].shape)
        if not len(cancelled):
            return found, failed
        (p, q), rows = (x[cancelled] for x in pair), found[cancelled]
        if self.rows.symmetry == "shift":  # the entries add up to 0, and one may dominate ∇F
            top = np.arange(len(p)), abs(self.gradient(p)).argmax(1)
            rows[top] = 0
            rows[top] = -rows.sum(1)
        if share:  # where the Hessian is the same at both ends, the first-order term is all
            at_q, at_p = (self._precisely("pull", gain, 0, *ends)[0] for ends in ((q, p), (p, q)))
            is_linear = abs(at_p + at_q).max(1) <= _LEVEL * abs(at_p).max(1)
            rows[is_linear] = share / 2 * (at_p - at_q)[is_linear]
        found[cancelled] = rows
        return found, failed

    def weighted(self, w: Array, x: Array) -> Array:
        return scaled(w, x)

    def gradient(self, p: Array) -> Array:
        return self.at("mirror_map", p)

    def weighted_gradient(self, p: Array, w: Array) -> Array:
        return self._times(w, "mirror_map", self.gradient, p)

    def _rise(self, p: Array, q: Array) -> Array:
        """Equal entries have equal slopes, even infinite ones."""
        gap = self.gradient(p) - self.gradient(q)
        return np.where((p == q) & np.isnan(gap) & ~np.isnan(p + q).any(1, keepdims=True), 0, gap)

    def weighted_rise(self, p: Array, q: Array, w: Array) -> Array:
        if not len(p) == len(q) == len(w):
            q, w = np.broadcast_to(q, p.shape), np.broadcast_to(w, (len(p), 1))
        return self._difference(w, "gap", self._rise, p, q, 1)

    def weighted_rise_from_middle(self, p: Array, q: Array, middle: Any, w: Array) -> Array:
        def plainly(p: Array, q: Array) -> Array:
            return self._rise(p, self.middle(p, q))

        return self._difference(w, "half_gap", plainly, p, q, 0.5)

    def hessian(self, p: Array, u: Array) -> Array:
        if not self.rows.space.bottomless:
            return self.at("metric_times", p, u)
        p, u = (x.astype(np.result_type(p, u), copy=False) for x in (p, u))
        quick = self.rows.formulas["metric_times"].first(p, u, given=self.given, gain=0)
        return completed(*quick, lambda p, u: self.at("metric_times", p, _unmasked(p, u)), p, u)

    def weighted_hessian_difference(self, q: Array, p: Array, w: Array) -> Array:
        def plainly(q: Array, p: Array) -> Array:
            if self.rows.symmetry == "shift":  # a row of masks counts as any other constant row
                p, q = (np.where(np.isneginf(x).all(1, keepdims=True), 0, x) for x in (p, q))
            return self.hessian(q, less(q, p))

        return self._difference(w, "pull", plainly, q, p, 0)

    def score_transposed(self, q: Array, v: Array) -> Array:
        def plainly(q: Array, v: Array) -> Array:
            return self.hessian(q, v - weighted(self.mass(v), q))

        one = np.broadcast_to(q.dtype.type(1), (len(q), 1))
        return self._times(one, "score_pull", plainly, q, v)

    def third(self, p: Array, u: Array, v: Array) -> Array:
        return self.at("metric_slope", p, u, v)

    def basis(self, p: Array) -> tuple[Array, Array, tuple[int]]:
        return p[:, None], np.eye(p.shape[1], dtype=p.dtype), (1,)

    def _column_by_column(self, p: Array, v: Array) -> Any:
        """A few variables need no copy of p for each."""
        units = np.eye(p.shape[1], dtype=p.dtype)
        return reduce(iadd, (self.third(p, unit, v[:, k]) for k, unit in enumerate(units)))

    def natural_gradient(self, p: Array, g: Array) -> Array:
        return self.at("natural_gradient", p, g)

    def by_parameters(self, chosen: Sequence[int], order: int, p: Array, *u: Array) -> list[Any]:
        w, directions = (np.ones(()), u) if order == 2 else (u[0], ())
        if order == 1 and self.rows.space.bottomless:
            w = _unmasked(p, w)
        changes = (self.at(f"{_ORDERS[order]}_by_{k}", p, *directions) for k in chosen)
        return [
            to_parameter(w, x if x.ndim > 1 else x[:, None], self.given[k])
            for k, x in zip(chosen, changes, strict=True)
        ]

    def by_knots(self, best: Maximum, chosen: Sequence[int], v: Array) -> list[Any]:
        """No formula says how fast they move, so a parameter that carries a point gets NaN."""
        marks = (self.rows.space.is_carried(best.point, self.given, k) for k in chosen)
        return [np.float64(np.nan if (is_carried & (v != 0)).any() else 0) for is_carried in marks]

    def sided_gradient(self, p: Array) -> Array:
        """It only weighs the NaN of `by_knots`."""
        return np.full(p.shape, np.inf)

    def _knots(self, n: int, simplex: bool) -> tuple[Array, ...]:
        return *self.rows.ends(n, self.given, simplex), self.rows.kinks(n, self.given, simplex)

    def _solved(self, p: Array, v: Array, normal: Array | None, simplex: bool = False) -> Any:
        """From a maximiser p to its θ, and to the level of its constraint."""
        lo, hi, kinks = (x.astype(p.dtype) for x in self._knots(p.shape[1], simplex))
        free, p = (p != lo) & (p != hi) & ~np.isin(p, kinks), p.astype(float)
        if smoothed := self.rows.smoothed:
            return slopes_at_kinks(smoothed.hessian, self.given, p, v, free, normal)
        return self.rows.hessian(p, self.given).solve(v, free, normal)

    def response(self, p: Array, v: Array, normal: Any = None, simplex: bool = False) -> Array:
        def plainly(p: Array, v: Array, plane: Array) -> Array:
            return np.asarray(self._solved(p, v, None if normal is None else plane, simplex)[0])

        n = p.shape[1]
        normal = np.ones(n) if simplex else normal
        plane = np.broadcast_to(np.zeros(n) if normal is None else normal, p.shape)
        # The compiled solve compares with the ends in float64, and would miss one that was rounded.
        is_rounded = p.dtype != float and any(
            (abs(end.astype(p.dtype) - end) > 0).any() for end in self.rows.ends(n, self.given)
        )
        if is_rounded or self.rows.space.kinks or self.rows.smoothed:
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

    def _maximum(self, point: Any, theta: Any, simplex: bool) -> Maximum:
        return Maximum(point, partial(self.response, simplex=simplex), theta, simplex)

    def maximum(self, name: str, x: Array) -> Maximum:
        rows, given = self.rows, self.given
        if name == "simplex_map":
            return self._maximum(x, None, True)
        if name == "simplex_conjugate":
            return self._maximum(lambda: rows.simplex_map(x, given), x, True)
        if name == "conjugate":
            return self._maximum(lambda: rows.subgradient(x, given=given), x, False)
        p = rows.inverse_mirror_map(x, given) if name == "inverse_mirror_map" else None
        if p is None or np.isinf(p).any():
            p = rows.primal(x, given)  # which is a point of the domain
        if not rows.symmetry:
            return self._maximum(p, x, False)
        at_zero = rows.at_zero(x)  # of all the maximisers, it is the one with F(p) = 0

        def constraint(_: Tangent, da: ParameterTangent) -> Tangent:
            return da.value(p).linear(lambda v: np.where(at_zero, -self.mass(v) / self.mass(x), 0))

        response = partial(self.response, normal=np.where(at_zero, x, rows.flat(p)))
        return Maximum(p, response, x, False, constraint)

    def step(self, p: Array, g: Array, step: float, simplex: bool) -> Maximum:
        rows, parameters = self.rows, (*self.given, step)
        best = rows.mirror_step(p, g, parameters, simplex)
        if simplex or not rows.symmetry:
            return self._maximum(best, None, simplex)
        last: list[Any] = [None, None]

        def solved(v: Array) -> Any:
            """One solve serves the response and the constraint."""
            if last[0] is not v:
                last[:] = v, self._solved(best, v, rows.flat(p))
            return last[1]

        def constraint(dp: Tangent, _: ParameterTangent) -> Tangent:
            """A flat F steps in a plane through p. If it is flat along rays, the plane turns."""
            if rows.symmetry == "shift" or not dp:
                return dp.inner(self, np.ones(p.shape[1])).linear(lambda v: solved(v)[1])
            gap = weighted(best, rows.pushed(p, g, parameters, False) - self.gradient(best))
            multiplier: Array = self.mass(gap) / np.vecdot(p, best)[:, None]
            level = dp.inner(self, 2 * p - best).linear(lambda v: solved(v)[1])
            return level + dp.linear(np.multiply, -multiplier).through(lambda v: solved(v)[0])

        return Maximum(best, lambda _, v: solved(v)[0], None, False, constraint)

    def logarithms(self, theta: Array) -> RowLogarithms:
        return self.rows.logarithms(theta, self.given, "zeros", self)

    def projection(self, p: Array) -> Maximum:
        return self._maximum(self.rows.project(p, self.given), None, True)

    def target(self, y: Array) -> Array:
        return on_simplex("y", y.astype(float, copy=False))

    def weighted_maximiser(self, best: Maximum, w: Array) -> Any:
        if best.simplex or "inverse" not in self.rows.formulas:
            return super().weighted_maximiser(best, w)
        rest = partial(self.rows.subgradient, given=self.given)
        return self._times(w, "inverse", rest, best.theta)
