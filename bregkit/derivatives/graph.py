"""Expressions in NumPy arrays, which can be differentiated any number of times.

A node's shape is known at once and its value only when it is asked for, so building a derivative
that turns out not to be needed costs nothing. Work is in float64. In a product, zero wins over an
infinite or undefined factor: an entry that does not move has no say, whatever its slope.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np

from bregkit.generated._runtime.api.arguments import Array

Shape = tuple[int, ...]
# From a node and its cotangent to that of each parent, which may still have to be summed.
Rule = Callable[["Node", "Node"], Sequence["Node | None"]]
_NUMBERS = count()
_BLOCK = 1 << 17  # numbers at a time, which then stay in the cache


class Node:
    __slots__ = "compute", "known", "number", "parents", "rule", "shape"
    __array_ufunc__ = None  # so an array leaves a product with a node to the node

    def __init__(
        self, shape: Shape, parents: Sequence[Node], compute: Any, rule: Rule | None = None
    ) -> None:
        self.shape, self.parents, self.compute, self.rule = shape, parents, compute, rule
        self.number = next(_NUMBERS)  # a node comes after its parents
        self.known: Array | None = None

    @property
    def value(self) -> Array:
        return evaluate([self])[0]

    def holding(self, value: Any) -> Node:
        self.known = np.asarray(value, float)
        return self

    def __add__(self, other: Any) -> Node:
        return entrywise(np.add, [self, other], lambda _, v: (v, v))

    def __sub__(self, other: Any) -> Node:
        return entrywise(np.subtract, [self, other], lambda _, v: (v, -v))

    def __neg__(self) -> Node:
        return entrywise(np.negative, [self], lambda _, v: [-v])

    def __mul__(self, other: Any) -> Node:
        return entrywise(_times, [self, other], lambda z, v: [v * x for x in z.parents[::-1]])

    def __rmul__(self, other: float) -> Node:
        return self * other

    def __truediv__(self, other: Any) -> Node:
        def rule(z: Node, v: Node) -> list[Node]:
            return [share := v / z.parents[1], -(share * z)]

        return entrywise(_over, [self, other], rule)

    def __pow__(self, k: float) -> Node:
        return entrywise(lambda x: x**k, [self], lambda z, v: [v * (k * z.parents[0] ** (k - 1))])

    def __matmul__(self, other: Node) -> Node:
        def rule(z: Node, v: Node) -> list[Node]:
            return [v @ z.parents[1].mT, z.parents[0].mT @ v]

        batch = np.broadcast_shapes(self.shape[:-2], other.shape[:-2])
        return Node((*batch, self.shape[-2], other.shape[-1]), [self, other], np.matmul, rule)

    def __getitem__(self, index: Any) -> Node:
        """For an index that takes no entry twice."""
        shape = self.shape

        def scattered(v: Array) -> Array:
            whole = np.zeros(shape)
            whole[index] = v
            return whole

        def transposed(v: Node) -> Node:
            return Node(shape, [v], scattered, lambda _, w: [w[index]])

        return self._linear(lambda x: x[index], transposed)

    def _linear(self, function: Callable[[Array], Any], transposed: Callable[[Node], Node]) -> Node:
        """`function` gives a view, so trying it for its shape takes no time."""
        shape = function(np.broadcast_to(0.0, self.shape)).shape
        return Node(shape, [self], function, lambda _, v: [transposed(v)])

    def reshape(self, *shape: int) -> Node:
        before = self.shape
        if shape == before:
            return self
        return Node(shape, [self], lambda x: x.reshape(shape), lambda _, v: [v.reshape(*before)])

    def moved(self, source: int, target: int) -> Node:
        """With one axis in another place."""
        if (source - target) % len(self.shape) == 0:
            return self
        return self._linear(
            lambda x: np.moveaxis(x, source, target), lambda v: v.moved(target, source)
        )

    @property
    def mT(self) -> Node:
        return self.moved(-1, -2)

    def spread(self, shape: Shape) -> Node:
        if (shape := np.broadcast_shapes(shape, self.shape)) == self.shape:
            return self
        return Node(shape, [self], lambda x: np.broadcast_to(x, shape), lambda _, v: [v])

    def sum(self, *axes: int) -> Node:
        """The axes stay, with the size 1."""
        before, own = self.shape, {k % len(self.shape) for k in axes}
        if all(before[k] == 1 for k in own):
            return self
        shape = tuple(1 if k in own else size for k, size in enumerate(before))
        return Node(
            shape, [self], lambda x: x.sum(axes, keepdims=True), lambda _, v: [v.spread(before)]
        )

    def summed_to(self, shape: Shape) -> Node:
        """The transpose of broadcasting."""
        if self.shape == shape:
            return self
        whole = self.spread(shape)
        padded = (1,) * (len(whole.shape) - len(shape)) + shape
        return whole.sum(*(k for k, size in enumerate(padded) if size == 1)).reshape(*shape)


def constant(value: Any) -> Node:
    return value if isinstance(value, Node) else Node(np.shape(value), (), None).holding(value)


def alias(x: Node) -> Node:
    """The same value as a new variable: a gradient in it holds the other uses of x fixed."""
    return Node(x.shape, [x], lambda value: value, lambda _, v: [v])


def entrywise(function: Any, operands: Iterable[Any], rule: Rule | None = None) -> Node:
    """With no rule, the result counts as a constant."""
    parents = [*map(constant, operands)]
    shapes = {x.shape for x in parents}
    shape = np.broadcast_shapes(*shapes) if len(shapes) > 1 else shapes.pop()
    return Node(shape, parents, function, rule)


def where(mask: Node, x: Node) -> Node:
    """Zero where the mask is, whatever x is there."""
    return entrywise(lambda m, a: np.where(m, a, 0), [mask, x], lambda _, v: (None, where(mask, v)))


def log(x: Node) -> Node:
    return entrywise(np.log, [x], lambda _, v: [v / x])


def exp(x: Node) -> Node:
    return entrywise(np.exp, [x], lambda z, v: [v * z])


def in_blocks(work: Callable[[slice], Array], rows: int, each: int) -> Array:
    """The results for some rows at a time, where a row needs room for `each` numbers."""
    step = max(_BLOCK // max(each, 1), 1)
    return np.concatenate([work(slice(k, k + step)) for k in range(0, max(rows, 1), step)])


def _times(a: Array, b: Array) -> Any:
    product = a * b
    return np.where((a == 0) | (b == 0), 0, product) if np.isnan(product.sum()) else product


def _over(a: Array, b: Array) -> Any:
    quotient = a / b
    return np.where(a == 0, 0, quotient) if np.isnan(quotient.sum()) else quotient


def _ancestors(nodes: Iterable[Node], is_open: Callable[[Node], bool]) -> list[Node]:
    """Parents first. The search does not go beyond a node that is not open."""
    found, stack = set[Node](), [*nodes]
    while stack:
        if (node := stack.pop()) not in found:
            found.add(node)
            stack += node.parents if is_open(node) else ()
    return sorted(found, key=lambda node: node.number)


def evaluate(nodes: Sequence[Node]) -> list[Array]:
    """These values are kept. Any other is freed after its last use."""
    todo = [x for x in _ancestors(nodes, lambda x: x.known is None) if x.known is None]
    uses = Counter([*nodes, *(parent for node in todo for parent in node.parents)])
    values: dict[Node, Array] = {}
    for node in todo:
        given = (values[x] if x.known is None else x.known for x in node.parents)
        values[node] = np.asarray(node.compute(*given))
        for parent in node.parents:
            uses[parent] -= 1
            if not uses[parent]:
                values.pop(parent, None)
    for node in nodes:
        node.known = values.get(node, node.known)
    return [np.asarray(node.known) for node in nodes]


def pull(result: Node, v: Node, inputs: Sequence[Node]) -> list[Node | None]:
    """The gradient of ⟨v, result⟩ in each input, for a fixed v. None stands for zero."""
    first, ends = min(x.number for x in inputs), set(inputs)
    path = set(inputs)
    nodes = _ancestors([result], lambda x: x.number > first and x not in ends and bool(x.rule))
    for node in nodes:
        if node.rule and not path.isdisjoint(node.parents):
            path.add(node)
    totals = {result: v.summed_to(result.shape)}
    for node in reversed(nodes):
        if node in path and node not in ends and node in totals and node.rule:
            for parent, part in zip(node.parents, node.rule(node, totals.pop(node)), strict=True):
                if part is not None and parent in path:
                    part = part.summed_to(parent.shape)
                    totals[parent] = totals[parent] + part if parent in totals else part
    return [totals.get(x) for x in inputs]


def partial_pull(
    definition: Callable[..., Node], inputs: Sequence[Node], v: Node
) -> list[Node | None]:
    """`pull` for `definition(*inputs)`, through its arguments and not what else it uses."""
    own = [*map(alias, inputs)]
    result = definition(*own)
    return pull(result.spread(v.shape), v, own) if own else []


def gradient(definition: Callable[[Node], Node], x: Node) -> Node:
    """Of the sum of `definition(x)`."""
    result = definition(own := alias(x))
    [found] = pull(result, constant(1).spread(result.shape), [own])
    return constant(0).spread(x.shape) if found is None else found
