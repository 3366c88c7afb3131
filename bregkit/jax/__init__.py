"""Emitted functions in JAX, under jit, vmap, shard_map and grad."""

from __future__ import annotations

from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.extras import extra
from bregkit.generated._runtime.api import fenv
from bregkit.operations import Call, Operation, Wrapped, encoded, entries_apart

with extra("jax"):
    import jax
    import jax.numpy as jnp
    from jax.custom_derivatives import SymbolicZero

    from bregkit.jax.placement import varying_alike
    from bregkit.jax.primitive import PRIMITIVE, Task

__all__ = ["wrap"]


def _value(task: Task, *values: Any) -> Any:
    return PRIMITIVE.bind(*values, task=task)[0]


def _forward(task: Task, *primals: Any) -> Any:
    wanted = [
        x.perturbed and jnp.issubdtype(jnp.result_type(x.value), jnp.floating) for x in primals
    ]
    task.call.operation.check_wanted(dict(zip(task.call.names, wanted, strict=True)))
    result = _value(task, *(values := [x.value for x in primals]))
    # What is wanted must stay static, so it is kept in the residuals' structure.
    return result, (values, result, [() if is_wanted else None for is_wanted in wanted])


def _backward(task: Task, residuals: Any, v: Any) -> Any:
    values, result, marks = residuals
    wanted = tuple(mark is not None for mark in marks)
    if isinstance(v, SymbolicZero) or not any(wanted):
        return (None,) * len(values)
    found = iter(PRIMITIVE.bind(*values, result, v, task=replace(task, wanted=wanted)))
    return tuple(next(found) if is_wanted else None for is_wanted in wanted)


_differentiable: Any = jax.custom_vjp(_value, nondiff_argnums=(0,))
_differentiable.defvjp(_forward, _backward, symbolic_zeros=True)
_staged: Any = jax.jit(_differentiable, static_argnums=0)


def _holds_arrays(value: Any) -> bool:
    return any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(value))


@fenv.default
def _converted(name: str, value: Any) -> Any:
    if _holds_arrays(value):
        return jnp.asarray(value)
    array = encoded(name, value)
    narrow = jax.dtypes.canonicalize_dtype(array.dtype)
    if array.dtype.kind in "iu" and (lost := array.astype(narrow) != array).any():
        raise ValueError(
            f"{name} has the integer {array[lost][0]}, which JAX would cut to {narrow}: "
            "turn on jax_enable_x64"
        )
    return jnp.asarray(array)


def _working(x: Any) -> Any:
    is_half = x.dtype.itemsize < 4 and jnp.issubdtype(x.dtype, jnp.floating)
    return x.astype(jnp.float32) if is_half else x


class Function(Operation):
    def __call__(self, *args: Any, **options: Any) -> Any:
        given, values, fixed = self.aligned(self.bind(args, options)), {}, {}
        for name, value in entries_apart(given, jax.Array).items():
            if isinstance(value, jax.Array):
                values[name] = value
            elif name in self.arrays or (isinstance(value, list | tuple) and _holds_arrays(value)):
                values[name] = _converted(name, value)
            else:  # a compiled function keeps it, and must not see a later change
                fixed[name] = value.copy() if isinstance(value, np.ndarray) else value
        dtype = jnp.result_type(float, *(values[name] for name in self.arrays))
        task = Task(Call(self, tuple(values), fixed), jnp.promote_types(dtype, jnp.float32))
        inputs = [*map(_working, values.values())]
        if jax.sharding.get_abstract_mesh().manual_axes:
            # An eager shard_map refuses symbolic zeros, unless they are inside a jit.
            result = _staged(task, *varying_alike(inputs))
        else:
            result = _differentiable(task, *inputs)
        return result if result.dtype == dtype else result.astype(dtype)


def wrap(module: ModuleType) -> Any:
    """The module's functions on JAX arrays, differentiable in their arrays and parameters."""
    return Wrapped(module, Function)
