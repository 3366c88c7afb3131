# Written by bregkit; do not edit. Digest of the lines below: 6c35fac978afc5f1df89
# mypy: ignore-errors
"""Quadratic mutual information between points and their labels, or a continuous target.

With K and L the two Gram matrices, it is a divergence of the means of K⊙L, of K times that of L,
and of the products of their rows' means. Only the first needs L itself, a tile at a time.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..big import Big
from ..cotangents import Cotangents, Wanted
from ..pair import FULL
from . import precise
from .calls import Call, Progress, Target, require_finite
from .definitions import OBJECTIVES
from .objectives import Mean, Move, evaluate, mean
from .pullback import cotangent, picked, selection
from .radial import Kernel, Level
from .samples import Sample
from .sources import same_label
from .tiles import CLASSES, RIGHT

_FORMS = ("euclidean", "cauchy_schwarz")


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
    call: Call, target: Target, rows: Array, wanted: Sequence[bool], options: int, level: Level
) -> list[Mean]:
    """`rows` are the means of the rows of L."""
    [z] = call.samples
    joint = mean(call, level, (0, 0), wanted, target=target, options=options)
    w, count = z.column[:, 0], z.total * z.total
    overall = Sample(z.x, w * rows).total / z.total
    twice = Sample(z.x, np.column_stack([w, w * rows]))
    both = partial(call.both, level, twice, twice, options=RIGHT, shared=True)

    def totals(found: Any) -> tuple[Big, Big]:
        require_finite(level, sums := w * found.sums()[:, 0])
        marginal, cross = (Sample(z.x, terms).total for terms in (sums, sums * rows))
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


def _refined(call: Call, codes: Array, means: list[Big]) -> list[Big]:
    """The three means for sorted classes, in double words."""
    if means[0] is means[1]:
        return means
    [z], total = call.samples, partial(precise.total, call, bits=FULL)
    weights, one = precise.exact_weights(z), Big(1, 0, 4 * FULL)
    spans = [*starmap(slice, pairwise([0, *np.cumsum(np.bincount(codes)).tolist()]))]
    sizes = [sum(weights[span], Fraction(0)) for span in spans]
    classes = (Sample(z.x[span], z.column[span, 0]) for span in spans)
    shares = (w * sizes[code] for w, code in zip(weights, codes.tolist(), strict=True))
    mixed, whole = precise.weighted(zip(z.x.tolist(), shares, strict=True), call.d), sum(sizes)
    found = [
        sum((total(c, c) for c in classes), one * 0) / whole**2,
        one * total(z, z) * sum(size**2 for size in sizes) / whole**4,
        one * total(mixed, z) / whole**3,
    ]
    return found if all(abs(value) < math.inf for value in found) else means


def _solve(
    call: Call, other: Call | Array, form: str, normalize: bool, wanted: Sequence[bool]
) -> tuple[Any, dict[int, Array]]:
    """`other` is the codes of the labels, or the target with its own kernel."""
    if form not in _FORMS:
        raise ValueError(f"form must be 'euclidean' or 'cauchy_schwarz', not {form!r}")
    [z], definite = call.samples, call.kernel.definite
    n, size = len(z.x), len(other.samples[0].x if isinstance(other, Call) else other)
    if size != n:
        raise ValueError(f"there are {n} samples but {size} labels")
    mass = call.mass() if normalize and form == "euclidean" else None
    order, call.planned = np.arange(n), 2 * n * n
    if isinstance(other, Call):
        [t], kernel = other.samples, other.kernel
        mass = None if mass is None else mass * other.mass()
        definite = definite and kernel.definite
        call.levels = min(call.levels, other.levels, key=len)
        rows = other.climb(lambda level: _row_means(other, level), other.levels[-2:])
        target = Target(t.x, lambda level: kernel.source(level, "value", ""), other.setting.address)
        refined: Callable[[list[Big]], list[Big]] = list
    else:
        order = np.argsort(other, kind="stable")
        codes, weights = other[order], None if z.weights is None else z.weights[order]
        call.samples = [z := Sample(z.x[order], weights)]
        rows = (np.bincount(codes, weights) / float(z.total))[codes]
        target = Target(codes[:, None], lambda level: same_label(level[0]))
        refined = partial(_refined, call, codes)
    means_at = partial(_means, call, target, rows, wanted, CLASSES * (not target.parameters))
    objective = OBJECTIVES[f"{form}_divergence"]
    value, gradients = evaluate(call, objective, means_at, wanted, mass, definite, refined)
    if wanted[0]:
        gradients[0] = gradients[0][np.argsort(order)]
    return value, gradients


def _row_means(call: Call, level: Level) -> Array:
    [t] = call.samples
    sums = call.run(level, t, t, "value", options=RIGHT).sums()[:, 0]
    require_finite(level, sums)
    return sums / float(t.total)


def _other(
    labels: Any, weights: Any, module: Any, given: Mapping[str, float] | None
) -> Call | Array:
    if module is None:
        if given is not None:
            raise TypeError("target_params needs a target_kernel")
        return class_codes(labels)
    if getattr(module, "KIND", None) != "radial":
        raise TypeError(f"target_kernel must be a kernel's emitted module, not {module!r}")
    if set(given := given or {}) != set(module.PARAMETERS):
        raise TypeError(f"target_params must give {[*module.PARAMETERS]}, not {[*given]}")
    setting = module._KERNEL.at([given[name] for name in module.PARAMETERS])
    return Call(setting, {"labels": labels}, [("weights", weights)])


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
    call = Call(kernel.at(parameters), {"Z": z}, [("weights", weights)], progress)
    other = _other(target[0], weights, *target[1:])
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
    call, v = Call(kernel.at(parameters), {"Z": z}, [("weights", weights)]), cotangent(given, ())
    other, want = _other(target[0], weights, *target[1:]), selection(wanted, 2 + len(parameters))
    found = _solve(call, other, form, normalize, [want[0], False, *want[2:]])[1]
    results = [
        call.result(v * found[k], None if k else 0) if k in found else None
        for k in range(len(want))
    ]
    if want[1] and isinstance(other, Call):  # the two kernels play the same part
        pull = _solve(other, call, form, normalize, (True, False))[1][0]
        results[1] = call.result(v * pull).reshape(other.shapes[0])
    return picked(want, results)
