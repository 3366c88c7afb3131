"""The formulas of one potential, and what the functions that are made of several have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import inf, isfinite
from typing import Any, Self, TypeVar

import numpy as np

from ..arguments.arrays import Array
from ..formulas.formula import Given
from .ascent import Ascent
from .formula import RowFormula
from .hessians import Dense, Hessian, LowRank
from .kinks import sharpened
from .newton import Maximum, Newton
from .space import Space

T = TypeVar("T")


class BadRow(ValueError):
    """Its arguments are a message with a slot for the row's position, and the row's number."""


def refuse(bad: Any, message: str) -> None:
    if bad.any():
        raise BadRow(message, int(bad.argmax()))


def on_rows(rows: Array, work: Callable[..., T], *args: Any) -> T:
    """`work` on a selection of rows, with errors in the numbers of the whole table."""
    try:
        return work(*args)
    except BadRow as error:
        raise BadRow(error.args[0], int(rows[error.args[1]])) from None


def completed(result: Array, left: Array, rest: Callable[..., Array], *xs: Array) -> Array:
    """With the rows that are `left` from `rest`."""
    if len(left):
        result[left] = on_rows(left, rest, *(x[left] for x in xs))
    return result


def _within(lo: float, hi: float) -> float:
    if isfinite(lo) and isfinite(hi):
        return lo / 2 + hi / 2
    return lo + max(1, abs(lo)) if isfinite(lo) else hi - max(1, abs(hi)) if isfinite(hi) else 1.0


class Formulas:
    """`symmetry` is "shift" or "scale" if ∇F does not change along (1, …, 1) or along p.

    `cases` are for the values of the parameters at which the formula is 0/0, each after its test.
    `smoothed` has the kinks of F rounded off, over a width that is its last parameter.
    """

    def __init__(
        self,
        space: Space,
        formulas: Sequence[RowFormula],
        symmetry: str,
        has_simplex: bool,
        cases: Sequence[tuple[Callable[..., bool], Self]] = (),
        smoothed: Formulas | None = None,
    ) -> None:
        self.space, self.symmetry, self.has_simplex = space, symmetry, has_simplex
        self.cases, self.smoothed = cases, smoothed
        self.settings, self.inner = lru_cache(64)(self._settings), lru_cache(64)(self._inner)
        self.formulas = {formula.name: formula for formula in formulas}
        if derivatives := self.formulas.get("derivatives"):
            self.ascent, self.response = (Ascent.of(derivatives, way) for way in (False, True))

    def case(self, parameters: Sequence[Any]) -> Self:
        """The formulas that hold for these parameters."""
        if not self.cases:
            return self
        given = self.space.checked(parameters[: len(self.space.parameters)])
        return next((rows for holds, rows in self.cases if holds(*given)), self)

    def at(
        self, name: str, given: Given, *xs: Array, gain: float = 1.0, strict: bool = True
    ) -> Array:
        return self.formulas[name](*xs, given=given, gain=gain, strict=strict)

    def parts(self, p: Array, given: Given, gain: float) -> tuple[Array, Array, Array]:
        found = self.at("factors", given, p, gain=gain)
        m = found.shape[1] - 1
        return found[:, 0], found[:, 1:], self.at("core", given, p, gain=gain).reshape(-1, m, m)

    def hessian(self, p: Array, given: Given) -> Hessian:
        if n := self.space.size:
            return Dense(self.at("metric", given, p, gain=0).reshape(-1, n, n))
        return LowRank(*self.parts(p, given, 0))

    def flat(self, p: Array) -> Array:
        return p if self.symmetry == "scale" else np.ones(p.shape)

    def ends(self, n: int, given: Given, simplex: bool = False) -> tuple[Array, Array]:
        lo, hi = self.space.box(n, given)
        return np.fmax(lo, 0 if simplex else -inf), np.fmin(hi, inf)

    def kinks(self, n: int, given: Given, simplex: bool) -> Array:
        lo, hi = self.ends(n, given, simplex)
        points = self.space.float_kinks(n, given)
        return points.compress((points > lo[0]) & (points < min(hi[0], 1 if simplex else inf)))

    def _settings(self, n: int, given: Given, simplex: bool, may_rest: bool = True) -> Given:
        """The numbers that an `Ascent` takes."""
        return (*given, simplex, may_rest, *np.transpose(self.ends(n, given, simplex)).flat)

    def newton(self, n: int, given: Given, simplex: bool = False) -> Newton:
        return Newton(
            lambda p, theta: self.at("residual", given, p, theta, gain=2.0**-28),
            lambda p: self.hessian(p, given),
            lambda p, q: self.at("divergence", given, p, q, gain=2.0**-30, strict=simplex),
            *self.ends(n, given, simplex),
            self.kinks(n, given, simplex),
            simplex,
        )

    def maximise(
        self, solver: Newton, given: Given, theta: Array, start: Array, normal: Array | None = None
    ) -> Maximum:
        """`solver`'s steps; for the rows at which they fail, those of the smoothed potential."""
        best, smoothed = solver.maximise(theta, start, normal), self.smoothed
        if smoothed and len(rows := np.flatnonzero(~best.found & ~np.isnan(theta).any(1))):

            def steps(width: float) -> Newton:
                return smoothed.newton(theta.shape[1], (*given, width), solver.simplex)

            plane = None if normal is None else normal[rows]
            found = sharpened(steps, theta[rows], start[rows], plane)
            for whole, part in zip(best, found, strict=True):
                whole[rows] = part
        return best

    def _inner(self, n: int, given: Given) -> Array:
        """A point inside the domain."""
        row = [np.nan] * (self.space.size or 1)
        lo, hi = self.ends(n, given)
        for i in range(len(row)):  # an end may move with the variables before it
            ends = self.space.float_ends(row, given)[:, i] if self.space.size else (lo[0], hi[0])
            row[i] = _within(*ends)
        return np.resize(row, n)
