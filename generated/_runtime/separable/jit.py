# Written by bregkit; do not edit. Digest of the lines below: 282f99d956f0d712e0f8
# mypy: ignore-errors
"""Emitted functions inside a user's own `numba.njit` function.

Rows of one float type run the same stages as from Python, without the GIL. Anything else, and
every error, goes back to the Python function, so both have one behaviour and one set of messages.
"""

from functools import partial
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from ..arguments.arrays import FORMATS
from ..compiler import fenv
from ..compiler.native import as_floats, fetch, renamed, swap
from ..cpu.board import ALONE
from ..cpu.bridge import (
    deferring,
    inlined,
    native_kernel,
    of_potential,
    remembered,
    returning,
    static_word,
)
from ..formulas.driver import TILE, as_doubles, start
from ..numbers.lanes import Format
from . import bands
from .plans import Planner, is_moderate, lasting_plan
from .steps import Maximiser


@fenv.default
def _find_plan(module: str, name: str, dtype: str, parameters: tuple[float, ...]) -> int:
    kernel: Any = native_kernel(module, name)
    planner = kernel.simplex if name == "mirror_step" else kernel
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
        word, numbers = static_word(), as_floats(as_doubles(parameters))
        plan, step = fetch(word), numbers[count] if stepping else 1.0
        known = plan != 0
        for k in range(count * known):
            known &= as_floats(bands.as_plan(plan).parameters)[k] == numbers[k]
        if not known:
            plan = find(parameters)
            swap(word, plan)
        if not (plan and 0 < len(x) == len(y) < 2**31 and is_moderate(step) and abs(step) < np.inf):
            return False
        x, y, out = x[None, None], y[None, None], out[None, None]
        return bands.start(plan, x, y, y, out, step, 0, ALONE)[0] == 0

    return returning(run, format.dtype, not reduce, python)


def _native(function: Any, kernel: Any, format: Format, axes: int, python: Any) -> Any:
    reduce, scalar = not axes, numba.from_dtype(format.dtype)
    if isinstance(kernel, Planner):
        return _planned(function, format, reduce, python)
    optional = function.__name__ == "mirror_step"  # its last argument is `simplex`
    planned = optional and kernel.simplex
    constrained = inlined(
        _planned(function, format, False, python) if planned else deferring(python)
    )
    ladder = remembered(function, format)

    @inlined
    def run(x: Any, y: Any, parameters: Any, out: Any) -> Any:
        return not start(ladder(), x, y, parameters, out, reduce, ALONE)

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

    if isinstance(kernel, Maximiser):
        return maximised
    return summed if reduce else returning(run, format.dtype, 1, python)


typed = partial(of_potential, native=_native)
