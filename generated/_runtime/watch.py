# Written by bregkit; do not edit. Digest of the lines below: d36f7022d44b072b8438
# mypy: ignore-errors
"""The processor's own record of underflow and overflow, in place of a test at each step.

A form that is written while `watched` assumes that neither happens, so most of its error estimate
is known before it runs. The loop around it must then ask `left_the_range`, and redo its work with
the full estimate if so.
"""

import ctypes
import os
import sys
from contextvars import ContextVar
from functools import cache
from typing import Any

from numba.core import cgutils
from numba.core.cgutils import ir

watched = ContextVar("watched", default=False)


@cache
def range_flags() -> int:
    """C's FE_UNDERFLOW | FE_OVERFLOW, which differ by platform; 0 where they are not kept."""
    library = ctypes.CDLL(None if os.name == "posix" else "ucrtbase")

    def raised(x: float, factor: float) -> int:
        library.feclearexcept(library.fetestexcept(-1))
        x *= factor
        return int(library.fetestexcept(-1))

    inexact = raised(0.1, 0.1)
    under, over = (raised(x, x) & ~inexact for x in (sys.float_info.min, sys.float_info.max))
    return under | over if under and over else 0


def left_the_range(builder: Any) -> Any:
    """Whether a result has, in this thread, since the last time that this was asked."""

    def call(name: str) -> Any:
        signature = ir.FunctionType(cgutils.int32_t, [cgutils.int32_t])
        function = cgutils.get_or_insert_function(builder.module, signature, name)
        return builder.call(function, [cgutils.int32_t(range_flags())])

    with builder.if_then(raised := cgutils.is_true(builder, call("fetestexcept")), likely=False):
        call("feclearexcept")
    return raised
