"""The commands and the plugin see all that a file makes, and nothing else."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bregkit.cli import app
from bregkit.declarations import contents, load

HEAD = """
import sympy as sp, bregkit as bk
x = sp.Symbol("x")
def power(k, name="f", **options):
    return bk.Potential(name, x**k, domain={x: sp.Reals}, **options)
"""
GOOD = "good = power(2, 'good')\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(source):
        (tmp_path / "declared.py").write_text(HEAD + source)
        return "declared.py"

    return write


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    "source",
    [
        "held = [power(3)]",
        "held = {'a': (power(3),)}",
        "power(3)",
        "for k in (3, 2): last = power(k)",
        "power(3, 'good')",
        "class Holder: inner = power(3)",
        "gone = power(3); del gone",
        "import threading; t = threading.Thread(target=power, args=[3]); t.start(); t.join()",
        "power(2, expect_refuted=['convexity'])",
    ],
)
def test_a_declaration_is_checked_however_it_is_held(file, source):
    result = run("check", file(GOOD + source), "--law", "convexity", "--json")
    found = json.loads(result.stdout)["potentials"]
    assert result.exit_code == 1 and found["good"]["convexity"]["as_declared"]
    assert sum(not entry["convexity"]["as_declared"] for entry in found.values()) == 1


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("bk.prove_claim(x**2 >= 0)", 0),
        ("bk.prove_claim(x**2 >= x)", 1),
        ("bk.prove_claim(x**2 >= x, expect_refuted=True)", 0),
        ("bk.prove_claim(x**2 >= 0, expect_refuted=True)", 1),
        ("bk.prove_claim(sp.exp(x) >= 1 + x, effort=1e-6)", 1),
        ("bk.prove_claim(sp.exp(x) >= 1 + x, effort=1e-6, expect_refuted=True)", 1),
        ("assert bk.prove_claim(x**2 >= x).status == 'refuted'", 1),
        ("G = []\nfor g in (x > 0, x > 1): G.append(g); bk.prove_claim(x**2 >= x, {}, G)", 1),
        ("bk.prove_claim(x**2 >= x, expect_refuted=['claim'])", 2),
        ("bk.prove_claim(x**2 >= 0, name='../up')", 2),
    ],
)
def test_check_and_verify_judge_each_claim(file, tmp_path, source, status):
    assert run("check", file(source), "--certificates", "proofs").exit_code == status
    assert run("verify", "declared.py", "proofs").exit_code == status


def test_what_the_library_makes_is_not_the_files(file):
    source = """
from bregkit.symbolic import catalogue
bk.Potential.spectral("trace", x**2, domain={x: sp.Reals})
bk.Potential.spectral(catalogue.burg)
bk.Potential.from_score("score", sp.log(x))
bk.Kernel("bell", sp.exp(-x**2), distance=x)
held = [catalogue.brier]
try: power(sp.Symbol("stray"))
except bk.DeclarationError: pass
"""
    code = "from bregkit.declarations import contents\n"
    code += f"print(*contents({file(source)!r}).declarations)"
    found = subprocess.check_output([sys.executable, "-c", code], text=True)  # a first import
    assert found.split() == ["trace", "spectral_burg", "score", "bell", "brier"]


def test_of_another_module_only_what_the_file_holds_is_taken(file, tmp_path):
    other = "unused = power(3)\nheld = [power(4, 'four'), bk.prove_claim(x > 0, name='sign')]"
    (tmp_path / "other_module.py").write_text(HEAD + other)
    for _ in range(2):  # the second time, Python does not run it again
        found = contents(file("from other_module import held, power\npower(2, 'two')"))
        assert ([*found.declarations], [*found.claims]) == (["two", "four"], ["sign"])


def test_only_what_is_bound_is_compiled(file):
    assert [d.name for d in load(file("held = [power(3)]\n" + GOOD))] == ["good"]
    result = run("build", file("held = [power(2)]"), "-o", "kernels")
    assert result.exit_code == 2 and "at module level" in result.stderr


def test_verify_says_every_law_only_of_every_law(file, tmp_path):
    source = GOOD + "bk.prove_claim(x**2 >= 0, name='square')\n"
    assert run("check", file(source), "--certificates", "proofs").exit_code == 0
    assert "Every law is verified" in run("verify", "declared.py", "proofs").stdout
    assert "To show" in run("show", "declared.py", "--proof", "claim").stdout
    for more, options, status in [
        ("", ["--law", "convexity"], 0),
        ("", ["--name", "square"], 0),
        ("power(4)", [], 1),
        ("bk.prove_claim(x**4 >= 0)", [], 1),
    ]:
        result = run("verify", file(source + more), "proofs", *options)
        assert result.exit_code == status and "Every law" not in result.stdout
    assert "rejected" in run("verify", file(source.replace(">= 0", "> 0")), "proofs").stdout
    run("check", file("power(3, expect_refuted=['convexity'])"), "--certificates", "proofs")
    result = run("verify", "declared.py", "proofs")
    assert result.exit_code == 0 and "missing" in result.stdout
    assert "Every law" not in result.stdout


def test_verify_loads_no_search_for_a_claim(file):
    run("check", file("bk.prove_claim(sp.exp(x) >= 1 + x)"), "--certificates", "proofs")
    script = "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
    script += "from bregkit.cli import app; app()"
    command = [sys.executable, "-c", script, "verify", "declared.py", "proofs"]
    loaded = subprocess.check_output(command, text=True).split()
    assert not [name for name in loaded if name.startswith("bregkit") and ".search" in name]


def test_pytest_has_a_test_for_each(file):
    source = "[power(3)]\nbk.prove_claim(x > 0)\nbk.prove_claim(x > 1, expect_refuted=True)"
    command = [sys.executable, "-m", "pytest", "-v", "-k", "claim_ or convexity"]
    result = subprocess.run([*command, "--bregkit", file(source)], capture_output=True, text=True)
    assert result.returncode == 1 and "The claim on line 7 is refuted" in result.stdout
    for line in ("f::convexity FAILED", "claim_1 FAILED", "claim_2 PASSED"):
        assert line in result.stdout
    for remedy in ('expect_refuted=["convexity"]', "expect_refuted=True"):
        assert remedy in result.stdout


def test_pytest_takes_an_effort(file):
    source = "bk.prove_claim(sp.exp(x) >= 1 + x, effort=1e-3)"
    command = [sys.executable, "-m", "pytest", "--bregkit", file(source), "--bregkit-effort"]
    assert run("check", "declared.py").exit_code == 1
    assert subprocess.run([*command, "1000"], capture_output=True).returncode == 0
    refused = subprocess.run([*command, "0"], capture_output=True, text=True)
    assert "--bregkit-effort must be above 0" in refused.stderr


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("power(3{})", '["convexity"]'),
        ("power(1{})", '["strict_convexity"]'),
        ("bk.Potential.from_score('linear', x{})", '["properness"]'),
        ("bk.prove_claim(x > 0{})", "True"),
    ],
)
def test_check_gives_the_option_that_declares_a_refutation(file, call, expected):
    assert f"expect_refuted={expected}." in run("check", file(call.format(""))).stdout
    declared = run("check", file(call.format(f", expect_refuted={expected}")))
    assert declared.exit_code == 0 and "If that is meant" not in declared.stdout


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("bk.Potential('h', -x * sp.log(x), domain={x: sp.Interval(0, 1)})", "an entropy, negate"),
        ("bk.Potential.from_score('loss', -sp.log(x))", "a loss, negate"),
    ],
)
def test_check_names_the_convention_on_signs(file, source, words):
    assert words in run("check", file(source)).stdout
    assert run("check", file(source.replace(" -", " "))).exit_code == 0


def test_a_claim_is_labelled_and_its_proof_is_shown_by_name(file):
    name = file(GOOD + "bk.prove_claim(sp.exp(x) >= 1 + x, name='tangent')")
    assert "proved  derived for this claim" in run("check", name).stdout
    shown = run("show", name, "--proof", "tangent")
    assert shown.exit_code == 0 and "To show: exp(x)" in shown.stdout and "good" not in shown.stdout


def test_verify_says_that_an_unknown_claim_has_no_proof(file):
    name = file("bk.prove_claim(sp.exp(x) >= 1 + x, effort=1e-5)")
    assert run("check", name, "--certificates", "proofs").exit_code == 1
    result = run("verify", name, "proofs")
    assert result.exit_code == 1 and "missing: nothing was decided" in result.stdout


LINEAR = "linear = bk.Potential.from_score('linear', x, expect_refuted=['{}'])"


def test_a_score_that_is_meant_to_be_improper_need_not_be_strictly_proper(file):
    name = file(LINEAR.format("properness"))
    assert run("check", name, "--certificates", "proofs").exit_code == 0
    replayed = run("verify", name, "proofs")
    assert replayed.exit_code == 0 and "refuted, as declared" in replayed.stdout
    assert "Declared by the score x." in run("show", name).stdout

    other = run("check", file(LINEAR.format("strict_properness")))
    assert other.exit_code == 1 and "Not as declared: linear (properness)." in other.stdout


def test_verify_says_how_to_renew_a_certificate(file):
    run("check", file("power(2)"), "--certificates", "proofs")
    result = run("verify", file("power(4)"), "proofs")
    assert result.exit_code == 1
    assert "bregkit check declared.py --certificates proofs" in " ".join(result.stdout.split())


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("power(3, expect_refuted=True)", "laws that fail, out of definedness, convexity"),
        ("bk.prove_claim(x**2 >= x, name='Lemma 3.1')", "cannot name a claim"),
    ],
)
def test_a_slip_in_an_option_is_explained(file, source, words):
    result = run("check", file(source))
    assert result.exit_code == 2 and words in " ".join(result.output.split())
