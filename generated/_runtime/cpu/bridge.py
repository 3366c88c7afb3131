# Written by bregkit; do not edit. Digest of the lines below: 309182c0d3665da467cb
# mypy: ignore-errors
"""How a call in a user's njit code reaches an emitted function."""

import inspect
import re
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from ..compiler import fenv
from ..compiler.native import (
    ADDRESS,
    array_of,
    fetch,
    on_stack,
    operation,
    renamed,
    swap,
)
from ..numbers.lanes import DOUBLE, SINGLE, Format
from .pool import POOL

# From a function and the type of each argument: its body(first array, last array, numbers, all the
# arguments), and whether the arrays are to be lent to that.
Typed = Callable[[Any, dict[str, Any]], tuple[Any, bool]]


def _static_word(builder: Any) -> Any:
    word = ir.GlobalVariable(builder.module, ADDRESS, builder.module.get_unique_name("ladder"))
    word.linkage, word.initializer = "internal", ADDRESS(0)
    return builder.ptrtoint(word, ADDRESS)


static_word = operation(types.int64, _static_word)


@intrinsic
def _lent(_: Any, array: Any) -> Any:
    """The array without its owner. Counting references would take longer than a short row."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        view.meminfo, view.parent = view.meminfo.type(None), view.parent.type(None)
        return view._getvalue()

    return array(array), generate


@intrinsic
def _after(_: Any, result: Any, x: Any, y: Any) -> Any:
    """`result`, with the owners of what was lent alive until now."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.nrt.incref(builder, result, args[0])
        return args[0]

    return result(result, x, y), generate


def inlined(function: Any) -> Any:
    return register_jitable(forceinline=True)(renamed(function))


def native_kernel(module: str, name: str) -> Any:
    """What runs an emitted function on rows without Python, or None."""
    return vars(import_module(module)).get("_NATIVE", {}).get(name)


@fenv.default
def _address(module: str, name: str, dtype: str) -> Any:
    return native_kernel(module, name).address(SINGLE if dtype == "float32" else DOUBLE)


def remembered(function: Any, format: Format) -> Any:
    """A function for its kernel's address, found on the first call so its caller can be cached."""
    module, name, dtype = str(function.__module__), function.__name__, format.dtype.name

    @register_jitable
    @renamed
    def ask() -> Any:
        with numba.objmode(address="int64"):
            address = _address(module, name, dtype)
        return address

    @inlined
    def address() -> Any:
        word = static_word()
        if not fetch(word):
            swap(word, ask())
        return fetch(word)

    return address


def core_axes(signature: str) -> list[list[str]]:
    """The names of the axes of each array in a gufunc's signature, and last of its result."""
    return [re.findall(r"\w+", axes) for axes in signature.split("(")[1:]]


def dimensions(kind: Any) -> int:
    if isinstance(kind, types.Array):
        return int(kind.ndim)
    return 0 if isinstance(kind, types.Number | types.Boolean) else 1 + dimensions(kind.dtype)


def _owned(args: Any, lent: bool) -> Any:
    """Arrays that were `lent` are copied, as a traceback would outlive them."""
    POOL.raise_error()  # if that is why the native try gave up
    return [x.copy() if lent and isinstance(x, np.ndarray) else x for x in args]


def in_python(function: Any, kind: Any, lent: bool = False) -> Any:
    """call(arguments), for a result of this kind."""

    @register_jitable
    @renamed
    def call(args: Any) -> Any:
        with numba.objmode(result=kind):
            result = function(*_owned(args, lent))
        return result

    return call


def returning(run: Any, dtype: np.dtype[Any], axes: int, python: Any) -> Any:
    """A body for `bridge`, whose result has so many axes, each as long as the first array.

    run(x, y, numbers, out) says whether it has filled `out`. If not, `python` gets the call.
    """
    scalar = numba.from_dtype(dtype)
    as_scalars, word = array_of(dtype), on_stack(8)

    def number(x: Any, y: Any, numbers: Any, args: Any) -> Any:
        out = numba.carray(as_scalars(word()), 1)
        return out[0] if run(x, y, numbers, out) else python(args)

    def vector(x: Any, y: Any, numbers: Any, args: Any) -> Any:
        out = np.empty(len(x), scalar)
        return out if run(x, y, numbers, out) else python(args)

    def matrix(x: Any, y: Any, numbers: Any, args: Any) -> Any:
        out = np.empty((len(x), len(x)), scalar)
        return out if run(x, y, numbers, out) else python(args)

    return (number, vector, matrix)[axes]


def deferring(python: Any) -> Any:
    """A body for `bridge` that always gives the call to `python`."""
    return lambda x, y, numbers, args: python(args)


def array_types(function: Any, kinds: dict[str, Any]) -> dict[str, Any]:
    """Those of `kinds` that belong to the function's arrays."""
    return dict([*kinds.items()][: function.__code__.co_posonlyargcount])


def of_potential(function: Any, kinds: dict[str, Any], native: Any = None) -> tuple[Any, bool]:
    """The `Typed` of a potential's function. Python gets all but rows of one float type.

    For those, native(function, kernel, format, the result's axes, python) gives the body.
    """
    arrays = [*array_types(function, kinds).values()]
    floats = arrays[:1] if function.__name__ == "label_loss" else arrays
    typed = [a for a in floats if isinstance(a, types.Array) or dimensions(a)]  # no Python scalar
    single = typed and np.float32 == np.result_type(
        *(str(a.dtype) if isinstance(a, types.Array) else float for a in typed)
    )
    format, ranks = SINGLE if single else DOUBLE, [*map(dimensions, arrays)]
    scalar = numba.from_dtype(format.dtype)
    *cores, result = core_axes(function.__globals__["SIGNATURES"][function.__name__])
    batches = [rank - len(core) for rank, core in zip(ranks, cores, strict=True)]
    is_table = cores[0] != cores[-1] and result  # its result has the batches of both arrays
    ndim = len(result) + (sum(batches) if is_table else max(batches))
    kernel = native_kernel(function.__module__, function.__name__)
    rows = all(isinstance(a, types.Array) and (a.ndim, a.dtype) == (1, scalar) for a in arrays)
    lent = rows and kernel is not None
    python = in_python(function, types.Array(scalar, ndim, "A") if ndim > 0 else scalar, lent)
    return native(function, kernel, format, ndim, python) if lent else deferring(python), lent


def bridge(function: Any, typed: Typed, keywords: bool) -> None:
    """Let njit code call `function`; with `keywords`, also with its keyword-only arguments."""
    every = inspect.signature(function).parameters.values()
    given = [p for p in every if keywords or p.kind is not p.KEYWORD_ONLY]
    arrays = [p.name for p in given if p.kind is p.POSITIONAL_ONLY]
    # A formula takes the step after the potential's parameters.
    numbers = sorted(
        (p.name for p in given[len(arrays) :] if p.default is p.empty), key="step".__eq__
    )
    names = [p.name for p in given]
    header = ", ".join(p.name + f"={p.default!r}" * (p.default is not p.empty) for p in given)

    def implementation(kinds: tuple[Any, ...]) -> Any:
        body, lend = typed(function, dict(zip(names, kinds, strict=True)))
        values = [f"__lent({x})" if lend and x in arrays else x for x in names]
        x, y = values[0], values[len(arrays) - 1]
        call = f"__body({x}, {y}, {_tuple(numbers)}, {_tuple(values)})"
        call = f"__after({call}, {arrays[0]}, {arrays[-1]})" if lend else call
        scope = {"__body": inlined(body), "__lent": _lent, "__after": _after, "__name__": __name__}
        return renamed(eval(f"lambda {header}: {call}", scope))

    # numba matches keywords against the real names, so both lambdas must spell them.
    typer = eval(f"lambda {header}: __make({_tuple(names)})", {"__make": implementation})
    overload(function, {"forceinline": True}, prefer_literal="grad" in names)(typer)


def _tuple(names: Sequence[str]) -> str:
    return f"({''.join(f'{name}, ' for name in names)})"
