"""The pipeline, from a separable potential to the source of its module."""

from collections.abc import Iterator, Mapping
from functools import partial
from operator import itemgetter

from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds import interface, require
from bregkit.codegen.kinds.interface import ROLES, Interface, Public
from bregkit.codegen.kinds.separable import ratios, tails
from bregkit.codegen.kinds.separable.ascent import Ascent
from bregkit.codegen.kinds.separable.dual import Dual
from bregkit.codegen.kinds.separable.functions import Separable
from bregkit.codegen.kinds.separable.levels import Levels, meets_simplex
from bregkit.codegen.kinds.separable.sensitivity import derivative, drift, has_moving_knots
from bregkit.codegen.package import render
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.limits import NoLimit
from bregkit.symbolic.pieces import NoLayout, cases
from bregkit.symbolic.report import prove
from bregkit.symbolic.separable import SeparablePotential

_MOST_PIECES = 12  # a function of two points has a region for each pair of them
LAWS = ("convexity", "strict_convexity", "properness", "strict_properness", "inverse_mirror_map")
_FUNCTIONS = interface.table(
    interface.F_DIVERGENCE,
    potential={"doc": "F(p) = Σ φ(pᵢ)."},
    metric={"doc": "The diagonal of the Hessian ∇²F(p).", "points": 1},
)
_MAXIMISERS = {"primal": "_MAXIMISER", "mirror_step": "_STEP"}
_IN_PYTHON = "pairwise_divergence", "label_loss"  # also for a call in njit code
_CALLEES = {**_MAXIMISERS, "f_divergence": "_RATIO.terms"}


def _kernels(primal: Separable, invertible: bool) -> Iterator[Kernel]:
    for order, name in enumerate(("potential", "mirror_map", "metric")):
        yield primal.derivative(name, order)
    yield from (primal.divergence(), primal.jensen_divergence(), primal.cross_entropy())
    yield from (primal.tangent("own_score", 1), primal.tangent("others_score", 0))
    yield from (primal.slope_change(), primal.half_slope_change(), primal.tangent_slope())
    yield derivative(primal, "metric_slope", itemgetter(2), primal.x)
    for k, a in enumerate(primal.potential.params):
        for order, name in enumerate(("potential", "slope", "metric")):
            yield derivative(primal, f"{name}_by_{k}", itemgetter(order), a)
    if not invertible:
        return
    dual = Dual(primal)
    ascent = Ascent(dual)
    yield primal.natural_gradient()
    yield dual.kernel("inverse_mirror_map", conjugate=False)
    yield dual.kernel("conjugate", conjugate=True)
    yield from (ascent.maximiser(), ascent.mirror_step(), ascent.mobility())
    if meets_simplex(primal.potential):
        yield from (levels := Levels(ascent)).kernels()
        yield from tails.kernels(levels)
    yield derivative(primal, "inverse_metric_slope", lambda values: 1 / values[2], primal.x)
    if has_moving_knots(primal):
        yield derivative(primal, "sided_slope", itemgetter(1))
        yield from (drift(primal, f"drift_{k}", a) for k, a in enumerate(primal.potential.params))


def lowered(
    potential: SeparablePotential, invertible: bool, with_ratios: bool = False
) -> tuple[list[Kernel], Mapping[Expr, str]]:
    """The kernels, and the identifier that they have for each symbol."""
    try:
        if (count := max(len(case.pieces) for case in cases(potential))) > _MOST_PIECES:
            raise NoLayout(f"it has {count} analytic pieces, and the limit is {_MOST_PIECES}")
        primal = Separable(potential)
        more = ratios.kernels(primal) if with_ratios else ()
        return [*_kernels(primal, invertible), *more], primal.names
    except (NoLayout, NoLimit) as error:
        raise DeclarationError(f"{potential.name} cannot be emitted: {error}") from error


def _callee(public: Public) -> str:
    """The object of the module that computes this function."""
    own = "_SIMPLEX" if public.needs == "simplex" else f"_{public.name.upper()}"
    return _CALLEES.get(public.name, own)


def _call(spelling: Interface, public: Public) -> str:
    if public.needs == "simplex":
        return spelling.call("_SIMPLEX.call", public, by_role=True)
    arrays, rest = spelling.arrays(public.arrays), ["simplex"] * public.is_step
    arrays = arrays if public.name == "score" else [arrays[0], arrays[-1]]
    if public.name not in ("score", "pairwise_divergence", *_MAXIMISERS):
        rest = [str(not public.points)]  # whether to sum along the axis
    arguments = *arrays, spelling.numbers(public), "axis", "out", *rest, *spelling.masses(public)
    return f"{_callee(public)}.call({', '.join(arguments)})"


def emit(potential: SeparablePotential, allow_unproved: bool) -> str:
    # prove: declaration -> verdicts
    report = prove(potential, only=LAWS)
    needed = {"convexity": "convex"}
    if potential.declared_score:  # it must be the score that its potential gives back
        needed["properness"] = "a proper score"
    require(report, needed, allow_unproved)
    accepted = ("proved", "unknown") if allow_unproved else ("proved",)
    # stabilise and lower: formulas -> kernels
    strict = report["strict_convexity"].status
    invertible = strict in accepted
    has_ratios = ratios.has_all_ratios(potential)
    kernels, names = lowered(potential, invertible, has_ratios)

    # render: kernels -> source
    has = {"": True, "inverse": invertible, "simplex": any(k.name == "response" for k in kernels)}
    present = [f for f in _FUNCTIONS if (has | {"ratios": has_ratios})[f.needs]]
    parameters = [names[a] for a in potential.params]
    roles = {role: names[potential.fresh(role)] for role in ROLES}
    spelling = Interface(roles, parameters, mass=interface.unused("mass", parameters))
    vjp = partial(spelling.call, "_VJP.call", vjp=True)
    relied = ["convexity", "properness", *["strict_convexity"] * invertible]
    lacks = f"strict convexity, which is {strict}"
    return render.module(
        "potential.py.jinja",
        report,
        "a separable potential.",
        f"φ({potential.variable}) = {potential.formula}",
        parameters,
        spelling.functions(present, partial(_call, spelling), vjp),
        unproved=any(report[law].status == "unknown" for law in relied),
        layout=interface.ROWS,
        absent=[f.name for f in _FUNCTIONS if f not in present],
        needs="a domain that contains (0, c) for some c > 0" if invertible else lacks,
        own_needs={"f_divergence": "a domain that contains (0, oo)"},
        tables=render.tables(potential, kernels, names),
        count=len(parameters),
        has_simplex=has["simplex"],
        has_ratios=has_ratios,
        is_analytic=has_ratios and ratios.is_analytic(potential),
        invertible=invertible,
        drifts=[f"_{k.name.upper()}" for k in kernels if k.name.startswith("drift_")],
        native={f.name: _callee(f) for f in present if f.name not in _IN_PYTHON},
    )
