"""Bayes' rule and the flow in one pass of vector code, for input that needs no special care."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np

from bregkit.checks import Array
from bregkit.generated._runtime.api import loops
from bregkit.generated._runtime.api.arguments import slack
from bregkit.generated._runtime.api.simd import (
    DOUBLE,
    FORMATS,
    DoubleWord,
    Lanes,
    Mask,
    Slot,
    Span,
    Word,
    doublings,
    exp_reduced,
    less_ln2,
    no,
    reduced,
)

_JOB = "slack rows height n order out unusual p p_step g g_step t t_step"  # the slack is a float
_LANES, _RUN = 16, 512  # a sum is rounded after this many terms
_GRAIN = 1 << 15  # numbers that are worth a task of their own
_LIFT = 500  # doublings of each weight: one that underflows then has a share that rounds to 0


class _Row:
    """p and g in their own type; the weights, in float64, fill whole vectors of `room`."""

    def __init__(self, dtype: np.dtype[Any], job: Any, i: Word, room: Word) -> None:
        self.n, self.room = job.n, room
        self.p, self.g, self.out = (
            Span(start + i * step, job.n, FORMATS[dtype], _LANES)
            for start, step in (
                (job.p, job.p_step),
                (job.g, job.g_step),
                (job.out, job.n * dtype.itemsize),
            )
        )
        self.zero = i.number(DOUBLE, _LANES).like(0)

    def chances(self, j: Word) -> Lanes:
        return self.p.load_part(j).to(DOUBLE)

    def scores(self, j: Word) -> Lanes:
        return self.g.load_part(j).to(DOUBLE)

    def __getitem__(self, j: Word) -> Lanes:
        return (self.room + j * 8).vector(DOUBLE, _LANES)

    def __setitem__(self, j: Word, x: Lanes) -> None:
        (self.room + j * 8).store(x)

    def largest(self, term: Callable[[Word], Lanes]) -> Lanes:
        top = Slot(self.zero.like(-inf))
        for j in self.n.upto(_LANES):
            top.set(top.get().at_least(term(j)))
        return reduced(top.get(), Lanes.at_least)

    def total(self, term: Callable[[Word], Lanes]) -> Lanes:
        whole = DoubleWord(self.zero).cell()
        for start in self.n.upto(_RUN):
            part = Slot(self.zero)
            for j in self.n.at_most(start + _RUN).upto(_LANES, start):
                part.set(part.get() + term(j))
            whole.set(whole.get() + part.get())
        return reduced(whole.get().hi, Lanes.__add__)

    def weigh(self, t: Lanes | None, slack: Lanes) -> tuple[Lanes, Any]:
        """The sum of the weights p·exp(t·g), or p·g; and whether all is as usual."""
        mass, least = Slot(self.zero), Slot(self.zero)
        if t is not None:
            sign = t.like(-1).where(t < 0, 1)
            best = self.largest(lambda j: (self.scores(j) * sign).where(self.chances(j) > 0, -inf))

        def weight(j: Word) -> Lanes:
            p, g = self.chances(j), self.scores(j)
            mass.set(mass.get() + p)
            least.set(least.get().at_most(p if t is not None else p.at_most(g)))
            if t is None:
                self[j] = p * 2.0**_LIFT * g
            else:
                x = g.muladd(sign, -best) * abs(t)
                alive = (p > 0) & no(x < -1040)
                k = doublings(x := x.where(alive, 0).as_usual())
                self[j] = (p * exp_reduced(less_ln2(x, k), k + _LIFT)).where(alive, 0)
            return self[j]

        total = self.total(weight)
        usual = total.within(2.0**100, 2.0**1000) & (least.get() >= 0)
        usual &= abs(reduced(mass.get(), Lanes.__add__) - 1) < slack
        # Under so small a time, a gap that overflows is not infinite.
        return total, usual if t is None else usual & (t.equals(0) | (abs(t) > 2.0**-1000))

    def moments(self, total: Lanes, order: Word) -> Iterator[tuple[Word, Lanes]]:
        """The mean of g, then its central moments. See `flows._moments`."""
        top = self.largest(self.__getitem__)
        centre = self.largest(lambda j: self.scores(j).where(self[j].equals(top), -inf))
        offset, inverse = Slot(self.zero), 1 / total
        for power in order.upto():
            first = power.equals(0).mask(_LANES)

            def term(j: Word, first: Mask = first) -> Any:
                deviation = (self.scores(j) - centre - offset.get()).where(no(self[j].equals(0)), 0)
                self[j] = self[j] * inverse.where(first, deviation)
                return self[j] * deviation

            offset.update(first, found := self.total(term))
            yield power, (centre + found).where(first, found)


def _write(dtype: np.dtype[Any], kind: str, fields: Word, k: Word, room: Word, *_: Word) -> Word:
    job = fields.fields(_JOB.split())
    (some := k.reserve(8)).put(0)
    for i in job.rows.at_most((k + 1) * job.height).upto(1, k * job.height):
        row = _Row(dtype, job, i, room)
        t = None if kind == "update" else (job.t + i * job.t_step).scalar(DOUBLE, _LANES)
        total, usual = row.weigh(t, fields.scalar(DOUBLE, _LANES))
        for _none in no(usual).when(likely=False):
            (job.unusual + i * 8).put(1)
            some.put(1)
        if kind == "moments":
            for power, moment in row.moments(total, job.order):
                (job.out + (i * job.order + power) * 8).store(moment.shuffled([0]))
        else:
            inverse = 1 / total
            for j in job.n.upto(_LANES):
                row.out[j] = row[j] * inverse
    return some.word()


@lru_cache
def _slack_bits(n: int) -> int:
    """A little less than the checks allow, so that they decide every case near the limit."""
    return int(np.float64(slack(n) * 0.999).view(np.int64))


def attempt(p: Array, g: Array, t: Array | None, order: int = 0) -> tuple[Array, Any]:
    """Along the last axis: the posterior for the likelihood g, or the flow at the times t, or the
    first `order` moments of g under that. And the rows that need care, or are refused,
    as a mask; None if there are none."""
    *batch, n = p.shape
    if t is not None and t.ndim:
        *batch, _ = np.broadcast_shapes(p.shape, (*t.shape, 1))
        p, g, t = *(np.broadcast_to(x, (*batch, n)) for x in (p, g)), np.broadcast_to(t, batch)
    out = np.empty((*batch, order), float) if order else np.empty(p.shape, p.dtype)
    if not p.size:
        return out, np.ones(batch, bool)
    unusual = np.zeros(batch, np.int64)
    rows, height = p.size // n, max(1, _GRAIN // (n + 32))
    fields: list[Any] = []
    for x in p.reshape(rows, n), g.reshape(rows, n):
        x = x if x.strides[1] == x.itemsize else x.copy()
        fields += x, x.strides[0]
    times = np.zeros(1) if t is None else t.astype(float).ravel()
    kind = "update" if t is None else "moments" if order else "flow"
    fields = [
        _slack_bits(n),
        rows,
        height,
        n,
        order,
        out,
        unusual,
        *fields,
        times,
        8 * (len(times) > 1),
    ]
    task = loops.vector_code(_write, p.dtype, kind)
    some = loops.share(task, -(-rows // height), fields, 8 * (n + _LANES))
    return out, unusual != 0 if some else None
