"""A certificate that a release wrote must replay in every later one. Add files; never edit them."""

import runpy
from pathlib import Path

import pytest
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app

STORED = Path(__file__).parents[1] / "cases" / "certificates"


@pytest.mark.parametrize("version", sorted(path.name for path in STORED.glob("version_*")))
def test_stored_certificates_replay(version):
    folder = STORED / version
    result = CliRunner().invoke(app, ["verify", str(folder / "declared.py"), str(folder)])
    assert result.exit_code == 0, result.output
    assert "proved" in result.output and "refuted" in result.output


@pytest.mark.parametrize("kind", sorted(path.name for path in STORED.glob("claims_*")))
def test_stored_certificates_of_claims_replay(kind):
    folder = STORED / kind
    for name, arguments in runpy.run_path(str(folder / "claims.py"))["CLAIMS"].items():
        assert bk.verify_claim((folder / f"{name}.json").read_text(), *arguments).holds, name
