"""Mirror descent as a PyTorch optimiser."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from bregkit.checks import emitted
from bregkit.torch.memory import as_array, dense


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
        if not p.is_cpu:
            raise ValueError(f"a parameter is on the device {p.device}, but steps run on the CPU")
        tensors: Sequence[Tensor] = dense("a parameter", p), grad.to_dense()
        options = {name: group[name] for name in (*self.module.PARAMETERS, "simplex")}
        options |= {"axis": group["axis"]} if group["axis"] != -1 else {}
        point, slope = map(as_array, tensors)
        push = slope if group["maximize"] else -slope
        return torch.as_tensor(self.module.mirror_step(point, push, float(group["lr"]), **options))
