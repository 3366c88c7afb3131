# Written by bregkit; do not edit. Digest of the lines below: c7e70fcc7eb8637b5304
# mypy: ignore-errors
"""What a task over rows needs at run time: its code, its ladders and its constants."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any, Protocol

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import bands, tasks
from .arrays import Array
from .bands import NUMBER
from .driver import ALONE
from .formula import SHARED, Formula
from .lanes import Format
from .pool import POOL

Given = tuple[float, ...]


class Plan:
    """A record at `address`. `task` is a function and its options, and works in `format`."""

    def __init__(
        self,
        format: Format,
        task: tuple[Any, ...],
        holds: tuple[int, int, int, int],
        formulas: Mapping[str, Formula],
        given: Given,
        code: Mapping[str, Any],
        numbers: Mapping[str, float],
    ) -> None:
        self.ladders = {name: formula.ladder(format) for name, formula in formulas.items()}
        self.parameters, self.record = np.array(given, float), np.zeros((), bands.PLAN)
        code = {**code, **self.ladders, "work": bands.worker(), "copy": tasks.copier(format)}
        code["task"] = tasks.native(tasks.over_band, format, *task)
        fields: dict[str, Any] = {name: part.address for name, part in code.items()}
        fields |= {**numbers, "parameters": self.parameters.ctypes.data, "holds": holds}
        for field, value in fields.items():
            self.record[field] = value
        self.format, self.reduces = format, holds[-1] == NUMBER
        self.address: int = self.record.ctypes.data
        self.start = bands.entry(format)

    def raise_errors(self) -> None:
        """What a stage could not raise through the driver."""
        for ladder in self.ladders.values():
            if ladder.errors:
                raise ladder.errors.pop()

    def run(self, arrays: Sequence[Array], axis: int, step: float) -> tuple[Array, int]:
        """(the result, the flags), for arrays of one shape, but for numbers for whole rows."""
        shape, dtype = arrays[0].shape, self.format.dtype
        if arrays[0].dtype != dtype:
            result, flags = self.run([x.astype(dtype) for x in arrays], axis, step)
            with np.errstate(over="ignore"):
                return result.astype(arrays[0].dtype), flags
        board, threads = (POOL.wake(), POOL.size) if arrays[0].size >= SHARED // 4 else (ALONE, 1)
        k = normalize_axis_index(axis, len(shape) or 1)
        before, n, after = shape[:k], shape[k] if shape else 1, shape[k + 1 :]
        if not 0 < n < 2**31:
            raise ValueError(f"a row of the simplex needs from 1 to 2**31 - 1 entries, not {n}")
        out = np.empty(before + after if self.reduces else shape, dtype)
        if not out.size:
            return out, 0
        outer, inner = prod(before), prod(after)
        if inner == 1:
            views = [x.reshape(1, outer, -1) for x in (*arrays, out)]
        else:  # a band of rows runs along the second axis
            order = (0, 2, 1) if inner >= min(outer, self.format.lanes) else (2, 0, 1)
            views = [x.reshape(outer, -1, inner).transpose(order) for x in (*arrays, out)]
        x, y, z = views[0], views[1], views[-2]
        return out, self.start(self.address, x, y, z, views[-1], step, board, threads)[0]


class Planner(Hashable, Protocol):
    def checked(self, parameters: Sequence[Any]) -> Given: ...

    def planned(self, name: str, format: Format, given: Given) -> Plan: ...


@lru_cache(maxsize=1024)
def plan(planner: Planner, name: str, format: Format, given: Given) -> Plan:
    return planner.planned(name, format, given)


_LASTING: dict[tuple[Any, ...], Plan] = {}


def lasting_plan(planner: Planner, name: str, format: Format, parameters: Sequence[Any]) -> int:
    """A plan's address for compiled code, which may keep it for ever; 0 if that must ask Python."""
    key = planner, name, format, planner.checked(parameters)
    if key not in _LASTING and len(_LASTING) >= 1 << 14:
        return 0
    found = _LASTING.setdefault(key, plan(*key))
    return found.address if found.format is format else 0
