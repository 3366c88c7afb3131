"""Running sums of scores, in which a finite mask such as -1e30 erases no term beside it."""

from typing import Any, NamedTuple

import numpy as np

from bregkit.checks import Array

DIGIT = 24  # bits. A float adds up 2²⁹ such digits exactly, so nothing is ever carried.
LARGE = 2.0**10  # a score of this size leaves a sum with an absolute error of 1e-13


def _entry(x: Array, places: Array) -> Any:
    return np.take_along_axis(x, places, -1)


class Tally(NamedTuple):
    """rest + Σ digits[k]·2^(DIGIT·k). The digits are exact, and take the large terms."""

    rest: Array
    digits: dict[int, Array]

    def plus(self, terms: Array, scale: float = 1) -> "Tally":
        """`scale` times a term is its effect on a log-probability."""
        digits, least = dict(self.digits), max(1, LARGE / scale)
        large = (abs(terms) >= least) & np.isfinite(terms)
        whole = np.trunc(np.where(large, terms, 0))
        rest = self.rest + (terms - whole)
        while top := abs(whole).max(initial=0):
            k = (int(np.frexp(top)[1]) - 1) // DIGIT
            digit = np.trunc(whole * 2.0 ** (-DIGIT * k))
            digits[k], whole = digits.get(k, 0) + digit, whole - digit * 2.0 ** (DIGIT * k)
        kept = {k: np.broadcast_to(digit, rest.shape) for k, digit in digits.items() if digit.any()}
        return Tally(rest, kept)

    @np.errstate(over="ignore", invalid="ignore")
    def total(self) -> Array:
        """Beyond the floats it is the largest of them: a sum of masks rules nothing out."""
        places, huge = sorted(self.digits, reverse=True), np.finfo(float).max
        total = np.zeros_like(self.rest)
        for k, lower in zip(places, [*places[1:], 0], strict=False):
            total = (total + self.digits[k]) * 2.0 ** (DIGIT * (k - lower))
        return np.asarray(total.clip(-huge, huge) + self.rest)

    @np.errstate(invalid="ignore")
    def from_leader(self, free: Any = True) -> "Tally":
        """Less the largest sum of each row, among those that are finite and `free`."""
        this, free = self, free & np.isfinite(self.rest)
        for _ in range(len(self.digits) + 1):  # rounded totals settle the leading digit at least
            best = np.where(free, this.total(), -np.inf).argmax(-1, keepdims=True)
            rest = this.rest - np.where(_entry(free, best), _entry(this.rest, best), 0)
            this = Tally(rest, {k: x - _entry(x, best) for k, x in this.digits.items()})
            if not (free & (this.total() > 1)).any():
                break
        return this
