"""Python identifiers for users' symbols."""

import keyword
import unicodedata
from collections.abc import Collection, Iterable

import sympy as sp

from bregkit.symbolic.checker.readers.translate import Expr

_OURS = {"axis", "out", "rt", "inf", "abs", "nan", "simplex", "masked", "wanted"}


def _identifier(symbol: Expr) -> str:
    name = unicodedata.normalize("NFKC", symbol.name)  # as Python reads identifiers
    if not name.isidentifier():
        letters = "".join(c if f"a{c}".isidentifier() else " " for c in name)
        name = "_".join(letters.split())
    return name if name.isidentifier() and name[0] != "_" else f"a{name}"


def identifiers(
    parameters: list[Expr], others: Iterable[Expr], reserved: Collection[str] = ()
) -> dict[Expr, str]:
    """The parameters choose first. A keyword, or a name that is taken, gets an underscore."""
    names: dict[Expr, str] = {}
    for symbol in dict.fromkeys([*parameters, *others]):
        taken = {*keyword.kwlist, *_OURS, *names.values(), *["step"] * (symbol in parameters)}
        name = _identifier(symbol)
        while name in taken or name in reserved:
            name += "_"
        names[symbol] = name
    return names


def interval_text(interval: sp.Interval) -> str:
    left, right = "(" if interval.left_open else "[", ")" if interval.right_open else "]"
    return f"{left}{interval.start}, {interval.end}{right}"
