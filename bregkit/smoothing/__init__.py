"""Methods built on any emitted smoothing kernel.

Each takes the kernel's parameters as keywords, or as one mapping after the arrays, which suits any
names. If one parameter is left out, it is the width, and a rule chooses it.
"""

from bregkit.smoothing.modes import Modes, find_modes
from bregkit.smoothing.projection import Projection, qmi_projection
from bregkit.smoothing.two_sample import TwoSample, mmd_test
from bregkit.smoothing.widths import Widths, median_rule, silverman_rule

__all__ = [
    "Modes",
    "Projection",
    "TwoSample",
    "Widths",
    "find_modes",
    "median_rule",
    "mmd_test",
    "qmi_projection",
    "silverman_rule",
]
