"""The pipeline, from a separable potential to the source of its module."""

from collections.abc import Iterator, Mapping
from operator import itemgetter

from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds import require
from bregkit.codegen.kinds.separable.ascent import Ascent
from bregkit.codegen.kinds.separable.dual import Dual
from bregkit.codegen.kinds.separable.functions import Separable
from bregkit.codegen.kinds.separable.levels import Levels, contains_simplex
from bregkit.codegen.kinds.separable.sensitivity import derivative
from bregkit.codegen.package import render
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.limits import NoLimit
from bregkit.symbolic.pieces import NoLayout, cases
from bregkit.symbolic.report import prove
from bregkit.symbolic.separable import SeparablePotential

_MOST_PIECES = 12  # a function of two points has a region for each pair of them
LAWS = ("convexity", "strict_convexity", "properness", "strict_properness", "inverse_mirror_map")


def _kernels(primal: Separable, invertible: bool) -> Iterator[Kernel]:
    for order, name in enumerate(("potential", "mirror_map", "metric")):
        yield primal.derivative(name, order)
    yield from (primal.divergence(), primal.jensen_divergence(), primal.cross_entropy())
    yield from (primal.tangent("own_score", 1), primal.tangent("others_score", 0))
    yield from (primal.slope_change(), primal.half_slope_change(), primal.tangent_slope())
    yield derivative(primal, "metric_slope", primal.x, itemgetter(2))
    for k, a in enumerate(primal.potential.params):
        for order, name in enumerate(("potential", "slope", "metric")):
            yield derivative(primal, f"{name}_by_{k}", a, itemgetter(order))
    if not invertible:
        return
    dual = Dual(primal)
    ascent = Ascent(dual)
    yield primal.natural_gradient()
    yield dual.kernel("inverse_mirror_map", conjugate=False)
    yield dual.kernel("conjugate", conjugate=True)
    yield from (ascent.maximiser(), ascent.mirror_step(), ascent.mobility())
    if contains_simplex(primal.potential):
        yield from Levels(ascent).kernels()
    yield derivative(primal, "inverse_metric_slope", primal.x, lambda values: 1 / values[2])


def lowered(
    potential: SeparablePotential, invertible: bool
) -> tuple[list[Kernel], Mapping[Expr, str]]:
    """The kernels, and the identifier that they have for each symbol."""
    try:
        if (count := max(len(case.pieces) for case in cases(potential))) > _MOST_PIECES:
            raise NoLayout(f"it has {count} analytic pieces, and the limit is {_MOST_PIECES}")
        primal = Separable(potential)
        return [*_kernels(primal, invertible)], primal.names
    except (NoLayout, NoLimit) as error:
        raise DeclarationError(f"{potential.name} cannot be emitted: {error}") from error


def emit(potential: SeparablePotential, allow_unproved: bool) -> str:
    # prove: declaration -> verdicts
    report = prove(potential, only=LAWS)
    needed = {"convexity": "convex"}
    if potential.declared_score:  # it must be the score that its potential gives back
        needed["properness"] = "a proper score"
    require(report, needed, allow_unproved)
    accepted = ("proved", "unknown") if allow_unproved else ("proved",)
    # stabilise and lower: formulas -> kernels
    kernels, names = lowered(potential, invertible=report["strict_convexity"].status in accepted)
    # render: kernels -> source
    return render.module(potential, kernels, names, report)
