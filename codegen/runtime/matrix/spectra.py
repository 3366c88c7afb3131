"""From a user's matrix to the spectrum of the point of the domain that it stands for."""

from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.reuse import reused
from ..arguments.targets import slack
from .checks import Interval, checked, outside, refusal, rounded_to
from .compensated import two_parts
from .eigen import eigenpairs, least_diagonal, polished, resolved
from .stacks import beats_lapack, measured
from .symmetric import (
    CRAMPED,
    EPS,
    Spectrum,
    columns,
    composed,
    diagonal,
    first,
    rows,
    sensitivities,
    symmetric_part,
)

_STATES = Interval(0, np.inf, "[0, oo)")


@reused
def _diagonalised(
    X: Array, size: Array, eps: float, interval: Interval, lost: Any = 0.0
) -> tuple[Array, Array, Array, Array]:
    """The eigenvalues and eigenvectors of a stack, which matrices have an eigenvalue near zero or
    an end, and the sensitivities of those."""
    (values, vectors), n = eigenpairs(X, size), X.shape[-1]
    reach = max(CRAMPED * EPS / eps, 8 * n * eps + 64 * n * n * EPS) * size[:, None]
    # Where zero is no end, only eigenvalues of quite another scale need their own digits.
    close = abs(values) < (reach if interval.excludes_zero else CRAMPED * reach)
    for end, inwards, _ in interval.ends:
        close |= values < end + reach if inwards > 0 else values > end - reach
    if not close.any():
        return values, vectors, np.empty(0, int), values[:0]
    near = np.unique(np.flatnonzero(close) // n)
    M, lost = X[near], lost[near] if np.ndim(lost) else lost
    snapped = eps * (0 in (interval.lo, interval.hi) and not interval.excludes_zero)
    by_jacobi = beats_lapack(len(X), n)
    found, V = polished(M, lost, values[near], vectors[near], size[near], by_jacobi, snapped)
    for end, _, _ in interval.ends:
        if (abs(found - end) < CRAMPED * abs(end)).any():
            found, V = resolved(M, lost, found, V, end, by_jacobi)
    moves, has_zero_row = sensitivities(M, V), (M == 0).all(-1).any(-1, keepdims=True)
    noise = (4 * n * EPS) ** 2 * np.maximum(moves, has_zero_row * least_diagonal(M))
    values[near], vectors[near] = np.where(abs(found) <= noise, 0, found), V
    return values, vectors, near, moves


def _at_ends(
    X: Array, values: Array, V: Array, moves: Array, eps: float, interval: Interval
) -> Array:
    """An eigenvalue that the rounding of the entries has probably moved off a closed end is at it.

    Independent roundings add up as a root of squares. Eigenvalues beyond the end may show that
    there was more noise, up to the most that rounding can do.
    """
    size = abs(X).max((-2, -1), keepdims=True, initial=2.0**-1022)
    usual = 4 * eps * size[:, 0] * np.sqrt(sensitivities((X / size) ** 2, V * V))
    for end, inwards, closed in interval.ends:
        inside = inwards * (values - end)
        shown = np.fmax.reduce(-8 * inside / moves, -1, keepdims=True, initial=0)
        reach = np.maximum(usual, np.minimum(shown, 4 * eps) * moves) if closed else 0
        values = np.where(inside <= reach, end, values)
    return values


def _moved(X: Array, V: Array, changes: Array) -> Any:
    """X with these changes to its eigenvalues. A row of zeros stays one."""
    used: Any = X.any(-1)
    return X + composed(V, changes) * (rows(used) & columns(used))


def _shaped(X: Array, size: Array, values: Array, vectors: Array, *rest: Any) -> Spectrum:
    if (spoilt := np.isnan(size)).any():
        values[spoilt], vectors[spoilt] = np.nan, np.nan
    return Spectrum(X, values.reshape(X.shape[:-1]), vectors.reshape(X.shape), *rest)


def spectrum(name: str, X: Array, eps: float, interval: Interval) -> Spectrum:
    """`eps` is that of the coarsest argument of the call, which may be another one."""
    if eps > EPS and (abs(X.astype(np.float32) - X) > 0).any():
        eps = EPS
    stack, size = checked(name, X, eps, interval)
    values, vectors, near, moves = _diagonalised(stack, size, eps, interval)
    if not (len(near) and interval.ends):
        return _shaped(X, size, values, vectors)
    M, found = stack[near], values[near]
    kept = _at_ends(M, found, vectors[near], moves, eps, interval)
    if (kept == found).all():
        return _shaped(X, size, values, vectors)
    coarsest = rounded_to(M, eps)
    if (wrong := outside(M, found, moves, coarsest, interval)).any():
        among = np.isin(np.arange(len(stack)), near[wrong.any(-1)]).reshape(X.shape[:-2])
        raise refusal(first(name, among)[0], found[wrong][0], interval)
    values[near], distances = kept, abs(kept - found)
    if not (changed := (distances > 16 * X.shape[-1] ** 0.5 * EPS * moves).any(-1)).any():
        return _shaped(X, size, values, vectors)
    # Differences are taken from the entries, so these must follow the eigenvalues.
    is_state = interval.is_state(found.sum(-1), coarsest)[:, None]
    kept = np.where(is_state, kept / kept.sum(-1, keepdims=True), kept)
    near, entries, clipped = near[changed], X.reshape(stack.shape).copy(), np.zeros(len(stack))
    noise = np.maximum(2**8 * distances.max(-1), 4 * coarsest * moves.max(-1))
    values[near], clipped[near] = kept[changed], noise[changed]
    entries[near] = _moved(M[changed], vectors[near], (kept - found)[changed])
    X = entries.reshape(X.shape)
    return _shaped(X, size, values, vectors, 0.0, clipped.reshape(X.shape[:-2]))


def definite(name: str, X: Array, eps: float, sign: float = 1) -> Spectrum:
    """The spectrum of a matrix that must not be singular either."""
    interval = Interval(0, np.inf, "(0, oo)") if sign > 0 else Interval(-np.inf, 0, "(-oo, 0)")
    found = spectrum(name, X, eps, interval)
    if (wrong := (found.values == 0).any(-1)).any():
        kind = "positive" if sign > 0 else "negative"
        raise ValueError(f"{first(name, wrong)[0]} is not {kind} definite: it is singular")
    return found


def dual_spectrum(theta: Array, eps: float, like: Interval) -> Spectrum:
    """Of the symmetric part of θ, whose eigenvalues may be anywhere."""
    stack, size, _ = measured(theta.reshape(-1, *theta.shape[-2:]))
    if (wrong := size == np.inf).any():
        which = first("the dual coordinate", wrong.reshape(theta.shape[:-2]))[0]
        raise ValueError(f"{which} has an infinite entry")
    return _shaped(theta, size, *_diagonalised(stack, size, eps, like)[:2])


def mean(p: Spectrum, q: Spectrum, eps: float, interval: Interval) -> Spectrum:
    """A small eigenvalue needs more digits of the mean than a float has."""
    X, lost = two_parts(symmetric_part(p.x) / 2, symmetric_part(q.x) / -2)
    stack, size, _ = measured(X.reshape(-1, *X.shape[-2:]))
    further = np.nan_to_num(lost).reshape(stack.shape)
    values, vectors, near, moves = _diagonalised(stack, size, eps, interval, further)
    # The two have been checked and moved, so only the rounding of that is left.
    values[near] = _at_ends(stack[near], values[near], vectors[near], moves, EPS / 4, interval)
    return _shaped(X, size, values, vectors, lost, np.maximum(p.noise, q.noise))


def target(name: str, Y: Array, eps: float, interval: Interval) -> Spectrum:
    """The density matrix that Y is a rounding of, in any type, as `on_simplex` has it for rows."""
    limit = slack(Y.shape[-1])
    stack, size = checked(name, Y, max(eps, limit**2), _STATES)
    values, vectors, near, moves = _diagonalised(stack, size, eps, _STATES)
    values[np.isnan(size)] = np.nan
    found, traces = values.copy(), diagonal(Y).sum(-1)
    if (wrong := (abs(traces - 1) > limit)).any():
        which = first(name, wrong)[0]
        raise ValueError(f"{which} has trace {traces[wrong][0]:.6g}, but a target has trace 1")
    if (wrong := values.min(-1) < -limit).any():
        which = first(name, wrong.reshape(Y.shape[:-2]))[0]
        raise refusal(which, values[wrong][0].min(), _STATES)
    if not interval.excludes_zero:
        values[near] = _at_ends(stack[near], values[near], vectors[near], moves, eps, _STATES)
    values = values.clip(0)
    values /= values.sum(-1, keepdims=True)
    return _shaped(_moved(stack, vectors, values - found).reshape(Y.shape), size, values, vectors)
