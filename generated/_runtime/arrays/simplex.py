# Written by bregkit; do not edit. Digest of the lines below: f9e84960563398c6b842
# mypy: ignore-errors
"""The functions of the simplex on traced arrays, with a search that all rows take together."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from math import inf, nan
from typing import TYPE_CHECKING, Any, NamedTuple

from ..arguments.targets import NEAR_CAP, SLACK
from ..formulas.regions import Region
from ..math.elementary import exp, expm1, log, log1p
from ..numbers.real import no, repeat
from .formulas import Pass, finite_or_zero, less, weighted
from .traced import Traced

if TYPE_CHECKING:  # a package with no simplex has no such file
    from ..separable.simplex.definition import SimplexFormulas

_QUICK_STEPS = 7  # so many are written out, and a row that needs more raises a doubt
_NEWTON_STEPS, _MOST_STEPS = 12, 200  # after the first number, every other step halves the bracket
_HALVINGS = 64


class Solution(NamedTuple):
    """On p's support, φ'(p) less its origin is `levels`. `gaps` are the scores less the top."""

    p: Any
    levels: Any
    gaps: Any
    top: Any


def target(y: Any, mass: float = 1, cap: Any = None) -> Any:
    """The point of the simplex that y is a rounding of; NaN if there is none."""
    total = (kept := y.at_least(0)).sum() / mass
    is_near = (abs(total - 1) <= 2 * SLACK) & (y.min() >= -2 * SLACK * mass)
    if cap is None:
        return kept / total.where(is_near, nan)
    return (kept / total.where(is_near & ((y / cap).max() <= 1 + 2 * SLACK), nan)).at_most(cap)


class Simplex:
    def __init__(self, formulas: "SimplexFormulas", work: Pass, given: Sequence[Traced]) -> None:
        self.formulas, self.work, zero = formulas, work, work.zero
        wide = given[0] if given else zero
        constants = (
            work.evaluated(formulas.constants, given, wide.like(k), every=True) for k in range(5)
        )
        origin, edge, ceiling, bend, rate = (value for value, _ in constants)
        # Some formulas take the edge as a last parameter, and a parameter must be finite.
        self.given, self.mass = [*given, edge.at_least(-zero.format.huge)], formulas.mass
        cap, brim, unit = wide.like(inf), wide.like(nan), wide.like(1)
        if formulas.cap:
            cap, brim, unit = (self._exactly("cap", wide.like(k)) for k in range(3))
        full = cap.at_most(self.mass)
        ceiling = ceiling.where(full.equals(unit), self._exactly("lift", full))
        ceiling, rate = brim.where(full.equals(cap), ceiling), rate.where(cap >= self.mass, 0)
        self.origin, self.ceiling, self.rate = map(zero.like, (origin, ceiling, rate))
        self.bend = zero.like(bend).at_least(-2).at_most(30).max()
        self.cap, self.full, self.is_softmax = (
            zero.like(cap),
            zero.like(full),
            bool(self.rate.known),
        )
        self.walled = brim.equals(inf) & (cap * NEAR_CAP < self.mass)
        self.may_wall = bool(formulas.headroom) and _may_hold(self.walled)
        self.may_cap = _may_hold((cap < self.mass) | (cap.equals(self.mass) & (brim < inf)))

    def _exactly(self, name: str, x: Any) -> Any:
        formula = getattr(self.formulas, name)
        given = self.given[: len(formula.parameters)]
        return self.work.evaluated(formula, given, x, every=True)[0]

    def target(self, y: Any) -> Any:
        return target(y, self.mass, self.cap if self.formulas.cap else None)

    def at(self, name: str, *arrays: Any, **options: Any) -> Any:
        return self.work.at(getattr(self.formulas, name), self.given, *arrays, **options)

    def _roughly(self, name: str, *arrays: Any) -> tuple[Any, Any]:
        return self.work.evaluated(getattr(self.formulas, name), self.given, *arrays)

    def _steps(self, active: Any) -> Iterable[Any]:
        return repeat(active) if self.work.careful else range(_QUICK_STEPS)

    def _room(self, entries: Any) -> Any:
        """By how much these entries could hold more than the mass; 0 if that is only rounding."""
        room = self.full.where(entries, 0).sum() - self.mass
        return room.where(abs(room) > self.mass * 2.0 ** (3 - room.bits), 0)

    def _pivot(self, keys: Any) -> tuple[Any, Any]:
        """Two keys around the one that completes the mass, if entries fill up from the largest."""
        zero, least = self.work.zero, self.full.min()
        lo, hi = keys.where(keys > -inf, inf).min().cell(), keys.max().cell()
        for _ in self._steps(lambda: lo.get() < hi.get()):
            going, middle = lo.get() < hi.get(), lo.get() * 0.5 + hi.get() * 0.5
            above = keys >= middle.where(middle > lo.get(), hi.get())
            room = self._room(above)
            nearest = (
                keys.where(above, inf).min().where(room >= 0, keys.where(no(above), -inf).max())
            )
            lo.update(going & (room >= -least), nearest)
            hi.update(going & (room < least * (1 - 2.0**-10)), nearest)
        high, low = (self._roughly("lift", self.full * zero.like(k))[0] for k in (0.75, 0.25))
        self.work.doubt(hi.get() - lo.get() > high - low)
        return lo.get(), hi.get()

    def _bracket(self, x: Any, filled: Any, beyond: Any) -> tuple[Any, Any, Any]:
        """(a level that is too low, one too high, a start). The `filled` entries can hold the mass,
        and those `beyond` cannot. Without a cap, both are None."""
        bits, ceiling = self.work.zero.bits, self.ceiling
        almost = self._roughly("lift", self.full * (1 - 2.0**-bits))[0]
        if filled is None:
            lowest = (self._roughly("lift", self.mass / self.work.length)[0] - x).min()
            return lowest, (start := (ceiling.where(ceiling < inf, almost) - x).min()), start
        # Just below the ceiling, the last entry to fill up still has a slope.
        free = ceiling - (abs(ceiling) * 2.0 ** (2 - bits)).at_least(2.0**-100)
        even = self._roughly("lift", (-self._room(beyond) / self.work.length).at_most(self.full))[0]
        half = self._roughly("lift", self.full * 0.5)[0]
        highest, start = (
            (free.where(ceiling < inf, level) - x).where(filled, -inf).max()
            for level in (almost, half)
        )
        lowest = (even - x).where(no(beyond), inf).min().at_most(highest)
        return lowest, highest, start.at_least(lowest)

    def _saturated(self, p: Any, levels: Any) -> Any:
        """Far above the threshold, a form of the response may overflow."""
        if not self.may_cap:
            return p
        half = self._roughly("lift", self.full * 0.5)[0]
        return self.full.where(no(p > 0) & (levels > half), p)

    def _level(self, x: Any, *bracket: Any) -> Any:
        """Newton's steps on mass**bend, which is nearly straight, inside a bracket."""
        zero, bend = self.work.zero, self.bend.where(abs(self.bend) > 1e-6, 1e-6)
        lo, hi, t, steps = (v.cell() for v in (*bracket, zero))
        for _ in self._steps(lambda: steps.get() < _MOST_STEPS):
            p, fall = self._roughly("quick_response", x, t.get())
            p = self._saturated(p, x + t.get())
            total, count = p.where(p > 0, 0).sum(), steps.get()
            mass = total * (1 / self.mass)
            lo.update(mass < 1, t.get())
            hi.update(no(mass < 1), t.get())
            newton = t.get() - total * expm1(-bend * log(mass)) / (
                bend * fall.where(fall < 0, 0).sum()
            )
            newton, middle = newton.at_least(lo.get()), lo.get() * 0.5 + hi.get() * 0.5
            is_slow = (count > _NEWTON_STEPS) & (count * 0.5).nearest().equals(count * 0.5)
            following = newton.where((newton <= hi.get()) & no(is_slow), middle)
            if self.work.careful:
                is_shut = no((lo.get() < middle) & (middle < hi.get()))
                is_near = abs(mass - 1) < 2.0 ** (-0.75 * zero.bits)
                following = t.get().where(is_near, hi.get().where(is_shut, following))
                steps.set(zero.like(_MOST_STEPS).where(is_near | is_shut, count + 1))
            t.set(following)
        return t.get()

    def _headroom(self, x: Any, level: Any) -> Any:
        """Its closed form may cancel, so a careful pass can also solve for it."""
        formula = own = self.formulas.headroom
        assert own and formula
        if self.work.careful:
            formula = copy(own)
            formula.regions = tuple(Region(region.where, *region.wide) for region in own.regions)
        return self.work.evaluated(formula, self.given, x, level)[0]

    def _beside_a_barrier(self, x: Any, p: Any, level: Any) -> tuple[Any, Any]:
        """Where φ' is infinite at the cap, entries next to it are too coarse to tell the level. If
        they have nearly all the mass, then what they lack of the cap is the sum of the others."""
        is_top = (p > NEAR_CAP * self.cap) & self.walled & (self.cap <= self.mass)
        is_rest = no(is_top) & (x > -inf)
        is_near = self.walled & self._room(is_top).equals(0) & (x.where(is_rest, -inf).max() > -inf)
        self.work.doubt(is_near & (p.where(is_rest, 0).sum() < (1 - NEAR_CAP) * self.mass))
        if not self.work.careful:
            return p, level

        def sides(t: Any) -> tuple[Any, Any]:
            rest = self._roughly("quick_response", x, t)[0]
            return rest.where(is_rest & (rest > 0), 0), self._headroom(x, t).where(is_top, 0)

        low, high = (self._roughly("lift", self.cap * k)[0] - x for k in (0.875, 0.96875))
        lo, hi = low.where(is_top, -inf).max().cell(), high.where(is_rest, inf).min().cell()
        steps = level.like(0).cell()
        for _ in repeat(lambda: is_near & (steps.get() < _HALVINGS)):
            rest, lack = sides(middle := lo.get() * 0.5 + hi.get() * 0.5)
            is_below = rest.sum() < lack.sum()
            lo.update(is_below, middle)
            hi.update(no(is_below), middle)
            steps.set(steps.get() + 1)
        level = hi.get().where(is_near, level)
        rest = self.at("response", x, level, among=is_near & is_rest).where(is_rest, 0)
        # The level may have too few digits for an entry at the edge of the support.
        lack = sides(level)[1]
        rest = rest * finite_or_zero(lack.sum() / rest.sum())
        return (self.cap - lack).where(is_top, rest).where(is_near, p), level

    def solve(self, scores: Any, origin: Any) -> Solution:
        """A row that cannot hold the mass gets NaN, and entries of +inf share the mass."""
        top, filled, beyond = scores.max(), None, None
        if self.may_cap and not self.is_softmax:
            keys = (
                scores - finite_or_zero(origin + self.ceiling)
                if self.ceiling.ir.each or origin.ir.each
                else scores
            )
            lo, hi = self._pivot(keys)
            filled, beyond = keys >= lo, keys > hi
            pivot = scores.where(keys.equals(lo), -inf).max()
            top = pivot.where(self._room(scores > -inf) >= 0, nan).where(top > -inf, top)
        gaps = less(scores, top)
        x = gaps
        if self.may_wall and not self.may_cap:  # beside a wall, the level follows the other entries
            second = scores.where(scores < top, -inf).max()
            is_alone = top.like(1).where(gaps.equals(0), 0).sum().equals(1)
            x = (scores - second).where(self.walled & is_alone & (top - second < inf), gaps)
        x = x - origin if origin.ir.each else x
        if self.is_softmax:
            weights = exp(x * self.rate)
            p = weights / weights.sum() * self.mass
            level = self.ceiling - _log_of_sum(weights) / self.rate
        else:
            level = self._level(x, *self._bracket(x, filled, beyond))
            p, fall = self.at("response", x, level), self._roughly("quick_response", x, level)[1]
            p = self._saturated(p, x + level)
            excess, fall = p.sum() - self.mass, fall.where(fall < 0, 0).at_least(-(2.0**100))
            self.work.doubt(abs(excess) > self.mass * 2.0 ** (-3 - self.work.zero.bits / 2))
            # One more of Newton's steps, in p, where the level may have too few digits for it.
            p = p - weighted(fall, finite_or_zero(excess / fall.sum()))
            p = p.at_least(0).at_most(self.full)
            if self.may_wall:
                p, level = self._beside_a_barrier(x, p, level)
            if self.may_cap:  # a support that can only just hold the mass is exactly at the cap
                live = (p > 0) | ((x > -inf) & self.walled)
                p = self.full.where(live, 0).where(self._room(live).equals(0), p)
        return Solution(p.where(top > -inf, nan), x + level, gaps, top)

    def simplex_map(self, theta: Any, masked: str = "raise") -> Any:
        p, _, _, top = self.solve(theta, self.origin)
        return p.where(no(top.equals(-inf)), 0) if masked == "zeros" else p

    def log_simplex_map(self, theta: Any, masked: str = "raise") -> Any:
        p, levels, gaps, top = self.solve(theta, self.origin)
        if self.is_softmax:
            found = (x := gaps * self.rate) - (_log_of_sum(exp(x)) - math.log(self.mass))
        else:
            self.work.doubts.append((p < p.tiny) & (levels > self.given[-1]) & (levels > -inf))
            found = self._logarithm(p, levels, gaps)
        return found.where(top > -inf, top if masked == "zeros" else nan)

    def _logarithm(self, p: Any, levels: Any, gaps: Any) -> Any:
        """Next to 1, from what p lacks of it, as in the compiled `logarithms`."""
        lack = p.where(no(high := p > 0.5), 0).sum()
        if self.mass == 1:
            return log1p(-lack).where(high, log(p))
        leads, one = high & gaps.equals(0), p.like(1)
        is_whole = one.where(high, 0).sum().equals(self.mass)
        is_known = is_whole & abs(p - 1).where(high & no(leads), 0).sum().equals(0)
        found = log1p(-lack / one.where(leads, 0).sum()).where(leads & is_known, log(p))
        if self.may_wall:
            lack = self._headroom(levels, self.work.zero).at_most(lack.where(is_whole, inf))
            found = log1p(-lack).where(high & self.walled & self.cap.equals(1), found)
        return found

    def log_pull_back(self, theta: Any, v: Any) -> Any:
        """From the cotangent of log p. An entry that is exactly zero stays so."""
        p = self.simplex_map(theta, "zeros")
        if self.is_softmax:
            v, p = v.where(theta > -inf, 0), p * (1 / self.mass)
            rest = p.where(p <= 0.5, 0).sum()
            others = v.where(p <= 0.5, 0).sum()
            return (v * rest - p * others).where(p > 0.5, v - p * v.sum()) * self.rate
        return self.pull_back(p, (v / p).where(p > 0, 0))

    def mirror_step(self, p: Any, g: Any, step: Any) -> Any:
        """A common offset of g has no effect, so it must not round the slopes."""
        lift = self.at("lift", p)
        is_top = (rough := lift + step * g).equals(rough.max())
        pivot = finite_or_zero(g.where(is_top, -inf).max())
        return self.solve(lift + weighted(step, g - pivot), self.work.zero).p

    def project(self, p: Any) -> Any:
        return self.solve(self.at("lift", p), self.work.zero).p

    def simplex_conjugate(self, theta: Any) -> Any:
        p, levels, gaps, top = self.solve(theta, self.origin)
        if self.is_softmax:
            at_0, at_1 = (self._roughly("potential", p.like(k))[0] for k in (0, self.mass))
            rest = _log_of_sum(exp(gaps * self.rate)) * self.mass / self.rate - at_1
            value = rest - weighted(self.work.length - 1, at_0)
        else:  # the Lagrangian, in which the rounding of p has no effect of the first order
            multiplier = (levels + self.origin).where(gaps.equals(0), -inf).max()
            heights = self.work.terms(self.formulas.potential, self.given, p)
            terms = (weighted(p, gaps) - heights).sum()
            is_high = p > self.mass * 0.5  # such an entry would round the sum of a tail
            surplus = (p.where(is_high, 0).sum() - self.mass) + p.where(no(is_high), 0).sum()
            value = terms + weighted(surplus, multiplier)
        return (top * self.mass + value).where(abs(top) < inf, top)

    def fenchel_young_loss(self, theta: Any, given: Any) -> Any:
        """D(y‖p), plus what the entries that rest at an end or on a kink hold back."""
        (p, levels, _, top), y = self.solve(theta, self.origin), self.target(given)
        # An entry that has underflowed, or a vertical tangent, leaves only the definition.
        is_lost = (p < 2 * p.tiny) & ((p > 0) | (levels > self.given[-1]) | self.is_softmax)
        is_lost = is_lost | ((p > self.cap * (1 - 2.0**-10)) & self.walled)
        usual, moves = no(is_lost) & (y > 0 if self.is_softmax else True), no(y.equals(p))
        terms = self.at("divergence", y, p, among=usual & moves)
        if self.is_softmax:
            terms = terms.where(y > 0, p / self.rate)
            direct = weighted(y, self.at("lift", y, among=is_lost) - levels - 1 / self.rate)
        else:
            terms = terms + weighted(y - p, self.at("lift", p, among=usual) - levels)
            high, low = (self.at("potential", x, among=is_lost) for x in (y, p))
            direct = high - low - weighted(y - p, levels + self.origin)
        loss = direct.where(is_lost, terms).where(moves, 0).sum().at_least(0)
        return loss.where(top > -inf, nan)

    def pull_back(self, p: Any, v: Any) -> Any:
        """s·(v - Σsv/Σs), for s = dp/dθ. The entry with the largest s is the origin of v."""
        s = self.at("mobility", p, among=p > 0).where(no(p.equals(0)), 0)
        terms = weighted(s, v - v.where(s.equals(s.max()), -inf).max())
        terms = terms.where(no(s.equals(inf)), 0)
        shares = (s / s.sum()).where(s < inf, 1)
        return (terms - shares * terms.sum()).where(no(s.equals(0)), 0)


def _may_hold(mask: Any) -> bool:
    return mask.ir.value is None or bool(mask.ir.value)


def _log_of_sum(weights: Any) -> Any:
    """The largest weight is 1. It is kept out of the sum, so that a tail keeps its digits."""
    ties = weights.like(0).where(weights < 1, 1).sum()
    return log1p(weights.where(no(weights >= 1), 0).sum() + (ties - 1))
