"""The second back end in PyTorch: its operations, compiled where a GPU has Triton."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor

from bregkit.native import Backend, Program
from bregkit.torch.pairs import ExportingPairs, TorchPairs

_MOST_VALUES = 4  # of a parameter that get programs of their own; an annealed one has many
_VALUES = defaultdict[Any, set[float]](set)
_CONTIGUOUS = torch.contiguous_format
_compiled = cache(torch.compile)


class TooFewDigits(Exception):
    """No form is near its bound in the widest type that the device has."""


class Torch(Backend):
    library = torch
    pairs = TorchPairs

    def __init__(self, device: torch.device, compiles: bool) -> None:
        super().__init__()
        self.device, self.compiles = device, compiles
        self.widest = "float32" if device.type == "mps" else "float64"

    def can_wait(self) -> bool:
        """Whether the host may read a result. While a CUDA graph is recorded, there is none."""
        return not (self.device.type == "cuda" and torch.cuda.is_current_stream_capturing())

    def constant(self, value: Any, dtype: str) -> Tensor:
        return torch.full((), value, dtype=getattr(torch, dtype), device=self.device)

    def astype(self, x: Tensor, dtype: Any) -> Tensor:
        return x.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)

    def arange(self, count: int) -> Tensor:
        return torch.arange(count, device=self.device)

    def inverse(self, X: Tensor) -> Any:
        return torch.linalg.inv_ex(X)[0]

    def number(self, x: Any, key: Any) -> Any:
        if isinstance(x, Tensor) and not (type(x) is Tensor and x.is_cpu and x.shape == ()):
            return x
        if (value := float(x)) in (seen := _VALUES[key]) or len(seen) < _MOST_VALUES:
            seen.add(value)
            return value
        return self.constant(value, self.widest)

    def repeat(self, step: Callable[..., Any], like: Any, *state: Tensor) -> Any:
        def spread(values: Sequence[Tensor], like: Tensor) -> tuple[Tensor, ...]:
            return tuple(x.expand_as(like).clone(memory_format=_CONTIGUOUS) for x in values)

        def advance(*state: Tensor) -> Any:
            return spread(step(*state), state[0])

        state = spread(state, like)
        if torch.compiler.is_compiling():
            return torch.while_loop(lambda *x: x[0].any(), advance, state)
        if self.device.type == "meta":  # it has no values to decide by
            return advance(*state)
        if not self.can_wait():
            raise RuntimeError(
                "this function searches until it is done, which a CUDA graph cannot record: call "
                "it outside the capture"
            )
        while state[0].any():
            state = advance(*state)
        return state

    def run(self, program: Callable[[bool], Program], inputs: Sequence[Any]) -> Any:
        inputs = [x.detach().to(self.device) for x in inputs]
        if not self.can_wait():  # nor can anything be compiled
            return program(True)(self, *inputs)[:-1]
        ready = _compiled if self.compiles else lambda f: f
        *found, doubt = ready(program(False))(self, *inputs)
        if self.device.type == "meta" or doubt:
            *found, doubt = ready(program(True))(self, *inputs)
            if self.device.type != "meta" and doubt:
                raise TooFewDigits
        return found


def _log1p(x: Tensor) -> Tensor:
    """By Kahan's formula. ONNX lacks this function and the next, and would take log(1 + x)."""
    u = 1 + x
    return torch.where(u == 1, x, u.log() * torch.where(u == torch.inf, 1, x / (u - 1)))


def _expm1(x: Tensor) -> Tensor:
    u = x.exp()
    return torch.where(u == 1, x, (u - 1) * torch.where(x.abs() < 1, x / u.log(), 1))


class Exporting(Torch):
    """For a graph that runs without bregkit. ONNX cannot read the bits of a float."""

    pairs = ExportingPairs

    def __init__(self, device: torch.device) -> None:
        super().__init__(device, False)
        self.log1p, self.expm1 = _log1p, _expm1

    def exponent(self, x: Tensor) -> Tensor:
        return x.log2().round()

    def power_of_two(self, k: Tensor) -> Tensor:
        return torch.pow(torch.full_like(k, 2), k)

    def length(self, whole: Any, dtype: str) -> Any:
        return self.constant(1, dtype).expand(whole.shape[-1]).sum()

    def number(self, x: Any, key: Any) -> Any:
        return x if isinstance(x, Tensor) else float(x)

    def run(self, program: Callable[[bool], Program], inputs: Sequence[Any]) -> Any:
        inputs, careful = [x.detach().contiguous() for x in inputs], program(True)
        *found, doubt = program(False)(self, *inputs)
        if not found:
            return careful(self, *inputs)[:1]
        [value] = found

        def again(value: Tensor, *inputs: Tensor) -> Any:
            return value.clone().copy_(careful(self, *inputs)[0])

        return [torch.cond(doubt, again, lambda value, *_: value.clone(), (value.clone(), *inputs))]


@cache
def backend(device: torch.device, compiles: bool) -> Torch:
    """On a CPU a compiler may be missing, so there only a compiled caller's programs are."""
    return Torch(device, compiles or (device.type in ("cuda", "xpu") and bool(find_spec("triton"))))
