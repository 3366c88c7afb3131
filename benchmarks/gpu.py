"""Forward plus backward on a GPU, beside torch.compile and the libraries that are installed.

Each row first checks that all agree. `python benchmarks/gpu.py [words]` runs the rows that have one
of the words in their name.
"""

import sys
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from statistics import median
from time import perf_counter

import torch
from losses import LOSSES

import bregkit.torch
from bregkit.generated import shannon, tsallis

KL, ENTMAX = bregkit.torch.wrap(shannon), bregkit.torch.wrap(tsallis)
VOCABULARY, ATTENTION = (4096, 32000), (16, 16, 512, 512)


def installed(module, name, make):
    """{name: the peer that `make` takes from the module}, or nothing."""
    return {name: make(import_module(module))} if find_spec(module.partition(".")[0]) else {}


def textbook(function):
    return {"torch": function, "torch.compile": torch.compile(function, dynamic=False)}


def kl(p, q):
    return (p * (p / q).log() - p + q).sum(-1)


def jensen_shannon(p, q):
    return (p * (2 * p / (p + q)).log() + q * (2 * q / (p + q)).log()).sum(-1) / 2


def entmax_peers(alpha):
    peers = installed("entmax", "entmax_bisect", lambda m: partial(m.entmax_bisect, alpha=alpha))
    if alpha == 1.5:
        peers |= installed("entmax", "entmax15", lambda m: m.entmax15)
        peers |= installed("adasplash", "AdaSplash", lambda m: m.triton_entmax)
    if alpha == 2:
        peers |= installed("liger_kernel.transformers", "Liger", lambda m: m.LigerSparsemax())
    return peers


def liger(name):
    """Its divergences take the student's log-probabilities first."""

    def of_logs(loss):
        return lambda teacher, student: loss(student.log_softmax(-1), teacher.log_softmax(-1))

    def make(m):
        if name.startswith("KL"):
            return of_logs(m.LigerKLDIVLoss(reduction="batchmean", log_target=True))
        if name.startswith("Jensen"):
            return of_logs(m.LigerJSD())
        # It writes the gradient over the logits, so it gets a copy, as a model's output would be.
        return lambda labels, x: m.LigerCrossEntropyLoss()(x.clone(), labels)

    return installed("liger_kernel.transformers", "Liger", make)


def distributions(shape):
    return [torch.randn(shape, device="cuda").softmax(-1) for _ in range(2)]


def logits(shape):
    return [torch.randn(shape, device="cuda")]


def rows():
    """The name, our function, the peers, and the inputs. The last input gets the gradient."""
    pair, scores = partial(distributions, VOCABULARY), partial(logits, ATTENTION)
    for name, (ours, theirs, make) in LOSSES.items():
        yield name, ours, textbook(theirs) | liger(name), partial(make, VOCABULARY, device="cuda")
    yield "KL", KL.divergence, textbook(kl), pair
    yield "KL, small", KL.divergence, textbook(kl), partial(distributions, (64, 1000))
    yield "Jensen-Shannon", KL.jensen_divergence, textbook(jensen_shannon), pair
    yield "softmax", KL.simplex_map, textbook(lambda z: z.softmax(-1)), scores
    for alpha in 1.25, 1.5, 2.0:
        ours = partial(ENTMAX.simplex_map, alpha=alpha)
        yield f"{alpha}-entmax", ours, entmax_peers(alpha), scores
    ours = partial(ENTMAX.simplex_map, alpha=1.5)
    yield "1.5-entmax, vocabulary", ours, entmax_peers(1.5), partial(logits, VOCABULARY)


def milliseconds(work):
    """By the clock, so that waiting for the device counts."""
    times = []
    for _ in range(6):
        torch.cuda.synchronize()
        start = perf_counter()
        for _ in range(5):
            work()
        torch.cuda.synchronize()
        times.append((perf_counter() - start) * 200)
    return median(times[1:])


def race(name, ours, peers, arrays):
    x = arrays[-1].requires_grad_()
    v = torch.randn_like(ours(*arrays))

    def both(function):
        value = function(*arrays)
        return value, *torch.autograd.grad(value, x, v)

    found = both(ours)
    for peer in peers.values():
        for mine, theirs in zip(found, both(peer), strict=True):
            assert (mine - theirs).norm() <= 2e-3 * theirs.norm(), f"{name}: the results differ"
    times = {peer: milliseconds(partial(both, f)) for peer, f in peers.items()}
    own = milliseconds(partial(both, ours))
    # Forward reads the inputs. Backward reads them again, or the result and its cotangent.
    moved = sum(t.nbytes for t in (*arrays, *found, v)) + max(
        sum(t.nbytes for t in arrays), v.nbytes
    )
    copy = milliseconds(x.detach().clone) * moved / (2 * x.nbytes)
    best = min(times, key=times.get, default="")
    against = f"{best} {times[best]:.2f} | {times[best] / own:.2f}×" if best else "none |"
    shape = " × ".join(map(str, x.shape))
    print(f"| {name} | {shape} | {own:.2f} | {against} | {copy:.2f} |", flush=True)


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, float32\n")
    print("| Work | Shape | bregkit, ms | Fastest peer, ms | Speed-up | Moving the data, ms |")
    print("|---|---|---|---|---|---|")
    for name, ours, peers, make in rows():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            torch.manual_seed(0)
            race(name, ours, peers, make())
