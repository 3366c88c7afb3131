"""What the audits of all kinds share: errors in ulp, and the findings that sum them up."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, product
from random import Random
from statistics import median
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

BITS = (160, 640, 2560, 6000)


class Error(NamedTuple):
    """At one input. It is divided by the condition number where the bound allows for that."""

    ours: float
    where: Mapping[Any, float]
    textbook: float | None = None


class Audit(NamedTuple):
    """A kind's `audit` gives one. Types are NumPy's scalar types."""

    functions: Sequence[str]  # "function:option" is one with that option in use
    truths: Sequence[Any]  # one for each case of the parameters
    # From (random, truth, name, module, type). None where the truth cannot be told.
    draw: Callable[[Random, Any, str, Any, Any], Error | None]
    bound: Callable[[str, Any], int]  # from (name, type)


@dataclass(frozen=True)
class Finding:
    function: str
    dtype: str
    bound: int
    worst: float
    typical: float
    where: dict[str, float]
    textbook: tuple[float, float] | None  # its worst and typical errors


def findings(
    audit: Audit,
    module: ModuleType,
    count: int,
    dtypes: Sequence[str],
    functions: Sequence[str] | None,
    seed: int,
) -> Iterator[Finding]:
    if unknown := [name for name in functions or () if name not in audit.functions]:
        raise ValueError(f"{unknown[0]!r} is not audited; choose from {', '.join(audit.functions)}")
    for name, dtype in product(functions or audit.functions, dtypes):
        if not hasattr(module, name.partition(":")[0]):
            continue
        random, kind = Random(f"{seed} {name}"), getattr(np, dtype)
        with np.errstate(all="ignore"):
            truths = islice(cycle(audit.truths), count)
            errors = [e for t in truths if (e := audit.draw(random, t, name, module, kind))]
        if errors:
            worst, typical = max(errors, key=lambda e: e.ours), median(e.ours for e in errors)
            naive = [e.textbook for e in errors if e.textbook is not None]
            textbook = (max(naive), median(naive)) if naive else None
            where = {str(key): value for key, value in worst.where.items()}
            yield Finding(
                name, dtype, audit.bound(name, kind), worst.ours, typical, where, textbook
            )


def measured(function: Any, name: str, arrays: Sequence[Any], given: Iterable[Any]) -> Any:
    """The result, or for a `_vjp` the gradients in the arrays."""
    if not name.endswith("_vjp"):
        return function(*arrays, *given)
    wanted = [True] * len(arrays) + [False] * len(given := [*given])
    return function(*arrays, 1.0, *given, wanted=wanted)[: len(arrays)]


def floor(dtype: Any) -> float:
    return float(np.finfo(dtype).smallest_subnormal)


def settled(value: Callable[[], Any], least: float, digits: int = 64) -> tuple[Any, int] | None:
    """A ball or an array of them, to so many binary digits, and the precision that this took."""
    for bits in (bits for bits in BITS if bits > digits):
        with ctx.workprec(bits):
            balls = np.ravel(found := value())
            if all(b.is_finite() and b.rad() < (abs(b) + least) * 2.0**-digits for b in balls):
                return found, bits
    return None


def ulps(got: Any, true: Any, dtype: Any, moves: Any = 0) -> float:
    """The worst entry's error over its condition number. `moves` is Σ |x·∂f/∂x| over the inputs."""

    def one(value: float, exact: arb, moved: arb) -> float:
        nearest = dtype(float(exact))
        if not math.isfinite(value) or not math.isfinite(nearest):
            return 0 if value == nearest else math.inf
        spacing = float(np.spacing(min(abs(nearest), np.finfo(dtype).max / 2)))
        condition = max(1.0, min(1e300, float(moved / (abs(exact) + floor(dtype)))))
        return float(abs(arb(value) - exact.mid()) / spacing) / condition

    values = [float(dtype(float(value))) for value in np.ravel(got)]
    triples = zip(values, np.ravel(true), np.resize(moves, len(values)).tolist(), strict=True)
    return max(one(*triple) for triple in triples)


def is_blurred(moves: Iterable[arb], dtype: Any) -> bool:
    """Whether, within the bound, a logarithm that rounding `moves` so far may be that of zero."""
    return not all(move * float(np.finfo(dtype).eps) < 2.0**-4 for move in moves)


def entries(arrays: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {f"{name}[{i}]": x for name, array in arrays.items() for i, x in enumerate(array)}
