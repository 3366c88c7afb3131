# Written by bregkit; do not edit. Digest of the lines below: 9450bb3b15574dd5a157
# mypy: ignore-errors
"""A separable potential's primitives for the rules of derivatives, and the way to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.batches import PAIRWISE, pulled_back, read
from ..arguments.cotangents import Cotangents, Wanted, asked, scaled, to_parameter
from ..arguments.parameters import varies_along, with_step
from ..arguments.slabs import Slab
from ..arguments.targets import checked_mass
from ..derivatives.knots import Knots
from ..derivatives.logarithms import Logarithms
from ..derivatives.primitives import Maximum, Primitives
from ..derivatives.rules import cotangents
from ..formulas.formula import Formula, Given
from .entries import weighed, weighed_and_inspected
from .steps import Maximiser


@dataclass(frozen=True)
class Dual:
    """The formulas that a strictly convex φ has as well."""

    inverse: Formula
    maximiser: Formula
    step: Maximiser
    natural: Formula  # g/φ''
    natural_slope: Formula  # (1/φ'')'
    mobility: Formula  # dp/dθ at p: 1/φ'', or 0 where a maximiser rests
    knots: Knots | None = None


@dataclass(frozen=True)
class Vjp:
    slope: Formula
    slope_change: Formula  # φ'(p) - φ'(q)
    half_slope_change: Formula  # φ'(p) - φ'((p + q)/2)
    tangent_slope: Formula  # (q - p)·φ''(q)
    curvature: Formula
    curvature_slope: Formula
    changes: Sequence[Sequence[Formula]]  # for each parameter a: ∂φ/∂a, ∂φ'/∂a and ∂φ''/∂a
    dual: Any = None
    ratio: Any = None

    @np.errstate(all="ignore")
    def call(
        self,
        name: str,
        arrays: dict[str, Any],
        parameters: Any,
        wanted: Wanted,
        axis: int,
        *options: Any,
        mass: Any = 1.0,
    ) -> Cotangents:
        values, mass = read(name, arrays, axis), checked_mass(mass)
        given, steps = with_step(self.slope.parameters, parameters)
        which = asked(wanted, len(values) - 1 + len(parameters))

        def rule(xs: Sequence[Array], v: Array, axis: int, _: Slab) -> Cotangents:
            try:
                return cotangents(
                    Entries(self, given, axis, mass), name, (*xs, *steps), v, which, *options
                )
            except ValueError:
                if name == PAIRWISE:  # again, with the caller's names and indices
                    self.slope.refuse(("P", "Q"), values, given)
                raise

        return pulled_back(rule, name, (*arrays,), values, axis)


def _distinct(x: Array, kept: int | None = None) -> Array:
    """Without the repetitions that broadcasting has made, but for those along the axis `kept`."""
    cuts = [slice(None) if stride else slice(1) for stride in x.strides]
    if kept is not None:
        cuts[kept] = slice(None)
    return x[*cuts]


class Entries(Primitives):
    """A point is an array of the whole broadcast shape, and the Hessian is diagonal."""

    def __init__(self, formulas: Vjp, given: Given, axis: int, mass: float = 1.0) -> None:
        self.formulas, self.dual, self.given, self.axes = formulas, formulas.dual, given, (axis,)
        self.knots, self.total = self.dual and self.dual.knots, mass
        self.is_on_simplex = False  # whether a cotangent has gone through a simplex map

    @property
    def simplex(self) -> Any:
        return self.dual.step.simplex.of_mass(self.total)

    def at(self, formula: Formula, *arrays: Array) -> Any:
        return formula.call(arrays[0], arrays[-1], self.given, -1, None, False)

    def _on_simplex(self, name: str, *arrays: Array) -> Any:
        return self.simplex.apply(name, arrays, self.given, self.axes[0])

    def gradient(self, p: Array) -> Any:
        return self.at(self.formulas.slope, p)

    def weighted_gradient(self, p: Array, w: Array) -> Array:
        return weighed(self.formulas.slope, self.given, w, p)

    def weighted_rise(self, p: Array, q: Array, w: Array) -> Array:
        q = q if q.shape == p.shape else np.broadcast_to(q, p.shape)
        return weighed(self.formulas.slope_change, self.given, w, p, q)

    def weighted_rise_from_middle(self, p: Array, q: Array, middle: Any, w: Array) -> Array:
        return weighed(self.formulas.half_slope_change, self.given, w, p, q)

    def weighted_ratio(self, name: str, p: Array, q: Array, w: Array) -> Array:
        return weighed(getattr(self.formulas.ratio, name), self.given, w, p, q)

    def ratio(self, p: Array, q: Array) -> tuple[Array, Array, Array]:
        """p/q and 1; and p where q = 0, for which that ratio is 1."""
        ratio = np.where(q > 0, np.minimum(p / q, np.finfo(p.dtype).max), 1)
        return ratio, np.broadcast_to(p.dtype.type(1), p.shape), np.where(q > 0, 0, p)

    def far_slopes_by(self, one: Array, chosen: Sequence[int], w: Array) -> list[Any]:
        limits = (self.at(self.formulas.ratio.far_slopes_by[k], _distinct(one)) for k in chosen)
        return [to_parameter(w, x, self.given[k]) for k, x in zip(chosen, limits, strict=True)]

    def hessian(self, p: Array, u: Array) -> Array:
        found, overflows = weighed_and_inspected(self.formulas.curvature, self.given, u, p)
        if overflows:  # next to 0, p·φ''(p) may fit the type where φ'' does not
            again = self.weighted_hessian_difference(p, np.zeros_like(p), u / p)
            np.copyto(found, again, where=np.isinf(found) & np.isfinite(again))
        return found

    def weighted_hessian_difference(self, q: Array, p: Array, w: Array) -> Array:
        return weighed(self.formulas.tangent_slope, self.given, w, q, p)

    def basis(self, p: Array) -> tuple[Array, None, tuple[()]]:
        """`metric` is the diagonal: the product with a row of ones, for which None stands."""
        return p, None, ()

    def third(self, p: Array, u: Array | None, v: Array) -> Array:
        return weighed(self.formulas.curvature_slope, self.given, v if u is None else u * v, p)

    def natural_gradient(self, p: Array, g: Array) -> Any:
        return self.at(self.dual.natural, p, g)

    def natural_gradient_transposed(self, p: Array, g: Array, v: Array) -> Array:
        """(1/φ'')' may be finite at an end where φ'' and φ''' are not."""
        return weighed(self.dual.natural_slope, self.given, v * g, p)

    def _free_response(self, p: Array, u: Array) -> Array:
        return weighed(self.dual.mobility, self.given, u, p)

    def _simplex_response(self, p: Array, u: Array) -> Any:
        self.is_on_simplex = True
        return self.simplex.apply("pull_back", (p, u), self.given, self.axes[0])

    def maximum(self, name: str, x: Array) -> Maximum:
        if name == "simplex_map":
            return Maximum(x, self._simplex_response, simplex=True)
        if name == "simplex_conjugate":
            return Maximum(lambda: self._on_simplex("simplex_map", x), None, x, True)
        if name == "conjugate":
            return Maximum(lambda: self.at(self.dual.maximiser, x), None, x)
        formula = self.dual.maximiser if name == "primal" else self.dual.inverse
        return Maximum(self.at(formula, x), self._free_response)

    def logarithms(self, theta: Array) -> Logarithms:
        return self.simplex.logarithms(theta, self.given, self.axes[0])  # type: ignore[no-any-return]

    @property
    def log_softmax_transposed(self) -> Any:  # type: ignore[override]
        is_softmax = self.simplex.is_softmax(self.given)
        return partial(self._transposed, "log_softmax_transposed") if is_softmax else None

    def _transposed(self, name: str, *arrays: Array) -> Any:
        return self.simplex.apply(name, arrays, self.given, self.axes[0], masked="zeros")

    def step(self, p: Array, g: Array, step: float, simplex: bool) -> Maximum:
        numbers = *self.given, step
        found = self.dual.step.call(p, g, numbers, self.axes[0], None, simplex, self.total)
        response = self._simplex_response if simplex else self._free_response
        return Maximum(found, response, simplex=simplex)

    def projection(self, p: Array) -> Maximum:
        return Maximum(self._on_simplex("project", p), self._simplex_response, simplex=True)

    def by_knots(self, best: Maximum, chosen: Sequence[int], v: Array) -> Any:
        axis = self.axes[0] if best.simplex else None
        return self.dual.knots.by_parameters(self.given, best.point, axis, chosen, v)

    def sided_gradient(self, p: Array) -> Any:
        return self.at(self.dual.knots.slope, p)

    def difference(self, p: Array, q: Array) -> Any:
        return p - q

    def target(self, y: Array) -> Any:
        return self.simplex.target(_distinct(y, self.axes[0]), self.given, self.axes[0])

    def weighted_target_slope(self, theta: Array, given: Array, y: Array, w: Array) -> Any:
        return super().weighted_target_slope(theta, given, y, w * self.total)

    def weighted_maximiser(self, best: Maximum, w: Array) -> Any:
        if best.simplex:
            return self._on_simplex("weighed_map", best.theta, best.theta, w)
        return weighed(self.dual.maximiser, self.given, w, best.theta)

    def weighted_residual(self, best: Maximum, given: Array, y: Any, w: Array) -> Any:
        return self._on_simplex("residual", best.theta, given, w)

    def by_parameters(self, chosen: Sequence[int], order: int, p: Array, *u: Any) -> list[Any]:
        axis, given = self.axes[0], self.given
        # That cotangent is zero off the support, which a task over rows makes use of.
        if self.is_on_simplex and order == 1 and not varies_along(given, axis, p.ndim):
            sums = {k: self.simplex.slope_change(k, p, u[0], given, axis) for k in chosen}
            return [to_parameter(1, sums[k], given[k]) for k in chosen]
        some, found = p if all(p.strides) else _distinct(p), []
        for k in chosen:
            change = self.at(self.formulas.changes[k][order], some)
            change = change if some is p else np.broadcast_arrays(change, p)[0]
            if len(u) > 1 and u[0] is not None:  # the product of both directions may overflow
                change = scaled(u[0], change)
            found.append(to_parameter(u[-1], change, self.given[k]))
        return found
