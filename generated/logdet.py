# Written by bregkit; do not edit. Digest of the lines below: 7004e0807afe04131c10
# mypy: ignore-errors
"""logdet: -log det X: the LogDet divergence, or Stein's loss.

    F = Trace((x ↦ -log(x))(X))
    X in the symmetric matrices with eigenvalues in (0, oo)

Each point is a symmetric matrix in the last two axes.
Proved: convexity, strict_convexity, properness, strict_properness, inverse_mirror_map.
    convexity, strict_convexity: rests on the spectral lemma (interior points).
    properness, strict_properness: corollary of a general theorem (interior points).
    inverse_mirror_map: derived for this declaration (interior points).

The public functions come first. The tables and forms that they run follow them.
"""

from collections.abc import Sequence
from math import inf, nan
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _runtime as rt
from ._runtime.arrays import matrix as _PROGRAMS  # for PyTorch and JAX, on any device
from ._runtime.matrix.checks import Interval
from ._runtime.matrix.matrices import Functions
from ._runtime.matrix.inverses import ByCholesky
from ._runtime.matrix.spectral import Scalar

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
]

BREGKIT_VERSION = "0.4.0"
KIND = "matrix"
PARAMETERS = ()
SIGNATURES = {
    "potential": "(n,n)->()",
    "entropy": "(n,n)->()",
    "score": "(n,n)->(n,n)",
    "cross_entropy": "(n,n),(n,n)->()",
    "divergence": "(n,n),(n,n)->()",
    "jensen_divergence": "(n,n),(n,n)->()",
    "pairwise_divergence": "(a,n,n),(b,n,n)->(a,b)",
    "mirror_map": "(n,n)->(n,n)",
    "inverse_mirror_map": "(n,n)->(n,n)",
    "conjugate": "(n,n)->()",
    "metric": "(n,n)->(n,n,n,n)",
    "natural_gradient": "(n,n),(n,n)->(n,n)",
    "primal": "(n,n)->(n,n)",
    "mirror_step": "(n,n),(n,n)->(n,n)",
    "simplex_map": "(n,n)->(n,n)",
    "log_simplex_map": "(n,n)->(n,n)",
    "simplex_conjugate": "(n,n)->()",
    "project": "(n,n)->(n,n)",
    "fenchel_young_loss": "(n,n),(n,n)->()",
}


def potential(
    p: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p).

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("potential", {"p": p}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """H(p) = -F(p).

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("entropy", {"p": p}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("score", {"q": q}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy(
    p: ArrayLike, q: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("cross_entropy", {"p": p, "q": q}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("divergence", {"p": p, "q": q}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, out: NDArray[Any] | None = None, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p +
    sq).

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (), -1, out, skew=skew)
            if rt.is_skewed(skew)
            else _FUNCTIONS.call("jensen_divergence", {"p": p, "q": q}, (), -1, out)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p[i]‖q[j]) at [i, j].

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("pairwise_divergence", {"p": p, "q": q}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("mirror_map", {"p": p}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("inverse_mirror_map", {"theta": theta}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("conjugate", {"theta": theta}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The Hessian ∇²F(p), which sees only the symmetric part of a matrix.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("metric", {"p": p}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p: ArrayLike, g: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p, times g.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("natural_gradient", {"p": p, "g": g}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("primal", {"theta": theta}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p: ArrayLike, g: ArrayLike, /, step: ArrayLike,
    simplex: bool = False, *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("mirror_step", {"p": p, "g": g}, (step,), -1, out, simplex)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map(
    theta: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximiser of ⟨θ, p⟩ - F(p) on the simplex, which for matrices is the positive
    semidefinite ones of trace one.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("simplex_map", {"theta": theta}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map(
    theta: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The logarithm of `simplex_map`: of each entry of a vector, and of each eigenvalue of a
    matrix.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("log_simplex_map", {"theta": theta}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate(
    theta: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximum of ⟨θ, p⟩ - F(p) on the simplex.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("simplex_conjugate", {"theta": theta}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def project(
    p: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The point p' of the simplex with the least D(p'‖p).

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("project", {"p": p}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss(
    theta: ArrayLike, y: ArrayLike, /,
    *, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("fenchel_young_loss", {"theta": theta, "y": y}, (), -1, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def potential_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `potential`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("potential", {"p": p, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def entropy_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("entropy", {"p": p, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("score", {"q": q, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("cross_entropy", {"p": p, "q": q, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("divergence", {"p": p, "q": q, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (), wanted, -1, skew=skew)
            if rt.is_skewed(skew)
            else _FUNCTIONS.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (), wanted, -1)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `pairwise_divergence`'s result, the cotangents of each array and of
    each parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("pairwise_divergence", {"p": p, "q": q, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("mirror_map", {"p": p, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `inverse_mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("inverse_mirror_map", {"theta": theta, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `conjugate`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("conjugate", {"theta": theta, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def metric_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `metric`'s result, the cotangents of each array and of each parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("metric", {"p": p, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `natural_gradient`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("natural_gradient", {"p": p, "g": g, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def primal_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `primal`'s result, the cotangents of each array and of each parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("primal", {"theta": theta, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, step: ArrayLike,
    simplex: bool = False, *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("mirror_step", {"p": p, "g": g, "v": v}, (step,), wanted, -1, simplex)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_map`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("simplex_map", {"theta": theta, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_simplex_map`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("log_simplex_map", {"theta": theta, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_conjugate`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("simplex_conjugate", {"theta": theta, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def project_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `project`'s result, the cotangents of each array and of each parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("project", {"p": p, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss_vjp(
    theta: ArrayLike, y: ArrayLike, v: ArrayLike, /,
    *, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `fenchel_young_loss`'s result, the cotangents of each array and of each
    parameter.

    F = Trace((x ↦ -log(x))(X))
    Each point is a symmetric matrix in the last two axes.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("fenchel_young_loss", {"theta": theta, "y": y, "v": v}, (), wanted, -1)
    except rt.Varying:
        return rt.with_array_parameters()


# Tables and forms
#
# A form is named for its function and its method, and then for its region unless that is the first.
#   plain        the shortest way to write it
#   declared     from the formula before it is shortened
#   factored     as a product
#   remainder    by exact rules for Taylor remainders, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   solved       by Newton's method in a bracket

_PARAMETERS = [
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


# potential, region 1: inside(p, 0, inf)
def _potential_plain(p):
    return -rt.log(p), -1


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
        lambda p: inf,
    ),
    domain="the domain (0, oo)",
    ulps=6,
    nonnegative=False,
)


# mirror_map, region 1: inside(p, 0, inf)
def _mirror_map_plain(p):
    return -1 / p, 1 / p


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
        lambda p: -inf,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric, region 1: inside(p, 0, inf)
def _metric_plain(p):
    power_p = p**2
    return 1 / power_p, -2 / power_p


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, inf),
        _metric_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: inf,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf)
def _divergence_remainder(p, q):
    return rt.log_remainder(p, q)


def _divergence_close_curvature(X):
    return 1 / X**2


def _divergence_close(p, q):
    return rt.close_divergence(_divergence_close_curvature, p, q)


def _divergence_plain(p, q):
    return rt.log(q) + (p - q) / q - rt.log(p)


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _divergence_remainder,
        _divergence_close,
        wide=[_divergence_plain, _divergence_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, 0, inf) | (q == 0) & rt.inside(p, 0, inf),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: 0,
    ),
    domain="the domain (0, oo)",
    ulps=16,
    nonnegative=True,
)


# cross_entropy, region 1: inside(p, 0, inf) & inside(q, 0, inf)
def _cross_entropy_plain(p, q):
    ratio_p_q = p / q
    return ratio_p_q + rt.log(q) - 1, ratio_p_q, 1 - ratio_p_q


# cross_entropy, region 2: (p == 0) & inside(q, 0, inf)
def _cross_entropy_plain_where_p_is_0(p, q):
    return rt.log(q) - 1, 1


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
        lambda p, q: (q == 0) & rt.inside(p, 0, inf),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: -inf,
    ),
    domain="the domain (0, oo)",
    ulps=6,
    nonnegative=False,
)


# own_score, region 1: inside(q, 0, inf)
def _own_score_declared(q):
    return -rt.log(q) - (1 - q) / q, 1 / q - 1


def _own_score_plain(q):
    ratio_q = 1 / q
    return 1 - rt.log(q) - ratio_q, ratio_q - 1


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, 0, inf),
        _own_score_declared,
        wide=[_own_score_declared, _own_score_plain],
    ),
    rt.Region(
        lambda q: q == 0,
        lambda q: -inf,
    ),
    domain="the domain (0, oo)",
    ulps=6,
    nonnegative=False,
)


# others_score, region 1: inside(q, 0, inf)
def _others_score_plain(q):
    return 1 - rt.log(q), -1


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
        lambda q: inf,
    ),
    domain="the domain (0, oo)",
    ulps=6,
    nonnegative=False,
)


# metric_slope, region 1: inside(p, 0, inf)
def _metric_slope_plain(p):
    power_p = p**3
    return -2 / power_p, 6 / power_p


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, inf),
        _metric_slope_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: -inf,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, -inf, 0)
def _inverse_mirror_map_plain(theta):
    return -1 / theta, 1 / theta


def _inverse_mirror_map_solved_slope(X):
    return -1 / X, 1 / X**2


def _inverse_mirror_map_solved(theta):
    return rt.solve(_inverse_mirror_map_solved_slope, theta, 0, inf), 1 / theta


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, -inf, 0),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_solved],
    ),
    rt.Region(
        lambda theta: theta == -inf,
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == 0,
        lambda theta: inf,
    ),
    domain="the dual domain (-oo, 0)",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, -inf, 0)
def _conjugate_factored(theta):
    return -rt.log(-theta) - 1, -1


def _conjugate_plain(theta):
    return rt.log(-1 / theta) - 1, -1


def _conjugate_solved_slope(X):
    return -1 / X, 1 / X**2


def _conjugate_solved(theta):
    x_theta = rt.stationary(rt.solve(_conjugate_solved_slope, theta, 0, inf))
    return theta * x_theta + rt.log(x_theta), -1


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: rt.inside(theta, -inf, 0),
        _conjugate_factored,
        wide=[_conjugate_factored, _conjugate_plain, _conjugate_solved],
    ),
    rt.Region(
        lambda theta: theta == -inf,
        lambda theta: -inf,
    ),
    rt.Region(
        lambda theta: (theta == 0) | (theta == inf) | rt.inside(theta, 0, inf),
        lambda theta: inf,
    ),
    domain="the dual domain (-oo, 0)",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (0 > theta) & (theta > -inf)
def _primal_plain(theta):
    return -1 / theta, 1 / theta


def _primal_solved_slope(X):
    return -1 / X, 1 / X**2


def _primal_solved(theta):
    return rt.solve(_primal_solved_slope, theta, 0, inf), 1 / theta


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (0 > theta) & (theta > -inf),
        _primal_plain,
        wide=[_primal_plain, _primal_solved],
    ),
    rt.Region(
        lambda theta: theta == -inf,
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta >= 0,
        lambda theta: inf,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, 0, inf) & (0 > step * g - 1 / p) & (step * g > -inf)
def _mirror_step_plain(p, g, step):
    product_g_step = step * g
    gap_p_g = p * product_g_step - 1
    power_p_g = gap_p_g**2
    return -p / gap_p_g, p**2 * product_g_step / power_p_g, p / power_p_g


def _mirror_step_solved_slope(X, step):
    return -1 / X, 1 / X**2


def _mirror_step_solved(p, g, step):
    product_g_step = step * g
    power_p_g = (p * product_g_step - 1)**2
    return rt.solve(lambda X: _mirror_step_solved_slope(X, step), product_g_step - 1 / p, 0, inf), p**2 * product_g_step / power_p_g, p / power_p_g


# mirror_step, region 4: inside(p, 0, inf) & (step * g == 0) & ((step > 0) | (step < 0)) & (g != 0)
def _mirror_step_undecided_in_region_4(p, g, step):
    return nan * g


# mirror_step, region 7: inside(p, 0, inf)
def _mirror_step_undecided_in_region_7(p, g, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, inf) & (0 > step * g - 1 / p) & (step * g > -inf),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, step: (g == g) & (p == 0),
        lambda p, g, step: 0,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, inf) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, step: p,
    ),
    rt.Region(
        lambda p, g, step: (
            rt.inside(p, 0, inf) & (step * g == 0) & ((step > 0)
            | (step < 0)) & (g != 0)
        ),
        _mirror_step_undecided_in_region_4,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, inf) & (step * g == -inf),
        lambda p, g, step: 0,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, inf) & rt.reaches(step * g - 1 / p),
        lambda p, g, step: inf,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, 0, inf),
        _mirror_step_undecided_in_region_7,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# mobility, region 1: inside(p, 0, inf)
def _mobility_plain(p):
    power_p = p**2
    return power_p, 2 * power_p


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, 0, inf),
        _mobility_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: 0,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta: (theta == 0) | (theta == 3),
        lambda theta: -1,
    ),
    rt.Region(
        lambda theta: theta == 1,
        lambda theta: -inf,
    ),
    rt.Region(
        lambda theta: (theta == 2) | (theta == 4) | (theta == 5),
        lambda theta: 0,
    ),
    rt.Region(
        lambda theta: theta == 6,
        lambda theta: 1,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# response, region 1: (0 > level + theta - 1) & (level + theta > -inf)
def _response_plain(theta, level, edge):
    gap_theta_level = level + theta - 1
    return -1 / gap_theta_level, theta / gap_theta_level**2


def _response_solved_slope(X, edge):
    return 1 - 1 / X, 1 / X**2


def _response_solved(theta, level, edge):
    total_theta_level = level + theta
    return rt.solve(lambda X: _response_solved_slope(X, edge), total_theta_level, 0, inf), theta / (total_theta_level - 1)**2


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (0 > level + theta - 1) & (level + theta > -inf),
        _response_plain,
        wide=[_response_plain, _response_solved],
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
        lambda theta, level, edge: level + theta - 1 >= 0,
        lambda theta, level, edge: inf,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: (0 > level + theta - 1) & (level + theta > -inf)
def _quick_response_form(theta, level, edge):
    gap_theta_level = level + theta - 1
    return -1 / gap_theta_level, 1 / gap_theta_level**2


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, edge: (0 > level + theta - 1) & (level + theta > -inf),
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
        lambda theta, level, edge: level + theta - 1 >= 0,
        lambda theta, level, edge: inf,
    ),
    domain="the domain (0, oo)",
    ulps=inf,
    nonnegative=False,
)


# lift, region 1: inside(p, 0, inf)
def _lift_plain(p, edge):
    ratio_p = 1 / p
    return 1 - ratio_p, ratio_p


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
        lambda p, edge: -inf,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


def _tail_slope_plain(theta, g, edge):
    minus_theta = -theta
    return -rt.expm1(minus_theta), theta * rt.exp(minus_theta)


_TAIL_SLOPE = rt.Formula(
    "tail_slope",
    ["theta", "g"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, g, edge: g == 0,
        _tail_slope_plain,
    ),
    domain="the domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


def _tail_rate_plain(theta, g):
    minus_theta = -theta
    exp_theta = rt.exp(minus_theta)
    return exp_theta, minus_theta * exp_theta


_TAIL_RATE = rt.Formula(
    "tail_rate",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g: g == 0,
        _tail_rate_plain,
    ),
    domain="the domain (0, oo)",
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
_SCALAR = Scalar(
    [
        _POTENTIAL,
        _MIRROR_MAP,
        _METRIC,
        _DIVERGENCE,
        _CROSS_ENTROPY,
        _OWN_SCORE,
        _OTHERS_SCORE,
        _METRIC_SLOPE,
        _INVERSE_MIRROR_MAP,
        _CONJUGATE,
        _PRIMAL,
        _MIRROR_STEP,
        _MOBILITY,
        _SIMPLEX_CONSTANTS,
        _RESPONSE,
        _QUICK_RESPONSE,
        _LIFT,
        _TAIL_SLOPE,
        _TAIL_RATE,
    ],
    _SCORE,
    _SIMPLEX,
)


def _geometry(eps):
    return ByCholesky(_SCALAR, (), Interval(0.0, inf, "(0, oo)"), eps)


_FUNCTIONS = Functions(2, _PARAMETERS, _geometry, SIGNATURES)
_COMPOSITE = rt.Composite(__name__)



# What each function needs that this declaration lacks.
_ABSENT = {
    "label_loss": "points that are vectors",
}


def __getattr__(name):
    needs = _ABSENT.get(name.removesuffix("_vjp"))
    why = f": it needs {needs}" if needs else ""
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}{why}")


# For these, a value costs little beside its gradient, so PyTorch and JAX ask for both at once.
_FUSED = []
# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('logdet', Trace(MatrixFunction(Lambda(Tuple(Symbol('x')), Mul(Integer(-1), log(Symbol('x')))), MatrixSymbol(Str('X'), Symbol('n'), Symbol('n')))), domain={MatrixSymbol(Str('X'), Symbol('n'), Symbol('n')): Eigenvalues(Interval(Integer(0), oo, true, true))}, params={})"

rt.register(__name__)
