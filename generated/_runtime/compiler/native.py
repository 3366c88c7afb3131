# Written by bregkit; do not edit. Digest of the lines below: 83981b59a3a605df5abe
# mypy: ignore-errors
"""Compiling with a disk cache, and the few machine operations that numba lacks."""

import functools
import hashlib
import os
import sys
import uuid
import warnings
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from llvmlite.binding import ffi
from numba import types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from . import signals
from .store import Store

T = TypeVar("T")
ADDRESS = ir.IntType(64)
TASK = types.int64(*[types.int64] * 6)  # the signature of every task, stage and callback
NUMBA = 0, 68  # the release whose private names the runtime is tested with
if numba.version_info.short != NUMBA:
    warnings.warn(
        f"{__name__.rsplit('.', 3)[0]} was built by bregkit for numba {NUMBA[0]}.{NUMBA[1]}, and "
        f"uses its internals, but this is numba {numba.__version__}: install that release, or "
        "build the package again with a newer bregkit",
        RuntimeWarning,
        stacklevel=2,
    )
# Read now, not at the first compilation: the files may have been rebuilt by then.
_RUNTIME = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
).digest()

# A forked child would wait for ever on a lock that another thread held, so the fork waits instead.
# It takes them in reverse order. LLVM's is also held by a thread that only collects garbage.
with suppress(AttributeError):  # Windows has no fork
    for _lock in ffi.lib._lock._lock, global_compiler_lock:
        os.register_at_fork(
            before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
        )


def cached_property(function: Callable[[Any], T]) -> functools.cached_property[T]:
    """Without Python 3.11's one lock for all instances, which a forked child may find held."""
    unlocked = functools.cached_property(function)
    vars(unlocked)["lock"] = nullcontext()
    return unlocked


def once_per_process(name: str, make: Callable[[], T]) -> T:
    """What the first emitted package to ask has made: each has its own copy of the runtime."""
    with global_compiler_lock:
        shared = vars(sys).setdefault("_bregkit", {})
        if name not in shared:
            shared[name] = make()
        made: T = shared[name]
    return made


def source_digest(scope: dict[str, Any]) -> str:
    """Of the runtime, and the module with these globals. Call it on import: files get rebuilt."""
    source = scope["__loader__"].get_data(scope["__file__"])
    return hashlib.sha256(_RUNTIME + source).hexdigest()


@signals.deferred()
def compiled(function: Any, signature: Any, *key: object, entry: bool = False) -> Any:
    """`function` as a C function, or as an entry from Python that drops the GIL.

    Each compilation is stored under a name of its own, from the contents of the whole runtime and
    `key`, so that an edit to anything that it calls is noticed.
    """
    if numba.config.DISABLE_JIT:
        raise RuntimeError(
            "bregkit's kernels are vector instructions with no Python form, so they cannot run "
            "while NUMBA_DISABLE_JIT is set: unset it"
        )
    machine = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.implementation.cache_tag, getattr(sys, "abiflags", ""), numba.__version__
    settings = numba.config.BOUNDSCHECK, int(numba.config.OPT)
    origin = __name__, function.__module__, str(signature)
    text = repr((origin, machine, versions, settings, key)).encode()
    name = f"{function.__name__}_{hashlib.sha256(_RUNTIME + text).hexdigest()[:20]}"
    named = FunctionType(function.__code__, function.__globals__, name)
    named.__qualname__ = name
    if entry:
        code = numba.njit(named, error_model="numpy", no_cfunc_wrapper=True, nogil=True)
        code._cache = Store(name)
        code.compile(signature)
        code.disable_compile()
    else:
        code = CFunc(named, (signature.args, signature.return_type), {}, {"error_model": "numpy"})
        code._cache = Store(name)
        code.compile()
    return code


def entry_point(function: Any, arguments: tuple[Any, ...]) -> Any:
    """`function` for Python. It skips numba's dispatch, so the caller vouches for the types."""
    return compiled(function, arguments, entry=True).overloads[arguments].entry_point


def given(function: Any, **known: object) -> Any:
    """`function` with other values for some globals; numba would pickle a closure into its key."""
    return FunctionType(function.__code__, function.__globals__ | known, function.__name__)


def renamed(function: Any) -> Any:
    """Give one of several functions that share their code a name that no other has.

    numba tells them apart by a counter, which starts again in each process. From the disk caches
    of two processes, one such function would then be linked in place of the other.
    """
    function.__qualname__ += f"_{uuid.uuid4().hex}"
    return function


def _widest(kind: Any) -> Any:
    return types.float64 if isinstance(kind, types.Float) else types.int64


def operation(result: Any, write: Callable[..., Any]) -> Any:
    """A numba function of 64-bit numbers; `write(builder, *arguments)` emits its instructions."""

    def typed(_: Any, *args: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            given = zip(cgutils.unpack_tuple(builder, values[0]), args, strict=True)
            value = write(builder, *(context.cast(builder, v, t, _widest(t)) for v, t in given))
            return context.get_dummy_value() if result is types.none else value

        return result(types.StarArgTuple(args)), generate

    return intrinsic(typed)


def apart(write: Callable[..., Any], builder: Any, *args: Any) -> Any:
    """Call `write`'s code as a function of its own; numba would copy it into its wrappers."""
    signature = ir.FunctionType(ADDRESS, [ADDRESS] * len(args))
    function = ir.Function(builder.module, signature, builder.module.get_unique_name("body"))
    function.linkage = "internal"
    function.attributes.add("noinline")
    inner = ir.IRBuilder(function.append_basic_block())
    inner.ret(write(inner, *function.args))
    return builder.call(function, args)


def written(write: Callable[..., Any], count: int, *key: object) -> Any:
    """The C function of `count` words whose instructions `write(builder, *words)` emits."""
    words = ", ".join(f"x{k}" for k in range(count))
    scope = {"body": operation(types.int64, functools.partial(apart, write)), "__name__": __name__}
    function = eval(compile(f"lambda {words}: body({words})", __file__, "eval"), scope)
    function.__name__ = "written"
    return compiled(function, types.int64(*[types.int64] * count), *key)


def pointer(builder: Any, address: Any, element: Any = ADDRESS) -> Any:
    return builder.inttoptr(address, element.as_pointer())


def external(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call a function of the process, or one of LLVM's own, by its name."""
    signature = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def viewed_as(kind: Any) -> Any:
    """The function that reads an address as a pointer or a record."""
    target = cpu_target.target_context.get_value_type(kind)
    return operation(kind, lambda builder, address: builder.inttoptr(address, target))


def array_of(dtype: Any) -> Any:
    """The function that reads an address as an array of this type and of no known length."""
    return viewed_as(types.CPointer(numba.from_dtype(np.dtype(dtype))))


def job_of(fields: Iterable[str]) -> tuple[Any, Any]:
    """For a record of these words, the functions that read one and that put one on the stack."""
    record = np.dtype([(name, np.int64) for name in fields])
    return viewed_as(numba.from_dtype(record)), on_stack(record.itemsize)


def reserve(builder: Any, size: int) -> Any:
    """The address of `size` bytes that last as long as the function that is being written."""
    with builder.goto_entry_block():
        space = builder.alloca(ir.ArrayType(cgutils.int8_t, size))
    space.align = 64
    return builder.ptrtoint(space, ADDRESS)


def on_stack(size: int) -> Any:
    """The function that reserves `size` bytes for as long as its caller runs."""
    return operation(types.int64, lambda builder: reserve(builder, size))


def _call(builder: Any, address: Any, *args: Any) -> Any:
    return builder.call(
        pointer(builder, address, ir.FunctionType(ADDRESS, [ADDRESS] * len(args))), args
    )


def _atomic(name: str) -> Any:
    return operation(types.int64, lambda b, at, v: b.atomic_rmw(name, pointer(b, at), v, "seq_cst"))


def _swap_if(builder: Any, address: Any, expected: Any, value: Any) -> Any:
    outcome = builder.cmpxchg(pointer(builder, address), expected, value, "seq_cst")
    return builder.extract_value(outcome, 1)


call = operation(types.int64, _call)
fetch = operation(types.int64, lambda b, at: b.load_atomic(pointer(b, at), "seq_cst", 8))
fetch_add, fetch_or, swap = _atomic("add"), _atomic("or"), _atomic("xchg")
swap_if = operation(types.boolean, _swap_if)
fma = operation(types.float64, lambda builder, *numbers: builder.fma(*numbers))
as_words, as_floats = array_of(np.int64), array_of(float)
