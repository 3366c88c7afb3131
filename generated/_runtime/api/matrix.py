# Written by bregkit; do not edit. Digest of the lines below: 333d67c73683bd0916b2
# mypy: ignore-errors
"""Reading matrices as the emitted functions do."""

from ..matrix.checks import Interval, checked
from ..matrix.frames import matched

__all__ = ["Interval", "checked", "matched"]
