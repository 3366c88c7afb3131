"""Argument checks shared by the methods. Each error names the argument and the entry."""

from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bregkit.generated._runtime.arrays import floats

Array: TypeAlias = NDArray[Any]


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


def slack(n: int) -> float:
    """How far from 1 rounding to float32 can take a sum of n probabilities."""
    return float(2.0**-23 * (8 + n**0.5))


def off_simplex(x: Array, axis: int) -> Array:
    sums = np.einsum("...i->...", np.moveaxis(x, axis, -1), dtype=float)  # quick on short rows too
    return np.asarray(abs(sums - 1) > slack(x.shape[axis]))


def distribution(name: str, value: ArrayLike, axis: int = -1) -> Array:
    """Probabilities along `axis`, which is moved last. NaN passes, and spoils its own row."""
    x = real(name, value)
    if not x.ndim:
        raise ValueError(f"{name} must hold one probability for each outcome, not one number")
    forbid(name, x, x < 0, "is a negative probability")
    if (wrong := off_simplex(x, axis)).any():
        index: list[Any] = list(first(wrong))
        index.insert(axis % x.ndim, slice(None))
        row = entry(name, tuple(":" if i == slice(None) else i for i in index if x.ndim > 1))
        raise ValueError(f"{row} sums to {x[tuple(index)].sum(dtype=np.float64):.9g}, not 1")
    return np.moveaxis(x, axis, -1)


def common_shape(what: str, **shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(f"the {what} do not broadcast: {listed}") from None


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
    forbid(name, x, abs(x - x.mT) > slack, f"shows that {name} is not symmetric")
    spoilt = np.isnan(x).any((-2, -1), keepdims=True)
    x = np.where(spoilt, np.eye(x.shape[-1], dtype=x.dtype), x / 2 + x.mT / 2)
    try:
        return np.where(spoilt, np.nan, np.linalg.cholesky(x))
    except np.linalg.LinAlgError:
        least = np.linalg.eigvalsh(x)[..., 0]
        which = entry(name, first(least == least.min()))
        message = f"{which} is not positive definite: its least eigenvalue is {least.min():.6g}"
        raise ValueError(message) from None
