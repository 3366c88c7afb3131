"""Users' own claims, through the public call."""

import os
import subprocess
import sys

import pytest
import sympy as sp
from sympy import Abs, Eq, Ne, Sum, exp, log, sqrt

import bregkit as bk
from bregkit.symbolic.catalogue import brier, shannon

p, q, x, y, M = sp.symbols("p q x y M")
i, j, k, n, m = sp.symbols("i j k n m", integer=True)
P, Q, g, K = map(sp.IndexedBase, "pqgK")
POSITIVE, NONNEGATIVE = sp.Interval.open(0, sp.oo), sp.Interval(0, sp.oo)
OPEN, CLOSED = sp.Interval.open(0, 1), sp.Interval(0, 1)


def S(body, over=i, size=n):
    return Sum(body, (over, 0, size - 1))


ONE = [Eq(S(P[i]), 1)]
BOTH = [*ONE, Eq(S(Q[i]), 1)]
KL = S(P[i] * log(P[i] / Q[i]))

TRUE = {
    "pinsker": (shannon.divergence >= (p - q) ** 2 / 2, {p: OPEN, q: OPEN}, []),
    "distinct": (shannon.divergence > 0, {p: OPEN, q: OPEN}, [Ne(p, q)]),
    "closed ends": (exp(x) > x, {x: CLOSED}, []),
    "branches": (sp.Max(x, y) + sp.Min(x, y) <= Abs(x) + Abs(y), {}, []),
    "constraint": (x * y <= 0.25, {}, Eq(x + y, 1)),
    "gibbs": (KL >= 0, {P: POSITIVE, Q: POSITIVE}, BOTH),
    "entropy": (-S(P[i] * log(P[i])) <= log(n), {P: POSITIVE}, ONE),
    "cauchy-schwarz": (S(P[i] * Q[i]) <= sqrt(S(P[i] ** 2)) * sqrt(S(Q[i] ** 2)), {}, []),
    "variance": (S(P[i] * g[i] ** 2) >= S(P[i] * g[i]) ** 2, {P: NONNEGATIVE}, ONE),
    "mean": (Abs(S(P[i] * g[i])) <= M, {P: NONNEGATIVE}, [*ONE, Abs(g[i]) <= M]),
    "one term": (log(S(exp(g[i]))) >= g[k], {}, []),
    "score": (S(P[i] * brier.score) <= S(P[i] ** 2), {}, BOTH),
    "columns": (Eq(S(S(K[i, j] * P[j], j), i, m), 1), {}, [*ONE, Eq(S(K[i, j], i, m), 1)]),
    "softmax": (Eq(sp.Derivative(log(S(exp(g[i]))), g[k]), exp(g[k]) / S(exp(g[i]))), {}, []),
    "evidence": (S(P[i] * exp(g[i])) > 0, {P: NONNEGATIVE}, ONE),
    "telescope": (Eq(S(P[i + 1] - P[i]), P[n] - P[0]), {}, []),
    "from one": (Eq(Sum(P[i - 1], (i, 1, n)), S(P[i])), {}, []),
    "squares": (Eq(Sum(i**2, (i, 1, n)), n * (n + 1) * (2 * n + 1) / 6), {}, []),
    "geometric": (Eq((x - 1) * S(x**i), x**n - 1), {x: POSITIVE}, []),
    "contraction": (S(Abs(S(K[i, j] * g[j], j))) <= S(Abs(g[i])), {K: CLOSED}, [Eq(S(K[i, j]), 1)]),
    "log-sum-exp": (log(S(exp(g[i]))) <= M + log(n), {}, [g[i] <= M]),
    "no slack": (Eq(P[k], Q[k]), {}, [Eq(S((P[i] - Q[i]) ** 2), 0)]),
    "one strict term": (S((P[i] - Q[i]) ** 2) > 0, {}, [Ne(P[0], Q[0])]),
    "apart": (Eq(sp.KroneckerDelta(j, k), 0), {}, [Ne(j, k)]),
    "not empty": (Sum(exp(P[i]), (i, 1, n - 1)) > 0, {}, [n > 1]),
}
FALSE = {
    "sharp constant": (shannon.divergence >= 0.51 * (p - q) ** 2, {p: OPEN, q: OPEN}, []),
    "wider domain": (shannon.divergence >= (p - q) ** 2 / 2, {p: POSITIVE, q: POSITIVE}, []),
    "equality case": (shannon.divergence > 0, {p: OPEN, q: OPEN}, []),
    "closed end": (exp(x) > 1, {x: CLOSED}, []),
    "one mass": (KL >= 0, {P: POSITIVE, Q: POSITIVE}, ONE),
    "linear score": (S(P[i] * Q[i]) <= S(P[i] ** 2), {P: CLOSED, Q: CLOSED}, BOTH),
    "capture": (Eq(S(S(P[i] * P[j], j)), n * S(P[i] ** 2)), {}, []),
    "ranges differ": (Eq(S(P[i]), Sum(P[i], (i, 1, n))), {}, []),
    "sizes differ": (Eq(S(P[i], i, m), 1), {}, ONE),
    "empty": (Sum(exp(P[i]), (i, 1, n - 1)) > 0, {}, []),
    "size may be zero": (S(exp(P[i])) > 0, {}, [n >= 0]),
    "one index only": (P[k] <= S(P[i]), {}, [P[k] >= 0]),
    "large size": (S(P[i]) <= 6, {P: CLOSED}, []),
    "triangle": (Eq(S(Sum(P[j], (j, 0, i))), S(P[i])), {}, []),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved_and_replays(name):
    verdict = bk.prove_claim(*TRUE[name])
    assert (verdict.status, verdict.reason, verdict.witness) == ("proved", "", None)
    assert bk.verify_claim(verdict.certificate, *TRUE[name]).holds
    assert verdict.proof.startswith(f"claim: {verdict.statement}\n")


def written_out(e):
    if isinstance(e, Sum):
        *inner, (own, lo, hi) = e.limits
        body = Sum(e.function, *inner) if inner else e.function
        return sp.Add(*(written_out(body.xreplace({own: at})) for at in sp.Range(lo, hi + 1)))
    return e.func(*map(written_out, e.args)) if e.has(Sum) else e


def at(relation, witness):
    """By SymPy's own evaluation."""
    scalars = {s: witness[s.name] for s in relation.atoms(sp.Symbol) if s.name in witness}
    gap = (relation.lhs - relation.rhs).xreplace(scalars)
    gap = written_out(gap)
    entries = {e: witness[str(e)] for e in gap.atoms(sp.Indexed)}
    return relation.func(gap.xreplace(entries).evalf(50, chop=True), 0)


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_has_a_witness(name):
    claim, _, given = FALSE[name]
    verdict = bk.prove_claim(*FALSE[name])
    assert verdict.status == "refuted"
    assert not at(claim, verdict.witness)
    assert all(at(hypothesis, verdict.witness) for hypothesis in given)
    assert not bk.verify_claim(verdict.certificate, *FALSE[name]).holds


def test_a_certificate_does_not_serve_a_stronger_claim():
    claim, domain, given = TRUE["gibbs"]
    text = bk.prove_claim(claim, domain, given).certificate
    for other in ((KL > 0, domain, given), (claim, domain, ONE), (claim, {P: POSITIVE}, given)):
        with pytest.raises(ValueError, match="claim: "):
            bk.verify_claim(text, *other)


def test_a_sum_that_may_vanish_is_not_divided_by():
    claim = Eq(S(P[i] / S(P[j], j)), 1)
    assert bk.prove_claim(claim, {P: POSITIVE}).status == "proved"
    verdict = bk.prove_claim(claim, {P: NONNEGATIVE})
    assert (verdict.status, verdict.certificate) == ("unknown", None)
    assert "Σ_i p[i] ≠ 0" in verdict.reason


def test_a_limit_at_a_closed_end_is_stated():
    verdict = bk.prove_claim(KL >= 0, {P: CLOSED, Q: CLOSED}, BOTH)
    assert verdict.status == "proved" and "limit" in verdict.reason


def test_assumptions_on_symbols_are_hypotheses():
    a, whole = sp.Symbol("x", positive=True), sp.Symbol("x", integer=True)
    assert bk.prove_claim(log(a) <= a - 1).statement.startswith("If x > 0, then")
    assert bk.prove_claim(x**2 >= x).status == "refuted"
    assert bk.prove_claim(whole**2 >= whole, effort=0.1).status != "refuted"


def test_running_out_of_work_is_unknown():
    verdict = bk.prove_claim(*TRUE["gibbs"], effort=0.001)
    assert verdict.status == "unknown"
    assert verdict.reason == "The budget of work ran out. Try effort=0.01."


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((x + y == y,), "write sp.Eq"),
        ((Eq(x, x),), "evaluate=False"),
        ((x + y,), "must be a relation"),
        (([],), "is empty"),
        ((x > 0, [x]), "must be a dict"),
        ((x > 0, {x: 3}), "range of x must be"),
        ((x > 0, {"x": OPEN}), "key of domain"),
        ((sp.Function("f")(x) > 0,), "not supported"),
        ((sp.Product(P[i], (i, 1, n)) > 0,), "Product"),
        ((Sum(P[i], (i, 0, sp.oo)) > 0,), "infinite sum"),
        ((S(P[i]) > S(P[i, i]),), "differing numbers of indices"),
        ((sp.Symbol("x", odd=True) > 2,), "declared odd"),
        ((S(P[i / 2]) > 0,), "must be whole"),
        ((S(P[i]) + S(P[i], i, m) > P[k],), "the index k may range over"),
        ((S(P[i]) > P[k], {k: OPEN}), "k is an index"),
        ((x > 0, {}, [sp.Derivative(x**2, x) > 0]), "cannot hold a Derivative"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(bk.DeclarationError, match=cause):
        bk.prove_claim(*arguments)


def test_a_verdict_does_not_depend_on_the_hash_seed():
    program = (
        "import sympy as sp, bregkit as bk\n"
        "i, n = sp.symbols('i n'); a, b = map(sp.IndexedBase, 'ab')\n"
        "S = lambda body: sp.Sum(body, (i, 1, n))\n"
        "for c in (1, 2): print(bk.prove_claim("
        "c * S(a[i] * b[i]) ** 2 <= S(a[i] ** 2) * S(b[i] ** 2)).certificate)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}, timeout=100
        )
        for seed in "12"
    )
    assert first == second and b'"proved"' in first and b'"refuted"' in first
