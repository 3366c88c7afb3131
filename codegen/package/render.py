"""Fills the templates."""

from __future__ import annotations

import json
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import jinja2
import sympy as sp

from bregkit.codegen.ir.names import interval_text
from bregkit.codegen.ir.printer import source
from bregkit.codegen.ir.program import Form, Kernel, Program
from bregkit.codegen.package import declared, labels
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.report import Report
from bregkit.version import __version__

UNPROVED = "Built with allow_unproved=True: results hold only if the unknown laws do."


def _docstring(text: str) -> str:
    """Whatever a user wrote stays text."""
    escaped = "".join(
        c if c == "\n" or (c.isprintable() and c != "\\") else repr(c)[1:-1] for c in text
    )
    return escaped.replace('"', '\\"')


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("bregkit.codegen"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["docstring"] = _docstring
TEMPLATES.filters["glossary"] = labels.glossary
TEMPLATES.globals["version"] = __version__


def literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def wrapped(text: str, indent: str, width: int = 96) -> str:
    return textwrap.fill(
        text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


_INNER = {"solve": "slope", "integral": "integrand"}  # what these take; the others, a curvature


@dataclass
class Definitions:
    """Names programs as functions, and holds their source until it is taken."""

    known: dict[tuple[str, Program], str] = field(default_factory=dict)
    pending: list[dict[str, Any]] = field(default_factory=list)
    comment: str = ""  # for the next function

    def name(self, stem: str, program: Program) -> str:
        if (stem, program) not in self.known:
            lines, result = source(program, self.inner(stem, program))
            names = (f"{stem}_{k}" if k > 1 else stem for k in range(1, len(self.known) + 2))
            taken = set(self.known.values())
            self.known[stem, program] = name = next(n for n in names if n not in taken)
            self.add(name, ", ".join(program.inputs), [*lines, f"return {result}"])
        return self.known[stem, program]

    def inner(self, stem: str, program: Program) -> Callable[[Program], str]:
        """What names the programs inside this one."""

        def name(nested: Program) -> str:
            op = next(step.op for step in program.steps if nested in step.args)
            return self.name(f"{stem}_{_INNER.get(op, 'curvature')}", nested)

        return name

    def add(self, name: str, inputs: str, lines: list[str]) -> None:
        self.pending.append(
            {"name": name, "inputs": inputs, "lines": lines, "comment": self.comment}
        )
        self.comment = ""

    def take(self) -> list[dict[str, Any]]:
        forms, self.pending, self.comment = self.pending, [], ""
        return forms

    def regions(self, title: str, wheres: Sequence[Program]) -> Iterator[str]:
        """The end of the names for each region. Its first function is headed by its condition."""
        for k, (where, label) in enumerate(zip(wheres, labels.regions(wheres), strict=True), 1):
            test = source(where, str, inline=True)[1].replace("rt.", "")
            self.comment = wrapped(f"# {title}, region {k}: {test}", "#     ", 120) * (
                len(wheres) > 1
            )
            yield label

    def form(self, kernel: Kernel, region: str, form: Form) -> str:
        if not form.program.steps and len(form.program.outputs) == 1:
            return anonymous(form.program)
        return self.name(f"_{kernel.name}_{form.method}{region}", form.program)


def anonymous(program: Program) -> str:
    head, body = f"lambda {', '.join(program.inputs)}:", source(program, str, inline=True)[1]
    if len(head) + len(body) < 90:
        return f"{head} {body}"
    # One alternative a line; a long one breaks before an &.
    lines = []
    for part in re.split(r" (?=\|)", body):
        joined = re.sub(r" (?!&)", "\0", part)
        lines += textwrap.wrap(
            joined, 86, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
    return "\n            ".join([f"{head} (", *lines]).replace("\0", " ") + "\n        )"


def kernel_slots(kernel: Kernel, definitions: Definitions) -> dict[str, Any]:
    regions, places = [], definitions.regions(kernel.name, [r.where for r in kernel.regions])
    for region, place in zip(kernel.regions, places, strict=True):
        name = partial(definitions.form, kernel, place)
        arguments = [anonymous(region.where), *map(name, region.forms)]
        if region.wide != region.forms:
            arguments.append(f"wide=[{', '.join(map(name, region.wide))}]")
        regions.append(arguments)
    return {
        "name": kernel.name,
        "constant": f"_{kernel.name.upper()}",
        "arrays": literal(kernel.arrays),
        "forms": definitions.take(),
        "regions": regions,
        "domain": literal(kernel.domain),
        "ulps": kernel.ulps,
        "nonnegative": kernel.nonnegative,
        "extras": kernel.extras,
    }


def _admitted(end: Expr, is_open: bool, inwards: float) -> str:
    """The last float of a parameter's range. A closed end counts as the float nearest to it."""
    value = float(sp.N(end, 30))
    if is_open and (math.isinf(value) or not (sp.Rational(value) - end) * inwards > 0):
        value = math.nextafter(value, inwards * math.inf)
    # A thread that flushes subnormal numbers would read this literal as zero.
    return re.sub(r"^(-?)5e-324$", r"\1rt.SUBNORMAL", repr(value))


def tupled(values: list[str]) -> str:
    return f"({', '.join(values)}{',' * (len(values) == 1)})"


def _verdicts(report: Report) -> list[str]:
    """The lines of a header that state each law's status, and the label of each proved one."""
    headings = {"proved": "Proved", "refuted": "Refuted", "unknown": "NOT PROVED (unknown)"}
    lines = []
    for status, heading in headings.items():
        found = [verdict for verdict in report.values() if verdict.status == status]
        if found:
            lines.append(wrapped(f"{heading}: {', '.join(v.law for v in found)}.", ""))
        for label in dict.fromkeys(v.label for v in found if v.label):
            names = ", ".join(v.law for v in found if v.label == label)
            lines.append(wrapped(f"    {names}: {label}.", " " * 8))
    return lines


def parameter(name: str, r: sp.Interval) -> str:
    """The source of a parameter's range."""
    ends = _admitted(r.start, r.left_open, 1), _admitted(r.end, r.right_open, -1)
    return f"rt.Parameter({', '.join([literal(name), literal(interval_text(r)), *ends])})"


def tables(
    declaration: Declaration,
    kernels: list[Kernel],
    names: Mapping[Expr, str],
    template: str = "tables.py.jinja",
) -> str:
    """The source of the kernels, without the public functions."""
    definitions = Definitions()
    return TEMPLATES.get_template(template).render(
        ranges=[parameter(names[s], r) for s, r in declaration.params.items()],
        tables=[kernel_slots(kernel, definitions) for kernel in kernels],
        kernels=[kernel.name for kernel in kernels],
    )


class Function(NamedTuple):
    """The source of a public function's parts."""

    name: str
    signature: str
    result: str
    doc: str
    call: str
    shapes: str = ""  # its gufunc signature; a function of several results has none


def module(
    template: str,
    report: Report,
    what: str,
    formula: str,
    parameters: Sequence[str],
    functions: Sequence[Function],
    *,
    unproved: bool,
    layout: str = "",
    notes: Sequence[str] = (),
    absent: Sequence[str] = (),
    needs: str = "",
    own_needs: Mapping[str, str] = MappingProxyType({}),
    **slots: Any,
) -> str:
    """The source of a module. Its header states the verdicts of `report`.

    `what` describes a declaration that has no description. The `absent` functions are left out,
    for lack of what each `needs`, unless it has its `own_needs`.
    """
    declaration = report.potential
    summary = [
        f"    {wrapped(formula, ' ' * 8)}",
        *(
            f"    {symbol} in {interval_text(r) if isinstance(r, sp.Interval) else r}"
            for symbol, r in declaration.ranges.items()
        ),
        "",
        *filter(None, [layout, *_verdicts(report)]),
        *(wrapped(note, "") for note in notes),
        *[UNPROVED] * unproved,
    ]
    footer = "\n    ".join(filter(None, [wrapped(formula, "    "), layout]))
    return TEMPLATES.get_template(template).render(
        name=declaration.name,
        declaration=repr(declared.written(declaration)),
        title=wrapped(f"{declaration.name}: {declaration.description or what}", ""),
        summary="\n".join(summary),
        names=tupled([*map(literal, parameters)]),
        functions=[
            f._replace(doc=f"{wrapped(f.doc, '    ', 92)}\n\n    {footer}") for f in functions
        ],
        absent={name: literal(own_needs.get(name, needs)) for name in absent},
        **slots,
    )


def package(names: Iterable[str]) -> str:
    from bregkit.codegen.runtime.compiler.native import (
        NUMBA,  # not before it is needed, as it loads numba
    )

    template = TEMPLATES.get_template("package.py.jinja")
    return template.render(names=sorted(names), numba=".".join(map(str, NUMBA)))
