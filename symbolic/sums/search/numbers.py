"""A term as a formula in a few bounded numbers, for the prover of signs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise, permutations
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, faces, sign_at
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import (
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Signs,
)
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    Term,
    rebuild,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.language import bare, group, symbol
from bregkit.symbolic.checker.sums.notation import text
from bregkit.symbolic.checker.sums.scalars import switched
from bregkit.symbolic.search.analytic import zeros
from bregkit.symbolic.search.goals import Needs, Plan, goal, goals_in
from bregkit.symbolic.search.probe import observed
from bregkit.symbolic.search.proofs import choose
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.search.equations import at_index, solutions

MAX_UNKNOWNS, MAX_CUTS, MAX_ORDERS = 5, 6, 6
_SCALAR = {"number", "pi", "add", "mul", "pow", "abs", "sqrt", "where", "undefined", *FUNCTIONS}


class Bound(NamedTuple):
    value: Term
    closed: bool


def unknowns(term: Term) -> list[Term]:
    """The largest parts that the prover of signs cannot read."""
    if term.op not in _SCALAR:
        return [term]
    return list(dict.fromkeys(part for arg in term.args for part in unknowns(arg)))


def _formula(term: Term, names: dict[Term, Term]) -> Term:
    return names[term] if term in names else rebuild(term, [_formula(a, names) for a in term.args])


def _bounds(context: Context, atom: Term, term: Term) -> Iterator[tuple[int, Bound]]:
    """Each known bound, with 1 if it lies below."""
    known = [(context.signs(atom), ZERO)]
    for fact in context.facts:
        for relation in at_index(fact, term):
            known += [
                (frozenset(s if c > 0 else -s for s in relation.signs), value)
                for other, c, value in solutions(relation.gap)
                if other is atom
            ]
    for signs, value in known:
        for way, side in ((1, NONNEGATIVE), (-1, NONPOSITIVE)):
            if signs <= side and not any(t.op in ("abs", "sqrt", "where") for t in subterms(value)):
                yield way, Bound(value, 0 in context.signs(group(atom) - group(value)))


def _ranges(context: Context, term: Term, names: dict[Term, Term], linked: bool) -> list[Plan]:
    """The tightest range of each unknown. If `linked`, its ends may use those before it."""
    cell, rows = Cell(), []
    for atom, name in names.items():
        earlier = {old: new for old, new in names.items() if linked and new.name in cell.names}
        best = {1: Bound(MINUS_INFINITY, False), -1: Bound(INFINITY, False)}
        for way, (value, closed) in _bounds(context, atom, term):
            if set(unknowns(value)) <= set(earlier):
                end, old = _formula(value, earlier), best[way].value
                gain = 1 if old in INFINITE else way * sign_at(end - old, cell.sample)
                if gain > 0 or (end.variables and not old.variables):
                    best[way] = Bound(end, closed)
        if best[1].value is best[-1].value:  # a single value is no range
            best[-1] = Bound(INFINITY, False)
        cell = cell.with_range(name.name, best[1].value, best[-1].value)
        rows.append([name.name, atom, *cell[name.name][1:], [best[1].closed, best[-1].closed]])
    return rows


def plans(
    context: Context, term: Term, wanted: Signs, most_orders: int = MAX_ORDERS
) -> Iterator[Plan]:
    """Evidence for the scalar rule, with its sign proofs still goals. None is seen to be false."""
    term = bare(term)
    atoms = sorted(unknowns(term), key=lambda atom: (bool(atom.args), text(atom)))
    seen = []
    orders = list(islice(permutations(atoms), most_orders))
    variants = [(False, atoms, False), *((True, order, False) for order in orders)]
    variants += [(False, order, True) for order in orders]
    for linked, order, diagonal in variants if len(atoms) <= MAX_UNKNOWNS else ():
        names: dict[Term, Term] = {}
        for atom in order:
            name = symbol(atom) or "u"
            while name in (v.name for v in names.values()) or (
                atom.args and name in term.variables
            ):
                name += "′"
            names[atom] = variable(name)
        rows, formula = _ranges(context, term, names, linked), _formula(term, names)
        key = {(row[1], row[2], row[3]) for row in rows}, diagonal and order[-2:]
        if key in seen or (diagonal and not _is_diagonal(formula, rows)):
            continue
        seen.append(key)
        ranges = [Range(name, lo, hi) for name, _, lo, hi, _ in rows]
        closed = [[e for e, shut in zip(row[2:4], row[4], strict=True) if shut] for row in rows]
        with suppress(Open, ArithmeticError):
            cut = variable(rows[-1][0]) - variable(rows[-2][0]) if diagonal else ZERO
            parts = [_face(switched(formula), *face, wanted, cut) for face in faces(ranges, closed)]
            if all(observed(g.term, g.cell) <= g.wanted for g in goals_in(parts)):
                yield {"rule": "scalar", "names": rows, "formula": formula, "faces": parts}


def _is_diagonal(formula: Term, rows: list[Plan]) -> bool:
    """Whether it seems to vanish where its last two unknowns agree, as a divergence does."""
    if len(rows) < 2 or rows[-1][2:4] != rows[-2][2:4]:
        return False
    there = substitute(formula, {rows[-1][0]: variable(rows[-2][0])})
    return not Cell(tuple(Range(row[0], *row[2:4]) for row in rows[:-1])).sign_at_sample(there)


def _face(formula: Term, cell: Cell, fixed: dict[str, Term], wanted: Signs, cut: Term) -> Plan:
    ranges = []
    for name, *ends in cell.ranges:
        finite = [end for end in ends if end not in INFINITE]
        needs = Needs(cell.before(name)).analytic(*finite)
        for lo, hi in pairwise(finite):
            needs.show(hi - lo, POSITIVE)
        if any(observed(g.term, g.cell) != g.wanted for g in goals_in(needs.side)):
            raise Open("a range may be empty")
        ranges.append(needs.side)
    if cut.variables and cut.variables <= set(cell.names):
        return {"ranges": ranges, "cases": _cut(formula, cell, fixed, wanted, MAX_CUTS, cut)}
    return {"ranges": ranges, "cases": _cases(formula, cell, fixed, wanted, MAX_CUTS)}


def _cases(formula: Term, cell: Cell, fixed: dict[str, Term], wanted: Signs, cuts: int) -> Plan:
    """Cut the cell until every switch keeps one sign."""
    for t in subterms(formula):
        if t.op == "where":
            switch = substitute(choose(t.args[0], fixed, Needs(cell)), fixed)
            if observed(switch, cell) >= NONZERO:
                return _cut(formula, cell, fixed, wanted, cuts, switch)
    branch = substitute(choose(formula, fixed, needs := Needs(cell)), fixed)
    return {**needs.analytic(branch).side, "sign": goal(branch, cell, wanted)}


def _cut(
    formula: Term, cell: Cell, fixed: dict[str, Term], wanted: Signs, cuts: int, switch: Term
) -> Plan:
    found = ((name, at) for name in reversed(cell.names) for at in zeros(switch, name, cell))
    for name, at in islice(found, cuts > 0):
        there = {n: substitute(value, {name: at}) for n, value in fixed.items()} | {name: at}
        parts = {
            "below": (cell.with_range(name, cell[name].lo, at), fixed),
            "on": (cell.fix(name, at), there),
            "above": (cell.with_range(name, at, cell[name].hi), fixed),
        }
        plan = {key: _cases(formula, *part, wanted, cuts - 1) for key, part in parts.items()}
        needs = Needs(cell.before(name)).inside(at, cell[name])
        return {"variable": name, "at": at, **needs.side, **plan}
    raise Open(f"where {text(switch)} changes sign")
