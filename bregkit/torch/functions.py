"""An emitted module's functions on tensors."""

from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bregkit.generated._runtime.api import fenv
from bregkit.operations import Operation, Wrapped, encoded, entries_apart
from bregkit.torch.keys import operation_key
from bregkit.torch.memory import dense
from bregkit.torch.operators import apply


class Operator(Operation):
    def __init__(self, module: ModuleType, name: str, native: bool | None = None) -> None:
        super().__init__(module, name, native)
        self.key = operation_key(self)

    def __call__(self, *args: Any, **options: Any) -> Tensor:
        if "dim" in options and "dim" not in self.options:  # unless a parameter has that name
            if "axis" in options:
                raise TypeError("dim is another name for axis: give one of them")
            options["axis"] = options.pop("dim")
        given, dtype = self.bind(args, options), None
        for name in self.arrays:
            if not isinstance(x := given[name], Tensor):
                given = self.aligned(given)
            elif x.dtype is not dtype and x.is_floating_point():
                dtype = x.dtype if dtype is None else torch.promote_types(dtype, x.dtype)
        single, tensors, fixed = dtype is not None and dtype != torch.float64, {}, {}
        for name, value in entries_apart(given, Tensor).items():
            if isinstance(value, Tensor):
                tensors[name] = dense(name, value)
            elif isinstance(value, float) and name not in self.arrays:
                fixed[name] = value
            elif name in self.arrays or isinstance(value, list | tuple) or hasattr(value, "shape"):
                tensors[name] = _converted(name, value, single and name in self.arrays)
            else:
                fixed[name] = value
        result: Tensor = apply(self, self.with_label_axis(tensors, fixed), fixed)
        dtype = torch.get_default_dtype() if dtype is None else dtype
        if result.dtype is dtype or (single and is_autocast(result.device.type)):
            return result
        return result.to(dtype)


def is_autocast(device: str) -> bool:
    return device != "meta" and torch.is_autocast_enabled(device)


@fenv.default
def _converted(name: str, value: Any, single: bool) -> Tensor:
    if torch.compiler.is_dynamo_compiling() and name != "labels":  # it cannot trace the checks
        tensor = torch.as_tensor(np.asarray(value), device="cpu")
    else:
        tensor = torch.tensor(encoded(name, value), device="cpu")
    return tensor.float() if single and tensor.is_floating_point() else tensor


def wrap(module: ModuleType, native: bool | None = None) -> Any:
    """The module's functions on tensors, differentiable in their arrays and parameters.

    `native=True` uses torch's own operations, and False numba's kernels. None chooses by device.
    """
    return Wrapped(module, Operator, native)
