"""Reading arguments as the emitted functions do, with the same errors."""

from ..arguments.arrays import Array, floats, inexact, is_lazy, real
from ..arguments.classes import align_labels, label_shape
from ..arguments.cotangents import like
from ..arguments.labels import align, align_broadcast, is_default, labels
from ..arguments.parameters import as_array
from ..arguments.targets import checked_mass, refuse_labels, slack
from ..broadcasting import number_names
from ..composite.driver import checked_skew
from ..cpu.bridge import core_axes
from ..formulas.integers import double_words

__all__ = [
    "Array",
    "align",
    "align_broadcast",
    "align_labels",
    "as_array",
    "checked_mass",
    "checked_skew",
    "core_axes",
    "double_words",
    "floats",
    "inexact",
    "is_default",
    "is_lazy",
    "label_shape",
    "labels",
    "like",
    "number_names",
    "real",
    "refuse_labels",
    "slack",
]
