# Written by bregkit; do not edit. Digest of the lines below: 26b67952d35839756915
# mypy: ignore-errors
"""Sums and products of arrays with twice the digits: each result is its rounding and the rest."""

from functools import cache
from typing import Any

import numpy as np
from numba import types

from ..arguments.arrays import Array
from ..compiler.native import compiled, fma
from .stacks import STACK

Double = tuple[Array, Any]  # the second part may be the number 0


def two_parts(p: Array, q: Any) -> tuple[Array, Array]:
    """p - q"""
    difference = p - q
    taken = p - difference
    return difference, (p - (difference + taken)) + (taken - q)


def multiply(A: Any, B: Any, high: Any, low: Any) -> None:
    """Adds up the error of each product and each sum. A stack of one serves for all."""
    for m in range(len(high)):
        left, right = A[min(m, len(A) - 1)], B[min(m, len(B) - 1)]
        for i in range(high.shape[1]):
            sums, errors = high[m, i], low[m, i]
            for k in range(len(right)):
                a, row = left[i, k], right[k]
                for j in range(len(row)):
                    term = a * row[j]
                    total = sums[j] + term
                    taken = total - sums[j]
                    error = (sums[j] - (total - taken)) + (term - taken)
                    errors[j] += error + fma(a, row[j], -term)
                    sums[j] = total
            for j in range(len(sums)):
                total = sums[j] + errors[j]
                errors[j] -= total - sums[j]
                sums[j] = total


@cache
def _multiply() -> Any:
    out = types.float64[:, :, ::1]
    return compiled(multiply, (STACK, STACK, out, out), entry=True)


def product_parts(A: Array, B: Array) -> tuple[Array, Array]:
    """A @ B, to within about ε²·|A| @ |B|, so the scales of rows and columns do not matter."""
    batch = np.broadcast_shapes(A.shape[:-2], B.shape[:-2])
    high, low = np.zeros((2, *batch, A.shape[-2], B.shape[-1]))
    if high.size:
        A, B = (X if X.ndim == 2 else np.broadcast_to(X, batch + X.shape[-2:]) for X in (A, B))
        arrays = (np.ascontiguousarray(X, float) for X in (A, B, high, low))
        _multiply()(*(X.reshape(-1, *X.shape[-2:]) for X in arrays))
    return high, low


def scaled_parts(X: Array, factors: Any) -> tuple[Array, Array]:
    """X * factors"""
    high, low = product_parts(X[..., None, None], np.asarray(factors)[..., None, None])
    return high[..., 0, 0], low[..., 0, 0]


def double_product(A: Double, B: Double) -> Double:
    """A @ B, for factors that come in two parts."""
    high, low = product_parts(A[0], B[0])
    if np.ndim(A[1]):
        low += A[1] @ B[0]
    if np.ndim(B[1]):
        low += A[0] @ B[1]
    return high, low


def fine_product(A: Double, B: Double) -> Any:
    """That product, rounded once."""
    return np.add(*double_product(A, B))
