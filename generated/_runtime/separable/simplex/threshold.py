# Written by bregkit; do not edit. Digest of the lines below: 6836140139454dc2547a
# mypy: ignore-errors
"""For each row, the level t at which the responses pᵢ = ψ((θᵢ - top) + t) sum to the mass.

`top` is the row's largest entry, or see `caps`; so an offset costs nothing. The search runs on an
unchecked stage that gives ψ and ψ'; the result comes from the checked ladder. The rows of a bundle
step together, and one that has arrived stands still.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf, nan
from typing import Any, NamedTuple

from ...compiler.callbacks import FAILED
from ...formulas.formula import Formula
from ...math.elementary import expm1, log
from ...math.solver import guess
from ...numbers.lanes import Lanes, Mask, Slot
from ...numbers.real import Truth, no, repeat, when
from ..bundles import At, Bundle, Total
from ..tasks import Task

TOP, LEVEL, BOUND, NEXT, RISE = range(5)  # the cells through which a search is asked, and answers
NEAR, ROUGH, _SLOPES = range(3)  # what an approach is to find
_STEPS = 1000


def _toward(t: Lanes, end: Lanes, stride: Lanes) -> Lanes:
    """The float halfway in rank from t to `end`, or `stride` floats on if that is nearer."""
    builder, kind = t.builder, t.pattern().ir.type
    zero, one, sign = (kind([k] * kind.count) for k in (0, 1, -1 << kind.element.width - 1))

    def ranked(bits: Any) -> Any:  # its own inverse
        return builder.select(builder.icmp_signed("<", bits, zero), builder.sub(sign, bits), bits)

    a, b = (ranked(x.pattern().ir) for x in (t, end))
    half, most = (
        builder.sub(builder.ashr(b, one), builder.ashr(a, one)),
        builder.fptosi(stride.ir, kind),
    )
    for beyond, bound in ((">", most), ("<", builder.neg(most))):
        half = builder.select(builder.icmp_signed(beyond, half, bound), bound, half)
    return t.pattern().wrap(ranked(builder.add(a, half))).floats()


def least_in_support(task: Task, top: Lanes, bound: Lanes) -> Lanes:
    """No smaller score has a response at the level `bound`, whatever the rounding."""
    edge = task["edge"]
    slack = (abs(top) + abs(edge) + abs(bound)) * 2.0 ** (3 - task.format.bits)
    return top - (bound - edge + slack)


def _plus_kept(new: Lanes, old: Lanes, changed: Mask) -> Lanes:
    """`new` is 0 in the other lanes. A choice would become a masked store, which can be slow."""
    return new + old.where(no(changed), 0)


def newton_step(mass: Lanes, bend: Lanes) -> Lanes:
    """Newton's step on mass**bend, which is nearly straight, times the slope of the mass."""
    excess = mass - 1
    step, far = Slot(excess * excess.muladd((1 - bend) * 0.5, 1)), abs(excess) > 0.03
    for _ in when(usual := far & bend.equals(0.5)):  # the usual entmax
        step.update(usual, 2 * (mass - mass.sqrt()))
    for _ in when(other := far & no(bend.equals(0.5) | bend.equals(1))):
        bend = bend.where(abs(bend) > 1e-6, 1e-6)
        step.update(other, mass * expm1(-bend * log(mass)) * (-1 / bend))
    return Lanes(mass.builder, step.get().ir)


class Balance(NamedTuple):
    """The level is right where the first two are equal. They `rise` and `fall` with it."""

    held: Lanes
    wanted: Lanes
    rise: Lanes
    fall: Lanes


class Responses:
    """ψ((x - pivot) + t), for the entries x of a bundle that are past the edge.

    The other lanes are given an easy level, so that a stage stays in its first region.
    """

    def __init__(self, task: Task, rows: Bundle, x: Any) -> None:
        self.task, self.rows, self.x, self.top = task, rows, x, task.first[task.cells[TOP]]
        self.edge, self.ceiling, self.easy = task["edge"], task["ceiling"], task["easy"]
        self.full, self.mass = task["full"], task["mass"]
        self.p, self.slopes, *self.spare = task.buffers[:5]
        self.most = (2 * self.mass).where(task["rank"] < 2, self.full)

    def below(self, at: At, pivot: Lanes, t: Lanes) -> tuple[Lanes, Any]:
        """x - pivot, and where its response counts."""
        gap = at[self.x] - pivot
        return gap, gap + t > self.edge

    def evaluate(
        self,
        formula: str,
        pivot: Lanes,
        t: Lanes,
        target: Any,
        among: Callable[..., Truth] | None = None,
    ) -> None:
        """A checked formula of the gap and the level. Only where it counts is `target` of use."""
        rows, (gaps, levels, excesses) = self.rows, self.spare
        slack = 3 * abs(self.easy).at_least(1)  # the bound grows with the gap: idle lanes meet it
        for at in rows.each():
            below, live = self.below(at, pivot, t)
            live = among(at) if among else live
            at[gaps], at[levels] = below.where(live, -slack), t.where(live, self.easy + slack)
        self.task.climb(formula, rows, gaps, levels, target, excesses)

    def response(self, at: At, pivot: Lanes, t: Lanes, found: Any) -> Lanes:
        """From what `evaluate` has `found`."""
        below, live = self.below(at, pivot, t)
        # Where φ' is flat, the rounding of the ceiling can move ψ anywhere, even to infinity.
        p = at[found].at_most(self.most).where(no(self.ceiling.equals(below + t)), self.full)
        return p.where(live, 0)

    def add(self, at: At, p: Lanes, coarse: Total, fine: Total) -> None:
        coarse.add(at, head := (p + 4 * self.mass) - 4 * self.mass)  # these add up exactly
        fine.add(at, p - head)

    def total(self, pivot: Lanes, t: Lanes) -> Balance:
        """Of the checked responses, which are left in `p`."""
        self.evaluate("response", pivot, t, self.p)
        coarse, fine = Total(self.rows), Total(self.rows)
        for at in self.rows.each(coarse, fine):
            at[self.p] = p = self.response(at, pivot, t, self.p)
            self.add(at, p, coarse, fine)
        rise = self.task.first[self.task.cells[RISE]]
        return Balance(coarse.get() + fine.get(), self.mass, rise, self.rows.like(0))


class Search:
    """Newton's steps inside a bracket; where they leave it or stall, strides through the floats."""

    def __init__(self, task: Task, x: Any, count: Any, kind: type[Responses] = Responses) -> None:
        rows = replace(task.rows, count=count)
        self.task, self.rows, self.responses = task, rows, kind(task, rows, x)
        self.top, self.edge, self.ceiling = (
            task.first[task.cells[TOP]],
            task["edge"],
            task["ceiling"],
        )
        self.epsilon, self.binade = 2.0 ** (1 - task.format.bits), 2.0 ** (task.format.bits - 1)
        self.t, self.pivot = Slot(task.first[task.cells[LEVEL]]), Slot(self.top)
        self.lo, self.hi, self.stride = Slot(self.edge), Slot(self.ceiling), rows.slot(self.binade)
        self.active, self.step = rows.slot(True), rows.slot(0)

    def steps(self) -> Iterator[None]:
        for _ in repeat(self.active.get):
            yield
            self.step.set(self.step.get() + 1)
            for _ in (self.step.get() > _STEPS).when(likely=False):
                self.task.exit(FAILED)

    def estimate(self, quick: Any, warm: Truth, capped: bool) -> Lanes:
        """The unchecked sum. Each -ψ' is left in the buffer of slopes, and Σψ' in a cell.

        If `warm`, a response with no closed form is sought from the last one.
        """
        responses, mass, fall = self.responses, Total(self.rows), Total(self.rows)
        active, task, t = self.active.get(), self.task, self.t.get().at_most(self.task["free"])
        for at in self.rows.each(mass, fall, once=True):
            # Scratch space has room for a whole last vector.
            whole, (below, live) = At(self.rows, at.index), responses.below(at, self.top, t)
            # Without AVX-512, a mask that outlives a branch is slower than a number.
            counts = t.like(inf).where(live := live & at.present & active, 0)
            token = guess.set(whole[responses.p].where(warm, nan))
            p, slope = quick(below.where(live, 0), t.where(live, responses.easy))
            guess.reset(token)
            if capped:
                p = responses.full.where(no(p > 0) & (below + t > responses.easy), p)
            # A form may overflow to NaN far out in its tail.
            p, slope = (
                p.where(p > 0, 0).at_most(counts),
                slope.where(slope < 0, 0).at_least(-counts),
            )
            for buffer, value, total in (responses.slopes, slope, fall), (responses.p, p, mass):
                whole[buffer] = value = _plus_kept(value, whole[buffer], active)
                total.add(whole, value)
        task.first[task.cells[RISE]] = -fall.get()
        return mass.get()

    def advance(self, excess: Lanes, newton: Lanes, checked: bool) -> tuple[Lanes, Mask, Mask]:
        """(the next level, whether Newton's next step ends it, whether the bracket is shut)"""
        t, over, step = self.t.get(), excess > 0, self.step.get()
        far, new = self.lo.get().where(over, self.hi.get()), Slot(newton)
        self.hi.update(over, t)
        self.lo.update(no(over), t)
        near, halves = excess * excess < self.epsilon / 4, step * 0.5
        stalled = (step > 12) & no(halves.equals(halves.nearest()) | (near & (step < 40)))
        for _ in when(lost := (no(self.inside(newton)) | stalled) & self.active.get()):
            new.update(lost, t.where(not checked and near, _toward(t, far, self.stride.get())))
            self.stride.update(lost, (self.stride.get() * 8).at_most(self.binade * 64))
        return new.get(), near, no(self.inside(new.get()))

    def inside(self, t: Lanes) -> Truth:
        return (self.lo.get() < t) & (t < self.hi.get())

    def repivot(self, wanted: Mask, new: Lanes) -> Truth:
        """Count from the threshold, as that keeps digits which differences from the top lack.

        Gives the rows for which that was possible. They go on from the level `new`.
        """
        top, pivot = self.top, self.top - self.t.get()
        moved = wanted & self.edge.equals(0) & self.pivot.get().equals(top) & no(pivot.equals(top))
        changes = (self.pivot, pivot), (self.lo, -inf), (self.hi, inf), (self.stride, self.binade)
        for cell, value in (*changes, (self.t, (pivot - top) + new)):
            cell.update(moved, top.like(value))
        return moved

    def approach(self, aim: Any, quick: Formula, capped: bool) -> None:
        """On the unchecked stage. A ROUGH search leaves early, with a level that is too high."""
        task, following = self.task, Slot(self.t.get())
        # A long dense row starts far from its level, and pays little for learning how it bends.
        dense = self.edge.equals(-inf) & (task["wide"] > 0)
        bend, before = Slot(task["bend"].at_most(0).where(dense, task["bend"])), self.rows.slot(nan)
        ratio, share = self.rows.slot(nan), 1 / task["mass"]
        inlined, rough, once = task.inlined(quick), aim.equals(ROUGH), aim.equals(_SLOPES)
        for _ in self.steps():
            t, active, step = self.t.get(), self.active.get(), self.step.get()
            mass = self.estimate(inlined, (step > 0) | once.mask(task.format.lanes), capped) * share
            for _ in once.when(likely=False):
                task.exit(0)
            rise = task.first[task.cells[RISE]] * share
            for _ in when(dense):  # if mass**bend is straight, mass/rise has the slope bend
                seen = (mass / rise - ratio.get()) / (t - before.get())
                bend.update(abs(seen) < inf, seen.at_least(-2).at_most(1))
                ratio.set(mass / rise)
                before.set(t)
            excess, newton = mass - 1, t - newton_step(mass, bend.get()) / rise
            falling = (self.lo.get() < newton) & (newton < t)
            enough = no((excess > 0.25) & falling & (step < 4))
            for _ in rough.when():
                bound, ends = t.where(excess > 1e-3, self.hi.get()), active & enough
                At(self.rows, 0, ends)[task.cells[BOUND]] = bound
                self.t.update(ends, newton.where(falling | self.inside(newton), bound))
                self.active.set(active & no(enough))
                for _ in self.rows.count.like(self.active.get().any()).equals(0).when():
                    task.first[task.cells[LEVEL]] = self.t.get()
                    task.exit(0)
            new, near, shut = self.advance(excess, newton, False)
            following.update(active, t.where(shut, new))
            self.active.set(self.active.get() & no(near | shut))
            self.t.update(self.active.get(), new)
        for cell, value in ((LEVEL, self.t), (NEXT, following)):
            task.first[task.cells[cell]] = value.get()

    def settle(self, values: Any) -> None:
        """On the checked ladder. Where no float is the level, mix its two sides' responses."""
        task, rows, responses, other = self.task, self.rows, self.responses, self.task.buffers[5]
        # The unchecked signs are not to be trusted, so the bracket is open again.
        first, cells = task.first, task.cells
        following = first[cells[NEXT]]
        self.stride.set(rows.like(2))
        before, level = rows.slot(nan), Slot(self.t.get())  # `before` is the other side's surplus
        self.t.update(no(self.repivot(task["bend"] > 0.6, following)), following)
        for _ in self.steps():
            t, pivot = self.t.get(), self.pivot.get()
            mixed, dense = before.get().equals(before.get()), self.edge.equals(-inf)
            for _ in when(dense):  # keep the unchecked responses, to judge their slopes by
                for at in rows.each():
                    at[other] = at[other].where(mixed, at[responses.p])
            held, wanted, gain, fall = responses.total(pivot, t)
            surplus, rise = held - wanted, gain + fall
            excess = (surplus / wanted).where(no(surplus.equals(0)), 0)
            # Where ψ rises steeply from its edge, only a very short last step is straight.
            straight = (task["bend"] <= 1) & (rise > 0) & (rise < inf)
            tolerance = rows.like(32).where(straight, 2) * self.epsilon
            arrived = self.active.get() & (mixed | (abs(excess) <= tolerance))
            share = surplus / (surplus - before.get()).where(mixed, rise)
            share = share.where((abs(share) < inf) & (mixed | (rise > 0)), 0)
            # Mixing starts from the nearer side, or an entry that is tiny there would cancel.
            swap = mixed & (share > 0.5)
            share = (before.get() / (surplus - before.get())).where(swap, share)
            level.update(arrived, t - share.where(no(mixed), 0) + (self.top - pivot))
            for _ in when(arrived):
                for at in rows.each():  # the last step is taken in p itself
                    p = at[responses.p]
                    # Far out in a tail the unchecked form may cancel, and its slope is then noise.
                    gap = at[other] - p
                    slope = at[responses.slopes].where(no(dense) | (abs(gap) <= p), 0)
                    p = at[other].where(swap, p)
                    moved = (p + share * gap.where(mixed, slope)).at_most(responses.full)
                    moved = moved.where((moved > 0) & (mixed | (p > 0)), 0)
                    moved = p.where(share.equals(0), moved)
                    at[values] = _plus_kept(moved.where(arrived, 0), at[values], arrived)
            self.active.set(self.active.get() & no(arrived))
            for _ in when(active := self.active.get()):
                # Next to an infinite slope both sides are tails, and their ratio is exponential.
                mass, bend = held / wanted, task["bend"].where(fall.equals(0), 0)
                newton = t - newton_step(mass, bend) * wanted / (gain + fall * mass)
                far = self.lo.get().where(excess > 0, self.hi.get())
                new, _, shut = self.advance(excess, newton, True)
                going = active & no(self.repivot(active & shut, t))
                before.update(going & shut, surplus)
                self.t.update(going, far.where(shut, new))
                for at in rows.each():
                    at[other] = at[responses.p]
                first[cells[TOP]], first[cells[LEVEL]] = self.pivot.get(), self.t.get()
                task.call("approach", responses.x, rows.count, _SLOPES)
        first[cells[TOP]], first[cells[LEVEL]] = self.top, level.get()


def approach(
    task: Task, x: Any, count: Any, aim: Any, _: Any, quick: Formula, capped: bool
) -> None:
    """From the cells TOP and LEVEL, come near the level; or only find a BOUND."""
    Search(task, x, count).approach(aim, quick, capped)


def settle(task: Task, x: Any, count: Any, _: Any, values: Any) -> None:
    """After `approach`, find the LEVEL and the responses `values`."""
    Search(task, x, count).settle(values)
