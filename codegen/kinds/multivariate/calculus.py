"""Vectors, sums and gradients for both forms, so that each function is derived once.

A vector is a list of expressions: one for each variable of a joint potential, or a single one for
the general entry of a summed potential. A sum over the entries is a symbol, with a definition.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, reduce
from itertools import product
from typing import Any, NamedTuple

import sympy as sp

from bregkit.codegen.ir.names import identifiers
from bregkit.codegen.stabilise import rewrites
from bregkit.codegen.stabilise.spelling import in_exponentials, normalised
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.multivariate.joint import JointPotential
from bregkit.symbolic.multivariate.summed import SummedPotential

Vector = list[Expr]
magnitude, signum = sp.symbols("abs signum", cls=sp.Function)  # SymPy's own assume complex numbers
POSITIVE = sp.Interval.open(0, sp.oo)


class Definition(NamedTuple):
    """`plain` is a sum's term in the table's functions, if `expr` has the runtime's own."""

    kind: str  # "sums", "largest" or "scalars"
    expr: Expr
    plain: Expr = None


def basic(expr: Expr) -> Expr:
    return to_sympy(to_term(expr)).replace(sp.Abs, magnitude)


def _hidden(expr: Expr) -> tuple[Expr, dict[Expr, Expr]]:
    """With a symbol for each magnitude and sign, which terms do not have; and the way back."""
    atoms = sorted(expr.atoms(magnitude, signum), key=sp.default_sort_key)
    symbols = {atom: sp.Symbol(f"{atom.name} {k}") for k, atom in enumerate(atoms)}
    return expr.xreplace(symbols), {symbol: atom for atom, symbol in symbols.items()}


def slope(expr: Expr, x: Expr) -> Expr:
    """At a kink of |u|, the middle of the two slopes."""
    if not expr.has(x):
        return sp.S.Zero
    hidden, back = _hidden(expr)
    total = rewrites.slope(hidden, x)
    for symbol, atom in back.items():
        if atom.func == magnitude and hidden.has(symbol):
            total += rewrites.slope(hidden, symbol) * signum(*atom.args) * slope(atom.args[0], x)
    return _signs_merged(total.xreplace(back))


def _signs_merged(expr: Expr) -> Expr:
    return expr.replace(
        lambda e: e.is_Pow and e.base.func == signum and e.exp.is_Integer,
        lambda e: e.base ** (e.exp % 2),
    )


class Calculus:
    """The joint form; `Sums` overrides what differs."""

    def __init__(self, potential: Any) -> None:
        self.potential, self.definitions = potential, dict[Expr, Definition]()
        self.ranges: dict[Expr, Any] = dict(potential.params)
        self.parameters: list[Expr] = [*potential.params]
        self.names = identifiers(self.parameters, [])
        self._symbols: dict[str, Expr] = {}
        self.spelt = cache(self._spelt)

    def symbol(self, name: str) -> Expr:
        """One that is no parameter, and has an identifier of its own."""
        if name not in self._symbols:
            symbol = sp.Symbol(name)
            while symbol in self.names:
                symbol = sp.Symbol(f"{symbol.name}_")
            self._symbols[name] = symbol
            self.names |= identifiers([*self.potential.params], [*self.names, symbol])
        return self._symbols[name]

    def vector(self, role: str) -> Vector:
        return [self.symbol(f"{role}_{x.name}") for x in self.potential.domain]

    def point(self, role: str) -> Vector:
        """A vector that lies in the domain."""
        entries = self.vector(role)
        for entry, extent in zip(entries, self.potential.domain.values(), strict=True):
            moving = not extent.free_symbols.isdisjoint(self.potential.domain)
            self.ranges[entry] = sp.Reals if moving else extent
        return entries

    def define(self, kind: str, expr: Expr, plain: Expr = None) -> Expr:
        definition = Definition(kind, expr, plain)
        known = next((s for s, d in self.definitions.items() if d == definition), None)
        if known is None:
            known = sp.Symbol(f"{kind} {len(self.definitions):04}")
            self.definitions[known] = definition
        return known

    def named(self, expr: Expr) -> Expr:
        """A number of the row that is worked out once."""
        return expr if expr.is_Atom else self.define("scalars", expr)

    @property
    def declared_ranges(self) -> dict[Expr, Any]:
        """Inside the domain, for the symbols that the declaration has."""
        moving, domain = self.potential.domain.keys(), self.potential.domain.items()
        inside = {x: sp.Interval.open(r.inf, r.sup) for x, r in domain}
        fixed = {x: r if r.free_symbols.isdisjoint(moving) else sp.Reals for x, r in inside.items()}
        return {**self.potential.params, **fixed}

    def _spelt(self, expr: Expr) -> Expr:
        """An expression of the declaration, as the rules expect it."""
        return normalised(basic(expr), self.declared_ranges, self.potential.params)

    def on(self, expr: Expr, x: Vector) -> Expr:
        """An expression of the declaration, at the point x."""
        return self.spelt(expr).xreplace(dict(zip(self.potential.domain, x, strict=True)))

    def value(self, x: Vector) -> Expr:
        return self.on(self.potential.formula, x)

    def total(self, terms: Iterable[Expr]) -> Expr:
        return sp.Add(*terms)

    def summed(self, term: Expr, plain: Expr = None) -> Expr:
        """The share of one of a vector's expressions in a total, with the term left as it is."""
        return term

    def dot(self, u: Sequence[Expr], v: Sequence[Expr]) -> Expr:
        return self.total(a * b for a, b in zip(u, v, strict=True))

    def gradient(self, expr: Expr, x: Vector) -> Vector:
        return [slope(expr, entry) for entry in x]

    def by_parameter(self, expr: Expr, a: Expr) -> Expr:
        return slope(expr, a)

    def tidy(self, expr: Expr) -> Expr:
        """The shortest of some equal forms; what cancels on paper is gone."""
        if expr.is_Atom or expr.has(sp.Piecewise):
            return expr
        hidden, back = _hidden(expr)
        ranges = {s: POSITIVE if a.func == magnitude else sp.Reals for s, a in back.items()}
        needed = hidden.free_symbols | {*self.parameters}
        ranges = {s: r for s, r in self.ranges.items() if s in needed} | ranges
        ranges |= {s: sp.Reals for s in sorted(needed - {*ranges}, key=str)}
        with suppress(ArithmeticError, ValueError):
            found = _signs_merged(rewrites.shortest(hidden, ranges).xreplace(back))
            return in_exponentials(found, self.parameters)
        return expr

    def move(self, expr: Expr, x: Vector) -> Expr:
        """At most Σ|x·∂f/∂x| over the entries of x, for a result f of the row."""
        return sp.Add(*(magnitude(m) for v in x if (m := self.tidy(v * slope(expr, v))) != 0))

    @cached_property
    def p(self) -> Vector:
        return self.point("p")

    @cached_property
    def mirror(self) -> Vector:
        return [*map(self.tidy, self.gradient(self.value(self.p), self.p))]

    def hessian_times(self, v: Vector) -> Vector:
        return self.gradient(self.dot(self.mirror, v), self.p)

    def is_zero(self, expr: Expr) -> bool:
        return bool(self.tidy(expr) == 0)

    @cached_property
    def symmetry(self) -> str:
        """Along what ∇F does not change: "shift" by (1, …, 1), "scale", or ""."""
        domain = self.potential.domain.values()
        if all(r == sp.Reals for r in domain) and self._is_flat([sp.S.One] * len(self.p)):
            return "shift"
        ends = {end for r in domain for end in (r.inf, r.sup)}
        return "scale" if ends <= {0, sp.oo, -sp.oo} and self._is_flat(self.p) else ""

    def _is_flat(self, direction: Vector) -> bool:
        w = self.vector("w")
        along = dict(zip(w, direction, strict=True))
        return all(self.is_zero(e.xreplace(along)) for e in self.hessian_times(w))


class Sums(Calculus):
    """F = outer(S₁, …, Sₘ). Sums are kept in a normal form, so that equal ones are recognised."""

    def __init__(self, potential: SummedPotential) -> None:
        super().__init__(potential)
        self.n, self.entries = self.symbol("n"), set[Expr]()
        self.parameters.insert(0, self.n)
        self.ranges[self.n] = POSITIVE

    def vector(self, role: str) -> Vector:
        self.entries.add(self.symbol(role))
        return [self.symbol(role)]

    @property
    def declared_ranges(self) -> dict[Expr, Any]:
        return {**self.potential.inner_ranges, self.potential.size: sp.Interval(1, sp.oo)}

    def on(self, expr: Expr, x: Vector) -> Expr:
        own = {self.potential.variable: x[0], self.potential.size: self.n}
        return self.spelt(expr).xreplace(own)

    def linear(self, expr: Expr) -> dict[Expr, Expr]:
        """{product of functions of the entries: its coefficient}"""
        if self.entries.isdisjoint(expr.free_symbols):
            return {sp.S.One: expr}
        if expr.is_Add:
            return _gathered(item for term in expr.args for item in self.linear(term).items())
        if expr.is_Mul:
            return reduce(self._times, map(self.linear, expr.args))
        if expr.is_Pow and expr.exp.is_Integer and len(base := self.linear(expr.base)) == 1:
            [(part, coefficient)] = base.items()
            return {self._merged(part**expr.exp): coefficient**expr.exp}
        return {expr: sp.S.One}

    def _times(self, left: dict[Expr, Expr], right: dict[Expr, Expr]) -> dict[Expr, Expr]:
        pairs = product(left.items(), right.items())
        return _gathered((self._merged(a * b), c * d) for (a, c), (b, d) in pairs)

    def _merged(self, part: Expr) -> Expr:
        """One power of each base; beside its magnitude or its sign, x is their product."""
        split = {
            x: signum(x) * magnitude(x)
            for x in self.entries
            if part.has(magnitude(x)) or part.has(signum(x))
        }
        powers: dict[Expr, Expr] = {}
        for factor in sp.Mul.make_args(part):
            base, exponent = factor.as_base_exp()
            for piece in split[base].args if base in split and exponent.is_Integer else [base]:
                powers[piece] = powers.get(piece, 0) + exponent
        return _signs_merged(sp.Mul(*(base ** sp.expand(e) for base, e in powers.items())))

    def _sum(self, part: Expr) -> Expr:
        symbol = self.define("sums", part)
        if symbol not in self.ranges:
            hidden, back = _hidden(part)
            ranges = self.ranges | {s: POSITIVE for s, a in back.items() if a.func == magnitude}
            known = hidden.free_symbols <= {*ranges} and not part.has(sp.Piecewise)
            self.ranges[symbol] = (
                POSITIVE if known and signs(hidden, ranges) <= {0, 1} else sp.Reals
            )
        return symbol

    def total(self, terms: Iterable[Expr]) -> Expr:
        parts = self.linear(sp.Add(*terms)).items()
        return sp.Add(*(c * (self.n if part == 1 else self._sum(part)) for part, c in parts))

    def summed(self, term: Expr, plain: Expr = None) -> Expr:
        return self.define("sums", term, plain)

    def summands(self, x: Vector) -> list[Expr]:
        return [self.on(f, x) for f in self.potential.summands]

    def outer(self, expr: Expr, x: Vector) -> Expr:
        """An expression in the declared sums, at the point x. Σ(x + 1) is not Σx + n, in floats."""
        affine = (f.is_Add and not slope(f, *self.p).has(*self.p) for f in self.summands(self.p))
        pairs = zip(self.summands(x), affine, strict=True)
        sums = (self._sum(f) if whole else self.total([f]) for f, whole in pairs)
        return self.on(expr, x).xreplace(dict(zip(self.potential.sums, sums, strict=True)))

    def value(self, x: Vector) -> Expr:
        return self.outer(self.potential.outer, x)

    def _through_sums(self, expr: Expr, x: Expr, gather: Callable[[Expr], Expr]) -> Expr:
        sums = [s for s in self.definitions if s in expr.free_symbols]
        rates = ((s, slope(self.definitions[s].expr, x)) for s in sums)
        return slope(expr, x) + sp.Add(*(slope(expr, s) * gather(r) for s, r in rates if r != 0))

    def gradient(self, expr: Expr, x: Vector) -> Vector:
        """Of a result for each entry, its derivative by that same entry."""
        return [self._collected(self._through_sums(expr, x[0], lambda rate: rate), sp.powsimp)]

    def by_parameter(self, expr: Expr, a: Expr) -> Expr:
        return self._through_sums(expr, a, lambda rate: self.total([rate]))

    def _collected(self, expr: Expr, simplify: Callable[[Expr], Expr]) -> Expr:
        return sp.Add(*(simplify(c) * part for part, c in self.linear(expr).items()))

    def tidy(self, expr: Expr) -> Expr:
        return self._collected(expr, super().tidy)

    def move(self, expr: Expr, x: Vector) -> Expr:
        """What scaling x does. For each entry, its own part, and the others' if that is at hand."""
        moves = [x[0] * self.gradient(expr, x)[0]]
        if self.entries.isdisjoint(expr.free_symbols):
            moves = [self.total(moves)]
        else:
            whole = self._through_sums(expr, x[0], lambda rate: self.total([rate * x[0]]))
            whole += (x[0] - 1) * slope(expr, x[0])
            if whole.free_symbols <= expr.free_symbols | {*self.parameters}:
                moves.append(whole - moves[0])
        return sp.Add(*(magnitude(m) for m in map(self.tidy, moves) if m != 0))

    def _is_flat(self, direction: Vector) -> bool:
        [mirror], [x], [v] = self.mirror, self.p, direction
        sums = self._through_sums(mirror, x, lambda rate: self.total([rate * v]))
        return self.is_zero(sums + (v - 1) * slope(mirror, x))


def _gathered(items: Iterable[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
    found: dict[Expr, Expr] = {}
    for part, coefficient in items:
        found[part] = found.get(part, 0) + coefficient
    return {part: coefficient for part, coefficient in found.items() if coefficient != 0}


def calculus(potential: JointPotential | SummedPotential) -> Calculus:
    return Sums(potential) if isinstance(potential, SummedPotential) else Calculus(potential)
