# Written by bregkit; do not edit. Digest of the lines below: 8f0930e085d7504360f9
# mypy: ignore-errors
"""What every emitted module has beside its formulas: pickling, and the unusual ways into a call."""

import inspect
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from .arguments.arrays import Lazy
from .broadcasting import Broadcast
from .compiler import callers, fenv
from .compiler.native import source_digest
from .cpu.bridge import Typed, bridge, of_potential


class Emitted(ModuleType):
    __origin__: tuple[Callable[..., ModuleType], tuple[Any, ...]]  # how another process gets it

    def __reduce__(self) -> Any:
        return self.__origin__


def register(name: str, typed: Typed = of_potential) -> None:
    """Let the module be pickled. Let njit code call it, and if cached, notice that it changed."""
    module = sys.modules[name]
    for function in module.SIGNATURES:
        bridge(vars(module)[function], typed, keywords=module.KIND == "radial")
    module.__class__ = Emitted
    vars(module)["__origin__"] = import_module, (name,)
    vars(module)["__digest__"] = f"{name} {source_digest(vars(module))}"
    callers.guard()


_signature = lru_cache(maxsize=1024)(inspect.signature)  # under XLA, every call needs one


def _call(frame: FrameType) -> tuple[ModuleType, str, inspect.BoundArguments]:
    """The emitted function that runs in this frame, and the arguments that it got."""
    module, name = sys.modules[frame.f_globals["__name__"]], frame.f_code.co_name
    signature = _signature(vars(module)[name])
    given = {key: frame.f_locals[key] for key in signature.parameters}
    return module, name, inspect.BoundArguments(signature, given)


def in_default_fenv() -> Any:
    """Call again the emitted function that calls this, in IEEE's default mode."""
    module, name, given = _call(sys._getframe(1))
    return fenv.default(vars(module)[name])(*given.args, **given.kwargs)


def lazily() -> Any:
    """The lazy result of the emitted function that calls this, for the arguments that it got."""
    return _deferred(*_call(sys._getframe(1)))


def with_array_parameters(route: Callable[..., Any] = Broadcast) -> Any:
    """The result of the emitted function that calls this, as some parameter is an array."""
    module, name, given = _call(sys._getframe(1))
    try:
        with np.errstate(all="ignore"):
            return route(module, name, given.arguments).run()
    except (TypeError, ValueError) as error:
        if type(error) is not Lazy or name.endswith("_vjp"):
            raise error from None  # the `Varying` that led here is no part of it
    return _deferred(module, name, given)


def _deferred(module: ModuleType, name: str, given: inspect.BoundArguments) -> Any:
    try:
        adapter = import_module("bregkit.dask")
    except ModuleNotFoundError as error:
        raise TypeError(
            f"{name} got a Dask array, which needs bregkit with its [dask] extra: "
            "install that, or call .compute() on the array"
        ) from error
    return adapter.Deferred(module, name).apply(given.arguments)
