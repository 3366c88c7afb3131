"""Two custom operators, for a function's value and its cotangents, and their derivatives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from bregkit.operations import Call
from bregkit.torch.keys import call_key, call_of
from bregkit.torch.memory import allocate, as_array, as_tensor

_PLAIN = frozenset((Tensor, torch.nn.Parameter))
_LIBRARY: Any = torch.library.Library("bregkit", "DEF")


def apply(operator: Any, tensors: dict[str, Tensor], fixed: dict[str, Any]) -> Any:
    """The result, in float32 or float64."""
    if _unwatched(tensors.values()):
        call, inputs = Call(operator, tuple(tensors), fixed), [*tensors.values()]
        return _Eager.apply(call, *inputs) if _is_tracked(inputs) else _run(call, inputs, 0)[0]
    key, inputs = _keyed(operator, tensors, fixed)
    if torch._C._are_functorch_transforms_active():
        return _transformed(key, *inputs)
    return _VALUE(inputs, 0, key)


def _unwatched(tensors: Iterable[Tensor]) -> bool:
    """Whether no compiler, tracer or transform needs to see an operator, which costs 50 µs."""
    return not (
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack()
        or torch.jit.is_tracing()
    ) and _PLAIN.issuperset(map(type, tensors))


def _is_tracked(tensors: Sequence[Tensor]) -> bool:
    """Whether autograd needs a node. In forward mode that raises, and so drops no tangent."""
    is_recorded = torch.is_grad_enabled() and any(x.requires_grad for x in tensors)
    return is_recorded or _has_tangent(tensors)


def _has_tangent(tensors: Iterable[Tensor]) -> bool:
    return any(unpack_dual(x).tangent is not None for x in tensors)


def _keyed(operator: Any, tensors: dict[str, Tensor], fixed: Any) -> tuple[str, list[Tensor]]:
    """Numbers become tensors, so that a new value needs no new key and no new compilation."""
    numbers, options = {}, {}
    for name, value in fixed.items():
        if name in operator.numbers:
            numbers[name] = value
        elif isinstance(value, dict):
            numbers.update({f"{name}.{entry}": number for entry, number in value.items()})
        else:
            options[name] = value
    key = call_key(operator.key, (*tensors, *numbers), tuple(options), *options.values())
    # Dynamo would compile torch.tensor(number) again for each value.
    one = torch.ones((), dtype=torch.float64, device="cpu")
    return key, [*tensors.values(), *(one * number for number in numbers.values())]


def _is_single(call: Call, tensors: Sequence[Tensor]) -> bool:
    """The inputs decide, as a graph may run on other types than it was traced with."""
    dtypes = {x.dtype for x in tensors[: len(call.operation.arrays)]}
    return torch.float64 not in dtypes and any(dtype.is_floating_point for dtype in dtypes)


def _run(call: Call, tensors: Sequence[Tensor], depth: int, wanted: Any = None) -> list[Tensor]:
    dtype = "f4" if wanted is None and _is_single(call, tensors) else "f8"
    found = call.results([*map(as_array, tensors)], depth, dtype, wanted, allocate)
    return [*map(as_tensor, found)]


def _value(tensors: list[Tensor], depth: int, key: str) -> Tensor:
    return _run(call_of(key), tensors, depth)[0]


def _fake_value(tensors: list[Tensor], depth: int, key: str) -> Tensor:
    call = call_of(key)
    shape = call.shape([x.shape for x in tensors], depth, torch.broadcast_shapes)
    dtype = torch.float32 if _is_single(call, tensors) else torch.float64
    return tensors[0].new_empty(shape, dtype=dtype)


def _cotangents(tensors: list[Tensor], depth: int, key: str, wanted: list[bool]) -> list[Tensor]:
    return _run(call_of(key), tensors, depth, wanted)


def _fake_cotangents(tensors: list[Tensor], depth: int, key: str, wanted: list[bool]) -> Any:
    given = [x.shape for x in tensors]
    shapes = call_of(key).cotangent_shapes(given, depth, torch.broadcast_shapes, wanted)
    return [
        x.new_empty(shape, dtype=torch.float64 if x.itemsize == 8 else torch.float32)
        for x, shape in zip(compress(tensors, wanted), shapes, strict=True)
    ]


def _save(ctx: Any, call: Call, tensors: Sequence[Tensor], result: Tensor) -> None:
    """A result that the product does not read stays free to be changed in place."""
    ctx.save_for_backward(*tensors, *[result] * call.operation.from_result)


def _saved(ctx: Any, count: int, v: Tensor) -> list[Tensor]:
    """The inputs, the result and its cotangent, which stands in for a result that is not read."""
    return [*ctx.saved_tensors, v, v][: count + 2]


def _placed(found: Iterable[Tensor], wanted: Sequence[bool]) -> list[Tensor | None]:
    left = list(found)
    return [left.pop(0) if is_wanted else None for is_wanted in wanted]


def _pulled_back(tensors: list[Tensor], depth: int, key: str, wanted: Sequence[bool]) -> Any:
    if torch.is_grad_enabled():
        return _placed(_Backward.apply(depth, key, tuple(wanted), *tensors), wanted)
    return _placed(_COTANGENTS(tensors, depth, key, list(wanted)), wanted)


def _setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
    tensors, ctx.depth, ctx.key = inputs
    _save(ctx, call_of(ctx.key), tensors, output)


def _backward(ctx: Any, v: Tensor) -> Any:
    wanted = ctx.needs_input_grad[0]
    return _pulled_back(_saved(ctx, len(wanted), v), ctx.depth, ctx.key, wanted), None, None


def _refuse(ctx: Any, *_: Any) -> NoReturn:
    """Without this, a second derivative would silently be zero."""
    raise NotImplementedError("bregkit's operators have no second derivative")


def _operator(schema: str, real: Any, fake: Any, backward: Any, setup_context: Any = None) -> Any:
    name = _LIBRARY.define(schema)
    operator = getattr(torch.ops.bregkit, name).default

    def mapped(_: Any, axes: Any, tensors: list[Tensor], depth: int, *rest: Any) -> Any:
        pairs = zip(tensors, axes[0], strict=True)
        return operator(
            [x[None] if k is None else x.movedim(k, 0) for x, k in pairs], depth + 1, *rest
        ), 0

    _LIBRARY.impl(name, real, "CPU")
    torch.library.register_fake(operator, fake, lib=_LIBRARY)
    torch.library.register_vmap(operator, mapped, lib=_LIBRARY)
    torch.library.register_autograd(operator, backward, setup_context=setup_context, lib=_LIBRARY)
    reverse = torch.library.get_kernel(operator, "AutogradCPU")

    def differentiable(keys: Any, tensors: list[Tensor], *rest: Any) -> Any:
        if _has_tangent(tensors):  # which torch would silently drop
            raise NotImplementedError("bregkit's operators have no jvp: use reverse mode")
        return reverse.call_boxed(keys, tensors, *rest)

    _LIBRARY.impl(name, differentiable, "AutogradCPU", with_keyset=True)
    return operator


# Saved graphs hold these schemas and the keys, so later releases must go on reading them.
_VALUE = _operator(
    "value(Tensor[] tensors, int depth, str key) -> Tensor",
    _value,
    _fake_value,
    _backward,
    _setup_context,
)
_COTANGENTS = _operator(
    "cotangents(Tensor[] tensors, int depth, str key, bool[] wanted) -> Tensor[]",
    _cotangents,
    _fake_cotangents,
    _refuse,
)


class _Forward(torch.autograd.Function):
    """The same derivative for `torch.func`, which cannot use one from `register_autograd`."""

    generate_vmap_rule = True

    @staticmethod
    def forward(key: str, *tensors: Tensor) -> Any:
        return _VALUE(list(tensors), 0, key)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        _setup_context(ctx, (inputs[1:], 0, inputs[0]), output)

    @staticmethod
    def backward(ctx: Any, v: Tensor) -> Any:
        wanted = ctx.needs_input_grad[1:]
        return None, *_pulled_back(_saved(ctx, len(wanted), v), 0, ctx.key, wanted)


class _Backward(torch.autograd.Function):
    generate_vmap_rule = True
    backward = staticmethod(_refuse)

    @staticmethod
    def forward(depth: int, key: str, wanted: tuple[bool, ...], *tensors: Tensor) -> Any:
        return tuple(_COTANGENTS(list(tensors), depth, key, list(wanted)))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        pass


@torch.compiler.allow_in_graph
def _transformed(key: str, *tensors: Tensor) -> Any:
    """Dynamo must not look inside: it miscounts the arguments of a `forward` with no `ctx`."""
    return _Forward.apply(key, *tensors)


class _Eager(torch.autograd.Function):
    """A call with no operator. Its gradient may still be asked for under a transform."""

    @staticmethod
    def forward(ctx: Any, call: Call, *tensors: Tensor) -> Any:
        [result], ctx.call = _run(call, tensors, 0), call
        _save(ctx, call, tensors, result)
        return result

    @staticmethod
    def backward(ctx: Any, v: Tensor) -> Any:
        call, wanted = ctx.call, ctx.needs_input_grad[1:]
        saved = _saved(ctx, len(wanted), v)
        if _unwatched([v]) and not torch.is_grad_enabled():
            return None, *_placed(_run(call, saved, 0, wanted), wanted)
        inputs = dict(zip(call.names, saved, strict=False))
        key, tensors = _keyed(call.operation, inputs, call.fixed)
        padded = (*wanted, *[False] * (len(tensors) - len(wanted)))
        return None, *_pulled_back([*tensors, *saved[-2:]], 0, key, padded)[: len(wanted)]
