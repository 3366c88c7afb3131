"""Immutable real-valued terms: the language of the proof checker.

Equal terms are one object. The constructors flatten and fold numbers and do nothing more; in
particular they never cancel, so a division by zero cannot vanish from a term.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

Operand: TypeAlias = "Term | int | Fraction"


_ALL: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


class TooLarge(ArithmeticError):
    """A computation outgrew its size limit or its budget of work."""


class Term:
    """`op` applied to `args`. A number has `value`, a variable has `name`.

    The operations are "number", "variable", "add", "mul", "pow", "where", "pi" and the names in
    `functions`. Any other is uninterpreted: equal arguments give equal values, and no more.
    """

    __slots__ = ("__weakref__", "args", "name", "op", "value", "variables")
    op: str
    args: tuple[Term, ...]
    name: str
    value: Fraction | None
    variables: frozenset[str]

    def __new__(
        cls, op: str, args: tuple[Term, ...] = (), name: str = "", value: Fraction | None = None
    ) -> Term:
        key = (op, args, name, None if value is None else value.as_integer_ratio())
        if (term := _ALL.get(key)) is None:
            term = object.__new__(cls)
            inside = frozenset([name] if op == "variable" else []).union(
                *(arg.variables for arg in args)
            )
            for slot, content in zip(
                ("op", "args", "name", "value", "variables"),
                (op, args, name, value, inside),
                strict=True,
            ):
                object.__setattr__(term, slot, content)
            term = _ALL.setdefault(key, term)
        return term

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.name, self.value)

    def __deepcopy__(self, memo: object) -> Term:
        return self

    def __repr__(self) -> str:
        if not self.args:
            return self.name or (self.op if self.value is None else str(self.value))
        if sign := {"add": " + ", "mul": "*", "pow": "^"}.get(self.op):
            return f"({sign.join(map(repr, self.args))})"
        return f"{self.op}({', '.join(map(repr, self.args))})"

    def __add__(self, other: Operand) -> Term:
        return add(self, other)

    def __radd__(self, other: Operand) -> Term:
        return add(other, self)

    def __sub__(self, other: Operand) -> Term:
        return add(self, mul(-1, other))

    def __rsub__(self, other: Operand) -> Term:
        return add(other, -self)

    def __neg__(self) -> Term:
        return mul(-1, self)

    def __mul__(self, other: Operand) -> Term:
        return mul(self, other)

    def __rmul__(self, other: Operand) -> Term:
        return mul(other, self)

    def __truediv__(self, other: Operand) -> Term:
        return mul(self, power(other, -1))

    def __rtruediv__(self, other: Operand) -> Term:
        return mul(other, power(self, -1))

    def __pow__(self, other: Operand) -> Term:
        return power(self, other)

    @property
    def integer(self) -> int | None:
        """The term's value if it is a whole number."""
        return int(self.value) if self.value is not None and self.value.denominator == 1 else None


def number(value: Operand) -> Term:
    if isinstance(value, Term):
        return value
    exact = value if type(value) in (int, Fraction) else Fraction(value)
    return _ratio(*exact.as_integer_ratio())


@lru_cache(maxsize=4096)  # which keeps the common numbers alive
def _ratio(numerator: int, denominator: int) -> Term:
    return Term("number", value=Fraction(numerator, denominator))


def variable(name: str) -> Term:
    return Term("variable", name=name)


def call(op: str, *args: Operand) -> Term:
    return Term(op, tuple(map(number, args)))


ZERO, ONE, HALF = number(0), number(1), number(Fraction(1, 2))
PI, UNDEFINED = Term("pi"), Term("undefined")
# The infinities are ends of ranges and values of limits, never parts of a term.
INFINITY, MINUS_INFINITY = Term("oo"), Term("-oo")
INFINITE = {INFINITY: 1, MINUS_INFINITY: -1}


def _flatten(op: str, operands: tuple[Operand, ...]) -> tuple[list[Fraction], list[Term]]:
    parts = [p for t in map(number, operands) for p in (t.args if t.op == op else (t,))]
    return [p.value for p in parts if p.value is not None], [p for p in parts if p.value is None]


def add(*operands: Operand) -> Term:
    numbers, rest = _flatten("add", operands)
    if (constant := reduce(Fraction.__add__, numbers) if numbers else 0) or not rest:
        rest.append(number(constant))
    return rest[0] if len(rest) == 1 else Term("add", tuple(rest))


def mul(*operands: Operand) -> Term:
    numbers, rest = _flatten("mul", operands)
    constant = reduce(Fraction.__mul__, numbers) if numbers else 1
    if not constant and all(t.op == "variable" for t in rest):
        return ZERO
    if constant != 1 or not rest:
        rest.insert(0, number(constant))
    return rest[0] if len(rest) == 1 else Term("mul", tuple(rest))


def power(base: Operand, exponent: Operand) -> Term:
    """A whole exponent takes any base (nonzero if negative); another needs a positive base."""
    base, exponent = number(base), number(exponent)
    if (n := exponent.integer) is not None:
        if n == 1:
            return base
        if n == 0 and base.op == "variable":
            return ONE
        if (b := base.value) is not None and (b or n >= 0):
            if abs(n) * (b.numerator.bit_length() + b.denominator.bit_length() - 2) > 100_000:
                raise TooLarge("a power has too many digits")
            return number(b**n)
    return Term("pow", (base, exponent))


def where(switch: Term, negative: Term, zero: Term, positive: Term) -> Term:
    """One of three branches, by the sign of `switch`. Abs, Max, Min and Piecewise are all this."""
    return Term("where", (switch, negative, zero, positive))


def rebuild(term: Term, args: list[Term]) -> Term:
    """The same operation on other arguments."""
    folding: dict[str, Callable[..., Term]] = {"add": add, "mul": mul, "pow": power}
    if term.op in folding:
        return folding[term.op](*args)
    return Term(term.op, tuple(args), term.name, term.value)


@lru_cache(maxsize=4096)
def subterms(term: Term) -> tuple[Term, ...]:
    """Each distinct subterm, after its own subterms."""
    seen: dict[Term, None] = {}

    def visit(t: Term) -> None:
        if t not in seen:
            for arg in t.args:
                visit(arg)
            seen[t] = None

    visit(term)
    return tuple(seen)


def replace(term: Term, images: Mapping[Term, Term]) -> Term:
    """Replace subterms, all at once."""
    done = dict(images)
    for t in subterms(term):
        if t not in done:
            args = [done[arg] for arg in t.args]
            done[t] = t if tuple(args) == t.args else rebuild(t, args)
    return done[term]


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    return replace(term, {variable(name): value for name, value in values.items()})
