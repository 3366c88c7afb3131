# Written by bregkit; do not edit. Digest of the lines below: 118e32aabf035b8c2eea
# mypy: ignore-errors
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
    tangent_slope: Formula  # (q - p)·φ''(q)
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
            whole: Sequence[Array] = values
            if name == "simplex_map" and v.shape != first.shape:  # v may have more rows than p
                whole = broadcast(("p", "v"), [first, v])[:1]
            elif first.shape != values[-1].shape:
                whole = broadcast(names[:2], values)
            x = whole[0]
            v = _spread(v, x, axis) if name in _REDUCING else fitted(v, x.shape)
            if not x.ndim:  # a lone number is a row of one
                whole, v = [a[None] for a in whole], v[None]
            if x.size > SLAB and name in _LOSSES and x.size > max(first.size, values[1].size):
                slabs = (
                    (slab, cotangents(F, name, [a[slab] for a in whole], v[slab], wanted))
                    for slab in row_slabs(x.shape, axis)
                )
                return added_up(slabs, [a.shape for a in values], v.dtype)
            found = cotangents(F, name, (*whole, *steps), v, wanted, *options)
            if whole is values or (name == "simplex_map" and x.ndim):
                return found
            pairs = zip(found, values, strict=False)
            summed = [part if part is None else like(part, a) for part, a in pairs]
            return *summed, *found[len(values) :]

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
    if axis == -1 and x.ndim and v.shape == x.shape[:-1]:
        return v[..., None]
    v = fitted(v, axis_last(x, axis).shape[:-1])
    return np.expand_dims(v, axis) if x.ndim else v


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

    def at(self, formula: Formula, *arrays: Array) -> Any:
        return formula.call(arrays[0], arrays[-1], self.given, -1, None, False)

    def _on_simplex(self, name: str, *arrays: Array) -> Any:
        return self.dual.step.simplex.apply(name, arrays, self.given, self.axes[0])

    def gradient(self, p: Array) -> Any:
        return self.at(self.formulas.slope, p)

    def weighted_gradient(self, p: Array, w: Array) -> Array:
        return weighed(self.formulas.slope, self.given, w, p)

    def weighted_rise(self, p: Array, q: Array, w: Array) -> Array:
        q = q if q.shape == p.shape else np.broadcast_to(q, p.shape)
        return weighed(self.formulas.slope_change, self.given, w, p, q)

    def weighted_rise_from_middle(self, p: Array, q: Array, middle: Any, w: Array) -> Array:
        return weighed(self.formulas.half_slope_change, self.given, w, p, q)

    def hessian(self, p: Array, u: Array) -> Array:
        return weighed(self.formulas.curvature, self.given, u, p)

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
        return self.dual.step.simplex.apply("pull_back", (p, u), self.given, self.axes[0])

    def maximum(self, name: str, x: Array) -> Maximum:
        if name == "simplex_map":
            return Maximum(x, self._simplex_response)
        if name == "simplex_conjugate":
            return Maximum(lambda: self._on_simplex("simplex_map", x), None, x, True)
        if name == "conjugate":
            return Maximum(lambda: self.at(self.dual.maximiser, x), None, x)
        formula = self.dual.maximiser if name == "primal" else self.dual.inverse
        return Maximum(self.at(formula, x), self._free_response)

    def step(self, p: Array, g: Array, step: float, simplex: bool) -> Maximum:
        found = self.dual.step.call(p, g, (*self.given, step), self.axes[0], None, simplex)
        return Maximum(found, self._simplex_response if simplex else self._free_response)

    def projection(self, p: Array) -> Maximum:
        return Maximum(self._on_simplex("project", p), self._simplex_response)

    def difference(self, p: Array, q: Array) -> Any:
        return p - q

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
            found.append(to_parameter(w, change, self.given[k]))
        return found
