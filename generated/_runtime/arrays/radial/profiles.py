# Written by bregkit; do not edit. Digest of the lines below: 11ea605fa73b0193600d
# mypy: ignore-errors
"""A module's functions of the distance and its mass, traced.

A target's kernel may come with another copy of the runtime, and only that copy's numbers can run
its forms. So what goes in and out here are the tape's nodes.
"""

from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from functools import reduce
from math import inf, nan
from operator import and_
from typing import Any

from ...formulas.definition import Definition
from ...formulas.regions import Region
from ...math import integrals
from ...numbers.real import no
from ...numbers.tracked import Operand, Tracked, aligned, data_bits, working
from ...radial.scales import logarithm
from ...radial.unbounded import NOTHING
from ..formulas import Pass, finite_or_zero
from ..tape import Node, Tape
from ..traced import FORMATS, Traced

_STEP = 1 / 64  # of the quadrature, whose `nodes` are the whole numbers from -256 to 256


def _with_all_forms(formula: Definition) -> Definition:
    """There is no stage in double words here, so the forms for that come after the others."""
    regions = (Region(x.where, *dict.fromkeys([*x.forms, *x.wide])) for x in formula.regions)
    own: Any = formula.name, formula.arrays, formula.parameters, *regions
    return Definition(
        *own, domain=formula.domain, ulps=formula.ulps, nonnegative=formula.nonnegative
    )


class Profiles:
    """`given` are the parameters, in the widest type. A width is 1 here: it scales the points."""

    def __init__(
        self,
        tables: Mapping[str, Any],
        tape: Tape,
        signature: Any,
        careful: bool,
        given: Sequence[Node],
    ) -> None:
        self.kernel, self.tape = tables["_KERNEL"], tape
        self.wide = Traced(tape, tape.constant(0, signature.widest))
        zero = self.wide if careful else self.wide.to(FORMATS[signature.dtype])
        self.work = Pass(zero, FORMATS[signature.dtype], signature.slack, careful)
        self.given = [Traced(tape, a) for a in given]
        if self.kernel.width:
            self.given[self.kernel.width[0]] = self.wide.like(1)

    def doubts(self) -> list[Node]:
        return [mask.ir for mask in self.work.doubts]

    def parts(self, name: str, distances: Node) -> tuple[Node, Node, Node]:
        """The factor, the exponent, and by how much their errors exceed the bound, in the factor's
        units. That is at most 0 if they are good, and it adds up over the terms of a sum."""
        r, work = Traced(self.tape, distances), self.work
        first, second = map(_with_all_forms, self.kernel.profiles[name][:2])
        factor, excess = work.evaluated(first, self.given, r)
        exponent, more = work.evaluated(second, self.given, r, every=True)  # its forms are short
        size = finite_or_zero(abs(factor))
        excess = excess + size * more
        if work.careful:
            ulps = self.kernel.formula.ulps * work.far_off
            excess = excess - size * ulps * (1 + abs(exponent))
        elif self.kernel.fades:  # the factor may have underflowed
            is_lost = (size < r.tiny * 2.0**r.bits) & (r > 0) & no(exponent.equals(NOTHING))
            excess = excess.where(no(is_lost & factor.equals(factor)), nan)
        return factor.ir, exponent.ir, excess.ir

    def log_mass(self, d: int, order: int = 0) -> Node:
        """With `order`, its derivative in that parameter, from 1. It is NaN if there is no mass."""
        known = [a.known for a in self.given]
        if None in known:
            mass = self._mass(d, 0)
            found = self._mass(d, order) / mass if order else mass.apply("log")
            node: Node = found.ir
            return node
        ranges = zip(known, self.kernel.parameters, strict=True)
        if not all(extent.least <= a <= extent.greatest for a, extent in ranges):
            return self.tape.constant(nan, self.wide.ir.dtype)
        setting = self.kernel.at(known)
        mass = setting.mass(d)
        value = float(setting.mass(d, order) / mass) if order else logarithm(mass)
        return self.tape.constant(value, self.wide.ir.dtype)

    def _mass(self, d: int, order: int) -> Traced:
        def traced() -> Traced:
            data_bits.set(self.wide.bits)
            working.set(self.wide)
            integrals.fixed_rule.set(self._integral)
            inputs = [Tracked(x) for x in (self.wide.like(d), *self.given)]
            regions, is_finite, _ = self.kernel.mass
            value, is_sound = self.wide.like(nan), self.wide > 0
            for region in reversed(regions):
                inside, x = (
                    region.where(*inputs),
                    aligned(region.forms[order](*inputs), inputs[0])[0],
                )
                size = abs(value := x.value.where(inside, value))
                # A derivative may vanish, so it needs no digits of its own.
                checks = [x.valid, size < inf, bool(order) or self._has_digits(x)]
                is_sound = (inside & reduce(and_, checks)) | (no(inside) & is_sound)
            exists = (self.wide <= 0) & is_finite(*inputs)
            self.work.doubts.append(exists & no(is_sound))
            found: Traced = value.where(exists, nan)
            return found

        return copy_context().run(traced)

    def _has_digits(self, x: Tracked) -> Any:
        value: Any = x.value
        return value.within(value.tiny, inf) & (
            value.like(x.error) <= value * 2.0 ** (value.bits / 3)
        )

    def _integral(
        self, integrand: Callable[[Tracked], Operand], lo: Operand, hi: Operand
    ) -> Tracked:
        """By fixed nodes along the last axis. The two halves of them must agree."""
        like = Tracked(self.wide)
        a, b = (self.wide.like(aligned(end, like)[0].value) for end in (lo, hi))
        k = Traced(self.tape, self.tape.apply("nodes", self.wide.ir))
        halves = []
        for offset in 0, 0.5:
            x, rate = integrals.node((k + offset) * _STEP, a, b, b.known == inf)
            terms = aligned(integrand(Tracked(x)), like)[0].value * rate * _STEP
            terms = finite_or_zero(terms).where((a < x) & (x < b), 0)  # far out, ∞·0 is common
            halves.append([y.apply("row_sums") for y in (terms, abs(terms))])
        (even, size), (odd, _) = halves
        agree = abs(even - odd) <= size * 2.0 ** (-self.wide.bits * 2 / 3)
        return Tracked((even + odd) / 2, 0.0, size, agree)
