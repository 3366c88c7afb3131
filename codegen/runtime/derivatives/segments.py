"""A divergence's derivative in the parameters, where the terms of its rule cancel.

It is the same divergence of ∂F/∂a, and so an integral of ⟨u, ∂∇²F/∂a u⟩ along u = p - q.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..math.quadrature import gauss_rule, ramp, tent
from .pairs import nonzero_pairs
from .primitives import Point, Primitives

WEIGHTS = {"divergence": ramp, "pairwise_divergence": ramp, "jensen_divergence": tent}
WEIGHTS["f_divergence"] = ramp
_MOST_LOST = 1024  # by this factor, a sum may be smaller than its largest term


def _segments(
    F: Primitives, name: str, p: Point, q: Point, v: Array
) -> Iterator[tuple[Point, Point, Array]]:
    if name != "pairwise_divergence":
        yield p, q, v
    else:
        yield from (pairs[1:] for pairs in nonzero_pairs(F, p, q, v, np.arange(len(v))))


def _integral(F: Primitives, name: str, k: int, nodes: int, *arguments: Any) -> Any:
    total = 0.0
    for p, q, w in _segments(F, name, *arguments):
        weighted = F.weighted(w, u := F.difference(p, q))
        for t, share in gauss_rule(WEIGHTS[name], nodes):
            [change] = F.by_parameters([k], 2, F.between(q, p, float(t)), weighted, u)
            total += float(share) * change
    return total


def _size(x: Any) -> Any:
    return np.abs(x).max(initial=0) if isinstance(x, np.ndarray) else abs(x)


def _of_ratios(F: Any, p: Array, q: Array, v: Array, k: int, terms: Sequence[Any]) -> Any:
    """The rounding of a ratio counts too, where it is close to 1."""
    ratio, one, _ = F.ratio(p, q)
    stretch = np.where((q > 0) & (ratio != 1), (p - q) / q / (ratio - 1), 1)
    # The terms may all vanish at 1, but their errors do not.
    floor = sum(abs(F.by_parameters([k], order, one, abs(v * q))[0]) for order in (1, 2))
    return mended(F, "divergence", ratio, one, v * q * stretch**2, k, terms, _size(floor))


def mended(
    F: Primitives,
    name: str,
    p: Point,
    q: Point,
    v: Array,
    k: int,
    terms: Sequence[Any],
    floor: float = 0,
) -> Any:
    """The sum of the terms for parameter k, or the integral if that is found to be better."""
    if name == "f_divergence":
        return _of_ratios(F, p, q, v, k, terms)
    total, size = sum(terms[1:], terms[0]), max(floor, *map(_size, terms))
    if not _size(total) * _MOST_LOST < size:
        return total
    eps, best = np.finfo(v.dtype).eps, total
    last = _integral(F, name, k, 2, p, q, v)
    for nodes in 4, 8:
        found = _integral(F, name, k, nodes, p, q, v)
        change, last = _size(found - last), found
        # A kink that moves with the parameter adds a part that no node sees, but the sum does.
        if change <= 8 * eps * size and _size(found - total) <= eps**0.75 * size:
            best = found
            if change <= eps**0.5 * _size(found):
                break
    return best
