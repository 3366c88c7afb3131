"""That a symmetric matrix of analytic terms is positive semidefinite throughout a cell."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE
from bregkit.symbolic.checker.arithmetic.terms import ONE, ZERO, Term, add, call
from bregkit.symbolic.checker.multivariate.ledger import Ledger
from bregkit.symbolic.checker.steps import Evidence, Step, require, step

Vector = Sequence[Term]
Matrix = Sequence[Vector]
MAX_MINORS = 4  # rows


def dot(a: Iterable[Term], b: Iterable[Term]) -> Term:
    return add(*(s * t for s, t in zip(a, b, strict=True) if ZERO not in (s, t)))


def gradient(term: Term, names: Sequence[str]) -> list[Term]:
    return [derivative(term, name) for name in names]


def hessian(term: Term, names: Sequence[str]) -> Matrix:
    return [gradient(slope, names) for slope in gradient(term, names)]


def plus_square(matrix: Matrix, weight: Term, vector: Vector) -> Matrix:
    """M + w·llᵀ"""
    return [
        [m if ZERO in (a, b) else m + weight * a * b for m, b in zip(row, vector, strict=True)]
        for row, a in zip(matrix, vector, strict=True)
    ]


def determinant(matrix: Matrix) -> Term:
    @cache
    def minor(columns: tuple[int, ...]) -> Term:
        row = matrix[-len(columns)]
        terms = (
            (-1) ** k * row[c] * minor(columns[:k] + columns[k + 1 :])
            for k, c in enumerate(columns)
            if row[c] is not ZERO
        )
        return add(*terms) if columns else ONE

    require(all(len(row) == len(matrix) for row in matrix), "the matrix is not square")
    return minor(tuple(range(len(matrix))))


def semidefinite(matrix: Matrix, cell: Cell, squares: Evidence, ledger: Ledger) -> list[Step]:
    """It is Σ w·llᵀ over the `squares` [w, l] with w ≥ 0, plus a rest with no negative minor."""
    steps, given = [], ledger.on(cell)
    for weight, vector in squares:
        given.analytic(weight, *vector)
        matrix = plus_square(matrix, -weight, vector)
        why = ledger.show(weight, cell, NONNEGATIVE)
        steps.append(step("{w} times the square of {l}.", *why, w=weight, l=call("", *vector)))
    rows = [i for i, row in enumerate(matrix) if not all(vanishes(m, cell) for m in row)]
    require(len(rows) <= MAX_MINORS, "the squares do not add up to the matrix")
    minors = [
        why
        for size in range(1, len(rows) + 1)
        for chosen in combinations(rows, size)
        for why in ledger.show(
            determinant([[matrix[i][j] for j in chosen] for i in chosen]), cell, NONNEGATIVE
        )
    ]
    rest = [step("A matrix with no negative principal minor.", *minors)] if rows else []
    return [*steps, *rest, given.aside] if steps or rest else [step("Zero.")]
