# Written by bregkit; do not edit. Digest of the lines below: 1e5300791c275d99c430
# mypy: ignore-errors
"""The Jacobian of a simplex map, diag(s) - ssᵀ/Σs, applied to rows; s is dp/dθ on the support."""

from math import inf, nan
from typing import Any

from ...numbers.lanes import Lanes
from ...numbers.real import no
from ..bundles import At, Leader, Total
from ..tasks import Task
from .sieve import Sieve


def pull_back(task: Task, p: Any, v: Any, _: Any, out: Any, closed: bool) -> None:
    """out = s·(v - Σsv/Σs), from the map's result p and its cotangent v.

    v counts from that of the entry with the largest s, which takes up what the others leave:
    nothing cancels, and that s may be infinite.
    """
    rows, (notes, index, given, rates, terms, *spare) = task.rows, task.buffers
    sieve, sound, kept, target = Sieve(rows, notes), rows.slot(True), rows, out
    if closed:  # s is p times the rate
        rates = p
    else:
        for _ in rows.wide.when():
            for at in rows.each():
                at.prefetch(p, rows_on=1)
                sieve.note(at, no(at[p] <= 0))
                at[out] = 0
        kept, p, v = sieve.pack([(p, spare[0], 0), (v, spare[1], 0)], index)
        for at in kept.each():
            at[given] = at[p].where(at[p] > 0, task["full"] * 0.5)
        task.climb("mobility", kept, given, given, rates, terms)
        target = sieve.packed.choose(terms, out)
    leader, pull, total = Leader(kept), Total(kept), Total(kept)
    for at in kept.each(total):
        s = at[rates].where(at[p] > 0, 0)
        sound.set(sound.get() & at[p].equals(at[p]))
        if closed:
            at.prefetch(out)
        else:
            at[rates] = s
        leader.add(at, s, at[v])
        total.add(at, s)
    _, leads, is_top = leader.get()
    origin = rows.spread(leads.where(is_top, -inf), Lanes.at_least)

    def term(at: At) -> Lanes:
        s, gap = at[rates], at[v] - origin
        return (s * gap).where((s > 0) & (closed or no(gap.equals(0))), 0)

    for at in kept.each(pull):
        for array in (p, v) * closed:
            at.prefetch(array, rows_on=1)
        pull.add(at, term(at))
    pulls, inverse, rate = pull.get(), 1 / total.get(), task["rate"]
    for at in kept.each():
        s = at[rates]
        if closed:
            moved = s * rate * (at[v] - origin - inverse * pulls)
        else:
            moved = term(at) - (s * inverse).where(s < inf, 1) * pulls
        at[target] = moved.where(s > 0, 0)
    if not closed:
        sieve.scatter(terms, out)
    for _ in no(sound.get()).when(likely=False):
        poison = rows.spread(rows.like(0).where(sound.get(), nan), Lanes.__add__)
        for at in rows.each():
            at[out] = at[out].where(poison.equals(0), nan)


def weighted_sum(task: Task, u: Any, p: Any, _: Any, out: Any, closed: bool) -> None:
    """Σ u·f(p), for the plan's own formula f. A weight of zero wins over any value."""
    rows, (given, values, excesses, *_) = task.rows, task.buffers
    for at in rows.each():
        at[given] = at[p].where(no(at[u].equals(0)), task["full"] * 0.5)
    task.climb("own", rows, given, given, values, excesses)
    for at in rows.each(total := Total(rows)):
        total.add(at, at[u] * at[values], no(at[u].equals(0)))
    rows.single()[out] = total.get()
