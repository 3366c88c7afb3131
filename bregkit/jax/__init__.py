"""Emitted functions in JAX, under jit, vmap, shard_map and derivatives of any order."""

from __future__ import annotations

from types import ModuleType
from typing import Any

import numpy as np

from bregkit.extras import extra
from bregkit.generated._runtime.api import fenv
from bregkit.operations import Call, Operation, Wrapped, encoded, entries_apart
from bregkit.samples import in_batches

with extra("jax"):
    import jax
    import jax.numpy as jnp

    from bregkit.jax.placement import varying_alike
    from bregkit.jax.primitive import PRIMITIVE, Task

__all__ = ["wrap"]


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
            elif (
                name in self.arrays
                or (isinstance(value, list | tuple) and _holds_arrays(value))
                or (self.samples and np.ndim(value) > 1)  # it may have batch axes
            ):
                values[name] = _converted(name, value)
            else:  # a compiled function keeps it, and must not see a later change
                fixed[name] = value.copy() if isinstance(value, np.ndarray) else value
        values = self.with_label_axis(values, fixed)
        dtype = jnp.result_type(float, *(values[name] for name in self.arrays))
        values, depth = in_batches(self, values, fixed)
        call = Call(self, tuple(values), fixed)
        task = Task(call, jnp.promote_types(dtype, jnp.float32), depth=depth)
        inputs = [*map(_working, values.values())]
        if jax.sharding.get_abstract_mesh().manual_axes:
            inputs = varying_alike(inputs)
        [result] = PRIMITIVE.bind(*inputs, task=task)
        return result if result.dtype == dtype else result.astype(dtype)


def wrap(module: ModuleType, native: bool | None = None) -> Any:
    """The module's functions on JAX arrays, differentiable in their arrays and parameters.

    `native=True` uses JAX's own operations, and False numba's kernels. None chooses by device.
    """
    return Wrapped(module, Function, native)
