# Written by bregkit; do not edit. Digest of the lines below: 20859cf0bced95e8c2f7
# mypy: ignore-errors
"""A separable potential's functions on traced arrays, and its primitives for their gradients."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from math import inf
from types import SimpleNamespace
from typing import Any

from ..arguments.targets import NEEDS_SIMPLEX
from ..derivatives.primitives import Maximum
from ..numbers.real import no
from .formulas import Pass, finite_or_zero, weighted
from .primitives import OnTape
from .simplex import Simplex
from .traced import Traced

_SUMS = "potential", "entropy", "cross_entropy", "divergence", "jensen_divergence", "conjugate"
_MAPS = "mirror_map", "inverse_mirror_map", "metric", "natural_gradient", "primal"
_ORDERS = "POTENTIAL", "SLOPE", "METRIC"


class Separable(OnTape):
    """`tables` is an emitted module's namespace."""

    def __init__(
        self, tables: Mapping[str, Any], work: Pass, given: Sequence[Traced], mass: float = 1.0
    ) -> None:
        self.tables, self.work, self.given, self.total = tables, work, given, mass
        self.knots = "_SIDED_SLOPE" in tables

    @cached_property
    def simplex(self) -> Simplex:
        if "_SIMPLEX" not in self.tables:
            raise ValueError("the domain does not contain the simplex")
        return Simplex(self.tables["_SIMPLEX"].of_mass(self.total), self.work, self.given)

    def at(self, name: Any, *arrays: Any, **options: Any) -> Any:
        """A formula, or the module's one of this name."""
        formula = self.tables[f"_{name.upper()}"] if isinstance(name, str) else name
        return self.work.at(formula, self.given, *arrays, **options)

    def value(self, name: str, *arguments: Any) -> Any:
        """The function of this name."""
        if name in _SUMS:
            return self.work.terms(self.tables[f"_{name.upper()}"], self.given, *arguments).sum()
        if name == "f_divergence":
            return self.work.terms(self.tables["_RATIO"].terms, self.given, *arguments).sum()
        if name in _MAPS:
            return self.at(name, *arguments)
        if name == "mirror_step":
            return self.step(*arguments).point
        return getattr(self if name == "score" else self.simplex, name)(*arguments)

    def score(self, q: Any) -> Any:
        """Taking a term back out of the total is safe for all but the largest, which stay apart."""
        terms = self.at("others_score", q)
        is_top = abs(terms).equals(top := abs(terms).max())
        small, large = terms.where(no(is_top), 0).sum(), terms.where(is_top, 0).sum()
        tied = (large - terms).where(
            top < inf, large.where(q.like(1).where(is_top, 0).sum() > 1, 0)
        )
        return self.at("own_score", q) + (small + tied).where(is_top, (small - terms) + large)

    def _times(self, name: Any, w: Any, *points: Any) -> Any:
        return weighted(w, self.at(name, *points, among=no(w.equals(0))))

    def slope(self, name: Any, w: Any, *points: Any) -> Any:
        """Where it is infinite, at an end of the domain, a careful pass takes it just inside."""
        found = self._times(name, w, *points)
        self.work.doubt(is_lost := abs(found).equals(inf))
        if not self.work.careful:
            return found
        format = self.work.format
        steps = [(abs(x) * 2.0 ** (1 - format.bits)).where(abs(x) > 0, format.tiny) for x in points]
        for side in 1, -1:
            moved = (x + side * step for x, step in zip(points, steps, strict=True))
            inside = self._times(name, w, *moved)
            found = inside.where(is_lost & (abs(inside) < inf), found)
            is_lost = abs(found).equals(inf)
        return found

    def gradient(self, p: Any) -> Any:
        return self.at("mirror_map", p)

    def weighted_gradient(self, p: Any, w: Any) -> Any:
        return self.slope("mirror_map", w, p)

    def weighted_rise(self, p: Any, q: Any, w: Any) -> Any:
        return self.slope("slope_change", w, p, q)

    def weighted_rise_from_middle(self, p: Any, q: Any, middle: Any, w: Any) -> Any:
        return self.slope("half_slope_change", w, p, q)

    def weighted_hessian_difference(self, q: Any, p: Any, w: Any) -> Any:
        return self.slope("tangent_slope", w, q, p)

    def weighted_ratio(self, name: str, p: Any, q: Any, w: Any) -> Any:
        return self.slope(getattr(self.tables["_RATIO"], name), w, p, q)

    def ratio(self, p: Any, q: Any) -> tuple[Any, Any, Any]:
        return (p / q).at_most(p.format.huge).where(q > 0, 1), p.like(1), p.where(q <= 0, 0)

    def far_slopes_by(self, one: Any, chosen: Sequence[int], w: Any) -> list[Any]:
        limits = (self.at(self.tables["_RATIO"].far_slopes_by[k], one) for k in chosen)
        return [self.to_parameter(w, x, self.given[k]) for k, x in zip(chosen, limits, strict=True)]

    def hessian(self, p: Any, u: Any) -> Any:
        return self.slope("metric", u, p)

    def basis(self, p: Any) -> tuple[Any, Any, tuple[()]]:
        return p, p.like(1), ()

    def third(self, p: Any, u: Any, v: Any) -> Any:
        return self.slope("metric_slope", u * v, p)

    def natural_gradient(self, p: Any, g: Any) -> Any:
        return self.at("natural_gradient", p, g)

    def natural_gradient_transposed(self, p: Any, g: Any, v: Any) -> Any:
        return self.slope("inverse_metric_slope", v * g, p)

    def _response(self, simplex: bool, p: Any, u: Any) -> Any:
        return self.simplex.pull_back(p, u) if simplex else self._times("mobility", u, p)

    def _maximum(self, point: Any, simplex: bool) -> Maximum:
        return Maximum(point, partial(self._response, simplex), simplex=simplex)

    def maximum(self, name: str, x: Any) -> Maximum:
        if name.startswith("simplex"):
            return self._maximum(x if name == "simplex_map" else self.simplex.simplex_map(x), True)
        return self._maximum(self.at("primal" if name == "conjugate" else name, x), False)

    def logarithms(self, theta: Any) -> Any:
        best = self.maximum("simplex_map", p := self.simplex.simplex_map(theta, "zeros"))
        return SimpleNamespace(
            to_theta=lambda u: u,
            pull_back=partial(self.simplex.log_pull_back, theta),
            by_parameters=lambda chosen, u: self.by_parameters(chosen, 1, p, u),
            by_knots=lambda _, chosen, v: self.by_knots(best, chosen, (v / p).where(p > 0, 0)),
        )

    def sided_gradient(self, p: Any) -> Any:
        return self.at("sided_slope", p)

    def by_knots(self, best: Maximum, chosen: Sequence[int], v: Any) -> list[Any]:
        p = best.point
        if best.simplex:  # the free entries make room
            mobility = self.at("mobility", p).where(p > 0, 0)
            v = (v - finite_or_zero(weighted(mobility, v).sum() / mobility.sum())).where(p > 0, 0)
        return [self.to_parameter(v, self.at(f"drift_{k}", p), self.given[k]) for k in chosen]

    def step(self, p: Any, g: Any, step: Any, simplex: bool) -> Maximum:
        if simplex:
            return self._maximum(self.simplex.mirror_step(p, g, p.like(step)), True)
        if self.total != 1:
            raise ValueError(NEEDS_SIMPLEX)
        found = self.work.at(self.tables["_MIRROR_STEP"], [*self.given, step], p, g)
        return self._maximum(found, False)

    def projection(self, p: Any) -> Maximum:
        return self._maximum(self.simplex.project(p), True)

    def target(self, y: Any) -> Any:
        return self.simplex.target(y)

    def by_parameters(self, chosen: Sequence[int], order: int, p: Any, *u: Any) -> list[Any]:
        w = u[0] if len(u) == 1 else weighted(*u)
        formulas = (self.tables[f"_{_ORDERS[order]}_BY_{k}"] for k in chosen)
        changes = (
            self.work.terms(formula, self.given, p, weights=w)
            if p.known is None
            # The 1 of an f-divergence. Its term is often 0, which no estimate could confirm.
            else self.work.evaluated(formula, self.given, p, every=True)[0]
            for formula in formulas
        )
        return [
            self.to_parameter(w, x, self.given[k]) for k, x in zip(chosen, changes, strict=True)
        ]
