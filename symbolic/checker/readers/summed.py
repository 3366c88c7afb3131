"""Reading a formula with `Sum`s as outer(S₁, …, Sₘ), where each Sₖ sums a function of one entry."""

from __future__ import annotations

from functools import reduce
from itertools import count
from typing import Any, NamedTuple

import sympy as sp

from bregkit.symbolic.checker.readers import validate
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError

MAX_SUMS = 12
Parts = dict[Expr, Expr]  # Σ coefficient·factor, by factor; only the factors hold the entry


class Reading(NamedTuple):
    outer: Expr
    sums: dict[Expr, Expr]  # the summand of each symbol, first those that `outer` uses
    size: Expr
    first: Expr  # index
    score: Expr | None  # in the variable and the sums


class Reader:
    def __init__(self, variable: Expr, interval: Any, params: dict[Expr, Any]) -> None:
        self.variable, self.params = variable, params
        self.inside = sp.Interval.open(interval.start, interval.end)
        self.ranges = dict(params)  # and those of the stand-ins for entries and sums
        self.sums: dict[Expr, Expr] = {}  # the stand-in of each summand
        self.size: Expr = None
        self.first: Expr = None
        self.what, self.on_simplex = "the formula", False

    def formula(self, formula: Expr) -> Reading:
        return self._named(formula, self._visit(sp.sympify(formula), {}), None)

    def score(self, score: Expr, outcome: Expr, what: str) -> Reading:
        """F(p) = ⟨p, S(p)⟩. A score matters only on the simplex, so the entries sum to 1."""
        self.what, self.on_simplex, entry = what, True, sp.Dummy()
        self.ranges[entry] = self.inside
        reward = self._visit(score, {outcome: entry})
        terms = (
            _merged_powers(c * d * self._total(g, entry))
            for f, c in self._split(reward, entry, score).items()
            for term in sp.Add.make_args(f)
            for g, d in self._split(_merged_powers(entry * term), entry, score).items()
        )
        if not (outer := sp.Add(*terms)).atoms(sp.Dummy):  # constant, and so a multiple of the mass
            outer *= self.sums.setdefault(self.variable, sp.Dummy())
        return self._named(score, outer, reward.xreplace({entry: self.variable}))

    def _separable(self, outer: Expr) -> Expr:
        """A separable formula as one sum, in which a removable singularity can be filled."""
        summands = {s: f for f, s in self.sums.items()}
        constant, rest = outer.as_independent(*summands, as_Add=True)
        scale, rest = rest.as_independent(*summands, as_Add=False)
        pairs = [term.as_independent(*summands, as_Add=False) for term in sp.Add.make_args(rest)]
        if not all(s in summands for _, s in pairs):
            return outer
        summand = scale * sp.Add(*(c * summands[s] for c, s in pairs))
        return constant + self.sums.setdefault(summand, sp.Dummy())

    def _named(self, source: Expr, outer: Expr, score: Expr | None) -> Reading:
        """With a name for each sum that is used, which no symbol of the source has."""
        outer = self._separable(outer)
        # The order in which they were met depends on the names of the stand-ins.
        summands = sorted(self.sums, key=lambda f: (sp.count_ops(f), sp.default_sort_key(f)))
        used = {self.sums[f]: f for f in summands if outer.has(self.sums[f])}
        if not used:
            raise DeclarationError(
                f"{self.what} has no Sum that depends on {self.variable}: write "
                f"Sum(f({self.variable}[i]), (i, 0, n - 1)), or give domain a plain symbol"
            )
        used |= {self.sums[f]: f for f in summands if score and score.has(self.sums[f])}
        if len(used) > MAX_SUMS:
            raise DeclarationError(f"{self.what} has {len(used)} sums; the limit is {MAX_SUMS}")
        taken = {s.name for s in [*source.atoms(sp.Symbol), *self.params]}
        free = (sp.Symbol(name) for k in count(1) if (name := f"S{k}") not in taken)
        names = dict(zip(used, free, strict=False))

        def checked(expr: Expr) -> Expr:
            known = [self.variable, self.size, *self.params, *names.values()]
            return validate.expression(expr.xreplace(names), self.what, known)

        sums = {names[s]: checked(f) for s, f in used.items()}
        reward = None if score is None else checked(score)
        return Reading(checked(outer), sums, self.size, self.first, reward)

    def _visit(self, expr: Expr, entries: dict[Expr, Expr]) -> Expr:
        """`entries` has a stand-in for the entry at each index that is being summed over."""
        if isinstance(expr, sp.Sum):
            *inner, (index, first, last) = expr.limits
            self._note(first, last)
            entry = sp.Dummy()
            self.ranges[entry] = self.inside
            body = sp.Sum(expr.function, *inner) if inner else expr.function
            parts = self._split(self._visit(body, entries | {index: entry}), entry, expr)
            return sp.Add(*(c * self._total(f, entry) for f, c in parts.items()))
        if isinstance(expr, sp.Indexed):
            if expr.base.name != self.variable.name:
                raise DeclarationError(
                    f"{self.what} has the array {expr.base}, but the domain's is {self.variable}; "
                    "a parameter must be one number"
                )
            if len(expr.indices) > 1 or expr.indices[0] not in entries:
                raise DeclarationError(
                    f"{self.what} singles out {expr}: an entry must be inside a Sum, at its index"
                )
            return entries[expr.indices[0]]
        if expr in entries or getattr(expr, "name", None) == self.variable.name:
            raise DeclarationError(
                f"{self.what} uses {expr} by itself: all entries must be treated alike, "
                f"as in Sum(f({self.variable}[i]), (i, 0, n - 1))"
            )
        if isinstance(expr, sp.Float):
            return validate.expression(expr, self.what, ())
        if isinstance(expr, sp.Symbol):
            return sp.Symbol(expr.name)
        if isinstance(expr, sp.Product):
            self._positive(expr, entries)
            return sp.exp(self._visit(sp.Sum(sp.log(expr.function), *expr.limits), entries))
        return expr.func(*(self._visit(arg, entries) for arg in expr.args)) if expr.args else expr

    def _positive(self, product: Expr, entries: dict[Expr, Expr]) -> None:
        own = {index: sp.Dummy() for index, _, _ in product.limits}
        self.ranges |= dict.fromkeys(own.values(), self.inside)
        if self._signs(self._visit(product.function, entries | own)) != {1}:
            raise DeclarationError(f"the factors of {product} must be plainly positive")

    def _note(self, first: Expr, last: Expr) -> None:
        """The reader has seen that all sums share these limits."""
        self.size, self.first = sp.Symbol((last - first + 1).name), first
        self.ranges[self.size] = sp.Interval(1, sp.oo)

    def _total(self, factor: Expr, entry: Expr) -> Expr:
        if factor == 1:
            return self.size
        if factor == entry and self.on_simplex:
            return sp.S.One
        if (summand := factor.xreplace({entry: self.variable})) not in self.sums:
            self.sums[summand] = sp.Dummy()
            self.ranges[self.sums[summand]] = self.extent(factor)
        return self.sums[summand]

    def extent(self, summand: Expr) -> Any:
        """An interval that holds the sum."""
        possible = self._signs(summand)
        ends = (-sp.oo if -1 in possible else 0, sp.oo if 1 in possible else 0)
        return sp.Interval(*ends, *[0 not in possible] * 2) if possible - {0} else sp.Reals

    def _signs(self, expr: Expr) -> frozenset[int]:
        validate.expression(expr, self.what, [sp.Symbol(s.name) for s in self.ranges])
        return signs(expr.replace(sp.Abs, lambda u: sp.sqrt(u**2, evaluate=False)), self.ranges)

    def _split(self, expr: Expr, x: Expr, total: Expr) -> Parts:
        """By linearity. A function of x and the parameters alone stays as it was written."""

        def is_constant(e: Expr) -> bool:
            return not e.atoms(sp.Dummy)

        def times(left: Parts, right: Parts) -> Parts:
            return plus(*({f * g: c * d} for f, c in left.items() for g, d in right.items()))

        def plus(*all_parts: Parts) -> Parts:
            merged: Parts = {}
            for f, c in (item for parts in all_parts for item in parts.items()):
                scale, rest = f.as_independent(x, as_Add=False)
                # A divisor that may vanish stays inside, where the summand's limit can fill it.
                divisors = (t.base for t in scale.atoms(sp.Pow) if t.exp.is_negative)
                scale, f = (1, f) if any(0 in self._signs(d) for d in divisors) else (scale, rest)
                merged[f] = merged.get(f, 0) + c * scale
            if len(merged) > 4 * MAX_SUMS:
                raise DeclarationError(f"{total} expands to too many sums; the limit is {MAX_SUMS}")
            return merged

        if not expr.has(x):
            return {sp.S.One: expr}
        if expr.atoms(sp.Dummy) == {x}:
            return plus({expr: sp.S.One})
        if expr.is_Add:
            return plus(*(self._split(arg, x, total) for arg in expr.args))
        if expr.is_Mul:
            return reduce(times, (self._split(arg, x, total) for arg in expr.args))
        if isinstance(expr, sp.exp | sp.log | sp.Abs) or (expr.is_Pow and is_constant(expr.exp)):
            parts = self._split(expr.args[0], x, total)
            if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= 4 * MAX_SUMS:
                return reduce(times, [parts] * int(expr.exp))
            if isinstance(expr, sp.exp):
                shift = parts.pop(sp.S.One, 0)
                if all(map(is_constant, parts.values())):
                    return {sp.exp(sp.Add(*(c * f for f, c in parts.items()))): sp.exp(shift)}
            elif len(parts) == 1:
                [(f, c)] = parts.items()
                if isinstance(expr, sp.Abs) or (expr.is_Pow and expr.exp.is_Integer):
                    return plus({expr.func(f, *expr.args[1:]): expr.func(c, *expr.args[1:])})
                for s in (1, -1):
                    if -s not in self._signs(c):
                        if isinstance(expr, sp.log):
                            return plus({sp.log(s * f): sp.S.One}, {sp.S.One: sp.log(s * c)})
                        return plus({(s * f) ** expr.exp: (s * c) ** expr.exp})
        raise DeclarationError(
            f"{total} cannot be expanded into sums over one entry each. Inside a Sum, other sums "
            "and entries may enter through +, *, whole powers, and exp, log or a power of a product"
        )


def _merged_powers(product: Expr) -> Expr:
    """x·x^(a - 1) as x^a."""
    exponents: dict[Expr, Expr] = {}
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(product)):
        if base.is_Pow and not base.exp.is_Integer:  # its base is positive, or it is not real
            base, exponent = base.base, base.exp * exponent
        exponents[base] = exponents.get(base, sp.S.Zero) + exponent
    return sp.Mul(*(base ** sp.expand_mul(exponent) for base, exponent in exponents.items()))
