"""Quotients of polynomials in atoms, which stand for terms. `algebra` has their laws."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, TooLarge, add, call, mul

Polynomial: TypeAlias = Any  # flint.fmpq_mpoly
MAX_PRODUCT, MAX_DEGREE, MAX_WEIGHT, MAX_WORK = 400_000, 4096, 100_000, 1_000_000
MAX_RESTARTS, MAX_EXPANDED = 32, 32


class Quotient(NamedTuple):
    top: Polynomial
    bottom: Polynomial


@dataclass
class Atom:
    """A generator of the ring. It stands for `term`, which is `op` of `args`."""

    index: int
    term: Term
    op: str
    args: tuple[Quotient, ...] = ()
    unit: Fraction = Fraction(1)  # of a root, its exponent; of exp, sin, cos, a share of `key`
    key: Term = ZERO


class _Restart(Exception):
    """An atom must be made finer: exp(x/2) was met after exp(x)."""


_fraction = lru_cache(maxsize=1024)(Fraction)


def _rational(value: Any) -> Fraction:
    return _fraction(int(value.p), int(value.q))


class _Full(Exception):
    """The ring has no room for another atom."""


class Ring:
    """Each call of `quotient` may renumber the atoms, so older quotients must not be kept."""

    most_atoms = 64

    def __init__(self) -> None:
        self.units: dict[Term, Fraction] = {}
        self.work = 0
        self._clear(16)  # the arithmetic slows with the size of the ring, so it starts small

    def _clear(self, size: int) -> None:
        self.ring = fmpq_mpoly_ctx.get(("g", size), "lex")
        self.one = self.ring.constant(1)
        self.atoms: dict[int, Atom] = {}
        self.relations: dict[int, tuple[int, Polynomial]] = {}
        self.known: dict[Term, Quotient] = {}

    def quotient(self, term: Term) -> Quotient:
        self.work = restarts = 0
        while restarts < MAX_RESTARTS:
            try:
                return self.visit(term)
            except _Restart:
                restarts += 1
                self._clear(self.ring.nvars())
            except _Full:
                if self.ring.nvars() >= self.most_atoms:
                    raise TooLarge("too many distinct functions") from None
                self.work = 0
                self._clear(2 * self.ring.nvars())
            except RecursionError:
                break
        raise TooLarge("the atoms do not settle")

    def is_zero(self, term: Term) -> bool:
        return bool(self.quotient(term).top.is_zero())

    # Arithmetic

    def constant(self, value: Fraction | int) -> Quotient:
        return Quotient(self.ring.constant(fmpq(value.numerator, value.denominator)), self.one)

    def reduce(self, p: Polynomial) -> Polynomial:
        for index, (degree, relation) in reversed(self.relations.items()):
            if p.degrees()[index] >= degree:
                p %= relation
        return p

    def make(self, top: Polynomial, bottom: Polynomial) -> Quotient:
        top, bottom = self.reduce(top), self.reduce(bottom)
        if bottom.is_zero():
            raise ZeroDivisionError("a denominator is zero")
        degree, length = int(max(top.total_degree(), bottom.total_degree())), len(top) + len(bottom)
        self.work += length
        if degree > MAX_DEGREE or degree * length > MAX_WEIGHT or self.work > MAX_WORK:
            raise TooLarge("the normal form is too large")
        if bottom.is_one():
            return Quotient(top, bottom)
        common = self.one if bottom.is_constant() else top.gcd(bottom)
        common *= bottom.leading_coefficient()
        return Quotient(top / common, bottom / common)

    def plus(self, a: Quotient, b: Quotient) -> Quotient:
        if a.bottom == b.bottom:
            return self.make(a.top + b.top, a.bottom)
        common = a.bottom.gcd(b.bottom)
        left, right = b.bottom / common, a.bottom / common
        top = _product(a.top, left) + _product(b.top, right)
        return self.make(top, _product(a.bottom, left))

    def times(self, a: Quotient, b: Quotient) -> Quotient:
        return self.make(_product(a.top, b.top), _product(a.bottom, b.bottom))

    def scaled(self, a: Quotient, c: Fraction | int) -> Quotient:
        return self.times(a, self.constant(c))

    def raised(self, a: Quotient, n: int) -> Quotient:
        if n < 0:
            return self.raised(self.make(a.bottom, a.top), -n)
        if n > MAX_DEGREE:
            raise TooLarge("an exponent is too large")
        if n > MAX_EXPANDED and len(a.top) + len(a.bottom) > 2:  # (1 + x)^32 is not multiplied out
            block = self.opaque("pow", a, self.constant(MAX_EXPANDED))
            return self.times(
                self.raised(block, n // MAX_EXPANDED), self.raised(a, n % MAX_EXPANDED)
            )
        if n < 2:
            return a if n else self.constant(1)
        half = self.raised(a, n // 2)
        return self.times(self.times(half, half), a) if n % 2 else self.times(half, half)

    def ratio(self, a: Quotient, b: Quotient) -> Fraction | None:
        """a/b if it is a number."""
        p, q = self.reduce(_product(a.top, b.bottom)), self.reduce(_product(b.top, a.bottom))
        if p.is_zero() or q.is_zero():
            return None if q.is_zero() else Fraction(0)
        c = p.leading_coefficient() / q.leading_coefficient()
        return _rational(c) if p == c * q else None

    def factor(self, p: Polynomial) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
        large = len(p) > 400 or p.total_degree() > 150
        constant, factors = p.factor_squarefree() if large else p.factor()
        return _rational(constant), [(f, int(k)) for f, k in factors]

    # From polynomials back to terms

    def monomials(self, p: Polynomial) -> list[tuple[Fraction, dict[int, int]]]:
        used = [i for i, degree in enumerate(p.degrees()) if degree > 0]
        return [(_rational(c), {i: int(m[i]) for i in used if m[i]}) for m, c in p.terms()]

    def power_of(self, atom: Atom, n: int) -> Term:
        return atom.term.args[0] ** (atom.unit * n) if atom.op == "root" else atom.term**n

    def term(self, p: Polynomial) -> Term:
        return add(
            *(
                mul(c, *(self.power_of(self.atoms[i], n) for i, n in powers.items()))
                for c, powers in self.monomials(p)
            )
        )

    def expression(self, q: Quotient) -> Term:
        return self.term(q.top) / self.term(q.bottom)

    def as_atom(self, q: Quotient) -> tuple[Fraction, Atom] | None:
        """(c, atom) if q is c times an atom."""
        if q.bottom.is_one() and len(q.top) == 1 and q.top.total_degree() == 1:
            [(c, powers)] = self.monomials(q.top)
            return c, self.atoms[min(powers)]
        return None

    # Atoms

    def value(self, atom: Atom) -> Quotient:
        return Quotient(self.ring.gen(atom.index), self.one)

    def new_atom(self, term: Term, op: str, *args: Quotient, algebraic: bool = False) -> Atom:
        # A relation must lead with its own atom, so those are numbered downward, before the rest.
        size = self.ring.nvars()
        free = range(size // 4 - 1, -1, -1) if algebraic else range(size // 4, size)
        if (index := next((i for i in free if i not in self.atoms), None)) is None:
            raise _Full
        self.atoms[index] = Atom(index, term, op, args)
        return self.atoms[index]

    def relate(self, atom: Atom, degree: int, value: Polynomial) -> None:
        self.relations[atom.index] = degree, self.ring.gen(atom.index) ** degree - value

    def of_kind(self, op: str) -> list[Atom]:
        return [atom for atom in self.atoms.values() if atom.op == op]

    def opaque(self, op: str, *args: Quotient) -> Quotient:
        """The atom for `op` of these arguments."""
        for atom in self.of_kind(op):
            if len(args) == len(atom.args) and all(
                a == b or self.ratio(a, b) == 1 for a, b in zip(args, atom.args, strict=True)
            ):
                return self.value(atom)
        return self.value(self.new_atom(call(op, *map(self.expression, args)), op, *args))

    def refine(self, key: Term, unit: Fraction) -> None:
        self.units[key] = unit
        raise _Restart

    def visit(self, term: Term) -> Quotient:
        if term not in self.known:
            self.known[term] = self.compute(term)
        return self.known[term]

    def compute(self, term: Term) -> Quotient:
        raise NotImplementedError


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > MAX_PRODUCT:
        raise TooLarge("a polynomial has too many terms")
    return a * b
