"""Every function of a module of each kind, through Python, njit, PyTorch and JAX."""

from functools import partial

import families
import jax
import matrices
import numba
import numpy as np
import pairs
import separable
import torch
from racing import OURS, check, moving, ms, race, rivals, row, speed_up

import bregkit as bk

HEADER = "Function", "Type", "bregkit, ms", "Fastest peer, ms", "Python", "njit", "PyTorch", "JAX"


def cell(times, ours):
    """Bold if it misses: neither twice the fastest peer, nor within 1.25× of moving the data."""
    peers = (time for name, time in times.items() if name not in OURS)
    text = speed_up(ratio := min(peers) / times[ours])
    if ratio >= 2:
        return text
    return f"{text} †" if times[ours] <= 1.25 * times.get("move", 0) else f"**{text}**"


def forward(call, work):
    function, numbers = getattr(call.module, call.name), bk.torch.wrap(call.module)
    given = *call.arrays, *(call.options[name] for name in getattr(numbers, call.name).numbers)
    ours = {"Python": function, "njit": numba.njit(lambda *args: function(*args))}
    ours = {name: partial(run, *given) for name, run in ours.items()}
    peers, result = rivals(call.textbook, *call.arrays), function(*given)
    check(work, result, ours | peers)
    times = race(ours | peers | moving(call.arrays, result), seconds=0.02)
    best = min(peers, key=times.get)
    cells = ms(times["Python"]), f"{best} {ms(times[best])}", *(cell(times, name) for name in ours)
    return cells, result


def in_torch(call, v):
    ours = partial(getattr(bk.torch.wrap(call.module), call.name), **call.options)
    x, *rest, v = map(torch.tensor, (*call.arrays, v))
    x.requires_grad_()
    textbook = partial(call.textbook, torch)
    functions = {
        "ours": ours,
        "torch": textbook,
        "compiled": torch.compile(textbook, dynamic=False),
    }
    return {
        name: lambda f=f: torch.autograd.grad(f(x, *rest), x, v)[0] for name, f in functions.items()
    }


def in_jax(call, v):
    def both(function, x, rest, v):
        value, pull_back = jax.vjp(lambda x: function(x, *rest), x)
        return value, pull_back(v)[0]

    ours = partial(getattr(bk.jax.wrap(call.module), call.name), **call.options)
    x, *rest, v = map(jax.numpy.asarray, (*call.arrays, v))
    functions = {"ours": ours, "jax.jit": partial(call.textbook, jax.numpy)}
    jitted = {name: jax.jit(partial(both, f)) for name, f in functions.items()}
    return {name: lambda f=f: jax.block_until_ready(f(x, rest, v))[1] for name, f in jitted.items()}


def backward(call, work, result):
    """The call and its gradient in the first array."""
    v = np.random.default_rng(0).normal(size=result.shape).astype(result.dtype)
    # A gradient in a symmetric matrix is only defined up to a skew part.
    symmetric = call.module.SIGNATURES[call.name].partition(")")[0].endswith("n,n")
    view = (lambda x: x + x.mT) if symmetric else np.asarray
    for contenders in in_torch(call, v), in_jax(call, v):
        check(work, contenders["ours"](), contenders, view)
        yield cell(race(contenders, seconds=0.02), "ours")


def measure(call, dtype):
    work = f"{call.module.__doc__.partition(':')[0]}.{call.name}"
    work += f", {' × '.join(map(str, call.arrays[0].shape))}"
    torch.compiler.reset()
    cells, result = forward(call, work)
    row(work, dtype.__name__, *cells, *backward(call, work, result))


def every(dtype):
    for kind in separable, families, matrices, pairs:
        for call in kind.calls(dtype):
            measure(call, dtype)


GROUPS = (every,)
