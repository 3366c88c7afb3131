"""Tests of a declaration's laws at sample points. Each raises `Disagreement` or says nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random
from typing import Any

import sympy as sp

from bregkit.symbolic.veto import matrices, sampling
from bregkit.symbolic.veto.arithmetic import (
    HALF,
    ZERO,
    NoBranch,
    NotReal,
    NoValue,
    Number,
    has_sign,
    text,
)
from bregkit.symbolic.veto.evaluator import Expr, Point, name_of, shown
from bregkit.symbolic.veto.problems import Problem
from bregkit.symbolic.veto.sampling import Range
from bregkit.symbolic.veto.spaces import Disagreement, Space, Vector

DRAWS = 5  # for each value of the parameters, or four times as many if there are none


def written(x: Vector) -> str:
    return text(x[0]) if len(x) == 1 else f"({', '.join(map(text, x))})"


def given(setting: Point) -> str:
    return f", with {shown(setting)}" if setting else ""


def _draws(setting: Point) -> range:
    return range(DRAWS if setting else 4 * DRAWS)


def _draw(space: Space, setting: Point, rng: Random) -> list[Number]:
    point, x = space.sizes | setting, list[Number]()
    for key, interval in space.variables.items():
        point[key] = Range.of(interval, space.evaluator, point).inside(rng)
        x.append(point[key])
    return x


def _grid(space: Space, setting: Point, rng: Random) -> list[Fraction]:
    """For a function of one variable. Its value at an end is a limit, so the ends are left out."""
    [(key, interval)] = space.variables.items()
    extent = Range.of(interval, space.evaluator, setting)
    knots = sampling.knots(space.typed.formula, key, extent, setting, space.evaluator)
    drawn = [extent.inside(rng) for _ in _draws(setting)]
    return sorted({*sampling.landmarks(extent), *knots, *drawn})


def _points(space: Space, setting: Point, rng: Random) -> Iterator[Vector]:
    if len(space.variables) == 1:
        yield from ([x] for x in _grid(space, setting, rng))
        return
    for _ in _draws(setting):
        if space.is_rule:
            yield sampling.distribution(len(space.variables), rng)
        else:
            yield _draw(space, setting, rng)


def same_function(space: Space, setting: Point, rng: Random, problem: Any) -> None:
    """The checker's problem has the typed values, on no less than the typed ranges."""
    read, banned = Problem(problem, space), _banned_signs(space.typed.formula)
    for x in _points(space, setting, rng):
        _assumptions(banned, space.point(x, setting))
        at = written(x) + given(setting)
        if read.misses(x, setting):
            raise Disagreement(f"its ranges were read as leaving out {at}")
        with suppress(ArithmeticError):
            _compare(space.value(x, setting), read.value(x, setting), at)
        if space.is_rule:
            truth = sampling.distribution(len(x), rng)
            with suppress(ArithmeticError):
                rewards = space.reward(truth, x, setting), read.reward(truth, x, setting)
                _compare(*rewards, f"the truth {written(truth)} and the belief {at}")


def _compare(typed: Number, read: Number, at: str) -> None:
    if has_sign(typed - read, -1, 1):
        raise Disagreement(f"it gives {text(typed)} at {at}, but was read as giving {text(read)}")


def _banned_signs(formula: Expr) -> list[tuple[str, str, int]]:
    """By name, the signs that a symbol is assumed not to have."""
    return sorted(
        (name_of(symbol.base if isinstance(symbol, sp.Indexed) else symbol), word, side)
        for symbol in formula.atoms(sp.Symbol, sp.Indexed)
        for word, side in (("negative", -1), ("positive", 1))
        if getattr(symbol, f"is_{word}") is False
    )


def _assumptions(banned: list[tuple[str, str, int]], point: Point) -> None:
    """Where a symbol has a sign that it was assumed not to have, SymPy may have changed F."""
    for (name, word, side), (key, value) in product(banned, point.items()):
        if name == (key[0] if isinstance(key, tuple) else key) and has_sign(value, side):
            raise Disagreement(f"{name} is assumed not to be {word}, yet it may be")


def defined(space: Space, setting: Point, rng: Random) -> None:
    for x in _points(space, setting, rng):
        try:
            space.value(x, setting)
        except NotReal:
            raise Disagreement(f"it is not real at {written(x)}{given(setting)}") from None
        except NoBranch:
            if len(x) == 1 and _cannot_be_filled(space, x[0], setting):
                raise Disagreement(f"no branch applies at {written(x)}{given(setting)}") from None
        except ArithmeticError:
            continue


def _cannot_be_filled(space: Space, x: Number, setting: Point) -> bool:
    """Whether there is no branch beside x either, or a jump that stays as x is approached."""
    steps = Fraction(1, 2**60), Fraction(1, 2**120)
    try:
        far, near = (space.value([x + h], setting) - space.value([x - h], setting) for h in steps)
        change = (far - near) * 2**20
        return has_sign(near * near - change * change, 1)
    except NoBranch:
        return True
    except ArithmeticError:
        return False


def _chords(
    space: Space, setting: Point, rng: Random, on_simplex: bool
) -> Iterator[tuple[Vector, Vector, Fraction]]:
    """Two different points, and how far along from the first a third lies."""
    if len(space.variables) == 1:
        grid = _grid(space, setting, rng)
        for u, v, w in zip(grid, grid[1:], grid[2:], strict=False):
            yield [u], [w], (v - u) / (w - u)
        return
    for _ in _draws(setting):
        if on_simplex:
            p, q = (sampling.distribution(len(space.variables), rng) for _ in "pq")
        else:
            p, q = _draw(space, setting, rng), _draw(space, setting, rng)
            k = rng.randrange(len(p))
            # A potential that is flat is often so along an axis, a ray or (1, …, 1).
            along_axis = [*p[:k], q[k], *p[k + 1 :]]
            q = rng.choice([q, q, along_axis, [v * HALF for v in p], [v + HALF for v in p]])
        if p != q:
            yield p, q, HALF


def convex(space: Space, setting: Point, rng: Random, strict: bool, simplex: bool = False) -> None:
    @cache  # chords of a grid share their ends
    def value(*x: Number) -> Number:
        if not space.is_interior(x, setting):
            raise NoValue
        return space.value(x, setting)

    for number, (p, q, t) in enumerate(_chords(space, setting, rng, simplex or space.is_rule)):
        with suppress(ArithmeticError):
            if space.squares and number % 2:
                excess, where = _turned_chord(space, setting, rng, p, q)
            else:
                between = [u + (v - u) * t for u, v in zip(p, q, strict=True)]
                excess = value(*between) - value(*p) * (1 - t) - value(*q) * t
                where = ""
            if has_sign(excess, 1) or (strict and has_sign(excess, 0)):
                where = where or f"from {written(p)} to {written(q)}{given(setting)}"
                raise Disagreement(f"F lies {'on' if excess == 0 else 'above'} its chord {where}")


def _turned_chord(
    space: Space, setting: Point, rng: Random, p: Vector, q: Vector
) -> tuple[Number, str]:
    """How far F is above the middle of a chord whose matrices do not commute, and its ends."""
    if not (space.is_interior(p, setting) and space.is_interior(q, setting)):
        raise NoValue
    setting = matrices.turned(setting, space.squares, rng)
    first, last = (
        matrices.turned(space.point(x, {}), space.squares, rng) | setting for x in (p, q)
    )
    middle = {key: (value + last[key]) * HALF for key, value in first.items()}
    if first == last:
        raise NoValue
    u, v, w = (space.evaluator.value(space.typed.formula, at) for at in (first, middle, last))
    return v - (u + w) * HALF, f"from ({shown(first)}) to ({shown(last)}), in a rotated basis"


def proper(space: Space, setting: Point, rng: Random, strict: bool) -> None:
    if not space.is_rule:
        convex(space, setting, rng, strict, simplex=True)
        return
    for _, least in product(_draws(setting), (1, 0)):
        truth = sampling.distribution(len(space.variables), rng)
        belief = sampling.distribution(len(space.variables), rng, least)
        with suppress(ArithmeticError):
            if not all(map(Range.holds, space.ranges(belief, setting), belief)):
                continue
            gain = space.reward(truth, belief, setting) - space.reward(truth, truth, setting)
            is_free = strict and least and truth != belief and has_sign(gain, 0)
            if is_free or has_sign(gain, 1):
                raise Disagreement(
                    f"if the truth is {written(truth)}{given(setting)}, reporting "
                    f"{written(belief)} earns {text(gain)} more than the truth does"
                )


def quadratic_form(
    space: Space, setting: Point, spacing: Number, weights: Sequence[Counter[int]]
) -> Number:
    """Σ wᵢwⱼk(xᵢ - xⱼ) on a product of sets, each given as Σ wᵢwⱼ by squared distance."""
    total = Counter({0: 1})
    for factor in weights:
        space.evaluator.spend(len(total) * len(factor) // 16)
        pairs, total = product(total.items(), factor.items()), Counter()
        for (s, u), (t, v) in pairs:
            total[s + t] += u * v
    form: Number = ZERO
    for square, weight in total.items():
        if weight:
            distance = spacing * space.evaluator.power(Fraction(square), HALF)
            form += weight * space.value([distance], setting)
    return form


def row(weights: Sequence[int]) -> Counter[int]:
    """Evenly spaced points on a line."""
    total = Counter[int]()
    for (i, u), (j, v) in product(enumerate(weights), repeat=2):
        total[(i - j) ** 2] += u * v
    return total


def simplex(corners: int, squared_edge: int = 1) -> Counter[int]:
    """The corners of a regular simplex, each of weight one."""
    return Counter({0: corners, squared_edge: corners * (corners - 1)})


def positive_definite(space: Space, setting: Point, rng: Random) -> None:
    arrangements = {
        "two points with the weights (1, -1)": [row([1, -1])],
        "points on a line with the weights (1, -2, 1)": [row([1, -2, 1])],
        "the corners of a cube with alternating weights": [row([1, -1])] * 3,
        "the 1000 corners of a regular simplex": [simplex(1000)],
    }
    for spacing in rng.sample(_grid(space, setting, rng), 3):
        for name, weights in arrangements.items():
            with suppress(ArithmeticError):
                if has_sign(form := quadratic_form(space, setting, spacing, weights), -1):
                    raise Disagreement(
                        f"Σ wᵢwⱼk(xᵢ - xⱼ) = {text(form)} for {name}, "
                        f"{text(spacing)} apart{given(setting)}"
                    )
