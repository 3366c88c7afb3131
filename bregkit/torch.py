"""Emitted functions as differentiable PyTorch operators, and mirror descent as an optimiser."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from types import ModuleType
from typing import Any

from bregkit.checks import Array, emitted
from bregkit.extras import extra
from bregkit.operations import Call, Operation, Wrapped, encoded

with extra("torch"):
    import torch
    from torch import Tensor

__all__ = ["MirrorDescent", "wrap"]

# An operator's arguments can only be tensors and plain values, so a call goes by its key.
_CALLS: dict[str, Call] = {}
_PLAIN = frozenset((Tensor, torch.nn.Parameter))
_LIBRARY: Any = torch.library.Library("bregkit", "DEF")


def _arrays(tensors: Iterable[Tensor]) -> list[Array]:
    return [tensor.numpy(force=True) for tensor in tensors]  # no copy: they are on the CPU


def _unwatched(tensors: Iterable[Tensor]) -> bool:
    """Whether no compiler, tracer or transform needs to see an operator, which costs 50 µs."""
    return not (
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._get_tracing_state()
    ) and _PLAIN.issuperset(map(type, tensors))


def _value(tensors: list[Tensor], depth: int, key: str, single: bool) -> Tensor:
    return torch.from_numpy(_CALLS[key].value(_arrays(tensors), depth, "f4" if single else "f8"))


def _fake_value(tensors: list[Tensor], depth: int, key: str, single: bool) -> Tensor:
    shape = _CALLS[key].shape([x.shape for x in tensors], depth, torch.broadcast_shapes)
    return tensors[0].new_empty(shape, dtype=torch.float32 if single else torch.float64)


def _cotangents(tensors: list[Tensor], depth: int, key: str, wanted: list[bool]) -> list[Tensor]:
    return [*map(torch.from_numpy, _CALLS[key].cotangents(_arrays(tensors), depth, wanted))]


def _fake_cotangents(tensors: list[Tensor], depth: int, key: str, wanted: list[bool]) -> Any:
    batch = torch.broadcast_shapes(*(x.shape[:depth] for x in tensors))
    return [
        x.new_empty(batch + x.shape[depth:]) for x, w in zip(tensors, wanted, strict=False) if w
    ]


def _operator(schema: str, real: Any, fake: Any) -> Any:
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
    return operator


_VALUE = _operator(
    "value(Tensor[] tensors, int depth, str key, bool single) -> Tensor", _value, _fake_value
)
_COTANGENTS = _operator(
    "cotangents(Tensor[] tensors, int depth, str key, bool[] wanted) -> Tensor[]",
    _cotangents,
    _fake_cotangents,
)


class _Backward(torch.autograd.Function):
    """Without this, a second derivative would silently be zero."""

    generate_vmap_rule = True

    @staticmethod
    def forward(key: str, wanted: tuple[bool, ...], *tensors: Tensor) -> Any:
        return tuple(_COTANGENTS(list(tensors), 0, key, list(wanted)))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        pass

    @staticmethod
    def backward(ctx: Any, *_: Any) -> Any:
        raise NotImplementedError("bregkit's operators have no second derivative")


class _Function(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(key: str, single: bool, *tensors: Tensor) -> Any:
        return _VALUE(list(tensors), 0, key, single)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.key = inputs[0]
        # A result that the product does not read stays free to be changed in place.
        ctx.from_result = _from_result(ctx.key)
        ctx.save_for_backward(*inputs[2:], *([output] if ctx.from_result else []))

    @staticmethod
    def backward(ctx: Any, v: Tensor) -> Any:
        wanted = tuple(ctx.needs_input_grad[2:])
        tensors = [*ctx.saved_tensors, *([] if ctx.from_result else [v]), v]
        return _placed(_dispatched(ctx.key, wanted, tensors), wanted)


def _dispatched(key: str, wanted: tuple[bool, ...], tensors: list[Tensor]) -> Any:
    if torch.is_grad_enabled():
        return _Backward.apply(key, wanted, *tensors)
    return _COTANGENTS(tensors, 0, key, list(wanted))


def _placed(found: Iterable[Tensor], wanted: Sequence[bool]) -> tuple[Tensor | None, ...]:
    left = list(found)
    return None, None, *[left.pop(0) if is_wanted else None for is_wanted in wanted]


class _Eager(torch.autograd.Function):
    """`_Function` with no operator. Its gradient may still be asked for under a transform."""

    @staticmethod
    def forward(ctx: Any, call: Call, single: bool, *tensors: Tensor) -> Any:
        result = torch.from_numpy(call.value(_arrays(tensors), 0, "f4" if single else "f8"))
        ctx.call = call
        ctx.save_for_backward(*tensors, *[result] * call.operation.from_result)
        return result

    @staticmethod
    def backward(ctx: Any, v: Tensor) -> Any:
        call, wanted, saved = ctx.call, ctx.needs_input_grad[2:], ctx.saved_tensors
        inputs, rest = saved[: len(wanted)], (*saved[len(wanted) :], v, v)[:2]
        if _unwatched([v]) and not torch.is_grad_enabled():
            found = call.cotangents(_arrays(inputs + rest), 0, wanted)
            return _placed(map(torch.from_numpy, found), wanted)
        key, tensors = _keyed(
            call.operation, dict(zip(call.names, inputs, strict=True)), call.fixed
        )
        padded = (*wanted, *[False] * (len(tensors) - len(wanted)))
        return _placed(_dispatched(key, padded, [*tensors, *rest]), wanted)


@torch.compiler.assume_constant_result
def _from_result(key: str) -> bool:
    return _CALLS[key].operation.from_result


@torch.compiler.assume_constant_result
def _key(operation: str, names: tuple[str, ...], options: tuple[str, ...], *values: Any) -> str:
    key = repr((operation, names, options, values))
    if key not in _CALLS:
        fixed = dict(zip(options, values, strict=True))
        _CALLS[key] = Call(_CALLS[operation].operation, names, fixed)
    return key


def _keyed(operator: Any, tensors: dict[str, Tensor], fixed: Any) -> tuple[str, list[Tensor]]:
    """Numbers become tensors, so that a new value needs no new key and no new compilation."""
    numbers = {
        name: torch.tensor(value, dtype=torch.float64, device="cpu")
        for name, value in fixed.items()
        if name in operator.numbers or isinstance(value, float)
    }
    options = {name: value for name, value in fixed.items() if name not in numbers}
    key = _key(operator.key, (*tensors, *numbers), tuple(options), *options.values())
    return key, [*tensors.values(), *numbers.values()]


def _on_cpu(name: str, tensor: Tensor) -> Tensor:
    if not tensor.is_cpu:
        raise ValueError(
            f"{name} is on the device {tensor.device}, but bregkit's kernels run on the CPU "
            "and copy nothing unasked: call .cpu() on it"
        )
    return tensor


def _working(tensor: Tensor) -> Tensor:
    return tensor.float() if tensor.itemsize < 4 and tensor.is_floating_point() else tensor


class Operator(Operation):
    def __init__(self, module: ModuleType, name: str) -> None:
        super().__init__(module, name)
        self.key = f"{module.__name__}.{name}"
        _CALLS[self.key] = Call(self, (), {})

    def __call__(self, *args: Any, **options: Any) -> Tensor:
        given, dtype = self.bind(args, options), None
        for name in self.arrays:
            if (
                isinstance(x := given[name], Tensor)
                and x.dtype is not dtype
                and x.is_floating_point()
            ):
                dtype = x.dtype if dtype is None else torch.promote_types(dtype, x.dtype)
        dtype = torch.get_default_dtype() if dtype is None else dtype
        single, tensors, fixed = dtype != torch.float64, {}, {}
        for name, value in given.items():
            if isinstance(value, Tensor):
                tensors[name] = _working(_on_cpu(name, value))
                if name not in self.inputs and torch.is_grad_enabled():
                    self.check_wanted({name: value.requires_grad})
            elif isinstance(value, float) and name not in self.arrays:
                fixed[name] = value
            elif name in self.arrays or isinstance(value, list | tuple) or hasattr(value, "shape"):
                tensors[name] = _converted(name, value, single and name not in self.numbers)
            else:
                fixed[name] = value
        result: Tensor
        if _unwatched(tensors.values()):
            result = _Eager.apply(Call(self, tuple(tensors), fixed), single, *tensors.values())
        else:
            key, inputs = _keyed(self, tensors, fixed)
            result = _Function.apply(key, single, *inputs)
        return result if result.dtype is dtype else result.to(dtype)


def _converted(name: str, value: Any, single: bool) -> Tensor:
    tensor = torch.tensor(encoded(name, value), device="cpu")
    return tensor.float() if single and tensor.is_floating_point() else tensor


def wrap(module: ModuleType) -> Any:
    """The module's functions on CPU tensors, differentiable in their arrays and parameters."""
    return Wrapped(module, Operator)


class MirrorDescent(torch.optim.Optimizer):
    """Each step takes p to the p' that minimises ⟨grad, p'⟩ + D(p'‖p)/lr.

    D is the divergence of the emitted `module`, whose parameters are the further keywords. With
    `simplex`, p' is on the simplex along `axis`. A group may set any of these but the module.
    """

    def __init__(
        self,
        params: Iterable[Any],
        module: ModuleType,
        lr: float,
        *,
        simplex: bool = False,
        axis: int = -1,
        maximize: bool = False,
        **parameters: Any,
    ) -> None:
        emitted(module, "mirror_step", {})
        if set(parameters) != set(module.PARAMETERS):
            raise TypeError(
                f"the potential's parameters are {module.PARAMETERS}, not {(*parameters,)}"
            )
        if not 0 <= lr < float("inf"):
            raise ValueError(f"lr must be finite and not negative, not {lr}")
        self.module = module
        options = {"lr": lr, "simplex": simplex, "axis": axis, "maximize": maximize}
        super().__init__(params, options | parameters)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "module": self.module}

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """If a step fails, no tensor has changed."""
        with torch.enable_grad():
            loss = closure() if closure else None
        moves = [
            (p, self._moved(p, p.grad, group))
            for group in self.param_groups
            for p in group["params"]
            if p.grad is not None
        ]
        with torch.no_grad():
            for p, moved in moves:
                p.copy_(moved)
        return loss

    def _moved(self, p: Tensor, grad: Tensor, group: dict[str, Any]) -> Tensor:
        tensors: Sequence[Tensor] = _on_cpu("a parameter", p), grad.to_dense()
        options = {name: group[name] for name in (*self.module.PARAMETERS, "simplex")}
        options |= {"axis": group["axis"]} if group["axis"] != -1 else {}
        point, slope = _arrays(map(_working, tensors))
        push = slope if group["maximize"] else -slope
        return torch.as_tensor(self.module.mirror_step(point, push, float(group["lr"]), **options))
