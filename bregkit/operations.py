"""An emitted function as an array framework sees it: shapes, batches and cotangents, in NumPy."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.checks import Array, real

Shape = tuple[Any, ...]


def _names(function: Callable[..., Any]) -> tuple[list[str], list[str], list[str]]:
    """The arrays, the numbers that follow them, and all that may be given by position."""
    given = inspect.signature(function).parameters.values()
    arrays = [p.name for p in given if p.kind is p.POSITIONAL_ONLY]
    rest = [p for p in given if p.kind is p.POSITIONAL_OR_KEYWORD]
    return arrays, [p.name for p in rest if p.default is p.empty], arrays + [p.name for p in rest]


class Operation:
    """The function `name` of `module`. A framework's subclass says what calling it does."""

    def __init__(self, module: ModuleType, name: str) -> None:
        self.module, self.name, self.function = module, name, getattr(module, name)
        self.product = getattr(module, f"{name}_vjp")
        self.arrays, self.numbers, self.positional = _names(self.function)
        self.from_result = _names(self.product)[0][0] != self.arrays[0]
        cores = re.findall(r"\((.*?)\)", module.SIGNATURES[name])
        *self.cores, self.core = (re.findall(r"\w+", core) for core in cores)
        self.samples = module.KIND == "radial"  # whole sets of samples, with no batch
        self.outer = not self.samples and self.cores[0] != self.cores[-1]
        signature = inspect.signature(self.function)
        kept = [p for p in signature.parameters.values() if p.name not in ("out", "grad")]
        self.options = {p.name for p in kept if p.kind is not p.POSITIONAL_ONLY}
        self.__signature__ = inspect.Signature([p.replace(annotation=p.empty) for p in kept])
        self.__name__, self.__doc__ = name, self.function.__doc__

    def __reduce__(self) -> Any:
        return type(self), (self.module, self.name)

    def __repr__(self) -> str:
        return f"<{type(self).__module__} {self.name}{self.__signature__}>"

    def bind(self, args: Sequence[Any], options: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments by name, arrays first. It is plain enough for a compiler to trace."""
        given = dict(zip(self.positional, args, strict=False))
        fits = len(self.arrays) <= len(args) == len(given)
        for name in options:
            fits = fits and name in self.options and name not in given
        given = {**given, **options}
        if not (fits and all(name in given for name in self.numbers)):
            self.__signature__.bind(*args, **options)  # raises Python's own TypeError
        return given

    def check_wanted(self, wanted: Mapping[str, bool]) -> None:
        for name, is_wanted in wanted.items():
            if is_wanted and name not in self.arrays + self.numbers:
                raise ValueError(f"{self.name} has no derivative in {name}: make it a constant")

    def shape(self, shapes: Sequence[Shape], axis: int, broadcast: Callable[..., Any]) -> Shape:
        """That of the result, from those of the arrays."""
        if self.samples:  # a 1-D array of samples lacks the last of its dimensions
            pairs = zip(reversed(self.cores), reversed(shapes), strict=True)
            sizes = {c: n for core, shape in pairs for c, n in zip(core, shape, strict=False)}
            lacking = self.cores[0][len(shapes[0]) :]
            return tuple(sizes[c] for c in self.core if c in sizes and c not in lacking)
        core = self.cores[0][self.outer :]

        def split(shape: Shape) -> tuple[Shape, Shape]:
            if len(core) != 1 or not shape:
                return shape[: -len(core)], shape[-len(core) :]
            k = np.lib.array_utils.normalize_axis_index(axis, len(shape))
            return shape[:k] + shape[k + 1 :], shape[k : k + 1]

        if self.outer:
            return split(shapes[0])[0] + split(shapes[1])[0]
        batch, own = split(whole := tuple(broadcast(*shapes)))
        sizes = dict(zip(core, own, strict=False))
        return whole if self.core == core else (*batch, *(sizes.get(c, 1) for c in self.core))


@dataclass(frozen=True, eq=False)
class Call:
    """An operation with the arguments that are fixed. The others come as arrays, by `names`.

    Under vmap each of those starts with `depth` batch axes, which may have the size 1.
    """

    operation: Operation
    names: tuple[str, ...]
    fixed: Mapping[str, Any]

    def shape(self, shapes: Sequence[Shape], depth: int, broadcast: Callable[..., Any]) -> Shape:
        own = [tuple(shape[depth:]) for shape in shapes[: len(self.operation.arrays)]]
        batch = broadcast(*(shape[:depth] for shape in shapes))
        return *batch, *self.operation.shape(own, self.fixed.get("axis", -1), broadcast)

    def value(self, values: Sequence[Array], depth: int, dtype: Any) -> Array:
        shape = self.shape([x.shape for x in values], depth, np.broadcast_shapes) if depth else None
        [result] = self._batched(self._value, values, depth, [shape], True)
        return _own(result, dtype, values)

    def cotangents(
        self, values: Sequence[Array], depth: int, wanted: Sequence[bool]
    ) -> list[Array]:
        """Those that are wanted. `values` ends with the result and its cotangent."""
        batch = np.broadcast_shapes(*(x.shape[:depth] for x in values)) if depth else ()
        inputs = [x for x, is_wanted in zip(values, wanted, strict=False) if is_wanted]
        shapes = [batch + x.shape[depth:] for x in inputs]
        by_rows = not any(wanted[len(self.operation.arrays) :])  # a parameter's is a sum over all
        found = self._batched(partial(self._cotangents, wanted), values, depth, shapes, by_rows)
        return [
            _own(np.asarray(part).reshape(shape), x.dtype, [*values, *found[:k]])
            for k, (part, shape, x) in enumerate(zip(found, shapes, inputs, strict=True))
        ]

    def _options(self, values: Sequence[Array]) -> dict[str, Any]:
        count = len(self.operation.arrays)
        given = dict(zip(self.names[count:], values[count:], strict=False))
        for name in given.keys() & self.operation.numbers:
            given[name] = given[name].item() if given[name].shape in ((), (1,)) else given[name]
        return {**self.fixed, **given}

    def _value(self, values: Sequence[Array], **changed: int) -> list[Any]:
        arrays = values[: len(self.operation.arrays)]
        return [self.operation.function(*arrays, **self._options(values) | changed)]

    def _cotangents(
        self, wanted: Sequence[bool], values: Sequence[Array], **changed: int
    ) -> list[Any]:
        operation, (*_, result, v) = self.operation, values
        arrays = [
            result if operation.from_result else values[0],
            *values[1 : len(operation.arrays)],
        ]
        asked = [name for name, is_wanted in zip(self.names, wanted, strict=True) if is_wanted]
        every, options = operation.arrays + operation.numbers, self._options(values) | changed
        options = {name: value for name, value in options.items() if name != "masked"}
        found = operation.product(*arrays, v, **options, wanted=[name in asked for name in every])
        parts = [found[every.index(name)] for name in asked]
        inputs = (values[self.names.index(name)] for name in asked)
        return [np.zeros_like(x) if c is None else c for c, x in zip(parts, inputs, strict=True)]

    def _batched(
        self, run: Any, values: Sequence[Array], depth: int, shapes: Sequence[Any], by_rows: bool
    ) -> list[Any]:
        """One call where a batch is only more rows, and otherwise one for each of its members."""
        if not depth:
            return [*run(values)]
        operation, batch = self.operation, np.broadcast_shapes(*(x.shape[:depth] for x in values))
        count, total = len(operation.arrays), len(self.names)
        rank = max(x.ndim for x in values[:count]) - depth
        spread = [np.broadcast_to(x, batch + x.shape[depth:]) for x in values]
        shared = all(x.shape[:depth] == (1,) * depth for x in values[count:total])
        if by_rows and shared and rank and not (operation.samples or operation.outer):
            rows = [
                np.expand_dims(x, tuple(range(depth, 2 * depth + rank - x.ndim)))
                for x in spread[:count]
            ]
            others = [x[(0,) * depth] for x in values[count:total]]
            axis = self.fixed.get("axis", -1)
            found = run(
                [*rows, *others, *spread[total:]], **{"axis": axis + depth} if axis >= 0 else {}
            )
        else:
            each = [run([x[(*index, ...)] for x in spread]) for index in np.ndindex(batch)]
            found = [[parts[k] for parts in each] for k in range(len(shapes))]
        return [np.reshape(part, shape) for part, shape in zip(found, shapes, strict=True)]


def _own(result: Any, dtype: Any, others: Sequence[Any]) -> Array:
    """Contiguous, writable and sharing no memory, as frameworks expect of an operator's result."""
    array = np.asarray(result, dtype, order="C")
    is_shared = not array.flags.writeable or any(np.may_share_memory(array, x) for x in others)
    return array.copy() if is_shared else array


def encoded(name: str, value: Any) -> Any:
    """As an array, with class labels that are not numbers turned into integers."""
    array = np.asarray(value)
    if array.dtype.kind in "biuf":
        return array
    return np.unique(array, return_inverse=True)[1] if name == "labels" else real(name, value)


class Wrapped:
    """An emitted module's functions, under the same names."""

    def __init__(self, module: ModuleType, kind: type[Operation]) -> None:
        if not (isinstance(module, ModuleType) and hasattr(module, "SIGNATURES")):
            raise TypeError(
                "wrap takes an emitted module, such as bregkit.generated.shannon or "
                f"bregkit.compile(declaration), not {type(module).__name__}"
            )
        self._module = module
        vars(self).update({name: kind(module, name) for name in module.SIGNATURES})

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            getattr(self._module, name)  # it says why a function is left out
        raise AttributeError(f"{name} is not one of the wrapped functions")
