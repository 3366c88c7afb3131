"""The declaration of a potential in any dimension, written with `Sum`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp

from bregkit.symbolic import validate
from bregkit.symbolic.multivariate.base import MultivariatePotential
from bregkit.symbolic.multivariate.reading import Reader
from bregkit.symbolic.translate import Expr
from bregkit.symbolic.validate import DeclarationError


class SummedPotential(MultivariatePotential):
    """F(p) = outer(*sums), where sums[k] stands for Σᵢ summands[k](pᵢ).

    The summands are in `variable`, which stands for one entry. They and `outer` may mention the
    parameters and `size`, the number of entries.
    """

    def _read(self, formula: Expr, domain: Mapping[Expr, Any]) -> list[Expr]:
        if len(domain) > 1:
            raise DeclarationError(
                "a domain with an IndexedBase can hold nothing else: declare the rest in params"
            )
        [(array, extent)] = domain.items()
        self.domain = validate.variables({array.label: extent}, self.params)
        [(self.variable, self.interval)] = self.domain.items()
        reader = Reader(self.variable, self.interval, self.params)
        self.outer, self.sums, self.summands = reader.read(formula, "the formula")
        self.size, self.first, self.index = reader.size, reader.first, reader.index
        self.formula = self.written(self.outer)
        return [*self.ranges]

    @property
    def array(self) -> Expr:
        return sp.IndexedBase(self.variable)

    def total(self, summand: Expr, index: Expr | None = None) -> Expr:
        index = index or self.index
        return sp.Sum(summand, (index, self.first, self.first + self.size - 1))

    def written(self, expr: Expr) -> Expr:
        """With a `Sum` in the place of each of `sums`."""
        entry = {self.variable: self.array[self.index]}
        totals = (self.total(f.xreplace(entry)) for f in self.summands)
        return expr.xreplace(dict(zip(self.sums, totals, strict=True)))
