# Written by bregkit; do not edit. Digest of the lines below: 542f8fdcb2125f1ee90d
# mypy: ignore-errors
"""A declaration's parameters, checked against their ranges. Each is a number or an array."""

import numbers
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .arrays import Array, real


class Parameter(NamedTuple):
    name: str
    range: str = "(-oo, oo)"
    least: float = -sys.float_info.max
    greatest: float = sys.float_info.max


class Varying(TypeError):
    """A parameter is an array, in code that takes numbers. An emitted function catches this."""


class NotEntrywise(ValueError):
    """This call cannot take its parameters entry by entry; its message says why."""


class Entrywise(np.ndarray[Any, Any]):
    """A parameter in float64 that broadcasts against the inputs, which `checked` lets through."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from a parameter is a plain array."""
        return array[()] if return_scalar else np.asarray(array)


def varies(values: Sequence[Any]) -> bool:
    return Entrywise in map(type, values)


def varies_along(values: Sequence[Any], axis: int, ndim: int) -> bool:
    """Whether some value changes along this axis of the `ndim` that it broadcasts to."""
    k = normalize_axis_index(axis, ndim) - ndim
    return any(type(x) is Entrywise and x.ndim >= -k and x.shape[k] > 1 for x in values)


def entrywise(array: Any) -> Array:
    return np.asarray(array, float).view(Entrywise)


def as_array(name: str, value: Any) -> Array:
    try:
        return real(name, value).astype(float, copy=False)
    except TypeError as error:  # also for a Dask array: no block could be cut without it
        raise TypeError(f"{name} must be one real number or an array of them: {error}") from None


def _not_a_float(parameter: Parameter, value: Any) -> Any:
    name = parameter.name
    array = as_array(name, value)
    if not array.ndim:
        return array[()]
    if array.size and not parameter.least <= array.min() <= array.max() <= parameter.greatest:
        index = np.argwhere(~((parameter.least <= array) & (array <= parameter.greatest)))[0]
        entry = f"{name}{index.tolist()} = {array[*index]}"
        raise ValueError(f"{entry} is outside its range {parameter.range}")
    if type(value) is not Entrywise:
        raise Varying(f"{name} must be one real number here, not an array of shape {array.shape}")
    return value


def checked(parameters: Sequence[Parameter], values: Sequence[Any]) -> tuple[Any, ...]:
    """The values as floats, but for those that are `Entrywise`. Other arrays raise `Varying`."""
    found = []
    for parameter, value in zip(parameters, values, strict=True):
        if not isinstance(value, float | numbers.Real):
            value = _not_a_float(parameter, value)
            if value.ndim:
                found.append(value)
                continue
        if not parameter.least <= (number := float(value)) <= parameter.greatest:
            raise ValueError(f"{parameter.name} = {value} is outside its range {parameter.range}")
        found.append(number)
    return tuple(found)


def with_step(
    parameters: Sequence[Parameter], values: Sequence[Any]
) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The parameters' values, checked; and the step, if one follows them."""
    count = len(parameters)
    given = checked(parameters, values[:count]) if count else ()
    return given, checked([Parameter("step")], values[count:]) if len(values) > count else ()
