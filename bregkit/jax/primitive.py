"""The JAX primitive for a function's value or one of its derivatives.

On concrete arrays it runs at once, also under vmap and grad, so nothing is compiled and an error
keeps its type. Under jit it is a callback on XLA's buffers.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from bregkit import native
from bregkit.checks import Array
from bregkit.derivatives.orders import VALUE, Order
from bregkit.jax.native import Jax
from bregkit.jax.placement import destinations, platform, split_like
from bregkit.operations import SMALL, Allocator, Call, Shape


@dataclass(frozen=True, eq=False)
class Task:
    """The call's value in `dtype`, or a derivative of it, under `depth` levels of vmap."""

    call: Call
    dtype: Any
    order: Order = VALUE
    depth: int = 0

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        """JAX finds what it has compiled by comparing tasks."""
        call = self.call
        options = call.pickled(), *filter(callable, call.fixed.values())
        return (
            call.operation.function,
            call.operation.native,
            options,
            self.dtype,
            self.order,
            self.depth,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return (
            self.call.operation.name
            + "_jvp" * len(self.order.directions)
            + "_vjp" * (self.order.wanted is not None)
        )

    def shapes(self, shapes: Sequence[Shape], broadcast: Callable[..., Shape]) -> list[Shape]:
        return self.call.shapes(self.order, shapes, self.depth, broadcast)

    def types(self, values: Sequence[Any]) -> list[Any]:
        shapes = self.shapes([x.shape for x in values], np.broadcast_shapes)
        dtypes = [self.dtype if k is None else values[k].dtype for k in self.order.alike]
        return [*map(jax.ShapeDtypeStruct, shapes, dtypes)]

    def __call__(self, values: Sequence[Any], allocator: Allocator) -> list[Array]:
        """JAX's caches hold what is callable weakly, so they keep no call's options alive."""
        arrays = [*map(np.asarray, values)]
        return self.call.results(self.order, arrays, self.depth, self.dtype, allocator)

    def bind(self, order: Order, operands: Sequence[Any]) -> Any:
        return PRIMITIVE.bind(*operands, task=replace(self, order=order))


def _at_once(*values: Any, task: Task) -> Any:
    arrays = [x if isinstance(x, jax.Array) else jnp.asarray(x) for x in values]
    if native.is_chosen(task.call, task.order, platform(arrays)):
        return _staged(*arrays, task=task)
    places = destinations(arrays, task.shapes)
    return jax.device_put(task(arrays, np.empty), places)


@partial(jax.jit, static_argnames="task")
def _staged(*values: Any, task: Task) -> Any:
    return PRIMITIVE.bind(*values, task=task)


def _abstract(*values: Any, task: Task) -> list[Any]:
    """The first input's type says how the results vary under `shard_map`."""
    mesh = next((x.sharding.mesh for x in values if not x.sharding.mesh.empty), None)
    shardings = split_like(values, mesh or values[0].sharding.mesh, task.shapes)
    return [
        values[0].update(shape=x.shape, dtype=x.dtype, weak_type=False, sharding=sharding)
        for x, sharding in zip(task.types(values), shardings, strict=True)
    ]


def _batched(values: Sequence[Any], axes: Sequence[int | None], *, task: Task) -> Any:
    leading = [
        jnp.expand_dims(x, 0) if k is None else jnp.moveaxis(x, k, 0)
        for x, k in zip(values, axes, strict=True)
    ]
    results = PRIMITIVE.bind(*leading, task=replace(task, depth=task.depth + 1))
    return results, [0] * len(results)


def _jvp(values: Sequence[Any], tangents: Sequence[Any], *, task: Task) -> Any:
    moving = [None if isinstance(t, ad.Zero) or t.dtype == jax.float0 else t for t in tangents]
    order, count = task.order, len(task.order.alike)
    if order == VALUE and not task.depth:
        order = task.call.first_order(values, [t is not None for t in moving])
    results = task.bind(order, values)
    if order.is_value:
        values, moving = [*values, results[-1]], [*moving, None]
    terms = zip(*order.jvp(task.bind, values, moving), strict=True)
    found = [reduce(jnp.add, parts) for parts in terms]
    zeros = (ad.Zero(jax.typeof(x).to_tangent_aval()) for x in results[len(found) : count])
    return results[:count], [*found, *zeros]


def _transpose(cotangents: Sequence[Any], *values: Any, task: Task) -> Any:
    given = [None if isinstance(v, ad.Zero) else v for v in cotangents]
    found = task.order.vjp(task.bind, values, given, [*map(ad.is_undefined_primal, values)])

    def unbroadcast(part: Any, x: Any) -> Any:
        shared = [k for k in range(task.depth) if x.aval.shape[k] != part.shape[k]]
        return part.sum(shared, keepdims=True) if shared else part

    pairs = zip(found, values, strict=True)
    return [None if part is None else unbroadcast(part, x) for part, x in pairs]


def _fill(task: Task, _: Any, buffers: Any, *values: Any) -> None:
    targets = [*map(np.asarray, buffers)]
    free = targets[:1]

    def lend(shape: Shape, dtype: Any) -> Array:
        fits = free and SMALL <= prod(shape) == free[0].size and free[0].dtype == dtype
        return free.pop().reshape(shape) if fits else np.empty(shape, dtype)

    # Any result may lie in the first buffer, so that is written last. NumPy skips a self-copy.
    for target, result in zip(targets[::-1], task(values, lend)[::-1], strict=True):
        target[...] = result


def _callback(*values: Any, task: Task) -> Any:
    # pure_callback copies its inputs on a thread pool, and on one core waits for that forever.
    return buffer_callback(partial(_fill, task), task.types(values))(*values)


def _lowered(device: str, context: Any, *values: Any, task: Task) -> Any:
    device = device or " or ".join(context.module_context.platforms)
    if not native.is_chosen(task.call, task.order, device):
        return mlir.lower_fun(_callback)(context, *values, task=task)

    def natively(*values: Any) -> Any:
        xp = Jax("float32" if "tpu" in device and task.dtype != "float64" else "float64")
        with jax.enable_x64():
            return native.results(xp, task.call, task.order, values, task.depth, task.dtype.name)

    return mlir.lower_fun(natively)(context, *values)


PRIMITIVE = Primitive("bregkit")
PRIMITIVE.multiple_results = True
PRIMITIVE.def_impl(_at_once)
PRIMITIVE.def_abstract_eval(_abstract)
ad.primitive_jvps[PRIMITIVE] = _jvp
ad.primitive_transposes[PRIMITIVE] = _transpose
batching.primitive_batchers[PRIMITIVE] = _batched
mlir.register_lowering(PRIMITIVE, partial(_lowered, "cpu"), platform="cpu")
mlir.register_lowering(PRIMITIVE, partial(_lowered, ""))
