# Written by bregkit; do not edit. Digest of the lines below: c8c7a11197865bff7876
# mypy: ignore-errors
"""The maximiser of ⟨θ, p⟩ - F(p) over the simplex, and the functions that stand on it."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf, isnan, nan
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ...arguments.arrays import FORMATS, Array, Inexact, axis_last, broadcast, deliver, floats, real
from ...arguments.labels import align_broadcast
from ...arguments.parameters import Entrywise, varies, varies_along
from ...arguments.parameters import entrywise as of_entries
from ...arguments.targets import checked_mass, on_simplex, refuse_labels, rows_of
from ...compiler.callbacks import FAILED
from ...formulas.formula import Formula, Given, Parameter, checked
from ...formulas.stages import exact_value
from ...numbers.lanes import DOUBLE, Format
from .. import bands, tasks
from ..bands import MASKED, NUMBER, ROW, UNUSED
from ..plans import Plan, is_moderate, plan
from . import barrier, entrywise, logarithms, losses, maps, steps, tangent, threshold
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
    "log_simplex_map": Function(
        logarithms.log_simplex_map, (ROW, UNUSED, UNUSED, ROW), ("response",)
    ),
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
    "log_softmax_transposed": Function(
        logarithms.log_softmax_transposed, (ROW, ROW, UNUSED, ROW), ()
    ),
}


@lru_cache(maxsize=2048)
def _exactly(formula: Formula, x: float, given: Given) -> float:
    return exact_value(formula, DOUBLE, [x], *given)


def _at(formula: Formula, x: float, given: Given) -> Any:
    """Integers need no compiling, but take milliseconds for each value of the parameters."""
    if varies(given):
        return formula.apply((np.float64(x),), given, -1, False)
    return _exactly(formula, x, given)


def _position(mask: Any) -> str:
    return f"{np.argwhere(mask)[0].tolist()}" if mask.ndim else ""


def _below_the_top(theta: Array, axis: int) -> tuple[Array, Array]:
    """Integers of any size, as their distances below each row's largest; and that one."""
    theta = np.atleast_1d(theta)
    top = theta.max(axis, keepdims=True)
    gaps = top.astype(object) - theta.astype(object)
    return -gaps.astype(float), axis_last(top, axis)[..., 0].astype(float)


class Simplex(SimplexFormulas):
    def of_mass(self, mass: float) -> "Simplex":
        if mass != 1:
            raise NotImplementedError("only the mass 1 is served")
        return self

    def checked(self, parameters: Sequence[Any]) -> Given:
        return self.potential.checked(parameters)

    def planned(self, name: str, format: Format, given: Given) -> Plan:
        function = FUNCTIONS[name]
        numbers = {key: _at(self.constants, k, given) for k, key in enumerate(bands.CONSTANTS[:6])}
        numbers["bend"] = np.clip(numbers["bend"], -2, 30)
        if name == "simplex_conjugate":
            numbers |= {f"at_{x}": _at(self.potential, x, given) for x in (0, 1)}
        # Levels have the data's type, unless the potential's own scale is beyond it.
        sizes = np.array([numbers[k] for k in ("origin", "edge", "ceiling", "rate")])
        format, closed = format if is_moderate(sizes).all() else DOUBLE, sizes[-1] != 0
        if closed.any() and function.task is steps.mirror_step:
            for key, end, inside in (("least", 0, format.tiny), ("most", format.huge, 0.99)):
                lift = nan if varies(given) else _at(self.lift, end, (*given, -DOUBLE.huge))
                numbers[key] = inside if isnan(lift) else end
        task = function.task, bool(closed.all()), *function.options
        if closed.any() and not closed.all():
            both = (
                tasks.native(tasks.over_band, format, task[0], x, *task[2:]) for x in (True, False)
            )
            numbers["task"] = np.where(closed, *(code.address for code in both))
        names = function.formulas_if_closed if closed.all() else function.formulas
        code = {}
        if "response" in names:
            code["approach"] = tasks.native(threshold.approach, format, self.quick_response)
            code["settle"] = tasks.native(threshold.settle, format)
            if np.any(walled := numbers["ceiling"] == inf):
                numbers["correct"] = walled * tasks.native(barrier.correct, format).address
                names = (*names, "barrier")
        formulas = {name: getattr(self, name) for name in names}
        # Some formulas take the edge as a last parameter, and a parameter must be finite.
        given = (*given, np.maximum(numbers["edge"], -DOUBLE.huge))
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
        if varies(numbers := (*given, step)) and varies_along(numbers, axis, spread[0].ndim):
            with np.errstate(all="ignore"):
                if name == "log_simplex_map":
                    found = self.logarithms(spread[0], given, axis, masked).value()
                    return found.astype(spread[0].dtype, copy=False)
                result, flags = entrywise.run(self, name, spread, given, axis, step)
        else:
            fits = (
                is_moderate(step).all()
                if type(step) is Entrywise
                else step == 1 or is_moderate(step)
            )
            work = plan(self, name, FORMATS[arrays[0].dtype] if fits else DOUBLE, given)
            result, flags = work.run(spread, axis, step)
            if flags & ~MASKED:
                self._refuse(name, given, arrays, axis, flags)
            if flags and name == "log_simplex_map":
                flags = self._complete(np.atleast_1d(result), np.atleast_1d(spread[0]), given, axis)
        if flags and masked == "raise":
            if name not in ("simplex_map", "project", "mirror_step"):
                self.apply("simplex_map", spread[:1], given, axis)
            row = _position(~np.atleast_1d(result).any(axis))
            raise ValueError(
                f"every entry of the row{row and ' '}{row} is masked (its dual coordinate is "
                "-inf), so none can take the mass; simplex_map has masked='zeros' for that"
            )
        return result

    def is_softmax(self, given: Given) -> bool:
        if varies(given):
            return False
        return _exactly(self.constants, bands.CONSTANTS.index("rate"), given) != 0

    def logarithms(
        self, theta: Array, given: Given, axis: int, masked: str = "zeros"
    ) -> logarithms.Diagonal:
        p = self.apply(
            "simplex_map", (theta.astype(float, copy=False),), given, axis, masked=masked
        )
        return logarithms.Diagonal(self, theta, p, given, axis)

    def _complete(self, logs: Array, theta: Array, given: Given, axis: int) -> bool:
        """Redo the rows that the compiled task has marked; whether some row is wholly masked."""
        top = logs.max(axis)

        def chosen(x: Any) -> Any:
            return np.moveaxis(np.broadcast_to(x, logs.shape), axis, -1)[top > 0]

        if (top > 0).any():
            own = tuple(of_entries(chosen(x)[:, :1]) if type(x) is Entrywise else x for x in given)
            with np.errstate(all="ignore"):
                found = self.logarithms(chosen(theta), own, -1).value()
                np.moveaxis(logs, axis, -1)[top > 0] = found
        return bool((top == -inf).any())

    def _refuse(
        self, name: str, given: Given, arrays: Sequence[Array], axis: int, flags: int
    ) -> NoReturn:
        if flags & FAILED:
            raise FloatingPointError(
                "no threshold was found: on the simplex, φ' is too flat for floats to tell apart"
            )
        if name in ("fenchel_young_loss", "residual"):
            on_simplex("y", rows_of(arrays[0], arrays[1], axis), axis)  # names the row
            raise ValueError("a row of y does not sum to 1")
        self.potential.refuse(("p",), arrays[:1], given)

    def call(
        self,
        name: str,
        arrays: dict[str, Any],
        parameters: Sequence[Any],
        axis: int,
        out: Any,
        masked: str = "raise",
        mass: Any = 1.0,
    ) -> Any:
        """`apply` for users. The step of `mirror_step` follows the potential's parameters."""
        self = self.of_mass(checked_mass(mass))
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
