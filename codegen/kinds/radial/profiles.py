"""The functions of the distance that a kernel's module needs, each in two ways.

The quick form is in s = r², and runs with no error estimate; a function has one only if ball
arithmetic finds that it does not cancel. The careful form is factor·exp(exponent), two ordinary
tables of regions in r, so that neither part underflows where their product does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from random import Random

import sympy as sp
from flint import arb

from bregkit.codegen.ir import primitives
from bregkit.codegen.ir import program as ir
from bregkit.codegen.ir.lower import lower
from bregkit.codegen.kinds.separable.functions import ULPS
from bregkit.codegen.stabilise import measure, samples
from bregkit.codegen.stabilise.places import between, condition, is_regular, rows
from bregkit.codegen.stabilise.rewrites import (
    Ranges,
    algebraic,
    candidates,
    polished,
    shortest,
    size,
    slope,
)
from bregkit.codegen.stabilise.selection import Option, Stabiliser
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.expressions import evaluator
from bregkit.symbolic.limits import NoLimit, limit
from bregkit.symbolic.pieces import Case, cases
from bregkit.symbolic.radial.kernel import Kernel

# Powers of two: of r's distance from an end of its piece, and of a parameter's from an end.
_DISTANCES = ((-40, -20), (-12, -5), (-5, -2), (-2, 0), (0, 2), (2, 5), (10, 12))
_SETTINGS = ((-2, 0), (-1, 1), (0, 2), (-12, -8), (5, 8))
Wanted = Mapping[str, tuple[int, tuple[int, ...]]]
_NOTHING = sp.Integer(-(2**20))  # this exponent tells the runtime that a factor is exactly 0


def _whole(forms: Iterable[Expr], expr: Expr, r: Expr) -> list[Expr]:
    """The forms that take no power of `expr` apart: hᵃ and rᵃ overflow where (r/h)ᵃ does not."""

    def constants(e: Expr) -> set[Expr]:
        return {p for p in e.atoms(sp.Pow, sp.exp) if p.exp.free_symbols and not p.has(r)}

    return [form for form in (*forms, expr) if len(constants(form)) <= len(constants(expr))]


def _shortest(expr: Expr, r: Expr, ranges: Ranges) -> Expr:
    return min(_whole(algebraic(expr, ranges).values(), expr, r), key=size)


def split(expr: Expr, r: Expr, ranges: Ranges, tails: bool) -> tuple[Expr, Expr]:
    """(c, E) with expr = c·exp(E). With `tails`, E also takes what underflows without an exp."""
    if expr.has(sp.tanh):  # 1 - tanh r fades as an exponential
        expr = sp.factor(expr.replace(sp.tanh, lambda u: sp.tanh(u).rewrite(sp.exp)))
    powers = tails and not expr.has(sp.exp, sp.sinh, sp.cosh)

    def larger(a: Expr, b: Expr) -> Expr:
        gap = sp.factor_terms(a - b)
        possible = {-1, 1} if gap.has(sp.Abs) else signs(sp.factor(gap), ranges)
        return a if -1 not in possible else b if 1 not in possible else (a + b + sp.Abs(gap)) / 2

    def parts(e: Expr) -> tuple[Expr, Expr]:
        if not e.has(r):
            return e, sp.S.Zero
        if isinstance(e, sp.sinh | sp.cosh):
            return parts(e.rewrite(sp.exp))
        if isinstance(e, sp.erfc) and tails and signs(e.args[0], ranges) == {1}:
            return e * sp.exp(e.args[0] ** 2), -(e.args[0] ** 2)
        if e.is_Mul or e.is_Add:
            factors, exponents = zip(
                *map(parts, e.as_ordered_factors() if e.is_Mul else e.args), strict=True
            )
            if e.is_Mul:
                return sp.Mul(*factors), sp.Add(*exponents)
            top = reduce(larger, sorted(set(exponents), key=sp.default_sort_key))
            return sp.Add(
                *(c * sp.exp(g - top) for c, g in zip(factors, exponents, strict=True))
            ), top
        base, power = e.as_base_exp()
        if power == 1:
            return e, sp.S.Zero
        if power.has(r) or base is sp.E:
            return sp.S.One, power * sp.log(base)
        factor, exponent = parts(base)
        fading = power.free_symbols or (powers and power < 0)
        steep = powers and power.free_symbols  # it is real, so its base is not negative
        if exponent == 0 and (
            steep or (fading and base.has(sp.Add) and signs(base, ranges) == {1})
        ):
            return sp.S.One, power * sp.log(base)
        return factor**power, power * exponent

    return parts(expr)


def general_case(kernel: Kernel) -> Case:
    """One that fixes no parameter."""
    free = (c for c in cases(kernel) if all(isinstance(v, sp.Interval) for v in c.ranges.values()))
    return next(free)


@dataclass(frozen=True)
class Stretch:
    """One analytic piece, in one case of the parameters; it holds the ends that are `closed`."""

    case: Case
    when: Expr
    lo: Expr
    hi: Expr
    closed: tuple[bool, bool]
    ranges: Ranges
    functions: dict[str, Expr]


@dataclass(frozen=True)
class Profile:
    name: str
    factor: ir.Kernel
    exponent: ir.Kernel
    quick: int | None
    limits: int
    fades: bool


class Profiles:
    """`wanted` has, for each name, how often ∂/(r·∂r) is applied, and the parameters' indices."""

    def __init__(
        self, kernel: Kernel, names: Mapping[Expr, str], width: Expr | None, wanted: Wanted
    ) -> None:
        self.kernel, self.names, self.width, self.wanted = kernel, names, width, wanted
        self.r, self.s, self.parameters = kernel.distance, kernel.squared, [*kernel.params]
        self.stretches = [s for case in cases(kernel) for s in self._stretches(case)]
        if "slope" in wanted and any(map(self._has_cusp, self.stretches)):
            for s in self.stretches:  # on a line, slope + r²·bend would cancel near r = 0
                second = slope(slope(s.functions["value"], self.r), self.r)
                s.functions["curvature"] = _shortest(second, self.r, s.ranges)
        found = {
            name: [self._quick(stretch, name) for stretch in self.stretches]
            for name in self.stretches[0].functions
        }
        self.quick = {name: forms for name, forms in found.items() if None not in forms}

    def _stretches(self, case: Case) -> Iterator[Stretch]:
        r, when, pieces = self.r, condition(self.kernel, case), case.pieces
        inner = [self._holds_its_end(case, k) for k in range(len(pieces) - 1)]
        for k, piece in enumerate(pieces):
            ranges = case.ranges | {r: sp.Interval.open(piece.lo, piece.hi)}
            functions = {}
            for name, (order, indices) in self.wanted.items():
                by = [self.parameters[index] for index in indices]
                found = _shortest(self._change(case, k, by, ranges), r, ranges) if by else None
                found = piece.formula if found is None else found
                for _ in range(order):
                    found = _shortest(slope(found, r) / r, r, ranges)
                functions[name] = found
            closed = k > 0 and not inner[k - 1], k < len(inner) and inner[k]
            yield Stretch(case, when, piece.lo, piece.hi, closed, ranges, functions)

    def _has_cusp(self, stretch: Stretch) -> bool:
        """Whether the slope has no plain value at r = 0."""
        expr, ranges = stretch.functions["slope"], stretch.case.ranges
        return stretch.lo == 0 and not is_regular(expr, self.r, sp.S.Zero, ranges)

    def _holds_its_end(self, case: Case, k: int) -> bool:
        """Whether the kernel jumps after this piece, and is declared to take the inner value."""
        knot = case.pieces[k].hi
        given = samples.parameters(Random(0), case.ranges, -1, 1)
        exact = {
            a: sp.Rational(round(value * 64), 64) or sp.Rational(value)
            for a, value in given.items()
        }
        declared = self.kernel.formula.subs(self.r, knot).subs(exact)
        inner, outer = (
            abs(sp.N(piece.formula.subs(self.r, knot).subs(exact) - declared, chop=True))
            for piece in case.pieces[k : k + 2]
        )
        return bool(inner == 0 and outer != 0)

    def _change(self, case: Case, k: int, by: list[Expr], ranges: Ranges) -> Expr:
        """In parameters. Where the case fixes one, it is the limit from a case that does not."""
        fixed = {s: v for s, v in case.ranges.items() if not isinstance(v, sp.Interval)}
        if not any(s in by or value.has(*by) for s, value in fixed.items()):
            return reduce(slope, by, case.pieces[k].formula)
        general = general_case(self.kernel)
        change = reduce(slope, by, general.pieces[min(k, len(general.pieces) - 1)].formula)
        free = self.kernel.params | {self.r: ranges[self.r]}
        for s, value in reversed(fixed.items()):
            change = limit(change, s, value, -1 if value == free.pop(s).end else 1, free)
        return change

    def _trials(self, stretch: Stretch, expr: Expr) -> Iterator[list[measure.Trial]]:
        """Three points of each scale, at which the function does not overflow."""
        random, true = Random(0), evaluator(expr, [self.s, *self.parameters])
        for exponents in _SETTINGS:
            given = samples.parameters(random, stretch.case.ranges, *exponents)
            given |= {self.width: 1 + random.random()} if self.width else {}
            lo, hi = (samples.number(end, given) for end in (stretch.lo, stretch.hi))
            for scale in _DISTANCES if lo < hi else ():
                distances = (samples.point(random, lo, hi, *scale) for _ in range(3))
                points = [(r * r, *given.values()) for r in distances]
                if not any(abs(true(*map(arb, point))) > 1e150 for point in points):
                    yield [measure.Trial(1, [point]) for point in points]

    def program(self, *outputs: Expr) -> ir.Program:
        return lower(outputs, [self.s], self.names, self.parameters)

    def _quick(self, stretch: Stretch, name: str) -> Expr | None:
        """The cheapest form in s that keeps its digits in every trial."""
        s, expr = self.s, stretch.functions[name].subs(self.r, sp.sqrt(self.s))
        if not expr.has(s):
            return expr
        ranges = stretch.case.ranges | {s: sp.Interval.open(stretch.lo**2, stretch.hi**2)}

        def tamed(e: Expr) -> Expr:  # cosh r overflows where 1/cosh r only fades
            factor, exponent = split(e, s, ranges, tails=False)
            return e if exponent.has(sp.Abs) else polished(factor, s) * sp.exp(exponent)

        forms = _whole([*candidates(expr, s, ranges).values(), tamed(expr)], expr, s)
        trials = [*self._trials(stretch, expr)]
        rates = [x * slope(expr, x) * (1 + (x == s)) for x in ranges]
        if any(p.exp.free_symbols for p in expr.atoms(sp.Pow)):  # whose square overflows first
            moves = [primitives.kept(expr) * _shortest(rate / expr, s, ranges) for rate in rates]
        else:
            moves = [tamed(shortest(rate, ranges)) for rate in rates]
        moves.append(sp.Rational(1, 2**1000))  # what underflows needs no digits
        ulps = ULPS if name == "value" else 2 * ULPS
        for form in sorted(forms, key=lambda e: measure.cost(self.program(e), 1)):
            passes = partial(measure.passes, self.program(form, *moves), 1, summed=False)
            # Cancellation spoils a whole scale. One point may just be near a stationary value.
            if all(
                all(passes(t, 8 * ulps) for t in three) and sum(passes(t, ulps) for t in three) > 1
                for three in trials
            ):
                return form
        return None

    def pieces(self) -> Iterator[tuple[ir.Program, ir.Program]]:
        """(from where, the quick forms) for each stretch."""
        for k, stretch in enumerate(self.stretches if self.quick else ()):
            start = sp.Ge if stretch.closed[0] or stretch.lo == 0 else sp.Gt
            where = sp.And(stretch.when, start(self.s, stretch.lo**2))
            yield self.program(where), self.program(*(forms[k] for forms in self.quick.values()))

    def _option(self, stretch: Stretch, expr: Expr, moves: list[Expr]) -> Option:
        r, ends = self.r, (stretch.lo, stretch.hi)
        held = (sp.Eq(r, end) for end, closed in zip(ends, stretch.closed, strict=True) if closed)
        where = sp.And(stretch.when, sp.Or(between(r, *ends), *held))
        if expr.has(sp.Abs) or not expr.has(r):
            return Option(where, {"plain": expr})
        moves = [shortest(r * slope(expr, r), stretch.ranges), *moves]
        forms = candidates(expr, r, stretch.ranges)
        return Option(where, forms, moves, [ends], [stretch.case.ranges])

    def _origin(self, stretch: Stretch, name: str) -> Iterator[Option]:
        ranges = stretch.case.ranges
        try:
            value = limit(stretch.functions[name], self.r, sp.S.Zero, 1, ranges)
        except NoLimit:
            if name == "value":
                raise
            value = sp.nan
        for when, (branch,) in rows(ranges, value):
            yield Option(sp.And(stretch.when, when, sp.Eq(self.r, 0)), {"limit": branch}, rank=1)

    def profile(self, name: str) -> Profile:
        r, quick = self.r, self.quick.get(name)
        beyond = Option(sp.Eq(r, sp.oo, evaluate=False), {"limit": sp.nan})
        factors, exponents, fades, regular = [], [], False, True
        origins: list[Option] = []
        for k, stretch in enumerate(self.stretches):
            factor, exponent = split(stretch.functions[name], r, stretch.ranges, bool(quick))
            steep = [] if exponent.has(sp.Abs) else [primitives.VALUE * r * slope(exponent, r)]
            factors.append(self._option(stretch, factor, steep))
            marked = _NOTHING if factor == 0 else exponent
            exponents.append(self._option(stretch, marked, [sp.S.One]))
            high = any(not p.exp.is_number or p.exp > 4 for p in factor.atoms(sp.Pow) if p.has(r))
            fades = fades or exponent != 0 or high or (stretch.hi.is_infinite and factor != 0)
            if stretch.lo == 0:
                # At r = 0 the Hessian is the slope times the identity, or there is none.
                origins += self._origin(stretch, "slope" if name == "curvature" else name)
                regular &= not quick or name != "curvature"
                regular &= not quick or is_regular(quick[k], self.s, sp.S.Zero, stretch.case.ranges)
        stabiliser = Stabiliser(self.names, self.parameters)

        def table(part: str, options: list[Option]) -> ir.Kernel:
            return stabiliser.kernel(f"{name}_{part}", [r], options, "the distances", ULPS)

        level = Option(sp.Or(sp.Eq(r, 0), beyond.where), {"limit": sp.S.Zero})
        limits = 0 if regular else len(table("limits", origins).regions)
        place = [*self.quick].index(name) if quick else None
        tables = (
            table("factor", [*factors, beyond, *origins]),
            table("exponent", [*exponents, level]),
        )
        return Profile(name, *tables, place, limits, bool(fades))

    def __iter__(self) -> Iterator[Profile]:
        return map(self.profile, self.stretches[0].functions)
