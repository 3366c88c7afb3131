# Written by bregkit; do not edit. Digest of the lines below: 6934df9ffb679920786b
# mypy: ignore-errors
"""From the arguments of a matrix potential's function to its `Geometry`, and back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import Array, Inexact, axis_back, axis_last, deliver, floats, real
from ..arguments.cotangents import Cotangents, Wanted, asked, fitted, like
from ..arguments.labels import labels
from ..arguments.targets import refuse_labels
from ..formulas.formula import Parameter, checked
from ..formulas.integers import double_words
from .batches import Job
from .frames import matched
from .geometry import Geometry, WithSimplex
from .spectra import definite
from .symmetric import EPS, Spectrum


class Definite(NamedTuple):
    """A parameter that is a symmetric positive definite matrix."""

    name: str


def _eps(value: Any) -> float:
    dtype = np.asarray(value).dtype
    return float(np.finfo(dtype).eps) if dtype.kind == "f" else EPS


def _square(name: str, x: Array) -> Array:
    if x.ndim < 2 or x.shape[-1] != x.shape[-2] or not x.shape[-1]:
        raise ValueError(
            f"{name} is not a square matrix in its last two axes: it has shape {x.shape}"
        )
    return x


def _key(parameter: Parameter | Definite, value: Any) -> Any:
    """A number, or a matrix's entries and how they were rounded."""
    if isinstance(parameter, Parameter):
        return checked([parameter], [value])[0]
    name = parameter.name
    A = _square(name, floats((name,), (value,))[1][0])
    if A.ndim > 2 or not np.isfinite(A).all():
        raise ValueError(f"{name} must be one matrix of finite numbers")
    return name, A.astype(float, copy=False).tobytes(), len(A), _eps(value)


@lru_cache(maxsize=8)
def _geometry(make: Callable[..., Geometry], eps: float, *keys: Any) -> Geometry:
    """The same matrices come with call after call."""

    def factorised(name: str, entries: bytes, n: int, eps: float) -> Spectrum:
        return definite(name, np.frombuffer(entries).reshape(n, n), eps)

    with np.errstate(all="ignore"):
        return make(eps, *(factorised(*key) if isinstance(key, tuple) else key for key in keys))


@dataclass(frozen=True)
class Functions:
    """`geometry(eps, *parameters)` is the potential, for inputs that were rounded to `eps`."""

    rank: int
    parameters: Sequence[Parameter | Definite]
    geometry: Callable[..., Geometry]
    signatures: dict[str, str]

    def _floats(
        self, name: str, roles: tuple[str, ...], values: list[Any], axis: int
    ) -> tuple[list[Array], list[Array]]:
        """The arrays, and what their rounding lost if that matters. The divergences of a quadratic
        form depend on p - q alone, which is exact for integers of over 100 bits."""
        try:
            return floats(roles, values, align=False)[1], []
        except Inexact:
            is_quadratic = any(isinstance(parameter, Definite) for parameter in self.parameters)
            if not (is_quadratic and "divergence" in name):
                raise
            given = map(real, roles, values)
            parts = [double_words(x.ravel()).reshape(2, *x.shape) for x in given]
            if any((abs(low) >= 1 / EPS).any() for _, low in parts):  # two floats are too few
                raise
        return [high for high, _ in parts], [axis_last(low, axis) for _, low in parts]

    def _prepared(
        self, name: str, named: dict[str, Any], given: Sequence[Any], axis: int, *options: Any
    ) -> tuple[Job, list[Array], tuple[int, ...]]:
        """The job, the arrays with their core axes last, and the shape of the batch."""
        roles, rank = tuple(role for role in named if role != "v"), self.rank
        values = [named[role] for role in roles]
        given, steps = given[: len(self.parameters)], given[len(self.parameters) :]
        if any(map(labels, (*values, *given))):
            names = [*roles, *(parameter.name for parameter in self.parameters)]
            values, given = matched(name, names, values, given, rank, axis)
        arrays, lost = self._floats(name, roles, values, axis)
        if "y" in roles and rank == 1:
            refuse_labels(values[0], values[1], axis)
        if rank == 2:
            arrays = [*map(_square, roles, arrays)]
        elif not (arrays := [axis_last(x, axis) for x in arrays])[0].shape[-1]:
            raise ValueError(f"rows of {roles[0]} are empty")
        shapes = (
            f"{roles[0]} has shape {arrays[0].shape} and {roles[-1]} has shape {arrays[-1].shape}"
        )
        if arrays[0].shape[-1] != arrays[-1].shape[-1]:
            raise ValueError(f"{shapes}, so their points differ in size")
        batches = [x.shape[:-rank] for x in arrays]
        try:
            is_table = name.startswith("pairwise")
            batch = batches[0] + batches[1] if is_table else np.broadcast_shapes(*batches)
        except ValueError:
            raise ValueError(f"{shapes}, which do not broadcast") from None
        if options:
            [step], [simplex] = steps, options
            if simplex not in (True, False):
                raise TypeError(f"simplex must be True or False, not {simplex!r}")
            options = checked([Parameter("step")], [step])[0], bool(simplex)
        eps = max(_eps(named[role]) for role in roles)
        geometry = _geometry(self.geometry, eps, *map(_key, self.parameters, given))
        if options and options[1] and not isinstance(geometry, WithSimplex):
            raise ValueError("this potential has no step on the simplex")
        return Job(geometry, name, [*named], options, lost), arrays, batch

    def _axes(self, name: str) -> int:
        """How many core axes the result has."""
        result = self.signatures[name].partition("->")[2]
        return 0 if result in ("()", "(a,b)") else result.count(",") + 1

    def call(
        self, name: str, named: dict[str, Any], given: Any, axis: int, out: Any, *options: Any
    ) -> Any:
        job, arrays, batch = self._prepared(name, named, given, axis, *options)
        with np.errstate(all="ignore"):
            if name == "pairwise_divergence":
                result = job.general(*arrays).reshape(batch)
            else:
                result = job.batched(arrays, batch)
            result = np.asarray(result, arrays[0].dtype)
        return deliver(axis_back(result, axis) if self._axes(name) == 1 else result, out)

    def vjp(
        self, name: str, named: dict[str, Any], given: Any, wanted: Wanted, axis: int, *options: Any
    ) -> Cotangents:
        job, arrays, batch = self._prepared(f"{name}_vjp", named, given, axis, *options)
        v, axes = floats(("v",), (named["v"],))[1][0], self._axes(name)
        v = axis_last(v, axis) if axes == 1 else v
        v = fitted(v, batch + arrays[0].shape[-1:] * axes).astype(float, copy=False)
        count = len(arrays) + len(given)
        with np.errstate(all="ignore"):
            found = replace(job, name=name, wanted=asked(wanted, count)).pulled(arrays, v)
            for k, x in enumerate(arrays):
                if found[k] is not None:
                    found[k] = axis_back(like(found[k], x).astype(x.dtype, copy=False), axis)
        return tuple(found)
