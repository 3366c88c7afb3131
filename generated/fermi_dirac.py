# Written by bregkit; do not edit. Digest of the lines below: 05a3f94b4d19c0647321
# mypy: ignore-errors
"""fermi_dirac: The entropy of independent bits: the logistic loss.

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
    x in [0, 1]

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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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

    φ(x) = x*log(x) + (1 - x)*log(1 - x)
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
#   factored     as a product
#   rebased      one term's exponential is taken out of each sum
#   reflected    as rebased, with another term, for the other tail
#   remainder    by exact rules for Taylor remainders, which do not cancel
#   ruled        by exact rules for differences, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   solved       by Newton's method in a bracket
#   limit        the value at an end of the domain or at a knot

_PARAMETERS = [
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


# potential, region 1: inside(p, 0, 1)
def _potential_plain(p):
    log_p = rt.log(p)
    gap_p = 1 - p
    return p * log_p + gap_p * rt.log1p(-p), p * (log_p - rt.log(gap_p))


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, 1),
        _potential_plain,
    ),
    rt.Region(
        lambda p: (p == 0) | (p == 1),
        lambda p: 0,
    ),
    domain="the domain [0, 1]",
    ulps=6,
    nonnegative=False,
)


# mirror_map, region 1: inside(p, 0, 1)
def _mirror_map_plain(p):
    return rt.log(p) - rt.log1p(-p), -1 / (p - 1)


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, 1),
        _mirror_map_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: -inf,
    ),
    rt.Region(
        lambda p: p == 1,
        lambda p: inf,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# metric, region 1: inside(p, 0, 1)
def _metric_plain(p):
    gap_p = p - 1
    return -1 / (p * gap_p), 2 * (p - 0.5) / (p * gap_p**2)


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, 1),
        _metric_plain,
    ),
    rt.Region(
        lambda p: (p == 0) | (p == 1),
        lambda p: inf,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# divergence, region 1: inside(p, 0, 1) & inside(q, 0, 1)
def _divergence_remainder(p, q):
    return rt.xlogx_remainder(p, q) + rt.xlogx_remainder(1 - p, 1 - q, -(p - q))


def _divergence_close_curvature(x):
    return -1 / (x * (x - 1))


def _divergence_close(p, q):
    return rt.close_divergence(_divergence_close_curvature, p, q)


def _divergence_plain(p, q):
    log_q = rt.log(q)
    gap_p_q = p * rt.log(p) + (1 - p) * rt.log1p(-p) - q * log_q
    log1p_q = rt.log1p(-q)
    return gap_p_q - (1 - q) * log1p_q - (log_q - log1p_q) * (p - q)


# divergence, region 2: (p == 0) & inside(q, 0, 1)
def _divergence_plain_where_p_is_0(p, q):
    return -rt.log1p(-q)


# divergence, region 3: (p == 1) & inside(q, 0, 1)
def _divergence_plain_where_p_is_1(p, q):
    return -rt.log(q)


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, 1) & rt.inside(q, 0, 1),
        _divergence_remainder,
        _divergence_close,
        wide=[_divergence_plain, _divergence_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, 1),
        _divergence_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q: (p == 1) & rt.inside(q, 0, 1),
        _divergence_plain_where_p_is_1,
    ),
    rt.Region(
        lambda p, q: (
            (p == 0) & (q == 1)
            | (p == 1) & (q == 0)
            | (q == 0) & rt.inside(p, 0, 1)
            | (q == 1) & rt.inside(p, 0, 1)
        ),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    domain="the domain [0, 1]",
    ulps=16,
    nonnegative=True,
)


# jensen_divergence, region 1: inside(p, 0, 1) & inside(q, 0, 1)
def _jensen_divergence_remainder(p, q):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    product_p_q2 = 0.5 * gap_p_q
    product_p_q3 = -0.5 * gap_p_q
    total_p_q = rt.xlogx_remainder(p, product_p_q, product_p_q2) + rt.xlogx_remainder(q, product_p_q, product_p_q3)
    gap_p_q2 = 1 - product_p_q
    xlogx_remainder_p_q = rt.xlogx_remainder(1 - p, gap_p_q2, product_p_q3)
    xlogx_remainder_p_q2 = rt.xlogx_remainder(1 - q, gap_p_q2, product_p_q2)
    total_p_q2 = total_p_q + xlogx_remainder_p_q + xlogx_remainder_p_q2
    return 0.5 * total_p_q2


def _jensen_divergence_close_curvature(x):
    return -1 / (x * (x - 1))


def _jensen_divergence_close(p, q):
    return rt.close_jensen(_jensen_divergence_close_curvature, p, q)


def _jensen_divergence_plain(p, q):
    total_p_q = p * rt.log(p) + q * rt.log(q) + (1 - p) * rt.log1p(-p)
    product_p_q = 0.5 * (p + q)
    gap_p_q = 0.5 * (total_p_q + (1 - q) * rt.log1p(-q)) - (1 - product_p_q) * rt.log1p(-product_p_q)
    return gap_p_q - product_p_q * rt.log(product_p_q)


# jensen_divergence, region 2: (p == 0) & inside(q, 0, 1)
def _jensen_divergence_factored_where_p_is_0(p, q):
    log1p_q = rt.log1p(-0.5 * q)
    product_q = 0.5 * q
    log1p_q2 = rt.log1p(-q)
    total_q = product_q * log1p_q + 0.5 * rt.log(2) * q + 0.5 * log1p_q2
    return total_q - product_q * log1p_q2 - log1p_q


def _jensen_divergence_rebased_where_p_is_0(p, q):
    log_q = rt.log(q)
    product_q = 0.5 * q
    gap_q = product_q * log_q + 0.5 * (1 - q) * rt.log1p(-q) - product_q * (log_q - rt.log(2))
    return gap_q - 0.5 * (2 - q) * rt.log1p(-0.5 * q)


def _jensen_divergence_plain_where_p_is_0(p, q):
    product_q = 0.5 * q
    total_q = product_q * rt.log(q) + 0.5 * (1 - q) * rt.log1p(-q)
    return total_q - product_q * rt.log(product_q) - 0.5 * (2 - q) * rt.log1p(-0.5 * q)


# jensen_divergence, region 3: (p == 1) & inside(q, 0, 1)
def _jensen_divergence_plain_where_p_is_1(p, q):
    product_q = 0.5 * q
    log1p_q = rt.log1p(q)
    gap_q = product_q * rt.log(q) + rt.log(2) - product_q * log1p_q
    return gap_q - 0.5 * log1p_q


# jensen_divergence, region 4: (q == 0) & inside(p, 0, 1)
def _jensen_divergence_factored_where_q_is_0(p, q):
    log1p_p = rt.log1p(-0.5 * p)
    product_p = 0.5 * p
    log1p_p2 = rt.log1p(-p)
    total_p = product_p * log1p_p + 0.5 * rt.log(2) * p + 0.5 * log1p_p2
    return total_p - product_p * log1p_p2 - log1p_p


def _jensen_divergence_rebased_where_q_is_0(p, q):
    log_p = rt.log(p)
    product_p = 0.5 * p
    gap_p = product_p * log_p + 0.5 * (1 - p) * rt.log1p(-p) - product_p * (log_p - rt.log(2))
    return gap_p - 0.5 * (2 - p) * rt.log1p(-0.5 * p)


def _jensen_divergence_plain_where_q_is_0(p, q):
    product_p = 0.5 * p
    total_p = product_p * rt.log(p) + 0.5 * (1 - p) * rt.log1p(-p)
    return total_p - product_p * rt.log(product_p) - 0.5 * (2 - p) * rt.log1p(-0.5 * p)


# jensen_divergence, region 5: (q == 1) & inside(p, 0, 1)
def _jensen_divergence_plain_where_q_is_1(p, q):
    product_p = 0.5 * p
    log1p_p = rt.log1p(p)
    gap_p = product_p * rt.log(p) + rt.log(2) - product_p * log1p_p
    return gap_p - 0.5 * log1p_p


# jensen_divergence, region 7: (p == 0) & (q == 1) | (p == 1) & (q == 0)
def _jensen_divergence_limit_in_region_7(p, q):
    return rt.log(2)


_JENSEN_DIVERGENCE = rt.Formula(
    "jensen_divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, 1) & rt.inside(q, 0, 1),
        _jensen_divergence_remainder,
        _jensen_divergence_close,
        wide=[_jensen_divergence_plain, _jensen_divergence_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, 1),
        _jensen_divergence_factored_where_p_is_0,
        _jensen_divergence_rebased_where_p_is_0,
        wide=[_jensen_divergence_factored_where_p_is_0, _jensen_divergence_rebased_where_p_is_0, _jensen_divergence_plain_where_p_is_0],
    ),
    rt.Region(
        lambda p, q: (p == 1) & rt.inside(q, 0, 1),
        _jensen_divergence_plain_where_p_is_1,
    ),
    rt.Region(
        lambda p, q: (q == 0) & rt.inside(p, 0, 1),
        _jensen_divergence_factored_where_q_is_0,
        _jensen_divergence_rebased_where_q_is_0,
        wide=[_jensen_divergence_factored_where_q_is_0, _jensen_divergence_rebased_where_q_is_0, _jensen_divergence_plain_where_q_is_0],
    ),
    rt.Region(
        lambda p, q: (q == 1) & rt.inside(p, 0, 1),
        _jensen_divergence_plain_where_q_is_1,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 1) | (p == 1) & (q == 0),
        _jensen_divergence_limit_in_region_7,
    ),
    domain="the domain [0, 1]",
    ulps=16,
    nonnegative=True,
)


# cross_entropy, region 1: inside(p, 0, 1) & inside(q, 0, 1)
def _cross_entropy_plain(p, q):
    log1p_q = rt.log1p(-q)
    log_q = rt.log(q)
    return p * log1p_q - p * log_q - log1p_q, p * (rt.log(1 - q) - log_q), -(q - p) / (q - 1)


# cross_entropy, region 2: (p == 0) & inside(q, 0, 1)
def _cross_entropy_plain_where_p_is_0(p, q):
    minus_q = -q
    return -rt.log1p(minus_q), minus_q / (q - 1)


# cross_entropy, region 3: (p == 1) & inside(q, 0, 1)
def _cross_entropy_plain_where_p_is_1(p, q):
    return -rt.log(q), -1


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, 1) & rt.inside(q, 0, 1),
        _cross_entropy_plain,
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, 1),
        _cross_entropy_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q: (p == 1) & rt.inside(q, 0, 1),
        _cross_entropy_plain_where_p_is_1,
    ),
    rt.Region(
        lambda p, q: (
            (p == 0) & (q == 1)
            | (p == 1) & (q == 0)
            | (q == 0) & rt.inside(p, 0, 1)
            | (q == 1) & rt.inside(p, 0, 1)
        ),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    domain="the domain [0, 1]",
    ulps=6,
    nonnegative=False,
)


# own_score, region 1: inside(q, 0, 1)
def _own_score_plain(q):
    return rt.log(q), 1


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, 0, 1),
        _own_score_plain,
    ),
    rt.Region(
        lambda q: q == 0,
        lambda q: -inf,
    ),
    rt.Region(
        lambda q: q == 1,
        lambda q: 0,
    ),
    domain="the domain [0, 1]",
    ulps=6,
    nonnegative=False,
)


# others_score, region 1: inside(q, 0, 1)
def _others_score_plain(q):
    return rt.log1p(-q), q / (q - 1)


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, 0, 1),
        _others_score_plain,
    ),
    rt.Region(
        lambda q: q == 0,
        lambda q: 0,
    ),
    rt.Region(
        lambda q: q == 1,
        lambda q: -inf,
    ),
    domain="the domain [0, 1]",
    ulps=6,
    nonnegative=False,
)


# slope_change, region 1: inside(p, 0, 1) & inside(q, 0, 1)
def _slope_change_ruled(p, q):
    return rt.log_ratio(p, q) - rt.log_ratio(1 - p, 1 - q, -(p - q))


def _slope_change_close_curvature(x):
    return -1 / (x * (x - 1))


def _slope_change_close(p, q):
    return rt.close_change(_slope_change_close_curvature, p, q)


def _slope_change_plain(p, q):
    return rt.log1p(-q) + rt.log(p) - rt.log1p(-p) - rt.log(q)


_SLOPE_CHANGE = rt.Formula(
    "slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, 1) & rt.inside(q, 0, 1),
        _slope_change_ruled,
        _slope_change_close,
        wide=[_slope_change_plain, _slope_change_close],
    ),
    rt.Region(
        lambda p, q: (
            (p == 0) & (q == 1)
            | (p == 0) & rt.inside(q, 0, 1)
            | (q == 1) & rt.inside(p, 0, 1)
        ),
        lambda p, q: -inf,
    ),
    rt.Region(
        lambda p, q: (
            (p == 1) & (q == 0)
            | (p == 1) & rt.inside(q, 0, 1)
            | (q == 0) & rt.inside(p, 0, 1)
        ),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    domain="the domain [0, 1]",
    ulps=16,
    nonnegative=False,
)


# half_slope_change, region 1: inside(p, 0, 1) & inside(q, 0, 1)
def _half_slope_change_ruled(p, q):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    log_ratio_p_q = rt.log_ratio(1 - p, 1 - product_p_q, -0.5 * gap_p_q)
    return rt.log_ratio(p, product_p_q, 0.5 * gap_p_q) - log_ratio_p_q


def _half_slope_change_close_curvature(x):
    return -1 / (x * (x - 1))


def _half_slope_change_close(p, q):
    return rt.close_half_change(_half_slope_change_close_curvature, p, q)


def _half_slope_change_plain(p, q):
    product_p_q = 0.5 * (p + q)
    gap_p_q = rt.log1p(-product_p_q) + rt.log(p) - rt.log1p(-p)
    return gap_p_q - rt.log(product_p_q)


# half_slope_change, region 4: (q == 0) & inside(p, 0, 1)
def _half_slope_change_plain_where_q_is_0(p, q):
    return rt.log(2 - p) - rt.log1p(-p)


# half_slope_change, region 5: (q == 1) & inside(p, 0, 1)
def _half_slope_change_plain_where_q_is_1(p, q):
    return rt.log(p) - rt.log1p(p)


_HALF_SLOPE_CHANGE = rt.Formula(
    "half_slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, 1) & rt.inside(q, 0, 1),
        _half_slope_change_ruled,
        _half_slope_change_close,
        wide=[_half_slope_change_plain, _half_slope_change_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & ((q == 1) | rt.inside(q, 0, 1)),
        lambda p, q: -inf,
    ),
    rt.Region(
        lambda p, q: (p == 1) & ((q == 0) | rt.inside(q, 0, 1)),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (q == 0) & rt.inside(p, 0, 1),
        _half_slope_change_plain_where_q_is_0,
    ),
    rt.Region(
        lambda p, q: (q == 1) & rt.inside(p, 0, 1),
        _half_slope_change_plain_where_q_is_1,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0) | (p == 1) & (q == 1),
        lambda p, q: 0,
    ),
    domain="the domain [0, 1]",
    ulps=16,
    nonnegative=False,
)


# tangent_slope, region 1: inside(q, 0, 1)
def _tangent_slope_plain(q, p):
    gap_q = q - 1
    gap_q_p = q - p
    return -1 / (q * gap_q) * gap_q_p, 2 * (q - 0.5) / (q * gap_q**2) * gap_q_p


_TANGENT_SLOPE = rt.Formula(
    "tangent_slope",
    ["q", "p"],
    _PARAMETERS,
    rt.Region(
        lambda q, p: rt.inside(q, 0, 1),
        _tangent_slope_plain,
    ),
    rt.Region(
        lambda q, p: ((q == 0) | (q == 1)) & (q > p),
        lambda q, p: inf,
    ),
    rt.Region(
        lambda q, p: ((q == 0) | (q == 1)) & (q < p),
        lambda q, p: -inf,
    ),
    rt.Region(
        lambda q, p: (q == p) & ((q == 0) | (q == 1)),
        lambda q, p: 0,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# metric_slope, region 1: inside(p, 0, 1)
def _metric_slope_plain(p):
    gap_p = p - 1
    power_p = gap_p**2
    power_p2 = p**2
    gap_p2 = -2 / (p * gap_p**3) - 2 / (power_p2 * power_p) - 2 / (p**3 * gap_p)
    return 1 / (p * power_p) + 1 / (power_p2 * gap_p), p * gap_p2


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, 1),
        _metric_slope_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: -inf,
    ),
    rt.Region(
        lambda p: p == 1,
        lambda p: inf,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# natural_gradient, region 1: inside(p, 0, 1)
def _natural_gradient_plain(p, g):
    return g * (-p * (p - 1)), g * (p * (2 * (0.5 - p)))


# natural_gradient, region 2: (p == 0) | (p == 1)
def _natural_gradient_limit_in_region_2(p, g):
    return 0 * g


_NATURAL_GRADIENT = rt.Formula(
    "natural_gradient",
    ["p", "g"],
    _PARAMETERS,
    rt.Region(
        lambda p, g: rt.inside(p, 0, 1),
        _natural_gradient_plain,
    ),
    rt.Region(
        lambda p, g: (p == 0) | (p == 1),
        _natural_gradient_limit_in_region_2,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, -inf, inf)
def _inverse_mirror_map_plain(theta):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + 1
    return exp_theta / total_theta, theta * exp_theta / total_theta**2


def _inverse_mirror_map_reflected(theta):
    exp_theta = rt.exp(theta)
    return 1 / (rt.exp(-theta) + 1), theta * exp_theta / (exp_theta + 1)**2


def _inverse_mirror_map_solved_slope(x):
    return rt.log(x) - rt.log1p(-x), -1 / (x * (x - 1))


def _inverse_mirror_map_solved(theta):
    exp_theta = rt.exp(theta)
    return rt.solve(_inverse_mirror_map_solved_slope, theta, 0, 1), theta * exp_theta / (exp_theta + 1)**2


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, -inf, inf),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_reflected, _inverse_mirror_map_solved],
    ),
    rt.Region(
        lambda theta: theta == -inf,
        lambda theta: 0,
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
def _conjugate_factored(theta):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + 1
    return -rt.log(1 / total_theta), theta * exp_theta / total_theta


def _conjugate_plain(theta):
    exp_theta = rt.exp(theta)
    return rt.log1p(exp_theta), theta * exp_theta / (exp_theta + 1)


def _conjugate_reflected(theta):
    exp_theta = rt.exp(theta)
    return theta + rt.log1p(rt.exp(-theta)), theta * exp_theta / (exp_theta + 1)


def _conjugate_solved_slope(x):
    return rt.log(x) - rt.log1p(-x), -1 / (x * (x - 1))


def _conjugate_solved(theta):
    x_theta = rt.stationary(rt.solve(_conjugate_solved_slope, theta, 0, 1))
    gap_theta = theta * x_theta - (1 - x_theta) * rt.log1p(-x_theta)
    exp_theta = rt.exp(theta)
    return gap_theta - x_theta * rt.log(x_theta), theta * exp_theta / (exp_theta + 1)


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, -inf, inf),
        _conjugate_factored,
        wide=[_conjugate_factored, _conjugate_plain, _conjugate_reflected, _conjugate_solved],
    ),
    rt.Region(
        lambda theta: theta == -inf,
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: inf,
    ),
    domain="the dual domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (inf > theta) & (theta > -inf)
def _primal_plain(theta):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + 1
    ratio_theta = exp_theta / total_theta
    return ratio_theta, theta * ratio_theta / total_theta


def _primal_reflected(theta):
    ratio_theta = 1 / (rt.exp(-theta) + 1)
    return ratio_theta, theta * ratio_theta / (rt.exp(theta) + 1)


def _primal_solved_slope(x):
    return rt.log(x) - rt.log1p(-x), -1 / (x * (x - 1))


def _primal_solved(theta):
    x_theta = rt.solve(_primal_solved_slope, theta, 0, 1)
    return x_theta, theta * x_theta / (rt.exp(theta) + 1)


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (inf > theta) & (theta > -inf),
        _primal_plain,
        wide=[_primal_plain, _primal_reflected, _primal_solved],
    ),
    rt.Region(
        lambda theta: theta == -inf,
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: 1,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, 0, 1) & (inf > step * g) & (step * g > -inf)
def _mirror_step_plain(p, g, step):
    product_g_step = step * g
    product_p_g = p * rt.exp(product_g_step)
    gap_p_g = product_p_g + 1 - p
    ratio_p_g = product_p_g / gap_p_g
    return ratio_p_g, -(p - 1) * product_g_step * ratio_p_g / gap_p_g, ratio_p_g / gap_p_g


def _mirror_step_reflected(p, g, step):
    product_g_step = step * g
    minus_g_step = -product_g_step
    gap_p_g = rt.exp(minus_g_step) - p * rt.expm1(minus_g_step)
    ratio_p_g = p / gap_p_g
    gap_p_g2 = p * rt.exp(product_g_step) + 1 - p
    return ratio_p_g, -(p - 1) * product_g_step * ratio_p_g / gap_p_g2, ratio_p_g / gap_p_g2


def _mirror_step_solved_slope(x, step):
    return rt.log(x) - rt.log1p(-x), -1 / (x * (x - 1))


def _mirror_step_solved(p, g, step):
    product_g_step = step * g
    x_p_g = rt.solve(lambda x: _mirror_step_solved_slope(x, step), product_g_step + rt.log(p) - rt.log1p(-p), 0, 1)
    gap_p_g = p * rt.exp(product_g_step) + 1 - p
    return x_p_g, -(p - 1) * product_g_step * x_p_g / gap_p_g, x_p_g / gap_p_g


# mirror_step, region 5: inside(p, 0, 1) & (step * g == 0) & ((step > 0) | (step < 0)) & (g != 0)
def _mirror_step_undecided_in_region_5(p, g, step):
    return nan * g


# mirror_step, region 8: inside(p, 0, 1)
def _mirror_step_undecided_in_region_8(p, g, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, 1) & (inf > step * g) & (step * g > -inf),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_reflected, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, step: (g == g) & (p == 0),
        lambda p, g, step: 0,
    ),
    rt.Region(
        lambda p, g, step: (g == g) & (p == 1),
        lambda p, g, step: 1,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, 1) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, step: p,
    ),
    rt.Region(
        lambda p, g, step: (
            rt.inside(p, 0, 1) & (step * g == 0) & ((step > 0)
            | (step < 0)) & (g != 0)
        ),
        _mirror_step_undecided_in_region_5,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, 1) & (step * g == -inf),
        lambda p, g, step: 0,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, 1) & (step * g == inf),
        lambda p, g, step: 1,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, 1),
        _mirror_step_undecided_in_region_8,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# mobility, region 1: inside(p, 0, 1)
def _mobility_plain(p):
    return -p * (p - 1), p * (2 * (0.5 - p))


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, 1),
        _mobility_plain,
    ),
    rt.Region(
        lambda p: (p == 0) | (p == 1),
        lambda p: 0,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (theta == 0) | (theta == 4) | (theta == 5) | (theta == 6),
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == 1,
        lambda theta: -inf,
    ),
    rt.Region(
        lambda theta: theta == 2,
        lambda theta: inf,
    ),
    rt.Region(
        lambda theta: theta == 3,
        lambda theta: 1,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# response, region 1: (inf > level + theta) & (level + theta > -inf)
def _response_plain(theta, level, edge):
    exp_theta_level = rt.exp(level + theta)
    total_theta_level = exp_theta_level + 1
    ratio_theta_level = exp_theta_level / total_theta_level
    return ratio_theta_level, theta * ratio_theta_level / total_theta_level


def _response_reflected(theta, level, edge):
    total_theta_level = level + theta
    ratio_theta_level = 1 / (rt.exp(-total_theta_level) + 1)
    return ratio_theta_level, theta * ratio_theta_level / (rt.exp(total_theta_level) + 1)


def _response_solved_slope(x, edge):
    return rt.log(x) - rt.log1p(-x), -1 / (x * (x - 1))


def _response_solved(theta, level, edge):
    total_theta_level = level + theta
    x_theta_level = rt.solve(lambda x: _response_solved_slope(x, edge), total_theta_level, 0, 1)
    return x_theta_level, theta * x_theta_level / (rt.exp(total_theta_level) + 1)


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (inf > level + theta) & (level + theta > -inf),
        _response_plain,
        wide=[_response_plain, _response_reflected, _response_solved],
    ),
    rt.Region(
        lambda theta, level, edge: level + theta <= edge,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == -inf,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == inf,
        lambda theta, level, edge: 1,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: (inf > level + theta) & (level + theta > -inf)
def _quick_response_form(theta, level, edge):
    exp_theta_level = rt.exp(level + theta)
    total_theta_level = exp_theta_level + 1
    ratio_theta_level = exp_theta_level / total_theta_level
    return ratio_theta_level, ratio_theta_level / total_theta_level


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (inf > level + theta) & (level + theta > -inf),
        _quick_response_form,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta <= edge,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == -inf,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == inf,
        lambda theta, level, edge: 1,
    ),
    domain="the domain [0, 1]",
    ulps=inf,
    nonnegative=False,
)


# lift, region 1: inside(p, 0, 1)
def _lift_plain(p, edge):
    return rt.log(p) - rt.log1p(-p), -1 / (p - 1)


_LIFT = rt.Formula(
    "lift",
    ["p"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda p, edge: rt.inside(p, 0, 1),
        _lift_plain,
    ),
    rt.Region(
        lambda p, edge: p == 0,
        lambda p, edge: -inf,
    ),
    rt.Region(
        lambda p, edge: p == 1,
        lambda p, edge: inf,
    ),
    domain="the domain [0, 1]",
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
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# headroom, region 1: (inf > -(level + theta)) & (-(level + theta) > -inf)
def _headroom_plain(theta, level, edge):
    exp_theta_level = rt.exp(-(level + theta))
    total_theta_level = exp_theta_level + 1
    ratio_theta_level = exp_theta_level / total_theta_level
    return ratio_theta_level, theta * ratio_theta_level / total_theta_level


def _headroom_reflected(theta, level, edge):
    total_theta_level = level + theta
    ratio_theta_level = 1 / (rt.exp(total_theta_level) + 1)
    return ratio_theta_level, theta * ratio_theta_level / (rt.exp(-total_theta_level) + 1)


def _headroom_solved_slope(x, edge):
    return rt.log(x) - rt.log1p(-x), 1 / (x * (1 - x))


def _headroom_solved(theta, level, edge):
    minus_theta_level = -(level + theta)
    x_theta_level = rt.solve(lambda x: _headroom_solved_slope(x, edge), minus_theta_level, 0, 1)
    return x_theta_level, theta * x_theta_level / (rt.exp(minus_theta_level) + 1)


_HEADROOM = rt.Formula(
    "headroom",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (inf > -(level + theta)) & (-(level + theta) > -inf),
        _headroom_plain,
        wide=[_headroom_plain, _headroom_reflected, _headroom_solved],
    ),
    rt.Region(
        lambda theta, level, edge: -(level + theta) == -inf,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: -(level + theta) == inf,
        lambda theta, level, edge: 1,
    ),
    rt.Region(
        lambda theta, level, edge: theta == theta,
        lambda theta, level, edge: 0,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# headroom_rate, region 1: inside(p, 0, 1)
def _headroom_rate_plain(p):
    return -p * (p - 1), p * (2 * (0.5 - p))


_HEADROOM_RATE = rt.Formula(
    "headroom_rate",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, 1),
        _headroom_rate_plain,
    ),
    rt.Region(
        lambda p: p == p,
        lambda p: 0,
    ),
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# tail_slope, region 1: g == 0
def _tail_slope_plain(theta, g, edge):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + rt.ratio(1, 18446744073709551616)
    ratio_theta = exp_theta * rt.log(1 - total_theta) / total_theta
    return theta - rt.log1p(-total_theta) * exp_theta / total_theta, theta * (1 - ratio_theta)


# tail_slope, region 2: g == 1
def _tail_slope_plain_where_g_is_1(theta, g, edge):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + rt.ratio(1, 18446744073709551616)
    ratio_theta = exp_theta * rt.log(1 - total_theta) / total_theta
    return rt.log1p(-total_theta) * exp_theta / total_theta - theta, theta * (ratio_theta - 1)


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
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# tail_rate, region 1: g == 0
def _tail_rate_plain(theta, g):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + rt.ratio(1, 18446744073709551616)
    power_theta = total_theta**2
    product_theta = rt.log1p(-total_theta) * exp_theta
    gap_theta = 1 - total_theta
    ratio_theta = exp_theta / (gap_theta * total_theta)
    product_theta2 = (product_theta / power_theta + ratio_theta) * total_theta
    product_theta3 = exp_theta * rt.log(gap_theta)
    product_theta4 = (product_theta3 / power_theta + ratio_theta) * total_theta
    return product_theta2 + 1 - product_theta / total_theta, theta * (product_theta4 - product_theta3 / total_theta)


# tail_rate, region 2: g == 1
def _tail_rate_plain_where_g_is_1(theta, g):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + rt.ratio(1, 18446744073709551616)
    power_theta = total_theta**2
    log1p_theta = rt.log1p(-total_theta)
    gap_theta = 1 - total_theta
    ratio_theta = exp_theta / (gap_theta * total_theta)
    gap_theta2 = -log1p_theta * exp_theta / power_theta - ratio_theta
    total_theta2 = gap_theta2 * total_theta + log1p_theta * exp_theta / total_theta
    log_theta = rt.log(gap_theta)
    gap_theta3 = -exp_theta * log_theta / power_theta - ratio_theta
    total_theta3 = gap_theta3 * total_theta + exp_theta * log_theta / total_theta
    return total_theta2 - 1, theta * total_theta3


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
    domain="the domain [0, 1]",
    ulps=8,
    nonnegative=False,
)


# inverse_metric_slope, region 1: inside(p, 0, 1)
def _inverse_metric_slope_plain(p):
    return 2 * (0.5 - p), -2 * p


_INVERSE_METRIC_SLOPE = rt.Formula(
    "inverse_metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, 1),
        _inverse_metric_slope_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: 1,
    ),
    rt.Region(
        lambda p: p == 1,
        lambda p: -1,
    ),
    domain="the domain [0, 1]",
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
_DECLARATION = "Potential('fermi_dirac', Add(Mul(Symbol('x'), log(Symbol('x'))), Mul(Add(Integer(1), Mul(Integer(-1), Symbol('x'))), log(Add(Integer(1), Mul(Integer(-1), Symbol('x')))))), domain={Symbol('x'): Interval(Integer(0), Integer(1), false, false)}, params={})"

rt.register(__name__, rt.typed)
