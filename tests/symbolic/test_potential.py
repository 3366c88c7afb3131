"""Declarations, and the errors for mistakes in them."""

import pickle
import random
import re
from fractions import Fraction

import pytest
import sympy as sp

import bregkit as bk

x, y, a = sp.symbols("x y a")
POSITIVE = sp.Interval.open(0, sp.oo)


def declare(formula=x**2, name="example", **changes):
    return bk.Potential(name, formula, **({"domain": {x: POSITIVE}} | changes))


def nested(depth):
    formula = x
    for _ in range(depth):
        formula = sp.exp(formula, evaluate=False)
    return formula


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"formula": sp.gamma(x)}, "uses gamma"),
        ({"formula": x + sp.floor(x)}, "uses floor"),
        ({"formula": sp.digamma(x)}, "uses polygamma"),
        ({"formula": sp.Function("exp")(x)}, "uses exp"),
        ({"formula": sp.LambertW(x, 2)}, "uses LambertW"),
        ({"formula": sp.Integral(x, x)}, "uses Integral"),
        ({"formula": sp.I * x}, "uses I"),
        ({"formula": x / 0}, "uses zoo"),
        ({"formula": sp.oo}, "infinite"),
        ({"formula": x * y}, "undeclared symbols (y)"),
        ({"formula": "x**2"}, "must be a SymPy expression, not str"),
        ({"formula": x > 0}, "must be a SymPy expression"),
        ({"formula": nested(50)}, "nested"),
        ({"formula": sp.Add(*(x**k for k in range(1000)))}, "too large"),
        ({"formula": x * 2**5000}, "bits"),
        ({"formula": x * sp.Float("1e400")}, "range of a double"),
        ({"name": "two words"}, "cannot name a module"),
        ({"name": "class"}, "cannot name a module"),
        ({"name": "_runtime"}, "cannot name a module"),
        ({"name": 3}, "cannot name a module"),
        ({"domain": {x: sp.Interval(1, 0)}}, "is empty"),
        ({"domain": {x: sp.Interval(1, 1)}}, "no interior"),
        ({"domain": {x: (0, 1)}}, "sp.Interval"),
        ({"domain": {x: sp.Integers}}, "sp.Interval"),
        ({"domain": POSITIVE}, "domain must map"),
        ({"domain": {"x": POSITIVE}}, "SymPy symbols"),
        ({"domain": {x: sp.Interval(0, y)}}, "undeclared symbols (y)"),
        ({"domain": {x: sp.Interval(0, a)}, "params": {a: sp.Interval(0, 1)}}, "empty at a = 0"),
        ({"domain": {x: sp.Interval(0, sp.sqrt(a))}, "params": {a: sp.Reals}}, "not a real number"),
        ({"params": {x: POSITIVE}}, "both the variable and a parameter"),
        ({"params": [a]}, "params must map"),
        ({"params": {a: sp.Interval(0, y), y: POSITIVE}}, "ends must be constants"),
        ({"params": {a: POSITIVE, sp.Symbol("a", real=True): POSITIVE}}, "one name"),
        ({"params": {sp.Symbol("a b"): POSITIVE}}, "named like a Python variable"),
        ({"expect_refuted": ["convex"]}, "names 'convex'"),
        ({"expect_refuted": "convexity"}, "must be a list"),
        ({"hints": [y]}, "a hint has undeclared symbols"),
        ({"description": 1}, "description"),
        ({"ulps": 4}, "from 16 to 256"),
    ],
    ids=lambda v: v if isinstance(v, str) else "",
)
def test_a_mistake_is_named(changes, words):
    with pytest.raises(bk.DeclarationError, match=re.escape(words)):
        declare(**changes)


def test_a_float_is_the_simplest_rational_that_rounds_to_it():
    assert declare(0.1 * x ** (1 / 3) - 2.0).formula == x ** sp.Rational(1, 3) / 10 - 2
    assert declare(domain={x: sp.Interval(0, 0.7)}).interval.end == sp.Rational(7, 10)
    rng = random.Random(0)
    for _ in range(50):
        given = rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300)
        found = declare(given * x).formula / x
        assert float(Fraction(found.p, found.q)) == given


def test_assumptions_on_symbols_are_dropped():
    positive = sp.Symbol("x", positive=True)
    potential = declare(positive**3, domain={positive: sp.Interval(0, sp.oo)})
    assert potential.variable == x and potential.formula == x**3


@pytest.mark.parametrize(
    "formula",
    [
        sp.coth(x),
        sp.acot(x),
        sp.csch(x),
        sp.log(sp.gamma(x)),
        sp.Abs(sp.exp(x)),
        sp.acsch(x),
        x**2.5,
    ],
)
def test_other_spellings_of_supported_functions(formula):
    assert bk.prove(declare(formula), only=["convexity"])["convexity"].status == "proved"


def test_any_identifier_can_name_a_symbol():
    names = alpha, lam, theta, p = sp.symbols("α lambda theta p")
    potential = declare(alpha * lam * theta * p * x**2, params=dict.fromkeys(names, POSITIVE))
    assert [s.name for s in potential.symbols] == ["p_", "q", "theta_"]
    assert potential.inverse_mirror_map == sp.Symbol("theta_") / (2 * alpha * lam * theta * p)


def test_a_potential_can_be_pickled():
    potential = declare(x**a, params={a: sp.Interval.open(1, 2)}, hints=[1], ulps=32)
    expected = potential.conjugate
    again = pickle.loads(pickle.dumps(potential))
    assert (again.conjugate, again.problem, again.ulps) == (expected, potential.problem, 32)
