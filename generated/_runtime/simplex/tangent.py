# Written by bregkit; do not edit. Digest of the lines below: faedc1c9c7e5249ca9d0
# mypy: ignore-errors
"""The Jacobian of a simplex map, diag(s) - ssᵀ/Σs, applied to rows; s is dp/dθ on the support."""

from math import inf, nan
from typing import Any

from ..bundles import Peak, Sieve, Total
from ..lanes import Lanes
from ..real import no
from ..tasks import Task


def pull_back(task: Task, p: Any, v: Any, _: Any, out: Any, closed: bool) -> None:
    """out = s·(v - Σsv/Σs), from the map's result p and its cotangent v.

    v counts from that of the entry with the largest s, which takes up what the others leave:
    nothing cancels, and that s may be infinite.
    """
    rows, (notes, index, given, rates, terms, *spare) = task.rows, task.buffers
    sieve, sound = Sieve(rows, notes), rows.slot(True)
    for at in rows.each():
        at.prefetch(p, rows_on=1)
        sieve.note(at, at[p] > 0)
        sound.set(sound.get() & at[p].equals(at[p]))
        at[out] = 0
    kept, p, v = sieve.pack([(p, spare[0], 0), (v, spare[1], 0)], index)
    if not closed:
        for at in kept.each():
            at[given] = at[p].where(at[p] > 0, 0.5)
        task.climb("mobility", kept, given, given, rates, terms)
    rate, tops, leads = task["rate"], Peak(kept), Peak(kept)
    for at in kept.each():
        at[rates] = s = (at[p] * rate if closed else at[rates]).where(at[p] > 0, 0)
        tops.add(at, s)
    top, pull, total = tops.get(), Total(kept), Total(kept)
    for at in kept.each():
        leads.add(at, at[v], at[rates].equals(top))
    origin = leads.get()
    for at in kept.each(pull, total):
        s, gap = at[rates], at[v] - origin
        at[terms] = term = s.like(0).where(gap.equals(0) | s.equals(0), s * gap)
        pull.add(at, term)
        total.add(at, s)
    pulls, inverse, target = pull.get(), 1 / total.get(), sieve.either(terms, out)
    for at in kept.each():
        s = at[rates]
        moved = at[terms] - (s * inverse).where(s < inf, 1) * pulls
        at[target] = moved.where(s > 0, 0)
    sieve.scatter(terms, out)
    for _ in no(sound.get()).when(likely=False):
        poison = rows.spread(rows.like(0).where(sound.get(), nan), Lanes.__add__)
        for at in rows.each():
            at[out] = at[out].where(poison.equals(0), nan)
