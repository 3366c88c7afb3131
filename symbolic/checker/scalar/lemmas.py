"""Inequalities that the checker takes from the literature. Each is one entry."""

from __future__ import annotations

from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.arithmetic.functions import cos, exp, log, sin
from bregkit.symbolic.checker.arithmetic.terms import HALF, INFINITY, PI, ZERO, Term, call, variable

U = variable("u")


class Lemma(NamedTuple):
    """`value` lies strictly above (`side` 1) or below (-1) `bound`, for u in `range`."""

    value: Term
    side: int
    bound: Term
    range: Range
    source: str

    @property
    def gap(self) -> Term:
        return self.value - self.bound if self.side > 0 else self.bound - self.value


_POSITIVE = Range("u", ZERO, INFINITY)
_PSI, _PSI1, _PSI2 = (call(f"polygamma{n}", U) for n in range(3))
_ERFC, _BELL = call("erfc", U), 2 * exp(-(U**2)) / PI**HALF
_BINET = "Binet's first integral"
_KOMATSU = "Mills' ratio, DLMF 7.8.2"

LEMMAS = {
    "sine": Lemma(sin(U), 1, ZERO, Range("u", ZERO, PI), "the definition of π"),
    "cosine": Lemma(cos(U), 1, ZERO, Range("u", -PI / 2, PI / 2), "the definition of π"),
    "digamma above": Lemma(_PSI, 1, log(U) - 1 / U, _POSITIVE, _BINET),
    "digamma below": Lemma(_PSI, -1, log(U) - 1 / (2 * U), _POSITIVE, _BINET),
    "trigamma above": Lemma(_PSI1, 1, 1 / U + U**-2 / 2, _POSITIVE, _BINET),
    "trigamma below": Lemma(_PSI1, -1, 1 / U + U**-2, _POSITIVE, _BINET),
    "trigamma far below": Lemma(_PSI1, -1, 1 / U + U**-2 / 2 + U**-3 / 6, _POSITIVE, _BINET),
    "trigamma near zero": Lemma(
        _PSI1, 1, U**-2 + 1 / (U + 1) + (U + 1) ** -2 / 2, _POSITIVE, _BINET
    ),
    "tetragamma above": Lemma(_PSI2, 1, -(U**-2) - U**-3 - U**-4 / 2, _POSITIVE, _BINET),
    "tetragamma below": Lemma(_PSI2, -1, -(U**-2) - U**-3, _POSITIVE, _BINET),
    "erfc above": Lemma(_ERFC, 1, _BELL / (U + (U**2 + 2) ** HALF), _POSITIVE, _KOMATSU),
    "erfc below": Lemma(_ERFC, -1, _BELL / (U + (U**2 + 1) ** HALF), _POSITIVE, _KOMATSU),
}
