"""The laws of a formula in a few variables: an analytic term, plus parts that may have kinks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Term,
    add,
    call,
    replace,
    substitute,
    variable,
)
from bregkit.symbolic.checker.multivariate import orders, summed
from bregkit.symbolic.checker.multivariate.ledger import Ledger, side_of_zero
from bregkit.symbolic.checker.multivariate.squares import (
    Vector,
    determinant,
    gradient,
    hessian,
    semidefinite,
)
from bregkit.symbolic.checker.problems import Fixed, Joint, Summed
from bregkit.symbolic.checker.scalar.definedness import choose
from bregkit.symbolic.checker.scalar.maximum import as_maximum
from bregkit.symbolic.checker.steps import Evidence, Step, require, step

ENTRY, TOTAL = variable("u′"), variable("S′")  # no identifiers, so no declared symbols


class Region(NamedTuple):
    """The domain, for the parameters that come first in `cell` and those in `fixed`."""

    cell: Cell
    fixed: Fixed
    names: tuple[str, ...]

    @property
    def parameters(self) -> Cell:
        return self.cell.before(self.names[0])

    def moves(self, term: Term) -> bool:
        return not term.variables.isdisjoint(self.names)

    def said(self, *reasons: Step) -> Step:
        return step("{case}", *reasons, case=(self.parameters, self.fixed))


class Part(NamedTuple):
    """A potential in any dimension, taken at affine functions of the variables."""

    entries: Vector
    cases: list[summed.Case]


class Sheet(NamedTuple):
    """F is smooth + Σ parts, or the largest of several such sheets on one region."""

    region: Region
    smooth: Term
    parts: list[Part]


def addends(term: Term) -> Sequence[Term]:
    return term.args if term.op == "add" else [term]


def regions(problem: Joint, ledger: Ledger) -> list[Region]:
    found = []
    for cell, fixed in problem.faces():
        for name, *ends in problem.domain:
            lo, hi = (substitute(end, fixed) for end in ends)
            given, finite = ledger.on(cell), [end for end in (lo, hi) if end not in INFINITE]
            given.analytic(*finite)
            if len(finite) == 2:
                given.show(hi - lo, POSITIVE)
            cell = cell.with_range(name, lo, hi)
        found.append(Region(cell, fixed, problem.names))
    return found


def sheets(problem: Joint, plan: Evidence, ledger: Ledger) -> tuple[list[Sheet], list[Step]]:
    done = [
        pair
        for region, one in zip(regions(problem, ledger), plan, strict=True)
        for pair in _sheets(problem, substitute(problem.formula, region.fixed), region, one, ledger)
    ]
    return [sheet for sheet, _ in done], [why for _, why in done]


def _sheets(
    problem: Joint, term: Term, region: Region, plan: Evidence, ledger: Ledger
) -> list[tuple[Sheet, Step]]:
    if "maximum" in plan:
        require(pair := as_maximum(term, region.parameters), "the formula is not a maximum")
        both = zip(pair, plan["maximum"], strict=True)
        return [
            (sheet, step("F is a maximum of parts, among them {part}.", why, part=one))
            for one, own in both
            for sheet, why in _sheets(problem, one, region, own, ledger)
        ]
    given, smooth, parts, steps = ledger.on(region.cell), ZERO, [], []
    for addend, own in zip(addends(term), plan["addends"], strict=True):
        if own is None:
            branch, _ = choose(addend, {}, given)
            given.analytic(branch)
            smooth += branch
        else:
            found, why = summed.cases(part := lifted(addend, region, own, ledger), own, ledger)
            left = orders.obligations(problem, region.fixed, addend, own, part, found)
            why += orders.agree(left, own)
            parts.append(Part(own["entries"], found))
            text = "{part} is a potential in any dimension, at the entries {u}."
            steps.append(step(text, *why, part=addend, u=call("", *own["entries"])))
    analytic = step("{smooth} is analytic.", given.aside, smooth=smooth)
    return [(Sheet(region, smooth, parts), region.said(analytic, *steps))]


def lifted(term: Term, region: Region, plan: Evidence, ledger: Ledger) -> Summed:
    """The term as f(u), or as g(f(u₁) + … + f(uₙ)) with that sum at `node`, for affine u."""
    given, node, summand = ledger.on(region.cell), plan["node"], plan["summand"]
    outer, values = TOTAL, [term]
    if node is not None:
        values = [t for t in addends(node) if region.moves(t)]
        outer = replace(term, {node: add(TOTAL, *(t for t in addends(node) if t not in values))})
        require(not region.moves(outer), "the term is not a function of the sum")
    ends = region.cell[plan["range"]][1:] if plan["range"] else (MINUS_INFINITY, INFINITY)
    extent, known = Range(ENTRY.name, *ends), {ENTRY.name, *region.parameters.names}
    require(all(t.variables <= known for t in (summand, *ends)), "the summand has a variable")
    for u in plan["entries"]:
        given.inside(u, extent)
        is_affine = all(vanishes(t, region.cell) for row in hessian(u, region.names) for t in row)
        require(is_affine, "{} is not affine", u)
    images = [substitute(summand, {ENTRY.name: u}) for u in plan["entries"]]
    require(len(images) == 1 if node is None else len(images) > 1, "the entries are miscounted")
    if images != values:
        given.analytic(*values)
        given.equal(add(*values), add(*images))
    return Summed(outer, (TOTAL.name,), (summand,), "n′", extent, region.parameters.ranges)


def walls(region: Region) -> list[tuple[Term, Cell, Sequence[str]]]:
    """The domain is convex if each of these is, on its cell and in its variables."""
    return [
        (way * end, region.cell.before(name), region.names[:k])
        for k, name in enumerate(region.names)
        for way, end in zip((1, -1), region.cell[name][1:], strict=True)
        if region.moves(end)
    ]


def _bent(sheet: Sheet, squares: Evidence, ledger: Ledger) -> Step:
    cell, _, names = sheet.region
    why = semidefinite(hessian(sheet.smooth, names), cell, squares, ledger)
    return step("The Hessian of {smooth} is a sum of:", *why, smooth=sheet.smooth)


def convex(sheet: Sheet, plan: Evidence, ledger: Ledger) -> Step:
    steps = [
        step(
            "The domain is convex at {wall}, whose Hessian is a sum of:",
            *semidefinite(hessian(wall, names), cell, squares, ledger),
            wall=wall,
        )
        for (wall, cell, names), squares in zip(walls(sheet.region), plan["walls"], strict=True)
    ]
    for part, plans in zip(sheet.parts, plan["parts"], strict=True):
        why = [summed.convex(*pair, ledger) for pair in zip(part.cases, plans, strict=True)]
        steps.append(step("The part in {u} is convex.", *why, u=call("", *part.entries)))
    return sheet.region.said(*steps, _bent(sheet, plan["squares"], ledger))


def on_segments(term: Term, region: Region, on_simplex: bool) -> tuple[Term, Cell]:
    """A term and a cell that give its values inside every segment of the domain or the simplex.

    With three variables or more, such a segment may lie in a face, where some of them are zero.
    """
    cell = region.cell
    for name in region.names * on_simplex:
        _, lo, hi = positive = side_of_zero(cell[name], 1)
        if positive != cell[name] and len(region.names) > 2:  # as a square, which can be zero
            square = {name: variable(name) ** 2}
            ranges = (Range(n, *(substitute(end, square) for end in e)) for n, *e in cell.ranges)
            term, cell = substitute(term, square), Cell(tuple(ranges))
            lo, hi = (MINUS_INFINITY, hi) if hi is INFINITY else (-(hi**HALF), hi**HALF)
        cell = cell.with_range(name, lo, hi)
    return term, cell


def strictly_convex(sheet: Sheet, plan: Evidence, ledger: Ledger, on_simplex: bool = False) -> Step:
    """For a convex F. The direction of a straight segment is orthogonal to a basis, so is zero.

    Each of `rows` is the l of a square with w > 0; or of one with w = c·zᵏ, c ≠ 0 and l = ∇z, for
    then z is constant on the segment. The entries of a strictly convex part are constant too.
    """
    region, steps = sheet.region, [_bent(sheet, plan["squares"], ledger)]
    given, normals = ledger.on(region.cell), [[ONE] * len(region.names)] * on_simplex
    for index, root in plan["rows"]:
        weight, vector = plan["squares"][index]
        if root is None:
            given.show(weight, POSITIVE)
        else:
            factor, z, k = root
            require((k.integer or 0) > 0, "the power is not a positive whole number")
            given.equal(weight, factor * z**k)
            given.show(factor, NONZERO)
            for entry, slope in zip(vector, gradient(z, region.names), strict=True):
                given.equal(entry, slope)
        normals.append(vector)
    for part, plans in zip(sheet.parts, plan["parts"], strict=True):
        if plans is not None:
            pairs = zip(part.cases, plans, strict=True)
            steps += [summed.strictly_convex(*pair, ledger) for pair in pairs]
            normals += [gradient(u, region.names) for u in part.entries]
    basis = [normals[index] for index in plan["basis"]]
    require(len(basis) == len(region.names), "the basis is short")
    text = "A straight segment would be orthogonal to {basis}, which are independent."
    why = ledger.show(*on_segments(determinant(basis), region, on_simplex), NONZERO)
    shown = ", ".join(["{}"] * len(basis)).format(*(f"{{l{k}}}" for k in range(len(basis))))
    vectors = {f"l{k}": call("", *vector) for k, vector in enumerate(basis)}
    return region.said(*steps, step(text.format(basis=shown), *why, given.aside, **vectors))
