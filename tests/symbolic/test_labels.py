"""Each proved law says how it was come by and on what conditions, wherever it is shown."""

import json

import pytest
import sympy as sp
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app
from bregkit.generated import laplace_kernel, logsumexp
from bregkit.symbolic import catalogue

FILE = """
import sympy as sp, bregkit as bk
p, n, j, x = sp.IndexedBase("p"), *sp.symbols("n j x")
soft = bk.Potential("soft", sp.log(sp.Sum(2 ** p[j], (j, 0, n - 1))), domain={p: sp.Reals})
stirling = bk.Potential("stirling", sp.loggamma(x) - x * sp.log(x), domain={x: sp.Interval(0, 9)})
"""
LAWS = ["--law", "convexity", "--law", "three_point"]


@pytest.mark.parametrize(
    ("name", "law", "basis", "lemma"),
    [
        ("shannon", "convexity", "derived", None),
        ("shannon", "three_point", "corollary", None),
        ("normal", "properness", "corollary", None),
        ("von_neumann", "convexity", "lemma", "the spectral lemma"),
        ("von_neumann", "three_point", "corollary", "the spectral lemma"),
        ("gaussian_kernel", "positive_definiteness", "lemma", "Schoenberg's theorem"),
        ("gaussian_kernel", "divergence_sign", "corollary", "Schoenberg's theorem"),
    ],
)
def test_the_basis_follows_from_the_steps(name, law, basis, lemma):
    verdict = bk.prove(getattr(catalogue, name), law)[law]
    assert verdict.basis == basis
    assert lemma in verdict.lemmas if lemma else not verdict.lemmas


def test_only_a_proved_law_has_a_label():
    x = sp.Symbol("x")
    verdict = bk.prove(bk.Potential("cap", -(x**2), domain={x: sp.Reals}), "convexity")["convexity"]
    assert (verdict.basis, verdict.conditions, verdict.label) == (None, (), "")
    assert "-x²" in verdict.statement
    assert "not always true" in verdict.theorem.statement


def test_check_and_verify_show_the_labels(tmp_path):
    (file := tmp_path / "declared.py").write_text(FILE)
    proofs = str(tmp_path / "proofs")

    def run(*arguments):
        result = CliRunner().invoke(app, [*arguments, *LAWS])
        assert result.exit_code == 0, result.output
        return result.output

    for text in run("check", str(file), "--certificates", proofs), run("verify", str(file), proofs):
        assert "derived for this declaration (interior points, n ≥ 2)" in text
        assert "rests on Binet's first integral (interior points)" in text
        assert "corollary of a general theorem" in text
    entry = json.loads(run("check", str(file), "--json"))["potentials"]["soft"]["convexity"]
    assert (entry["basis"], entry["conditions"]) == ("derived", ["interior points", "n ≥ 2"])
    assert entry["statement"].endswith("F is convex.")


def test_module_headers_show_the_labels():
    assert "derived for this declaration (interior points, n ≥ 2)" in logsumexp.__doc__
    assert "positive_definiteness: rests on Schoenberg's theorem" in laplace_kernel.__doc__
