"""Potentials declared by a score or a cross-entropy: what is recovered, proved and refuted."""

import json
import pickle

import numpy as np
import pytest
import sympy as sp

import bregkit as bk
from bregkit.symbolic.catalogue import separable as catalogue
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.steps import Rejected

p, q, a = sp.symbols("p q a")
i, j, n = sp.symbols("i j n", integer=True)
P, Q, HIT = sp.IndexedBase("p"), sp.IndexedBase("q"), sp.KroneckerDelta(i, j)
POSITIVE, HALF = {a: sp.Interval.open(0, sp.oo)}, sp.S.Half
LAWS = ["properness", "strict_properness"]


def total(term):
    return sp.Sum(term, (j, 0, n - 1))


def paid(score, truth, belief, at=()):
    """The expected reward, from the declared expression itself."""
    written = score.subs(q, Q[i]) if not score.has(Q) else score
    written = written.subs(n, len(truth)).subs([(a, value) for value in at])
    entries = {Q[k]: value for k, value in enumerate(belief)}
    return sum(t * written.subs(i, k).doit().xreplace(entries) for k, t in enumerate(truth))


def from_score(score, **options):
    return bk.Potential.from_score(
        "rule", score, params=POSITIVE if score.has(a) else None, **options
    )


def refutation(verdict):
    assert verdict.status == "refuted", verdict.reason
    witness = verdict.witness
    truth, belief = ([v for key, v in witness.items() if key.startswith(f"{s}[")] for s in "pq")
    assert sum(truth) == sum(belief) == 1 and min(truth + belief) >= 0 and truth != belief
    assert not certificate.replay(verdict.potential.problem, verdict.certificate)[verdict.law].holds
    return truth, belief, [witness["a"]] if "a" in witness else []


@pytest.mark.parametrize(
    "score",
    [
        sp.log(q),
        3 + a * sp.log(Q[i]) / sp.log(2),
        2 * Q[i] - total(Q[j] ** 2),
        Q[i] - 0.5 * total(Q[j] ** 2) - 1,
        -total((HIT - Q[j]) ** 2),
        total(HIT * sp.log(Q[j]) + (1 - HIT) * sp.log(1 - Q[j])),
        (Q[i] ** (a - 1) - 1) / (a - 1) - total(Q[j] ** a) / a,
        -1 / sp.sqrt(Q[i]) - total(sp.sqrt(Q[j])),
        sp.exp(Q[i]) + total((1 - Q[j]) * sp.exp(Q[j])),
        sp.log(Q[i]) + a * (2 * Q[i] - total(Q[j] ** 2)),
    ],
    ids=str,
)
def test_proper_scores_are_proved_and_given_back(score):
    potential = from_score(score)
    report = bk.prove(potential, LAWS)
    assert [v.status for v in report.values()] == ["proved"] * 2, report
    assert certificate.replay(potential.problem, report.certificate)["properness"].holds
    truth, belief = [sp.Rational(k, 7) for k in (1, 2, 4)], [HALF / 2, HALF, HALF / 2]
    terms = (potential.cross_entropy.subs({p: s, q: t}) for s, t in zip(truth, belief, strict=True))
    gap = sum(terms).subs(a, 3) + paid(score, truth, belief, [3])
    assert abs(gap.evalf(30)) < 1e-14


@pytest.mark.parametrize(
    "score",
    [
        q,
        q**2,
        sp.sqrt(q),
        -sp.log(q),
        -((1 - q) ** 2),
        (1 - q) ** 2 * sp.log(q),
        sp.log(q + sp.Rational(1, 10**6)),
        sp.Max(sp.log(q), -6),
        -total(abs(HIT - Q[j])),
        2 * Q[i] - a * total(Q[j] ** 2),
        2 * Q[i] - total(Q[j] ** 2) + total(Q[j] ** 3) / 10**6,
        total(Q[j] ** 2) - 2 * Q[i],
        sp.log(Q[i]) - 40 * Q[i] + 20 * total(Q[j] ** 2),
    ],
    ids=str,
)
def test_improper_scores_reward_a_lie(score):
    for verdict in bk.prove(from_score(score), LAWS).values():
        truth, belief, at = refutation(verdict)
        gain = (paid(score, truth, belief, at) - paid(score, truth, truth, at)).evalf(60)
        assert gain > 0 or (gain == 0 and verdict.law == "strict_properness")


def test_a_score_that_ignores_some_lies_is_not_strict():
    score = 2 * sp.Min(Q[i], HALF / 2) - total(sp.Min(Q[j], HALF / 2) ** 2)
    report = bk.prove(from_score(score), LAWS)
    assert report["properness"].status == "proved"
    truth, belief, _ = refutation(report["strict_properness"])
    assert paid(score, truth, belief) == paid(score, truth, truth)


def test_the_linear_score_has_a_convex_potential():
    linear = pickle.loads(pickle.dumps(from_score(q, expect_refuted=LAWS)))
    report = bk.prove(linear)
    assert linear.formula == q**2 and report["strict_convexity"].status == "proved"
    assert report["properness"].status == "refuted" and report.as_declared
    with pytest.raises(bk.DeclarationError, match="not a proper"):
        bk.compile(linear)


def test_certificates_do_not_carry_over():
    brier, linear = from_score(2 * Q[i] - total(Q[j] ** 2)), from_score(q)
    plain = bk.Potential("rule", q**2, domain={q: sp.Interval(0, 1)})
    assert brier.formula == linear.formula
    for source, target in (brier, linear), (plain, linear), (linear, brier):
        with pytest.raises(Rejected):
            certificate.replay(target.problem, bk.prove(source, "properness").certificate)
    forged = json.loads(bk.prove(linear, "properness").certificate)
    forged["laws"]["properness"]["evidence"]["belief"] = [{"term": "9/10"}] * 2
    with pytest.raises(Rejected, match="sum to 1"):
        certificate.replay(linear.problem, json.dumps(forged))


@pytest.mark.parametrize(
    ("cross_entropy", "entropy"),
    [
        (-p * sp.log(q), -p * sp.log(p)),
        (-q * sp.log(p), -p * sp.log(p)),
        (-total(P[j] * sp.log(Q[j])), -p * sp.log(p)),
        (1 + total(Q[j] ** 2) - 2 * sp.Sum(P[i] * Q[i], (i, 0, n - 1)), p - p**2),
        (catalogue.shannon.cross_entropy, -p * sp.log(p)),
        (catalogue.burg.cross_entropy, sp.log(p)),
    ],
    ids=str,
)
def test_cross_entropies(cross_entropy, entropy):
    potential = bk.Potential.from_cross_entropy("rule", cross_entropy)
    assert sp.expand(potential.entropy - entropy) == 0
    assert bk.prove(potential, "strict_properness")["strict_properness"].status == "proved"


def test_an_improper_cross_entropy():
    potential = bk.Potential.from_cross_entropy("rule", -p * q, domain={p: sp.Reals, q: sp.Reals})
    truth, belief, _ = refutation(bk.prove(potential, "properness")["properness"])
    assert np.dot(truth, belief) > np.dot(truth, truth)


def test_the_compiled_score_is_the_declared_one():
    module = bk.compile(from_score(sp.log(Q[i]) + a * (2 * Q[i] - total(Q[j] ** 2))))
    belief = np.array([0.125, 0.25, 0.625])
    expected = np.log(belief) + 3 * (2 * belief - belief @ belief)
    np.testing.assert_allclose(module.score(belief, a=3), expected, 1e-14)


@pytest.mark.parametrize(
    ("kind", "given", "options", "message"),
    [
        ("score", Q[i] - Q[0], {}, "singles out"),
        ("score", Q[i] - Q[i + 1], {}, "several outcomes"),
        ("score", 2 * Q[i] - sp.Sum(Q[j] ** 2, (j, 0, 2)), {}, "all outcomes"),
        ("score", 2 * Q[i] - sp.Sum(Q[j] ** 2, (j, 0, i)), {}, "all outcomes"),
        ("score", q - total(Q[j] ** 2), {}, "both a number and an array"),
        ("score", q * total(Q[j] ** 2), {}, "both a number and an array"),
        ("score", a * sp.log(q), {}, "range in params"),
        ("score", "log(q)", {}, "SymPy expression"),
        ("score", sp.log(q), {"domain": {q: sp.Interval(1, 2)}}, "every probability"),
        ("cross_entropy", (p - q) ** 2, {}, "linear in the truth"),
        ("cross_entropy", -sp.log(q), {}, "two variables"),
    ],
)
def test_mistakes(kind, given, options, message):
    with pytest.raises(bk.DeclarationError, match=f"^rule: .*{message}"):
        getattr(bk.Potential, f"from_{kind}")("rule", given, **options)
