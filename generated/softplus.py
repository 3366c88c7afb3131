# Written by bregkit; do not edit. Digest of the lines below: 06bda585368fcafcbac8
# mypy: ignore-errors
"""softplus: The log-partition of the Bernoulli distribution.

    φ(x) = log(exp(x) + 1)
    x in (-oo, oo)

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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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

    φ(x) = log(exp(x) + 1)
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
#   factored     as a product
#   reflected    as rebased, with another term, for the other tail
#   far          with one logarithm of a ratio for two logarithms
#   ruled        by exact rules for differences, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   solved       by Newton's method in a bracket

_PARAMETERS = [
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


def _potential_plain(p):
    exp_p = rt.exp(p)
    return rt.log1p(exp_p), p * exp_p / (exp_p + 1)


def _potential_reflected(p):
    exp_p = rt.exp(p)
    return p + rt.log1p(rt.exp(-p)), p * exp_p / (exp_p + 1)


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, inf),
        _potential_plain,
        wide=[_potential_plain, _potential_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


def _mirror_map_plain(p):
    exp_p = rt.exp(p)
    total_p = exp_p + 1
    return exp_p / total_p, p * exp_p / total_p**2


def _mirror_map_reflected(p):
    exp_p = rt.exp(p)
    return 1 / (rt.exp(-p) + 1), p * exp_p / (exp_p + 1)**2


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, inf),
        _mirror_map_plain,
        wide=[_mirror_map_plain, _mirror_map_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _metric_plain(p):
    exp_p = rt.exp(p)
    total_p = exp_p + 1
    return exp_p / total_p**2, -p * (exp_p - 1) * exp_p / total_p**3


def _metric_reflected(p):
    minus_p = -p
    exp_p = rt.exp(minus_p)
    exp_p2 = rt.exp(p)
    return exp_p / (exp_p + 1)**2, minus_p * (exp_p2 - 1) * exp_p2 / (exp_p2 + 1)**3


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, inf),
        _metric_plain,
        wide=[_metric_plain, _metric_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _divergence_far(p, q):
    exp_q = rt.exp(q)
    total_q = exp_q + 1
    return rt.log_ratio(rt.exp(p) + 1, total_q) - (p - q) * exp_q / total_q


def _divergence_close_curvature(x):
    exp_x = rt.exp(x)
    return exp_x / (exp_x + 1)**2


def _divergence_close(p, q):
    return rt.close_divergence(_divergence_close_curvature, p, q)


def _divergence_plain(p, q):
    exp_q = rt.exp(q)
    return rt.log1p(rt.exp(p)) - rt.log1p(exp_q) - (p - q) * exp_q / (exp_q + 1)


def _divergence_reflected(p, q):
    exp_q = rt.exp(-q)
    total_p_q = rt.log1p(rt.exp(-p)) + (p - q) * exp_q / (exp_q + 1)
    return total_p_q - rt.log1p(exp_q)


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _divergence_far,
        _divergence_close,
        wide=[_divergence_plain, _divergence_reflected, _divergence_close],
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=True,
)


def _jensen_divergence_plain(p, q):
    product_p_q = 0.5 * (rt.log1p(rt.exp(p)) + rt.log1p(rt.exp(q)))
    return product_p_q - rt.log1p(rt.exp(0.5 * (p + q)))


def _jensen_divergence_close_curvature(x):
    exp_x = rt.exp(x)
    return exp_x / (exp_x + 1)**2


def _jensen_divergence_close(p, q):
    return rt.close_jensen(_jensen_divergence_close_curvature, p, q)


def _jensen_divergence_reflected(p, q):
    product_p_q = 0.5 * (rt.log1p(rt.exp(-p)) + rt.log1p(rt.exp(-q)))
    return product_p_q - rt.log1p(rt.exp(-(0.5 * (p + q))))


_JENSEN_DIVERGENCE = rt.Formula(
    "jensen_divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _jensen_divergence_plain,
        _jensen_divergence_close,
        wide=[_jensen_divergence_plain, _jensen_divergence_reflected, _jensen_divergence_close],
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=True,
)


def _cross_entropy_plain(p, q):
    exp_q = rt.exp(q)
    total_q = exp_q + 1
    return -(p - q) * exp_q / total_q - rt.log1p(exp_q), -p * exp_q / total_q, q * (q - p) * exp_q / total_q**2


def _cross_entropy_reflected(p, q):
    minus_q = -q
    exp_q = rt.exp(minus_q)
    exp_q2 = rt.exp(q)
    total_q = exp_q2 + 1
    return minus_q - rt.log1p(exp_q) - (p - q) / (exp_q + 1), -p * exp_q2 / total_q, q * (q - p) * exp_q2 / total_q**2


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _cross_entropy_plain,
        wide=[_cross_entropy_plain, _cross_entropy_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


def _own_score_plain(q):
    exp_q = rt.exp(q)
    total_q = exp_q + 1
    return (1 - q) * exp_q / total_q + rt.log1p(exp_q), -q * (q - 1) * exp_q / total_q**2


def _own_score_reflected(q):
    minus_q = -q
    exp_q = rt.exp(minus_q)
    exp_q2 = rt.exp(q)
    return q + (1 - q) / (exp_q + 1) + rt.log1p(exp_q), minus_q * (q - 1) * exp_q2 / (exp_q2 + 1)**2


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, -inf, inf),
        _own_score_plain,
        wide=[_own_score_plain, _own_score_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


def _others_score_plain(q):
    exp_q = rt.exp(q)
    total_q = exp_q + 1
    return rt.log1p(exp_q) - q * exp_q / total_q, -q**2 * exp_q / total_q**2


def _others_score_reflected(q):
    exp_q = rt.exp(-q)
    exp_q2 = rt.exp(q)
    return q + rt.log1p(exp_q) - q / (exp_q + 1), -q**2 * exp_q2 / (exp_q2 + 1)**2


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, -inf, inf),
        _others_score_plain,
        wide=[_others_score_plain, _others_score_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


def _slope_change_reflected_ruled(p, q):
    exp_q = rt.exp(-q)
    return -rt.expm1(-(p - q)) * exp_q / ((rt.exp(-p) + 1) * (exp_q + 1))


def _slope_change_close_curvature(x):
    exp_x = rt.exp(x)
    return exp_x / (exp_x + 1)**2


def _slope_change_close(p, q):
    return rt.close_change(_slope_change_close_curvature, p, q)


def _slope_change_plain(p, q):
    exp_p = rt.exp(p)
    exp_q = rt.exp(q)
    return exp_p / (exp_p + 1) - exp_q / (exp_q + 1)


def _slope_change_reflected(p, q):
    return 1 / (rt.exp(-p) + 1) - 1 / (rt.exp(-q) + 1)


_SLOPE_CHANGE = rt.Formula(
    "slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _slope_change_reflected_ruled,
        _slope_change_close,
        wide=[_slope_change_reflected_ruled, _slope_change_plain, _slope_change_reflected, _slope_change_close],
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=False,
)


def _half_slope_change_reflected_ruled(p, q):
    exp_p_q = rt.exp(-(0.5 * (p + q)))
    return -rt.expm1(-0.5 * (p - q)) * exp_p_q / ((rt.exp(-p) + 1) * (exp_p_q + 1))


def _half_slope_change_close_curvature(x):
    exp_x = rt.exp(x)
    return exp_x / (exp_x + 1)**2


def _half_slope_change_close(p, q):
    return rt.close_half_change(_half_slope_change_close_curvature, p, q)


def _half_slope_change_plain(p, q):
    exp_p = rt.exp(p)
    exp_p_q = rt.exp(0.5 * (p + q))
    return exp_p / (exp_p + 1) - exp_p_q / (exp_p_q + 1)


def _half_slope_change_reflected(p, q):
    return 1 / (rt.exp(-p) + 1) - 1 / (rt.exp(-(0.5 * (p + q))) + 1)


_HALF_SLOPE_CHANGE = rt.Formula(
    "half_slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _half_slope_change_reflected_ruled,
        _half_slope_change_close,
        wide=[_half_slope_change_reflected_ruled, _half_slope_change_plain, _half_slope_change_reflected, _half_slope_change_close],
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=False,
)


def _tangent_slope_plain(q, p):
    exp_q = rt.exp(q)
    total_q = exp_q + 1
    gap_q_p = q - p
    return exp_q / total_q**2 * gap_q_p, -q * (exp_q - 1) * exp_q / total_q**3 * gap_q_p


def _tangent_slope_reflected(q, p):
    minus_q = -q
    exp_q = rt.exp(minus_q)
    gap_q_p = q - p
    exp_q2 = rt.exp(q)
    ratio_q = minus_q * (exp_q2 - 1) * exp_q2 / (exp_q2 + 1)**3
    return exp_q / (exp_q + 1)**2 * gap_q_p, ratio_q * gap_q_p


_TANGENT_SLOPE = rt.Formula(
    "tangent_slope",
    ["q", "p"],
    _PARAMETERS,
    rt.Region(
        lambda q, p: rt.inside(q, -inf, inf),
        _tangent_slope_plain,
        wide=[_tangent_slope_plain, _tangent_slope_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _metric_slope_plain(p):
    exp_p = rt.exp(p)
    total_p = exp_p + 1
    ratio_p = exp_p / total_p**2
    power_p = total_p**3
    exp_p2 = rt.exp(2 * p)
    gap_p = ratio_p + 6 * rt.exp(3 * p) / total_p**4 - 6 * exp_p2 / power_p
    return ratio_p - 2 * exp_p2 / power_p, p * gap_p


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, inf),
        _metric_slope_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _natural_gradient_plain(p, g):
    exp_p = rt.exp(p)
    exp_p2 = rt.exp(-p)
    return g * (exp_p + exp_p2 + 2), g * (p * (exp_p - exp_p2))


def _natural_gradient_reflected(p, g):
    exp_p = rt.exp(p)
    exp_p2 = rt.exp(-p)
    return g * ((rt.exp(2 * p) + 2 * exp_p + 1) * exp_p2), g * (p * (exp_p - exp_p2))


_NATURAL_GRADIENT = rt.Formula(
    "natural_gradient",
    ["p", "g"],
    _PARAMETERS,
    rt.Region(
        lambda p, g: rt.inside(p, -inf, inf),
        _natural_gradient_plain,
        wide=[_natural_gradient_plain, _natural_gradient_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, 0, 1)
def _inverse_mirror_map_plain(theta):
    gap_theta = theta - 1
    return rt.log(-theta / gap_theta), -1 / gap_theta


def _inverse_mirror_map_solved_slope(x):
    exp_x = rt.exp(x)
    total_x = exp_x + 1
    return exp_x / total_x, exp_x / total_x**2


def _inverse_mirror_map_solved(theta):
    return rt.solve(_inverse_mirror_map_solved_slope, theta, -inf, inf), -1 / (theta - 1)


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, 0, 1),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_solved],
    ),
    rt.Region(
        lambda theta: theta == 0,
        lambda theta: -inf,
    ),
    rt.Region(
        lambda theta: rt.at(theta, 1, 8),
        lambda theta: inf,
    ),
    domain="the dual domain (0, 1)",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, 0, 1)
def _conjugate_plain(theta):
    gap_theta = theta - 1
    product_theta = theta * rt.log(-theta / gap_theta)
    return product_theta - rt.log(-1 / gap_theta), product_theta


def _conjugate_solved_slope(x):
    exp_x = rt.exp(x)
    total_x = exp_x + 1
    return exp_x / total_x, exp_x / total_x**2


def _conjugate_solved(theta):
    x_theta = rt.solve(_conjugate_solved_slope, theta, -inf, inf)
    x_theta2 = rt.stationary(x_theta)
    return theta * x_theta2 - rt.log1p(rt.exp(x_theta2)), theta * rt.log(-theta / (theta - 1))


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, 0, 1),
        _conjugate_plain,
        wide=[_conjugate_plain, _conjugate_solved],
    ),
    rt.Region(
        lambda theta: (theta == 0) | rt.at(theta, 1, 8),
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: (
            (theta == -inf)
            | (theta == inf)
            | rt.inside(theta, -inf, 0)
            | rt.inside(theta, 1, inf)
        ),
        lambda theta: inf,
    ),
    domain="the dual domain (0, 1)",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (0 > theta - 1) & (theta > 0)
def _primal_plain(theta):
    gap_theta = theta - 1
    return rt.log(-theta / gap_theta), -1 / gap_theta


def _primal_solved_slope(x):
    exp_x = rt.exp(x)
    total_x = exp_x + 1
    return exp_x / total_x, exp_x / total_x**2


def _primal_solved(theta):
    return rt.solve(_primal_solved_slope, theta, -inf, inf), -1 / (theta - 1)


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (0 > theta - 1) & (theta > 0),
        _primal_plain,
        wide=[_primal_plain, _primal_solved],
    ),
    rt.Region(
        lambda theta: 0 >= theta,
        lambda theta: -inf,
    ),
    rt.Region(
        lambda theta: theta - 1 >= 0,
        lambda theta: inf,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, -inf, inf) & (0 > step * g - 1 / (exp(p) + 1)) & (step * g + exp(p) / (exp(p) + 1) >
#     0)
def _mirror_step_plain(p, g, step):
    product_g_step = step * g
    exp_p = rt.exp(p)
    total_p_g = product_g_step * exp_p + product_g_step
    gap_p_g = total_p_g - 1
    ratio_p_g = (-product_g_step * exp_p - product_g_step - exp_p) / gap_p_g
    product_p_g = gap_p_g * (total_p_g + exp_p)
    return rt.log(ratio_p_g), -(exp_p + 1)**2 * product_g_step / product_p_g, -p * exp_p / product_p_g


def _mirror_step_solved_slope(x, step):
    exp_x = rt.exp(x)
    total_x = exp_x + 1
    return exp_x / total_x, exp_x / total_x**2


def _mirror_step_solved(p, g, step):
    product_g_step = step * g
    exp_p = rt.exp(p)
    total_p = exp_p + 1
    total_p_g = product_g_step * exp_p + product_g_step
    product_p_g = (total_p_g - 1) * (total_p_g + exp_p)
    return rt.solve(lambda x: _mirror_step_solved_slope(x, step), product_g_step + exp_p / total_p, -inf, inf), -total_p**2 * product_g_step / product_p_g, -p * exp_p / product_p_g


# mirror_step, region 3: inside(p, -inf, inf) & (step * g == 0) & ((step > 0) | (step < 0)) & (g != 0)
def _mirror_step_undecided_in_region_3(p, g, step):
    return nan * g


# mirror_step, region 6: inside(p, -inf, inf)
def _mirror_step_undecided_in_region_6(p, g, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, step: (
            rt.inside(p, -inf, inf) & (0 > step * g - 1 / (rt.exp(p) + 1))
              & (step * g + rt.exp(p) / (rt.exp(p) + 1) > 0)
        ),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -inf, inf) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, step: p,
    ),
    rt.Region(
        lambda p, g, step: (
            rt.inside(p, -inf, inf) & (step * g == 0) & ((step > 0)
            | (step < 0)) & (g != 0)
        ),
        _mirror_step_undecided_in_region_3,
    ),
    rt.Region(
        lambda p, g, step: (
            rt.inside(p, -inf, inf) & rt.reaches(-(step * g + rt.exp(p) / (rt.exp(p) + 1)))
        ),
        lambda p, g, step: -inf,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -inf, inf) & rt.reaches(step * g - 1 / (rt.exp(p) + 1)),
        lambda p, g, step: inf,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -inf, inf),
        _mirror_step_undecided_in_region_6,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _mobility_plain(p):
    exp_p = rt.exp(p)
    exp_p2 = rt.exp(-p)
    return exp_p + exp_p2 + 2, p * (exp_p - exp_p2)


def _mobility_reflected(p):
    exp_p = rt.exp(p)
    exp_p2 = rt.exp(-p)
    return (rt.exp(2 * p) + 2 * exp_p + 1) * exp_p2, p * (exp_p - exp_p2)


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, inf),
        _mobility_plain,
        wide=[_mobility_plain, _mobility_reflected],
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# simplex_constants, region 3: theta == 2
def _simplex_constants_value_where_theta_is_2(theta):
    exp = rt.exp(1)
    return exp / (1 + exp) - 0.5


# simplex_constants, region 4: theta == 3
def _simplex_constants_value_where_theta_is_3(theta):
    exp = rt.exp(0.5)
    total = 1 + exp
    power = total**2
    product = 0.5 * power * (exp / power - 2 * rt.exp(1) / total**3)
    return product * rt.exp(-0.5) + 1


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: theta == 0,
        lambda theta: 0.5,
    ),
    rt.Region(
        lambda theta: (theta == 1) | (theta == 4) | (theta == 5) | (theta == 6),
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == 2,
        _simplex_constants_value_where_theta_is_2,
    ),
    rt.Region(
        lambda theta: theta == 3,
        _simplex_constants_value_where_theta_is_3,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# response, region 1: (0 > level + theta - 0.5) & (level + theta > edge) & (level + theta + 0.5 > 0)
def _response_plain(theta, level, edge):
    total_theta_level = level + theta
    ratio_theta_level = (total_theta_level + 0.5) / (0.5 - total_theta_level)
    product_theta_level = 2 * total_theta_level
    product_theta_level2 = (product_theta_level - 1) * (product_theta_level + 1)
    return rt.log(ratio_theta_level), -4 * theta / product_theta_level2


def _response_solved_slope(x, edge):
    exp_x = rt.exp(x)
    total_x = exp_x + 1
    return exp_x / total_x - 0.5, exp_x / total_x**2


def _response_solved(theta, level, edge):
    total_theta_level = level + theta
    product_theta_level = 2 * total_theta_level
    product_theta_level2 = (product_theta_level - 1) * (product_theta_level + 1)
    return rt.solve(lambda x: _response_solved_slope(x, edge), total_theta_level, -inf, inf), -4 * theta / product_theta_level2


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (
            (0 > level + theta - 0.5) & (level + theta > edge) & (level + theta + 0.5 > 0)
        ),
        _response_plain,
        wide=[_response_plain, _response_solved],
    ),
    rt.Region(
        lambda theta, level, edge: level + theta <= edge,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: 0 >= level + theta + 0.5,
        lambda theta, level, edge: -inf,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta - 0.5 >= 0,
        lambda theta, level, edge: inf,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: (0 > level + theta - 0.5) & (level + theta > edge) & (level + theta + 0.5 > 0)
def _quick_response_form(theta, level, edge):
    total_theta_level = level + theta
    ratio_theta_level = (total_theta_level + 0.5) / (0.5 - total_theta_level)
    product_theta_level = 2 * total_theta_level
    product_theta_level2 = (product_theta_level - 1) * (product_theta_level + 1)
    return rt.log(ratio_theta_level), -4 / product_theta_level2


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (
            (0 > level + theta - 0.5) & (level + theta > edge) & (level + theta + 0.5 > 0)
        ),
        _quick_response_form,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta <= edge,
        lambda theta, level, edge: 0,
    ),
    rt.Region(
        lambda theta, level, edge: 0 >= level + theta + 0.5,
        lambda theta, level, edge: -inf,
    ),
    rt.Region(
        lambda theta, level, edge: level + theta - 0.5 >= 0,
        lambda theta, level, edge: inf,
    ),
    domain="the domain (-oo, oo)",
    ulps=inf,
    nonnegative=False,
)


def _lift_factored(p, edge):
    exp_p = rt.exp(p)
    total_p = exp_p + 1
    return 0.5 * rt.expm1(p) / total_p, p * exp_p / total_p**2


def _lift_reflected(p, edge):
    exp_p = rt.exp(p)
    return 1 / (rt.exp(-p) + 1) - 0.5, p * exp_p / (exp_p + 1)**2


def _lift_plain(p, edge):
    exp_p = rt.exp(p)
    total_p = exp_p + 1
    return exp_p / total_p - 0.5, p * exp_p / total_p**2


_LIFT = rt.Formula(
    "lift",
    ["p"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda p, edge: rt.inside(p, -inf, inf),
        _lift_factored,
        _lift_reflected,
        wide=[_lift_factored, _lift_reflected, _lift_plain],
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _tail_slope_plain(theta, g, edge):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + rt.ratio(1, 18446744073709551616)
    exp_theta2 = rt.exp(total_theta)
    gap_theta = exp_theta2 / (exp_theta2 + 1) - 0.5
    return gap_theta * exp_theta / total_theta, theta * gap_theta * exp_theta / total_theta


_TAIL_SLOPE = rt.Formula(
    "tail_slope",
    ["theta", "g"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, g, edge: g == 0,
        _tail_slope_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _tail_rate_plain(theta, g):
    exp_theta = rt.exp(theta)
    exp_theta2 = rt.exp(exp_theta)
    total_theta = exp_theta2 + 1
    ratio_theta = exp_theta * exp_theta2 / total_theta
    power_theta = total_theta**2
    exp_theta3 = rt.exp(2 * exp_theta)
    ratio_theta2 = exp_theta * exp_theta3 / power_theta
    exp_theta4 = rt.exp(2 * theta)
    total_theta2 = exp_theta4 * exp_theta2 / total_theta + ratio_theta
    ratio_theta3 = 2 * exp_theta4 * rt.exp(3 * exp_theta) / total_theta**3
    gap_theta = total_theta2 + ratio_theta3 - 3 * exp_theta4 * exp_theta3 / power_theta
    return ratio_theta - ratio_theta2, theta * (gap_theta - ratio_theta2)


_TAIL_RATE = rt.Formula(
    "tail_rate",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g: g == 0,
        _tail_rate_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _inverse_metric_slope_plain(p):
    exp_p = rt.exp(p)
    product_p = (exp_p + 1)**2 * rt.exp(-p)
    return 2 * exp_p + 2 - product_p, p * (product_p - 2)


_INVERSE_METRIC_SLOPE = rt.Formula(
    "inverse_metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, inf),
        _inverse_metric_slope_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _tangent_change_close_curvature(x):
    exp_x = rt.exp(x)
    return -x * exp_x / (exp_x + 1)**2


def _tangent_change_close(p, q):
    return rt.close_change(_tangent_change_close_curvature, p, q)


def _tangent_change_plain(p, q):
    exp_q = rt.exp(q)
    exp_p = rt.exp(p)
    gap_p_q = q * exp_q / (exp_q + 1) + rt.log1p(exp_p) - p * exp_p / (exp_p + 1)
    return gap_p_q - rt.log1p(exp_q)


def _tangent_change_reflected(p, q):
    exp_q = rt.exp(-q)
    exp_p = rt.exp(-p)
    gap_p_q = p + q / (exp_q + 1) + rt.log1p(exp_p) - p / (exp_p + 1)
    return gap_p_q - q - rt.log1p(exp_q)


_TANGENT_CHANGE = rt.Formula(
    "tangent_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _tangent_change_close,
        wide=[_tangent_change_plain, _tangent_change_reflected, _tangent_change_close],
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=False,
)


def _far_slope_change_plain(q):
    exp_q = rt.exp(q)
    return 1 - exp_q / (exp_q + 1)


_FAR_SLOPE_CHANGE = rt.Formula(
    "far_slope_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, -inf, inf) & (q > 0),
        _far_slope_change_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _far_tangent_change_plain(q):
    exp_q = rt.exp(q)
    total_q = exp_q + 1
    return q * exp_q / total_q - rt.log(total_q)


_FAR_TANGENT_CHANGE = rt.Formula(
    "far_tangent_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, -inf, inf) & (q > 0),
        _far_tangent_change_plain,
    ),
    domain="the domain (-oo, oo)",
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
_DECLARATION = "Potential('softplus', log(Add(exp(Symbol('x')), Integer(1))), domain={Symbol('x'): Interval(-oo, oo, true, true)}, params={})"

rt.register(__name__, rt.typed)
