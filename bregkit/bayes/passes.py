"""One pass of the compiled recursion over a batch of sequences: its memory, and its calls."""

from collections.abc import Callable
from math import inf, prod
from typing import Any, NamedTuple

import numpy as np

from bregkit.checks import Array
from bregkit.generated._runtime.api import loops
from bregkit.generated._runtime.api.simd import FORMATS

from . import forward, levels

_WORK = 1 << 26  # about the products in one call. Python sees Ctrl-C only between calls.


class Model(NamedTuple):
    state: Array  # (batch..., see `forward.SCALARS`)
    ledgers: Array | None  # (..., state, see `levels.COLUMNS`)
    matrices: Array  # (..., time or 1, from, to)
    observed: Array  # (..., time, state), in the type of the results
    start: int


def aligned(
    space: Callable[..., Array], shape: tuple[int, ...], dtype: Any, copies: int = 1
) -> Any:
    """Arrays that start on a cache line, each with room after it for the kernel to overrun."""
    size, line = prod(shape), 64 // np.dtype(dtype).itemsize
    step = (size + 4 * (shape[-1] + forward.WIDEST)) // line * line
    block = space(copies * step + line, dtype)
    block = block[-block.ctypes.data % 64 // block.itemsize :]
    return [block[k * step : k * step + size].reshape(shape) for k in range(copies)]


def _addresses(x: Array | None, core: int) -> Any:
    """Where each sequence's part of a contiguous array begins."""
    if x is None:
        return 0
    batch, step = x.shape[:-core], prod(x.shape[-core:]) * x.itemsize
    return (x.ctypes.data + step * np.arange(prod(batch), dtype=np.int64)).reshape(batch)


class Pass:
    """`past` has the shape (batch..., time, 2, state); see `forward._sequence`."""

    def __init__(
        self,
        model: Model,
        past: Array | None = None,
        stand_ins: Array | None = None,
        backward: bool = False,
    ) -> None:
        self.model, self.state, self.past, self.stand_ins = (
            model,
            model.state.copy(),
            past,
            stand_ins,
        )
        self.batch, (self.length, self.n) = self.state.shape[:-1], model.observed.shape[-2:]
        n, count, dtype = self.n, model.matrices.shape[-3], model.observed.dtype
        self.moves = self.length if count == 1 else count
        self.stride = 0 if count == 1 else 8 * n * n
        [self.matrices] = aligned(np.zeros, model.matrices.shape, np.float64)
        self.matrices[...] = model.matrices
        # Where every state can follow every other, a weight that has sunk is forgotten at once.
        self.floor = np.array(
            -levels.DEEP if self.matrices.min(initial=1) < forward.DENSE else -inf
        )
        rows = forward.ROWS + 2 * forward.TILE
        [self.scratch] = aligned(np.zeros, (rows, n + forward.WIDEST), np.float64)
        outputs = aligned(np.empty, (*self.batch, self.length, n), dtype, copies=2 - backward)
        self.predicted, self.filtered = outputs[0], outputs[-1]
        self.kernel = forward.kernel(FORMATS[dtype], forward.width(n), backward)
        self.ledgers: Array | None = None
        self.settling = [0, 0]
        self._tabulate()
        if model.ledgers is not None:
            self._open_ledgers()

    def _tabulate(self) -> None:
        inputs = (self.state, 1), (self.matrices, 3), (self.model.observed, 2)
        outputs = (self.predicted, 2), (self.filtered, 2), (self.past, 3), (self.stand_ins, 3)
        parts = *inputs, *outputs, (self.ledgers, 2)
        table = np.empty((*self.batch, len(parts)), np.int64)
        for place, (array, core) in enumerate(parts):
            table[..., place] = _addresses(array, core)
        self.table = table.reshape(-1, len(parts))

    def _open_ledgers(self) -> None:
        """Few models need them, so they are made, and their code is compiled, on demand."""
        n, padded, shape = self.n, forward.padded(self.n), (self.n, levels.COLUMNS)
        self.ledgers = np.zeros((*self.batch, *shape))
        if self.model.ledgers is not None:
            self.ledgers[...] = self.model.ledgers
        if self.past is not None:
            self.stand_ins = np.zeros((*self.batch, self.length, 2, padded))
        exchange = np.zeros((len(levels.ROWS), padded))
        self.room = exchange, np.zeros((n + 1, levels.COLUMNS)), np.zeros(n, np.int64)
        self.settle = loops.closure(levels.settle, self.ledgers.reshape(-1, *shape), *self.room)
        self.settling = [self.settle.ctypes.data, exchange.ctypes.data]
        self._tabulate()

    def _call(self, first: int, last: int, start: int, stop: int) -> tuple[int, int] | None:
        """These sequences and steps; the sequence and the step that failed."""
        words = [self.n, self.length, start, stop, self.moves, self.stride]
        words += self.scratch.ctypes.data, self.floor.ctypes.data, *self.settling
        sequence, outcome = self.kernel(np.array(words, np.int64), self.table, first, last)
        if outcome < 0:
            return None
        if outcome % 2:
            self._open_ledgers()
            return self._call(sequence, last, start, stop)
        return sequence, outcome // 2

    def run(self) -> tuple[int, ...] | None:
        """The index of the observation that failed, if one did."""
        steps = max(1, _WORK // (self.n + 24) ** 2 // forward.TILE) * forward.TILE
        together = max(1, steps // (self.length + 1))
        for first in range(0, len(self.table), together):
            last = min(first + together, len(self.table))
            for start in range(0, self.length, steps):
                if failed := self._call(first, last, start, min(start + steps, self.length)):
                    return *map(int, np.unravel_index(failed[0], self.batch)), failed[1]
        return None
