# Written by bregkit; do not edit. Digest of the lines below: 5416f0eb9e02a8501cef
"""Emitted modules can be pickled, so that an estimator or a task can hold one."""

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
