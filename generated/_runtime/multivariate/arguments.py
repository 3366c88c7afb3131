# Written by bregkit; do not edit. Digest of the lines below: 84e48a6579556c719cb6
# mypy: ignore-errors
"""From users' arrays to tables of rows, and back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any

import numpy as np

from ..arguments.arrays import Array, axis_last, broadcast, floats
from ..arguments.labels import align
from ..arguments.targets import on_simplex, refuse_labels
from ..formulas.formula import Parameter, checked
from .base import BadRow, Formulas, on_rows
from .space import Outside

_POINTS = ("p", "q", "y")  # the arguments that lie in the domain
_SLAB = 1 << 19  # entries
Slab = tuple[slice, ...]


class Arguments:
    """Users' arrays in one type, and as tables of rows. `lead` is the shape of the batch."""

    def __init__(
        self,
        rows: Formulas,
        name: str,
        arrays: dict[str, Any],
        parameters: Sequence[Any],
        axis: int,
    ):
        self.space, self.axis, count = rows.space, axis, len(rows.space.parameters)
        self.given = self.space.checked(parameters[:count])
        self.steps = checked([Parameter("step")], parameters[count:]) if parameters[count:] else ()
        self.apart, names, given = name == "pairwise_divergence", tuple(arrays), [*arrays.values()]
        if self.apart:
            matched = align((names[0], names[1]), given[0], given[1], (axis, axis))
            if matched is not given[1] and given[2:]:
                raise ValueError(
                    "Q has the labels of P in another order, which a cotangent cannot show: "
                    "put them in one order first"
                )
            given[1] = matched
        self.format, values = floats(names, given, align=not self.apart)
        self.arrays = dict(zip(arrays, values, strict=True))
        self.length = 0  # of the rows in the tables made so far
        if name == "fenchel_young_loss":
            refuse_labels(given[0], given[1], axis)
            self._check_target(names[:2])

    def _check_target(self, names: Sequence[str]) -> None:
        """Here an error can name the entry as the caller gave it."""
        n, y = self.spread(names)[1].shape[-1], self.arrays[names[1]]
        axis = self.axis if self.axis < 0 else self.axis - len(self.shape or (1,))
        shape = np.broadcast_shapes(y.shape, (n, *[1] * (-1 - axis)))
        on_simplex(names[1], np.broadcast_to(y, shape), axis)

    def spread(self, names: Sequence[str]) -> list[Array]:
        """Views of these arrays in one shape, with the rows along the last axis."""
        arrays = broadcast(tuple(names), [self.arrays[name] for name in names])
        views = [axis_last(x, self.axis) for x in arrays[: len(names)]]
        self.shape, self.lead, n = arrays[0].shape, views[0].shape[:-1], views[0].shape[-1]
        self.space.check_length(names[0], n)
        if self.length not in (0, n):  # the two sides of a table of all pairs
            raise ValueError(f"rows of P have {self.length} entries, but rows of Q have {n}")
        self.length = n
        return views

    def tables(self, names: Sequence[str]) -> list[Array]:
        return [x.reshape(-1, self.length) for x in self.spread(names)]

    def is_large(self, names: Sequence[str]) -> bool:
        """Whether one of these arrays would grow to more than a slab, if it were broadcast."""
        size = prod(self.shape)
        return size > _SLAB and bool(self.lead) and any(self.arrays[k].size < size for k in names)

    def slabs(self) -> Iterator[tuple[Slab, range]]:
        """Parts of the batch that are small enough to copy, and the numbers of their rows."""
        lead, most = self.lead, max(_SLAB // self.length, 1)
        cut = next(k for k in range(len(lead)) if prod(lead[k + 1 :]) <= most)
        inner, first = prod(lead[cut + 1 :]), 0
        for outer in np.ndindex(lead[:cut]):
            for start in range(0, lead[cut], most // inner):
                stop = min(start + most // inner, lead[cut])
                rows = range(first, first := first + (stop - start) * inner)
                yield (*(slice(k, k + 1) for k in outer), slice(start, stop)), rows

    def mapped(self, names: Sequence[str], work: Callable[..., Array]) -> Array:
        """`work` on the tables of these arrays, in the caller's shape."""
        views, n = self.spread(names), self.length
        result: Any = None
        if not self.is_large(names) or (views[0].ndim == 2 and self._has_all(names)):
            return self.shaped(work(*(x.reshape(-1, n) for x in views)))
        for slab, rows in self.slabs():
            part = on_rows(rows, work, *(x[slab].reshape(-1, n) for x in views))
            if result is None:
                result = np.empty((prod(self.lead), *part.shape[1:]), self.format.dtype)
            result[rows.start : rows.stop] = part
        return self.shaped(result)

    def _has_all(self, names: Sequence[str]) -> bool:
        """Whether one array is the whole table, and the other a row that strides can repeat."""
        return {self.arrays[k].size for k in names} == {self.length, prod(self.shape)}

    def shaped(self, result: Array) -> Array:
        """A result for each row, for each entry, or for each pair of entries."""
        result = result.reshape(self.lead + result.shape[1:])
        result = result.astype(self.format.dtype, copy=False)
        if result.ndim != len(self.lead) + 1:
            return result
        return (result if self.axis == -1 else np.moveaxis(result, -1, self.axis)).reshape(
            self.shape
        )

    def run(self, work: Callable[[], Any]) -> Any:
        """`work()`, with errors in the caller's names and indices."""
        try:
            with np.errstate(all="ignore"):
                return work()
        except Outside:
            points = {k: x for k, x in self.arrays.items() if k.rstrip("_") in _POINTS}
            for group in [{k: x} for k, x in points.items()] if self.apart else [points]:
                self.space.refuse(group, self.axis, self.given)
            raise RuntimeError("an input changed while it was in use") from None
        except BadRow as error:
            message, row = error.args
            index = [*map(int, np.unravel_index(row, self.lead))] if self.lead else ""
            raise ValueError(message.format(index and f" in the row {index}")) from None
