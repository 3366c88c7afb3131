"""The losses of a language model as PyTorch's users write them, beside ours. Each gives a mean."""

import math

import torch
from torch.nn.functional import cross_entropy, kl_div

import bregkit.torch
from bregkit.generated import shannon

K = bregkit.torch.wrap(shannon)


def kl(teacher, student):
    logs = student.log_softmax(-1), teacher.log_softmax(-1)
    return kl_div(*logs, reduction="batchmean", log_target=True)


def jensen_shannon(teacher, student):
    u, w = teacher.log_softmax(-1), student.log_softmax(-1)
    middle = torch.logaddexp(u, w) - math.log(2)
    return (u.exp() * (u - middle) + w.exp() * (w - middle)).sum(-1).mean() / 2


def logits(shape, **options):
    return [2 * torch.randn(shape, **options) for _ in range(2)]


def labelled(shape, **options):
    student = 2 * torch.randn(shape, **options)
    return [torch.randint(shape[-1], shape[:-1], device=student.device), student]


_LABEL_LOSS = bregkit.torch.LabelLoss(shannon)
# By name: ours, the textbook's, and what makes the inputs. The last input gets the gradient.
LOSSES = {
    "KL from logits": (lambda *x: K.divergence(*x, from_logits=True).mean(), kl, logits),
    "Jensen–Shannon from logits": (
        lambda *x: K.jensen_divergence(*x, from_logits=True).mean(),
        jensen_shannon,
        logits,
    ),
    "loss from labels": (
        lambda labels, x: _LABEL_LOSS(x, labels),
        lambda labels, x: cross_entropy(x, labels),
        labelled,
    ),
}
