# Written by bregkit; do not edit. Digest of the lines below: 4f409d42a8cf06fbcd88
# mypy: ignore-errors
"""Formulas that evaluate a module's formula of two points at points that are rounded.

Such a point is `Anchored`, so the forms still get the distance between the two with all its digits.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from math import inf
from typing import Any

from ..composite.driver import SKEW
from ..formulas.formula import Formula
from ..formulas.regions import Form, Region
from ..math.functions import exp, inside
from ..numbers.real import Truth, no
from ..numbers.tracked import Anchored, Tracked, select

_FAR = 2.0**100  # a ratio beyond this is in the same region as this one
_LOG_FAR = 64


def _mapped(
    formula: Formula, where: Callable[..., Truth], form: Callable[..., Any]
) -> list[Region]:
    """Both take the function that they replace as their first argument."""

    def forms(some: Sequence[Form]) -> list[Form]:
        return [wraps(own)(partial(form, own)) for own in some]

    return [
        Region(partial(where, r.where), *forms(r.forms), wide=forms(r.wide))
        for r in formula.regions
    ]


def _derived(name: str, of: Formula, regions: Sequence[Region], domain: str, *more: Any) -> Formula:
    options = {"domain": domain, "ulps": of.ulps, "nonnegative": of.nonnegative, "key": of.key}
    return Formula(name, of.arrays, [*of.parameters, *more], *regions, **options)


def _times(weight: Tracked, result: Any) -> Any:
    """For a positive weight. A form that is a constant may be infinite."""
    result = result[0] if isinstance(result, tuple) else result
    return (
        result if isinstance(result, int | float) and abs(result) in (0, inf) else weight * result
    )


def _one(like: Tracked) -> Anchored:
    return Anchored(like.value.like(1), sign=1)


def _of_ratio(
    near: Formula, far: Formula, is_analytic: bool, weighs: bool = False, along_q: bool = False
) -> Formula:
    """near(p/q, 1), and where q = 0 its limit `far` at 1. If it `weighs`, times q or p.

    Where both are 0, a slope is taken along the axis of p, or `along_q`.
    """

    def divisor(p: Tracked, q: Tracked) -> Tracked:
        return select((p == 0) & (q == 0), 1, q) if along_q else q

    def is_usual(where: Callable[..., Truth], p: Tracked, q: Tracked, *a: Tracked) -> Truth:
        """If all positive ratios are in one region, no division is needed to find it."""
        return inside(p, 0, inf) & inside(q, 0, inf) & where(p, _one(p), *a)

    def is_inside(where: Callable[..., Truth], p: Tracked, q: Tracked, *a: Tracked) -> Truth:
        q = divisor(p, q)
        ratio = select(p > q * _FAR, _FAR, select((p > 0) & (p * _FAR < q), 1 / _FAR, p / q))
        is_allowed = inside(q, 0, inf) & (p >= 0) & (p < inf)
        return is_allowed & where(Tracked(ratio.value), _one(p), *a)

    def of_ratio(form: Form, p: Tracked, q: Tracked, *a: Tracked) -> Any:
        q = divisor(p, q)
        found = form(Anchored.at(p / q, (p - q) / q, sign=1), _one(p), *a)
        return _times(q, found) if weighs else found

    def is_beyond(where: Callable[..., Truth], p: Tracked, q: Tracked, *a: Tracked) -> Truth:
        return (q == 0) & (p >= 0) & (p < inf) & where(_one(p), *a)

    def beyond(form: Form, p: Tracked, q: Tracked, *a: Tracked) -> Any:
        found = form(_one(p), *a)
        return _times(p, found) if weighs else found

    empty = [Region(lambda p, q, *_: (p == 0) & (q == 0), lambda *_: 0)] if weighs else []
    regions = [*_mapped(near, is_inside, of_ratio), *empty, *_mapped(far, is_beyond, beyond)]
    regions = _mapped(near, is_usual, of_ratio)[:1] * is_analytic + regions
    return _derived(f"f_{near.name}", near, regions, "the domain [0, oo) of an f-divergence")


def _in_logarithms(of: Formula, k: int | None) -> Formula:
    """Of u = log p and w = log q: a term, or for k = 0 or 1 a slope times p or times q."""

    def is_inside(where: Callable[..., Truth], u: Tracked, w: Tracked, *a: Tracked) -> Truth:
        p, q = scaled(u, w, _LOG_FAR)
        return where(Tracked(p.value), Tracked(q.value), *a)

    def scaled(u: Tracked, w: Tracked, reach: float) -> tuple[Tracked, Tracked]:
        """p and q in the same ratio, with q = 1 unless it is 0."""
        has_both = (u > -inf) & (w > -inf)
        gap = select(has_both, u, 0) - select(has_both, w, 0)
        if reach < inf:
            gap = select(gap > reach, reach, select(gap < -reach, -reach, gap))
        return select(u > -inf, exp(gap), 0), select(w > -inf, Tracked(u.value.like(1)), 0)

    def rescaled(form: Form, u: Tracked, w: Tracked, *a: Tracked) -> Any:
        size = (u, w)[k] if k is not None else select(w > -inf, w, u)
        weight = select(size > -inf, exp(select(size > -inf, size, 0)), 0)
        return _times(weight, form(*scaled(u, w, inf), *a))

    empty = [] if k is None else [Region(lambda *x: x[k] == -inf, lambda *_: 0)]
    regions = [*empty, *_mapped(of, is_inside, rescaled)]
    return _derived(f"{of.name}_in_logarithms", of, regions, of.domain)


@dataclass(frozen=True)
class Ratio:
    """The terms q·d(p/q ‖ 1) of an f-divergence, and their slopes.

    A "tangent" is the height of φ's tangent at 0. A "far" formula has its first point at infinity.
    """

    divergence: Formula
    slope_change: Formula
    tangent_change: Formula
    far_slope_change: Formula
    far_tangent_change: Formula
    far_slopes_by: Sequence[Formula]  # for each parameter a, the limit of ∂φ'/∂a
    is_analytic: bool  # whether φ has one formula on the whole positive line

    @cached_property
    def terms(self) -> Formula:
        return _of_ratio(self.divergence, self.far_slope_change, self.is_analytic, weighs=True)

    @cached_property
    def by_p(self) -> Formula:
        return _of_ratio(self.slope_change, self.far_slope_change, self.is_analytic)

    @cached_property
    def by_q(self) -> Formula:
        return _of_ratio(
            self.tangent_change, self.far_tangent_change, self.is_analytic, along_q=True
        )

    @cached_property
    def in_logarithms(self) -> list[Formula]:
        """The terms, and their slopes in log p and in log q."""
        slopes = (_in_logarithms(of, k) for k, of in enumerate((self.by_p, self.by_q)))
        return [_in_logarithms(self.terms, None), *slopes]


def _to_mixture(of: Formula, k: int) -> Formula:
    """of(x, m) times the weight of x in m. x is p if k is 0, or q; it is the first array."""

    def mixture(x: Tracked, y: Tracked, s: Tracked) -> tuple[Tracked, Tracked, Tracked]:
        own, other = (s, 1 - s) if k else (1 - s, s)
        return own * x + other * y, own, other

    def between(x: Tracked, y: Tracked, s: Tracked) -> Tracked:
        """The rounded m, kept from passing either point."""
        m, lo, hi = Tracked(mixture(x, y, s)[0].value), select(x < y, x, y), select(x < y, y, x)
        return select(m < lo, lo, select(m > hi, hi, m))

    def has_merged(x: Tracked, y: Tracked, *a: Tracked) -> Truth:
        """The rounded m has reached a point, and would take that one's region."""
        m = between(x, y, a[-1])
        return ((m == x) ^ (m == y)) & (abs(m) < inf)

    def undecided(x: Tracked, *_: Tracked) -> Tracked:
        return Tracked(x.value.like(0), abs=x.value.rough.like(inf))

    def is_usual(where: Callable[..., Truth], x: Tracked, y: Tracked, *a: Tracked) -> Truth:
        """The first region has both points on one stretch, and so m too."""
        return where(x, y, *a[:-1])

    def is_inside(where: Callable[..., Truth], x: Tracked, y: Tracked, *a: Tracked) -> Truth:
        return no(has_merged(x, y, *a)) & where(x, between(x, y, a[-1]), *a[:-1])

    def weighed(form: Form, x: Tracked, y: Tracked, *a: Tracked) -> Any:
        m, own, other = mixture(x, y, a[-1])
        return _times(own, form(Anchored.at(x, other * (x - y)), Anchored.at(m, None), *a[:-1]))

    regions = [*_mapped(of, is_usual, weighed)[:1], *_mapped(of, is_inside, weighed)]
    regions.append(Region(has_merged, undecided))
    derived = _derived(f"skewed_{of.name}_{k}", of, regions, of.domain, SKEW)
    derived.arrays = of.arrays[:: -1 if k else 1]
    return derived


@dataclass(frozen=True)
class Skewed:
    """For p and for q: its term of the skewed Jensen divergence, and the slope in it."""

    divergence: Formula
    slope_change: Formula

    @cached_property
    def terms(self) -> list[Formula]:
        return [_to_mixture(self.divergence, k) for k in range(2)]

    @cached_property
    def slopes(self) -> list[Formula]:
        return [_to_mixture(self.slope_change, k) for k in range(2)]
