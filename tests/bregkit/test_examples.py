"""The examples run, and say what they are meant to."""

import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

SAYINGS = {
    "field": "Silverman's width has the least error",
    "mean_shift": "3 modes",
    "particles": "they repel",
    "matching": "p = 0.005 before",
    "projection": "informative coordinate: 0.99",
    "scoring_rule": "properness  refuted",
    "bandit": "Beta posterior",
    "replicator": "differ by",
    "regimes": "1974 1975",
    "two_modes": "from -2: mean -3.0, scale 0.7",
    "preconditioning": "lengths × 10: largest error 0.58",
}


@pytest.mark.parametrize("name", SAYINGS)
def test_example(name, tmp_path, monkeypatch, capsys):
    plt.switch_backend("Agg")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))
    plt.close("all")
    assert SAYINGS[name] in capsys.readouterr().out
    assert plt.imread(tmp_path / f"{name}.png").std() > 0


@pytest.mark.parametrize("options", [[], ["--native"]], ids=["numba", "native"])
@pytest.mark.parametrize(("name", "count"), [("transformer", 1), ("distillation", 4)])
def test_a_model_learns(name, count, options, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [name, *options])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))
    said = capsys.readouterr().out
    accuracies = re.findall(r"accuracy: (\d+)%", said) + re.findall(r"(\d+)% of unseen", said)
    assert len(accuracies) == count and min(map(int, accuracies)) >= 90
    assert name != "transformer" or "same logits without bregkit" in said
