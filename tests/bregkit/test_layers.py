import pickle

import pytest
import torch
from entmax import entmax_bisect
from torch.testing import assert_close

import bregkit.torch
from bregkit.generated import kaniadakis, mahalanobis, pnorm, shannon, tsallis

SCORES = torch.randn(2, 3, 4, 5, generator=torch.Generator().manual_seed(0))


def test_dim_is_another_name_for_axis():
    K = bregkit.torch.wrap(shannon)
    assert_close(K.simplex_map(SCORES, dim=1), SCORES.softmax(1))
    assert_close(bregkit.torch.SimplexMap(shannon, 2)(SCORES), SCORES.softmax(2))
    with pytest.raises(TypeError, match="give one of them"):
        K.simplex_map(SCORES, dim=1, axis=1)


@pytest.mark.parametrize("native", [False, True])
def test_a_parameter_for_each_head_is_learnt(native):
    start = torch.tensor([1.2, 1.5, 1.9]).reshape(3, 1, 1)
    layer = bregkit.torch.SimplexMap(tsallis, alpha=torch.nn.Parameter(start), native=native)
    assert_close(layer.alpha, start)
    [free] = layer.parameters()
    found = layer(SCORES), entmax_bisect(SCORES, layer.alpha)
    assert_close(*found)
    assert_close(*(torch.autograd.grad((p * SCORES).sum(), free) for p in found), rtol=1e-4, atol=0)
    assert_close(pickle.loads(pickle.dumps(layer))(SCORES), found[0])
    assert_close(torch.compile(layer, backend="eager", fullgraph=True)(SCORES[:1]), found[0][:1])


@pytest.mark.parametrize(
    ("module", "name", "start"),
    [(tsallis, "alpha", 1.5), (kaniadakis, "kappa", 0.5), (pnorm, "p", 2)],
)
@pytest.mark.parametrize("step", [-1e30, -200, 200])
def test_no_step_leaves_the_range(module, name, start, step):
    layer = bregkit.torch.SimplexMap(
        module, **{name: torch.nn.Parameter(torch.tensor(start * 1.0))}
    )
    next(layer.parameters()).data += step
    module.potential([0.5, 0.5], getattr(layer, name).item())  # it checks the range
    assert getattr(layer, name) != start


def test_fixed_parameters_and_mistakes():
    layer = bregkit.torch.SimplexMap(mahalanobis, A=torch.eye(5)).double()
    assert layer.A.dtype == torch.float64
    assert_close(layer(SCORES), entmax_bisect(SCORES, 2))
    with pytest.raises(TypeError, match="alpha"):
        bregkit.torch.SimplexMap(tsallis)
    with pytest.raises(ValueError, match="must start inside its range"):
        bregkit.torch.SimplexMap(tsallis, alpha=torch.nn.Parameter(torch.zeros(())))
