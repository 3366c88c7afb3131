# Written by bregkit; do not edit. Digest of the lines below: 0a3f177a8fc5534a318d
# mypy: ignore-errors
"""What each function of a kernel is made of."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import add, mul, sub, truediv
from typing import NamedTuple

from ..numbers.big import Big
from .scales import logarithm

# The profile whose sum each function needs, and the profile whose moments it needs.
AT_QUERIES = {
    "field": ("value", ""),
    "log_field": ("value", ""),
    "force": ("", "slope"),
    "score": ("value", "slope"),
    "mean_shift": ("slope", "slope"),
}


class Objective(NamedTuple):
    """Σ cₜ·Vₜ, or log Π Vₜ^cₜ, over the means of these pairs of samples."""

    coefficients: tuple[int, ...]
    pairs: tuple[tuple[int, int], ...]
    logarithmic: bool = False
    hollow: bool = False

    @property
    def is_divergence(self) -> bool:
        return len(self.coefficients) == 3 and not self.hollow

    @property
    def scale_free(self) -> bool:
        """Whether the normalising constant cancels."""
        return self.logarithmic and not sum(self.coefficients)

    def of(self, means: Sequence[Big]) -> Big:
        """The sum, or the product under the logarithm."""
        join, undo = (mul, truediv) if self.logarithmic else (add, sub)
        sides = [means[0].like(int(self.logarithmic))] * 2  # equal means round alike on both
        for c, mean in zip(self.coefficients, means, strict=True):
            sides[c < 0] = reduce(join, [mean] * abs(c), sides[c < 0])
        return undo(*sides)  # type: ignore[no-any-return]

    def share(self, means: Sequence[Big]) -> Big:
        """The size of the result beside that of its terms."""
        result = self.of(means)
        return abs(result - 1 if self.logarithmic else result / max(map(abs, means)))

    def cancellation(self, means: Sequence[Big]) -> float:
        """log₂ of how much larger than the result its terms are; NaN if the result is."""
        return logarithm(4 / self.share(means)) / math.log(2) if len(means) > 1 else 0.0


_THREE = (1, 1, -2), ((0, 0), (1, 1), (0, 1))
OBJECTIVES = {
    "information_potential": Objective((1,), ((0, 0),)),
    "cross_information_potential": Objective((1,), ((0, 1),)),
    "renyi_entropy": Objective((-1,), ((0, 0),), logarithmic=True),
    "euclidean_divergence": Objective(*_THREE),
    "cauchy_schwarz_divergence": Objective(*_THREE, logarithmic=True),
    "mmd2": Objective(*_THREE),
    "unbiased_mmd2": Objective(*_THREE, hollow=True),
}
