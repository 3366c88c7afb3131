"""A formula as the larger of two, for when the point at which they cross has no closed form."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.calculus import guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, enclosed_signs
from bregkit.symbolic.checker.arithmetic.intervals import NEGATIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import Term, mul, rebuild


def as_maximum(term: Term, parameters: Cell, way: int = 1) -> list[Term]:
    """Two terms of which this is the larger (the smaller if `way` is -1), or none."""
    if term.op == "where":
        switch, below, on, above = term.args
        gap = above - below if way > 0 else below - above
        return [below, above] if switch is gap and on in (below, above) else []
    for i, arg in enumerate(term.args if term.op in ("add", "mul") else ()):
        before, after = term.args[:i], term.args[i + 1 :]
        s = 1 if term.op == "add" else _sign(mul(*before, *after), parameters)
        if s and (pair := as_maximum(arg, parameters, way * s)):
            return [rebuild(term, [*before, part, *after]) for part in pair]
    return []


def _sign(factor: Term, parameters: Cell) -> int:
    """A factor that keeps one sign inside the ranges keeps it weakly at their closed ends."""
    if guards(factor) or not factor.variables <= set(parameters.names):
        return 0
    return {POSITIVE: 1, NEGATIVE: -1}.get(enclosed_signs(factor, parameters), 0)
