"""Writing a Hessian as a sum of squares: by elimination, and by the chain rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.intervals import POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Term,
    add,
    mul,
    replace,
    substitute,
    variable,
)
from bregkit.symbolic.checker.multivariate.joint import addends
from bregkit.symbolic.checker.multivariate.squares import (
    MAX_MINORS,
    Matrix,
    determinant,
    dot,
    gradient,
    hessian,
)
from bregkit.symbolic.multivariate.search.trial import may_hold, neat
from bregkit.symbolic.search.forms import multiplicands, size
from bregkit.symbolic.search.goals import Budget, Exhausted, Plan, goal
from bregkit.symbolic.search.probe import direction, observed

Squares = list[Plan]  # each [weight, vector]
MAX_DEPTH, MAX_ENTRY, WORK = 6, 1500, 100_000


def eliminated(matrix: Matrix, cell: Cell) -> Squares | None:
    """Symmetric elimination on pivots that seem positive; None if one does not."""
    count = len(matrix)
    if not all(may_hold(matrix[i][i], cell) for i in range(count)):
        return None
    rest = {(i, j): neat(matrix[i][j], cell) for i in range(count) for j in range(i + 1)}
    squares = []

    def column(k: int) -> list[Term]:
        pivot = rest[k, k]
        below = (rest[max(i, k), min(i, k)] for i in range(count))
        return [ONE if m is pivot else m if m is ZERO else neat(m / pivot, cell) for m in below]

    def doubt(k: int) -> tuple[bool, int]:
        return goal(rest[k, k], cell, POSITIVE) is not None, size(rest[k, k])

    while pivots := sorted((k for k in range(count) if rest[k, k] is not ZERO), key=doubt):
        if not all(may_hold(rest[k, k], cell) for k in pivots) or doubt(pivots[0])[1] > MAX_ENTRY:
            return None
        for k in pivots:
            vector = column(k)
            if all(may_hold(g, cell, signs) for t in vector for g, signs in guards(t)):
                break
        else:
            return None
        squares.append([weight := rest[k, k], vector])
        for (i, j), m in rest.items():
            if ZERO not in (vector[i], vector[j]):
                less = m - weight * vector[i] * vector[j]
                rest[i, j] = ZERO if k in (i, j) else neat(less, cell)
    return squares if all(m is ZERO for m in rest.values()) else None


class Composer:
    """The Hessian of g(u₁, …, uₘ) is ∇uᵀ·∇²g·∇u + Σ ∂ₖg·∇²uₖ."""

    def __init__(self, names: Sequence[str], cell: Cell, budget: Budget) -> None:
        self.names, self.cell, self.budget = names, cell, budget

    def moves(self, term: Term) -> bool:
        return not term.variables.isdisjoint(self.names)

    def is_affine(self, term: Term) -> bool:
        return not any(map(self.moves, gradient(term, self.names)))

    def squares(self, term: Term, scale: Term = ONE) -> Squares | None:
        """For scale·∇²term."""
        self.budget.spend(20 * size(term))
        if self.is_affine(term):
            return []
        moving = [factor for factor in multiplicands(term) if self.moves(factor)]
        if len(moving) == 1 and moving[0] is not term:
            return self.squares(moving[0], mul(scale, *(f for f in term.args if f not in moving)))
        if term.op == "add":
            return self.summed([t for t in term.args if not self.is_affine(t)], scale)
        found = (self.through(term, inner, scale) for inner in self.cuts(term))
        return next((squares for squares in found if squares is not None), None)

    def summed(self, terms: list[Term], scale: Term) -> Squares | None:
        """Each term alone; those that fail together, with as few of the others as it takes."""
        alone = {t: self.squares(t, scale) for t in terms}
        failed = [t for t in terms if alone[t] is None]
        touched = set(self.names) & add(*failed).variables
        within = [t for t in terms if t not in failed and t.variables & set(self.names) <= touched]
        pools = [[], *([t] for t in within[:4]), within, [t for t in terms if t not in failed]]
        for others in dict.fromkeys(map(tuple, pools)):
            pool = [*failed, *others]
            found = self.superadditive(pool, scale)
            if found is None:
                found = self.through(add(*pool), [*map(variable, self.names)], scale)
            if found is not None:
                return found + [s for t in terms if t not in pool for s in alone[t] or ()]
        return None

    def cuts(self, term: Term) -> Iterator[list[Term]]:
        """The inner functions, one level deeper each time, and at last the variables."""

        def inside(t: Term) -> list[Term]:
            parts = [arg for arg in t.args if self.moves(arg)]
            is_scaled = t.op == "mul" and len(parts) == 1
            return [t] if self.is_affine(t) else inside(parts[0]) if is_scaled else parts

        level = [term]
        for _ in range(MAX_DEPTH):
            level, above = [*dict.fromkeys(u for t in level for u in inside(t))], level
            if level == above:
                break
            yield level
        yield [*map(variable, self.names)]

    def through(self, term: Term, inner: list[Term], scale: Term) -> Squares | None:
        self.budget.spend(50 * len(inner) ** 2)
        cell, values = self.cell, {}
        for k, u in enumerate(inner):
            name = u.name or f"u′{k}"
            values[name] = u
            if not u.name:
                way = 0 if 0 in observed(u, self.cell) else direction(u, self.cell)
                cell = cell.with_range(
                    name, ZERO if way > 0 else MINUS_INFINITY, ZERO if way < 0 else INFINITY
                )
        outer = replace(term, {u: variable(name) for name, u in values.items()})
        if not all(may_hold(g, cell, signs) for g, signs in guards(outer)):
            return None
        matrix = [[scale * m for m in row] for row in hessian(outer, [*values])]
        if len(inner) == 1:  # its sign may rest on the range of the inner function
            matrix, cell = [[substitute(matrix[0][0], values)]], self.cell
        if (found := eliminated(matrix, cell)) is None:
            return None
        rows = [*zip(*(gradient(u, self.names) for u in inner), strict=True)]
        squares = [
            [substitute(w, values), [substitute(dot(own, row), values) for row in rows]]
            for w, own in found
        ]
        for name, u in values.items():
            if (
                own := self.squares(u, scale * substitute(derivative(outer, name), values))
            ) is None:
                return None
            squares += own
        return squares

    def superadditive(self, terms: list[Term], scale: Term) -> Squares | None:
        """Σ fₖ(aₖ) - g(A), with A = Σ aₖ, by Lagrange's identity: for positive aₖ,

        A·Σ xₖ²/aₖ - (Σ xₖ)² is the sum over j < k of aⱼaₖ·(xⱼ/aⱼ - xₖ/aₖ)².
        """
        bends: dict[Term, Term] = {}
        for term in terms:
            inner = next((c for c in self.cuts(term) if all(map(self.is_affine, c))), [])
            if len(inner) != 1:
                return None
            [[bend]] = hessian(replace(term, {inner[0]: variable("u′")}), ["u′"])
            bends[inner[0]] = bends.get(inner[0], ZERO) + scale * substitute(bend, {"u′": inner[0]})
        for whole in (a for a in bends if not may_hold(bends[a], self.cell)):
            parts = [a for a in bends if a is not whole]
            if len(parts) < 2 or self.moves(rest := neat(whole - add(*parts), self.cell)):
                continue
            loss, slopes = -bends[whole], {a: gradient(a, self.names) for a in (*parts, rest)}
            squares: Squares = [[bends[a] - loss * whole / a, slopes[a]] for a in parts]
            for a, b in combinations(parts + [rest] * (rest is not ZERO), 2):
                vector = [b * s - a * t for s, t in zip(slopes[a], slopes[b], strict=True)]
                squares.append([loss / (a * b), vector])
            return squares if all(may_hold(w, self.cell) for w, _ in squares) else None
        return None


@lru_cache(maxsize=256)
def _composed(term: Term, names: Sequence[str], cell: Cell) -> Squares | None:
    with suppress(ArithmeticError, Exhausted):
        return Composer(names, cell, Budget(WORK)).squares(term)
    return None


def decompositions(term: Term, names: Sequence[str], cell: Cell) -> Iterator[Squares]:
    """The likeliest first. With no squares at all, the checker turns to the minors."""
    if (found := _composed(term, names, cell)) is not None:
        yield found
    with suppress(ArithmeticError):
        if (found := eliminated(matrix := hessian(term, names), cell)) is not None:
            yield found
            if 0 < len(found) <= MAX_MINORS:
                yield _by_minors(matrix, found)
    # The terms that are not convex alone are left to the minors.
    yield [square for t in addends(term) for square in _composed(t, names, cell) or ()]
    yield []


def _by_minors(matrix: Matrix, squares: Squares) -> Squares:
    """Each weight as a ratio of minors that are not multiplied out, which suits intervals."""
    pivots, minors = list[int](), [ONE]
    for k, (_, vector) in enumerate(squares):
        later = [other for _, other in squares[k + 1 :]]
        own = (i for i, m in enumerate(vector) if m is ONE and all(v[i] is ZERO for v in later))
        pivots.append(next(own))
        minors.append(determinant([[matrix[i][j] for j in pivots] for i in pivots]))
    return [[minors[k + 1] / minors[k], vector] for k, (_, vector) in enumerate(squares)]
