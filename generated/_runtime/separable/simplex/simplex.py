# Written by bregkit; do not edit. Digest of the lines below: 2570fa258f344518ad9a
# mypy: ignore-errors
"""The maximiser of ⟨θ, p⟩ - F(p) over the simplex, and the functions that stand on it."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ...arguments.arrays import FORMATS, Array, Inexact, axis_last, broadcast, deliver, floats, real
from ...arguments.labels import align_broadcast
from ...arguments.parameters import Entrywise, NotEntrywise, varies
from ...arguments.targets import on_simplex, refuse_labels, rows_of
from ...compiler.callbacks import FAILED
from ...formulas.formula import Formula, Given, Parameter, checked
from ...formulas.stages import exact_value
from ...numbers.lanes import DOUBLE, Format
from .. import bands, tasks
from ..bands import MASKED, NUMBER, ROW, UNUSED
from ..plans import Plan, is_moderate, plan
from . import barrier, entrywise, losses, maps, steps, tangent, threshold
from .definition import SimplexFormulas

_STEP = [Parameter("step")]


class Function(NamedTuple):
    task: Any
    holds: tuple[int, int, int, int]  # for its three inputs and its result
    formulas: tuple[str, ...]
    formulas_if_closed: tuple[str, ...] = ()
    options: tuple[int, ...] = ()


_TERMS = ("divergence", "lift", "potential")
FUNCTIONS = {
    "simplex_map": Function(maps.simplex_map, (ROW, UNUSED, UNUSED, ROW), ("response",), (), (0,)),
    "simplex_conjugate": Function(
        losses.simplex_conjugate, (ROW, UNUSED, UNUSED, NUMBER), ("response", "potential")
    ),
    "fenchel_young_loss": Function(
        losses.fenchel_young_loss, (ROW, ROW, UNUSED, NUMBER), ("response", *_TERMS), _TERMS
    ),
    "project": Function(
        steps.mirror_step,
        (ROW, UNUSED, UNUSED, ROW),
        ("response", "lift"),
        ("lift",),
        (False,),
    ),
    "mirror_step": Function(
        steps.mirror_step, (ROW, ROW, UNUSED, ROW), ("response", "lift"), ("lift",), (True,)
    ),
    "weighed_map": Function(maps.simplex_map, (ROW, UNUSED, NUMBER, ROW), ("response",), (), (1,)),
    "residual": Function(maps.simplex_map, (ROW, ROW, NUMBER, ROW), ("response",), (), (2,)),
    "pull_back": Function(tangent.pull_back, (ROW, ROW, UNUSED, ROW), ("mobility",)),
}


@lru_cache(maxsize=256)
def _constants(formula: Formula, given: Given) -> dict[str, float]:
    names = bands.CONSTANTS[:6]
    found = {name: exact_value(formula, DOUBLE, [k], *given) for k, name in enumerate(names)}
    return found | {"bend": min(max(-2.0, found["bend"]), 30.0)}


def _position(mask: Any) -> str:
    return f"{np.argwhere(mask)[0].tolist()}" if mask.ndim else ""


def _below_the_top(theta: Array, axis: int) -> tuple[Array, Array]:
    """Integers of any size, as their distances below each row's largest; and that one."""
    theta = np.atleast_1d(theta)
    top = theta.max(axis, keepdims=True)
    gaps = top.astype(object) - theta.astype(object)
    return -gaps.astype(float), axis_last(top, axis)[..., 0].astype(float)


class Simplex(SimplexFormulas):
    def checked(self, parameters: Sequence[Any]) -> Given:
        return self.potential.checked(parameters)

    def planned(self, name: str, format: Format, given: Given) -> Plan:
        function, numbers = FUNCTIONS[name], _constants(self.constants, given)
        if name == "simplex_conjugate":
            ends = (exact_value(self.potential, DOUBLE, [x], *given) for x in (0, 1))
            numbers = numbers | dict(zip(("at_0", "at_1"), ends, strict=True))
        # Levels have the data's type, unless the potential's own scale is beyond it.
        sizes = (numbers[k] for k in ("origin", "edge", "ceiling", "rate"))
        format, closed = format if all(map(is_moderate, sizes)) else DOUBLE, bool(numbers["rate"])
        if closed and function.task is steps.mirror_step:
            lifts = (
                exact_value(self.lift, DOUBLE, [x], *given, -DOUBLE.huge) for x in (0, format.huge)
            )
            least, most = np.where(np.isnan([*lifts]), (format.tiny, 0.99), (0, format.huge))
            numbers = numbers | {"least": least, "most": most}
        names = function.formulas_if_closed if closed else function.formulas
        code = {}
        if "response" in names:
            code["approach"] = tasks.native(threshold.approach, format, self.quick_response)
            code["settle"] = tasks.native(threshold.settle, format)
            if numbers["ceiling"] == inf:
                code["correct"], names = tasks.native(barrier.correct, format), (*names, "barrier")
        formulas = {name: getattr(self, name) for name in names}
        # Some formulas take the edge as a last parameter, and a parameter must be finite.
        given, task = (
            (*given, max(numbers["edge"], -DOUBLE.huge)),
            (function.task, closed, *function.options),
        )
        return Plan(format, task, function.holds, formulas, given, code, numbers)

    def apply(
        self,
        name: str,
        arrays: Sequence[Array],
        given: Given,
        axis: int,
        step: Any = 1.0,
        masked: str = "raise",
    ) -> Array:
        """The first two of `arrays` may need broadcasting, and the first is named θ or p."""
        spread = [*arrays]
        if len(arrays) > 1 and arrays[0].shape != arrays[1].shape:
            names = ("p", "g") if name == "mirror_step" else ("theta", "y")
            spread[:2] = broadcast(names, spread[:2])
        if varies(given):
            with np.errstate(all="ignore"):
                result, flags = entrywise.run(self, name, spread, given, axis, step)
        elif type(step) is Entrywise:
            raise NotEntrywise("a step on the simplex is one number a row")
        else:
            format = FORMATS[arrays[0].dtype] if step == 1 or is_moderate(step) else DOUBLE
            work = plan(self, name, format, given)
            result, flags = work.run(spread, axis, step)
            if flags & ~MASKED:
                self._refuse(name, work, arrays, axis, flags)
        if flags and masked == "raise":
            if name not in ("simplex_map", "project", "mirror_step"):
                self.apply("simplex_map", spread[:1], given, axis)
            row = _position(~np.atleast_1d(result).any(axis))
            raise ValueError(
                f"every entry of the row{row and ' '}{row} is masked (its dual coordinate is "
                "-inf), so none can take the mass; simplex_map has masked='zeros' for that"
            )
        return result

    def _refuse(
        self, name: str, work: Plan, arrays: Sequence[Array], axis: int, flags: int
    ) -> NoReturn:
        if flags & FAILED:
            raise FloatingPointError(
                "no threshold was found: on the simplex, φ' is too flat for floats to tell apart"
            )
        if name in ("fenchel_young_loss", "residual"):
            on_simplex("y", rows_of(arrays[0], arrays[1], axis), axis)  # names the row
            raise ValueError("a row of y does not sum to 1")
        self.potential.refuse(("p",), arrays[:1], tuple(work.parameters[:-1].tolist()))

    def call(
        self,
        name: str,
        arrays: dict[str, Any],
        parameters: Sequence[Any],
        axis: int,
        out: Any,
        masked: str = "raise",
    ) -> Any:
        """`apply` for users. The step of `mirror_step` follows the potential's parameters."""
        if masked not in ("raise", "zeros"):
            raise ValueError(f"masked must be 'raise' or 'zeros', not {masked!r}")
        step = 1.0
        if name == "mirror_step":
            parameters, [step] = parameters[:-1], checked(_STEP, parameters[-1:])
        given = self.potential.checked(parameters) if parameters else ()
        try:
            (_, values), top = floats(tuple(arrays), tuple(arrays.values())), None
        except Inexact:
            if "theta" not in arrays:
                raise
            theta, *rest = align_broadcast([*arrays], [*arrays.values()])
            shifted, top = _below_the_top(real("theta", theta), axis)
            _, values = floats(tuple(arrays), (shifted, *rest))
        if "y" in arrays:
            refuse_labels(arrays["theta"], arrays["y"], axis)
        result = self.apply(name, values, given, axis, step, masked)
        return deliver(result if top is None or name != "simplex_conjugate" else result + top, out)
