# Written by bregkit; do not edit. Digest of the lines below: 87a075caac301ad5fc98
# mypy: ignore-errors
"""pnorm: Half the squared p-norm.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    x in (-oo, oo)
    p in (1, oo)

Each point is a row along `axis`.
Proved: convexity, strict_convexity, properness, strict_properness, inverse_mirror_map.
    convexity, strict_convexity: derived for this declaration (interior points, n ≥ 2).
    properness: corollary of a general theorem (interior points, n ≥ 2, smooth points).
    strict_properness: derived for this declaration (interior points, n ≥ 2, smooth points).
    inverse_mirror_map: corollary of a general theorem (interior points, n ≥ 2).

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
PARAMETERS = ("p",)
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
    p_: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p).

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("potential", {"p_": p_}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p_: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p) = -F(p). With `from_logits`, each array stands for its `simplex_map`.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("entropy", {"p": p_}, (p,), axis, out, from_logits=from_logits)
            if from_logits
            else _ROWS.call("entropy", {"p_": p_}, (p,), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("score", {"q": q}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy(
    p_: ArrayLike, q: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`, each
    array stands for its `simplex_map`.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("cross_entropy", {"p": p_, "q": q}, (p,), axis, out, from_logits=from_logits)
            if from_logits
            else _ROWS.call("cross_entropy", {"p_": p_, "q": q}, (p,), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p_: ArrayLike, q: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`,
    each array stands for its `simplex_map`.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("divergence", {"p": p_, "q": q}, (p,), axis, out, from_logits=from_logits)
            if from_logits
            else _ROWS.call("divergence", {"p_": p_, "q": q}, (p,), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p_: ArrayLike, q: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With `from_logits`, each array stands for its `simplex_map`.
    With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p + sq).

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p_, "q": q}, (p,), axis, out, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _ROWS.call("jensen_divergence", {"p_": p_, "q": q}, (p,), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence(
    p_: ArrayLike, q: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p[i]‖q[j]) at [i, j].

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("pairwise_divergence", {"p_": p_, "q": q}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p_: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("mirror_map", {"p_": p_}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("inverse_mirror_map", {"theta": theta}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("conjugate", {"theta": theta}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p_: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The Hessian ∇²F(p), in the last two axes.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("metric", {"p_": p_}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p_: ArrayLike, g: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p times g; where F is flat along a direction, the
    pseudo-inverse.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("natural_gradient", {"p_": p_, "g": g}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("primal", {"theta": theta}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p_: ArrayLike, g: ArrayLike, /, step: ArrayLike, p: ArrayLike,
    simplex: bool = False, *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("mirror_step", {"p_": p_, "g": g}, (p, step), axis, out, simplex)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map(
    theta: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The p on the simplex that maximises ⟨θ, p⟩ - F(p). -inf masks an entry and entries of +inf
    share the mass. A fully masked row is an error, unless masked='zeros'.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("simplex_map", {"theta": theta}, (p,), axis, out, masked)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map(
    theta: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The logarithm of `simplex_map`, also where that underflows; -inf where it is zero.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("log_simplex_map", {"theta": theta}, (p,), axis, out, masked)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate(
    theta: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximum of ⟨θ, p⟩ - F(p) on the simplex.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("simplex_conjugate", {"theta": theta}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def project(
    p_: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The point p' of the simplex with the least D(p'‖p).

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("project", {"p_": p_}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss(
    theta: ArrayLike, y: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.call("fenchel_young_loss", {"theta": theta, "y": y}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss(
    theta: ArrayLike, labels: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """`fenchel_young_loss` at the corner of the simplex that each integer label names.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.call("label_loss", {"theta": theta, "labels": labels}, (p,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def potential_vjp(
    p_: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `potential`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("potential", {"p_": p_, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def entropy_vjp(
    p_: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("entropy", {"p": p_, "v": v}, (p,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("entropy", {"p_": p_, "v": v}, (p,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("score", {"q": q, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy_vjp(
    p_: ArrayLike, q: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("cross_entropy", {"p": p_, "q": q, "v": v}, (p,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("cross_entropy", {"p_": p_, "q": q, "v": v}, (p,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p_: ArrayLike, q: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("divergence", {"p": p_, "q": q, "v": v}, (p,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("divergence", {"p_": p_, "q": q, "v": v}, (p,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p_: ArrayLike, q: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p_, "q": q, "v": v}, (p,), wanted, axis, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _VJP.call("jensen_divergence", {"p_": p_, "q": q, "v": v}, (p,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence_vjp(
    p_: ArrayLike, q: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `pairwise_divergence`'s result, the cotangents of each array and of
    each parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("pairwise_divergence", {"p_": p_, "q": q, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map_vjp(
    p_: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_map", {"p_": p_, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `inverse_mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("inverse_mirror_map", {"theta": theta, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `conjugate`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("conjugate", {"theta": theta, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def metric_vjp(
    p_: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `metric`'s result, the cotangents of each array and of each parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("metric", {"p_": p_, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient_vjp(
    p_: ArrayLike, g: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `natural_gradient`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("natural_gradient", {"p_": p_, "g": g, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def primal_vjp(
    theta: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `primal`'s result, the cotangents of each array and of each parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("primal", {"theta": theta, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step_vjp(
    p_: ArrayLike, g: ArrayLike, v: ArrayLike, /, step: ArrayLike, p: ArrayLike,
    simplex: bool = False, *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_step", {"p_": p_, "g": g, "v": v}, (p, step), wanted, axis, simplex)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map_vjp(
    p_: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_map`'s result, the cotangents of θ, where p is that result,
    and of each parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_map", {"p_": p_, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_simplex_map`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("log_simplex_map", {"theta": theta, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_conjugate`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_conjugate", {"theta": theta, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def project_vjp(
    p_: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `project`'s result, the cotangents of each array and of each parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("project", {"p_": p_, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss_vjp(
    theta: ArrayLike, y: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `fenchel_young_loss`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("fenchel_young_loss", {"theta": theta, "y": y, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss_vjp(
    theta: ArrayLike, labels: ArrayLike, v: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `label_loss`'s result, the cotangents of each array and of each
    parameter.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.vjp("label_loss", {"theta": theta, "labels": labels, "v": v}, (p,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def bounds(
    p_: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1,
) -> tuple[Any, ...]:
    """(lo, hi): the ends of each entry's interval, in the shape of p; infinite where an end moves
    with another variable.

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.bounds({"p_": p_}, (p,), axis)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric_parts(
    p_: ArrayLike, /, p: ArrayLike,
    *, axis: int = -1,
) -> tuple[Any, ...]:
    """(d, U, C) with ∇²F(p) = diag(d) + U·C·Uᵀ, of shapes (..., n), (..., n, m), (..., m, m).

    F(x) = Sum(Abs(x[i])**p, (i, 0, n - 1))**(2/p)/2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _ROWS.metric_parts({"p_": p_}, (p,), axis)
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
    parameters=[rt.Parameter("p", "(1, oo)", 1.0000000000000002, 1.7976931348623157e+308)],
    inside=lambda p_, n, p: (rt.inside(p_, -inf, inf)),
    ends=lambda p_, n, p: (-inf, inf),
    domains=["(-oo, oo)"],
    bottomless=False,
)


def _potential_plain(row, n, p):
    def terms(p_):
        return rt.pow(abs(p_), p)

    def limits(p_):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_: p_ == 0, limits))
    power_S1_p = rt.pow(S1, 2 / p)
    return 0.5 * power_S1_p, abs(power_S1_p)


def _mirror_map_plain(row, n, p):
    def terms(p_):
        abs_p_ = abs(p_)
        return abs_p_ * row.once(rt.pow(abs_p_, p - 1))

    def limits(p_):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_: p_ == 0, limits))
    power_S1_p = rt.pow(S1, 2 / p - 1)
    product_S1_p = (2 - p) * power_S1_p
    c1, c2, c3, c4, c5 = power_S1_p, (p - 2) * power_S1_p / S1, product_S1_p, (p - 1) * power_S1_p, product_S1_p / S1

    def terms(p_):
        return c1 * row.once(rt.pow(abs(p_), p - 1)) * rt.signum(p_)

    def limits(p_):
        select_p__p = rt.select(p_ == 0, 0, rt.pow(abs(p_), p - 1) * rt.signum(p_))
        return c1 * select_p__p, 0

    def moves(p_):
        abs_p_ = abs(p_)
        once_p__p = row.once(rt.pow(abs_p_, p - 1))
        signum_p_ = rt.signum(p_)
        power_p__p = once_p__p**2
        total_p__c4 = c4 * once_p__p * signum_p_ + c5 * abs_p_ * power_p__p * signum_p_
        total_p__c2 = c2 * abs_p_ * power_p__p * signum_p_ + c3 * once_p__p * signum_p_
        return abs(total_p__c4) + abs(total_p__c2)

    return row.each(terms, rt.Edge(lambda p_: p_ == 0, limits), moves=moves)


def _score_plain(row, n, p):
    def terms(q):
        abs_q = abs(q)
        return abs_q * row.once(rt.pow(abs_q, p - 1))

    def limits(q):
        return rt.select(q == 0, 0, rt.pow(abs(q), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda q: q == 0, limits))
    power_S1_p = rt.pow(S1, 2 / p)
    minus_S1_p = -power_S1_p
    power_S1 = S1**2
    product_S1_p = (2 - p) * power_S1_p
    c1, c2, c3, c4, c5, c6, c7, c8 = -0.5 * power_S1_p, power_S1_p / S1, minus_S1_p / S1, (p - 1) * power_S1_p / S1, product_S1_p / power_S1, minus_S1_p, (p - 2) * power_S1_p / power_S1, product_S1_p / S1

    def terms(q):
        product_q_c2 = c2 * row.once(rt.pow(abs(q), p - 1)) * rt.signum(q)
        return c1 + product_q_c2

    def limits(q):
        select_q_p = rt.select(q == 0, 0, rt.pow(abs(q), p - 1) * rt.signum(q))
        return c1 + c2 * select_q_p, 0

    def moves(q):
        abs_q = abs(q)
        once_q_p = row.once(rt.pow(abs_q, p - 1))
        signum_q = rt.signum(q)
        power_q_p = once_q_p**2
        total_q_c3 = c3 * abs_q * once_q_p + c4 * once_q_p * signum_q + c5 * abs_q * power_q_p * signum_q
        total_q_c2 = c2 * abs_q * once_q_p + c6 + c7 * abs_q * power_q_p * signum_q
        return abs(total_q_c3) + abs(total_q_c2 + c8 * once_q_p * signum_q)

    return row.each(terms, rt.Edge(lambda q: q == 0, limits), moves=moves)


def _cross_entropy_plain(row, n, p):
    def terms(p_, q):
        abs_q = abs(q)
        power_q_p = rt.pow(abs_q, p)
        return power_q_p, p_ * power_q_p * rt.signum(q) / abs_q

    def limits(p_, q):
        abs_q = abs(q)
        power_q_p = rt.pow(abs_q, p)
        select_q_p = rt.select(q == 0, 0, power_q_p * rt.signum(q) / abs_q)
        return rt.select(q == 0, 0, power_q_p), p_ * select_q_p, 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0), limits))
    power_S1_p = rt.pow(S1, 2 / p)
    return 0.5 * power_S1_p - power_S1_p * S2 / S1, abs(-power_S1_p * S2 / S1)


def _divergence_plain(row, n, p):
    def terms(p_, q):
        abs_q = abs(q)
        power_q_p = rt.pow(abs_q, p)
        return rt.pow(abs(p_), p), power_q_p, power_q_p * (p_ - q) * rt.signum(q) / abs_q

    def limits(p_, q):
        abs_q = abs(q)
        power_q_p = rt.pow(abs_q, p)
        select_q_p = rt.select(q == 0, 0, power_q_p)
        select_q_p2 = rt.select(q == 0, 0, power_q_p * rt.signum(q) / abs_q)
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), select_q_p, p_ * select_q_p2 - select_q_p, 0, 0, 0

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0), limits))
    ratio_p = 2 / p
    power_S2_p = rt.pow(S2, ratio_p)
    return 0.5 * rt.pow(S1, ratio_p) - 0.5 * power_S2_p - power_S2_p * S3 / S2, 0


def _divergence_remainder(row, n, p):
    def terms(p_, q):
        abs_p_ = abs(p_)
        abs_q = abs(q)
        power_q_p = rt.pow(abs_q, p)
        signum_q = rt.signum(q)
        product_p__q = p_ * signum_q
        select_p__q = rt.select(product_p__q > 0, (p_ - q) * signum_q, abs_p_ - abs_q)
        expm1_p__q = rt.expm1(p * rt.log_ratio(abs_p_, abs_q, select_p__q))
        power_remainder_p__q = rt.power_remainder(abs_p_, abs_q, p, select_p__q)
        select_p__q2 = rt.select(product_p__q > 0, 0, abs_p_ - product_p__q)
        return rt.pow(abs_p_, p), power_q_p, power_q_p * expm1_p__q, p * (p - 1) * power_remainder_p__q + p * select_p__q2 * power_q_p / abs_q

    def limits(p_, q):
        select_p__p = rt.select(p_ == 0, 0, rt.pow(abs(p_), p))
        abs_q = abs(q)
        power_q_p = rt.pow(abs_q, p)
        select_q_p = rt.select(q == 0, 0, power_q_p)
        select_q_p2 = rt.select(q == 0, 0, power_q_p * rt.signum(q) / abs_q)
        return select_p__p, select_q_p, select_p__p - select_q_p, (p - 1) * select_q_p + select_p__p - p * p_ * select_q_p2, 0, 0, 0, 0

    S1, S2, S3, S4 = row.sums(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0), limits))
    ratio_p = 2 / p
    product_S1_S2 = (p - 2) / p**2 * rt.power_remainder(S1, S2, ratio_p, S3)
    return 1 / p * rt.pow(S2, ratio_p - 1) * S4 - product_S1_S2, 0


def _jensen_divergence_plain(row, n, p):
    def terms(p_, q):
        return rt.pow(abs(p_), p), rt.pow(abs(q), p), rt.pow(abs(0.5 * (p_ + q)), p)

    def limits(p_, q):
        product_p__q = 0.5 * (p_ + q)
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), rt.select(q == 0, 0, rt.pow(abs(q), p)), rt.select(product_p__q == 0, 0, rt.pow(abs(product_p__q), p)), 0, 0, 0

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0) | (0.5 * (p_ + q) == 0), limits))
    ratio_p = 2 / p
    total_S1_S2 = 0.5 * rt.pow(S1, ratio_p) + 0.5 * rt.pow(S2, ratio_p)
    return 0.5 * total_S1_S2 - 0.5 * rt.pow(S3, ratio_p), 0


def _jensen_divergence_remainder(row, n, p):
    def terms(p_, q):
        abs_p_ = abs(p_)
        abs_q = abs(q)
        product_p__q = 0.5 * (p_ + q)
        abs_p__q = abs(product_p__q)
        power_p__q = rt.pow(abs_p__q, p)
        signum_p__q = rt.signum(product_p__q)
        product_p__q2 = p_ * signum_p__q
        gap_p__q = p_ - q
        select_p__q = rt.select(product_p__q2 > 0, 0.5 * gap_p__q * signum_p__q, abs_p_ - abs_p__q)
        expm1_p__q = rt.expm1(p * rt.log_ratio(abs_p_, abs_p__q, select_p__q))
        power_remainder_p__q = rt.power_remainder(abs_p_, abs_p__q, p, select_p__q)
        product_p = p * (p - 1)
        select_p__q2 = rt.select(product_p__q2 > 0, 0, abs_p_ - product_p__q2)
        product_p__q3 = q * signum_p__q
        select_p__q3 = rt.select(product_p__q3 > 0, -0.5 * gap_p__q * signum_p__q, abs_q - abs_p__q)
        expm1_p__q2 = rt.expm1(p * rt.log_ratio(abs_q, abs_p__q, select_p__q3))
        power_remainder_p__q2 = rt.power_remainder(abs_q, abs_p__q, p, select_p__q3)
        select_p__q4 = rt.select(product_p__q3 > 0, 0, abs_q - product_p__q3)
        return rt.pow(abs_p_, p), rt.pow(abs_q, p), power_p__q * expm1_p__q, product_p * power_remainder_p__q + p * select_p__q2 * power_p__q / abs_p__q, power_p__q, power_p__q * expm1_p__q2, product_p * power_remainder_p__q2 + p * select_p__q4 * power_p__q / abs_p__q

    def limits(p_, q):
        select_p__p = rt.select(p_ == 0, 0, rt.pow(abs(p_), p))
        select_q_p = rt.select(q == 0, 0, rt.pow(abs(q), p))
        product_p__q = 0.5 * (p_ + q)
        abs_p__q = abs(product_p__q)
        power_p__q = rt.pow(abs_p__q, p)
        select_p__q = rt.select(product_p__q == 0, 0, power_p__q)
        product_p__q2 = (p - 1) * select_p__q
        select_p__q2 = rt.select(product_p__q == 0, 0, power_p__q * rt.signum(product_p__q) / abs_p__q)
        return select_p__p, select_q_p, select_p__p - select_p__q, product_p__q2 + select_p__p - p * p_ * select_p__q2, select_p__q, select_q_p - select_p__q, product_p__q2 + select_q_p - p * q * select_p__q2, 0, 0, 0, 0, 0, 0, 0

    S1, S2, S3, S4, S5, S6, S7 = row.sums(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0) | (0.5 * (p_ + q) == 0), limits))
    ratio_p = 2 / p
    power_S5_p = rt.pow(S5, ratio_p - 1)
    ratio_p2 = 1 / p
    total_S4_S5 = ratio_p2 * S4 * power_S5_p + ratio_p2 * power_S5_p * S7
    ratio_p3 = (p - 2) / p**2
    product_S1_S3 = ratio_p3 * rt.power_remainder(S1, S5, ratio_p, S3)
    product_S2_S5 = ratio_p3 * rt.power_remainder(S2, S5, ratio_p, S6)
    return 0.5 * (total_S4_S5 - product_S1_S3 - product_S2_S5), 0


def _curvature_plain(row, n, p):
    def terms(p_):
        return rt.pow(abs(p_), p)

    def limits(p_):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_: p_ == 0, limits))
    power_S1_p = rt.pow(S1, 2 / p - 1)
    gap_p = p - 1
    gap_p2 = p - 2
    power_S1 = S1**2
    c1, c2, c3, c4, c5, c6, c7, c8 = gap_p * power_S1_p, (2 - p) * power_S1_p / S1, gap_p2 * gap_p * power_S1_p, -3 * gap_p2 * gap_p * power_S1_p / S1, 2 * gap_p2 * gap_p * power_S1_p / power_S1, -gap_p2 * gap_p * power_S1_p, -2 * gap_p2 * gap_p * power_S1_p / power_S1, 3 * gap_p2 * gap_p * power_S1_p / S1

    def terms(p_):
        abs_p_ = abs(p_)
        return c1 * rt.pow(abs_p_, p - 2) + c2 * rt.pow(abs_p_, 2 * p - 2)

    def limits(p_):
        abs_p_ = abs(p_)
        select_p__p = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), rt.pow(abs_p_, p - 2))
        product_p__c2 = c2 * rt.select(p_ == 0, 0, rt.pow(abs_p_, 2 * p - 2))
        product_p__c1 = c1 * rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        return c1 * select_p__p + product_p__c2, rt.endless(product_p__c1)

    def moves(p_):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        power_p__p2 = rt.pow(abs_p_, 2 * p - 2)
        power_p__p3 = rt.pow(abs_p_, 3 * p - 2)
        total_p__c3 = c3 * power_p__p + c4 * power_p__p2 + c5 * power_p__p3
        total_p__c6 = c6 * power_p__p + c7 * power_p__p3 + c8 * power_p__p2
        return abs(total_p__c3) + abs(total_p__c6)

    return row.each(terms, rt.Edge(lambda p_: p_ == 0, limits), moves=moves)


def _factors_plain(row, n, p):
    def terms(p_):
        abs_p_ = abs(p_)
        return abs_p_ * rt.pow(abs_p_, p - 1)

    def limits(p_):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_: p_ == 0, limits))
    power_S1_p = rt.pow(S1, 2 / p - 1)
    gap_p = p - 1
    gap_p2 = p - 2
    product_S1_p = (2 - p) * power_S1_p
    product_S1_p2 = gap_p2 * gap_p * power_S1_p
    product_S1_p3 = -gap_p2 * gap_p * power_S1_p
    c1, c2, c3, c4, c5, c6, c7, c8, c9 = gap_p * power_S1_p, power_S1_p, gap_p2 * power_S1_p / S1, product_S1_p, product_S1_p / S1, product_S1_p2, product_S1_p3, product_S1_p2 / S1, product_S1_p3 / S1

    def terms(p_):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        return c1 * power_p__p, c2 * power_p__p * abs_p_ * rt.signum(p_)

    def limits(p_):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        select_p__p = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), power_p__p)
        select_p__p2 = rt.select(p_ == 0, 0, power_p__p * abs_p_ * rt.signum(p_))
        product_p__c1 = c1 * rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        return c1 * select_p__p, c2 * select_p__p2, rt.endless(product_p__c1), 0

    def moves(p_):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 1)
        power_p__p2 = power_p__p**2
        signum_p_ = rt.signum(p_)
        total_p__c1 = c1 * power_p__p * signum_p_ + c5 * abs_p_ * power_p__p2 * signum_p_
        total_p__c3 = c3 * abs_p_ * power_p__p2 * signum_p_ + c4 * power_p__p * signum_p_
        return abs(c6 * power_p__p / abs_p_ + c9 * power_p__p2) + abs(c7 * power_p__p / abs_p_ + c8 * power_p__p2), abs(total_p__c1) + abs(total_p__c3)

    return row.each(terms, rt.Edge(lambda p_: p_ == 0, limits), moves=moves)


def _core_plain(row, n, p):
    def terms(p_):
        return rt.pow(abs(p_), p)

    def limits(p_):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_: p_ == 0, limits))
    power_S1_p = rt.pow(S1, -2 / p)
    return (2 - p) * power_S1_p, abs((2 * p - 4) * power_S1_p)


def _gap_plain(row, n, p):
    def terms(p_, q):
        abs_p_ = abs(p_)
        gap_p = p - 1
        abs_q = abs(q)
        return abs_p_ * row.once(rt.pow(abs_p_, gap_p)), abs_q * rt.pow(abs_q, gap_p)

    def limits(p_, q):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), rt.select(q == 0, 0, rt.pow(abs(q), p)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0), limits))
    gap_p = 2 / p - 1
    c1, c2 = rt.pow(S1, gap_p), -rt.pow(S2, gap_p)

    def terms(p_, q):
        gap_p = p - 1
        product_p__c1 = c1 * row.once(rt.pow(abs(p_), gap_p)) * rt.signum(p_)
        return product_p__c1 + c2 * rt.pow(abs(q), gap_p) * rt.signum(q)

    def limits(p_, q):
        gap_p = p - 1
        select_p__p = rt.select(p_ == 0, 0, rt.pow(abs(p_), gap_p) * rt.signum(p_))
        select_q_p = rt.select(q == 0, 0, rt.pow(abs(q), gap_p) * rt.signum(q))
        return c1 * select_p__p + c2 * select_q_p, 0

    return row.each(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0), limits))


def _half_gap_plain(row, n, p):
    def terms(p_, q):
        abs_p_ = abs(p_)
        gap_p = p - 1
        abs_p__q = abs(0.5 * (p_ + q))
        return abs_p_ * row.once(rt.pow(abs_p_, gap_p)), abs_p__q * rt.pow(abs_p__q, gap_p)

    def limits(p_, q):
        product_p__q = 0.5 * (p_ + q)
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), rt.select(product_p__q == 0, 0, rt.pow(abs(product_p__q), p)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0) | (0.5 * (p_ + q) == 0), limits))
    gap_p = 2 / p - 1
    c1, c2 = rt.pow(S1, gap_p), -rt.pow(S2, gap_p)

    def terms(p_, q):
        gap_p = p - 1
        product_p__c1 = c1 * row.once(rt.pow(abs(p_), gap_p)) * rt.signum(p_)
        product_p__q = 0.5 * (p_ + q)
        product_p__q2 = c2 * rt.pow(abs(product_p__q), gap_p) * rt.signum(product_p__q)
        return product_p__c1 + product_p__q2

    def limits(p_, q):
        gap_p = p - 1
        select_p__p = rt.select(p_ == 0, 0, rt.pow(abs(p_), gap_p) * rt.signum(p_))
        product_p__q = 0.5 * (p_ + q)
        product_p__q2 = rt.pow(abs(product_p__q), gap_p) * rt.signum(product_p__q)
        product_p__q3 = c2 * rt.select(product_p__q == 0, 0, product_p__q2)
        return c1 * select_p__p + product_p__q3, 0

    return row.each(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0) | (0.5 * (p_ + q) == 0), limits))


def _pull_plain(row, n, p):
    def terms(p_, q):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 1)
        return abs_p_ * power_p__p, power_p__p * (p_ - q) * rt.signum(p_)

    def limits(p_, q):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        select_p__p = rt.select(p_ == 0, 0, power_p__p * rt.signum(p_) / abs_p_)
        return rt.select(p_ == 0, 0, power_p__p), select_p__p * (p_ - q), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0), limits))
    gap_p = 2 / p - 1
    power_S1_p = rt.pow(S1, gap_p)
    c1, c2 = (p - 1) * power_S1_p, p * gap_p * power_S1_p * S2 / S1

    def terms(p_, q):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        return c1 * power_p__p * (p_ - q) + c2 * power_p__p * abs_p_ * rt.signum(p_)

    def limits(p_, q):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        select_p__p = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), power_p__p)
        gap_p__q = p_ - q
        select_p__p2 = rt.select(p_ == 0, 0, power_p__p * abs_p_ * rt.signum(p_))
        product_p__c1 = c1 * rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        return c1 * select_p__p * gap_p__q + c2 * select_p__p2, rt.endless(product_p__c1 * gap_p__q)

    return row.each(terms, rt.Edge(lambda p_, q: (p_ == 0) | (q == 0), limits))


def _score_pull_plain(row, n, p):
    def terms(p_, u):
        abs_p_ = abs(p_)
        return abs_p_ * row.once(rt.pow(abs_p_, p - 1)), u

    def limits(p_, u):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), u, 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_, u: p_ == 0, limits))
    c1, c2 = (p - 1) * rt.pow(S1, 2 / p - 1), -S2

    def terms(p_, u):
        return row.once(rt.pow(abs(p_), p - 1)) * (p_ * c2 + u) * rt.signum(p_)

    def limits(p_, u):
        select_p__p = rt.select(p_ == 0, 0, rt.pow(abs(p_), p - 1) * rt.signum(p_))
        return select_p__p * (p_ * c2 + u), 0

    [S3] = row.sums(terms, rt.Edge(lambda p_, u: p_ == 0, limits))
    ratio_p = 2 / p
    c3 = p * (ratio_p - 1) * rt.pow(S1, ratio_p - 2) * S3

    def terms(p_, u):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        return c1 * power_p__p * (p_ * c2 + u) + c3 * power_p__p * abs_p_ * rt.signum(p_)

    def limits(p_, u):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        select_p__p = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), power_p__p)
        total_p__u = p_ * c2 + u
        select_p__p2 = rt.select(p_ == 0, 0, power_p__p * abs_p_ * rt.signum(p_))
        product_p__c1 = c1 * rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        return c1 * select_p__p * total_p__u + c3 * select_p__p2, rt.endless(product_p__c1 * total_p__u)

    return row.each(terms, rt.Edge(lambda p_, u: p_ == 0, limits))


def _metric_times_plain(row, n, p):
    def terms(p_, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 1)
        return abs_p_ * power_p__p, w * power_p__p * rt.signum(p_)

    def limits(p_, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        select_p__p = rt.select(p_ == 0, 0, power_p__p * rt.signum(p_) / abs_p_)
        return rt.select(p_ == 0, 0, power_p__p), w * select_p__p, 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_, w: p_ == 0, limits))
    gap_p = 2 / p - 1
    power_S1_p = rt.pow(S1, gap_p)
    c1, c2 = (p - 1) * power_S1_p, p * gap_p * power_S1_p * S2 / S1

    def terms(p_, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        return c1 * w * power_p__p + c2 * power_p__p * abs_p_ * rt.signum(p_)

    def limits(p_, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 2)
        select_p__p = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), power_p__p)
        product_w_c1 = c1 * w
        select_p__p2 = rt.select(p_ == 0, 0, power_p__p * abs_p_ * rt.signum(p_))
        product_p__w = product_w_c1 * rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        return product_w_c1 * select_p__p + c2 * select_p__p2, rt.endless(product_p__w)

    return row.each(terms, rt.Edge(lambda p_, w: p_ == 0, limits))


def _metric_slope_plain(row, n, p):
    def terms(p_, u, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 1)
        signum_p_ = rt.signum(p_)
        return abs_p_ * power_p__p, w * power_p__p * signum_p_, u * w * power_p__p / abs_p_, u * power_p__p * signum_p_

    def limits(p_, u, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        select_p__p = rt.select(p_ == 0, 0, power_p__p * rt.signum(p_) / abs_p_)
        select_p__p2 = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), power_p__p / abs_p_**2)
        product_u_w = u * w
        product_p__u = product_u_w * rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        return rt.select(p_ == 0, 0, power_p__p), w * select_p__p, product_u_w * select_p__p2, u * select_p__p, 0, 0, rt.endless(product_p__u), 0

    S1, S2, S3, S4 = row.sums(terms, rt.Edge(lambda p_, u, w: p_ == 0, limits))
    ratio_p = 2 / p
    gap_p = ratio_p - 1
    power_S1_p = rt.pow(S1, gap_p)
    gap_p2 = p - 1
    ratio_S1_S2 = p * (ratio_p - 2) * gap_p * power_S1_p * S2 * S4 / S1**2
    total_S1_S2 = ratio_S1_S2 + gap_p * gap_p2 * power_S1_p * S3 / S1
    product_S1_p = p * gap_p * gap_p2 * power_S1_p
    c1, c2, c3, c4 = (p - 2) * gap_p2 * power_S1_p, p * total_S1_S2, product_S1_p * S2 / S1, product_S1_p * S4 / S1

    def terms(p_, u, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 3)
        signum_p_ = rt.signum(p_)
        total_p__u = c1 * u * w * power_p__p * signum_p_ + c2 * power_p__p * abs_p_**2 * signum_p_
        return total_p__u + c3 * u * power_p__p * abs_p_ + c4 * w * power_p__p * abs_p_

    def limits(p_, u, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 3)
        signum_p_ = rt.signum(p_)
        select_p__p = rt.select(p_ == 0, rt.select(p < 3, nan, 0), power_p__p * signum_p_)
        select_p__p2 = rt.select(p_ == 0, 0, power_p__p * abs_p_**2 * signum_p_)
        select_p__p3 = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), power_p__p * abs_p_)
        product_u_c3 = c3 * u
        total_p__u = c1 * u * w * select_p__p + c2 * select_p__p2 + product_u_c3 * select_p__p3
        product_w_c4 = c4 * w
        select_p__p4 = rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        return total_p__u + product_w_c4 * select_p__p3, rt.walls(rt.endless(product_u_c3 * select_p__p4), rt.endless(product_w_c4 * select_p__p4))

    return row.each(terms, rt.Edge(lambda p_, u, w: p_ == 0, limits))


def _tail_slope_plain(row, n, p):
    def terms(p_, u):
        return rt.pow(abs(p_), p)

    def limits(p_, u):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_, u: p_ == 0, limits))
    c1 = rt.pow(S1, 2 / p - 1)

    def terms(p_, u):
        return c1 * rt.exp((p - 1) * u)

    return row.each(terms)


def _tail_rate_plain(row, n, p):
    def terms(p_, u):
        return rt.pow(abs(p_), p)

    def limits(p_, u):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_, u: p_ == 0, limits))
    c1 = (p - 1) * rt.pow(S1, 2 / p - 1)

    def terms(p_, u):
        return c1 * rt.exp((p - 1) * u)

    return row.each(terms)


def _natural_gradient_plain(row, n, p):
    def terms(p_, g):
        abs_p_ = abs(p_)
        signum_p_ = rt.signum(p_)
        return abs_p_ * row.once(rt.pow(abs_p_, p - 1)), g * abs_p_ * signum_p_, abs(g) * abs_p_ * signum_p_

    def limits(p_, g):
        abs_p_ = abs(p_)
        signum_p_ = rt.signum(p_)
        return rt.select(p_ == 0, 0, rt.pow(abs_p_, p)), g * abs_p_ * signum_p_, abs(g) * abs_p_ * signum_p_, 0, 0, 0

    S1, S2, S3 = row.sums(terms, rt.Edge(lambda p_, g: p_ == 0, limits))
    ratio_p = 2 / p
    power_S1_p = rt.pow(S1, 1 - ratio_p)
    gap_p = p - 1
    power_S1_p2 = rt.pow(S1, ratio_p - 1)
    product_S1_p = -(p - 2) * gap_p / gap_p * power_S1_p * power_S1_p2
    product_S1_p2 = product_S1_p * power_S1_p
    c1, c2, c3, c4, c5 = 1 / gap_p * power_S1_p, product_S1_p2 * S2 / S1, gap_p * power_S1_p2, (2 - p) * power_S1_p2 / S1, product_S1_p2 * S3 / S1
    ratio_p = 2 / p
    power_S1_p = rt.pow(S1, ratio_p - 1)
    c6, c7, c8 = -1 / (p - 1) * c2 * power_S1_p * rt.pow(S1, 1 - ratio_p), -c2 * power_S1_p, -c5 * power_S1_p

    def terms(p_, g):
        abs_p_ = abs(p_)
        product_p__c7 = c7 * row.once(rt.pow(abs_p_, p - 1)) * rt.signum(p_)
        return c1 * (g + product_p__c7) * rt.pow(abs_p_, 2 - p)

    def limits(p_, g):
        abs_p_ = abs(p_)
        select_p__p = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), rt.pow(abs_p_, 2 - p))
        product_g_c1 = g * c1
        select_p__p2 = rt.select(p_ == 0, rt.select((p <= 2) | (p < 2), 0, 1), 0)
        return product_g_c1 * select_p__p + c6 * abs_p_ * rt.signum(p_), rt.endless(product_g_c1 * select_p__p2)

    def moves(p_, g):
        abs_p_ = abs(p_)
        once_p__p = row.once(rt.pow(abs_p_, p - 1))
        ratio_p__g = g / (c3 * once_p__p / abs_p_ + c4 * once_p__p**2)
        abs_p__g = abs(ratio_p__g)
        product_p__g = c1 * (c8 * once_p__p * rt.signum(p_) + abs(g)) * rt.pow(abs_p_, 2 - p)
        return abs_p__g + abs(product_p__g - abs_p__g)

    return row.each(terms, rt.Edge(lambda p_, g: p_ == 0, limits), moves=moves)


def _inverse_plain(row, n, p):
    def terms(theta):
        abs_theta = abs(theta)
        return abs_theta * row.once(rt.pow(abs_theta, 1 / (p - 1)))

    [S1] = row.sums(terms)
    power_S1_p = rt.pow(S1, 1 - 2 / p)
    gap_p = p - 1
    gap_p2 = p - 2
    product_S1_p = gap_p2 / gap_p * power_S1_p
    c1, c2, c3, c4, c5 = power_S1_p, 1 / gap_p * power_S1_p, product_S1_p / S1, product_S1_p, -gap_p2 / gap_p * power_S1_p / S1

    def terms(theta):
        return c1 * row.once(rt.pow(abs(theta), 1 / (p - 1))) * rt.signum(theta)

    def moves(theta):
        abs_theta = abs(theta)
        once_theta_p = row.once(rt.pow(abs_theta, 1 / (p - 1)))
        signum_theta = rt.signum(theta)
        power_theta_p = once_theta_p**2
        total_theta_c2 = c2 * once_theta_p * signum_theta + c3 * abs_theta * power_theta_p * signum_theta
        total_theta_c4 = c4 * once_theta_p * signum_theta + c5 * abs_theta * power_theta_p * signum_theta
        return abs(total_theta_c2) + abs(total_theta_c4)

    return row.each(terms, moves=moves)


def _conjugate_plain(row, n, p):
    def terms(theta):
        return rt.pow(abs(theta), p / (p - 1))

    [S1] = row.sums(terms)
    power_S1_p = rt.pow(S1, 2 - 2 / p)
    return 0.5 * power_S1_p, abs(power_S1_p)


def _step_plain(row, n, p, step):
    def terms(p_, g):
        abs_p_ = abs(p_)
        return abs_p_ * row.once(rt.pow(abs_p_, p - 1))

    def limits(p_, g):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_, g: p_ == 0, limits))
    c1 = rt.pow(S1, 2 / p - 1)

    def terms(p_, g):
        gap_p = p - 1
        product_p__c1 = c1 * row.once(rt.pow(abs(p_), gap_p)) * rt.signum(p_)
        abs_p__g = abs(step * g + product_p__c1)
        return abs_p__g * rt.pow(abs_p__g, 1 / gap_p)

    [S2] = row.sums(terms)
    power_S2_p = rt.pow(S2, 1 - 2 / p)
    gap_p = p - 1
    gap_p2 = p - 2
    product_S2_p = gap_p2 / gap_p * power_S2_p
    ratio_S2_p = product_S2_p / S2
    c2, c3, c4, c5, c6, c7 = power_S2_p, 1 / gap_p * power_S2_p, ratio_S2_p, product_S2_p, -gap_p2 / gap_p * power_S2_p / S2, ratio_S2_p

    def terms(p_, g):
        gap_p = p - 1
        product_p__c1 = c1 * row.once(rt.pow(abs(p_), gap_p)) * rt.signum(p_)
        total_p__g = step * g + product_p__c1
        return c2 * rt.pow(abs(total_p__g), 1 / gap_p) * rt.signum(total_p__g)

    def moves(p_, g):
        product_g_step = step * g
        gap_p = p - 1
        product_p__c1 = c1 * row.once(rt.pow(abs(p_), gap_p)) * rt.signum(p_)
        total_p__g = product_g_step + product_p__c1
        abs_p__g = abs(total_p__g)
        power_p__g = rt.pow(abs_p__g, 1 / gap_p)
        product_p__g = c3 * power_p__g
        power_p__g2 = power_p__g**2
        product_p__g2 = (abs(product_g_step) + abs(product_p__c1)) * abs(product_p__g / abs_p__g + c7 * power_p__g2)
        signum_p__g = rt.signum(total_p__g)
        total_p__g2 = product_p__g * signum_p__g + c4 * abs_p__g * power_p__g2 * signum_p__g
        total_p__g3 = c5 * power_p__g * signum_p__g + c6 * abs_p__g * power_p__g2 * signum_p__g
        return product_p__g2 + abs(total_p__g2) + abs(total_p__g3)

    return row.each(terms, moves=moves)


def _derivatives_plain(row, n, p):
    def terms(p_):
        abs_p_ = abs(p_)
        return abs_p_ * row.once(rt.pow(abs_p_, p - 1))

    def limits(p_):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_: p_ == 0, limits))
    power_S1_p = rt.pow(S1, 2 / p - 1)
    c1, c2, c3 = power_S1_p, (p - 1) * power_S1_p, (2 - p) * rt.pow(S1, -2 / p)

    def terms(p_):
        abs_p_ = abs(p_)
        once_p__p = row.once(rt.pow(abs_p_, p - 1))
        product_p__c1 = c1 * once_p__p * rt.signum(p_)
        return product_p__c1, c2 * once_p__p / abs_p_, product_p__c1, c3

    def limits(p_):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p - 1)
        select_p__p = rt.select(p_ == 0, 0, power_p__p * rt.signum(p_))
        product_p__c1 = c1 * select_p__p
        select_p__p2 = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), power_p__p / abs_p_)
        product_p__c2 = c2 * rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        return product_p__c1, c2 * select_p__p2, product_p__c1, c3, 0, rt.endless(product_p__c2), 0, 0

    return row.each(terms, rt.Edge(lambda p_: p_ == 0, limits))


def _residual_plain(row, n, p):
    def terms(p_, theta):
        abs_p_ = abs(p_)
        return abs_p_ * row.once(rt.pow(abs_p_, p - 1))

    def limits(p_, theta):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), 0

    [S1] = row.sums(terms, rt.Edge(lambda p_, theta: p_ == 0, limits))
    c1 = -rt.pow(S1, 2 / p - 1)

    def terms(p_, theta):
        product_p__c1 = c1 * row.once(rt.pow(abs(p_), p - 1)) * rt.signum(p_)
        return product_p__c1 + theta

    def limits(p_, theta):
        select_p__p = rt.select(p_ == 0, 0, rt.pow(abs(p_), p - 1) * rt.signum(p_))
        return c1 * select_p__p + theta, 0

    def moves(p_, theta):
        return rt.ratio(1, 4722366482869645213696) * abs(theta)

    return row.each(terms, rt.Edge(lambda p_, theta: p_ == 0, limits), moves=moves)


def _height_plain(row, n, p):
    def terms(p_, theta):
        return rt.pow(abs(p_), p), rt.select(p_ == 0, 0, p_ * theta)

    def limits(p_, theta):
        return rt.select(p_ == 0, 0, rt.pow(abs(p_), p)), rt.select(p_ == 0, 0, p_ * theta), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_, theta: p_ == 0, limits))
    return S2 - 0.5 * rt.pow(S1, 2 / p), abs(S2)


def _potential_by_0_plain(row, n, p):
    def terms(p_):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        return power_p__p, power_p__p * rt.log(abs_p_)

    def limits(p_):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        return rt.select(p_ == 0, 0, power_p__p), rt.select(p_ == 0, 0, power_p__p * rt.log(abs_p_)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_: p_ == 0, limits))
    power_S1_p = rt.pow(S1, 2 / p - 1)
    return 1 / p * power_S1_p * S2 - 1 / p**2 * power_S1_p * S1 * rt.log(S1), 0


def _slope_by_0_plain(row, n, p):
    def terms(p_):
        abs_p_ = abs(p_)
        product_p__p = abs_p_ * row.once(rt.pow(abs_p_, p - 1))
        return product_p__p, product_p__p * rt.log(abs_p_)

    def limits(p_):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        return rt.select(p_ == 0, 0, power_p__p), rt.select(p_ == 0, 0, power_p__p * rt.log(abs_p_)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_: p_ == 0, limits))
    gap_p = 2 / p - 1
    power_S1_p = rt.pow(S1, gap_p)
    ratio_S1_S2 = gap_p * power_S1_p * S2 / S1
    log_S1 = rt.log(S1)
    power_p = p**2
    c1, c2, c3, c4 = power_S1_p, ratio_S1_S2 - 2 / power_p * power_S1_p * log_S1, ratio_S1_S2, -2 / power_p * power_S1_p * log_S1

    def terms(p_):
        abs_p_ = abs(p_)
        once_p__p = row.once(rt.pow(abs_p_, p - 1))
        signum_p_ = rt.signum(p_)
        total_p__c1 = c1 * once_p__p * signum_p_ * rt.log(abs_p_) + c3 * once_p__p * signum_p_
        return total_p__c1 + c4 * once_p__p * signum_p_

    def limits(p_):
        abs_p_ = abs(p_)
        product_p__p = rt.pow(abs_p_, p - 1) * rt.signum(p_)
        select_p__p = rt.select(p_ == 0, 0, product_p__p * rt.log(abs_p_))
        return c1 * select_p__p + c2 * rt.select(p_ == 0, 0, product_p__p), 0

    return row.each(terms, rt.Edge(lambda p_: p_ == 0, limits))


def _metric_by_0_plain(row, n, p):
    def terms(p_, u, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        signum_p_ = rt.signum(p_)
        product_p__w = w * power_p__p * signum_p_
        power_p_ = abs_p_**2
        product_p__u = u * w * power_p__p
        product_p__u2 = u * power_p__p * signum_p_
        log_p_ = rt.log(abs_p_)
        return power_p__p, product_p__w / abs_p_, product_p__u / power_p_, product_p__u2 / abs_p_, power_p__p * log_p_, product_p__w * log_p_ / abs_p_, product_p__u * log_p_ / power_p_, product_p__u2 * log_p_ / abs_p_

    def limits(p_, u, w):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        product_p__p = power_p__p * rt.signum(p_)
        select_p__p = rt.select(p_ == 0, 0, product_p__p / abs_p_)
        power_p_ = abs_p_**2
        select_p__p2 = rt.select(p_ == 0, rt.select(p < 2, 0, rt.select(p <= 2, 1, 0)), power_p__p / power_p_)
        product_u_w = u * w
        log_p_ = rt.log(abs_p_)
        product_p__p2 = power_p__p * log_p_
        select_p__p3 = rt.select(p_ == 0, 0, product_p__p * log_p_ / abs_p_)
        product_p__u = product_u_w * rt.select(p_ == 0, rt.select(p < 2, 1, 0), 0)
        product_p__u2 = product_u_w * rt.select(p_ == 0, rt.select(p <= 2, -1, 0), 0)
        return rt.select(p_ == 0, 0, power_p__p), w * select_p__p, product_u_w * select_p__p2, u * select_p__p, rt.select(p_ == 0, 0, product_p__p2), w * select_p__p3, product_u_w * rt.select(p_ == 0, 0, product_p__p2 / power_p_), u * select_p__p3, 0, 0, rt.endless(product_p__u), 0, 0, 0, rt.endless(product_p__u2), 0

    S1, S2, S3, S4, S5, S6, S7, S8 = row.sums(terms, rt.Edge(lambda p_, u, w: p_ == 0, limits))
    ratio_p = 2 / p
    gap_p = ratio_p - 2
    power_S1_p = rt.pow(S1, gap_p)
    gap_p2 = ratio_p - 1
    product_S1_p = p * gap_p2 * power_S1_p
    total_S1_S2 = product_S1_p * S2 * S8 + product_S1_p * S4 * S6 + power_S1_p * S1 * S3
    gap_p3 = p - 1
    total_S1_S22 = p * gap_p * gap_p2 * power_S1_p * S2 * S4 / S1 + gap_p2 * gap_p3 * power_S1_p * S3
    total_S1_S23 = total_S1_S2 + gap_p3 * power_S1_p * S1 * S7 + S5 * total_S1_S22
    log_S1 = rt.log(S1)
    gap_S1_S2 = total_S1_S23 - power_S1_p * S2 * S4 - 2 * gap_p2 / p * power_S1_p * S2 * S4 * log_S1
    product_S1_S3 = 2 * gap_p3 / p**2 * power_S1_p * S1 * S3 * log_S1
    return gap_S1_S2 - product_S1_S3, 0


def _tail_slope_by_0_plain(row, n, p):
    def terms(p_, u):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        return power_p__p, power_p__p * rt.log(abs_p_)

    def limits(p_, u):
        abs_p_ = abs(p_)
        power_p__p = rt.pow(abs_p_, p)
        return rt.select(p_ == 0, 0, power_p__p), rt.select(p_ == 0, 0, power_p__p * rt.log(abs_p_)), 0, 0

    S1, S2 = row.sums(terms, rt.Edge(lambda p_, u: p_ == 0, limits))
    gap_p = 2 / p - 1
    power_S1_p = rt.pow(S1, gap_p)
    c1, c2, c3 = power_S1_p, gap_p * power_S1_p * S2 / S1, -2 / p**2 * power_S1_p * rt.log(S1)

    def terms(p_, u):
        exp_u_p = rt.exp((p - 1) * u)
        return c1 * u * exp_u_p + c2 * exp_u_p + c3 * exp_u_p

    return row.each(terms)


_ROWS = rt.Rows(
    _SPACE,
    [
        rt.RowFormula("potential", _SPACE, 1, [_potential_plain]),
        rt.RowFormula("mirror_map", _SPACE, 1, [_mirror_map_plain], each=True),
        rt.RowFormula("score", _SPACE, 1, [_score_plain], each=True),
        rt.RowFormula("cross_entropy", _SPACE, 2, [_cross_entropy_plain], points=2),
        rt.RowFormula("divergence", _SPACE, 2, [_divergence_plain, _divergence_remainder], wide=[_divergence_plain, _divergence_remainder], points=2, ulps=256, divergence=True),
        rt.RowFormula("jensen_divergence", _SPACE, 2, [_jensen_divergence_plain, _jensen_divergence_remainder], wide=[_jensen_divergence_plain, _jensen_divergence_remainder], points=2, ulps=256, divergence=True),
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
        rt.RowFormula("inverse", _SPACE, 1, [_inverse_plain], points=0, each=True),
        rt.RowFormula("conjugate", _SPACE, 1, [_conjugate_plain], points=0),
        rt.RowFormula("step", _SPACE, 2, [_step_plain], each=True, extras=1),
        rt.RowFormula("derivatives", _SPACE, 1, [_derivatives_plain], results=4, each=True),
        rt.RowFormula("residual", _SPACE, 2, [_residual_plain], each=True),
        rt.RowFormula("height", _SPACE, 2, [_height_plain]),
        rt.RowFormula("potential_by_0", _SPACE, 1, [_potential_by_0_plain]),
        rt.RowFormula("slope_by_0", _SPACE, 1, [_slope_by_0_plain], each=True),
        rt.RowFormula("metric_by_0", _SPACE, 3, [_metric_by_0_plain]),
        rt.RowFormula("tail_slope_by_0", _SPACE, 2, [_tail_slope_by_0_plain], each=True),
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
_FUSED = ["simplex_conjugate", "fenchel_young_loss", "label_loss"]
# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('pnorm', Mul(Rational(1, 2), Pow(Sum(Pow(Abs(Indexed(IndexedBase(Symbol('x')), Symbol('i'))), Symbol('p')), Tuple(Symbol('i'), Integer(0), Add(Symbol('n'), Integer(-1)))), Mul(Integer(2), Pow(Symbol('p'), Integer(-1))))), domain={IndexedBase(Symbol('x')): Interval(-oo, oo, true, true)}, params={Symbol('p'): Interval(Integer(1), oo, true, true)})"

rt.register(__name__, rt.typed)
