# Written by bregkit; do not edit. Digest of the lines below: fe9b25c3b41f6115f419
# mypy: ignore-errors
"""The processor's own record of underflow and overflow, in place of a test at each step.

A form that is written while `uses_flags` is set assumes that neither happens, so most of its error
estimate is known before it runs. The loop around it must then ask `left_the_range`, and redo its
work with the full estimate if so.
"""

import ctypes
import os
import sys
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from . import fenv
from .native import ADDRESS, apart, external, pointer, written

uses_flags = ContextVar("uses_flags", default=False)


def _flags_in_c() -> int:
    """C's FE_UNDERFLOW | FE_OVERFLOW, which differ by platform; 0 where they are not kept."""
    library = ctypes.CDLL(None if os.name == "posix" else "ucrtbase")

    def raised(x: float, factor: float) -> int:
        library.feclearexcept(library.fetestexcept(-1))
        x *= factor
        return int(library.fetestexcept(-1))

    inexact = raised(0.1, 0.1)
    under, over = (raised(x, x) & ~inexact for x in (sys.float_info.min, sys.float_info.max))
    return under | over if under and over else 0


def _raised(flags: int, builder: Any) -> Any:
    def call(name: str) -> Any:
        return external(builder, name, cgutils.int32_t, cgutils.int32_t(flags))

    with builder.if_then(raised := cgutils.is_true(builder, call("fetestexcept")), likely=False):
        call("feclearexcept")
    return raised


def _probe(flags: int, builder: Any, address: Any, is_single: Any) -> Any:
    """Square a vector in place, and ask for the flags in the way that a stage does."""

    def square(kind: Any, inner: Any, at: Any) -> Any:
        x = inner.load(place := pointer(inner, at, kind), align=1)
        inner.store(inner.fmul(x, x), place, align=1)
        return at

    _raised(flags, builder)
    kinds = ir.VectorType(ir.FloatType(), 16), ir.VectorType(ir.DoubleType(), 16)
    with builder.if_else(cgutils.is_true(builder, is_single)) as branches:
        for branch, kind in zip(branches, kinds, strict=True):
            with branch:
                apart(partial(square, kind), builder, address)
    return builder.zext(_raised(flags, builder), ADDRESS)


@cache
@fenv.default
def range_flags() -> int:
    """The flags to ask for, or 0 if stages must test each step instead.

    LLVM does not promise that its code sets them, and an emulator may not keep them. So compiled
    code is tried here, in each process, with one lane in range, below it and above it.
    """
    flags = _flags_in_c()
    probe = written(partial(_probe, flags), 2, "probe", flags)
    for kind in (np.finfo(np.float32), np.finfo(np.float64)):
        for x, is_out in (0.1, False), (kind.tiny, True), (kind.max, True):
            vector = np.array([1] * 15 + [x], kind.dtype)
            if probe.ctypes(vector.ctypes.data, kind.bits == 32) != is_out:
                return 0
    return flags


def left_the_range(builder: Any) -> Any:
    """Whether a result has, in this thread, since the last time that this was asked."""
    return _raised(range_flags(), builder)
