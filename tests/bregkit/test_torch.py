import copy
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from adapter_cases import arguments, every_function, on_any_matrices, tiny_burg
from entmax import entmax15, entmax_bisect
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

import bregkit.torch
from bregkit.generated import burg, euclidean, gaussian_kernel, shannon, tsallis
from bregkit.generated._runtime.cpu.pool import POOL

K, KL = bregkit.torch.wrap(tsallis), bregkit.torch.wrap(shannon)


def logits(*shape, dtype=torch.float64):
    generator = torch.Generator().manual_seed(0)
    return torch.randn(*shape, dtype=dtype, generator=generator).requires_grad_()


@pytest.mark.parametrize(("name", "function"), every_function())
def test_values_shapes_and_gradients(name, function):
    module, given = arguments(name, function)
    operator = getattr(bregkit.torch.wrap(module), function)
    tensors = [torch.tensor(np.asarray(x)) for x in given]
    true = torch.as_tensor(getattr(module, function)(*given))
    assert_close(operator(*tensors), true, rtol=0, atol=0)
    with torch._subclasses.FakeTensorMode() as mode:
        assert operator(*map(mode.from_tensor, tensors)).shape == true.shape
    inputs = [x.requires_grad_(x.is_floating_point()) for x in tensors]
    assert torch.autograd.gradcheck(on_any_matrices(operator), inputs, fast_mode=True)


def test_entmax_and_its_learnable_alpha_match_the_entmax_package():
    theta, v = logits(6, 50), logits(6, 50).detach().flip(0)
    alpha = torch.tensor([1.3], dtype=torch.float64, requires_grad=True)
    for ours, theirs, inputs in (
        (K.simplex_map(theta, 1.5), entmax15(theta), [theta]),
        (K.simplex_map(theta, alpha=alpha), entmax_bisect(theta, alpha), [theta, alpha]),
    ):
        assert_close(ours, theirs)
        assert_close(*(torch.autograd.grad(p, inputs, v) for p in (ours, theirs)))


def test_compiled_as_one_graph():
    def loss(theta, y, alpha):
        p = K.simplex_map(theta.T * 2, alpha, axis=0).T
        return K.fenchel_young_loss(theta, y, alpha=1.5).mean() + (p * p).sum()

    compiled = torch.compile(loss, fullgraph=True)
    alpha = torch.tensor(1.25, requires_grad=True)
    for rows in (3, 5):  # the second size is traced as a symbol
        inputs = logits(rows, 7), torch.eye(7, dtype=torch.float64)[:rows], alpha
        values = [f(*inputs) for f in (loss, compiled)]
        assert_close(*values)
        assert_close(*(torch.autograd.grad(value, inputs[::2]) for value in values))


def test_an_eager_call_has_a_gradient_under_a_transform():
    theta = logits(4)
    p = K.simplex_map(theta, 1.5)
    rows = torch.vmap(lambda v: torch.autograd.grad(p, theta, v, retain_graph=True)[0])
    assert_close(rows(torch.eye(4).double()), torch.autograd.functional.jacobian(entmax15, theta))
    assert_close(make_fx(lambda t: K.simplex_map(t, 1.5))(2 * theta)(theta), p)


def test_gradients_for_each_sample():
    theta, y = logits(5, 4).detach(), torch.eye(4, dtype=torch.float64)[0]
    alpha = torch.tensor(1.5, dtype=torch.float64)
    for wrt in (0, 2):
        grad = torch.func.grad(K.fenchel_young_loss, wrt)
        each = torch.stack([grad(row, y, alpha) for row in theta])
        assert_close(torch.vmap(grad, (0, None, None))(theta, y, alpha), each)
    jacobian = torch.func.jacrev(KL.simplex_map)(theta[0])
    assert_close(jacobian, torch.func.jacrev(lambda t: t.softmax(-1))(theta[0]))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_is_computed_in_single(dtype):
    theta = logits(3, 300, dtype=dtype)
    p = K.simplex_map(theta, 1.25)
    assert_close(p, K.simplex_map(theta.float(), 1.25).to(dtype), rtol=0, atol=0)
    assert torch.autograd.grad(p[0, 0], theta)[0].dtype == dtype


def test_lists_keep_their_digits_and_masked_rows_have_no_gradient():
    p = torch.tensor([0.3, 0.7], dtype=torch.float64)
    assert KL.divergence(p, [0.3, 0.7]) == 0
    theta = torch.tensor([[0.0, -torch.inf], [-torch.inf, -torch.inf]], requires_grad=True)
    KL.simplex_map(theta, masked="zeros")[:, 0].sum().backward()
    assert not theta.grad.any()


def test_mistakes_are_named():
    with pytest.raises(ValueError, match=r"p\[1\] = -1.0 is outside"):
        KL.entropy(torch.tensor([1.0, -1.0]))
    with pytest.raises(TypeError, match="alpha"):
        K.entropy(torch.ones(2))
    with pytest.raises(TypeError, match="out"):
        KL.entropy(torch.ones(2), out=None)
    with pytest.raises(TypeError, match="emitted module"):
        bregkit.torch.wrap(np)


def test_wrapped_functions_can_be_pickled():
    again = pickle.loads(pickle.dumps(K))
    assert copy.deepcopy(again.entropy)(torch.ones(2) / 2, 2) == 0.25


def test_a_missing_library_is_named():
    program = "import sys; sys.modules['torch'] = None; import bregkit.torch"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install "torch"' in done.stderr


def test_euclidean_mirror_descent_is_sgd():
    ours, theirs = logits(2, 3), logits(2, 3)
    optimisers = bregkit.torch.MirrorDescent([ours], euclidean, 0.1), torch.optim.SGD([theirs], 0.1)
    for w, optimiser in zip((ours, theirs), optimisers, strict=True):
        schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.5)
        for _ in range(3):
            optimiser.zero_grad()
            (w**4).sum().backward()
            optimiser.step()
            schedule.step()
    assert_close(ours, theirs)


def test_mirror_descent_on_the_simplex_finds_the_target():
    w, target = torch.full((4,), 0.25, requires_grad=True), torch.tensor([0.6, 0.4, 0, 0])
    optimiser = bregkit.torch.MirrorDescent([w], tsallis, 0.5, simplex=True, alpha=2)
    optimiser = copy.deepcopy(optimiser)
    [w] = optimiser.param_groups[0]["params"]
    optimiser.step(lambda: ((w - target) ** 2).sum().backward())
    assert_close(w.detach(), target)


def test_a_failed_step_changes_nothing():
    a, b = torch.ones(1, requires_grad=True), torch.ones(1, requires_grad=True)
    (a - 5 * b).backward()
    with pytest.raises(ValueError, match="no finite maximiser"):
        bregkit.torch.MirrorDescent([a, b], burg, 1.0).step()
    assert a == b == 1


def test_autocast_gives_float32_as_for_the_losses_of_torch():
    x, weight, y = logits(3, 4, dtype=torch.float32), torch.eye(4), torch.eye(4)[:3]
    with torch.autocast("cpu"):
        theta = x @ weight
        ours = KL.fenchel_young_loss(theta, y.bfloat16())
        theirs = torch.nn.functional.cross_entropy(theta.float(), y, reduction="none")
        assert KL.simplex_map(theta).dtype == torch.float32
        assert KL.simplex_map(theta.double()).dtype == torch.float64
    assert_close(ours, theirs)
    found, true = (torch.autograd.grad(f.sum(), x, retain_graph=True) for f in (ours, theirs))
    assert_close(found, true, rtol=1e-2, atol=0)


@pytest.mark.parametrize("count", [3, 130, 1100])  # copied, lent, and on huge pages
@pytest.mark.parametrize("transform", [lambda f: f, torch.vmap])
def test_every_storage_stays_resizable(count, transform):
    p, q = (logits(count, count).detach().exp().requires_grad_() for _ in range(2))
    v = logits(count, count).detach()
    theta, divergence = transform(KL.mirror_map)(p.T), transform(KL.divergence)(p, q.T)
    to_p, to_q = torch.autograd.grad(divergence.sum(), (p, q))
    (pulled,) = torch.autograd.grad(theta, p, v)
    assert_close((to_p, to_q, pulled), ((p / q.T).log(), 1 - p.T / q, v.T / p))
    assert_close(direct := KL.mirror_map(p).detach(), theta.T)
    p.grad = to_p
    bregkit.torch.MirrorDescent([p], shannon, 0.1).step()
    for tensor in p, q, v, theta, divergence, to_p, to_q, pulled, direct:
        tensor.untyped_storage().resize_(0)


def test_tensors_whose_memory_is_not_their_values():
    p = torch.tensor([1 - 0.25j, 1 - 0.5j]).conj().imag
    assert_close(KL.entropy(p), KL.entropy(torch.tensor([0.25, 0.5])))
    KL.mirror_map(p.requires_grad_()).sgn().sum().backward()  # its cotangent has no memory
    assert not p.grad.any()
    assert KL.entropy(torch.ones(0, 3)).shape == (0,)
    with pytest.raises(TypeError, match="to_dense"):
        KL.entropy(torch.eye(2).to_sparse())


def test_integers_are_not_rounded():
    times, divergence = torch.tensor([2**50 + 1]), bregkit.torch.wrap(euclidean).divergence
    assert divergence(times, times + 2) == divergence(times, [2.0**50 + 3]) == 2
    assert torch.vmap(divergence)(times[None], times[None] + 2) == 2
    assert divergence(times << 12, (times << 12) + 100) == 5000
    with pytest.raises(ValueError, match="class labels"):
        KL.fenchel_young_loss(logits(3, 3), torch.tensor([0, 0, 1]))


def test_progress_is_reported_under_a_transform():
    seen, X = [], logits(5, 2).detach()
    entropy = bregkit.torch.wrap(gaussian_kernel).renyi_entropy
    torch.func.grad(entropy)(X, 1.0, progress=lambda *counts: seen.append(counts))
    assert seen


@pytest.mark.parametrize("transform", [lambda f: f, torch.vmap])
def test_subnormal_numbers_survive_flush_denormal(transform):
    *pair, true = tiny_burg()
    p, q = (torch.tensor(x[None]) for x in pair)
    one, small = torch.ones(1, 1), torch.full((1, 1), 2.0**-130)
    halved = small.bfloat16()
    torch.set_flush_denormal(True)
    try:
        found = transform(bregkit.torch.wrap(burg).divergence)(p, q)
        far = [transform(KL.divergence)(one, x) for x in (small, halved)]
        far.append(KL.divergence(one, [2.0**-130]))
        narrowed = transform(KL.divergence)(torch.zeros(1, 1, dtype=torch.int64), small)
    finally:
        torch.set_flush_denormal(False)
    assert found.item() == pytest.approx(true, rel=4e-15, abs=0)
    assert_close(torch.cat(far), torch.full((3,), 130 * math.log(2) - 1))
    assert narrowed.item() == 2.0**-130


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_target_in_half_precision_is_the_point_that_it_rounds(dtype):
    theta = logits(4, 50_000, dtype=torch.float32).detach() + 60
    loss = KL.fenchel_young_loss(theta, theta.softmax(-1).to(dtype))
    assert 0 <= loss.min() <= loss.max() < 1e-4


def test_a_data_loader_worker_uses_one_thread():
    def collate(_):
        return KL.entropy(torch.ones(1 << 16)), POOL.threads(), len(POOL.workers)

    KL.entropy(torch.ones(1 << 16))
    options = {"num_workers": 1, "collate_fn": collate, "multiprocessing_context": "fork"}
    [(entropy, threads, workers)] = torch.utils.data.DataLoader([0], timeout=120, **options)
    assert (entropy, threads, workers) == (0, 1, 0)


def test_a_tensor_inside_an_option_does_not_lose_its_gradient_silently():
    X, h = logits(5, 2).detach(), torch.tensor(0.5, requires_grad=True)

    def work(width):
        kernel = {"target_kernel": gaussian_kernel, "target_params": {"h": width}}
        return bregkit.torch.wrap(gaussian_kernel).qmi(X, X[:, 0], 1.0, **kernel)

    assert work(h.detach()) == work(0.5)
    assert torch.autograd.gradcheck(work, h.double())
