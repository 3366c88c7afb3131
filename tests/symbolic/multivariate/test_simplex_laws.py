"""Properness is about the simplex, wherever the domain holds a distribution."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import sympy as sp

import bregkit as bk
from bregkit.symbolic import catalogue
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.multivariate.simplex import is_missed
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.theorem import establish, refute

x, y, j, n = sp.symbols("x y j n")
P, J, UNIT = sp.IndexedBase("p"), (j, 0, n - 1), sp.Interval(0, 1)
SQUARES, MASS = sp.Sum(P[j] ** 2, J), sp.Sum(P[j], J)
LAWS = ["properness", "strict_properness"]
STORED = Path(__file__).parents[2] / "cases" / "certificates" / "version_1_any_dimension"


def declare(formula, interval=UNIT):
    domain = {P: interval} if formula.has(sp.Sum) else {x: interval, y: interval}
    return bk.Potential("f", formula, domain=domain)


@pytest.mark.parametrize(
    ("formula", "statuses"),
    [
        (SQUARES - 2 * MASS**2, ["proved", "proved"]),
        (sp.Sum(P[j] * sp.log(P[j]), J) - sp.Sum(P[j] + 1, J) ** 2, ["proved", "proved"]),
        (x * sp.log(x) + y * sp.log(y) - 3 * (x + y) ** 2, ["proved", "proved"]),
        (-x * y, ["proved", "proved"]),
        (-(MASS**2), ["proved", "refuted"]),
        (2 * MASS**2 - SQUARES, ["refuted", "refuted"]),
        (x * y, ["refuted", "refuted"]),
    ],
)
def test_a_potential_that_is_not_convex_is_judged_on_the_simplex(formula, statuses):
    potential = declare(formula)
    report = bk.prove(potential, ["convexity", *LAWS])
    assert [verdict.status for verdict in report.values()] == ["refuted", *statuses]
    assert set(report) <= set(certificate.replay(potential.problem, report.certificate))
    for theorem in (report[law].theorem for law in LAWS):
        if theorem.holds:
            assert "D(p‖q) ≥ 0" not in theorem.statement
        else:
            assert {sum(t.value for t in theorem.evidence[key]) for key in "pq"} == {1}


def test_what_is_left_open_says_what_to_try():
    verdict = bk.prove(declare(x**2 * y**2 - sp.log(x * y), sp.Interval(0, 9)), LAWS)["properness"]
    assert verdict.status == "unknown" and "agrees with this one" in verdict.reason


@pytest.mark.parametrize("law", LAWS)
def test_a_witness_off_the_simplex_is_rejected(law):
    tilted = declare(SQUARES - 2 * MASS**2)
    witness = bk.prove(tilted, "convexity")["convexity"].theorem.evidence
    with pytest.raises(Rejected, match="off the simplex"):
        refute(tilted.problem, law, witness)


def test_a_proof_on_the_simplex_does_not_serve_an_improper_score():
    proof = bk.prove(declare(SQUARES - 2 * MASS**2), "properness")["properness"].theorem
    false = declare(2 * MASS**2 - SQUARES)
    known = {law: v.theorem for law, v in bk.prove(false, ["definedness", "convexity"]).items()}
    with pytest.raises(Rejected):
        establish(false.problem, "properness", proof.evidence, known)


def test_a_domain_with_no_distribution_is_judged_as_a_whole():
    report = bk.prove(declare(x**2 - y**2, sp.Interval(1, 2)), LAWS)
    assert {verdict.status for verdict in report.values()} == {"refuted"}
    assert all("D(p‖q) ≥ 0" in verdict.statement for verdict in report.values())


@pytest.mark.parametrize(
    ("lo", "hi", "joint", "summed"),
    [
        (0, 1, False, False),
        (-sp.oo, 0, True, True),
        (sp.S.Half, sp.oo, True, True),
        (sp.Rational(49, 100), 1, False, False),
        (-1, sp.S.Half, True, False),
        (-1, sp.Rational(51, 100), False, False),
    ],
)
def test_which_domains_miss_the_simplex(lo, hi, joint, summed):
    problems = (declare(f, sp.Interval(lo, hi)).problem for f in (x * y, MASS**2))
    assert [*map(is_missed, problems)] == [joint, summed]


def test_an_old_witness_off_the_simplex_is_replaced_or_dropped():
    text = (STORED / "tilted.json").read_text()
    assert json.loads(text)["laws"]["properness"]["status"] == "refuted"
    assert not set(LAWS) & set(certificate.replay(declare(SQUARES - 2 * MASS**2).problem, text))
    laws = {law: json.loads(text)["laws"][law] for law in LAWS}
    improper = declare(-SQUARES - MASS**2)
    found = certificate.replay(improper.problem, json.dumps(json.loads(text) | {"laws": laws}))
    assert [found[law].holds for law in LAWS] == [False, False]


def test_a_migration_supplies_no_premise():
    document = json.loads((STORED / "lifted.json").read_text())
    problem = declare(SQUARES + MASS**2, sp.Reals).problem
    assert len(certificate.replay(problem, json.dumps(document))) == len(document["laws"])
    del document["laws"]["strict_convexity"], document["laws"]["inverse_mirror_map"]
    with pytest.raises(Rejected, match="strict_convexity is not proved"):
        certificate.replay(problem, json.dumps(document))


def test_a_certificate_of_today_replays_with_no_search():
    program = (
        "import sys\n"
        "from bregkit.symbolic.catalogue import normal\n"
        "from bregkit.symbolic.checker.certificate import replay\n"
        "assert replay(normal.problem, sys.stdin.read())['strict_properness'].holds\n"
        "assert not [name for name in sys.modules if 'bregkit' in name and '.search' in name]"
    )
    text = bk.prove(catalogue.normal, ["strict_properness", "duality"]).certificate
    subprocess.run([sys.executable, "-c", program], input=text, text=True, check=True, timeout=100)


A, OO = sp.Symbol("a"), sp.oo
TILTED = x**2 + y**2 - 3 * (x + y) ** 2


@pytest.mark.parametrize(
    ("formula", "domain", "is_met"),
    [
        (TILTED, {x: (A, OO), y: (A, OO)}, False),
        (TILTED, {x: (A / 3, OO), y: (A / 3, OO)}, True),
        (TILTED, {x: (0, OO), y: (x + 1, OO)}, False),
        (TILTED, {x: (0, OO), y: (2 * x, OO)}, True),
        (SQUARES - 3 * MASS**2, {P: (A, OO)}, False),
        (SQUARES - 3 * MASS**2, {P: (0.35, 0.45)}, False),
        (SQUARES - 3 * MASS**2, {P: (0.3, 0.45)}, True),
    ],
)
def test_properness_is_not_proved_for_want_of_a_distribution(formula, domain, is_met):
    domain = {key: sp.Interval(*ends) for key, ends in domain.items()}
    params = {A: sp.Interval(1, 2)} if any(r.has(A) for r in domain.values()) else {}
    report = bk.prove(bk.Potential("f", formula, domain=domain, params=params), LAWS)
    assert {verdict.status == "proved" for verdict in report.values()} == {is_met}


def test_a_proof_on_the_simplex_does_not_serve_a_domain_that_misses_it():
    near, far = (declare(SQUARES - 3 * MASS**2, sp.Interval(lo, 0.45)) for lo in (0.3, 0.35))
    with pytest.raises(Rejected, match="hold a distribution"):
        certificate.replay(far.problem, bk.prove(near, "properness").certificate)
