"""Sums over the differences aᵢ - bⱼ of all pairs of points, which are never stored.

Differences come first, so data far from the origin lose nothing. The three sums are the gradients
of Σ Wᵢⱼmₖ(aᵢ - bⱼ)ₖ(cᵢ - dⱼ)ₖ, so each one's derivatives are made of the three.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bregkit.derivatives.graph import Node, constant
from bregkit.generated._runtime.api.arguments import Array
from bregkit.generated._runtime.api.loops import inlined, run

_ROWS = 16  # in one task


def unrounded(X: Node, given: Array) -> Node:
    """Points for these sums. The low bits of a large integer are kept as an imaginary part."""
    if given.dtype.kind not in "iu" or abs(X.value).max(initial=0) < 2**53:
        return X
    low = given % 2048
    words = ((given - low) + 1j * low).reshape(X.shape)
    return Node(X.shape, [X], lambda _: words, lambda _, v: [v])


@inlined
def _gap(a: Any, b: Any) -> Any:
    return (a.real - b.real) + (a.imag - b.imag)


@inlined
def _rows(task: int, points: Any) -> Any:
    return range(task * _ROWS, min((task + 1) * _ROWS, len(points)))


def _fill_inner(task: int, out: Any, m: Any, a: Any, bT: Any, c: Any, dT: Any) -> int:
    for i in _rows(task, a):
        for k in range(len(bT)):
            row, weight, left, right = out[i], m[0, k], a[i, k], c[i, k]
            for j in range(len(row)):
                row[j] += weight * _gap(left, bT[k, j]) * _gap(right, dT[k, j])
    return 0


def _fill_moment(task: int, out: Any, w: Any, c: Any, d: Any) -> int:
    for i in _rows(task, c):
        for j in range(len(d)):
            weight = w[i, j]
            if weight != 0:  # zero wins over an undefined difference
                for k in range(d.shape[1]):
                    out[i, k] += weight * _gap(c[i, k], d[j, k])
    return 0


def _fill_scatter(task: int, out: Any, w: Any, a: Any, b: Any, c: Any, d: Any) -> int:
    for i in _rows(task, c):
        for j in range(len(d)):
            weight = w[i, j]
            if weight != 0:  # zero wins over an undefined difference
                for k in range(d.shape[1]):
                    out[i, k] += weight * _gap(a[i, k], b[j, k]) * _gap(c[i, k], d[j, k])
    return 0


def _filled(loop: Any, shape: tuple[int, ...], *arrays: Array) -> Array:
    if (out := np.zeros(shape)).size:
        given = (np.ascontiguousarray(x, np.result_type(x, float)) for x in arrays)
        run(loop, -(-len(out) // _ROWS), out, *given)
    return out


def _by_points(m: Node, W: Node, points: Sequence[Node]) -> list[Node | None]:
    A, B, C, D = points
    by_first = moment(W, C, D), moment(W.mT, D, C)
    if A is C and B is D:
        return [*(2 * m * x for x in by_first), None, None]
    return [m * x for x in (*by_first, moment(W, A, B), moment(W.mT, B, A))]


def inner(m: Node, *points: Node) -> Node:
    """Σₖ mₖ(aᵢ - bⱼ)ₖ(cᵢ - dⱼ)ₖ at [i, j], for a row m."""
    shape = points[0].shape[0], points[1].shape[0]

    def compute(m: Array, a: Array, b: Array, c: Array, d: Array) -> Array:
        return _filled(_fill_inner, shape, m, a, b.T, c, d.T)

    def rule(_: Node, v: Node) -> list[Node | None]:
        return [_scatter(v, *points), *_by_points(m, v, points)]

    return Node(shape, [m, *points], compute, rule)


def moment(W: Node, C: Node, D: Node) -> Node:
    """Σⱼ Wᵢⱼ(cᵢ - dⱼ) in row i."""

    def rule(_: Node, v: Node) -> list[Node]:
        ones, zeros = constant(1).spread((1, D.shape[1])), constant(0).spread(D.shape)
        return [inner(ones, v, zeros, C, D), v * W.sum(1), -(W.mT @ v)]

    return Node(C.shape, [W, C, D], lambda *given: _filled(_fill_moment, C.shape, *given), rule)


def _scatter(W: Node, *points: Node) -> Node:
    """Σᵢⱼ Wᵢⱼ(aᵢ - bⱼ)ₖ(cᵢ - dⱼ)ₖ in column k of a row."""

    def compute(*given: Array) -> Any:
        return _filled(_fill_scatter, points[0].shape, *given).sum(0, keepdims=True)

    def rule(_: Node, v: Node) -> list[Node | None]:
        return [inner(v, *points), *_by_points(v, W, points)]

    return Node((1, points[0].shape[1]), [W, *points], compute, rule)
