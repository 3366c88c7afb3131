# Written by bregkit; do not edit. Digest of the lines below: 7448b803f7f295ce5f79
# mypy: ignore-errors
"""Terms factor·exp(exponent - shift) of which any part may be beyond the floats.

A factor is split as m·2ᵏ; one that has overflowed or underflowed is redone in double words with an
exponent of their own, or if it cancels there, on integers. A row's shift is two numbers that add
up, since an exponent of 1e30 would swallow the factor's logarithm.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

from ..compiler.callbacks import Callback
from ..cpu.pool import POOL
from ..cpu.words import Word, lasting, routine
from ..formulas import stages
from ..formulas.formula import Formula
from ..math.elementary import doublings, exp, exp_reduced, less_ln2, log
from ..numbers.big import Big
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import DOUBLE, Lanes
from ..numbers.real import no
from ..numbers.tracked import Tracked, aligned, data_bits, with_bits, working
from ..numbers.wide import Wide
from .extended import by_regions

NOTHING = -(2**20)  # the exponent of a piece that is zero, whose factor has thus not underflowed


def settled(forms: Callable[..., Iterable[Any]], numbers: Sequence[float]) -> Big:
    """The first result of `forms(*numbers)` that has 64 good bits; 0 if its terms cancel."""

    def attempt(inputs: list[Tracked]) -> Big | None:
        for result in forms(*inputs):
            x = aligned(result[0] if isinstance(result, tuple) else result, inputs[0])[0]
            if x.valid and x.size * (1 << x.value.bits - 64) >= x.error:
                return Big(0, 0, 128).like(x.value)
        return None

    tries = (with_bits(bits, attempt, numbers) for bits in (128, 512, 2048, 8192))
    return next((x for x in tries if x is not None), Big(0, 0, 128))


@lru_cache(1 << 12)
def _parts(factor: Formula, *numbers: float) -> tuple[float, float]:
    def forms(*inputs: Tracked) -> Iterable[Any]:
        region = next(region for region in factor.regions if region.where(*inputs))
        return (form(*inputs) for form in region.wide)

    x = settled(forms, numbers)
    return (x.special, 0) if x.special else (x.m / 2**128, float(Big(x.e + 128, 0, 53)))


def _widely(factor: Formula, r: Word, parameters: Word, m: Word, k: Word, *_: Word) -> int:
    lanes, count = DOUBLE.lanes, len(factor.parameters)
    old_m, old_k, distance = (at.vector(DOUBLE, lanes) for at in (m, k, r))
    data_bits.set(DOUBLE.bits)
    working.set(like := Wide.of(distance))
    given = [Tracked(Wide.of((parameters + 8 * i).scalar(DOUBLE, lanes))) for i in range(count)]
    x: Any = by_regions(factor, Tracked(like), given)
    good = no(old_k.equals(old_k)) & x.valid & (x.size * 2.0**40 > x.error)
    m.store(x.value.m.hi.where(good, old_m))
    k.store(x.value.k.where(good, old_k))
    return 0


@cache
def _wide_stage(factor: Formula) -> Any:
    """It is compiled when a factor first leaves the floats, which few kernels' ever do."""
    return Callback(routine(partial(_widely, factor), factor.key, "wide"))


def _redo(factor: Formula, r: int, parameters: int, m: int, k: int, *_: int) -> int:
    """The lanes in which k is NaN."""
    _wide_stage(factor)(r, parameters, m, k, 0, 0)
    distances, ms, ks = (stages.view(at, DOUBLE.lanes, DOUBLE.dtype) for at in (r, m, k))
    given = stages.view(parameters, len(factor.parameters), DOUBLE.dtype).tolist()
    for i in filter(lambda i: math.isnan(ks[i]), range(DOUBLE.lanes)):
        ms[i], ks[i] = _parts(factor, distances[i].item(), *given)
    return 0


def on_integers(factor: Formula) -> int:
    """The address of what `split` calls."""
    return lasting(POOL.callback(partial(_redo, factor)))


def split(redo: Word, parameters: Word, r: Word, f: Word, exponent: Lanes) -> tuple[Lanes, Lanes]:
    """(m, k) for the vector of factors at f, whose distances are at r."""

    def read(at: Word) -> Lanes:
        return at.vector(DOUBLE, DOUBLE.lanes)

    def normalised() -> tuple[Lanes, Lanes, Any]:
        (m, k), usual = abs(x := read(f)).frexp(), abs(x).within(DOUBLE.tiny, math.inf)
        return (-m).where(x < 0, m).where(usual, x), k.where(usual, 0), usual | no(x.equals(x))

    spill, inside = f.reserve(64), (read(r) > 0) & (read(r) < math.inf)
    lost = no(normalised()[2] | exponent.equals(NOTHING)) & inside
    spill.store(exponent.like(math.nan).where(lost, 0))
    for _ in lost.when(likely=False):
        flags = redo.call(r, parameters, f, spill)
        for _ in flags.when():
            f.builder.ret(flags.ir)
    m, k, _ = normalised()
    return m, k + read(spill)


def ranked(exponent: Lanes, r: Lanes) -> Lanes:
    """Exponents that overflow get values below all others, in the order of their distances."""
    lowest = -(2.0**DOUBLE.bias)
    return exponent.patched(exponent < lowest, lambda: log(r).muladd(2.0**-11, 1.5) * lowest)


def product(factor: Lanes, exponent: Lanes) -> Lanes:
    """factor·exp(exponent) within the floats. A factor that has overflowed gives no number."""
    power = exp(exponent)
    saved = (power < power.tiny) & (abs(factor) > 1)
    value = (factor * power).patched(saved, lambda: factor * (half := exp(exponent / 2)) * half)
    return value.where(no(exponent <= NOTHING), 0)


def joined(m: Lanes, k: Lanes, power: DoubleWord) -> Lanes:
    """m·2ᵏ·exp(power)"""
    x = power.hi.at_most(2.0**40).at_least(-(2.0**40))
    n = doublings(x)
    rest = (less_ln2(x, n) + power.low).where(x.equals(power.hi), 0 * x)
    return (m * exp_reduced(rest, (n + k).at_most(2000).at_least(-2000))).where(
        abs(m).within(0.5, 2), m
    )
