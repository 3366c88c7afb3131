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


@pytest.mark.parametrize(
    ("name", "law", "conditions"),
    [
        ("normal", "three_point", ["interior points"]),
        ("normal", "cumulants", ["interior points", "G > 0"]),
        ("pnorm", "three_point", ["interior points", "n ≥ 2", "smooth points"]),
        ("logsumexp", "properness", ["interior points", "n ≥ 2"]),
        ("von_neumann", "natural_gradient", ["interior points", "G > 0"]),
        ("shannon", "three_point", ["interior points"]),
        ("laplace_kernel", "positive_definiteness", []),
        ("laplace_kernel", "mmd", ["k finite at 0"]),
        ("epanechnikov_kernel", "information_force", ["positive distances", "smooth points"]),
    ],
)
def test_smooth_points_are_asked_for_only_where_there_may_be_a_kink(name, law, conditions):
    assert [*bk.prove(getattr(catalogue, name), law)[law].conditions] == conditions


def test_a_kink_is_never_called_analytic():
    x, y, j, n = sp.symbols("x y j n")
    p, plane = sp.IndexedBase("p"), {x: sp.Reals, y: sp.Reals}
    for formula, domain in [
        (sp.sqrt(sp.Sum(p[j] ** 2, (j, 0, n - 1))), {p: sp.Reals}),
        (sp.sqrt(x**2 + y**2), plane),
        (sp.Max(x**2, y), plane),
        (abs(x), {x: sp.Reals}),
        ((x**2) ** sp.Rational(2, 3), {x: sp.Reals}),
    ]:
        report = bk.prove(bk.Potential("f", formula, domain=domain), ["definedness", "three_point"])
        assert "analytic" not in report["definedness"].statement
        assert "smooth points" in report["three_point"].conditions


@pytest.mark.parametrize(
    ("name", "law", "said"),
    [
        ("shannon", "inverse_mirror_map", "then x = exp(θ′ - 1)"),
        ("imq_kernel", "normalization", "finite exactly where 1 - d > 0, and k then has the mass"),
        ("gaussian_kernel", "semigroup", "dz = G(u - v; √(a² + b²))"),
        ("gaussian_kernel", "mmd", "Write f(r²) for k(r)"),
        ("pnorm", "convexity", "sums |x|^p"),
        ("von_neumann", "convexity", "f(x) = x·log(x)"),
    ],
)
def test_a_statement_has_what_its_proof_found(name, law, said):
    assert said in bk.prove(getattr(catalogue, name), law)[law].statement
