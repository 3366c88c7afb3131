"""A declaration's counterexamples, tried on the typed input.

Each check returns whether it is certain that the witness is one, and raises `Disagreement` if it is
certain that it is none.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy as sp

from bregkit.symbolic.veto import samples
from bregkit.symbolic.veto.arithmetic import (
    HALF,
    ONE,
    ZERO,
    Dual,
    NotReal,
    Number,
    has_sign,
    sign,
    standard,
    text,
)
from bregkit.symbolic.veto.evaluator import Evaluator, Point, name_of
from bregkit.symbolic.veto.problems import term_value
from bregkit.symbolic.veto.samples import given, written
from bregkit.symbolic.veto.sampling import Range
from bregkit.symbolic.veto.spaces import Disagreement, Space, Vector, space, spaces
from bregkit.symbolic.veto.typed import Typed

_STRICT = ("strict_convexity", "strict_properness", "inverse_mirror_map")


def confirm(typed: Typed, law: str, evidence: Mapping[str, Any], evaluator: Evaluator) -> bool:
    def numbers(key: str) -> list[Number]:
        terms = evidence[key] if isinstance(evidence[key], list | tuple) else [evidence[key]]
        return [term_value(term, {}, evaluator) for term in terms]

    at: Point = {name: term_value(term, {}, evaluator) for name, term in evidence["at"].items()}
    p, q = (
        next((numbers(key) for key in keys if key in evidence), [])
        for keys in (("p", "truth"), ("q", "belief"))
    )
    if "profile" in evidence:
        own = next(spaces(typed, evaluator), None)
        if own is None or not p:
            return False
        p, q = (_among_matrices(own, evidence["profile"], x, q[0]) for x in (p[0], q[0]))
    else:
        own = space(typed, max(2, len(q)), evaluator)
    setting = _setting(own, at)
    if own.is_rule:
        # Its other laws are about a potential that was derived, and that off the simplex too.
        is_lie = law.endswith("properness") and len(p) == len(own.variables)
        return is_lie and _lie(own, setting, p, q, law in _STRICT)
    if p:
        is_general = len(p) > 1 and "profile" not in evidence
        if law.endswith("properness") and is_general and any(map(_is_off_simplex, (p, q))):
            centre: list[Number] = [Fraction(1, len(p))] * len(p)
            if all(map(Range.holds, (r.interior for r in own.ranges(centre, setting)), centre)):
                raise Disagreement("the witness is off the simplex")
        return _tangent(own, setting, p, q, law in _STRICT)
    if "row" in evidence:
        weights = [samples.row(evidence["row"])] * evidence["axes"]
        weights.append(samples.simplex(evidence["corners"], evidence["edge"]))
        form = samples.quadratic_form(own, setting, numbers("spacing")[0], weights)
        if sign(form) >= 0:
            raise Disagreement(f"the witness gives Σ wᵢwⱼk(xᵢ - xⱼ) = {text(form)}")
        return True
    if "zero" in evidence:
        if own.value([ZERO], setting) == standard(own.value([Dual(ZERO, ONE)], setting)):
            raise Disagreement(f"k has no pole at zero{given(setting)}")
        return False
    x = q or [at[key] for key in own.variables]
    _require_inside(own, setting, x)
    if law == "normalization" and _is_integrable(own, setting, x[0]):
        raise Disagreement(f"|k| is integrable around {written(x)}{given(setting)}")
    if "variable" in evidence and evidence["variable"] not in setting:
        return _discontinuous(own, setting, x, evidence.get("along", 0))
    try:
        value = own.value(x, setting)
    except NotReal:
        return True
    raise Disagreement(f"it has the value {text(value)} at {written(x)}{given(setting)}")


def _setting(own: Space, at: Point) -> Point:
    """The witness's parameters. It gives a matrix parameter one eigenvalue."""
    setting: Point = {}
    for key, interval in own.parameters.items():
        setting[key] = at[key[0] if isinstance(key, tuple) else key]
        if Range.of(interval, own.evaluator, {}).misses(setting[key]):
            raise Disagreement(f"the witness has {key} outside its range")
    return setting


def _among_matrices(own: Space, profile: int, first: Number, other: Number) -> list[Number]:
    """The coordinates at which F varies as one of its profiles does."""
    order, x = len(own.variables) // len(own.typed.domain), list[Number]()
    moving = [*own.typed.domain][-1 - profile]
    for symbol in own.typed.domain:
        if symbol is moving:
            x += [first, *[other] * (order - 1)]
        elif symbol.shape[1] == sp.S.One:
            x += [ZERO] * order
        else:
            x += [
                Range.of(own.variables[name_of(symbol), (0,)], own.evaluator, {}).at(HALF)
            ] * order
    return x


def _is_off_simplex(x: Vector) -> bool:
    return has_sign(sum(x, ZERO) - 1, -1, 1) or any(has_sign(v, -1) for v in x)


def _require_inside(own: Space, setting: Point, *points: Vector) -> None:
    for x in points:
        if any(map(Range.misses, own.ranges(x, setting), x)):
            raise Disagreement(f"the witness {written(x)} is outside the domain")


def _lie(own: Space, setting: Point, p: Vector, q: Vector, strict: bool) -> bool:
    _require_inside(own, setting, p, q)
    if _is_off_simplex(p) or _is_off_simplex(q):
        raise Disagreement("the witness is off the simplex")
    gain = own.reward(p, q, setting) - own.reward(p, p, setting)
    if sign(gain) < (0 if strict and p != q else 1):
        raise Disagreement(f"the witness's lie earns {text(gain)} more than the truth")
    return True


def _tangent(own: Space, setting: Point, p: Vector, q: Vector, strict: bool) -> bool:
    _require_inside(own, setting, p, q)
    moved = own.value([Dual(v, u - v) for u, v in zip(p, q, strict=True)], setting)
    slope = moved.slope if isinstance(moved, Dual) else ZERO
    divergence = own.value(p, setting) - own.value(q, setting) - slope
    if sign(divergence) > (0 if strict and p != q else -1):
        raise Disagreement(f"the witness has D(p‖q) = {text(divergence)}")
    return True


def _discontinuous(own: Space, setting: Point, x: Vector, along: int) -> bool:
    """A pole or a jump in one coordinate."""
    value = own.value(x, setting)
    limits = [
        standard(own.value([*x[:along], Dual(x[along], side), *x[along + 1 :]], setting))
        for side in (ONE, -ONE)
    ]
    if all(limit == value for limit in limits):
        raise Disagreement(f"it is continuous at {written(x)}{given(setting)}")
    return any(has_sign(limit - value, -1, 1) for limit in limits)


def _is_integrable(own: Space, setting: Point, x: Number) -> bool:
    """Whether k has values on both sides of x, which grow clearly slower than 1/distance."""
    with suppress(ArithmeticError):
        for side in 1, -1:
            far, near = (own.value([x + Fraction(side, 2**k)], setting) for k in (80, 160))
            if sign(near * near - far * far * 2**144) > 0:
                return False
        return True
    return False
