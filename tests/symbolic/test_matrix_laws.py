"""Declaring and proving potentials in matrices."""

import json
import pickle

import pytest
import sympy as sp
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app
from bregkit.symbolic import catalogue
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.steps import Rejected

n, a, t = sp.symbols("n a t")
x, X = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("X", n, n)
A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
PD, POSITIVE = bk.PositiveDefinite, sp.Interval.open(0, sp.oo)
VECTOR, MATRIX, BOTH = {x: sp.Reals}, {X: PD}, {x: sp.Reals, X: PD}
LOG_DET, FRACTION = sp.log(sp.det(X)), sp.Trace(x.T * X.I * x)


def declared(formula, domain, params=None):
    return bk.Potential("f", formula, domain=domain, params=params)


@pytest.mark.parametrize("name", catalogue.matrices.__all__)
def test_the_catalogue_is_proved_and_replays(name):
    F = getattr(catalogue, name)
    report = bk.prove(F)
    assert {verdict.status for verdict in report.values()} == {"proved"}
    copy = pickle.loads(pickle.dumps(F))
    assert sp.srepr(copy) == sp.srepr(F)
    theorems = certificate.replay(copy.problem, report.certificate)
    assert [law for law, theorem in theorems.items() if theorem.holds] == [*report]
    assert "lemma" in report["convexity"].proof


@pytest.mark.parametrize(
    "formula, domain, params, convex, strictly",
    [
        (-a * LOG_DET + sp.Trace(X.I) + n, MATRIX, {a: POSITIVE}, True, True),
        (-a * LOG_DET, MATRIX, {a: sp.Interval(0, 1)}, True, False),
        (LOG_DET, MATRIX, None, False, False),
        (-sp.log(sp.det(-2 * X)), {X: bk.NegativeDefinite}, None, True, True),
        (sp.Trace(X**3), {X: bk.PositiveSemidefinite}, None, True, True),
        (sp.Trace(X**3), {X: bk.Symmetric}, None, False, False),
        (x.T * (A + 0.5 * B.I) * x, VECTOR, {A: PD, B: PD}, True, True),
        (sp.Trace(A * x * x.T) - sp.Trace(x.T * x), VECTOR, {A: PD}, False, False),
        (x.T * (A - B) * x, VECTOR, {A: PD, B: PD}, False, False),
        (FRACTION, BOTH, None, True, False),
        (-FRACTION - LOG_DET, BOTH, None, False, False),
        (FRACTION + LOG_DET / 100, BOTH, None, False, False),
        (FRACTION + sp.Trace(X**2), {x: sp.Reals, X: bk.NegativeDefinite}, None, False, False),
    ],
)
def test_verdicts(formula, domain, params, convex, strictly):
    report = bk.prove(declared(formula, domain, params))
    expected = dict.fromkeys(("convexity", "properness"), convex)
    expected |= dict.fromkeys(("strict_convexity", "inverse_mirror_map"), strictly)
    for law, holds in expected.items():
        assert report[law].status == ("proved" if holds else "refuted"), law


def test_a_diagonal_witness_refutes_a_dented_trace():
    F = bk.Potential.spectral("dented", t**4 - t**2, domain={t: sp.Reals})
    witness = bk.prove(F)["convexity"].witness
    values = {
        s: sp.ImmutableMatrix(sp.diag(witness[s.name.lower()], 5))
        for s in F.divergence.atoms(sp.MatrixSymbol)
    }
    assert F.divergence.xreplace(values).doit() < 0
    with pytest.raises(bk.DeclarationError, match="not convex"):
        bk.compile(F)


def test_the_checker_rejects_false_claims():
    good = declared(FRACTION - LOG_DET, BOTH)
    text = bk.prove(good).certificate
    for false in declared(-FRACTION - LOG_DET, BOTH), declared(FRACTION + LOG_DET, BOTH):
        with pytest.raises(Rejected, match="convexity"):
            certificate.replay(false.problem, text)
    for damage in (
        lambda laws: laws["convexity"]["evidence"]["profiles"].pop(),
        lambda laws: laws["strict_convexity"]["evidence"]["trace"].pop(),
        lambda laws: laws.pop("convexity"),
    ):
        damage((document := json.loads(text))["laws"])
        with pytest.raises(Rejected):
            certificate.replay(good.problem, json.dumps(document))
    against = bk.prove(declared(FRACTION + LOG_DET, BOTH), only=["convexity"]).certificate
    with pytest.raises(Rejected, match="above its tangent"):
        certificate.replay(good.problem, against)


@pytest.mark.parametrize(
    "formula, domain, params, message",
    [
        (sp.Trace(X) ** 2, MATRIX, None, "not supported"),
        (sp.Trace(X) * LOG_DET, MATRIX, None, "not supported"),
        (n * sp.Trace(X**2), MATRIX, None, "not supported"),
        (sp.det(X), MATRIX, None, "not supported"),
        (-sp.log(2 * sp.det(X)), MATRIX, None, "not supported"),
        (X[0, 0], MATRIX, None, "not supported"),
        (X, MATRIX, None, "must be a number"),
        (sp.Trace(X) + 1, MATRIX, None, "constant 1"),
        (a * sp.Trace(X), MATRIX, None, r"undeclared symbols \(a\)"),
        (sp.Trace(X), {X: POSITIVE}, None, "bk.PositiveDefinite"),
        (sp.Trace(A * X), MATRIX, {A: PD}, "needs a vector"),
        (x.T * A * B * x, VECTOR, {A: PD, B: PD}, "not supported"),
        (x.T * A * x * x.T * x, VECTOR, {A: PD}, "not supported"),
        (x.T * A * x, VECTOR, {A: bk.Symmetric}, "bk.PositiveDefinite"),
        (x.T * x, VECTOR, None, "separable"),
        (x.T * X * x, BOTH, None, "must occur in"),
        (FRACTION, {X: PD, x: sp.Reals}, None, "a vector and then"),
        (FRACTION, {x: sp.Reals, X: bk.Symmetric}, None, "must be bk.PositiveDefinite"),
    ],
)
def test_what_is_outside_the_family_is_refused(formula, domain, params, message):
    with pytest.raises(bk.DeclarationError, match=message):
        declared(formula, domain, params)


def test_the_ways_to_lift_a_potential():
    lifted = bk.Potential.spectral(catalogue.tsallis)
    assert lifted.name == "spectral_tsallis" and lifted.params == catalogue.tsallis.params
    direct = bk.Potential.spectral("f", -sp.log(t), domain={t: POSITIVE})
    assert direct.problem == catalogue.logdet.problem == declared(-LOG_DET, MATRIX).problem
    with pytest.raises(bk.DeclarationError, match="not separable"):
        bk.Potential.spectral("f", catalogue.mahalanobis)
    with pytest.raises(bk.DeclarationError, match="domain="):
        bk.Potential.spectral("f", t**2)


def test_the_commands(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("from bregkit.symbolic.catalogue import mahalanobis, multivariate_normal\n")
    for arguments, expected in [
        (["show"], "A**(-1)*theta"),
        (["check", "--certificates", str(tmp_path)], "Every law is as declared"),
        (["verify", str(tmp_path)], "Every law is verified"),
    ]:
        result = CliRunner().invoke(app, [arguments[0], str(file), *arguments[1:]])
        assert result.exit_code == 0 and expected in result.output
