"""The checker's problem as a function, to be compared with the typed one.

Its terms are taken as plain trees, and evaluated with this package's own arithmetic.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from bregkit.symbolic.veto.arithmetic import (
    HALF,
    ONE,
    ZERO,
    NoValue,
    Number,
    shortened,
    sign,
    whole,
)
from bregkit.symbolic.veto.evaluator import Evaluator, Key, Point, between, looked_up
from bregkit.symbolic.veto.functions import LAMBERT, PI, polygamma
from bregkit.symbolic.veto.sampling import Range
from bregkit.symbolic.veto.spaces import Space, Vector


def term_value(term: Any, point: Point, evaluator: Evaluator) -> Number:
    evaluator.spend(1)
    if term.value is not None:
        return shortened(Fraction(term.value))
    if term.op == "variable":
        return looked_up(term.name, point)
    if term.op in ("index", "sum", "d") or term.op.endswith("[]"):
        return _of_sums(term, point, evaluator)
    if term.op.startswith("("):  # brackets
        return term_value(term.args[0], point, evaluator)
    if term.op == "pi":
        return PI
    if term.op == "where":
        switch, *branches = term.args
        branch = branches[sign(term_value(switch, point, evaluator)) + 1]
        return term_value(branch, point, evaluator)
    args = [term_value(arg, point, evaluator) for arg in term.args]
    if term.op in ("add", "mul"):
        total: Number = ZERO if term.op == "add" else ONE
        for arg in args:
            total = total + arg if term.op == "add" else total * arg
        return shortened(total)
    if term.op == "pow":
        return evaluator.power(*args)
    if term.op == "delta":
        return Fraction(whole(args[0]) == whole(args[1]))
    if len(args) != 1:
        raise NoValue
    if term.op == "sqrt":
        return evaluator.power(args[0], HALF)
    if term.op.startswith("polygamma"):
        evaluator.spend(500)
        return polygamma(int(term.op.removeprefix("polygamma")))(args[0])
    if term.op.startswith("lambertw"):
        evaluator.spend(60)
        return LAMBERT[0 if term.op == "lambertw" else -1](args[0])
    return evaluator.call("Abs" if term.op == "abs" else term.op, args[0])


def index_name(index: Any) -> str:
    return str(index.args[0].op[1:])


def index_span(index: Any, point: Point, evaluator: Evaluator) -> range:
    return between(*(term_value(end, point, evaluator) for end in index.args[1:]))


def _of_sums(term: Any, point: Point, evaluator: Evaluator) -> Number:
    """An index, an entry of an array, a sum or a derivative, which only claims have."""

    def key(unknown: Any) -> Key:
        if unknown.op == "variable":
            return str(unknown.name)
        if unknown.op == "index":  # a bound one has a value of its own
            return unknown if unknown in point else index_name(unknown)
        return unknown.op[:-2], tuple(whole(term_value(i, point, evaluator)) for i in unknown.args)

    if term.op == "sum":
        index, body = term.args
        each = (point | {index: Fraction(k)} for k in index_span(index, point, evaluator))
        return shortened(sum((term_value(body, at, evaluator) for at in each), ZERO))
    if term.op == "d":
        return evaluator.slope(
            lambda at: term_value(term.args[0], at, evaluator), key(term.args[1]), point
        )
    return looked_up(key(term), point)


class Problem:
    """What the checker was given, in the dimension of a space."""

    def __init__(self, problem: Any, space: Space) -> None:
        self.problem, self.space = problem, space
        self.is_matrix, self.is_summed = hasattr(problem, "profiles"), hasattr(problem, "outer")
        self.is_joint = not self.is_matrix and not hasattr(problem.domain, "name")

    def _value(self, term: Any, point: Point) -> Number:
        return term_value(term, point, self.space.evaluator)

    def _total(self, term: Any, x: Vector, point: Point) -> Number:
        return sum((self._value(term, point | {self.problem.domain.name: v}) for v in x), ZERO)

    def _with_sums(self, x: Vector, setting: Point) -> Point:
        point = setting | {self.problem.size: Fraction(len(x))}
        sums = zip(self.problem.sums, self.problem.summands, strict=True)
        return point | {name: self._total(summand, x, point) for name, summand in sums}

    def value(self, x: Vector, setting: Point) -> Number:
        if self.is_matrix:
            return self._of_matrices(x, setting)
        if self.is_summed:
            return self._value(self.problem.outer, self._with_sums(x, setting))
        if self.is_joint:
            return self._value(self.problem.formula, self.space.point(x, setting))
        return self._total(self.problem.formula, x, setting)

    def _of_matrices(self, x: Vector, setting: Point) -> Number:
        """Along common eigenvectors, F is a sum of the profiles."""
        is_fraction = self.problem.form == "fraction"
        order = len(x) // 2 if is_fraction else len(x)

        def profile(k: int, i: int, value: Number) -> Number:
            own = self.problem.profiles[k]
            # A matrix parameter stands for its i-th eigenvalue.
            at = {key: setting.get((key, (i,)), given) for key, given in setting.items()}
            return self._value(own.formula, at | {own.domain.name: value})

        total: Number = ZERO
        for i, value in enumerate(x[-order:]):
            total += profile(0, i, value)
            if is_fraction:
                total += profile(1, i, x[i]) / (value * sign(value))
        return total

    def reward(self, truth: Vector, belief: Vector, setting: Point) -> Number:
        if not self.problem.score:
            raise NoValue
        if self.is_summed:
            own, point = self.problem.score, self._with_sums(belief, setting)
            total: Number = ZERO
        else:
            (own, common), point = self.problem.score, setting
            total = self._total(common, belief, point)
        for p, q in zip(truth, belief, strict=True):
            total += p * self._total(own, [q], point)
        return total

    def misses(self, x: Vector, setting: Point) -> bool:
        """Whether the point is certainly outside the problem's ranges."""
        own = self.problem.profiles[0] if self.is_matrix else self.problem
        point = self.space.point(x, setting)

        def extent(given: Any) -> Range:
            # An infinite end is a term with no value, and excludes nothing.
            lo, hi = (self._end(end, point) for end in (given.lo, given.hi))
            closed = [end for name, end in own.closed if name == given.name]
            return Range(lo, hi, given.lo not in closed, given.hi not in closed)

        pairs = [(r, setting[r.name]) for r in own.parameters if r.name in setting]
        if self.is_joint:
            pairs += [(r, point[r.name]) for r in own.domain if r.name in point]
        else:
            pairs.append((own.domain, x[-1]))
        return any(extent(given).misses(value) for given, value in pairs)

    def _end(self, end: Any, point: Point) -> Number | None:
        try:
            return self._value(end, point)
        except ArithmeticError:
            return None
