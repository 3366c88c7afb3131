# Written by bregkit; do not edit. Digest of the lines below: b128786d8e6f1bba1782
# mypy: ignore-errors
"""A separable potential's own loops for the functions that are made of others.

What they do not serve, such as a gradient in a parameter, is left to the general definitions.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import log, nan
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import fitted
from ..composite import softmax
from ..composite.driver import Composite, Job
from ..formulas.formula import Given
from ..numbers.lanes import DOUBLE, SINGLE, Format
from ..numbers.real import no
from .bands import NUMBER, ROW, UNUSED
from .bundles import Peak, Total
from .derived import Skewed
from .entries import weighed
from .plans import Plan, is_moderate, plan
from .simplex.constants import constants, value_at
from .simplex.maps import _weight
from .tasks import Task


class _Passes:
    """`softmax.Rows` for a bundle."""

    exp = staticmethod(_weight)

    def __init__(self, task: Task, v: Any, out: Any) -> None:
        self.rows, self.each, self.rate = task.rows, task.rows.each, task["rate"]
        self.buffer, self.doubts = iter(task.buffers).__next__, task.rows.slot(False)
        self.v, self.out = v, out

    def total(self) -> Total:
        return Total(self.rows)

    def peak(self) -> Peak:
        return Peak(self.rows)

    def settles(self, mask: Any) -> Any:
        return mask

    def doubt(self, mask: Any) -> None:
        if self.rows.format is SINGLE:
            self.doubts.set(self.doubts.get() | mask)

    def sound(self, x: Any) -> Any:
        return x.where(no(self.doubts.get()), nan)

    def write(self, entry: softmax.Entry, factor: Any) -> None:
        scale = self.sound(self.rows.shared(self.v) * factor)
        for at in self.each():
            at[self.out] = (scale * entry(at)).where(no(scale.equals(0)), 0)


def _of_logits(task: Task, a: Any, b: Any, v: Any, out: Any, name: str, k: int | None) -> None:
    """The value, or v times the gradient in the argument k. A row in doubt gets NaN."""
    passes = _Passes(task, v, out)
    if k is None:
        task.rows.single()[out] = passes.sound(softmax.value(passes, name, a, b, task["step"]))
    else:
        softmax.gradient(passes, name, a, b, task["step"], k)


@lru_cache(maxsize=256)
def _plan(name: str, k: int | None, format: Format, rate: float) -> Plan:
    last = (UNUSED, NUMBER) if k is None else (NUMBER, ROW)
    holds = ROW, UNUSED if name == "entropy" else ROW, *last
    return Plan(format, (_of_logits, name, k), holds, {}, (), {}, {"rate": rate})


class SeparableComposite(Composite):
    def __init__(self, module: str, skewed: Skewed, simplex: Any = None) -> None:
        super().__init__(module)
        self.skewed, self.simplex = skewed, simplex

    def is_closed(self, name: str) -> bool:
        """Whether a softmax's closed forms serve. An f-divergence also sees φ beyond 1."""
        return name != "f_divergence" or bool(vars(self.module)["_RATIO"].is_analytic)

    def _given(self, job: Job, s: float) -> Given | None:
        """The parameters, if the call suits the loops here."""
        is_usual = not job.varying and all(job.shape) and 0 < s < 1
        return self.skewed.divergence.checked(job.parameters) if is_usual else None

    def can_hide(self, job: Job) -> bool:
        if job.varying or self.simplex is None:
            return True
        known = constants(self.simplex, self.simplex.checked(job.parameters))
        # Where φ' has all but reached its limit, an underflow has the slope of a zero.
        points = DOUBLE.tiny, known.full / 2
        low, middle = (value_at(self.simplex.lift, x, known.given) - known.edge for x in points)
        return bool(known.walled or not low < 2.0**-52 * middle)

    def _of_logits(self, job: Job, given: Given, s: float, k: int | None) -> Array | None:
        rate = float(constants(self.simplex, given).rate)
        if not (rate and self.is_closed(job.name)):
            return None
        name, t = job.name.removeprefix("f_"), log(s / (1 - s))
        arrays = [fitted(x, job.shape) for x in (job.arrays[0], job.arrays[-1])]
        arrays += [] if k is None else [job.v]
        format = job.format if is_moderate(rate) else DOUBLE
        found = _plan(name, k, format, rate).run(arrays, -1, t)[0]
        if (again := ~(found < np.inf) if k is None else np.isnan(found[..., 0])).any():
            arrays = [x[again].astype(float) for x in arrays]
            for theta in arrays[:2]:
                self.simplex.apply("simplex_conjugate", [theta], given, -1)  # refuses a masked row
            found[again] = _plan(name, k, DOUBLE, rate).run(arrays, -1, t)[0]
        if k is None and name in ("entropy", "cross_entropy"):
            at_0, at_1 = (value_at(self.simplex.potential, x, given) for x in (0, 1))
            found -= at_1 + (job.shape[-1] - 1) * at_0
        return found

    def _of_labels(self, job: Job, given: Given, name: str) -> Array | None:
        theta, labels = job.arrays
        # Next to an infinite slope at 1, the loss needs the digits of 1 - p.
        has_barrier = constants(self.simplex, given).walled
        format = DOUBLE if has_barrier or job.shape[-1] > 2**SINGLE.bits else job.format
        numbers = [labels, *[job.v] * (job.v is not None)]
        arrays = [fitted(theta.astype(format.dtype, copy=False), job.shape)]
        arrays += [fitted(x.astype(format.dtype), (*job.batch, 1)) for x in numbers]
        found, flags = plan(self.simplex, name, format, given).run(arrays, -1, 1.0)
        return None if flags else found.astype(theta.dtype, copy=False)

    def value(self, job: Job, from_logits: bool, s: float) -> Array:
        found = None
        if job.name == "jensen_divergence" and not from_logits and 0 < s < 1:
            given, (p, q) = (*job.given[2:], s), job.given[:2]
            first, second = self.skewed.terms
            found = first.apply((p, q), given, job.axis, True)
            found = np.asarray(found + second.apply((q, p), given, job.axis, True))
        elif (numbers := self._given(job, s)) is not None:
            if from_logits:
                found = self._of_logits(job, numbers, s, None)
            else:
                found = self._of_labels(job, numbers, "label_loss")
        return super().value(job, from_logits, s) if found is None else found

    def _cotangent(self, job: Job, given: Given, from_logits: bool, s: float, k: int) -> Any:
        if from_logits:
            return self._of_logits(job, given, s, k)
        if job.name == "label_loss":
            return self._of_labels(job, given, "label_residual")
        x, y = (fitted(job.arrays[j], job.shape) for j in (k, 1 - k))
        return weighed(self.skewed.slopes[k], (*given, s), job.v, x, y)

    def cotangents(
        self, job: Job, from_logits: bool, s: float, wanted: Sequence[bool]
    ) -> list[Any]:
        found: list[Any] = [None] * len(wanted)
        if (given := self._given(job, s)) is not None:
            for k in filter(wanted.__getitem__, range(len(job.arrays))):
                found[k] = self._cotangent(job, given, from_logits, s, k)
        left = [is_wanted and x is None for is_wanted, x in zip(wanted, found, strict=True)]
        rest = super().cotangents(job, from_logits, s, left) if any(left) else found
        return [y if x is None else x for x, y in zip(found, rest, strict=True)]
