"""The floating-point environment: IEEE's default mode while we compute, and then the caller's.

XLA's threads, `torch.set_flush_denormal` and libraries built with -ffast-math turn subnormal
numbers into zero. Double words and error estimates are then wrong far above that range.
"""

import platform
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from .native import ADDRESS, external, operation, written

P = ParamSpec("P")
T = TypeVar("T")
_MACHINE = platform.machine().lower()
_X86, _ARM = _MACHINE in ("x86_64", "amd64"), _MACHINE in ("aarch64", "arm64")
# The control register's default, and its bits that only record what has happened.
_DEFAULT, _STATUS = (0x1F80, 0x3F) if _X86 else (0, 0)

SUBNORMAL = np.array(1, np.int64).view(float).item()  # a literal is flushed when it is parsed
_ONE, _QUARTER_ULP, _THREE_QUARTERS = 1.0, 2.0**-54, 3 * 2.0**-54


def changed() -> bool:
    """Whether this thread flushes subnormal numbers, or does not round to nearest."""
    return not SUBNORMAL + SUBNORMAL or _ONE + _QUARTER_ULP == _ONE + _THREE_QUARTERS


def _read(builder: Any) -> Any:
    if _X86:
        word = cgutils.alloca_once(builder, cgutils.int32_t)
        external(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), word)
        return builder.zext(builder.load(word), ADDRESS)
    return external(builder, "llvm.aarch64.get.fpcr", ADDRESS) if _ARM else ADDRESS(_DEFAULT)


def _write(builder: Any, mode: Any) -> None:
    if _X86:
        word = cgutils.alloca_once_value(builder, builder.trunc(mode, cgutils.int32_t))
        external(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), word)
    elif _ARM:
        external(builder, "llvm.aarch64.set.fpcr", ir.VoidType(), mode)


def _write_unless_default(builder: Any, found: Any, mode: Any) -> None:
    """Writing the register stalls the processor, so the usual call only reads it."""
    differs = builder.icmp_unsigned("!=", builder.and_(found, ADDRESS(~_STATUS)), ADDRESS(_DEFAULT))
    with builder.if_then(differs, likely=False):
        _write(builder, mode)


def _enter(builder: Any, *_: Any) -> Any:
    found = _read(builder)
    _write_unless_default(builder, found, ADDRESS(_DEFAULT))
    return found


def _restore(builder: Any, found: Any) -> Any:
    _write_unless_default(builder, found, found)
    return found


# In compiled code: `found = enter()`, the work, and then `restore(found)`.
enter, restore = operation(types.int64, _enter), operation(types.int64, _restore)


@cache
def _compiled() -> tuple[Any, Any]:
    return written(_enter, 1, "enter"), written(_restore, 1, "restore")


def default(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function, so that it runs in the default mode whatever its caller has set."""

    @wraps(function)
    def guarded(*args: P.args, **options: P.kwargs) -> T:
        if not changed():
            return function(*args, **options)
        if not (_X86 or _ARM):
            raise FloatingPointError(
                "this thread flushes subnormal numbers or does not round to nearest, and bregkit "
                f"cannot change that on {_MACHINE}"
            )
        switch, switch_back = (code.ctypes for code in _compiled())
        found = switch(0)
        try:
            return function(*args, **options)
        finally:
            switch_back(found)

    return guarded
