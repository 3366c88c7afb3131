# Written by bregkit; do not edit. Digest of the lines below: f7f932bf5416a73bc971
# mypy: ignore-errors
"""Inner loops: compiled once for each type of their arguments, cached, and run on the pool."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core.registry import cpu_target
from numba.extending import register_jitable
from numba.np.arrayobj import populate_array

from ..compiler.native import TASK, call, compiled, fma, given, operation, pointer
from ..cpu.pool import POOL, alone, share
from ..cpu.words import Word, lasting, routine

__all__ = [
    "POOL",
    "alone",
    "call",
    "closure",
    "entry",
    "fma",
    "inlined",
    "jitable",
    "run",
    "share",
    "vector_code",
]

F = TypeVar("F", bound=Callable[..., Any])


def jitable(function: F) -> F:
    """Let a loop call this function."""
    return cast(F, register_jitable(function))


def inlined(function: F) -> F:
    """As `jitable`, but its code is copied into each caller."""
    return cast(F, register_jitable(forceinline=True, error_model="numpy")(function))


@cache
def _digest(function: Any) -> tuple[str, str]:
    """The function may use constants and helpers from any file in its folder."""
    texts = map(Path.read_bytes, sorted(Path(inspect.getfile(function)).parent.glob("*.py")))
    return function.__name__, hashlib.sha256(b"".join(texts)).hexdigest()


@cache
def vector_code(write: Callable[..., Any], *options: Any) -> int:
    """The address of the function of six words whose instructions `write(*options, ...)` emits."""
    return routine(partial(write, *options), _digest(write), options)


@cache
def entry(loop: Callable[..., Any], signature: str) -> Any:
    """`loop` for arguments of these numba types. It runs in the calling thread, without the GIL."""
    return compiled(loop, signature, _digest(loop), entry=True)


_loop: Any = None  # `_task` gives these their values
_arguments: Any = None


def task(fields: int, k: int, _: int, __: int, ___: int, ____: int) -> Any:
    return _loop(k, *_arguments(fields))


@cache
def _task(loop: Any, shapes: tuple[Any, ...]) -> int:
    kinds = [types.Array(numba.from_dtype(s[0]), s[1], "C") if s else types.int64 for s in shapes]

    def unpack(builder: Any, address: Any) -> Any:
        context, values = cpu_target.target_context, []
        words = (Word(builder, address).word(k) for k in count())
        for kind in kinds:
            values.append(next(words).ir)
            if isinstance(kind, types.Array):
                shape = [next(words) for _ in range(kind.ndim)]
                steps = [Word(builder, kind.dtype.bitwidth // 8)]
                for length in shape[::-1]:
                    steps.insert(0, steps[0] * length)
                array = context.make_array(kind)(context, builder)
                data = pointer(builder, values.pop(), context.get_data_type(kind.dtype))
                lengths, strides = ([word.ir for word in part] for part in (shape, steps[1:]))
                populate_array(array, data, lengths, strides, strides[-1], None)
                values.append(array._getvalue())
        return context.make_tuple(builder, types.Tuple(kinds), values)

    inner = numba.njit(loop, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
    function = given(task, _loop=inner, _arguments=operation(types.Tuple(kinds), unpack))
    return lasting(compiled(function, TASK, _digest(loop), shapes))


def _described(arguments: tuple[Any, ...]) -> tuple[tuple[Any, ...], list[Any]]:
    shapes: list[Any] = []
    fields: list[Any] = []
    for x in arguments:
        is_array = isinstance(x, np.ndarray)
        assert not is_array or x.flags.c_contiguous
        shapes.append(is_array and (x.dtype, x.ndim))
        fields += (x, *x.shape) if is_array else (x,)
    return tuple(shapes), fields


def run(loop: Callable[..., Any], tasks: int, *arguments: Any) -> int:
    """loop(k, *arguments) for each k < tasks; the results, or-ed together.

    The arguments are whole numbers and contiguous arrays of numbers. The loop cannot raise.
    """
    shapes, fields = _described(arguments)
    return share(_task(loop, shapes), tasks, fields)


def closure(loop: Callable[..., Any], *arguments: Any) -> Any:
    """For vector code: the address of a C function, and then the words w for which it computes
    loop(k, *arguments) from (w, k). The caller keeps the arrays alive."""
    shapes, fields = _described(arguments)
    words = (x.ctypes.data if isinstance(x, np.ndarray) else x for x in fields)
    return np.array([_task(loop, shapes), *words], np.int64)
