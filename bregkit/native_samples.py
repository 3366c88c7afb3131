"""A kernel's call on a framework's own operations: its arrays, laid out for a program."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from bregkit.derivatives.orders import Order
from bregkit.generated._runtime.api.radial import as_rows, check_form, target_parameters

if TYPE_CHECKING:
    from bregkit.native import Backend, Program
    from bregkit.operations import Call


class _Inputs:
    """A program's inputs by their roles, each with the whole batch and then two axes."""

    def __init__(self, xp: Backend, call: Call, order: Order, values: Sequence[Any], depth: int):
        self.xp, self.call, self.depth, self.operation = xp, call, depth, call.operation
        self.given = {**call.fixed, **dict(zip(call.names, values, strict=False))}
        self.wanted = [call.names[k] for k in order.alike if k is not None]
        self.batch = xp.library.broadcast_shapes(*(x.shape[:depth] for x in values))
        self.arrays: dict[str, Any] = {}
        self.roles: dict[str, str] = {}

    def array(self, name: str) -> Any:
        x = self.given[name]
        if name in self.call.names:
            return x
        is_array, dtype = np.ndim(x), self.xp.widest
        x = self.xp.library.asarray(x, dtype) if is_array else self.xp.constant(float(x), dtype)
        return x[(None,) * self.depth]

    def shape(self, name: str) -> tuple[Any, ...]:
        return tuple(self.array(name).shape[self.depth :])

    def add(self, role: str, name: str, x: Any, shape: tuple[Any, ...]) -> None:
        x = x.reshape((*x.shape[: self.depth], *shape))
        self.arrays[role] = self.xp.library.broadcast_to(x, (*self.batch, *shape))
        self.roles[name] = role

    def points(self, roles: Sequence[str], names: Sequence[str], queries: int = 0) -> None:
        members = {name: self.given[name][(0,) * self.depth] for name in names}
        for role, name, x in zip(roles, names, as_rows(members, queries), strict=False):
            self.add(role, name, self.given[name], tuple(x.shape))

    def column(self, role: str, name: str, sample: str, ranks: Sequence[int] = (1,)) -> None:
        """An array with a row for each point of a sample."""
        shape, count = self.shape(name), self.arrays[sample].shape[-2]
        if len(shape) not in ranks or shape[0] != count:
            raise ValueError(f"{name} has shape {shape}, but there are {count} samples")
        self.add(role, name, self.array(name), (*shape, 1)[:2])

    def setting(self, module: ModuleType, names: Sequence[str], sample: str) -> Any:
        """A width is always an input, so that a new one needs no new program."""
        width, d = vars(module)["_KERNEL"].width, int(self.arrays[sample].shape[-1])
        numbers, per_axis = list[float | str](), False
        for k, name in enumerate(names):
            shape, is_width = self.shape(name), bool(width) and k == width[0]
            if shape not in ((), (1,)):
                if not is_width or "." in name:
                    raise TypeError(f"{name} must be one real number, not of shape {shape}")
                if shape != (d,):
                    raise ValueError(
                        f"{name} has shape {shape}; it takes one number, or one for each of the "
                        f"{d} dimensions"
                    )
                per_axis = True
            x = self.array(name)
            if not is_width and name not in self.wanted and all(n == 1 for n in x.shape):
                own = x.reshape(()) if name in self.call.names else np.reshape(self.given[name], ())
                if isinstance(own := self.xp.number(own, (module, name)), float):
                    numbers.append(own)
                    continue
            numbers.append(role := f"parameter {name}")
            self.add(role, name, self.xp.astype(x, self.xp.widest), (1, *(shape or (1,))))
        return vars(module)["_PROGRAMS"].Setting(tuple(numbers), d, per_axis)

    def read(self) -> tuple[str, list[Any]]:
        """The name that the program goes by, and each kernel's setting."""
        operation, given = self.operation, self.given
        name, arrays, target = operation.name, operation.arrays, given.get("target_kernel")
        self.points(("first", "second"), arrays[: 1 + (name != "qmi")], operation.core[:1] == ["m"])
        settings = [self.setting(operation.module, operation.numbers, "first")]
        last = "second" if "second" in self.arrays else "first"
        for key, sample in ("weights", last), ("x_weights", "first"), ("y_weights", "second"):
            if given.get(key) is not None:
                self.column(f"{sample} weights", key, sample)
        if name == "gram_matmul":
            self.column("W", arrays[2], "second", (1, 2))
        if name != "qmi":
            return "unbiased_mmd2" if given.get("unbiased") else name, settings
        known = {f"target_params.{key}": x for key, x in (given.get("target_params") or {}).items()}
        self.given = given = known | given
        own = {key.partition(".")[2]: key for key in given if key.startswith("target_params.")}
        names = target_parameters(target, own or None)
        self.column(
            "second" if target else "classes", arrays[1], "first", (1, 2) if target else (1,)
        )
        settings += [self.setting(target, names, "second")] if target else []
        check_form(form := given.get("form", "euclidean"))
        return f"{form}_divergence", settings


def results(
    xp: Backend,
    call: Call,
    order: Order,
    values: Sequence[Any],
    depth: int,
    dtype: str,
    program: Callable[[ModuleType, Any, bool], Program],
    slacks: tuple[float, float],
) -> list[Any]:
    """As `native.results`. The second of the `slacks` is for half precision."""
    operation, library = call.operation, xp.library
    shapes = call.shapes(order, [x.shape for x in values], depth, library.broadcast_shapes)
    types = [dtype if k is None else values[k].dtype for k in order.alike]
    # A gradient that was kept in half precision may have underflowed before its cotangent came.
    if (
        order.wanted
        and order.alike == [order.fused]
        and values[order.fused or 0].dtype.itemsize > 2
    ):
        gradient, v = values[-2:]
        v = v[(..., *[None] * (gradient.ndim - v.ndim))]
        return [xp.astype(library.where(v == 0, 0, gradient * v), types[0])]
    found, inputs = {}, _Inputs(xp, call, order, values, depth)
    if 0 not in inputs.batch:
        name, settings = inputs.read()
    if 0 not in inputs.batch and inputs.arrays["first"].shape[-2] != 0:
        if order.wanted is not None:
            v, own = values[-1], tuple(values[-1].shape[depth:])
            inputs.add("v", "", v, (*own, 1, 1)[:2])
        roles = [inputs.roles[key] for key in inputs.wanted]
        is_half = all(
            values[k].dtype.itemsize == 2
            for k, key in enumerate(operation.arrays)
            if key.rstrip("_") in "XYZ"
        )
        signature = vars(operation.module)["_PROGRAMS"].Signature(
            name,
            tuple(inputs.arrays),
            tuple(settings),
            inputs.given.get("target_kernel"),
            bool(inputs.given.get("normalize", "normalize" in operation.options)),
            dtype,
            xp.widest,
            slacks[is_half],
            is_half,
            order.wanted is None,
            tuple(role for role in roles if role != "classes"),
        )
        parts = xp.run(
            lambda careful: program(operation.module, signature, careful), [*inputs.arrays.values()]
        )
        keys = [*[None] * signature.has_value, *signature.wanted]
        found = dict(zip(keys, parts, strict=True))

    def restored(k: int | None, shape: Any, dtype: Any) -> Any:
        role = None if k is None else inputs.roles.get(call.names[k], "")
        if role not in found:
            return library.broadcast_to(xp.astype(xp.constant(0, "float32"), dtype), shape)
        x = (
            found[role]
            if role is None
            else library.broadcast_to(found[role], inputs.arrays[role].shape)
        )
        return xp.astype(x, dtype).reshape(shape)

    return [*map(restored, order.alike, shapes, types)]
