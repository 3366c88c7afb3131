"""Reading arguments as the emitted functions do, with the same errors."""

from ..arguments.arrays import Array, floats, inexact, is_lazy, real
from ..arguments.labels import align, align_broadcast, is_default, labels
from ..arguments.targets import refuse_labels, slack
from ..cpu.bridge import core_axes
from ..formulas.integers import double_words

__all__ = [
    "Array",
    "align",
    "align_broadcast",
    "core_axes",
    "double_words",
    "floats",
    "inexact",
    "is_default",
    "is_lazy",
    "labels",
    "real",
    "refuse_labels",
    "slack",
]
