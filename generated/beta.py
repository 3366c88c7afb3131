# Written by bregkit; do not edit. Digest of the lines below: 026fdd49cf1aef058629
# mypy: ignore-errors
"""beta: The beta divergence: Itakura–Saito at 0, Kullback–Leibler at 1, Euclidean at 2.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    x in [0, oo)
    beta in (-oo, oo)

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
PARAMETERS = ("beta",)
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
    p: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p) = Σ φ(pᵢ).

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _POTENTIAL.call(p, p, (beta,), axis, out, True)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p) = -F(p). With `from_logits`, each array stands for its `simplex_map`.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("entropy", {"p": p}, (beta,), axis, out, from_logits=from_logits)
            if from_logits
            else _ENTROPY.call(p, p, (beta,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SCORE.call(q, (beta,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy(
    p: ArrayLike, q: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`, each
    array stands for its `simplex_map`.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("cross_entropy", {"p": p, "q": q}, (beta,), axis, out, from_logits=from_logits)
            if from_logits
            else _CROSS_ENTROPY.call(p, q, (beta,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p: ArrayLike, q: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`,
    each array stands for its `simplex_map`.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("divergence", {"p": p, "q": q}, (beta,), axis, out, from_logits=from_logits)
            if from_logits
            else _DIVERGENCE.call(p, q, (beta,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p: ArrayLike, q: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With `from_logits`, each array stands for its `simplex_map`.
    With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p + sq).

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (beta,), axis, out, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _JENSEN_DIVERGENCE.call(p, q, (beta,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence(
    p: ArrayLike, q: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p[i]‖q[j]) at [i, j].

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _PAIRWISE_DIVERGENCE.call(p, q, (beta,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _MIRROR_MAP.call(p, p, (beta,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _INVERSE_MIRROR_MAP.call(theta, theta, (beta,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _CONJUGATE.call(theta, theta, (beta,), axis, out, True)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The diagonal of the Hessian ∇²F(p).

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _METRIC.call(p, p, (beta,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p: ArrayLike, g: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p, times g.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _NATURAL_GRADIENT.call(p, g, (beta,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _MAXIMISER.call(theta, theta, (beta,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p: ArrayLike, g: ArrayLike, /, step: ArrayLike, beta: ArrayLike,
    simplex: bool = False, *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _STEP.call(p, g, (beta, step), axis, out, simplex, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map(
    theta: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The p on the simplex that maximises ⟨θ, p⟩ - F(p). -inf masks an entry and entries of +inf
    share the mass. A fully masked row is an error, unless masked='zeros'.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("simplex_map", {"theta": theta}, (beta,), axis, out, masked, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map(
    theta: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The logarithm of `simplex_map`, also where that underflows; -inf where it is zero.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("log_simplex_map", {"theta": theta}, (beta,), axis, out, masked, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate(
    theta: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximum of ⟨θ, p⟩ - F(p) on the simplex.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("simplex_conjugate", {"theta": theta}, (beta,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def project(
    p: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The point p' of the simplex with the least D(p'‖p).

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("project", {"p": p}, (beta,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss(
    theta: ArrayLike, y: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("fenchel_young_loss", {"theta": theta, "y": y}, (beta,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss(
    theta: ArrayLike, labels: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """`fenchel_young_loss` at the corner of the simplex that each integer label names.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.call("label_loss", {"theta": theta, "labels": labels}, (beta,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def f_divergence(
    p: ArrayLike, q: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """Csiszár's divergence Σ qᵢ·d(pᵢ/qᵢ ‖ 1), for the divergence d of φ. p is the truth and q the
    belief. With `from_logits`, each array stands for its `simplex_map`.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("f_divergence", {"p": p, "q": q}, (beta,), axis, out, from_logits=from_logits)
            if from_logits
            else _RATIO.terms.call(p, q, (beta,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def potential_vjp(
    p: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `potential`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("potential", {"p": p, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def entropy_vjp(
    p: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("entropy", {"p": p, "v": v}, (beta,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("entropy", {"p": p, "v": v}, (beta,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("score", {"q": q, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("cross_entropy", {"p": p, "q": q, "v": v}, (beta,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("cross_entropy", {"p": p, "q": q, "v": v}, (beta,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("divergence", {"p": p, "q": q, "v": v}, (beta,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("divergence", {"p": p, "q": q, "v": v}, (beta,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (beta,), wanted, axis, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _VJP.call("jensen_divergence", {"p": p, "q": q, "v": v}, (beta,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `pairwise_divergence`'s result, the cotangents of each array and of
    each parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("pairwise_divergence", {"p": p, "q": q, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map_vjp(
    p: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_map", {"p": p, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `inverse_mirror_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("inverse_mirror_map", {"theta": theta, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `conjugate`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("conjugate", {"theta": theta, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def metric_vjp(
    p: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `metric`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("metric", {"p": p, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `natural_gradient`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("natural_gradient", {"p": p, "g": g, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def primal_vjp(
    theta: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `primal`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("primal", {"theta": theta, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, step: ArrayLike, beta: ArrayLike,
    simplex: bool = False, *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_step", {"p": p, "g": g, "v": v}, (beta, step), wanted, axis, simplex, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map_vjp(
    p: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_map`'s result, the cotangents of θ, where p is that result,
    and of each parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_map", {"p": p, "v": v}, (beta,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_simplex_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("log_simplex_map", {"theta": theta, "v": v}, (beta,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_conjugate`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_conjugate", {"theta": theta, "v": v}, (beta,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def project_vjp(
    p: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `project`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("project", {"p": p, "v": v}, (beta,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss_vjp(
    theta: ArrayLike, y: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `fenchel_young_loss`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("fenchel_young_loss", {"theta": theta, "y": y, "v": v}, (beta,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss_vjp(
    theta: ArrayLike, labels: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `label_loss`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.vjp("label_loss", {"theta": theta, "labels": labels, "v": v}, (beta,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def f_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, beta: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `f_divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-beta*x + beta + x**beta - 1)/(beta*(beta - 1))
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("f_divergence", {"p": p, "q": q, "v": v}, (beta,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("f_divergence", {"p": p, "q": q, "v": v}, (beta,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


# Tables and forms
#
# A form is named for its function and its method, and then for its region unless that is the first.
#   plain        the shortest way to write it
#   factored     as a product
#   expanded     as a sum
#   rebased      one term's exponential is taken out of each sum
#   reflected    as rebased, with another term, for the other tail
#   shifted      exp - 1 is expm1; in a whole row, the largest entry is first subtracted from all
#   reshifted    exp - 1 is expm1, about another term
#   logarithmic  (1 + u)^a is exp(a·log1p(u))
#   far          with one logarithm of a ratio for two logarithms
#   remainder    by exact rules for Taylor remainders, which do not cancel
#   ruled        by exact rules for differences, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   solved       by Newton's method in a bracket
#   limit        the value at an end of the domain or at a knot

_PARAMETERS = [
    rt.Parameter("beta", "(-oo, oo)", -1.7976931348623157e+308, 1.7976931348623157e+308),
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


# potential, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _potential_plain(p, beta):
    power_p_beta = rt.pow(p, beta)
    gap_beta = beta - 1
    return 1 / (beta * gap_beta) * (power_p_beta + gap_beta - beta * p), -1 / gap_beta * (p - power_p_beta)


def _potential_reshifted(p, beta):
    gap_beta = beta - 1
    gap_p_beta = gap_beta / p + rt.expm1(gap_beta * rt.log(p)) - gap_beta
    return 1 / (beta * gap_beta) * p * gap_p_beta, -1 / gap_beta * (p - rt.pow(p, beta))


def _potential_shifted(p, beta):
    gap_beta = beta - 1
    return 1 / (beta * gap_beta) * (rt.expm1(beta * rt.log(p)) + beta - beta * p), -1 / gap_beta * (p - rt.pow(p, beta))


def _potential_reflected(p, beta):
    gap_beta = beta - 1
    power_p_beta = rt.pow(p, gap_beta)
    return 1 / (beta * gap_beta) * p * (gap_beta / p + power_p_beta - beta), -1 / gap_beta * (p - power_p_beta * p)


# potential, region 2: (beta == 0) & inside(p, 0, inf)
def _potential_plain_where_beta_is_0(p, beta):
    return p - rt.log(p) - 1, p - 1


# potential, region 3: (beta == 1) & inside(p, 0, inf)
def _potential_plain_where_beta_is_1(p, beta):
    product_p = p * rt.log(p)
    return product_p + 1 - p, product_p


# potential, region 5: (p == 0) & ((beta > 0) & (beta < 1) | (beta > 1))
def _potential_limit_where_p_is_0(p, beta):
    return 1 / beta


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _potential_plain,
        _potential_reshifted,
        _potential_shifted,
        wide=[_potential_plain, _potential_reshifted, _potential_shifted, _potential_reflected],
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _potential_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & rt.inside(p, 0, inf),
        _potential_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta <= 0),
        lambda p, beta: inf,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & ((beta > 0) & (beta < 1) | (beta > 1)),
        _potential_limit_where_p_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & (p == 0),
        lambda p, beta: 1,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# mirror_map, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _mirror_map_rebased(p, beta):
    gap_beta = beta - 1
    power_p_beta = rt.pow(p, gap_beta)
    return -1 / gap_beta * (1 - power_p_beta), power_p_beta


def _mirror_map_shifted(p, beta):
    gap_beta = beta - 1
    return 1 / gap_beta * rt.expm1(gap_beta * rt.log(p)), rt.pow(p, gap_beta)


def _mirror_map_plain(p, beta):
    power_p_beta = rt.pow(p, beta)
    return -1 / (beta - 1) * (p - power_p_beta) / p, power_p_beta / p


def _mirror_map_reflected(p, beta):
    power_p_beta = rt.pow(p, beta)
    product_p_beta = -1 / (beta - 1) * power_p_beta * (rt.pow(p, 1 - beta) - 1)
    return product_p_beta / p, power_p_beta / p


# mirror_map, region 2: (beta == 0) & inside(p, 0, inf)
def _mirror_map_plain_where_beta_is_0(p, beta):
    ratio_p = 1 / p
    return 1 - ratio_p, ratio_p


# mirror_map, region 3: (beta == 1) & inside(p, 0, inf)
def _mirror_map_plain_where_beta_is_1(p, beta):
    return rt.log(p), 1


# mirror_map, region 5: (p == 0) & (beta > 1)
def _mirror_map_limit_where_p_is_0_beta_above_1(p, beta):
    return -1 / (beta - 1)


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _mirror_map_rebased,
        _mirror_map_shifted,
        wide=[_mirror_map_rebased, _mirror_map_shifted, _mirror_map_plain, _mirror_map_reflected],
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _mirror_map_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & rt.inside(p, 0, inf),
        _mirror_map_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta <= 1),
        lambda p, beta: -inf,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta > 1),
        _mirror_map_limit_where_p_is_0_beta_above_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _metric_plain(p, beta):
    gap_beta = beta - 2
    power_p_beta = rt.pow(p, gap_beta)
    return power_p_beta, gap_beta * power_p_beta


# metric, region 2: (beta == 0) & inside(p, 0, inf)
def _metric_plain_where_beta_is_0(p, beta):
    power_p = p**2
    return 1 / power_p, -2 / power_p


# metric, region 3: (beta == 1) & inside(p, 0, inf)
def _metric_plain_where_beta_is_1(p, beta):
    return 1 / p, -1 / p


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _metric_plain,
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _metric_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & rt.inside(p, 0, inf),
        _metric_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta < 2),
        lambda p, beta: inf,
    ),
    rt.Region(
        lambda p, beta: (beta == 2) & (p == 0),
        lambda p, beta: 1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta > 2),
        lambda p, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _divergence_remainder(p, q, beta):
    return rt.power_remainder(p, q, beta)


def _divergence_close_curvature(x, beta):
    return rt.pow(x, beta - 2)


def _divergence_close(p, q, beta):
    return rt.close_divergence(lambda x: _divergence_close_curvature(x, beta), p, q)


def _divergence_plain(p, q, beta):
    gap_beta = beta - 1
    ratio_beta = 1 / (beta * gap_beta)
    power_q_beta = rt.pow(q, gap_beta)
    gap_p_q = ratio_beta * rt.pow(p, beta) - 1 / gap_beta * power_q_beta * (p - q)
    return gap_p_q - ratio_beta * power_q_beta * q


def _divergence_reflected(p, q, beta):
    power_q_beta = rt.pow(q, beta)
    gap_beta = beta - 1
    ratio_beta = 1 / (beta * gap_beta)
    product_p_beta = ratio_beta * p * (gap_beta / p + rt.pow(p, gap_beta) - beta)
    total_p_q = 1 / gap_beta * (q - power_q_beta) * (p - q) / q + product_p_beta
    product_q_beta = ratio_beta * q * (gap_beta / q + power_q_beta / q - beta)
    return total_p_q - product_q_beta


# divergence, region 2: (beta == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _divergence_remainder_where_beta_is_0(p, q, beta):
    return rt.log_remainder(p, q)


def _divergence_close_where_beta_is_0_curvature(x, beta):
    return 1 / x**2


def _divergence_close_where_beta_is_0(p, q, beta):
    return rt.close_divergence(lambda x: _divergence_close_where_beta_is_0_curvature(x, beta), p, q)


def _divergence_plain_where_beta_is_0(p, q, beta):
    return rt.log(q) + (p - q) / q - rt.log(p)


# divergence, region 3: (beta == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _divergence_remainder_where_beta_is_1(p, q, beta):
    return rt.xlogx_remainder(p, q)


def _divergence_close_where_beta_is_1_curvature(x, beta):
    return 1 / x


def _divergence_close_where_beta_is_1(p, q, beta):
    return rt.close_divergence(lambda x: _divergence_close_where_beta_is_1_curvature(x, beta), p, q)


def _divergence_plain_where_beta_is_1(p, q, beta):
    log_q = rt.log(q)
    return p * rt.log(p) - q * log_q - (log_q + 1) * (p - q)


# divergence, region 5: (p == 0) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1))
def _divergence_plain_where_p_is_0(p, q, beta):
    return 1 / beta * rt.pow(q, beta)


# divergence, region 7: (q == 0) & inside(p, 0, inf) & (beta > 1)
def _divergence_plain_where_q_is_0_beta_above_1(p, q, beta):
    return 1 / (beta * (beta - 1)) * rt.pow(p, beta)


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _divergence_remainder,
        _divergence_close,
        wide=[_divergence_plain, _divergence_reflected, _divergence_close],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _divergence_remainder_where_beta_is_0,
        _divergence_close_where_beta_is_0,
        wide=[_divergence_plain_where_beta_is_0, _divergence_close_where_beta_is_0],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _divergence_remainder_where_beta_is_1,
        _divergence_close_where_beta_is_1,
        wide=[_divergence_plain_where_beta_is_1, _divergence_close_where_beta_is_1],
    ),
    rt.Region(
        lambda p, q, beta: (
            (p == 0) & rt.inside(q, 0, inf) & (beta <= 0)
            | (q == 0) & rt.inside(p, 0, inf) & (beta <= 1)
        ),
        lambda p, q, beta: inf,
    ),
    rt.Region(
        lambda p, q, beta: (
            (p == 0) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1))
        ),
        _divergence_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & (p == 0) & rt.inside(q, 0, inf),
        lambda p, q, beta: q,
    ),
    rt.Region(
        lambda p, q, beta: (q == 0) & rt.inside(p, 0, inf) & (beta > 1),
        _divergence_plain_where_q_is_0_beta_above_1,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & (q == 0),
        lambda p, q, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=True,
)


# jensen_divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta <
#     0))
def _jensen_divergence_remainder(p, q, beta):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    power_remainder_p_q = rt.power_remainder(p, product_p_q, beta, 0.5 * gap_p_q)
    power_remainder_p_q2 = rt.power_remainder(q, product_p_q, beta, -0.5 * gap_p_q)
    return 0.5 * (power_remainder_p_q + power_remainder_p_q2)


def _jensen_divergence_close_curvature(x, beta):
    return rt.pow(x, beta - 2)


def _jensen_divergence_close(p, q, beta):
    return rt.close_jensen(lambda x: _jensen_divergence_close_curvature(x, beta), p, q)


def _jensen_divergence_plain(p, q, beta):
    ratio_beta = 1 / (beta * (beta - 1))
    total_p_q = ratio_beta * rt.pow(p, beta) + ratio_beta * rt.pow(q, beta)
    return 0.5 * total_p_q - ratio_beta * rt.pow(0.5 * (p + q), beta)


def _jensen_divergence_reflected(p, q, beta):
    gap_beta = beta - 1
    ratio_beta = 1 / (beta * gap_beta)
    product_p_beta = ratio_beta * p * (gap_beta / p + rt.pow(p, gap_beta) - beta)
    product_q_beta = ratio_beta * q * (gap_beta / q + rt.pow(q, gap_beta) - beta)
    product_p_q = 0.5 * (p + q)
    total_p_q = gap_beta / product_p_q + rt.pow(product_p_q, gap_beta)
    return 0.5 * (product_p_beta + product_q_beta) - ratio_beta * (total_p_q - beta) * product_p_q


# jensen_divergence, region 2: (beta == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _jensen_divergence_remainder_where_beta_is_0(p, q, beta):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    total_p_q = rt.log_remainder(p, product_p_q, 0.5 * gap_p_q) + rt.log_remainder(q, product_p_q, -0.5 * gap_p_q)
    return 0.5 * total_p_q


def _jensen_divergence_close_where_beta_is_0_curvature(x, beta):
    return 1 / x**2


def _jensen_divergence_close_where_beta_is_0(p, q, beta):
    return rt.close_jensen(lambda x: _jensen_divergence_close_where_beta_is_0_curvature(x, beta), p, q)


def _jensen_divergence_plain_where_beta_is_0(p, q, beta):
    return 0.5 * (-rt.log(p) - rt.log(q)) + rt.log(0.5 * (p + q))


# jensen_divergence, region 3: (beta == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _jensen_divergence_remainder_where_beta_is_1(p, q, beta):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    xlogx_remainder_p_q = rt.xlogx_remainder(p, product_p_q, 0.5 * gap_p_q)
    xlogx_remainder_p_q2 = rt.xlogx_remainder(q, product_p_q, -0.5 * gap_p_q)
    return 0.5 * (xlogx_remainder_p_q + xlogx_remainder_p_q2)


def _jensen_divergence_close_where_beta_is_1_curvature(x, beta):
    return 1 / x


def _jensen_divergence_close_where_beta_is_1(p, q, beta):
    return rt.close_jensen(lambda x: _jensen_divergence_close_where_beta_is_1_curvature(x, beta), p, q)


def _jensen_divergence_plain_where_beta_is_1(p, q, beta):
    product_p_q = 0.5 * (p + q)
    return 0.5 * (p * rt.log(p) + q * rt.log(q)) - product_p_q * rt.log(product_p_q)


# jensen_divergence, region 5: (p == 0) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1))
def _jensen_divergence_plain_where_p_is_0(p, q, beta):
    ratio_beta = 0.5 * rt.pow(2, -beta) * (rt.pow(2, beta) - 2) / (beta * (beta - 1))
    return ratio_beta * rt.pow(q, beta)


# jensen_divergence, region 6: (beta == 1) & (p == 0) & inside(q, 0, inf)
def _jensen_divergence_plain_where_beta_is_1_p_is_0(p, q, beta):
    return 0.5 * rt.log(2) * q


# jensen_divergence, region 7: (q == 0) & inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1))
def _jensen_divergence_plain_where_q_is_0(p, q, beta):
    ratio_beta = 0.5 * rt.pow(2, -beta) * (rt.pow(2, beta) - 2) / (beta * (beta - 1))
    return ratio_beta * rt.pow(p, beta)


# jensen_divergence, region 8: (beta == 1) & (q == 0) & inside(p, 0, inf)
def _jensen_divergence_plain_where_beta_is_1_q_is_0(p, q, beta):
    return 0.5 * rt.log(2) * p


_JENSEN_DIVERGENCE = rt.Formula(
    "jensen_divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _jensen_divergence_remainder,
        _jensen_divergence_close,
        wide=[_jensen_divergence_plain, _jensen_divergence_reflected, _jensen_divergence_close],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _jensen_divergence_remainder_where_beta_is_0,
        _jensen_divergence_close_where_beta_is_0,
        wide=[_jensen_divergence_plain_where_beta_is_0, _jensen_divergence_close_where_beta_is_0],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _jensen_divergence_remainder_where_beta_is_1,
        _jensen_divergence_close_where_beta_is_1,
        wide=[_jensen_divergence_plain_where_beta_is_1, _jensen_divergence_close_where_beta_is_1],
    ),
    rt.Region(
        lambda p, q, beta: (
            (beta <= 0) & ((p == 0) & rt.inside(q, 0, inf)
            | (q == 0) & rt.inside(p, 0, inf))
        ),
        lambda p, q, beta: inf,
    ),
    rt.Region(
        lambda p, q, beta: (
            (p == 0) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1))
        ),
        _jensen_divergence_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & (p == 0) & rt.inside(q, 0, inf),
        _jensen_divergence_plain_where_beta_is_1_p_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (
            (q == 0) & rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1))
        ),
        _jensen_divergence_plain_where_q_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & (q == 0) & rt.inside(p, 0, inf),
        _jensen_divergence_plain_where_beta_is_1_q_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & (q == 0),
        lambda p, q, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=True,
)


# cross_entropy, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _cross_entropy_rebased(p, q, beta):
    gap_beta = beta - 1
    power_q_beta = rt.pow(q, gap_beta)
    ratio_beta = 1 / gap_beta
    product_q_beta = power_q_beta * q
    product_q_beta2 = 1 / (beta * gap_beta) * (product_q_beta + gap_beta - beta * q)
    return ratio_beta * (1 - power_q_beta) * (p - q) - product_q_beta2, ratio_beta * p * (q - product_q_beta) / q, power_q_beta * (q - p)


def _cross_entropy_shifted(p, q, beta):
    log_q = rt.log(q)
    gap_beta = beta - 1
    product_p_q = -1 / gap_beta * (p - q) * rt.expm1(gap_beta * log_q)
    product_q_beta = 1 / (beta * gap_beta) * (rt.expm1(beta * log_q) + beta - beta * q)
    power_q_beta = rt.pow(q, beta)
    return product_p_q - product_q_beta, 1 / gap_beta * p * (q - power_q_beta) / q, power_q_beta * (q - p) / q


def _cross_entropy_expanded(p, q, beta):
    gap_beta = beta - 1
    ratio_beta = 1 / gap_beta
    product_p_beta = ratio_beta * p
    power_q_beta = rt.pow(q, beta)
    gap_beta2 = ratio_beta - 1 / (beta * gap_beta)
    gap_p_q = product_p_beta + gap_beta2 * power_q_beta - product_p_beta * power_q_beta / q
    return gap_p_q - gap_beta2, product_p_beta * (q - power_q_beta) / q, power_q_beta * (q - p) / q


def _cross_entropy_plain(p, q, beta):
    power_q_beta = rt.pow(q, beta)
    gap_q_beta = q - power_q_beta
    gap_beta = beta - 1
    ratio_beta = 1 / gap_beta
    product_q_beta = 1 / (beta * gap_beta) * (power_q_beta + gap_beta - beta * q)
    return ratio_beta * (p - q) * gap_q_beta / q - product_q_beta, ratio_beta * p * gap_q_beta / q, power_q_beta * (q - p) / q


def _cross_entropy_reflected(p, q, beta):
    gap_beta = beta - 1
    power_q_beta = rt.pow(q, gap_beta)
    power_q_beta2 = rt.pow(q, 1 - beta)
    ratio_beta = 1 / gap_beta
    product_q_beta = 1 / (beta * gap_beta) * power_q_beta2 * q * (gap_beta / q + power_q_beta - beta)
    gap_p_q = ratio_beta * (p - q) * (power_q_beta2 - 1) - product_q_beta
    return power_q_beta * gap_p_q, ratio_beta * p * (q - power_q_beta * q) / q, power_q_beta * (q - p)


# cross_entropy, region 2: (beta == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _cross_entropy_plain_where_beta_is_0(p, q, beta):
    ratio_p_q = p / q
    return ratio_p_q + rt.log(q) - p, p * (1 / q - 1), 1 - ratio_p_q


# cross_entropy, region 3: (beta == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _cross_entropy_plain_where_beta_is_1(p, q, beta):
    log_q = rt.log(q)
    return q - p * log_q - 1, -p * log_q, q - p


# cross_entropy, region 4: (p == 0) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _cross_entropy_plain_where_p_is_0(p, q, beta):
    power_q_beta = rt.pow(q, beta)
    return 1 / beta * (power_q_beta - 1), power_q_beta


def _cross_entropy_shifted_where_p_is_0(p, q, beta):
    return 1 / beta * rt.expm1(beta * rt.log(q)), rt.pow(q, beta)


def _cross_entropy_reflected_where_p_is_0(p, q, beta):
    power_q_beta = rt.pow(q, beta)
    return 1 / beta * power_q_beta * (1 - rt.pow(q, -beta)), power_q_beta


# cross_entropy, region 5: (beta == 0) & (p == 0) & inside(q, 0, inf)
def _cross_entropy_plain_where_beta_is_0_p_is_0(p, q, beta):
    return rt.log(q), 1


# cross_entropy, region 6: (beta == 1) & (p == 0) & inside(q, 0, inf)
def _cross_entropy_plain_where_beta_is_1_p_is_0(p, q, beta):
    return q - 1, q


# cross_entropy, region 8: (q == 0) & inside(p, 0, inf) & (beta > 1)
def _cross_entropy_plain_where_q_is_0_beta_above_1(p, q, beta):
    product_p_beta = 1 / (beta - 1) * p
    return product_p_beta - 1 / beta, product_p_beta


# cross_entropy, region 10: (p == 0) & (q == 0) & ((beta > 0) & (beta < 1) | (beta > 1))
def _cross_entropy_limit_where_p_is_0_q_is_0(p, q, beta):
    return -1 / beta


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _cross_entropy_rebased,
        _cross_entropy_shifted,
        _cross_entropy_expanded,
        wide=[_cross_entropy_rebased, _cross_entropy_shifted, _cross_entropy_expanded, _cross_entropy_plain, _cross_entropy_reflected],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, q, beta: (
            (p == 0) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _cross_entropy_plain_where_p_is_0,
        _cross_entropy_shifted_where_p_is_0,
        wide=[_cross_entropy_plain_where_p_is_0, _cross_entropy_shifted_where_p_is_0, _cross_entropy_reflected_where_p_is_0],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 0) & (p == 0) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_beta_is_0_p_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & (p == 0) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_beta_is_1_p_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (q == 0) & rt.inside(p, 0, inf) & (beta <= 1),
        lambda p, q, beta: inf,
    ),
    rt.Region(
        lambda p, q, beta: (q == 0) & rt.inside(p, 0, inf) & (beta > 1),
        _cross_entropy_plain_where_q_is_0_beta_above_1,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & (q == 0) & (beta <= 0),
        lambda p, q, beta: -inf,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & (q == 0) & ((beta > 0) & (beta < 1) | (beta > 1)),
        _cross_entropy_limit_where_p_is_0_q_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & (p == 0) & (q == 0),
        lambda p, q, beta: -1,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# own_score, region 1: inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _own_score_expanded(q, beta):
    power_q_beta = rt.pow(q, beta)
    gap_beta = beta - 1
    ratio_beta = 1 / (beta * gap_beta)
    ratio_beta2 = 1 / gap_beta
    total_q_beta = (ratio_beta - ratio_beta2) * power_q_beta + ratio_beta2 * power_q_beta / q
    return total_q_beta - ratio_beta, -power_q_beta * (q - 1) / q


def _own_score_plain(q, beta):
    power_q_beta = rt.pow(q, beta)
    gap_beta = beta - 1
    product_q_beta = 1 / (beta * gap_beta) * (power_q_beta + gap_beta - beta * q)
    return product_q_beta - 1 / gap_beta * (1 - q) * (q - power_q_beta) / q, -power_q_beta * (q - 1) / q


def _own_score_reflected(q, beta):
    gap_beta = beta - 1
    power_q_beta = rt.pow(q, gap_beta)
    power_q_beta2 = rt.pow(q, 2 - beta)
    product_q_beta = 1 / (beta * gap_beta) * power_q_beta2 * (gap_beta / q + power_q_beta - beta)
    gap_q_beta = product_q_beta - 1 / gap_beta * (1 - q) * (power_q_beta2 / q - 1)
    return power_q_beta * gap_q_beta, -power_q_beta * (q - 1)


# own_score, region 2: (beta == 0) & inside(q, 0, inf)
def _own_score_factored_where_beta_is_0(q, beta):
    return -(q * rt.log(q) + 1 - q) / q, 1 / q - 1


def _own_score_plain_where_beta_is_0(q, beta):
    ratio_q = 1 / q
    return 1 - rt.log(q) - ratio_q, ratio_q - 1


# own_score, region 3: (beta == 1) & inside(q, 0, inf)
def _own_score_plain_where_beta_is_1(q, beta):
    return rt.log(q) + 1 - q, 1 - q


# own_score, region 5: (q == 0) & (beta > 1)
def _own_score_limit_where_q_is_0_beta_above_1(q, beta):
    return 1 / beta - 1 / (beta - 1)


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _own_score_expanded,
        wide=[_own_score_expanded, _own_score_plain, _own_score_reflected],
    ),
    rt.Region(
        lambda q, beta: (beta == 0) & rt.inside(q, 0, inf),
        _own_score_factored_where_beta_is_0,
        wide=[_own_score_factored_where_beta_is_0, _own_score_plain_where_beta_is_0],
    ),
    rt.Region(
        lambda q, beta: (beta == 1) & rt.inside(q, 0, inf),
        _own_score_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda q, beta: (q == 0) & (beta <= 1),
        lambda q, beta: -inf,
    ),
    rt.Region(
        lambda q, beta: (q == 0) & (beta > 1),
        _own_score_limit_where_q_is_0_beta_above_1,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# others_score, region 1: inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _others_score_plain(q, beta):
    power_q_beta = rt.pow(q, beta)
    return -1 / beta * (power_q_beta - 1), -power_q_beta


def _others_score_shifted(q, beta):
    return -1 / beta * rt.expm1(beta * rt.log(q)), -rt.pow(q, beta)


def _others_score_reflected(q, beta):
    power_q_beta = rt.pow(q, beta)
    return -1 / beta * power_q_beta * (1 - rt.pow(q, -beta)), -power_q_beta


# others_score, region 2: (beta == 0) & inside(q, 0, inf)
def _others_score_plain_where_beta_is_0(q, beta):
    return -rt.log(q), -1


# others_score, region 3: (beta == 1) & inside(q, 0, inf)
def _others_score_plain_where_beta_is_1(q, beta):
    return 1 - q, -q


# others_score, region 5: (q == 0) & ((beta > 0) & (beta < 1) | (beta > 1))
def _others_score_limit_where_q_is_0(q, beta):
    return 1 / beta


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _others_score_plain,
        _others_score_shifted,
        wide=[_others_score_plain, _others_score_shifted, _others_score_reflected],
    ),
    rt.Region(
        lambda q, beta: (beta == 0) & rt.inside(q, 0, inf),
        _others_score_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda q, beta: (beta == 1) & rt.inside(q, 0, inf),
        _others_score_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda q, beta: (q == 0) & (beta <= 0),
        lambda q, beta: inf,
    ),
    rt.Region(
        lambda q, beta: (q == 0) & ((beta > 0) & (beta < 1) | (beta > 1)),
        _others_score_limit_where_q_is_0,
    ),
    rt.Region(
        lambda q, beta: (beta == 1) & (q == 0),
        lambda q, beta: 1,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# slope_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _slope_change_expanded_ruled(p, q, beta):
    gap_beta = beta - 1
    return 1 / gap_beta * rt.pow(q, gap_beta) * rt.expm1(gap_beta * rt.log_ratio(p, q))


def _slope_change_expanded(p, q, beta):
    gap_beta = beta - 1
    ratio_beta = 1 / gap_beta
    return ratio_beta * rt.pow(p, gap_beta) - ratio_beta * rt.pow(q, gap_beta)


def _slope_change_ruled(p, q, beta):
    gap_p_q = p - q
    power_q_beta = rt.pow(q, beta)
    product_p_q = power_q_beta * rt.expm1(beta * rt.log_ratio(p, q))
    gap_p_q2 = (gap_p_q - product_p_q) / p - (q - power_q_beta) * gap_p_q / (p * q)
    return -1 / (beta - 1) * gap_p_q2


def _slope_change_close_curvature(x, beta):
    return rt.pow(x, beta - 2)


def _slope_change_close(p, q, beta):
    return rt.close_change(lambda x: _slope_change_close_curvature(x, beta), p, q)


def _slope_change_plain(p, q, beta):
    ratio_beta = 1 / (beta - 1)
    return ratio_beta * (q - rt.pow(q, beta)) / q - ratio_beta * (p - rt.pow(p, beta)) / p


def _slope_change_reflected(p, q, beta):
    gap_beta = 1 - beta
    ratio_beta = 1 / (beta - 1)
    product_q_beta = ratio_beta * rt.pow(q, beta) * (rt.pow(q, gap_beta) - 1)
    product_p_beta = ratio_beta * rt.pow(p, beta) * (rt.pow(p, gap_beta) - 1)
    return product_q_beta / q - product_p_beta / p


# slope_change, region 2: (beta == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _slope_change_ruled_where_beta_is_0(p, q, beta):
    return (p - q) / (p * q)


def _slope_change_close_where_beta_is_0_curvature(x, beta):
    return 1 / x**2


def _slope_change_close_where_beta_is_0(p, q, beta):
    return rt.close_change(lambda x: _slope_change_close_where_beta_is_0_curvature(x, beta), p, q)


def _slope_change_plain_where_beta_is_0(p, q, beta):
    return 1 / q - 1 / p


# slope_change, region 3: (beta == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _slope_change_ruled_where_beta_is_1(p, q, beta):
    return rt.log_ratio(p, q)


def _slope_change_close_where_beta_is_1_curvature(x, beta):
    return 1 / x


def _slope_change_close_where_beta_is_1(p, q, beta):
    return rt.close_change(lambda x: _slope_change_close_where_beta_is_1_curvature(x, beta), p, q)


def _slope_change_plain_where_beta_is_1(p, q, beta):
    return rt.log(p) - rt.log(q)


# slope_change, region 5: (p == 0) & inside(q, 0, inf) & (beta > 1)
def _slope_change_plain_where_p_is_0_beta_above_1(p, q, beta):
    gap_beta = beta - 1
    return -1 / gap_beta * rt.pow(q, gap_beta)


# slope_change, region 7: (q == 0) & inside(p, 0, inf) & (beta > 1)
def _slope_change_plain_where_q_is_0_beta_above_1(p, q, beta):
    gap_beta = beta - 1
    return 1 / gap_beta * rt.pow(p, gap_beta)


_SLOPE_CHANGE = rt.Formula(
    "slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _slope_change_expanded_ruled,
        _slope_change_expanded,
        _slope_change_ruled,
        _slope_change_close,
        wide=[_slope_change_expanded, _slope_change_plain, _slope_change_reflected, _slope_change_close],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _slope_change_ruled_where_beta_is_0,
        _slope_change_close_where_beta_is_0,
        wide=[_slope_change_ruled_where_beta_is_0, _slope_change_plain_where_beta_is_0, _slope_change_close_where_beta_is_0],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _slope_change_ruled_where_beta_is_1,
        _slope_change_close_where_beta_is_1,
        wide=[_slope_change_plain_where_beta_is_1, _slope_change_close_where_beta_is_1],
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & rt.inside(q, 0, inf) & (beta <= 1),
        lambda p, q, beta: -inf,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & rt.inside(q, 0, inf) & (beta > 1),
        _slope_change_plain_where_p_is_0_beta_above_1,
    ),
    rt.Region(
        lambda p, q, beta: (q == 0) & rt.inside(p, 0, inf) & (beta <= 1),
        lambda p, q, beta: inf,
    ),
    rt.Region(
        lambda p, q, beta: (q == 0) & rt.inside(p, 0, inf) & (beta > 1),
        _slope_change_plain_where_q_is_0_beta_above_1,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & (q == 0),
        lambda p, q, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# half_slope_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta <
#     0))
def _half_slope_change_expanded_ruled(p, q, beta):
    product_p_q = 0.5 * (p + q)
    gap_beta = beta - 1
    product_p_q2 = gap_beta * rt.log_ratio(p, product_p_q, 0.5 * (p - q))
    return 1 / gap_beta * rt.expm1(product_p_q2) * rt.pow(product_p_q, gap_beta)


def _half_slope_change_close_curvature(x, beta):
    return rt.pow(x, beta - 2)


def _half_slope_change_close(p, q, beta):
    return rt.close_half_change(lambda x: _half_slope_change_close_curvature(x, beta), p, q)


def _half_slope_change_plain(p, q, beta):
    product_p_q = 0.5 * (p + q)
    ratio_beta = 1 / (beta - 1)
    product_p_q2 = ratio_beta * (product_p_q - rt.pow(product_p_q, beta))
    return product_p_q2 / product_p_q - ratio_beta * (p - rt.pow(p, beta)) / p


def _half_slope_change_reflected(p, q, beta):
    product_p_q = 0.5 * (p + q)
    gap_beta = 1 - beta
    ratio_beta = 1 / (beta - 1)
    product_p_q2 = ratio_beta * (rt.pow(product_p_q, gap_beta) - 1) * rt.pow(product_p_q, beta)
    product_p_beta = ratio_beta * rt.pow(p, beta) * (rt.pow(p, gap_beta) - 1)
    return product_p_q2 / product_p_q - product_p_beta / p


# half_slope_change, region 2: (beta == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _half_slope_change_ruled_where_beta_is_0(p, q, beta):
    return 0.5 * (p - q) / (p * (0.5 * (p + q)))


def _half_slope_change_close_where_beta_is_0_curvature(x, beta):
    return 1 / x**2


def _half_slope_change_close_where_beta_is_0(p, q, beta):
    return rt.close_half_change(lambda x: _half_slope_change_close_where_beta_is_0_curvature(x, beta), p, q)


def _half_slope_change_plain_where_beta_is_0(p, q, beta):
    return 1 / (0.5 * (p + q)) - 1 / p


# half_slope_change, region 3: (beta == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _half_slope_change_ruled_where_beta_is_1(p, q, beta):
    return rt.log_ratio(p, 0.5 * (p + q), 0.5 * (p - q))


def _half_slope_change_close_where_beta_is_1_curvature(x, beta):
    return 1 / x


def _half_slope_change_close_where_beta_is_1(p, q, beta):
    return rt.close_half_change(lambda x: _half_slope_change_close_where_beta_is_1_curvature(x, beta), p, q)


def _half_slope_change_plain_where_beta_is_1(p, q, beta):
    return rt.log(p) - rt.log(0.5 * (p + q))


# half_slope_change, region 5: (p == 0) & inside(q, 0, inf) & (beta > 1)
def _half_slope_change_plain_where_p_is_0_beta_above_1(p, q, beta):
    gap_beta = beta - 1
    return -2 * rt.pow(2, -beta) / gap_beta * rt.pow(q, gap_beta)


# half_slope_change, region 6: (q == 0) & inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _half_slope_change_plain_where_q_is_0(p, q, beta):
    gap_beta = beta - 1
    ratio_beta = rt.pow(2, -beta) * (rt.pow(2, beta) - 2) / gap_beta
    return ratio_beta * rt.pow(p, gap_beta)


# half_slope_change, region 7: (beta == 0) & (q == 0) & inside(p, 0, inf)
def _half_slope_change_plain_where_beta_is_0_q_is_0(p, q, beta):
    return 1 / p


# half_slope_change, region 8: (beta == 1) & (q == 0) & inside(p, 0, inf)
def _half_slope_change_plain_where_beta_is_1_q_is_0(p, q, beta):
    return rt.log(2)


_HALF_SLOPE_CHANGE = rt.Formula(
    "half_slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _half_slope_change_expanded_ruled,
        _half_slope_change_close,
        wide=[_half_slope_change_plain, _half_slope_change_reflected, _half_slope_change_close],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _half_slope_change_ruled_where_beta_is_0,
        _half_slope_change_close_where_beta_is_0,
        wide=[_half_slope_change_ruled_where_beta_is_0, _half_slope_change_plain_where_beta_is_0, _half_slope_change_close_where_beta_is_0],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _half_slope_change_ruled_where_beta_is_1,
        _half_slope_change_close_where_beta_is_1,
        wide=[_half_slope_change_plain_where_beta_is_1, _half_slope_change_close_where_beta_is_1],
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & rt.inside(q, 0, inf) & (beta <= 1),
        lambda p, q, beta: -inf,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & rt.inside(q, 0, inf) & (beta > 1),
        _half_slope_change_plain_where_p_is_0_beta_above_1,
    ),
    rt.Region(
        lambda p, q, beta: (
            (q == 0) & rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _half_slope_change_plain_where_q_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 0) & (q == 0) & rt.inside(p, 0, inf),
        _half_slope_change_plain_where_beta_is_0_q_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & (q == 0) & rt.inside(p, 0, inf),
        _half_slope_change_plain_where_beta_is_1_q_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & (q == 0),
        lambda p, q, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# tangent_slope, region 1: inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _tangent_slope_plain(q, p, beta):
    gap_beta = beta - 2
    power_q_beta = rt.pow(q, gap_beta)
    gap_q_p = q - p
    return power_q_beta * gap_q_p, gap_beta * power_q_beta * gap_q_p


# tangent_slope, region 2: (beta == 0) & inside(q, 0, inf)
def _tangent_slope_plain_where_beta_is_0(q, p, beta):
    power_q = q**2
    gap_q_p = q - p
    return 1 / power_q * gap_q_p, -2 / power_q * gap_q_p


# tangent_slope, region 3: (beta == 1) & inside(q, 0, inf)
def _tangent_slope_plain_where_beta_is_1(q, p, beta):
    gap_q_p = q - p
    return 1 / q * gap_q_p, -1 / q * gap_q_p


# tangent_slope, region 7: (beta == 2) & (q == 0)
def _tangent_slope_limit_where_beta_is_2_q_is_0(q, p, beta):
    return 1 * (q - p)


# tangent_slope, region 8: (q == 0) & (beta > 2)
def _tangent_slope_limit_where_q_is_0_beta_above_2(q, p, beta):
    return 0 * (q - p)


_TANGENT_SLOPE = rt.Formula(
    "tangent_slope",
    ["q", "p"],
    _PARAMETERS,
    rt.Region(
        lambda q, p, beta: (
            rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _tangent_slope_plain,
    ),
    rt.Region(
        lambda q, p, beta: (beta == 0) & rt.inside(q, 0, inf),
        _tangent_slope_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda q, p, beta: (beta == 1) & rt.inside(q, 0, inf),
        _tangent_slope_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda q, p, beta: (q == 0) & (q > p) & (beta < 2),
        lambda q, p, beta: inf,
    ),
    rt.Region(
        lambda q, p, beta: (q == 0) & (beta < 2) & (q < p),
        lambda q, p, beta: -inf,
    ),
    rt.Region(
        lambda q, p, beta: (q == 0) & (q == p) & (beta < 2),
        lambda q, p, beta: 0,
    ),
    rt.Region(
        lambda q, p, beta: (beta == 2) & (q == 0),
        _tangent_slope_limit_where_beta_is_2_q_is_0,
    ),
    rt.Region(
        lambda q, p, beta: (q == 0) & (beta > 2),
        _tangent_slope_limit_where_q_is_0_beta_above_2,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric_slope, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _metric_slope_plain(p, beta):
    gap_beta = beta - 3
    power_p_beta = rt.pow(p, gap_beta)
    gap_beta2 = beta - 2
    return gap_beta2 * power_p_beta, gap_beta * gap_beta2 * p * power_p_beta / p


# metric_slope, region 2: (beta == 0) & inside(p, 0, inf)
def _metric_slope_plain_where_beta_is_0(p, beta):
    power_p = p**3
    return -2 / power_p, 6 / power_p


# metric_slope, region 3: (beta == 1) & inside(p, 0, inf)
def _metric_slope_plain_where_beta_is_1(p, beta):
    power_p = p**2
    return -1 / power_p, 2 / power_p


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _metric_slope_plain,
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _metric_slope_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & rt.inside(p, 0, inf),
        _metric_slope_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta < 2),
        lambda p, beta: -inf,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & ((beta == 2) | (beta > 3)),
        lambda p, beta: 0,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta > 2) & (beta < 3),
        lambda p, beta: inf,
    ),
    rt.Region(
        lambda p, beta: (beta == 3) & (p == 0),
        lambda p, beta: 1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# potential_by_0, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _potential_by_0_plain(p, beta):
    power_p_beta = rt.pow(p, beta)
    log_p = rt.log(p)
    gap_beta = beta - 1
    ratio_beta = 1 / (beta * gap_beta)
    gap_beta2 = -1 / (beta * gap_beta**2) - 1 / (beta**2 * gap_beta)
    product_p_beta = beta * power_p_beta
    gap_p_beta = product_p_beta * log_p / p + power_p_beta / p - 1
    total_p_beta = ratio_beta * gap_p_beta + gap_beta2 * (product_p_beta / p - beta)
    return ratio_beta * (power_p_beta * log_p + 1 - p) + gap_beta2 * (power_p_beta + gap_beta - beta * p), p * total_p_beta


# potential_by_0, region 2: (beta == 0) & inside(p, 0, inf)
def _potential_by_0_plain_where_beta_is_0(p, beta):
    log_p = rt.log(p)
    return p - 0.5 * log_p**2 - log_p - 1, p * (1 - log_p / p - 1 / p)


# potential_by_0, region 3: (beta == 1) & inside(p, 0, inf)
def _potential_by_0_plain_where_beta_is_1(p, beta):
    log_p = rt.log(p)
    product_p = 0.5 * p * log_p**2
    return product_p + p - p * log_p - 1, product_p


# potential_by_0, region 5: (p == 0) & ((beta > 0) & (beta < 1) | (beta > 1))
def _potential_by_0_plain_where_p_is_0(p, beta):
    return -1 / beta**2


_POTENTIAL_BY_0 = rt.Formula(
    "potential_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _potential_by_0_plain,
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _potential_by_0_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & rt.inside(p, 0, inf),
        _potential_by_0_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta <= 0),
        lambda p, beta: -inf,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & ((beta > 0) & (beta < 1) | (beta > 1)),
        _potential_by_0_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & (p == 0),
        lambda p, beta: -1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# slope_by_0, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _slope_by_0_plain(p, beta):
    power_p_beta = rt.pow(p, beta)
    log_p = rt.log(p)
    gap_beta = beta - 1
    product_p_beta = 1 / gap_beta * power_p_beta
    product_p_beta2 = product_p_beta * log_p
    ratio_beta = 1 / gap_beta**2
    product_p_beta3 = ratio_beta * (p - power_p_beta)
    total_p_beta = beta / gap_beta * power_p_beta * log_p / (p * p) + ratio_beta * (1 - beta * power_p_beta / p) / p
    power_p = p**2
    gap_p_beta = total_p_beta + product_p_beta / power_p - product_p_beta2 / power_p
    return product_p_beta2 / p + product_p_beta3 / p, p * (gap_p_beta - product_p_beta3 / power_p)


# slope_by_0, region 2: (beta == 0) & inside(p, 0, inf)
def _slope_by_0_plain_where_beta_is_0(p, beta):
    gap_p = p - rt.log(p) - 1
    return gap_p / p, p * ((1 - 1 / p) / p - gap_p / p**2)


# slope_by_0, region 3: (beta == 1) & inside(p, 0, inf)
def _slope_by_0_plain_where_beta_is_1(p, beta):
    log_p = rt.log(p)
    return 0.5 * log_p**2, log_p


# slope_by_0, region 5: (p == 0) & (beta > 1)
def _slope_by_0_plain_where_p_is_0_beta_above_1(p, beta):
    return 1 / (beta - 1)**2


_SLOPE_BY_0 = rt.Formula(
    "slope_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _slope_by_0_plain,
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _slope_by_0_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & rt.inside(p, 0, inf),
        _slope_by_0_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta <= 1),
        lambda p, beta: inf,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta > 1),
        _slope_by_0_plain_where_p_is_0_beta_above_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric_by_0, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _metric_by_0_plain(p, beta):
    gap_beta = beta - 2
    power_p_beta = rt.pow(p, gap_beta)
    log_p = rt.log(p)
    total_p_beta = gap_beta * power_p_beta * log_p / p + power_p_beta / p
    return power_p_beta * log_p, p * total_p_beta


# metric_by_0, region 2: (beta == 0) & inside(p, 0, inf)
def _metric_by_0_plain_where_beta_is_0(p, beta):
    log_p = rt.log(p)
    power_p = p**3
    return log_p / p**2, p * (1 / power_p - 2 * log_p / power_p)


# metric_by_0, region 3: (beta == 1) & inside(p, 0, inf)
def _metric_by_0_plain_where_beta_is_1(p, beta):
    log_p = rt.log(p)
    power_p = p**2
    return log_p / p, p * (1 / power_p - log_p / power_p)


_METRIC_BY_0 = rt.Formula(
    "metric_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _metric_by_0_plain,
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _metric_by_0_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & rt.inside(p, 0, inf),
        _metric_by_0_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta <= 2),
        lambda p, beta: -inf,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta > 2),
        lambda p, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# natural_gradient, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _natural_gradient_plain(p, g, beta):
    gap_beta = 2 - beta
    power_p_beta = rt.pow(p, gap_beta)
    return g * power_p_beta, g * (gap_beta * power_p_beta)


# natural_gradient, region 2: (beta == 0) & inside(p, 0, inf)
def _natural_gradient_plain_where_beta_is_0(p, g, beta):
    power_p = p**2
    return g * power_p, g * (2 * power_p)


# natural_gradient, region 3: (beta == 1) & inside(p, 0, inf)
def _natural_gradient_plain_where_beta_is_1(p, g, beta):
    product_p_g = g * p
    return product_p_g, product_p_g


# natural_gradient, region 4: (p == 0) & (beta < 2)
def _natural_gradient_limit_where_p_is_0_beta_below_2(p, g, beta):
    return 0 * g


# natural_gradient, region 5: (beta == 2) & (p == 0)
def _natural_gradient_limit_where_beta_is_2_p_is_0(p, g, beta):
    return 1 * g


_NATURAL_GRADIENT = rt.Formula(
    "natural_gradient",
    ["p", "g"],
    _PARAMETERS,
    rt.Region(
        lambda p, g, beta: (
            rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _natural_gradient_plain,
    ),
    rt.Region(
        lambda p, g, beta: (beta == 0) & rt.inside(p, 0, inf),
        _natural_gradient_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, g, beta: (beta == 1) & rt.inside(p, 0, inf),
        _natural_gradient_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, g, beta: (p == 0) & (beta < 2),
        _natural_gradient_limit_where_p_is_0_beta_below_2,
    ),
    rt.Region(
        lambda p, g, beta: (beta == 2) & (p == 0),
        _natural_gradient_limit_where_beta_is_2_p_is_0,
    ),
    rt.Region(
        lambda p, g, beta: (p == 0) & (beta > 2) & (g > 0),
        lambda p, g, beta: inf,
    ),
    rt.Region(
        lambda p, g, beta: (p == 0) & (beta > 2) & (g < 0),
        lambda p, g, beta: -inf,
    ),
    rt.Region(
        lambda p, g, beta: (g == 0) & (p == 0) & (beta > 2),
        lambda p, g, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, -inf, -1 / (beta - 1)) & (beta < 0)
def _inverse_mirror_map_plain(theta, beta):
    gap_beta = beta - 1
    total_theta_beta = gap_beta * theta + 1
    power_theta_beta = rt.pow(total_theta_beta, 1 / gap_beta)
    return power_theta_beta, theta * power_theta_beta / total_theta_beta


def _inverse_mirror_map_solved_slope(x, beta):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _inverse_mirror_map_solved(theta, beta):
    gap_beta = beta - 1
    return rt.solve(lambda x: _inverse_mirror_map_solved_slope(x, beta), theta, 0, inf), theta * rt.pow(gap_beta * theta + 1, 1 / gap_beta - 1)


# inverse_mirror_map, region 2: inside(theta, -inf, -1 / (beta - 1)) & (beta > 0) & (beta < 1)
def _inverse_mirror_map_logarithmic_where_beta_above_0_beta_below_1(theta, beta):
    gap_beta = beta - 1
    product_theta_beta = gap_beta * theta
    ratio_beta = 1 / gap_beta
    return rt.exp(ratio_beta * rt.log1p(product_theta_beta)), theta * rt.pow(product_theta_beta + 1, ratio_beta - 1)


def _inverse_mirror_map_plain_where_beta_above_0_beta_below_1(theta, beta):
    gap_beta = beta - 1
    total_theta_beta = gap_beta * theta + 1
    power_theta_beta = rt.pow(total_theta_beta, 1 / gap_beta)
    return power_theta_beta, theta * power_theta_beta / total_theta_beta


def _inverse_mirror_map_solved_where_beta_above_0_beta_below_1_slope(x, beta):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _inverse_mirror_map_solved_where_beta_above_0_beta_below_1(theta, beta):
    gap_beta = beta - 1
    return rt.solve(lambda x: _inverse_mirror_map_solved_where_beta_above_0_beta_below_1_slope(x, beta), theta, 0, inf), theta * rt.pow(gap_beta * theta + 1, 1 / gap_beta - 1)


# inverse_mirror_map, region 3: inside(theta, -1 / (beta - 1), inf) & (beta > 1)
def _inverse_mirror_map_plain_where_beta_above_1(theta, beta):
    gap_beta = beta - 1
    total_theta_beta = gap_beta * theta + 1
    power_theta_beta = rt.pow(total_theta_beta, 1 / gap_beta)
    return power_theta_beta, theta * power_theta_beta / total_theta_beta


def _inverse_mirror_map_logarithmic_where_beta_above_1(theta, beta):
    gap_beta = beta - 1
    product_theta_beta = gap_beta * theta
    ratio_beta = 1 / gap_beta
    return rt.exp(ratio_beta * rt.log1p(product_theta_beta)), theta * rt.pow(product_theta_beta + 1, ratio_beta - 1)


def _inverse_mirror_map_solved_where_beta_above_1_slope(x, beta):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _inverse_mirror_map_solved_where_beta_above_1(theta, beta):
    gap_beta = beta - 1
    return rt.solve(lambda x: _inverse_mirror_map_solved_where_beta_above_1_slope(x, beta), theta, 0, inf), theta * rt.pow(gap_beta * theta + 1, 1 / gap_beta - 1)


# inverse_mirror_map, region 4: (beta == 0) & inside(theta, -inf, 1)
def _inverse_mirror_map_factored_where_beta_is_0_theta_below_1(theta, beta):
    gap_theta = theta - 1
    return -1 / gap_theta, theta / gap_theta**2


def _inverse_mirror_map_plain_where_beta_is_0_theta_below_1(theta, beta):
    return 1 / (1 - theta), theta / (theta - 1)**2


def _inverse_mirror_map_solved_where_beta_is_0_theta_below_1_slope(x, beta):
    return 1 - 1 / x, 1 / x**2


def _inverse_mirror_map_solved_where_beta_is_0_theta_below_1(theta, beta):
    return rt.solve(lambda x: _inverse_mirror_map_solved_where_beta_is_0_theta_below_1_slope(x, beta), theta, 0, inf), theta / (theta - 1)**2


# inverse_mirror_map, region 5: (beta == 1) & inside(theta, -inf, inf)
def _inverse_mirror_map_plain_where_beta_is_1_theta_finite(theta, beta):
    exp_theta = rt.exp(theta)
    return exp_theta, theta * exp_theta


def _inverse_mirror_map_solved_where_beta_is_1_theta_finite_slope(x, beta):
    return rt.log(x), 1 / x


def _inverse_mirror_map_solved_where_beta_is_1_theta_finite(theta, beta):
    return rt.solve(lambda x: _inverse_mirror_map_solved_where_beta_is_1_theta_finite_slope(x, beta), theta, 0, inf), theta * rt.exp(theta)


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, beta: rt.inside(theta, -inf, -1 / (beta - 1)) & (beta < 0),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_solved],
    ),
    rt.Region(
        lambda theta, beta: rt.inside(theta, -inf, -1 / (beta - 1)) & (beta > 0) & (beta < 1),
        _inverse_mirror_map_logarithmic_where_beta_above_0_beta_below_1,
        wide=[_inverse_mirror_map_logarithmic_where_beta_above_0_beta_below_1, _inverse_mirror_map_plain_where_beta_above_0_beta_below_1, _inverse_mirror_map_solved_where_beta_above_0_beta_below_1],
    ),
    rt.Region(
        lambda theta, beta: rt.inside(theta, -1 / (beta - 1), inf) & (beta > 1),
        _inverse_mirror_map_plain_where_beta_above_1,
        _inverse_mirror_map_logarithmic_where_beta_above_1,
        wide=[_inverse_mirror_map_plain_where_beta_above_1, _inverse_mirror_map_logarithmic_where_beta_above_1, _inverse_mirror_map_solved_where_beta_above_1],
    ),
    rt.Region(
        lambda theta, beta: (beta == 0) & rt.inside(theta, -inf, 1),
        _inverse_mirror_map_factored_where_beta_is_0_theta_below_1,
        wide=[_inverse_mirror_map_factored_where_beta_is_0_theta_below_1, _inverse_mirror_map_plain_where_beta_is_0_theta_below_1, _inverse_mirror_map_solved_where_beta_is_0_theta_below_1],
    ),
    rt.Region(
        lambda theta, beta: (beta == 1) & rt.inside(theta, -inf, inf),
        _inverse_mirror_map_plain_where_beta_is_1_theta_finite,
        wide=[_inverse_mirror_map_plain_where_beta_is_1_theta_finite, _inverse_mirror_map_solved_where_beta_is_1_theta_finite],
    ),
    rt.Region(
        lambda theta, beta: (
            (theta == -inf) & (beta <= 1)
            | rt.at(theta, -1 / (beta - 1), 8) & (beta > 1)
        ),
        lambda theta, beta: 0,
    ),
    rt.Region(
        lambda theta, beta: (
            (beta == 0) & rt.at(theta, 1, 8)
            | rt.at(theta, -1 / (beta - 1), 8) & ((beta > 0) & (beta < 1)
            | (beta < 0))
        ),
        lambda theta, beta: inf,
    ),
    domain="the dual domain (-oo, -1/(beta - 1)) for beta > 0 and beta < 1, or beta < 0; (-1/(beta - 1), oo) for beta > 1; (-oo, 1) for beta = 0; (-oo, oo) for beta = 1",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, -inf, -1 / (beta - 1)) & ((beta > 0) & (beta < 1) | (beta < 0))
def _conjugate_plain(theta, beta):
    gap_beta = beta - 1
    power_theta_beta = rt.pow(gap_beta * theta + 1, 1 / gap_beta)
    return 1 / beta * (rt.pow(power_theta_beta, beta) - 1), theta * power_theta_beta


def _conjugate_solved_slope(x, beta):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _conjugate_solved(theta, beta):
    x_theta = rt.solve(lambda x: _conjugate_solved_slope(x, beta), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    gap_beta = beta - 1
    gap_theta_beta = rt.pow(x_theta2, beta) + gap_beta - beta * x_theta2
    return theta * x_theta2 - 1 / (beta * gap_beta) * gap_theta_beta, theta * rt.pow(gap_beta * theta + 1, 1 / gap_beta)


# conjugate, region 2: inside(theta, -1 / (beta - 1), inf) & (beta > 1)
def _conjugate_factored_where_beta_above_1(theta, beta):
    gap_beta = beta - 1
    product_theta_beta = gap_beta * theta
    power_theta_beta = rt.pow(product_theta_beta + 1, 1 / gap_beta)
    total_theta_beta = product_theta_beta * power_theta_beta + power_theta_beta
    return 1 / beta * (total_theta_beta - 1), theta * power_theta_beta


def _conjugate_logarithmic_where_beta_above_1(theta, beta):
    gap_beta = beta - 1
    product_theta_beta = gap_beta * theta
    ratio_beta = 1 / gap_beta
    exp_theta_beta = rt.exp(ratio_beta * rt.log1p(product_theta_beta))
    return 1 / beta * (rt.pow(exp_theta_beta, beta) - 1), theta * rt.pow(product_theta_beta + 1, ratio_beta)


def _conjugate_plain_where_beta_above_1(theta, beta):
    gap_beta = beta - 1
    power_theta_beta = rt.pow(gap_beta * theta + 1, 1 / gap_beta)
    return 1 / beta * (rt.pow(power_theta_beta, beta) - 1), theta * power_theta_beta


def _conjugate_solved_where_beta_above_1_slope(x, beta):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _conjugate_solved_where_beta_above_1(theta, beta):
    x_theta = rt.solve(lambda x: _conjugate_solved_where_beta_above_1_slope(x, beta), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    gap_beta = beta - 1
    gap_theta_beta = rt.pow(x_theta2, beta) + gap_beta - beta * x_theta2
    return theta * x_theta2 - 1 / (beta * gap_beta) * gap_theta_beta, theta * rt.pow(gap_beta * theta + 1, 1 / gap_beta)


# conjugate, region 3: (beta == 0) & inside(theta, -inf, 1)
def _conjugate_plain_where_beta_is_0_theta_below_1(theta, beta):
    gap_theta = 1 - theta
    return rt.log(1 / gap_theta), theta / gap_theta


def _conjugate_solved_where_beta_is_0_theta_below_1_slope(x, beta):
    return 1 - 1 / x, 1 / x**2


def _conjugate_solved_where_beta_is_0_theta_below_1(theta, beta):
    x_theta = rt.solve(lambda x: _conjugate_solved_where_beta_is_0_theta_below_1_slope(x, beta), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    return theta * x_theta2 + rt.log(x_theta2) + 1 - x_theta2, theta / (1 - theta)


# conjugate, region 4: (beta == 1) & inside(theta, -inf, inf)
def _conjugate_plain_where_beta_is_1_theta_finite(theta, beta):
    return rt.expm1(theta), theta * rt.exp(theta)


def _conjugate_reflected_where_beta_is_1_theta_finite(theta, beta):
    exp_theta = rt.exp(theta)
    return -rt.expm1(-theta) * exp_theta, theta * exp_theta


def _conjugate_solved_where_beta_is_1_theta_finite_slope(x, beta):
    return rt.log(x), 1 / x


def _conjugate_solved_where_beta_is_1_theta_finite(theta, beta):
    x_theta = rt.solve(lambda x: _conjugate_solved_where_beta_is_1_theta_finite_slope(x, beta), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    gap_theta = theta * x_theta2 + x_theta2 - x_theta2 * rt.log(x_theta2)
    return gap_theta - 1, theta * rt.exp(theta)


# conjugate, region 6: (theta == -inf) & ((beta > 0) & (beta < 1) | (beta > 1)) | (at(theta, -1 / (beta - 1), 0) |
#     inside(theta, -inf, -1 / (beta - 1))) & (beta > 1) | at(theta, -1 / (beta - 1), 8) & (beta < 0)
def _conjugate_limit_in_region_6(theta, beta):
    return -1 / beta


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, beta: (
            rt.inside(theta, -inf, -1 / (beta - 1)) & ((beta > 0) & (beta < 1)
            | (beta < 0))
        ),
        _conjugate_plain,
        wide=[_conjugate_plain, _conjugate_solved],
    ),
    rt.Region(
        lambda theta, beta: rt.inside(theta, -1 / (beta - 1), inf) & (beta > 1),
        _conjugate_factored_where_beta_above_1,
        _conjugate_logarithmic_where_beta_above_1,
        wide=[_conjugate_factored_where_beta_above_1, _conjugate_logarithmic_where_beta_above_1, _conjugate_plain_where_beta_above_1, _conjugate_solved_where_beta_above_1],
    ),
    rt.Region(
        lambda theta, beta: (beta == 0) & rt.inside(theta, -inf, 1),
        _conjugate_plain_where_beta_is_0_theta_below_1,
        wide=[_conjugate_plain_where_beta_is_0_theta_below_1, _conjugate_solved_where_beta_is_0_theta_below_1],
    ),
    rt.Region(
        lambda theta, beta: (beta == 1) & rt.inside(theta, -inf, inf),
        _conjugate_plain_where_beta_is_1_theta_finite,
        wide=[_conjugate_plain_where_beta_is_1_theta_finite, _conjugate_reflected_where_beta_is_1_theta_finite, _conjugate_solved_where_beta_is_1_theta_finite],
    ),
    rt.Region(
        lambda theta, beta: (theta == -inf) & (beta <= 0),
        lambda theta, beta: -inf,
    ),
    rt.Region(
        lambda theta, beta: (
            (theta == -inf) & ((beta > 0) & (beta < 1)
            | (beta > 1))
            | (rt.at(theta, -1 / (beta - 1), 0)
            | rt.inside(theta, -inf, -1 / (beta - 1))) & (beta > 1)
            | rt.at(theta, -1 / (beta - 1), 8) & (beta < 0)
        ),
        _conjugate_limit_in_region_6,
    ),
    rt.Region(
        lambda theta, beta: (
            (beta == 0) & rt.at(theta, 1, 8)
            | (beta == 0) & ((theta == inf)
            | rt.inside(theta, 1, inf))
            | (theta == inf) & (beta >= 1)
            | ((theta == inf)
            | rt.inside(theta, -1 / (beta - 1), inf)) & ((beta > 0) & (beta < 1)
            | (beta < 0))
            | rt.at(theta, -1 / (beta - 1), 8) & (beta > 0) & (beta < 1)
        ),
        lambda theta, beta: inf,
    ),
    rt.Region(
        lambda theta, beta: (beta == 1) & (theta == -inf),
        lambda theta, beta: -1,
    ),
    domain="the dual domain (-oo, -1/(beta - 1)) for beta > 0 and beta < 1, or beta < 0; (-1/(beta - 1), oo) for beta > 1; (-oo, 1) for beta = 0; (-oo, oo) for beta = 1",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (0 > theta + 1 / (beta - 1)) & (theta > -inf) & (beta < 0)
def _primal_plain(theta, beta):
    gap_beta = beta - 1
    total_theta_beta = gap_beta * theta + 1
    power_theta_beta = rt.pow(total_theta_beta, 1 / gap_beta)
    return power_theta_beta, theta * power_theta_beta / total_theta_beta


def _primal_solved_slope(x, beta):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _primal_solved(theta, beta):
    x_theta = rt.solve(lambda x: _primal_solved_slope(x, beta), theta, 0, inf)
    return x_theta, theta * x_theta / ((beta - 1) * theta + 1)


# primal, region 2: (inf > theta) & (beta > 1) & (theta + 1 / (beta - 1) > 0) | (0 > theta + 1 / (beta - 1)) & (beta >
#     0) & (theta > -inf) & (beta < 1)
def _primal_logarithmic_in_region_2(theta, beta):
    gap_beta = beta - 1
    product_theta_beta = gap_beta * theta
    exp_theta_beta = rt.exp(1 / gap_beta * rt.log1p(product_theta_beta))
    return exp_theta_beta, theta * exp_theta_beta / (product_theta_beta + 1)


def _primal_plain_in_region_2(theta, beta):
    gap_beta = beta - 1
    total_theta_beta = gap_beta * theta + 1
    power_theta_beta = rt.pow(total_theta_beta, 1 / gap_beta)
    return power_theta_beta, theta * power_theta_beta / total_theta_beta


def _primal_solved_in_region_2_slope(x, beta):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _primal_solved_in_region_2(theta, beta):
    x_theta = rt.solve(lambda x: _primal_solved_in_region_2_slope(x, beta), theta, 0, inf)
    return x_theta, theta * x_theta / ((beta - 1) * theta + 1)


# primal, region 3: (beta == 0) & (0 > theta - 1) & (theta > -inf)
def _primal_factored_where_beta_is_0(theta, beta):
    gap_theta = theta - 1
    return -1 / gap_theta, theta / gap_theta**2


def _primal_plain_where_beta_is_0(theta, beta):
    return 1 / (1 - theta), theta / (theta - 1)**2


def _primal_solved_where_beta_is_0_slope(x, beta):
    return 1 - 1 / x, 1 / x**2


def _primal_solved_where_beta_is_0(theta, beta):
    return rt.solve(lambda x: _primal_solved_where_beta_is_0_slope(x, beta), theta, 0, inf), theta / (theta - 1)**2


# primal, region 4: (beta == 1) & (inf > theta) & (theta > -inf)
def _primal_plain_where_beta_is_1_inf_above_theta(theta, beta):
    exp_theta = rt.exp(theta)
    return exp_theta, theta * exp_theta


def _primal_solved_where_beta_is_1_inf_above_theta_slope(x, beta):
    return rt.log(x), 1 / x


def _primal_solved_where_beta_is_1_inf_above_theta(theta, beta):
    x_theta = rt.solve(lambda x: _primal_solved_where_beta_is_1_inf_above_theta_slope(x, beta), theta, 0, inf)
    return x_theta, theta * x_theta


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, beta: (0 > theta + 1 / (beta - 1)) & (theta > -inf) & (beta < 0),
        _primal_plain,
        wide=[_primal_plain, _primal_solved],
    ),
    rt.Region(
        lambda theta, beta: (
            (inf > theta) & (beta > 1) & (theta + 1 / (beta - 1) > 0)
            | (0 > theta + 1 / (beta - 1)) & (beta > 0) & (theta > -inf) & (beta < 1)
        ),
        _primal_logarithmic_in_region_2,
        wide=[_primal_logarithmic_in_region_2, _primal_plain_in_region_2, _primal_solved_in_region_2],
    ),
    rt.Region(
        lambda theta, beta: (beta == 0) & (0 > theta - 1) & (theta > -inf),
        _primal_factored_where_beta_is_0,
        wide=[_primal_factored_where_beta_is_0, _primal_plain_where_beta_is_0, _primal_solved_where_beta_is_0],
    ),
    rt.Region(
        lambda theta, beta: (beta == 1) & (inf > theta) & (theta > -inf),
        _primal_plain_where_beta_is_1_inf_above_theta,
        wide=[_primal_plain_where_beta_is_1_inf_above_theta, _primal_solved_where_beta_is_1_inf_above_theta],
    ),
    rt.Region(
        lambda theta, beta: (
            (theta == -inf) & (beta <= 1)
            | (0 >= theta + 1 / (beta - 1)) & (beta > 1)
        ),
        lambda theta, beta: 0,
    ),
    rt.Region(
        lambda theta, beta: (
            (beta == 0) & (theta - 1 >= 0)
            | (theta == inf) & (beta >= 1)
            | (theta + 1 / (beta - 1) >= 0) & ((beta > 0) & (beta < 1)
            | (beta < 0))
        ),
        lambda theta, beta: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, 0, inf) & ((inf > step * g) & (beta > 1) & (1 / (beta - 1) * pow(p, beta - 1) + step
#     * g > 0) | ((beta > 0) & (beta < 1) | (beta < 0)) & (0 > 1 / (beta - 1) * pow(p, beta - 1) + step * g) & (step * g
#     > -inf))
def _mirror_step_plain(p, g, beta, step):
    product_g_step = step * g
    gap_beta = beta - 1
    power_p_beta = rt.pow(p, gap_beta)
    power_p_g = rt.pow(gap_beta * product_g_step + power_p_beta, 1 / gap_beta)
    total_p_g = gap_beta * p * product_g_step + power_p_beta * p
    return power_p_g, p * product_g_step * power_p_g / total_p_g, p * power_p_beta * power_p_g / total_p_g


def _mirror_step_solved_slope(x, beta, step):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _mirror_step_solved(p, g, beta, step):
    product_g_step = step * g
    power_p_beta = rt.pow(p, beta)
    gap_beta = beta - 1
    gap_p_g = product_g_step - 1 / gap_beta * (p - power_p_beta) / p
    x_p_g = rt.solve(lambda x: _mirror_step_solved_slope(x, beta, step), gap_p_g, 0, inf)
    total_p_g = gap_beta * p * product_g_step + power_p_beta
    return x_p_g, p * product_g_step * x_p_g / total_p_g, p * power_p_beta * x_p_g / (p * total_p_g)


# mirror_step, region 2: (p == 0) & (inf > step * g) & (beta > 1) & (step * g > 0)
def _mirror_step_plain_in_region_2(p, g, beta, step):
    gap_beta = beta - 1
    ratio_beta = 1 / gap_beta
    power_g_beta = rt.pow(gap_beta * (step * g), ratio_beta)
    return power_g_beta, ratio_beta * power_g_beta


def _mirror_step_solved_in_region_2_slope(x, beta, step):
    gap_beta = beta - 1
    power_x_beta = rt.pow(x, gap_beta)
    return 1 / gap_beta * power_x_beta, power_x_beta / x


def _mirror_step_solved_in_region_2(p, g, beta, step):
    x_g_step = rt.solve(lambda x: _mirror_step_solved_in_region_2_slope(x, beta, step), step * g, 0, inf)
    return x_g_step, 1 / (beta - 1) * x_g_step


# mirror_step, region 3: (beta == 0) & inside(p, 0, inf) & (0 > step * g - 1 / p) & (step * g > -inf)
def _mirror_step_plain_where_beta_is_0(p, g, beta, step):
    product_g_step = step * g
    gap_p_g = 1 / p - product_g_step
    power_p_g = gap_p_g**2
    return 1 / gap_p_g, product_g_step / power_p_g, 1 / (p * power_p_g)


def _mirror_step_solved_where_beta_is_0_slope(x, beta, step):
    return 1 - 1 / x, 1 / x**2


def _mirror_step_solved_where_beta_is_0(p, g, beta, step):
    product_g_step = step * g
    ratio_p = 1 / p
    power_p_g = (ratio_p - product_g_step)**2
    return rt.solve(lambda x: _mirror_step_solved_where_beta_is_0_slope(x, beta, step), product_g_step + 1 - ratio_p, 0, inf), product_g_step / power_p_g, 1 / (p * power_p_g)


# mirror_step, region 4: (beta == 1) & inside(p, 0, inf) & (inf > step * g) & (step * g > -inf)
def _mirror_step_plain_where_beta_is_1(p, g, beta, step):
    product_g_step = step * g
    product_p_g = p * rt.exp(product_g_step)
    return product_p_g, product_g_step * product_p_g, product_p_g


def _mirror_step_solved_where_beta_is_1_slope(x, beta, step):
    return rt.log(x), 1 / x


def _mirror_step_solved_where_beta_is_1(p, g, beta, step):
    product_g_step = step * g
    x_p_g = rt.solve(lambda x: _mirror_step_solved_where_beta_is_1_slope(x, beta, step), product_g_step + rt.log(p), 0, inf)
    return x_p_g, product_g_step * x_p_g, x_p_g


# mirror_step, region 7: (step * g == 0) & ((p == 0) & ((beta > 1) & (beta < 2) & (step != 0) | (beta >= 2) & (beta <=
#     2) & (beta > 1) & (step != 0) | (beta >= 2) & (beta > 1) & (beta > 2) & (step != 0)) | inside(p, 0, inf) & ((beta
#     == 0) & (step != 0) | (beta == 1) & (step != 0) | (beta > 1) & (step != 0) | (beta < 0) & (step != 0) | (beta > 0)
#     & (beta < 1) & (step != 0))) & (g != 0)
def _mirror_step_undecided_in_region_7(p, g, beta, step):
    return nan * g


# mirror_step, region 11: (p == 0) & (beta > 1) | inside(p, 0, inf)
def _mirror_step_undecided_in_region_11(p, g, beta, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, beta, step: (
            rt.inside(p, 0, inf) & ((inf > step * g) & (beta > 1)
              & (1 / (beta - 1) * rt.pow(p, beta - 1) + step * g > 0)
            | ((beta > 0) & (beta < 1)
            | (beta < 0)) & (0 > 1 / (beta - 1) * rt.pow(p, beta - 1) + step * g)
              & (step * g > -inf))
        ),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, beta, step: (p == 0) & (inf > step * g) & (beta > 1) & (step * g > 0),
        _mirror_step_plain_in_region_2,
        wide=[_mirror_step_plain_in_region_2, _mirror_step_solved_in_region_2],
    ),
    rt.Region(
        lambda p, g, beta, step: (
            (beta == 0) & rt.inside(p, 0, inf) & (0 > step * g - 1 / p) & (step * g > -inf)
        ),
        _mirror_step_plain_where_beta_is_0,
        wide=[_mirror_step_plain_where_beta_is_0, _mirror_step_solved_where_beta_is_0],
    ),
    rt.Region(
        lambda p, g, beta, step: (
            (beta == 1) & rt.inside(p, 0, inf) & (inf > step * g) & (step * g > -inf)
        ),
        _mirror_step_plain_where_beta_is_1,
        wide=[_mirror_step_plain_where_beta_is_1, _mirror_step_solved_where_beta_is_1],
    ),
    rt.Region(
        lambda p, g, beta, step: (g == g) & (p == 0) & (beta <= 1),
        lambda p, g, beta, step: 0,
    ),
    rt.Region(
        lambda p, g, beta, step: rt.inside(p, 0, inf) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, beta, step: p,
    ),
    rt.Region(
        lambda p, g, beta, step: (
            (step * g == 0) & ((p == 0) & ((beta > 1) & (beta < 2) & (step != 0)
            | (beta >= 2) & (beta <= 2) & (beta > 1) & (step != 0)
            | (beta >= 2) & (beta > 1) & (beta > 2) & (step != 0))
            | rt.inside(p, 0, inf) & ((beta == 0) & (step != 0)
            | (beta == 1) & (step != 0)
            | (beta > 1) & (step != 0)
            | (beta < 0) & (step != 0)
            | (beta > 0) & (beta < 1) & (step != 0))) & (g != 0)
        ),
        _mirror_step_undecided_in_region_7,
    ),
    rt.Region(
        lambda p, g, beta, step: (p == 0) & ((g == g) & (step == 0) | (g == 0)) & (beta > 1),
        lambda p, g, beta, step: 0,
    ),
    rt.Region(
        lambda p, g, beta, step: (
            (p == 0) & (0 >= step * g) & (beta > 1)
            | rt.inside(p, 0, inf) & (step * g == -inf) & (beta <= 1)
            | rt.inside(p, 0, inf) & (0 >= 1 / (beta - 1) * rt.pow(p, beta - 1) + step * g)
              & (beta > 1)
        ),
        lambda p, g, beta, step: 0,
    ),
    rt.Region(
        lambda p, g, beta, step: (
            (beta == 0) & rt.inside(p, 0, inf) & rt.reaches(step * g - 1 / p)
            | (p == 0) & (step * g == inf) & (beta > 1)
            | rt.inside(p, 0, inf) & rt.reaches(1 / (beta - 1) * rt.pow(p, beta - 1) + step * g)
              & ((beta > 0) & (beta < 1)
            | (beta < 0))
            | rt.inside(p, 0, inf) & (step * g == inf) & (beta >= 1)
        ),
        lambda p, g, beta, step: inf,
    ),
    rt.Region(
        lambda p, g, beta, step: (p == 0) & (beta > 1) | rt.inside(p, 0, inf),
        _mirror_step_undecided_in_region_11,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# mobility, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _mobility_plain(p, beta):
    gap_beta = 2 - beta
    power_p_beta = rt.pow(p, gap_beta)
    return power_p_beta, gap_beta * power_p_beta


# mobility, region 2: (beta == 0) & inside(p, 0, inf)
def _mobility_plain_where_beta_is_0(p, beta):
    power_p = p**2
    return power_p, 2 * power_p


# mobility, region 3: (beta == 1) & inside(p, 0, inf)
def _mobility_plain_where_beta_is_1(p, beta):
    return p, p


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _mobility_plain,
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _mobility_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & rt.inside(p, 0, inf),
        _mobility_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta: p == 0,
        lambda p, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# simplex_constants, region 3: (theta == 3) & ((beta > 0) & (beta < 1) | (1 / (beta - 1) <= 24 * (0.5 - pow(2, -beta)) /
#     (beta - 1)) & (beta > 1) | (beta > 1) & (1 / (beta - 1) > 24 * (0.5 - pow(2, -beta)) / (beta - 1)) | (beta < 0))
def _simplex_constants_value_where_theta_is_3(theta, beta):
    product_beta = 0.125 * rt.pow(2, beta) * rt.pow(2, 3 - beta) * (beta - 2)
    return product_beta + 1


# simplex_constants, region 5: ((theta == 0) & (1 / (beta - 1) <= 24 * (0.5 - pow(2, -beta)) / (beta - 1)) | (theta ==
#     1) & (1 / (beta - 1) > 24 * (0.5 - pow(2, -beta)) / (beta - 1))) & (beta > 1)
def _simplex_constants_value_where_beta_above_1(theta, beta):
    return -1 / (beta - 1)


# simplex_constants, region 6: (theta == 2) & (1 / (beta - 1) <= 24 * (0.5 - pow(2, -beta)) / (beta - 1)) & (beta > 1)
def _simplex_constants_value_where_theta_is_2_beta_above_1(theta, beta):
    return 1 / (beta - 1)


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, beta: (
            (beta == 1) & (theta == 3)
            | (theta == 0) & ((beta > 0) & (beta < 1)
            | (beta > 1) & (1 / (beta - 1) > 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
            | (beta == 0)
            | (beta == 1)
            | (beta < 0))
            | (theta == 2) & ((beta > 0) & (beta < 1)
            | (beta > 1) & (1 / (beta - 1) > 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
            | (beta == 0)
            | (beta == 1)
            | (beta < 0))
            | (theta == 4) & ((beta > 0) & (beta < 1)
            | (1 / (beta - 1) <= 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1)) & (beta > 1)
            | (beta > 1) & (1 / (beta - 1) > 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
            | (beta == 0)
            | (beta < 0))
            | (theta == 5) & ((beta > 0) & (beta < 1)
            | (1 / (beta - 1) <= 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1)) & (beta > 1)
            | (beta > 1) & (1 / (beta - 1) > 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
            | (beta == 0)
            | (beta == 1)
            | (beta < 0))
            | (theta == 1) & (1 / (beta - 1) <= 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
              & (beta > 1)
        ),
        lambda theta, beta: 0,
    ),
    rt.Region(
        lambda theta, beta: (theta == 1) & (beta <= 1),
        lambda theta, beta: -inf,
    ),
    rt.Region(
        lambda theta, beta: (
            (theta == 3) & ((beta > 0) & (beta < 1)
            | (1 / (beta - 1) <= 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1)) & (beta > 1)
            | (beta > 1) & (1 / (beta - 1) > 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
            | (beta < 0))
        ),
        _simplex_constants_value_where_theta_is_3,
    ),
    rt.Region(
        lambda theta, beta: (
            (beta == 1) & (theta == 4)
            | (theta == 6) & ((beta > 0) & (beta < 1)
            | (1 / (beta - 1) <= 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1)) & (beta > 1)
            | (beta > 1) & (1 / (beta - 1) > 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
            | (beta == 0)
            | (beta == 1)
            | (beta < 0))
        ),
        lambda theta, beta: 1,
    ),
    rt.Region(
        lambda theta, beta: (
            ((theta == 0) & (1 / (beta - 1) <= 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
            | (theta == 1) & (1 / (beta - 1) > 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1)))
              & (beta > 1)
        ),
        _simplex_constants_value_where_beta_above_1,
    ),
    rt.Region(
        lambda theta, beta: (
            (theta == 2) & (1 / (beta - 1) <= 24 * (0.5 - rt.pow(2, -beta)) / (beta - 1))
              & (beta > 1)
        ),
        _simplex_constants_value_where_theta_is_2_beta_above_1,
    ),
    rt.Region(
        lambda theta, beta: (beta == 0) & (theta == 3),
        lambda theta, beta: -1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# response, region 1: (edge == 0) & (inf > level + theta) & (beta > 1) & (level + theta > 0)
def _response_plain(theta, level, beta, edge):
    total_theta_level = level + theta
    gap_beta = beta - 1
    ratio_beta = 1 / gap_beta
    power_theta_level = rt.pow(gap_beta * total_theta_level, ratio_beta)
    return power_theta_level, ratio_beta * theta * power_theta_level / total_theta_level


def _response_solved_slope(x, beta, edge):
    gap_beta = beta - 1
    power_x_beta = rt.pow(x, gap_beta)
    return 1 / gap_beta * power_x_beta, power_x_beta / x


def _response_solved(theta, level, beta, edge):
    total_theta_level = level + theta
    x_theta_level = rt.solve(lambda x: _response_solved_slope(x, beta, edge), total_theta_level, 0, inf)
    return x_theta_level, 1 / (beta - 1) * theta * x_theta_level / total_theta_level


# response, region 2: (0 > level + theta + 1 / (beta - 1)) & (level + theta > -inf) & (beta < 0)
def _response_plain_where_beta_below_0(theta, level, beta, edge):
    gap_beta = beta - 1
    total_theta_level = gap_beta * (level + theta) + 1
    power_theta_level = rt.pow(total_theta_level, 1 / gap_beta)
    return power_theta_level, theta * power_theta_level / total_theta_level


def _response_solved_where_beta_below_0_slope(x, beta, edge):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _response_solved_where_beta_below_0(theta, level, beta, edge):
    total_theta_level = level + theta
    x_theta_level = rt.solve(lambda x: _response_solved_where_beta_below_0_slope(x, beta, edge), total_theta_level, 0, inf)
    return x_theta_level, theta * x_theta_level / ((beta - 1) * total_theta_level + 1)


# response, region 3: (0 > level + theta + 1 / (beta - 1)) & (beta > 0) & (level + theta > -inf) & (beta < 1) | (inf >
#     level + theta) & (beta > 1) & (level + theta + 1 / (beta - 1) > 0) & (edge < 0)
def _response_logarithmic_in_region_3(theta, level, beta, edge):
    gap_beta = beta - 1
    product_theta_level = gap_beta * (level + theta)
    exp_theta_level = rt.exp(1 / gap_beta * rt.log1p(product_theta_level))
    return exp_theta_level, theta * exp_theta_level / (product_theta_level + 1)


def _response_plain_in_region_3(theta, level, beta, edge):
    gap_beta = beta - 1
    total_theta_level = gap_beta * (level + theta) + 1
    power_theta_level = rt.pow(total_theta_level, 1 / gap_beta)
    return power_theta_level, theta * power_theta_level / total_theta_level


def _response_solved_in_region_3_slope(x, beta, edge):
    power_x_beta = rt.pow(x, beta)
    return -1 / (beta - 1) * (x - power_x_beta) / x, power_x_beta / x**2


def _response_solved_in_region_3(theta, level, beta, edge):
    total_theta_level = level + theta
    x_theta_level = rt.solve(lambda x: _response_solved_in_region_3_slope(x, beta, edge), total_theta_level, 0, inf)
    return x_theta_level, theta * x_theta_level / ((beta - 1) * total_theta_level + 1)


# response, region 4: (beta == 0) & (0 > level + theta - 1) & (level + theta > -inf)
def _response_factored_where_beta_is_0(theta, level, beta, edge):
    gap_theta_level = level + theta - 1
    return -1 / gap_theta_level, theta / gap_theta_level**2


def _response_plain_where_beta_is_0(theta, level, beta, edge):
    total_theta_level = level + theta
    return 1 / (1 - total_theta_level), theta / (total_theta_level - 1)**2


def _response_solved_where_beta_is_0_slope(x, beta, edge):
    return 1 - 1 / x, 1 / x**2


def _response_solved_where_beta_is_0(theta, level, beta, edge):
    total_theta_level = level + theta
    return rt.solve(lambda x: _response_solved_where_beta_is_0_slope(x, beta, edge), total_theta_level, 0, inf), theta / (total_theta_level - 1)**2


# response, region 5: (beta == 1) & (inf > level + theta) & (level + theta > -inf)
def _response_plain_where_beta_is_1(theta, level, beta, edge):
    exp_theta_level = rt.exp(level + theta)
    return exp_theta_level, theta * exp_theta_level


def _response_solved_where_beta_is_1_slope(x, beta, edge):
    return rt.log(x), 1 / x


def _response_solved_where_beta_is_1(theta, level, beta, edge):
    x_theta_level = rt.solve(lambda x: _response_solved_where_beta_is_1_slope(x, beta, edge), level + theta, 0, inf)
    return x_theta_level, theta * x_theta_level


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, beta, edge: (
            (edge == 0) & (inf > level + theta) & (beta > 1) & (level + theta > 0)
        ),
        _response_plain,
        wide=[_response_plain, _response_solved],
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (0 > level + theta + 1 / (beta - 1)) & (level + theta > -inf) & (beta < 0)
        ),
        _response_plain_where_beta_below_0,
        wide=[_response_plain_where_beta_below_0, _response_solved_where_beta_below_0],
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (0 > level + theta + 1 / (beta - 1)) & (beta > 0) & (level + theta > -inf)
              & (beta < 1)
            | (inf > level + theta) & (beta > 1) & (level + theta + 1 / (beta - 1) > 0)
              & (edge < 0)
        ),
        _response_logarithmic_in_region_3,
        wide=[_response_logarithmic_in_region_3, _response_plain_in_region_3, _response_solved_in_region_3],
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (beta == 0) & (0 > level + theta - 1) & (level + theta > -inf)
        ),
        _response_factored_where_beta_is_0,
        wide=[_response_factored_where_beta_is_0, _response_plain_where_beta_is_0, _response_solved_where_beta_is_0],
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (beta == 1) & (inf > level + theta) & (level + theta > -inf)
        ),
        _response_plain_where_beta_is_1,
        wide=[_response_plain_where_beta_is_1, _response_solved_where_beta_is_1],
    ),
    rt.Region(
        lambda theta, level, beta, edge: level + theta <= edge,
        lambda theta, level, beta, edge: 0,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (level + theta == -inf) & (beta <= 1)
            | (edge == 0) & (0 >= level + theta) & (beta > 1)
            | (0 >= level + theta + 1 / (beta - 1)) & (beta > 1) & (edge < 0)
        ),
        lambda theta, level, beta, edge: 0,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (beta == 0) & (level + theta - 1 >= 0)
            | (level + theta == inf) & ((edge == 0) & (beta > 1)
            | (beta > 1) & (edge < 0)
            | (beta == 1))
            | (level + theta + 1 / (beta - 1) >= 0) & ((beta > 0) & (beta < 1)
            | (beta < 0))
        ),
        lambda theta, level, beta, edge: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: (edge == 0) & (inf > level + theta) & (beta > 1) & (level + theta > 0)
def _quick_response_form(theta, level, beta, edge):
    total_theta_level = level + theta
    gap_beta = beta - 1
    ratio_beta = 1 / gap_beta
    power_theta_level = rt.pow(gap_beta * total_theta_level, ratio_beta)
    return power_theta_level, ratio_beta * power_theta_level / total_theta_level


# quick_response, region 2: ((beta > 0) & (beta < 1) | (beta < 0)) & (0 > level + theta + 1 / (beta - 1)) & (level +
#     theta > -inf) | (inf > level + theta) & (beta > 1) & (level + theta + 1 / (beta - 1) > 0) & (edge < 0)
def _quick_response_form_in_region_2(theta, level, beta, edge):
    gap_beta = beta - 1
    product_theta_level = gap_beta * (level + theta)
    exp_theta_level = rt.exp(1 / gap_beta * rt.log1p(product_theta_level))
    return exp_theta_level, exp_theta_level / (product_theta_level + 1)


# quick_response, region 3: (beta == 0) & (0 > level + theta - 1) & (level + theta > -inf)
def _quick_response_form_where_beta_is_0(theta, level, beta, edge):
    total_theta_level = level + theta
    return 1 / (1 - total_theta_level), 1 / (total_theta_level - 1)**2


# quick_response, region 4: (beta == 1) & (inf > level + theta) & (level + theta > -inf)
def _quick_response_form_where_beta_is_1(theta, level, beta, edge):
    exp_theta_level = rt.exp(level + theta)
    return exp_theta_level, exp_theta_level


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, beta, edge: (
            (edge == 0) & (inf > level + theta) & (beta > 1) & (level + theta > 0)
        ),
        _quick_response_form,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            ((beta > 0) & (beta < 1)
            | (beta < 0)) & (0 > level + theta + 1 / (beta - 1)) & (level + theta > -inf)
            | (inf > level + theta) & (beta > 1) & (level + theta + 1 / (beta - 1) > 0)
              & (edge < 0)
        ),
        _quick_response_form_in_region_2,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (beta == 0) & (0 > level + theta - 1) & (level + theta > -inf)
        ),
        _quick_response_form_where_beta_is_0,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (beta == 1) & (inf > level + theta) & (level + theta > -inf)
        ),
        _quick_response_form_where_beta_is_1,
    ),
    rt.Region(
        lambda theta, level, beta, edge: level + theta <= edge,
        lambda theta, level, beta, edge: 0,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (level + theta == -inf) & (beta <= 1)
            | (edge == 0) & (0 >= level + theta) & (beta > 1)
            | (0 >= level + theta + 1 / (beta - 1)) & (beta > 1) & (edge < 0)
        ),
        lambda theta, level, beta, edge: 0,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (beta == 0) & (level + theta - 1 >= 0)
            | (level + theta == inf) & ((edge == 0) & (beta > 1)
            | (beta > 1) & (edge < 0)
            | (beta == 1))
            | (level + theta + 1 / (beta - 1) >= 0) & ((beta > 0) & (beta < 1)
            | (beta < 0))
        ),
        lambda theta, level, beta, edge: inf,
    ),
    domain="the domain [0, oo)",
    ulps=inf,
    nonnegative=False,
)


# lift, region 1: inside(p, 0, inf) & (beta < 0)
def _lift_expanded(p, beta, edge):
    gap_beta = beta - 1
    power_p_beta = rt.pow(p, gap_beta)
    ratio_beta = 1 / gap_beta
    return ratio_beta * power_p_beta - ratio_beta, power_p_beta


def _lift_plain(p, beta, edge):
    power_p_beta = rt.pow(p, beta)
    return -1 / (beta - 1) * (p - power_p_beta) / p, power_p_beta / p


def _lift_reflected(p, beta, edge):
    power_p_beta = rt.pow(p, beta)
    product_p_beta = -1 / (beta - 1) * power_p_beta * (rt.pow(p, 1 - beta) - 1)
    return product_p_beta / p, power_p_beta / p


# lift, region 2: inside(p, 0, inf) & (beta > 0) & (beta < 1)
def _lift_rebased_where_beta_above_0_beta_below_1(p, beta, edge):
    gap_beta = beta - 1
    power_p_beta = rt.pow(p, gap_beta)
    return -1 / gap_beta * (1 - power_p_beta), power_p_beta


def _lift_shifted_where_beta_above_0_beta_below_1(p, beta, edge):
    gap_beta = beta - 1
    return 1 / gap_beta * rt.expm1(gap_beta * rt.log(p)), rt.pow(p, gap_beta)


def _lift_plain_where_beta_above_0_beta_below_1(p, beta, edge):
    power_p_beta = rt.pow(p, beta)
    return -1 / (beta - 1) * (p - power_p_beta) / p, power_p_beta / p


def _lift_reflected_where_beta_above_0_beta_below_1(p, beta, edge):
    power_p_beta = rt.pow(p, beta)
    product_p_beta = -1 / (beta - 1) * power_p_beta * (rt.pow(p, 1 - beta) - 1)
    return product_p_beta / p, power_p_beta / p


# lift, region 3: (edge == 0) & inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)) & (beta > 1)
def _lift_plain_in_region_3(p, beta, edge):
    gap_beta = beta - 1
    power_p_beta = rt.pow(p, gap_beta)
    return 1 / gap_beta * power_p_beta, power_p_beta


# lift, region 4: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)) & (beta > 1) & (edge < 0)
def _lift_expanded_in_region_4(p, beta, edge):
    gap_beta = beta - 1
    power_p_beta = rt.pow(p, gap_beta)
    ratio_beta = 1 / gap_beta
    return ratio_beta * power_p_beta - ratio_beta, power_p_beta


def _lift_shifted_in_region_4(p, beta, edge):
    gap_beta = beta - 1
    return 1 / gap_beta * rt.expm1(gap_beta * rt.log(p)), rt.pow(p, gap_beta)


def _lift_plain_in_region_4(p, beta, edge):
    power_p_beta = rt.pow(p, beta)
    return -1 / (beta - 1) * (p - power_p_beta) / p, power_p_beta / p


def _lift_reflected_in_region_4(p, beta, edge):
    power_p_beta = rt.pow(p, beta)
    product_p_beta = -1 / (beta - 1) * power_p_beta * (rt.pow(p, 1 - beta) - 1)
    return product_p_beta / p, power_p_beta / p


# lift, region 5: (beta == 0) & inside(p, 0, inf)
def _lift_plain_where_beta_is_0(p, beta, edge):
    ratio_p = 1 / p
    return 1 - ratio_p, ratio_p


# lift, region 6: (beta == 1) & inside(p, 0, inf)
def _lift_plain_where_beta_is_1(p, beta, edge):
    return rt.log(p), 1


# lift, region 9: (p == 0) & (((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)) & (beta > 1) & (beta < 2) & (edge < 0)
#     | (beta >= 2) & (beta <= 2) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)) & (beta > 1) & (edge < 0) |
#     (beta >= 2) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)) & (beta > 1) & (beta > 2) & (edge < 0))
def _lift_limit_in_region_9(p, beta, edge):
    return -1 / (beta - 1)


_LIFT = rt.Formula(
    "lift",
    ["p"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda p, beta, edge: rt.inside(p, 0, inf) & (beta < 0),
        _lift_expanded,
        wide=[_lift_expanded, _lift_plain, _lift_reflected],
    ),
    rt.Region(
        lambda p, beta, edge: rt.inside(p, 0, inf) & (beta > 0) & (beta < 1),
        _lift_rebased_where_beta_above_0_beta_below_1,
        _lift_shifted_where_beta_above_0_beta_below_1,
        wide=[_lift_rebased_where_beta_above_0_beta_below_1, _lift_shifted_where_beta_above_0_beta_below_1, _lift_plain_where_beta_above_0_beta_below_1, _lift_reflected_where_beta_above_0_beta_below_1],
    ),
    rt.Region(
        lambda p, beta, edge: (
            (edge == 0) & rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0)) & (beta > 1)
        ),
        _lift_plain_in_region_3,
    ),
    rt.Region(
        lambda p, beta, edge: (
            rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0)) & (beta > 1) & (edge < 0)
        ),
        _lift_expanded_in_region_4,
        _lift_shifted_in_region_4,
        wide=[_lift_expanded_in_region_4, _lift_shifted_in_region_4, _lift_plain_in_region_4, _lift_reflected_in_region_4],
    ),
    rt.Region(
        lambda p, beta, edge: (beta == 0) & rt.inside(p, 0, inf),
        _lift_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta, edge: (beta == 1) & rt.inside(p, 0, inf),
        _lift_plain_where_beta_is_1,
    ),
    rt.Region(
        lambda p, beta, edge: (p == 0) & (beta <= 1),
        lambda p, beta, edge: -inf,
    ),
    rt.Region(
        lambda p, beta, edge: (
            (p == 0) & ((edge == 0) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0)) & (beta > 1) & (beta < 2)
            | (edge == 0) & (beta >= 2) & (beta <= 2) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0)) & (beta > 1)
            | (edge == 0) & (beta >= 2) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0)) & (beta > 1) & (beta > 2))
        ),
        lambda p, beta, edge: 0,
    ),
    rt.Region(
        lambda p, beta, edge: (
            (p == 0) & (((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0)) & (beta > 1) & (beta < 2) & (edge < 0)
            | (beta >= 2) & (beta <= 2) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0)) & (beta > 1) & (edge < 0)
            | (beta >= 2) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0)) & (beta > 1) & (beta > 2) & (edge < 0))
        ),
        _lift_limit_in_region_9,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_slope, region 1: (g == 0) & ((beta > 0) & (beta < 1) | (beta > 1) & (edge < 0) | (beta < 0))
def _tail_slope_plain(theta, g, beta, edge):
    exp_theta = rt.exp(theta)
    exp_theta_beta = rt.exp(beta * theta)
    gap_theta_beta = exp_theta - exp_theta_beta
    exp_theta2 = rt.exp(-theta)
    gap_beta = beta - 1
    ratio_beta = 1 / gap_beta
    product_theta_beta = ratio_beta * (exp_theta - beta * exp_theta_beta) * exp_theta2
    gap_theta_beta2 = ratio_beta * gap_theta_beta * exp_theta2 - product_theta_beta
    return -1 / gap_beta * gap_theta_beta * exp_theta2, theta * gap_theta_beta2


# tail_slope, region 2: (edge == 0) & (g == 0) & (beta > 1)
def _tail_slope_plain_where_edge_is_0_beta_above_1(theta, g, beta, edge):
    ratio_beta = 1 / (beta - 1)
    exp_theta = rt.exp(theta)
    exp_theta_beta = rt.exp(beta * theta)
    exp_theta2 = rt.exp(-theta)
    product_theta_beta = ratio_beta * (exp_theta - exp_theta_beta) * exp_theta2
    product_theta_beta2 = ratio_beta * (exp_theta - beta * exp_theta_beta) * exp_theta2
    return ratio_beta - product_theta_beta, theta * (product_theta_beta - product_theta_beta2)


# tail_slope, region 3: (beta == 0) & (g == 0)
def _tail_slope_plain_where_beta_is_0(theta, g, beta, edge):
    minus_theta = -theta
    return -rt.expm1(minus_theta), theta * rt.exp(minus_theta)


# tail_slope, region 4: (beta == 1) & (g == 0)
def _tail_slope_plain_where_beta_is_1(theta, g, beta, edge):
    return theta, theta


_TAIL_SLOPE = rt.Formula(
    "tail_slope",
    ["theta", "g"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, g, beta, edge: (
            (g == 0) & ((beta > 0) & (beta < 1)
            | (beta > 1) & (edge < 0)
            | (beta < 0))
        ),
        _tail_slope_plain,
    ),
    rt.Region(
        lambda theta, g, beta, edge: (edge == 0) & (g == 0) & (beta > 1),
        _tail_slope_plain_where_edge_is_0_beta_above_1,
    ),
    rt.Region(
        lambda theta, g, beta, edge: (beta == 0) & (g == 0),
        _tail_slope_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda theta, g, beta, edge: (beta == 1) & (g == 0),
        _tail_slope_plain_where_beta_is_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_rate, region 1: (g == 0) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _tail_rate_plain(theta, g, beta):
    exp_theta = rt.exp(theta)
    exp_theta_beta = rt.exp(beta * theta)
    exp_theta2 = rt.exp(-theta)
    gap_beta = beta - 1
    ratio_beta = 1 / gap_beta
    product_theta_beta = ratio_beta * (exp_theta - exp_theta_beta) * exp_theta2
    gap_theta_beta = exp_theta - beta * exp_theta_beta
    product_theta_beta2 = ratio_beta * (exp_theta - beta**2 * exp_theta_beta)
    gap_theta_beta2 = 2 / gap_beta * gap_theta_beta * exp_theta2 - product_theta_beta2 * exp_theta2
    return product_theta_beta - ratio_beta * gap_theta_beta * exp_theta2, theta * (gap_theta_beta2 - product_theta_beta)


# tail_rate, region 2: (beta == 0) & (g == 0)
def _tail_rate_plain_where_beta_is_0(theta, g, beta):
    minus_theta = -theta
    exp_theta = rt.exp(minus_theta)
    return exp_theta, minus_theta * exp_theta


_TAIL_RATE = rt.Formula(
    "tail_rate",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g, beta: (g == 0) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _tail_rate_plain,
    ),
    rt.Region(
        lambda theta, g, beta: (beta == 0) & (g == 0),
        _tail_rate_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda theta, g, beta: (beta == 1) & (g == 0),
        lambda theta, g, beta: 1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_slope_by_0, region 1: (g == 0) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _tail_slope_by_0_plain(theta, g, beta):
    gap_beta = beta - 1
    exp_theta_beta = rt.exp(gap_beta * theta)
    ratio_beta = 1 / gap_beta
    exp_theta = rt.exp(theta)
    exp_theta_beta2 = rt.exp(beta * theta)
    exp_theta2 = rt.exp(-theta)
    ratio_beta2 = 1 / gap_beta**2
    product_theta_beta = ratio_beta2 * (exp_theta - exp_theta_beta2) * exp_theta2
    total_theta_beta = theta * exp_theta_beta + ratio_beta * exp_theta_beta
    product_theta_beta2 = ratio_beta2 * (exp_theta - beta * exp_theta_beta2)
    total_theta_beta2 = total_theta_beta + product_theta_beta2 * exp_theta2
    return ratio_beta * theta * exp_theta_beta + product_theta_beta, theta * (total_theta_beta2 - product_theta_beta)


# tail_slope_by_0, region 2: (beta == 0) & (g == 0)
def _tail_slope_by_0_plain_where_beta_is_0(theta, g, beta):
    exp_theta = rt.exp(-theta)
    exp_theta2 = rt.exp(theta)
    gap_theta = (exp_theta2 - 1) * exp_theta - (exp_theta2 - theta - 1) * exp_theta
    return (rt.expm1(theta) - theta) * exp_theta, theta * gap_theta


# tail_slope_by_0, region 3: (beta == 1) & (g == 0)
def _tail_slope_by_0_plain_where_beta_is_1(theta, g, beta):
    power_theta = theta**2
    return 0.5 * power_theta, power_theta


_TAIL_SLOPE_BY_0 = rt.Formula(
    "tail_slope_by_0",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g, beta: (g == 0) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _tail_slope_by_0_plain,
    ),
    rt.Region(
        lambda theta, g, beta: (beta == 0) & (g == 0),
        _tail_slope_by_0_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda theta, g, beta: (beta == 1) & (g == 0),
        _tail_slope_by_0_plain_where_beta_is_1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_metric_slope, region 1: inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _inverse_metric_slope_plain(p, beta):
    gap_beta = 1 - beta
    power_p_beta = rt.pow(p, gap_beta)
    gap_beta2 = 2 - beta
    return gap_beta2 * power_p_beta, gap_beta * gap_beta2 * p * power_p_beta / p


# inverse_metric_slope, region 2: (beta == 0) & inside(p, 0, inf)
def _inverse_metric_slope_plain_where_beta_is_0(p, beta):
    product_p = 2 * p
    return product_p, product_p


_INVERSE_METRIC_SLOPE = rt.Formula(
    "inverse_metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0)),
        _inverse_metric_slope_plain,
    ),
    rt.Region(
        lambda p, beta: (beta == 0) & rt.inside(p, 0, inf),
        _inverse_metric_slope_plain_where_beta_is_0,
    ),
    rt.Region(
        lambda p, beta: (beta == 1) & ((p == 0) | rt.inside(p, 0, inf)),
        lambda p, beta: 1,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & ((beta == 2) | (beta < 1)),
        lambda p, beta: 0,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta > 1) & (beta < 2),
        lambda p, beta: inf,
    ),
    rt.Region(
        lambda p, beta: (p == 0) & (beta > 2),
        lambda p, beta: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tangent_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1) | (beta < 0))
def _tangent_change_ruled(p, q, beta):
    return -1 / beta * rt.pow(q, beta) * rt.expm1(beta * rt.log_ratio(p, q))


def _tangent_change_plain(p, q, beta):
    ratio_beta = 1 / beta
    return ratio_beta * rt.pow(q, beta) - ratio_beta * rt.pow(p, beta)


def _tangent_change_close_curvature(x, beta):
    return -x * rt.pow(x, beta - 2)


def _tangent_change_close(p, q, beta):
    return rt.close_change(lambda x: _tangent_change_close_curvature(x, beta), p, q)


def _tangent_change_reflected(p, q, beta):
    minus_beta = -beta
    ratio_beta = 1 / beta
    product_q_beta = ratio_beta * rt.pow(q, beta) * (1 - rt.pow(q, minus_beta))
    product_p_beta = ratio_beta * rt.pow(p, beta) * (1 - rt.pow(p, minus_beta))
    return product_q_beta - product_p_beta


# tangent_change, region 2: (beta == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _tangent_change_ruled_where_beta_is_0(p, q, beta):
    return -rt.log_ratio(p, q)


def _tangent_change_close_where_beta_is_0_curvature(x, beta):
    return -1 / x


def _tangent_change_close_where_beta_is_0(p, q, beta):
    return rt.close_change(lambda x: _tangent_change_close_where_beta_is_0_curvature(x, beta), p, q)


def _tangent_change_plain_where_beta_is_0(p, q, beta):
    return rt.log(q) - rt.log(p)


# tangent_change, region 3: (beta == 1) & inside(p, 0, inf) & inside(q, 0, inf)
def _tangent_change_plain_where_beta_is_1(p, q, beta):
    return q - p


def _tangent_change_close_where_beta_is_1_curvature(x, beta):
    return -1


def _tangent_change_close_where_beta_is_1(p, q, beta):
    return rt.close_change(lambda x: _tangent_change_close_where_beta_is_1_curvature(x, beta), p, q)


# tangent_change, region 5: (p == 0) & inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta > 1))
def _tangent_change_plain_where_p_is_0(p, q, beta):
    return 1 / beta * rt.pow(q, beta)


_TANGENT_CHANGE = rt.Formula(
    "tangent_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1)
            | (beta < 0))
        ),
        _tangent_change_ruled,
        _tangent_change_plain,
        _tangent_change_close,
        wide=[_tangent_change_plain, _tangent_change_reflected, _tangent_change_close],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _tangent_change_ruled_where_beta_is_0,
        _tangent_change_close_where_beta_is_0,
        wide=[_tangent_change_plain_where_beta_is_0, _tangent_change_close_where_beta_is_0],
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _tangent_change_plain_where_beta_is_1,
        _tangent_change_close_where_beta_is_1,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & rt.inside(q, 0, inf) & (beta <= 0),
        lambda p, q, beta: inf,
    ),
    rt.Region(
        lambda p, q, beta: (
            (p == 0) & rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1)
            | (beta > 1))
        ),
        _tangent_change_plain_where_p_is_0,
    ),
    rt.Region(
        lambda p, q, beta: (beta == 1) & (p == 0) & rt.inside(q, 0, inf),
        lambda p, q, beta: q,
    ),
    rt.Region(
        lambda p, q, beta: (p == 0) & (q == 0),
        lambda p, q, beta: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# far_slope_change, region 1: inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta < 0)) & (q > 0)
def _far_slope_change_plain(q, beta):
    ratio_beta = 1 / (beta - 1)
    return ratio_beta * (q - rt.pow(q, beta)) / q - ratio_beta


# far_slope_change, region 3: (beta == 0) & inside(q, 0, inf) & (q > 0)
def _far_slope_change_plain_where_beta_is_0(q, beta):
    return 1 / q


_FAR_SLOPE_CHANGE = rt.Formula(
    "far_slope_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta < 0)) & (q > 0),
        _far_slope_change_plain,
    ),
    rt.Region(
        lambda q, beta: (beta >= 1) & (q > 0),
        lambda q, beta: inf,
    ),
    rt.Region(
        lambda q, beta: (beta == 0) & rt.inside(q, 0, inf) & (q > 0),
        _far_slope_change_plain_where_beta_is_0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# far_tangent_change, region 1: inside(q, 0, inf) & (q > 0) & (beta < 0)
def _far_tangent_change_plain(q, beta):
    power_q_beta = rt.pow(q, beta)
    gap_beta = beta - 1
    product_q_beta = 1 / (beta * gap_beta) * (power_q_beta + gap_beta - beta * q)
    return 1 / beta - 1 / gap_beta * (q - power_q_beta) - product_q_beta


_FAR_TANGENT_CHANGE = rt.Formula(
    "far_tangent_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: rt.inside(q, 0, inf) & (q > 0) & (beta < 0),
        _far_tangent_change_plain,
    ),
    rt.Region(
        lambda q, beta: (beta >= 0) & (q > 0),
        lambda q, beta: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# far_slope_by_0, region 1: inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta < 0)) & (q > 0)
def _far_slope_by_0_plain(q, beta):
    return 1 / (beta - 1)**2


_FAR_SLOPE_BY_0 = rt.Formula(
    "far_slope_by_0",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: rt.inside(q, 0, inf) & ((beta > 0) & (beta < 1) | (beta < 0)) & (q > 0),
        _far_slope_by_0_plain,
    ),
    rt.Region(
        lambda q, beta: (beta >= 1) & (q > 0),
        lambda q, beta: inf,
    ),
    rt.Region(
        lambda q, beta: (beta == 0) & rt.inside(q, 0, inf) & (q > 0),
        lambda q, beta: 1,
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
_DECLARATION = "Potential('beta', Mul(Pow(Symbol('beta'), Integer(-1)), Pow(Add(Symbol('beta'), Integer(-1)), Integer(-1)), Add(Mul(Integer(-1), Symbol('beta'), Symbol('x')), Symbol('beta'), Pow(Symbol('x'), Symbol('beta')), Integer(-1))), domain={Symbol('x'): Interval(Integer(0), oo, false, true)}, params={Symbol('beta'): Interval(-oo, oo, true, true)})"

rt.register(__name__, rt.typed)
