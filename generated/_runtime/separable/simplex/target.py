# Written by bregkit; do not edit. Digest of the lines below: 213158ac0b8c6a81104e
# mypy: ignore-errors
"""The target of a loss inside a task: what `targets.on_simplex` gives, with no copy."""

from typing import Any

from ...arguments.targets import SLACK, UNDERFLOW
from ...formulas.stages import OUTSIDE
from ...numbers.lanes import Lanes
from ...numbers.real import no
from ..bundles import Bundle, Total
from ..tasks import Task


class Target:
    """`rows` hold at least the entries of y that are not 0. A bad row ends the task."""

    def __init__(self, task: Task, rows: Bundle, y: Any) -> None:
        above, below = Total(rows), Total(rows)
        for at in rows.each(above, below):
            entry = at[y]
            above.add(at, entry, no(entry < 0))
            below.add(at, entry, entry < 0)
        mass, limit = above.get(), (task["n"] * UNDERFLOW).at_most(SLACK) + SLACK
        miss = abs(mass - 1)
        for _ in ((miss > limit) | (-below.get() > limit)).when(likely=False):
            task.exit(OUTSIDE)
        # Dividing by a sum that is 1 to the last digit would only add a rounding.
        self.scale = (1 / mass).where(no(miss <= 2.0 ** (1 - mass.bits)), 1)

    def entry(self, y: Lanes) -> Lanes:
        y = y * self.scale
        return y.where(no(y < 0), 0).where(no(y > 1), 1)
