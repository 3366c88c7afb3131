"""The second back end in JAX: its operations, which XLA fuses."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bregkit.jax.pairs import JaxPairs
from bregkit.native import Backend, Program


class Jax(Backend):
    library = jnp
    pairs = JaxPairs

    def __init__(self, widest: str) -> None:
        super().__init__()
        self.widest = widest

    def constant(self, value: Any, dtype: str) -> Any:
        return np.array(value, dtype)

    def astype(self, x: Any, dtype: Any) -> Any:
        return jnp.astype(x, dtype)

    def _product(self, A: Any, B: Any) -> Any:
        return jnp.matmul(A, B, precision="highest")

    def number(self, x: Any, key: Any) -> Any:
        if isinstance(x, jax.Array):
            return x
        return jnp.asarray(x, self.widest) if np.ndim(x) else float(x)

    def repeat(self, step: Callable[..., Any], like: Any, *state: Any) -> Any:
        def spread(values: Sequence[Any]) -> list[Any]:
            return [jnp.broadcast_to(x, like.shape) for x in values]

        return jax.lax.while_loop(lambda x: x[0].any(), lambda x: spread(step(*x)), spread(state))

    def run(self, program: Callable[[bool], Program], inputs: Sequence[Any]) -> Any:
        *found, doubt = program(False)(self, *inputs)
        if not found:
            return program(True)(self, *inputs)[:-1]
        return jax.lax.cond(doubt, lambda: [*program(True)(self, *inputs)[:-1]], lambda: found)
