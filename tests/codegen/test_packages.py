"""A package holds the runtime that its modules need, and modules that a person can review."""

import ast
import re
import subprocess
import sys

import pytest
from kernel_oracle import declare
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app
from bregkit.codegen.kinds import emit
from bregkit.codegen.package import files
from bregkit.codegen.package.build import build, stale
from bregkit.symbolic import catalogue

HIDE = "import sys; sys.modules.update(bregkit=None, sympy=None, mpmath=None, scipy=None)\n"
EVERY_FUNCTION = """
import importlib, inspect, pickle, pkgutil, numba, numpy as np
import out
for found in pkgutil.walk_packages(out.__path__, "out."):
    importlib.import_module(found.name)
k = getattr(out, out.__all__[0])
rng = np.random.default_rng(0)
parameters = [np.eye(3) if name == "A" else 1.5 for name in k.PARAMETERS]

def array(name, axes):
    if name == "labels":
        return np.arange(3) % 2 if axes else 1
    if k.KIND == "matrix" and axes.endswith("n,n"):
        return np.broadcast_to(np.diag(rng.dirichlet([9] * 3)), [3] * len(axes.split(",")))
    return rng.dirichlet([9] * 3, [3] * axes.count(","))

for name, shapes in k.SIGNATURES.items():
    function = getattr(k, name)
    every = inspect.signature(function).parameters.values()
    names = [p.name for p in every if p.kind is p.POSITIONAL_ONLY]
    axes = [part.split(")")[0] for part in shapes.split("(")[1:]]
    arrays, numbers = [*map(array, names, axes)], [0.1] * (name == "mirror_step") + parameters
    if name in ("inverse_mirror_map", "conjugate", "primal"):
        arrays = [k.mirror_map(*arrays, *parameters)]
    value = pickle.loads(pickle.dumps(function))(*arrays, *numbers)
    assert np.isfinite(value).all(), name
    if product := getattr(k, f"{name}_vjp", None):
        at = [value] if name == "simplex_map" and k.KIND != "matrix" else arrays
        cotangents = [x for x in product(*at, value, *numbers) if x is not None]
        assert cotangents and all(np.isfinite(x).all() for x in cotangents), name
    if name in ("divergence", "simplex_map", "score", "gram"):
        inside = numba.njit(lambda args: function(*args))((*map(np.array, arrays), *numbers))
        assert np.allclose(inside, value, rtol=1e-14), name
assert pickle.loads(pickle.dumps(k)) is k
print(len(k.SIGNATURES))
"""


def python(folder, code):
    done = subprocess.run(
        [sys.executable, "-c", HIDE + code], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def listing(directory):
    paths = (path for path in directory.rglob("*") if "__pycache__" not in path.parts)
    return sorted(path.relative_to(directory).as_posix() for path in paths)


@pytest.mark.parametrize(
    ("name", "absent"),
    [
        ("brier", "matrix multivariate radial math/special.py math/integrals.py"),
        ("spherical", "matrix radial separable/simplex math/special.py math/solver.py"),
        ("logdet", "multivariate radial math/special.py"),
        ("mahalanobis", "multivariate radial separable/simplex math/solver.py"),
        ("gaussian_kernel", "matrix multivariate separable math/solver.py"),
    ],
)
def test_the_least_package_of_each_kind_runs_every_function(tmp_path, name, absent):
    build([getattr(catalogue, name)], tmp_path / "out")
    for part in absent.split():
        assert (files.RUNTIME / part).exists() and not (tmp_path / "out/_runtime" / part).exists()
    assert int(python(tmp_path, EVERY_FUNCTION)) > 5


def test_a_domain_without_the_simplex_brings_none(tmp_path):
    build([declare("below", "-log(-x)", ("-oo", "0"))], tmp_path / "out")
    assert not (tmp_path / "out/_runtime/separable/simplex").exists()
    assert python(tmp_path, "import out; print(out.below.primal(4.0))") == "-0.25\n"


def test_a_rebuild_leaves_what_a_first_build_would(tmp_path):
    out, few = tmp_path / "out", [catalogue.laplace_kernel]
    build([catalogue.euclidean, catalogue.mahalanobis], out)
    python(tmp_path, "import sys; sys.dont_write_bytecode = False; import out.mahalanobis")
    # Release 0.3.0 had other files, in other folders.
    files.write(out, {f"_runtime/{name}.py": files.signed("") for name in ("jit", "simplex/maps")})
    assert {"_runtime/jit.py", "_runtime/matrix/quadratic.py"} <= {*stale(few, out)}
    build(few, out)
    build(few, tmp_path / "fresh")
    assert listing(out) == listing(tmp_path / "fresh") and not stale(few, out)


def test_a_process_can_import_what_a_later_build_adds(tmp_path):
    build([catalogue.laplace_kernel], tmp_path / "out")
    build([catalogue.laplace_kernel, catalogue.euclidean], tmp_path / "later")
    code = (
        "import importlib, shutil, out.laplace_kernel\n"
        "shutil.copytree('later', 'out', dirs_exist_ok=True); importlib.invalidate_caches()\n"
        "import out.euclidean; print(out.euclidean.potential(3.0))"
    )
    assert python(tmp_path, code) == "4.5\n"


def test_different_parts_of_the_runtime_share_a_pool_but_no_code(tmp_path):
    build([declare("f", "x**2", ("-oo", "oo"))], tmp_path / "one")
    build([declare("f", "x**4", ("-oo", "oo")), catalogue.laplace_kernel], tmp_path / "two")
    code = (
        "import numpy as np, one.f, two.f, one._runtime.cpu.pool as a, two._runtime.cpu.pool as b\n"
        "x = np.full(10**6, 3.0)\n"
        "print(a.POOL is b.POOL, one.f.potential(x), two.f.potential(x))"
    )
    for _ in ("compiled", "from the cache"):
        assert python(tmp_path, code) == "True 9000000.0 81000000.0\n"


@pytest.mark.parametrize("name", ["tsallis", "spherical", "logdet", "epanechnikov_kernel"])
def test_public_functions_come_first_and_no_form_is_named_by_a_counter(name):
    source = emit(getattr(catalogue, name), False)
    names = [node.name for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    assert names == sorted(names, key=lambda name: name.startswith("_"))
    assert len({*names}) == len(names)
    assert not [n for n in names if re.search(r"_(plain|shifted|close|limit|quick|slope)_\d+$", n)]


def test_a_name_tells_the_region():
    form = bk.generated.tsallis._potential_plain_where_alpha_is_1
    assert "# potential, region 2: (alpha == 1)" in emit(catalogue.tsallis, False)
    assert form.__code__.co_varnames[:2] == ("p", "alpha")


def test_one_version_is_stamped_everywhere():
    assert CliRunner().invoke(app, ["--version"]).output == f"bregkit {bk.__version__}\n"
    stamped = bk.generated, bk.generated.shannon, bk.generated.gaussian_kernel
    assert {module.BREGKIT_VERSION for module in stamped} == {bk.__version__}
