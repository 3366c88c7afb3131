# Written by bregkit; do not edit. Digest of the lines below: 2e8c208eda4ac59d7b12
# mypy: ignore-errors
"""A separable potential's own loops for the skewed Jensen divergence."""

from typing import Any

import numpy as np

from ..arguments.cotangents import fitted
from ..arguments.parameters import entrywise
from ..composite.driver import Composite, Job
from ..formulas.formula import Given
from .derived import Skewed
from .entries import weighed


class SeparableComposite(Composite):
    def __init__(self, module: str, skewed: Skewed) -> None:
        super().__init__(module)
        self.skewed = skewed

    def numbers(self, job: Job, s: float) -> Given | None:
        """The parameters, if the call suits a compiled task."""
        is_usual = not job.varying and all(job.shape) and 0 < s < 1
        return self.skewed.divergence.checked(job.parameters) if is_usual else None

    def directly(self, job: Job, from_logits: bool, s: float, k: int | None) -> Any:
        if from_logits or job.name != "jensen_divergence" or not 0 < s < 1:
            return None
        if k is None:
            given = [entrywise(x) if j in job.varying else x for j, x in enumerate(job.given)]
            given, points = [*given[2:], s], given[:2]
            pairs = zip(self.skewed.terms, (points, points[::-1]), strict=True)
            return np.asarray(sum(f.apply((*x,), given, job.axis, True) for f, x in pairs))
        if (numbers := self.numbers(job, s)) is None:
            return None
        x, y = (fitted(job.arrays[j], job.shape) for j in (k, 1 - k))
        return weighed(self.skewed.slopes[k], (*numbers, s), job.v, x, y)
