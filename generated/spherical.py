# Written by bregkit; do not edit. Digest of the lines below: 056d3247f6b45b74386f
# mypy: ignore-errors
"""spherical: The Euclidean norm: the spherical score. It is linear along each ray.

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
    x in [0, oo)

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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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

    F(x) = sqrt(Sum(x[i]**2, (i, 0, n - 1)))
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
#   holds        whether the closed form applies

# A function's forms are equal on paper; the runtime tracks their rounding errors and keeps the
# first result that is within the bound. After each value, a form returns how far the rounding of
# the inputs moves it, where the bound allows for that.

_SPACE = rt.Space(
    size=0,
    parameters=[],
    inside=lambda p, n: ((p >= 0) & (p < inf)),
    ends=lambda p, n: (0, inf),
    domains=["[0, oo)"],
    bottomless=False,
)


def _potential_plain(row, n):
    def terms(p):
        return p**2

    [S1] = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    return root_S1, abs(root_S1)


def _mirror_map_plain(row, n):
    def terms(p):
        return p**2

    [S1] = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    product_S1 = root_S1 * S1
    c1, c2, c3, c4 = 1 / root_S1, -1 / product_S1, 1 / product_S1, -1 / root_S1

    def terms(p):
        return p * c1

    def moves(p):
        power_p = p**3
        return abs(power_p * c2 + p * c1) + abs(power_p * c3 + p * c4)

    return row.each(terms, moves=moves)


def _score_plain(row, n):
    def terms(q):
        return q**2

    [S1] = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    product_S1 = root_S1 * S1
    c1, c2, c3, c4 = 1 / root_S1, -1 / product_S1, 1 / product_S1, -1 / root_S1

    def terms(q):
        return q * c1

    def moves(q):
        power_q = q**3
        return abs(power_q * c2 + q * c1) + abs(power_q * c3 + q * c4)

    return row.each(terms, moves=moves)


def _cross_entropy_plain(row, n):
    def terms(p, q):
        return q**2, p * q

    S1, S2 = row.sums(terms)
    ratio_S1_S2 = -S2 / rt.sqrt(S1)
    return ratio_S1_S2, abs(ratio_S1_S2)


def _divergence_plain(row, n):
    def terms(p, q):
        return p**2, q**2, p * q

    S1, S2, S3 = row.sums(terms)
    return rt.sqrt(S1) - S3 / rt.sqrt(S2), 0


def _divergence_remainder(row, n):
    def terms(p, q):
        return abs(p), abs(q)

    top1, top2 = row.largest(terms)

    def terms(p, q):
        return q**2

    [S1] = row.sums(terms)
    c1 = top2 / top1

    def terms(p, q):
        product_p_c1 = p * c1
        scaled_gap_p_q = rt.scaled_gap(p, top1, q, top2)
        return product_p_c1**2, (q + product_p_c1) * scaled_gap_p_q, scaled_gap_p_q**2

    def limits(p, q):
        product_p_c1 = p * c1
        power_p_c1 = product_p_c1**2
        power_q = q**2
        return power_p_c1, power_p_c1 - power_q, power_q + power_p_c1 - 2 * q * product_p_c1, 0, 0, 0

    S2, S3, S4 = row.sums(terms, rt.Edge(lambda p, q: (p == 0) | (q == 0), limits))
    root_S1 = rt.sqrt(S1)
    ratio_S1_S2 = 0.5 * (S3 / (rt.sqrt(S2) + root_S1))**2 / root_S1
    return top1 * (0.5 * S4 / root_S1 - ratio_S1_S2) / top2, 0


def _jensen_divergence_plain(row, n):
    def terms(p, q):
        return p**2, q**2, (0.5 * (p + q))**2

    S1, S2, S3 = row.sums(terms)
    return 0.5 * (rt.sqrt(S1) + rt.sqrt(S2)) - rt.sqrt(S3), 0


def _jensen_divergence_remainder(row, n):
    def terms(p, q):
        product_p_q = 0.5 * (p + q)
        gap_p_q = p - q
        product_p_q2 = 0.25 * gap_p_q**2
        return p**2, q**2, 0.5 * (p + product_p_q) * gap_p_q, product_p_q2, product_p_q**2, -0.5 * (q + product_p_q) * gap_p_q, product_p_q2

    def limits(p, q):
        power_p = p**2
        power_q = q**2
        product_p_q = 0.5 * (p + q)
        power_p_q = product_p_q**2
        return power_p, power_q, power_p - power_p_q, power_p + power_p_q - 2 * p * product_p_q, power_p_q, power_q - power_p_q, power_q + power_p_q - 2 * q * product_p_q, 0, 0, 0, 0, 0, 0, 0

    S1, S2, S3, S4, S5, S6, S7 = row.sums(terms, rt.Edge(lambda p, q: (p == 0) | (q == 0) | (0.5 * (p + q) == 0), limits))
    root_S5 = rt.sqrt(S5)
    ratio_S1_S3 = 0.5 * (S3 / (rt.sqrt(S1) + root_S5))**2 / root_S5
    gap_S1_S3 = 0.5 * S4 / root_S5 + 0.5 * S7 / root_S5 - ratio_S1_S3
    ratio_S2_S5 = 0.5 * (S6 / (rt.sqrt(S2) + root_S5))**2 / root_S5
    return 0.5 * (gap_S1_S3 - ratio_S2_S5), 0


def _curvature_plain(row, n):
    def terms(p):
        return p**2

    [S1] = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    product_S1 = root_S1 * S1
    product_S12 = root_S1 * S1**2
    c1, c2, c3, c4, c5, c6, c7 = 1 / root_S1, -1 / product_S1, -1 / root_S1, -3 / product_S1, 3 / product_S12, -3 / product_S12, 4 / product_S1

    def terms(p):
        return p**2 * c2 + c1

    def moves(p):
        power_p = p**4
        power_p2 = p**2
        return abs(power_p * c5 + power_p2 * c4) + abs(power_p * c6 + power_p2 * c7 + c3)

    return row.each(terms, moves=moves)


def _factors_plain(row, n):
    def terms(p):
        return p**2

    [S1] = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    product_S1 = root_S1 * S1
    ratio_S1 = -1 / root_S1
    c1, c2, c3, c4, c5 = 1 / root_S1, -1 / product_S1, 1 / product_S1, ratio_S1, abs(ratio_S1)

    def terms(p):
        return c1, p * c1

    def moves(p):
        power_p = p**3
        return c5, abs(power_p * c2 + p * c1) + abs(power_p * c3 + p * c4)

    return row.each(terms, moves=moves)


def _core_plain(row, n):
    def terms(p):
        return p**2

    [S1] = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    return -1 / root_S1, abs(1 / root_S1)


def _gap_plain(row, n):
    def terms(p, q):
        return p**2, q**2

    S1, S2 = row.sums(terms)
    c1, c2 = 1 / rt.sqrt(S1), -1 / rt.sqrt(S2)

    def terms(p, q):
        return p * c1 + q * c2

    return row.each(terms)


def _half_gap_plain(row, n):
    def terms(p, q):
        return p**2, (0.5 * (p + q))**2

    S1, S2 = row.sums(terms)
    c1, c2 = 1 / rt.sqrt(S1), -1 / rt.sqrt(S2)

    def terms(p, q):
        return p * c1 + c2 * (0.5 * (p + q))

    return row.each(terms)


def _pull_plain(row, n):
    def terms(p, q):
        return p**2, p * (p - q)

    S1, S2 = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    c1, c2 = 1 / root_S1, -S2 / (root_S1 * S1)

    def terms(p, q):
        return p * c2 + c1 * (p - q)

    return row.each(terms)


def _score_pull_plain(row, n):
    def terms(p, u):
        return p**2, u

    S1, S2 = row.sums(terms)
    c1, c2 = 1 / rt.sqrt(S1), -S2

    def terms(p, u):
        return p * (p * c2 + u)

    [S3] = row.sums(terms)
    c3 = -S3 / (rt.sqrt(S1) * S1)

    def terms(p, u):
        return p * c3 + c1 * (p * c2 + u)

    return row.each(terms)


def _metric_times_plain(row, n):
    def terms(p, w):
        return p**2, p * w

    S1, S2 = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    c1, c2 = 1 / root_S1, -S2 / (root_S1 * S1)

    def terms(p, w):
        return p * c2 + c1 * w

    return row.each(terms)


def _metric_slope_plain(row, n):
    def terms(p, u, w):
        return p**2, p * w, u * w, p * u

    S1, S2, S3, S4 = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    product_S1 = root_S1 * S1
    c1, c2, c3 = -S2 / product_S1, 3 * S2 * S4 / (root_S1 * S1**2) - S3 / product_S1, -S4 / product_S1

    def terms(p, u, w):
        return p * c2 + c1 * u + c3 * w

    return row.each(terms)


def _tail_slope_plain(row, n):
    def terms(p, u):
        return p**2

    [S1] = row.sums(terms)
    c1 = 1 / rt.sqrt(S1)

    def terms(p, u):
        return c1 * rt.exp(u)

    return row.each(terms)


def _tail_rate_plain(row, n):
    def terms(p, u):
        return p**2

    [S1] = row.sums(terms)
    c1 = 1 / rt.sqrt(S1)

    def terms(p, u):
        return c1 * rt.exp(u)

    return row.each(terms)


def _natural_gradient_plain(row, n):
    def terms(p, g):
        return p**2, g * p, p * abs(g)

    S1, S2, S3 = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    c1, c2, c3, c4, c5, c6 = root_S1, -S2 / S1, 1 / root_S1, -1 / (root_S1 * S1), -1 / S1, -S3 / S1

    def terms(p, g):
        return c1 * (g + p * c2)

    def moves(p, g):
        power_p = p**2
        abs_p_g = abs(g * (power_p * c5 + 1)**2 / (power_p * c4 + c3))
        return abs_p_g + abs(c1 * (p * c6 + abs(g)) - abs_p_g)

    return row.each(terms, moves=moves)


def _inverse_plain(row, n):
    def terms(theta):
        return theta**2

    [S1] = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    product_S1 = root_S1 * S1
    c1, c2, c3, c4 = 1 / root_S1, -1 / product_S1, 1 / product_S1, -1 / root_S1

    def terms(theta):
        return c1 * theta

    def moves(theta):
        power_theta = theta**3
        return abs(c1 * theta + c2 * power_theta) + abs(c3 * power_theta + c4 * theta)

    return row.each(terms, moves=moves)


def _inverse_holds(row, n):
    def terms(theta):
        return rt.select(theta >= 0, 0, -1), theta**2

    S1, S2 = row.sums(terms)
    return S1 >= 0, rt.at(S2, 1, 63)


def _conjugate_plain(row, n):
    def terms(theta):
        return theta

    [top1] = row.largest(terms)
    return 0, 0


def _conjugate_holds(row, n):
    def terms(theta):
        return rt.select(theta >= 0, 0, -1), theta**2

    S1, S2 = row.sums(terms)
    return S1 >= 0, rt.at(S2, 1, 63)


def _derivatives_plain(row, n):
    def terms(p):
        return p**2

    [S1] = row.sums(terms)
    root_S1 = rt.sqrt(S1)
    c1, c2 = 1 / root_S1, -1 / root_S1

    def terms(p):
        product_p_c1 = p * c1
        return product_p_c1, c1, product_p_c1, c2

    return row.each(terms)


def _residual_plain(row, n):
    def terms(p, theta):
        return p**2

    [S1] = row.sums(terms)
    c1 = -1 / rt.sqrt(S1)

    def terms(p, theta):
        return p * c1 + theta

    def moves(p, theta):
        return rt.ratio(1, 4722366482869645213696) * abs(theta)

    return row.each(terms, moves=moves)


def _height_plain(row, n):
    def terms(p, theta):
        return p**2, rt.select(p == 0, 0, p * theta)

    S1, S2 = row.sums(terms)
    return S2 - rt.sqrt(S1), abs(S2)


_ROWS = rt.Rows(
    _SPACE,
    [
        rt.RowFormula("potential", _SPACE, 1, [_potential_plain]),
        rt.RowFormula("mirror_map", _SPACE, 1, [_mirror_map_plain], each=True),
        rt.RowFormula("score", _SPACE, 1, [_score_plain], each=True),
        rt.RowFormula("cross_entropy", _SPACE, 2, [_cross_entropy_plain], points=2),
        rt.RowFormula("divergence", _SPACE, 2, [_divergence_plain, _divergence_remainder], wide=[_divergence_plain, _divergence_remainder], points=2, ulps=256, divergence=True, apexes=1),
        rt.RowFormula("jensen_divergence", _SPACE, 2, [_jensen_divergence_plain, _jensen_divergence_remainder], wide=[_jensen_divergence_plain, _jensen_divergence_remainder], points=2, ulps=256, divergence=True, apexes=2),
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
        rt.RowFormula("inverse", _SPACE, 1, [_inverse_plain], provided=_inverse_holds, points=0, each=True),
        rt.RowFormula("conjugate", _SPACE, 1, [_conjugate_plain], provided=_conjugate_holds, points=0),
        rt.RowFormula("derivatives", _SPACE, 1, [_derivatives_plain], results=4, each=True),
        rt.RowFormula("residual", _SPACE, 2, [_residual_plain], each=True),
        rt.RowFormula("height", _SPACE, 2, [_height_plain]),
    ],
    symmetry="scale",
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
_DECLARATION = "Potential('spherical', Pow(Sum(Pow(Indexed(IndexedBase(Symbol('x')), Symbol('i')), Integer(2)), Tuple(Symbol('i'), Integer(0), Add(Symbol('n'), Integer(-1)))), Rational(1, 2)), domain={IndexedBase(Symbol('x')): Interval(Integer(0), oo, false, true)}, params={})"

rt.register(__name__, rt.typed)
