"""Finds the costly term that the loops of one form have in common, so that it is made once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

from bregkit.codegen.ir.primitives import kept
from bregkit.codegen.ir.program import Argument, Program, Result, Step
from bregkit.symbolic.checker.readers.translate import Expr

_CHEAP = ("abs", "neg", "select", "signum", "ratio")


def _is_call(power: Expr) -> bool:
    return bool(power.is_Pow and not (2 * power.exp).is_Integer)


def common_powers(results: Sequence[Expr], entries: Sequence[Expr]) -> dict[Expr, Expr]:
    """{base: exponent} for the powers that the last loop needs."""
    powers = sorted(sp.Tuple(*results).atoms(sp.Pow), key=sp.default_sort_key)
    return {p.base: p.exp for p in powers if _is_call(p) and p.base.has(*entries)}


def in_powers(expr: Expr, common: Mapping[Expr, Expr], dividing: bool = False) -> Expr:
    """xᵉ⁺ᵏ is xᵉ·xᵏ, and x²ᵉ⁺ᵏ likewise. A negative k would be 0/0 at zero, so it needs leave."""

    def through(power: Expr) -> Expr:
        e = common[power.base]
        for times in (1, 2) if power.exp != e else ():
            if (k := sp.cancel(power.exp - times * e)).is_Integer and (dividing or k >= 0):
                return kept(power.base**e) ** times * power.base**k
        return power

    return expr.replace(lambda p: _is_call(p) and p.base in common, through)


def _trees(program: Program | None) -> list[Any]:
    """Each step with all that it depends on, so that equal ones in two programs are recognised."""
    trees: list[Any] = []
    for op, args in program.steps if program else ():
        trees.append((op, *(trees[a.position] if isinstance(a, Result) else a for a in args)))
    return trees


def _is_costly(tree: Any) -> bool:
    return bool(tree[0].isidentifier() and tree[0] not in _CHEAP)


def _calls(tree: Any, entries: set[Any]) -> int:
    """How many costly calls it makes for each entry; -1 if it has no entry in it."""
    if not isinstance(tree, tuple):
        return 0 if tree in entries else -1
    counts = [count for a in tree[1:] if (count := _calls(a, entries)) >= 0]
    return sum(counts) + _is_costly(tree) if counts else -1


def _marked(program: Program, position: int) -> Program:
    """With the step at this position passed through `once`."""

    def later(a: Argument) -> Argument:
        return Result(a.position + 1) if isinstance(a, Result) and a.position >= position else a

    steps = [Step(op, tuple(map(later, args))) for op, args in program.steps]
    steps.insert(position + 1, Step("once", (Result(position),)))
    return Program(program.inputs, tuple(steps), tuple(map(later, program.outputs)))


def shared(
    loops: Sequence[Program | None], moves: Program | None, entries: set[Any]
) -> list[Program | None]:
    """The loops and then the moves, with the term that saves the most calls marked."""
    programs = [*loops, moves]
    trees = [*map(_trees, programs)]
    terms = [tree for own in trees[:-1] for tree in own if _is_costly(tree)]
    best = max(terms, key=lambda t: (terms.count(t) - 1) * _calls(t, entries), default=None)
    if terms.count(best) < 2 or _calls(best, entries) < 1:
        return programs
    pairs = zip(programs, trees, strict=True)
    return [_marked(p, own.index(best)) if p and best in own else p for p, own in pairs]
