"""Layers that hold a potential and its parameters."""

from contextlib import suppress
from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from bregkit.torch.functions import is_autocast, wrap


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
        x = start.detach() if start.is_meta else start.detach().to("cpu", torch.float64)
        # The ends are rounded inwards, so that they hold in single precision too.
        ends = torch.tensor(
            [parameter.least, parameter.greatest], dtype=torch.float64, device="cpu"
        )
        rounded, inwards = ends.float(), torch.tensor([torch.inf, -torch.inf], device="cpu")
        is_inside = (rounded - ends) * inwards.sign() >= 0
        self.lo, self.hi = torch.where(is_inside, rounded, rounded.nextafter(inwards)).tolist()
        self.lo, self.hi = (end if abs(end) > 1e-30 else end * 2**23 for end in (self.lo, self.hi))
        self.sides = tuple(abs(end) < torch.finfo(torch.float32).max for end in (self.lo, self.hi))
        if not (x.is_meta or ((self.lo < x) & (x < self.hi)).all()):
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


class _Layer(nn.Module):
    """One of a module's functions, with the parameters that it is called with."""

    def __init__(self, function: Any, parameters: dict[str, Any]) -> None:
        super().__init__()
        function.bind([torch.zeros((), dtype=torch.int64)] * len(function.arrays), parameters)
        self.function, self.names, self.learnt = function, tuple(parameters), nn.ModuleDict()
        for name, value in parameters.items():
            if isinstance(value, nn.Parameter):
                self.learnt[name] = Bounded(value, _ranges(function.module)[name])
            elif isinstance(value, Tensor):
                self.register_buffer(name, value)
            else:
                setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name != "learnt" and name in self.__dict__.get("names", ()) and name in self.learnt:
            return self.learnt[name]()
        return super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__dict__.get("_modules", {}).get("learnt", ()):
            raise AttributeError(
                f"{name} is learnt, as a function of learnt.{name}.free, so it cannot be assigned"
            )
        super().__setattr__(name, value)

    def options(self) -> dict[str, Any]:
        return {n: self.learnt[n]() if n in self.learnt else getattr(self, n) for n in self.names}

    def extra_repr(self) -> str:
        fixed = ((n, x) for n, x in self.options().items() if not isinstance(x, Tensor))
        name = self.function.module.__name__.rpartition(".")[2]
        return ", ".join([name, *(f"{n}={x!r}" for n, x in fixed)])


class SimplexMap(_Layer):
    """`simplex_map` along `dim`. A parameter given as an `nn.Parameter` is learnt from that start.

    Each parameter's current value is an attribute of the layer.
    """

    def __init__(
        self, module: ModuleType, dim: int = -1, *, native: bool | None = None, **parameters: Any
    ) -> None:
        super().__init__(wrap(module, native).simplex_map, parameters)
        self.dim = dim

    def forward(self, theta: Tensor) -> Any:
        axis = {"axis": self.dim} if self.dim != -1 else {}
        return self.function(theta, **self.options(), **axis)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, dim={self.dim}"


class LabelLoss(_Layer):
    """`label_loss` with the options of `nn.CrossEntropyLoss`, which it equals for `shannon`.

    The classes are along the second axis, or the only one. A smoothed label, or a target of
    probabilities, gives the expected loss of a label drawn from it.
    """

    weight: Tensor | None

    def __init__(
        self,
        module: ModuleType,
        *,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        label_smoothing: float = 0.0,
        reduction: str = "mean",
        native: bool | None = None,
        **parameters: Any,
    ) -> None:
        if reduction not in ("mean", "sum", "none"):
            raise ValueError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}")
        if not 0 <= label_smoothing <= 1:
            raise ValueError(f"label_smoothing must be from 0 to 1, not {label_smoothing}")
        wrapped = wrap(module, native)
        super().__init__(wrapped.label_loss, parameters)
        self.register_buffer("weight", None if weight is None else torch.as_tensor(weight))
        self.ignore_index, self.label_smoothing = ignore_index, label_smoothing
        self.reduction, self.potential = reduction, wrapped.potential
        self.is_separable = module.KIND == "separable"
        self.is_summed = module.KIND == "multivariate" and vars(module)["_SPACE"].size is None

    def _corners(self, input: Tensor, axis: int, options: dict[str, Any]) -> Any:
        """F at each corner of the simplex, less a constant; None if it is the same at all."""
        if self.is_summed:
            return None
        if not self.is_separable:
            n = input.shape[axis]
            eye = torch.eye(n, dtype=input.dtype, device=input.device)
            corners = eye.reshape(n, *[1] * (input.ndim + axis), n, *[1] * (-1 - axis))
            return self.potential(corners, **options, axis=axis).movedim(0, axis)
        arrays = (name for name, x in options.items() if not isinstance(x, int | float))
        numbers = {name: torch.as_tensor(options[name]) for name in arrays}
        if all(x.ndim < -axis or x.shape[axis] == 1 for x in numbers.values()):
            return None
        alone = options | {name: x[..., None] for name, x in numbers.items()}  # rows of one
        at_0, at_1 = (self.potential(input.new_full((1,), x), **alone) for x in (0, 1))
        return at_1 - at_0

    def _loss(self, input: Tensor, labels: Tensor, is_kept: Tensor, options: Any) -> Tensor:
        """A row that is ignored may be wholly masked. Blanking those takes a pass, so it is done
        only after an error, where one can be caught."""
        axis = _class_axis(input)
        if not torch.compiler.is_compiling():
            with suppress(ValueError):
                return self.function(input, labels, **options, axis=axis)
        blanked = input.where(is_kept.unsqueeze(axis), 0)
        return self.function(blanked, labels, **options, axis=axis)

    def _expected(self, input: Tensor, shares: Tensor, is_kept: Tensor, options: Any) -> Tensor:
        """Σ share·loss over the classes. Each loss is the least one, plus what it costs more."""
        axis, wide = _class_axis(input), torch.promote_types(input.dtype, torch.float32)
        corners = self._corners(input.to(wide), axis, options)
        costs = -input.to(wide) if corners is None else corners - input
        least, best = costs.min(axis, keepdim=True)
        more = (costs - least).where(shares != 0, 0)
        loss = self._loss(input.to(wide), best.squeeze(axis), is_kept, options)
        return (shares * more).sum(axis) + shares.sum(axis) * loss

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        axis, options, smoothing = _class_axis(input), self.options(), self.label_smoothing
        n, is_soft = input.shape[axis], target.is_floating_point()
        batch = input.shape[:axis] + input.shape[input.ndim + axis + 1 :]
        if target.shape != (input.shape if is_soft else batch):
            raise ValueError(
                f"input has shape {tuple(input.shape)}, so target must be integers of shape "
                f"{tuple(batch)} or probabilities of input's shape, not {target.dtype} of shape "
                f"{tuple(target.shape)}. The classes are along input's second axis"
            )
        if self.weight is not None and self.weight.shape != (n,):
            raise ValueError(f"weight has shape {tuple(self.weight.shape)}, for {n} classes")
        wide = torch.promote_types(input.dtype, torch.float32)
        weights = input.new_ones(n, dtype=wide) if self.weight is None else self.weight.to(wide)
        along = weights.reshape(n, *[1] * (-1 - axis))
        if is_soft:
            counts = input.new_ones(batch, dtype=torch.bool)
            shares = along * (target * (1 - smoothing) + smoothing / n)
            losses = self._expected(input, shares, counts, options)
        else:
            is_kept = target.long() != self.ignore_index
            labels = target.long().where(is_kept, 0)
            losses, counts = self._loss(input, labels, is_kept, options).to(wide), is_kept
            if self.weight is not None:
                counts = weights[labels] * is_kept
                losses = losses * counts
            if smoothing:
                spread = self._expected(input, along * (smoothing / n), is_kept, options)
                losses = losses * (1 - smoothing) + spread
            losses = losses.where(is_kept, 0)
        if self.reduction != "none":
            losses = losses.sum() / counts.sum() if self.reduction == "mean" else losses.sum()
        return losses if is_autocast(input.device.type) else losses.to(input.dtype)


def _class_axis(input: Tensor) -> int:
    if not input.ndim:
        raise ValueError("input is one number, but it needs an axis for the classes")
    return 1 - input.ndim if input.ndim > 1 else -1
