"""A separable potential's primitives for the rules of derivatives, and the way to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from ..arguments.arrays import Array, axis_last, broadcast, floats
from ..arguments.cotangents import (
    Cotangents,
    Wanted,
    added_up,
    asked,
    fitted,
    like,
    scaled,
    to_parameter,
    weighted,
)
from ..arguments.parameters import Parameter, checked
from ..arguments.slabs import SLAB, row_slabs
from ..arguments.targets import on_simplex, refuse_labels
from ..derivatives.primitives import Maximum, Primitives
from ..derivatives.rules import cotangents
from ..formulas.formula import Formula, Given
from .entries import weighed
from .steps import Maximiser

_STEP = [Parameter("step")]
_LOSSES = "cross_entropy", "divergence", "jensen_divergence", "fenchel_young_loss"
_REDUCING = frozenset((*_LOSSES, "potential", "entropy", "conjugate", "simplex_conjugate"))


@dataclass(frozen=True)
class Dual:
    """The formulas that a strictly convex φ has as well."""

    inverse: Formula
    maximiser: Formula
    step: Maximiser
    natural: Formula  # g/φ''
    natural_slope: Formula  # (1/φ'')'
    mobility: Formula  # dp/dθ at p: 1/φ'', or 0 where a maximiser rests


@dataclass(frozen=True)
class Products:
    slope: Formula
    slope_change: Formula  # φ'(p) - φ'(q)
    half_slope_change: Formula  # φ'(p) - φ'((p + q)/2)
    curvature: Formula
    curvature_slope: Formula
    changes: Sequence[Sequence[Formula]]  # for each parameter a: ∂φ/∂a, ∂φ'/∂a and ∂φ''/∂a
    dual: Any = None

    def call(
        self,
        name: str,
        arrays: dict[str, Any],
        parameters: Any,
        wanted: Wanted,
        axis: int,
        *options: Any,
    ) -> Cotangents:
        names, count = tuple(arrays), len(self.changes)
        *values, v = floats(names, tuple(arrays.values()))[1]
        if name == "fenchel_young_loss":
            refuse_labels(arrays["theta"], arrays["y"], axis)
        given = self.slope.checked(parameters[:count]) if count else ()
        steps = checked(_STEP, parameters[count:]) if options else ()
        wanted = asked(wanted, len(values) + len(parameters))
        with np.errstate(all="ignore"):
            if name == "pairwise_divergence":
                return self._of_pairs(given, values[0], values[1], v, wanted, axis)
            F, first = Entries(self, given, axis), values[0]
            if name == "simplex_map":  # its array is a result, which v may have more rows than
                whole: Sequence[Array] = broadcast(("p", "v"), [first, v])[:1]
            else:
                whole = values if len(values) == 1 else broadcast(names[:2], values)
            x = whole[0]
            v = _spread(v, x, axis) if name in _REDUCING else fitted(v, x.shape)
            if not x.ndim:  # a lone number is a row of one
                whole, v = [a[None] for a in whole], v[None]
            if name in _LOSSES and x.size > max(SLAB, first.size, values[1].size):
                slabs = (
                    (slab, cotangents(F, name, [a[slab] for a in whole], v[slab], wanted))
                    for slab in row_slabs(x.shape, axis)
                )
                return added_up(slabs, [a.shape for a in values], v.dtype)
            found = [*cotangents(F, name, (*whole, *steps), v, wanted, *options)]
            for k, a in enumerate(whole if name == "simplex_map" and x.ndim else values):
                if found[k] is not None and found[k].shape != a.shape:
                    found[k] = like(found[k], a)
            return tuple(found)

    def _of_pairs(
        self, given: Given, P: Array, Q: Array, v: Array, wanted: Sequence[bool], axis: int
    ) -> Cotangents:
        rows, columns = moved = axis_last(P, axis), axis_last(Q, axis)
        n, v = rows.shape[-1], fitted(v, rows.shape[:-1] + columns.shape[:-1])
        if n != columns.shape[-1]:
            raise ValueError(f"rows of P have {n} entries, but rows of Q have {columns.shape[-1]}")
        p, q = (x.reshape(prod(x.shape[:-1]), n) for x in moved)
        F, v = Entries(self, given, -1), v.reshape(len(p), len(q))
        try:
            found = [*cotangents(F, "pairwise_divergence", (p, q), v, wanted)]
        except ValueError:  # again, with the caller's names and indices
            self.slope.refuse(("P", "Q"), (P, Q), given)
        for k, array in enumerate((P, Q)):
            if found[k] is not None:
                x = found[k].reshape(moved[k].shape)
                found[k] = (x if axis == -1 else np.moveaxis(x, -1, axis)).reshape(array.shape)
        return tuple(found)


def _spread(v: Array, x: Array, axis: int) -> Array:
    """One cotangent for each row of x, with an axis to run along the row."""
    v = fitted(v, axis_last(x, axis).shape[:-1])
    return v if not x.ndim else v[..., None] if axis == -1 else np.expand_dims(v, axis)


def _distinct(x: Array, kept: int | None = None) -> Array:
    """Without the repetitions that broadcasting has made, but for those along the axis `kept`."""
    cuts = [slice(None) if stride else slice(1) for stride in x.strides]
    if kept is not None:
        cuts[kept] = slice(None)
    return x[*cuts]


class Entries(Primitives):
    """A point is an array of the whole broadcast shape, and the Hessian is diagonal."""

    def __init__(self, formulas: Products, given: Given, axis: int) -> None:
        self.formulas, self.dual, self.given, self.axes = formulas, formulas.dual, given, (axis,)

    def at(self, formula: Formula, *arrays: Array) -> Array:
        return formula.apply(arrays, self.given, -1, False)

    def _on_simplex(self, name: str, *arrays: Array) -> Any:
        return self.dual.step.simplex.apply(name, arrays, self.given, self.axes[0])

    def gradient(self, p: Array) -> Array:
        return self.at(self.formulas.slope, p)

    def weighted_gradient(self, p: Array, w: Array) -> Array:
        return weighed(self.formulas.slope, self.given, w, p)

    def weighted_rise(self, p: Array, q: Array, w: Array) -> Array:
        return weighed(self.formulas.slope_change, self.given, w, *broadcast(("p", "q"), [p, q]))

    def weighted_rise_from_middle(self, p: Array, q: Array, middle: Any, w: Array) -> Array:
        return weighed(self.formulas.half_slope_change, self.given, w, p, q)

    def hessian(self, p: Array, u: Array) -> Array:
        return weighed(self.formulas.curvature, self.given, u, p)

    def weighted_hessian_difference(self, q: Array, p: Array, w: Array) -> Array:
        return weighed(self.formulas.curvature, self.given, w, q, p)

    def basis(self, p: Array) -> tuple[Array, None, tuple[()]]:
        """`metric` is the diagonal: the product with a row of ones, for which None stands."""
        return p, None, ()

    def third(self, p: Array, u: Array | None, v: Array) -> Array:
        return weighed(self.formulas.curvature_slope, self.given, v if u is None else u * v, p)

    def natural_gradient(self, p: Array, g: Array) -> Array:
        return self.at(self.dual.natural, p, g)

    def natural_gradient_transposed(self, p: Array, g: Array, v: Array) -> Array:
        """(1/φ'')' may be finite at an end where φ'' and φ''' are not."""
        return weighed(self.dual.natural_slope, self.given, v * g, p)

    def _maximum(self, find: Any, theta: Any, simplex: bool) -> Maximum:
        def response(p: Array, u: Array) -> Any:
            if simplex:
                return self._on_simplex("pull_back", p, u)
            return weighed(self.dual.mobility, self.given, u, p)

        return Maximum(find, response, theta, simplex)

    def maximum(self, name: str, x: Array) -> Maximum:
        if name == "simplex_map":
            return self._maximum(lambda: x, None, True)
        if name == "simplex_conjugate":
            return self._maximum(lambda: self._on_simplex("simplex_map", x), x, True)
        formula = self.dual.inverse if name == "inverse_mirror_map" else self.dual.maximiser
        return self._maximum(lambda: self.at(formula, x), x, False)

    def step(self, p: Array, g: Array, step: float, simplex: bool) -> Maximum:
        found = self.dual.step.call(p, g, (*self.given, step), self.axes[0], None, simplex)
        return self._maximum(lambda: found, None, simplex)

    def projection(self, p: Array) -> Maximum:
        return self._maximum(lambda: self._on_simplex("project", p), None, True)

    def target(self, y: Array) -> Array:
        return on_simplex("y", _distinct(y, self.axes[0]), self.axes[0])

    def weighted_maximiser(self, best: Maximum, w: Array) -> Any:
        if best.simplex:
            return self._on_simplex("weighed_map", best.theta, best.theta, w)
        return weighed(self.dual.maximiser, self.given, w, best.theta)

    def weighted_residual(self, best: Maximum, given: Array, y: Any, w: Array) -> Any:
        return self._on_simplex("residual", best.theta, given, w)

    def by_parameters(self, chosen: Sequence[int], order: int, p: Array, *u: Any) -> list[Any]:
        w = u[-1] if len(u) == 1 or u[0] is None else weighted(*u)
        some, found = p if all(p.strides) else _distinct(p), []
        for k in chosen:
            change = self.at(self.formulas.changes[k][order], some)
            change = change if some is p else np.broadcast_arrays(change, p)[0]
            found.append(to_parameter(scaled(w, change), self.given[k]))
        return found
