"""A joint or a summed potential: its derivatives along some directions, one row at a time."""

from collections.abc import Callable
from functools import partial
from itertools import product
from math import factorial
from typing import Any

import numpy as np

from bregkit.derivatives.emitted import higher, with_index
from bregkit.derivatives.graph import Node, constant, entrywise, where
from bregkit.derivatives.potentials import Potential, stationary
from bregkit.generated._runtime.api.arguments import Array


def _emitted_as(order: int, by: tuple[int, ...]) -> str:
    """The name that the formula has, if a module has it for its `_vjp` functions."""
    if not by and order < 4:
        return ("potential", "mirror_map", "metric_times", "metric_slope")[order]
    return f"{('potential', 'slope')[order]}_by_{by[0]}" if len(by) == 1 and order < 2 else ""


def _polarised(formula: Callable[..., Array], u: Array, w: Array, *rest: Array) -> Any:
    """A symmetric form in many directions, from a formula that takes the third for all the rest."""
    sizes = [abs(x).max(1, keepdims=True) for x in rest]
    units = np.array([x / np.where(size, size, 1) for x, size in zip(rest, sizes, strict=True)])
    signs = np.array([*product((1, -1), repeat=len(rest))])
    total = sum(each.prod() * formula(u, w, np.tensordot(each, units, 1)) for each in signs)
    return total * np.prod(sizes, 0) / (len(signs) * factorial(len(rest)))


class Multivariate(Potential):
    @property
    def symmetry(self) -> str:
        return str(vars(self.module)["_ROWS"].symmetry)

    def _formula(self, order: int, by: tuple[int, ...], *given: Array) -> Any:
        name, count = _emitted_as(order, by), max(order, 1)
        products = vars(self.module if name else higher(self.module, order, by))["_VJP"]

        def work(numbers: tuple[float, ...], p: Array, *directions: Array) -> Any:
            # The derivatives of F fade faster at a mask than a direction can grow there.
            kept = (np.where(np.isneginf(p) & ~np.isfinite(u), 0, u) for u in directions)
            formula = partial(products.primitives(numbers).at, name or "derivative", p)
            found = _polarised(formula, *kept) if order > 4 else formula(*kept)
            return found.reshape(p.shape if order else (len(p), 1))

        return self.by_setting(work, given[:count], given[count:])

    def _by_parameters(self, p: Node, along: list[Node], by: tuple[int, ...]) -> list[Node]:
        return [self._form(p, along, with_index(by, k)) for k in range(len(self.a))]

    def _form(self, p: Node, along: list[Node], by: tuple[int, ...]) -> Node:
        """F's derivative along each direction, and in the parameters with these indices."""
        if along:
            return self.total(self._vector(p, along[:-1], by) * along[-1])

        def rule(_: Node, v: Node) -> list[Node]:
            return [v * x for x in (self._vector(p, [], by), *self._by_parameters(p, [], by))]

        shape = (*self.whole(p).shape[:-1], 1)
        return Node(shape, [p, *self.a], partial(self._formula, 0, by), rule)

    def _vector(self, p: Node, along: list[Node], by: tuple[int, ...]) -> Node:
        """The gradient of `_form` in p."""

        def rule(_: Node, v: Node) -> list[Node]:
            others = (along[:k] + along[k + 1 :] for k in range(len(along)))
            by_arrays = [self._vector(p, [*rest, v], by) for rest in (along, *others)]
            return by_arrays + self._by_parameters(p, [*along, v], by)

        return entrywise(partial(self._formula, len(along) + 1, by), [p, *along, *self.a], rule)

    def value(self, p: Node) -> Node:
        return self._form(p, [], ())

    def gradient(self, p: Node) -> Node:
        return self._vector(p, [], ())

    def hessian(self, p: Node, u: Node) -> Node:
        return self._vector(p, [u], ())

    def natural_gradient(self, p: Node, g: Node) -> Node:
        if self.symmetry != "scale":
            return super().natural_gradient(p, g)

        def across(u: Node) -> Node:
            """The null space is the line through p, so it turns with p."""
            return u - p * (self.total(p * u) / self.total(p * p))

        return across(super().natural_gradient(p, across(g)))

    def _response(self, simplex: bool, z: Node, c: Node) -> Node:
        """Where F is flat, within the fixed plane that is normal to that direction."""

        def work(numbers: tuple[float, ...], z: Array, c: Array) -> Any:
            F = vars(self.module)["_VJP"].primitives(numbers)
            return F.response(z, c, F.rows.flat(z) if self.symmetry else None, simplex)

        return self.response(z, c, lambda z, c, *a: self.by_setting(work, (z, c), a))

    def _carried(self, z: Node, v: Node) -> list[Node]:
        """No formula says how fast a knot moves, so a parameter that carries a point gets NaN."""

        def work(k: int, numbers: tuple[float, ...], z: Array) -> Any:
            return np.where(vars(self.module)["_ROWS"].space.is_carried(z, numbers, k), np.nan, 0)

        given = [a.value for a in self.a]
        marks = (self.by_setting(partial(work, k), [z.value], given) for k in range(len(given)))
        return [(v * mark).summed_to(a.shape) for mark, a in zip(marks, self.a, strict=True)]

    def carrier(self, simplex: bool = False) -> Any:
        return self._carried if vars(self.module)["_ROWS"].space.has_moving_knots else None

    def slack(self, best: Node, theta: Node) -> Node:
        """It only weighs the NaN of `_carried`."""
        return theta + np.inf

    def maximiser(self, theta: Node, point: Node, simplex: bool) -> Node:
        response = partial(self._response, simplex)
        if simplex or not self.symmetry:
            return self.implicit(point, [theta], stationary, response, self.carrier())
        if self.symmetry == "scale":
            z = self.implicit(point, [theta], stationary, response)
            return z * (self.total(point * point) / self.total(z * z)) ** 0.5
        # Where a shift changes F, the module takes θ up to a factor, and the p with F(p) = 0.
        rows = vars(self.module)["_ROWS"]
        at_zero = constant(rows.at_zero(theta.value.reshape(-1, theta.shape[-1])))
        at_zero = at_zero.reshape(*theta.shape[:-1], 1)

        def residual(F: Potential, z: Node, theta: Node) -> Node:
            excess = where(at_zero, F.total(F.gradient(point)) / F.total(theta) - 1)
            return stationary(F, z, theta + theta * excess)

        z = self.implicit(point, [theta], residual, response)
        return z - where(at_zero, self.value(z) / self.total(self.gradient(point)))

    def stepped(self, p: Node, theta: Node, point: Node) -> Node:
        """A flat F steps within the plane through p that is normal to its flat direction."""
        response = partial(self._response, False)
        if self.symmetry != "scale":
            z = self.implicit(point, [theta], stationary, response, self.carrier())
            moved = self.total(p - p.value) / p.shape[-1] if self.symmetry else 0
            return z + moved

        def residual(F: Potential, z: Node, theta: Node, p: Node) -> Node:
            left = stationary(F, z, theta)
            return left - p * (F.total(z * left) / F.total(z * p))

        z = self.implicit(point, [theta, p], residual, response)
        return z * (self.total(p * p) / self.total(p * z))
