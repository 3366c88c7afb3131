# Written by bregkit; do not edit. Digest of the lines below: 0e6888bda15e4ab36c3c
# mypy: ignore-errors
"""A record of operations on whole arrays, and the Python source that repeats them.

What depends on constants alone is worked out at once, so the branches for other values of a
parameter are never recorded. A row is the last axis, and a number for a row keeps that axis.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_INFIX: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_FOLDED: dict[str, Callable[..., Any]] = {
    **_INFIX,
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "expm1", "log", "log1p", "pow")},
    "negative": np.negative,
    "logical_not": np.logical_not,
    "round": np.rint,
    "astype": lambda x: x,
    "exponent": lambda x: np.rint(np.log2(x)),
    "power_of_two": np.exp2,
    "any": bool,
    "max": lambda x: x,
}
_REDUCTIONS = "sum", "max", "any", "sum_like", "entry"
# These need the shape of the work, and those that of the call, which differs if it has matrices.
_OF_WORK = "sum", "max", "length", "positions"
_OF_CALL = "sum_like", "sum_rows_like", "outer_like", "as_rows", "as_entries"


@dataclass(eq=False)
class Node:
    """`each` if it may vary along a row. `loops` are those whose variables it depends on."""

    op: str
    args: tuple[Node, ...]
    dtype: str
    value: Any = None  # of a constant
    each: bool = False
    loops: frozenset[int] = frozenset()
    tag: Any = None  # the number of a loop or of a result, or the kind of an input


@dataclass
class Tape:
    nodes: list[Node] = field(default_factory=list)
    known: dict[Any, Node] = field(default_factory=dict)
    cells: list[Any] = field(default_factory=list)  # a loop carries those that its body changes
    loops: list[list[Node]] = field(default_factory=list)  # the variables of each
    has_matrices: bool = False  # whether the work is on matrices, which the inputs hold as rows

    def add(self, node: Node) -> Node:
        self.nodes.append(node)
        return node

    def constant(self, value: Any, dtype: str) -> Node:
        with np.errstate(all="ignore"):
            value = np.dtype(dtype).type(value)
        if (key := (dtype, value.tobytes())) not in self.known:
            self.known[key] = self.add(Node("constant", (), dtype, value))
        return self.known[key]

    def apply(self, op: str, *args: Node, dtype: str = "") -> Node:
        dtype = dtype or ("bool" if op in ("<", "<=", "==") else args[-1].dtype)
        if op in _FOLDED and all(x.op == "constant" for x in args):
            with np.errstate(all="ignore"):
                return self.constant(_FOLDED[op](*(x.value for x in args)), dtype)
        if same := _unchanged(op, *args):
            return same
        if (key := (op, args, dtype)) not in self.known:
            each = op not in _REDUCTIONS and any(x.each for x in args)
            each = each or op == "transposed"
            loops = frozenset().union(*(x.loops for x in args))
            self.known[key] = self.add(Node(op, args, dtype, None, each, loops))
        return self.known[key]

    def source(self, inputs: Sequence[Node], outputs: Sequence[Node]) -> str:
        """Of `program(xp, *inputs)`, where xp has the operations. `whole` is an array with the
        shape of them all. What a loop does not change is taken out of it."""
        needed = {*outputs}
        for node in reversed(self.nodes):
            needed.update(node.args if node in needed else ())
        names = {node: f"x{k}" for k, node in enumerate(self.nodes)}
        lines = defaultdict[int, list[str]](list)
        for node in filter(needed.__contains__, self.nodes):
            own = lines[max(node.loops, default=-1)]
            if node.op == "loop":
                own += _loop(node, self.loops[node.tag], lines.pop(node.tag), names)
            elif node.op not in ("input", "variable"):
                own.append(f"{names[node]} = {_expression(node, names)}")
        first, last = (", ".join(map(names.__getitem__, some)) for some in (inputs, outputs))
        # Of a matrix parameter, only the batch counts.
        shaped = ", ".join(names[x] + "[..., :1]" * (x.tag == "matrix") for x in inputs)
        work = "xp.whole_of_matrices(whole)" if self.has_matrices else "whole"
        start = f"whole = xp.whole({shaped})", f"work = {work}"
        body = (f"    {line}" for line in (*start, *lines[-1], f"return {last},"))
        return "\n".join([f"def program(xp, {first}):", *body, ""])


def _unchanged(op: str, *args: Node) -> Node | None:
    """The operand that is the result anyway."""
    if op == "where":
        mask, yes, otherwise = args
        return yes if yes is otherwise or mask.value else None if mask.value is None else otherwise
    for x, other in (args, args[::-1]) if op in ("&", "|", "*") else ():
        if other.value is not None and (op != "*" or other.value == 1):
            return x if bool(other.value) == (op != "|") else other
    return args[0] if op in ("&", "|") and args[0] is args[1] else None


def _expression(node: Node, names: dict[Node, str]) -> str:
    op, args = node.op, [names[x] for x in node.args]
    if op == "constant":
        return f'xp.constant({node.value.item()!r}, "{node.dtype}")'
    if op == "same":
        return args[0]
    if op == "result":
        return f"{args[0]}[{node.tag}]"
    if op == "entry":
        return f"xp.entry({args[0]}, {int(node.args[1].value)}, whole)"
    if op in _INFIX:
        return f" {op} ".join(args)
    if op in _OF_WORK + _OF_CALL:
        args.append("work" if op in _OF_WORK else "whole")
    if op in ("astype", "length", "positions", "as_rows", "as_entries"):
        args.append(f'"{node.dtype}"')
    return f"xp.{op}({', '.join(args)})"


def _loop(node: Node, variables: list[Node], body: list[str], names: dict[Node, str]) -> list[str]:
    """Its arguments are the variables' first values, and then their next. The first is a mask."""
    own, starts, ends = (
        ", ".join(map(names.__getitem__, some))
        for some in (variables, node.args[: len(variables)], node.args[len(variables) :])
    )
    name, like = names[node], "work" if node.each else "work[..., :1]"
    return [
        f"def step_{name}({own}):",
        *(f"    {line}" for line in (*body, f"return {ends}")),
        f"{name} = xp.repeat(step_{name}, {like}, {starts})",
    ]
