"""`show`, `check` and `verify`."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bregkit.cli import app

HEAD = (
    "import sympy as sp, bregkit as bk\nx, a = sp.symbols('x a')\nD = {x: sp.Interval(0, sp.oo)}\n"
)
GOOD = HEAD + "kl = bk.Potential('kl', x * sp.log(x), domain=D, description='[bold]as typed[/]')\n"
BAD = HEAD + "power = bk.Potential('power', x**a, domain=D, params={a: sp.Interval.open(0, 3)})\n"
FLAT = (
    HEAD
    + "flat = bk.Potential('flat', abs(x - 1), domain=D, expect_refuted=['strict_convexity'])\n"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(source, command, *options):
        (tmp_path / "declared.py").write_text(source)
        return CliRunner().invoke(app, [command, "declared.py", *options], catch_exceptions=False)

    return invoke


def test_show_prints_formulas_and_leaves_text_alone(run):
    result = run(GOOD, "show")
    assert result.exit_code == 0
    for words in ("p*log(p/q) - p + q", "[bold]as typed[/]", "x in [0, ∞)", "q[i]", "proved"):
        assert words in result.stdout


def test_show_copes_with_a_formula_that_is_not_a_function(run):
    result = run(HEAD + "p = bk.Potential('p', sp.log(x - 1) + abs(x - 2), domain=D)", "show")
    assert result.exit_code == 0 and "not real" in result.stdout


def test_show_prints_a_proof(run):
    assert "F″ = 1/x" in run(GOOD, "show", "--proof", "convexity").stdout


@pytest.mark.parametrize(
    ("source", "status"),
    [(GOOD, 0), (FLAT, 0), (BAD, 1), (FLAT.replace("abs(x - 1)", "x**2"), 1)],
)
def test_check_exits_by_whether_all_is_as_declared(run, source, status):
    assert run(source, "check").exit_code == status


def test_check_gives_the_witness_and_the_range_as_json(run):
    result = run(BAD + "print('noise')", "check", "--json", "--law", "convexity")
    document = json.loads(result.stdout)
    entry = document["potentials"]["power"]["convexity"]
    assert (result.exit_code, document["ok"], entry["status"]) == (1, False, "refuted")
    assert set(entry["witness"]) == {"a", "p", "q", "x"}
    assert entry["holds_for"] == {"a": "Interval.Ropen(1, 3)"}


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("def (", [], "declared.py:1: SyntaxError"),
        ("x = 1", [], "declares nothing"),
        ("\n1/0", [], "declared.py:2: ZeroDivisionError"),
        ("raise SystemExit(0)", [], "SystemExit"),
        (HEAD + "p = bk.Potential('p', x * a, domain=D)", [], "declared.py:4: p: the formula has"),
        (GOOD + "other = bk.Potential('kl', x, domain=D)", [], "two declarations named 'kl'"),
        (GOOD, ["--law", "convex"], "no law named 'convex'"),
        (GOOD, ["--name", "other"], "declares no 'other'"),
        (GOOD, ["--effort", "0"], "effort"),
        (GOOD, ["--certificates", "declared.py"], "declared.py"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(run, source, options, words):
    result = run(source, "check", *options)
    assert result.exit_code == 2 and words in result.stderr


@pytest.mark.parametrize("command", ["show", "check", "verify", "build", "audit", "report"])
def test_a_missing_argument_is_bad_input(command):
    result = CliRunner().invoke(app, [command], catch_exceptions=False)
    assert result.exit_code == 2 and "Missing argument" in result.output


def test_a_missing_file_is_bad_input(tmp_path):
    result = CliRunner().invoke(app, ["show", str(tmp_path / "absent.py")])
    assert result.exit_code == 2 and "no such file" in result.stderr


def test_a_file_can_import_its_neighbour_and_bind_a_declaration_twice(run, tmp_path):
    (tmp_path / "neighbouring_declarations.py").write_text(GOOD)
    source = "from neighbouring_declarations import kl\nalias = kl"
    assert run(source, "check", "--law", "convexity").exit_code == 0


@pytest.mark.parametrize(("source", "status"), [(GOOD, 0), (FLAT, 0), (BAD, 1)])
def test_verify_agrees_with_check(run, source, status):
    run(source, "check", "--certificates", "proofs")
    assert run(source, "verify", "proofs").exit_code == status


def test_verify_fails_on_a_changed_declaration_or_an_incomplete_certificate(run, tmp_path):
    run(GOOD, "check", "--law", "convexity", "--certificates", "proofs")
    assert run(GOOD, "verify", "proofs/kl.json", "--law", "convexity").exit_code == 0
    incomplete = run(GOOD, "verify", "proofs")
    assert incomplete.exit_code == 1 and "missing" in incomplete.stdout
    changed = run(
        GOOD.replace("x * sp.log", "-x * sp.log"), "verify", "proofs", "--law", "convexity"
    )
    assert changed.exit_code == 1 and "rejected" in changed.stdout
    assert run(FLAT, "verify", "proofs").exit_code == 1
    assert run(GOOD, "verify", "absent").exit_code == 2
    (tmp_path / "proofs" / "kl.json").write_bytes(b"\xff{")
    assert run(GOOD, "verify", "proofs").exit_code == 2


def test_verify_states_where_a_kernel_can_be_normalised(run):
    source = HEAD + "k = bk.Kernel('k', 1 / (1 + x**2), distance=x)"
    run(source, "check", "--law", "normalization", "--certificates", "proofs")
    assert "exactly where d < 2" in run(source, "verify", "proofs", "--law", "normalization").stdout


def test_check_overwrites_only_certificates(run, tmp_path):
    (tmp_path / "kl.json").write_text("mine")
    assert run(GOOD + FLAT, "check", "--certificates", ".").exit_code == 2
    assert (tmp_path / "kl.json").read_text() == "mine" and not (tmp_path / "flat.json").exists()


def test_check_against_finds_stale_code(run, tmp_path):
    from bregkit.codegen.package.build import build
    from bregkit.declarations import load

    source = GOOD.replace("x * sp.log(x)", "x**2")
    assert run(source, "check", "--against", "kernels").exit_code == 1
    build(load("declared.py"), tmp_path / "kernels")
    assert run(source, "check", "--against", "kernels").exit_code == 0
    result = run(source.replace("x**2", "3 * x**2"), "check", "--against", "kernels", "--json")
    assert result.exit_code == 1 and "kl.py" in json.loads(result.stdout)["stale"]
    assert run(BAD, "check", "--against", "kernels").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [(["verify", "proofs"], ["numba", "z3", ".search"]), (["show"], ["numba", "z3"])],
)
def test_a_command_loads_no_more_than_it_needs(run, arguments, absent):
    run(GOOD, "check", "--certificates", "proofs")
    script = "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    script += "from bregkit.cli import app; app()"
    command = [sys.executable, "-c", script, arguments[0], "declared.py", *arguments[1:]]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "bregkit.symbolic.checker.scalar.signs" in loaded
    ours = [name for name in loaded if name.partition(".")[0] in ("bregkit", "numba", "z3")]
    assert not [name for name in ours if any(word in name for word in absent)]
