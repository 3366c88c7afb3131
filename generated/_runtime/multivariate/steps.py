# Written by bregkit; do not edit. Digest of the lines below: 67aae7e3237040da2afc
# mypy: ignore-errors
"""Newton's steps for the maximiser of ⟨θ, p⟩ - F(p), in compiled code, for the rows that are usual.

The Hessian is diag(d) + U·C·Uᵀ. With the residual r, a step is δ = κ((r - τ·normal - U·y)/d), where
y = C·Uᵀδ, and τ keeps ⟨normal, p⟩ as it was. κ stops an entry at the end of its interval, so the
few unknowns (y, τ) take Newton's steps of their own. A step that fails is shortened, and from then
on κ slows an entry down before the end, as `newton` does.

A row is done when its residual is near the rounding errors, and has got there as fast as Newton's
method does at a regular root. Any other row is left to `newton`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import inf
from typing import Any, NamedTuple

from ..formulas.regions import allowance
from ..numbers.lanes import Lanes
from ..numbers.real import Truth, no, repeat, when
from ..numbers.tracked import Tracked
from .rows import Form, variable
from .workspace import Workspace

_MOST_TURNS = 12
VECTORS = 9  # in the workspace, and one for each factor


def _dot(u: Sequence[Lanes], v: Sequence[Lanes]) -> Lanes:
    pairs = zip(u[1:], v[1:], strict=True)
    return reduce(lambda total, pair: pair[0].muladd(pair[1], total), pairs, u[0] * v[0])


def _eliminated(rows: list[list[Lanes]]) -> list[Lanes]:
    """The solution of equations whose last column is the right side, by Gauss and Jordan."""
    for k in range(len(rows)):
        scale = 1 / rows[k][k]
        pivot = [x * scale for x in rows[k]]
        rows = [[(-row[k]).muladd(b, a) for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return [row[-1] for row in rows]


class _Reading(NamedTuple):
    """What is found at a point."""

    broken: Lanes  # 1 if something is not finite
    worst: Lanes  # the largest residual, in units of its terms
    doubt: Lanes  # 1 if the rounding errors of ∇F are over the bound, 2 if ∇F does not tell p
    along: Lanes  # the slope along the last step
    lack: Lanes  # what a step must add to ⟨normal, p⟩
    bulk: Lanes  # the size of that sum's terms


class Steps:
    """The state of the rows that share the lanes. An entry whose θ is infinite does not move."""

    most_steps = 64

    def __init__(self, space: Workspace, form: Form, parameters: Sequence[Tracked]) -> None:
        self.space, self.row, self.form, self.zero = space, space.row, form, space.zero
        self.epsilon = 2.0**-self.zero.bits
        count = 2 + 2 * (self.row.size or 1)
        self.parameters, extras = parameters[:-count], [x.value.rough for x in parameters[-count:]]
        self.simplex, self.may_rest = (x > 0 for x in extras[:2])
        self.lo, self.hi = space.constants(extras[2::2]), space.constants(extras[3::2])
        self.theta, self.normal, self.p, self.base, self.r, self.w, self.step = space.new(7)
        self.U = space.new(space.rank)
        self.guess = self.zero
        self.C: list[list[Lanes]] = []
        self.curbed, self.tau = variable(self.zero < 0), self.zero.cell()

    def fraction(self, bits: int) -> float:
        """2**-bits in float64, and the same share of the digits in another type."""
        return 2.0 ** -(bits * self.zero.bits // 53)

    def begin(self) -> None:
        """From the arrays θ, the start and the normal. On the simplex, θ less its largest entry."""
        space, zero, (theta, start, normal) = self.space, self.zero, self.space.given
        top, size, level = zero.like(-inf).cell(), zero.cell(), zero.cell()
        for i in space.positions():
            top.set(top.get().at_least(theta[i]))
        shift = space.largest(top).where(self.simplex, 0)
        for i in space.positions():
            t = zero.where(theta[i].equals(shift) & (shift > -inf), theta[i] - shift)
            t, share = t.where(space.present(i), -inf), normal[i].where(space.present(i), 0)
            live, end = no(abs(t).equals(inf)), self.lo[i].where(t < 0, self.hi[i])
            self.theta[i], self.normal[i] = t, share.where(live, 0)
            self.p[i] = self.base[i] = start[i].where(live | no(space.present(i)), end)
            size.set(size.get().at_least(abs(t).where(live, 0)))
            level.set(level.get() + (share * start[i]).where(live, 0))
        self.level = zero.like(1).where(self.simplex, space.total(level))
        self.floor = space.largest(size).muladd(
            self.fraction(40), self.fraction(200)
        )  # where θ is 0
        self.scale = zero.cell()

    def measure(self) -> _Reading:
        space, row, zero, tau = self.space, self.row, self.zero, self.tau.get()
        along, worst, broken, doubt, mass, bulk = (zero.cell() for _ in range(6))
        top = zero.like(-inf).cell()

        def visit(i: Any, slope: Tracked, d: Lanes, U: Sequence[Lanes], own: Lanes) -> None:
            theta, p, normal, kind = self.theta[i], self.p[i], self.normal[i], slope.value
            live = no(abs(theta).equals(inf))
            r = (kind.like(theta) - kind - kind.like(tau) * normal).rough.where(live, 0)
            h, share = (p - self.base[i]).where(live, 0), (normal * p).where(live, 0)
            space.add(i, mass, share)
            bulk.set(bulk.get() + abs(share))
            distance = (p - self.lo[i]).where(r < 0, self.hi[i] - p)
            finite = (abs(r) < inf) & slope.valid
            asleep = no(live) | (self.may_rest & distance.equals(0) & h.equals(0) & finite)
            for _ in space.wake(i, no(asleep)):
                w, reach = 1 / d, self.scale.get() * 2.0**-64
                soft = (distance * d <= abs(r) * self.epsilon) & (distance < reach)
                rests, regular = self.may_rest & (distance.equals(0) | soft), (w > 0) & (w < inf)
                broken.update(live & no(finite & (regular | h.equals(0))), zero.like(1))
                free = no(asleep) & regular & no(rests & (distance > 0))
                self.r[i], self.w[i] = r, w.where(free, 0)
                top.update(free, top.get().at_least(r))
                for vector, u in zip(self.U, U, strict=True):
                    vector[i] = u.where(live & (abs(u) < inf), 0)
                size = abs(tau * normal) + self.floor.where(theta.equals(0), abs(theta))
                sensitivity = abs(own * p).where(regular, 0)
                error = zero.like(slope.error) * 2.0 ** (zero.bits - kind.bits)
                noise, counts = (error + size + sensitivity).where(no(asleep), 1), live & no(rests)
                along.set((noise * (2**8 * self.epsilon)).muladd(abs(h), r.muladd(h, along.get())))
                worst.update(counts, worst.get().at_least(abs(r) * noise.inverse_size()))
                fine = error * row.gain <= sensitivity.muladd(0.5, size) * allowance(row.bound.ulps)
                doubt.update(counts & no(fine), doubt.get().at_least(1))
                # Far out on the edge of the dual domain, ∇F rounds to θ at any point.
                loose = no(self.may_rest) & (own * (abs(p) + 1) < size * self.fraction(30))
                doubt.update(live & loose, zero.like(2))

        self.C = space.derivatives(self.form, self.parameters, self.p, visit)
        broken.update(no(row.within.get()), zero.like(1))
        row.within.set(row.true)
        most = space.largest(top)
        self.guess = most.where(
            self.simplex & (most < 0) & (most > -inf), 0
        )  # leaves an entry free
        sums = space.total(along), self.level - space.total(mass), space.total(bulk)
        return _Reading(space.largest(broken), space.largest(worst), space.largest(doubt), *sums)

    def direct(self, active: Truth, lack: Lanes, accuracy: Lanes) -> tuple[Lanes, Lanes]:
        """Fill in the step. The change in τ, and the gain of first order."""
        space, zero, m = self.space, self.zero, self.space.rank
        unknowns, gain, turns = (
            [x.cell() for x in [zero] * m + [self.guess]],
            zero.cell(),
            zero.cell(),
        )
        going = variable(active)
        for _ in repeat(going.get):
            z, size, moments = (
                [x.get() for x in unknowns],
                zero.cell(),
                [zero.cell() for _ in unknowns],
            )
            gram = {(j, k): zero.cell() for j in range(m + 1) for k in range(j + 1)}
            for i in space.awake():
                V = [*(vector[i] for vector in self.U), self.normal[i]]
                force = self.r[i] - _dot(V, z)
                self.step[i], weight = self._curbed(i, force)
                size.set(self.step[i].muladd(force, size.get()))
                for cell, v in zip(moments, V, strict=True):
                    cell.set(v.muladd(self.step[i], cell.get()))
                for (j, k), cell in gram.items():
                    cell.set((V[j] * weight).muladd(V[k], cell.get()))
            a, totals = [*map(space.total, moments)], {k: space.total(x) for k, x in gram.items()}
            G = [[totals[max(j, k), min(j, k)] for k in range(m + 1)] for j in range(m + 1)]
            change, energy = self._correction(G, a, z, lack), space.total(size)
            rest = _dot(change, [_dot(line, change) for line in G])
            gain.set(energy + _dot(z[:m], a[:m]))
            turns.set(turns.get() + 1)
            again = (rest > energy * accuracy) | turns.get().equals(1)
            going.set(going.get() & again & (turns.get() < _MOST_TURNS))
            for cell, x in zip(unknowns, change, strict=True):
                cell.update(going.get(), cell.get() + x)
        return unknowns[m].get(), gain.get()

    def _curbed(self, i: Any, force: Lanes) -> tuple[Lanes, Lanes]:
        """An entry's step, and its derivative by the force."""
        t, p = force * self.w[i], self.p[i]
        least, most = self.lo[i] - p, self.hi[i] - p
        step = t.at_least(least).at_most(most).cell()
        weight = self.w[i].where(step.get().equals(t), 0).cell()
        for _ in when(curbed := self.curbed.get()):
            distance = (-least).where(t < 0, most)
            share = (distance / (distance + abs(t))).where((distance < inf) & no(t.equals(0)), 1)
            slowed = (
                (t * share)
                .at_least(least * (1 - self.fraction(26)))
                .at_most(most * (1 - self.fraction(26)))
            )
            step.update(curbed, slowed)
            weight.update(curbed, self.w[i] * share * share)
        return step.get(), weight.get()

    def _correction(
        self, G: list[list[Lanes]], a: list[Lanes], z: list[Lanes], lack: Lanes
    ) -> list[Lanes]:
        """Newton's step for (y, τ). τ goes first, since H may be singular off the plane."""
        *pull, own = G[-1]
        inverse = (1 / own).where(own > 0, 0)
        excess, ways = (a[-1] - lack) * inverse, range(len(pull))
        columns = [[G[j][k] - pull[j] * (pull[k] * inverse) for j in ways] for k in ways]
        columns.append([a[j] - pull[j] * excess for j in ways])
        rows = [[_dot(line, column) for column in columns] for line in self.C]
        for j, row in enumerate(rows):
            row[j], row[-1] = row[j] + 1, row[-1] - z[j]
        y = _eliminated(rows)
        return [*y, excess - _dot(pull, y) * inverse]

    def advance(self, forward: Truth, back: Truth, share: Lanes, last: Truth) -> None:
        """Take the step, or go back to a share of the one before."""
        scale = self.zero.cell()
        for i in self.space.awake():
            p, base, step, r, lo, hi = (
                x[i] for x in (self.p, self.base, self.step, self.r, self.lo, self.hi)
            )
            resting = last & self.w[i].equals(0)
            new = lo.where((step <= lo - p) | (resting & (r < 0)), p + step)
            new = hi.where((step >= hi - p) | (resting & (r > 0)), new)
            live = no(abs(self.theta[i]).equals(inf))
            self.p[i] = new.where(
                forward & live, (p - base).muladd(share, base).where(back & live, p)
            )
            self.base[i] = p.where(forward, base)
            scale.set(scale.get().at_least(abs(self.p[i]).where(self.w[i] > 0, 0)))
        self.scale.set(self.space.largest(scale))

    def maximise(self, among: Truth = True) -> None:
        zero, row, tolerance = self.zero, self.row, self.fraction(41)
        active, done, accurate = variable(row.true & among), variable(zero < 0), variable(row.true)
        steps, gain, share, last = (zero.like(x).cell() for x in (0, 0, 0.5, inf))
        for _ in repeat(active.get):
            broken, worst, doubt, along, lack, bulk = self.measure()
            forward = active.get() & broken.equals(0) & (along >= gain.get() * -0.9)
            back = active.get() & no(forward)
            close = forward & (worst <= tolerance) & (abs(lack) <= bulk * tolerance)
            accuracy = zero.like(self.fraction(28)).where(close, 2.0**-4)
            change, rise = self.direct(forward, lack, accuracy)
            self.advance(forward, back, share.get(), close)
            self.tau.update(forward, self.tau.get() + change)
            self.curbed.set(self.curbed.get() | back)
            gain.set(rise.at_least(0).where(forward, gain.get() * share.get()))
            share.set((share.get() * share.get()).at_least(2.0**-16).where(back, 0.5))
            # On the edge of the dual domain, the residual fades slowly while p runs away.
            brisk = worst <= last.get().at_least(tolerance) * 2.0**-4
            done.set(done.get() | (close & brisk & (doubt < 2) & (abs(rise) < inf)))
            accurate.set(accurate.get() & (doubt.equals(0) | no(close)))
            last.update(forward, worst)
            hopeless = back & steps.get().equals(0)
            steps.set(steps.get() + 1)
            active.set(active.get() & no(close | hopeless) & (steps.get() < self.most_steps))
        row.within.set(done.get())
        row.good.set(accurate.get())

    def respond(self) -> Lanes:
        """In place of p, its change for a change of θ by the first array; and that of τ."""
        space, zero, (v, start, normal) = self.space, self.zero, self.space.given
        for i in space.positions():
            self.p[i] = start[i]

        def visit(i: Any, slope: Tracked, d: Lanes, U: Sequence[Lanes], own: Lanes) -> None:
            free = space.present(i) & (self.p[i] > self.lo[i]) & (self.p[i] < self.hi[i])
            for _ in space.wake(i, self.row.true):
                self.w[i], self.r[i] = (1 / d).where(free, 0), v[i].where(free, 0)
                for vector, u in zip((self.normal, *self.U), (normal[i], *U), strict=True):
                    vector[i] = u.where(free, 0)

        self.C = space.derivatives(self.form, self.parameters, self.p, visit)
        self.lo, self.hi = (space.constants([zero.like(x)] * space.rank) for x in (-inf, inf))
        change, rise = self.direct(self.row.true, zero, zero.like(self.fraction(80)))
        self.row.good.set(abs(rise) < inf)
        self.p = self.step
        return change
