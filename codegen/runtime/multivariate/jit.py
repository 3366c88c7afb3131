"""A function of whole rows inside a user's `numba.njit` function.

A row without gaps runs the first stage natively. If that does not settle it, the call goes back to
Python, which has the rest of the ladder and all the messages.
"""

from functools import partial
from typing import Any

import numba
import numpy as np

from ..compiler.native import array_of, as_floats, on_stack
from ..cpu.board import ALONE
from ..cpu.bridge import inlined, of_potential, remembered, returning
from ..formulas.driver import as_doubles
from ..numbers.lanes import Format
from .formula import RowFormula, start

_bytes = array_of(np.uint8)


def _native(function: Any, formula: RowFormula, format: Format, axes: int, python: Any) -> Any:
    size, bytes_each = formula.space.size, format.dtype.itemsize
    limits = np.reshape([(p.least, p.greatest) for p in formula.space.parameters], (-1, 2))
    stage, count = remembered(function, format), 3 + len(limits)
    scratch, word = on_stack(8 * count), on_stack(8)

    @inlined
    def run(x: Any, y: Any, parameters: Any, out: Any) -> Any:
        """Whether `out` holds the result."""
        n, numbers = len(x), numba.carray(as_floats(scratch()), count)
        fit = len(y) == n and (n == size if size else 0 < n < 2**31)
        fit = fit and x.strides[0] == y.strides[0] == bytes_each
        numbers[0], numbers[1], numbers[2], given = 1, 0, n, as_floats(as_doubles(parameters))
        for k in range(len(limits)):
            numbers[3 + k] = given[k]
            fit = fit and limits[k, 0] <= given[k] <= limits[k, 1]
        xs, status = (x[None], y[None], y[None], y[None]), numba.carray(_bytes(word()), (1, 1))
        status[0, 0] = 0
        return fit and not start(stage(), xs, numbers, out, status, status, ALONE)

    return returning(run, format.dtype, axes, python)


typed = partial(of_potential, native=_native)
