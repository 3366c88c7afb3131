"""Turns the candidates for a function on each region into a kernel: the forms that pay."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from operator import attrgetter
from random import Random
from typing import Any

import sympy as sp

from bregkit.codegen.ir import primitives
from bregkit.codegen.ir.lower import lower
from bregkit.codegen.ir.program import Form, Kernel, Region
from bregkit.codegen.stabilise import measure, samples
from bregkit.codegen.stabilise.conditions import union
from bregkit.codegen.stabilise.measure import Trial
from bregkit.symbolic.checker.readers.translate import Expr

Forms = tuple[Form, ...]
# (weight, exponents of the distance from an end or zero): data as people have it, then tails.
_SCALES = ((4, (-2, 2)), (4, (-12, -5)), (1, (2, 6)), (0.3, (-40, -20)), (0.1, (8, 11)))
_CLOSE = ((0.5, (-6, -3)), (1, (-30, -12)))


@dataclass(frozen=True)
class Option:
    """Equal expressions for a function where `where` holds.

    `spans` gives each input's interval and `cases` the parameters' ranges, to draw trials from.
    The first of `forms`, with those named in `wide`, must serve everywhere given enough digits.
    """

    where: Expr
    forms: dict[str, Expr]
    sensitivities: Sequence[Expr] = ()
    spans: Sequence[tuple[Expr, Expr]] = ()
    cases: Sequence[Mapping[Expr, Any]] = ()
    wide: Sequence[str] = ()
    rank: int = 0  # options may overlap only if their ranks differ; the lower one wins


def _trials(option: Option, close: bool) -> list[Trial]:
    random, trials = Random(0), []
    # Parameters of the usual size, twice; then near an end of their range, where terms cancel.
    settings = (
        [(1, (-2, 0)), (1, (-1, 1)), (0.2, (-12, -8))] if any(option.cases) else [(1, (0, 1))]
    )
    for ranges in option.cases[:4]:
        for share, exponents in settings:
            given = samples.parameters(random, ranges, *exponents)
            spans = [
                (samples.number(lo, given), samples.number(hi, given)) for lo, hi in option.spans
            ]
            usable = all(lo <= hi for lo, hi in spans) and all(map(isfinite, given.values()))
            for weight, scale in _SCALES if usable else ():
                count = (4 if given else 10) // (1 + any(lo == hi for lo, hi in spans))
                far = [
                    [
                        samples.point(random, *span, *scale) if span[0] < span[1] else span[0]
                        for span in spans
                    ]
                    for _ in range(count)
                ]
                # Small data is usual next to an end, as probabilities are; less so around zero.
                rare = scale[1] < 0 and all(lo < 0 < hi for lo, hi in spans)
                weight = min(weight, 1) if rare else weight
                groups = [(weight, far)]
                for closeness, gap in _CLOSE if close and weight >= 1 else ():
                    pairs = [[samples.neighbour(random, q, *spans[0], *gap), q] for _, q in far]
                    groups.append((weight * closeness / 4, pairs))
                trials += [
                    Trial(share * w, [(*x, *given.values()) for x in xs]) for w, xs in groups
                ]
    return trials


@dataclass(frozen=True)
class Stabiliser:
    names: Mapping[Expr, str]
    parameters: Sequence[Expr]

    def kernel(
        self,
        name: str,
        data: Sequence[Expr],
        options: Iterable[Option],
        domain: str,
        ulps: int,
        summed: bool = False,
        nonnegative: bool = False,
        extras: Sequence[Expr] = (),
    ) -> Kernel:
        """`extras` are further parameters, after the potential's."""
        self = replace(self, parameters=[*self.parameters, *extras])
        places: dict[tuple[int, Forms, Forms], list[Expr]] = {}
        for option in sorted(options, key=attrgetter("rank")):
            if option.where is not sp.false:
                key = option.rank, *self._forms(option, data, ulps, summed)
                places.setdefault(key, []).append(option.where)
        regions = tuple(
            Region(
                lower([union(wheres, self.parameters)], data, self.names, self.parameters),
                forms,
                wide,
            )
            for (_, forms, wide), wheres in places.items()
        )
        arrays, more = (tuple(self.names[s] for s in symbols) for symbols in (data, extras))
        return Kernel(name, arrays, regions, domain, ulps, nonnegative, more)

    def _forms(
        self, option: Option, data: Sequence[Expr], ulps: int, summed: bool
    ) -> tuple[Forms, Forms]:
        def form(method: str, expr: Expr) -> Form:
            moves = [] if expr.free_symbols.isdisjoint(data) else option.sensitivities
            moves = [s.xreplace({primitives.VALUE: primitives.kept(expr)}) for s in moves if s != 0]
            return Form(method, lower([expr, *moves], data, self.names, self.parameters))

        forms = {method: form(method, expr) for method, expr in option.forms.items()}
        first = next(iter(forms))
        last_resort = [forms[method] for method in option.wide]
        measured = [
            form for method, form in forms.items() if not option.forms[method].has(primitives.solve)
        ]
        trials = _trials(option, close="close" in forms) if len(measured) > 1 else []
        chosen = (
            measure.choose(measured, len(data), trials, ulps, summed) if trials else [forms[first]]
        )
        portable = [f for f in chosen if not option.forms[f.method].has(*primitives.REMAINDERS)]
        # Double words cure cancellation by themselves; a second form is for the other tail.
        tails = [forms[method] for method in ("reflected",) if method in forms and trials]
        if tails and option.forms[first].has(sp.cosh, sp.sinh):  # which overflow in both tails
            tails += [forms[method] for method in ("rebased", "reduced") if method in forms][:1]
        wide = dict.fromkeys(
            [*(f for f in portable if f not in last_resort), forms[first], *tails, *last_resort]
        )
        return tuple(
            dict.fromkeys([*chosen, *(f for f in last_resort if f.method == "close")])
        ), tuple(wide)
