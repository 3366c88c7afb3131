"""F(p) = Σ φ(pᵢ): every derivative is one of φ, of 1/φ'' or of φ'(eᵘ), at each entry."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bregkit.derivatives.emitted import has_moving_knots, higher, table, with_index
from bregkit.derivatives.graph import Node, constant, entrywise, partial_pull, where
from bregkit.derivatives.potentials import FAINT, Potential, stationary
from bregkit.generated._runtime.api.arguments import Array


def _emitted_as(of: str, order: int, by: tuple[int, ...]) -> str:
    """The name that the formula has, if a module has it for its `_vjp` functions."""
    if of == "knot":
        return f"_DRIFT_{by[0]}" if len(by) == 1 else ""
    if of == "tail":
        names = {(1, ()): "_TAIL_RATE", (0, by[:1]): "".join(f"_TAIL_SLOPE_BY_{k}" for k in by)}
        return names.get((order, by), "")
    if of == "inverse_metric":
        return "_INVERSE_METRIC_SLOPE" * (order == 1 and not by)
    if not by and order < 4:
        return ("_POTENTIAL", "_MIRROR_MAP", "_METRIC", "_METRIC_SLOPE")[order]
    if len(by) == 1 and order < 3:
        return f"_{('POTENTIAL', 'SLOPE', 'METRIC')[order]}_BY_{by[0]}"
    return ""


class Separable(Potential):
    def entry(
        self, x: Node, order: int = 0, by: tuple[int, ...] = (), of: str = "potential"
    ) -> Node:
        """A derivative in x and in the parameters with these indices. The "tail" is φ'(eˣ)."""
        module, name = self.module, _emitted_as(of, order, by)

        def compute(x: Array, *a: Array) -> Any:
            if of == "inverse_metric" and not (order or by):
                return 1 / table(module, "_METRIC", x, a)
            end = [np.zeros(x.shape)] if of == "tail" else []
            if name in vars(module):
                return table(module, name, x, a, *end)
            return table(higher(module, of, order, by), "_DERIVATIVE", x, a, *end)

        def rule(_: Node, v: Node) -> Sequence[Node | None]:
            changes = [(order + 1, by), *((order, with_index(by, k)) for k in range(len(self.a)))]
            found = [v * self.entry(x, *change, of) for change in changes]
            return [None, *found[1:]] if of == "knot" else found

        return entrywise(compute, [self.whole(x), *self.a], rule)

    def value(self, p: Node) -> Node:
        return self.total(self.entry(p))

    def gradient(self, p: Node) -> Node:
        return self.entry(p, 1)

    def metric(self, p: Node) -> Node:
        return self.entry(p, 2)

    def natural_gradient(self, p: Node, g: Node) -> Node:
        return g * self.entry(p, of="inverse_metric")

    def mobility(self, p: Node, simplex: bool) -> Node:
        """dp/dθ. Its derivatives stay in range where those of φ'' overflow."""

        def is_free(p: Array, *a: Array) -> Any:
            return (table(self.module, "_MOBILITY", p, a) != 0) & ((p != 0) | (not simplex))

        return where(
            entrywise(is_free, [self.whole(p), *self.a]), self.entry(p, of="inverse_metric")
        )

    def _on_simplex(self, p: Node, c: Node) -> Node:
        """The module's own product keeps the digits that a saturated map would cancel."""

        def definition(p: Node, *a: Node) -> Node:
            m = self.at(a).mobility(p, True)
            return m * (c - self.total(m * c) / self.total(m))

        def compute(p: Array, c: Array, *a: Array) -> Any:
            options = {"wanted": [True, *[False] * len(a)], **self.mass}
            return self.module.simplex_map_vjp(*np.broadcast_arrays(p, c), *a, **options)[0]

        def rule(_: Node, v: Node) -> list[Node | None]:
            by_p, *by_a = partial_pull(definition, [p, *self.a], v)
            return [by_p, self._on_simplex(p, v), *by_a]

        return entrywise(compute, [p, c, *self.a], rule)

    def maximiser(self, theta: Node, point: Node, simplex: bool) -> Node:
        def response(p: Node, c: Node) -> Node:
            return self._on_simplex(p, c) if simplex else c * self.mobility(p, False)

        return self.implicit(point, [theta], stationary, response, self.carrier(simplex))

    def carrier(self, simplex: bool, alone: bool = False) -> Any:
        """For `implicit`. On the simplex the free entries make room, unless each is `alone`."""

        def carried(z: Node, v: Node) -> list[Node]:
            if simplex and not alone:
                m = self.mobility(z, True)
                v = v - self.total(m * v) / self.total(m)
            v = where(constant(z.value != 0), v) if simplex else v
            drifts = (self.entry(z, 0, (k,), "knot") for k in range(len(self.a)))
            return [(v * x).summed_to(a.shape) for x, a in zip(drifts, self.a, strict=True)]

        return carried if has_moving_knots(self.module) else None

    def half_jump(self, p: Node) -> Array:
        """From φ' at a kink to φ' on the side where its derivatives are taken."""
        a = tuple(a.value for a in self.a)
        found = table(self.module, "_SIDED_SLOPE", p.value, a) - self.gradient(p).value
        return np.where(np.isfinite(found), found, 0)

    def slack(self, best: Node, theta: Node) -> Node:
        return stationary(self, best, theta) - self.half_jump(best)

    def tail(self, slope: Node, u: Array, faint: Array) -> Node:
        """The root u of φ'(eᵘ) = slope, whose value is given, at the entries that are faint."""
        z = self.implicit(
            constant(np.where(faint, u, np.log(FAINT))),
            [slope],
            lambda F, z, slope: slope - F.entry(z, of="tail"),
            lambda z, c: c / self.entry(z, 1, of="tail"),
        )
        return where(constant(faint), z)

    def faint_logarithms(self, theta: Node, p: Node, u: Array, faint: Array) -> Node:
        """The threshold shows at the largest entry that is free, or else at the largest."""
        rank = (p.value + (self.mobility(p, True).value > 0)) * (p.value >= FAINT)
        pivot = constant(np.arange(p.shape[-1]) == rank.argmax(-1, keepdims=True))
        threshold = self.total(where(pivot, stationary(self, p, theta)))
        is_lost = ~np.isfinite(threshold.value)  # p has rounded to 1, where the slope is infinite
        return self.tail(theta - threshold, u, faint) * np.where(faint & is_lost, np.nan, 1)
