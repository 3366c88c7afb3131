"""The dual side of a joint or summed potential, as SymPy."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp

from bregkit.symbolic.checker.arithmetic.algebra import Algebra
from bregkit.symbolic.checker.arithmetic.calculus import Guard, guards, resolve
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.intervals import POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import Term, mul, substitute, variable
from bregkit.symbolic.checker.multivariate.squares import dot
from bregkit.symbolic.checker.problems import Fixed
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.multivariate import inverse
from bregkit.symbolic.multivariate.derive import tidied
from bregkit.symbolic.multivariate.joint import JointPotential
from bregkit.symbolic.multivariate.search.trial import holds
from bregkit.symbolic.multivariate.summed import SummedPotential
from bregkit.symbolic.readable import shortest, sure_sign
from bregkit.symbolic.report import prove
from bregkit.symbolic.search.forms import Forms, multiplicands
from bregkit.symbolic.search.goals import signed
from bregkit.symbolic.search.prover import Prover

Either = JointPotential | SummedPotential


class Dual(NamedTuple):
    """For a summed potential. The i-th entry of the point is `entry` at θᵢ and at its own sums.

    Each of those is given by `primal`, from sums over θ. Where many points have one θ, `primal` is
    constant: it picks one of them, and θ must be in the dual domain.
    """

    theta: Expr  # stands for one entry
    entry: Expr  # in theta and the potential's sums
    summands: dict[Expr, Expr]  # of each sum over θ, in theta
    primal: dict[Expr, Expr]

    @property
    def is_unique(self) -> bool:
        return not self.primal or any(v.has(*self.summands) for v in self.primal.values())


def _status(potential: Either, law: str = "convexity") -> str:
    return prove(potential, only=[law])[law].status


def _pieces(potential: Either) -> Any:
    theorem = prove(potential, only=["convexity"])["convexity"].theorem
    return theorem.result if theorem and theorem.holds else None


def _names(potential: JointPotential) -> list[str]:
    return [symbol.name for symbol in potential.symbols[2]]


def _shown(term: Term) -> Expr:
    return shortest([to_sympy(term)])


def dual(potential: Either) -> Any:
    """For a joint potential, the variables in terms of theta."""
    if not (pieces := _pieces(potential)):
        return None
    if isinstance(potential, JointPotential):
        point = inverse.of_joint(pieces, _names(potential))
        return point and tuple(map(_shown, point))
    taken = potential.variable, potential.size, *potential.reading.sums
    theta = potential.fresh("theta", *taken)
    duals = [potential.fresh(f"T{k + 1}", *taken).name for k in range(len(potential.reading.sums))]
    if not (found := inverse.of_summed(pieces, theta.name, duals)):
        return None
    summands, primal = ({sp.Symbol(k): _shown(v) for k, v in d.items()} for d in found[1:])
    return Dual(theta, _shown(found.entry), summands, primal)


def _in_theta(potential: SummedPotential, expr: Expr) -> Expr:
    """With θᵢ and `Sum`s over θ in the place of the symbols of the `Dual`."""
    (theta, _, summands, primal), array = potential.dual, potential.symbols[2]
    i, _, k = potential.indices
    totals = {t: potential.total(f.xreplace({theta: array[k]}), k) for t, f in summands.items()}
    expr = sp.S(expr.xreplace(primal))
    return (shortest([expr]) if isinstance(expr, sp.Expr) else expr).xreplace(
        totals | {theta: array[i]}
    )


def inverse_mirror_map(potential: Either) -> Any:
    if not potential.dual:
        return None
    if isinstance(potential, JointPotential):
        return sp.ImmutableMatrix(potential.dual)
    return _in_theta(potential, potential.dual.entry)


def conjugate(potential: Either) -> Expr | None:
    if _status(potential) == "refuted":
        return None
    point, theta, pieces = potential.inverse_mirror_map, potential.symbols[2], _pieces(potential)
    unknown = sp.Function("inverse_mirror_map")
    if isinstance(potential, SummedPotential):
        return _summed_conjugate(potential, unknown(theta.label, potential.indices[0]))
    if point is None:
        point = sp.ImmutableMatrix([unknown(*theta, k) for k in range(len(theta))])
    elif forms := _joint_conjugates(potential, pieces):
        return shortest(forms)
    return theta.dot(point) - potential._at(potential.formula, point)


def _joint_conjugates(potential: JointPotential, sheets: Any) -> list[Expr]:
    (cell, _, names), thetas = sheets[0].region, _names(potential)
    slopes = inverse.slopes(sheets[0], thetas)
    value = dot(slopes.values(), map(variable, names)) - sheets[0].smooth
    point = dict(zip(names, map(to_term, potential.dual), strict=True))
    plain = substitute(inverse.shortened(value, cell, {}), point)
    forms = dict.fromkeys([inverse.shortened(plain, cell, slopes), plain])
    return [to_sympy(f) for f in forms if inverse.agrees(sheets, thetas, [(value, f)])]


def _summed_conjugate(potential: SummedPotential, unknown: Expr) -> Expr:
    point, (i, j, _) = potential.inverse_mirror_map, potential.indices
    value = None if point is None else inverse.legendre(_pieces(potential))
    if value and not value.variables & {
        s.name for s in potential.sums if s not in potential.dual.primal
    }:
        ranges = potential.inner_ranges
        return _in_theta(potential, tidied(to_sympy(value), ranges, *potential.sums))
    entry = (unknown if point is None else point).xreplace({i: j})
    sums = (potential.total(f.xreplace({potential.variable: entry}), j) for f in potential.summands)
    height = potential.outer.xreplace(dict(zip(potential.sums, sums, strict=True)))
    return potential.total(potential.symbols[2][j] * entry, j) - height


def dual_domain(potential: Either) -> Any:
    if _status(potential) == "refuted":
        return None
    if potential.dual:
        find: Any = _joint_domain if isinstance(potential, JointPotential) else _summed_domain
        with suppress(ArithmeticError):
            if (found := find(potential, _pieces(potential))) is not None:
                return found
    slopes = potential.mirror_map
    return sp.Function("image")(*(slopes if slopes.is_Matrix else [slopes]))


def _range(slopes: Iterable[tuple[Term, Cell]]) -> Any:
    """The half line that the slopes are proved to keep to, if any."""
    slopes = [*slopes]
    for way, half in (1, sp.Interval.open(0, sp.oo)), (-1, sp.Interval.open(-sp.oo, 0)):
        if all(holds(*pair, signed(way), Prover()) for pair in slopes):
            return half
    return sp.Reals


def _conditions(needs: Iterable[Guard], misses: Iterable[Term], ranges: dict[Expr, Any]) -> Any:
    """The guards, less their plain factors. None unless the `misses` vanish wherever they hold."""
    known: dict[Term, int] = {}
    plain = sure_sign(ranges)

    def sign(term: Term) -> int:
        same = (
            s * k for g, k in known.items() for s in (1, -1) if Algebra(plain).is_zero(term - s * g)
        )
        return plain(term) or next(same, 0)

    for guard, wanted in needs:
        factors = multiplicands(Forms(sign).factored(guard))
        odd = [f.args[0] if f.op == "pow" and (f.args[1].integer or 0) % 2 else f for f in factors]
        # The dual domain is convex, so a divisor's zeros are either outside it or removable.
        if wanted == POSITIVE and not all(map(sign, odd)):
            known[mul(*(sign(f) or f for f in odd))] = 1
    if not all(Algebra(sign).is_zero(miss) for miss in misses):
        return None
    return sp.And(*(to_sympy(g) > 0 for g in known))


def _needs(point: Fixed, cell: Cell, formula: Term) -> list[Guard]:
    """That the point has a value and lies in the cell, where the formula is analytic."""
    margins = (substitute(m, point) for name in point for m in cell[name].margins)
    own = [guard for value in point.values() for guard in guards(value)]
    return [*own, *((m, POSITIVE) for m in margins), *guards(substitute(formula, point))]


def _joint_domain(potential: JointPotential, sheets: Any) -> Any:
    (cell, _, names), thetas = sheets[0].region, _names(potential)
    point = dict(zip(names, map(to_term, potential.dual), strict=True))
    ranges = {
        sp.Symbol(t): _range((inverse.slopes(s, thetas)[t], s.region.cell) for s in sheets)
        for t in thetas
    }
    slopes = inverse.slopes(sheets[0], thetas)
    misses = [substitute(slope, point) - variable(t) for t, slope in slopes.items()]
    found = _conditions(_needs(point, cell, sheets[0].smooth), misses, potential.params | ranges)
    return None if found is None else sp.And(found, *(_within(*pair) for pair in ranges.items()))


def _within(symbol: Expr, half: Any) -> Any:
    return sp.true if half == sp.Reals else symbol > 0 if half.start == 0 else symbol < 0


def _summed_domain(potential: SummedPotential, cases: Any) -> Any:
    found, case, stretch = potential.dual, cases[0], cases[0].stretches[-1]
    theta, x = found.theta, potential.variable.name
    extent = _range((inverse.slope(c, s), c.around(s)) for c in cases for s in c.stretches)
    is_mirrored = found.entry.has(sp.Piecewise)  # so positive entries stand for all
    if is_mirrored and potential.interval.start != -potential.interval.end:
        return None
    ranges = potential.inner_ranges | {theta: sp.Interval.open(0, sp.oo) if is_mirrored else extent}
    entry = resolve(to_term(found.entry), lambda _: 1)
    summands = {t: resolve(to_term(f), lambda _: 1) for t, f in found.summands.items()}
    for name, summand in summands.items():  # a sum of squares is zero only at the origin
        possible = signs(to_sympy(summand), ranges)
        ranges[name] = sp.Interval.open(*(s * sp.oo if s in possible else 0 for s in (-1, 1)))
    primal = {s.name: to_term(value) for s, value in found.primal.items()}
    point = primal | {x: substitute(entry, primal)}
    slope = inverse.slope(case, stretch)
    # The entries have the slopes θ for any sums. They have those sums only if these come out.
    levels = {
        t: inverse.total(substitute(f, {theta.name: slope}), case, stretch)
        for t, f in summands.items()
    }
    returns = [(theta, slope), *(levels.items() if found.is_unique else ())]
    misses = [substitute(value, point) - to_term(symbol) for symbol, value in returns]
    if (own := _conditions(_needs(point, case.around(stretch), slope), misses, ranges)) is None:
        return None
    chosen = [] if found.is_unique else [sp.Eq(t, to_sympy(level)) for t, level in levels.items()]
    own = own.xreplace({theta: abs(theta)}) if is_mirrored else own
    return _in_theta(potential, sp.And(own, _within(theta, extent), *chosen))
