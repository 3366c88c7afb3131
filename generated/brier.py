# Written by bregkit; do not edit. Digest of the lines below: 25e0fcedbddaf146550e
# mypy: ignore-errors
"""brier: The Brier score and Gini impurity.

    φ(x) = x**2
    x in [0, oo)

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
    "f_divergence": "(n),(n)->()",
}


def potential(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p) = Σ φ(pᵢ).

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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


def f_divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """Csiszár's divergence Σ qᵢ·d(pᵢ/qᵢ ‖ 1), for the divergence d of φ. p is the truth and q the
    belief. With `from_logits`, each array stands for its `simplex_map`.

    φ(x) = x**2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("f_divergence", {"p": p, "q": q}, (), axis, out, from_logits=from_logits)
            if from_logits
            else _RATIO.terms.call(p, q, (), axis, out, True)
        )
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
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

    φ(x) = x**2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.vjp("label_loss", {"theta": theta, "labels": labels, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def f_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `f_divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = x**2
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("f_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("f_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


# Tables and forms
#
# A form is named for its function and its method, and then for its region unless that is the first.
#   plain        the shortest way to write it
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


# potential, region 1: inside(p, 0, inf)
def _potential_plain(p):
    power_p = p**2
    return power_p, 2 * power_p


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, inf),
        _potential_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# mirror_map, region 1: inside(p, 0, inf)
def _mirror_map_plain(p):
    product_p = 2 * p
    return product_p, product_p


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, inf),
        _mirror_map_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: (p == 0) | rt.inside(p, 0, inf),
        lambda p: 2,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf)
def _divergence_remainder(p, q):
    return (p - q)**2


def _divergence_close_curvature(x):
    return 2


def _divergence_close(p, q):
    return rt.close_divergence(_divergence_close_curvature, p, q)


def _divergence_plain(p, q):
    return p**2 - q**2 - 2 * q * (p - q)


# divergence, region 2: (p == 0) & inside(q, 0, inf)
def _divergence_plain_where_p_is_0(p, q):
    return q**2


# divergence, region 3: (q == 0) & inside(p, 0, inf)
def _divergence_plain_where_q_is_0(p, q):
    return p**2


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _divergence_remainder,
        _divergence_close,
        wide=[_divergence_remainder, _divergence_plain, _divergence_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, inf),
        _divergence_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q: (q == 0) & rt.inside(p, 0, inf),
        _divergence_plain_where_q_is_0,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=True,
)


# jensen_divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf)
def _jensen_divergence_remainder(p, q):
    return 0.5 * (0.5 * (p - q)**2)


def _jensen_divergence_close_curvature(x):
    return 2


def _jensen_divergence_close(p, q):
    return rt.close_jensen(_jensen_divergence_close_curvature, p, q)


def _jensen_divergence_plain(p, q):
    return 0.5 * (p**2 + q**2) - (0.5 * (p + q))**2


# jensen_divergence, region 2: (p == 0) & inside(q, 0, inf)
def _jensen_divergence_plain_where_p_is_0(p, q):
    return 0.25 * q**2


# jensen_divergence, region 3: (q == 0) & inside(p, 0, inf)
def _jensen_divergence_plain_where_q_is_0(p, q):
    return 0.25 * p**2


_JENSEN_DIVERGENCE = rt.Formula(
    "jensen_divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _jensen_divergence_remainder,
        _jensen_divergence_close,
        wide=[_jensen_divergence_remainder, _jensen_divergence_plain, _jensen_divergence_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, inf),
        _jensen_divergence_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q: (q == 0) & rt.inside(p, 0, inf),
        _jensen_divergence_plain_where_q_is_0,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=True,
)


# cross_entropy, region 1: inside(p, 0, inf) & inside(q, 0, inf)
def _cross_entropy_plain(p, q):
    return q * (q - 2 * p), -2 * p * q, 2 * q * (q - p)


# cross_entropy, region 2: (p == 0) & inside(q, 0, inf)
def _cross_entropy_plain_where_p_is_0(p, q):
    power_q = q**2
    return power_q, 2 * power_q


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _cross_entropy_plain,
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q: (q == 0) & ((p == 0) | rt.inside(p, 0, inf)),
        lambda p, q: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# own_score, region 1: inside(q, 0, inf)
def _own_score_plain(q):
    return -q * (q - 2), -2 * q * (q - 1)


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, 0, inf),
        _own_score_plain,
    ),
    rt.Region(
        lambda q: q == 0,
        lambda q: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# others_score, region 1: inside(q, 0, inf)
def _others_score_plain(q):
    power_q = q**2
    return -power_q, -2 * power_q


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, 0, inf),
        _others_score_plain,
    ),
    rt.Region(
        lambda q: q == 0,
        lambda q: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# slope_change, region 1: inside(p, 0, inf) & inside(q, 0, inf)
def _slope_change_plain(p, q):
    return 2 * (p - q)


def _slope_change_close_curvature(x):
    return 2


def _slope_change_close(p, q):
    return rt.close_change(_slope_change_close_curvature, p, q)


# slope_change, region 2: (p == 0) & inside(q, 0, inf)
def _slope_change_plain_where_p_is_0(p, q):
    return -2 * q


# slope_change, region 3: (q == 0) & inside(p, 0, inf)
def _slope_change_plain_where_q_is_0(p, q):
    return 2 * p


_SLOPE_CHANGE = rt.Formula(
    "slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _slope_change_plain,
        _slope_change_close,
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, inf),
        _slope_change_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q: (q == 0) & rt.inside(p, 0, inf),
        _slope_change_plain_where_q_is_0,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# half_slope_change, region 1: inside(p, 0, inf) & inside(q, 0, inf)
def _half_slope_change_ruled(p, q):
    return p - q


def _half_slope_change_close_curvature(x):
    return 2


def _half_slope_change_close(p, q):
    return rt.close_half_change(_half_slope_change_close_curvature, p, q)


def _half_slope_change_plain(p, q):
    return 2 * p - 2 * (0.5 * (p + q))


# half_slope_change, region 2: (p == 0) & inside(q, 0, inf)
def _half_slope_change_plain_where_p_is_0(p, q):
    return -q


_HALF_SLOPE_CHANGE = rt.Formula(
    "half_slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _half_slope_change_ruled,
        _half_slope_change_close,
        wide=[_half_slope_change_ruled, _half_slope_change_plain, _half_slope_change_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, inf),
        _half_slope_change_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q: (q == 0) & rt.inside(p, 0, inf),
        lambda p, q: p,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


def _tangent_slope_limit(q, p):
    return 2 * (q - p)


_TANGENT_SLOPE = rt.Formula(
    "tangent_slope",
    ["q", "p"],
    _PARAMETERS,
    rt.Region(
        lambda q, p: (q == 0) | rt.inside(q, 0, inf),
        _tangent_slope_limit,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: (p == 0) | rt.inside(p, 0, inf),
        lambda p: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


def _natural_gradient_limit(p, g):
    return 0.5 * g


_NATURAL_GRADIENT = rt.Formula(
    "natural_gradient",
    ["p", "g"],
    _PARAMETERS,
    rt.Region(
        lambda p, g: (p == 0) | rt.inside(p, 0, inf),
        _natural_gradient_limit,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, 0, inf)
def _inverse_mirror_map_plain(theta):
    product_theta = 0.5 * theta
    return product_theta, product_theta


def _inverse_mirror_map_solved_slope(x):
    return 2 * x, 2


def _inverse_mirror_map_solved(theta):
    return rt.solve(_inverse_mirror_map_solved_slope, theta, 0, inf), 0.5 * theta


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, 0, inf),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_solved],
    ),
    rt.Region(
        lambda theta: theta == 0,
        lambda theta: 0,
    ),
    domain="the dual domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, 0, inf)
def _conjugate_plain(theta):
    power_theta = theta**2
    return 0.25 * power_theta, 0.5 * power_theta


def _conjugate_solved_slope(x):
    return 2 * x, 2


def _conjugate_solved(theta):
    x_theta = rt.stationary(rt.solve(_conjugate_solved_slope, theta, 0, inf))
    return theta * x_theta - x_theta**2, 0.5 * theta**2


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, 0, inf),
        _conjugate_plain,
        wide=[_conjugate_plain, _conjugate_solved],
    ),
    rt.Region(
        lambda theta: (theta == -inf) | (theta == 0) | rt.inside(theta, -inf, 0),
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: inf,
    ),
    domain="the dual domain (0, oo)",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (inf > theta) & (theta > 0)
def _primal_plain(theta):
    product_theta = 0.5 * theta
    return product_theta, product_theta


def _primal_solved_slope(x):
    return 2 * x, 2


def _primal_solved(theta):
    return rt.solve(_primal_solved_slope, theta, 0, inf), 0.5 * theta


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (inf > theta) & (theta > 0),
        _primal_plain,
        wide=[_primal_plain, _primal_solved],
    ),
    rt.Region(
        lambda theta: 0 >= theta,
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, 0, inf) & (inf > step * g) & (2 * p + step * g > 0)
def _mirror_step_plain(p, g, step):
    product_g_step = 0.5 * (step * g)
    return p + product_g_step, product_g_step, p


def _mirror_step_solved_slope(x, step):
    return 2 * x, 2


def _mirror_step_solved(p, g, step):
    product_g_step = step * g
    return rt.solve(lambda x: _mirror_step_solved_slope(x, step), 2 * p + product_g_step, 0, inf), 0.5 * product_g_step, p


# mirror_step, region 2: (p == 0) & (inf > step * g) & (step * g > 0)
def _mirror_step_plain_in_region_2(p, g, step):
    product_g_step = 0.5 * (step * g)
    return product_g_step, product_g_step


def _mirror_step_solved_in_region_2_slope(x, step):
    return 2 * x, 2


def _mirror_step_solved_in_region_2(p, g, step):
    product_g_step = step * g
    return rt.solve(lambda x: _mirror_step_solved_in_region_2_slope(x, step), product_g_step, 0, inf), 0.5 * product_g_step


# mirror_step, region 4: (step * g == 0) & ((p == 0) | inside(p, 0, inf)) & ((step > 0) | (step < 0)) & (g != 0)
def _mirror_step_undecided_in_region_4(p, g, step):
    return nan * g


# mirror_step, region 8: (p == 0) | inside(p, 0, inf)
def _mirror_step_undecided_in_region_8(p, g, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, inf) & (inf > step * g) & (2 * p + step * g > 0),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, step: (p == 0) & (inf > step * g) & (step * g > 0),
        _mirror_step_plain_in_region_2,
        wide=[_mirror_step_plain_in_region_2, _mirror_step_solved_in_region_2],
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, inf) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, step: p,
    ),
    rt.Region(
        lambda p, g, step: (
            (step * g == 0) & ((p == 0)
            | rt.inside(p, 0, inf)) & ((step > 0)
            | (step < 0)) & (g != 0)
        ),
        _mirror_step_undecided_in_region_4,
    ),
    rt.Region(
        lambda p, g, step: (p == 0) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, step: 0,
    ),
    rt.Region(
        lambda p, g, step: (
            (p == 0) & (0 >= step * g)
            | rt.inside(p, 0, inf) & (0 >= 2 * p + step * g)
        ),
        lambda p, g, step: 0,
    ),
    rt.Region(
        lambda p, g, step: (step * g == inf) & ((p == 0) | rt.inside(p, 0, inf)),
        lambda p, g, step: inf,
    ),
    rt.Region(
        lambda p, g, step: (p == 0) | rt.inside(p, 0, inf),
        _mirror_step_undecided_in_region_8,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, inf),
        lambda p: 0.5,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (theta == 0) | (theta == 1) | (theta == 4) | (theta == 5),
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == 2,
        lambda theta: 2,
    ),
    rt.Region(
        lambda theta: (theta == 3) | (theta == 6),
        lambda theta: 1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# response, region 1: (inf > level + theta) & (level + theta > 0)
def _response_plain(theta, level, edge):
    return 0.5 * (level + theta), 0.5 * theta


def _response_solved_slope(x, edge):
    return 2 * x, 2


def _response_solved(theta, level, edge):
    return rt.solve(lambda x: _response_solved_slope(x, edge), level + theta, 0, inf), 0.5 * theta


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (inf > level + theta) & (level + theta > 0),
        _response_plain,
        wide=[_response_plain, _response_solved],
    ),
    rt.Region(
        lambda theta, level, edge: level + theta <= edge,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: 0 >= level + theta,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == inf,
        lambda theta, level, edge: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: (inf > level + theta) & (level + theta > 0)
def _quick_response_form(theta, level, edge):
    return 0.5 * (level + theta), 0.5


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (inf > level + theta) & (level + theta > 0),
        _quick_response_form,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta <= edge,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: 0 >= level + theta,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta == inf,
        lambda theta, level, edge: inf,
    ),
    domain="the domain [0, oo)",
    ulps=inf,
    nonnegative=False,
)


# lift, region 1: inside(p, 0, inf)
def _lift_plain(p, edge):
    product_p = 2 * p
    return product_p, product_p


_LIFT = rt.Formula(
    "lift",
    ["p"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda p, edge: rt.inside(p, 0, inf),
        _lift_plain,
    ),
    rt.Region(
        lambda p, edge: p == 0,
        lambda p, edge: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


def _tail_slope_plain(theta, g, edge):
    exp_theta = rt.exp(theta)
    return 2 * exp_theta, 2 * theta * exp_theta


_TAIL_SLOPE = rt.Formula(
    "tail_slope",
    ["theta", "g"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, g, edge: g == 0,
        _tail_slope_plain,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


def _tail_rate_plain(theta, g):
    exp_theta = rt.exp(theta)
    return 2 * exp_theta, 2 * theta * exp_theta


_TAIL_RATE = rt.Formula(
    "tail_rate",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g: g == 0,
        _tail_rate_plain,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


_INVERSE_METRIC_SLOPE = rt.Formula(
    "inverse_metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: (p == 0) | rt.inside(p, 0, inf),
        lambda p: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tangent_change, region 1: inside(p, 0, inf) & inside(q, 0, inf)
def _tangent_change_ruled(p, q):
    return -(p + q) * (p - q)


def _tangent_change_close_curvature(x):
    return -2 * x


def _tangent_change_close(p, q):
    return rt.close_change(_tangent_change_close_curvature, p, q)


def _tangent_change_plain(p, q):
    return q**2 - p**2


# tangent_change, region 2: (p == 0) & inside(q, 0, inf)
def _tangent_change_plain_where_p_is_0(p, q):
    return q**2


_TANGENT_CHANGE = rt.Formula(
    "tangent_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _tangent_change_ruled,
        _tangent_change_close,
        wide=[_tangent_change_ruled, _tangent_change_plain, _tangent_change_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, inf),
        _tangent_change_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


_FAR_SLOPE_CHANGE = rt.Formula(
    "far_slope_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: q > 0,
        lambda q: inf,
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
        lambda q: q > 0,
        lambda q: -inf,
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
    rt.Tail(_TAIL_SLOPE, _TAIL_RATE, []),
)
_MAXIMISER = rt.Maximiser(_PRIMAL, _CONJUGATE.domain)
_STEP = rt.Maximiser(_MIRROR_STEP, _CONJUGATE.domain, _SIMPLEX)
_RATIO = rt.Ratio(
    _DIVERGENCE,
    _SLOPE_CHANGE,
    _TANGENT_CHANGE,
    _FAR_SLOPE_CHANGE,
    _FAR_TANGENT_CHANGE,
    [],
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
    [],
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
_DECLARATION = "Potential('brier', Pow(Symbol('x'), Integer(2)), domain={Symbol('x'): Interval(Integer(0), oo, false, true)}, params={})"

rt.register(__name__, rt.typed)
