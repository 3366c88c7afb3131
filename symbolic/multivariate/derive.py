"""Derivatives that read well. SymPy's `diff` is not asked: it mistreats `Sum` and `Piecewise`."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.readable import readable


def tidied(expr: Expr, ranges: dict[Expr, Any], *variables: Expr) -> Expr:
    with suppress(ArithmeticError):
        return readable(expr, ranges, *variables)
    return sp.S(expr)


def partial(expr: Expr, by: Expr, ranges: dict[Expr, Any]) -> Expr:
    """At a kink it is the slope of one side."""
    return tidied(to_sympy(derivative(to_term(expr), by.name)), ranges, by)
