"""The declaration of a potential in a few named variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bregkit.symbolic import validate
from bregkit.symbolic.multivariate.base import MultivariatePotential
from bregkit.symbolic.translate import Expr


class JointPotential(MultivariatePotential):
    """F = formula(*variables). An array holds the variables in this order along its last axis."""

    def _read(self, formula: Expr, domain: Mapping[Expr, Any]) -> list[Expr]:
        self.domain = validate.variables(domain, self.params)
        self.formula = validate.expression(formula, "the formula", [*self.ranges])
        return [*self.ranges]

    @property
    def variables(self) -> tuple[Expr, ...]:
        return tuple(self.domain)
