"""The checker's rules for closed flows, and the false evidence that each must reject."""

import runpy
from copy import deepcopy
from pathlib import Path

import pytest
import sympy as sp

import bregkit as bk
from bregkit.symbolic import catalogue
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.terms import HALF, ONE, variable
from bregkit.symbolic.checker.propositions import Flow
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.theorem import establish
from bregkit.symbolic.expressions import to_sympy

x, y = sp.symbols("x y")
p, q, w = map(variable, "pqw")
cubic = bk.Potential("cubic", x**3 / 3, domain={x: sp.Interval(0, sp.oo)})
kink = bk.Potential("kink", x**2 + abs(x), domain={x: sp.Reals})
BOTH = sp.Max(sp.exp(x), x**2 + 2)


def theorem(F, law="cumulants"):
    return bk.prove(F, only=[law])[law].theorem


def replay(F, evidence, law="cumulants"):
    return establish(F.problem, law, evidence, {t.law: t for t in theorem(F, law).premises})


def altered(F, key, plan):
    evidence = deepcopy(theorem(F).evidence)
    part = evidence["closed"][0]["paths"][0][key]
    part["plan"] = part["plan"] | plan if isinstance(plan, dict) else plan
    return evidence


def test_the_printed_objects_are_the_proved_terms():
    F = catalogue.burg
    [flow] = (part for part in theorem(F).proposition.parts if isinstance(part, Flow))
    printed = [F.flow, F.cumulant, F.cumulant_slope, F.cumulant_curvature]
    assert [*map(to_sympy, (*flow.point, *flow.cumulants))] == printed
    verdict = bk.prove(F, only=["semigroup"])["semigroup"]
    assert "p/(1 - p·g·t)" in verdict.statement and "p/(-p*w + 1)" in verdict.proof


@pytest.mark.parametrize(
    "F", [kink, catalogue.beta, catalogue.normal, catalogue.pnorm, catalogue.logdet]
)
def test_a_certificate_has_the_closed_forms(F):
    found = certificate.replay(F.problem, bk.prove(F, only=["cumulants"]).certificate)
    assert found["cumulants"].proposition == theorem(F).proposition
    assert found["cumulants"].basis != "corollary"


def test_the_general_proof_alone_is_a_corollary():
    stored = Path(__file__).parents[1] / "cases/certificates/version_1"
    tsallis = runpy.run_path(str(stored / "declared.py"))["tsallis"]
    found = certificate.replay(tsallis.problem, (stored / "tsallis.json").read_text())
    assert [found[law].basis for law in ("semigroup", "cumulants")] == ["corollary"] * 2


@pytest.mark.parametrize(
    ("F", "key", "plan", "reason"),
    [
        (catalogue.shannon, "flow", [p * exp(2 * w)], "∇F\\(Φ\\) is not"),
        (catalogue.shannon, "flow", [p * exp(w) + exp(-(10**6))], "∇F\\(Φ\\) is not"),
        (catalogue.shannon, "flow", [q], "stray"),
        (catalogue.shannon, "flow", [exp(w) * (p**2 - p) / (p - 1)], "sign"),
        (catalogue.shannon, "cumulant", [p * exp(w) - 1], "not the conjugate"),
        (catalogue.shannon, "curvature", [p], "ψ″ is not"),
        (catalogue.euclidean, "flow", [((p + w) ** 2) ** HALF], "sign"),
        (catalogue.euclidean, "curvature", [-ONE], "ψ″ is not"),
        (catalogue.burg, "hi", {"margin": 2 - p * w}, "is not"),
        (catalogue.burg, "hi", {"margin": p * w - 1, "factor": -p}, "sign"),
        (catalogue.burg, "hi", {"margin": (1 - p * w) * log(p), "factor": p * log(p)}, "sign"),
    ],
)
def test_a_false_form_is_rejected(F, key, plan, reason):
    with pytest.raises(Rejected, match=reason):
        replay(F, altered(F, key, plan))


def test_the_wrong_branch_is_rejected():
    [root] = theorem(cubic).evidence["closed"][0]["paths"][0]["flow"]["plan"]
    with pytest.raises(Rejected, match="leaves the arc"):
        replay(cubic, altered(cubic, "flow", [-root]))


def test_a_joint_form_is_checked_entry_by_entry():
    F = bk.Potential("bowl", x**2 + x * y + y**2, domain={x: sp.Reals, y: sp.Reals})
    found = theorem(F).evidence["closed"][0]["paths"][0]
    flow, bend = found["flow"]["plan"], found["curvature"]["plan"]
    for key, plan in [
        ("flow", flow[:1]),
        ("flow", [flow[0], flow[0]]),
        ("curvature", bend[:3]),
        ("curvature", [*bend[:3], bend[1]]),
    ]:
        with pytest.raises(Rejected):
            replay(F, altered(F, key, plan))


def test_a_false_summed_form_is_rejected():
    X, (i, n) = sp.IndexedBase("x"), sp.symbols("i n")
    F = bk.Potential("s", sp.Sum(X[i] ** 2, (i, 0, n - 1)) ** 2, domain={X: sp.Reals})
    plan = theorem(F).evidence["closed"][0]["plan"]
    [[summand, weights]], (own, shares) = plan["sums"], plan["cumulant"]
    for change in [
        {"point": -plan["point"]},
        {"point": variable("x")},
        {"sums": [[2 * summand, weights]]},
        {"sums": [[2 * summand, [2 * weight for weight in weights]]]},
        {"cumulant": [own + 1, shares]},
        {"cumulant": [own + 1, [shares[0], shares[1] + 1]]},
        {"rest": plan["rest"] + 1},
    ]:
        evidence = deepcopy(theorem(F).evidence)
        evidence["closed"][0]["plan"] |= change
        with pytest.raises(Rejected):
            replay(F, evidence)
    with pytest.raises(Rejected):
        replay(catalogue.pnorm, theorem(F).evidence)


def test_no_piece_is_left_out():
    evidence = deepcopy(theorem(kink).evidence)
    evidence["closed"][0]["paths"].pop()
    with pytest.raises(Rejected):
        replay(kink, evidence)


def test_a_cut_lies_inside_the_arc():
    evidence = deepcopy(theorem(catalogue.shannon).evidence)
    [case] = evidence["closed"]
    case |= {"cuts": [{"at": -ONE, "below": {}, "above": {}}], "paths": case["paths"] * 2}
    with pytest.raises(Rejected, match="sign"):
        replay(catalogue.shannon, evidence)


@pytest.mark.parametrize("law", ["semigroup", "cumulants"])
def test_the_forms_of_another_potential_are_rejected(law):
    with pytest.raises(Rejected):
        replay(catalogue.burg, theorem(catalogue.shannon, law).evidence, law)
    with pytest.raises(Rejected):  # the same flow, at fewer times
        half = bk.Potential("half", x**2 / 2, domain={x: sp.Interval(0, sp.oo)})
        replay(half, theorem(catalogue.euclidean, law).evidence, law)
    forms = theorem(catalogue.euclidean, law).evidence["closed"]
    for F in (catalogue.mahalanobis, bk.Potential("max", BOTH, domain={x: sp.Reals})):
        with pytest.raises(Rejected, match="no rule"):
            replay(F, {"general": theorem(F, law).evidence, "closed": forms}, law)
