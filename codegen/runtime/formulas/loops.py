"""The loops of a compiled stage, over arrays of one length."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from contextvars import copy_context
from functools import partial, reduce
from itertools import compress
from math import isinf, nan
from operator import and_, or_
from typing import Any, cast

from ..compiler.native import written
from ..compiler.status_flags import left_the_range, range_flags, uses_flags
from ..cpu.memory import Span
from ..cpu.packing import packed
from ..cpu.pipeline import pipelined
from ..cpu.words import Word, on_words, subroutine
from ..numbers.double_word import FULL, DoubleWord
from ..numbers.lanes import DOUBLE, Format, Lanes, Mask, Ordinary, Slot, splat
from ..numbers.real import Real, Truth, no, repeat, when
from ..numbers.tracked import Tracked, data_bits, working
from .definition import Definition
from .regions import Bound, Form, evaluate, knowing
from .stages import DOUBT, OUTSIDE, STRIDE, Rung

# Between the loops of a first stage: some lane is not usual; some lane has no result yet.
_STRAY, _UNDECIDED = 8, 16


def _calls(form: Form) -> set[str]:
    """The runtime's functions in a form. This only chooses a loop: any would be right."""
    return {*inspect.unwrap(form).__code__.co_names} - {"inf"}


def _uses_flags(formula: Definition) -> bool:
    """A search leaves the range of floats on its way, and an unchecked form has no second try."""
    searches = "solve" in _calls(formula.regions[0].forms[0])
    return bool(range_flags()) and not (searches or isinf(formula.ulps))


class _Loops:
    """Each method writes one loop, and returns its flags."""

    def __init__(self, formula: Definition, format: Format, rung: Rung, varying: bool, *at: Word):
        self.count, x, y, numbers, *results = at
        self.formula, self.format, self.rung, self.builder = formula, format, rung, x.builder
        # Double words wait on long chains of steps, so two vectors go side by side.
        self.lanes = format.lanes if rung.bits <= DOUBLE.bits else 2 * DOUBLE.lanes
        span = partial(Span, count=self.count, format=format, lanes=self.lanes)
        self.inputs = [*map(span, (x, y)[: len(formula.arrays)])]
        self.lows: list[Span] = []  # the inputs' second words, if they have any
        self.values, self.excesses = map(span, results)
        self.precision = format if rung.bits == format.bits else DOUBLE
        self.bits = rung.bits if rung.bits > DOUBLE.bits else None
        self.bound = Bound(format, formula.ulps, formula.nonnegative)
        self.zero = Lanes(x.builder, splat(x.builder, self.precision.scalar(0), self.lanes))
        self.every, self.none = self.zero.equals(0), self.zero < 0
        self.numbers, refused = [], self.none
        # Parameters that vary were checked before the call.
        starts = range(0, 8 * STRIDE * len(formula.parameters) * varying, 8 * STRIDE)
        self.columns = [span(numbers + k, format=DOUBLE) for k in starts]
        for k, parameter in enumerate(() if varying else formula.parameters):
            value = (numbers + 8 * k).scalar(DOUBLE, self.lanes)
            refused = refused | no((value >= parameter.least) & (value <= parameter.greatest))
            self.numbers.append(value)
        self.alarms = {DOUBT: Slot(self.none), OUTSIDE: Slot(refused)}

    def _parameters(self) -> list[Tracked]:
        return [
            Tracked(DoubleWord(x.wrap(x.ir), None, self.bits or FULL), sign=parameter.least >= 0)
            for x, parameter in zip(self.numbers, self.formula.parameters, strict=True)
        ]

    def _report(self, *masks: Truth) -> None:
        for alarm, mask in zip(self.alarms.values(), masks, strict=True):
            alarm.set(alarm.get() | mask)

    def _flags(self, *more: tuple[int, Mask]) -> Any:
        raised = (*((flag, alarm.get()) for flag, alarm in self.alarms.items()), *more)
        return reduce(or_, (self.count.like(x.any()).choose(flag, 0) for flag, x in raised))

    def _load(self, i: Word) -> list[Tracked]:
        if self.columns:
            self.numbers = [column[i] for column in self.columns]
        loaded = [span[i].to(self.precision) for span in self.inputs]
        lows: list[Any] = [span[i] for span in self.lows] or [None] * len(loaded)
        words = zip(loaded, lows, strict=True)
        data = [Tracked(DoubleWord(x, low, self.bits) if self.bits else x) for x, low in words]
        data_bits.set(self.format.bits)
        working.set(data[0].value)
        return data

    def _store(self, i: Word, results: Iterable[Real]) -> None:
        for span, result in zip((self.values, self.excesses), results, strict=True):
            span[i] = self.zero.like(result)

    def _is_usual(self, data: list[Tracked]) -> Any:
        """In the first region; and where that is positive, well inside the range of floats."""
        inside = self.every & self.formula.regions[0].where(*data, *self._parameters())
        values = [cast(Lanes, x.value) for x in data]
        self.positive = [x in inside.positive for x in values]
        return reduce(and_, map(Lanes.ordinary, compress(values, self.positive)), inside)

    def _fillers(self) -> tuple[list[Lanes], Mask]:
        """The first inputs that are usual, in every lane; and if there are none."""
        fillers, unfilled = [Slot(self.zero) for _ in self.inputs], Slot(self.every)
        cursor = self.count.like(0).cell()

        def searching() -> Any:
            return unfilled.get() & (cursor.get() < self.count).mask(self.lanes)

        for _ in repeat(searching):
            cursor.set((i := cursor.get()) + self.lanes)
            for _ in when(inside := self._is_usual(data := self._load(i))):
                unfilled.set(self.none)
                for filler, x in zip(fillers, data, strict=True):
                    filler.set(self.zero.like(x.value).first(inside))
        return [filler.get() for filler in fillers], unfilled.get()

    def usual(self) -> Any:
        """The first form of the first region. Other lanes get a filler, as subnormals are slow."""
        builder, lanes = self.builder, self.lanes
        fillers, unfilled = self._fillers()
        strays, doubts = Slot(unfilled), Slot(self.zero)

        def load(k: Word) -> list[Any]:
            i = k * lanes
            for span in self.inputs:
                span.prefetch(i)
                span.prefetch(i, ahead=4096, level=2)
            rest = no(self._is_usual(data := self._load(i)))
            cells = [x.value.cell() for x in data]
            for _ in rest.when(likely=False):
                strays.set(self.every)
                for filler, cell in zip(fillers, cells, strict=True):
                    cell.update(rest, filler)
            return [cell.get() for cell in cells]

        def body(values: Sequence[Lanes]) -> Any:
            uses_flags.set(_uses_flags(self.formula))
            data = [
                Tracked((Ordinary if positive else Lanes)(builder, x.ir), sign=positive)
                for x, positive in zip(values, self.positive, strict=True)
            ]
            working.set(data[0].value)
            form = self.formula.regions[0].forms[0]
            return self.bound.judge(form(*data, *self._parameters()), data[0])

        def finish(k: Word, results: Sequence[Lanes]) -> None:
            doubts.set(doubts.get() + results[1].at_least(0))
            self._store(k * lanes, results)

        for _ in when(no(unfilled)):
            copy_context().run(pipelined, (self.count + (lanes - 1)) // lanes, load, body, finish)
        self._report(doubts.get() > 0, False)
        return self._flags((_STRAY, strays.get()), (_UNDECIDED, no(doubts.get() >= 0)))

    def ends(self) -> Any:
        """The lanes that are not usual. Those in a region of plain arithmetic get their result."""
        undecided = Slot(self.none)
        for i in self.count.upto(self.lanes):
            rest = no(self._is_usual(data := self._load(i)))
            inputs, left = [*data, *self._parameters()], Slot(rest)
            value, excess = (Slot(span[i]) for span in (self.values, self.excesses))
            with ExitStack() as nested:
                for k, region in enumerate(self.formula.regions[:4]):
                    inside = rest & region.where(*inputs)
                    if k and not _calls(region.forms[0]):
                        found = region.forms[0](*knowing(inside, inputs))
                        new_value, new_excess = self.bound.judge(found, data[0])
                        value.update(inside, new_value)
                        excess.update(inside, new_excess)
                        left.set(left.get() & no(inside & (new_excess <= 0)))
                        nested.enter_context(self.builder.if_then(left.get().any()))
                    rest = rest & no(inside)
                undecided.set(undecided.get() | left.get())
                excess.update(left.get(), self.zero.like(nan))
            self._store(i, (value.get(), excess.get()))
        return self._flags((_UNDECIDED, undecided.get()))

    def _evaluate(self, data: list[Tracked], start: Any, among: Truth = True) -> Any:
        regions, forms = self.formula.regions, self.rung.forms
        return evaluate(
            regions, forms, self.bound, data, self._parameters(), start, self._report, among
        )

    def undecided(self) -> Any:
        """The lanes whose excess is NaN, with the full estimate."""
        for i in self.count.upto(self.lanes):
            old, excess = self.values[i], self.excesses[i]
            self._report(excess > 0, False)
            for _ in when(rest := no(excess.equals(excess))):
                value, new_excess = self._evaluate(self._load(i), None, rest)
                self._store(i, (value.where(rest, old), new_excess.where(rest, excess)))
        return self._flags()

    def forget(self) -> Any:
        for i in self.count.upto(self.lanes):
            self.excesses[i] = self.zero.like(nan)
        return _UNDECIDED

    def improve(self) -> Any:
        for i in self.count.upto(self.lanes):
            excess = self.excesses[i].to(self.precision)
            for _ in when(no(excess <= 0)):
                start = self.values[i].to(self.precision), excess
                self._store(i, self._evaluate(self._load(i), start))
        return self._flags()


def _write(formula: Definition, format: Format, rung: Rung, varying: bool, *at: Word) -> Any:
    """A stage's flags. Each loop is a function of its own, so that it has all the registers."""
    builder, flags = at[0].builder, at[0].like(0).cell()

    def run(loop: Callable[[_Loops], Any], *given: Word) -> Callable[..., Word]:
        function = subroutine(lambda *args: loop(_Loops(formula, format, rung, varying, *args)))
        flags.set(function(*given or at) | flags.get())
        return function

    if rung != (format.bits, 0):
        if rung.bits > DOUBLE.bits and not varying:
            packed(partial(run, _Loops.improve), format, *at)
        else:
            run(_Loops.improve)
        return flags.get()
    if varying:  # the parameters choose the region, so no region is the usual one
        run(_Loops.forget)
        run(_Loops.undecided)
        return flags.get() & (DOUBT | OUTSIDE)
    usual = run(_Loops.usual)
    if _uses_flags(formula):
        with builder.if_then(left_the_range(builder), likely=False):
            usual(*at)  # it may have been earlier code, and asking first is slow
            with builder.if_then(left_the_range(builder)):
                run(_Loops.forget)
    for _ in (flags.get() & _STRAY).when():
        run(_Loops.ends)
    for _ in (flags.get() & _UNDECIDED).when():
        flags.set(at[0].like(0))
        run(_Loops.undecided)
    return flags.get() & (DOUBT | OUTSIDE)


def native(formula: Definition, format: Format, rung: Rung, varying: bool = False) -> Any:
    key = formula.key, format.bits, rung, range_flags(), varying
    return written(on_words(partial(_write, formula, format, rung, varying)), 6, *key)


def native_on_double_words(formula: Definition, rung: Rung) -> Any:
    """A later stage in float64, for inputs whose `count` second words follow their first."""

    def write(count: Word, *at: Word) -> Any:
        loop, inputs = _Loops(formula, DOUBLE, rung, False, count, *at), at[: len(formula.arrays)]
        loop.lows = [Span(x + count * 8, count, DOUBLE, loop.lanes) for x in inputs]
        return loop.improve()

    return written(on_words(write), 6, formula.key, "double words", rung)
