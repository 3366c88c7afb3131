"""Formulas, sets and plain text as MathML and as LaTeX. Text stays text in both."""

from __future__ import annotations

import re
from html import escape
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.mathml import MathMLPresentationPrinter
from sympy.printing.precedence import PRECEDENCE

from bregkit.symbolic.checker.readers.translate import Expr

_SPECIAL = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    **{"\\": r"\backslash", "^": r"\hat{\ }", "~": r"\sim", "<": r"{<}", ">": r"{>}"},
}
# SymPy's entities for these draw as double-struck letters, and its minus is a hyphen.
_GLYPHS = {"&ExponentialE;": "e", "&dd;": "d", ">-<": ">−<", "<mn>-": "<mn>−", "><<": ">&lt;<"}
_FUNCTIONS = {"loggamma": "log Γ", "gamma": "Γ", "LambertW": "W", "Trace": "tr"}
_FUNCTIONS |= {"Determinant": "det"}


def text(words: str) -> str:
    """LaTeX for mathematics mode. MathJax reads no escapes in \\text, so they stand outside it."""
    runs = re.split(f"([{re.escape(''.join(_SPECIAL))}])", " ".join(words.split()))
    return "".join(_SPECIAL.get(run) or rf"\text{{{run}}}" for run in runs if run)


def _brackets(r: Any) -> tuple[str, str]:
    return "(" if r.left_open else "[", ")" if r.right_open else "]"


class _Latex(LatexPrinter):  # type: ignore[misc]
    def _deal_with_super_sub(self, name: str, style: str = "plain") -> Any:
        is_plain = re.fullmatch(r"[^\W_]+(_[^\W_]+)*", name)
        return super()._deal_with_super_sub(name, style) if is_plain else f"{{{text(name)}}}"

    def _print_MatrixFunction(self, e: Expr) -> str:
        return rf"{self._print(e.args[0])}\left({self._print(e.args[1])}\right)"

    def _print_Determinant(self, e: Expr) -> str:
        return rf"\det\left({self._print(e.arg)}\right)"

    def emptyPrinter(self, value: object) -> str:
        return text(str(value))


class _MathML(MathMLPresentationPrinter):  # type: ignore[misc]
    """SymPy's printer lacks cases and traces, and drops some brackets and indices."""

    def tag(self, name: str, *parts: Any, **attributes: str) -> Any:
        node = self.dom.createElement(name)
        for key, value in attributes.items():
            node.setAttribute(key, value)
        for part in parts:
            if isinstance(part, str):
                node.appendChild(self.dom.createTextNode(escape(part)))
            else:
                node.appendChild(part if hasattr(part, "toxml") else self._print(part))
        return node

    def row(self, *parts: Any) -> Any:
        return self.tag("mrow", *(self.tag("mo", p) if isinstance(p, str) else p for p in parts))

    def emptyPrinter(self, value: object) -> Any:
        return self.tag("mtext", str(value))

    def _print_Symbol(self, symbol: Expr, style: str = "plain") -> Any:
        if re.fullmatch(r"[^\W_]+(_[^\W_]+)*", symbol.name):
            return super()._print_Symbol(symbol, style)
        return self.tag("mi", symbol.name)

    def _signed(self, term: Expr) -> list[Any]:
        is_negative = term.could_extract_minus_sign()
        size = self.parenthesize(-term if is_negative else term, PRECEDENCE["Add"])
        return ["−" if is_negative else "+", size]

    def _print_Add(self, e: Expr) -> Any:
        sign, *rest = (part for term in self._as_ordered_terms(e) for part in self._signed(term))
        return self.row(*rest) if sign == "+" else self.row(sign, *rest)

    def _print_Mul(self, e: Expr) -> Any:
        return self.row(*self._signed(e)) if e.could_extract_minus_sign() else super()._print_Mul(e)

    def parenthesize(self, e: Expr, level: int, strict: bool = False) -> Any:
        if isinstance(e, sp.exp) and level >= PRECEDENCE["Pow"]:
            return self.row("(", e, ")")
        return super().parenthesize(e, level, strict)

    def _print_Function(self, e: Expr) -> Any:
        name = _FUNCTIONS.get(type(e).__name__, type(e).__name__)
        head = self.tag("mo", name, lspace="0.1em", rspace="0")
        return self.row(head, self._paren_comma_separated(*e.args))

    _print_Trace = _print_Determinant = _print_Basic = _print_Function

    def _print_polygamma(self, e: Expr) -> Any:
        order = self.tag("msup", self.tag("mi", "ψ"), self.row("(", e.args[0], ")"))
        return self.row(order, self.row("(", e.args[1], ")"))

    def _print_KroneckerDelta(self, e: Expr) -> Any:
        return self.tag("msub", self.tag("mi", "δ"), self.row(*e.args))

    def _print_Indexed(self, e: Expr) -> Any:
        base, *indices = e.args
        return self.tag("msub", base, self.row(*[x for i in indices for x in (",", i)][1:]))

    _print_MatrixElement = _print_Indexed

    def _print_MatrixFunction(self, e: Expr) -> Any:
        f, X = e.args
        return self.row(self.row("(", f.variables[0], "↦", f.expr, ")"), self.row("(", X, ")"))

    def _print_Identity(self, _: Expr) -> Any:
        return self.tag("mi", "I")

    def _print_OneMatrix(self, _: Expr) -> Any:
        return self.tag("mn", "𝟏")

    def _print_Interval(self, r: Any) -> Any:
        left, right = _brackets(r)
        return self.row(left, r.start, ",", r.end, right)

    def _print_Piecewise(self, e: Expr) -> Any:
        def case(value: Expr, condition: Expr) -> Any:
            when = [self.tag("mtext", "if\xa0"), condition]
            when = [self.tag("mtext", "otherwise")] if condition is sp.true else when
            return self.tag(
                "mtr", self.tag("mtd", value, style=style), self.tag("mtd", *when, style=style)
            )

        style = "text-align: left; padding: 0.2em 0.6em"
        return self.row(
            "{", self.tag("mtable", *(case(*p.args) for p in e.args), displaystyle="true")
        )

    def _print_Sum(self, e: Expr) -> Any:
        signs = (
            self.tag("munderover", self.tag("mo", "∑"), self.row(index, "=", first), last)
            for index, first, last in reversed(e.limits)
        )
        return self.row(*signs, self.parenthesize(e.function, PRECEDENCE["Add"]))


def latex(value: object) -> str:
    return str(_Latex().doprint(value)) if isinstance(value, sp.Basic) else text(str(value))


def mathml(*parts: object) -> str:
    """One formula, from SymPy objects and the signs between them."""
    printer = _MathML()
    markup: str = printer.row(*parts).toxml()
    for written, glyph in _GLYPHS.items():
        markup = markup.replace(written, glyph)
    return f'<math displaystyle="true">{markup}</math>'
