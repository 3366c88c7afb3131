# Written by bregkit; do not edit. Digest of the lines below: 72096b0643e837d3b036
# mypy: ignore-errors
"""One function of an emitted module: its regions, compiled on demand and applied to arrays."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from functools import partial, wraps
from typing import Any, NoReturn

import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numpy import ndarray
from numpy.typing import ArrayLike

from ..arguments.arrays import FORMATS, Array, Inexact, axis_last, broadcast, deliver, floats, real
from ..arguments.labels import align_broadcast
from ..arguments.parameters import NotEntrywise, varies
from ..arguments.parameters import Parameter as Parameter
from ..arguments.parameters import checked as checked
from ..arguments.results import space_for
from ..arguments.slabs import SLAB, row_slabs
from ..compiler.callbacks import Callback, address
from ..compiler.native import cached_property
from ..cpu.board import ALONE
from ..cpu.pool import POOL
from ..numbers.lanes import Format
from . import driver, integers, loops, stages
from .definition import Definition
from .driver import TILE
from .regions import Form, Region

SHARED = 1 << 14  # from this many elements on, threads pay
Given = tuple[Any, ...]  # the values of the parameters, checked: floats, or `Entrywise` arrays
PLAIN = frozenset((float, int, np.float64))


class Ladder:
    """The addresses of a formula's stages in one format, after that of the driver.

    If `varying`, the stages load the parameters for each entry.
    """

    def __init__(self, formula: Formula, format: Format, varying: bool = False) -> None:
        self.formula, self.format, self.varying = formula, format, varying
        self.rungs = stages.rungs(formula, format)
        self.code: dict[int, Any] = {}
        self.stubs = [POOL.callback(partial(self._enter, k)) for k in range(len(self.rungs) + 1)]
        worker = driver.worker(format, len(formula.parameters) * varying)
        self.table = np.array([worker.address, *map(address, self.stubs)], np.int64)
        self.address: int = self.table.ctypes.data

    @cached_property
    def first(self) -> Any:
        return self._compiled(0)

    @cached_property
    def row(self) -> Any:
        return driver.entry(self.format, 1, len(self.formula.parameters))

    @cached_property
    def rows(self) -> Any:
        return driver.entry(self.format, 2, None if self.varying else len(self.formula.parameters))

    def _compiled(self, rung: int) -> Any:
        with global_compiler_lock:
            if rung not in self.code:
                stage = self.formula, self.format, self.rungs[rung], self.varying
                self.code[rung] = loops.native(*stage)
                self.table[rung + 1] = self.code[rung].address
        return Callback(self.code[rung].address)

    def _enter(self, rung: int, *args: int) -> Any:
        """Stands in for a stage until it is compiled."""
        if rung == len(self.rungs):
            return stages.exact(self.formula, self.format, *args, varying=self.varying)
        return self._compiled(rung)(*args)


class Formula(Definition):
    """A definition, with its compiled stages."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.ladders: dict[np.dtype[Any], Ladder] = {}
        self.varying_ladders: dict[np.dtype[Any], Ladder] = {}

    def negated(self, name: str) -> Formula:
        def minus(form: Form) -> Form:
            @wraps(form)
            def negative(*args: Any) -> Any:
                first, *rest = result if isinstance(result := form(*args), tuple) else (result,)
                return (-first, *rest)

            return negative

        regions = (
            Region(r.where, *map(minus, r.forms), wide=[*map(minus, r.wide)]) for r in self.regions
        )
        return Formula(
            name, self.arrays, self.parameters, *regions, domain=self.domain, ulps=self.ulps
        )

    def ladder(self, format: Format, varying: bool = False) -> Ladder:
        ladders = self.varying_ladders if varying else self.ladders
        if format.dtype not in ladders:
            with global_compiler_lock:
                if format.dtype not in ladders:
                    ladders[format.dtype] = Ladder(self, format, varying)
        return ladders[format.dtype]

    def address(self, format: Format) -> int:
        return self.ladder(format).address

    def checked(self, values: Sequence[Any]) -> Given:
        return checked(self.parameters, values)

    def refuse(self, names: Sequence[str], arrays: Sequence[Array], parameters: Given) -> NoReturn:
        """Raise the error for a job that did not finish."""
        POOL.raise_error()
        ladder = self.ladder(FORMATS[arrays[0].dtype], varies(parameters))
        values, excesses = np.empty(TILE), np.empty(TILE)
        columns = np.empty((len(parameters), stages.STRIDE if ladder.varying else 1))

        def strays(x: Array, count: int) -> bool:
            at = (a.ctypes.data for a in (x, x, columns, values, excesses))
            return bool(ladder.first(count, *at) & stages.OUTSIDE)

        for name, array in zip(names, arrays, strict=False):
            whole, *numbers = np.broadcast_arrays(array, *parameters)
            for start in range(0, whole.size, TILE):
                tile = whole.flat[start : start + TILE]
                for column, x in zip(columns, numbers, strict=True):
                    column[: len(tile)] = x.flat[start : start + min(TILE, len(column))]
                if strays(tile, len(tile)):
                    k = bisect.bisect(range(1, len(tile) + 1), False, key=partial(strays, tile))
                    place = np.unravel_index(start + k, whole.shape)
                    own = zip(place[whole.ndim - array.ndim :], array.shape, strict=True)
                    index = ", ".join(str(i % size) for i, size in own)
                    given = zip(self.parameters, numbers, strict=True)
                    setting = ", ".join(
                        f"{p.name} = {x[place]}" for p, x in given if p.name in self.domain
                    )
                    setting = setting and f" (here {setting})"
                    entry = f"{name}[{index}]" if index else name
                    raise ValueError(f"{entry} = {tile[k]} is outside {self.domain}{setting}")
        raise RuntimeError(f"{self.name} stopped because an input changed while it ran")

    def _run(self, ladder: Ladder, x: Array, y: Array, given: Any, out: Array, *how: Any) -> Any:
        """Fill the contiguous `out` from rows along the last axis; `how` is (reduce, team)."""
        n = x.shape[-1]
        if ladder.varying:
            return self._run_varying(ladder, [x, y, *given], out, *how)
        if x.ndim > 2 and x.size > SLAB and not (x.flags.c_contiguous and y.flags.c_contiguous):
            step = SLAB * len(x) // x.size
            slabs = [slice(i, i + step) for i in range(0, len(x), step)] if step else range(len(x))
            return any(self._run(ladder, x[s], y[s], given, out[s], *how) for s in slabs)
        if x.ndim != 2:
            x, y = x.reshape(-1, n), y.reshape(-1, n)
        return ladder.rows(ladder.address, x, y, given, out.ravel(), *how)

    def _run_varying(self, ladder: Ladder, operands: list[Array], out: Array, *how: Any) -> Any:
        """`operands` are x, y and the parameters, in one shape. Reshaping may copy a slab."""
        shape = operands[0].shape
        for slab in row_slabs(shape, -1) if len(shape) > 2 else [(...,)]:
            x, y, *numbers = (a[slab].reshape(-1, shape[-1]) for a in operands)
            layouts = np.array([(a.ctypes.data, *a.strides) for a in numbers], np.int64)
            part = np.ascontiguousarray(target := out[slab])
            if flags := ladder.rows(ladder.address, x, y, layouts.ctypes.data, part.ravel(), *how):
                return flags
            if part is not target:
                target[...] = part
        return 0

    def apply(
        self,
        values: tuple[ArrayLike, ...],
        parameters: Sequence[Any],
        axis: int,
        reduce: bool,
        shared: int = SHARED,
    ) -> Array:
        """Each element's result, or their sum along `axis`; threads help from `shared` on."""
        names, given = self.arrays, self.checked(parameters)
        try:
            format, arrays = floats(names, values)
        except Inexact:
            if varies(given):
                raise NotEntrywise(
                    "integers that float64 would round take one value a row"
                ) from None
            return self._on_integers(values, given, axis, reduce)
        x, y = broadcast(names, arrays)
        numbers: Sequence[Any] = given
        if varying := varies(given):
            x, y, *numbers = np.broadcast_arrays(x, y, *given)
            numbers = [axis_last(a, axis if reduce else -1) for a in numbers]
        shape, flipped = x.shape, False
        if reduce:
            x, y = axis_last(x, axis), axis_last(y, axis)
            out = np.empty((*x.shape[:-1], -(-x.shape[-1] // TILE)), format.dtype)
        else:
            axis_last(x, axis)
            flipped = x.flags.fnc and not varying
            x, y = (x.T, y.T) if flipped else (x, y)
            if x.flags.c_contiguous and y.flags.c_contiguous and not (varying and shape):
                x, y = x.ravel(), y.ravel()
            out = space_for(x.shape, format.dtype)
        ladder = self.ladder(format, varying)
        team = POOL.team() if x.size >= shared else ALONE
        if x.size and self._run(ladder, x, y, numbers, out, reduce, team):
            self.refuse(names, arrays, given)
        if not reduce:
            return out.reshape(shape[::-1]).T if flipped else out.reshape(shape)
        if out.shape[-1] == 1:
            return out[..., 0]
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(out.sum(-1, np.float64), format.dtype)

    def _on_integers(
        self, values: Sequence[ArrayLike], given: Given, axis: int, reduce: bool
    ) -> Array:
        arrays = [*map(real, self.arrays, align_broadcast(self.arrays, values))]
        self.apply(tuple(x.astype(float) for x in arrays), given, axis, reduce)  # for its errors
        terms = integers.evaluate(self, arrays, given)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(axis_last(terms, axis).sum(-1)) if reduce else terms

    def call(self, x: Any, y: Any, parameters: Any, axis: int, out: Any, reduce: bool) -> Any:
        """`apply` for users, with a short cut for the usual calls. One array is passed twice."""
        if type(x) is ndarray is type(y) and out is None:
            dtype, ndim = x.dtype, x.ndim
            ladder = self.ladders.get(dtype)
            plain = not parameters or PLAIN.issuperset(map(type, parameters))
            if ladder and plain and dtype is y.dtype:
                if ndim == 1 == y.ndim:
                    if len(x) <= TILE and axis in (-1, 0):
                        result = np.empty(1 if reduce else len(x), dtype)
                        if not ladder.row(ladder.address, x, y, parameters, result, reduce, ALONE):
                            return result[0] if reduce else result
                elif 0 < ndim < 3 and 0 < y.ndim < 3 and axis in (-1, 1):
                    a, b = x if ndim == 2 else x[None], y if y.ndim == 2 else y[None]
                    rows, n = len(b) if len(a) == 1 else len(a), a.shape[1]
                    if n <= TILE if reduce else not a.flags.fnc:
                        result = np.empty(rows, dtype) if reduce else space_for((rows * n,), dtype)
                        team = POOL.team() if rows * n >= SHARED else ALONE
                        if not ladder.rows(ladder.address, a, b, parameters, result, reduce, team):
                            return result if reduce else result.reshape(rows, n)
                POOL.raise_error()
        return deliver(self.apply((x, y)[: len(self.arrays)], parameters, axis, reduce), out)
