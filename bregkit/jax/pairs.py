"""JAX's part of the operations on tables of pairs."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from bregkit.pairs import Pairs


class JaxPairs(Pairs):
    def matmul(self, a: Any, b: Any) -> Any:
        return jnp.matmul(a, b, precision="highest")

    def top_k(self, x: Any, k: int) -> Any:
        return jax.lax.top_k(x, k)

    def take(self, x: Any, places: Any, axis: int) -> Any:
        return jnp.take_along_axis(x, places, axis)

    def put(self, x: Any, places: Any, values: Any) -> Any:
        """`put_along_axis` takes no symbolic sizes."""
        return x.at[places].set(values) if x.ndim == 1 else jax.vmap(self.put)(x, places, values)

    def drain(self, step: Callable[[Any, Any], Any], marks: Any, state: Any) -> Any:
        return jax.lax.while_loop(lambda x: x[0].max() > 0, lambda x: step(*x), (marks, state))[1]
