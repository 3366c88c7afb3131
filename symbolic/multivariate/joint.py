"""The declaration of a potential in a few named variables."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.readers.kinds import JointInput
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.declaration import late
from bregkit.symbolic.multivariate.base import MultivariatePotential

Column = sp.ImmutableMatrix


class JointPotential(MultivariatePotential, JointInput):
    """F = formula(*variables). An array holds the variables in this order along its last axis."""

    @property
    def variables(self) -> tuple[Expr, ...]:
        return tuple(self.domain)

    @property
    def point(self) -> Any:
        return Column(self.variables)

    @cached_property
    def symbols(self) -> tuple[Any, Any, Any]:
        """Columns of symbols, named p_x, q_x and theta_x for the variable x."""
        p, q, theta = (
            Column([self.fresh(f"{name}_{x}", *self.variables) for x in self.variables])
            for name in ("p", "q", "theta")
        )
        return p, q, theta

    def _at(self, expr: Expr, vector: Any) -> Expr:
        return expr.xreplace(dict(zip(self.variables, vector, strict=True)))

    def _dot(self, slopes: Any, vector: Any) -> Expr:
        return slopes.dot(vector)

    def _mixed(self, p_share: Any, q_share: Any) -> Any:
        return p_share * self.symbols[0] + q_share * self.symbols[1]

    def _gradient(self, expr: Expr) -> list[Expr]:
        return [late("multivariate.derive").partial(expr, x, self.ranges) for x in self.variables]

    @cached_property
    def mirror_map(self) -> Any:
        """∇F, as a column."""
        return Column(self._gradient(self.formula))

    @cached_property
    def metric(self) -> Any:
        """The Hessian."""
        rows = [*map(self._gradient, self.mirror_map)]
        return Column(len(rows), len(rows), lambda i, j: rows[min(i, j)][max(i, j)])

    @cached_property
    def score(self) -> Any:
        """A column of the rewards for each outcome, under the belief q."""
        slopes, offset = self._offset()
        return slopes.applyfunc(lambda slope: slope + offset)
