"""Matrices on a framework's own operations: the linear algebra of programs, and a call's shapes."""

from __future__ import annotations

from math import isqrt, prod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bregkit.operations import Operation


class Algebra:
    """A program's inputs hold a matrix as one row, which may start with a vector."""

    library: Any  # torch or jax.numpy

    def whole_of_matrices(self, whole: Any) -> Any:
        n = isqrt(whole.shape[-1])
        return self.library.broadcast_to(whole[..., :1, None], (*whole.shape[:-1], n, n))

    def square(self, x: Any) -> Any:
        n = isqrt(x.shape[-1])
        return x.reshape((*x.shape[:-1], n, n))

    def flat(self, X: Any) -> Any:
        return X.reshape((*X.shape[:-2], X.shape[-2] * X.shape[-1]))

    def vector_part(self, x: Any) -> Any:
        return x[..., : isqrt(x.shape[-1])]

    def matrix_part(self, x: Any) -> Any:
        return x[..., isqrt(x.shape[-1]) :]

    def joined(self, *parts: Any) -> Any:
        batch = self.library.broadcast_shapes(*(x.shape[:-1] for x in parts))
        spread = [self.library.broadcast_to(x, (*batch, x.shape[-1])) for x in parts]
        return self.library.concatenate(spread, -1)

    def as_row(self, x: Any) -> Any:
        return x[..., None, :] if x.ndim else x

    def as_vector(self, X: Any) -> Any:
        return X[..., 0, :] if X.ndim > 1 else X

    def head(self, X: Any) -> Any:
        """The first of several equal rows."""
        return X[..., :1, :]

    def transposed(self, X: Any) -> Any:
        return X.mT if X.ndim > 1 else X[..., None]

    def _product(self, A: Any, B: Any) -> Any:
        return A @ B

    def matmul(self, A: Any, B: Any) -> Any:
        """A matrix that the whole batch shares is not copied for each member."""
        return self._product(A, B.reshape(B.shape[-2:]) if prod(B.shape[:-2]) == 1 else B)

    def eigh(self, X: Any) -> Any:
        return self.library.linalg.eigh(X)

    def inverse(self, X: Any) -> Any:
        return self.library.linalg.inv(X)

    def outer_like(self, u: Any, v: Any, like: Any, whole: Any) -> Any:
        """Σ uvᵀ over the rows that share a matrix of `like`, whose own batch comes first."""
        batch, n = like.shape[:-1], whole.shape[-1]
        own = max((k + 1 for k, size in enumerate(batch) if size != 1), default=0)
        shape = *whole.shape[:own], prod(whole.shape[own:-1]), n
        u, v = (self.library.broadcast_to(x, whole.shape).reshape(shape) for x in (u, v))
        return self._product(u.mT, v).reshape((*batch, n, n))


def matrix_parameters(operation: Operation) -> list[str]:
    every = vars(operation.module).get("_PARAMETERS", ())
    return [parameter.name for parameter in every if not hasattr(parameter, "range")]


def as_rows(
    xp: Algebra, operation: Operation, inputs: dict[str, Any], depth: int
) -> dict[str, Any]:
    """The inputs of a matrix potential's function, with each matrix as one row."""
    matrices = matrix_parameters(operation)
    of_matrices = len(operation.cores[0]) - operation.outer == 2
    for name in matrices + operation.arrays * of_matrices:
        shape = tuple(inputs[name].shape[depth:]) if name in inputs else ()
        if len(shape) < 2 or shape[-1] != shape[-2] or not shape[-1]:
            raise ValueError(
                f"{name} is not a square matrix in its last two axes: it has shape {shape}"
            )
        if name in matrices and len(shape) > 2:
            raise ValueError(f"{name} must be one matrix of finite numbers")
    return {
        name: xp.flat(x) if (of_matrices or name in matrices) and x.ndim > depth + 1 else x
        for name, x in inputs.items()
    }


def check_sizes(operation: Operation, rows: dict[str, Any]) -> None:
    first, last = operation.arrays[0], operation.arrays[-1]
    size, matrices = rows[first].shape[-1], matrix_parameters(operation)
    if size != rows[last].shape[-1] and operation.name != "label_loss":
        raise ValueError(f"the points of {first} and {last} differ in size")
    for order in (isqrt(rows[name].shape[-1]) for name in matrices):
        if order != size:
            raise ValueError(
                f"rows of {first} have {size} entries, but the matrix has order {order}"
            )
    is_pair = not matrices and len(operation.cores[0]) - operation.outer == 1
    if is_pair and not 0 < size == isqrt(size) * (isqrt(size) + 1):
        raise ValueError(
            f"{first} must have d + d² entries, a vector and then a matrix, not {size}"
        )
