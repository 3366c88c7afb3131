"""The public functions of a kernel's module. `{given}` stands for the tuple of its parameters."""

from collections.abc import Iterator
from typing import NamedTuple


class Public(NamedTuple):
    name: str
    arrays: tuple[str, ...]
    options: tuple[str, ...]
    doc: str
    call: str
    result: str
    shapes: str = ""  # its gufunc signature; a vector-Jacobian product has none


_WEIGHTS = "ArrayLike | None = None"
OPTIONS = {
    "unbiased": "bool = False",
    "form": 'str = "euclidean"',
    "target_kernel": "ModuleType | None = None",
    "target_params": "Mapping[str, float] | None = None",
    "weights": _WEIGHTS,
    "x_weights": _WEIGHTS,
    "y_weights": _WEIGHTS,
    "normalize": "bool = True",
    "grad": "bool = False",
    "progress": "Callable[[int, int], object] | None = None",
    "wanted": "Sequence[bool] | None = None",
}
ARRAYS = ("X", "Y", "Z", "W", "labels", "v")
_ARRAY, _SCALAR, _COTANGENTS = "NDArray[Any]", "Any", "tuple[Any, ...]"
_DENSITY = " k is normalised to a density, unless normalize=False."
_GRADIENT = " With grad=True, returns it and its gradient in the first array."


def _with_product(
    name: str,
    arrays: tuple[str, ...],
    options: tuple[str, ...],
    shapes: str,
    doc: str,
    call: str,
) -> Iterator[Public]:
    """`call` has the slots {vjp}, {v} and {rest}, which tell the two functions apart."""
    scalar = shapes.endswith("()")
    own, given = ("grad", "progress")[not scalar :], "{given}"
    doc += _DENSITY * ("normalize" in options) + _GRADIENT * scalar
    plain = call.format(vjp="", v="", rest=", ".join(own), given=given)
    yield Public(name, arrays, (*options, *own), doc, plain, _SCALAR if scalar else _ARRAY, shapes)
    doc = f"For a cotangent v of `{name}`'s result, those of each array and of each parameter."
    product = call.format(vjp="_vjp", v=" v,", rest="wanted", given=given)
    yield Public(f"{name}_vjp", (*arrays, "v"), (*options, "wanted"), doc, product, _COTANGENTS)


def _at_queries(name: str, shape: str, doc: str, density: bool = False) -> Iterator[Public]:
    call = f'fields.at_queries{{vjp}}("{name}", _KERNEL, {{given}}, (Y, X),{{v}} weights, {{rest}}'
    options = ("weights", "normalize")[: 1 + density]
    shapes = f"(m,d),(n,d)->({shape})"
    return _with_product(
        name, ("Y", "X"), options, shapes, doc, call + ", normalize" * density + ")"
    )


def _objective(name: str, count: int, doc: str) -> Iterator[Public]:
    weights = ("weights",) if count == 1 else ("x_weights", "y_weights")
    samples, last = ("(X,)", "(weights,)") if count == 1 else ("(X, Y)", "(x_weights, y_weights)")
    options, which, tail = (*weights, "normalize"), f'"{name}"', ", normalize"
    if name == "mmd2":
        options, which, tail = ("unbiased", *weights), '"unbiased_mmd2" if unbiased else "mmd2"', ""
    arguments = f"{which}, _KERNEL, {{given}}, {samples},{{v}} {last}, {{rest}}{tail}"
    call = f"objectives.scalar{{vjp}}({arguments})"
    shapes = "(n,d)->()" if count == 1 else "(n,d),(m,d)->()"
    return _with_product(name, ("X", "Y")[:count], options, shapes, doc, call)


FUNCTIONS = (
    *_with_product(
        "gram",
        ("X", "Y"),
        (),
        "(n,d),(m,d)->(n,m)",
        "k(xᵢ - yⱼ) at [i, j], with k as declared.",
        "fields.gram{vjp}(_KERNEL, {given}, X, Y,{v} {rest})",
    ),
    *_with_product(
        "gram_matmul",
        ("X", "Y", "W"),
        (),
        "(n,d),(m,d),(m,q)->(n,q)",
        "gram(X, Y) @ W, without storing the Gram matrix.",
        "fields.gram_matmul{vjp}(_KERNEL, {given}, X, Y, W,{v} {rest})",
    ),
    *_at_queries("field", "m", "V(y) = the mean of k(y - xⱼ), at each y in Y.", True),
    *_at_queries("log_field", "m", "log V(y) at each y in Y, also where V underflows.", True),
    *_at_queries("force", "m,d", "∇V(y) at each y in Y; it points uphill.", True),
    *_at_queries("score", "m,d", "∇V(y)/V(y) at each y in Y."),
    *_at_queries("mean_shift", "m,d", "The mean of the xⱼ weighted by -k'(r)/r, less y."),
    *_objective("information_potential", 1, "V₂(X) = the mean of k(xᵢ - xⱼ) over all i and j."),
    *_objective("cross_information_potential", 2, "V(X, Y) = the mean of k(xᵢ - yⱼ)."),
    *_objective("renyi_entropy", 1, "-log V₂(X), Rényi's quadratic entropy."),
    *_objective("euclidean_divergence", 2, "V₂(X) + V₂(Y) - 2 V(X, Y)."),
    *_objective("cauchy_schwarz_divergence", 2, "-log(V(X, Y)² / (V₂(X) V₂(Y)))."),
    *_objective(
        "mmd2",
        2,
        "V₂(X) + V₂(Y) - 2 V(X, Y), with k as declared. The unbiased estimate leaves out i = j, "
        "and may be negative.",
    ),
    *_with_product(
        "qmi",
        ("Z", "labels"),
        ("form", "target_kernel", "target_params", "weights", "normalize"),
        "(n,d),(n)->()",
        "Quadratic mutual information: V_J + V_M - 2 V_C, or log(V_J V_M / V_C²) with "
        "form='cauchy_schwarz'. `labels` are classes, or points if a target_kernel is given.",
        "mutual.qmi{vjp}(_KERNEL, {given}, Z, (labels, target_kernel, target_params),{v} form, "
        "weights, {rest}, normalize)",
    ),
)
