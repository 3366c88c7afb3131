"""Programs as Python source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import chain, count

from bregkit.codegen.ir.program import Argument, Program, Result

_PRECEDENCE = {"|": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "neg": 5, "**": 6}
_COMPARISON, _ATOM = 0, 9
_NOUNS = {
    "+": "total", "-": "gap", "*": "product", "/": "ratio", "**": "power", "neg": "minus",
    "sqrt": "root", "pow": "power", "solve": "x", "stationary": "x",
}  # fmt: skip
_LONG = 48  # a longer part of an expression gets a line of its own


def _number(value: Fraction | float, alone: bool) -> tuple[str, int]:
    """Python must do no arithmetic of its own: two literals never meet."""
    if isinstance(value, float):
        return str(value), _PRECEDENCE["neg"] if value < 0 else _ATOM
    n, d = value.as_integer_ratio()
    if alone or d & (d - 1) or d > 1024 or abs(n) >= 2**53:
        return f"rt.ratio({n}, {d})", _ATOM
    return str(n) if d == 1 else str(n / d), _ATOM if n >= 0 else _PRECEDENCE["neg"]


def source(
    program: Program, inner: Callable[[Program], str], inline: bool = False
) -> tuple[list[str], str]:
    """(assignments, result). `inner` names the function for an inner program."""
    uses = Counter(a for step in program.steps for a in step.args if isinstance(a, Result))
    uses.update(a for a in program.outputs if isinstance(a, Result))
    taken, lines = {*program.inputs, "rt", "inf", "nan", "abs"}, []
    texts: list[tuple[str, int]] = []
    sources: list[tuple[str, ...]] = []  # the inputs on which each step depends

    def text(a: Argument, alone: bool = False) -> tuple[str, int]:
        if isinstance(a, Program):
            call = f"lambda {a.inputs[0]}: {inner(a)}({', '.join(a.inputs)})"
            return call if a.inputs[1:] else inner(a), _ATOM
        if isinstance(a, Result):
            return texts[a.position]
        return (a, _ATOM) if isinstance(a, str) else _number(a, alone)

    def within(a: Argument, least: int, alone: bool = False) -> str:
        written, precedence = text(a, alone)
        return written if precedence >= least else f"({written})"

    for k, (op, args) in enumerate(program.steps):
        literal = all(isinstance(a, Fraction | float) for a in args)
        level = _PRECEDENCE.get(op, _ATOM if op.isidentifier() else _COMPARISON)
        if op == "neg":
            written = "-" + within(args[0], level + 1)
        elif level == _ATOM:
            written = f"{'' if op == 'abs' else 'rt.'}{op}({', '.join(text(a)[0] for a in args)})"
        else:
            tight = max(level, 3) + (op == "**") if level != 1 else 2
            left = within(args[0], level if op in "&|" else tight, literal)
            right = within(args[1], level + 1 if level else 3)
            written = f"{left}**{right}" if op == "**" else f"{left} {op} {right}"
        used = {
            name for a in args for name in (sources[a.position] if isinstance(a, Result) else [a])
        }
        sources.append(tuple(name for name in program.inputs if name in used))
        long = len(written) > _LONG and Result(k) not in program.outputs
        if not inline and level >= 3 and (long or uses[Result(k)] > 1):
            stem = "_".join([_NOUNS.get(op, op), *sources[k][:2]])
            numbered = chain([stem], (f"{stem}{n}" for n in count(2)))
            name = next(name for name in numbered if name not in taken)
            taken.add(name)
            lines.append(f"{name} = {written}")
            written, level = name, _ATOM
        texts.append((written, level))
    return lines, ", ".join(text(a)[0] for a in program.outputs)
