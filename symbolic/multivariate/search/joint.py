"""Plans for a joint potential."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, islice

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    ONE,
    ZERO,
    Term,
    mul,
    replace,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.multivariate import joint, orders
from bregkit.symbolic.checker.multivariate import summed as rules
from bregkit.symbolic.checker.multivariate.joint import ENTRY, Region, Sheet, addends
from bregkit.symbolic.checker.multivariate.squares import (
    determinant,
    dot,
    gradient,
    hessian,
    semidefinite,
)
from bregkit.symbolic.checker.problems import Joint, Problem
from bregkit.symbolic.checker.scalar.definedness import choose
from bregkit.symbolic.checker.scalar.maximum import as_maximum
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.multivariate.search import summed
from bregkit.symbolic.multivariate.search.squares import (
    Composer,
    Squares,
    decompositions,
    eliminated,
)
from bregkit.symbolic.multivariate.search.trial import (
    Collector,
    first_proved,
    holds,
    may_hold,
    neat,
)
from bregkit.symbolic.search import proofs
from bregkit.symbolic.search.forms import Light, multiplicands, size
from bregkit.symbolic.search.goals import Plan, goals_in
from bregkit.symbolic.search.layout import NoLayout
from bregkit.symbolic.search.probe import direction
from bregkit.symbolic.search.prover import Open, Prover

MAX_MAXIMA, MAX_BASES = 6, 60


def definedness(problem: Joint, prover: Prover) -> Plan:
    return [
        _sheet(problem, substitute(problem.formula, region.fixed), region, prover, MAX_MAXIMA)
        for region in joint.regions(problem, Collector())
    ]


def _sheet(problem: Joint, term: Term, region: Region, prover: Prover, maxima: int) -> Plan:
    try:
        return {"addends": [_addend(problem, t, region, prover) for t in addends(term)]}
    except Open:
        if not maxima or not (pair := as_maximum(term, region.parameters)):
            raise
    return {"maximum": [_sheet(problem, part, region, prover, maxima - 1) for part in pair]}


def _addend(problem: Joint, term: Term, region: Region, prover: Prover) -> Plan:
    """None for an analytic term. The probes may miss a point such as the apex of a cone."""
    doubt = None
    try:
        given = (ledger := Collector()).on(region.cell)
        given.analytic(choose(term, {}, given)[0])
        if all(holds(g.term, g.cell, g.wanted, prover) for g in goals_in(ledger.sides)):
            return None
    except Open as failure:
        doubt = failure
    for plan in _readings(term, region, prover):
        with suppress(Open, Rejected, NoLayout, ArithmeticError):
            part = joint.lifted(term, region, plan, ledger := Collector())
            cases, _ = rules.cases(part, plan := plan | summed.definedness(part, prover), ledger)
            left = orders.obligations(problem, region.fixed, term, plan, part, cases)
            return plan | other_orders(left, prover) if left else plan
    if doubt:
        raise doubt
    return None


def other_orders(problems: list[Problem], prover: Prover) -> Plan:
    return {"orders": [prover.complete(proofs.definedness(one, prover), 5) for one in problems]}


def _readings(term: Term, region: Region, prover: Prover) -> Iterator[Plan]:
    """As a function of one affine entry, or of a sum of one function over several."""
    composer = Composer(region.names, region.cell, prover.budget)

    def is_entry(t: Term) -> bool:
        is_plain = not any(s.op == "where" for s in subterms(t))
        return region.moves(t) and is_plain and composer.is_affine(t)

    def unary(value: Term) -> tuple[Term, Term]:
        """The function, and the largest affine term that is all that it depends on."""
        for u in sorted(filter(is_entry, subterms(value)), key=size, reverse=True):
            for form in (replace(value, {u: ENTRY, -u: -ENTRY}), replace(value, {u: ENTRY})):
                if not region.moves(form) and substitute(form, {ENTRY.name: u}) is value:
                    return form, u
        return ZERO, ZERO

    summand, u = unary(term)
    if u is not ZERO:
        yield {"node": None, "summand": summand, "entries": [u], "range": u.name}
    for node in (t for t in reversed(subterms(term)) if t.op == "add"):
        pairs = [unary(t) for t in node.args if region.moves(t)]
        if len(pairs) > 1 and all(u is not ZERO for _, u in pairs):
            entries = [u for _, u in pairs]
            yield {"node": node, "summand": pairs[0][0], "range": "", "entries": entries}
        bends = (
            hessian(node, region.names) if not any(t.op == "where" for t in subterms(node)) else []
        )
        if not any(region.moves(m) for row in bends for m in row):  # a quadratic form
            point = [*map(variable, region.names)]
            roots = [
                (w / 2) ** HALF * dot(v, point) for w, v in eliminated(bends, region.cell) or ()
            ]
            yield {"node": node, "summand": ENTRY**2, "range": "", "entries": roots}


def convexity(sheet: Sheet, prover: Prover) -> Iterator[Plan]:
    def wall(term: Term, cell: Plan, names: Plan) -> Squares:
        rule = partial(semidefinite, hessian(term, names), cell)
        options = decompositions(term, names, cell)
        return [*first_proved(rule, options, prover, "that the domain is convex")["plan"]]

    def part(case: rules.Case) -> Plan:
        options = summed.convexity(case, prover)
        left = "the convexity of a part that has a kink"
        return first_proved(partial(rules.convex, case), options, prover, left)["plan"]

    cell, _, names = sheet.region
    walls = [wall(*one) for one in joint.walls(sheet.region)]
    parts = [[*map(part, own.cases)] for own in sheet.parts]
    for squares in decompositions(sheet.smooth, names, cell):
        yield {"walls": walls, "parts": parts, "squares": squares}


def _pieces(square: Plan, region: Region, prover: Prover) -> Squares:
    """A square for each term of a weight that has a zero, as x² + y² has."""
    weight, vector = square
    with suppress(ArithmeticError):
        terms = addends(Light(region.cell.sign_at_sample).expanded(weight))
        is_plain = 1 < len(terms) <= 12 and all(may_hold(t, region.cell) for t in terms)
        if is_plain and not holds(weight, region.cell, POSITIVE, prover):
            return [[t, vector] for t in terms]
    return [square]


def _row(square: Plan, region: Region, prover: Prover) -> tuple[Plan, Plan] | None:
    """The square, rescaled if need be, and how its weight vanishes."""
    (weight, vector), cell = square, region.cell
    factors = multiplicands(neat(weight, cell))
    for even in (t for t in factors if t.op == "pow" and (t.args[1].integer or 0) > 0):
        slopes = gradient(z := even.args[0], region.names)
        if region.moves(z) and not holds(even, cell, POSITIVE, prover):
            pairs = [*zip(vector, slopes, strict=True)]
            ratio = next(neat(a / b, cell) for a, b in pairs if b is not ZERO)
            if all(vanishes(a - ratio * b, cell) for a, b in pairs):
                factor = mul(ratio**2, *(t for t in factors if t is not even))
                return [factor * even, slopes], [factor, z, even.args[1]]
    return (square, None) if direction(weight, cell) and may_hold(weight, cell, POSITIVE) else None


def strictness(sheet: Sheet, prover: Prover, on_simplex: bool = False) -> Iterator[Plan]:
    def part(cases: list[rules.Case]) -> Plan:
        with suppress(Open):
            return [
                first_proved(
                    partial(rules.strictly_convex, case),
                    summed.strictness(case, prover),
                    prover,
                    "",
                )["plan"]
                for case in cases
            ]
        return None

    region, parts = sheet.region, [part(own.cases) for own in sheet.parts]
    entries = [u for own, plan in zip(sheet.parts, parts, strict=True) if plan for u in own.entries]
    for squares in decompositions(sheet.smooth, region.names, region.cell):
        squares = [piece for square in squares for piece in _pieces(square, region, prover)]
        read = {k: row for k, square in enumerate(squares) if (row := _row(square, region, prover))}
        squares = [read[k][0] if k in read else square for k, square in enumerate(squares)]
        # Each normal, with the square that it comes from.
        normals: list[tuple[Plan, int | None]] = [([ONE] * len(region.names), None)] * on_simplex
        normals += [(squares[k][1], k) for k in read]
        normals += [(gradient(u, region.names), None) for u in entries]
        order = sorted(range(len(normals)), key=lambda i: sum(map(size, normals[i][0])))
        for chosen in islice(_bases([normals[i][0] for i in order], region), MAX_BASES):
            picked = sorted(order[i] for i in chosen)
            volume = determinant([normals[i][0] for i in picked])
            volume, cell = joint.on_segments(volume, region, on_simplex)
            if may_hold(volume, cell, NONZERO) and direction(volume, cell):
                kept = [i for i, (_, k) in enumerate(normals) if k is None or i in picked]
                rows = [[k, read[k][1]] for i in picked if (k := normals[i][1]) is not None]
                basis = [*map(kept.index, picked)]
                yield {"squares": squares, "parts": parts, "rows": rows, "basis": basis}


def _bases(vectors: list[Plan], region: Region) -> Iterator[tuple[int, ...]]:
    """First those that are picked in order while they stay independent at one point."""
    count, picked = len(region.names), list[int]()
    for i in range(len(vectors)):
        rows = [vectors[k] for k in (*picked, i)]
        gram = [[dot(a, b) for b in rows] for a in rows]
        if len(picked) < count and region.cell.sign_at_sample(determinant(gram)):
            picked.append(i)
    if len(picked) == count:
        yield tuple(picked)
        yield from (
            other for other in combinations(range(len(vectors)), count) if other != (*picked,)
        )
