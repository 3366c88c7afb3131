"""Layers that hold a potential and its parameters."""

from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from bregkit.torch.functions import wrap


def _ranges(module: ModuleType) -> dict[str, Any]:
    tables = vars(module)
    every = tables["_PARAMETERS"] if "_PARAMETERS" in tables else tables["_SPACE"].parameters
    return {parameter.name: parameter for parameter in every}


class Bounded(nn.Module):
    """A learnt parameter that stays in its range, as a smooth function of a free one."""

    def __init__(self, start: Tensor, parameter: Any) -> None:
        super().__init__()
        if not hasattr(parameter, "range"):
            raise TypeError(f"{parameter.name} is a matrix, which a layer cannot learn")
        x = start.detach().to("cpu", torch.float64)
        # The ends are rounded inwards, so that they hold in single precision too.
        ends = torch.tensor([parameter.least, parameter.greatest], dtype=torch.float64)
        rounded, inwards = ends.float(), torch.tensor([torch.inf, -torch.inf])
        is_inside = (rounded - ends) * inwards.sign() >= 0
        self.lo, self.hi = torch.where(is_inside, rounded, rounded.nextafter(inwards)).tolist()
        self.lo, self.hi = (end if abs(end) > 1e-30 else end * 2**23 for end in (self.lo, self.hi))
        self.sides = tuple(abs(end) < torch.finfo(torch.float32).max for end in (self.lo, self.hi))
        if not ((self.lo < x) & (x < self.hi)).all():
            raise ValueError(
                f"{parameter.name} is learnt, so it must start inside its range "
                f"{parameter.range}, and not at an end"
            )
        if all(self.sides):
            x = ((x - self.lo) / (self.hi - self.lo)).logit()
        elif any(self.sides):
            gap = x - self.lo if self.sides[0] else self.hi - x
            x = gap + (-(-gap).expm1()).log()
        self.free = nn.Parameter(x.to(start), start.requires_grad)

    def forward(self) -> Tensor:
        x = self.free.to(torch.promote_types(self.free.dtype, torch.float32))
        if all(self.sides):
            x = self.lo + (self.hi - self.lo) * x.sigmoid()
        elif any(self.sides):
            x = self.lo + softplus(x) if self.sides[0] else self.hi - softplus(x)
        return x.clamp(self.lo, self.hi)


class SimplexMap(nn.Module):
    """`simplex_map` along `dim`. A parameter given as an `nn.Parameter` is learnt from that start.

    Each parameter's current value is an attribute of the layer.
    """

    def __init__(
        self, module: ModuleType, dim: int = -1, *, native: bool | None = None, **parameters: Any
    ) -> None:
        super().__init__()
        self.function = wrap(module, native).simplex_map
        self.function.bind([None], parameters)
        self.dim, self.names, self.learnt = dim, tuple(parameters), nn.ModuleDict()
        for name, value in parameters.items():
            if isinstance(value, nn.Parameter):
                self.learnt[name] = Bounded(value, _ranges(module)[name])
            elif isinstance(value, Tensor):
                self.register_buffer(name, value)
            else:
                setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name != "learnt" and name in self.__dict__.get("names", ()) and name in self.learnt:
            return self.learnt[name]()
        return super().__getattr__(name)

    def forward(self, theta: Tensor) -> Any:
        options = {
            n: self.learnt[n]() if n in self.learnt else getattr(self, n) for n in self.names
        }
        return self.function(theta, **options, **{"axis": self.dim} if self.dim != -1 else {})

    def extra_repr(self) -> str:
        return f"{self.function.module.__name__.rpartition('.')[2]}, dim={self.dim}"
