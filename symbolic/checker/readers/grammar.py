"""The SymPy nodes that each kind of input may use. docs/grammar.md states the same in words."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.readers.matrix_language import MatrixFunction

# Classes are matched exactly, as a subclass may mean anything. Each has its numbers of arguments.
Arities = dict[type, Container[int]]
_MANY = range(1, 2**31)
_FUNCTIONS = [*dict.fromkeys(f.sympy for f in FUNCTIONS.values() if f.sympy != "polygamma")]
_RECIPROCALS = "sec csc cot sech csch coth asec acsc acot asech acsch acoth"
SUPPORTED = f"arithmetic, powers, sqrt, Abs, Max, Min, Piecewise, {', '.join(_FUNCTIONS)}"

_SCALARS: Arities = {
    **{getattr(sp, name): (1,) for name in (*_FUNCTIONS, *_RECIPROCALS.split())},
    **dict.fromkeys((sp.Abs, sp.re, sp.im, sp.conjugate), (1,)),
    **dict.fromkeys((sp.Add, sp.Mul, sp.Max, sp.Min, sp.Piecewise), _MANY),
    **dict.fromkeys((sp.Symbol, sp.Dummy, type(sp.pi), type(sp.E)), (0,)),
    sp.Pow: (2,),
    sp.LambertW: (1, 2),
}
_SUMS: Arities = {sp.Sum: _MANY, sp.Indexed: _MANY, sp.Idx: (1, 2), sp.KroneckerDelta: (2,)}
_MATRICES: Arities = {
    **dict.fromkeys((sp.MatAdd, sp.MatMul), _MANY),
    **dict.fromkeys((sp.Identity, sp.Transpose, sp.Trace, sp.Determinant), (1,)),
    **dict.fromkeys((sp.MatPow, sp.Inverse, MatrixFunction), (2,)),
    sp.MatrixSymbol: (3,),
    # SymPy writes an entry of a product with these, and gives the identity's delta a range.
    MatrixElement: (3,),
    sp.Sum: _MANY,
    sp.KroneckerDelta: (2, 3),
}
RELATIONS = (sp.Eq, sp.Ne, sp.Lt, sp.Le, sp.Gt, sp.Ge)
CONNECTIVES = (sp.And, sp.Or, sp.Not, sp.ITE)


class Grammar(NamedTuple):
    nodes: Arities
    sums_over: str = ""  # if every sum must run over one whole vector, what its places are called


SCALAR = Grammar(_SCALARS)
SUMMED = Grammar(_SCALARS | _SUMS | {sp.Product: _MANY}, "entries")
RULE = SUMMED._replace(sums_over="outcomes")
MATRIX = Grammar(_SCALARS | _MATRICES)
CLAIM = Grammar(_SCALARS | _SUMS | {sp.Derivative: _MANY})
