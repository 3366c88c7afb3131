"""The normal form of terms with sums. It holds where the term has a value and no range is empty.

A sum is split over the monomials of its body, and what does not depend on its index is moved out.
Sums that are factors of the body are merged into one multiple sum, whose indices have no order.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import permutations

from bregkit.symbolic.checker.arithmetic.algebra import Algebra
from bregkit.symbolic.checker.arithmetic.intervals import (
    ANY,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    Signs,
)
from bregkit.symbolic.checker.arithmetic.ring import Atom, Polynomial, Quotient
from bregkit.symbolic.checker.arithmetic.terms import Term, TooLarge, add, mul, number, rebuild
from bregkit.symbolic.checker.sums import language
from bregkit.symbolic.checker.sums.language import extent, free, fresh, put, summand, total

MAX_INDICES, MAX_MONOMIALS, MAX_WRITTEN_OUT = 5, 2000, 8


class Sums(Algebra):
    """`signs` gives the signs that a term may have, whatever the indices that are opened here."""

    most_atoms = 256

    def __init__(self, signs: Callable[[Term], Signs] = lambda term: ANY) -> None:
        super().__init__(lambda t: sum(found) if (found := signs(t)) <= NONZERO else 0)
        self.signs = signs

    def is_zero(self, term: Term) -> bool:
        """With δ(j, k) left over, it is enough to be zero both where j ≠ k and where j = k."""
        top = self.quotient(term).top
        for atom in self.of_kind("delta") if top else ():
            j, k = atom.term.args
            if (
                {j, k} <= set(free(term))
                and extent(j) == extent(k)
                and not top.subs({atom.index: 0})
            ):
                return self.is_zero(put(term, {j: k}))
        return not top

    def compute(self, term: Term) -> Quotient:
        if language.is_group(term):
            return self.visit(term.args[0])
        match term.op:
            case "index":
                return self.value(self.new_atom(term, "leaf"))
            case "abs":
                return self.absolute(self.visit(term.args[0]))
            case "sqrt":
                u = self.visit(term.args[0])
                if u.bottom.is_one():
                    return self.rooted("sqrt", u.top, u)
            case "delta":
                return self.delta(*term.args)
            case "where":
                taken = {term.args[2 + s] for s in self.signs(term.args[0])}
                if len(taken) == 1:
                    return self.visit(taken.pop())
            case "sum":
                if 0 < len(few := language.constants(extent(term.args[0]))) <= MAX_WRITTEN_OUT:
                    return self.visit(add(*(summand(term, number(k)) for k in few)))
                i = next(fresh(extent(term.args[0]), term))
                return self.total(i, self.visit(summand(term, i)))
        return super().compute(term)

    def absolute(self, u: Quotient) -> Quotient:
        """Factor by factor."""
        (c, above), (d, below) = self.factor(u.top), self.factor(u.bottom)
        result = self.constant(abs(c / d))
        for p, k in above + [(p, -k) for p, k in below]:
            factor, found = Quotient(p, self.one), self.signs(self.term(p))
            if found <= NONPOSITIVE:
                factor = self.scaled(factor, -1)
            elif not found <= NONNEGATIVE:
                factor = self.rooted("abs", p**2, factor)
            result = self.times(result, self.raised(factor, k))
        return result

    def delta(self, i: Term, j: Term) -> Quotient:
        gap, apart = self.ratio(self.visit(i - j), self.constant(1)), self.signs(i - j)
        if gap is not None or apart <= NONZERO or apart <= NIL:
            return self.constant(int(gap == 0 or apart <= NIL))
        first, second = sorted((i, j), key=repr)
        return self.rooted("delta", None, self.visit(first), self.visit(second))

    def rooted(self, op: str, square: Polynomial | None, *args: Quotient) -> Quotient:
        """An atom whose square is known. None stands for the atom itself."""
        atom = next((atom for atom in self.of_kind(op) if atom.args == args), None)
        if atom is None:
            term = Term(op, tuple(map(self.expression, args)))
            atom = self.new_atom(term, op, *args, algebraic=True)
            self.relate(atom, 2, self.value(atom).top if square is None else square)
        return self.value(atom)

    def total(self, i: Term, body: Quotient) -> Quotient:
        c, factors = self.factor(body.bottom)
        moving = self.one
        for p, k in factors:
            moving *= p**k if i in free(self.term(p)) else 1
        result = self.constant(0)
        for part, bottom in zip(divmod(body.top, moving), (self.one, moving), strict=True):
            for c, powers in self.monomials(part):
                sides = {True: self.make(self.one, bottom), False: self.constant(c)}
                for k, n in powers.items():
                    side = i in free(self.atoms[k].term)
                    sides[side] = self.times(sides[side], self.raised(self.value(self.atoms[k]), n))
                result = self.plus(result, self.times(sides[False], self.single(i, sides[True])))
        return self.times(result, self.make(moving, body.bottom))

    def single(self, i: Term, body: Quotient) -> Quotient:
        """The sum of one monomial over a denominator."""
        self.work += 1
        if self.work > MAX_MONOMIALS:
            raise TooLarge("the sums have too many terms")
        (lo, hi), term = extent(i), self.expression(body)
        if i not in free(term):
            return self.times(body, self.visit(hi - lo + 1))
        indices, term = self.merged(i, body)
        for factor in term.args if term.op == "mul" else (term,):
            for k, other in (factor.args, factor.args[::-1]) if factor.op == "delta" else ():
                if k in indices and k is not other and language.is_within(other, extent(k)):
                    rest = [j for j in indices if j is not k]
                    return self.visit(nested(rest, put(term, {k: other})))
        return self.unordered(indices, term)

    def merged(self, i: Term, body: Quotient) -> tuple[list[Term], Term]:
        """Σᵢ a·(Σⱼ b)·(Σₖ c) as Σᵢⱼₖ a·b·c."""
        term = self.expression(body)
        if len(body.top) > 1:
            return [i], term
        [(c, powers)] = self.monomials(body.top)
        indices, factors = [i], [c / self.term(body.bottom)]
        for k, n in powers.items():
            atom = self.atoms[k]
            for factor in [atom.term] * n if atom.op == "sum" else [self.power_of(atom, n)]:
                while factor.op == "sum":
                    indices.append(next(fresh(extent(factor.args[0]), term, *indices)))
                    factor = summand(factor, indices[-1])
                factors.append(factor)
        return indices, mul(*factors)

    def unordered(self, indices: list[Term], body: Term) -> Quotient:
        """The atom of a multiple sum: one met before, if some order of the indices gives it."""
        if len(indices) > MAX_INDICES:
            raise TooLarge(f"a sum has more than {MAX_INDICES} indices")
        whole = nested(indices, body)
        names = [name for name, _ in zip(language.unused([whole]), indices, strict=False)]
        for order in reversed(list(permutations(indices))):
            named = [language.index(name, *extent(i)) for name, i in zip(names, order, strict=True)]
            value = self.visit(put(body, dict(zip(order, named, strict=True))))
            for atom in self.of_kind("sum"):
                same = atom.key.args == tuple(named) and self.ratio(value, atom.args[0])
                if same:
                    return self.scaled(self.value(atom), same)
        new: Atom = self.new_atom(whole, "sum", value)
        new.key = Term("indices", tuple(named))
        return self.value(new)


def spread(term: Term) -> Term:
    """With the sum of a + b as two sums, which over a common denominator it is not seen to be."""
    if term.op != "sum":
        return rebuild(term, [*map(spread, term.args)]) if term.args else term
    i = next(fresh(extent(term.args[0]), term))

    def addends(body: Term) -> list[Term]:
        moving = [arg for arg in body.args if i in free(arg)]
        if body.op == "mul" and len(moving) == 1:
            return [mul(t, *(a for a in body.args if a not in moving)) for t in addends(moving[0])]
        return [t for arg in body.args for t in addends(arg)] if body.op == "add" else [body]

    return add(*(total(i, part) for part in addends(spread(summand(term, i)))))


def nested(indices: list[Term], body: Term) -> Term:
    """The sum over all the indices, the first outermost."""
    return reduce(lambda inner, i: total(i, inner), reversed(indices), body)
