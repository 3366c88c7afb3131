"""The usual slips about exponential families do not pass the checker."""

from dataclasses import replace

import pytest

import bregkit as bk
from bregkit.symbolic.checker.statements.vocabulary import Vector, eq, g, k, mass, t, w
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.sums import rules
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.search.prover import WORK, Open
from bregkit.symbolic.sums.search import scripts
from bregkit.symbolic.sums.search.draft import Draft, Effort
from bregkit.symbolic.sums.statements import families as f
from bregkit.symbolic.sums.statements.table import EVERY_CLAIM

HALF_STEP = Vector("θ′", lambda a: f.theta[a] + f.ascent[a] / 2)
SECOND_MOMENT = f.expected(lambda i: f.statistic(i)[f.a] * f.statistic(i)[f.b])

# The claim, which conclusion, and a wrong right side for it.
SLIPS = [
    ("the mean of the statistic", 1, f.mean(f.eta)[f.a]),
    ("the covariance of the statistic", 0, SECOND_MOMENT),
    ("the divergence of a log-partition", 0, f.kl(f.eta, f.theta)),
    ("the gradient in the mean parameters", 0, g[f.a]),
    ("the natural gradient of a conjugate model", 0, f.ascent[f.a]),
    ("the step of size one", 0, f.member(HALF_STEP)[k]),
    ("the step of size one", 0, f.joint[k] / mass(f.h)),
    ("the single preconditioning", 0, f.pull[f.a]),
    ("the double preconditioning", 0, (f.x - w)[f.a]),
    ("the double preconditioning", 1, t * f.times(f.S, f.x - w)[f.a]),
]


def check(claim, proof):
    with replaying():
        rules.derive(claim, proof, EVERY_CLAIM.__getitem__)


@pytest.mark.parametrize(("name", "which", "wrong"), SLIPS)
def test_a_slip_is_rejected(name, which, wrong):
    claim = f.CLAIMS[name]
    false = eq(claim.conclusions[which].left, wrong)
    with pytest.raises(Rejected):
        check(replace(claim, conclusions=(false,)), scripts.proof(name))
    draft = Draft(Context.of(claim), (), Effort(WORK, WORK))
    with pytest.raises((Rejected, Open)):
        draft.have(rules.without_derivatives(false)[0], 0 * t)


@pytest.mark.parametrize(
    "name",
    [
        "the best step in the mean parameters",
        "the single preconditioning",
        "the sum of covariances",
        "the predictive exponent",
    ],
)
def test_no_hypothesis_can_be_left_out(name):
    claim = f.CLAIMS[name]
    for dropped in claim.hypotheses:
        weaker = replace(claim, hypotheses=tuple(h for h in claim.hypotheses if h != dropped))
        with pytest.raises(Rejected):
            check(weaker, scripts.proof(name))


@pytest.mark.parametrize("law", ["family_divergence", "conjugate_step", "predictive_covariance"])
def test_a_certificate_replays(law):
    assert bk.verify_laws(bk.prove_laws(law)[law].certificate)[law].holds
