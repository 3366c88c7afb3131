# Written by bregkit; do not edit. Digest of the lines below: ea73f78616c6f93477b2
# mypy: ignore-errors
"""All that the module of a joint or a summed potential calls."""

# ruff: noqa: F401, F403

from .. import *
from ..numbers.tracked import select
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
from .jit import typed
from .rows import Edge
from .space import Space
from .vjp import RowVjp
from .wide_remainders import (
    exp_remainder,
    log_ratio,
    log_remainder,
    power_remainder,
    xlogx_remainder,
)
