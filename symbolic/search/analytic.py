"""Plans from calculus: monotonicity, splitting a range, and changing the variable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, enclosed_signs, sign_at
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Term,
    number,
    replace,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.readers.translate import Unsupported, to_term
from bregkit.symbolic.checker.scalar.boxes import Box
from bregkit.symbolic.checker.scalar.limits import Approach
from bregkit.symbolic.search import series
from bregkit.symbolic.search.algebraic import bounds, divisors
from bregkit.symbolic.search.forms import (
    Forms,
    Light,
    factored,
    multiplicands,
    size,
    summands,
    tidy,
)
from bregkit.symbolic.search.goals import Budget, Goal, Needs, Plan, goal, goals_in, rewrite, signed
from bregkit.symbolic.search.lhopital import find_limit
from bregkit.symbolic.search.probe import direction, observed
from bregkit.symbolic.search.regions import Fork
from bregkit.symbolic.search.solve import solutions
from bregkit.symbolic.search.subdivision import exact, simplest


def _moving(g: Goal) -> list[str]:
    return [name for name in reversed(g.cell.names) if name in g.term.variables]


def _monotone(g: Goal, name: str, budget: Budget) -> Iterator[Plan]:
    slope = derivative(g.term, name)
    budget.spend(size(slope))
    if not g.cell.is_loose(name) or not (way := direction(slope, g.cell)):
        return
    to = Approach(g.cell, name, way * g.way)
    if not (found := find_limit(g.term, to, budget)) or found[0] in INFINITE:
        return
    start, limit = found
    at_start = observed(start, to.rest) == signed(g.way)
    for strict_slope in [False, True][not at_start :] if g.strict else [False]:
        yield {
            "rule": "monotone",
            "variable": name,
            "from": "lo" if to.side > 0 else "hi",
            "slope": goal(slope, g.cell, signed(way, strict_slope)),
            "limit": limit,
            "start": goal(start, to.rest, signed(g.way, g.strict and not strict_slope)),
        }


def moving_ends(g: Goal) -> list[Term]:
    """The ends of the last range that are other variables of the term."""
    _, *ends = g.cell.ranges[-1]
    return [end for end in ends if end.op == "variable" and end.name in g.term.variables]


def by_curvature(g: Goal, budget: Budget) -> Iterator[Plan]:
    """A Bregman divergence in p, on one side of q, has the sign of its second derivative."""
    name = g.cell.names[-1]
    for end in moving_ends(g):
        slope, there = derivative(g.term, name), g.cell.fix(name, end)
        budget.spend(size(slope))
        is_level = not any(
            there.sign_at_sample(substitute(t, {name: end})) for t in (g.term, slope)
        )
        if is_level and end.name not in derivative(slope, name).variables:
            for plan in _monotone(g, name, budget):
                if plan["slope"]:
                    yield from (plan | {"slope": p} for p in _monotone(plan["slope"], name, budget))


def _complexity(term: Term, name: str) -> int:
    """How far the term is from one whose sign is plain."""
    parts = [t.args[0] if t.op == "pow" else t for t in multiplicands(term)]
    sums = [t for t in parts if t.op == "add" and name in t.variables]
    hard = {t for s in sums for t in subterms(s) if t.op in FUNCTIONS and name in t.variables}
    return 3 * sum(t.op != "exp" for t in hard) + len(hard) + sum(len(s.args) for s in sums)


def by_monotonicity(g: Goal, budget: Budget) -> Iterator[Plan]:
    """Of the term, or of the term over a divisor: those with the simplest derivative first."""
    options: list[tuple[int, int, str, Term, Term, int]] = []
    for name in filter(g.cell.is_loose, _moving(g)):
        for divisor in [ONE, *divisors(g, name)]:
            budget.spend(2 * size(g.term))
            if not (way := direction(divisor, g.cell)) or 0 in observed(divisor, g.cell):
                continue
            part = g.term if divisor is ONE else _over(g.term, divisor, g.cell)
            if direction(derivative(part, name), g.cell):
                slope = factored(derivative(part, name), g.cell)
                hard = [f for f in multiplicands(slope) if not _plain(f, g.cell)]
                cost = sum(_complexity(f, name) for f in hard)
                options.append((cost, len(options), name, divisor, part, way))
    for _, _, name, divisor, part, way in sorted(options):
        inner = Goal(part, g.cell.around(part), signed(g.way * way, g.strict))
        if name not in part.variables:
            continue
        for plan in _monotone(inner, name, budget):
            if divisor is ONE:
                yield plan
            elif part.op == "add":
                factors = [
                    goal(t, g.cell, signed(direction(t, g.cell))) for t in multiplicands(divisor)
                ]
                yield rewrite(divisor * part, g.cell, {"rule": "parts", "parts": [*factors, plan]})


def _plain(term: Term, cell: Cell) -> bool:
    return any(goal(term, cell, signed(way, False)) is None for way in (1, -1))


def _over(term: Term, divisor: Term, cell: Cell) -> Term:
    return Light(cell.sign_at_sample).expanded(term / divisor)


def split(g: Goal, name: str, at: Term) -> Plan:
    _, lo, hi = g.cell[name]
    plan = {
        "rule": "split",
        "variable": name,
        "at": at,
        **Needs(g.cell.before(name)).inside(at, g.cell[name]).side,
        "below": goal(g.term, g.cell.with_range(name, lo, at), g.wanted),
        "above": goal(g.term, g.cell.with_range(name, at, hi), g.wanted),
    }
    there = substitute(g.term, {name: at})
    return plan | ({"on": goal(there, g.cell.fix(name, at), g.wanted)} if g.strict else {})


def lies_inside(at: Term, name: str, cell: Cell) -> bool:
    if not at.variables <= set(cell.before(name).names):
        return False
    needs = Needs(cell.before(name)).inside(at, cell[name])
    return all(observed(n.term, n.cell) == n.wanted for n in goals_in(needs.side))


def zeros(term: Term, name: str, cell: Cell) -> Iterator[Term]:
    """Closed-form zeros in `name` that lie inside its range, of the factors that may have some."""
    outer = cell.before(name)
    for factor in multiplicands(factored(term, cell)):
        base = factor.args[0] if factor.op == "pow" else factor
        is_last = name in base.variables and base.variables <= {name, *outer.names}
        if is_last and 0 in enclosed_signs(base, cell):
            for root in islice(solutions(base, ZERO, name, cell, 6), 16):
                there = substitute(base, {name: root})
                if lies_inside(root, name, cell) and not sign_at(there, outer.sample):
                    yield tidy(root, outer.sign_at_sample)


def by_hinted_splits(g: Goal, hints: Sequence[Term]) -> Iterator[Plan]:
    name = g.cell.names[-1]
    return (split(g, name, hint) for hint in hints if lies_inside(hint, name, g.cell))


def by_splitting(g: Goal) -> Iterator[Plan]:
    """Where the term, its derivative or a part of it changes sign."""
    seen = set()
    for name, at in _landmarks(g):
        if (name, at) not in seen and lies_inside(at, name, g.cell):
            seen.add((name, at))
            yield split(g, name, at)


def _landmarks(g: Goal) -> Iterator[tuple[str, Term]]:
    names, cell = _moving(g), g.cell
    mixed = [t for t in multiplicands(g.term) if not direction(t, cell)]
    for name in names:
        for part in mixed:
            yield from ((name, at) for at in zeros(part, name, cell))
    for name in names:
        for at in (ZERO, ONE):  # where it touches zero, or levels off
            for t in (g.term, derivative(g.term, name)):
                if (
                    lies_inside(at, name, cell)
                    and not direction(there := substitute(t, {name: at}), cell.fix(name, at))
                    and len(observed(there, cell.fix(name, at))) < 2
                ):
                    yield name, at
    for name in names:
        yield from ((name, at) for at in zeros(derivative(g.term, name), name, cell))
    for name in names:
        for part in summands(g.term)[:8]:
            yield from ((name, at) for at in zeros(part, name, cell))
    for name in names:
        yield from ((name, at) for at in (ZERO, ONE))


def open_sides(g: Goal, unsettled: Sequence[Box]) -> list[int]:
    """1 if an unsettled box reaches the last variable's lower end, -1 if its upper end."""
    name = g.cell.names[-1]
    whole, spans = g.cell.box[name], [box[name] for box in unsettled]
    return [s for s, end in ((1, 0), (-1, 1)) if any(span[end] == whole[end] for span in spans)]


def cut_off(g: Goal, side: int) -> Iterator[Term]:
    """Points ever nearer to one end of the last variable's range, on the scale of the other."""
    extent = g.cell.ranges[-1]
    end, other = (extent.lo, extent.hi)[::side]
    for odds in (1, 4, 16, 256, 2**24):
        at = extent.at(Fraction(1, 1 + odds) if side > 0 else Fraction(odds, 1 + odds))
        if end in INFINITE and other in INFINITE:
            at = number(-side * odds * (odds > 1))
        elif end in INFINITE and -side * (other.value or 0) > 1:
            at = other * 2 * odds
        elif end not in INFINITE and other not in INFINITE:
            at = end + (other - end) / (2 * odds)
        if lies_inside(at, extent.name, g.cell):
            yield at if at.value is not None else factored(at, g.cell)


def by_ends(g: Goal, unsettled: Sequence[Box]) -> Iterator[Plan]:
    """Cut off an end that subdivision could not settle, or cut where it got stuck inside."""
    name, sides = g.cell.names[-1], open_sides(g, unsettled)
    if unsettled and not sides:
        lo, hi = map(exact, unsettled[0][name][:2])
        at = number(simplest(2 * lo - hi, 2 * hi - lo))
        if not g.cell.sign_at_sample(substitute(g.term, {name: at})):
            yield split(g, name, at)
    for side in sides[:1]:
        yield from (split(g, name, at) for at in cut_off(g, side))


def by_substitution(g: Goal, hints: Sequence[Term], budget: Budget) -> Iterator[Plan]:
    """A hint, or an argument that takes a parameter with it, becomes the variable."""
    x, cell = g.cell.names[-1], g.cell
    mixed = [t for t in subterms(g.term) if len(t.variables) > 1 and x in t.variables]
    inner = [t.args[0] for t in mixed if t.op in FUNCTIONS or t.op == "pow"]
    powers = [t for t in mixed if t.op == "pow" and t.args[1].variables]
    ratios = [variable(x) / variable(name) for name in cell.names[:-1]]
    for value in dict.fromkeys(hints or [*inner[:3], *powers[:2], *ratios[:2]]):
        if value.op == "variable" or x not in value.variables or value.variables - set(cell.names):
            continue
        budget.spend(4 * size(g.term))
        with suppress(ArithmeticError, Fork, Unsupported):
            if way := direction(derivative(value, x), cell):
                ends = [
                    to_term(series.limit(value, x, end, s, cell.before(x)))
                    for end, s in ((cell[x].lo, 1), (cell[x].hi, -1))
                ]
                new = Range(_fresh("u", cell), *ends[::way])
                yield from _substituted(g, new, value, bool(hints))


def _fresh(name: str, cell: Cell) -> str:
    return _fresh(f"{name}′", cell) if name in cell.names else name


def _substituted(g: Goal, new: Range, value: Term, always: bool) -> Iterator[Plan]:
    x, wider = g.cell.names[-1], g.cell.with_range(*new)
    for inverse in islice(solutions(value, variable(new.name), x, wider, 2), 4):
        if sign_at(substitute(inverse, {new.name: value}) - variable(x), g.cell.sample):
            continue
        needs = Needs(wider).analytic(inverse).goals.values()
        if not all(observed(n.term, n.cell) <= n.wanted for n in needs):
            continue
        named = substitute(replace(g.term, {value: variable(new.name)}), {x: inverse})
        to = named if always and x not in named.variables else factored(named, wider, Light)
        hard = [len(f.variables) for f in multiplicands(to) if not _plain(f, wider)]
        if always or max(hard, default=0) < len(g.term.variables):
            # Ends that move with a parameter would bring it back, so try fixed ones first.
            for extent in dict.fromkeys([_widened(new, wider), new]):
                yield _generalised(g, extent, value, to)
        return


def _widened(extent: Range, cell: Cell) -> Range:
    (name, lo, hi), span = extent, cell.box[extent.name]
    if lo.variables:
        lo = number(exact(span.lo)) if span.lo.is_finite() else MINUS_INFINITY
    if hi.variables:
        hi = number(exact(span.hi)) if span.hi.is_finite() else INFINITY
    return Range(name, lo, hi)


def by_unknowns(g: Goal) -> Iterator[Plan]:
    """Forget all about one transcendental atom but its range, on the way to a polynomial."""
    forms = Forms(g.cell.sign_at_sample)
    quotient = forms.quotient(g.term)
    atoms = [
        a for a in forms.atoms_in(quotient.top) if a.term.op != "variable" and a.term.variables
    ]
    if not atoms or not quotient.bottom.is_one():
        return
    atom = atoms[-1]
    below, above = bounds(atom, g.cell, rough=True)
    name = _fresh("w", g.cell)
    new = Range(name, below[0] if below else MINUS_INFINITY, above[0] if above else INFINITY)
    to = sum(
        (c * variable(name) ** n for n, c in forms.coefficients(quotient.top, atom).items()), ZERO
    )
    yield _generalised(g, new, atom.term, to)


def _generalised(g: Goal, new: Range, value: Term, to: Term) -> Plan:
    wider, finite = g.cell.with_range(*new), [end for end in new[1:] if end not in INFINITE]
    return {
        "rule": "generalise",
        "variable": new.name,
        "value": value,
        "lo": new.lo,
        "hi": new.hi,
        **Needs(g.cell).analytic(*finite).inside(value, new).side,
        "wider": Needs(wider).analytic(to).side.get("side", []),
        "to": to,
        "then": goal(to, wider, g.wanted),
    }
