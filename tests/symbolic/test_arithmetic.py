"""What the checker computes with (enclosures, derivatives, the normal form), against mpmath."""

import random
from fractions import Fraction

import mpmath as mp
import pytest
import sympy as sp
from flint import arb, ctx
from prover_oracle import OutOfReach, a, b, inside, tree, value, x

from bregkit.symbolic.checker.arithmetic.algebra import Algebra, vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative, guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.enclosure import enclose
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS, lookup
from bregkit.symbolic.checker.arithmetic.intervals import Span
from bregkit.symbolic.checker.arithmetic.terms import call, number, subterms, variable
from bregkit.symbolic.checker.readers.ball import interior, signs
from bregkit.symbolic.checker.readers.translate import Unsupported, to_term
from bregkit.symbolic.expressions import evaluator, to_sympy

NAMES = [name for name, f in FUNCTIONS.items() if (f.index or 0) < 4]


def real(ball):
    if not ball.is_finite():
        return mp.inf if ball > 0 else -mp.inf
    return mp.ldexp(*map(int, ball.mid().man_exp()))


def at(term, point):
    return value(to_sympy(term), point)


def analytic_terms(seed, count):
    rng = random.Random(seed)
    while count:
        try:
            term = to_term(tree(rng, 3))
        except (Unsupported, TypeError, ValueError):
            continue
        if not any(t.op == "where" for t in subterms(term)):
            count -= 1
            yield term, rng


def is_defined(term, point):
    try:
        return all(mp.sign(g := at(t, point)) in s and abs(g) > 1e-40 for t, s in guards(term))
    except OutOfReach:
        return False


@pytest.mark.parametrize("name", NAMES)
def test_each_entry_of_the_table(name):
    function, u, rng = FUNCTIONS[name], variable("u"), random.Random(name)
    term = call(name, u)
    assert lookup(to_sympy(term)) == (function, sp.Symbol("u"))
    with mp.workdps(60):
        lo, hi = (at(end, {}) for end in function.domain)
        for _ in range(8):
            point = {"u": inside(lo, hi, rng, 1)}
            f, slope = at(term, point), at(derivative(term, "u"), point)
            assert mp.almosteq(slope, mp.diff(lambda t: at(term, {"u": t}), point["u"]), 1e-30)
            assert function.slope in (0, mp.sign(slope))
            assert not function.parity or mp.almosteq(
                at(term, {"u": -point["u"]}), function.parity * f
            )
            assert not function.expansion or mp.almosteq(at(function.expansion(u), point), f, 1e-30)
        for end, limit, s in zip((lo, hi), function.limits or (), (1, -1), strict=False):
            tame = name in ("exp", "sinh", "cosh", "erf", "erfc")
            near = -s * mp.mpf(100 if tame else 1e30) if mp.isinf(end) else end + s * mp.mpf(1e-30)
            found, expected = at(term, {"u": near}), at(limit, {})
            assert (
                found * mp.sign(expected) > 30
                if mp.isinf(expected)
                else abs(found - expected) < 1e-10
            )


def test_enclosures_hold_every_value_and_attain_no_open_end():
    ends, checked = [-mp.inf, -3, -1, -0.5, 0, 0.25, 1, 2, 7, mp.inf], 0
    with mp.workdps(60), ctx.workprec(64):
        for term, rng in analytic_terms("enclose", 500):
            extents = {name: sorted(rng.sample(ends, 2)) for name in "xab"}
            flags = {n: [mp.isinf(e) or rng.random() < 0.5 for e in r] for n, r in extents.items()}
            span = enclose(
                term, {n: Span(*map(arb, map(float, r)), *flags[n]) for n, r in extents.items()}
            )
            for _ in range(5):
                point = {}
                for name, (lo, hi) in extents.items():
                    closed = [
                        e for e, is_open in zip((lo, hi), flags[name], strict=True) if not is_open
                    ]
                    point[name] = mp.mpf(rng.choice([inside(lo, hi, rng, 1), *closed]))
                try:
                    found = at(term, point) if is_defined(term, point) else None
                except OutOfReach:
                    continue
                if found is not None:
                    checked += 1
                    slack = 1e-45 * (1 + abs(found))
                    assert real(span.lo) - slack <= found <= real(span.hi) + slack, (term, point)
                    assert 0 < abs(found) < 1e-45 or mp.sign(found) in span.signs, (term, point)
    assert checked > 1000


def test_the_normal_form_and_the_derivative_keep_the_value():
    checked = 0
    with mp.workdps(80):
        for term, rng in analytic_terms("normal", 400):
            exact = {name: Fraction(rng.randint(-3000, 3000), 1009) for name in "xab"}
            point = {name: mp.mpf(v.numerator) / v.denominator for name, v in exact.items()}
            if not is_defined(term, point):
                continue
            try:
                algebra = Algebra(
                    lambda t, p=point: mp.sign(v) if abs(v := at(t, p)) > 1e-50 else 0
                )
                algebra.sign = lambda t, sign=algebra.sign: int(sign(t))
                slope = mp.diff(lambda t, f=term, p=point: at(f, p | {"x": t}), point["x"])
                for form, expected in ((term, at(term, point)), (derivative(term, "x"), slope)):
                    found = at(algebra.expression(algebra.quotient(form)), point)
                    assert mp.almosteq(found, expected, 1e-25, 1e-25), (form, point)
                checked += 1
            except (OutOfReach, ArithmeticError):
                continue
    assert checked > 200


@pytest.mark.parametrize(
    ("text", "lo", "hi", "is_zero"),
    [
        ("sqrt(x**2) - x", 0, 1, True),
        ("sqrt(x**2) - x", -1, 0, False),
        ("log(x**2) - 2*log(-x)", -1, 0, True),
        ("(x**2)**(1/4) - sqrt(-x)", -1, 0, True),
        ("x**(1/2)*x**(1/3) - (x**5)**(1/6)", 0, 1, True),
        ("(1 + x)**(2/3) - ((1 + x)**4)**(1/6)", 0, 1, True),
        ("exp(x/2)*exp(x/3) - exp(5*x/6)", 0, 1, True),
        ("log(6*x) - log(2) - log(3*x)", 0, 1, True),
        ("sin(3*x) - 3*sin(x) + 4*sin(x)**3", 0, 1, True),
        ("sin(x + pi/3) - sin(x)/2 - sqrt(3)*cos(x)/2", 0, 1, True),
        ("asin(sin(x)) - x", 0, 1, True),
        ("asin(sin(x)) - x", 2, 3, False),
        ("atan(tan(x)) - x", 2, 3, False),
        ("acos(cos(x)) - x", 2, 3, True),
        ("acosh(cosh(x)) - x", -2, -1, False),
        ("asinh(sinh(x)) - x", -2, -1, True),
        ("LambertW(x*exp(x)) - x", 0, 1, True),
        ("LambertW(x*exp(x)) - x", -3, -2, False),
        ("LambertW(x*exp(x), -1) - x", -3, -2, True),
        ("LambertW(x)*exp(LambertW(x)) - x", 0, 1, True),
        ("loggamma(x + 2) - loggamma(x) - log(x**2 + x)", 0, 1, True),
        ("loggamma(x + 2) - loggamma(x) - log(x)", 0, 1, False),
        ("polygamma(1, x) - polygamma(1, x + 1) - 1/x**2", 0, 1, True),
        ("(1 + x)**100 - (1 + x)**98*(1 + 2*x + x**2)", 0, 1, True),
    ],
)
def test_identities_hold_only_with_their_side_conditions(text, lo, hi, is_zero):
    cell = Cell((Range("x", number(lo), number(hi)),))
    assert vanishes(to_term(sp.sympify(text)), cell) == is_zero


def test_uninterpreted_atoms_obey_congruence_only():
    u = variable("u")
    assert Algebra(lambda t: 0).is_zero(call("f", (u + 1) ** 2) - call("f", u**2 + 2 * u + 1))
    assert not Algebra(lambda t: 0).is_zero(call("f", 2 * u) - 2 * call("f", u))


def test_balls_and_signs_of_sympy_expressions():
    with ctx.workprec(200), mp.workdps(70):
        found = evaluator(sp.polygamma(2, x) * a**x, [x, a])(arb(1.5), arb(3))
        assert mp.almosteq(real(found), mp.psi(2, 1.5) * mp.mpf(3) ** 1.5, 1e-55)
    assert signs(a * x, {x: sp.Interval(0, 1), a: sp.Interval.open(0, sp.oo)}) == {0, 1}
    assert signs(sp.log(x) * a, {x: sp.Interval.open(0, 1), a: sp.Integer(2)}) == {-1}
    assert signs(b, {b: sp.Interval.open(a, sp.oo), a: sp.Interval(0, 1)}) == {1}
    assert interior({b: sp.Interval(0, a), a: sp.Interval(1, 2)}).names == ("a", "b")
