# Written by bregkit; do not edit. Digest of the lines below: f13d582ce73e4871fc0a
# mypy: ignore-errors
"""dirichlet: The log-partition of the Dirichlet distribution, in concentration - 1.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    t in (-1, oo)

Each point is a row along `axis`.
Proved: convexity, strict_convexity, properness, strict_properness, inverse_mirror_map.
    convexity, strict_convexity, strict_properness: rests on Binet's first integral (interior
        points, n ≥ 2).
    properness, inverse_mirror_map: corollary of a general theorem (interior points, n ≥ 2).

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
    "simplex_map",
    "log_simplex_map",
    "simplex_conjugate",
    "project",
    "fenchel_young_loss",
    "label_loss",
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
    "simplex_map_vjp",
    "log_simplex_map_vjp",
    "simplex_conjugate_vjp",
    "project_vjp",
    "fenchel_young_loss_vjp",
    "label_loss_vjp",
    "bounds",
    "metric_parts",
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
    "simplex_map": "(n)->(n)",
    "log_simplex_map": "(n)->(n)",
    "simplex_conjugate": "(n)->()",
    "project": "(n)->(n)",
    "fenchel_young_loss": "(n),(n)->()",
    "label_loss": "(n),()->()",
}


def potential(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p).

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p) = -F(p). With `from_logits`, each array stands for its `simplex_map`.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("entropy", {"p": p}, (), axis, out, from_logits=from_logits)
            if from_logits
            else _ROWS.call("entropy", {"p": p}, (), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`, each
    array stands for its `simplex_map`.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("cross_entropy", {"p": p, "q": q}, (), axis, out, from_logits=from_logits)
            if from_logits
            else _ROWS.call("cross_entropy", {"p": p, "q": q}, (), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`,
    each array stands for its `simplex_map`.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("divergence", {"p": p, "q": q}, (), axis, out, from_logits=from_logits)
            if from_logits
            else _ROWS.call("divergence", {"p": p, "q": q}, (), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With `from_logits`, each array stands for its `simplex_map`.
    With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p + sq).

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (), axis, out, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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


def simplex_map(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The p on the simplex that maximises ⟨θ, p⟩ - F(p). -inf masks an entry and entries of +inf
    share the mass. A fully masked row is an error, unless masked='zeros'.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("simplex_map", {"theta": theta}, (), axis, out, masked)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The logarithm of `simplex_map`, also where that underflows; -inf where it is zero.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("log_simplex_map", {"theta": theta}, (), axis, out, masked)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximum of ⟨θ, p⟩ - F(p) on the simplex.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("simplex_conjugate", {"theta": theta}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def project(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The point p' of the simplex with the least D(p'‖p).

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("project", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss(
    theta: ArrayLike, y: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("fenchel_young_loss", {"theta": theta, "y": y}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss(
    theta: ArrayLike, labels: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """`fenchel_young_loss` at the corner of the simplex that each integer label names.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.call("label_loss", {"theta": theta, "labels": labels}, (), axis, out)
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("entropy", {"p": p, "v": v}, (), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("entropy", {"p": p, "v": v}, (), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("cross_entropy", {"p": p, "q": q, "v": v}, (), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("cross_entropy", {"p": p, "q": q, "v": v}, (), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("divergence", {"p": p, "q": q, "v": v}, (), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("divergence", {"p": p, "q": q, "v": v}, (), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_step", {"p": p, "g": g, "v": v}, (step,), wanted, axis, simplex)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_map`'s result, the cotangents of θ, where p is that result,
    and of each parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_map", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_simplex_map`'s result, the cotangents of each array and of each
    parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("log_simplex_map", {"theta": theta, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_conjugate`'s result, the cotangents of each array and of each
    parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_conjugate", {"theta": theta, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def project_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `project`'s result, the cotangents of each array and of each parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("project", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss_vjp(
    theta: ArrayLike, y: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `fenchel_young_loss`'s result, the cotangents of each array and of each
    parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("fenchel_young_loss", {"theta": theta, "y": y, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss_vjp(
    theta: ArrayLike, labels: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `label_loss`'s result, the cotangents of each array and of each
    parameter.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.vjp("label_loss", {"theta": theta, "labels": labels, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def bounds(
    p: ArrayLike, /,
    *, axis: int = -1,
) -> tuple[Any, ...]:
    """(lo, hi): the ends of each entry's interval, in the shape of p; infinite where an end moves
    with another variable.

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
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


def metric_parts(
    p: ArrayLike, /,
    *, axis: int = -1,
) -> tuple[Any, ...]:
    """(d, U, C) with ∇²F(p) = diag(d) + U·C·Uᵀ, of shapes (..., n), (..., n, m), (..., m, m).

    F(t) = -loggamma(Sum(t[i] + 1, (i, 0, n - 1))) + Sum(loggamma(t[i] + 1), (i, 0, n - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.metric_parts({"p": p}, (), axis)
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
    size=0,
    parameters=[],
    inside=lambda p, n: (rt.inside(p, -1, inf)),
    ends=lambda p, n: (-1, inf),
    domains=["(-1, oo)"],
    bottomless=False,
)


def _potential_plain(row, n):
    def terms(p):
        total_p = p + 1
        return total_p, rt.loggamma(total_p), p, p * rt.polygamma(0, total_p)

    S1, S2, S3, S4 = row.sums(terms)
    return S2 - rt.loggamma(S1), abs(S4 - S3 * rt.polygamma(0, S1))


def _mirror_map_plain(row, n):
    def terms(p):
        return p + 1

    [S1] = row.sums(terms)
    c1, c2 = -rt.polygamma(0, S1), -rt.polygamma(1, S1)

    def terms(p):
        return c1 + rt.polygamma(0, p + 1)

    def moves(p):
        return abs(p * c2 + p * rt.polygamma(1, p + 1))

    return row.each(terms, moves=moves)


def _score_plain(row, n):
    def terms(q):
        total_q = q + 1
        return total_q, rt.loggamma(total_q), q, q * row.once(rt.polygamma(0, total_q))

    S1, S2, S3, S4 = row.sums(terms)
    polygamma_S1 = rt.polygamma(0, S1)
    c1, c2 = S2 + S3 * polygamma_S1 - S4 - rt.loggamma(S1) - polygamma_S1, (S3 - 1) * rt.polygamma(1, S1)

    def terms(q):
        return c1 + row.once(rt.polygamma(0, q + 1))

    def moves(q):
        polygamma_q = rt.polygamma(1, q + 1)
        return abs(q * c2 + q * polygamma_q - q**2 * polygamma_q)

    return row.each(terms, moves=moves)


def _cross_entropy_plain(row, n):
    def terms(p, q):
        total_q = q + 1
        polygamma_q = rt.polygamma(0, total_q)
        return p, total_q, rt.loggamma(total_q), q, q * polygamma_q, p * polygamma_q

    S1, S2, S3, S4, S5, S6 = row.sums(terms)
    polygamma_S2 = rt.polygamma(0, S2)
    product_S1_S2 = S1 * polygamma_S2
    gap_S1_S2 = product_S1_S2 + S5 + rt.loggamma(S2) - S3 - S4 * polygamma_S2
    return gap_S1_S2 - S6, abs(product_S1_S2 - S6)


def _divergence_remainder(row, n):
    def terms(p, q):
        total_p = p + 1
        total_q = q + 1
        gap_p_q = p - q
        return total_p, total_q, gap_p_q, rt.loggamma_remainder(total_p, total_q, gap_p_q)

    S1, S2, S3, S4 = row.sums(terms)
    return S4 - rt.loggamma_remainder(S1, S2, S3), 0


def _divergence_plain(row, n):
    def terms(p, q):
        total_p = p + 1
        total_q = q + 1
        gap_p_q = p - q
        return total_p, rt.loggamma(total_p), total_q, rt.loggamma(total_q), gap_p_q, gap_p_q * rt.polygamma(0, total_q)

    S1, S2, S3, S4, S5, S6 = row.sums(terms)
    gap_S2_S3 = S2 + S5 * rt.polygamma(0, S3) + rt.loggamma(S3) - S4
    return gap_S2_S3 - S6 - rt.loggamma(S1), 0


def _jensen_divergence_remainder(row, n):
    def terms(p, q):
        total_p = p + 1
        total_q = q + 1
        gap_p_q = p - q
        product_p_q = 0.5 * gap_p_q
        total_p_q = 0.5 * (p + q) + 1
        product_p_q2 = -0.5 * gap_p_q
        return total_p, total_q, product_p_q, total_p_q, rt.loggamma_remainder(total_p, total_p_q, product_p_q), product_p_q2, rt.loggamma_remainder(total_q, total_p_q, product_p_q2)

    S1, S2, S3, S4, S5, S6, S7 = row.sums(terms)
    gap_S1_S2 = S5 + S7 - rt.loggamma_remainder(S1, S4, S3) - rt.loggamma_remainder(S2, S4, S6)
    return 0.5 * gap_S1_S2, 0


def _jensen_divergence_plain(row, n):
    def terms(p, q):
        total_p = p + 1
        total_q = q + 1
        total_p_q = 0.5 * (p + q) + 1
        return total_p, rt.loggamma(total_p), total_q, rt.loggamma(total_q), total_p_q, rt.loggamma(total_p_q)

    S1, S2, S3, S4, S5, S6 = row.sums(terms)
    product_S1_S2 = 0.5 * (S2 + S4 - rt.loggamma(S1) - rt.loggamma(S3))
    return product_S1_S2 + rt.loggamma(S5) - S6, 0


def _curvature_plain(row, n):
    def terms(p):
        return p + 1

    [S1] = row.sums(terms)
    c1, c2 = -rt.polygamma(1, S1), -rt.polygamma(2, S1)

    def terms(p):
        return c1 + rt.polygamma(1, p + 1)

    def moves(p):
        return abs(p * c2 + p * rt.polygamma(2, p + 1))

    return row.each(terms, moves=moves)


def _factors_plain(row, n):
    def terms(p):
        return rt.polygamma(1, p + 1), 1

    def moves(p):
        return abs(p * rt.polygamma(2, p + 1)), 0

    return row.each(terms, moves=moves)


def _core_plain(row, n):
    def terms(p):
        return p + 1, p

    S1, S2 = row.sums(terms)
    return -rt.polygamma(1, S1), abs(-S2 * rt.polygamma(2, S1))


def _gap_plain(row, n):
    def terms(p, q):
        return p + 1, q + 1

    S1, S2 = row.sums(terms)
    c1 = rt.polygamma(0, S2) - rt.polygamma(0, S1)

    def terms(p, q):
        return c1 + rt.polygamma(0, p + 1) - rt.polygamma(0, q + 1)

    return row.each(terms)


def _half_gap_plain(row, n):
    def terms(p, q):
        return p + 1, 0.5 * (p + q) + 1

    S1, S2 = row.sums(terms)
    c1 = rt.polygamma(0, S2) - rt.polygamma(0, S1)

    def terms(p, q):
        return c1 + rt.polygamma(0, p + 1) - rt.polygamma(0, 0.5 * (p + q) + 1)

    return row.each(terms)


def _pull_plain(row, n):
    def terms(p, q):
        return p + 1, p - q

    S1, S2 = row.sums(terms)
    c1 = -S2 * rt.polygamma(1, S1)

    def terms(p, q):
        return c1 + (p - q) * rt.polygamma(1, p + 1)

    return row.each(terms)


def _score_pull_plain(row, n):
    def terms(p, u):
        return p + 1, u

    S1, S2 = row.sums(terms)
    c1 = -S2

    def terms(p, u):
        return p * c1 + u

    [S3] = row.sums(terms)
    c2 = -S3 * rt.polygamma(1, S1)

    def terms(p, u):
        return c2 + (p * c1 + u) * rt.polygamma(1, p + 1)

    return row.each(terms)


def _metric_times_plain(row, n):
    def terms(p, w):
        return p + 1, w

    S1, S2 = row.sums(terms)
    c1 = -S2 * rt.polygamma(1, S1)

    def terms(p, w):
        return c1 + w * rt.polygamma(1, p + 1)

    return row.each(terms)


def _metric_slope_plain(row, n):
    def terms(p, u, w):
        return p + 1, w, u

    S1, S2, S3 = row.sums(terms)
    c1 = -S2 * S3 * rt.polygamma(2, S1)

    def terms(p, u, w):
        return c1 + u * w * rt.polygamma(2, p + 1)

    return row.each(terms)


def _tail_slope_plain(row, n):
    def terms(p, u):
        return p + 1

    [S1] = row.sums(terms)
    c1 = -rt.polygamma(0, S1)

    def terms(p, u):
        return c1 + rt.polygamma(0, rt.exp(u) + 1)

    return row.each(terms)


def _tail_rate_plain(row, n):
    def terms(p, u):
        exp_u = rt.exp(u)
        return exp_u * rt.polygamma(1, exp_u + 1)

    return row.each(terms)


def _natural_gradient_plain(row, n):
    def terms(p, g):
        total_p = p + 1
        once_p = row.once(rt.polygamma(1, total_p))
        return total_p, 1 / once_p, g / once_p, abs(g) / once_p

    S1, S2, S3, S4 = row.sums(terms)
    polygamma_S1 = rt.polygamma(1, S1)
    ratio_S1_S2 = 1 / (1 - S2 * polygamma_S1)
    c1, c2, c3 = -S3 * ratio_S1_S2 * polygamma_S1, -polygamma_S1, -S4 * ratio_S1_S2 * polygamma_S1
    c4, c5 = -c1, -c3

    def terms(p, g):
        return rt.select(n == 1, 0, (g + c4) / row.once(rt.polygamma(1, p + 1)))

    def moves(p, g):
        once_p = row.once(rt.polygamma(1, p + 1))
        abs_p_g = abs(g / (c2 + once_p))
        return abs_p_g + abs((c5 + abs(g)) / once_p - abs_p_g)

    return row.each(terms, moves=moves)


def _derivatives_plain(row, n):
    def terms(p):
        return p + 1

    [S1] = row.sums(terms)
    c1, c2 = -rt.polygamma(0, S1), -rt.polygamma(1, S1)

    def terms(p):
        total_p = p + 1
        return c1 + rt.polygamma(0, total_p), rt.polygamma(1, total_p), 1, c2

    return row.each(terms)


def _residual_plain(row, n):
    def terms(p, theta):
        return p + 1

    [S1] = row.sums(terms)
    c1 = rt.polygamma(0, S1)

    def terms(p, theta):
        return c1 + theta - rt.polygamma(0, p + 1)

    def moves(p, theta):
        return rt.ratio(1, 4722366482869645213696) * abs(theta)

    return row.each(terms, moves=moves)


def _height_plain(row, n):
    def terms(p, theta):
        total_p = p + 1
        return total_p, rt.loggamma(total_p), rt.select(p == 0, 0, p * theta)

    S1, S2, S3 = row.sums(terms)
    return S3 + rt.loggamma(S1) - S2, abs(S3)


_ROWS = rt.Rows(
    _SPACE,
    [
        rt.RowFormula("potential", _SPACE, 1, [_potential_plain]),
        rt.RowFormula("mirror_map", _SPACE, 1, [_mirror_map_plain], each=True),
        rt.RowFormula("score", _SPACE, 1, [_score_plain], each=True),
        rt.RowFormula("cross_entropy", _SPACE, 2, [_cross_entropy_plain], points=2),
        rt.RowFormula("divergence", _SPACE, 2, [_divergence_remainder], wide=[_divergence_plain, _divergence_remainder], points=2, ulps=256, divergence=True),
        rt.RowFormula("jensen_divergence", _SPACE, 2, [_jensen_divergence_remainder], wide=[_jensen_divergence_plain, _jensen_divergence_remainder], points=2, ulps=256, divergence=True),
        rt.RowFormula("curvature", _SPACE, 1, [_curvature_plain], each=True),
        rt.RowFormula("factors", _SPACE, 1, [_factors_plain], results=2, each=True),
        rt.RowFormula("core", _SPACE, 1, [_core_plain]),
        rt.RowFormula("gap", _SPACE, 2, [_gap_plain], points=2, each=True, ulps=1024, normwise=True),
        rt.RowFormula("half_gap", _SPACE, 2, [_half_gap_plain], points=2, each=True, ulps=1024, normwise=True),
        rt.RowFormula("pull", _SPACE, 2, [_pull_plain], points=2, each=True, ulps=1024, normwise=True),
        rt.RowFormula("score_pull", _SPACE, 2, [_score_pull_plain], each=True),
        rt.RowFormula("metric_times", _SPACE, 2, [_metric_times_plain], each=True),
        rt.RowFormula("metric_slope", _SPACE, 3, [_metric_slope_plain], each=True),
        rt.RowFormula("tail_slope", _SPACE, 2, [_tail_slope_plain], each=True),
        rt.RowFormula("tail_rate", _SPACE, 2, [_tail_rate_plain], each=True),
        rt.RowFormula("natural_gradient", _SPACE, 2, [_natural_gradient_plain], each=True),
        rt.RowFormula("derivatives", _SPACE, 1, [_derivatives_plain], results=4, each=True),
        rt.RowFormula("residual", _SPACE, 2, [_residual_plain], each=True),
        rt.RowFormula("height", _SPACE, 2, [_height_plain]),
    ],
    symmetry="",
    has_simplex=True,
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
    "natural_gradient": _ROWS.formulas["natural_gradient"],
}


# For these, a value costs little beside its gradient, so PyTorch and JAX ask for both at once.
_FUSED = ["conjugate", "simplex_conjugate", "fenchel_young_loss", "label_loss"]
# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('dirichlet', Add(Mul(Integer(-1), loggamma(Sum(Add(Indexed(IndexedBase(Symbol('t')), Symbol('i')), Integer(1)), Tuple(Symbol('i'), Integer(0), Add(Symbol('n'), Integer(-1)))))), Sum(loggamma(Add(Indexed(IndexedBase(Symbol('t')), Symbol('i')), Integer(1))), Tuple(Symbol('i'), Integer(0), Add(Symbol('n'), Integer(-1))))), domain={IndexedBase(Symbol('t')): Interval(Integer(-1), oo, true, true)}, params={})"

rt.register(__name__, rt.typed)
