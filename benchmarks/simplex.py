"""The simplex functions."""

from functools import partial

import entmax
import jax
import numpy as np
import torch
from racing import distributions, report, rivals
from scipy import special

import bregkit as bk
from bregkit.generated import fermi_dirac, shannon, tsallis

SHAPES = {"256 × 1000": (256, 1000), "25600 × 10": (25600, 10)}
NN = {torch: torch, jax.numpy: jax.nn, np: special}


def scores(shape, dtype):
    return np.random.default_rng(0).normal(size=shape).astype(dtype)


def frameworks(formula, *arrays):
    """`formula` also runs eagerly in torch, and NumPy's stands on SciPy."""
    peers = rivals(formula, *arrays)
    peers["SciPy"] = peers.pop("NumPy")
    return peers | {"torch": partial(formula, torch, *map(torch.from_numpy, arrays))}


def softmax(dtype):
    for label, shape, axis in (
        *((*item, -1) for item in SHAPES.items()),
        ("axis 0", (1000, 256), 0),
    ):
        theta = scores(shape, dtype)
        peers = frameworks(lambda lib, x, axis=axis: NN[lib].softmax(x, axis), theta)
        report(f"softmax, {label}", dtype, partial(shannon.simplex_map, theta, axis=axis), peers, 2)
    for label, shape in SHAPES.items():
        theta = scores(shape, dtype)
        peers = frameworks(lambda lib, x: NN[lib].log_softmax(x, -1), theta)
        report(f"log-softmax, {label}", dtype, partial(shannon.log_simplex_map, theta), peers, 1)
        peers = frameworks(lambda lib, x: NN[lib].logsumexp(x, -1), theta)
        report(f"log-sum-exp, {label}", dtype, partial(shannon.simplex_conjugate, theta), peers, 2)


def small(dtype):
    theta = scores(8, dtype)
    for work, ours, peer in (
        ("softmax", shannon.simplex_map, special.softmax),
        ("log-softmax", shannon.log_simplex_map, special.log_softmax),
        ("log-sum-exp", shannon.simplex_conjugate, special.logsumexp),
    ):
        peers = {"SciPy": partial(peer, theta)}
        report(f"{work}, 8 numbers", dtype, partial(ours, theta), peers, 1, calls=300)


def sparse_peers(exact, *tensors):
    peers = {"entmax": partial(exact, *tensors)}
    return (
        peers | {"entmax, k = 32": partial(exact, *tensors, k=32)}
        if tensors[0].shape[1] > 32
        else peers
    )


def sparse(dtype):
    for label, shape in SHAPES.items():
        theta, long = scores(shape, dtype), shape[1] > 32
        tensor = torch.from_numpy(theta)
        for work, alpha, target, peers in (
            ("sparsemax", 2, 15, sparse_peers(entmax.sparsemax, tensor)),
            ("1.5-entmax", 1.5, 15, sparse_peers(entmax.entmax15, tensor)),
            (
                "1.25-entmax",
                1.25,
                20,
                {"entmax_bisect": partial(entmax.entmax_bisect, tensor, 1.25)},
            ),
        ):
            ours = partial(tsallis.simplex_map, theta, alpha)
            report(f"{work}, {label}", dtype, ours, peers, target if long else 2, agree=1e-6)


def losses(dtype):
    def from_logits(lib, x, y):
        return (y * (lib.log(y) - NN[lib].log_softmax(x, -1))).sum(-1)

    for label, shape in SHAPES.items():
        theta, y = scores(shape, dtype), distributions(shape, dtype)[0]
        hot = (y == y.max(-1, keepdims=True)).astype(dtype)
        tensor, labels = torch.from_numpy(theta), torch.from_numpy(y.argmax(-1))
        ours = partial(shannon.fenchel_young_loss, theta)
        report(
            f"KL from logits, {label}",
            dtype,
            partial(ours, y),
            frameworks(from_logits, theta, y),
            2,
        )
        peers = frameworks(lambda lib, x, y: -(y * NN[lib].log_softmax(x, -1)).sum(-1), theta, hot)
        by_label = partial(torch.nn.functional.cross_entropy, tensor, labels, reduction="none")
        peers["torch, from labels"] = by_label
        report(f"cross-entropy, one-hot, {label}", dtype, partial(ours, hot), peers, 2)
        ours = partial(tsallis.fenchel_young_loss, theta, hot, 1.5)
        peers = sparse_peers(entmax.entmax15_loss, tensor, labels)
        report(f"1.5-entmax loss, one-hot, {label}", dtype, ours, peers, 2, agree=1e-5)


def steps(dtype):
    for label, shape in SHAPES.items():
        g, p = scores(shape, dtype), distributions(shape, dtype)[0]
        ours = partial(shannon.mirror_step, p, g, 0.1, simplex=True)
        peers = frameworks(lambda lib, p, g: NN[lib].softmax(lib.log(p) + 0.1 * g, -1), p, g)
        report(f"entropic step, {label}", dtype, ours, peers, 2)
        peers = frameworks(lambda lib, p: p / p.sum(-1)[:, None], 3 * p)
        report(f"entropic projection, {label}", dtype, partial(shannon.project, 3 * p), peers, 2)
        tensors = torch.from_numpy(p), torch.from_numpy(g)
        peers = {"entmax": partial(lambda p, g: entmax.entmax15(2 * p.sqrt() + 0.1 * g), *tensors)}
        ours = partial(tsallis.mirror_step, p, g, 0.1, 1.5, simplex=True)
        report(f"Tsallis step, α = 1.5, {label}", dtype, ours, peers, 2, agree=1e-6)


def backward(dtype):
    theta, v = (torch.from_numpy(x) for x in scores((2, 256, 1000), dtype))
    theta.requires_grad_()

    def both(function, **options):
        return lambda: torch.autograd.grad(function(theta, **options), theta, v)[0]

    ours = both(bk.torch.wrap(tsallis).simplex_map, alpha=1.5)
    peers = {"entmax, k = 32": both(entmax.entmax15, k=32)}
    report("1.5-entmax and its gradient in torch, 256 × 1000", dtype, ours, peers, 10, agree=1e-4)


def attention(dtype):
    """Softmax is another map, so the target is a share of its speed: 1.5 times its time."""
    if dtype is not np.float32:
        return
    function = bk.torch.wrap(tsallis).simplex_map
    learnt = torch.linspace(1.3, 1.7, 8).reshape(8, 1, 1).requires_grad_()
    for note, batch, n, scale, alpha, target in (
        ("", 8, 256, 1, 1.5, 0.67),
        (", causal", 8, 256, 1, 1.5, 0.67),
        ("", 32, 64, 1, 1.5, 0.67),
        ("", 1, 1024, 1, 1.5, 0.67),
        (", scores of size 0.2", 8, 256, 0.2, 1.5, 0.2),
        (", a learnt α for each head", 8, 256, 1, learnt, 0.2),
    ):
        theta, v = map(torch.from_numpy, scores((2, batch, 8, n, n), dtype) * dtype(scale))
        if "causal" in note:
            theta = theta.masked_fill(torch.ones(n, n, dtype=torch.bool).triu(1), -torch.inf)
        inputs = [theta.requires_grad_(), *[alpha] * (alpha is learnt)]

        def both(function, *inputs, v=v):
            return torch.autograd.grad(function(inputs[0]), inputs, v)[0]

        ours = partial(both, partial(function, alpha=alpha), *inputs)
        expected = both(partial(entmax.entmax_bisect, alpha=alpha), theta)
        report(
            f"entmax attention and its gradient, {batch} × 8 × {n} × {n}{note}",
            dtype,
            ours,
            {"torch's softmax": partial(both, partial(torch.softmax, dim=-1), theta)},
            target,
            compare=lambda found, _, expected=expected: torch.allclose(found, expected, atol=2e-3),
        )


def top_k(dtype):
    def bisection(x, k):
        lo, hi = (f(x, -1)[:, None] + shift for f, shift in ((torch.amin, -20), (torch.amax, 20)))
        for _ in range(np.finfo(dtype).nmant + 6):
            p = torch.sigmoid(x - (middle := (lo + hi) / 2))
            over = p.sum(-1)[:, None] > k
            lo, hi = middle.where(over, lo), hi.where(over, middle)
        return p

    for shape, k in ((4096, 64), 8), ((256, 1000), 5):
        theta = scores(shape, dtype)
        ours = partial(fermi_dirac.simplex_map, theta, mass=k)
        peers = {"bisection in torch": partial(bisection, torch.from_numpy(theta), k)}
        report(f"soft top-{k}, {shape[0]} × {shape[1]}", dtype, ours, peers, 2)


GROUPS = softmax, sparse, top_k, losses, steps, backward, attention, small
