"""The pipeline, from a smoothing kernel to the source of its module."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import Any, cast

import sympy as sp

from bregkit.codegen.ir import primitives
from bregkit.codegen.ir.lower import lower
from bregkit.codegen.ir.names import identifiers
from bregkit.codegen.ir.program import Program
from bregkit.codegen.kinds import require
from bregkit.codegen.kinds.radial.interface import ARRAYS, FUNCTIONS, OPTIONS, Public
from bregkit.codegen.kinds.radial.profiles import Profiles, Stretch, Wanted, general_case
from bregkit.codegen.package import render
from bregkit.codegen.package.render import Definitions, Function, anonymous, kernel_slots, literal
from bregkit.codegen.stabilise.places import rows
from bregkit.symbolic.checker.arithmetic.calculus import can_jump
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.limits import NoLimit
from bregkit.symbolic.pieces import Case, NoLayout, by_case
from bregkit.symbolic.radial.kernel import Kernel
from bregkit.symbolic.report import prove

_LAWS = ("definedness", "normalization", "positive_definiteness")
_TAKEN = (*OPTIONS, "fields", "objectives", "mutual")
_DEFINITE = {
    True: "It is positive definite in every dimension, so the biased MMD² and the Euclidean and "
    "Cauchy-Schwarz divergences are never negative.",
    False: "It is not proved positive definite, so its MMD is not promised to be a distance: "
    "mmd2 and the divergences may be negative.",
}


def _width(kernel: Kernel) -> tuple[Expr, Expr] | None:
    """(a, e) if k depends on r only through r/aᵉ, and a can be scaled at will."""
    if kernel.width is None:
        return None
    a, scale = kernel.width
    free = kernel.params[a] == sp.Interval.open(0, sp.oo)
    return (a, scale.as_base_exp()[1]) if free else None


def _degree(kernel: Kernel) -> int:
    """SymPy takes (r/h)⁵⁰ apart, and h⁵⁰ leaves the floats long before the whole does."""
    powers = (p for p in kernel.formula.atoms(sp.Pow) if not p.has(kernel.distance))
    return int(max([1, *(abs(p.exp) for p in powers if p.free_symbols and p.exp.is_number)]))


def _numerical(expr: Expr) -> Expr:
    """Γ by its logarithm, and an integral by quadrature."""

    def quadrature(integrand: Expr, limits: Expr) -> Expr:
        return primitives.integral(sp.Lambda(limits[0], integrand), *limits[1:])

    expr = expr.replace(sp.beta, lambda a, b: sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b))
    expr = expr.replace(sp.gamma, lambda u: sp.exp(sp.loggamma(u), evaluate=False))
    return expr.replace(sp.Integral, quadrature)


def mass_by_pieces(kernel: Kernel) -> Expr:
    """If the mass is an integral, one for each piece, on which quadrature converges."""
    r, weight = kernel.distance, kernel.distance ** (kernel.dimension - 1)

    def in_pieces(case: Case) -> Expr:
        return sum(
            sp.Integral(weight * p.formula, (r, p.lo, p.hi)) for p in case.pieces if p.formula
        )

    whole = sp.Integral(weight * kernel.formula, (r, 0, sp.oo))
    return kernel.mass.xreplace({whole: by_case(kernel, in_pieces)})


def _masses(kernel: Kernel, stretches: list[Stretch]) -> Iterator[tuple[Expr, list[Expr]]]:
    """(when, the mass and its derivative in each parameter)."""
    r, weight = kernel.distance, kernel.distance ** (kernel.dimension - 1)

    def change(pieces: list[Stretch], k: int, a: Expr) -> Expr:
        parts = ((p.functions[f"value_by_{k}"], (r, p.lo, p.hi)) for p in pieces)
        inside = sum(sp.Integral(weight * f, ends) for f, ends in parts if f != 0)
        # Leibniz's rule: where the kernel jumps, moving the jump changes the integral too.
        values = [*(p.functions["value"] for p in pieces), 0]
        knots = [p.hi for p in general_case(kernel).pieces] if jumps else []
        steps = (
            sp.diff(knot, a) * (weight * (before - after)).subs(r, p.hi)
            for knot, p, (before, after) in zip(knots, pieces, pairwise(values), strict=False)
            if knot.has(a)
        )
        return area * (inside + sum(steps))

    half, jumps = kernel.dimension / 2, can_jump(kernel.problem.formula)
    area = 2 * sp.pi**half / sp.gamma(half)
    for when, (mass,) in rows({}, mass_by_pieces(kernel)):
        fixed = set().union(*(test.free_symbols for test in when.atoms(sp.Eq)))
        # A formula for one value of a parameter has no slope in it, so ∂k/∂a is integrated there.
        for case, own in groupby(stretches, lambda s: s.when) if fixed else [(sp.true, iter(()))]:
            pieces = [*own]
            if (both := sp.And(when, case)) is not sp.false:
                changes = (
                    change(pieces, k, a) if a in fixed else sp.diff(mass, a)
                    for k, a in enumerate(kernel.params)
                )
                yield both, [*map(_numerical, (mass, *changes))]


def _mass(found: Profiles, definitions: Definitions) -> dict[str, Any]:
    kernel, names = found.kernel, found.names
    d, parameters = kernel.dimension, [*kernel.params]
    finite = sp.true if kernel.integrable is None else kernel.integrable

    def program(expr: Expr) -> Program:  # d is a parameter to an integrand
        return lower([expr], [], names, [d, *parameters])

    def test(when: Expr) -> str:
        return anonymous(program(when)) if when.args else f"lambda *_: {when}"

    masses = [*_masses(kernel, found.stretches)] if finite is not sp.false else []
    stems = ["_mass", *(f"_mass_by_{names[a]}" for a in parameters)]
    places = definitions.regions("mass", [program(when) for when, _ in masses if when.args])
    regions = []
    for when, forms in masses:
        place, pairs = next(places) if when.args else "", zip(stems, forms, strict=True)
        regions.append([test(when), *(definitions.name(s + place, program(e)) for s, e in pairs)])
    condition = f" (it needs {finite})" if finite.args else ""
    return {"regions": regions, "finite": test(finite), "condition": literal(condition)}


def _labelled(results: str, names: Iterable[str]) -> str:
    """A tuple with one result a line."""
    text = f"({results},)"
    nodes = cast(ast.Tuple, ast.parse(text, mode="eval").body).elts
    lines = (
        f"{ast.get_source_segment(text, n)},  # {name}"
        for n, name in zip(nodes, names, strict=True)
    )
    return "\n    ".join(["(", *lines]) + "\n)"


def _function(public: Public, parameters: list[str]) -> Function:
    roles = identifiers([], map(sp.Symbol, ARRAYS), parameters)  # a parameter keeps its name
    own = {role.name: name for role, name in roles.items()}
    arrays = [f"{own[x]}: {'Any' if x == 'labels' else 'ArrayLike'}" for x in public.arrays]
    call = re.sub(r"\w+", lambda word: own.get(word[0], word[0]), public.call)
    options = [f"{name}: {OPTIONS[name]}" for name in public.options]
    options.insert("unbiased" in public.options, "*")
    callee, arguments = call.format(given=render.tupled(parameters))[:-1].split("(", 1)
    call = f"{callee}(\n        {render.wrapped(arguments, ' ' * 8, 92)}\n    )"
    numbers = [f"{name}: ArrayLike" for name in parameters]
    signature = ",\n    ".join([*arrays, "/", *numbers, *options]) + ","
    return Function(public.name, signature, public.result, public.doc, call, public.shapes)


def profiles_of(kernel: Kernel, wanted: Wanted) -> Profiles:
    symbols, width = [kernel.distance, kernel.squared, kernel.dimension], _width(kernel)
    names = identifiers([*kernel.params], symbols, _TAKEN)
    return Profiles(kernel, names, width and width[0], wanted)


def emit(kernel: Kernel, allow_unproved: bool) -> str:
    # prove: declaration -> verdicts
    report = prove(kernel, only=_LAWS)
    require(report, {"definedness": "defined at every distance"}, allow_unproved)
    laws = {law: report[law].status for law in _LAWS}
    definite = laws["positive_definiteness"] == "proved"
    # stabilise and lower: formulas -> programs
    wanted: dict[str, Any] = {"value": (0, ()), "slope": (1, ()), "bend": (2, ())}
    for k in range(len(kernel.params)):
        wanted |= {f"value_by_{k}": (0, (k,)), f"slope_by_{k}": (1, (k,))}
    definitions, width = Definitions(), _width(kernel)
    try:
        found = profiles_of(kernel, wanted)
        names = found.names
        profiles = [*found]
        quick = [*found.pieces()]
        places = definitions.regions("quick forms", [where for where, _ in quick])
        pieces = [
            (anonymous(where), definitions.name(f"_quick{place}", form))
            for (where, form), place in zip(quick, places, strict=True)
        ]
        for lines in (form["lines"] for form in definitions.pending):
            lines[-1] = f"return {_labelled(lines[-1].removeprefix('return '), found.quick)}"
        mass = _mass(found, definitions)
    except (NoLayout, NoLimit) as error:
        raise DeclarationError(f"{kernel.name} cannot be emitted: {error}") from error
    # render: programs -> source
    forms, parameters = definitions.take(), [names[a] for a in kernel.params]
    return render.module(
        "kernel.py.jinja",
        report,
        "a smoothing kernel.",
        f"k({kernel.distance}) = {kernel.formula}",
        parameters,
        [_function(public, parameters) for public in FUNCTIONS],
        unproved=laws["definedness"] == "unknown",
        notes=[report["normalization"].reason, _DEFINITE[definite]],
        ranges=[render.parameter(names[a], extent) for a, extent in kernel.params.items()],
        tables=[kernel_slots(t, definitions) for p in profiles for t in (p.factor, p.exponent)],
        forms=forms,
        pieces=pieces,
        profiles=profiles,
        mass=mass,
        width=width and ([*kernel.params].index(width[0]), width[1].p, width[1].q),
        degree=_degree(kernel),
        fused=literal([public.name for public in FUNCTIONS if "grad" in public.options]),
        fades=profiles[0].fades,
        definite=definite,
    )
