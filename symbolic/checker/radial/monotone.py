"""The rules that show a term to be completely monotone as a function of r².

The term is analytic on the cell, whose last range is r > 0.
"""

from __future__ import annotations

from collections.abc import Callable

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, NONPOSITIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, call, mul, variable
from bregkit.symbolic.checker.scalar.definedness import Curve
from bregkit.symbolic.checker.scalar.limits import Approach, limit
from bregkit.symbolic.checker.scalar.signs import Conditions, side
from bregkit.symbolic.checker.steps import Evidence, Step, require, step

# Each is a sum of terms a/(b + u²) with positive a and b, by its partial fractions.
LEMMAS: dict[str, Callable[[Term], Term]] = {
    "tanh": lambda u: call("tanh", u) / u,
    "coth": lambda u: (u / call("tanh", u) - 1) / u**2,
}


def rate(term: Term, r: str) -> Term:
    """The derivative in r²."""
    return derivative(term, r) / (2 * variable(r))


def positive_definite(curve: Curve, proof: Evidence) -> Step:
    require(len(curve.arcs) == 1 and not curve.is_part, "the kernel is not one analytic piece")
    [(cell, formula)] = curve.arcs
    peak, why = limit(formula, Approach(cell, cell.names[-1], 1), proof["zero"])
    require(peak not in INFINITE, "there is a pole at zero")
    return step("{case}", why, monotone(formula, cell, proof["monotone"]), case=curve[:2])


def monotone(term: Term, cell: Cell, proof: Evidence) -> Step:
    given = side(cell, proof)
    why = RULES[proof["rule"]](term, cell, proof, given)
    values = {"f": term, "r": cell.names[-1]} | why.values
    is_plain = why.routine and not term.variables
    reasons = () if is_plain else (*why.reasons, given.aside)
    return Step("{f} is completely monotone in {r}²" + why.text, values, reasons, is_plain)


def _free_of_r(term: Term, cell: Cell, given: Conditions) -> Term:
    require(cell.names[-1] not in term.variables, "{} depends on the distance", term)
    given.analytic(term)
    return term


def _then(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    """Of an equal form of the term."""
    given.equal(term, proof["to"])
    return monotone(proof["to"], cell, proof["then"])


def _constant(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    given.show(_free_of_r(term, cell, given), NONNEGATIVE)
    return Step(", as a constant that is not negative.", routine=True)


def _rewrite(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    return step(", in another form.", _then(term, cell, proof, given))


def _parts(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    is_power = term.op == "pow" and (term.args[1].integer or 0) > 0
    require(term.op in ("add", "mul") or is_power, "only a sum or a product has parts")
    parts = zip(term.args[:1] if is_power else term.args, proof["parts"], strict=True)
    text = f", as a {'sum' if term.op == 'add' else 'product'} of such functions."
    return step(text, *(monotone(part, cell, p) for part, p in parts))


def _factors(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    """A product, grouped in another way than it is written."""
    given.analytic(*proof["factors"])
    given.equal(term, mul(*proof["factors"]))
    groups = zip(proof["factors"], proof["parts"], strict=True)
    return step(", as a product of such functions.", *(monotone(f, cell, p) for f, p in groups))


def _power(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    """u^p is completely monotone for p ≤ 0, and stays so after a Bernstein function."""
    require(term.op == "pow", "that is not a power")
    (base, exponent), r = term.args, cell.names[-1]
    given.show(_free_of_r(exponent, cell, given), NONPOSITIVE)
    if base is variable(r):
        return step(", as a power that does not increase.")
    given.show(base, POSITIVE)
    text = ", as a negative power of a positive function whose derivative in {r}² is so."
    return step(text, _then(rate(base, r), cell, proof, given))


def _slope(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    given.show(term, NONNEGATIVE)
    text = ", as it is not negative and minus its derivative in {r}² is so."
    return step(text, _then(-rate(term, cell.names[-1]), cell, proof, given))


def _logarithm(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    given.show(term, POSITIVE)
    text = ", as it is positive and minus the derivative of its logarithm in {r}² is so."
    return step(text, _then(-rate(term, cell.names[-1]) / term, cell, proof, given))


def _mixture(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    """f(r) = ∫₀¹ t^(c - 1) g(tr) dt for g = c·f + r·f′, once r^c·f vanishes at zero."""
    r, c = variable(cell.names[-1]), _free_of_r(proof["c"], cell, given)
    to = Approach(cell, r.name, 1)
    start, why = limit(r**c * term, to, proof["limit"])
    require(to.is_zero(start), "the mixture has a boundary term")
    inner = _then(c * term + r * derivative(term, r.name), cell, proof, given)
    return step(", as a mixture of the dilations of such a function.", inner, why)


def _lemma(term: Term, cell: Cell, proof: Evidence, given: Conditions) -> Step:
    scale, factor = (_free_of_r(proof[key], cell, given) for key in ("scale", "factor"))
    given.show(scale, POSITIVE)
    given.show(factor, NONNEGATIVE)
    given.equal(term, factor * LEMMAS[proof["name"]](scale * variable(cell.names[-1])))
    return step(
        ", by the partial fractions of {name}.", name=proof["name"], cites="partial fractions"
    )


RULES: dict[str, Callable[[Term, Cell, Evidence, Conditions], Step]] = {
    "constant": _constant,
    "rewrite": _rewrite,
    "parts": _parts,
    "factors": _factors,
    "power": _power,
    "slope": _slope,
    "logarithm": _logarithm,
    "mixture": _mixture,
    "lemma": _lemma,
}
