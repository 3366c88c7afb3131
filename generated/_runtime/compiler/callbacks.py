# Written by bregkit; do not edit. Digest of the lines below: 3af65251137f2f8eabd7
# mypy: ignore-errors
"""Python functions that compiled code calls, and the exceptions that cannot cross that code.

A `try` inside a ctypes callback is not enough. Python handles a signal on entry to a function,
before its first line, and ctypes then drops the exception and leaves the result unset.
"""

import ctypes
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target

from .native import ADDRESS, external, written

FAILED = 4  # the flag that a callback returns if it raised
WORDS = 6
Callback = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * WORDS)


def _catch(builder: Any, *addresses: Any) -> Any:
    """function(*arguments), or FAILED with the exception in `state.error`. All are objects."""
    python = cpu_target.target_context.get_python_api(builder)
    state, function, *arguments = (builder.inttoptr(at, python.pyobj) for at in addresses)
    result = python.call_function_objargs(function, arguments)
    with builder.if_then(cgutils.is_null(builder, result)):
        cells = [cgutils.alloca_once(builder, python.pyobj) for _ in range(3)]
        python.err_fetch(*cells)
        external(builder, "PyErr_NormalizeException", ir.VoidType(), *cells)
        kind, error, traceback = map(builder.load, cells)
        with builder.if_then(cgutils.is_not_null(builder, traceback)):
            python.object_setattr_string(error, "__traceback__", traceback)
        python.object_setattr_string(state, "error", error)
        for reference in (kind, error, traceback):
            python.decref(reference)
        builder.ret(ADDRESS(FAILED))
    flags = python.long_as_longlong(result)
    python.decref(result)
    return flags


@cache
def _catcher() -> tuple[Any, Any]:
    code = written(_catch, WORDS + 2, "catch")
    return code, ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.py_object] * (WORDS + 2))(code.address)


def catching(function: Callable[..., int], state: threading.local) -> Any:
    """`function` of six words as a C function, which lasts as long as the result is kept.

    Both `partial` and the catcher are C, so no Python runs outside the catch.
    """
    return Callback(partial(_catcher()[1], state, function))


def address(callback: Any) -> int:
    return ctypes.cast(callback, ctypes.c_void_p).value or 0
