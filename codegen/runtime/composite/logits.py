"""Functions of distributions that are given as logits: each stands for its simplex map.

A probability that underflows, or lies next to an infinite slope at 1, no longer tells its slope
∇F. The logits still do, as they are that slope plus a constant. Such entries are called hidden.
"""

from collections.abc import Sequence
from functools import cached_property
from math import inf
from typing import Any

from . import skew
from .calls import Calls, added

_NEAR_ONE = 1 - 2.0**-10


class Logits:
    def __init__(self, M: Calls, theta: Any) -> None:
        self.M, self.theta, self.p = M, theta, M.value("simplex_map", theta)
        self.is_small = self.p < M.tiny

    def _less(self, origin: Any) -> Any:
        """θ less one of its entries, which may be infinite."""
        is_apart = (self.theta < origin) | (self.theta > origin)
        return self.M.where(is_apart, self.theta - origin, 0.0)

    @cached_property
    def flushed(self) -> Any:
        return self.M.where(self.is_small, 0.0, self.p)

    @cached_property
    def at_barrier(self) -> Any:
        M = self.M
        if not (M.can_hide and M.may(is_near := self.p > _NEAR_ONE)):
            return False
        return is_near & (M.value("mirror_map", M.where(is_near, 1.0, self.p)) >= inf)

    @cached_property
    def own_slopes(self) -> Any:
        return self.M.value("mirror_map", self.flushed)

    @cached_property
    def telling(self) -> Any:
        """p where it has the digits to tell its slope, and 0 elsewhere."""
        return self.M.where(self.at_barrier, 0.0, self.flushed)

    @cached_property
    def is_free(self) -> Any:
        """Where p moves with its logit, and tells its slope: not at an end, nor at a kink."""
        M, p = self.M, self.telling
        if M.tables["KIND"] != "separable":
            return p > 0
        return (p > 0) & (M.at(M.tables["_MOBILITY"], p) > 0)

    @cached_property
    def pivot(self) -> Any:
        """Weights on the largest free entries, which show the constant; they add up to 1.

        With none free, the last entry to reach a cap shows it, or else the weights are all 0.
        """
        M = self.M
        key = M.where(self.telling > 0, self.own_slopes - self.theta, -inf)
        key = M.where(M.some(self.is_free), M.where(self.is_free, self.p, -inf), key)
        marks = M.where((key >= M.max(key)) & (key > -inf), 1.0, 0.0)
        return M.finite_or_zero(marks / M.sum(marks))

    @cached_property
    def _slopes(self) -> tuple[Any, Any]:
        M, own = self.M, self.own_slopes
        if not (M.can_hide and M.may(self.is_small | self.at_barrier)):
            return own, False
        origin = M.max(M.where((self.pivot > 0) | (M.sum(self.pivot) <= 0), self.theta, -inf))
        gaps = self._less(origin)
        told = gaps - M.inner(self.pivot, gaps - own)
        # An entry whose logit is below the slope at 0 rests there, and has not underflowed.
        is_inside = (told >= own) & (M.some(self.is_free) | (own <= -inf))
        is_hidden = self.at_barrier | (self.is_small & is_inside)
        return M.where(is_hidden, told, own), is_hidden

    @property
    def inside(self) -> Any:
        """p, but not rounded onto a barrier."""
        if not self.M.rarely(self.at_barrier):
            return self.p
        return self.M.where(self.at_barrier & (self.p >= 1), 1 - 2.0**-self.M.bits, self.p)

    @property
    def slopes(self) -> Any:
        """∇F(p), up to a constant."""
        return self._slopes[0]

    @property
    def is_hidden(self) -> Any:
        return self._slopes[1]

    @cached_property
    def logs(self) -> Any:
        return self.M.value("log_simplex_map", self.theta)

    def hides_from(self, truth: "Logits") -> bool:
        """Whether some entry may be hidden that is not masked in the truth."""
        return self.M.can_hide and self.M.rarely(self.is_hidden & (truth.theta > -inf))

    def entropy(self) -> Any:
        """By duality, in which the rounding of p has no effect of the first order."""
        if "_CAP" in self.M.tables:  # a logit may be far above the slope of an entry at the cap
            return self.cross_entropy(self.slopes)
        return self.cross_entropy(self._less(self.M.max(self.theta)))

    def cross_entropy(self, slopes: Any) -> Any:
        M, slopes = self.M, slopes - self.M.max(slopes)
        return M.value("simplex_conjugate", slopes) - M.inner(self.p, slopes)

    def pull_back(self, v: Any, wanted: Sequence[bool]) -> list[Any]:
        """From the cotangent of p to those of the logits and the parameters."""
        M = self.M
        if M.rarely(self.at_barrier):  # p has too few digits there, so start from the logits
            return M.vjp("log_simplex_map", [self.theta], M.weighted(self.p, v), wanted)
        start = self.theta if M.tables["KIND"] == "matrix" else self.p  # as that `_vjp` takes it
        return M.vjp("simplex_map", [start], M.where(self.p <= 0, 0.0, v), wanted)


def _divergence(M: Calls, a: Logits, b: Logits) -> Any:
    found = M.value("divergence", a.p, b.p)
    if b.hides_from(a):
        loss = M.value("fenchel_young_loss", b.slopes, a.p)
        is_infinite = M.some((b.slopes <= -inf) & (a.slopes > -inf))
        found = M.where(is_infinite, inf, M.where(M.some(b.is_hidden), loss, found))
    if M.rarely(a.at_barrier):
        dual = a.cross_entropy(b.slopes) - a.entropy()
        found = M.where(M.some(a.at_barrier) & (found < inf), M.where(dual < 0, 0.0, dual), found)
    return found


def value(M: Calls, name: str, logits: Sequence[Any], s: float, count: int) -> Any:
    """`s` is the skew, and `count` the number of parameters."""
    a, *others = (Logits(M, theta) for theta in logits)
    if name == "entropy":
        return a.entropy()
    [b] = others
    if name == "jensen_divergence":
        return skew.value(M, a.p, b.p, s, count)
    if name == "f_divergence" and b.hides_from(a):
        return M.at(M.tables["_RATIO"].in_logarithms[0], a.logs, b.logs, summed=True)
    if name == "f_divergence":
        return M.value(name, a.p, b.p)
    found = _divergence(M, a, b)
    return found if name == "divergence" else M.where(found < inf, found + a.entropy(), found)


def _by_belief(M: Calls, a: Logits, b: Logits, v: Any, wanted: Sequence[bool]) -> list[Any]:
    """Of simplex_conjugate(slopes) - ⟨slopes, p⟩, in b's logits and in the parameters."""
    residual = M.weighted(v, M.balanced(b.p - a.p, (a.p > 0.5) & (b.p > 0.5)))
    direct = 0.0
    if M.may(b.is_hidden):  # such a slope is its logit, less the pivot's, plus the pivot's slope
        direct = M.where(b.is_hidden, residual, 0.0)
        direct = direct - b.pivot * M.sum(direct)
        residual = residual - direct
    by_q, *by_slopes = M.vjp("mirror_map", [b.flushed], residual, [True, *wanted[1:]])
    by_theta, *by_map = b.pull_back(by_q, wanted)
    parts = [by_slopes, by_map]
    if any(wanted[1:]):
        parts.append(M.vjp("simplex_conjugate", [b.slopes], v, [False, *wanted[1:]])[1:])
    return [by_theta + direct if wanted[0] else None, *added(parts)]


def _by_chain(
    M: Calls, name: str, points: Sequence[Logits], s: float, v: Any, wanted: Sequence[bool]
) -> list[Any]:
    """Through the gradients in the probabilities."""
    by_parameters, arrays = wanted[2:], [x.inside for x in points]
    needed = [*(is_wanted or any(by_parameters) for is_wanted in wanted[:2]), *by_parameters]
    in_logarithms = name == "f_divergence" and points[1].hides_from(points[0])
    if name == "jensen_divergence":
        inner = skew.vjp(M, arrays[0], arrays[1], s, v, needed)
    else:
        inner = M.vjp(name, arrays, v, [False, False, *by_parameters] if in_logarithms else needed)
    by_logits, parts = [None, None], [inner[2:]]
    for k in filter(needed.__getitem__, range(2)):
        own = [wanted[k], *by_parameters]
        if in_logarithms:
            slopes = M.at(M.tables["_RATIO"].in_logarithms[1 + k], *(x.logs for x in points))
            found = M.vjp("log_simplex_map", [points[k].theta], M.weighted(v, slopes), own)
        else:
            found = points[k].pull_back(inner[k], own)
        by_logits[k] = found[0]
        parts.append(found[1:])
    return [*by_logits, *added(parts)]


def vjp(
    M: Calls, name: str, logits: Sequence[Any], s: float, v: Any, wanted: Sequence[bool]
) -> list[Any]:
    points, by_parameters = [Logits(M, theta) for theta in logits], wanted[len(logits) :]
    a, b = points[0], points[-1]
    is_plain = name == "divergence" and not (M.rarely(a.at_barrier) or b.hides_from(a))
    if is_plain or name in ("jensen_divergence", "f_divergence"):
        return _by_chain(M, name, points, s, v, wanted)
    by_logits, parts = [None] * len(logits), [[None] * len(by_parameters)]
    if wanted[0] or any(by_parameters):
        slopes = a.slopes - b.slopes if name == "divergence" else -b.slopes
        by_logits[0], *rest = a.pull_back(M.weighted(v, slopes), [wanted[0], *by_parameters])
        parts.append(rest)
    if name != "cross_entropy" and any(by_parameters):
        own = "entropy" if name == "entropy" else "potential"
        parts.append(M.vjp(own, [a.p], v, [False, *by_parameters])[1:])
    if name != "entropy" and (wanted[1] or any(by_parameters)):
        by_logits[1], *rest = _by_belief(M, a, b, v, [wanted[1], *by_parameters])
        parts.append(rest)
    return [*by_logits, *added(parts)]
