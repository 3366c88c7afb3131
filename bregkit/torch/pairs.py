"""PyTorch's part of the operations on tables of pairs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from bregkit.pairs import Pairs


@torch.compiler.assume_constant_result
def _rounds_products(device: str) -> bool:
    """Whether the user has let products of float32 run in TF32 or bfloat16."""
    backend = torch.backends.cuda if device == "cuda" else torch.backends.mkldnn
    return device != "mps" and backend.matmul.fp32_precision not in ("none", "ieee")


class TorchPairs(Pairs):
    def matmul(self, a: Tensor, b: Tensor) -> Tensor:
        device = a.device.type
        if _rounds_products(device):
            return (a.double() @ b.double()).to(a.dtype)
        if device == "meta" or not torch.is_autocast_enabled(device):
            return a @ b
        with torch.autocast(device, enabled=False):
            return a @ b

    def is_known(self, *sizes: Any) -> bool:
        """Dynamo's symbols pass for integers."""
        return not torch.compiler.is_compiling()

    def take(self, x: Tensor, rows: Tensor) -> Tensor:
        return x.gather(-2, rows.expand(*rows.shape[:-1], x.shape[-1]))

    @torch.compiler.disable
    def drain(self, step: Callable[[Any, Any], Any], marks: Tensor, state: Tensor) -> Any:
        if marks.device.type == "meta":  # it has no values to decide by
            return step(marks, state)[1]
        while marks.amax() > 0:
            marks, state = step(marks, state)
        return state


class ExportingPairs(TorchPairs):
    def drain(self, step: Callable[[Any, Any], Any], marks: Tensor, state: Tensor) -> Any:
        return torch.while_loop(lambda marks, _: marks.max() > 0, step, (marks, state))[1]
