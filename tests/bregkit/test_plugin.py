"""The pytest plugin, in a project of its own."""

import subprocess
import sys

from bregkit.symbolic.checker.scalar.laws import LAWS

SOURCE = """
import sympy as sp, bregkit as bk
x = sp.Symbol("x")
good = bk.Potential("good", x**2, domain={x: sp.Reals})
bad = bk.Potential("bad", x**3, domain={x: sp.Reals})
flat = bk.Potential("flat", abs(x), domain={x: sp.Reals}, expect_refuted=["strict_convexity"])
"""


def pytest_in(folder, *options):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-v", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_each_law_is_one_test_with_the_witness_in_its_failure(tmp_path):
    (tmp_path / "potentials.py").write_text(SOURCE)
    (tmp_path / "pytest.ini").write_text("[pytest]\nbregkit_files = potentials.py\n")
    result = pytest_in(tmp_path)
    assert result.returncode == 1
    assert all(result.stdout.count(f"potentials.py::good::{law} PASSED") == 1 for law in LAWS)
    assert "bad::convexity FAILED" in result.stdout and "witness: {" in result.stdout
    assert "flat::strict_convexity PASSED" in result.stdout
    assert "flat::inverse_mirror_map SKIPPED" in result.stdout


def test_one_law_can_be_selected_and_a_mistake_fails_collection(tmp_path):
    (tmp_path / "potentials.py").write_text(SOURCE)
    result = pytest_in(tmp_path, "--bregkit", "potentials.py", "potentials.py::good::convexity")
    assert result.returncode == 0 and "1 passed" in result.stdout
    (tmp_path / "potentials.py").write_text(SOURCE.replace("x**3", "sp.floor(x)"))
    result = pytest_in(tmp_path, "--bregkit=potentials.py")
    assert result.returncode == 2 and "uses floor" in result.stdout


def test_other_projects_do_not_pay_for_the_plugin(tmp_path):
    test = "from sys import modules\ndef test():\n"
    test += "    assert 'bregkit.pytest_plugin' in modules and 'sympy' not in modules"
    (tmp_path / "test_light.py").write_text(test)
    assert pytest_in(tmp_path).returncode == 0
