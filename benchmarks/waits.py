"""What a user waits for, each in a new process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from racing import row

HEADER = "Wait", "Seconds", "Target"
_PRELUDE = """
import sympy as sp, bregkit as bk
x, y, a, i, n = sp.symbols("x y a i n")
p, positive = sp.IndexedBase("p"), sp.Interval.open(0, sp.oo)
"""
_DECLARED = {
    "separable": (
        "Potential('f', x*sp.log(x) - 2*a*sp.sqrt(x), domain={x: positive}, params={a: positive})",
        "divergence([0.2, 0.8], [0.5, 0.5], a=0.5)",
    ),
    "joint": (
        "Potential('f', x**2 / y - sp.log(y), domain={x: sp.Reals, y: positive})",
        "divergence([0.2, 0.8], [0.5, 0.5])",
    ),
    "summed": (
        "Potential('f', sp.log(1 + sp.Sum(sp.exp(p[i]), (i, 0, n - 1))), domain={p: sp.Reals})",
        "divergence([0.2, 0.8], [0.5, 0.5])",
    ),
    "kernel": (
        "Kernel('k', (1 + (x / a) ** 2) ** -2, distance=x, params={a: positive})",
        "information_potential([0.0, 1.0, 3.0], a=1.0)",
    ),
}


def seconds(code, **environment):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], env=os.environ | environment, check=True)
    return time.perf_counter() - start


def verdict(goal, is_met):
    return f"{goal}: {'met' if is_met else '**missed**'}"


def declaring():
    for kind, (declaration, call) in _DECLARED.items():
        with tempfile.TemporaryDirectory() as folder:
            code = f"{_PRELUDE}bk.compile(bk.{declaration}).{call}"
            cold, warm = (seconds(code, BREGKIT_CACHE_DIR=folder) for _ in range(2))
        goal = verdict("5 s", cold <= 5) if kind == "separable" else ""
        row(f"Declaration to first number, {kind}, empty cache", f"{cold:.1f}", goal)
        row(f"The same, {kind}, cached", f"{warm:.1f}", "")


def starting():
    with tempfile.TemporaryDirectory() as folder:
        one = "import numba\n@numba.njit(cache=True)\ndef f(p, q): return (p - q).sum()"
        Path(folder, "one.py").write_text(one)
        call = "import numpy as np; {}(np.ones(8), np.ones(8))".format
        codes = (
            "import bregkit",
            "from bregkit.generated import shannon",
            call("from bregkit.generated import shannon; shannon.divergence"),
            call("import one; one.f"),
        )
        bare, imported, ours, plain = (
            min(seconds(code, PYTHONPATH=folder) for _ in range(6)) for code in codes
        )
    row("Import bregkit", f"{bare:.2f}", "")
    row("Import a module of the catalogue", f"{imported:.2f}", "")
    goal = f"1.3× a cached one-function numba module, at {ours / plain:.2f}×"
    row(
        "The same and a first divergence, cached", f"{ours:.2f}", verdict(goal, ours <= 1.3 * plain)
    )


def checking():
    catalogue = Path(__file__).parents[1] / "symbolic" / "catalogue" / "__init__.py"
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "bregkit", "check", catalogue], check=True, capture_output=True
    )
    spent = time.perf_counter() - start
    row("Prove every law of the catalogue", f"{spent:.1f}", verdict("30 s", spent <= 30))


GROUPS = declaring, starting, checking
