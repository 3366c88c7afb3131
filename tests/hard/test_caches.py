"""Whatever happens to a cache or a build, nothing is lost and nothing stale is run."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hard_cases import finish, run, start

import bregkit as bk
from bregkit.codegen.package import files

# Of all kinds, a quadratic form is the quickest to emit and to compile.
COMPILE = """
    import sys, sympy as sp, bregkit as bk
    from numba.core import event

    n = sp.Symbol("n")
    x, A = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("A", n, n)
    form = bk.Potential("form", x.T * A * x, domain={x: sp.Reals}, params={A: bk.PositiveDefinite})
    with event.install_recorder("numba:run_pass") as passes:
        value = bk.compile(form).divergence([3, 1], [1, 1], [[4, 0], [0, 1]])
    print(value.round(9), "compiled" if passes.buffer else "cached")
"""
# Root may write anywhere, until it gives up its capabilities.
UNPRIVILEGED = """
    import ctypes
    ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522), (ctypes.c_uint32 * 6)())
"""


def test_a_cache_is_shared_at_once_heals_and_serves_when_read_only(tmp_path):
    cache = {"BREGKIT_CACHE_DIR": str(tmp_path / "cache")}
    older = tmp_path / "cache" / "_bregkit_older" / "form.py"
    older.parent.mkdir(parents=True)
    older.write_text(files.signed("raise SystemExit(3)\n"))
    for output in map(finish, [start(tmp_path, COMPILE, **cache) for _ in range(2)]):
        assert output.startswith("16.0")
    written = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert not [path for path in written if "scratch" in str(path)]
    for path in written:  # at its full length, where machine code would run on regardless
        contents = bytearray(path.read_bytes())
        contents[len(contents) // 3 :: 97] = bytes(len(contents[len(contents) // 3 :: 97]))
        path.write_bytes(path.read_bytes() if path == older else contents)
    assert run(tmp_path, COMPILE, **cache) == "16.0 compiled\n"
    assert run(tmp_path, COMPILE, **cache) == "16.0 cached\n"
    for folder in [*(tmp_path / "cache").rglob("*/"), tmp_path / "cache"]:
        folder.chmod(0o555)
    elsewhere = {"HOME": str(tmp_path / "cache"), "XDG_CACHE_HOME": "", **cache}
    for setting in ("", str(tmp_path / "scratch")):
        found = run(tmp_path, UNPRIVILEGED + COMPILE, NUMBA_CACHE_DIR=setting, **elsewhere)
        assert found == "16.0 cached\n"
    assert older.exists()  # another environment may still use it


def test_a_full_disk_costs_only_time(tmp_path):
    full = """
    import resource, signal
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
"""
    places = dict.fromkeys(("XDG_CACHE_HOME", "BREGKIT_CACHE_DIR"), str(tmp_path / "cache"))
    found = run(tmp_path, full + COMPILE, PYTHONDONTWRITEBYTECODE="1", **places)
    assert found == "16.0 compiled\n"
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


CALLER = """
    import os, numba, numpy as np, sympy as sp, bregkit as bk
    from numba.extending import overload, overload_method
    from bregkit.codegen.package.build import build

    x, a, b = sp.symbols("x a b")
    positive = sp.Interval.open(0, sp.oo)

    def declared(weight, order):
        params = {symbol: positive for symbol in sp.symbols(order)}
        return bk.Potential("f", weight * (a + 2 * b) * x**2, domain={x: sp.Reals}, params=params)

    both = [bk.compile(declared(weight, "a b")) for weight in (1, 10)]
    k = both[int(os.environ["WHICH"])]
    build([declared(1, os.environ["ORDER"])], __import__("pathlib").Path("out"))
    import out.f

    inner = numba.njit(lambda p: k.potential(p, 1.0, 1.0))
    def stub(p): ...
    overload(stub)(lambda p: lambda p: k.potential(p, 1.0, 1.0))

    @numba.njit(cache=True)
    def through_a_helper(p):
        return inner(p)

    @numba.njit(cache=True)
    def through_an_overload(p):
        return stub(p)

    @numba.njit(cache=True)
    def by_keyword(p):
        return out.f.potential(p, a=1.0, b=100.0)

    each = numba.vectorize(lambda t: inner(np.full(1, t)))
    overload_method(numba.types.Array, "energy")(lambda p: lambda p: inner(p))

    @numba.experimental.jitclass([])
    class Model:
        def __init__(self): pass
        def energy_at(self, p): return inner(p)

    @numba.njit(cache=True)
    def through_a_ufunc(p):
        return each(p[0])

    @numba.njit(cache=True)
    def through_a_method(p):
        return p.energy()

    @numba.njit(cache=True)
    def through_a_class(p):
        return Model().energy_at(p)

    callers = through_a_helper, through_an_overload, through_a_ufunc, through_a_method
    for caller in *callers, through_a_class, by_keyword:
        print(caller(np.ones(1)), len(caller.stats.cache_hits))
"""


def test_a_cached_caller_follows_the_formula_that_it_names(tmp_path):
    def results(which, order):
        return run(tmp_path, CALLER, WHICH=which, ORDER=order).splitlines()

    assert results("0", "a b") == ["3.0 0"] * 5 + ["201.0 0"]
    assert results("1", "b a") == ["30.0 0"] * 5 + ["201.0 0"]
    assert results("1", "b a") == ["30.0 1"] * 5 + ["201.0 1"]


def test_a_cache_that_is_cleared_under_a_running_process(tmp_path):
    code = """
        import os, shutil, bregkit as bk
        from bregkit.symbolic import catalogue

        bk.compile(catalogue.mahalanobis)
        shutil.rmtree(os.environ["BREGKIT_CACHE_DIR"])
        print(bk.compile(catalogue.laplace_kernel).KIND)
    """
    assert run(tmp_path, code, BREGKIT_CACHE_DIR=str(tmp_path / "cache")) == "radial\n"


def test_code_in_memory_is_not_cached_as_that_of_a_later_build(tmp_path):
    code = """
        import pathlib, sys, numba
        from package._runtime import added
        from package._runtime.compiler import native

        if sys.argv[1:]:  # rebuilt between this import and the first call
            pathlib.Path(added.__file__).write_text("STEP = 20\\n")
        from package._runtime.caller import add
        print(native.compiled(add, (numba.int64,), entry=True)(1))
    """
    caller = "from .added import STEP\ndef add(x):\n    return x + STEP\n"
    own = {"_runtime/added.py": "STEP = 1\n", "_runtime/caller.py": caller}
    files.write(tmp_path / "package", files.runtime() | own)
    assert [run(tmp_path, code, "rebuild"), run(tmp_path, code)] == ["2\n", "21\n"]


@pytest.mark.parametrize("step", ["write_text", "replace"])
def test_the_build_after_a_killed_one_clears_up(tmp_path, step):
    code = """
        import os, pathlib, signal, sys
        from bregkit.codegen.package import files

        def dying(*args, done=getattr(pathlib.Path, sys.argv[1]), **options):
            done(*args, **options)
            os.kill(os.getpid(), signal.SIGKILL)

        setattr(pathlib.Path, sys.argv[1], dying)
        files.write(pathlib.Path("out"), {name: files.signed("new") for name in ("a.py", "b.py")})
    """
    out = tmp_path / "out"
    if step == "replace":
        files.write(out, dict.fromkeys(("a.py", "b.py"), files.signed("old")))
    finish(start(tmp_path, code, step), -signal.SIGKILL)
    assert [*tmp_path.rglob(".*")] and all(map(files.is_ours, out.glob("*.py")))
    (mine := tmp_path / ".bregkit-cache").mkdir()
    files.write(out, dict.fromkeys(("a.py", "b.py"), files.signed("new")))
    assert [*tmp_path.rglob(".*")] == [mine] and files.read(out / "b.py") == files.signed("new")


def test_writers_that_clear_up_after_each_other_all_finish(tmp_path):
    shared = {f"_runtime/{k}.py": str(k) for k in range(9)}
    for out in (tmp_path / str(k) for k in range(10)):
        wanted = [shared | {f"{k}.py": str(k)} for k in range(8)]
        with ThreadPoolExecutor(8) as threads:
            [*threads.map(files.write, [out] * 8, wanted)]
        assert all(files.read(out / name) == text for one in wanted for name, text in one.items())
    assert not [*tmp_path.rglob(".*")]


def test_with_nowhere_to_write(tmp_path):
    code = """
    import os

    os.chmod(".", 0o555)
    assert not os.access(".", os.W_OK) and not os.access("installed/_runtime", os.W_OK)

    import bregkit as bk
    from bregkit.symbolic.catalogue import mahalanobis
    from installed import mahalanobis as built

    print(built.divergence([3, 1], [1, 1], [[4, 0], [0, 1]]).round(9))
    print(bk.compile(mahalanobis).__doc__ == built.__doc__)
"""
    source, installed = Path(bk.generated.__file__).parent, tmp_path / "installed"
    shutil.copytree(source, installed, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in installed, installed / "_runtime":
        folder.chmod(0o555)
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "BREGKIT_CACHE_DIR"), str(tmp_path))
    assert run(tmp_path, UNPRIVILEGED + code, NUMBA_CACHE_DIR="", **places) == "8.0\nTrue\n"
