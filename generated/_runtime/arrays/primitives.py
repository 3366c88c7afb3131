# Written by bregkit; do not edit. Digest of the lines below: 657711f06a78d33f760d
# mypy: ignore-errors
"""The primitives for gradients that every kind of potential has alike on traced arrays."""

from abc import abstractmethod
from typing import Any

from ..derivatives.primitives import Primitives
from ..numbers.real import Truth
from .formulas import less, weighted


class OnTape(Primitives):
    case: Truth = True  # the rows whose parameters these primitives are for
    total = 1.0  # the sum of a point of the simplex
    units: Any = None  # for a `metric` that is a matrix: the unit vectors, along one more axis

    @abstractmethod
    def value(self, name: str, *arguments: Any) -> Any:
        """The function of this name."""

    def mass(self, u: Any) -> Any:
        return u.sum()

    def weighted(self, w: Any, x: Any) -> Any:
        return weighted(w, x)

    def to_parameter(self, w: Any, change: Any, parameter: Any) -> Any:
        terms = parameter.like(weighted(w, change).where(self.case, 0))
        return terms.apply("sum_like", parameter)

    def difference(self, p: Any, q: Any) -> Any:
        return p - q

    def middle(self, p: Any, q: Any) -> Any:
        return p.where(p.equals(q), p * 0.5 + q * 0.5)

    def basis(self, p: Any) -> tuple[Any, Any, tuple[()]]:
        return p, self.units, ()

    def weighted_target_slope(self, theta: Any, given: Any, y: Any, w: Any) -> Any:
        slope = less(self.weighted_gradient(y, w), weighted(w, theta))
        return (slope * self.total - weighted(y, slope).sum()) / given.at_least(0).sum()
