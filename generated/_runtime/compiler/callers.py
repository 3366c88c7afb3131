# Written by bregkit; do not edit. Digest of the lines below: f9cc89d9b909c377970d
# mypy: ignore-errors
"""Keeps a user's `njit(cache=True)` function from running an older formula.

numba's key for such a function covers its own source, and nothing that it calls. So a digest of
the emitted modules that it can reach is added to that key. Other functions keep theirs.
"""

from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from numba.core.caching import Cache
from numba.core.ccallback import CFunc
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.typing.templates import builtin_registry
from numba.experimental.jitclass.base import JitClassType
from numba.np.ufunc.dufunc import DUFunc
from numba.np.ufunc.gufunc import GUFunc

from .native import once_per_process

_LIBRARIES = "numba", "numpy"  # their functions call none of ours


def _names(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for constant in inner for name in _names(constant))]


def _used(function: FunctionType) -> Iterator[tuple[Any, list[str]]]:
    """What a function may use, each with the attributes that it may ask for."""
    names = _names(function.__code__)
    yield from ((function.__globals__.get(name), names) for name in names)
    yield from ((default, names) for default in function.__defaults__ or ())
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is still empty
            yield cell.cell_contents, names
    with suppress(ValueError):  # it has no `overload`
        for template in cpu_target.typing_context.resolve_value_type(function).templates:
            yield getattr(template, "_overload_func", None), names
    for template in builtin_registry.attributes:  # from `overload_method`, on any type
        if getattr(template, "_attr", None) in names:
            yield template._overload_func, names


def _methods(jitclass: Any) -> list[Any]:
    kind = jitclass.class_type
    accessors = [each for both in kind.jit_props.values() for each in both.values()]
    return [*kind.jit_methods.values(), *kind.jit_static_methods.values(), *accessors]


def _reached(value: Any, names: list[str], seen: set[Any]) -> Iterator[str]:
    """The emitted modules and functions that compiled code can reach from this value."""
    if isinstance(value, Dispatcher | DUFunc | GUFunc | CFunc):
        yield from _reached(vars(value).get("__wrapped__"), names, seen)
    elif isinstance(value, JitClassType):
        for method in _methods(value):
            yield from _reached(method, names, seen)
    elif isinstance(value, ModuleType) and (value, *names) not in seen:
        seen.add((value, *names))
        if digest := vars(value).get("__digest__"):
            yield digest
        elif value.__name__.partition(".")[0] not in _LIBRARIES:
            for name in names:
                yield from _reached(vars(value).get(name), names, seen)
    elif isinstance(value, FunctionType):
        if digest := value.__globals__.get("__digest__"):
            yield f"{digest} {value.__name__}"
        elif value not in seen and str(value.__module__).partition(".")[0] not in _LIBRARIES:
            seen.add(value)
            for used, attributes in [*_used(value)]:
                yield from _reached(used, attributes, seen)


def _extend_key() -> None:
    original = Cache._index_key

    def index_key(cache: Any, *args: Any) -> Any:
        key, reached = original(cache, *args), tuple(_reached(cache._py_func, [], set()))
        return (*key, reached) if reached else key

    Cache._index_key = index_key


def guard() -> None:
    once_per_process("cache key 1", _extend_key)
