# Written by bregkit; do not edit. Digest of the lines below: 0b4c5fc058b4066458fc
# mypy: ignore-errors
"""The functions of a joint or a summed potential that maximise, on traced arrays.

A row at which Newton's steps fail, as at a kink, gives NaN and raises a doubt.
"""

from functools import cached_property
from math import inf, log, nan
from typing import Any

from ..math import elementary
from ..numbers.real import Truth, no
from .ascent import Solution, floor, maximised
from .formulas import everywhere, finite_or_zero, less, somewhere, weighted
from .rows import Attempt, Rows
from .simplex import target

_TAIL_STEPS = 3  # an entry underflows where its slope is all but linear in its logarithm


def unit_length(p: Any) -> Any:
    p = p / abs(p).max()
    return p / (p * p).sum().sqrt()


class Maximisers(Rows):
    @cached_property
    def inner(self) -> Any:
        """A point inside the domain. An end may move with the variables before it."""
        row = [self.zero.like(nan)] * (self.space.size or 1)
        for k in range(len(row)):
            lo, hi = self.numbers(self.space.ends, row)[2 * k : 2 * k + 2]
            above, below = lo + abs(lo).at_least(1), hi - abs(hi).at_least(1)
            bounded = (lo * 0.5 + hi * 0.5).where(hi < inf, above)
            row[k] = bounded.where(lo > -inf, below.where(hi < inf, 1))
        return self.assembled(row)

    def flat(self, p: Any) -> Any:
        return p if self.symmetry == "scale" else self.zero.like(bool(self.symmetry))

    def at_zero(self, theta: Any) -> Truth:
        """Where a shift changes F, and so can bring it to zero."""
        return (abs(theta.sum()) > abs(theta).sum() * 2.0**-16) & (self.symmetry == "shift")

    def roughly(self, name: str, *xs: Any) -> Any:
        return self.attempt(name, *xs, gain=0).value

    def _start(self, theta: Any) -> Any:
        """Under scaling, the steps keep ⟨θ, p⟩ as it was, so that must be positive if it can be."""
        if self.symmetry != "scale":
            return self.inner
        lo, hi = map(self.assembled, self.box)
        direction = finite_or_zero(theta) / abs(finite_or_zero(theta)).max()
        ray, level = direction.at_least(lo).at_most(hi), (direction * self.inner).sum()
        rise = (ray * ray).sum()
        start = ray + self.inner * (rise / (2 * (rise - level)))
        return start.where((level <= 0) & (rise > 0), self.inner)

    def _solved(self, theta: Any, exact: bool) -> Attempt:
        """It `applies` unless there is no maximiser. If `exact`, ∇F(p) is θ."""
        normal = theta if self.symmetry else self.zero
        p, _, _, found, accurate = maximised(
            self, theta, self._start(theta), normal, False, not exact
        )
        if not self.symmetry:
            return Attempt([p.where(found, nan)], found & accurate)
        # Along the flat direction, ⟨θ, p⟩ - F(p) has this slope.
        rise = weighted(self.flat(p), theta - self.roughly("mirror_map", p)).sum()
        rounding = abs(weighted(self.flat(p), theta)).sum() * 2.0 ** (7 - self.work.format.bits)
        tilted = found & (abs(rise) > rounding)
        apex = everywhere(theta.equals(0)) | (tilted & (rise < 0))
        apex = apex & (self.symmetry == "scale" and not exact)
        if self.symmetry == "scale":
            p = unit_length(p)
        else:
            height = self.attempt("potential", p).value / theta.sum()
            p = p - height.where(self.at_zero(theta), p.sum() / self.work.length)
        p = p.where(found & no(tilted), nan).where(no(apex), 0)
        return Attempt([p], (found & accurate) | apex, no(tilted) | apex)

    def _beyond(self, closed: Attempt, theta: Any) -> Truth:
        """The rows outside the known dual domain by more than their rounding. A maximiser could
        still lie at an end of the domain or at a kink, so there must be none."""
        is_smooth = not (self.space.kinks or self.table.smoothed or self.symmetry == "scale")
        if not (is_smooth and self.is_unbounded):
            return False
        centre, format = self.roughly("mirror_map", self.inner), self.work.format
        share = (self.work.length * 2.0 ** (9 - format.bits)).at_most(2.0**-7)
        inwards = self.attempt("inverse", theta + (centre - theta) * share)
        return no(closed.applies | inwards.applies) & (abs(theta).max() < 2.0 ** (format.bias // 2))

    def maximiser(self, theta: Any, exact: bool = False, among: Truth = True) -> Attempt:
        """By a closed form, and by Newton's steps in the rows where there is none."""
        missing = no(among & everywhere(theta.equals(theta)))
        if "inverse" not in self.table.formulas:
            found = self._solved(theta.where(no(missing), nan), exact)
            return found._replace(settled=found.settled | missing)
        closed = self.attempt("inverse", theta)
        if not self.work.careful:
            return Attempt(closed.values, closed.settled | missing)
        beyond = self._beyond(closed, theta)
        left = no(closed.settled | missing | beyond)
        (p,), settled, exists = self._solved(theta.where(left, nan), exact)
        is_found = left & (settled | no(closed.applies))
        p = p.where(is_found, closed.value.where(closed.applies, nan))
        return Attempt([p], settled | no(left), exists & no(beyond))

    def inverse_mirror_map(self, theta: Any) -> Any:
        return self.kept(self.maximiser(theta, True))

    def primal(self, theta: Any) -> Any:
        return self.kept(self.maximiser(theta))

    def height(self, theta: Any, p: Any, among: Truth = True) -> Any:
        """⟨θ, p⟩ - F(p), where a zero wins over an infinity."""
        pairing = weighted(p, theta).where(no(theta.equals(0)), 0).sum()
        return pairing - self.at("potential", p, among=among, gain=0)

    def conjugate(self, theta: Any) -> Any:
        closed = Attempt([self.zero], False)
        if "conjugate" in self.table.formulas:
            closed = self.attempt("conjugate", theta)
            if not self.work.careful:
                return self.kept(closed)
        best = self.maximiser(theta, among=(left := no(closed.settled)))
        height = self.height(theta, self.kept(best), left).where(best.applies, inf)
        return height.where(left, closed.value)

    def pushed(self, p: Any, g: Any, step: Any, simplex: bool) -> Any:
        """∇F(p) + step·g. On the simplex, a common offset of g must not round the slopes."""
        slope, step = self.at("mirror_map", p), p.like(step)
        if simplex:
            side = p.like(1).where(step > 0, -1)
            g = g - side * finite_or_zero((g * side).where(abs(g) < inf, -inf).max())
        push = weighted(step, g).where(g.equals(g), nan)
        return slope.where(abs(slope).equals(inf) & push.equals(push), slope + push)

    def mirror_step(self, p: Any, g: Any, step: Any, simplex: bool) -> Any:
        if simplex:
            return self.simplex_map(self.pushed(p, g, step, True))
        if "step" in self.table.formulas:
            closed = self.attempt("step", p, g, extras=[step])
            if not self.work.careful:
                return self.kept(closed)
            rest = self.maximiser(self.pushed(p, g, step, False), among=no(closed.settled))
            return closed.value.where(closed.settled, self.kept(rest))
        # A flat F steps across its flat direction.
        theta, (lo, hi) = self.pushed(p, g, step, False), self.ends(p)
        start = p if self.symmetry else p.where((p > lo) & (p < hi), self.inner)
        return self._judged(theta, maximised(self, theta, start, self.flat(p)))

    def _judged(self, theta: Any, best: Solution, among: Truth = True) -> Any:
        found = Attempt([best.p.where(best.found, nan)], best.found & best.accurate)
        return self.kept(found, among & everywhere(theta.equals(theta)))

    def _on_simplex(self, theta: Any) -> tuple[Solution, Any, Any]:
        """With θ less its largest entry, and that entry. A row that is wholly masked gets NaN."""
        if not self.table.has_simplex:
            raise ValueError("the domain does not contain the simplex")
        top, one = theta.max(), self.zero.like(1)
        below = less(theta, top).where(top > -inf, nan)
        live = one.where(below > -inf, 0)
        start = live / live.sum()
        # One entry that is left takes all the mass, and equal ones of a sum share it.
        is_plain = live.sum().equals(1)
        if not self.space.size:
            is_plain = is_plain | everywhere(below.equals(0) | below.equals(-inf))
        is_plain = is_plain & everywhere(below.equals(below))
        best = maximised(self, aim := below.where(no(is_plain), nan), start, one, True)
        p = start.where(is_plain, self._judged(aim, best))
        return best._replace(p=p, faint=best.faint & no(is_plain)), below, top

    def simplex_map(self, theta: Any, masked: str = "raise") -> Any:
        best, _, top = self._on_simplex(theta)
        return best.p.where(no(top.equals(-inf)), 0) if masked == "zeros" else best.p

    def project(self, p: Any) -> Any:
        return self.simplex_map(self.at("mirror_map", p))

    def simplex_conjugate(self, theta: Any) -> Any:
        best, below, top = self._on_simplex(theta)
        return (top + self.height(below, best.p)).where(abs(top) < inf, top)

    def fenchel_young_loss(self, theta: Any, given: Any) -> Any:
        """D(y‖p), which does not cancel, and what the entries outside the support add."""
        (best, below, _), y = self._on_simplex(theta), target(given)
        p, is_lost = best.p, somewhere(best.faint & (y > 0))
        gap = below - self.roughly("mirror_map", p)
        level = gap.where(p.equals(p.max()), -inf).max()
        held = ((level - gap).at_least(0) * y).where(p.equals(0) & (y > 0), 0).sum()
        loss = self.at("divergence", y, p, among=no(is_lost)) + held
        is_lost = is_lost | no(loss < inf)
        direct = self.height(below, p, is_lost) - self.height(below, y, is_lost)
        return direct.at_least(0).where(is_lost, loss)

    def tail(self, name: str, p: Any, logs: Any) -> Any:
        """A formula of the entries that have these logarithms, while the sums are those of p."""
        return self.roughly(f"tail_{name}", p.at_least(floor(self)), logs)

    def logs(self, theta: Any) -> tuple[Solution, Any]:
        """With the logarithms of the entries that are faint, each the root of its own slope."""
        best, below, _ = self._on_simplex(theta)
        logs, aim = self.zero.like(log(floor(self))), below - best.multiplier
        for _ in range(_TAIL_STEPS):
            step = (aim - self.tail("slope", best.p, logs)) / self.tail("rate", best.p, logs)
            logs = logs + step.where(best.faint, 0)
        is_root = abs(step) <= abs(logs) * 2.0 ** (-self.work.format.bits / 2)
        self.work.doubts.append(best.faint & no(is_root))
        return best, logs

    def log_simplex_map(self, theta: Any, masked: str = "raise") -> Any:
        best, logs = self.logs(theta)
        p = elementary.exp(logs).where(best.faint, best.p)
        near_one = elementary.log1p(-p.where(p <= 0.5, 0).sum())
        found = logs.where(best.faint, near_one.where(p > 0.5, elementary.log(p)))
        return found.where(no(theta.max().equals(-inf)), -inf) if masked == "zeros" else found
