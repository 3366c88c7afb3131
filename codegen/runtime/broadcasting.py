"""A potential's function with parameters that are arrays, and broadcast against its inputs.

The batch is cut into the slabs over which every parameter is constant, and each slab is one call
with numbers. A separable potential can also load its parameters entry by entry. It does so when
they change along a row, or when the slabs would be many and small.
"""

import inspect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import prod
from types import ModuleType
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .arguments.arrays import Array, deliver, floats, real
from .arguments.cotangents import fitted, like
from .arguments.labels import align, align_broadcast, labels
from .arguments.parameters import NotEntrywise, as_array, entrywise
from .arguments.results import space_for
from .arguments.targets import refuse_labels
from .cpu.bridge import core_axes

_FEW_SLABS = 64  # so many calls take less time than compiling other loops would ever save
_LARGE_SLAB = 1 << 12  # entries, from which on the overhead of a call is small
_ON_SIMPLEX = "simplex_map", "log_simplex_map", "simplex_conjugate", "fenchel_young_loss", "project"
Index = tuple[int | slice, ...]


@lru_cache(maxsize=1024)
def number_names(module: ModuleType, name: str) -> list[str]:
    """The arguments of a function that are a number at each entry: no matrix and no option."""
    matrices = [p.name for p in vars(module).get("_PARAMETERS", ()) if not hasattr(p, "range")]
    return [
        p.name
        for p in inspect.signature(vars(module)[name]).parameters.values()
        if p.kind is p.POSITIONAL_OR_KEYWORD and p.default is p.empty and p.name not in matrices
    ]


def _part(x: Array, index: Index) -> Any:
    """The view of x in a slab. Along an axis of size 1, x is the same in all slabs."""
    own = (0 if size == 1 and type(k) is int else k for k, size in zip(index, x.shape, strict=True))
    return x[*own, ...]


class Broadcast:
    """One call of the function `name`, or of a `_vjp`. `given` has its arguments, by name."""

    def __init__(self, module: ModuleType, name: str, given: dict[str, Any]) -> None:
        self.function, self.name = vars(module)[name], name.removesuffix("_vjp")
        self.is_vjp, self.separable = name != self.name, module.KIND == "separable"
        if self.name not in module.SIGNATURES:
            raise TypeError(f"{name} takes one number for each parameter")
        cores = core_axes(module.SIGNATURES[self.name])
        self.is_table = cores[0] != cores[-2]
        self.rank, self.result_rank = len(cores[0]) - self.is_table, len(cores[-1])
        every = inspect.signature(self.function).parameters.values()
        self.inputs = [p.name for p in every if p.default is p.empty]
        arrays = [p.name for p in every if p.kind is p.POSITIONAL_ONLY]
        self.options = {key: value for key, value in given.items() if key not in arrays}
        self.v: Any = given[self.inputs.pop(len(arrays) - 1)] if self.is_vjp else None
        arrays = arrays[: len(arrays) - self.is_vjp]
        varying = [key for key in number_names(module, name) if as_array(key, given[key]).ndim]
        if module.KIND == "matrix" and sum(bool(labels(x)) for x in given.values()) > 1:
            raise TypeError(f"with an array {varying[0]}, call .to_numpy() on pandas objects")
        given = given | self._aligned(arrays, varying, given)
        self.parameters = {key: as_array(key, given[key]) for key in varying}
        values = [given[key] for key in arrays] + [self.v] * self.is_vjp
        self.dtype = floats((*arrays, "v"), values, align=False, exact=False)[0].dtype
        self.arrays = {key: self._typed(key, given[key]) for key in arrays}
        self.out = self.options.pop("out", None)

    def _typed(self, name: str, value: Any) -> Array:
        """A Python scalar has no say in the result's type."""
        return (
            np.asarray(value, self.dtype)
            if type(value) is float or (type(value) is int and abs(value) < 2**24)
            else real(name, value)
        )

    def _aligned(self, arrays: list[str], varying: list[str], given: dict[str, Any]) -> Any:
        """pandas objects in the order of the first, as slabs have no labels."""
        axis, found = self.options.get("axis", -1), {key: given[key] for key in arrays + varying}
        if self.is_table:
            P, Q = arrays
            found[Q] = align((P, Q), given[P], given[Q], (axis, axis))
        else:
            found |= zip(arrays, align_broadcast(arrays, [*map(given.get, arrays)]), strict=True)
        for key in varying:
            for k in range(-len(labels(found[key])), 0):
                for other in [*found][: [*found].index(key)] if found[key].shape[k] > 1 else ():
                    own = axis if self.is_table and other in arrays else k
                    if len(labels(found[other])) >= -own and np.shape(found[other])[own] > 1:
                        found[key] = align((other, key), found[other], found[key], (own, k))
        for key, value in found.items():
            if self.is_vjp and value is not given[key]:
                raise ValueError(
                    f"{key} has its labels in another order, which a cotangent cannot show: put "
                    "all labels in one order first"
                )
        return found

    def run(self) -> Any:
        if self.is_table:
            return self._table()
        shapes = {key: x.shape for key, x in (self.arrays | self.parameters).items()}
        if self.is_vjp and self.name == "simplex_map":  # v may have more rows than this result
            shapes["v"] = np.shape(self.v)
        try:
            self.shape = np.broadcast_shapes(*shapes.values())
        except ValueError:
            listed = " and ".join(f"{key} has shape {shape}" for key, shape in shapes.items())
            raise ValueError(f"{listed}, which do not broadcast; {self._hint()}") from None
        ndim = len(self.shape)
        self.axis = normalize_axis_index(self.options.get("axis", -1), ndim)
        self.core = [self.axis] if self.rank == 1 else [ndim - 2, ndim - 1]
        if self.name == "fenchel_young_loss" and self.rank == 1:
            theta, y = self.arrays.values()
            if theta.ndim >= ndim - self.axis:  # slabs have one rank, which would hide class labels
                refuse_labels(theta, y, self.axis - ndim)
        padded = {key: self._padded(x) for key, x in self.parameters.items()}
        self.grid = np.broadcast_shapes(*(x.shape for x in padded.values()))
        along = [key for key, x in padded.items() if any(x.shape[k] != 1 for k in self.core)]
        if along and not self.separable:
            raise ValueError(
                f"{along[0]} has shape {shapes[along[0]]}, but only a separable potential takes a "
                f"value for each entry; {self._hint()}"
            )
        many = prod(self.grid) > max(_FEW_SLABS, prod(self.shape) // _LARGE_SLAB)
        # On the simplex each new value costs milliseconds, and a learnt one is new at every step.
        on_simplex = self.name in _ON_SIMPLEX or self.options.get("simplex")
        if along or (self.separable and (many or on_simplex)):
            try:
                return self._at_once([np.broadcast_to(x, self.shape) for x in self.arrays.values()])
            except NotEntrywise as error:
                if along:
                    raise ValueError(f"{along[0]} changes along a row, but {error}") from None
        return self._cotangents() if self.is_vjp else self._values()

    def _hint(self) -> str:
        if self.rank == 2:
            return "one value a matrix has shape (..., 1, 1)"
        return "one value a row has size 1 along the axis of the rows, as in (..., 1)"

    def _padded(self, x: Array) -> Array:
        return x[(None,) * (len(self.shape) - x.ndim)]

    def _at_once(self, arrays: Sequence[Array]) -> Any:
        options = self.options | {key: entrywise(x) for key, x in self.parameters.items()}
        if not self.is_vjp:
            return self.function(*arrays, **options, out=self.out)
        found = [*self.function(*arrays, self.v, **options)]
        for k, x in enumerate(self.arrays.values()):
            if found[k] is not None and self.name != "simplex_map":  # whose array is its result
                found[k] = like(found[k], x)
        return tuple(found)

    def _table(self) -> Any:
        """A pair of rows has no place in either batch, so a parameter cannot change along one."""
        P = np.atleast_1d(next(iter(self.arrays.values())))
        axis = normalize_axis_index(self.options.get("axis", -1), P.ndim) - P.ndim
        n, own = P.shape[axis], self.parameters
        for key, x in own.items():
            fits = x.size == n and (x.ndim == 1 or (x.ndim >= -axis and x.shape[axis] == n))
            if x.size != 1 and not (fits and self.separable):
                each = f", or one for each of the {n} entries of a row" * self.separable
                raise ValueError(f"{key} has shape {x.shape}; {self.name} takes one number{each}")
        if any(x.size != 1 for x in own.values()):
            self.parameters = {key: x.ravel() for key, x in own.items()}
            found = self._at_once([*self.arrays.values()])
        else:
            options = self.options | {key: x.item() for key, x in own.items()}
            options |= {} if self.is_vjp else {"out": self.out}
            found = self.function(*self.arrays.values(), *[self.v] * self.is_vjp, **options)
        if not self.is_vjp:
            return found
        return tuple(
            part if part is None or key not in own else np.reshape(part, own[key].shape)
            for key, part in zip(self.inputs, found, strict=True)
        )

    def _result_shape(self) -> tuple[int, ...]:
        if self.result_rank == self.rank:
            return self.shape
        batch = (size for k, size in enumerate(self.shape) if k not in self.core)
        return (*batch, *[self.shape[self.core[-1]]] * self.result_rank)

    def _slabs(self, v: Array | None = None) -> Iterator[tuple[Index, Index, Any]]:
        """For each slab: its place in the inputs, its place in the result, and what it gives."""
        cut, options = [size != 1 for size in self.grid], dict(self.options)
        if self.rank == 1:
            options["axis"] = -1 - cut[self.axis + 1 :].count(False)
        arrays = [*map(self._padded, self.arrays.values())]
        numbers = {key: np.broadcast_to(x, self.grid) for key, x in self.parameters.items()}
        kept = [k for k in range(len(cut)) if self.result_rank == self.rank or k not in self.core]
        for place in np.ndindex(self.grid):
            index = tuple(k if c else slice(None) for k, c in zip(place, cut, strict=True))
            target = tuple(index[k] for k in kept)
            parts = [_part(x, index) for x in arrays] + ([] if v is None else [v[target]])
            own = {key: x.item(place) for key, x in numbers.items()}
            try:
                yield index, target, self.function(*parts, **options | own)
            except ValueError as error:
                where = ", ".join(str(k) if type(k) is int else ":" for k in index)
                values = " and ".join(f"{key} = {value}" for key, value in own.items())
                raise ValueError(f"in the slice [{where}], where {values}: {error}") from None

    def _values(self) -> Any:
        result = space_for(self._result_shape(), self.dtype)
        for _, target, part in self._slabs():
            result[target] = part
        return deliver(result, self.out)

    def _cotangents(self) -> tuple[Any, ...]:
        v = fitted(self._typed("v", self.v), self._result_shape())
        wanted, spread = self.options["wanted"], self.arrays | self.parameters
        if self.name == "simplex_map":  # its array is the result, which has the whole shape
            spread[self.inputs[0]] = np.broadcast_to(0.0, self.shape)
        totals = [
            np.zeros(np.shape(spread[key] if key in spread else self.options[key]))
            for key in self.inputs
        ]
        for index, _, found in self._slabs(v):
            for key, total, part in zip(self.inputs, totals, found, strict=True):
                if part is not None:
                    place = _part(self._padded(total), index) if key in spread else total
                    place += part
        return tuple(
            total.astype(self.dtype if key in self.arrays else float, copy=False)[()]
            if wanted is None or wanted[k]
            else None
            for k, (key, total) in enumerate(zip(self.inputs, totals, strict=True))
        )
