"""Mirror descent as a PyTorch optimiser."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from bregkit.checks import emitted
from bregkit.torch.functions import Operator
from bregkit.torch.memory import dense

_operator = cache(Operator)


class MirrorDescent(torch.optim.Optimizer):
    """Each step takes p to the p' that minimises ⟨grad, p'⟩ + D(p'‖p)/lr.

    D is the divergence of the emitted `module`, whose parameters are the further keywords. With
    `simplex`, p' is on the simplex along `axis`. `native` is as for `wrap`. A group may set any of
    these but the module.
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
        native: bool | None = None,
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
        super().__init__(params, options | {"native": native} | parameters)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "module": self.module}

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """If a step fails, no tensor has changed."""
        with torch.enable_grad():
            loss = closure() if closure else None
        with torch.no_grad():
            moves = [
                (p, self._moved(p, p.grad, group))
                for group in self.param_groups
                for p in group["params"]
                if p.grad is not None
            ]
            for p, moved in moves:
                p.copy_(moved)
        return loss

    def _moved(self, p: Tensor, grad: Tensor, group: dict[str, Any]) -> Tensor:
        options = {name: group[name] for name in (*self.module.PARAMETERS, "simplex")}
        options |= {"axis": group["axis"]} if group["axis"] != -1 else {}
        push = grad.to_dense() if group["maximize"] else -grad.to_dense()
        step = _operator(self.module, "mirror_step", group.get("native"))
        moved = step(dense("a parameter", p), push, float(group["lr"]), **options)
        # numba's kernels raise such an error themselves. The framework's operations give NaN.
        is_checked = (p.is_cpu and not step.native) or p.is_meta
        if not is_checked and moved.isnan().any() & ~(p.isnan().any() | push.isnan().any()):
            raise ValueError(
                "the step has no result: a tensor or a parameter is outside its domain, or lr is "
                "so large that no maximiser exists"
            )
        return moved
