"""Plans for the integral of a piece: closed forms by matching, and otherwise its growth."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, exp
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITE,
    INFINITY,
    ONE,
    ZERO,
    Term,
    add,
    mul,
    subterms,
    variable,
)
from bregkit.symbolic.checker.radial.integral import angle, moment
from bregkit.symbolic.checker.readers.translate import to_term
from bregkit.symbolic.checker.scalar.definedness import Arc
from bregkit.symbolic.checker.scalar.limits import Approach
from bregkit.symbolic.checker.steps import Evidence, Rejected, replaying
from bregkit.symbolic.radial.search.forms import constant, expansions, index, tidied
from bregkit.symbolic.search import series
from bregkit.symbolic.search.forms import Light, factored, multiplicands, summands
from bregkit.symbolic.search.goals import Exhausted, Needs, Plan, rewrite
from bregkit.symbolic.search.lhopital import find_limit
from bregkit.symbolic.search.probe import direction
from bregkit.symbolic.search.prover import Open, Prover
from bregkit.symbolic.search.regions import Fork

MAX_PARTS, LIMIT_WORK = 64, 8000
_ELEMENTARY = {"variable", "add", "mul", "pow", "exp"}
FAILURES = (Open, Rejected, ArithmeticError, Exhausted, Fork)


def evidence(arc: Arc, d: Term, prover: Prover) -> Evidence:
    """Checked evidence for the piece. Between two knots, None will do."""
    moving = (t.op for t in subterms(arc.formula) if arc.cell.names[-1] in t.variables)
    for rule in (_closed, _ends) if _ELEMENTARY.issuperset(moving) else (_ends,):
        for terms in _splits(arc):
            with suppress(*FAILURES), replaying():
                plan = _Plan(arc, prover)
                proof = prover.complete(plan.of([rule(t, plan) for t in terms]), 2)
                moment(arc, d, proof)
                return proof
    _, lo, hi = arc.cell.ranges[-1]
    if lo is ZERO or hi is INFINITY:
        raise Open("in which dimensions the integral of |k| is finite")
    return None


def _splits(arc: Arc) -> Iterator[tuple[Term, ...]]:
    def nonzero(terms: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(t for t in terms if arc.cell.sign_at_sample(t))

    yield (first := nonzero(islice(_components(arc.formula, arc.cell.names[-1]), MAX_PARTS)))
    if first != (arc.formula,):
        yield (arc.formula,)
    forms = expansions(arc.formula, arc.cell)
    yield from (
        terms for form in forms if len(terms := nonzero(summands(form))) > 1 and terms != first
    )


def _components(term: Term, r: str) -> Iterator[Term]:
    """A mixture is taken apart, since the limits of its parts are easy. A polynomial is not."""
    if term.op == "mul":
        yield from (mul(*parts) for parts in product(*(_components(t, r) for t in term.args)))
    elif term.op == "add" and any(t.op in FUNCTIONS and r in t.variables for t in subterms(term)):
        yield from (part for t in term.args for part in _components(t, r))
    else:
        yield term


class _Plan:
    """Gathers the side conditions that the checker will ask about."""

    def __init__(self, arc: Arc, prover: Prover) -> None:
        self.cell, self.prover = arc.cell, prover
        self.r, self.lo, self.hi = variable(arc.cell.names[-1]), *arc.cell.ranges[-1][1:]
        self.given, self.constants = Needs(arc.cell), Needs(Cell(arc.cell.ranges[:-1]))

    def of(self, parts: list[tuple[Term, Plan]]) -> Plan:
        """The signs of the parts are needed only if some diverge, so they may be left out."""
        wishes = []
        for shape, part in parts:
            self.given.analytic(shape)
            self.constants.analytic(part["c"])
            wishes.append((self.constants, part["c"]))
            wishes += [(self.given, part["c"] * shape)] * (len(parts) > 1)
        for needs, term in wishes:
            if direction(term, needs.cell):
                with suppress(Open):
                    self.prover.complete(Needs(needs.cell).show(term, NONZERO).side, 1)
                    needs.show(term, NONZERO)
        outer = self.constants.side.get("side")
        return {"parts": [part for _, part in parts], "outer": outer, **self.given.side}

    def constant(self, term: Term) -> Term:
        if (found := constant(term, self.cell)) is None:
            raise Open("not a constant")
        self.constants.analytic(found)
        return found

    def monomial(self, term: Term) -> tuple[Term, Term]:
        """(c, m) for c·r^m"""
        m = self.constant(index(term, self.r))
        return self.constant(term * self.r**-m), m


def _closed(f: Term, plan: _Plan) -> tuple[Term, Plan]:
    """c·r^m·g, where the index r·g′/g tells a Gamma from a Beta integral."""
    r, cell = plan.r, plan.cell
    factors = multiplicands(f if f.op != "add" else factored(f, cell, Light))
    g = mul(*(t for t in factors if constant(index(t, r), cell) is None))
    part: Plan = {"rule": "power"}
    if g is not ONE:
        g, part = _special(g, plan)
    c, m = plan.monomial(f / g)
    if g is ONE and plan.lo is not ZERO and plan.hi is not INFINITY:
        plan.constants.show(m + 1, POSITIVE)
    return r**m * g, part | {"c": c, "m": m}


def _special(g: Term, plan: _Plan) -> tuple[Term, Plan]:
    r, needs = plan.r, plan.constants
    slope = tidied(index(g, r), plan.cell)
    if constant(index(derivative(slope, r.name), r), plan.cell) is not None:
        c, a = plan.monomial(r * derivative(slope, r.name))
        b = plan.constant(-c / a**2)
        needs.show(a, POSITIVE).show(b, POSITIVE)
        return exp(-b * r**a), {"rule": "gamma", "a": a, "b": b}
    c, minus_a = plan.monomial(r * derivative(1 / slope, r.name))
    a = plan.constant(-minus_a)
    p = plan.constant(1 / (a / slope + c * r**minus_a))
    way = 1 if plan.hi is INFINITY else -1
    b = plan.constant(-way / (c * p))
    needs.show(a, POSITIVE).show(b, POSITIVE).show(-p if way > 0 else p + 1, POSITIVE)
    if way < 0:
        needs.analytic(b * plan.hi**a)
    return (1 + way * b * r**a) ** p, {"rule": "beta", "a": a, "b": b, "p": p}


def _ends(f: Term, plan: _Plan) -> tuple[Term, Plan]:
    name, waves, rest = plan.r.name, [], []
    for t in multiplicands(f):
        base, n = (t.args[0], t.args[1].integer or 0) if t.op == "pow" else (t, 1)
        if (turn := angle(t, name)) and name not in (rate := derivative(turn[0], name)).variables:
            plan.constants.analytic(rate).show(rate, NONZERO)
            is_plain = base.op in ("sin", "cos") and base.args == turn and 0 < n <= 16
            waves += [base] * n if is_plain else [t]
            if not is_plain:
                plan.given.show(t, NONZERO)
        elif name in t.variables:
            rest.append(t)
    c = mul(*(t for t in multiplicands(f) if name not in t.variables))
    part = {"rule": "ends", "c": c, "envelope": mul(*rest), "waves": waves}
    if plan.lo is ZERO:
        part["zero"] = _growth(mul(*rest, *waves), Approach(plan.cell, name, 1), plan)
    if plan.hi is INFINITY:
        part["infinity"] = _growth(mul(*rest), Approach(plan.cell, name, -1), plan)
    return mul(*rest, *waves), part


def _growth(f: Term, to: Approach, plan: _Plan) -> Plan:
    r, found = plan.r, {}

    def limit(term: Term, form: Term) -> tuple[Term, Plan]:
        if not (known := find_limit(form, to, plan.prover.budget, LIMIT_WORK)):
            raise Open("a limit was not found")
        return known[0], known[1] if form is term else rewrite(form, to.cell, known[1])

    def quotient(term: Term, form: Term, top: Term, bottom: Term) -> tuple[Term, Plan]:
        """Where the terms of f cancel, as in 1 - r/√(1 + r²), those of its slope need not."""
        with suppress(Open):
            return limit(term, form)
        above, below = derivative(top, r.name), derivative(bottom, r.name)
        value, then = limit(above / below, _levelled(tidied(above / below, to.cell), to))
        side = Needs(to.cell).analytic(top, bottom).show(below, NONZERO).side
        level = {t: add(*(_levelled(u, to) for u in summands(t))) for t in (top, bottom)}
        forms = [[limit(t, level[t])[1] for t in (top, bottom)]]
        rule = {"rule": "lhopital", "top": top, "bottom": bottom, "forms": forms, "then": then}
        return value, rule | side

    with suppress(Open):
        if to.side > 0 and (peak := limit(f, f))[0] not in INFINITE:
            return {"m": ZERO, "ratio": peak[1]}
    m, is_power = _order(f, to)
    if not is_power and to.side > 0 and m is ZERO:  # a logarithm
        return {"m": -HALF, "ratio": limit(f * r**HALF, f * r**HALF)[1]}
    if not is_power and to.side < 0:
        with suppress(series.NoLimit, Fork):
            if series.limit(f, r.name, to.end, -1, to.rest).is_infinite:
                return {"m": ZERO, "ratio": limit(f, f)[1]}
    if not is_power:
        plan.given.show(f, NONZERO)
        powers = (_as_power(t, to) for t in multiplicands(f))
        slopes = (e * _levelled(tidied(index(base, r), to.cell), to) for base, e in powers)
        value, found["index"] = quotient(index(f, r), add(*slopes), r * derivative(f, r.name), f)
        if value in INFINITE or (value.value is not None and value.value > -1):
            return found
    plan.constants.analytic(m)
    value, ratio = quotient(f * r**-m, _levelled(f * r**-m, to), f, r**m)
    if value not in INFINITE:
        plan.constants.show(value, NONZERO)
    return found | {"m": m, "ratio": ratio}


def _as_power(t: Term, to: Approach) -> tuple[Term, ...]:
    return t.args if t.op == "pow" and to.name not in t.args[1].variables else (t, ONE)


def _levelled(term: Term, to: Approach) -> Term:
    """With each factor over its own power of r, so that no limit is of the form 0·∞."""
    r, orders, factors = variable(to.name), [], []
    for base, exponent in (_as_power(t, to) for t in multiplicands(term)):
        m, is_power = _order(base, to) if to.name in base.variables else (ZERO, False)
        if is_power and m is not ZERO:
            orders.append(m * exponent)
            base = Light(to.cell.sign_at_sample).expanded(base * r**-m)
        factors.append(base**exponent)
    return mul(r ** tidied(add(*orders), to.cell), *factors)


def _order(f: Term, to: Approach) -> tuple[Term, bool]:
    """The power of r in the leading term, and whether there is no more to it."""
    with suppress(series.NoLimit, Fork):
        scales = dict(series.leading(f, to.name, to.end, to.side, to.rest))
        return to_term(-to.side * scales.pop(1, 0)), not scales
    return ZERO, False
