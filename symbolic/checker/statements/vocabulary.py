"""The words that the statements are written in."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

from bregkit.symbolic.checker.arithmetic.terms import ONE, ZERO, Operand, Term, number, variable
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.language import Extent, absolute, entry, group, index, total

n, m, s, t, x, y = map(variable, "nmstxy")
OUTCOMES: Extent = (ZERO, n - 1)
i, j, k = (index(name, *OUTCOMES) for name in "ijk")
_SERIAL = count()


def _comparison(kind: str) -> Callable[[Operand, Operand], Relation]:
    return lambda left, right: Relation(number(left), kind, number(right))


eq, ne, lt, le, gt, ge = map(_comparison, "=≠<≤>≥")


def claim(given: Iterable[Relation], *then: Relation, fixed: tuple[Term, ...] = ()) -> Claim:
    """With the hypothesis that no range is empty."""
    plain = Claim(tuple(given), then, fixed)
    sizes = [ge(hi + 1, ONE) if lo is ZERO else le(lo, hi) for lo, hi in plain.ranges]
    return Claim((*sizes, *plain.hypotheses), then, fixed)


def sigma(body: Callable[[Term], Term], ends: Extent = OUTCOMES) -> Term:
    own = index(f"own{next(_SERIAL)}", *ends)  # a name that `body` cannot have in use
    return total(own, body(own))


@dataclass(frozen=True)
class Vector:
    name: str
    at: Callable[[Term], Term]

    def __getitem__(self, i: Term) -> Term:
        return self.at(i)

    def __sub__(self, other: Vector) -> Vector:
        return Vector(f"{self.name} - {other.name}", lambda i: self[i] - other[i])


def array(name: str) -> Vector:
    return Vector(name, lambda i: entry(name, i))


def named(name: str, at: Callable[[Term], Term]) -> Vector:
    """A vector whose entries print under its name."""
    return Vector(name, lambda i: group(at(i), f"{name}[{{}}]", i))


p, q, r, g, u, v, w = map(array, "pqrguvw")


def dot(a: Vector, b: Vector) -> Term:
    return sigma(lambda i: a[i] * b[i])


def mass(a: Vector) -> Term:
    return sigma(a.at)


def norm(a: Vector) -> Term:
    return group(sigma(lambda i: absolute(a[i])), f"‖{a.name}‖₁")


def simplex(*vectors: Vector) -> list[Relation]:
    return [fact for a in vectors for fact in (ge(a[i], 0), eq(mass(a), 1))]
