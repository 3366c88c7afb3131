"""The search for counterexamples: a tangent that the graph dips below, a pole, a jump."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards, resolve
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, sign_at
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, number, substitute
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar import solver
from bregkit.symbolic.checker.scalar.definedness import beside, sides
from bregkit.symbolic.search.forms import size
from bregkit.symbolic.search.goals import Budget, Needs, Plan
from bregkit.symbolic.search.graph import Graph, bad_points, leaves_of, point_in, settings, short
from bregkit.symbolic.search.proofs import choose, limit_of
from bregkit.symbolic.search.prover import Open, Prover
from bregkit.symbolic.search.regions import Fork, Region, explore, sign
from bregkit.symbolic.search.solve import solutions


def quick(problem: Problem, budget: Budget) -> Iterator[Plan]:
    for at in settings(problem, 3):
        yield from Graph(problem, at, budget).quick()


def suspects(problem: Problem, budget: Budget) -> Iterator[Plan]:
    """Everything else, cheapest first."""
    x = problem.domain.name
    arcs = [
        (region, s.cell, derivative(derivative(s.formula, x), x))
        for region, stretches in leaves_of(problem)
        for s in stretches
    ]

    def follow(point: Fixed, region: Region) -> Iterator[Plan]:
        at = {n: v for n, v in point.items() if n != x}
        at |= {n: substitute(v, at) for n, v in region.fixed.items()}
        yield from Graph(problem, at, budget).bent_at(point[x])

    for at in settings(problem, 90):
        yield from Graph(problem, at, budget).quick()
    for at in settings(problem, 1):
        yield from Graph(problem, at, budget).thorough()
        yield from Graph(problem, at, budget).exhaustive()
    for at in settings(problem, 8):
        yield from Graph(problem, at, budget).remote()
    if not problem.parameters:
        return
    for region, cell, bend in arcs:
        with suppress(ArithmeticError, Fork):
            for point in _points_of_sign(bend, Region(cell, region.fixed), -1):
                yield from follow(point, region)
    for at in settings(problem, 30):
        yield from Graph(problem, at, budget).thorough()
    for region, cell, bend in arcs:
        for point in (*bad_points(bend, cell, budget), *_models(bend, cell)):
            yield from follow(point, region)
    for at in settings(problem, 6):
        yield from Graph(problem, at, budget).exhaustive()


def _points_of_sign(term: Term, region: Region, wanted: int) -> Iterator[Fixed]:
    """One from each part with that sign, of those into which closed-form zeros cut the region."""
    tree = explore(region, lambda part: sign(substitute(term, part.fixed), part.cell))
    for part, found in tree.leaves():
        if found == wanted:
            yield point_in(part.cell, (Fraction(1, 2),) * len(part.cell.names), part.fixed)


def _models(bend: Term, cell: Cell) -> Iterator[Fixed]:
    if solver.is_rational(bend, *(margin for r in cell.ranges for margin in r.margins)):
        answer, model = solver.ask(solver.query(bend, cell, NONNEGATIVE))
        if answer == "sat":
            point = dict(cell.sample)
            for symbol in model.decls():
                if symbol.name().startswith("v"):
                    value = model[symbol]
                    value = value.approx(60) if hasattr(value, "approx") else value
                    point[cell.names[int(symbol.name()[1:])]] = number(value.as_fraction())
            yield point


def flats(problem: Problem, budget: Budget) -> Iterator[Plan]:
    """Two points of a stretch on which F'' vanishes, perhaps only for special parameters."""
    x = problem.domain.name
    for region, stretches in leaves_of(problem):
        for s in stretches:
            bend, (_, lo, hi) = derivative(derivative(s.formula, x), x), s.cell[x]
            there = substitute(bend, {x: s.cell[x].at(Fraction(437, 1009))})
            budget.spend(size(there))
            with suppress(ArithmeticError):
                for at in _points_of_sign(there, region, 0):
                    extent = Range(x, substitute(lo, at), substitute(hi, at))
                    p, q = (short(extent.at(Fraction(k, 3)), extent) for k in (1, 2))
                    yield {"at": at, "p": p, "q": q}


def singularities(problem: Problem, budget: Budget) -> Iterator[Plan]:
    """Points where the formula may not be real, or may have a pole or a jump."""
    x = problem.domain.name
    graphs = [Graph(problem, at, budget) for at in settings(problem, 30)]
    for graph in graphs:
        yield from graph.unreal(graph.domain)
    for name, point in _singular_settings(problem):
        yield from _singular(problem, point, name, budget)
    for graph in graphs:
        for extent in graph.stretches():
            yield from graph.unreal(extent)
        for knot in sorted(graph.knots, key=lambda knot: len(repr(knot)))[:8]:
            yield from _singular(problem, graph.at | {x: knot}, x, budget)


def _singular_settings(problem: Problem) -> Iterator[tuple[str, Fixed]]:
    """Points at which a guard vanishes through one parameter."""
    cell = Cell((*problem.parameters, problem.domain))
    base = point_in(
        cell, tuple(Fraction(5 + 3 * i, 17 + 4 * i) for i in range(len(cell.names))), {}
    )
    branch = resolve(problem.formula, lambda switch: sign_at(switch, base))
    for name in cell.names[:-1]:
        others = {n: v for n, v in base.items() if n != name}
        for guard, _ in guards(substitute(branch, others)):
            if name in guard.variables:
                for root in solutions(guard, ZERO, name, Cell((cell[name],)), 4):
                    yield name, others | {name: root}


def _singular(problem: Problem, point: Fixed, name: str, budget: Budget) -> Iterator[Plan]:
    others = {n: v for n, v in point.items() if n != name}
    ways = [1, -1] if name == problem.domain.name else sides(problem, name, point[name])
    for width in (number(Fraction(1, 10**k)) for k in (3, 12)):
        prover, limits = Prover(work=10_000), []
        for s in ways:
            with suppress(Open, ArithmeticError):
                to = beside(Cell(), name, point[name], s, width)
                needs = Needs(to.cell)
                term = substitute(choose(problem.formula, others, needs), others)
                needs.analytic(term)
                limit = limit_of(term, to, prover)[1]
                way = "above" if s > 0 else "below"
                limits.append(
                    prover.complete({"from": way, "width": width, **needs.side, "limit": limit}, 1)
                )
        budget.spend(10_000 - prover.budget.left)
        yield {"at": point, "variable": name, "limits": limits}
        if len(limits) == len(ways) or prover.budget.left < 0:
            return
