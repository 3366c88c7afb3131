"""A potential's functions: one call for each block, then a sum."""

import math
from functools import partial
from typing import Any

import numpy as np

from bregkit.checks import common_shape
from bregkit.dask.blocks import aligned, mapped, read, reals
from bregkit.generated._runtime.api.arguments import (
    align,
    align_broadcast,
    align_labels,
    as_array,
    labels,
    number_names,
    refuse_labels,
)
from bregkit.generated._runtime.api.matrix import matched
from bregkit.operations import Operation

# Those functions of a separable potential in which an entry depends on the rest of its row.
_COUPLED = {"score", "simplex_map", "simplex_conjugate", "project", "fenchel_young_loss"}
_COUPLED |= {"log_simplex_map", "label_loss"}
_BATCH = "".join(map(chr, range(0x100, 0x200)))  # letters for the axes outside the signature


def evaluate(operation: Operation, given: dict[str, Any], options: dict[str, Any]) -> Any:
    core = operation.cores[0][operation.outer :]
    own, axis = "nm"[: len(core)], options.pop("axis", -1)
    varying = [k for k in number_names(operation.module, operation.name) if np.ndim(options[k])]
    if any(labels(options[key]) for key in varying):
        raise TypeError("with Dask arrays a parameter has no labels: call .to_numpy() on it")
    dtype, arrays = _read(operation, _by_label(operation, given, options, axis), axis)
    numbers = {key: as_array(key, options.pop(key)) for key in varying}
    if operation.has_target:  # the blocks get one rank, which would hide class labels
        refuse_labels(arrays[0], given["y"], axis)
    if operation.outer:
        arrays = [
            _last(given_name, x, own, axis) for given_name, x in zip(given, arrays, strict=True)
        ]
        P, Q = arrays
        if P.shape[-len(own) :] != Q.shape[-len(own) :]:
            shapes = (x.shape[-len(own) :] for x in arrays)
            raise ValueError("the points of P have shape {}, but those of Q {}".format(*shapes))
        batch, split = _BATCH[: P.ndim + Q.ndim - 2 * len(own)], P.ndim - len(own)
        operands = [(P, batch[:split] + own), (Q, batch[split:] + own)]
        for key, x in numbers.items():
            if x.size not in (1, *x.shape[-1:]) or x.shape[-1] not in (1, P.shape[-1]):
                raise ValueError(f"{key} has shape {x.shape}, and not one number for each entry")
            operands.append((x.reshape(*[1] * (len(own) - 1), -1), own))
    else:
        named = dict(zip(given, arrays, strict=True)) | numbers
        shape = common_shape("arrays", **{key: x.shape for key, x in named.items()})
        spread = (x[(None,) * (len(shape) - x.ndim) + (...,)] for x in named.values())
        arrays = [_last(name, x, own, axis) for name, x in zip(named, spread, strict=True)]
        batch = _BATCH[: arrays[0].ndim - len(own)]
        operands = [(x, batch + own) for x in arrays]
    call = partial(_call, operation.function, varying, options)
    kept = operation.core[2 * operation.outer :]
    coupled = (
        operation.name in _COUPLED or options.get("simplex") or options.get(operation.from_logits)
    )
    if operation.module.KIND != "separable" or coupled:
        sizes = np.broadcast_shapes(*(x.shape[-len(own) :] for x in arrays))
        new = dict(zip("abcd", (sizes[core.index(c)] for c in kept), strict=False))
        operands = aligned(operands, own, batch, math.prod(new.values()))
        result = mapped(call, batch + "".join(new), operands, dtype, **new)
    elif kept:
        result = mapped(call, batch + own, aligned(operands, "", batch + own), dtype)
    else:
        parts = mapped(call, batch + own, aligned(operands, "", batch), summed=own)
        return parts.sum(-1).astype(dtype)
    if operation.core != core or len(core) != 1:
        return result
    return np.moveaxis(result, -1, axis) if shape else result[0]


def _read(operation: Operation, given: dict[str, Any], axis: int) -> tuple[Any, list[Any]]:
    """As `reals`, but class labels stay integers, and get their axis."""
    if not operation.has_labels:
        return reals(given)
    first, second = given
    (dtype, [theta]), classes = reals({first: given[first]}), read(second, given[second])
    arrays = operation.with_label_axis({first: theta, second: classes}, {"axis": axis})
    return dtype, [*arrays.values()]


def _call(function: Any, varying: list[str], options: dict[str, Any], *blocks: Any) -> Any:
    """The last blocks are those of the parameters that are arrays."""
    count = len(blocks) - len(varying)
    return function(*blocks[:count], **options, **dict(zip(varying, blocks[count:], strict=True)))


def _by_label(
    operation: Operation, given: dict[str, Any], options: dict[str, Any], axis: int
) -> dict[str, Any]:
    """Blocks have no labels, so pandas objects are matched now, also the matrices in `options`."""
    names, values = [*given], [*given.values()]
    if operation.has_labels:
        values[1] = align_labels(values[0], values[1], axis)
    elif operation.module.KIND == "matrix":
        keys, rank = operation.numbers, len(operation.cores[0]) - operation.outer
        numbers = [options[key] for key in keys]
        values, numbers = matched(operation.name, [*names, *keys], values, numbers, rank, axis)
        options.update(zip(keys, numbers, strict=True))
    elif operation.outer:
        values[1] = align((names[0], names[1]), values[0], values[1], (axis, axis))
    else:
        values = align_broadcast(names, values)
    return dict(zip(names, values, strict=True))


def _last(name: str, x: Any, own: str, axis: int) -> Any:
    """With the axes of one point last. A lone number is a row of one."""
    if len(own) == 1:
        return np.moveaxis(x if x.ndim else x[None], axis, -1)
    if x.ndim < len(own):
        raise ValueError(f"{name} has shape {x.shape}, but a point is a matrix")
    return x
