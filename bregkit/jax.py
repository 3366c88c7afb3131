"""Emitted functions in JAX, under jit, vmap and grad."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.extras import extra
from bregkit.operations import Call, Operation, Wrapped, encoded

with extra("jax"):
    import jax
    import jax.numpy as jnp
    from jax.custom_derivatives import SymbolicZero
    from jax.experimental.buffer_callback import buffer_callback

__all__ = ["wrap"]


def _on_host(
    call: Call, run: Callable[..., Any], results: Callable[[], Any], values: Sequence[Any]
) -> Any:
    """run(values, depth), at once if they are concrete, so that an error keeps its type."""
    if not any(isinstance(x, jax.core.Tracer) for x in values):
        return jax.device_put(run([*map(np.asarray, values)], 0), jax.devices("cpu")[0])
    rank, offered = values[0].ndim, call.operation.module.rt.offered

    def fill(_: Any, outs: Any, *buffers: Any) -> None:
        arrays, targets = [*map(np.asarray, buffers)], [*map(np.asarray, outs)]
        token = offered.set(targets[:1])
        try:
            found = run(arrays, arrays[0].ndim - rank)
        finally:
            offered.reset(token)
        # Any result may lie in the first buffer, so that is written last. NumPy skips a self-copy.
        for target, result in zip(targets[::-1], found[::-1], strict=True):
            target[...] = result

    # pure_callback copies its inputs on a thread pool, and on one core waits for that forever.
    return buffer_callback(fill, results(), vmap_method="expand_dims")(*values)


def _value(call: Call, dtype: Any, *values: Any) -> Any:
    def result() -> Any:
        shape = call.shape([x.shape for x in values], 0, np.broadcast_shapes)
        return [jax.ShapeDtypeStruct(shape, dtype)]

    return _on_host(call, lambda x, depth: [call.value(x, depth, dtype)], result, values)[0]


def _forward(call: Call, dtype: Any, *primals: Any) -> Any:
    wanted = [
        x.perturbed and jnp.issubdtype(jnp.result_type(x.value), jnp.floating) for x in primals
    ]
    call.operation.check_wanted(dict(zip(call.names, wanted, strict=True)))
    result = _value(call, dtype, *(values := [jnp.asarray(x.value) for x in primals]))
    # What is wanted must stay static, so it is kept in the residuals' structure.
    return result, (values, result, [() if is_wanted else None for is_wanted in wanted])


def _backward(call: Call, dtype: Any, residuals: Any, v: Any) -> Any:
    values, result, marks = residuals
    wanted = [mark is not None for mark in marks]
    if isinstance(v, SymbolicZero):
        return (None,) * len(values)
    shapes = [
        jax.ShapeDtypeStruct(x.shape, x.dtype) for x, w in zip(values, wanted, strict=True) if w
    ]
    inputs = [jnp.asarray(x) for x in (*values, result, v)]
    found = iter(_on_host(call, partial(call.cotangents, wanted=wanted), lambda: shapes, inputs))
    return tuple(next(found) if is_wanted else None for is_wanted in wanted)


_differentiable: Any = jax.custom_vjp(_value, nondiff_argnums=(0, 1))
_differentiable.defvjp(_forward, _backward, symbolic_zeros=True)


def _working(name: str, x: Any) -> Any:
    """A traced array has no device yet: it is taken to be on the default one."""
    if isinstance(x, jax.core.Tracer):
        default = jax.config.jax_default_device or jax.default_backend()
        platforms = {getattr(default, "platform", default)}
    else:
        platforms = {device.platform for device in x.devices()}
    if platforms != {"cpu"}:
        raise ValueError(
            f"{name} is on a {platforms.pop()} device, but bregkit's kernels run on the CPU and "
            'copy nothing unasked: work under jax.default_device(jax.devices("cpu")[0])'
        )
    is_half = jnp.issubdtype(x.dtype, jnp.floating) and x.dtype.itemsize < 4
    return x.astype(jnp.float32) if is_half else x


class Function(Operation):
    def __call__(self, *args: Any, **options: Any) -> Any:
        given = self.bind(args, options)
        for name in self.arrays:
            value = given[name]
            is_ours = any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(value))
            given[name] = jnp.asarray(value if is_ours else encoded(name, value))
        dtype = jnp.result_type(float, *(given[name] for name in self.arrays))
        values = {k: _working(k, x) for k, x in given.items() if isinstance(x, jax.Array)}
        call = Call(self, tuple(values), {k: x for k, x in given.items() if k not in values})
        working = jnp.promote_types(dtype, jnp.float32)
        return _differentiable(call, working, *values.values()).astype(dtype)


def wrap(module: ModuleType) -> Any:
    """The module's functions on JAX arrays, differentiable in their arrays and parameters."""
    return Wrapped(module, Function)
