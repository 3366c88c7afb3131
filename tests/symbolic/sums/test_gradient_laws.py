"""The laws of an unnamed F follow from what its premise grants, and from nothing less."""

from dataclasses import replace

import pytest

from bregkit.symbolic.checker.arithmetic.terms import call
from bregkit.symbolic.checker.statements import gradients
from bregkit.symbolic.checker.statements.gradients import PAIR, D, F, orbit, p, q
from bregkit.symbolic.checker.statements.objects import SIGNALS
from bregkit.symbolic.checker.statements.vocabulary import claim, eq, ge, i, m, n, sigma, t
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.sums import library, rules
from bregkit.symbolic.checker.sums.derivatives import d, differentiate
from bregkit.symbolic.checker.sums.language import is_group
from bregkit.symbolic.sums.search import scripts
from bregkit.symbolic.sums.statements.table import EVERY_CLAIM

CONVEX, STRICT = "F is convex", "F is strictly convex"
SIMPLEX = "F is convex on the simplex"


def check(statement, proof):
    with replaying():
        return rules.derive(statement, proof, EVERY_CLAIM.__getitem__)


@pytest.mark.parametrize(
    ("name", "enough", "too_little"),
    [
        ("the cross-entropy of F", CONVEX, SIMPLEX),
        ("the expected score of F", CONVEX, "convexity"),
        ("the expected score of F on the simplex", SIMPLEX, ""),
        ("the Hessian of the divergence of F", CONVEX, SIMPLEX),
        ("the value of information under F", CONVEX, SIMPLEX),
        ("the cumulants of F", STRICT, ""),
        ("the cost of a lie under F", STRICT, "F is strictly convex on the simplex"),
        ("the cost of a lie under F on the simplex", "F is strictly convex on the simplex", CONVEX),
        ("the best step under F", STRICT, CONVEX),
        ("the composition of steps under F on the simplex", STRICT, CONVEX),
    ],
)
def test_a_claim_needs_its_premise(name, enough, too_little):
    assert library.replayed([name], scripts.proofs([name]), enough)
    with pytest.raises(Rejected, match="not established"):
        library.replayed([name], scripts.proofs([name]), too_little)


@pytest.mark.parametrize("name", gradients.CLAIMS)
def test_no_hypothesis_is_about_a_divergence_or_the_sign_of_the_metric(name):
    for hypothesis in gradients.CLAIMS[name].hypotheses:
        is_sign = hypothesis.kind in "<≤>≥"
        assert not (is_sign and (is_group(hypothesis.left) or hypothesis.left.op == "sum"))


@pytest.mark.parametrize(
    ("name", "dropped"),
    [
        ("the cross-entropy of F", PAIR[0]),
        ("the cross-entropy of F", PAIR[1]),
        ("the expected score of F on the simplex", ge(p[i], 0)),
        ("the strict sign of the divergence of F", gradients.APART),
        ("the Hessian of the divergence of F", eq(orbit.term, q.term)),
    ],
)
def test_a_proof_fails_without_a_condition(name, dropped):
    whole = gradients.CLAIMS[name]
    rest = tuple(h for h in whole.hypotheses if h != dropped)
    assert len(rest) == len(whole.hypotheses) - 1
    with pytest.raises(Rejected):
        check(replace(whole, hypotheses=rest), scripts.proof(name))


def test_convexity_is_not_carried_to_another_dimension():
    plane = sigma(lambda j: gradients.slope(q)[j] * (p[j] - q[j]), SIGNALS)
    proof = [{"rule": "lemma", "name": "the first-order condition", "with": [[n, m]]}]
    with pytest.raises(Rejected, match="needs"):
        check(claim(PAIR, ge(F(p) - F(q), plane), eq(D(p, q), D(p, q))), proof)


@pytest.mark.parametrize("symbol", [F(p), PAIR[0].left, p[i]])
def test_a_lemma_cannot_replace_the_potential(symbol):
    proof = [{"rule": "lemma", "name": "the first-order condition", "with": [[symbol, t]]}]
    with pytest.raises(Rejected, match="only variables"):
        check(claim(PAIR, ge(D(p, q), 0)), proof)


def test_only_a_point_on_a_curve_moves():
    for term, by in (F(p), p.term), (orbit.term, t), (call("F", orbit.term, t), t):
        with pytest.raises(Rejected, match="no derivative"):
            differentiate(term, by)
    with pytest.raises(Rejected, match="not established"):  # it may be at a kink
        check(
            claim(gradients.inside(orbit), eq(d(F(orbit), t), d(F(orbit), t)), ge(p[i] ** 2, 0)), []
        )
