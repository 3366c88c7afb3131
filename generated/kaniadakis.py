# Written by bregkit; do not edit. Digest of the lines below: e2e816fa1bdd7f8849a1
# mypy: ignore-errors
"""kaniadakis: Kaniadakis's entropy, which is Shannon's at kappa = 0.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    x in [0, oo)
    kappa in (-1, 1)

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
PARAMETERS = ("kappa",)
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
    p: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p) = Σ φ(pᵢ).

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _POTENTIAL.call(p, p, (kappa,), axis, out, True)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p) = -F(p). With `from_logits`, each array stands for its `simplex_map`.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("entropy", {"p": p}, (kappa,), axis, out, from_logits=from_logits)
            if from_logits
            else _ENTROPY.call(p, p, (kappa,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SCORE.call(q, (kappa,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy(
    p: ArrayLike, q: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`, each
    array stands for its `simplex_map`.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("cross_entropy", {"p": p, "q": q}, (kappa,), axis, out, from_logits=from_logits)
            if from_logits
            else _CROSS_ENTROPY.call(p, q, (kappa,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p: ArrayLike, q: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief. With `from_logits`,
    each array stands for its `simplex_map`.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("divergence", {"p": p, "q": q}, (kappa,), axis, out, from_logits=from_logits)
            if from_logits
            else _DIVERGENCE.call(p, q, (kappa,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p: ArrayLike, q: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With `from_logits`, each array stands for its `simplex_map`.
    With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p + sq).

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (kappa,), axis, out, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _JENSEN_DIVERGENCE.call(p, q, (kappa,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence(
    p: ArrayLike, q: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p[i]‖q[j]) at [i, j].

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _PAIRWISE_DIVERGENCE.call(p, q, (kappa,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _MIRROR_MAP.call(p, p, (kappa,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _INVERSE_MIRROR_MAP.call(theta, theta, (kappa,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _CONJUGATE.call(theta, theta, (kappa,), axis, out, True)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The diagonal of the Hessian ∇²F(p).

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _METRIC.call(p, p, (kappa,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p: ArrayLike, g: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p, times g.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _NATURAL_GRADIENT.call(p, g, (kappa,), axis, out, False)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _MAXIMISER.call(theta, theta, (kappa,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p: ArrayLike, g: ArrayLike, /, step: ArrayLike, kappa: ArrayLike,
    simplex: bool = False, *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _STEP.call(p, g, (kappa, step), axis, out, simplex, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map(
    theta: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The p on the simplex that maximises ⟨θ, p⟩ - F(p). -inf masks an entry and entries of +inf
    share the mass. A fully masked row is an error, unless masked='zeros'.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("simplex_map", {"theta": theta}, (kappa,), axis, out, masked, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map(
    theta: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None, masked: str = "raise",
) -> NDArray[Any]:
    """The logarithm of `simplex_map`, also where that underflows; -inf where it is zero.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("log_simplex_map", {"theta": theta}, (kappa,), axis, out, masked, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate(
    theta: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The maximum of ⟨θ, p⟩ - F(p) on the simplex.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("simplex_conjugate", {"theta": theta}, (kappa,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def project(
    p: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The point p' of the simplex with the least D(p'‖p).

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("project", {"p": p}, (kappa,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss(
    theta: ArrayLike, y: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _SIMPLEX.call("fenchel_young_loss", {"theta": theta, "y": y}, (kappa,), axis, out, mass=mass)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss(
    theta: ArrayLike, labels: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """`fenchel_young_loss` at the corner of the simplex that each integer label names.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.call("label_loss", {"theta": theta, "labels": labels}, (kappa,), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def f_divergence(
    p: ArrayLike, q: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, out: NDArray[Any] | None = None, from_logits: bool = False,
) -> NDArray[Any]:
    """Csiszár's divergence Σ qᵢ·d(pᵢ/qᵢ ‖ 1), for the divergence d of φ. p is the truth and q the
    belief. With `from_logits`, each array stands for its `simplex_map`.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("f_divergence", {"p": p, "q": q}, (kappa,), axis, out, from_logits=from_logits)
            if from_logits
            else _RATIO.terms.call(p, q, (kappa,), axis, out, True)
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def potential_vjp(
    p: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `potential`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("potential", {"p": p, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def entropy_vjp(
    p: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("entropy", {"p": p, "v": v}, (kappa,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("entropy", {"p": p, "v": v}, (kappa,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("score", {"q": q, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("cross_entropy", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("cross_entropy", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("divergence", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("divergence", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis, from_logits=from_logits, skew=skew)
            if from_logits or rt.is_skewed(skew)
            else _VJP.call("jensen_divergence", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `pairwise_divergence`'s result, the cotangents of each array and of
    each parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("pairwise_divergence", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map_vjp(
    p: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_map", {"p": p, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `inverse_mirror_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("inverse_mirror_map", {"theta": theta, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `conjugate`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("conjugate", {"theta": theta, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def metric_vjp(
    p: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `metric`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("metric", {"p": p, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `natural_gradient`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("natural_gradient", {"p": p, "g": g, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def primal_vjp(
    theta: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `primal`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("primal", {"theta": theta, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, step: ArrayLike, kappa: ArrayLike,
    simplex: bool = False, *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("mirror_step", {"p": p, "g": g, "v": v}, (kappa, step), wanted, axis, simplex, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_map_vjp(
    p: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_map`'s result, the cotangents of θ, where p is that result,
    and of each parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_map", {"p": p, "v": v}, (kappa,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def log_simplex_map_vjp(
    theta: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_simplex_map`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("log_simplex_map", {"theta": theta, "v": v}, (kappa,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def simplex_conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `simplex_conjugate`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("simplex_conjugate", {"theta": theta, "v": v}, (kappa,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def project_vjp(
    p: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `project`'s result, the cotangents of each array and of each parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("project", {"p": p, "v": v}, (kappa,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def fenchel_young_loss_vjp(
    theta: ArrayLike, y: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, mass: float = 1.0, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `fenchel_young_loss`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _VJP.call("fenchel_young_loss", {"theta": theta, "y": y, "v": v}, (kappa,), wanted, axis, mass=mass)
    except rt.Varying:
        return rt.with_array_parameters()


def label_loss_vjp(
    theta: ArrayLike, labels: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `label_loss`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _COMPOSITE.vjp("label_loss", {"theta": theta, "labels": labels, "v": v}, (kappa,), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def f_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /, kappa: ArrayLike,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, from_logits: bool = False,
) -> tuple[Any, ...]:
    """For a cotangent v of `f_divergence`'s result, the cotangents of each array and of each
    parameter.

    φ(x) = (-x**(1 - kappa) + x**(kappa + 1))/(2*kappa)
    Each point is a row along `axis`.
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("f_divergence", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis, from_logits=from_logits)
            if from_logits
            else _VJP.call("f_divergence", {"p": p, "q": q, "v": v}, (kappa,), wanted, axis)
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
#   reflected    as rebased, with another term, for the other tail
#   shifted      exp - 1 is expm1; in a whole row, the largest entry is first subtracted from all
#   reshifted    exp - 1 is expm1, about another term
#   remainder    by exact rules for Taylor remainders, which do not cancel
#   ruled        by exact rules for differences, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   solved       by Newton's method in a bracket
#   limit        the value at an end of the domain or at a knot

_PARAMETERS = [
    rt.Parameter("kappa", "(-1, 1)", -0.9999999999999999, 0.9999999999999999),
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


# potential, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _potential_plain(p, kappa):
    total_kappa = kappa + 1
    power_p_kappa = rt.pow(p, total_kappa)
    power_p_kappa2 = rt.pow(p, 1 - kappa)
    ratio_kappa = 0.5 / kappa
    total_p_kappa = total_kappa * power_p_kappa / p + (kappa - 1) * power_p_kappa2 / p
    return ratio_kappa * (power_p_kappa - power_p_kappa2), ratio_kappa * p * total_p_kappa


def _potential_shifted(p, kappa):
    power_p_kappa = rt.pow(p, 1 - kappa)
    ratio_kappa = 0.5 / kappa
    total_p_kappa = (kappa + 1) * rt.pow(p, kappa) + (kappa - 1) * power_p_kappa / p
    return ratio_kappa * power_p_kappa * rt.expm1(2 * kappa * rt.log(p)), ratio_kappa * p * total_p_kappa


def _potential_reflected(p, kappa):
    total_kappa = kappa + 1
    power_p_kappa = rt.pow(p, total_kappa)
    ratio_kappa = 0.5 / kappa
    total_p_kappa = total_kappa * power_p_kappa / p + (kappa - 1) * rt.pow(p, -kappa)
    return ratio_kappa * power_p_kappa * (1 - rt.pow(p, -2 * kappa)), ratio_kappa * p * total_p_kappa


# potential, region 2: (kappa == 0) & inside(p, 0, inf)
def _potential_plain_where_kappa_is_0(p, kappa):
    log_p = rt.log(p)
    return p * log_p, p * (log_p + 1)


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _potential_plain,
        _potential_shifted,
        wide=[_potential_plain, _potential_shifted, _potential_reflected],
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & rt.inside(p, 0, inf),
        _potential_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, kappa: p == 0,
        lambda p, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# mirror_map, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _mirror_map_expanded(p, kappa):
    power_p_kappa = rt.pow(p, kappa)
    ratio_kappa = 0.5 / kappa
    power_p_kappa2 = rt.pow(p, -kappa)
    total_p_kappa = kappa * (1 - kappa) * power_p_kappa2 / p + kappa * (kappa + 1) * power_p_kappa / p
    return (0.5 + ratio_kappa) * power_p_kappa + (0.5 - ratio_kappa) * power_p_kappa2, ratio_kappa * p * total_p_kappa


def _mirror_map_shifted(p, kappa):
    power_p_kappa = rt.pow(p, -kappa)
    product_kappa = 2 * kappa
    total_kappa = kappa + 1
    product_p_kappa = total_kappa * rt.expm1(product_kappa * rt.log(p))
    ratio_kappa = 0.5 / kappa
    total_p_kappa = kappa * (1 - kappa) * power_p_kappa / p + kappa * total_kappa * rt.pow(p, kappa - 1)
    return ratio_kappa * power_p_kappa * (product_p_kappa + product_kappa), ratio_kappa * p * total_p_kappa


def _mirror_map_plain(p, kappa):
    power_p_kappa = rt.pow(p, kappa)
    total_kappa = kappa + 1
    power_p_kappa2 = rt.pow(p, -kappa)
    total_p_kappa = total_kappa * power_p_kappa + (kappa - 1) * power_p_kappa2
    ratio_kappa = 0.5 / kappa
    total_p_kappa2 = kappa * (1 - kappa) * power_p_kappa2 / p + kappa * total_kappa * power_p_kappa / p
    return ratio_kappa * total_p_kappa, ratio_kappa * p * total_p_kappa2


def _mirror_map_reflected(p, kappa):
    power_p_kappa = rt.pow(p, kappa)
    total_kappa = kappa + 1
    total_p_kappa = (kappa - 1) * rt.pow(p, -2 * kappa) + total_kappa
    ratio_kappa = 0.5 / kappa
    total_p_kappa2 = kappa * (1 - kappa) * rt.pow(p, -kappa - 1) + kappa * total_kappa * power_p_kappa / p
    return ratio_kappa * power_p_kappa * total_p_kappa, ratio_kappa * p * total_p_kappa2


# mirror_map, region 2: (kappa == 0) & inside(p, 0, inf)
def _mirror_map_plain_where_kappa_is_0(p, kappa):
    return rt.log(p) + 1, 1


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _mirror_map_expanded,
        _mirror_map_shifted,
        wide=[_mirror_map_expanded, _mirror_map_shifted, _mirror_map_plain, _mirror_map_reflected],
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & rt.inside(p, 0, inf),
        _mirror_map_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, kappa: p == 0,
        lambda p, kappa: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _metric_factored(p, kappa):
    power_p_kappa = rt.pow(p, -kappa - 1)
    power_p_kappa2 = rt.pow(p, 2 * kappa)
    total_kappa = kappa + 1
    gap_kappa = kappa - 1
    return 0.5 * power_p_kappa * (total_kappa * power_p_kappa2 - gap_kappa), 0.5 * gap_kappa * total_kappa * power_p_kappa * (power_p_kappa2 + 1)


def _metric_plain(p, kappa):
    power_p_kappa = rt.pow(p, -kappa - 1)
    gap_kappa = kappa - 1
    total_kappa = kappa + 1
    total_p_kappa = kappa * (1 - kappa) * power_p_kappa + kappa * total_kappa * rt.pow(p, gap_kappa)
    return 0.5 / kappa * total_p_kappa, 0.5 * gap_kappa * total_kappa * power_p_kappa * (rt.pow(p, 2 * kappa) + 1)


def _metric_reflected(p, kappa):
    gap_kappa = kappa - 1
    total_kappa = kappa + 1
    total_p_kappa = kappa * (1 - kappa) * rt.pow(p, -2 * kappa) + kappa * total_kappa
    product_p_kappa = 0.5 * gap_kappa * total_kappa * rt.pow(p, -kappa - 1)
    return 0.5 / kappa * rt.pow(p, gap_kappa) * total_p_kappa, product_p_kappa * (rt.pow(p, 2 * kappa) + 1)


# metric, region 2: (kappa == 0) & inside(p, 0, inf)
def _metric_plain_where_kappa_is_0(p, kappa):
    return 1 / p, -1 / p


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _metric_factored,
        wide=[_metric_factored, _metric_plain, _metric_reflected],
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & rt.inside(p, 0, inf),
        _metric_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, kappa: p == 0,
        lambda p, kappa: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _divergence_expanded_remainder(p, q, kappa):
    product_kappa = 0.5 * kappa
    product_p_q = (0.5 - product_kappa) * rt.power_remainder(p, q, 1 - kappa)
    product_p_q2 = (product_kappa + 0.5) * rt.power_remainder(p, q, kappa + 1)
    return product_p_q + product_p_q2


def _divergence_close_curvature(x, kappa):
    return 0.5 * rt.pow(x, -kappa - 1) * ((kappa + 1) * rt.pow(x, 2 * kappa) - (kappa - 1))


def _divergence_close(p, q, kappa):
    return rt.close_divergence(lambda x: _divergence_close_curvature(x, kappa), p, q)


def _divergence_plain(p, q, kappa):
    total_kappa = kappa + 1
    gap_kappa = 1 - kappa
    ratio_kappa = 0.5 / kappa
    product_p_kappa = ratio_kappa * (rt.pow(p, total_kappa) - rt.pow(p, gap_kappa))
    power_q_kappa = rt.pow(q, total_kappa)
    power_q_kappa2 = rt.pow(q, gap_kappa)
    gap_p_q = product_p_kappa - ratio_kappa * (power_q_kappa - power_q_kappa2)
    total_q_kappa = total_kappa * power_q_kappa / q + (kappa - 1) * power_q_kappa2 / q
    return gap_p_q - ratio_kappa * total_q_kappa * (p - q)


def _divergence_reflected(p, q, kappa):
    total_kappa = kappa + 1
    product_kappa = -2 * kappa
    ratio_kappa = 0.5 / kappa
    product_p_kappa = ratio_kappa * rt.pow(p, total_kappa) * (1 - rt.pow(p, product_kappa))
    product_q_kappa = ratio_kappa * rt.pow(q, total_kappa) * (1 - rt.pow(q, product_kappa))
    product_q_kappa2 = ratio_kappa * rt.pow(q, -kappa) * (total_kappa * rt.pow(q, 2 * kappa) + (kappa - 1))
    return product_p_kappa - product_q_kappa - product_q_kappa2 * (p - q)


# divergence, region 2: (kappa == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _divergence_remainder_where_kappa_is_0(p, q, kappa):
    return rt.xlogx_remainder(p, q)


def _divergence_close_where_kappa_is_0_curvature(x, kappa):
    return 1 / x


def _divergence_close_where_kappa_is_0(p, q, kappa):
    return rt.close_divergence(lambda x: _divergence_close_where_kappa_is_0_curvature(x, kappa), p, q)


def _divergence_plain_where_kappa_is_0(p, q, kappa):
    log_q = rt.log(q)
    return p * rt.log(p) - q * log_q - (log_q + 1) * (p - q)


# divergence, region 3: (p == 0) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _divergence_plain_where_p_is_0(p, q, kappa):
    return 0.5 * rt.pow(q, 1 - kappa) * (rt.pow(q, 2 * kappa) + 1)


def _divergence_reflected_where_p_is_0(p, q, kappa):
    product_q_kappa = 0.5 * rt.pow(q, 2 * kappa) * rt.pow(q, 1 - kappa)
    return product_q_kappa * (rt.pow(q, -2 * kappa) + 1)


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, kappa: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((kappa > 0)
            | (kappa < 0))
        ),
        _divergence_expanded_remainder,
        _divergence_close,
        wide=[_divergence_plain, _divergence_reflected, _divergence_close],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _divergence_remainder_where_kappa_is_0,
        _divergence_close_where_kappa_is_0,
        wide=[_divergence_plain_where_kappa_is_0, _divergence_close_where_kappa_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & rt.inside(q, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _divergence_plain_where_p_is_0,
        wide=[_divergence_plain_where_p_is_0, _divergence_reflected_where_p_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & (p == 0) & rt.inside(q, 0, inf),
        lambda p, q, kappa: q,
    ),
    rt.Region(
        lambda p, q, kappa: (q == 0) & rt.inside(p, 0, inf),
        lambda p, q, kappa: inf,
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & (q == 0),
        lambda p, q, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=True,
)


# jensen_divergence, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _jensen_divergence_expanded_remainder(p, q, kappa):
    product_p_q = 0.5 * (p + q)
    gap_kappa = 1 - kappa
    gap_p_q = p - q
    product_p_q2 = 0.5 * gap_p_q
    power_remainder_p_q = rt.power_remainder(p, product_p_q, gap_kappa, product_p_q2)
    product_kappa = 0.5 * kappa
    gap_kappa2 = 0.5 - product_kappa
    product_p_q3 = -0.5 * gap_p_q
    power_remainder_p_q2 = rt.power_remainder(q, product_p_q, gap_kappa, product_p_q3)
    total_p_q = gap_kappa2 * power_remainder_p_q + gap_kappa2 * power_remainder_p_q2
    total_kappa = kappa + 1
    power_remainder_p_q3 = rt.power_remainder(p, product_p_q, total_kappa, product_p_q2)
    total_kappa2 = product_kappa + 0.5
    power_remainder_p_q4 = rt.power_remainder(q, product_p_q, total_kappa, product_p_q3)
    total_p_q2 = total_p_q + total_kappa2 * power_remainder_p_q3 + total_kappa2 * power_remainder_p_q4
    return 0.5 * total_p_q2


def _jensen_divergence_remainder(p, q, kappa):
    product_p_q = 0.5 * (p + q)
    total_kappa = kappa + 1
    gap_p_q = p - q
    product_p_q2 = 0.5 * gap_p_q
    power_remainder_p_q = rt.power_remainder(p, product_p_q, total_kappa, product_p_q2)
    product_kappa = kappa * total_kappa
    gap_kappa = 1 - kappa
    power_remainder_p_q2 = rt.power_remainder(p, product_p_q, gap_kappa, product_p_q2)
    product_kappa2 = kappa * (kappa - 1)
    gap_p_q2 = product_kappa * power_remainder_p_q - product_kappa2 * power_remainder_p_q2
    ratio_kappa = 0.5 / kappa
    product_p_q3 = -0.5 * gap_p_q
    power_remainder_p_q3 = rt.power_remainder(q, product_p_q, total_kappa, product_p_q3)
    power_remainder_p_q4 = rt.power_remainder(q, product_p_q, gap_kappa, product_p_q3)
    gap_p_q3 = product_kappa * power_remainder_p_q3 - product_kappa2 * power_remainder_p_q4
    return 0.5 * (ratio_kappa * gap_p_q2 + ratio_kappa * gap_p_q3)


def _jensen_divergence_close_curvature(x, kappa):
    return 0.5 * rt.pow(x, -kappa - 1) * ((kappa + 1) * rt.pow(x, 2 * kappa) - (kappa - 1))


def _jensen_divergence_close(p, q, kappa):
    return rt.close_jensen(lambda x: _jensen_divergence_close_curvature(x, kappa), p, q)


def _jensen_divergence_plain(p, q, kappa):
    total_kappa = kappa + 1
    gap_kappa = 1 - kappa
    ratio_kappa = 0.5 / kappa
    product_p_kappa = ratio_kappa * (rt.pow(p, total_kappa) - rt.pow(p, gap_kappa))
    product_q_kappa = ratio_kappa * (rt.pow(q, total_kappa) - rt.pow(q, gap_kappa))
    product_p_q = 0.5 * (p + q)
    gap_p_q = rt.pow(product_p_q, total_kappa) - rt.pow(product_p_q, gap_kappa)
    return 0.5 * (product_p_kappa + product_q_kappa) - ratio_kappa * gap_p_q


def _jensen_divergence_reflected(p, q, kappa):
    total_kappa = kappa + 1
    product_kappa = -2 * kappa
    ratio_kappa = 0.5 / kappa
    product_p_kappa = ratio_kappa * rt.pow(p, total_kappa) * (1 - rt.pow(p, product_kappa))
    product_q_kappa = ratio_kappa * rt.pow(q, total_kappa) * (1 - rt.pow(q, product_kappa))
    product_p_q = 0.5 * (p + q)
    product_p_q2 = ratio_kappa * (1 - rt.pow(product_p_q, product_kappa))
    return 0.5 * (product_p_kappa + product_q_kappa) - product_p_q2 * rt.pow(product_p_q, total_kappa)


# jensen_divergence, region 2: (kappa == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _jensen_divergence_remainder_where_kappa_is_0(p, q, kappa):
    product_p_q = 0.5 * (p + q)
    gap_p_q = p - q
    xlogx_remainder_p_q = rt.xlogx_remainder(p, product_p_q, 0.5 * gap_p_q)
    xlogx_remainder_p_q2 = rt.xlogx_remainder(q, product_p_q, -0.5 * gap_p_q)
    return 0.5 * (xlogx_remainder_p_q + xlogx_remainder_p_q2)


def _jensen_divergence_close_where_kappa_is_0_curvature(x, kappa):
    return 1 / x


def _jensen_divergence_close_where_kappa_is_0(p, q, kappa):
    return rt.close_jensen(lambda x: _jensen_divergence_close_where_kappa_is_0_curvature(x, kappa), p, q)


def _jensen_divergence_plain_where_kappa_is_0(p, q, kappa):
    product_p_q = 0.5 * (p + q)
    return 0.5 * (p * rt.log(p) + q * rt.log(q)) - product_p_q * rt.log(product_p_q)


# jensen_divergence, region 3: (p == 0) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _jensen_divergence_plain_where_p_is_0(p, q, kappa):
    power_kappa = rt.pow(2, kappa)
    ratio_kappa = 0.25 * rt.pow(2, -kappa) * (power_kappa - 1) / kappa
    return ratio_kappa * rt.pow(q, 1 - kappa) * (rt.pow(q, 2 * kappa) + power_kappa)


def _jensen_divergence_reflected_where_p_is_0(p, q, kappa):
    power_kappa = rt.pow(2, kappa)
    ratio_kappa = 0.25 * rt.pow(2, -kappa) * (power_kappa - 1) / kappa
    product_q_kappa = ratio_kappa * rt.pow(q, 2 * kappa) * rt.pow(q, 1 - kappa)
    return product_q_kappa * (power_kappa * rt.pow(q, -2 * kappa) + 1)


# jensen_divergence, region 4: (kappa == 0) & (p == 0) & inside(q, 0, inf)
def _jensen_divergence_plain_where_kappa_is_0_p_is_0(p, q, kappa):
    return 0.5 * rt.log(2) * q


# jensen_divergence, region 5: (q == 0) & inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _jensen_divergence_plain_where_q_is_0(p, q, kappa):
    power_kappa = rt.pow(2, kappa)
    ratio_kappa = 0.25 * rt.pow(2, -kappa) * (power_kappa - 1) / kappa
    return ratio_kappa * rt.pow(p, 1 - kappa) * (rt.pow(p, 2 * kappa) + power_kappa)


def _jensen_divergence_reflected_where_q_is_0(p, q, kappa):
    power_kappa = rt.pow(2, kappa)
    ratio_kappa = 0.25 * rt.pow(2, -kappa) * (power_kappa - 1) / kappa
    product_p_kappa = ratio_kappa * rt.pow(p, 2 * kappa) * rt.pow(p, 1 - kappa)
    return product_p_kappa * (power_kappa * rt.pow(p, -2 * kappa) + 1)


# jensen_divergence, region 6: (kappa == 0) & (q == 0) & inside(p, 0, inf)
def _jensen_divergence_plain_where_kappa_is_0_q_is_0(p, q, kappa):
    return 0.5 * rt.log(2) * p


_JENSEN_DIVERGENCE = rt.Formula(
    "jensen_divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, kappa: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((kappa > 0)
            | (kappa < 0))
        ),
        _jensen_divergence_expanded_remainder,
        _jensen_divergence_remainder,
        _jensen_divergence_close,
        wide=[_jensen_divergence_plain, _jensen_divergence_reflected, _jensen_divergence_close],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _jensen_divergence_remainder_where_kappa_is_0,
        _jensen_divergence_close_where_kappa_is_0,
        wide=[_jensen_divergence_plain_where_kappa_is_0, _jensen_divergence_close_where_kappa_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & rt.inside(q, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _jensen_divergence_plain_where_p_is_0,
        wide=[_jensen_divergence_plain_where_p_is_0, _jensen_divergence_reflected_where_p_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & (p == 0) & rt.inside(q, 0, inf),
        _jensen_divergence_plain_where_kappa_is_0_p_is_0,
    ),
    rt.Region(
        lambda p, q, kappa: (q == 0) & rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _jensen_divergence_plain_where_q_is_0,
        wide=[_jensen_divergence_plain_where_q_is_0, _jensen_divergence_reflected_where_q_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & (q == 0) & rt.inside(p, 0, inf),
        _jensen_divergence_plain_where_kappa_is_0_q_is_0,
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & (q == 0),
        lambda p, q, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=True,
)


# cross_entropy, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _cross_entropy_plain(p, q, kappa):
    minus_kappa = -kappa
    power_q_kappa = rt.pow(q, minus_kappa)
    power_q_kappa2 = rt.pow(q, 2 * kappa)
    total_p_q = (minus_kappa - 1) * p * power_q_kappa2 + (1 - kappa) * p
    total_p_q2 = total_p_q + kappa * q + kappa * power_q_kappa2 * q
    product_q_kappa = (kappa + 1) * power_q_kappa2
    gap_kappa = kappa - 1
    return 0.5 / kappa * power_q_kappa * total_p_q2, -0.5 / kappa * p * power_q_kappa * (product_q_kappa + gap_kappa), 0.5 * power_q_kappa * (q - p) * (product_q_kappa - gap_kappa)


def _cross_entropy_expanded(p, q, kappa):
    power_q_kappa = rt.pow(q, kappa)
    ratio_kappa = 0.5 / kappa
    power_q_kappa2 = rt.pow(q, -kappa)
    total_p_q = (-0.5 - ratio_kappa) * p * power_q_kappa + (ratio_kappa - 0.5) * p * power_q_kappa2
    product_q_kappa = 0.5 * power_q_kappa2
    product_q_kappa2 = (kappa + 1) * rt.pow(q, 2 * kappa)
    gap_kappa = kappa - 1
    return total_p_q + product_q_kappa * q + 0.5 * power_q_kappa * q, -0.5 / kappa * p * power_q_kappa2 * (product_q_kappa2 + gap_kappa), product_q_kappa * (q - p) * (product_q_kappa2 - gap_kappa)


def _cross_entropy_shifted(p, q, kappa):
    minus_kappa = -kappa
    power_q_kappa = rt.pow(q, minus_kappa)
    log_q = rt.log(q)
    product_kappa = 2 * kappa
    product_p_q = (minus_kappa - 1) * p * rt.expm1(product_kappa * log_q)
    total_p_q = product_p_q + kappa * q + kappa * rt.expm1((product_kappa + 1) * log_q)
    product_q_kappa = (kappa + 1) * rt.pow(q, product_kappa)
    gap_kappa = kappa - 1
    return 0.5 / kappa * power_q_kappa * (total_p_q + kappa - product_kappa * p), -0.5 / kappa * p * power_q_kappa * (product_q_kappa + gap_kappa), 0.5 * power_q_kappa * (q - p) * (product_q_kappa - gap_kappa)


def _cross_entropy_reflected(p, q, kappa):
    minus_kappa = -kappa
    power_q_kappa = rt.pow(q, minus_kappa)
    power_q_kappa2 = rt.pow(q, 2 * kappa - 1)
    total_p_q = (minus_kappa - 1) * p * power_q_kappa2 + (1 - kappa) * p / q
    product_q_kappa = (kappa + 1) * power_q_kappa2 * q
    gap_kappa = kappa - 1
    return 0.5 / kappa * q * power_q_kappa * (total_p_q + kappa * power_q_kappa2 * q + kappa), -0.5 / kappa * p * power_q_kappa * (product_q_kappa + gap_kappa), 0.5 * power_q_kappa * (q - p) * (product_q_kappa - gap_kappa)


# cross_entropy, region 2: (kappa == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _cross_entropy_plain_where_kappa_is_0(p, q, kappa):
    log_q = rt.log(q)
    return q - p * log_q - p, -p * (log_q + 1), q - p


# cross_entropy, region 3: (p == 0) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _cross_entropy_plain_where_p_is_0(p, q, kappa):
    power_q_kappa = rt.pow(q, 2 * kappa)
    product_q_kappa = 0.5 * rt.pow(q, 1 - kappa)
    return product_q_kappa * (power_q_kappa + 1), product_q_kappa * ((kappa + 1) * power_q_kappa - (kappa - 1))


def _cross_entropy_reflected_where_p_is_0(p, q, kappa):
    power_q_kappa = rt.pow(q, 2 * kappa)
    power_q_kappa2 = rt.pow(q, 1 - kappa)
    return 0.5 * power_q_kappa * power_q_kappa2 * (rt.pow(q, -2 * kappa) + 1), 0.5 * power_q_kappa2 * ((kappa + 1) * power_q_kappa - (kappa - 1))


# cross_entropy, region 4: (kappa == 0) & (p == 0) & inside(q, 0, inf)
def _cross_entropy_plain_where_kappa_is_0_p_is_0(p, q, kappa):
    return q, q


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, kappa: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((kappa > 0)
            | (kappa < 0))
        ),
        _cross_entropy_plain,
        _cross_entropy_expanded,
        _cross_entropy_shifted,
        wide=[_cross_entropy_plain, _cross_entropy_expanded, _cross_entropy_shifted, _cross_entropy_reflected],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & rt.inside(q, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _cross_entropy_plain_where_p_is_0,
        wide=[_cross_entropy_plain_where_p_is_0, _cross_entropy_reflected_where_p_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & (p == 0) & rt.inside(q, 0, inf),
        _cross_entropy_plain_where_kappa_is_0_p_is_0,
    ),
    rt.Region(
        lambda p, q, kappa: (q == 0) & rt.inside(p, 0, inf),
        lambda p, q, kappa: inf,
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & (q == 0),
        lambda p, q, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# own_score, region 1: inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _own_score_expanded(q, kappa):
    power_q_kappa = rt.pow(q, kappa)
    ratio_kappa = 0.5 / kappa
    power_q_kappa2 = rt.pow(q, -kappa)
    total_q_kappa = (0.5 + ratio_kappa) * power_q_kappa + (0.5 - ratio_kappa) * power_q_kappa2
    return total_q_kappa - 0.5 * power_q_kappa2 * q - 0.5 * power_q_kappa * q, -0.5 * power_q_kappa2 * (q - 1) * ((kappa + 1) * rt.pow(q, 2 * kappa) - (kappa - 1))


def _own_score_reshifted(q, kappa):
    minus_kappa = -kappa
    power_q_kappa = rt.pow(q, minus_kappa)
    log_q = rt.log(q)
    product_kappa = 2 * kappa
    product_q_kappa = (minus_kappa - 1) * rt.expm1((product_kappa - 1) * log_q)
    total_q_kappa = kappa * rt.expm1(product_kappa * log_q) + product_q_kappa
    gap_kappa = kappa - 1
    gap_q_kappa = (kappa + 1) * rt.pow(q, product_kappa) - gap_kappa
    return -0.5 / kappa * q * power_q_kappa * (total_q_kappa + (1 - kappa) / q + gap_kappa), -0.5 * power_q_kappa * (q - 1) * gap_q_kappa


def _own_score_shifted(q, kappa):
    minus_kappa = -kappa
    power_q_kappa = rt.pow(q, minus_kappa)
    log_q = rt.log(q)
    product_kappa = 2 * kappa
    product_q_kappa = (minus_kappa - 1) * rt.expm1(product_kappa * log_q)
    total_q_kappa = kappa * q + product_q_kappa + kappa * rt.expm1((product_kappa + 1) * log_q)
    gap_q_kappa = (kappa + 1) * rt.pow(q, product_kappa) - (kappa - 1)
    return -0.5 / kappa * power_q_kappa * (total_q_kappa - kappa), -0.5 * power_q_kappa * (q - 1) * gap_q_kappa


def _own_score_plain(q, kappa):
    minus_kappa = -kappa
    power_q_kappa = rt.pow(q, minus_kappa)
    power_q_kappa2 = rt.pow(q, 2 * kappa)
    total_q_kappa = kappa * q + (minus_kappa - 1) * power_q_kappa2 + kappa * power_q_kappa2 * q
    gap_kappa = kappa - 1
    return -0.5 / kappa * power_q_kappa * (total_q_kappa - gap_kappa), -0.5 * power_q_kappa * (q - 1) * ((kappa + 1) * power_q_kappa2 - gap_kappa)


def _own_score_reflected(q, kappa):
    minus_kappa = -kappa
    power_q_kappa = rt.pow(q, minus_kappa)
    power_q_kappa2 = rt.pow(q, 2 * kappa)
    total_q_kappa = kappa * power_q_kappa2 + (minus_kappa - 1) * power_q_kappa2 / q
    return -0.5 / kappa * q * power_q_kappa * (total_q_kappa + (1 - kappa) / q + kappa), -0.5 * power_q_kappa * (q - 1) * ((kappa + 1) * power_q_kappa2 - (kappa - 1))


# own_score, region 2: (kappa == 0) & inside(q, 0, inf)
def _own_score_plain_where_kappa_is_0(q, kappa):
    return rt.log(q) + 1 - q, 1 - q


def _own_score_declared_where_kappa_is_0(q, kappa):
    log_q = rt.log(q)
    gap_q = 1 - q
    return q * log_q + gap_q * (log_q + 1), gap_q


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, kappa: rt.inside(q, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _own_score_expanded,
        _own_score_reshifted,
        _own_score_shifted,
        wide=[_own_score_expanded, _own_score_reshifted, _own_score_shifted, _own_score_plain, _own_score_reflected],
    ),
    rt.Region(
        lambda q, kappa: (kappa == 0) & rt.inside(q, 0, inf),
        _own_score_plain_where_kappa_is_0,
        _own_score_declared_where_kappa_is_0,
    ),
    rt.Region(
        lambda q, kappa: q == 0,
        lambda q, kappa: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# others_score, region 1: inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _others_score_plain(q, kappa):
    power_q_kappa = rt.pow(q, 2 * kappa)
    product_q_kappa = -0.5 * rt.pow(q, 1 - kappa)
    return product_q_kappa * (power_q_kappa + 1), product_q_kappa * ((kappa + 1) * power_q_kappa - (kappa - 1))


def _others_score_reflected(q, kappa):
    power_q_kappa = rt.pow(q, 2 * kappa)
    power_q_kappa2 = rt.pow(q, 1 - kappa)
    return -0.5 * power_q_kappa * power_q_kappa2 * (rt.pow(q, -2 * kappa) + 1), -0.5 * power_q_kappa2 * ((kappa + 1) * power_q_kappa - (kappa - 1))


# others_score, region 2: (kappa == 0) & inside(q, 0, inf)
def _others_score_plain_where_kappa_is_0(q, kappa):
    minus_q = -q
    return minus_q, minus_q


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, kappa: rt.inside(q, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _others_score_plain,
        wide=[_others_score_plain, _others_score_reflected],
    ),
    rt.Region(
        lambda q, kappa: (kappa == 0) & rt.inside(q, 0, inf),
        _others_score_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda q, kappa: q == 0,
        lambda q, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=6,
    nonnegative=False,
)


# slope_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _slope_change_expanded_ruled(p, q, kappa):
    log_ratio_p_q = rt.log_ratio(p, q)
    ratio_kappa = 0.5 / kappa
    product_p_q = (0.5 + ratio_kappa) * rt.pow(q, kappa) * rt.expm1(kappa * log_ratio_p_q)
    minus_kappa = -kappa
    product_p_q2 = (0.5 - ratio_kappa) * rt.pow(q, minus_kappa) * rt.expm1(minus_kappa * log_ratio_p_q)
    return product_p_q + product_p_q2


def _slope_change_expanded(p, q, kappa):
    ratio_kappa = 0.5 / kappa
    total_p_q = (0.5 + ratio_kappa) * rt.pow(p, kappa) + (-0.5 - ratio_kappa) * rt.pow(q, kappa)
    minus_kappa = -kappa
    total_p_q2 = total_p_q + (ratio_kappa - 0.5) * rt.pow(q, minus_kappa)
    return total_p_q2 + (0.5 - ratio_kappa) * rt.pow(p, minus_kappa)


def _slope_change_close_curvature(x, kappa):
    return 0.5 * rt.pow(x, -kappa - 1) * ((kappa + 1) * rt.pow(x, 2 * kappa) - (kappa - 1))


def _slope_change_close(p, q, kappa):
    return rt.close_change(lambda x: _slope_change_close_curvature(x, kappa), p, q)


def _slope_change_plain(p, q, kappa):
    total_kappa = kappa + 1
    minus_kappa = -kappa
    gap_kappa = kappa - 1
    total_p_kappa = total_kappa * rt.pow(p, kappa) + gap_kappa * rt.pow(p, minus_kappa)
    ratio_kappa = 0.5 / kappa
    total_q_kappa = total_kappa * rt.pow(q, kappa) + gap_kappa * rt.pow(q, minus_kappa)
    return ratio_kappa * total_p_kappa - ratio_kappa * total_q_kappa


def _slope_change_reflected(p, q, kappa):
    product_kappa = -2 * kappa
    gap_kappa = kappa - 1
    total_kappa = kappa + 1
    total_p_kappa = gap_kappa * rt.pow(p, product_kappa) + total_kappa
    ratio_kappa = 0.5 / kappa
    total_q_kappa = gap_kappa * rt.pow(q, product_kappa) + total_kappa
    return ratio_kappa * rt.pow(p, kappa) * total_p_kappa - ratio_kappa * rt.pow(q, kappa) * total_q_kappa


# slope_change, region 2: (kappa == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _slope_change_ruled_where_kappa_is_0(p, q, kappa):
    return rt.log_ratio(p, q)


def _slope_change_close_where_kappa_is_0_curvature(x, kappa):
    return 1 / x


def _slope_change_close_where_kappa_is_0(p, q, kappa):
    return rt.close_change(lambda x: _slope_change_close_where_kappa_is_0_curvature(x, kappa), p, q)


def _slope_change_plain_where_kappa_is_0(p, q, kappa):
    return rt.log(p) - rt.log(q)


_SLOPE_CHANGE = rt.Formula(
    "slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, kappa: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((kappa > 0)
            | (kappa < 0))
        ),
        _slope_change_expanded_ruled,
        _slope_change_expanded,
        _slope_change_close,
        wide=[_slope_change_expanded, _slope_change_plain, _slope_change_reflected, _slope_change_close],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _slope_change_ruled_where_kappa_is_0,
        _slope_change_close_where_kappa_is_0,
        wide=[_slope_change_plain_where_kappa_is_0, _slope_change_close_where_kappa_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & rt.inside(q, 0, inf),
        lambda p, q, kappa: -inf,
    ),
    rt.Region(
        lambda p, q, kappa: (q == 0) & rt.inside(p, 0, inf),
        lambda p, q, kappa: inf,
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & (q == 0),
        lambda p, q, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# half_slope_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _half_slope_change_expanded_ruled(p, q, kappa):
    product_p_q = 0.5 * (p + q)
    log_ratio_p_q = rt.log_ratio(p, product_p_q, 0.5 * (p - q))
    minus_kappa = -kappa
    ratio_kappa = 0.5 / kappa
    product_p_q2 = (0.5 - ratio_kappa) * rt.expm1(minus_kappa * log_ratio_p_q)
    product_p_q3 = (0.5 + ratio_kappa) * rt.expm1(kappa * log_ratio_p_q)
    return product_p_q2 * rt.pow(product_p_q, minus_kappa) + product_p_q3 * rt.pow(product_p_q, kappa)


def _half_slope_change_expanded(p, q, kappa):
    ratio_kappa = 0.5 / kappa
    product_p_q = 0.5 * (p + q)
    product_p_q2 = (-0.5 - ratio_kappa) * rt.pow(product_p_q, kappa)
    total_p_q = (0.5 + ratio_kappa) * rt.pow(p, kappa) + product_p_q2
    minus_kappa = -kappa
    product_p_q3 = (ratio_kappa - 0.5) * rt.pow(product_p_q, minus_kappa)
    return total_p_q + product_p_q3 + (0.5 - ratio_kappa) * rt.pow(p, minus_kappa)


def _half_slope_change_close_curvature(x, kappa):
    return 0.5 * rt.pow(x, -kappa - 1) * ((kappa + 1) * rt.pow(x, 2 * kappa) - (kappa - 1))


def _half_slope_change_close(p, q, kappa):
    return rt.close_half_change(lambda x: _half_slope_change_close_curvature(x, kappa), p, q)


def _half_slope_change_plain(p, q, kappa):
    total_kappa = kappa + 1
    minus_kappa = -kappa
    gap_kappa = kappa - 1
    total_p_kappa = total_kappa * rt.pow(p, kappa) + gap_kappa * rt.pow(p, minus_kappa)
    ratio_kappa = 0.5 / kappa
    product_p_q = 0.5 * (p + q)
    total_p_q = gap_kappa * rt.pow(product_p_q, minus_kappa) + total_kappa * rt.pow(product_p_q, kappa)
    return ratio_kappa * total_p_kappa - ratio_kappa * total_p_q


def _half_slope_change_reflected(p, q, kappa):
    product_kappa = -2 * kappa
    gap_kappa = kappa - 1
    total_kappa = kappa + 1
    total_p_kappa = gap_kappa * rt.pow(p, product_kappa) + total_kappa
    ratio_kappa = 0.5 / kappa
    product_p_q = 0.5 * (p + q)
    total_p_q = gap_kappa * rt.pow(product_p_q, product_kappa) + total_kappa
    product_p_q2 = ratio_kappa * total_p_q * rt.pow(product_p_q, kappa)
    return ratio_kappa * rt.pow(p, kappa) * total_p_kappa - product_p_q2


# half_slope_change, region 2: (kappa == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _half_slope_change_ruled_where_kappa_is_0(p, q, kappa):
    return rt.log_ratio(p, 0.5 * (p + q), 0.5 * (p - q))


def _half_slope_change_close_where_kappa_is_0_curvature(x, kappa):
    return 1 / x


def _half_slope_change_close_where_kappa_is_0(p, q, kappa):
    return rt.close_half_change(lambda x: _half_slope_change_close_where_kappa_is_0_curvature(x, kappa), p, q)


def _half_slope_change_plain_where_kappa_is_0(p, q, kappa):
    return rt.log(p) - rt.log(0.5 * (p + q))


# half_slope_change, region 4: (q == 0) & inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _half_slope_change_factored_where_q_is_0(p, q, kappa):
    power_kappa = rt.pow(2, kappa)
    gap_p_kappa = (kappa + 1) * rt.pow(p, 2 * kappa) - (power_kappa * kappa - power_kappa)
    return 0.5 * (power_kappa - 1) / kappa * gap_p_kappa * rt.pow(2 * p, -kappa)


def _half_slope_change_plain_where_q_is_0(p, q, kappa):
    total_kappa = kappa + 1
    minus_kappa = -kappa
    gap_kappa = kappa - 1
    total_p_kappa = total_kappa * rt.pow(p, kappa) + gap_kappa * rt.pow(p, minus_kappa)
    ratio_kappa = 0.5 / kappa
    product_p = 0.5 * p
    total_p_kappa2 = total_kappa * rt.pow(product_p, kappa) + gap_kappa * rt.pow(product_p, minus_kappa)
    return ratio_kappa * total_p_kappa - ratio_kappa * total_p_kappa2


def _half_slope_change_reflected_where_q_is_0(p, q, kappa):
    gap_kappa = kappa - 1
    total_kappa = kappa + 1
    ratio_kappa = 0.5 / kappa
    product_p_kappa = ratio_kappa * (gap_kappa * rt.pow(p, -2 * kappa) + total_kappa)
    minus_kappa = -kappa
    product_p = 0.5 * p
    total_p_kappa = total_kappa * rt.pow(product_p, kappa) + gap_kappa * rt.pow(product_p, minus_kappa)
    product_p_kappa2 = ratio_kappa * rt.pow(p, minus_kappa) * total_p_kappa
    return rt.pow(p, kappa) * (product_p_kappa - product_p_kappa2)


# half_slope_change, region 5: (kappa == 0) & (q == 0) & inside(p, 0, inf)
def _half_slope_change_plain_where_kappa_is_0_q_is_0(p, q, kappa):
    return rt.log(2)


_HALF_SLOPE_CHANGE = rt.Formula(
    "half_slope_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, kappa: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((kappa > 0)
            | (kappa < 0))
        ),
        _half_slope_change_expanded_ruled,
        _half_slope_change_expanded,
        _half_slope_change_close,
        wide=[_half_slope_change_expanded, _half_slope_change_plain, _half_slope_change_reflected, _half_slope_change_close],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _half_slope_change_ruled_where_kappa_is_0,
        _half_slope_change_close_where_kappa_is_0,
        wide=[_half_slope_change_plain_where_kappa_is_0, _half_slope_change_close_where_kappa_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & rt.inside(q, 0, inf),
        lambda p, q, kappa: -inf,
    ),
    rt.Region(
        lambda p, q, kappa: (q == 0) & rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _half_slope_change_factored_where_q_is_0,
        _half_slope_change_plain_where_q_is_0,
        wide=[_half_slope_change_factored_where_q_is_0, _half_slope_change_plain_where_q_is_0, _half_slope_change_reflected_where_q_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & (q == 0) & rt.inside(p, 0, inf),
        _half_slope_change_plain_where_kappa_is_0_q_is_0,
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & (q == 0),
        lambda p, q, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=16,
    nonnegative=False,
)


# tangent_slope, region 1: inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _tangent_slope_factored(q, p, kappa):
    power_q_kappa = rt.pow(q, -kappa - 1)
    power_q_kappa2 = rt.pow(q, 2 * kappa)
    total_kappa = kappa + 1
    gap_kappa = kappa - 1
    product_q_kappa = 0.5 * power_q_kappa * (total_kappa * power_q_kappa2 - gap_kappa)
    gap_q_p = q - p
    product_q_kappa2 = 0.5 * gap_kappa * total_kappa * power_q_kappa * (power_q_kappa2 + 1)
    return product_q_kappa * gap_q_p, product_q_kappa2 * gap_q_p


def _tangent_slope_plain(q, p, kappa):
    power_q_kappa = rt.pow(q, -kappa - 1)
    gap_kappa = kappa - 1
    total_kappa = kappa + 1
    total_q_kappa = kappa * (1 - kappa) * power_q_kappa + kappa * total_kappa * rt.pow(q, gap_kappa)
    gap_q_p = q - p
    product_q_kappa = 0.5 * gap_kappa * total_kappa * power_q_kappa * (rt.pow(q, 2 * kappa) + 1)
    return 0.5 / kappa * total_q_kappa * gap_q_p, product_q_kappa * gap_q_p


def _tangent_slope_reflected(q, p, kappa):
    gap_kappa = kappa - 1
    total_kappa = kappa + 1
    total_q_kappa = kappa * (1 - kappa) * rt.pow(q, -2 * kappa) + kappa * total_kappa
    product_q_kappa = 0.5 / kappa * rt.pow(q, gap_kappa) * total_q_kappa
    gap_q_p = q - p
    product_q_kappa2 = 0.5 * gap_kappa * total_kappa * rt.pow(q, -kappa - 1)
    return product_q_kappa * gap_q_p, product_q_kappa2 * (rt.pow(q, 2 * kappa) + 1) * gap_q_p


# tangent_slope, region 2: (kappa == 0) & inside(q, 0, inf)
def _tangent_slope_plain_where_kappa_is_0(q, p, kappa):
    gap_q_p = q - p
    return 1 / q * gap_q_p, -1 / q * gap_q_p


_TANGENT_SLOPE = rt.Formula(
    "tangent_slope",
    ["q", "p"],
    _PARAMETERS,
    rt.Region(
        lambda q, p, kappa: rt.inside(q, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _tangent_slope_factored,
        wide=[_tangent_slope_factored, _tangent_slope_plain, _tangent_slope_reflected],
    ),
    rt.Region(
        lambda q, p, kappa: (kappa == 0) & rt.inside(q, 0, inf),
        _tangent_slope_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda q, p, kappa: (q == 0) & (q > p),
        lambda q, p, kappa: inf,
    ),
    rt.Region(
        lambda q, p, kappa: (q == 0) & (q < p),
        lambda q, p, kappa: -inf,
    ),
    rt.Region(
        lambda q, p, kappa: (q == 0) & (q == p),
        lambda q, p, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric_slope, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _metric_slope_plain(p, kappa):
    minus_kappa = -kappa
    gap_kappa = minus_kappa - 2
    power_p_kappa = rt.pow(p, gap_kappa)
    gap_kappa2 = minus_kappa - 1
    product_kappa = kappa * (1 - kappa)
    gap_kappa3 = kappa - 2
    power_p_kappa2 = rt.pow(p, gap_kappa3)
    gap_kappa4 = kappa - 1
    total_kappa = kappa + 1
    product_p_kappa = kappa * gap_kappa4 * total_kappa * power_p_kappa2
    total_p_kappa = product_kappa * gap_kappa2 * power_p_kappa + product_p_kappa
    ratio_kappa = 0.5 / kappa
    product_p_kappa2 = product_kappa * gap_kappa * gap_kappa2 * power_p_kappa
    product_p_kappa3 = kappa * gap_kappa3 * gap_kappa4 * total_kappa * power_p_kappa2
    return ratio_kappa * total_p_kappa, ratio_kappa * p * (product_p_kappa2 / p + product_p_kappa3 / p)


# metric_slope, region 2: (kappa == 0) & inside(p, 0, inf)
def _metric_slope_plain_where_kappa_is_0(p, kappa):
    power_p = p**2
    return -1 / power_p, 2 / power_p


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _metric_slope_plain,
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & rt.inside(p, 0, inf),
        _metric_slope_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, kappa: p == 0,
        lambda p, kappa: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# potential_by_0, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _potential_by_0_plain(p, kappa):
    gap_kappa = 1 - kappa
    power_p_kappa = rt.pow(p, gap_kappa)
    log_p = rt.log(p)
    total_kappa = kappa + 1
    power_p_kappa2 = rt.pow(p, total_kappa)
    ratio_kappa = 0.5 / kappa
    product_p_kappa = ratio_kappa * (power_p_kappa * log_p + power_p_kappa2 * log_p)
    ratio_kappa2 = 0.5 / kappa**2
    product_p_kappa2 = total_kappa * power_p_kappa2
    total_p_kappa = product_p_kappa2 * log_p / p + gap_kappa * power_p_kappa * log_p / p
    total_p_kappa2 = total_p_kappa + power_p_kappa / p + power_p_kappa2 / p
    total_p_kappa3 = product_p_kappa2 / p + (kappa - 1) * power_p_kappa / p
    gap_p_kappa = ratio_kappa * total_p_kappa2 - ratio_kappa2 * total_p_kappa3
    return product_p_kappa - ratio_kappa2 * (power_p_kappa2 - power_p_kappa), p * gap_p_kappa


_POTENTIAL_BY_0 = rt.Formula(
    "potential_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _potential_by_0_plain,
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & rt.inside(p, 0, inf) | (p == 0),
        lambda p, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# slope_by_0, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _slope_by_0_plain(p, kappa):
    power_p_kappa = rt.pow(p, kappa)
    log_p = rt.log(p)
    total_kappa = kappa + 1
    product_p_kappa = total_kappa * power_p_kappa
    power_p_kappa2 = rt.pow(p, -kappa)
    gap_kappa = 1 - kappa
    product_p_kappa2 = gap_kappa * power_p_kappa2
    total_p_kappa = product_p_kappa * log_p + power_p_kappa + product_p_kappa2 * log_p
    ratio_kappa = 0.5 / kappa
    ratio_kappa2 = 0.5 / kappa**2
    product_p_kappa3 = ratio_kappa2 * (product_p_kappa + (kappa - 1) * power_p_kappa2)
    product_p_kappa4 = kappa * total_kappa * power_p_kappa
    total_p_kappa2 = product_p_kappa4 * log_p / p + kappa * power_p_kappa / p
    total_p_kappa3 = total_p_kappa2 + product_p_kappa / p + product_p_kappa2 / p
    product_p_kappa5 = kappa * gap_kappa * power_p_kappa2
    gap_p_kappa = total_p_kappa3 - product_p_kappa5 * log_p / p - kappa * power_p_kappa2 / p
    product_p_kappa6 = ratio_kappa2 * (product_p_kappa5 / p + product_p_kappa4 / p)
    return ratio_kappa * (total_p_kappa + power_p_kappa2) - product_p_kappa3, p * (ratio_kappa * gap_p_kappa - product_p_kappa6)


_SLOPE_BY_0 = rt.Formula(
    "slope_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _slope_by_0_plain,
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & ((p == 0) | rt.inside(p, 0, inf)),
        lambda p, kappa: 0,
    ),
    rt.Region(
        lambda p, kappa: (p == 0) & (kappa < 0),
        lambda p, kappa: inf,
    ),
    rt.Region(
        lambda p, kappa: (p == 0) & (kappa > 0),
        lambda p, kappa: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# metric_by_0, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _metric_by_0_plain(p, kappa):
    gap_kappa = -kappa - 1
    power_p_kappa = rt.pow(p, gap_kappa)
    product_kappa = 2 * kappa
    gap_kappa2 = kappa - 1
    power_p_kappa2 = rt.pow(p, gap_kappa2)
    log_p = rt.log(p)
    total_kappa = kappa + 1
    product_p_kappa = kappa * total_kappa * power_p_kappa2
    total_p_kappa = (1 - product_kappa) * power_p_kappa + product_p_kappa * log_p
    total_p_kappa2 = total_p_kappa + (product_kappa + 1) * power_p_kappa2
    gap_kappa3 = 1 - kappa
    product_kappa2 = kappa * gap_kappa3
    product_p_kappa2 = product_kappa2 * power_p_kappa
    ratio_kappa = 0.5 / kappa
    product_p_kappa3 = ratio_kappa * (total_p_kappa2 - product_p_kappa2 * log_p)
    ratio_kappa2 = 0.5 / kappa**2
    product_p_kappa4 = ratio_kappa2 * (product_p_kappa2 + product_p_kappa)
    product_p_kappa5 = (gap_kappa3 * gap_kappa - kappa * gap_kappa) * power_p_kappa
    product_kappa3 = kappa * gap_kappa2
    product_p_kappa6 = product_kappa3 * total_kappa * power_p_kappa2
    total_p_kappa3 = product_p_kappa5 / p + product_p_kappa6 * log_p / p
    product_p_kappa7 = (product_kappa3 + gap_kappa2 * total_kappa) * power_p_kappa2
    total_p_kappa4 = total_p_kappa3 + product_p_kappa7 / p + product_p_kappa / p
    product_p_kappa8 = product_kappa2 * gap_kappa * power_p_kappa
    gap_p_kappa = total_p_kappa4 - product_p_kappa8 * log_p / p - product_p_kappa2 / p
    product_p_kappa9 = ratio_kappa2 * (product_p_kappa8 / p + product_p_kappa6 / p)
    return product_p_kappa3 - product_p_kappa4, p * (ratio_kappa * gap_p_kappa - product_p_kappa9)


_METRIC_BY_0 = rt.Formula(
    "metric_by_0",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _metric_by_0_plain,
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & ((p == 0) | rt.inside(p, 0, inf)),
        lambda p, kappa: 0,
    ),
    rt.Region(
        lambda p, kappa: (p == 0) & (kappa < 0),
        lambda p, kappa: -inf,
    ),
    rt.Region(
        lambda p, kappa: (p == 0) & (kappa > 0),
        lambda p, kappa: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# natural_gradient, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _natural_gradient_factored(p, g, kappa):
    total_kappa = kappa + 1
    power_p_kappa = rt.pow(p, total_kappa)
    power_p_kappa2 = rt.pow(p, 2 * kappa)
    gap_kappa = kappa - 1
    gap_p_kappa = total_kappa * power_p_kappa2 - gap_kappa
    product_p_kappa = -2 * gap_kappa * total_kappa * power_p_kappa * (power_p_kappa2 + 1)
    return g * (2 * power_p_kappa / gap_p_kappa), g * (product_p_kappa / gap_p_kappa**2)


def _natural_gradient_plain(p, g, kappa):
    gap_kappa = kappa - 1
    power_p_kappa = rt.pow(p, gap_kappa)
    total_kappa = kappa + 1
    total_p_kappa = kappa * (1 - kappa) * rt.pow(p, -kappa - 1) + kappa * total_kappa * power_p_kappa
    product_kappa = 2 * kappa
    power_p_kappa2 = rt.pow(p, product_kappa)
    product_p_kappa = -2 * gap_kappa * total_kappa * power_p_kappa * p**2
    ratio_p_kappa = product_p_kappa * (power_p_kappa2 + 1) / (total_kappa * power_p_kappa2 - gap_kappa)**2
    return g * (product_kappa / total_p_kappa), g * ratio_p_kappa


def _natural_gradient_reflected(p, g, kappa):
    gap_kappa = 1 - kappa
    total_kappa = kappa + 1
    total_p_kappa = kappa * gap_kappa * rt.pow(p, -2 * kappa) + kappa * total_kappa
    product_kappa = 2 * kappa
    ratio_p_kappa = product_kappa * rt.pow(p, gap_kappa) / total_p_kappa
    power_p_kappa = rt.pow(p, product_kappa)
    gap_kappa2 = kappa - 1
    product_p_kappa = -2 * gap_kappa2 * total_kappa * rt.pow(p, total_kappa)
    ratio_p_kappa2 = product_p_kappa * (power_p_kappa + 1) / (total_kappa * power_p_kappa - gap_kappa2)**2
    return g * ratio_p_kappa, g * ratio_p_kappa2


# natural_gradient, region 2: (kappa == 0) & inside(p, 0, inf)
def _natural_gradient_plain_where_kappa_is_0(p, g, kappa):
    product_p_g = g * p
    return product_p_g, product_p_g


# natural_gradient, region 3: p == 0
def _natural_gradient_limit_where_p_is_0(p, g, kappa):
    return 0 * g


_NATURAL_GRADIENT = rt.Formula(
    "natural_gradient",
    ["p", "g"],
    _PARAMETERS,
    rt.Region(
        lambda p, g, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _natural_gradient_factored,
        wide=[_natural_gradient_factored, _natural_gradient_plain, _natural_gradient_reflected],
    ),
    rt.Region(
        lambda p, g, kappa: (kappa == 0) & rt.inside(p, 0, inf),
        _natural_gradient_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, g, kappa: p == 0,
        _natural_gradient_limit_where_p_is_0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, -inf, inf) & ((kappa > 0) | (kappa < 0))
def _inverse_mirror_map_plain(theta, kappa):
    power_kappa = kappa**2
    root_theta_kappa = rt.sqrt(power_kappa * theta**2 - (power_kappa - 1))
    total_kappa = kappa + 1
    product_theta_kappa = 1 / total_kappa * (kappa * theta + root_theta_kappa)
    power_theta_kappa = rt.pow(product_theta_kappa, 1 / kappa)
    product_theta_kappa2 = 1 / (kappa * total_kappa) * theta * power_theta_kappa
    product_theta_kappa3 = product_theta_kappa2 * (power_kappa * theta / root_theta_kappa + kappa)
    return power_theta_kappa, product_theta_kappa3 / product_theta_kappa


def _inverse_mirror_map_solved_slope(x, kappa):
    power_x_kappa = rt.pow(x, kappa)
    total_kappa = kappa + 1
    power_x_kappa2 = rt.pow(x, -kappa)
    total_x_kappa = total_kappa * power_x_kappa + (kappa - 1) * power_x_kappa2
    ratio_kappa = 0.5 / kappa
    total_x_kappa2 = kappa * (1 - kappa) * power_x_kappa2 / x + kappa * total_kappa * power_x_kappa / x
    return ratio_kappa * total_x_kappa, ratio_kappa * total_x_kappa2


def _inverse_mirror_map_solved(theta, kappa):
    power_kappa = kappa**2
    root_theta_kappa = rt.sqrt(power_kappa * theta**2 - (power_kappa - 1))
    total_kappa = kappa + 1
    product_theta_kappa = 1 / total_kappa * (kappa * theta + root_theta_kappa)
    product_theta_kappa2 = 1 / (kappa * total_kappa) * theta * rt.pow(product_theta_kappa, 1 / kappa - 1)
    return rt.solve(lambda x: _inverse_mirror_map_solved_slope(x, kappa), theta, 0, inf), product_theta_kappa2 * (power_kappa * theta / root_theta_kappa + kappa)


# inverse_mirror_map, region 2: (kappa == 0) & inside(theta, -inf, inf)
def _inverse_mirror_map_plain_where_kappa_is_0(theta, kappa):
    exp_theta = rt.exp(theta - 1)
    return exp_theta, theta * exp_theta


def _inverse_mirror_map_solved_where_kappa_is_0_slope(x, kappa):
    return rt.log(x) + 1, 1 / x


def _inverse_mirror_map_solved_where_kappa_is_0(theta, kappa):
    return rt.solve(lambda x: _inverse_mirror_map_solved_where_kappa_is_0_slope(x, kappa), theta, 0, inf), theta * rt.exp(theta - 1)


_INVERSE_MIRROR_MAP = rt.Formula(
    "inverse_mirror_map",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, kappa: rt.inside(theta, -inf, inf) & ((kappa > 0) | (kappa < 0)),
        _inverse_mirror_map_plain,
        wide=[_inverse_mirror_map_plain, _inverse_mirror_map_solved],
    ),
    rt.Region(
        lambda theta, kappa: (kappa == 0) & rt.inside(theta, -inf, inf),
        _inverse_mirror_map_plain_where_kappa_is_0,
        wide=[_inverse_mirror_map_plain_where_kappa_is_0, _inverse_mirror_map_solved_where_kappa_is_0],
    ),
    rt.Region(
        lambda theta, kappa: theta == -inf,
        lambda theta, kappa: 0,
    ),
    domain="the dual domain (-oo, oo)",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, -inf, inf) & ((kappa > 0) | (kappa < 0))
def _conjugate_plain(theta, kappa):
    product_theta_kappa = kappa * theta
    power_kappa = kappa**2
    product_theta_kappa2 = power_kappa * theta**2
    root_theta_kappa = rt.sqrt(product_theta_kappa2 - (power_kappa - 1))
    total_theta_kappa = product_theta_kappa + root_theta_kappa
    ratio_kappa = 1 / kappa
    total_theta_kappa2 = product_theta_kappa2 + product_theta_kappa * root_theta_kappa
    total_kappa = kappa + 1
    product_theta_kappa3 = rt.pow(total_kappa, -1 - ratio_kappa) * rt.pow(total_theta_kappa, ratio_kappa - 1)
    power_theta_kappa = rt.pow(1 / total_kappa * total_theta_kappa, ratio_kappa)
    return product_theta_kappa3 * (total_theta_kappa2 + total_kappa), theta * power_theta_kappa


def _conjugate_solved_slope(x, kappa):
    power_x_kappa = rt.pow(x, kappa)
    total_kappa = kappa + 1
    power_x_kappa2 = rt.pow(x, -kappa)
    total_x_kappa = total_kappa * power_x_kappa + (kappa - 1) * power_x_kappa2
    ratio_kappa = 0.5 / kappa
    total_x_kappa2 = kappa * (1 - kappa) * power_x_kappa2 / x + kappa * total_kappa * power_x_kappa / x
    return ratio_kappa * total_x_kappa, ratio_kappa * total_x_kappa2


def _conjugate_solved(theta, kappa):
    x_theta = rt.solve(lambda x: _conjugate_solved_slope(x, kappa), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    total_kappa = kappa + 1
    gap_theta_kappa = rt.pow(x_theta2, total_kappa) - rt.pow(x_theta2, 1 - kappa)
    power_kappa = kappa**2
    root_theta_kappa = rt.sqrt(power_kappa * theta**2 - (power_kappa - 1))
    product_theta_kappa = 1 / total_kappa * (kappa * theta + root_theta_kappa)
    return theta * x_theta2 - 0.5 / kappa * gap_theta_kappa, theta * rt.pow(product_theta_kappa, 1 / kappa)


# conjugate, region 2: (kappa == 0) & inside(theta, -inf, inf)
def _conjugate_plain_where_kappa_is_0(theta, kappa):
    exp_theta = rt.exp(theta - 1)
    return exp_theta, theta * exp_theta


def _conjugate_solved_where_kappa_is_0_slope(x, kappa):
    return rt.log(x) + 1, 1 / x


def _conjugate_solved_where_kappa_is_0(theta, kappa):
    x_theta = rt.solve(lambda x: _conjugate_solved_where_kappa_is_0_slope(x, kappa), theta, 0, inf)
    x_theta2 = rt.stationary(x_theta)
    return theta * x_theta2 - x_theta2 * rt.log(x_theta2), theta * rt.exp(theta - 1)


_CONJUGATE = rt.Formula(
    "conjugate",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, kappa: rt.inside(theta, -inf, inf) & ((kappa > 0) | (kappa < 0)),
        _conjugate_plain,
        wide=[_conjugate_plain, _conjugate_solved],
    ),
    rt.Region(
        lambda theta, kappa: (kappa == 0) & rt.inside(theta, -inf, inf),
        _conjugate_plain_where_kappa_is_0,
        wide=[_conjugate_plain_where_kappa_is_0, _conjugate_solved_where_kappa_is_0],
    ),
    rt.Region(
        lambda theta, kappa: theta == -inf,
        lambda theta, kappa: 0,
    ),
    rt.Region(
        lambda theta, kappa: theta == inf,
        lambda theta, kappa: inf,
    ),
    domain="the dual domain (-oo, oo)",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: ((kappa > 0) | (kappa < 0)) & (inf > theta) & (theta > -inf)
def _primal_plain(theta, kappa):
    power_kappa = kappa**2
    root_theta_kappa = rt.sqrt(power_kappa * theta**2 - (power_kappa - 1))
    total_kappa = kappa + 1
    product_theta_kappa = 1 / total_kappa * (kappa * theta + root_theta_kappa)
    power_theta_kappa = rt.pow(product_theta_kappa, 1 / kappa)
    product_theta_kappa2 = 1 / (kappa * total_kappa) * theta * power_theta_kappa
    product_theta_kappa3 = product_theta_kappa2 * (power_kappa * theta / root_theta_kappa + kappa)
    return power_theta_kappa, product_theta_kappa3 / product_theta_kappa


def _primal_solved_slope(x, kappa):
    power_x_kappa = rt.pow(x, kappa)
    total_kappa = kappa + 1
    power_x_kappa2 = rt.pow(x, -kappa)
    total_x_kappa = total_kappa * power_x_kappa + (kappa - 1) * power_x_kappa2
    ratio_kappa = 0.5 / kappa
    total_x_kappa2 = kappa * (1 - kappa) * power_x_kappa2 / x + kappa * total_kappa * power_x_kappa / x
    return ratio_kappa * total_x_kappa, ratio_kappa * total_x_kappa2


def _primal_solved(theta, kappa):
    power_kappa = kappa**2
    root_theta_kappa = rt.sqrt(power_kappa * theta**2 - (power_kappa - 1))
    total_kappa = kappa + 1
    product_theta_kappa = 1 / total_kappa * (kappa * theta + root_theta_kappa)
    product_theta_kappa2 = 1 / (kappa * total_kappa) * theta * rt.pow(product_theta_kappa, 1 / kappa - 1)
    return rt.solve(lambda x: _primal_solved_slope(x, kappa), theta, 0, inf), product_theta_kappa2 * (power_kappa * theta / root_theta_kappa + kappa)


# primal, region 2: (kappa == 0) & (inf > theta) & (theta > -inf)
def _primal_plain_where_kappa_is_0(theta, kappa):
    exp_theta = rt.exp(theta - 1)
    return exp_theta, theta * exp_theta


def _primal_solved_where_kappa_is_0_slope(x, kappa):
    return rt.log(x) + 1, 1 / x


def _primal_solved_where_kappa_is_0(theta, kappa):
    x_theta = rt.solve(lambda x: _primal_solved_where_kappa_is_0_slope(x, kappa), theta, 0, inf)
    return x_theta, theta * x_theta


_PRIMAL = rt.Formula(
    "primal",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, kappa: ((kappa > 0) | (kappa < 0)) & (inf > theta) & (theta > -inf),
        _primal_plain,
        wide=[_primal_plain, _primal_solved],
    ),
    rt.Region(
        lambda theta, kappa: (kappa == 0) & (inf > theta) & (theta > -inf),
        _primal_plain_where_kappa_is_0,
        wide=[_primal_plain_where_kappa_is_0, _primal_solved_where_kappa_is_0],
    ),
    rt.Region(
        lambda theta, kappa: theta == -inf,
        lambda theta, kappa: 0,
    ),
    rt.Region(
        lambda theta, kappa: theta == inf,
        lambda theta, kappa: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)) & (inf > step * g) & (step * g > -inf)
def _mirror_step_plain(p, g, kappa, step):
    product_g_step = step * g
    power_p_kappa = rt.pow(p, kappa)
    total_kappa = kappa + 1
    power_p_kappa2 = rt.pow(p, -kappa)
    total_p_kappa = total_kappa * power_p_kappa + (kappa - 1) * power_p_kappa2
    total_p_g = product_g_step + 0.5 / kappa * total_p_kappa
    power_kappa = kappa**2
    root_p_g = rt.sqrt(power_kappa * total_p_g**2 - (power_kappa - 1))
    product_p_g = 1 / total_kappa * (kappa * total_p_g + root_p_g)
    power_p_g = rt.pow(product_p_g, 1 / kappa)
    total_p_g2 = power_kappa * total_p_g / root_p_g + kappa
    product_kappa = kappa * total_kappa
    product_p_g2 = 1 / product_kappa * power_p_g * total_p_g2 * product_g_step
    total_p_kappa2 = kappa * (1 - kappa) * power_p_kappa2 / p + product_kappa * power_p_kappa / p
    product_p_g3 = 0.5 / (power_kappa * total_kappa) * p * power_p_g
    return power_p_g, product_p_g2 / product_p_g, product_p_g3 * total_p_kappa2 * total_p_g2 / product_p_g


def _mirror_step_solved_slope(x, kappa, step):
    power_x_kappa = rt.pow(x, kappa)
    total_kappa = kappa + 1
    power_x_kappa2 = rt.pow(x, -kappa)
    total_x_kappa = total_kappa * power_x_kappa + (kappa - 1) * power_x_kappa2
    ratio_kappa = 0.5 / kappa
    total_x_kappa2 = kappa * (1 - kappa) * power_x_kappa2 / x + kappa * total_kappa * power_x_kappa / x
    return ratio_kappa * total_x_kappa, ratio_kappa * total_x_kappa2


def _mirror_step_solved(p, g, kappa, step):
    product_g_step = step * g
    power_p_kappa = rt.pow(p, kappa)
    total_kappa = kappa + 1
    power_p_kappa2 = rt.pow(p, -kappa)
    total_p_kappa = total_kappa * power_p_kappa + (kappa - 1) * power_p_kappa2
    total_p_g = product_g_step + 0.5 / kappa * total_p_kappa
    power_kappa = kappa**2
    root_p_g = rt.sqrt(power_kappa * total_p_g**2 - (power_kappa - 1))
    power_p_g = rt.pow(1 / total_kappa * (kappa * total_p_g + root_p_g), 1 / kappa - 1)
    total_p_g2 = power_kappa * total_p_g / root_p_g + kappa
    product_kappa = kappa * total_kappa
    total_p_kappa2 = kappa * (1 - kappa) * power_p_kappa2 / p + product_kappa * power_p_kappa / p
    product_p_g = 0.5 / (power_kappa * total_kappa) * p * power_p_g
    return rt.solve(lambda x: _mirror_step_solved_slope(x, kappa, step), total_p_g, 0, inf), 1 / product_kappa * power_p_g * total_p_g2 * product_g_step, product_p_g * total_p_kappa2 * total_p_g2


# mirror_step, region 2: (kappa == 0) & inside(p, 0, inf) & (inf > step * g) & (step * g > -inf)
def _mirror_step_plain_where_kappa_is_0(p, g, kappa, step):
    product_g_step = step * g
    product_p_g = p * rt.exp(product_g_step)
    return product_p_g, product_g_step * product_p_g, product_p_g


def _mirror_step_solved_where_kappa_is_0_slope(x, kappa, step):
    return rt.log(x) + 1, 1 / x


def _mirror_step_solved_where_kappa_is_0(p, g, kappa, step):
    product_g_step = step * g
    x_p_g = rt.solve(lambda x: _mirror_step_solved_where_kappa_is_0_slope(x, kappa, step), product_g_step + rt.log(p) + 1, 0, inf)
    return x_p_g, product_g_step * x_p_g, x_p_g


# mirror_step, region 5: inside(p, 0, inf) & (step * g == 0) & ((kappa == 0) & (step != 0) | (kappa > 0) & (step != 0) |
#     (kappa < 0) & (step != 0)) & (g != 0)
def _mirror_step_undecided_in_region_5(p, g, kappa, step):
    return nan * g


# mirror_step, region 8: inside(p, 0, inf)
def _mirror_step_undecided_in_region_8(p, g, kappa, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, kappa, step: (
            rt.inside(p, 0, inf) & ((kappa > 0)
            | (kappa < 0)) & (inf > step * g) & (step * g > -inf)
        ),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, kappa, step: (
            (kappa == 0) & rt.inside(p, 0, inf) & (inf > step * g) & (step * g > -inf)
        ),
        _mirror_step_plain_where_kappa_is_0,
        wide=[_mirror_step_plain_where_kappa_is_0, _mirror_step_solved_where_kappa_is_0],
    ),
    rt.Region(
        lambda p, g, kappa, step: (g == g) & (p == 0),
        lambda p, g, kappa, step: 0,
    ),
    rt.Region(
        lambda p, g, kappa, step: rt.inside(p, 0, inf) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, kappa, step: p,
    ),
    rt.Region(
        lambda p, g, kappa, step: (
            rt.inside(p, 0, inf) & (step * g == 0) & ((kappa == 0) & (step != 0)
            | (kappa > 0) & (step != 0)
            | (kappa < 0) & (step != 0)) & (g != 0)
        ),
        _mirror_step_undecided_in_region_5,
    ),
    rt.Region(
        lambda p, g, kappa, step: rt.inside(p, 0, inf) & (step * g == -inf),
        lambda p, g, kappa, step: 0,
    ),
    rt.Region(
        lambda p, g, kappa, step: rt.inside(p, 0, inf) & (step * g == inf),
        lambda p, g, kappa, step: inf,
    ),
    rt.Region(
        lambda p, g, kappa, step: rt.inside(p, 0, inf),
        _mirror_step_undecided_in_region_8,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# mobility, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _mobility_factored(p, kappa):
    total_kappa = kappa + 1
    power_p_kappa = rt.pow(p, total_kappa)
    power_p_kappa2 = rt.pow(p, 2 * kappa)
    gap_kappa = kappa - 1
    gap_p_kappa = total_kappa * power_p_kappa2 - gap_kappa
    product_p_kappa = -2 * gap_kappa * total_kappa * power_p_kappa * (power_p_kappa2 + 1)
    return 2 * power_p_kappa / gap_p_kappa, product_p_kappa / gap_p_kappa**2


def _mobility_plain(p, kappa):
    gap_kappa = kappa - 1
    power_p_kappa = rt.pow(p, gap_kappa)
    total_kappa = kappa + 1
    total_p_kappa = kappa * (1 - kappa) * rt.pow(p, -kappa - 1) + kappa * total_kappa * power_p_kappa
    product_kappa = 2 * kappa
    power_p_kappa2 = rt.pow(p, product_kappa)
    product_p_kappa = -2 * gap_kappa * total_kappa * power_p_kappa * p**2
    return product_kappa / total_p_kappa, product_p_kappa * (power_p_kappa2 + 1) / (total_kappa * power_p_kappa2 - gap_kappa)**2


def _mobility_reflected(p, kappa):
    gap_kappa = 1 - kappa
    total_kappa = kappa + 1
    total_p_kappa = kappa * gap_kappa * rt.pow(p, -2 * kappa) + kappa * total_kappa
    product_kappa = 2 * kappa
    power_p_kappa = rt.pow(p, product_kappa)
    gap_kappa2 = kappa - 1
    product_p_kappa = -2 * gap_kappa2 * total_kappa * rt.pow(p, total_kappa)
    return product_kappa * rt.pow(p, gap_kappa) / total_p_kappa, product_p_kappa * (power_p_kappa + 1) / (total_kappa * power_p_kappa - gap_kappa2)**2


# mobility, region 2: (kappa == 0) & inside(p, 0, inf)
def _mobility_plain_where_kappa_is_0(p, kappa):
    return p, p


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _mobility_factored,
        wide=[_mobility_factored, _mobility_plain, _mobility_reflected],
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & rt.inside(p, 0, inf),
        _mobility_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, kappa: p == 0,
        lambda p, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# simplex_constants, region 4: (theta == 3) & ((kappa > 0) | (kappa < 0))
def _simplex_constants_value_where_theta_is_3(theta, kappa):
    power_kappa = rt.pow(2, 2 * kappa)
    power_kappa2 = kappa**2
    product_kappa = 2 * power_kappa
    gap_kappa = product_kappa * power_kappa2 + 2 * power_kappa2 - product_kappa
    ratio_kappa = 0.5 * (gap_kappa - 2) / (power_kappa + kappa + 1 - power_kappa * kappa)
    return 1 + ratio_kappa


_SIMPLEX_CONSTANTS = rt.Formula(
    "simplex_constants",
    ["theta"],
    _PARAMETERS,
    rt.Region(
        lambda theta, kappa: (
            (kappa == 0) & (theta == 4)
            | (kappa == 0) & (theta == 6)
            | (theta == 0)
        ),
        lambda theta, kappa: 1,
    ),
    rt.Region(
        lambda theta, kappa: theta == 1,
        lambda theta, kappa: -inf,
    ),
    rt.Region(
        lambda theta, kappa: (
            (kappa == 0) & (theta == 3)
            | (theta == 4) & ((kappa > 0)
            | (kappa < 0))
            | (theta == 6) & ((kappa > 0)
            | (kappa < 0))
            | (theta == 2)
            | (theta == 5)
        ),
        lambda theta, kappa: 0,
    ),
    rt.Region(
        lambda theta, kappa: (theta == 3) & ((kappa > 0) | (kappa < 0)),
        _simplex_constants_value_where_theta_is_3,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# response, region 1: ((kappa > 0) | (kappa < 0)) & (inf > level + theta) & (level + theta > -inf)
def _response_plain(theta, level, kappa, edge):
    total_theta_level = level + theta
    power_kappa = kappa**2
    product_kappa = 2 * power_kappa
    product_theta_level = product_kappa * total_theta_level
    total_theta_level2 = power_kappa * total_theta_level**2 + product_theta_level
    root_theta_level = rt.sqrt(total_theta_level2 + 1)
    total_theta_level3 = kappa * total_theta_level + root_theta_level + kappa
    total_kappa = kappa + 1
    product_theta_level2 = 1 / total_kappa * total_theta_level3
    power_theta_level = rt.pow(product_theta_level2, 1 / kappa)
    ratio_theta_level = 0.5 * (product_theta_level + product_kappa) / root_theta_level
    product_theta_level3 = 1 / (kappa * total_kappa) * theta * power_theta_level
    product_theta_level4 = product_theta_level3 * (ratio_theta_level + kappa)
    return power_theta_level, product_theta_level4 / product_theta_level2


def _response_solved_slope(x, kappa, edge):
    power_x_kappa = rt.pow(x, kappa)
    total_kappa = kappa + 1
    power_x_kappa2 = rt.pow(x, -kappa)
    total_x_kappa = total_kappa * power_x_kappa + (kappa - 1) * power_x_kappa2
    ratio_kappa = 0.5 / kappa
    total_x_kappa2 = kappa * (1 - kappa) * power_x_kappa2 / x + kappa * total_kappa * power_x_kappa / x
    return ratio_kappa * total_x_kappa - 1, ratio_kappa * total_x_kappa2


def _response_solved(theta, level, kappa, edge):
    total_theta_level = level + theta
    power_kappa = kappa**2
    product_kappa = 2 * power_kappa
    product_theta_level = product_kappa * total_theta_level
    total_theta_level2 = power_kappa * total_theta_level**2 + product_theta_level
    root_theta_level = rt.sqrt(total_theta_level2 + 1)
    total_theta_level3 = kappa * total_theta_level + root_theta_level + kappa
    total_kappa = kappa + 1
    power_theta_level = rt.pow(1 / total_kappa * total_theta_level3, 1 / kappa - 1)
    ratio_theta_level = 0.5 * (product_theta_level + product_kappa) / root_theta_level
    product_theta_level2 = 1 / (kappa * total_kappa) * theta * power_theta_level
    return rt.solve(lambda x: _response_solved_slope(x, kappa, edge), total_theta_level, 0, inf), product_theta_level2 * (ratio_theta_level + kappa)


# response, region 2: (kappa == 0) & (inf > level + theta) & (level + theta > -inf)
def _response_plain_where_kappa_is_0(theta, level, kappa, edge):
    exp_theta_level = rt.exp(level + theta)
    return exp_theta_level, theta * exp_theta_level


def _response_solved_where_kappa_is_0_slope(x, kappa, edge):
    return rt.log(x), 1 / x


def _response_solved_where_kappa_is_0(theta, level, kappa, edge):
    x_theta_level = rt.solve(lambda x: _response_solved_where_kappa_is_0_slope(x, kappa, edge), level + theta, 0, inf)
    return x_theta_level, theta * x_theta_level


_RESPONSE = rt.Formula(
    "response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, kappa, edge: (
            ((kappa > 0)
            | (kappa < 0)) & (inf > level + theta) & (level + theta > -inf)
        ),
        _response_plain,
        wide=[_response_plain, _response_solved],
    ),
    rt.Region(
        lambda theta, level, kappa, edge: (
            (kappa == 0) & (inf > level + theta) & (level + theta > -inf)
        ),
        _response_plain_where_kappa_is_0,
        wide=[_response_plain_where_kappa_is_0, _response_solved_where_kappa_is_0],
    ),
    rt.Region(
        lambda theta, level, kappa, edge: level + theta <= edge,
        lambda theta, level, kappa, edge: 0,
    ),
    rt.Region(
        lambda theta, level, kappa, edge: level + theta == -inf,
        lambda theta, level, kappa, edge: 0,
    ),
    rt.Region(
        lambda theta, level, kappa, edge: level + theta == inf,
        lambda theta, level, kappa, edge: inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# quick_response, region 1: ((kappa > 0) | (kappa < 0)) & (inf > level + theta) & (level + theta > -inf)
def _quick_response_form(theta, level, kappa, edge):
    total_theta_level = level + theta
    power_kappa = kappa**2
    product_kappa = 2 * power_kappa
    product_theta_level = product_kappa * total_theta_level
    total_theta_level2 = power_kappa * total_theta_level**2 + product_theta_level
    root_theta_level = rt.sqrt(total_theta_level2 + 1)
    total_theta_level3 = kappa * total_theta_level + root_theta_level + kappa
    total_kappa = kappa + 1
    product_theta_level2 = 1 / total_kappa * total_theta_level3
    power_theta_level = rt.pow(product_theta_level2, 1 / kappa)
    ratio_theta_level = 0.5 * (product_theta_level + product_kappa) / root_theta_level
    product_theta_level3 = 1 / (kappa * total_kappa) * power_theta_level * (ratio_theta_level + kappa)
    return power_theta_level, product_theta_level3 / product_theta_level2


# quick_response, region 2: (kappa == 0) & (inf > level + theta) & (level + theta > -inf)
def _quick_response_form_where_kappa_is_0(theta, level, kappa, edge):
    exp_theta_level = rt.exp(level + theta)
    return exp_theta_level, exp_theta_level


_QUICK_RESPONSE = rt.Formula(
    "quick_response",
    ["theta", "level"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, level, kappa, edge: (
            ((kappa > 0)
            | (kappa < 0)) & (inf > level + theta) & (level + theta > -inf)
        ),
        _quick_response_form,
    ),
    rt.Region(
        lambda theta, level, kappa, edge: (
            (kappa == 0) & (inf > level + theta) & (level + theta > -inf)
        ),
        _quick_response_form_where_kappa_is_0,
    ),
    rt.Region(
        lambda theta, level, kappa, edge: level + theta <= edge,
        lambda theta, level, kappa, edge: 0,
    ),
    rt.Region(
        lambda theta, level, kappa, edge: level + theta == -inf,
        lambda theta, level, kappa, edge: 0,
    ),
    rt.Region(
        lambda theta, level, kappa, edge: level + theta == inf,
        lambda theta, level, kappa, edge: inf,
    ),
    domain="the domain [0, oo)",
    ulps=inf,
    nonnegative=False,
)


# lift, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _lift_expanded(p, kappa, edge):
    power_p_kappa = rt.pow(p, kappa)
    ratio_kappa = 0.5 / kappa
    power_p_kappa2 = rt.pow(p, -kappa)
    total_p_kappa = (0.5 + ratio_kappa) * power_p_kappa + (0.5 - ratio_kappa) * power_p_kappa2
    total_p_kappa2 = kappa * (1 - kappa) * power_p_kappa2 / p + kappa * (kappa + 1) * power_p_kappa / p
    return total_p_kappa - 1, ratio_kappa * p * total_p_kappa2


def _lift_shifted(p, kappa, edge):
    log_p = rt.log(p)
    product_kappa = 2 * kappa
    total_kappa = kappa + 1
    total_p_kappa = total_kappa * rt.expm1(product_kappa * log_p) + product_kappa
    minus_kappa = -kappa
    ratio_kappa = 0.5 / kappa
    product_p_kappa = ratio_kappa * total_p_kappa
    total_p_kappa2 = product_p_kappa * rt.expm1(minus_kappa * log_p) + product_p_kappa
    total_p_kappa3 = kappa * (1 - kappa) * rt.pow(p, minus_kappa - 1) + kappa * total_kappa * rt.pow(p, kappa - 1)
    return total_p_kappa2 - 1, ratio_kappa * p * total_p_kappa3


def _lift_plain(p, kappa, edge):
    power_p_kappa = rt.pow(p, kappa)
    total_kappa = kappa + 1
    power_p_kappa2 = rt.pow(p, -kappa)
    total_p_kappa = total_kappa * power_p_kappa + (kappa - 1) * power_p_kappa2
    ratio_kappa = 0.5 / kappa
    total_p_kappa2 = kappa * (1 - kappa) * power_p_kappa2 / p + kappa * total_kappa * power_p_kappa / p
    return ratio_kappa * total_p_kappa - 1, ratio_kappa * p * total_p_kappa2


def _lift_reflected(p, kappa, edge):
    power_p_kappa = rt.pow(p, kappa)
    total_kappa = kappa + 1
    total_p_kappa = (kappa - 1) * rt.pow(p, -2 * kappa) + total_kappa
    ratio_kappa = 0.5 / kappa
    power_p_kappa2 = rt.pow(p, -kappa)
    total_p_kappa2 = kappa * (1 - kappa) * power_p_kappa2 / p + kappa * total_kappa * power_p_kappa / p
    return power_p_kappa * (ratio_kappa * total_p_kappa - power_p_kappa2), ratio_kappa * p * total_p_kappa2


# lift, region 2: (kappa == 0) & inside(p, 0, inf)
def _lift_plain_where_kappa_is_0(p, kappa, edge):
    return rt.log(p), 1


_LIFT = rt.Formula(
    "lift",
    ["p"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda p, kappa, edge: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _lift_expanded,
        _lift_shifted,
        wide=[_lift_expanded, _lift_shifted, _lift_plain, _lift_reflected],
    ),
    rt.Region(
        lambda p, kappa, edge: (kappa == 0) & rt.inside(p, 0, inf),
        _lift_plain_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, kappa, edge: p == 0,
        lambda p, kappa, edge: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_slope, region 1: (g == 0) & ((kappa > 0) | (kappa < 0))
def _tail_slope_plain(theta, g, kappa, edge):
    exp_theta_kappa = rt.exp(-kappa * theta)
    exp_theta_kappa2 = rt.exp(kappa * theta)
    total_kappa = kappa + 1
    total_theta_kappa = (kappa - 1) * exp_theta_kappa + total_kappa * exp_theta_kappa2
    ratio_kappa = 0.5 / kappa
    total_theta_kappa2 = kappa * (1 - kappa) * exp_theta_kappa + kappa * total_kappa * exp_theta_kappa2
    return ratio_kappa * total_theta_kappa - 1, ratio_kappa * theta * total_theta_kappa2


# tail_slope, region 2: (g == 0) & (kappa == 0)
def _tail_slope_plain_where_kappa_is_0(theta, g, kappa, edge):
    return theta, theta


_TAIL_SLOPE = rt.Formula(
    "tail_slope",
    ["theta", "g"],
    [*_PARAMETERS, rt.Parameter("edge")],
    rt.Region(
        lambda theta, g, kappa, edge: (g == 0) & ((kappa > 0) | (kappa < 0)),
        _tail_slope_plain,
    ),
    rt.Region(
        lambda theta, g, kappa, edge: (g == 0) & (kappa == 0),
        _tail_slope_plain_where_kappa_is_0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_rate, region 1: (g == 0) & ((kappa > 0) | (kappa < 0))
def _tail_rate_plain(theta, g, kappa):
    exp_theta_kappa = rt.exp(-kappa * theta)
    gap_kappa = 1 - kappa
    exp_theta_kappa2 = rt.exp(kappa * theta)
    total_kappa = kappa + 1
    total_theta_kappa = kappa * gap_kappa * exp_theta_kappa + kappa * total_kappa * exp_theta_kappa2
    ratio_kappa = 0.5 / kappa
    power_kappa = kappa**2
    gap_theta_kappa = power_kappa * total_kappa * exp_theta_kappa2 - power_kappa * gap_kappa * exp_theta_kappa
    return ratio_kappa * total_theta_kappa, ratio_kappa * theta * gap_theta_kappa


_TAIL_RATE = rt.Formula(
    "tail_rate",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g, kappa: (g == 0) & ((kappa > 0) | (kappa < 0)),
        _tail_rate_plain,
    ),
    rt.Region(
        lambda theta, g, kappa: (g == 0) & (kappa == 0),
        lambda theta, g, kappa: 1,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tail_slope_by_0, region 1: (g == 0) & ((kappa > 0) | (kappa < 0))
def _tail_slope_by_0_plain(theta, g, kappa):
    exp_theta_kappa = rt.exp(-kappa * theta)
    gap_kappa = 1 - kappa
    exp_theta_kappa2 = rt.exp(kappa * theta)
    total_kappa = kappa + 1
    total_theta_kappa = gap_kappa * theta * exp_theta_kappa + total_kappa * theta * exp_theta_kappa2
    total_theta_kappa2 = total_theta_kappa + exp_theta_kappa2 + exp_theta_kappa
    ratio_kappa = 0.5 / kappa
    total_theta_kappa3 = (kappa - 1) * exp_theta_kappa + total_kappa * exp_theta_kappa2
    ratio_kappa2 = 0.5 / kappa**2
    product_kappa = kappa * total_kappa
    product_kappa2 = 2 * kappa
    total_theta_kappa4 = product_kappa * theta * exp_theta_kappa2 + (product_kappa2 + 1) * exp_theta_kappa2
    total_theta_kappa5 = total_theta_kappa4 + (1 - product_kappa2) * exp_theta_kappa
    product_kappa3 = kappa * gap_kappa
    gap_theta_kappa = total_theta_kappa5 - product_kappa3 * theta * exp_theta_kappa
    total_theta_kappa6 = product_kappa3 * exp_theta_kappa + product_kappa * exp_theta_kappa2
    gap_theta_kappa2 = ratio_kappa * gap_theta_kappa - ratio_kappa2 * total_theta_kappa6
    return ratio_kappa * total_theta_kappa2 - ratio_kappa2 * total_theta_kappa3, theta * gap_theta_kappa2


_TAIL_SLOPE_BY_0 = rt.Formula(
    "tail_slope_by_0",
    ["theta", "g"],
    _PARAMETERS,
    rt.Region(
        lambda theta, g, kappa: (g == 0) & ((kappa > 0) | (kappa < 0)),
        _tail_slope_by_0_plain,
    ),
    rt.Region(
        lambda theta, g, kappa: (g == 0) & (kappa == 0),
        lambda theta, g, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# inverse_metric_slope, region 1: inside(p, 0, inf) & ((kappa > 0) | (kappa < 0))
def _inverse_metric_slope_plain(p, kappa):
    minus_kappa = -kappa
    gap_kappa = minus_kappa - 1
    power_p_kappa = rt.pow(p, gap_kappa)
    product_kappa = kappa * (1 - kappa)
    gap_kappa2 = kappa - 1
    power_p_kappa2 = rt.pow(p, gap_kappa2)
    total_kappa = kappa + 1
    total_p_kappa = product_kappa * power_p_kappa + kappa * total_kappa * power_p_kappa2
    power_p_kappa3 = total_p_kappa**2
    product_p_kappa = kappa * gap_kappa2 * total_kappa * power_p_kappa2
    total_p_kappa2 = product_kappa * gap_kappa * power_p_kappa / p + product_p_kappa / p
    power_p = p**2
    product_p_kappa2 = product_kappa * (minus_kappa - 2) * gap_kappa * power_p_kappa
    product_p_kappa3 = kappa * (kappa - 2) * gap_kappa2 * total_kappa * power_p_kappa2
    total_p_kappa3 = product_p_kappa2 / power_p + product_p_kappa3 / power_p
    gap_p_kappa = 4 * kappa * total_p_kappa2**2 / total_p_kappa**3 - 2 * kappa * total_p_kappa3 / power_p_kappa3
    return -2 * kappa * total_p_kappa2 / power_p_kappa3, p * gap_p_kappa


_INVERSE_METRIC_SLOPE = rt.Formula(
    "inverse_metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p, kappa: rt.inside(p, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _inverse_metric_slope_plain,
    ),
    rt.Region(
        lambda p, kappa: (kappa == 0) & ((p == 0) | rt.inside(p, 0, inf)),
        lambda p, kappa: 1,
    ),
    rt.Region(
        lambda p, kappa: (p == 0) & ((kappa > 0) | (kappa < 0)),
        lambda p, kappa: 0,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


# tangent_change, region 1: inside(p, 0, inf) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _tangent_change_expanded_ruled(p, q, kappa):
    gap_kappa = 1 - kappa
    log_ratio_p_q = rt.log_ratio(p, q)
    product_p_q = -0.5 * rt.pow(q, gap_kappa) * rt.expm1(gap_kappa * log_ratio_p_q)
    total_kappa = kappa + 1
    product_p_q2 = 0.5 * rt.pow(q, total_kappa) * rt.expm1(total_kappa * log_ratio_p_q)
    return product_p_q - product_p_q2


def _tangent_change_expanded(p, q, kappa):
    gap_kappa = 1 - kappa
    total_kappa = kappa + 1
    total_q_kappa = 0.5 * rt.pow(q, gap_kappa) + 0.5 * rt.pow(q, total_kappa)
    return total_q_kappa - 0.5 * rt.pow(p, gap_kappa) - 0.5 * rt.pow(p, total_kappa)


def _tangent_change_close_curvature(x, kappa):
    return -0.5 * x * rt.pow(x, -kappa - 1) * ((kappa + 1) * rt.pow(x, 2 * kappa) - (kappa - 1))


def _tangent_change_close(p, q, kappa):
    return rt.close_change(lambda x: _tangent_change_close_curvature(x, kappa), p, q)


def _tangent_change_plain(p, q, kappa):
    gap_kappa = 1 - kappa
    product_kappa = 2 * kappa
    product_q_kappa = 0.5 * rt.pow(q, gap_kappa) * (rt.pow(q, product_kappa) + 1)
    product_p_kappa = 0.5 * rt.pow(p, gap_kappa) * (rt.pow(p, product_kappa) + 1)
    return product_q_kappa - product_p_kappa


def _tangent_change_reflected(p, q, kappa):
    product_kappa = 2 * kappa
    gap_kappa = 1 - kappa
    product_kappa2 = -2 * kappa
    product_q_kappa = 0.5 * rt.pow(q, product_kappa) * rt.pow(q, gap_kappa)
    product_q_kappa2 = product_q_kappa * (rt.pow(q, product_kappa2) + 1)
    product_p_kappa = 0.5 * rt.pow(p, product_kappa) * rt.pow(p, gap_kappa)
    product_p_kappa2 = product_p_kappa * (rt.pow(p, product_kappa2) + 1)
    return product_q_kappa2 - product_p_kappa2


# tangent_change, region 2: (kappa == 0) & inside(p, 0, inf) & inside(q, 0, inf)
def _tangent_change_plain_where_kappa_is_0(p, q, kappa):
    return q - p


def _tangent_change_close_where_kappa_is_0_curvature(x, kappa):
    return -1


def _tangent_change_close_where_kappa_is_0(p, q, kappa):
    return rt.close_change(lambda x: _tangent_change_close_where_kappa_is_0_curvature(x, kappa), p, q)


# tangent_change, region 3: (p == 0) & inside(q, 0, inf) & ((kappa > 0) | (kappa < 0))
def _tangent_change_plain_where_p_is_0(p, q, kappa):
    return 0.5 * rt.pow(q, 1 - kappa) * (rt.pow(q, 2 * kappa) + 1)


def _tangent_change_reflected_where_p_is_0(p, q, kappa):
    product_q_kappa = 0.5 * rt.pow(q, 2 * kappa) * rt.pow(q, 1 - kappa)
    return product_q_kappa * (rt.pow(q, -2 * kappa) + 1)


_TANGENT_CHANGE = rt.Formula(
    "tangent_change",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q, kappa: (
            rt.inside(p, 0, inf) & rt.inside(q, 0, inf) & ((kappa > 0)
            | (kappa < 0))
        ),
        _tangent_change_expanded_ruled,
        _tangent_change_expanded,
        _tangent_change_close,
        wide=[_tangent_change_expanded, _tangent_change_plain, _tangent_change_reflected, _tangent_change_close],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & rt.inside(p, 0, inf) & rt.inside(q, 0, inf),
        _tangent_change_plain_where_kappa_is_0,
        _tangent_change_close_where_kappa_is_0,
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & rt.inside(q, 0, inf) & ((kappa > 0) | (kappa < 0)),
        _tangent_change_plain_where_p_is_0,
        wide=[_tangent_change_plain_where_p_is_0, _tangent_change_reflected_where_p_is_0],
    ),
    rt.Region(
        lambda p, q, kappa: (kappa == 0) & (p == 0) & rt.inside(q, 0, inf),
        lambda p, q, kappa: q,
    ),
    rt.Region(
        lambda p, q, kappa: (p == 0) & (q == 0),
        lambda p, q, kappa: 0,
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
        lambda q, kappa: q > 0,
        lambda q, kappa: inf,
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
        lambda q, kappa: q > 0,
        lambda q, kappa: -inf,
    ),
    domain="the domain [0, oo)",
    ulps=8,
    nonnegative=False,
)


_FAR_SLOPE_BY_0 = rt.Formula(
    "far_slope_by_0",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q, kappa: (q > 0) & (kappa < 0),
        lambda q, kappa: -inf,
    ),
    rt.Region(
        lambda q, kappa: (kappa > 0) & (q > 0),
        lambda q, kappa: inf,
    ),
    rt.Region(
        lambda q, kappa: (kappa == 0) & rt.inside(q, 0, inf) & (q > 0),
        lambda q, kappa: 0,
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
_DECLARATION = "Potential('kaniadakis', Mul(Rational(1, 2), Pow(Symbol('kappa'), Integer(-1)), Add(Mul(Integer(-1), Pow(Symbol('x'), Add(Integer(1), Mul(Integer(-1), Symbol('kappa'))))), Pow(Symbol('x'), Add(Symbol('kappa'), Integer(1))))), domain={Symbol('x'): Interval(Integer(0), oo, false, true)}, params={Symbol('kappa'): Interval(Integer(-1), Integer(1), true, true)})"

rt.register(__name__, rt.typed)
