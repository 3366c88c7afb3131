# Written by bregkit; do not edit. Digest of the lines below: 8c27cf5b91de8035f748
# mypy: ignore-errors
"""hypentropy: The hyperbolic entropy: Euclidean for |x| below beta, Shannon's above it.

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
    x in (-oo, oo)
    beta in (0, oo)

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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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

    φ(x) = x*asinh(x/beta) - sqrt(beta**2 + x**2)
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
#   declared     from the formula before it is shortened
#   reduced      as a product, with functions such as cosh written in exp and log
#   reflected    as rebased, with another term, for the other tail
#   dual         as F(p) + F*(θ) - ⟨p, θ⟩, with θ = ∇F(q)
#   far          with one logarithm of a ratio for two logarithms
#   ruled        by exact rules for differences, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   solved       by Newton's method in a bracket

_PARAMETERS = [
    rt.Parameter("beta", "(0, oo)", rt.SUBNORMAL, 1.7976931348623157e+308),
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


def _potential_plain(p, beta):
    product_p_beta = p * rt.asinh(1 / beta * p)
    return product_p_beta - rt.sqrt(p**2 + beta**2), product_p_beta


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _potential_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


def _mirror_map_plain(p, beta):
    return rt.asinh(1 / beta * p), p / rt.sqrt(p**2 + beta**2)


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _mirror_map_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _metric_plain(p, beta):
    power_p = p**2
    total_p_beta = power_p + beta**2
    root_p_beta = rt.sqrt(total_p_beta)
    return 1 / root_p_beta, -power_p / (root_p_beta * total_p_beta)


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _metric_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _divergence_dual(p, q, beta):
    ratio_beta = 1 / beta
    power_beta = beta**2
    total_p_q = p * rt.asinh(ratio_beta * p) + rt.sqrt(q**2 + power_beta)
    return total_p_q - p * rt.asinh(ratio_beta * q) - rt.sqrt(p**2 + power_beta)


def _divergence_close_curvature(x, beta):
    return 1 / rt.sqrt(x**2 + beta**2)


def _divergence_close(p, q, beta):
    return rt.close_divergence(lambda x: _divergence_close_curvature(x, beta), p, q)


def _divergence_plain(p, q, beta):
    ratio_beta = 1 / beta
    power_beta = beta**2
    total_p_q = p * rt.asinh(ratio_beta * p) + rt.sqrt(q**2 + power_beta)
    asinh_q_beta = rt.asinh(ratio_beta * q)
    gap_p_q = total_p_q - q * asinh_q_beta - rt.sqrt(p**2 + power_beta)
    return gap_p_q - (p - q) * asinh_q_beta


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _divergence_dual,
        _divergence_close,
        wide=[_divergence_dual, _divergence_plain, _divergence_close],
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=True,
)


def _jensen_divergence_plain(p, q, beta):
    product_p_q = 0.5 * (p + q)
    power_beta = beta**2
    ratio_beta = 1 / beta
    total_p_q = p * rt.asinh(ratio_beta * p) + q * rt.asinh(ratio_beta * q)
    gap_p_q = total_p_q - rt.sqrt(p**2 + power_beta) - rt.sqrt(q**2 + power_beta)
    total_p_q2 = rt.sqrt(product_p_q**2 + power_beta) + 0.5 * gap_p_q
    return total_p_q2 - product_p_q * rt.asinh(ratio_beta * product_p_q)


def _jensen_divergence_close_curvature(x, beta):
    return 1 / rt.sqrt(x**2 + beta**2)


def _jensen_divergence_close(p, q, beta):
    return rt.close_jensen(lambda x: _jensen_divergence_close_curvature(x, beta), p, q)


_JENSEN_DIVERGENCE = rt.Formula(
    "jensen_divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _jensen_divergence_plain,
        _jensen_divergence_close,
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=True,
)


def _cross_entropy_plain(p, q, beta):
    root_q_beta = rt.sqrt(q**2 + beta**2)
    asinh_q_beta = rt.asinh(1 / beta * q)
    return root_q_beta - p * asinh_q_beta, -p * asinh_q_beta, q * (q - p) / root_q_beta


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _cross_entropy_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


def _own_score_plain(q, beta):
    root_q_beta = rt.sqrt(q**2 + beta**2)
    return rt.asinh(1 / beta * q) - root_q_beta, -q * (q - 1) / root_q_beta


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: rt.inside(q, -inf, inf),
        _own_score_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


def _others_score_plain(q, beta):
    power_q = q**2
    root_q_beta = rt.sqrt(power_q + beta**2)
    return -root_q_beta, -power_q / root_q_beta


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: rt.inside(q, -inf, inf),
        _others_score_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


def _slope_change_plain(p, q, beta):
    ratio_beta = 1 / beta
    return rt.asinh(ratio_beta * p) - rt.asinh(ratio_beta * q)


def _slope_change_close_curvature(x, beta):
    return 1 / rt.sqrt(x**2 + beta**2)


def _slope_change_close(p, q, beta):
    return rt.close_change(lambda x: _slope_change_close_curvature(x, beta), p, q)


_SLOPE_CHANGE = rt.Formula(
    "slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _slope_change_plain,
        _slope_change_close,
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=False,
)


def _half_slope_change_plain(p, q, beta):
    ratio_beta = 1 / beta
    return rt.asinh(ratio_beta * p) - rt.asinh(ratio_beta * (0.5 * (p + q)))


def _half_slope_change_close_curvature(x, beta):
    return 1 / rt.sqrt(x**2 + beta**2)


def _half_slope_change_close(p, q, beta):
    return rt.close_half_change(lambda x: _half_slope_change_close_curvature(x, beta), p, q)


_HALF_SLOPE_CHANGE = rt.Formula(
    "half_slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _half_slope_change_plain,
        _half_slope_change_close,
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=False,
)


def _tangent_slope_plain(q, p, beta):
    power_q = q**2
    total_q_beta = power_q + beta**2
    root_q_beta = rt.sqrt(total_q_beta)
    gap_q_p = q - p
    return 1 / root_q_beta * gap_q_p, -power_q / (root_q_beta * total_q_beta) * gap_q_p


_TANGENT_SLOPE = rt.Formula(
    "tangent_slope",
    ["q", "p"],
    _PARAMETERS,
    rt.Region(
        lambda q, p, beta: rt.inside(q, -inf, inf),
        _tangent_slope_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _metric_slope_plain(p, beta):
    power_p = p**2
    total_p_beta = power_p + beta**2
    root_p_beta = rt.sqrt(total_p_beta)
    product_p_beta = root_p_beta * total_p_beta
    gap_p_beta = 3 * power_p / (root_p_beta * total_p_beta**2) - 1 / product_p_beta
    return -p / product_p_beta, p * gap_p_beta


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _metric_slope_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _potential_by_0_plain(p, beta):
    power_p = p**2
    power_beta = beta**2
    total_p_beta = power_p + power_beta
    root_p_beta = rt.sqrt(total_p_beta)
    product_p_beta = 1 / power_beta * power_p
    total_p_beta2 = product_p_beta + 1
    root_p_beta2 = rt.sqrt(total_p_beta2)
    ratio_p_beta = 1 / beta**4 * p**3 / (root_p_beta2 * total_p_beta2)
    total_p_beta3 = beta * p / (root_p_beta * total_p_beta) + ratio_p_beta
    gap_p_beta = total_p_beta3 - 2 / power_beta * p / root_p_beta2
    return -beta / root_p_beta - product_p_beta / root_p_beta2, p * gap_p_beta


_POTENTIAL_BY_0 = rt.Formula(
    "potential_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _potential_by_0_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _slope_by_0_plain(p, beta):
    power_p = p**2
    power_beta = beta**2
    ratio_beta = 1 / power_beta
    total_p_beta = ratio_beta * power_p + 1
    root_p_beta = rt.sqrt(total_p_beta)
    ratio_p_beta = 1 / beta**4 * power_p / (root_p_beta * total_p_beta)
    return -1 / power_beta * p / root_p_beta, p * (ratio_p_beta - ratio_beta / root_p_beta)


_SLOPE_BY_0 = rt.Formula(
    "slope_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _slope_by_0_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _metric_by_0_plain(p, beta):
    power_p = p**2
    total_p_beta = power_p + beta**2
    root_p_beta = rt.sqrt(total_p_beta)
    return -beta / (root_p_beta * total_p_beta), 3 * beta * power_p / (root_p_beta * total_p_beta**2)


_METRIC_BY_0 = rt.Formula(
    "metric_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _metric_by_0_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _natural_gradient_plain(p, g, beta):
    power_p = p**2
    root_p_beta = rt.sqrt(power_p + beta**2)
    return g * root_p_beta, g * (power_p / root_p_beta)


_NATURAL_GRADIENT = rt.Formula(
    "natural_gradient",
    ["p", "g"],
    _PARAMETERS,
    rt.Region(
        lambda p, g, beta: rt.inside(p, -inf, inf),
        _natural_gradient_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _inverse_mirror_map_plain(theta, beta):
    return beta * rt.sinh(theta), beta * theta * rt.cosh(theta)


def _inverse_mirror_map_reflected(theta, beta):
    minus_theta = -theta
    product_theta_beta = -0.5 * beta * (rt.exp(minus_theta) + 1) * rt.expm1(minus_theta)
    return product_theta_beta * rt.exp(theta), beta * theta * rt.cosh(theta)


def _inverse_mirror_map_reduced(theta, beta):
    product_theta_beta = 0.5 * beta * (rt.exp(theta) + 1) * rt.expm1(theta)
    return product_theta_beta * rt.exp(-theta), beta * theta * rt.cosh(theta)


def _inverse_mirror_map_solved_slope(x, beta):
    return rt.asinh(1 / beta * x), 1 / rt.sqrt(x**2 + beta**2)


def _inverse_mirror_map_solved(theta, beta):
    return rt.solve(lambda x: _inverse_mirror_map_solved_slope(x, beta), theta, -inf, inf), beta * theta * rt.cosh(theta)


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, beta: rt.inside(theta, -inf, inf),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_reflected, _inverse_mirror_map_reduced, _inverse_mirror_map_solved],
    ),
    domain="the dual domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, -inf, inf)
def _conjugate_declared(theta, beta):
    sinh_theta = rt.sinh(theta)
    power_beta = beta**2
    return rt.sqrt(power_beta * sinh_theta**2 + power_beta), beta * theta * sinh_theta


def _conjugate_plain(theta, beta):
    return beta * rt.cosh(theta), beta * theta * rt.sinh(theta)


def _conjugate_reflected(theta, beta):
    return 0.5 * beta * (rt.exp(-2 * theta) + 1) * rt.exp(theta), beta * theta * rt.sinh(theta)


def _conjugate_reduced(theta, beta):
    return 0.5 * beta * (rt.exp(2 * theta) + 1) * rt.exp(-theta), beta * theta * rt.sinh(theta)


def _conjugate_solved_slope(x, beta):
    return rt.asinh(1 / beta * x), 1 / rt.sqrt(x**2 + beta**2)


def _conjugate_solved(theta, beta):
    x_theta = rt.solve(lambda x: _conjugate_solved_slope(x, beta), theta, -inf, inf)
    x_theta2 = rt.stationary(x_theta)
    total_theta_beta = theta * x_theta2 + rt.sqrt(x_theta2**2 + beta**2)
    return total_theta_beta - x_theta2 * rt.asinh(1 / beta * x_theta2), beta * theta * rt.sinh(theta)


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, beta: rt.inside(theta, -inf, inf),
        _conjugate_declared,
        wide=[_conjugate_declared, _conjugate_plain, _conjugate_reflected, _conjugate_reduced, _conjugate_solved],
    ),
    rt.Region(
        lambda theta, beta: (theta == -inf) | (theta == inf),
        lambda theta, beta: inf,
    ),
    domain="the dual domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (inf > theta) & (theta > -inf)
def _primal_plain(theta, beta):
    return beta * rt.sinh(theta), beta * theta * rt.cosh(theta)


def _primal_reflected(theta, beta):
    minus_theta = -theta
    product_theta_beta = -0.5 * beta * (rt.exp(minus_theta) + 1) * rt.expm1(minus_theta)
    return product_theta_beta * rt.exp(theta), beta * theta * rt.cosh(theta)


def _primal_reduced(theta, beta):
    product_theta_beta = 0.5 * beta * (rt.exp(theta) + 1) * rt.expm1(theta)
    return product_theta_beta * rt.exp(-theta), beta * theta * rt.cosh(theta)


def _primal_solved_slope(x, beta):
    return rt.asinh(1 / beta * x), 1 / rt.sqrt(x**2 + beta**2)


def _primal_solved(theta, beta):
    return rt.solve(lambda x: _primal_solved_slope(x, beta), theta, -inf, inf), beta * theta * rt.cosh(theta)


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, beta: (inf > theta) & (theta > -inf),
        _primal_plain,
        wide=[_primal_plain, _primal_reflected, _primal_reduced, _primal_solved],
    ),
    rt.Region(
        lambda theta, beta: theta == -inf,
        lambda theta, beta: -inf,
    ),
    rt.Region(
        lambda theta, beta: theta == inf,
        lambda theta, beta: inf,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, -inf, inf) & (inf > step * g) & (step * g > -inf)
def _mirror_step_plain(p, g, beta, step):
    product_g_step = step * g
    total_p_g = product_g_step + rt.asinh(1 / beta * p)
    cosh_p_g = rt.cosh(total_p_g)
    return beta * rt.sinh(total_p_g), beta * product_g_step * cosh_p_g, beta * p * cosh_p_g / rt.sqrt(p**2 + beta**2)


def _mirror_step_reflected(p, g, beta, step):
    power_p = p**2
    power_beta = beta**2
    root_p_beta = rt.sqrt(power_p + power_beta)
    product_g_step = step * g
    gap_p_g = 2 * power_p + 2 * p * root_p_beta + power_beta - power_beta * rt.exp(-2 * product_g_step)
    cosh_p_g = rt.cosh(product_g_step + rt.asinh(1 / beta * p))
    return 0.5 * gap_p_g * rt.exp(product_g_step) / (p + root_p_beta), beta * product_g_step * cosh_p_g, beta * p * cosh_p_g / root_p_beta


def _mirror_step_reduced(p, g, beta, step):
    power_p = p**2
    power_beta = beta**2
    root_p_beta = rt.sqrt(power_p + power_beta)
    product_g_step = step * g
    product_g_step2 = 2 * product_g_step
    exp_g_step = rt.exp(product_g_step2)
    total_p_g = power_beta * rt.expm1(product_g_step2) + 2 * power_p * exp_g_step
    product_p_g = 0.5 * (total_p_g + 2 * p * root_p_beta * exp_g_step)
    cosh_p_g = rt.cosh(product_g_step + rt.asinh(1 / beta * p))
    return product_p_g * rt.exp(-product_g_step) / (p + root_p_beta), beta * product_g_step * cosh_p_g, beta * p * cosh_p_g / root_p_beta


def _mirror_step_solved_slope(x, beta, step):
    return rt.asinh(1 / beta * x), 1 / rt.sqrt(x**2 + beta**2)


def _mirror_step_solved(p, g, beta, step):
    product_g_step = step * g
    total_p_g = product_g_step + rt.asinh(1 / beta * p)
    cosh_p_g = rt.cosh(total_p_g)
    return rt.solve(lambda x: _mirror_step_solved_slope(x, beta, step), total_p_g, -inf, inf), beta * product_g_step * cosh_p_g, beta * p * cosh_p_g / rt.sqrt(p**2 + beta**2)


# mirror_step, region 3: inside(p, -inf, inf) & (step * g == 0) & ((step > 0) | (step < 0)) & (g != 0)
def _mirror_step_undecided_in_region_3(p, g, beta, step):
    return nan * g


# mirror_step, region 6: inside(p, -inf, inf)
def _mirror_step_undecided_in_region_6(p, g, beta, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, beta, step: rt.inside(p, -inf, inf) & (inf > step * g) & (step * g > -inf),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_reflected, _mirror_step_reduced, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, beta, step: rt.inside(p, -inf, inf) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, beta, step: p,
    ),
    rt.Region(
        lambda p, g, beta, step: (
            rt.inside(p, -inf, inf) & (step * g == 0) & ((step > 0)
            | (step < 0)) & (g != 0)
        ),
        _mirror_step_undecided_in_region_3,
    ),
    rt.Region(
        lambda p, g, beta, step: rt.inside(p, -inf, inf) & (step * g == -inf),
        lambda p, g, beta, step: -inf,
    ),
    rt.Region(
        lambda p, g, beta, step: rt.inside(p, -inf, inf) & (step * g == inf),
        lambda p, g, beta, step: inf,
    ),
    rt.Region(
        lambda p, g, beta, step: rt.inside(p, -inf, inf),
        _mirror_step_undecided_in_region_6,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _mobility_plain(p, beta):
    power_p = p**2
    root_p_beta = rt.sqrt(power_p + beta**2)
    return root_p_beta, power_p / root_p_beta


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _mobility_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# simplex_constants, region 2: (theta == 0) & (asinh(1 / beta) > 12 * asinh(1 / beta) - 12 * asinh(0.5 / beta)) | (theta
#     == 2) & (asinh(1 / beta) <= 12 * asinh(1 / beta) - 12 * asinh(0.5 / beta))
def _simplex_constants_value_in_region_2(theta, beta):
    return rt.asinh(1 / beta)


# simplex_constants, region 3: theta == 3
def _simplex_constants_value_where_theta_is_3(theta, beta):
    return 1 - 0.25 / (beta**2 + 0.25)


# simplex_constants, region 4: (theta == 1) & (asinh(1 / beta) > 12 * asinh(1 / beta) - 12 * asinh(0.5 / beta))
def _simplex_constants_value_where_theta_is_1(theta, beta):
    return -rt.asinh(1 / beta)


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, beta: (
            (theta == 0)
              & (rt.asinh(1 / beta) <= 12 * rt.asinh(1 / beta) - 12 * rt.asinh(0.5 / beta))
            | (theta == 1)
              & (rt.asinh(1 / beta) <= 12 * rt.asinh(1 / beta) - 12 * rt.asinh(0.5 / beta))
            | (theta == 2)
              & (rt.asinh(1 / beta) > 12 * rt.asinh(1 / beta) - 12 * rt.asinh(0.5 / beta))
            | (theta == 4)
            | (theta == 5)
            | (theta == 6)
        ),
        lambda theta, beta: 0,
    ),
    rt.Region(
        lambda theta, beta: (
            (theta == 0)
              & (rt.asinh(1 / beta) > 12 * rt.asinh(1 / beta) - 12 * rt.asinh(0.5 / beta))
            | (theta == 2)
              & (rt.asinh(1 / beta) <= 12 * rt.asinh(1 / beta) - 12 * rt.asinh(0.5 / beta))
        ),
        _simplex_constants_value_in_region_2,
    ),
    rt.Region(
        lambda theta, beta: theta == 3,
        _simplex_constants_value_where_theta_is_3,
    ),
    rt.Region(
        lambda theta, beta: (
            (theta == 1)
              & (rt.asinh(1 / beta) > 12 * rt.asinh(1 / beta) - 12 * rt.asinh(0.5 / beta))
        ),
        _simplex_constants_value_where_theta_is_1,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# response, region 1: (edge == 0) & (inf > level + theta) & (level + theta > -inf) & (level + theta > edge)
def _response_plain(theta, level, beta, edge):
    total_theta_level = level + theta
    return beta * rt.sinh(total_theta_level), beta * theta * rt.cosh(total_theta_level)


def _response_reflected(theta, level, beta, edge):
    total_theta_level = level + theta
    minus_theta_level = -total_theta_level
    product_theta_level = -0.5 * beta * (rt.exp(minus_theta_level) + 1) * rt.expm1(minus_theta_level)
    return product_theta_level * rt.exp(total_theta_level), beta * theta * rt.cosh(total_theta_level)


def _response_reduced(theta, level, beta, edge):
    total_theta_level = level + theta
    product_theta_level = 0.5 * beta * (rt.exp(total_theta_level) + 1) * rt.expm1(total_theta_level)
    return product_theta_level * rt.exp(-total_theta_level), beta * theta * rt.cosh(total_theta_level)


def _response_solved_slope(x, beta, edge):
    return rt.asinh(1 / beta * x), 1 / rt.sqrt(x**2 + beta**2)


def _response_solved(theta, level, beta, edge):
    total_theta_level = level + theta
    return rt.solve(lambda x: _response_solved_slope(x, beta, edge), total_theta_level, -inf, inf), beta * theta * rt.cosh(total_theta_level)


# response, region 2: (inf > level + theta) & (level + theta > -inf) & (level + theta > edge) & (edge < 0)
def _response_plain_where_edge_below_0(theta, level, beta, edge):
    total_theta_level = level + theta + rt.asinh(1 / beta)
    return beta * rt.sinh(total_theta_level), beta * theta * rt.cosh(total_theta_level)


def _response_reflected_where_edge_below_0(theta, level, beta, edge):
    power_beta = beta**2
    root_beta = rt.sqrt(power_beta + 1)
    total_theta_level = level + theta
    gap_theta_level = power_beta + 2 * root_beta + 2 - power_beta * rt.exp(-2 * total_theta_level)
    return 0.5 / (root_beta + 1) * gap_theta_level * rt.exp(total_theta_level), beta * theta * rt.cosh(total_theta_level + rt.asinh(1 / beta))


def _response_reduced_where_edge_below_0(theta, level, beta, edge):
    total_theta_level = level + theta
    product_theta_level = 2 * total_theta_level
    power_beta = beta**2
    root_beta = rt.sqrt(power_beta + 1)
    product_theta_level2 = (2 * root_beta + 2) * rt.exp(product_theta_level)
    total_theta_level2 = power_beta * rt.expm1(product_theta_level) + product_theta_level2
    return 0.5 / (root_beta + 1) * total_theta_level2 * rt.exp(-total_theta_level), beta * theta * rt.cosh(total_theta_level + rt.asinh(1 / beta))


def _response_solved_where_edge_below_0_slope(x, beta, edge):
    ratio_beta = 1 / beta
    return rt.asinh(ratio_beta * x) - rt.asinh(ratio_beta), 1 / rt.sqrt(x**2 + beta**2)


def _response_solved_where_edge_below_0(theta, level, beta, edge):
    total_theta_level = level + theta
    return rt.solve(lambda x: _response_solved_where_edge_below_0_slope(x, beta, edge), total_theta_level, -inf, inf), beta * theta * rt.cosh(total_theta_level + rt.asinh(1 / beta))


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, beta, edge: (
            (edge == 0) & (inf > level + theta) & (level + theta > -inf) & (level + theta > edge)
        ),
        _response_plain,
        wide=[_response_plain, _response_reflected, _response_reduced, _response_solved],
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (inf > level + theta) & (level + theta > -inf) & (level + theta > edge) & (edge < 0)
        ),
        _response_plain_where_edge_below_0,
        wide=[_response_plain_where_edge_below_0, _response_reflected_where_edge_below_0, _response_reduced_where_edge_below_0, _response_solved_where_edge_below_0],
    ),
    rt.Region(
        lambda theta, level, beta, edge: level + theta <= edge,
        lambda theta, level, beta, edge: 0,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (level + theta == -inf) & (edge <= 0),
        lambda theta, level, beta, edge: -inf,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (level + theta == inf) & (edge <= 0),
        lambda theta, level, beta, edge: inf,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: (edge == 0) & (inf > level + theta) & (level + theta > -inf) & (level + theta > edge)
def _quick_response_form(theta, level, beta, edge):
    total_theta_level = level + theta
    return beta * rt.sinh(total_theta_level), beta * rt.cosh(total_theta_level)


# quick_response, region 2: (inf > level + theta) & (level + theta > -inf) & (level + theta > edge) & (edge < 0)
def _quick_response_form_where_edge_below_0(theta, level, beta, edge):
    total_theta_level = level + theta + rt.asinh(1 / beta)
    return beta * rt.sinh(total_theta_level), beta * rt.cosh(total_theta_level)


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, beta, edge: (
            (edge == 0) & (inf > level + theta) & (level + theta > -inf) & (level + theta > edge)
        ),
        _quick_response_form,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (
            (inf > level + theta) & (level + theta > -inf) & (level + theta > edge) & (edge < 0)
        ),
        _quick_response_form_where_edge_below_0,
    ),
    rt.Region(
        lambda theta, level, beta, edge: level + theta <= edge,
        lambda theta, level, beta, edge: 0,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (level + theta == -inf) & (edge <= 0),
        lambda theta, level, beta, edge: -inf,
    ),
    rt.Region(
        lambda theta, level, beta, edge: (level + theta == inf) & (edge <= 0),
        lambda theta, level, beta, edge: inf,
    ),
    domain="the domain (-oo, oo)",
    ulps=inf,
    nonnegative=False,
)


# lift, region 1: (edge == 0) & inside(p, -inf, inf)
def _lift_plain(p, beta, edge):
    return rt.asinh(1 / beta * p), p / rt.sqrt(p**2 + beta**2)


# lift, region 2: inside(p, -inf, inf) & (edge < 0)
def _lift_reduced_where_edge_below_0(p, beta, edge):
    power_beta = beta**2
    root_p_beta = rt.sqrt(p**2 + power_beta)
    return rt.log(p + root_p_beta) - rt.log(rt.sqrt(power_beta + 1) + 1), p / root_p_beta


def _lift_plain_where_edge_below_0(p, beta, edge):
    ratio_beta = 1 / beta
    return rt.asinh(ratio_beta * p) - rt.asinh(ratio_beta), p / rt.sqrt(p**2 + beta**2)


_LIFT = rt.Formula(
    "lift",
    ["p"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda p, beta, edge: (edge == 0) & rt.inside(p, -inf, inf),
        _lift_plain,
    ),
    rt.Region(
        lambda p, beta, edge: rt.inside(p, -inf, inf) & (edge < 0),
        _lift_reduced_where_edge_below_0,
        _lift_plain_where_edge_below_0,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_slope, region 1: (edge == 0) & (g == 0)
def _tail_slope_plain(theta, g, beta, edge):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + rt.ratio(1, 18446744073709551616)
    asinh_theta_beta = rt.asinh(1 / beta * total_theta)
    return exp_theta * asinh_theta_beta / total_theta, theta * exp_theta * asinh_theta_beta / total_theta


# tail_slope, region 2: (g == 0) & (edge < 0)
def _tail_slope_plain_where_edge_below_0(theta, g, beta, edge):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + rt.ratio(1, 18446744073709551616)
    ratio_beta = 1 / beta
    asinh_theta_beta = rt.asinh(ratio_beta * total_theta)
    return exp_theta * asinh_theta_beta / total_theta - rt.asinh(ratio_beta), theta * exp_theta * asinh_theta_beta / total_theta


_TAIL_SLOPE = rt.Formula(
    "tail_slope",
    ["theta", "g"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, g, beta, edge: (edge == 0) & (g == 0),
        _tail_slope_plain,
    ),
    rt.Region(
        lambda theta, g, beta, edge: (g == 0) & (edge < 0),
        _tail_slope_plain_where_edge_below_0,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _tail_rate_plain(theta, g, beta):
    exp_theta = rt.exp(theta)
    total_theta = exp_theta + rt.ratio(1, 18446744073709551616)
    power_theta = total_theta**2
    ratio_beta = 1 / beta
    product_theta_beta = rt.sqrt(1 / beta**2 * power_theta + 1) * total_theta
    product_theta_beta2 = exp_theta * rt.asinh(ratio_beta * total_theta)
    gap_theta_beta = ratio_beta * exp_theta / product_theta_beta - product_theta_beta2 / power_theta
    total_theta_beta = gap_theta_beta * total_theta + product_theta_beta2 / total_theta
    return total_theta_beta, theta * total_theta_beta


_TAIL_RATE = rt.Formula(
    "tail_rate",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g, beta: g == 0,
        _tail_rate_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _tail_slope_by_0_plain(theta, g, beta):
    power_beta = beta**2
    ratio_beta = 1 / power_beta
    total_theta_beta = ratio_beta * rt.exp(2 * theta) + 1
    root_theta_beta = rt.sqrt(total_theta_beta)
    exp_theta = rt.exp(theta)
    ratio_theta_beta = 1 / beta**4 * rt.exp(3 * theta) / (root_theta_beta * total_theta_beta)
    gap_theta_beta = ratio_theta_beta - ratio_beta * exp_theta / root_theta_beta
    return -1 / power_beta * exp_theta / root_theta_beta, theta * gap_theta_beta


_TAIL_SLOPE_BY_0 = rt.Formula(
    "tail_slope_by_0",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g, beta: g == 0,
        _tail_slope_by_0_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _inverse_metric_slope_plain(p, beta):
    power_p = p**2
    total_p_beta = power_p + beta**2
    root_p_beta = rt.sqrt(total_p_beta)
    gap_p_beta = 1 / root_p_beta - power_p / (root_p_beta * total_p_beta)
    return p / root_p_beta, p * gap_p_beta


_INVERSE_METRIC_SLOPE = rt.Formula(
    "inverse_metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, beta: rt.inside(p, -inf, inf),
        _inverse_metric_slope_plain,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _tangent_change_ruled(p, q, beta):
    power_beta = beta**2
    total_p_q = rt.sqrt(p**2 + power_beta) + rt.sqrt(q**2 + power_beta)
    return -(p + q) * (p - q) / total_p_q


def _tangent_change_close_curvature(x, beta):
    return -x / rt.sqrt(x**2 + beta**2)


def _tangent_change_close(p, q, beta):
    return rt.close_change(lambda x: _tangent_change_close_curvature(x, beta), p, q)


def _tangent_change_plain(p, q, beta):
    power_beta = beta**2
    return rt.sqrt(q**2 + power_beta) - rt.sqrt(p**2 + power_beta)


_TANGENT_CHANGE = rt.Formula(
    "tangent_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, beta: rt.inside(p, -inf, inf) & rt.inside(q, -inf, inf),
        _tangent_change_ruled,
        _tangent_change_close,
        wide=[_tangent_change_ruled, _tangent_change_plain, _tangent_change_close],
    ),
    domain="the domain (-oo, oo)",
    ulps=16,
    nonnegative=False,
)


_FAR_SLOPE_CHANGE = rt.Formula(
    "far_slope_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: q > 0,
        lambda q, beta: inf,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


_FAR_TANGENT_CHANGE = rt.Formula(
    "far_tangent_change",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: q > 0,
        lambda q, beta: -inf,
    ),
    domain="the domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


def _far_slope_by_0_plain(q, beta):
    power_beta = beta**2
    return -1 / (power_beta * rt.sqrt(1 / power_beta))


_FAR_SLOPE_BY_0 = rt.Formula(
    "far_slope_by_0",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, beta: rt.inside(q, -inf, inf) & (q > 0),
        _far_slope_by_0_plain,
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
_DECLARATION = "Potential('hypentropy', Add(Mul(Symbol('x'), asinh(Mul(Pow(Symbol('beta'), Integer(-1)), Symbol('x')))), Mul(Integer(-1), Pow(Add(Pow(Symbol('beta'), Integer(2)), Pow(Symbol('x'), Integer(2))), Rational(1, 2)))), domain={Symbol('x'): Interval(-oo, oo, true, true)}, params={Symbol('beta'): Interval(Integer(0), oo, true, true)})"

rt.register(__name__, rt.typed)
