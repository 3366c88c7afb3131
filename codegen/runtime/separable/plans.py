"""What a task over rows needs at run time: its code, its ladders and its constants."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from math import inf, prod
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numba.extending import register_jitable
from numpy.lib.array_utils import normalize_axis_index

from ..arguments.arrays import Array
from ..arguments.parameters import varies
from ..arguments.results import space_for
from ..arguments.slabs import SLAB, row_slabs
from ..cpu.board import ALONE
from ..cpu.pool import POOL
from ..formulas.formula import SHARED, Formula, Given
from ..numbers.lanes import Format
from . import bands, tasks
from .bands import MASKED, NUMBER

_LIFTS = {1: (None, None, ...), 2: (None, ...)}


@register_jitable
def is_moderate(x: Any) -> Any:
    """Whether arithmetic in float32 has room for the constant x."""
    return (x == 0) | ((abs(x) > 2.0**-60) & (abs(x) < 2.0**60)) | (abs(x) == inf)


class Plan:
    """A record at `address`. `task` is a function and its options, and works in `format`.

    Parameters and `numbers` may have a value for each row. Then `addresses` has a record for each.
    """

    def __init__(
        self,
        format: Format,
        task: tuple[Any, ...],
        holds: tuple[int, int, int, int],
        formulas: Mapping[str, Formula],
        given: Given,
        code: Mapping[str, Any],
        numbers: Mapping[str, Any],
    ) -> None:
        self.ladders = {name: formula.ladder(format) for name, formula in formulas.items()}
        self.record = np.zeros(np.broadcast(0, *given).shape, bands.PLAN)
        self.parameters = np.empty((*self.record.shape, len(given)))
        for k, value in enumerate(given):
            self.parameters[..., k] = value
        code = {**code, **self.ladders, "work": bands.worker(), "copy": tasks.copier(format)}
        code["task"] = tasks.native(tasks.over_band, format, *task)
        fields: dict[str, Any] = {name: part.address for name, part in code.items()}
        order = np.arange(self.record.size).reshape(self.record.shape)
        parameters = self.parameters.ctypes.data + order * 8 * len(given)
        fields |= {**numbers, "parameters": parameters, "holds": holds}
        for field, value in fields.items():
            self.record[field] = value
        self.format, self.reduces = format, holds[-1] == NUMBER
        self.address: int = self.record.ctypes.data
        self.addresses = self.address + order * bands.PLAN.itemsize
        self.start = bands.entry(format)

    def fill(self, arrays: Sequence[Array], step: float, each: int = 0) -> int:
        """The flags, for the three inputs and the result, each with three axes."""
        x, y, z, out = arrays
        team = POOL.team() if x.size >= SHARED // 4 else ALONE
        flags: int = self.start(self.address, x, y, z, out, step, each, team)[0]
        if flags:
            POOL.raise_error()
        return flags

    def run(self, arrays: Sequence[Array], axis: int, step: Any) -> tuple[Array, int]:
        """(the result, the flags), for arrays of one shape, but for numbers for whole rows."""
        x, dtype = arrays[0], self.format.dtype
        if x.dtype != dtype:
            result, flags = self.run([a.astype(dtype) for a in arrays], axis, step)
            with np.errstate(over="ignore"):
                return result.astype(x.dtype), flags
        shape = x.shape or (1,)
        k = len(shape) - 1 if axis == -1 else normalize_axis_index(axis, len(shape))
        if not 0 < shape[k] < 2**31:
            raise ValueError(
                f"a row of the simplex needs from 1 to 2**31 - 1 entries, not {shape[k]}"
            )
        out = space_for(shape[:k] + shape[k + 1 :] if self.reduces else x.shape, dtype)
        if not x.size:
            return out, 0
        if self.record.ndim or type(step) is not float:
            return self._each(arrays, k, step)
        if axis == -1 and 0 < x.ndim < 3:
            lift = _LIFTS[x.ndim]
            views = [a[lift] for a in arrays]
            target = out.reshape(1, -1, 1) if self.reduces else out[lift]
        elif x.ndim > 2 and x.size > SLAB and not all(a.flags.c_contiguous for a in arrays):
            return out, self._in_slabs(arrays, k, step, out)
        else:  # a band of rows runs along the second axis
            outer, inner = prod(shape[:k]), prod(shape[k + 1 :])
            order = (0, 2, 1) if inner >= min(outer, self.format.lanes) else (2, 0, 1)
            *views, target = (a.reshape(outer, -1, inner).transpose(order) for a in (*arrays, out))
        return out, self.fill((views[0], views[len(views) > 1], views[-1], target), step)

    def _each(self, arrays: Sequence[Array], axis: int, step: Any) -> tuple[Array, int]:
        """The job's first axis runs over the plans, and its second over the rows that share one."""
        lift = np.zeros((1,) * arrays[0].ndim, np.int64)
        plans, steps = (np.moveaxis(x + lift, axis, -1)[..., 0] for x in (self.addresses, step))
        moved = [np.moveaxis(x, axis, -1) for x in arrays]
        batch, varying = moved[0].shape[:-1], np.argwhere(np.maximum(plans.shape, steps.shape) > 1)
        cut = varying.max(initial=-1) + 1
        each = np.empty(batch[:cut] + plans.shape[cut:], bands.EACH)
        each["plan"], each["step"] = plans, steps
        out = space_for((*batch, 1) if self.reduces else moved[0].shape, self.format.dtype)
        *views, target = (x.reshape(each.size, -1, x.shape[-1]) for x in (*moved, out))
        flags = self.fill((views[0], views[len(views) > 1], views[-1], target), 0, each.ctypes.data)
        return out[..., 0] if self.reduces else np.moveaxis(out, -1, axis), flags

    def _in_slabs(self, arrays: Sequence[Array], axis: int, step: float, out: Array) -> int:
        """Where no strides describe the rows, reshaping copies them: so take a few at a time."""
        whole, flags = np.expand_dims(out, axis) if self.reduces else out, 0
        for slab in row_slabs(arrays[0].shape, axis):
            result, found = self.run([np.ascontiguousarray(a[slab]) for a in arrays], axis, step)
            whole[slab], flags = result.reshape(whole[slab].shape), flags | found
            if flags & ~MASKED:
                break
        return flags


@runtime_checkable
class Planner(Hashable, Protocol):
    def checked(self, parameters: Sequence[Any]) -> Given: ...

    def planned(self, name: str, format: Format, given: Given) -> Plan: ...


@lru_cache(maxsize=1024)
def _kept_plan(planner: Planner, name: str, format: Format, given: Given) -> Plan:
    return planner.planned(name, format, given)


def plan(planner: Planner, name: str, format: Format, given: Given) -> Plan:
    if varies(given):
        return planner.planned(name, format, given)
    return _kept_plan(planner, name, format, given)


_LASTING: dict[tuple[Any, ...], Plan] = {}


def lasting_plan(planner: Planner, name: str, format: Format, parameters: Sequence[Any]) -> int:
    """A plan's address for compiled code, which may keep it for ever; 0 if that must ask Python."""
    key = planner, name, format, planner.checked(parameters)
    if key not in _LASTING and len(_LASTING) >= 1 << 14:
        return 0
    found = _LASTING.setdefault(key, plan(*key))
    return found.address if found.format is format else 0
