"""What a formula may ask of a number, whatever its precision.

Three arithmetics answer: `Lanes` (a vector of floats), `DoubleWord` (twice the digits) and `Big`
(any number of digits). Functions written against `Real` serve all three.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, Self, TypeAlias, TypeVar

from .series import Series

# A comparison gives a bool in `Big`, and a `Mask` of one bool a lane in the others.
Truth: TypeAlias = Any
Number: TypeAlias = "Real | Fraction | float"
R = TypeVar("R", bound="Real")


class Real(ABC):
    bits: int  # one operation errs by at most 2**-bits of its result ...
    tiny: float  # ... or, on underflow, by 2**-bits of this

    @abstractmethod
    def like(self, value: Number) -> Self:
        """`value` rounded into this arithmetic."""

    @property
    def rough(self) -> Real:
        """The value in the cheapest arithmetic that holds its size."""
        return self

    @abstractmethod
    def __add__(self, other: Number) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Number) -> Self: ...

    @abstractmethod
    def __truediv__(self, other: Number) -> Self: ...

    @abstractmethod
    def __neg__(self) -> Self: ...

    @abstractmethod
    def __lt__(self, other: Number) -> Truth: ...

    @abstractmethod
    def equals(self, other: Number) -> Truth: ...

    @abstractmethod
    def where(self, mask: Truth, other: Number) -> Self:
        """This value where `mask` holds, and `other` elsewhere."""

    @abstractmethod
    def sqrt(self) -> Self: ...

    @abstractmethod
    def nearest(self) -> Self:
        """The nearest integer."""

    @abstractmethod
    def ldexp(self, k: Real) -> Self:
        """x·2ᵏ for a rough integer k."""

    @abstractmethod
    def frexp(self) -> tuple[Self, Real]:
        """(m, k) with x = m·2ᵏ and m in [√½, √2], for finite x > 0."""

    @abstractmethod
    def polynomial(self, series: Series) -> Self: ...

    def __sub__(self, other: Number) -> Self:
        return self + -other

    def __radd__(self, other: Number) -> Self:
        return self + other

    def __rsub__(self, other: Number) -> Self:
        return -self + other

    def __rmul__(self, other: Number) -> Self:
        return self * other

    def __rtruediv__(self, other: Number) -> Self:
        return self.like(other) / self

    def __abs__(self) -> Self:
        return (-self).where(self < 0, self)

    def __gt__(self, other: Number) -> Truth:
        return self.like(other) < self

    def __le__(self, other: Number) -> Truth:
        return (self < other) | self.equals(other)

    def __ge__(self, other: Number) -> Truth:
        return self.like(other) <= self

    def muladd(self, factor: Number, term: Number) -> Self:
        return self * factor + term

    def at_most(self, bound: Number) -> Self:
        """The minimum; NaN stays NaN."""
        return self.like(bound).where(self > bound, self)

    def at_least(self, bound: Number) -> Self:
        return self.like(bound).where(self < bound, self)

    def inverse_size(self) -> Self:
        """1/|x|, or a little more."""
        return self.like(1) / abs(self)

    def patched(self, mask: Truth, rare: Callable[[], Self]) -> Self:
        """`rare()` where `mask` holds, which is seldom."""
        return rare().where(mask, self)

    def cell(self) -> Cell:
        return Cell(self)


class Cell:
    """A variable that keeps its value across `when` and `repeat`."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def get(self) -> Any:
        return self.value

    def set(self, value: Any) -> None:
        self.value = value

    def update(self, mask: Truth, value: Real) -> None:
        self.set(value.where(mask, self.get()))


class Cells(Cell):
    """The variable for a number that `split` takes apart, and `join` makes from those parts."""

    def __init__(self, value: R, split: Callable[[R], Iterable[Real]], join: Callable[..., R]):
        self.cells, self.split, self.join = [x.cell() for x in split(value)], split, join

    def get(self) -> Any:
        return self.join(*(cell.get() for cell in self.cells))

    def set(self, value: Any) -> None:
        for cell, x in zip(self.cells, self.split(value), strict=True):
            cell.set(x)


def no(mask: Truth) -> Truth:
    return mask ^ True


def weighted(w: Any, x: Any) -> Any:
    """A weight of zero wins over a value that is not finite."""
    return (w * x).where(no(w.equals(0)), 0)


def when(mask: Truth) -> Iterator[None]:
    """`for _ in when(mask)` runs its body once if any lane is set."""
    return iter([None] * mask) if isinstance(mask, bool) else mask.when()


def repeat(condition: Callable[[], Truth]) -> Iterator[None]:
    """`for _ in repeat(condition)` runs its body while any lane is set."""
    mask = condition()
    if not isinstance(mask, bool):
        yield from mask.repeat(condition)
    while mask is True:
        yield
        mask = condition()
