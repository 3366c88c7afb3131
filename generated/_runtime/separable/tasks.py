# Written by bregkit; do not edit. Digest of the lines below: 93467b5af4598b52de96
# mypy: ignore-errors
"""What the code for one bundle of a job has at hand."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..compiler.native import ADDRESS, pointer, written
from ..cpu.memory import copy, steps
from ..cpu.words import on_words
from ..formulas.formula import Formula
from ..formulas.regions import Bound
from ..formulas.stages import DOUBT
from ..numbers.double_word import FULL, DoubleWord
from ..numbers.lanes import DOUBLE, VECTOR_BYTES, Format, Lanes, splat
from ..numbers.real import Truth, no, when
from ..numbers.tracked import Tracked, data_bits, working
from .bands import BUFFERS, HEADER, JOB, PLAN
from .bundles import At, Bundle, Total


class Task:
    """Inside a C function of (job, scratch, ...) that returns flags.

    `buffers` are the thread's scratch space for a bundle each, and `cells` for a vector each;
    `first[cell]` reads one.
    """

    def __init__(self, format: Format, builder: Any, job: Any, scratch: Any) -> None:
        self.format, self.builder, self.job, self.scratch = format, builder, job, scratch
        self.plan, space = self.field("plan"), self.field("space")
        wide = builder.trunc(self.field("wide"), cgutils.bool_t)
        self.rows = Bundle(builder, format, self.field("count"), wide)
        self.first = At(self.rows, ADDRESS(0))
        self.cells = [builder.add(scratch, ADDRESS(k)) for k in range(0, HEADER, VECTOR_BYTES)]
        start = builder.add(scratch, ADDRESS(HEADER))
        self.buffers = [builder.add(start, builder.mul(space, ADDRESS(k))) for k in range(BUFFERS)]
        self.flags = cgutils.alloca_once_value(builder, ADDRESS(0))

    def field(self, name: str) -> Any:
        record, start = (JOB, self.job) if name in (JOB.names or ()) else (PLAN, self.plan)
        assert record.fields
        kind, offset = record.fields[name][:2]
        address = self.builder.add(start, ADDRESS(offset))
        scalar = DOUBLE.scalar if kind.kind == "f" else ADDRESS
        return self.builder.load(pointer(self.builder, address, scalar))

    def __getitem__(self, name: str) -> Lanes:
        """A number of the job or its plan, in every lane."""
        value = self.field(name)
        value = self.builder.sitofp(value, DOUBLE.scalar) if value.type == ADDRESS else value
        return Lanes(self.builder, splat(self.builder, value, self.format.lanes)).to(self.format)

    def _call(self, address: Any, *args: Any) -> Any:
        signature = ir.FunctionType(ADDRESS, [ADDRESS] * len(args))
        return self.builder.call(pointer(self.builder, address, signature), args)

    def _check(self, flags: Any) -> None:
        with self.builder.if_then(self.builder.icmp_signed(">", flags, ADDRESS(DOUBT)), False):
            self.builder.ret(flags)

    def call(self, name: str, *args: Any) -> None:
        """Run another task of the plan, if it has that one."""
        address, args = self.field(name), (*args, *[ADDRESS(0)] * 4)[:4]
        with self.builder.if_then(self.builder.icmp_signed("!=", address, ADDRESS(0))):
            self._check(self._call(address, self.job, self.scratch, *args))

    def climb(self, formula: str, rows: Bundle, *arrays: Any, summed: bool = False) -> None:
        """Run a ladder on (x, y, values, excesses). If `summed`, only a row's sum need be good."""
        builder, excesses = self.builder, arrays[-1]
        table, parameters = pointer(builder, self.field(formula)), self.field("parameters")
        rung, doubt = cgutils.alloca_once_value(builder, ADDRESS(1)), rows.slot(True)
        for _ in doubt.get().repeat(doubt.get):
            stage = builder.load(builder.gep(table, [builder.load(rung)]))
            builder.store(builder.add(builder.load(rung), ADDRESS(1)), rung)
            self._check(
                flags := self._call(stage, rows.count, *arrays[:2], parameters, *arrays[2:])
            )
            doubtful = splat(builder, builder.trunc(flags, cgutils.bool_t), self.format.lanes)
            doubt.set(doubt.get().wrap(doubtful))
            for _ in when(summed and doubt.get()):
                for at in rows.each(total := Total(rows)):
                    total.add(at, at[excesses])
                doubt.set(no(total.get() <= 0))
                for at in rows.each():  # later stages leave a good row alone
                    at[excesses] = at[excesses].where(doubt.get(), 0)

    def inlined(self, formula: Formula) -> Callable[..., tuple[Any, Any]]:
        """An unchecked stage, for some lanes of a vector. The parameters' work leaves the loops."""
        builder, format = self.builder, self.format
        start, parameters = pointer(builder, self.field("parameters"), DOUBLE.scalar), []
        for k in range(len(formula.parameters)):
            value = splat(builder, builder.load(builder.gep(start, [ADDRESS(k)])), format.lanes)
            parameters.append(Tracked(DoubleWord(Lanes(builder, value), None, FULL)))
        bound = Bound(format, formula.ulps, False)

        def stage(among: Truth, *data: Lanes) -> tuple[Any, Any]:
            data_bits.set(format.bits)
            working.set(data[0])
            inputs, results = (
                [*map(Tracked, data), *parameters],
                [self.rows.slot(0) for _ in data],
            )
            with ExitStack() as nested:  # the search stops at the last region that a lane is in
                for region in formula.regions:
                    for _ in when(inside := among & region.where(*inputs)):
                        found = bound.judge(region.forms[0](*inputs), inputs[0])
                        for cell, value in zip(results, found, strict=True):
                            cell.update(inside, value)
                    among = among & no(inside)
                    nested.enter_context(builder.if_then(among.any()))
            return results[0].get(), results[1].get()

        return stage

    def of(self, formula: str, x: Lanes) -> Lanes:
        """A formula's value at one vector."""
        given, values, excesses = self.cells[-3:]
        self.first[given] = x
        one = Bundle(self.builder, self.format, ADDRESS(self.format.lanes), self.rows.wide)
        self.climb(formula, one, given, given, values, excesses)
        return self.first[values]


@cache
def native(write: Callable[..., None], format: Format, *options: Any) -> Any:
    """`write(task, x, y, z, out, *options)` as a C function."""

    def body(builder: Any, job: Any, scratch: Any, *arrays: Any) -> Any:
        write(frame := Task(format, builder, job, scratch), *arrays, *options)
        return builder.load(frame.flags)

    key = [getattr(x, "key", getattr(x, "__name__", x)) for x in (write, *options)]
    return written(body, 6, format.bits, key)


def over_band(
    task: Task, places: Any, count: Any, _: Any, __: Any, write: Any, *options: bool
) -> None:
    """`write` on each of `count` bundles; `places` has four addresses, and then their strides."""
    builder = task.builder
    words = [builder.load(builder.gep(pointer(builder, places), [ADDRESS(k)])) for k in range(8)]
    with steps(builder, ADDRESS(0), count, 1) as (r, _):
        arrays = (builder.add(words[k], builder.mul(r, words[4 + k])) for k in range(4))
        write(task, *arrays, *options)


@cache
def copier(format: Format) -> Any:
    return written(on_words(partial(copy, format, format.lanes)), 10, "copy", format.bits)
