"""The one reader of what a user typed. Every declaration and claim passes it first.

It visits every argument of every node, and refuses what the grammar lacks. Afterwards a name has
one meaning, so the later stages may tell symbols apart by name alone.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import sympy as sp

from bregkit.symbolic.checker.arithmetic.intervals import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
)
from bregkit.symbolic.checker.readers import grammar, validate
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.grammar import Grammar
from bregkit.symbolic.checker.readers.matrix_language import Eigenvalues, MatrixFunction
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError

# How a name is used. An index is bound by a sum; a subscript is free.
Role = Literal["number", "size", "index", "subscript", "array", "matrix"]
Bound = dict[object, tuple[Expr, ...]]  # each index in scope with its limits, by `_identity`
_SIGNS = {
    POSITIVE: "positive",
    NEGATIVE: "negative",
    NONNEGATIVE: "nonnegative",
    NONPOSITIVE: "nonpositive",
}
_SCALAR_ROLES = {"number", "size", "index", "subscript"}


def _label(node: Expr) -> Expr:
    return node.label if isinstance(node, sp.Idx | sp.IndexedBase) else node


def _identity(node: Expr) -> object:
    return label if isinstance(label := _label(node), sp.Dummy) else label.name


class Reader:
    """Reads the parts of one statement, and remembers how they use each name."""

    def __init__(self, language: Grammar) -> None:
        self.grammar, self.what = language, ""
        self.roles: dict[str, set[Role]] = defaultdict(set)
        self.nodes: dict[str, list[Expr]] = defaultdict(list)  # which carry its assumptions
        self.ranks: dict[str, int] = {}
        self.free: dict[str, Expr] = {}  # the first free symbol of each name
        self.index_ranges: dict[str, tuple[Expr, Expr]] = {}  # of each free `Idx` that has one
        self.limits: tuple[Expr, Expr] | None = None  # that all sums share, where they must

    def named(self, role: Role) -> set[str]:
        return {name for name, roles in self.roles.items() if role in roles}

    def expression(self, given: object, what: str) -> None:
        self.what = what
        expr = validate.sympy_expression(given, what, matrices=self.grammar is grammar.MATRIX)
        self._value(expr, {}, "number")

    def relation(self, relation: Expr, what: str) -> None:
        validate.check_size(relation, what)
        self.what = what
        self._condition(relation, {})

    def ranges(self, *given: object) -> None:
        """The keys and ends of `domain` or `params`. Each kind says which shapes it takes."""
        for key, extent in (pair for m in given if isinstance(m, Mapping) for pair in m.items()):
            self.what = f"the range of {key}"
            if isinstance(key, sp.Idx):
                self._symbol(key, {}, "subscript")
            elif isinstance(key, sp.MatrixSymbol):
                self._matrix(key, {})
            elif isinstance(key, sp.Symbol | sp.IndexedBase):
                # As a key, an array and the symbol of its name stand for each other.
                self._note(key, None)
            extent = extent.interval if isinstance(extent, Eigenvalues) else extent
            ends = extent.args[:2] if isinstance(extent, sp.Interval) else ()
            for end in extent if isinstance(extent, tuple) else ends:
                if end not in (sp.oo, -sp.oo):
                    self.expression(end, self.what)

    def declared(self, given: Mapping[Expr, Any], params: Mapping[Expr, Any]) -> None:
        """Hold what SymPy was told to assume to the checked ranges, of which some are `params`."""
        # At an end a variable takes its limit, so there it may break an assumption.
        inside = {s: sp.Interval.open(r.start, r.end) for s, r in given.items()}
        ranges = {**inside, **params}
        for name, nodes in self.nodes.items():
            if (symbol := sp.Symbol(name)) in ranges:
                word = _SIGNS.get(signs(symbol, ranges), "real")
                why = f"its range is {given[symbol]}"
                _require_implied(nodes, sp.Symbol(name, **{word: True}), why)
            elif self.grammar.sums_over:
                count = sp.Symbol(name, integer=True, positive=True)
                _require_implied(nodes, count, f"it counts the {self.grammar.sums_over}")

    def apart(self, params: Iterable[Expr]) -> None:
        """A parameter is one number, whatever the dimension."""
        for name in sorted(symbol.name for symbol in params):
            if others := sorted(self.roles.get(name, set()) - {"number"}):
                raise DeclarationError(
                    f"{name} has two meanings, as a parameter and as the {others[0]} of that name: "
                    "rename one. A parameter must be one number"
                )

    # The grammar

    def _value(self, node: Expr, bound: Bound, role: Role) -> None:
        kind, args = type(node), node.args
        if isinstance(node, sp.Rational | sp.Float):
            return
        if kind is sp.IndexedBase:
            raise DeclarationError(f"{self.what} uses the array {node} without an index")
        if node in (sp.oo, -sp.oo):
            raise DeclarationError(f"{self.what} has an infinite part, {node}: it must be finite")
        if kind not in self.grammar.nodes:
            raise validate.unsupported(node, self.what)
        if len(args) not in self.grammar.nodes[kind] or (
            kind is sp.LambertW and args[1:] not in ((), (0,), (-1,))
        ):
            raise DeclarationError(
                f"{self.what} uses {kind.__name__} with the argument {args[-1]}, which is not "
                "supported: leave it out"
            )
        if kind in (sp.Symbol, sp.Dummy, sp.Idx):
            self._symbol(node, bound, role)
        elif kind is sp.Indexed:
            self._entry(node, bound)
        elif kind is sp.MatrixSymbol:
            self._matrix(node, bound)
        elif kind in (sp.Sum, sp.Product):
            self._sum(node, bound)
        elif kind is sp.Piecewise:
            for branch, condition in args:
                self._condition(condition, bound)
                if branch is not sp.nan:
                    self._value(branch, bound, role)
        elif kind is MatrixFunction:
            function, matrix = args
            for x in function.variables:
                _require_implied([x], sp.Symbol(x.name, real=True), "it stands for any eigenvalue")
            self._value(function.expr, {_identity(x): (x,) for x in function.variables}, role)
            self._value(matrix, bound, role)
        else:
            for part in _operands(node):
                self._value(part, bound, "subscript" if kind is sp.KroneckerDelta else role)

    def _condition(self, node: Expr, bound: Bound) -> None:
        if type(node) in grammar.RELATIONS:
            for side in node.args:
                self._value(side, bound, "number")
        elif type(node) in grammar.CONNECTIVES:
            for part in node.args:
                self._condition(part, bound)
        elif node is not sp.true and node is not sp.false:
            raise DeclarationError(
                f"{self.what} has the condition {node}, which is not supported: use relations "
                "such as x < 1, joined by And, Or and Not"
            )

    def _sum(self, total: Expr, bound: Bound) -> None:
        for limit in reversed(total.limits):  # SymPy lists the outermost last
            index, *ends = limit
            if len(ends) != 2 or type(index) not in (sp.Symbol, sp.Dummy, sp.Idx):
                raise DeclarationError(f"{total} must have limits of the form (i, first, last)")
            first, last = ends
            if first.is_infinite or last.is_infinite:
                raise DeclarationError(f"{total} is an infinite sum: give it finite limits")
            self._whole_vector(total, first, last)
            if _identity(index) in map(_identity, sp.Tuple(*ends).atoms(sp.Symbol)):
                raise DeclarationError(f"{index} has two meanings in {total}: rename one")
            for end in ends:
                self._value(end, bound, "size")
            _require_fit(index, first, last)
            self._note(index, "index")
            bound = bound | {_identity(index): tuple(limit)}
        self._value(total.function, bound, "number")

    def _whole_vector(self, source: Expr, first: Expr, last: Expr) -> None:
        if not self.grammar.sums_over:
            return
        size = last - first + 1
        limits = first, sp.Symbol(size.name) if size.is_Symbol else None
        self.limits = self.limits or limits
        if first not in (0, 1) or not size.is_Symbol or limits != self.limits:
            raise DeclarationError(
                f"{source} must run over all {self.grammar.sums_over}, as every Sum must: all over "
                "(i, 0, n - 1) or all over (i, 1, n), with one symbol n. For a fixed dimension, "
                "name the variables"
            )

    def _entry(self, entry: Expr, bound: Bound) -> None:
        array, indices = entry.base, entry.indices
        if type(array) is not sp.IndexedBase or array.strides is not None or array.offset != 0:
            raise DeclarationError(f"{entry} must be an entry of a plain IndexedBase")
        self._note(array, "array")
        if self.ranks.setdefault(array.name, len(indices)) != len(indices):
            raise DeclarationError(f"the array {array} has differing numbers of indices")
        for at in indices:
            self._value(at, bound, "subscript")
        for at, length in zip(indices, array.shape or (), strict=False):
            limit = bound.get(_identity(at)) if at.is_symbol else None
            fits = limit[2] - limit[1] + 1 == length if limit else at.is_number
            if self.grammar is grammar.CLAIM:  # it may sum a part, and it sees to its free indices
                fits = fits or not limit or _is_inside(limit[1], limit[2], length)
            if not fits and (limit or length.is_number):
                raise DeclarationError(
                    f"{array} has the shape {array.shape}, which is not the range of {at} in "
                    f"{entry}: leave the shape out"
                )

    def _matrix(self, matrix: Expr, bound: Bound) -> None:
        self._note(sp.Symbol(matrix.name), "matrix")
        for length in matrix.shape:
            self._value(length, bound, "size")

    # The names

    def _symbol(self, node: Expr, bound: Bound, role: Role) -> None:
        if limit := bound.get(_identity(node)):
            if node == limit[0]:
                return
            # To SymPy it is free. A claim goes by names, so that it can sum a derived formula.
            if self.grammar is not grammar.CLAIM:
                raise DeclarationError(
                    f"two symbols are named {node}, the index of a sum and another inside it: "
                    "use the same symbol, or rename one"
                )
            _require_fit(node, *limit[1:])
            return
        self._note(node, role)
        if isinstance(node, sp.Idx) and node.args[1:]:
            ends = node.lower, node.upper
            if self.index_ranges.setdefault(node.name, ends) != ends:
                raise DeclarationError(f"the index {node} has two ranges: keep one")
            self._whole_vector(node, *ends)
            for end in ends:
                self._value(end, {}, "size")

    def _note(self, node: Expr, role: Role | None) -> None:
        if type(label := _label(node)) not in (sp.Symbol, sp.Dummy) or not label.is_commutative:
            raise DeclarationError(f"{node} must be a plain SymPy symbol, or be labelled by one")
        name = label.name
        # An array has assumptions of its own, beside those of its label.
        self.nodes[name] += [label, node] if isinstance(node, sp.IndexedBase) else [label]
        if role != "index" and _identity(self.free.setdefault(name, label)) != _identity(label):
            raise DeclarationError(f"two symbols are named {name}: rename one")
        roles = self.roles[name]
        roles.update([role] if role else [])
        if "matrix" in roles and len(roles) > 1:
            raise DeclarationError(f"two symbols are named {name}: rename one")
        if "array" in roles and roles & _SCALAR_ROLES:
            raise DeclarationError(
                f"{self.what} has {name} as both a number and an array, that is with differing "
                "numbers of indices: index it, or rename one"
            )
        if self.grammar.sums_over and "size" in roles and roles & {"index", "subscript"}:
            raise DeclarationError(
                f"{name} has two meanings, as an index and as the number of "
                f"{self.grammar.sums_over}: rename one"
            )


def _operands(node: Expr) -> list[Expr]:
    """Its arguments, out of the tuples in which SymPy keeps some."""
    args = [part for arg in node.args for part in (arg if isinstance(arg, sp.Tuple) else [arg])]
    if type(node) is sp.log and type(args[0]) is sp.gamma:  # Γ is read only inside a logarithm
        return [*args[0].args]
    return args


def _is_inside(first: Expr, last: Expr, length: Expr) -> bool:
    """Whether these indices are a part of an axis of that length, whatever the sizes."""
    return all(margin.is_Integer and margin >= 0 for margin in (first, length - 1 - last))


def _require_fit(index: Expr, first: Expr, last: Expr) -> None:
    """What an index says of itself must hold over its sum's range."""
    if isinstance(index, sp.Idx) and index.args[1:] not in ((), ((first, last),)):
        raise DeclarationError(
            f"{index} has a range of its own, but its Sum runs from {first} to {last}: use a symbol"
        )
    # A sum from 0 over a positive index is common, and SymPy sums it from 0 all the same.
    sign = {} if first.could_extract_minus_sign() else {"positive": True}
    whole = sp.Symbol(index.name, integer=True, **sign)
    _require_implied([_label(index)], whole, f"it runs from {first} to {last}")


def _require_implied(nodes: list[Expr], known: Expr, why: str) -> None:
    """SymPy has already simplified by an assumption, so the formula is not its own outside it."""
    for node in nodes:
        lost = {k: v for k, v in node.assumptions0.items() if known.assumptions0.get(k) is not v}
        if not lost:
            continue
        ruled_out = (word for word in ("negative", "positive", "zero") if lost.get(word) is False)
        written = [word for word in lost if word in getattr(node, "_assumptions_orig", ())]
        word = min(written or lost)
        told = next((f"not to be {sign}" for sign in ruled_out), f"to have {word}={lost[word]}")
        raise DeclarationError(
            f"{known} is assumed {told}, but {why}. "
            "SymPy may have simplified the formula by that: use a plain symbol"
        )


def read(language: Grammar, given: object, what: str, *ranges: object) -> Reader:
    """A formula, and the mappings that give its symbols their ranges."""
    reader = Reader(language)
    reader.expression(given, what)
    reader.ranges(*ranges)
    return reader
