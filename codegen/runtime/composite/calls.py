"""What a back end supplies to the functions that are made of others."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import inf
from operator import add
from typing import Any


class Calls(ABC):
    """A module's functions at one setting of its parameters, on arrays of one shape.

    A point takes the last axes, and a number for each point keeps them, with the size 1.
    """

    tiny: float  # the least normal number
    bits: int  # of the significand
    tables: Mapping[str, Any]  # the module's namespace
    can_hide = True  # whether a probability may be too near 0 or 1 to tell its slope

    @abstractmethod
    def value(self, name: str, *arrays: Any) -> Any: ...

    @abstractmethod
    def vjp(self, name: str, arrays: Sequence[Any], v: Any, wanted: Sequence[bool]) -> list[Any]:
        """As the module's `_vjp`: None for a cotangent that is not wanted."""

    @abstractmethod
    def at(self, formula: Any, *arrays: Any, summed: bool = False) -> Any:
        """A separable potential's formula at each entry, or their sum."""

    @abstractmethod
    def where(self, mask: Any, x: Any, y: Any) -> Any: ...

    @abstractmethod
    def weighted(self, w: Any, x: Any) -> Any:
        """A weight of zero wins over a value that is not finite."""

    @abstractmethod
    def sum(self, x: Any) -> Any: ...

    @abstractmethod
    def max(self, x: Any) -> Any: ...

    @abstractmethod
    def may(self, mask: Any) -> bool:
        """False only if the mask is known to hold nowhere."""

    def rarely(self, mask: Any) -> bool:
        """As `may`, for a case that costs much. A back end may say no, and redo the call."""
        return self.may(mask)

    def inner(self, u: Any, v: Any) -> Any:
        return self.sum(self.weighted(u, v))

    def some(self, mask: Any) -> Any:
        """For each point, whether the mask holds at any of its entries."""
        return self.max(self.where(mask, 1.0, 0.0)) > 0

    def finite_or_zero(self, x: Any) -> Any:
        return self.where(abs(x) < inf, x, 0.0)

    def balanced(self, x: Any, pivot: Any) -> Any:
        """For entries that add up to zero: the pivot, in which most cancels, is minus the rest."""
        return self.where(pivot, 0 - self.sum(self.where(pivot, 0.0, x)), x)


def added(parts: Iterable[Sequence[Any]]) -> list[Any]:
    """Lists of cotangents, added place by place. None stands for zero."""
    columns = ([x for x in column if x is not None] for column in zip(*parts, strict=True))
    return [reduce(add, terms) if terms else None for terms in columns]
