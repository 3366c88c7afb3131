# Written by bregkit; do not edit. Digest of the lines below: 35b9d966cd7a847b5b36
# mypy: ignore-errors
"""The simplex map of a bundle, and the tasks that give it.

A task is `closed` if the response is an exponential, which makes the map a softmax.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from math import inf, nan
from typing import Any

from ...math.elementary import EXPM1, less_ln2, log
from ...numbers.lanes import Lanes, Slot
from ...numbers.real import no
from ...numbers.series import economised, ln2
from ..bands import MASKED
from ..bundles import At, Bundle, Total
from ..tasks import Task
from .sieve import Sieve
from .target import Target
from .threshold import BOUND, LEVEL, NEAR, ROUGH, TOP, least_in_support

_SAMPLE = 4  # vectors
_EXP = EXPM1._replace(lo=-0.35, hi=0.35, weight=0.2)


def grown(r: Lanes, scale: float = 1) -> Lanes:
    """scale·exp(r) for |r| up to ½ log 2. Horner's chain is the shortest, and `flow` hides it."""
    series = [Fraction(1), Fraction(1), *economised(_EXP, r.bits)]
    *terms, last = (c * Fraction(scale) for c in series)
    return reduce(lambda total, c: total.muladd(r, c), terms[::-1], r.like(last))


def softmax_weight(x: Lanes) -> Lanes:
    """exp(x) for x <= 0. The power of two is kept normal, and the mantissa pays."""
    lift, bias = x.bits + 8, x.format.bias
    shift = 2.0**x.bits * 0.75 + bias + lift  # leaves that power's exponent in the lowest bits
    k = x.muladd(1 / ln2(128), shift)
    alive = x > -0.6932 * (bias + x.bits)  # a product that underflows is slow, unlike one with 0
    power = (k.pattern() << x.bits - 1).floats()
    return grown(less_ln2(x, k - shift), 2.0**-lift).where(alive, 0) * power.where(alive, 0)


def blank(task: Task, top: Lanes) -> Lanes:
    """What fills a row whose largest entry is -inf or NaN. The first kind is reported."""
    for _ in top.equals(-inf).when(likely=False):
        task.flag(MASKED)
    return top.like(0).where(top.equals(-inf), nan)


class Scores:
    """The rows θ, and the largest entry `top` of each; under a cap, the one that `caps` selects.

    `x` is θ with its own such entry `base` finite: in a row that has none, 0 or -inf.
    """

    def __init__(self, task: Task, theta: Any) -> None:
        self.task, self.sample = task, task.buffers[9]
        rows, lanes = task.rows, task.format.lanes
        # The maxima of disjoint parts are a sample of a long row's large entries.
        tops, sound = [rows.slot(-inf) for _ in range(_SAMPLE)], rows.slot(True)
        grouped = rows.count & -_SAMPLE * lanes

        def include(top: Slot, at: At) -> None:
            x = at[theta]
            sound.set(sound.get() & x.equals(x))
            top.update(at.present, top.get().at_least(x))

        for i in grouped.upto(_SAMPLE * lanes):
            for k, top in enumerate(tops):
                include(top, At(rows, i + k * lanes))
        for at in rows.each(start=grouped):
            include(tops[0], at)
        for k, top in enumerate(tops):
            At(rows, k * lanes)[self.sample] = top.get()
        largest = rows.spread(reduce(Lanes.at_least, (top.get() for top in tops)), Lanes.at_least)
        task.first[task.cells[TOP]] = largest
        task.call("select", theta)
        largest = task.first[task.cells[TOP]]
        top, usual = Slot(largest), (abs(largest) < inf) & sound.get()
        for _ in no(usual).when(likely=False):
            top.set(largest + rows.spread(rows.like(0).where(sound.get(), nan), Lanes.__add__))
            for at in rows.each():  # infinite entries share the mass
                shared = rows.like(-inf).where(at[theta] < top.get(), 0)
                at[task.buffers[6]] = at[theta].where(abs(top.get()) < inf, shared)
            for k in range(_SAMPLE):
                At(rows, k * lanes)[self.sample] = -inf
        self.top: Lanes = top.get()
        self.x = theta.like(no(usual).any()).choose(task.buffers[6], theta)
        self.base, self.blank = self.top.where(abs(self.top) < inf, 0), blank(task, self.top)

    def exponentials(self, finish: Callable[..., None], totals: list[Total], *more: Any) -> None:
        """finish(at, exp(rate·(x - base)), *vectors of more arrays); 0 is past their ends."""
        rate, sources = self.task["rate"], [(self.x, -inf), *((array, 0) for array in more)]
        self.task.rows.flow(
            sources,
            lambda x, *rest: [softmax_weight((x - self.base) * rate), *rest],
            finish,
            *totals,
        )

    def rest(self) -> Lanes:
        """The sum of the exponentials, but for the largest entry's 1, which would round a tail."""
        rest, ties = Total(self.task.rows), Total(self.task.rows)

        def add(at: At, weight: Lanes) -> None:
            rest.add(at, weight, weight < 1)
            ties.add(at, weight, no(weight < 1))

        self.exponentials(add, [rest, ties])
        return rest.get() + (ties.get() - 1)

    def support(self, target: Any = None, guess: Any = None) -> tuple[Bundle, Any, Any, Lanes]:
        """(a bundle that holds the support, its θ, its p, the level); all of p goes to `target`."""
        task, base = self.task, self.base
        rows, first, cells = task.rows, task.first, task.cells
        edge, ceiling, sieve = task["edge"], task["ceiling"], Sieve(rows, task.buffers[0])
        first[cells[TOP]], first[cells[BOUND]] = base, ceiling
        first[cells[LEVEL]] = ceiling.where(ceiling < inf, 0)
        sample = _SAMPLE * task.format.lanes
        sparse = rows.wide & (edge > -inf).any()
        for _ in sparse.when():
            # The level of a few large entries is too high for all of them.
            for _ in ((rows.count >= 4 * sample) & (task.field("rank") < 2)).when():
                task.call("rough", self.sample, sample, ROUGH)
            least = least_in_support(task, base, first[cells[BOUND]])
            for at in rows.each():
                at.prefetch(self.x, rows_on=1)
                sieve.note(at, at[self.x] >= least)
                if target:
                    at[target] = 0
        sieve.rows = replace(rows, wide=sparse)
        kept, x = sieve.pack([(self.x, task.buffers[9], -inf)], task.buffers[8] if target else None)
        p, kept = (
            sieve.packed.choose(task.buffers[10], target or task.buffers[10]),
            replace(kept, wide=rows.wide),
        )
        for _ in task.field("start").when():
            first[cells[LEVEL]] = first[task.field("start")]
        if guess:
            start = first[cells[LEVEL]]
            first[cells[LEVEL]] = guess.where((edge < guess) & (guess < start), start)
        for name in ("approach", "settle") if guess else ("warm", "near", "settle"):
            task.call(name, x, kept.count, NEAR, p)
        if target:
            sieve.scatter(p, target)
            for _ in no(self.top > -inf).when(likely=False):
                for at in rows.each():
                    at[target] = at[target].where(self.top > -inf, self.blank)
        return kept, x, p, first[cells[LEVEL]]


class Solution(Scores):
    """On the support, φ'(pᵢ) = origin + (xᵢ - base) + level. `target` is space for p."""

    def __init__(self, task: Task, theta: Any, target: Any, closed: bool) -> None:
        """If `closed`, the caller must then `weigh`."""
        super().__init__(task, theta)
        self.target, self.closed = target, closed
        if not closed:
            self._level = self.support(target)[-1]

    def weigh(self, visit: Callable[..., None], totals: list[Total], *more: Any) -> None:
        """The exponentials leave most of the processor idle, so a `visit` to each is cheap."""
        total = Total(self.task.rows)

        def keep(at: At, weight: Lanes, *rest: Lanes) -> None:
            at[self.target] = weight
            total.add(at, weight)
            visit(at, weight, *rest)

        self.exponentials(keep, [total, *totals], *more)
        self.mass = total.get()
        self.scale = (self.task["mass"] / self.mass).where(self.top > -inf, self.blank)

    def p(self, stored: Lanes) -> Lanes:
        """From what is in `target`."""
        return stored * self.scale if self.closed else stored

    def level(self) -> Lanes:
        task = self.task
        return task["ceiling"] - log(self.mass) / task["rate"] if self.closed else self._level


def simplex_map(task: Task, theta: Any, y: Any, v: Any, out: Any, closed: bool, uses: int) -> None:
    """p, v·p or v·(p - y), as it `uses` none, one or both. The last two are θ's cotangents."""
    rows, target = task.rows, task.buffers[11] if closed or uses else out
    solution = Solution(task, theta, target, closed)

    def fetch(at: At, _: Lanes) -> None:
        for array in (out, y)[: max(uses, 1)]:
            at.prefetch(array)

    if closed:
        solution.weigh(fetch, [])
    weight = rows.shared(v) if uses else None
    labels = Target(task, rows, y) if uses == 2 else None
    for at in rows.each() if target is not out else ():
        p = solution.p(at[target])
        p = p - labels.entry(at[y]) if labels else p
        at[out] = weight * p if weight else p
