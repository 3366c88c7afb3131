"""What an editor sees, from a user's file."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import bregkit as bk
from bregkit import generated
from bregkit.codegen.package.build import build
from bregkit.symbolic import catalogue

MODULES = "burg", "normal", "mahalanobis", "gaussian_kernel"  # one of each kind
# SymPy and numba have no types, and reading them and the optional libraries takes minutes.
CONFIGURATION = """
[mypy]
strict = True
[mypy-bregkit.*]
follow_imports = silent
[mypy-sympy.*,numba.*,llvmlite.*,scipy.*,torch.*,jax.*,sklearn.*,dask.*,matplotlib.*,z3.*,flint.*]
follow_imports = skip
follow_imports_for_stubs = True
"""


def test_mypy_sees_every_name_and_reports_only_the_users_mistakes(tmp_path):
    build([getattr(catalogue, name) for name in MODULES], tmp_path / "mine")
    assert (tmp_path / "mine" / "py.typed").exists()
    functions = [f"{home}.{name}.score" for home in ("mine", "bk.generated") for name in MODULES]
    right = [f"bk.{name}" for name in (*bk.__all__, *bk._EXTRAS)]
    right += ["bk.Potential('a', 1, domain={}).divergence", "mine.burg.divergence([1], [2]).sum()"]
    wrong = [f"{function}()" for function in functions]
    wrong += ["bk.Potentail", "mine.absent", "bk.prove(1)", "bk.compile(1)", "bk.Kernel('k', 1)"]
    (tmp_path / "user.py").write_text(
        "\n".join(lines := ["import mine, bregkit as bk", *right, *wrong])
    )
    (tmp_path / "mypy.ini").write_text(CONFIGURATION)
    environment = os.environ | {"MYPYPATH": str(Path(bk.__file__).parents[1])}
    command = [sys.executable, "-m", "mypy", "user.py"]
    said = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    errors = re.findall(r"^(.*):(\d+): error", said.stdout, re.M)
    assert {file for file, _ in errors} == {"user.py"}, said.stdout + said.stderr
    assert {lines[int(number) - 1] for _, number in errors} == {*wrong}, said.stdout


@pytest.mark.parametrize("name", generated.__all__)
def test_each_emitted_function_has_a_signature_and_a_docstring(name):
    module = getattr(generated, name)
    for function in (getattr(module, public) for public in module.__all__):
        signature = inspect.signature(function)
        parameters = signature.parameters.values()
        assert function.__doc__ and signature.return_annotation is not signature.empty
        assert all(p.annotation is not p.empty and p.kind != p.VAR_KEYWORD for p in parameters)
        assert {*module.PARAMETERS} <= {*signature.parameters}
