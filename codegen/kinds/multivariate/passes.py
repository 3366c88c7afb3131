"""From expressions in sums to a form: loops over the row, and the work between them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, count, groupby
from typing import NamedTuple

import sympy as sp

from bregkit.codegen.ir.lower import lower
from bregkit.codegen.ir.primitives import kept
from bregkit.codegen.ir.program import Program
from bregkit.codegen.kinds.multivariate.calculus import Calculus, Sums, Vector
from bregkit.codegen.kinds.multivariate.edges import NO_LIMIT, Edges, raw
from bregkit.codegen.kinds.multivariate.jets import ARGUMENT
from bregkit.codegen.kinds.multivariate.sharing import common_powers, in_powers, shared
from bregkit.codegen.stabilise.rewrites import polished
from bregkit.symbolic.checker.readers.translate import Expr

_STEMS = {"sums": "S", "largest": "top", "scalars": "c"}


class Pass(NamedTuple):
    """`kind` is a method of the runtime's `Row`, or "scalars". Without `targets` it is returned."""

    kind: str
    targets: tuple[str, ...]
    program: Program
    edge: tuple[Program, Program] | None = None  # where entries are at a limit, and the terms there
    moves: Program | None = None  # of the results for each entry


@dataclass(frozen=True)
class RowForm:
    method: str
    passes: tuple[Pass, ...]


class _Work(NamedTuple):
    level: tuple[int, int]  # the loops before it, and the steps since the last of them
    kind: str
    expr: Expr
    edge: tuple[Expr, Expr] | None


@dataclass
class Lowering:
    """`points` are the entries that lie in the domain. A form may put others for some: `moved`."""

    calculus: Calculus
    edges: Edges | None
    arrays: Vector
    points: Vector
    moved: Mapping[Expr, Expr]
    extras: Sequence[Expr] = ()
    work: dict[Expr, _Work] = field(default_factory=dict)

    def _placed(self, expr: Expr) -> Expr:
        given = {raw(x): x if x in self.arrays else self.moved[x] for x in self.points}
        return self._hoisted(expr.xreplace(given | dict(self.moved)))

    def _hoisted(self, expr: Expr) -> Expr:
        """What is the same for all the entries is worked out before the loop."""
        symbols = expr.free_symbols
        if expr.is_Atom or symbols.isdisjoint(self.calculus.definitions):
            return expr
        if isinstance(expr, sp.Expr) and symbols.isdisjoint(self.arrays):
            return self.calculus.named(expr)
        if expr.is_Add or expr.is_Mul:
            fixed, rest = expr.as_independent(*self.arrays, as_Add=expr.is_Add)
            return expr.func(self._hoisted(fixed), *map(self._hoisted, expr.func.make_args(rest)))
        return expr.func(*map(self._hoisted, expr.args))

    def _entry(self, kind: str, expr: Expr, plain: Expr = None) -> _Work:
        edge = None
        if kind == "largest":
            return _Work((1, 0), kind, expr, None)
        if self.edges and self.edges.points:
            finite, infinite = self.edges.term(expr if plain is None else plain, self.points)
            if plain is not None or finite.has(raw):
                edge = self._placed(finite), self._placed(infinite)
        expr = self._placed(expr)
        return _Work((self._level(expr, *edge or ())[0] + 1, 0), kind, expr, edge)

    def _scalar(self, expr: Expr) -> _Work:
        loops, depth = self._level(expr := expr.xreplace(self.moved))
        return _Work((loops, depth + 1), "scalars", expr, None)

    def _level(self, *exprs: Expr) -> tuple[int, int]:
        needed = {s for e in exprs for s in e.free_symbols if s in self.calculus.definitions}
        for symbol in sorted(needed, key=str):
            if symbol not in self.work:
                kind, expr, plain = self.calculus.definitions[symbol]
                work = self._scalar(expr) if kind == "scalars" else self._entry(kind, expr, plain)
                self.work[symbol] = work
        return max((self.work[symbol].level for symbol in needed), default=(0, 0))

    def form(
        self, method: str, values: Sequence[Expr], moves: Sequence[Expr] | None, each: bool
    ) -> RowForm:
        """Without `moves`, the values are conditions."""
        calculus, later = self.calculus, []
        if each:
            last = [self._entry("each", e) for e in values]
            later = [self._placed(e) for e in moves] if moves and any(e != 0 for e in moves) else []
            self._level(*later)
        else:
            outputs = values if moves is None else chain(*zip(values, moves, strict=True))
            last = [*map(self._scalar, outputs)]
        if (
            isinstance(calculus, Sums) and not each and moves and not self.work
        ):  # a loop checks the domain
            self._level(calculus.define("largest", self.arrays[0]))
        order = sorted(self.work, key=lambda s: self.work[s][:2])
        numbers = {kind: count(1) for kind in _STEMS}
        stems = ((s, self.work[s].kind) for s in order)
        labels = {s: calculus.symbol(f"{_STEMS[k]}{next(numbers[k])}") for s, k in stems}
        labels[ARGUMENT] = calculus.symbol("x")
        names = calculus.names | {s: calculus.names[label] for s, label in labels.items()}
        names[NO_LIMIT] = "nan"
        data = [*self.arrays, *order]

        common = common_powers([w.expr for w in last], self.arrays) if each else {}

        def program(exprs: Sequence[Expr]) -> Program:
            return lower(
                [_polished(e, data) for e in exprs],
                data,
                names,
                [*calculus.parameters, *self.extras],
            )

        def one(targets: Sequence[Expr], works: Sequence[_Work]) -> Pass:
            edge = None
            if self.edges and any(work.edge for work in works):
                halves = [work.edge or (work.expr, sp.S.Zero) for work in works]
                limits = [half[k] for k in (0, 1) for half in halves]
                where = self.edges.where(
                    [x for x in self.points if x in self.arrays or x in self.moved]
                )
                edge = program([self._placed(where)]), program(limits)
            main = program([in_powers(work.expr, common) for work in works])
            return Pass(works[0].kind, tuple(names[s] for s in targets), main, edge)

        groups = ([*group] for _, group in groupby(order, lambda s: self.work[s][:2]))
        passes = [one(group, [self.work[s] for s in group]) for group in groups]
        passes.append(one([], last))
        moving = program([in_powers(e, common, True) for e in later]) if later else None
        if each:
            loops = [p.program if p.kind in ("sums", "each") else None for p in passes]
            *loops, moving = shared(loops, moving, {*map(names.get, self.arrays)})
            passes = [
                p._replace(program=new or p.program) for p, new in zip(passes, loops, strict=True)
            ]
        return RowForm(method, (*passes[:-1], passes[-1]._replace(moves=moving)))


def _polished(expr: Expr, data: Vector) -> Expr:
    expr = expr.replace(lambda e: isinstance(e, sp.ITE), lambda e: e.to_nnf())
    if not expr.has(sp.log, sp.exp, sp.cosh, sp.cos, sp.erf, sp.erfc, sp.tanh):
        return expr
    expr = reduce(polished, (x for x in data if expr.has(x)), expr)
    # One call serves eᵘ, e²ᵘ and e³ᵘ.
    return expr.xreplace({e**k: kept(e) ** k for e in expr.atoms(sp.exp) for k in (2, 3)})
