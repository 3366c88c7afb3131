"""The skewed Jensen divergence, as (1 - s)·D(p‖m) + s·D(q‖m) for the mixture m = (1 - s)p + sq.

Neither term cancels. For close points the rounding of m counts, so its effect is taken back out.
"""

from collections.abc import Sequence
from typing import Any

from .calls import Calls, added


def _mixture(M: Calls, p: Any, q: Any, s: float) -> tuple[Any, Any]:
    """The rounded m, which stays between the points, and what it lacks."""
    lo, hi = M.where(p < q, p, q), M.where(p < q, q, p)
    m = M.weighted(1 - s, p) + M.weighted(s, q)
    m = M.where(m < lo, lo, M.where(m > hi, hi, m))
    return m, M.finite_or_zero((p - m) * (1 - s) + (q - m) * s)


def _slope_change(M: Calls, m: Any, u: Any, count: int) -> Any:
    """∇²F(m) u, with so many parameters."""
    return M.finite_or_zero(M.vjp("mirror_map", [m], u, [True, *[False] * count])[0])


def value(M: Calls, p: Any, q: Any, s: float, count: int) -> Any:
    if s == 0.5:
        return M.value("jensen_divergence", p, q)
    m, lack = _mixture(M, p, q, s)
    first, second = (M.value("divergence", x, m) for x in (p, q))
    total = M.weighted(1 - s, first) + M.weighted(s, second)
    total = total - M.inner(lack, _slope_change(M, m, lack, count)) * 0.5
    return M.where(total < 0, 0.0, total)


def vjp(M: Calls, p: Any, q: Any, s: float, v: Any, wanted: Sequence[bool]) -> list[Any]:
    if s == 0.5:
        return M.vjp("jensen_divergence", [p, q], v, wanted)
    (m, lack), by_parameters = _mixture(M, p, q, s), wanted[2:]
    shift = _slope_change(M, m, lack, len(by_parameters)) if any(wanted[:2]) else None
    by_points, parts = [], []
    for x, weight, is_wanted in zip((p, q), (v * (1 - s), v * s), wanted, strict=False):
        rise, _, *rest = M.vjp("divergence", [x, m], weight, [is_wanted, False, *by_parameters])
        by_points.append(rise - M.weighted(weight, shift) if is_wanted else None)
        parts.append(rest)
    return [*by_points, *added(parts)]
