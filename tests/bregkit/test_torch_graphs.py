"""Models that call bregkit, compiled, exported, traced and saved."""

import copy
import subprocess
import sys

import numpy as np
import pytest
import torch
from adapter_cases import arguments
from kernel_oracle import declare
from torch.testing import assert_close

import bregkit as bk
from bregkit.codegen.package.build import build
from bregkit.generated import gaussian_kernel, mahalanobis, tsallis

K, G = bk.torch.wrap(tsallis), bk.torch.wrap(gaussian_kernel)
KINDS = [
    ("tsallis", "simplex_map"),
    ("pnorm", "divergence"),
    ("von_neumann", "entropy"),
    ("mahalanobis", "divergence"),
    ("gaussian_kernel", "mmd2"),
]


class Model(torch.nn.Module):
    def __init__(self, function, *rest, **options):
        super().__init__()
        self.function, self.rest, self.options = function, rest, options
        self.gain = torch.nn.Parameter(torch.tensor(0.9))

    def forward(self, x):
        return self.function(self.gain * x, *self.rest, **self.options)


def model_of(name, function):
    module, (x, *rest) = arguments(name, function)
    rest = [torch.tensor(a) if np.ndim(a) else a for a in rest]
    return Model(getattr(bk.torch.wrap(module), function), *rest), torch.tensor(x)


def outcome(model, x):
    value = model(x := x.clone().requires_grad_())
    return value.detach(), *torch.autograd.grad(value.square().sum(), [x, *model.parameters()])


def compiled(function, **options):
    torch.compiler.reset()
    return torch.compile(function, backend="aot_eager", fullgraph=True, **options)


def rows(count, dtype=torch.float64):
    return torch.randn(count, 5, dtype=dtype, generator=torch.Generator().manual_seed(count))


@pytest.mark.parametrize("kind", KINDS)
def test_a_compiled_model_trains_and_then_evaluates(kind):
    model, x = model_of(*kind)
    fast = compiled(model)
    assert_close(outcome(fast, x), outcome(model, x))
    for mode in torch.no_grad, torch.inference_mode:
        with mode():
            assert_close(fast(x), model(x))


@pytest.mark.parametrize("dynamic", [None, True])
def test_shapes_and_options_may_change_under_compile(dynamic):
    model = Model(K.simplex_map)
    fast = compiled(model, dynamic=dynamic)
    for count, alpha, axis in (3, 1.5, 0), (4, 1.1, 1), (6, 2, -1):
        model.options = {"alpha": alpha, "axis": axis}
        assert_close(outcome(fast, rows(count)), outcome(model, rows(count)), rtol=1e-13, atol=0)


def test_a_schedule_for_a_parameter_is_not_compiled_at_every_step():
    fast, x = compiled(K.simplex_map), rows(3)
    fast(x, 1.1), fast(x, 1.2)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_close(fast(x, 1.3), K.simplex_map(x, 1.3), rtol=0, atol=0)


def test_lists_arrays_and_other_options_under_compile():
    A, M = np.eye(5) + 0.25, bk.torch.wrap(mahalanobis)

    def work(x, width):
        kernel = {"target_kernel": gaussian_kernel, "target_params": {"h": width}}
        return M.divergence(x, [0.1, 0, 0, 0, 1], A), G.qmi(x, x[:, 0], 1.0, **kernel)

    fast = compiled(work)
    for width in 0.5, 0.7:
        assert_close(fast(rows(4), width), work(rows(4), width))


def test_labels_that_are_not_numbers_break_the_graph():
    def work(x):
        return G.qmi(2 * x, [*"abab"], 1.0) + G.qmi(x, np.array([*"aabb"]), 1.0)

    assert_close(torch.compile(work, backend="aot_eager")(rows(4)), work(rows(4)))


def test_compiled_transforms():
    def loss(theta):
        return K.simplex_conjugate(theta, 1.5)

    with torch.no_grad():
        assert_close(compiled(torch.vmap(loss))(rows(3)), loss(rows(3)))
    assert_close(compiled(torch.vmap(torch.func.grad(loss)))(rows(3)), K.simplex_map(rows(3), 1.5))


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_an_exported_model_keeps_its_gradient(kind, strict):
    model, x = model_of(*kind)
    exported = torch.export.export(model, (x,), strict=strict)
    for program in exported, exported.run_decompositions({}):
        assert_close(outcome(program.module(), x), outcome(model, x))


def test_an_exported_model_follows_its_inputs():
    model = Model(K.simplex_conjugate, 1.5)
    free = ({0: torch.export.Dim("rows")},)
    exported = torch.export.export(model, (rows(3, torch.float32),), dynamic_shapes=free).module()
    assert_close(outcome(exported, rows(7)), outcome(model, rows(7)))
    x = rows(7).requires_grad_()
    assert torch.autograd.gradcheck(exported, x, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(exported, x, fast_mode=True)


LOAD = """
import os, torch
try:
    torch.export.load("exported.pt2")
except RuntimeError:
    import bregkit.torch
x, true = torch.load("outcome.pt")
models = [torch.export.load("exported.pt2").module(), torch.load("whole.pt", weights_only=False)]
if os.path.exists("traced.pt"):
    models.append(torch.jit.load("traced.pt"))
for model in models:
    value = model(x.requires_grad_())
    found = value, *torch.autograd.grad(value.square().sum(), [x, *model.parameters()])
    torch.testing.assert_close(found, true)
"""

SAVED = """
import torch

class Model(torch.nn.Module):
    def __init__(self, *functions):
        super().__init__()
        self.functions, self.gain = functions, torch.nn.Parameter(torch.tensor(0.9))

    def forward(self, x):
        first, second, third = self.functions
        return first(self.gain * x, 1.5, axis=0) + second(x, a=3, axis=0) + third(x, a=2, axis=0)
"""


@pytest.mark.filterwarnings("ignore:.*torch.jit.*")
def test_saved_models_run_in_a_new_process(tmp_path, monkeypatch):
    quartic = declare("quartic", "x**4 + a * x**2", ("-oo", "oo"), {"a": (0, 9)})
    build([quartic], tmp_path / "built_for_torch")
    (tmp_path / "saved_model.py").write_text(SAVED)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    import built_for_torch
    import saved_model

    ours = [bk.torch.wrap(k).potential for k in (bk.compile(quartic), built_for_torch.quartic)]
    model, x = saved_model.Model(K.simplex_conjugate, *ours), rows(3)
    torch.save((x, outcome(copy.deepcopy(model), x)), "outcome.pt")
    torch.export.save(torch.export.export(model, (x,)), "exported.pt2")
    if hasattr(torch.jit, "trace"):  # torch 2.16 has none
        torch.jit.trace(model, 2 * x).save("traced.pt")
    torch.save(model, "whole.pt")
    done = subprocess.run([sys.executable, "-c", LOAD], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    assert "torch.ops.bregkit.value" in done.stderr  # torch names what the import registers
