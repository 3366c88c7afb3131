"""Measures a kernel's functions against ball arithmetic, on small samples of every scale."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import cycle, islice, product
from random import Random
from statistics import median
from types import ModuleType
from typing import Any

import numpy as np
from flint import arb

from bregkit.codegen import samples
from bregkit.codegen.audit import Finding, _settled, _ulps
from bregkit.codegen.kinds import audited
from bregkit.codegen.rewrites import slope
from bregkit.codegen.separable import ULPS
from bregkit.symbolic.ball import evaluator
from bregkit.symbolic.pieces import Case
from bregkit.symbolic.radial.kernel import Kernel

Jet = Callable[[int, Any], Any]  # (n, r) -> the n-th derivative of k at r
Points = list[Any]
# A result, and the sum of the sizes of its terms and of what a rounding of each distance adds.
Measured = tuple[Any, Any]
_DIVERGENCE_ULPS = 2048
_SPREADS = ((-2, 2), (-2, 2), (-5, 5), (-30, -5), (4, 12))


def _mean(k: Jet, order: int, x: Points, y: Points, power: int = 0) -> Measured:
    """The mean of k or k', times (x - y)/r and r^power. The points lie on a line."""
    value = size = arb(0)
    for p, q in product(x, y):
        r = abs(p - q)
        weight = (r**power if power else 1) / arb(len(x) * len(y))
        term = k(order, r) * weight
        value += -term if order and not power and p < q else term
        size += abs(term) + (abs(r * k(order + 1, r) * weight) if r > 0 else 0)
    return value, size


def _ratio(above: Measured, below: Measured) -> Measured:
    value = above[0] / below[0]
    return value, (above[1] + abs(value) * below[1]) / abs(below[0])


def _log(mean: Measured) -> Measured:
    return mean[0].log(), mean[1] / mean[0]


def _mmd2(k: Jet, x: Points, y: Points) -> Measured:
    return _mean(k, 0, x, x)[0] + _mean(k, 0, y, y)[0] - 2 * _mean(k, 0, x, y)[0], arb(0)


# Of the first array and the second; the first has one point, except in a divergence.
DEFINITIONS: dict[str, Callable[[Jet, Points, Points], Measured]] = {
    "gram": lambda k, x, y: _mean(k, 0, x, y),
    "field": lambda k, y, x: _mean(k, 0, y, x),
    "log_field": lambda k, y, x: _log(_mean(k, 0, y, x)),
    "force": lambda k, y, x: _mean(k, 1, y, x),
    "score": lambda k, y, x: _ratio(_mean(k, 1, y, x), _mean(k, 0, y, x)),
    "mean_shift": lambda k, y, x: _ratio(
        _mean(k, 1, y, x), _mean(lambda n, r: -k(n, r), 1, y, x, -1)
    ),
    "mmd2": _mmd2,
}


class _Truth:
    def __init__(self, kernel: Kernel, case: Case) -> None:
        self.kernel, self.case, r = kernel, case, kernel.distance
        symbols, self.jets = [r, *kernel.params], []
        for piece in case.pieces:
            first = slope(piece.formula, r)
            self.jets.append(
                [evaluator(e, symbols) for e in (piece.formula, first, slope(first, r))]
            )
        self.knots = [evaluator(piece.hi, symbols[1:]) for piece in case.pieces[:-1]]

    def jet(self, given: dict[Any, float]) -> Jet:
        numbers, peak = [*map(arb, given.values())], self.kernel.at_zero
        finite = not peak.has(math.inf, -math.inf)
        at_zero: Any = evaluator(peak, [*given]) if finite else lambda *_: arb("nan")

        def k(order: int, r: Any) -> Any:
            piece = sum(r >= knot(*numbers) for knot in self.knots)
            return at_zero(*numbers) if r == 0 else self.jets[piece][order](r, *numbers)

        return k


def _sample(
    random: Random, truth: _Truth, name: str, function: Any, dtype: Any
) -> tuple[float, dict[str, float]] | None:
    """The error at one random input; None if the truth cannot be told there."""
    given = samples.parameters(random, truth.case.ranges, *random.choice([(-2, 2), (-8, 8)]))
    width = truth.kernel.width
    unit = samples.number(width.scale, given) if width else 1.0
    spread, centre = random.choice(_SPREADS), random.choice([0, 0, 1000 * unit])
    counts = {"gram": (1, 1), "mmd2": (3, 3)}.get(name, (1, 3))
    first, second = (
        np.array(
            [centre + unit * samples.point(random, -math.inf, math.inf, *spread) for _ in range(n)],
            dtype,
        )
        for n in counts
    )
    if name == "mmd2" and random.random() < 0.5:
        second = (first + unit * 2.0 ** -random.randrange(4, 40) * np.arange(1, 4)).astype(dtype)
    if name != "mmd2" and np.isin(first, second).any():
        return None
    floor, k = float(np.finfo(dtype).smallest_subnormal), truth.jet(given)
    x, y = ([*map(arb, points.tolist())] for points in (first, second))
    true, size = (_settled(lambda i=i: DEFINITIONS[name](k, x, y)[i], floor) for i in (0, 1))  # type: ignore[misc]
    if true is None or size is None:
        return None
    options = {"normalize": False} if "normalize" in (function.__kwdefaults__ or ()) else {}
    progress = random.choice([None, max])  # a call that reports progress takes no short cut
    got = function(first, second, *given.values(), **options, progress=progress).item()
    error, scale = _ulps(got, true, dtype), max(dtype(float(size)), np.finfo(dtype).tiny * 4096)
    if abs(true) < float(scale) and math.isfinite(got) and math.isfinite(scale):
        error = float(abs(got - true.mid()) / float(np.spacing(scale)))
    where = {
        f"{label}{i}": p
        for label, ps in zip("xy", (first, second), strict=True)
        for i, p in enumerate(ps.tolist())
    }
    return error, where | {str(s): v for s, v in given.items()}


def audit(
    kernel: Kernel,
    module: ModuleType,
    count: int,
    dtypes: Sequence[str] = ("float64", "float32"),
    functions: Sequence[str] | None = None,
    seed: int = 1,
) -> list[Finding]:
    """`count` inputs for each function and type, over all the cases of the parameters."""
    truths, findings = [_Truth(kernel, case) for case in kernel.cases], []
    for name, dtype in product(audited(functions, DEFINITIONS), dtypes):
        random, function, kind = (
            Random(f"{seed} {name}"),
            getattr(module, name),
            np.dtype(dtype).type,
        )
        with np.errstate(all="ignore"):
            draws = (_sample(random, t, name, function, kind) for t in islice(cycle(truths), count))
            errors = [error for error in draws if error]
        if errors:
            worst, where = max(errors, key=lambda error: error[0])
            bound = _DIVERGENCE_ULPS if name == "mmd2" else ULPS
            findings.append(
                Finding(name, dtype, bound, worst, median(e for e, _ in errors), where, None)
            )
    return findings
