# Written by bregkit; do not edit. Digest of the lines below: 709010c138b25fa417b4
# mypy: ignore-errors
"""Emitted functions inside a user's own `numba.njit` function.

Rows of one float type run the same stages as from Python, without the GIL. Anything else, and
every error, goes back to the Python function, so both have one behaviour and one set of messages.
"""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from ..arguments.arrays import FORMATS
from ..compiler import fenv
from ..compiler.native import fetch, renamed, swap, viewed_as
from ..cpu.board import ALONE
from ..cpu.bridge import (
    F,
    bridge,
    core_axes,
    deferring,
    dimensions,
    in_python,
    inlined,
    remembered,
    returning,
    static_word,
)
from ..formulas.driver import TILE, as_doubles, start
from ..formulas.formula import Formula
from ..numbers.lanes import DOUBLE, SINGLE, Format
from . import bands
from .pairwise import Pairwise
from .plans import Planner, is_moderate, lasting_plan
from .score import Score
from .steps import Maximiser

_doubles = viewed_as(types.CPointer(types.float64))


def _find_ladder(module: str, name: str, dtype: str) -> int:
    formulas = (f for f in vars(import_module(module)).values() if isinstance(f, Formula))
    return next(f for f in formulas if f.name == name).ladder(FORMATS[np.dtype(dtype)]).address


def _runner(module: str, formula: Formula, format: Format, reduce: bool) -> Any:
    ladder = remembered(_find_ladder, module, formula.name, format.dtype.name)

    @inlined
    def run(x: Any, y: Any, parameters: Any, out: Any) -> Any:
        return not start(ladder(), x, y, parameters, out, reduce, ALONE)

    return run


@fenv.default
def _find_plan(module: str, name: str, dtype: str, parameters: tuple[float, ...]) -> int:
    planners = (x for x in vars(import_module(module)).values() if isinstance(x, Planner))
    [planner] = (x for x in planners if isinstance(x, Score) == (name == "score"))
    return lasting_plan(planner, name, FORMATS[np.dtype(dtype)], parameters)


def _planned(function: Any, format: Format, reduce: bool, python: Any) -> Any:
    """The body of a task over rows. It keeps the plan for the parameters that it last saw."""
    module, name, dtype = str(function.__module__), function.__name__, format.dtype.name
    count, stepping = len(function.__globals__["PARAMETERS"]), name == "mirror_step"

    @register_jitable
    @renamed
    def find(parameters: Any) -> Any:
        with numba.objmode(address="int64"):
            address = _find_plan(module, name, dtype, parameters[:count])
        return address

    @inlined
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
        return bands.start(plan, x, y, y, out, step, ALONE)[0] == 0

    return returning(run, format.dtype, not reduce, python)


def _by_signature(signature: str, ranks: list[int]) -> int:
    """The number of axes in the result of a gufunc."""
    *cores, result = map(len, core_axes(signature))
    return result + max(given - core for given, core in zip(ranks, cores, strict=True))


def _body(function: Any, kernel: Any, reduce: bool, arrays: list[Any]) -> Any:
    """What `bridge` asks for, for these types of arrays."""
    kinds = [a if isinstance(a, types.Array) else types.float64[:] for a in arrays]
    dtype = np.result_type(*(str(kind.dtype) for kind in kinds))
    typed = [a for a in arrays if isinstance(a, types.Array) or dimensions(a)]
    if len(typed) == 1 and isinstance(typed[0], types.Array):  # a Python scalar has no say
        dtype = np.dtype(str(typed[0].dtype))
    format = SINGLE if dtype == np.float32 else DOUBLE
    scalar, ranks = numba.from_dtype(format.dtype), [*map(dimensions, arrays)]
    ndim = sum(ranks) - 2 if isinstance(kernel, Pairwise) else max(ranks) - reduce
    native, kernel = getattr(kernel, "native", None), getattr(kernel, "signature", kernel)
    ndim = _by_signature(kernel, ranks) if isinstance(kernel, str) else ndim
    rows = all(isinstance(a, types.Array) and (a.ndim, a.dtype) == (1, scalar) for a in arrays)
    rows = rows and bool(native or not isinstance(kernel, Pairwise | str))
    python = in_python(function, types.Array(scalar, ndim, "A") if ndim > 0 else scalar, rows)
    if rows and native:
        return native(str(function.__module__), format, python), True

    if not rows:
        return deferring(python), False
    if isinstance(kernel, Planner):
        return _planned(function, format, reduce, python), True

    stepping = isinstance(kernel, Maximiser)
    optional = stepping and len(arrays) == 2  # a step ends with `simplex`
    planned = optional and kernel.simplex
    constrained = inlined(
        _planned(function, format, False, python) if planned else deferring(python)
    )
    kernel = kernel.formula if stepping else kernel
    run = _runner(str(function.__module__), kernel, format, reduce)
    short = inlined(returning(run, format.dtype, 0, python))

    def summed(x: Any, y: Any, parameters: Any, args: Any) -> Any:
        if len(x) <= TILE:
            return short(x, y, parameters, args)
        sums = np.empty((len(x) + TILE - 1) // TILE, scalar)
        if not run(x, y, parameters, sums):
            return python(args)
        total = lost = 0.0
        for part in sums:
            new = total + part
            lost += (total - new) + part
            total = new
        return scalar(total + lost if abs(total) < np.inf else total)

    def maximised(x: Any, y: Any, parameters: Any, args: Any) -> Any:
        if optional and args[-1]:
            return constrained(x, y, parameters, args)
        out = np.empty(len(x), scalar)
        usual = run(x, y, parameters, out)
        return out if usual and not np.isinf(out).any() else python(args)

    if stepping:
        return maximised, True
    return summed if reduce else returning(run, format.dtype, 1, python), True


def jitable(kernel: object, reduce: bool = False) -> Callable[[F], F]:
    """Make the decorated function, which applies `kernel`, callable from njit code.

    A gufunc signature in place of the kernel sends every call back to Python. An object with
    a `signature` makes its own `native` body for rows.
    """

    def register(function: F) -> F:
        every = inspect.signature(function).parameters.values()
        given = [p for p in every if p.kind is not p.KEYWORD_ONLY]
        arrays = [p.name for p in given if p.kind is p.POSITIONAL_ONLY]
        bridge(
            function,
            given,
            lambda kinds: _body(function, kernel, reduce, [*map(kinds.get, arrays)]),
        )
        return function

    return register
