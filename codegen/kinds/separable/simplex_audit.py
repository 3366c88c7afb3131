"""The exact values of the simplex functions, and inputs to measure them on.

An input is made from a point p of the simplex and then rounded. Newton's steps from p find the
maximiser for the rounded input, and it counts only if it meets the conditions for a maximum.
"""

from __future__ import annotations

from math import inf
from random import Random
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

from bregkit.codegen.audit.errors import is_blurred
from bregkit.codegen.audit.reference import Jet, stretched

FUNCTIONS: tuple[str, ...] = (
    "simplex_map",
    "simplex_conjugate",
    "fenchel_young_loss",
    "project",
    "mirror_step",
)
FUNCTIONS += ("log_simplex_map", "label_loss")
_BITS, _NEAR_ZERO = 400, arb(2) ** -300


class Trial(NamedTuple):
    arrays: dict[str, list[float]]
    exact: list[arb]
    moves: list[arb]  # for each result, Σ |x·∂f/∂x| over the inputs


def _edge(f: Jet, middle: arb) -> Any:
    """φ'(0), where it is finite and soon reached; otherwise None."""
    near, nearer = f(1, _NEAR_ZERO.sqrt()), f(1, _NEAR_ZERO)
    return nearer if abs(near - nearer) < abs(f(1, middle) - nearer) * 2.0**-30 else None


def _maximiser(
    f: Jet, theta: list[arb], p: list[arb], edge: Any, mass: float, cap: float
) -> list[arb] | None:
    """With the support of p."""
    support = [i for i, x in enumerate(p) if x > 0]
    for _ in range(12):
        rates = {i: 1 / f(2, p[i]) for i in support}
        pulls = {i: theta[i] - f(1, p[i]) for i in support}
        threshold = (sum(p) - mass + sum(rates[i] * pulls[i] for i in support)) / sum(
            rates.values()
        )
        moves = {i: rates[i] * (pulls[i] - threshold) for i in support}
        p = [(x + moves.get(i, 0)).mid() for i, x in enumerate(p)]
        if not all(0 < p[i] < min(mass, cap) for i in support):
            return None
        if all(abs(moves[i]) < p[i] * 2.0**-90 for i in support):
            resting = (x - threshold < edge for i, x in enumerate(theta) if i not in support)
            return p if all(resting) else None
    return None


def _point(random: Random, n: int, zeros: bool) -> list[arb]:
    spread = random.choice((0.1, 1, 1, 6))
    weights = [arb(random.lognormvariate(0, spread)) for _ in range(n)]
    weights[2:] = [arb(0) if zeros and random.random() < 0.4 else w for w in weights[2:]]
    random.shuffle(weights)
    return [(w / sum(weights)).mid() for w in weights]


def trial(
    random: Random, f: Jet, name: str, dtype: Any, mass: float = 1, cap: float = inf
) -> Trial | None:
    """None if the truth cannot be told at the input that was drawn. A step has the size 1."""

    def rounded(values: Any) -> list[arb]:
        return [arb(float(dtype(float(x)))) for x in values]

    def value(x: arb) -> Any:
        return f(0, x if x > 0 else _NEAR_ZERO)

    def scaled(point: list[arb]) -> list[arb]:
        return [(x * mass).mid() for x in point]

    with ctx.workprec(_BITS):
        middle = arb(min(mass, cap) / 2)
        n, edge = random.choice((2, 3, 3, 5, 5, 5, 40)), _edge(f, middle)
        p = _point(random, n, edge is not None and name != "project")
        if name == "log_simplex_map":
            p = stretched(random, p, underflows=edge is None)
        if max(p := scaled(p)) >= cap:
            return None
        offset = random.choice((0, 1, 30)) * random.gauss()
        theta = rounded((f(1, x) if x > 0 else edge - random.expovariate(1)) + offset for x in p)
        arrays, sizes = {"theta": theta}, [*map(abs, theta)]
        if name == "log_simplex_map":  # the bound allows for a rounding of θ - max θ
            sizes = [size + abs(max(theta)) for size in sizes]
        if name in ("project", "mirror_step"):
            q = scaled(_point(random, n, False))
            if name == "project":
                q = [x * (1 + random.uniform(-1, 1) * min(p) / (4 * mass)) for x in p]
            if max(q := rounded(q)) >= cap:
                return None
            g = rounded((t - f(1, x)) * (name != "project") for t, x in zip(theta, q, strict=True))
            arrays = {"p": q} if name == "project" else {"p": q, "g": g}
            theta = [f(1, x) + push for x, push in zip(q, g, strict=True)]
            # The bound allows for a rounding of the slopes, too.
            sizes = [
                abs(x * f(2, x)) + abs(f(1, x) - f(1, middle)) + abs(push)
                for x, push in zip(q, g, strict=True)
            ]
        found = _maximiser(f, theta, p, edge, mass, cap)
        if found is None:
            return None
        if name in ("simplex_conjugate", "fenchel_young_loss", "label_loss"):
            y = [arb(0)] * n
            exact: list[Any] = [sum(t * x - value(x) for t, x in zip(theta, found, strict=True))]
            if name == "fenchel_young_loss":
                y = arrays["y"] = rounded(
                    random.choice((p, scaled(_point(random, n, edge is not None))))
                )
                if max(y) >= cap:
                    return None
                exact[0] += sum(value(x) - t * x for t, x in zip(theta, y, strict=True))
            if name == "label_loss":
                # F must be finite at a corner, and reached soon enough for `value` to tell.
                is_soon = abs(f(0, _NEAR_ZERO.sqrt()) - f(0, _NEAR_ZERO)) < 2.0**-100
                if not (cap > 1 and is_soon):
                    return None
                y[label := random.randrange(n)] = arb(1)
                arrays["corner"] = y
                exact[0] += sum(map(value, y)) - theta[label]
            moves: list[Any] = [
                sum(abs(t * (x - z)) for t, x, z in zip(theta, found, y, strict=True))
            ]
            for t, z in zip(theta, y, strict=True):
                if (
                    z > 0 and name != "label_loss"
                ):  # at y = p, the loss moves only in the second order
                    moves[0] += z * (abs(f(1, z) - t) + z * f(2, z) * float(np.finfo(dtype).eps))
        else:
            rates = [1 / f(2, x) if x > 0 else arb(0) for x in found]
            pulls = [rate * size for rate, size in zip(rates, sizes, strict=True)]
            total, pull, exact = sum(rates), sum(pulls), found
            pairs = zip(rates, pulls, strict=True)
            moves = [(a * (pull - b) + b * (total - a)) / total for a, b in pairs]
    if not all(x.is_finite() for x in (*exact, *moves)):
        return None
    if name == "log_simplex_map":
        with ctx.workprec(_BITS):
            moves = [move / x if x > 0 else arb(0) for move, x in zip(moves, exact, strict=True)]
            exact = [x.log() if x > 0 else arb.neg_inf() for x in exact]
            level = max(theta) - f(1, max(found))
            entries = zip(theta, sizes, found, strict=True)
            resting = [size / (edge + level - t) for t, size, x in entries if not x > 0]
        if is_blurred(moves + resting, dtype):
            return None
    return Trial({k: [*map(float, values)] for k, values in arrays.items()}, exact, moves)
