"""Custom operators for a function's value and its derivatives, and their rules for autograd."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from bregkit import native
from bregkit.derivatives.orders import VALUE, Order, placed
from bregkit.operations import COMPILED, Call
from bregkit.samples import in_batches
from bregkit.torch.keys import call_key, call_of
from bregkit.torch.memory import allocate, as_array, as_tensor
from bregkit.torch.native import Exporting, TooFewDigits, backend

_PLAIN = frozenset((Tensor, torch.nn.Parameter))
# `torch.autograd.functional` vectorises with an older vmap, which knows no custom rule.
_is_vectorised = torch._C._functorch.is_legacy_batchedtensor
_LIBRARY: Any = torch.library.Library("bregkit", "DEF")


def apply(operator: Any, tensors: dict[str, Tensor], fixed: dict[str, Any]) -> Any:
    """The result, in float32 or float64."""
    tensors, depth = in_batches(operator, tensors, fixed)
    if not depth and _unwatched(tensors.values()):
        call, inputs = Call(operator, tuple(tensors), fixed), [*tensors.values()]
        return _Eager.apply(call, *inputs) if _is_tracked(inputs) else _run(call, VALUE, inputs)[0]
    if torch.compiler.is_compiling() and operator.native:
        fixed = {**fixed, COMPILED: True}
    if torch.compiler.is_exporting() and not torch.compiler.is_dynamo_compiling():
        call, inputs = Call(operator, tuple(tensors), fixed), [*tensors.values()]
        if native.is_chosen(call, VALUE, (device := _device(inputs)).type):
            xp, dtype = Exporting(device), _native_type(call, inputs)
            return native.results(xp, call, VALUE, inputs, depth, dtype)[0]
    key, inputs = _keyed(operator, tensors, fixed, depth)
    if torch._C._are_functorch_transforms_active():
        return _transformed(key, depth, *inputs)
    return _VALUE(inputs, depth, key)


def _unwatched(tensors: Iterable[Tensor]) -> bool:
    """Whether no compiler, tracer or transform needs to see an operator, which costs 50 µs."""
    return not (
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack()
        or torch.jit.is_tracing()
    ) and _PLAIN.issuperset(map(type, tensors))


def _is_tracked(tensors: Sequence[Tensor]) -> bool:
    """Whether autograd needs a node."""
    is_recorded = torch.is_grad_enabled() and any(x.requires_grad for x in tensors)
    return is_recorded or _has_tangent(tensors)


def _has_tangent(tensors: Iterable[Tensor]) -> bool:
    return any(unpack_dual(x).tangent is not None for x in tensors)


def _keyed(
    operator: Any, tensors: dict[str, Tensor], fixed: Any, depth: int = 0
) -> tuple[str, list[Tensor]]:
    """Numbers become tensors, so that a new value needs no new key and no new compilation."""
    numbers, options = {}, {}
    for name, value in fixed.items():
        if name in operator.numbers:
            numbers[name] = value
        elif isinstance(value, dict):
            numbers.update({f"{name}.{entry}": number for entry, number in value.items()})
        elif name == operator.mass and torch.compiler.is_compiling():
            # It is part of the key, so it must not become a variable. The import loads SymPy.
            from torch.fx.experimental.symbolic_shapes import guard_scalar

            options[name] = guard_scalar(value)
        else:
            options[name] = value
    key = call_key(operator.key, (*tensors, *numbers), tuple(options), *options.values())
    # Dynamo would compile torch.tensor(number) again for each value.
    one = torch.ones((1,) * depth, dtype=torch.float64, device="cpu")
    return key, [*tensors.values(), *(one * number for number in numbers.values())]


def _is_single(call: Call, tensors: Sequence[Tensor]) -> bool:
    """The inputs decide, as a graph may run on other types than it was traced with."""
    dtypes = {x.dtype for x in tensors[: len(call.operation.arrays)]}
    return torch.float64 not in dtypes and any(dtype.is_floating_point for dtype in dtypes)


def _device(tensors: Sequence[Tensor]) -> torch.device:
    """Numbers and lists become tensors on the CPU, and follow the others."""
    return next((x.device for x in tensors if not x.is_cpu), tensors[0].device)


def _native_type(call: Call, tensors: Sequence[Tensor]) -> str:
    is_single = _is_single(call, tensors) or _device(tensors).type == "mps"
    return "float32" if is_single else "float64"


def _natively(
    call: Call, order: Order, tensors: Sequence[Tensor], depth: int, device: torch.device
) -> list[Tensor]:
    xp, dtype = backend(device, COMPILED in call.fixed), _native_type(call, tensors)
    try:
        found = native.results(xp, call, order, tensors, depth, dtype)
    except TooFewDigits:
        found = _by_numba(call, order, [x.cpu() for x in tensors], depth)
        types = (getattr(torch, dtype) if k is None else tensors[k].dtype for k in order.alike)
        return [x.to(device, own) for x, own in zip(found, types, strict=True)]
    # An operator's results are contiguous, and share no memory with its inputs.
    memory = {x.untyped_storage().data_ptr() for x in tensors}
    return [
        x.clone() if x.untyped_storage().data_ptr() in memory else x.contiguous() for x in found
    ]


def _run(call: Call, order: Order, tensors: Sequence[Tensor], depth: int = 0) -> list[Tensor]:
    is_usual = not call.operation.native and all(x.is_cpu for x in tensors)
    if not is_usual and native.is_chosen(call, order, (device := _device(tensors)).type):
        return _natively(call, order, tensors, depth, device)
    return _by_numba(call, order, tensors, depth)


def _by_numba(call: Call, order: Order, tensors: Sequence[Tensor], depth: int) -> list[Tensor]:
    dtype = "f4" if order.wanted is None and _is_single(call, tensors) else "f8"
    return [*map(as_tensor, call.results(order, [*map(as_array, tensors)], depth, dtype, allocate))]


def _fake(call: Call, order: Order, tensors: Sequence[Tensor], depth: int) -> list[Tensor]:
    shapes = call.shapes(order, [x.shape for x in tensors], depth, torch.broadcast_shapes)

    def dtype(k: int | None) -> torch.dtype:
        if k is None:
            return torch.float32 if _is_single(call, tensors) else torch.float64
        return (
            tensors[k].dtype if is_native else torch.promote_types(tensors[k].dtype, torch.float32)
        )

    is_native = native.is_chosen(call, order, (device := _device(tensors)).type)
    pairs = zip(shapes, order.alike, strict=True)
    return [torch.empty(shape, dtype=dtype(k), device=device) for shape, k in pairs]


def _save(ctx: Any, call: Call, order: Order, tensors: Sequence[Tensor], results: Any) -> None:
    """A result that no derivative reads stays free to be changed in place: an input stands in."""
    if order.is_value:
        is_read = call.operation.from_result or order.fused is not None
        tensors = [*tensors, results[-1] if is_read else tensors[0]]
    ctx.save_for_backward(*tensors)
    ctx.save_for_forward(*tensors)
    ctx.set_materialize_grads(False)
    ctx.order = order


def _pulled_back(ctx: Any, bind: Any, cotangents: Sequence[Any], needed: Sequence[bool]) -> Any:
    padded = [*needed, *[False] * ctx.order.is_value]
    return ctx.order.vjp(bind, ctx.saved_tensors, cotangents, padded)[: len(needed)]


def _pushed(ctx: Any, bind: Any, tangents: Sequence[Any]) -> tuple[Any, ...]:
    terms = ctx.order.jvp(bind, ctx.saved_tensors, [*tangents, *[None] * ctx.order.is_value])
    return tuple(reduce(_Sum.apply, parts) for parts in zip(*terms, strict=True))


def _dispatched(key: str, depth: int, order: Order, tensors: Sequence[Tensor]) -> Any:
    if order == VALUE:
        return [_VALUE(list(tensors), depth, key)]
    if order.wanted and order == Order(order.wanted):
        return _COTANGENTS(list(tensors), depth, key, list(order.wanted))
    return _DERIVATIVE(list(tensors), depth, key, order.dumps())


def _bind(key: str, depth: int, order: Order, tensors: Sequence[Tensor]) -> Any:
    if not any(map(_is_vectorised, tensors)):
        return _Derivative.apply(key, depth, order, *tensors)
    level = torch._C._vmapmode_increment_nesting() - 1
    torch._C._vmapmode_decrement_nesting()
    leading = [torch._remove_batch_dim(x, level, 1, 0) for x in tensors]
    found = _Derivative.apply(key, depth + 1, order, *leading)
    return [torch._add_batch_dim(x, 0, level) for x in found]


def _leading(tensors: Sequence[Tensor], axes: Sequence[int | None]) -> list[Tensor]:
    return [x[None] if k is None else x.movedim(k, 0) for x, k in zip(tensors, axes, strict=True)]


def _operator(schema: str, order_of: Any) -> Any:
    """`order_of` reads the arguments that follow the key."""
    # A call may wait for the device, so torch.compile must leave it out of its CUDA graphs.
    name = _LIBRARY.define(schema, tags=[torch.Tag.cudagraph_unsafe])
    is_single = schema.endswith("Tensor")
    operator = getattr(torch.ops.bregkit, name).default

    def kernel(run: Any, tensors: list[Tensor], depth: int, key: str, *rest: Any) -> Any:
        found = run(call_of(key), order_of(*rest), tensors, depth)
        return found[0] if is_single else found

    def mapped(_: Any, axes: Any, tensors: list[Tensor], depth: int, *rest: Any) -> Any:
        return operator(_leading(tensors, axes[0]), depth + 1, *rest), 0

    def differentiable(tensors: list[Tensor], depth: int, key: str, *rest: Any) -> Any:
        if _is_tracked(tensors):
            order = order_of(*rest)
            if order == VALUE and not (depth or _has_tangent(tensors)):
                order = call_of(key).first_order(tensors, [x.requires_grad for x in tensors])
            found = _bind(key, depth, order, tensors)
            return found[0] if is_single else list(found)
        with torch._C._AutoDispatchBelowAutograd():
            return operator(tensors, depth, key, *rest)

    _LIBRARY.impl(name, partial(kernel, _run), "CompositeExplicitAutograd")
    _LIBRARY.impl(name, differentiable, "Autograd")
    torch.library.register_fake(operator, partial(kernel, _fake), lib=_LIBRARY)
    torch.library.register_vmap(operator, mapped, lib=_LIBRARY)
    return operator


# Saved graphs hold these schemas and the keys, so later releases must go on reading them.
_VALUE = _operator("value(Tensor[] tensors, int depth, str key) -> Tensor", Order)
_COTANGENTS = _operator(
    "cotangents(Tensor[] tensors, int depth, str key, bool[] wanted) -> Tensor[]",
    lambda wanted: Order(tuple(wanted)),
)
_DERIVATIVE = _operator(
    "derivative(Tensor[] tensors, int depth, str key, str order) -> Tensor[]", Order.loads
)


class _Derivative(torch.autograd.Function):
    """The value or a derivative of any order, as a tuple, with its rules."""

    @staticmethod
    def forward(key: str, depth: int, order: Order, *tensors: Tensor) -> Any:
        return tuple(_dispatched(key, depth, order, tensors))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        key, depth, order, *tensors = inputs
        ctx.bind = partial(_bind, key, depth)
        _save(ctx, call_of(key), order, tensors, output)
        if order.is_value:
            ctx.mark_non_differentiable(*output[1:])

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> Any:
        return None, None, None, *_pulled_back(ctx, ctx.bind, cotangents, ctx.needs_input_grad[3:])

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        found = _pushed(ctx, ctx.bind, tangents[3:])
        return *found, *[None] * (len(ctx.order.alike) - len(found))

    @staticmethod
    def vmap(_: Any, axes: Any, key: str, depth: int, order: Order, *tensors: Tensor) -> Any:
        found = _bind(key, depth + 1, order, _leading(tensors, axes[3:]))
        return found, (0,) * len(found)


class _Sum(torch.autograd.Function):
    """a + b. In a `jvp` rule, torch hides its own operations from an outer forward mode."""

    generate_vmap_rule = True

    @staticmethod
    def forward(a: Tensor, b: Tensor) -> Tensor:
        return a + b

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        pass

    @staticmethod
    def backward(ctx: Any, v: Tensor) -> Any:
        return v, v

    @staticmethod
    def jvp(ctx: Any, a: Tensor, b: Tensor) -> Any:
        return _Sum.apply(a, b)


@torch.compiler.allow_in_graph
def _transformed(key: str, depth: int, *tensors: Tensor) -> Any:
    """Dynamo must not look inside: it miscounts the arguments of a `forward` with no `ctx`."""
    return _bind(key, depth, VALUE, tensors)[0]


class _Eager(torch.autograd.Function):
    """A call with no operator. Its derivatives may still be asked for under a transform."""

    @staticmethod
    def forward(ctx: Any, call: Call, *tensors: Tensor) -> Any:
        order, ctx.call = call.first_order(tensors, ctx.needs_input_grad[1:]), call
        _save(ctx, call, order, tensors, results := _run(call, order, tensors))
        return results[0]

    @staticmethod
    def backward(ctx: Any, v: Any) -> Any:
        call, wanted = ctx.call, ctx.needs_input_grad[1:]
        if v is not None and _unwatched([v]) and not torch.is_grad_enabled():
            operands = [*ctx.saved_tensors, v]
            if not (_has_tangent(operands) or _is_vectorised(v)):
                return None, *placed(
                    _run(call, Order(wanted, (), ctx.order.fused), operands), wanted
                )
        return None, *_pulled_back(ctx, partial(_bind_call, call), [v], wanted)

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Any) -> Any:
        return _pushed(ctx, partial(_bind_call, ctx.call), tangents)[0]


def _bind_call(call: Call, order: Order, operands: Sequence[Tensor]) -> Any:
    count = len(call.names)
    key, inputs = _keyed(call.operation, dict(zip(call.names, operands, strict=False)), call.fixed)
    wanted = order.wanted and (*order.wanted, *[False] * (len(inputs) - count))
    return _bind(key, 0, replace(order, wanted=wanted), [*inputs, *operands[count:]])
