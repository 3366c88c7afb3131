"""What release 0.3.0 pickled still loads, and does not get past the reader."""

import json
import pickle

import numpy as np
import pytest
from kernel_oracle import CASES

import bregkit as bk

FOLDER = CASES / "pickles" / "version_0_3"
FOUND = json.loads((FOLDER / "found.json").read_text(encoding="utf-8"))
POINTS = np.array(FOUND["points"])


def load(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", [name for name in FOUND if "verdicts" in FOUND[name]])
def test_a_declaration_proves_and_derives_what_it_did(name):
    declared, before = load(name), FOUND[name]
    report = bk.prove(declared, before["verdicts"])
    assert {law: verdict.status for law, verdict in report.items()} == before["verdicts"]
    derived = declared.weight if isinstance(declared, bk.Kernel) else declared.mirror_map
    assert str(derived) == before["derived"]
    assert pickle.loads(pickle.dumps(declared)).problem == declared.problem


@pytest.mark.parametrize("name", ["score", "summed_score"])
def test_a_declared_score_is_kept(name):
    assert load(name).problem.score


@pytest.mark.parametrize(
    "name", ["floored", "corner", "dotted_joint", "dotted_sum", "cancelled", "hidden"]
)
def test_a_formula_with_two_readings_loads_but_gets_no_verdict(name):
    declared = load(name)
    assert name in repr(declared)
    with pytest.raises(bk.DeclarationError, match=f"^{name}: .*two readings"):
        bk.prove(declared, "definedness")


def test_a_compiled_module_gives_the_same_values():
    np.testing.assert_allclose(
        load("module").divergence(POINTS, POINTS[::-1]), FOUND["module"], 1e-14
    )


def test_a_fitted_estimator_gives_the_same_values():
    pytest.importorskip("sklearn")
    np.testing.assert_allclose(load("estimator").transform(POINTS), FOUND["estimator"], 1e-14)
