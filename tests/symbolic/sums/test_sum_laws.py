"""The laws are proved, their certificates replay, and nothing near them passes."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
import sympy as sp

import bregkit as bk
from bregkit.symbolic.catalogue import separable as catalogue
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.statements import vocabulary
from bregkit.symbolic.checker.statements.table import OF_POTENTIALS
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.sums import library, rules
from bregkit.symbolic.checker.sums.laws import General
from bregkit.symbolic.checker.theorem import establish
from bregkit.symbolic.sums.search import scripts
from bregkit.symbolic.sums.statements.table import CLAIMS, EVERY_CLAIM, GENERAL

x = sp.Symbol("x")
CONVEX = [name for name, law in OF_POTENTIALS.items() if law.premise == "convexity"]
STRICT = [name for name in OF_POTENTIALS if name not in CONVEX]
OPPOSITE = {"=": "≠", "≤": ">", "<": "≥", "≥": "<", ">": "≤"}


def statuses(formula, laws, interval=sp.Reals):
    report = bk.prove(bk.Potential("f", formula, domain={x: interval}), only=laws)
    return {verdict.status for verdict in report.values()}


def check(claim, proof):
    with replaying():
        return rules.derive(claim, proof, EVERY_CLAIM.__getitem__)


def test_every_general_law_is_proved():
    verdicts = bk.prove_laws()
    assert list(verdicts) == list(GENERAL)
    for name, verdict in verdicts.items():
        assert verdict.status == "proved" and verdict.witness is None
        assert verdict.proof.startswith(f"{name}: {verdict.statement}\n")


def test_an_unknown_law_is_named():
    with pytest.raises(ValueError, match=r"no general law named 'stabilty'.*stability"):
        bk.prove_laws(["stabilty"])


def test_a_potential_with_no_closed_inverse_has_every_law():
    potential = bk.Potential("f", sp.exp(x) + x**4 + x**2, domain={x: sp.Reals})
    assert potential.inverse_mirror_map is None
    assert {verdict.status for verdict in bk.prove(potential).values()} == {"proved"}


def test_a_law_is_not_proved_without_its_premise():
    assert statuses(x**3, [*CONVEX, *STRICT]) == {"unknown"}
    assert statuses(x**3, ["properness", "strict_properness"]) == {"refuted"}
    assert statuses(sp.Abs(x), [*CONVEX, "properness"]) == {"proved"}
    assert statuses(sp.Abs(x), STRICT) == {"unknown"}


def test_a_certificate_serves_only_a_potential_that_has_the_premise():
    text = bk.prove(catalogue.exponential, only=["cumulants"])["cumulants"].certificate
    assert certificate.replay(catalogue.exponential.problem, text)["cumulants"].holds
    document = json.loads(text)
    del document["laws"]["strict_convexity"]
    with pytest.raises(Rejected, match="strict_convexity is not proved"):
        certificate.replay(catalogue.exponential.problem, json.dumps(document))


def test_properness_is_about_the_expected_score():
    proof = bk.prove(catalogue.shannon, only=["properness"])["properness"].proof
    assert "Σ_i p[i]·S(q)[i] ≤ Σ_i p[i]·S(p)[i]" in proof


@pytest.mark.parametrize(
    ("name", "granted"),
    [("the sign of the divergence", ""), ("the strict sign of the divergence", "convexity")],
)
def test_an_axiom_needs_the_law_that_grants_it(name, granted):
    library.replayed([name], scripts.proofs([name]), "strict_convexity")
    with pytest.raises(Rejected, match="rests on what is not established"):
        library.replayed([name], scripts.proofs([name]), granted)


def test_a_claim_cannot_rest_on_itself():
    name = "the triangle inequality"
    with pytest.raises(Rejected, match="rests on what is not established"):
        library.replayed([name], [[name, [{"rule": "lemma", "name": name, "with": []}]]], "")


def test_a_name_that_was_proved_once_grants_no_other_claim():
    true, false = (vocabulary.claim([], vocabulary.ge(vocabulary.x**2 + c, 0)) for c in (1, -1))
    cite = [{"rule": "lemma", "name": "first", "with": []}]

    def general(first, second, proofs):
        problem = General((("first", first), ("second", second)), (("law", ("second",)),))
        return establish(problem, "law", proofs, {})

    assert general(true, true, [["first", []], ["second", cite]]).statement == "x² + 1 ≥ 0."
    for first, second in (false, true), (true, false):
        with pytest.raises(Rejected, match="is not established"):
            general(first, second, [["first", []], ["second", cite]])
    with pytest.raises(Rejected, match="rests on what is not established"):
        general(true, true, [["second", cite]])


@pytest.mark.parametrize("name", ["convexity", "the triangle inequality"])
def test_a_general_law_cannot_borrow_the_name_of_an_axiom_or_a_lemma(name):
    false = vocabulary.claim([], vocabulary.ge(vocabulary.x, 0))
    problem = General(((name, false), ("law", false)), (("law", ("law",)),))
    proofs = scripts.proofs([name] if name in CLAIMS else [])
    with pytest.raises(Rejected, match="not established"):
        establish(
            problem, "law", [*proofs, ["law", [{"rule": "lemma", "name": name, "with": []}]]], {}
        )


def test_an_abstract_proof_is_replayed_once(monkeypatch):
    bk.prove(catalogue.brier, only=STRICT)
    monkeypatch.setattr(library, "derive", None)
    assert statuses(x**2 + x / 7, STRICT) == {"proved"}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_false_variant_is_rejected(name):
    claim, proof = CLAIMS[name], scripts.proof(name)
    check(claim, proof)
    for relation in claim.conclusions:
        opposite = relation._replace(kind=OPPOSITE[relation.kind])
        tighter = relation._replace(right=relation.right + (-1 if relation.kind in "<≤" else 1))
        for false in (opposite, tighter):
            with pytest.raises(Rejected):
                check(replace(claim, conclusions=(false,)), proof)


@pytest.mark.parametrize(
    "name",
    [
        "the strict sign of the divergence",
        "the cost of any other belief",
        "the value of information",
        "the composition of steps",
        "the cumulant law",
        "the odds",
        "the concentration of the flow",
        "the stability of one step",
    ],
)
def test_no_hypothesis_can_be_left_out(name):
    claim = CLAIMS[name]
    for dropped in claim.hypotheses:
        weaker = replace(claim, hypotheses=tuple(h for h in claim.hypotheses if h != dropped))
        with pytest.raises(Rejected):
            check(weaker, scripts.proof(name))


def mutants(lines):
    """With one line dropped, one sign flipped or one case dropped."""
    for k, line in enumerate(lines):
        changes = [[]]
        if "claim" in line:
            left, kind, right = line["claim"]
            changes.append([line | {"claim": [left, OPPOSITE[kind], right]}])
        if line.get("through"):
            *links, (way, last) = line["through"]
            if line["claim"][1] != "=":
                changes.append([line | {"through": [*links, [way, -last]]}])
        if "cases" in line:
            changes += [[line | {"cases": line["cases"][part]}] for part in (slice(1), slice(1, 9))]
        yield from ([*lines[:k], *change, *lines[k + 1 :]] for change in changes)


@pytest.mark.parametrize(
    "name",
    [
        "the triangle inequality for sums",
        "the composition of steps on the simplex",
        "the concentration of the flow",
        "the distance of two predictions",
        "the stability of one step",
    ],
)
def test_a_mutated_proof_is_rejected(name):
    for mutant in mutants(scripts.proof(name)):
        with pytest.raises(Rejected):
            check(CLAIMS[name], mutant)


def test_a_certificate_needs_each_of_its_lemmas():
    text = bk.prove_laws("stability")["stability"].certificate
    assert bk.verify_laws(text)["stability"].holds
    for k in range(len(json.loads(text)["laws"]["stability"]["evidence"])):
        document = json.loads(text)
        del document["laws"]["stability"]["evidence"][k]
        with pytest.raises(Rejected):
            bk.verify_laws(json.dumps(document))


def test_stability_is_derived_from_the_general_lemmas():
    proof = bk.prove_laws("stability")["stability"].proof
    for words in (
        "by the triangle inequality for sums",
        "by the contraction of a stochastic matrix",
        "by the Lipschitz bound of the update",
        "‖B_λ(Kp) - B_λ(Lq)‖₁ ≤ 2·b·(‖p - q‖₁ + ε)/a",
    ):
        assert words in proof


def test_replay_loads_no_search():
    program = (
        "import sys, bregkit as bk\n"
        "assert bk.verify_laws(sys.stdin.read())['concentration'].holds\n"
        "assert not [name for name in sys.modules if 'bregkit' in name and '.search' in name]"
    )
    text = bk.prove_laws("concentration")["concentration"].certificate
    subprocess.run([sys.executable, "-c", program], input=text, text=True, check=True, timeout=100)
