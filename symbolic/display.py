"""Declarations and verdicts as HTML and LaTeX. Nothing here derives or proves anything."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import Protocol

import sympy as sp

from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.typeset import latex, mathml, text

# Each can be read on a light page and on a dark one.
COLOURS = {"proved": "#2a9147", "refuted": "#e0463c", "unknown": "#b07d00"}
_CELL = 'style="text-align: left; vertical-align: top"'


class Judged(Protocol):
    """A verdict, on a declaration's law or on a claim."""

    @property
    def law(self) -> str: ...
    @property
    def summary(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def reason(self) -> str: ...
    @property
    def proof(self) -> str: ...


def html(value: object) -> str:
    """A SymPy object as MathML, and anything else as text."""
    return mathml(value) if isinstance(value, sp.Basic) else escape(str(value))


def definition(declaration: Declaration) -> str:
    return mathml(sp.Symbol(declaration.heading), "=", declaration.formula)


def ranges(extents: dict[sp.Symbol, object]) -> str:
    return ", &ensp;".join(
        mathml(symbol, "∈", extent)
        if isinstance(extent, sp.Basic)
        else f"{mathml(symbol)} in {html(extent)}"
        for symbol, extent in extents.items()
    )


def _block(inner: str) -> str:
    """The classes keep a notebook's MathJax from reading a dollar sign as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{inner}</div>'


def _array(rows: Iterable[str], columns: str) -> str:
    body = r" \\ ".join(f"{{}}{row}" for row in rows)  # {} keeps a bracket from being an option
    return rf"$\displaystyle \begin{{array}}{{{columns}}} {body} \end{{array}}$"


def declaration_html(d: Declaration) -> str:
    said = f" {escape(d.description)}" if d.description else ""
    return _block(
        f"<p><b>{escape(d.name)}</b>{said}</p><p>{definition(d)} &emsp; {ranges(d.ranges)}</p>"
    )


def declaration_latex(d: Declaration) -> str:
    where = (rf"{latex(symbol)} \in {latex(extent)}" for symbol, extent in d.ranges.items())
    title = text(f"{d.name}: {d.description}" if d.description else d.name)
    formula = rf"\displaystyle {d.heading} = {latex(d.formula)}"
    return _array([title, r", \quad ".join([formula, *where])], "l")


def verdicts_html(verdicts: Iterable[Judged], title: str = "") -> str:
    def row(v: Judged) -> str:
        status = f'<b style="color: {COLOURS[v.status]}">{v.status}</b>'
        proof = f'<pre style="white-space: pre-wrap">{escape(v.proof)}</pre>'
        detail = f"<details><summary>{escape(v.summary)}</summary>{proof}</details>"
        cells = f"<code>{escape(v.law)}</code>", status, escape(v.label), detail + escape(v.reason)
        return f"<tr>{''.join(f'<td {_CELL}>{cell}</td>' for cell in cells)}</tr>"

    head = f"<p><b>{escape(title)}</b></p>" if title else ""
    return _block(f"{head}<table>{''.join(map(row, verdicts))}</table>")


def verdicts_latex(verdicts: Iterable[Judged], title: str = "") -> str:
    rows = (" & ".join(map(text, (v.law, v.status, v.label, v.reason))) for v in verdicts)
    return _array([text(title), *rows] if title else rows, "llll")
