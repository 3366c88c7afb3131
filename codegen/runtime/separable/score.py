"""The score: each outcome's own term, plus the other outcomes' terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from ..arguments.arrays import Array, axis_last, deliver, floats
from ..arguments.parameters import varies, varies_along
from ..formulas.formula import Formula, Given
from ..numbers.lanes import Format
from ..numbers.real import no
from .bands import ROW, UNUSED
from .bundles import Leader, Total
from .plans import Plan, plan
from .tasks import Task


def score(task: Task, q: Any, _: Any, __: Any, out: Any) -> None:
    """Taking a term back out of the total is safe for all but the largest, so those stay apart."""
    rows, (terms, excesses, *_) = task.rows, task.buffers
    task.climb("own", rows, q, q, out, excesses)
    task.climb("others", rows, q, q, terms, excesses)
    leader, (rest, tops, ties) = Leader(rows), (Total(rows) for _ in range(3))
    for at in rows.each(rest):
        rest.add(at, leader.add(at, abs(at[terms]), at[terms]))
    top, term, is_top = leader.get()
    rest.add(task.first, term, no(is_top))
    tops.add(task.first, term, is_top)
    ties.add(task.first, term.like(1), is_top)
    small, large, count = rest.get(), tops.get(), ties.get()
    for at in rows.each():
        term = at[terms]
        tied = (large - term).where(top < inf, large.where(count > 1, 0))
        at[out] = at[out] + (small + tied).where(abs(term).equals(top), (small - term) + large)


def _others(terms: Array, axis: int) -> Array:
    """At each entry, the sum of the rest of its row: as in `score`, but in NumPy."""
    terms = np.ascontiguousarray(axis_last(terms, axis), float)  # so that sums go by pairs
    top = abs(terms).max(-1, keepdims=True)
    is_top = abs(terms) == top
    small, large = (np.where(x, terms, 0).sum(-1, keepdims=True) for x in (~is_top, is_top))
    tied = np.where(top < inf, large - terms, np.where(is_top.sum(-1, keepdims=True) > 1, large, 0))
    rest: Array = np.where(is_top, small + tied, (small - terms) + large)
    return np.moveaxis(rest, -1, axis)


@dataclass(frozen=True, eq=False)
class Score:
    """Sᵢ(q) is the tangent plane at q, at the vertex i: `own` is φ's tangent at 1, `rest` at 0."""

    own: Formula
    rest: Formula

    def checked(self, parameters: Sequence[Any]) -> Given:
        return self.own.checked(parameters)

    def planned(self, name: str, format: Format, given: Given) -> Plan:
        formulas = {"own": self.own, "others": self.rest}
        return Plan(format, (score,), (ROW, UNUSED, UNUSED, ROW), formulas, given, {}, {})

    def call(self, q: Any, parameters: tuple[Any, ...], axis: int, out: Any) -> Any:
        given, (format, [q]) = self.checked(parameters), floats(("q",), (q,))
        if not axis_last(q, axis).size:
            return deliver(q.copy(), out)
        if varies(given) and varies_along(given, axis, q.ndim):
            own, terms = (f.apply((q,), given, -1, False) for f in (self.own, self.rest))
            with np.errstate(all="ignore"):
                return deliver((own + _others(terms, axis)).astype(format.dtype, copy=False), out)
        work = plan(self, "score", format, given)
        result, flags = work.run([q, q], axis, 1.0)
        if flags:
            self.own.refuse(self.own.arrays, (q,), given)
        return deliver(result, out)
