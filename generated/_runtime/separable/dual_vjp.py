# Written by bregkit; do not edit. Digest of the lines below: f2a968a290897e358d4b
# mypy: ignore-errors
"""Vector-Jacobian products of the functions that invert the mirror map."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from ..arguments.arrays import Array, broadcast
from ..arguments.cotangents import fitted, like, weighted
from ..arguments.targets import on_simplex, on_simplex_vjp, rows_of
from ..formulas.formula import Formula, Given
from .entries import weighed
from .steps import Maximiser
from .vjp import Makers, Products, at, spread


@dataclass(frozen=True)
class DualProducts(Products):
    inverse: Formula
    maximiser: Formula
    step: Maximiser
    natural: Formula  # g/φ''
    natural_slope: Formula  # (1/φ'')'
    mobility: Formula  # dp/dθ at p: 1/φ'', or 0 where a maximiser rests

    def natural_gradient(self, p: Array, g: Array, v: Array, given: Given, axis: int) -> Makers:
        x = broadcast(("p", "g"), [p, g])[0]
        v, over = fitted(v, x.shape), partial(at, self.natural, given, p)
        return [
            lambda: like(weighed(self.natural_slope, given, np.asarray(v * g), x), p),
            lambda: like(over(v), g),
            *self._by(given, lambda: [(-weighted(over(v), over(g)), 2, p)]),
        ]

    def _to_dual(self, p: Array, v: Array, given: Given, axis: int | None) -> Any:
        """From a maximiser p to its θ; along `axis` if it was found on the simplex."""
        if axis is None:
            return weighed(self.mobility, given, fitted(v, p.shape), p)
        return self._on_simplex("pull_back", given, axis, p, fitted(v, p.shape))

    def _maximiser(self, p: Array, v: Array, given: Given, axis: int | None) -> Makers:
        dual = self._to_dual(p, v, given, axis)
        return [lambda: dual, *self._by(given, lambda: [(-dual, 1, p)])]

    def inverse_mirror_map(self, theta: Array, v: Array, given: Given, axis: int) -> Makers:
        return self._maximiser(at(self.inverse, given, theta), v, given, None)

    def primal(self, theta: Array, v: Array, given: Given, axis: int) -> Makers:
        return self._maximiser(at(self.maximiser, given, theta), v, given, None)

    def simplex_map(self, p: Array, v: Array, given: Given, axis: int) -> Makers:
        """At the map's result p."""
        return self._maximiser(broadcast(("p", "v"), [p, v])[0], v, given, axis)

    def conjugate(self, theta: Array, v: Array, given: Given, axis: int) -> Makers:
        v = spread(v, theta, axis)
        return [
            lambda: weighed(self.maximiser, given, v, theta),
            *self._by(given, lambda: [(-v, 0, at(self.maximiser, given, theta))]),
        ]

    def _on_simplex(self, name: str, given: Given, axis: int, *arrays: Array) -> Array:
        assert self.step.simplex
        return self.step.simplex.apply(name, arrays, given, axis)

    def simplex_conjugate(self, theta: Array, v: Array, given: Given, axis: int) -> Makers:
        v, find = spread(v, theta, axis), partial(self._on_simplex, "simplex_map", given, axis)
        return [
            lambda: self._on_simplex("weighed_map", given, axis, theta, theta, v),
            *self._by(given, lambda: [(-v, 0, find(theta))]),
        ]

    def fenchel_young_loss(
        self, theta: Array, y: Array, v: Array, given: Given, axis: int
    ) -> Makers:
        scores, labels = broadcast(("theta", "y"), [theta, y])
        v, find = spread(v, scores, axis), partial(self._on_simplex, "simplex_map", given, axis)
        rows = cache(lambda: rows_of(theta, y, axis))
        target = cache(lambda: on_simplex("y", rows(), axis))

        def to_y() -> Any:
            pull = weighted(v, at(self.slope, given, target()) - scores)
            return like(on_simplex_vjp(np.broadcast_to(rows(), pull.shape), pull, axis), y)

        return [
            lambda: like(self._on_simplex("residual", given, axis, scores, labels, v), theta),
            to_y,
            *self._by(given, lambda: [(v, 0, target()), (-v, 0, find(scores))]),
        ]

    def mirror_step(
        self, p: Array, g: Array, v: Array, parameters: Given, axis: int, simplex: bool
    ) -> Makers:
        """The last of `parameters` is the step; its cotangent follows that of g."""
        given, step = parameters[:-1], parameters[-1]
        result = np.asarray(self.step.call(p, g, parameters, axis, None, simplex))
        dual = self._to_dual(result, v, given, axis if simplex else None)
        return [
            lambda: like(weighed(self.curvature, given, dual, np.broadcast_to(p, dual.shape)), p),
            lambda: like(step * dual, g),
            lambda: weighted(dual, g).sum(dtype=float),
            *self._by(given, lambda: [(dual, 1, p), (-dual, 1, result)]),
        ]

    def project(self, p: Array, v: Array, given: Given, axis: int) -> Makers:
        to_p, _, _, *changes = self.mirror_step(
            p, np.zeros((), p.dtype), v, (*given, 1.0), axis, True
        )
        return [to_p, *changes]
