"""Divergence balls and flows on the simplex of three outcomes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.tri import Triangulation
from numpy.typing import ArrayLike

from bregkit import checks, optimize
from bregkit.checks import Array

from . import canvas
from .canvas import BLUE, GREY, Subject

CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
_CENTRES = np.array([[1, 1, 1], [8, 1, 1], [1, 6, 6]]) / [[3], [10], [13]]


def _grid(steps: int) -> Array:
    """The points whose entries are multiples of 1/steps."""
    i, j = np.triu_indices(steps + 1)
    return np.column_stack([i, j - i, steps - j]) / steps


def _distributions(name: str, value: ArrayLike) -> Array:
    x = np.atleast_2d(checks.distribution(name, value)).astype(float)
    if x.shape[1:] != (3,):
        raise ValueError(f"{name} must have rows of three probabilities, but has shape {x.shape}")
    return x


def _where_defined(function: Callable[[Array], Array], rows: Array) -> Array:
    """NaN for each row that is outside the domain."""
    try:
        return function(rows)
    except ValueError:
        if len(rows) == 1:
            return np.array([np.nan])
        return np.concatenate([_where_defined(function, half) for half in np.array_split(rows, 2)])


def _triangle(ax: Axes, title: str) -> Axes:
    ax.fill(*CORNERS.T, facecolor="none", edgecolor=GREY, zorder=1.5)
    names = "(1, 0, 0)", "(0, 1, 0)", "(0, 0, 1)"
    for corner, name, rise in zip(CORNERS, names, (-13, -13, 6), strict=True):
        ax.annotate(name, corner, (0, rise), textcoords="offset points", ha="center", size="small")
    ax.set(aspect="equal", xlim=(-0.1, 1.1), ylim=(-0.07, 0.94))
    ax.set_axis_off()
    return canvas.finish(ax, title)


def _prepared(subject: Subject, parameters: dict[str, Any]) -> tuple[Any, dict[str, Any], str]:
    values = canvas.settings(subject, parameters)
    module, keywords = canvas.compiled(subject, values)
    if module.SIGNATURES["potential"].count(","):
        raise TypeError("the simplex holds vectors, and this potential takes matrices")
    return module, keywords, canvas.caption(subject, values)


def balls(
    subject: Subject,
    centres: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    /,
    *,
    reverse: bool = False,
    ax: Axes | None = None,
    **parameters: Any,
) -> Axes:
    """The sets D(p‖c) ≤ radius about each centre c, or D(c‖p) ≤ radius with `reverse`.

    By default there are three centres, and three radii at which the balls are a handy size.
    """
    module, keywords, title = _prepared(subject, parameters)
    D, points = partial(module.divergence, **keywords), _grid(120)
    if centres is None:
        is_inside = np.isfinite(_where_defined(lambda rows: D(rows, rows), _CENTRES))
        centres = _CENTRES[is_inside] if is_inside.any() else _CENTRES
    centres = _distributions("centres", centres)
    D(centres, centres)  # which names a centre that is outside the domain
    from_centre = D if reverse else lambda c, p: D(p, c)
    sizes = np.array([_where_defined(partial(from_centre, c), points) for c in centres])
    if radii is None:
        positive = sizes[np.isfinite(sizes) & (sizes > 0)]
        radius = np.quantile(positive, 0.09) if positive.size else 1
        radii = [float(f"{radius * share:.1g}") for share in (0.1, 0.4, 1)]
    levels = np.unique(checks.weights("radii", radii))
    ax, colours = canvas.axes(ax), colormaps["Blues"](np.linspace(0.95, 0.5, len(levels)))
    mesh = Triangulation(*(points @ CORNERS).T)
    for size in sizes:
        # What is infinitely far, or outside the domain, is outside every ball.
        size = np.where(np.isfinite(size), size, 4 * levels[-1] + 1)
        for level, colour in zip(levels, colours, strict=True):
            ax.tricontourf(mesh, size, [-1, level], colors=[colour], alpha=0.18)
            ax.tricontour(mesh, size, [level], colors=[colour], linewidths=1.2)
    for level, colour in zip(levels, colours, strict=True):
        ax.plot([], [], color=colour, label=f"{'D(c‖p)' if reverse else 'D(p‖c)'} = {level:.3g}")
    ax.plot(*(centres @ CORNERS).T, "o", color=canvas.ORANGE, markersize=4, label="centre c")
    return _triangle(ax, title)


def flow(
    subject: Subject,
    gradient: Callable[[Array], ArrayLike] | ArrayLike,
    starts: ArrayLike | None = None,
    /,
    *,
    time: float = 5,
    ax: Axes | None = None,
    **parameters: Any,
) -> Axes:
    """Paths of mirror ascent on the simplex, as `bregkit.optimize.flow` follows them for `time`.

    `gradient` is a function of one distribution, or three constant scores. By default the paths
    start from a grid.
    """
    module, keywords, title = _prepared(subject, parameters)
    starts = _distributions("starts", _grid(4) * 0.82 + 0.06 if starts is None else starts)
    one: Any = gradient if callable(gradient) else lambda _: gradient
    paths = optimize.flow(
        module,
        lambda rows: np.array([one(row) for row in rows]),
        starts,
        np.linspace(0, 1, 300) ** 2 * checks.weights("time", time),
        simplex=True,
        rtol=1e-6,
        atol=1e-8,
        **keywords,
    )
    ax, arrow = (
        canvas.axes(ax),
        {"arrowstyle": "-|>", "color": BLUE, "linewidth": 0, "mutation_scale": 14},
    )
    for path in np.swapaxes(paths @ CORNERS, 0, 1):
        ax.plot(*path.T, color=BLUE, linewidth=1.1)
        travelled = np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))
        if travelled[-1] > 0.02:
            k = np.searchsorted(travelled, min(travelled[-1] / 2, 0.1))
            ax.annotate("", path[k + 1], path[k], arrowprops=arrow | {"shrinkA": 0, "shrinkB": 0})
    ax.plot(*(paths[0] @ CORNERS).T, "o", color=BLUE, markersize=3, label="start")
    ax.plot(*(paths[-1] @ CORNERS).T, "o", color=canvas.ORANGE, markersize=5, label=f"t = {time:g}")
    return _triangle(ax, title)
