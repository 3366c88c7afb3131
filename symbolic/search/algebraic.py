"""Plans that rearrange a term until its sign shows."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from math import comb, floor

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Cell, enclosed_signs
from bregkit.symbolic.checker.arithmetic.enclosure import enclose
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, log
from bregkit.symbolic.checker.arithmetic.intervals import ANY, NONZERO, POSITIVE
from bregkit.symbolic.checker.arithmetic.ring import Atom, Polynomial
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    ONE,
    PI,
    ZERO,
    Term,
    add,
    call,
    mul,
    number,
    substitute,
    subterms,
)
from bregkit.symbolic.checker.scalar.lemmas import LEMMAS
from bregkit.symbolic.search.forms import Forms, Light, factored, multiplicands, size, summands
from bregkit.symbolic.search.goals import Goal, Needs, Plan, goal, rewrite, signed
from bregkit.symbolic.search.probe import direction, observed
from bregkit.symbolic.search.subdivision import exact


def by_parts(g: Goal) -> Iterator[Plan]:
    term, cell = g.term, g.cell
    if term.op == "mul":
        ways = [direction(factor, cell) for factor in term.args]
        if all(ways):
            parts = [
                goal(t, cell, signed(w, g.strict)) for t, w in zip(term.args, ways, strict=True)
            ]
            yield {"rule": "parts", "parts": parts}
    elif term.op == "pow" and (n := term.args[1].integer):
        base, strict = term.args[0], g.strict and n > 0
        wanted = signed(g.way, strict) if n % 2 else NONZERO if strict else ANY
        yield {"rule": "parts", "parts": [goal(base, cell, wanted)]}
    elif term.op == "add" and all(observed(t, cell) <= signed(g.way, False) for t in term.args):
        yield from _sum(g)


def _sum(g: Goal) -> Iterator[Plan]:
    """Every term has the sign, and one has it strictly if need be."""
    terms = summands(g.term)
    if len(terms) == 1:
        yield from by_parts(g)
        return
    sure = [t for t in terms if enclosed_signs(t, g.cell) <= g.wanted]
    likely = sure[:1] or sorted((t for t in terms if observed(t, g.cell) == g.wanted), key=size)[:2]
    for chosen in likely if g.strict else [ZERO]:
        yield {
            "rule": "parts",
            "parts": [goal(t, g.cell, signed(g.way, t is chosen)) for t in terms],
        }


def as_parts(to: Term, g: Goal) -> Iterator[Plan]:
    """The term equals `to`, whose parts have the signs that it needs."""
    if enclosed_signs(to, g.cell) <= g.wanted:
        yield rewrite(to, g.cell, None)
        return
    for plan in by_parts(Goal(to, g.cell.around(to), g.wanted)):
        yield rewrite(to, g.cell, plan)


def by_factoring(g: Goal) -> Iterator[Plan]:
    forms = dict.fromkeys(factored(g.term, g.cell, kind) for kind in (Light, Forms))
    for to in sorted(forms, key=lambda t: goal(t, g.cell, g.wanted) is not None):
        if to is not g.term and size(to) < 60 + 12 * size(g.term):
            plans = [] if to.op == "add" else list(as_parts(to, g))
            is_new = to.op == "add" or len(multiplicands(to)) > len(multiplicands(g.term))
            yield from plans or [rewrite(to, g.cell, goal(to, g.cell, g.wanted))] * is_new


def grouped(terms: list[Term]) -> Term:
    """The sum, negated twice so that a longer sum does not absorb it."""
    return -add(*(-t for t in terms)) if len(terms) > 1 else add(*terms)


def by_grouping(g: Goal) -> Iterator[Plan]:
    """Set aside terms of the right sign, and pairs that have it together."""
    cell, weak = g.cell, signed(g.way, False)
    rest, aside = list(summands(g.term)), list[Term]()
    if not 2 < len(rest) <= 12:
        return
    for width in (1, 2) if len(rest) <= 6 else (1,):
        for group in sorted(combinations(rest, width), key=lambda ts: -size(add(*ts))):
            others = [t for t in rest if t not in group]
            is_intact = len(others) > 1 and len(others) + width == len(rest)
            if is_intact and all(observed(add(*ts), cell) <= weak for ts in (group, others)):
                rest, aside = others, [*aside, grouped(list(group))]
    if aside:
        yield from as_parts(add(*aside, grouped(rest)), g)


def by_distributing(g: Goal) -> Iterator[Plan]:
    """Multiply out the one sum among the factors of each term."""
    terms = []
    for term in summands(g.term):
        sums = [t for t in multiplicands(term) if t.op == "add"]
        rest = [t for t in multiplicands(term) if t.op != "add"]
        terms += [mul(*rest, t) for t in sums[0].args] if len(sums) == 1 else [term]
    if len(terms) > len(summands(g.term)) > 1:
        yield from as_parts(add(*terms), g)


def _instances(atom: Atom) -> Iterator[tuple[str, Term, Term, int]]:
    """(lemma, argument, bound, side) for the lemmas that bound this atom."""
    for name, lemma in LEMMAS.items():
        for u in atom.term.args[:1]:
            if lemma.value.op == atom.op:
                yield name, u, substitute(lemma.bound, {"u": u}), lemma.side
                if atom.op in ("sin", "cos"):
                    for k in (-1, 1, -2, 2):
                        yield name, u + k * PI, ZERO, (-1) ** abs(k)
            elif (lemma.value.op, atom.op) == ("erfc", "erf"):
                for s in (1, -1):
                    bound = s * (1 - substitute(lemma.bound, {"u": s * u}))
                    yield name, s * u, bound, -s * lemma.side


def _fits(name: str, at: Term, cell: Cell) -> bool:
    margins = (substitute(m, {"u": at}) for m in LEMMAS[name].range.margins)
    return all(observed(margin, cell) == POSITIVE for margin in margins)


def by_lemma(g: Goal) -> Iterator[Plan]:
    """The term is a positive multiple of a lemma's gap."""
    if not any(t.op in _BOUNDED for t in subterms(g.term)):
        return
    forms = Forms(g.cell.sign_at_sample)
    top, _ = forms.quotient(g.term)
    for name, at, _, _ in [i for atom in forms.atoms_in(top) for i in _instances(atom)]:
        if _fits(name, at, g.cell):
            gap = substitute(LEMMAS[name].gap, {"u": at})
            if (ratio := factored(g.term / gap, g.cell)).value and ratio.value * g.way > 0:
                needs = Needs(g.cell).inside(at, LEMMAS[name].range)
                lemma = {"rule": "lemma", "name": name, "at": at, **needs.side}
                scaled = {"rule": "parts", "parts": [None, lemma]}
                yield lemma if ratio is ONE else rewrite(ratio * gap, g.cell, scaled)


_BOUNDED = {lemma.value.op for lemma in LEMMAS.values()} | {"erf", "tan"}


def bounds(atom: Atom, cell: Cell, rough: bool = False) -> tuple[list[Term], list[Term]]:
    """Terms that lie below the atom, and terms that lie above it. `rough` allows rounding."""
    term, below, above = atom.term, list[Term](), list[Term]()
    if term.op == "variable":
        _, lo, hi = cell[term.name]
        return [lo] * (lo not in INFINITE), [hi] * (hi not in INFINITE)
    with ctx.workprec(PRECISION):
        span = enclose(term, cell.box)
        for end, found, upward in ((span.lo, below, False), (span.hi, above, True)):
            if end.is_finite() and abs(end) < 2**40 and (end == 0 or abs(end) > 2.0**-40):
                if (value := exact(end)).denominator <= 64:
                    found.append(number(value))
                elif rough:
                    found.append(number(floor(value * 64) + upward) / 64)
    if atom.op in ("atan", "asin"):
        below, above = [*below, -PI / 2], [*above, PI / 2]
    for name, at, bound, side in _instances(atom):
        if _fits(name, at, cell):
            (below if side > 0 else above).append(bound)
    return below, above


def by_bounds(g: Goal, rough: bool = False) -> Iterator[Plan]:
    """As a polynomial in one atom u, it is a combination of (u - lo)^i (hi - u)^j of one sign."""
    for forms, top in _polynomials(g):
        atoms = [atom for atom in forms.atoms_in(top) if atom.term.variables]
        # Parameters first: they tend to enter simply.
        atoms.sort(key=lambda a: (g.cell.names[-1] in a.term.variables, top.degrees()[a.index]))
        atoms = [a for a in atoms if not rough or bounds(a, g.cell) != bounds(a, g.cell, True)]
        options = [
            (a.term, forms.coefficients(top, a), bounds(a, g.cell, rough)) for a in atoms[:6]
        ]
        for u, c, (below, above) in options:
            if (n := max(c)) > 24:
                continue
            pairs: list[tuple[Term | None, Term | None]] = [(lo, None) for lo in below]
            pairs += [(None, hi) for hi in above]
            pairs += [(lo, hi) for lo in below[:1] for hi in above[:1]]
            for lo, hi in pairs:
                if (to := _in_basis(u, c, n, lo, hi, g)) is not None:
                    yield from as_parts(to, g)


def _in_basis(
    u: Term, c: dict[int, Term], n: int, lo: Term | None, hi: Term | None, g: Goal
) -> Term | None:
    terms = []
    for i in range(n + 1):
        if lo and hi:  # Bernstein's basis
            weight = (
                add(
                    *(
                        c[k] * comb(k, j) * comb(n - k, i - j) * _power(hi, j) * _power(lo, k - j)
                        for k in c
                        for j in range(max(0, i - n + k), min(k, i) + 1)
                    )
                )
                / (hi - lo) ** n
            )
            basis = _power(u - lo, i) * _power(hi - u, n - i)
        else:  # Taylor's
            end, s = lo or hi or ZERO, 1 if lo else -1
            weight = s**i * add(*(c[k] * comb(k, i) * _power(end, k - i) for k in c if k >= i))
            basis = _power(s * (u - end), i)
        if not observed(weight, g.cell) <= signed(g.way, False):
            return None
        if (weight := factored(weight, g.cell, Light)) is not ZERO:
            terms.append(grouped(list(summands(weight))) * basis)
    return add(*terms) if len(terms) > 1 or u.op in _BOUNDED else None


def _power(base: Term, n: int) -> Term:
    return base**n if n else ONE


def by_squares(g: Goal) -> Iterator[Plan]:
    """Complete the square in an atom, or multiply away a square root."""
    for forms, top in _polynomials(g):
        for atom, c in [(atom, forms.coefficients(top, atom)) for atom in forms.atoms_in(top)]:
            n = max(c)
            if atom.index in forms.relations and atom.unit == Fraction(1, 2):
                if atom.term.variables and sorted(c) == [0, 1] and _is_elementary(g.term):
                    norm = factored(c[0] ** 2 - c[1] ** 2 * atom.term.args[0], g.cell)
                    yield from as_parts(norm / (c[0] - c[1] * atom.term), g)
            elif set(c) == {0, n / 2, n} and direction(c[n], g.cell) == g.way:
                a, b = c[n], c[n // 2]
                remainder = factored(c[0] - b**2 / (4 * a), g.cell, Light)
                square = (2 * a * atom.term ** (n // 2) + b) ** 2 / (4 * a)
                yield from as_parts(square + grouped(list(summands(remainder))), g)


def _is_elementary(term: Term) -> bool:
    """Free of functions that squaring or a logarithm would bury, and a derivative would remove."""
    return all(t.op == "exp" or t.op not in FUNCTIONS or not t.variables for t in subterms(term))


def _polynomials(g: Goal) -> Iterator[tuple[Forms, Polynomial]]:
    """The term as a polynomial in its functions as written, and in the basic ones."""
    seen = set()
    for kind in (Light, Forms):
        forms = kind(g.cell.sign_at_sample)
        top, bottom = forms.quotient(g.term)
        if bottom.is_one() and (written := forms.term(top)) not in seen:
            seen.add(written)
            yield forms, top


def _compared(function: str, u: Term, v: Term, g: Goal) -> Plan:
    needs = Needs(g.cell).analytic(call(function, u), call(function, v))
    then = goal(u - v, g.cell, signed(g.way * FUNCTIONS[function].slope, g.strict))
    return {
        "rule": "compare",
        "function": function,
        "left": u,
        "right": v,
        **needs.side,
        "then": then,
    }


def by_comparing(g: Goal) -> Iterator[Plan]:
    """f(u) against f(v) or against a value of f, for a monotone f."""
    terms = summands(g.term)
    calls = [t for term in terms for t in multiplicands(term) if t.op in FUNCTIONS]
    if len(terms) > 2 or not all(FUNCTIONS[t.op].slope for t in calls):
        return
    if len(calls) == 2 and calls[0].op == calls[1].op != "exp":
        op, (u,), (v,) = calls[0].op, calls[0].args, calls[1].args
        mirrored = [(u, -v), (-u, v)] if FUNCTIONS[op].parity == -1 else []
        for left, right in [(u, v), (v, u), *mirrored]:
            if factored(g.term - call(op, left) + call(op, right), g.cell) is ZERO:
                yield _compared(op, left, right, g)
    elif g.term in calls and FUNCTIONS[g.term.op].parity == -1:
        yield _compared(g.term.op, g.term.args[0], ZERO, g)
    elif g.term in calls and (inverse := FUNCTIONS[g.term.op].inverse) and g.term.op != "exp":
        yield _compared(g.term.op, g.term.args[0], inverse(ZERO), g)


def by_logarithms(g: Goal) -> Iterator[Plan]:
    """P - N has the sign of log P - log N, which turns exponentials and powers into sums."""
    forms = Forms(g.cell.sign_at_sample)
    top, bottom = forms.quotient(g.term)
    powers = [a for a in forms.atoms_in(top) if a.op in ("exp", "root") and a.term.variables]
    if not _is_elementary(g.term) and all(atom.op == "root" for atom in powers):
        return
    if not bottom.is_one() or not powers or len(groups := forms.collect(top, powers)) != 2:
        return
    sides = [
        forms.written(c) * forms.monomial({a.index: n for a, n in zip(powers, ns, strict=True)})
        for ns, c in groups.items()
    ]
    above, below = sorted(sides, key=lambda t: -direction(t, g.cell))
    if direction(above, g.cell) > 0 > direction(below, g.cell):
        apart = Forms(g.cell.sign_at_sample).expanded(log(above) - log(-below))
        then = rewrite(apart, g.cell, goal(apart, g.cell, g.wanted))
        yield _compared("exp", log(above), log(-below), g) | {"then": then}


def divisors(g: Goal, name: str) -> list[Term]:
    """Each makes a term constant or frees a function, for a derivative to remove."""
    found = []
    for kind in (Light, Forms):
        forms = kind(g.cell.sign_at_sample)
        top, bottom = forms.quotient(g.term)
        atoms, scale = forms.atoms_in(top, name), forms.term(bottom)
        for atom in atoms:
            if atom.op not in ("exp", "root", "leaf") and atom.op != "cos":
                by_degree = forms.coefficients(top, atom)
                found.append(by_degree[max(by_degree)] / scale)
        exponentials = [a for a in atoms if a.op in ("exp", "root")]
        for group in (exponentials, atoms):
            ordered = sorted(forms.collect(top, group), key=sum) if group else []
            for ns in ordered[:1] + ordered[-1:] + ordered[1:-1][:2]:
                found.append(
                    forms.monomial({a.index: n for a, n in zip(group, ns, strict=True)}) / scale
                )
    found += summands(g.term) if len(summands(g.term)) <= 3 else []
    return [d for d in dict.fromkeys(found) if derivative(d, name) is not ZERO]
