# Written by bregkit; do not edit. Digest of the lines below: d461d4a84b6d70d15e5f
# mypy: ignore-errors
"""multivariate_normal: The log-partition of N(μ, Λ⁻¹), in the natural parameters h = Λμ and T =
-Λ/2.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    h in (-oo, oo)
    T in the symmetric matrices with eigenvalues in (-oo, 0)

Each point is a row along `axis`: the vector's d entries, then the matrix's d².
Proved: convexity, strict_convexity, properness, strict_properness, inverse_mirror_map.
    convexity: rests on the fraction lemma (interior points).
    strict_convexity: rests on the spectral lemma and the fraction lemma (interior points).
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
from ._runtime.matrix.fraction import Fraction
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
]

BREGKIT_VERSION = "0.4.0"
KIND = "matrix"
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
    "metric": "(n)->(n,n)",
    "natural_gradient": "(n),(n)->(n)",
    "primal": "(n)->(n)",
    "mirror_step": "(n),(n)->(n)",
}


def potential(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F(p).

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("potential", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def entropy(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """H(p) = -F(p).

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("entropy", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def score(
    q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("score", {"q": q}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("cross_entropy", {"p": p, "q": q}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩. p is the truth and q the belief.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("divergence", {"p": p, "q": q}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence(
    p: ArrayLike, q: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None, skew: float = 0.5,
) -> NDArray[Any]:
    """(F(p) + F(q))/2 - F((p + q)/2). With s = `skew`, it is (1 - s)F(p) + sF(q) - F((1 - s)p +
    sq).

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.call("jensen_divergence", {"p": p, "q": q}, (), axis, out, skew=skew)
            if rt.is_skewed(skew)
            else _FUNCTIONS.call("jensen_divergence", {"p": p, "q": q}, (), axis, out)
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

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("pairwise_divergence", {"p": p, "q": q}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """θ = ∇F(p).

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("mirror_map", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p with ∇F(p) = θ.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("inverse_mirror_map", {"theta": theta}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """F*(θ) = sup ⟨θ, p⟩ - F(p).

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("conjugate", {"theta": theta}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def metric(
    p: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The Hessian ∇²F(p), which sees only the symmetric part of a matrix.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("metric", {"p": p}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient(
    p: ArrayLike, g: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The inverse of the Hessian at p, times g.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("natural_gradient", {"p": p, "g": g}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def primal(
    theta: ArrayLike, /,
    *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("primal", {"theta": theta}, (), axis, out)
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step(
    p: ArrayLike, g: ArrayLike, /, step: ArrayLike,
    simplex: bool = False, *, axis: int = -1, out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.call("mirror_step", {"p": p, "g": g}, (step,), axis, out, simplex)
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

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("potential", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def entropy_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `entropy`'s result, the cotangents of each array and of each parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("entropy", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def score_vjp(
    q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, the cotangents of each array and of each parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("score", {"q": q, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def cross_entropy_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_entropy`'s result, the cotangents of each array and of each
    parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("cross_entropy", {"p": p, "q": q, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `divergence`'s result, the cotangents of each array and of each
    parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("divergence", {"p": p, "q": q, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def jensen_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None, skew: float = 0.5,
) -> tuple[Any, ...]:
    """For a cotangent v of `jensen_divergence`'s result, the cotangents of each array and of each
    parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return (
            _COMPOSITE.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis, skew=skew)
            if rt.is_skewed(skew)
            else _FUNCTIONS.vjp("jensen_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis)
        )
    except rt.Varying:
        return rt.with_array_parameters()


def pairwise_divergence_vjp(
    p: ArrayLike, q: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `pairwise_divergence`'s result, the cotangents of each array and of
    each parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("pairwise_divergence", {"p": p, "q": q, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_map_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("mirror_map", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def inverse_mirror_map_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `inverse_mirror_map`'s result, the cotangents of each array and of each
    parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("inverse_mirror_map", {"theta": theta, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def conjugate_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `conjugate`'s result, the cotangents of each array and of each
    parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("conjugate", {"theta": theta, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def metric_vjp(
    p: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `metric`'s result, the cotangents of each array and of each parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("metric", {"p": p, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def natural_gradient_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `natural_gradient`'s result, the cotangents of each array and of each
    parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("natural_gradient", {"p": p, "g": g, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def primal_vjp(
    theta: ArrayLike, v: ArrayLike, /,
    *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `primal`'s result, the cotangents of each array and of each parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("primal", {"theta": theta, "v": v}, (), wanted, axis)
    except rt.Varying:
        return rt.with_array_parameters()


def mirror_step_vjp(
    p: ArrayLike, g: ArrayLike, v: ArrayLike, /, step: ArrayLike,
    simplex: bool = False, *, axis: int = -1, wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mirror_step`'s result, the cotangents of each array, of the step and
    of each parameter.

    F = -log(Determinant(-2*T))/2 - Trace(h.T*T**(-1)*h)/4
    Each point is a row along `axis`: the vector's d entries, then the matrix's d².
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return _FUNCTIONS.vjp("mirror_step", {"p": p, "g": g, "v": v}, (step,), wanted, axis, simplex)
    except rt.Varying:
        return rt.with_array_parameters()


# Tables and forms
#
# A form is named for its function and its method, and then for its region unless that is the first.
#   plain        the shortest way to write it
#   factored     as a product
#   expanded     as a sum
#   remainder    by exact rules for Taylor remainders, which do not cancel
#   close        by quadrature of the curvature, for points that are close
#   solved       by Newton's method in a bracket

_PARAMETERS = [
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


# potential, region 1: inside(p, -inf, 0)
def _potential_plain(p):
    return -0.5 * rt.log(-2 * p), -0.5


_POTENTIAL = rt.Formula(
    "potential",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, 0),
        _potential_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: inf,
    ),
    domain="the domain (-oo, 0)",
    ulps=6,
    nonnegative=False,
)


# mirror_map, region 1: inside(p, -inf, 0)
def _mirror_map_plain(p):
    return -0.5 / p, 0.5 / p


_MIRROR_MAP = rt.Formula(
    "mirror_map",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, 0),
        _mirror_map_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: inf,
    ),
    domain="the domain (-oo, 0)",
    ulps=8,
    nonnegative=False,
)


# metric, region 1: inside(p, -inf, 0)
def _metric_plain(p):
    power_p = p**2
    return 0.5 / power_p, -1 / power_p


_METRIC = rt.Formula(
    "metric",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, 0),
        _metric_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: inf,
    ),
    domain="the domain (-oo, 0)",
    ulps=8,
    nonnegative=False,
)


# divergence, region 1: inside(p, -inf, 0) & inside(q, -inf, 0)
def _divergence_remainder(p, q):
    return 0.5 * rt.log_remainder(-p, -q)


def _divergence_close_curvature(T):
    return 0.5 / T**2


def _divergence_close(p, q):
    return rt.close_divergence(_divergence_close_curvature, p, q)


def _divergence_plain(p, q):
    return 0.5 * rt.log(-2 * q) + 0.5 * (p - q) / q - 0.5 * rt.log(-2 * p)


_DIVERGENCE = rt.Formula(
    "divergence",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -inf, 0) & rt.inside(q, -inf, 0),
        _divergence_remainder,
        _divergence_close,
        wide=[_divergence_plain, _divergence_close],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, -inf, 0) | (q == 0) & rt.inside(p, -inf, 0),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: 0,
    ),
    domain="the domain (-oo, 0)",
    ulps=256,
    nonnegative=True,
)


# cross_entropy, region 1: inside(p, -inf, 0) & inside(q, -inf, 0)
def _cross_entropy_expanded(p, q):
    ratio_p_q = 0.5 * p / q
    return ratio_p_q + 0.5 * rt.log(-q) - (0.5 - 0.5 * rt.log(2)), ratio_p_q, 0.5 - ratio_p_q


def _cross_entropy_plain(p, q):
    ratio_p_q = 0.5 * p / q
    return 0.5 * rt.log(-2 * q) + 0.5 * (p - q) / q, ratio_p_q, 0.5 - ratio_p_q


# cross_entropy, region 2: (p == 0) & inside(q, -inf, 0)
def _cross_entropy_factored_where_p_is_0(p, q):
    return 0.5 * rt.log(-q) - (0.5 - 0.5 * rt.log(2)), 0.5


def _cross_entropy_plain_where_p_is_0(p, q):
    return 0.5 * rt.log(-2 * q) - 0.5, 0.5


_CROSS_ENTROPY = rt.Formula(
    "cross_entropy",
    ["p", "q"],
    _PARAMETERS,
    rt.Region(
        lambda p, q: rt.inside(p, -inf, 0) & rt.inside(q, -inf, 0),
        _cross_entropy_expanded,
        wide=[_cross_entropy_expanded, _cross_entropy_plain],
    ),
    rt.Region(
        lambda p, q: (p == 0) & rt.inside(q, -inf, 0),
        _cross_entropy_factored_where_p_is_0,
        wide=[_cross_entropy_factored_where_p_is_0, _cross_entropy_plain_where_p_is_0],
    ),
    rt.Region(
        lambda p, q: (q == 0) & rt.inside(p, -inf, 0),
        lambda p, q: inf,
    ),
    rt.Region(
        lambda p, q: (p == 0) & (q == 0),
        lambda p, q: -inf,
    ),
    domain="the domain (-oo, 0)",
    ulps=6,
    nonnegative=False,
)


# own_score, region 1: inside(q, -inf, 0)
def _own_score_expanded(q):
    ratio_q = 0.5 / q
    return 0.5 - 0.5 * rt.log(2) - 0.5 * rt.log(-q) - ratio_q, ratio_q - 0.5


def _own_score_plain(q):
    return -0.5 * rt.log(-2 * q) - 0.5 * (1 - q) / q, 0.5 / q - 0.5


_OWN_SCORE = rt.Formula(
    "own_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, -inf, 0),
        _own_score_expanded,
        wide=[_own_score_expanded, _own_score_plain],
    ),
    rt.Region(
        lambda q: q == 0,
        lambda q: inf,
    ),
    domain="the domain (-oo, 0)",
    ulps=6,
    nonnegative=False,
)


# others_score, region 1: inside(q, -inf, 0)
def _others_score_factored(q):
    return 0.5 - 0.5 * rt.log(2) - 0.5 * rt.log(-q), -0.5


def _others_score_plain(q):
    return 0.5 - 0.5 * rt.log(-2 * q), -0.5


_OTHERS_SCORE = rt.Formula(
    "others_score",
    ["q"],
    _PARAMETERS,
    rt.Region(
        lambda q: rt.inside(q, -inf, 0),
        _others_score_factored,
        wide=[_others_score_factored, _others_score_plain],
    ),
    rt.Region(
        lambda q: q == 0,
        lambda q: inf,
    ),
    domain="the domain (-oo, 0)",
    ulps=6,
    nonnegative=False,
)


# metric_slope, region 1: inside(p, -inf, 0)
def _metric_slope_plain(p):
    power_p = p**3
    return -1 / power_p, 3 / power_p


_METRIC_SLOPE = rt.Formula(
    "metric_slope",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, 0),
        _metric_slope_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: inf,
    ),
    domain="the domain (-oo, 0)",
    ulps=8,
    nonnegative=False,
)


# inverse_mirror_map, region 1: inside(theta, 0, inf)
def _inverse_mirror_map_plain(theta):
    return -0.5 / theta, 0.5 / theta


def _inverse_mirror_map_solved_slope(T):
    return -0.5 / T, 0.5 / T**2


def _inverse_mirror_map_solved(theta):
    return rt.solve(_inverse_mirror_map_solved_slope, theta, -inf, 0), 0.5 / theta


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
        lambda theta: -inf,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: 0,
    ),
    domain="the dual domain (0, oo)",
    ulps=8,
    nonnegative=False,
)


# conjugate, region 1: inside(theta, 0, inf)
def _conjugate_plain(theta):
    return -0.5 * rt.log(theta) - 0.5, -0.5


def _conjugate_solved_slope(T):
    return -0.5 / T, 0.5 / T**2


def _conjugate_solved(theta):
    x_theta = rt.solve(_conjugate_solved_slope, theta, -inf, 0)
    x_theta2 = rt.stationary(x_theta)
    return theta * x_theta2 + 0.5 * rt.log(-2 * x_theta2), -0.5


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
        lambda theta: inf,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: -inf,
    ),
    domain="the dual domain (0, oo)",
    ulps=6,
    nonnegative=False,
)


# primal, region 1: (inf > theta) & (theta > 0)
def _primal_plain(theta):
    return -0.5 / theta, 0.5 / theta


def _primal_solved_slope(T):
    return -0.5 / T, 0.5 / T**2


def _primal_solved(theta):
    return rt.solve(_primal_solved_slope, theta, -inf, 0), 0.5 / theta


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
        lambda theta: -inf,
    ),
    rt.Region(
        lambda theta: theta == inf,
        lambda theta: 0,
    ),
    domain="the domain (-oo, 0)",
    ulps=8,
    nonnegative=False,
)


# mirror_step, region 1: inside(p, -inf, 0) & (inf > step * g) & (step * g - 0.5 / p > 0)
def _mirror_step_plain(p, g, step):
    product_g_step = step * g
    gap_p_g = product_g_step - 0.5 / p
    power_p_g = gap_p_g**2
    return -0.5 / gap_p_g, 0.5 * product_g_step / power_p_g, 0.25 / (p * power_p_g)


def _mirror_step_solved_slope(T, step):
    return -0.5 / T, 0.5 / T**2


def _mirror_step_solved(p, g, step):
    product_g_step = step * g
    gap_p_g = product_g_step - 0.5 / p
    power_p_g = gap_p_g**2
    return rt.solve(lambda T: _mirror_step_solved_slope(T, step), gap_p_g, -inf, 0), 0.5 * product_g_step / power_p_g, 0.25 / (p * power_p_g)


# mirror_step, region 4: inside(p, -inf, 0) & (step * g == 0) & ((step > 0) | (step < 0)) & (g != 0)
def _mirror_step_undecided_in_region_4(p, g, step):
    return nan * g


# mirror_step, region 7: inside(p, -inf, 0)
def _mirror_step_undecided_in_region_7(p, g, step):
    return nan * g


_MIRROR_STEP = rt.Formula(
    "mirror_step",
    ["p", "g"],
    [*_PARAMETERS, rt.Parameter("step")],
    rt.Region(
        lambda p, g, step: rt.inside(p, -inf, 0) & (inf > step * g) & (step * g - 0.5 / p > 0),
        _mirror_step_plain,
        wide=[_mirror_step_plain, _mirror_step_solved],
    ),
    rt.Region(
        lambda p, g, step: (g == g) & (p == 0),
        lambda p, g, step: 0,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -inf, 0) & ((g == g) & (step == 0) | (g == 0)),
        lambda p, g, step: p,
    ),
    rt.Region(
        lambda p, g, step: (
            rt.inside(p, -inf, 0) & (step * g == 0) & ((step > 0)
            | (step < 0)) & (g != 0)
        ),
        _mirror_step_undecided_in_region_4,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -inf, 0) & rt.reaches(-(step * g - 0.5 / p)),
        lambda p, g, step: -inf,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -inf, 0) & (step * g == inf),
        lambda p, g, step: 0,
    ),
    rt.Region(
        lambda p, g, step: rt.inside(p, -inf, 0),
        _mirror_step_undecided_in_region_7,
    ),
    domain="the domain (-oo, 0)",
    ulps=8,
    nonnegative=False,
)


# mobility, region 1: inside(p, -inf, 0)
def _mobility_plain(p):
    power_p = p**2
    return 2 * power_p, 4 * power_p


_MOBILITY = rt.Formula(
    "mobility",
    ["p"],
    _PARAMETERS,
    rt.Region(
        lambda p: rt.inside(p, -inf, 0),
        _mobility_plain,
    ),
    rt.Region(
        lambda p: p == 0,
        lambda p: 0,
    ),
    domain="the domain (-oo, 0)",
    ulps=8,
    nonnegative=False,
)

_ENTROPY = _POTENTIAL.negated("entropy")
_SCORE = rt.Score(_OWN_SCORE, _OTHERS_SCORE)
_PAIRWISE_DIVERGENCE = rt.Pairwise(_DIVERGENCE, _MIRROR_MAP, _METRIC)
_MAXIMISER = rt.Maximiser(_PRIMAL, _CONJUGATE.domain)
_STEP = rt.Maximiser(_MIRROR_STEP, _CONJUGATE.domain, None)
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
    ],
    _SCORE,
)


def _geometry(eps):
    trace = ByCholesky(_SCALAR, (), Interval(-inf, 0.0, "(-oo, 0)"), eps)
    return Fraction(trace, -0.25, ())


_FUNCTIONS = Functions(1, _PARAMETERS, _geometry, SIGNATURES)
_COMPOSITE = rt.Composite(__name__)



# What each function needs that this declaration lacks.
_ABSENT = {
    "simplex_map": "a vector alone, or a matrix alone whose domain contains (0, 1)",
    "log_simplex_map": "a vector alone, or a matrix alone whose domain contains (0, 1)",
    "simplex_conjugate": "a vector alone, or a matrix alone whose domain contains (0, 1)",
    "project": "a vector alone, or a matrix alone whose domain contains (0, 1)",
    "fenchel_young_loss": "a vector alone, or a matrix alone whose domain contains (0, 1)",
    "label_loss": "a vector alone, or a matrix alone whose domain contains (0, 1)",
}


def __getattr__(name):
    needs = _ABSENT.get(name.removesuffix("_vjp"))
    why = f": it needs {needs}" if needs else ""
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}{why}")


# For these, a value costs little beside its gradient, so PyTorch and JAX ask for both at once.
_FUSED = []
# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Potential('multivariate_normal', Add(Mul(Integer(-1), Rational(1, 2), log(Determinant(MatMul(Integer(-2), MatrixSymbol(Str('T'), Symbol('d'), Symbol('d')))))), Mul(Integer(-1), Rational(1, 4), Trace(MatMul(Transpose(MatrixSymbol(Str('h'), Symbol('d'), Integer(1))), Inverse(MatrixSymbol(Str('T'), Symbol('d'), Symbol('d')), Integer(-1)), MatrixSymbol(Str('h'), Symbol('d'), Integer(1)))))), domain={MatrixSymbol(Str('h'), Symbol('d'), Integer(1)): Reals, MatrixSymbol(Str('T'), Symbol('d'), Symbol('d')): Eigenvalues(Interval(-oo, Integer(0), true, true))}, params={})"

rt.register(__name__)
