"""Equal formulas get the same methods, however they are written."""

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from kernel_oracle import declare

import bregkit as bk
from bregkit.codegen.kinds import audit, emit
from bregkit.codegen.stabilise.spelling import normalised

x, u, v, a, i, n = sp.symbols("x u v a i n")
entries = sp.IndexedBase("x")


def summed(outer, *summands):
    totals = (sp.Sum(sp.S(f).subs(x, entries[i]), (i, 0, n - 1)) for f in summands)
    formula = sp.S(outer).subs(dict(zip((u, v), totals, strict=False)))
    return bk.Potential("summed", formula, domain={entries: sp.Reals})


def joint(formula):
    return bk.Potential("joint", sp.S(formula), domain={u: sp.Reals, v: sp.Reals})


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("a**x", "exp(x*log(a))"),
        ("2**(1 - x)", "2*exp(-x*log(2))"),
        ("sqrt(exp(x))", "exp(x/2)"),
        ("cosh(x) + sinh(x)", "exp(x)"),
        ("log(3/(1 + exp(x))**2)", "log(3) - 2*log(1 + exp(x))"),
        ("log(exp(x)/(1 + exp(x)))", "x - log(1 + exp(x))"),
        ("log(u**2)", "2*log(u)"),
        # x may be negative, cosh is shorter as it is, and a ratio near 1 keeps its digits.
        ("log(x**2)", "log(x**2)"),
        ("1 + cosh(x)", "1 + cosh(x)"),
        ("log(u/(1 + u))", "log(u/(1 + u))"),
        ("u**a + u**x", "u**a + u**x"),
    ],
)
def test_the_normal_spelling(written, expected):
    positive = sp.Interval.open(0, sp.oo)
    assert normalised(sp.S(written), {x: sp.Reals, u: positive, a: positive}, [a]) == sp.S(expected)


@pytest.mark.parametrize(
    ("formula", "form"),
    [
        (("log(u, 2)", "2**x"), "_potential_shifted"),
        (("log(u)", "3**(1 - x)"), "_potential_shifted"),
        (("log(u)", "cosh(x) + sinh(x)"), "_potential_shifted"),
        (("log(u)/3 + v", "exp(3*x + 1)", "x"), "_potential_shifted"),
        (("-log(1/(1 + u))", "2**x"), "_score_peaked"),
    ],
)
def test_a_sum_of_exponentials_is_seen(formula, form):
    assert f"def {form}(" in emit(summed(*formula), False)


@pytest.mark.parametrize("formula", ["log(1 + 2**u + 2**v)", "log(sqrt(1 + exp(u) + exp(v)))"])
def test_a_joint_one_is_seen(formula):
    assert "rt.whole(" in emit(joint(formula), False)  # only the rule for mixtures calls it


def test_falling_exponentials_are_shifted_by_the_least_entry():
    potential = summed("log(u) + v", "2**-x", "x")
    k, row = bk.compile(potential), [-3000.5, -2999.0, 10.0]
    assert "-p" in emit(potential, False).split("def _potential_shifted")[1].split("largest")[0]
    with mp.workdps(50):
        true = mp.log(mp.fsum(mp.mpf(2) ** -t for t in row)) + sum(row)
    assert k.potential(row) == pytest.approx(float(true), rel=1e-15)
    for found in audit(potential, k, 20, ["float64"], ["score", "divergence"]):
        assert found.worst <= found.bound
    assert np.allclose(k.mirror_map(k.inverse_mirror_map(theta := k.mirror_map([0, 1, 2]))), theta)


@pytest.mark.parametrize("formula", ["log(1 + 2**x)", "log(cosh(x))", "log(3**x + 3**-x)"])
def test_a_separable_one_has_a_form_for_each_tail(formula):
    source = emit(declare("tails", formula, ("-oo", "oo")), False)
    forms = source.split("def _potential_", 1)[1].split("_POTENTIAL =")[0]
    assert forms.count("rt.log1p(") == 2
