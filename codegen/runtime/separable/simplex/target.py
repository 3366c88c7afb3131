"""The target of a loss inside a task: what `targets.on_simplex` gives, with no copy."""

from typing import Any

from ...arguments.targets import SLACK, UNDERFLOW
from ...formulas.stages import OUTSIDE
from ...numbers.lanes import Lanes
from ...numbers.real import no
from ..bundles import Bundle, Peak, Total
from ..tasks import Task


class Target:
    """`rows` hold at least the entries of y that are not 0. A bad row ends the task."""

    def __init__(self, task: Task, rows: Bundle, y: Any) -> None:
        above, below, largest, self.full = Total(rows), Total(rows), Peak(rows), task["full"]
        for at in rows.each(above, below):
            entry = at[y]
            above.add(at, entry, no(entry < 0))
            below.add(at, entry, entry < 0)
            largest.add(at, entry)
        total, mass, limit = (
            above.get(),
            task["mass"],
            (task["n"] * UNDERFLOW).at_most(SLACK) + SLACK,
        )
        miss, too_large = abs(total - mass), largest.get() - self.full > limit * self.full
        for _ in ((miss > limit * mass) | (-below.get() > limit * mass) | too_large).when(
            likely=False
        ):
            task.exit(OUTSIDE)
        # Dividing by a sum that is right to the last digit would only add a rounding.
        self.scale = (mass / total).where(no(miss <= mass * 2.0 ** (1 - mass.bits)), 1)

    def entry(self, y: Lanes) -> Lanes:
        y = y * self.scale
        return y.at_least(0).at_most(self.full)
