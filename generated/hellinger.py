# Written by bregkit; do not edit. Digest of the lines below: 93acfc8ea8ca9376d386
# mypy: ignore-errors
"""hellinger: The lower half of the unit circle.

    φ(x) = -sqrt(1 - x**2)
    x in [-1, 1]

Each point is a row along `axis`.
Proved: convexity, strict_convexity, properness, strict_properness, inverse_mirror_map.
    convexity, strict_convexity, inverse_mirror_map: derived for this declaration (interior
        points).
    properness, strict_properness: corollary of a general theorem (interior points).

The public functions come first. The tables and forms that they run follow them.
"""

from collections.abc import Sequence
from math import inf, nan
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _runtime as rt
from ._runtime.arrays import programs as _PROGRAMS  # for PyTorch and JAX, on any device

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
]

BREGKIT_VERSION = "0.4.0"
KIND = "separable"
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
    "metric": "(n)->(n)",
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
    """F(p) = Σ φ(pᵢ).

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _POTENTIAL.call(p, p, (), axis, out, True)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p) = -F(p). With `from_logits`, each array stands for its `simplex_map`.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("entropy", {"p": p}, (), axis, out, from_logits=from_logits)
            if from_logits
            else _ENTROPY.call(p, p, (), axis, out, True)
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

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SCORE.call(q, (), axis, out)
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

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("cross_entropy", {"p": p, "q": q}, (), axis, out, from_logits=from_logits)
            if from_logits
            else _CROSS_ENTROPY.call(p, q, (), axis, out, True)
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

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("divergence", {"p": p, "q": q}, (), axis, out, from_logits=from_logits)
            if from_logits
            else _DIVERGENCE.call(p, q, (), axis, out, True)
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

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (), axis, out, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _JENSEN_DIVERGENCE.call(p, q, (), axis, out, True)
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

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _PAIRWISE_DIVERGENCE.call(p, q, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _MIRROR_MAP.call(p, p, (), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _INVERSE_MIRROR_MAP.call(theta, theta, (), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _CONJUGATE.call(theta, theta, (), axis, out, True)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The diagonal of the Hessian ∇²F(p).

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _METRIC.call(p, p, (), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p: ArrayLike, g: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p, times g.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _NATURAL_GRADIENT.call(p, g, (), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _MAXIMISER.call(theta, theta, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p: ArrayLike, g: ArrayLike, /, step: ArrayLike,
    simplex: bool = False, *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _STEP.call(p, g, (step,), axis, out, simplex, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map(
    theta: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The p on the simplex that maximises ⟨θ, p⟩ - F(p). -inf masks an entry and entries of +inf
    share the mass. A fully masked row is an error, unless masked='zeros'.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("simplex_map", {"theta": theta}, (), axis, out, masked, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map(
    theta: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The logarithm of `simplex_map`, also where that underflows; -inf where it is zero.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("log_simplex_map", {"theta": theta}, (), axis, out, masked, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate(
    theta: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximum of ⟨θ, p⟩ - F(p) on the simplex.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("simplex_conjugate", {"theta": theta}, (), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def project(
    p: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The point p' of the simplex with the least D(p'‖p).

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("project", {"p": p}, (), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss(
    theta: ArrayLike, y: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("fenchel_young_loss", {"theta": theta, "y": y}, (), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss(
    theta: ArrayLike, labels: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """`fenchel_young_loss` at the corner of the simplex that each integer label names.

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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

    φ(x) = -sqrt(1 - x**2)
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
    simplex: bool = False, *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_step", {"p": p, "g": g, "v": v}, (step,), wanted, axis, simplex, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_map`'s result, the cotangents of θ, where p is that result,
    and of each parameter.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_map", {"p": p, "v": v}, (), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_simplex_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("log_simplex_map", {"theta": theta, "v": v}, (), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_conjugate`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_conjugate", {"theta": theta, "v": v}, (), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def project_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `project`'s result, the cotangents of each array and of each parameter.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("project", {"p": p, "v": v}, (), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss_vjp(
    theta: ArrayLike, y: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `fenchel_young_loss`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("fenchel_young_loss", {"theta": theta, "y": y, "v": v}, (), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss_vjp(
    theta: ArrayLike, labels: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `label_loss`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = -sqrt(1 - x**2)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.vjp("label_loss", {"theta": theta, "labels": labels, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


# Tables and forms
#
# A form is named for its function and its method, and then for its region unless that is the first.
#   plain        the shortest way to write it
#   declared     from the formula before it is shortened
#   factored     as a product
#   expanded     as a sum
#   remainder    by exact rules for Taylor remainders, which do not cancel
#   ruled        by exact rules for differences, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   defined      as ⟨θ, p⟩ - F(p) at the maximiser
#   solved       by Newton's method in a bracket
#   limit        the value at an end of the domain or at a knot

_PARAMETERS = [
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


# potential, region 1: inside(p, -1, 1)
def _potential_plain(p):
    power_p = p**2
    root_p = rt.sqrt(1 - power_p)
    return -root_p, power_p / root_p


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -1, 1),
        _potential_plain,
    ),
    rt.Region(
        lambda p: (p == -1) | (p == 1),
        lambda p: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=6,
    nonnegative=False,
)


# mirror_map, region 1: inside(p, -1, 1)
def _mirror_map_expanded(p):
    gap_p = 1 - p
    root_p = rt.sqrt(gap_p)
    total_p = p + 1
    root_p2 = rt.sqrt(total_p)
    return -p * root_p / ((p - 1) * root_p2), p / (root_p * gap_p * root_p2 * total_p)


def _mirror_map_plain(p):
    gap_p = 1 - p
    total_p = p + 1
    product_p = rt.sqrt(gap_p) * gap_p * rt.sqrt(total_p) * total_p
    return p / rt.sqrt(1 - p**2), p / product_p


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -1, 1),
        _mirror_map_expanded,
        wide=[_mirror_map_expanded, _mirror_map_plain],
    ),
    rt.Region(
        lambda p: p == -1,
        lambda p: -inf,
    ),
    rt.Region(
        lambda p: p == 1,
        lambda p: inf,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# metric, region 1: inside(p, -1, 1)
def _metric_plain(p):
    gap_p = 1 - p
    root_p = rt.sqrt(gap_p)
    total_p = p + 1
    root_p2 = rt.sqrt(total_p)
    return 1 / (root_p * gap_p * root_p2 * total_p), 3 * p**2 / (root_p * gap_p**2 * root_p2 * total_p**2)


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -1, 1),
        _metric_plain,
    ),
    rt.Region(
        lambda p: (p == -1) | (p == 1),
        lambda p: inf,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# divergence, region 1: inside(p, -1, 1) & inside(q, -1, 1)
def _divergence_factored(p, q):
    root_q = rt.sqrt((1 - q) * (q + 1))
    return root_q - q * (p - q) / root_q - rt.sqrt((1 - p) * (p + 1))


def _divergence_remainder(p, q):
    gap_p_q = p - q
    root_q = rt.sqrt(1 - q**2)
    ratio_p_q = -(p + q) * gap_p_q / (rt.sqrt(1 - p**2) + root_q)
    return 0.5 * ratio_p_q**2 / root_q + 0.5 * gap_p_q**2 / root_q


def _divergence_factored_remainder(p, q):
    gap_p_q = p - q
    root_q = rt.sqrt(1 - q)
    total_p_q = rt.sqrt(1 - p) + root_q
    root_q2 = rt.sqrt(q + 1)
    ratio_p_q = 0.5 * (-gap_p_q / total_p_q)**2 * root_q2 / root_q
    total_p_q2 = rt.sqrt(p + 1) + root_q2
    ratio_p_q2 = 0.5 * (gap_p_q / total_p_q2)**2 * root_q / root_q2
    return ratio_p_q + ratio_p_q2 + gap_p_q**2 / (total_p_q * total_p_q2)


def _divergence_close_curvature(x):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return 1 / product_x


def _divergence_close(p, q):
    return rt.close_divergence(_divergence_close_curvature, p, q)


def _divergence_plain(p, q):
    root_q = rt.sqrt(1 - q**2)
    return root_q - q * (p - q) / root_q - rt.sqrt(1 - p**2)


# divergence, region 2: (p == -1) & inside(q, -1, 1)
def _divergence_expanded_where_p_is_minus_1(p, q):
    return -rt.sqrt((1 - q) * (q + 1)) / (q - 1)


def _divergence_plain_where_p_is_minus_1(p, q):
    return rt.sqrt(q + 1) / rt.sqrt(1 - q)


# divergence, region 3: (p == 1) & inside(q, -1, 1)
def _divergence_declared_where_p_is_1(p, q):
    root_q = rt.sqrt(1 - q**2)
    return root_q - q * (1 - q) / root_q


def _divergence_plain_where_p_is_1(p, q):
    return rt.sqrt(1 - q) / rt.sqrt(q + 1)


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -1, 1) & rt.inside(q, -1, 1),
        _divergence_factored,
        _divergence_remainder,
        _divergence_factored_remainder,
        _divergence_close,
        wide=[_divergence_factored, _divergence_remainder, _divergence_factored_remainder, _divergence_plain, _divergence_close],
    ),
    rt.Region(
        lambda p, q: (p == -1) & rt.inside(q, -1, 1),
        _divergence_expanded_where_p_is_minus_1,
        wide=[_divergence_expanded_where_p_is_minus_1, _divergence_plain_where_p_is_minus_1],
    ),
    rt.Region(
        lambda p, q: (p == 1) & rt.inside(q, -1, 1),
        _divergence_declared_where_p_is_1,
        _divergence_plain_where_p_is_1,
    ),
    rt.Region(
        lambda p, q: (
            (p == -1) & (q == 1)
            | (p == 1) & (q == -1)
            | (q == -1) & rt.inside(p, -1, 1)
            | (q == 1) & rt.inside(p, -1, 1)
        ),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == -1) & (q == -1) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=16,
    nonnegative=True,
)


# jensen_divergence, region 1: inside(p, -1, 1) & inside(q, -1, 1)
def _jensen_divergence_remainder(p, q):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    root_p_q = rt.sqrt(1 - product_p_q**2)
    ratio_p_q = -0.5 * (p + product_p_q) * gap_p_q / (rt.sqrt(1 - p**2) + root_p_q)
    ratio_p_q2 = 0.5 * (q + product_p_q) * gap_p_q / (rt.sqrt(1 - q**2) + root_p_q)
    total_p_q = 0.5 * ratio_p_q**2 / root_p_q + 0.5 * ratio_p_q2**2 / root_p_q
    return 0.5 * (total_p_q + 0.25 * gap_p_q**2 / root_p_q)


def _jensen_divergence_close_curvature(x):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return 1 / product_x


def _jensen_divergence_close(p, q):
    return rt.close_jensen(_jensen_divergence_close_curvature, p, q)


def _jensen_divergence_plain(p, q):
    return rt.sqrt(1 - (0.5 * (p + q))**2) + 0.5 * (-rt.sqrt(1 - p**2) - rt.sqrt(1 - q**2))


# jensen_divergence, region 2: (p == -1) & inside(q, -1, 1)
def _jensen_divergence_expanded_where_p_is_minus_1(p, q):
    total_q = q + 1
    return 0.5 * rt.sqrt((3 - q) * total_q) - 0.5 * rt.sqrt((1 - q) * total_q)


def _jensen_divergence_plain_where_p_is_minus_1(p, q):
    return rt.sqrt(1 - (0.5 * (q - 1))**2) - 0.5 * rt.sqrt(1 - q**2)


# jensen_divergence, region 3: (p == 1) & inside(q, -1, 1)
def _jensen_divergence_expanded_where_p_is_1(p, q):
    gap_q = 1 - q
    return 0.5 * rt.sqrt(gap_q * (q + 3)) - 0.5 * rt.sqrt(gap_q * (q + 1))


def _jensen_divergence_plain_where_p_is_1(p, q):
    return rt.sqrt(1 - (0.5 * (q + 1))**2) - 0.5 * rt.sqrt(1 - q**2)


# jensen_divergence, region 4: (q == -1) & inside(p, -1, 1)
def _jensen_divergence_expanded_where_q_is_minus_1(p, q):
    total_p = p + 1
    return 0.5 * rt.sqrt((3 - p) * total_p) - 0.5 * rt.sqrt((1 - p) * total_p)


def _jensen_divergence_plain_where_q_is_minus_1(p, q):
    return rt.sqrt(1 - (0.5 * (p - 1))**2) - 0.5 * rt.sqrt(1 - p**2)


# jensen_divergence, region 5: (q == 1) & inside(p, -1, 1)
def _jensen_divergence_expanded_where_q_is_1(p, q):
    gap_p = 1 - p
    return 0.5 * rt.sqrt(gap_p * (p + 3)) - 0.5 * rt.sqrt(gap_p * (p + 1))


def _jensen_divergence_plain_where_q_is_1(p, q):
    return rt.sqrt(1 - (0.5 * (p + 1))**2) - 0.5 * rt.sqrt(1 - p**2)


_JENSEN_DIVERGENCE = rt.Formula(
    "jensen_divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -1, 1) & rt.inside(q, -1, 1),
        _jensen_divergence_remainder,
        _jensen_divergence_close,
        wide=[_jensen_divergence_remainder, _jensen_divergence_plain, _jensen_divergence_close],
    ),
    rt.Region(
        lambda p, q: (p == -1) & rt.inside(q, -1, 1),
        _jensen_divergence_expanded_where_p_is_minus_1,
        wide=[_jensen_divergence_expanded_where_p_is_minus_1, _jensen_divergence_plain_where_p_is_minus_1],
    ),
    rt.Region(
        lambda p, q: (p == 1) & rt.inside(q, -1, 1),
        _jensen_divergence_expanded_where_p_is_1,
        wide=[_jensen_divergence_expanded_where_p_is_1, _jensen_divergence_plain_where_p_is_1],
    ),
    rt.Region(
        lambda p, q: (q == -1) & rt.inside(p, -1, 1),
        _jensen_divergence_expanded_where_q_is_minus_1,
        wide=[_jensen_divergence_expanded_where_q_is_minus_1, _jensen_divergence_plain_where_q_is_minus_1],
    ),
    rt.Region(
        lambda p, q: (q == 1) & rt.inside(p, -1, 1),
        _jensen_divergence_expanded_where_q_is_1,
        wide=[_jensen_divergence_expanded_where_q_is_1, _jensen_divergence_plain_where_q_is_1],
    ),
    rt.Region(
        lambda p, q: (p == -1) & (q == -1) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    rt.Region(
        lambda p, q: (p == -1) & (q == 1) | (p == 1) & (q == -1),
        lambda p, q: 1,
    ),
    domain="the domain [-1, 1]",
    ulps=16,
    nonnegative=True,
)


# cross_entropy, region 1: inside(p, -1, 1) & inside(q, -1, 1)
def _cross_entropy_plain(p, q):
    gap_q = 1 - q
    total_q = q + 1
    root_q = rt.sqrt(gap_q * total_q)
    product_q = rt.sqrt(gap_q) * gap_q * rt.sqrt(total_q) * total_q
    return -(p * q - 1) / root_q, -p * q / root_q, q * (q - p) / product_q


# cross_entropy, region 2: (p == -1) & inside(q, -1, 1)
def _cross_entropy_plain_where_p_is_minus_1(p, q):
    gap_q = 1 - q
    root_q = rt.sqrt(gap_q)
    root_q2 = rt.sqrt(q + 1)
    return root_q2 / root_q, q / (root_q * gap_q * root_q2)


# cross_entropy, region 3: (p == 1) & inside(q, -1, 1)
def _cross_entropy_plain_where_p_is_1(p, q):
    root_q = rt.sqrt(1 - q)
    total_q = q + 1
    root_q2 = rt.sqrt(total_q)
    return root_q / root_q2, -q / (root_q * root_q2 * total_q)


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -1, 1) & rt.inside(q, -1, 1),
        _cross_entropy_plain,
    ),
    rt.Region(
        lambda p, q: (p == -1) & rt.inside(q, -1, 1),
        _cross_entropy_plain_where_p_is_minus_1,
    ),
    rt.Region(
        lambda p, q: (p == 1) & rt.inside(q, -1, 1),
        _cross_entropy_plain_where_p_is_1,
    ),
    rt.Region(
        lambda p, q: (
            (p == -1) & (q == 1)
            | (p == 1) & (q == -1)
            | (q == -1) & rt.inside(p, -1, 1)
            | (q == 1) & rt.inside(p, -1, 1)
        ),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == -1) & (q == -1) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=6,
    nonnegative=False,
)


# own_score, region 1: inside(q, -1, 1)
def _own_score_plain(q):
    root_q = rt.sqrt(1 - q)
    total_q = q + 1
    root_q2 = rt.sqrt(total_q)
    return -root_q / root_q2, q / (root_q * root_q2 * total_q)


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, -1, 1),
        _own_score_plain,
    ),
    rt.Region(
        lambda q: q == -1,
        lambda q: -inf,
    ),
    rt.Region(
        lambda q: q == 1,
        lambda q: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=6,
    nonnegative=False,
)


# others_score, region 1: inside(q, -1, 1)
def _others_score_expanded(q):
    gap_q = 1 - q
    root_q = rt.sqrt(gap_q)
    total_q = q + 1
    root_q2 = rt.sqrt(total_q)
    return root_q / ((q - 1) * root_q2), -q**2 / (root_q * gap_q * root_q2 * total_q)


def _others_score_plain(q):
    gap_q = 1 - q
    total_q = q + 1
    product_q = rt.sqrt(gap_q) * gap_q * rt.sqrt(total_q) * total_q
    return -1 / rt.sqrt(gap_q * total_q), -q**2 / product_q


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, -1, 1),
        _others_score_expanded,
        wide=[_others_score_expanded, _others_score_plain],
    ),
    rt.Region(
        lambda q: (q == -1) | (q == 1),
        lambda q: -inf,
    ),
    domain="the domain [-1, 1]",
    ulps=6,
    nonnegative=False,
)


# slope_change, region 1: inside(p, -1, 1) & inside(q, -1, 1)
def _slope_change_factored_ruled(p, q):
    root_p = rt.sqrt(1 - p)
    root_q = rt.sqrt(1 - q)
    root_p2 = rt.sqrt(p + 1)
    gap_p_q = p - q
    product_p_q = p * gap_p_q
    ratio_p_q = product_p_q / (root_p * root_q * root_p2 * (root_p + root_q))
    root_q2 = rt.sqrt(q + 1)
    ratio_p_q2 = product_p_q / (root_p2 * root_q2 * (root_p2 + root_q2))
    return ratio_p_q + (gap_p_q / root_q2 - ratio_p_q2) / root_q


def _slope_change_factored(p, q):
    return p / rt.sqrt((1 - p) * (p + 1)) - q / rt.sqrt((1 - q) * (q + 1))


def _slope_change_close_curvature(x):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return 1 / product_x


def _slope_change_close(p, q):
    return rt.close_change(_slope_change_close_curvature, p, q)


def _slope_change_plain(p, q):
    return p / rt.sqrt(1 - p**2) - q / rt.sqrt(1 - q**2)


_SLOPE_CHANGE = rt.Formula(
    "slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -1, 1) & rt.inside(q, -1, 1),
        _slope_change_factored_ruled,
        _slope_change_factored,
        _slope_change_close,
        wide=[_slope_change_factored_ruled, _slope_change_factored, _slope_change_plain, _slope_change_close],
    ),
    rt.Region(
        lambda p, q: (
            (p == -1) & (q == 1)
            | (p == -1) & rt.inside(q, -1, 1)
            | (q == 1) & rt.inside(p, -1, 1)
        ),
        lambda p, q: -inf,
    ),
    rt.Region(
        lambda p, q: (
            (p == 1) & (q == -1)
            | (p == 1) & rt.inside(q, -1, 1)
            | (q == -1) & rt.inside(p, -1, 1)
        ),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == -1) & (q == -1) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=16,
    nonnegative=False,
)


# half_slope_change, region 1: inside(p, -1, 1) & inside(q, -1, 1)
def _half_slope_change_factored_ruled(p, q):
    root_p = rt.sqrt(1 - p)
    product_p_q = 0.5 * (p + q)
    root_p_q = rt.sqrt(1 - product_p_q)
    root_p2 = rt.sqrt(p + 1)
    gap_p_q = p - q
    product_p_q2 = 0.5 * p * gap_p_q
    product_p_q3 = root_p * root_p_q * root_p2 * (root_p + root_p_q)
    root_p_q2 = rt.sqrt(product_p_q + 1)
    ratio_p_q = product_p_q2 / (root_p2 * root_p_q2 * (root_p2 + root_p_q2))
    ratio_p_q2 = (0.5 * gap_p_q / root_p_q2 - ratio_p_q) / root_p_q
    return product_p_q2 / product_p_q3 + ratio_p_q2


def _half_slope_change_close_curvature(x):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return 1 / product_x


def _half_slope_change_close(p, q):
    return rt.close_half_change(_half_slope_change_close_curvature, p, q)


def _half_slope_change_plain(p, q):
    product_p_q = 0.5 * (p + q)
    return p / rt.sqrt(1 - p**2) - product_p_q / rt.sqrt(1 - product_p_q**2)


# half_slope_change, region 4: (q == -1) & inside(p, -1, 1)
def _half_slope_change_factored_where_q_is_minus_1(p, q):
    power_p = p**2
    root_p = rt.sqrt(3 - p)
    root_p2 = rt.sqrt(1 - p)
    gap_p = power_p * root_p + 3 * p * root_p2 + root_p - power_p * root_p2
    return (gap_p - 2 * p * root_p) / ((p - 3) * (p - 1) * rt.sqrt(p + 1))


def _half_slope_change_plain_where_q_is_minus_1(p, q):
    product_p = 0.5 * (p - 1)
    return p / rt.sqrt(1 - p**2) - product_p / rt.sqrt(1 - product_p**2)


# half_slope_change, region 5: (q == 1) & inside(p, -1, 1)
def _half_slope_change_factored_where_q_is_1(p, q):
    total_p = p + 1
    total_p2 = p + 3
    power_p = p**2
    root_p = rt.sqrt(total_p2)
    root_p2 = rt.sqrt(total_p)
    gap_p = power_p * root_p + 2 * p * root_p + root_p - power_p * root_p2
    return -(gap_p - 3 * p * root_p2) / (rt.sqrt(1 - p) * total_p * total_p2)


def _half_slope_change_plain_where_q_is_1(p, q):
    product_p = 0.5 * (p + 1)
    return p / rt.sqrt(1 - p**2) - product_p / rt.sqrt(1 - product_p**2)


_HALF_SLOPE_CHANGE = rt.Formula(
    "half_slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -1, 1) & rt.inside(q, -1, 1),
        _half_slope_change_factored_ruled,
        _half_slope_change_close,
        wide=[_half_slope_change_factored_ruled, _half_slope_change_plain, _half_slope_change_close],
    ),
    rt.Region(
        lambda p, q: (p == -1) & ((q == 1) | rt.inside(q, -1, 1)),
        lambda p, q: -inf,
    ),
    rt.Region(
        lambda p, q: (p == 1) & ((q == -1) | rt.inside(q, -1, 1)),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (q == -1) & rt.inside(p, -1, 1),
        _half_slope_change_factored_where_q_is_minus_1,
        wide=[_half_slope_change_factored_where_q_is_minus_1, _half_slope_change_plain_where_q_is_minus_1],
    ),
    rt.Region(
        lambda p, q: (q == 1) & rt.inside(p, -1, 1),
        _half_slope_change_factored_where_q_is_1,
        _half_slope_change_plain_where_q_is_1,
    ),
    rt.Region(
        lambda p, q: (p == -1) & (q == -1) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=16,
    nonnegative=False,
)


# tangent_slope, region 1: inside(q, -1, 1)
def _tangent_slope_plain(q, p):
    gap_q = 1 - q
    root_q = rt.sqrt(gap_q)
    total_q = q + 1
    root_q2 = rt.sqrt(total_q)
    gap_q_p = q - p
    ratio_q = 3 * q**2 / (root_q * gap_q**2 * root_q2 * total_q**2)
    return 1 / (root_q * gap_q * root_q2 * total_q) * gap_q_p, ratio_q * gap_q_p


_TANGENT_SLOPE = rt.Formula(
    "tangent_slope",
    ["q", "p"],
    _PARAMETERS,
    rt.Region(
        lambda q, p: rt.inside(q, -1, 1),
        _tangent_slope_plain,
    ),
    rt.Region(
        lambda q, p: ((q == -1) | (q == 1)) & (q > p),
        lambda q, p: inf,
    ),
    rt.Region(
        lambda q, p: ((q == -1) | (q == 1)) & (q < p),
        lambda q, p: -inf,
    ),
    rt.Region(
        lambda q, p: (q == p) & ((q == -1) | (q == 1)),
        lambda q, p: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# metric_slope, region 1: inside(p, -1, 1)
def _metric_slope_plain(p):
    gap_p = 1 - p
    root_p = rt.sqrt(gap_p)
    total_p = p + 1
    root_p2 = rt.sqrt(total_p)
    product_p = root_p * gap_p**2 * root_p2
    power_p = total_p**2
    product_p2 = root_p * gap_p * root_p2
    total_p2 = 3.75 / (product_p2 * total_p**3) + 3.75 / (root_p * gap_p**3 * root_p2 * total_p)
    return 1.5 / (product_p * total_p) - 1.5 / (product_p2 * power_p), p * (total_p2 - 4.5 / (product_p * power_p))


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -1, 1),
        _metric_slope_plain,
    ),
    rt.Region(
        lambda p: p == -1,
        lambda p: -inf,
    ),
    rt.Region(
        lambda p: p == 1,
        lambda p: inf,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# natural_gradient, region 1: inside(p, -1, 1)
def _natural_gradient_expanded(p, g):
    root_p = rt.sqrt((1 - p) * (p + 1))
    power_p = p**2
    return g * (root_p - power_p * root_p), g * (-3 * power_p * root_p)


def _natural_gradient_plain(p, g):
    gap_p = 1 - p
    total_p = p + 1
    product_p = rt.sqrt(gap_p) * gap_p * rt.sqrt(total_p) * total_p
    return g * product_p, g * (-3 * p**2 * rt.sqrt(gap_p * total_p))


# natural_gradient, region 2: (p == -1) | (p == 1)
def _natural_gradient_limit_in_region_2(p, g):
    return 0 * g


_NATURAL_GRADIENT = rt.Formula(
    "natural_gradient",
    ["p", "g"],
    _PARAMETERS,
    rt.Region(
        lambda p, g: rt.inside(p, -1, 1),
        _natural_gradient_expanded,
        wide=[_natural_gradient_expanded, _natural_gradient_plain],
    ),
    rt.Region(
        lambda p, g: (p == -1) | (p == 1),
        _natural_gradient_limit_in_region_2,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, -inf, inf)
def _inverse_mirror_map_plain(theta):
    total_theta = theta**2 + 1
    root_theta = rt.sqrt(total_theta)
    return theta / root_theta, theta / (root_theta * total_theta)


def _inverse_mirror_map_solved_slope(x):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return x / rt.sqrt(1 - x**2), 1 / product_x


def _inverse_mirror_map_solved(theta):
    total_theta = theta**2 + 1
    return rt.solve(_inverse_mirror_map_solved_slope, theta, -1, 1), theta / (rt.sqrt(total_theta) * total_theta)


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, -inf, inf),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_solved],
    ),
    rt.Region(
        lambda theta: theta == -inf,
        lambda theta: -1,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: 1,
    ),
    domain="the dual domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, -inf, inf)
def _conjugate_defined(theta):
    power_theta = theta**2
    root_theta = rt.sqrt(power_theta + 1)
    ratio_theta = theta / root_theta
    return theta * ratio_theta + rt.sqrt(1 - ratio_theta**2), power_theta / root_theta


def _conjugate_plain(theta):
    power_theta = theta**2
    root_theta = rt.sqrt(power_theta + 1)
    ratio_theta = theta / root_theta
    return 1 / rt.sqrt((1 - ratio_theta) * (ratio_theta + 1)), power_theta / root_theta


def _conjugate_solved_slope(x):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return x / rt.sqrt(1 - x**2), 1 / product_x


def _conjugate_solved(theta):
    x_theta = rt.stationary(rt.solve(_conjugate_solved_slope, theta, -1, 1))
    power_theta = theta**2
    return theta * x_theta + rt.sqrt(1 - x_theta**2), power_theta / rt.sqrt(power_theta + 1)


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, -inf, inf),
        _conjugate_defined,
        wide=[_conjugate_defined, _conjugate_plain, _conjugate_solved],
    ),
    rt.Region(
        lambda theta: (theta == -inf) | (theta == inf),
        lambda theta: inf,
    ),
    domain="the dual domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (inf > theta) & (theta > -inf)
def _primal_plain(theta):
    total_theta = theta**2 + 1
    ratio_theta = theta / rt.sqrt(total_theta)
    return ratio_theta, ratio_theta / total_theta


def _primal_solved_slope(x):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return x / rt.sqrt(1 - x**2), 1 / product_x


def _primal_solved(theta):
    x_theta = rt.solve(_primal_solved_slope, theta, -1, 1)
    return x_theta, x_theta / (theta**2 + 1)


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (inf > theta) & (theta > -inf),
        _primal_plain,
        wide=[_primal_plain, _primal_solved],
    ),
    rt.Region(
        lambda theta: theta == -inf,
        lambda theta: -1,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: 1,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, -1, 1) & (inf > step * g) & (step * g > -inf)
def _mirror_step_factored(p, g, step):
    product_g_step = step * g
    gap_p = 1 - p
    total_p = p + 1
    root_p = rt.sqrt(gap_p * total_p)
    power_g_step = product_g_step**2
    total_p_g = 2 * p * product_g_step * root_p + power_g_step + 1
    power_p = p**2
    power_p_g = (p / rt.sqrt(1 - power_p) + product_g_step)**2
    total_p_g2 = power_p_g + 1
    root_p_g = rt.sqrt(total_p_g2)
    gap_p_g = 1 / root_p_g - power_p_g / (root_p_g * total_p_g2)
    product_p = rt.sqrt(gap_p) * gap_p * rt.sqrt(total_p) * total_p
    return (p + product_g_step * root_p) / rt.sqrt(total_p_g - power_p * power_g_step), gap_p_g * product_g_step, p * gap_p_g / product_p


def _mirror_step_plain(p, g, step):
    product_g_step = step * g
    total_p_g = p / rt.sqrt(1 - p**2) + product_g_step
    power_p_g = total_p_g**2
    total_p_g2 = power_p_g + 1
    root_p_g = rt.sqrt(total_p_g2)
    gap_p_g = 1 / root_p_g - power_p_g / (root_p_g * total_p_g2)
    gap_p = 1 - p
    total_p = p + 1
    product_p = rt.sqrt(gap_p) * gap_p * rt.sqrt(total_p) * total_p
    return total_p_g / root_p_g, gap_p_g * product_g_step, p * gap_p_g / product_p


def _mirror_step_solved_slope(x, step):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return x / rt.sqrt(1 - x**2), 1 / product_x


def _mirror_step_solved(p, g, step):
    product_g_step = step * g
    total_p_g = p / rt.sqrt(1 - p**2) + product_g_step
    power_p_g = total_p_g**2
    total_p_g2 = power_p_g + 1
    root_p_g = rt.sqrt(total_p_g2)
    gap_p_g = 1 / root_p_g - power_p_g / (root_p_g * total_p_g2)
    gap_p = 1 - p
    total_p = p + 1
    product_p = rt.sqrt(gap_p) * gap_p * rt.sqrt(total_p) * total_p
    return rt.solve(lambda x: _mirror_step_solved_slope(x, step), total_p_g, -1, 1), gap_p_g * product_g_step, p * gap_p_g / product_p


# mirror_step, region 5: inside(p, -1, 1) & (step * g == 0) & ((step > 0) | (step < 0)) & (g != 0)
def _mirror_step_undecided_in_region_5(p, g, step):
    return nan * g


# mirror_step, region 8: inside(p, -1, 1)
def _mirror_step_undecided_in_region_8(p, g, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, step: rt.inside(p, -1, 1) & (inf > step * g) & (step * g > -inf),
        _mirror_step_factored,
        wide=[_mirror_step_factored, _mirror_step_plain, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, step: (g == g) & (p == -1),
        lambda p, g, step: -1,
    ),
    rt.Region(
        lambda p, g, step: (g == g) & (p == 1),
        lambda p, g, step: 1,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -1, 1) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, step: p,
    ),
    rt.Region(
        lambda p, g, step: (
            rt.inside(p, -1, 1) & (step * g == 0) & ((step > 0)
            | (step < 0)) & (g != 0)
        ),
        _mirror_step_undecided_in_region_5,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -1, 1) & (step * g == -inf),
        lambda p, g, step: -1,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -1, 1) & (step * g == inf),
        lambda p, g, step: 1,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -1, 1),
        _mirror_step_undecided_in_region_8,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# mobility, region 1: inside(p, -1, 1)
def _mobility_expanded(p):
    root_p = rt.sqrt((1 - p) * (p + 1))
    power_p = p**2
    return root_p - power_p * root_p, -3 * power_p * root_p


def _mobility_plain(p):
    gap_p = 1 - p
    total_p = p + 1
    return rt.sqrt(gap_p) * gap_p * rt.sqrt(total_p) * total_p, -3 * p**2 * rt.sqrt(gap_p * total_p)


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -1, 1),
        _mobility_expanded,
        wide=[_mobility_expanded, _mobility_plain],
    ),
    rt.Region(
        lambda p: (p == -1) | (p == 1),
        lambda p: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (theta == 0) | (theta == 1) | (theta == 4) | (theta == 5) | (theta == 6),
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == 2,
        lambda theta: inf,
    ),
    rt.Region(
        lambda theta: theta == 3,
        lambda theta: 2,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# response, region 1: (inf > level + theta) & (level + theta > -inf) & (level + theta > edge)
def _response_plain(theta, level, edge):
    total_theta_level = level + theta
    total_theta_level2 = total_theta_level**2 + 1
    ratio_theta_level = total_theta_level / rt.sqrt(total_theta_level2)
    return ratio_theta_level, theta * ratio_theta_level / (total_theta_level2 * total_theta_level)


def _response_solved_slope(x, edge):
    gap_x = 1 - x
    total_x = x + 1
    product_x = rt.sqrt(gap_x) * gap_x * rt.sqrt(total_x) * total_x
    return x / rt.sqrt(1 - x**2), 1 / product_x


def _response_solved(theta, level, edge):
    total_theta_level = level + theta
    x_theta_level = rt.solve(lambda x: _response_solved_slope(x, edge), total_theta_level, -1, 1)
    return x_theta_level, theta * x_theta_level / ((total_theta_level**2 + 1) * total_theta_level)


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (
            (inf > level + theta) & (level + theta > -inf) & (level + theta > edge)
        ),
        _response_plain,
        wide=[_response_plain, _response_solved],
    ),
    rt.Region(
        lambda theta, level, edge: level + theta <= edge,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == -inf,
        lambda theta, level, edge: -1,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == inf,
        lambda theta, level, edge: 1,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: (inf > level + theta) & (level + theta > -inf) & (level + theta > edge)
def _quick_response_form(theta, level, edge):
    total_theta_level = level + theta
    total_theta_level2 = total_theta_level**2 + 1
    ratio_theta_level = total_theta_level / rt.sqrt(total_theta_level2)
    return ratio_theta_level, ratio_theta_level / (total_theta_level2 * total_theta_level)


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (
            (inf > level + theta) & (level + theta > -inf) & (level + theta > edge)
        ),
        _quick_response_form,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta <= edge,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == -inf,
        lambda theta, level, edge: -1,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == inf,
        lambda theta, level, edge: 1,
    ),
    domain="the domain [-1, 1]",
    ulps=inf,
    nonnegative=False,
)


# lift, region 1: inside(p, -1, 1)
def _lift_expanded(p, edge):
    gap_p = 1 - p
    root_p = rt.sqrt(gap_p)
    total_p = p + 1
    root_p2 = rt.sqrt(total_p)
    return -p * root_p / ((p - 1) * root_p2), p / (root_p * gap_p * root_p2 * total_p)


def _lift_plain(p, edge):
    gap_p = 1 - p
    total_p = p + 1
    product_p = rt.sqrt(gap_p) * gap_p * rt.sqrt(total_p) * total_p
    return p / rt.sqrt(1 - p**2), p / product_p


_LIFT = rt.Formula(
    "lift",
    ["p"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda p, edge: rt.inside(p, -1, 1),
        _lift_expanded,
        wide=[_lift_expanded, _lift_plain],
    ),
    rt.Region(
        lambda p, edge: p == -1,
        lambda p, edge: -inf,
    ),
    rt.Region(
        lambda p, edge: p == 1,
        lambda p, edge: inf,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


_CAP = rt.Formula(
    "cap",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (theta == 0) | (theta == 2),
        lambda theta: 1,
    ),
    rt.Region(
        lambda theta: theta == 1,
        lambda theta: inf,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# headroom, region 1: (inf > -(level + theta)) & (-(level + theta) > -inf)
def _headroom_plain(theta, level, edge):
    total_theta_level = level + theta
    total_theta_level2 = total_theta_level**2 + 1
    root_theta_level = rt.sqrt(total_theta_level2)
    return 1 - total_theta_level / root_theta_level, theta / (root_theta_level * total_theta_level2)


def _headroom_solved_slope(x, edge):
    gap_x = 2 - x
    return -(1 - x) / rt.sqrt(-x * (x - 2)), 1 / (rt.sqrt(x) * x * rt.sqrt(gap_x) * gap_x)


def _headroom_solved(theta, level, edge):
    total_theta_level = level + theta
    total_theta_level2 = total_theta_level**2 + 1
    return rt.solve(lambda x: _headroom_solved_slope(x, edge), -total_theta_level, 0, 2), theta / (rt.sqrt(total_theta_level2) * total_theta_level2)


_HEADROOM = rt.Formula(
    "headroom",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (inf > -(level + theta)) & (-(level + theta) > -inf),
        _headroom_plain,
        wide=[_headroom_plain, _headroom_solved],
    ),
    rt.Region(
        lambda theta, level, edge: -(level + theta) == -inf,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: -(level + theta) == inf,
        lambda theta, level, edge: 2,
    ),
    rt.Region(
        lambda theta, level, edge: theta == theta,
        lambda theta, level, edge: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# headroom_rate, region 1: inside(p, 0, 2)
def _headroom_rate_plain(p):
    root_p = rt.sqrt(p)
    gap_p = 2 - p
    root_p2 = rt.sqrt(gap_p)
    return root_p * p * root_p2 * gap_p, -3 * root_p * p * root_p2 * (root_p - 1) * (root_p + 1)


_HEADROOM_RATE = rt.Formula(
    "headroom_rate",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, 2),
        _headroom_rate_plain,
    ),
    rt.Region(
        lambda p: p == p,
        lambda p: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# tail_slope, region 1: g == 0
def _tail_slope_plain(theta, g, edge):
    product_theta = 2 * theta
    exp_theta = rt.exp(theta)
    gap_theta = 1 - rt.exp(product_theta)
    root_theta = rt.sqrt(gap_theta)
    total_theta = exp_theta / root_theta + rt.exp(3 * theta) / (root_theta * gap_theta)
    return exp_theta / rt.sqrt(-rt.expm1(product_theta)), theta * total_theta


# tail_slope, region 2: g == 1
def _tail_slope_plain_where_g_is_1(theta, g, edge):
    exp_theta = rt.exp(theta)
    gap_theta = 2 - exp_theta
    root_theta = rt.sqrt(gap_theta)
    exp_theta2 = rt.exp(-0.5 * theta)
    exp_theta3 = rt.exp(0.5 * theta)
    product_theta = 0.5 * (1 - exp_theta)
    ratio_theta = product_theta * exp_theta3 / (root_theta * gap_theta)
    gap_theta2 = ratio_theta - product_theta * exp_theta2 / root_theta
    return -rt.expm1(theta) * exp_theta2 / root_theta, theta * (gap_theta2 - exp_theta3 / root_theta)


_TAIL_SLOPE = rt.Formula(
    "tail_slope",
    ["theta", "g"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, g, edge: g == 0,
        _tail_slope_plain,
    ),
    rt.Region(
        lambda theta, g, edge: g == 1,
        _tail_slope_plain_where_g_is_1,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# tail_rate, region 1: g == 0
def _tail_rate_plain(theta, g):
    product_theta = 2 * theta
    minus_theta = -rt.expm1(product_theta)
    root_theta = rt.sqrt(minus_theta)
    exp_theta = rt.exp(theta)
    exp_theta2 = rt.exp(3 * theta)
    gap_theta = 1 - rt.exp(product_theta)
    root_theta2 = rt.sqrt(gap_theta)
    total_theta = exp_theta / root_theta2 + 4 * exp_theta2 / (root_theta2 * gap_theta)
    ratio_theta = 3 * rt.exp(5 * theta) / (root_theta2 * gap_theta**2)
    return exp_theta / root_theta + exp_theta2 / (root_theta * minus_theta), theta * (total_theta + ratio_theta)


# tail_rate, region 2: g == 1
def _tail_rate_plain_where_g_is_1(theta, g):
    exp_theta = rt.exp(theta)
    gap_theta = 2 - exp_theta
    root_theta = rt.sqrt(gap_theta)
    exp_theta2 = rt.exp(-0.5 * theta)
    product_theta = 0.5 * rt.expm1(theta)
    exp_theta3 = rt.exp(0.5 * theta)
    gap_theta2 = product_theta * exp_theta2 / root_theta - exp_theta3 / root_theta
    product_theta2 = root_theta * gap_theta
    gap_theta3 = 1 - exp_theta
    exp_theta4 = rt.exp(1.5 * theta)
    ratio_theta = 0.75 * gap_theta3 * exp_theta4 / (root_theta * gap_theta**2)
    total_theta = 0.25 * gap_theta3 * exp_theta2 / root_theta + ratio_theta
    return gap_theta2 - product_theta * exp_theta3 / product_theta2, theta * (total_theta - exp_theta4 / product_theta2)


_TAIL_RATE = rt.Formula(
    "tail_rate",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g: g == 0,
        _tail_rate_plain,
    ),
    rt.Region(
        lambda theta, g: g == 1,
        _tail_rate_plain_where_g_is_1,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)


# inverse_metric_slope, region 1: inside(p, -1, 1)
def _inverse_metric_slope_plain(p):
    gap_p = 1 - p
    root_p = rt.sqrt(gap_p)
    total_p = p + 1
    root_p2 = rt.sqrt(total_p)
    product_p = 1.5 * root_p
    total_p2 = 0.75 * root_p * gap_p / root_p2 + 0.75 * root_p2 * total_p / root_p
    return product_p * gap_p * root_p2 - product_p * root_p2 * total_p, p * (total_p2 - 4.5 * rt.sqrt(gap_p * total_p))


_INVERSE_METRIC_SLOPE = rt.Formula(
    "inverse_metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -1, 1),
        _inverse_metric_slope_plain,
    ),
    rt.Region(
        lambda p: (p == -1) | (p == 1),
        lambda p: 0,
    ),
    domain="the domain [-1, 1]",
    ulps=8,
    nonnegative=False,
)

_ENTROPY = _POTENTIAL.negated("entropy")
_SCORE = rt.Score(_OWN_SCORE, _OTHERS_SCORE)
_PAIRWISE_DIVERGENCE = rt.Pairwise(_DIVERGENCE, _MIRROR_MAP, _METRIC)
_SIMPLEX = rt.Simplex(
    _SIMPLEX_CONSTANTS,
    _RESPONSE,
    _QUICK_RESPONSE,
    _POTENTIAL,
    _LIFT,
    _DIVERGENCE,
    _MOBILITY,
    rt.Tail(_TAIL_SLOPE, _TAIL_RATE, []),
    _CAP,
    _HEADROOM,
    _HEADROOM_RATE,
)
_MAXIMISER = rt.Maximiser(_PRIMAL, _CONJUGATE.domain)
_STEP = rt.Maximiser(_MIRROR_STEP, _CONJUGATE.domain, _SIMPLEX)
_SKEWED = rt.Skewed(_DIVERGENCE, _SLOPE_CHANGE)
_COMPOSITE = rt.SimplexComposite(__name__, _SKEWED, _SIMPLEX)
_VJP = rt.Vjp(
    _MIRROR_MAP,
    _SLOPE_CHANGE,
    _HALF_SLOPE_CHANGE,
    _TANGENT_SLOPE,
    _METRIC,
    _METRIC_SLOPE,
    [],
    rt.Dual(
        _INVERSE_MIRROR_MAP, _PRIMAL, _STEP, _NATURAL_GRADIENT, _INVERSE_METRIC_SLOPE, _MOBILITY
    ),
)

# On rows, njit code runs these without Python.
_NATIVE = {
    "potential": _POTENTIAL,
    "entropy": _ENTROPY,
    "score": _SCORE,
    "cross_entropy": _CROSS_ENTROPY,
    "divergence": _DIVERGENCE,
    "jensen_divergence": _JENSEN_DIVERGENCE,
    "mirror_map": _MIRROR_MAP,
    "inverse_mirror_map": _INVERSE_MIRROR_MAP,
    "conjugate": _CONJUGATE,
    "metric": _METRIC,
    "natural_gradient": _NATURAL_GRADIENT,
    "primal": _MAXIMISER,
    "mirror_step": _STEP,
    "simplex_map": _SIMPLEX,
    "log_simplex_map": _SIMPLEX,
    "simplex_conjugate": _SIMPLEX,
    "project": _SIMPLEX,
    "fenchel_young_loss": _SIMPLEX,
}


# What each function needs that this declaration lacks.
_ABSENT = {
    "f_divergence": "a domain that contains (0, oo)",
}


def __getattr__(name):
    needs = _ABSENT.get(name.removesuffix("_vjp"))
    why = f": it needs {needs}" if needs else ""
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}{why}")


# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('hellinger', Mul(Integer(-1), Pow(Add(Integer(1), Mul(Integer(-1), Pow(Symbol('x'), Integer(2)))), Rational(1, 2))), domain={Symbol('x'): Interval(Integer(-1), Integer(1), false, false)}, params={})"

rt.register(__name__, rt.typed)
