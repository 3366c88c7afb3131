# Written by bregkit; do not edit. Digest of the lines below: 41f8e39b18eb213514e7
# mypy: ignore-errors
"""Sums over all pairs with more digits, for divergences in which the means cancel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextvars import copy_context
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np
from numba.core.cgutils import ir

from .. import elementary
from ..big import Big
from ..lanes import DOUBLE
from ..pair import FULL, Pair
from ..real import Real, no
from ..tracked import Tracked, constant_bits
from ..words import Word, routine
from .calls import Call
from .radial import LEVELS, Kernel
from .samples import Sample
from .sources import arguments, value_of
from .tiles import HOLLOW, ROWS, SYMMETRIC, each_tile

MOST_PAIRS = 1 << 16  # for more digits than double words have, which take Python's integers


def _value(kernel: Kernel, square: Real, parameters: Sequence[Tracked]) -> Any:
    r, parts = Tracked(square.sqrt()), []
    for formula in kernel.profiles["value"][:2]:
        part = r.value.like(np.nan)
        for region in reversed(formula.regions):
            if (inside := region.where(r, *parameters)) is not False:
                part = value_of(region.wide[0](r, *parameters), r).where(inside, part)
        parts.append(part)
    return parts[0] * elementary.exp(parts[1])


def _double_words(kernel: Kernel, address: Word, *blocks: Word) -> int:
    lanes, spill = DOUBLE.lanes, address.reserve(128)
    for tile in each_tile(DOUBLE, address, *blocks):
        job, zero = tile.job, tile.vector(tile.y).like(0)
        parameters = arguments(Pair(zero), job.parameters, len(kernel.parameters))
        places = zero.wrap(ir.VectorType(DOUBLE.scalar, lanes)([*map(float, range(lanes))]))
        twice = tile.flag(tile.asked(SYMMETRIC) * tile.diagonal.equals(0))
        for r in tile.height.at_most(ROWS).upto():
            total = Pair(zero).cell()
            for j in tile.present.upto(lanes):
                square = Pair(zero).cell()
                for c in job.d.upto():
                    x = (tile.x + c * job.stride + r * 8).scalar(DOUBLE, lanes)
                    gap = Pair(x) - tile.vector(tile.y + c * job.stride + j * 8)
                    square.set(square.get() + gap * gap)
                own = (tile.asked(HOLLOW) * tile.diagonal).choose(tile.i + r - j, -1)
                weight = tile.vector(tile.y + tile.weights + j * 8)
                counts = no(weight.equals(0) | places.equals(own.number(tile.format, tile.lanes)))
                total.update(
                    counts, total.get() + _value(kernel, square.get(), parameters) * weight
                )
            for k, word in enumerate((total.get().hi, total.get().lo)):
                (spill + 64 * k).store((word * 2).where(twice, word))
            for lane in Word(address.builder, 2 * lanes).upto():
                tile.add(tile.left + r * 8, (spill + lane * 8).vector(DOUBLE, 1))
    return 0


@cache
def _task(kernel: Kernel) -> int:
    return routine(partial(_double_words, kernel), kernel.formula.key, "double words")


def _on_integers(call: Call, a: Sample, b: Sample, hollow: bool, bits: int) -> Big:
    constant_bits.set(bits)
    total = zero = Big(0, 0, bits)
    parameters = [Tracked(zero.like(value)) for value in call.setting.values]
    xs, ys = (
        [[*map(zero.like, row)] for row in np.hstack([s.x, s.column]).tolist()] for s in (a, b)
    )
    before = call.done
    for i, (*x, u) in enumerate(xs):
        for j, (*y, v) in enumerate(ys[: i + (not hollow)] if a is b else ys):
            square = sum(((p - q) * (p - q) for p, q in zip(x, y, strict=True)), zero)
            total += _value(call.kernel, square, parameters) * u * v * (1 + (a is b and i != j))
        call.advance(before + (i + 1) * len(ys), before + len(xs) * len(ys))
    return total


def total(call: Call, a: Sample, b: Sample, bits: int, hollow: bool = False) -> Big:
    """Σᵢⱼ uᵢ·vⱼ·k(rᵢⱼ), each term to this many bits."""
    if bits > FULL:
        return copy_context().run(_on_integers, call, a, b, hollow, bits)
    task = _task(call.kernel)
    return call.run(LEVELS[-1], a, b, "value", options=HOLLOW * hollow, task=task).total


def exact_weights(sample: Sample) -> list[Fraction]:
    return [*map(Fraction, sample.column[:, 0].tolist())]


def weighted(points: Iterable[tuple[Sequence[float], Fraction]], d: int) -> Sample:
    """A weight that no float holds is split among copies of its point."""
    rows = []
    for place, rest in points:
        while part := float(rest):
            rows.append((*place, part))
            rest -= Fraction(part)
    table = np.array(rows).reshape(-1, d + 1)
    return Sample(table[:, :-1], table[:, -1])


def difference(x: Sample, y: Sample) -> tuple[Sample, Fraction]:
    """The measure x - y, times the number returned. What both samples share drops out exactly."""
    u, v = exact_weights(x), exact_weights(y)
    totals = sum(u, Fraction(0)), sum(v, Fraction(0))
    net: dict[tuple[float, ...], Fraction] = defaultdict(Fraction)
    for sample, weights, factor in ((x, u, totals[1]), (y, v, -totals[0])):
        for point, weight in zip(sample.x.tolist(), weights, strict=True):
            net[tuple(point)] += weight * factor
    # In order, neighbours cancel before the sums grow.
    return weighted(sorted(net.items()), x.x.shape[1]), totals[0] * totals[1]
