"""A call on a framework's own operations, which runs on any device that the framework does."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from math import inf, nan
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from bregkit import native_matrices, native_samples
from bregkit.derivatives.orders import Order

if TYPE_CHECKING:
    from bregkit.operations import Call, Operation

Program = Callable[..., Any]
_SLACK = 4  # the factor on each bound, for the frameworks' own functions and unfused products
_HALF_SLACK = 1 << 10  # a result in half precision has at least 13 bits fewer than the work
_LAYOUTS = {4: (23, 127), 8: (52, 1023)}  # by size: the bits of the fraction, and the bias


class Backend(native_matrices.Algebra, ABC):
    """The operations that programs are made of. Those not defined here are the library's own."""

    widest: str

    def __init__(self) -> None:
        for name in "abs sqrt exp expm1 log log1p pow negative logical_not round where any".split():  # noqa: SIM905
            setattr(self, name, getattr(self.library, name))

    @abstractmethod
    def constant(self, value: Any, dtype: str) -> Any: ...

    @abstractmethod
    def astype(self, x: Any, dtype: Any) -> Any: ...

    @abstractmethod
    def repeat(self, step: Callable[..., Any], like: Any, *state: Any) -> Any:
        """Take steps while any of the first variable, a mask, holds."""

    @abstractmethod
    def run(self, program: Callable[[bool], Program], inputs: Sequence[Any]) -> Any:
        """The results of `program(False)`, or of the careful `program(True)` if that has doubts."""

    def number(self, x: Any, key: Any) -> Any:
        """A parameter with no gradient as a float, to be built into the program, or as an array."""
        return x

    def arange(self, count: int) -> Any:
        return self.library.arange(count)

    def whole(self, *inputs: Any) -> Any:
        shape = self.library.broadcast_shapes(*(x.shape for x in inputs))
        return self.library.broadcast_to(self.constant(False, "bool"), shape)

    def length(self, whole: Any, dtype: str) -> Any:
        return self.constant(whole.shape[-1], dtype)

    def positions(self, whole: Any, dtype: str) -> Any:
        return self.astype(self.arange(whole.shape[-1]), dtype)

    def _rows(self, x: Any, whole: Any) -> Any:
        return self.library.broadcast_to(x, (*x.shape[:-1], whole.shape[-1]))

    def entry(self, x: Any, k: int, whole: Any) -> Any:
        return self._rows(x, whole)[..., k : k + 1]

    def sum(self, x: Any, whole: Any) -> Any:
        return self._rows(x, whole).sum(-1)[..., None]

    def max(self, x: Any, whole: Any) -> Any:
        return self.library.amax(x, -1)[..., None]

    def sum_like(self, x: Any, like: Any, whole: Any) -> Any:
        """The transpose of broadcasting `like`, which has as many axes as `whole`."""
        axes = tuple(k for k in range(whole.ndim) if like.shape[k] != whole.shape[k])
        x = self.library.broadcast_to(x, whole.shape)
        return self.astype((x.sum(axes) if axes else x).reshape(like.shape), like.dtype)

    def sum_rows_like(self, x: Any, like: Any, whole: Any) -> Any:
        return self.sum_like(x, like, whole[..., :1])

    def like(self, x: Any, like: Any) -> Any:
        return self.astype(x, like.dtype)

    def as_entries(self, x: Any, whole: Any, dtype: str) -> Any:
        return self.astype(self.library.broadcast_to(x, whole.shape), dtype)

    def as_rows(self, x: Any, whole: Any, dtype: str) -> Any:
        return self.as_entries(x, whole[..., :1], dtype)

    def _integers(self, x: Any) -> Any:
        return self.library.int32 if x.dtype.itemsize == 4 else self.library.int64

    def exponent(self, x: Any) -> Any:
        """The k for which x/2ᵏ lies between √½ and √2, if x is normal."""
        shift, bias = _LAYOUTS[x.dtype.itemsize]
        root = round((bias - 2 + 2**0.5) * 2**shift)  # the bit pattern of √½
        return self.astype((x.view(self._integers(x)) - root) >> shift, x.dtype)

    def power_of_two(self, k: Any) -> Any:
        shift, bias = _LAYOUTS[k.dtype.itemsize]
        return (self.astype(k + bias, self._integers(k)) << shift).view(k.dtype)


@cache
def _program(module: ModuleType, signature: Any, careful: bool) -> Program:
    namespace: dict[str, Any] = {"inf": inf, "nan": nan, "__name__": __name__}
    source = vars(module)["_PROGRAMS"].program(vars(module), signature, careful)
    exec(compile(source, f"<{module.__name__} {signature.name}>", "exec"), namespace)
    program: Program = namespace["program"]
    return program


def is_chosen(call: Call, order: Order, device: str) -> bool:
    """Whether a call on this kind of device runs here, and not on numba's kernels."""
    native, module, on_cpu = call.operation.native, call.operation.module, device == "cpu"
    if on_cpu and (not native or order.directions):
        return False
    if native is False:
        reason = "native=False asks for numba's kernels"
    elif "_PROGRAMS" not in vars(module):
        reason = f"{module.__name__} has only numba's kernels until `bregkit build` is run again"
    elif order.directions:
        reason = "forward mode and higher derivatives need numba's kernels"
    else:
        return True
    if on_cpu:
        raise ValueError(f"{reason}: leave out native=True")
    raise ValueError(
        f"an array is on a {device} device, but {reason}, which run on the CPU and copy nothing "
        "unasked: move the arrays there"
    )


def _fused(
    xp: Backend, call: Call, order: Order, values: Sequence[Any], depth: int, dtype: str
) -> list[Any]:
    """The value with the gradient of its sum, or that gradient times a cotangent."""
    if order.wanted is None:
        [value] = results(xp, call, Order(), values, depth, dtype)
        own = Order(tuple(k == order.fused for k in range(len(values))))
        operands = [*values, value, xp.library.ones_like(value)]
        return [value, *results(xp, call, own, operands, depth, dtype)]
    gradient, v = values[-2:]
    axis = call.fixed.get("axis", -1) % (gradient.ndim - depth) + depth - gradient.ndim
    v = xp.library.moveaxis(v[(..., *[None] * len(call.operation.cores[0]))], -1, axis)
    return [xp.astype(xp.library.where(v == 0, 0, gradient * v), gradient.dtype)]


def _check_rows(operation: Operation, rows: dict[str, Any]) -> None:
    """What a potential of whole rows asks of the shapes."""
    if operation.module.KIND == "separable":
        return
    matrices = native_matrices.matrix_parameters(operation)
    for name in operation.numbers:
        if name in rows and name not in matrices and rows[name].shape[-1] != 1:
            raise ValueError(
                f"{name} changes along a row, but only a separable potential takes a value for "
                "each entry; one value a row has size 1 along the axis of the rows, as in (..., 1)"
            )
    if operation.module.KIND == "matrix":
        return native_matrices.check_sizes(operation, rows)
    longest = max(operation.arrays, key=lambda name: rows[name].shape[-1])
    vars(operation.module)["_SPACE"].check_length(longest, rows[longest].shape[-1])


def results(
    xp: Backend, call: Call, order: Order, values: Sequence[Any], depth: int, dtype: str
) -> list[Any]:
    """As `Call.results`, for the value in `dtype` or for cotangents."""
    if call.operation.samples:
        slacks = _SLACK, _HALF_SLACK
        return native_samples.results(xp, call, order, values, depth, dtype, _program, slacks)
    if order.fused is not None and (order.is_value or order.alike == [order.fused]):
        return _fused(xp, call, order, values, depth, dtype)
    operation, library, axis = call.operation, xp.library, call.fixed.get("axis", -1)
    shapes = call.shapes(order, [x.shape for x in values], depth, library.broadcast_shapes)
    given = {**call.fixed, **dict(zip(call.names, values, strict=False))}
    wanted = dict(zip(call.names, order.wanted or (), strict=False))
    if order.wanted is not None and operation.from_result:
        given[operation.arrays[0]] = values[-2]
    for name in operation.numbers:
        if not wanted.get(name):
            given[name] = xp.number(given[name], (operation.function, name))
    inputs = {name: given[name] for name in operation.inputs if not isinstance(given[name], float)}
    inputs = {name: x if name in call.names else x[(None,) * depth] for name, x in inputs.items()}
    if operation.module.KIND == "matrix":
        inputs = native_matrices.as_rows(xp, operation, inputs, depth)
    matrices = native_matrices.matrix_parameters(operation)
    for name, x in inputs.items():
        if (
            name in operation.numbers and name not in matrices and x.shape[depth:] == (1,)
        ):  # it stands for its number
            x = x[..., 0]
        batch = shapes[0][:depth] if wanted.get(name) else x.shape[:depth]
        inputs[name] = library.broadcast_to(x, (*batch, *x.shape[depth:]))
    rank = max(1, *(x.ndim - depth for x in inputs.values()))

    def row_axis(rank: int, name: str) -> int:
        return depth + np.lib.array_utils.normalize_axis_index(
            -1 if name in matrices else axis, rank
        )

    def placed(x: Any, rank: int, name: str = "") -> Any:
        """With so many axes after the batch's, and a row along the last."""
        x = x.reshape((*x.shape[:depth], *[1] * (depth + rank - x.ndim), *x.shape[depth:]))
        return library.moveaxis(x, row_axis(rank, name), -1)

    ranks = {
        name: max(x.ndim - depth, 1) if operation.outer else rank for name, x in inputs.items()
    }
    rows = {name: placed(x, ranks[name], name) for name, x in inputs.items()}
    if operation.outer:  # the rows of p come before those of q
        before, after = (ranks[name] - 1 for name in operation.arrays)
        for name, x in rows.items():
            at = depth + before * (name == operation.arrays[0])
            lacking = depth + before + after + 1 - x.ndim
            rows[name] = x.reshape((*x.shape[:at], *[1] * lacking, *x.shape[at:]))
    _check_rows(operation, rows)
    has_units = len(operation.core) > len(operation.cores[0])
    reduces = operation.core != operation.cores[0] and not has_units
    operands = [x[..., None, :] if has_units else x for x in rows.values()]
    if order.wanted is not None:
        v = values[-1]
        if len(operation.cores[0]) == 2 and not reduces:  # matrices, or a table of their entries
            sizes = [operands[0].shape[-1]] * (1 + has_units)
            v = v.reshape((*v.shape[: -len(operation.core)], *sizes))
        operands.append(v[..., None] if reduces else v if has_units else placed(v, rank))
    if has_units:
        positions = xp.arange(operands[0].shape[-1])
        operands.append(positions[:, None] == positions)
    if any(0 in x.shape for x in operands):
        types = [dtype if k is None else values[k].dtype for k in order.alike]
        zero = xp.constant(0, "float32")
        return [
            library.broadcast_to(xp.astype(zero, t), own)
            for t, own in zip(types, shapes, strict=True)
        ]

    def kind(name: str) -> float | str:
        if name in matrices:
            return "matrix"
        return given[name] if name not in rows else "row" if rows[name].shape[-1] == 1 else "entry"

    is_half = all(given[name].dtype.itemsize == 2 for name in operation.floats)
    is_double = dtype == "float64"
    signature = vars(operation.module)["_PROGRAMS"].Signature(
        "divergence" if operation.outer else operation.name,
        len(operation.arrays),
        tuple(map(kind, operation.numbers)),
        "float64" if is_double else "float32",
        xp.widest,
        _HALF_SLACK if is_half else _SLACK,
        tuple(given.get(name, default) for name, default in operation.defaults.items()),
        order.wanted and tuple(wanted.get(name, False) for name in operation.inputs),
        reduces,
        dtype,
        given.get(operation.mass, 1.0),
        has_units,
        bool(given.get(operation.from_logits)),
        given.get(operation.skew, 0.5),
    )
    found = xp.run(lambda careful: _program(operation.module, signature, careful), operands)

    def restored(x: Any, rank: int, name: str = "") -> Any:
        return library.moveaxis(x, -1, row_axis(rank, name))

    if order.wanted is None:
        return [(found[0] if reduces or has_units else restored(found[0], rank)).reshape(shapes[0])]
    parts = dict(zip(filter(wanted.get, operation.inputs), found, strict=True))
    cotangents = []
    for name, own in zip(filter(wanted.get, call.names), shapes, strict=True):
        x = parts[name].reshape(placed(inputs[name], ranks[name], name).shape)
        x = restored(x, ranks[name], name)
        if operation.from_result and name == operation.arrays[0]:  # a parameter may broadcast θ
            like = library.broadcast_to(values[0], own)
            like = like.reshape((*own[:depth], *[1] * (x.ndim - len(own)), *own[depth:]))
            x = xp.sum_like(x, like, x)
        cotangents.append(x.reshape(own))
    return cotangents
