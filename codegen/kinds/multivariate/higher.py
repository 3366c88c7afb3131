"""Any derivative of a joint or a summed F, as the module that has only the formula "derivative"."""

from functools import reduce
from typing import Any

from bregkit.codegen.kinds.multivariate import variants
from bregkit.codegen.kinds.multivariate.calculus import slope
from bregkit.codegen.kinds.multivariate.functions import Functions
from bregkit.codegen.kinds.multivariate.render import Group, groups
from bregkit.codegen.package.render import TEMPLATES

DIRECTIONS = 3  # a formula takes at most four arrays, so any further direction repeats the last


def _group(suffix: str, potential: Any, order: int, by: tuple[int, ...]) -> Group:
    functions = Functions(potential)
    c, p, parameters = functions.c, functions.p, [[*potential.params][k] for k in by]
    directions = [c.vector(f"u{k}") for k in range(min(order - 1, DIRECTIONS))]
    values = c.mirror if order else [c.value(p)]
    for u in directions + directions[-1:] * (order - 1 - DIRECTIONS):
        values = c.gradient(c.dot(values, u), p)
    for a in parameters:
        values = [c.by_parameter(value, a) for value in values]
    drift = reduce(slope, parameters, functions.drift) * (order == 0)
    kernel = functions.kernel("derivative", [p, *directions], values, each=order > 0, drift=drift)
    return Group(suffix, functions, [(functions, kernel)])


def higher(potential: Any, order: int, by: tuple[int, ...]) -> str:
    """Of this order in p, along order - 1 directions, and in the parameters with these indices."""
    cases = [
        (case.condition, _group(f"_case_{k}", case.tangent, order, by))
        for k, case in enumerate(variants.cases(potential, len(by)))
    ]
    found = groups(_group("", potential, order, by), cases, None, simplex=False)
    return TEMPLATES.get_template("higher.py.jinja").render(groups=[*found])
