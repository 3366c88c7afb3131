"""The matrix nodes of a formula.

A point gives each square matrix by its eigenvalues, and each vector by its coordinates along the
same eigenvectors. Those are the columns of one reflection, so that no matrix is diagonal. In that
basis a matrix may also have the entry (0, 1), so that two of them need not commute.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cache, lru_cache, reduce
from operator import add, mul
from random import Random
from typing import TYPE_CHECKING

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from bregkit.symbolic.veto.arithmetic import HALF, ONE, ZERO, NoValue, Number, has_sign

if TYPE_CHECKING:
    from bregkit.symbolic.veto.evaluator import Evaluator, Expr, Point

Matrix = list[list[Number]]
MAX_ORDER = 6


def is_matrix_node(expr: Expr) -> bool:
    return isinstance(expr, sp.MatrixExpr | sp.Trace | sp.Determinant | MatrixElement)


def turned(point: Point, squares: list[str], rng: Random) -> Point:
    """With the first two eigenvectors of each matrix rotated, by an angle of its own."""
    point = dict(point)
    for name in squares:
        if (name, (1,)) in point:
            t = Fraction(rng.randint(-4, 4), 5)  # the tangent of half the angle
            cos, sin = (1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)
            gap = point[name, (0,)] - point[name, (1,)]
            point[name, (0,)] -= gap * sin * sin
            point[name, (1,)] += gap * sin * sin
            point[name, (0, 1)] = gap * sin * cos
    return point


def scalar(expr: Expr, point: Point, evaluator: Evaluator) -> Number:
    """A trace, a determinant, an entry, or a matrix with one entry."""
    rows = _matrix(expr if expr.is_Matrix else expr.args[0], point, evaluator)
    if isinstance(expr, sp.Trace):
        return sum((row[i] for i, row in enumerate(rows)), ZERO)
    if isinstance(expr, sp.Determinant):
        return _eliminate(rows)[0]
    if isinstance(expr, MatrixElement):
        i, j = (evaluator.index(k, point) for k in expr.args[1:])
        if 0 <= i < len(rows) and 0 <= j < len(rows[0]):
            return rows[i][j]
    elif len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    raise NoValue


def _matrix(expr: Expr, point: Point, evaluator: Evaluator) -> Matrix:
    if not expr.is_Matrix:
        raise NoValue
    height, width = (evaluator.index(size, point) for size in expr.shape)
    if not 0 < min(height, width) <= max(height, width) <= MAX_ORDER:
        raise NoValue
    evaluator.spend(4 * height**3)
    if isinstance(expr, sp.MatrixSymbol):
        values = _coordinates(expr, height, point)
        if width == 1:
            return _product(_reflection(height), [[value] for value in values])
        return _in_basis(point.get((expr.name, (0, 1)), ZERO), *values)
    if isinstance(expr, sp.Identity):
        return _diagonal([ONE] * height)
    if isinstance(expr, sp.Transpose):
        return [list(column) for column in zip(*_matrix(expr.arg, point, evaluator), strict=True)]
    if isinstance(expr, sp.MatAdd):
        parts = [_matrix(part, point, evaluator) for part in expr.args]
        return [[sum((p[i][j] for p in parts), ZERO) for j in range(width)] for i in range(height)]
    if isinstance(expr, sp.MatMul):
        rows = reduce(_product, [_matrix(f, point, evaluator) for f in expr.args if f.is_Matrix])
        for weight in (evaluator.value(f, point) for f in expr.args if not f.is_Matrix):
            rows = [[weight * entry for entry in row] for row in rows]
        return rows
    if isinstance(expr, sp.MatPow):
        base, k = _matrix(expr.base, point, evaluator), evaluator.index(expr.exp, point)
        evaluator.spend(2 * abs(k) * height**3)
        factor = base if k >= 0 else _eliminate(base)[1]
        return reduce(_product, [factor] * abs(k)) if k else _diagonal([ONE] * height)
    if type(expr).__name__ == "MatrixFunction" and isinstance(expr.args[1], sp.MatrixSymbol):
        [x], formula = expr.args[0].variables, expr.args[0].expr
        key, values = evaluator.key(x, point), _coordinates(expr.args[1], height, point)

        def f(value: Number) -> Number:
            return evaluator.value(formula, point | {key: value})

        if (corner := point.get((expr.args[1].name, (0, 1)), ZERO)) == 0:
            return _in_basis(ZERO, *map(f, values))
        # On the block of order 2, f acts as the line through its values at the two eigenvalues.
        u, v, *rest = values
        gap = evaluator.power((u - v) * (u - v) + 4 * corner * corner, HALF)
        least = (u + v - gap) * HALF
        at_least = f(least)
        slope = (f(least + gap) - at_least) / gap
        block = (at_least + slope * (entry - least) for entry in (u, v))
        return _in_basis(slope * corner, *block, *map(f, rest))
    raise NoValue


def _coordinates(symbol: Expr, count: int, point: Point) -> list[Number]:
    try:
        return [point[symbol.name, (i,)] for i in range(count)]
    except KeyError:
        raise NoValue from None


def _diagonal(values: list[Number]) -> Matrix:
    return [[v if i == j else ZERO for j in range(len(values))] for i, v in enumerate(values)]


@cache
def _reflection(order: int) -> Matrix:
    """In the plane whose normal is (1, 2, 3, …). It is symmetric and orthogonal."""
    normal = range(1, order + 1)
    square = sum(i * i for i in normal)
    return [[(i == j) - Fraction(2 * i * j, square) for j in normal] for i in normal]


@lru_cache(maxsize=256)  # a formula may use one matrix several times
def _in_basis(corner: Number, *diagonal: Number) -> Matrix:
    """The symmetric matrix that has this entry (0, 1) and this diagonal in the reflected basis."""
    vectors = _reflection(len(diagonal))

    def entry(u: list[Number], v: list[Number]) -> Number:
        total = reduce(add, (a * b * x for a, b, x in zip(u, v, diagonal, strict=True)))
        return total if corner == 0 else total + (u[0] * v[1] + u[1] * v[0]) * corner

    lower = [[entry(u, v) for v in vectors[: i + 1]] for i, u in enumerate(vectors)]
    return [row + [below[i] for below in lower[i + 1 :]] for i, row in enumerate(lower)]


def _product(left: Matrix, right: Matrix) -> Matrix:
    columns = list(zip(*right, strict=True))
    return [[reduce(add, map(mul, row, column)) for column in columns] for row in left]


def _eliminate(matrix: Matrix) -> tuple[Number, Matrix]:
    """The determinant and the inverse, by Gauss–Jordan elimination."""
    order = len(matrix)
    rows = [row + unit for row, unit in zip(matrix, _diagonal([ONE] * order), strict=True)]
    determinant: Number = ONE
    for k in range(order):
        pivot = next((i for i in range(k, order) if has_sign(rows[i][k], -1, 1)), None)
        if pivot is None:
            raise NoValue
        rows[k], rows[pivot] = rows[pivot], rows[k]
        determinant *= rows[k][k] if pivot == k else -rows[k][k]
        rows[k] = [entry / rows[k][k] for entry in rows[k]]
        for i in range(order):
            if i != k:
                rows[i] = [a - rows[i][k] * b for a, b in zip(rows[i], rows[k], strict=True)]
    return determinant, [row[order:] for row in rows]
