"""Closed forms of the flow and its cumulants, short enough to read, with their evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import islice, product
from typing import Any

import sympy as sp

from bregkit.symbolic.checker import timeout
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import sign_at
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    ONE,
    Term,
    mul,
    rebuild,
    substitute,
    variable,
)
from bregkit.symbolic.checker.flows import Names, Path, curves, names, paths
from bregkit.symbolic.checker.multivariate.ledger import Ledger
from bregkit.symbolic.checker.multivariate.squares import Vector, dot
from bregkit.symbolic.checker.problems import Joint, Problem, Summed
from bregkit.symbolic.checker.readers.translate import to_term
from bregkit.symbolic.checker.scalar.definedness import Arc, Curve
from bregkit.symbolic.checker.scalar.inverse import THETA
from bregkit.symbolic.checker.scalar.limits import Approach
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.multivariate.inverse import solved
from bregkit.symbolic.multivariate.search.flows import closed as of_summed
from bregkit.symbolic.multivariate.search.trial import first_proved
from bregkit.symbolic.readable import length, shortest
from bregkit.symbolic.search import proofs
from bregkit.symbolic.search.forms import Light, Upright, multiplicands, size
from bregkit.symbolic.search.goals import Exhausted, Plan
from bregkit.symbolic.search.prover import Open, Prover

WORK, MAX_PATHS, MAX_TIDIED = 200_000, 64, 120
Sign = Callable[[Term], int]


def _thetas(named: Names) -> list[str]:
    return [THETA.name + "′" * k for k in range(len(named.p))]


def _is_sum(expr: Any) -> bool:
    return bool(expr.is_Add)


def _forms(term: Term, sign: Sign) -> Iterator[Term]:
    for kind in (Light, Upright) if size(term) <= MAX_TIDIED else ():
        with suppress(ArithmeticError):
            forms = kind(sign)
            yield forms.factored(term)
            yield forms.expanded(term)


def _tidied_inside(term: Term, sign: Sign) -> Term:
    """With a short form of the argument of each function and power."""
    if not term.args:
        return term
    args = [_tidied_inside(arg, sign) for arg in term.args]
    if term.op not in ("add", "mul") and args[0].args:
        args[0] = min([*_forms(args[0], sign), args[0]], key=lambda t: length(to_sympy(t)))
    return rebuild(term, args)


class _Search:
    """For one path. `earlier` has the forms that served other values of the parameters."""

    def __init__(self, path: Path, knots: Iterable[Term], earlier: list[Evidence]) -> None:
        self.path, self.knots, self.earlier = path, [*knots], earlier
        self.theta = dict(zip(_thetas(path.names), path.theta, strict=True))
        at = {name: substitute(value, path.sample) for name, value in self.theta.items()}
        self.sign = partial(sign_at, point=path.sample | at)

    def _has_value_at_knots(self, term: Term) -> bool:
        """The proof leaves out a start at a knot, but a reader would put one in."""
        at = (to_sympy(substitute(term, {self.path.names.p[0]: knot})) for knot in self.knots)
        return not any(value.has(sp.nan, sp.zoo, sp.oo, -sp.oo) for value in at)

    def _ranked(self, terms: Iterable[Term]) -> list[Term]:
        """The shortest first, each with its powers merged and its multiples of w collected."""
        w = [*map(sp.Symbol, self.path.names.w)]
        sizes = {term: size(term) for term in terms}
        # SymPy is slow to rewrite a long form, which would not be chosen anyway.
        short = [term for term in sizes if sizes[term] <= 1.3 * min(sizes.values()) + 6]
        forms = (shortest([to_sympy(term)]) for term in short)
        both = (e for f in forms for e in (f.replace(_is_sum, lambda e: sp.collect(e, w)), f))
        return [*map(to_term, sorted(dict.fromkeys(both), key=length))]

    def _tidied(self, *terms: Term) -> list[Term]:
        inner = [_tidied_inside(term, self.sign) for term in terms]
        return self._ranked([*(f for t in inner for f in _forms(t, self.sign)), *inner])

    @cached_property
    def _short_theta(self) -> dict[str, Term]:
        """With ∇F(p) tidied on its own, since tidying a whole form need not reach it."""
        steps = map(variable, self.path.names.w)
        pairs = zip(self.theta.items(), steps, strict=True)
        return {name: self._tidied(value - w)[0] + w for (name, value), w in pairs}

    def _shortest(self, *plain: Term) -> list[Term]:
        """A few forms of equal terms in θ, as terms in p and w. The last is the first as given."""
        forms = [*self._tidied(*plain)[:2], plain[0]]
        first, *others = (substitute(t, self.theta) for t in forms)
        options = [*self._tidied(first)[:3], first, substitute(forms[0], self._short_theta)]
        best = filter(self._has_value_at_knots, self._ranked(options))
        return [*dict.fromkeys([*islice(best, 2), first, *others])]

    def _first(self, rule: Callable[[Plan, Ledger], Any], plans: Iterable[Plan]) -> Evidence:
        return first_proved(rule, plans, Prover(work=WORK), "a closed form of the flow")

    def _proved(self, key: str, rule: Any, plain: list[list[Term]]) -> Evidence:
        """`plain` has equal forms of each entry."""

        def plans() -> Iterator[Plan]:
            for found in self.earlier:
                pairs = zip(found[key]["plan"], plain, strict=True)
                with suppress(ArithmeticError, KeyError):
                    if all(self._agree(old, new[0]) for old, new in pairs):
                        yield found[key]["plan"]
            options = [self._shortest(*forms) for forms in plain]
            for k in range(max(map(len, options))):
                yield [forms[min(k, len(forms) - 1)] for forms in options]

        return self._first(rule, plans())

    def _agree(self, old: Term, new: Term) -> bool:
        gap = substitute(old, self.path.fixed) - new
        return self.sign(gap + 1) > 0 == self.sign(gap)

    def flow(self, inverse: Vector) -> Evidence:
        found = {"flow": self._proved("flow", self.path.flow, [[entry] for entry in inverse])}
        if len(inverse) == 1:
            found |= {"lo": self._margin(1), "hi": self._margin(-1)}
        return found

    def _margin(self, way: int) -> Evidence:
        path, prover = self.path, Prover(work=WORK)
        to = Approach(path.end.cell, path.names.q[0], way)
        value, limit = proofs.limit_of(path.slopes[0], to, prover)
        plan = {"limit": prover.complete(limit, 2)}
        if value in INFINITE:
            return {"plan": plan, "sides": []}
        gap, factors = way * (path.theta[0] - value), [ONE]
        parts = multiplicands(Upright(self.sign).factored(gap))
        # At a knot, a factor that depends on p could vanish.
        for moving in [[*path.names.w, *path.names.p], path.names.w][: 1 if self.knots else 2]:
            scale = mul(*(f for f in parts if f.variables.isdisjoint(moving)))
            factors.append(self.sign(scale) / scale)
        margins = [(f, self._ranked([Light(self.sign).expanded(f * gap)])[0]) for f in factors]
        options = sorted([*margins, (ONE, gap)], key=lambda pair: length(to_sympy(pair[1])))
        plans = (plan | {"factor": factor, "margin": margin} for factor, margin in options)
        return self._first(partial(path.margin, way), plans)

    def cumulants(self, inverse: Vector, found: Evidence) -> Evidence:
        path, thetas = self.path, [*self.theta]
        flow = [substitute(entry, path.fixed) for entry in found["flow"]["plan"]]

        def at_end(term: Term) -> Term:
            short = min([term, *_forms(term, self.sign)], key=size)
            return substitute(short, dict(zip(path.names.q, inverse, strict=True)))

        q, F = [*map(variable, path.names.q)], path.end.formula
        psi = [at_end(dot(path.slopes, q) - F), dot(map(variable, thetas), inverse) - at_end(F)]
        entries = map(sorted, product(range(len(q)), repeat=2))  # the matrix is symmetric
        bends = [[derivative(inverse[i], thetas[j])] for i, j in entries]
        if len(q) == 1:
            bends[0].insert(0, at_end(1 / derivative(path.slopes[0], q[0].name)))
        return found | {
            "cumulant": self._proved("cumulant", partial(path.cumulant, flow), [psi]),
            "curvature": self._proved("curvature", partial(path.curvature, flow), bends),
        }


def _leaves(trip: Evidence) -> list[Term]:
    return [*_leaves(trip["below"]), *_leaves(trip["above"])] if "at" in trip else [trip["inverse"]]


def _cuts(trip: Evidence) -> Evidence:
    if "at" not in trip:
        return {}
    return trip | {key: _cuts(trip[key]) for key in ("below", "above")}


def _inverses(named: Names, curve: Curve) -> tuple[Evidence, list[tuple[Path, Vector]]]:
    """The cuts, and each path with the inverse mirror map at its end."""
    if len(named.p) > 1:
        [path] = paths(named, curve, [{}])
        found = solved(dict(zip(_thetas(named), path.slopes, strict=True)), named.q, path.end.cell)
        if not found:
            raise Open("no closed inverse")
        return [{}], [(path, [found[q] for q in named.q])]
    trips = [proofs.inverse(arc) for arc in curve.arcs]
    if not all(trips):
        raise Open("no closed inverse")
    cuts, inverses = [*map(_cuts, trips)], [h for trip in trips for h in _leaves(trip)]
    pairs = zip(paths(named, curve, cuts), inverses * len(trips), strict=True)
    return cuts, [(path, [h]) for path, h in pairs]


def _knots(arcs: list[Arc], path: Path) -> set[Term]:
    return {*path.start.cell.ranges[-1][1:]} & {arc.cell.ranges[-1].hi for arc in arcs[:-1]}


def _frozen(curve: Curve) -> Any:
    return curve.cell, tuple(curve.fixed.items()), tuple(curve.arcs)


@lru_cache(maxsize=256)
def _closed(problem: Problem | Joint, pieces: Any, with_cumulants: bool) -> Evidence:
    """None if any part is not found."""
    flows, found = with_cumulants and _closed(problem, pieces, False), dict[int, Evidence]()
    if flows is None:
        return None
    with suppress(Open, Rejected, Exhausted, ArithmeticError, RecursionError):
        # A form for an interval of a parameter often serves its special values too.
        for k, (cell, fixed, arcs) in sorted(enumerate(pieces), key=lambda pair: len(pair[1][1])):
            cuts, inverses = _inverses(names(problem), Curve(cell, dict(fixed), [*arcs]))
            if len(inverses) > MAX_PATHS:
                return None
            earlier, done = [one for other in found.values() for one in other["paths"]], []
            for j, (path, inverse) in enumerate(inverses):
                search = _Search(path, _knots(arcs, path), earlier)
                done.append(
                    search.cumulants(inverse, flows[k]["paths"][j])
                    if flows
                    else search.flow(inverse)
                )
            found[k] = {"cuts": cuts, "paths": done}
        return [found[k] for k in range(len(pieces))]
    return None


def closed(problem: Any, premise: Any, with_cumulants: bool) -> Evidence:
    """The closed forms for the semigroup law or the cumulant law, or None."""
    # The law is a corollary without them, so their search must not use up its time.
    with suppress(Rejected, TimeoutError):
        if isinstance(problem, Summed):
            find = partial(of_summed, premise, with_cumulants)
        else:
            own, pieces = curves(problem, premise)
            find = partial(_closed, own, tuple(map(_frozen, pieces)), with_cumulants)
        return timeout.within(timeout.SECONDS / 8, find)
    return None
