# Written by bregkit; do not edit. Digest of the lines below: e77b0fbceb0089c68c18
# mypy: ignore-errors
"""mahalanobis: Half the squared Mahalanobis distance, for the precision matrix A.

    F = (1/2)*x.T*A*x
    x in (-oo, oo)
    A in the symmetric matrices with eigenvalues in (0, oo)

Each point is a row along `axis`.
Proved: convexity, strict_convexity, properness, strict_properness, inverse_mirror_map.
    convexity, strict_convexity: rests on Rayleigh's lemma (interior points).
    properness, strict_properness: corollary of a general theorem (interior points).
    inverse_mirror_map: derived for this declaration (interior points).

The public functions come first. The tables and forms that they run follow them.
"""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _runtime as rt
from ._runtime.arrays import matrix as _PROGRAMS  # for PyTorch and JAX, on any device
from ._runtime.matrix.matrices import Definite, Functions
from ._runtime.matrix.quadratic import Quadratic, Term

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
KIND = "matrix"
PARAMETERS = ("A",)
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
    p: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p).

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("potential", {"p": p}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p) = -F(p). With `from_logits`, each array stands for its `simplex_map`.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("entropy", {"p": p}, (A,), axis, out, from_logits=from_logits)
            if from_logits
            else _FUNCTIONS.call("entropy", {"p": p}, (A,), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("score", {"q": q}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy(
    p: ArrayLike, q: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`, each
    array stands for its `simplex_map`.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("cross_entropy", {"p": p, "q": q}, (A,), axis, out, from_logits=from_logits)
            if from_logits
            else _FUNCTIONS.call("cross_entropy", {"p": p, "q": q}, (A,), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p: ArrayLike, q: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`,
    each array stands for its `simplex_map`.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("divergence", {"p": p, "q": q}, (A,), axis, out, from_logits=from_logits)
            if from_logits
            else _FUNCTIONS.call("divergence", {"p": p, "q": q}, (A,), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p: ArrayLike, q: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With `from_logits`, each array stands for its `simplex_map`.
    With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p + sq).

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (A,), axis, out, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _FUNCTIONS.call("jensen_divergence", {"p": p, "q": q}, (A,), axis, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence(
    p: ArrayLike, q: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p[i]‖q[j]) at [i, j].

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("pairwise_divergence", {"p": p, "q": q}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("mirror_map", {"p": p}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("inverse_mirror_map", {"theta": theta}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("conjugate", {"theta": theta}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The Hessian ∇²F(p), which sees only the symmetric part of a matrix.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("metric", {"p": p}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p: ArrayLike, g: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p, times g.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("natural_gradient", {"p": p, "g": g}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("primal", {"theta": theta}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p: ArrayLike, g: ArrayLike, /, step: ArrayLike, A: ArrayLike,
    simplex: bool = False, *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("mirror_step", {"p": p, "g": g}, (A, step), axis, out, simplex)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map(
    theta: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximiser of ⟨θ, p⟩ - F(p) on the simplex, which for matrices is the positive
    semidefinite ones of trace one.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("simplex_map", {"theta": theta}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map(
    theta: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The logarithm of `simplex_map`: of each entry of a vector, and of each eigenvalue of a
    matrix.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("log_simplex_map", {"theta": theta}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate(
    theta: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximum of ⟨θ, p⟩ - F(p) on the simplex.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("simplex_conjugate", {"theta": theta}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def project(
    p: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The point p' of the simplex with the least D(p'‖p).

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("project", {"p": p}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss(
    theta: ArrayLike, y: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("fenchel_young_loss", {"theta": theta, "y": y}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss(
    theta: ArrayLike, labels: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """`fenchel_young_loss` at the corner of the simplex that each integer label names.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.call("label_loss", {"theta": theta, "labels": labels}, (A,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def potential_vjp(
    p: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `potential`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("potential", {"p": p, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def entropy_vjp(
    p: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("entropy", {"p": p, "v": v}, (A,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _FUNCTIONS.vjp("entropy", {"p": p, "v": v}, (A,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("score", {"q": q, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("cross_entropy", {"p": p, "q": q, "v": v}, (A,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _FUNCTIONS.vjp("cross_entropy", {"p": p, "q": q, "v": v}, (A,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("divergence", {"p": p, "q": q, "v": v}, (A,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _FUNCTIONS.vjp("divergence", {"p": p, "q": q, "v": v}, (A,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (A,), wanted, axis, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _FUNCTIONS.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (A,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `pairwise_divergence`'s result, the cotangents of each array and of
    each parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("pairwise_divergence", {"p": p, "q": q, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map_vjp(
    p: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("mirror_map", {"p": p, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `inverse_mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("inverse_mirror_map", {"theta": theta, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `conjugate`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("conjugate", {"theta": theta, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def metric_vjp(
    p: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `metric`'s result, the cotangents of each array and of each parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("metric", {"p": p, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `natural_gradient`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("natural_gradient", {"p": p, "g": g, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def primal_vjp(
    theta: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `primal`'s result, the cotangents of each array and of each parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("primal", {"theta": theta, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, step: ArrayLike, A: ArrayLike,
    simplex: bool = False, *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("mirror_step", {"p": p, "g": g, "v": v}, (A, step), wanted, axis, simplex)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_map`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("simplex_map", {"theta": theta, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_simplex_map`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("log_simplex_map", {"theta": theta, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_conjugate`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("simplex_conjugate", {"theta": theta, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def project_vjp(
    p: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `project`'s result, the cotangents of each array and of each parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("project", {"p": p, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss_vjp(
    theta: ArrayLike, y: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `fenchel_young_loss`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("fenchel_young_loss", {"theta": theta, "y": y, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss_vjp(
    theta: ArrayLike, labels: ArrayLike, v: ArrayLike, /, A: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `label_loss`'s result, the cotangents of each array and of each
    parameter.

    F = (1/2)*x.T*A*x
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.vjp("label_loss", {"theta": theta, "labels": labels, "v": v}, (A,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


# Tables and forms

_PARAMETERS = [
    Definite("A"),
]


def _geometry(eps, A):
    return Quadratic(
        Term(1.0, (0.0,), matrix=0, power=1),
        given=(A,),
        eps=eps,
    )


_FUNCTIONS = Functions(1, _PARAMETERS, _geometry, SIGNATURES)
_COMPOSITE = rt.Composite(__name__)



# For these, a value costs little beside its gradient, so PyTorch and JAX ask for both at once.
_FUSED = []
# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('mahalanobis', MatMul(Rational(1, 2), Transpose(MatrixSymbol(Str('x'), Symbol('d'), Integer(1))), MatrixSymbol(Str('A'), Symbol('d'), Symbol('d')), MatrixSymbol(Str('x'), Symbol('d'), Integer(1))), domain={MatrixSymbol(Str('x'), Symbol('d'), Integer(1)): Reals}, params={MatrixSymbol(Str('A'), Symbol('d'), Symbol('d')): Eigenvalues(Interval(Integer(0), oo, true, true))})"

rt.register(__name__)
