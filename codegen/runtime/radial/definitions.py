"""What each function of a kernel is made of."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..numbers.big import Big
from .scales import ONE, logarithm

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
        total = means[0].like(int(self.logarithmic))
        for c, mean in zip(self.coefficients, means, strict=True):
            for _ in range(abs(c)):
                if self.logarithmic:
                    total = total * mean if c > 0 else total / mean
                else:
                    total = total + mean if c > 0 else total - mean
        return total

    def cancellation(self, means: Sequence[Big]) -> float:
        """log₂ of how much larger than the result its terms are; NaN if the result is."""
        result = self.of(means)
        result, size = (result - 1, ONE) if self.logarithmic else (result, max(map(abs, means)))
        return logarithm(size * 4 / abs(result)) / math.log(2) if len(means) > 1 else 0.0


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
