"""A kernel's sums at each query: one task for each pair of blocks, merged in a tree.

A sum may underflow while its logarithm and its ratio to another do not. So sums travel *scaled*:
along the last axis, a power of e and then the numbers that it multiplies.
"""

import math
from functools import partial
from types import ModuleType
from typing import Any

import dask.array as da
import numpy as np

from bregkit.checks import Array
from bregkit.dask import mutual, objectives
from bregkit.dask.blocks import aligned, mapped, reals
from bregkit.dask.shares import weighted
from bregkit.generated._runtime.api.radial import as_rows, by_columns, by_rows, ours, power_of_e
from bregkit.operations import Operation


def _scaled(values: Array, shifts: Array, factor: Any) -> Array:
    """values·exp(shifts)·factor, where the factor may be too large or small for a float."""
    size = float(factor.frexp()[1]) * math.log(2)
    power = round(size) if 44 < abs(size) < math.inf else 0  # whole numbers add up exactly
    rest = ours(factor) * power_of_e(-power)
    return np.column_stack([shifts + power, values * float(rest)])


def _plain(x: Array) -> Array:
    half = np.exp(x[..., :1] / 2)
    return np.where(x[..., 1:] == 0, 0, x[..., 1:] * half * half)


def _log(x: Array) -> Any:
    return np.log(x[..., 1]) + x[..., 0]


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
    module: ModuleType, name: str, options: dict[str, Any], y: Array, x: Array, shares: Array
) -> Array:
    """What the samples x add to the two sums from which `name` is made, side by side."""
    d = y.shape[1] * (name not in ("field", "log_field"))
    if not shares.sum():
        return np.zeros((len(y), 3 + d))
    setting = module._KERNEL.at([options[key] for key in module.PARAMETERS])
    parts = module.fields.partial_sums(name, setting, y, x, shares, options.get("normalize"))
    return np.hstack([_scaled(*part) for part in parts])


def _sums(
    module: ModuleType, name: str, options: dict[str, Any], y: Any, x: Any, weights: Any
) -> tuple[Any, Any]:
    """For each query y, scaled: Σ share·k, or Σ share·k'/r for the mean shift; and Σ share·∇k."""
    operands = [(y, "id"), (x, "jd"), (weights / weights.sum(), "j")]
    size = 3 + y.shape[1] * (name not in ("field", "log_field"))
    parts = mapped(partial(_block, module, name, options), "ijc", operands, summed="j", c=size)
    return _sum(parts[..., :2], 1), _sum(parts[..., 2:], 1)


def _at_queries(name: str, sums: Array, moments: Array) -> Any:
    if name == "score":
        return _plain(_over(moments, sums))
    if name == "mean_shift":  # where nothing pulls, the point stays
        return np.where(moments[:, 1:] == 0, 0, -_plain(_over(moments, sums)))
    return _log(sums) if name == "log_field" else _plain(sums)[:, 0]


def _gram(operation: Operation, X: Any, Y: Any, W: Any, dtype: Any, options: dict[str, Any]) -> Any:
    call, operands = partial(operation.function, **options), [(X, "id"), (Y, "jd")]
    if operation.name == "gram":
        return mapped(call, "ij", aligned(operands, "d", "ij"), dtype)
    [W] = reals({"W": W})[1]
    if W.ndim not in (1, 2) or len(W) != len(Y):
        raise ValueError(
            f"W has shape {W.shape}; it needs a row for each of the {len(Y)} points of Y"
        )
    q = "q" * (W.ndim - 1)
    operands = aligned([*operands, (W, "j" + q)], "d", "i" + q)
    return mapped(call, "ij" + q, operands, summed="j").sum(1).astype(dtype)


def _by_label(given: dict[str, Any], options: dict[str, Any]) -> None:
    """Blocks have no labels, so pandas objects are matched now."""
    points = [name for name in given if name in ("X", "Y", "Z")]
    first, last = points[0], points[-1]
    given[last] = by_columns(points, given[first], given[last])
    for owner, keys in ((first, ["x_weights"]), (last, ["W", "labels", "weights", "y_weights"])):
        own = {key: x for key, x in (given | options).items() if key in keys}
        for key, x in zip(own, by_rows({owner: given[owner], **own})[1:], strict=True):
            (given if key in given else options)[key] = x


def evaluate(operation: Operation, given: dict[str, Any], options: dict[str, Any]) -> Any:
    module, name = operation.module, operation.name
    given = {role.rstrip("_"): x for role, x in given.items()}  # a parameter may have its name
    _by_label(given, options)
    other = given.pop("W", None), given.pop("labels", None)
    dtype, originals = reals(given)
    arrays = as_rows(dict(zip(given, originals, strict=True)), queries=operation.core[:1] == ["m"])
    shape = originals[0].shape
    if name.startswith("gram"):
        return _gram(operation, arrays[0], arrays[1], other[0], dtype, options)
    if not operation.core:
        if name == "qmi":
            result = mutual.evaluate(module, arrays[0], other[1], dtype, options)
        else:
            result = objectives.evaluate(operation, arrays, dtype, options)
        return (result[0], result[1].reshape(shape)) if options["grad"] else result
    [(y, _)], sample = (
        aligned([(arrays[0], "id")], "d"),
        weighted(arrays[1], "weights", options.pop("weights")),
    )
    sums, moments = _sums(module, name, options, y, *sample)
    if name == "force":
        return mapped(_plain, "id", [(moments, "ic")], dtype, d=y.shape[1]).reshape(shape)
    finish = partial(_at_queries, name)
    if operation.core == ["m"]:
        return mapped(partial(finish, moments=None), "i", [(sums, "is")], dtype)
    operands = [(sums, "is"), (moments, "ic")]
    return mapped(finish, "id", operands, dtype, d=y.shape[1]).reshape(shape)
