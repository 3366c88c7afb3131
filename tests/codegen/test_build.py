"""`compile`, `build` and `audit`, as users meet them."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from kernel_oracle import declare
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app
from bregkit.codegen import kinds, load
from bregkit.codegen.kinds.separable import emit
from bregkit.codegen.package import files
from bregkit.symbolic import catalogue

HEAD = "import sympy as sp, bregkit as bk\nx = sp.Symbol('x')\n"
ONE = "one = bk.Potential('one', x**2 / 2, domain={x: sp.Reals})\n"
TWO = "two = bk.Potential('two', sp.exp(x), domain={x: sp.Reals})\n"
CONCAVE = "bad = bk.Potential('bad', -x**2, domain={x: sp.Reals})\n"


@pytest.fixture
def build(tmp_path):
    def run(source, *options):
        (tmp_path / "my formulas.py").write_text(HEAD + source)
        arguments = ["build", str(tmp_path / "my formulas.py"), "-o", str(tmp_path / "out")]
        return CliRunner().invoke(app, [*arguments, *(options or ["--no-measure"])])

    return run


def contents(directory):
    return {p.relative_to(directory): p.read_bytes() for p in directory.rglob("*") if p.is_file()}


def python(folder, code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True)


def test_a_package_runs_with_bregkit_out_of_reach_and_is_never_stale(build, tmp_path):
    code = (
        "import sys; sys.modules.update(bregkit=None, sympy=None, mpmath=None, scipy=None)\n"
        "import out; print(out.one.divergence([3, 1], [1, 1]))"
    )
    assert build(ONE).exit_code == 0
    assert python(tmp_path, code) == "2.0\n"
    assert build(ONE.replace("/ 2", "/ 4")).exit_code == 0
    assert python(tmp_path, code) == "1.0\n"
    for compiled in (tmp_path / "out").rglob("*.nbc"):
        compiled.write_bytes(compiled.read_bytes()[:50])
    assert python(tmp_path, code) == "1.0\n"


def test_emission_does_not_depend_on_the_hash_seed(tmp_path):
    code = (
        "from bregkit.codegen.kinds import emit; from bregkit.symbolic.catalogue import *\n"
        "print(ascii([emit(p, False) for p in (beta, hellinger, softplus)]))"
    )
    assert len({python(tmp_path, code, PYTHONHASHSEED=seed) for seed in ("1", "2")}) == 1


def test_a_rebuild_removes_only_its_own_files(build, tmp_path):
    out = tmp_path / "out"
    build(ONE + TWO)
    (out / "mine.py").write_text("kept = True\n")
    assert build(TWO).exit_code == 0
    kept = {"__init__.py", "py.typed", "_runtime", "two.py", "mine.py"}
    assert {path.name for path in out.iterdir()} == kept


@pytest.mark.parametrize("name", ["one.py", "__init__.py", "_runtime/numbers/lanes.py"])
def test_an_edited_file_stops_the_build_before_anything_is_written(build, tmp_path, name):
    build(ONE)
    with (tmp_path / "out" / name).open("a") as file:
        file.write("# my note\n")
    before, result = contents(tmp_path / "out"), build(ONE + TWO)
    assert result.exit_code == 2 and f"{Path(name).name} was not written by" in result.output
    assert contents(tmp_path / "out") == before


def test_windows_line_ends_are_not_an_edit(build, tmp_path):
    build(ONE)
    module = tmp_path / "out" / "one.py"
    module.write_bytes(module.read_bytes().replace(b"\n", b"\r\n"))
    check = ["check", str(tmp_path / "my formulas.py"), "--against", str(tmp_path / "out")]
    assert CliRunner().invoke(app, check).exit_code == 0
    module.write_text("")
    assert CliRunner().invoke(app, check).exit_code == 1


def test_a_failed_write_leaves_the_old_package(build, tmp_path, monkeypatch):
    build(ONE)
    before, write = contents(tmp_path / "out"), Path.write_text

    def full_disk(path, *args, **options):
        if path.name == "two.py":
            raise OSError("No space left on device")
        return write(path, *args, **options)

    monkeypatch.setattr(Path, "write_text", full_disk)
    assert build(ONE.replace("/ 2", "/ 4") + TWO).exit_code == 2
    assert contents(tmp_path / "out") == before


def test_a_potential_that_is_not_convex_is_refused(build, tmp_path):
    result = build(ONE + CONCAVE, "--allow-unproved")
    assert result.exit_code == 1 and "bad is not convex" in result.output
    assert not (tmp_path / "out").exists()


def test_unknown_needs_leave_and_the_header_says_so(monkeypatch):
    potential = declare("unsure", "exp(x) - x**3/6", ("-oo", "oo"))
    monkeypatch.setattr(emit, "prove", lambda p, only: bk.prove(p, only=only, effort=1e-9))
    with pytest.raises(bk.DeclarationError, match="allow_unproved"):
        bk.compile(potential)
    module = bk.compile(potential, allow_unproved=True)
    assert "NOT PROVED (unknown): convexity" in module.__doc__
    assert module.metric(0) == 1
    with pytest.raises(bk.DeclarationError):
        bk.compile(potential)


def test_compile_is_addressed_by_content(monkeypatch):
    first, other = (bk.compile(declare("same", f, ("0", "oo"))) for f in ("x**3", "x**4"))
    assert (first.potential(2), other.potential(2)) == (8, 16)
    monkeypatch.setattr(load, "emit", None)
    assert bk.compile(declare("same", "x**3", ("0", "oo"))) is first


def test_a_damaged_or_unusable_cache_costs_only_time(tmp_path):
    code = HEAD + ONE + "print(bk.compile(one).potential(3))"
    cache = tmp_path / "cache"
    assert python(tmp_path, code, BREGKIT_CACHE_DIR=str(cache)) == "4.5\n"
    for path in [*cache.rglob("*.py"), *cache.rglob("*.nbc")]:
        path.write_bytes(path.read_bytes()[:200])
    assert python(tmp_path, code, BREGKIT_CACHE_DIR=str(cache)) == "4.5\n"
    assert all(map(files.is_ours, cache.rglob("*.py")))
    (tmp_path / "file").touch()
    assert python(tmp_path, code, BREGKIT_CACHE_DIR=str(tmp_path / "file")) == "4.5\n"


def test_the_audit_finds_the_textbook_formula_out():
    import numpy as np

    naive = SimpleNamespace(divergence=lambda p, q: (p * np.log(p / q) - p + q).sum())
    [found] = kinds.audit(catalogue.shannon, naive, 50, ["float64"], ["divergence"])
    assert found.worst > 1e9 and found.textbook[0] > 1e9 and set(found.where) == {"p", "q"}


def test_audit_and_build_report_a_miss(build, tmp_path, monkeypatch):
    build(TWO)
    command = ["audit", str(tmp_path / "my formulas.py"), "--samples", "20"]
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 0 and "natural_gradient       float32" in result.output
    assert CliRunner().invoke(app, [*command, "--function", "nothing"]).exit_code == 2

    wrong = SimpleNamespace(divergence=lambda p, q: (p - q).sum() ** 2)
    monkeypatch.setattr(load, "compile", lambda *_, **__: wrong)
    assert CliRunner().invoke(app, command).exit_code == 1
    assert "two.divergence in float64 is off by" in build(TWO, "--measure").output
