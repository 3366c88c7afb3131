"""The JAX primitive for a function's value or its cotangents.

On concrete arrays it runs at once, also under vmap and grad, so nothing is compiled and an error
keeps its type. Under jit it is a callback on XLA's buffers.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from math import prod
from typing import Any, NoReturn

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from bregkit.checks import Array
from bregkit.jax.placement import destinations, off_cpu, split_like
from bregkit.operations import SMALL, Allocator, Call, Shape


@dataclass(frozen=True, eq=False)
class Task:
    """The call's value in `dtype`, or its `wanted` cotangents, under `depth` levels of vmap."""

    call: Call
    dtype: Any
    wanted: tuple[bool, ...] | None = None
    depth: int = 0

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        """JAX finds what it has compiled by comparing tasks."""
        call = self.call
        options = call.pickled(), *filter(callable, call.fixed.values())
        return call.operation.function, options, self.dtype, self.wanted, self.depth

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return self.call.operation.name + "_vjp" * (self.wanted is not None)

    def shapes(self, shapes: Sequence[Shape], broadcast: Callable[..., Shape]) -> list[Shape]:
        if self.wanted is None:
            return [self.call.shape(shapes, self.depth, broadcast)]
        return self.call.cotangent_shapes(shapes, self.depth, broadcast, self.wanted)

    def types(self, values: Sequence[Any]) -> list[Any]:
        shapes = self.shapes([x.shape for x in values], np.broadcast_shapes)
        dtypes = [x.dtype for x in compress(values, self.wanted or ())] or [self.dtype]
        return [*map(jax.ShapeDtypeStruct, shapes, dtypes)]

    def run(self, values: Sequence[Any], allocator: Allocator) -> list[Array]:
        arrays = [*map(np.asarray, values)]
        return self.call.results(arrays, self.depth, self.dtype, self.wanted, allocator)


def _at_once(*values: Any, task: Task) -> Any:
    arrays = [x if isinstance(x, jax.Array) else jnp.asarray(x) for x in values]
    places = destinations(arrays, task.shapes)
    return jax.device_put(task.run(arrays, np.empty), places)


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


def _fill(task: Task, _: Any, buffers: Any, *values: Any) -> None:
    targets = [*map(np.asarray, buffers)]
    free = targets[:1]

    def lend(shape: Shape, dtype: Any) -> Array:
        fits = free and SMALL <= prod(shape) == free[0].size and free[0].dtype == dtype
        return free.pop().reshape(shape) if fits else np.empty(shape, dtype)

    # Any result may lie in the first buffer, so that is written last. NumPy skips a self-copy.
    for target, result in zip(targets[::-1], task.run(values, lend)[::-1], strict=True):
        target[...] = result


def _callback(*values: Any, task: Task) -> Any:
    # pure_callback copies its inputs on a thread pool, and on one core waits for that forever.
    return buffer_callback(partial(_fill, task), task.types(values))(*values)


def _refuse(context: Any, *_: Any, task: Task) -> NoReturn:
    raise off_cpu(" or ".join(context.module_context.platforms))


PRIMITIVE = Primitive("bregkit")
PRIMITIVE.multiple_results = True
PRIMITIVE.def_impl(_at_once)
PRIMITIVE.def_abstract_eval(_abstract)
batching.primitive_batchers[PRIMITIVE] = _batched
mlir.register_lowering(PRIMITIVE, mlir.lower_fun(_callback), platform="cpu")
mlir.register_lowering(PRIMITIVE, _refuse)
