"""Verdicts on whole potentials, against labels and against mpmath."""

import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import sympy as sp
from prover_oracle import (
    against_convexity,
    declare,
    judge,
    listed,
    mixture,
    reference_cases,
    stream,
    wild,
    witness_is_genuine,
    x,
)

import bregkit as bk
from bregkit.symbolic.catalogue import separable as catalogue
from bregkit.symbolic.checker import certificate, timeout
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.terms import INFINITY, call, variable
from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.propositions import Property
from bregkit.symbolic.checker.scalar.laws import LAWS
from bregkit.symbolic.search import series
from bregkit.symbolic.search.prover import Prover

BOTH = ["convexity", "strict_convexity"]
STATUSES = {"S": ["proved", "proved"], "C": ["proved", "refuted"], "N": ["refuted", "refuted"]}
CATALOGUE = [v for v in vars(catalogue).values() if isinstance(v, bk.Potential)]
REFERENCE = list(reference_cases())
HARDER = list(listed(Path(__file__).with_name("harder_potentials.txt")))


def verdict(law, *args, effort=1, **kwargs):
    return bk.prove(declare(*args, **kwargs), only=[law], effort=effort)[law]


@pytest.mark.parametrize("potential", CATALOGUE, ids=lambda p: p.name)
def test_the_catalogue_is_proved_without_z3(potential):
    report = bk.prove(potential)
    assert {v.status for v in report.values()} == {"proved"}
    assert not any(v.queries for v in report.values())
    assert set(certificate.replay(potential.problem, report.certificate)) == set(report)


@pytest.mark.parametrize(("entry", "potential"), REFERENCE, ids=[e["name"] for e, _ in REFERENCE])
def test_reference_potentials(entry, potential):
    found = bk.prove(potential, only=["strict_convexity"])["strict_convexity"]
    assert found.status == ("proved" if entry["strictly_convex"] else "refuted")
    assert found.status == "proved" or witness_is_genuine(potential, found)


@pytest.mark.parametrize(("label", "potential"), HARDER, ids=[str(p.formula) for _, p in HARDER])
def test_harder_potentials(label, potential):
    report = bk.prove(potential, only=BOTH)
    assert [v.status for v in report.values()] == STATUSES[label]
    replayed = certificate.replay(potential.problem, report.certificate)
    assert replayed["strict_convexity"].holds == (label == "S")
    assert label == "S" or witness_is_genuine(potential, report["strict_convexity"])


@pytest.mark.parametrize("kind", [mixture, wild])
def test_mpmath_contradicts_no_verdict_on_random_formulas(kind):
    results = [judge(potential, rng, effort=0.05) for potential, rng in stream(kind, "ci", 25)]
    assert not [v.potential for v, wrong in results if wrong]
    assert {"proved", "refuted"} <= {v.status for v, _ in results}


@pytest.mark.parametrize("formula", ["x**3 - x**2", "x**2 - Abs(x - 1)", "sqrt(x - 1)"])
def test_the_oracle_notices_a_potential_that_is_not_convex(formula):
    assert against_convexity(declare(formula), random.Random(0))


def test_a_witness_can_be_substituted():
    potential = declare("(x**(1+k) - x**(1-k))/(2*k)", k="(0, 2)")
    witness = bk.prove(potential, only=["convexity"])["convexity"].witness
    assert potential.divergence.subs(witness) < 0
    assert sp.diff(potential.formula, x, 2).subs(witness) < 0
    assert f"k = {witness['k']}" in str(witness)


def test_a_parameter_named_q_keeps_its_name_in_a_witness():
    potential = declare("(x - x**q)/(q - 1)", q="(1, oo)")
    witness = bk.prove(potential, only=["convexity"])["convexity"].witness
    assert set(witness) == {"p", "q_", "q", "x"}
    assert potential.divergence.subs(witness) < 0


def test_a_witness_against_properness_is_a_pair_of_probabilities():
    witness = verdict("properness", "-x*log(x)").witness
    assert 0 < witness["p"] < 1 and 0 < witness["q"] < 1


@pytest.mark.parametrize(
    ("args", "params", "words"),
    [
        (("x*log(x)", "-1", "1"), {}, "not real"),
        (("x**a", "-oo", "oo"), {"a": "(1, 3)"}, "fractional power"),
        (("Max(x, sqrt(x - 1))",), {}, "not real"),
        (("Piecewise((x**2, x < 1))",), {}, "No branch"),
        (("1/(x - 1)**2",), {}, "pole in x at x = 1"),
        (("x**2/a**2",), {"a": "(-1, 1)"}, "pole in a"),
        (("Piecewise((x**2, x < 1), (x**2 + 1, True))",), {}, "jumps in x at x = 1"),
        (("Piecewise((2, Eq(x, 1)), (x**2, True))",), {}, "jumps in x at x = 1"),
    ],
)
def test_a_formula_that_is_not_a_continuous_function_is_refuted(args, params, words):
    report = bk.prove(declare(*args, **params), only=["definedness", "convexity", "properness"])
    assert {v.status for v in report.values()} == {"refuted"}
    assert words in report["definedness"].reason


@pytest.mark.parametrize(
    ("args", "given", "holds"),
    [
        (("exp(x) - a*x**3/6", "-oo", "oo"), "[0, 5]", sp.Interval(0, sp.E)),
        (("(x**(1+a) - x**(1-a))/(2*a)",), "(0, 2)", sp.Interval.Lopen(0, 1)),
        (("x**2/2 + a*cos(x)", "-oo", "oo"), "(-oo, oo)", sp.Interval(-1, 1)),
        (("-a*x**2",), "(0, 1)", None),
    ],
)
def test_the_range_on_which_a_law_holds_is_reported(args, given, holds):
    assert verdict("convexity", *args, a=given).holds_for == (holds and {sp.Symbol("a"): holds})


def test_running_out_of_work_is_unknown_with_the_open_condition():
    found = verdict("strict_convexity", "log(sinh(x)/x)", effort=0.001)
    assert found.status == "unknown" and not found.as_declared
    assert "Left open" in found.reason and "sinh" in found.reason
    assert found.certificate is None and found.witness is None


def test_the_search_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(timeout, "SECONDS", 0.01)
    monkeypatch.setattr(Prover, "complete", lambda *_: sp.expand(sum(sp.symbols("a:z")) ** 99))
    found = verdict("definedness", "x**2 + 41*log(cosh(x))", "-oo", "oo")
    assert found.status == "unknown" and "time limit" in found.reason


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        ("Max(x*log(x), exp(-x))", "proved"),
        ("x**2 - a*Min(log(x), atan(x), 2 - x**2)", "proved"),
        ("x**2 + Min(x*log(x), exp(-x))", "refuted"),
        ("Max(x*log(x), exp(-x))**2", "unknown"),
    ],
)
def test_knots_without_a_closed_form(formula, status):
    assert verdict("strict_convexity", formula, a="[0, 1]", effort=0.05).status == status


def test_hints_are_used_and_checked():
    def proof(formula, *hints):
        return verdict("convexity", formula, options={"hints": hints})

    assert "u = sqrt(x)" in proof("x*log(x) + x**2 - x**(3/2)", sp.sqrt(x)).proof
    assert "each side of x = 7/3" in proof("exp(x) - x**3/6", sp.Rational(7, 3)).proof
    assert proof("exp(x) - x**3/6", -1, sp.log(-x), (x - 1) ** 2).status == "proved"
    assert proof("exp(x) - x**3", 1, sp.exp(x)).status == "refuted"


def test_an_answer_that_rests_on_z3_says_so_and_keeps_its_query():
    # Motzkin's polynomial: never negative, yet not a sum of squares.
    motzkin = "a**4*x**4/12 + a**2*x**6/30 - a**2*x**4/4 + x**2/2 + b**2*(a - b*x)**4"
    found = verdict("convexity", motzkin, "-oo", "oo", a="(-oo, oo)", b="(0, 1)", effort=0.002)
    assert found.status == "proved" and "z3" in found.reason
    assert all("(assert" in query for query in found.queries) and found.queries
    assert "(assert" in found.certificate


def test_laws_that_rest_on_an_expected_refutation_are_excused():
    huber = "Piecewise((x**2/2, Abs(x) < 1), (Abs(x) - 1/2, True))"
    assert not bk.prove(declare(huber, "-oo")).as_declared
    report = bk.prove(declare(huber, "-oo", options={"expect_refuted": ["strict_convexity"]}))
    assert report.as_declared and report["inverse_mirror_map"].excused
    assert not report["properness"].excused
    assert not bk.prove(declare("x**2", options={"expect_refuted": ["convexity"]})).as_declared


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="no law named 'convex'"):
        bk.prove(catalogue.shannon, only=["convex"])
    with pytest.raises(TypeError, match="Potential"):
        bk.prove(x**2)
    with pytest.raises(ValueError, match="effort"):
        bk.prove(catalogue.shannon, effort=0)
    with pytest.raises(KeyError, match="convexity"):
        bk.prove(catalogue.shannon, only="convexity")["properness"]


def test_a_proof_reads_as_steps():
    lines = verdict("convexity", "loggamma(x) - x*log(x)").proof.splitlines()
    assert lines[0].startswith("Let F(p) = ") and lines[2].startswith("definedness:")
    assert any("F″ = polygamma(1, x) - 1/x ≥ 0 for x > 0" in line for line in lines)
    assert any("Binet" in line for line in lines)


def test_results_depend_neither_on_the_hash_seed_nor_on_earlier_work():
    script = """
import sys, bregkit as bk, sympy as sp
x, a, b = sp.symbols("x a b")
ranges = {a: sp.Interval(0, 2), b: sp.Interval(0, 1)}
texts = "exp(x) - a*x**3/6", "Abs(x - a) + x**2/2 + b*cos(x)", "x**4 - a*x**2", "exp(x) + x**2"
for f in texts[:: int(sys.argv[1])]:
    p = bk.Potential("p", sp.sympify(f), domain={x: sp.Reals}, params=ranges)
    print(bk.prove(p, only=["inverse_mirror_map"]).certificate, p.divergence, p.conjugate)
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, order], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed, order in (("1", "1"), ("2", "-1"))
    )
    assert sorted(first.splitlines()) == sorted(second.splitlines())


@pytest.mark.parametrize(
    ("formula", "extent"),
    [
        ("(sqrt(1 + a**2*x**2) + a*x)**(1/a)", "[0, 1]"),  # a substitution that is only local
        ("log(cosh(x))**a", "[1, 2]"),  # a zero that factoring hides
        ("-log(erf(x + a) - erf(x - a))", "[1/2, 2]"),  # SymPy writes a sum of odd functions
    ],
)
def test_guards_that_need_the_form_in_which_they_were_written(formula, extent):
    potential = declare(formula, "-oo", a=extent)
    assert bk.prove(potential, only=["definedness"])["definedness"].status == "proved"


def test_a_new_law_is_one_entry(monkeypatch):
    law = Law(
        (Property.CONVEX,), ("convexity",), lambda *_: Derivation([]), LAWS["convexity"].refute
    )
    monkeypatch.setitem(LAWS, "doubling", law)
    assert [verdict("doubling", f).status for f in ("x**2", "-x**2")] == ["proved", "refuted"]


def test_a_new_function_borrows_no_series(monkeypatch):
    entry = replace(FUNCTIONS["erf"], name="erfi", sympy="erfi", limits=None)
    monkeypatch.setitem(FUNCTIONS, "erfi", entry)
    u = variable("u")
    with pytest.raises(series.NoLimit, match="erfi has no series at infinity"):
        series.limit(call("erfi", u) / u**2, "u", INFINITY, -1, Cell())
