"""From users' arrays to tables of rows, and back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arguments.arrays import Array, axis_back, axis_last, broadcast
from ..arguments.batches import PAIRWISE, needs_slabs, read
from ..arguments.parameters import with_step
from ..arguments.slabs import SLAB, Slab, assembled
from ..arguments.targets import on_simplex
from .base import BadRow, Formulas, T
from .space import Outside

_POINTS = ("p", "q", "y")  # the arguments that lie in the domain


def on_tables(work: Callable[..., Any], views: Sequence[Array], slab: Sequence[slice] = ()) -> Any:
    """`work` on arrays whose batch is flattened. An error counts rows from where `slab` starts."""
    batch = views[0].shape[:-1]
    try:
        return work(*[x.reshape(-1, *x.shape[len(batch) :]) for x in views])
    except BadRow as error:
        message, row = error.args
        index = np.array(np.unravel_index(row, batch)) + ([cut.start or 0 for cut in slab] or 0)
        raise ValueError(message.format(f" in the row {index.tolist()}" if batch else "")) from None


class Arguments:
    """Users' arrays in one type. `views` have one shape, with the rows along the last axis."""

    def __init__(
        self,
        rows: Formulas,
        name: str,
        arrays: dict[str, Any],
        parameters: Sequence[Any],
        axis: int,
        vjp: bool = False,
    ):
        self.space, self.axis, self.pairwise = rows.space, axis, name == PAIRWISE
        self.given, self.steps = with_step(self.space.parameters, parameters)
        self.names, self.arrays = tuple(arrays), read(name, arrays, axis)
        inputs = self.arrays[: len(arrays) - vjp]
        whole = inputs if self.pairwise else broadcast(self.names, inputs)[: len(inputs)]
        self.shape, self.dtype = whole[0].shape, whole[0].dtype
        self.views = [axis_last(x, axis) for x in whole]
        for key, x in zip(self.names, self.views, strict=False):
            self.space.check_length(key, x.shape[-1])
        if name == "fenchel_young_loss":
            self._check_target(self.names[1], inputs[1])

    def _check_target(self, name: str, y: Array) -> None:
        """Here an error can name the entry as the caller gave it."""
        axis = self.axis if self.axis < 0 else self.axis - len(self.shape or (1,))
        shape = np.broadcast_shapes(y.shape, (self.views[0].shape[-1], *[1] * (-1 - axis)))
        on_simplex(name, np.broadcast_to(y, shape), axis)

    def mapped(self, work: Callable[..., Array]) -> Array:
        """`work` on tables, with a result for each row, each entry, or each pair of entries."""
        batch, n = self.views[0].shape[:-1], self.views[0].shape[-1]

        def part(slab: Slab) -> Array:
            views = [x[slab] for x in self.views] if slab else self.views
            found: Array = on_tables(work, views, slab)
            return found.reshape(views[0].shape[:-1] + found.shape[1:])

        if needs_slabs(self.views[0], self.arrays):
            result = assembled(part, batch, SLAB // n, self.dtype)
        else:
            result = part(()).astype(self.dtype, copy=False)
        is_vector = result.ndim == len(batch) + 1
        return axis_back(result, self.axis).reshape(self.shape) if is_vector else result

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        """`work(*arguments)`, with errors in the caller's names and indices."""
        try:
            with np.errstate(all="ignore"):
                return work(*arguments)
        except Outside:
            named = zip(self.names, self.arrays, strict=True)
            points = {k: x for k, x in named if k.rstrip("_") in _POINTS}
            for group in [{k: x} for k, x in points.items()] if self.pairwise else [points]:
                self.space.refuse(group, self.axis, self.given)
            raise RuntimeError("an input changed while it was in use") from None
