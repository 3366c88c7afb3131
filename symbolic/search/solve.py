"""Closed-form candidates for the solutions of an equation, on every branch that it may have."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import gcd

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, exp, log
from bregkit.symbolic.checker.arithmetic.ring import Atom, Polynomial
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITY,
    ONE,
    PI,
    ZERO,
    Term,
    add,
    call,
    mul,
    substitute,
    variable,
)
from bregkit.symbolic.search.forms import Forms, Light, factored

_TURNS = (0, 1, -1, 2, -2, 3, -3)


def solutions(left: Term, right: Term, name: str, cell: Cell, tries: int = 24) -> Iterator[Term]:
    """Values of `name` that may make left = right, where `right` is free of it.

    Some may be spurious or not real. Signs are read at the cell's sample point. `tries` bounds the
    equations that are put in normal form; with none, operations are only undone one by one.
    """
    pending, seen = [(left, right)], set()
    while pending:
        left, right = equation = pending.pop()
        moving = [arg for arg in left.args if name in arg.variables]
        if equation in seen:
            continue
        seen.add(equation)
        if left.op == "variable":
            yield right
        elif len(moving) == 1:
            pending += [(moving[0], value) for value in reversed(_undo(left, moving[0], right))]
        elif left.op == "mul" and right is ZERO:
            pending += [(factor, ZERO) for factor in reversed(moving)]
        elif moving and (tries := tries - 1) >= 0:
            pending += reversed(_simpler(left - right, name, cell))


def _simpler(term: Term, name: str, cell: Cell) -> list[tuple[Term, Term]]:
    found: list[tuple[Term, Term]] = []
    for kind in (Light, Forms):
        forms = kind(cell.sign_at_sample)
        with suppress(ArithmeticError):
            _, factors = forms.factor(forms.quotient(term).top)
            found += [pair for p, _ in factors for pair in _reduce(forms, p, name, cell)]
    return list(dict.fromkeys(found))


def _undo(term: Term, inner: Term, y: Term) -> list[Term]:
    """The values of `inner` at which `term` may be y."""
    others = [arg for arg in term.args if arg is not inner]
    if term.op == "add":
        return [y - add(*others)]
    if term.op == "mul":
        return [y if y is ZERO else y / mul(*others)]
    if term.op == "pow":
        base, exponent = term.args
        if inner is exponent:
            return [] if y is ZERO else [log(y) / log(base)]
        if (n := exponent.integer) == -1:
            return [] if y is ZERO else [1 / y]
        if y is ZERO:
            return [] if exponent.value is not None and exponent.value <= 0 else [y]
        root = y ** (1 / exponent)
        return [root] if n is None else [root, -((-y) ** (1 / exponent)) if n % 2 else -root]
    function = FUNCTIONS.get(term.op)
    if function is None or function.inverse is None:
        return [ZERO] if function and function.parity == -1 and y is ZERO else []
    value = function.inverse(y)
    if y is ZERO and term.op in ("log", "acos", "acosh"):
        value = ONE  # so that the next step sees it, as in log(cosh(x)) = 0
    if term.op in ("sin", "cos") and y.value in (1, -1):
        value = PI / 2 * (y if term.op == "sin" else 1 - y)
    if term.op == "cosh":
        return [ZERO] if y is ONE else [value, -value]
    if term.op == "tan":
        return [value + k * PI for k in _TURNS]
    if term.op in ("sin", "cos"):
        mirrored = PI - value if term.op == "sin" else -value
        return [v + 2 * k * PI for k in _TURNS for v in (value, mirrored)]
    return [] if term.op == "exp" and y is ZERO else [value]


def _reduce(forms: Forms, p: Polynomial, name: str, cell: Cell) -> list[tuple[Term, Term]]:
    """Simpler equations, among whose solutions are the zeros of p."""
    atoms = forms.atoms_in(p, name)
    if len(atoms) < 2:
        return _polynomial(forms, p, atoms[0]) if atoms else []
    groups = forms.collect(p, atoms)
    if len(groups) == 2 and (pairs := _binomial(forms, groups, atoms, cell)):
        return pairs
    if all(sum(powers) <= 1 for powers in groups) and (pairs := _logarithms(forms, p, atoms)):
        return pairs
    for atom in atoms:
        degree, relation = forms.relations.get(atom.index, (0, None))
        if degree and len(p) ** degree <= 4000 and degree * p.total_degree() <= 64:
            eliminated = p.resultant(relation, atom.index)
            _, factors = forms.factor(eliminated)
            return [pair for f, _ in factors for pair in _reduce(forms, f, name, cell)]
    return _lambert(forms, p, atoms, name, cell)


def _polynomial(forms: Forms, p: Polynomial, atom: Atom) -> list[tuple[Term, Term]]:
    by_degree = forms.coefficients(p, atom)
    step = gcd(*by_degree)
    u, degree = forms.power_of(atom, step), max(by_degree) // step
    a, b, c, d = (by_degree.get((degree - k) * step, ZERO) for k in range(4))
    if degree == 1:
        return [(u, ZERO if b is ZERO else -b / a)]
    if degree == 2 and b is ZERO:
        return [(u**2, -c / a)]
    if degree == 2:
        root = (b**2 - 4 * a * c) ** HALF
        # The second form of each root survives a = 0.
        roots = [(s * root - b) / (2 * a) for s in (1, -1)]
        return [(u, r) for r in roots + [2 * c / (s * root - b) for s in (-1, 1)]]
    shift = b / (degree * a)
    if degree == 3:  # t³ + pt + q with p > 0 has one real root
        slope, offset = c / a - 3 * shift**2, 2 * shift**3 - c / a * shift + d / a
        scale = 2 * (slope / 3) ** HALF
        cubic = -scale * call("sinh", call("asinh", 3 * offset / (slope * scale)) / 3) - shift
        return [(u, cubic), ((u + shift) ** 3, -offset)]
    return [((u + shift) ** degree, shift**degree - by_degree.get(0, ZERO) / a)]


def _binomial(
    forms: Forms, groups: dict[tuple[int, ...], Polynomial], atoms: list[Atom], cell: Cell
) -> list[tuple[Term, Term]]:
    """c·M + d·N = 0, for monomials M and N."""
    (first, c), (second, d) = groups.items()
    powers = {atom.index: m - n for atom, m, n in zip(atoms, first, second, strict=True)}
    left, right = forms.monomial(powers), -forms.written(d) / forms.written(c)
    if left.op != "mul":
        return [(left, right)]
    if sorted((a.op, abs(powers[a.index])) for a in atoms) == [("cos", 1), ("sin", 1)]:
        sine = next(a for a in atoms if a.op == "sin")
        return [(call("tan", sine.term.args[0]), right ** powers[sine.index])]
    if all(atom.op in ("exp", "root", "leaf") for atom in atoms) and forms.of_kind("exp"):
        linear = [
            a for a in atoms if a.op == "exp" and forms.ratio(a.args[0], forms.value(atoms[0]))
        ]
        if not (len(atoms) == 2 and linear):
            s = cell.sign_at_sample(left)
            apart = Forms(cell.sign_at_sample).expanded(log(s * left)) if s else None
            return [(apart, log(s * right))] if apart else []
    return []


def _logarithms(forms: Forms, p: Polynomial, atoms: list[Atom]) -> list[tuple[Term, Term]]:
    """A sum of logarithms is the logarithm of a product."""
    if any(atom.op != "log" for atom in atoms):
        return []
    weights = [forms.make(p.derivative(atom.index), forms.one) for atom in atoms]
    ratios = [r for w in weights if (r := forms.ratio(w, weights[0])) is not None]
    if len(ratios) < len(atoms):
        return []
    scale = max(r.denominator for r in ratios)
    product = mul(*(a.term.args[0] ** (r * scale) for a, r in zip(atoms, ratios, strict=True)))
    rest = forms.written(forms.collect(p, atoms).get((0,) * len(atoms), 0 * p))
    return [(product, exp(-scale * rest / forms.expression(weights[0])))]


def _lambert(
    forms: Forms, p: Polynomial, atoms: list[Atom], name: str, cell: Cell
) -> list[tuple[Term, Term]]:
    """log(u) = α + β·u^k, or the same with u = exp(v)."""
    new = variable(f"{name}'{len(cell.names)}")
    for atom in atoms:
        by_degree = forms.coefficients(p, atom)
        if len(by_degree) != 2 or min(by_degree):
            continue
        n = max(by_degree)
        value = -by_degree[0] / by_degree[n]
        if atom.op == "exp":
            u, logarithm = value, n * atom.term.args[0]
        elif atom.op == "log" and n == 1:
            u, logarithm = atom.term.args[0], value
        else:
            continue
        wider = cell.with_range(new.name, ZERO, INFINITY)
        pairs = [
            (variable(name), substitute(inverse, {new.name: root}))
            for inverse in islice(solutions(u, new, name, wider, 0), 2)
            for root in _lambert_roots(substitute(logarithm, {name: inverse}), new, wider)
        ]
        if pairs:
            return pairs
    return []


def _lambert_roots(right: Term, u: Term, cell: Cell) -> list[Term]:
    """The solutions of log(u) = right, if that is α + β·u^k."""
    if not cell.sign_at_sample(slope := derivative(right, u.name)):
        return []
    k = factored(1 + u * derivative(slope, u.name) / slope, cell)
    if u.name in k.variables or k is ZERO:
        return []
    alpha, scale = (factored(t, cell) for t in (right - u * slope / k, -slope * u ** (1 - k)))
    if u.name in alpha.variables | scale.variables:
        return []
    branches = (call(w, scale * exp(k * alpha)) for w in ("lambertw", "lambertw_m1"))
    return [root for w in branches for root in ((w / scale) ** (1 / k), exp(alpha - w / k))]
