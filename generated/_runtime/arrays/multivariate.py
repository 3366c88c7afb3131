# Written by bregkit; do not edit. Digest of the lines below: f8379e63df5049624d53
# mypy: ignore-errors
"""A joint or a summed potential's functions on traced arrays, and the primitives for gradients."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import inf, nan
from types import SimpleNamespace
from typing import Any

from ..derivatives.primitives import Maximum
from ..derivatives.tangents import ParameterTangent, Tangent
from ..numbers.real import Truth, no
from ..numbers.tracked import Tracked
from . import programs
from .ascent import floor, response
from .formulas import Pass, everywhere, less, somewhere, weighted
from .maximisers import Maximisers, unit_length
from .primitives import OnTape
from .programs import Signature as Signature
from .rows import Attempt
from .simplex import target
from .traced import Traced

_ORDERS = "potential", "slope", "metric"
_BOOLE = 7 / 90, 32 / 90, 12 / 90, 32 / 90, 7 / 90


def _along(p: Any, u: Any) -> Any:
    """The projection of u on the line through p."""
    return (unit := unit_length(p)) * (unit * u).sum()


def _unmasked(p: Any, u: Any) -> Any:
    """The derivatives of F fade faster at a mask than a direction u can grow there."""
    return u.where((p > -inf) | (abs(u) < inf), 0)


class Multivariate(OnTape):
    def __init__(self, table: Any, work: Pass, given: Sequence[Traced]) -> None:
        self.rows, self.work, self.given = Maximisers(table, work, given), work, given
        self.space, self.knots = table.space, table.space.has_moving_knots
        if table.symmetry == "scale":
            self.null_part = _along

    def value(self, name: str, *arguments: Any) -> Any:
        """The function of this name."""
        if name == "entropy":
            return -self.rows.at("potential", *arguments)
        if name == "metric":
            return self._metric(*arguments)
        return getattr(self.rows, name, partial(self.rows.at, name))(*arguments)

    def _metric(self, p: Any) -> Any:
        if self.space.size:
            return self.rows.at("metric_times", p, self.units)
        is_own = self.units > 0
        others = self.rows.at("metric_times", p, self.units, gain=0, among=no(is_own))
        return self.rows.at("curvature", p).where(is_own, others)

    def _slope(self, w: Any, attempt: Any, *points: Any) -> Any:
        """w times `attempt(*points)`. Where that fails, at an end of the domain, a careful pass
        takes it just inside."""
        found, among = attempt(*points), no(w.equals(0))
        is_lost = abs(found.value).equals(inf)
        self.work.doubt(among & is_lost)
        if self.work.careful and not self.rows.is_unbounded:
            format, moved, at_end = self.work.format, [], False
            for x in points:
                step = (abs(x) * 2.0 ** (1 - format.bits)).at_least(format.tiny)
                low, high = (x.equals(self.work.rounded(end)) for end in self.rows.ends(x))
                moved.append((x + step).where(low & (x > -inf), (x - step).where(high, x)))
                at_end = at_end | somewhere(low | high)
            inside = attempt(*moved)
            taken = at_end & (is_lost | no(found.settled)) & (abs(inside.value) < inf)
            settled = found.settled | (at_end & inside.settled)
            found = Attempt([inside.value.where(taken, found.value)], settled)
        return weighted(w, self.rows.kept(found, among))

    def gradient(self, p: Any) -> Any:
        return self.rows.at("mirror_map", p, gain=0)

    def weighted_gradient(self, p: Any, w: Any) -> Any:
        return self._slope(w, partial(self.rows.attempt, "mirror_map", gain=0), p)

    def _rise(self, name: str, share: float, p: Any, q: Any) -> Attempt:
        """The change of ∇F over the last `share` of the way from q to p.

        With no wider type, close points leave the difference too few digits. Then it is the
        integral of the Hessian, if two rules agree on that and there is no kink on the way.
        """
        found, zero = self.rows.attempt(name, p, q), self.work.zero
        if not self.work.careful or zero.format is not self.work.format:
            return found
        h = less(p, q) * share
        ys = [self.rows.roughly("metric_times", p - h * (k / 4), h) for k in range(5)]
        boole = sum((y * weight for y, weight in zip(ys, _BOOLE, strict=True)), zero)
        simpson, noise = (ys[0] + ys[2] * 4 + ys[4]) / 6, 2.0 ** (10 - zero.bits)
        is_smooth = abs(boole - simpson) <= abs(boole).max() * noise * 16
        is_whole = abs(boole - found.value) <= abs(self.rows.roughly("mirror_map", p)).max() * noise
        is_better = everywhere(is_smooth & is_whole)
        return Attempt([boole.where(is_better, found.value)], found.settled | is_better)

    def weighted_rise(self, p: Any, q: Any, w: Any) -> Any:
        return self._slope(w, partial(self._rise, "gap", 1), p, q)

    def weighted_rise_from_middle(self, p: Any, q: Any, middle: Any, w: Any) -> Any:
        return self._slope(w, partial(self._rise, "half_gap", 0.5), p, q)

    def _pull(self, q: Any, p: Any) -> Attempt:
        if not self.space.bottomless:
            return self.rows.attempt("pull", q, p)
        ulps = self.rows.table.formulas["pull"].ulps  # whose q - p is NaN at a common mask
        u = _unmasked(q, less(q, p))
        return self.rows.attempt("metric_times", q, u, normwise=True, ulps=ulps)

    def weighted_hessian_difference(self, q: Any, p: Any, w: Any) -> Any:
        return self._slope(w, self._pull, q, p)

    def _linear(self, name: str, p: Any, *directions: Any) -> Any:
        """A formula that is linear in the last direction."""
        used = self.work.zero.like(0).where(everywhere(directions[-1].equals(0)), 1)
        return self._slope(used, lambda p: self.rows.attempt(name, p, *directions, gain=0), p)

    def hessian(self, p: Any, u: Any) -> Any:
        return self._linear("metric_times", p, _unmasked(p, u) if self.space.bottomless else u)

    def score_transposed(self, q: Any, v: Any) -> Any:
        return self.hessian(q, v - weighted(v.sum(), q))

    def third(self, p: Any, u: Any, v: Any) -> Any:
        return self._linear("metric_slope", p, u, v)

    def natural_gradient(self, p: Any, g: Any) -> Any:
        return self.rows.at("natural_gradient", p, g, gain=0)

    def by_parameters(self, chosen: Sequence[int], order: int, p: Any, *u: Any) -> list[Any]:
        w, directions = (self.work.zero.like(1), u) if order == 2 else (u[0], ())
        w = _unmasked(p, w) if order == 1 else w.where(self.work.positions.equals(0), 0)
        at = partial(self.rows.at, gain=0, among=no(w.equals(0)))
        changes = (at(f"{_ORDERS[order]}_by_{k}", p, *directions) for k in chosen)
        return [
            self.to_parameter(w, x, self.given[k]) for k, x in zip(chosen, changes, strict=True)
        ]

    def _rests(self, p: Any, simplex: bool) -> Truth:
        """The entries at an end or at a kink, also after a rounding to the type of the data."""
        rows, rests = self.rows, p.equals(0) & simplex
        kinks = rows.numbers(self.space.kinks, [p]) if self.space.kinks else []
        for knot in *map(rows.assembled, rows.box), *kinks:
            rests = rests | p.equals(knot) | p.equals(self.work.rounded(knot))
        return rests

    def by_knots(self, best: Maximum, chosen: Sequence[int], v: Any) -> list[Any]:
        """No formula says how fast they move, so a point that they may carry gives NaN."""
        is_carried = somewhere(self._rests(best.point, False)) & no(v.equals(0))
        self.work.doubts.append(is_carried)
        change = v.like(nan).where(is_carried, 0)
        return [self.to_parameter(v.like(1), change, self.given[k]) for k in chosen]

    def sided_gradient(self, p: Any) -> Any:
        """It only weighs the NaN of `by_knots`."""
        return p.like(inf)

    def _solved(self, p: Any, v: Any, normal: Any, simplex: bool = False) -> tuple[Any, Any]:
        """From a maximiser p to its θ, and to the level of its constraint."""
        rests = self._rests(p, simplex)
        u, level, settled = response(self.rows, p, v, normal, rests)
        # With one free entry or none, a point of the simplex stays where it is.
        stays = everywhere(v.equals(0)) | ((p.like(0).where(rests, 1).sum() < 2) & simplex)
        # The kinks of a joint potential are not listed, and p may lie on one.
        settled = settled & (bool(self.space.kinks) or not self.rows.table.smoothed)
        self.work.doubts.append(no(settled | stays) & everywhere(p.equals(p)))
        return u.where(no(stays), 0), level.where(no(stays), 0)

    def _response(self, p: Any, v: Any) -> Any:
        """Where no entry rests, it is the inverse of the Hessian."""
        if self.work.careful or self.rows.table.smoothed:
            return self._solved(p, v, self.work.zero)[0]
        self.work.doubt(self._rests(p, False))
        return self.natural_gradient(p, v)

    def _on_simplex(self, point: Any) -> Maximum:
        def moved(p: Any, v: Any) -> Any:
            return self._solved(p, v, p.like(1), True)[0]

        return Maximum(point, moved, simplex=True)

    def maximum(self, name: str, x: Any) -> Maximum:
        rows = self.rows
        if name.startswith("simplex"):
            return self._on_simplex(x if name == "simplex_map" else rows.simplex_map(x))
        p = rows.primal(x)
        if name == "conjugate" or not rows.symmetry:
            return Maximum(p, self._response)
        at_zero = rows.at_zero(x)  # of all the maximisers, it is the one with F(p) = 0

        def constraint(_: Tangent, da: ParameterTangent) -> Tangent:
            return da.value(p).linear(lambda v: (-v.sum() / x.sum()).where(at_zero, 0))

        normal = x.where(at_zero, rows.flat(p))
        return Maximum(p, lambda p, v: self._solved(p, v, normal)[0], constraint=constraint)

    def step(self, p: Any, g: Any, step: Any, simplex: bool) -> Maximum:
        rows, best = self.rows, self.rows.mirror_step(p, g, step, simplex)
        if simplex or not rows.symmetry:
            return self._on_simplex(best) if simplex else Maximum(best, self._response)
        known: dict[Any, Any] = {}

        def solved(k: int, v: Any) -> Any:
            """One solve serves the response and the constraint."""
            if v.ir not in known:
                known[v.ir] = self._solved(best, v, rows.flat(p))
            return known[v.ir][k]

        def constraint(dp: Tangent, _: ParameterTangent) -> Tangent:
            """A flat F steps in a plane through p. If it is flat along rays, the plane turns."""
            if rows.symmetry == "shift" or not dp:
                return dp.linear(solved, 1)
            gap = weighted(best, rows.pushed(p, g, step, False) - self.gradient(best))
            turn: Tangent = dp * -(gap.sum() / (p * best).sum())
            return dp.inner(self, 2 * p - best).linear(solved, 1) + turn.through(solved, 0)

        return Maximum(best, lambda _, v: solved(0, v), constraint=constraint)

    def projection(self, p: Any) -> Maximum:
        return self._on_simplex(self.rows.project(p))

    def target(self, y: Any) -> Any:
        return target(y)

    def logarithms(self, theta: Any) -> Any:
        rows, positions = self.rows, self.work.positions
        (p, _, faint, *_), logs = rows.logs(theta)
        p = p.where(no(theta.max().equals(-inf)), 0)
        best, inside = self._on_simplex(p), p.at_least(floor(rows))
        pivot = positions.equals(positions.where(p.equals(p.max()), -1).max())

        def balanced(u: Any) -> Any:
            """A shift of θ has no effect, so the entry in which most cancels is minus the rest."""
            return (-u.where(no(pivot), 0).sum()).where(pivot, u)

        def pull_back(v: Any) -> Any:
            """A faint entry moves with its own θ less that of the pivot, and less what the change
            of p does to the gap between their slopes."""
            w = balanced((v / rows.tail("rate", p, logs)).where(faint, 0))
            u = v / p - self.hessian(inside, w)
            u = (u - u.where(pivot, 0).sum()).where(no(p.equals(0)), 0)
            return w + balanced(best.response(p, u))

        def by_parameters(chosen: Sequence[int], u: Any) -> list[Any]:
            usual = self.by_parameters(chosen, 1, p, u.where(no(faint), 0))
            changes = ((rows.tail(f"slope_by_{k}", p, logs), self.given[k]) for k in chosen)
            tails = (self.to_parameter(u.where(faint, 0), *pair) for pair in changes)
            return [x + y for x, y in zip(usual, tails, strict=True)]

        return SimpleNamespace(
            to_theta=lambda u: u,
            pull_back=pull_back,
            by_parameters=by_parameters,
            by_knots=lambda _, chosen, v: self.by_knots(best, chosen, v),
        )


def _cases(
    tables: Mapping[str, Any], work: Pass, given: Sequence[Traced], _: float
) -> Iterator[tuple[Truth, OnTape]]:
    """A value of the parameters at which the formula is 0/0 has a potential of its own."""
    left: Any = work.zero <= 0
    for holds, table in *tables["_ROWS"].cases, (lambda *_: True, tables["_ROWS"]):
        for __ in (taken := left & holds(*map(Tracked, given))).when():
            yield taken, Multivariate(table, work, given)
        left = left & no(taken)


program = partial(programs.program, cases=_cases)
