"""The normal form that decides identities: a quotient of polynomials in atoms.

Every law used here holds at each point where the term is analytic and the answers of `sign` are
right. Where two terms get one normal form they are equal; the converse may fail.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import floor

from flint import fmpz

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, log, sin
from bregkit.symbolic.checker.arithmetic.ring import Atom, Quotient, Ring
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    ONE,
    PI,
    ZERO,
    Term,
    add,
    call,
    number,
    substitute,
    variable,
)

MAX_MULTIPLE = 100
# cos(kπ/12), where it is a plain square root
_COSINES = {0: ONE, 2: number(3) ** HALF / 2, 3: number(2) ** -HALF, 4: HALF, 6: ZERO}


class Algebra(Ring):
    """`sign` gives 1 or -1 for a term where that is certain, else 0."""

    def __init__(self, sign: Callable[[Term], int]) -> None:
        super().__init__()
        self.sign = sign

    def compute(self, term: Term) -> Quotient:
        if term.value is not None:
            return self.constant(term.value)
        if term.op == "variable" and (unit := self.units.get(term)):
            atom = self.new_atom(term**unit, "root")
            image = self.raised(self.value(atom), unit.denominator)
            atom.unit, atom.args = unit, (image,)
            return image
        if not term.args or term.op == "where":
            return self.value(self.new_atom(term, "leaf"))
        args = [self.visit(arg) for arg in term.args]
        if term.op in ("add", "mul"):
            total, combine = args[0], self.plus if term.op == "add" else self.times
            for arg in args[1:]:
                total = combine(total, arg)
            return total
        if term.op == "pow":
            n = self.ratio(args[1], self.constant(1))
            if n is not None and n.denominator == 1:
                return self.raised(args[0], int(n))
            return self.exp(self.times(args[1], self.log(args[0])))
        return self.apply(term.op, *args) if term.op in FUNCTIONS else self.opaque(term.op, *args)

    def apply(self, op: str, u: Quotient) -> Quotient:
        function, argument = FUNCTIONS[op], self.expression(u)
        if argument.value is not None and evaluate(call(op, argument), {}).is_zero():
            return self.constant(0)
        if function.parity and not u.top.is_zero() and u.top.leading_coefficient() < 0:
            return self.scaled(self.apply(op, self.scaled(u, -1)), function.parity)
        if function.expansion:
            return self.visit(function.expansion(argument))
        if op == "exp":
            return self.exp(u)
        if op == "log":
            return self.log(u, unfold=True)
        if op in ("sin", "cos"):
            return self.circle(u)[op == "sin"]
        if function.sympy in ("loggamma", "polygamma"):
            return self.gamma(op, u)
        for candidate, margins in self.preimages(op, u):
            assert function.inverse
            if all(self.sign(margin) == 1 for margin in margins) and (
                self.ratio(self.visit(function.inverse(candidate)), u) == 1
            ):
                return self.visit(candidate)
        return self.opaque(op, u)

    def preimages(self, op: str, u: Quotient) -> list[tuple[Term, list[Term]]]:
        """Guesses at the value of an inverse function, with what puts them on its branch."""
        if op in ("asin", "atan"):
            known = [atom.term.args[0] for atom in self.of_kind("cos")]
            angles = [a for t in known for a in (t, -t, PI / 2 - t, t - PI / 2)]
            angles += [] if self.expression(u).variables else [PI / 6, PI / 4, PI / 3]
            return [(a, [PI / 2 - a, PI / 2 + a]) for a in angles]
        if FUNCTIONS[op].sympy != "LambertW":
            return []
        above, below = u.top.degrees(), u.bottom.degrees()
        powers = [(a, int(above[a.index] - below[a.index])) for a in self.of_kind("exp")]
        w = add(*(n * atom.term.args[0] for atom, n in powers if n))
        return [(w, [FUNCTIONS[op].slope * (w + 1)])]

    def log(self, u: Quotient, unfold: bool = False) -> Quotient:
        """Split over the factors of known sign. What is left is positive because u is."""
        (c, above), (d, below) = self.factor(u.top), self.factor(u.bottom)
        total, rest, size = self.constant(0), self.constant(1 if c * d > 0 else -1), abs(c / d)
        if not size:
            raise ZeroDivisionError("the logarithm of zero")
        for whole, side in ((size.numerator, 1), (size.denominator, -1)):
            for prime, k in fmpz(whole).factor_smooth(16):
                atom = self.opaque("log", self.constant(int(prime)))
                total = self.plus(total, self.scaled(atom, side * int(k)))
        for p, k in above + [(p, -k) for p, k in below]:
            factor = Quotient(p, self.one)
            if s := self.sign(self.term(p)):
                total = self.plus(
                    total, self.scaled(self.log_factor(self.scaled(factor, s), unfold), k)
                )
            rest = self.times(rest, self.raised(self.constant(s) if s else factor, k))
        return total if rest == self.constant(1) else self.plus(total, self.opaque("log", rest))

    def log_factor(self, u: Quotient, unfold: bool) -> Quotient:
        if (found := self.as_atom(u)) and abs(found[0]) == 1:
            s, atom = found
            if atom.op == "exp":  # visiting the exponent anew unfolds the logarithms in it
                return self.visit(atom.term.args[0]) if unfold else atom.args[0]
            if atom.op == "root":
                return self.scaled(self.log_factor(atom.args[0], unfold), atom.unit)
            if unfold and atom.op.startswith("lambertw"):  # W·exp(W) = u
                whole = self.log(self.scaled(atom.args[0], s))
                return self.plus(whole, self.scaled(self.value(atom), -1))
        return self.opaque("log", u)

    def exp(self, u: Quotient) -> Quotient:
        total = self.constant(1)
        for part, bottom in zip(divmod(u.top, u.bottom), (self.one, u.bottom), strict=True):
            for exponents, c in part.terms():
                total = self.times(
                    total, self.exp_part(self.make(self.ring.term(c, exponents), bottom))
                )
        return total

    def exp_part(self, u: Quotient) -> Quotient:
        if found := self.as_atom(u):
            c, atom = found
            if atom.op == "log" and (root := self.root(atom.args[0], c)):
                return root
            if atom.op.startswith("lambertw") and self.sign(atom.term.args[0]):
                ratio = self.times(atom.args[0], self.raised(self.value(atom), -1))
                return self.exp(self.scaled(self.log(ratio), c))
        atom, n = self.multiple("exp", u, MAX_MULTIPLE)
        return self.raised(self.value(atom), n)

    def root(self, base: Quotient, c: Fraction) -> Quotient | None:
        """base^c, for a positive base."""
        whole = self.raised(base, floor(c))
        if not (c := c - floor(c)):
            return whole
        key = self.expression(base)
        unit = self.units.get(key, Fraction(1))
        if (finer := unit / (c / unit).denominator).denominator > MAX_MULTIPLE or base.bottom != 1:
            atom, n = self.multiple("exp", self.scaled(self.opaque("log", base), c), MAX_MULTIPLE)
            return self.times(whole, self.raised(self.value(atom), n))
        existing = next((a for a in self.of_kind("root") if a.args[0] == base), None)
        if finer != unit and (existing or key.op == "variable"):
            self.refine(key, finer)
        if existing is None:
            existing = self.new_atom(key**finer, "root", base, algebraic=True)
            existing.unit = self.units[key] = finer
            self.relate(existing, finer.denominator, base.top)
        return self.times(whole, self.raised(self.value(existing), int(c / existing.unit)))

    def multiple(self, op: str, u: Quotient, most: int) -> tuple[Atom, int]:
        """An atom op(v) and a whole n with u = n·v."""
        for atom in self.of_kind(op):
            r = self.ratio(u, atom.args[0])
            if r and max(abs(r.numerator), (atom.unit / r.denominator).denominator) <= most:
                if r.denominator > 1:
                    self.refine(atom.key, atom.unit / r.denominator)
                return atom, int(r)
        s = 1 if u.top.leading_coefficient() > 0 else -1
        key = call(f"unit of {op}", self.expression(self.scaled(u, s)))
        unit = self.units.get(key, Fraction(1))
        v = self.scaled(u, s * unit)
        atom = self.new_atom(call(op, self.expression(v)), op, v)
        atom.unit, atom.key = unit, key
        return atom, s * unit.denominator

    def circle(self, u: Quotient) -> tuple[Quotient, Quotient]:
        """(cos u, sin u)"""
        turns = Fraction(0)
        for k, powers in self.monomials(u.top) if u.bottom.is_one() else []:
            if [(self.atoms[i].term, n) for i, n in powers.items()] == [(PI, 1)]:
                turns = k if (4 * k).denominator == 1 or (6 * k).denominator == 1 else turns
        point = self.visit(_cosine(int(12 * turns))), self.visit(_cosine(int(12 * turns) - 6))
        u = self.plus(u, self.visit(-turns * PI))
        if u.top.is_zero():
            return point
        found = self.as_atom(u)
        if found and found[1].op in ("asin", "atan") and found[0] in range(-8, 9):
            n, v = int(found[0]), found[1].term.args[0]
            if found[1].op == "asin":
                c, s = self.visit((1 - v**2) ** HALF), self.visit(v)
            else:
                c, s = self.visit((1 + v**2) ** -HALF), self.visit(v * (1 + v**2) ** -HALF)
        else:
            atom, n = self.multiple("cos", u, 12)
            c, angle = self.value(atom), atom.term.args[0]
            if not (sines := [a for a in self.of_kind("sin") if a.args == atom.args]):
                sines = [self.new_atom(sin(angle), "sin", *atom.args, algebraic=True)]
                self.relate(sines[0], 2, 1 - c.top**2)
            s = self.value(sines[0])
        s = self.scaled(s, 1 if n > 0 else -1)
        for _ in range(abs(n)):
            a, b = point
            point = (
                self.plus(self.times(a, c), self.scaled(self.times(b, s), -1)),
                self.plus(self.times(a, s), self.times(b, c)),
            )
        return point

    def gamma(self, op: str, u: Quotient) -> Quotient:
        """loggamma(v + 1) = loggamma(v) + log(v), and the derivatives of that."""
        step, order = log(variable("v")), FUNCTIONS[op].index
        for _ in range(0 if order is None else order + 1):
            step = derivative(step, "v")
        for atom in self.of_kind(op):
            gap = self.ratio(self.plus(u, self.scaled(atom.args[0], -1)), self.constant(1))
            if gap is not None and gap in range(-8, 9):
                shifts = range(min(int(gap), 0), max(int(gap), 0))
                steps = add(*(substitute(step, {"v": atom.term.args[0] + k}) for k in shifts))
                return self.plus(self.value(atom), self.visit(steps if gap > 0 else -steps))
        return self.opaque(op, u)


def _cosine(twelfths: int) -> Term:
    k = min(twelfths % 24, -twelfths % 24)
    return _COSINES[k] if k <= 6 else -_COSINES[12 - k]


@lru_cache(maxsize=16384)
def vanishes(term: Term, cell: Cell) -> bool:
    """Whether a term that is analytic on the cell is shown to be zero throughout it.

    The laws hold near the sample point, and an analytic function that vanishes near one point of
    a connected open set vanishes on all of it.
    """
    return Algebra(cell.sign_at_sample).is_zero(term)
