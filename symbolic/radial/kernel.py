"""`Kernel`: the declaration of a smoothing kernel."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import sympy as sp

from bregkit.symbolic import validate
from bregkit.symbolic.ball import closed_ends, interior
from bregkit.symbolic.cells import Range
from bregkit.symbolic.checker.laws import Law
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.declaration import Declaration, late
from bregkit.symbolic.radial.checker.laws import Profile, table
from bregkit.symbolic.terms import INFINITY, ZERO, Term
from bregkit.symbolic.translate import Expr, to_term
from bregkit.symbolic.validate import DeclarationError

if TYPE_CHECKING:
    from bregkit.symbolic.pieces import Case
    from bregkit.symbolic.radial.derive import Width


class Kernel(Declaration):
    """k(u) = formula(‖u‖), in every dimension and for every value of the parameters.

    `distance` is the symbol for ‖u‖, and `params` maps each parameter to its range.
    `expect_refuted` names the laws that are not meant to hold. `hints` are split points and
    substitutions for the proof search.
    """

    kind = "radial"
    derived = (
        "profile",
        "at_zero",
        "support",
        "width",
        "weight",
        "weight_at_zero",
        "integrable",
        "normalizer",
    )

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
        return table(self.problem)

    def search(self, law: str) -> Any:
        return late("radial.search.laws").SEARCHES[law]

    def witness(self, evidence: Evidence) -> dict[str, Term]:
        return dict(evidence.get("at", {}))

    @cached_property
    def problem(self) -> Profile:
        closed = closed_ends(self.params)
        domain = Range(self.distance.name, ZERO, INFINITY)
        return Profile(to_term(self.formula), domain, interior(self.params).ranges, closed)

    def fresh(self, name: str) -> Expr:
        """A symbol of this name, with underscores added while the declaration has it."""
        return sp.Symbol(self.problem.fresh(name))

    @property
    def dimension(self) -> Expr:
        return sp.Symbol(self.problem.dimension.name)

    @property
    def squared(self) -> Expr:
        """The symbol s = r²."""
        return self.fresh("s")

    @property
    def cases(self) -> list[Case]:
        """The analytic pieces, for each case of the parameters. Raises `NoLayout` if not found."""
        return list(late("pieces").cases(self))

    @cached_property
    def profile(self) -> Expr:
        """k in s = r²."""
        return _derive().profile(self)

    @cached_property
    def weight(self) -> Expr:
        """-k′(r)/r, so that ∇k(u) = -weight·u."""
        return _derive().pieced(self, _derive().weight)

    @cached_property
    def at_zero(self) -> Expr:
        """The limit of k, which is infinite at a pole."""
        return _derive().at_zero(self, _derive().value)

    @cached_property
    def weight_at_zero(self) -> Expr:
        """Infinite at a cusp."""
        return _derive().at_zero(self, _derive().weight)

    @cached_property
    def support(self) -> Expr:
        """The distance beyond which k is zero, or infinity."""
        return _derive().support(self)

    @cached_property
    def at_edge(self) -> Expr:
        """The limit of k from inside its support."""
        return _derive().at_edge(self, _derive().value)

    @cached_property
    def weight_at_edge(self) -> Expr:
        return _derive().at_edge(self, _derive().weight)

    @cached_property
    def width(self) -> Width | None:
        """The parameter that only stretches the distance, and the length that it stands for."""
        return cast("Width | None", _derive().width(self))

    @property
    def integrable(self) -> Expr | None:
        """Exactly where |k| has a finite integral, in d and the parameters. None if undecided."""
        return late("radial.mass").integral(self).finite

    @property
    def mass(self) -> Expr:
        """The integral of k where `integrable`. With no closed form it holds an `sp.Integral`."""
        return late("radial.mass").integral(self).mass

    @property
    def normalizer(self) -> Expr | None:
        """1/mass. None if k is never integrable."""
        return None if self.integrable == sp.false else 1 / self.mass


def _derive() -> Any:
    return late("radial.derive")


def _distance(given: object, params: Mapping[Expr, Any]) -> Expr:
    if not isinstance(given, sp.Symbol):
        raise DeclarationError(f"distance must be the SymPy symbol for ‖x - y‖, not {given!r}")
    symbol, _ = validate.domain({given: sp.Interval(0, sp.oo)}, dict(params))
    return symbol
