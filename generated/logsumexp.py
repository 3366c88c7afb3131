# Written by bregkit; do not edit. Digest of the lines below: edb05e179150ad2c2fb8
# mypy: ignore-errors
"""logsumexp: The log-partition of the categorical distribution. It is affine along (1, …, 1).

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
    x in (-oo, oo)

Each point is a row along `axis`.
Proved: convexity, properness, strict_properness.
    convexity, strict_properness: derived for this declaration (interior points, n ≥ 2).
    properness: corollary of a general theorem (interior points, n ≥ 2).
Refuted: strict_convexity, inverse_mirror_map.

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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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

    F(x) = log(Sum(exp(x[i]), (i, 0, n - 1)))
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
#   shifted      exp - 1 is expm1; in a whole row, the largest entry is first subtracted from all
#   remainder    by exact rules for Taylor remainders, which do not cancel
#   ruled        by exact rules for differences, which do not cancel
#   holds        whether the closed form applies

# A function's forms are equal on paper; the runtime tracks their rounding errors and keeps the
# first result that is within the bound. After each value, a form returns how far the rounding of
# the inputs moves it, where the bound allows for that.

_SPACE = rt.Space(
    size=0,
    parameters=[],
    inside=lambda p, n: (p < inf),
    ends=lambda p, n: (-inf, inf),
    domains=["(-oo, oo)"],
    bottomless=True,
)


def _potential_plain(row, n):
    def terms(p):
        exp_p = rt.exp(p)
        return exp_p, p * exp_p

    def limits(p):
        exp_p = rt.exp(p)
        return rt.select(p == -inf, 0, exp_p), rt.select(p == -inf, 0, p * exp_p), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    return rt.log(S1), abs(S2 / S1)


def _potential_shifted(row, n):
    def terms(p):
        return p

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p):
        total_p_c1 = p + c1
        exp_p_c1 = rt.exp(total_p_c1)
        return exp_p_c1, total_p_c1 * exp_p_c1

    def limits(p):
        total_p_c1 = p + c1
        exp_p_c1 = rt.exp(total_p_c1)
        return rt.select(p == -inf, 0, exp_p_c1), rt.select(p == -inf, 0, total_p_c1 * exp_p_c1), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    return top1 + rt.log(S1), abs(top1) + abs(S2 / S1)


def _mirror_map_plain(row, n):
    def terms(p):
        return row.once(rt.exp(p))

    def limits(p):
        return rt.select(p == -inf, 0, rt.exp(p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    c1, c2 = 1 / S1, -1 / S1**2

    def terms(p):
        return c1 * row.once(rt.exp(p))

    def limits(p):
        return c1 * rt.select(p == -inf, 0, rt.exp(p)), 0

    def moves(p):
        once_p = row.once(rt.exp(p))
        return abs(p * c1 * once_p + p * c2 * once_p**2)

    return row.each(terms, rt.Edge(lambda p: p == -inf, limits), moves=moves)


def _mirror_map_shifted(row, n):
    def terms(p):
        return p

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p):
        return row.once(rt.exp(p + c1))

    def limits(p):
        return rt.select(p == -inf, 0, rt.exp(p + c1)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    c2, c3 = 1 / S1, -1 / S1**2

    def terms(p):
        return c2 * row.once(rt.exp(p + c1))

    def limits(p):
        return c2 * rt.select(p == -inf, 0, rt.exp(p + c1)), 0

    def moves(p):
        total_p_c1 = p + c1
        once_p_c1 = row.once(rt.exp(total_p_c1))
        total_p_c12 = c2 * total_p_c1 * once_p_c1 + c3 * total_p_c1 * once_p_c1**2
        return abs(total_p_c12)

    return row.each(terms, rt.Edge(lambda p: p == -inf, limits), moves=moves)


def _score_plain(row, n):
    def terms(q):
        once_q = row.once(rt.exp(q))
        return once_q, q * once_q

    def limits(q):
        exp_q = rt.exp(q)
        return rt.select(q == -inf, 0, exp_q), rt.select(q == -inf, 0, q * exp_q), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda q: q == -inf, limits))
    power_S1 = S1**2
    c1, c2, c3, c4, c5 = rt.log(S1) - S2 / S1, 1 / S1, -1 / power_S1, -1 / S1, (S1 + S2) / power_S1

    def terms(q):
        return c1 + c2 * row.once(rt.exp(q))

    def limits(q):
        return c1 + c2 * rt.select(q == -inf, 0, rt.exp(q)), 0

    def moves(q):
        once_q = row.once(rt.exp(q))
        total_q_c3 = q**2 * c4 * once_q + q * c3 * once_q**2 + q * c5 * once_q
        return abs(total_q_c3)

    return row.each(terms, rt.Edge(lambda q: q == -inf, limits), moves=moves)


def _score_shifted(row, n):
    def terms(q):
        return q

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(q):
        total_q_c1 = q + c1
        once_q_c1 = row.once(rt.exp(total_q_c1))
        return rt.select(top1 == q, 1, 0), rt.select(top1 == q, 0, 1) * once_q_c1, total_q_c1 * once_q_c1, once_q_c1

    def limits(q):
        total_q_c1 = q + c1
        exp_q_c1 = rt.exp(total_q_c1)
        select_q_c1 = rt.select(q == -inf, 0, exp_q_c1)
        return rt.select(top1 == q, 1, 0), rt.select(top1 == q, 0, 1) * select_q_c1, rt.select(q == -inf, 0, total_q_c1 * exp_q_c1), select_q_c1, 0, 0, 0, 0

    S1, S2, S3, S4 = row.sums(terms, rt.Edge(lambda q: q == -inf, limits))
    power_S4 = S4**2
    c2, c3, c4, c5 = S2 + (rt.whole(S1) - 1), -1 / power_S4, -1 / S4, (S4 + S3) / power_S4
    log1p_c2 = rt.log1p(c2)
    total_c2 = c2 + 1
    ratio_S3_c2 = S3 / total_c2
    ratio_c2 = 1 / total_c2
    c6, c7, c8 = log1p_c2 - ratio_S3_c2, log1p_c2 + ratio_c2 - ratio_S3_c2, ratio_c2

    def terms(q):
        product_q_top1 = (c6 + c8 * row.once(rt.exp(q + c1))) * rt.select(top1 == q, 0, 1)
        return c7 * rt.select(top1 == q, 1, 0) + product_q_top1

    def limits(q):
        select_q_top1 = rt.select(top1 == q, 0, 1)
        total_q_top1 = c6 * select_q_top1 + c7 * rt.select(top1 == q, 1, 0)
        product_q_top1 = c8 * select_q_top1 * rt.select(q == -inf, 0, rt.exp(q + c1))
        return total_q_top1 + product_q_top1, 0

    def moves(q):
        total_q_c1 = q + c1
        once_q_c1 = row.once(rt.exp(total_q_c1))
        total_q_c12 = c3 * total_q_c1 * once_q_c1**2 + c4 * total_q_c1**2 * once_q_c1
        return abs(total_q_c12 + c5 * total_q_c1 * once_q_c1)

    return row.each(terms, rt.Edge(lambda q: q == -inf, limits), moves=moves)


def _cross_entropy_plain(row, n):
    def terms(p, q):
        exp_q = rt.exp(q)
        return exp_q, q * exp_q, p * exp_q

    def limits(p, q):
        exp_q = rt.exp(q)
        select_q = rt.select(q == -inf, 0, exp_q)
        product_p_q = rt.select(p == -inf, -1, 0) * rt.select(q == -inf, 0, 1)
        return select_q, rt.select(q == -inf, 0, q * exp_q), rt.select(p == -inf, 0, p) * select_q, 0, 0, rt.endless(product_p_q)

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    return S2 / S1 - rt.log(S1) - S3 / S1, abs(-S3 / S1)


def _cross_entropy_shifted(row, n):
    def terms(p, q):
        return q

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p, q):
        total_q_c1 = q + c1
        exp_q_c1 = rt.exp(total_q_c1)
        return rt.select(top1 == q, 1, 0), rt.select(top1 == q, 0, 1) * exp_q_c1, total_q_c1 * exp_q_c1, p * exp_q_c1, exp_q_c1

    def limits(p, q):
        total_q_c1 = q + c1
        exp_q_c1 = rt.exp(total_q_c1)
        select_q_c1 = rt.select(q == -inf, 0, exp_q_c1)
        product_p_q = rt.select(p == -inf, -1, 0) * rt.select(q == -inf, 0, 1)
        return rt.select(top1 == q, 1, 0), rt.select(top1 == q, 0, 1) * select_q_c1, rt.select(q == -inf, 0, total_q_c1 * exp_q_c1), rt.select(p == -inf, 0, p) * select_q_c1, select_q_c1, 0, 0, 0, rt.endless(product_p_q), 0

    S1, S2, S3, S4, S5 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    c2 = S2 + (rt.whole(S1) - 1)
    total_c2 = c2 + 1
    return S3 / total_c2 - S4 / total_c2 - rt.log1p(c2), abs(-S4 / S5)


def _divergence_plain(row, n):
    def terms(p, q):
        exp_q = rt.exp(q)
        return rt.exp(p), exp_q, (p - q) * exp_q

    def limits(p, q):
        exp_q = rt.exp(q)
        select_q = rt.select(q == -inf, 0, exp_q)
        product_p_q = rt.select(p == -inf, -1, 0) * rt.select(q == -inf, 0, 1)
        return rt.select(p == -inf, 0, rt.exp(p)), select_q, rt.select(p == -inf, 0, p) * select_q - rt.select(q == -inf, 0, q * exp_q), 0, 0, rt.endless(product_p_q)

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    return rt.log(S1) - rt.log(S2) - S3 / S2, 0


def _divergence_remainder(row, n):
    def terms(p, q):
        return p, q

    top1, top2 = row.largest(terms)
    c1, c2 = -top1, -top2

    def terms(p, q):
        exp_q_c2 = rt.exp(q + c2)
        shifted_gap_p_q = rt.shifted_gap(p, top1, q, top2)
        return rt.exp(p + c1), exp_q_c2, rt.expm1(shifted_gap_p_q) * exp_q_c2, rt.exp_remainder(shifted_gap_p_q) * exp_q_c2

    def limits(p, q):
        total_p_c1 = p + c1
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(total_p_c1))
        total_q_c2 = q + c2
        exp_q_c2 = rt.exp(total_q_c2)
        select_q_c2 = rt.select(q == -inf, 0, exp_q_c2)
        total_p_q = select_p_c1 + rt.select(q == -inf, 0, total_q_c2 * exp_q_c2)
        product_p_q = rt.select(p == -inf, 0, total_p_c1) * select_q_c2
        product_p_q2 = -rt.select(p == -inf, -1, 0) * rt.select(q == -inf, 0, 1)
        return select_p_c1, select_q_c2, select_p_c1 - select_q_c2, total_p_q - product_p_q - select_q_c2, 0, 0, 0, rt.endless(product_p_q2)

    S1, S2, S3, S4 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    return S4 / S2 - rt.log_remainder(S1, S2, S3), 0


def _divergence_shifted(row, n):
    def terms(p, q):
        return p, q

    top1, top2 = row.largest(terms)
    c1, c2 = -top1, -top2

    def terms(p, q):
        total_p_c1 = p + c1
        total_q_c2 = q + c2
        exp_q_c2 = rt.exp(total_q_c2)
        return rt.exp(total_p_c1), exp_q_c2, (total_p_c1 - total_q_c2) * exp_q_c2

    def limits(p, q):
        total_p_c1 = p + c1
        total_q_c2 = q + c2
        exp_q_c2 = rt.exp(total_q_c2)
        select_q_c2 = rt.select(q == -inf, 0, exp_q_c2)
        product_p_q = rt.select(p == -inf, 0, total_p_c1) * select_q_c2
        product_p_q2 = rt.select(p == -inf, -1, 0) * rt.select(q == -inf, 0, 1)
        return rt.select(p == -inf, 0, rt.exp(total_p_c1)), select_q_c2, product_p_q - rt.select(q == -inf, 0, total_q_c2 * exp_q_c2), 0, 0, rt.endless(product_p_q2)

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    return rt.log(S1) - rt.log(S2) - S3 / S2, 0


def _jensen_divergence_plain(row, n):
    def terms(p, q):
        return rt.exp(p), rt.exp(q), rt.exp(0.5 * (p + q))

    def limits(p, q):
        product_p_q = 0.5 * (p + q)
        return rt.select(p == -inf, 0, rt.exp(p)), rt.select(q == -inf, 0, rt.exp(q)), rt.select(product_p_q == -inf, 0, rt.exp(product_p_q)), 0, 0, 0

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + q) == -inf), limits))
    return 0.5 * (rt.log(S1) + rt.log(S2)) - rt.log(S3), 0


def _jensen_divergence_remainder(row, n):
    def terms(p, q):
        return p, q

    top1, top2 = row.largest(terms)
    c1, c2 = -top1, -top2

    def terms(p, q):
        total_p_c1 = p + c1
        total_q_c2 = q + c2
        shifted_gap_p_q = rt.shifted_gap(p, top1, q, top2)
        product_p_q = 0.5 * shifted_gap_p_q
        exp_p_q = rt.exp(0.5 * total_p_c1 + 0.5 * total_q_c2)
        product_p_q2 = -0.5 * shifted_gap_p_q
        return rt.exp(total_p_c1), rt.exp(total_q_c2), rt.expm1(product_p_q) * exp_p_q, rt.exp_remainder(product_p_q) * exp_p_q, exp_p_q, rt.expm1(product_p_q2) * exp_p_q, rt.exp_remainder(product_p_q2) * exp_p_q

    def limits(p, q):
        total_p_c1 = p + c1
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(total_p_c1))
        total_q_c2 = q + c2
        select_q_c2 = rt.select(q == -inf, 0, rt.exp(total_q_c2))
        total_p_q = 0.5 * total_p_c1 + 0.5 * total_q_c2
        exp_p_q = rt.exp(total_p_q)
        select_p_q = rt.select(total_p_q == -inf, 0, exp_p_q)
        select_p_q2 = rt.select(total_p_q == -inf, 0, total_p_q * exp_p_q)
        gap_p_q = select_p_c1 + select_p_q2 - rt.select(p == -inf, 0, total_p_c1) * select_p_q
        gap_p_q2 = select_q_c2 + select_p_q2 - rt.select(q == -inf, 0, total_q_c2) * select_p_q
        select_p_q3 = rt.select(total_p_q == -inf, 0, 1)
        return select_p_c1, select_q_c2, select_p_c1 - select_p_q, gap_p_q - select_p_q, select_p_q, select_q_c2 - select_p_q, gap_p_q2 - select_p_q, 0, 0, 0, rt.endless(-rt.select(p == -inf, -1, 0) * select_p_q3), 0, 0, rt.endless(-rt.select(q == -inf, -1, 0) * select_p_q3)

    S1, S2, S3, S4, S5, S6, S7 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + c1) + 0.5 * (q + c2) == -inf), limits))
    gap_S1_S2 = S4 / S5 + S7 / S5 - rt.log_remainder(S1, S5, S3) - rt.log_remainder(S2, S5, S6)
    return 0.5 * gap_S1_S2, 0


def _jensen_divergence_shifted(row, n):
    def terms(p, q):
        return p, q

    top1, top2 = row.largest(terms)
    c1, c2 = -top1, -top2

    def terms(p, q):
        total_p_c1 = p + c1
        total_q_c2 = q + c2
        return rt.exp(total_p_c1), rt.exp(total_q_c2), rt.exp(0.5 * total_p_c1 + 0.5 * total_q_c2)

    def limits(p, q):
        total_p_c1 = p + c1
        total_q_c2 = q + c2
        total_p_q = 0.5 * total_p_c1 + 0.5 * total_q_c2
        return rt.select(p == -inf, 0, rt.exp(total_p_c1)), rt.select(q == -inf, 0, rt.exp(total_q_c2)), rt.select(total_p_q == -inf, 0, rt.exp(total_p_q)), 0, 0, 0

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + c1) + 0.5 * (q + c2) == -inf), limits))
    return 0.5 * (rt.log(S1) + rt.log(S2)) - rt.log(S3), 0


def _curvature_plain(row, n):
    def terms(p):
        return row.once(rt.exp(p))

    def limits(p):
        return rt.select(p == -inf, 0, rt.exp(p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    power_S1 = S1**2
    c1, c2, c3, c4 = 1 / S1, -1 / power_S1, -3 / power_S1, 2 / S1**3

    def terms(p):
        once_p = row.once(rt.exp(p))
        return c1 * once_p + c2 * once_p**2

    def limits(p):
        exp_p = rt.exp(p)
        return c1 * rt.select(p == -inf, 0, exp_p) + c2 * rt.select(p == -inf, 0, exp_p**2), 0

    def moves(p):
        once_p = row.once(rt.exp(p))
        total_p_c1 = p * c1 * once_p + p * c3 * once_p**2 + p * c4 * once_p**3
        return abs(total_p_c1)

    return row.each(terms, rt.Edge(lambda p: p == -inf, limits), moves=moves)


def _curvature_shifted(row, n):
    def terms(p):
        return p

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p):
        once_p_c1 = row.once(rt.exp(p + c1))
        return rt.select(top1 == p, 1, 0), rt.select(top1 == p, 0, 1) * once_p_c1, once_p_c1

    def limits(p):
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(p + c1))
        return rt.select(top1 == p, 1, 0), rt.select(top1 == p, 0, 1) * select_p_c1, select_p_c1, 0, 0, 0

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    c2, c3, c4, c5 = S2 + (rt.whole(S1) - 1), 1 / S3, -3 / S3**2, 2 / S3**3
    total_c2 = c2 + 1
    power_c2 = total_c2**2
    c6, c7, c8 = c2 / power_c2, 1 / total_c2, -1 / power_c2

    def terms(p):
        once_p_c1 = row.once(rt.exp(p + c1))
        product_p_top1 = (c7 * once_p_c1 + c8 * once_p_c1**2) * rt.select(top1 == p, 0, 1)
        return c6 * rt.select(top1 == p, 1, 0) + product_p_top1

    def limits(p):
        select_p_top1 = rt.select(top1 == p, 0, 1)
        exp_p_c1 = rt.exp(p + c1)
        product_p_top1 = c7 * select_p_top1 * rt.select(p == -inf, 0, exp_p_c1)
        product_p_top12 = c8 * select_p_top1 * rt.select(p == -inf, 0, exp_p_c1**2)
        return c6 * rt.select(top1 == p, 1, 0) + product_p_top1 + product_p_top12, 0

    def moves(p):
        total_p_c1 = p + c1
        once_p_c1 = row.once(rt.exp(total_p_c1))
        total_p_c12 = c3 * total_p_c1 * once_p_c1 + c4 * total_p_c1 * once_p_c1**2
        return abs(total_p_c12 + c5 * total_p_c1 * once_p_c1**3)

    return row.each(terms, rt.Edge(lambda p: p == -inf, limits), moves=moves)


def _factors_plain(row, n):
    def terms(p):
        return row.once(rt.exp(p))

    def limits(p):
        return rt.select(p == -inf, 0, rt.exp(p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    c1, c2 = 1 / S1, -1 / S1**2

    def terms(p):
        product_p_c1 = c1 * row.once(rt.exp(p))
        return product_p_c1, product_p_c1

    def limits(p):
        product_p_c1 = c1 * rt.select(p == -inf, 0, rt.exp(p))
        return product_p_c1, product_p_c1, 0, 0

    def moves(p):
        once_p = row.once(rt.exp(p))
        abs_p_c1 = abs(p * c1 * once_p + p * c2 * once_p**2)
        return abs_p_c1, abs_p_c1

    return row.each(terms, rt.Edge(lambda p: p == -inf, limits), moves=moves)


def _factors_shifted(row, n):
    def terms(p):
        return p

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p):
        return row.once(rt.exp(p + c1))

    def limits(p):
        return rt.select(p == -inf, 0, rt.exp(p + c1)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    c2, c3 = 1 / S1, -1 / S1**2

    def terms(p):
        product_p_c1 = c2 * row.once(rt.exp(p + c1))
        return product_p_c1, product_p_c1

    def limits(p):
        product_p_c1 = c2 * rt.select(p == -inf, 0, rt.exp(p + c1))
        return product_p_c1, product_p_c1, 0, 0

    def moves(p):
        total_p_c1 = p + c1
        once_p_c1 = row.once(rt.exp(total_p_c1))
        total_p_c12 = c2 * total_p_c1 * once_p_c1 + c3 * total_p_c1 * once_p_c1**2
        abs_p_c1 = abs(total_p_c12)
        return abs_p_c1, abs_p_c1

    return row.each(terms, rt.Edge(lambda p: p == -inf, limits), moves=moves)


def _core_plain(row, n):
    def terms(p):
        return p

    [top1] = row.largest(terms)
    return -1, 0


def _core_shifted(row, n):
    def terms(p):
        return p

    [top1] = row.largest(terms)
    return -1, 0


def _gap_plain(row, n):
    def terms(p, q):
        return row.once(rt.exp(p)), rt.exp(q)

    def limits(p, q):
        return rt.select(p == -inf, 0, rt.exp(p)), rt.select(q == -inf, 0, rt.exp(q)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    c1, c2 = 1 / S1, -1 / S2

    def terms(p, q):
        return c1 * row.once(rt.exp(p)) + c2 * rt.exp(q)

    def limits(p, q):
        return c1 * rt.select(p == -inf, 0, rt.exp(p)) + c2 * rt.select(q == -inf, 0, rt.exp(q)), 0

    return row.each(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))


def _gap_ruled(row, n):
    def terms(p, q):
        once_q = row.once(rt.exp(q))
        return rt.exp(p), once_q, rt.expm1(p - q) * once_q

    def limits(p, q):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        select_q = rt.select(q == -inf, 0, rt.exp(q))
        return select_p, select_q, select_p - select_q, 0, 0, 0

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    c1, c2 = 1 / S1, -S3 / (S1 * S2)

    def terms(p, q):
        once_q = row.once(rt.exp(q))
        return c1 * rt.expm1(p - q) * once_q + c2 * once_q

    def limits(p, q):
        select_q = rt.select(q == -inf, 0, rt.exp(q))
        return c1 * select_q * rt.expm1(p - q) + c2 * select_q, 0

    return row.each(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))


def _gap_shifted(row, n):
    def terms(p, q):
        return p, q

    top1, top2 = row.largest(terms)
    c1, c2 = -top1, -top2

    def terms(p, q):
        return row.once(rt.exp(p + c1)), rt.exp(q + c2)

    def limits(p, q):
        return rt.select(p == -inf, 0, rt.exp(p + c1)), rt.select(q == -inf, 0, rt.exp(q + c2)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    c3, c4 = 1 / S1, -1 / S2

    def terms(p, q):
        return c3 * row.once(rt.exp(p + c1)) + c4 * rt.exp(q + c2)

    def limits(p, q):
        return c3 * rt.select(p == -inf, 0, rt.exp(p + c1)) + c4 * rt.select(q == -inf, 0, rt.exp(q + c2)), 0

    return row.each(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))


def _half_gap_plain(row, n):
    def terms(p, q):
        return row.once(rt.exp(p)), rt.exp(0.5 * (p + q))

    def limits(p, q):
        product_p_q = 0.5 * (p + q)
        return rt.select(p == -inf, 0, rt.exp(p)), rt.select(product_p_q == -inf, 0, rt.exp(product_p_q)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + q) == -inf), limits))
    c1, c2 = 1 / S1, -1 / S2

    def terms(p, q):
        return c1 * row.once(rt.exp(p)) + c2 * rt.exp(0.5 * (p + q))

    def limits(p, q):
        product_p_q = 0.5 * (p + q)
        select_p_q = rt.select(product_p_q == -inf, 0, rt.exp(product_p_q))
        return c1 * rt.select(p == -inf, 0, rt.exp(p)) + c2 * select_p_q, 0

    return row.each(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + q) == -inf), limits))


def _half_gap_ruled(row, n):
    def terms(p, q):
        once_p_q = row.once(rt.exp(0.5 * (p + q)))
        return rt.exp(p), once_p_q, rt.expm1(0.5 * (p - q)) * once_p_q

    def limits(p, q):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        product_p_q = 0.5 * (p + q)
        select_p_q = rt.select(product_p_q == -inf, 0, rt.exp(product_p_q))
        return select_p, select_p_q, select_p - select_p_q, 0, 0, 0

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + q) == -inf), limits))
    c1, c2 = 1 / S1, -S3 / (S1 * S2)

    def terms(p, q):
        once_p_q = row.once(rt.exp(0.5 * (p + q)))
        return c1 * rt.expm1(0.5 * (p - q)) * once_p_q + c2 * once_p_q

    def limits(p, q):
        product_p_q = 0.5 * (p + q)
        select_p_q = rt.select(product_p_q == -inf, 0, rt.exp(product_p_q))
        return c1 * select_p_q * rt.expm1(0.5 * (p - q)) + c2 * select_p_q, 0

    return row.each(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + q) == -inf), limits))


def _half_gap_shifted(row, n):
    def terms(p, q):
        return p, q

    top1, top2 = row.largest(terms)
    c1, c2 = -top1, -top2

    def terms(p, q):
        total_p_c1 = p + c1
        return row.once(rt.exp(total_p_c1)), rt.exp(0.5 * total_p_c1 + 0.5 * (q + c2))

    def limits(p, q):
        total_p_c1 = p + c1
        total_p_q = 0.5 * total_p_c1 + 0.5 * (q + c2)
        return rt.select(p == -inf, 0, rt.exp(total_p_c1)), rt.select(total_p_q == -inf, 0, rt.exp(total_p_q)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + c1) + 0.5 * (q + c2) == -inf), limits))
    c3, c4 = 1 / S1, -1 / S2

    def terms(p, q):
        total_p_c1 = p + c1
        return c3 * row.once(rt.exp(total_p_c1)) + c4 * rt.exp(0.5 * total_p_c1 + 0.5 * (q + c2))

    def limits(p, q):
        total_p_c1 = p + c1
        total_p_q = 0.5 * total_p_c1 + 0.5 * (q + c2)
        select_p_q = rt.select(total_p_q == -inf, 0, rt.exp(total_p_q))
        return c3 * rt.select(p == -inf, 0, rt.exp(total_p_c1)) + c4 * select_p_q, 0

    return row.each(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf) | (0.5 * (p + c1) + 0.5 * (q + c2) == -inf), limits))


def _pull_plain(row, n):
    def terms(p, q):
        once_p = row.once(rt.exp(p))
        return once_p, (p - q) * once_p

    def limits(p, q):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        return select_p, select_p * (p - q), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    c1, c2 = 1 / S1, -S2 / S1**2

    def terms(p, q):
        once_p = row.once(rt.exp(p))
        return c1 * (p - q) * once_p + c2 * once_p

    def limits(p, q):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        return c1 * select_p * (p - q) + c2 * select_p, 0

    return row.each(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))


def _pull_shifted(row, n):
    def terms(p, q):
        return p

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p, q):
        once_p_c1 = row.once(rt.exp(p + c1))
        return once_p_c1, (p - q) * once_p_c1

    def limits(p, q):
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(p + c1))
        return select_p_c1, select_p_c1 * (p - q), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))
    c2, c3 = 1 / S1, -S2 / S1**2

    def terms(p, q):
        once_p_c1 = row.once(rt.exp(p + c1))
        return c2 * (p - q) * once_p_c1 + c3 * once_p_c1

    def limits(p, q):
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(p + c1))
        return c2 * select_p_c1 * (p - q) + c3 * select_p_c1, 0

    return row.each(terms, rt.Edge(lambda p, q: (p == -inf) | (q == -inf), limits))


def _score_pull_plain(row, n):
    def terms(p, u):
        return row.once(rt.exp(p)), u

    def limits(p, u):
        return rt.select(p == -inf, 0, rt.exp(p)), u, 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, u: p == -inf, limits))
    c1, c2 = 1 / S1, -S2

    def terms(p, u):
        return (p * c2 + u) * row.once(rt.exp(p))

    def limits(p, u):
        return rt.select(p == -inf, 0, rt.exp(p)) * (p * c2 + u), 0

    [S3] = row.sums(terms, rt.Edge(lambda p, u: p == -inf, limits))
    c3 = -S3 / S1**2

    def terms(p, u):
        once_p = row.once(rt.exp(p))
        return c1 * (p * c2 + u) * once_p + c3 * once_p

    def limits(p, u):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        return c1 * select_p * (p * c2 + u) + c3 * select_p, 0

    return row.each(terms, rt.Edge(lambda p, u: p == -inf, limits))


def _metric_times_plain(row, n):
    def terms(p, w):
        once_p = row.once(rt.exp(p))
        return once_p, w * once_p

    def limits(p, w):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        return select_p, w * select_p, 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, w: p == -inf, limits))
    c1, c2 = 1 / S1, -S2 / S1**2

    def terms(p, w):
        once_p = row.once(rt.exp(p))
        return c1 * w * once_p + c2 * once_p

    def limits(p, w):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        return c1 * w * select_p + c2 * select_p, 0

    return row.each(terms, rt.Edge(lambda p, w: p == -inf, limits))


def _metric_times_shifted(row, n):
    def terms(p, w):
        return p

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p, w):
        once_p_c1 = row.once(rt.exp(p + c1))
        return once_p_c1, w * once_p_c1

    def limits(p, w):
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(p + c1))
        return select_p_c1, w * select_p_c1, 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, w: p == -inf, limits))
    c2, c3 = 1 / S1, -S2 / S1**2

    def terms(p, w):
        once_p_c1 = row.once(rt.exp(p + c1))
        return c2 * w * once_p_c1 + c3 * once_p_c1

    def limits(p, w):
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(p + c1))
        return c2 * w * select_p_c1 + c3 * select_p_c1, 0

    return row.each(terms, rt.Edge(lambda p, w: p == -inf, limits))


def _metric_slope_plain(row, n):
    def terms(p, u, w):
        once_p = row.once(rt.exp(p))
        return once_p, w * once_p, u * w * once_p, u * once_p

    def limits(p, u, w):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        return select_p, w * select_p, u * w * select_p, u * select_p, 0, 0, 0, 0

    S1, S2, S3, S4 = row.sums(terms, rt.Edge(lambda p, u, w: p == -inf, limits))
    power_S1 = S1**2
    c1, c2, c3, c4 = 1 / S1, -S2 / power_S1, 2 * S2 * S4 / S1**3 - S3 / power_S1, -S4 / power_S1

    def terms(p, u, w):
        once_p = row.once(rt.exp(p))
        total_p_u = c1 * u * w * once_p + c2 * u * once_p + c3 * once_p
        return total_p_u + c4 * w * once_p

    def limits(p, u, w):
        select_p = rt.select(p == -inf, 0, rt.exp(p))
        total_p_u = c1 * u * w * select_p + c2 * u * select_p + c3 * select_p
        return total_p_u + c4 * w * select_p, 0

    return row.each(terms, rt.Edge(lambda p, u, w: p == -inf, limits))


def _metric_slope_shifted(row, n):
    def terms(p, u, w):
        return p

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p, u, w):
        once_p_c1 = row.once(rt.exp(p + c1))
        return once_p_c1, w * once_p_c1, u * w * once_p_c1, u * once_p_c1

    def limits(p, u, w):
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(p + c1))
        return select_p_c1, w * select_p_c1, u * w * select_p_c1, u * select_p_c1, 0, 0, 0, 0

    S1, S2, S3, S4 = row.sums(terms, rt.Edge(lambda p, u, w: p == -inf, limits))
    power_S1 = S1**2
    c2, c3, c4, c5 = 1 / S1, -S2 / power_S1, 2 * S2 * S4 / S1**3 - S3 / power_S1, -S4 / power_S1

    def terms(p, u, w):
        once_p_c1 = row.once(rt.exp(p + c1))
        total_p_u = c2 * u * w * once_p_c1 + c3 * u * once_p_c1 + c4 * once_p_c1
        return total_p_u + c5 * w * once_p_c1

    def limits(p, u, w):
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(p + c1))
        total_p_u = c2 * u * w * select_p_c1 + c3 * u * select_p_c1 + c4 * select_p_c1
        return total_p_u + c5 * w * select_p_c1, 0

    return row.each(terms, rt.Edge(lambda p, u, w: p == -inf, limits))


def _tail_slope_plain(row, n):
    def terms(p, u):
        return rt.exp(p)

    def limits(p, u):
        return rt.select(p == -inf, 0, rt.exp(p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p, u: p == -inf, limits))
    c1 = 1 / S1

    def terms(p, u):
        return c1 * rt.exp(rt.exp(u))

    return row.each(terms)


def _tail_rate_plain(row, n):
    def terms(p, u):
        return rt.exp(p)

    def limits(p, u):
        return rt.select(p == -inf, 0, rt.exp(p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p, u: p == -inf, limits))
    c1 = 1 / S1

    def terms(p, u):
        exp_u = rt.exp(u)
        return c1 * exp_u * rt.exp(exp_u)

    return row.each(terms)


def _natural_gradient_plain(row, n):
    def terms(p, g):
        once_p = row.once(rt.exp(-p))
        abs_g = abs(g)
        return rt.exp(p), once_p, g, g * once_p, abs_g, abs_g * once_p

    def limits(p, g):
        select_p = rt.select(p == -inf, 0, rt.exp(-p))
        abs_g = abs(g)
        select_p2 = rt.select(p == -inf, 1, 0)
        return rt.select(p == -inf, 0, rt.exp(p)), select_p, g, g * select_p, abs_g, select_p * abs_g, 0, rt.endless(select_p2), 0, rt.endless(g * select_p2), 0, rt.endless(select_p2 * abs_g)

    S1, S2, S3, S4, S5, S6 = row.sums(terms, rt.Edge(lambda p, g: p == -inf, limits))
    product_S1_n = -1 / n**2 * S1
    ratio_n = -1 / n
    c1, c2, c3, c4, c5, c6, c7 = product_S1_n * (n * S4 - S2 * S3), ratio_n * S1 * S3, ratio_n * S3, 1 / S1, -1 / S1**2, product_S1_n * (n * S6 - S5 * S2), ratio_n * S5

    def terms(p, g):
        return c1 + S1 * (g + c3) * row.once(rt.exp(-p))

    def limits(p, g):
        select_p = rt.select(p == -inf, 0, rt.exp(-p))
        product_g_S1 = g * S1
        select_p2 = rt.select(p == -inf, 1, 0)
        return product_g_S1 * select_p + c1 + c2 * select_p, rt.walls(rt.endless(product_g_S1 * select_p2), rt.endless(c2 * select_p2))

    def moves(p, g):
        exp_p = rt.exp(p)
        ratio_p_g = (1 - 1 / n)**2 * g / (c4 * exp_p + c5 * exp_p**2)
        abs_p_g = abs(ratio_p_g)
        gap_p_g = c6 + S1 * (c7 + abs(g)) * row.once(rt.exp(-p)) - abs_p_g
        return abs_p_g + abs(gap_p_g)

    return row.each(terms, rt.Edge(lambda p, g: p == -inf, limits), moves=moves)


def _natural_gradient_shifted(row, n):
    def terms(p, g):
        return p

    [top1] = row.largest(terms)

    def terms(p, g):
        return g, abs(g)

    S1, S2 = row.sums(terms)
    ratio_n = -1 / n
    c1, c2, c3 = -top1, ratio_n * S1, ratio_n * S2

    def terms(p, g):
        total_p_c1 = p + c1
        once_p_c1 = row.once(rt.exp(-total_p_c1))
        return rt.exp(total_p_c1), once_p_c1, g * once_p_c1, abs(g) * once_p_c1

    def limits(p, g):
        total_p_c1 = p + c1
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(-total_p_c1))
        abs_g = abs(g)
        select_p = rt.select(p == -inf, 1, 0)
        return rt.select(p == -inf, 0, rt.exp(total_p_c1)), select_p_c1, g * select_p_c1, select_p_c1 * abs_g, 0, rt.endless(select_p), rt.endless(g * select_p), rt.endless(select_p * abs_g)

    S3, S4, S5, S6 = row.sums(terms, rt.Edge(lambda p, g: p == -inf, limits))
    product_S3_n = -1 / n**2 * S3
    c4, c5, c6, c7, c8 = product_S3_n * (n * S5 - S4 * S1), -1 / n * S3 * S1, 1 / S3, -1 / S3**2, product_S3_n * (n * S6 - S2 * S4)

    def terms(p, g):
        return c4 + S3 * (g + c2) * row.once(rt.exp(-(p + c1)))

    def limits(p, g):
        select_p_c1 = rt.select(p == -inf, 0, rt.exp(-(p + c1)))
        product_g_S3 = g * S3
        select_p = rt.select(p == -inf, 1, 0)
        return product_g_S3 * select_p_c1 + c4 + c5 * select_p_c1, rt.walls(rt.endless(product_g_S3 * select_p), rt.endless(c5 * select_p))

    def moves(p, g):
        total_p_c1 = p + c1
        exp_p_c1 = rt.exp(total_p_c1)
        ratio_p_g = (1 - 1 / n)**2 * g / (c6 * exp_p_c1 + c7 * exp_p_c1**2)
        abs_p_g = abs(ratio_p_g)
        product_p_g = S3 * (c3 + abs(g)) * row.once(rt.exp(-total_p_c1))
        return abs_p_g + abs(c8 + product_p_g - abs_p_g)

    return row.each(terms, rt.Edge(lambda p, g: p == -inf, limits), moves=moves)


def _inverse_plain(row, n):
    def terms(theta):
        return rt.log(theta)

    def moves(theta):
        return abs(1)

    return row.each(terms, moves=moves)


def _inverse_holds(row, n):
    def terms(theta):
        return rt.select(theta >= 0, 0, -1), theta

    S1, S2 = row.sums(terms)
    return S1 >= 0, rt.at(S2, 1, 63)


def _conjugate_plain(row, n):
    def terms(theta):
        return theta, theta * rt.log(theta)

    S1, S2 = row.sums(terms)
    return S2 - rt.log(S1), abs(S1 + S2 - 1)


def _conjugate_holds(row, n):
    def terms(theta):
        return rt.select(theta >= 0, 0, -1), theta

    S1, S2 = row.sums(terms)
    return S1 >= 0, rt.at(S2, 1, 63)


def _derivatives_plain(row, n):
    def terms(p):
        return row.once(rt.exp(p))

    def limits(p):
        return rt.select(p == -inf, 0, rt.exp(p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p: p == -inf, limits))
    c1 = 1 / S1

    def terms(p):
        product_p_c1 = c1 * row.once(rt.exp(p))
        return product_p_c1, product_p_c1, product_p_c1, -1

    def limits(p):
        product_p_c1 = c1 * rt.select(p == -inf, 0, rt.exp(p))
        return product_p_c1, product_p_c1, product_p_c1, -1, 0, 0, 0, 0

    return row.each(terms, rt.Edge(lambda p: p == -inf, limits))


def _residual_plain(row, n):
    def terms(p, theta):
        return row.once(rt.exp(p))

    def limits(p, theta):
        return rt.select(p == -inf, 0, rt.exp(p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p, theta: p == -inf, limits))
    c1 = -1 / S1

    def terms(p, theta):
        return c1 * row.once(rt.exp(p)) + theta

    def limits(p, theta):
        return c1 * rt.select(p == -inf, 0, rt.exp(p)) + theta, 0

    def moves(p, theta):
        return rt.ratio(1, 4722366482869645213696) * abs(theta)

    return row.each(terms, rt.Edge(lambda p, theta: p == -inf, limits), moves=moves)


def _residual_shifted(row, n):
    def terms(p, theta):
        return p

    [top1] = row.largest(terms)
    c1 = -top1

    def terms(p, theta):
        return row.once(rt.exp(p + c1))

    def limits(p, theta):
        return rt.select(p == -inf, 0, rt.exp(p + c1)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p, theta: p == -inf, limits))
    c2 = -1 / S1

    def terms(p, theta):
        return c2 * row.once(rt.exp(p + c1)) + theta

    def limits(p, theta):
        return c2 * rt.select(p == -inf, 0, rt.exp(p + c1)) + theta, 0

    def moves(p, theta):
        return rt.ratio(1, 4722366482869645213696) * abs(theta)

    return row.each(terms, rt.Edge(lambda p, theta: p == -inf, limits), moves=moves)


def _height_plain(row, n):
    def terms(p, theta):
        return rt.exp(p), rt.select(p == 0, 0, p * theta)

    def limits(p, theta):
        return rt.select(p == -inf, 0, rt.exp(p)), rt.select(p == 0, 0, p * theta), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p, theta: p == -inf, limits))
    return S2 - rt.log(S1), abs(S2)


_ROWS = rt.Rows(
    _SPACE,
    [
        rt.RowFormula("potential", _SPACE, 1, [_potential_plain, _potential_shifted]),
        rt.RowFormula("mirror_map", _SPACE, 1, [_mirror_map_plain, _mirror_map_shifted], each=True),
        rt.RowFormula("score", _SPACE, 1, [_score_plain, _score_shifted], each=True),
        rt.RowFormula("cross_entropy", _SPACE, 2, [_cross_entropy_plain, _cross_entropy_shifted], points=2),
        rt.RowFormula("divergence", _SPACE, 2, [_divergence_plain, _divergence_remainder, _divergence_shifted], wide=[_divergence_plain, _divergence_remainder, _divergence_shifted], points=2, ulps=256, divergence=True),
        rt.RowFormula("jensen_divergence", _SPACE, 2, [_jensen_divergence_plain, _jensen_divergence_remainder, _jensen_divergence_shifted], wide=[_jensen_divergence_plain, _jensen_divergence_remainder, _jensen_divergence_shifted], points=2, ulps=256, divergence=True),
        rt.RowFormula("curvature", _SPACE, 1, [_curvature_plain, _curvature_shifted], each=True),
        rt.RowFormula("factors", _SPACE, 1, [_factors_plain, _factors_shifted], results=2, each=True),
        rt.RowFormula("core", _SPACE, 1, [_core_plain, _core_shifted]),
        rt.RowFormula("gap", _SPACE, 2, [_gap_plain, _gap_ruled, _gap_shifted], points=2, each=True, ulps=1024, normwise=True),
        rt.RowFormula("half_gap", _SPACE, 2, [_half_gap_plain, _half_gap_ruled, _half_gap_shifted], points=2, each=True, ulps=1024, normwise=True),
        rt.RowFormula("pull", _SPACE, 2, [_pull_plain, _pull_shifted], points=2, each=True, ulps=1024, normwise=True),
        rt.RowFormula("score_pull", _SPACE, 2, [_score_pull_plain], each=True),
        rt.RowFormula("metric_times", _SPACE, 2, [_metric_times_plain, _metric_times_shifted], each=True),
        rt.RowFormula("metric_slope", _SPACE, 3, [_metric_slope_plain, _metric_slope_shifted], each=True),
        rt.RowFormula("tail_slope", _SPACE, 2, [_tail_slope_plain], each=True),
        rt.RowFormula("tail_rate", _SPACE, 2, [_tail_rate_plain], each=True),
        rt.RowFormula("natural_gradient", _SPACE, 2, [_natural_gradient_plain, _natural_gradient_shifted], each=True),
        rt.RowFormula("inverse", _SPACE, 1, [_inverse_plain], provided=_inverse_holds, points=0, each=True),
        rt.RowFormula("conjugate", _SPACE, 1, [_conjugate_plain], provided=_conjugate_holds, points=0),
        rt.RowFormula("derivatives", _SPACE, 1, [_derivatives_plain], results=4, each=True),
        rt.RowFormula("residual", _SPACE, 2, [_residual_plain, _residual_shifted], each=True),
        rt.RowFormula("height", _SPACE, 2, [_height_plain]),
    ],
    symmetry="shift",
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
_FUSED = ["simplex_conjugate", "fenchel_young_loss", "label_loss"]
# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('logsumexp', log(Sum(exp(Indexed(IndexedBase(Symbol('x')), Symbol('i'))), Tuple(Symbol('i'), Integer(0), Add(Symbol('n'), Integer(-1))))), domain={IndexedBase(Symbol('x')): Interval(-oo, oo, true, true)}, params={})"

rt.register(__name__, rt.typed)
