"""Emitted functions on Dask arrays: lazy, and in blocks of bounded size."""

from __future__ import annotations

import inspect
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.extras import extra
from bregkit.generated._runtime.api.arguments import is_lazy
from bregkit.operations import Operation, Wrapped

with extra("dask", "dask[array]"):
    from bregkit.dask import rows, samples

__all__ = ["wrap"]


class Deferred(Operation):
    def __init__(self, module: ModuleType, name: str) -> None:
        super().__init__(module, name)
        self.__signature__ = inspect.signature(getattr(module, name))

    def __call__(self, *args: Any, **options: Any) -> Any:
        bound = self.__signature__.bind(*args, **options)
        bound.apply_defaults()
        return self.apply(bound.arguments)

    def apply(self, given: dict[str, Any]) -> Any:
        """`given` has every argument, by name."""
        for name in ("out", "progress"):
            if name not in self.numbers and given.pop(name, None) is not None:
                raise TypeError(f"{self.name} takes no {name} with Dask arrays: it is lazy")
        for name in self.numbers:
            if is_lazy(given[name]):
                raise TypeError(f"the parameter {name} is a Dask array: call .compute() on it")
            if self.samples and np.ndim(given[name]):
                raise TypeError(
                    f"with Dask arrays {name} must be one real number: rescale the columns instead"
                )
        arrays = {name: given.pop(name) for name in self.arrays}
        return (samples if self.samples else rows).evaluate(self, arrays, given)


def wrap(module: ModuleType) -> Any:
    """The module's functions. Each takes Dask and NumPy arrays, and returns a Dask array."""
    return Wrapped(module, Deferred)
