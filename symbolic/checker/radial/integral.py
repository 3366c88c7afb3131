"""The integral of a kernel over d dimensions, and exactly where it converges absolutely."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, enclosed_signs, sign_at
from bregkit.symbolic.checker.arithmetic.functions import exp
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    INFINITY,
    ONE,
    PI,
    ZERO,
    Term,
    add,
    call,
    mul,
    replace,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar import witnesses
from bregkit.symbolic.checker.scalar.definedness import Arc, Curve
from bregkit.symbolic.checker.scalar.limits import Approach, limit
from bregkit.symbolic.checker.scalar.signs import Conditions, side
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step, require, step

GAMMA = "Γ"
NEVER = -ONE
_CIRCULAR = ("sin", "cos")


class Moment(NamedTuple):
    """∫ r^(d - 1) f(r) dr over a piece."""

    value: Term | None  # None if it has no closed form
    margins: list[Term]  # the integral of |f| is finite exactly where all are positive


class Mass(NamedTuple):
    curve: Curve
    moments: list[Moment]  # one for each arc


def gamma(u: Term) -> Term:
    return call(GAMMA, u)


def sphere(d: Term) -> Term:
    """The area of the unit sphere in d dimensions."""
    return 2 * PI ** (d / 2) / gamma(d / 2)


def mass(curve: Curve, d: Term, proof: Evidence) -> tuple[Mass, Step]:
    found = [moment(arc, d, p) for arc, p in zip(curve.arcs, proof, strict=True)]
    why = step("{case}", *(why for _, why in found), case=(curve.cell, curve.fixed))
    return Mass(curve, [m for m, _ in found]), why


def moment(arc: Arc, d: Term, proof: Evidence) -> tuple[Moment, Step]:
    """The formula is a sum of parts, each a constant times a shape that one rule knows."""
    name, lo, hi = arc.cell.ranges[-1]
    over = {"name": name, "d": d, "lo": lo, "hi": hi}
    head = "From {lo} to {hi}, the integral of {name}^({d} - 1)·k"
    if proof is None:  # between two knots k is bounded
        require(lo is not ZERO and hi is not INFINITY, "the growth at an end is not shown")
        return Moment(None, []), step(head + " is finite, and left to quadrature.", **over)
    given, constants = side(arc.cell, proof), Conditions(Cell(arc.cell.ranges[:-1]), proof["outer"])
    terms, values, steps, slow, margins = [], [], [], [], []
    for part in proof["parts"]:
        constants.analytic(c := part["c"])
        shape, value, own, why = RULES[part["rule"]](arc, d, part, given, constants)
        given.analytic(shape)
        if own := [margin for margin in own if not is_met(margin, constants.cell, d)]:
            constants.show(c, NONZERO)
            slow.append(c * shape)
        terms.append(c * shape)
        values.append(None if value is None else c * value)
        margins += own
        steps.append(why)
    given.equal(arc.formula, add(*terms))
    # Parts that diverge must not cancel.
    require(len(slow) < 2 or len({given.sign(t) for t in slow}) == 1, "the parts may cancel")
    margins = list(dict.fromkeys(margins))
    known = [value for value in values if value is not None]
    total = add(*known) if len(known) == len(values) else None
    text = head + (" is left to quadrature." if total is None else " is {total}.")
    finite = [step("It is finite only if {m} > 0.", m=m) for m in margins if m is not NEVER]
    last = (
        "It is never finite." if NEVER in margins else "Nothing more is needed for it to be finite."
    )
    asides = given.aside, constants.aside
    return Moment(total, margins), step(
        text, *steps, *finite, step(last), *asides, total=total, **over
    )


def absent(problem: Problem, witness: Evidence) -> Step:
    """That k has no integral. It may well have one in spite of a jump, or of a weak pole."""
    why, r = witnesses.undefined(problem, witness), problem.domain.name
    if witness.get("variable") != r:  # it has no value over a whole range of distances
        return why
    for approach in why.reasons:
        near = approach.values["term"]
        if approach.values["limit"] in INFINITE and _is_quotient(near, {r: witness["at"][r]}):
            return why
    raise Rejected("the kernel may be integrable there")


def _is_quotient(term: Term, point: Fixed) -> bool:
    """Of functions that are analytic at the point. A pole of such a term has a whole order."""
    if term.op in ("add", "mul") or (term.op == "pow" and term.args[1].integer is not None):
        return all(_is_quotient(part, point) for part in term.args)
    return all(sign_at(guard, point) in wanted for guard, wanted in guards(term))


def is_met(margin: Term, cell: Cell, d: Term) -> bool:
    """Whether it is positive for every d ≥ 1. A margin is linear in d, so rises or falls."""
    if enclosed_signs(derivative(margin, d.name), cell) & {-1}:
        return False
    return enclosed_signs(substitute(margin, {d.name: ONE}), cell) <= POSITIVE


Part = tuple[Term, Term | None, list[Term], Step]  # the shape, its integral, the margins, why


def _constants(part: Evidence, constants: Conditions, names: str) -> list[Term]:
    constants.analytic(*(part[name] for name in names))
    for name in filter("ab".__contains__, names):
        constants.show(part[name], POSITIVE)
    return [part[name] for name in names]


def _gamma(arc: Arc, d: Term, part: Evidence, given: Conditions, constants: Conditions) -> Part:
    name, lo, hi = arc.cell.ranges[-1]
    require((lo, hi) == (ZERO, INFINITY), "the Gamma integral is over all distances")
    r, (m, a, b) = variable(name), _constants(part, constants, "mab")
    z, shape = (d + m) / a, r**m * exp(-b * r**a)
    return (
        shape,
        gamma(z) / (a * b**z),
        [d + m],
        step("{f} gives a Gamma integral.", f=shape, cites="the Gamma integral"),
    )


def _beta(arc: Arc, d: Term, part: Evidence, given: Conditions, constants: Conditions) -> Part:
    """Of (1 + b·r^a)^p over all distances, or of (1 - b·r^a)^p up to its zero."""
    name, lo, hi = arc.cell.ranges[-1]
    require(lo is ZERO, "the Beta integral starts at zero")
    r, (m, a, b, p) = variable(name), _constants(part, constants, "mabp")
    z = (d + m) / a
    if hi is INFINITY:
        constants.show(-p, POSITIVE)
        shape, other, margins = r**m * (1 + b * r**a) ** p, -p - z, [d + m, -a * p - m - d]
        total = -p
    else:
        constants.equal(ONE, b * hi**a)
        constants.show(p + 1, POSITIVE)
        shape, other, margins = r**m * (1 - b * r**a) ** p, p + 1, [d + m]
        total = p + 1 + z
    value = gamma(z) * gamma(other) / (gamma(total) * a * b**z)
    return (
        shape,
        value,
        margins,
        step("{f} gives a Beta integral.", f=shape, cites="the Beta integral"),
    )


def _power(arc: Arc, d: Term, part: Evidence, given: Conditions, constants: Conditions) -> Part:
    (name, lo, hi), [m] = arc.cell.ranges[-1], _constants(part, constants, "m")
    shape, z = variable(name) ** m, d + m
    why = step("{f} is a power.", f=shape)
    if hi is INFINITY:
        return (shape, None, [NEVER], why) if lo is ZERO else (shape, -(lo**z) / z, [-z], why)
    if lo is ZERO:
        return shape, hi**z / z, [z], why
    constants.show(m + 1, POSITIVE)  # or some dimension would give a logarithm
    return shape, (hi**z - lo**z) / z, [], why


def angle(term: Term, r: str) -> tuple[Term, ...]:
    """(u,) if the term depends on r through sin u and cos u alone."""
    turns = [t for t in subterms(term) if t.op in _CIRCULAR and r in t.variables]
    rest = replace(term, dict.fromkeys(turns, PI))  # which folds with nothing
    return turns[0].args if len({t.args for t in turns}) == 1 and r not in rest.variables else ()


def _ends(arc: Arc, d: Term, part: Evidence, given: Conditions, constants: Conditions) -> Part:
    """No closed form: only the growth at 0 and at infinity, where `waves` do not change it."""
    name, lo, hi = arc.cell.ranges[-1]
    given.analytic(envelope := part["envelope"], *part["waves"])
    for wave in part["waves"]:
        require(turn := angle(wave, name), "a wave is in the sine and cosine of one angle")
        constants.analytic(rate := derivative(turn[0], name))
        constants.show(rate, NONZERO)
        if wave.args != turn or wave.op not in _CIRCULAR:  # periodic, and not zero throughout
            given.show(wave, NONZERO)
    shape, found = mul(envelope, *part["waves"]), []
    if lo is ZERO:
        found.append(_growth(shape, Approach(arc.cell, name, 1), d, part["zero"], given, constants))
    if hi is INFINITY:
        to = Approach(arc.cell, name, -1)
        found.append(_growth(envelope, to, d, part["infinity"], given, constants))
    why = step("", *(why for _, why in found), cites="the comparison test")
    return shape, None, [margin for margin, _ in found], why


def _growth(
    f: Term, to: Approach, d: Term, proof: Evidence, given: Conditions, constants: Conditions
) -> tuple[Term, Step]:
    """The margin at one end, by comparison with a power."""
    r, steps, index = variable(to.name), [], None
    if "index" in proof:  # the limit of log |f| / log r
        given.show(f, NONZERO)
        index, why = limit(r * derivative(f, to.name) / f, to, proof["index"])
        steps.append(why)
        if index in INFINITE:
            is_small = INFINITE[index] == to.side
            text = f"{{f}} {'falls' if is_small else 'grows'} faster than any power toward {{end}}."
            return ONE if is_small else NEVER, step(text, why, f=f, end=to.end)
        if "m" not in proof:  # no dimension is on the borderline, so the index decides
            constants.show(index + 1, POSITIVE)
            text = "Toward {end}, {f} lies between any powers on either side of {power}."
            return to.side * (d + index), step(text, why, f=f, end=to.end, power=r**index)
    [m] = _constants(proof, constants, "m")
    ratio, why = limit(f * r**-m, to, proof["ratio"])
    margin = to.side * (d + m)
    if ratio in INFINITE and index is None:
        require(to.end is INFINITY and m is ZERO, "the comparison is with the wrong power")
        return NEVER, step("{f} grows without bound.", why, f=f)
    if ratio in INFINITE and index:  # larger than r^m, but by less than any power
        constants.equal(m, index)
    elif not is_met(margin, constants.cell, d):
        constants.show(ratio, NONZERO)
    text = "Toward {end}, {f} compares with {power}."
    return margin, step(text, *steps, why, f=f, end=to.end, power=r**m)


RULES: dict[str, Callable[[Arc, Term, Evidence, Conditions, Conditions], Part]] = {
    "gamma": _gamma,
    "beta": _beta,
    "power": _power,
    "ends": _ends,
}
