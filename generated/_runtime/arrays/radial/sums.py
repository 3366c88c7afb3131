# Written by bregkit; do not edit. Digest of the lines below: 52eb9a833e7e708ef570
# mypy: ignore-errors
"""Sums over all pairs of two samples on a tape, and how cotangents go back through them.

Every array has two axes after the batch's. Tables of pairs are in the type of the work, and what is
summed from them is in the widest. Each sum is kept apart from the power of e of its largest term.
With δ the difference of two points in units of the width, a profile is a function of |δ|.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from math import inf, nan
from operator import add
from typing import Any, NamedTuple

from ...numbers.real import Truth, no
from ..formulas import Pass, weighted
from ..traced import Traced, TracedMask

_DERIVATIVE = {"value": "slope", "slope": "bend"}


def op(name: str, first: Any, *more: Any) -> Any:
    """An operation of the framework, whose result is of the first operand's type."""
    node = first.builder.apply(name, first.ir, *(x.ir for x in more), dtype=first.ir.dtype)
    return Traced(first.builder, node)


def turned(x: Any) -> Any:
    return op("transposed", x) if x.known is None else x


def column_sums(x: Any) -> Any:
    return op("column_sums", x)


def total(x: Any) -> Any:
    return column_sums(op("row_sums", x))


def greatest(x: Any) -> Any:
    return op("row_max", turned(op("row_max", x)))


class Scaled(NamedTuple):
    """value·exp(log)"""

    value: Any
    log: Any

    def times(self, factor: Any, log: Any = None) -> Scaled:
        return Scaled(weighted(factor, self.value), self.log if log is None else self.log + log)

    def plain(self) -> Any:
        """The power of e may be out of range where the product is not."""
        half = (self.log * 0.5).apply("exp")
        return weighted(self.value, half) * half.where(no(self.value.equals(0)), 1)


def combined(parts: Sequence[Scaled]) -> tuple[Scaled, Any]:
    """Their sum, and in its units the sum of their sizes."""
    if len(parts) == 1:
        return parts[0], abs(parts[0].value)
    top = reduce(Traced.at_least, (part.log for part in parts))
    terms = [part.value * (part.log - top).apply("exp") for part in parts]
    return Scaled(reduce(add, terms), top), reduce(add, map(abs, terms))


class Trace:
    """What the sums of one program share. `cotangents` has the terms of each input's."""

    def __init__(self, work: Pass, wide: Traced, wanted: Sequence[str]) -> None:
        self.work, self.zero, self.wide, self.wanted = work, work.zero, wide, wanted
        self.cotangents = defaultdict[str, list[Scaled]](list)

    def doubt_underflow(self, x: Scaled) -> None:
        """A ratio or a logarithm shows the roundings of exponents that would have underflowed."""
        if self.zero.bits < self.wide.bits:
            self.work.doubt((x.log < math.log(self.zero.tiny)) & no(x.value.equals(0)))

    def add(self, name: str, part: Scaled) -> None:
        self.cotangents[name].append(part)


class Sample:
    """Points, and a column of weights whose largest is 1. `name` and `by` are their inputs'."""

    def __init__(self, trace: Trace, name: str, points: Traced, by: str, weights: Any) -> None:
        self.name, self.x, self.by = name, points, by
        if weights is None:
            self.unit, self.w = trace.wide.like(1), trace.zero.like(1)
            self.wide = trace.wide.like(op("ones", points))
        else:
            self.unit = greatest(weights.where((weights >= 0) & (weights < inf), nan))
            self.w = trace.zero.like(shares := weights / self.unit)
            self.wide = trace.wide.like(self.w)
            trace.work.doubt((shares > 0) & (shares < self.w.tiny * 2.0**self.w.bits))
        self.total = column_sums(self.wide)

    def mean(self, column: Any) -> Any:
        return column_sums(weighted(self.wide, column)) / self.total


class Kernel:
    """A kernel at its parameters, whose inputs are called `names`, for points in d dimensions."""

    def __init__(
        self,
        trace: Trace,
        profiles: Any,
        names: Sequence[str],
        given: Sequence[Traced],
        d: int,
        per_axis: bool,
    ) -> None:
        self.trace, self.profiles, self.d, self.per_axis = trace, profiles, d, per_axis
        i, p, q = profiles.kernel.width or (None, 0, 1)
        self.width, self.unit, self.rate = "", trace.wide.like(1), trace.wide
        if i is not None:
            self.width, self.rate = names[i], (p / q) / given[i]  # of log unit, in the width
            self.unit = given[i] if p == q else given[i].apply("pow", p / q)
        self.others = [(k, name) for k, name in enumerate(names) if k != i and name in trace.wanted]

    def _traced(self, node: Any) -> Traced:
        return Traced(self.trace.wide.builder, node)

    def log_mass(self) -> Any:
        logs = self.unit.apply("log")
        volume = op("row_sums", logs) if self.per_axis else logs * self.d
        return self._traced(self.profiles.log_mass(self.d)) + volume

    def pull_log_mass(self, v: Scaled) -> None:
        self.pull_log_unit(v if self.per_axis else v.times(self.trace.wide.like(self.d)))
        for k, name in self.others:
            self.trace.add(name, v.times(self._traced(self.profiles.log_mass(self.d, k + 1))))

    def pull_log_unit(self, v: Scaled) -> None:
        self.trace.add(self.width, v.times(self.rate))

    def pull_columns(self, v: Scaled) -> None:
        """For a table of cotangents of the logarithm of each column's unit."""
        self.pull_log_unit(Scaled((column_sums if self.per_axis else total)(v.value), v.log))

    def parts(self, name: str, r: Traced) -> list[Traced]:
        return [*map(self._traced, self.profiles.parts(name, r.ir))]


class Pairs:
    """Rows belong to the sample a, and columns to b. If they are one, tables are symmetric."""

    def __init__(self, kernel: Kernel, a: Sample, b: Sample) -> None:
        self.kernel, self.a, self.b, self.trace = kernel, a, b, kernel.trace
        self.wide, unit = self.trace.wide, a.x.like(kernel.unit)
        self.geometry = op("own_geometry", a.x, unit) if a is b else op("geometry", a.x, b.x, unit)
        self.squares = op("squares", self.geometry)
        self.r = self.squares.sqrt()
        self.diagonal = TracedMask(
            unit.builder, unit.builder.apply("diagonal", self.r.ir, dtype="bool")
        )
        # Only coordinates near 0 can be so close that the square of their difference underflows.
        least = 2.0 ** (-unit.format.bias * 3 // 10)
        sizes = [abs(sample.x) / unit for sample in (a, b)]
        small = [greatest(unit.like(1).where((x > 0) & (x < least), 0)) > 0 for x in sizes]
        is_lost = (self.squares < least * least) & (a is not b or no(self.diagonal))
        self.trace.work.doubt((small[0] | small[1]) & is_lost)

    def values(self) -> Any:
        factor, exponent, excess = self.kernel.parts("value", self.r)
        self.trace.work.doubts.append(no(excess <= 0) & self.r.equals(self.r))
        return weighted(factor, exponent.apply("exp"))

    def terms(
        self, name: str, by: Any, log: Any = None, *, rows: bool = False, kept: Any = None
    ) -> Scaled:
        """by·exp(log)·profile, over the power of e of the largest, or with `rows` of each row's.

        `kept` says from the factor which pairs count, where that is not up to `by` alone.
        """
        factor, exponent, excess = self.kernel.parts(name, self.r)
        exponent = exponent if log is None else exponent + log
        asked = no(by.equals(0)) & (kept is None or kept(factor))
        counted = asked & no(factor.equals(0))
        least = -exponent.format.huge / 8
        sizes = exponent.where(counted & (exponent > least), least)
        shift = op("row_max", sizes) if rows else greatest(sizes)
        scale = by * (exponent - shift).at_most(0).apply("exp")
        excess = op("row_sums", (abs(scale) * excess).where(asked & scale.equals(scale), 0))
        self.trace.work.doubts.append(no((excess if rows else column_sums(excess)) <= 0))
        return Scaled((scale * factor).where(counted, 0), self.wide.like(shift))

    def apart(self, _: Any) -> Truth:
        """Coincident points add nothing to a moment, even at a cusp."""
        return no(self.r.equals(0))

    def smooth(self, factor: Any) -> Truth:
        return no(self.r.equals(0)) | (abs(factor) < inf)

    def rows(self, table: Scaled) -> Scaled:
        return Scaled(self.wide.like(op("row_sums", table.value)), table.log)

    def columns(self, table: Scaled) -> Scaled:
        """As a column."""
        return Scaled(self.wide.like(turned(column_sums(table.value))), table.log)

    def moments(self, table: Scaled) -> Scaled:
        """Σⱼ tableᵢⱼ·δᵢⱼ"""
        return Scaled(self.wide.like(op("moments", table.value, self.geometry)), table.log)

    def dots(self, beta: Any) -> Any:
        """⟨βᵢ, δᵢⱼ⟩"""
        return op("dots", beta, self.geometry)

    def _to_points(self, left: Scaled, right: Scaled) -> None:
        """From the cotangents of the points in units of the width."""
        sides = [(self.a, left, 2)] if self.a is self.b else [(self.a, left, 1), (self.b, right, 1)]
        for sample, part, count in sides:
            self.trace.add(sample.name, part.times(count / self.kernel.unit))

    @property
    def moves(self) -> bool:
        """Whether any gradient that is wanted goes through δ."""
        return any(x in self.trace.wanted for x in (self.a.name, self.b.name, self.kernel.width))

    def pull(self, name: str, by: Any, gain: Scaled, log: Any = None, moves: bool = True) -> None:
        """Add the gradients of gain·Σ by·exp(log)·profile, for a fixed table `by`."""
        kernel = self.kernel
        if self.moves and moves:
            table, shift = self.terms(_DERIVATIVE[name], by, log, kept=self.apart)

            def scaled(x: Any) -> Scaled:
                return Scaled(self.wide.like(x), shift).times(*gain)

            self._to_points(
                scaled(op("moments", table, self.geometry)),
                scaled(op("moments", turned(table), op("flipped", self.geometry))),
            )
            if kernel.per_axis:
                spread = op("second_moments", table, self.geometry)
            else:
                spread = op("row_sums", weighted(table, self.squares))
            kernel.pull_columns(scaled(-spread))
        for k, key in kernel.others:
            rows, shift = self.rows(self.terms(f"{name}_by_{k}", by, log, kept=self.smooth))
            self.trace.add(key, Scaled(column_sums(rows), shift).times(*gain))

    def pull_moments(self, beta: Any, gain: Scaled, log: Any = None) -> None:
        """Add those of gain·Σᵢ exp(logᵢ)·⟨βᵢ, Σⱼ wⱼ·slopeᵢⱼ·δᵢⱼ⟩."""
        size = op("row_max", abs(beta))
        beta, w = beta / size.where(no(size.equals(0)), 1), turned(self.b.w)
        # On a line, slope + r²·bend would cancel near a cusp.
        is_curved = self.kernel.d == 1 and "curvature" in self.kernel.profiles.kernel.profiles
        self.pull("slope", weighted(size * w, self.dots(beta)), gain, log, not is_curved)
        if self.moves:
            name = "curvature" if is_curved else "slope"
            table, along = self.terms(name, size * w, log, kept=self.smooth), self.wide.like(beta)
            right = Scaled(-self.wide.like(op("matmul", turned(table.value), beta)), table.log)
            self._to_points(self.rows(table).times(along).times(*gain), right.times(*gain))
            if self.kernel.width in self.trace.wanted:
                apart = Scaled(table.value.where(self.apart(None), 0), table.log)
                self.kernel.pull_columns(self.moments(apart).times(-along).times(*gain))
