# Written by bregkit; do not edit. Digest of the lines below: 72baf72946944ad5bc5e
# mypy: ignore-errors
"""Quadratic mutual information between points and their labels, or a continuous target.

With K and L the two Gram matrices, it is a divergence of the means of K⊙L, of K times that of L,
and of the products of their rows' means. Only the first needs L itself, a tile at a time.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arguments.arrays import Array
from ..arguments.cotangents import Cotangents, Wanted
from ..numbers.big import Big
from . import precise
from .calls import Call, Progress, Target, require_finite
from .definitions import OBJECTIVES, Objective
from .gradients import Move, PairSum
from .measures import POINT, Measure, measure, merged, whole
from .objectives import Mean, evaluate, mean
from .precise import Function
from .pullback import cotangent, picked, selection
from .radial import Kernel, Level
from .refinement import Refinement, Rung, Space, census, conditionals
from .samples import Sample, by_rows, in_parts, label_axes, require_one
from .sources import same_label
from .tiles import CLASSES, RIGHT

_FORMS = ("euclidean", "cauchy_schwarz")


def check_form(form: str) -> None:
    if form not in _FORMS:
        raise ValueError(f"form must be 'euclidean' or 'cauchy_schwarz', not {form!r}")


def target_parameters(module: Any, given: Mapping[str, Any] | None) -> list[Any]:
    """In their declared order. Classes have no module, and no parameters."""
    if module is None:
        if given is not None:
            raise TypeError("target_params needs a target_kernel")
        return []
    if getattr(module, "KIND", None) != "radial":
        raise TypeError(f"target_kernel must be a kernel's emitted module, not {module!r}")
    if set(given := given or {}) != set(module.PARAMETERS):
        raise TypeError(f"target_params must give {[*module.PARAMETERS]}, not {[*given]}")
    return [given[name] for name in module.PARAMETERS]


def class_codes(labels: Any) -> Array:
    """Equal labels get equal whole numbers."""
    if hasattr(labels, "__array__"):
        labels = np.asarray(labels)
        if labels.ndim != 1:
            raise ValueError(
                f"labels has shape {labels.shape}; give one label a sample, or a target_kernel"
            )
        labels = labels.tolist()
    seen: dict[object, int] = {}
    try:
        codes = [seen.setdefault(label, len(seen)) for label in labels]
    except TypeError as error:
        raise TypeError(f"labels must be a sequence of hashable values: {error}") from None
    reals = [label for label in seen if isinstance(label, float | np.floating)]
    if any(map(math.isnan, reals)):
        raise ValueError("labels holds NaN, which is equal to no label")
    if len(reals) > max(len(codes) / 2, 4) and not all(label.is_integer() for label in reals):
        warnings.warn(
            f"{len(codes)} labels are taken as {len(seen)} classes; "
            "a continuous target needs a target_kernel",
            stacklevel=6,
        )
    return np.array(codes, int)


def _means(
    call: Call, target: Target, exact: Array, wanted: Sequence[bool], options: int, level: Level
) -> list[Mean]:
    """`exact` holds the means of the rows of L, each as two floats that add up: one rounding that
    all rows share would not average out."""
    [z], rows = call.samples, exact[0]
    joint = mean(call, level, (0, 0), wanted, target=target, options=options)
    w, count = z.column[:, 0], z.total * z.total
    overall = Sample(z.x, (w * exact).ravel()).total / z.total
    twice = Sample(z.x, np.column_stack([w, w * rows]))
    both = partial(call.both, level, twice, twice, options=RIGHT, shared=True)

    def totals(found: Any) -> tuple[Big, Big]:
        require_finite(level, sums := w * found.sums()[:, 0])
        marginal, cross = (Sample(z.x, terms).total for terms in (sums, (sums * exact).ravel()))
        return marginal * overall * found.scale / count, cross * found.scale / count

    sums, moments = both("value", "slope" * wanted[0])
    moves: list[dict[int, list[Move]]] = [{}, {}]
    if wanted[0]:
        plain, mixed = w[:, None] * moments.moments().swapaxes(0, 1)
        factor = moments.scale * call.length / count
        moves[0][0] = [(plain, factor * overall * 2)]
        moves[1][0] = [(rows[:, None] * plain + mixed, factor)]
    for k in np.flatnonzero(wanted[2:]).tolist():
        for into, change in zip(moves, totals(both(f"value_by_{k}", "")[0]), strict=True):
            into[2 + k] = [(1.0, change * call.unit(k))]
    if options & CLASSES and not target.points.any():  # with one class, the three are the same
        return [joint] * 3
    return [joint, *map(Mean, totals(sums), [joint.floor] * 2, moves)]


def _refined(
    call: Call,
    other: Call | Array,
    objective: Objective,
    weights: Any,
    means: list[Big],
    constant: Big,
) -> list[Big]:
    """The three means, with as many digits as their combination needs."""
    z = call.points[0]
    t, d = (other.points[0], other.d) if isinstance(other, Call) else (other[:, None], 1)
    joint, cut = merged(measure(np.hstack([z, t]), weights)), z.shape[1]
    if len(conditionals(joint, cut)) == 1:  # the target is independent of the points
        return means[:1] * 3
    settings = [call.setting, other.setting if isinstance(other, Call) else None]
    state = Refinement(
        *(objective, means, call.dtype, constant),
        [Space.around(joint.points[:, :cut], call.d), Space.around(joint.points[:, cut:], d)],
        *([joint.weights.sum()], call.setting.peak),
    ).counted(census(joint))

    def parts(rung: Rung) -> Array:
        return state.over_rows(joint, state.of_rows(rung, settings, joint, joint, call.report))

    return state.climbed(settings, parts)


def _pair_sums(call: Call, other: Call | Array, order: Array, words: int) -> list[PairSum]:
    """With the points in this order, which is that of the call's sample."""
    t = other.points[0] if isinstance(other, Call) else other[:, None]
    target = other.function("value") if isinstance(other, Call) else Function.of(None, 1, 1)
    joint = measure(np.hstack([call.points[0], t])[order], call.samples[0].weights)
    w, labels = joint.weights, Measure(joint.points[:, -t.shape[1] :], joint.weights)
    rows = w * precise.rows([target], labels, labels, words, call.report)[:, 0, 0]
    total, unit = Big(w.sum(), 0, bits := 64 * (words + 2)), Big(1, -precise.point(words), bits)
    pairs = 1 / (total * total)
    return [
        PairSum((joint, joint), (0, 0), pairs, [target]),
        PairSum((joint, joint), (0, 0), pairs * pairs * unit * rows.sum()),
        PairSum((Measure(joint.points, rows), joint), (0, 0), pairs * unit / total),
    ]


def _shares(sums: Array, total: Big) -> Array:
    """sums/total as two floats each, of which the second makes up for the rounding of the total."""
    shares = sums / float(total)
    return np.stack([shares, shares * float(float(total) / total - 1)])


def _class_shares(codes: Array, z: Sample) -> Array:
    """For sorted codes, each point's class's share of the weight, as two floats."""
    if z.weights is not None and not np.isfinite(z.weights).all():
        return np.full((2, len(codes)), np.nan)
    weights = np.ones(len(codes), object) if z.weights is None else whole(z.weights)
    sizes = np.add.reduceat(weights, np.flatnonzero(np.diff(codes, prepend=-1)))
    total = sizes.sum()
    shares = (sizes / total).astype(float)
    rests = ((sizes << POINT) - whole(shares) * total) / (total << POINT)
    return np.stack([shares, rests.astype(float)])[:, codes]


def _solve(
    call: Call, other: Call | Array, form: str, normalize: bool, wanted: Sequence[bool]
) -> tuple[Any, dict[int, Array]]:
    """`other` is the codes of the labels, or the target with its own kernel."""
    check_form(form)
    [z], definite = call.samples, call.kernel.definite
    n, size = len(z.x), len(other.samples[0].x if isinstance(other, Call) else other)
    if size != n:
        raise ValueError(f"there are {n} samples but {size} labels")
    mass = call.mass() if normalize and form == "euclidean" else None
    order, call.planned = np.arange(n), 2 * n * n
    objective = OBJECTIVES[f"{form}_divergence"]
    refined = partial(_refined, call, other, objective, z.weights)
    if isinstance(other, Call) and other.parts > call.parts:
        z, call.parts = Sample(in_parts(z.x, None), z.weights), other.parts
        call.samples = [z]
    if isinstance(other, Call):
        [t], kernel = other.samples, other.kernel
        mass = None if mass is None else mass * other.mass()
        definite = definite and kernel.definite
        call.levels = min(call.levels, other.levels, key=len)
        rows = other.climb(lambda level: _row_means(other, level), other.levels[-2:])
        points = in_parts(t.x, None) if call.parts > other.parts else t.x
        target = Target(
            points, lambda level: kernel.source(level, "value", ""), other.setting.address
        )
    else:
        order = np.argsort(other, kind="stable")
        codes, weights = other[order], None if z.weights is None else z.weights[order]
        call.samples = [z := Sample(z.x[order], weights)]
        rows, points = _class_shares(codes, z), np.outer(codes, [1, 0][: call.parts])
        target = Target(points, lambda level: same_label(level[0]))
    means_at = partial(_means, call, target, rows, wanted, CLASSES * (not target.parameters))
    more = refined, partial(_pair_sums, call, other, order)
    value, gradients = evaluate(call, objective, means_at, wanted, mass, definite, *more)
    if wanted[0]:
        gradients[0] = gradients[0][np.argsort(order)]
    return value, gradients


def _row_means(call: Call, level: Level) -> Array:
    [t] = call.samples
    sums = call.run(level, t, t, "value", options=RIGHT).sums()[:, 0]
    require_finite(level, sums)
    return _shares(sums, t.total)


def _other(
    labels: Any, weights: Any, module: Any, given: Mapping[str, float] | None
) -> Call | Array:
    parameters = target_parameters(module, given)
    if module is None:
        require_one("labels", label_axes(labels) - 1)
        return class_codes(labels)
    return Call(module._KERNEL.at(parameters), {"labels": labels}, [("weights", weights)])


@np.errstate(all="ignore")
def qmi(
    kernel: Kernel,
    parameters: Sequence[Any],
    z: ArrayLike,
    target: tuple[Any, Any, Any],
    form: str,
    weights: ArrayLike | None,
    grad: bool,
    progress: Progress | None,
    normalize: bool,
) -> Any:
    """`target` is the labels, their kernel's module and its parameters."""
    z, labels, weights = by_rows({"Z": z, "labels": target[0], "weights": weights})
    call = Call(kernel.at(parameters), {"Z": z}, [("weights", weights)], progress)
    other = _other(labels, weights, *target[1:])
    value, gradients = _solve(call, other, form, normalize, (bool(grad), False))
    return (value, call.result(gradients[0], 0)) if grad else value


@np.errstate(all="ignore")
def qmi_vjp(
    kernel: Kernel,
    parameters: Sequence[Any],
    z: ArrayLike,
    target: tuple[Any, Any, Any],
    given: ArrayLike,
    form: str,
    weights: ArrayLike | None,
    wanted: Wanted,
    normalize: bool,
) -> Cotangents:
    fixed = ["labels"] * (target[1] is not None)
    z, labels, weights = by_rows({"Z": z, "labels": target[0], "weights": weights}, fixed)
    call, v = Call(kernel.at(parameters), {"Z": z}, [("weights", weights)]), cotangent(given, ())
    other, want = _other(labels, weights, *target[1:]), selection(wanted, 2 + len(parameters))
    found = _solve(call, other, form, normalize, [want[0], False, *want[2:]])[1]
    results = [
        call.result(v * found[k], None if k else 0) if k in found else None
        for k in range(len(want))
    ]
    if want[1] and isinstance(other, Call):  # the two kernels play the same part
        pull = _solve(other, call, form, normalize, (True, False))[1][0]
        results[1] = call.result(v * pull).reshape(other.shapes[0])
    return picked(want, results)
