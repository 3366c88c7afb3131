"""What an f-divergence needs beside the divergence: its slope in q, and its limits at q = 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

import sympy as sp

from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds.separable.functions import ULPS, Separable
from bregkit.codegen.kinds.separable.sensitivity import changes_on_stretches
from bregkit.codegen.stabilise.conditions import possible
from bregkit.codegen.stabilise.places import Sheet, condition, rows
from bregkit.codegen.stabilise.selection import Option
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.limits import NoLimit, limit
from bregkit.symbolic.pieces import cases
from bregkit.symbolic.separable import SeparablePotential


def has_all_ratios(potential: SeparablePotential) -> bool:
    """Whether the domain contains the positive numbers."""
    domain = potential.interval
    return domain.end is sp.oo and not possible(domain.start > 0, potential.params)


def is_analytic(potential: SeparablePotential) -> bool:
    """On the positive numbers."""
    return not any(possible(case.pieces[-1].lo > 0, case.ranges) for case in cases(potential))


def _from_infinity(
    primal: Separable,
    name: str,
    far: Callable[[Sheet], Expr],
    near: Callable[[Sequence[Expr]], Expr],
) -> Kernel:
    """The limit of `far`, less `near` of the jet at q. It is NaN where no limit is found."""
    q = primal.q

    def options() -> Iterator[Option]:
        for sheet in primal.sheets:
            for case in sheet.cases:
                try:
                    end = limit(far(sheet), primal.x, sp.oo, -1, case.ranges)
                except NoLimit:
                    end = sp.nan
                for when, (value,) in rows(case.ranges, end):
                    where = sp.And(condition(primal.potential, case), when, q > 0)
                    if value.is_infinite or value is sp.nan:
                        yield Option(where, {"limit": value})
                        continue
                    for place in sheet.places:
                        # The only q is 1.
                        if possible(sp.And(place.lo <= 1, place.hi >= 1, place.when), case.ranges):
                            change = value - near(primal.jet(place, q))
                            yield Option(
                                sp.And(where, place.when, place.holds(q)), {"plain": change}
                            )

    return primal.stabiliser.kernel(name, [q], options(), primal.domain, ULPS)


def kernels(primal: Separable) -> Iterator[Kernel]:
    yield primal.tangent_change()
    for name, of in (("slope", itemgetter(2)), ("tangent", primal.height)):

        def far(sheet: Sheet, of: Callable[[Sequence[Expr]], Expr] = of) -> Expr:
            return of(primal.jet(sheet.stretches[-1], primal.x))

        yield _from_infinity(primal, f"far_{name}_change", far, of)
    for k, a in enumerate(primal.potential.params):

        def change(sheet: Sheet, a: Expr = a) -> Expr:
            return changes_on_stretches(primal, sheet, [a], itemgetter(1))[-1]

        yield _from_infinity(primal, f"far_slope_by_{k}", change, lambda _: sp.S.Zero)
