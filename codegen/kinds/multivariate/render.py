"""Fills the template of a joint or a summed potential."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import MISSING, fields
from functools import partial
from typing import Any, NamedTuple

import sympy as sp

from bregkit.codegen.ir import primitives
from bregkit.codegen.ir.lower import lower
from bregkit.codegen.ir.names import interval_text
from bregkit.codegen.ir.printer import source
from bregkit.codegen.ir.program import Program
from bregkit.codegen.kinds import interface
from bregkit.codegen.kinds.interface import ROLES, Interface, Public
from bregkit.codegen.kinds.multivariate.edges import kinks
from bregkit.codegen.kinds.multivariate.functions import Functions, RowKernel
from bregkit.codegen.kinds.multivariate.passes import RowForm
from bregkit.codegen.package import render
from bregkit.codegen.package.render import Definitions, Function, literal
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.report import Report

_FUNCTIONS = interface.table(
    natural_gradient={
        "doc": "The inverse of the Hessian at p times g; where F is flat along a direction, the "
        "pseudo-inverse."
    }
)
_BOUNDS = (
    "(lo, hi): the ends of each entry's interval, in the shape of p; infinite where an end moves "
    "with another variable."
)
_PARTS = "(d, U, C) with ∇²F(p) = diag(d) + U·C·Uᵀ, of shapes (..., n), (..., n, m), (..., m, m)."
Kernels = list[tuple[Functions, RowKernel]]  # each with what holds the names of its symbols


class Group(NamedTuple):
    """The kernels of the declared potential or of a variant, whose names end in `suffix`."""

    suffix: str
    functions: Functions
    kernels: Kernels


def _of_several_results(spelling: Interface, name: str, doc: str) -> Function:
    public = Public(name, "p", 1, doc)
    call = f"_ROWS.{name}({spelling.named('p')}, {spelling.numbers(public)}, axis)"
    return Function(name, spelling.signature(public, "p"), "tuple[Any, ...]", doc, call)


def _body(
    form: RowForm, entries: str, local: Mapping[str, str], inner: Callable[[Program], Any]
) -> Iterator[str]:
    def function(name: str, program: Program) -> Iterator[str]:
        lines, result = source(program, inner(program))
        yield from ("", f"def {name}({entries}):")
        for line in [*lines, f"return {result}"]:
            yield "    " + line.replace("rt.once(", f"{local['row']}.once(")

    for kind, targets, program, edge, moves in form.passes:
        if kind == "scalars":
            lines, result = source(program, inner(program))
            yield from lines
        else:
            yield from function(local["terms"], program)
            arguments = local["terms"]
            if edge:
                yield from function(local["limits"], edge[1])
                where = source(edge[0], inner(edge[0]), inline=True)[1]
                arguments += f", rt.Edge(lambda {entries}: {where}, {local['limits']})"
            if moves:
                yield from function(local["moves"], moves)
                arguments += f", moves={local['moves']}"
            yield ""
            result = f"{local['row']}.{kind}({arguments})"
        left = ", ".join(targets)
        left = left if kind == "scalars" or targets[1:] else f"[{left}]"
        yield f"{left} = {result}" if targets else f"return {result}"


def _table(
    functions: Functions, kernel: RowKernel, suffix: str, definitions: Definitions
) -> dict[str, Any]:
    c = functions.c
    local = {name: c.names[c.symbol(name)] for name in ("row", "terms", "limits", "moves")}
    entries = ", ".join(c.names[x] for vector in kernel.arrays for x in vector)
    numbers = [*c.parameters, *[c.symbol("step")] * kernel.extras]
    inputs = ", ".join(
        [local["row"] if functions.sums else entries, *map(c.names.__getitem__, numbers)]
    )

    def label(form: RowForm) -> str:
        return f"_{kernel.name}_{form.method}{suffix}"

    for form in dict.fromkeys(filter(None, (*kernel.forms, *kernel.wide, kernel.provided))):
        lines = [*_body(form, entries, local, partial(definitions.inner, label(form)))]
        definitions.add(label(form), inputs, lines)
    options = [f"wide=[{', '.join(map(label, kernel.wide))}]"] if kernel.wide else []
    options += [f"provided={label(kernel.provided)}"] if kernel.provided else []
    for option in fields(kernel)[5:]:
        if (value := getattr(kernel, option.name)) != option.default is not MISSING:
            options.append(f"{option.name}={value}")
    return {
        "name": kernel.name,
        "forms": definitions.take(),
        "arguments": [
            str(len(kernel.arrays)),
            f"[{', '.join(map(label, kernel.forms))}]",
            *options,
        ],
    }


def _space(functions: Functions, knots: Sequence[Expr]) -> dict[str, Any]:
    c, x, potential = functions.c, functions.p, functions.potential
    ends = [
        [c.on(end, x) if end.is_finite is not False else end for end in (extent.inf, extent.sup)]
        for extent in potential.domain.values()
    ]
    points = [*functions.edges.points] if functions.edges else []
    # An interval from zero takes the fewest instructions.
    tests = ((-v, 0, -lo) if hi == 0 else (v, lo, hi) for v, (lo, hi) in zip(x, ends, strict=True))
    inside = sp.And(*(sp.Eq(primitives.inside(*test), 1) for test in tests))
    if {*points} & {*ends[0]}:  # compiled code also works at such an end
        lo, hi = ends[0]
        above, below = sp.Ge if lo in points else sp.Gt, sp.Le if hi in points else sp.Lt
        sides = [above(*x, lo, evaluate=False)] * (lo != -sp.oo or lo not in points)
        inside = sp.And(*sides, below(*x, hi, evaluate=False))
    outputs = [[inside], [end for pair in ends for end in pair]]
    outputs += [[c.on(k, x) for k in knots]] * bool(knots)
    programs = [lower(exprs, x, c.names, c.parameters) for exprs in outputs]
    lambdas = [
        f"lambda {', '.join(p.inputs)}: {brackets[0]}{source(p, str, inline=True)[1]}{brackets[1]}"
        for p, brackets in zip(programs, ("()", "()", "[]"), strict=False)
    ]
    domains = [
        interval_text(extent) + ("" if functions.sums else f" of {symbol}")
        for symbol, extent in potential.domain.items()
    ]
    size = 0 if functions.sums else len(x)
    return {
        "size": size,
        "parameters": [render.parameter(c.names[a], r) for a, r in potential.params.items()],
        "lambdas": lambdas,
        "domains": literal(domains),
        "bottomless": -sp.oo in points,
    }


def groups(
    main: Group, cases: Sequence[tuple[Expr, Group]], smoothed: Group | None, simplex: bool
) -> Iterator[dict[str, Any]]:
    """The variants come first, since the declared potential's rows refer to them."""
    c, definitions = main.functions.c, Definitions()
    params, knots = [*c.potential.params], kinks(c.potential) if main.functions.sums else []
    tests = []
    for condition, group in cases:
        test = source(program := lower([condition], [], c.names, params), str, inline=True)[1]
        tests.append(f"(lambda {', '.join(program.inputs)}: {test}, _ROWS{group.suffix.upper()})")
    variants = [f"cases=[{', '.join(tests)}]"] * bool(tests)
    variants += [f"smoothed=_ROWS{smoothed.suffix.upper()}"] if smoothed else []
    for group in filter(None, (*(group for _, group in cases), smoothed, main)):
        options = [f"symmetry={literal(group.functions.c.symmetry)}", f"has_simplex={simplex}"]
        yield {
            "suffix": group.suffix.upper(),
            "space": _space(group.functions, knots),
            "tables": [_table(*pair, group.suffix, definitions) for pair in group.kernels],
            "options": options + variants * (group is main),
        }


def module(
    main: Group,
    cases: Sequence[tuple[Expr, Group]],
    smoothed: Group | None,
    report: Report,
    invertible: bool,
    simplex: bool,
    allow_unproved: bool,
) -> str:
    """The source of the module. Its header states the verdicts of `report`."""
    laws = {law: verdict.status for law, verdict in report.items()}
    c, potential = main.functions.c, main.functions.potential
    parameters = [c.names[a] for a in potential.params]
    spelling = Interface({role: c.names[c.symbol(role)] for role in ROLES}, parameters)
    has = {"": True, "inverse": invertible, "simplex": simplex}
    present = [f for f in _FUNCTIONS if has[f.needs]]
    call = partial(spelling.call, "_ROWS.call")
    vjp = partial(spelling.call, "_VJP.call", vjp=True)
    functions = spelling.functions(present, call, vjp)
    functions.append(_of_several_results(spelling, "bounds", _BOUNDS))
    if main.functions.sums:
        functions.append(_of_several_results(spelling, "metric_parts", _PARTS))
    relied = [
        "convexity",
        *["strict_convexity"] * invertible,
        *["strict_properness"] * (invertible or simplex),
    ]
    if allow_unproved and laws.get("strict_convexity") == "proved":
        relied = relied[:1]
    lacks = f"strict convexity, which is {laws['strict_convexity']}"
    closed = [kernel.name for _, kernel in main.kernels]
    direct = [kernel.name for _, kernel in main.kernels if kernel.points]
    return render.module(
        "multivariate.py.jinja",
        report,
        "a potential.",
        f"F({', '.join(map(str, potential.domain))}) = {potential.formula}",
        parameters,
        functions,
        unproved=allow_unproved and any(laws.get(law) == "unknown" for law in relied),
        layout=interface.ROWS,
        absent=[f.name for f in _FUNCTIONS if f not in present],
        needs="a domain that contains the simplex" if invertible else lacks,
        fused=literal([f.name for f in present if f.needs and not (f.points or f.name in closed)]),
        groups=[*groups(main, cases, smoothed, simplex)],
        native={f.name: f'_ROWS.formulas["{f.name}"]' for f in present if f.name in direct},
    )
