"""F(p) = Σ φ(pᵢ): every derivative is one of φ, or of 1/φ'', at each entry."""

from typing import Any

import numpy as np

from bregkit.derivatives.emitted import higher, table, with_index
from bregkit.derivatives.graph import Node, entrywise, partial_pull, where
from bregkit.derivatives.potentials import Potential, stationary
from bregkit.generated._runtime.api.arguments import Array


def _emitted_as(inverse: bool, order: int, by: tuple[int, ...]) -> str:
    """The name that the formula has, if a module has it for its `_vjp` functions."""
    if inverse:
        return "_INVERSE_METRIC_SLOPE" * (order == 1 and not by)
    if not by and order < 4:
        return ("_POTENTIAL", "_MIRROR_MAP", "_METRIC", "_METRIC_SLOPE")[order]
    if len(by) == 1 and order < 3:
        return f"_{('POTENTIAL', 'SLOPE', 'METRIC')[order]}_BY_{by[0]}"
    return ""


class Separable(Potential):
    def entry(
        self, x: Node, order: int = 0, by: tuple[int, ...] = (), inverse: bool = False
    ) -> Node:
        """A derivative of φ, or else of 1/φ'', in x and in the parameters with these indices."""
        module, name = self.module, _emitted_as(inverse, order, by)

        def compute(x: Array, *a: Array) -> Any:
            if inverse and not (order or by):
                return 1 / table(module, "_METRIC", x, a)
            if name in vars(module):
                return table(module, name, x, a)
            return table(higher(module, inverse, order, by), "_DERIVATIVE", x, a)

        def rule(_: Node, v: Node) -> list[Node]:
            changes = [(order + 1, by), *((order, with_index(by, k)) for k in range(len(self.a)))]
            return [v * self.entry(x, *change, inverse) for change in changes]

        return entrywise(compute, [self.whole(x), *self.a], rule)

    def value(self, p: Node) -> Node:
        return self.total(self.entry(p))

    def gradient(self, p: Node) -> Node:
        return self.entry(p, 1)

    def metric(self, p: Node) -> Node:
        return self.entry(p, 2)

    def natural_gradient(self, p: Node, g: Node) -> Node:
        return g * self.entry(p, inverse=True)

    def mobility(self, p: Node, simplex: bool) -> Node:
        """dp/dθ. Its derivatives stay in range where those of φ'' overflow."""

        def is_free(p: Array, *a: Array) -> Any:
            return (table(self.module, "_MOBILITY", p, a) != 0) & ((p != 0) | (not simplex))

        return where(entrywise(is_free, [self.whole(p), *self.a]), self.entry(p, inverse=True))

    def _on_simplex(self, p: Node, c: Node) -> Node:
        """The module's own product keeps the digits that a saturated map would cancel."""

        def definition(p: Node, *a: Node) -> Node:
            m = self.at(a).mobility(p, True)
            return m * (c - self.total(m * c) / self.total(m))

        def compute(p: Array, c: Array, *a: Array) -> Any:
            wanted = [True, *[False] * len(a)]
            return self.module.simplex_map_vjp(*np.broadcast_arrays(p, c), *a, wanted=wanted)[0]

        def rule(_: Node, v: Node) -> list[Node | None]:
            by_p, *by_a = partial_pull(definition, [p, *self.a], v)
            return [by_p, self._on_simplex(p, v), *by_a]

        return entrywise(compute, [p, c, *self.a], rule)

    def maximiser(self, theta: Node, point: Node, simplex: bool) -> Node:
        def response(p: Node, c: Node) -> Node:
            return self._on_simplex(p, c) if simplex else c * self.mobility(p, False)

        return self.implicit(point, [theta], stationary, response)
