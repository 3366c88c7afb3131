"""A certificate that a release wrote must replay in every later one. Add files; never edit them."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from bregkit.cli import app

STORED = Path(__file__).parents[1] / "cases" / "certificates"


@pytest.mark.parametrize("version", sorted(path.name for path in STORED.glob("version_*")))
def test_stored_certificates_replay(version):
    folder = STORED / version
    result = CliRunner().invoke(app, ["verify", str(folder / "declared.py"), str(folder)])
    assert result.exit_code == 0, result.output
    assert "proved" in result.output and "refuted" in result.output
