"""Bayes' rule, the flow that it generates, and the cumulants along that flow."""

from math import comb, log
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv
from bregkit.generated._runtime.api.arguments import floats, labels
from bregkit.generated._runtime.api.simd import ln2_parts

from . import usual

LN2_HEAD, LN2_TAIL = map(float, ln2_parts(53))
_OUT_OF_RANGE = -2800  # eˣ times any ratio of two floats rounds to 0 from here down


def split(x: Array) -> tuple[Array, Array]:
    """(m, k) in float64 with x = m·2ᵏ, and k = -inf for 0. Products of these cannot underflow."""
    m, k = np.frexp(x.astype(np.float64, copy=False))
    return m, np.where(x == 0, -np.inf, k)


def normalised(m: Array, k: Array) -> Array:
    """The weights m·2ᵏ over their sum, for m near 1."""
    k = np.fmax(k - k.max(-1, keepdims=True), _OUT_OF_RANGE).astype(np.intc)
    with np.errstate(under="ignore", invalid="ignore"):
        return np.asarray(np.ldexp(m / np.ldexp(m, k).sum(-1, keepdims=True), k))


def _beside(p: ArrayLike, name: str, x: ArrayLike) -> list[Array]:
    """In one shape and type."""
    p, x = floats(("p", name), (p, x))[1]
    shape = (
        p.shape
        if p.shape == x.shape
        else checks.common_shape("shapes", p=p.shape, **{name: x.shape})
    )
    if not shape:
        checks.distribution("p", p)  # which refuses one number
    return [a if a.shape == shape else np.broadcast_to(a, shape) for a in (p, x)]


def _chosen(rows: Array, *arrays: Array) -> list[Array]:
    """These rows of arrays that broadcast to a batch."""
    return [np.broadcast_to(x, (*rows.shape, x.shape[-1]))[rows] for x in arrays]


def _last(x: Array, axis: int) -> Array:
    return x if axis == -1 else np.moveaxis(x, axis, -1)


def _require_evidence(possible: Array, rows: Array, cause: str) -> None:
    """`possible` has the chosen rows alone."""
    if (wrong := ~possible.any(-1)).any():
        index = np.argwhere(rows)[wrong.argmax()]
        place = f" in row {', '.join(map(str, index))}" if rows.ndim else ""
        raise ValueError(f"the observation is impossible{place}: {cause} wherever p is positive")


def _restored(result: Array, like: Array, axis: int) -> Array:
    """In the type of `like`, and with the outcomes on the axis that they came from."""
    with np.errstate(under="ignore", over="ignore"):
        result = result.astype(like.dtype, copy=False)
    return result if axis == -1 else np.moveaxis(result, -1, axis % like.ndim - like.ndim)


@fenv.default
def update(p: ArrayLike, likelihood: ArrayLike, *, axis: int = -1) -> Array:
    """Bayes' rule: λ⊙p/⟨λ, p⟩. For a log-likelihood g, use `flow(p, g, 1)`."""
    p, given = _beside(p, "likelihood", likelihood)
    found, rows = usual.attempt(_last(p, axis), _last(given, axis), None)
    if rows is not None:
        own = checks.real("likelihood", likelihood)
        checks.forbid("likelihood", own, (own < 0) | (own == np.inf), "is outside [0, oo)")
        (m, k), (factor, power) = map(split, _chosen(rows, _weights(p, axis), _last(given, axis)))
        _require_evidence(m * factor != 0, rows, "the likelihood is 0")
        found[rows] = _restored(normalised(m * factor, k + power), p, -1)
    return _restored(found, p, axis)


def _weights(p: Array, axis: int) -> Array:
    """The checked p. Its sums cancel in every result, so dividing would only add a rounding."""
    checks.distribution("p", p, axis)
    return _last(np.maximum(p, 0), axis)


def _read(p: ArrayLike, g: ArrayLike, t: ArrayLike, axis: int) -> tuple[Array, Array, Array]:
    if labels(t):
        axes = Axes()
        p, g = axes.read("p", p, 0, 1), axes.read("g", g, 0, 1)
        if max(np.ndim(p), np.ndim(g)) == 2:  # the times meet the axis that is left
            t = axes.read("t", t, 1 - axis % 2)
    (p, g), t = _beside(p, "g", g), checks.real("t", t)
    if t.ndim:
        checks.common_shape("batches", p=_last(p, axis).shape[:-1], t=t.shape)
    return p, g, t


def course(p: ArrayLike, g: ArrayLike, t: ArrayLike, axis: int) -> tuple[Array, Array, Array]:
    """The checked arguments of a flow. g and t are in float64; t has a last axis of length 1."""
    p, g, t = _read(p, g, t, axis)
    return _weights(p, axis), _last(g, axis).astype(np.float64), t.astype(np.float64)[..., None]


def _flow(p: Array, g: Array, t: Array, rows: Array) -> Array:
    """For the chosen rows of a batch."""
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        # Only differences from the best supported score count, so no offset costs a digit.
        score = np.where(p == 0, -np.inf, np.where(t == 0, 0 * np.sign(g), np.sign(t) * g))
        _require_evidence(score != -np.inf, rows, "t·g is -inf")
        best = score.max(-1, keepdims=True)
        gap = score - best
        x = np.where(np.isinf(gap), 2 * (abs(t) * (score / 2 - best / 2)), abs(t) * gap)
        x = np.where(score == best, 0 * np.sign(t), np.where(p == 0, -np.inf, x))
        x = np.maximum(x, _OUT_OF_RANGE)
        (m, k), power = split(p), np.rint(x / log(2))
        return normalised(m * np.exp(x - power * LN2_HEAD - power * LN2_TAIL), k + power)


@fenv.default
def flow(p: ArrayLike, g: ArrayLike, t: ArrayLike, *, axis: int = -1) -> Array:
    """p(t) ∝ e^(t·g)⊙p, which solves the replicator equation.

    t is any real number or ±inf. An array of times broadcasts against the batch, so that for one
    distribution the result has a row for each time.
    """
    p, g, t = _read(p, g, t, axis)
    found, rows = usual.attempt(_last(p, axis), _last(g, axis), t)
    if rows is not None:
        weights, scores, times = _chosen(rows, *course(p, g, t, axis))
        found[rows] = _restored(_flow(weights, scores, times, rows), p, -1)
    return _restored(found, p, axis)


def _moments(term: Array, g: Array, order: int) -> Array:
    """The mean of g under the distribution `term`, then its central moments."""
    g = np.where(term == 0, 0, g)
    # Measured from the likeliest score, the spread of a concentrated p(t) keeps its digits.
    centre = np.take_along_axis(g, term.argmax(-1, keepdims=True), -1)
    offset = (term * (g - centre)).sum(-1, keepdims=True)
    deviation = (g - centre) - offset
    term = term * deviation
    higher = ((term := term * deviation).sum(-1, keepdims=True) for _ in range(order - 1))
    return np.concatenate([centre + offset, *higher], -1)


@np.errstate(all="ignore")
def _cumulants(moments: Array) -> Array:
    found = moments.copy()
    for n in range(4, moments.shape[-1] + 1):
        for j in range(2, n - 1):
            found[..., n - 1] -= comb(n - 1, j - 1) * found[..., j - 1] * moments[..., n - j - 1]
    return found


@np.errstate(all="ignore")
def _scaled_cumulants(p: Array, g: Array, order: int) -> Array:
    """Those that overflow on the way are taken again, in units in which the scores are below 1."""
    found, g = _cumulants(_moments(p, g, order)), np.where(p == 0, 0, g)
    unit = np.frexp(abs(g).max(-1, keepdims=True))[1]
    scaled = _cumulants(_moments(p, np.ldexp(g, -unit), order))
    return np.where(np.isfinite(found), found, np.ldexp(scaled, unit * np.arange(1, order + 1)))


@fenv.default
def cumulants(p: ArrayLike, g: ArrayLike, t: ArrayLike, order: int, *, axis: int = -1) -> Array:
    """The first `order` cumulants of g under p(t), along `axis`: the mean, the variance, ...

    They are the derivatives of ψ(t) = log Σ e^(t·gᵢ) pᵢ.
    """
    if index(order) < 1:
        raise ValueError(f"order must be at least 1, not {order}")
    p, g, t = _read(p, g, t, axis)
    found, rows = usual.attempt(_last(p, axis), _last(g, axis), t, index(order))
    if order > 3:
        found = _cumulants(found)
    if not np.isfinite(found).all():
        rows = ~np.isfinite(found).all(-1) | (False if rows is None else rows)
    if rows is not None:
        weights, scores, times = _chosen(rows, *course(p, g, t, axis))
        found[rows] = _scaled_cumulants(_flow(weights, scores, times, rows), scores, order)
    return _restored(found, p, axis)


@fenv.default
def beta_binomial(
    a: ArrayLike, b: ArrayLike, successes: ArrayLike, trials: ArrayLike
) -> tuple[Any, Any]:
    """The parameters (a + s, b + n - s) of a Beta(a, b) prior after s successes in n trials."""
    names = "a", "b", "successes", "trials"
    arrays = floats(names, (a, b, successes, trials))[1]
    for name, x in zip(names, arrays, strict=True):
        checks.weights(name, x)
        checks.forbid(name, x, (x == 0) & (name in ("a", "b")), "is outside (0, oo)")
    checks.common_shape("shapes", **{name: x.shape for name, x in zip(names, arrays, strict=True)})
    a, b, successes, trials = np.broadcast_arrays(*arrays)
    checks.forbid("successes", successes, successes > trials, "is more than the trials")
    return a + successes, b + (trials - successes)
