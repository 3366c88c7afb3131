"""From SymPy expressions to a program."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import permutations
from math import inf, nan

import sympy as sp
from sympy.core.function import AppliedUndef

from bregkit.codegen.ir import primitives
from bregkit.codegen.ir.program import Argument, Program, Result, Step
from bregkit.symbolic.checker.arithmetic.functions import lookup
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy

_ONE = Fraction(1)
_SPECIAL = {sp.oo: inf, -sp.oo: -inf, sp.nan: nan}


def lower(
    outputs: Iterable[Expr],
    data: Sequence[Expr],
    names: Mapping[Expr, str],
    parameters: Sequence[Expr],
) -> Program:
    """A program of `data` and `parameters`, which `names` turns into identifiers."""
    writer = _Writer(data, names, parameters)
    results = tuple(writer.visit(sp.S(output)) for output in outputs)
    return Program(tuple(names[s] for s in (*data, *parameters)), tuple(writer.steps), results)


def _ordered(exprs: Iterable[Expr]) -> list[Expr]:
    return sorted(exprs, key=sp.default_sort_key)


class _Writer:
    def __init__(self, data: Sequence[Expr], names: Mapping[Expr, str], parameters: Sequence[Expr]):
        self.data, self.names, self.parameters = set(data), names, parameters
        self.steps: dict[Step, Result] = {}
        self.known: dict[Expr, Argument] = {}
        self.powers: dict[tuple[Expr, Expr], Expr] = {}

    def step(self, op: str, *args: Argument) -> Argument:
        return self.steps.setdefault(Step(op, args), Result(len(self.steps)))

    def varies(self, expr: Expr) -> bool:
        return not self.data.isdisjoint(expr.free_symbols)

    def visit(self, expr: Expr) -> Argument:
        if expr not in self.known:
            self.known[expr] = self.write(expr)
        return self.known[expr]

    def write(self, expr: Expr) -> Argument:
        if expr.is_Symbol:
            return self.names[expr]
        if expr.is_Rational:
            return Fraction(expr.p, expr.q)
        if expr in _SPECIAL:
            return _SPECIAL[expr]
        if expr is sp.pi:
            return self.step("pi")
        if expr is sp.E:
            return self.step("exp", _ONE)
        if expr.is_Add:
            return self.sum(expr)
        if expr.is_Mul or expr.is_Pow:
            return self.product(expr)
        if isinstance(expr, sp.Lambda):
            outputs = expr.expr if isinstance(expr.expr, sp.Tuple) else [expr.expr]
            return lower(outputs, expr.variables, self.names, self.parameters)
        if expr.is_Relational or isinstance(expr, sp.And | sp.Or):
            return self.condition(expr)
        if isinstance(expr, AppliedUndef):
            args = [self.visit(arg) for arg in expr.args]
            return args[0] if expr.func == primitives.kept else self.step(expr.name, *args)
        if isinstance(expr, sp.Piecewise):
            *pieces, (last, _) = expr.args
            return reduce(
                lambda rest, piece: self.step("select", *map(self.visit, piece.args[::-1]), rest),
                reversed(pieces),
                self.visit(last),
            )
        if isinstance(expr, sp.Abs):
            return self.step("abs", self.visit(expr.args[0]))
        if found := lookup(expr):
            function, argument = found
            order = [Fraction(function.index or 0)] if function.lowering == "polygamma" else []
            return self.step(function.lowering, *order, self.visit(argument))
        if expr is sp.EulerGamma:
            return self.step("neg", self.step("polygamma", Fraction(0), _ONE))
        if isinstance(expr, sp.zeta):
            n = int(expr.args[0]) - 1
            value = self.step("polygamma", Fraction(n), _ONE)
            return self.step("/", value, Fraction((-1) ** (n + 1) * int(sp.factorial(n))))
        basic = to_sympy(to_term(expr))  # SymPy brings in cot and its kin by itself
        if basic == expr:
            raise ValueError(f"there is no code for {expr}")
        return self.visit(basic)

    def condition(self, expr: Expr) -> Argument:
        if isinstance(expr, sp.And | sp.Or):
            op = "&" if isinstance(expr, sp.And) else "|"
            return reduce(lambda a, b: self.step(op, a, b), map(self.visit, _ordered(expr.args)))
        if expr.lhs.func in primitives.CONDITIONS:
            return self.visit(expr.lhs)
        return self.step(expr.rel_op, self.visit(expr.lhs), self.visit(expr.rhs))

    def sum(self, expr: Expr) -> Argument:
        if endless := [t for t in expr.args if t in _SPECIAL]:  # SymPy leaves a - oo as it is
            return self.visit(endless[0])
        terms = [t for t in expr.as_ordered_terms() if self.varies(t) or not self.varies(expr)]
        fixed = sp.Add(*(t for t in expr.args if t not in terms))
        if self.varies(expr):  # a·x - x is (a - 1)·x, which does not cancel
            like: dict[Expr, Expr] = {}
            for coefficient, part in (t.as_independent(*self.data, as_Add=False) for t in terms):
                like[part] = like.get(part, 0) + coefficient
            terms = [coefficient * part for part, coefficient in like.items()]
        scale = abs(terms[0].as_coeff_Mul()[0])
        scales = {abs(t.as_coeff_Mul()[0]) for t in terms}
        if scales == {scale} != {1} and all(t.as_coeff_Mul()[1] in self.data for t in terms):
            # 10·(x - 0.7) keeps its digits near the root, and 10·x - 7 does not.
            return self.step("*", self.visit(scale), self.visit(expr / scale))
        # What depends on the parameters alone is summed first, once a call and in double words.
        terms += [fixed] if fixed != 0 else []
        terms.sort(key=lambda t: t.could_extract_minus_sign())
        total = self.visit(terms[0])
        for term in terms[1:]:
            minus = term.could_extract_minus_sign()
            total = self.step("-" if minus else "+", total, self.visit(-term if minus else term))
        return total

    def product(self, expr: Expr) -> Argument:
        factors = self.merged(expr.as_ordered_factors())
        if self.varies(expr):
            fixed = sp.Mul(*(f for f in factors if not self.varies(f)))
            factors = [f for f in factors if self.varies(f)]
        else:
            fixed, rest = expr.as_coeff_Mul()
            factors = rest.as_ordered_factors()
        above: list[Argument] = []
        below: list[Argument] = []
        for factor in factors:
            for part, n in self.parts(factor):
                power = part if abs(n) == 1 else self.step("**", part, Fraction(abs(n)))
                (above if n > 0 else below).append(power)
        if fixed not in (1, -1) or not above:
            above.insert(0, self.visit(fixed))
        elif fixed == -1:
            above[0] = self.step("neg", above[0])
        top, bottom = (
            reduce(lambda a, b: self.step("*", a, b), side or [_ONE]) for side in (above, below)
        )
        return self.step("/", top, bottom) if below else top

    def merged(self, factors: list[Expr]) -> list[Expr]:
        """aᵉ·xᵉ is (a·x)ᵉ: one call, and no overflow of aᵉ alone. So are roots of one input."""
        powers = [f for f in factors if f.is_Pow and not self.varies(f.exp)]
        for a, x in permutations(powers, 2):
            scale = x.exp.free_symbols and not self.varies(a)
            root = abs(x.exp) == sp.S.Half and a.free_symbols == x.free_symbols
            if a.exp == x.exp and self.varies(x) and (scale or root):
                rest = [f for f in factors if f not in (a, x)]
                return self.merged([*rest, primitives.kept(a.base * x.base) ** x.exp])
        return factors

    def parts(self, factor: Expr) -> list[tuple[Argument, int]]:
        """The factor as a product of whole powers."""
        if not factor.is_Pow:
            return [(self.visit(factor), 1)]
        base, exponent = factor.args
        if exponent.is_Integer:
            return [(self.visit(base), int(exponent))]
        if self.varies(exponent):
            return [(self.step("exp", self.visit(exponent * sp.log(base))), 1)]
        if (2 * exponent).is_Integer:
            whole, sign = int(abs(exponent)), 1 if exponent > 0 else -1
            root = self.step("sqrt", self.visit(base))
            return [(root, sign), *([(self.visit(base), sign * whole)] if whole else [])]
        # One call serves x^a, x^(a - 1) and x^(a - 2).
        exponent = sp.expand(exponent)
        shift, rest = exponent.as_coeff_Add()
        first = self.powers.setdefault((base, rest + shift % 1), exponent)
        power, n = self.step("pow", self.visit(base), self.visit(first)), int(exponent - first)
        return [(power, 1), *([(self.visit(base), n)] if n else [])]
