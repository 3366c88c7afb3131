# Written by bregkit; do not edit. Digest of the lines below: 10f7ac119a7d0c0c2715
# mypy: ignore-errors
"""cauchy_kernel: The Cauchy kernel. Its integral is finite only on the line.

    k(r) = 1/(1 + r**2/h**2)
    r in [0, oo)
    h in (0, oo)

Proved: definedness, normalization, positive_definiteness.
    definedness: derived for this declaration (positive distances).
    normalization: rests on polar coordinates and the Beta integral.
    positive_definiteness: rests on Schoenberg's theorem.
The integral of |k| over d dimensions is finite exactly where d < 2.
It is positive definite in every dimension, so the biased MMD² and the Euclidean and
Cauchy-Schwarz divergences are never negative.

The public functions come first. The tables and forms that they run follow them.
"""

from collections.abc import Callable, Mapping, Sequence
from math import inf, nan
from types import ModuleType
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _runtime as rt
from ._runtime.arrays.radial import programs as _PROGRAMS  # for PyTorch and JAX, on any device
from ._runtime.radial import fields, jit, mutual, objectives, radial
from ._runtime.radial.batches import route as _route

__all__ = [
    "gram",
    "gram_vjp",
    "gram_matmul",
    "gram_matmul_vjp",
    "field",
    "field_vjp",
    "log_field",
    "log_field_vjp",
    "force",
    "force_vjp",
    "score",
    "score_vjp",
    "mean_shift",
    "mean_shift_vjp",
    "information_potential",
    "information_potential_vjp",
    "cross_information_potential",
    "cross_information_potential_vjp",
    "renyi_entropy",
    "renyi_entropy_vjp",
    "euclidean_divergence",
    "euclidean_divergence_vjp",
    "cauchy_schwarz_divergence",
    "cauchy_schwarz_divergence_vjp",
    "mmd2",
    "mmd2_vjp",
    "qmi",
    "qmi_vjp",
]

BREGKIT_VERSION = "0.4.0"
KIND = "radial"
PARAMETERS = ("h",)
SIGNATURES = {
    "gram": "(n,d),(m,d)->(n,m)",
    "gram_matmul": "(n,d),(m,d),(m,q)->(n,q)",
    "field": "(m,d),(n,d)->(m)",
    "log_field": "(m,d),(n,d)->(m)",
    "force": "(m,d),(n,d)->(m,d)",
    "score": "(m,d),(n,d)->(m,d)",
    "mean_shift": "(m,d),(n,d)->(m,d)",
    "information_potential": "(n,d)->()",
    "cross_information_potential": "(n,d),(m,d)->()",
    "renyi_entropy": "(n,d)->()",
    "euclidean_divergence": "(n,d),(m,d)->()",
    "cauchy_schwarz_divergence": "(n,d),(m,d)->()",
    "mmd2": "(n,d),(m,d)->()",
    "qmi": "(n,d),(n)->()",
}


def gram(
    X: ArrayLike,
    Y: ArrayLike,
    /,
    h: ArrayLike,
    *,
    progress: Callable[[int, int], object] | None = None,
) -> NDArray[Any]:
    """k(xᵢ - yⱼ) at [i, j], with k as declared.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.gram(
            _KERNEL, (h,), X, Y, progress
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def gram_vjp(
    X: ArrayLike,
    Y: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `gram`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.gram_vjp(
            _KERNEL, (h,), X, Y, v, wanted
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def gram_matmul(
    X: ArrayLike,
    Y: ArrayLike,
    W: ArrayLike,
    /,
    h: ArrayLike,
    *,
    progress: Callable[[int, int], object] | None = None,
) -> NDArray[Any]:
    """gram(X, Y) @ W, without storing the Gram matrix.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.gram_matmul(
            _KERNEL, (h,), X, Y, W, progress
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def gram_matmul_vjp(
    X: ArrayLike,
    Y: ArrayLike,
    W: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `gram_matmul`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.gram_matmul_vjp(
            _KERNEL, (h,), X, Y, W, v, wanted
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def field(
    Y: ArrayLike,
    X: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> NDArray[Any]:
    """V(y) = the mean of k(y - xⱼ), at each y in Y. k is normalised to a density, unless
    normalize=False.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries(
            "field", _KERNEL, (h,), (Y, X), weights, progress, normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def field_vjp(
    Y: ArrayLike,
    X: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `field`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries_vjp(
            "field", _KERNEL, (h,), (Y, X), v, weights, wanted, normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def log_field(
    Y: ArrayLike,
    X: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> NDArray[Any]:
    """log V(y) at each y in Y, also where V underflows. k is normalised to a density, unless
    normalize=False.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries(
            "log_field", _KERNEL, (h,), (Y, X), weights, progress, normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def log_field_vjp(
    Y: ArrayLike,
    X: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `log_field`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries_vjp(
            "log_field", _KERNEL, (h,), (Y, X), v, weights, wanted, normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def force(
    Y: ArrayLike,
    X: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> NDArray[Any]:
    """∇V(y) at each y in Y; it points uphill. k is normalised to a density, unless
    normalize=False.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries(
            "force", _KERNEL, (h,), (Y, X), weights, progress, normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def force_vjp(
    Y: ArrayLike,
    X: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `force`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries_vjp(
            "force", _KERNEL, (h,), (Y, X), v, weights, wanted, normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def score(
    Y: ArrayLike,
    X: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> NDArray[Any]:
    """∇V(y)/V(y) at each y in Y.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries(
            "score", _KERNEL, (h,), (Y, X), weights, progress
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def score_vjp(
    Y: ArrayLike,
    X: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `score`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries_vjp(
            "score", _KERNEL, (h,), (Y, X), v, weights, wanted
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def mean_shift(
    Y: ArrayLike,
    X: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> NDArray[Any]:
    """The mean of the xⱼ weighted by -k'(r)/r, less y.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries(
            "mean_shift", _KERNEL, (h,), (Y, X), weights, progress
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def mean_shift_vjp(
    Y: ArrayLike,
    X: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mean_shift`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return fields.at_queries_vjp(
            "mean_shift", _KERNEL, (h,), (Y, X), v, weights, wanted
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def information_potential(
    X: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    grad: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """V₂(X) = the mean of k(xᵢ - xⱼ) over all i and j. k is normalised to a density, unless
    normalize=False. With grad=True, returns it and its gradient in the first array.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar(
            "information_potential", _KERNEL, (h,), (X,), (weights,), grad, progress, normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def information_potential_vjp(
    X: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `information_potential`'s result, those of each array and of each
    parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar_vjp(
            "information_potential", _KERNEL, (h,), (X,), v, (weights,), wanted, normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def cross_information_potential(
    X: ArrayLike,
    Y: ArrayLike,
    /,
    h: ArrayLike,
    *,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
    normalize: bool = True,
    grad: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """V(X, Y) = the mean of k(xᵢ - yⱼ). k is normalised to a density, unless normalize=False. With
    grad=True, returns it and its gradient in the first array.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar(
            "cross_information_potential", _KERNEL, (h,), (X, Y), (x_weights, y_weights), grad,
            progress, normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def cross_information_potential_vjp(
    X: ArrayLike,
    Y: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `cross_information_potential`'s result, those of each array and of each
    parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar_vjp(
            "cross_information_potential", _KERNEL, (h,), (X, Y), v, (x_weights, y_weights), wanted,
            normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def renyi_entropy(
    X: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    grad: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """-log V₂(X), Rényi's quadratic entropy. k is normalised to a density, unless normalize=False.
    With grad=True, returns it and its gradient in the first array.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar(
            "renyi_entropy", _KERNEL, (h,), (X,), (weights,), grad, progress, normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def renyi_entropy_vjp(
    X: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `renyi_entropy`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar_vjp(
            "renyi_entropy", _KERNEL, (h,), (X,), v, (weights,), wanted, normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def euclidean_divergence(
    X: ArrayLike,
    Y: ArrayLike,
    /,
    h: ArrayLike,
    *,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
    normalize: bool = True,
    grad: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """V₂(X) + V₂(Y) - 2 V(X, Y). k is normalised to a density, unless normalize=False. With
    grad=True, returns it and its gradient in the first array.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar(
            "euclidean_divergence", _KERNEL, (h,), (X, Y), (x_weights, y_weights), grad, progress,
            normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def euclidean_divergence_vjp(
    X: ArrayLike,
    Y: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `euclidean_divergence`'s result, those of each array and of each
    parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar_vjp(
            "euclidean_divergence", _KERNEL, (h,), (X, Y), v, (x_weights, y_weights), wanted, normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def cauchy_schwarz_divergence(
    X: ArrayLike,
    Y: ArrayLike,
    /,
    h: ArrayLike,
    *,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
    normalize: bool = True,
    grad: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """-log(V(X, Y)² / (V₂(X) V₂(Y))). k is normalised to a density, unless normalize=False. With
    grad=True, returns it and its gradient in the first array.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar(
            "cauchy_schwarz_divergence", _KERNEL, (h,), (X, Y), (x_weights, y_weights), grad, progress,
            normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def cauchy_schwarz_divergence_vjp(
    X: ArrayLike,
    Y: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `cauchy_schwarz_divergence`'s result, those of each array and of each
    parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar_vjp(
            "cauchy_schwarz_divergence", _KERNEL, (h,), (X, Y), v, (x_weights, y_weights), wanted,
            normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def mmd2(
    X: ArrayLike,
    Y: ArrayLike,
    /,
    h: ArrayLike,
    unbiased: bool = False,
    *,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
    grad: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """V₂(X) + V₂(Y) - 2 V(X, Y), with k as declared. The unbiased estimate leaves out i = j, and
    may be negative. With grad=True, returns it and its gradient in the first array.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar(
            "unbiased_mmd2" if unbiased else "mmd2", _KERNEL, (h,), (X, Y), (x_weights, y_weights),
            grad, progress
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def mmd2_vjp(
    X: ArrayLike,
    Y: ArrayLike,
    v: ArrayLike,
    /,
    h: ArrayLike,
    unbiased: bool = False,
    *,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `mmd2`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return objectives.scalar_vjp(
            "unbiased_mmd2" if unbiased else "mmd2", _KERNEL, (h,), (X, Y), v, (x_weights, y_weights),
            wanted
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


def qmi(
    Z: ArrayLike,
    labels: Any,
    /,
    h: ArrayLike,
    *,
    form: str = "euclidean",
    target_kernel: ModuleType | None = None,
    target_params: Mapping[str, float] | None = None,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    grad: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """Quadratic mutual information: V_J + V_M - 2 V_C, or log(V_J V_M / V_C²) with
    form='cauchy_schwarz'. `labels` are classes, or points if a target_kernel is given. k is
    normalised to a density, unless normalize=False. With grad=True, returns it and its
    gradient in the first array.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return mutual.qmi(
            _KERNEL, (h,), Z, (labels, target_kernel, target_params), form, weights, grad, progress,
            normalize
        )
    except rt.Lazy:
        return rt.lazily()
    except rt.Varying:
        return rt.with_array_parameters(_route)


def qmi_vjp(
    Z: ArrayLike,
    labels: Any,
    v: ArrayLike,
    /,
    h: ArrayLike,
    *,
    form: str = "euclidean",
    target_kernel: ModuleType | None = None,
    target_params: Mapping[str, float] | None = None,
    weights: ArrayLike | None = None,
    normalize: bool = True,
    wanted: Sequence[bool] | None = None,
) -> tuple[Any, ...]:
    """For a cotangent v of `qmi`'s result, those of each array and of each parameter.

    k(r) = 1/(1 + r**2/h**2)
    """
    if rt.fenv_changed():
        return rt.in_default_fenv()
    try:
        return mutual.qmi_vjp(
            _KERNEL, (h,), Z, (labels, target_kernel, target_params), v, form, weights, wanted,
            normalize
        )
    except rt.Varying:
        return rt.with_array_parameters(_route)


# Tables and forms
#
# A form is named for its function and its method, and then for its region unless that is the first.
#   plain        the shortest way to write it
#   factored     as a product
#   expanded     as a sum
#   limit        the value at an end of the domain or at a knot

_PARAMETERS = [
    rt.Parameter("h", "(0, oo)", rt.SUBNORMAL, 1.7976931348623157e+308),
]

# Each function is a table of regions. A region's forms are equal on paper; the runtime tracks
# their rounding errors and keeps the first result that is within the bound. A form returns its
# value, then x·∂f/∂x for each input where the bound depends on the condition number.


_VALUE_FACTOR = rt.Formula(
    "value_factor",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        lambda r, h: 1,
    ),
    rt.Region(
        lambda r, h: r == inf,
        lambda r, h: nan,
    ),
    rt.Region(
        lambda r, h: r == 0,
        lambda r, h: 1,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# value_exponent, region 1: inside(r, 0, inf)
def _value_exponent_factored(r, h):
    power_r = r**2
    power_h = h**2
    total_r_h = power_r + power_h
    return -rt.log(1 / power_h * total_r_h), -2 * power_r / total_r_h, 1


def _value_exponent_plain(r, h):
    power_r = r**2
    power_h = h**2
    return -rt.log1p(1 / power_h * power_r), -2 * power_r / (power_r + power_h), 1


_VALUE_EXPONENT = rt.Formula(
    "value_exponent",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _value_exponent_factored,
        wide=[_value_exponent_factored, _value_exponent_plain],
    ),
    rt.Region(
        lambda r, h: (r == 0) | (r == inf),
        lambda r, h: 0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# slope_factor, region 1: inside(r, 0, inf)
def _slope_factor_plain(r, h):
    return -2 * h**2


# slope_factor, region 3: r == 0
def _slope_factor_limit_where_r_is_0(r, h):
    return -2 / h**2


_SLOPE_FACTOR = rt.Formula(
    "slope_factor",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _slope_factor_plain,
    ),
    rt.Region(
        lambda r, h: r == inf,
        lambda r, h: nan,
    ),
    rt.Region(
        lambda r, h: r == 0,
        _slope_factor_limit_where_r_is_0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# slope_exponent, region 1: inside(r, 0, inf)
def _slope_exponent_plain(r, h):
    power_r = r**2
    total_r_h = power_r + h**2
    return -2 * rt.log(total_r_h), -4 * power_r / total_r_h, 1


_SLOPE_EXPONENT = rt.Formula(
    "slope_exponent",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _slope_exponent_plain,
    ),
    rt.Region(
        lambda r, h: (r == 0) | (r == inf),
        lambda r, h: 0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# bend_factor, region 1: inside(r, 0, inf)
def _bend_factor_plain(r, h):
    return 8 * h**2


# bend_factor, region 3: r == 0
def _bend_factor_limit_where_r_is_0(r, h):
    return 8 / h**4


_BEND_FACTOR = rt.Formula(
    "bend_factor",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _bend_factor_plain,
    ),
    rt.Region(
        lambda r, h: r == inf,
        lambda r, h: nan,
    ),
    rt.Region(
        lambda r, h: r == 0,
        _bend_factor_limit_where_r_is_0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# bend_exponent, region 1: inside(r, 0, inf)
def _bend_exponent_plain(r, h):
    power_r = r**2
    total_r_h = power_r + h**2
    return -3 * rt.log(total_r_h), -6 * power_r / total_r_h, 1


_BEND_EXPONENT = rt.Formula(
    "bend_exponent",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _bend_exponent_plain,
    ),
    rt.Region(
        lambda r, h: (r == 0) | (r == inf),
        lambda r, h: 0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# value_by_0_factor, region 1: inside(r, 0, inf)
def _value_by_0_factor_plain(r, h):
    power_r = r**2
    product_r_h = 2 * h * power_r
    return product_r_h, 4 * h * power_r, -4 * power_r * product_r_h / (power_r + h**2)


_VALUE_BY_0_FACTOR = rt.Formula(
    "value_by_0_factor",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _value_by_0_factor_plain,
    ),
    rt.Region(
        lambda r, h: r == inf,
        lambda r, h: nan,
    ),
    rt.Region(
        lambda r, h: r == 0,
        lambda r, h: 0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# value_by_0_exponent, region 1: inside(r, 0, inf)
def _value_by_0_exponent_plain(r, h):
    power_r = r**2
    total_r_h = power_r + h**2
    return -2 * rt.log(total_r_h), -4 * power_r / total_r_h, 1


_VALUE_BY_0_EXPONENT = rt.Formula(
    "value_by_0_exponent",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _value_by_0_exponent_plain,
    ),
    rt.Region(
        lambda r, h: (r == 0) | (r == inf),
        lambda r, h: 0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# slope_by_0_factor, region 1: inside(r, 0, inf)
def _slope_by_0_factor_expanded(r, h):
    power_r = r**2
    gap_r_h = 4 * h**3 - 4 * h * power_r
    return gap_r_h, -8 * h * power_r, -6 * power_r * gap_r_h / (power_r + h**2)


def _slope_by_0_factor_plain(r, h):
    product_r_h = -4 * h * (r - h) * (r + h)
    power_r = r**2
    return product_r_h, -8 * h * power_r, -6 * power_r * product_r_h / (power_r + h**2)


# slope_by_0_factor, region 3: r == 0
def _slope_by_0_factor_limit_where_r_is_0(r, h):
    return 4 / h**3


_SLOPE_BY_0_FACTOR = rt.Formula(
    "slope_by_0_factor",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _slope_by_0_factor_expanded,
        wide=[_slope_by_0_factor_expanded, _slope_by_0_factor_plain],
    ),
    rt.Region(
        lambda r, h: r == inf,
        lambda r, h: nan,
    ),
    rt.Region(
        lambda r, h: r == 0,
        _slope_by_0_factor_limit_where_r_is_0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)


# slope_by_0_exponent, region 1: inside(r, 0, inf)
def _slope_by_0_exponent_plain(r, h):
    power_r = r**2
    total_r_h = power_r + h**2
    return -3 * rt.log(total_r_h), -6 * power_r / total_r_h, 1


_SLOPE_BY_0_EXPONENT = rt.Formula(
    "slope_by_0_exponent",
    ["r"],
    _PARAMETERS,
    rt.Region(
        lambda r, h: rt.inside(r, 0, inf),
        _slope_by_0_exponent_plain,
    ),
    rt.Region(
        lambda r, h: (r == 0) | (r == inf),
        lambda r, h: 0,
    ),
    domain="the distances",
    ulps=8,
    nonnegative=False,
)

# The quick forms are in the squared distance, and give each profile that does not cancel.
# The mass is the kernel's integral over d dimensions.


def _quick(s, h):
    power_h = h**2
    total_s_h = s + power_h
    power_s_h = total_s_h**2
    power_s_h2 = total_s_h**3
    return (
        power_h / total_s_h,  # value
        -2 * power_h / power_s_h,  # slope
        8 * power_h / power_s_h2,  # bend
        2 * h * s / power_s_h,  # value_by_0
        4 * h**3 / power_s_h2 - 4 * h * s / power_s_h2,  # slope_by_0
    )


def _mass(d, h):
    product_d = 0.5 * d
    return rt.pow(rt.pi(), product_d) * rt.pow(h, d) * rt.exp(rt.loggamma(1 - product_d))


def _mass_by_h(d, h):
    product_d = 0.5 * d
    product_d_h = rt.pow(rt.pi(), product_d) * d * rt.pow(h, d) * rt.exp(rt.loggamma(1 - product_d))
    return product_d_h / h


_KERNEL = radial.Kernel(
    "cauchy_kernel",
    [
        rt.Region(lambda s, h: s >= 0, _quick),
    ],
    {
        "value": radial.Profile(_VALUE_FACTOR, _VALUE_EXPONENT, 0, 0),
        "slope": radial.Profile(_SLOPE_FACTOR, _SLOPE_EXPONENT, 1, 0),
        "bend": radial.Profile(_BEND_FACTOR, _BEND_EXPONENT, 2, 0),
        "value_by_0": radial.Profile(_VALUE_BY_0_FACTOR, _VALUE_BY_0_EXPONENT, 3, 0),
        "slope_by_0": radial.Profile(_SLOPE_BY_0_FACTOR, _SLOPE_BY_0_EXPONENT, 4, 0),
    },
    radial.Mass(
        [rt.Region(lambda *_: True, _mass, _mass_by_h)],
        lambda d, h: d < 2,
        " (it needs d < 2)",
    ),
    width=(0, 1, 1),
    degree=2,
    fades=True,
    definite=True,
)



# For these, a value costs little beside its gradient, so PyTorch and JAX ask for both at once.
_FUSED = ["information_potential", "cross_information_potential", "renyi_entropy", "euclidean_divergence", "cauchy_schwarz_divergence", "mmd2", "qmi"]
# Derivatives beyond the `_vjp` functions are emitted from this, when they are first asked for.
_DECLARATION = "Kernel('cauchy_kernel', Pow(Add(Integer(1), Mul(Pow(Symbol('h'), Integer(-2)), Pow(Symbol('r'), Integer(2)))), Integer(-1)), distance=Symbol('r'), params={Symbol('h'): Interval(Integer(0), oo, true, true)})"

rt.register(__name__, jit.typed)
