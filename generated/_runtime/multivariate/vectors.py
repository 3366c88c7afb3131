# Written by bregkit; do not edit. Digest of the lines below: 4eff3cb61045957ac5e3
# mypy: ignore-errors
"""All that the module of a joint or a summed potential calls."""

# ruff: noqa: F401, F403

from .. import *
from ..numbers.tracked import select
from ..separable.jit import (
    jitable,  # by name, or a type checker loses the type of all that it decorates
)
from .differences import (
    endless,
    exp,
    loggamma_remainder,
    remainder,
    scaled_gap,
    shifted_gap,
    signum,
    walls,
    whole,
)
from .formula import RowFormula
from .functions import Rows
from .jit import RowCall
from .rows import Edge
from .space import Space
from .vjp import RowProducts
from .wide_remainders import (
    exp_remainder,
    log_ratio,
    log_remainder,
    power_remainder,
    xlogx_remainder,
)
