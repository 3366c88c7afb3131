"""The maximiser of ⟨θ, p⟩ - F(p) over the simplex, and the functions that stand on it."""

from collections.abc import Sequence
from dataclasses import replace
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
from ...formulas.formula import Given, Parameter, checked
from ...numbers.lanes import DOUBLE, Format
from .. import bands, tasks
from ..bands import CROWDED, MASKED, NUMBER, ROW, UNUSED
from ..plans import Plan, is_moderate, plan
from . import (
    caps,
    corners,
    entrywise,
    logarithms,
    losses,
    maps,
    packed,
    powers,
    steps,
    tangent,
    threshold,
)
from .constants import Constants, constants, crowded, value_at
from .definition import SimplexFormulas

_STEP = [Parameter("step")]


class Function(NamedTuple):
    task: Any
    holds: tuple[int, int, int, int]  # for its three inputs and its result
    formulas: tuple[str, ...]
    formulas_if_closed: tuple[str, ...] = ()
    options: tuple[int, ...] = ()

    @property
    def from_result(self) -> bool:
        return self.task in (tangent.pull_back, tangent.weighted_sum)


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
    "label_loss": Function(
        corners.label_loss, (ROW, NUMBER, UNUSED, NUMBER), ("response", *_TERMS)
    ),
    "label_residual": Function(corners.label_residual, (ROW, NUMBER, NUMBER, ROW), ("response",)),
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
    "weighted_sum": Function(tangent.weighted_sum, (ROW, ROW, UNUSED, NUMBER), ()),
    "log_softmax_transposed": Function(
        logarithms.log_softmax_transposed, (ROW, ROW, UNUSED, ROW), ()
    ),
}


def _position(mask: Any) -> str:
    return f"{np.argwhere(mask)[0].tolist()}" if mask.ndim else ""


def _below_the_top(theta: Array, axis: int) -> tuple[Array, Array]:
    """Integers of any size, as their distances below each row's largest; and that one."""
    theta = np.atleast_1d(theta)
    top = theta.max(axis, keepdims=True)
    gaps = top.astype(object) - theta.astype(object)
    return -gaps.astype(float), axis_last(top, axis)[..., 0].astype(float)


def _levels(known: Constants, format: Format) -> dict[str, Any]:
    """The plan's `free` and `easy`."""
    is_finite, edge = known.ceiling < inf, np.maximum(known.edge, -1)
    ceiling = np.where(is_finite, known.ceiling, edge + 1)
    free = ceiling - np.maximum(abs(ceiling) * 2.0 ** (2 - format.bits), 2.0**-100)
    inside = ceiling - np.minimum((ceiling - known.edge) / 2, 1)
    holds = known.capped & is_finite
    return {"free": np.where(holds, free, inf), "easy": np.where(holds, inside, ceiling)}


def _packers(name: str, known: Constants, format: Format) -> dict[int, Any]:
    """The addresses of the tasks that pack long rows, and the parameters that each one serves."""
    function, sparse = FUNCTIONS[name], known.edge > -inf
    options: list[tuple[Any, ...]] = []
    if function.from_result:
        options = [(sparse, packed.over_nonzeros, function.holds[-1] == NUMBER)]
    elif name == "simplex_map":
        several = known.rank > 1
        options = [(sparse & ~several, packed.over_large_scores), (several, packed.over_all_scores)]
    return {
        tasks.native(write, format, *rest).address: serves
        for serves, write, *rest in options
        if serves.any()
    }


@lru_cache(maxsize=256)
def _of_mass(simplex: "Simplex", mass: float) -> "Simplex":
    """Plans are kept by the identity of their planner."""
    return replace(simplex, mass=mass)


class Simplex(SimplexFormulas):
    def of_mass(self, mass: float) -> "Simplex":
        return self if mass == self.mass else _of_mass(self, mass)

    def checked(self, parameters: Sequence[Any]) -> Given:
        return self.potential.checked(parameters)

    def planned(self, name: str, format: Format, given: Given) -> Plan:
        name, _, parameter = name.partition(" ")
        function, known = FUNCTIONS[name], constants(self, given)
        numbers = {key: getattr(known, key) for key in bands.CONSTANTS}
        if name == "simplex_conjugate":
            numbers["at_0"] = value_at(self.potential, 0, given)
            numbers["at_1"] = value_at(self.potential, known.full, given)
        # Levels have the data's type, unless the potential's own scale is beyond it. They also
        # count from a slope that is far from those of a mass far from 1.
        sizes = [numbers[key] for key in ("origin", "edge", "ceiling", "rate", "mass", "full")]
        closed = known.rate != 0
        is_far = not (2.0**-10 <= self.mass <= 16 or np.all(closed | known.capped))
        if not is_moderate(np.concatenate(sizes, None)).all() or (
            is_far and not function.from_result
        ):
            format = DOUBLE
        numbers |= _levels(known, format)
        if closed.any() and function.task is steps.mirror_step:
            ends = ("least", 0, format.tiny), ("most", format.huge, 0.99 * known.full)
            for key, end, inside in ends:
                lift = nan if varies(given) else value_at(self.lift, end, known.given)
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
            capped = bool(known.capped.any())
            code["approach"] = tasks.native(threshold.approach, format, self.quick_response, capped)
            code["settle"] = tasks.native(
                caps.settle_capped if capped else threshold.settle, format
            )
            code["rough"] = code["near"] = code["approach"]
            if np.any(
                quick := known.is_power & (known.bend >= powers.LEAST_BEND) & (known.bend <= 1)
            ):
                numbers["warm"] = quick * tasks.native(powers.approach, format).address
                numbers["rough"] = np.where(quick, numbers["warm"], code["approach"].address)
                numbers["near"] = (
                    ~(quick & powers.is_enough(known.bend, format)) * code["approach"].address
                )
            if np.any(known.rank > 1):
                code["select"] = tasks.native(caps.select, format)
            names = (*names, "headroom", "headroom_rate") if known.walled.any() else names
        formulas = {name: getattr(self, name) for name in names}
        if parameter:
            formulas["own"] = self.tail.changes[int(parameter)][0]
        if outer := _packers(name, known, format):
            own = numbers.get("task", tasks.native(tasks.over_band, format, *task).address)
            numbers["inner"], numbers["task"] = own, np.select([*outer.values()], [*outer], own)
        return Plan(format, task, function.holds, formulas, known.given, code, numbers)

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

    def slope_change(self, k: int, p: Array, u: Array, given: Given, axis: int) -> Array:
        """For each row, the derivative of ⟨u, ∇F(p)⟩ in the kth parameter. It keeps the axis."""
        arrays = [x.astype(np.result_type(u, p), copy=False) for x in (u, p)]
        return np.expand_dims(self.apply(f"weighted_sum {k}", arrays, given, axis), axis)

    def is_softmax(self, given: Given) -> bool:
        return not varies(given) and bool(constants(self, given).rate)

    def target(self, y: Array, given: Given, axis: int) -> Array:
        return on_simplex(
            "y", y, axis, self.mass, value_at(self.cap, 0, given) if self.cap else inf
        )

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
            return np.moveaxis(np.broadcast_to(x, logs.shape), axis, -1)[top == inf]

        if (top == inf).any():
            own = tuple(of_entries(chosen(x)[:, :1]) if type(x) is Entrywise else x for x in given)
            with np.errstate(all="ignore"):
                found = self.logarithms(chosen(theta), own, -1).value()
                np.moveaxis(logs, axis, -1)[top == inf] = found
        return bool((top == -inf).any())

    def _refuse(
        self, name: str, given: Given, arrays: Sequence[Array], axis: int, flags: int
    ) -> NoReturn:
        if flags & FAILED:
            raise FloatingPointError(
                "no threshold was found: on the simplex, φ' is too flat for floats to tell apart"
            )
        if flags & CROWDED:
            raise crowded(self.mass)
        if name in ("fenchel_young_loss", "residual"):
            self.target(rows_of(arrays[0], arrays[1], axis), given, axis)  # names the row
            raise ValueError(f"a row of y does not sum to {self.mass:g}")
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
        if type(mass) is not float or mass != 1:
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
        return deliver(
            result if top is None or name != "simplex_conjugate" else result + top * self.mass, out
        )
