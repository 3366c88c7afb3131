"""Emitted functions inside a user's own `numba.njit` function.

Rows of one float type run the same stages as from Python, without the GIL. Anything else, and
every error, goes back to the Python function, so both have one behaviour and one set of messages.
"""

import inspect
import re
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

import numba
import numpy as np
from numba import types
from numba.core.cgutils import ir
from numba.extending import intrinsic, overload, register_jitable

from . import bands
from .arrays import FORMATS
from .driver import ALONE, TILE, as_doubles, start
from .formula import Formula
from .lanes import DOUBLE, SINGLE, Format
from .native import ADDRESS, fetch, on_stack, operation, renamed, swap, viewed_as
from .pairwise import Pairwise
from .plans import lasting_plan
from .score import Score
from .simplex.simplex import Simplex, is_moderate
from .steps import Maximiser

F = TypeVar("F", bound=Callable[..., Any])


def _static_word(builder: Any) -> Any:
    word = ir.GlobalVariable(builder.module, ADDRESS, builder.module.get_unique_name("ladder"))
    word.linkage, word.initializer = "internal", ADDRESS(0)
    return builder.ptrtoint(word, ADDRESS)


static_word = operation(types.int64, _static_word)
_FLOATS = {f: viewed_as(types.CPointer(numba.from_dtype(f.dtype))) for f in (SINGLE, DOUBLE)}
_doubles, _word = _FLOATS[DOUBLE], on_stack(8)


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


def _find_ladder(module: str, name: str, dtype: str) -> int:
    formulas = (f for f in vars(import_module(module)).values() if isinstance(f, Formula))
    return next(f for f in formulas if f.name == name).ladder(FORMATS[np.dtype(dtype)]).address


def _runner(module: str, formula: Formula, format: Format, reduce: bool) -> Any:
    """The ladder is looked up on the first call, so the caller can be cached on disk."""
    name, dtype = formula.name, format.dtype.name

    @register_jitable
    @renamed
    def find() -> Any:
        with numba.objmode(address="int64"):
            address = _find_ladder(module, name, dtype)
        return address

    @register_jitable(forceinline=True)
    @renamed
    def run(x: Any, y: Any, parameters: Any, out: Any) -> Any:
        word = static_word()
        if not fetch(word):
            swap(word, find())
        return start(fetch(word), x, y, parameters, out, reduce, ALONE)

    return run


def _find_plan(module: str, name: str, dtype: str, parameters: tuple[float, ...]) -> int:
    kind = Score if name == "score" else Simplex
    [planner] = (x for x in vars(import_module(module)).values() if isinstance(x, kind))
    return lasting_plan(planner, name, FORMATS[np.dtype(dtype)], parameters)


def _planned(function: Any, format: Format, reduce: bool, python: Any) -> Any:
    """The body of a task over rows. It keeps the plan for the parameters that it last saw."""
    module, name, dtype = str(function.__module__), function.__name__, format.dtype.name
    count, scalar = len(function.__globals__["PARAMETERS"]), numba.from_dtype(format.dtype)
    stepping = name == "mirror_step"

    @register_jitable
    @renamed
    def find(parameters: Any) -> Any:
        with numba.objmode(address="int64"):
            address = _find_plan(module, name, dtype, parameters[:count])
        return address

    @register_jitable
    @renamed
    def run(x: Any, y: Any, parameters: Any, out: Any) -> Any:
        word, numbers = static_word(), _doubles(as_doubles(parameters))
        plan, step = fetch(word), numbers[count] if stepping else 1.0
        known = plan != 0
        for k in range(count * known):
            known &= _doubles(bands.as_plan(plan).parameters)[k] == numbers[k]
        if not known:
            plan = find(parameters)
            swap(word, plan)
        if not (plan and 0 < len(x) == len(y) < 2**31 and is_moderate(step) and abs(step) < np.inf):
            return False
        x, y, out = x[None, None], y[None, None], out[None, None]
        return bands.start(plan, x, y, y, out, step, ALONE, 1)[0] == 0

    def mapped(x: Any, y: Any, parameters: Any, args: Any) -> Any:
        out = np.empty(len(x), scalar)
        return out if run(x, y, parameters, out) else python(args)

    def summed(x: Any, y: Any, parameters: Any, args: Any) -> Any:
        out = np.empty(1, scalar)
        return out[0] if run(x, y, parameters, out) else python(args)

    return summed if reduce else mapped


def _in_python(function: Any, kind: Any) -> Any:
    @register_jitable
    @renamed
    def call(args: Any) -> Any:
        with numba.objmode(result=kind):
            result = function(*args)
        return result

    return call


def _dimensions(kind: Any) -> int:
    if isinstance(kind, types.Array):
        return int(kind.ndim)
    return 0 if isinstance(kind, types.Number | types.Boolean) else 1 + _dimensions(kind.dtype)


def _by_signature(signature: str, dimensions: list[int]) -> int:
    """The number of axes in the result of a gufunc."""
    *cores, result = (len(re.findall(r"\w+", core)) for core in re.findall(r"\(.*?\)", signature))
    return result + max(given - core for given, core in zip(dimensions, cores, strict=True))


def _body(function: Any, kernel: Any, reduce: bool, arrays: list[Any]) -> Any:
    """body(x, y, parameters, all the arguments), for these types of arrays."""
    kinds = [a if isinstance(a, types.Array) else types.float64[:] for a in arrays]
    dtype = np.result_type(*(numba.np.numpy_support.as_dtype(kind.dtype) for kind in kinds))
    typed = [a for a in arrays if isinstance(a, types.Array) or _dimensions(a)]
    if len(typed) == 1 and isinstance(typed[0], types.Array):  # a Python scalar has no say
        dtype = numba.np.numpy_support.as_dtype(typed[0].dtype)
    format = SINGLE if dtype == np.float32 else DOUBLE
    scalar, dimensions = numba.from_dtype(format.dtype), [*map(_dimensions, arrays)]
    ndim = sum(dimensions) - 2 if isinstance(kernel, Pairwise) else max(dimensions) - reduce
    native, kernel = getattr(kernel, "native", None), getattr(kernel, "signature", kernel)
    ndim = _by_signature(kernel, dimensions) if isinstance(kernel, str) else ndim
    python = _in_python(function, types.Array(scalar, ndim, "A") if ndim > 0 else scalar)
    rows = all(isinstance(a, types.Array) and (a.ndim, a.dtype) == (1, scalar) for a in arrays)
    if rows and native:
        return native(str(function.__module__), format, python)

    def ask(x: Any, y: Any, parameters: Any, args: Any) -> Any:
        return python(args)

    if not rows or isinstance(kernel, Pairwise | str):
        return ask
    if isinstance(kernel, Simplex | Score):
        return _planned(function, format, reduce, python)

    stepping = isinstance(kernel, Maximiser)
    optional = stepping and len(arrays) == 2  # a step ends with `simplex`
    on_simplex = _planned(function, format, False, python) if optional and kernel.simplex else ask
    constrained = register_jitable(renamed(on_simplex))
    kernel = kernel.formula if stepping else kernel
    run = _runner(str(function.__module__), kernel, format, reduce)
    as_floats = _FLOATS[format]

    def summed(x: Any, y: Any, parameters: Any, args: Any) -> Any:
        if len(x) <= TILE:
            one = numba.carray(as_floats(_word()), 1)
            return python(args) if run(x, y, parameters, one) else one[0]
        sums = np.empty((len(x) + TILE - 1) // TILE, scalar)
        if run(x, y, parameters, sums):
            return python(args)
        total = lost = 0.0
        for part in sums:
            new = total + part
            lost += (total - new) + part
            total = new
        return scalar(total + lost if abs(total) < np.inf else total)

    def mapped(x: Any, y: Any, parameters: Any, args: Any) -> Any:
        out = np.empty(len(x), scalar)
        return python(args) if run(x, y, parameters, out) else out

    def maximised(x: Any, y: Any, parameters: Any, args: Any) -> Any:
        if optional and args[-1]:
            return constrained(x, y, parameters, args)
        out = np.empty(len(x), scalar)
        usual = not run(x, y, parameters, out)
        return out if usual and not np.isinf(out).any() else python(args)

    if stepping:
        return maximised
    return summed if reduce else mapped


def jitable(kernel: object, reduce: bool = False) -> Callable[[F], F]:
    """Make the decorated function, which applies `kernel`, callable from njit code.

    A gufunc signature in place of the kernel sends every call back to Python. An object with
    a `signature` makes its own `native` body for rows.
    """

    def register(function: F) -> F:
        given = inspect.signature(function).parameters.values()
        arrays = [p.name for p in given if p.kind is p.POSITIONAL_ONLY]
        rest = [p for p in given if p.kind is p.POSITIONAL_OR_KEYWORD]
        # A formula takes the step after the potential's parameters.
        numbers = sorted((p.name for p in rest if p.default is p.empty), key="step".__eq__)
        header = ", ".join([*arrays, *(str(p.replace(annotation=p.empty)) for p in rest)])
        names = "".join(f"{name}, " for name in (*arrays, *(p.name for p in rest)))

        def implementation(*kinds: Any) -> Any:
            body = _body(function, kernel, reduce, [*kinds[: len(arrays)]])
            body = register_jitable(forceinline=True)(renamed(body))
            parameters = "".join(f"{name}, " for name in numbers)
            x, y = arrays[0], arrays[-1]
            lent = "".join(f"__lent({n}), " for n in arrays) + "".join(f"{p.name}, " for p in rest)
            call = f"__after(__body(__lent({x}), __lent({y}), ({parameters}), ({lent})), {x}, {y})"
            scope = {"__body": body, "__lent": _lent, "__after": _after, "__name__": __name__}
            return renamed(eval(f"lambda {header}: {call}", scope))

        # numba matches keywords against the real names, so both lambdas must spell them.
        overload(function, jit_options={'forceinline': True})(eval(f"lambda {header}: __make({names})", {"__make": implementation}))
        return function

    return register
