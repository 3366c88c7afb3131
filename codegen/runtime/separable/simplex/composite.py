"""A separable potential's own loops for logits and for class labels."""

from functools import lru_cache
from math import log, nan
from typing import Any

import numpy as np

from ...arguments.arrays import Array
from ...arguments.cotangents import fitted
from ...composite import softmax
from ...composite.driver import Job
from ...formulas.formula import Given
from ...numbers.lanes import DOUBLE, SINGLE, Format
from ...numbers.real import no
from ..bands import NUMBER, ROW, UNUSED
from ..bundles import Peak, Total
from ..composite import SeparableComposite
from ..derived import Skewed
from ..plans import Plan, is_moderate, plan
from ..tasks import Task
from .constants import constants, value_at
from .maps import softmax_weight
from .simplex import Simplex


class _Passes:
    """`softmax.Rows` for a bundle."""

    exp = staticmethod(softmax_weight)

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


class SimplexComposite(SeparableComposite):
    def __init__(self, module: str, skewed: Skewed, simplex: Simplex) -> None:
        super().__init__(module, skewed)
        self.simplex = simplex

    def is_closed(self, name: str) -> bool:
        """Whether a softmax's closed forms serve. An f-divergence also sees φ beyond 1."""
        return name != "f_divergence" or bool(vars(self.module)["_RATIO"].is_analytic)

    def can_hide(self, job: Job) -> bool:
        if job.varying:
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

    def directly(self, job: Job, from_logits: bool, s: float, k: int | None) -> Any:
        if not (from_logits or job.name == "label_loss"):
            return super().directly(job, from_logits, s, k)
        if (given := self.numbers(job, s)) is None:
            return None
        if from_logits:
            return self._of_logits(job, given, s, k)
        return self._of_labels(job, given, "label_loss" if k is None else "label_residual")
