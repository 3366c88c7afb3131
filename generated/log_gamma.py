# Written by bregkit; do not edit. Digest of the lines below: b9dc65d9fc4548abf190
# mypy: ignore-errors
"""log_gamma: The log-partition of the logarithm of a gamma variable, in (shape, -rate).

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    t1 in (0, oo)
    t2 in (-oo, 0)

Each point is a row along `axis`.
Proved: convexity, strict_convexity, properness, strict_properness, inverse_mirror_map.
    convexity, strict_convexity, strict_properness: rests on Binet's first integral (interior
        points).
    properness, inverse_mirror_map: corollary of a general theorem (interior points).

The public functions come first. The tables and forms that they run follow them.
"""

from collections.abc import Sequence
from math import inf, nan
from typing import Any

from numpy.typing import ArrayLike, NDArray

from ._runtime.arrays import multivariate as _PROGRAMS  # for PyTorch and JAX, on any device
from ._runtime.multivariate import vectors as rt

__all__ = [
    "potential",
    "entropy",
    "score",
    "cross_entropy",
    "divergence",
    "jensen_divergence",
    "pairwise_divergence",
    "mirror_map",
    "inverse_mirror_map",
    "conjugate",
    "metric",
    "natural_gradient",
    "primal",
    "mirror_step",
    "potential_vjp",
    "entropy_vjp",
    "score_vjp",
    "cross_entropy_vjp",
    "divergence_vjp",
    "jensen_divergence_vjp",
    "pairwise_divergence_vjp",
    "mirror_map_vjp",
    "inverse_mirror_map_vjp",
    "conjugate_vjp",
    "metric_vjp",
    "natural_gradient_vjp",
    "primal_vjp",
    "mirror_step_vjp",
    "bounds",
]

BREGKIT_VERSION = "0.4.0"
KIND = "multivariate"
PARAMETERS = ()
SIGNATURES = {
    "potential": "(n)->()",
    "entropy": "(n)->()",
    "score": "(n)->(n)",
    "cross_entropy": "(n),(n)->()",
    "divergence": "(n),(n)->()",
    "jensen_divergence": "(n),(n)->()",
    "pairwise_divergence": "(a,n),(b,n)->(a,b)",
    "mirror_map": "(n)->(n)",
    "inverse_mirror_map": "(n)->(n)",
    "conjugate": "(n)->()",
    "metric": "(n)->(n,n)",
    "natural_gradient": "(n),(n)->(n)",
    "primal": "(n)->(n)",
    "mirror_step": "(n),(n)->(n)",
}


def potential(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p).

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("potential", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """H(p) = -F(p).

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("entropy", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("score", {"q": q}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("cross_entropy", {"p": p, "q": q}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("divergence", {"p": p, "q": q}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p +
    sq).

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (), axis, out, skew=skew)
            if rt.is_skewed(skew)
            else _ROWS.call("jensen_divergence", {"p": p, "q": q}, (), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p[i]‖q[j]) at [i, j].

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("pairwise_divergence", {"p": p, "q": q}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("mirror_map", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("inverse_mirror_map", {"theta": theta}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("conjugate", {"theta": theta}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The Hessian ∇²F(p), in the last two axes.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("metric", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p: ArrayLike, g: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p times g; where F is flat along a direction, the
    pseudo-inverse.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("natural_gradient", {"p": p, "g": g}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("primal", {"theta": theta}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p: ArrayLike, g: ArrayLike, /, step: ArrayLike,
    simplex: bool = False, *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("mirror_step", {"p": p, "g": g}, (step,), axis, out, simplex)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def potential_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `potential`'s result, the cotangents of each array and of each
    parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("potential", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def entropy_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("entropy", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("score", {"q": q, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("cross_entropy", {"p": p, "q": q, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("divergence", {"p": p, "q": q, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis, skew=skew)
            if rt.is_skewed(skew)
            else _VJP.call("jensen_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `pairwise_divergence`'s result, the cotangents of each array and of
    each parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("pairwise_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_map", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `inverse_mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("inverse_mirror_map", {"theta": theta, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `conjugate`'s result, the cotangents of each array and of each
    parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("conjugate", {"theta": theta, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def metric_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `metric`'s result, the cotangents of each array and of each parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("metric", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `natural_gradient`'s result, the cotangents of each array and of each
    parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("natural_gradient", {"p": p, "g": g, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def primal_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `primal`'s result, the cotangents of each array and of each parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("primal", {"theta": theta, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, step: ArrayLike,
    simplex: bool = False, *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_step", {"p": p, "g": g, "v": v}, (step,), wanted, axis, simplex)
    except rt.Varying:
        return rt.with_array_parameters()


def bounds(
    p: ArrayLike, /,
    *, axis: int = -1,
) -> tuple[Any, ...]:
    """(lo, hi): the ends of each entry's interval, in the shape of p; infinite where an end moves
    with another variable.

    F(t1, t2) = -t1*log(-t2) + loggamma(t1)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.bounds({"p": p}, (), axis)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


# Tables and forms
#
# A form is named for its function and its method, and then for its region unless that is the first.
#   plain        the shortest way to write it
#   remainder    by exact rules for Taylor remainders, which do not cancel

# A function's forms are equal on paper; the runtime tracks their rounding errors and keeps the
# first result that is within the bound. After each value, a form returns how far the rounding of
# the inputs moves it, where the bound allows for that.

_SPACE = rt.Space(
    size=2,
    parameters=[],
    inside=lambda p_t1, p_t2: (rt.inside(p_t1, 0, inf) & rt.inside(-p_t2, 0, inf)),
    ends=lambda p_t1, p_t2: (0, inf, -inf, 0),
    domains=["(0, oo) of t1", "(-oo, 0) of t2"],
    bottomless=False,
)


def _potential_plain(p_t1, p_t2):
    log_p_t2 = rt.log(-p_t2)
    return rt.loggamma(p_t1) - p_t1 * log_p_t2, abs(-p_t1) + abs(p_t1 * (rt.polygamma(0, p_t1) - log_p_t2))


def _mirror_map_plain(p_t1, p_t2):
    ratio_p_t1_p_t2 = -p_t1 / p_t2
    return rt.polygamma(0, p_t1) - rt.log(-p_t2), abs(p_t1 * rt.polygamma(1, p_t1)) + abs(-1), ratio_p_t1_p_t2, abs(ratio_p_t1_p_t2) + abs(p_t1 / p_t2)


def _score_plain(q_t1, q_t2):
    total_q_t1 = q_t1 + rt.loggamma(q_t1)
    polygamma_q_t1 = rt.polygamma(0, q_t1)
    product_q_t1 = q_t1 * polygamma_q_t1
    polygamma_q_t12 = rt.polygamma(1, q_t1)
    product_q_t12 = q_t1 * polygamma_q_t12
    abs_q_t1 = abs(q_t1 * (polygamma_q_t12 + 1 - product_q_t12))
    ratio_q_t1_q_t2 = q_t1 / q_t2
    return total_q_t1 + polygamma_q_t1 - product_q_t1 - rt.log(-q_t2), abs_q_t1 + abs(-1), total_q_t1 - product_q_t1 - ratio_q_t1_q_t2, abs(ratio_q_t1_q_t2) + abs(q_t1 * (1 - product_q_t12 - 1 / q_t2))


def _cross_entropy_plain(p_t1, p_t2, q_t1, q_t2):
    ratio_p_t2_q_t1 = p_t2 * q_t1 / q_t2
    polygamma_q_t1 = rt.polygamma(0, q_t1)
    log_q_t2 = rt.log(-q_t2)
    gap_p_t1_p_t2 = ratio_p_t2_q_t1 + q_t1 * polygamma_q_t1 - p_t1 * (polygamma_q_t1 - log_q_t2)
    return gap_p_t1_p_t2 - q_t1 - rt.loggamma(q_t1), abs(p_t1 * (log_q_t2 - polygamma_q_t1)) + abs(ratio_p_t2_q_t1)


def _divergence_remainder(p_t1, p_t2, q_t1, q_t2):
    minus_p_t2 = -p_t2
    minus_q_t2 = -q_t2
    gap_p_t1_q_t1 = p_t1 - q_t1
    total_p_t1_p_t2 = q_t1 * rt.log_remainder(minus_p_t2, minus_q_t2) + rt.loggamma_remainder(p_t1, q_t1, gap_p_t1_q_t1)
    product_p_t1_p_t2 = gap_p_t1_q_t1 * rt.log_ratio(minus_p_t2, minus_q_t2)
    return total_p_t1_p_t2 - product_p_t1_p_t2, 0


def _divergence_plain(p_t1, p_t2, q_t1, q_t2):
    log_q_t2 = rt.log(-q_t2)
    total_p_t1_p_t2 = q_t1 * log_q_t2 + q_t1 * (p_t2 - q_t2) / q_t2 + rt.loggamma(p_t1)
    product_p_t1_q_t1 = (rt.polygamma(0, q_t1) - log_q_t2) * (p_t1 - q_t1)
    gap_p_t1_p_t2 = total_p_t1_p_t2 - p_t1 * rt.log(-p_t2) - product_p_t1_q_t1
    return gap_p_t1_p_t2 - rt.loggamma(q_t1), 0


def _jensen_divergence_remainder(p_t1, p_t2, q_t1, q_t2):
    product_p_t1_q_t1 = 0.5 * (p_t1 + q_t1)
    minus_p_t2 = -p_t2
    minus_p_t2_q_t2 = -(0.5 * (p_t2 + q_t2))
    gap_p_t2_q_t2 = p_t2 - q_t2
    product_p_t2_q_t2 = -0.5 * gap_p_t2_q_t2
    log_remainder_p_t2_q_t2 = rt.log_remainder(minus_p_t2, minus_p_t2_q_t2, product_p_t2_q_t2)
    minus_q_t2 = -q_t2
    product_p_t2_q_t22 = 0.5 * gap_p_t2_q_t2
    log_remainder_p_t2_q_t22 = rt.log_remainder(minus_q_t2, minus_p_t2_q_t2, product_p_t2_q_t22)
    total_p_t1_p_t2 = product_p_t1_q_t1 * log_remainder_p_t2_q_t2 + product_p_t1_q_t1 * log_remainder_p_t2_q_t22
    gap_p_t1_q_t1 = p_t1 - q_t1
    log_ratio_p_t2_q_t2 = rt.log_ratio(minus_q_t2, minus_p_t2_q_t2, product_p_t2_q_t22)
    product_p_t1_q_t12 = 0.5 * gap_p_t1_q_t1
    total_p_t1_p_t22 = total_p_t1_p_t2 + product_p_t1_q_t12 * log_ratio_p_t2_q_t2
    loggamma_remainder_p_t1_q_t1 = rt.loggamma_remainder(p_t1, product_p_t1_q_t1, product_p_t1_q_t12)
    loggamma_remainder_p_t1_q_t12 = rt.loggamma_remainder(q_t1, product_p_t1_q_t1, -0.5 * gap_p_t1_q_t1)
    total_p_t1_p_t23 = total_p_t1_p_t22 + loggamma_remainder_p_t1_q_t1 + loggamma_remainder_p_t1_q_t12
    log_ratio_p_t2_q_t22 = rt.log_ratio(minus_p_t2, minus_p_t2_q_t2, product_p_t2_q_t2)
    gap_p_t1_p_t2 = total_p_t1_p_t23 - product_p_t1_q_t12 * log_ratio_p_t2_q_t22
    return 0.5 * gap_p_t1_p_t2, 0


def _jensen_divergence_plain(p_t1, p_t2, q_t1, q_t2):
    product_p_t1_q_t1 = 0.5 * (p_t1 + q_t1)
    product_p_t1_p_t2 = product_p_t1_q_t1 * rt.log(-(0.5 * (p_t2 + q_t2)))
    gap_p_t1_p_t2 = rt.loggamma(p_t1) + rt.loggamma(q_t1) - p_t1 * rt.log(-p_t2)
    total_p_t1_p_t2 = product_p_t1_p_t2 + 0.5 * (gap_p_t1_p_t2 - q_t1 * rt.log(-q_t2))
    return total_p_t1_p_t2 - rt.loggamma(product_p_t1_q_t1), 0


def _metric_plain(p_t1, p_t2):
    ratio_p_t2 = -1 / p_t2
    abs_p_t2 = abs(1 / p_t2)
    power_p_t2 = p_t2**2
    ratio_p_t1_p_t2 = p_t1 / power_p_t2
    return rt.polygamma(1, p_t1), abs(p_t1 * rt.polygamma(2, p_t1)), ratio_p_t2, abs_p_t2, ratio_p_t2, abs_p_t2, ratio_p_t1_p_t2, abs(-2 * p_t1 / power_p_t2) + abs(ratio_p_t1_p_t2)


def _gap_plain(p_t1, p_t2, q_t1, q_t2):
    gap_p_t1_p_t2 = rt.log(-q_t2) + rt.polygamma(0, p_t1) - rt.log(-p_t2)
    return gap_p_t1_p_t2 - rt.polygamma(0, q_t1), 0, q_t1 / q_t2 - p_t1 / p_t2, 0


def _half_gap_plain(p_t1, p_t2, q_t1, q_t2):
    product_p_t2_q_t2 = 0.5 * (p_t2 + q_t2)
    total_p_t1_p_t2 = rt.log(-product_p_t2_q_t2) + rt.polygamma(0, p_t1)
    product_p_t1_q_t1 = 0.5 * (p_t1 + q_t1)
    return total_p_t1_p_t2 - rt.log(-p_t2) - rt.polygamma(0, product_p_t1_q_t1), 0, product_p_t1_q_t1 / product_p_t2_q_t2 - p_t1 / p_t2, 0


def _pull_plain(p_t1, p_t2, q_t1, q_t2):
    gap_p_t1_q_t1 = p_t1 - q_t1
    gap_p_t2_q_t2 = p_t2 - q_t2
    return gap_p_t1_q_t1 * rt.polygamma(1, p_t1) - gap_p_t2_q_t2 / p_t2, 0, p_t1 * gap_p_t2_q_t2 / p_t2**2 - gap_p_t1_q_t1 / p_t2, 0


def _score_pull_plain(p_t1, p_t2, u_t1, u_t2):
    total_u_t1_u_t2 = u_t1 + u_t2
    gap_p_t1_u_t1 = u_t1 - p_t1 * total_u_t1_u_t2
    gap_p_t2_u_t1 = u_t2 - p_t2 * total_u_t1_u_t2
    return gap_p_t1_u_t1 * rt.polygamma(1, p_t1) - gap_p_t2_u_t1 / p_t2, 0, p_t1 * gap_p_t2_u_t1 / p_t2**2 - gap_p_t1_u_t1 / p_t2, 0


def _metric_times_plain(p_t1, p_t2, w_t1, w_t2):
    return w_t1 * rt.polygamma(1, p_t1) - w_t2 / p_t2, 0, p_t1 * w_t2 / p_t2**2 - w_t1 / p_t2, 0


def _metric_slope_plain(p_t1, p_t2, u_t1, u_t2, w_t1, w_t2):
    power_p_t2 = p_t2**2
    product_p_t1_p_t2 = u_t2 * (w_t1 / power_p_t2 - 2 * p_t1 * w_t2 / p_t2**3)
    return u_t1 * w_t1 * rt.polygamma(2, p_t1) + u_t2 * w_t2 / power_p_t2, 0, product_p_t1_p_t2 + u_t1 * w_t2 / power_p_t2, 0


def _natural_gradient_plain(p_t1, p_t2, g_t1, g_t2):
    polygamma_p_t1 = rt.polygamma(1, p_t1)
    gap_p_t1 = p_t1 * polygamma_p_t1 - 1
    ratio_p_t1_p_t2 = p_t2 / gap_p_t1
    power_p_t2 = p_t2**2
    return g_t1 * (p_t1 / gap_p_t1) + g_t2 * ratio_p_t1_p_t2, abs(g_t1 / polygamma_p_t1), g_t1 * ratio_p_t1_p_t2 + g_t2 * (power_p_t2 * polygamma_p_t1 / gap_p_t1), abs(g_t2 / (p_t1 / power_p_t2))


def _derivatives_plain(p_t1, p_t2):
    ratio_p_t2 = -1 / p_t2
    return rt.polygamma(0, p_t1) - rt.log(-p_t2), 0, -p_t1 / p_t2, 0, rt.polygamma(1, p_t1), 0, ratio_p_t2, 0, ratio_p_t2, 0, p_t1 / p_t2**2, 0


def _residual_plain(p_t1, p_t2, theta_t1, theta_t2):
    return theta_t1 + rt.log(-p_t2) - rt.polygamma(0, p_t1), rt.ratio(1, 4722366482869645213696) * abs(theta_t1), p_t1 / p_t2 + theta_t2, rt.ratio(1, 4722366482869645213696) * abs(theta_t2)


def _height_plain(p_t1, p_t2, theta_t1, theta_t2):
    select_p_t1_theta_t1 = rt.select(p_t1 == 0, 0, p_t1 * theta_t1)
    select_p_t2_theta_t2 = rt.select(p_t2 == 0, 0, p_t2 * theta_t2)
    total_p_t1_p_t2 = p_t1 * rt.log(-p_t2) + select_p_t1_theta_t1 + select_p_t2_theta_t2
    return total_p_t1_p_t2 - rt.loggamma(p_t1), abs(select_p_t1_theta_t1 + select_p_t2_theta_t2)


_ROWS = rt.Rows(
    _SPACE,
    [
        rt.RowFormula("potential", _SPACE, 1, [_potential_plain]),
        rt.RowFormula("mirror_map", _SPACE, 1, [_mirror_map_plain], results=2),
        rt.RowFormula("score", _SPACE, 1, [_score_plain], results=2),
        rt.RowFormula("cross_entropy", _SPACE, 2, [_cross_entropy_plain], points=2),
        rt.RowFormula("divergence", _SPACE, 2, [_divergence_remainder], wide=[_divergence_plain, _divergence_remainder], points=2, ulps=256, divergence=True),
        rt.RowFormula("jensen_divergence", _SPACE, 2, [_jensen_divergence_remainder], wide=[_jensen_divergence_plain, _jensen_divergence_remainder], points=2, ulps=256, divergence=True),
        rt.RowFormula("metric", _SPACE, 1, [_metric_plain], results=4),
        rt.RowFormula("gap", _SPACE, 2, [_gap_plain], points=2, results=2, ulps=1024, normwise=True),
        rt.RowFormula("half_gap", _SPACE, 2, [_half_gap_plain], points=2, results=2, ulps=1024, normwise=True),
        rt.RowFormula("pull", _SPACE, 2, [_pull_plain], points=2, results=2, ulps=1024, normwise=True),
        rt.RowFormula("score_pull", _SPACE, 2, [_score_pull_plain], results=2),
        rt.RowFormula("metric_times", _SPACE, 2, [_metric_times_plain], results=2),
        rt.RowFormula("metric_slope", _SPACE, 3, [_metric_slope_plain], results=2),
        rt.RowFormula("natural_gradient", _SPACE, 2, [_natural_gradient_plain], results=2),
        rt.RowFormula("derivatives", _SPACE, 1, [_derivatives_plain], results=6),
        rt.RowFormula("residual", _SPACE, 2, [_residual_plain], results=2),
        rt.RowFormula("height", _SPACE, 2, [_height_plain]),
    ],
    symmetry="",
    has_simplex=False,
)
_PARAMETERS = _SPACE.parameters
_VJP = rt.RowVjp(_ROWS)
_COMPOSITE = rt.Composite(__name__)

# On rows, njit code runs these without Python.
_NATIVE = {
    "potential": _ROWS.formulas["potential"],
    "score": _ROWS.formulas["score"],
    "cross_entropy": _ROWS.formulas["cross_entropy"],
    "divergence": _ROWS.formulas["divergence"],
    "jensen_divergence": _ROWS.formulas["jensen_divergence"],
    "mirror_map": _ROWS.formulas["mirror_map"],
    "metric": _ROWS.formulas["metric"],
    "natural_gradient": _ROWS.formulas["natural_gradient"],
}


# What each function needs that this declaration lacks.
_ABSENT = {
    "simplex_map": "a domain that contains the simplex",
    "log_simplex_map": "a domain that contains the simplex",
    "simplex_conjugate": "a domain that contains the simplex",
    "project": "a domain that contains the simplex",
    "fenchel_young_loss": "a domain that contains the simplex",
    "label_loss": "a domain that contains the simplex",
}


def __getattr__(name):
    needs = _ABSENT.get(name.removesuffix("_vjp"))
    why = f": it needs {needs}" if needs else ""
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}{why}")


# For these, a value costs little beside its gradient, so PyTorch and JAX ask for both at once.
_FUSED = ["conjugate"]
# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('log_gamma', Add(Mul(Integer(-1), Symbol('t1'), log(Mul(Integer(-1), Symbol('t2')))), loggamma(Symbol('t1'))), domain={Symbol('t1'): Interval(Integer(0), oo, true, true), Symbol('t2'): Interval(-oo, Integer(0), true, true)}, params={})"

rt.register(__name__, rt.typed)
