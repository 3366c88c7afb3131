"""The pipeline, from a joint or a summed potential to the source of its module."""

from __future__ import annotations

from typing import Any

import sympy as sp

from bregkit.codegen.ir.lower import lower
from bregkit.codegen.kinds import require
from bregkit.codegen.kinds.multivariate import duals, hessian, variants
from bregkit.codegen.kinds.multivariate.functions import Functions
from bregkit.codegen.kinds.multivariate.render import Group, Kernels, module
from bregkit.codegen.package import labels
from bregkit.symbolic.report import prove

_LAWS = ("convexity", "strict_convexity", "properness", "strict_properness", "inverse_mirror_map")


def _contains_simplex(potential: Any) -> bool:
    ends = ((r.inf <= 0, r.sup >= 1) for r in potential.domain.values())
    return all(holds is sp.true for pair in ends for holds in pair)


def _kernels(functions: Functions, tangent: Functions, invertible: bool, simplex: bool) -> Kernels:
    """`tangent` is for the derivatives by the parameters."""
    kernels = [*functions.primal(), *functions.products()]
    rates = [(tangent, kernel) for kernel in tangent.by_parameters()]
    if simplex:
        kernels += functions.tails()
        rates += [(tangent, kernel) for kernel in tangent.tails_by_parameters()]
    if invertible:
        kernels += [duals.natural_gradient(functions), *duals.closed(functions)]
    if invertible or simplex:
        kernels += duals.newton(functions)
    return [(functions, kernel) for kernel in kernels] + rates


def _smoothed(main: Group) -> Group | None:
    """What Newton's steps need. A sum whose inverse has a closed form can do without."""
    if main.functions.sums and any(kernel.name == "inverse" for _, kernel in main.kernels):
        return None
    if not (potential := variants.smoothed(main.functions.potential)):
        return None
    functions = Functions(potential)
    kernels = [duals.residual(functions), functions.divergence(), *functions.hessian()]
    return Group("_smoothed", functions, [(functions, kernel) for kernel in kernels])


def emit(potential: Any, allow_unproved: bool) -> str:
    # prove: declaration -> verdicts
    report = prove(potential, only=[law for law in _LAWS if law in potential.laws])
    needed = {"convexity": "convex"}
    if potential.problem.score:  # it must be the score that its potential gives back
        needed["properness"] = "a proper score"
    require(report, needed, allow_unproved)
    laws = {law: report[law].status for law in _LAWS if law in potential.laws}
    accepted = ("proved", "unknown") if allow_unproved else ("proved",)
    strict, proper = (
        laws.get(law) in accepted for law in ("strict_convexity", "strict_properness")
    )
    # derive and lower: formulas -> kernels
    functions = Functions(potential)
    solvable = not functions.sums or hessian.parts(functions.sums).diagonal != 0
    invertible = solvable and (strict or (proper and bool(functions.c.symmetry)))
    simplex = solvable and (strict or proper) and _contains_simplex(potential)
    main = Group("", functions, _kernels(functions, functions, invertible, simplex))
    cases = []
    for k, (condition, limit, tangent) in enumerate(variants.cases(potential), 1):
        own = Functions(limit)
        kernels = _kernels(own, Functions(tangent), invertible, simplex)
        where = lower([condition], [], functions.c.names, [*potential.params])
        cases.append((condition, Group(labels.condition(where) or f"_case_{k}", own, kernels)))
    smoothed = _smoothed(main) if invertible and not functions.c.symmetry else None
    # render: kernels -> source
    return module(main, cases, smoothed, report, invertible, simplex, allow_unproved)
