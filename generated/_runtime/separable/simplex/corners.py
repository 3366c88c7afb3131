# Written by bregkit; do not edit. Digest of the lines below: 40bc3850e542724572ff
# mypy: ignore-errors
"""The tasks for a class label, whose corner of the simplex is never stored for a whole batch."""

from collections.abc import Callable
from math import inf, nan
from typing import Any

from ...math.elementary import log1p
from ...numbers.lanes import Lanes, Mask
from ...numbers.real import no
from ..bundles import At, Total
from ..tasks import Task
from .losses import fenchel_young_loss
from .maps import Scores, Solution


def _marker(task: Task, labels: Any) -> Callable[[At], Mask]:
    """What tells, at a place in a pass, the lanes that hold their row's label."""
    rows, format = task.rows, task.format
    label, is_wide = rows.shared(labels), task["wide"] > 0
    lanes = label.wrap(label.ir.type([*map(float, range(format.lanes))]))
    # Short rows lie side by side, so an entry's place is its index times the number of lanes.
    place = (label - lanes).where(is_wide, label * format.lanes)
    return lambda at: place.equals(rows.count.like(at.index).number(format, format.lanes))


def label_loss(task: Task, theta: Any, labels: Any, _: Any, out: Any, closed: bool) -> None:
    rows, is_label = task.rows, _marker(task, labels)
    if not closed:
        for at in rows.each():
            at[task.buffers[-1]] = rows.like(1).where(is_label(at), 0)
        return fenchel_young_loss(task, theta, task.buffers[-1], _, out, closed)
    scores = Scores(task, theta)
    for at in rows.each(picked := Total(rows)):
        picked.add(at, at[scores.x], is_label(at))
    loss = log1p(scores.rest()) / task["rate"] + (scores.base - picked.get())
    rows.single()[out] = loss.where(scores.top > -inf, nan)


def label_residual(task: Task, theta: Any, labels: Any, v: Any, out: Any, closed: bool) -> None:
    """v·(p - corner). At the label that is minus the other entries, which does not cancel."""
    rows, is_label, rest = task.rows, _marker(task, labels), Total(task.rows)
    solution = Solution(task, theta, task.buffers[11], closed)

    def add(at: At, share: Lanes) -> None:
        at.prefetch(out)
        rest.add(at, share, no(is_label(at)))

    if closed:
        solution.weigh(add, [rest])
    else:
        for at in rows.each(rest):
            add(at, at[solution.target])
    scale, missing = solution.p(rows.shared(v)), -rest.get()
    for at in rows.each():
        at[out] = scale * missing.where(is_label(at), at[solution.target])
