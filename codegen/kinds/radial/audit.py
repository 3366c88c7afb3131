"""Measures a kernel's functions against ball arithmetic, on small samples of every scale."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, product
from random import Random
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from flint import arb, ctx

from bregkit.codegen.audit.errors import Audit, Error, entries, floor, settled, ulps
from bregkit.codegen.audit.reference import Curve, Jet
from bregkit.codegen.kinds.separable.functions import ULPS
from bregkit.codegen.stabilise import samples
from bregkit.symbolic.expressions import evaluator
from bregkit.symbolic.radial.kernel import Kernel

_DIVERGENCE_ULPS, _GRADIENT_ULPS = 2048, 32
_SPREADS = ((-2, 2), (-2, 2), (-5, 5), (-30, -5), (4, 12))


class Mean(NamedTuple):
    """Of k or k', times (x - y)/r and r^power, over the pairs of two samples on a line."""

    order: int = 0
    power: int = 0
    samples: tuple[int, int] = (0, 1)

    def term(self, k: Jet, gap: Any) -> Any:
        value = k(self.order, abs(gap)) * (abs(gap) ** self.power if self.power else 1)
        return -value if self.order and not self.power and gap < 0 else value


_THREE = Mean(samples=(0, 0)), Mean(samples=(1, 1)), Mean()
_RATIOS = "log_field", "score", "mean_shift"
# Each function from its means. The first sample has one point, except in a divergence.
DEFINITIONS: dict[str, tuple[Sequence[Mean], Callable[..., Any]]] = {
    "gram": ([Mean()], lambda v: v),
    "field": ([Mean()], lambda v: v),
    "log_field": ([Mean()], arb.log),
    "force": ([Mean(1)], lambda p: p),
    "score": ([Mean(1), Mean()], lambda p, v: p / v),
    "mean_shift": ([Mean(1), Mean(1, -1)], lambda p, s: -p / s),
    "mmd2": (_THREE, lambda u, v, c: u + v - 2 * c),
    "cauchy_schwarz_divergence": (_THREE, lambda u, v, c: (u * v / (c * c)).log()),
}


def _slope(f: Callable[[Any], Any], x: Any, share: float = 0.5) -> Any:
    """A central difference, in a ball that holds both one-sided ones. It takes this share of the
    working digits for its step."""
    step = (abs(x.mid()) if x.mid() != 0 else arb(1)) * arb(2) ** -int(ctx.prec * share)
    before, here, after = f(x - step), f(x), f(x + step)
    return (after - before + (after + before - 2 * here) * arb(0, 1)) / (2 * step)


def _partials(f: Callable[..., Any], xs: Sequence[Any]) -> list[Any]:
    def along(i: int, x: Any) -> Any:
        return f(*xs[:i], x, *xs[i + 1 :])

    return [_slope(partial(along, i), x) for i, x in enumerate(xs)]


def _sums(mean: Mean, jet: Callable[..., Jet], points: Any, given: Any, count: int) -> Any:
    """The mean, then the first `count` of its derivatives in the points and the parameters. Under
    each is the sum of the sizes of its terms and of what a rounding of each distance adds."""
    (first, second), total = (points[k] for k in mean.samples), sum(map(len, points))
    found = np.full((2, 1 + count), arb(0))

    def term(gap: Any, *parameters: Any) -> Any:
        return mean.term(jet(*parameters), gap)

    def terms(i: int, j: int, gap: Any) -> Any:
        row = np.full(1 + total + len(given), arb(0))
        row[0] = term(gap, *given)
        if count and gap != 0:
            row[1 + i] = _slope(lambda t: term(t, *given), gap)
            row[1 + j] = -row[1 + i]
        if count > total:
            row[1 + total :] = _partials(partial(term, gap), given)
        return row[: 1 + count]

    starts = (k * len(points[0]) for k in mean.samples)
    for (i, p), (j, q) in product(*map(enumerate, (first, second), starts)):
        row = terms(i, j, p - q)
        moved = _slope(partial(terms, i, j), p - q, 0.25) * (p - q) if p != q else 0
        found += row, abs(row) + abs(moved)
    return found / (len(first) * len(second))


def _top(balls: Any) -> Any:
    return max(map(arb, np.ravel(balls)), key=arb.mid)


def _truth(name: str, *inputs: Any) -> Any:
    """The function and its derivatives; under them, the sizes of which their bounds are ulps."""
    (means, f), (m, n) = DEFINITIONS[name], map(len, inputs[1])
    sums, sizes = np.stack([_sums(mean, *inputs) for mean in means], 1)
    rates = np.array(_partials(f, sums[:, 0]))
    true, terms = np.r_[f(*sums[:, 0]), rates @ sums[:, 1:]], abs(rates[:, None] * sums)
    scales = abs(rates) @ sizes
    if name in _RATIOS:  # their derivatives are divided by a mean, which has its own error
        scales[1:] += terms[:, 1:].sum(0) * (sizes[:, 0] / abs(sums[:, 0]))[-1]
        scales[1:] += abs(sums[-1, 1:] / sums[-1, 0]) * scales[0] * (len(means) - 1)
    ends = [0, 1, 1 + m, *range(1 + m + n, 2 + m + n + len(inputs[2]))]
    for own in (slice(*pair) for pair in pairwise(ends) if pair[0] < len(true)):
        scales[own] = _top(scales[own])
        if len(means) == 3 and (top := _top(terms[:, own])) > 0:
            # The means may cancel at no cost. Only the condition number of one of them counts.
            condition = _top(abs(rates[:, None]) * sizes[:, own]) / top if own.start else 0
            least = top * abs(true[0]) / _top(terms[:, 0]) if own.start > m + n else 0
            scales[own] = _top([*abs(true[own]), least]) * condition
    return np.stack([true, scales])


def _jets(kernel: Kernel, curve: Curve) -> Callable[..., Jet]:
    """From the parameters to k and its derivatives, with the limit at distance zero."""
    peak, symbols = kernel.at_zero, [*curve.case.ranges]
    at_zero = evaluator(peak, symbols) if not peak.has(math.inf, -math.inf) else None

    def jet(*given: Any) -> Jet:
        k = curve.jet(dict(zip(symbols, given, strict=True)))
        return lambda order, r: k(order, r) if r != 0 else at_zero(*given) if at_zero else arb.nan()

    return jet


def _error(got: float, true: Any, size: Any, dtype: Any) -> float:
    scale = max(dtype(float(size)), np.finfo(dtype).tiny * 4096)
    if size * float(np.finfo(dtype).eps) > float(np.finfo(dtype).max):
        return 0.0  # the bound leaves no digit to check
    if not (abs(true) < float(scale) and math.isfinite(got)):
        return ulps(got, true, dtype)
    step = float(np.spacing(scale)) if scale < math.inf else size * float(np.finfo(dtype).eps)
    return float(abs(got - true.mid()) / step)


def _draw(
    kernel: Kernel, random: Random, curve: Curve, name: str, module: Any, dtype: Any
) -> Error | None:
    given = samples.parameters(random, curve.case.ranges, *random.choice([(-2, 2), (-8, 8)]))
    width, function = kernel.width, getattr(module, name)
    unit = samples.number(width.scale, given) if width else 1.0
    spread, centre = random.choice(_SPREADS), random.choice([0, 0, 1000 * unit])
    base, is_vjp = name.removesuffix("_vjp"), name.endswith("_vjp")
    is_divergence = len(DEFINITIONS[base][0]) == 3
    counts = (3, 3) if is_divergence else (1, 1 if base == "gram" else 3)
    first, second = (
        np.array(
            [centre + unit * samples.point(random, -math.inf, math.inf, *spread) for _ in range(n)],
            dtype,
        )
        for n in counts
    )
    if is_divergence and random.random() < 0.5:
        second = (first + unit * 2.0 ** -random.randrange(4, 52) * np.arange(1, 4)).astype(dtype)
    if not is_divergence and np.isin(first, second).any():
        return None
    # A formula for one value of a parameter has no slope in it.
    is_free = all(isinstance(extent, sp.Interval) for extent in curve.case.ranges.values())
    count = is_vjp * (sum(counts) + is_free * len(given))
    points = [[*map(arb, p.tolist())] for p in (first, second)]
    inputs = _jets(kernel, curve), points, [*map(arb, given.values())], count
    latest: list[Any] = []

    def judged() -> Any:
        """A derivative may be exactly 0, so it is settled beside its size, of which the first
        digits will do."""
        latest[:] = _truth(base, *inputs)[:, is_vjp:]
        return abs(latest[0]) + [arb(size.mid(), size.rad() * 2.0**-68) for size in latest[1]]

    if not settled(judged, floor(dtype), 72):
        return None
    options = {"normalize": False} if "normalize" in (function.__kwdefaults__ or ()) else {}
    if is_vjp:
        got = np.hstack(function(first, second, dtype(1), *given.values(), **options))
    else:  # a call that reports progress takes no short cut
        progress = random.choice([None, max])
        got = np.ravel(function(first, second, *given.values(), **options, progress=progress))
    error = max(map(partial(_error, dtype=dtype), got.tolist(), *latest))
    return Error(error, entries({"x": first.tolist(), "y": second.tolist()}) | given)


def audit(kernel: Kernel) -> Audit:
    def bound(name: str, _: Any) -> int:
        if len(DEFINITIONS[name.removesuffix("_vjp")][0]) == 3:
            return _DIVERGENCE_ULPS
        return _GRADIENT_ULPS if name.endswith("_vjp") else ULPS

    names = [*DEFINITIONS, *(f"{name}_vjp" for name in DEFINITIONS)]
    return Audit(
        names, [Curve(kernel, case) for case in kernel.cases], partial(_draw, kernel), bound
    )
