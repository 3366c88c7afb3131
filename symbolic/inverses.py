"""Closed forms of the inverse mirror map, each with a checked round trip."""

from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.terms import Term, substitute, variable
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.scalar.definedness import Arc
from bregkit.symbolic.checker.scalar.inverse import THETA, round_trip
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search.proofs import inverse


def closed_form(formula: Term, cell: Cell, theta: str) -> Expr | None:
    arc = Arc(cell, formula)
    if not (proof := inverse(arc)):
        return None
    return to_sympy(substitute(round_trip(arc, proof)[0], {THETA.name: variable(theta)}))
