# Written by bregkit; do not edit. Digest of the lines below: 0129ac141fab75c6c05d
# mypy: ignore-errors
"""The functions of the simplex on traced arrays, with a search that all rows take together."""

from collections.abc import Iterable, Sequence
from math import inf, nan
from typing import Any, NamedTuple

from ..arguments.targets import SLACK
from ..math.elementary import exp, expm1, log, log1p
from ..numbers.real import no, repeat
from ..separable.simplex.definition import SimplexFormulas
from .formulas import Pass, finite_or_zero, less, weighted
from .traced import Traced

_QUICK_STEPS = 7  # so many are written out, and a row that needs more raises a doubt
_NEWTON_STEPS, _MOST_STEPS = 12, 200  # after the first number, every other step halves the bracket
_HALVINGS = 64  # by ratio, they close any bracket of positive floats


class Solution(NamedTuple):
    """On p's support, φ'(p) less its origin is `levels`. `gaps` are the scores less the top."""

    p: Any
    levels: Any
    gaps: Any
    top: Any


def target(y: Any) -> Any:
    """The point of the simplex that y is a rounding of; NaN if there is none."""
    total = (kept := y.at_least(0)).sum()
    return kept / total.where((abs(total - 1) <= 2 * SLACK) & (y.min() >= -2 * SLACK), nan)


class Simplex:
    def __init__(self, formulas: SimplexFormulas, work: Pass, given: Sequence[Traced]) -> None:
        self.formulas, self.work, zero = formulas, work, work.zero
        wide = given[0] if given else zero
        constants = (
            work.evaluated(formulas.constants, given, wide.like(k), every=True) for k in range(5)
        )
        origin, edge, ceiling, bend, rate = (value for value, _ in constants)
        self.origin, self.ceiling, self.rate = map(zero.like, (origin, ceiling, rate))
        self.bend = zero.like(bend).at_least(-2).at_most(30).max()
        # Some formulas take the edge as a last parameter, and a parameter must be finite.
        self.given = [*given, edge.at_least(-zero.format.huge)]
        self.is_softmax = bool(self.rate.known)

    def at(self, name: str, *arrays: Any, **options: Any) -> Any:
        return self.work.at(getattr(self.formulas, name), self.given, *arrays, **options)

    def _roughly(self, name: str, *arrays: Any) -> tuple[Any, Any]:
        return self.work.evaluated(getattr(self.formulas, name), self.given, *arrays)

    def _steps(self, active: Any) -> Iterable[Any]:
        return repeat(active) if self.work.careful else range(_QUICK_STEPS)

    def _level(self, x: Any) -> Any:
        """Newton's steps on mass**bend, which is nearly straight, inside a bracket."""
        zero, bend = self.work.zero, self.bend.where(abs(self.bend) > 1e-6, 1e-6)
        full = self._roughly("lift", zero.like(1 - 2.0**-zero.bits))[0]
        start = (self.ceiling.where(self.ceiling < inf, full) - x).min()
        lowest = (self._roughly("lift", 1 / self.work.length)[0] - x).min()
        lo, hi, t, steps = (v.cell() for v in (lowest, start, start, zero))
        for _ in self._steps(lambda: steps.get() < _MOST_STEPS):
            p, fall = self._roughly("quick_response", x, t.get())
            mass, count = p.where(p > 0, 0).sum(), steps.get()
            lo.update(mass < 1, t.get())
            hi.update(no(mass < 1), t.get())
            newton = t.get() - mass * expm1(-bend * log(mass)) / (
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

    def _beside_a_barrier(self, x: Any, p: Any, level: Any) -> tuple[Any, Any]:
        """Where φ' is infinite at 1, an entry next to 1 is too coarse to tell the level. The level
        is the barrier at the sum of the others, and lies between any trial and what that gives."""
        is_top = p > 1 - 2.0**-4
        is_near = (p.where(is_top, 0).sum() > 0) & self.ceiling.equals(inf)
        self.work.doubt(is_near)
        if not self.work.careful:
            return p, level

        def told(t: Any) -> Any:
            rest = self._roughly("quick_response", x, t)[0]
            return self._roughly("barrier", rest.where((rest > 0) & no(is_top), 0).sum())[0]

        other, steps = told(level).at_most(level.format.huge), level.like(0).cell()
        lo, hi = level.at_most(other).cell(), level.at_least(other).cell()
        for _ in repeat(lambda: is_near & (steps.get() < _HALVINGS)):
            middle = lo.get().sqrt() * hi.get().sqrt()
            is_below = middle < told(middle)
            lo.update(is_below, middle)
            hi.update(no(is_below), middle)
            steps.set(steps.get() + 1)
        level = lo.get().where(is_near, level)
        others = self.at("response", x, level, among=is_near & no(is_top)).where(no(is_top), 0)
        # A last step in p, as the level may have too few digits for an entry at the edge.
        fall = self._roughly("quick_response", x, level)[1]
        fall, rest = fall.where((fall < 0) & no(is_top), 0), others.sum()
        nudge = 2.0 ** (-level.bits / 2)
        here, beyond = (self._roughly("barrier", rest * k)[0] for k in (1, 1 + nudge))
        slope = (beyond - here) / (rest * nudge)
        step = finite_or_zero((level - here) / (1 + slope * fall.sum()))
        others = (others + fall * step).at_least(0)
        return (1 - others.sum()).where(is_top, others).where(is_near, p), level

    def solve(self, scores: Any, origin: Any) -> Solution:
        """A row that is wholly masked gets NaN, and entries of +inf share the mass."""
        top = scores.max()
        gaps = less(scores, top)
        x = gaps - origin if origin.ir.each else gaps
        if self.is_softmax:
            weights = exp(x * self.rate)
            p, level = weights / weights.sum(), self.ceiling - _log_of_sum(weights) / self.rate
        else:
            level = self._level(x)
            p, fall = self.at("response", x, level), self._roughly("quick_response", x, level)[1]
            excess, fall = p.sum() - 1, fall.where(fall < 0, 0).at_least(-(2.0**100))
            self.work.doubt(abs(excess) > 2.0 ** (-3 - self.work.zero.bits / 2))
            # One more of Newton's steps, in p, where the level may have too few digits for it.
            p = (p - weighted(fall, finite_or_zero(excess / fall.sum()))).at_least(0).at_most(1)
            if self.formulas.barrier:
                p, level = self._beside_a_barrier(x, p, level)
        return Solution(p.where(top > -inf, nan), x + level, gaps, top)

    def simplex_map(self, theta: Any, masked: str = "raise") -> Any:
        p, _, _, top = self.solve(theta, self.origin)
        return p.where(no(top.equals(-inf)), 0) if masked == "zeros" else p

    def log_simplex_map(self, theta: Any, masked: str = "raise") -> Any:
        p, levels, gaps, top = self.solve(theta, self.origin)
        if self.is_softmax:
            found = (x := gaps * self.rate) - _log_of_sum(exp(x))
        else:
            self.work.doubt((p < p.tiny) & (levels > self.given[-1]) & (levels > -inf))
            found = log1p(-p.where(p <= 0.5, 0).sum()).where(p > 0.5, log(p))
        return found.where(top > -inf, top if masked == "zeros" else nan)

    def log_pull_back(self, theta: Any, v: Any) -> Any:
        """From the cotangent of log p. An entry that is exactly zero stays so."""
        p = self.simplex_map(theta, "zeros")
        if self.is_softmax:
            v = v.where(theta > -inf, 0)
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
            at_0, at_1 = (self._roughly("potential", p.like(k))[0] for k in (0, 1))
            rest = _log_of_sum(exp(gaps * self.rate)) / self.rate - at_1
            value = rest - weighted(self.work.length - 1, at_0)
        else:  # the Lagrangian, in which the rounding of p has no effect of the first order
            multiplier = (levels + self.origin).where(gaps.equals(0), -inf).max()
            heights = self.work.terms(self.formulas.potential, self.given, p)
            terms = (weighted(p, gaps) - heights).sum()
            value = terms + weighted(p.sum() - 1, multiplier)
        return (top + value).where(abs(top) < inf, top)

    def fenchel_young_loss(self, theta: Any, given: Any) -> Any:
        """D(y‖p), plus what the entries that rest at 0, at 1 or on a kink hold back."""
        (p, levels, _, top), y = self.solve(theta, self.origin), target(given)
        # An entry that has underflowed, or a vertical tangent, leaves only the definition.
        is_lost = (p < 2 * p.tiny) & ((p > 0) | (levels > self.given[-1]) | self.is_softmax)
        is_lost = is_lost | ((p > 1 - 2.0**-10) & self.ceiling.equals(inf))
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


def _log_of_sum(weights: Any) -> Any:
    """The largest weight is 1. It is kept out of the sum, so that a tail keeps its digits."""
    ties = weights.like(0).where(weights < 1, 1).sum()
    return log1p(weights.where(no(weights >= 1), 0).sum() + (ties - 1))
