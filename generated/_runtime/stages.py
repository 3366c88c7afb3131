# Written by bregkit; do not edit. Digest of the lines below: 1c5cbef07fa54b2789d3
# mypy: ignore-errors
"""The ladder of stages that a result climbs until its error is within the bound.

A stage tries one form in one arithmetic: that of the data, then float64, then double words with
series cut at 72 bits, then double words in full. Each is a C function
stage(count, x, y, parameters, values, excesses) -> flags, compiled when an input first needs it.
The last runs in Python, on integers, with as many digits as it takes.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import copy_context
from functools import cache, partial
from math import isfinite, nan
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils

from .big import Big
from .lanes import DOUBLE, Format, Lanes, Mask, Slot, splat
from .memory import Span, steps
from .native import ADDRESS, apart, compiled, given, operation, pointer
from .pair import FULL, Pair
from .pipeline import pipelined
from .real import Real, Truth, no, repeat, when
from .regions import Bound, Form, Region, evaluate
from .tracked import Tracked, constant_bits, data_bits, working

if TYPE_CHECKING:
    from .formula import Formula

DOUBT, OUTSIDE, FAILED = 1, 2, 4
Stage = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 7)
_EXACT_BITS = (128, 320, 1280, 2560, 8192)


class Rung(NamedTuple):
    bits: int
    form: int

    def forms(self, region: Region) -> Sequence[Form]:
        return (region.wide if self.bits > DOUBLE.bits else region.forms)[self.form :][:1]


def rungs(formula: Formula, format: Format) -> list[Rung]:
    """The compiled stages, in order."""
    most = max(len(forms) for r in formula.regions for forms in (r.forms, r.wide))
    every = (
        Rung(bits, k) for bits in sorted({format.bits, DOUBLE.bits, 72, FULL}) for k in range(most)
    )
    return [rung for rung in every if any(map(rung.forms, formula.regions))]


class _Loops:
    """Writes one stage's loops over its arrays."""

    def __init__(
        self, formula: Formula, format: Format, rung: Rung, builder: Any, *at: Any
    ) -> None:
        self.count, x, y, numbers, *results = at
        self.formula, self.format, self.rung, self.builder = formula, format, rung, builder
        span = partial(Span, builder, format, format.lanes, count=self.count)
        self.inputs, self.outputs = (
            [*map(span, (x, y)[: len(formula.arrays)])],
            [*map(span, results)],
        )
        self.precision = format if rung.bits == format.bits else DOUBLE
        self.bits = rung.bits if rung.bits > DOUBLE.bits else None
        self.bound = Bound(format, formula.ulps, formula.nonnegative)
        self.zero = Lanes(builder, splat(builder, self.precision.scalar(0), format.lanes))
        self.every, self.none = self.zero.equals(0), self.zero < 0
        self.parameters, refused = [], self.none
        for k, parameter in enumerate(formula.parameters):
            address = builder.gep(pointer(builder, numbers, DOUBLE.scalar), [ADDRESS(k)])
            value = Lanes(builder, splat(builder, builder.load(address), format.lanes))
            refused = refused | no((value >= parameter.least) & (value <= parameter.greatest))
            self.parameters.append(Tracked(Pair(value, None, self.bits or FULL)))
        self.alarms = {DOUBT: Slot(self.none), OUTSIDE: Slot(refused)}

    def report(self, *masks: Truth) -> None:
        for alarm, mask in zip(self.alarms.values(), masks, strict=True):
            alarm.set(alarm.get() | mask)

    def load(self, i: Any) -> list[Tracked]:
        loaded = [span.load(i).to(self.precision) for span in self.inputs]
        data = [Tracked(Pair(v, None, self.bits) if self.bits else v) for v in loaded]
        data_bits.set(self.format.bits)
        working.set(data[0].value)
        return data

    def store(self, i: Any, results: Iterable[Real]) -> None:
        for span, result in zip(self.outputs, results, strict=True):
            span.store(i, self.zero.like(result))

    def vectors(self) -> Iterator[Any]:
        with steps(self.builder, ADDRESS(0), self.count, self.format.lanes) as (i, _):
            yield i

    def is_usual(self, data: list[Tracked]) -> Any:
        return self.every & self.formula.regions[0].where(*data, *self.parameters)

    def _fillers(self) -> tuple[list[Lanes], Mask]:
        """The first inputs that are in the first region, in every lane; and if there are none."""
        builder, lanes = self.builder, self.format.lanes
        fillers, unfilled = [Slot(self.zero) for _ in self.inputs], Slot(self.every)
        cursor = cgutils.alloca_once_value(builder, ADDRESS(0))

        def searching() -> Any:
            more = builder.icmp_signed("<", builder.load(cursor), self.count)
            return unfilled.get() & Mask(builder, splat(builder, more, lanes))

        for _ in repeat(searching):
            builder.store(builder.add(i := builder.load(cursor), ADDRESS(lanes)), cursor)
            for _ in when(inside := self.is_usual(data := self.load(i))):
                unfilled.set(self.none)
                for filler, x in zip(fillers, data, strict=True):
                    filler.set(self.zero.like(x.value).first(inside))
        return [filler.get() for filler in fillers], unfilled.get()

    def first_region(self) -> Any:
        """Whether any lane is elsewhere. Those get a filler, as subnormals would slow all."""
        builder, lanes = self.builder, ADDRESS(self.format.lanes)
        fillers, unfilled = self._fillers()
        strays = Slot(unfilled)

        def load(k: Any) -> list[Any]:
            i = builder.mul(k, lanes)
            for span in self.inputs:
                span.prefetch(i)
                span.prefetch(i, ahead=4096, level=2)
            rest = self.is_usual(data := self.load(i)) ^ True
            cells = [x.value.cell() for x in data]
            for _ in rest.when(likely=False):
                strays.set(self.every)
                for filler, cell in zip(fillers, cells, strict=True):
                    cell.update(rest, filler)
            return [cell.get() for cell in cells]

        def body(values: Sequence[Lanes]) -> Any:
            data = [*map(Tracked, values)]
            form = self.formula.regions[0].forms[0]
            return self.bound.judge(form(*data, *self.parameters), data[0])

        def finish(k: Any, results: Sequence[Lanes]) -> None:
            self.report(no(results[1] <= 0), False)
            self.store(builder.mul(k, lanes), results)

        turns = builder.udiv(builder.add(self.count, builder.sub(lanes, ADDRESS(1))), lanes)
        for _ in when(no(unfilled)):
            pipelined(builder, turns, load, body, finish)
        return strays.get()

    def _evaluate(self, first: int, data: list[Tracked], start: Any, among: Truth = True) -> Any:
        regions, forms = self.formula.regions[first:], self.rung.forms
        return evaluate(
            regions, forms, self.bound, data, self.parameters, start, self.report, among
        )

    def other_regions(self) -> None:
        """A loop of their own, so that the usual one keeps its registers."""
        for i in self.vectors():
            for _ in when(rest := no(self.is_usual(data := self.load(i)))):
                pairs = zip(self._evaluate(1, data, None, rest), self.outputs, strict=True)
                self.store(i, (new.where(rest, span.load(i)) for new, span in pairs))

    def improve(self) -> None:
        for i in self.vectors():
            excess = self.outputs[1].load(i).to(self.precision)
            for _ in when(no(excess <= 0)):
                start = self.outputs[0].load(i).to(self.precision), excess
                self.store(i, self._evaluate(0, self.load(i), start))


def _write(formula: Formula, format: Format, rung: Rung, builder: Any, *at: Any) -> Any:
    loops = _Loops(formula, format, rung, builder, *at)
    if rung == (format.bits, 0):
        for _ in when(loops.first_region()):
            loops.other_regions()
    else:
        loops.improve()
    alarms = loops.alarms.items()
    return builder.or_(*(builder.select(a.get().any(), ADDRESS(k), ADDRESS(0)) for k, a in alarms))


_body: Any = None


def stage(count: int, x: int, y: int, parameters: int, values: int, excesses: int) -> Any:
    return _body(count, x, y, parameters, values, excesses)


def native(formula: Formula, format: Format, rung: Rung) -> Any:
    body = operation(types.int64, partial(apart, partial(_write, formula, format, rung)))
    signature = types.int64(*[types.int64] * 6)
    return compiled(given(stage, _body=body), signature, formula.key, format.bits, rung)


def _view(address: int, count: int, dtype: np.dtype[Any]) -> Any:
    memory = (ctypes.c_char * (count * dtype.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), dtype)


def exact_value(
    formula: Formula, format: Format, data: Sequence[float], *parameters: float
) -> float:
    """One result, with more digits until its error is within the bound."""
    bound, forms = Bound(format, 1, formula.nonnegative), attrgetter("wide")

    def attempt(bits: int) -> tuple[Any, ...]:
        constant_bits.set(bits)
        data_bits.set(format.bits)
        x, a = ([Tracked(Big(0, 0, bits).like(v)) for v in values] for values in (data, parameters))
        return evaluate(formula.regions, forms, bound, x, a)

    found = []
    # More digits cannot settle what an infinite input gives.
    for bits in _EXACT_BITS if all(map(isfinite, data)) else _EXACT_BITS[:1]:
        value, excess = copy_context().run(attempt, bits)
        found.append(format.round(value))
        if excess <= 0:
            return found[-1]
    # There is no estimate after a division by an exact zero; a result that still moves is noise.
    return found[-1] if found[-1] == found[-2:][0] else nan


def exact(formula: Formula, format: Format, count: int, *at: int) -> int:
    *inputs, values, excesses = (_view(a, count, format.dtype) for a in (*at[:2], *at[3:]))
    parameters = _view(at[2], len(formula.parameters), DOUBLE.dtype).tolist()
    value: Callable[..., float] = cache(partial(exact_value, formula, format))
    for i in np.flatnonzero(~(excesses <= 0)):
        values[i] = value(tuple(float(x[i]) for x in inputs[: len(formula.arrays)]), *parameters)
        excesses[i] = 0
    return 0
