"""JAX's part of the operations on tables of pairs."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from bregkit.pairs import Pairs


class JaxPairs(Pairs):
    def matmul(self, a: Any, b: Any) -> Any:
        return jnp.matmul(a, b, precision="highest")

    def take(self, x: Any, rows: Any) -> Any:
        return jnp.take_along_axis(x, rows, -2)

    def drain(self, step: Callable[[Any, Any], Any], marks: Any, state: Any) -> Any:
        return jax.lax.while_loop(lambda x: x[0].max() > 0, lambda x: step(*x), (marks, state))[1]
