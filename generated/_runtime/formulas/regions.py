# Written by bregkit; do not edit. Digest of the lines below: 8439dbda19f0f89ef4d8
# mypy: ignore-errors
"""A function of the emitted module, as a table of regions, and how one stage evaluates it.

Each region has forms: formulas that are equal on paper and differ in where they lose digits.
A form's result is kept only where its own error estimate is within the bound.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from math import inf, isfinite, isinf, nan
from operator import and_
from typing import Any

from ..compiler.status_flags import uses_flags
from ..numbers.lanes import Format
from ..numbers.real import Real, Truth, no, when
from ..numbers.tracked import Operand, Size, Tracked, accumulate, aligned

# A form returns its value, or its value and each x·∂f/∂x: a result need not be more accurate
# than a rounding of its inputs allows.
Form = Callable[..., "Operand | tuple[Operand, ...]"]


def allowance(ulps: float) -> float:
    """The estimate that keeps an error within `ulps`.

    An estimate adds up worst cases. One of 16 or more has many parts, and in 10⁶ draws on each of
    20 potentials the error stayed below 0.65 of it; a small one is nearly reached.
    """
    return max(ulps, min(ulps + 6, 1.5 * ulps - 2.5))


class Region:
    """Where `where` holds, and no earlier region's does, try `forms` in order.

    `wide` are the forms for more digits than a float has: between them, they serve everywhere.
    """

    def __init__(self, where: Callable[..., Truth], *forms: Form, wide: Sequence[Form] = ()):
        self.where, self.forms, self.wide = where, forms, wide or forms


@dataclass(frozen=True)
class Bound:
    """The error that a result in `format` may have.

    With infinite `ulps` nothing is checked, and the excess carries minus the form's second result.
    """

    format: Format
    ulps: float
    nonnegative: bool

    def judge(self, result: Any, like: Tracked) -> tuple[Real, Real]:
        """A form's value, and by how much its error exceeds the bound: at most 0 if it is good.

        Excesses add up, so a row's sum can be good although a small term of it is not.
        """
        first, *sensitivities = result if isinstance(result, tuple) else (result,)
        x = aligned(first, like)[0]
        rough = x.value.rough
        if isinf(self.ulps):
            return rough, -aligned(sum(sensitivities), like)[0].value.rough
        if isinstance(first, float) and not isfinite(first):
            return rough, rough.like(0)
        gain = Fraction(2) ** (self.format.bits - x.value.bits)
        allowed = allowance(self.ulps)
        floor = allowed * self.format.tiny
        if not isinstance(x.abs, Real) and x.abs * gain <= floor and x.rel * gain <= allowed:
            finite = x.finite or (rough if self.nonnegative else abs(rough)) < inf
            return rough, rough.like(0).where(x.valid & finite, nan)
        moved: Size = 0.0
        valid = x.valid
        for term in (aligned(term, like)[0] for term in sensitivities):
            size = rough.like(term.size)
            if isinstance(term.abs, Real):  # its digits do not matter, but noise must not count
                size = term.abs.muladd(Fraction(-8, 1 << term.value.bits), size)
            if uses_flags.get():
                valid = valid & term.valid
            else:
                size = size.where(term.valid & (size < inf), 0)
            moved = accumulate(moved, size, 1)
        size = rough.like(x.size)
        scale = size.at_least(moved) if sensitivities else size
        excess = accumulate(scale.muladd(-allowed, -floor), x.error, gain)
        value = rough.at_least(0) if self.nonnegative and x.sign < 1 else rough
        # Short of an overflow, an infinite value has an infinite error, and so no excess.
        return value, excess.where(valid & (uses_flags.get() or abs(rough) < inf), nan)


def knowing(inside: Truth, inputs: Sequence[Tracked]) -> list[Tracked]:
    """The inputs, with the signs that a region's condition gives them."""
    positive = getattr(inside, "positive", ())
    return [replace(x, sign=1) if x.value in positive else x for x in inputs]


def evaluate(
    regions: Sequence[Region],
    forms: Callable[[Region], Sequence[Form]],
    bound: Bound,
    data: Sequence[Tracked],
    parameters: Sequence[Tracked],
    start: tuple[Real, Real] | None = None,
    report: Callable[[Truth, Truth], None] = lambda doubtful, outside: None,
    among: Truth = True,
) -> tuple[Real, Real]:
    """(value, excess), improving on `start` in the lanes where that is not good.

    `report` is told which lanes are still not good, and which are in no region. With no
    `start`, the lanes that are not `among` those asked for are left out.
    """
    rough, inputs = data[0].value.rough, (*data, *parameters)
    value, excess = (x.cell() for x in start or (rough.like(nan), rough.like(nan).where(among, 0)))
    unplaced = no(excess.get() <= 0) if start else among

    def attempt(region: Region, inside: Truth) -> None:
        for k, form in enumerate(forms(region)):
            fresh = k == 0 and start is None  # there is nothing yet to compare with
            pending = inside if fresh else inside & no(excess.get() <= 0)
            for _ in when(pending):
                new_value, new_excess = bound.judge(form(*knowing(inside, inputs)), data[0])
                better = fresh or (new_excess < excess.get()) | no(excess.get() < inf)
                value.update(pending & better & (fresh or new_value.equals(new_value)), new_value)
                excess.update(pending & better, new_excess)

    missing = no(reduce(and_, (x.value.rough.equals(x.value.rough) for x in data)))
    nested = []  # each region's test is inside the last, so that the search stops early
    for region in (*regions, None):
        nested.append(when(unplaced))
        if next(nested[-1], False) is False:
            break
        if region is None:  # later, only an overflow in a condition leaves a lane unplaced
            report(False, unplaced & no(missing) & (start is None))
        else:
            inside = unplaced & region.where(*inputs)
            attempt(region, inside)
            unplaced = unplaced & no(inside)
    for branch in reversed(nested):
        next(branch, None)
    for _ in when(no(excess.get() <= 0)):
        excess.update(missing, rough.like(0))  # NaN in, NaN out
        report(no(excess.get() <= 0), False)
    return value.get(), excess.get()
