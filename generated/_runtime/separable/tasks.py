# Written by bregkit; do not edit. Digest of the lines below: d1b5741ac49d459233d3
# mypy: ignore-errors
"""What the code for one bundle of a job has at hand."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

from ..compiler.native import ADDRESS, pointer, written
from ..cpu.memory import copy
from ..cpu.words import Word, on_words
from ..formulas.formula import Formula
from ..formulas.regions import Bound
from ..formulas.stages import DOUBT
from ..numbers.double_word import FULL, DoubleWord
from ..numbers.lanes import DOUBLE, VECTOR_BYTES, Format, Lanes
from ..numbers.real import Truth, no, when
from ..numbers.tracked import Tracked, data_bits, working
from .bands import BUFFERS, HEADER, JOB, PLAN
from .bundles import At, Bundle, Total


class Task:
    """Inside a C function of (job, scratch, ...) that returns flags.

    `buffers` are the thread's scratch space for a bundle each, and `cells` for a vector each;
    `first[cell]` reads one.
    """

    def __init__(self, format: Format, job: Word, scratch: Word) -> None:
        self.format, self.builder, self.job, self.scratch = format, job.builder, job, scratch
        self.plan, space = self.field("plan"), self.field("space")
        self.rows = Bundle(format, self.field("count"), self.field("wide"))
        self.first = At(self.rows, 0)
        self.cells = [scratch + k for k in range(0, HEADER, VECTOR_BYTES)]
        self.buffers = [scratch + HEADER + space * k for k in range(BUFFERS)]
        self.flags = job.like(0).cell()

    def _place(self, name: str) -> tuple[Word, bool]:
        """The address of a field of the job or its plan, and whether it holds a float."""
        record, start = (JOB, self.job) if name in (JOB.names or ()) else (PLAN, self.plan)
        assert record.fields
        kind, offset = record.fields[name][:2]
        return start + offset, kind.kind == "f"

    def field(self, name: str) -> Word:
        """A float is rounded down."""
        (address, is_float), builder = self._place(name), self.builder
        value = builder.load(pointer(builder, address.ir, DOUBLE.scalar if is_float else ADDRESS))
        return address.like(builder.fptosi(value, ADDRESS) if is_float else value)

    def __getitem__(self, name: str) -> Lanes:
        """A number of the job or its plan, in every lane."""
        (address, is_float), lanes = self._place(name), self.format.lanes
        value = address.scalar(DOUBLE, lanes) if is_float else address.word().number(DOUBLE, lanes)
        return value.to(self.format)

    def flag(self, flags: int) -> None:
        """Return these flags at the end."""
        self.flags.set(self.job.like(flags))

    def exit(self, flags: int) -> None:
        self.job.like(flags).exit()

    def _check(self, flags: Word) -> None:
        for _ in (flags > DOUBT).when(likely=False):
            flags.exit()

    def call(self, name: str, *args: Word | int) -> None:
        """Run another task of the plan, if it has that one."""
        for _ in (address := self.field(name)).when():
            self._check(address.call(self.job, self.scratch, *args))

    def climb(self, formula: str, rows: Bundle, *arrays: Word, summed: bool = False) -> None:
        """Run a ladder on (x, y, values, excesses). If `summed`, only a row's sum need be good."""
        table, parameters, excesses = self.field(formula), self.field("parameters"), arrays[-1]
        rung, doubt = table.like(1).cell(), rows.slot(True)
        for _ in doubt.get().repeat(doubt.get):
            stage = table.word(rung.get())
            rung.set(rung.get() + 1)
            self._check(flags := stage.call(rows.count, *arrays[:2], parameters, *arrays[2:]))
            doubt.set((flags & DOUBT).mask(self.format.lanes))
            for _ in when(summed and doubt.get()):
                for at in rows.each(total := Total(rows)):
                    total.add(at, at[excesses])
                doubt.set(no(total.get() <= 0))
                for at in rows.each():  # later stages leave a good row alone
                    at[excesses] = at[excesses].where(doubt.get(), 0)

    def inlined(self, formula: Formula) -> Callable[..., tuple[Any, Any]]:
        """An unchecked stage, for one vector. The parameters' work leaves the loops."""
        format, start = self.format, self.field("parameters")
        values = (
            (start + 8 * k).scalar(DOUBLE, format.lanes) for k in range(len(formula.parameters))
        )
        parameters = [Tracked(DoubleWord(x, None, FULL)) for x in values]
        bound = Bound(format, formula.ulps, False)

        def stage(*data: Lanes) -> tuple[Any, Any]:
            data_bits.set(format.bits)
            working.set(data[0])
            inputs, results = (
                [*map(Tracked, data), *parameters],
                [self.rows.slot(0) for _ in data],
            )
            among: Truth = True
            with ExitStack() as nested:  # the search stops at the last region that a lane is in
                for k, region in enumerate(formula.regions):
                    inside = among & region.where(*inputs)
                    among = among & no(inside)
                    goes_on = among.any()
                    for _ in when(inside):
                        found = bound.judge(region.forms[0](*inputs), inputs[0])
                        for cell, value in zip(results, found, strict=True):
                            cell.update(inside if k else True, value)  # later regions overwrite it
                    nested.enter_context(self.builder.if_then(goes_on, likely=bool(k)))
            return results[0].get(), results[1].get()

        return stage

    def of(self, formula: str, x: Lanes) -> Lanes:
        """A formula's value at one vector."""
        given, values, excesses = self.cells[-3:]
        self.first[given] = x
        one = Bundle(self.format, self.job.like(self.format.lanes), self.rows.wide)
        self.climb(formula, one, given, given, values, excesses)
        return self.first[values]


@cache
def native(write: Callable[..., None], format: Format, *options: Any) -> Any:
    """`write(task, x, y, z, out, *options)` as a C function."""

    def body(job: Word, scratch: Word, *arrays: Word) -> Any:
        write(task := Task(format, job, scratch), *arrays, *options)
        return task.flags.get()

    key = [getattr(x, "key", getattr(x, "__name__", x)) for x in (write, *options)]
    return written(on_words(body), 6, format.bits, key)


def over_band(
    task: Task, places: Word, count: Word, _: Word, __: Word, write: Any, *options: bool
) -> None:
    """`write` on each of `count` bundles; `places` has four addresses, and then their strides."""
    words = [*map(places.word, range(8))]
    for r in count.upto():
        write(task, *(words[k] + r * words[4 + k] for k in range(4)), *options)


@cache
def copier(format: Format) -> Any:
    return written(on_words(partial(copy, format, format.lanes)), 10, "copy", format.bits)
