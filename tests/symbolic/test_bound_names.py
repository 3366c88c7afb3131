"""Indices, orders and bound variables that a reader could take for something else."""

import pytest
import sympy as sp

import bregkit as bk
from bregkit.symbolic.checker.readers.matrix_language import MatrixFunction

i, j, k, n = sp.symbols("i j k n", integer=True)
Q, J = sp.IndexedBase("q"), (j, 0, n - 1)


def test_a_sum_does_not_bind_an_index_outside_it():
    with pytest.raises(bk.DeclarationError, match="uses j by itself"):
        bk.Potential.from_score("f", sp.KroneckerDelta(i, j) * sp.Sum(sp.log(Q[j]), J))


def test_a_delta_of_one_index_singles_out_no_term():
    score = sp.Sum(sp.KroneckerDelta(j, j, evaluate=False) * Q[j] ** 2, J)
    assert bk.Potential.from_score("f", score).declared_score == (0, sp.Symbol("q") ** 2)


def test_an_index_that_is_summed_twice_is_not_summed_once():
    x, A = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("A", n, n)
    formula = sp.Trace(x.T * A * x) + 2 * sp.Trace(x.T * x) - sp.Sum(x[j, 0] ** 2, J, J)
    with pytest.raises(bk.DeclarationError, match="not supported"):
        bk.Potential("f", formula, domain={x: sp.Reals}, params={A: bk.PositiveDefinite})


def test_a_function_of_a_matrix_assumes_nothing_of_its_eigenvalues():
    u, X = sp.Symbol("u", positive=True), sp.MatrixSymbol("X", n, n)
    formula = sp.Trace(MatrixFunction(sp.Lambda(u, u**2 - abs(u)), X))
    with pytest.raises(bk.DeclarationError, match="u is assumed not to be negative"):
        bk.Potential("f", formula, domain={X: bk.Symmetric})


def test_an_order_of_unknown_parity_needs_a_positive_determinant():
    X = sp.MatrixSymbol("X", k**2 + k, k**2 + k)  # always even, so det X > 0 if X < 0
    with pytest.raises(bk.DeclarationError, match="even order"):
        bk.Potential("f", -sp.log(sp.det(X)), domain={X: bk.NegativeDefinite})
    barrier = bk.Potential("f", -sp.log(sp.det(X)), domain={X: bk.PositiveDefinite})
    assert bk.prove(barrier, "convexity")["convexity"].status == "proved"
