"""What the joint and the summed form of a potential share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.laws import LAWS, Law
from bregkit.symbolic.potential import Potential
from bregkit.symbolic.translate import Expr


class MultivariatePotential(Potential):
    """A potential of a whole vector."""

    kind = "multivariate"
    derived = ()
    domain: dict[Expr, Any]

    def __repr__(self) -> str:
        where = ", ".join(f"{symbol} in {extent}" for symbol, extent in self.domain.items())
        return f"<Potential {self.name}: {self.formula}, {where}>"

    @property
    def ranges(self) -> dict[Expr, Any]:
        return self.domain | self.params

    @property
    def laws(self) -> Mapping[str, Law]:
        return LAWS

    @property
    def problem(self) -> Any:
        return sp.srepr(self)

    def search(self, law: str) -> Any:
        return lambda task: iter(())
