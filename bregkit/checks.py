"""Argument checks shared by the methods. Each error names the argument and the entry."""

from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bregkit.generated._runtime.api.arguments import floats, number_names, slack
from bregkit.generated._runtime.api.matrix import Interval, checked

Array: TypeAlias = NDArray[Any]
_POSITIVE = Interval(0, np.inf, "(0, oo)")


def real(name: str, value: ArrayLike) -> Array:
    """`value` in float32 if it has that type, or else in float64."""
    return floats((name,), (value,))[1][0]


def first(mask: ArrayLike) -> tuple[int, ...]:
    return tuple(map(int, np.argwhere(mask)[0]))


def entry(name: str, index: tuple[object, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def forbid(name: str, x: Array, wrong: Array, fault: str) -> None:
    if wrong.any():
        index = first(wrong)
        raise ValueError(f"{entry(name, index)} = {x[index]} {fault}")


def weights(name: str, value: ArrayLike) -> Array:
    """Finite numbers that are not negative."""
    x = real(name, value)
    forbid(name, x, ~((x >= 0) & (x < np.inf)), "is outside [0, oo)")
    return x


def _sums(rows: Array) -> Any:
    return np.einsum("...i->...", rows, dtype=float)  # quick on short rows too


def off_simplex(x: Array, axis: int) -> Array:
    return np.asarray(abs(_sums(np.moveaxis(x, axis, -1)) - 1) > slack(x.shape[axis]))


def nonnegative(name: str, x: Array, axis: int = -1) -> Array:
    """Probabilities, with 0 for those that rounding took below it."""
    if not (negative := x < 0).any():
        return x
    deficit = -np.where(negative, x, 0).sum(axis, float, keepdims=True)
    forbid(name, x, negative & (deficit > slack(x.shape[axis])), "is a negative probability")
    return np.where(negative, 0, x)


def chance(name: str, x: Array) -> Array:
    """Probabilities of single events, with 0 or 1 for those that rounding took beyond."""
    if not ((x < 0) | (x > 1)).any():
        return x
    forbid(name, x, abs(x - 0.5) > 0.5 + slack(2), "is outside [0, 1]")
    return np.asarray(x.clip(0, 1))


def distribution(name: str, value: ArrayLike, axis: int = -1) -> Array:
    """The points of the simplex that these probabilities round, with `axis` moved last.

    It is `targets.on_simplex`, but copies nothing where the sums are 1 to the last digits.
    NaN passes, and spoils its own row.
    """
    x = real(name, value)
    if not x.ndim:
        raise ValueError(f"{name} must hold one probability for each outcome, not one number")
    x = nonnegative(name, x, axis)
    rows = x if axis == -1 else np.moveaxis(x, axis, -1)
    miss = abs((sums := _sums(rows)) - 1)
    if (rounded := miss > 4 * np.finfo(x.dtype).eps).any():
        if (wrong := miss > slack(x.shape[axis])).any():
            index: list[Any] = list(first(wrong))
            index.insert(axis % x.ndim, ":")
            row = entry(name, tuple(index) * (x.ndim > 1))
            raise ValueError(f"{row} sums to {sums[first(wrong)]:.9g}, not 1")
        rows = (rows / np.where(rounded, sums, 1)[..., None]).astype(x.dtype, copy=False)
    return rows if rows.max(initial=0) <= 1 else np.minimum(rows, 1)


def common_shape(what: str, **shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(f"the {what} do not broadcast: {listed}") from None


def numbers(module: ModuleType, parameters: Mapping[str, Any]) -> None:
    """A method arranges and selects the rows itself, so no array could be lined up with them."""
    for name in number_names(module, module.__all__[0]):
        if np.ndim(parameters.get(name, 0)):
            raise TypeError(
                f"{name} must be one real number here: only a module's own functions take an array"
            )


def emitted(module: ModuleType, name: str, parameters: Mapping[str, float]) -> Callable[..., Any]:
    """A function of an emitted module, with its parameters filled in."""
    if not (isinstance(module, ModuleType) and hasattr(module, "mirror_map")):
        raise TypeError(
            "the potential must be an emitted module, such as bregkit.generated.shannon or "
            f"bregkit.compile(declaration), not {type(module).__name__}"
        )
    if not hasattr(module, name):
        needs = " and defined between 0 and 1" * name.startswith("simplex")
        raise ValueError(f"this potential has no {name}: it must be strictly convex{needs}")
    numbers(module, parameters)
    return partial(getattr(module, name), **parameters)


def count(name: str, value: int) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(value)


def shape(size: int | tuple[int, ...]) -> tuple[int, ...]:
    return tuple(np.atleast_1d(size).tolist())


def cholesky(name: str, x: Array) -> Array:
    """The lower factors of matrices that are symmetric up to rounding. NaN passes."""
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise ValueError(f"{name} must be a square matrix, but has shape {x.shape}")
    forbid(name, x, np.isinf(x), "is not finite")
    sizes = np.sqrt(abs(np.diagonal(x, 0, -2, -1)))
    slack = np.sqrt(np.finfo(x.dtype).eps) * sizes[..., None] * sizes[..., None, :]
    if (abs(x - x.mT) > slack).any():  # it may be a computed inverse, or have been in float32
        with np.errstate(all="ignore"):
            checked(name, x.astype(float), float(np.finfo(x.dtype).eps), _POSITIVE)
    spoilt = np.isnan(x).any((-2, -1), keepdims=True)
    x = np.where(spoilt, np.eye(x.shape[-1], dtype=x.dtype), x / 2 + x.mT / 2)
    try:
        return np.where(spoilt, np.nan, np.linalg.cholesky(x))
    except np.linalg.LinAlgError:
        sizes = np.where(sizes > 0, sizes, 1)
        least = np.linalg.eigvalsh(x / sizes[..., None] / sizes[..., None, :])[..., 0]
        raise ValueError(
            f"{entry(name, first(least == least.min()))} is not positive definite: its least "
            f"eigenvalue is {least.min():.6g}, in units that make its diagonal ±1"
        ) from None
