"""`bregkit report`."""

import base64
import re
import sys
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from bregkit import generated
from bregkit.cli import app
from bregkit.codegen import kinds, load
from bregkit.codegen.audit.errors import Finding

HEAD = "import sympy as sp, bregkit as bk\nx = sp.Symbol('x')\n"
GOOD = "from bregkit.symbolic.catalogue import shannon\n"
BAD = (
    HEAD + "cubic = bk.Potential('cubic', x**3, domain={x: sp.Reals}, description='<script> & $')\n"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(source, *options):
        Path("declared.py").write_text(source)
        done = CliRunner().invoke(app, ["report", "declared.py", *options], catch_exceptions=False)
        page = Path("declared.html")
        return done, page.read_text("utf-8") if page.is_file() else None

    return invoke


def test_every_kind_gets_formulas_verdicts_and_plots_in_one_file(run):
    names = "tsallis, normal, logsumexp, mahalanobis, epanechnikov_kernel"
    done, page = run(f"from bregkit.symbolic.catalogue import {names}", "--no-measure")
    assert done.exit_code == 0 and "not drawn" not in page
    for section in page.split("<section")[1:]:
        assert all(part in section for part in ("<math", "<img", "<pre>", "--no-measure"))
    assert page.count("<section") == 5 and "<script" not in page
    for address in re.findall(r'(?:src|href)="([^#].*?)"', page):
        picture = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"))
        assert ElementTree.fromstring(picture).tag.endswith("svg")


def test_a_refuted_declaration_says_why_it_has_no_accuracy(run):
    done, page = run(BAD)
    assert done.exit_code == 1 and "no code is emitted, as cubic is not convex" in page
    assert escape("<script> & $") in page and "<script" not in page
    assert run(BAD)[1] == page


def test_an_unknown_declaration_says_so(run):
    formula = "sp.Piecewise((x**2, x < sp.cos(x)), (x**2 + (x - sp.cos(x))**4, True))"
    done, page = run(HEAD + f"k = bk.Potential('k', {formula}, domain={{x: sp.Interval(0, 1)}})")
    assert done.exit_code == 1 and "the convexity of k is unknown" in page


def test_errors_are_measured(run, monkeypatch):
    monkeypatch.setattr(load, "compile", lambda *_, **__: generated.shannon)  # compiled already
    done, page = run(GOOD, "--samples", "2")
    assert done.exit_code == 0 and "Divergence balls" in page
    assert re.search(r"<code>divergence</code>.*float32</td><td>16<", page)

    miss = Finding("divergence", "float64", 16, 99.0, 1.0, {"p": 1.0}, None)
    monkeypatch.setattr(kinds, "audit", lambda *_: [miss])
    done, page = run(GOOD)
    assert done.exit_code == 1 and "misses a bound" in page and ">99<" in page


def test_another_file_is_never_replaced(run):
    Path("declared.html").write_text("<p>mine</p>")
    done, page = run(BAD)
    assert done.exit_code == 2 and "not a report" in done.stderr and page == "<p>mine</p>"
    assert run(BAD, "-o", ".")[0].exit_code == run(BAD, "-o", "declared.py")[0].exit_code == 2


def test_without_matplotlib_it_says_what_to_install(run, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("bregkit.plot")]:
        monkeypatch.delitem(sys.modules, name)
    for name in "matplotlib", "matplotlib.axes":
        monkeypatch.setitem(sys.modules, name, None)
    _, page = run(BAD)
    assert "pip install" in page and "<img" not in page and "<math" in page
