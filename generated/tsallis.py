# Written by bregkit; do not edit. Digest of the lines below: 0259d606e0aac0847a8c
# mypy: ignore-errors
"""tsallis: Tsallis's entropy, which is Shannon's at alpha = 1.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    x in [0, oo)
    alpha in (0, oo)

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
    "f_divergence",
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
    "f_divergence_vjp",
]

BREGKIT_VERSION = "0.4.0"
KIND = "separable"
PARAMETERS = ("alpha",)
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
    "f_divergence": "(n),(n)->()",
}


def potential(
    p: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p) = Σ φ(pᵢ).

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _POTENTIAL.call(p, p, (alpha,), axis, out, True)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p) = -F(p). With `from_logits`, each array stands for its `simplex_map`.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("entropy", {"p": p}, (alpha,), axis, out, from_logits=from_logits)
            if from_logits
            else _ENTROPY.call(p, p, (alpha,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SCORE.call(q, (alpha,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy(
    p: ArrayLike, q: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`, each
    array stands for its `simplex_map`.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("cross_entropy", {"p": p, "q": q}, (alpha,), axis, out, from_logits=from_logits)
            if from_logits
            else _CROSS_ENTROPY.call(p, q, (alpha,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p: ArrayLike, q: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`,
    each array stands for its `simplex_map`.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("divergence", {"p": p, "q": q}, (alpha,), axis, out, from_logits=from_logits)
            if from_logits
            else _DIVERGENCE.call(p, q, (alpha,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p: ArrayLike, q: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With `from_logits`, each array stands for its `simplex_map`.
    With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p + sq).

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (alpha,), axis, out, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _JENSEN_DIVERGENCE.call(p, q, (alpha,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence(
    p: ArrayLike, q: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p[i]‖q[j]) at [i, j].

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _PAIRWISE_DIVERGENCE.call(p, q, (alpha,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _MIRROR_MAP.call(p, p, (alpha,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _INVERSE_MIRROR_MAP.call(theta, theta, (alpha,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _CONJUGATE.call(theta, theta, (alpha,), axis, out, True)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The diagonal of the Hessian ∇²F(p).

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _METRIC.call(p, p, (alpha,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p: ArrayLike, g: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p, times g.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _NATURAL_GRADIENT.call(p, g, (alpha,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _MAXIMISER.call(theta, theta, (alpha,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p: ArrayLike, g: ArrayLike, /, step: ArrayLike, alpha: ArrayLike,
    simplex: bool = False, *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _STEP.call(p, g, (alpha, step), axis, out, simplex, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map(
    theta: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The p on the simplex that maximises ⟨θ, p⟩ - F(p). -inf masks an entry and entries of +inf
    share the mass. A fully masked row is an error, unless masked='zeros'.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("simplex_map", {"theta": theta}, (alpha,), axis, out, masked, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map(
    theta: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The logarithm of `simplex_map`, also where that underflows; -inf where it is zero.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("log_simplex_map", {"theta": theta}, (alpha,), axis, out, masked, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate(
    theta: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximum of ⟨θ, p⟩ - F(p) on the simplex.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("simplex_conjugate", {"theta": theta}, (alpha,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def project(
    p: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The point p' of the simplex with the least D(p'‖p).

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("project", {"p": p}, (alpha,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss(
    theta: ArrayLike, y: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("fenchel_young_loss", {"theta": theta, "y": y}, (alpha,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss(
    theta: ArrayLike, labels: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """`fenchel_young_loss` at the corner of the simplex that each integer label names.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.call("label_loss", {"theta": theta, "labels": labels}, (alpha,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def f_divergence(
    p: ArrayLike, q: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """Csiszár's divergence Σ qᵢ·d(pᵢ/qᵢ ‖ 1), for the divergence d of φ. p is the truth and q the
    belief. With `from_logits`, each array stands for its `simplex_map`.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("f_divergence", {"p": p, "q": q}, (alpha,), axis, out, from_logits=from_logits)
            if from_logits
            else _RATIO.terms.call(p, q, (alpha,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def potential_vjp(
    p: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `potential`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("potential", {"p": p, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def entropy_vjp(
    p: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("entropy", {"p": p, "v": v}, (alpha,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("entropy", {"p": p, "v": v}, (alpha,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("score", {"q": q, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("cross_entropy", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("cross_entropy", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("divergence", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("divergence", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _VJP.call("jensen_divergence", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `pairwise_divergence`'s result, the cotangents of each array and of
    each parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("pairwise_divergence", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map_vjp(
    p: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_map", {"p": p, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `inverse_mirror_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("inverse_mirror_map", {"theta": theta, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `conjugate`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("conjugate", {"theta": theta, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def metric_vjp(
    p: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `metric`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("metric", {"p": p, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `natural_gradient`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("natural_gradient", {"p": p, "g": g, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def primal_vjp(
    theta: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `primal`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("primal", {"theta": theta, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, step: ArrayLike, alpha: ArrayLike,
    simplex: bool = False, *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_step", {"p": p, "g": g, "v": v}, (alpha, step), wanted, axis, simplex, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map_vjp(
    p: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_map`'s result, the cotangents of θ, where p is that result,
    and of each parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_map", {"p": p, "v": v}, (alpha,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_simplex_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("log_simplex_map", {"theta": theta, "v": v}, (alpha,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_conjugate`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_conjugate", {"theta": theta, "v": v}, (alpha,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def project_vjp(
    p: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `project`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("project", {"p": p, "v": v}, (alpha,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss_vjp(
    theta: ArrayLike, y: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `fenchel_young_loss`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("fenchel_young_loss", {"theta": theta, "y": y, "v": v}, (alpha,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss_vjp(
    theta: ArrayLike, labels: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `label_loss`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.vjp("label_loss", {"theta": theta, "labels": labels, "v": v}, (alpha,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def f_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, alpha: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `f_divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x + x**alpha)/(alpha*(alpha - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("f_divergence", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("f_divergence", {"p": p, "q": q, "v": v}, (alpha,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


# Tables and forms
#
# A form is named for its function and its method, and then for its region unless that is the first.
#   plain        the shortest way to write it
#   declared     from the formula before it is shortened
#   factored     as a product
#   expanded     as a sum
#   rebased      one term's exponential is taken out of each sum
#   reflected    as rebased, with another term, for the other tail
#   shifted      exp - 1 is expm1; in a whole row, the largest entry is first subtracted from all
#   logarithmic  (1 + u)^a is exp(a·log1p(u))
#   far          with one logarithm of a ratio for two logarithms
#   remainder    by exact rules for Taylor remainders, which do not cancel
#   ruled        by exact rules for differences, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   solved       by Newton's method in a bracket
#   limit        the value at an end of the domain or at a knot

_PARAMETERS = [
    rt.Parameter("alpha", "(0, oo)", rt.SUBNORMAL, 1.7976931348623157e+308),
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


# potential, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _potential_plain(p, alpha):
    power_p_alpha = rt.pow(p, alpha)
    product_alpha = alpha * (alpha - 1)
    return 1 / product_alpha * (power_p_alpha - p), -1 / product_alpha * (p - alpha * power_p_alpha)


def _potential_shifted(p, alpha):
    gap_alpha = alpha - 1
    product_alpha = alpha * gap_alpha
    return 1 / product_alpha * p * rt.expm1(gap_alpha * rt.log(p)), -1 / product_alpha * (p - alpha * rt.pow(p, alpha))


def _potential_reflected(p, alpha):
    power_p_alpha = rt.pow(p, alpha)
    product_alpha = alpha * (alpha - 1)
    return 1 / product_alpha * power_p_alpha * (1 - rt.pow(p, 1 - alpha)), -1 / product_alpha * (p - alpha * power_p_alpha)


# potential, region 2: (alpha == 1) & inside(p, 0, inf)
def _potential_plain_where_alpha_is_1(p, alpha):
    log_p = rt.log(p)
    return p * log_p, p * (log_p + 1)


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _potential_plain,
        _potential_shifted,
        wide=[_potential_plain, _potential_shifted, _potential_reflected],
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _potential_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha: p == 0,
        lambda p, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# mirror_map, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _mirror_map_expanded(p, alpha):
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, gap_alpha)
    return 1 / gap_alpha * power_p_alpha - 1 / (alpha * gap_alpha), power_p_alpha


def _mirror_map_shifted(p, alpha):
    gap_alpha = alpha - 1
    total_p_alpha = alpha * rt.expm1(gap_alpha * rt.log(p)) + gap_alpha
    return 1 / (alpha * gap_alpha) * total_p_alpha, rt.pow(p, gap_alpha)


def _mirror_map_plain(p, alpha):
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, gap_alpha)
    return 1 / (alpha * gap_alpha) * (alpha * power_p_alpha - 1), power_p_alpha


def _mirror_map_reflected(p, alpha):
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, gap_alpha)
    return 1 / (alpha * gap_alpha) * power_p_alpha * (alpha - rt.pow(p, 1 - alpha)), power_p_alpha


# mirror_map, region 2: (alpha == 1) & inside(p, 0, inf)
def _mirror_map_plain_where_alpha_is_1(p, alpha):
    return rt.log(p) + 1, 1


# mirror_map, region 4: (p == 0) & (alpha > 1)
def _mirror_map_limit_where_p_is_0_alpha_above_1(p, alpha):
    return -1 / (alpha * (alpha - 1))


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _mirror_map_expanded,
        _mirror_map_shifted,
        wide=[_mirror_map_expanded, _mirror_map_shifted, _mirror_map_plain, _mirror_map_reflected],
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _mirror_map_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha <= 1),
        lambda p, alpha: -inf,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha > 1),
        _mirror_map_limit_where_p_is_0_alpha_above_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _metric_plain(p, alpha):
    gap_alpha = alpha - 2
    power_p_alpha = rt.pow(p, gap_alpha)
    return power_p_alpha, gap_alpha * power_p_alpha


# metric, region 2: (alpha == 1) & inside(p, 0, inf)
def _metric_plain_where_alpha_is_1(p, alpha):
    return 1 / p, -1 / p


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _metric_plain,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _metric_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha < 2),
        lambda p, alpha: inf,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 2) & (p == 0),
        lambda p, alpha: 1,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha > 2),
        lambda p, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _divergence_remainder(p, q, alpha):
    return rt.power_remainder(p, q, alpha)


def _divergence_close_curvature(x, alpha):
    return rt.pow(x, alpha - 2)


def _divergence_close(p, q, alpha):
    return rt.close_divergence(lambda x: _divergence_close_curvature(x, alpha), p, q)


def _divergence_plain(p, q, alpha):
    gap_alpha = alpha - 1
    ratio_alpha = 1 / (alpha * gap_alpha)
    power_q_alpha = rt.pow(q, gap_alpha)
    gap_p_q = ratio_alpha * rt.pow(p, alpha) - 1 / gap_alpha * power_q_alpha * (p - q)
    return gap_p_q - ratio_alpha * power_q_alpha * q


def _divergence_reflected(p, q, alpha):
    gap_alpha = 1 - alpha
    ratio_alpha = 1 / (alpha * (alpha - 1))
    product_p_alpha = ratio_alpha * rt.pow(p, alpha) * (1 - rt.pow(p, gap_alpha))
    power_q_alpha = rt.pow(q, alpha)
    product_p_q = ratio_alpha * (q - alpha * power_q_alpha) * (p - q)
    product_q_alpha = ratio_alpha * power_q_alpha * (1 - rt.pow(q, gap_alpha))
    return product_p_alpha + product_p_q / q - product_q_alpha


# divergence, region 2: (alpha == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _divergence_remainder_where_alpha_is_1(p, q, alpha):
    return rt.xlogx_remainder(p, q)


def _divergence_close_where_alpha_is_1_curvature(x, alpha):
    return 1 / x


def _divergence_close_where_alpha_is_1(p, q, alpha):
    return rt.close_divergence(lambda x: _divergence_close_where_alpha_is_1_curvature(x, alpha), p, q)


def _divergence_plain_where_alpha_is_1(p, q, alpha):
    log_q = rt.log(q)
    return p * rt.log(p) - q * log_q - (log_q + 1) * (p - q)


# divergence, region 3: (p == 0) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _divergence_plain_where_p_is_0(p, q, alpha):
    return 1 / alpha * rt.pow(q, alpha)


# divergence, region 6: (q == 0) & inside(p, 0, inf) & (alpha > 1)
def _divergence_plain_where_q_is_0_alpha_above_1(p, q, alpha):
    return 1 / (alpha * (alpha - 1)) * rt.pow(p, alpha)


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, alpha: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((alpha > 1)
            | (alpha < 1))
        ),
        _divergence_remainder,
        _divergence_close,
        wide=[_divergence_plain, _divergence_reflected, _divergence_close],
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _divergence_remainder_where_alpha_is_1,
        _divergence_close_where_alpha_is_1,
        wide=[_divergence_plain_where_alpha_is_1, _divergence_close_where_alpha_is_1],
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & rt.inside(q, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _divergence_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & (p == 0) & rt.inside(q, 0, inf),
        lambda p, q, alpha: q,
    ),
    rt.Region(
        lambda p, q, alpha: (q == 0) & rt.inside(p, 0, inf) & (alpha <= 1),
        lambda p, q, alpha: inf,
    ),
    rt.Region(
        lambda p, q, alpha: (q == 0) & rt.inside(p, 0, inf) & (alpha > 1),
        _divergence_plain_where_q_is_0_alpha_above_1,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & (q == 0),
        lambda p, q, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=True,
)


# jensen_divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _jensen_divergence_remainder(p, q, alpha):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    power_remainder_p_q = rt.power_remainder(p, product_p_q, alpha, 0.5 * gap_p_q)
    power_remainder_p_q2 = rt.power_remainder(q, product_p_q, alpha, -0.5 * gap_p_q)
    return 0.5 * (power_remainder_p_q + power_remainder_p_q2)


def _jensen_divergence_close_curvature(x, alpha):
    return rt.pow(x, alpha - 2)


def _jensen_divergence_close(p, q, alpha):
    return rt.close_jensen(lambda x: _jensen_divergence_close_curvature(x, alpha), p, q)


def _jensen_divergence_plain(p, q, alpha):
    ratio_alpha = 1 / (alpha * (alpha - 1))
    total_p_q = ratio_alpha * rt.pow(p, alpha) + ratio_alpha * rt.pow(q, alpha)
    return 0.5 * total_p_q - ratio_alpha * rt.pow(0.5 * (p + q), alpha)


def _jensen_divergence_reflected(p, q, alpha):
    gap_alpha = 1 - alpha
    ratio_alpha = 1 / (alpha * (alpha - 1))
    product_p_alpha = ratio_alpha * rt.pow(p, alpha) * (1 - rt.pow(p, gap_alpha))
    product_q_alpha = ratio_alpha * rt.pow(q, alpha) * (1 - rt.pow(q, gap_alpha))
    product_p_q = 0.5 * (p + q)
    product_p_q2 = ratio_alpha * (1 - rt.pow(product_p_q, gap_alpha))
    return 0.5 * (product_p_alpha + product_q_alpha) - product_p_q2 * rt.pow(product_p_q, alpha)


# jensen_divergence, region 2: (alpha == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _jensen_divergence_remainder_where_alpha_is_1(p, q, alpha):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    xlogx_remainder_p_q = rt.xlogx_remainder(p, product_p_q, 0.5 * gap_p_q)
    xlogx_remainder_p_q2 = rt.xlogx_remainder(q, product_p_q, -0.5 * gap_p_q)
    return 0.5 * (xlogx_remainder_p_q + xlogx_remainder_p_q2)


def _jensen_divergence_close_where_alpha_is_1_curvature(x, alpha):
    return 1 / x


def _jensen_divergence_close_where_alpha_is_1(p, q, alpha):
    return rt.close_jensen(lambda x: _jensen_divergence_close_where_alpha_is_1_curvature(x, alpha), p, q)


def _jensen_divergence_plain_where_alpha_is_1(p, q, alpha):
    product_p_q = 0.5 * (p + q)
    return 0.5 * (p * rt.log(p) + q * rt.log(q)) - product_p_q * rt.log(product_p_q)


# jensen_divergence, region 3: (p == 0) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _jensen_divergence_plain_where_p_is_0(p, q, alpha):
    ratio_alpha = 0.5 * rt.pow(2, -alpha) * (rt.pow(2, alpha) - 2) / (alpha * (alpha - 1))
    return ratio_alpha * rt.pow(q, alpha)


# jensen_divergence, region 4: (alpha == 1) & (p == 0) & inside(q, 0, inf)
def _jensen_divergence_plain_where_alpha_is_1_p_is_0(p, q, alpha):
    return 0.5 * rt.log(2) * q


# jensen_divergence, region 5: (q == 0) & inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _jensen_divergence_plain_where_q_is_0(p, q, alpha):
    ratio_alpha = 0.5 * rt.pow(2, -alpha) * (rt.pow(2, alpha) - 2) / (alpha * (alpha - 1))
    return ratio_alpha * rt.pow(p, alpha)


# jensen_divergence, region 6: (alpha == 1) & (q == 0) & inside(p, 0, inf)
def _jensen_divergence_plain_where_alpha_is_1_q_is_0(p, q, alpha):
    return 0.5 * rt.log(2) * p


_JENSEN_DIVERGENCE = rt.Formula(
    "jensen_divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, alpha: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((alpha > 1)
            | (alpha < 1))
        ),
        _jensen_divergence_remainder,
        _jensen_divergence_close,
        wide=[_jensen_divergence_plain, _jensen_divergence_reflected, _jensen_divergence_close],
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _jensen_divergence_remainder_where_alpha_is_1,
        _jensen_divergence_close_where_alpha_is_1,
        wide=[_jensen_divergence_plain_where_alpha_is_1, _jensen_divergence_close_where_alpha_is_1],
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & rt.inside(q, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _jensen_divergence_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & (p == 0) & rt.inside(q, 0, inf),
        _jensen_divergence_plain_where_alpha_is_1_p_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (q == 0) & rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _jensen_divergence_plain_where_q_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & (q == 0) & rt.inside(p, 0, inf),
        _jensen_divergence_plain_where_alpha_is_1_q_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & (q == 0),
        lambda p, q, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=True,
)


# cross_entropy, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _cross_entropy_plain(p, q, alpha):
    gap_alpha = alpha - 1
    power_q_alpha = rt.pow(q, gap_alpha)
    gap_q_alpha = alpha * power_q_alpha - 1
    product_alpha = alpha * gap_alpha
    ratio_alpha = -1 / product_alpha
    return ratio_alpha * (p - q) * gap_q_alpha - 1 / product_alpha * (power_q_alpha * q - q), ratio_alpha * p * gap_q_alpha, power_q_alpha * (q - p)


def _cross_entropy_expanded(p, q, alpha):
    power_q_alpha = rt.pow(q, alpha)
    gap_alpha = alpha - 1
    ratio_alpha = 1 / gap_alpha
    product_alpha = alpha * gap_alpha
    ratio_alpha2 = 1 / product_alpha
    total_p_q = (ratio_alpha - ratio_alpha2) * power_q_alpha + ratio_alpha2 * p
    return total_p_q - ratio_alpha * p * power_q_alpha / q, -1 / product_alpha * p * (alpha * power_q_alpha / q - 1), power_q_alpha * (q - p) / q


def _cross_entropy_shifted(p, q, alpha):
    gap_alpha = alpha - 1
    expm1_q_alpha = rt.expm1(gap_alpha * rt.log(q))
    product_alpha = alpha * gap_alpha
    ratio_alpha = -1 / product_alpha
    product_p_q = 1 / product_alpha * (p - q) * (alpha * expm1_q_alpha + gap_alpha)
    power_q_alpha = rt.pow(q, gap_alpha)
    return ratio_alpha * q * expm1_q_alpha - product_p_q, ratio_alpha * p * (alpha * power_q_alpha - 1), power_q_alpha * (q - p)


def _cross_entropy_reflected(p, q, alpha):
    gap_alpha = alpha - 1
    power_q_alpha = rt.pow(q, gap_alpha)
    power_q_alpha2 = rt.pow(q, 1 - alpha)
    product_alpha = alpha * gap_alpha
    ratio_alpha = -1 / product_alpha
    product_p_q = 1 / product_alpha * (alpha - power_q_alpha2) * (p - q)
    gap_p_q = ratio_alpha * q * (1 - power_q_alpha2) - product_p_q
    return power_q_alpha * gap_p_q, ratio_alpha * p * (alpha * power_q_alpha - 1), power_q_alpha * (q - p)


# cross_entropy, region 2: (alpha == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _cross_entropy_plain_where_alpha_is_1(p, q, alpha):
    log_q = rt.log(q)
    return q - p * log_q - p, -p * (log_q + 1), q - p


# cross_entropy, region 3: (p == 0) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _cross_entropy_plain_where_p_is_0(p, q, alpha):
    power_q_alpha = rt.pow(q, alpha)
    return 1 / alpha * power_q_alpha, power_q_alpha


# cross_entropy, region 4: (alpha == 1) & (p == 0) & inside(q, 0, inf)
def _cross_entropy_plain_where_alpha_is_1_p_is_0(p, q, alpha):
    return q, q


# cross_entropy, region 6: (q == 0) & inside(p, 0, inf) & (alpha > 1)
def _cross_entropy_plain_where_q_is_0_alpha_above_1(p, q, alpha):
    product_p_alpha = 1 / (alpha * (alpha - 1)) * p
    return product_p_alpha, product_p_alpha


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, alpha: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((alpha > 1)
            | (alpha < 1))
        ),
        _cross_entropy_plain,
        _cross_entropy_expanded,
        _cross_entropy_shifted,
        wide=[_cross_entropy_plain, _cross_entropy_expanded, _cross_entropy_shifted, _cross_entropy_reflected],
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & rt.inside(q, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _cross_entropy_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & (p == 0) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_alpha_is_1_p_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (q == 0) & rt.inside(p, 0, inf) & (alpha <= 1),
        lambda p, q, alpha: inf,
    ),
    rt.Region(
        lambda p, q, alpha: (q == 0) & rt.inside(p, 0, inf) & (alpha > 1),
        _cross_entropy_plain_where_q_is_0_alpha_above_1,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & (q == 0),
        lambda p, q, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# own_score, region 1: inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _own_score_expanded(q, alpha):
    power_q_alpha = rt.pow(q, alpha)
    gap_alpha = alpha - 1
    ratio_alpha = 1 / (alpha * gap_alpha)
    ratio_alpha2 = 1 / gap_alpha
    total_q_alpha = (ratio_alpha - ratio_alpha2) * power_q_alpha + ratio_alpha2 * power_q_alpha / q
    return total_q_alpha - ratio_alpha, -power_q_alpha * (q - 1) / q


def _own_score_plain(q, alpha):
    gap_alpha = alpha - 1
    power_q_alpha = rt.pow(q, gap_alpha)
    ratio_alpha = 1 / (alpha * gap_alpha)
    product_q_alpha = ratio_alpha * (1 - q) * (alpha * power_q_alpha - 1)
    return product_q_alpha + ratio_alpha * (power_q_alpha * q - q), -power_q_alpha * (q - 1)


def _own_score_reflected(q, alpha):
    gap_alpha = alpha - 1
    power_q_alpha = rt.pow(q, gap_alpha)
    power_q_alpha2 = rt.pow(q, 1 - alpha)
    ratio_alpha = 1 / (alpha * gap_alpha)
    total_q_alpha = ratio_alpha * q * (1 - power_q_alpha2) + ratio_alpha * (1 - q) * (alpha - power_q_alpha2)
    return power_q_alpha * total_q_alpha, -power_q_alpha * (q - 1)


# own_score, region 2: (alpha == 1) & inside(q, 0, inf)
def _own_score_plain_where_alpha_is_1(q, alpha):
    return rt.log(q) + 1 - q, 1 - q


def _own_score_declared_where_alpha_is_1(q, alpha):
    log_q = rt.log(q)
    gap_q = 1 - q
    return q * log_q + gap_q * (log_q + 1), gap_q


# own_score, region 4: (q == 0) & (alpha > 1)
def _own_score_limit_where_q_is_0_alpha_above_1(q, alpha):
    return -1 / (alpha * (alpha - 1))


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, alpha: rt.inside(q, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _own_score_expanded,
        wide=[_own_score_expanded, _own_score_plain, _own_score_reflected],
    ),
    rt.Region(
        lambda q, alpha: (alpha == 1) & rt.inside(q, 0, inf),
        _own_score_plain_where_alpha_is_1,
        _own_score_declared_where_alpha_is_1,
    ),
    rt.Region(
        lambda q, alpha: (q == 0) & (alpha <= 1),
        lambda q, alpha: -inf,
    ),
    rt.Region(
        lambda q, alpha: (q == 0) & (alpha > 1),
        _own_score_limit_where_q_is_0_alpha_above_1,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# others_score, region 1: inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _others_score_plain(q, alpha):
    power_q_alpha = rt.pow(q, alpha)
    return -1 / alpha * power_q_alpha, -power_q_alpha


# others_score, region 2: (alpha == 1) & inside(q, 0, inf)
def _others_score_plain_where_alpha_is_1(q, alpha):
    minus_q = -q
    return minus_q, minus_q


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, alpha: rt.inside(q, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _others_score_plain,
    ),
    rt.Region(
        lambda q, alpha: (alpha == 1) & rt.inside(q, 0, inf),
        _others_score_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda q, alpha: q == 0,
        lambda q, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# slope_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _slope_change_ruled(p, q, alpha):
    gap_alpha = alpha - 1
    return 1 / gap_alpha * rt.pow(q, gap_alpha) * rt.expm1(gap_alpha * rt.log_ratio(p, q))


def _slope_change_close_curvature(x, alpha):
    return rt.pow(x, alpha - 2)


def _slope_change_close(p, q, alpha):
    return rt.close_change(lambda x: _slope_change_close_curvature(x, alpha), p, q)


def _slope_change_plain(p, q, alpha):
    gap_alpha = alpha - 1
    ratio_alpha = 1 / gap_alpha
    return ratio_alpha * rt.pow(p, gap_alpha) - ratio_alpha * rt.pow(q, gap_alpha)


def _slope_change_reflected(p, q, alpha):
    gap_alpha = alpha - 1
    gap_alpha2 = 1 - alpha
    ratio_alpha = 1 / (alpha * gap_alpha)
    product_p_alpha = ratio_alpha * rt.pow(p, gap_alpha) * (alpha - rt.pow(p, gap_alpha2))
    product_q_alpha = ratio_alpha * rt.pow(q, gap_alpha) * (alpha - rt.pow(q, gap_alpha2))
    return product_p_alpha - product_q_alpha


# slope_change, region 2: (alpha == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _slope_change_ruled_where_alpha_is_1(p, q, alpha):
    return rt.log_ratio(p, q)


def _slope_change_close_where_alpha_is_1_curvature(x, alpha):
    return 1 / x


def _slope_change_close_where_alpha_is_1(p, q, alpha):
    return rt.close_change(lambda x: _slope_change_close_where_alpha_is_1_curvature(x, alpha), p, q)


def _slope_change_plain_where_alpha_is_1(p, q, alpha):
    return rt.log(p) - rt.log(q)


# slope_change, region 4: (p == 0) & inside(q, 0, inf) & (alpha > 1)
def _slope_change_plain_where_p_is_0_alpha_above_1(p, q, alpha):
    gap_alpha = alpha - 1
    return -1 / gap_alpha * rt.pow(q, gap_alpha)


# slope_change, region 6: (q == 0) & inside(p, 0, inf) & (alpha > 1)
def _slope_change_plain_where_q_is_0_alpha_above_1(p, q, alpha):
    gap_alpha = alpha - 1
    return 1 / gap_alpha * rt.pow(p, gap_alpha)


_SLOPE_CHANGE = rt.Formula(
    "slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, alpha: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((alpha > 1)
            | (alpha < 1))
        ),
        _slope_change_ruled,
        _slope_change_close,
        wide=[_slope_change_plain, _slope_change_reflected, _slope_change_close],
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _slope_change_ruled_where_alpha_is_1,
        _slope_change_close_where_alpha_is_1,
        wide=[_slope_change_plain_where_alpha_is_1, _slope_change_close_where_alpha_is_1],
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & rt.inside(q, 0, inf) & (alpha <= 1),
        lambda p, q, alpha: -inf,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & rt.inside(q, 0, inf) & (alpha > 1),
        _slope_change_plain_where_p_is_0_alpha_above_1,
    ),
    rt.Region(
        lambda p, q, alpha: (q == 0) & rt.inside(p, 0, inf) & (alpha <= 1),
        lambda p, q, alpha: inf,
    ),
    rt.Region(
        lambda p, q, alpha: (q == 0) & rt.inside(p, 0, inf) & (alpha > 1),
        _slope_change_plain_where_q_is_0_alpha_above_1,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & (q == 0),
        lambda p, q, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# half_slope_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _half_slope_change_ruled(p, q, alpha):
    product_p_q = 0.5 * (p + q)
    gap_alpha = alpha - 1
    product_p_q2 = gap_alpha * rt.log_ratio(p, product_p_q, 0.5 * (p - q))
    return 1 / gap_alpha * rt.expm1(product_p_q2) * rt.pow(product_p_q, gap_alpha)


def _half_slope_change_plain(p, q, alpha):
    gap_alpha = alpha - 1
    ratio_alpha = 1 / gap_alpha
    return ratio_alpha * rt.pow(p, gap_alpha) - ratio_alpha * rt.pow(0.5 * (p + q), gap_alpha)


def _half_slope_change_close_curvature(x, alpha):
    return rt.pow(x, alpha - 2)


def _half_slope_change_close(p, q, alpha):
    return rt.close_half_change(lambda x: _half_slope_change_close_curvature(x, alpha), p, q)


def _half_slope_change_reflected(p, q, alpha):
    gap_alpha = alpha - 1
    gap_alpha2 = 1 - alpha
    ratio_alpha = 1 / (alpha * gap_alpha)
    product_p_alpha = ratio_alpha * rt.pow(p, gap_alpha) * (alpha - rt.pow(p, gap_alpha2))
    product_p_q = 0.5 * (p + q)
    product_p_q2 = ratio_alpha * (alpha - rt.pow(product_p_q, gap_alpha2))
    return product_p_alpha - product_p_q2 * rt.pow(product_p_q, gap_alpha)


# half_slope_change, region 2: (alpha == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _half_slope_change_ruled_where_alpha_is_1(p, q, alpha):
    return rt.log_ratio(p, 0.5 * (p + q), 0.5 * (p - q))


def _half_slope_change_close_where_alpha_is_1_curvature(x, alpha):
    return 1 / x


def _half_slope_change_close_where_alpha_is_1(p, q, alpha):
    return rt.close_half_change(lambda x: _half_slope_change_close_where_alpha_is_1_curvature(x, alpha), p, q)


def _half_slope_change_plain_where_alpha_is_1(p, q, alpha):
    return rt.log(p) - rt.log(0.5 * (p + q))


# half_slope_change, region 4: (p == 0) & inside(q, 0, inf) & (alpha > 1)
def _half_slope_change_plain_where_p_is_0_alpha_above_1(p, q, alpha):
    gap_alpha = alpha - 1
    return -2 * rt.pow(2, -alpha) / gap_alpha * rt.pow(q, gap_alpha)


# half_slope_change, region 5: (q == 0) & inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _half_slope_change_plain_where_q_is_0(p, q, alpha):
    gap_alpha = alpha - 1
    ratio_alpha = rt.pow(2, -alpha) * (rt.pow(2, alpha) - 2) / gap_alpha
    return ratio_alpha * rt.pow(p, gap_alpha)


# half_slope_change, region 6: (alpha == 1) & (q == 0) & inside(p, 0, inf)
def _half_slope_change_plain_where_alpha_is_1_q_is_0(p, q, alpha):
    return rt.log(2)


_HALF_SLOPE_CHANGE = rt.Formula(
    "half_slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, alpha: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((alpha > 1)
            | (alpha < 1))
        ),
        _half_slope_change_ruled,
        _half_slope_change_plain,
        _half_slope_change_close,
        wide=[_half_slope_change_plain, _half_slope_change_reflected, _half_slope_change_close],
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _half_slope_change_ruled_where_alpha_is_1,
        _half_slope_change_close_where_alpha_is_1,
        wide=[_half_slope_change_plain_where_alpha_is_1, _half_slope_change_close_where_alpha_is_1],
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & rt.inside(q, 0, inf) & (alpha <= 1),
        lambda p, q, alpha: -inf,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & rt.inside(q, 0, inf) & (alpha > 1),
        _half_slope_change_plain_where_p_is_0_alpha_above_1,
    ),
    rt.Region(
        lambda p, q, alpha: (q == 0) & rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _half_slope_change_plain_where_q_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & (q == 0) & rt.inside(p, 0, inf),
        _half_slope_change_plain_where_alpha_is_1_q_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & (q == 0),
        lambda p, q, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# tangent_slope, region 1: inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _tangent_slope_plain(q, p, alpha):
    gap_alpha = alpha - 2
    power_q_alpha = rt.pow(q, gap_alpha)
    gap_q_p = q - p
    return power_q_alpha * gap_q_p, gap_alpha * power_q_alpha * gap_q_p


# tangent_slope, region 2: (alpha == 1) & inside(q, 0, inf)
def _tangent_slope_plain_where_alpha_is_1(q, p, alpha):
    gap_q_p = q - p
    return 1 / q * gap_q_p, -1 / q * gap_q_p


# tangent_slope, region 6: (alpha == 2) & (q == 0)
def _tangent_slope_limit_where_alpha_is_2_q_is_0(q, p, alpha):
    return 1 * (q - p)


# tangent_slope, region 7: (q == 0) & (alpha > 2)
def _tangent_slope_limit_where_q_is_0_alpha_above_2(q, p, alpha):
    return 0 * (q - p)


_TANGENT_SLOPE = rt.Formula(
    "tangent_slope",
    ["q", "p"],
    _PARAMETERS,
    rt.Region(
        lambda q, p, alpha: rt.inside(q, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _tangent_slope_plain,
    ),
    rt.Region(
        lambda q, p, alpha: (alpha == 1) & rt.inside(q, 0, inf),
        _tangent_slope_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda q, p, alpha: (q == 0) & (q > p) & (alpha < 2),
        lambda q, p, alpha: inf,
    ),
    rt.Region(
        lambda q, p, alpha: (q == 0) & (alpha < 2) & (q < p),
        lambda q, p, alpha: -inf,
    ),
    rt.Region(
        lambda q, p, alpha: (q == 0) & (q == p) & (alpha < 2),
        lambda q, p, alpha: 0,
    ),
    rt.Region(
        lambda q, p, alpha: (alpha == 2) & (q == 0),
        _tangent_slope_limit_where_alpha_is_2_q_is_0,
    ),
    rt.Region(
        lambda q, p, alpha: (q == 0) & (alpha > 2),
        _tangent_slope_limit_where_q_is_0_alpha_above_2,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric_slope, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _metric_slope_plain(p, alpha):
    gap_alpha = alpha - 3
    power_p_alpha = rt.pow(p, gap_alpha)
    gap_alpha2 = alpha - 2
    return gap_alpha2 * power_p_alpha, gap_alpha * gap_alpha2 * p * power_p_alpha / p


# metric_slope, region 2: (alpha == 1) & inside(p, 0, inf)
def _metric_slope_plain_where_alpha_is_1(p, alpha):
    power_p = p**2
    return -1 / power_p, 2 / power_p


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _metric_slope_plain,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _metric_slope_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha < 2),
        lambda p, alpha: -inf,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & ((alpha == 2) | (alpha > 3)),
        lambda p, alpha: 0,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha > 2) & (alpha < 3),
        lambda p, alpha: inf,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 3) & (p == 0),
        lambda p, alpha: 1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# potential_by_0, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _potential_by_0_plain(p, alpha):
    power_p_alpha = rt.pow(p, alpha)
    log_p = rt.log(p)
    gap_alpha = alpha - 1
    product_p_alpha = 1 / (alpha * gap_alpha) * power_p_alpha
    gap_alpha2 = -1 / (alpha * gap_alpha**2) - 1 / (alpha**2 * gap_alpha)
    total_p_alpha = 1 / gap_alpha * power_p_alpha * log_p / p + gap_alpha2 * (alpha * power_p_alpha / p - 1)
    return product_p_alpha * log_p + gap_alpha2 * (power_p_alpha - p), p * (total_p_alpha + product_p_alpha / p)


# potential_by_0, region 2: (alpha == 1) & inside(p, 0, inf)
def _potential_by_0_plain_where_alpha_is_1(p, alpha):
    log_p = rt.log(p)
    power_p = log_p**2
    return 0.5 * p * power_p - p * log_p, p * (0.5 * power_p - 1)


_POTENTIAL_BY_0 = rt.Formula(
    "potential_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _potential_by_0_plain,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _potential_by_0_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha: p == 0,
        lambda p, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# slope_by_0, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _slope_by_0_plain(p, alpha):
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, gap_alpha)
    log_p = rt.log(p)
    product_p_alpha = alpha * power_p_alpha
    product_alpha = alpha * gap_alpha
    ratio_alpha = 1 / product_alpha
    product_p_alpha2 = ratio_alpha * (product_p_alpha * log_p + power_p_alpha)
    gap_alpha2 = -1 / (alpha * gap_alpha**2) - 1 / (alpha**2 * gap_alpha)
    total_p_alpha = product_alpha * power_p_alpha * log_p / p + product_p_alpha / p
    product_p_alpha3 = ratio_alpha * (total_p_alpha + gap_alpha * power_p_alpha / p)
    total_p_alpha2 = (-1 / gap_alpha - 1 / alpha) * power_p_alpha / p + product_p_alpha3
    return product_p_alpha2 + gap_alpha2 * (product_p_alpha - 1), p * total_p_alpha2


# slope_by_0, region 2: (alpha == 1) & inside(p, 0, inf)
def _slope_by_0_plain_where_alpha_is_1(p, alpha):
    log_p = rt.log(p)
    return 0.5 * log_p**2 - 1, log_p


# slope_by_0, region 4: (p == 0) & (alpha > 1)
def _slope_by_0_plain_where_p_is_0_alpha_above_1(p, alpha):
    gap_alpha = alpha - 1
    return 1 / (alpha * gap_alpha**2) + 1 / (alpha**2 * gap_alpha)


_SLOPE_BY_0 = rt.Formula(
    "slope_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _slope_by_0_plain,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _slope_by_0_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha <= 1),
        lambda p, alpha: inf,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha > 1),
        _slope_by_0_plain_where_p_is_0_alpha_above_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric_by_0, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _metric_by_0_plain(p, alpha):
    gap_alpha = alpha - 2
    power_p_alpha = rt.pow(p, gap_alpha)
    log_p = rt.log(p)
    total_p_alpha = gap_alpha * power_p_alpha * log_p / p + power_p_alpha / p
    return power_p_alpha * log_p, p * total_p_alpha


# metric_by_0, region 2: (alpha == 1) & inside(p, 0, inf)
def _metric_by_0_plain_where_alpha_is_1(p, alpha):
    log_p = rt.log(p)
    power_p = p**2
    return log_p / p, p * (1 / power_p - log_p / power_p)


_METRIC_BY_0 = rt.Formula(
    "metric_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _metric_by_0_plain,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _metric_by_0_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha <= 2),
        lambda p, alpha: -inf,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha > 2),
        lambda p, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# natural_gradient, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _natural_gradient_plain(p, g, alpha):
    gap_alpha = 2 - alpha
    power_p_alpha = rt.pow(p, gap_alpha)
    return g * power_p_alpha, g * (gap_alpha * power_p_alpha)


# natural_gradient, region 2: (alpha == 1) & inside(p, 0, inf)
def _natural_gradient_plain_where_alpha_is_1(p, g, alpha):
    product_p_g = g * p
    return product_p_g, product_p_g


# natural_gradient, region 3: (p == 0) & (alpha < 2)
def _natural_gradient_limit_where_p_is_0_alpha_below_2(p, g, alpha):
    return 0 * g


# natural_gradient, region 4: (alpha == 2) & (p == 0)
def _natural_gradient_limit_where_alpha_is_2_p_is_0(p, g, alpha):
    return 1 * g


_NATURAL_GRADIENT = rt.Formula(
    "natural_gradient",
    ["p", "g"],
    _PARAMETERS,
    rt.Region(
        lambda p, g, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _natural_gradient_plain,
    ),
    rt.Region(
        lambda p, g, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _natural_gradient_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, g, alpha: (p == 0) & (alpha < 2),
        _natural_gradient_limit_where_p_is_0_alpha_below_2,
    ),
    rt.Region(
        lambda p, g, alpha: (alpha == 2) & (p == 0),
        _natural_gradient_limit_where_alpha_is_2_p_is_0,
    ),
    rt.Region(
        lambda p, g, alpha: (p == 0) & (alpha > 2) & (g > 0),
        lambda p, g, alpha: inf,
    ),
    rt.Region(
        lambda p, g, alpha: (p == 0) & (alpha > 2) & (g < 0),
        lambda p, g, alpha: -inf,
    ),
    rt.Region(
        lambda p, g, alpha: (g == 0) & (p == 0) & (alpha > 2),
        lambda p, g, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, -1 / (alpha * (alpha - 1)), inf) & (alpha > 1) | inside(theta, -inf, -1 /
#     (alpha * (alpha - 1))) & (alpha < 1)
def _inverse_mirror_map_plain(theta, alpha):
    gap_alpha = alpha - 1
    product_theta_alpha = 1 / alpha * (alpha * gap_alpha * theta + 1)
    power_theta_alpha = rt.pow(product_theta_alpha, 1 / gap_alpha)
    return power_theta_alpha, theta * power_theta_alpha / product_theta_alpha


def _inverse_mirror_map_solved_slope(x, alpha):
    gap_alpha = alpha - 1
    power_x_alpha = rt.pow(x, gap_alpha)
    return 1 / (alpha * gap_alpha) * (alpha * power_x_alpha - 1), power_x_alpha / x


def _inverse_mirror_map_solved(theta, alpha):
    gap_alpha = alpha - 1
    power_theta_alpha = rt.pow(1 / alpha * (alpha * gap_alpha * theta + 1), 1 / gap_alpha - 1)
    return rt.solve(lambda x: _inverse_mirror_map_solved_slope(x, alpha), theta, 0, inf), theta * power_theta_alpha


# inverse_mirror_map, region 2: (alpha == 1) & inside(theta, -inf, inf)
def _inverse_mirror_map_plain_where_alpha_is_1_theta_finite(theta, alpha):
    exp_theta = rt.exp(theta - 1)
    return exp_theta, theta * exp_theta


def _inverse_mirror_map_solved_where_alpha_is_1_theta_finite_slope(x, alpha):
    return rt.log(x) + 1, 1 / x


def _inverse_mirror_map_solved_where_alpha_is_1_theta_finite(theta, alpha):
    return rt.solve(lambda x: _inverse_mirror_map_solved_where_alpha_is_1_theta_finite_slope(x, alpha), theta, 0, inf), theta * rt.exp(theta - 1)


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, alpha: (
            rt.inside(theta, -1 / (alpha * (alpha - 1)), inf) & (alpha > 1)
            | rt.inside(theta, -inf, -1 / (alpha * (alpha - 1))) & (alpha < 1)
        ),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_solved],
    ),
    rt.Region(
        lambda theta, alpha: (alpha == 1) & rt.inside(theta, -inf, inf),
        _inverse_mirror_map_plain_where_alpha_is_1_theta_finite,
        wide=[_inverse_mirror_map_plain_where_alpha_is_1_theta_finite, _inverse_mirror_map_solved_where_alpha_is_1_theta_finite],
    ),
    rt.Region(
        lambda theta, alpha: (
            (theta == -inf) & (alpha <= 1)
            | rt.at(theta, -1 / (alpha * (alpha - 1)), 8) & (alpha > 1)
        ),
        lambda theta, alpha: 0,
    ),
    rt.Region(
        lambda theta, alpha: rt.at(theta, -1 / (alpha * (alpha - 1)), 8) & (alpha < 1),
        lambda theta, alpha: inf,
    ),
    domain="the dual domain (-oo, -1/(alpha*(alpha - 1))) for alpha < 1; (-1/(alpha*(alpha - 1)), oo) for alpha > 1; (-oo, oo) for alpha = 1",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, -inf, -1 / (alpha * (alpha - 1))) & (alpha < 1)
def _conjugate_plain(theta, alpha):
    gap_alpha = alpha - 1
    ratio_alpha = 1 / alpha
    power_theta_alpha = rt.pow(ratio_alpha * (alpha * gap_alpha * theta + 1), 1 / gap_alpha)
    return ratio_alpha * rt.pow(power_theta_alpha, alpha), theta * power_theta_alpha


def _conjugate_solved_slope(x, alpha):
    gap_alpha = alpha - 1
    power_x_alpha = rt.pow(x, gap_alpha)
    return 1 / (alpha * gap_alpha) * (alpha * power_x_alpha - 1), power_x_alpha / x


def _conjugate_solved(theta, alpha):
    x_theta = rt.solve(lambda x: _conjugate_solved_slope(x, alpha), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    gap_alpha = alpha - 1
    product_alpha = alpha * gap_alpha
    product_theta_alpha = 1 / product_alpha * (rt.pow(x_theta2, alpha) - x_theta2)
    power_theta_alpha = rt.pow(1 / alpha * (product_alpha * theta + 1), 1 / gap_alpha)
    return theta * x_theta2 - product_theta_alpha, theta * power_theta_alpha


# conjugate, region 2: inside(theta, -1 / (alpha * (alpha - 1)), inf) & (alpha > 1)
def _conjugate_factored_where_alpha_above_1(theta, alpha):
    gap_alpha = alpha - 1
    ratio_alpha = 1 / gap_alpha
    power_theta_alpha = rt.pow((alpha**2 - alpha) * theta + 1, 1 + ratio_alpha)
    power_alpha = rt.pow(alpha, ratio_alpha - 2 * alpha / gap_alpha)
    power_theta_alpha2 = rt.pow(1 / alpha * (alpha * gap_alpha * theta + 1), ratio_alpha)
    return power_alpha * power_theta_alpha, theta * power_theta_alpha2


def _conjugate_plain_where_alpha_above_1(theta, alpha):
    gap_alpha = alpha - 1
    ratio_alpha = 1 / alpha
    power_theta_alpha = rt.pow(ratio_alpha * (alpha * gap_alpha * theta + 1), 1 / gap_alpha)
    return ratio_alpha * rt.pow(power_theta_alpha, alpha), theta * power_theta_alpha


def _conjugate_solved_where_alpha_above_1_slope(x, alpha):
    gap_alpha = alpha - 1
    power_x_alpha = rt.pow(x, gap_alpha)
    return 1 / (alpha * gap_alpha) * (alpha * power_x_alpha - 1), power_x_alpha / x


def _conjugate_solved_where_alpha_above_1(theta, alpha):
    x_theta = rt.solve(lambda x: _conjugate_solved_where_alpha_above_1_slope(x, alpha), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    gap_alpha = alpha - 1
    product_alpha = alpha * gap_alpha
    product_theta_alpha = 1 / product_alpha * (rt.pow(x_theta2, alpha) - x_theta2)
    power_theta_alpha = rt.pow(1 / alpha * (product_alpha * theta + 1), 1 / gap_alpha)
    return theta * x_theta2 - product_theta_alpha, theta * power_theta_alpha


# conjugate, region 3: (alpha == 1) & inside(theta, -inf, inf)
def _conjugate_plain_where_alpha_is_1_theta_finite(theta, alpha):
    exp_theta = rt.exp(theta - 1)
    return exp_theta, theta * exp_theta


def _conjugate_solved_where_alpha_is_1_theta_finite_slope(x, alpha):
    return rt.log(x) + 1, 1 / x


def _conjugate_solved_where_alpha_is_1_theta_finite(theta, alpha):
    x_theta = rt.solve(lambda x: _conjugate_solved_where_alpha_is_1_theta_finite_slope(x, alpha), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    return theta * x_theta2 - x_theta2 * rt.log(x_theta2), theta * rt.exp(theta - 1)


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, alpha: rt.inside(theta, -inf, -1 / (alpha * (alpha - 1))) & (alpha < 1),
        _conjugate_plain,
        wide=[_conjugate_plain, _conjugate_solved],
    ),
    rt.Region(
        lambda theta, alpha: rt.inside(theta, -1 / (alpha * (alpha - 1)), inf) & (alpha > 1),
        _conjugate_factored_where_alpha_above_1,
        wide=[_conjugate_factored_where_alpha_above_1, _conjugate_plain_where_alpha_above_1, _conjugate_solved_where_alpha_above_1],
    ),
    rt.Region(
        lambda theta, alpha: (alpha == 1) & rt.inside(theta, -inf, inf),
        _conjugate_plain_where_alpha_is_1_theta_finite,
        wide=[_conjugate_plain_where_alpha_is_1_theta_finite, _conjugate_solved_where_alpha_is_1_theta_finite],
    ),
    rt.Region(
        lambda theta, alpha: (
            (rt.at(theta, -1 / (alpha * (alpha - 1)), 0)
            | rt.inside(theta, -inf, -1 / (alpha * (alpha - 1)))) & (alpha > 1)
            | (theta == -inf)
        ),
        lambda theta, alpha: 0,
    ),
    rt.Region(
        lambda theta, alpha: (
            (theta == inf) & (alpha >= 1)
            | rt.at(theta, -1 / (alpha * (alpha - 1)), 8) & (alpha < 1)
            | ((theta == inf)
            | rt.inside(theta, -1 / (alpha * (alpha - 1)), inf)) & (alpha < 1)
        ),
        lambda theta, alpha: inf,
    ),
    domain="the dual domain (-oo, -1/(alpha*(alpha - 1))) for alpha < 1; (-1/(alpha*(alpha - 1)), oo) for alpha > 1; (-oo, oo) for alpha = 1",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (inf > theta) & (alpha > 1) & (theta + 1 / (alpha * (alpha - 1)) > 0) | (0 > theta + 1 / (alpha *
#     (alpha - 1))) & (theta > -inf) & (alpha < 1)
def _primal_factored(theta, alpha):
    total_theta_alpha = (alpha**2 - alpha) * theta + 1
    gap_alpha = alpha - 1
    product_theta_alpha = rt.pow(alpha, -1 / gap_alpha) * rt.pow(total_theta_alpha, 1 / gap_alpha)
    return product_theta_alpha, alpha * theta * product_theta_alpha / total_theta_alpha


def _primal_plain(theta, alpha):
    gap_alpha = alpha - 1
    power_theta_alpha = rt.pow(1 / alpha * (alpha * gap_alpha * theta + 1), 1 / gap_alpha)
    return power_theta_alpha, alpha * theta * power_theta_alpha / ((alpha**2 - alpha) * theta + 1)


def _primal_solved_slope(x, alpha):
    gap_alpha = alpha - 1
    power_x_alpha = rt.pow(x, gap_alpha)
    return 1 / (alpha * gap_alpha) * (alpha * power_x_alpha - 1), power_x_alpha / x


def _primal_solved(theta, alpha):
    x_theta = rt.solve(lambda x: _primal_solved_slope(x, alpha), theta, 0, inf)
    return x_theta, alpha * theta * x_theta / ((alpha**2 - alpha) * theta + 1)


# primal, region 2: (alpha == 1) & (inf > theta) & (theta > -inf)
def _primal_plain_in_region_2(theta, alpha):
    exp_theta = rt.exp(theta - 1)
    return exp_theta, theta * exp_theta


def _primal_solved_in_region_2_slope(x, alpha):
    return rt.log(x) + 1, 1 / x


def _primal_solved_in_region_2(theta, alpha):
    x_theta = rt.solve(lambda x: _primal_solved_in_region_2_slope(x, alpha), theta, 0, inf)
    return x_theta, theta * x_theta


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, alpha: (
            (inf > theta) & (alpha > 1) & (theta + 1 / (alpha * (alpha - 1)) > 0)
            | (0 > theta + 1 / (alpha * (alpha - 1))) & (theta > -inf) & (alpha < 1)
        ),
        _primal_factored,
        wide=[_primal_factored, _primal_plain, _primal_solved],
    ),
    rt.Region(
        lambda theta, alpha: (alpha == 1) & (inf > theta) & (theta > -inf),
        _primal_plain_in_region_2,
        wide=[_primal_plain_in_region_2, _primal_solved_in_region_2],
    ),
    rt.Region(
        lambda theta, alpha: (
            (theta == -inf) & (alpha <= 1)
            | (0 >= theta + 1 / (alpha * (alpha - 1))) & (alpha > 1)
        ),
        lambda theta, alpha: 0,
    ),
    rt.Region(
        lambda theta, alpha: (
            (theta == inf) & (alpha >= 1)
            | (theta + 1 / (alpha * (alpha - 1)) >= 0) & (alpha < 1)
        ),
        lambda theta, alpha: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, 0, inf) & ((inf > step * g) & (alpha > 1) & (1 / (alpha - 1) * pow(p, alpha - 1) +
#     step * g > 0) | (0 > 1 / (alpha - 1) * pow(p, alpha - 1) + step * g) & (step * g > -inf) & (alpha < 1))
def _mirror_step_plain(p, g, alpha, step):
    product_g_step = step * g
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, alpha)
    total_p_g = gap_alpha * p * product_g_step + power_p_alpha
    power_p_g = rt.pow(total_p_g / p, 1 / gap_alpha)
    return power_p_g, p * product_g_step * power_p_g / total_p_g, p * power_p_alpha * power_p_g / (p * total_p_g)


def _mirror_step_solved_slope(x, alpha, step):
    gap_alpha = alpha - 1
    power_x_alpha = rt.pow(x, gap_alpha)
    return 1 / (alpha * gap_alpha) * (alpha * power_x_alpha - 1), power_x_alpha / x


def _mirror_step_solved(p, g, alpha, step):
    product_g_step = step * g
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, gap_alpha)
    product_p_alpha = 1 / (alpha * gap_alpha) * (alpha * power_p_alpha - 1)
    x_p_g = rt.solve(lambda x: _mirror_step_solved_slope(x, alpha, step), product_g_step + product_p_alpha, 0, inf)
    total_p_g = gap_alpha * p * product_g_step + power_p_alpha * p
    return x_p_g, p * product_g_step * x_p_g / total_p_g, p * power_p_alpha * x_p_g / total_p_g


# mirror_step, region 2: (p == 0) & (inf > step * g) & (alpha > 1) & (step * g > 0)
def _mirror_step_plain_in_region_2(p, g, alpha, step):
    gap_alpha = alpha - 1
    ratio_alpha = 1 / gap_alpha
    power_g_alpha = rt.pow(gap_alpha * (step * g), ratio_alpha)
    return power_g_alpha, ratio_alpha * power_g_alpha


def _mirror_step_solved_in_region_2_slope(x, alpha, step):
    gap_alpha = alpha - 1
    power_x_alpha = rt.pow(x, gap_alpha)
    return 1 / gap_alpha * power_x_alpha, power_x_alpha / x


def _mirror_step_solved_in_region_2(p, g, alpha, step):
    x_g_step = rt.solve(lambda x: _mirror_step_solved_in_region_2_slope(x, alpha, step), step * g, 0, inf)
    return x_g_step, 1 / (alpha - 1) * x_g_step


# mirror_step, region 3: (alpha == 1) & inside(p, 0, inf) & (inf > step * g) & (step * g > -inf)
def _mirror_step_plain_where_alpha_is_1(p, g, alpha, step):
    product_g_step = step * g
    product_p_g = p * rt.exp(product_g_step)
    return product_p_g, product_g_step * product_p_g, product_p_g


def _mirror_step_solved_where_alpha_is_1_slope(x, alpha, step):
    return rt.log(x) + 1, 1 / x


def _mirror_step_solved_where_alpha_is_1(p, g, alpha, step):
    product_g_step = step * g
    x_p_g = rt.solve(lambda x: _mirror_step_solved_where_alpha_is_1_slope(x, alpha, step), product_g_step + rt.log(p) + 1, 0, inf)
    return x_p_g, product_g_step * x_p_g, x_p_g


# mirror_step, region 6: (step * g == 0) & ((p == 0) & ((alpha > 1) & (alpha < 2) & (step != 0) | (alpha >= 2) & (alpha
#     <= 2) & (alpha > 1) & (step != 0) | (alpha >= 2) & (alpha > 1) & (alpha > 2) & (step != 0)) | inside(p, 0, inf) &
#     ((alpha == 1) & (step != 0) | (alpha > 1) & (step != 0) | (alpha < 1) & (step != 0))) & (g != 0)
def _mirror_step_undecided_in_region_6(p, g, alpha, step):
    return nan * g


# mirror_step, region 10: (p == 0) & (alpha > 1) | inside(p, 0, inf)
def _mirror_step_undecided_in_region_10(p, g, alpha, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, alpha, step: (
            rt.inside(p, 0, inf) & ((inf > step * g) & (alpha > 1)
              & (1 / (alpha - 1) * rt.pow(p, alpha - 1) + step * g > 0)
            | (0 > 1 / (alpha - 1) * rt.pow(p, alpha - 1) + step * g) & (step * g > -inf)
              & (alpha < 1))
        ),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, alpha, step: (p == 0) & (inf > step * g) & (alpha > 1) & (step * g > 0),
        _mirror_step_plain_in_region_2,
        wide=[_mirror_step_plain_in_region_2, _mirror_step_solved_in_region_2],
    ),
    rt.Region(
        lambda p, g, alpha, step: (
            (alpha == 1) & rt.inside(p, 0, inf) & (inf > step * g) & (step * g > -inf)
        ),
        _mirror_step_plain_where_alpha_is_1,
        wide=[_mirror_step_plain_where_alpha_is_1, _mirror_step_solved_where_alpha_is_1],
    ),
    rt.Region(
        lambda p, g, alpha, step: (g == g) & (p == 0) & (alpha <= 1),
        lambda p, g, alpha, step: 0,
    ),
    rt.Region(
        lambda p, g, alpha, step: rt.inside(p, 0, inf) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, alpha, step: p,
    ),
    rt.Region(
        lambda p, g, alpha, step: (
            (step * g == 0) & ((p == 0) & ((alpha > 1) & (alpha < 2) & (step != 0)
            | (alpha >= 2) & (alpha <= 2) & (alpha > 1) & (step != 0)
            | (alpha >= 2) & (alpha > 1) & (alpha > 2) & (step != 0))
            | rt.inside(p, 0, inf) & ((alpha == 1) & (step != 0)
            | (alpha > 1) & (step != 0)
            | (alpha < 1) & (step != 0))) & (g != 0)
        ),
        _mirror_step_undecided_in_region_6,
    ),
    rt.Region(
        lambda p, g, alpha, step: (p == 0) & ((g == g) & (step == 0) | (g == 0)) & (alpha > 1),
        lambda p, g, alpha, step: 0,
    ),
    rt.Region(
        lambda p, g, alpha, step: (
            (p == 0) & (0 >= step * g) & (alpha > 1)
            | rt.inside(p, 0, inf) & (step * g == -inf) & (alpha <= 1)
            | rt.inside(p, 0, inf) & (0 >= 1 / (alpha - 1) * rt.pow(p, alpha - 1) + step * g)
              & (alpha > 1)
        ),
        lambda p, g, alpha, step: 0,
    ),
    rt.Region(
        lambda p, g, alpha, step: (
            (p == 0) & (step * g == inf) & (alpha > 1)
            | rt.inside(p, 0, inf) & (step * g == inf) & (alpha >= 1)
            | rt.inside(p, 0, inf) & rt.reaches(1 / (alpha - 1) * rt.pow(p, alpha - 1) + step * g)
              & (alpha < 1)
        ),
        lambda p, g, alpha, step: inf,
    ),
    rt.Region(
        lambda p, g, alpha, step: (p == 0) & (alpha > 1) | rt.inside(p, 0, inf),
        _mirror_step_undecided_in_region_10,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# mobility, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _mobility_plain(p, alpha):
    gap_alpha = 2 - alpha
    power_p_alpha = rt.pow(p, gap_alpha)
    return power_p_alpha, gap_alpha * power_p_alpha


# mobility, region 2: (alpha == 1) & inside(p, 0, inf)
def _mobility_plain_where_alpha_is_1(p, alpha):
    return p, p


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _mobility_plain,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & rt.inside(p, 0, inf),
        _mobility_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha: p == 0,
        lambda p, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# simplex_constants, region 1: (theta == 0) & ((alpha > 1) & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 *
#     (pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1))) | (alpha < 1))
def _simplex_constants_value(theta, alpha):
    return 1 / alpha


# simplex_constants, region 4: (theta == 3) & ((1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (pow(2, 1 -
#     alpha) * alpha - 1) / (alpha * (alpha - 1))) & (alpha > 1) | (alpha > 1) & (1 / alpha + 1 / (alpha * (alpha - 1))
#     > 12 / alpha - 12 * (pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1))) | (alpha < 1))
def _simplex_constants_value_where_theta_is_3(theta, alpha):
    product_alpha = 0.125 * rt.pow(2, alpha) * rt.pow(2, 3 - alpha) * (alpha - 2)
    return product_alpha + 1


# simplex_constants, region 6: (theta == 0) & (1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (pow(2, 1 -
#     alpha) * alpha - 1) / (alpha * (alpha - 1))) & (alpha > 1)
def _simplex_constants_value_where_alpha_above_1(theta, alpha):
    return -1 / (alpha * (alpha - 1))


# simplex_constants, region 7: (theta == 2) & (1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (pow(2, 1 -
#     alpha) * alpha - 1) / (alpha * (alpha - 1))) & (alpha > 1)
def _simplex_constants_value_where_theta_is_2_alpha_above_1(theta, alpha):
    return 1 / alpha + 1 / (alpha * (alpha - 1))


# simplex_constants, region 8: (theta == 1) & (alpha > 1) & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 *
#     (pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
def _simplex_constants_value_where_theta_is_1_alpha_above_1(theta, alpha):
    return -1 / alpha - 1 / (alpha * (alpha - 1))


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, alpha: (
            (theta == 0) & ((alpha > 1)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
            | (alpha < 1))
        ),
        _simplex_constants_value,
    ),
    rt.Region(
        lambda theta, alpha: (theta == 1) & (alpha <= 1),
        lambda theta, alpha: -inf,
    ),
    rt.Region(
        lambda theta, alpha: (
            (alpha == 1) & (theta == 3)
            | (theta == 2) & ((alpha > 1)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
            | (alpha == 1)
            | (alpha < 1))
            | (theta == 4)
              & ((1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
              & (alpha > 1)
            | (alpha > 1)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
            | (alpha < 1))
            | (theta == 5)
              & ((1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
              & (alpha > 1)
            | (alpha > 1)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
            | (alpha == 1)
            | (alpha < 1))
            | (theta == 1)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
              & (alpha > 1)
        ),
        lambda theta, alpha: 0,
    ),
    rt.Region(
        lambda theta, alpha: (
            (theta == 3)
              & ((1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
              & (alpha > 1)
            | (alpha > 1)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
            | (alpha < 1))
        ),
        _simplex_constants_value_where_theta_is_3,
    ),
    rt.Region(
        lambda theta, alpha: (
            (alpha == 1) & (theta == 0)
            | (alpha == 1) & (theta == 4)
            | (theta == 6)
              & ((1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
              & (alpha > 1)
            | (alpha > 1)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
            | (alpha == 1)
            | (alpha < 1))
        ),
        lambda theta, alpha: 1,
    ),
    rt.Region(
        lambda theta, alpha: (
            (theta == 0)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
              & (alpha > 1)
        ),
        _simplex_constants_value_where_alpha_above_1,
    ),
    rt.Region(
        lambda theta, alpha: (
            (theta == 2)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) <= 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
              & (alpha > 1)
        ),
        _simplex_constants_value_where_theta_is_2_alpha_above_1,
    ),
    rt.Region(
        lambda theta, alpha: (
            (theta == 1) & (alpha > 1)
              & (1 / alpha + 1 / (alpha * (alpha - 1)) > 12 / alpha - 12 * (rt.pow(2, 1 - alpha) * alpha - 1) / (alpha * (alpha - 1)))
        ),
        _simplex_constants_value_where_theta_is_1_alpha_above_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# response, region 1: (edge == 0) & (inf > level + theta) & (alpha > 1) & (level + theta > 0)
def _response_plain(theta, level, alpha, edge):
    total_theta_level = level + theta
    gap_alpha = alpha - 1
    ratio_alpha = 1 / gap_alpha
    power_theta_level = rt.pow(gap_alpha * total_theta_level, ratio_alpha)
    return power_theta_level, ratio_alpha * theta * power_theta_level / total_theta_level


def _response_solved_slope(x, alpha, edge):
    gap_alpha = alpha - 1
    power_x_alpha = rt.pow(x, gap_alpha)
    return 1 / gap_alpha * power_x_alpha, power_x_alpha / x


def _response_solved(theta, level, alpha, edge):
    total_theta_level = level + theta
    x_theta_level = rt.solve(lambda x: _response_solved_slope(x, alpha, edge), total_theta_level, 0, inf)
    return x_theta_level, 1 / (alpha - 1) * theta * x_theta_level / total_theta_level


# response, region 2: (0 > level + theta + 1 / (alpha - 1)) & (level + theta > -inf) & (alpha < 1) | (inf > level +
#     theta) & (alpha > 1) & (level + theta + 1 / (alpha - 1) > 0) & (edge < 0)
def _response_logarithmic_in_region_2(theta, level, alpha, edge):
    gap_alpha = alpha - 1
    product_theta_level = gap_alpha * (level + theta)
    exp_theta_level = rt.exp(1 / gap_alpha * rt.log1p(product_theta_level))
    return exp_theta_level, theta * exp_theta_level / (product_theta_level + 1)


def _response_plain_in_region_2(theta, level, alpha, edge):
    gap_alpha = alpha - 1
    total_theta_level = gap_alpha * (level + theta) + 1
    power_theta_level = rt.pow(total_theta_level, 1 / gap_alpha)
    return power_theta_level, theta * power_theta_level / total_theta_level


def _response_solved_in_region_2_slope(x, alpha, edge):
    power_x_alpha = rt.pow(x, alpha)
    return -1 / (alpha - 1) * (x - power_x_alpha) / x, power_x_alpha / x**2


def _response_solved_in_region_2(theta, level, alpha, edge):
    total_theta_level = level + theta
    x_theta_level = rt.solve(lambda x: _response_solved_in_region_2_slope(x, alpha, edge), total_theta_level, 0, inf)
    return x_theta_level, theta * x_theta_level / ((alpha - 1) * total_theta_level + 1)


# response, region 3: (alpha == 1) & (inf > level + theta) & (level + theta > -inf)
def _response_plain_where_alpha_is_1(theta, level, alpha, edge):
    exp_theta_level = rt.exp(level + theta)
    return exp_theta_level, theta * exp_theta_level


def _response_solved_where_alpha_is_1_slope(x, alpha, edge):
    return rt.log(x), 1 / x


def _response_solved_where_alpha_is_1(theta, level, alpha, edge):
    x_theta_level = rt.solve(lambda x: _response_solved_where_alpha_is_1_slope(x, alpha, edge), level + theta, 0, inf)
    return x_theta_level, theta * x_theta_level


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, alpha, edge: (
            (edge == 0) & (inf > level + theta) & (alpha > 1) & (level + theta > 0)
        ),
        _response_plain,
        wide=[_response_plain, _response_solved],
    ),
    rt.Region(
        lambda theta, level, alpha, edge: (
            (0 > level + theta + 1 / (alpha - 1)) & (level + theta > -inf) & (alpha < 1)
            | (inf > level + theta) & (alpha > 1) & (level + theta + 1 / (alpha - 1) > 0)
              & (edge < 0)
        ),
        _response_logarithmic_in_region_2,
        wide=[_response_logarithmic_in_region_2, _response_plain_in_region_2, _response_solved_in_region_2],
    ),
    rt.Region(
        lambda theta, level, alpha, edge: (
            (alpha == 1) & (inf > level + theta) & (level + theta > -inf)
        ),
        _response_plain_where_alpha_is_1,
        wide=[_response_plain_where_alpha_is_1, _response_solved_where_alpha_is_1],
    ),
    rt.Region(
        lambda theta, level, alpha, edge: level + theta <= edge,
        lambda theta, level, alpha, edge: 0,
    ),
    rt.Region(
        lambda theta, level, alpha, edge: (
            (level + theta == -inf) & (alpha <= 1)
            | (edge == 0) & (0 >= level + theta) & (alpha > 1)
            | (0 >= level + theta + 1 / (alpha - 1)) & (alpha > 1) & (edge < 0)
        ),
        lambda theta, level, alpha, edge: 0,
    ),
    rt.Region(
        lambda theta, level, alpha, edge: (
            (level + theta == inf) & ((edge == 0) & (alpha > 1)
            | (alpha > 1) & (edge < 0)
            | (alpha == 1))
            | (level + theta + 1 / (alpha - 1) >= 0) & (alpha < 1)
        ),
        lambda theta, level, alpha, edge: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: (edge == 0) & (inf > level + theta) & (alpha > 1) & (level + theta > 0)
def _quick_response_form(theta, level, alpha, edge):
    total_theta_level = level + theta
    gap_alpha = alpha - 1
    ratio_alpha = 1 / gap_alpha
    power_theta_level = rt.pow(gap_alpha * total_theta_level, ratio_alpha)
    return power_theta_level, ratio_alpha * power_theta_level / total_theta_level


# quick_response, region 2: (0 > level + theta + 1 / (alpha - 1)) & (level + theta > -inf) & (alpha < 1) | (inf > level
#     + theta) & (alpha > 1) & (level + theta + 1 / (alpha - 1) > 0) & (edge < 0)
def _quick_response_form_in_region_2(theta, level, alpha, edge):
    gap_alpha = alpha - 1
    product_theta_level = gap_alpha * (level + theta)
    exp_theta_level = rt.exp(1 / gap_alpha * rt.log1p(product_theta_level))
    return exp_theta_level, exp_theta_level / (product_theta_level + 1)


# quick_response, region 3: (alpha == 1) & (inf > level + theta) & (level + theta > -inf)
def _quick_response_form_where_alpha_is_1(theta, level, alpha, edge):
    exp_theta_level = rt.exp(level + theta)
    return exp_theta_level, exp_theta_level


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, alpha, edge: (
            (edge == 0) & (inf > level + theta) & (alpha > 1) & (level + theta > 0)
        ),
        _quick_response_form,
    ),
    rt.Region(
        lambda theta, level, alpha, edge: (
            (0 > level + theta + 1 / (alpha - 1)) & (level + theta > -inf) & (alpha < 1)
            | (inf > level + theta) & (alpha > 1) & (level + theta + 1 / (alpha - 1) > 0)
              & (edge < 0)
        ),
        _quick_response_form_in_region_2,
    ),
    rt.Region(
        lambda theta, level, alpha, edge: (
            (alpha == 1) & (inf > level + theta) & (level + theta > -inf)
        ),
        _quick_response_form_where_alpha_is_1,
    ),
    rt.Region(
        lambda theta, level, alpha, edge: level + theta <= edge,
        lambda theta, level, alpha, edge: 0,
    ),
    rt.Region(
        lambda theta, level, alpha, edge: (
            (level + theta == -inf) & (alpha <= 1)
            | (edge == 0) & (0 >= level + theta) & (alpha > 1)
            | (0 >= level + theta + 1 / (alpha - 1)) & (alpha > 1) & (edge < 0)
        ),
        lambda theta, level, alpha, edge: 0,
    ),
    rt.Region(
        lambda theta, level, alpha, edge: (
            (level + theta == inf) & ((edge == 0) & (alpha > 1)
            | (alpha > 1) & (edge < 0)
            | (alpha == 1))
            | (level + theta + 1 / (alpha - 1) >= 0) & (alpha < 1)
        ),
        lambda theta, level, alpha, edge: inf,
    ),
    domain="the domain [0, oo)",
    ulps=inf,
    nonnegative=False,
)


# lift, region 1: inside(p, 0, inf) & (alpha < 1)
def _lift_rebased(p, alpha, edge):
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, gap_alpha)
    return -1 / gap_alpha * (1 - power_p_alpha), power_p_alpha


def _lift_shifted(p, alpha, edge):
    gap_alpha = alpha - 1
    return 1 / gap_alpha * rt.expm1(gap_alpha * rt.log(p)), rt.pow(p, gap_alpha)


def _lift_plain(p, alpha, edge):
    power_p_alpha = rt.pow(p, alpha)
    return -1 / (alpha - 1) * (p - power_p_alpha) / p, power_p_alpha / p


def _lift_reflected(p, alpha, edge):
    power_p_alpha = rt.pow(p, alpha)
    product_p_alpha = -1 / (alpha - 1) * power_p_alpha * (rt.pow(p, 1 - alpha) - 1)
    return product_p_alpha / p, power_p_alpha / p


# lift, region 2: (edge == 0) & inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)) & (alpha > 1)
def _lift_plain_in_region_2(p, alpha, edge):
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, gap_alpha)
    return 1 / gap_alpha * power_p_alpha, power_p_alpha


# lift, region 3: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)) & (alpha > 1) & (edge < 0)
def _lift_expanded_in_region_3(p, alpha, edge):
    gap_alpha = alpha - 1
    power_p_alpha = rt.pow(p, gap_alpha)
    ratio_alpha = 1 / gap_alpha
    return ratio_alpha * power_p_alpha - ratio_alpha, power_p_alpha


def _lift_shifted_in_region_3(p, alpha, edge):
    gap_alpha = alpha - 1
    return 1 / gap_alpha * rt.expm1(gap_alpha * rt.log(p)), rt.pow(p, gap_alpha)


def _lift_plain_in_region_3(p, alpha, edge):
    power_p_alpha = rt.pow(p, alpha)
    return -1 / (alpha - 1) * (p - power_p_alpha) / p, power_p_alpha / p


def _lift_reflected_in_region_3(p, alpha, edge):
    power_p_alpha = rt.pow(p, alpha)
    product_p_alpha = -1 / (alpha - 1) * power_p_alpha * (rt.pow(p, 1 - alpha) - 1)
    return product_p_alpha / p, power_p_alpha / p


# lift, region 4: (alpha == 1) & inside(p, 0, inf)
def _lift_plain_where_alpha_is_1(p, alpha, edge):
    return rt.log(p), 1


# lift, region 7: (p == 0) & (((alpha > 1) | (alpha < 1)) & (alpha > 1) & (alpha < 2) & (edge < 0) | (alpha >= 2) &
#     (alpha <= 2) & ((alpha > 1) | (alpha < 1)) & (alpha > 1) & (edge < 0) | (alpha >= 2) & ((alpha > 1) | (alpha < 1))
#     & (alpha > 1) & (alpha > 2) & (edge < 0))
def _lift_limit_in_region_7(p, alpha, edge):
    return -1 / alpha - 1 / (alpha * (alpha - 1))


_LIFT = rt.Formula(
    "lift",
    ["p"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda p, alpha, edge: rt.inside(p, 0, inf) & (alpha < 1),
        _lift_rebased,
        _lift_shifted,
        wide=[_lift_rebased, _lift_shifted, _lift_plain, _lift_reflected],
    ),
    rt.Region(
        lambda p, alpha, edge: (
            (edge == 0) & rt.inside(p, 0, inf) & ((alpha > 1)
            | (alpha < 1)) & (alpha > 1)
        ),
        _lift_plain_in_region_2,
    ),
    rt.Region(
        lambda p, alpha, edge: (
            rt.inside(p, 0, inf) & ((alpha > 1)
            | (alpha < 1)) & (alpha > 1) & (edge < 0)
        ),
        _lift_expanded_in_region_3,
        _lift_shifted_in_region_3,
        wide=[_lift_expanded_in_region_3, _lift_shifted_in_region_3, _lift_plain_in_region_3, _lift_reflected_in_region_3],
    ),
    rt.Region(
        lambda p, alpha, edge: (alpha == 1) & rt.inside(p, 0, inf),
        _lift_plain_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, alpha, edge: (p == 0) & (alpha <= 1),
        lambda p, alpha, edge: -inf,
    ),
    rt.Region(
        lambda p, alpha, edge: (
            (p == 0) & ((edge == 0) & ((alpha > 1)
            | (alpha < 1)) & (alpha > 1) & (alpha < 2)
            | (edge == 0) & (alpha >= 2) & (alpha <= 2) & ((alpha > 1)
            | (alpha < 1)) & (alpha > 1)
            | (edge == 0) & (alpha >= 2) & ((alpha > 1)
            | (alpha < 1)) & (alpha > 1) & (alpha > 2))
        ),
        lambda p, alpha, edge: 0,
    ),
    rt.Region(
        lambda p, alpha, edge: (
            (p == 0) & (((alpha > 1)
            | (alpha < 1)) & (alpha > 1) & (alpha < 2) & (edge < 0)
            | (alpha >= 2) & (alpha <= 2) & ((alpha > 1)
            | (alpha < 1)) & (alpha > 1) & (edge < 0)
            | (alpha >= 2) & ((alpha > 1)
            | (alpha < 1)) & (alpha > 1) & (alpha > 2) & (edge < 0))
        ),
        _lift_limit_in_region_7,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_slope, region 1: (g == 0) & ((alpha > 1) & (edge < 0) | (alpha < 1))
def _tail_slope_plain(theta, g, alpha, edge):
    gap_alpha = alpha - 1
    exp_theta_alpha = rt.exp(gap_alpha * theta)
    product_theta_alpha = 1 / (alpha * gap_alpha) * (alpha * exp_theta_alpha - 1)
    return product_theta_alpha - 1 / alpha, theta * exp_theta_alpha


# tail_slope, region 2: (edge == 0) & (g == 0) & (alpha > 1)
def _tail_slope_plain_where_edge_is_0_alpha_above_1(theta, g, alpha, edge):
    gap_alpha = alpha - 1
    exp_theta_alpha = rt.exp(gap_alpha * theta)
    ratio_alpha = 1 / (alpha * gap_alpha)
    return ratio_alpha * (alpha * exp_theta_alpha - 1) + ratio_alpha, theta * exp_theta_alpha


# tail_slope, region 3: (alpha == 1) & (g == 0)
def _tail_slope_plain_where_alpha_is_1(theta, g, alpha, edge):
    return theta, theta


_TAIL_SLOPE = rt.Formula(
    "tail_slope",
    ["theta", "g"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, g, alpha, edge: (g == 0) & ((alpha > 1) & (edge < 0) | (alpha < 1)),
        _tail_slope_plain,
    ),
    rt.Region(
        lambda theta, g, alpha, edge: (edge == 0) & (g == 0) & (alpha > 1),
        _tail_slope_plain_where_edge_is_0_alpha_above_1,
    ),
    rt.Region(
        lambda theta, g, alpha, edge: (alpha == 1) & (g == 0),
        _tail_slope_plain_where_alpha_is_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_rate, region 1: (g == 0) & ((alpha > 1) | (alpha < 1))
def _tail_rate_plain(theta, g, alpha):
    product_theta_alpha = (alpha - 1) * theta
    exp_theta_alpha = rt.exp(product_theta_alpha)
    return exp_theta_alpha, product_theta_alpha * exp_theta_alpha


_TAIL_RATE = rt.Formula(
    "tail_rate",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g, alpha: (g == 0) & ((alpha > 1) | (alpha < 1)),
        _tail_rate_plain,
    ),
    rt.Region(
        lambda theta, g, alpha: (alpha == 1) & (g == 0),
        lambda theta, g, alpha: 1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_slope_by_0, region 1: (g == 0) & ((alpha > 1) | (alpha < 1))
def _tail_slope_by_0_plain(theta, g, alpha):
    gap_alpha = alpha - 1
    exp_theta_alpha = rt.exp(gap_alpha * theta)
    total_theta_alpha = alpha * theta * exp_theta_alpha + exp_theta_alpha
    product_alpha = alpha * gap_alpha
    ratio_alpha = 1 / product_alpha
    gap_alpha2 = -1 / (alpha * gap_alpha**2) - 1 / (alpha**2 * gap_alpha)
    total_theta_alpha2 = product_alpha * theta * exp_theta_alpha + (2 * alpha - 1) * exp_theta_alpha
    total_theta_alpha3 = (-1 / gap_alpha - 1 / alpha) * exp_theta_alpha + ratio_alpha * total_theta_alpha2
    return ratio_alpha * total_theta_alpha + gap_alpha2 * (alpha * exp_theta_alpha - 1), theta * total_theta_alpha3


# tail_slope_by_0, region 2: (alpha == 1) & (g == 0)
def _tail_slope_by_0_plain_where_alpha_is_1(theta, g, alpha):
    power_theta = theta**2
    return 0.5 * power_theta - 1, power_theta


_TAIL_SLOPE_BY_0 = rt.Formula(
    "tail_slope_by_0",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g, alpha: (g == 0) & ((alpha > 1) | (alpha < 1)),
        _tail_slope_by_0_plain,
    ),
    rt.Region(
        lambda theta, g, alpha: (alpha == 1) & (g == 0),
        _tail_slope_by_0_plain_where_alpha_is_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_metric_slope, region 1: inside(p, 0, inf) & ((alpha > 1) | (alpha < 1))
def _inverse_metric_slope_plain(p, alpha):
    gap_alpha = 1 - alpha
    power_p_alpha = rt.pow(p, gap_alpha)
    gap_alpha2 = 2 - alpha
    return gap_alpha2 * power_p_alpha, gap_alpha * gap_alpha2 * p * power_p_alpha / p


_INVERSE_METRIC_SLOPE = rt.Formula(
    "inverse_metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, alpha: rt.inside(p, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _inverse_metric_slope_plain,
    ),
    rt.Region(
        lambda p, alpha: (alpha == 1) & ((p == 0) | rt.inside(p, 0, inf)),
        lambda p, alpha: 1,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & ((alpha == 2) | (alpha < 1)),
        lambda p, alpha: 0,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha > 1) & (alpha < 2),
        lambda p, alpha: inf,
    ),
    rt.Region(
        lambda p, alpha: (p == 0) & (alpha > 2),
        lambda p, alpha: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tangent_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _tangent_change_ruled(p, q, alpha):
    return -1 / alpha * rt.pow(q, alpha) * rt.expm1(alpha * rt.log_ratio(p, q))


def _tangent_change_plain(p, q, alpha):
    ratio_alpha = 1 / alpha
    return ratio_alpha * rt.pow(q, alpha) - ratio_alpha * rt.pow(p, alpha)


def _tangent_change_close_curvature(x, alpha):
    return -x * rt.pow(x, alpha - 2)


def _tangent_change_close(p, q, alpha):
    return rt.close_change(lambda x: _tangent_change_close_curvature(x, alpha), p, q)


# tangent_change, region 2: (alpha == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _tangent_change_plain_where_alpha_is_1(p, q, alpha):
    return q - p


def _tangent_change_close_where_alpha_is_1_curvature(x, alpha):
    return -1


def _tangent_change_close_where_alpha_is_1(p, q, alpha):
    return rt.close_change(lambda x: _tangent_change_close_where_alpha_is_1_curvature(x, alpha), p, q)


# tangent_change, region 3: (p == 0) & inside(q, 0, inf) & ((alpha > 1) | (alpha < 1))
def _tangent_change_plain_where_p_is_0(p, q, alpha):
    return 1 / alpha * rt.pow(q, alpha)


_TANGENT_CHANGE = rt.Formula(
    "tangent_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, alpha: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((alpha > 1)
            | (alpha < 1))
        ),
        _tangent_change_ruled,
        _tangent_change_plain,
        _tangent_change_close,
        wide=[_tangent_change_plain, _tangent_change_close],
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _tangent_change_plain_where_alpha_is_1,
        _tangent_change_close_where_alpha_is_1,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & rt.inside(q, 0, inf) & ((alpha > 1) | (alpha < 1)),
        _tangent_change_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q, alpha: (alpha == 1) & (p == 0) & rt.inside(q, 0, inf),
        lambda p, q, alpha: q,
    ),
    rt.Region(
        lambda p, q, alpha: (p == 0) & (q == 0),
        lambda p, q, alpha: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# far_slope_change, region 1: inside(q, 0, inf) & (q > 0) & (alpha < 1)
def _far_slope_change_plain(q, alpha):
    gap_alpha = alpha - 1
    product_alpha = alpha * gap_alpha
    product_q_alpha = -1 / product_alpha * (alpha * rt.pow(q, gap_alpha) - 1)
    return product_q_alpha - 1 / product_alpha


_FAR_SLOPE_CHANGE = rt.Formula(
    "far_slope_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, alpha: rt.inside(q, 0, inf) & (q > 0) & (alpha < 1),
        _far_slope_change_plain,
    ),
    rt.Region(
        lambda q, alpha: (alpha >= 1) & (q > 0),
        lambda q, alpha: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


_FAR_TANGENT_CHANGE = rt.Formula(
    "far_tangent_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, alpha: q > 0,
        lambda q, alpha: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# far_slope_by_0, region 1: inside(q, 0, inf) & (q > 0) & (alpha < 1)
def _far_slope_by_0_plain(q, alpha):
    gap_alpha = alpha - 1
    return 1 / (alpha * gap_alpha**2) + 1 / (alpha**2 * gap_alpha)


_FAR_SLOPE_BY_0 = rt.Formula(
    "far_slope_by_0",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, alpha: rt.inside(q, 0, inf) & (q > 0) & (alpha < 1),
        _far_slope_by_0_plain,
    ),
    rt.Region(
        lambda q, alpha: (alpha >= 1) & (q > 0),
        lambda q, alpha: inf,
    ),
    domain="the domain [0, oo)",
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
    rt.Tail(_TAIL_SLOPE, _TAIL_RATE, [(_SLOPE_BY_0, _TAIL_SLOPE_BY_0)]),
)
_MAXIMISER = rt.Maximiser(_PRIMAL, _CONJUGATE.domain)
_STEP = rt.Maximiser(_MIRROR_STEP, _CONJUGATE.domain, _SIMPLEX)
_RATIO = rt.Ratio(
    _DIVERGENCE,
    _SLOPE_CHANGE,
    _TANGENT_CHANGE,
    _FAR_SLOPE_CHANGE,
    _FAR_TANGENT_CHANGE,
    [_FAR_SLOPE_BY_0],
    is_analytic=True,
)
_SKEWED = rt.Skewed(_DIVERGENCE, _SLOPE_CHANGE)
_COMPOSITE = rt.SimplexComposite(__name__, _SKEWED, _SIMPLEX)
_VJP = rt.Vjp(
    _MIRROR_MAP,
    _SLOPE_CHANGE,
    _HALF_SLOPE_CHANGE,
    _TANGENT_SLOPE,
    _METRIC,
    _METRIC_SLOPE,
    [(_POTENTIAL_BY_0, _SLOPE_BY_0, _METRIC_BY_0)],
    rt.Dual(
        _INVERSE_MIRROR_MAP, _PRIMAL, _STEP, _NATURAL_GRADIENT, _INVERSE_METRIC_SLOPE, _MOBILITY
    ),
    ratio=_RATIO,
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
    "f_divergence": _RATIO.terms,
}


# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('tsallis', Mul(Pow(Symbol('alpha'), Integer(-1)), Pow(Add(Symbol('alpha'), Integer(-1)), Integer(-1)), Add(Mul(Integer(-1), Symbol('x')), Pow(Symbol('x'), Symbol('alpha')))), domain={Symbol('x'): Interval(Integer(0), oo, false, true)}, params={Symbol('alpha'): Interval(Integer(0), oo, true, true)})"

rt.register(__name__, rt.typed)
