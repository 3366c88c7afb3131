"""Forms of a term on a cell whose last range is the distance."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.ring import Polynomial, Quotient
from bregkit.symbolic.checker.arithmetic.terms import Term, add, mul
from bregkit.symbolic.search.forms import Forms, Light, multiplicands, summands, tidy


class Squarefree(Forms):
    """Keeps 1 + r^(3/2) whole. It is a Bernstein function of r², and its factors are not."""

    def factors(self, q: Quotient) -> tuple[Fraction, dict[int, int], list[tuple[Polynomial, int]]]:
        c, powers, others = super().factors(q)
        merged: dict[int, Polynomial] = {}
        for p, k in others:
            merged[k] = merged.get(k, self.one) * p
        return c, powers, [(p, k) for k, p in merged.items()]


@lru_cache(maxsize=4096)
def tidied(term: Term, cell: Cell) -> Term:
    return tidy(term, cell.sign_at_sample)


def index(f: Term, r: Term) -> Term:
    """r·f′/f, which is m for a multiple of r^m."""
    return r * derivative(f, r.name) / f


def constant(term: Term, cell: Cell) -> Term | None:
    """The term without the distance, if it does not depend on it."""
    found = tidied(term, cell)
    return None if cell.names[-1] in found.variables else found


def expansions(term: Term, cell: Cell) -> Iterator[Term]:
    """The term as a sum: as written, with its last sum multiplied out, and with all of them."""
    yield term
    factors = multiplicands(term)
    sums = [t for t in factors if t.op == "add" and cell.names[-1] in t.variables]
    if sums and len(factors) > 1:
        rest = [*factors]
        rest.remove(sums[-1])
        yield add(*(mul(part, *rest) for part in summands(sums[-1])))
    for kind in (Light, Forms):
        with suppress(ArithmeticError):
            yield kind(cell.sign_at_sample).expanded(term)
