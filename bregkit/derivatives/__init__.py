"""The derivatives that `_vjp` functions do not give: forward mode, and all higher orders.

Each function is written once as a graph over its kind's formulas, and the graph is differentiated.
"""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from functools import reduce
from math import prod
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from bregkit.derivatives import matrix, radial
from bregkit.derivatives.emitted import checked
from bregkit.derivatives.graph import Node, constant, evaluate, in_blocks, pull
from bregkit.derivatives.multivariate import Multivariate
from bregkit.derivatives.pairs import unrounded
from bregkit.derivatives.potentials import DEFINITIONS, of_logits
from bregkit.derivatives.separable import Separable
from bregkit.generated._runtime.api.arguments import Array

if TYPE_CHECKING:
    from bregkit.operations import Operation

Direction = Mapping[str, Array]  # a tangent for each input that moves, by its name
_KINDS: dict[str, Any] = {
    "separable": Separable,
    "multivariate": Multivariate,
    "matrix": matrix.of_form,
}


def _of_potential(operation: Operation, given: dict[str, Any], eps: float) -> Node:
    """The definitions have the entries of a point last."""
    axis, rank = given.get("axis", -1), len(operation.cores[0]) - operation.outer
    ndim = max(rank, *(len(given[name].shape) for name in operation.arrays + operation.broadcast))

    def placed(x: Node, ndim: int = ndim) -> Node:
        return x.reshape(*[1] * (ndim - len(x.shape)), *x.shape).moved(axis, -1)

    own = {name: placed(given[name]) for name in operation.broadcast if given[name].shape}
    numbers = {name: own.get(name, given[name]) for name in operation.numbers}
    steps = [numbers.pop("step"), given["simplex"]] if operation.name == "mirror_step" else []
    F = _KINDS[operation.module.KIND](checked(operation.module), [*numbers.values()], eps)
    F.mass = {operation.mass: given[operation.mass]} if operation.mass else {}
    arrays = [given[name] for name in operation.arrays]
    if operation.outer:
        arrays = [placed(x, max(len(x.shape), 1)) for x in arrays]
        arrays = [x.reshape(prod(x.shape[:-rank]), *x.shape[-rank:]) for x in arrays]
    elif operation.has_labels:
        theta, labels = map(placed, arrays)
        arrays = [theta, constant(labels.value == np.arange(F.whole(theta).shape[-1]))]
    else:  # a point may be one number for all its entries
        entries = np.broadcast_shapes(*(F.whole(placed(x)).shape[-rank:] for x in arrays))
        arrays = [placed(x).spread(entries) for x in arrays]
    steps += [given[operation.skew]] if operation.skew else []
    if given.get(operation.from_logits):
        found = of_logits(F, operation.name, arrays, *steps)
    else:
        found = DEFINITIONS[operation.name](F, *arrays, *steps)
    return found.moved(-1, axis) if operation.core == operation.cores[0] else found


def _graph(
    operation: Operation, arrays: Sequence[Array], options: Mapping[str, Any]
) -> tuple[Node, dict[str, Node]]:
    """The result, and the node of each input by its name."""
    defaults = inspect.signature(operation).parameters.items()  # type: ignore[arg-type]
    given = {name: p.default for name, p in defaults} | dict(options)
    given |= zip(operation.arrays, arrays, strict=True)
    weights = [name for name in given if name.endswith("weights") and given[name] is not None]
    inputs = {name: constant(given[name]) for name in operation.inputs + weights}
    if operation.name == "qmi" and not given["target_kernel"]:
        del inputs["labels"]  # they name classes
    given |= inputs
    if target := given.get("target_params"):
        given["target_params"] = {name: constant(value) for name, value in target.items()}
        inputs |= {f"target_params.{name}": x for name, x in given["target_params"].items()}
    if operation.samples:
        own = [
            unrounded(inputs[name], x) if name in inputs and name != "W" else given[name]
            for name, x in zip(operation.arrays, arrays, strict=True)
        ]
        result = radial.definition(operation.module, operation.name, own, given)
    else:
        eps = max(np.finfo(x.dtype if x.dtype.kind == "f" else float).eps for x in arrays)
        result = _of_potential(operation, given, float(eps))
    shapes = [np.shape(x) for x in arrays] + [given[name].shape for name in operation.broadcast]
    return result.reshape(
        *operation.shape(shapes, given.get("axis", -1), np.broadcast_shapes)
    ), inputs


def _gradients(
    result: Node, v: Node, inputs: Mapping[str, Node], names: Sequence[str]
) -> dict[str, Node]:
    known = [name for name in names if name in inputs]
    found = zip(
        known, pull(result, v, [inputs[name] for name in known]) if known else [], strict=True
    )
    return {name: part for name, part in found if part is not None}


def _from_gradient(
    operation: Operation, arrays: Sequence[Array], options: Mapping[str, Any], moved: Direction
) -> Any:
    """The tangent of one number for each point, from the `_vjp`, which has no cancellation."""
    if operation.outer:
        return _of_pairs(operation, arrays, options, moved)
    rank, axis = len(operation.cores[0]), options.get("axis", -1)
    numbers = (options[name] for name in operation.broadcast)
    shape = np.broadcast_shapes(*(np.shape(x) for x in (*arrays, *numbers)))
    whole = [np.broadcast_to(x.astype(float, copy=False), shape) for x in arrays]
    whole[1:] = arrays[1:] if operation.has_labels else whole[1:]
    ones = np.ones(operation.shape([shape], axis, np.broadcast_shapes))
    found = operation.cotangents(whole, options, ones, ones, [*moved])
    total = reduce(add, (constant(found[name]) * t for name, t in moved.items()))
    return total.value.sum((axis,) if rank == 1 else (-2, -1)) if shape else total.value


def _of_pairs(
    operation: Operation, arrays: Sequence[Array], options: Mapping[str, Any], moved: Direction
) -> Any:
    """That of `divergence`, for a few rows of the table at a time."""
    rank, axis = len(operation.cores[0]) - 1, options.get("axis", -1)
    single = type(operation)(operation.module, "divergence")
    options = {name: value for name, value in options.items() if name != "axis"}

    def points(x: Array) -> Array:
        x = np.moveaxis(np.atleast_1d(x), axis, -1)
        return x.reshape(prod(x.shape[:-rank]), *x.shape[-rank:])

    (P, Q), tangents = map(points, arrays), {name: points(t) for name, t in moved.items()}

    def rows(k: slice) -> Any:
        own = {name: t[k, None] if name == single.arrays[0] else t for name, t in tangents.items()}
        return _from_gradient(single, [P[k, None], Q], options, own)

    shape = operation.shape([x.shape for x in arrays], axis, np.broadcast_shapes)
    return in_blocks(rows, len(P), Q.size).reshape(shape)


def derivative(
    operation: Operation,
    arrays: Sequence[Array],
    options: Mapping[str, Any],
    v: Array | None,
    wanted: Sequence[str],
    directions: Sequence[Direction],
) -> dict[Any, Any]:
    """The gradients of ⟨v, Dᵏf[t₁, …, tₖ]⟩ by name; or with no v, Dᵏf[t₁, …, tₖ] under None."""
    with np.errstate(all="ignore"):
        is_number = operation.outer or not (operation.core or operation.samples)
        is_plain = is_number and v is None and len(directions) == 1
        if is_plain and set(directions[0]) <= set(operation.arrays):
            return {None: _from_gradient(operation, arrays, options, directions[0])}
        result, inputs = _graph(operation, arrays, options)
        # The result is linear in v, so in forward mode the gradient in v is what was asked for.
        weight = constant(0 if v is None else v).spread(result.shape)
        weight = Node(result.shape, (), None) if v is None else weight
        along, cotangent = result, weight
        for moved in directions:
            parts = _gradients(along, cotangent, inputs, [*moved]).items()
            terms = ((x * moved[name].reshape(x.shape)).summed_to(()) for name, x in parts)
            along, cotangent = reduce(add, terms, constant(0)), constant(1)
        if v is None:
            [found] = pull(along, cotangent, [weight])
            return {None: np.zeros(result.shape) if found is None else found.value}
        nodes = _gradients(along, cotangent, inputs, wanted)
        return dict(zip(nodes, evaluate([*nodes.values()]), strict=True))
