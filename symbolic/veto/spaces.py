"""A typed declaration in one small dimension, as a function of a list of numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any

import sympy as sp

from bregkit.symbolic.veto.arithmetic import ZERO, NoValue, Number, has_sign
from bregkit.symbolic.veto.evaluator import Evaluator, Expr, Key, Point, name_of
from bregkit.symbolic.veto.matrices import MAX_ORDER
from bregkit.symbolic.veto.sampling import Range, settings
from bregkit.symbolic.veto.typed import Typed

Vector = Sequence[Number]


class Disagreement(Exception):
    """The typed input goes against a verdict. The message says where."""


@dataclass(frozen=True)
class Space:
    typed: Typed
    evaluator: Evaluator
    variables: dict[Key, Any]  # the interval of each coordinate
    parameters: dict[Key, Any]
    sizes: Point
    belief: str = ""  # the name of a rule's variable
    truth: str = ""  # and, for a cross-entropy, of the other

    @property
    def is_rule(self) -> bool:
        return self.typed.role in ("score", "cross-entropy")

    @cached_property
    def squares(self) -> list[str]:
        """The names of the square matrices."""
        symbols = (
            s for s in (*self.typed.domain, *self.typed.params) if isinstance(s, sp.MatrixSymbol)
        )
        return [s.name for s in symbols if s.shape[0] == s.shape[1]]

    def point(self, x: Vector, setting: Point) -> Point:
        return self.sizes | setting | dict(zip(self.variables, x, strict=True))

    def value(self, x: Vector, setting: Point) -> Number:
        """F or k. The potential of a rule has a typed meaning on the simplex alone."""
        if self.is_rule:
            return self.reward(x, x, setting)
        return self.evaluator.value(self.typed.formula, self.point(x, setting))

    def reward(self, truth: Vector, belief: Vector, setting: Point) -> Number:
        """What a rule pays for the belief, on average under the truth."""
        formula, point = self.typed.formula, self.point(belief, setting)
        outcomes = [key[1] for key in self.variables if isinstance(key, tuple)]
        is_loss = self.typed.role == "cross-entropy"
        if is_loss:
            point |= {(self.truth, i): p for i, p in zip(outcomes, truth, strict=True)}
            if formula.has(sp.Sum):
                return -self.evaluator.value(formula, point)
        total: Number = ZERO
        for (i,), p, q in zip(outcomes, truth, belief, strict=True):
            indices: Point = dict.fromkeys(_indices(formula), Fraction(i))
            at = indices | point | {self.truth: p, self.belief: q}
            if is_loss:
                total -= self.evaluator.value(formula, at)
            elif p != 0:
                total += p * self.evaluator.value(formula, at)
        return total

    def ranges(self, x: Vector, setting: Point) -> list[Range]:
        """Of each coordinate. An end may depend on the parameters and on other coordinates."""
        point = self.point(x, setting)
        return [Range.of(interval, self.evaluator, point) for interval in self.variables.values()]

    def is_interior(self, x: Vector, setting: Point) -> bool:
        return all(r.interior.holds(v) for r, v in zip(self.ranges(x, setting), x, strict=True))


def _indices(formula: Expr) -> set[str]:
    places = [i for entry in formula.atoms(sp.Indexed) for i in entry.indices]
    places += [i for delta in formula.atoms(sp.KroneckerDelta) for i in delta.args[:2]]
    return {name_of(i) for i in places if isinstance(i, sp.Symbol | sp.Idx)}


def _interval(given: Any) -> Any:
    """The range of a number, of an entry or of an eigenvalue."""
    return getattr(given, "interval", given)


def space(typed: Typed, dimension: int, evaluator: Evaluator) -> Space:
    """With this many entries, outcomes or eigenvalues, if the declaration leaves that open."""
    formula = typed.formula
    parameters: dict[Any, Any] = {name_of(s): _interval(r) for s, r in typed.params.items()}
    domain: dict[Any, Any] = {name_of(s): _interval(r) for s, r in typed.domain.items()}
    arrays = {name_of(entry.base) for entry in formula.atoms(sp.Indexed)}
    arrays |= {s.name for s in (*typed.domain, *typed.params) if isinstance(s, sp.MatrixSymbol)}
    is_rule = typed.role in ("score", "cross-entropy")
    if not arrays and not is_rule:
        return Space(typed, evaluator, domain, parameters, {})
    sizes, entries = _entries(typed, dimension, evaluator)
    free = dict(parameters)
    for name in sorted(arrays & set(parameters)):
        free |= {(name, (i,)): parameters[name] for i in entries}
    if not is_rule:
        variables: dict[Key, Any] = {(s, (i,)): r for s, r in domain.items() for i in entries}
        return Space(typed, evaluator, variables, free, sizes)

    def rule(belief: str, truth: str = "") -> Space:
        extent = next(iter(domain.values()), sp.Interval(0, 1))
        variables: dict[Key, Any] = {(belief, (i,)): extent for i in entries}
        return Space(typed, evaluator, variables, free, sizes, belief, truth)

    used = arrays or {*map(name_of, formula.atoms(sp.Symbol))} - {*sizes} - _indices(formula)
    names = sorted({*domain, *used} - set(parameters)) or ["q"]
    if len(names) != (1 if typed.role == "score" else 2):
        raise NoValue
    return rule(*names) if len(names) == 1 else _linear_in_truth(rule(*names), rule(*names[::-1]))


def _linear_in_truth(*readings: Space) -> Space:
    """The truth is the variable in which a cross-entropy is linear, so the other must bend."""
    size, first = len(readings[0].variables), readings[0]
    p, middle, r, q = ([Fraction(k + i, 11 * size) for i in range(size)] for k in (1, 2, 3, 5))

    def bends(reading: Space) -> bool:
        tried = settings(first.parameters, first.typed.formula, first.evaluator, Random(0))
        for setting in islice(tried, 4):
            with suppress(ArithmeticError):
                a, b, c = (reading.reward(truth, q, setting) for truth in (p, middle, r))
                if has_sign(a - 2 * b + c, -1, 1):
                    return True
        return False

    linear = [reading for reading in readings if not bends(reading)]
    if len(linear) != 1:
        raise NoValue
    return linear[0]


def _entries(typed: Typed, dimension: int, evaluator: Evaluator) -> tuple[Point, range]:
    """Values of the symbols for the size, and the indices of the entries that they give."""
    matrices = [s for s in typed.domain if isinstance(s, sp.MatrixSymbol)]
    limits = [(sp.S.Zero, matrix.shape[0] - 1) for matrix in matrices]
    for total in () if matrices else typed.formula.atoms(sp.Sum, sp.Product):
        used = _indices(total.function)
        limits += [(first, last) for i, first, last in total.limits if name_of(i) in used]
    if not limits:
        return {}, range(dimension)
    symbols = {s for ends in limits for end in ends for s in end.free_symbols}
    for size in range(max(0, dimension - 4), dimension + 5):
        if any(s.is_even is (size % 2 == 1) for s in symbols):
            continue
        sizes: Point = dict.fromkeys(sorted(map(name_of, symbols)), Fraction(size))
        with suppress(ArithmeticError):
            spans = {evaluator.span(*ends, sizes) for ends in limits}
            if any(len(span) == dimension for span in spans):
                if len(spans) > 1:
                    raise Disagreement("its sums do not all run over the same entries")
                return sizes, spans.pop()
    raise NoValue


def spaces(typed: Typed, evaluator: Evaluator) -> Iterator[Space]:
    """In the two least dimensions from 2 on that it allows, or in the only one that it has."""
    seen: list[int] = []
    for dimension in range(2, MAX_ORDER + 1):
        with suppress(ArithmeticError):
            found = space(typed, dimension, evaluator)
            if len(found.variables) not in seen:
                seen.append(len(found.variables))
                # Each has a budget of its own, so that the first cannot use up the second's.
                yield replace(found, evaluator=Evaluator(evaluator.work))
        if len(seen) == 2:
            return
