"""A kernel, and the field and the forces of a sample."""

from __future__ import annotations

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np
from flint import arb
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.symbolic.checker.arithmetic.terms import ONE, ZERO, Term

from . import canvas, curves
from .canvas import BLUE, GREY, ORANGE, Subject
from .curves import Curve, Heights

MAX_ARROWS = 150


def profile(problem: Any, at: Mapping[str, Term]) -> Curve:
    return Curve.along(problem.formula, at, [problem.domain], [ZERO], [ONE])


def heights(subject: Subject, values: dict[str, Any]) -> Heights:
    if isinstance(subject, ModuleType):
        return lambda r: arb(subject.gram([0.0], [r], **values).item())
    return profile(subject.problem, {name: curves.exact(x) for name, x in values.items()})


def half_width(k: Heights) -> float:
    """About where k has moved by half of k(0). It is 1 for a kernel with no such distance."""
    peak, r = k(0), 1.0
    if peak.is_finite() and peak != 0:
        starts_near = abs(k(r) - peak) < abs(peak) / 2
        for _ in range(400):
            r *= 1.25 if starts_near else 0.8
            if (abs(k(r) - peak) < abs(peak) / 2) != starts_near:
                return r
    return 1.0


def kernel(subject: Subject, /, *, ax: Axes | None = None, **parameters: Any) -> Axes:
    """k as declared, against the distance."""
    values = canvas.settings(subject, parameters, kernel=True)
    return draw(canvas.axes(ax), heights(subject, values), canvas.caption(subject, values))


def draw(ax: Axes, k: Heights, title: str) -> Axes:
    r = np.linspace(0, 4 * half_width(k), 300)
    (y,), unit = curves.floats(map(k, r))
    ax.axhline(0, color=GREY, linewidth=0.6)
    canvas.graph(ax, r, y)
    ax.fill_between(r, y, color=BLUE, alpha=0.12, linewidth=0)
    ax.set_xlim(0, r[-1])
    canvas.frame(ax, np.append(y[0 if np.isfinite(y[0]) else 15 :], 0), np.append(y, 0))
    return canvas.finish(ax, title, xlabel="distance", ylabel=f"k{unit}")


def field(
    subject: Subject,
    X: ArrayLike,
    /,
    *,
    weights: ArrayLike | None = None,
    forces: bool = True,
    ax: Axes | None = None,
    **parameters: Any,
) -> Axes:
    """The field of samples X in one or two dimensions, and the force on up to 150 of them.

    The field is a density if the kernel has a finite integral. Arrows share one scale.
    """
    values = canvas.settings(subject, parameters, kernel=True)
    X = checks.real("X", X).astype(float)
    X = X[:, None] if X.ndim == 1 else X
    if X.ndim != 2 or X.shape[1] not in (1, 2) or not len(X):
        raise ValueError(f"X must have rows of one or two coordinates, but has shape {X.shape}")
    checks.forbid("X", X, ~np.isfinite(X), "is not finite")
    module, keywords = canvas.compiled(subject, values)
    options, label = {"weights": weights, **keywords}, "density"
    try:
        module.field(X[:1], X, **options)
    except ValueError:  # any cause but the integral is raised again below
        options["normalize"], label = False, "field, not normalised"
    margin = 2 * half_width(heights(module, keywords))
    sides = np.linspace(X.min(0) - margin, X.max(0) + margin, 500 if X.shape[1] == 1 else 110).T

    def V(Y: Array) -> Array:
        return np.where(np.isfinite(y := module.field(Y, X, **options)), y, np.nan)

    pushed = X[:: -(-len(X) // MAX_ARROWS)]
    force = module.force(pushed, X, **options)
    force = np.where(np.isfinite(force), force, 0)
    longest = np.linalg.norm(force, axis=1).max()
    ax, title = canvas.axes(ax), canvas.caption(subject, values)
    if X.shape[1] == 1:
        y = V(sides[0])
        ax.plot(sides[0], y, color=BLUE, linewidth=2)
        ax.fill_between(sides[0], y, color=BLUE, alpha=0.12, linewidth=0)
        ax.plot(X[:, 0], 0 * X[:, 0], "|", color=BLUE, markersize=9, label="samples")
        arrows, labels = (pushed[:, 0], V(pushed), force[:, 0], 0 * force[:, 0]), {"ylabel": label}
    else:
        grid = np.stack(np.meshgrid(*sides), -1)
        z = V(grid.reshape(-1, 2)).reshape(grid.shape[:2])
        ax.figure.colorbar(ax.contourf(*sides, z, 12, cmap="Blues"), ax=ax, label=label, shrink=0.8)
        ax.scatter(*X.T, 12, "black", edgecolors="white", linewidths=0.4, zorder=3, label="samples")
        ax.set_aspect("equal")
        arrows, labels = (*pushed.T, *force.T), {"ylabel": "y"}
    if forces and longest > 0:
        ax.quiver(*arrows, color=ORANGE, scale=11 * longest, width=0.005, zorder=2.5)
        ax.plot([], [], color=ORANGE, marker=">", label="forces")
    return canvas.finish(ax, title, xlabel="x", **labels)
