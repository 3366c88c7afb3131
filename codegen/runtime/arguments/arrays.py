"""What users pass, turned into float arrays, and results handed back."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.ma import is_masked  # now: a fork during an import would hang the child
from numpy.typing import ArrayLike, NDArray

from ..numbers.lanes import DOUBLE, SINGLE, Format
from .labels import align_broadcast, labels

Array: TypeAlias = NDArray[Any]
FORMATS = {format.dtype: format for format in (SINGLE, DOUBLE)}


class Lazy(TypeError):
    """An argument is a Dask array. An emitted function catches this, and returns a lazy result."""


class Inexact(ValueError):
    """An argument has an integer that float64 cannot hold."""


def is_lazy(value: Any) -> bool:
    return hasattr(value, "__dask_graph__") and isinstance(value.__dask_graph__(), Mapping)


def _is_masked(value: Any, ndim: int) -> bool:
    """NumPy drops the masks of the rows in a list."""
    if isinstance(value, list | tuple):
        return ndim > 1 and any(_is_masked(row, ndim - 1) for row in value)
    return bool(is_masked(value))


def _number(entry: Any) -> float | int:
    if isinstance(entry, str | bytes | np.complexfloating):  # which `float` would take
        raise TypeError(f"it has the entry {entry!r}")
    nearest = float(entry)
    return int(entry) if isinstance(entry, Integral) and int(entry) != nearest else nearest


def _may_mix(value: Any) -> bool:
    """Whether this may hold integers beside floats, which NumPy would round without a word."""
    if len(labels(value)) == 2:
        return any(dtype.kind in "iu" for dtype in value.dtypes)
    return isinstance(value, list | tuple)


def real(name: str, value: ArrayLike) -> Array:
    """The numbers, unrounded. The result holds objects if some are integers that no type fits."""
    if is_lazy(value):
        raise Lazy(f"{name} is a Dask array, and this function is not lazy: call .compute() on it")
    try:
        array = np.asarray(value)
        if array.dtype == float and _may_mix(value) and (abs(array) >= 2**DOUBLE.bits).any():
            array = np.asarray(cast(Any, value).astype(object) if labels(value) else value, object)
        if array.dtype == object:  # astype would take None for NaN
            numbers = [*map(_number, array.flat)]
            dtype = object if int in map(type, numbers) else float
            array = np.array(numbers, dtype).reshape(array.shape)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name} is not an array of real numbers: {error}") from None
    if _is_masked(value, array.ndim):
        raise TypeError(f"{name} has masked entries; fill or drop them first")
    if array.dtype.kind not in "biufO" or array.dtype.itemsize > 8:
        raise TypeError(f"{name} has dtype {array.dtype}; it must fit float32 or float64")
    return array


def inexact(array: Array) -> Array | None:
    """Where an array from `real` has integers that float64 would round; None if it has none."""
    if array.dtype == object:
        return np.asarray(array != array.astype(float).astype(object), bool)
    if array.dtype.kind == "f" or array.dtype.itemsize < 8 or not array.size:
        return None
    if max(-int(array.min()), int(array.max())) <= 2**DOUBLE.bits:
        return None
    with np.errstate(invalid="ignore"):  # the largest integers round to beyond their type
        rounded = array.astype(float)
        mask = (rounded.astype(array.dtype) != array) | (rounded >= np.iinfo(array.dtype).max)
    return np.asarray(mask) if mask.any() else None


def floats(
    names: tuple[str, ...], values: Sequence[ArrayLike], *, align: bool = True, exact: bool = True
) -> tuple[Format, list[Array]]:
    """The arrays in one float type, by NumPy's promotion: Python scalars have no say.

    With `align`, pandas objects are matched by label along the axes that meet when they broadcast;
    beside a cotangent "v" they must match already. With `exact`, an integer that would be rounded
    raises `Inexact`: the difference of two times in nanoseconds would be lost.
    """
    dtype: Any = getattr(values[0], "dtype", None)
    found: list[Any] = [*values]
    if type(found[-1]) is float and dtype is DOUBLE.dtype:  # as a cotangent of 1.0 often is
        found[-1] = np.array(found[-1])
    for value in found:
        if type(value) is not np.ndarray or value.dtype is not dtype:
            break
    else:
        if format := FORMATS.get(dtype):
            return format, found
    if align and sum(hasattr(value, "iloc") for value in values) > 1:
        if "v" in names:
            align_broadcast(names, values[: names.index("v")], fixed=True)
        else:
            values = align_broadcast(names, values)
    arrays = [real(name, value) for name, value in zip(names, values, strict=False)]
    for name, array in zip(names, arrays, strict=False):
        if exact and (mask := inexact(array)) is not None:
            raise Inexact(
                f"{name} has the integer {array[mask][0]}, which float64 would round: subtract "
                "a common origin first, or convert to floats if the last digits do not matter"
            )
    typed = (v if type(v) in (int, float) else a for v, a in zip(values, arrays, strict=False))
    common = np.result_type(*typed)
    format = SINGLE if common.kind == "f" and common.itemsize <= 4 else DOUBLE
    return format, [array.astype(format.dtype, copy=False) for array in arrays]


def broadcast(names: tuple[str, ...], arrays: list[Array]) -> tuple[Array, Array]:
    """The first and the last array, in one shape."""
    x, y = arrays[0], arrays[-1]
    if x.shape != y.shape:
        try:  # three times as fast as np.broadcast_arrays
            x, y = np.nditer((x, y), ("multi_index", "zerosize_ok"), order="C").itviews
        except ValueError:
            shapes = f"{names[0]} has shape {x.shape} and {names[1]} has shape {y.shape}"
            raise ValueError(f"{shapes}, which do not broadcast") from None
    return x, y


def axis_last(x: Array, axis: int) -> Array:
    """A lone number is a row of one."""
    x = x if x.ndim else x[None]
    if axis == -1:
        return x
    k = normalize_axis_index(axis, x.ndim)
    return x.transpose(*range(k), *range(k + 1, x.ndim), k)


def axis_back(x: Array, axis: int) -> Array:
    """The inverse of `axis_last`."""
    if axis == -1:
        return x
    k = normalize_axis_index(axis, x.ndim)
    return x.transpose(*range(k), -1, *range(k, x.ndim - 1))  # several times as fast as np.moveaxis


def deliver(result: Array, out: Array | None) -> Any:
    """`out` is written last, so it may overlap an input, and an error leaves it as it was."""
    if out is None:
        return result if result.ndim else result[()]
    if not isinstance(out, np.ndarray) or out.dtype.kind != "f":
        raise TypeError("out must be a NumPy array of floats")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if out.shape != result.shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {result.shape}")
    np.copyto(out, result)
    return out
