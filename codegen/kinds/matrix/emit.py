"""From a matrix potential to the source of its module: the scalar's kernels, and a geometry."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial

import sympy as sp

from bregkit.codegen.ir.names import identifiers, interval_text
from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds import interface, require
from bregkit.codegen.kinds.interface import ROLES, Interface
from bregkit.codegen.kinds.separable.emit import LAWS, lowered
from bregkit.codegen.package import render
from bregkit.codegen.package.render import literal, tupled
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.matrix.potential import MatrixPotential
from bregkit.symbolic.report import prove
from bregkit.symbolic.separable import SeparablePotential

_FUNCTIONS = interface.table(
    metric={"doc": "The Hessian ∇²F(p), which sees only the symmetric part of a matrix."},
    simplex_map={
        "doc": "The maximiser of ⟨θ, p⟩ - F(p) on the simplex, which for matrices is the positive "
        "semidefinite ones of trace one.",
        "masked": False,
        "vjp_arrays": "",
    },
    log_simplex_map={
        "doc": "The logarithm of `simplex_map`: of each entry of a vector, and of each eigenvalue "
        "of a matrix.",
        "masked": False,
    },
)
_UNUSED: tuple[str, ...] = ("jensen_divergence", "natural_gradient", "inverse_metric_slope")
_UNUSED += ("slope_change", "half_slope_change", "tangent_slope")
_IN_GEOMETRY = "eps math max min trace ByCholesky ByEigenvalues Fraction Interval Quadratic Term"
_LAYOUTS = {
    "spectral": "Each point is a symmetric matrix in the last two axes.",
    "quadratic": interface.ROWS,
    "fraction": "Each point is a row along `axis`: the vector's d entries, then the matrix's d².",
}


class _Numbers:
    """Python for what depends on the scalar parameters alone."""

    def __init__(self, potential: MatrixPotential, names: list[str]) -> None:
        self.name, self.locals = potential.name, list[str]()
        for name in names:
            while name in (*_IN_GEOMETRY.split(), *self.locals):
                name += "_"
            self.locals.append(name)
        pairs = zip(potential.params, self.locals, strict=True)
        self.symbols = {s: sp.Symbol(name, real=True) for s, name in pairs}

    def code(self, expr: Expr) -> str:
        if expr.is_number:
            return repr(float(expr))
        try:
            return str(sp.pycode(expr.xreplace(self.symbols)))
        except NotImplementedError:
            raise DeclarationError(
                f"{self.name} cannot be emitted: Python's math module cannot evaluate {expr}"
            ) from None

    def weight(self, expr: Expr) -> str:
        """Its value, and its slope in each parameter."""
        real = expr.xreplace(self.symbols)
        slopes = [self.code(real.diff(s)) for s in self.symbols.values()]
        return f"{self.code(expr)}, {tupled(slopes)}"


def _route(phi: SeparablePotential) -> str:
    """If φ'' is b/x², the divergence is b times that of -log det, which needs no eigenvalues."""
    x, ends = phi.variable, (phi.interval.start, phi.interval.end)
    is_logarithmic = ends in ((0, sp.oo), (-sp.oo, 0)) and not sp.expand(phi.metric * x**2).has(x)
    return "ByCholesky" if is_logarithmic else "ByEigenvalues"


def _geometry(potential: MatrixPotential, numbers: _Numbers) -> Iterator[str]:
    """The lines of the function that gives it."""
    given = tupled(numbers.locals)
    if potential.matrix is None:
        yield "return Quadratic("
        for (A, k), weight in potential.forms.items():
            matrix = f", matrix={[*potential.params].index(A)}, power={k}" if k else ""
            yield f"    Term({numbers.weight(2 * weight)}{matrix}),"
        yield from (f"    given={given},", "    eps=eps,", ")")
        return
    phi = potential.profiles[0]
    r = phi.interval
    domain = (
        f"Interval({numbers.code(r.start)}, {numbers.code(r.end)}, {literal(interval_text(r))})"
    )
    trace = f"{_route(phi)}(_SCALAR, {given}, {domain}, eps)"
    if potential.vector is None:
        yield f"return {trace}"
    else:
        yield f"trace = {trace}"
        yield f"return Fraction(trace, {numbers.weight(potential.forms[potential.matrix, -1])})"


def emit(potential: MatrixPotential, allow_unproved: bool) -> str:
    report = prove(potential, only=LAWS)
    require(report, {"convexity": "convex"}, allow_unproved)
    strict, scalar = report["strict_convexity"].status, potential.profiles[0]
    invertible = strict == "proved" or (strict == "unknown" and allow_unproved)
    kernels: list[Kernel] = []
    names: Mapping[Expr, str] = identifiers([*scalar.params], map(scalar.fresh, ROLES))
    if potential.matrix is not None:
        kernels, names = lowered(scalar, invertible)
        kernels = [kernel for kernel in kernels if kernel.name not in _UNUSED]
    has = {"": True, "inverse": invertible}
    on_states = potential.vector is None and any(k.name == "response" for k in kernels)
    has["simplex"] = on_states or (potential.matrix is None and invertible)
    keywords = dict(zip(potential.params, (names[s] for s in scalar.params), strict=True))
    parameters = [*keywords.values()]
    rank = 2 if potential.vector is None else 1
    spelling = Interface({role: names[scalar.fresh(role)] for role in ROLES}, parameters, rank)
    call = partial(spelling.call, "_FUNCTIONS.call", by_role=True)
    vjp = partial(spelling.call, "_FUNCTIONS.vjp", by_role=True, vjp=True)
    present = [f for f in _FUNCTIONS if has[f.needs] and (rank == 1 or f.name != "label_loss")]
    why = "a vector alone, or a matrix alone whose domain contains (0, 1)"
    numbers, route = _Numbers(potential, parameters), kernels and _route(scalar)
    sums = [f for f in _FUNCTIONS if not (f.points or f.name == "pairwise_divergence")]
    return render.module(
        "matrix.py.jinja",
        report,
        "a matrix potential.",
        f"F = {potential.formula}",
        parameters,
        spelling.functions(present, call, vjp),
        unproved=report["convexity"].status == "unknown" or (strict == "unknown" and invertible),
        layout=_LAYOUTS[potential.form],
        absent=[f.name for f in _FUNCTIONS if f not in present],
        needs=why if invertible else f"strict convexity, which is {strict}",
        own_needs={"label_loss": "points that are vectors"} if rank == 2 else {},
        form=potential.form,
        rank=rank,
        ranges=[
            f"Definite({literal(name)})"
            if s.is_Matrix
            else render.parameter(name, scalar.params[s])
            for s, name in keywords.items()
        ],
        tables=kernels and render.tables(scalar, kernels, names),
        kernels=[f"_{kernel.name.upper()}" for kernel in kernels],
        locals=", ".join(["eps", *numbers.locals]),
        geometry=[*_geometry(potential, numbers)],
        route=route,
        fused=literal([f.name for f in sums if f in present and route == "ByEigenvalues"]),
    )
