"""Which matrices count as symmetric and as inside the domain, once rounding is allowed for.

An entry is measured against the diagonal entries of its row and column, so the units of the
coordinates do not matter. Only where the domain brings a unit of its own is there more room.
"""

from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import Array
from .stacks import measured
from .symmetric import EPS, columns, diagonal, first, rows, symmetric_part

SOLVER = 2.0**-21  # what a solver, or a passage through float32, may leave in a matrix of size one
_SINGLE = 2.0**-23
_MOST_SKEW = 2.0**-5


class Interval(NamedTuple):
    """Where eigenvalues must lie."""

    lo: float = -np.inf
    hi: float = np.inf
    text: str = "(-oo, oo)"

    @property
    def ends(self) -> list[tuple[float, float, bool]]:
        """Each finite end, the sign of the way inwards, and whether the end is included."""
        both = (self.lo, 1.0, self.text[0] == "["), (self.hi, -1.0, self.text[-1] == "]")
        return [end for end in both if abs(end[0]) < np.inf]

    @property
    def excludes_zero(self) -> bool:
        """Whether zero is an open end."""
        return any(end == 0 and not closed for end, _, closed in self.ends)

    def at_end(self, values: Array) -> Any:
        return (values == self.lo) | (values == self.hi)

    def is_state(self, trace: Array, eps: Any) -> Any:
        """Whether matrices with these traces are density matrices, but for rounding."""
        has_states = self.lo <= 0 and self.hi >= 1 and not self.excludes_zero
        return has_states & (abs(trace - 1) <= np.maximum(4 * SOLVER, 16 * eps))

    def unit(self, X: Array, eps: Any) -> Any:
        """The size that the domain gives each matrix, or zero."""
        bound = max((abs(end) for end, _, _ in self.ends), default=0.0)
        return np.maximum(self.is_state(diagonal(X).sum(-1), eps), bound)


def rounded_to(X: Array, eps: float) -> Any:
    """ε for each matrix. Fractions that all fit float32 have come from there."""
    is_single = (X.astype(np.float32) == X).all((-2, -1)) & (np.rint(X) != X).any((-2, -1))
    return np.maximum(eps, is_single * _SINGLE)


def _roots(squares: Array, eps: Array) -> Any:
    """A diagonal entry may have underflowed in the type that it was rounded to."""
    tiny = np.select([eps > _SINGLE, eps == _SINGLE], [2.0**-14, 2.0**-126], 2.0**-1022)
    return np.sqrt(np.maximum(squares, tiny[:, None]))


def _scaled_eigenvalues(X: Array, roots: Array) -> Any:
    """Clipping avoids overflow, and leaves an indefinite matrix indefinite."""
    return np.linalg.eigvalsh((X / rows(roots) / columns(roots)).clip(-4, 4))


def _allowed_skew(X: Array, eps: Array, interval: Interval) -> Any:
    """What rounding can leave between each entry of the symmetric X and its mirror image."""
    n, sizes = X.shape[-1], abs(X)
    # This is the diagonal of a definite matrix. That of any other may vanish by chance.
    implied = np.nan_to_num(sizes / columns(diagonal(sizes)) * sizes).max(-1)
    roots = _roots(np.minimum(implied, sizes.max(-1)), eps)
    # A computed inverse is as far from symmetric as it is from right.
    values = _scaled_eigenvalues(X * np.sign(X[:, :1, :1]), roots)
    condition = np.where(values[:, 0] > EPS * values[:, -1], values[:, -1] / values[:, 0], 0)
    relative = np.maximum(np.sqrt(eps), np.minimum(16 * n * eps * condition, _MOST_SKEW))
    absolute = np.maximum(SOLVER, 4 * eps) * interval.unit(X, eps)
    if interval.lo < 0 < interval.hi:  # a whole row may be what rounding left of zeros
        absolute = np.maximum(absolute, 64 * n * eps * np.minimum(sizes.max((-2, -1)), 1))
    return relative[:, None, None] * rows(roots) * columns(roots) + absolute[:, None, None]


def checked(name: str, X: Array, eps: float, interval: Interval) -> tuple[Array, Array]:
    """The symmetric parts in one stack, and their sizes. A matrix with a NaN has that size."""
    given = X.reshape(-1, *X.shape[-2:])
    stack, size, skew = measured(given)
    if (wrong := size == np.inf).any():
        raise ValueError(f"{first(name, wrong.reshape(X.shape[:-2]))[0]} has an infinite entry")
    if (suspect := (skew > eps**0.5) & ~np.isnan(size)).any():
        M, excess = given[suspect], np.zeros(given.shape)
        allowed = _allowed_skew(symmetric_part(M), rounded_to(M, eps), interval)
        excess[suspect] = abs(M - M.mT) / allowed
        if (wrong := (excess > 1).any((-2, -1))).any():
            which, index = first(name, wrong.reshape(X.shape[:-2]))
            i, j = np.unravel_index(excess[wrong][0].argmax(), X.shape[-2:])
            entries = f"{X[index][i, j]} at [{i}, {j}] and {X[index][j, i]} at [{j}, {i}]"
            raise ValueError(f"{which} is not symmetric: it has {entries}")
    return stack, size


def outside(X: Array, values: Array, moves: Array, eps: Array, interval: Interval) -> Any:
    """Which eigenvalues of a stack lie beyond an end by more than rounding can explain.

    `moves` are their `sensitivities`.
    """
    n, unit, wrong = X.shape[-1], interval.unit(X, eps), np.zeros(values.shape, bool)
    rounding = 16 * n**0.5 * eps
    for end, inwards, closed in interval.ends:
        slack, beyond = np.maximum(rounding, SOLVER * closed), inwards * (end - values)
        if end:
            wrong |= beyond > slack[:, None] * (abs(end) + moves)
            continue
        own, norm = inwards * diagonal(X), abs(values).max(-1)
        room = np.maximum(rounding * np.minimum(norm, unit), SOLVER * closed * unit)
        suspect = beyond.max(-1) > np.maximum(room, slack * own.min(-1).clip(0))
        if suspect.any():
            scaled = _scaled_eigenvalues(inwards * X[suspect], _roots(own[suspect], eps[suspect]))
            suspect[suspect] = scaled[:, 0] < -slack[suspect] * scaled[:, -1].clip(1)
            wrong |= suspect[:, None] & (beyond == beyond.max(-1, keepdims=True))
    return wrong


def refusal(which: str, value: float, interval: Interval) -> ValueError:
    end, side = (interval.lo, 0) if value < interval.lo else (interval.hi, -1)
    fault = "has an eigenvalue outside the domain"
    if end == 0:
        fault = f"is not {'negative' if side else 'positive'} definite"
        fault += " or semidefinite" * (interval.text[side] in "[]")
    return ValueError(f"{which} {fault}: its eigenvalue {value:.6g} is not in {interval.text}")
