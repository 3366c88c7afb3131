"""A kernel's sums over all pairs of points: one task for each pair of blocks, merged in a tree.

A sum may underflow while its logarithm and its ratio to another do not. So sums travel *scaled*:
along the last axis, a power of e and then the numbers that it multiplies.
"""

import math
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any

import dask.array as da
import numpy as np

from bregkit.checks import Array
from bregkit.dask import mutual
from bregkit.dask.blocks import aligned, mapped, reals
from bregkit.dask.shares import weighted
from bregkit.generated._runtime.radial.definitions import OBJECTIVES, Objective
from bregkit.generated._runtime.radial.samples import as_rows
from bregkit.operations import Operation


def _scaled(values: Array, shifts: Array, factor: Any) -> Array:
    """values·exp(shifts)·factor, where the factor may be too large or small for a float."""
    mantissa, doublings = factor.frexp()
    if abs(doublings) < 64:
        return np.column_stack([shifts, values * float(factor)])
    return np.column_stack([shifts + doublings * math.log(2), values * float(mantissa)])


def _plain(x: Array) -> Array:
    half = np.exp(x[..., :1] / 2)
    return np.where(x[..., 1:] == 0, 0, x[..., 1:] * half * half)


def _log(x: Array) -> Any:
    return np.log(x[..., 1]) + x[..., 0]


def _times(x: Array, factor: Array) -> Array:
    values = np.where(factor[..., None] == 0, 0, x[..., 1:] * factor[..., None])
    return np.concatenate([x[..., :1], values], -1)


def _over(x: Array, y: Array) -> Array:
    return np.concatenate([x[..., :1] - y[..., :1], x[..., 1:] / y[..., 1:]], -1)


@np.errstate(all="ignore")
def _added(x: Array, axis: Any, keepdims: bool = False) -> Array:
    shifts = np.where((x[..., 1:] == 0).all(-1, keepdims=True), -np.inf, x[..., :1])
    top = shifts.max(axis, keepdims=True)
    top = np.where(top == -np.inf, 0, top)
    total = np.concatenate([top, (x[..., 1:] * np.exp(shifts - top)).sum(axis, keepdims=True)], -1)
    return total if keepdims else total.squeeze(axis)


def _sum(x: Any, axis: int) -> Any:
    meta = np.empty((0,) * (x.ndim - 1))
    return da.reduction(x, _added, _added, axis, dtype=float, meta=meta) if x.size else x[:, 0]


def _block(
    module: ModuleType, name: str, options: dict[str, Any], y: Array, x: Array, shares: Array,
    *places: Array,
) -> Array:  # fmt: skip
    """What the samples x add to the two sums from which `name` is made, side by side.

    With the `places` of y and x in one sample, pairs below the diagonal count through those above.
    """
    d = y.shape[1] * (name not in ("field", "log_field"))
    shares = shares * (1 + np.sign(places[1][0] - places[0][0]) if places else 1)
    if not shares.sum():
        return np.zeros((len(y), 3 + d))
    setting = module._KERNEL.at([options[key] for key in module.PARAMETERS])
    parts = module.fields.partial_sums(name, setting, y, x, shares, options.get("normalize"))
    return np.hstack([_scaled(*part) for part in parts])


def _sums(
    module: ModuleType, name: str, options: dict[str, Any], y: Any, sample: Any, half: bool = False
) -> tuple[Any, Any]:
    """For each query y, scaled: Σ share·k, or Σ share·k'/r for the mean shift; and Σ share·∇k."""
    operands = [(y, "id"), (sample[0], "jd"), (sample[1], "j")]
    if half:
        places = da.arange(len(y), chunks=y.chunks[:1])
        operands += [(places, "i"), (places, "j")]
    size = 3 + y.shape[1] * (name not in ("field", "log_field"))
    parts = mapped(partial(_block, module, name, options), "ijc", operands, summed="j", c=size)
    return _sum(parts[..., :2], 1), _sum(parts[..., 2:], 1)


def _at_queries(name: str, sums: Array, moments: Array) -> Any:
    if name == "score":
        return _plain(_over(moments, sums))
    if name == "mean_shift":  # where nothing pulls, the point stays
        return np.where(moments[:, 1:] == 0, 0, -_plain(_over(moments, sums)))
    return _log(sums) if name == "log_field" else _plain(sums)[:, 0]


def _mean(hollow: Any, sums: Array, shares: Array) -> Array:
    """The terms of a mean over pairs. `hollow` gives the kernel at zero, to leave i = j out."""
    if hollow:
        own = np.column_stack([0 * shares, -shares * hollow([0.0], [0.0]).item()])
        sums = _added(np.stack([sums, own]), 0)
    return _times(sums, shares)


def _pairs(shares: Array) -> Any:
    """The weight of the pairs with i ≠ j, from the sums of the shares and of their squares."""
    if not (pairs := 1 - shares) > 0:
        raise ValueError("the unbiased estimate needs two samples or more in each of X and Y")
    return pairs


def _value(objective: Objective, definite: bool, means: Array) -> Any:
    c = np.array(objective.coefficients)
    value = c @ _log(means) if objective.logarithmic else _plain(_added(_times(means, c), 0))[0]
    return np.maximum(value, 0) if definite and objective.is_divergence else value


def _gradient(factors: Sequence[int], shares: Array, *moments: Array) -> Array:
    terms = [_times(m, factor * shares) for factor, m in zip(factors, moments, strict=True)]
    return _plain(_added(np.stack(terms), 0))


def _objective(operation: Operation, arrays: list[Any], options: dict[str, Any]) -> Any:
    module, dtype, grad = operation.module, arrays[0].dtype, options["grad"]
    objective = OBJECTIVES["unbiased_mmd2" if options.get("unbiased") else operation.name]
    if len(objective.pairs) > 1:  # its terms cancel
        arrays = [x.astype(float) for x in arrays]
    if objective.logarithmic and not sum(objective.coefficients):
        options["normalize"] = False
    keys = ["weights"] if len(arrays) == 1 else ["x_weights", "y_weights"]
    samples = [weighted(x, key, options.pop(key)) for x, key in zip(arrays, keys, strict=True)]
    at_zero = partial(module.gram, **{key: options[key] for key in module.PARAMETERS})
    means, factors, pulls = [], [], []
    for c, (a, b) in zip(objective.coefficients, objective.pairs, strict=True):
        (x, shares), moves, hollow = samples[a], grad and a == 0, objective.hollow and a == b
        name = "score" if moves else "log_field"
        sums, moments = _sums(module, name, options, x, samples[b], a == b and not moves)
        terms = partial(_mean, hollow and at_zero)
        mean = _sum(mapped(terms, "ic", [(sums, "ic"), (shares, "i")]), 0)
        if hollow:
            factor = (1 / mapped(_pairs, "", [((shares**2).sum(), "")]), "")
            mean = mapped(_times, "c", [(mean, "c"), factor])
            moments = mapped(_times, "ic", [(moments, "ic"), factor])
        elif objective.logarithmic:
            moments = mapped(_over, "ic", [(moments, "ic"), (mean, "s")])
        means.append(mean)
        if moves:
            factors.append(c * (1 + (a == b)))
            pulls.append((moments, "ic"))
    combine = partial(_value, objective, module._KERNEL.definite)
    value = mapped(combine, "", [(da.stack(means), "tc")], dtype)
    if not grad:
        return value
    operands = [(samples[0][1], "i"), *pulls]
    return value, mapped(partial(_gradient, factors), "id", operands, dtype, d=arrays[0].shape[1])


def _gram(operation: Operation, X: Any, Y: Any, W: Any, options: dict[str, Any]) -> Any:
    call, operands = partial(operation.function, **options), [(X, "id"), (Y, "jd")]
    if operation.name == "gram":
        return mapped(call, "ij", aligned(operands, "d", "ij"), X.dtype)
    [W] = reals({"W": W})
    if W.ndim not in (1, 2) or len(W) != len(Y):
        raise ValueError(
            f"W has shape {W.shape}; it needs a row for each of the {len(Y)} points of Y"
        )
    q = "q" * (W.ndim - 1)
    operands = aligned([*operands, (W, "j" + q)], "d", "i" + q)
    return mapped(call, "ij" + q, operands, summed="j").sum(1).astype(X.dtype)


def evaluate(operation: Operation, given: dict[str, Any], options: dict[str, Any]) -> Any:
    module, name = operation.module, operation.name
    given = {role.rstrip("_"): x for role, x in given.items()}  # a parameter may have its name
    other = given.pop("W", None), given.pop("labels", None)
    originals = reals(given)
    arrays = as_rows(dict(zip(given, originals, strict=True)), queries=operation.core[:1] == ["m"])
    shape, dtype = originals[0].shape, originals[0].dtype
    if name.startswith("gram"):
        return _gram(operation, arrays[0], arrays[1], other[0], options)
    if not operation.core:
        if name == "qmi":
            result = mutual.evaluate(module, arrays[0], other[1], options)
        else:
            result = _objective(operation, arrays, options)
        return (result[0], result[1].reshape(shape)) if options["grad"] else result
    [(y, _)], sample = (
        aligned([(arrays[0], "id")], "d"),
        weighted(arrays[1], "weights", options.pop("weights")),
    )
    sums, moments = _sums(module, name, options, y, sample)
    if name == "force":
        return mapped(_plain, "id", [(moments, "ic")], dtype, d=y.shape[1]).reshape(shape)
    finish = partial(_at_queries, name)
    if operation.core == ["m"]:
        return mapped(partial(finish, moments=None), "i", [(sums, "is")], dtype)
    operands = [(sums, "is"), (moments, "ic")]
    return mapped(finish, "id", operands, dtype, d=y.shape[1]).reshape(shape)
