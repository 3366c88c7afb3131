"""Other ways to write a term: factored, expanded, collected."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import inf, prod

from bregkit.symbolic.checker.arithmetic.algebra import Algebra
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, exp
from bregkit.symbolic.checker.arithmetic.ring import Atom, Polynomial, Quotient
from bregkit.symbolic.checker.arithmetic.terms import ONE, Term, TooLarge, add, call, mul, subterms


class Forms(Algebra):
    """The normal form, written back with the powers of one base merged: x·x^k is x^(k + 1)."""

    longest: float = inf  # no polynomial with more terms is written out

    def monomials(self, p: Polynomial) -> list[tuple[Fraction, dict[int, int]]]:
        if len(p) > self.longest:
            raise TooLarge("the form is too long")
        return super().monomials(p)

    def monomial(self, powers: dict[int, int]) -> Term:
        exponents: dict[Term | None, Quotient] = {}
        for index, n in powers.items():
            base, exponent = self._as_power(self.atoms[index])
            exponents[base] = self.plus(
                exponents.get(base, self.constant(0)), self.scaled(exponent, n)
            )
        return mul(
            *(
                exp(self.expression(e)) if base is None else base ** self.expression(e)
                for base, e in exponents.items()
                if not e.top.is_zero()
            )
        )

    def _as_power(self, atom: Atom) -> tuple[Term | None, Quotient]:
        if atom.op == "root":
            return atom.term.args[0], self.constant(atom.unit)
        if atom.op != "exp":
            return atom.term, self.constant(1)
        top, bottom = atom.args[0]
        for log in self.atoms_in(top):
            if log.op == "log" and top.degrees()[log.index] == 1 and len(top) == 1:
                return log.term.args[0], Quotient(top / self.value(log).top, bottom)
        return None, atom.args[0]

    def written(self, p: Polynomial) -> Term:
        return add(*(c * self.monomial(powers) for c, powers in self.monomials(p)))

    def factors(self, q: Quotient) -> tuple[Fraction, dict[int, int], list[tuple[Polynomial, int]]]:
        """A number, the powers of single atoms, and the other factors with their exponents."""
        (c, above), (d, below) = self.factor(q.top), self.factor(q.bottom)
        powers: dict[int, int] = {}
        others = []
        for p, k in above + [(p, -k) for p, k in below]:
            if len(p) == 1:
                [(scale, single)] = self.monomials(p)
                c *= scale**k
                powers |= {i: powers.get(i, 0) + n * k for i, n in single.items()}
            else:
                others.append((p, k))
        return c / d, powers, others

    def factored(self, term: Term) -> Term:
        c, powers, others = self.factors(self.quotient(term))
        parts = list(multiplicands(self.monomial(powers)))
        for p, k in others:  # a factor that is also the base of a power joins it
            for i, part in enumerate(parts):
                if part.op == "pow" and part.args[0] in (self.term(p), self.term(-p)):
                    c *= 1 if part.args[0] is self.term(p) else (-1) ** abs(k)
                    parts[i] = part.args[0] ** (part.args[1] + k)
                    break
            else:
                parts.append(self.written(p) ** k)
        return mul(c, *parts)

    def expanded(self, term: Term) -> Term:
        """A sum of monomials, each over what remains of the denominator."""
        top, bottom = self.quotient(term)
        c, below, others = self.factors(Quotient(self.one, bottom))
        rest = mul(c, *(self.written(p) ** k for p, k in others))
        return add(
            *(
                k
                * self.monomial({i: powers.get(i, 0) + below.get(i, 0) for i in powers | below})
                * rest
                for k, powers in self.monomials(top)
            )
        )

    def atoms_in(self, p: Polynomial, name: str | None = None) -> list[Atom]:
        """The atoms of p, or those that depend on `name`."""
        atoms = [self.atoms[i] for i, degree in enumerate(p.degrees()) if degree > 0]
        return [atom for atom in atoms if name is None or name in atom.term.variables]

    def collect(self, p: Polynomial, atoms: list[Atom]) -> dict[tuple[int, ...], Polynomial]:
        """The coefficient of each product of powers of `atoms`."""
        indices = [atom.index for atom in atoms]
        groups: dict[tuple[int, ...], dict[tuple[int, ...], object]] = {}
        for exponents, c in p.terms():
            rest = list(exponents)
            for i in indices:
                rest[i] = 0
            groups.setdefault(tuple(int(exponents[i]) for i in indices), {})[tuple(rest)] = c
        return {powers: self.ring.from_dict(group) for powers, group in groups.items()}

    def coefficients(self, p: Polynomial, atom: Atom) -> dict[int, Term]:
        return {n: self.written(c) for (n,), c in self.collect(p, [atom]).items()}


class Light(Forms):
    """Keeps the functions as they were written: asinh stays asinh, and a logarithm stays whole."""

    def apply(self, op: str, u: Quotient) -> Quotient:
        function = FUNCTIONS[op]
        if op in ("exp", "sin", "cos") or not self.expression(u).variables:
            return super().apply(op, u)
        if function.parity and u.top.leading_coefficient() < 0:
            return self.scaled(self.apply(op, self.scaled(u, -1)), function.parity)
        if op == "log" and len(u.top) == len(u.bottom) == 1:
            return super().apply(op, u)
        if op == "sinh" and not any(self.ratio(u, a.args[0]) == 1 for a in self.of_kind(op)):
            cosh = self.opaque("cosh", u)
            sinh = self.new_atom(call(op, self.expression(u)), op, u, algebraic=True)
            self.relate(sinh, 2, cosh.top**2 - 1)
        return self.opaque(op, u)


class Upright(Light):
    """For reading: a factor or a denominator of known sign is written positive, as 1 - x."""

    def expression(self, q: Quotient) -> Term:
        is_negative = len(q.bottom) > 1 and self.sign(self.term(q.bottom)) < 0
        return super().expression(Quotient(-q.top, -q.bottom) if is_negative else q)

    def factors(self, q: Quotient) -> tuple[Fraction, dict[int, int], list[tuple[Polynomial, int]]]:
        c, powers, others = super().factors(q)
        signs = [self.sign(self.term(p)) or 1 for p, _ in others]
        c *= prod(s ** abs(k) for s, (_, k) in zip(signs, others, strict=True))
        return c, powers, [(s * p, k) for s, (p, k) in zip(signs, others, strict=True)]


def size(term: Term) -> int:
    return sum(len(t.args) for t in subterms(term))


def summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)


def multiplicands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else () if term is ONE else (term,)


@lru_cache(maxsize=8192)
def factored(term: Term, cell: Cell, kind: type[Forms] = Forms) -> Term:
    return kind(cell.sign_at_sample).factored(term)


def tidy(term: Term, sign: Callable[[Term], int]) -> Term:
    """The shortest of a few forms."""
    candidates = [term]
    for kind in (Light, Forms):
        try:
            forms = kind(sign)
            candidates += [forms.factored(term), forms.expanded(term)]
        except ArithmeticError:
            continue
    return min(candidates, key=size)


def is_flat(term: Term) -> bool:
    """Whether it is a sum with nothing left to multiply out."""
    factors = (factor for summand in summands(term) for factor in multiplicands(summand))
    bases = (t.args[0] if t.op == "pow" and t.args[1].integer else t for t in factors)
    return term.op == "add" and all(base.op not in ("add", "mul") for base in bases)
