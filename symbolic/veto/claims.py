"""Whether a typed claim goes against its verdict, at sample points or at its witness.

The rules for sizes and free indices are those of docs/laws.md. Where they leave a doubt, a sample
is drawn only from what every reading covers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any

import sympy as sp

from bregkit.symbolic.veto.arithmetic import ONE, ZERO, NotReal, NoValue, Number, has_sign
from bregkit.symbolic.veto.evaluator import (
    Evaluator,
    Expr,
    Key,
    OutOfWork,
    Point,
    key_of,
    shown,
)
from bregkit.symbolic.veto.readings import misreading
from bregkit.symbolic.veto.sampling import Range, linear_root

WORK, SAMPLES, READINGS = 20_000, 150, 40
_LENGTH = sp.Symbol("n′")  # of the arrays, in a claim that has no sum
_SIGNS = {"negative": -1, "zero": 0, "positive": 1}


def _relations(given: Any) -> list[Expr]:
    if isinstance(given, list | tuple | sp.And):
        parts = given.args if isinstance(given, sp.And) else given
        return [relation for part in parts for relation in _relations(part)]
    return [sp.sympify(given)]


def _free(expr: Expr, bound: frozenset[Key] = frozenset()) -> Iterator[tuple[Expr, bool]]:
    """Each symbol that no sum binds, and whether it is part of an index there."""
    if isinstance(expr, sp.Symbol | sp.Idx):
        if key_of(expr) not in bound:
            yield expr, isinstance(expr, sp.Idx)
    elif isinstance(expr, sp.Indexed | sp.KroneckerDelta):
        for index in expr.indices if isinstance(expr, sp.Indexed) else expr.args:
            yield from ((symbol, True) for symbol, _ in _free(index, bound))
    elif isinstance(expr, sp.Sum | sp.Product):
        for index, *ends in reversed(expr.limits):
            yield from _free(sp.Tuple(*ends), bound)
            bound |= {key_of(index)}
        yield from _free(expr.function, bound)
    else:
        for arg in expr.args:
            yield from _free(arg, bound)


def _keys(*exprs: Expr) -> list[Key]:
    return list(dict.fromkeys(key_of(symbol) for expr in exprs for symbol, _ in _free(expr)))


def _owner(key: Key) -> Key:
    """The array of an entry, or the symbol itself."""
    return key[0] if isinstance(key, tuple) else key


class _Reads(dict[Key, Number]):
    """A point that asks for each value when it is read, so that arrays need no shape."""

    def __init__(self, values: Point, entry: Callable[[Key], Number]) -> None:
        super().__init__(values)
        self.entry = entry

    def __missing__(self, key: Key) -> Number:
        return self.entry(key)

    def __or__(self, other: Any) -> Any:
        return _Reads({**self, **other}, self.entry)


class ClaimVeto:
    """Each answer is an objection in words, or None."""

    def __init__(
        self, claim: Any, domain: Any, given: Any, read: Any = None, seed: int = 0, work: int = WORK
    ) -> None:
        self.read = read  # the checker's claim
        self.claims, self.given = _relations(claim), _relations(given)
        self.rng, self.evaluator, self.work = Random(seed), Evaluator(work, key_of), work
        everything = sp.Tuple(*self.claims, *self.given, *(domain or ()), sympify=False)
        nodes = list(sp.preorder_traversal(everything))
        self.arrays = {key_of(node) for node in nodes if isinstance(node, sp.IndexedBase)}
        self.shapes = {
            key_of(a): a.shape for a in nodes if isinstance(a, sp.IndexedBase) and a.shape
        }
        # Those whose assumptions count: not the index of a sum.
        self.symbols = [node for node in nodes if isinstance(node, sp.IndexedBase)]
        self.symbols += [getattr(symbol, "label", symbol) for symbol, _ in _free(everything)]
        self.sums = [node for node in nodes if isinstance(node, sp.Sum | sp.Product)]
        self.intervals: dict[Key, Any] = {}
        self.declared: dict[Key, Any] = {}  # the first and the last value of an index
        for node in nodes:
            if isinstance(node, sp.Idx) and node.lower is not None:
                self.declared[key_of(node)] = node.lower, node.upper
        for symbol, extent in (domain or {}).items():
            key = key_of(symbol)
            if not isinstance(extent, tuple):
                self.intervals[key] = extent
            elif isinstance(symbol, sp.IndexedBase):
                self.intervals[key] = sp.Interval(*extent)
            else:
                self.declared[key] = sp.sympify(extent)
        self._classify()

    def _classify(self) -> None:
        """Sort the free symbols into sizes, indices and real numbers."""
        relations = [*self.claims, *self.given]
        ends = [end for r in self.intervals.values() for end in (r.start, r.end)]
        declared = [end for pair in self.declared.values() for end in pair]
        free = _keys(*relations, *ends, *declared)
        limits = [end for total in self.sums for limit in total.limits for end in limit[1:]]
        limits += [length for shape in self.shapes.values() for length in shape]
        self.sizes = [k for k in _keys(*limits, *declared) if k in free and k not in self.declared]
        used = {key_of(s) for r in relations for s, is_index in _free(r) if is_index}
        self.indices = [k for k in free if k in {*used, *self.declared} and k not in self.sizes]
        self.fixed = [key for key in self.indices if key in _keys(*self.claims)]
        taken = {*self.sizes, *self.indices, *self.arrays}
        self.numbers = [key for key in dict.fromkeys([*free, *self.intervals]) if key not in taken]
        self.spans = {key: self.declared.get(key) or self._default(key) for key in self.indices}
        if any(span and _LENGTH in sp.Tuple(*span).free_symbols for span in self.spans.values()):
            self.sizes.append(_LENGTH.name)

    def _default(self, index: Key) -> Any:
        """The range of the sums over the same axis of the same array. None if they differ."""

        def axes(key: Key, entries: Any) -> set[tuple[Key, int]]:
            places = ((key_of(e.base), *place) for e in entries for place in enumerate(e.indices))
            return {
                (array, axis) for array, axis, at in places if at.is_symbol and key_of(at) == key
            }

        relations = [*self.claims, *self.given]
        entries = [e for r in relations for e in r.free_symbols if isinstance(e, sp.Indexed)]
        own, every, shared = axes(index, entries), set(), set()
        for total in self.sums:
            for summed, first, last in total.limits:
                every.add((first, last))
                if own & axes(key_of(summed), total.function.atoms(sp.Indexed)):
                    shared.add((first, last))
        lengths = {self.shapes[array][axis] for array, axis in own if array in self.shapes}
        if lengths and not shared and {last - first + 1 for first, last in every} != lengths:
            every = {(sp.S.Zero, length - 1) for length in lengths}
        options = shared or every or {(sp.S.Zero, _LENGTH - 1)}
        return options.pop() if len(options) == 1 else None

    def _span(self, index: Key, point: Point) -> range:
        if self.spans[index] is None:
            raise NoValue
        first, last = self.spans[index]
        return self.evaluator.span(first, last, point)

    def _instances(self, relation: Expr, point: Point) -> Iterator[Point]:
        """An index that is free in a hypothesis alone means "for all"."""
        each = [key for key in _keys(relation) if key in self.indices and key not in self.fixed]
        for values in product(*(self._span(key, point) for key in each)):
            yield point | dict(zip(each, map(Fraction, values), strict=True))

    def _allows(self, key: Key, value: Number, point: Point, surely: bool) -> bool:
        """Whether a value surely, or else possibly, keeps to its range and its assumptions."""
        name = _owner(key)
        for symbol in self.symbols:
            if key_of(symbol) != name:
                continue
            banned = [s for word, s in _SIGNS.items() if getattr(symbol, f"is_{word}") is False]
            if has_sign(value, *banned) or (banned and surely and not has_sign(value, -1, 0, 1)):
                return False
            is_broken = value.denominator > 1 if isinstance(value, Fraction) else surely
            if symbol.is_integer and is_broken:
                return False
        if name not in self.intervals:
            return True
        extent = Range.of(self.intervals[name], self.evaluator, point)
        return extent.holds(value) if surely else not extent.misses(value)

    def _is_beyond(self, key: Key, point: Point) -> bool:
        """Whether it is an entry that the shape of its array does not have."""
        if not isinstance(key, tuple):
            return False
        from_one = any(first == 1 for total in self.sums for _, first, _ in total.limits)
        axes = zip(key[1], self.shapes.get(key[0], ()), strict=False)
        return any(not 0 <= at < self.evaluator.index(n, point) + from_one for at, n in axes)

    # Samples, against a proof.

    def of_proof(self) -> str | None:
        return self._sampled(self._failure, SAMPLES) or self.of_reading()

    def of_reading(self) -> str | None:
        def test(point: Point) -> str | None:
            return misreading(self.read, self.claims, point, self.evaluator)

        return self._sampled(test, READINGS) if self.read else None

    def _failure(self, point: Point) -> str | None:
        for claim in self.claims:
            try:
                if not self.evaluator.holds(claim, point):
                    return f"{claim} fails"
            except NotReal:
                return f"{claim} is not real"
        return None

    def _sampled(self, test: Callable[[Point], str | None], count: int) -> str | None:
        self.evaluator.work = self.work
        with suppress(OutOfWork, RecursionError):
            may_vanish, strays = self._may_vanish(), self._strays()
            for _ in range(count):
                with suppress(ArithmeticError):
                    if objection := self._try(test, may_vanish, strays):
                        return objection
        return None

    def _may_vanish(self) -> set[Key]:
        """The sizes with a stated lower bound, which takes the place of "at least 1"."""
        found = {key_of(s) for s in self.symbols if s.is_nonnegative}
        found |= {key for key, extent in self.intervals.items() if extent.start.is_Number}
        found -= {key for key, extent in self.intervals.items() if extent.start == -sp.oo}
        bounds = [r.args for r in self.given if isinstance(r, sp.Eq | sp.Ge | sp.Gt)]
        bounds += [r.args[::-1] for r in self.given if isinstance(r, sp.Eq | sp.Le | sp.Lt)]
        for _, (size, bound) in product(self.sizes, bounds):
            if size.is_Symbol and (bound.is_Number or (bound.is_Symbol and key_of(bound) in found)):
                found |= {key_of(size)} & {*self.sizes}
            found &= {*self.sizes}
        return found

    def _strays(self) -> set[Key]:
        """The indices that a hypothesis puts outside their default range, whatever the sizes."""
        found = set()
        for index, relation in product(self.fixed, self.given):
            keys = _keys(relation)
            if index in self.declared or len(keys) != 2 or index not in keys:
                continue
            points: list[Point] = [
                {size: Fraction(own if size in keys else other) for size in self.sizes}
                for own, other in product((1, 2, 3, 4, 99), repeat=2)
            ]
            with suppress(ArithmeticError):
                cases = (at | {index: Fraction(k)} for at in points for k in self._span(index, at))
                if not any(self.evaluator.holds(relation, at) for at in cases):
                    found.add(index)
        return found

    def _draw(self, key: Key, point: Point) -> Number:
        name = _owner(key)
        extent = Range(None, None)
        with suppress(ArithmeticError):  # an end may use a symbol that has no value yet
            extent = Range.of(self.intervals.get(name, sp.Reals), self.evaluator, point)
        for _ in range(8):
            if self._allows(key, value := extent.draw(self.rng), point, surely=True):
                break
        return value

    def _try(
        self, test: Callable[[Point], str | None], may_vanish: set[Key], strays: set[Key]
    ) -> str | None:
        rng, values, reads = self.rng, Point(), list[Key]()
        for size in self.sizes:
            values[size] = Fraction(rng.choice([0, 0] * (size in may_vanish) + [1, 1, 2, 2, 3, 4]))

        def entry(key: Key) -> Number:
            if key not in values:
                if _owner(key) not in (self.arrays if isinstance(key, tuple) else self.numbers):
                    raise NoValue
                values[key] = ZERO  # for now, in case its range mentions it
                values[key] = self._draw(key, point)
            reads.append(key)
            return values[key]

        point = _Reads({}, entry)
        for index in self.fixed:
            span, margin = self._span(index, point), 2 * (index in strays)
            if not (choices := range(span.start - margin, span.stop + margin)):
                return None
            values[index] = Fraction(rng.choice(choices))
        for key in self.numbers:
            entry(key)
        for array, extent in self.intervals.items():
            if array in self.arrays and extent.free_symbols:
                entry((array, ()))  # its range must hold a point, even if no entry is read
        hypotheses = [(r, at) for r in self.given for at in self._instances(r, point)]
        for relation, at in hypotheses:
            if isinstance(relation, sp.Eq):
                self._solve(relation, at, values, reads)
        if not all(self.evaluator.holds(relation, at) for relation, at in hypotheses):
            return None
        fault = test(point)
        if fault and all(self._allows(k, v, point, surely=True) for k, v in [*values.items()]):
            return f"{fault} at {shown(values)}"
        return None

    def _solve(self, equation: Expr, point: Point, values: Point, reads: list[Key]) -> None:
        """Try to make it hold exactly, by scaling one array or by moving one number."""

        def gap() -> Number:
            left, right = (self.evaluator.value(side, point) for side in equation.args)
            return left - right

        reads.clear()
        if has_sign(gap(), 0):
            return
        keys = [k for k in dict.fromkeys(reads) if isinstance(k, tuple) or k in self.numbers]
        before = dict(values)
        for key in self.rng.sample(keys, min(4, len(keys))):
            array = [k for k in keys if _owner(k) == _owner(key)]
            scales = len(array) > 1 and self.rng.random() < 0.7
            steps = {k: before[k] for k in array} if scales else {key: ONE}

            def moved(t: Fraction, steps: Mapping[Any, Number] = steps) -> Number:
                values.update({k: before[k] + step * t for k, step in steps.items()})
                return gap()

            with suppress(ArithmeticError):
                linear_root(moved, ZERO, ONE)
                return
            values.update(before)

    # The witness of a refutation.

    def of_refutation(self, witness: Mapping[str, Expr]) -> str | None:
        read: Point = {}

        def entry(key: Key) -> Number:
            name = f"{key[0]}{list(key[1])}" if isinstance(key, tuple) else str(key)
            if name not in witness:
                raise NoValue
            return read.setdefault(key, self.evaluator.value(witness[name], {}))

        point = _Reads({}, entry)
        with suppress(OutOfWork, RecursionError):
            for relation in self.given:
                with suppress(ArithmeticError):
                    instances = self._instances(relation, point)
                    if not all(self.evaluator.holds(relation, at) for at in instances):
                        return f"the witness does not satisfy {relation}"
            with suppress(ArithmeticError):
                if all(self.evaluator.holds(claim, point) for claim in self.claims):
                    return "the claim holds at the witness"
            for key, value in [*read.items()]:
                with suppress(ArithmeticError):
                    is_out = key in self.declared and value not in self._span(key, point)
                    if is_out or not self._allows(key, value, point, surely=False):
                        return f"the witness has {shown({key: value})}, outside its range"
                    if self._is_beyond(key, point):
                        return f"the witness has {shown({key: value})}, beyond its array's shape"
        return self.of_reading()
