"""What each function of a joint or a summed potential is, and the forms to try for it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

import sympy as sp

from bregkit.codegen.ir.primitives import kept
from bregkit.codegen.kinds.multivariate import hessian, mixtures
from bregkit.codegen.kinds.multivariate.calculus import (
    Sums,
    Vector,
    calculus,
    magnitude,
    signum,
    slope,
)
from bregkit.codegen.kinds.multivariate.edges import Edges, raw
from bregkit.codegen.kinds.multivariate.jets import RowRemainders
from bregkit.codegen.kinds.multivariate.mixtures import Mixture, whole
from bregkit.codegen.kinds.multivariate.passes import Lowering, RowForm
from bregkit.codegen.kinds.separable.functions import ULPS
from bregkit.codegen.stabilise.remainder_rules import Jet
from bregkit.codegen.stabilise.spelling import is_positive
from bregkit.codegen.stabilise.underflow import at_exponential, held, rate_in_logarithm
from bregkit.symbolic.checker.readers.translate import Expr

shifted_gap, scaled_gap = sp.symbols("shifted_gap scaled_gap", cls=sp.Function)
ZERO = sp.S.Zero
GRADIENT_ULPS = 1024  # of the largest entry, for the gradients of a divergence


@dataclass(frozen=True)
class RowKernel:
    """The fields of the runtime's `RowFormula`."""

    name: str
    arrays: tuple[Vector, ...]
    forms: tuple[RowForm, ...]
    wide: tuple[RowForm, ...] = ()
    provided: RowForm | None = None
    points: int = 1
    results: int = 1
    each: bool = False
    ulps: int = ULPS
    divergence: bool = False
    extras: int = 0
    apexes: int = 0
    normwise: bool = False


def _less(u: Vector, v: Vector) -> Vector:
    return [a - b for a, b in zip(u, v, strict=True)]


class Functions:
    def __init__(self, potential: Any) -> None:
        self.potential, self.c = potential, calculus(potential)
        c = self.c
        self.p, self.q, self.middle = c.p, c.point("q"), c.point("m")
        self.g, self.u, self.w, self.h = map(c.vector, "guwh")
        self.sums = c if isinstance(c, Sums) else None
        self.edges = Edges(self.sums) if self.sums else None

    @cached_property
    def shifts(self) -> bool:
        """Whether a shift of all the entries, which F allows, keeps exponentials in range."""
        summands = self.sums.summands(self.p) if self.sums else ()
        return any(f.has(sp.exp) for f in summands) and self.c.symmetry == "shift"

    @cached_property
    def drift(self) -> Expr:
        """What F gains by a unit shift, if it is flat along that."""
        return self.c.tidy(self.c.total(self.c.mirror)) if self.c.symmetry == "shift" else ZERO

    @cached_property
    def mixtures(self) -> dict[Expr, Mixture]:
        """For each logarithm of a sum of exponentials that a shift does not take care of."""
        formula = self.c.spelt(self.potential.outer if self.sums else self.potential.formula)
        logs = () if self.shifts else sp.ordered(formula.atoms(sp.log))
        found = {log: mixtures.mixture(self.c, log.args[0], self.c.point("x")) for log in logs}
        return {log: Z for log, Z in found.items() if Z}

    @cached_property
    def falls(self) -> bool:
        """Whether each exponential of an entry shrinks as the entry grows."""
        summands = self.sums.summands(self.p) if self.sums else ()
        rates = {slope(e.args[0], *self.p) for f in summands for e in f.atoms(sp.exp)}
        return bool(rates) and all(is_positive(-rate, self.potential.params) for rate in rates)

    def top(self, x: Vector) -> Expr:
        """The entry that dominates the sums."""
        if self.falls and self.c.symmetry != "scale":
            return self.c.named(-self.c.define("largest", -x[0]))
        return self.c.define("largest", magnitude(x[0]) if self.c.symmetry == "scale" else x[0])

    def _shifted(self, *points: Vector) -> dict[Expr, Expr]:
        return {x[0]: kept(x[0] - self.top(x)) for x in points}

    def _peaked(self, value: Expr, point: Vector) -> Expr:
        """With the largest entry apart from each sum: 1 - 1/(1 + R) cancels on paper.

        A shift has brought that entry to 0, if F allows one.
        """
        c, [x], apart = self.c, point, {}
        at_top = sp.Eq(raw(x), self.top(point), evaluate=False)
        top, rest = (sp.Piecewise((k, at_top), (1 - k, True)) for k in (1, 0))
        ties, peak = (
            kept(whole(c.define("sums", top)) - 1),
            ZERO if self.shifts else self.top(point),
        )
        for symbol, (_, term, _) in [*c.definitions.items()]:
            own = term.xreplace({x: peak}) if value.has(symbol) else ZERO
            if own != 0 and own.free_symbols <= {peak, *c.parameters}:
                others = c.named(c.define("sums", rest * term) + own * ties)
                apart[symbol], c.ranges[others] = own + others, c.ranges[symbol]
        value = value.xreplace(apart)
        cancelled = c.tidy if self.shifts else partial(mixtures.beside_top, top=peak)
        if not self.shifts and self.sums:  # the other entries' terms are small, and stay apart
            parts = self.sums.linear(value).items()
            others = sp.Add(*(cancelled(k) if part == 1 else k * part for part, k in parts))
        else:
            others = value
        return (
            top * cancelled(value.xreplace({x: peak})) + rest * others if value.has(x) else others
        )

    def form(
        self,
        method: str,
        arrays: Sequence[Vector],
        points: Sequence[Vector],
        values: Sequence[Expr],
        moves: Sequence[Expr] | None = (ZERO,),
        moved: Mapping[Expr, Expr] | None = None,
        each: bool = False,
        extras: Sequence[Expr] = (),
    ) -> RowForm:
        entries, inside = ([*chain(*vectors)] for vectors in (arrays, points))
        lowering = Lowering(self.c, self.edges, entries, inside, moved or {}, extras)
        return lowering.form(method, values, moves, each)

    def kernel(
        self,
        name: str,
        arrays: Sequence[Vector],
        values: Sequence[Expr],
        moves: Sequence[Expr] | None = None,
        each: bool = False,
        points: int = 1,
        drift: Expr | None = ZERO,
        peaked: bool = False,
    ) -> RowKernel:
        """Shifting the last point by t adds drift·t to the value; None if nothing is known."""
        each, inside = each and bool(self.sums), arrays[:points]
        moves = moves or [ZERO] * len(values)
        forms = [self.form("plain", arrays, inside, values, moves, each=each)]
        if self.shifts and drift is not None:
            extra, moved = drift * self.top(inside[-1]), self._shifted(inside[-1])
            shifted = [(self._peaked(v, inside[-1]) if peaked else v) + extra for v in values]
            moves = [move + (extra and magnitude(extra)) for move in moves]
            forms.append(self.form("shifted", arrays, inside, shifted, moves, moved, each))
        elif peaked and self.sums and self.mixtures:
            apart = [self._peaked(v, inside[-1]) for v in values]
            forms.append(self.form("peaked", arrays, inside, apart, moves, each=each))
        options = {"points": points, "results": len(values), "each": each}
        return RowKernel(name, tuple(arrays), tuple(forms), **options)  # type: ignore[arg-type]

    def conditioned(
        self, name: str, x: Vector, values: Sequence[Expr], each: bool = False, **more: Any
    ) -> RowKernel:
        """A function of one point, held to its condition number."""
        return self.kernel(name, [x], values, [self.c.move(v, x) for v in values], each, **more)

    def mirror(self, x: Vector) -> Vector:
        return [*map(self.c.tidy, self.c.gradient(self.c.value(x), x))]

    def primal(self) -> Iterator[RowKernel]:
        c, p, q = self.c, self.p, self.q
        yield self.conditioned("potential", p, [c.value(p)], drift=self.drift)
        yield self.conditioned("mirror_map", p, c.mirror, each=True)
        theta = self.mirror(q)
        offset = c.tidy(c.value(q) - c.dot(theta, q))
        yield self.conditioned(
            "score", q, [c.tidy(offset + t) for t in theta], each=True, peaked=True
        )
        cross = -offset - c.tidy(c.dot(theta, p))
        yield self.kernel(
            "cross_entropy", [p, q], [cross], [c.move(cross, p)], points=2, peaked=True
        )
        yield from (self.divergence(), self.jensen_divergence())
        if self.sums:
            yield self.conditioned(
                "curvature", p, [c.tidy(*c.gradient(c.mirror[0], p))], each=True, peaked=True
            )
        yield from self.hessian()

    def hessian(self) -> Iterator[RowKernel]:
        c, p = self.c, self.p
        if self.sums:
            parts = hessian.parts(self.sums)
            fixed = ZERO if parts.normalised else None
            yield self.conditioned(
                "factors", p, [parts.diagonal, *parts.factors], True, drift=fixed
            )
            yield self.conditioned("core", p, [*parts.core], drift=fixed)
        else:
            yield self.conditioned("metric", p, [*hessian.matrix(c)])

    def products(self) -> Iterator[RowKernel]:
        """What the vector-Jacobian products are made of."""
        c, p, q, w, m = self.c, self.p, self.q, self.w, self.middle
        bent = c.hessian_times(w)
        centre = {x: kept((a + b) / 2) for x, a, b in zip(m, p, q, strict=True)}
        for name, arrays, inside, values, moved in (
            ("gap", [p, q], [p, q], _less(c.mirror, self.mirror(q)), {}),
            ("half_gap", [p, q], [p, q, m], _less(c.mirror, self.mirror(m)), centre),
            ("pull", [p, q], [p, q], bent, dict(zip(w, map(kept, _less(p, q)), strict=True))),
            ("score_pull", [p, self.u], [p], bent, self._centred()),
        ):
            each, moves = bool(self.sums), [ZERO] * len(values)
            forms = [self.form("plain", arrays, inside, values, moves, moved, each)]
            points, options = len(inside[:2]), dict[str, Any]()
            if points == 2:
                options = {"ulps": GRADIENT_ULPS, "normwise": True}
            if name.endswith("gap") and self.shifts:  # a softmax is often compared with a close one
                h = [kept(p[0] - q[0]) / (len(inside) - 1)]
                change = [self._slope_change(p, inside[-1], h)]
                forms.append(self.form("ruled", arrays, inside, change, moves, moved, each))
            if points == 2 and self.shifts:
                shifts = self._shifted(*[p, q][: 1 if name == "pull" else 2])
                shifts |= {x: e.xreplace(shifts) if x in m else e for x, e in moved.items()}
                forms.append(self.form("shifted", arrays, inside, values, moves, shifts, each))
            yield RowKernel(
                name,
                (*arrays,),
                (*forms,),
                points=points,
                results=len(values),
                each=each,
                **options,
            )
        form = c.dot(self.u, bent)
        yield self.kernel("metric_times", [p, self.w], bent, each=True)
        yield self.kernel("metric_slope", [p, self.u, self.w], c.gradient(form, p), each=True)

    def by_parameters(self) -> Iterator[RowKernel]:
        """What the cotangents of the parameters are made of."""
        c, p = self.c, self.p
        form = c.dot(self.u, c.hessian_times(self.w))
        for k, a in enumerate(self.potential.params):
            rate = slope(self.drift, a)
            yield self.kernel(f"potential_by_{k}", [p], [c.by_parameter(c.value(p), a)], drift=rate)
            changes = [c.by_parameter(t, a) for t in c.mirror]
            yield self.kernel(f"slope_by_{k}", [p], changes, each=True)
            yield self.kernel(f"metric_by_{k}", [p, self.u, self.w], [c.by_parameter(form, a)])

    def _in_logarithms(self, values: Vector) -> Vector:
        """Each entry's value where that entry is eᵘ. The sums and the other entries stay."""
        return [
            at_exponential(value.xreplace({magnitude(x): x, signum(x): 1}), x, u)
            for value, x, u in zip(values, self.p, self.u, strict=True)
        ]

    def _tail(self, name: str, values: Vector) -> RowKernel:
        values = [*map(held, values, self.u)]
        return self.kernel(f"tail_{name}", [self.p, self.u], values, each=True, drift=None)

    def tails(self) -> list[RowKernel]:
        """The slopes at entries that underflow, and their derivatives in u."""
        slopes = self._in_logarithms(self.c.mirror)
        rates = [
            rate_in_logarithm(value, u, slope) for value, u in zip(slopes, self.u, strict=True)
        ]
        return [self._tail("slope", slopes), self._tail("rate", rates)]

    def tails_by_parameters(self) -> Iterator[RowKernel]:
        for k, a in enumerate(self.potential.params):
            changes = [self.c.by_parameter(t, a) for t in self.c.mirror]
            yield self._tail(f"slope_by_{k}", self._in_logarithms(changes))

    def _slope_change(self, x: Vector, y: Vector, h: Vector) -> Expr:
        """∇F(x) - ∇F(y) of a summed potential by the rules for differences, where h = x - y."""
        c, [own] = self.c, self.c.point("x")
        [theta], leaves = self.mirror([own]), {own: Jet(x[0], y[0], h[0], ZERO)}
        rules, sums = RowRemainders(leaves, rounded=y is not self.q), {}
        for symbol in sp.ordered(theta.free_symbols & {*c.definitions}):
            term = c.definitions[symbol].expr
            high, low = (term.xreplace({own: at[0]}) for at in (x, y))
            change = c.define("sums", rules.jet(term).change, high - low)
            sums[symbol] = Jet(c.total([high]), c.total([low]), change, ZERO)
        return RowRemainders(leaves | sums, True).jet(theta).change

    def _centred(self) -> dict[Expr, Expr]:
        total = self.c.total(self.u)
        return {w: kept(u - total * x) for w, u, x in zip(self.w, self.u, self.p, strict=True)}

    def _remainder(self, x: Vector, y: Vector, h: Vector, exact: bool) -> Expr:
        """D(x‖y) by the remainder rules, where h = x - y. B[g∘S] = B_g + Σ ∂g·B[Sₖ]."""
        c, own = self.c, self.c.point("x")
        leaves = {s: Jet(a, b, d, ZERO) for s, a, b, d in zip(own, x, y, h, strict=True)}
        rules = RowRemainders(leaves, rounded=not exact)
        known = {
            c.on(log, own): mixtures.remainder(c, Z, rules.jet, own, x, y)
            for log, Z in self.mixtures.items()
        }
        if not self.sums:
            return replace(rules, known=known).jet(c.value(own)).remainder
        outer: dict[Expr, tuple[Expr, Jet]] = {}
        for symbol, f in zip(self.potential.sums, self.sums.summands(own), strict=True):
            jet = rules.jet(f)
            high, low, rate = (
                e.xreplace({own[0]: at[0]}) for e, at in ((f, x), (f, y), (slope(f, *own), y))
            )
            change = c.define("sums", jet.change, high - low)
            tangent = high - low - rate * (x[0] - y[0])
            rest = ZERO if jet.remainder == 0 else c.define("sums", jet.remainder, tangent)
            name = c.symbol(f"sum {len(outer)}")
            at_x, at_y = (self.sums.outer(symbol, at) for at in (x, y))
            outer[symbol] = name, Jet(at_x, at_y, change, rest)
        names = {s: v[0] for s, v in outer.items()}
        known = {log.xreplace(names): rest for log, rest in known.items()}
        formula = c.on(self.potential.outer, own).xreplace(names)
        return RowRemainders(dict(outer.values()), True, known).jet(formula).remainder

    def _gap(self, name: str, forms: dict[str, RowForm], apexes: int) -> RowKernel:
        """The plain form of a sum is much cheaper and mostly good, unless it has log Γ in it."""
        first = (
            "plain" if self.sums and not self.potential.formula.has(sp.loggamma) else "remainder"
        )
        narrow = [form for method, form in forms.items() if method != "plain" or method == first]
        arrays, ulps = (self.p, self.q), self.potential.ulps
        # If F is affine along each ray, it has no gap between the origin and any point.
        apexes = apexes if self.c.symmetry == "scale" else 0
        kernel = RowKernel(name, arrays, (*narrow,), (*forms.values(),), points=2, ulps=ulps)
        return replace(kernel, divergence=True, apexes=apexes)

    def _gauged(self) -> tuple[dict[Expr, Expr], Expr, Expr]:
        """(the points that a form takes for p and q, their difference, a factor for D).

        Moving p along a flat direction, to where it is next to q, keeps D from cancelling.
        """
        [p], [q], tops = self.p, self.q, (self.top(self.p), self.top(self.q))
        ends = p, tops[0], q, tops[1]
        if self.c.symmetry == "shift":
            return self._shifted(self.p, self.q), shifted_gap(*ends), sp.S.One
        return {p: kept(p * (tops[1] / tops[0]))}, scaled_gap(*ends), tops[0] / tops[1]

    def divergence(self) -> RowKernel:
        c, p, q = self.c, self.p, self.q
        both, h, theta = [p, q], [kept(a - b) for a, b in zip(p, q, strict=True)], self.mirror(q)
        if self.sums:
            offset = c.tidy(c.value(q) - c.dot(theta, q))
            parts = self.sums.linear(*theta).items()
            rise = sum(k * c.define("sums", f * h[0], f * (p[0] - q[0])) for f, k in parts)
            tangent = c.tidy(c.dot(theta, p)) if offset == 0 else c.value(q) + rise
        else:
            tangent = c.value(q) + c.dot(theta, h)
        plain = [c.value(p) - tangent]
        forms = {"plain": self.form("plain", both, both, plain)}
        if self.sums and c.symmetry:
            moved, gap, factor = self._gauged()
            outputs = [factor * kept(self._remainder(p, q, self.h, exact=False))]
            moved |= {self.h[0]: gap}
        else:
            outputs, moved = [self._remainder(p, q, h, exact=True)], {}
        forms["remainder"] = self.form("remainder", both, both, outputs, moved=moved)
        if self.shifts:
            forms["shifted"] = self.form("shifted", both, both, plain, moved=self._shifted(p, q))
        return self._gap("divergence", forms, 1)

    def jensen_divergence(self) -> RowKernel:
        c, p, q, m = self.c, self.p, self.q, self.middle
        centre = {x: kept((a + b) / 2) for x, a, b in zip(m, p, q, strict=True)}
        h, moved = [kept(a - b) / 2 for a, b in zip(p, q, strict=True)], centre
        if self.sums and c.symmetry == "shift":
            moved, gap, _ = self._gauged()
            moved |= {m[0]: centre[m[0]].xreplace(moved), self.h[0]: gap}
            h = [self.h[0] / 2]
        halves = self._remainder(p, m, h, False) + self._remainder(q, m, [-x for x in h], False)
        plain = kept(c.value(p) + c.value(q)) / 2 - c.value(m)
        candidates = {"plain": (plain, centre), "remainder": (kept(halves) / 2, moved)}
        if self.shifts:
            candidates["shifted"] = plain, moved
        forms = {
            method: self.form(method, [p, q], [p, q, m], [value], moved=moved)
            for method, (value, moved) in candidates.items()
        }
        return self._gap("jensen_divergence", forms, 2)
