"""Reading matrices as the emitted functions do."""

from ..matrix.checks import Interval, checked
from ..matrix.frames import matched

__all__ = ["Interval", "checked", "matched"]
