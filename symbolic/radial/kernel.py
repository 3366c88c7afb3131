"""`Kernel`: the declaration of a smoothing kernel."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import sympy as sp

from bregkit.symbolic import validate
from bregkit.symbolic.ball import closed_ends, interior
from bregkit.symbolic.cells import Range
from bregkit.symbolic.checker.laws import LAWS, Law
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.declaration import Declaration, late
from bregkit.symbolic.problem import Problem
from bregkit.symbolic.terms import INFINITY, ZERO, Term
from bregkit.symbolic.translate import Expr, to_term
from bregkit.symbolic.validate import DeclarationError


class Kernel(Declaration):
    """k(u) = formula(‖u‖), in every dimension and for every value of the parameters.

    `distance` is the symbol for ‖u‖, and `params` maps each parameter to its range.
    `expect_refuted` names the laws that are not meant to hold. `hints` are split points and
    substitutions for the proof search.
    """

    kind = "radial"
    derived = ()

    def __init__(
        self,
        name: str,
        formula: Expr,
        *,
        distance: Expr,
        params: Mapping[Expr, Any] | None = None,
        expect_refuted: Iterable[str] = (),
        hints: Iterable[Expr] = (),
        description: str = "",
    ) -> None:
        self.name = validate.name(name)
        try:
            self.params = validate.parameters(params)
            self.distance = _distance(distance, self.params)
            self.formula = validate.expression(formula, "the formula", [*self.ranges])
            if self.distance not in self.formula.free_symbols:
                raise DeclarationError(
                    f"the formula does not depend on {self.distance}: give its symbol as distance"
                )
            validate.assumptions([formula, distance, *(params or ())], self.ranges)
            self.hints = tuple(
                validate.expression(hint, "a hint", [*self.ranges])
                for hint in validate.listed(hints, "hints")
            )
            self.expect_refuted = validate.laws(expect_refuted, self.laws)
            self.description = validate.description(description)
        except DeclarationError as error:
            raise DeclarationError(f"{name}: {error}") from None

    def __repr__(self) -> str:
        return f"<Kernel {self.name}: {self.formula}, {self.distance} the distance>"

    @property
    def heading(self) -> str:
        return "k"

    @property
    def ranges(self) -> dict[Expr, Any]:
        return {self.distance: sp.Interval(0, sp.oo)} | self.params

    @property
    def laws(self) -> Mapping[str, Law]:
        return {"definedness": LAWS["definedness"]}

    def search(self, law: str) -> Any:
        return late("search.laws").SEARCHES[law]

    def witness(self, evidence: Evidence) -> dict[str, Term]:
        return dict(evidence.get("at", {}))

    @cached_property
    def problem(self) -> Problem:
        closed = closed_ends(self.params)
        domain = Range(self.distance.name, ZERO, INFINITY)
        return Problem(to_term(self.formula), domain, interior(self.params).ranges, closed)


def _distance(given: object, params: Mapping[Expr, Any]) -> Expr:
    if not isinstance(given, sp.Symbol):
        raise DeclarationError(f"distance must be the SymPy symbol for ‖x - y‖, not {given!r}")
    symbol, _ = validate.domain({given: sp.Interval(0, sp.oo)}, dict(params))
    return symbol
