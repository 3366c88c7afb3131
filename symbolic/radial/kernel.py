"""`Kernel`: the declaration of a smoothing kernel."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, cast

import sympy as sp

from bregkit.symbolic import options
from bregkit.symbolic.checker.arithmetic.terms import Term, number
from bregkit.symbolic.checker.readers import validate
from bregkit.symbolic.checker.readers.kinds import KernelInput
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.declaration import Declaration, derivation, late
from bregkit.symbolic.radial.mass import in_words, integral
from bregkit.symbolic.recording import recorded
from bregkit.symbolic.veto.typed import Typed

if TYPE_CHECKING:
    from bregkit.symbolic.checker.theorem import Theorem
    from bregkit.symbolic.pieces import Case
    from bregkit.symbolic.radial.objectives import Derived, Formulas

MAX_LISTED = 64  # points of a witness


class Kernel(Declaration, KernelInput):
    """k(u) = formula(‖u‖), in every dimension and for every value of the parameters.

    `distance` is the symbol for ‖u‖, and `params` maps each parameter to its range.
    `expect_refuted` names the laws that are not meant to hold. `hints` are split points and
    substitutions for the proof search.
    """

    kind, heading, searches = "radial", "k", "radial.search.laws"
    derived = (
        "profile",
        "at_zero",
        "support",
        "width",
        "weight",
        "weight_at_zero",
        "integrable",
        "normalizer",
        "notation",
        "fields",
        "objectives",
        "gradients",
    )

    @recorded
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
        if not isinstance(distance, sp.Symbol):
            raise DeclarationError(
                f"{name}: distance must be the SymPy symbol for ‖x - y‖, not {distance!r}"
            )
        domain = {distance: sp.Interval(0, sp.oo)}
        self.read(options.name(name), formula, domain, params)
        with validate.about(name):
            self.hints = options.hints(hints, [*self.ranges])
            self._describe(expect_refuted, description)
        self.typed = Typed.of("kernel", formula, domain, params)

    def __repr__(self) -> str:
        return f"<Kernel {self.name}: {self.formula}, {self.distance} the distance>"

    def witness(self, evidence: Evidence) -> dict[str, Term]:
        """The parameters, and the points x[i, c] with their weights w[i] if they are few."""
        values, x, w = dict(evidence["at"]), self.fresh("x"), self.fresh("w")
        if "row" in evidence:
            values[self.dimension.name] = number(evidence["axes"] + evidence["corners"] - 1)
            row, axes = evidence["row"], evidence["axes"]
            is_few = evidence["corners"] == 1 and len(row) ** axes <= MAX_LISTED
            for i, place in enumerate(product(range(len(row)), repeat=axes) if is_few else ()):
                values |= {f"{x}[{i}, {c}]": n * evidence["spacing"] for c, n in enumerate(place)}
                values[f"{w}[{i}]"] = number(prod(row[n] for n in place))
        return values

    def scope(self, theorem: Theorem) -> str:
        return in_words(self, theorem.result) if theorem.law == "normalization" else ""

    def caveat(self, law: str) -> str:
        with suppress(ArithmeticError, ValueError):
            if law in ("information_force", "mmd") and self.at_zero.has(sp.oo, -sp.oo):
                return "Where k has a pole at zero, V₂ is infinite and nothing is claimed of it."
        return ""

    def narrowed(self, law: str) -> Any:
        return late("thresholds").narrowed(self, law, late("radial.search.gram").fails)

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

    profile = derivation("radial.derive.profile", "k in s = r².")
    weight = derivation("radial.derive.weight", "-k′(r)/r, so that ∇k(u) = -weight·u.")
    at_zero = derivation("radial.derive.at_zero", "The limit of k, which is infinite at a pole.")
    weight_at_zero = derivation("radial.derive.weight_at_zero", "Infinite at a cusp.")
    support = derivation("radial.derive.support", "The distance beyond which k is 0, or infinity.")
    at_edge = derivation("radial.derive.at_edge", "The limit of k from inside its support.")
    weight_at_edge = derivation("radial.derive.weight_at_edge")
    width = derivation(
        "radial.derive.width",
        "The parameter that only stretches the distance, and the length that it stands for.",
    )

    @property
    def integrable(self) -> Expr | None:
        """Exactly where |k| has a finite integral, in d and the parameters. None if undecided."""
        return integral(self).finite

    @property
    def mass(self) -> Expr:
        """The integral of k where `integrable`. With no closed form it holds an `sp.Integral`."""
        return integral(self).mass

    @property
    def normalizer(self) -> Expr | None:
        """1/mass. None if k is never integrable."""
        return None if self.integrable == sp.false else 1 / self.mass

    @property
    def notation(self) -> Formulas:
        """The short names in which the next three print."""
        return _sums(self).notation

    @property
    def fields(self) -> Formulas:
        """The `field`, `force`, `score` and `mean_shift` of the sample x, at z."""
        return _sums(self).fields

    @property
    def objectives(self) -> Formulas:
        """By name, such as `renyi_entropy`."""
        return _sums(self).objectives

    @property
    def gradients(self) -> Formulas:
        """By the objective's name and either x[i, c] or a parameter."""
        return _sums(self).gradients


def _sums(kernel: Kernel) -> Derived:
    return cast("Derived", late("radial.objectives").derived(kernel))
