"""The tangent rule of each function: how its result changes when its arguments do.

A rule takes a kind's primitives F, the arguments, a tangent for each of them, and the tangent `da`
of the parameters. It is linear in the tangents, and touches them only through the methods of
`Tangent`, so `cotangents` can transpose it. A tangent that is false is zero, and what only it needs
is never computed.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..arguments.arrays import Array
from ..arguments.cotangents import Cotangents
from . import pairs, segments
from .primitives import Maximum, Point, Primitives
from .tangents import ZERO, ParameterTangent, Tangent, transposed

RULES: dict[str, Callable[..., Tangent]] = {}


def rule(function: Callable[..., Tangent]) -> Callable[..., Tangent]:
    RULES[function.__name__] = function
    return function


def cotangents(
    F: Primitives,
    name: str,
    arguments: Sequence[Any],
    v: Array,
    wanted: Sequence[bool],
    *options: Any,
) -> Cotangents:
    """Of the arguments, not yet summed over the axes that broadcast, and then of the parameters."""
    found, count = transposed(RULES[name], F, arguments, v, wanted, options), len(arguments)
    for k, terms in enumerate(found):
        if k >= count and name in segments.WEIGHTS and len(terms) > 1:
            found[k] = segments.mended(F, name, arguments[0], arguments[1], v, k - count, terms)
        else:
            found[k] = sum(terms[1:], terms[0]) if terms else None
    return tuple(found)


@rule
def potential(F: Primitives, p: Point, dp: Tangent, da: ParameterTangent) -> Tangent:
    return dp.dot(F.weighted_gradient, p) + da.value(p)


@rule
def entropy(F: Primitives, p: Point, dp: Tangent, da: ParameterTangent) -> Tangent:
    return -potential(F, p, dp, da)


@rule
def mirror_map(F: Primitives, p: Point, dp: Tangent, da: ParameterTangent) -> Tangent:
    return dp.through(F.hessian, p) + da.gradient(p)


@rule
def score(F: Primitives, q: Point, dq: Tangent, da: ParameterTangent) -> Tangent:
    fused, dq = dq.fused(F.score_transposed, q)
    return fused + mirror_map(F, q, dq, da).centred(F, q) + da.value(q).constant(F)


@rule
def metric(F: Primitives, p: Point, dp: Tangent, da: ParameterTangent) -> Tangent:
    fused, dp = dp.fused(F.metric_transposed, p)
    if not (dp or da):
        return fused
    p, units, axes = F.basis(p)
    return fused + dp.repeated(axes).through(F.third, p, units) + da.hessian(p, units)


@rule
def natural_gradient(
    F: Primitives, p: Point, g: Array, dp: Tangent, dg: Tangent, da: ParameterTangent
) -> Tangent:
    def bent(u: Array) -> Tangent:
        return dp.through(F.third, p, u) + da.hessian(p, u)

    fused, dp = dp.fused(F.natural_gradient_transposed, p, g)
    turn = ZERO
    if dp or da:
        result = F.natural_gradient(p, g)
        dg -= bent(result)
        if F.null_part:  # the two further terms in the derivative of a pseudo-inverse
            dg += bent(F.null_part(p, g)).through(F.natural_gradient, p)
            turn = bent(F.natural_gradient(p, result)).through(F.null_part, p)
    return fused + dg.through(F.natural_gradient, p) + turn


def _tangent_plane(F: Primitives, p: Point, q: Point, da: ParameterTangent) -> Tangent:
    """F(q) + ⟨∇F(q), p - q⟩, in the parameters."""
    return da.value(q) - da.gradient(q).inner(F, F.difference(q, p)) if da else ZERO


@rule
def cross_entropy(
    F: Primitives, p: Point, q: Point, dp: Tangent, dq: Tangent, da: ParameterTangent
) -> Tangent:
    by_points = dq.dot(F.weighted_hessian_difference, q, p) - dp.dot(F.weighted_gradient, q)
    return by_points - _tangent_plane(F, p, q, da)


@rule
def divergence(
    F: Primitives, p: Point, q: Point, dp: Tangent, dq: Tangent, da: ParameterTangent
) -> Tangent:
    if F.offset:
        return potential(F, F.offset(p, q), dp - dq, da)
    by_points = dp.dot(F.weighted_rise, p, q) + dq.dot(F.weighted_hessian_difference, q, p)
    return by_points + da.value(p) - _tangent_plane(F, p, q, da) if da else by_points


@rule
def jensen_divergence(
    F: Primitives, p: Point, q: Point, dp: Tangent, dq: Tangent, da: ParameterTangent
) -> Tangent:
    if F.offset:
        return divergence(F, p, q, dp, dq, da) * 0.25
    middle = F.middle(p, q) if da or F.keeps_middle else None
    twice = dp.dot(F.weighted_rise_from_middle, p, q, middle)
    twice += dq.dot(F.weighted_rise_from_middle, q, p, middle)
    return (twice + da.value(p) + da.value(q)) * 0.5 - da.value(middle)


@rule
def f_divergence(
    F: Any, p: Array, q: Array, dp: Tangent, dq: Tangent, da: ParameterTangent
) -> Tangent:
    """Only a separable potential has it, and the primitives that it needs."""
    change = dp.dot(F.weighted_ratio, "by_p", p, q) + dq.dot(F.weighted_ratio, "by_q", p, q)
    if not da:
        return change
    ratio, one, beyond = F.ratio(p, q)
    far = da.given_by(partial(F.far_slopes_by, one)) - da.gradient(one)
    return change + divergence(F, ratio, one, ZERO, ZERO, da).inner(F, q) + far.inner(F, beyond)


@rule
def pairwise_divergence(
    F: Primitives, p: Point, q: Point, dp: Tangent, dq: Tangent, da: ParameterTangent
) -> Tangent:
    """p and q have their points along one axis."""
    x, y = p, q
    if da and F.offset:  # the terms of the parameters cancel less about a centre
        x, y = (F.offset(point, F.centre(q)) for point in (p, q))
    by_p = dp.table(partial(pairs.rises, F, p, q)) + da.value(x).across(F)
    slope = dq.through(F.hessian, q) + da.gradient(y)
    by_q = slope.table(partial(pairs.differences, F, q, p)) - da.value(y).across(F)
    return by_p + by_q.swapped()


def _carried(F: Primitives, best: Maximum, da: ParameterTangent) -> Tangent:
    """The change of a maximiser that rests at a kink or an end which the parameters move."""
    return da.given_by(partial(F.by_knots, best)) if F.knots else ZERO


def _by_parameters(F: Primitives, best: Maximum, theta: Array, da: ParameterTangent) -> Tangent:
    """The change of the maximum. Where the maximiser is carried along, it is not stationary."""
    if not da:
        return ZERO
    gain = _carried(F, best, da).dot(lambda w: F.weighted(w, theta - F.sided_gradient(best.point)))
    return gain - da.value(best.point)


def _maximiser(
    F: Primitives, best: Maximum, dtheta: Tangent, dp: Tangent, da: ParameterTangent
) -> Tangent:
    """By the implicit function theorem, from ∇F(p) = θ along the directions in which p is free."""
    p = best.point
    change = (dtheta - da.gradient(p) if da else dtheta).through(best.response, p)
    if best.constraint:
        change += best.constraint(dp, da)
    return change + _carried(F, best, da) if da else change


def _map(name: str, F: Primitives, x: Array, dtheta: Tangent, da: ParameterTangent) -> Tangent:
    return _maximiser(F, F.maximum(name, x), dtheta, ZERO, da)


def _maximum(name: str, F: Primitives, x: Array, dtheta: Tangent, da: ParameterTangent) -> Tangent:
    """By the envelope theorem, the maximiser's own change does not count."""
    best = F.maximum(name, x)
    return dtheta.dot(F.weighted_maximiser, best) + _by_parameters(F, best, x, da)


RULES |= {name: partial(_map, name) for name in ("inverse_mirror_map", "primal", "simplex_map")}
RULES |= {name: partial(_maximum, name) for name in ("conjugate", "simplex_conjugate")}


@rule
def log_simplex_map(F: Primitives, theta: Array, dtheta: Tangent, da: ParameterTangent) -> Tangent:
    """As for `_maximiser`, in the coordinates log p."""
    if F.log_softmax_transposed and not da:
        return dtheta.linear(F.log_softmax_transposed, theta)
    logs = F.logarithms(theta)
    moved = dtheta.linear(logs.to_theta) - da.given_by(logs.by_parameters)
    carried = da.given_by(partial(logs.by_knots, F.knots)) if F.knots else ZERO
    return moved.linear(logs.pull_back) + carried


@rule
def fenchel_young_loss(
    F: Primitives, theta: Array, given: Array, dtheta: Tangent, dy: Tangent, da: ParameterTangent
) -> Tangent:
    best, y = F.maximum("simplex_conjugate", theta), F.target(given) if dy or da else None
    change = dtheta.dot(F.weighted_residual, best, given, y)
    change += dy.dot(F.weighted_target_slope, theta, given, y)
    return change + da.value(y) + _by_parameters(F, best, theta, da) if da else change


@rule
def mirror_step(
    F: Primitives,
    p: Point,
    g: Array,
    step: float,
    dp: Tangent,
    dg: Tangent,
    dstep: Tangent,
    da: ParameterTangent,
    simplex: bool,
) -> Tangent:
    best = F.step(p, g, step, simplex)
    dtheta = mirror_map(F, p, dp, da) + dg * step + dstep.along(F, g, step)
    return _maximiser(F, best, dtheta, dp, da)


@rule
def project(F: Primitives, p: Point, dp: Tangent, da: ParameterTangent) -> Tangent:
    return _maximiser(F, F.projection(p), mirror_map(F, p, dp, da), dp, da)
