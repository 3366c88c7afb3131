"""A potential, its tangent, and the divergence as the gap between them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from flint import arb
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.arithmetic.terms import Term, variable
from bregkit.symbolic.checker.problems import Joint, Summed

from . import canvas, curves
from .canvas import BLUE, GREEN, ORANGE, RED, Subject
from .curves import Ball, Curve, Heights

# Where the default q and p lie in each coordinate's range. No usual symmetry joins the two.
_SHARES = (0.25, 0.75), (0.6, 0.3), (0.4, 0.5)


def potential(
    subject: Subject,
    p: ArrayLike | None = None,
    q: ArrayLike | None = None,
    /,
    *,
    ax: Axes | None = None,
    **parameters: Any,
) -> Axes:
    """F, its tangent at q, and D(p‖q) as the gap at p.

    For vectors or matrices p and q, it is F on the line through them. Without points, a matrix
    potential's declaration is drawn along one eigenvalue, and any other between two typical
    points. A module that is not separable needs its points.
    """
    if (p is None) != (q is None):
        raise TypeError("give both p and q, or neither")
    note = ""
    if p is None and hasattr(subject, "profiles"):
        subject, note = subject.profiles[0], ", in order one"
    values = canvas.settings(subject, parameters)
    points = None if p is None or q is None else _points(p, q)
    if isinstance(subject, ModuleType) or subject.kind == "matrix":
        module, keywords = canvas.compiled(subject, values)
        F, D = (partial(f, **keywords) for f in (module.potential, module.divergence))
        if not points and module.KIND != "separable":
            raise TypeError("give the points p and q: the module's potential is not separable")
        end, start = points or _probed(F)
        D(end, start)  # which names a point that is outside the domain
        height, gap = (_guarded(f, start, end) for f in (F, lambda x: D(x, start)))
        ends, name = [[*map(curves.exact, x.ravel())] for x in (end, start)], "x"
    else:
        at = {name: curves.exact(value) for name, value in values.items()}
        size = points[0].size if points else None
        formula, ranges = coordinates(subject.problem, size)
        ends = [[*map(curves.exact, x.ravel())] for x in points] if points else _typical(ranges, at)
        height = Curve.along(formula, at, ranges, ends[1], ends[0])
        gap, name = height.gap(), ranges[0].name
    if not gap(1).is_finite():
        raise ValueError(
            f"D(p‖q) is not finite at p = {curves.point(ends[0])}, q = {curves.point(ends[1])}: "
            "choose points inside the domain, where F is real"
        )
    title = canvas.caption(subject, values)
    return draw(canvas.axes(ax), height, gap, ends[0], ends[1], name + note, title)


def _points(p: ArrayLike, q: ArrayLike) -> tuple[Array, Array]:
    end, start = checks.real("p", p).astype(float), checks.real("q", q).astype(float)
    for name, x in ("p", end), ("q", start):
        checks.forbid(name, x, ~np.isfinite(x), "is not finite")
    if end.shape != start.shape or (end == start).all():
        raise ValueError("p and q must be two different points of one shape")
    return end, start


def coordinates(problem: Any, size: int | None) -> tuple[Term, Sequence[Range]]:
    """The formula in so many entries, or in its usual number, and the range of each."""
    if not isinstance(problem, Joint | Summed):
        if size in (None, 1):
            return problem.formula, [problem.domain]
        total, x = "Σ", problem.domain
        problem = Summed(variable(total), (total,), (problem.formula,), "#", x)
    joint = problem.at([1] * (size or 3)) if isinstance(problem, Summed) else problem
    if size not in (None, len(joint.domain)):
        raise ValueError(f"a point of this potential has {len(joint.domain)} entries, not {size}")
    return joint.formula, joint.domain


def _typical(ranges: Sequence[Range], at: Mapping[str, Term]) -> list[list[Term]]:
    def one(side: int) -> list[Term]:
        known = dict(at)
        for k, r in enumerate(ranges):  # whose ends may hold the variables before it
            lo, hi = (float(curves.approximate(end, known)) for end in (r.lo, r.hi))
            known[r.name] = curves.exact(canvas.within(lo, hi, _SHARES[k % 3][side]))
        return [known[r.name] for r in ranges]

    return [one(1), one(0)]


def _probed(F: Callable[[float], object]) -> tuple[Array, Array]:
    """Typical points of a module, which tells its domain only by refusing what is outside."""
    refusals: list[ValueError] = []

    def is_inside(x: float) -> bool:
        try:
            F(x)
        except ValueError as error:
            refusals.append(error)
            return False
        return True

    scales = sorted(range(-9, 10), key=abs)
    trials = (s * m / 20 * 10.0**k for k in scales for m in range(11, 111) for s in (1, -1))
    if (x := next(filter(is_inside, trials), None)) is None:
        raise ValueError(f"no point was found to draw at, so give p and q: {refusals[0]}")
    far = [x + side * 100 * max(1, abs(x)) for side in (-1, 1)]
    lo, hi = (y * math.inf if is_inside(y) else curves.edge(is_inside, x, y) for y in far)
    q, p = (np.array(float(f"{canvas.within(lo, hi, share):.8g}")) for share in _SHARES[0])
    return p, q


def _guarded(function: Callable[[Array], Any], start: Array, end: Array) -> Heights:
    def height(t: float) -> Ball:
        with suppress(ValueError):
            return arb(float(np.sum(function(start + t * (end - start)))))
        return arb.nan()

    return height


def draw(
    ax: Axes,
    height: Heights,
    gap: Heights,
    p: Sequence[Term],
    q: Sequence[Term],
    name: str,
    title: str,
) -> Axes:
    """`height` and `gap` are functions of t, which is 0 at q and 1 at p."""
    first, last = (
        curves.edge(lambda t: height(t).is_finite(), *ends) for ends in ((0, -0.6), (1, 1.6))
    )
    t = np.union1d(np.linspace(first, last, 240), [0, 1])
    at_q, at_p, between = np.searchsorted(t, 0), np.searchsorted(t, 1), (t >= 0) & (t <= 1)
    heights, divergence = [*map(height, t)], gap(1)
    (F, (D,)), unit = curves.floats(heights, [divergence])
    label = "F"
    if divergence != 0 and not abs(D) > max(abs(F[at_p] - F[at_q]) / 12, abs(F[at_q]) / 1e9):
        (F,), unit = curves.floats(map(gap, t))  # the gap would be too thin to see
        D, label = F[at_p], "F less its tangent"
    tangent = F[at_q] + t * (F[at_p] - D - F[at_q])

    x, start, end = t, *(float(curves.approximate(y[0])) for y in (q, p))
    if len(p) == 1 and max(abs(start) / 1e6, 1e-100) < abs(end - start) < 1e100:
        x = start + t * (end - start)
    else:
        name = f"t, on q + t(p − q)\nq = {curves.point(q)}, p = {curves.point(p)}"
    colour = GREEN if divergence > 0 else RED
    canvas.graph(ax, x, F, label)
    ax.plot(x, tangent, "--", color=ORANGE, label="tangent at q")
    ax.fill_between(x, F, tangent, where=between, color=colour, alpha=0.12, linewidth=0)
    words = f"D(p‖q) = {curves.digits(divergence)}"
    ax.plot(x[[at_p, at_p]], [tangent[at_p], F[at_p]], color=colour, linewidth=3, label=words)
    for letter, k in ("q", at_q), ("p", at_p):
        ax.plot(x[k], F[k], "o", color=BLUE)
        offset = 0, 8 if divergence >= 0 else -14
        ax.annotate(letter, (x[k], F[k]), offset, textcoords="offset points", ha="center")
    core = [F[at_q], F[at_p], tangent[at_p], *np.nanquantile(F[between], [0.25, 0.5])]
    canvas.frame(ax, np.array(core), np.append(F, tangent))
    return canvas.finish(ax, title, xlabel=name, ylabel=label + unit)
