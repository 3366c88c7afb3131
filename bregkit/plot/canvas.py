"""What the pictures share: axes, colours, titles, and the values of parameters."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from textwrap import fill
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from matplotlib.axes import Axes

from bregkit.checks import Array
from bregkit.codegen import load
from bregkit.codegen.ir.names import identifiers
from bregkit.symbolic.declaration import Declaration

Subject: TypeAlias = Declaration | ModuleType
BLUE, ORANGE, RED, GREEN, GREY = "#2166ac", "#d98200", "#cf3530", "#2a9147", "#808080"


def axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # which chooses a backend

        ax = pyplot.subplots(figsize=(5.6, 4.2), layout="constrained")[1]
    return ax


def finish(ax: Axes, title: str, **labels: str) -> Axes:
    ax.set(**labels)
    ax.set_title("\n".join(fill(line, 60) for line in title.splitlines()), fontsize="medium")
    ax.ticklabel_format(scilimits=(-3, 5))
    ax.locator_params(nbins=7)
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small", framealpha=0.7, edgecolor="none")
    return ax


def graph(ax: Axes, x: Array, y: Array, label: str = "") -> None:
    """A curve, broken at each step that dwarfs or reverses both its neighbours: a jump, a pole."""
    slopes = np.diff(y) / np.diff(x)
    before, slope, after = slopes[:-2], slopes[1:-1], slopes[2:]
    reverses = (np.sign(before) == -np.sign(slope)) & (np.sign(after) == -np.sign(slope))
    cuts = 2 + np.flatnonzero(abs(slope) > np.maximum(abs(before), abs(after)) * (9 - 8 * reverses))
    x, y = (np.insert(values, cuts, np.nan) for values in (x, y))
    ax.plot(x, y, color=BLUE, linewidth=2, label=label)


def frame(ax: Axes, core: Array, everything: Array) -> None:
    """Show the heights in `core`, and as much again on each side, so that a pole hides nothing."""
    core, everything = (y[np.isfinite(y)] for y in (core, everything))
    if core.size and (height := np.ptp(core)) > 0:
        lo = max(everything.min(), core.min() - height)
        hi = min(everything.max(), core.max() + height)
        ax.set_ylim(lo - 0.08 * (hi - lo), hi + 0.08 * (hi - lo))


def within(lo: float, hi: float, share: float) -> float:
    """A point inside an interval. An unbounded one is first cut down to a few units."""
    if math.isinf(lo):
        lo, hi = (-2, 2) if math.isinf(hi) else (hi - 2 * max(1, abs(hi)), hi)
    elif math.isinf(hi):
        hi = lo + 2 * max(1, abs(lo))
    return lo + share * (hi - lo)


def is_kernel(subject: Subject) -> bool:
    kind = getattr(subject, "kind" if isinstance(subject, Declaration) else "KIND", None)
    if kind is None:
        raise TypeError(f"give a declaration or an emitted module, not {type(subject).__name__}")
    return bool(kind == "radial")


def typical(declaration: Declaration) -> dict[str, Any]:
    """A value for each parameter that is a number."""
    ranges = ((s.name, r) for s, r in declaration.params.items() if not s.is_Matrix)
    return {name: within(float(r.start), float(r.end), 0.75) for name, r in ranges}


def settings(subject: Subject, given: Mapping[str, Any], kernel: bool = False) -> dict[str, Any]:
    """The value of each parameter, by its name in the subject."""
    if is_kernel(subject) != kernel:
        raise TypeError(f"this picture is of a {'kernel' if kernel else 'potential'}")
    if isinstance(subject, ModuleType):
        keywords, ranges, values = {name: name for name in subject.PARAMETERS}, {}, {}
    else:
        keywords = {key: s.name for s, key in identifiers([*subject.params], ()).items()}
        ranges = {s.name: r for s, r in subject.params.items() if not s.is_Matrix}
        values = typical(subject)
    for key, value in given.items():  # an underscore frees a name that a picture's option has
        if not (name := keywords.get(key) or keywords.get(key.removesuffix("_"))):
            raise TypeError(f"there is no parameter {key!r}; there are {[*keywords] or 'none'}")
        if name in ranges and (np.ndim(value) or ranges[name].contains(value) is not sp.true):
            raise ValueError(f"{key} = {value} is outside its range, {ranges[name]}")
        values[name] = value
    if missing := [name for name in keywords.values() if name not in values]:
        raise TypeError(f"give the parameter {missing[0]} as a keyword")
    return {name: values[name] for name in keywords.values()}


def compiled(subject: Subject, values: Mapping[str, Any]) -> tuple[ModuleType, dict[str, Any]]:
    """The emitted module, and its keywords for these `settings`."""
    module = subject if isinstance(subject, ModuleType) else load.compile(subject)
    return module, dict(zip(module.PARAMETERS, values.values(), strict=True))


def caption(subject: Subject, values: Mapping[str, Any]) -> str:
    """The name, and the parameters that are numbers."""
    if isinstance(subject, ModuleType):
        name = re.split(r"\W", subject.__doc__ or subject.__name__.rpartition(".")[2])[0]
    else:
        name = subject.name
    numbers = (f"{key} = {float(x):.4g}" for key, x in values.items() if not np.ndim(x))
    return ", ".join([name, *numbers])
