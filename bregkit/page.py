"""The page of `bregkit report`: one file, which needs no script and no network."""

from __future__ import annotations

import base64
import io
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2
import numpy as np
from markupsafe import Markup

from bregkit.codegen import kinds, load
from bregkit.symbolic import display
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.radial.objectives import Formulas
from bregkit.symbolic.report import prove
from bregkit.symbolic.typeset import mathml

if TYPE_CHECKING:
    from bregkit.codegen.audit.errors import Finding

MARK = "<!-- A bregkit report. -->"
_SAMPLE = np.random.default_rng(0).normal(size=(30, 2)) + [[0, 0], [0, 0], [4, 1.5]] * 10


class Picture(NamedTuple):
    caption: str
    address: str  # empty if it could not be drawn


class Section:
    """What the page says of one declaration. With no `samples`, nothing is compiled."""

    def __init__(
        self, declaration: Declaration, effort: float, samples: int, allow_unproved: bool
    ) -> None:
        self.declaration, self.report = declaration, prove(declaration, effort=effort)
        self.module: ModuleType | None = None
        self.findings: list[Finding] = []
        self.unmeasured, self.no_plots = "the report was made with --no-measure.", ""
        if samples:
            try:
                self.module = load.compile(declaration, allow_unproved=allow_unproved)
                self.findings = kinds.audit(declaration, self.module, samples)
                self.unmeasured = "no input was found at which the functions are finite."
            except DeclarationError as error:
                self.unmeasured = f"no code is emitted, as {error}"

    @property
    def fault(self) -> str:
        if not self.report.as_declared:
            return "not as declared"
        return "misses a bound" * any(f.worst > f.bound for f in self.findings)

    @cached_property
    def pictures(self) -> list[Picture]:
        try:
            plot = import_module("bregkit.plot")
        except ModuleNotFoundError as error:
            self.no_plots = f"No plots: {error}."
            return []
        return [_picture(*drawing) for drawing in self._drawings(plot)]

    def _drawings(self, plot: Any) -> Iterator[tuple[str, Callable[..., Any]]]:
        declared, module = self.declaration, self.module
        refuted = [v for v in self.report.values() if v.status == "refuted"]
        for reason, verdict in {v.reason: v for v in reversed(refuted)}.items():
            yield reason, partial(plot.witness, verdict)
        if getattr(self.report.get("definedness"), "status", "") == "refuted":
            return
        values = plot.canvas.typical(declared)
        keywords = dict(zip(module.PARAMETERS, values.values(), strict=False)) if module else {}
        if declared.kind == "radial":
            yield "The kernel, as declared.", partial(plot.kernel, declared)
            if module:
                X = _SAMPLE * plot.radial.half_width(plot.radial.heights(declared, values))
                yield "The field of a sample.", partial(plot.field, module, X, **keywords)
            return
        yield (
            "The divergence is the gap between F and its tangent.",
            partial(plot.potential, declared),
        )
        if module and declared.kind != "matrix" and hasattr(module, "simplex_map"):
            yield "Divergence balls on the simplex.", partial(plot.balls, module, **keywords)


def _picture(caption: str, draw: Callable[..., Any]) -> Picture:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure, svg = Figure(figsize=(4.8, 3.9), layout="constrained"), io.BytesIO()
    try:
        draw(ax=figure.subplots())
    except (ArithmeticError, ValueError) as error:
        return Picture(f"{caption} It is not drawn: {error}", "")
    with rc_context({"svg.hashsalt": "bregkit", "svg.fonttype": "path"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture(
        caption, f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    )


def _formulas(value: object) -> list[str]:
    """One line for a formula, and several for a family of them with their short names."""
    if not isinstance(value, Formulas):
        return [display.html(value)]
    return [f"{display.html(name)} {mathml('=', formula)}" for name, formula in value.rows()]


def render(title: str, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "definition": lambda declaration: Markup(display.definition(declaration)),
        "ranges": lambda extents: Markup(display.ranges(extents)),
        "formulas": lambda value: map(Markup, _formulas(value)),
        "digits": "{:.3g}".format,
    }
    template = environment.get_template("page.html.jinja")
    return template.render(
        mark=Markup(MARK), title=title, sections=sections, colours=display.COLOURS
    )
