"""From what a user typed to the problem that is proved, for each kind of declaration."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import jumps
from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.problems import Closed, Joint, Problem, Profile, Summed
from bregkit.symbolic.checker.readers import ambiguity, grammar, reader, summed, validate
from bregkit.symbolic.checker.readers.ball import closed_ends, interior, range_of
from bregkit.symbolic.checker.readers.scores import Rule
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.checker.readers.validate import DeclarationError

P = TypeVar("P")


class Input(Generic[P]):
    """A formula with its ranges. Each kind says how to take them in, and what they pose."""

    language: ClassVar[grammar.Grammar] = grammar.SCALAR
    helper: ClassVar[ambiguity.Search] = ambiguity.Search()

    name: str  # for errors
    formula: Expr
    params: dict[Expr, Any]

    def read(self, name: str, formula: Expr, domain: Any, params: Any) -> P:
        """The formula may be a rule that `scores` has read."""
        self.name = name
        with validate.about(name):
            self.params = self._parameters(params)
            typed = sp.S.Zero if isinstance(formula, Rule | summed.Reading) else formula
            names = reader.read(self.language, typed, "the formula", domain, params)
            names.apart(self._numbers(self.params))
            self._take(formula, domain)
            names.declared(self._numbers(self.ranges), self._numbers(self.params))
        return self.problem

    @cached_property
    def problem(self) -> P:
        """No pickle holds it, so a formula that an earlier release let through is refused here."""
        with validate.about(self.name):
            self._refuse_ambiguity()
        return self._pose()

    @property
    def ranges(self) -> dict[Expr, Any]:
        """The set of each variable, then of each parameter."""
        return self._variables() | self.params

    def _parameters(self, params: object) -> dict[Expr, Any]:
        return validate.parameters(params)

    def _take(self, formula: Expr, domain: Any) -> None:
        raise NotImplementedError

    def _variables(self) -> dict[Expr, Any]:
        raise NotImplementedError

    def _pose(self) -> P:
        raise NotImplementedError

    def _refuse_ambiguity(self) -> None:
        self._one_reading(self.formula, self._variables(), self.params)

    def _one_reading(
        self, part: Expr, variables: Any, params: Any, what: str = "the formula"
    ) -> None:
        ambiguity.refuse(part, variables, params, what, self.helper)

    def _cell(self) -> tuple[tuple[Range, ...], Closed]:
        return interior(self.params).ranges, closed_ends(self.params)

    @staticmethod
    def _numbers(ranges: Mapping[Expr, Any]) -> dict[Expr, Any]:
        return {s: r for s, r in ranges.items() if not s.is_Matrix}


class SeparableInput(Input[Problem]):
    declared_score: tuple[Expr, ...]  # (a, b) with Sᵢ(q) = a(qᵢ) + Σⱼ b(qⱼ)

    def _take(self, formula: Expr, domain: Any) -> None:
        self.declared_score = ()
        if isinstance(formula, Rule):
            formula, self.declared_score = formula.formula, (formula.own, formula.common)
        self.variable, self.interval = validate.domain(domain, self.params)
        self.formula = validate.expression(formula, "the formula", [*self.ranges])

    def _variables(self) -> dict[Expr, Any]:
        return {self.variable: self.interval}

    def _refuse_ambiguity(self) -> None:
        # A probability of 0 or 1 may be reported, so what a rule pays there counts.
        for part in self.declared_score:
            self._one_reading(part, self._variables(), self.params, "the score")
        super()._refuse_ambiguity()

    def _pose(self) -> Problem:
        domain, score = range_of(self.variable, self.interval), map(to_term, self.declared_score)
        return Problem(to_term(self.formula), domain, *self._cell(), tuple(score))


class KernelInput(Input[Profile]):
    def _take(self, formula: Expr, domain: Any) -> None:
        self.distance, _ = validate.domain(domain, self.params)
        self.formula = validate.expression(formula, "the formula", [*self.ranges])
        if self.distance not in self.formula.free_symbols:
            raise DeclarationError(
                f"the formula does not depend on {self.distance}: give its symbol as distance"
            )

    def _variables(self) -> dict[Expr, Any]:
        return {self.distance: sp.Interval(0, sp.oo)}

    def _pose(self) -> Profile:
        domain = range_of(self.distance, self.ranges[self.distance])
        return Profile(to_term(self.formula), domain, *self._cell())


class JointInput(Input[Joint]):
    def _take(self, formula: Expr, domain: Any) -> None:
        self.domain = validate.variables(domain, self.params)
        self.formula = validate.expression(formula, "the formula", [*self.ranges])

    def _variables(self) -> dict[Expr, Any]:
        return self.domain

    def _refuse_ambiguity(self) -> None:
        for term in sp.Add.make_args(self.formula):  # which is how its continuity is proved
            self._one_reading(term, self.domain, self.params)

    def _pose(self) -> Joint:
        domain = tuple(range_of(*pair) for pair in self.domain.items())
        return Joint(to_term(self.formula), domain, *self._cell())


class SummedInput(Input[Summed]):
    language = grammar.SUMMED

    def _take(self, formula: Expr, domain: Any) -> None:
        if len(domain) > 1:
            raise DeclarationError(
                "a domain with an IndexedBase can hold nothing else: declare the rest in params"
            )
        [(array, extent)] = domain.items()
        self.variable, self.interval = validate.domain({array.label: extent}, self.params)
        self.domain = {self.variable: self.interval}
        is_read = isinstance(formula, summed.Reading)
        self.reading: summed.Reading = formula if is_read else self._reader().formula(formula)

    def _reader(self) -> summed.Reader:
        return summed.Reader(self.variable, self.interval, self.params)

    def _variables(self) -> dict[Expr, Any]:
        return self.domain

    def _refuse_ambiguity(self) -> None:
        outer, sums, size, _, score = self.reading
        bounds = self._reader()
        known = self.params | {size: sp.Interval.open(1, sp.oo)}
        bounds.ranges |= known | {self.variable: bounds.inside}
        for summand in sums.values():
            self._one_reading(summand, self.domain, known, "a summand")
        # A sum can reach a bound that its summand has only at a closed end. The checker
        # looks at the bounds that are reached inside.
        totals = {}
        for name, summand in sums.items():
            r = bounds.extent(summand)
            totals[name] = r.closure if self._has_end and r.is_open else r.interior
        self._of_sums(outer, {}, totals, known, "the formula")
        for term in () if score is None else sp.Add.make_args(score):
            self._of_sums(term, self.domain, totals, known, "the score")

    @property
    def _has_end(self) -> bool:
        return not (self.interval.left_open and self.interval.right_open)

    def _of_sums(self, part: Expr, entry: Any, totals: Any, params: Any, what: str) -> None:
        """`totals` has only the sign of each sum, so its true bound may be any value c there."""
        self._one_reading(part, entry | totals, params, what)
        if not self._has_end:
            return
        switches = {name for t in jumps(to_term(part)) for name in t.args[0].variables}
        c = sp.Symbol("c′")  # no identifier, so no declared symbol
        for total, r in (pair for pair in totals.items() if pair[0].name in switches):
            for half in sp.Interval.Ropen(c, r.end), sp.Interval.Lopen(r.start, c):
                ranges, bound = entry | totals | {total: half}, {c: r.interior}
                self._one_reading(
                    part, ranges, params | bound, f"{what}, if a sum has a bound {c},"
                )

    def _pose(self) -> Summed:
        outer, sums, size, _, score = self.reading
        names, summands = tuple(s.name for s in sums), tuple(map(to_term, sums.values()))
        domain = range_of(self.variable, self.interval)
        reward = None if score is None else to_term(score)
        return Summed(to_term(outer), names, summands, size.name, domain, *self._cell(), reward)
