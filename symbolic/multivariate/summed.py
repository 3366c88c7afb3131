"""The declaration of a potential in any dimension, written with `Sum`."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp

from bregkit.symbolic.checker.arithmetic.terms import Term, number
from bregkit.symbolic.checker.readers.kinds import SummedInput
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.declaration import late
from bregkit.symbolic.multivariate.base import MultivariatePotential


class MetricParts(NamedTuple):
    """G = diag(diagonal) + A·core·Aᵀ, where row i of A is `factors` at the i-th entry."""

    diagonal: Expr
    factors: tuple[Expr, ...]
    core: Any


class SummedPotential(MultivariatePotential, SummedInput):
    """F(p) = outer(*sums), where sums[k] stands for Σᵢ summands[k](pᵢ).

    The summands are in `variable`, which stands for one entry. They and `outer` may mention the
    parameters and `size`, the number of entries. A vector is given by its entry at the index i.
    """

    def _take(self, formula: Expr, domain: Any) -> None:
        super()._take(formula, domain)
        self.outer, summands, self.size, self.first, _ = self.reading
        self.sums = tuple(s for s in summands if self.outer.has(s))
        self.summands = tuple(summands[s] for s in self.sums)
        self.formula = self.written(self.outer, self.indices[0])

    def witness(self, evidence: Evidence) -> dict[str, Term]:
        return super().witness(evidence) | {self.size.name: number(len(evidence["q"]))}

    @property
    def point(self) -> Any:
        return sp.IndexedBase(self.variable)

    @cached_property
    def symbols(self) -> tuple[Any, Any, Any]:
        p, q, theta = (sp.IndexedBase(self.fresh(s, self.size)) for s in ("p", "q", "theta"))
        return p, q, theta

    @property
    def indices(self) -> tuple[Expr, ...]:
        """(i, j, k). Inside a formula that has a free index, sums run over k."""
        return tuple(self.fresh(name, self.size, self.variable) for name in "ijk")

    def entries(self, vector: Any, count: int) -> list[Expr]:
        return [vector[self.first + k] for k in range(count)]

    def total(self, summand: Expr, index: Expr) -> Expr:
        return sp.Sum(summand, (index, self.first, self.first + self.size - 1))

    def written(self, expr: Expr, index: Expr | None = None) -> Expr:
        """With a `Sum` in the place of each of `sums`, and the i-th entry in that of `variable`."""
        x, (i, _, k) = self.variable, self.indices
        k = k if index is None else index
        totals = (self.total(f.xreplace({x: self.point[k]}), k) for f in self.summands)
        return expr.xreplace(dict(zip(self.sums, totals, strict=True)) | {x: self.point[i]})

    def _at(self, expr: Expr, vector: Expr) -> Expr:
        i = self.indices[0]
        expr = self.written(self.outer) if expr is self.formula else expr  # i must not be bound
        return expr.xreplace(
            {e: vector.xreplace({i: e.indices[0]}) for e in expr.atoms(sp.Indexed)}
        )

    def _dot(self, slopes: Expr, vector: Expr) -> Expr:
        """With what all entries share taken out of the sum, and no free index left."""
        i, j, _ = self.indices
        pairs = (term.as_independent(i, as_Add=False) for term in sp.Add.make_args(slopes))
        return sp.Add(*(c * self.total((own * vector).xreplace({i: j}), j) for c, own in pairs))

    def _mixed(self, p_share: Any, q_share: Any) -> Expr:
        (p, q, _), i = self.symbols, self.indices[0]
        return p_share * p[i] + q_share * q[i]

    def _partial(self, expr: Expr, by: Expr) -> Expr:
        return late("multivariate.derive").partial(expr, by, self.inner_ranges)

    @cached_property
    def inner_ranges(self) -> dict[Expr, Any]:
        """Of the entry, the parameters, the size and, as far as their signs are plain, the sums."""
        reader = self._reader()
        reader.ranges |= {self.variable: reader.inside, self.size: sp.Interval(2, sp.oo)}
        return reader.ranges | dict(zip(self.sums, map(reader.extent, self.summands), strict=True))

    @cached_property
    def slope(self) -> Expr:
        """One entry of ∇F, in `variable` and `sums`."""
        pairs = zip(self.sums, self.metric_parts.factors, strict=True)
        return sp.Add(*(self._partial(self.outer, s) * factor for s, factor in pairs))

    @cached_property
    def metric_parts(self) -> MetricParts:
        """In `variable` and `sums`."""
        slopes = [self._partial(self.outer, s) for s in self.sums]
        factors = tuple(self._partial(f, self.variable) for f in self.summands)
        bends = (g * self._partial(f, self.variable) for g, f in zip(slopes, factors, strict=True))
        core = sp.ImmutableMatrix([[self._partial(g, s) for s in self.sums] for g in slopes])
        return MetricParts(sp.Add(*bends), factors, core)

    @cached_property
    def mirror_map(self) -> Expr:
        """Entry i of ∇F."""
        return self.written(self.slope)

    @cached_property
    def metric(self) -> Expr:
        """Entry (i, j) of the Hessian."""
        (diagonal, factors, core), (i, j, _) = self.metric_parts, self.indices
        row, other = sp.Matrix(factors), sp.Dummy()
        low_rank = (row.T * core * row.xreplace({self.variable: other}))[0]
        whole = self.written(sp.KroneckerDelta(i, j) * diagonal + low_rank)
        return whole.xreplace({other: self.point[j]})

    @cached_property
    def score(self) -> Expr:
        """The reward for outcome i, under the belief q."""
        return sp.Add(*self._offset())
