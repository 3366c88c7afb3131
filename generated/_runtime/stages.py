# Written by bregkit; do not edit. Digest of the lines below: ca41deebd9262f97a77e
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


def _write(formula: Formula, format: Format, rung: Rung, builder: Any, count: Any, *at: Any) -> Any:
    x, y, given_parameters, values, excesses = at
    inputs = [
        Span(builder, format, format.lanes, address, count)
        for address in (x, y)[: len(formula.arrays)]
    ]
    outputs = [
        Span(builder, format, format.lanes, address, count) for address in (values, excesses)
    ]
    precision = format if rung.bits == format.bits else DOUBLE
    bits = rung.bits if rung.bits > DOUBLE.bits else None
    bound = Bound(format, formula.ulps, formula.nonnegative)

    zero = Lanes(builder, splat(builder, DOUBLE.scalar(0), format.lanes))
    parameters, refused = [], zero < 0
    for k, parameter in enumerate(formula.parameters):
        address = builder.gep(pointer(builder, given_parameters, DOUBLE.scalar), [ADDRESS(k)])
        value = Lanes(builder, splat(builder, builder.load(address), format.lanes))
        refused = refused | no((value >= parameter.least) & (value <= parameter.greatest))
        parameters.append(Tracked(Pair(value, None, bits or FULL)))
    alarms = {DOUBT: Slot(zero < 0), OUTSIDE: Slot(refused)}

    def report(*masks: Truth) -> None:
        for alarm, mask in zip(alarms.values(), masks, strict=True):
            alarm.set(alarm.get() | mask)

    def data(i: Any) -> list[Tracked]:
        loaded = [span.load(i).to(precision) for span in inputs]
        found = [Tracked(Pair(v, None, bits) if bits else v) for v in loaded]
        data_bits.set(format.bits)
        working.set(found[0].value)
        return found

    def store(i: Any, results: Iterable[Real]) -> None:
        for span, result in zip(outputs, results, strict=True):
            span.store(i, zero.to(precision).like(result))

    def vectors() -> Iterator[Any]:
        with steps(builder, ADDRESS(0), count, format.lanes) as (i, _):
            yield i

    def is_usual(x: list[Tracked]) -> Mask:
        return zero.equals(0) & formula.regions[0].where(*x, *parameters)

    def first_region(strays: Slot) -> None:
        """Lanes that are elsewhere copy one that is inside: their subnormals would slow all."""
        fillers, unfilled = [Slot(zero.to(format)) for _ in inputs], Slot(zero.equals(0))
        cursor = cgutils.alloca_once_value(builder, ADDRESS(0))

        def searching() -> Mask:
            more = builder.icmp_signed("<", builder.load(cursor), count)
            return unfilled.get() & Mask(builder, splat(builder, more, format.lanes))

        for _ in repeat(searching):
            i = builder.load(cursor)
            builder.store(builder.add(i, ADDRESS(format.lanes)), cursor)
            for _ in when(inside := is_usual(x := data(i))):
                unfilled.set(zero < 0)
                for filler, v in zip(fillers, x, strict=True):
                    filler.set(v.value.first(inside))
        strays.set(unfilled.get())

        def load(k: Any) -> list[Any]:
            i = builder.mul(k, ADDRESS(format.lanes))
            for span in inputs:
                span.prefetch(i)
                span.prefetch(i, ahead=4096, level=2)
            rest = no(is_usual(x := data(i)))
            cells = [v.value.cell() for v in x]
            for _ in rest.when(likely=False):
                strays.set(zero.equals(0))
                for filler, cell in zip(fillers, cells, strict=True):
                    cell.update(rest, filler.get())
            return [cell.get() for cell in cells]

        def body(values: Sequence[Lanes]) -> Any:
            x = [*map(Tracked, values)]
            return bound.judge(formula.regions[0].forms[0](*x, *parameters), x[0])

        def finish(k: Any, results: Sequence[Lanes]) -> None:
            report(no(results[1] <= 0), False)
            store(builder.mul(k, ADDRESS(format.lanes)), results)

        turns = builder.udiv(builder.add(count, ADDRESS(format.lanes - 1)), ADDRESS(format.lanes))
        for _ in when(no(unfilled.get())):
            pipelined(builder, turns, load, body, finish)

    if rung == (format.bits, 0):
        # Two loops, so that the usual one keeps its registers and the rare one is short.
        first_region(strays := Slot(zero < 0))
        for _ in when(strays.get()):
            for i in vectors():
                for _ in when(rest := no(is_usual(x := data(i)))):
                    regions = formula.regions[1:]
                    found = evaluate(regions, rung.forms, bound, x, parameters, None, report, rest)
                    store(
                        i, (v.where(rest, s.load(i)) for v, s in zip(found, outputs, strict=True))
                    )
    else:
        for i in vectors():
            excess = outputs[1].load(i).to(precision)
            for _ in when(no(excess <= 0)):
                start = outputs[0].load(i).to(precision), excess
                store(
                    i,
                    evaluate(
                        formula.regions, rung.forms, bound, data(i), parameters, start, report
                    ),
                )
    raised = (
        builder.select(a.get().any(), ADDRESS(flag), ADDRESS(0)) for flag, a in alarms.items()
    )
    return builder.or_(*raised)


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
