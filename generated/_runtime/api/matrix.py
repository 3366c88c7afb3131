# Written by bregkit; do not edit. Digest of the lines below: 3916487c2621f84a212c
# mypy: ignore-errors
"""Reading matrices as the emitted functions do, and finding logarithms that underflow."""

from ..derivatives.logarithms import root as tail_root
from ..matrix.checks import Interval, checked
from ..matrix.frames import matched

__all__ = ["Interval", "checked", "matched", "tail_root"]
