# Written by bregkit; do not edit. Digest of the lines below: c9ccbea28e4cefba9c98
# mypy: ignore-errors
"""Emitted modules can be pickled, so that a task can hold one, and take Dask arrays."""

import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any


class Emitted(ModuleType):
    __origin__: tuple[Callable[..., ModuleType], tuple[Any, ...]]  # how another process gets it

    def __reduce__(self) -> Any:
        return self.__origin__


def picklable(name: str) -> None:
    module = sys.modules[name]
    module.__class__ = Emitted
    vars(module)["__origin__"] = import_module, (name,)


def lazily() -> Any:
    """The lazy result of the emitted function that calls this, for the arguments that it got."""
    frame = sys._getframe(1)
    module, name = sys.modules[frame.f_globals["__name__"]], frame.f_code.co_name
    try:
        adapter = import_module("bregkit.dask")
    except ModuleNotFoundError as error:
        raise TypeError(
            f"{name} got a Dask array, which needs bregkit with its [dask] extra: "
            "install that, or call .compute() on the array"
        ) from error
    given = {key: frame.f_locals[key] for key in inspect.signature(vars(module)[name]).parameters}
    return adapter.Deferred(module, name).apply(given)
