"""Batches of samples, against one call for each member."""

import jax
import numba
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from radial_cases import module, points

import bregkit.jax
import bregkit.torch

k = module("gaussian")
X, Y = points(2, 1, 6, 3), points(4, 5, 3)  # the batch has shape (2, 4)
U, V = abs(points(4, 6)), abs(points(2, 1, 5))
H = 1 + abs(points(4, 1, 1))


def member(x, rank, index):
    x = np.asarray(x)
    return np.broadcast_to(x, (2, 4, *x.shape[-rank:]))[index]


def arguments(name):
    """The arrays with the rank of a member, and the weights."""
    if name == "qmi":
        return [(X, 2), (np.array(["a", "b"])[1 * (U > 0.6)], 1)], {"weights": U}
    if name in ("information_potential", "renyi_entropy"):
        return [(X, 2)], {"weights": U}
    if name.startswith("gram"):
        return [(X, 2), (Y, 2), (points(2, 4, 5, 2), 2)][: 2 + (name != "gram")], {}
    is_number = k.SIGNATURES[name].endswith("()")
    return [(X, 2), (Y, 2)], {"x_weights": U, "y_weights": V} if is_number else {"weights": V}


@pytest.mark.parametrize("name", k.SIGNATURES)
def test_each_member_is_its_own_call(name):
    arrays, weights = arguments(name)
    whole = [x for x, _ in arrays]
    value = getattr(k, name)(*whole, H, **weights)
    v = points(*value.shape, seed=5)
    cotangents = getattr(k, f"{name}_vjp")(*whole, v, H, **weights)
    sums = [np.zeros(np.shape(x)) for x in (*whole, H)]
    for i, j in np.ndindex(2, 4):
        own, h = [member(x, rank, (i, j)) for x, rank in arrays], H[j].item()
        options = {key: member(w, 1, (i, j)) for key, w in weights.items()}
        assert_array_equal(value[i, j], getattr(k, name)(*own, h, **options))
        parts = getattr(k, f"{name}_vjp")(*own, v[i, j], h, **options)
        places = [*[(i, 0), j, (i, j)][: len(own)], j]
        for total, place, part in zip(sums, places, parts, strict=True):
            total[place] += 0 if part is None else part
    for index, (found, total) in enumerate(zip(cotangents, sums, strict=True)):
        if name == "qmi" and index == 1:
            assert found is None
        else:
            assert_allclose(found, total, 1e-14, strict=True)


def test_shapes_and_types():
    single, line = Y.astype(np.float32), points(7).astype(np.float32)
    value, gradient = k.mmd2(single[0], single, 1.0, grad=True)
    assert (value.shape, gradient.shape, gradient.dtype) == ((4,), (4, 5, 3), np.float32)
    assert k.force(line, single[..., :1], 1.0).shape == (4, 7)
    assert k.gram_matmul(Y, X[0, 0], U[0], 1.0).shape == (4, 5)
    assert k.field(Y[:0], X, 1.0).shape == (2, 0, 5)
    assert k.mmd2_vjp(Y[:0], X, 1.0, 1.0, wanted=[False, True, False])[1].shape == X.shape
    assert k.qmi([1, 2, 4], [["a", "a", "b"], [None, 1, 1]], 1.0)[1] == k.qmi([1, 2, 4], "abb", 1.0)
    widths = 1 + abs(points(4, 1, 3))
    assert_allclose(k.gram(Y, Y, widths), k.gram(Y / widths, Y / widths, 1.0))
    assert k.gram_vjp(Y, Y, 1.0, widths[0, 0])[-1].shape == (3,)
    target = {"target_kernel": k, "target_params": {"h": 1.0}}
    assert k.qmi(Y[0], Y[..., :1], 1.0, **target)[2] == k.qmi(Y[0], Y[2, :, 0], 1.0, **target)


def test_progress_covers_the_batch():
    seen = []
    k.field(Y, X, 1.0, progress=lambda *pair: seen.append(pair))
    assert seen == [(30 * n, 240) for n in range(1, 9)]


def test_errors_name_the_argument_or_the_member():
    with pytest.raises(ValueError, match=r"X has \(4,\) and Y has \(3,\)"):
        k.gram(Y, Y[:3], 1.0)
    with pytest.raises(ValueError, match=r"h has shape \(4, 5, 1\)"):
        k.gram(Y, Y, np.ones((4, 5, 1)))
    with pytest.raises(ValueError, match=r"(?s)all zero.*member \[1\]"):
        k.renyi_entropy([1, 2], 1.0, weights=[[1, 1], [0, 0]])


def test_from_njit():
    assert_array_equal(numba.njit(lambda x, y: k.mmd2(x, y, 1.0))(X, Y), k.mmd2(X, Y, 1.0))


def test_pytorch_to_second_order():
    wrapped = bregkit.torch.wrap(k)
    given = [torch.tensor(x, requires_grad=True) for x in (X[..., :3, :2], Y[:2, :2, :2], H[:2])]
    given.append(torch.tensor(U[:2, :3], requires_grad=True))

    def f(x, y, h, u):
        return wrapped.mmd2(x, y, h, x_weights=u)

    assert_array_equal(
        wrapped.score(torch.tensor(X), Y, 1.5, weights=V), k.score(X, Y, 1.5, weights=V)
    )
    assert torch.autograd.gradcheck(f, given, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(f, given, fast_mode=True)
    compiled = torch.compile(f, fullgraph=True, backend="aot_eager")
    expected = torch.autograd.grad(f(*given).sum(), given)
    torch.testing.assert_close(torch.autograd.grad(compiled(*given).sum(), given), expected)
    torch.testing.assert_close(
        torch.func.grad(lambda x: f(x, *given[1:]).sum())(given[0]), expected[0]
    )


def test_jax_under_jit_and_vmap():
    def f(x, h):
        return bregkit.jax.wrap(k).mmd2(x, Y, h, x_weights=U)

    with jax.enable_x64():
        found = jax.jit(jax.grad(lambda *x: f(*x).sum(), (0, 1)))(X, 1.5)
        mapped = jax.vmap(f, (0, None))(X, 1.5)
    expected = k.mmd2_vjp(X, Y, 1.0, 1.5, x_weights=U)[::2]
    for pair in zip([*found, mapped], [*expected, k.mmd2(X, Y, 1.5, x_weights=U)], strict=True):
        assert_allclose(*pair, 1e-13)
