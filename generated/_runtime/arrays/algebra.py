# Written by bregkit; do not edit. Digest of the lines below: b562c1aff285f5b3fd9c
# mypy: ignore-errors
"""Matrices on the tape, as calls of the framework's linear algebra.

A call's arrays hold each matrix as one row. `square` gives it two axes, in which a vector has the
shape (1, n) and a number (1, 1). `flat` and `as_vector` lead back.
"""

from typing import Any

from ..numbers.real import Truth, no
from .tape import Node
from .traced import Traced


def _call(op: str, *xs: Any) -> Any:
    return xs[0].apply(op, *xs[1:])


def square(x: Any) -> Any:
    return _call("square", x)


def flat(X: Any) -> Any:
    return _call("flat", X)


def as_row(x: Any) -> Any:
    return x if x.known is not None else _call("as_row", x)


def as_vector(X: Any) -> Any:
    """The first row."""
    return X if X.known is not None else _call("as_vector", X)


def transposed(X: Any) -> Any:
    return X if X.known is not None else _call("transposed", X)


def symmetric_part(X: Any) -> Any:
    return (half := X * 0.5) + transposed(half)


def product(first: Any, *others: Any) -> Any:
    for X in others:
        first = _call("matmul", first, X)
    return first


def times(M: Any, x: Any) -> Any:
    """A symmetric matrix times a vector."""
    return as_vector(product(as_row(x), M))


def outer(u: Any, v: Any) -> Any:
    return symmetric_part(transposed(as_row(u)) * as_row(v))


def total(X: Any) -> Any:
    return transposed(X.sum()).sum()


def largest(X: Any) -> Any:
    return transposed(X.max()).max()


def anywhere(mask: Any) -> Truth:
    """For each matrix."""
    return largest(Traced(mask.builder, mask.builder.constant(1, "float32")).where(mask, 0)) > 0


def eigenpairs(X: Any, is_finite: Truth) -> tuple[Any, Any]:
    """The eigenvalues as a row, and the eigenvectors in columns. The library must not see a NaN."""
    both = _call("eigh", X.where(is_finite, 0)).ir
    values, vectors = (
        X.wrap(X.builder.add(Node("result", (both,), both.dtype, None, True, both.loops, k)))
        for k in range(2)
    )
    return as_row(values).where(is_finite, float("nan")), vectors


def composed(V: Any, values: Any) -> Any:
    """The matrix with these eigenvectors and eigenvalues."""
    return symmetric_part(product(V * values, transposed(V)))


def seen(V: Any, U: Any) -> Any:
    """U in the basis of the columns of V."""
    return product(transposed(V), U, V)


def sandwich(V: Any, M: Any) -> Any:
    return symmetric_part(product(V, M, transposed(V)))


def is_skewed(X: Any, roots: Any, eps: float) -> Truth:
    """Beyond what rounding explains. `roots` are those of the diagonal."""
    allowed = (transposed(roots) * roots).at_least(abs(X)) * eps**0.5 + largest(abs(X)) * (4 * eps)
    return anywhere(no(abs(X - transposed(X)) <= allowed) & X.equals(X))
