# Written by bregkit; do not edit. Digest of the lines below: 9b2ce78f205c8b29e091
# mypy: ignore-errors
"""From users' arrays to tables of rows, and back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arrays import Array, axis_last, broadcast, floats
from ..formula import Parameter, checked
from .base import BadRow, Formulas
from .space import Outside

_POINTS = ("p", "q", "y")  # the arguments that lie in the domain


class Arguments:
    """Users' arrays in one type, and as tables of rows. `lead` is the shape of the batch."""

    def __init__(
        self, rows: Formulas, arrays: dict[str, Any], parameters: Sequence[Any], axis: int
    ):
        self.space, self.axis, count = rows.space, axis, len(rows.space.parameters)
        self.given = self.space.checked(parameters[:count])
        self.steps = checked([Parameter("step")], parameters[count:]) if parameters[count:] else ()
        self.format, values = floats(tuple(arrays), tuple(arrays.values()))
        self.arrays = dict(zip(arrays, values, strict=True))
        self.length = 0  # of the rows in the tables made so far

    def tables(self, names: Sequence[str]) -> list[Array]:
        arrays = broadcast(tuple(names), [self.arrays[name] for name in names])
        self.shape, self.lead = arrays[0].shape, axis_last(arrays[0], self.axis).shape[:-1]
        found = [self.space.rows(k, x, self.axis) for k, x in zip(names, arrays, strict=False)]
        if self.length not in (0, n := found[0].shape[1]):  # the two sides of a table of all pairs
            raise ValueError(f"rows of P have {self.length} entries, but rows of Q have {n}")
        self.length = n
        return found

    def shaped(self, result: Array) -> Array:
        """A result for each row, for each entry, or for each pair of entries."""
        result = result.reshape(self.lead + result.shape[1:])
        result = result.astype(self.format.dtype, copy=False)
        if result.ndim != len(self.lead) + 1:
            return result
        return (result if self.axis == -1 else np.moveaxis(result, -1, self.axis)).reshape(
            self.shape
        )

    def run(self, work: Callable[[], Any], apart: bool = False) -> Any:
        """`work()`, with errors in the caller's names and indices."""
        try:
            with np.errstate(all="ignore"):
                return work()
        except Outside:
            points = {k: x for k, x in self.arrays.items() if k.rstrip("_") in _POINTS}
            for group in [{k: x} for k, x in points.items()] if apart else [points]:
                self.space.refuse(group, self.axis, self.given)
            raise RuntimeError("an input changed while it was in use") from None
        except BadRow as error:
            message, row = error.args
            index = [*map(int, np.unravel_index(row, self.lead))] if self.lead else ""
            raise ValueError(message.format(index and f" in the row {index}")) from None
