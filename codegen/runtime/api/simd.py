"""Vector code, written with Python's operators and compiled by `loops.vector_code`.

A `Word` is an integer or an address, `Lanes` is a vector of floats, and a `Mask` has one bool for
each lane. A `Slot` is a variable. Loops and branches are `for` statements: see `Word.upto`.
"""

from ..arguments.arrays import FORMATS
from ..cpu.memory import Span, transposed
from ..cpu.vectors import Vectors, reduced
from ..cpu.words import Word, in_registers
from ..math.elementary import doublings, exp_reduced, less_ln2, ln2_parts, log
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import DOUBLE, Format, Lanes, Mask, Slot
from ..numbers.real import no
from ..numbers.series import ln2

__all__ = [
    "DOUBLE",
    "FORMATS",
    "DoubleWord",
    "Format",
    "Lanes",
    "Mask",
    "Slot",
    "Span",
    "Vectors",
    "Word",
    "doublings",
    "exp_reduced",
    "in_registers",
    "less_ln2",
    "ln2",
    "ln2_parts",
    "log",
    "no",
    "reduced",
    "transposed",
]
