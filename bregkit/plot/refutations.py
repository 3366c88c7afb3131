"""The counterexample of a refuted law."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
from flint import arb, ctx
from matplotlib.axes import Axes

from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.arithmetic.terms import Term, add, substitute, variable
from bregkit.symbolic.checker.problems import MatrixProblem, Problem, Summed
from bregkit.symbolic.checker.radial.gram import pairs
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.report import Report, Verdict

from . import canvas, curves, radial, tangents
from .canvas import BLUE, GREY, ORANGE, RED
from .curves import Curve


def witness(verdict: Verdict | Report, /, *, ax: Axes | None = None) -> Axes:
    """Why a law fails; for a report, why the first refuted one does.

    The picture is of a tangent that F fails to stay above, a point where the formula is singular
    or not real, a report that earns more than the truth, or points with a negative kernel sum.
    """
    if isinstance(verdict, Report):
        refuted = [v for v in verdict.values() if v.status == "refuted"]
        if not refuted:
            raise ValueError(f"no law of {verdict.potential.name} is refuted in this report")
        verdict = refuted[0]
    if not isinstance(verdict, Verdict):
        raise TypeError("give the report of bregkit.prove, or one of its verdicts")
    if verdict.status != "refuted" or not verdict.theorem:
        raise ValueError(f"{verdict.law} is {verdict.status}, so it has no witness")
    declared, evidence = verdict.potential, verdict.theorem.evidence
    problem: Any = declared.problem
    if isinstance(problem, MatrixProblem):
        problem = problem.profiles[evidence["profile"]]
    at = {r.name: evidence["at"][r.name] for r in problem.parameters}
    values = "".join(f", {name} = {curves.point([x])}" for name, x in at.items())
    ax, title = canvas.axes(ax), f"{declared.name}{values}\n{verdict.law} is refuted"
    if "row" in evidence:
        return _indefinite(ax, radial.profile(problem, at), evidence, title)
    if "zero" in evidence:
        ax.axvline(0, color=RED, linewidth=4, label="k is infinite at 0")
        return radial.draw(ax, radial.profile(problem, at), title)
    if "truth" in evidence:
        return _lie(ax, problem, at, evidence["truth"], evidence["belief"], title)
    if "p" not in evidence:
        return _singular(ax, problem, at, evidence, declared.heading, title)
    p, q = (x if isinstance(x, list | tuple) else [x] for x in (evidence["p"], evidence["q"]))
    if len(p) > 1 and problem.score and verdict.law.endswith("properness"):
        return _lie(ax, problem, at, [*p], [*q], title)
    formula, ranges = tangents.coordinates(problem, len(p))
    curve = Curve.along(formula, at, ranges, q, p)
    return tangents.draw(ax, curve, curve.gap(), p, q, ranges[0].name, title)


def _lie(
    ax: Axes, problem: Any, at: Mapping[str, Term], p: list[Term], q: list[Term], title: str
) -> Axes:
    """The expected reward of each report on the line from the truth to the belief."""
    ranges = tangents.coordinates(problem, len(p))[1]
    if isinstance(problem, Problem):
        (own, common), x = problem.score, problem.domain.name
        parts = [
            (mass * own + common, {x: variable(r.name)}) for mass, r in zip(p, ranges, strict=True)
        ]
        reward = add(*(substitute(*part) for part in parts))
    else:
        joint = problem.at([1] * len(p)) if isinstance(problem, Summed) else problem
        reward = add(*(mass * score for mass, score in zip(p, joint.score, strict=True)))
    probabilities = [Range(r.name, curves.exact(0), curves.exact(1)) for r in ranges]
    curve = Curve.along(reward, at, probabilities, p, q)
    t = np.union1d(np.linspace(-0.4, 1.4, 240), [0, 1])
    with ctx.workprec(curves.BITS):
        honest = curve(0)
        (gain,), unit = curves.floats(curve(s) - honest for s in t)
        extra = (curve(1) - honest).mid() if curve(1) > honest else arb(0)
    ax.axhline(0, color=GREY, linewidth=0.6)
    ax.plot(t, gain, color=BLUE, linewidth=2)
    ax.fill_between(t, gain, where=gain > 0, color=RED, alpha=0.12, linewidth=0)
    ax.plot(0, 0, "o", color=BLUE, label=f"the truth p = {curves.point(p)}")
    lie = f"q = {curves.point(q)} gains {curves.digits(extra)}"
    ax.plot(1, gain[t == 1], "o", color=RED, label=lie)
    canvas.frame(ax, gain[(t >= 0) & (t <= 1)], gain)
    labels = {
        "xlabel": "t, for the report p + t(q − p)",
        "ylabel": f"expected gain over honesty{unit}",
    }
    return canvas.finish(ax, title, **labels)


def _singular(
    ax: Axes, problem: Any, at: Mapping[str, Term], evidence: Evidence, heading: str, title: str
) -> Axes:
    """The formula against the one variable or parameter in which it fails."""
    if "along" in evidence:
        formula, ranges = tangents.coordinates(problem, len(evidence["q"]))
        place = {r.name: x for r, x in zip(ranges, evidence["q"], strict=True)}
        name = ranges[evidence["along"]].name
    else:
        formula, ranges, name = problem.formula, [problem.domain], problem.domain.name
        place = {name: evidence["at"][name]}
    place |= at
    name = evidence.get("variable", name)
    [extent] = (r for r in (*ranges, *problem.parameters) if r.name == name)
    centre = place.pop(name)
    middle = float(curves.approximate(centre))
    lo, hi = (float(curves.approximate(end, place)) for end in (extent.lo, extent.hi))
    reach = min(2 * max(1, abs(middle)), hi - lo)
    curve = Curve.along(formula, place, [extent], [centre], [centre + 1])
    # Each side is its own line, so that nothing is drawn across a pole or a jump.
    steps = np.linspace(0, 1, 200)[1:] ** 2
    sides = [steps * max(lo - middle, -reach), steps * min(hi - middle, reach)]
    heights, unit = curves.floats(*(map(curve, t[:-1]) for t in sides))
    for t, y in zip(sides, heights, strict=True):
        ax.plot(middle + t[:-1], y, color=BLUE, linewidth=2)
    x = middle + np.append(sides[0][-2::-1], sides[1][:-1])
    y = np.append(heights[0][::-1], heights[1])
    if "variable" not in evidence:
        shade = {"color": RED, "alpha": 0.12, "linewidth": 0, "label": "no real value"}
        ax.fill_between(x, 0, 1, where=np.isnan(y), transform=ax.get_xaxis_transform(), **shade)
    ax.axvline(middle, color=RED, linestyle=":", label=f"{name} = {curves.point([centre])}")
    canvas.frame(ax, y[abs(x - middle) > min(reach / 8, np.ptp(x) / 8)], y)
    return canvas.finish(ax, title, xlabel=name, ylabel=heading + unit)


def _indefinite(ax: Axes, k: Curve, evidence: Evidence, title: str) -> Axes:
    """On a line or a square grid, the points and their weights; else the sum, by distance."""
    row, spacing = evidence["row"], curves.approximate(evidence["spacing"])
    sizes = [evidence[key] for key in ("axes", "corners", "edge")]
    with ctx.workprec(curves.BITS):
        counts = [(spacing * arb(s).sqrt(), w) for s, w in pairs(row, *sizes).items()]
        terms = [weight * k(r) for r, weight in counts]
        title += f"\nΣ wᵢwⱼk(xᵢ − xⱼ) = {curves.digits(sum(terms))}"
    places = float(spacing) * np.arange(len(row))
    ax.axhline(0, color=GREY, linewidth=0.6, visible=sizes[:2] != [2, 1])
    if sizes[:2] == [1, 1]:
        x = np.linspace(-float(spacing), places[-1] + float(spacing), 200)
        bumps, _ = curves.floats(*(map(k, abs(x - place)) for place in places))
        total = np.dot(row, bumps)
        scaled = total * max(map(abs, row)) / np.nanmax(abs(total)) * 0.8
        ax.plot(x, scaled, color=BLUE, label="Σ wⱼk(x − xⱼ), rescaled")
        ax.vlines(places, 0, row, color=ORANGE)
        ax.plot(places, row, "o", color=ORANGE, label="points xⱼ and weights wⱼ")
        ax.margins(y=0.25)
        return canvas.finish(ax, title, xlabel="x", ylabel="weight")
    if sizes[:2] == [2, 1]:
        points, weights = np.array([*product(places, repeat=2)]), np.outer(row, row).ravel()
        area, colours = 500 * abs(weights) / abs(weights).max(), np.where(weights > 0, BLUE, RED)
        ax.scatter(*points.T, s=area + 4, c=colours, alpha=0.75)
        ax.set_aspect("equal")
        ax.margins(0.15)
        return canvas.finish(ax, title, xlabel="area is weight: blue is positive, red negative")
    (y,), unit = curves.floats(terms)
    r = np.array([float(distance) for distance, _ in counts])
    for is_kept, colour in (y > 0, BLUE), (y < 0, RED):
        ax.vlines(r[is_kept], 0, y[is_kept], colors=colour, linewidth=5)
    count, dimension = len(row) ** sizes[0] * sizes[1], sizes[0] + sizes[1] - 1
    among = f"distance, among {count:,} points in {dimension} dimensions"
    return canvas.finish(
        ax, title, xlabel=among, ylabel=f"sum over the pairs at that distance{unit}"
    )
