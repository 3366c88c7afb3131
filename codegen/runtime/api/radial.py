"""The steps of a radial kernel's functions, for methods that run them on blocks of points."""

from ..numbers.big import Big
from ..radial.batches import batch_axes, check_parameter
from ..radial.calls import Call, Target, Unfit, require_finite
from ..radial.definitions import OBJECTIVES, Objective
from ..radial.gradients import Move
from ..radial.measures import POINT, Measure, directions, measure, merged, stacked, variety
from ..radial.mutual import check_form, class_codes, target_parameters
from ..radial.objectives import (
    Mean,
    cancels,
    combined,
    mean,
    needs_tails,
    require_sound,
    value_of,
    weighed,
)
from ..radial.precise import from_floats, in_words, point
from ..radial.radial import BITS, LEVELS, Level
from ..radial.refinement import (
    RUNGS,
    Difference,
    Refinement,
    Rung,
    Space,
    census,
    conditionals,
    share,
)
from ..radial.samples import Sample, as_rows, by_columns, by_rows, in_parts, remainders
from ..radial.scales import ONE, logarithm, ours, power_of_e, scaled
from ..radial.sources import same_label
from ..radial.wide import fitted

__all__ = [
    "BITS",
    "LEVELS",
    "OBJECTIVES",
    "ONE",
    "POINT",
    "RUNGS",
    "Big",
    "Call",
    "Difference",
    "Level",
    "Mean",
    "Measure",
    "Move",
    "Objective",
    "Refinement",
    "Rung",
    "Sample",
    "Space",
    "Target",
    "Unfit",
    "as_rows",
    "batch_axes",
    "by_columns",
    "by_rows",
    "cancels",
    "census",
    "check_form",
    "check_parameter",
    "class_codes",
    "combined",
    "conditionals",
    "directions",
    "fitted",
    "from_floats",
    "in_parts",
    "in_words",
    "logarithm",
    "mean",
    "measure",
    "merged",
    "needs_tails",
    "ours",
    "point",
    "power_of_e",
    "remainders",
    "require_finite",
    "require_sound",
    "same_label",
    "scaled",
    "share",
    "stacked",
    "target_parameters",
    "value_of",
    "variety",
    "weighed",
]
