"""A potential's own flow Φₜ(p) = ∇F*(∇F(p) + tg), and its cumulants, from closed forms.

Time enters only through w = tg. The flow from p exists exactly where w = ∇F(q) - ∇F(p) for some
point q, and then it is q. So a claim about all its times is a claim on the cell of p and q.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from bregkit.symbolic.checker.arithmetic.algebra import Algebra, vanishes
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, sign_at
from bregkit.symbolic.checker.arithmetic.intervals import POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    Term,
    call,
    substitute,
    variable,
)
from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.multivariate.ledger import Ledger
from bregkit.symbolic.checker.multivariate.squares import Vector, dot, gradient
from bregkit.symbolic.checker.problems import Fixed, Joint, MatrixProblem, Problem, Summed
from bregkit.symbolic.checker.propositions import Flow
from bregkit.symbolic.checker.scalar.definedness import Arc, Curve
from bregkit.symbolic.checker.scalar.limits import Approach, limit
from bregkit.symbolic.checker.scalar.signs import side
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, require, step


class Names(NamedTuple):
    """Of the start, the end, the step tg, the direction and the time."""

    p: list[str]
    q: list[str]
    w: list[str]
    g: list[str]
    t: str


def names(problem: Problem | Joint) -> Names:
    """All differ from each other and from the parameters."""
    declared = problem.names if isinstance(problem, Joint) else (problem.domain.name,)
    taken = {*Cell(problem.parameters).names, *(x for x in declared if x != "p")}

    def fresh(name: str) -> str:
        if name in taken:
            return fresh(f"{name}_")
        taken.add(name)
        return name

    suffixes = [f"_{x}" for x in declared] if isinstance(problem, Joint) else [""]
    p, q, w, g = ([fresh(letter + suffix) for suffix in suffixes] for letter in "pqwg")
    return Names(p, q, w, g, fresh("t"))


def _renamed(arc: Arc, new: list[str]) -> Arc:
    old = arc.cell.ranges[-len(new) :]
    to = {r.name: variable(name) for r, name in zip(old, new, strict=True)}
    ranges = (Range(to[x].name, substitute(lo, to), substitute(hi, to)) for x, lo, hi in old)
    return Arc(Cell((*arc.cell.before(old[0].name).ranges, *ranges)), substitute(arc.formula, to))


@dataclass(frozen=True)
class Path:
    """From a point p of one arc of a strictly convex F to a point q of another, or of the same."""

    names: Names
    fixed: Fixed
    start: Arc
    end: Arc

    @staticmethod
    def between(named: Names, fixed: Fixed, start: Arc, end: Arc) -> Path:
        return Path(named, fixed, _renamed(start, named.p), _renamed(end, named.q))

    @property
    def ends(self) -> tuple[Range, ...]:
        return self.end.cell.ranges[-len(self.names.q) :]

    @property
    def cell(self) -> Cell:
        return Cell((*self.start.cell.ranges, *self.ends))

    @property
    def theta(self) -> Vector:
        """∇F(p) + w"""
        slopes = gradient(self.start.formula, self.names.p)
        return [slope + variable(w) for slope, w in zip(slopes, self.names.w, strict=True)]

    @property
    def slopes(self) -> Vector:
        return gradient(self.end.formula, self.names.q)

    @property
    def w(self) -> Fixed:
        """∇F(q) - ∇F(p)"""
        before = gradient(self.start.formula, self.names.p)
        return {w: b - a for w, a, b in zip(self.names.w, before, self.slopes, strict=True)}

    @property
    def sample(self) -> Fixed:
        point = self.cell.sample
        return point | {w: substitute(value, point) for w, value in self.w.items()}

    def read(self, terms: Sequence[Term], ledger: Ledger) -> tuple[Vector, Step]:
        """Terms in p and w, shown to be analytic wherever the flow exists."""
        found, given = [substitute(t, self.fixed) for t in terms], ledger.on(self.cell)
        known = {*self.start.cell.names, *self.names.w}
        require(all(t.variables <= known for t in found), "a closed form has a stray variable")
        given.analytic(*(substitute(t, self.w) for t in found))
        return found, given.aside

    def is_zero_at(self, term: Term, flow: Vector) -> bool:
        """With the flow in the place of q, near the sample."""
        point, q = self.sample, dict(zip(self.names.q, flow, strict=True))
        with suppress(ArithmeticError):
            return Algebra(lambda t: sign_at(t, point)).is_zero(substitute(term, q))
        return False

    def is_zero(self, term: Term) -> bool:
        with suppress(ArithmeticError):
            return vanishes(substitute(term, self.w), self.cell)
        return False

    def flow(self, plan: Evidence, ledger: Ledger) -> tuple[Vector, Step]:
        """Φ = q. As ∇F is one-to-one, it is enough that Φ is on the arc and has q's slopes."""
        flow, aside = self.read(plan, ledger)
        q = dict(zip(self.names.q, flow, strict=True))
        if not all(self.is_zero(value - variable(name)) for name, value in q.items()):
            margins = (substitute(m, q) for r in self.ends for m in r.margins)
            require(all(sign_at(m, self.sample) > 0 for m in margins), "Φ leaves the arc")
            gaps = (a - b for a, b in zip(self.slopes, self.theta, strict=True))
            require(all(self.is_zero_at(gap, flow) for gap in gaps), "∇F(Φ) is not ∇F(p) + tg")
        text = "With {w} = tg = {gap}, Φ = {flow} is {q}{cell}."
        said = {"w": map(variable, self.w), "gap": self.w.values(), "q": map(variable, q)}
        values = {key: _vector([*terms]) for key, terms in (said | {"flow": flow}).items()}
        cell = Cell(self.cell.ranges[-2 * len(q) :])
        return flow, step(text, aside, cell=cell, **values)

    def _equal(self, left: Term, right: Term, flow: Vector, failure: str) -> None:
        require(self.is_zero(left - right) or self.is_zero_at(left - right, flow), failure)

    def cumulant(self, flow: Vector, plan: Evidence, ledger: Ledger) -> Step:
        [psi], aside = self.read(plan, ledger)
        conjugate = dot(self.slopes, map(variable, self.names.q)) - self.end.formula
        self._equal(psi, conjugate, flow, "ψ is not the conjugate along the line")
        for slope, value in zip(gradient(psi, self.names.w), flow, strict=True):
            self._equal(slope, value, flow, "ψ′ is not ⟨g, Φ⟩")
        text = "There ψ = {psi} is F*(∇F(q)) = {conjugate}, and its derivative in tg is Φ."
        return step(text, aside, psi=psi, conjugate=conjugate)

    def curvature(self, flow: Vector, plan: Evidence, ledger: Ledger) -> Step:
        """The plan has the entries of ∂Φ/∂w, row by row."""
        entries, aside = self.read(plan, ledger)
        rows = [gradient(value, self.names.w) for value in flow]
        for entry, own in zip(entries, (own for row in rows for own in row), strict=True):
            self._equal(entry, own, flow, "ψ″ is not the derivative of ψ′")
        text = (
            "The derivative of Φ in tg is {entries}. Since ∇F(Φ) = ∇F(p) + tg, it is the inverse "
            "of the Hessian at Φ, which is not negative. So ψ″ ≥ 0."
        )
        return step(text, aside, entries=_vector(entries))

    def margin(self, way: int, plan: Evidence, ledger: Ledger) -> tuple[Term | None, Step]:
        """In one variable: a term that is positive exactly before θ passes F′ at one end."""
        to = Approach(self.end.cell, self.names.q[0], way)
        value, why = limit(self.slopes[0], to, plan["limit"])
        if value in INFINITE:
            return None, why
        margin, factor = (substitute(plan[key], self.fixed) for key in ("margin", "factor"))
        given = ledger.on(self.start.cell.with_range(self.names.w[0], MINUS_INFINITY, INFINITY))
        given.analytic(factor)
        given.show(factor, POSITIVE)
        given.equal(way * factor * (self.theta[0] - value), margin)
        text = "F′(p) + tg is {side} {value} exactly where {margin} > 0."
        said = {"side": "above" if way > 0 else "below", "value": value, "margin": margin}
        return plan["margin"], step(text, why, given.aside, **said)


def _vector(terms: Vector) -> Term:
    return call("", *terms) if terms[1:] else terms[0]


def curves(problem: Hashable, premise: Any) -> tuple[Problem | Joint, list[Curve]]:
    """The potential that flows, and its analytic pieces, from the proof of strict convexity."""
    if isinstance(problem, MatrixProblem) and problem.form == "spectral":
        return curves(problem.profiles[0], premise[0])
    if isinstance(problem, Problem) and not any(curve.is_part for curve in premise):
        return problem, premise
    if not isinstance(problem, Joint) or len(premise) > len(problem.faces()):
        raise Rejected("this kind of formula has no rule for a closed flow")
    require(not any(sheet.parts for sheet in premise), "the formula is not analytic")
    return problem, [
        Curve(region.parameters, region.fixed, [Arc(region.cell, smooth)])
        for region, smooth, _ in premise
    ]


def cut(arc: Arc, proof: Evidence) -> Iterator[Arc]:
    """The arc's parts. F′ of x⁴ has one inverse on each side of 0."""
    if "at" not in proof:
        yield arc
        return
    extent, at = arc.cell.ranges[-1], proof["at"]
    side(arc.cell.before(extent.name), proof).inside(at, extent)
    for part, key in (extent._replace(hi=at), "below"), (extent._replace(lo=at), "above"):
        yield from cut(Arc(arc.cell.with_range(*part), arc.formula), proof[key])


def paths(named: Names, curve: Curve, cuts: Evidence) -> list[Path]:
    ends = [part for pair in zip(curve.arcs, cuts, strict=True) for part in cut(*pair)]
    return [Path.between(named, curve.fixed, *pair) for pair in product(curve.arcs, ends)]


def _checked(path: Path, proof: Evidence, with_cumulants: bool) -> tuple[Flow, list[Step]]:
    def parts(one: Evidence) -> tuple[Evidence, Ledger]:
        return one["plan"], Ledger(one["sides"])

    flow, first = path.flow(*parts(proof["flow"]))
    steps, times, t = [first], None, variable(path.names.t)
    g = [*map(variable, path.names.g)]
    w = {name: entry * t for name, entry in zip(path.names.w, g, strict=True)}
    if len(flow) == 1:
        ends = [path.margin(way, *parts(proof[key])) for way, key in ((1, "lo"), (-1, "hi"))]
        times = tuple(margin and substitute(margin, w) for margin, _ in ends)
        steps += [why for _, why in ends]
    point, cumulants = tuple(substitute(value, w) for value in proof["flow"]["plan"]), []
    if with_cumulants:
        steps.append(path.cumulant(flow, *parts(proof["cumulant"])))
        steps.append(path.curvature(flow, *parts(proof["curvature"])))
        bend = dot([a * b for a, b in product(g, g)], proof["curvature"]["plan"])
        cumulants = [
            substitute(proof["cumulant"]["plan"][0], w),
            dot(g, point),
            substitute(bend, w),
        ]
    fixed = tuple(path.fixed.items())
    found = Flow(path.start.cell, fixed, path.ends, times, point, tuple(cumulants))
    start = path.names.p[0] if len(flow) == 1 else "p"
    return replace(found, name=f"Φ_{t.name}({start})"), steps


_COMPOSITION = step(
    "So Φ takes each p to each q in the time that makes tg = ∇F(q) - ∇F(p). Taking q = p gives "
    "Φ_0(p) = p. If Φ_t(p) = q and Φ_s(q) = r, the two times add up to (s + t)g = ∇F(r) - ∇F(p), "
    "so Φ_(s + t)(p) = r."
)
_WHOSE: dict[type, str] = {
    Problem: " of one entry",
    MatrixProblem: " of one eigenvalue, for a start and a direction that commute,",
}
_COMMUTING = step(
    "Matrices that commute have common eigenvectors, and ∇F acts on the eigenvalues alone.",
    cites="the spectral lemma",
)


def _by_paths(problem: Hashable, premise: Any, proof: Evidence, with_cumulants: bool) -> Derivation:
    own, pieces = curves(problem, premise)
    steps, found = [] if own is problem else [_COMMUTING], []
    for curve, one in zip(pieces, proof, strict=True):
        pairs = zip(paths(names(own), curve, one["cuts"]), one["paths"], strict=True)
        done = [(path, *_checked(path, p, with_cumulants)) for path, p in pairs]
        found.append([(path, flow) for path, flow, _ in done])
        reasons = (why for *_, whys in done for why in whys)
        steps.append(step("{case}", *reasons, case=(curve.cell, curve.fixed)))
    whose = _WHOSE.get(type(problem), "")
    also = tuple(replace(flow, whose=whose) for flows in found for _, flow in flows)
    return Derivation(steps, found, also=also)


def _by_sums(problem: Hashable, premise: Any, proof: Evidence, with_cumulants: bool) -> Derivation:
    from bregkit.symbolic.checker.multivariate.flows import checked  # which other kinds can spare

    pairs = zip(premise, proof, strict=True)
    done = [checked(case, with_cumulants, one["plan"], Ledger(one["sides"])) for case, one in pairs]
    found = tuple(flow for flow, _ in done)
    return Derivation([why for _, why in done], found, also=found)


def _extended(law: Law, with_cumulants: bool) -> Law:
    def check(problem: Hashable, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        if not isinstance(proof, dict) or "closed" not in proof:
            return law.check(problem, known, proof)
        general = law.check(problem, known, proof["general"])
        rule = _by_sums if isinstance(problem, Summed) else _by_paths
        own = rule(problem, known["strict_convexity"], proof["closed"], with_cumulants)
        steps = own.steps if with_cumulants else [*own.steps, _COMPOSITION]
        last = step("For any such potential:", *general.steps)
        return Derivation([*steps, last], own.result, also=(*general.also, *own.also))

    return replace(law, check=check)


def with_closed_forms(laws: Mapping[str, Law]) -> dict[str, Law]:
    """The evidence for two of the laws may add closed forms to the general proof."""
    names = "semigroup", "cumulants"
    return {**laws, **{name: _extended(laws[name], name == "cumulants") for name in names}}
