"""An emitted function as an array framework sees it: shapes, batches and cotangents, in NumPy."""

from __future__ import annotations

import inspect
import pickle
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial, update_wrapper
from itertools import combinations, compress
from math import prod
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.boundary import from_inside
from bregkit.derivatives import derivative
from bregkit.derivatives.orders import VALUE, Order
from bregkit.generated._runtime.api import fenv
from bregkit.generated._runtime.api.arguments import (
    Array,
    align,
    align_broadcast,
    align_labels,
    checked_mass,
    checked_skew,
    core_axes,
    floats,
    label_shape,
    like,
    number_names,
    real,
    refuse_labels,
)

Shape = tuple[Any, ...]
Allocator = Callable[[Shape, Any], Array]
COMPILED = "@compiled"  # the name of a fixed argument that says that the caller is compiled
SMALL = 1 << 14  # fewer entries are copied in less time than a framework takes to lend memory


def _names(function: Callable[..., Any]) -> tuple[list[str], list[str], list[str]]:
    """The arrays, the numbers that follow them, and all that may be given by position."""
    given = inspect.signature(function).parameters.values()
    arrays = [p.name for p in given if p.kind is p.POSITIONAL_ONLY]
    rest = [p for p in given if p.kind is p.POSITIONAL_OR_KEYWORD]
    return arrays, [p.name for p in rest if p.default is p.empty], arrays + [p.name for p in rest]


def _check_labels(labels: Any) -> None:
    """Floats would have a say in the result's type, and could ask for a gradient."""
    dtype = labels.dtype if hasattr(labels, "dtype") else np.asarray(labels).dtype
    if "int" not in str(dtype).lower() and "bool" not in str(dtype):
        raise TypeError(
            f"labels has dtype {dtype}, but class labels are integers; fenchel_young_loss takes "
            "a distribution"
        )


def _squeezed(function: Any, theta: Array, labels: Array, /, *args: Any, **options: Any) -> Any:
    return function(theta, labels.squeeze(options.get("axis", -1)), *args, **options)


@cache
def _without_label_axis(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, for labels that have an axis of size 1 where θ has its classes."""
    return update_wrapper(partial(_squeezed, function), function)


class Operation:
    """The function `name` of `module`. A framework's subclass says what calling it does."""

    def __init__(self, module: ModuleType, name: str, native: bool | None = None) -> None:
        self.module, self.name, self.function = module, name, getattr(module, name)
        if native not in (None, True, False):
            raise TypeError(f"native must be None, True or False, not {native!r}")
        self.native = native
        self.product = getattr(module, f"{name}_vjp")
        # A package that was built without an allocator has its results copied.
        self.allocator = vars(module.rt).get("allocator", ContextVar("unread"))
        self.arrays, self.numbers, self.positional = _names(self.function)
        self.from_result = _names(self.product)[0][0] != self.arrays[0]
        *self.cores, self.core = core_axes(module.SIGNATURES[name])
        # With their axis, class labels broadcast as any other array does.
        self.has_labels = name == "label_loss"
        self.floats = self.arrays[:1] if self.has_labels else self.arrays
        if self.has_labels:
            self.function, self.product = map(_without_label_axis, (self.function, self.product))
            self.cores[1] = self.cores[0]
        self.samples = module.KIND == "radial"  # whole sets of samples, with no batch
        self.fuses = name in vars(module).get("_FUSED", ())
        self.outer = not self.samples and self.cores[0] != self.cores[-1]
        self.has_target = name == "fenchel_young_loss" and module.KIND != "matrix"  # on the simplex
        self.inputs = self.arrays + self.numbers  # each has a cotangent
        # These parameters broadcast against the arrays, and so have a say in the result's shape.
        self.broadcast = [] if self.samples or self.outer else number_names(module, name)
        signature = inspect.signature(self.function)
        kept = [p for p in signature.parameters.values() if p.name not in ("out", "grad")]
        self.options = {p.name for p in kept if p.kind is not p.POSITIONAL_ONLY}
        self.defaults = {p.name: p.default for p in kept if p.name in ("masked", "simplex")}
        # An option has an underscore if a parameter has taken its name.
        keywords = {p.name.rstrip("_"): p.name for p in kept if p.kind is p.KEYWORD_ONLY}
        self.mass, self.skew = keywords.get("mass", ""), keywords.get("skew", "")
        self.from_logits = keywords.get("from_logits", "")
        self.__signature__ = inspect.Signature([p.replace(annotation=p.empty) for p in kept])
        self.__name__, self.__doc__ = name, self.function.__doc__

    def __reduce__(self) -> Any:
        return type(self), (self.module, self.name, self.native)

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
        if self.mass in given:
            given[self.mass] = checked_mass(given[self.mass])
        if self.skew in given:
            given[self.skew] = checked_skew(given[self.skew])
        if self.has_labels:
            _check_labels(given[self.arrays[1]])
        return given

    def with_label_axis(self, arrays: dict[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        """The arrays by name, as `function` takes them."""
        if not self.has_labels:
            return arrays
        theta, labels = (arrays[name] for name in self.arrays)
        shape = label_shape(labels.shape, theta.ndim, options.get("axis", -1))
        return arrays | {self.arrays[1]: labels.reshape(shape)}

    def aligned(self, given: dict[str, Any]) -> dict[str, Any]:
        """pandas objects matched by label, as the module would: a tensor has no labels."""
        labelled = [name for name, value in given.items() if hasattr(value, "iloc")]
        if len(labelled) < 2:
            return given
        if labelled[-1] not in self.arrays:
            raise TypeError(
                f"{labelled[0]} and {labelled[-1]} are pandas objects, whose labels would be lost: "
                "put them in one order, and call .to_numpy() on one of them"
            )
        if self.has_labels:
            theta, labels = (given[name] for name in self.arrays)
            return given | {self.arrays[1]: align_labels(theta, labels, given.get("axis", -1))}
        if not (self.samples or self.outer):
            arrays = align_broadcast(labelled, [given[name] for name in labelled])
            return given | dict(zip(labelled, arrays, strict=True))
        cores, given = dict(zip(self.arrays, self.cores, strict=True)), dict(given)
        for a, b in combinations(labelled, 2):
            if self.samples:
                first, second = cores[a][: given[a].ndim], cores[b][: given[b].ndim]
                meeting = [(first.index(c), second.index(c)) for c in first if c in second]
            else:
                meeting = [(given.get("axis", -1),) * 2]
            for axes in meeting:
                given[b] = align((a, b), given[a], given[b], axes)
        return given

    def cotangents(
        self,
        arrays: Sequence[Array],
        options: Mapping[str, Any],
        result: Array,
        v: Array,
        wanted: Sequence[str],
    ) -> dict[Any, Any]:
        """By name, from the module's `_vjp`."""
        given = [result, *arrays[1:]] if self.from_result else arrays
        found = self.product(*given, v, **options, wanted=[name in wanted for name in self.inputs])
        if self.from_result and found[0] is not None:  # a parameter may have broadcast θ
            found = like(np.asarray(found[0]), arrays[0]), *found[1:]
        return dict(zip(self.inputs, found, strict=True))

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


@dataclass(eq=False, slots=True)
class Call:
    """An operation with the arguments that are fixed. The others come as arrays, by `names`.

    The name "option.entry" is that of a number in a dictionary. Under vmap each array starts
    with `depth` batch axes, which may have the size 1.
    """

    operation: Operation
    names: tuple[str, ...]
    fixed: Mapping[str, Any]

    def shape(self, shapes: Sequence[Shape], depth: int, broadcast: Callable[..., Any]) -> Shape:
        own = [tuple(shape[depth:]) for shape in shapes[: len(self.operation.arrays)]]
        batch = broadcast(*(shape[:depth] for shape in shapes))
        own += self._parameter_shapes(shapes, depth)
        return *batch, *self.operation.shape(own, self.fixed.get("axis", -1), broadcast)

    def _parameter_shapes(self, shapes: Sequence[Shape], depth: int) -> list[Shape]:
        """Of those that broadcast. A tensor of shape (1,) stands for its number."""
        given = {name: tuple(x[depth:]) for name, x in zip(self.names, shapes, strict=False)}
        return [
            np.shape(self.fixed[name]) if name not in given else given[name]
            for name in self.operation.broadcast
            if given.get(name) != (1,)
        ]

    def shapes(
        self, order: Order, shapes: Sequence[Shape], depth: int, broadcast: Callable[..., Any]
    ) -> list[Shape]:
        """Those of a derivative's results, from those of its operands."""
        batch = broadcast(*(shape[:depth] for shape in shapes))
        return [
            self.shape(shapes, depth, broadcast) if k is None else (*batch, *shapes[k][depth:])
            for k in order.alike
        ]

    def first_order(self, inputs: Sequence[Any], wanted: Sequence[bool]) -> Order:
        """How to get a value whose gradients are `wanted`: with one of them, if that saves work."""
        operation, count = self.operation, len(self.operation.arrays)
        if not operation.fuses or sum(wanted) != 1 or (k := wanted.index(True)) >= count:
            return VALUE
        if operation.samples:
            return VALUE if k else Order(fused=0)
        # A cotangent scales each point's gradient, so none may be a sum over several results.
        shapes = [x.shape for x in inputs]
        is_whole = all(shape == shapes[k] for shape in shapes[:count]) and len(shapes[k]) > 0
        return Order(fused=k) if is_whole and not any(self._parameter_shapes(shapes, 0)) else VALUE

    def pickled(self) -> bytes:
        """The names and the options, but for a callback, which does not change the result."""
        options = {name: value for name, value in self.fixed.items() if not callable(value)}
        return pickle.dumps((self.names, options))

    @fenv.default  # a change of type must not flush a small result to zero
    def results(
        self, order: Order, values: Sequence[Array], depth: int, dtype: Any, allocator: Allocator
    ) -> list[Array]:
        """A value or tangent in `dtype`, or cotangents, where it can be in memory so lent."""
        run: Callable[..., list[Any]] = self._value
        if not order.is_value:
            run = partial(self._derivative, order)
        elif order.fused is not None:
            run = partial(self._fused, order.fused)
        token = self.operation.allocator.set(allocator)
        try:
            found = self._batched(run, order, values, depth) if depth else run(values)
        finally:
            self.operation.allocator.reset(token)
        if order is VALUE:
            return [_own(found[0], dtype, values)]
        for j, k in enumerate(order.alike):
            part = _own(found[j], dtype if k is None else values[k].dtype, [*values, *found[:j]])
            found[j] = part if depth or k is None else part.reshape(values[k].shape)
        return found

    def _options(self, values: Sequence[Array], changed: dict[str, int]) -> dict[str, Any]:
        options = {**self.fixed, **changed}
        options.pop(COMPILED, None)
        for k in range(len(self.operation.arrays), len(self.names)):
            name, _, entry = self.names[k].partition(".")
            if entry:
                options[name] = {**options.get(name, {}), entry: values[k].item()}
            else:
                is_number = name in self.operation.numbers and values[k].shape in ((), (1,))
                options[name] = values[k].item() if is_number else values[k]
        return options

    def _value(self, values: Sequence[Array], **changed: int) -> list[Any]:
        arrays = values[: len(self.operation.arrays)]
        return [self.operation.function(*arrays, **self._options(values, changed))]

    def _fused(self, k: int, values: Sequence[Array], **changed: int) -> list[Any]:
        operation = self.operation
        if operation.samples:
            return [*self._value(values, grad=True)[0]]
        token = operation.module.rt.reusable.set({})
        try:
            [value] = self._value(values, **changed)
            order, ones = Order(tuple(j == k for j in range(len(values)))), np.ones_like(value)
            return [value, *self._derivative(order, [*values, value, ones], **changed)]
        finally:
            operation.module.rt.reusable.reset(token)

    def _derivative(self, order: Order, values: Sequence[Array], **changed: int) -> list[Any]:
        operation, options = self.operation, self._options(values, changed)
        for name in "masked", "progress":
            options.pop(name, None)
        count, wanted = len(operation.arrays), [*compress(self.names, order.wanted or ())]
        inputs, result, v, directions = order.split(values)
        if order.alike == [order.fused] and wanted and not directions:
            is_row = result.ndim == v.ndim + 1
            v = np.expand_dims(v, options.get("axis", -1) if is_row else (-2, -1))
            with np.errstate(all="ignore"):  # a cotangent of zero wins over a NaN
                return [result * v if v.all() else np.where(v == 0, 0, result * v)]

        def product(arrays: Sequence[Array]) -> list[Any]:
            """The cotangent of each input, or else the tangent."""
            if directions or not set(wanted) <= set(operation.inputs):
                along = [{self.names[k]: t for k, t in moved.items()} for moved in directions]
                found = derivative(operation, arrays, options, v, wanted, along)
            else:
                found = operation.cotangents(arrays, options, result, v, wanted)
            return [found.get(name) for name in self.names] if wanted else [found[None]]

        if operation.samples or operation.from_result or options.get(operation.from_logits):
            found = product(inputs[:count])
        else:
            of_matrices = len(operation.cores[0]) - operation.outer == 2
            found = from_inside(product, operation.arrays, inputs[:count], of_matrices, not wanted)
        if order.wanted is None:
            return found
        pairs = compress(zip(found, inputs, strict=True), order.wanted)
        return [np.zeros_like(x) if part is None else part for part, x in pairs]

    def _batched(self, run: Any, order: Order, values: Sequence[Array], depth: int) -> list[Any]:
        """One call where a batch is only more rows, and otherwise one for each of its members."""
        operation, batch = self.operation, np.broadcast_shapes(*(x.shape[:depth] for x in values))
        count, total, given = len(operation.arrays), len(self.names), [x.shape for x in values]
        shapes = self.shapes(order, given, depth, np.broadcast_shapes)
        rank = max(x.ndim for x in values[:count]) - depth
        rank = rank and max([rank, *map(len, self._parameter_shapes(given, depth))])
        spread = [np.broadcast_to(x, batch + x.shape[depth:]) for x in values]
        shared = all(x.shape[:depth] == (1,) * depth for x in values[count:total])
        # A parameter's cotangent sums all rows, and its tangent moves them all.
        by_rows = not any((order.wanted or ())[count:]) and all(k < count for k in order.moved)
        if by_rows and shared and rank and not (operation.samples or operation.outer):
            for k in [*range(count), *range(len(values) - len(order.moved), len(values))]:
                lacking = range(depth, 2 * depth + rank - spread[k].ndim)
                spread[k] = np.expand_dims(spread[k], tuple(lacking))
            spread[count:total] = [x[(0,) * depth] for x in values[count:total]]
            axis = self.fixed.get("axis", -1)
            if operation.has_target and prod(batch):  # more rows would hide class labels
                refuse_labels(values[0][(0,) * depth], values[1][(0,) * depth], axis)
            found = run(spread, **{"axis": axis + depth} if axis >= 0 else {})
        else:
            each = [run([x[(*index, ...)] for x in spread]) for index in np.ndindex(batch)]
            found = [[parts[k] for parts in each] for k in range(len(shapes))]
        return [np.reshape(part, shape) for part, shape in zip(found, shapes, strict=True)]


def _own(result: Any, dtype: Any, others: Sequence[Any]) -> Array:
    """Contiguous, writable and sharing no memory, as frameworks expect of an operator's result."""
    array = np.asarray(result, dtype, order="C")
    for x in others:
        if np.may_share_memory(array, x):
            return array.copy()
    return array if array.flags.writeable else array.copy()


def entries_apart(given: dict[str, Any], kind: type) -> dict[str, Any]:
    """An array of this `kind` in a dictionary becomes an argument, by the name "option.entry"."""
    found = dict(given)
    for name, value in given.items():
        if isinstance(value, dict):
            found[name] = {entry: x for entry, x in value.items() if not isinstance(x, kind)}
            found |= {f"{name}.{entry}": x for entry, x in value.items() if isinstance(x, kind)}
    return found


def encoded(name: str, value: Any) -> Any:
    """As an array, with class labels that are not numbers turned into integers."""
    if name == "labels" and np.asarray(value).dtype.kind not in "biuf":
        return np.unique(np.asarray(value), return_inverse=True)[1]
    array = real(name, value)
    return floats((name,), (array,))[1][0] if array.dtype == object else array


class Wrapped:
    """An emitted module's functions, under the same names."""

    def __init__(self, module: ModuleType, kind: type[Operation], *options: Any) -> None:
        if not (isinstance(module, ModuleType) and hasattr(module, "SIGNATURES")):
            raise TypeError(
                "wrap takes an emitted module, such as bregkit.generated.shannon or "
                f"bregkit.compile(declaration), not {type(module).__name__}"
            )
        self._module = module
        vars(self).update({name: kind(module, name, *options) for name in module.SIGNATURES})

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            getattr(self._module, name)  # it says why a function is left out
        raise AttributeError(f"{name} is not one of the wrapped functions")
