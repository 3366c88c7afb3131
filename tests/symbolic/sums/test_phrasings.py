"""Phrasing does not decide. BREGKIT_ALL_PHRASINGS=1 takes every claim instead of a sample."""

import os
import random

import pytest
import sympy as sp
from classic_claims import (
    CLOSED,
    OPEN,
    POSITIVE,
    TRUE,
    UNIT,
    WEIGHT,
    P,
    Q,
    S,
    a,
    burg,
    chi,
    g,
    joint,
    kl,
    p,
    q,
    u,
    v,
)
from sympy import Eq, log

import bregkit as bk
from bregkit.symbolic.checker.readers.claims import read
from bregkit.symbolic.checker.sums import ends
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.search import tactics

EVERY = bool(os.environ.get("BREGKIT_ALL_PHRASINGS"))
# One for each tactic that the other tests do not reach.
SAMPLE = [
    "pinsker both named",
    "log-sum zeros named",
    "joint convexity lecam",
    "radon 3",
    "data processing zeros",
    "relative smoothness norm4 lower",
    "relative smoothness named",
    "pythagoras burg",
    "pythagoras zeros",
]


@pytest.mark.parametrize("name", TRUE if EVERY else SAMPLE)
def test_it_is_proved_and_replays(name):
    verdict = bk.prove_claim(*TRUE[name])
    assert verdict.status == "proved", verdict.reason
    assert bk.verify_claim(verdict.certificate, *TRUE[name]).holds


def perturbed(claim, rng):
    """False, since each of the claims is sharp and no inequality among them is an identity."""
    margin = sp.Rational(1, 10 ** rng.randint(1, 30))
    if isinstance(claim, Eq):
        return Eq(claim.lhs, claim.rhs + margin, evaluate=False)
    large, small = claim.gts, claim.lts
    options = [(sp.Ge, large, small + margin), (sp.Gt, large, small), (sp.Le, large, small)]
    kind, *sides = rng.choice(options)
    return kind(*sides, evaluate=False)


@pytest.mark.parametrize("name", TRUE if EVERY else random.Random(0).sample(sorted(TRUE), 8))
def test_no_proof_is_found_once_it_is_made_false(name):
    claim, domain, given = TRUE[name]
    with pytest.raises(Open):  # with no look for a counterexample first
        tactics.find(read(perturbed(claim, random.Random(name)), domain, given), 0.1)


@pytest.mark.parametrize(
    "arguments",
    [
        (joint(burg), POSITIVE | WEIGHT),
        (joint(chi), POSITIVE),
        (S(p**3 / q**2) >= S(p) ** 3 / S(q) ** 2, {Q: OPEN}),
        (Eq(S(p / (p + q) + u / (u + v)), S(p / (p + q)) + S(v / (u + v))), POSITIVE),
        TRUE["data processing"][:2],
    ],
)
def test_a_false_variant_is_refuted_and_has_no_proof(arguments):
    assert bk.prove_claim(*arguments).status == "refuted"
    with pytest.raises(Open):
        tactics.find(read(*arguments), 0.1)


@pytest.mark.parametrize(
    "given",
    [
        [Eq(a, p * g), Eq(S(g), 0), Eq(g**2, 1)],
        [Eq(a, S(p)), a <= 0],
        [Eq(a, sp.sqrt(-S(p)))],
        [*UNIT, Eq(S(p * g), 0), g >= 0],
        [*UNIT, Eq(S(p**2), 1)],
        [Eq(S(p * q), 0)],
        [Eq(S(p * (p - q)), 0)],
    ],
)
def test_a_closed_end_is_kept_where_the_hypotheses_may_pin_a_point_to_it(given):
    claim = read(kl(p, q) >= 0, {P: CLOSED, Q: OPEN}, given)
    assert ends.interior(claim) == claim


def test_dividing_by_a_sum_is_not_excused_by_a_logarithm_beside_it():
    claim = read(S(p * q) / S(p) * log(S(p)) <= S(q) * S(p), {P: CLOSED, Q: OPEN})
    assert ends.interior(claim) == claim
