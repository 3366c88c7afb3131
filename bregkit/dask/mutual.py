"""Quadratic mutual information from exact row sums, and its gradient from tiles of the two Gram
matrices K and L."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from operator import add, or_
from types import ModuleType
from typing import Any

import dask.array as da
import numpy as np

from bregkit.checks import Array, forbid
from bregkit.dask import exact
from bregkit.dask.blocks import mapped, read, reals
from bregkit.dask.exact import Kernel, Summary, unless_settled
from bregkit.dask.objects import each, folded, number, packed
from bregkit.dask.shares import weighted
from bregkit.generated._runtime.api import radial
from bregkit.generated._runtime.api.arguments import is_lazy
from bregkit.generated._runtime.api.radial import (
    OBJECTIVES,
    ONE,
    Big,
    Call,
    Level,
    Measure,
    Objective,
    Refinement,
    Rung,
    Sample,
    Target,
    as_rows,
    census,
    class_codes,
    conditionals,
    measure,
    merged,
    ours,
    require_finite,
    same_label,
    value_of,
)

_TILE = 1 << 20  # entries of a Gram matrix that a task holds at once


def _sums(call: Call, weights: Array, target: Target | None = None) -> Array:
    a, b = call.samples

    def attempt(level: Level) -> Array:
        sums = call.run(level, a, Sample(b.x, weights), "value", target=target).sums()[:, 0]
        require_finite(level, sums)
        return sums

    return call.climb(attempt)


@dataclass
class _Problem:
    objective: Objective
    kernel: Kernel
    target: Kernel | None
    dimensions: tuple[int, int]
    parts: tuple[int, int]
    dtype: np.dtype[Any]
    normalize: bool

    @property
    def cut(self) -> int:
        """The columns of a joint measure that are the points'; the rest are the labels'."""
        return self.dimensions[0] * self.parts[0]

    @property
    def mass(self) -> Big:
        mass = ONE
        for kernel, d in zip((self.kernel, self.target), self.dimensions, strict=True):
            mass = mass * ours(kernel.setting.mass(d)) if kernel and self.normalize else mass
        return mass

    def joint(self, z: Array, labels: Array, weights: Array | None = None) -> Measure:
        given = zip(("Z", "labels"), (z, labels.reshape(len(z), -1)), self.parts, strict=True)
        columns = []
        for name, x, parts in given:
            columns.append(points := exact.coordinates(name, x, parts))
            forbid(name, points, np.isinf(points), "is not a finite number")
        if weights is None:
            return merged(measure(np.hstack(columns), None))
        points = np.where(np.isnan(weights)[:, None], np.nan, np.hstack(columns))
        return merged(measure(points, np.nan_to_num(weights, nan=1)))

    def start(self, summary: Summary) -> Refinement:
        if np.isnan(summary.box).any():
            return Refinement.needless(self.objective, [ONE.like(np.nan)] * 3)
        spans = slice(self.cut), slice(self.cut, None)
        spaces, peak = [*map(summary.space, self.dimensions, spans)], self.kernel.setting.peak
        return Refinement(
            self.objective, [], self.dtype, 1 / self.mass, spaces, [summary.total], peak
        )

    def survey(self, state: Refinement, bucket: Measure) -> tuple[Array, set[Any]]:
        return census(bucket), conditionals(bucket, self.cut)

    def rows(
        self, state: Refinement, rung: Rung, settings: Any, a: Measure, b: Measure, report: Any
    ) -> Array:
        """As `Refinement.of_rows`. One word is the first pass, for which the usual sweeps do."""
        usual = rung.words == 1 and self.parts == (1, 1) and not state.is_wide(rung, settings)
        if not (usual and len(a.points) and len(b.points)):
            return state.of_rows(rung, settings, a, b, report)
        (y, s), (z, t) = (np.hsplit(x.points, [self.cut]) for x in (a, b))
        (weights, top), (first, second) = radial.in_words(b.weights, 1), settings
        if second:
            other = Call(second, {"labels": s, "labels ": t}, [])
            source = partial(second.kernel.source, sums="value", moments="")
            target = Target(other.samples[0].x, source, other.setting.address, other.samples[1].x)
        else:
            target = Target(s, lambda level: same_label(level[0]), 0, t)
        call = Call(first, {"Z": y, "Z ": z}, [])
        call.levels = min(call.levels, (other if second else call).levels, key=len)
        sums = [_sums(call, weights), _sums(other, weights) if second else 0 * y[:, 0]]
        found = radial.from_floats(np.column_stack([*sums, _sums(call, weights, target)]), top)
        if not second:  # a rounding that a whole class shares would not average out
            sizes = np.zeros(int(max(s.max(), t.max())) + 1, object)
            np.add.at(sizes, t[:, 0].astype(int), b.weights)
            found[:, 1, 0] = sizes[s[:, 0].astype(int)] << radial.point(1)
        return found

    def value(self, means: list[Big]) -> float:
        kernels = filter(None, (self.kernel, self.target))
        definite = all(kernel.setting.kernel.definite for kernel in kernels)
        return value_of(self.objective, means, self.mass, definite)

    def tiles(self, s: Array, t: Array) -> Iterator[tuple[slice, Array]]:
        """Bands of the rows of L."""
        for start in range(0, len(s), step := max(1, _TILE // len(t))):
            band = slice(start, start + step)
            if self.target is None:
                yield band, s[band, None] == t
            else:
                yield band, self.target.module.gram(s[band], t, **self.target.parameters)

    def row_sums(self, y: Array, s: Array, z: Array, t: Array, shares: Array) -> Array:
        """Of K⊙L, K and L."""
        sums = np.empty((len(y), 3))
        for band, L in self.tiles(s, t):
            K = self.kernel.module.gram(y[band], z, **self.kernel.parameters)
            sums[band] = np.column_stack([(K * L) @ shares, K @ shares, L @ shares])
        return sums

    def slopes(self, means: Array) -> Array:
        """From the means of K⊙L, K, L and the rows' products: the value's slopes in the first, the
        second and the last."""
        joint, own, other, cross = means
        logarithmic = self.objective.logarithmic
        found = [1 / joint, 1 / own, -2 / cross] if logarithmic else [1, other, -2]
        return np.array([float(float(slope) / self.mass) for slope in found])

    def pull(self, slopes: Array, *blocks: Array) -> Array:
        y, s, u, left, z, t, w, right = blocks
        (joint, own, cross), (module, parameters) = slopes, self.kernel
        wanted, pull = [True, False] + [False] * len(parameters), np.empty(y.shape)
        for band, L in self.tiles(s, t):
            v = (2 * (joint * L + own) + cross * (left[band, None] + right)) * w * u[band, None]
            pull[band] = module.gram_vjp(y[band], z, v, **parameters, wanted=wanted)[0]
        return pull


def _doubled(x: Any) -> Any:
    """Floats in float64; integers as they are."""
    return x.astype(float) if x.dtype.kind == "f" else x


def _distinct(labels: Array) -> dict[Any, None]:
    return dict.fromkeys(labels.tolist())


def _codes(labels: Array, classes: Array) -> Array:
    return class_codes([*classes.item(), *labels.tolist()])[len(classes.item()) :]


def _surveyed(a: Any, b: Any) -> Any:
    return a[0] + b[0], set([*(a[1] | b[1])][:2])


def _counted(state: Refinement, survey: Any) -> Refinement:
    if state.settled:
        return state
    independent = len(survey[1]) == 1
    return (
        Refinement.needless(state.objective, [ONE] * 3) if independent else state.counted(survey[0])
    )


def _over_rows(bucket: Measure, rows: Array | None) -> Array | None:
    return None if rows is None else Refinement.over_rows(bucket, rows)


def _value(problem: _Problem, *operands: Any) -> Any:
    joint = packed(problem.joint, *operands)
    state = each(problem.start, exact.summary(joint))
    [buckets] = exact.bucketed(state, problem.dimensions[0], joint, join=merged)
    survey = folded(_surveyed, each(partial(unless_settled, problem.survey), state, buckets))
    means = exact.climbed(
        *(each(_counted, state, survey), [problem.kernel, problem.target]),
        *(problem.rows, [buckets, buckets.T]),
        lambda parts: folded(add, each(_over_rows, buckets, folded(add, parts, 1))),
    )
    return number(each(problem.value, means), problem.dtype)


def evaluate(module: ModuleType, Z: Any, labels: Any, dtype: Any, options: dict[str, Any]) -> Any:
    form, target, given = options["form"], options["target_kernel"], options["target_params"] or {}
    if form not in ("euclidean", "cauchy_schwarz"):
        raise ValueError(f"form must be 'euclidean' or 'cauchy_schwarz', not {form!r}")
    if set(given) != set(getattr(target, "PARAMETERS", ())):
        raise TypeError("target_params must give the parameters of a target_kernel")
    if target is not None:
        labels = as_rows({"labels": _doubled(reals({"labels": labels})[1][0])})[0]
    else:
        labels = read("labels", labels) if is_lazy(labels) else class_codes(labels)
    if labels.shape[: 1 if target else None] != Z.shape[:1]:
        raise ValueError(f"there are {len(Z)} samples, but labels has shape {labels.shape}")
    t = "t" * (labels.ndim - 1)
    operand = labels, "i" + t
    z, weights, labels = weighted(_doubled(Z), "weights", options["weights"], operand)
    if target is None and is_lazy(operand[0]):
        classes = folded(or_, packed(_distinct, (labels, "i")))
        labels = mapped(_codes, "i", [(labels, "i"), (classes, "ab")], int)
    problem = _Problem(
        OBJECTIVES[f"{form}_divergence"],
        Kernel(module, {key: options[key] for key in module.PARAMETERS}),
        Kernel(target, dict(given)) if target else None,
        (z.shape[1], labels.shape[-1] if target else 1),
        (exact.parts_of(z), exact.parts_of(labels) if target else 1),
        *(dtype, options["normalize"] and form == "euclidean"),
    )
    operands = [(z, "id"), (labels, "i" + t), (weights, "i")]
    value = _value(problem, *operands[: 2 + (options["weights"] is not None)])
    if not options["grad"]:
        return value

    shares = weights / weights.sum()

    def side(i: str) -> list[tuple[Any, str]]:
        return [(z, i + "d"), (labels, i + t), (shares, i)]

    sums = mapped(problem.row_sums, "ijc", [*side("i")[:2], *side("j")], summed="j", c=3).sum(1)
    terms = da.concatenate([sums, sums[:, 1:2] * sums[:, 2:]], 1) * shares[:, None]
    slopes = mapped(problem.slopes, "c", [(terms.sum(0), "m")], c=3)
    operands = [(slopes, "c"), *side("i"), (sums[:, 2], "i"), *side("j"), (sums[:, 2], "j")]
    return value, mapped(problem.pull, "ijd", operands, summed="j").sum(1).astype(dtype)
