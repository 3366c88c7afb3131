"""One function of whole rows, as an emitted module states it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..formulas.regions import Bound
from ..numbers.lanes import Format
from .rows import Form
from .space import Space


@dataclass(eq=False)
class RowDefinition:
    """The first `points` of its `arrays` lie in the domain; `extras` follow the parameters.

    It has several `results` for a row, or for `each` entry. A `divergence` is never negative, and
    is 0 at equal points, or if one of the first `apexes` points is zero. `wide` are the forms for
    more digits than a float has. The forms hold only where all that `provided` returns is true.
    If `normwise`, the bound is in ulp of a row's largest result.
    """

    name: str
    space: Space
    arrays: int
    forms: Sequence[Form]
    wide: Sequence[Form] = ()
    provided: Form | None = None
    points: int = 1
    results: int = 1
    each: bool = False
    ulps: float = 8
    divergence: bool = False
    extras: int = 0
    apexes: int = 0
    normwise: bool = False

    @property
    def weighable(self) -> bool:
        return self.each or self.results == self.space.size

    def bound(self, format: Format) -> Bound:
        return Bound(format, self.ulps, self.divergence)
